"""What the committed vectors promise, taken together."""

import json

import pytest

from casemate_conformance.cases import VECTORS, load_vectors
from casemate_conformance.features import is_optional
from casemate_conformance.geometry import ROOMY
from casemate_conformance.runner import PROFILES

PROTOCOL = json.loads((VECTORS.parent / "protocol.json").read_text())
OPTIONAL = {"TABLE-IMAGE", "TABLE-GATHER", "TABLE-ADDRESS", "PMM-BIG-PAGES"}


@pytest.fixture(scope="module")
def suite():
    return {profile: load_vectors(profile) for profile in PROFILES}


def named(cases):
    return {name for case in cases for name in case.requirements}


@pytest.mark.parametrize("profile", PROTOCOL["requirements"])
def test_each_requirement_has_a_case_or_else_is_marked_untestable(suite, profile):
    cases = suite[profile].cases if profile in suite else []
    assert named(cases) == PROTOCOL["requirements"][profile].keys() - PROTOCOL["untestable"].keys()


def test_each_mark_names_a_requirement_and_gives_a_reason():
    requirements = {name for rules in PROTOCOL["requirements"].values() for name in rules}
    assert PROTOCOL["untestable"].keys() <= requirements
    assert all(reason.endswith(".") for reason in PROTOCOL["untestable"].values())


def test_only_optional_requirements_can_be_declared_away(suite):
    cases = [case for vectors in suite.values() for case in vectors.cases]
    assert {name for case in cases for name in case.features if not is_optional(name)} == {ROOMY}
    assert named(cases) - named(case for case in cases if not case.features) == OPTIONAL


def test_they_are_the_released_ones(suite):
    assert [profile for profile, vectors in suite.items() if not vectors.released] == []


def test_there_are_10000_cases(suite):
    assert sum(len(vectors.cases) for vectors in suite.values()) >= 10_000


def test_they_stay_within_5_mib():
    assert 0 < sum(path.stat().st_size for path in VECTORS.glob("*/*")) <= 5 * 2**20
