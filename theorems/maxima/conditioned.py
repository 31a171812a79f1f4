"""A search under a side condition or on an interval.

Bounds come from the architecture without the condition, and from a tree of signs that uses it.
Networks come from adapting those of the free architecture, from a walk within the condition, and
from the leaves of the tree.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from graphs.assign import assign
from graphs.formats.nodelink import to_node_link
from graphs.functions.pwl import LINE
from graphs.rationals import Interval as Domain
from graphs.rationals import rational
from theorems.maxima import checkpoint
from theorems.maxima.beside import CHECKING_SHARE, SLICE, narrow_beside
from theorems.maxima.driver import Interval, Progress, Settings
from theorems.maxima.freer import carried, verifying_carried
from theorems.maxima.problem import Json, Problem, digest, pieces_of
from theorems.maxima.shortcuts import from_the_graph
from theorems.provers.conditions.constrained import Constrained, Values, values_of
from theorems.provers.conditions.language import NO_CONDITION, Given
from theorems.provers.conditions.tree import SignTree
from theorems.provers.conditions.witnesses import Witnesses

log = logging.getLogger(__name__)

ALONE = 1.5  # seconds before the free search starts, in which easy questions end
SAVE_EVERY = 2.0  # seconds
SHARES = {"tree": 4.0, "descent": 1.5, "walk": 1.0, "annealing": 1.0}
DELAYS = {"tree": 0.0, "descent": 1.5, "walk": 0.0, "annealing": 0.5}  # easy questions end sooner
_ENDED = object()


@dataclass(frozen=True)
class Named(Problem):
    """A problem whose graph keeps the names of its parameters, as a condition needs."""

    @property
    def stated(self) -> Json:
        return str(self.architecture or "") or to_node_link(self.network, named=True)


@dataclass(frozen=True)
class Conditioned(Named):
    """The networks of an architecture that meet ``given``, with their pieces counted ``on``."""

    given: Given = NO_CONDITION
    on: Domain = LINE

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.constrained

    @cached_property
    def constrained(self) -> Constrained:
        return Constrained(self.network, self.given, self.on)

    @property
    def free(self) -> Problem:
        """The problem without the condition, on the whole line. Its bounds hold here too."""
        return Named(self.network, self.architecture)

    @property
    def stem(self) -> str:
        return f"{super().stem}.given-{digest(self.constrained.stated)[:8]}"

    def theorem(self, kind: str, pieces: int, proof: Json) -> Json:
        theorem = super().theorem(kind, pieces, proof)
        return theorem | {"statement": theorem["statement"] | self.constrained.stated}


def narrow_within(problem: Conditioned, target: int | None, settings: Settings) -> Interval:
    """As `narrow`. If no network meets the condition, the bound is 0 pieces."""
    return _Search(problem, target, settings).run()


class _Search:
    """The methods that use the condition run in this process, and the free search in workers."""

    def __init__(self, problem: Conditioned, target: int | None, settings: Settings) -> None:
        self.problem, self.target, self.settings = problem, target, settings
        self.deadline = time.monotonic() + settings.timeout
        stated = problem.constrained.stated
        self.subject = {"architecture": problem.stated, "pieces": target, **stated}
        self.free_state = settings.checkpoint and settings.checkpoint.with_suffix(
            ".free.checkpoint"
        )
        self.free_lower, self.next_save = 1, 0.0
        self.start_afresh()
        if settings.checkpoint and settings.checkpoint.exists():
            self.resume(settings.checkpoint)

    def start_afresh(self) -> None:
        self.bound = self.settings.verified(
            carried(from_the_graph(self.problem.free), self.problem)
        )
        self.witnesses = Witnesses(self.problem.constrained, self.settings.seed)
        self.tree = SignTree(self.problem.constrained, 0, self.take_model)
        self.methods: dict[str, Iterator[None]] = {
            "tree": self.tree.steps(),
            "walk": self.witnesses.walking(),
            "annealing": self.witnesses.annealing(self.target or self.upper),
        }
        if self.target is None:
            self.methods["descent"] = self.descent()
        self.spent = dict(DELAYS)
        self.resumed = False

    @property
    def upper(self) -> int:
        return pieces_of(self.bound)

    def answered(self) -> bool:
        if self.target is None:
            return self.witnesses.pieces >= self.upper
        return self.witnesses.pieces >= self.target or self.upper < self.target

    def left(self) -> float:
        return self.deadline - time.monotonic()

    def run(self) -> Interval:
        self.work(ALONE)
        if not self.answered() and self.left() > 0:
            self.search_free()
        self.work(self.left())
        if not self.answered():
            self.save()
        elif self.free_state:
            self.free_state.unlink(missing_ok=True)
        lower, values = self.witnesses.pieces, self.witnesses.best
        witness = None if values is None else assign(self.problem.network, values)
        if witness is not None:
            self.settings.verified(self.problem.attains(lower, witness))
        if lower > self.upper:
            raise RuntimeError(f"a network has {lower} pieces, past the bound of {self.upper}")
        return Interval(lower, witness, self.upper, self.bound)

    def work(self, seconds: float) -> None:
        """Give the tree and the searches for networks their shares of so many seconds."""
        stop = time.monotonic() + min(seconds, self.left())
        while not self.answered() and (started := time.monotonic()) < stop:
            self.aim_tree()
            self.tree.deadline = self.deadline - CHECKING_SHARE * self.spent["tree"]
            tree_waits = self.tree.stuck or started >= self.tree.deadline
            able = [name for name in self.methods if name != "tree" or not tree_waits]
            name = min(able, key=lambda each: self.spent[each] / SHARES[each])
            if next(self.methods[name], _ENDED) is _ENDED:
                del self.methods[name]
            self.spent[name] += time.monotonic() - started
            if name == "tree" and (proof := self.tree.proof()):
                self.methods.pop(name, None)
                self.take_bound(self.problem.theorem("at-most", self.tree.pieces, proof))
            if started >= self.next_save:
                self.save()
            if self.settings.report:
                self.settings.report(Progress(self.witnesses.pieces, self.upper, 0.0))

    def descent(self) -> Iterator[None]:
        """Smaller trees, for bounds between the two ends, in case the tree does not close."""
        while (gap := self.upper - self.witnesses.pieces) > 1:
            tree = SignTree(self.problem.constrained, self.upper - gap // 2, self.take_model)
            tree.deadline = self.deadline - CHECKING_SHARE * self.spent["descent"]
            for _ in tree.steps():
                yield
                if tree.stuck or time.monotonic() > tree.deadline:
                    return
                if not self.witnesses.pieces < tree.pieces < self.upper:
                    break
            if proof := tree.proof():
                self.take_bound(self.problem.theorem("at-most", tree.pieces, proof))

    def aim_tree(self) -> None:
        """The tree's first question is whether any network meets the condition."""
        asked = self.witnesses.pieces or self.spent["tree"]
        self.tree.aim(self.target - 1 if self.target and asked else self.witnesses.pieces)

    def take_model(self, model: Values) -> None:
        self.witnesses.offer_model(model)
        if self.target is None:
            self.aim_tree()

    def take_bound(self, bound: Json) -> None:
        try:
            self.bound = min(self.bound, self.settings.verified(bound), key=pieces_of)
        except self.settings.refusals as error:
            if not self.resumed:
                raise
            self.distrust(f"its proofs do not hold ({error})")

    def search_free(self) -> None:
        """Search the free problem, for its bound and for networks to adapt, while that can help."""

        def meanwhile(progress: Progress) -> Interval | None:
            assert progress.best
            self.take_free(progress.best)
            self.work(SLICE)
            of_use = progress.lower < min(self.upper, self.target or self.upper)
            return None if of_use and not self.answered() else progress.best

        verify = verifying_carried(self.problem.free, self.problem, self.settings.verify)
        seconds = max(self.left(), 1e-3)
        settings = replace(
            self.settings, timeout=seconds, checkpoint=self.free_state, verify=verify
        )
        self.take_free(narrow_beside(meanwhile, self.problem.free, self.target, settings))

    def take_free(self, found: Interval) -> None:
        self.bound = min(self.bound, carried(found.bound, self.problem), key=pieces_of)
        if found.attained:
            return  # Its witness has too many pieces to adapt.
        if found.witness and found.lower > max(self.free_lower, self.witnesses.pieces):
            self.free_lower = found.lower
            for _ in self.witnesses.adapt(values_of(self.problem.network, found.witness)):
                if self.answered() or self.left() <= 0:
                    break

    def save(self) -> None:
        if self.settings.checkpoint:
            best, parameters = self.witnesses.best, self.problem.constrained.parameters
            state = {
                "witness": None if best is None else [str(best[free]) for free in parameters],
                "bound": [self.upper, self.bound["proof"]],
                "tree": [self.tree.pieces, self.tree.top],
            }
            checkpoint.write_state(self.settings.checkpoint, self.subject, state)
            self.next_save = time.monotonic() + SAVE_EVERY

    def resume(self, path: Path) -> None:
        try:
            with checkpoint.read_state(path, self.subject) as state:
                self.restore(**state)
        except checkpoint.Unusable as reason:
            self.distrust(str(reason))
        except self.settings.refusals as error:
            self.distrust(f"its proofs do not hold ({error})")
        else:
            log.info("going on from %s", path)
            self.resumed = True

    def restore(self, witness: Json, bound: Json, tree: Json) -> None:
        if witness is not None:
            parameters = self.problem.constrained.parameters
            self.witnesses.offer(dict(zip(parameters, map(rational, witness), strict=True)))
        self.bound = self.settings.verified(
            self.problem.theorem("at-most", int(bound[0]), bound[1])
        )
        self.tree.pieces, self.tree.top = int(tree[0]), dict(tree[1])

    def distrust(self, reason: str) -> None:
        assert self.settings.checkpoint
        kept = checkpoint.set_aside(self.settings.checkpoint)
        log.warning("starting afresh, with the checkpoint set aside as %s: %s", kept, reason)
        self.start_afresh()
