(** The layouts SG-w of "Scatter-and-Gather Revisited: High-Performance Side-Channel-Resistant AES
    on GPUs": a sub-table for each slice of [w] bits of the entries. With w = 32 there is one
    sub-table, which is the table as it stands. *)

From Casemate Require Export Tables.Layout.
Local Open Scope N_scope.

(** sg1, sg2, sg4, sg8 and plain. *)
Definition widths : list N := [1; 2; 4; 8; 32].

(** Bit [j] of a word in a register, for j < 32. *)
Definition word_bit (entry : word) (j : N) : bool := bit (byte_at entry (j / 8)) (j mod 8).

Section Sliced.
  Variable w : N.

  (** The place of bit [j] of entry [i]. Place p is bit p mod 8 of byte p / 8. *)
  Definition place (i j : N) : N := j / w * (256 * w) + i * w + j mod w.

  (** What place [p] holds. *)
  Definition held (T : table) (p : N) : bool :=
    word_bit (T (low_byte (p / w mod 256))) (p / (256 * w) * w + p mod w).

  Definition sliced_stores (T : table) : list (N * byte) :=
    map (fun address => (address, of_bits (fun b => held T (8 * address + b)))) (range 1024).

  (** The address of the byte that a look-up reads for bit [j]. *)
  Definition sliced_read (j : N) (i : byte) : N := place (value i) j / 8.

  (** Byte [k] of an entry, from its own slices alone. *)
  Definition sliced_byte (m : memory) (i : byte) (k : N) : byte :=
    of_bits (fun b => bit (load m (sliced_read (8 * k + b) i)) (place (value i) (8 * k + b) mod 8)).

  Definition sliced : layout := {|
    image_size := 1024;
    scatter T := after (sliced_stores T);
    gather m r i := let entry := each (sliced_byte m i) ⟨0, 1, 2, 3⟩ in fun _ => rotl entry r |}.

  (** Lanes that run the same read stay in one 128-byte row, whatever their indices. *)
  Definition reads_one_row : Prop :=
    forall j i i', j < 32 -> sliced_read j i / 128 = sliced_read j i' / 128.
End Sliced.

(** * The paper's figure 3, which packs the nibbles of two entries for SG-4 *)

Definition low_halves (b0 b1 : byte) : byte :=
  low_byte (N.lor (N.land (value b0) 0x0f) (N.shiftl (N.land (value b1) 0x0f) 4)).

Definition high_halves (b0 b1 : byte) : byte :=
  low_byte (N.lor (N.shiftr (N.land (value b0) 0xf0) 4) (N.land (value b1) 0xf0)).
