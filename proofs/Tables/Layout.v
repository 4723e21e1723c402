(** A table layout: a way to scatter a table into shared memory, and to gather one entry. *)

From Coq Require Import FMapPositive.
From Casemate Require Export Base.Words.
Local Open Scope N_scope.

(** * Memory, by byte address. What was never written reads as zero. *)

Definition memory := PositiveMap.t byte.

Definition load (m : memory) (address : N) : byte :=
  match PositiveMap.find (N.succ_pos address) m with
  | Some b => b
  | None => x00
  end.

(** A little-endian word. *)
Definition load_word (m : memory) (address : N) : word :=
  each (fun k => load m (address + k)) ⟨0, 1, 2, 3⟩.

(** The memory that a list of stores, each an address and a byte, leaves behind. *)
Definition after (stores : list (N * byte)) : memory :=
  fold_left (fun m '(address, b) => PositiveMap.add (N.succ_pos address) b m) stores
            (PositiveMap.empty byte).

(** Byte [k] of a word, for k < 4. *)
Definition byte_at (w : word) (k : N) : byte := nth (N.to_nat k) (items w) x00.

(** * Layouts *)

Definition table := byte -> word.

Record layout := {
  image_size : N;
  scatter : table -> memory;
  (** The memory, the row r, the index and the lane. *)
  gather : memory -> N -> byte -> N -> word }.

(** The law: every lane gets the entry of the table for row [r], which is [T] rotated. *)
Definition lawful_for (T : table) (L : layout) : Prop :=
  forall r i lane, r < 4 -> gather L (scatter L T) r i lane = rotl (T i) r.

Definition lawful (L : layout) : Prop := forall T, lawful_for T L.

(** The bytes that a kernel holds in shared memory. *)
Definition image (L : layout) (T : table) : bytes :=
  map (load (scatter L T)) (range (image_size L)).
