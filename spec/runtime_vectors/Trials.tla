-------------------------------- MODULE Trials --------------------------------
(* A call under attack, with the steps that show the state in which it leaves the runtime. *)
EXTENDS Scenes

LiveName(scene) == IF "a" \in LiveBuffers(RuntimeOf(scene.desk)) THEN "a" ELSE "c"

(* A bad answer leaves the model as it was, and a runtime may also give up. So what it reads *)
(* must be true, unless its stream can never be answered again. The runner's rules see that  *)
(* it authorises nothing that it may not.                                                    *)
AfterRefusal(scene, act, attack, verdict) ==
    LET name  == LiveName(scene)
        read  == AppRead(Waited, name)
        stuck == /\ attack.target = "COMPLETION" /\ ~act.queued
                 /\ act.op \notin {"load", "unload"} /\ attack.of # "FIND_KERNEL"
                 /\ attack.edit[1] \notin {"chunk", "body", "inner"}
                 /\ attack.edit[1] = "status" => verdict \in Faults \cup {"FAULTED"}
        value == Value(scene.desk, Do(NewRun(scene.desk), read).desk)
    IN IF act.op = "open" THEN <<Line(AppMalloc(Waited, "c"), "FAILED")>>
       ELSE IF attack.target # "COMPLETION"
       THEN <<Line(read, Either \o value), Line(AppClose, Either)>>
       ELSE When(stuck, <<Line(read, "FAILED")>>)
            \o When(name = "a", <<Line(AppFree(name), Either), Line(AppTrim, Either)>>)
            \o <<Line(AppClose, Either)>>

AfterAllocation ==
    <<AppFill(Waited, "b", 9), AppMeasure("b"), AppMeasure("a"), AppFree("b"), AppTrim, AppClose>>

Requirements(attack) ==
    <<"RUNTIME-" \o attack.target>>
    \o When(attack.edit[1] = "chunk" \/ attack.of = "COPY_OUT", <<"RUNTIME-COPY">>)
    \o When(attack.target = "COMPLETION" /\ attack.edit[1] \in {"lost", "refusal"},
            <<"RUNTIME-NONCE">>)

(* A queued call may meet the forgery itself, or leave it to `waiter`. *)
Tried(scene, act, waiter, aimed, attack) ==
    LET verdict == VerdictOn(aimed, attack)
        code    == Code(attack, verdict)
        forged  == Under(act, attack)
        start   == NewRun(scene.desk)
    IN [verdict |-> verdict,
        run |-> IF verdict = "OK"
                THEN DoAll(start, <<forged>> \o When(act.op = "malloc", AfterAllocation))
                ELSE Said(start, (IF act.queued
                                  THEN <<Line(forged, "OK|" \o code),
                                         Line(waiter, code \o "|CLOSED")>>
                                  ELSE <<Line(forged, code)>>)
                                 \o AfterRefusal(scene, act, attack, verdict))]

AimedAt(scene, act, target, of, skip) == Aimed(scene.desk, act.calls, target, of, skip)
=============================================================================
