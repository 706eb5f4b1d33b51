"""The outcomes as JUnit XML, which CI systems display."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from memcli.agents.conformance.runner import Outcome

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def report(outcomes: list[Outcome]) -> bytes:
    failures = sum(outcome.failure is not None for outcome in outcomes)
    suite = Element("testsuite", name="agent-memory/0.1", tests=str(len(outcomes)), failures=str(failures))
    for outcome in outcomes:
        case = SubElement(
            suite, "testcase", classname=outcome.rule, name=outcome.name, time=f"{outcome.seconds:.3f}"
        )
        if outcome.failure is not None:
            SubElement(case, "failure", message=_NOT_IN_XML.sub("?", outcome.failure))
    return tostring(suite, encoding="utf-8", xml_declaration=True)  # type: ignore[no-any-return]
