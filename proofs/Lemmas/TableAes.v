(** T-table rounds equal the rounds of FIPS 197, for any look-up that obeys the layout law. *)

From Casemate Require Import Tables.TableAes Lemmas.Bytes Lemmas.Xor Lemmas.Aes.
Local Open Scope N_scope.

Lemma fold_left_map {S K} (f g : S -> K -> S) (h : K -> K) :
  (forall s k, f s (h k) = g s k) -> forall keys s, fold_left f (map h keys) s = fold_left g keys s.
Proof. intro Step. induction keys; intro s; cbn; congruence. Qed.

Lemma each_equal {A B} (f g : A -> B) q : (forall a, f a = g a) -> each f q = each g q.
Proof. intro Equal. apply four_equal; apply Equal. Qed.

Lemma each_each {A} (f g : A -> A) q : each f (each g q) = each (fun a => f (g a)) q.
Proof. reflexivity. Qed.

Lemma SubBytes_ShiftRows s : ShiftRows (SubBytes s) = SubBytes (ShiftRows s).
Proof. destruct s. reflexivity. Qed.

Lemma sbox_in_Te r x : r < 4 -> sbox_from_Te r (rotl (Te x) r) = SBox x.
Proof. now intros [-> | [-> | [-> | ->]]]%below_4. Qed.

Lemma inv_sbox_in_Td r x : r < 4 -> inv_sbox_from_Td r (rotl (Td x) r) = InvSBox x.
Proof. intros [-> | [-> | [-> | ->]]]%below_4; destruct x; now vm_compute. Qed.

Section Lawful.
  Variables (L : layout) (lane : N).

  Lemma lawful_column T x : lawful_for T L ->
    table_column (look_up L T lane) x =
    T (at0 x) ⊕ rotl (T (at1 x)) 1 ⊕ rotl (T (at2 x)) 2 ⊕ rotl (T (at3 x)) 3.
  Proof. intro Law. unfold table_column, look_up. now rewrite !Law. Qed.

  Lemma lawful_last_round T select substitute box s k :
    lawful_for T L -> (forall r x, r < 4 -> substitute r (rotl (T x) r) = box x) ->
    table_last_round (look_up L T lane) select substitute s k = each (each box) (select s) ⊕ k.
  Proof.
    intros Law Box. apply (f_equal (fun s => s ⊕ k)), each_equal. intro x.
    unfold table_last_column, look_up. now rewrite !Law, !Box.
  Qed.

  Lemma encrypt_round : lawful_for Te L ->
    forall s k, table_round (look_up L Te lane) ShiftRows s k = Round s k.
  Proof.
    intros Law s k. unfold Round. rewrite SubBytes_ShiftRows.
    unfold MixColumns, SubBytes. rewrite each_each.
    apply (f_equal (fun s => s ⊕ k)), each_equal. intro x. now rewrite lawful_column.
  Qed.

  Hypothesis Law : lawful L.

  Lemma decrypt_round s k :
    table_round (look_up L Td lane) InvShiftRows s (InvMixColumns k) = InvRound s k.
  Proof.
    unfold InvRound, AddRoundKey, InvMixColumns, InvSubBytes.
    rewrite (each_linear _ InvMixColumn_linear), each_each.
    apply (f_equal (fun s => s ⊕ each InvMixColumn k)), each_equal. intro x.
    now rewrite (lawful_column _ _ (Law Td)).
  Qed.

  Lemma table_encrypt_correct key input : table_encrypt L lane key input = AES key input.
  Proof.
    unfold table_encrypt, AES, table_rounds, Cipher. generalize (KeyExpansion key). intro w.
    rewrite (lawful_last_round _ _ _ _ _ _ (Law Te) sbox_in_Te).
    rewrite <- (map_id (middle_keys w)) at 1.
    now rewrite (fold_left_map _ _ _ (encrypt_round (Law Te))), SubBytes_ShiftRows.
  Qed.

  Lemma table_decrypt_correct key input : table_decrypt L lane key input = InvAES key input.
  Proof.
    unfold table_decrypt, InvAES, table_rounds, InvCipher, KeyExpansionEIC.
    generalize (KeyExpansion key). intro w. cbn [first_key middle_keys last_key].
    rewrite (lawful_last_round _ _ _ _ _ _ (Law Td) inv_sbox_in_Td).
    now rewrite <- map_rev, (fold_left_map _ _ _ decrypt_round).
  Qed.
End Lawful.
