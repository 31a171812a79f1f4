"""The search for a network with many regions: short walks from new starts, long ones from the best.

The orientation of the first layer decides how far a walk can get, and a walk seldom changes it.
"""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.network import Free, Network
from graphs.rationals import ZERO
from theorems.provers.annealing.plan import Floats, to_floats
from theorems.provers.regions.annealer import Annealer, Draft
from theorems.provers.regions.folds import folded
from theorems.provers.regions.walk import Schedule
from theorems.provers.regions.witness import Witness, recounted

SHORT_WALK, LONG_WALK = 40, 400  # moves for each parameter
STEP_EFFORT = 40_000_000  # moves times regions times terms: a few tenths of a second
STARTS_A_LONG_WALK = 8
KEPT_DRAFTS = 6
FEW_RELUS = 12
FIRST_DRAWS = 4  # counted exactly, so that a small target needs no compiler
CONSTRUCTION_STEP = 3


class RegionSearch:
    """The course of a search depends on its arguments, and never on the clock.

    With the ``architecture`` that the network is of, constructions are tried too.
    """

    def __init__(
        self,
        network: Network,
        linear: bool,
        target: int,
        seed: int,
        architecture: Architecture | None = None,
    ) -> None:
        self._network, self._linear, self._architecture = network, linear, architecture
        self._target = target
        self._annealer = Annealer(network)
        self._rng = np.random.default_rng(seed)
        self._drafts: list[Draft] = []
        self._fresh: list[Draft] = []
        self._steps = 0
        self._usual = 1  # the regions of the latest walk
        self.best = recounted(self._exact([ZERO] * self._annealer.plan.free), linear)

    def finished(self) -> bool:
        """Whether the target is reached, or nothing can be changed."""
        return self.best.regions >= self._target or not len(self._annealer.plan.movable)

    def offer(self, witness: Witness) -> None:
        """Learn from an exactly counted network of this architecture."""
        if witness.regions > self.best.regions:
            self.best = witness
            values = to_floats(parameters_of(witness.network, self._network))
            self._keep(self._walk(values, 0, 0))

    def step(self) -> None:
        """One walk or one construction, and an exact count if it may be a record."""
        self._steps += 1
        if self._steps == 1 and len(self._network.indices("relu")) <= FEW_RELUS:
            self._draw()
        elif self._steps == CONSTRUCTION_STEP and self._architecture:
            if built := folded(self._architecture, self._target, self.best.regions):
                self.offer(recounted(built, self._linear))
        else:
            self._anneal()

    def _draw(self) -> None:
        for _ in range(FIRST_DRAWS):
            values = [mpq(f"{value:.2f}") for value in self._new_start()]
            if not self.finished():
                self._record(recounted(self._exact(values), self._linear))

    def _record(self, witness: Witness) -> None:
        self.best = max(self.best, witness, key=lambda each: each.regions)

    def _anneal(self) -> None:
        if len(self._fresh) < STARTS_A_LONG_WALK and self._budget() > SHORT_WALK:
            self._fresh.append(self._checked(self._walk(self._new_start(), SHORT_WALK, 0.3)))
            return
        start = max(self._fresh, key=lambda draft: draft.regions, default=None)
        if self._drafts and (start is None or self._rng.random() < 0.5):
            start = self._drafts.pop(int(self._rng.random() ** 2 * len(self._drafts)))
        else:
            self._fresh.clear()
        values = self._new_start() if start is None else start.values
        self._keep(self._checked(self._walk(values, LONG_WALK, self._rng.uniform(0.3, 1.2))))

    def _budget(self) -> float:
        """The moves for each parameter that one step can afford."""
        plan = self._annealer.plan
        terms = len(plan.source) * plan.dimension / 2
        return STEP_EFFORT / (self._usual * terms * max(1, plan.free))

    def _walk(self, values: Floats, length: int, heat: float) -> Draft:
        self._usual = max(self._usual, self._count(values))
        moves = int(min(length, self._budget()) * len(values)) + min(length, 1)
        schedule = Schedule(moves, heat, 0.2, self._target, self._linear)
        draft = self._annealer.run(values, schedule, self._rng)
        self._usual = max(1, draft.regions)
        return draft

    def _count(self, values: Floats) -> int:
        return self._annealer.run(values, Schedule(0, 0, 0, 0, self._linear), self._rng).regions

    def _keep(self, draft: Draft) -> None:
        self._drafts = sorted([draft, *self._drafts], key=lambda each: -each.regions)[:KEPT_DRAFTS]

    def _new_start(self) -> Floats:
        """Random values, or the best so far with one node drawn anew.

        Most often the first layer's zeros surround a cell in which all its ReLUs are on.
        """
        plan, rng = self._annealer.plan, self._rng
        values = np.zeros(plan.free)
        used = plan.value[plan.value < plan.free]
        values[used] = rng.normal(size=len(used))
        if self._drafts and rng.random() < 0.3:
            row = rng.choice(plan.movable)
            kept = np.setdiff1d(used, plan.value[plan.start[row] : plan.start[row + 1]])
            values[kept] = self._drafts[0].values[kept]
        elif rng.random() < 0.7:
            self._surround(values)
        return values

    def _surround(self, values: Floats) -> None:
        """Turn the rows that read only the inputs evenly round the origin, and on at the origin."""
        plan, rng = self._annealer.plan, self._rng
        rows = [slice(plan.start[row], plan.start[row + 1]) for row in plan.movable]
        axes = list(range(plan.dimension + 1))
        first = [plan.value[row][: len(axes)] for row in rows if list(plan.source[row]) == axes]
        first = [places for places in first if len(places) > 2 and max(places) < plan.free]
        for number, places in enumerate(first):
            angle = 2 * np.pi * (number + rng.random() / 2) / len(first)
            values[places[:3]] = 0.3 + rng.random(), np.cos(angle), np.sin(angle)

    def _checked(self, draft: Draft) -> Draft:
        """A draft that floats call a record is rounded, and its exact count replaces theirs."""
        if draft.regions <= self.best.regions:
            return draft
        draft = self._thinned(draft)
        for digits in _roundings(draft.values):
            if self._count(np.array(digits, dtype=float)) >= draft.regions:
                break
        witness = recounted(self._exact(list(map(mpq, digits))), self._linear)
        self._record(witness)
        return draft._replace(regions=min(draft.regions, witness.regions))

    def _thinned(self, draft: Draft) -> Draft:
        """Far more regions than the target would take long to count, so the last nodes go idle."""
        plan, (values, regions) = self._annealer.plan, draft
        for row in reversed(plan.movable) if regions > 2 * self._target + 100 else ():
            fewer, own = values.copy(), plan.value[plan.start[row] : plan.start[row + 1]]
            fewer[own[own < plan.free]] = 0
            if (left := self._count(fewer)) >= self._target:
                values, regions = fewer, left
        return Draft(values, regions)

    def _exact(self, values: list[mpq]) -> Network:
        free = self._network.free_parameters()
        return assign(self._network, dict(zip(free, values, strict=True)))


def parameters_of(concrete: Network, network: Network) -> list[mpq]:
    """The values that the free parameters of a network have in a concrete one, in their order."""
    values = {
        free: value
        for ours, theirs in zip(network.nodes, concrete.nodes, strict=True)
        for free, value in zip(
            (ours.bias, *ours.weights), (theirs.bias, *theirs.weights), strict=True
        )
        if isinstance(free, Free)
    }
    return [values[free] for free in network.free_parameters()]


def _roundings(values: Floats) -> Iterator[list[str]]:
    """The values as decimals with ever more significant digits."""
    return ([f"{value:.{digits}e}" for value in values] for digits in range(17))
