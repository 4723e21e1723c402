------------------------------ MODULE MCChannel ------------------------------
(* Bounds for Channel, each with what it hides. *)
EXTENDS Channel, MCDevice

(* The victim maps virtual pages 3 and 4, across a table boundary, to protected pages, and *)
(* 5 to an unprotected one. The mappings never change: Isolation covers that.              *)
MCSetup ==
    LET p == Min(Protected) IN
    <<MmioBind(Bootstrap, 0)>> \o [i \in 1 .. 6 |-> Submit(Bootstrap,
        <<ChCreate(Victim, "secure", p, p + 1), ChCreate(Rogue, "secure", p + 2, p + 3),
          ChPde(Victim, 0, p + 4), ChPde(Victim, 1, p + 5),
          Map(Victim, 3, <<p + 7>>), Map(Victim, 4, <<p + 6, 0>>)>>[i])]

(* Commands that overlap, so that their order shows: a write, a command that is refused, *)
(* the two chunks of one copy in, and a copy out.                                        *)
Boundary == Max(CellsOf(3))
Commands ==
    [write      |-> Write(Boundary, <<11, 12>>),
     bad_read   |-> Read(0, 1),
     copy_in_0  |-> Copy("COPY_IN", Boundary, 1, "first", 1, 1, 0),
     copy_in_1  |-> Copy("COPY_IN", Boundary + 1, 1, "last", 1, 1, 1),
     copy_out   |-> Copy("COPY_OUT", Boundary, 2, "first", 2, 2, 0)]

(* Three different commands: one before and one after the one in turn. Hides longer runs. *)
MaxSent == 3
MCMaySend(before) == IF Len(before) < MaxSent THEN Range(Commands) \ Range(before) ELSE {}

(* The driver rewrites host memory before the device reads it, so its contents are dropped. *)
View == <<[gpu EXCEPT !.host = <<>>], sent, ran, completions, accepted>>

-----------------------------------------------------------------------------
(* Each of these must be violated: it shows that the risk behind a property is reached. *)
NeverAllAccepted == Len(accepted) < MaxSent
NeverOutOfTurn   == [][~(last'.attack = "intact" /\ last'.status = "BAD_SEQUENCE")]_vars
NeverCopiedIn    == \A r \in Range(ran) : ~(r.command.op = "COPY_IN" /\ r.result.status = "OK")
NeverFaulted     == \A r \in Range(ran) : r.result.status # "FAULTED"
=============================================================================
