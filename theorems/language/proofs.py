"""Theorems, and the proofs that more than one prover makes.

A proof is the data that one of the verifier's rules reads. A prover that alone uses a rule defines
its ``Proof`` beside itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar, Generic, Self, TypeVar

from graphs.formats.nodelink import from_node_link
from graphs.network import Network
from theorems.language.encoding import Json, Record, to_json
from theorems.language.statements import Count, Statement
from theorems.language.terms import Numeric, Term, term
from theorems.language.values import Values

Stated = TypeVar("Stated", bound=Statement, covariant=True)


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
    """A network of the architecture, to be counted."""

    RULE = "witness"
    network: Network


@dataclass(frozen=True)
class Recount(Proof):
    """The network that the statement gives is to be counted."""

    RULE = "recount"


@dataclass(frozen=True)
class BySolver(Proof):
    """The condition follows by evaluation, by the solver, or by induction."""

    RULE = "arithmetic"


@dataclass(frozen=True)
class GraphForms(Proof):
    """The bound that counting affine forms gives for one graph."""

    RULE = "forms"


@dataclass(frozen=True)
class Product(Proof):
    """Counts multiply along a stack of blocks.

    ``lemmas`` cover the head layers, and ``repeated`` cover 1, 2, ... of the repeated ones. Where
    layers vary, each layer's factor is compared with ``ratio`` times the formula's.
    """

    RULE = "product"
    lemmas: Sequence[Theorem[Count]]
    repeated: Sequence[Theorem[Count]] = ()
    ratio: Term | None = None


@dataclass(frozen=True)
class Counterexample(Proof):
    """The statement fails at the values, as evaluation or the lemma shows."""

    RULE = "counterexample"
    values: Values
    lemma: Theorem[Statement] | None = None


@dataclass(frozen=True)
class Meaningless(Proof):
    """The statement has no meaning at the values."""

    RULE = "meaningless"
    values: Values


@dataclass(frozen=True)
class EachInstance(Proof):
    """One lemma for each of the statement's values."""

    RULE = "instances"
    lemmas: Sequence[Theorem[Count]]


def counted(data: Json) -> Theorem[Count]:
    """A theorem on a count, as the search and the records give it."""
    proof = data["proof"]
    if proof["rule"] == Witness.RULE:
        return Theorem(Count.read(data["statement"]), Witness(from_node_link(proof["network"])))
    return Theorem(Count.read(data["statement"]), Recorded(proof))
