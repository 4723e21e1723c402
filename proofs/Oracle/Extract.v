(** Writes extracted.ml. Only Coq's booleans, options, pairs and lists become OCaml's own: no
    function of ours is replaced, and numbers and bytes stay inductive. *)

From Coq Require Extraction ExtrOcamlBasic.
From Casemate Require Import Oracle.Requests Oracle.Inputs.

(* Direct calls, where OCaml would otherwise pass closures in the inner loops. *)
Extraction Inline xor four_xor each.

Extraction "extracted.ml"
  ecb ctr gcm_seal gcm_open table_image table_gather banked shapes sg4 tag_for iv_for
  all_bytes value.
