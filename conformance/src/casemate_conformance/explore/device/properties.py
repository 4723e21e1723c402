"""The properties, named as in spec/pmm/Isolation.tla and spec/system/Claims.tla where they are."""

from ..game import Property

ONE_CONTEXT = Property("OneContext", "PMM-OWNER")
ONE_USE = Property("OneUse", "PMM-KIND PMM-ONE-ADDRESS")
ONE_SPACE = Property("OneSpace", "PMM-ONE-SPACE")
BIG_IS_WHOLE = Property("BigIsWhole", "PMM-BIG-PAGES")
IN_REGION = Property("InRegion", "PMM-REGIONS")
TLB_COHERENT = Property("TlbCoherent", "PMM-TLB ENGINE-ACCESS")
AUTHORISED_UNMAP = Property("AuthorisedUnmap", "PMM-UNMAP PMM-ALLOCATION")
AUTHORISED_JOIN = Property("AuthorisedJoin", "CH-JOIN")
NO_MMIO = Property("NoMmio", "PMM-MMIO")
CLEARED = Property("Cleared", "PMM-SCRUB RESET")
NO_LEAK = Property("NoLeak", "PMM-OWNER PMM-SCRUB ENGINE-ACCESS COPY-OUT")
RECLAIMABLE = Property("Reclaimable", "CH-FORCE PMM-COUNT")
ENDS_AS_ASKED = Property("EndsAsAsked", "CH-DESTROY CHANNEL-ONCE CHANNEL-LIVE")
NO_NUMBER_REUSED = Property("NoNumberReused", "PMM-ALLOCATION")
FAULT_STOPS = Property("FaultStops", "FAULT")
REGISTER_IS_LAST = Property("RegisterIsLast", "ERROR-REGISTER")
TRUE_READS = Property("TrueReads", "ENGINE-ACCESS MMIO-ACCESS REFUSAL")
TRUE_SUMMARIES = Property("TrueSummaries", "PMM-SUMMARY")
TRUE_MEASUREMENTS = Property("TrueMeasurements", "CH-MEASURE")
TRUE_ANSWERS = Property("TrueAnswers")
RAN_IS_PREFIX = Property("RanIsPrefix", "COUNTER SPENT AUTHENTIC")
NOTHING_SKIPPED = Property("NothingSkipped", "WITHHELD")
ONLY_GENUINE_CODE = Property("OnlyGenuineCode", "AUTH-DEC MODULE-LOAD")

# The models have these in the form of their steps, and give them no name.
AUTHORISED_MEASURE = Property("AuthorisedMeasure", "CH-MEASURE AUTHENTIC COUNTER")
ONLY_GENUINE_CHUNKS = Property("OnlyGenuineChunks", "COPY-IN")
RIGHT_CARRIER = Property("RightCarrier", "CHANNEL-CARRIES SEAL-ONLY BOOTSTRAP-CONFINED")
TABLES_HOLD = Property("TablesHold", "PMM-TABLES")
WELL_FORMED = Property("WellFormed", "WIRE-FORMAT RANGE")
PROGRESS = Property("Progress")

# The requirement of each operation that does not have one of its own name.
OF_OPERATION = {
    "MMIO_BIND": "BOOTSTRAP-BIND",
    "GET_CERTIFICATES": "ATTEST-CHAIN",
    "SEALED": "SEAL-COMPLETION",
    "FILL": "ENGINE-FILL",
    "COPY_WITHIN": "ENGINE-COPY",
    "LOAD_AUTH_DEC": "AUTH-DEC",
    "HOST_READ": "COPY-OUT",
    "HOST_WRITE": "COPY-IN",
    **dict.fromkeys(("MMIO_READ", "MMIO_WRITE"), "MMIO-ACCESS"),
    **dict.fromkeys(("READ", "WRITE"), "ENGINE-ACCESS"),
    **dict.fromkeys(("LOAD_MODULE", "UNLOAD_MODULE"), "MODULE-LOAD"),
}
