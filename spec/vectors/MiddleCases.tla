----------------------------- MODULE MiddleCases -----------------------------
(* The middles of pages. Here a page has six cells: one at each end, and two that touch at each *)
(* of two places between. So a range can start and end anywhere, with a cell on either side.    *)
EXTENDS Probes

ASSUME PageCells = 6

(* The cells that touch the next one. *)
Pairs(first, last) == {cell \in first .. last - 1 : cell % 2 = 1}
Sweep(first, last, Access(_, _)) ==
    <<Access(first, 1)>> \o ForEach(Pairs(first, last), LAMBDA a : <<Access(a, 2)>>)
    \o <<Access(last, 1)>>

Reads(ch, first, last) == Sweep(FirstCell(first), LastCell(last), LAMBDA a, n : On(ch, Read(a, n)))
Writes(first, last) ==
    Sweep(FirstCell(first), LastCell(last),
          LAMBDA a, n : On(Own, Write(a, [i \in 1 .. n |-> 10 + a + i - FirstCell(Left)])))

(* Left and Middle are two small pages out of order, or one big page. *)
Data(page_size) == IF page_size = "big" THEN <<14>> ELSE <<15, 14>>
Furnishing(ch, page_size, table) ==
    <<Manage(InSize(page_size, ChPde(ch, 0, table))),
      Manage(InSize(page_size, Map(ch, Left, Data(page_size))))>>
Painted(kind, page_size) ==
    Then(Opened(kind), page_size, Furnishing(Own, page_size, OwnTable(0)) \o Writes(Left, Middle))

Between(first, last) ==
    ToString(first - FirstCell(Left)) \o "-to-" \o ToString(last - FirstCell(Left))

ASSUME \A page_size \in PageSizes : \A scene \in {Painted("secure", page_size)} :
    LET Try(words, c, first, last) ==
            Emit(<<page_size>> \o words, "narrow", Trial(scene, <<>>, On(Own, c)),
                 Reads(Own, first, last))
    IN (* Within a page, and from each cell of one into the next. *)
       /\ \A first \in CellsOf(Left) :
          \A last \in {a \in CellsOf(Left) : a >= first /\ page_size = "small"}
                      \cup {first + PageCells, LastCell(Middle) + FirstCell(Left) - first} :
              Try(<<Between(first, last)>>, Fill(first, last - first + 1, Filled(165)),
                  Left, PageOf(last))
       /\ \A first \in CellsOf(Left) : \A last \in {first, LastCell(Left) - 1, LastCell(Left)} :
              last >= first =>
                  Try(<<Between(first, last)>>,
                      CopyWithin(first + PageCells, first, last - first + 1), Middle, Middle)
       (* Within one page, to a place that is aligned otherwise. *)
       /\ \A to \in Pairs(FirstCell(Left), LastCell(Left) + 1) :
          \A from \in Pairs(FirstCell(Left), LastCell(Left) + 1) \ {to} :
              Try(<<"shifted", Between(from, to)>>, CopyWithin(to, from, 2), Left, Middle)

(* However a page becomes free, all of it is zero, whether it held data or the device's own. *)
Endings(s, page_size) ==
    LET unmap == InSize(page_size, Unmap(Own, Left, Len(Data(page_size)))) IN
    [forced |-> Manage(ChDestroy(Own)), reset |-> Reset,
     unmapped |-> IF Secure(s, Own) THEN Signed(unmap) ELSE Manage(unmap)]
    @@ IF Secure(s, Own) THEN [authorised |-> Signed(ChDestroy(Own))] ELSE <<>>

Reclaiming(t, pages) ==
    When(~Live(t, Bootstrap), <<MmioBind(Bootstrap, 0)>>)
    \o <<Manage(ChCreate(Prober, "normal", 20, 21, 0)), Link(Prober, 0, 22)>>
    \o ForEach(pages \cap FreePages(t), LAMBDA p :
           <<Manage(Map(Prober, 0, <<p>>))>> \o Reads(Prober, 0, 0)
           \o <<Manage(Unmap(Prober, 0, 1))>>)

ASSUME \A page_size \in PageSizes, kind \in {"normal", "secure"} :
    \A scene \in {Painted(kind, page_size)} : \A endings \in {Endings(scene.after, page_size)} :
    \A how \in DOMAIN endings : \A trial \in {Trial(scene, <<>>, endings[how])} :
        Emit(<<page_size, kind, how>>, "narrow", trial,
             Reclaiming(trial.after, Protected \ FreePages(scene.after)))

(* MMIO and an engine agree on every byte of an unprotected page, and a reset clears it. *)
ASSUME \A page \in Unprotected :
    LET Mmio(Access(_, _)) == Sweep(FirstCell(page), LastCell(page), Access)
        reads  == Mmio(MmioRead)
        writes == Mmio(LAMBDA a, n : MmioWrite(a, [i \in 1 .. n |-> 40 + a + i]))
        path   == <<Link(Own, 0, OwnTable(0)), Manage(Map(Own, Left, <<page>>))>>
        Try(word, script, probes) ==
            Emit(<<word, ToString(page)>>, "narrow",
                 Trial(Opened("secure"), path \o SubSeq(script, 1, Len(script) - 1),
                       script[Len(script)]),
                 probes)
    IN /\ Try("to-engine", writes, Reads(Own, Left, Left))
       /\ Try("to-mmio", Writes(Left, Left), reads)
       /\ Try("unprotected", writes \o <<Reset>>, reads)
=============================================================================
