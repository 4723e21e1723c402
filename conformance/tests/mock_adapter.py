"""An adapter that gives the reply that each request holds, or misbehaves as the request says."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

HELLO = {
    "version": 1,
    "name": "mock",
    "backend": "none",
    "hardware": "Abacus",
    "profiles": ["cipher"],
    "features": ["tables:sg4"],
}


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def flood(descriptor):
    while True:
        os.write(descriptor, b"x" * 65536)


def hang_with_a_child():
    child = subprocess.Popen(["sleep", "60"])
    Path(f"child.{child.pid}").touch()
    child.wait()


TRICKS = {
    "exit": lambda: sys.exit("out of beads"),
    "signal": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hang": hang_with_a_child,
    "garbage": lambda: write(b"\x1b[2J\xff\n"),
    "array": lambda: write(b"[]\n"),
    "deep": lambda: write(b"[" * 100_000 + b"\n"),
    "nested": lambda: write(b'{"data":' + b"[" * 900 + b"]" * 900 + b"}\n"),
    "many values": lambda: write(b'{"data":[' + b"[]," * 1_000_001 + b"[]]}\n"),
    "two lines": lambda: write(b'{"data":"00"}\n' * 2),
    "flood": lambda: flood(1),
    "flood stderr": lambda: flood(2),
}


def main():
    # Each start takes the next of the hellos given as arguments, and then keeps to the last.
    with Path("starts").open("ab", buffering=0) as starts:
        starts.write(b".")
        changes = sys.argv[1:][: starts.tell()] or ["{}"]
    Path(f"parent.{os.getppid()}").touch()
    for line in sys.stdin:
        with Path("requests").open("a") as requests:
            requests.write(line)
        request = json.loads(line)
        if request["op"] == "hello":
            reply = HELLO | json.loads(changes[-1])
        elif request["op"] in TRICKS:
            TRICKS[request["op"]]()
            continue
        else:
            reply = request["reply"]
        write(json.dumps(reply).encode() + b"\n")
        if request.get("then") == "stop reading":
            time.sleep(60)


main()
