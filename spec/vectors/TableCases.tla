----------------------------- MODULE TableCases -----------------------------
(* Full tables. Here a table has room for one page, small or big, and that page stands for as *)
(* many real ones as a table holds, if the device has so many.                                *)
EXTENDS Probes

ASSUME TableEntries = IF BigPages = 0 THEN 1 ELSE BigPages

Size == IF BigPages = 0 THEN "small" ELSE "big"
N    == TableEntries

(* Own has pages 2 and 3, and the other channel 4 and 5. *)
Other    == Neighbour
Table(i) == 6 + i
Data(i)  == 8 + i * N

Linking(ch, i, page) == Manage(InSize(Size, ChPde(ch, i, page)))
Filling(ch, i, page) == Manage(InSize(Size, Map(ch, i * N, <<page>>)))
Emptying(s, ch, i)   == LET m == InSize(Size, Unmap(ch, i * N, 1)) IN
                        IF Secure(s, ch) THEN Signed(m) ELSE Manage(m)
Looks(ch, i)         == ForEach(Span(i * N, N), LAMBDA v : Ends(ch, v))

Full(kind) ==
    Then(Opened(kind), Size \o "-full",
         <<Linking(Own, 0, Table(0)), Filling(Own, 0, Data(0))>>
         \o ForEach(Span(0, N), LAMBDA v : Paint(Own, v)))

Try(scene, word, path, o, probes) ==
    Emit(<<Size, scene.after.channel[Own].kind, word>>, "table", Trial(scene, path, o), probes)

(* Another context finds the pages zero. *)
Reclaiming == <<Create(Other, "normal"), Linking(Other, 0, Table(1)), Filling(Other, 0, Data(0))>>
              \o Looks(Other, 0)

ASSUME \A kind \in {"normal", "secure"} : \A scene \in {Full(kind)} :
    LET last == DirectoryEntries - 1 IN
    /\ Try(scene, "last-table", <<Linking(Own, last, Table(1))>>, Filling(Own, last, Data(1)),
           Looks(Own, last) \o Looks(Own, 0))
    /\ Try(scene, "again", <<>>, Filling(Own, 0, Data(1)), Looks(Own, 0))
    /\ Try(scene, "unlink", <<>>, Linking(Own, 0, NoPage), Looks(Own, 0))
    /\ Try(scene, "stolen", SubSeq(Reclaiming, 1, 2), Reclaiming[3],
           Looks(Other, 0) \o Looks(Own, 0))
    /\ Try(scene, "emptied", <<>>, Emptying(scene.after, Own, 0),
           Looks(Own, 0) \o <<Linking(Own, 0, NoPage)>> \o Reclaiming)
    /\ Try(scene, "forced", <<>>, Manage(ChDestroy(Own)), Reclaiming)

ASSUME \A scene \in {Full("secure")} :
    LET cells  == N * PageCells
        second == <<Linking(Own, 1, Table(1)), Filling(Own, 1, Data(1))>>
        common == <<Signed(Joining(Other)), Linking(Other, 0, Table(1)),
                    Filling(Other, 0, Data(0))>>
    IN /\ Try(scene, "whole", second, On(Own, Fill(0, cells, Filled(165))),
              Looks(Own, 0) \o Looks(Own, 1))
       /\ Try(scene, "whole", second, On(Own, CopyWithin(cells, 0, cells)), Looks(Own, 1))
       /\ Try(scene, "common", SubSeq(common, 1, 2), common[3], Looks(Other, 0))
       /\ Try(scene, "common-emptied", common, Emptying(scene.after, Other, 0),
              Looks(Own, 0) \o <<Linking(Own, 0, NoPage), Linking(Other, 0, NoPage)>>)
       /\ Try(scene, "common-left", common, Signed(ChDestroy(Own)), Looks(Other, 0))
=============================================================================
