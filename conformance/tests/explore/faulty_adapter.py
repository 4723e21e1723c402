"""`faulty_adapter.py FAULT COMMAND...` relays an adapter's lines, and plants one fault in them."""

import json
import subprocess
import sys
import time
from pathlib import Path

CH_PTE = "0400"
NOT_AUTHORISED, MMIO_DENIED, TABLE_NOT_EMPTY = 24, 30, 42
ZEROS = "00" * 19

memory = {}


def status(reply):
    """Of a plain REPLY."""
    data = bytes.fromhex(reply.get("reply", ""))
    return data[8] if data[2:3] == b"\x80" else None


def with_status(reply, new):
    return {"reply": f"{reply['reply'][:16]}{new:02x}{reply['reply'][18:]}"}


def unlocked(request, reply):
    """It says yes to an unmap that nobody has authorised."""
    unmap = request.get("message", "")[4:8] == CH_PTE and status(reply) == NOT_AUTHORISED
    return with_status(reply, 0) if unmap else reply


def unscrubbed(request, reply):
    """A reset leaves the last MMIO write in place."""
    if request["op"] == "mmio_write" and reply["status"] == 0:
        memory[request["address"]] = request["data"]
    if request["op"] == "mmio_read" and reply["data"] == ZEROS:
        return reply | {"data": memory.get(request["address"], ZEROS)[: len(ZEROS)]}
    return reply


def refusing(request, reply):
    return reply | {"status": MMIO_DENIED} if "status" in reply else reply


def modest(request, reply):
    return reply | {"profiles": ["cipher"]}


def crashing(request, reply):
    return sys.exit("a table in use") if status(reply) == TABLE_NOT_EMPTY else reply


def hanging(request, reply):
    if reply.get("status") == MMIO_DENIED:
        Path("hung").touch()
        time.sleep(600)
    return reply


def failing_once(request, reply):
    if reply.get("status") == MMIO_DENIED and not Path("failed").exists():
        Path("failed").touch()
        return reply | {"status": 0}
    return reply


def in_place(request, reply):
    """It spoils the last byte of a long text that is transformed in place."""
    if request.get("in_place") and len(reply.get("data", "")) > 200:
        return reply | {"data": f"{reply['data'][:-2]}{int(reply['data'][-2:], 16) ^ 1:02x}"}
    return reply


def releasing(request, reply):
    return reply | {"data": request["data"]} if reply.get("error") == "INVALID_TAG" else reply


def credulous(request, reply):
    """A runtime that takes any completion of a write."""
    if request["op"] == "runtime_call":
        memory[request["id"]] = request["call"]
    for event in reply.get("events", ()):
        if event.get("status") == "TAMPERED" and memory[event["id"]] == "copy_in":
            event["status"] = "OK"
    return reply


def stale(request, reply):
    """A runtime whose reads all give what the first gave."""
    if request["op"] == "runtime_reset":
        memory.clear()
    return memory.setdefault("first", reply) if request["op"] == "runtime_output" else reply


def main():
    fault, pipe = globals()[sys.argv[1]], subprocess.PIPE
    with subprocess.Popen(sys.argv[2:], stdin=pipe, stdout=pipe, text=True) as adapter:
        for line in sys.stdin:
            print(line, end="", file=adapter.stdin, flush=True)
            reply = fault(json.loads(line), json.loads(adapter.stdout.readline()))
            print(json.dumps(reply), flush=True)


main()
