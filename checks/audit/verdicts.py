"""From a claim's evidence to its two verdicts. Nothing counts until the verifier accepts it."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from checks.verifier import Invalid, Unsettled, Verified, certificate, verify
from graphs.errors import InputError
from theorems.claim import Claim, Evidence, Inquiry, Origin, Weight
from theorems.exhibits import Exhibit
from theorems.language.encoding import Json, to_json
from theorems.language.proofs import Recorded, Theorem
from theorems.language.statements import Statement
from theorems.sources.work import Work

Lemmas: TypeAlias = Mapping[str, Json]  # the certificate of each proved claim, by id

SHARE_FOR_SEARCH = 0.6  # of a claim's time. The rest is for checking what was found.

# The verdict that a verified statement about a claim gives it, strongest first.
_ABOUT = {"ill-posed": "ill-posed", "not": "refuted", "instances": "instances-only"}
_SETTLED = ("ill-posed", "refuted", "proved")
_VERDICTS = (*_SETTLED, "instances-only")


class ContradictionError(Exception):
    """Evidence was accepted both for and against one claim. That is a fault in the verifier."""


@dataclass
class Finding:
    """What the audit found for one claim."""

    id: str
    text: str
    note: str
    checked: Json  # the claim as the verifier saw it
    statement: str = "undecided"
    construction: str = "not-given"
    words: str = "It is neither proved nor refuted."
    replay_words: list[str] = field(default_factory=list)
    rests_on: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)
    certificate: Json = None
    witness: Json = None
    replay_certificates: list[Json] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # where the certificates were written
    fault: bool = False
    seconds: float = 0.0
    tried: str | None = None  # if it is not settled: what was tried, and whether time could help
    title: str | None = None
    origin: Origin = "source"
    weight: Weight | None = None
    fix: str | None = None
    work: Work | None = None  # the text that it comes from, if the claims name one
    others_left_out: bool = False  # whether that text has claims that the audit did not take
    sentence: str = ""  # what the certificate shows, in the verifier's words
    lean: str | None = None  # the certificate's theorem, if a Lean run has checked it

    @classmethod
    def of(cls, claim: Claim) -> Finding:
        """The finding before any evidence."""
        finding = cls(claim.id, claim.words(), claim.note, claim.statement().json())
        finding.title, finding.origin = claim.title, claim.origin
        finding.weight, finding.fix = claim.weight, claim.fix
        return finding

    def record(self, verdict: str, evidence: Evidence, verified: Verified) -> None:
        """Take the verdict that this accepted evidence gives."""
        self.statement, self.words = verdict, evidence.words
        self.facts, self.sentence = verified.facts, verified.sentence()
        self.rests_on = sorted(evidence.theorem.claims_cited())
        self.exhibits, self.witness = list(evidence.exhibits), to_json(evidence.witness)
        self.certificate = _certificate(evidence)

    @property
    def name(self) -> str:
        """The source's name for the claim, or else its id."""
        return self.title or self.id

    @property
    def summary(self) -> str:
        """The evidence in words, with the first replay that fell short or says the most."""
        replay = max(self.replay_words, key=len, default="")
        note = "" if self.statement in _SETTLED else self.note
        return " ".join(filter(None, [self.words, self.tried, replay, note]))


def _certificate(evidence: Evidence) -> Json:
    """The certificate as a file would give it back, so that what is checked is what is stored."""
    return json.loads(json.dumps(certificate(evidence.theorem.json())))


def _is_accepted(theorem: Theorem[Statement]) -> bool:
    try:
        verify(_certificate(Evidence(theorem.statement, theorem.proof)))
    except (Invalid, Unsettled):
        return False
    return True


def _same(one: Json, other: Json) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _verdict(claimed: Json, verified: Verified) -> str | None:
    """What a verified statement says of the claim. None if it is about something else."""
    shown = verified.statement
    if _same(shown, claimed):
        return "proved"
    if shown["kind"] in _ABOUT and _same(shown["of"], claimed):
        return _ABOUT[shown["kind"]]
    return None


def _accepted(claimed: Json, proposals: list[Evidence]) -> dict[str, tuple[Evidence, Verified]]:
    """The first accepted proposal for each verdict."""
    accepted: dict[str, tuple[Evidence, Verified]] = {}
    for evidence in proposals:
        if any(evidence.statement == earlier.statement for earlier, _ in accepted.values()):
            continue
        try:
            verified = verify(_certificate(evidence))
        except (Invalid, Unsettled):
            continue
        if verdict := _verdict(claimed, verified):
            accepted[verdict] = evidence, verified
    if "proved" in accepted and accepted.keys() & {"refuted", "ill-posed"}:
        raise ContradictionError("evidence was accepted both for and against the claim")
    return accepted


def _judge_statement(finding: Finding, claim: Claim, inquiry: Inquiry) -> None:
    for proposals in claim.rounds(inquiry):
        accepted = _accepted(finding.checked, proposals)
        if verdict := next((name for name in _VERDICTS if name in accepted), None):
            finding.record(verdict, *accepted[verdict])
        if finding.statement in _SETTLED:
            return
    if missing := [other.id for other in claim.rests_on if not inquiry.lemma_of(other)]:
        inquiry.account.out_of_scope.append(f"It cites {', '.join(missing)}, which is not proved.")
    finding.tried = str(inquiry.account)


def _judge_construction(finding: Finding, claim: Claim) -> None:
    """A construction is repaired only if it is shown to fall short, and the claim is proved."""
    falls_short = "repaired" if finding.statement == "proved" else "fails"
    try:
        replays = [(evidence, _certificate(evidence)) for evidence in claim.replays()]
        kinds = {verify(stored).statement["kind"] for _, stored in replays}
    except Invalid as error:
        finding.construction = falls_short
        finding.replay_words = [f"The verifier refuses the construction: {error}."]
        return
    except Exception as error:  # a construction is the user's own code, and may be anything
        finding.construction = "fails"
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        finding.replay_words = [f"The construction cannot be replayed: {cause}."]
        return
    for evidence, stored in replays:
        finding.replay_words += filter(None, [evidence.words])
        finding.replay_certificates.append(stored)
    replayed = [exhibit for evidence, _ in replays for exhibit in evidence.exhibits]
    is_about_them = finding.statement == "proved"  # else the counterexample comes first
    own = finding.exhibits
    finding.exhibits = replayed + own if is_about_them else own + replayed
    if kinds & {"not", "ill-posed"}:
        finding.construction = falls_short
    elif kinds:
        finding.construction = "as-printed"


def judge(claim: Claim, lemmas: Lemmas, deadline: float = math.inf) -> Finding:
    """Both verdicts of one claim, given the certificates of the proved claims that it may cite.

    Searches stop early enough to report by the ``deadline``, which is a ``time.monotonic``.
    """
    started, finding = time.monotonic(), Finding.of(claim)
    theorems = tuple(
        Theorem(other.statement(), Recorded(lemmas[other.id]["proof"]), claim=other.id)
        for other in claim.rests_on
        if other.id in lemmas
    )
    inquiry = Inquiry(theorems, accepts=_is_accepted).within(
        SHARE_FOR_SEARCH * (deadline - started)
    )
    _judge_statement(finding, claim, inquiry)
    _judge_construction(finding, claim)
    finding.seconds = time.monotonic() - started
    return finding
