-------------------------------- MODULE Lists --------------------------------
(* What the makers of vectors need of sequences, and of TLC. *)
EXTENDS Naturals, Sequences

RECURSIVE Flatten(_)
Flatten(lists) == IF lists = <<>> THEN <<>> ELSE Head(lists) \o Flatten(Tail(lists))

RECURSIVE Sorted(_)
Sorted(set) ==
    IF set = {} THEN <<>>
    ELSE LET least == CHOOSE x \in set : \A y \in set : x <= y IN <<least>> \o Sorted(set \ {least})

When(condition, list) == IF condition THEN list ELSE <<>>

RECURSIVE Spaced(_)
Spaced(words) == IF Len(words) = 1 THEN words[1] ELSE words[1] \o " " \o Spaced(Tail(words))

(* TLC works out an argument each time that it is used, and crashes on an EXCEPT of a function *)
(* that it has left unevaluated. This works out x once, before F(x).                           *)
Given(x, F(_)) == CHOOSE result \in {F(value) : value \in {x}} : TRUE
=============================================================================
