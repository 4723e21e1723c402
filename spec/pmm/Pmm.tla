-------------------------------- MODULE Pmm --------------------------------
(* Page ownership: Graviton, section 5.3, with the repairs of docs/protocol.md.         *)
(* Each command c has a check, which names the first refusal in state s, and an effect, *)
(* which is the next state if there is none. There is no cryptography here.             *)
EXTENDS Geometry

FreePage   == [kind |-> "free", owner |-> 0, locked |-> FALSE]
EmptyEntry == [page |-> NoPage, allocation |-> 0]
EmptyTable == [e \in Entries |-> EmptyEntry]
Unused     == [kind |-> "unused", context |-> 0, descriptor |-> NoPage, directory |-> NoPage,
               tables |-> [i \in Indices |-> NoPage], sequence |-> 0, counter |-> 0]

PowerOn ==
    [pmm      |-> [p \in Protected |-> FreePage],
     table    |-> [p \in Protected |-> EmptyTable],  \* What the page holds, if it is a table.
     memory   |-> [cell \in Cells |-> 0],
     channel  |-> [ch \in Channels |-> Unused],
     context  |-> <<>>,  \* By identity. It only grows, so no identity is reused.
     host     |-> <<>>]  \* The driver's memory. See Engine.

MaybePage == Pages \cup {NoPage}
WellTyped(s) ==
    /\ s.pmm \in [Protected -> [kind : {"free", "descriptor", "directory", "table", "data"},
                                owner : 0 .. Len(s.context), locked : BOOLEAN]]
    /\ s.table \in [Protected -> [Entries -> [page : MaybePage, allocation : Nat]]]
    /\ s.memory \in [Cells -> Int]
    /\ s.channel \in [Channels -> [kind : {"unused", "bootstrap", "normal", "secure"},
                                   context : 0 .. Len(s.context),
                                   descriptor : MaybePage, directory : MaybePage,
                                   tables : [Indices -> MaybePage],
                                   sequence : Nat,   \* of the last spent command
                                   counter : Nat]]   \* of the last spent authorisation
    /\ s.context \in Seq([allocation : Nat, faulted : BOOLEAN])

Live(s, ch)      == s.channel[ch].kind # "unused"
Secure(s, ch)    == s.channel[ch].kind = "secure"
ContextOf(s, ch) == s.channel[ch].context
Free(s, p)       == s.pmm[p].kind = "free"

TableOf(s, ch, virtual) == s.channel[ch].tables[IndexOf(virtual)]
Lookup(s, ch, virtual) ==
    IF TableOf(s, ch, virtual) = NoPage THEN EmptyEntry
    ELSE s.table[TableOf(s, ch, virtual)][EntryOf(virtual)]
Mapped(s, ch, virtual) == Lookup(s, ch, virtual).page # NoPage

-----------------------------------------------------------------------------
(* Shared by the commands *)

LiveCheck(s, ch) ==
       Refuse("BAD_CHANNEL", ch \notin Channels)
    ++ Refuse("NO_CHANNEL", ~Live(s, ch))

UnusedCheck(s, ch) ==
       Refuse("BAD_CHANNEL", ch \notin Channels)
    ++ Refuse("CHANNEL_IN_USE", Live(s, ch))

TargetCheck(s, ch) ==
       LiveCheck(s, ch)
    ++ Refuse("BOOTSTRAP_TARGET", s.channel[ch].kind = "bootstrap")

ClaimCheck(s, context, pages, kind) ==
    LET used == {s.pmm[p] : p \in {p \in pages : ~Free(s, p)}} IN
       Refuse("PAGE_OWNED", \E e \in used : e.owner # context)
    ++ Refuse("WRONG_KIND", \E e \in used : e.owner = context /\ e.kind # kind)
    ++ Refuse("PAGE_ALIASED", \E e \in used : e.owner = context /\ e.kind = kind)

Claim(s, ch, pages, kind) ==
    LET entry == [kind |-> kind, owner |-> ContextOf(s, ch), locked |-> Secure(s, ch)] IN
    [s EXCEPT !.pmm = [p \in Protected |-> IF p \in pages THEN entry ELSE @[p]]]

Scrub(memory, pages) == [cell \in Cells |-> IF PageOf(cell) \in pages THEN 0 ELSE memory[cell]]

(* The only way in which a page becomes free. *)
Release(s, pages) ==
    [s EXCEPT !.pmm    = [p \in Protected |-> IF p \in pages THEN FreePage ELSE @[p]],
              !.table  = [p \in Protected |-> IF p \in pages THEN EmptyTable ELSE @[p]],
              !.memory = Scrub(@, pages)]

-----------------------------------------------------------------------------
(* Reset and MMIO bind *)

ResetEffect(s) ==
    [Release(s, Pages) EXCEPT !.channel = PowerOn.channel]

BindCheck(s, c) ==
       UnusedCheck(s, c.channel)
    ++ Refuse("MMIO_DENIED", c.page \notin Unprotected)

BindEffect(s, c) == [s EXCEPT !.channel[c.channel].kind = "bootstrap"]

-----------------------------------------------------------------------------
(* CH_CREATE *)

NextContext(s) == Len(s.context) + 1

CreateCheck(s, c) ==
       UnusedCheck(s, c.channel)
    ++ Refuse("NOT_PROTECTED", ~({c.descriptor, c.directory} \subseteq Protected))
    ++ Refuse("DUPLICATE_PAGE", c.descriptor = c.directory)
    ++ ClaimCheck(s, NextContext(s), {c.descriptor, c.directory}, "descriptor")

CreateEffect(s, c) ==
    LET made == [s EXCEPT
            !.context = Append(@, [allocation |-> 0, faulted |-> FALSE]),
            !.channel[c.channel] = [Unused EXCEPT !.kind = c.kind, !.context = NextContext(s),
                                                  !.descriptor = c.descriptor,
                                                  !.directory = c.directory]]
    IN Claim(Claim(made, c.channel, {c.descriptor}, "descriptor"),
             c.channel, {c.directory}, "directory")

-----------------------------------------------------------------------------
(* CH_PDE, after TargetCheck *)

LinkCheck(s, c) ==
       Refuse("BAD_RANGE", c.index \notin Indices)
    ++ Refuse("ALREADY_MAPPED", s.channel[c.channel].tables[c.index] # NoPage)
    ++ Refuse("NOT_PROTECTED", c.page \notin Protected)
    ++ ClaimCheck(s, ContextOf(s, c.channel), {c.page}, "table")

LinkEffect(s, c) ==
    [Claim(s, c.channel, {c.page}, "table") EXCEPT !.channel[c.channel].tables[c.index] = c.page]

UnlinkCheck(s, c) ==
    LET table == s.channel[c.channel].tables[c.index] IN
       Refuse("BAD_RANGE", c.index \notin Indices)
    ++ Refuse("NO_TABLE", table = NoPage)
    ++ Refuse("TABLE_NOT_EMPTY", s.table[table] # EmptyTable)

UnlinkEffect(s, c) ==
    [Release(s, {s.channel[c.channel].tables[c.index]})
        EXCEPT !.channel[c.channel].tables[c.index] = NoPage]

-----------------------------------------------------------------------------
(* CH_PTE, after TargetCheck. A counter other than 0 is an authorisation that has been spent. *)

RangeOf(c) == Span(c.virtual, c.count)

RangeCheck(s, c) ==
       Refuse("BAD_RANGE", \/ c.count = 0
                           \/ ~(RangeOf(c) \subseteq VirtualPages)
                           \/ EntryOf(c.virtual) + c.count > TableEntries)
    ++ Refuse("NO_TABLE", TableOf(s, c.channel, c.virtual) = NoPage)

SetEntries(s, c, entry(_)) ==
    [s EXCEPT !.table[TableOf(s, c.channel, c.virtual)] =
        [e \in Entries |-> LET i == e - EntryOf(c.virtual) + 1 IN
                           IF i \in 1 .. c.count THEN entry(i) ELSE @[e]]]

MapCheck(s, c) ==
       RangeCheck(s, c)
    ++ Refuse("ALREADY_MAPPED", \E v \in RangeOf(c) : Mapped(s, c.channel, v))
    ++ Refuse("BAD_PAGE", \E p \in Range(c.pages) : p \notin Unprotected /\ p \notin Protected)
    ++ Refuse("DUPLICATE_PAGE", Cardinality(Range(c.pages)) < c.count)
    ++ ClaimCheck(s, ContextOf(s, c.channel), Range(c.pages) \cap Protected, "data")

NextAllocation(s, ch) == s.context[ContextOf(s, ch)].allocation + 1

MapEffect(s, c) ==
    LET allocation == NextAllocation(s, c.channel)
        entry(i)   == [page |-> c.pages[i], allocation |-> allocation]
    IN [Claim(SetEntries(s, c, entry), c.channel, Range(c.pages), "data")
           EXCEPT !.context[ContextOf(s, c.channel)].allocation = allocation]

(* The context whose key seals it, then allocation, protected_count and fresh_count. *)
Summary(s, c) ==
    LET protected == Range(c.pages) \cap Protected IN
    <<ContextOf(s, c.channel), NextAllocation(s, c.channel),
      Cardinality(protected), Cardinality({p \in protected : Free(s, p)})>>

ProtectedIn(s, c) == {Lookup(s, c.channel, v).page : v \in RangeOf(c)} \cap Protected

UnmapCheck(s, c) ==
       RangeCheck(s, c)
    ++ Refuse("NOT_MAPPED", \E v \in RangeOf(c) : ~Mapped(s, c.channel, v))
    ++ Refuse("NOT_AUTHORISED", c.counter = 0 /\ \E p \in ProtectedIn(s, c) : s.pmm[p].locked)
    ++ Refuse("STALE_AUTHORISATION",
              c.counter # 0 /\ \E v \in RangeOf(c) :
                  Lookup(s, c.channel, v).allocation # c.allocation)

UnmapEffect(s, c) == Release(SetEntries(s, c, LAMBDA i : EmptyEntry), ProtectedIn(s, c))

-----------------------------------------------------------------------------
(* CH_DESTROY, after TargetCheck. Authorised or forced, it ends the whole context. *)

DestroyEffect(s, c) ==
    [Release(s, {p \in Protected : s.pmm[p].owner = ContextOf(s, c.channel)})
        EXCEPT !.channel[c.channel] = Unused]
=============================================================================
