(** The law for the sliced layouts, and where their reads fall. *)

From Coq Require Import Lia.
From Casemate Require Import Tables.Sliced Lemmas.Bytes Lemmas.Memory.
Local Open Scope N_scope.

Lemma load_sliced w T address : address < 1024 ->
  load (after (sliced_stores w T)) address = of_bits (fun b => held w T (8 * address + b)).
Proof. apply (load_tabulated (fun address => of_bits (fun b => held w T (8 * address + b)))). Qed.

(** At each width a place is linear arithmetic, which [lia] decides. *)
Ltac by_width Known :=
  destruct Known as [<- | [<- | [<- | [<- | [<- | []]]]]]; unfold sliced_read, place; lia.

Section Width.
  Variable w : N.
  Hypothesis Known : In w widths.

  Lemma sliced_read_inside j i : j < 32 -> sliced_read w j i < 1024.
  Proof. pose proof (value_bounded i). by_width Known. Qed.

  Lemma place_index i j : i < 256 -> place w i j / w mod 256 = i.
  Proof. by_width Known. Qed.

  Lemma place_bit i j : i < 256 -> place w i j / (256 * w) * w + place w i j mod w = j.
  Proof. by_width Known. Qed.

  Lemma sliced_byte_correct T i k : k < 4 ->
    sliced_byte w (scatter (sliced w) T) i k = byte_at (T i) k.
  Proof.
    intro Hk. rewrite <- (of_bits_bit (byte_at (T i) k)). apply of_bits_equal. intros b Hb.
    cbn [scatter sliced]. rewrite load_sliced by (apply sliced_read_inside; lia).
    rewrite bit_of_bits by now apply N.mod_lt. unfold sliced_read. rewrite <- N.div_mod'.
    unfold held. rewrite place_index, place_bit, low_byte_value by apply value_bounded.
    unfold word_bit. f_equal; [f_equal|]; lia.
  Qed.

  Lemma sliced_lawful : lawful (sliced w).
  Proof.
    intros T r i lane _. cbn [gather sliced].
    now rewrite (word_of_bytes _ _ (sliced_byte_correct T i)).
  Qed.

  Lemma one_row_exactly : reads_one_row w <-> w <= 4.
  Proof.
    split.
    - intro One. generalize (One 0 x00 x80 eq_refl). clear One.
      destruct Known as [<- | [<- | [<- | [<- | [<- | []]]]]]; now vm_compute.
    - intros Narrow j i i' _. pose proof (value_bounded i). pose proof (value_bounded i').
      by_width Known.
  Qed.
End Width.

Lemma wide_reads_conflict w : In w [8; 32] -> exists i i',
  let a := sliced_read w 0 i in
  let a' := sliced_read w 0 i' in
  a / 128 <> a' / 128 /\ a / 4 mod 32 = a' / 4 mod 32.
Proof. intros [<- | [<- | []]]; exists x00, x80; now vm_compute. Qed.

Lemma sg4_read_row j i : sliced_read 4 j i / 128 = j / 4.
Proof. pose proof (value_bounded i). unfold sliced_read, place. lia. Qed.

(** * Figure 3 *)

Definition halves (half : N) (b0 b1 : byte) : byte :=
  of_bits (fun b => bit (if b <? 4 then b0 else b1) (4 * half + b mod 4)).

Lemma load_sg4 T k half h : k < 4 -> half < 2 -> h < 128 ->
  load (scatter (sliced 4) T) ((2 * k + half) * 128 + h) =
  halves half (byte_at (T (low_byte (2 * h))) k) (byte_at (T (low_byte (2 * h + 1))) k).
Proof.
  intros Hk Hhalf Hh. cbn [scatter sliced]. rewrite load_sliced by lia.
  apply of_bits_equal. intros b Hb. unfold held, word_bit.
  assert (Same : forall i i' k k' j j', i = i' -> k = k' -> j = j' ->
            bit (byte_at (T (low_byte i)) k) j = bit (byte_at (T (low_byte i')) k') j')
    by congruence.
  destruct (N.ltb_spec b 4); apply Same; lia.
Qed.

Lemma sg4_figure_3 T k h : k < 4 -> h < 128 ->
  let b0 := byte_at (T (low_byte (2 * h))) k in
  let b1 := byte_at (T (low_byte (2 * h + 1))) k in
  load (scatter (sliced 4) T) (2 * k * 128 + h) = low_halves b0 b1 /\
  load (scatter (sliced 4) T) ((2 * k + 1) * 128 + h) = high_halves b0 b1.
Proof.
  intros Hk Hh b0 b1. rewrite <- (N.add_0_r (2 * k)) at 1. rewrite !load_sg4 by easy.
  fold b0 b1. split; generalize b0, b1; refine (on_all_pairs _ _ _); now vm_compute.
Qed.
