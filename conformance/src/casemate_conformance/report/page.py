"""The report as one HTML page. It is built as a tree, so no text can become markup."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from ..results import Status
from ..runner import PROFILES
from .model import Report
from .verdicts import Counts, Finding, ProfileReport, Verdict

_STYLE = Path(__file__).with_name("page.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TITLE = "Casemate conformance report"
_EXPLAINED = 1000  # failures of a profile; the others get a line each
_UNFOLDED_CHARS = 200
_SUMMARY_CHARS = 60
_COUNTED = {
    Status.PASSED: "passed",
    Status.FAILED: "failed",
    Status.KNOWN: "known to fail",
    Status.SKIPPED: "skipped",
}


def render(report: Report) -> str:
    page = Element("html", lang="en")
    head = SubElement(page, "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", f"{_TITLE}: {report.device.hardware}")
    _add(head, "style", _STYLE.read_text(encoding="utf-8"))
    body = SubElement(page, "body")
    _add(body, "h1", _TITLE)  # the adapter's own words come only after the verdicts
    if report.error:
        _add(body, "p", f"The run did not finish: {report.error}", "error")
    cards = _add(body, "div", style="cards")
    for name in PROFILES:
        _card(cards, report, name)
    _facts(body, report.facts())
    for name, profile in report.profiles.items():
        section = SubElement(body, "section", id=name)
        _add(section, "h2", f"The {name} profile")
        _coverage(section, profile)
        _requirements(section, profile)
        for status in (Status.FAILED, Status.KNOWN):
            _failures(section, report, name, status)
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _add(parent: Element, tag: str, text: str = "", style: str = "") -> Element:
    element = SubElement(parent, tag, {"class": style} if style else {})
    element.text = text
    return element


def _tally(counts: Counts, cases: int) -> str:
    parts = [f"{counts[status]:,} {word}" for status, word in _COUNTED.items() if counts[status]]
    # A failure may count against a requirement that its case does not name.
    if (left := cases - sum(counts.values())) > 0:
        parts.append(f"{left:,} left out")
    return ", ".join(parts) or "no case"


def _card(cards: Element, report: Report, name: str) -> None:
    profile = report.profiles.get(name)
    verdict = profile.verdict if profile else Verdict.NOT_RUN
    card = _add(cards, "div", style=f"card {verdict.name.lower()}")
    _add(card, "div", name, "name")
    _add(card, "div", verdict, "verdict")
    if profile is None:
        declared = name in report.device.declared_profiles
        _add(card, "p", "It was not chosen." if declared else "The adapter did not declare it.")
        return
    _add(card, "p", _tally(profile.counts, profile.cases))
    if profile.counts[Status.SKIPPED]:
        _add(card, "p", f"Absent features: {len(profile.absent_features)}.")
    if profile.gaps and verdict is not Verdict.NOT_RUN:
        _add(card, "p", f"Incomplete: {'; '.join(profile.gaps)}.")
    links = _add(card, "p")
    SubElement(links, "a", href=f"#{name}").text = "Requirements"
    for status, word in ((Status.FAILED, "Failures"), (Status.KNOWN, "Known failures")):
        if profile.counts[status]:
            SubElement(links, "a", href=f"#{name}-{status}").text = word


def _facts(parent: Element, facts: Mapping[str, str]) -> None:
    terms = _add(parent, "dl")
    for term, value in facts.items():
        _add(terms, "dt", term)
        place = _add(terms, "dd")
        if len(value) > _UNFOLDED_CHARS:
            place = _add(place, "details")
            _add(place, "summary", f"{value[:_SUMMARY_CHARS]}...")
        _add(place, "span", value)


def _coverage(section: Element, profile: ProfileReport) -> None:
    findings = Counter(requirement.result for requirement in profile.requirements.values())
    absent = [f"{name} ({cases:,} cases)" for name, cases in profile.absent_features.items()]
    origin = "as released" if profile.vectors_released else "NOT the released ones"
    facts = {
        "Vectors": f"{profile.cases:,} cases, {origin}",
        "SHA-256": profile.vectors_sha256,
        "Requirements": "; ".join(f"{findings[each]} {each}" for each in Finding if findings[each]),
        "Absent features": ", ".join(absent) or "none",
    }
    _facts(section, facts)


def _requirements(section: Element, profile: ProfileReport) -> None:
    table = _add(section, "table")
    row = _add(table, "tr", style="heading")
    for heading in ("Requirement", "Result", "Rule", "Cases"):
        _add(row, "th", heading)
    for name, requirement in profile.requirements.items():
        row = _add(table, "tr")
        _add(row, "td", name, "name")
        _add(row, "td", requirement.result, f"finding {requirement.result.name.lower()}")
        rule = _add(row, "td", requirement.rule, "rule")
        if requirement.untestable:
            _add(rule, "p", f"Not testable from outside: {requirement.untestable}", "faint")
        _add(row, "td", _tally(requirement.counts, requirement.cases), "cases faint")


def _failures(section: Element, report: Report, profile: str, status: Status) -> None:
    failed = [r for r in report.results if r.profile == profile and r.status is status]
    if not failed:
        return
    _add(section, "h3", f"{len(failed):,} {_COUNTED[status]}").set("id", f"{profile}-{status}")
    for result in failed[:_EXPLAINED]:
        details = _add(section, "details")
        _add(details, "summary", result.name, "name")
        _add(details, "pre", report.explain(result))
        if result is failed[0]:
            details.set("open", "")
    if rest := failed[_EXPLAINED:]:
        details = _add(section, "details")
        _add(details, "summary", f"{len(rest):,} more, which report.json explains")
        _add(details, "pre", "\n".join(f"{result.name}: {result.headline}" for result in rest))
