----------------------------- MODULE EngineCases -----------------------------
(* The AuthDec bootstrap, copies, fills, modules, launches and faults. *)
EXTENDS Transfers

(* The fourth page is unprotected. The neighbour maps Middle, and a page that Own does not. *)
Bare ==
    Then(Opened("secure"), "mapped",
         <<Link(Own, 0, OwnTable(0)), Link(Own, 1, OwnTable(1)),
           Manage(Map(Own, Left, <<DataAt(Left), DataAt(Middle)>>)),
           Manage(Map(Own, Right, <<DataAt(Right), 0>>))>>)
Sharing(ch) == <<Signed(Joining(ch)), Link(ch, 0, OwnTable(0)), Link(ch, 1, OwnTable(1))>>
Beside ==
    <<Create(Neighbour, "secure"), Link(Neighbour, 0, NeighboursTable),
      Manage(Map(Neighbour, Middle, <<NeighboursData>>)), Manage(Map(Neighbour, 0, <<18>>))>>

Painted  == Then(Bare, "painted", Painting)
Crowded  == Then(Painted, "crowded", Beside \o Sharing(Sibling))
Copying  == Then(Painted, "auth-dec", Bootstrapping(Own))
Running  == Then(Painted, "kernels", Loading(Own, 0))
Complete == Then(Copying, "kernels", Loading(Own, 0))
Together == Then(Crowded, "loaded", Bootstrapping(Own) \o Loading(Own, 0))

ASSUME Transfer(<<"own">>, Complete, Own)
ASSUME Transfer(<<"sibling">>, Together, Sibling)
ASSUME Long(<<"own">>, Painted, Own) /\ Long(<<"sibling">>, Crowded, Sibling)
Loaded == Then(Bare, "loaded", Bootstrapping(Own) \o Loading(Own, 0))
ASSUME Bulk(<<"own">>, Loaded)

(* One long and ragged chunk each way, of which a measurement shows every byte. *)
ASSUME LET in  == CopyTo(AcrossTables, 2, "first")
           Send(word, path, c, probe) ==
               Emit(<<"long", word>>, "long", Trial(Loaded, path, On(Own, c)), <<probe>>)
           measure == Signed(ChMeasure(Own, AcrossTables, 2, 0))
           altered == HostWrite("first", Flawed(Genuine(in), {"altered-body", "middle"}))
       IN /\ Send("whole", Staging(in), in, measure)
          /\ Send("altered", <<altered>>, in, measure)
          /\ Send("whole", Staging(Upload(AcrossTables, 2, "first"))
                           \o <<On(Own, Upload(AcrossTables, 2, "first"))>>,
                  CopyFrom(AcrossTables, 2, "last"), HostRead("last"))

(* Lengths around a word, a cipher's block, the padding of SHA-256, a wave and a block of     *)
(* threads. A range ends where a table does, or lies across that place, so it starts as oddly. *)
Lengths == {1, 2, 3, 4, 7, 8, 15, 16, 17, 28, 31, 32, 33, 55, 56, 63, 64, 65, 127, 129, 255, 256,
            257, 511, 512, 513, 1023, 1025, 2047}
ASSUME \A bytes \in Lengths : Sized(Complete, bytes, 1)
ASSUME \A bytes \in {1, 7, 8, 17, 28, 255, 2047} : Sized(Complete, bytes, 2)

(* MMIO and a normal channel each read what the other wrote. *)
ASSUME \A scene \in {Then(Opened("normal"), "unprotected",
                           <<Link(Own, 0, OwnTable(0)), Manage(Map(Own, Left, <<1, 0>>))>>)} :
    \A bytes \in Lengths :
        LET Try(o, probes) ==
                Emit(<<"bytes", "unprotected", ToString(bytes)>>, bytes,
                     Trial(scene, <<>>, o), probes)
        IN /\ Try(MmioWrite(LastCell(1), <<8>>), <<On(Own, Read(AcrossPages, 2))>>)
           /\ Try(On(Own, Write(AcrossPages, <<8, 9>>)),
                  <<MmioRead(LastCell(1), 1), MmioRead(0, 1)>>)

(* A story is a path and then its last operation. *)
Tell(scene, stories) ==
    \A name \in DOMAIN stories :
        LET story == stories[name] IN
        Check(<<name>>, "wide", scene, SubSeq(story, 1, Len(story) - 1), story[Len(story)])

Overwriting == <<On(Own, Write(CodeCell, <<Evil>>))>>
Freeing     == <<Signed(Unmap(Own, Left, 1))>>
Remade      == <<Create(Own, "secure"), Link(Own, 0, OwnTable(0)),
                 Manage(Map(Own, Middle, <<DataAt(Middle)>>))>>
Endings ==
    [loader_gone |-> <<Signed(ChDestroy(Own))>> \o Sharing(Own),
     context_forced |-> <<Manage(ChDestroy(Sibling))>> \o Remade,
     context_ended |-> <<Signed(ChDestroy(Own)), Signed(ChDestroy(Sibling))>> \o Remade,
     reset |-> <<Reset, MmioBind(Bootstrap, 0)>> \o Remade]

-----------------------------------------------------------------------------
(* The bootstrap *)

Measured        == Keeping(Own, AuthDecCode)
Take(n)     == <<On(Own, LoadAuthDec(n))>>
Measure(address, keep) == <<Signed(ChMeasure(Own, address, 1, keep))>>

ASSUME Tell(Crowded,
    [measured            |-> Measured \o Take(1),
     by_sibling          |-> Bootstrapping(Sibling),
     overwritten_after   |-> Measured \o Overwriting \o Take(1),
     replaced_after      |-> Measured \o Uploading(Own, CodeCell, KernelCode) \o Take(1),
     freed_after         |-> Measured \o Freeing \o Take(1),
     from_unprotected    |-> Uploading(Own, FirstCell(Right + 1), AuthDecCode)
                             \o Measure(FirstCell(Right + 1), 1) \o <<MmioWrite(0, <<Evil>>)>>
                             \o Take(1),
     uploaded_too_late   |-> Measure(CodeCell, 1) \o Uploading(Own, CodeCell, AuthDecCode)
                             \o Take(1),
     junk                |-> Keeping(Own, Evil) \o Take(1),
     kernels             |-> Keeping(Own, KernelCode) \o Take(1),
     truncated           |-> Keeping(Own, TruncatedCode) \o Take(1),
     second_attempt      |-> Keeping(Own, Evil) \o Take(1) \o Measured \o Take(2),
     never_measured      |-> Uploading(Own, CodeCell, AuthDecCode) \o Take(1),
     measurement_zero    |-> Take(0),
     not_kept            |-> Uploading(Own, CodeCell, AuthDecCode) \o Measure(CodeCell, 0)
                             \o Take(1),
     later_measurement   |-> Measured \o Take(2),
     high_measurement    |-> Measured \o Take(High + 1),
     junk_of_another     |-> Keeping(Own, Evil) \o Take(2),
     earlier_measurement |-> Measured \o Measure(CodeCell, 1) \o Take(1),
     displaced           |-> Measured \o Measure(Beyond, 1) \o Take(2),
     not_displaced       |-> Measured \o Measure(Beyond, 0) \o Take(1),
     after_a_refusal     |-> Measured \o Measure(0, 1) \o Take(1),
     siblings_copy       |-> Keeping(Sibling, AuthDecCode) \o Take(1),
     beside_siblings     |-> Measured \o Keeping(Sibling, Evil) \o Take(1),
     neighbours_copy     |-> Measured \o <<On(Neighbour, LoadAuthDec(1))>>,
     last_incarnation    |-> Measured \o Endings.loader_gone \o Take(1),
     twice               |-> Bootstrapping(Own) \o Measured \o Take(2),
     twice_unmeasured    |-> Bootstrapping(Own) \o Take(1),
     twice_junk          |-> Bootstrapping(Own) \o Keeping(Own, Evil) \o Take(2),
     sibling_was_first   |-> Measured \o Bootstrapping(Sibling) \o Take(1),
     image               |-> Measured])

-----------------------------------------------------------------------------
(* Copies *)

Into == CopyTo(AcrossTables, 2, "first")

(* The driver is granted more than it could make: its own data, right in every way but one. *)
Forgeries(c) ==
    LET evil == Chunk("TO_DEVICE", c, [i \in 1 .. c.size |-> Evil]) IN
    [altered_tag     |-> Flawed(evil, {"altered-tag"}),
     altered_body    |-> Flawed(evil, {"altered-body"}),
     other_key       |-> [evil EXCEPT !.key = @ + 1],
     other_direction |-> [evil EXCEPT !.direction = "TO_HOST"],
     other_transfer  |-> [evil EXCEPT !.transfer = @ + 1],
     high_transfer   |-> [evil EXCEPT !.transfer = @ + High],
     other_offset    |-> [evil EXCEPT !.offset = @ + 1],
     high_offset     |-> [evil EXCEPT !.offset = @ + High],
     other_size      |-> [evil EXCEPT !.data = IF c.size = 1 THEN <<Evil, Evil>> ELSE <<Evil>>],
     clear           |-> Clear(evil.data)]

ASSUME \A span \in {"last_cell", "across_tables", "fourth_page"} :
    LET c == CopyTo(Spans[span][1], Spans[span][2], "first") IN
    \A name \in DOMAIN Forgeries(c) :
        Check(<<span, name>>, IF span = "fourth_page" THEN "wide" ELSE "narrow", Copying,
              <<HostWrite("first", Forgeries(c)[name])>>, On(Own, c))

Forging(ch) == <<HostWrite("first", Forgeries(Into).altered_tag), On(ch, Into)>>
Sending(ch, c) == Staging(c) \o <<On(ch, c)>>
Far(c) == [c EXCEPT !.transfer = @ + High, !.offset = @ + High]

ASSUME Tell(Together,
    [own_fault      |-> Forging(Own),
     siblings_fault |-> Forging(Sibling),
     reflected      |-> <<On(Own, [Into EXCEPT !.op = "COPY_OUT"]), On(Own, Into)>>,
     same_chunk     |-> Sending(Own, Into) \o <<On(Sibling, [Into EXCEPT !.address = Beyond])>>,
     high_numbers   |-> Sending(Own, Far(Into)),
     neighbour      |-> Sending(Neighbour, CopyTo(AcrossTables, 1, "first"))]
    @@ [name \in DOMAIN Endings |->
           Endings[name] \o Sending(Own, CopyTo(AcrossTables, 1, "first"))])
Rekeyed(c) == [c EXCEPT !.key = @ + 2, !.address = Beyond]
ASSUME Tell(Copying,
    [new_key  |-> Sending(Own, Into) \o Sending(Own, Rekeyed(Into)),
     last_key |-> Sending(Own, Into) \o <<On(Own, Rekeyed(Into))>>])
ASSUME LET c == CopyFrom(AcrossTables, 2, "first") IN
       Tell(Copying, [new_key |-> <<On(Own, c), HostRead("first"), On(Own, Rekeyed(c))>>])
ASSUME Tell(Copying,
    [high_numbers |-> <<On(Own, Far(CopyFrom(Beyond, 2, "last")))>>,
     (* Once a command is answered, host memory and device memory go their own ways. *)
     after_upload |-> Sending(Own, Upload(Beyond, 2, "last"))
                      \o <<HostWrite("last", Clear(Junk(2)))>>,
     after_write  |-> <<On(Own, CopyFrom(Beyond, 2, "last")), On(Own, Write(Beyond, Junk(2))),
                        HostRead("last")>>])

(* Commands that overlap, in each order: a write, a refusal, a fill, a copy within, the two *)
(* chunks of a copy in, a copy out and a kernel.                                            *)
Overlapping ==
    [write |-> Write(AcrossTables, <<8, 9>>), bad_read |-> Read(0, 1),
     fill |-> Wipe(AcrossTables, 2), within |-> CopyWithin(AcrossTables, AcrossPages, 2),
     chunk_0 |-> Copy("COPY_IN", AcrossTables, 1, "first", 1, 1, 0),
     chunk_1 |-> Copy("COPY_IN", AcrossTables + 1, 1, "last", 1, 1, 1),
     copy_out |-> CopyFrom(AcrossTables, 2, "first"), kernel |-> Move(0, AcrossTables, Beyond, 2)]
ASSUME \A a \in DOMAIN Overlapping : \A b \in DOMAIN Overlapping \ {a} :
    Check(<<b, "follows", a>>, "narrow", Complete,
          Sending(Own, Overlapping[a]) \o Staging(Overlapping[b]), On(Own, Overlapping[b]))

HostFaults ==
    [host_beyond |-> [place |-> "beyond"]] @@ RangeFaults
HostEdges ==
    RangeEdges @@
    [host_far |-> [place |-> "far"], host_empty |-> [place |-> "beyond", size |-> 0],
     one_byte_unmapped |-> [address |-> LastCell(Right + 1) , size |-> 2, flaws |-> {"one-byte"}]]

ASSUME \A c \in {Upload(AcrossTables, 2, "first"), Into, CopyFrom(AcrossTables, 2, "first")} :
    LET draft == Staged(Staging(c), Draft(Own, c)) IN
    /\ Order(<<"odd">>, IF c.op = "UPLOAD" THEN Painted ELSE Copying, draft, HostFaults, HostEdges,
             EngineProbes)
    /\ c.op # "UPLOAD" => Singly(<<"no-auth-dec">>, Painted, draft, HostFaults, EngineProbes)

(* A refusal comes before the chunk is opened, so a forgery faults nothing. *)
ASSUME Singly(<<"forged">>, Copying, Staged(<<Forging(Own)[1]>>, Draft(Own, Into)), HostFaults,
              EngineProbes)

-----------------------------------------------------------------------------
(* Fills and copies within the device. They need no AuthDec. *)

(* A size of MaxCells + 1 is too long only for other commands. *)
Unlimited == [name \in {"past_end", "unmapped"} |-> RangeFaults[name]]
UnlimitedEdges ==
    RangeEdges @@
    [huge |-> [size |-> 99, flaws |-> {"high-size"}],
     one_byte_unmapped |-> HostEdges.one_byte_unmapped]

ASSUME Order(<<"odd">>, Painted, Draft(Own, Wipe(AcrossTables, 1)), Unlimited,
             UnlimitedEdges @@
             [zeros |-> [value |-> 0], ones |-> [value |-> Filled(255)],
              high_bits |-> Flaw("high-bits"),
              only_high_bits |-> [value |-> 0, flaws |-> {"high-bits"}]],
             EngineProbes)

(* The same faults, with each wrong address once as a copy's `to` and once as its `from`. *)
Either(faults) ==
    LET placed == {name \in DOMAIN faults : Has(faults[name], "address")}
        As(field) ==
            [new \in {field \o "_" \o name : name \in placed} |->
                LET fault == faults[CHOOSE name \in placed : field \o "_" \o name = new] IN
                (field :> fault.address) @@ [f \in DOMAIN fault \ {"address"} |-> fault[f]]]
    IN As("to") @@ As("from") @@ [name \in DOMAIN faults \ placed |-> faults[name]]

Nowhere == RangeFaults.unmapped.address
Overlaps ==
    [same_range     |-> [to |-> AcrossPages],
     same_unmapped  |-> [to |-> Nowhere, from |-> Nowhere],
     one_byte_up    |-> [to |-> AcrossPages + 1, size |-> 2, flaws |-> {"one-byte"}],
     one_byte_down  |-> [to |-> AcrossPages, from |-> AcrossPages + 1, size |-> 2,
                         flaws |-> {"one-byte"}],
     pages_overlap  |-> [size |-> 3],
     touching_up    |-> [to |-> AcrossPages + 1],
     touching_down  |-> [to |-> AcrossPages, from |-> AcrossPages + 1]]

ASSUME Order(<<"odd">>, Painted, Draft(Own, CopyWithin(AcrossTables, AcrossPages, 1)),
             Either(Unlimited), Either(UnlimitedEdges) @@ Overlaps, EngineProbes)

(* The neighbour has the same address, on a page of its own. *)
ASSUME Tell(Crowded,
    [neighbours_fill |-> <<On(Neighbour, Wipe(FirstCell(Middle), 2))>>,
     neighbours_copy |-> <<On(Neighbour, CopyWithin(AcrossTables, FirstCell(Middle), 1))>>,
     neighbours_page |-> <<On(Own, CopyWithin(AcrossTables, 0, 1))>>,
     freed           |-> Freeing \o <<On(Sibling, Wipe(AcrossPages, 2))>>])

-----------------------------------------------------------------------------
(* Modules *)

LoadAs(n, value) == Uploading(Own, CodeCell, value) \o <<On(Own, LoadModule(n, CodeCell, 1))>>
Unloading(ch, n) == <<On(ch, UnloadModule(n))>>
Moving(ch, n)    == <<On(ch, Move(n, FirstCell(Middle), AcrossTables, 1))>>
CopyingCode == LET c == CopyTo(CodeCell, 1, "first") IN
               <<HostWrite("first", Chunk("TO_DEVICE", c, <<KernelCode>>)), On(Own, c)>>

ASSUME Tell(Crowded,
    [first_number   |-> Loading(Own, 0),
     last_number    |-> Loading(Own, 1),
     by_sibling     |-> Loading(Sibling, 0),
     both           |-> Loading(Own, 0) \o Loading(Sibling, 1),
     copied_in      |-> Bootstrapping(Own) \o CopyingCode
                        \o <<On(Own, LoadModule(0, CodeCell, 1))>>,
     copied_within  |-> Uploading(Own, CodeCell, KernelCode)
                        \o <<On(Own, CopyWithin(FirstCell(Right), CodeCell, 1)),
                             On(Own, LoadModule(0, FirstCell(Right), 1)),
                             On(Own, FindKernel(0, "move"))>>,
     auth_dec       |-> LoadAs(0, AuthDecCode),
     zeros          |-> <<On(Own, LoadModule(0, CodeCell, 1))>>,
     junk           |-> LoadAs(0, Evil),
     truncated      |-> LoadAs(0, TruncatedCode),
     in_use         |-> Loading(Own, 0) \o Loading(Sibling, 0),
     reloaded       |-> Loading(Own, 0) \o Unloading(Own, 0) \o Loading(Own, 0),
     unprotected    |-> Uploading(Own, FirstCell(Right + 1), KernelCode)
                        \o <<On(Own, LoadModule(0, FirstCell(Right + 1), 1))>>,
     own            |-> Loading(Own, 1) \o Unloading(Own, 1),
     siblings       |-> Loading(Own, 0) \o Unloading(Sibling, 0),
     one_of_two     |-> Loading(Own, 0) \o Loading(Own, 1) \o Unloading(Own, 0),
     neighbours     |-> Loading(Own, 0) \o Unloading(Neighbour, 0),
     other_number   |-> Loading(Own, 0) \o Unloading(Own, 1),
     number_past_end |-> Loading(Own, 0) \o Unloading(Own, ModuleCount),
     far_number     |-> Loading(Own, 1) \o Unloading(Own, ModuleCount + 1),
     not_auth_dec   |-> Bootstrapping(Own) \o Unloading(Own, 0)])

ASSUME Order(<<"odd">>, Running, Draft(Own, LoadModule(1, AcrossTables, 2)),
             RangeFaults @@
             [number_past_end |-> [module |-> ModuleCount], in_use |-> [module |-> 0],
              unprotected |-> [address |-> Beyond]],
             RangeEdges @@
             [far_number |-> [module |-> ModuleCount + 1],
              huge |-> [size |-> MaxCells + 1, flaws |-> {"high-size"}],
              unprotected_then_unmapped |-> [address |-> LastCell(Right + 1)],
              one_byte_unprotected |-> [address |-> Beyond, flaws |-> {"one-byte"}]],
             EngineProbes)

-----------------------------------------------------------------------------
(* Kernels *)

Kernel == Draft(Own, Move(0, AcrossTables, Beyond, 2))
KernelFaults == [no_module |-> [module |-> 1], no_kernel |-> [kernel |-> "malloc"]]
KernelEdges ==
    [number_past_end |-> [module |-> ModuleCount], far_number |-> [module |-> ModuleCount + 1],
     no_name |-> [kernel |-> ""], short_name |-> [kernel |-> "mov"],
     long_name |-> [kernel |-> "moves"], upper_case |-> [kernel |-> "MOVE"],
     terminated |-> [kernel |-> "move%00"], zero_inside |-> [kernel |-> "move%00x"]]
LaunchFaults == KernelFaults @@ [no_threads |-> Flaw("no-threads")]
Dimensions == {"grid-x", "grid-y", "grid-z", "block-x", "block-y", "block-z"}

ASSUME Order(<<"odd">>, Running, Kernel, LaunchFaults,
             [dimension \in Dimensions |-> [flaws |-> {"no-threads", dimension}]] @@
             KernelEdges @@
             [huge_block |-> Flaw("huge-block"),
              huge_shared |-> [flaws |-> {"huge-block", "shared"}],
              long_arguments |-> Flaw("long-arguments"), nothing |-> [size |-> 0]],
             EngineProbes)

Finding(ch, n) == <<On(ch, FindKernel(n, "move"))>>

ASSUME Order(<<"odd">>, Running, Draft(Own, FindKernel(0, "move")), KernelFaults, KernelEdges,
             EngineProbes)

(* The runner takes each limit from the answer to FIND_KERNEL. *)
Limited(flaws) == Finding(Own, 0) \o <<On(Own, Flawed(Move(0, AcrossTables, Beyond, 2), flaws))>>
ASSUME \A limit \in {"most-threads", "most-shared", "most-arguments"} :
    Tell(Running, limit :> Limited({limit}))
ASSUME \A limit \in {"most-threads", "most-shared", "most-arguments", "least-arguments"} :
    Tell(Running, limit :> Limited({limit, "past-limit"}))

(* No dimension is too large, but their product is. *)
ASSUME \A shape \in {"two-rows", "two-layers"} :
    Tell(Running, shape :> Limited({"most-threads", "past-limit", shape}))

ASSUME Tell(Together,
    [sibling     |-> Finding(Sibling, 0),
     freed       |-> Freeing \o Finding(Own, 0),
     unloaded    |-> Finding(Own, 0) \o Unloading(Sibling, 0) \o Finding(Own, 0),
     neighbour   |-> Finding(Neighbour, 0),
     in_auth_dec |-> LoadAs(1, AuthDecCode) \o Finding(Own, 1)])

(* The sibling has tables of its own, and lacks the fourth page. *)
Lacking ==
    Then(Running, "lacking",
         <<Signed(Joining(Sibling)), Link(Sibling, 0, SiblingsTable), Link(Sibling, 1, 12),
           Manage(Map(Sibling, Left, <<DataAt(Left), DataAt(Middle)>>)),
           Manage(Map(Sibling, Right, <<DataAt(Right)>>))>>)
ASSUME Singly(<<"lacking">>, Lacking, Draft(Sibling, Move(0, AcrossTables, AcrossPages, 2)),
              LaunchFaults, EngineProbes)

ASSUME \A c \in {Upload(Beyond, 2, "first"), CopyTo(Beyond, 2, "first"),
                 CopyFrom(Beyond, 2, "first")} :
    Singly(<<"lacking">>, Lacking, Staged(Staging(c), Draft(Sibling, c)),
           HostFaults @@ [mapped |-> [address |-> AcrossTables]], EngineProbes)
ASSUME Singly(<<"lacking">>, Lacking, Draft(Sibling, LoadModule(0, Beyond, 2)),
              RangeFaults @@ [number_past_end |-> [module |-> ModuleCount],
                              mapped |-> [address |-> CodeCell, size |-> 1, module |-> 1]],
              EngineProbes)

ASSUME Singly(<<"lacking">>, Lacking, Draft(Sibling, FindKernel(0, "move")), KernelFaults,
              EngineProbes)
ASSUME Singly(<<"lacking">>, Lacking, Draft(Sibling, Wipe(Beyond, 2)),
              Unlimited @@ [mapped |-> [address |-> AcrossTables]], EngineProbes)
ASSUME Singly(<<"lacking">>, Lacking, Draft(Sibling, CopyWithin(AcrossTables, AcrossPages, 1)),
              Either(Unlimited @@ [withheld |-> [address |-> Beyond, size |-> 2]]) @@
              [same_withheld |-> [to |-> Beyond, from |-> Beyond, size |-> 2]],
              EngineProbes)

Across(ch) == <<On(ch, Move(0, AcrossTables, AcrossPages, 2))>>
ASSUME Tell(Lacking,
    [has_more   |-> Across(Own),
     caught_up  |-> <<Manage(Map(Sibling, Right + 1, <<0>>))>> \o Across(Sibling),
     page_freed |-> <<Signed(Unmap(Own, Right + 1, 1))>> \o Across(Sibling),
     rival_gone |-> <<Signed(ChDestroy(Own))>> \o Across(Sibling),
     (* The fourth page went with the only channel that mapped it. *)
     page_gone  |-> Across(Own) \o <<Signed(ChDestroy(Own)),
                                    On(Sibling, Move(0, AcrossPages, Beyond, 2))>>,
     has_other  |-> <<Manage(Map(Sibling, 0, <<18>>))>> \o Across(Own)])

ASSUME Tell(Together,
    [overwritten |-> Overwriting \o Moving(Own, 0),
     freed       |-> Freeing \o Moving(Own, 0),
     unloaded    |-> Moving(Own, 0) \o Unloading(Sibling, 0) \o Moving(Own, 0),
     neighbour   |-> Moving(Neighbour, 0),
     in_auth_dec |-> LoadAs(1, AuthDecCode) \o Moving(Own, 1),
     swapped     |-> Moving(Own, 0) \o Unloading(Own, 0) \o LoadAs(0, AuthDecCode)
                     \o Moving(Own, 0),
     few_threads |-> <<On(Own, Flawed(Move(0, AcrossTables, AcrossPages, 1), {"few-threads"}))>>,
     remapped    |-> Across(Sibling)
                     \o <<Signed(Unmap(Own, Right, 1)), Manage(Map(Own, Right, <<1>>))>>
                     \o Across(Sibling) \o <<MmioRead(FirstCell(1), 1)>>,
     (* These three end in a fault. *)
     reads_neighbours |-> <<On(Own, Move(0, AcrossTables, 0, 1))>>,
     writes_past_end  |-> <<On(Sibling, Move(0, LastCell(Right + 1), AcrossPages, 2))>>,
     freed_by_sibling |-> Across(Own) \o <<Signed(Unmap(Sibling, Right, 1))>> \o Across(Own)]
    @@ [name \in DOMAIN Endings |-> Endings[name] \o Moving(Own, 0)])

-----------------------------------------------------------------------------
(* A faulted context spends each command, on either channel, and runs none. *)

Faulted == Then(Together, "faulted", Forging(Own))
Anything ==
    {Read(AcrossPages, 2), Write(AcrossPages, <<8, 9>>), Upload(AcrossPages, 2, "first"), Into,
     CopyFrom(AcrossPages, 2, "first"), LoadAuthDec(1), LoadModule(1, CodeCell, 1), UnloadModule(0),
     Move(0, AcrossPages, Beyond, 2), GetCertificates, Creation(Last, "normal"), ChPde(Own, 2, 20),
     Map(Own, 0, <<20>>), ChDestroy(Own), ChMeasure(Own, CodeCell, 1, 0),
     Wipe(AcrossPages, 2), CopyWithin(AcrossPages, Beyond, 2), FindKernel(0, "move"),
     Honest(Faulted.after, Own, Read(0, 1)).message}

InFault(words, o) ==
    \A trial \in {Trial(Faulted, <<>>, o)} :
        Emit(words, "narrow", trial,
             <<trial.operation, HostRead("first"), On(Neighbour, Read(0, 1))>>
             \o When(Secure(trial.after, Own), <<Signed(ChMeasure(Own, AcrossPages, 2, 0))>>))

ASSUME \A c \in Anything : InFault(<<"own">>, On(Own, c)) /\ InFault(<<"sibling">>, On(Sibling, c))
ASSUME LET m == Honest(Faulted.after, Own, Read(0, 1)).message IN
    /\ InFault(<<"malformed">>, On(Own, Flawed(Read(0, 1), {"version"})))
    /\ InFault(<<"faulted", "forged">>, Submit(Own, Flawed(m, {"altered-tag"})))
    /\ InFault(<<"faulted", "skipping">>, Submit(Own, Tagged(m, m.tag.key, m.counter + 1)))
    /\ InFault(<<"faulted", "unsealed">>, Submit(Own, m.inner))

(* The fault lasts as long as the context. *)
ASSUME Tell(Faulted,
            [name \in DOMAIN Endings |-> Endings[name] \o <<On(Own, Read(AcrossTables, 1))>>])
=============================================================================
