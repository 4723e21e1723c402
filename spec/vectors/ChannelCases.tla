---------------------------- MODULE ChannelCases ----------------------------
(* Cases from Channel, at the bounds of MCChannel. The runtime also sends odd commands, *)
(* which the device must spend and answer.                                              *)
EXTENDS MCChannel, Cases

VARIABLE path  \* The operations that led here.

(* Odd commands follow two writes, the second of which reaches the unprotected page. Only *)
(* there can MMIO show what a fault did to a chunk's target.                              *)
Edge  == Max(CellsOf(4))
Paint == <<Commands.write, Write(Edge, <<13, 14>>)>>

Odd ==
    LET accesses == OddAccesses(Boundary, (Max(VirtualPages) + 1) * PageCells)
                    \cup {<<Boundary - 2, 2>>, <<Boundary, 2>>, <<Edge, 1>>, <<Edge, 2>>,
                          <<Edge + 2, 2>>}
        copies  == {"COPY_IN", "COPY_OUT"}
        samples == {Read(Boundary, 2), Write(Boundary, <<15>>), Commands.copy_in_0,
                    Commands.copy_out}
    IN {Copy(op, a[1], a[2], "last", 3, 7, 5) : op \in copies, a \in accesses}
       \cup {Copy(op, a[1], a[2], place, 3, 7, 5) :
                op \in copies, place \in {"beyond", "far"},
                a \in {<<Boundary, 2>>, <<Boundary, 0>>, <<0, 1>>}}
       \cup {Flawed(Copy(op, a, 2, "last", 3, 7, 5), {"one-byte"}) :
                op \in copies, a \in {Edge + 2, Max(CellsOf(Max(VirtualPages)))}}
       \cup UNION {{Flawed(m, {flaw}) : flaw \in FormatFlaws(m)} : m \in samples}
       \cup {Flawed(Read(Boundary, 2), flaws) : flaws \in FlawPairs}
       \cup {Read(Boundary, 2), GetCertificates, ChCreate(3, "normal", Max(Protected), 0),
             ChPde(Victim, 0, NoPage), Unmap(Victim, 3, 1), ChDestroy(Victim), ChDestroy(Rogue),
             Flawed(ChDestroy(Rogue), {"reserved"}), Sealed(Victim, 4, Write(Boundary, <<15>>))}

Painting == Len(sent) >= 2 /\ SubSeq(sent, 1, 2) = Paint
CasesMaySend(before) ==
    IF Len(before) >= 2 /\ SubSeq(before, 1, 2) = Paint THEN IF Len(before) = 2 THEN Odd ELSE {}
    ELSE MCMaySend(before) \cup IF before = <<Paint[1]>> THEN {Paint[2]} ELSE {}

-----------------------------------------------------------------------------
Faulted == gpu.context[ContextOf(gpu, Victim)].faulted

CommandName(c) == CHOOSE name \in DOMAIN Commands : Commands[name] = c

OddWords(c) ==
    <<c.op>> \o FlawWords(c)
    \o When("address" \in DOMAIN c, <<ToString(c.address) \o "x" \o ToString(c.size)>>)
    \o When("place" \in DOMAIN c, <<c.place>>)
    \o When("channel" \in DOMAIN c, <<ToString(c.channel)>>)

Name(n, attack, chunk, status) ==
    <<status>> \o
    (IF Painting THEN <<"odd">> \o OddWords(sent[n])
     ELSE <<attack, ToString(n) \o "-after-" \o ToString(Len(ran))>>
          \o When(attack = "intact", <<CommandName(sent[n])>>)
          \o When(status = "OK" /\ n > 1, <<"follows", CommandName(sent[n - 1])>>)
          \o When(Faulted, <<"faulted">>) \o When(Recreated, <<"recreated">>))
    \o When(chunk # "genuine", <<chunk>>)

(* What a copy out left in host memory. *)
Collect(s, n) ==
    When(sent[n].op = "COPY_OUT" /\ Step(s, Submit(Victim, Message(n))).status = "OK",
         <<HostRead(sent[n].place)>>)

RECURSIVE Remaining(_)
Remaining(s) ==
    LET n  == s.channel[Victim].sequence + 1
        os == Staging(n, "genuine") \o <<Submit(Victim, Message(n))>> \o Collect(s, n)
    IN When(n <= Len(sent) /\ ~Recreated, os \o Remaining(After(s, os)))

(* Replay the step, deliver the rest in order, and read memory. A faulted context can still *)
(* free its pages, and its neighbour is not faulted.                                        *)
Probes(n, o, t) ==
    When(o = Submit(Victim, Message(n)), Collect(gpu, n)) \o <<o>> \o Remaining(t)
    \o <<Later(Victim, Read(Boundary, 2)), Later(Rogue, Read(0, 1))>>
    \o When(Painting, <<Later(Victim, Read(Edge, 2)), MmioRead(0, 1)>>)
    \o When(t.context[Victim].faulted /\ ~Faulted /\ ~Recreated,
            <<Submit(Bootstrap,
                     Authorised([Unmap(Victim, 3, 1) EXCEPT !.allocation = 1], Victim, 1))>>)

(* Chunks as large as the device allows. Only a copy can read them back: once as they came *)
(* in, and once more after one of their pages has been freed and mapped again.             *)
Bulk(chunk) ==
    LET in  == Copy("COPY_IN", Boundary, 2, "first", 1, 1, 0)
        Out(n) == <<Later(Victim, Copy("COPY_OUT", Boundary, 2, "first", n, n, 0)),
                    HostRead("first")>>
        free == Authorised([Unmap(Victim, 3, 1) EXCEPT !.allocation = 1], Victim, 1)
        again == Map(Victim, 3, <<Lookup(gpu, Victim, 3).page>>)
    IN Emit(<<"bulk", chunk>>, "bulk", Append(Setup, HostWrite("first", Chunks(in)[chunk])),
            Honest(gpu, Victim, in),
            IF chunk = "genuine"
            THEN Out(2) \o <<Submit(Bootstrap, free), Submit(Bootstrap, again)>> \o Out(3)
            ELSE <<Out(2)[1]>>)

CasesInit == Init /\ path = Setup /\ Bulk("genuine") /\ Bulk("altered_body")

CasesNext ==
    \/ Send /\ UNCHANGED path
    \/ ~Painting /\ Recreate /\ path' = path \o Recreation
    \/ \E n \in DOMAIN sent : \E attack \in DOMAIN Attacks(n) : \E chunk \in ChunkNames(n, attack) :
        LET o      == Attacks(n)[attack]
            staged == path \o Staging(n, chunk)
        IN /\ Painting => attack = "intact" /\ n = Turn /\ chunk \in {"genuine", "altered_body"}
           /\ Recreated => chunk = "genuine"
           /\ Deliver(n, attack, chunk)
           /\ path' = Append(staged, o)
           /\ IF Painting /\ n < 3 THEN TRUE
              ELSE Emit(Name(n, attack, chunk, last'.status), IF Painting THEN "wide" ELSE "narrow",
                        staged, o, Probes(n, o, gpu'))
=============================================================================
