(** The algebra of exclusive or, on bytes, words and blocks. *)

From Casemate Require Import Base.Words Lemmas.Bytes.

Lemma value_xor a b : value (a ⊕ b) = N.lxor (value a) (value b).
Proof.
  assert (Checked : forallb (fun '(a, b) => N.eqb (value (a ⊕ b)) (N.lxor (value a) (value b)))
                            (list_prod all_bytes all_bytes) = true) by now vm_compute.
  rewrite forallb_forall in Checked.
  apply N.eqb_eq, (Checked (a, b)), in_prod; apply in_all_bytes.
Qed.

Class XorLaws (A : Type) `{Xor A} : Prop := {
  xor_assoc : forall a b c : A, a ⊕ (b ⊕ c) = a ⊕ b ⊕ c;
  xor_comm : forall a b : A, a ⊕ b = b ⊕ a;
  xor_cancel : forall a b : A, a ⊕ b ⊕ b = a }.

#[export] Instance byte_laws : XorLaws byte.
Proof.
  split; intros; apply value_injective; rewrite !value_xor.
  - symmetry. apply N.lxor_assoc.
  - apply N.lxor_comm.
  - now rewrite N.lxor_assoc, N.lxor_nilpotent, N.lxor_0_r.
Qed.

Lemma xor_0_r (a : byte) : a ⊕ x00 = a.
Proof. apply value_injective. rewrite value_xor. apply N.lxor_0_r. Qed.

Lemma xor_0_l (a : byte) : x00 ⊕ a = a.
Proof. rewrite xor_comm. apply xor_0_r. Qed.

Lemma xor_four {A} `{Xor A} (a b c d a' b' c' d' : A) :
  ⟨a, b, c, d⟩ ⊕ ⟨a', b', c', d'⟩ = ⟨a ⊕ a', b ⊕ b', c ⊕ c', d ⊕ d'⟩.
Proof. reflexivity. Qed.

Lemma four_equal {A} (a b c d a' b' c' d' : A) :
  a = a' -> b = b' -> c = c' -> d = d' -> ⟨a, b, c, d⟩ = ⟨a', b', c', d'⟩.
Proof. congruence. Qed.

#[export] Instance four_laws {A} `{XorLaws A} : XorLaws (four A).
Proof.
  split; repeat intros []; rewrite !xor_four; apply four_equal;
    first [apply xor_assoc | apply xor_cancel | apply xor_comm].
Qed.

Lemma xor_interchange {A} `{XorLaws A} (a b c d : A) : (a ⊕ b) ⊕ (c ⊕ d) = (a ⊕ c) ⊕ (b ⊕ d).
Proof. now rewrite !xor_assoc, <- (xor_assoc a b c), (xor_comm b c), xor_assoc. Qed.

Definition linear {A} `{Xor A} (f : A -> A) : Prop := forall a b, f (a ⊕ b) = f a ⊕ f b.

Lemma each_linear {A} `{Xor A} (f : A -> A) : linear f -> linear (each f).
Proof. intros Linear [] []. unfold each. rewrite !xor_four. apply four_equal; apply Linear. Qed.

Lemma each_inverts {A} (f g : A -> A) : (forall a, g (f a) = a) -> forall q, each g (each f q) = q.
Proof. intros Inverts []. apply four_equal; apply Inverts. Qed.
