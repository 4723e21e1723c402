------------------------------ MODULE AnswerCases ------------------------------
(* Each forgery of each answer that a call waits for. *)
EXTENDS Trials

Purposes == {"COMMAND", "COMPLETION", "AUTHORISATION", "SUMMARY", "MEASUREMENT", "JOIN"}
Formats  == {"empty", "no-header", "version", "unknown-opcode", "reply-opcode", "size", "bare",
             "short", "long"}

Common(target) ==
    Edits("key", {"channel", "incarnation", "context"} \cup (Purposes \ {target}))
    \cup Edits("counter", {"last", "next", "high"}) \cup Edits("tag", {"zero"})
    \cup Edits("refusal", {"OK", "BAD_TAG"}) \cup Edits("lost", {"1"})
Ends(fields) == Edits("flip", UNION {Bytes(field, {0, -1}) : field \in fields})
EveryTagByte == Edits("flip", Bytes("tag", 1 .. 14))

Summaries ==
    Common("SUMMARY") \cup Edits("format", Formats \cup {"no-body", "reserved"})
    \cup Ends({"allocation", "virtual_page", "channel", "count", "protected_count", "fresh_count",
               "reserved", "digest", "tag"})
    \cup Edits("unprotected", {"one", "all"}) \cup Edits("used", {"one", "all"})
    \cup Edits("reserved", {"1"}) \cup Edits("channel", {"other"})
Allocations ==
    Edits("pages", {"none", "short", "gap", "reversed", "extra"}) \cup Edits("counter", {"older"})
    \cup Edits("place", {"same", "head", "tail", "before", "after", "top", "beyond"})
    \cup Edits("page_size", {"BIG"}) \cup Edits("miscounted", {"1"}) \cup Edits("body", {"long"})

Measurements ==
    Common("MEASUREMENT") \cup Edits("format", Formats \cup {"no-body", "reserved"})
    \cup Ends({"counter", "address", "size", "channel", "reserved", "tag", "tail"})
    \cup {<<field, "other">> : field \in {"address", "size", "channel"}}
    \cup Edits("tag", {"clear"}) \cup Edits("reserved", {"1"}) \cup Edits("body", {"short", "long"})
    \cup Edits("stated", {"next"})

Completions ==
    Common("COMPLETION") \cup Ends({"sequence", "tag", "tail"}) \cup Edits("tag", {"clear"})
    \cup Edits("status", {"WITHHELD", "FAULTED", "NOT_MAPPED"}) \cup Edits("body", {"long"})
    \cup Edits("format", {"empty", "short"})
Malformed ==
    Edits("format", Formats) \cup Edits("inner", (Formats \ {"short", "long"}) \cup {"reserved"})
    \cup Edits("refusal", {"BAD_SEQUENCE", "NO_CHANNEL"}) \cup EveryTagByte
Few == Edits("flip", {"tag.0"}) \cup Edits("lost", {"1"}) \cup Edits("counter", {"last"})
       \cup Edits("refusal", {"OK"}) \cup Edits("status", {"WITHHELD"})

BadChunks == Edits("chunk", {"missing", "clear", "size", "direction", "key", "transfer", "offset"}
                          \cup Bytes("text", {0, -1}) \cup Bytes("tag", {0, -1}))

-----------------------------------------------------------------------------
Waiting(word, scene, act, waiter, target, of, skip, edits) ==
    Given(AimedAt(scene, act, target, of, skip), LAMBDA aimed :
        \A edit \in edits : \A attack \in {Attack(target, of, skip, edit)} :
            Given(Tried(scene, act, waiter, aimed, attack), LAMBDA trial :
                Emit(<<target, trial.verdict, word, Shown(edit)>>, scene, Requirements(attack),
                     trial.run, trial.verdict)))
Forging(word, scene, act, target, of, skip, edits) ==
    Waiting(word, scene, act, act, target, of, skip, edits)
Completing(word, scene, act, of, skip, edits) ==
    Forging(word, scene, act, "COMPLETION", of, skip, edits)

ASSUME
    /\ Forging("open", Nowhere, AppOpen, "SUMMARY", "", 0, Summaries)
    /\ Forging("first", Long, AppMalloc(Waited, "b"), "SUMMARY", "", 0,
               Summaries \cup Allocations \cup EveryTagByte)
    /\ Forging("second", Long, AppMalloc(Waited, "b"), "SUMMARY", "", 1, Summaries)
    /\ Forging("small-pages", Nowhere, With(AppOpen, "pages=small"), "SUMMARY", "", 0,
               Edits("page_size", {"BIG"}))
    /\ Forging("open", Nowhere, AppOpen, "MEASUREMENT", "", 0,
               Measurements \cup Edits("digest", {ToString(n) : n \in 0 .. 31}))
    /\ Forging("measure", Short, AppMeasure("c"), "MEASUREMENT", "", 0,
               Measurements \cup EveryTagByte)
    /\ Completing("upload", Nowhere, AppOpen, "UPLOAD", 0, Completions)
    /\ Completing("load-auth-dec", Nowhere, AppOpen, "LOAD_AUTH_DEC", 0,
                  Completions \cup Edits("status", {"NOT_MEASURED", "BAD_MODULE"}))
    /\ Completing("write", Short, AppWrite(Waited, "c", 12), "WRITE", 0, Completions \cup Malformed)
    /\ Completing("read", Short, AppRead(Waited, "c"), "READ", 0,
                  Completions \cup Malformed \cup Edits("body", {"short"}))
    /\ Completing("fill", Short, AppFill(Waited, "c", 5), "FILL", 0, Completions)
    /\ Completing("copy-within", Short, AppCopy(Waited, "d", "c"), "COPY_WITHIN", 0, Completions)
    /\ Completing("store-module", Short, AppLoad("short"), "WRITE", 0, Few)
    /\ Completing("load-module", Short, AppLoad("short"), "LOAD_MODULE", 0,
                  Completions \cup Edits("status", {"BAD_MODULE"}))
    /\ Completing("unload-module", Loaded, AppUnload, "UNLOAD_MODULE", 0, Completions)
    /\ Completing("find-kernel", Loaded, FirstLaunch("d", "c"), "FIND_KERNEL", 0, Completions)
    /\ Completing("launch", Warm, AppLaunch(Waited, "d", "c"), "LAUNCH", 0,
                  Completions \cup Edits("status", {"KERNEL_FAULT"}))
    /\ \A skip \in {0, 1} :
           LET nth == <<"-first", "-second">>[skip + 1] IN
           /\ Completing("copy-in" \o nth, Long, AppWrite(Waited, "a", 12), "COPY_IN", skip,
                         (IF skip = 0 THEN Completions ELSE Few)
                         \cup Edits("status", {"BAD_CHUNK"}))
           /\ Completing("copy-out" \o nth, Long, AppRead(Waited, "a"), "COPY_OUT", skip,
                         BadChunks \cup IF skip = 1 THEN Few
                                      ELSE Completions \cup Edits("chunk", Bytes("tag", 1 .. 14)))
    /\ Waiting("queued-read", Again, AppRead(2, "c"), AppSync(2), "COMPLETION", "READ", 0,
               Completions)
    /\ Waiting("queued-copy-out", Beside, AppRead(2, "a"), AppSync(2), "COMPLETION", "COPY_OUT", 0,
               Few \cup BadChunks)
    /\ \A waiter \in {AppSync(2), AppDestroy(2), AppMeasure("a"), AppClose} :
           Waiting("queued-fill-" \o waiter.op, Beside, AppFill(2, "a", 5), waiter, "COMPLETION",
                   "FILL", 0, Few)

-----------------------------------------------------------------------------
(* What the driver says in its own name. The model gives a runtime no such answer to check. *)

Unchecked(name, scene, requirements, lines) ==
    Emit(<<"driver">> \o name, scene, requirements, Said(NewRun(scene.desk), lines), "OK")

ASSUME
    /\ \A place \in {"last", "beyond", "far"},
          act \in {AppWrite(Waited, "a", 12), AppRead(Waited, "a")} :
           LET forged == Under(act, Attack("LOAN", "", 0, <<"place", place>>))
               name   == <<"loan", act.op, place>>
           IN IF place \in HostPlaces
              THEN Play(<<"driver">> \o name, Long, <<"RUNTIME-COMMAND">>,
                        <<forged, AppMeasure("a")>>)
              ELSE Unchecked(name, Long, <<"RUNTIME-COMMAND">>, <<Line(forged, "OK|TAMPERED")>>)
    \* The model's runtime would wait for ever.
    /\ \A pages \in {"none", "short"} :
           LET act == Under(AppMalloc(Waited, "b"), Attack("SUMMARY", "", 0, <<"pages", pages>>)) IN
           Unchecked(<<"no-memory", pages>>, Long, <<"RUNTIME-SUMMARY">>,
                     <<Line(With(act, "always=1"), "OUT_OF_MEMORY")>>
                     \o DoAll(NewRun(Long.desk),
                              <<AppMalloc(Waited, "b")>> \o AfterAllocation).lines)
    /\ \A live \in {"first", "last"} :
           LET taken == IF live = "first" THEN Default ELSE 2
               code  ==
                   IF MayStart(RuntimeOf(Again.desk), CallJoin(taken)) THEN "OK" ELSE "TAMPERED"
           IN Unchecked(<<"live-channel", live>>, Again, <<"RUNTIME-NONCE">>,
                        <<Line(Under(AppStream(3), Attack("CHANNEL", "", 0, <<"live", live>>)),
                               code)>>)
    /\ \A edit \in {<<"lost", "1">>, <<"refusal", "BAD_TAG">>, <<"format", "empty">>} :
           LET Spoilt(act, target) == Line(Under(act, Attack(target, "", 0, edit)), Either)
               Ending == <<Line(AppStream(3), Either), Line(AppClose, Either)>>
           IN /\ Unchecked(<<"join", Shown(edit)>>, Long, <<"RUNTIME-NONCE">>,
                           <<Spoilt(AppStream(2), "JOIN")>> \o Ending)
              /\ Unchecked(<<"destroy", Shown(edit)>>, Beside, <<"RUNTIME-NONCE", "RUNTIME-FREE">>,
                           <<Spoilt(AppDestroy(2), "DESTROY")>> \o Ending)
=============================================================================
