"""Every call and every refusal of the runtime's models must have a case, or a reason for none."""

import re
from collections.abc import Sequence

from casemate_conformance.runtime.notation import Step

from .. import spec_text
from .cases import Case

# The step that makes each of the model's calls, where its name differs.
_STEPS = {
    **dict.fromkeys(("create", "upload", "bootstrap"), "open"),
    "join": "stream",
    "copy-within": "copy",
    "find": "launch",
    "copy-in": "write",
    "copy-out": "read",
}
_UNASKED = "the driver can only answer what a runtime asks"
_SHARE = "the driver's tables are shared, so no runtime needs to map a range twice"
UNSEEN = {
    **dict.fromkeys(("QUOTE_UNASKED", "SUMMARY_UNASKED", "COMPLETION_UNASKED"), _UNASKED),
    **dict.fromkeys(("share", "SUMMARY_DIFFERS"), _SHARE),
    "QUOTE_FOREIGN": "it is the handshake's `runtime-key`",
}


def gaps(cases: Sequence[Case]) -> list[str]:
    modules = spec_text.modules()
    runtime, handshake = modules["Runtime"], modules["Attestation"]
    refusals = {
        *re.findall(r'Refuse\("(\w+)"', runtime),
        *re.findall(r'Unless\("([\w-]+)"', handshake),
    }
    calls = set(re.findall(r'Call\("([\w-]+)"', runtime)) - {"none"}
    made = {Step.parse(step).call.name for case in cases for step in case.steps}
    seen = {case.verdict for case in cases} | {c for c in calls if _STEPS.get(c, c) in made}
    names = [case.name for case in cases]
    return [
        *(f"no case has {name}" for name in sorted((refusals | calls) - seen - UNSEEN.keys())),
        *(f"{name} is listed as unseen" for name in UNSEEN if name in seen),
        *([] if len(set(names)) == len(names) else ["two cases have one name"]),
    ]
