"""Forgeries for the rules for budgets, errors, integrals, recurrences and tallies.

Each is close to an honest proof. Its name begins with "false" where its statement is.
"""

from forging import IDENTITY, by, denial, layer_forms, stored


def budget(layers=1, neurons=1, pieces=2, bound="prod(w_i + 1)", **more):
    statement = {"kind": "budget", "layers": layers, "neurons": neurons, "pieces": pieces, **more}
    return by("means", statement, product=layer_forms("feedforward:w_i,layers=k", bound))


def area(of, low, high, holds, proof, **more):
    statement = {"kind": "integral", "of": of, "over": ["x", low, high], "holds": holds, **more}
    return by("integral", statement, **proof)


def sequence(start, step, holds, proof=None, **more):
    statement = {"kind": "recurrence", "start": start, "step": step, "holds": holds, **more}
    return by("recurrence", statement, **{"invariant": holds} | (proof or {}))


def still(start="x", holds="t == x", **more):
    return sequence({"t": start}, {"t": "t"}, holds, **{"reals": ["x"]} | more)


def line(shape="x", high="b", holds="I >= 0"):
    proof = {"polynomials": [[0]], "below": True}
    of, reals = f"({shape} - (c*x + d))**2", ["a", "b", "c", "d"]
    return area(of, "a", high, holds, proof, where="a <= b", reals=reals)


def error(proof=None, **changes):
    """No network comes closer to x than 0, in the most roundabout way."""
    statement = {"kind": "error-at-least", "layers": 1, "neurons": 1, "function": "x", "power": 2}
    parts = {"budget": budget(), "line": line(), "iterates": still(), "cells": 1, "each": 0}
    parts |= {"shape": "x", **(proof or {})}
    return by("equal-cells", statement | {"error": 0, **changes}, **parts)


def one_neuron(start="x", mix="n1"):
    proof = {"neurons": ["t"], "mixes": {"t": mix}}
    return sequence({"t": start}, {"t": "relu(t)"}, "True", proof, reals=["x"], width=1)


def tally(*functions, holds="True", pointwise=(), **more):
    statement = {"kind": "tally", "functions": [["g"], *functions], "holds": holds, **more}
    return by("tally", statement, pointwise=list(pointwise))


def example(claim):
    return by("tally-example", denial(claim["statement"]), networks={"g": IDENTITY["network"]})


STRAIGHT = "f_breaks == 0 or g_breaks > 0"
HONEST = [
    budget(),
    error(),
    error(times=2),
    one_neuron(),
    area(1, 0, 1, "I == 1", {"polynomials": [[1]]}),
    tally(["f", "g", "g"], counts={"n": "g_left != g_right"}),
    example(tally(["f", "relu", "g"], holds=STRAIGHT)),
]

BUDGETS = {
    "false: a piece fewer": budget(pieces=1),
    "fewer than no layers": budget(-1, 0),
    "half a layer": budget("3/2", 0),
    "fewer than no neurons": budget(neurons=-1),
}

ERRORS = {
    "false: an error of 1": error(error=1),
    "false: an error in each cell": error({"each": 1, "cells": 2}, error=1),
    "a function with a letter": error(function="x + 0*L"),
    "a negative number of times": error(times=-1),
    "half a time": error(times="1/2"),
    "another start": error({"iterates": still(0, "t == 0"), "shape": 0, "line": line(0)}, times=1),
    "iterates of whole numbers": error({"iterates": still(reals=[])}, times=1),
    "iterates with a letter": error({"iterates": still(holds="t == x + 0*z")}, times=1),
    "iterates elsewhere": error({"iterates": still(where="x <= 0")}, times=1),
    "a smaller budget": error(neurons=5),
    "a budget that covers nothing": error({"budget": budget(where="False")}),
    "a longer cell": error({"line": line(high="b + 1")}),
    "a line with a letter": error({"line": line(holds="I >= 0*z")}),
    "no cells": error({"cells": 0}),
    "no cells for one piece": error({"cells": "min(p - 1, 1)"}),
    "half a cell": error({"cells": "3/2"}),
    "a negative error": error({"each": -1}, error=-5),
    "close to an iterate": stored("close-network", times=2),
    "close with links": stored("close-network", {"architecture": "linked:1"}),
    "close with a layer more": stored("close-network", layers="L - 3"),
    "close to a function with a letter": stored("close-network", function="x**2 + 0*L"),
    "close on a part only": stored(
        "close-network",
        {"network.nodes.1.bias": "-1/2", "integral.polynomials": [["1/36", 0, "1/3", 0, 1]]},
        error=1,
    ),
}

INTEGRALS = {
    "false: no lower end": area(1, None, 1, "I == 1", {"cuts": [0], "polynomials": [[1]]}),
    "false: a condition on x": area(1, 0, 1, "I == 7", {"polynomials": [[7]]}, where="x == 5"),
    "false: a cut outside": area(1, 0, 1, "I == 2", {"cuts": [2], "polynomials": [[1], [0]]}),
    "false: a positive tail": area(1, 0, None, "I == 0", {"polynomials": []}),
    "false: a negative tail": area(-1, 0, None, "I == 0", {"polynomials": []}),
    "false: a false step": area(1, 0, 1, "I == 7", {"polynomials": [[1]], "steps": [["I == 7"]]}),
}

RECURRENCES = {
    "false: no invariant": sequence({"t": 0}, {"t": "t + 1"}, "t == 0"),
    "false: a first step that differs": sequence({"t": 0}, {"t": "1 if i == 0 else t"}, "t == 0"),
    "a step with no start": sequence({"t": 0}, {"t": "t", "u": "u"}, "t == 0"),
    "a state that is no letter": sequence({"_t": 0}, {"_t": 0}, "True"),
    "the count as a state": sequence({"i": 0}, {"i": "i"}, "True"),
    "a start with no value": sequence({"t": "1/0"}, {"t": "t"}, "True"),
    "false: a narrower layer": stored("recurrence.sum", width=1),
    "false: a start that jumps": one_neuron(start="floor(x)"),
    "a mix too low": one_neuron(mix="n1 - 1"),
}

TALLIES = {
    "a capital": tally(["G"]),
    "a name twice": tally(["g"]),
    "a count of something else": tally(counts={"n": "g_left != g_right and z == 1"}),
    "a square": tally(["f", "g*g"]),
    "an unknown outer function": tally(["f", "h", "g"]),
    "an unknown inner function": tally(["f", "relu", "h"]),
    "false: no breakpoints": tally(holds="g_breaks == 0", pointwise=[{"g_breaks": -1}]),
    "false: always a breakpoint": tally(holds="g_breaks > 0", pointwise=[{"g_breaks": 1}]),
    "false: an example that composes": example(tally(["f", "g", "g"], holds=STRAIGHT)),
}

FORGERIES = {
    "budget": BUDGETS,
    "error": ERRORS,
    "integral": INTEGRALS,
    "recurrence": RECURRENCES,
    "tally": TALLIES,
}
