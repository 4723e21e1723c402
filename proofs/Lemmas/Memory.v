(** What a load finds after a list of stores. *)

From Coq Require Import FMapPositive.
From Casemate Require Import Tables.Layout Lemmas.Bytes.

Lemma load_after_last stores address b a :
  load (after (stores ++ [(address, b)])) a = if N.eqb a address then b else load (after stores) a.
Proof.
  unfold load, after. rewrite fold_left_app. cbn [fold_left].
  destruct (N.eqb_spec a address) as [-> | Other]; [now rewrite PositiveMap.gss|].
  rewrite PositiveMap.gso; [reflexivity|]. intro Same. apply Other.
  now rewrite <- (N.pos_pred_succ a), Same, N.pos_pred_succ.
Qed.

(** If the stores to an address all agree, their order does not matter. *)
Lemma load_after stores a b :
  In (a, b) stores -> (forall b', In (a, b') stores -> b' = b) -> load (after stores) a = b.
Proof.
  induction stores as [|[address b'] stores IH] using rev_ind; [contradiction|].
  intros Stored Agree. rewrite load_after_last. destruct (N.eqb_spec a address) as [-> | Other].
  - apply Agree, in_elt.
  - apply in_app_or in Stored as [Stored | [Same | []]]; [|congruence].
    apply IH; auto using in_or_app.
Qed.

Lemma load_tabulated (f : N -> byte) count a : (a < count)%N ->
  load (after (map (fun address => (address, f address)) (range count))) a = f a.
Proof.
  intros Inside%in_range. apply load_after.
  - now apply (in_map (fun address => (address, f address))).
  - intros b (address & [= -> <-] & _)%in_map_iff. reflexivity.
Qed.

Lemma word_of_bytes (f : N -> byte) w :
  (forall k, (k < 4)%N -> f k = byte_at w k) -> each f ⟨0, 1, 2, 3⟩%N = w.
Proof. intro Bytes. unfold each. cbn [at0 at1 at2 at3]. rewrite !Bytes by easy. now destruct w. Qed.
