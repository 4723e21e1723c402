(** The law for [banked], and where its reads fall. *)

From Coq Require Import Lia.
From Casemate Require Import Tables.Banked Lemmas.Bytes Lemmas.Memory.
Local Open Scope N_scope.

Lemma in_banked_stores s T address x :
  In (address, x) (banked_stores s T) <->
  exists t i b k, t < stored s /\ i < 256 /\ b < banks s /\ k < 4 /\
    address = banked_address s t i b + k /\ x = byte_at (rotl (T (low_byte i)) t) k.
Proof.
  unfold banked_stores. rewrite in_flat_map. split.
  - intros ([t i] & Entry & ([b k] & Store & Place)%in_map_iff).
    rewrite in_prod_iff, !in_range in Entry, Place. apply pair_equal_spec in Store as [<- <-].
    exists t, i, b, k. tauto.
  - intros (t & i & b & k & ? & ? & ? & ? & -> & ->). exists (t, i). rewrite in_map_iff.
    split; [|exists (b, k)]; now rewrite in_prod_iff, !in_range.
Qed.

(** In each shape the address is linear arithmetic, which [lia] decides. *)
Ltac by_shape Known :=
  destruct Known as [<- | [<- | [<- | [<- | []]]]];
  unfold banked_read, banked_address; cbn [banks stored image_size banked] in *; lia.

Section Shape.
  Variable s : shape.
  Hypothesis Known : In s shapes.

  Lemma shape_nonzero : banks s <> 0 /\ stored s <> 0.
  Proof. by_shape Known. Qed.

  Lemma banked_address_injective t i b k t' i' b' k' :
    t < stored s -> i < 256 -> b < banks s -> k < 4 ->
    t' < stored s -> i' < 256 -> b' < banks s -> k' < 4 ->
    banked_address s t i b + k = banked_address s t' i' b' + k' -> t = t' /\ i = i' /\ k = k'.
  Proof. by_shape Known. Qed.

  Lemma load_banked T t i b : t < stored s -> b < banks s ->
    load_word (after (banked_stores s T)) (banked_address s t (value i) b) = rotl (T i) t.
  Proof.
    intros Ht Hb. pose proof (value_bounded i) as Hi. apply word_of_bytes. intros k Hk.
    apply load_after.
    - apply in_banked_stores. exists t, (value i), b, k. now rewrite low_byte_value.
    - intros x (t' & i' & b' & k' & ? & ? & ? & ? & Same & ->)%in_banked_stores.
      apply banked_address_injective in Same as (<- & <- & <-); try assumption.
      now rewrite low_byte_value.
  Qed.

  Lemma banked_lawful : lawful (banked s).
  Proof.
    destruct shape_nonzero. intros T r i lane _. cbn [gather scatter banked]. unfold banked_read.
    rewrite load_banked, rotl_rotl, N.sub_add; auto using N.mod_lt, N.mod_le.
  Qed.

  Lemma banked_read_bank r i lane :
    banked_read s r i lane mod 4 = 0 /\ (banked_read s r i lane / 4) mod banks s = lane mod banks s.
  Proof. by_shape Known. Qed.

  Lemma banked_address_inside t i b : t < stored s -> i < 256 -> b < banks s ->
    banked_address s t i b + 4 <= image_size (banked s).
  Proof. by_shape Known. Qed.

  Lemma banked_read_inside r i lane : banked_read s r i lane + 4 <= image_size (banked s).
  Proof.
    destruct shape_nonzero. apply banked_address_inside; auto using N.mod_lt, value_bounded.
  Qed.
End Shape.

(** With 128 banks an entry takes 512 bytes, so the next entry overwrites half of it. *)
Lemma too_many_banks : ~ lawful (banked (Shape 128 1)).
Proof.
  intro Law. generalize (Law (fun i => ⟨i, i, i, i⟩) 0 x00 64 eq_refl). now vm_compute.
Qed.
