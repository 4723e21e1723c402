"""JSON objects, one on each line: the form of vector files and of the adapter protocol."""

import json
from typing import Any

Object = dict[str, Any]

MAX_DEPTH = 64  # so that whatever was read can be compared and written again

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


def encode(value: object) -> str:
    """Canonical text, so two values are the same exactly if their texts are: 1 is not true."""
    return _ENCODER.encode(value)


def decode(line: str) -> Object:
    """Raises ValueError for anything but one JSON object."""
    try:
        value = json.loads(line)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("it is not an object")
    if line.count("[") + line.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise ValueError("it is nested too deeply")
    return value


def _is_too_deep(value: Object) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        members = (each.values() if type(each) is dict else each for each in level)
        if not (level := [x for some in members for x in some if type(x) in (dict, list)]):
            return False
    return True


def strings(fields: Object, key: str) -> tuple[str, ...]:
    """The list of strings under a key; a missing list is empty."""
    value = fields.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f'"{key}" must be a list of strings')
    return tuple(value)


def string(fields: Object, key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str) or not value:
        raise ValueError(f'"{key}" must be a string that is not empty')
    return value
