-------------------------------- MODULE Cases --------------------------------
(* Prints conformance cases, which tools/device_vectors turns into vectors. A case is a *)
(* path from power-on, one step, and probes. Step gives every expected answer.             *)
EXTENDS Actions, Answers, Lists

Each(list, F(_))      == [i \in DOMAIN list |-> F(list[i])]
ForEach(set, F(_))    == Flatten(Each(Sorted(set), F))
Has(record, field)    == field \in DOMAIN record

Top           == 2 * High  \* The last counter.
TruncatedCode == 103       \* The start of KernelCode's image.
Filled(byte)  == IF byte = 0 THEN 0 ELSE 1000 + byte  \* A cell of that one byte.
Images        == {AuthDecCode, KernelCode, TruncatedCode}

(* A suite has no rogue code to bring. RogueCode is overridden, so its value is mere junk here. *)
NoRogueCode == -4

-----------------------------------------------------------------------------
(* A script may hold operations that get their tags only when their turn comes. *)

On(ch, c) == [op |-> "HONEST", carrier |-> ch, message |-> c]
Signed(m) == [op |-> "AUTHORISED", message |-> m]

(* A probe of one cell. Where a READ would fault the context, or find it faulted, it measures. *)
Look(ch, address) == [op |-> "LOOK", carrier |-> ch, message |-> Read(address, 1)]
Looking(s, ch, r) ==
    IF Secure(s, ch) /\ (s.context[ContextOf(s, ch)].faulted \/ ReachCheck(s, ch, r) = "WITHHELD")
    THEN Manage(Authorised(s, ChMeasure(ch, r.address, 1, 0))) ELSE Honest(s, ch, r)

Current(s, m) ==
    IF m.op # "CH_PTE" \/ m.allocation # 0 THEN m
    ELSE [m EXCEPT !.allocation = Lookup(s, m.channel, m.virtual).allocation]

Resolved(s, o) ==
    CASE o.op = "HONEST"     -> Honest(s, o.carrier, o.message)
      [] o.op = "AUTHORISED" -> Manage(Authorised(s, Current(s, o.message)))
      [] o.op = "LOOK"       -> Looking(s, o.carrier, o.message)
      [] OTHER               -> o

CommandOf(o) ==
    IF o.op # "SUBMIT" THEN o ELSE IF o.message.op = "SEALED" THEN o.message.inner ELSE o.message

-----------------------------------------------------------------------------
(* A step, as a case shows it. *)

(* The cell of an image is as long as the image, so a step says which one it reads, if any. *)
ImageRead(s, o, results) ==
    LET c == CommandOf(o)
        At(address) == LET r == [address |-> address, size |-> 1] IN
                       When(c.size = 1 /\ o.carrier \in Channels /\ Reaches(s, o.carrier, r),
                            Load(s, Translated(s, o.carrier, r)))
        values == CASE c.op \in {"MMIO_READ", "READ", "CH_MEASURE"} -> results
                    [] c.op \in {"COPY_OUT", "LOAD_MODULE"}         -> At(c.address)
                    [] c.op \in {"COPY_WITHIN", "LAUNCH"}           -> At(c.from)
                    [] c.op \in {"UPLOAD", "COPY_IN"} ->
                           When(c.size = 1 /\ c.address % PageCells = 0, Hosted(s, c.place))
                    [] OTHER -> <<>>
    IN Max({0} \cup (Range(values) \cap Images))

AnswerOf(s, o, outcome) == <<outcome.status, Completed(outcome), Results(s, o, outcome)>>

Shown(s, o, outcome) ==
    LET answer == AnswerOf(s, o, outcome) IN <<o, ImageRead(s, o, answer[3]), answer>>

(* It compares a state with itself, which makes TLC evaluate all of it: see Given. *)
Stepped(s, o)  == CHOOSE outcome \in {Step(s, o)} : outcome.state = outcome.state

(* It goes by halves, since TLC slows down with the depth of a recursion. *)
RECURSIVE Played(_, _, _, _)
Played(s, script, first, last) ==
    IF first = last
    THEN Given(Resolved(s, script[first]), LAMBDA o : Given(Stepped(s, o), LAMBDA outcome :
             [state |-> outcome.state, steps |-> <<Shown(s, o, outcome)>>]))
    ELSE Given(Played(s, script, first, (first + last) \div 2), LAMBDA early :
         Given(Played(early.state, script, (first + last) \div 2 + 1, last), LAMBDA late :
             [state |-> late.state, steps |-> early.steps \o late.steps]))
Play(s, script) ==
    Given(script, LAMBDA all : IF all = <<>> THEN [state |-> s, steps |-> <<>>]
                               ELSE Played(s, all, 1, Len(all)))

-----------------------------------------------------------------------------
(* A trial is one operation, after a path from a scene. *)
Trial(where, path, operation) ==
    Given(where, LAMBDA scene :
    Given(Play(scene.after, path), LAMBDA lead :
    Given(Resolved(lead.state, operation), LAMBDA o :
    Given(Stepped(lead.state, o), LAMBDA outcome :
        [scene |-> scene, lead |-> lead.steps, before |-> lead.state, operation |-> o,
         command |-> CommandOf(o), outcome |-> outcome, status |-> outcome.status,
         after |-> outcome.state]))))

(* A scene is a trial with a name, from which others start. Their cases share its steps. *)
Blank == [name |-> <<>>, after |-> PowerOn]
Scene(name, scene, script) ==
    LET trial == Trial(scene, SubSeq(script, 1, Len(script) - 1), script[Len(script)]) IN
    IF \A step \in Range(trial.lead) : step[3][1] = "OK" THEN [name |-> name] @@ trial
    ELSE Assert(FALSE, <<"A step on the way to this scene is refused", name, trial.lead>>)

(* The requirements that a trial tests beyond those of its opcode and its status. *)
Requirements(trial) ==
    LET s == trial.before
        t == trial.after
        c == trial.command
        ok == trial.status = "OK"
        unmap == c.op = "CH_PTE" /\ c.pages = <<>>
        skips == /\ Has(c, "counter") /\ c.counter # 0 /\ (c.op = "CH_CREATE" => c.context # 0)
                 /\ c.counter > Authorised(s, c).counter
        Signs(op) == \E m \in trial.outcome.signed : m.op = op
        Counted(sign) == \E p \in Protected :
            /\ Max({s.pmm[p].references, t.pmm[p].references}) > 1
            /\ sign * (t.pmm[p].references - s.pmm[p].references) > 0
    IN When(c.op = "ERROR_REGISTER", <<"ERROR-REGISTER">>)
       \o When(c.op = "HOST_WRITE", <<"UPLOAD">>)
       \o When(c.op = "HOST_READ", <<"COPY-OUT">>)
       \o When(c.op # "ERROR_REGISTER" /\ ~ok, <<"REFUSAL">>)
       \o When(c.op = "RESET", <<"RESET">>)
       \o When(c.op = "MMIO_BIND", <<"BOOTSTRAP-BIND">>)
       \o When(c.op \in {"MMIO_READ", "MMIO_WRITE"}, <<"MMIO-ACCESS">>)
       \o When(c.op = "CH_CREATE" /\ c.context # 0, <<"CH-JOIN">>)
       \o When(c.op = "CH_DESTROY" /\ ok /\ c.counter = 0, <<"CH-FORCE">>)
       \o When(ok /\ skips, <<"COUNTER">>)
       \o When(unmap /\ (c.counter # 0 \/ trial.status = "NOT_AUTHORISED"), <<"PMM-UNMAP">>)
       \o When(unmap /\ ok, <<"PMM-TLB">>)
       \o When(unmap /\ ok /\ Siblings(s, c.channel) # {c.channel}, <<"PMM-FREE">>)
       \o When(Has(c, "page_size") /\ c.page_size = "big", <<"PMM-BIG-PAGES">>)
       \o When(Counted(1), <<"PMM-SHARE">>)
       \o When(Counted(-1), <<"PMM-COUNT">>)
       \o When(\E p \in Protected : Free(t, p) /\ \E cell \in CellsOf(p) : s.memory[cell] # 0,
               <<"PMM-SCRUB">>)
       \o When(Signs("QUOTE"), <<"ATTEST-QUOTE", "ATTEST-KEYS">>)
       \o When(Signs("SUMMARY"), <<"PMM-SUMMARY", "PMM-ALLOCATION">>)
       \o When(~ok /\ (s.channel # t.channel \/ s.context # t.context), <<"SPENT">>)

-----------------------------------------------------------------------------
(* A name describes a class of trials, and only the first of each class is printed. TLC's *)
(* register 1 holds the names so far. A word may be a list, whose parts are joined by "+". *)
ASSUME TLCSet(1, {})

Sizes == <<UnprotectedPages, ProtectedPages, HiddenPages, DirectoryEntries, TableEntries,
           ChannelCount, BigPages, ModuleCount, PageCells, MaxCells>>

(* `cells` is how many bytes a cell stands for: a number, "narrow", "wide", "bulk" or *)
(* "long". With "table", cells are narrow and a page is as much of a table as it can be. *)
Row(name, cells, trial, requirements, probes) ==
    PrintT(ToString(<<name, trial.scene.name, Sizes, cells, requirements,
                      ActionOf(trial.before, trial.operation), trial.lead,
                      Shown(trial.before, trial.operation, trial.outcome), probes>>))

RECURSIVE Named(_, _, _, _)
Named(name, cells, trial, probes) ==
    LET scene == trial.scene IN
    IF ToString(name) \in TLCGet(1) THEN TRUE ELSE
    /\ TLCSet(1, TLCGet(1) \cup {ToString(name)})
    /\ IF scene.name = <<>> THEN TRUE
       ELSE Named(<<"scene">> \o scene.name, "narrow", scene,
                  When(scene.status # "OK",
                       <<Look(scene.operation.carrier, scene.command.address)>>))
    /\ Row(name, cells, trial, Requirements(trial), Play(trial.after, probes).steps)

Emit(words, cells, trial, probes) ==
    Named(<<trial.command.op, trial.status>> \o words, cells, trial, probes)
=============================================================================
