"""The question whether an architecture computes a function, and the answers that it can get."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from graphs.architecture import Architecture
from graphs.assign import select_output
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file
from graphs.formats.nodelink import to_node_link
from graphs.functions.pwl import LINE
from graphs.limits import MAX_SEARCH_EDGES, MAX_SEARCH_NEURONS, check_limit
from graphs.network import Network
from graphs.rationals import Interval
from theorems.language.encoding import Json
from theorems.language.proofs import Witness
from theorems.language.terms import Term
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import NO_CONDITION, Given
from theorems.provers.conditions.reading import read_declared, read_given
from theorems.provers.representation.functions import Function, as_network, read_function
from theorems.provers.representation.plans import identity
from theorems.provers.representation.proofs import Agreement

if TYPE_CHECKING:
    from graphs.convert import Graph

Result = Literal["found", "impossible", "unknown"]

TOO_LARGE = "no known construction fits, and it is too large for the solver"


class Outcome(NamedTuple):
    """``theorem`` supports either answer, and ``network`` is set when found.

    If a network is the narrowest of its kind, ``narrower`` is the theorem that says so.
    """

    result: Result
    reason: str
    theorem: Json | None = None
    network: Network | None = None
    by_solver: bool = False
    narrower: Json | None = None


@dataclass(frozen=True)
class Question:
    """Does the ``template``, which a statement calls ``architecture``, compute the ``source``?"""

    source: Network
    template: Network
    architecture: Json
    on: Interval = LINE
    given: Given = NO_CONDITION
    formula: Term | None = None  # if the source was given as one

    @classmethod
    def read(
        cls,
        network: Function,
        architecture: Graph | PathLike,
        on: Interval,
        given: object = None,
    ) -> Question:
        """Check what a user gave."""
        function, (template, declared) = read_function(network), read_declared(architecture)
        inputs = len(template.indices("input"))
        source = select_output(as_network(function, inputs), None)
        name, condition = None, read_given([*declared, given])
        if isinstance(architecture, str | os.PathLike) and not names_a_file(
            os.fspath(architecture)
        ):
            name = str(Architecture.parse(os.fspath(architecture)))
        if (needed := len(source.indices("input"))) != inputs:
            raise InputError(
                f"the function has {needed} input{'s' * (needed > 1)}, and the architecture "
                f"{inputs} input{'s' * (inputs > 1)}: give the architecture inputs={needed}"
            )
        if (outputs := len(template.indices("output"))) != 1:
            raise InputError(f"the architecture has {outputs} outputs, and must have one")
        if inputs > 1 and (condition or on != LINE):
            raise InputError("an interval or a side condition needs a function of one input")
        check_limit(len(template.nodes), MAX_SEARCH_NEURONS, "neurons for a search")
        edges = sum(len(node.sources) for node in template.nodes)
        check_limit(edges, MAX_SEARCH_EDGES, "edges for a search")
        identity(on)  # refuses an interval of no length
        if inputs == 1:
            Constrained(template, condition, on)  # refuses names that the architecture has not
        stated = name or to_node_link(template, named=bool(condition))
        formula = function if isinstance(function, Term) else None
        return cls(source, template, stated, on, condition, formula)

    @property
    def inputs(self) -> int:
        return len(self.source.indices("input"))

    @property
    def named(self) -> Architecture | None:
        """The architecture, unless it was drawn as a graph."""
        return Architecture.parse(self.architecture) if isinstance(self.architecture, str) else None

    def statement(self) -> Json:
        """That the answer is yes, in the verifier's terms."""
        stated = {"architecture": self.architecture, "network": to_node_link(self.source)}
        if self.inputs == 1:
            stated |= Constrained(self.template, self.given, self.on).stated
        return {"kind": "computes", **stated}

    def found(self, network: Network) -> Outcome:
        proof = Witness(network) if self.inputs == 1 else Agreement(network)
        theorem = {"statement": self.statement(), "proof": proof.json()}
        return Outcome("found", "a network that is exactly equal", theorem, network)

    def impossible(self, reason: str, proof: Json) -> Outcome:
        return Outcome(
            "impossible",
            reason,
            {"statement": {"kind": "not", "of": self.statement()}, "proof": proof},
        )

    def too_many(self, pieces: int, bound: int, proof: Json) -> Outcome:
        statement = {"kind": "at-most", "architecture": self.architecture, "pieces": bound}
        return self.impossible(
            f"the function has {pieces} pieces, and the architecture at most {bound}",
            {"rule": "conflict", "lemma": {"statement": statement, "proof": proof}},
        )
