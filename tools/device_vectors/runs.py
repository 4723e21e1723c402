"""The runs of TLC that print the cases, and the sizes of the model in each."""

from collections import defaultdict
from typing import NamedTuple

from .. import protocol, tla_values, tlc
from ..check_models import overridden
from ..tla_values import Value
from . import cases
from .cases import Case, Walk

WALKS = "walks"


class Run(NamedTuple):
    group: str
    module: str
    constants: tuple[str, ...] = ()  # those that differ from Cases.cfg
    definitions: str = ""


def _layouts() -> str:
    definition = protocol.load()
    layouts = {
        opcode: {
            "value": definition["enums"]["Opcode"]["values"][opcode]["value"],
            "size": layout["size"],
            "fields": {each["name"]: [each["offset"], each["size"]] for each in layout["fields"]},
        }
        for layout in definition["layouts"].values()
        for opcode in layout.get("opcodes", ())
    }
    return f"ProtocolLayouts == {tla_values.show(layouts)}"


def _walks(themes: str, seeds: int, steps: int, *sizes: str) -> Run:
    def listed(members: list[Value]) -> str:
        return tla_values.show(tla_values.Set(members))

    plan = (f"Themes = {listed(themes.split())}", f"Seeds = {listed([*range(1, seeds + 1)])}")
    return Run(WALKS, "WalkCases", (*plan, f"Steps = {steps}", *sizes))


_FULL = ("PageCells = 6", "ProtectedPages = 12")
_ROOMY = (
    "UnprotectedPages = 4",
    "ProtectedPages = 64",
    "DirectoryEntries = 5",
    "ChannelCount = 12",
    "BigPages = 0",
)

# The slowest come first, so that the cores end together.
RUNS = [
    Run("pmm", "PmmCases"),
    Run("big-pages", "BigPageCases"),
    _walks("streams churn engines", 10, 250),
    _walks("roomy_streams roomy_churn", 3, 500, *_ROOMY),
    _walks("big_streams big_churn big_engines", 4, 250),
    Run("engine", "EngineCases"),
    Run("format", "FormatCases"),
    Run("bytes", "ByteCases", ("Layouts <- ProtocolLayouts",), _layouts()),
    Run("channel", "ChannelCases"),
    Run("middles", "MiddleCases", ("PageCells = 6",)),
    Run("full-tables", "TableCases", (*_FULL, "TableEntries = 1", "BigPages = 0")),
    Run("full-big-tables", "TableCases", (*_FULL, "TableEntries = 2")),
]


def printed(run: Run) -> list[list[Value]]:
    config = overridden(tlc.configuration("Cases"), run.constants)
    text = f"EXTENDS {run.module}\n{run.definitions}"
    return cases.rows(run.group, tlc.run("Run", config, text))


def generate() -> tuple[dict[str, list[Case]], list[Walk]]:
    """The cases of each group, and the walks."""
    rows: dict[str, list[list[Value]]] = defaultdict(list)
    for run, found in zip(RUNS, tlc.in_parallel(printed, RUNS), strict=True):
        rows[run.group] += found
    walks = cases.read_walks(WALKS, rows.pop(WALKS))
    return {group: cases.read(group, found) for group, found in rows.items()}, walks
