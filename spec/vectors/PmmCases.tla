------------------------------- MODULE PmmCases -------------------------------
(* Small pages: a channel alone, beside another context, and with siblings. *)
EXTENDS Wandering

Tables(kind) ==
    Then(Opened(kind), "tables", <<Link(Own, 0, OwnTable(0)), Link(Own, 1, OwnTable(1))>>)

(* A layout says what Left, Middle and Right map: nothing, a protected page or an unprotected. *)
Layouts ==
    {layout \in [1 .. 3 -> {"x", "p", "u"}] :
        /\ Cardinality({i \in 1 .. 3 : layout[i] # "x"}) \in {1, 2}
        /\ Cardinality({i \in 1 .. 3 : layout[i] = "u"}) <= 1}
PageFor(layout, i) == IF layout[i] = "u" THEN Max(Unprotected) ELSE DataAt(Left + i - 1)

Laid(tables, layout) ==
    Then(tables, layout[1] \o layout[2] \o layout[3],
         ForEach({i \in 1 .. 3 : layout[i] # "x"},
                 LAMBDA i : Stock(Own, Left + i - 1, <<PageFor(layout, i)>>)))

(* Left and Middle as one allocation. *)
Joint(tables, layout) ==
    Then(tables, "joint-" \o layout[1] \o layout[2],
         Stock(Own, Left, <<PageFor(layout, 1), PageFor(layout, 2)>>))

Explore(scene) == TryChannels(scene, {"small"})

ASSUME \A kind \in {"normal", "secure"} : \A tables \in {Tables(kind)} :
    /\ Explore(Opened(kind))
    /\ \A i \in {0, 1} :
           Explore(Then(Opened(kind), "table-" \o ToString(i), <<Link(Own, i, OwnTable(i))>>))
    /\ Explore(tables)
    /\ \A layout \in Layouts :
           \A scene \in {Laid(tables, layout)} : Explore(scene) /\ Try(scene, Reset)
    /\ \A layout \in {<<"p", "p">>, <<"p", "u">>, <<"u", "p">>} : Explore(Joint(tables, layout))

(* With one table, the other index is free for any page. With two, ranges can cross. *)
One(kind) ==
    Then(Opened(kind), "one-page",
         <<Link(Own, 0, OwnTable(0))>> \o Stock(Own, Middle, <<DataAt(Middle)>>))
Two(kind) == Laid(Tables(kind), <<"x", "x", "p">>)

ASSUME \A kind \in {"normal", "secure"}, other \in {"normal", "secure"} :
    /\ \A scene \in {Then(One(kind), "beside-" \o other, Settled(other))} :
           Explore(scene) /\ TryPages(scene) /\ Try(scene, Reset)
    /\ Explore(Then(Two(kind), "beside-" \o other, Settled(other)))

-----------------------------------------------------------------------------
(* Siblings. Each reads what it maps, so that a device's TLBs are warm. *)

Joined       == Then(One("secure"), "joined", <<Signed(Joining(Sibling))>>)
Share(ch, v, pages) == <<Manage(Map(ch, v, pages)), On(ch, Read(FirstCell(v), 1))>>
SharedTable  == Then(Joined, "shared-table",
                     <<Link(Sibling, 0, OwnTable(0)), On(Sibling, Read(FirstCell(Middle), 1))>>)
PrivateTable == Then(Joined, "private-table", <<Link(Sibling, 0, SiblingsTable)>>)
CommonPage   == Then(PrivateTable, "common-page", Share(Sibling, Middle, <<DataAt(Middle)>>))

Streams == <<
    Joined, SharedTable, PrivateTable, CommonPage,
    Then(SharedTable, "emptied", <<Signed(Unmap(Sibling, Middle, 1))>>),
    Then(SharedTable, "filled-by-sibling", Stock(Sibling, Left, <<DataAt(Left)>>)),
    Then(PrivateTable, "private-page", Stock(Sibling, Left, <<DataAt(Left)>>)),
    (* One command maps a fresh page and a common one, which keeps its allocation number. *)
    Then(PrivateTable, "half-common",
         Share(Sibling, Left, <<DataAt(Left), DataAt(Middle)>>) \o Paint(Sibling, Left)),
    Then(PrivateTable, "private-unprotected", Stock(Sibling, Left, <<1>>)),
    Then(PrivateTable, "common-unprotected",
         Stock(Own, Left, <<1>>) \o Share(Sibling, Left, <<1>>)),
    (* Three links and two tables hold one page. *)
    Then(CommonPage, "third", <<Signed(Joining(Last)), Link(Last, 0, OwnTable(0)),
                                On(Last, Read(FirstCell(Middle), 1))>>),
    Then(CommonPage, "beside-secure", Settled("secure")),
    Then(SharedTable, "founder-gone", <<Signed(ChDestroy(Own))>>)>>

ASSUME \A i \in DOMAIN Streams : Explore(Streams[i]) /\ Try(Streams[i], Reset)
ASSUME TryPages(CommonPage)

(* The founder's number goes to another context, which gains nothing by it. *)
ASSUME \A kind \in {"normal", "secure"} :
    \A scene \in {Then(CommonPage, "founder-now-" \o kind,
                       <<Signed(ChDestroy(Own)), Create(Own, kind), Link(Own, 0, OwnTable(0))>>)} :
    \A m \in {Map(Own, Middle, <<DataAt(Middle)>>), ChPde(Own, 1, SiblingsTable), ChDestroy(Own)} :
        \A trial \in {Trial(scene, <<>>, Manage(m))} :
            Emit(scene.name, "narrow", trial, StateProbes(trial))

ASSUME \A seed \in 1 .. 14 : Wander(Opened("secure"), seed, <<"small">>)
=============================================================================
