-------------------------------- MODULE Probes --------------------------------
(* Probes show that after a trial the device is in the state that Step gave. *)
EXTENDS Stage

Users(s)     == {ch \in Channels : s.channel[ch].kind \in {"normal", "secure"}}
FreePages(s) == {p \in Protected : Free(s, p)}
Fresh(s)     == Min(FreePages(s))
Spare(s)     == Min(FreePages(s) \ {Fresh(s)})

MappedBy(s, ch)    == {v \in VirtualPages : Mapped(s, ch, v)}
InContext(s, ch)   == UNION {MappedBy(s, other) : other \in Siblings(s, ch) \cap Users(s)}
PagesMapped(s)     == UNION {{Lookup(s, ch, v).page : v \in MappedBy(s, ch)} : ch \in Users(s)}
AccessedPages(c)   == {PageOf(a) : a \in Addresses(c)}

Ends(ch, v) == ForEach(CellsOf(v), LAMBDA a : <<Look(ch, a)>>)
MmioEnds(p) == ForEach(CellsOf(p), LAMBDA a : <<MmioRead(a, 1)>>)

(* Each channel reads every page that its context mapped or maps, and those that were named. *)
MappingProbes(trial) ==
    LET s == trial.before
        t == trial.after
        c == trial.command
        Asked(ch) == IF c.op \in {"READ", "WRITE"} /\ ch = trial.operation.carrier
                     THEN AccessedPages(c) \cap VirtualPages
                     ELSE IF ~Has(c, "channel") \/ c.channel # ch THEN {}
                     ELSE IF Has(c, "virtual") /\ c.count <= 2 THEN RangeOf(c) \cap VirtualPages
                     ELSE {0}
        Page(ch, v) == IF Mapped(t, ch, v) THEN Ends(ch, v) ELSE <<Look(ch, FirstCell(v))>>
        written == IF c.op = "MMIO_WRITE" THEN AccessedPages(c) ELSE {}
    IN ForEach(Channels, LAMBDA ch :
           ForEach(Asked(ch) \cup InContext(s, ch) \cup InContext(t, ch), LAMBDA v : Page(ch, v)))
       \o ForEach((PagesMapped(s) \cup PagesMapped(t) \cup written) \cap Unprotected, MmioEnds)

(* A new normal channel asks for each page. It is refused, or it reads zeros. *)
PageProbes(t, pages) ==
    LET own == Sorted(FreePages(t) \ pages)
        n   == Len(own)
    IN When(pages # {},
            <<Manage(ChCreate(Prober, "normal", own[n], own[n - 1], 0)),
              Link(Prober, 0, own[n - 2])>>
            \o ForEach(pages, LAMBDA p :
                   <<Manage(Map(Prober, 0, <<p>>))>>
                   \o When(Free(t, p), Ends(Prober, 0) \o <<Manage(Unmap(Prober, 0, 1))>>)))

(* The protected pages that a trial named or changed. *)
PagesOf(trial) ==
    LET c == trial.command
        named == CASE Has(c, "page")       -> {c.page}
                   [] Has(c, "pages")      -> UNION {Span(p, PagesIn(c.page_size)) :
                                                        p \in Range(c.pages)}
                   [] Has(c, "descriptor") -> {c.descriptor, c.directory}
                   [] c.op = "MMIO_WRITE"  -> AccessedPages(c)
                   [] OTHER                -> {}
    IN {p \in Protected : p \in named \/ trial.before.pmm[p] # trial.after.pmm[p]}

(* Was the message spent, and is the next one still in turn? *)
SpentProbes(trial) ==
    LET o == trial.operation
        m == o.message
    IN When(o.op = "SUBMIT" /\ Has(m, "counter") /\ m.counter # 0,
            <<o>> \o When(Secure(trial.after, Own),
                          CASE m.op = "SEALED"    -> <<On(Own, Read(0, 0))>>
                            [] m.op = "CH_CREATE" ->
                                   <<Signed(Join(Own, ContextOf(trial.after, Own), 0, 0))>>
                            [] OTHER              -> <<Signed(Unmap(Own, 0, 0))>>))

(* The least that follows a refusal: Own's memory is as it was, and what was to be made or *)
(* unmapped is as it was too.                                                              *)
Glimpse(trial) ==
    LET c == trial.command IN
    SpentProbes(trial) \o <<Look(Own, LastCell(Middle))>>
    \o When(c.op = "CH_CREATE" /\ c.channel = Last, <<Look(Last, 0)>>)
    \o When(c.op = "CH_PTE" /\ c.virtual \in VirtualPages \ {Middle},
            <<Look(Own, FirstCell(c.virtual))>>)

InSize(page_size, m) == [m EXCEPT !.page_size = page_size]

(* A new table works from its first byte to its last, and no further. *)
TableProbes(m) ==
    LET first == m.index * TableEntries
        final == first + TableEntries - 1
        n     == PagesIn(m.page_size)
        MapOne(v, p) == Manage(InSize(m.page_size, Map(m.channel, v, <<p>>)))
    IN <<MapOne(first, 0), MapOne(final + 1 - n, UnprotectedPages - n),
         On(m.channel, Write(FirstCell(first), <<5>>)),
         On(m.channel, Write(LastCell(final), <<6>>)),
         MmioRead(0, 1), MmioRead(LastCell(1), 1)>>
       (* The middle table and the last are not neighbours on a real device. *)
       \o When(m.index # 1, <<On(m.channel, Read(LastCell(final), 2))>>)

(* A channel that is made again on the same pages inherits no table and no entry. *)
RebirthProbes(s, t, ch) ==
    LET c == s.channel[ch]
        Relink(i, page_size) ==
            When(c.tables[i, page_size] # NoPage,
                 <<Manage(InSize(page_size, ChPde(ch, i, c.tables[i, page_size])))>>)
    IN <<IF ChannelsOf(t, c.context) = {}
         THEN Manage(ChCreate(ch, c.kind, c.descriptor, c.directory, 0))
         ELSE Signed(Join(ch, c.context, c.descriptor, c.directory))>>
       \o ForEach(Indices, LAMBDA i : Relink(i, "small") \o Relink(i, "big"))
       \o ForEach(MappedBy(s, ch), LAMBDA v : <<Look(ch, FirstCell(v))>>)

(* Use what the command made, or what it made room for. *)
UseProbes(trial) ==
    LET m == trial.command
        t == trial.after
        Again(page) == Manage(InSize(m.page_size, Map(m.channel, m.virtual, <<page>>)))
    IN CASE m.op = "RESET" -> <<Manage(ChCreate(Own, "secure", Fresh(t), Spare(t), 0))>>
         [] m.op = "CH_DESTROY" -> RebirthProbes(trial.before, t, m.channel)
         [] m.op = "CH_PDE" ->
                IF m.page # NoPage /\ t.pmm[m.page].entries = 0 THEN TableProbes(m)
                ELSE <<Manage(InSize(m.page_size, Map(m.channel, m.index * TableEntries, <<0>>)))>>
         [] m.op = "CH_PTE" /\ m.pages # <<>> ->
                <<On(m.channel, Write(LastCell(m.virtual), <<7>>))>>
                \o ForEach(Siblings(t, m.channel), LAMBDA ch : Ends(ch, m.virtual))
         (* An authorisation cannot free the next allocation there. *)
         [] m.op = "CH_PTE" /\ m.counter # 0 ->
                <<Again(Lookup(trial.before, m.channel, m.virtual).page), trial.operation,
                  Signed([m EXCEPT !.count = 1])>>
         [] OTHER -> <<>>

(* A reference too many shows only when the context has gone, and one too few as it goes. *)
TeardownProbes(trial) ==
    LET t == trial.after
        channels == IF Has(trial.command, "channel") /\ trial.command.channel \in Users(t)
                    THEN Siblings(t, trial.command.channel) ELSE {}
        pages == {p \in PagesOf(trial) : \E ch \in channels : t.pmm[p].owner = ContextOf(t, ch)}
        Ask(p) == <<Manage(Map(Prober, 0, <<p>>))>>
    IN When(Cardinality(channels) > 1 /\ pages # {},
            ForEach(channels, LAMBDA ch : <<Signed(ChDestroy(ch))>> \o Ask(Min(pages)))
            \o Ends(Prober, 0))

StateProbes(trial) ==
    When(~Live(trial.after, Bootstrap), <<Manage(GetCertificates), MmioBind(Bootstrap, 0)>>)
    \o SpentProbes(trial)
    \o When(trial.status = "WITHHELD",
            ForEach(Users(trial.after), LAMBDA ch : <<On(ch, Read(0, 0))>>))
    \o MappingProbes(trial) \o PageProbes(trial.after, PagesOf(trial))
    \o When(trial.status = "OK", UseProbes(trial)) \o TeardownProbes(trial)
=============================================================================
