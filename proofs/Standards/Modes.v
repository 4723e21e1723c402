(** NIST SP 800-38A, "Recommendation for Block Cipher Modes of Operation: Methods and
    Techniques", on whole bytes. [CIPH] is the block cipher under its key. *)

From Casemate Require Export Base.Words.

(** 6.1: the text is whole blocks. Decryption is the same with the inverse cipher. *)
Definition ECB (CIPH : block -> block) (P : bytes) : bytes :=
  flat_map (fun Pj => bytes_of (CIPH Pj)) (blocks_of P).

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
