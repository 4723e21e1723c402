-------------------------------- MODULE Faults --------------------------------
(* The order of the checks. A draft is a good command with its carrier, and a fault changes *)
(* some of its fields. Each fault is tried alone, and with each that gives another refusal. *)
EXTENDS Probes

Draft(carrier, m)   == [carrier |-> carrier] @@ m
Staged(path, draft) == [path |-> path] @@ draft  \* The path is run first.
Flaw(flaw)          == [flaws |-> {flaw}]

Spoiled(draft, fault) ==
    [f \in DOMAIN draft |-> IF ~Has(fault, f) THEN draft[f]
                            ELSE IF f = "flaws" THEN draft[f] \cup fault[f] ELSE fault[f]]

(* A draft of CH_PTE may list its pages as `first` and `second`, so that each can be at fault. *)
(* An authorisation has the draft's counter, and is Own's.                                     *)
Finished(s, draft) ==
    LET bare == [f \in DOMAIN draft \ {"carrier", "path", "first", "second"} |-> draft[f]]
        m    == IF Has(draft, "first") THEN [bare EXCEPT !.pages = <<draft.first, draft.second>>]
                ELSE IF Has(bare, "data") THEN [bare EXCEPT !.data = Junk(bare.size)] ELSE bare
        key  == IF m.op = "CH_CREATE" THEN JoinKey(Own) ELSE ChannelKey(s, Own, "AUTHORISATION")
    IN IF ~Has(draft, "carrier") THEN m
       ELSE IF ~IsManagement(m) /\ m.op # "SEALED" THEN On(draft.carrier, m)
       ELSE Submit(draft.carrier, IF IsManagement(m) /\ Has(m, "counter") /\ m.counter # 0
                                  THEN Tagged(m, key, m.counter) ELSE m)

TrialOf(scene, draft) ==
    Trial(scene, When(Has(draft, "path"), draft.path), Finished(scene.after, draft))

Singly(words, scene, draft, faults, ProbesOf(_)) ==
    /\ \A trial \in {TrialOf(scene, draft)} : Emit(words, "narrow", trial, ProbesOf(trial))
    /\ \A name \in DOMAIN faults : \A trial \in {TrialOf(scene, Spoiled(draft, faults[name]))} :
           Emit(Append(words, name), "narrow", trial, ProbesOf(trial))

Doubly(words, scene, draft, faults) ==
    LET status == [name \in DOMAIN faults |-> TrialOf(scene, Spoiled(draft, faults[name])).status]
    IN \A pair \in {{a, b} : a \in DOMAIN faults, b \in DOMAIN faults} :
        LET a == CHOOSE a \in pair : TRUE
            b == CHOOSE b \in pair : b # a
        IN /\ Cardinality({status[name] : name \in pair} \ {"OK"}) = 2
           /\ DOMAIN faults[a] \cap DOMAIN faults[b] \subseteq {"flaws"}
           => \A trial \in {TrialOf(scene, Spoiled(Spoiled(draft, faults[a]), faults[b]))} :
                  Emit(Append(words, pair), "narrow", trial, Glimpse(trial))

(* The `edges` are only tried alone. *)
Order(words, scene, draft, faults, edges, ProbesOf(_)) ==
    Singly(words, scene, draft, faults @@ edges, ProbesOf) /\ Doubly(words, scene, draft, faults)

(* Those of any command with a range of virtual memory. *)
RangeEdges ==
    [last_cell  |-> [address |-> FirstCell(End) - 1, size |-> 1],
     across_end |-> [address |-> FirstCell(End) - 1, size |-> 2],
     one_byte_past_end |-> [address |-> FirstCell(End) - 1, size |-> 2, flaws |-> {"one-byte"}],
     far        |-> [address |-> FirstCell(End + 1), size |-> 2],
     top_bit    |-> [address |-> High + FirstCell(Middle), size |-> 1],
     empty      |-> [size |-> 0]]
RangeFaults ==
    [past_end |-> [address |-> FirstCell(End)], too_long |-> [size |-> MaxCells + 1],
     unmapped |-> [address |-> LastCell(End - 2)]]
=============================================================================
