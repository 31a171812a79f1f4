"""Networks as lists of nodes: which belong to an architecture, and what they compute."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from checks.verifier.errors import require
from checks.verifier.exact.polyline import IDENTITY, Polyline, mix, relu

Value = Fraction | str  # text is the name of a free parameter; one name has one value


class Node(NamedTuple):
    """``incoming`` maps the position of an earlier node to its weight."""

    id: object
    kind: str  # input, relu, linear or output
    layer: object
    bias: Value
    incoming: dict[int, Value]


Net = list[Node]  # in topological order, with one output
Form = tuple[Fraction, ...]  # an affine function: its slopes, followed by its intercept


class Region(NamedTuple):
    """Round some point: which ReLUs are on, the output, and the forms that are positive there."""

    pattern: tuple[bool, ...]
    output: Form
    walls: frozenset[Form]  # scaled so that the steepest slope is 1 or -1


def height(form: Sequence[Fraction], point: Sequence[Fraction]) -> Fraction:
    """The value of an affine function."""
    return sum((a * x for a, x in zip(form[:-1], point, strict=True)), form[-1])


def inputs(net: Net) -> int:
    """The number of inputs."""
    return [node.kind for node in net].count("input")


def parameters_of(net: Net, architecture: Net) -> dict[str, Fraction] | None:
    """The values at which the architecture is this network, if there are any."""
    chosen = values_in(net, architecture)
    return None if chosen is None else {name: Fraction(each) for name, each in chosen.items()}


def values_in(net: Net, architecture: Net) -> dict[str, Value] | None:
    """The numbers or parameters of the graph ``net`` that turn the architecture into it."""
    if [(n.id, n.kind) for n in net] != [(n.id, n.kind) for n in architecture]:
        return None
    chosen: dict[str, Value] = {}
    for node, wanted in zip(net, architecture, strict=True):
        if not node.incoming.keys() <= wanted.incoming.keys():
            return None
        weights = [
            (w, node.incoming.get(source, Fraction(0))) for source, w in wanted.incoming.items()
        ]
        for stated, actual in [(wanted.bias, node.bias), *weights]:
            if isinstance(stated, str):
                stated = chosen.setdefault(stated, actual)
            if stated != actual:
                return None
    return chosen


def output(net: Net) -> Polyline:
    """The function that a concrete network of one input computes."""
    require(inputs(net) == 1, "expected a network of one input")
    functions: list[Polyline] = []
    for node in net:
        terms = [(Fraction(weight), functions[source]) for source, weight in node.incoming.items()]
        function = IDENTITY if node.kind == "input" else mix(terms, Fraction(node.bias))
        functions.append(relu(function) if node.kind == "relu" else function)
    return next(f for node, f in zip(net, functions, strict=True) if node.kind == "output")


def value_at(net: Net, point: Sequence[Fraction]) -> Fraction:
    """The output of a concrete network."""
    require(len(point) == inputs(net), "a point needs one coordinate for each input")
    coordinates, values = iter(point), list[Fraction]()
    for node in net:
        terms = (Fraction(weight) * values[source] for source, weight in node.incoming.items())
        total = next(coordinates) if node.kind == "input" else sum(terms, Fraction(node.bias))
        values.append(max(total, Fraction(0)) if node.kind == "relu" else total)
    return values[[node.kind for node in net].index("output")]


def _ratio(form: Sequence[Fraction], other: Form) -> Fraction:
    """The number that takes the other form to this one, or 0 if there is none."""
    ratio = next(a / b for a, b in zip(form, other, strict=True) if b)
    return ratio if list(form) == [ratio * b for b in other] else Fraction(0)


def region_at(net: Net, point: Sequence[Fraction], beside: Form | None = None) -> Region:
    """The region round a point. A ReLU may be zero there only if it is zero all round it.

    With a form ``beside`` that is zero at the point, only the side where it is positive counts.
    """
    require(len(point) == inputs(net), "a point needs one coordinate for each input")
    axes, places = iter(range(len(point))), range(len(point) + 1)
    forms: list[dict[int, Fraction]] = []  # by place, and 0 where absent: most inputs may be unread
    pattern, walls = [], set()
    for node in net:
        form = (
            {next(axes): Fraction(1)} if node.kind == "input" else {len(point): Fraction(node.bias)}
        )
        for source, weight in node.incoming.items():
            for place, entry in forms[source].items() if weight else ():
                form[place] = form.get(place, 0) + Fraction(weight) * entry
        if node.kind == "relu":
            total = [form.get(place, Fraction(0)) for place in places]
            level = height(total, point) or (_ratio(total, beside) if beside else 0)
            require(level != 0 or not any(total), "a point lies on the border of a region")
            pattern.append(level > 0)
            if steepest := max(map(abs, total[:-1])):
                walls.add(tuple(a / (steepest if level > 0 else -steepest) for a in total))
            form = form if level > 0 else {}
        forms.append(form)
    last = forms[[node.kind for node in net].index("output")]
    return Region(
        tuple(pattern), tuple(last.get(at, Fraction(0)) for at in places), frozenset(walls)
    )
