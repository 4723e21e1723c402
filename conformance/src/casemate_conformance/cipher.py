"""The `cipher` profile: one request, whose reply must have the expected fields."""

from .cases import Case
from .errors import CaseError
from .session import Session


def check_case(case: Case) -> None:
    for name in ("request", "expect"):
        if not isinstance(case.fields.get(name), dict):
            raise ValueError(f'"{name}" must be an object')


def run_case(case: Case, session: Session) -> None:
    if not (expected := case.fields["expect"]):
        raise CaseError("the case expects nothing")
    reply = session.call(case.fields["request"])
    # First, because it explains any other difference; and an answer must not also be a refusal.
    session.expect('"error"', expected.get("error"), reply.get("error"))
    for key, value in expected.items():
        session.expect(f'"{key}"', value, reply.get(key))
