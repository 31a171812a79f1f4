"""What the verdicts mean, and the order in which the report presents the findings."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding

STATEMENTS = {
    "proved": "It holds for all real parameters and all sizes that it covers.",
    "conditional": "It is proved from a named outside theorem or an unsettled claim.",
    "instances-only": "It holds at the sizes listed. Nothing is said of the rest.",
    "undecided": "There is no evidence either way.",
    "ill-posed": "It has no meaning for some values that it claims to cover.",
    "refuted": "There is an exact counterexample, or a proof that what it promises cannot exist.",
}
CONSTRUCTIONS = {
    "as-printed": "The construction works with its printed constants.",
    "repaired": "The printed construction falls short, and another proves the statement.",
    "fails": "The printed construction cannot be replayed, or falls short with none to replace it.",
    "not-given": "No construction was given to replay.",
}
_SOURCES = {
    "links": "The paper on intra-layer links",
    "lecture": "The lecture on the benefits of depth",
    "growth": "Growth with depth",
}


class Concern(NamedTuple):
    """A kind of finding that an author should look at."""

    verdicts: tuple[str, ...]
    title: str
    advice: str


_CONCERNS = (
    Concern(
        ("refuted",),
        "False as stated",
        "Each is false as it was read here. Often one more condition or another constant mends it.",
    ),
    Concern(
        ("ill-posed",),
        "Without meaning at some values",
        "Each needs a narrower range, or a word on rounding.",
    ),
    Concern(
        ("fails",),
        "Constructions that fall short",
        "The printed construction does not do what is claimed. That alone refutes no statement.",
    ),
    Concern(
        ("repaired",),
        "True, with a repaired construction",
        "These statements are proved. Only the printed construction needs a change.",
    ),
    Concern(
        ("undecided", "instances-only", "conditional"),
        "Not settled here",
        "Nothing was found against these. They are open, or rest on a result taken on trust.",
    ),
)


def by_concern(findings: list[Finding]) -> dict[Concern, list[Finding]]:
    """The findings that are not simply proved, each under the gravest concern that it raises.

    A source's own claims come before the other readings of them, whose ids have a third part.
    """
    listed: dict[Concern, list[Finding]] = {concern: [] for concern in _CONCERNS}
    for finding in sorted(findings, key=lambda finding: len(_parts(finding)) > 2):
        for concern in _CONCERNS:
            if {finding.statement, finding.construction}.intersection(concern.verdicts):
                listed[concern].append(finding)
                break
    return {concern: found for concern, found in listed.items() if found}


def variants(finding: Finding, findings: list[Finding]) -> list[Finding]:
    """Other forms of a claim: ``a.b``, ``a.b.corrected`` and ``a.b.strict`` belong together."""
    stem = _parts(finding)[:2]
    return [
        other for other in findings if other is not finding and _parts(other)[: len(stem)] == stem
    ]


def source_title(claim: str) -> str:
    """The heading for a claim, from the first part of its id."""
    source, dot, _ = claim.partition(".")
    return _SOURCES.get(source, source) if dot and source else "Your claims"


def by_source(findings: list[Finding]) -> dict[str, list[Finding]]:
    """The findings under their headings."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(source_title(finding.id), []).append(finding)
    return groups


def _parts(finding: Finding) -> list[str]:
    """The id, cut at each dot that is not inside a number such as 5.1."""
    return re.split(r"\.(?!\d)", finding.id)
