------------------------------ MODULE Wandering ------------------------------
(* Scenes that nobody scripted: the states that short walks reach. Their trials come after those *)
(* of the scripted scenes, so only a class that those have missed makes a case.                  *)
EXTENDS Mappings, Moves

Strolling == Weighted(<<<<"join", 2>>, <<"open", 1>>, <<"grow", 24>>, <<"catch-up", 3>>>>)

(* It leaves the prober and the good pages alone, and maps only where the trials look. *)
Tidy(t) ==
    /\ ~Live(t, Prober)
    /\ \A p \in Protected : p >= Good("small")[1] => Free(t, p)
    /\ \A ch \in Users(t) : /\ MappedBy(t, ch) \subseteq Left - 2 .. Right + 1
                            /\ \A size \in PageSizes : SlotIn(t, ch, 2, size) = NoPage

(* The script of so many more moves that are tidy and that succeed. *)
RECURSIVE Stroll(_, _, _)
Stroll(w, moves, throws) ==
    IF moves = 0 \/ throws = 0 THEN <<>> ELSE
    Given(NextScript(w, Strolling), LAMBDA script :
    Given(Play(w.state, script), LAMBDA played :
    Given([w EXCEPT !.dice = Rethrow(@)], LAMBDA next :
        IF script # <<>> /\ Tidy(played.state)
           /\ \A step \in Range(played.steps) : step[3][1] = "OK"
        THEN script \o Given([next EXCEPT !.state = played.state],
                             LAMBDA moved : Stroll(moved, moves - 1, throws - 1))
        ELSE Stroll(next, moves, throws - 1))))

Wander(scene, seed, page_sizes) ==
    \A script \in {Stroll(Walker(scene.after, seed, page_sizes), 8, 200)} :
        TryChannels(Then(scene, "walk-" \o ToString(seed), script), Range(page_sizes))
=============================================================================
