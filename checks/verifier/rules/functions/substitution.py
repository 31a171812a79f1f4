"""The rule ``substitution``: by cases, a group of old neurons is affine in a group of new ones.

The next layer then takes the mixes into its weights. The statement decides what a group is.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    Condition,
    Letter,
    Or,
    Term,
    all_of,
    call,
    is_whole,
    letters,
    term,
    total,
    varying,
)
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Activation, Family, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import Includes
from checks.verifier.rules.fitting import fits
from checks.verifier.rules.functions.layers import (
    MAX_GROUP,
    Row,
    affine,
    are_mixes,
    maps_of,
    neurons,
)

RELU, VALUE = ACTIVATIONS["relu"], Letter("s")


@dataclass(frozen=True)
class Replacement:
    """``when`` a condition holds, the old neurons are these ``mixes`` of the last of ``layers``."""

    layers: tuple[tuple[Row, ...], ...]
    mixes: tuple[Row, ...]
    when: Condition = TRUE

    def replaces(
        self, old: Sequence[Term], sums: Sequence[Term], activation: Activation
    ) -> Generator[Obligation, None, int]:
        """The plain layers, on any sums that meet ``when``, do so. Their width is returned."""
        require(1 <= len(self.layers) <= MAX_GROUP, f"expected from 1 to {MAX_GROUP} layers")
        require(len({*map(len, self.layers)}) == 1, "the layers differ in width")
        new = sums
        for rows in self.layers:
            new = neurons(activation, [affine(row, new, ()) for row in rows])
        yield Holds(are_mixes(old, self.mixes, new, ()), self.when, frozenset(letters(*sums)))
        return len(new)


def _new_activation(outer: Family) -> Activation:
    """The activation of new neurons. A maxout neuron of any higher rank can repeat a map."""
    activation = outer.activation
    return ACTIVATIONS["maxout"] if activation.name == "maxout" else activation


@dataclass(frozen=True)
class Substitution(Rule[Includes]):
    """Old neurons give way to new ones, which the ``cases`` give.

    They make plain neurons linked, or make any neurons plain ones of the outer activation. Further
    neurons ``carry`` a value s on: a stream past its block, or the output through more layers.
    If the output alone reads the layer, the ``last`` cases may link its last pairs.
    """

    name = "substitution"
    accepts = frozenset({"Includes", "feedforward", "linked", "residual", "densenet", "where"})
    accepts |= {*ACTIVATIONS, "varying", "inputs", "first_layer", "repeat", "pairs"}

    cases: tuple[Replacement, ...] = ()
    carry: Replacement | None = None
    last: tuple[Replacement, ...] = ()

    def obligations(self, statement: Includes) -> Iterator[Obligation]:
        yield Fact.SUBSTITUTION
        family, outer, scope = statement.networks, statement.outer, Scope.of(statement)
        if outer.kind == "linked":
            require(self.cases and self.carry is None, "linking takes cases alone")
            yield from self._link_pairs(statement)
            return
        require(statement.pairs is None and not self.last, "only a linked layer has pairs")
        depth = 1  # of what one layer becomes
        if self.cases:
            family, depth = yield from self._made_plain(family, _new_activation(outer))
        if statement.repeat != ONE:
            require(whole(statement.repeat) == depth and self.carry is None, "another repeat")
        elif depth > 1:
            require(not varying(family), "layers that vary need a repeat")
            runs = tuple(replace(run, count=run.count * depth) for run in family.runs)
            family = replace(family, runs=runs)
        if KINDS[family.kind].stream and KINDS[outer.kind].keeps:
            family = replace(family, kind=outer.kind)  # the stream is a mix of all that is kept
        if self.carry is not None:
            family = yield from _carrying(self.carry, family, outer, scope)
        yield from fits(family, outer, scope)

    def _made_plain(
        self, family: Family, activation: Activation
    ) -> Generator[Obligation, None, tuple[Family, int]]:
        """A chain with any sums g1, g2, ... becomes plain layers, a whole multiple as wide.

        A layer's last chain may be short, so there is one case for each length.
        """
        longest = max(whole(run.chain) for run in family.runs)
        require(len(self.cases) == longest <= MAX_GROUP, "expected one case for each length")
        maps, shapes = maps_of(family.activation), set()
        require(maps <= MAX_GROUP, "the rank is too large")
        for length, case in enumerate(self.cases, 1):
            require(case.when == TRUE, "a case must hold for all sums")
            sums = [Letter(f"g{j + 1}") for j in range(length * maps)]
            old = neurons(family.activation, sums, length)
            width = yield from case.replaces(old, sums, activation)
            shapes.add((-(-width // length), len(case.layers)))
        factor, depth = max(shapes)
        require(all(each == depth for _, each in shapes), "the cases differ in depth")
        skips = KINDS[family.kind].skips
        require(depth == 1 or not skips, "a layer with a skip must stay one layer")
        runs = tuple(
            Run(run.width if factor == 1 else run.width * factor, ONE, run.count)
            for run in family.runs
        )
        kind = family.kind if skips else "feedforward"
        return replace(family, kind=kind, runs=runs, activation=activation), depth

    def _link_pairs(self, statement: Includes) -> Iterator[Obligation]:
        """Any m plain neurons relu(aj * x + bj) can become a linked pair and m - 2 plain ones.

        This is done again and again in the first layer, once for each pair.
        """
        inner, outer, scope = statement.networks, statement.outer, Scope.of(statement)
        first, paired, m = inner.runs[0], outer.runs[0], len(self.cases[0].mixes)
        require(statement.repeat == inner.inputs == ONE, "expected one input, and no repeat")
        require(inner.kind in ("feedforward", "linked"), "expected a network without skips")
        require(inner.activation == RELU and not varying(first), "expected a first layer of ReLUs")
        require((first.chain, first.count, paired.chain) == (ONE, ONE, term(2)), "expected pairs")
        linked = replace(
            inner, kind="linked", runs=(replace(first, chain=term(2)), *inner.runs[1:])
        )
        yield from fits(linked, outer, scope, exactly=True)
        pairs = first.width // 2 if statement.pairs is None else statement.pairs
        most = first.width if statement.first_layer == TRUE else ONE
        enough = pairs * 2 - 2 + m <= first.width
        if self.last:
            before = pairs - (yield from _linked_in_a_sum(self.last))
            has_room = (before * 2 - 2 + m <= first.width) & (pairs * 2 <= first.width)
            enough |= inner.depth().equals(1) & (before >= 0) & has_room
        enough &= term(m) >= 2
        require(not varying(pairs), "the number of pairs must not vary from layer to layer")
        yield Holds((pairs >= 1) & (pairs <= most) & is_whole(pairs) & enough, scope.fixed)
        x, places = Letter("x"), range(1, m + 1)
        old = neurons(RELU, [Letter(f"a{j}") * x + Letter(f"b{j}") for j in places])
        known = frozenset(letters(*old) - {"x"})
        cases = tuple(case.when for case in self.cases)
        require(letters(statement.first_layer, cases) <= known, "a case has a stray letter")
        yield Holds(Or(cases), statement.first_layer, known)
        for case in self.cases:
            require([*map(len, case.layers)] == [m], "expected one new layer, as wide as the old")
            new = neurons(RELU, [affine(row, [x], known) for row in case.layers[0]], links=1)
            goal = are_mixes(old, case.mixes, new, known)
            yield Holds(goal, statement.first_layer & case.when, known | {"x"})


def _linked_in_a_sum(cases: Sequence[Replacement]) -> Generator[Obligation, None, int]:
    """Any sum of 2n plain neurons is a mix of n linked pairs, and n is returned.

    Up to a constant the sum is that of cj * relu(ej * (x - tj)), with each ej 1 or -1, and with
    t1 <= t2 <= ...: a neuron's scale goes into cj, and one without slope has cj = 0.
    """
    width, x = len(cases[0].layers[0]), Letter("x")
    require(width % 2 == 0 and 2 <= width <= MAX_GROUP, "expected a few whole pairs")
    c, e, t = ([Letter(f"{stem}{j + 1}") for j in range(width)] for stem in "cet")
    old = total(*(c[j] * call("relu", e[j] * (x - t[j])) for j in range(width)))
    signs = all_of(*(sign.equals(1) | sign.equals(-1) for sign in e))
    normal = signs & all_of(*(left <= right for left, right in pairwise(t)))
    known, whens = frozenset(letters(*c, *e, *t)), tuple(case.when for case in cases)
    require(letters(whens) <= known, "a case has a stray letter")
    yield Holds(Or(whens), normal, known)
    for case in cases:
        require([*map(len, case.layers)] == [width], "expected one new layer, as wide as the old")
        sums = [affine(row, [x], known) for row in case.layers[0]]
        new = [each for j in range(0, width, 2) for each in neurons(RELU, sums[j : j + 2], links=1)]
        yield Holds(are_mixes([old], case.mixes, new, known), normal & case.when, known | {"x"})
    return width // 2


def _carrying(
    carry: Replacement, family: Family, outer: Family, scope: Scope
) -> Generator[Obligation, None, Family]:
    """The family with its stream carried by neurons if the outer has none, and as deep as that.

    Further layers carry the output or, if only s >= 0 can be carried, each ReLU of the last layer.
    """
    require(len(carry.layers) == 1, "a value is carried by one layer")
    activation, last = _new_activation(outer), family.runs[-1]
    yield Holds(activation.pieces <= family.activation.pieces, scope.fixed)
    width: Term = term((yield from carry.replaces([VALUE], [VALUE], activation)))
    if carry.when != TRUE:
        is_relu = family.activation == RELU and not KINDS[family.kind].skips and not varying(last)
        require(is_relu and carry.when == (VALUE >= 0), "only a ReLU is known to have a sign")
        yield Holds(last.count >= 1, scope.fixed)
        width *= last.width
    runs = family.runs
    if KINDS[family.kind].stream and not KINDS[outer.kind].stream:
        runs = tuple(replace(run, width=run.width + family.inputs * width) for run in runs)
        family = replace(family, kind="feedforward")
    elif KINDS[family.kind].skips:
        width = ONE  # nothing need read the further layers
    further = outer.depth() - family.depth()
    yield Holds(further >= 0, scope.fixed)
    return replace(family, runs=(*runs, Run(width, ONE, further)))
