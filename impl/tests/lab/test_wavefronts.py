"""The verdict on Nsight Compute's counts."""

import pytest

from impl.lab import wavefronts

REPORT = """==PROF== Connected to process 1
"ID","Kernel Name","memory_l1_wavefronts_shared"
"","","sectors"
"0","void encrypt_variant<Banked<1, 1>, 0>(EncryptArgument)","1,280"
"1","void edge<Sg<4>>(EdgeArgument)","64"
"""


def test_parse():
    (_, control), edge = wavefronts.parse(REPORT)
    assert (control, edge) == (1280, ("void edge<Sg<4>>(EdgeArgument)", 64))


@pytest.mark.parametrize(
    ("other", "passes"),
    [
        ([("encrypt_variant", 9), ("edge", 5), ("edge", 7)], True),
        ([("encrypt_variant", 1), ("edge", 5), ("edge", 7)], False),
        ([("encrypt_variant", 9), ("edge", 6), ("edge", 6)], False),
        ([("encrypt_variant", 9), ("edge", 5)], False),
    ],
)
def test_only_the_control_may_differ_and_it_must(other, passes):
    zero = [("encrypt_variant", 1), ("edge", 5), ("edge", 7)]
    assert wavefronts.judge({"zero": zero, "random": zero, "worst": other})[1] == passes


def test_no_launches_is_no_pass():
    assert not wavefronts.judge({"zero": [], "random": []})[1]
