----------------------------- MODULE EvidenceCases -----------------------------
(* Chains and quotes for `open`, judged by the checks of Attestation.tla. *)
EXTENDS Integers, Sequences, FiniteSets, TLC, Lists

A == INSTANCE Attestation WITH
         Devices <- {"sound", "other", "software"},
         Traits <- LAMBDA device : {device} \cap {"software"},
         Versions <- {1}, Suites <- {1}, Version <- 1, Offer <- {1},
         Tolerated <- LAMBDA faults : faults = {},
         root <- 0, believed <- 0, accepted <- 0, overlooked <- 0

KeyName(key) ==
    CASE key.role = "root" -> key.owner [] key.role = "endorsement" -> "ek." \o key.owner
      [] OTHER -> "ak." \o key.owner
Shown(c) == KeyName(c.key) \o (IF c.ca THEN "+ca/" ELSE "/") \o KeyName(c.signer)
Word(c)  == KeyName(c.key) \o (IF c.ca THEN "-ca-by-" ELSE "-by-") \o KeyName(c.signer)

Verdict(faults) == IF faults = {} THEN "OK" ELSE CHOOSE fault \in faults : TRUE

Opening(name, requirement, words, faults, refusal) ==
    LET open == Spaced(<<"open">> \o words)
        lines == IF faults = {} THEN <<open \o " > OK", "malloc c short > OK", "close > OK">>
                 ELSE <<open \o " > " \o refusal, "malloc c short > FAILED">>
    IN PrintT(ToString(<<<<name[1], Verdict(faults)>> \o Tail(name), <<>>, <<requirement>>, lines,
                         Verdict(faults), FALSE>>))

-----------------------------------------------------------------------------
(* Every chain that the driver can make of these keys, if it breaks at most one rule. An *)
(* endorsement certificate that is no authority's is left out: the protocol leaves it open. *)

Keys == {A!MakersKey, A!DriversKey, A!Key("endorsement", "sound"), A!Key("endorsement", "software"),
         A!Key("attestation", "sound"), A!Key("attestation", "software")}
Made == {c \in A!Certificates : c.key \in Keys /\ c.signer \in Keys}
        \cup {A!Endorsement("other"), A!Attestation("other")}
Roots == [maker |-> A!MakersRoot, device |-> A!Endorsement("sound"),
          software |-> A!Endorsement("software")]

(* One of each class: what is wrong, and which of the keys are the driver's. *)
Class(root, e, a) ==
    <<A!ChainFaults(root, e, a), e, a.ca, a.signer = e.key, a.key = e.key,
      a.signer \in A!SigningKeys, a.key \in A!SigningKeys>>

ASSUME
    \A which \in DOMAIN Roots :
        LET root  == Roots[which]
            \* Whoever can sign with a root's key needs no forgery, and X.509 has more rules.
            Fair(e, a) == /\ e.ca /\ Cardinality(A!ChainFaults(root, e, a)) <= 1
                          /\ e.signer = root.key => e \in {root, A!Endorsement(e.key.owner)}
                          /\ a.key # e.key \/ a = e
                          /\ \/ a.key.role = "attestation" \/ a.key = A!DriversKey
                             \/ a.signer \notin A!SigningKeys
                          /\ e.key.role # "attestation" /\ e.signer.role # "attestation"
            pairs == {p \in Made \X Made : Fair(p[1], p[2])}
            first == {CHOOSE p \in pairs : Class(root, p[1], p[2]) = class :
                         class \in {Class(root, p[1], p[2]) : p \in pairs}}
        IN \A p \in first, issuers \in {"true", "claimed"} :
               LET faults == A!ChainFaults(root, p[1], p[2]) IN
               \/ issuers = "claimed" /\ faults \subseteq {"no-ca"}
               \/ Opening(<<"chain", which, Word(p[1]), Word(p[2]), issuers>>, "RUNTIME-CHAIN",
                          When(which # "maker", <<"root=" \o Shown(root)>>)
                          \o <<"endorsement=" \o Shown(p[1]), "attestation=" \o Shown(p[2])>>
                          \o When(issuers = "claimed", <<"issuers=claimed">>),
                          faults, "ATTESTATION_FAILED")

Sound == A!Transcript("sound", 1, {1}, A!RuntimesExchange)
Signer == A!Key("attestation", "sound")
Signed(t) == [transcript |-> t, signature |-> [signer |-> Signer, transcript |-> t]]

ASSUME
    \A keys \in {"p384", "mixed"} :
        LET E == A!Endorsement("sound")
            Chain(word, e, a) ==
                Opening(<<"chain", keys, word>>, "RUNTIME-CHAIN",
                        <<"keys=" \o keys, "endorsement=" \o Shown(e), "attestation=" \o Shown(a),
                          "issuers=claimed">>, A!ChainFaults(A!MakersRoot, e, a),
                          "ATTESTATION_FAILED")
        IN /\ Chain("sound", E, A!Attestation("sound"))
           /\ Chain("endorsement", [E EXCEPT !.signer = A!DriversKey], A!Attestation("sound"))
           /\ Chain("attestation", E, [A!Attestation("sound") EXCEPT !.signer = A!DriversKey])

-----------------------------------------------------------------------------
Quoted(options, edit, quote, allowed) ==
    LET lenient == quote.transcript.flags \cap {"software", "debug"} \subseteq allowed IN
    Opening(<<"quote">> \o options \o <<edit>>, "RUNTIME-QUOTE", options \o <<"!", "QUOTE", edit>>,
            A!QuoteFaults(Signer, quote) \ (IF lenient THEN {"policy"} ELSE {}),
            "ATTESTATION_FAILED")

(* The model's field for each of the layout's. *)
Field == [version |-> "version", reserved |-> "reserved", flags |-> "flags", suites |-> "suites",
          suite |-> "suite", context |-> "identity", incarnation |-> "identity",
          channel |-> "identity", reserved2 |-> "reserved", base |-> "geometry",
          geometry |-> "geometry", runtime_key |-> "runtime_key", device_key |-> "device_key"]
Other == [version |-> 2, reserved |-> 1, flags |-> {"unknown-flag"}, suites |-> {1, 2}, suite |-> 2,
          identity |-> <<>>, geometry |-> "other", runtime_key |-> A!DriversExchange,
          device_key |-> A!DriversExchange]
Altered(field) == [Signed(Sound) EXCEPT !.transcript[field] = Other[field]]
Stated(field, value) == Signed([Sound EXCEPT ![field] = value])
Unsigned == [Signed(Sound) EXCEPT !.signature.signer = A!DriversKey]

Flags == {<<"software", {"software"}>>, <<"debug", {"debug"}>>,
          <<"software,debug", {"software", "debug"}>>, <<"2", {"unknown-flag"}>>,
          <<"31", {"unknown-flag"}>>}
Policies == {<<<<>>, {}>>, <<<<"allow=software">>, {"software"}>>, <<<<"allow=debug">>, {"debug"}>>,
             <<<<"allow=software,debug">>, {"software", "debug"}>>}

ASSUME
    LET Edit(edit, quote) == Quoted(<<>>, edit, quote, {}) IN
    /\ \A field \in DOMAIN Field, byte \in {"0", "-1"} :
           Edit("flip=" \o field \o "." \o byte, Altered(Field[field]))
    /\ \A byte \in {4 * n : n \in 1 .. 8} :
           Edit("flip=geometry." \o ToString(byte), Altered("geometry"))
    /\ \A options \in {<<>>, <<"keys=p384">>} :
           /\ \A byte \in {"0", "31", "32", "-1"} :
                  Quoted(options, "flip=tail." \o byte, Unsigned, {})
           /\ \A key \in {"driver", "ek.sound", "ak.other"} :
                  Quoted(options, "signer=" \o key, Unsigned, {})
           /\ Quoted(options, "label=none", Unsigned, {})
    /\ \A flags \in Flags, policy \in Policies :
           Quoted(policy[1], "flags=" \o flags[1], Stated("flags", flags[2]), policy[2])
    /\ Edit("version=0", Stated("version", 0)) /\ Edit("version=2", Stated("version", 2))
    /\ Edit("reserved=1", Stated("reserved", 1)) /\ Edit("reserved2=1", Stated("reserved", 1))
    /\ Edit("suites=0", Stated("suites", {})) /\ Edit("suites=more", Stated("suites", {1, 2}))
    /\ \A word \in {"0", "unasked", "more"} : Edit("suite=" \o word, Stated("suite", 2))
    /\ Edit("runtime_key=driver", Stated("runtime_key", A!DriversExchange))
    /\ \A point \in 0 .. 13 :
           Edit("device_key=" \o ToString(point), Stated("device_key", A!SmallOrder))
    /\ Edit("context=last", Stated("identity", <<>>)) /\ Edit("base=0", Stated("geometry", "other"))

-----------------------------------------------------------------------------
(* Bytes that are no evidence at all. The model has none, and a runtime may blame either party. *)
ASSUME
    LET Bad(target, edit, fault, code) ==
            Opening(<<IF target = "QUOTE" THEN "quote" ELSE "chain", edit>>,
                    IF target = "QUOTE" THEN "RUNTIME-QUOTE" ELSE "RUNTIME-CHAIN",
                    <<"!", target, edit>>, {fault}, code)
        either == "ATTESTATION_FAILED|TAMPERED"
    IN /\ \A target \in {"CERTIFICATES", "QUOTE"} :
              /\ \A word \in {"empty", "no-header", "version", "unknown-opcode", "reply-opcode",
                              "size", "bare", "no-body", "short", "long", "reserved"} :
                     Bad(target, "format=" \o word, "malformed", either)
              /\ Bad(target, "lost=1", "lost", "LOST")
              /\ Bad(target, "refusal=BAD_SUITE", "no-answer", "REFUSED")
       /\ \A place \in {"endorsement_size.0", "endorsement_size.3", "attestation_size.0",
                        "attestation_size.3", "tail.0", "tail.100", "tail.-1", "tail.-100"} :
              Bad("CERTIFICATES", "flip=" \o place, "malformed", either)
       /\ \A which \in {"endorsement", "attestation"} :
              Bad("CERTIFICATES", "pad=" \o which, "malformed", either)
       /\ \A keys \in {"p256", "p521"} :
              Opening(<<"chain", keys>>, "RUNTIME-CHAIN", <<"keys=" \o keys>>, {"curve"},
                      "ATTESTATION_FAILED")
       /\ Bad("QUOTE", "geometry=empty", "malformed", either)
=============================================================================
