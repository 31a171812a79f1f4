"""Whether an architecture of several inputs, and not just one plain layer, computes a function."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count, islice
from random import Random

from gmpy2 import mpq

from graphs.activations import RELU
from graphs.assign import assign
from graphs.circuit import Circuit, Mix, mixed
from graphs.functions.evaluate import evaluate
from graphs.network import Free, Network
from graphs.partition.budget import Budget
from graphs.rationals import ZERO, rational
from theorems.language.piecewise import Largest, formula_mix
from theorems.provers.regions.proofs import Ranks
from theorems.provers.regions.ranks import rank_bound
from theorems.provers.representation.bends import HingeSum, form_mix, hinge_sum
from theorems.provers.representation.largest import WAYS, by_maxout
from theorems.provers.representation.layering import Layering, room
from theorems.provers.representation.local import affine_maps, height, scattered, telling_point
from theorems.provers.representation.probing import FIRST_SLICE, PointProber
from theorems.provers.representation.proofs import Conflict, UnevenBend
from theorems.provers.representation.question import TOO_LARGE, Outcome, Question
from theorems.provers.representation.streams import in_blocks

ROUNDS = 40  # of all constructions, each time in another order and with other ways to face
MOST_HINGES = 300  # of a construction
MOST_MAPS = 64  # of a function that is tried as the largest or least of them
POINTS_FOR_MAPS = 300


class Fitting:
    """The bound on the regions first, and then constructions and the solver in turns."""

    def __init__(self, question: Question, deadline: float) -> None:
        self.question, self.deadline, self.chance = question, deadline, Random(0)
        self.budget = Budget(timeout=deadline - time.monotonic())
        self.points = scattered(question.inputs, POINTS_FOR_MAPS, self.chance)
        self.maps = affine_maps(question.source, self.points, self.budget)
        self.telling = list(islice(self.maps.values(), MOST_MAPS))  # points that each fit must meet

    def outcome(self) -> Outcome:
        """Raises StoppedError when time is up."""
        question = self.question
        if len(self.maps) > (bound := rank_bound(question.template, question.inputs)):
            stated = {"kind": "at-most", "architecture": question.architecture, "pieces": bound}
            lemma = {"statement": stated, "proof": Ranks().json()}
            reason = (
                f"the function has at least {len(self.maps)} affine maps, "
                f"and the architecture at most {bound} regions"
            )
            return question.impossible(reason, Conflict(lemma, [*self.maps.values()]).json())
        if self._is_right(copy := _copied(question.source, question.template)):
            return question.found(copy)
        prober = PointProber(question.template, question.source, self.maps, self.budget)
        rounds = map(self._constructed, range(ROUNDS))
        for turn in count():
            tried = list[Network | None]()
            for network in islice(rounds, 2**turn + 1):
                if network:
                    return question.found(network)
                tried.append(network)
            if not tried and not prober.worth_trying():
                break
            self.budget.check()
            prober.work(min(self.deadline - time.monotonic(), FIRST_SLICE * 2.0**turn))
            if prober.found is not None:
                return question.found(assign(question.template, prober.found))
            if prober.proof:
                reason = "no real parameters give the function's affine map in each of its regions"
                return question.impossible(reason, prober.proof)._replace(by_solver=True)
        return Outcome("unknown", TOO_LARGE)

    def _is_right(self, network: Network) -> bool:
        source = self.question.source
        if any(evaluate(network, point) != evaluate(source, point) for point in self.points[:5]):
            return False
        if point := telling_point(source, network, self.budget, self.chance):
            self.telling.append(point)
        return point is None

    def _constructed(self, attempt: int) -> Network | None:
        """Try each way to write the function once. After the first attempt, chance varies them."""
        return next(filter(self._is_right, filter(None, self._candidates(attempt))), None)

    def _candidates(self, attempt: int) -> Iterator[Network | None]:
        template, named = self.question.template, self.question.named
        activation = named.activation if named else RELU
        widths, seen = room(template, activation), []
        if named and activation.rank and self._curvature and not attempt:
            yield by_maxout(list(self.maps), self._curvature, named)
        for circuit, output in self._circuits(attempt):
            self.budget.check()
            hinges = circuit.hinges(output)
            spelling = [output, *map(circuit.sums.get, hinges)]
            if len(hinges) > min(sum(widths), MOST_HINGES) or spelling in seen:
                continue
            seen.append(spelling)
            if named and named.kind == "residual" and activation == RELU:
                yield in_blocks(circuit, output, named, self.chance)
                continue
            points = [*self.telling, *scattered(circuit.inputs, 30 + 3 * len(hinges), self.chance)]
            layering = Layering(circuit, output, points, self.budget.check)
            if not named or named.kind != "feedforward":
                yield layering.fitted(layering.with_skips(), template, activation)
            # Where neurons are linked, every second one may have to be idle.
            halved = named and named.kind == "linked" and attempt % 2
            usable = [(width + 1) // 2 if halved else width for width in widths]
            turning = self.chance if attempt else None
            if circuit.depth(output) <= len(widths) and (
                plan := layering.in_layers(usable, turning)
            ):
                yield layering.fitted(plan, template, activation)

    def _circuits(self, attempt: int) -> Iterator[tuple[Circuit, Mix]]:
        """The function as it was given, as the extreme of its maps, and as a sum of hinges."""
        question = self.question
        fresh = partial(Circuit, question.inputs)

        def shuffled(way: Largest, circuit: Circuit, mixes: list[Mix]) -> Mix:
            return way(circuit, self.chance.sample(mixes, len(mixes)) if attempt else mixes)

        yield (circuit := fresh()), circuit.add(question.source)
        for way in (partial(shuffled, way) for way in WAYS):
            if question.formula is not None:
                yield (circuit := fresh()), formula_mix(question.formula, circuit, way)
            if sign := self._curvature:
                maps = [mixed([(sign, form_mix(form))]) for form in self.maps]
                yield (circuit := fresh()), mixed([(sign, way(circuit, maps))])
        if attempt and isinstance(self._hinge_sum, HingeSum):
            yield (circuit := fresh()), circuit.add(self._hinge_sum.network())

    @cached_property
    def _curvature(self) -> int:
        """1 if the function seems to be the largest of its maps, -1 if the least, and else 0."""
        if not 0 < len(self.maps) <= MOST_MAPS:
            return 0
        gaps = [
            height(own, point) - height(other, point)
            for own, point in self.maps.items()
            for other in self.maps
        ]
        return 1 if min(gaps) >= 0 else -1 if max(gaps) <= 0 else 0

    @cached_property
    def _hinge_sum(self) -> HingeSum | UnevenBend:
        return hinge_sum(self.question.source, self.budget)


def _copied(source: Network, template: Network) -> Network:
    """The architecture with the weights that the source has between nodes of the same names."""
    twins = {node.id: node for node in source.nodes}
    if len(source.nodes) == len(template.nodes):
        twins = {ours.id: theirs for ours, theirs in zip(template.nodes, source.nodes, strict=True)}
    values: dict[Free, mpq] = dict.fromkeys(template.free_parameters(), ZERO)
    for node in (node for node in template.nodes if node.id in twins):
        twin = twins[node.id]
        theirs = {source.nodes[at].id: w for at, w in zip(twin.sources, twin.weights, strict=True)}
        read = (twins.get(template.nodes[at].id) for at in node.sources)
        numbers = [twin.bias, *(theirs.get(each.id, ZERO) if each else ZERO for each in read)]
        pairs = zip((node.bias, *node.weights), numbers, strict=True)
        values |= {free: rational(number) for free, number in pairs if isinstance(free, Free)}
    return assign(template, values)
