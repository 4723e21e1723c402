-------------------------------- MODULE Moves --------------------------------
(* What a driver and its runtimes may do next, as a script that is empty if the move has no   *)
(* occasion. A walker w has the device's `state`, its `dice`, the `page_sizes` that it uses,  *)
(* the messages that it has seen `spent`, and the free pages that are `dirty` if unscrubbed.  *)
EXTENDS Dice, Probes

(* On a device, the first half of a table or a directory lies far from the second. *)
Half(i, n) == 2 * i < n
Adjoins(v) ==
    IF EntryOf(v + 1) # 0 THEN Half(EntryOf(v), TableEntries) = Half(EntryOf(v + 1), TableEntries)
    ELSE v + 1 \in VirtualPages
         /\ Half(IndexOf(v), DirectoryEntries) = Half(IndexOf(v + 1), DirectoryEntries)
InOneHalf(v, count) == \A u \in Span(v, count - 1) : Adjoins(u) /\ EntryOf(u + 1) # 0

Secures(s)     == {ch \in Channels : Secure(s, ch)}
Faulty(s)      == {ch \in Users(s) : s.context[ContextOf(s, ch)].faulted}
Vacant(s)      == {ch \in Channels : ~Live(s, ch)}
UsedPages(s)   == Protected \ FreePages(s)
SizeAt(s, ch, v) == (CHOOSE m \in MappingsOf(s, ch, v) : TRUE).page_size
Aligned(n, page_size) == n - (n % PagesIn(page_size))
SlotIn(s, ch, i, page_size) == s.channel[ch].tables[i, page_size]
Values(w, size) == [i \in 1 .. size |-> 1 + (w.dice[5 + i] % 60)]

(* So many pages that differ, or fewer if they run out. *)
RECURSIVE Some(_, _, _)
Some(pages, count, die) ==
    IF count = 0 THEN <<>>
    ELSE With(pages, die, LAMBDA p : <<p>> \o Some(pages \ {p}, count - 1, Roll(die)))

(* F(ch, v), where channel ch is one of these and maps page v. *)
WithMapping(w, channels, F(_, _)) ==
    With({ch \in channels : \E v \in VirtualPages : w.state.channel[ch].tlb[v] # NoPage}, w.dice[2],
         LAMBDA ch : With(MappedBy(w.state, ch), w.dice[3], LAMBDA v : F(ch, v)))

(* A cell of page v, or the two at its end. *)
RangeAt(s, ch, v, die) ==
    IF OneIn(2, die) /\ Adjoins(v) /\ Mapped(s, ch, v + 1)
    THEN [address |-> LastCell(v), size |-> 2]
    ELSE [address |-> FirstCell(v) + ((die \div 2) % PageCells), size |-> 1]

WithRange(w, channels, F(_, _)) ==
    WithMapping(w, channels \ Faulty(w.state), LAMBDA ch, v :
        Given(RangeAt(w.state, ch, v, w.dice[4]), LAMBDA r : F(ch, r)))

-----------------------------------------------------------------------------
(* Channels and mappings *)

WithRoom(w, F(_, _)) ==
    Given(Some(FreePages(w.state), 2, w.dice[3]), LAMBDA pages :
        When(Len(pages) = 2, With(Vacant(w.state), w.dice[2], LAMBDA ch : F(ch, pages))))

Opening(w) ==
    WithRoom(w, LAMBDA ch, pages :
        <<Manage(ChCreate(ch, IF OneIn(4, w.dice[4]) THEN "normal" ELSE "secure",
                          pages[1], pages[2], w.dice[5] % 2))>>)

(* An honest driver goes on to link the tables that a sibling has. *)
Entering(w) ==
    LET s == w.state IN
    WithRoom(w, LAMBDA ch, pages : With(Secures(s) \ Faulty(s), w.dice[4], LAMBDA host :
        <<Signed(Join(ch, ContextOf(s, host), pages[1], pages[2]))>>
        \o When(OneIn(2, w.dice[5]),
                ForEach(Indices, LAMBDA i : Flatten(Each(<<"small", "big">>, LAMBDA size :
                    When(size \in PageSizes /\ SlotIn(s, host, i, size) # NoPage,
                         <<Manage(InSize(size, ChPde(ch, i, SlotIn(s, host, i, size))))>>)))))))

(* F(ch, page_size, v), where no channel of the context maps the page that starts at v. *)
WithGap(w, tabled, F(_, _, _)) ==
    LET s == w.state IN
    With(Users(s) \ Faulty(s), w.dice[2], LAMBDA ch :
    Given(Draw(w.page_sizes, w.dice[3]), LAMBDA size :
    Given(InContext(s, ch), LAMBDA taken :
    Given({v \in VirtualPages : v = Aligned(v, size) /\ Span(v, PagesIn(size)) \cap taken = {}},
          LAMBDA gaps :
        With(Preferring({v \in gaps : tabled /\ TableOf(s, ch, v, size) # NoPage}, gaps), w.dice[4],
             LAMBDA v : F(ch, size, v))))))

Starts(pages, page_size) ==
    {p \in pages : p = Aligned(p, page_size) /\ Span(p, PagesIn(page_size)) \subseteq pages}

(* A table if there is none, up to three pages, and a value in the last of them. *)
Growing(w) ==
    LET s == w.state IN
    WithGap(w, ~OneIn(3, w.dice[5]), LAMBDA ch, size, v :
    Given(When(TableOf(s, ch, v, size) = NoPage, Some(FreePages(s), 1, w.dice[6])), LAMBDA table :
        LET n     == PagesIn(size)
            free  == FreePages(s) \ Range(table)
            taken == InContext(s, ch)
            count == Max({k \in 1 .. 1 + (w.dice[7] % 3) :
                             InOneHalf(v, k * n) /\ Span(v, k * n) \cap taken = {}})
            from  == CASE w.dice[8] % 8 = 0 -> Starts(Unprotected \cup (w.dirty \cap free), size)
                       [] w.dice[8] % 8 < 5 -> Preferring(Starts(w.dirty \cap free, size),
                                                          Starts(free, size))
                       [] OTHER             -> Starts(free, size)
        IN Given(Some(from, count, w.dice[9]), LAMBDA pages :
               When(pages # <<>>,
                    Each(table, LAMBDA p : Manage(InSize(size, ChPde(ch, IndexOf(v), p))))
                    \o <<Manage(InSize(size, Map(ch, v, pages))),
                         On(ch, Write(LastCell(v + n * Len(pages) - 1), Values(w, 1)))>>))))

Lacked(s, ch) == InContext(s, ch) \ MappedBy(s, ch)
WithLack(w, F(_, _)) ==
    With({ch \in Secures(w.state) : Lacked(w.state, ch) # {}}, w.dice[2], LAMBDA ch :
        With(Lacked(w.state, ch), w.dice[3], LAMBDA v : F(ch, v)))

(* A channel gets a page that its sibling has: with that one's table, or in a table of its own. *)
CatchingUp(w) ==
    LET s == w.state IN
    WithLack(w, LAMBDA ch, v :
        LET size   == SizeAt(s, ch, v)
            first  == Aligned(v, size)
            holder == Min({other \in Siblings(s, ch) : Mapped(s, other, v)})
            map    == Manage(InSize(size, Map(ch, first, <<Lookup(s, holder, first).page>>)))
            Table(p) == Manage(InSize(size, ChPde(ch, IndexOf(v), p)))
        IN IF TableOf(s, ch, v, size) # NoPage THEN <<map>>
           ELSE IF OneIn(2, w.dice[4]) THEN <<Table(TableOf(s, holder, v, size))>>
           ELSE With(FreePages(s), w.dice[5], LAMBDA p : <<Table(p), map>>))

(* The page at v, and at times the next one, if it is of the same allocation. *)
Unmapping(s, ch, v, die) ==
    LET size  == SizeAt(s, ch, v)
        first == Aligned(v, size)
        n     == PagesIn(size)
        entry == Lookup(s, ch, first)
        both  == /\ OneIn(2, die) /\ InOneHalf(first, 2 * n)
                 /\ EntryIn(s, ch, first + n, size).allocation = entry.allocation
    IN [InSize(size, Unmap(ch, first, IF both THEN 2 ELSE 1)) EXCEPT
           !.allocation = entry.allocation]

Freeing(w) ==
    WithMapping(w, Users(w.state), LAMBDA ch, v :
        LET m == Unmapping(w.state, ch, v, w.dice[4]) IN
        <<IF Secure(w.state, ch) THEN Signed(m) ELSE Manage(m)>>)

(* Of a table that is empty, or of one that is not. *)
Unlinking(w, empty) ==
    LET s    == w.state
        size == Draw(w.page_sizes, w.dice[4])
        Tables(ch) == {i \in Indices : /\ SlotIn(s, ch, i, size) # NoPage
                                       /\ empty = (s.pmm[SlotIn(s, ch, i, size)].entries = 0)}
    IN With({ch \in Users(s) : Tables(ch) # {}}, w.dice[2], LAMBDA ch :
           With(Tables(ch), w.dice[3], LAMBDA i : <<Manage(InSize(size, ChPde(ch, i, NoPage)))>>))

-----------------------------------------------------------------------------
(* Engines *)

Filling(w) ==
    WithRange(w, Secures(w.state), LAMBDA ch, r :
        LET whole == OneIn(2, w.dice[5]) IN
        <<On(ch, Fill(IF whole THEN FirstCell(PageOf(r.address)) ELSE r.address,
                      IF whole THEN PageCells * r.size ELSE r.size, Filled(w.dice[6] % 4)))>>)

(* F(ch, to, from, size), for two ranges that have no byte of memory in common. *)
WithMove(w, channels, F(_, _, _, _)) ==
    LET s == w.state IN
    WithRange(w, channels, LAMBDA ch, from :
        LET Target(a) == [address |-> a, size |-> from.size]
            Physical(r) == Range(Translated(s, ch, r))
            Fits(a)   == /\ from.size = 2 => a = LastCell(PageOf(a)) /\ Adjoins(PageOf(a))
                         /\ Reaches(s, ch, Target(a))
                         /\ Physical(Target(a)) \cap Physical(from) = {}
        IN With({a \in UNION {CellsOf(v) : v \in MappedBy(s, ch)} : Fits(a)}, w.dice[5],
                LAMBDA to : F(ch, to, from.address, from.size)))

Place(w)        == Draw(<<"first", "last">>, w.dice[8])
Copiers(s)      == {ch \in Secures(s) : AuthDecOf(s, ch) # NoCode}
Launchers(s)    == {ch \in Secures(s) : \E n \in ModuleNumbers : ModuleOf(s, ch, n) # NoCode}
ModuleIn(s, ch, die) == Pick({n \in ModuleNumbers : ModuleOf(s, ch, n) # NoCode}, die)

(* A key and an offset are never used twice. *)
Copying(w, op, r) == Copy(op, r.address, r.size, Place(w), w.steps, w.dice[9] % 9, w.dice[10] % 9)

CopyingIn(w, flaws) ==
    WithRange(w, Copiers(w.state), LAMBDA ch, r :
        LET c == Copying(w, "COPY_IN", r) IN
        <<HostWrite(c.place, Flawed(Chunk("TO_DEVICE", c, Values(w, r.size)), flaws)), On(ch, c)>>)

(* The cell of an image is longer than others, so it is overwritten before any other move. *)
WithImage(w, channels, code, F(_, _)) ==
    WithMapping(w, channels \ Faulty(w.state), LAMBDA ch, v :
        When(Lookup(w.state, ch, v).page \in Protected,
             Uploading(ch, FirstCell(v), code) \o F(ch, FirstCell(v))
             \o <<On(ch, Write(FirstCell(v), Values(w, 1)))>>))

Honestly(w, move) ==
    LET s == w.state
        d == w.dice
    IN CASE move = "open"     -> Opening(w)
         [] move = "join"     -> Entering(w)
         [] move = "grow"     -> Growing(w)
         [] move = "catch-up" -> CatchingUp(w)
         [] move = "free"     -> Freeing(w)
         [] move = "unlink"   -> Unlinking(w, TRUE)
         [] move = "leave"    -> With(Secures(s), d[2], LAMBDA ch : <<Signed(ChDestroy(ch))>>)
         [] move = "reap"     -> With(Faulty(s), d[2], LAMBDA ch : <<Manage(ChDestroy(ch))>>)
         [] move = "write"    -> WithRange(w, Users(s), LAMBDA ch, r :
                                     <<On(ch, Write(r.address, Values(w, r.size)))>>)
         [] move = "measure"  -> WithRange(w, Secures(s), LAMBDA ch, r :
                                     <<Signed(ChMeasure(ch, r.address, r.size, d[5] % 2))>>)
         [] move = "mmio"     -> <<MmioWrite(d[2] % FirstCell(UnprotectedPages), Values(w, 1))>>
         [] move = "fill"     -> Filling(w)
         [] move = "copy"     -> WithMove(w, Secures(s), LAMBDA ch, to, from, size :
                                     <<On(ch, CopyWithin(to, from, size))>>)
         [] move = "upload"   -> WithRange(w, Secures(s), LAMBDA ch, r :
                                     <<HostWrite(Place(w), Clear(Values(w, r.size))),
                                       On(ch, Upload(r.address, r.size, Place(w)))>>)
         [] move = "auth-dec" -> WithImage(w, Secures(s) \ Copiers(s), AuthDecCode, LAMBDA ch, a :
                                     <<Signed(ChMeasure(ch, a, 1, 1)),
                                       On(ch, LoadAuthDec(s.channel[ch].counter + 1))>>)
         [] move = "load"     -> WithImage(w, Secures(s) \ Launchers(s), KernelCode, LAMBDA ch, a :
                                     <<On(ch, LoadModule(d[4] % ModuleCount, a, 1))>>)
         [] move = "unload"   -> With(Launchers(s), d[2], LAMBDA ch :
                                     <<On(ch, UnloadModule(ModuleIn(s, ch, d[3])))>>)
         [] move = "copy-in"  -> CopyingIn(w, {})
         [] move = "copy-out" -> WithRange(w, Copiers(s), LAMBDA ch, r :
                                     <<On(ch, Copying(w, "COPY_OUT", r))>>)
         [] move = "launch"   -> WithMove(w, Launchers(s), LAMBDA ch, to, from, size :
                                     <<On(ch, Launch(ModuleIn(s, ch, d[6]), "move",
                                                     to, from, size))>>)

-----------------------------------------------------------------------------
(* Attacks. Some are no attack in the state that they meet, and then succeed. *)

(* A message that would do harm, with a good tag. *)
WithHarm(w, F(_)) ==
    LET s == w.state IN
    WithMapping(w, Secures(s), LAMBDA ch, v :
        Given(Resolved(s, Draw(<<On(ch, Write(LastCell(v), <<Evil>>)), Signed(ChDestroy(ch)),
                                 On(ch, Fill(FirstCell(v), PageCells, 0)),
                                 Signed(Unmapping(s, ch, v, w.dice[5]))>>, w.dice[4])), F))

Forging(w) ==
    WithHarm(w, LAMBDA o :
        LET m     == o.message
            other == ChannelKey(w.state, Pick(Secures(w.state), w.dice[7]), m.tag.key.purpose)
            forgeries ==
                <<Flawed(m, {"altered-tag"}), Flawed(m, {"altered-body"}),
                  [m EXCEPT !.counter = @ + 1],
                  Tagged(m, [m.tag.key EXCEPT !.incarnation = @ + 1], m.counter),
                  Tagged(m, other, m.counter),
                  Flawed(m, {Draw(<<"version", "size", "short">>, w.dice[8])})>>
        IN <<Submit(o.carrier, Draw(forgeries, w.dice[6]))>>)

Attacking(w, move) ==
    LET s == w.state
        d == w.dice
        WithUsed(F(_)) == With(UsedPages(s), d[9], F)
        (* Without a table, the device would look no further. *)
        Mapping(ch, size, v, p) ==
            When(TableOf(s, ch, v, size) # NoPage,
                 <<Manage(InSize(size, Map(ch, Aligned(v, size), <<Aligned(p, size)>>)))>>)
        Replacing(ch, v) == With(FreePages(s), d[4], LAMBDA p :
                                Mapping(ch, Draw(w.page_sizes, d[5]), v, p))
    IN CASE move = "steal"  -> WithGap(w, TRUE, LAMBDA ch, size, v :
                                   WithUsed(LAMBDA p : Mapping(ch, size, v, p)))
         [] move = "graft"  -> WithGap(w, FALSE, LAMBDA ch, size, v : WithUsed(LAMBDA p :
                                   <<Manage(InSize(size, ChPde(ch, IndexOf(v), p)))>>))
         [] move = "squat"  -> WithRoom(w, LAMBDA ch, pages : WithUsed(LAMBDA p :
                                   <<Manage(ChCreate(ch, "normal", pages[1], p, 0))>>))
         [] move = "divert" -> WithLack(w, Replacing)
         [] move = "cover"  -> WithMapping(w, Users(s), Replacing)
         [] move = "evict"  -> WithMapping(w, Secures(s), LAMBDA ch, v :
                                   LET m == Unmapping(s, ch, v, d[4]) IN
                                   <<IF OneIn(2, d[5]) THEN Manage(m)
                                     ELSE Signed([m EXCEPT !.allocation = @ + 1])>>)
         [] move = "uproot" -> Unlinking(w, FALSE)
         [] move = "poke"   -> WithUsed(LAMBDA p : <<IF OneIn(2, d[2]) THEN MmioRead(LastCell(p), 1)
                                                     ELSE MmioWrite(LastCell(p), <<Evil>>)>>)
         [] move = "rebind" -> With(Users(s), d[2], LAMBDA ch : <<MmioBind(ch, 0)>>)
         [] move = "replay" -> When(w.spent # <<>>, <<Draw(w.spent, d[2])>>)
         [] move = "forge"  -> Forging(w)
         [] move = "stray"  -> With(Users(s), d[2], LAMBDA ch :
                                   With(VirtualPages \ InContext(s, ch), d[3],
                                        LAMBDA v : <<On(ch, Write(FirstCell(v), <<Evil>>))>>))
         [] move = "linger" -> WithMapping(w, Faulty(s), LAMBDA ch, v :
                                   <<On(ch, Write(FirstCell(v), <<Evil>>))>>)
         [] move = "skip"   -> WithLack(w, LAMBDA ch, v : <<On(ch, Fill(FirstCell(v), 1, 0))>>)
         [] move = "tamper" -> CopyingIn(w, {Draw(<<"altered-tag", "altered-body">>, d[5])})
         [] move = "force"  -> With(Users(s), d[2], LAMBDA ch : <<Manage(ChDestroy(ch))>>)
         [] move = "reset"  -> When(Cardinality(Users(s)) > 2, <<Reset, MmioBind(Bootstrap, 0)>>)
         [] OTHER           -> Honestly(w, move)

(* The script of a move from this list. *)
NextScript(w, moves) == Attacking(w, Draw(moves, w.dice[1]))

Walker(s, seed, page_sizes) ==
    [state |-> s, dice |-> FirstThrow(seed), page_sizes |-> page_sizes, spent |-> <<>>,
     dirty |-> {}, steps |-> 0]
=============================================================================
