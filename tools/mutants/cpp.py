"""Just enough reading of C++ to find its functions, conditions and branches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_NOT_CODE = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | ^\#[^\n]* | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])'""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENERS, _CLOSERS = "([{", ")]}"
_LONE_COLON = r"(?<!:):(?!:)"
_ASSIGNMENT = r"(?<![=!<>])=(?!=)"
_BEFORE_AN_EXPRESSION = re.compile(rf"[;,?]|{_LONE_COLON}|{_ASSIGNMENT}|(?<=\breturn)\s")
# These wrap a condition and leave its arms as they are.
_WRAPPER = re.compile(r"(?:!|accepted)*\(")


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, position: int) -> bool:
        return self.start <= position < self.end


class Function(NamedTuple):
    name: str
    parameters: str
    body: Span


class Choice(NamedTuple):
    """An `if`, or an expression with `?` and `:`."""

    head: Span  # the condition, and any statement that an `if` has before it
    condition: Span
    if_true: Span
    if_false: Span


@dataclass(frozen=True)
class Source:
    text: str

    @cached_property
    def code(self) -> str:
        """The text, with spaces for its comments, its directives and what its quotes hold."""

        def blank(match: re.Match[str]) -> str:
            quote = match[0][0] if match[0][0] in "\"'" else " "
            return quote + " " * (len(match[0]) - 2) + quote

        return _NOT_CODE.sub(blank, self.text)

    def at(self, span: Span) -> str:
        return self.code[span.start : span.end]

    def trimmed(self, start: int, end: int) -> Span:
        part = self.code[start:end]
        return Span(end - len(part.lstrip()), start + len(part.rstrip()))

    @cached_property
    def _partners(self) -> dict[int, int]:
        """From each bracket to the other of its pair."""
        partners: dict[int, int] = {}
        unclosed = []
        for bracket in re.finditer(r"[()\[\]{}]", self.code):
            if bracket[0] in _OPENERS:
                unclosed.append(bracket.start())
            else:
                opener = unclosed.pop()
                partners |= {opener: bracket.start(), bracket.start(): opener}
        return partners

    def _level(self, start: int, end: int) -> Iterator[int]:
        """The positions outside any further brackets, up to one that closes."""
        while start < end:
            yield start
            if self.code[start] in _CLOSERS:
                return
            start = self._partners.get(start, start) + 1

    def _find_all(self, pattern: str, start: int, end: int) -> Iterator[int]:
        wanted = re.compile(pattern)
        return (at for at in self._level(start, end) if wanted.match(self.code, at))

    def find(self, pattern: str, start: int) -> int:
        """The next match outside any further brackets, or else the bracket that closes."""
        return next(self._find_all(rf"{pattern}|[)\]}}]", start, len(self.code)))

    def functions(self, within: Span | None = None) -> Iterator[Function]:
        start, end = within or (0, len(self.code))
        for at in self._find_all("[;{]", start, end):
            head, start = self.code[start:at], self._partners.get(at, at) + 1
            if self.code[at] == ";":
                continue
            head = re.sub(r"template\s*<.*?>|\[\[\w+\]\]", "", head)
            if re.search(r"\b(namespace|class|struct)\b", head):
                yield from self.functions(Span(at + 1, start - 1))
            elif named := re.search(r"(\w+)\(([^)]*)", head):
                yield Function(named[1], named[2], Span(at, start))

    def choices(self, within: Span) -> Iterator[Choice]:
        for found in re.compile(r"\bif \(|\?").finditer(self.code, *within):
            at = found.end() - 1
            yield self._ternary(at) if found[0] == "?" else self._if(at)

    def _if(self, opener: int) -> Choice:
        closer = self._partners[opener]
        start = max([opener, *self._find_all(";", opener + 1, closer)]) + 1
        if_true = self._statement(closer + 1)
        otherwise = re.compile(r"\s*else\b").match(self.code, if_true.end)
        if_false = self._statement(otherwise.end()) if otherwise else Span(0, 0)
        return Choice(Span(opener + 1, closer), self.trimmed(start, closer), if_true, if_false)

    def _statement(self, start: int) -> Span:
        start = self.find(r"\S", start)
        end = self._partners[start] if self.code[start] == "{" else self.find(";", start)
        return Span(start, end + 1)

    def _ternary(self, question: int) -> Choice:
        at = question - 1
        while self.code[at] not in _OPENERS and not _BEFORE_AN_EXPRESSION.match(self.code, at):
            if self.code[at] == "}" and self.code[at + 1] == "\n":
                break  # the end of a block, not of an initialiser
            at = self._partners.get(at, at) - 1
        condition = self.trimmed(at + 1, question)
        colon = self.find(_LONE_COLON, question)
        if_false = Span(colon, self.find("[;,]", colon))
        return Choice(condition, condition, Span(question, colon), if_false)

    def arms(self, condition: Span) -> Iterator[tuple[Span, bool]]:
        """Each operand of an || or an &&, at any depth, with the value that takes it out."""
        start, end = condition
        if any(self._find_all(r"\?", start, end)):
            return
        for operator, neutral in ((r"\|\|", False), ("&&", True)):
            if cuts := list(self._find_all(operator, start, end)):
                for first, last in zip(
                    [start, *(cut + 2 for cut in cuts)], [*cuts, end], strict=True
                ):
                    yield (arm := self.trimmed(first, last)), neutral
                    yield from self.arms(arm)
                return
        wrapper = _WRAPPER.match(self.code, start)
        if wrapper and self._partners[wrapper.end() - 1] == end - 1:
            yield from self.arms(self.trimmed(wrapper.end(), end - 1))
