--------------------------- MODULE IsolationCases ---------------------------
(* Cases from Isolation, at the bounds of MCIsolation. *)
EXTENDS MCIsolation, Cases

VARIABLE path  \* The operations that led here.

-----------------------------------------------------------------------------
(* A step's name says what its arguments are in the state where it is taken. *)

ChannelRole(s, ch) ==
    IF ch \in Channels THEN s.channel[ch].kind ELSE IF ch = ChannelCount THEN "past-end" ELSE "far"

PageRole(s, p, context) ==
    IF p \in Unprotected THEN "unprotected"
    ELSE IF p \in Hidden THEN "hidden"
    ELSE IF p = NoPage THEN "unlink"
    ELSE IF p \notin Pages THEN IF p = Max(Pages) + 1 THEN "past-end" ELSE "far"
    ELSE IF Free(s, p) THEN IF p = Max(Protected) THEN "last-free" ELSE "free"
    ELSE (IF s.pmm[p].owner = context THEN "own-"
          ELSE IF s.pmm[p].locked THEN "secure-" ELSE "normal-") \o s.pmm[p].kind

PageRoles(s, pages, context) ==
    IF Len(pages) = 2 /\ pages[1] = pages[2] THEN "twice-" \o PageRole(s, pages[1], context)
    ELSE Join(Each(pages, LAMBDA p : PageRole(s, p, context)), "+")

SlotRole(s, ch, v) ==
    IF v \notin VirtualPages THEN "outside"
    ELSE IF TableOf(s, ch, v) = NoPage THEN "no-table"
    ELSE IF ~Mapped(s, ch, v) THEN "empty"
    ELSE IF Lookup(s, ch, v).page \in Protected THEN "protected" ELSE "unprotected"

SlotRoles(s, ch, slots) ==
    IF slots = {} THEN "nothing" ELSE Join(Each(Sorted(slots), LAMBDA v : SlotRole(s, ch, v)), "+")

AuthorisationRole(s, m) ==
    LET c == s.channel[m.channel] IN
    IF m.counter = 0 THEN "unauthorised"
    ELSE IF m.tag.context # c.context THEN "other-context"
    ELSE IF m.tag.purpose # "AUTHORISATION" THEN "other-key-" \o m.tag.purpose
    ELSE IF m.tag.counter # m.counter THEN "renumbered"
    ELSE IF m.counter <= c.counter THEN "replayed"
    ELSE IF m.counter >= High THEN "high-counter"
    ELSE IF m.op = "CH_PTE" /\ m.allocation >= High THEN "high-allocation"
    ELSE IF m.counter > c.counter + 1 THEN "skipping" ELSE "authorised"

At(first, count) == ToString(first) \o "x" \o ToString(count)
AccessedPages(c) == {PageOf(a) : a \in Addresses(c)}

(* `status` leaves out what a refusal did not look at. *)
CommandWords(s, ch, m, status) ==
    LET context == ContextOf(s, m.channel)
        early   == status \in {"BAD_SEQUENCE", "BAD_TAG"}
    IN
    IF m.op \in {"READ", "WRITE"} THEN
        When(ch \in Users(s), <<At(m.address, m.size), SlotRoles(s, ch, AccessedPages(m))>>)
    ELSE IF m.op = "CH_CREATE" THEN
        <<m.kind, ChannelRole(s, m.channel), PageRoles(s, <<m.descriptor, m.directory>>, 0)>>
    ELSE IF m.op \notin {"CH_PDE", "CH_PTE", "CH_DESTROY"} THEN <<>>
    ELSE <<ChannelRole(s, m.channel)>> \o
    IF m.channel \notin Users(s) THEN <<>>
    ELSE IF m.op = "CH_PDE" THEN <<ToString(m.index), PageRole(s, m.page, context)>>
    ELSE IF m.op = "CH_DESTROY" THEN
        <<AuthorisationRole(s, m)>> \o When(~early, <<SlotRoles(s, m.channel, {3, 4})>>)
    ELSE IF m.pages = <<>> THEN
        <<"unmap", AuthorisationRole(s, m)>> \o When(~early, <<At(m.virtual, m.count)>>)
        \o When(status # "BAD_RANGE", <<SlotRoles(s, m.channel, RangeOf(m))>>)
    ELSE <<"map", PageRoles(s, m.pages, context)>>
         \o When(status \in {"OK", "BAD_RANGE", "NO_TABLE", "ALREADY_MAPPED"},
                 <<At(m.virtual, m.count)>>)
         \o When(status = "ALREADY_MAPPED", <<SlotRoles(s, m.channel, RangeOf(m))>>)

Command(o) == IF o.message.op = "SEALED" THEN o.message.inner ELSE o.message

(* A command that changes mappings is also tried beside a context that it must leave alone. *)
Bystander(s, m) ==
    When("channel" \in DOMAIN m /\ \E u \in SecretUses(s) : u.channel # m.channel,
         <<"beside-secret">>)

Name(s, o, status) ==
    IF o.op = "SUBMIT" THEN
        <<Command(o).op, status>> \o When(o.message.op = "SEALED", <<"sealed">>)
        \o When(o.carrier # Bootstrap \/ ~Live(s, Bootstrap),
                <<"on-" \o ChannelRole(s, o.carrier)>>)
        \o CommandWords(s, o.carrier, Command(o), status) \o FlawWords(o.message)
        \o When(o.message.op = "SEALED", FlawWords(Command(o)))
        \o When(status = "OK", Bystander(s, o.message))
    ELSE <<o.op, status>> \o
        CASE o.op = "RESET" ->
                Each(Sorted(Workers), LAMBDA ch : ChannelRole(s, ch) \o "-" \o SlotRole(s, ch, 3))
          [] o.op = "MMIO_BIND" -> <<ChannelRole(s, o.channel), PageRole(s, o.page, 0)>>
          [] OTHER -> <<PageRole(s, PageOf(o.address), 0), At(o.address % PageCells, o.size)>>
                      \o FlawWords(o)

-----------------------------------------------------------------------------
(* Probes show that the device is in state t, after operation o in state s. *)

Manage(m) == Submit(Bootstrap, m)
Ends(ch, v) == ForEach(CellsOf(v), LAMBDA a : <<Later(ch, Read(a, 1))>>)
MmioEnds(p) == ForEach(CellsOf(p), LAMBDA a : <<MmioRead(a, 1)>>)

(* Every mapping that there was or is reads as it should. *)
MappingProbes(s, t, ch, named) ==
    LET slots == named \cup {v \in VirtualPages : Mapped(s, ch, v) \/ Mapped(t, ch, v)} IN
    ForEach(slots, LAMBDA v : IF Mapped(t, ch, v) THEN Ends(ch, v)
                              ELSE <<Later(ch, Read(v * PageCells, 1))>>)

(* A new normal channel asks for each page. It is refused, or it reads zeros. *)
Prober == 3
PageProbes(t, pages) ==
    LET own == Sorted(FreePages(t) \ pages)
        n   == Len(own)
    IN When(pages # {},
            <<Manage(ChCreate(Prober, "normal", own[n], own[n - 1])),
              Manage(ChPde(Prober, 0, own[n - 2]))>>
            \o ForEach(pages, LAMBDA p :
                   <<Manage(Map(Prober, 0, <<p>>))>>
                   \o When(Free(t, p), Ends(Prober, 0) \o <<Manage(Unmap(Prober, 0, 1))>>)))

(* A new table works from its first byte to its last, and no further. *)
TableProbes(m) ==
    LET first == m.index * TableEntries
        final == first + TableEntries - 1
        cell  == Max(CellsOf(final))
    IN <<Manage(Map(m.channel, first, <<0>>)), Manage(Map(m.channel, final, <<1>>)),
         Later(m.channel, Write(first * PageCells, <<5>>)), Later(m.channel, Write(cell, <<6>>)),
         Later(m.channel, Read(cell, 2)), MmioRead(0, 1), MmioRead(Max(CellsOf(1)), 1)>>

(* A channel that is made again on the same pages inherits no table and no entry. *)
RebirthProbes(s, ch) ==
    LET c == s.channel[ch]
        reads == ForEach({v \in Slots : Mapped(s, ch, v)},
                         LAMBDA v : <<Later(ch, Read(v * PageCells, 1))>>)
    IN <<Manage(ChCreate(ch, c.kind, c.descriptor, c.directory))>>
       \o ForEach({i \in Indices : c.tables[i] # NoPage},
                  LAMBDA i : <<Manage(ChPde(ch, i, c.tables[i]))>>)
       \o reads

CommandProbes(s, o, t, ok) ==
    LET m == o.message
        Next1(c) == Manage(Authorised(c, ContextOf(s, m.channel), s.channel[m.channel].counter + 1))
    IN
    IF m.op = "SEALED" THEN <<o>>
    ELSE IF m.op = "CH_DESTROY" /\ ok THEN RebirthProbes(s, m.channel) \o When(m.counter # 0, <<o>>)
    ELSE IF m.op \notin {"CH_PDE", "CH_PTE", "CH_DESTROY"} \/ m.channel \notin Users(t) THEN <<>>
    ELSE IF m.op = "CH_PDE" THEN
        IF ok /\ m.page # NoPage THEN TableProbes(m)
        ELSE When(m.index \in Indices, <<Manage(Map(m.channel, m.index * TableEntries, <<0>>))>>)
    ELSE IF m.counter # 0 /\ Secure(s, m.channel) THEN
        (* Was it spent? If it freed an allocation, it cannot free the next one there. *)
        <<Next1(Unmap(m.channel, 0, 0))>> \o
        When(ok, <<Manage(Map(m.channel, m.virtual, <<Fresh(t)>>)), o,
                   Manage(Authorised([m EXCEPT !.count = 1], m.tag.context, m.counter + 1))>>)
    ELSE When(ok /\ m.pages # <<>>,
              <<Later(m.channel, Write(Max(CellsOf(m.virtual)), <<7>>))>>
              \o Ends(m.channel, m.virtual))

Probes(s, o, t, ok) ==
    LET m == IF o.op = "SUBMIT" THEN Command(o) ELSE o
        Has(field) == field \in DOMAIN m
        pages == (IF Has("page") THEN {m.page} ELSE {})
                 \cup (IF Has("pages") THEN Range(m.pages) ELSE {})
                 \cup (IF Has("descriptor") THEN {m.descriptor, m.directory} ELSE {})
                 \cup (IF o.op = "MMIO_WRITE" THEN AccessedPages(m) ELSE {})
        Named(ch) == IF ~Has("channel") \/ m.channel # ch THEN {}
                     ELSE IF Has("virtual") THEN RangeOf(m) \cap VirtualPages ELSE {0}
        changed == {p \in Protected : s.pmm[p] # t.pmm[p]}
        mapped == {u.page : u \in AllUses(s) \cup AllUses(t)}
    IN When(~Live(t, Bootstrap), <<Manage(GetCertificates), MmioBind(Bootstrap, 0)>>)
       \o ForEach(Channels, LAMBDA ch : MappingProbes(s, t, ch, Named(ch)))
       \o ForEach((mapped \cup IF o.op = "MMIO_WRITE" THEN pages ELSE {}) \cap Unprotected,
                  MmioEnds)
       \o PageProbes(t, (pages \cap Protected) \cup changed)
       \o When(o.op = "SUBMIT", CommandProbes(s, o, t, ok))
       \o When(o.op = "RESET", <<Manage(ChCreate(1, "secure", Fresh(t), Spare(t)))>>)

-----------------------------------------------------------------------------
(* Before anything else happens, every mapped cell is painted with a value of its own. So a *)
(* wrong translation, a stray write and a missing scrub all show in the probes.             *)
Unpainted(s) ==
    {at \in Users(s) \X UNION {CellsOf(v) : v \in Slots} :
        /\ Mapped(s, at[1], PageOf(at[2]))
        /\ Load(s, Translated(s, at[1], Read(at[2], 1))) = <<0>>}

Take(o) == Do(o) /\ path' = Append(path, o)

CasesInit == Init /\ path = <<>>
CasesNext ==
    IF Unpainted(gpu) # {}
    THEN LET at == CHOOSE at \in Unpainted(gpu) : TRUE IN
         Take(Honest(gpu, at[1], Write(at[2], <<10 * at[1] + at[2]>>)))
    ELSE \E o \in Tries(gpu) :
             /\ Take(o)
             /\ LET name == Name(gpu, o, last'.status) IN
                Emit(name, IF "beside-secret" \in Range(name) THEN "wide" ELSE "narrow",
                     path, o, Probes(gpu, o, gpu', last'.status = "OK"))

CasesView == <<Shape(gpu, LAMBDA p, context : 0), Cardinality(Unpainted(gpu))>>
=============================================================================
