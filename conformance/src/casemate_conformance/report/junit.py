"""The report as JUnit XML, with a test suite for each profile."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..results import Status
from .model import Counts, Report


def render(report: Report) -> str:
    root = Element("testsuites", _totals(report.counts), name="casemate-conform")
    suites = {}
    for name, profile in report.profiles.items():
        suites[name] = SubElement(root, "testsuite", _totals(profile.counts), name=name)
        properties = SubElement(suites[name], "properties")
        for key, value in {
            "adapter": report.adapter,
            "backend": report.backend,
            "hardware": report.hardware,
            "vectors_sha256": profile.vectors_sha256,
            "verdict": profile.verdict.value,
        }.items():
            SubElement(properties, "property", name=key, value=value)
    for result in report.results:
        attributes = {"classname": result.profile, "name": result.name, "time": str(result.seconds)}
        case = SubElement(suites[result.profile], "testcase", attributes)
        if result.status is Status.FAILED:
            SubElement(case, "failure", message=result.message).text = report.explain(result)
        elif result.status is Status.KNOWN:
            SubElement(case, "skipped", message=f"known failure: {result.message}")
        elif result.status is Status.SKIPPED:
            SubElement(case, "skipped", message=result.message)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _totals(counts: Counts) -> dict[str, str]:
    return {
        "tests": str(sum(counts.values())),
        "failures": str(counts[Status.FAILED]),
        "errors": "0",
        "skipped": str(counts[Status.SKIPPED] + counts[Status.KNOWN]),
    }
