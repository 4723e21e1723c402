(** NIST SP 800-38A, "Recommendation for Block Cipher Modes of Operation: Methods and
    Techniques", on whole bytes. [CIPH] is the block cipher under its key. *)

From Casemate Require Export Base.Words.

(** 6.1: the text is whole blocks. Decryption is the same with the inverse cipher. *)
Definition ECB (CIPH : block -> block) (P : bytes) : bytes :=
  flat_map (fun Pj => bytes_of (CIPH Pj)) (blocks_of P).

(** 6.2: the text is whole blocks. [before] is the IV, and then the last block of ciphertext. *)
Fixpoint chain (CIPH : block -> block) (before : block) (P : list block) : list block :=
  match P with
  | [] => []
  | Pj :: rest => let Cj := CIPH (Pj ⊕ before) in Cj :: chain CIPH Cj rest
  end.

Fixpoint unchain (InvCIPH : block -> block) (before : block) (C : list block) : list block :=
  match C with
  | [] => []
  | Cj :: rest => InvCIPH Cj ⊕ before :: unchain InvCIPH Cj rest
  end.

Definition CBC_encrypt (CIPH : block -> block) (IV : block) (P : bytes) : bytes :=
  flat_map bytes_of (chain CIPH IV (blocks_of P)).

Definition CBC_decrypt (InvCIPH : block -> block) (IV : block) (C : bytes) : bytes :=
  flat_map bytes_of (unchain InvCIPH IV (blocks_of C)).

(** 6.4: each output block is the next input block. A short last piece of the text takes the
    leading bytes of its output block. Decryption is the same function. *)
Fixpoint feed_back (CIPH : block -> block) (Ij : block) (P : list bytes) : bytes :=
  match P with
  | [] => []
  | Pj :: rest => let Oj := CIPH Ij in xor_bytes Pj (bytes_of Oj) ++ feed_back CIPH Oj rest
  end.

Definition OFB (CIPH : block -> block) (IV : block) (P : bytes) : bytes :=
  feed_back CIPH IV (pieces 16 P).

(** B.1: add 1 to the last [m] bits, modulo 2^m. [m] is a multiple of 8. *)
Definition inc (m : nat) (X : block) : block :=
  let counted := Nat.div m 8 in
  let kept := 16 - counted in
  block_of (firstn kept (bytes_of X) ++ big_endian counted (int (skipn kept (bytes_of X)) + 1)).

(** 6.5, on the counter blocks T, next T, next (next T), ... A short last piece of the text
    takes the leading bytes of its output block. *)
Fixpoint counter_mode (CIPH next : block -> block) (T : block) (P : list bytes) : bytes :=
  match P with
  | [] => []
  | Pj :: rest => xor_bytes Pj (bytes_of (CIPH T)) ++ counter_mode CIPH next (next T) rest
  end.

(** The whole block counts. Decryption is the same function. *)
Definition CTR (CIPH : block -> block) (T1 : block) (P : bytes) : bytes :=
  counter_mode CIPH (inc 128) T1 (pieces 16 P).
