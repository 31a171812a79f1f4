"""The summary as a LaTeX file, and each finding as an excerpt to paste into a document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from checks.audit import outline
from checks.audit.verdicts import Finding
from checks.audit.wording import plain
from checks.report.figures import Drawing
from checks.report.notation import typeset
from checks.report.prose import Titles, as_latex
from theorems.exhibits import Table

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb}
\renewcommand{\labelitemi}{$\bullet$}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
\raggedright"""
_LINE_INCHES = 4.8  # of the class article. Wider pictures shrink, and their labels with them.
_LINE_CHARACTERS = 76  # in a small font
_COLUMN_GAP = 3  # characters
_LONGEST_UNBROKEN = 24  # characters in a cell


def summary(reviews: Sequence[outline.Review], titles: Titles) -> str:
    """A document with the report's summary."""
    blocks = [_PREAMBLE]
    for review in reviews:
        blocks += _review(review, titles)
    if rules := outline.rules_of_reading(reviews):
        blocks += [r"\section*{How the texts were read}", *map(as_latex, rules)]
    return "\n\n".join(filter(None, [*blocks, r"\end{document}"])) + "\n"


def _review(review: outline.Review, titles: Titles) -> Iterator[str]:
    yield rf"\section*{{{as_latex(review.work.title)}}}"
    yield from map(as_latex, (review.work.edition, review.opening))
    for key, listed in review.lists.items():
        items = (
            rf"\item \textbf{{{as_latex(finding.name)}.}} {as_latex(outline.line(finding), titles)}"
            for finding in listed
        )
        yield rf"\subsection*{{{outline.HEADINGS[key]}}}"
        yield _environment("itemize", [r"\setlength{\itemsep}{0pt}", *items])
    yield as_latex(review.closing)


def excerpt(finding: Finding, exhibits: Sequence[Drawing | Table], titles: Titles) -> str:
    """The statement, verdicts, evidence and exhibits. It needs amsmath, amssymb and graphicx."""
    construction = f"Construction: {finding.construction}."
    paragraphs = [
        (f"{finding.name}.", finding.text),
        ("", finding.note),
        (f"Statement: {finding.statement}.", f"{finding.words} {finding.tried or ''}"),
        (construction, " ".join(finding.replay_words)),
        ("Change to make.", finding.fix),
    ]
    lines = [
        (rf"\textbf{{{as_latex(lead)}}} " if lead else "")
        + as_latex(words, titles)
        + r"\par\smallskip"
        for lead, words in paragraphs
        if words
    ]
    floats = [_table(each) if isinstance(each, Table) else _figure(each) for each in exhibits]
    return "\n\n".join(filter(None, [_environment("flushleft", lines), *floats]))


def _figure(drawing: Drawing) -> str:
    """The pictures that stay legible on paper, two abreast if there are several."""
    panels = [panel for panel in drawing.panels if not panel.is_wide]
    widest = 0.49 if panels[1:] else 1
    lines = [
        rf"\includegraphics[width={min(widest, panel.inches / _LINE_INCHES):.2f}\linewidth]"
        f"{{{panel.file}.pdf}}"
        for panel in panels
    ]
    return _floating("figure", lines, drawing.caption) if lines else ""


def _table(table: Table) -> str:
    """Columns of long text wrap. What is still too wide shrinks to the line."""
    rows = [[str(cell) for cell in row] for row in (table.header, *table.rows)]
    shares = _shares(rows)
    lines = [
        " & ".join(_cell(text, share) for text, share in zip(row, shares, strict=True)) + r" \\"
        for row in rows
    ]
    tabular = [rf"\begin{{tabular}}{{{'l' * len(shares)}}}", lines[0], r"\hline", *lines[1:]]
    fitted = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    return _floating("table", [r"\small", fitted, *tabular, r"\end{tabular}}"], table.caption)


def _shares(rows: list[list[str]]) -> list[float | None]:
    """For each column that must wrap, its share of the line."""
    columns = zip(*rows, strict=True)
    lengths = [max(len(plain(typeset(cell))) for cell in column) for column in columns]
    long = sum(length for length in lengths if length > _LONGEST_UNBROKEN)
    room = _LINE_CHARACTERS - _COLUMN_GAP * len(lengths) - (sum(lengths) - long)
    if long <= room:
        return [None] * len(lengths)
    return [
        max(room * length / long, _LONGEST_UNBROKEN - 4) / _LINE_CHARACTERS
        if length > _LONGEST_UNBROKEN
        else None
        for length in lengths
    ]


def _cell(text: str, share: float | None) -> str:
    # The braces keep a cell that starts with [ or * from being read as an argument of \\.
    if share is None or (text.startswith("$") and text.count("$") == 2 and text.endswith("$")):
        return f"{{{as_latex(text)}}}"
    return rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright {as_latex(text)}\strut}}"


def _floating(kind: str, lines: list[str], caption: str) -> str:
    return _environment(
        kind, [r"\centering", *lines, rf"\caption{{{as_latex(caption)}}}"], "[htbp]"
    )


def _environment(name: str, lines: list[str], options: str = "") -> str:
    return "\n  ".join([rf"\begin{{{name}}}{options}", *lines]) + f"\n\\end{{{name}}}"
