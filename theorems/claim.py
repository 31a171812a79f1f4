"""What a claim is. It has no status: it offers evidence, and the verifier decides."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

from graphs.errors import InputError, located, shown
from graphs.network import Network
from theorems.exhibits import Exhibit
from theorems.language.proofs import Proof, Theorem
from theorems.language.statements import Count, Statement

Origin: TypeAlias = Literal["source", "reading", "correction", "ours"]
Weight: TypeAlias = Literal["major", "minor", "slip"]


class Evidence(NamedTuple):
    """A proposed theorem. Its words and exhibits are shown only if the verifier accepts it."""

    statement: Statement
    proof: Proof
    words: str = ""
    exhibits: tuple[Exhibit, ...] = ()
    witness: Network | None = None  # a counterexample

    @property
    def theorem(self) -> Theorem[Statement]:
        return Theorem(self.statement, self.proof)


# All of a round is checked. Later rounds are made only while the claim is unsettled.
Rounds: TypeAlias = Iterator[list[Evidence]]


@dataclass
class Account:
    """What provers say of their work, for the reader of a claim that they leave unsettled."""

    tried: list[str] = field(default_factory=list)  # noun phrases, such as "stacked blocks"
    found: list[str] = field(default_factory=list)  # whole sentences, on how far that got
    out_of_scope: list[str] = field(default_factory=list)  # whole sentences
    ran_out_of_time: bool = False

    def __str__(self) -> str:
        tried = "; ".join(dict.fromkeys(self.tried))
        opening = f"Tried: {tried}." if tried else "No method applies."
        closing = "More time could help." if self.ran_out_of_time else "More time would not help."
        return " ".join([opening, *dict.fromkeys(self.found + self.out_of_scope), closing])


@dataclass(frozen=True)
class Inquiry:
    """The theorems that a claim's provers may cite, and the ``time.monotonic`` to stop by.

    ``accepts`` tells whether the verifier takes a theorem. A proof by cases asks it of each part.
    """

    lemmas: tuple[Theorem[Statement], ...] = ()
    deadline: float = math.inf
    account: Account = field(default_factory=Account)
    accepts: Callable[[Theorem[Statement]], bool] = lambda _: True

    def lemma_of(self, claim: Claim) -> Theorem[Statement] | None:
        """The theorem of a claim that this one rests on, if that was proved."""
        return next((lemma for lemma in self.lemmas if lemma.claim == claim.id), None)

    def counts(self) -> list[Theorem[Count]]:
        """The lemmas that are counts."""
        return [
            Theorem(lemma.statement, lemma.proof, claim=lemma.claim)
            for lemma in self.lemmas
            if isinstance(lemma.statement, Count)
        ]

    def knowing(self, theorems: Iterable[Theorem[Statement]]) -> Inquiry:
        """The inquiry with further theorems at hand. The verifier checks those that are cited."""
        return replace(self, lemmas=(*self.lemmas, *theorems))

    def within(self, seconds: float) -> Inquiry:
        """The inquiry, ending after so many seconds at the latest."""
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def seconds_left(self, at_most: float = math.inf) -> float:
        """The time that a search may take now. It is 0 once the deadline has passed."""
        return max(0.0, min(at_most, self.deadline - time.monotonic()))


@dataclass(frozen=True)
class Claim(ABC):
    """A statement with an id.

    ``text`` restates it in words, with mathematics between dollar signs. ``note`` says how the
    source was read. ``rests_on`` are the claims whose proofs it may cite. ``by`` is a function of
    the claim and the inquiry that gives the evidence, in place of the general provers.

    The rest is for the report. ``title`` is the source's name for the claim. Its ``origin`` is the
    source, another reading of it, a correction, or ours. A finding against a source has a
    ``weight`` (major, minor or slip) and a ``fix``: what the author should change.
    """

    id: str
    _: KW_ONLY
    text: str = ""
    note: str = ""
    rests_on: tuple[Claim, ...] = ()
    by: Callable[[Self, Inquiry], Rounds] | None = None
    title: str | None = None
    origin: Origin = "source"
    weight: Weight | None = None
    fix: str | None = None

    def __post_init__(self) -> None:
        with located(f"claim {self.id}"):
            _choose("origin", self.origin, get_args(Origin))
            if self.weight is not None:
                _choose("weight", self.weight, get_args(Weight))
            texts: Mapping[str, object] = {name: getattr(self, name) for name in _TEXTS}
            for name, given in texts.items():
                if not isinstance(given, str | None):
                    raise InputError(f"{name} is text, not {shown(given)}")
            self.check()

    def check(self) -> None:
        """Raise InputError unless the claim can be read."""
        self.statement()

    @abstractmethod
    def statement(self) -> Statement:
        """The claim as data."""

    @abstractmethod
    def evidence(self, inquiry: Inquiry) -> Rounds:
        """What the general provers find for or against the statement, the cheapest first."""

    def rounds(self: Self, inquiry: Inquiry) -> Rounds:
        """The evidence that is to be judged."""
        return self.by(self, inquiry) if self.by else self.evidence(inquiry)

    def replays(self) -> list[Evidence]:
        """The source's own construction, tried as printed. A denial is a failure."""
        return []

    def words(self) -> str:
        """The statement for a reader."""
        return self.text or self.id


_TEXTS = ("text", "note", "title", "fix")


def _choose(name: str, given: object, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise InputError(f"the {name} {shown(given)} is none of {', '.join(choices)}")


def check_timeout(seconds: object) -> None:
    """Refuse a claim's ``timeout`` unless it is a positive number."""
    if not isinstance(seconds, int | float) or not seconds > 0:
        raise InputError("the timeout must be a positive number of seconds")
