(** NIST SP 800-38D, "Recommendation for Block Cipher Modes of Operation: Galois/Counter Mode
    (GCM) and GMAC", on whole bytes and with 128-bit tags. The upper bounds on lengths (5.2.1.1)
    are left to the caller. *)

From Casemate Require Export Standards.Modes.
Local Open Scope N_scope.

(** * 6.1 Bit strings. The leftmost bit of a byte is its most significant. *)

Definition len (X : bytes) : N := 8 * size X.

Definition bits_of (X : block) : list bool :=
  flat_map (fun b => map (bit b) [7; 6; 5; 4; 3; 2; 1; 0]) (bytes_of X).

(** A byte moved one bit to the right: with a 0 moved in, with a 1 moved in, and the bit lost. *)
Definition shifted : byte -> byte * byte * bool := Eval vm_compute in by_cases (fun b =>
  (low_byte (value b / 2), low_byte (128 + value b / 2), bit b 0)).

Definition LSB1 (b : byte) : bool := snd (shifted b).

(** X >> 1. Each byte takes in the last bit of the byte before it. *)
Definition shift_right (X : block) : block :=
  let shift_byte before b :=
    let '(with_0, with_1, _) := shifted b in if LSB1 before then with_1 else with_0 in
  let shift_word before '⟨b0, b1, b2, b3⟩ :=
    ⟨shift_byte before b0, shift_byte b0 b1, shift_byte b1 b2, shift_byte b2 b3⟩ in
  let '⟨w0, w1, w2, w3⟩ := X in
  ⟨shift_word x00 w0, shift_word (at3 w0) w1, shift_word (at3 w1) w2, shift_word (at3 w2) w3⟩.

(** * 6.3 Multiplication of blocks: Algorithm 1 *)

Definition R : block := block_of [xe1].

Definition multiply (X Y : block) : block :=
  let step '(Z, V) (x : bool) :=
    (if x then Z ⊕ V else Z,
     if LSB1 (at3 (at3 V)) then shift_right V ⊕ R else shift_right V) in
  fst (fold_left step (bits_of X) (zero_block, Y)).

(** * 6.4 GHASH: Algorithm 2 *)

Definition GHASH (H : block) (X : bytes) : block :=
  fold_left (fun Y Xi => multiply (Y ⊕ Xi) H) (blocks_of X) zero_block.

(** X, then the fewest zeros that complete a block. *)
Definition padded (X : bytes) : bytes := X ++ zeros ((16 - size X mod 16) mod 16).

Section GCM.
  (** The block cipher under its key. *)
  Variable CIPH : block -> block.

  (** * 6.5 GCTR: Algorithm 3, with the incrementing function of 6.2 *)

  Definition GCTR (ICB : block) (X : bytes) : bytes :=
    counter_mode CIPH (inc 32) ICB (pieces 16 X).

  (** * 7.1 Authenticated encryption: Algorithm 4 *)

  (** Step 1. *)
  Definition hash_subkey : block := CIPH zero_block.

  (** Step 2. *)
  Definition J0 (IV : bytes) : block :=
    if len IV =? 96 then block_of (IV ++ [x00; x00; x00; x01])
    else GHASH hash_subkey (padded IV ++ zeros 8 ++ big_endian 8 (len IV)).

  (** Steps 4 to 6. *)
  Definition tag (IV A C : bytes) : bytes :=
    let lengths := big_endian 8 (len A) ++ big_endian 8 (len C) in
    let S := GHASH hash_subkey (padded A ++ padded C ++ lengths) in
    GCTR (J0 IV) (bytes_of S).

  (** Steps 3 and 7. *)
  Definition GCM_AE (IV P A : bytes) : bytes * bytes :=
    let C := GCTR (inc 32 (J0 IV)) P in
    (C, tag IV A C).

  (** * 7.2 Authenticated decryption: Algorithm 5. [None] is its FAIL. *)

  Definition GCM_AD (IV C A T : bytes) : option bytes :=
    if list_eq_dec Byte.byte_eq_dec T (tag IV A C) then Some (GCTR (inc 32 (J0 IV)) C) else None.
End GCM.
