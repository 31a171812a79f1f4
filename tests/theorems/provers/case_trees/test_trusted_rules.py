"""The rules that the verifier trusts, tried on concrete networks whose cells are known exactly."""

from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import prod
from random import Random

import pytest
from checks.verifier.cases import Size, Tree, suffix
from checks.verifier.cells import Graph, check_empty, inequalities
from checks.verifier.core import Checker
from checks.verifier.network import output, template
from checks.verifier.orders import Orders
from checks.verifier.patterns import Case, all_letters, least_letters, split, twin_of
from random_architectures import architecture, generic_value, layered, values_at

from checks.verifier import Invalid, Solver
from graphs.formats.nodelink import to_node_link

FAR = Fraction(10**60)


def concrete(graph, values):
    return [
        node._replace(
            bias=values.get(node.bias, node.bias),
            incoming={s: values.get(w, w) for s, w in node.incoming.items()},
        )
        for node in graph.net
    ]


def sample(random, neurons, make=architecture):
    """A graph and generic values, with private biases that put most ReLUs' zeros near others."""
    graph = Graph(template(to_node_link(make(random, neurons))))
    values = {name: Fraction(str(generic_value(random))) for name in graph.number}
    for relu in filter(graph.own_bias, graph.relus):
        x = Fraction(random.randint(-(10**6), 10**6), 10**6)
        values[graph.net[relu].bias] -= values_at(concrete(graph, values), x)[relu]
        values[graph.net[relu].bias] += Fraction(str(generic_value(random))) / 100
    return graph, values


def patterns(graph, net):
    """The pattern of each ReLU, from its values at the zeros of those before it."""
    points = [-FAR, FAR]
    for relu in graph.relus:
        heights = {x: values_at(net, x)[relu] for x in points}
        pattern = ""
        for (a, low), (b, high) in pairwise(sorted(heights.items())):
            if low * high < 0:
                points.append(a + (b - a) * low / (low - high))
                pattern += "u" if high > 0 else "d"
            else:
                pattern += "+" if low + high > 0 else "-"
        yield relu, pattern


def path(graph, values):
    """The cases that the verifier lists for a network. It must not have dropped any of them."""
    start = Orders(graph, (0,), 0)
    case = Case(0, start, [({}, start.known)])
    for relu, pattern in patterns(graph, concrete(graph, values)):
        letters = all_letters(graph, case.orders.cells, relu)

        def matches(place, _was, left, right, pattern=pattern):
            return "-ud+"[2 * left + right] == pattern[place]

        case = dict(split(case, relu, letters, matches, len(pattern) - 1, range(99)))[pattern]
        true = [w for w in case.worlds if all((values[k] > 0) == up for k, up in w[0].items())]
        assert len(true) == 1
        case = case._replace(worlds=true)
        yield case


@pytest.mark.parametrize("seed", range(60))
def test_fact_genericity_a_nudge_loses_no_piece(seed):
    random = Random(seed)
    graph = Graph(template(to_node_link(architecture(random, 2 + seed % 6))))
    tied = {name: Fraction(random.randint(-2, 2)) for name in graph.number}
    nudged = {name: v + Fraction(str(generic_value(random))) / FAR for name, v in tied.items()}
    before, after = (output(concrete(graph, values)) for values in (tied, nudged))
    assert len(after.lines) >= len(before.lines)
    for kink in before.breaks:
        assert any(abs(kink - moved) < Fraction(1, 10**30) for moved in after.breaks)


@pytest.mark.parametrize("seed", range(150))
def test_fact_order_and_the_inequalities_hold_of_a_generic_network(seed):
    graph, values = sample(Random(seed), 2 + seed % 6)
    *_, case = path(graph, values)
    numbers = [values[name] for name in graph.number]
    for _, poly in inequalities(graph, case.orders.cells, case.last, case.worlds[0][0]):
        assert sum(c * prod(numbers[v] for v in monomial) for monomial, c in poly) > 0


@pytest.mark.parametrize("seed", range(40))
def test_normalising_leaves_a_network_in_its_case(seed):
    graph, values = sample(Random(seed), 2 + seed % 2)
    *_, case = path(graph, values)
    signs = case.worlds[0][0] if seed % 4 else {}
    checker = Checker({}, {}, Solver())
    with pytest.raises(Invalid, match="has a solution"):
        check_empty(graph, case.orders.cells, case.last, signs, {"nlsat": 1}, checker)


def images(graph, net, twin):
    """The networks that the mirror and the swaps make of one."""
    mirrored = [
        n._replace(incoming={s: w if s else -w for s, w in n.incoming.items()}) for n in net
    ]
    found = [net, mirrored]
    for known in found:
        for second in (relu for relu in graph.relus if twin(relu)):
            first, end = twin(second), 2 * second - twin(second)
            order = [
                *range(first),
                *range(second, end),
                *range(first, second),
                *range(end, len(net)),
            ]
            swapped = [
                mine._replace(
                    bias=known[old].bias,
                    incoming={order[s]: w for s, w in known[old].incoming.items()},
                )
                for mine, old in zip(known, order, strict=True)
            ]
            if swapped not in found:
                found.append(swapped)
    return found


def belongs(graph, net):
    chosen = {}
    pairs = [
        (wanted, given)
        for shape, node in zip(graph.net, net, strict=True)
        for wanted, given in [
            (shape.bias, node.bias),
            *((shape.incoming.get(s, 0), node.incoming.get(s, 0)) for s in range(len(net))),
        ]
    ]
    return all(
        given == (chosen.setdefault(wanted, given) if isinstance(wanted, str) else wanted)
        for wanted, given in pairs
    )


def is_least(graph, net, twin):
    cells = (0,)
    for relu, pattern in patterns(graph, net):
        letters = least_letters(graph, cells, relu, twin)
        if any(letter not in allowed for letter, allowed in zip(pattern, letters, strict=True)):
            return False
        parts = {"-": [0], "+": [1], "u": [0, 1], "d": [1, 0]}
        cells = tuple(
            c | on << relu for c, k in zip(cells, pattern, strict=True) for on in parts[k]
        )
    return True


@pytest.mark.parametrize("seed", range(80))
def test_fact_symmetry_leaves_one_image_of_each_network(seed):
    graph, values = sample(Random(seed), 2 + seed % 4)
    net = concrete(graph, values)

    def twin(relu):
        return twin_of(graph, next(stage for stage in graph.stages if relu in stage), relu)

    kept = [image for image in images(graph, net, twin) if belongs(graph, image)]
    least = next(filter(partial(is_least, graph, twin=twin), kept))
    assert len(output(least).lines) == len(output(net).lines)


class EveryCase(dict):
    """A tree that has each case that is asked for, and closes none by a solver."""

    def __contains__(self, key):
        return key not in ("multipliers", "nlsat", "crossings")

    def __getitem__(self, _key):
        return self

    def get(self, _key, _default=None):
        return self


def closes(graph, size, lemmas):
    try:
        Tree(graph, size, lemmas, Checker({}, {}, Solver())).check_root(EveryCase())
    except Invalid as error:
        assert "not closed" in str(error)
        return False
    return True


@pytest.mark.parametrize("seed", range(60))
def test_counting_never_closes_the_case_of_a_network_past_the_bound(seed):
    random = Random(seed)
    graph, values = sample(random, 3 + seed % 2, layered if seed % 3 else architecture)
    lemmas = {}
    trimmed = all(map(graph.own_bias, graph.relus))
    for start, *_ in reversed(graph.stages[1:]):
        later = {at - start + 1: size for at, size in lemmas.items()}
        sizes = (Size(halves, trimmed) for halves in range(2, 200, 2 - trimmed))
        lemmas[start] = next(size for size in sizes if closes(suffix(graph, start), size, later))
    lines = output(concrete(graph, values)).lines
    constant_ends = (lines[0][0] == 0) + (lines[-1][0] == 0)
    assert not closes(graph, Size(2 * len(lines) - 2, False), lemmas)
    assert not closes(graph, Size(2 * len(lines) - constant_ends - 1, True), lemmas)


@pytest.mark.parametrize(
    ("text", "reached"), [("linked:2,2", 12), ("feedforward:3,3", 16), ("dense:2,2", 13)]
)
def test_counting_never_rules_out_a_count_that_is_reached(text, reached):
    assert not closes(Graph(template(text)), Size(2 * reached - 2, False), {})
