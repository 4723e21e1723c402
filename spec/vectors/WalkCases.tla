------------------------------ MODULE WalkCases ------------------------------
(* Long walks, by honest moves and attacks. Each operation is printed as a trial with its own  *)
(* requirements and probes, under the walk's name. TLC's register 2 holds the walker, since    *)
(* TLC slows down with the depth of a recursion.                                               *)
EXTENDS Moves

CONSTANTS
    Themes,  \* Which of those below to walk,
    Seeds,   \* from which seeds,
    Steps    \* and for about how many steps, probes included.

Basics  == <<<<"open", 3>>, <<"join", 3>>, <<"grow", 14>>, <<"catch-up", 8>>, <<"free", 6>>,
             <<"unlink", 2>>, <<"leave", 1>>, <<"reap", 6>>, <<"write", 3>>, <<"measure", 1>>,
             <<"mmio", 1>>, <<"fill", 2>>, <<"copy", 2>>>>
Attacks == <<<<"steal", 3>>, <<"graft", 1>>, <<"squat", 1>>, <<"divert", 1>>, <<"cover", 1>>,
             <<"evict", 2>>, <<"uproot", 1>>, <<"poke", 1>>, <<"rebind", 1>>, <<"replay", 2>>,
             <<"forge", 2>>, <<"stray", 1>>, <<"skip", 1>>, <<"linger", 3>>, <<"force", 1>>>>
Sharing == <<<<"join", 10>>, <<"catch-up", 14>>, <<"leave", 4>>, <<"free", 4>>, <<"divert", 2>>>>
Churn   == <<<<"open", 8>>, <<"force", 4>>, <<"leave", 2>>, <<"reset", 1>>, <<"replay", 2>>>>
Code    == <<<<"auth-dec", 10>>, <<"load", 8>>, <<"unload", 1>>, <<"upload", 2>>, <<"copy-in", 10>>,
             <<"copy-out", 8>>, <<"launch", 10>>, <<"tamper", 2>>, <<"catch-up", 10>>>>

Small == <<"small">>
Both  == <<"small", "big", "big">>
Theme(number, page_sizes, moves) ==
    [number |-> number, page_sizes |-> page_sizes, moves |-> Weighted(Basics \o Attacks \o moves)]
ThemeNamed ==
    [streams |-> Theme(1, Small, Sharing), churn |-> Theme(2, Small, Churn),
     engines |-> Theme(3, Small, Code), big_streams |-> Theme(4, Both, Sharing),
     big_churn |-> Theme(5, Both, Churn), big_engines |-> Theme(6, Both, Code),
     roomy_streams |-> Theme(7, Small, Sharing), roomy_churn |-> Theme(8, Small, Churn)]

-----------------------------------------------------------------------------
(* Probes on the way *)

(* The cells at the ends of what a command maps, unmaps or writes. *)
Touched(c) ==
    CASE c.op = "CH_PTE" -> {FirstCell(c.virtual), LastCell(Max(RangeOf(c)))}
      [] c.op \in {"COPY_WITHIN", "LAUNCH"} -> {c.to, c.to + c.size - 1}
      [] c.op \in {"WRITE", "FILL", "UPLOAD", "COPY_IN"} -> {c.address, c.address + c.size - 1}
      [] OTHER -> {}

(* The subject or a sibling looks at one of them, and every sibling after an unmap. Whoever has *)
(* a page that a refused command named, or else anyone, looks at a page of its own.             *)
Watching(w, trial) ==
    LET s == trial.before
        t == trial.after
        c == trial.command
        o == trial.operation
        subject  == IF Has(c, "channel") THEN c.channel ELSE IF Has(o, "carrier") THEN o.carrier
                    ELSE Bootstrap
        siblings == IF subject \in Users(s) THEN Siblings(s, subject) ELSE {}
        Peek(ch) == With(Touched(c), w.dice[6] + ch, LAMBDA cell : <<Look(ch, cell)>>)
        Anyone(channels) ==
            WithMapping([w EXCEPT !.state = t], channels, LAMBDA ch, v : <<Look(ch, LastCell(v))>>)
        owners == {ch \in Users(t) : \E p \in PagesOf(trial) : t.pmm[p].owner = ContextOf(t, ch)}
    IN CASE trial.status # "OK" ->
                Given(When(siblings # {}, Peek(subject)) \o Anyone(Preferring(owners, Users(t))),
                      LAMBDA looks : IF looks # <<>> THEN looks
                                     ELSE IF subject = Bootstrap THEN MmioEnds(0)
                                     ELSE <<Look(subject, 0)>>)
         [] c.op = "CH_PTE" /\ c.pages = <<>> -> ForEach(siblings, Peek)
         [] c.op = "CH_DESTROY" -> <<Look(subject, 0)>> \o Anyone(siblings \cap Users(t))
         [] c.op = "CH_PDE" -> Anyone({subject})
         [] c.op = "COPY_OUT" -> <<HostRead(c.place)>>
         [] c.op = "RESET" -> ForEach(Users(s), LAMBDA ch : <<Look(ch, 0)>>) \o MmioEnds(0)
         [] OTHER -> With(siblings, w.dice[7], Peek)

(* Prints the trial, and moves the walker on. `more` are requirements that its probes test. *)
Take(name, o, ProbesOf(_, _), more) ==
    \A w \in {TLCGet(2)} : \A trial \in {Trial([name |-> <<>>, after |-> w.state], <<>>, o)} :
    \A probed \in {Play(trial.after, ProbesOf(w, trial))} :
        LET s == trial.before
            t == trial.after
            c == trial.command
            freed  == FreePages(t) \ FreePages(s)
            reused == c.op = "CH_PTE" /\ ~(w.dirty \subseteq FreePages(t))
            m == trial.operation.message
            spent  == trial.status = "OK" /\ trial.operation.op = "SUBMIT"
                      /\ Has(m, "counter") /\ m.counter # 0
        IN /\ Row(name, "narrow", trial,
                  Requirements(trial) \o more \o When(reused, <<"PMM-SCRUB">>), probed.steps)
           /\ TLCSet(2, [w EXCEPT !.state = probed.state, !.steps = @ + 1 + Len(probed.steps),
                                  !.dirty = (@ \cup freed) \cap FreePages(t),
                                  !.spent = @ \o When(spent, <<trial.operation>>)])

Follow(name, script) ==
    \A steps \in {script} : \A i \in DOMAIN steps : Take(name, steps[i], Watching, <<>>)

(* Each channel looks at each page that it maps. *)
Audit(name) ==
    Take(name, ErrorRegister,
         LAMBDA w, trial : ForEach(Users(w.state), LAMBDA ch :
             ForEach(MappedBy(w.state, ch), LAMBDA v :
                 <<Look(ch, FirstCell(v) + ((v + ch) % PageCells))>>)),
         <<"ENGINE-ACCESS", "REFUSAL">>)

(* The driver ends every context, and a new one finds each page that was in use free and zero. *)
Reclaim(name) ==
    /\ \A ch \in Channels :
           ch \in Users(TLCGet(2).state) =>
               Take(name, Manage(ChDestroy(ch)), LAMBDA w, trial : <<>>, <<>>)
    /\ \A dirty \in {Sorted(TLCGet(2).dirty)} :
       \A own \in {Sorted(Protected \ Range(dirty)) \o dirty} :
       \A pages \in {SelectSeq(dirty, LAMBDA p : p \notin {own[1], own[2], own[3]})} :
           LET half == TableEntries \div 2
               Batch(i) == SubSeq(pages, i, Min({i + half - 1, Len(pages)}))
           IN Take(name, Manage(ChCreate(Own, "normal", own[1], own[2], 0)),
                   LAMBDA w, trial :
                       <<Link(Own, 0, own[3])>>
                       \o ForEach({i \in DOMAIN pages : i % half = 1}, LAMBDA i :
                              <<Manage(Map(Own, 0, Batch(i))), On(Own, Read(0, 1))>>
                              \o [k \in DOMAIN Batch(i) |->
                                     On(Own, Read(LastCell(k - 1),
                                                  IF k < Len(Batch(i)) THEN 2 ELSE 1))]
                              \o <<Manage(Unmap(Own, 0, Len(Batch(i))))>>),
                   <<"CH-FORCE", "PMM-COUNT", "PMM-SCRUB">>)

(* Moves until the walk has so many steps. Most throws give a move, so the bound is not met. *)
Roam(name, moves, steps) ==
    \A throw \in 1 .. 4 * steps : \A w \in {TLCGet(2)} :
        w.steps < steps => /\ Follow(name, NextScript(w, moves))
                           /\ TLCSet(2, [TLCGet(2) EXCEPT !.dice = Rethrow(@)])

ASSUME \A word \in Themes : \A seed \in Seeds :
    LET theme == ThemeNamed[word]
        name  == <<word, "seed-" \o ToString(seed)>>
    IN /\ TLCSet(2, Walker(PowerOn, 1000 * theme.number + seed, theme.page_sizes))
       /\ Follow(name, <<Reset, MmioBind(Bootstrap, 0)>>)
       /\ \A leg \in 1 .. 2 : Roam(name, theme.moves, (leg * Steps) \div 2) /\ Audit(name)
       /\ Reclaim(name)
=============================================================================
