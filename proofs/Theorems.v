(** The main statements. They mention only the definitions in Base/, Standards/ and Tables/; the
    proofs in Lemmas/ need no reading. A [key] is any byte string, so that 16, 24 and 32 bytes
    are all covered. *)

From Casemate Require Import Standards.Aes Standards.Gcm.
From Casemate Require Import Tables.TableAes Tables.Banked Tables.Sg4 Tables.CachedRounds.
From Casemate Require Lemmas.Aes Lemmas.TableAes Lemmas.Banked Lemmas.Sg4 Lemmas.CachedRounds
  Lemmas.Modes.
Local Open Scope N_scope.

(** * T-table AES over any lawful layout is FIPS 197 *)

Theorem table_encrypt_is_aes : forall L lane, lawful L ->
  forall key input, table_encrypt L lane key input = AES key input.
Proof. exact Lemmas.TableAes.table_encrypt_correct. Qed.

Theorem table_decrypt_is_inv_aes : forall L lane, lawful L ->
  forall key input, table_decrypt L lane key input = InvAES key input.
Proof. exact Lemmas.TableAes.table_decrypt_correct. Qed.

(** * The layouts obey the law, and the law can be broken *)

Theorem banked_is_lawful : forall s, In s shapes -> lawful (banked s).
Proof. exact Lemmas.Banked.banked_lawful. Qed.

Theorem sg4_is_lawful : lawful sg4.
Proof. exact Lemmas.Sg4.sg4_lawful. Qed.

Theorem too_many_banks_is_not_lawful : ~ lawful (banked (Shape 128 1)).
Proof. exact Lemmas.Banked.too_many_banks. Qed.

(** * Where reads fall, whatever the index *)

(** Banks are 4 bytes wide. *)
Theorem banked_reads_own_bank : forall s, In s shapes -> forall r i lane,
  let address := banked_read s r i lane in
  address mod 4 = 0 /\ (address / 4) mod banks s = lane mod banks s.
Proof. exact Lemmas.Banked.banked_read_bank. Qed.

Theorem banked_reads_inside_image : forall s, In s shapes -> forall r i lane,
  banked_read s r i lane + 4 <= image_size (banked s).
Proof. exact Lemmas.Banked.banked_read_inside. Qed.

Theorem sg4_reads_one_row : forall n i, sg4_read n i / 128 = n.
Proof. exact Lemmas.Sg4.sg4_read_row. Qed.

(** * The cached rounds of CTR *)

Theorem finish_after_mid_is_aes : forall key input, finish key (mid key input) = AES key input.
Proof. exact Lemmas.CachedRounds.finish_mid. Qed.

(** The kernel takes lo' = 0. *)
Theorem mid_separates : forall key nonce hi hi' lo lo',
  let mid hi lo := mid key (counter nonce hi lo) in
  mid hi lo = mid hi lo' ⊕ mid hi' lo ⊕ mid hi' lo'.
Proof. exact Lemmas.CachedRounds.mid_separates. Qed.

(** * Decryption inverts encryption *)

Theorem inv_aes_inverts_aes : forall key input, InvAES key (AES key input) = input.
Proof. exact (fun key => Lemmas.Aes.InvCipher_Cipher (KeyExpansion key)). Qed.

Theorem ctr_inverts_itself : forall CIPH T1 P, CTR CIPH T1 (CTR CIPH T1 P) = P.
Proof. exact (fun CIPH T1 P => Lemmas.Modes.counter_mode_twice CIPH (inc 128) P T1). Qed.

Theorem gcm_opens_exactly_what_it_seals : forall CIPH IV C A T P,
  GCM_AD CIPH IV C A T = Some P <-> GCM_AE CIPH IV P A = (C, T).
Proof. exact Lemmas.Modes.GCM_AD_exactly. Qed.

(** * The basic operations are what their names say *)

Theorem xor_is_bitwise : forall a b, value (a ⊕ b) = N.lxor (value a) (value b).
Proof. exact Lemmas.Xor.value_xor. Qed.

Theorem rotl_is_rotation : forall w r, r < 4 ->
  let x := uint32 w in
  uint32 (rotl w r) = N.lor (N.shiftl x (8 * r)) (N.shiftr x (32 - 8 * r)) mod 2 ^ 32.
Proof. exact Lemmas.Bytes.uint32_rotl. Qed.

Theorem inverse_is_inverse : forall b, b <> x00 -> b • inverse b = x01.
Proof. exact Lemmas.Aes.times_inverse. Qed.

Theorem sbox_comes_from_the_field : forall b, SBox b = affine (inverse b).
Proof. exact Lemmas.Aes.SBox_formula. Qed.
