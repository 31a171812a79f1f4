"""The rule ``ranks``: upper bounds on activation regions that know the rank of each region.

What a layer reads is affine in the inputs on each region of the layers before. If that map has rank
r, the layer cuts the region as it would cut r-space. Each ReLU that is then off is one value fewer
to pass on. For plain layers this gives the bound of Serra, Tjandraatmadja and Ramalingam.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import comb, inf

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Node, inputs
from checks.verifier.formulas.terms import (
    ONE,
    ZERO,
    Choice,
    Letter,
    Sum,
    Term,
    call,
    letters,
    over_layers,
    substitute,
    term,
    varying,
)
from checks.verifier.formulas.values import constant, folded
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import KINDS, Family, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.citing import ANY_FAMILY, Steps, compare, family_of
from checks.verifier.rules.pieces.forms import relu_forms
from checks.verifier.rules.regions.sums import bundles, new_index, termwise

LEFT, RANK = Letter("_j"), Letter("_r")
MAX_NESTING = 8  # runs of layers, each of which adds one sum to the formula

Stage = dict[int, Node]


def _zaslavsky(hyperplanes: int, dimension: int) -> int:
    return sum(comb(hyperplanes, j) for j in range(min(hyperplanes, dimension) + 1))


def _groups(stage: Stage) -> list[set[int]]:
    """The nodes that lead to the stage's ReLUs, in groups that read nothing of each other."""
    groups: list[set[int]] = []
    below: dict[int, set[int]] = {}
    for index, node in stage.items():
        below[index] = {index}.union(*(below[at] for at in node.incoming if at in stage))
        if node.kind == "relu":
            joined = below[index].union(*(each for each in groups if each & below[index]))
            groups = [*(each for each in groups if not each & joined), joined]
    return groups


def _most_parts(stage: Stage, top: int) -> list[int]:
    """For each dimension up to ``top``, into how many parts the stage can cut such a space.

    A group alone cuts one part in two, again and again. Each cut lies in a hyperplane, and there
    it meets as many parts of the other groups at most as they make in one dimension less.
    """
    forms, parts = relu_forms(stage), [1] * (top + 1)
    for group in _groups(stage):
        own = [forms[at] for at in group if at in forms]
        entries = sum(not stage[at].incoming.keys() <= group for at in group)
        for rank in range(top, 0, -1):
            cuts = min(_zaslavsky(sum(own), min(rank, entries)), 2 ** len(own)) - 1
            parts[rank] += cuts * parts[rank - 1]
    hyperplanes = sum(forms.values())
    return [min(each, _zaslavsky(hyperplanes, rank)) for rank, each in enumerate(parts)]


def tally_by_rank(net: Net) -> int:
    """The bound for any graph. Each run of nodes with one layer is a stage.

    A higher rank allows more cuts later. So the parts are taken to have as few ReLUs off as the
    number of such patterns allows.
    """
    net = [n._replace(incoming={at: w for at, w in n.incoming.items() if w != 0}) for n in net]
    last_reader = {at: index for index, node in enumerate(net) for at in node.incoming}
    regions = Counter({min(inputs(net), sum(node.kind == "relu" for node in net)): 1})
    for _, run in groupby(enumerate(net), lambda item: item[1].layer):
        if not (stage := {index: node for index, node in run if node.kind != "input"}):
            continue
        end, relus = max(stage), {at for at, node in stage.items() if node.kind == "relu"}
        known = (at for at in last_reader if at <= end or net[at].kind == "input")
        passed = {at for at in known if last_reader[at] > end}
        shown, hidden = len(relus & passed), len(relus - passed)
        most, before, regions = _most_parts(stage, max(regions)), regions, Counter()
        for rank, count in before.items():
            left = most[rank]
            for off in range(shown + 1):
                if parts := min(left, comb(shown, off) << hidden):
                    regions[min(rank, len(passed) - off)] += count * parts
                    left -= parts
    return regions.total()


def _most_cut(family: Family, run: Run, rank: Term) -> Term:
    """Into how many parts a layer can cut a space of this dimension."""
    pieces, ties = family.activation.pieces, KINDS[family.kind].ties
    states = folded(term(2) ** (pieces - 1)) if family.activation.name == "maxout" else pieces
    if ties == "none":
        return bundles(run.width, folded(states - 1), rank)
    return bundles(folded(call("ceil", run.width / run.chain)), folded(states**run.chain - 1), rank)


def _through(family: Family, run: Run, rank: Term, later: Callable[[Term], Term]) -> Term:
    """What a run and those after it make of a region of this rank, from what the later make."""
    kind = KINDS[family.kind]
    if run.count != ONE or varying(run) or kind.skips:
        return over_layers(_most_cut(family, run, rank), run.count) * later(rank)
    if kind.ties != "none" or family.activation.name != "relu":
        return _most_cut(family, run, rank) * later(folded(call("min", rank, run.width)))
    off = new_index(rank)
    parts = call("binomial", run.width, off) * later(call("min", rank, run.width - off))
    last = min((family.inputs, run.width), key=lambda size: constant(size) or inf)  # either will do
    return Sum(Choice(off <= call("min", rank, run.width), parts, ZERO), off.name, ZERO, last)


@dataclass(frozen=True)
class Ranks(Rule[AtMost]):
    """One architecture is tallied. For a family the tally is a formula, with a sum for each layer.

    The ``potential`` bounds what _j of the repeated layers make of a region of rank _r. With
    ``termwise``, the formula and the claim are sums, and are compared summand by summand.
    """

    name = "ranks"
    accepts = ANY_FAMILY | {"AtMost", "graph", "varying", "inputs", "linear"}

    potential: Term | None = None
    termwise: bool = False
    ratio: Term = ONE
    steps: Steps = ()

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        scope = Scope.of(statement)
        yield Fact.HYPERPLANES
        yield Fact.RANKS
        if not letters(statement.networks):
            bound = term(tally_by_rank(template(statement.networks)))
        else:
            family = family_of(statement.networks)
            require(len(family.runs) <= MAX_NESTING, f"more than {MAX_NESTING} widths are listed")
            yield from self._potential_holds(family, scope)
            bound = self._from_run(family, 0, family.inputs)
        if self.termwise:
            yield termwise(bound, statement.amount, scope)
        else:
            yield from compare(bound, "<=", statement.amount, scope, self.ratio, self.steps)

    def _from_run(self, family: Family, place: int, rank: Term) -> Term:
        """What the runs from this place on make of a region of this rank."""
        run = family.runs[place]
        if place + 1 < len(family.runs):
            return _through(family, run, rank, lambda r: self._from_run(family, place + 1, r))
        if self.potential is not None:
            return substitute(self.potential, {LEFT.name: run.count, RANK.name: rank})
        return over_layers(_most_cut(family, run, rank), run.count)

    def _potential_holds(self, family: Family, scope: Scope) -> Iterator[Holds]:
        """By induction on the layers that are left."""
        if (potential := self.potential) is None:
            return
        require(not varying(family, potential), "a potential needs layers that do not vary")
        known = scope.fixed & (RANK >= 0) & (family.inputs >= RANK)
        layer = replace(family.runs[-1], count=ONE)
        step = _through(family, layer, RANK, lambda r: substitute(potential, {RANK.name: r}))
        yield Holds(substitute(potential, {LEFT.name: ZERO}) >= 1, known)
        yield Holds(step <= substitute(potential, {LEFT.name: LEFT + 1}), known & (LEFT >= 0))
