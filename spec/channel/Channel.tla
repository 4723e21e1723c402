------------------------------- MODULE Channel -------------------------------
(* One runtime and its secure channel (Graviton 5.2), with a hostile driver in between.  *)
(* The driver keeps every message, so it may drop, replay and reorder them. It may alter *)
(* them, and it has a secure context of its own, whose keys it knows.                    *)
EXTENDS Processor

CONSTANTS
    Setup,      \* Operations that create the two channels below, and map the victim's pages.
    MaySend(_)  \* The commands that the runtime may send after the given ones.

Victim == 1  \* The runtime's channel, and the identity of its context.
Rogue  == 2  \* The driver's.

VARIABLES
    gpu,          \* The device's state.
    sent,         \* The commands that the runtime has sealed, in order.
    ran,          \* What the device has run on channel Victim, each with its result.
    completions,  \* The completions that the driver has seen.
    accepted,     \* The results that the runtime believes, in order.
    last          \* The driver's last attack and its status, for the action properties.
vars == <<gpu, sent, ran, completions, accepted, last>>

Init ==
    /\ gpu = After(PowerOn, Setup)
    /\ sent = <<>> /\ ran = <<>> /\ completions = {} /\ accepted = <<>>
    /\ last = [attack |-> "intact", status |-> "OK"]

-----------------------------------------------------------------------------
(* The runtime *)

Message(n) == Sealed(Victim, n, sent[n])

(* Each cell of a copy's plaintext differs, so that a misplaced chunk shows. *)
Plaintext(c) == [i \in 1 .. c.size |-> 20 + c.offset + i]

Send == \E c \in MaySend(sent) :
    /\ sent' = Append(sent, c)
    /\ UNCHANGED <<gpu, ran, completions, accepted, last>>

CompletionCheck(m) ==
       Refuse("COMPLETION_OUT_OF_TURN", m.counter # Len(accepted) + 1)
    ++ Refuse("COMPLETION_FORGED", ~Authentic(m, Victim, "COMPLETION"))

Accept(m) ==
    /\ Len(accepted) < Len(sent)
    /\ CompletionCheck(m) = "OK"
    /\ accepted' = Append(accepted, m.result)
    /\ UNCHANGED <<gpu, sent, ran, completions, last>>

-----------------------------------------------------------------------------
(* The driver. Evil is any data of its own. *)

Evil        == -1
EvilCommand == [Write(0, <<Evil>>) EXCEPT !.address =
                   PageCells * CHOOSE v \in VirtualPages : Mapped(After(PowerOn, Setup), Victim, v)]
Turn        == gpu.channel[Victim].sequence + 1

(* What it can make of message n, by the attack's name. *)
Attacks(n) ==
    LET m == Message(n)
        To(message) == Submit(Victim, message)
    IN [intact       |-> To(m),
        renumbered   |-> To([m EXCEPT !.counter = IF n = Turn THEN n + 1 ELSE Turn]),
        high_bits    |-> To([m EXCEPT !.counter = Turn + High]),
        altered_tag  |-> To(Flawed(m, {"altered-tag"})),
        altered_body |-> To(Flawed([m EXCEPT !.inner = EvilCommand], {"altered-body"})),
        own_key      |-> To(Sealed(Rogue, n, EvilCommand)),
        reflected    |-> To([Sealed(Victim, n, EvilCommand) EXCEPT !.tag.purpose = "COMPLETION"]),
        unsealed     |-> To(EvilCommand),
        diverted     |-> Submit(Rogue, m)]

(* What it can put in host memory for COPY_IN c. It is granted more than it could see: a *)
(* chunk of its own data that is right in every way but one.                             *)
Chunks(c) ==
    LET evil == Chunk("TO_DEVICE", c, [i \in 1 .. c.size |-> Evil]) IN
    [genuine         |-> Chunk("TO_DEVICE", c, Plaintext(c)),
     altered_tag     |-> Flawed(evil, {"altered-tag"}),
     altered_body    |-> Flawed(evil, {"altered-body"}),
     other_key       |-> [evil EXCEPT !.key = @ + 1],
     other_direction |-> [evil EXCEPT !.direction = "TO_HOST"],
     other_transfer  |-> [evil EXCEPT !.transfer = @ + 1],
     other_offset    |-> [evil EXCEPT !.offset = @ + 1],
     other_size      |-> [evil EXCEPT !.data = IF c.size = 1 THEN <<Evil, Evil>> ELSE <<Evil>>]]

NeedsChunk(c) == c.op = "COPY_IN" /\ c.place \in HostPlaces /\ c.size \in 1 .. MaxCells
ChunkNames(n, attack) ==
    IF attack = "intact" /\ n = Turn /\ NeedsChunk(sent[n])
    THEN DOMAIN Chunks(sent[n]) ELSE {"genuine"}
Staging(n, chunk) ==
    IF NeedsChunk(sent[n]) THEN <<HostWrite(sent[n].place, Chunks(sent[n])[chunk])>> ELSE <<>>

Deliver(n, attack, chunk) ==
    \E o \in {Attacks(n)[attack]} : \E outcome \in {Step(After(gpu, Staging(n, chunk)), o)} :
    LET m      == o.message
        result == [status |-> outcome.status, body |-> outcome.body]
    IN /\ gpu' = outcome.state
       /\ ran' = IF o.carrier = Victim /\ (outcome.spent \/ outcome.status = "OK")
                 THEN Append(ran, [command |-> IF outcome.spent THEN m.inner ELSE m,
                                   result |-> result])
                 ELSE ran
       /\ completions' = completions \cup
              IF outcome.spent
              THEN {[counter |-> m.counter, flaws |-> {}, result |-> result,
                     tag |-> Tag(ContextOf(gpu, o.carrier), "COMPLETION", m.counter)]}
              ELSE {}
       /\ last' = [attack |-> attack, status |-> outcome.status]
       /\ UNCHANGED <<sent, accepted>>

(* It forces the channel's end and replays its creation, with the runtime's public key. *)
Recreation ==
    LET c == gpu.channel[Victim] IN
    <<Submit(0, ChDestroy(Victim)),
      Submit(0, ChCreate(Victim, "secure", c.descriptor, c.directory))>>
Recreated == ContextOf(gpu, Victim) # Victim
Recreate ==
    /\ ~Recreated
    /\ gpu' = After(gpu, Recreation)
    /\ UNCHANGED <<sent, ran, completions, accepted, last>>

Lie == [status |-> "OK", body |-> <<Evil>>]
Answers ==
    LET next == Len(accepted) + 1 IN
    completions
    \cup {[m EXCEPT !.counter = next] : m \in completions}
    \cup {[m EXCEPT !.result = Lie, !.flaws = {"altered-body"}] : m \in completions}
    \cup {[counter |-> next, flaws |-> {}, result |-> Lie, tag |-> tag] :
             tag \in {Tag(Rogue, "COMPLETION", next), Tag(Victim, "COMMAND", next)}}

Next ==
    \/ Send
    \/ \E n \in DOMAIN sent : \E attack \in DOMAIN Attacks(n) :
           \E chunk \in ChunkNames(n, attack) : Deliver(n, attack, chunk)
    \/ Recreate
    \/ \E m \in Answers : Accept(m)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
IsPrefix(a, b) == Len(a) <= Len(b) /\ \A i \in DOMAIN a : a[i] = b[i]

TypeOK == WellTyped(gpu)

(* What the device ran is a prefix of what the runtime sent. *)
RanIsPrefix == IsPrefix([i \in DOMAIN ran |-> ran[i].command], sent)

(* What the runtime believes is a prefix of what happened. *)
AcceptedIsPrefix == IsPrefix(accepted, [i \in DOMAIN ran |-> ran[i].result])

(* A cell of the victim's holds zero, or what the runtime meant for that very cell. *)
Meant(a) ==
    UNION {IF c.op \in {"WRITE", "COPY_IN"} /\ a \in Addresses(c)
           THEN {(IF c.op = "WRITE" THEN c.data ELSE Plaintext(c))[a - c.address + 1]}
           ELSE {} : c \in Range(sent)}
OnlyRuntimeData ==
    \A v \in {v \in VirtualPages : Mapped(gpu, Victim, v)} : \A a \in CellsOf(v) :
        Load(gpu, Translated(gpu, Victim, Read(a, 1)))[1] \in {0} \cup Meant(a)

(* Nothing runs after a bad chunk, and the runtime is told so. *)
FaultStops == \A i, j \in DOMAIN ran :
    i < j /\ ran[i].result.status = "BAD_CHUNK" => ran[j].result.status = "FAULTED"
=============================================================================
