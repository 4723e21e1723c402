"""Keeps later operations meaning what they did, when an earlier one is taken out."""

from typing import NamedTuple

from ...device.notation import Answer, Term, covered
from .ledger import Ledger


class Number(NamedTuple):
    """One that an operation took from a series that has no gaps."""

    series: str  # the op of the commands that take them
    holder: object  # whose series it is: a channel's key, a context, or None for the device
    value: int


def taken(operation: Term, answer: Answer, ledger: Ledger) -> Number | None:
    """The ledger is as the operation left it."""
    message = operation.get("message", operation)
    if answer.completed:
        return Number("SEALED", message["tag"]["key"], message["counter"])
    if answer.status == "OK" and message["op"] == "CH_CREATE" and not message["context"]:
        return Number("CH_CREATE", None, len(ledger.context))
    if answer.status == "OK" and message.get("pages"):
        context = ledger.channel[message["channel"]]["context"]
        return Number("CH_PTE", context, ledger.context[context]["allocation"])
    return None


def renumbered(operation: Term, gone: Number) -> Term:
    """As it would be if that number had never been taken."""
    if "tag" not in (message := operation.get("message", {})):
        return operation
    tag, faithful = message["tag"], message["tag"]["covers"] == covered(message)

    def lowered(term: Term, field: str) -> Term:
        return term | {field: term[field] - 1} if term.get(field, 0) > gone.value else term

    if gone.series == "CH_CREATE":
        message, tag = lowered(message, "context"), tag | {"key": lowered(tag["key"], "context")}
    elif gone.series == "SEALED" and tag["key"] == gone.holder:
        message, tag = lowered(message, "counter"), lowered(tag, "counter")
    elif gone.series == "CH_PTE" and tag["key"]["context"] == gone.holder:
        message = lowered(message, "allocation")
    if faithful:
        tag = tag | {"covers": covered(message)}
    return operation | {"message": message | {"tag": tag}}
