-------------------------------- MODULE Cases --------------------------------
(* Prints transitions as conformance cases. docs/models.md gives the notation.             *)
(* A case is a path from power-on, one step, and probes. Step gives every expected answer. *)
EXTENDS MCDevice

RECURSIVE Join(_, _)
Join(words, separator) ==
    IF words = <<>> THEN ""
    ELSE IF Len(words) = 1 THEN words[1]
    ELSE words[1] \o separator \o Join(Tail(words), separator)

RECURSIVE Flatten(_)
Flatten(lists) == IF lists = <<>> THEN <<>> ELSE Head(lists) \o Flatten(Tail(lists))

RECURSIVE Sorted(_)
Sorted(set) == IF set = {} THEN <<>> ELSE <<Min(set)>> \o Sorted(set \ {Min(set)})

Each(list, F(_))    == [i \in DOMAIN list |-> F(list[i])]
ForEach(set, F(_))  == Flatten(Each(Sorted(set), F))
When(condition, list) == IF condition THEN list ELSE <<>>

-----------------------------------------------------------------------------
(* Notation *)

Numbers(list) == Each(list, LAMBDA n : ToString(n))
List(numbers) == IF numbers = <<>> THEN "-" ELSE Join(Numbers(numbers), ",")

FlawWords(m) ==
    SelectSeq(<<"no-header", "oversize", "version", "unknown-opcode", "reply-opcode", "size",
                "short", "long", "extra-page", "reserved", "no-suite", "weak-key",
                "altered-tag", "altered-body", "one-byte", "at-limit">>,
              LAMBDA flaw : flaw \in m.flaws)
FlawOption(m) == When(m.flaws # {}, <<"flaws=" \o Join(FlawWords(m), ",")>>)

TagWords(m, purpose) ==
    Numbers(<<m.counter, m.tag.context>>)
    \o When(m.tag.counter # m.counter, <<"nonce=" \o ToString(m.tag.counter)>>)
    \o When(m.tag.purpose # purpose, <<"purpose=" \o m.tag.purpose>>)

RECURSIVE MessageWords(_)
MessageWords(m) ==
    <<m.op>> \o
    (CASE m.op = "GET_CERTIFICATES" -> <<>>
       [] m.op = "CH_CREATE" ->
            <<ToString(m.channel), m.kind>> \o Numbers(<<m.descriptor, m.directory>>)
       [] m.op = "CH_PDE" -> Numbers(<<m.channel, m.index, m.page>>)
       [] m.op = "CH_PTE" ->
            Numbers(<<m.channel, m.virtual, m.count>>) \o <<List(m.pages)>>
            \o When(m.counter # 0, <<ToString(m.allocation)>> \o TagWords(m, "AUTHORISATION"))
       [] m.op = "CH_DESTROY" ->
            <<ToString(m.channel)>> \o When(m.counter # 0, TagWords(m, "AUTHORISATION"))
       [] m.op = "READ"  -> Numbers(<<m.address, m.size>>)
       [] m.op = "WRITE" -> <<ToString(m.address), List(m.data)>>
       [] m.op \in {"COPY_IN", "COPY_OUT"} ->
            Numbers(<<m.address, m.size>>) \o <<m.place>>
            \o Numbers(<<m.key, m.transfer, m.offset>>)
       [] m.op = "SEALED" -> TagWords(m, "COMMAND"))
    \o FlawOption(m)
    \o When(m.op = "SEALED", <<"|">> \o MessageWords(m.inner))

ChunkWords(c) ==
    <<c.direction>> \o Numbers(<<c.key, c.transfer, c.offset>>) \o <<List(c.data)>> \o FlawOption(c)

OperationWords(o) ==
    IF o.op = "SUBMIT"
    THEN When(o.carrier # Bootstrap, <<"@" \o ToString(o.carrier)>>) \o MessageWords(o.message)
    ELSE <<o.op>> \o
         CASE o.op = "RESET"      -> <<>>
           [] o.op = "MMIO_READ"  -> Numbers(<<o.address, o.size>>) \o FlawOption(o)
           [] o.op = "MMIO_WRITE" -> <<ToString(o.address), List(o.data)>> \o FlawOption(o)
           [] o.op = "MMIO_BIND"  -> Numbers(<<o.channel, o.page>>)
           [] o.op = "HOST_WRITE" -> <<o.place>> \o ChunkWords(o.chunk)
           [] o.op = "HOST_READ"  -> <<o.place>>

Line(o, outcome) ==
    Join(OperationWords(o) \o <<IF outcome.spent THEN ">>" ELSE ">", outcome.status>>
         \o (IF o.op = "HOST_READ" THEN ChunkWords(outcome.body[1]) ELSE Numbers(outcome.body)),
         " ")

(* A probe that is sealed only when its turn comes, if its channel is secure. *)
Later(ch, c) == [op |-> "LATER", carrier |-> ch, message |-> c]

RECURSIVE Lines(_, _)
Lines(s, os) ==
    IF os = <<>> THEN <<>> ELSE
    LET first   == Head(os)
        o       == IF first.op = "LATER" THEN Honest(s, first.carrier, first.message) ELSE first
        outcome == Step(s, o)
    IN <<Line(o, outcome)>> \o Lines(outcome.state, Tail(os))

-----------------------------------------------------------------------------
(* The requirements that a step tests beyond those of its opcode and its status. *)
Requirements(s, o, outcome) ==
    LET t  == outcome.state
        ok == outcome.status = "OK"
        Is(op) == o.op = "SUBMIT" /\ o.message.op = op
    IN When(~ok, <<"REFUSAL">>)
       \o When(o.op = "RESET", <<"RESET">>)
       \o When(o.op = "MMIO_BIND", <<"BOOTSTRAP-BIND">>)
       \o When(o.op \in {"MMIO_READ", "MMIO_WRITE"}, <<"MMIO-ACCESS">>)
       \o When(\E p \in Protected : Free(t, p) /\ \E c \in CellsOf(p) : s.memory[c] # 0,
               <<"PMM-SCRUB">>)
       \o When(Is("CH_CREATE") /\ outcome.body # <<>>, <<"ATTEST-QUOTE", "ATTEST-KEYS">>)
       \o When(Is("CH_PTE") /\ outcome.body # <<>>, <<"PMM-SUMMARY", "PMM-ALLOCATION">>)
       \o When(~ok /\ s.channel # t.channel, <<"SPENT">>)

(* A name describes a class of transitions. The first of each class is printed, and with one *)
(* worker that is always the same one. TLC's register 1 holds the names so far.              *)
ASSUME TLCSet(1, {})
ASSUME PrintT("geometry;" \o List(<<UnprotectedPages, ProtectedPages, HiddenPages,
                                    DirectoryEntries, TableEntries, ChannelCount>>))

(* `cells` is how many bytes a cell stands for: "narrow", "wide" or "bulk". *)
Emit(name, cells, path, o, probes) ==
    IF name \in TLCGet(1) THEN TRUE ELSE
    LET s == After(PowerOn, path) IN
    /\ TLCSet(1, TLCGet(1) \cup {name})
    /\ PrintT(Join(<<"case", Join(name, "/"), cells, Join(Requirements(s, o, Step(s, o)), " "),
                     ToString(Len(path))>> \o Lines(PowerOn, path \o <<o>> \o probes), ";"))
=============================================================================
