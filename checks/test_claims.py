"""The audit as a test suite: one test a claim."""

import html
import re
import runpy
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from checks.audit import outline
from checks.audit.claims_file import claim_graph, selected
from checks.audit.running import audit
from checks.audit.terminal import entry
from checks.audit.verdicts import Finding
from checks.report import write_report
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
    assert finding.title and bool(finding.weight) == bool(finding.fix)
    assert outline.concern(finding) != "unweighted", "a finding against a source needs a weight"
    assert finding.origin == "source" or not finding.weight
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


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_all_of_the_report_is_typeset(findings: dict[str, Finding], tmp_path: Path) -> None:
    """The page shows no formula as code, and the summary and each excerpt compile and fit."""
    write_report([findings[name] for name in NAMES], tmp_path)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    prose = re.sub(r"<(pre|svg|style|script)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.findall(r"\S*(?:[$*^_\\]|\w:\w|[<>]=)\S*", html.unescape(prose))
    excerpts = re.findall(r'<pre class="copy latex">(.*?)</pre>', page, flags=re.DOTALL)
    assert len(excerpts) == len(NAMES)
    opening = r"\documentclass{article}\usepackage{amsmath,amssymb,graphicx}\begin{document}"
    source = "\n\\clearpage\n".join([opening, *map(html.unescape, excerpts), r"\end{document}"])
    (tmp_path / "excerpts.tex").write_text(source, encoding="utf-8")
    for name in ("summary", "excerpts"):
        command = ["pdflatex", "-interaction=nonstopmode", name]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert not re.findall(r"^(?:!|Overfull|.*Float too large).*", run.stdout, re.MULTILINE)
        assert run.returncode == 0
