"""The audit as a test suite: one test a claim."""

import runpy
from collections.abc import Callable
from pathlib import Path

import pytest

from checks.audit.claims_file import claim_graph, selected
from checks.audit.running import audit
from checks.audit.terminal import entry
from checks.audit.verdicts import Finding
from checks.verifier import verify

NAMES = selected(claim_graph(None), [])
TABLE_SCRIPT = Path(__file__).parents[1] / "docs" / "make_verdicts.py"


@pytest.fixture(scope="module")
def findings(request: pytest.FixtureRequest) -> dict[str, Finding]:
    """One audit of the claims that the selected tests need."""
    tests = [item for item in request.session.items if item.path == request.path]
    cases = [item.callspec.params["name"] for item in tests if hasattr(item, "callspec")]
    names = cases if len(cases) == len(tests) else NAMES
    return {finding.id: finding for finding in audit(None, names)}


@pytest.mark.parametrize("name", NAMES)
def test_claim(
    name: str, findings: dict[str, Finding], record_property: Callable[[str, object], None]
) -> None:
    """The claim's evidence verifies. A claim that has none says what was tried."""
    finding = findings[name]
    record_property("verdict", f"{name}: {finding.statement}, construction {finding.construction}")
    assert not finding.fault, finding.words
    if finding.statement == "undecided":
        assert finding.tried, finding.words
    else:
        shown = verify(finding.certificate).statement
        assert finding.checked in (shown, shown.get("of"))


@pytest.mark.skipif(not TABLE_SCRIPT.exists(), reason="the manual is only in a checkout")
def test_the_manual_s_table_is_current(findings: dict[str, Finding]) -> None:
    """docs/verdicts.md is what docs/make_verdicts.py would write now."""
    script = runpy.run_path(str(TABLE_SCRIPT))
    page = script["markdown"]([entry(findings[name]) for name in NAMES])
    advice = "run: depthsep audit --json | python docs/make_verdicts.py"
    assert script["PAGE"].read_text(encoding="utf-8") == page, advice
