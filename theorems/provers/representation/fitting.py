"""From a plan to an architecture's weights, by linear algebra, one neuron after another."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.network import Free, Network, Node, Value
from graphs.partition.elimination import row_reduce
from graphs.rationals import ZERO
from theorems.provers.representation import plans
from theorems.provers.representation.plans import Plan, Stage

Poll = Callable[[], None]  # raises when time is up


class _Partial(NamedTuple):
    """The parameters chosen so far, and what each finished node then computes."""

    values: dict[Free, mpq]
    functions: dict[int, PiecewiseLinear]


def built_networks(
    source: Network, target: PiecewiseLinear, template: Network, poll: Poll
) -> Iterator[Network]:
    """Members of the architecture that should compute the target. The caller must compare."""
    layers = plans.hidden_layers(template)
    widths = [sum(template.nodes[i].kind == "relu" for i in layer) for layer in layers]
    x = plans.identity(target.domain)
    for plan in _plans(source, target, widths, poll):
        spare = len(layers) - len(plan)
        for before in range(min(spare, 3) + 1):
            # Linear nodes and skips pass a value on with no ReLU at all.
            for first, last in ((plans.passing(x), plans.passing(target)), (Stage(), Stage())):
                padded = [first] * before + plan + [last] * (spare - before)
                fits = all(len(s.sums) <= w for s, w in zip(padded, widths, strict=True))
                if fits and (network := _fitted(template, padded, target, poll)):
                    yield network
                if not spare:
                    break


def _plans(
    source: Network, target: PiecewiseLinear, widths: list[int], poll: Poll
) -> Iterator[Plan]:
    yield []
    if sum(widths) >= len(source.indices("relu")):
        own = []
        for stage in plans.own_stages(source, target.domain):
            poll()
            own.append(stage)
        yield own
        yield [Stage(stage.sums) for stage in own if stage.sums]
    yield from plans.folded_plans(target, widths)
    for usable in (widths, [(width + 1) // 2 for width in widths]):
        if plan := plans.sweep_plan(target, usable):
            yield plan


def _fitted(template: Network, plan: Plan, target: PiecewiseLinear, poll: Poll) -> Network | None:
    x = plans.identity(target.domain)
    state = _Partial({}, dict.fromkeys(template.indices("input"), x))
    for layer, stage in zip(plans.hidden_layers(template), plan, strict=True):
        tries = (
            _with_layer(template, layer, Stage(sums, stage.streams), state, poll)
            for sums in _arrangements(stage.sums, x * 0)
        )
        filled = []
        for attempt in filter(None, tries):
            outputs = [attempt.functions[index] for index in layer]
            wanted = [total.relu() for total in stage.sums]
            # Planned outputs can be made from the layer's if one generic mix of them can.
            mix = weighted_sum([x, *wanted], [ZERO, *(mpq(1, 101 + j) for j in range(len(wanted)))])
            filled.append(attempt)
            if _mix(mix, outputs):
                filled.reverse()
                break
        if not filled:
            return None
        state = filled[0]
    (index,) = template.indices("output")
    done = _set_node(index, template.nodes[index], target, state)
    return assign(template, state.values) if done else None


def _arrangements(
    sums: Sequence[PiecewiseLinear], zero: PiecewiseLinear
) -> Iterator[Sequence[PiecewiseLinear]]:
    """As planned, and then in ways that may survive links between neighbours."""
    yield sums
    scaled = [total / (max(map(abs, total.slopes)) or 1) for total in sums]
    yield scaled
    yield scaled[::-1]
    yield [part for total in sums for part in (total, zero)][:-1]


def _with_layer(
    template: Network, layer: list[int], stage: Stage, before: _Partial, poll: Poll
) -> _Partial | None:
    state = _Partial(dict(before.values), dict(before.functions))
    goals = {"relu": iter(stage.sums), "linear": iter(stage.streams)}
    for index in layer:
        poll()
        node = template.nodes[index]
        if not _set_node(index, node, next(goals[node.kind], None), state):
            return None
    return None if next(goals["relu"], None) else state


def _set_node(index: int, node: Node, goal: PiecewiseLinear | None, state: _Partial) -> bool:
    """Choose a node's open parameters so that its sum is the goal, or else their share of it is."""
    values, functions = state
    zero = next(iter(functions.values())) * 0

    def known(value: Value) -> mpq:
        return values.get(value, ZERO) if isinstance(value, Free) else value

    def total() -> PiecewiseLinear:
        terms = [(functions[s], known(w)) for s, w in zip(node.sources, node.weights, strict=True)]
        terms = [(zero, ZERO), *(term for term in terms if term[1])]
        return weighted_sum([f for f, _ in terms], [w for _, w in terms], known(node.bias))

    edges = zip(node.weights, node.sources, strict=True)
    opened = {w: functions[s] for w, s in edges if isinstance(w, Free) and w not in values}
    chosen: Sequence[mpq] | None = [ZERO] * (len(opened) + 1)
    if goal is not None and (goal != zero or node.kind != "relu"):
        sources = list(opened.values())
        chosen = _mix(goal - total(), sources) or (
            _mix(goal, sources) if node.kind == "relu" else None
        )
    if chosen is None:
        return False
    for name, value in zip([*opened, node.bias], chosen, strict=True):
        if isinstance(name, Free):
            values.setdefault(name, value)
    functions[index] = total().relu() if node.kind == "relu" else total()
    return True


def _mix(goal: PiecewiseLinear, sources: Sequence[PiecewiseLinear]) -> list[mpq] | None:
    """Weights and then a bias that make the goal from the sources, if there are any."""
    columns = [*sources, goal * 0 + 1, goal]
    jumps = list(map(plans.kinks, columns))
    points = dict.fromkeys(point for column in jumps for point in column)
    rows = [[f.slopes[0] for f in columns], [f.intercepts[0] for f in columns]]
    bends = ([column.get(point, ZERO) for column in jumps] for point in points)
    solution = [ZERO] * (len(sources) + 1)
    for pivot in row_reduce(chain(bends, rows), len(solution)):
        solution[pivot.column] = pivot.row[-1]
    return solution if weighted_sum(columns[:-1], solution) == goal else None
