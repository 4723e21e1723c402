(** Each kind of round is the round of FIPS 197, so any sequence of them is. *)

From Casemate Require Import Tables.MixedAes Lemmas.TableAes.

Lemma sbox_step_correct L T lane s :
  lawful_round (L, SBoxRound T) -> sbox_step lane L T s = ShiftRows (SubBytes s).
Proof.
  intros [Law Box]. rewrite SubBytes_ShiftRows. apply each_equal. intro column.
  apply each_equal. intro x. unfold look_up. now rewrite Law, <- Box.
Qed.

Section Plan.
  Variables (p : plan) (lane : N).
  Hypothesis Laws : forall number, lawful_round (p number).

  Lemma mixed_round_correct number s k : mixed_round p lane number s k = Round s k.
  Proof.
    unfold mixed_round. specialize (Laws number). destruct (p number) as [L []].
    - now apply encrypt_round.
    - now rewrite sbox_step_correct.
  Qed.

  Lemma mixed_last_round_correct number s k :
    mixed_last_round p lane number s k = AddRoundKey (ShiftRows (SubBytes s)) k.
  Proof.
    unfold mixed_last_round. specialize (Laws number). destruct (p number) as [L []].
    - now rewrite (lawful_last_round _ _ _ _ _ _ _ _ Laws sbox_in_Te), SubBytes_ShiftRows.
    - now rewrite sbox_step_correct.
  Qed.

  Lemma mixed_rounds_correct middle last : forall number s,
    mixed_rounds p lane number middle last s =
    AddRoundKey (ShiftRows (SubBytes (fold_left Round middle s))) last.
  Proof.
    induction middle as [|k middle IH]; intros; cbn [mixed_rounds fold_left].
    - apply mixed_last_round_correct.
    - now rewrite IH, mixed_round_correct.
  Qed.

  Lemma mixed_encrypt_correct key input : mixed_encrypt p lane key input = AES key input.
  Proof. apply mixed_rounds_correct. Qed.
End Plan.
