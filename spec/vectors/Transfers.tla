------------------------------ MODULE Transfers ------------------------------
(* Fills, uploads, measurements, copies and kernels, where Own maps four pages from Left. *)
EXTENDS Faults

(* Ranges of two cells: across pages, across tables, and into the fourth page. *)
AcrossPages  == LastCell(Left)
AcrossTables == LastCell(Middle)
Beyond       == LastCell(Right)
Painting ==
    <<On(Own, Write(AcrossPages, <<11, 12>>)), On(Own, Write(AcrossTables, <<13, 14>>)),
      On(Own, Write(Beyond, <<15, 16>>))>>

CopyTo(address, size, place)   == Copy("COPY_IN", address, size, place, 1, 7, 5)
CopyFrom(address, size, place) == Copy("COPY_OUT", address, size, place, 2, 8, 6)
Wipe(address, size)            == Fill(address, size, Filled(165))
Move(module, to, from, size)   == Launch(module, "move", to, from, size)

Plaintext(c) == [i \in 1 .. c.size |-> 30 + i]
Genuine(c)   == Chunk("TO_DEVICE", c, Plaintext(c))
Staging(c)   ==
    When(Has(c, "place") /\ c.place \in HostPlaces,
         <<HostWrite(c.place, IF c.op = "COPY_IN" THEN Genuine(c) ELSE Clear(Plaintext(c)))>>)

(* Own's context, or what is left of it. *)
Streams(s, o) == Siblings(s, IF Live(s, Own) THEN Own ELSE o.carrier) \cap Users(s)

(* A measurement shows what a faulted context holds. Its pages can still be freed, a channel that *)
(* joins is faulted too, and the neighbour is not.                                                *)
FaultProbes ==
    <<Signed(ChMeasure(Own, AcrossTables, 2, 0)), Signed(ChMeasure(Own, Beyond, 2, 0)),
      Signed(ChMeasure(Own, AcrossPages, 2, 0)), Signed(Unmap(Own, Middle, 1)),
      Signed(Joining(Last)), On(Last, Read(0, 1)), On(Neighbour, Read(0, 1))>>

(* Which modules each channel has, and whether it can copy. *)
ModuleProbes(t) ==
    ForEach(Users(t), LAMBDA ch :
        ForEach(ModuleNumbers, LAMBDA n : <<On(ch, Move(n, FirstCell(Middle), AcrossTables, 1))>>)
        \o <<On(ch, CopyFrom(FirstCell(Middle), 1, "last")), HostRead("last")>>)

(* After a kernel's fault, a device in software may have lost its GPU. *)
EngineProbes(trial) ==
    LET c == trial.command
        t == trial.after
    IN When(c.op = "COPY_OUT" /\ c.place \in HostPlaces, <<HostRead(c.place)>>)
       \o <<trial.operation>>
       \o ForEach(Streams(t, trial.operation), LAMBDA ch : <<On(ch, Read(AcrossTables, 2))>>)
       \o When(trial.status # "KERNEL_FAULT",
               <<On(Own, Read(AcrossPages, 2)), On(Own, Read(Beyond, 2)), MmioRead(0, 1)>>
               \o When(c.op \in {"FILL", "COPY_WITHIN"}, <<Look(Own, LastCell(Right + 1))>>)
               \o When(trial.status \in {"BAD_CHUNK", "WITHHELD"}, FaultProbes)
               \o When(c.op \in {"LOAD_AUTH_DEC", "LOAD_MODULE", "UNLOAD_MODULE"},
                       <<On(trial.operation.carrier, c)>> \o ModuleProbes(t)))

Check(words, cells, scene, path, o) ==
    \A trial \in {Trial(scene, path, o)} : Emit(words, cells, trial, EngineProbes(trial))

Spans ==
    [first_cell |-> <<FirstCell(Middle), 1>>, last_cell |-> <<LastCell(Middle), 1>>,
     across_pages |-> <<AcrossPages, 2>>, across_tables |-> <<AcrossTables, 2>>,
     fourth_page |-> <<Beyond, 2>>]

(* The scene has an AuthDec, and the kernels as module 0. *)
Transfer(words, scene, ch) ==
    \A name \in DOMAIN Spans : \A cells \in {"narrow", "wide"} :
        LET address == Spans[name][1]
            size    == Spans[name][2]
            place   == IF cells = "wide" THEN "last" ELSE "first"
            other   == IF address = Beyond THEN AcrossPages ELSE Beyond
            Send(more, c) ==
                Check(words \o <<name, cells>> \o more, cells, scene, Staging(c), On(ch, c))
        IN /\ Send(<<>>, Upload(address, size, place))
           /\ Send(<<>>, CopyTo(address, size, place))
           /\ Send(<<>>, CopyFrom(address, size, place))
           /\ Send(<<>>, Wipe(address, size))
           /\ Send(<<"to">>, CopyWithin(address, other, size))
           /\ Send(<<"from">>, CopyWithin(other, address, size))
           /\ Send(<<"to">>, Move(0, address, other, size))
           /\ Send(<<"from">>, Move(0, other, address, size))
           /\ Check(words \o <<name, cells>>, cells, scene, <<>>,
                    Signed(ChMeasure(ch, address, size, IF cells = "wide" THEN 1 ELSE 0)))

(* Each command on so many cells of so many bytes. The cell behind one alone must stay as it is. *)
Sized(scene, bytes, size) ==
    LET words == <<"bytes", ToString(size) \o "x" \o ToString(bytes)>>
        Send(c, probes) == Emit(words, bytes, Trial(scene, Staging(c), On(Own, c)), probes)
    IN /\ \A c \in {Upload(AcrossTables, size, "last"), CopyTo(AcrossTables, size, "last"),
                    Wipe(AcrossTables, size), CopyWithin(AcrossTables, Beyond, size),
                    Move(0, AcrossTables, Beyond, size), Write(AcrossTables, Junk(size))} :
              Send(c, <<On(Own, Read(AcrossTables, 2))>>)
       /\ Send(CopyFrom(AcrossTables, size, "last"), <<HostRead("last")>>)
       /\ Emit(words, bytes, Trial(scene, <<>>, Signed(ChMeasure(Own, AcrossTables, size, 0))),
               <<>>)

(* Only these two commands take whole pages. The ranges of each copy touch, or nearly. *)
WholePages ==
    [one_page   |-> Wipe(FirstCell(Middle), 2),
     four_pages |-> Wipe(AcrossPages, 6),
     page_up    |-> CopyWithin(FirstCell(Right), FirstCell(Middle), 2),
     page_down  |-> CopyWithin(FirstCell(Middle), FirstCell(Right), 2),
     pages_up   |-> CopyWithin(Beyond, AcrossPages, 3),
     pages_down |-> CopyWithin(AcrossPages, Beyond, 3)]
Long(words, scene, ch) ==
    \A name \in DOMAIN WholePages :
        Check(Append(words, name), "narrow", scene, <<>>, On(ch, WholePages[name]))

(* Cells as large as the device allows, which only a measurement or a copy can read back: as *)
(* they came in, and once more after one of their pages has been freed and mapped again.     *)
Bulk(words, scene) ==
    LET in   == CopyTo(AcrossTables, 2, "first")
        Show(address) == <<Signed(ChMeasure(Own, address, 2, 0)),
                           On(Own, CopyFrom(address, 2, "first")), HostRead("first")>>
        size == IF TableOf(scene.after, Own, Right, "big") = NoPage THEN "small" ELSE "big"
        page == Lookup(scene.after, Own, Right).page
        Again == <<Signed(InSize(size, Unmap(Own, Right, 1))),
                   Manage(InSize(size, Map(Own, Right, <<page>>)))>>
        Send(path, c, probes) ==
            Emit(Append(words, "bulk"), "bulk", Trial(scene, path, On(Own, c)), probes)
        copied == Staging(in) \o <<On(Own, in)>>
    IN /\ \A c \in {in, Upload(AcrossTables, 2, "first")} :
              Send(Staging(c), c, Show(AcrossTables) \o Again \o Show(AcrossTables))
       /\ Send(copied, Move(0, AcrossPages, AcrossTables, 2), Show(AcrossPages))
       /\ Send(copied, Wipe(AcrossPages, 4),
               Show(AcrossPages) \o Show(AcrossTables) \o Show(Beyond))
       /\ Send(copied, CopyWithin(Beyond, AcrossTables, 2), Show(AcrossTables) \o Show(Beyond))
       /\ Emit(words \o <<"bulk", "page">>, "bulk",
               Trial(scene, copied, On(Own, WholePages.page_up)),
               Show(AcrossTables) \o Show(Beyond))
       /\ Send(copied \o <<HostWrite("first", Flawed(Genuine(in), {"altered-body"}))>>, in,
              Show(AcrossTables))
=============================================================================
