"""LaTeX from awkward claims compiles and fits. checks/test_claims.py does the built-in ones."""

import html
import re
import shutil
import subprocess

import pytest
from report_findings import WORDY, exhibits, finding

from checks.report import write_report
from theorems.exhibits import Table
from theorems.sources.work import Work

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")

AWKWARD = '[50%] of a_b & #1 {~^} \\input{x}\n\n"<so>" $\\frac{w}{2}$ $\\nosuch$ dense:w,inputs=2'
OPENING = r"\documentclass{article}\usepackage{amsmath,amssymb,graphicx}\begin{document}"


def test_the_summary_and_the_excerpts_compile_and_fit(tmp_path):
    wide = Table("Wide", [f"column {n}" for n in range(12)], [["123456789"] * 12])
    texts = dict.fromkeys(("text", "note", "title", "fix", "words"), AWKWARD)
    findings = [
        finding("a", "refuted", **texts, work=Work(AWKWARD), exhibits=exhibits("[label]")),
        finding("b", weight="slip", exhibits=[WORDY, wide]),
    ]
    write_report(findings, tmp_path)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    excerpts = re.findall(r'<pre class="copy latex">(.*?)</pre>', page, flags=re.DOTALL)
    source = "\n".join([OPENING, *map(html.unescape, excerpts), r"\end{document}"])
    (tmp_path / "excerpts.tex").write_text(source)
    for name in ("summary", "excerpts"):
        command = ["pdflatex", "-interaction=nonstopmode", name]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace").stdout
        assert "Output written" in log
        assert not re.findall(r"^(?:!|Overfull).*", log, re.MULTILINE)
