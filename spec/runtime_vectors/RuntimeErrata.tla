----------------------------- MODULE RuntimeErrata -----------------------------
(* The runtime's part in each erratum of errata.toml that changes one of its rules. The *)
(* generator runs each again on the paper's runtime, which must do otherwise.           *)
EXTENDS Trials

Lied(name, scene, act, attack) ==
    Given(AimedAt(scene, act, attack.target, attack.of, attack.skip), LAMBDA aimed :
        Given(Tried(scene, act, act, aimed, attack), LAMBDA trial :
            Emit(name, scene, Requirements(attack), trial.run, trial.verdict)))

Erratum(word, name) ==
    CASE word = "remapped-page" ->
           Lied(name, Long, AppMalloc(Waited, "b"), Attack("SUMMARY", "", 0, <<"used", "all">>))
      \* The number is new on this stream's channel, but not in the context.
      [] word = "stale-summary" ->
           Lied(name, Beside, AppMalloc(2, "b"), Attack("SUMMARY", "", 0, <<"counter", "last">>))
      [] word = "unbound-measurement" ->
           Lied(name, Short, AppMeasure("c"), Attack("MEASUREMENT", "", 0, <<"address", "other">>))
      [] word = "forged-fence" ->
           Lied(name, Short, AppWrite(Waited, "c", 12),
                Attack("COMPLETION", "WRITE", 0, <<"tag", "clear">>))
      [] word = "overtaken-memset" ->
           Play(name, Beside, <<"RUNTIME-FREE">>,
                <<AppFill(2, "a", 5), AppFree("a"), AppTrim, AppClose>>)
      [] word = "early-authorisation" ->
           Play(name, Beside, <<"RUNTIME-FREE">>,
                <<AppWrite(2, "a", 12), AppFree("a"), AppTrim, AppClose>>)
      [] word = "free-before-measurement" ->
           Play(name, Long, <<"RUNTIME-FREE">>,
                <<Begun(AppMeasure("a")), AppFree("a"), AppTrim, AppClose>>)
      [] word = "lost-holder" ->
           Play(name, Begin, <<"RUNTIME-HOLDER">>,
                <<AppStream(2), AppMalloc(2, "c"), AppDestroy(2), AppWrite(Waited, "c", 12),
                  AppClose>>)
      [] word = "changed-auth-dec" ->
           Play(name, Beside, <<"RUNTIME-MEASUREMENT">>,
                <<AppFill(2, "a", 5), AppMeasure("a"), AppClose>>)
=============================================================================
