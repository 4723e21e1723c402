----------------------------- MODULE MCIsolation -----------------------------
(* Bounds for Isolation, each with what it hides. *)
EXTENDS Isolation, MCDevice

(* Two contexts: a victim and a neighbour. Hides attacks that need two accomplices. *)
Workers == {1, 2}

(* Tables 0 and 1, and three virtual pages: two neighbours in a table, and the page across *)
(* the boundary. Hides longer ranges.                                                      *)
Slots == {2, 3, 4}

(* Two tables and two protected data pages in all: one each, or all in one context. One *)
(* unprotected mapping. States past these bounds are checked but not explored.          *)
InBounds ==
    LET uses == AllUses(gpu)
        Count(kind, region) == Cardinality({u \in uses : u.kind = kind /\ u.page \in region})
    IN /\ \A ch \in Channels : gpu.channel[ch].kind = "bootstrap" => ch = Bootstrap
       /\ \A u \in uses : /\ u.channel \in Workers
                          /\ u.kind = "table" => u.at \in {0, 1}
                          /\ u.kind = "data" => u.at \in Slots
       /\ Count("table", Protected) <= 2
       /\ Count("data", Protected) <= 2
       /\ Count("data", Unprotected) <= 1

-----------------------------------------------------------------------------
(* The device only compares pages, identities and counters, so states that differ by a     *)
(* renaming of those behave alike, and the view merges them. It keeps the number of        *)
(* distinct pages, so a state with a shared page never merges with one without. It drops   *)
(* unprotected contents, which flow nowhere. For a context that is alone, it keeps whether *)
(* an authorisation has been spent, so that there is one to replay.                        *)
Shape(s, Look(_, _)) ==
    LET uses == AllUses(s)
        named == {u.page : u \in uses}
        Seen(p, context) ==
            IF p \notin Protected THEN <<IF p \in Unprotected THEN 0 ELSE p>>
            ELSE <<s.pmm[p].kind, s.pmm[p].owner = context, s.pmm[p].locked, Look(p, context)>>
        Peers(u) == {w.at : w \in {w \in uses :
            /\ u.kind = "data" /\ w.kind = "data" /\ w.channel = u.channel /\ Secure(s, u.channel)
            /\ Lookup(s, w.channel, w.at).allocation = Lookup(s, u.channel, u.at).allocation}}
        Of(ch) == <<s.channel[ch].kind, Users(s) = {ch} /\ s.channel[ch].counter > 0,
                    {<<u.kind, u.at, Seen(u.page, ContextOf(s, ch)), Peers(u)>> :
                        u \in {u \in uses : u.channel = ch}}>>
    IN <<s.channel[Bootstrap].kind, {Of(ch) : ch \in Workers}, Cardinality(named \cap Protected),
         {Seen(p, 0) : p \in Protected \ named}>>

Authors(p, context) ==
    {IF x = 0 THEN "zero" ELSE IF x = context THEN "own" ELSE "other" : x \in Contents(gpu, p)}
View == Shape(gpu, Authors)

-----------------------------------------------------------------------------
(* The driver names every used page, the first free page of each content, and one page *)
(* from each other region.                                                             *)
FreePages(s) == {p \in Protected : Free(s, p)}
Fresh(s)     == Min(FreePages(s))
Spare(s)     == Min(FreePages(s) \ {Fresh(s)})
AnyPage(s) ==
    LET free == FreePages(s) IN
    (Protected \ free) \cup {Max(Unprotected), Min(Hidden), Max(Pages) + 1}
    \cup {Min({p \in free : Contents(s, p) = x}) : x \in {Contents(s, p) : p \in free}}

(* In a pair, one page is free or both are the same. OddTries has pairs with two faults. *)
AnyPair(s) ==
    LET spare == Spare(s) IN UNION {{<<p, spare>>, <<spare, p>>, <<p, p>>} : p \in AnyPage(s)}

(* m with no authorisation, the next one, a forged one, the neighbour's, and a spent one. *)
WithAuthorisations(s, m) ==
    LET context == ContextOf(s, m.channel)
        spent   == s.channel[m.channel].counter
        good    == Authorised(m, context, spent + 1)
    IN IF ~Secure(s, m.channel) THEN {m}
       ELSE {m, good, Flawed(good, {"altered-tag"})}
            \cup {Authorised(m, ContextOf(s, ch), spent + 1) :
                     ch \in {ch \in Workers : Secure(s, ch)}}
            \cup (IF spent = 0 THEN {} ELSE {Authorised(m, context, spent)})

Ranges == {<<v, 1>> : v \in Slots} \cup {<<2, 2>>, <<3, 2>>}

Unmaps(s, ch, v, count) ==
    LET m == Unmap(ch, v, count)
        current == Lookup(s, ch, v).allocation
    IN WithAuthorisations(s, [m EXCEPT !.allocation = current])
       \cup (IF Secure(s, ch) /\ Mapped(s, ch, v)
             THEN {Authorised([m EXCEPT !.allocation = current + 1], ContextOf(s, ch),
                              s.channel[ch].counter + 1)}
             ELSE {})

Commands(s) ==
    LET pages == AnyPage(s)
        pairs == AnyPair(s)
        good  == <<Fresh(s), Spare(s)>>
        (* Where good pages are refused, the choice of pages cannot matter. *)
        Maps(ch, v, count) ==
            LET plain == Map(ch, v, SubSeq(good, 1, count)) IN
            IF MapCheck(s, plain) # "OK" THEN {plain}
            ELSE {Map(ch, v, list) : list \in IF count = 1 THEN {<<p>> : p \in pages} ELSE pairs}
        Links(ch, i) ==
            {ChPde(ch, i, p) :
                p \in {NoPage} \cup IF s.channel[ch].tables[i] = NoPage THEN pages ELSE {good[1]}}
        For(ch) ==
            IF ~Live(s, ch)
            THEN {ChCreate(ch, kind, p[1], p[2]) : kind \in {"normal", "secure"}, p \in pairs}
            ELSE {ChCreate(ch, "normal", good[1], good[2])}
                 \cup Links(ch, 0) \cup Links(ch, 1) \cup WithAuthorisations(s, ChDestroy(ch))
                 \cup UNION {Maps(ch, r[1], r[2]) \cup Unmaps(s, ch, r[1], r[2]) : r \in Ranges}
    IN UNION {For(ch) : ch \in Workers}

(* An access is one cell, or the two at a page boundary. *)
Accesses(pages) ==
    {<<a, 1>> : a \in UNION {CellsOf(p) : p \in pages}} \cup {<<Max(CellsOf(p)), 2>> : p \in pages}

EngineTries(s, ch) ==
    UNION {{Honest(s, ch, Read(a[1], a[2])),
            Honest(s, ch, Write(a[1], Fill(a[2], ContextOf(s, ch))))} : a \in Accesses(Slots)}

MmioTries(s) ==
    UNION {{MmioRead(a[1], a[2]), MmioWrite(a[1], Fill(a[2], Host))} :
           a \in {a \in Accesses(AnyPage(s)) : a[2] = 1 \/ PageOf(a[1]) \in Unprotected}}

CommonTries(s) ==
    IF ~Live(s, Bootstrap) THEN {MmioBind(Bootstrap, 0), Submit(Bootstrap, GetCertificates)}
    ELSE {Reset} \cup {Submit(Bootstrap, m) : m \in Commands(s)} \cup MmioTries(s)
         \cup UNION {EngineTries(s, ch) : ch \in Users(s)}

-----------------------------------------------------------------------------
(* Bad numbers, formats and carriers are refused by checks that look at no mapping, so      *)
(* they are tried in one kind of state: a secure and a normal channel that each map a page. *)
Showcase(s) ==
    /\ {s.channel[ch].kind : ch \in Workers} = {"normal", "secure"}
    /\ \A ch \in Workers : /\ {v \in Slots : Mapped(s, ch, v)} = {3}
                           /\ Lookup(s, ch, 3).page \in Protected

OddTries(s) ==
    LET secure == CHOOSE ch \in Workers : Secure(s, ch)
        normal == CHOOSE ch \in Workers : ~Secure(s, ch)
        unused == Max(Channels)
        channels == Channels \cup {ChannelCount, ChannelCount + 1}
        free == Fresh(s)
        cell == Max(CellsOf(3))
        end  == Max(VirtualPages) + 1
        data(ch) == Lookup(s, ch, 3).page
        create(kind) == ChCreate(unused, kind, free, Spare(s))
        Free3(ch) == [Unmap(ch, 3, 1) EXCEPT !.allocation = Lookup(s, secure, 3).allocation]
        next == s.channel[secure].counter + 1
        Signed(m) == Authorised(m, ContextOf(s, secure), next)
        samples == {GetCertificates, create("secure"), ChPde(normal, 1, free),
                    Map(normal, 2, <<free>>), Unmap(normal, 3, 1), ChDestroy(secure),
                    Read(cell, 1), Write(cell, <<ContextOf(s, normal)>>),
                    Copy("COPY_IN", cell, 1, "first", 1, 1, 0),
                    Copy("COPY_OUT", cell, 1, "first", 1, 1, 0),
                    Honest(s, secure, Read(cell, 1)).message}
        Home(m) == IF IsManagement(m) THEN Bootstrap ELSE IF m.op = "SEALED" THEN secure ELSE normal
        faulty == {data(secure), data(normal), s.channel[secure].directory, Min(Hidden), 0}
        Sharp(Get(_, _), Set(_, _), a) ==
            Sharpened(Get(a[1], a[2])) \cup Sharpened(Set(a[1], Fill(a[2], Host)))
        management ==
            UNION {{ChCreate(ch, "secure", free, Spare(s)), ChCreate(ch, "normal", 0, 0),
                    ChPde(ch, 1, free), ChPde(ch, DirectoryEntries, NoPage), Map(ch, 2, <<free>>),
                    ChDestroy(ch), Signed(ChDestroy(ch)), Signed(Free3(ch)),
                    Signed(Map(ch, 2, <<free>>))} : ch \in channels}
            \cup {Flawed(ChCreate(ch, kind, free, Spare(s)), flaws) :
                     ch \in {unused, secure}, kind \in {"normal", "secure", "unknown"},
                     flaws \in SUBSET {"no-suite", "weak-key"}}
            \cup UNION {{ChCreate(unused, "secure", p, q), Map(secure, 0, <<p, q>>)} :
                        p \in faulty, q \in faulty}
            \cup UNION {{ChCreate(unused, "normal", free, p), ChPde(ch, 1, p), Map(ch, 2, <<p>>)} :
                        ch \in Workers, p \in {Max(Protected), Max(Pages) + 2}}
            \cup {ChPde(ch, i, p) : ch \in Workers, i \in 2 .. DirectoryEntries + 1,
                                    p \in {free, NoPage}}
            \cup UNION {{Map(ch, r[1], SubSeq(<<free, Spare(s)>>, 1, r[2])), Unmap(ch, r[1], r[2]),
                         Signed(Unmap(ch, r[1], r[2]))} :
                        ch \in Workers,
                        r \in {<<0, 2>>, <<3, 0>>, <<end - 1, 1>>, <<end - 1, 2>>, <<end, 1>>,
                               <<end + 1, 2>>}}
            \cup UNION {{Flawed(m, {"altered-body"}), [m EXCEPT !.counter = @ + 1],
                         [m EXCEPT !.tag.purpose = "COMMAND"], [m EXCEPT !.tag.purpose = "SUMMARY"],
                         Authorised(m, ContextOf(s, secure), next + 5),
                         Authorised(m, ContextOf(s, secure), High)} :
                        m \in {Signed(Free3(secure)), Signed(ChDestroy(secure))}}
            \cup {Signed([Free3(secure) EXCEPT !.allocation = @ + High])}
    IN {Submit(Bootstrap, m) : m \in management}
       \cup {Submit(ch, m) : ch \in channels, m \in samples}
       \cup UNION {{Submit(Home(m), Flawed(m, {flaw})) : flaw \in FormatFlaws(m)} : m \in samples}
       \cup {Submit(Bootstrap, Flawed(create("normal"), flaws)) : flaws \in FlawPairs}
       \cup {Submit(ch, Flawed(Write(cell, <<Host>>), {"version"})) : ch \in channels}
       \cup {Submit(normal, Flawed(Write(cell, <<Host>>), {"oversize"}))}
       \cup {MmioBind(ch, p) : ch \in channels, p \in {0, Max(Unprotected), free, data(secure)}}
       \cup UNION {{Honest(s, ch, Read(a[1], a[2])), Honest(s, ch, Write(a[1], Fill(a[2], Host)))} :
                   ch \in Workers, a \in OddAccesses(cell, end * PageCells)}
       \cup UNION {{MmioRead(a[1], a[2]), MmioWrite(a[1], Fill(a[2], Host))} :
                   a \in OddAccesses(0, (Max(Pages) + 1) * PageCells) \cup {<<0, 1>>}}
       \cup UNION {{Honest(s, ch, c) : c \in Sharp(Read, Write, a)} :
                   ch \in Workers, a \in Into(4) \cup Into(end)}
       \cup UNION {Sharp(MmioRead, MmioWrite, a) : a \in Into(Min(Protected))}

MCTries(s) == CommonTries(s) \cup IF Showcase(s) THEN OddTries(s) ELSE {}

-----------------------------------------------------------------------------
(* Each of these must be violated: it shows that the risk behind a property is reached. *)
SecretUses(s) ==
    {u \in ProtectedUses(s) : Secure(s, u.channel) /\ Contents(s, u.page) # {0}}

(* 5.1: the driver asks to map a secret into another context. *)
NeverCoveted == [][~\E u \in SecretUses(gpu) :
    /\ last'.status = "PAGE_OWNED" /\ last'.operation.message.op = "CH_PTE"
    /\ u.page \in Range(last'.operation.message.pages)]_vars

(* 5.2: a live secure context loses a page. *)
NeverLost == [][Lost = {}]_gpu

(* 5.3: the driver aims MMIO at a secret. *)
NeverAimedAt == [][~MmioTouches({u.page : u \in SecretUses(gpu)})]_vars

(* 5.4: a page that held a secret becomes free while another context could map it. *)
NeverReleased == [][~\E u \in SecretUses(gpu) :
    Free(gpu', u.page) /\ \E w \in AllUses(gpu') : w.kind = "table" /\ w.channel # u.channel]_gpu
=============================================================================
