------------------------------- MODULE Forgeries -------------------------------
(* What a driver can hand a runtime in place of an answer, and what the runtime says to it. *)
(* An edit is a name and a word. The runner's forgery.py gives each its bytes.              *)
EXTENDS Programs

Edits(name, words) == {<<name, word>> : word \in words}
Bytes(field, places) == {field \o "." \o ToString(place) : place \in places}
Shown(edit) == edit[1] \o "=" \o edit[2]

Distance(word) == CASE word = "last" -> -1 [] word = "older" -> -2 [] word = "next" -> 1
                    [] word = "high" -> High

(* The device's own tag, on what a driver has made it do or on what a faulty one says. *)
Truly(m) == Tagged(m, m.tag.key, m.counter)

OtherKey(key, word) ==
    CASE word = "channel"     -> [key EXCEPT !.channel = @ + 1]
      [] word = "incarnation" -> [key EXCEPT !.incarnation = @ - 1]
      [] word = "context"     -> [key EXCEPT !.context = @ + 1]
      [] OTHER                -> [key EXCEPT !.purpose = word]

FormatFlaw(word) ==
    CASE word = "empty" -> "no-header" [] word \in {"bare", "no-body"} -> "short" [] OTHER -> word

Edited(m, edit) ==
    LET name == edit[1]
        word == edit[2]
    IN CASE name = "flip"    -> Flawed(m, {"altered-body"})
         [] name = "tag"     -> [m EXCEPT !.tag = NoTag]
         [] name = "key"     -> Tagged(m, OtherKey(m.tag.key, word), m.counter)
         [] name = "counter" -> Tagged(m, m.tag.key, m.counter + Distance(word))
         [] name = "stated"  -> [m EXCEPT !.counter = @ + Distance(word)]
         [] name \in {"format", "inner"} -> Flawed(m, {FormatFlaw(word)})
         [] name = "reserved" -> Flawed(m, {"reserved"})
         [] name \in {"lost", "refusal", "body", "page_size"} -> Flawed(m, {name})
         [] name = "channel" /\ m.op = "SUMMARY" -> Flawed(m, {name})
         [] name = "status"      -> Truly([m EXCEPT !.status = word, !.data = <<>>])
         [] name = "unprotected" -> Truly([m EXCEPT !.protected_count = 0, !.fresh_count = 0])
         [] name = "miscounted"  -> Truly([m EXCEPT !.protected_count = 0])
         [] name = "used"        -> Truly([m EXCEPT !.fresh_count = 0])
         [] name = "digest"      -> Truly([m EXCEPT !.digest = <<RogueCode>>])
         [] name \in {"address", "size", "channel"} -> Truly([m EXCEPT ![name] = @ + 1])

EditedChunk(chunk, word) ==
    CASE word = "missing" -> NoChunk
      [] word = "clear"   -> Clear(<<Evil>>)
      [] word = "size"    -> [chunk EXCEPT !.data = Append(@, Evil)]
      [] word = "direction" -> [chunk EXCEPT !.direction = "TO_DEVICE"]
      [] word \in {"key", "transfer", "offset"} -> [chunk EXCEPT ![word] = @ + 1]
      [] OTHER -> Flawed(chunk, {"altered-body"})

(* Where an allocation of two pages starts, as seen from the live buffer `a`. *)
Place(r, word) ==
    LET a == r.buffer["a"].pieces[1].virtual IN
    CASE word = "same" -> a [] word = "head" -> a - 1 [] word = "tail" -> a + 1
      [] word = "before" -> a - 2 [] word = "after" -> a + 2 [] word = "bottom" -> 0
      [] word = "top" -> Max(VirtualPages) - 1 [] word = "beyond" -> High

(* The answers that are waiting, with number n edited. *)
Forged(r, mails, n, edit) ==
    LET At(i, virtual) == [mails[i] EXCEPT !.message = Truly([@ EXCEPT !.virtual = virtual])]
        first == mails[1].message.virtual
        last  == Len(mails)
    IN CASE edit[1] = "chunk" -> [mails EXCEPT ![n].chunk = EditedChunk(@, edit[2])]
         [] edit[1] = "place" -> [i \in DOMAIN mails |-> At(i, Place(r, edit[2]) + i - 1)]
         [] edit = <<"pages", "none">>     -> <<>>
         [] edit = <<"pages", "short">>    -> SubSeq(mails, 1, last - 1)
         [] edit = <<"pages", "gap">>      -> <<mails[1], At(2, first + 2)>>
         [] edit = <<"pages", "reversed">> -> <<At(1, first + 1), At(2, first)>>
         [] edit = <<"pages", "extra">> ->
              [mails EXCEPT ![last].message =
                  Truly([@ EXCEPT !.count = 2, !.protected_count = 2, !.fresh_count = 2])]
         [] edit[1] = "counter" ->  \* The device counts on from there.
              [i \in DOMAIN mails |-> IF i < n THEN mails[i]
                                      ELSE [mails[i] EXCEPT !.message = Edited(@, edit)]]
         [] OTHER -> [mails EXCEPT ![n].message = Edited(@, edit)]

-----------------------------------------------------------------------------
(* What the runtime's model takes for granted: that an answer has come, and has its form. *)
FormCheck(mail) ==
    LET m == mail.message IN
       Refuse("LOST", "lost" \in m.flaws)
    ++ Refuse("NO_ANSWER", "refusal" \in m.flaws)
    ++ Refuse("MALFORMED", FormatCheck(m) # "OK")
    ++ Refuse("MISSHAPEN", \/ m.flaws \cap {"body", "page_size", "channel"} # {}
                           \/ m.op = "SUMMARY" /\ m.virtual >= High)

RECURSIVE Verdict(_, _)
Verdict(r, mails) ==
    IF mails = <<>> THEN Refuse("UNFINISHED", r.waiting # NotWaiting) ELSE
    LET mail == Head(mails)
        next == Accept(r, mail).state
    IN    FormCheck(mail)
       ++ AnswerCheck(r, mail)
       ++ (IF ~next.failed THEN Verdict(next, Tail(mails))
           ELSE IF mail.message.op = "COMPLETION" THEN mail.message.status ELSE "AUTH_DEC_DIFFERS")

Code(attack, verdict) ==
    CASE verdict \in {"OK", "LOST"} -> verdict
      [] attack.edit[1] = "status"  -> CodeOfStatus(attack.of, verdict)
      [] verdict = "UNFINISHED"     -> "OK|OUT_OF_MEMORY"  \* It may ask again.
      [] attack.edit[1] = "body" /\ attack.target = "COMPLETION" -> "TAMPERED|REFUSED"
      \* Only a sealed command's refusal has a tag.
      [] verdict = "NO_ANSWER" /\ attack.target # "COMPLETION" /\ attack.edit[2] # "OK" -> "REFUSED"
      [] OTHER -> "TAMPERED"

-----------------------------------------------------------------------------
(* An attack is on the answer of one kind that comes after `skip` others. *)
Attack(target, of, skip, edit) == [target |-> target, of |-> of, skip |-> skip, edit |-> edit]

Under(act, attack) ==
    With(act, Spaced(<<"!", attack.target>> \o When(attack.of # "", <<"of=" \o attack.of>>)
                     \o When(attack.skip # 0, <<"skip=" \o ToString(attack.skip)>>)
                     \o <<Shown(attack.edit)>>))

IsTarget(desk, target, of) ==
    LET mail == desk.answers[1] IN
    /\ mail.message.op = target
    /\ of # "" => Oldest(RuntimeOf(desk), mail.stream).command.op = of

(* The desk when that answer is the next to be handed in. A call's summaries come together. *)
RECURSIVE Aimed(_, _, _, _, _)
Aimed(desk, calls, target, of, skip) ==
    IF desk.answers # <<>>
    THEN IF IsTarget(desk, target, of) /\ (skip = 0 \/ target = "SUMMARY") THEN desk
         ELSE Given(HandIn(desk, 1), LAMBDA next :
                  Aimed(next, calls, target, of,
                        IF IsTarget(desk, target, of) THEN skip - 1 ELSE skip))
    ELSE IF desk.requests # <<>>
    THEN Given(Serve(desk, 1, "shared"), LAMBDA next : Aimed(next, calls, target, of, skip))
    ELSE Given(TakeCall(desk, Head(calls)), LAMBDA next :
             Aimed(next, Tail(calls), target, of, skip))

VerdictOn(aimed, attack) ==
    LET n == IF attack.target = "SUMMARY" THEN attack.skip + 1 ELSE 1 IN
    Verdict(RuntimeOf(aimed), Forged(RuntimeOf(aimed), aimed.answers, n, attack.edit))
=============================================================================
