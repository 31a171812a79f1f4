"""Work that this process does while the workers of a search run."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from theorems.maxima.driver import Interval, Progress, Settings, narrow
from theorems.maxima.freer import carried, untied, verifying_carried
from theorems.maxima.problem import Json, Problem, pieces_of
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import NO_CONDITION
from theorems.provers.conditions.tree import SignTree

HEAD_START = 1.0  # seconds for which a search runs with nothing beside it
SLICE = 0.5  # seconds of other work between two looks at its workers
UNTIED_SHARE = 1 / 3  # of the time limit
CHECKING_SHARE = 0.7  # the time to verify a tree, over the time that it took to find


class _Enough(Exception):
    """Ends a search from within its report of progress."""

    def __init__(self, best: Interval) -> None:
        self.best = best


def narrow_beside(
    other_work: Callable[[Progress], Interval | None],
    problem: Problem,
    target: int | None,
    settings: Settings,
) -> Interval:
    """`narrow`, with other work done here while its workers run. An interval from that ends it."""
    start = time.monotonic() + HEAD_START

    def report(progress: Progress) -> None:
        if time.monotonic() >= start and (best := other_work(progress)):
            raise _Enough(best)

    try:
        return narrow(problem, target, replace(settings, report=report))
    except _Enough as enough:
        return enough.best


def _bound_untied(problem: Problem, target: int | None, settings: Settings) -> list[Json]:
    """What a short search proves once shared weights are set free, if there are any."""
    if (freer := untied(problem)) is None:
        return []
    verify = verifying_carried(freer, problem, settings.verify)
    seconds = UNTIED_SHARE * settings.timeout
    brief = replace(settings, timeout=seconds, checkpoint=None, verify=verify, report=None)
    return [carried(narrow(freer, target, brief).bound, problem)]


def narrow_with_signs(problem: Problem, target: int | None, settings: Settings) -> Interval:
    """The usual search with a tree of signs beside it, and any bound of the graph untied."""
    deadline = time.monotonic() + settings.timeout
    tree = SignTree(Constrained(problem.network, NO_CONDITION), 0, lambda _model: None)
    tree.deadline = deadline - settings.timeout * CHECKING_SHARE / (1 + CHECKING_SHARE)
    steps, bounds = tree.steps(), _bound_untied(problem, target, settings)

    def tightened(found: Interval) -> Interval:
        bound = min([found.bound, *bounds], key=pieces_of)
        return found._replace(upper=pieces_of(bound), bound=bound)

    def grow(progress: Progress) -> Interval | None:
        assert progress.best and progress.best.witness
        best = tightened(progress.best)
        if settings.report:
            settings.report(progress._replace(upper=best.upper))
        if not best.lower < (target or best.upper) <= best.upper:
            settings.verified(best.lower_theorem(problem))
            return best
        tree.aim(target - 1 if target else best.lower)
        stop = min(time.monotonic() + SLICE, tree.deadline)
        while not tree.stuck and not tree.proof() and time.monotonic() < stop:
            next(steps)
        if proof := tree.proof():
            bounds.append(settings.verified(problem.theorem("at-most", tree.pieces, proof)))
        return None

    rest = replace(settings, timeout=max(deadline - time.monotonic(), settings.timeout / 2))
    return tightened(narrow_beside(grow, problem, target, rest))
