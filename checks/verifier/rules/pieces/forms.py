"""The rule ``forms``: upper bounds from counting the affine forms that each neuron can take.

On a region where the earlier layers are affine, each form of a neuron bends along one hyperplane.
So a layer with F such bends cuts a piece into F + 1 at most.
"""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import prod

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Net, Node, inputs
from checks.verifier.formulas.terms import (
    ONE,
    ZERO,
    Choice,
    Condition,
    Letter,
    Term,
    call,
    over_layers,
    product,
    substitute,
    term,
    varying,
)
from checks.verifier.formulas.values import constant, folded
from checks.verifier.kernel.checker import Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import KINDS, Budget, Family, Graph, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost
from checks.verifier.rules.citing import ANY_FAMILY, Steps, by_invariant, compare, in_steps

MAX_UNROLLED = 200
DONE, PIECES, LIVE = Letter("_j"), Letter("_pieces"), Letter("_live")


def relu_forms(stage: Mapping[int, Node]) -> dict[int, int]:
    """How many affine forms each ReLU's sum takes, where all nodes before the stage are affine.

    A node has a form for each choice of its sources' forms, and for each pattern of the ReLUs
    that it depends on, whichever are fewer.
    """
    forms: dict[int, int] = {}
    switches: dict[int, set[int]] = {}  # the ReLUs of this stage that a node depends on
    of_relus = {}
    for index, node in stage.items():
        sources = [at for at, weight in node.incoming.items() if at in forms and weight != 0]
        switches[index] = set().union(*(switches[at] for at in sources))
        forms[index] = min(prod(forms[at] for at in sources), 2 ** len(switches[index]))
        if node.kind == "relu":
            of_relus[index] = forms[index]
            forms[index] += 1
            switches[index].add(index)
    return of_relus


def graph_bound(net: Net) -> int:
    """The bound on pieces of any DAG of one input. Each run of nodes with one layer is a stage."""
    require(inputs(net) <= 1, "expected one input")
    stages = groupby(enumerate(net), lambda item: item[1].layer)
    return prod(sum(relu_forms(dict(stage)).values()) + 1 for _, stage in stages)


def bends(family: Family, run: Run) -> Term:
    """How many bends one layer of the run has, on a region of the layers before."""
    ties, pieces = KINDS[family.kind].ties, family.activation.pieces
    if ties == "none" or run.chain == ONE:
        return run.width if pieces == term(2) else folded(pieces - 1) * run.width

    def of_group(size: Term) -> Term:
        if ties == "previous" and family.activation.name == "relu":
            return size * (size + 1) / 2  # neuron j sees the forms of the one before, and zero
        return pieces**size - 1  # each neuron may cut every part that those before it made

    if run.chain == run.width:
        return of_group(run.width)
    return run.width // run.chain * of_group(run.chain) + of_group(run.width % run.chain)


def live_after(family: Family, run: Run) -> Term:
    """Into how many live stretches a layer cuts one.

    On a live stretch the last layer's values move one way along one line, and outside all such
    stretches they are constant. If the activation has flat pieces, these are just the pieces that
    are not constant. One neuron that never falls keeps a stretch whole.
    """
    activation, parts = family.activation, bends(family, run) + 1
    if KINDS[family.kind].skips:
        return parts
    if activation.flat:
        return call("min", parts, activation.pieces**run.width - term(activation.flat) ** run.width)
    if activation.slope is not None and activation.slope >= 0:
        return Choice(run.width.equals(1), ONE, parts)
    return parts


def _is_one_relu(family: Family, run: Run) -> bool:
    """Whether all that a layer passes on is relu(g), which has 3p/2 + 1 pieces at most if g has p.

    At most p of them are positive, and each of those ends at zero on one side at most. So there
    are at most p/2 + 1 on which it is zero, since all but the outer two have such an end on both.
    """
    return family.activation.name == "relu" and run.width == ONE and not KINDS[family.kind].skips


def _single_layers(family: Family) -> Iterator[Run]:
    """The runs, with those of a known and small length taken apart."""
    for run in family.runs:
        count = constant(run.count)
        if count is None or count > MAX_UNROLLED or varying(run):
            yield run
        else:
            yield from [Run(run.width, run.chain)] * int(count)


def through_the_layers(
    family: Family,
    scope: Scope,
    start: dict[str, Term],
    step: Callable[[Run], dict[str, Term]],
    invariant: Condition | None,
) -> Generator[Obligation, None, tuple[dict[str, Term], Condition]]:
    """The counts after the last layer, and what is known of the letters in them.

    Over repeated layers all that is known is the ``invariant``, which is shown by induction.
    """
    state, known, repeated = start, scope.fixed, False
    for run in _single_layers(family):
        if run.count == ONE and not varying(run):
            state = {name: folded(substitute(after, state)) for name, after in step(run).items()}
            continue
        if invariant is None or repeated or varying(invariant):
            raise Invalid("one run of repeated layers needs one invariant, which does not vary")
        yield from by_invariant(
            invariant,
            state | {DONE.name: ZERO},
            step(run) | {DONE.name: DONE + 1},
            at_start=scope.fixed,
            at_step=scope.of_run(run) & (DONE >= 0) & (run.count > DONE),
            reals=start,
        )
        known &= substitute(invariant, {DONE.name: run.count})
        state, repeated = {name: Letter(name) for name in start}, True
    return state, known


@dataclass(frozen=True)
class Forms(Rule[AtMost]):
    """By induction on the layers, each of which multiplies the count by what it cuts a part into.

    A ``sharp`` count remembers more. With several inputs that is the rank, which no layer raises.
    With one it is the live stretches, since only they can be cut. Over repeated layers it then
    needs an ``invariant`` of the bounds _pieces and _live after _j of them.
    """

    name = "forms"
    accepts = ANY_FAMILY | {"AtMost", "graph", "budget", "varying", "inputs", "linear"}

    sharp: bool = False
    invariant: Condition | None = None
    ratio: Term = ONE
    steps: Steps = ()

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        scope, networks = Scope.of(statement), statement.networks
        yield Fact.ONE_ZERO
        if isinstance(networks, Graph):
            bound = term(graph_bound(networks.net))
        elif isinstance(
            networks, Budget
        ):  # L factors w + 1, some maybe 1, with their mean for each
            bound = (networks.neurons / networks.layers + 1) ** networks.layers
        elif networks.inputs != ONE:
            yield Fact.HYPERPLANES
            bound = self._regions(networks)
        elif self.sharp:
            yield from self._by_live_stretches(networks, statement.amount, scope)
            return
        else:
            factors = (
                over_layers(folded(bends(networks, run) + 1), run.count) for run in networks.runs
            )
            bound = product(*factors)
        yield from compare(bound, "<=", statement.amount, scope, self.ratio, self.steps)

    def _regions(self, family: Family) -> Term:
        require(family.activation.name != "maxout", "maxout does not bend along whole hyperplanes")
        rank, factors = family.inputs, []
        for run in _single_layers(family) if self.sharp else family.runs:
            factor = call("binomial_sum", bends(family, run), rank)
            if self.sharp:
                factor = call("min", factor, family.activation.pieces**run.width)
            factors.append(over_layers(folded(factor), run.count))
            narrows = run.count == ONE and not varying(run) and not KINDS[family.kind].skips
            if self.sharp and narrows:
                rank = folded(call("min", rank, run.width))
        return product(*factors)

    def _by_live_stretches(
        self, family: Family, amount: Term, scope: Scope
    ) -> Iterator[Obligation]:
        """Each bend adds at most one piece to each live stretch."""
        yield Fact.PATTERNS

        def step(run: Run) -> dict[str, Term]:
            pieces = PIECES + folded(bends(family, run)) * LIVE
            if _is_one_relu(family, run):
                pieces = call("min", pieces, PIECES * 3 // 2 + 1)
            return {PIECES.name: pieces, LIVE.name: LIVE * folded(live_after(family, run))}

        start: dict[str, Term] = {PIECES.name: ONE, LIVE.name: ONE}
        state, known = yield from through_the_layers(family, scope, start, step, self.invariant)
        bound = state[PIECES.name]
        if family.activation.flat:  # no two constant pieces are neighbours
            bound = call("min", bound, state[LIVE.name] * 2 + 1)
        yield from in_steps(bound <= amount, known, self.steps, start)
