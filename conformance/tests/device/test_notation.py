import contextlib
import functools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.cases import load_cases
from casemate_conformance.device.notation import NO_TAG, Answer, Step, parse, show


@functools.cache
def steps():
    texts = set()
    for fields in (case.fields for case in load_cases("device")):
        lists = [[fields.get("step")], fields.get("path", ()), fields.get("probes", ())]
        lists += [*fields.get("shared_probes", ()), *fields.get("walk", ())]
        texts |= {text for each in lists for text in each if isinstance(text, str)}
    return sorted(texts)


def test_every_step_of_the_vectors_reads_back_as_it_was_written():
    assert len(steps()) > 1000
    assert [str(Step.parse(text)) for text in steps()] == steps()


def test_a_step_has_the_models_fields():
    step = Step.parse("@2 SEALED (WRITE 6 -1,5) #3 by=1.2.4 >> OK")
    inner = {"op": "WRITE", "address": 6, "size": 2, "data": [-1, 5], "flaws": set()}
    key = {"context": 1, "channel": 2, "incarnation": 4, "purpose": "COMMAND"}
    tag = {"key": key, "counter": 3, "covers": {"op": "SEALED", "inner": inner}}
    message = {"op": "SEALED", "inner": inner, "counter": 3, "tag": tag, "flaws": set()}
    assert step == Step({"op": "SUBMIT", "carrier": 2, "message": message}, Answer("OK", True))
    assert parse("CH_DESTROY 1")["message"]["tag"] == NO_TAG


def test_a_tag_may_belong_to_another_message():
    text = "CH_DESTROY 1 #2 by=1.1.1 purpose=SUMMARY nonce=1 covers=(CH_DESTROY 3)"
    tag = parse(text)["message"]["tag"]
    assert (tag["key"]["purpose"], tag["counter"]) == ("SUMMARY", 1)
    assert tag["covers"] == {"op": "CH_DESTROY", "channel": 3}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "@",
        "JUMP",
        "READ 1",
        "READ 1 1 1",
        "READ 1 1 colour=3",
        "READ 1 1 by=1.1.1",
        "CLEAR 1",
        "@1 RESET",
        "SEALED (READ 1 1",
        "RESET)",
        "CH_DESTROY 1 #1 by=1.1",
        "CH_DESTROY 1 nonce=1",
    ],
)
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="is no operation"):
        parse(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.data())
def test_a_damaged_step_is_refused_or_means_what_it_says(data):
    text = data.draw(st.sampled_from(steps())).partition(" >")[0]
    start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 6))
    text = text[:start] + data.draw(st.text(" ()#=@.,-1Aa", max_size=3)) + text[start + length :]
    with contextlib.suppress(ValueError):
        assert show(parse(text)) == text
