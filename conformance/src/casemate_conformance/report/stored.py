"""The report as report.json, written and read back."""

import json
import os
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from .. import __version__
from ..errors import CannotRunError
from ..jsonlines import Object
from ..results import Result
from ..textfile import read_text, require_version, whole_object
from .model import VERSION, Device, Report, Setting

NAME = "report.json"
_MAX_BYTES = 128 << 20


@dataclass(frozen=True)
class Stored:
    """What a report says that cannot be worked out again."""

    path: Path
    device: Device
    setting: Setting
    digests: dict[str, str]  # of each profile's vectors
    results: tuple[Result, ...]


def render(report: Report) -> str:
    """The fields of the device and of the setting lie at the top. Each result takes one line."""
    head: Object = {}
    for key, value in vars(report).items():
        head |= vars(value) if is_dataclass(value) else {key: value}
    del head["results"]
    results = ",\n".join(f"  {json.dumps(vars(result))}" for result in report.results)
    opening = json.dumps(head, indent=1, default=vars).removesuffix("\n}")
    return f'{opening},\n "results": [\n{results}\n ]\n}}\n'


def read_report(path: Path) -> Stored:
    """From the file or its folder. Whoever wrote it, its text is printable."""
    path = path / NAME if path.is_dir() else path
    report = whole_object(path, read_text(path, _MAX_BYTES))
    require_version(path, report, VERSION)
    if report.get("runner") != __version__:
        raise CannotRunError(f"{path} was not written by this runner, version {__version__}")
    try:
        profiles = report.get("profiles")
        if not isinstance(profiles, dict):
            raise ValueError('"profiles" is no object')
        digests = {
            name: _read(_Digest, each, name).vectors_sha256 for name, each in profiles.items()
        }
        return Stored(
            path,
            _read(Device, report, "the report"),
            _read(Setting, report, "the report"),
            digests,
            _read(tuple[Result, ...], report.get("results"), "results"),
        )
    except ValueError as error:
        raise CannotRunError(f"{path} is no report: {error}") from None


@dataclass(frozen=True)
class _Digest:
    vectors_sha256: str


# These hold words of a command line, which are quoted when they are shown.
_ARGUMENTS = ("command", "known_failures")


def _read(kind: Any, value: object, key: str) -> Any:
    """A JSON value as this type, or ValueError."""
    if kind is str and isinstance(value, str):
        if key in _ARGUMENTS:
            os.fsencode(value)
        elif not value.isprintable():
            raise ValueError(f'"{key}" has a control character')
        return value
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    if get_origin(kind) is UnionType:
        return None if value is None else _read(get_args(kind)[0], value, key)
    if get_origin(kind) is tuple and isinstance(value, list):
        return tuple(_read(get_args(kind)[0], each, key) for each in value)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        return kind(**{f.name: _read(f.type, value.get(f.name), f.name) for f in fields(kind)})
    if isinstance(kind, type) and issubclass(kind, StrEnum) and isinstance(value, str):
        return kind(value)
    raise ValueError(f'"{key}" is missing or of the wrong type')
