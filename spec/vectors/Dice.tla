-------------------------------- MODULE Dice --------------------------------
(* Chance that is the same on every machine. It picks only among numbers and from sequences, *)
(* since the order of TLC's other sets depends on what else TLC has read.                    *)
EXTENDS Cases

(* The Lehmer generator with multiplier 48271 and modulus 2^31 - 1, by Schrage's method. *)
Roll(seed) ==
    LET next == 48271 * (seed % 44488) - 3399 * (seed \div 44488) IN
    IF next > 0 THEN next ELSE next + 2147483647

RECURSIVE Rolls(_, _)
Rolls(seed, n) ==
    IF n = 0 THEN <<>> ELSE Given(Roll(seed), LAMBDA die : <<die>> \o Rolls(die, n - 1))

(* Enough for one move. The next throw starts from its last die. *)
Throw(seed)   == Rolls(seed, 10)
Rethrow(dice) == Throw(dice[Len(dice)])
(* The first rolls from small seeds are alike. *)
FirstThrow(seed) == Rethrow(Throw(seed))

OneIn(n, die)   == die % n = 0
Draw(list, die) == list[(die % Len(list)) + 1]
Pick(numbers, die) ==
    Given(numbers, LAMBDA set :
        CHOOSE x \in set : Cardinality({y \in set : y < x}) = die % Cardinality(set))

(* F of one of the numbers, or the empty script if there is none. *)
With(numbers, die, F(_)) ==
    Given(numbers, LAMBDA set : IF set = {} THEN <<>> ELSE Given(Pick(set, die), F))
Preferring(liked, others) == IF liked = {} THEN others ELSE liked

(* A list in which each word occurs as often as its weight says. *)
Weighted(pairs) == Flatten(Each(pairs, LAMBDA pair : Repeat(pair[2], pair[1])))
=============================================================================
