------------------------------- MODULE Engine -------------------------------
(* Everything that touches the contents of memory: MMIO, and a channel's reads, writes and *)
(* copies (Graviton, section 6, "Secure memory copy").                                     *)
EXTENDS Pmm, TLC

(* The outcome of an operation. `spent` says that the reply is a completion. *)
Outcome(state, status, body) == [state |-> state, status |-> status, body |-> body, spent |-> FALSE]
Attempt(s, check, effect, body) ==
    IF check = "OK" THEN Outcome(effect, "OK", body) ELSE Outcome(s, check, <<>>)

(* `cells` is a sequence of physical cells. *)
Load(s, cells) == [i \in DOMAIN cells |-> s.memory[cells[i]]]
Store(s, cells, data) ==
    [s EXCEPT !.memory = [cell \in Cells |->
        IF cell \in Range(cells) THEN data[CHOOSE i \in DOMAIN cells : cells[i] = cell]
        ELSE @[cell]]]

Addresses(c) == Span(c.address, c.size)
Untranslated(c) == [i \in 1 .. c.size |-> c.address + i - 1]
Translated(s, ch, c) ==
    [i \in 1 .. c.size |-> LET a == c.address + i - 1 IN
                           Lookup(s, ch, PageOf(a)).page * PageCells + (a % PageCells)]

SizeCheck(c) == Refuse("BAD_RANGE", c.size \notin 1 .. MaxCells)

MmioCheck(c) ==
       SizeCheck(c)
    ++ Refuse("MMIO_DENIED", \E a \in Addresses(c) : PageOf(a) \notin Unprotected)

SpaceCheck(c) ==
       SizeCheck(c)
    ++ Refuse("BAD_RANGE", \E a \in Addresses(c) : PageOf(a) \notin VirtualPages)

MappedCheck(s, ch, c) == Refuse("NOT_MAPPED", \E a \in Addresses(c) : ~Mapped(s, ch, PageOf(a)))

AccessCheck(s, ch, c) == SpaceCheck(c) ++ MappedCheck(s, ch, c)

-----------------------------------------------------------------------------
(* Host memory holds at most one chunk at each of its two ends. A copy may also name the    *)
(* places "beyond", where the tag's last byte is outside, and "far", where a sum overflows. *)
HostPlaces == {"first", "last"}
Put(s, place, chunk) == [s EXCEPT !.host = (place :> chunk) @@ @]

(* The one chunk that holds `data` and that command c opens or seals. *)
Chunk(direction, c, data) ==
    [direction |-> direction, key |-> c.key, transfer |-> c.transfer, offset |-> c.offset,
     data |-> data, flaws |-> {}]

CopyCheck(s, ch, c) ==
       SpaceCheck(c)
    ++ Refuse("BAD_HOST_RANGE", c.place \notin HostPlaces)
    ++ MappedCheck(s, ch, c)

ChunkCheck(s, c) ==
    LET found == s.host[c.place] IN
    Refuse("BAD_CHUNK", \/ c.place \notin DOMAIN s.host
                        \/ Len(found.data) # c.size
                        \/ found # Chunk("TO_DEVICE", c, found.data))

Fault(s, ch, cells) ==
    [Store(s, cells, [i \in DOMAIN cells |-> 0]) EXCEPT !.context[ContextOf(s, ch)].faulted = TRUE]

RunEngine(s, ch, c) ==
    LET cells == Translated(s, ch, c) IN
    CASE c.op = "READ"  -> Attempt(s, AccessCheck(s, ch, c), s, Load(s, cells))
      [] c.op = "WRITE" -> Attempt(s, AccessCheck(s, ch, c), Store(s, cells, c.data), <<>>)
      [] c.op = "COPY_OUT" ->
            Attempt(s, CopyCheck(s, ch, c),
                    Put(s, c.place, Chunk("TO_HOST", c, Load(s, cells))), <<>>)
      [] c.op = "COPY_IN" ->
            LET check == CopyCheck(s, ch, c) ++ ChunkCheck(s, c) IN
            IF check = "BAD_CHUNK" THEN Outcome(Fault(s, ch, cells), check, <<>>)
            ELSE Attempt(s, check, Store(s, cells, s.host[c.place].data), <<>>)
=============================================================================
