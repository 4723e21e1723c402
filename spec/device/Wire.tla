-------------------------------- MODULE Wire --------------------------------
(* Messages and operations as symbols, and the checks that need no state. *)
(* A message's `flaws` say how its bytes differ from those of a good one. *)
EXTENDS Geometry

(* Cryptography is ideal. A tag is the key and nonce that made it, a key is a context and a *)
(* purpose, and a tag verifies only under that key and nonce, on unaltered bytes.           *)
Tag(context, purpose, counter) == [context |-> context, purpose |-> purpose, counter |-> counter]
High        == 1000000  \* In a counter, it stands for 2^32.
NoTag       == Tag(0, "none", 0)
Alterations == {"altered-tag", "altered-body"}
Authentic(m, context, purpose) ==
    m.tag = Tag(context, purpose, m.counter) /\ m.flaws \cap Alterations = {}

GetCertificates == [op |-> "GET_CERTIFICATES", flaws |-> {}]
ChCreate(ch, kind, descriptor, directory) ==
    [op |-> "CH_CREATE", flaws |-> {}, channel |-> ch, kind |-> kind,
     descriptor |-> descriptor, directory |-> directory]
ChPde(ch, index, page) ==
    [op |-> "CH_PDE", flaws |-> {}, channel |-> ch, index |-> index, page |-> page]
ChPte(ch, virtual, count, pages) ==
    [op |-> "CH_PTE", flaws |-> {}, channel |-> ch, virtual |-> virtual, count |-> count,
     pages |-> pages, allocation |-> 0, counter |-> 0, tag |-> NoTag]
Map(ch, virtual, pages)   == ChPte(ch, virtual, Len(pages), pages)
Unmap(ch, virtual, count) == ChPte(ch, virtual, count, <<>>)
ChDestroy(ch) == [op |-> "CH_DESTROY", flaws |-> {}, channel |-> ch, counter |-> 0, tag |-> NoTag]
Read(address, size)  == [op |-> "READ", flaws |-> {}, address |-> address, size |-> size]
Write(address, data) ==
    [op |-> "WRITE", flaws |-> {}, address |-> address, size |-> Len(data), data |-> data]
Copy(op, address, size, place, key, transfer, offset) ==
    [op |-> op, flaws |-> {}, address |-> address, size |-> size, place |-> place,
     key |-> key, transfer |-> transfer, offset |-> offset]

(* The counter of a sealed message is its sequence number. *)
Sealed(context, sequence, inner) ==
    [op |-> "SEALED", flaws |-> {}, counter |-> sequence,
     tag |-> Tag(context, "COMMAND", sequence), inner |-> inner]
Authorised(m, context, counter) ==
    [m EXCEPT !.counter = counter, !.tag = Tag(context, "AUTHORISATION", counter)]
Flawed(m, flaws) == [m EXCEPT !.flaws = flaws]

(* What a driver can do to a device. *)
Reset                    == [op |-> "RESET"]
MmioRead(address, size)  == [op |-> "MMIO_READ", flaws |-> {}, address |-> address, size |-> size]
MmioWrite(address, data) ==
    [op |-> "MMIO_WRITE", flaws |-> {}, address |-> address, size |-> Len(data), data |-> data]
MmioBind(ch, page)       == [op |-> "MMIO_BIND", channel |-> ch, page |-> page]
Submit(carrier, message) == [op |-> "SUBMIT", carrier |-> carrier, message |-> message]
HostWrite(place, chunk)  == [op |-> "HOST_WRITE", place |-> place, chunk |-> chunk]
HostRead(place)          == [op |-> "HOST_READ", place |-> place]

-----------------------------------------------------------------------------
IsManagement(m) == m.op \in {"GET_CERTIFICATES", "CH_CREATE", "CH_PDE", "CH_PTE", "CH_DESTROY"}

(* The ways in which a message can be malformed. "short" and "long" keep the header's size *)
(* true, so that only the layout is wrong.                                                 *)
FormatFlaws(m) ==
    {"no-header", "version", "unknown-opcode", "reply-opcode", "size"}
    \cup (IF m.op = "GET_CERTIFICATES" THEN {} ELSE {"short"})
    \cup (IF m.op \in {"WRITE", "SEALED"} THEN {} ELSE {"long"})
    \cup (IF m.op = "CH_PTE" THEN {"extra-page"} ELSE {})
    \cup (IF m.op \in {"GET_CERTIFICATES", "WRITE", "SEALED"} THEN {} ELSE {"reserved"})

FormatCheck(m) ==
    IF m.flaws = {} THEN "OK" ELSE
       Refuse("BAD_LENGTH", m.flaws \cap {"no-header", "oversize"} # {})
    ++ Refuse("BAD_VERSION", "version" \in m.flaws)
    ++ Refuse("BAD_OPCODE", m.flaws \cap {"unknown-opcode", "reply-opcode"} # {})
    ++ Refuse("BAD_LENGTH", m.flaws \cap {"size", "short", "long", "extra-page"} # {})
    ++ Refuse("BAD_RESERVED", "reserved" \in m.flaws)

CarriesCheck(kind, m) ==
    CASE kind = "bootstrap" -> Refuse("NO_ENGINE", ~IsManagement(m))
      [] kind = "normal"    -> Refuse("NOT_BOOTSTRAP", IsManagement(m))
                            ++ Refuse("NOT_SECURE", m.op \in {"SEALED", "COPY_IN", "COPY_OUT"})
      [] kind = "secure"    -> Refuse("NOT_SEALED", m.op # "SEALED")

InnerCheck(m) ==
       FormatCheck(m)
    ++ Refuse("BAD_OPCODE", m.op = "SEALED")
    ++ Refuse("NOT_BOOTSTRAP", IsManagement(m))

HandshakeCheck(m) ==
       Refuse("BAD_ARGUMENT", m.kind \notin {"normal", "secure"})
    ++ Refuse("BAD_SUITE", m.kind = "secure" /\ "no-suite" \in m.flaws)
    ++ Refuse("BAD_PUBLIC_KEY", m.kind = "secure" /\ "weak-key" \in m.flaws)
=============================================================================
