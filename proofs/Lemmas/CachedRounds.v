(** After round 1, column 0 depends on [lo] alone and the other columns on [hi] alone. SubBytes
    works byte by byte, and the rest of round 2 is affine. *)

From Coq Require Import PeanoNat.
From Casemate Require Import Tables.CachedRounds Lemmas.Xor Lemmas.Aes.

Lemma finish_mid key input : finish key (mid key input) = AES key input.
Proof. unfold finish, mid, AES, Cipher. now rewrite <- fold_left_app, firstn_skipn. Qed.

Lemma two_middle_keys key : exists k1 k2, firstn 2 (middle_keys (KeyExpansion key)) = [k1; k2].
Proof.
  unfold KeyExpansion. cbn [middle_keys]. rewrite (Nat.add_comm (length _) 6).
  cbn [Nat.add Nat.sub seq map firstn]. eauto.
Qed.

Lemma first_round_separates k0 k1 nonce :
  exists of_lo of_hi1 of_hi2 of_hi3, forall hi lo,
    Round (AddRoundKey (counter nonce hi lo) k0) k1 = ⟨of_lo lo, of_hi1 hi, of_hi2 hi, of_hi3 hi⟩.
Proof.
  pose (state hi lo := Round (AddRoundKey (counter nonce hi lo) k0) k1).
  exists (fun lo => at0 (state (x00, x00, x00) lo)), (fun hi => at1 (state hi x00)),
         (fun hi => at2 (state hi x00)), (fun hi => at3 (state hi x00)).
  destruct nonce as [[c0 c1] c2]. intros [[b12 b13] b14] lo. subst state.
  cbv [Round AddRoundKey counter MixColumns ShiftRows SubBytes each four_xor xor at0 at1 at2 at3].
  reflexivity.
Qed.

Lemma second_round_separates k (a a' b b' c c' d d' : word) :
  Round ⟨a, b, c, d⟩ k = Round ⟨a', b, c, d⟩ k ⊕ Round ⟨a, b', c', d'⟩ k ⊕ Round ⟨a', b', c', d'⟩ k.
Proof.
  assert (Keys : forall x y z : block, (x ⊕ k) ⊕ (y ⊕ k) ⊕ (z ⊕ k) = x ⊕ y ⊕ z ⊕ k).
  { intros. now rewrite (xor_interchange x), (xor_assoc _ k k), xor_cancel, xor_assoc. }
  unfold Round, AddRoundKey, MixColumns.
  rewrite Keys, <- !(each_linear _ MixColumn_linear), <- !ShiftRows_linear.
  apply (f_equal (fun s => each MixColumn (ShiftRows s) ⊕ k)).
  unfold SubBytes. generalize (each SBox). intro sub. unfold each. cbn [at0 at1 at2 at3].
  now rewrite !xor_four, (xor_comm (sub a')), !xor_cancel.
Qed.

Lemma mid_separates key nonce hi hi' lo lo' :
  mid key (counter nonce hi lo) =
  mid key (counter nonce hi lo') ⊕ mid key (counter nonce hi' lo) ⊕ mid key (counter nonce hi' lo').
Proof.
  unfold mid. destruct (two_middle_keys key) as (k1 & k2 & ->). cbn [fold_left].
  destruct (first_round_separates (first_key (KeyExpansion key)) k1 nonce)
    as (? & ? & ? & ? & First).
  rewrite !First. apply second_round_separates.
Qed.
