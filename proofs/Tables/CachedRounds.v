(** The split of AES that lets the CTR kernel cache its first two rounds. *)

From Casemate Require Export Standards.Aes.

(** A counter block: bytes 0 to 11, bytes 12 to 14, and byte 15. *)
Definition counter (nonce : word * word * word) (hi : byte * byte * byte) (lo : byte) : block :=
  let '(c0, c1, c2) := nonce in
  let '(b12, b13, b14) := hi in
  ⟨c0, c1, c2, ⟨b12, b13, b14, lo⟩⟩.

(** The state after round 2. *)
Definition mid (key : bytes) (input : block) : block :=
  let w := KeyExpansion key in
  fold_left Round (firstn 2 (middle_keys w)) (AddRoundKey input (first_key w)).

(** Rounds 3 to Nr. *)
Definition finish (key : bytes) (state : block) : block :=
  let w := KeyExpansion key in
  let state := fold_left Round (skipn 2 (middle_keys w)) state in
  AddRoundKey (ShiftRows (SubBytes state)) (last_key w).
