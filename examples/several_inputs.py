"""Results on regions and maxima with several inputs. Run: depthsep audit examples/several_inputs.py

Activation regions are counted, or linear regions where ``count="linear"`` says so. An upper bound
on the first holds for the second, and a lower bound on the second holds for the first. The names
are those that each result is attributed to.
"""

from itertools import product

import graphs
from theorems import AtMost, Attains, CannotRepresent, Represents, Separates

LAYERS = "feedforward:w,layers=k,inputs=n"


def zonotope(m, d):
    """The sum of |a . x| over m points a of the moment curve, of which any d are independent."""
    graph = graphs.feedforward([m], inputs=d, activation="abs")
    values = dict.fromkeys(map(str, graphs.parameters(graph)), 0)
    values |= {f"w1_{j}_{i}": j ** (i - 1) for j, i in product(range(1, m + 1), range(1, d + 1))}
    values |= {f"w2_1_{j}": 1 for j in range(1, m + 1)}
    return graphs.substitute(graph, values)


CLAIMS = [
    # Lines in the plane. The third is refuted.
    AtMost("lines.at-most", "feedforward:w,inputs=2", "(w**2 + w + 2) / 2"),
    Attains("lines.reach", "feedforward:w,inputs=2", "(w**2 + w + 2) / 2", count="linear"),
    AtMost("lines.three-make-six", "feedforward:3,inputs=2", 6),
    # Upper bounds.
    AtMost("montufar.patterns", "feedforward:w_i,layers=k,inputs=n", "prod(2**w_i)"),
    AtMost("raghu", LAYERS, "(w + 1)**(n * k)"),
    AtMost("montufar.bottleneck", "feedforward:1,w,inputs=n", "2 * (w + 1)"),
    AtMost(
        "serra.two-layers",
        "feedforward:a,b,inputs=n",
        "sum(binomial(a, i) * binomial_sum(b, min(n, a - i)), i, 0, min(n, a))",
    ),
    AtMost(
        "serra.three-layers",
        "feedforward:a,b,c,inputs=n",
        "sum(sum(sum(binomial(a, i) * binomial(b, j) * binomial(c, l),"
        " l, 0, min(n, a - i, b - j, c)), j, 0, min(n, a - i, b)), i, 0, min(n, a))",
    ),
    AtMost("serra.width-2", "feedforward:2,layers=k,inputs=2", "3**k + k"),
    AtMost("serra.2-2-2.at-most", "feedforward:2,2,2,inputs=2", 30),
    Attains("serra.2-2-2.reach", "feedforward:2,2,2,inputs=2", 20),
    # Lower bounds by folding.
    Attains(
        "montufar.folds",
        LAYERS,
        "(w // n)**(n * (k - 1)) * binomial_sum(w, n)",
        where="w >= n and n >= 1",
        count="linear",
    ),
    Attains(
        "serra.folds",
        LAYERS,
        "(w // n + 1)**(n * (k - 1)) * binomial_sum(w, n)",
        where="w >= 3 * n and n >= 1",
        count="linear",
    ),
    Attains("pascanu.reach", "feedforward:4,4,inputs=2", 44, count="linear"),
    Separates("pascanu.separation", "feedforward:4,4,inputs=2", "feedforward:8,inputs=2"),
    Separates(
        "depth-beats-width",
        within="feedforward:6,layers=k,inputs=2",
        outside="feedforward:m,inputs=2",
        where="k >= 2",
        when="1 <= m <= 4**k",
    ),
    # The lower bound is shown for all sizes, and the sum itself is counted at some.
    Attains(
        "arora.zonotope",
        "feedforward:m,inputs=d,activation=abs",
        "2 * binomial_sum(m - 1, d - 1)",
        count="linear",
        construction=zonotope,
        constructed_for="m > d >= 2",
    ),
    AtMost("arora.zonotope.exact", zonotope(6, 3), 32, count="linear"),
    # The depth that a maximum needs.
    CannotRepresent("maximum.one-layer", "max(0, x1, x2)", "feedforward:w,inputs=2"),
    Represents(
        "bakaev.maximum-of-five",
        "max(x1, x2, x3, x4, x5)",
        "feedforward:w,w,inputs=5",
        where="w >= 20",
    ),
]
