------------------------------- MODULE Programs -------------------------------
(* An application's steps, as the `runtime` profile shows them. Each is some calls of the   *)
(* model's runtime, which an honest driver serves on the model's device. A buffer has two   *)
(* pages of one cell, so that it takes two summaries and two chunks.                        *)
EXTENDS HonestDriver, Lists

Default == 1  \* The stream of a call that is waited for.
Waited  == 0  \* In place of a stream.
Ch(s)   == IF s = Waited THEN Default ELSE s

Twins        == {<<"a", "b">>, <<"c", "d">>, <<"m", "n">>}
Twin(name)   == CHOOSE other \in UNION {Range(t) : t \in Twins} :
                    {<<name, other>>, <<other, name>>} \cap Twins # {}
Length(name) == IF name \in {"a", "b"} THEN "long" ELSE IF name \in {"c", "d"} THEN "short"
                ELSE "medium"

(* `change` is what the application's own mistake does to the last command. *)
Act(s, words, calls) ==
    [op |-> words[1], text |-> Spaced(When(s # Waited, <<"@" \o ToString(s)>>) \o words),
     queued |-> s # Waited, calls |-> calls, change |-> <<>>]
With(act, option) == [act EXCEPT !.text = @ \o " " \o option]
Begun(act)        == [act EXCEPT !.text = "begin " \o @, !.queued = TRUE]

AppOpen ==
    Act(Waited, <<"open">>, <<CallCreate(Default), CallMalloc(Default, "code", 1),
                              CallUpload(Default, "code"), CallBootstrap(Default, "code"),
                              CallFree(Default, "code")>>)
AppClose        == Act(Waited, <<"close">>, <<>>)
AppTrim         == Act(Waited, <<"trim">>, <<>>)
AppSearch       == Act(Waited, <<"search">>, <<>>)
AppStream(s)    == Act(Waited, <<"stream", ToString(s)>>, <<CallJoin(s)>>)
AppDestroy(s)   == Act(Waited, <<"destroy", ToString(s)>>, <<CallDestroy(s)>>)
AppSync(s)      == Act(Waited, <<"sync", ToString(s)>>, <<>>)
AppFollow(s, t) == Act(Waited, <<"follow", ToString(s), ToString(t)>>, <<>>)

AppMalloc(s, name) ==
    [Act(s, <<"malloc", name, Length(name)>>, <<CallMalloc(Ch(s), name, 2)>>)
        EXCEPT !.queued = FALSE]
AppFree(name)    == Act(Waited, <<"free", name>>, <<CallFree(Default, name)>>)
AppMeasure(name) == Act(Waited, <<"measure", name>>, <<CallMeasure(Default, name)>>)

AppWrite(s, name, value) ==
    Act(s, <<"write", name, ToString(value)>>,
        <<IF Length(name) = "long" THEN CallCopyIn(Ch(s), name, <<value, value>>)
          ELSE CallWrite(Ch(s), name, <<value, value>>)>>)
AppRead(s, name) ==
    Act(s, <<"read", name>>,
        <<IF Length(name) = "long" THEN CallCopyOut(Ch(s), name) ELSE CallRead(Ch(s), name)>>)
AppFill(s, name, byte) ==
    Act(s, <<"fill", name, ToString(1000 + byte)>>, <<CallFill(Ch(s), name, 1000 + byte)>>)
AppCopy(s, to, from)   == Act(s, <<"copy", to, from>>, <<CallCopyWithin(Ch(s), to, from)>>)
AppLaunch(s, to, from) == Act(s, <<"launch", to, from>>, <<CallLaunch(Ch(s), to, from)>>)
FirstLaunch(to, from) ==
    [AppLaunch(Waited, to, from) EXCEPT !.calls = <<CallFind(Default)>> \o @]

AppLoad(length) ==
    Act(Waited, <<"load", length>>,
        <<CallMalloc(Default, "code", 1), CallWrite(Default, "code", <<KernelCode>>),
          CallLoad(Default, "code"), CallFree(Default, "code")>>)
AppUnload == Act(Waited, <<"unload">>, <<CallUnload(Default)>>)

-----------------------------------------------------------------------------
(* What an adapter reports for a status in an authentic completion. *)
CodeOfStatus(op, status) ==
    CASE status = "OK" -> "OK"
      [] status \in {"BAD_CHUNK", "WITHHELD"}   -> "TAMPERED"
      [] status \in {"KERNEL_FAULT", "FAULTED"} -> "KERNEL_FAULT"
      [] <<op, status>> = <<"LOAD_MODULE", "BAD_MODULE">> -> status
      [] OTHER -> "REFUSED"

(* The same, where the refusal is the application's fault. A runtime may foresee it. *)
CodeOfMistake(status) ==
    IF status \in {"OK", "NO_KERNEL", "BAD_LAUNCH"} THEN status ELSE "BAD_ARGUMENT"

Either == "OK|FAILED"

-----------------------------------------------------------------------------
Rested(desk)    == Finish(desk, <<>>, "shared")
RuntimeOf(desk) == desk.world.runtime
OpenStreams(desk) == {ch \in Channels : RuntimeOf(desk).stream[ch].open}

CallsOf(desk, act) ==
    IF act.op # "close" THEN act.calls
    ELSE LET open == Sorted(OpenStreams(desk)) IN
         [i \in DOMAIN open |-> CallDestroy(open[Len(open) + 1 - i])]

Changed(desk, change) ==
    IF change = <<>> THEN desk ELSE
    [desk EXCEPT !.requests[Len(desk.requests)].message =
                     Sealed(@.tag.key, @.counter, change @@ @.inner)]

(* The desk once the last of the calls has been made. Each waits for all earlier ones of its *)
(* step, and for earlier steps only if the runtime says so.                                  *)
RECURSIVE Made(_, _)
Made(desk, calls) ==
    IF calls = <<>> THEN desk ELSE
    Given(IF MayStart(RuntimeOf(desk), Head(calls)) THEN desk ELSE Rested(desk), LAMBDA ready :
    Given(TakeCall(ready, Head(calls)), LAMBDA made :
        Made(IF Len(calls) > 1 THEN Rested(made) ELSE made, Tail(calls))))

Value(before, after) ==
    LET new == {r \in after.world.results \ before.world.results :
                   r.kind # "status" /\ r.call.number = Len(after.world.calls)}
    IN IF new = {} THEN "" ELSE " " \o ToString((CHOOSE r \in new : TRUE).data[1])

CodeAfter(desk) ==
    LET told     == Rested(desk).world.results
        refusals == {r.status : r \in {r \in told : r.kind = "status"}} \ {"OK"}
    IN CodeOfMistake(IF refusals = {} THEN "OK" ELSE CHOOSE status \in refusals : TRUE)

(* The model forgets a buffer with its last holder. A runtime may have kept another holder. *)
IsOrphan(desk, name) ==
    /\ name \notin LiveBuffers(RuntimeOf(desk))
    /\ ~\E call \in Range(desk.world.calls) : call.op = "free" /\ BufferOf(call) = name

Barred(desk, act) ==
    IF OpenStreams(desk) = {} THEN "CLOSED"
    ELSE IF \E name \in Range(act.calls[1].buffers) : IsOrphan(desk, name) THEN "OK|BAD_ARGUMENT"
    ELSE "BAD_ARGUMENT"

Line(act, outcome) == act.text \o " > " \o outcome

(* A run is a desk, the lines so far, and whether the runtime had to make a call wait. *)
NewRun(desk) == [desk |-> desk, lines |-> <<>>, waited |-> FALSE]
Said(run, lines) == [run EXCEPT !.lines = @ \o lines]

Do(run, act) ==
    LET desk  == IF act.op = "open" THEN Booted ELSE run.desk
        calls == CallsOf(desk, act)
        held  == calls # <<>> /\ ~MayStart(RuntimeOf(desk), calls[1])
    IN IF held /\ ~MayStart(RuntimeOf(Rested(desk)), calls[1])
       THEN Said(run, <<Line(act, Barred(desk, act))>>)
       ELSE Given(Changed(Made(desk, calls), act.change), LAMBDA made :
            Given(Rested(made), LAMBDA done :
                LET value == IF act.op \in {"read", "measure"} THEN Value(desk, done) ELSE "" IN
                [desk   |-> IF act.queued THEN made ELSE done,
                 lines  |-> Append(run.lines, Line(act, CodeAfter(done) \o value)),
                 waited |-> run.waited \/ held]))

RECURSIVE DoAll(_, _)
DoAll(run, acts) ==
    IF acts = <<>> THEN run ELSE Given(Do(run, Head(acts)), LAMBDA next : DoAll(next, Tail(acts)))

-----------------------------------------------------------------------------
(* A case goes on from a scene, which is a case too, or from nothing. *)
Nowhere == [name |-> <<>>, desk |-> Booted]

Emit(name, scene, requirements, run, verdict) ==
    PrintT(ToString(<<name, scene.name, requirements, run.lines, verdict, run.waited>>))

Scene(word, scene, acts) ==
    Given(DoAll(NewRun(scene.desk), acts), LAMBDA run :
        [name |-> <<"scene", word>>, desk |-> run.desk, from |-> scene.name, run |-> run])
EmitScene(scene, requirements) ==
    Emit(scene.name, [name |-> scene.from], requirements, scene.run, "OK")

Play(name, scene, requirements, acts) ==
    Emit(name, scene, requirements, DoAll(NewRun(scene.desk), acts), "OK")
=============================================================================
