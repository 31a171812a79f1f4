"""Theorems, and the proofs that more than one prover makes.

A proof is the data that one of the verifier's rules reads. A prover that alone uses a rule defines
its ``Proof`` beside itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar, Generic, Self, TypeAlias, TypeVar

from graphs.architecture import Architecture
from graphs.formats.nodelink import from_node_link
from graphs.network import Network
from theorems.language.encoding import Json, Record, to_json
from theorems.language.statements import Count, Statement
from theorems.language.terms import ONE, TRUE, Condition, Numeric, Term, term
from theorems.language.values import Values

Stated = TypeVar("Stated", bound=Statement, covariant=True)

# Each step is a condition, followed by the known conditions that alone imply it, if any.
Steps: TypeAlias = Sequence[Sequence[Condition]]


@dataclass(frozen=True)
class Proof(Record):
    RULE: ClassVar[str]

    def json(self) -> Json:
        return {"rule": self.RULE, **super().json()}


@dataclass(frozen=True)
class Theorem(Record, Generic[Stated]):
    """A statement with a proposed proof.

    Cited in a larger proof, it is read with the formulas ``at`` for its letters. ``claim`` is the
    id of the claim that it settled, if it comes from one, and is no part of a certificate.
    """

    statement: Stated
    proof: Proof
    at: Mapping[str, Term] = field(default_factory=dict)
    claim: str | None = None

    def cited(self, at: Mapping[str, Numeric]) -> Self:
        """The theorem, to be read with these formulas for its letters."""
        return replace(self, at={letter: term(given) for letter, given in at.items()})

    def claims_cited(self) -> set[str]:
        """The ids of the claims whose theorems its proof holds."""
        return {lemma.claim for lemma in _theorems_in(self.proof) if lemma.claim}

    def json(self) -> Json:
        pair = {"statement": self.statement.json(), "proof": self.proof.json()}
        return pair | ({"at": to_json(self.at)} if self.at else {})


def _theorems_in(held: object) -> Iterator[Theorem[Statement]]:
    if isinstance(held, Theorem):
        yield held
        yield from _theorems_in(held.proof)
    elif isinstance(held, Record) and not isinstance(held, Recorded):
        for each in fields(held):
            yield from _theorems_in(getattr(held, each.name))
    elif isinstance(held, list | tuple):
        for member in held:
            yield from _theorems_in(member)


@dataclass(frozen=True)
class Recorded(Proof):
    """A proof that is JSON already: from a certificate, the search or the solver."""

    data: Json

    def json(self) -> Json:
        return self.data


@dataclass(frozen=True)
class Witness(Proof):
    """A network that shows the statement when it is evaluated."""

    RULE = "evaluate"
    network: Network


@dataclass(frozen=True)
class Recount(Proof):
    """The statement holds all that is needed to evaluate it."""

    RULE = "evaluate"


@dataclass(frozen=True)
class AtValues(Proof):
    """Evaluated at these values, the statement fails or has no meaning."""

    RULE = "evaluate"
    values: Values


@dataclass(frozen=True)
class BySolver(Proof):
    """The condition follows by evaluation, by the solver, or by induction."""

    RULE = "arithmetic"


@dataclass(frozen=True)
class Forms(Proof):
    """The upper bound that counting affine forms gives, layer by layer.

    A ``sharp`` count also follows the stretches that are not constant, or the rank. Over repeated
    layers it needs an ``invariant``. Where layers vary, the factor of each is compared with
    ``ratio`` times the formula's.
    """

    RULE = "forms"
    sharp: bool = False
    invariant: Condition | None = None
    ratio: Term = ONE
    steps: Steps = ()


@dataclass(frozen=True)
class Part(Record):
    """A block of layers that a lemma counts, standing once or so many ``times``."""

    lemma: Theorem[Count]
    times: Term | None = None


@dataclass(frozen=True)
class Stack(Proof):
    """Counts multiply along the ``parts``, which make up the layers."""

    RULE = "stack"
    parts: Sequence[Part]
    ratio: Term = ONE
    steps: Steps = ()


@dataclass(frozen=True)
class Case(Record):
    """``when`` a condition holds, the ``lemma`` says at least as much as the statement.

    Its networks are padded, or taken ``through`` an inclusion. For an inclusion, the lemma may be
    that the outer family computes all functions of as many pieces as the ``ceiling`` allows.
    """

    lemma: Theorem[Statement] | None = None
    when: Condition = TRUE
    through: Theorem[Statement] | None = None
    ceiling: Theorem[Statement] | None = None
    ratio: Term = ONE
    steps: Steps = ()


@dataclass(frozen=True)
class Specialise(Proof):
    """The ``cases`` cover all values of the letters, or there is one for each listed instance."""

    RULE = "specialise"
    cases: Sequence[Case]


@dataclass(frozen=True)
class Counterexample(Proof):
    """At the values, the statement contradicts the lemma."""

    RULE = "conflict"
    values: Values
    lemma: Theorem[Statement]


@dataclass(frozen=True)
class Concrete(Record):
    """A concrete network within a proof, with its architecture."""

    architecture: Architecture
    network: Network


def following_from(lemma: Theorem[Statement]) -> Specialise:
    """The proof of any statement that says no more than the lemma."""
    return Specialise([Case(lemma)])


def counted(data: Json) -> Theorem[Count]:
    """A theorem on a count, as the search and the records give it."""
    stated, proof = Count.read(data["statement"]), data["proof"]
    if proof.keys() == {"rule", "network"}:
        return Theorem(stated, Witness(from_node_link(proof["network"])))
    return Theorem(stated, Recorded(proof))
