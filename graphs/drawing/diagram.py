"""The picture of a network's graph, in which links and skips stand out."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

import gmpy2
from gmpy2 import mpq
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from graphs.activations import RELU
from graphs.drawing.pictures import BLUE, GREEN, GREY, INK, ORANGE, Picture, new_figure
from graphs.limits import MAX_DRAWN_EDGES, check_limit
from graphs.network import Free, Network, Node, Value
from graphs.rationals import ZERO
from graphs.structure.neurons import Folded, fold

if TYPE_CHECKING:
    from graphs.convert import Graph

Point = complex  # x + iy, in units of the distance between neighbours in a column

_INCHES = 0.8  # to a unit, unless the picture would be too large
_LARGEST = (11.0, 7.0)
_LABELLED_EDGES = 24
_CHARACTERS_A_GAP = 64
_ARROWS = 300
_FILL = {"input": "#e6e9ed", "relu": "#d6e9f7", "linear": "white", "output": "#e6e9ed"}
_STROKE: dict[str, tuple[str, Literal["-", "--"]]] = {
    "edge": (GREY, "-"),
    "link": (ORANGE, "-"),
    "skip": (GREEN, "--"),
}


class _Edge(NamedTuple):
    role: str
    start: Point
    end: Point
    bend: float  # as in matplotlib's arc3
    label: str  # its weight, or its weight in each map of a maxout neuron

    def at(self, t: float) -> Point:
        """A point of the quadratic curve that is drawn."""
        control = (self.start + self.end) / 2 - 1j * self.bend * (self.end - self.start)
        return (1 - t) ** 2 * self.start + 2 * t * (1 - t) * control + t**2 * self.end


def draw(graph: Graph, *, title: str = "") -> Picture:
    """A matplotlib figure of the graph, which Jupyter displays and ``savefig`` writes."""
    from graphs.convert import from_symbolic_graph

    return network_figure(from_symbolic_graph(graph)[0], title=title)


def network_figure(network: Network, *, title: str = "") -> Picture:
    """Layers from left to right. A small network shows its numbers, with biases over the nodes.

    A neuron is one node, and its activation is named unless it is ReLU.
    """
    check_limit(sum(len(node.sources) for node in network.nodes), MAX_DRAWN_EDGES, "edges to draw")
    folded = fold(network)
    network = folded.network
    places = _places(network)
    edges = _edges(folded, places)
    figure, axes, scale = _canvas([*places, *(edge.at(0.5) for edge in edges)], title)
    radius = (19 if scale > 0.45 else 14) * scale  # in points
    _draw_edges(axes, edges, radius, scale)
    _draw_nodes(axes, network, places, radius, scale)
    if len(edges) <= _LABELLED_EDGES and scale > 0.55 and _labels_fit(edges):
        _write_numbers(axes, folded, places, edges)
    _name_activations(figure, folded)
    roles = [role for role in ("link", "skip") if any(edge.role == role for edge in edges)]
    handles = [Line2D([], [], color=_STROKE[r][0], linestyle=_STROKE[r][1], label=r) for r in roles]
    if handles:
        figure.legend(handles=handles, loc="lower right", ncols=2, frameon=False, fontsize=9)
    return figure


def _labels_fit(edges: list[_Edge]) -> bool:
    """Whether the weights between any two columns have room."""
    characters: defaultdict[tuple[float, float], int] = defaultdict(int)
    for edge in edges:
        characters[edge.start.real, edge.end.real] += len(edge.label)
    return max(characters.values(), default=0) <= _CHARACTERS_A_GAP


def _name_activations(figure: Picture, folded: Folded) -> None:
    used = dict.fromkeys(folded.activations.values())
    if used.keys() - {RELU}:
        names = [", ".join(each.options()).removeprefix("activation=") or "relu" for each in used]
        text = "neurons: " + "; ".join(names)
        figure.text(0.02, 0.1 / figure.get_figheight(), text, color=BLUE, size=9)


def _places(network: Network) -> list[Point]:
    """A column a layer, and one more for its linear nodes."""
    columns = defaultdict(list)
    for index, node in enumerate(network.nodes):
        columns[node.kind == "output", node.layer, node.kind == "linear"].append(index)
    spacing = 1 + min(max(map(len, columns.values())), 3) / 2  # crossing edges need room
    places = [0j] * len(network.nodes)
    for number, key in enumerate(sorted(columns)):
        for row, index in enumerate(columns[key]):
            places[index] = complex(number * spacing, (len(columns[key]) - 1) / 2 - row)
    return places


def _edges(folded: Folded, places: list[Point]) -> list[_Edge]:
    heights: defaultdict[float, float] = defaultdict(float)
    for place in places:
        heights[place.real] = max(heights[place.real], place.imag)
    return [
        _routed(places[source], end, _label([_weight(each, source) for each in maps]), heights)
        for node, maps, end in zip(folded.network.nodes, folded.maps, places, strict=True)
        for source in node.sources
    ]


def _weight(node: Node, source: int) -> Value:
    return node.weights[node.sources.index(source)] if source in node.sources else ZERO


def _label(values: list[Value], plus: str = "") -> str:
    """One number for each affine map of a neuron, or nothing if a value is free."""
    if any(isinstance(value, Free) for value in values):
        return ""
    return " | ".join(_short(value, plus) for value in values)


def _routed(start: Point, end: Point, label: str, heights: dict[float, float]) -> _Edge:
    """Links bow around the neighbours that they pass, and skips around the columns."""
    length = abs(end - start)
    if start.real == end.real:
        return _Edge("link", start, end, 0 if length < 1.5 else -0.45, label)
    low, high = sorted((start.real, end.real))
    passed = [height for x, height in heights.items() if low < x < high]
    if not passed:
        return _Edge("edge", start, end, 0, label)
    middle = (start + end).imag / 2
    rise = max(max(passed) + 0.7 - abs(middle), 0.3)
    return _Edge("skip", start, end, (-2 if middle > 0 else 2) * rise / length, label)


def _canvas(points: list[Point], title: str) -> tuple[Picture, Axes, float]:
    """Axes that hold all the points, and the inches to a unit."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    across, up = (min(xs) - 0.5, max(xs) + 0.5), (min(ys) - 0.55, max(ys) + 0.6)
    width, height = across[1] - across[0], up[1] - up[0]
    scale = min(_INCHES, _LARGEST[0] / width, _LARGEST[1] / height)
    # A tall network keeps its columns apart, although its rows must shrink.
    inches = min(_INCHES * width, _LARGEST[0]), scale * height
    below, above = 0.3, 0.35 if title else 0.05
    total = inches[1] + below + above
    figure = new_figure(inches[0], total)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, below / total, 1, inches[1] / total), xlim=across, ylim=up)
    axes.set_axis_off()
    figure.text(0.02, 1 - 0.08 / total, title, color=INK, va="top", size=11, parse_math=False)
    return figure, axes, scale


def _draw_edges(axes: Axes, edges: list[_Edge], radius: float, scale: float) -> None:
    for role, (colour, dashes) in _STROKE.items():
        chosen = [edge for edge in edges if edge.role == role]
        if len(edges) > _ARROWS:
            steps = [step / 12 for step in range(13)] if role != "edge" else [0, 1]
            curves = [[_xy(edge.at(t)) for t in steps] for edge in chosen]
            opacity = min(1, 15 / math.sqrt(len(chosen) + 1))
            axes.add_collection(LineCollection(curves, color=colour, lw=0.6, alpha=opacity))
            continue
        for edge in chosen:
            arrow = FancyArrowPatch(
                _xy(edge.start),
                _xy(edge.end),
                arrowstyle="-|>",
                connectionstyle=f"arc3,rad={edge.bend}",
                mutation_scale=12 * scale,
                shrinkA=radius,
                shrinkB=radius,
                color=colour,
                linestyle=dashes,
                linewidth=0.8 if role == "edge" else 1.4,
            )
            axes.add_patch(arrow)


def _draw_nodes(
    axes: Axes, network: Network, places: list[Point], radius: float, scale: float
) -> None:
    for kind, fill in _FILL.items():
        chosen = [p for node, p in zip(network.nodes, places, strict=True) if node.kind == kind]
        axes.scatter(
            [place.real for place in chosen],
            [place.imag for place in chosen],
            s=(2 * radius) ** 2,
            facecolor=fill,
            edgecolor=BLUE if kind == "relu" else INK,
            linewidth=min(1.1, 3 * scale),
            zorder=3,
        )
    if scale > 0.45:
        for node, place in zip(network.nodes, places, strict=True):
            _write(axes, place, _name(node), 11 * scale, INK)


def _write_numbers(axes: Axes, folded: Folded, places: list[Point], edges: list[_Edge]) -> None:
    """Each weight goes to the spot of its edge that is farthest from what is written already."""
    taken = list(places)
    for maps, place in zip(folded.maps, places, strict=True):
        biases = [each.bias for each in maps]
        if any(biases) and (label := _label(biases, plus="+")):
            entered = any(edge.role == "link" and edge.end == place for edge in edges)
            is_lowest = not any(other == place - 1j for other in places)
            offset = 0.38j if not entered else -0.4j if is_lowest else -0.3 + 0.3j
            taken.append(place + offset)
            _write(axes, taken[-1], label, 8, BLUE)
    for edge in edges:
        if edge.label:
            lines = [other.at(t / 20) for other in edges if other is not edge for t in range(21)]
            room = max(0.3, 0.1 * len(edge.label))
            clearance = partial(_clearance, room=room, labels=taken, lines=lines)
            taken.append(max(_spots(edge), key=clearance))
            colour = INK if edge.role == "edge" else _STROKE[edge.role][0]
            _write(axes, taken[-1], edge.label, 8, colour, boxed=True)


def _spots(edge: _Edge) -> list[Point]:
    """Where a weight may stand. Beside a dashed line, no dash can pass for a minus sign."""
    if edge.role == "skip":
        return [edge.at(0.5) - math.copysign(0.16, edge.bend) * 1j]
    if edge.role == "link" and not edge.bend:
        return [edge.at(0.5) - 0.18]
    return [edge.at(t) for t in (0.5, 0.36, 0.64, 0.28, 0.72, 0.22)]


def _clearance(spot: Point, room: float, labels: list[Point], lines: list[Point]) -> float:
    """The share of the room that a label needs which it would have at this spot."""
    from_labels = (abs(spot - point) / room for point in labels)
    return min(1, *from_labels, *(abs(spot - point) / 0.15 for point in lines))


def _write(
    axes: Axes, place: Point, text: str, size: float, colour: str, boxed: bool = False
) -> None:
    box = (
        {"facecolor": "white", "edgecolor": "none", "boxstyle": "round,pad=0.25"} if boxed else None
    )
    axes.text(
        *_xy(place), text, size=size, color=colour, ha="center", va="center", bbox=box, zorder=4
    ).set_parse_math(False)


def _name(node: Node) -> str:
    text = str(node.id)
    return text if len(text) <= 6 else text[:5] + "\N{HORIZONTAL ELLIPSIS}"


def _short(number: mpq, plus: str) -> str:
    """The exact number if it is short, else its first digits."""
    sign = plus if number > 0 else ""
    text = f"{sign}{number}"
    if len(str(number)) > 7:
        text = "\N{ALMOST EQUAL TO}" + sign + format(gmpy2.mpfr(number), ".3g")
    return text.replace("-", "\N{MINUS SIGN}")


def _xy(point: Point) -> tuple[float, float]:
    return point.real, point.imag
