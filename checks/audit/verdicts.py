"""From a claim's evidence to its two verdicts. Nothing counts until the verifier accepts it."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, field

from checks.verifier import Invalid, Unsettled, Verified, certificate, verify
from theorems.claim import Claim, Evidence, Json, Lemmas
from theorems.exhibits import Exhibit

# The verdict that a verified statement about a claim gives it, strongest first.
_ABOUT = {"ill-posed": "ill-posed", "not": "refuted", "instances": "instances-only"}
_SETTLED = ("ill-posed", "refuted", "proved", "conditional")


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
    words: str = "No evidence either way was accepted."
    replay_words: list[str] = field(default_factory=list)
    rests_on: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)
    certificate: Json = None
    witness: Json = None
    replay_certificates: list[Json] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # where the certificates were written
    fault: bool = False
    seconds: float = 0.0

    @classmethod
    def of(cls, claim: Claim) -> Finding:
        """The finding before any evidence."""
        return cls(claim.id, claim.words(), claim.note, claim.statement())

    @property
    def summary(self) -> str:
        """The evidence in words, with the first replay that fell short or says the most."""
        replay = max(self.replay_words, key=len, default="")
        tried = self.note if self.statement in ("undecided", "instances-only") else ""
        return " ".join(filter(None, [self.words, replay, tried]))


def _certificate(evidence: Evidence) -> Json:
    """The certificate as a file would give it back, so that what is checked is what is stored."""
    assumes = {"assumes": list(evidence.assumes)} if evidence.assumes else {}
    return json.loads(json.dumps(certificate({**assumes, **evidence.theorem})))


def _same(one: Json, other: Json) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _verdict(claimed: Json, verified: Verified) -> str | None:
    """What a verified statement says of the claim. None if it is about something else."""
    shown = verified.statement
    if _same(shown, claimed):
        return "conditional" if verified.assumes else "proved"
    if shown["kind"] in _ABOUT and _same(shown["of"], claimed) and not verified.assumes:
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
    if accepted.keys() & {"proved", "conditional"} and accepted.keys() & {"refuted", "ill-posed"}:
        raise ContradictionError("evidence was accepted both for and against the claim")
    return accepted


def _judge_statement(finding: Finding, claim: Claim, lemmas: Lemmas) -> None:
    for proposals in claim.evidence(lemmas):
        accepted = _accepted(finding.checked, proposals)
        for verdict in [name for name in (*_SETTLED, "instances-only") if name in accepted][:1]:
            evidence, verified = accepted[verdict]
            finding.statement, finding.words = verdict, evidence.words
            finding.witness = evidence.witness
            finding.facts, finding.assumes = verified.facts, verified.assumes
            finding.exhibits, finding.certificate = list(evidence.exhibits), _certificate(evidence)
        if finding.statement in _SETTLED:
            break
    proof = json.dumps(finding.certificate)
    finding.rests_on = [name for name in lemmas if json.dumps(lemmas[name]["statement"]) in proof]
    missing = [other.id for other in claim.rests_on if other.id not in lemmas]
    if missing and finding.statement == "undecided":
        finding.words = f"Its proof cites {', '.join(missing)}, which is not proved."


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
        finding.replay_words = [f"The construction cannot be replayed: {error!r}."]
        return
    for evidence, stored in replays:
        finding.replay_words += filter(None, [evidence.words])
        finding.replay_certificates.append(stored)
        finding.exhibits += evidence.exhibits
    if kinds & {"not", "ill-posed"}:
        finding.construction = falls_short
    elif kinds:
        finding.construction = "as-printed"


def judge(claim: Claim, lemmas: Lemmas) -> Finding:
    """Both verdicts of one claim, given the theorems of the proved claims that it may cite."""
    started, finding = time.monotonic(), Finding.of(claim)
    _judge_statement(finding, claim, lemmas)
    _judge_construction(finding, claim)
    finding.seconds = time.monotonic() - started
    return finding
