(** The law for [sg4], and where its reads fall. *)

From Coq Require Import Lia.
From Casemate Require Import Tables.Sg4 Lemmas.Bytes Lemmas.Memory.
Local Open Scope N_scope.

Lemma join_even b0 b1 : join_halves (low_halves b0 b1) (high_halves b0 b1) 0 = b0.
Proof. revert b0 b1. refine (on_all_pairs _ _ _). now vm_compute. Qed.

Lemma join_odd b0 b1 : join_halves (low_halves b0 b1) (high_halves b0 b1) 1 = b1.
Proof. revert b0 b1. refine (on_all_pairs _ _ _). now vm_compute. Qed.

Lemma load_sg4 T k h : k < 4 -> h < 128 ->
  let b0 := byte_at (T (low_byte (2 * h))) k in
  let b1 := byte_at (T (low_byte (2 * h + 1))) k in
  load (after (sg4_stores T)) (128 * (2 * k) + h) = low_halves b0 b1 /\
  load (after (sg4_stores T)) (128 * (2 * k + 1) + h) = high_halves b0 b1.
Proof.
  intros Hk Hh b0 b1. rewrite !(N.mul_comm 128). split; apply load_after; unfold sg4_stores.
  1, 3: apply in_flat_map; exists (k, h); rewrite in_prod_iff, !in_range; cbn [In]; tauto.
  all: intros x ([k' h'] & Bounds & Store)%in_flat_map; rewrite in_prod_iff, !in_range in Bounds.
  all: destruct Store as [Store | [Store | []]]; apply pair_equal_spec in Store as [Same <-].
  all: first [exfalso; lia | assert (k' = k /\ h' = h) as [-> ->] by lia; reflexivity].
Qed.

Lemma sg4_read_arithmetic n i : sg4_read n i = 128 * n + value i / 2.
Proof. unfold sg4_read. now rewrite N.shiftr_div_pow2. Qed.

Lemma sg4_byte_correct T i k : k < 4 -> sg4_byte (after (sg4_stores T)) i k = byte_at (T i) k.
Proof.
  intro Hk. pose proof (value_bounded i). unfold sg4_byte. rewrite !sg4_read_arithmetic.
  destruct (load_sg4 T k (value i / 2)) as [-> ->]; [assumption | lia |].
  rewrite (N.land_ones _ 1 : N.land (value i) 1 = value i mod 2).
  assert (value i mod 2 = 0 /\ 2 * (value i / 2) = value i \/
          value i mod 2 = 1 /\ 2 * (value i / 2) + 1 = value i) as [[-> Index] | [-> Index]] by lia.
  - now rewrite join_even, Index, low_byte_value.
  - now rewrite join_odd, Index, low_byte_value.
Qed.

Lemma sg4_lawful : lawful sg4.
Proof.
  intros T r i lane _. cbn [gather scatter sg4].
  now rewrite (word_of_bytes _ _ (sg4_byte_correct T i)).
Qed.

Lemma sg4_read_row n i : sg4_read n i / 128 = n.
Proof. pose proof (value_bounded i). rewrite sg4_read_arithmetic. lia. Qed.
