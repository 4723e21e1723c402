"""broken_adapter.py FAULT COMMAND...: the adapter that the command starts, with one fault."""

import json
import subprocess
import sys

REPLY_OPCODE = bytes([0x80, 0])
REPLY_STATUS = 8  # its offset


def with_statuses(reply, change):
    """Changes each status that travels in the clear. `change` also gets OK and two refusals."""
    if "error" in reply:
        code = change(reply.pop("error"), None, "BAD_REQUEST", "INTERNAL")
        reply |= {"error": code} if code else {}
    if "status" in reply:
        reply["status"] = change(reply["status"], 0, 1, 2)
    if (message := bytearray.fromhex(reply.get("reply", "")))[2:4] == REPLY_OPCODE:
        message[REPLY_STATUS] = change(message[REPLY_STATUS], 0, 1, 2)
        reply["reply"] = message.hex()
    for event in reply.get("events", ()):
        if "status" in event:
            event["status"] = change(event["status"], "OK", "REFUSED", "INTERNAL")
    return reply


def accept(status, ok, one, other):
    return ok


def mistake(status, ok, one, other):
    return ok if status == ok else other if status == one else one


def flip(value):
    """The last bit of each output, reply and message."""
    if isinstance(value, list):
        return [flip(each) for each in value]
    if isinstance(value, dict):
        for key, text in value.items():
            if key in ("data", "sha256", "reply", "message") and text and "error" not in value:
                value[key] = text[:-1] + "1032547698badcfe"["0123456789abcdef".find(text[-1])]
            else:
                flip(text)
    return value


FAULTS = {
    "none": lambda reply: reply,
    "refuses everything": lambda reply: {"error": "INTERNAL", "message": "no"},
    "accepts everything": lambda reply: with_statuses(reply, accept),
    "gives the wrong code": lambda reply: with_statuses(reply, mistake),
    "flips a bit": flip,
}


def main():
    fault, *command = sys.argv[1:]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as real:
        for line in sys.stdin.buffer:
            real.stdin.write(line)
            real.stdin.flush()
            reply = json.loads(real.stdout.readline())
            # Damaged machine code must not be run.
            if json.loads(line)["op"] not in ("hello", "module"):
                reply = FAULTS[fault](reply)
            print(json.dumps(reply), flush=True)


main()
