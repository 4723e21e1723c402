"""What the driver may do to the answers that a call waits for, in the notation of the cases."""

_ANY_ANSWER = ("lost=1", "refusal=OK", "format=short", "flip=tag.0", "flip=tag.-1", "tag=zero")
_OTHER_KEYS = ("key=channel", "key=incarnation", "key=context", "key=COMMAND")
_REPLAYED = "counter=last"

_COMPLETION = (
    *_ANY_ANSWER,
    *_OTHER_KEYS,
    *(_REPLAYED, "counter=next", "counter=high"),
    *("flip=tail.0", "flip=tail.-1", "flip=sequence.0", "tag=clear", "status=WITHHELD"),
)
_CHUNK = tuple(
    f"chunk={word}"
    for word in ("missing", "clear", "direction", "key", "transfer", "offset", "text.-1", "tag.0")
)
_SUMMARY = (
    *_ANY_ANSWER,
    *_OTHER_KEYS,
    *(_REPLAYED, "unprotected=one", "used=one", "flip=virtual_page.0", "flip=fresh_count.0"),
)
_MEASUREMENT = (*_ANY_ANSWER, *_OTHER_KEYS, _REPLAYED, "address=other", "size=other", "flip=tail.0")
_QUOTE = ("flip=tail.0", "flip=device_key.0", "runtime_key=other", "flags=debug", "signer=rogue")


def _on(target: str, edits: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{target} {edit}" for edit in edits)


def _completions(*commands: str) -> tuple[str, ...]:
    return tuple(text for of in commands for text in _on(f"COMPLETION of={of}", _COMPLETION))


# Nothing vouches for these answers, so a runtime cannot tell if they are false.
UNSIGNED = ("JOIN", "DESTROY", "UNMAP")
_DROPPED = ("lost=1", "refusal=BAD_TAG")

# By the name of the call.
ATTACKS = {
    "open": (
        *_on("QUOTE", _QUOTE),
        *_on("SUMMARY", _SUMMARY),
        *_on("MEASUREMENT", (*_MEASUREMENT, "digest=0", "digest=31")),
        *_completions("UPLOAD", "LOAD_AUTH_DEC"),
    ),
    "malloc": _on("SUMMARY", _SUMMARY),
    "measure": _on("MEASUREMENT", _MEASUREMENT),
    "write": _completions("WRITE"),
    "read": (*_completions("READ"), *_on("COMPLETION of=COPY_OUT", _CHUNK) * 2),
    "fill": _completions("FILL"),
    "copy": _completions("COPY_WITHIN"),
    "load": _completions("WRITE", "LOAD_MODULE"),
    "unload": _completions("UNLOAD_MODULE"),
    "launch": _completions("LAUNCH"),
    "stream": _on("JOIN", _DROPPED),
    "destroy": _on("DESTROY", _DROPPED),
    "free": _on("UNMAP", _DROPPED),
    "trim": _on("UNMAP", _DROPPED),
}
