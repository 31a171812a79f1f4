"""A finding as LaTeX source, to paste into a document."""

from __future__ import annotations

from typing import TYPE_CHECKING

from checks.report.figures import Drawing
from checks.report.prose import as_latex, latex_escaped
from theorems.exhibits import Table

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding


def excerpt(finding: Finding, exhibits: list[Drawing | Table]) -> str:
    """The statement, verdicts, evidence and exhibits. It needs amsmath, amssymb and graphicx."""
    paragraphs = [
        rf"\paragraph{{Claim \texttt{{{latex_escaped(finding.id)}}}.}} {as_latex(finding.text)}",
        as_latex(finding.note),
        rf"\textbf{{Statement: {finding.statement}.}} {as_latex(finding.words)}",
    ]
    if finding.assumes:
        paragraphs.append(f"It assumes: {'; '.join(map(as_latex, finding.assumes))}")
    if finding.replay_words:
        replays = " ".join(map(as_latex, finding.replay_words))
        paragraphs.append(rf"\textbf{{Construction: {finding.construction}.}} {replays}")
    paragraphs += [_table(e) if isinstance(e, Table) else _figure(e) for e in exhibits]
    return "\n\n".join(filter(None, paragraphs))


def _figure(drawing: Drawing) -> str:
    share = 0.8 if len(drawing.panels) == 1 else 0.48
    lines = [rf"\includegraphics[width={share}\linewidth]{{{p.file}.pdf}}" for p in drawing.panels]
    return _floating("figure", lines, drawing.caption) if lines else ""


def _table(table: Table) -> str:
    # The braces keep a cell that starts with [ or * from being read as an argument of \\.
    header, *rows = (
        "{}" + " & ".join(map(as_latex, row)) + r" \\" for row in (table.header, *table.rows)
    )
    opening = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    return _floating("table", [opening, header, r"\hline", *rows, r"\end{tabular}"], table.caption)


def _floating(kind: str, lines: list[str], caption: str) -> str:
    body = "\n  ".join([r"\centering", *lines, rf"\caption{{{as_latex(caption)}}}"])
    return f"\\begin{{{kind}}}[htbp]\n  {body}\n\\end{{{kind}}}"
