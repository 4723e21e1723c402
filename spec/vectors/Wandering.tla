------------------------------ MODULE Wandering ------------------------------
(* Scenes that nobody scripted: the states that short walks reach. Their trials come after those *)
(* of the scripted scenes, so only a class that those have missed makes a case.                  *)
EXTENDS Mappings, Moves

Strolling == Weighted(<<<<"join", 2>>, <<"open", 1>>, <<"grow", 24>>, <<"catch-up", 3>>>>)

(* It keeps the channels' roles, leaves the good pages alone, and maps only where trials look. *)
Tidy(t) ==
    /\ ~Live(t, Prober) /\ ContextOf(t, Neighbour) # Own
    /\ \A ch \in Users(t) \ {Neighbour} : ContextOf(t, ch) = Own
    /\ \A p \in Protected : p >= Good("small")[1] => Free(t, p)
    /\ \A ch \in Users(t) : /\ MappedBy(t, ch) \subseteq Left - 2 .. Right + 1
                            /\ \A size \in PageSizes : SlotIn(t, ch, 2, size) = NoPage

(* The walker in TLC's register 2 makes so many moves that are tidy and that succeed. *)
Stroll(moves) ==
    \A throw \in 1 .. 300 : \A w \in {TLCGet(2)} : w.moves < moves =>
        \A script \in {NextScript(w, Strolling)} : \A played \in {Play(w.state, script)} :
            LET good == /\ script # <<>> /\ Tidy(played.state)
                        /\ \A step \in Range(played.steps) : step[3][1] = "OK"
                next == [w EXCEPT !.dice = Rethrow(@)]
            IN TLCSet(2, IF ~good THEN next
                         ELSE [next EXCEPT !.state = played.state, !.moves = @ + 1,
                                           !.script = @ \o script])

Wander(scene, seed, page_sizes) ==
    /\ TLCSet(2, [moves |-> 0, script |-> <<>>] @@ Walker(scene.after, seed, page_sizes))
    /\ Stroll(8)
    /\ \A script \in {TLCGet(2).script} :
           TryChannels(Then(scene, "walk-" \o ToString(seed), script), Range(page_sizes))
=============================================================================
