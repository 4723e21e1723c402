"""Writes the `cipher` vectors, or checks that the committed ones are up to date."""

from pathlib import Path

from casemate_conformance.cases import vector_files
from tools import generated
from tools.cipher_vectors.cases import FILES
from tools.cipher_vectors.inputs import Case
from tools.cipher_vectors.oracle import Message, Oracle, OracleError, start
from tools.paths import ROOT

VECTORS = ROOT / "conformance/src/casemate_conformance/vectors/cipher"


def is_refusal(expect: Message) -> bool:
    return "error" in expect or 0 in bytes.fromhex(expect.get("valid", ""))


def requirement(request: Message, expect: Message) -> str:
    if "error" in expect:
        return "GCM-REJECT" if expect["error"] == "INVALID_TAG" else "CIPHER-INPUT"
    match request:
        case {"op": "batch"} if is_refusal(expect):
            return "BATCH-REJECT"
        case {"op": "xor"}:
            return "KEYSTREAM-XOR"
        case {"op": "aes", "mode": "ctr" | "ofb" as mode}:
            return f"AES-{mode.upper()}"
        case {"op": "aes", "mode": mode, "direction": direction}:
            return f"AES-{mode}-{direction}".upper()
    return str(request["op"]).upper().replace("_", "-")


def line(oracle: Oracle, case: Case) -> Message:
    request, expect = case.request, oracle.answer(case.request)
    meant_to_fail = not {"altered", "refused"}.isdisjoint(case.name.split("/"))
    if meant_to_fail != is_refusal(expect):
        raise OracleError(f"{case.name} does not test what its name says: its answer is {expect}")
    in_place = ["IN-PLACE"] if "in_place" in request else []
    features = [f"{key}:{request[key]}" for key in ("tables", "variant") if key in request]
    return {
        "name": case.name,
        "requirements": [requirement(request, expect), *in_place],
        **({"features": features} if features else {}),
        "request": dict(sorted(request.items())),
        "expect": dict(sorted(expect.items())),
    }


def generate() -> dict[Path, str]:
    # The runner would go on running such a file, with nothing to keep it up to date.
    if strays := sorted(path.name for path in VECTORS.glob("*.jsonl") if path.name not in FILES):
        raise SystemExit(f"Nothing generates {', '.join(strays)} in {VECTORS}. Remove it.")
    try:
        with start() as oracle:
            files = {
                name: [line(oracle, case) for case in cases(oracle)]
                for name, cases in FILES.items()
            }
    except (OracleError, OSError) as error:
        raise SystemExit(f"Cannot make the cipher vectors: {error}") from error
    return vector_files(VECTORS, files)


if __name__ == "__main__":
    generated.main(__doc__, generate)
