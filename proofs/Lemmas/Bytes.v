(** Facts about bytes and words as numbers, and proof by running through every byte. *)

From Coq Require Import Lia ZifyN.
From Casemate Require Import Base.Words.
Local Open Scope N_scope.

Lemma value_bounded b : value b < 256.
Proof. pose proof (Byte.to_N_bounded b). unfold value. lia. Qed.

Lemma low_byte_value b : low_byte (value b) = b.
Proof. destruct b; reflexivity. Qed.

Lemma value_injective a b : value a = value b -> a = b.
Proof. intro E. rewrite <- (low_byte_value a), E. apply low_byte_value. Qed.

Lemma in_range count n : In n (range count) <-> n < count.
Proof.
  unfold range. set (step := fun '(next, rest) => _).
  assert (Loop : forall k, k <= count ->
            fst (N.iter k step (count, [])) = count - k /\
            (In n (snd (N.iter k step (count, []))) <-> count - k <= n < count)).
  { induction k as [|k IH] using N.peano_ind; intro Hk; [cbn; lia|].
    rewrite N.iter_succ. destruct IH as [Hnext Hrest]; [lia|].
    destruct (N.iter k step (count, [])) as [next rest]. cbn in *. rewrite Hrest. lia. }
  destruct (Loop count) as [_ ->]; lia.
Qed.

Lemma below_4 r : r < 4 -> r = 0 \/ r = 1 \/ r = 2 \/ r = 3.
Proof. lia. Qed.

Lemma of_bits_equal f g : (forall b, b < 8 -> f b = g b) -> of_bits f = of_bits g.
Proof. intro Equal. unfold of_bits. now rewrite !Equal. Qed.

Lemma of_bits_bit x : of_bits (bit x) = x.
Proof. apply low_byte_value. Qed.

Lemma bit_of_bits f b : b < 8 -> bit (of_bits f) b = f b.
Proof.
  assert (All : map (bit (of_bits f)) (range 8) = map f (range 8)).
  { unfold of_bits. change (range 8) with [0; 1; 2; 3; 4; 5; 6; 7]. cbn [map].
    now destruct (f 0), (f 1), (f 2), (f 3), (f 4), (f 5), (f 6), (f 7). }
  intros Small%in_range. now apply (ext_in_map All).
Qed.

Lemma in_all_bytes b : In b all_bytes.
Proof. rewrite <- (low_byte_value b). apply in_map, in_range, value_bounded. Qed.

(** Two functions of two bytes are equal if Coq finds them so on all 65,536 inputs. *)
Lemma on_all_pairs (f g : byte -> byte -> byte) :
  forallb (fun '(a, b) => Byte.eqb (f a b) (g a b)) (list_prod all_bytes all_bytes) = true ->
  forall a b, f a b = g a b.
Proof.
  rewrite forallb_forall. intros Checked a b.
  apply Byte.byte_dec_bl, (Checked (a, b)), in_prod; apply in_all_bytes.
Qed.

Lemma rotl_rotl w a b : rotl (rotl w a) b = rotl w (b + a).
Proof. symmetry. apply N.iter_add. Qed.

Lemma lor_shiftl a b n : b < 2 ^ n -> N.lor (N.shiftl a n) b = a * 2 ^ n + b.
Proof.
  intro Small. assert (Apart : N.land (N.shiftl a n) b = 0).
  { apply N.bits_inj_0. intro i. rewrite N.land_spec. destruct (N.lt_ge_cases i n).
    - now rewrite N.shiftl_spec_low.
    - rewrite <- (N.mod_small b (2 ^ n)), N.mod_pow2_bits_high by assumption. apply andb_false_r. }
  now rewrite <- N.lxor_lor, <- N.add_nocarry_lxor, N.shiftl_mul_pow2.
Qed.

Lemma uint32_four a b c d :
  uint32 ⟨a, b, c, d⟩ = 256 * (256 * (256 * value d + value c) + value b) + value a.
Proof. reflexivity. Qed.

Lemma uint32_rotl w r : r < 4 ->
  uint32 (rotl w r) = N.lor (N.shiftl (uint32 w) (8 * r)) (N.shiftr (uint32 w) (32 - 8 * r))
                      mod 2 ^ 32.
Proof.
  destruct w as [a b c d]. rewrite N.shiftr_div_pow2.
  pose proof (value_bounded a); pose proof (value_bounded b).
  pose proof (value_bounded c); pose proof (value_bounded d).
  intros [-> | [-> | [-> | ->]]]%below_4; cbn [rotl N.iter Pos.iter at0 at1 at2 at3];
    rewrite !uint32_four, lor_shiftl; set (up := 2 ^ (8 * _)); set (down := 2 ^ (32 - _));
    vm_compute in up, down; subst up down; lia.
Qed.
