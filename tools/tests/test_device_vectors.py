"""The generator must notice a gap, and an erratum that the paper's device would pass."""

from dataclasses import replace

import pytest

from casemate_conformance.device.notation import Step
from tools import protocol, tlc
from tools.device_vectors import cases, counterexamples, coverage
from tools.tla_values import Set

DEFINITION = protocol.load()
GEOMETRY = [2, 24, 1, 3, 8, 6, 2, 2, 2, 2]
FAULT = "@1 SEALED (LAUNCH 0 move 0 2 1) #1 by=1.1.1 >> KERNEL_FAULT"


def case(action, step, *probes):
    steps = Step.parse(step), [Step.parse(probe) for probe in probes]
    return cases.Case("device/x", None, GEOMETRY, "narrow", [], action, [], *steps)


@pytest.mark.parametrize(
    ("action", "step", "outcomes"),
    [
        ("CH_PDE/link", "CH_PDE 1 0 4 > WRONG_KIND", {"CH_PDE/link > WRONG_KIND", "SUBMIT > OK"}),
        ("LAUNCH", FAULT, {"LAUNCH > KERNEL_FAULT", "SEALED > OK", "SUBMIT > OK"}),
        (
            "SUBMIT",
            "@2 UPLOAD 0 1 first > NOT_SECURE",
            {"SUBMIT > NOT_SECURE", "UPLOAD > NOT_SECURE"},
        ),
        ("SEALED", "@1 SEALED (READ 0 1) #1 >> FAULTED", {"SEALED > FAULTED", "READ > FAULTED"}),
    ],
)
def test_only_a_cases_own_step_closes_a_gap(action, step, outcomes):
    one = case(action, step, "MMIO_READ 9 1 > MMIO_DENIED")
    closed = set(coverage.gaps([], DEFINITION)) - set(coverage.gaps([one], DEFINITION))
    assert {gap.partition(" is never")[0] for gap in closed if " > " in gap} == outcomes


def test_a_requirement_with_no_case_is_named():
    assert "PMM-KIND has no case" in coverage.gaps([], DEFINITION)
    refused = case("CH_PDE/link", "CH_PDE 1 0 4 > WRONG_KIND")
    assert "PMM-KIND has no case" not in coverage.gaps([refused], DEFINITION)


@pytest.mark.parametrize(
    ("step", "probe", "gap"),
    [
        ("RESET > OK", "MMIO_READ 0 1 > OK -2", "device/x expects noise"),
        (FAULT, "MMIO_READ 0 1 > OK 0", "device/x goes on after a kernel's fault"),
    ],
)
def test_an_answer_that_no_device_need_give_is_named(step, probe, gap):
    assert gap not in coverage.gaps([case("", step)], DEFINITION)
    assert gap in coverage.gaps([case("", step, probe)], DEFINITION)


def test_an_unfinished_run_gives_no_vectors():
    with pytest.raises(SystemExit, match="out of memory"):
        cases.rows("pmm", '"<<1>>"\nError: out of memory')


def test_tlc_finds_the_first_step_that_the_papers_device_answers_otherwise():
    write = {"op": "MMIO_WRITE", "address": 0, "size": 1, "data": [7], "flaws": Set([])}
    read = {"op": "MMIO_READ", "address": 0, "size": 1, "flaws": Set([])}
    ok, zero = ["OK", False, []], ["OK", False, [0]]
    kept = [[write, 0, ok], [{"op": "RESET"}, 0, ok], [read, 0, zero], [read, 0, zero]]
    device = ("ResetEffect <- ResetKeepingMemory",)
    found = counterexamples.first_differences((device, {"kept": kept, "unseen": kept[:2]}))
    assert found == {"kept": 3, "unseen": 0}


def test_an_erratum_turns_on_the_step_that_differs_and_must_have_one():
    steps = ["RESET > OK", "MMIO_READ 0 1 > OK 0", "ERROR_REGISTER > OK"]
    centred = counterexamples.centred(case("RESET", *steps), 2, [])
    assert (str(centred.step), list(map(str, centred.steps()))) == (steps[1], steps)
    with pytest.raises(SystemExit, match="passes device/x"):
        counterexamples.centred(case("RESET", *steps), 0, [])


def test_a_refusal_with_no_look_at_the_state_is_named():
    refusal, gap = (
        "CH_PDE 1 0 4 > WRONG_KIND",
        "device/x does not look at the state after a refusal",
    )
    for probes, looks in [((), False), ((refusal,), False), (("@1 READ 0 1 > NOT_MAPPED",), True)]:
        assert (gap not in coverage.gaps([case("", refusal, *probes)], DEFINITION)) == looks


def test_a_requirement_that_only_big_pages_test_is_named():
    big, small = (case("", f"CH_PDE 1 0 4{size} > OK") for size in (" page_size=big", ""))
    gap = "CH-PDE has only cases that a device may skip"
    assert gap in coverage.gaps([big], DEFINITION)
    assert gap not in coverage.gaps([big, small], DEFINITION)


def test_a_walk_that_is_mostly_refused_is_named():
    good = case("", "MMIO_BIND 0 0 > OK")
    refused = case("", "MMIO_BIND 0 0 > CHANNEL_IN_USE", "MMIO_READ 0 1 > OK 0")
    assert coverage.walk_gaps([[good, good, good, refused]]) == []
    assert coverage.walk_gaps([[good, refused]]) == ["device/x is refused too often"]


def test_probes_that_cases_share_are_written_once_in_their_scene():
    scene = replace(case("", "MMIO_BIND 0 0 > OK"), name="device/scene/bound")
    look, other = "MMIO_READ 0 1 > OK 0", "MMIO_READ 1 1 > OK 0"
    steps = [f"MMIO_BIND 0 {page} > CHANNEL_IN_USE" for page in range(3)]
    made = [case("", steps[0], steps[0], look), case("", steps[1], look), case("", steps[2], other)]
    made = [replace(each, name=f"device/{i}", scene=scene) for i, each in enumerate(made)]
    first, *lines = cases.lines([scene, *made], DEFINITION)
    assert first["shared_probes"] == [[look]]
    assert [line["probes"] for line in lines] == [[steps[0], 0], [0], [other]]


def test_the_dice_are_those_of_the_minimal_standard_generator():
    """Its 10,000th number from the seed 1 is fixed by C++'s `minstd_rand`."""
    text = """EXTENDS Dice
        ASSUME TLCSet(2, 1) /\\ \\A i \\in 1 .. 10000 : TLCSet(2, Roll(TLCGet(2)))
        ASSUME PrintT(<<"die", TLCGet(2)>>)"""
    output = tlc.run("Rolled", tlc.configuration("Cases"), text, brief=True)
    assert tlc.printed("die", output) == [[399268537]]
