"""Forgeries for the rules that compare architectures, and of those that deny a statement.

Each is close to an honest proof. Its name begins with "false" where its statement is.
"""

from forging import (
    IDENTITY,
    RELU,
    by,
    changed,
    count,
    denial,
    forms,
    graph,
    layer,
    layer_forms,
    sawtooth,
    stored,
    witness,
)

ONE, TWO = forms("feedforward:1", 2), forms("feedforward:2", 3)
THREE_PIECES, TWO_LAPS = witness("attains", sawtooth(2), 3), witness("sawtooth", sawtooth(2), 2)
THREE_LAPS = witness("sawtooth", sawtooth(3), 3)
ANY_PLAIN, ZASLAVSKY = "feedforward:w_i,layers=k", {"assumes": ["Zaslavsky's theorem"]}
SWEEP = stored("sweep")["proof"]


def universal(layers, pieces=None, **more):
    pieces = layers if pieces is None else pieces
    statement = count("universal", f"feedforward:2,layers={layers}", pieces, **more)
    return {"statement": statement, "proof": SWEEP}


def apart(*members, bound=ONE, **changes):
    """The architectures of the members against that of the bound."""
    within = [member["statement"]["architecture"] for member in members]
    statement = {"kind": "separation", "within": within, "domain": "interval"}
    statement |= {"outside": bound["statement"]["architecture"], **changes}
    return by("separation", statement, members=list(members), bound=bound, ceiling=TWO)


def computes(architecture, block, **more):
    return {"kind": "computes", "architecture": architecture, "network": block["network"], **more}


def probed(claim, *probes):
    return by("probes", denial(claim), probes=list(probes))


def pairing(neurons, rows, mixes, **more):
    statement = {"kind": "includes", "architecture": "feedforward:2", "into": "linked:2", **more}
    case = {"when": "True", "layer": rows, "mixes": mixes}
    return by("link-pairs", statement, neurons=neurons, cases=[case])


def against(claim, lemma, **values):
    return by("counterexample", denial(claim), lemma=lemma, values=values)


def instance(claim, lemma, **values):
    return by("instances", {"kind": "instances", "of": claim, "values": [values]}, lemmas=[lemma])


def refuted(holds, **values):
    return by("counterexample", denial({"kind": "arithmetic", "holds": holds}), values=values)


VEE, NOWHERE = layer((1, 0, 1), (-1, 0, 1)), layer_forms("feedforward:2", 1, where="False")
ENDS = [None, -1], [None, 1]
ONE_WIDE = {key: stored("live-pieces.one-wide")[key] for key in ("statement", "proof")}
FOUR_PIECES = witness("attains", sawtooth(3), 4)
TWO_INPUTS = layer_forms("feedforward:1,inputs=2", 2)
WIDTHS = count("at-most", ANY_PLAIN, "prod(w_i + 1)", where="w_i <= 3")

HONEST = [
    apart(THREE_PIECES, domain="line"),
    apart(THREE_PIECES, universal(3, domain="line"), domain="line"),
    apart(TWO_LAPS, TWO_LAPS, sawtooth=2),
    apart(FOUR_PIECES, bound=ONE_WIDE),
    probed(computes("feedforward:1", VEE), *ENDS),
    against(count("attains", "feedforward:2", 4), TWO),
    instance(WIDTHS, TWO, k=1, w_i=[2]),
    refuted("k < 1", k=1),
]

SEPARATIONS = {
    "false: the rival has as many": apart(THREE_PIECES, bound=TWO),
    "false: a narrower member": apart(THREE_PIECES, within=["feedforward:1"]),
    "a deeper rival": apart(
        FOUR_PIECES, bound=ONE_WIDE, outside="feedforward:1,layers=k + 1", when="k >= 1"
    ),
    "false: another kind": apart(FOUR_PIECES, bound=ONE_WIDE, outside="residual:1,layers=k"),
    "a rival of two inputs": apart(THREE_PIECES, outside="feedforward:1,inputs=2"),
    "a bound for two inputs": apart(THREE_PIECES, bound=TWO_INPUTS, outside="feedforward:1")
    | ZASLAVSKY,
    "two inputs for both": apart(THREE_PIECES, bound=TWO_INPUTS) | ZASLAVSKY,
    "false: a bound for a layer fewer": apart(
        THREE_PIECES,
        bound=layer_forms("feedforward:1,1,...,layers=n", "2**n"),
        outside="feedforward:1,1",
        when="n == 1",
    ),
    "a rival that varies": apart(FOUR_PIECES, bound=ONE_WIDE, when="v_i >= 1"),
    "a member that varies": apart(THREE_PIECES, within=["feedforward:2,layers=1"], where="v_i > 0"),
    "an interval for the line": apart(THREE_PIECES, universal(3), domain="line"),
    "another domain": apart(THREE_PIECES, domain="plane"),
    "no function": apart(universal(3)),
    "no pieces": apart(witness("attains", RELU, 0), when="False"),
    "no pieces for the second": apart(THREE_PIECES, universal(3, 0), when="False"),
    "false: cut down too far": apart(THREE_PIECES, universal(2)),
    "above the ceiling": apart(THREE_PIECES, universal(2, domain="line"), domain="line"),
    "a function for each rival": apart(THREE_PIECES, universal(3, "3 + 0*v")),
    "no sawtooth": apart(THREE_PIECES, sawtooth=3),
    "false: a lap more": apart(TWO_LAPS, sawtooth=3),
    "false: a lap fewer": apart(TWO_LAPS, sawtooth=1),
    "a sawtooth cut to size": apart(TWO_LAPS, universal(3), sawtooth=2),
    "two functions": apart(THREE_PIECES, THREE_PIECES),
    "a sawtooth and another": apart(THREE_LAPS, THREE_PIECES),
    "two sawtooths on the line": apart(TWO_LAPS, TWO_LAPS, domain="line"),
    "false: a second with fewer laps": apart(TWO_LAPS, witness("sawtooth", sawtooth(1), 1)),
    "a second with more laps": apart(TWO_LAPS, THREE_LAPS),
}

FUNCTIONS = {
    "false: another function": by(
        "same-function", computes("feedforward:1", VEE), network=RELU["network"]
    ),
    "false: another start": by(
        "same-function", computes("feedforward:1", VEE, on=[-1, 1]), network=RELU["network"]
    ),
    "an interval of no length": by(
        "same-function", computes("feedforward:1", RELU, on=[1, 1]), network=RELU["network"]
    ),
    "false: as many pieces": by(
        "too-many-pieces", denial(computes("feedforward:1", RELU)), bound=ONE
    ),
    "false: a kink at the end": by(
        "too-many-pieces", denial(computes("feedforward:1", sawtooth(2), on=[-2, 1])), bound=ONE
    ),
    "false: a kink at the start": by(
        "too-many-pieces", denial(computes("feedforward:1", sawtooth(3), on=[-1, 1])), bound=ONE
    ),
    "false: a lower bound": by(
        "too-many-pieces",
        denial(computes("feedforward:1", RELU)),
        bound=witness("attains", RELU, 1),
    ),
    "false: a bound that covers nothing": by(
        "too-many-pieces", denial(computes("feedforward:2", VEE)), bound=NOWHERE
    ),
    "a claim of another kind": by(
        "too-many-pieces",
        denial(computes("feedforward:1", sawtooth(2)) | {"kind": "builds", "pieces": 3}),
        bound=ONE,
    ),
    "false: probes that fit": probed(computes("feedforward:2", IDENTITY), *ENDS),
    "false: probes that fit at a kink": probed(computes("feedforward:1", RELU), [0, -1], [0, 1]),
    "false: far left": probed(computes("feedforward:1", VEE, on=[0, None]), *ENDS),
    "false: far right": probed(computes("feedforward:1", VEE, on=[None, 0]), *ENDS),
    "false: just left": probed(computes("feedforward:1", VEE, on=[0, 1]), [0, -1], [0, 1]),
    "false: just right": probed(computes("feedforward:1", VEE, on=[-1, 0]), [0, -1], [0, 1]),
    "false: no side": probed(computes("feedforward:1", RELU), [None, 0], [None, 1], [1, 0]),
    "a side of 0": probed(computes("feedforward:1", VEE), *ENDS, [None, 0]),
    "a side of 2": probed(computes("feedforward:1", VEE), [None, -1], [None, 2]),
    "a side that is no number": probed(computes("feedforward:1", VEE), [None, -1], [None, True]),
    "false: a lemma about a count": by(
        "escape",
        denial({"kind": "includes", "architecture": "feedforward:1", "into": "feedforward:1"}),
        values={},
        architecture="feedforward:1",
        lemma=by("recount", denial(count("builds", "feedforward:1", 3, network=RELU["network"]))),
    ),
    "false: two layers for one": stored("escape", repeat=2),
    "false: a network of neither": stored(
        "escape", {"architecture": "feedforward:2"}, architecture="feedforward:w"
    ),
    "false: another rival": stored("escape", into="linked:w"),
}

A, B, NONE = ["a1", "b1"], ["a2", "b2"], [0, 0]
DEEP = {
    "architecture": "feedforward:2,v_i,...,layers=k",
    "into": "linked:2,v_i,...,layers=k,chain=2/1",
}
INCLUSIONS = {
    "false: spare neurons": pairing(2, [NONE, NONE, A, B], [[0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]),
    "a neuron short": pairing(2, [A], [[1, 0], [0, 0]], when="a2 == 0 and b2 == 0"),
    "false: one neuron as a pair": pairing(1, [A], [[1, 0]]),
    "pairs in repeated layers": stored("link-pairs.when", repeat=2),
    "pairs that vary": stored("link-pairs.when", pairs="1 + 0*v_i", **DEEP),
    "no pairs": stored("link-pairs.when", pairs=0),
    "half a pair": stored("link-pairs.wide", pairs="3/2", where="w >= 4"),
    "false: a stream": stored(
        "unlink",
        {"cases": stored("unlink")["proof"]["cases"][:1]},
        architecture="residual:w_i,layers=k,inputs=n",
    ),
    "unlinked into links": stored("unlink", into="linked:w_i,layers=k,inputs=n"),
    "unlinked into pairs": stored("unlink", pairs=1),
    "more layers than are given": stored("unlink", repeat=3),
    "false: a narrow layer first": stored(
        "sweep", architecture="feedforward:1,2,...,layers=n + 1", pieces="n", where="n >= 1"
    ),
    "memory by another name": stored("sweep", {"memory.k": {"first": 0, "next": 0}}),
    "a stray letter": stored("sweep", {"invariant": f"{SWEEP['invariant']} and k == k"}),
    "an output too low": stored("sweep", {"output.2": "m0 - 1"}),
}

DENIALS = {
    "false: half a neuron": by(
        "meaningless",
        {"kind": "ill-posed", "of": count("at-most", "feedforward:w", "w + 1")},
        values={"w": "5/2"},
    ),
    **{
        f"false: {formula} has a value": by(
            "meaningless",
            {"kind": "ill-posed", "of": {"kind": "arithmetic", "holds": f"{formula} > 0"}},
            values={"k": 1},
        )
        for formula in ["2**-k", "0**(k - 1)", "(-2)**k", "4**(k/2)", "binomial_sum(k, 0)"]
    },
    "false: a size that is one": stored("meaningless.size", {"values.w": 2}),
    "false: a depth outside the claim": against(
        count("attains", "feedforward:2,w_i,...,layers=k", 4, where="k >= 2"), TWO, k=1, w_i=[]
    ),
    "false: a claim that covers nothing": against(
        count("attains", "feedforward:2,layers=k", 4, where="v_i != v_i"), TWO, k=1
    ),
    "a width outside the claim": instance(WIDTHS, forms("feedforward:2,4", 15), k=2, w_i=[2, 4]),
    "a layer left out": instance(WIDTHS, TWO, k=2, w_i=[2]),
    "false: an upper bound as a lower": against(
        count("at-most", "feedforward:2", 3), forms("feedforward:2", 9)
    ),
    "false: a lemma that covers nothing": against(count("attains", "feedforward:2", 3), NOWHERE),
    "false: as many as are claimed": against(count("attains", "feedforward:2", 3), TWO),
    "false: no more than are claimed": against(count("at-most", "feedforward:2", 3), THREE_PIECES),
    "a letter with no value": against(count("attains", "feedforward:2", "z*z + 4"), TWO),
    "false: a graph that covers nothing": against(
        count("attains", graph("feedforward:1"), 3, where="False"), forms(graph("feedforward:1"), 2)
    ),
    "false: a fraction for a whole number": refuted("k % 1 == 0", a=1, k="1/2"),
    "false: values at which it holds": refuted("k == k", k=1),
    "no instances": changed(instance(WIDTHS, TWO), {"statement.values": [], "proof.lemmas": []}),
    "false: an instance that fails": instance(WIDTHS | {"pieces": 2}, TWO, k=1, w_i=[2]),
}

FORGERIES = {
    "separation": SEPARATIONS,
    "computes": FUNCTIONS,
    "includes": INCLUSIONS,
    "not": DENIALS,
}
