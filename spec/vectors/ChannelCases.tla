----------------------------- MODULE ChannelCases -----------------------------
(* What a driver can do to a tagged message: a sealed command, an authorisation or a join. *)
EXTENDS Probes

Cell == LastCell(Middle)

(* The neighbour is context 2, whose keys the driver has. *)
Streams ==
    Then(Opened("secure"), "streams",
         <<Link(Own, 0, OwnTable(0)), Manage(Map(Own, Left, <<DataAt(Left), DataAt(Middle)>>)),
           Create(Neighbour, "secure"), Signed(Joining(Sibling)), Link(Sibling, 0, OwnTable(0))>>
         \o Paint(Sibling, Middle))

(* Each counter is at 3. Own's authorisations and the joins have skipped one. *)
Used ==
    Then(Streams, "used",
         <<On(Own, Write(Cell, <<11>>)), On(Own, Write(Cell, <<12>>)), On(Own, Read(Cell, 1)),
           Manage(Tagged(ChMeasure(Own, Cell, 1, 0), Key(Own, Own, 1, "AUTHORISATION"), 3)),
           Manage(Tagged(Joining(Last), JoinKey(Own), 4)), Signed(ChDestroy(Last))>>)

Purposes == {"COMMAND", "COMPLETION", "AUTHORISATION", "SUMMARY", "MEASUREMENT", "JOIN"}
Freeing    == [Unmap(Own, Middle, 1) EXCEPT !.allocation = 1]
Seal(c)  == Untagged("SEALED", [inner |-> c])

(* Each message, and others for which its tag must not pass. *)
Messages ==
    [command |-> [good |-> Seal(Write(Cell, <<13>>)),
                  others |-> [command |-> Seal(Write(Cell, <<14>>))]],
     unmap   |-> [good |-> Freeing,
                  others |-> [channel |-> [Freeing EXCEPT !.channel = Sibling],
                              page |-> [Freeing EXCEPT !.virtual = Left],
                              count |-> [Freeing EXCEPT !.count = 0],
                              page_size |-> [Freeing EXCEPT !.page_size = "unknown"],
                              allocation |-> [Freeing EXCEPT !.allocation = 2],
                              opcode |-> ChDestroy(Own)]],
     destroy |-> [good |-> ChDestroy(Own),
                  others |-> [channel |-> ChDestroy(Sibling), opcode |-> Freeing]],
     measure |-> [good |-> ChMeasure(Own, Cell, 1, 0),
                  others |-> [channel |-> ChMeasure(Sibling, Cell, 1, 0),
                              address |-> ChMeasure(Own, Cell - 1, 1, 0),
                              size |-> ChMeasure(Own, Cell, 0, 0),
                              keep |-> ChMeasure(Own, Cell, 1, 1)]],
     join    |-> [good |-> Joining(Last),
                  others |-> [channel |-> Joining(Prober),
                              context |-> [Joining(Last) EXCEPT !.context = 2],
                              kind |-> [Joining(Last) EXCEPT !.kind = "normal"]]]]

(* The message as its runtime would next send it in state s. *)
Genuine(s, m) == IF m.op = "SEALED" THEN Honest(s, Own, m.inner).message ELSE Authorised(s, m)
Deliver(m)    == Submit(IF m.op = "SEALED" THEN Own ELSE Bootstrap, m)

Attacks(s, m, others) ==
    LET good == Genuine(s, m)
        key  == good.tag.key
        n    == good.counter
        Numbered(counter) == Tagged(m, key, counter)
        Keyed(other)      == Tagged(m, other, n)
        Prefixed(prefix, f) == [name \in {prefix \o x : x \in DOMAIN f} |->
                                   f[CHOOSE x \in DOMAIN f : name = prefix \o x]]
    IN [intact           |-> good,
        skipping         |-> Numbered(n + 1),
        high             |-> Numbered(n + High),
        replayed         |-> Numbered(n - 1),
        older            |-> Numbered(Max({n - 2, 0})),
        renumbered       |-> [Numbered(n + 1) EXCEPT !.counter = n],
        replayed_in_turn |-> [Numbered(n - 1) EXCEPT !.counter = n],
        high_bits        |-> [Numbered(n + High) EXCEPT !.counter = n],
        zero_counter     |-> [good EXCEPT !.counter = 0],
        no_tag           |-> [m EXCEPT !.counter = n],
        altered_tag      |-> Flawed(good, {"altered-tag"}),
        altered_body     |-> Flawed(good, {"altered-body"}),
        forged_ahead     |-> Flawed(Numbered(n + 1), {"altered-tag"}),
        forged_behind    |-> Flawed(Numbered(n - 1), {"altered-tag"}),
        neighbours_key   |-> Keyed(IF m.op = "CH_CREATE" THEN JoinKey(2)
                                   ELSE ChannelKey(s, Neighbour, key.purpose)),
        siblings_key     |-> Keyed(ChannelKey(s, Sibling, key.purpose)),
        other_channel    |-> Keyed([key EXCEPT !.channel = Sibling]),
        next_incarnation |-> Keyed([key EXCEPT !.incarnation = @ + 1]),
        high_incarnation |-> Keyed([key EXCEPT !.incarnation = @ + High])]
       @@ Prefixed("key-for-", [purpose \in Purposes \ {key.purpose} |->
                                   Keyed([key EXCEPT !.purpose = purpose])])
       @@ Prefixed("tag-of-other-", [name \in DOMAIN others |->
                                        [good EXCEPT !.tag = Tagged(others[name], key, n).tag]])

(* A channel that joined has all five keys. The genuine message still works, or is spent. *)
Afterwards(trial, genuine) ==
    LET c == trial.command IN
    <<trial.operation, Deliver(genuine), On(Own, Read(Cell, 1)), On(Sibling, Read(Cell, 1)),
      On(Neighbour, Read(0, 1))>>
    \o When(c.op = "CH_CREATE" /\ trial.status = "OK",
            <<Link(c.channel, 0, SiblingsTable), Manage(Map(c.channel, Middle, <<DataAt(Middle)>>)),
              On(c.channel, Read(Cell, 1)), Signed(ChMeasure(c.channel, Cell, 1, 0))>>)

Check(words, scene, path, o, genuine) ==
    \A trial \in {Trial(scene, path, o)} : Emit(words, "narrow", trial, Afterwards(trial, genuine))

ASSUME \A scene \in {Streams, Used} : \A name \in DOMAIN Messages :
    LET m       == Messages[name]
        attacks == Attacks(scene.after, m.good, m.others)
    IN \A attack \in DOMAIN attacks :
           Check(<<name, scene.name[Len(scene.name)], attack>>, scene, <<>>,
                 Deliver(attacks[attack]), attacks.intact)

Command == Genuine(Streams.after, Messages.command.good)

ASSUME \A ch \in {Neighbour, Sibling} :
    Check(<<"command", "diverted", ToString(ch)>>, Streams, <<>>,
          Submit(ch, Tagged(Command, Command.tag.key, Streams.after.channel[ch].sequence + 1)),
          Command)
ASSUME Check(<<"command", "unsealed">>, Streams, <<>>, Submit(Own, Command.inner), Command)

(* The driver picks the pages of a join, so the tag holds for others. It is good only once. *)
ASSUME LET join == Genuine(Streams.after, Joining(Last))
           moved == Manage([join EXCEPT !.descriptor = 20, !.directory = 21])
       IN /\ Check(<<"join", "other-pages">>, Streams, <<>>, moved, join)
          /\ Check(<<"join", "after-refusal">>, Streams, <<Manage([join EXCEPT !.directory = 0])>>,
                   moved, join)
          /\ Check(<<"join", "after-destroy">>, Streams, <<moved, Signed(ChDestroy(Last))>>,
                   moved, join)

(* Own ends, and its number is taken again, with the same pages and the same runtime's key. Its *)
(* counters start again, and no old message may pass.                                           *)
Remade == <<Create(Own, "secure"), Link(Own, 0, OwnTable(0)),
            Manage(Map(Own, Left, <<DataAt(Left), DataAt(Middle)>>))>>
Rebirths ==
    [destroyed |-> <<Manage(ChDestroy(Own))>>,
     left      |-> <<Signed(ChDestroy(Own))>>,
     all_left  |-> <<Signed(ChDestroy(Own)), Signed(ChDestroy(Sibling))>>,
     rejoined  |-> <<Signed(ChDestroy(Own)), Signed(Joining(Own)), Link(Own, 0, OwnTable(0))>>,
     recreated |-> <<Manage(ChDestroy(Own))>> \o Remade,
     normal    |-> <<Manage(ChDestroy(Own)), Create(Own, "normal")>>,
     reset     |-> <<Reset, MmioBind(Bootstrap, 0)>> \o Remade]

ASSUME \A how \in DOMAIN Rebirths : \A scene \in {Then(Streams, how, Rebirths[how])} :
    \A name \in DOMAIN Messages :
        LET old == Genuine(Streams.after, Messages[name].good) IN
        /\ Check(<<name, how, "old">>, scene, <<>>, Deliver(old), old)
        /\ Secure(scene.after, Own) =>
               LET m == IF name = "join" THEN [old EXCEPT !.context = ContextOf(scene.after, Own)]
                        ELSE old
               IN Check(<<name, how, "new">>, scene, <<>>, Deliver(Genuine(scene.after, m)), old)

(* A counter is compared whole and without a sign. The driver has held back the ones between. *)
Milestones == [first |-> 1, byte |-> 256, word |-> 65536, below_high |-> High - 1, high |-> High,
               above_high |-> High + 1, below_last |-> Top - 1, last |-> Top]
Leaps == {<<"first", "byte">>, <<"byte", "word">>, <<"word", "high">>, <<"below_high", "high">>,
          <<"high", "above_high">>, <<"first", "below_last">>, <<"above_high", "last">>,
          <<"below_last", "last">>}

ASSUME \A name \in {"unmap", "destroy", "measure", "join"} : \A leap \in Leaps :
    LET m   == Messages[name].good
        key == Genuine(Streams.after, m).tag.key
        (* It is authentic and refused, so it changes only the counter. *)
        idle == IF name = "join" THEN Joining(Neighbour) ELSE Unmap(Own, 0, 0)
        Leap(from, to) ==
            Emit(<<name, "counter", <<from, to>>>>, "narrow",
                 Trial(Streams, <<Manage(Tagged(idle, key, Milestones[from]))>>,
                       Manage(Tagged(m, key, Milestones[to]))),
                 <<Manage(Tagged(idle, key, Milestones[to])), On(m.channel, Read(Cell, 1))>>)
    IN Leap(leap[1], leap[2]) /\ Leap(leap[2], leap[1])

(* Sequence and allocation numbers count on past one byte, and the first are not new again. *)
Marathon(word, script, last, probes) ==
    LET path == [i \in 1 .. 256 * Len(script) |-> script[((i - 1) % Len(script)) + 1]] IN
    Emit(<<word, "257th">>, "narrow", Trial(Streams, path, last), probes)
ASSUME Marathon("command", <<On(Own, Read(Cell, 1))>>, Deliver(Command), <<On(Own, Read(Cell, 1))>>)
ASSUME Marathon("allocation", <<Manage(Map(Own, 0, <<0>>)), Manage(Unmap(Own, 0, 1))>>,
                Manage(Map(Own, 0, <<20>>)),
                <<Signed([Unmap(Own, 0, 1) EXCEPT !.allocation = 2]), On(Own, Read(0, 1)),
                  Signed(Unmap(Own, 0, 1))>>)

(* No counter wraps: after the last, none passes. *)
ASSUME \A name \in {"measure", "join"} :
    LET m  == Messages[name].good
        At(counter) == Manage(Tagged(m, Genuine(Streams.after, m).tag.key, counter))
    IN Emit(<<name, "last-counter">>, "narrow", Trial(Streams, <<>>, At(Top)),
            <<At(Top), At(High), At(3), At(1), On(m.channel, Read(Cell, 1))>>)
=============================================================================
