"""Random networks for property tests, and a naive evaluator that shares no code with graphs."""

from fractions import Fraction

from gmpy2 import mpq
from hypothesis import strategies as st

from graphs.network import Network, Node

# Few distinct values, so that kinks often coincide or cancel and neurons are often dead.
small_numbers = st.sampled_from(
    [mpq(text) for text in ("1", "-1", "2", "-2", "1/2", "-1/2", "0", "3", "-3/2", "1/3")]
)


@st.composite
def networks(draw, inputs=1, outputs=1, max_hidden=7, numbers=small_numbers):
    """A concrete DAG with ReLU and linear nodes, skips, and perhaps nodes that nothing uses."""
    nodes = [Node(f"x{place}", "input", 0, mpq(0), (), ()) for place in range(inputs)]
    hidden = draw(st.integers(1, max_hidden))
    for place in range(hidden + outputs):
        is_hidden = place < hidden
        kind = draw(st.sampled_from(["relu", "relu", "relu", "linear"])) if is_hidden else "output"
        earlier = range(inputs + min(place, hidden))
        sources = tuple(source for source in earlier if draw(st.integers(0, 3)) < 3)
        weights = tuple(draw(numbers) for _ in sources)
        layer = min(place, hidden) + 1
        nodes.append(Node(f"n{place}", kind, layer, draw(numbers), sources, weights))
    return Network(tuple(nodes))


def fraction(number):
    return Fraction(int(number.numerator), int(number.denominator))


def naive_outputs(network, point):
    """The outputs at a point, as Fractions."""
    coordinates = iter(point)
    values = []
    for node in network.nodes:
        total = fraction(next(coordinates)) if node.kind == "input" else fraction(node.bias)
        for source, weight in zip(node.sources, node.weights, strict=True):
            total += fraction(weight) * values[source]
        values.append(max(total, Fraction(0)) if node.kind == "relu" else total)
    return [
        value for value, node in zip(values, network.nodes, strict=True) if node.kind == "output"
    ]
