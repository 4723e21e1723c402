(** FIPS 197, "Advanced Encryption Standard (AES)". Names and section numbers are those of its
    2023 update. *)

From Coq Require Import PeanoNat.
From Casemate Require Export Base.Words.

(** * 4. The field GF(2^8). Addition (4.1) is [⊕]. *)

(** 4.2: multiplication by x, modulo x^8 + x^4 + x^3 + x + 1. *)
Definition xTimes : byte -> byte := Eval vm_compute in by_cases (fun b =>
  let shifted := low_byte (N.shiftl (value b) 1) in
  if bit b 7 then shifted ⊕ x1b else shifted).

(** 4.2: a product is the sum of b x^i over the bits i that are set in the other factor. *)
Fixpoint sum_of_shifts (bits : positive) (b : byte) : byte :=
  match bits with
  | 1 => b
  | higher~0 => sum_of_shifts higher (xTimes b)
  | higher~1 => b ⊕ sum_of_shifts higher (xTimes b)
  end%positive.

Definition times (a b : byte) : byte :=
  match value a with
  | N0 => x00
  | Npos bits => sum_of_shifts bits b
  end.
Infix "•" := times (at level 40, left associativity).

(** 4.4: the multiplicative inverse is the 254th power, which also takes {00} to itself. *)
Definition inverse (b : byte) : byte := Pos.iter_op times 254 b.

(** * 5.1 Cipher *)

(** 5.1.1: the S-box is the inverse followed by this affine map. *)
Definition affine (b : byte) : byte :=
  of_bits (fun i => fold_left xorb (map (fun k => bit b ((i + k) mod 8)) [0; 4; 5; 6; 7]%N) false)
  ⊕ x63.

Definition SBox : byte -> byte := Eval vm_compute in by_cases (fun b => affine (inverse b)).

Definition SubBytes : block -> block := each (each SBox).

(** 5.1.2: s'[r, c] = s[r, (c + r) mod 4]. Each line below is a column. *)
Definition ShiftRows (state : block) : block :=
  let '⟨c0, c1, c2, c3⟩ := state in
  ⟨⟨at0 c0, at1 c1, at2 c2, at3 c3⟩,
   ⟨at0 c1, at1 c2, at2 c3, at3 c0⟩,
   ⟨at0 c2, at1 c3, at2 c0, at3 c1⟩,
   ⟨at0 c3, at1 c0, at2 c1, at3 c2⟩⟩.

(** 5.1.3 *)
Definition MixColumn (column : word) : word :=
  let '⟨s0, s1, s2, s3⟩ := column in
  ⟨x02 • s0 ⊕ x03 • s1 ⊕       s2 ⊕       s3,
         s0 ⊕ x02 • s1 ⊕ x03 • s2 ⊕       s3,
         s0 ⊕       s1 ⊕ x02 • s2 ⊕ x03 • s3,
   x03 • s0 ⊕       s1 ⊕       s2 ⊕ x02 • s3⟩.

Definition MixColumns : block -> block := each MixColumn.

(** 5.1.4 *)
Definition AddRoundKey (state round_key : block) : block := state ⊕ round_key.

(** The round keys for round 0, for rounds 1 to Nr - 1, and for round Nr. *)
Record schedule := { first_key : block; middle_keys : list block; last_key : block }.

(** Algorithm 1, and the body of its loop. *)
Definition Round (state round_key : block) : block :=
  AddRoundKey (MixColumns (ShiftRows (SubBytes state))) round_key.

Definition Cipher (w : schedule) (input : block) : block :=
  let state := AddRoundKey input (first_key w) in
  let state := fold_left Round (middle_keys w) state in
  AddRoundKey (ShiftRows (SubBytes state)) (last_key w).

(** * 5.2 KeyExpansion *)

Definition Rcon (j : nat) : word := ⟨Nat.iter (j - 1) xTimes x01, x00, x00, x00⟩.
Definition RotWord (a : word) : word := ⟨at1 a, at2 a, at3 a, at0 a⟩.
Definition SubWord : word -> word := each SBox.

Local Notation "w .[ i ]" := (nth i w zero_word) (at level 2, left associativity).

(** Algorithm 2: the body of its second loop, which gives word [i] from the earlier words. *)
Definition next_word (Nk : nat) (w : list word) (i : nat) : word :=
  let temp := w.[i - 1] in
  let temp :=
    if i mod Nk =? 0 then SubWord (RotWord temp) ⊕ Rcon (i / Nk)
    else if (6 <? Nk) && (i mod Nk =? 4) then SubWord temp
    else temp in
  w.[i - Nk] ⊕ temp.

(** Table 3: a key of Nk = 4, 6 or 8 words takes Nr = 10, 12 or 14 rounds. *)
Definition KeyExpansion (key : bytes) : schedule :=
  let Nk := length (words_of key) in
  let Nr := Nk + 6 in
  let w := fold_left (fun w i => w ++ [next_word Nk w i]) (seq Nk (4 * Nr + 4 - Nk))
                     (words_of key) in
  let round_key round := each (fun c => w.[4 * round + c]) ⟨0, 1, 2, 3⟩ in
  {| first_key := round_key 0;
     middle_keys := map round_key (seq 1 (Nr - 1));
     last_key := round_key Nr |}.

(** * 5.3 InvCipher *)

(** 5.3.1: s'[r, c] = s[r, (c - r) mod 4]. *)
Definition InvShiftRows (state : block) : block :=
  let '⟨c0, c1, c2, c3⟩ := state in
  ⟨⟨at0 c0, at1 c3, at2 c2, at3 c1⟩,
   ⟨at0 c1, at1 c0, at2 c3, at3 c2⟩,
   ⟨at0 c2, at1 c1, at2 c0, at3 c3⟩,
   ⟨at0 c3, at1 c2, at2 c1, at3 c0⟩⟩.

(** 5.3.2: the S-box with its inputs and outputs exchanged. *)
Definition InvSBox : byte -> byte := Eval vm_compute in by_cases (fun output =>
  hd x00 (filter (fun input => Byte.eqb (SBox input) output) all_bytes)).

Definition InvSubBytes : block -> block := each (each InvSBox).

(** 5.3.3 *)
Definition InvMixColumn (column : word) : word :=
  let '⟨s0, s1, s2, s3⟩ := column in
  ⟨x0e • s0 ⊕ x0b • s1 ⊕ x0d • s2 ⊕ x09 • s3,
   x09 • s0 ⊕ x0e • s1 ⊕ x0b • s2 ⊕ x0d • s3,
   x0d • s0 ⊕ x09 • s1 ⊕ x0e • s2 ⊕ x0b • s3,
   x0b • s0 ⊕ x0d • s1 ⊕ x09 • s2 ⊕ x0e • s3⟩.

Definition InvMixColumns : block -> block := each InvMixColumn.

(** Algorithm 3, and the body of its loop. *)
Definition InvRound (state round_key : block) : block :=
  InvMixColumns (AddRoundKey (InvSubBytes (InvShiftRows state)) round_key).

Definition InvCipher (w : schedule) (input : block) : block :=
  let state := AddRoundKey input (last_key w) in
  let state := fold_left InvRound (rev (middle_keys w)) state in
  AddRoundKey (InvSubBytes (InvShiftRows state)) (first_key w).

(** 5.3.5, Algorithm 5: the round keys of the equivalent inverse cipher. *)
Definition KeyExpansionEIC (key : bytes) : schedule :=
  let w := KeyExpansion key in
  {| first_key := first_key w;
     middle_keys := map InvMixColumns (middle_keys w);
     last_key := last_key w |}.

(** * The block cipher under a key of 16, 24 or 32 bytes *)

Definition AES (key : bytes) : block -> block := Cipher (KeyExpansion key).
Definition InvAES (key : bytes) : block -> block := InvCipher (KeyExpansion key).
