(** Encryption in which each round has its own layout and its own kind. That covers the kernels on
    sliced layouts, whose rounds are all S-box rounds, and the variants of "Scatter-and-Gather
    Revisited", which protect only some rounds. *)

From Casemate Require Export Tables.TableAes.

(** An S-box round looks up only byte 1 of an entry of [T], and computes MixColumns. *)
Inductive round_kind := TTableRound | SBoxRound (T : table).

(** The choice for each round, counting from 1. *)
Definition plan := nat -> layout * round_kind.

(** An S-box round may read Te, or a table that has nothing but S[x] in it. *)
Definition lawful_round (choice : layout * round_kind) : Prop :=
  match choice with
  | (L, TTableRound) => lawful_for Te L
  | (L, SBoxRound T) => lawful_for T L /\ forall x, at1 (T x) = SBox x
  end.

Section Mixed.
  Variables (p : plan) (lane : N).

  Definition sbox_step (L : layout) (T : table) (state : block) : block :=
    each (each (fun x => at1 (look_up L T lane 0 x))) (ShiftRows state).

  Definition mixed_round (number : nat) (state round_key : block) : block :=
    match p number with
    | (L, TTableRound) => table_round (look_up L Te lane) ShiftRows state round_key
    | (L, SBoxRound T) => MixColumns (sbox_step L T state) ⊕ round_key
    end.

  Definition mixed_last_round (number : nat) (state round_key : block) : block :=
    match p number with
    | (L, TTableRound) =>
        table_last_round (look_up L Te lane) ShiftRows sbox_from_Te state round_key
    | (L, SBoxRound T) => sbox_step L T state ⊕ round_key
    end.

  Fixpoint mixed_rounds (number : nat) (middle : list block) (last state : block) : block :=
    match middle with
    | [] => mixed_last_round number state last
    | round_key :: rest => mixed_rounds (S number) rest last (mixed_round number state round_key)
    end.

  Definition mixed_encrypt (key : bytes) (input : block) : block :=
    let w := KeyExpansion key in
    mixed_rounds 1 (middle_keys w) (last_key w) (input ⊕ first_key w).
End Mixed.
