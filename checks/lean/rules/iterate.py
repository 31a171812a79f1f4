"""The rule ``iterate``: Lean recounts what the block makes of each corner."""

from collections.abc import Sequence
from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.architectures import architecture, joined, layer, repeated, with_layers
from checks.lean.expressions import NAT, Expr
from checks.lean.formulas import Letters
from checks.lean.rules.evaluate import CHECK
from checks.lean.rules.fitting import carried
from checks.lean.rules.witnesses import weights
from checks.lean.scope import Scope, Shown
from checks.verifier.exact.network import output
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.pieces.iterate import Iterate, corners_after, is_turn

COUNTS, DONE = e.variable("counts", "other"), e.variable("done", NAT)


def _naturals(numbers: Sequence[int]) -> Expr:
    return e.listed(*(e.number(each, NAT) for each in numbers))


def _count(place: int) -> Expr:
    return Expr("at", (COUNTS, e.number(place, NAT)), NAT)


def _weighed(row: Sequence[int]) -> Expr:
    """What the library's ``weigh`` unfolds to."""
    total = e.number(0, NAT)
    for place, weight in reversed([*enumerate(row)]):
        total = e.number(weight, NAT) * _count(place) + total
    return total


def export(rule: Iterate, statement: Reaches, goal: Expr, scope: Scope) -> str:
    start, block = output(rule.start.network), output(rule.block.network)
    low, high = min(start.breaks) - 1, max(start.breaks) + 1
    at_first = corners_after((low, high, high + 1), start)
    images = [corners_after(corner, block) for corner in rule.corners]
    first = [at_first[corner] for corner in rule.corners]
    matrix = [[image[new] for image in images] for new in rule.corners]
    turns = [int(is_turn(corner)) for corner in rule.corners]
    data = e.record(
        *(weights(each.network, each.architecture) for each in (rule.start, rule.block)),
        *map(e.number, (low, high)),
        e.listed(*(e.record(*map(e.number, corner)) for corner in rule.corners)),
        _naturals(first),
        e.listed(*map(_naturals, matrix)),
        _naturals(turns),
    )

    def invariant(done: Expr, counts: Sequence[Expr]) -> Expr:
        own = {f"_c{n}": each for n, each in enumerate(counts, 1)} | {"_j": done}
        return Letters({**scope.letters.meanings, **own}).condition(rule.invariant)

    now, times = [*map(_count, range(len(first)))], scope.letters.size(rule.times)
    at_start = scope.show(invariant(e.number(0, NAT), _naturals(first).args))
    after = invariant(DONE + 1, [*map(_weighed, matrix)])
    at_step = scope.knowing(invariant(DONE, now), "holds").show(after)
    enough = goal.args[-1] <= e.cast(_weighed(turns)) + 1
    at_end = scope.knowing(invariant(times, now), "holds").show(enough)
    before, further = architecture(Letters({}), rule.start.architecture), rule.block.architecture
    depth = e.number(len(further.layers()), NAT)
    each = layer(Letters({}), further.runs[0], further.kind)
    family = with_layers(before, joined(before.args[2], repeated(depth * times, each)))
    proof = (
        f"(iterate {' '.join(map(str, before.args))} {depth} {each} {data} {CHECK} {times} "
        f"{goal.args[-1]} (fun done counts => {invariant(DONE, now).text}) {at_start} "
        f"(fun done counts holds => {at_step}) fun counts holds => {at_end})"
    )
    return carried(Shown(replace(goal, args=(family, goal.args[-1])), proof), goal, scope)
