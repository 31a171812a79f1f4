"""Networks and boxes for the tests of regions, and the methods to try on each."""

from contextlib import contextmanager, nullcontext
from fractions import Fraction
from itertools import pairwise
from unittest.mock import patch

import numpy as np
from gmpy2 import mpq
from hypothesis import strategies as st
from random_networks import networks, small_numbers

from graphs.formats.layered import from_layered
from graphs.partition import branching, leaves, program, subdivision

ONE = mpq(1)
SIDES = st.sampled_from(
    [(-ONE, ONE), (-3 * ONE, 5 * ONE), (0 * ONE, ONE / 3), (ONE, ONE), (ONE, None), (None, None)]
)
SIGNS = st.sampled_from([ONE, -ONE, 0 * ONE])
NEAR_MISSES = st.sampled_from([ONE, -ONE, ONE / 10, 3 * ONE / 10, 1 + ONE / 10**9, 1 + ONE / 2**53])
PAST_FLOATS = st.sampled_from(
    [
        ONE,
        -ONE,
        0 * ONE,
        *(s * mpq(10) ** e for s in (1, -1) for e in (-400, -310, -160, 160, 308, 400)),
    ]
)
METHODS = {
    "vertices": nullcontext,
    "small batches": lambda: patch.object(subdivision, "_BATCH_CORNERS", 6),
    "sparse matrices": lambda: patch.multiple(program, _MOST_DENSE_ENTRIES=0, _SPARSE_COST=0),
    "linear programs": lambda: patch.object(leaves, "_MOST_DIMENSIONS", -1),
    "frugal linear programs": lambda: frugal_linear_programs(),
}


@contextmanager
def frugal_linear_programs():
    with (
        METHODS["linear programs"](),
        METHODS["sparse matrices"](),
        patch.multiple(branching, _BATCH_FLOATS=0, _MOST_WAITING=0),
    ):
        yield


@st.composite
def problems(draw, outputs=(1, 2), most_inputs=4):
    size = draw(st.integers(1, most_inputs))
    numbers = draw(st.sampled_from([small_numbers, SIGNS, SIGNS, NEAR_MISSES, PAST_FLOATS]))
    network = draw(networks(size, draw(st.integers(*outputs)), 7 if size < 4 else 5, numbers))
    one_side = SIDES.map(lambda side: [side] * size)
    boxes = (
        st.just([(None, None)] * size) | one_side | st.lists(SIDES, min_size=size, max_size=size)
    )
    return network, draw(boxes)


def value(row, point):
    return sum(a * x for a, x in zip(row, [*point, Fraction(1)], strict=True))


def layered(*layers, output=None):
    """Each layer is a list of rows (*weights, bias). The output is a sum unless given."""
    rows = [[list(map(str, row)) for row in layer] for layer in layers]
    return from_layered(
        {
            "layers": [
                {"weights": [r[:-1] for r in x], "biases": [r[-1] for r in x]} for x in rows
            ],
            "output": {"weights": output or [1] * len(rows[-1])},
        }
    )


def random_layers(seed, widths, largest):
    generator = np.random.default_rng(seed)
    return [generator.integers(-largest, largest + 1, (b, a + 1)) for a, b in pairwise(widths)]
