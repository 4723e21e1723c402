"""Finds each refusal in a source, and how to take out the check that leads to it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from .cpp import Choice, Function, Source, Span

_REFUSAL = re.compile(
    r"""(?<![=!]=\ )(?<!case\ )(?<!::)\b(?:wire::)?Status::(?!ok\b)\w+
      | \bthrow\ \w+
      | \b(?:tampered|reject|refused|fail|fail_call|rethrow_exception)\((?!\))
      | \b(?:passes_the_end|X509_verify_cert_error_string)\(
      | (?:\breturn|\ :)\ (?:false\b|nullptr\b|std::nullopt)
      | (?:(?<!:\ )\breturn|\bnullptr\ :)\ \"
    """,
    re.VERBOSE,
)
# A statement that does nothing but throw, or not.
_CHECKING_CALL = re.compile(
    r"(?<=[;{})])\s+((?:[\w.>-]|\(\))*?\b(?:check(?=\(\))|check_flags|require\w*|body_of|named)\()"
)
_STATUS_TEST = re.compile(r"([=!])= (?:wire::)?Status::ok\b")
_TRUTH = re.compile(r"\breturn |\bbool \w+ =\s")
_DECLARATION = re.compile(r"const [\w:<> *]+ (\w+) = ")
_FILLERS = {"auto", "command", "const", "ok", "std", "Status", "wire", "sizeof", "nullptr"}
_NAME_WORDS = 6


@dataclass(frozen=True)
class Site:
    """A check, or one arm of it."""

    name: str
    span: Span
    # An expression is given this value, though it is still evaluated. A call is not made. A
    # refusal that no condition guards has no such removal.
    removal: bool | Literal["call"] | None
    tested: str = ""  # the variable, if the condition declares one

    def removed(self) -> tuple[str, str]:
        """What to put before and after the span."""
        if self.removal == "call":
            return "static_cast<void>([&] { ", "; })"
        return self._around("(static_cast<void>(", f"), {str(self.removal).lower()})")

    def probed(self, number: int) -> tuple[str, str]:
        """The same, to have probe.hpp note whenever the removal would make a difference."""
        if self.removal == "call":
            return f"probe::call({number}, [&] {{ ", "; })"
        return self._around(f"probe::value({number}, {str(self.removal).lower()}, bool(", "))")

    def _around(self, before: str, after: str) -> tuple[str, str]:
        return ("", f"; {before}{self.tested}{after}") if self.tested else (before, after)


def find_sites(text: str, predicates: Collection[str] = ()) -> list[Site]:
    """Each is named FUNCTION/WORDS. A predicate is a function whose result decides a check."""
    source = Source(text)
    functions = list(source.functions())
    overloads = Counter(function.name for function in functions)
    names: Counter[str] = Counter()
    sites = []
    for function in functions:
        place = function.name
        if overloads[place] > 1 and (kind := re.search(r"\b[A-Z]\w+", function.parameters)):
            place += f"-{kind[0]}"
        found = _sites_in(source, function, function.name in predicates)
        unique = {(site.span, site.removal): site for site in found}.values()
        for site in sorted(unique, key=lambda site: (site.span.start, -site.span.end)):
            name = f"{place}/{site.name}"
            names[name] += 1
            sites.append(replace(site, name=name + (f"-{names[name]}" * (names[name] > 1))))
    return sites


def _sites_in(source: Source, function: Function, is_predicate: bool) -> list[Site]:
    body = function.body
    choices = list(source.choices(body))
    sites: list[Site] = []
    for refusal in _REFUSAL.finditer(source.code, *body):
        if guard := _guard(source, choices, refusal.end() - 1):
            sites += _condition(source, *guard)
        else:
            sites.append(Site(_words(refusal[0]), Span(*refusal.span()), None))
    for choice in choices:
        if test := _STATUS_TEST.search(source.at(choice.condition)):
            sites += _condition(source, choice, test[1] == "=")
    for call in _CHECKING_CALL.finditer(source.code, *body):
        span = Span(call.start(1), source.find(";", call.start(1)))
        sites.append(Site(_words(source.at(span)), span, "call"))
    if sites or is_predicate:
        for truth in _TRUTH.finditer(source.code, *body):
            span = source.trimmed(truth.end(), source.find(";", truth.end()))
            arms = list(_arms(source, span))
            sites += arms
            if is_predicate and not arms and source.at(span) not in ("true", "false"):
                sites.append(Site(_words(source.at(span)), span, True))
    return sites


def _guard(source: Source, choices: list[Choice], refusal: int) -> tuple[Choice, bool] | None:
    """The choice that leads to a refusal, and the value with which it does not."""
    for choice in reversed(choices):
        if choice.if_true.holds(refusal) or choice.if_false.holds(refusal):
            return choice, choice.if_false.holds(refusal)
    # Or the last choice before it is an early return, which is the only way past it.
    earlier = [choice for choice in choices if choice.if_true.end <= refusal]
    if earlier and re.match(r"return (?!status;)", branch := source.at(earlier[-1].if_true)):
        return None if _REFUSAL.search(branch) else (earlier[-1], True)
    return None


def _condition(source: Source, choice: Choice, value: bool) -> Iterator[Site]:
    declared = _DECLARATION.match(source.at(choice.condition))
    tested = declared[1] if declared else ""
    yield Site(_words(source.at(choice.head)), choice.condition, value, tested)
    yield from _arms(source, choice.condition)


def _arms(source: Source, condition: Span) -> Iterator[Site]:
    return (Site(_words(source.at(arm)), arm, value) for arm, value in source.arms(condition))


def _words(code: str) -> str:
    """A name that lasts while the lines around it change."""
    code = re.sub(r"^const Status status = |; status != Status::ok$", "", code)
    words = re.findall(r"\w+", code.replace("||", " or ").replace("&&", " and "))
    words = [word.rstrip("_") for word in words if word not in _FILLERS]
    joint = next((i for i, word in enumerate(words) if word in ("and", "or")), 0)
    if joint >= _NAME_WORDS - 1:  # or a condition would have the name of its first arm
        del words[_NAME_WORDS - 2 : joint]
    return "-".join(words[:_NAME_WORDS]) or "result"
