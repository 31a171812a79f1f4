"""The proof search as pure functions on plain data, so that any pool of workers can drive it."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.network import Free, Network
from theorems.provers.bounds import piece_bound
from theorems.provers.case_trees.cases import Case, OutOfTime
from theorems.provers.case_trees.counting import Size
from theorems.provers.case_trees.explore import Explorer, Tree
from theorems.provers.case_trees.leaves import witness
from theorems.provers.case_trees.loops import Loops
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape
from theorems.provers.case_trees.suffixes import Lemma, find_factors, holes, shape_of

Json: TypeAlias = Any
Task: TypeAlias = str  # the stages' factors, then "/CROSSINGS:PATTERN" for each decided ReLU

ROOT: Task = ""
MAX_NODES = 62  # so that a set of nodes fits in a machine word; with more, every task stays open
COMPILING_SECONDS = 20  # A search with less time left does not wait for the compiler.
MAX_PREFIXES = 8
LEMMA_SECONDS = COMPILING_SECONDS - 1  # ample for a few neurons, which are not worth compiling for


class Goal(NamedTuple):
    """No parameters give the network more than ``pieces`` pieces."""

    network: Network
    pieces: int


class Step(NamedTuple):
    """What a slice of work on one task gave. ``proof`` is None if it gave nothing."""

    proof: Tree | None
    tasks: dict[Task, float]  # the holes in the proof, each with its share of this task
    network: Network | None  # has more pieces than the goal allows
    prefixes: list[dict[Free, mpq]]  # first neurons of cases that could not be closed


class Outcome(NamedTuple):
    """A proof of the bound, or a network that exceeds it, or neither."""

    proof: Json | None
    network: Network | None


class _Exceeded(Exception):
    def __init__(self, network: Network) -> None:
        self.network = network


class _Search(Explorer):
    """Ends at the first network past the bound, and keeps the near misses."""

    def __init__(self, shape: Shape, bound: Size, factors: list[Size], deadline: float) -> None:
        super().__init__(shape, bound, factors, deadline)
        self.prefixes: list[dict[Free, mpq]] = []

    def stuck(self, values: dict[Free, mpq] | None) -> None:
        if values is not None and (network := witness(self.shape, values, self.bound.halves // 2)):
            raise _Exceeded(network)
        if (model := self.deepest_model()) and model not in self.prefixes:
            self.prefixes = [model, *self.prefixes][:MAX_PREFIXES]


def _written(lemma: Lemma) -> Json:
    halves, trimmed = lemma.size
    return (
        {"halves": halves, "tree": lemma.tree}
        if trimmed
        else {"pieces": halves // 2, "tree": lemma.tree}
    )


def work(goal: Goal, task: Task, seconds: float, seconds_left: float = 0) -> Step:
    """Work on the subtree of one task for about ``seconds``, of those left to the whole search."""
    deadline, nothing = time.monotonic() + seconds, Step(None, {}, None, [])
    if len(goal.network.nodes) > MAX_NODES:
        return nothing
    shape, bound = shape_of(goal.network), Size(2 * goal.pieces, False)
    stem, *path = task.split("/")
    case, crossings = Case.root(shape, Loops(seconds_left >= COMPILING_SECONDS)), "1"
    try:
        if task == ROOT:
            factors, lemmas = find_factors(case, bound, deadline)
        else:
            factors, lemmas = [Size.parse(size) for size in stem.split(",")], {}
        for step in path:
            crossings, pattern = step.split(":")
            if (child := case.with_pattern(pattern)) is None:
                return Step({}, {}, None, [])
            case = child
    except (OutOfTime, TooLarge):
        return nothing
    search = _Search(shape, bound, factors, deadline)
    try:
        tree = search.explore(case, int(crossings), task or ",".join(map(str, factors)))
    except _Exceeded as exceeded:
        return nothing._replace(network=exceeded.network)
    if isinstance(tree, str):
        return nothing._replace(prefixes=search.prefixes)
    tree = tree or {}
    if lemmas:
        tree = tree | {"suffixes": {str(at): _written(lemma) for at, lemma in lemmas.items()}}
    return Step(tree, dict(holes(tree)), None, search.prefixes)


def assemble(goal: Goal, proofs: Mapping[Task, Tree | None]) -> Json:
    """The whole proof, from the ``proof`` of each task's last step. No task may be left."""

    def filled(part: Tree | Task) -> Tree:
        tree = proofs.get(part) if isinstance(part, str) else part
        if tree is None:
            raise ValueError(f"the case {part!r} of at most {goal.pieces} pieces is still open")
        cases = {pattern: filled(below) for pattern, below in tree.get("cases", {}).items()}
        return tree | ({"cases": cases} if cases else {})

    tree = filled(ROOT)
    lemmas = {"suffixes": tree.pop("suffixes")} if "suffixes" in tree else {}
    return {"rule": "case-tree", **lemmas, "tree": tree}


def prove_at_most(network: Network, pieces: int, seconds: float) -> Outcome:
    """Prove that no parameters give more than ``pieces`` pieces, or find some that do."""
    goal, deadline = Goal(network, pieces), time.monotonic() + seconds
    proofs: dict[Task, Tree | None] = {}
    waiting = [ROOT]
    while waiting:
        if (left := deadline - time.monotonic()) <= 0:
            return Outcome(None, None)
        task = waiting.pop(0)
        step = work(goal, task, left / (len(waiting) + 1) ** 0.5, left)
        if step.proof is None and (step.network or not waiting):
            return Outcome(None, step.network)
        proofs[task] = step.proof
        waiting += [task] if step.proof is None else step.tasks
    return Outcome(assemble(goal, proofs), None)


def least_bound(network: Network) -> tuple[int, Json]:
    """The most pieces of a network of a few neurons, with the proof that it has no more."""
    pieces = piece_bound(network)
    proof: Json = {"rule": "forms"}
    while better := prove_at_most(network, pieces - 1, LEMMA_SECONDS).proof:
        pieces, proof = pieces - 1, better
    return pieces, proof
