(** Counter mode undoes itself, so OFB does, and GCM opens what it seals. ECB and CBC
    are undone block by block. *)

From Coq Require Import Lia ZifyN PeanoNat Wf_nat.
From Casemate Require Import Standards.Gcm Lemmas.Xor.

Lemma enough_fuel width : 0 < width -> forall fuel fuel' X,
  length X <= length fuel -> length X <= length fuel' ->
  take_pieces width fuel X = take_pieces width fuel' X.
Proof.
  intro Wide. induction fuel as [|? fuel IH]; intros [|? fuel'] [|x X]; cbn; try easy.
  intros. f_equal. apply IH; rewrite skipn_length; cbn [length]; lia.
Qed.

Lemma pieces_step width X : 0 < width -> X <> [] ->
  pieces width X = firstn width X :: pieces width (skipn width X).
Proof.
  destruct X as [|x X]; [easy|]. intros Wide _. cbn. f_equal.
  apply enough_fuel; rewrite ?skipn_length; cbn [length]; lia.
Qed.

Lemma xor_bytes_length X Y : length (xor_bytes X Y) = min (length X) (length Y).
Proof. unfold xor_bytes. now rewrite map_length, combine_length. Qed.

Lemma xor_bytes_twice X Y : length X <= length Y -> xor_bytes (xor_bytes X Y) Y = X.
Proof.
  unfold xor_bytes. revert Y. induction X as [|x X IH]; intros [|y Y]; try easy.
  cbn [length combine map]. intro. now rewrite xor_cancel, IH by lia.
Qed.

Section CounterMode.
  Variables CIPH next : block -> block.
  Let crypt T X := counter_mode CIPH next T (pieces 16 X).

  (** [X] is the first piece: a whole block, or all that there is. *)
  Lemma crypt_step T X Y : length X = 16 \/ 0 < length X <= 16 /\ Y = [] ->
    crypt T (X ++ Y) = xor_bytes X (bytes_of (CIPH T)) ++ crypt (next T) Y.
  Proof.
    intro First. unfold crypt.
    rewrite pieces_step; [|lia | destruct X; [cbn in First; lia | easy]].
    rewrite firstn_app, skipn_app, firstn_all2, skipn_all2 by lia.
    destruct First as [-> | [_ ->]].
    - cbn [Nat.sub firstn skipn]. now rewrite app_nil_r.
    - now rewrite firstn_nil, skipn_nil, app_nil_r.
  Qed.

  Lemma counter_mode_twice X T : crypt T (crypt T X) = X.
  Proof.
    revert T. induction X as [X IH] using (induction_ltof1 _ (@length byte)). intro T.
    destruct (Nat.eq_0_gt_0_cases (length X)) as [->%length_zero_iff_nil | Nonempty]; [easy|].
    pose proof (firstn_length 16 X) as Head. pose proof (skipn_length 16 X) as Tail.
    assert (Pad : length (bytes_of (CIPH T)) = 16) by reflexivity.
    assert (length X >= 16 \/ length X < 16 /\ skipn 16 X = []) as Rest
      by (rewrite <- length_zero_iff_nil; lia).
    rewrite <- (firstn_skipn 16 X), !crypt_step.
    - rewrite xor_bytes_twice, IH; [reflexivity | unfold ltof; lia | lia].
    - rewrite xor_bytes_length. destruct Rest as [? | [? ->]]; [left | right; split]; easy || lia.
    - destruct Rest as [? | [? ->]]; [left | right; split]; easy || lia.
  Qed.
End CounterMode.

Lemma OFB_twice CIPH IV P : OFB CIPH IV (OFB CIPH IV P) = P.
Proof.
  assert (Same : forall X T, feed_back CIPH T X = counter_mode CIPH CIPH T X).
  { induction X as [|x X IH]; intro T; cbn [feed_back counter_mode]; now rewrite ?IH. }
  unfold OFB. rewrite !Same. apply counter_mode_twice.
Qed.

Lemma size_length X : size X = N.of_nat (length X).
Proof.
  unfold size. induction X as [|x X IH] using rev_ind; [reflexivity|].
  rewrite fold_left_app, app_length, IH. cbn [fold_left length]. lia.
Qed.

Lemma whole_blocks X : (size X mod 16 = 0)%N -> exists blocks, X = flat_map bytes_of blocks.
Proof.
  rewrite size_length. induction X as [X IH] using (induction_ltof1 _ (@length byte)).
  destruct X as [|x X]; [now exists []|]. intro Whole.
  do 15 (destruct X as [|? X]; [discriminate Whole|]).
  destruct (IH X) as [blocks ->]; [unfold ltof; cbn [length]; lia | cbn [length] in Whole; lia |].
  eexists (⟨⟨_, _, _, _⟩, ⟨_, _, _, _⟩, ⟨_, _, _, _⟩, ⟨_, _, _, _⟩⟩ :: blocks). reflexivity.
Qed.

Lemma blocks_of_bytes blocks : blocks_of (flat_map bytes_of blocks) = blocks.
Proof.
  unfold blocks_of. induction blocks as [|[[] [] [] []] blocks IH]; [reflexivity|].
  rewrite pieces_step by (easy || lia). cbn [map]. f_equal. exact IH.
Qed.

Section Inverse.
  Variables CIPH InvCIPH : block -> block.
  Hypothesis Inverts : forall X, InvCIPH (CIPH X) = X.

  Lemma ECB_inverse P : (size P mod 16 = 0)%N -> ECB InvCIPH (ECB CIPH P) = P.
  Proof.
    assert (Map : forall f X, ECB f X = flat_map bytes_of (map f (blocks_of X))).
    { intros. unfold ECB. now rewrite !flat_map_concat_map, map_map. }
    intros [blocks ->]%whole_blocks.
    now rewrite !Map, !blocks_of_bytes, map_map, (map_ext _ _ Inverts), map_id.
  Qed.

  Lemma CBC_inverse IV P : (size P mod 16 = 0)%N ->
    CBC_decrypt InvCIPH IV (CBC_encrypt CIPH IV P) = P.
  Proof.
    intros [blocks ->]%whole_blocks. unfold CBC_decrypt, CBC_encrypt. rewrite !blocks_of_bytes.
    f_equal. revert IV. induction blocks as [|B blocks IH]; intro IV; cbn [chain unchain].
    - reflexivity.
    - now rewrite Inverts, xor_cancel, IH.
  Qed.
End Inverse.

Lemma GCM_AD_exactly CIPH IV C A T P :
  GCM_AD CIPH IV C A T = Some P <-> GCM_AE CIPH IV P A = (C, T).
Proof.
  unfold GCM_AD, GCM_AE, GCTR. generalize (tag CIPH IV A), (inc 32 (J0 CIPH IV)). intros tag ICB.
  destruct list_eq_dec as [-> | Forged]; split; intros [= <-]; subst.
  - now rewrite counter_mode_twice.
  - now rewrite counter_mode_twice.
  - contradiction.
Qed.
