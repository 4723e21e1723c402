"""The report as one HTML page. It is built as a tree, so no text can become markup."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from ..results import Status
from .model import Counts, ProfileReport, Report

_STYLE = Path(__file__).with_name("page.css")
_COUNT_HEADINGS = {
    Status.PASSED: "Passed",
    Status.FAILED: "Failed",
    Status.KNOWN: "Known failures",
    Status.SKIPPED: "Skipped",
}


def render(report: Report) -> str:
    title = f"Casemate conformance: {report.hardware}"
    page = Element("html", lang="en")
    head = SubElement(page, "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    _add(head, "style", _STYLE.read_text(encoding="utf-8"))
    body = SubElement(page, "body")
    _add(body, "h1", title)
    _facts(body, report)
    _verdicts(body, report)
    _failures(body, report)
    for name, profile in report.profiles.items():
        _requirements(body, name, profile)
    _skips(body, report)
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _add(parent: Element, tag: str, text: str, style: str = "") -> None:
    SubElement(parent, tag, {"class": style} if style else {}).text = text


def _table(parent: Element, headings: Iterable[str]) -> Element:
    table = SubElement(SubElement(parent, "div", {"class": "scroll"}), "table")
    row = SubElement(table, "tr")
    for heading in headings:
        _add(row, "th", heading)
    for heading in _COUNT_HEADINGS.values():
        _add(row, "th", heading, "count")
    return table


def _count_cells(row: Element, counts: Counts) -> None:
    for status in _COUNT_HEADINGS:
        _add(row, "td", str(counts[status]), f"count {status if counts[status] else 'zero'}")


def _facts(body: Element, report: Report) -> None:
    facts = SubElement(body, "dl")
    for term, value in {
        "Adapter": report.adapter,
        "Back end": report.backend,
        "Hardware": report.hardware,
        "Optional features": ", ".join(report.features) or "none",
        "Runner": report.runner,
        "Finished": report.finished,
    }.items():
        _add(facts, "dt", term)
        _add(facts, "dd", value)


def _verdicts(body: Element, report: Report) -> None:
    table = _table(body, ["Profile", "Verdict", "Cases"])
    for name, profile in report.profiles.items():
        row = SubElement(table, "tr")
        _add(row, "td", name, "name")
        _add(row, "td", profile.verdict, f"verdict {profile.verdict.name.lower()}")
        _add(row, "td", f"{sum(profile.counts.values())} of {profile.cases}")
        _count_cells(row, profile.counts)


def _failures(body: Element, report: Report) -> None:
    for status in (Status.FAILED, Status.KNOWN):
        if report.counts[status]:
            _add(body, "h2", _COUNT_HEADINGS[status])
        for result in report.results:
            if result.status is status:
                details = SubElement(body, "details")
                _add(details, "summary", result.name, "name")
                _add(details, "pre", report.explain(result))


def _requirements(body: Element, name: str, profile: ProfileReport) -> None:
    _add(body, "h2", f"Requirements of {name}")
    _add(body, "p", f"SHA-256 of the vectors: {profile.vectors_sha256}", "digest")
    table = _table(body, ["Requirement", "Rule"])
    for identifier, requirement in profile.requirements.items():
        row = SubElement(table, "tr")
        _add(row, "td", identifier, "name")
        _add(row, "td", requirement.rule)
        _count_cells(row, requirement.counts)


def _skips(body: Element, report: Report) -> None:
    reasons = Counter(r.message for r in report.results if r.status is Status.SKIPPED)
    if reasons:
        _add(body, "h2", "Skipped")
        items = SubElement(body, "ul")
        for reason, count in reasons.items():
            _add(items, "li", f"{count} skipped: {reason}")
