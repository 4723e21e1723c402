----------------------------- MODULE Processor -----------------------------
(* The command processor. Step(s, o) is the outcome of operation o in state s; its status *)
(* is also what the error register then holds, unless o only touches host memory.         *)
EXTENDS Wire, Engine

AuthorisationCheck(s, m) ==
    IF m.counter = 0 THEN "OK" ELSE
       Refuse("BAD_ARGUMENT", ~Secure(s, m.channel) \/ (m.op = "CH_PTE" /\ m.pages # <<>>))
    ++ Refuse("BAD_SEQUENCE", m.counter <= s.channel[m.channel].counter)
    ++ Refuse("BAD_TAG", ~Authentic(m, ContextOf(s, m.channel), "AUTHORISATION"))

SpendAuthorisation(s, m) ==
    IF m.counter = 0 THEN s ELSE [s EXCEPT !.channel[m.channel].counter = m.counter]

(* CH_PTE and CH_DESTROY, in the state s where their authorisation has been spent. *)
RunAuthorised(s, m) ==
    IF m.op = "CH_DESTROY" THEN Outcome(DestroyEffect(s, m), "OK", <<>>)
    ELSE IF m.pages = <<>> THEN Attempt(s, UnmapCheck(s, m), UnmapEffect(s, m), <<>>)
    ELSE Attempt(s, MapCheck(s, m), MapEffect(s, m),
                 IF Secure(s, m.channel) THEN Summary(s, m) ELSE <<>>)

Guarded(s, check, outcome) == IF check = "OK" THEN outcome ELSE Outcome(s, check, <<>>)

RunManagement(s, m) ==
    CASE m.op = "GET_CERTIFICATES" -> Outcome(s, "OK", <<>>)
      [] m.op = "CH_CREATE" ->
            Attempt(s, HandshakeCheck(m) ++ CreateCheck(s, m), CreateEffect(s, m),
                    IF m.kind = "secure" THEN <<NextContext(s)>> ELSE <<>>)  \* The quote.
      [] m.op = "CH_PDE" ->
            Guarded(s, TargetCheck(s, m.channel),
                    IF m.page = NoPage THEN Attempt(s, UnlinkCheck(s, m), UnlinkEffect(s, m), <<>>)
                    ELSE Attempt(s, LinkCheck(s, m), LinkEffect(s, m), <<>>))
      [] m.op \in {"CH_PTE", "CH_DESTROY"} ->
            Guarded(s, TargetCheck(s, m.channel) ++ AuthorisationCheck(s, m),
                    RunAuthorised(SpendAuthorisation(s, m), m))

SealCheck(s, ch, m) ==
       Refuse("BAD_SEQUENCE", m.counter # s.channel[ch].sequence + 1)
    ++ Refuse("BAD_TAG", ~Authentic(m, ContextOf(s, ch), "COMMAND"))

RunSealed(s, ch, m) ==
    LET spent == [s EXCEPT !.channel[ch].sequence = m.counter]
        check == Refuse("FAULTED", s.context[ContextOf(s, ch)].faulted) ++ InnerCheck(m.inner)
    IN Guarded(s, SealCheck(s, ch, m),
               [Guarded(spent, check, RunEngine(spent, ch, m.inner)) EXCEPT !.spent = TRUE])

RunSubmit(s, ch, m) ==
    Guarded(s, LiveCheck(s, ch) ++ FormatCheck(m) ++ CarriesCheck(s.channel[ch].kind, m),
            IF IsManagement(m) THEN RunManagement(s, m)
            ELSE IF m.op = "SEALED" THEN RunSealed(s, ch, m)
            ELSE RunEngine(s, ch, m))

Step(s, o) ==
    CASE o.op = "SUBMIT"     -> RunSubmit(s, o.carrier, o.message)
      [] o.op = "MMIO_READ"  -> Attempt(s, MmioCheck(o), s, Load(s, Untranslated(o)))
      [] o.op = "MMIO_WRITE" -> Attempt(s, MmioCheck(o), Store(s, Untranslated(o), o.data), <<>>)
      [] o.op = "MMIO_BIND"  -> Attempt(s, BindCheck(s, o), BindEffect(s, o), <<>>)
      [] o.op = "HOST_WRITE" -> Outcome(Put(s, o.place, o.chunk), "OK", <<>>)
      [] o.op = "HOST_READ"  -> Outcome(s, "OK", <<s.host[o.place]>>)
      [] o.op = "RESET"      -> Outcome(ResetEffect(s), "OK", <<>>)

(* The state after a sequence of operations. *)
RECURSIVE After(_, _)
After(s, os) == IF os = <<>> THEN s ELSE After(Step(s, Head(os)).state, Tail(os))

(* Engine command c, as the rightful user of channel ch would send it next. *)
Honest(s, ch, c) ==
    Submit(ch, IF ch \in Channels /\ Secure(s, ch)
               THEN Sealed(ContextOf(s, ch), s.channel[ch].sequence + 1, c) ELSE c)
=============================================================================
