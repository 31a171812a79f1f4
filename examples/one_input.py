"""Results on networks of one input. Run: depthsep audit examples/one_input.py

The names are those that each result is attributed to. A claim whose id ends in ``.false`` is
there to be refuted.
"""

from theorems import (
    Approximates,
    AtMost,
    Attains,
    CannotApproximate,
    Includes,
    Separates,
    Universal,
)

LAYERS = "feedforward:w,layers=k"
FIBONACCI = "min(x + 1/2, 2 - 2*x)"
SHARED = (
    "w3_1_1 == w2_1_1 and w3_1_2 == w2_1_2 and w3_2_1 == w2_2_1 and w3_2_2 == w2_2_2"
    " and b3_1 == b2_1 and b3_2 == b2_2"
)
SECONDS = 200  # for a search. It ends as soon as the claim is settled.


def maximum(name, architecture, pieces, **conditions):
    """The two halves of an exact maximum."""
    return [
        AtMost(f"{name}.at-most", architecture, pieces, timeout=SECONDS, **conditions),
        Attains(f"{name}.reached", architecture, pieces, timeout=SECONDS, **conditions),
    ]


CLAIMS = [
    # How many pieces there can be.
    Attains("one-layer", "feedforward:w", "w + 1"),
    Attains("montufar", LAYERS, "w**(k - 1) * (w + 1)", where="w >= 2"),
    Attains("dense", "dense:n", "2**n"),
    Attains("residual", "residual:w,layers=k", "(w + 1)**k"),
    Attains("densenet", "densenet:w_i,layers=k", "prod(w_i + 1)"),
    AtMost("narrow-first", "feedforward:1,w", "w + 2"),
    AtMost("narrow-last", "feedforward:w,1", "2*w + 1"),
    Separates(
        "telgarsky-2015",
        within="feedforward:2,layers=k",
        outside="feedforward:m,layers=l",
        when="m <= 2**((k - 3)/l - 1)",
    ),
    # How close networks come.
    Separates(
        "telgarsky-2016",
        within="feedforward:2,layers=k**2 + 2",
        outside="feedforward:m,layers=l",
        when="l <= k and m + 1 <= 2**k",
        error="1/32",
        norm="l1",
    ),
    Approximates("yarotsky", "feedforward:3,layers=m", "x**2", error="4**(-m - 1)"),
    CannotApproximate("yarotsky.lower", LAYERS, "x**2", error="1/(8*(w + 1)**(2*k))"),
    Approximates("chatziafratis.deep", "feedforward:2,layers=t", FIBONACCI, iterate="t", error=0),
    CannotApproximate(
        "chatziafratis.shallow",
        LAYERS,
        FIBONACCI,
        iterate="t",
        error="1/4",
        where="(w + 1)**k < (8/5)**t",
    ),
    # Which functions are computed.
    Universal("arora", "feedforward:p", "p", where="p >= 2", line=True),
    Universal("arora.one-fewer.false", "feedforward:p - 1", "p", where="p >= 2", line=True),
    Universal("hanin-sellke.width-1.false", "feedforward:1,layers=n", "n"),
    Universal("daubechies", "feedforward:8,layers=L", "6*L + 1"),
    Includes("wider", LAYERS, "feedforward:w + 1,layers=k"),
    Includes("flattened", LAYERS, "feedforward:(w + 1)**k + 1"),
    Includes("narrowed", "feedforward:w", "feedforward:4,layers=w"),
    Includes("without-skips", "residual:w,layers=k", "feedforward:w + 2,layers=k"),
    # Other activations.
    Attains("abs.one-neuron", "feedforward:1,layers=k,activation=abs", "2**k"),
    AtMost("leaky.one-neuron", "feedforward:1,layers=k,activation=leaky", "k + 1"),
    AtMost("hardtanh", f"{LAYERS},activation=hardtanh", "(2*w + 1)**k"),
    AtMost("maxout", f"{LAYERS},activation=maxout,rank=r", "((r - 1)*w + 1)**k"),
    *maximum("leaky.2-2", "feedforward:2,2,activation=leaky", 9),
    *maximum("maxout.2-2", "feedforward:2,2,activation=maxout", 9),
    *maximum("abs.2-2", "feedforward:2,2,activation=abs", 7),
    # Side conditions.
    *maximum("positive", "feedforward:2,2", 4, given="weights >= 0"),
    *maximum("ternary", "feedforward:4", 4, given="weights in (-1, 0, 1) and biases in (-1, 0, 1)"),
    *maximum("no-biases", "feedforward:3,3", 2, given="biases == 0"),
    Attains("shared.reached", "feedforward:2,2,2", 15, given=SHARED, timeout=SECONDS),
    AtMost("shared.at-most", "feedforward:2,2,2", 19, given=SHARED, timeout=SECONDS),
]
