"""What the verifier refuses to read."""

from checks.verifier.formulas.text import MAX_LENGTH
from forging import (
    RELU,
    by,
    changed,
    count,
    forms,
    graph,
    layer,
    stored,
    witness,
)


def holds(text, **more):
    return by("arithmetic", {"kind": "arithmetic", "holds": text, **more})


def drawn(kinds, *edges, ids=None, **first):
    """A loose bound on a graph whose nodes are numbered."""
    nodes = [{"id": ids[at] if ids else at, "kind": kind} for at, kind in enumerate(kinds.split())]
    nodes[0] |= first
    return forms({"nodes": nodes, "edges": [{"source": s, "target": t} for s, t in edges]}, 99)


def relinked(weight):
    data = layer((1, 0, 1), (1, 1, 1), kind="linked")
    next(e for e in data["network"]["edges"] if e["weight"] == "-1")["weight"] = weight
    return witness("attains", data, 1)


def nested(depth):
    data = forms("feedforward:1", 2)
    for _ in range(depth):
        data = by("product", data["statement"], lemmas=[data])
    return data


LINE = "input relu output"
UNWEIGHTED = changed(RELU, {"network.edges.0": {"source": "x", "target": "h1_1"}})

HONEST = [holds("True"), drawn(LINE, (0, 1), (1, 2)), relinked(-1), nested(3)]

INPUT = {
    "another format": holds("True") | {"format": "other"},
    "lemmas without end": nested(2000),
    "a number as a condition": holds("1"),
    "a number within a condition": holds("not 0"),
    "a condition within a number": holds("(1 < 2) + 1 == 2"),
    "a letter of the rules": holds("_blocks == _blocks"),
    "a truth value that is no text": holds(True),
    "a long formula": holds("1 + " * (MAX_LENGTH // 4) + "1 > 0"),
    "a formula that unfolds without end": holds(f"{'abs(' * 30}x{')' * 30} >= 0"),
    "a product over no layers": holds("prod(k) == prod(k)"),
    "reals that are no list": holds("x == x", reals="x"),
    "false: every power is whole": holds("2**k >= 1"),
    "false: half a real is a multiple": holds("x/2 <= 0 or x >= 1/2", reals=["x"]),
    "false: half a piece": forms("feedforward:3", "7/2"),
    "false: letters for layers": forms("feedforward:1,5,...,layers=k", 2),
    "false: two inputs": forms("feedforward:3,inputs=2", 4),
    **{
        text: forms(text, 99)
        for text in [
            "feedforward:2,2,...,layers=0",
            "feedforward:1,inputs=0",
            "feedforward:0",
            "linked:2,chain=-1",
            "plain:2",
            "linked:2,chain=3,chain=1",
            "feedforward:2,skip=1",
            "feedforward:2,chain=2",
            "feedforward:2,9,layers=2",
        ]
    },
    "false: two inputs in a graph": drawn("input input relu output", (0, 2), (1, 2), (2, 3)),
    "two outputs": drawn("input output output", (0, 1), (0, 2)),
    "two of each": drawn("input input output output", (0, 2), (1, 3)),
    "false: another activation": drawn("input sine output", (0, 1), (1, 2)),
    "one id twice": drawn("input relu relu output", (0, 1), (1, 2), ids=[0, 1, 1, 2]),
    "an input moved up": drawn(LINE, (0, 1), (1, 2), bias=1),
    "an input moved down": drawn(LINE, (0, 1), (1, 2), bias=-1),
    "a cycle": drawn("input relu relu output", (0, 1), (1, 2), (2, 1), (2, 3)),
    "a loop": drawn(LINE, (0, 1), (1, 1), (1, 2)),
    "an edge into the input": drawn("relu input output", (0, 1), (1, 2)),
    "an edge twice": drawn(LINE, (0, 1), (0, 1), (1, 2)),
    "a float": witness("attains", layer((0.5, 0, 1)), 2),
    "a decimal": witness("attains", layer(("0.5", 0, 1)), 2),
    "no weight": witness("attains", UNWEIGHTED, 1),
    "a stronger link": relinked(-2),
    "no link": relinked(0),
    "a shared bias that differs": by(
        "witness",
        count(
            "attains",
            changed(
                graph("feedforward:2"), {f"nodes.{n}.bias": {"parameter": "b"} for n in (1, 2)}
            ),
            3,
        ),
        network=layer((1, 0, 1), (1, 1, 1))["network"],
    ),
    **{
        f"the hints {hints}": stored("probes.line", {"hints": hints})
        for hints in [
            {"max_memory": 4000},
            {"random_seed": "1"},
            {"random_seed": True},
            {"random_seed": -1},
            {"random_seed": 1, "seed": 1},
            {"reorder": 1},
            {"variable_ordering_strategy": 6},
        ]
    },
}

FORGERIES = {"reading": INPUT}
