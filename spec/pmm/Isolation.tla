------------------------------ MODULE Isolation ------------------------------
(* A device under a hostile driver, and Graviton's invariants 5.1 to 5.4.               *)
(* The driver does anything, in any order. It even chooses what each runtime sends and  *)
(* authorises: the invariants hold whatever the runtimes do. They are stated for normal *)
(* contexts too, where that makes sense.                                                *)
EXTENDS Processor

CONSTANT Tries(_)  \* The operations that the driver may try in a state.

VARIABLES
    gpu,   \* The device's state.
    last   \* The last operation and its status, for the action properties.
vars == <<gpu, last>>

Do(o) == \E outcome \in {Step(gpu, o)} :
    /\ gpu' = outcome.state
    /\ last' = [operation |-> o, status |-> outcome.status]

Init == gpu = PowerOn /\ last = [operation |-> Reset, status |-> "OK"]
Next == \E o \in Tries(gpu) : Do(o)
Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
(* The properties walk the channels' tables. They do not take the PMM's word.            *)
(* Data is known by its author: a context writes its identity, and the host writes Host. *)
Host == -1

Users(s) == {ch \in Channels : s.channel[ch].kind \in {"normal", "secure"}}

(* Every place where a channel names a page. *)
Uses(s, ch) ==
    LET c == s.channel[ch]
        Use(kind, at, page) == [channel |-> ch, kind |-> kind, at |-> at, page |-> page]
    IN {Use("descriptor", 0, c.descriptor), Use("directory", 0, c.directory)}
       \cup {Use("table", i, c.tables[i]) : i \in {i \in Indices : c.tables[i] # NoPage}}
       \cup {Use("data", v, Lookup(s, ch, v).page) : v \in {v \in VirtualPages : Mapped(s, ch, v)}}
AllUses(s)       == UNION {Uses(s, ch) : ch \in Users(s)}
ProtectedUses(s) == {u \in AllUses(s) : u.page \in Protected}
Contents(s, p)   == {s.memory[cell] : cell \in CellsOf(p)}

(* Number n is new, and a step has moved the mark of the used numbers past it. *)
Taken(n, before, after) == before < n /\ n <= after

TypeOK == WellTyped(gpu)

(* 5.1: a protected page is mapped to one context. *)
OneContext == LET uses == ProtectedUses(gpu) IN \A u, w \in uses :
    u.page = w.page => ContextOf(gpu, u.channel) = ContextOf(gpu, w.channel)

(* 5.2: a live secure context loses a protected page only by its own fresh authorisation, *)
(* for that address and that allocation. A forced destroy ends the context.               *)
Authorises(m, u) ==
    /\ m.op = "CH_PTE" /\ m.channel = u.channel /\ u.at \in RangeOf(m)
    /\ Authentic(m, ContextOf(gpu, u.channel), "AUTHORISATION")
    /\ Taken(m.counter, gpu.channel[u.channel].counter, gpu'.channel[u.channel].counter)
    /\ m.allocation = Lookup(gpu, u.channel, u.at).allocation
Lost == {u \in ProtectedUses(gpu) :
            /\ u.kind = "data" /\ Secure(gpu, u.channel)
            /\ ContextOf(gpu', u.channel) = ContextOf(gpu, u.channel)
            /\ Lookup(gpu', u.channel, u.at) # Lookup(gpu, u.channel, u.at)}
AuthorisedUnmap ==
    [][\A u \in Lost : last'.operation.op = "SUBMIT" /\ Authorises(last'.operation.message, u)]_gpu

(* 5.3: MMIO touches no page that a channel relies on, and no hidden page. *)
MmioTouches(pages) ==
    LET o == last'.operation IN
    o.op \in {"MMIO_READ", "MMIO_WRITE"} /\ \E a \in Addresses(o) : PageOf(a) \in pages
Sensitive(s) == {u.page : u \in {u \in AllUses(s) : u.kind # "data" \/ u.page \in Protected}}
NoMmio == [][last'.status = "OK" => ~MmioTouches(Sensitive(gpu) \cup Hidden)]_vars

(* 5.4: a context finds nothing in its protected pages but zeros and what it wrote itself. *)
Cleared == \A u \in ProtectedUses(gpu) :
    Contents(gpu, u.page) \subseteq {0, ContextOf(gpu, u.channel)}

(* While a protected page stays in use, only its own channel changes what it holds. *)
OnlyOwnerWrites ==
    [][\A u \in ProtectedUses(gpu) :
          (\E cell \in CellsOf(u.page) : gpu'.memory[cell] # gpu.memory[cell]) =>
              \/ last'.operation.op = "SUBMIT" /\ last'.operation.carrier = u.channel
              \/ u \notin ProtectedUses(gpu')]_gpu

(* What those rest on. *)

(* They tell contexts, allocations and authorisations apart by number, so none comes twice. *)
NumbersRise(ch) ==
    LET old == gpu.channel[ch]
        new == gpu'.channel[ch]
        Mark(s) == s.context[new.context].allocation
    IN IF new.context # old.context THEN Taken(new.context, Len(gpu.context), Len(gpu'.context))
       ELSE /\ new.counter >= old.counter
            /\ Mark(gpu') >= Mark(gpu)
            /\ \A v \in VirtualPages :
                  Mapped(gpu', ch, v) /\ Lookup(gpu', ch, v) # Lookup(gpu, ch, v) =>
                      Taken(Lookup(gpu', ch, v).allocation, Mark(gpu), Mark(gpu'))
NoNumberReused ==
    [][Len(gpu'.context) >= Len(gpu.context) /\ \A ch \in Users(gpu') : NumbersRise(ch)]_gpu

FreeIsZero == \A p \in Protected : Free(gpu, p) => Contents(gpu, p) = {0}

OneUse == LET uses == ProtectedUses(gpu) IN \A u, w \in uses :
    u.page = w.page /\ u.channel = w.channel => u = w

InRegion == \A u \in AllUses(gpu) :
    u.page \in Protected \/ (u.kind = "data" /\ u.page \in Unprotected)

(* The PMM says exactly what the tables say, so no page leaks either. *)
PmmExact ==
    {<<p, gpu.pmm[p]>> : p \in {p \in Protected : ~Free(gpu, p)}} =
    {<<u.page, [kind |-> u.kind, owner |-> ContextOf(gpu, u.channel),
                locked |-> Secure(gpu, u.channel)]>> : u \in ProtectedUses(gpu)}

RefusalChangesNothing ==
    [][last'.status \notin {"OK", "BAD_CHUNK"} =>
          /\ gpu'.pmm = gpu.pmm /\ gpu'.memory = gpu.memory /\ AllUses(gpu') = AllUses(gpu)]_gpu
=============================================================================
