------------------------------ MODULE ByteCases ------------------------------
(* Each message cut, extended or altered at an exact place. A flaw of the model says what kind *)
(* of damage that is, and decides the answer. A numbered flaw beside it says where it lies.    *)
EXTENDS Faults

(* From spec/protocol.toml. An opcode's `value`, the `size` of its layout's fixed part, and the *)
(* `fields` of that part, each as its offset and its size.                                      *)
CONSTANT Layouts

HeaderBytes == 8
Numbered(word, n) == word \o "-" \o ToString(n)

Cell == LastCell(Middle)
Ready(kind) ==
    Then(Opened(kind), "one-cell",
         <<Link(Own, 0, OwnTable(0)), Manage(Map(Own, Middle, <<DataAt(Middle)>>)),
           On(Own, Write(Cell, <<11>>))>>)
Locked   == Ready("secure")
Unlocked == Ready("normal")
Copying  == Then(Locked, "auth-dec",
                 <<Manage(Map(Own, Left, <<DataAt(Left)>>))>> \o Bootstrapping(Own))

First(m) == [m EXCEPT !.counter = IF m.op = "CH_CREATE" THEN 2 ELSE 1]
Into     == Copy("COPY_IN", Cell, 1, "first", 1, 1, 0)

(* Whole, each of these would pass its format and most would change what the probes see. *)
Samples ==
    [certificates |-> Draft(Bootstrap, GetCertificates),
     make         |-> Draft(Bootstrap, Creation(Last, "secure")),
     join         |-> Draft(Bootstrap, First(Joining(Last))),
     link         |-> Draft(Bootstrap, ChPde(Own, 1, 20)),
     map          |-> Draft(Bootstrap, Map(Own, Left - 1, <<20, 21>>)),
     unmap        |-> Draft(Bootstrap, First([Unmap(Own, Middle, 1) EXCEPT !.allocation = 1])),
     destroy      |-> Draft(Bootstrap, First(ChDestroy(Own))),
     measure      |-> Draft(Bootstrap, First(ChMeasure(Own, Cell, 1, 0))),
     plain_read   |-> Draft(Own, Read(Cell, 1)),
     plain_write  |-> Draft(Own, Write(Cell, <<8>>)),
     seal         |-> Draft(Own, Honest(Locked.after, Own, Write(Cell, <<8>>)).message),
     read         |-> Draft(Own, Read(Cell, 1)),
     write        |-> Draft(Own, Write(Cell, <<8>>)),
     fill         |-> Draft(Own, Fill(Cell, 1, 0)),
     copy_within  |-> Draft(Own, CopyWithin(Cell, Cell - 1, 1)),
     upload       |-> Draft(Own, Upload(Cell, 1, "first")),
     copy_in      |-> Draft(Own, Into),
     copy_out     |-> Draft(Own, [Into EXCEPT !.op = "COPY_OUT"]),
     auth_dec     |-> Draft(Own, LoadAuthDec(1)),
     load         |-> Draft(Own, LoadModule(0, Cell, 1)),
     unload       |-> Draft(Own, UnloadModule(0)),
     find         |-> Draft(Own, FindKernel(0, "move")),
     launch       |-> Draft(Own, Launch(0, "move", Cell, Cell - 1, 1))]

LayoutOf(name) == Layouts[Samples[name].op]
SceneOf(name)  == IF name \in {"plain_read", "plain_write"} THEN Unlocked ELSE Locked
Whole(name)    == Finished(SceneOf(name).after, Samples[name])

(* A message that was not spent still works whole. One that was leaves the next in turn. *)
Afterwards(name) ==
    <<Look(Own, Cell)>>
    \o When(IsManagement(Samples[name]) \/ name = "seal", <<Whole(name)>>)

Damage(name, words, fault) ==
    \A trial \in {TrialOf(SceneOf(name), Spoiled(Samples[name], fault))} :
        Emit(<<name>> \o words, "narrow", trial, Afterwards(name))

At(name, word, flaw, unit, n) ==
    Damage(name, <<word, Numbered(unit, n)>>, [flaws |-> {flaw, Numbered(unit, n)}])

(* One bit of each byte of a field. None of them is set in a small number. *)
BitsOf(field) == {8 * byte + 3 + (byte % 5) : byte \in Span(field[1], field[2])}

-----------------------------------------------------------------------------
(* Lengths *)

(* At each field, within each, and within the tail where the fixed part says how long that is. *)
Cuts(name) ==
    LET layout == LayoutOf(name) IN
    {n \in UNION {{field[1], field[1] + field[2] \div 2} : field \in Range(layout.fields)} :
        n >= HeaderBytes}
    \cup {layout.size + n : n \in CASE name = "map"    -> {1, 3, 5, 7}
                                    [] name = "launch" -> {0, 1, 3}
                                    [] OTHER           -> {}}

(* None makes a list of as many pages as the message counts. *)
Extensions(name) ==
    LET size == LayoutOf(name).size IN
    CASE "long" \notin FormatFlaws(Samples[name]) -> {}
      [] name = "map"   -> {size + n : n \in {10, 11, 16, 8 + 256, 8 + 65536}}
      [] name = "unmap" -> {size + n : n \in {2, 3, 5, 8, 4 + 256, 4 + 65536}}
      [] OTHER          -> {size + n : n \in {4, 16, 256, 65536}}

ASSUME \A name \in DOMAIN Samples :
    /\ \A n \in Cuts(name) : At(name, "cut", "short", "length", n)
    /\ \A n \in Extensions(name) : At(name, "extended", "long", "length", n)
    (* On its way, so that the header has the old size. *)
    /\ \A n \in {HeaderBytes, LayoutOf(name).size - 1, 4096} \ {LayoutOf(name).size, 7} :
           At(name, "resized", "size", "length", n)

(* Where a command does not belong, its format is still checked first: a management command *)
(* under a seal, and an engine command with none.                                           *)
Misplaced(name, word, flaw, unit, n) ==
    LET m == Flawed(Whole(name).message, {flaw, Numbered(unit, n)})
    IN \A trial \in {Trial(Locked, <<>>, IF IsManagement(m) THEN On(Own, m) ELSE Submit(Own, m))} :
           Emit(<<name, IF IsManagement(m) THEN "sealed" ELSE "unsealed", word, Numbered(unit, n)>>,
                "narrow", trial, <<Look(Own, Cell)>>)

ASSUME \A name \in DOMAIN Samples \ {"make", "plain_read", "plain_write", "seal", "copy_out"} :
    LET fields == LayoutOf(name).fields IN
    /\ \A n \in {field[1] : field \in Range(fields)} \ {0} :
           Misplaced(name, "cut", "short", "length", n)
    /\ Has(fields, "reserved") =>
           \A bit \in BitsOf(fields.reserved) : Misplaced(name, "reserved", "reserved", "bit", bit)

(* A bootstrap channel, a normal one, a secure one, and the inside of a seal. *)
Receivers == {"destroy", "plain_write", "seal", "write"}

ASSUME \A name \in Receivers : \A n \in 0 .. HeaderBytes - 2 :
    At(name, "cut", "no-header", "length", n)

(* The header is true to these, but the tag is not. *)
ASSUME \A n \in {0, 1, 8, 15, 16, 17, 34, 36, 48, 4096} :
    At("seal", "ciphertext", "altered-body", "length", Layouts.SEALED.size + n)

-----------------------------------------------------------------------------
(* Headers, and reserved fields *)

Header == [version |-> <<0, 2>>, size |-> <<4, 4>>]
Opcodes == {Layouts[op].value : op \in DOMAIN Layouts}
Commands == Opcodes \ {Layouts.REPLY.value, Layouts.COMPLETION.value}

ASSUME \A name \in DOMAIN Samples :
    /\ \A bit \in BitsOf(Header.size) : At(name, "size", "size", "bit", bit)
    /\ At(name, "version", "version", "bit", 8)
    /\ At(name, "opcode", "unknown-opcode", "value", 256 + LayoutOf(name).value)
    /\ Has(LayoutOf(name).fields, "reserved") =>
           \A bit \in BitsOf(LayoutOf(name).fields.reserved) :
               At(name, "reserved", "reserved", "bit", bit)

(* The opcodes on either side of each run of known ones. *)
ASSUME \A name \in Receivers :
    /\ \A value \in {0, 256, 65535} : At(name, "version", "version", "value", value)
    /\ \A value \in (UNION {{n - 1, n + 1} : n \in Opcodes} \cup {65535}) \ Commands :
           At(name, "opcode", "unknown-opcode", "value", value)

-----------------------------------------------------------------------------
(* Tags, and what they cover *)

(* Other checks read the fields that are missing here, before the tag's check. *)
Authenticated ==
    [seal |-> {}, join |-> {}, destroy |-> {}, measure |-> {"keep", "address", "size"},
     unmap |-> {"count", "virtual_page", "page_size", "allocation"}]
CounterOf(name) == CASE name = "seal" -> "sequence" [] name = "join" -> "incarnation"
                     [] OTHER -> "counter"

ASSUME \A name \in DOMAIN Authenticated :
    LET fields == LayoutOf(name).fields
        whole  == Whole(name)
    IN /\ \A bit \in BitsOf(fields.tag) : At(name, "tag", "altered-tag", "bit", bit)
       /\ \A field \in Authenticated[name] : \A bit \in BitsOf(fields[field]) :
              At(name, field, "altered-body", "bit", bit)
       (* The bit makes the counter greater. *)
       /\ \A bit \in BitsOf(fields[CounterOf(name)]) :
          \A m \in {Flawed([whole.message EXCEPT !.counter = @ + High], {Numbered("bit", bit)})} :
          \A trial \in {Trial(Locked, <<>>, Submit(whole.carrier, m))} :
              Emit(<<name, CounterOf(name), Numbered("bit", bit)>>, "narrow", trial,
                   Afterwards(name))

NarrowCellBytes == 19
TagBytes        == Layouts.SEALED.fields.tag[2]

ASSUME \A bit \in BitsOf(<<Layouts.SEALED.size, Layouts.WRITE.size + NarrowCellBytes>>) :
    At("seal", "ciphertext", "altered-body", "bit", bit)

(* A chunk is its ciphertext and then its tag. *)
ASSUME \A part \in {<<"ciphertext", "altered-body", <<0, NarrowCellBytes>>>>,
                    <<"tag", "altered-tag", <<NarrowCellBytes, TagBytes>>>>} :
    \A bit \in BitsOf(part[3]) :
        LET chunk == Flawed(Chunk("TO_DEVICE", Into, <<Evil>>), {part[2], Numbered("bit", bit)}) IN
        Emit(<<"chunk", part[1], Numbered("bit", bit)>>, "narrow",
             Trial(Copying, <<HostWrite("first", chunk)>>, On(Own, Into)),
             <<On(Own, Read(Cell, 1)), Look(Own, Cell)>>)

-----------------------------------------------------------------------------
(* Values that a device must not take for known ones, as it would by reading a part of a field. *)

Aliases(known) == {value + high : value \in known, high \in {256, 65536, 16777216}}
Valued(name, word, fault, value) ==
    Damage(name, <<word, Numbered("value", value)>>, fault @@ Flaw(Numbered("value", value)))

ASSUME \A name \in {"make", "join"} : \A value \in {0} \cup Aliases({1, 2}) :
    Valued(name, "kind", [kind |-> "unknown"], value)
ASSUME \A name \in {"link", "map", "unmap"} : \A value \in Aliases({0, 1}) :
    Valued(name, "page-size", [page_size |-> "unknown"], value)
ASSUME \A value \in Aliases({0, 1}) :
    Damage("measure", <<"keep", Numbered("value", value)>>, [keep |-> value])
ASSUME \A value \in {0, 2, 256, 65536, 16777216, 2147483646} :
    At("make", "suites", "no-suite", "value", value)

(* A number past the device's last, whose low bits are those of a good one. *)
Highs == [top_bit |-> High, next_bit |-> 3 * High, bit_16 |-> 4 * High, bit_32 |-> 5 * High]
Wide   == {"address", "to", "from", "virtual"}  \* The fields of 64 bits.
Narrow == {"channel", "index", "page", "directory", "module"}
HighsOf(field) == DOMAIN Highs \ IF field \in Wide THEN {"bit_16"} ELSE {"bit_32"}

ASSUME \A name \in DOMAIN Samples :
    \A field \in DOMAIN Samples[name] \cap (Wide \cup Narrow) :
    \A high \in HighsOf(field) :
        (* A launch's addresses are only arguments. *)
        name # "launch" \/ field = "module" =>
            Damage(name, <<field, high>>, field :> Samples[name][field] + Highs[high])

ASSUME \A high \in HighsOf("page") :
    /\ Damage("map", <<"pages", high>>, [pages |-> <<20, 21 + Highs[high]>>])
    /\ \A name \in Receivers \ {"write"} :
           \A o \in {[Whole(name) EXCEPT !.carrier = @ + Highs[high]]} :
           \A trial \in {Trial(SceneOf(name), <<>>, o)} :
               Emit(<<name, "carrier", high>>, "narrow", trial, Afterwards(name))

ASSUME LET Try(field, high, o) ==
               Emit(<<field, high>>, "narrow", Trial(Unlocked, <<MmioWrite(0, <<8>>)>>, o),
                    <<MmioRead(0, 1), Submit(Last, GetCertificates)>>)
       IN /\ \A high \in HighsOf("address") :
                 Try("address", high, MmioRead(Highs[high], 1))
                 /\ Try("address", high, MmioWrite(Highs[high], <<9>>))
          /\ \A high \in HighsOf("page") :
                 Try("page", high, MmioBind(Last, Highs[high]))
                 /\ Try("channel", high, MmioBind(Last + Highs[high], 0))

ASSUME \A name \in {"upload", "copy_in", "copy_out"} : \A place \in {"next-bit", "bit-32"} :
    Damage(name, <<"host", place>>, [place |-> place])

(* A size that is one cell and a bit above its limit. *)
SizeBits ==
    [read |-> {13, 16, 31}, plain_read |-> {13, 16, 31}, upload |-> {23, 24, 31},
     copy_in |-> {23, 24, 31}, copy_out |-> {23, 24, 31}, load |-> {29, 32, 48}]
ASSUME \A name \in DOMAIN SizeBits : \A bit \in SizeBits[name] :
    Damage(name, <<"size", Numbered("power", bit)>>,
           [size |-> MaxCells + 1, flaws |-> {"high-size", Numbered("power", bit)}])

(* The encodings of points of small order, with and without the bit that X25519 ignores. *)
ASSUME \A point \in 1 .. 13 : At("make", "runtime-key", "weak-key", "point", point)
=============================================================================
