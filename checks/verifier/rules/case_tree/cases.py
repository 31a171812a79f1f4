"""The rule ``case-tree``: no parameters give more than so many pieces.

The ReLUs are decided in order. The verifier lists the patterns of each itself, drops those that
counting or the order rules close, and needs a subtree for each of the rest. A stage is a run of
ReLUs with one ``layer``. Cells that look alike to the later nodes form one piece, which is live if
it is not constant. All counting is in halves of a piece.
"""

from functools import cache
from itertools import groupby
from typing import NamedTuple

from checks.verifier.errors import require
from checks.verifier.exact.network import Net
from checks.verifier.rules.forms import graph_bound
from checks.verifier.solving.solver import Solver

from .cells import Cells, Graph, Json, check_empty
from .orders import Orders
from .patterns import Case, Gain, all_letters, least_letters, split, twin_of


class Size(NamedTuple):
    """A bound on twice the pieces, less one for each constant end piece if it is ``trimmed``.

    Trimmed sizes add up along the line as plain ones do, if each later ReLU has its own bias. It
    then does not switch where two pieces meet, so the output is cut off from x on both sides or on
    neither, and two constant ends become one piece. Only the two outer ends have no partner.
    """

    halves: int
    trimmed: bool


def suffix(graph: Graph, start: int) -> Graph:
    """The nodes from ``start`` on, as a network that can do all that they can do on one piece.

    There each earlier node is affine in x, so it acts as a weight from x and a bias.
    """
    net = graph.net[:1]
    for node, edges in zip(graph.net[start:], graph.edges[start:], strict=True):
        at, early = len(net), any(source < start for source in edges)
        old = {max(s - start + 1, 0): w if s >= start else "any" for s, w in edges.items()}
        new = {s: f"{s} to {at}" if isinstance(w, str) else w for s, w in old.items()}
        bias = f"bias of {at}" if early or isinstance(node.bias, str) else node.bias
        net.append(node._replace(bias=bias, incoming=new))
    return Graph(net)


class Tree:
    """The check of one tree. ``sizes`` bounds the suffix from each stage on, and from the end."""

    def __init__(self, graph: Graph, bound: Size, lemmas: dict[int, Size], solver: Solver):
        self.graph, self.bound, self.solver = graph, bound, solver
        self.following = dict(zip([0, *graph.relus], [*graph.relus, len(graph.net)], strict=True))
        self.stage = {relu: stage for stage in graph.stages for relu in stage}
        self.forms = cache(self._forms)
        self.twin = cache(lambda relu: twin_of(graph, self.stage[relu], relu))
        self.sizes = {len(graph.net): Size(2, False)}
        for stage in reversed(graph.stages):
            halves, trimmed = self.sizes[self.following[stage[-1]]]
            counted = Size(halves * (self.forms(stage[0], stage[-1]) + 1), trimmed)
            self.sizes[stage[0]] = lemmas.get(stage[0], counted)
        sharp = all(graph.own_bias(relu) for stage in graph.stages[1:] for relu in stage)
        require(sharp or not any(size.trimmed for size in lemmas.values()), "ends cannot merge")

    def _forms(self, first: int, last: int) -> int:
        """The affine forms of the ReLUs in a range of nodes, where all before it are affine."""
        net = self.graph.net
        before = [node._replace(kind="linear", layer=0) for node in net[:first]]
        return graph_bound(before + [node._replace(layer=1) for node in net[first : last + 1]]) - 1

    def _room(self, trimmed: bool, live: list[bool]) -> int:
        """The halves that the bound leaves for the live pieces. A constant piece never splits.

        Outer ends give trimmed sizes two halves back at most, and twice the pieces is even.
        """
        ends = (2 - live[0] - live[-1]) * (trimmed or self.bound.trimmed)
        return self.bound.halves - (trimmed > self.bound.trimmed) - 2 * live.count(False) + ends

    def _fewest(self, stage: list[int], live: list[bool]) -> int:
        """How often a stage's first ReLU must switch. Where it does not, there are fewer forms."""
        most, later = self.sizes[stage[0]], self.sizes[self.following[stage[-1]]]
        steady = later.halves * (self.forms(stage[0] + 1, stage[-1]) + 1)
        if (
            stage[0] == self.graph.relus[0]
            or most.halves <= steady
            or not self.graph.own_bias(stage[0])
        ):
            return 0
        spare = self._room(most.trimmed or later.trimmed, live) - steady * sum(live)
        return spare // (most.halves - steady) + 1

    def _gain(self, cells: Cells, relu: int, later: Size) -> Gain:
        """The halves that each cell adds: a piece starts at its left end, or at its switch."""
        after = self.following[relu]
        looks = [[self.graph.look(after, cell | on << relu) for on in (0, 1)] for cell in cells]

        def gain(place: int, was: int, left: int, right: int) -> int:
            first, second = looks[place][left], looks[place][right]
            pieces = [first] * (place == 0 or looks[place - 1][was] != first)
            pieces += [second] * (left != right)
            ends = (place == 0 and not first[0]) + (place == len(cells) - 1 and not second[0])
            worth = sum(later.halves if live else 2 for live, _ in pieces)
            return worth - ends * (later.trimmed or self.bound.trimmed)

        return gain

    def check_leaf(self, case: Case, leaf: Json) -> None:
        """The case is empty. A sign on which all of its worlds agree may be assumed."""
        choices = [signs for signs, _ in case.worlds]
        agreed = {w: up for w, up in choices[0].items() if all(s[w] == up for s in choices)}
        check_empty(self.graph, case.orders.cells, case.last, agreed, leaf, self.solver)

    def check_crossings(self, case: Case, node: Json) -> int:
        """No affine function of what a stage reads changes sign more often than the node says.

        The stage's first ReLU can be any such function, and sign changes survive a small change.
        A function crosses as often as its negative, so it may start off.
        """
        graph, relu, limit = self.graph, self.following[case.last], node["crossings"]
        free = all(graph.edges[relu].get(s) in graph.private for s in graph.needed(relu))
        require(free and all(map(graph.own_bias, self.stage[relu])), "this stage is not free")
        require(type(limit) is int and limit >= 0, "bad number of crossings")
        letters = all_letters(graph, case.orders.cells, relu)
        letters[0] = letters[0].replace("+", "").replace("d", "")
        more = range(limit + 1, len(letters) + 1)
        for pattern, below in split(case, relu, letters, lambda _p, _w, a, b: a ^ b, limit, more):
            require(pattern in node.get("above", {}), f"{pattern} crosses more than {limit} times")
            self.check_leaf(below, node["above"][pattern])
        return int(limit)

    def check(self, case: Case, node: Json, crossings: int) -> None:
        """No network of the case exceeds the bound. No form of this stage has more ``crossings``.

        Each live piece ends with the size of the later stages at most, and each crossing that is
        still to come in this stage adds one live piece.
        """
        graph, cells, relu = self.graph, case.orders.cells, self.following[case.last]
        if "multipliers" in node or "nlsat" in node:
            return self.check_leaf(case, node)
        live = [look[0] for look, _ in groupby(graph.look(relu, cell) for cell in cells)]
        if relu == len(graph.net):
            fits = 2 * sum(live) <= self._room(False, live)
            return require(fits, f"a case with {len(live)} pieces is not closed")
        stage, fewest = self.stage[relu], 0
        later, forms = self.sizes[self.following[stage[-1]]], self.forms(stage[0], stage[-1])
        if relu == stage[0]:
            crossings = self.check_crossings(case, node) if "crossings" in node else sum(live)
            fewest, halves = (
                self._fewest(stage, live),
                (sum(live) + forms * crossings) * later.halves,
            )
            if crossings < fewest or halves <= self._room(later.trimmed, live):
                return None
        done = self.forms(stage[0], relu)
        room = self._room(later.trimmed, [True]) - (forms - done) * crossings * later.halves
        switches = range(fewest, (done - self.forms(stage[0], relu - 1)) * crossings + 1)
        letters, gain = least_letters(graph, cells, relu, self.twin), self._gain(cells, relu, later)
        for pattern, below in split(case, relu, letters, gain, room, switches):
            require(pattern in node.get("cases", {}), f"the case {pattern} is missing")
            self.check(below, node["cases"][pattern], crossings)
        return None

    def check_root(self, node: Json) -> None:
        start = Orders(self.graph, (0,), 0)
        self.check(Case(0, start, [({}, start.known)]), node, 1)


def check_case_tree(net: Net, pieces: int, proof: Json, solver: Solver) -> None:
    """``tree`` covers all cases. ``suffixes`` bound what follows some stages, shortest first."""
    graph, lemmas = Graph(net), dict[int, Size]()
    given = {int(start): lemma for start, lemma in proof.get("suffixes", {}).items()}
    for start, lemma in sorted(given.items(), reverse=True):
        require(any(stage[0] == start for stage in graph.stages[1:]), "a suffix starts at no stage")
        trimmed = "halves" in lemma
        size = Size(lemma["halves"] if trimmed else 2 * lemma["pieces"], trimmed)
        require(type(size.halves) is int and size.halves >= 2, "bad size of a suffix")
        later = {at - start + 1: known for at, known in lemmas.items()}
        Tree(suffix(graph, start), size, later, solver).check_root(lemma["tree"])
        lemmas[start] = size
    bound = Size(2 * pieces, False)
    Tree(graph, bound, lemmas, solver).check_root(proof["tree"])
