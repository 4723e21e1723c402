(** AES as the kernels compute it: T-table rounds over a table layout. *)

From Casemate Require Export Standards.Aes Tables.Layout.
Local Open Scope N_scope.

Definition Te : table := fun x => let s := SBox x in ⟨x02 • s, s, s, x03 • s⟩.
Definition Td : table := fun x => let s := InvSBox x in ⟨x0e • s, x09 • s, x0d • s, x0b • s⟩.

(** The last round needs no table of its own. It takes byte 1 of Te[x], or the sum of the bytes of
    Td[x], from the entry as rotated for row [r]. *)
Definition sbox_from_Te (r : N) (entry : word) : byte := byte_at entry ((1 + r) mod 4).
Definition inv_sbox_from_Td (r : N) (entry : word) : byte :=
  at0 entry ⊕ at1 entry ⊕ at2 entry ⊕ at3 entry.

Section Rounds.
  (** The entry for a row and an index. *)
  Variable look_up : N -> byte -> word.
  (** Which state bytes feed each column. It only picks registers. *)
  Variable select : block -> block.
  (** How the last round gets its byte from an entry. *)
  Variable substitute : N -> word -> byte.

  Definition table_column (x : word) : word :=
    look_up 0 (at0 x) ⊕ look_up 1 (at1 x) ⊕ look_up 2 (at2 x) ⊕ look_up 3 (at3 x).

  Definition table_round (state round_key : block) : block :=
    each table_column (select state) ⊕ round_key.

  Definition table_last_column (x : word) : word :=
    let box r i := substitute r (look_up r i) in
    ⟨box 0 (at0 x), box 1 (at1 x), box 2 (at2 x), box 3 (at3 x)⟩.

  Definition table_last_round (state round_key : block) : block :=
    each table_last_column (select state) ⊕ round_key.

  Definition table_rounds (first : block) (middle : list block) (last input : block) : block :=
    table_last_round (fold_left table_round middle (input ⊕ first)) last.
End Rounds.

Definition look_up (L : layout) (T : table) (lane r : N) (i : byte) : word :=
  gather L (scatter L T) r i lane.

Definition table_encrypt (L : layout) (lane : N) (key : bytes) : block -> block :=
  let w := KeyExpansion key in
  table_rounds (look_up L Te lane) ShiftRows sbox_from_Te
               (first_key w) (middle_keys w) (last_key w).

(** The equivalent inverse cipher (FIPS 197, 5.3.5). *)
Definition table_decrypt (L : layout) (lane : N) (key : bytes) : block -> block :=
  let dw := KeyExpansionEIC key in
  table_rounds (look_up L Td lane) InvShiftRows inv_sbox_from_Td
               (last_key dw) (rev (middle_keys dw)) (first_key dw).
