----------------------------- MODULE BigPageCases -----------------------------
(* Big pages: alone, beside small ones, shared by siblings, and under the engines. *)
EXTENDS Wandering, Transfers

BigTable(index) == 11 + 2 * index  \* Each is the second half of a big page whose first is free.
BigData(v)      == IF v = Right THEN 14 ELSE 18
LinkBig(ch, i, page) == Manage(Big(ChPde(ch, i, page)))
MapBig(ch, v, pages) == Manage(Big(Map(ch, v, pages)))
StockBig(ch, v, page) == <<MapBig(ch, v, <<page>>)>> \o Paint(ch, v) \o Paint(ch, v + 1)

Explore(scene) == TryChannels(scene, PageSizes)

Tables(kind) ==
    Then(Opened(kind), "both-tables", <<Link(Own, 0, OwnTable(0)), LinkBig(Own, 0, BigTable(0))>>)
One(kind) == Then(Tables(kind), "big", StockBig(Own, Left, BigData(Left)))

Alone(kind) == <<
    Then(Opened(kind), "big-table", <<LinkBig(Own, 0, BigTable(0))>>),
    Tables(kind), One(kind),
    Then(Tables(kind), "big-unprotected", StockBig(Own, Left, 0)),
    Then(Tables(kind), "small-left", Stock(Own, Left, <<16>>)),
    Then(Tables(kind), "small-middle",
         Stock(Own, Middle, <<15>>) \o <<LinkBig(Own, 1, BigTable(1))>>),
    Then(Tables(kind), "two-at-once", <<MapBig(Own, Left - 2, <<18, 14>>)>> \o Paint(Own, Middle)),
    Then(One(kind), "big-right",
         <<LinkBig(Own, 1, BigTable(1))>> \o StockBig(Own, Right, BigData(Right))),
    Then(One(kind), "small-right", <<Link(Own, 1, OwnTable(1))>> \o Stock(Own, Right, <<14>>)),
    Then(Tables(kind), "beside-secure", Settled("secure"))>>

ASSUME \A kind \in {"normal", "secure"} : \A scenes \in {Alone(kind)} :
    \A i \in DOMAIN scenes : Explore(scenes[i])
ASSUME Try(One("secure"), Reset)

Joined  == Then(One("secure"), "joined", <<Signed(Joining(Sibling))>>)
Private == Then(Joined, "private-tables", <<Link(Sibling, 0, 12), LinkBig(Sibling, 0, 13)>>)
Warm    == <<On(Sibling, Read(LastCell(Left), 2))>>
Together == <<
    Joined, Private,
    Then(Joined, "shared-table", <<LinkBig(Sibling, 0, BigTable(0))>> \o Warm),
    Then(Private, "common-page", <<MapBig(Sibling, Left, <<BigData(Left)>>)>> \o Warm),
    Then(Tables("secure"), "siblings-small",
         <<Signed(Joining(Sibling)), Link(Sibling, 0, 12)>> \o Stock(Sibling, Middle, <<15>>)),
    (* The same unprotected pages at the same addresses still differ in size. *)
    Then(Tables("secure"), "siblings-unprotected",
         <<Signed(Joining(Sibling)), Link(Sibling, 0, 12)>> \o Stock(Sibling, Left, <<0, 1>>))>>
ASSUME \A i \in DOMAIN Together : Explore(Together[i])

(* Another context wants each half of a big page. *)
ASSUME \A scene \in {Then(One("secure"), "beside-normal", Settled("normal"))} :
    \A p \in Span(BigData(Left), BigPages) :
    \A m \in {Map(Neighbour, Left, <<p>>), ChPde(Neighbour, 1, p),
              ChCreate(Last, "normal", 20, p, 0)} :
        \A trial \in {Trial(scene, <<>>, Manage(m))} :
            Emit(<<"half", ToString(p % BigPages)>>, "narrow", trial, StateProbes(trial))

ASSUME Order(<<"odd">>, Private,
             Draft(Bootstrap, [first |-> 20, second |-> 22] @@ Big(Map(Own, 0, <<20, 22>>))),
             [across |-> [virtual |-> Left],
              no_table |-> [virtual |-> Right], mapped |-> [virtual |-> Left - 2],
              first_odd |-> [first |-> 21], second_odd |-> [second |-> 23],
              first_hidden |-> [first |-> 26], second_hidden |-> [second |-> 26],
              first_table |-> [first |-> 10], second_aliased |-> [second |-> BigData(Left)]],
             [twice_odd |-> [first |-> 21, second |-> 21], past_end |-> [virtual |-> End],
              top_bit |-> [virtual |-> High]],
             StateProbes)
ASSUME Singly(<<"odd">>, Private, Draft(Bootstrap, Big(Unmap(Own, Left, 1))),
              [empty |-> [count |-> 0], huge |-> [count |-> 99],
               odd_start_with_no_table |-> [virtual |-> Right + 1]],
              StateProbes)

-----------------------------------------------------------------------------
Mapping ==
    Then(Opened("secure"), "two-big",
         <<LinkBig(Own, 0, BigTable(0)), LinkBig(Own, 1, BigTable(1)),
           MapBig(Own, Left, <<BigData(Left)>>), MapBig(Own, Right, <<BigData(Right)>>)>>
         \o Bootstrapping(Own) \o Loading(Own, 0))
Mixed ==
    Then(Mapping, "mixed",
         <<Signed(Big(Unmap(Own, Right, 1))), Link(Own, 1, OwnTable(1)),
           Manage(Map(Own, Right, <<15, 0>>))>> \o Painting)

ASSUME \A scene \in {Then(Mapping, "painted", Painting)} :
    Transfer(<<"big">>, scene, Own) /\ Long(<<"big">>, scene, Own)
ASSUME Long(<<"mixed">>, Mixed, Own)
ASSUME Bulk(<<"big">>, Mapping)
ASSUME \A c \in {CopyTo(AcrossTables, 2, "first"), Move(0, AcrossTables, Beyond, 2)} :
    Check(<<"mixed">>, "wide", Mixed, Staging(c), On(Own, c))

ASSUME \A seed \in 1 .. 4 : Wander(Opened("secure"), seed, <<"small", "big">>)
=============================================================================
