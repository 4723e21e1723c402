(** The steps of FIPS 197: which are linear, and which undo each other. *)

From Casemate Require Import Standards.Aes Lemmas.Bytes Lemmas.Xor.

(** * The field and the S-box *)

Lemma times_inverse b : b <> x00 -> b • inverse b = x01.
Proof. destruct b; intro Nonzero; [now destruct Nonzero | now vm_compute ..]. Qed.

Lemma SBox_formula b : SBox b = affine (inverse b).
Proof. destruct b; now vm_compute. Qed.

Lemma InvSBox_SBox b : InvSBox (SBox b) = b.
Proof. destruct b; reflexivity. Qed.

(** * Linearity *)

Lemma xTimes_linear : linear xTimes.
Proof. refine (on_all_pairs _ _ _). now vm_compute. Qed.

Lemma times_linear c : linear (times c).
Proof.
  unfold linear, times. destruct (value c) as [|bits]; [reflexivity|].
  induction bits as [bits IH|bits IH|]; intros a b; cbn [sum_of_shifts].
  - rewrite xTimes_linear, IH. apply xor_interchange.
  - now rewrite xTimes_linear, IH.
  - reflexivity.
Qed.

Lemma sum_interchange (a b c d a' b' c' d' : byte) :
  (a ⊕ a') ⊕ (b ⊕ b') ⊕ (c ⊕ c') ⊕ (d ⊕ d') = (a ⊕ b ⊕ c ⊕ d) ⊕ (a' ⊕ b' ⊕ c' ⊕ d').
Proof. now rewrite (xor_interchange a a'), (xor_interchange _ _ c), (xor_interchange _ _ d). Qed.

Lemma MixColumn_linear : linear MixColumn.
Proof.
  intros [] []. rewrite xor_four. unfold MixColumn. rewrite xor_four, !times_linear.
  apply four_equal; apply sum_interchange.
Qed.

Lemma InvMixColumn_linear : linear InvMixColumn.
Proof.
  intros [] []. rewrite xor_four. unfold InvMixColumn. rewrite xor_four, !times_linear.
  apply four_equal; apply sum_interchange.
Qed.

Lemma ShiftRows_linear : linear ShiftRows.
Proof. intros [] []. reflexivity. Qed.

(** * Inverses *)

(** Both maps are linear, so columns with a single byte set are enough. *)
Lemma InvMixColumn_MixColumn w : InvMixColumn (MixColumn w) = w.
Proof.
  destruct w as [a b c d].
  replace ⟨a, b, c, d⟩
    with (⟨a, x00, x00, x00⟩ ⊕ ⟨x00, b, x00, x00⟩ ⊕ ⟨x00, x00, c, x00⟩ ⊕ ⟨x00, x00, x00, d⟩)
    by now rewrite !xor_four, !xor_0_r, !xor_0_l.
  rewrite !MixColumn_linear, !InvMixColumn_linear.
  repeat apply (f_equal2 (@xor word _)); [destruct a | destruct b | destruct c | destruct d];
    now vm_compute.
Qed.

Lemma unshift_unsubstitute s : InvSubBytes (InvShiftRows (ShiftRows (SubBytes s))) = s.
Proof.
  replace (InvShiftRows (ShiftRows (SubBytes s))) with (SubBytes s) by reflexivity.
  apply each_inverts, each_inverts, InvSBox_SBox.
Qed.

Lemma InvRound_Round s k :
  InvRound (ShiftRows (SubBytes (Round s k))) k = ShiftRows (SubBytes s).
Proof.
  unfold InvRound. rewrite unshift_unsubstitute. unfold Round, AddRoundKey. rewrite xor_cancel.
  apply each_inverts, InvMixColumn_MixColumn.
Qed.

Lemma InvRounds_Rounds keys s :
  fold_left InvRound (rev keys) (ShiftRows (SubBytes (fold_left Round keys s))) =
  ShiftRows (SubBytes s).
Proof.
  revert s. induction keys as [|k keys IH]; intro s; cbn [rev fold_left]; [reflexivity|].
  rewrite fold_left_app, IH. apply InvRound_Round.
Qed.

Lemma InvCipher_Cipher w input : InvCipher w (Cipher w input) = input.
Proof.
  unfold InvCipher, Cipher, AddRoundKey.
  now rewrite xor_cancel, InvRounds_Rounds, unshift_unsubstitute, xor_cancel.
Qed.
