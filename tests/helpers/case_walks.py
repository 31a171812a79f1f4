"""Concrete networks as the case-tree checker sees them: their cells, cases and symmetric images."""

from fractions import Fraction
from itertools import pairwise

from random_architectures import generic_value, values_at

from checks.verifier.kernel.wiring import template
from checks.verifier.reading.statements import read_statement
from checks.verifier.rules.pieces.case_tree.cases import Case, Move, possible_letters
from checks.verifier.rules.pieces.case_tree.graph import Graph
from checks.verifier.rules.pieces.case_tree.symmetry import Symmetry
from graphs.formats.nodelink import to_node_link

FAR = Fraction(10**200)


def graph_of(shape):
    """The checker's graph of an architecture: text, node-link data or a network."""
    stated = shape if isinstance(shape, str | dict) else to_node_link(shape)
    statement = read_statement({"kind": "at-most", "architecture": stated, "pieces": 1})
    return Graph(template(statement.networks))


def concrete(graph, values):
    return [
        node._replace(
            bias=values.get(node.bias, node.bias),
            incoming={s: values.get(w, w) for s, w in node.incoming.items()},
        )
        for node in graph.net
    ]


def generic(random):
    return Fraction(str(generic_value(random)))


def sampled(random, graph):
    """Generic values, with private biases that put most ReLUs' zeros near others."""
    values = {name: generic(random) for name in graph.number}
    for relu in filter(graph.own_bias, graph.relus):
        x = Fraction(random.randint(-(10**6), 10**6), 10**6)
        values[graph.net[relu].bias] -= values_at(concrete(graph, values), x)[relu]
        values[graph.net[relu].bias] += generic(random) / 100
    return values


def patterns(graph, net):
    """The pattern of each ReLU, from its values at the zeros of those before it."""
    rows = {x: values_at(net, x) for x in (-FAR, FAR)}
    for relu in graph.relus:
        pattern = ""
        for a, b in pairwise(sorted(rows)):
            low, high = rows[a][relu], rows[b][relu]
            if low * high < 0:
                zero = a + (b - a) * low / (low - high)
                rows[zero] = values_at(net, zero)
                pattern += "u" if high > 0 else "d"
            else:
                pattern += "+" if low + high > 0 else "-"
        yield pattern


def path(graph, values):
    """The cases that the checker lists for a network, each with the network's own world alone."""
    case = Case.root(graph)
    for pattern in patterns(graph, concrete(graph, values)):
        moves = [
            [
                Move(was_on, letter, int(letter == wanted))
                for was_on, letter in possible_letters(graph, case.relu, before, cell)
            ]
            for wanted, (before, cell) in zip(pattern, case.neighbours(), strict=True)
        ]
        case = dict(case.split(moves, len(pattern) - 1, range(999)))[pattern]
        case.choices = [s for s in case.choices if all(values[w] * s[w] > 0 for w in s)]
        assert len(case.worlds) == 1
        yield case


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


def images(graph, net):
    """The networks of the architecture that the mirror and the exchanges make of one."""
    mirrored = [
        n._replace(incoming={s: w if s else -w for s, w in n.incoming.items()}) for n in net
    ]
    found, twin = [net, mirrored], Symmetry(graph).twin
    for known in found:
        for second in filter(twin, graph.relus):
            first, end = twin(second), 2 * second - twin(second)
            order = [*range(first), *range(second, end), *range(first, second)]
            order += range(end, len(net))
            swapped = [
                mine._replace(
                    bias=known[old].bias,
                    incoming={order[s]: w for s, w in known[old].incoming.items()},
                )
                for mine, old in zip(known, order, strict=True)
            ]
            if swapped not in found:
                found.append(swapped)
    return [image for image in found if belongs(graph, image)]
