----------------------------- MODULE ProgramCases -----------------------------
(* Programs under a driver that only delays. A runtime must give the model's results, and must *)
(* hold each call back for as long as the model's does, which the runner's rules watch.        *)
EXTENDS Scenes

ASSUME \A scene \in {Begin, Short, Long, Loaded, Warm, Again, Beside} :
           EmitScene(scene, <<"RUNTIME-COMPLETION", "RUNTIME-SUMMARY">>)

Drivers == {"late", "early"}

(* Queued work on buffer x, whose twin is y. *)
Work(s, x, y) ==
    [write |-> AppWrite(s, x, 12), read |-> AppRead(s, x), fill |-> AppFill(s, x, 5),
     copy_to |-> AppCopy(s, x, y), copy_from |-> AppCopy(s, y, x),
     launch_to |-> AppLaunch(s, x, y), launch_from |-> AppLaunch(s, y, x)]

Sequel(s, x, y) ==
    [free    |-> <<AppFree(x), AppTrim, AppSync(s), AppMeasure(y)>>,
     reuse   |-> <<AppFree(x), AppMalloc(Waited, x), AppRead(Waited, x), AppSync(s), AppMeasure(x),
                   AppMeasure(y)>>,
     measure |-> <<AppMeasure(x), AppMeasure(y), AppSync(s)>>,
     follow  |-> <<AppFollow(3, s), AppRead(3, x), AppFill(3, x, 6), AppFill(3, y, 6), AppSync(3),
                   AppSync(s), AppMeasure(x)>>,
     unload  |-> <<AppUnload, AppLoad("short"), AppSync(s), AppMeasure(x)>>,
     destroy |-> <<AppDestroy(s), AppStream(s), AppRead(s, x), AppSync(s)>>,
     close   |-> <<AppClose>>]

Rule == [free |-> "RUNTIME-FREE", reuse |-> "RUNTIME-FREE", measure |-> "RUNTIME-MEASUREMENT",
         follow |-> "RUNTIME-COMMAND", unload |-> "RUNTIME-COMMAND", destroy |-> "RUNTIME-FREE",
         close |-> "RUNTIME-FREE"]

ASSUME
    \A driver \in Drivers, x \in {"a", "c"} : \A scene \in {Busy(driver, x)} :
        /\ EmitScene(scene, <<"RUNTIME-COPY", "RUNTIME-SUMMARY">>)
        /\ \A s \in {Default, 2} : \A work \in DOMAIN Work(s, x, x), next \in DOMAIN Rule :
               \/ next = "destroy" /\ s = Default
               \/ next = "unload" /\ work \notin {"launch_to", "launch_from"}
               \/ driver = "early" /\ s = Default
               \/ Play(<<"order", next, work, Length(x),
                         IF s = Default THEN "default" ELSE "other", driver>>,
                       scene, <<Rule[next]>>,
                       <<Work(s, x, Twin(x))[work]>> \o Sequel(s, x, Twin(x))[next])

(* A kernel can follow pointers, so it also holds up the free of a buffer that it does not name. *)
ASSUME Play(<<"order", "free", "launch-elsewhere">>, Warm, <<"RUNTIME-FREE">>,
            <<AppStream(2), AppMalloc(Waited, "a"), AppLaunch(2, "d", "c"), AppFree("a"), AppTrim,
              AppClose>>)

(* Another thread frees, or ends the context, while a measurement is unanswered. *)
ASSUME
    \A x \in {"a", "c"} : \A scene \in {IF x = "a" THEN Long ELSE Short} :
        /\ Play(<<"order", "free", "measure", Length(x)>>, scene, <<"RUNTIME-FREE">>,
                <<Begun(AppMeasure(x)), AppFree(x), AppTrim, AppClose>>)
        /\ Play(<<"order", "close", "measure", Length(x)>>, scene, <<"RUNTIME-FREE">>,
                <<Begun(AppMeasure(x)), AppClose>>)

-----------------------------------------------------------------------------
ASSUME
    /\ \A driver \in Drivers, pages \in {"big", "small"}, x \in {"a", "c", "m"} :
           Play(<<"use", "round-trip", Length(x), driver, pages \o "-pages">>, Nowhere,
                <<"RUNTIME-COPY", "RUNTIME-SUMMARY", "RUNTIME-NONCE">>,
                <<With(AppOpen, "driver=" \o driver \o " pages=" \o pages), AppMalloc(Waited, x),
                  AppRead(Waited, x), AppWrite(Waited, x, 11), AppWrite(Waited, x, 12),
                  AppRead(Waited, x), AppRead(Waited, x), AppSearch, AppFree(x), AppTrim,
                  AppMalloc(Waited, x), AppRead(Waited, x), AppClose>>)
    /\ \A length \in {"short", "medium", "long"} :
           /\ Play(<<"use", "auth-dec", length>>, Nowhere, <<"RUNTIME-MEASUREMENT">>,
                   <<With(AppOpen, "auth_dec=" \o length), AppMalloc(Waited, "a"),
                     AppRead(Waited, "a"), AppClose>>)
           /\ Play(<<"use", "module", length>>, Short, <<"RUNTIME-MEASUREMENT", "RUNTIME-COPY">>,
                   <<AppLoad(length), AppSearch, FirstLaunch("d", "c"), AppRead(Waited, "d"),
                     AppUnload, AppClose>>)
    /\ Play(<<"use", "two-contexts">>, Long, <<"RUNTIME-QUOTE", "RUNTIME-COPY">>,
            <<AppClose, AppOpen, AppMalloc(Waited, "a"), AppWrite(Waited, "a", 11),
              AppRead(Waited, "a"), AppClose>>)
    /\ Play(<<"use", "channel-again">>, Short, <<"RUNTIME-NONCE">>,
            Flatten([i \in 1 .. 4 |-> <<AppStream(2), AppWrite(2, "c", 20 + i), AppRead(2, "c"),
                                        AppDestroy(2)>>]))
    \* More than a runtime may have room for, so that it has to take completions on the way.
    /\ Play(<<"use", "long-queue">>, Again, <<"RUNTIME-COMPLETION", "RUNTIME-NONCE">>,
            <<AppRead(2, "c"), With(AppFill(2, "c", 5), "repeat=600"), AppRead(2, "c"),
              AppSync(2)>>)
    /\ \A x \in {"a", "c"} :
           Play(<<"use", "lost-holder", Length(x)>>, Begin, <<"RUNTIME-HOLDER">>,
                <<AppStream(2), AppStream(3), AppMalloc(2, x), AppDestroy(2), AppWrite(3, x, 12),
                  AppClose>>)

-----------------------------------------------------------------------------
(* The application's own mistakes *)

Mistaken(act, option, change) == [With(act, option) EXCEPT !.change = change]
Flaw == [most_threads |-> {}, most_shared |-> {}, most_arguments |-> {},
         no_blocks |-> {"no-threads"}, no_threads |-> {"no-threads"},
         huge_block |-> {"huge-block"}, huge_shared |-> {"huge-block"},
         long_arguments |-> {"long-arguments"}, short_arguments |-> {"long-arguments"}]

ASSUME
    LET Mistake(name, scene, rule, acts) == Play(<<"mistake">> \o name, scene, <<rule>>, acts) IN
    /\ \A x \in {"a", "c"} : \A scene \in {IF x = "a" THEN Long ELSE Short} :
           /\ \A act \in {AppWrite(Waited, x, 12), AppRead(Waited, x), AppFill(Waited, x, 5),
                          AppMeasure(x), AppFree(x)} :
                  /\ Mistake(<<"freed", act.op, Length(x)>>, scene, "RUNTIME-FREE",
                             <<AppFree(x), act, AppMalloc(Waited, x), AppRead(Waited, x),
                               AppClose>>)
                  /\ Mistake(<<"closed", act.op, Length(x)>>, scene, "RUNTIME-FREE",
                             <<AppClose, act>>)
           /\ Mistake(<<"past-the-end", Length(x)>>, scene, "RUNTIME-COMMAND",
                      <<Mistaken(AppFill(Waited, x, 5), "past=device", [size |-> High])>>)
           /\ Mistake(<<"overlap", Length(x)>>, scene, "RUNTIME-COMMAND", <<AppCopy(Waited, x, x)>>)
    /\ \A act \in {AppCopy(Waited, "c", "d"), AppCopy(Waited, "d", "c")} :
           Mistake(<<"freed", "copy-" \o act.calls[1].buffers[1]>>, Short, "RUNTIME-FREE",
                   <<AppFree("d"), act, AppRead(Waited, "c")>>)
    /\ \A act \in {AppFill(2, "c", 5), AppDestroy(2)} :
           Mistake(<<"ended-stream", act.op>>, Again, "RUNTIME-FREE",
                   <<AppDestroy(2), act, AppRead(Waited, "c")>>)
    /\ \A act \in {AppLaunch(Waited, "d", "c"), AppUnload} :
           Mistake(<<"unloaded", act.op>>, Warm, "RUNTIME-COMMAND", <<AppUnload, act>>)
    \* A runtime may have left room there, but the next buffer must not suffer.
    /\ Emit(<<"mistake", "one-byte-more">>, Short, <<"RUNTIME-COMMAND">>,
            Do(Said(NewRun(Short.desk),
                    <<Line(With(AppFill(Waited, "c", 5), "past=byte"), "OK|BAD_ARGUMENT")>>),
               AppRead(Waited, "d")), "OK")
    /\ Mistake(<<"no-kernel">>, Loaded, "RUNTIME-COMMAND",
               <<Mistaken(AppLaunch(Waited, "d", "c"), "kernel=moves", [kernel |-> "moves"])>>)
    \* The device would go on with the fill. The runner's rules see that none is queued behind.
    /\ \A act \in {AppCopy(Default, "c", "c"),
                   Mistaken(AppLaunch(Default, "d", "c"), "kernel=moves", [kernel |-> "moves"]),
                   Mistaken(AppLaunch(Default, "d", "c"), "flaw=huge_block",
                            [flaws |-> Flaw["huge_block"]])} :
           LET code == CodeAfter(Do(NewRun(Warm.desk), act).desk) IN
           Emit(<<"mistake", "queued", code>>, Warm, <<"RUNTIME-COMMAND">>,
                Said(NewRun(Warm.desk), <<Line(act, "OK|" \o code),
                                          Line(AppFill(Default, "d", 5), Either),
                                          Line(AppSync(Default), Either)>>), "OK")
    /\ \A flaw \in DOMAIN Flaw :
           Mistake(<<"launch", flaw>>, Loaded, "RUNTIME-COMMAND",
                   <<Mistaken(AppLaunch(Waited, "d", "c"), "flaw=" \o flaw,
                              [flaws |-> Flaw[flaw]])>>)

-----------------------------------------------------------------------------
(* Walks. `user` is the stream whose queued work last used each buffer, which another stream *)
(* must follow or wait for. A free and a measurement leave that to the runtime.              *)

Names     == <<"a", "b", "c", "d", "m", "n">>
Random(x) == (75 * x + 74) % 65537

Ordering(user, s, names, coin) ==
    LET leaders == Sorted({user[name] : name \in names} \ {Waited, Ch(s)}) IN
    [i \in DOMAIN leaders |-> IF coin THEN AppSync(leaders[i]) ELSE AppFollow(Ch(s), leaders[i])]

(* The next steps, and the buffers that their queued work uses. *)
Choice(desk, user, loaded, x, s, op, value) ==
    LET live == LiveBuffers(RuntimeOf(desk))
        y    == Twin(x)
        Use(act, names) ==
            [acts |-> Append(Ordering(user, s, names, value % 3 = 0), act), names |-> names]
        Only(act)       == [acts |-> <<act>>, names |-> {}]
    IN CASE s # Waited /\ s \notin OpenStreams(desk) -> Only(AppStream(s))
         [] x \notin live -> Only(AppMalloc(Waited, x))
         [] op \in 0 .. 3 -> Use(AppWrite(s, x, value), {x})
         [] op \in 4 .. 7 -> Use(AppRead(s, x), {x})
         [] op \in 8 .. 9 -> Use(AppFill(s, x, value), {x})
         [] op \in 10 .. 11 /\ y \in live -> Use(AppCopy(s, y, x), {x, y})
         [] op \in 12 .. 14 /\ y \in live /\ loaded -> Use(AppLaunch(s, y, x), {x, y})
         [] op \in 12 .. 14 /\ ~loaded -> Only(AppLoad(Length(x)))
         [] op = 15 /\ loaded -> Only(AppUnload)
         [] op = 16 -> Only(AppFree(x))
         [] op = 17 /\ s > Default -> Only(AppDestroy(s))
         [] op = 18 -> Only(AppTrim)
         [] OTHER   -> Only(AppMeasure(x))

RECURSIVE Walk(_, _, _, _, _)
Walk(run, user, loaded, seed, steps) ==
    IF steps = 0 THEN DoAll(run, <<AppSearch, AppClose>>) ELSE
    LET r1 == Random(seed)  r2 == Random(r1)  r3 == Random(r2)  r4 == Random(r3)
        s  == r2 % 4
    IN Given(Choice(run.desk, user, loaded, Names[1 + (r1 % 6)], s, r3 % 20, 1 + (r4 % 97)),
             LAMBDA choice :
       Given(DoAll(run, choice.acts), LAMBDA next :
       Given(choice.acts[Len(choice.acts)], LAMBDA act :
       Given([name \in DOMAIN user |->
                 IF name \in choice.names THEN s
                 ELSE IF act.op = "destroy" /\ user[name] = s THEN Waited ELSE user[name]],
                 LAMBDA users :
       Given((loaded \/ act.op = "load") /\ act.op # "unload", LAMBDA has :
       Given(r4, LAMBDA later : Walk(next, users, has, later, steps - 1)))))))

ASSUME
    \A n \in 1 .. 16 :
        LET driver == IF n % 4 = 0 THEN "early" ELSE "late" IN
        Emit(<<"walk", driver, ToString(n)>>, Nowhere,
             <<"RUNTIME-COMMAND", "RUNTIME-COPY", "RUNTIME-FREE", "RUNTIME-NONCE">>,
             Walk(Do(NewRun(Booted), With(AppOpen, "driver=" \o driver)),
                  [name \in Range(Names) |-> Waited], FALSE, 4001 * n, 100), "OK")
=============================================================================
