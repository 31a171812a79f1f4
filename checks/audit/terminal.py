"""An audit as text for a terminal, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from checks.audit import outline
from checks.audit.verdicts import Finding
from checks.audit.wording import plain

MOST_LISTED, MOST_EXPLAINED = 40, 12  # claims, unless all are asked for
_COLOURS = {"proved": "green", "refuted": "red", "ill-posed": "red"}
_COLOURS |= {"as-printed": "green", "fails": "red", "not-given": "dim"}


def entry(finding: Finding) -> dict[str, object]:
    """A claim's object in the JSON."""
    return {
        "id": finding.id,
        "statement": finding.statement,
        "construction": finding.construction,
        "summary": plain(finding.summary),
        "certificates": finding.paths,
        "claim": plain(finding.text),
        "note": plain(finding.note),
        "rests_on": finding.rests_on,
        "facts": finding.facts,
        "seconds": round(finding.seconds, 2),
        "title": finding.name,
        "origin": finding.origin,
        "weight": finding.weight,
        "fix": finding.fix and plain(finding.fix),
        "tried": finding.tried and plain(finding.tried),
        "source": finding.work and finding.work.title,
        "verified": finding.sentence or None,
        "lean": finding.lean,
    }


def text(findings: Sequence[Finding], *, everything: bool) -> str:
    """The summary of each text. A short audit has each claim's verdicts and evidence before it."""
    parts: list[RenderableType] = []
    is_listed = everything or len(findings) <= MOST_LISTED
    if is_listed:
        parts += [_verdicts(findings), ""]
    is_explained = everything or len(findings) <= MOST_EXPLAINED
    for finding in findings if is_explained else ():
        parts += [Text.assemble((finding.id, "bold"), f": {plain(finding.summary)}"), ""]
    for review in outline.reviews(findings):
        parts += [*_summary(review, is_explained=is_explained), ""]
    hint = f"--all lists the verdicts of all {len(findings)} claims, with their evidence."
    parts.append(outline.tally(findings) if is_listed else hint)
    if in_lean := sum(bool(finding.lean) for finding in findings):
        parts.append(f"Lean has checked {in_lean} of the {len(findings)} verdicts too.")
    console = Console(highlight=False)
    with console.capture() as captured:
        console.print(*parts, sep="\n")
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _verdicts(findings: Sequence[Finding]) -> Table:
    table = Table("claim", "statement", "construction", box=None)
    table.columns[0].overflow = "fold"
    for finding in findings:
        verdicts = (finding.statement, finding.construction)
        table.add_row(Text(finding.id), *(Text(v, _COLOURS.get(v, "yellow")) for v in verdicts))
    return table


def _summary(review: outline.Review, *, is_explained: bool) -> Iterator[RenderableType]:
    yield Text(plain(review.work.title), "bold underline")
    if review.opening:
        yield Text(plain(review.opening))
    for key, listed in review.lists.items():
        yield Text(outline.HEADINGS[key], "bold")
        for finding in listed:
            is_repeat = is_explained and not finding.fix
            words = f"{outline.standing(finding)}." if is_repeat else outline.line(finding)
            name = Text(plain(finding.name), "bold")
            yield Padding.indent(Text.assemble(name, f": {plain(words)}"), 2)
    if review.closing:
        yield Text(plain(review.closing))
