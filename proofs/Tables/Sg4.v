(** The layout [sg4] of "Scatter-and-Gather Revisited: High-Performance Side-Channel-Resistant AES
    on GPUs", section 3: row n of 128 bytes holds nibble n of all 256 entries. *)

From Casemate Require Export Tables.Layout.
Local Open Scope N_scope.

Local Infix "<<" := N.shiftl (at level 35).
Local Infix ">>" := N.shiftr (at level 35).
Local Infix "&&" := N.land.
Local Infix "||" := N.lor.

(** * Figure 3. Its [i] is [2 * k] here, and its [j] is [2 * h]. *)

Definition low_halves (b0 b1 : byte) : byte :=
  low_byte ((value b0 && 0x0f) || ((value b1 && 0x0f) << 4)).

Definition high_halves (b0 b1 : byte) : byte :=
  low_byte (((value b0 && 0xf0) >> 4) || (value b1 && 0xf0)).

Definition sg4_stores (T : table) : list (N * byte) :=
  flat_map (fun '(k, h) =>
    let b0 := byte_at (T (low_byte (2 * h))) k in
    let b1 := byte_at (T (low_byte (2 * h + 1))) k in
    [(2 * k * 128 + h, low_halves b0 b1); ((2 * k + 1) * 128 + h, high_halves b0 b1)])
    (list_prod (range 4) (range 128)).

(** * Figure 4 *)

(** The address of the byte that holds nibble [n] of entry [i]. A look-up reads n = 0 to 7. *)
Definition sg4_read (n : N) (i : byte) : N := 128 * n + (value i >> 1).

(** One byte of an entry, from the two bytes read. [odd] is the low bit of the index. The figure
    leaves bits above the eighth in its result; the cast drops them. *)
Definition join_halves (low high : byte) (odd : N) : byte :=
  low_byte (((value low >> (odd << 2)) && 0x0f) || ((value high >> (odd << 2)) << 4)).

Definition sg4_byte (m : memory) (i : byte) (k : N) : byte :=
  join_halves (load m (sg4_read (2 * k) i)) (load m (sg4_read (2 * k + 1) i)) (value i && 1).

Definition sg4 : layout := {|
  image_size := 1024;
  scatter T := after (sg4_stores T);
  gather m r i _ := rotl (each (sg4_byte m i) ⟨0, 1, 2, 3⟩) r |}.
