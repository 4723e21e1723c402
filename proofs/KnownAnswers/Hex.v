(** Byte strings as the standards print them. *)

From Coq Require Export String.
From Coq Require Import HexString.
From Casemate Require Export Base.Words.

(** Pairs of digits. Spaces and line breaks between pairs are skipped. *)
Fixpoint hex (text : string) : bytes :=
  match text with
  | String first (String second rest as from_second) =>
      match ascii_to_digit first, ascii_to_digit second with
      | Some high, Some low => low_byte (16 * high + low) :: hex rest
      | _, _ => hex from_second
      end
  | _ => []
  end.

Definition hex_block (text : string) : block := block_of (hex text).

(** Without this, a [hex] that dropped every digit would make the known answers vacuous. *)
Example hex_reads_pairs : hex "00ff a5 1b" = [x00; xff; xa5; x1b].
Proof. reflexivity. Qed.
