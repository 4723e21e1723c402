"""Writes the `cipher` vectors, or checks that the committed ones are up to date."""

import argparse
import json
import sys
from pathlib import Path

from tools.cipher_vectors.cases import FILES
from tools.cipher_vectors.inputs import Case
from tools.cipher_vectors.oracle import ROOT, Message, Oracle, OracleError, start

VECTORS = ROOT / "conformance/src/casemate_conformance/vectors/cipher"


def requirement(request: Message, expect: Message) -> str:
    if "error" in expect:
        return "GCM-REJECT" if expect["error"] == "INVALID_TAG" else "CIPHER-INPUT"
    if request["op"] != "aes":
        return str(request["op"]).upper().replace("_", "-")
    return "AES-CTR" if request["mode"] == "ctr" else f"AES-ECB-{request['direction'].upper()}"


def line(oracle: Oracle, case: Case) -> str:
    request, expect = case.request, oracle.answer(case.request)
    meant_to_fail = not {"altered", "refused"}.isdisjoint(case.name.split("/"))
    if meant_to_fail != ("error" in expect):
        raise OracleError(f"{case.name} does not test what its name says: its answer is {expect}")
    vector = {
        "name": case.name,
        "requirements": [requirement(request, expect)],
        "features": [f"tables:{request['tables']}"] if "tables" in request else [],
        "request": dict(sorted(request.items())),
        "expect": dict(sorted(expect.items())),
    }
    return json.dumps(vector, separators=(",", ":")) + "\n"


def generate(build: Path) -> dict[str, bytes]:
    with start(build) as oracle:
        return {
            name: "".join(line(oracle, case) for case in cases(oracle)).encode()
            for name, cases in FILES.items()
        }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.cipher_vectors", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write no vectors; fail on drift")
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build/proofs", help="where proofs/ is built"
    )
    arguments = parser.parse_args()

    try:
        fresh = generate(arguments.build)
    except (OracleError, OSError) as error:
        print(f"cipher vectors: {error}", file=sys.stderr)
        return 2

    committed = {path.name: path.read_bytes() for path in VECTORS.glob("*.jsonl")}
    stale = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
    if arguments.check and stale:
        print(f"cipher vectors are stale: {', '.join(stale)}; run `make vectors`", file=sys.stderr)
        return 1
    for name in stale:
        if name in fresh:
            VECTORS.mkdir(parents=True, exist_ok=True)
            (VECTORS / name).write_bytes(fresh[name])
        else:
            (VECTORS / name).unlink()

    count = sum(content.count(b"\n") for content in fresh.values())
    print(f"cipher vectors: {count} cases in {len(fresh)} files, {len(stale)} files changed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
