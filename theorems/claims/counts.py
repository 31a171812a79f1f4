"""Claims that bound the pieces of an architecture or a family, from above or from below."""

from __future__ import annotations

import os
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, TypeAlias

from graphs.convert import Graph, from_graph
from graphs.disk import PathLike
from graphs.errors import InputError, located
from graphs.formats.files import names_a_file, read_architecture
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.claim import Claim, Evidence, Json, Lemmas, theorem_in
from theorems.constructions.stacking import IDENTITY, rescaled, stacked
from theorems.language import formulas
from theorems.language.families import Family, full_condition
from theorems.maxima.answers import maximum
from theorems.provers.counting import lower, outcomes, pictures, upper
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block
from theorems.provers.counting.ranges import Member, Range, about
from theorems.provers.counting.replay import Attempt, replays
from theorems.provers.counting.sweep import Sweep, threshold
from theorems.provers.counting.upper import Proof

PASSES = ((3, 2), (12, 3), (48, 4), (200, 4), (1000, 4))  # seconds a search, most layers a block
Construction: TypeAlias = "Callable[..., Graph] | Graph | None"

REPLAYS, LARGEST_REPLAY = 4, 1_000  # sizes tried, and pieces in one


@dataclass(frozen=True)
class _Count(Claim):
    architecture: Graph | PathLike
    pieces: str | int
    where: str | None = None
    _: KW_ONLY
    timeout: float = 30

    KIND: ClassVar[str]
    WORDS: ClassVar[str]

    def __post_init__(self) -> None:
        with located(f"claim {self.id}"):
            if not isinstance(self.timeout, int | float) or not self.timeout > 0:
                raise InputError("the timeout must be a positive number of seconds")
            self.statement()

    @cached_property
    def formula(self) -> str:
        """``pieces`` as certificates spell it."""
        return formulas.normalise(self.pieces, condition=False)

    @cached_property
    def scope(self) -> Range | None:
        """The members that the claim covers. None for a graph."""
        if not isinstance(self.architecture, str) or names_a_file(self.architecture):
            return None
        family = Family.parse(self.architecture)
        if stray := set(formulas.letters(self.formula)) - {*family.letters(), *self._named()}:
            raise InputError(f"the formula has the letter {min(stray)}, which {family} has not")
        return Range(family, full_condition(self.where, [family], self.formula), (self.formula,))

    def _named(self) -> list[str]:
        return formulas.letters(formulas.normalise(self.where or "True", condition=True))

    def statement(self) -> Json:
        if self.scope:
            return self.scope.statement(self.KIND, self.formula)
        if self.where or not self.formula.isdigit():
            raise InputError("a claim about one graph takes a whole number of pieces, and no where")
        given = self.architecture
        if isinstance(given, str | os.PathLike):
            network = read_architecture(given)
        else:
            network = from_graph(given, free=True)
        return {
            "kind": self.KIND,
            "architecture": to_node_link(network),
            "pieces": int(self.formula),
        }

    def words(self) -> str:
        name = self.scope.family if self.scope else "the given graph"
        where = self.scope.where if self.scope else "True"
        when = "" if where == "True" else f", whenever ${formulas.latex(where)}$"
        return self.text or self.WORDS.format(name, formulas.latex(self.formula)) + when + "."

    @abstractmethod
    def proofs(self, scope: Range, lemmas: Lemmas, depth: int, seconds: float) -> Iterator[Proof]:
        """Proofs for all sizes, from blocks of this many layers. Depth 1 takes no long search."""

    def known(self, scope: Range, lemmas: Lemmas) -> list[Json]:
        """Theorems on single members that need no search."""
        return list(lemmas.values())

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        deadline, statement = time.monotonic() + self.timeout, self.statement()
        if not (scope := self.scope):
            yield outcomes.on_graph(statement, self.architecture, self.timeout)
            return
        yield outcomes.ill_posed(statement, scope.flaws)
        sweep = Sweep(scope, self.KIND, self.formula, self.known(scope, lemmas))

        def swept(seconds: float, depth: int) -> list[Evidence]:
            if answer := sweep.counterexample(seconds, deadline, depth):
                return [outcomes.refutation(statement, sweep, sweep.shrunk(answer, deadline))]
            return outcomes.from_only_member(statement, sweep)

        yield self._proposed(scope, lemmas, 1, 0) + swept(0, 0)
        for seconds, deepest in PASSES:
            for depth in range(2, deepest + 1):
                if (left := deadline - time.monotonic()) > 0:
                    yield self._proposed(scope, lemmas, depth, min(seconds, left))
            yield swept(seconds, min(deepest - 1, 2))
        yield outcomes.instances(statement, sweep, self.timeout)

    def _proposed(self, scope: Range, lemmas: Lemmas, depth: int, seconds: float) -> list[Evidence]:
        assumes = () if scope.family.inputs == "1" else ("Zaslavsky's theorem",)
        doubt = "" if scope.members else " No small size meets the condition: check that some does."
        growth = pictures.growth(scope, self.formula, [])
        return [
            Evidence(self.statement(), proof, words + doubt, exhibits + growth, assumes)
            for proof, words, exhibits in self.proofs(scope, lemmas, depth, seconds)
        ]


@dataclass(frozen=True)
class AtMost(_Count):
    """No network of the architecture or family has more than ``pieces`` pieces.

    The claim covers all whole numbers that meet ``where``. A letter that ``where`` does not
    mention is at least 1. ``timeout`` limits the seconds of search.
    """

    KIND = "at-most"
    WORDS = "Every network of {} has at most ${}$ pieces"

    def proofs(self, scope: Range, lemmas: Lemmas, depth: int, seconds: float) -> Iterator[Proof]:
        if depth == 1:
            yield from upper.by_forms(scope, self.formula)
            yield from upper.by_lemmas(scope, list(lemmas.values()))
            return
        head, tails = upper.block_architectures(scope, depth)
        if tails and sum(tails[-1].widths) <= LARGEST_BLOCK:
            found = [maximum(str(block), timeout=seconds, jobs=1) for block in head + tails]
            bounds = [theorem_in(best.certificates[1]) for best in found]
            yield upper.by_product(bounds[: len(head)], bounds[len(head) :])


@dataclass(frozen=True)
class Attains(_Count):
    """Some network of the architecture, or of each in the family, has at least ``pieces`` pieces.

    ``construction`` takes the letters as keywords and returns the source's network, which is
    replayed at the smallest sizes that meet ``constructed_for``. ``repair`` gives a corrected
    network in the same way. ``block`` is a concrete network of one or more of the repeated
    layers, to be stacked.
    """

    _: KW_ONLY
    construction: Construction = None
    constructed_for: str = "True"
    repair: Construction = None
    block: Graph | None = None

    KIND = "attains"
    WORDS = "Some network of {} has at least ${}$ pieces"

    def proofs(self, scope: Range, lemmas: Lemmas, depth: int, seconds: float) -> Iterator[Proof]:
        if depth > 1:
            if own := lower.searched_block(scope, self.formula, depth, seconds):
                yield from lower.by_blocks(scope, self.KIND, self.formula, own)
            return
        if self.block is not None:
            network = from_graph(self.block)
            layers = len({node.layer for node in network.nodes if node.kind == "relu"})
            for architecture in upper.block_architectures(scope, layers)[1][-1:]:
                own = Block.of(network, architecture)
                yield from lower.by_blocks(scope, self.KIND, self.formula, own)
        yield from lower.by_blocks(scope, self.KIND, self.formula)

    def _replayed(self) -> list[tuple[Member, int]]:
        """The smallest members that the construction is for, with the pieces that it promises."""
        if self.construction is None or not self.scope:
            return []
        built = formulas.normalise(self.constructed_for, condition=True)
        members = [member for member in self.scope.members if formulas.value(built, member.values)]
        promises = [(m, threshold(self.KIND, self.formula, m)) for m in members[:REPLAYS]]
        return [(member, pieces) for member, pieces in promises if pieces <= LARGEST_REPLAY]

    def known(self, scope: Range, lemmas: Lemmas) -> list[Json]:
        theorems = list(lemmas.values())
        if not scope.family.letters() and self.construction is not None:
            with suppress(Exception):  # the replay reports what is wrong with a construction
                network = _built(self.construction, {})
                proof = {"rule": "witness", "network": to_node_link(network)}
                pieces = output_function(network).pieces
                theorems.append(about(scope.family.at({}), "attains", pieces, proof))
        return theorems

    def replays(self) -> list[Evidence]:
        return replays(
            [
                Attempt(
                    member,
                    promised,
                    _built(self.construction, member.values),
                    None if self.repair is None else _built(self.repair, member.values),
                )
                for member, promised in self._replayed()
            ]
        )


def _built(construction: Construction, values: formulas.Values) -> Network:
    assert construction is not None
    return from_graph(construction(**values) if callable(construction) else construction)


@dataclass(frozen=True)
class Sawtooth(Attains):
    """Each member of the family computes the sawtooth of exactly ``pieces`` equal laps."""

    KIND = "sawtooth"
    WORDS = "Some network of {} is a sawtooth of ${}$ laps"

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        if self.scope:
            yield self._proposed(self.scope, lemmas, 1, 0)

    def replays(self) -> list[Evidence]:
        """Beside the counts: each network on [0, 1], stretched to unit laps, is the sawtooth."""
        shapes = []
        for (values, architecture), laps in self._replayed():
            network = rescaled(_built(self.construction, values), laps)
            unit = stacked([rescaled(IDENTITY, Fraction(1, laps)), network], architecture)
            proof = {"rule": "witness", "network": to_node_link(unit)}
            shapes.append(Evidence(**about(architecture, "sawtooth", laps, proof)))
        return super().replays() + shapes
