(** The byte tables obey the law for Te. *)

From Coq Require Import Lia.
From Casemate Require Import Tables.ByteTables Tables.TableAes Lemmas.Bytes Lemmas.Memory.
Local Open Scope N_scope.

Lemma byte_tables_Te : lawful_for Te byte_tables.
Proof.
  intros r i lane _. pose proof (value_bounded i). apply (f_equal (fun entry => rotl entry r)).
  unfold each. cbn [at0 at1 at2 at3 scatter byte_tables]. rewrite !load_tabulated by lia.
  destruct i; reflexivity.
Qed.
