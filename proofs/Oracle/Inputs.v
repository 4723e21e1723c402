(** Inputs that only the cipher can find. They go into requests, never into expected answers. *)

From Casemate Require Import Standards.Aes Standards.Gcm.

(** The tag under which a ciphertext opens. *)
Definition tag_for (key iv aad ciphertext : bytes) : bytes :=
  tag (Cipher (KeyExpansion key)) iv aad ciphertext.

(** A 16-byte IV with a chosen J0, so that a case can put the counter just before its wrap.
    It solves J0 = (IV H + length) H, and checks the solution. *)
Definition iv_for (key wanted : bytes) : option bytes :=
  let CIPH := Cipher (KeyExpansion key) in
  let H_inverse := Pos.iter_op multiply (2 ^ 128 - 2) (hash_subkey CIPH) in
  let length := block_of (big_endian 16 128) in
  let iv := bytes_of (multiply (multiply (block_of wanted) H_inverse ⊕ length) H_inverse) in
  if list_eq_dec Byte.byte_eq_dec (bytes_of (J0 CIPH iv)) wanted then Some iv else None.
