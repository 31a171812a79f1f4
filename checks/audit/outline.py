"""The story that an audit tells, whether on a page, in a terminal, in LaTeX or in the manual.

For each text: what holds, then what to change, by weight. Other readings, corrections and our own
results stand under the result that they belong to. Texts have mathematics between dollar signs.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, get_args

from checks.audit.verdicts import Finding
from theorems.claim import Origin
from theorems.sources.work import Work

STATEMENTS = {
    "proved": "It holds for all real parameters and all sizes that it covers.",
    "instances-only": "It holds at the sizes listed. Nothing is said of the rest.",
    "undecided": "It is neither proved nor refuted.",
    "ill-posed": "It has no meaning for some values that it claims to cover.",
    "refuted": "There is an exact counterexample, or a proof that what it promises cannot exist.",
}
CONSTRUCTIONS = {
    "as-printed": "The construction works with its printed constants.",
    "repaired": "The printed construction falls short, and another proves the statement.",
    "fails": "The printed construction falls short or cannot be run, and the claim is not proved.",
    "not-given": "No construction was replayed for this claim.",
}
HEADINGS = {
    "major": "Findings that matter",
    "unweighted": "Findings",
    "minor": "Minor gaps",
    "slip": "Slips",
    "unsettled": "Not settled",
}
ORIGINS = {  # one, and several
    "reading": ("other reading", "other readings"),
    "correction": ("correction", "corrections"),
    "ours": ("claim of our own", "claims of our own"),
}
_UNSETTLED = ("undecided", "instances-only")
_UNNAMED = Work("Your claims")


def falls_short(finding: Finding) -> bool:
    """Whether the printed construction does not do what it promises."""
    return finding.construction in ("repaired", "fails")


def concern(finding: Finding) -> str | None:
    """The key of the heading under which the summary lists the finding, if it does."""
    if finding.weight or finding.origin != "source":
        return finding.weight
    if finding.statement in ("refuted", "ill-posed") or falls_short(finding) or finding.fix:
        return "unweighted"
    return "unsettled" if finding.statement in _UNSETTLED else None


def standing(finding: Finding) -> str:
    """The two verdicts in a few words."""
    if finding.statement == "proved":
        if falls_short(finding):
            return "true, but its construction fails"
        return "true, but the text needs a change" if finding.weight or finding.fix else "proved"
    words = {
        "refuted": "false as stated" if finding.origin == "source" else "refuted",
        "ill-posed": "ill-posed at some sizes",
        "instances-only": "shown at some sizes only",
        "undecided": "undecided",
    }[finding.statement]
    return f"{words}, and its construction fails" if falls_short(finding) else words


def charge(finding: Finding) -> str:
    """What a summary says is wrong. Of a slip it gives only the change to make."""
    return "" if finding.weight == "slip" and finding.fix else standing(finding)


def line(finding: Finding) -> str:
    """What follows a finding's name in a summary."""
    return f"{charge(finding).capitalize()}. {advice(finding)}".removeprefix(". ")


def advice(finding: Finding) -> str:
    """The change to make or, if the claim names none, what was found."""
    if finding.statement in _UNSETTLED:
        return " ".join(filter(None, [finding.fix, finding.words, finding.tried]))
    if finding.statement == "proved" and falls_short(finding):
        return finding.fix or max(finding.replay_words, key=len, default="")
    return finding.fix or finding.words


class Result(NamedTuple):
    """A result of a text: its own claims first, then the readings, the corrections and ours."""

    findings: list[Finding]

    @property
    def stated(self) -> list[Finding]:
        """The claims that the text itself makes."""
        return [finding for finding in self.findings if finding.origin == "source"]

    @property
    def name(self) -> str:
        """The title of its first claim, less a last part in parentheses."""
        return re.sub(r" \([^()]*\)$", "", self.findings[0].name)


class Review(NamedTuple):
    """What an audit found in one text."""

    work: Work
    results: list[Result]

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def lists(self) -> dict[str, list[Finding]]:
        """What the author should look at, by the keys of ``HEADINGS``. The false come first."""
        ordered = sorted(self.findings, key=lambda f: (f.statement == "proved", falls_short(f)))
        lists = {key: [each for each in ordered if concern(each) == key] for key in HEADINGS}
        return {key: listed for key, listed in lists.items() if listed}

    @property
    def opening(self) -> str:
        """What holds."""
        checked = [result for result in self.results if result.stated]
        sound = [result.name for result in checked if not any(map(concern, result.findings))]
        sentences = []
        if any(finding.others_left_out for finding in self.findings):
            sentences.append("Only some of its claims were checked in this run.")
        if sound:
            verb = "hold" if sound[1:] else "holds"
            count = f"Of {_counted(len(checked), 'result', 'results')} checked, {len(sound)}"
            sentences.append(f"{count} {verb} with nothing to change: {_listed(sound)}.")
        true = [each for each in checked if all(f.statement == "proved" for f in each.stated)]
        if mended := [result.name for result in true if any(map(concern, result.findings))]:
            sentences.append(f"True as stated, but with something to mend: {_listed(mended)}.")
        return " ".join(sentences)

    @property
    def closing(self) -> str:
        """What was checked beside the text's own claims."""
        further = [finding for finding in self.findings if finding.origin != "source"]
        if not further:
            return ""
        origins = Counter[str](finding.origin for finding in further)
        parts = [_counted(origins[key], *ORIGINS[key]) for key in ORIGINS if origins[key]]
        if len(further) == len(self.findings):
            return f"{_joined(parts)}: {tally(further)}."
        sentence = f"Also checked, and not held against the text: {_joined(parts)}."
        unsettled = [finding.name for finding in further if finding.statement in _UNSETTLED]
        return f"{sentence} Still open: {_joined(unsettled)}." if unsettled else sentence


def reviews(findings: Sequence[Finding]) -> list[Review]:
    """The findings by text, and within a text by result, in the order in which they come."""
    ids = {finding.id for finding in findings}
    grouped: dict[Work, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        prefix, result = _place(finding.id, ids)
        grouped[finding.work or (Work(prefix) if prefix else _UNNAMED)][result].append(finding)
    return [
        Review(work, [Result(sorted(claims, key=_rank)) for claims in results.values()])
        for work, results in grouped.items()
    ]


def rules_of_reading(reviewed: Sequence[Review]) -> list[str]:
    """The paragraphs that say how the texts were read, each once."""
    return [*dict.fromkeys(rule for review in reviewed for rule in review.work.reading)]


def tally(findings: Sequence[Finding]) -> str:
    """Such as "12 proved, 1 refuted"."""
    counts = Counter(finding.statement for finding in findings)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in STATEMENTS if counts[verdict])


def _place(claim_id: str, ids: Collection[str]) -> tuple[str, str]:
    """The text and the result that an id such as ``smith.lemma-5.1.corrected`` names.

    It names no text if its first part is itself an id.
    """
    first, *rest = re.split(r"\.(?!\d)", claim_id)
    return ("", first) if first in ids or not rest else (first, f"{first}.{rest[0]}")


def _rank(finding: Finding) -> tuple[int, bool]:
    return get_args(Origin).index(finding.origin), finding.name.endswith(")")


def _counted(number: int, one: str, several: str) -> str:
    return f"{number} {one if number == 1 else several}"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _listed(names: Sequence[str]) -> str:
    """Such as "Theorems 1 and 4; Lemma 3"."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        numbered = re.fullmatch(r"(Theorem|Proposition|Lemma|Remark|Claim) ([\d.]+)", name)
        groups[numbered[1] if numbered else name] += [numbered[2]] if numbered else []
    return "; ".join(
        f"{kind}{'s' if numbers[1:] else ''} {_joined(numbers)}" if numbers else kind
        for kind, numbers in groups.items()
    )
