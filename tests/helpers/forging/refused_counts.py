"""Forgeries for the rules that count pieces. Each is close to an honest proof.

The name of a forgery begins with "false" where its statement is false.
"""

from forging import (
    IDENTITY,
    RELU,
    block,
    by,
    changed,
    count,
    forms,
    graph,
    layer,
    layer_forms,
    sawtooth,
    stored,
    witness,
)

PLAIN, ANY_PLAIN = "feedforward:w", "feedforward:w_i,layers=k"
DEAD = (0, -1, 0)
TOOTH, WIDE_TOOTH = layer((1, -1, -2)), layer((1, -2, -2))
RAMP = layer((1, 0, 1), bias=-1)
PAIR, PAIRED_TOOTH = (layer(neuron, DEAD, kind="linked") for neuron in [(1, 0, 1), (1, -1, -2)])
SINGLE, SINGLE_TOOTH = (layer(neuron, kind="linked") for neuron in [(1, 0, 1), (1, -1, -2)])


def teeth(architecture=PLAIN, pieces="w + 1", kind="attains", where="True", **proof):
    proof = {"start": RELU, "tooth": TOOTH, "cut": 0, "shift": 1} | proof
    return by("periodic", count(kind, architecture, pieces, where=where), **proof)


def two_kinks(at):
    tooth = layer((1, -1, -1), (1, at, -1))
    return teeth("feedforward:2*n + 1", "2*n + 2", where="n >= 0", tooth=tooth)


def pairs(architecture, start=PAIR, tooth=PAIRED_TOOTH):
    return teeth(architecture, 2, where="n >= 2", start=start, tooth=tooth)


def orbit(step=IDENTITY, growth=2):
    statement = count("attains", "feedforward:2,layers=k", 2)
    return by("orbit", statement, start=layer((1, 0, 1), DEAD), block=step, growth=growth)


def product(kind, architecture, pieces, lemmas=(), repeated=(), where="True", **proof):
    statement = count(kind, architecture, pieces, where=where)
    return by("product", statement, lemmas=list(lemmas), repeated=list(repeated), **proof)


def at(lemma, **formulas):
    return {"statement": lemma["statement"], "proof": lemma["proof"], "at": formulas}


CROSSING = witness("crossings", RAMP, 1)
TWO_DEEP = witness("crossings", block("feedforward:1,1", [1, 0], [1, 0], [1, -1]), 1)
CROSSINGS = at(teeth(PLAIN, "w", "crossings", start=RAMP, tooth=WIDE_TOOTH, shift=2), w="w_i")
ONE, ONE_WIDE = forms("feedforward:1", 2), stored("live-pieces.one-wide")
MIRRORED = "e < 0 and (i > j or s*v <= e/2) and (i <= j or v < 0) and (j + i > 1 or v == -2*e)"
ZASLAVSKY = {"assumes": ["Zaslavsky's theorem"]}

HONEST = [
    teeth(),
    pairs("linked:2*n"),
    orbit(),
    product("crossings", ANY_PLAIN, "prod(w_i)", repeated=[CROSSINGS]),
    product("crossings", "feedforward:1,layers=k", 1, repeated=[CROSSING, TWO_DEEP]),
    product("at-most", "feedforward:1,1,1", 3, [at(ONE_WIDE, k=3)]),
    layer_forms("feedforward:2,layers=k", "3**k"),
    witness("sawtooth", sawtooth(3), 3),
    stored("case-tree.plain", architecture=graph("feedforward:2,2")),
]

WITNESSES = {
    "false: a lap more": witness("sawtooth", sawtooth(2), 3),
    "a foot elsewhere": witness("sawtooth", layer((1, 2, 1), bias=-2), 1),
    "a lap cut short": witness("sawtooth", layer((1, 1, 1), (2, -1, -1), bias=-1), 1),
    "a lap too long": witness("sawtooth", layer((1, 1, 1), (1, -2, -2), bias=-1), 2),
    "false: a level end is sloped": witness("sloped", RELU, 2),
    "a constant is sloped": witness("sloped", layer(DEAD), 1),
    "a touch is a crossing": witness("crossings", layer((1, 0, 1), (-1, 0, 1)), 1),
    "false: the pieces are there": stored("recount.denied", pieces=1),
}

PERIODIC = {
    "false: a residual start": teeth(
        kind="crossings",
        start=block("residual:1", [1, 0], [-2], [1, 1]),
        tooth=layer((1, -2, 2)),
        shift=2,
    ),
    "half a pair": pairs("linked:2*n + 1", layer((1, 0, 1), DEAD, DEAD, kind="linked")),
    "dense": teeth(
        "dense:1", 2, start=layer((1, 0, 1), kind="dense"), tooth=layer((1, -1, -2), kind="dense")
    ),
    "false: a narrow layer after": teeth("feedforward:w,1,1", "w", "sloped"),
    "repeated layers after": teeth("feedforward:w,1,...,layers=k"),
    "two inputs": teeth("feedforward:w,inputs=2"),
    "a tooth with a shorter chain": pairs("linked:n", tooth=SINGLE_TOOTH),
    "a tooth with a longer chain": pairs("linked:2*n + 1,chain=1", start=SINGLE),
    "no shift": teeth(pieces=2, tooth=RELU, shift=0),
    "a start past the cut": teeth(
        where="w >= 2", start=layer((1, 1, 1), (2, -1, "1/2")), tooth=layer((1, -1, -4))
    ),
    "a tooth that is not zero": teeth(tooth=layer((1, -1, -2), bias=1)),
    "a tooth that bends late": two_kinks("-3/2"),
    "a tooth that bends early": two_kinks("1/2"),
    "teeth that drift": teeth(tooth=layer((1, -1, -3))),
    "teeth that add unevenly": teeth(pieces=2, tooth=layer((1, 0, -2))),
    "half a tooth": pairs("linked:n"),
    "a narrower layer": teeth(start=layer((1, 0, 1), DEAD), pieces=1),
    "a shorter chain": pairs("linked:2*n,chain=1"),
    "a longer chain": pairs("linked:2*n,chain=3"),
    "false: a piece more": teeth(pieces="w + 2"),
    "teeth that add no lap": teeth(
        PLAIN, 1, "sawtooth", start=sawtooth(1), tooth=WIDE_TOOTH, shift=2
    ),
    "a cut past the last lap": teeth(
        "feedforward:3*n",
        "n",
        "sawtooth",
        "n >= 1",
        start=layer((1, 1, 1), (1, -1, -2), (2, -3, 1), bias=-1),
        tooth=layer((2, -3, -1), (1, -2, 2), (2, -5, -1)),
        cut="3/2",
    ),
}

ORBITS = {
    "a block of two layers": orbit(
        block("feedforward:2,2", [1, 0], [-1, 0], [1, 0, 0], [0, 1, 0], [1, -1, 0])
    ),
    "a growth below 1": orbit(growth="1/2"),
    "fewer layers than the start": changed(
        orbit(),
        {"proof.start": block("feedforward:2,2", [1, 0], [0, 0], [1, 0, 0], [0, 0, 0], [1, 0, 0])},
    ),
    "more at the start": changed(orbit(), {"statement.pieces": "3 if k == 1 else 2"}),
    "more later": changed(orbit(), {"statement.pieces": "2 if k == 1 else 3"}),
    "false: a narrow layer first": stored("orbit", architecture="linked:1,2,...,layers=k + 1"),
    "two inputs": stored("orbit", architecture="linked:2,layers=k,inputs=2"),
    "false: narrower layers": stored("orbit", architecture="linked:1,layers=k"),
    "false: no links": stored("orbit", architecture="linked:2,layers=k,chain=1"),
}

CHAINS = {
    "another kind": stored("chain", architecture="dense:w"),
    "a layer after": stored("chain", architecture="linked:w,1,chain=all"),
    "repeated layers after": stored("chain", architecture="linked:w,1,...,layers=k,chain=all"),
    "two inputs": stored("chain", architecture="linked:w,chain=all,inputs=2"),
    "false: a link missing": stored("chain", architecture="linked:w,chain=w - 1", where="w >= 2"),
    "a stray letter": stored("chain", {"zero": "0*w - j"}),
    "points from left to right": stored(
        "chain", {"first": -1, "zero": "j", "point": "i + 1/2 if i > 0 else -1"}
    ),
}
CHAINS["points from left to right"]["proof"]["invariant"] = MIRRORED

FORMS = {
    "false: a first neuron of no form": layer_forms(
        "linked:w,chain=all", "w*(w - 1)/2 + 1", {"neuron": "j - 1", "group": "j*(j - 1)/2"}
    ),
    "false: a group that starts low": layer_forms("feedforward:1", 1, {"group": "j - 1"}),
    "false: a stream": stored("live-pieces.one-wide", architecture="residual:1,layers=k"),
    "false: a wide layer first": stored(
        "live-pieces.one-wide", architecture="feedforward:5,1,...,layers=k + 1"
    ),
    "two inputs": stored("live-pieces.one-wide", architecture="feedforward:1,layers=k,inputs=2"),
    "false: too few a layer": layer_forms(ANY_PLAIN, "prod(w_i)"),
    "a ratio that varies": layer_forms(ANY_PLAIN, "prod(w_i + 1)", {"ratio": "1 + 0*w_i"}),
    "two products": layer_forms(ANY_PLAIN, "prod(w_i + 1) + prod(w_i + 2)"),
    "a first layer that varies": layer_forms(
        "feedforward:w_i,1,...,layers=k", "(w_i + 1) * 2**k", {"ratio": 2}, where="w_i >= 1"
    ),
    "a letter outside its product": layer_forms(ANY_PLAIN, "prod(w_i + 1) + 0*w_i"),
    "a letter for no layer": layer_forms(PLAIN, "w + 1", where="v_i >= 1"),
    "half a neuron": layer_forms("feedforward:w/2", "w + 1", where="w >= 2"),
    "half a neuron, repeated": layer_forms("feedforward:w/2,layers=k", "w**k", where="w >= 2"),
}

PRODUCTS = {
    "false: another kind": product("at-most", "residual:1,1,1", 3, [at(ONE_WIDE, k=3)]),
    "a block of any depth": product("at-most", "feedforward:1", 6, [ONE, ONE_WIDE], where="k > 0"),
    "a block of two inputs": ZASLAVSKY
    | product("at-most", "feedforward:1", 2, [layer_forms("feedforward:1,inputs=2", 2)]),
    "false: negative factors": product(
        "crossings", "feedforward:1,1", 25, [witness("crossings", RAMP, -5)] * 2
    ),
    "a factor of 0": product("crossings", "feedforward:1", 0, [witness("crossings", RAMP, 0)]),
    "false: two inputs": product(
        "at-most", "feedforward:3,inputs=2", 4, [forms("feedforward:3", 4)]
    ),
    "false: layers left out": product("at-most", "feedforward:1,5,...,layers=k", 2, [ONE]),
    "false: a wider head": product("at-most", "feedforward:5", 2, [ONE]),
    "false: a wider tail": product("at-most", "feedforward:5,layers=k", "2**k", [], [ONE]),
    "false: a lower bound as an upper": product(
        "at-most", "feedforward:1", 1, [witness("attains", RELU, 1)]
    ),
    "false: pieces as crossings": product(
        "attains", "feedforward:1,1", 4, [witness("attains", RELU, 2)] * 2
    ),
    "false: a lemma that covers nothing": product(
        "at-most", "feedforward:2", 1, [at(layer_forms(PLAIN, 1, where="w < 1"), w=2)]
    ),
    "false: a lemma at a fraction": product(
        "at-most",
        "feedforward:3",
        3,
        [at(layer_forms("feedforward:2*w", "2*floor(w) + 1", where="w >= 1"), w="3/2")],
    ),
    "a head that varies": product(
        "at-most", "feedforward:1", 2, [at(layer_forms("feedforward:1", "2 + 0*w"), w="w_i")]
    ),
    "a depth that is no letter": product(
        "crossings", "feedforward:1,layers=2*k", 1, [], [CROSSING, TWO_DEEP], "k >= 1"
    ),
    "false: more than deep blocks give": product(
        "crossings", "feedforward:1,layers=k", 2, [], [CROSSING, TWO_DEEP]
    ),
    "a ratio of 0": product("crossings", ANY_PLAIN, "0 * prod(w_i)", [], [CROSSINGS], ratio=0),
    "a stated factor of 0": product("crossings", ANY_PLAIN, "prod(w_i - 1)", [], [CROSSINGS]),
}

LEAF = "tree.cases.u.cases.+d.cases.u+d.cases.++du+.cases.dudu+du.nlsat"
CONSTANT_FIRST = {
    "nodes": [{"id": k, "kind": k} for k in ("linear", "input", "relu", "output")],
    "edges": [{"source": "input", "target": "relu"}, {"source": "relu", "target": "output"}],
}
TREES = {
    "false: an input that is not first": by(
        "case-tree", count("at-most", CONSTANT_FIRST, 1), tree={"cases": {"+": {}, "-": {}}}
    ),
    "a later bias that is fixed": stored(
        "case-tree.plain", architecture=changed(graph("feedforward:2,2"), {"nodes.4.bias": 0})
    ),
    "a later weight that is fixed": stored(
        "case-tree.plain", architecture=changed(graph("feedforward:2,2"), {"edges.2.weight": 1})
    ),
    "ends that one bias keeps apart": by(
        "case-tree",
        count("at-most", changed(graph("feedforward:1,1,1"), {"nodes.2.bias": 0}), 99),
        suffixes={"3": {"halves": 4, "tree": {}}},
        tree={},
    ),
    "the whole as its own suffix": stored(
        "case-tree.plain", {"suffixes": {"1": {"pieces": 9, "tree": {}}}}
    ),
    "a suffix of no size": by(
        "case-tree",
        count("at-most", changed(graph("feedforward:1,1"), {"edges.2.weight": 0}), 99),
        suffixes={"2": {"halves": 1, "tree": {"cases": {key: {} for key in "-+ud"}}}},
        tree={},
    ),
    "half a half": stored(
        "case-tree.plain", {"suffixes": {"3": {"halves": 6.5, "tree": {}}}, "tree": {}}, pieces=99
    ),
    "an unknown ordering": stored("case-tree.leaves", {LEAF: 6}),
    "an ordering that is no number": stored("case-tree.leaves", {LEAF: True}),
}

FORGERIES = {
    "witness": WITNESSES,
    "periodic": PERIODIC,
    "orbit": ORBITS,
    "chain": CHAINS,
    "forms": FORMS,
    "product": PRODUCTS,
    "case-tree": TREES,
}
