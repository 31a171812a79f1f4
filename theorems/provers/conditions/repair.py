"""From a good network to one that also meets the condition, by small questions to z3.

Rescaling keeps the kinks of the hidden nodes. With those fixed, the output is linear in the
read-out. What comes back is only a candidate, to be checked exactly.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.network import Free, Network
from graphs.rationals import ONE, ZERO
from theorems.provers import smt
from theorems.provers.conditions.constrained import Constrained, Values
from theorems.provers.solver import Session

SECONDS = 1.0  # for one question


class Change(NamedTuple):
    """A node's new value is ``scale`` times its old one, less ``shift``."""

    scale: mpq = ONE
    shift: mpq = ZERO


def exact_model(values: Mapping[str, mpq]) -> dict[str, mpq]:
    """z3's decimals as the fractions that they stand for."""
    fractions = {key: Fraction(int(v.numerator), int(v.denominator)) for key, v in values.items()}
    return {key: mpq(number.limit_denominator(10**25)) for key, number in fractions.items()}


def node_functions(network: Network, known: list[PiecewiseLinear]) -> list[PiecewiseLinear]:
    """The function of each node on the whole line, where those of the first few are ``known``."""
    functions = list(known)
    for node in network.nodes[len(known) :]:
        if node.kind == "input":
            functions.append(PiecewiseLinear.affine(1, 0))
            continue
        function = weighted_sum([functions[s] for s in node.sources], node.weights, node.bias)
        functions.append(function.relu() if node.kind == "relu" else function)
    return functions


def input_changes(constrained: Constrained, guide: Values, random: Random) -> Iterator[Change]:
    """Ways to move a network's kinks into the interval, and among the points of the condition."""
    kinks = constrained.function(guide).breakpoints or (ZERO,)
    middle, spread = (kinks[0] + kinks[-1]) / 2, kinks[-1] - kinks[0] or ONE
    marks = [end for end in constrained.on if end is not None]
    if not marks:
        yield from (Change(), Change(-ONE))
    if len(marks) == 1:
        marks.append(marks[0] + (1 if constrained.on[1] is None else -1))
    marks = marks or constrained.points
    low, high = (min(marks), max(marks)) if len(marks) > 1 else (-ONE, ONE)
    scale = ONE
    while scale * spread >= high - low:
        scale /= 2
    for factor in (1, -1, mpq(random.choice((-1, 1)), 2 ** random.randrange(1, 5))):
        yield Change(factor * scale, factor * scale * middle - (low + high) / 2)


def rescaled(
    constrained: Constrained, guide: Values, of_input: Change, *, same_output: bool = False
) -> Values | None:
    """Parameters that meet their requirements, with each hidden node a multiple of the guide's.

    The layers are settled one after another, so each question is linear but for links.
    """
    template, old = constrained.template, assign(constrained.template, guide)
    names = {free: f"p{place}" for place, free in enumerate(constrained.parameters)}
    script = smt.declarations(names.values()) + smt.assertions(constrained.parameter_facts(names))
    changes = {template.indices("input")[0]: of_input}
    moving = [
        i
        for i, n in enumerate(template.nodes)
        if n.kind in ("relu", "linear") or (same_output and n.kind == "output")
    ]
    for _, group in groupby(moving, lambda index: template.nodes[index].layer):
        layer = list(group)
        terms = {index: tuple(map(smt.literal, change)) for index, change in changes.items()}
        terms |= {index: (f"c{index}", f"d{index}") for index in layer}
        unknowns = [name for index in layer for name in terms[index]]
        own = {
            v
            for i in layer
            for v in (template.nodes[i].bias, *template.nodes[i].weights)
            if v in names
        }
        facts = [fact for index in layer for fact in _changed(template, old, index, names, terms)]
        question = script + smt.declarations(unknowns) + smt.assertions(facts)
        unchanged = smt.assertions(f"(and (= c{index} 1.0) (= d{index} 0.0))" for index in layer)
        wanted = [*unknowns, *(names[free] for free in own)]
        answer = Session(question + unchanged).check(SECONDS, wanted)
        if answer.status != "sat":
            answer = Session(question).check(SECONDS, wanted)
        if answer.status != "sat":
            return None
        model = exact_model(answer.values)
        changes |= {index: Change(model[f"c{index}"], model[f"d{index}"]) for index in layer}
        script += smt.assertions(f"(= {names[p]} {smt.literal(model[names[p]])})" for p in own)
    answer = Session(script).check(SECONDS, list(names.values()))
    model = exact_model(answer.values)
    return {free: model[name] for free, name in names.items()} if answer.status == "sat" else None


def _changed(
    template: Network,
    old: Network,
    index: int,
    names: Mapping[Free, str],
    changes: Mapping[int, tuple[str, ...]],
) -> Iterator[str]:
    """That the node's new parameters give its changed value from its sources' changed values."""
    node, before = template.nodes[index], old.nodes[index]
    scale, shift = changes[index]
    yield {
        "relu": f"(and (> {scale} 0.0) (= {shift} 0.0))",
        "linear": f"(distinct {scale} 0.0)",
        "output": f"(and (= {scale} 1.0) (= {shift} 0.0))",
    }[node.kind]
    for source, weight, was in zip(node.sources, node.weights, before.weights, strict=True):
        new = smt.times(smt.term_of(weight, names), changes[source][0])
        yield f"(= {new} {smt.times(smt.literal(was), scale)})"
    shifts = smt.weighted(node, names, (changes[source][1] for source in node.sources))
    new = smt.total([smt.term_of(node.bias, names), shift])
    yield f"(= {new} {smt.total([smt.times(smt.literal(before.bias), scale), shifts])})"


def read_outs(constrained: Constrained, values: Values, pieces: int) -> Iterator[Values]:
    """Read-outs of these hidden nodes that meet the condition, with ever more than ``pieces``."""
    *hidden, output = constrained.template.nodes
    functions = node_functions(assign(Network(tuple(hidden)), values), [])
    read = [constrained.counted(functions[source]) for source in output.sources]
    taken = set(Network(tuple(hidden)).free_parameters())
    free = [parameter for parameter in constrained.parameters if parameter not in taken]
    names = {parameter: f"p{place}" for place, parameter in enumerate(free)}
    terms = {parameter: smt.literal(number) for parameter, number in values.items()} | names

    def mixed(numbers: Iterator[mpq]) -> str:
        return smt.weighted(output, terms, map(smt.literal, numbers))

    kinks = sorted({point for function in read for point in function.breakpoints})
    slopes = [mixed(function.slopes[0] for function in read)]
    slopes += [mixed(_slope_after(function, kink) for function in read) for kink in kinks]
    changes = [f"(- {right} {left})" for left, right in pairwise(slopes)]
    bias = smt.term_of(output.bias, terms)
    heights = {
        point: smt.total([bias, mixed(functions[source](point) for source in output.sources)])
        for point in constrained.points
    }
    facts = constrained.parameter_facts(terms) + constrained.output_facts(
        terms, heights, slopes, changes
    )
    script = smt.declarations(names.values()) + smt.assertions(facts)
    bends = [f"(distinct {change} 0.0)" for change in changes]
    low, high, count = pieces, len(kinks), len(kinks)  # a bisection, which starts at the top
    while low <= high:
        question = script + smt.assertions([smt.at_least(count, bends)])
        answer = Session(question).check(SECONDS, list(names.values()))
        if answer.status == "sat":
            model = exact_model(answer.values)
            yield {**values, **{parameter: model[name] for parameter, name in names.items()}}
        low, high = (count + 1, high) if answer.status == "sat" else (low, count - 1)
        count = (low + high) // 2


def _slope_after(function: PiecewiseLinear, point: mpq) -> mpq:
    return function.slopes[bisect_right(function.breakpoints, point)]
