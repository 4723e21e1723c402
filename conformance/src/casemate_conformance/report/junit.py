"""The report as JUnit XML, with a test suite for each profile."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..connection import PROGRAM
from ..results import Status
from .model import Report
from .verdicts import Counts, ProfileReport, count


def render(report: Report) -> str:
    errors = 1 if report.error else 0
    root = Element("testsuites", _totals(report.counts, errors), name=PROGRAM)
    suites = {}
    for name, profile in report.profiles.items():
        suites[name] = SubElement(root, "testsuite", _totals(profile.counts), name=name)
        properties = SubElement(suites[name], "properties")
        for key, value in _properties(report, profile).items():
            SubElement(properties, "property", name=key, value=value)
    for result in report.results:
        attributes = {"classname": result.profile, "name": result.name, "time": str(result.seconds)}
        case = SubElement(suites[result.profile], "testcase", attributes)
        if result.status is Status.FAILED:
            SubElement(case, "failure", message=result.headline).text = report.explain(result)
        elif result.status is Status.KNOWN:
            SubElement(case, "skipped", message=f"known failure: {result.message}")
        elif result.status is Status.SKIPPED:
            SubElement(case, "skipped", message=result.message)
    if report.error:  # or a CI system would show a run of nothing as green
        suite = SubElement(root, "testsuite", _totals(count([]), errors), name=PROGRAM)
        case = SubElement(suite, "testcase", classname=PROGRAM, name="the run")
        SubElement(case, "error", message=report.error)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _properties(report: Report, profile: ProfileReport) -> dict[str, str]:
    return {
        "adapter": report.device.adapter,
        "backend": report.device.backend,
        "hardware": report.device.hardware,
        "trust_roots": "; ".join(report.setting.trust_roots),
        "vectors_sha256": profile.vectors_sha256,
        "vectors_released": str(profile.vectors_released).lower(),
        "absent_features": " ".join(profile.absent_features),
        "verdict": profile.verdict.value,
        "gaps": "; ".join(profile.gaps),
    } | {f"requirement.{name}": each.result.value for name, each in profile.requirements.items()}


def _totals(counts: Counts, errors: int = 0) -> dict[str, str]:
    return {
        "tests": str(sum(counts.values()) + errors),
        "failures": str(counts[Status.FAILED]),
        "errors": str(errors),
        "skipped": str(counts[Status.SKIPPED] + counts[Status.KNOWN]),
    }
