"""Claims about all plain networks within a budget of hidden layers and neurons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import Any

import sympy

from graphs.formats.layered import from_layered
from graphs.formats.nodelink import to_node_link
from theorems.claim import Claim, Evidence, Json, Lemmas, denial
from theorems.claims.analysis import Argued, Steps, integral_proof, listed
from theorems.language import formulas

SIZES = range(13)  # the values of each letter at which the best line is tried


def _cited(claim: Claim, lemmas: Lemmas) -> dict[str, Json]:
    """The theorems of the proved claims that this one rests on, by their kind."""
    theorems = [lemmas[other.id] for other in claim.rests_on if other.id in lemmas]
    return {theorem["statement"]["kind"]: theorem for theorem in theorems}


@dataclass(frozen=True)
class NeuronAtMost(Argued):
    """No neuron of layer i has more ``pieces``, a formula in i and ``prod`` over the m_i before.

    Each earlier layer may cost ``ratio`` times its factor in the product.
    """

    pieces: str
    ratio: int = 1

    def statement(self) -> Json:
        return {"kind": "neuron", "pieces": self.pieces}

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        yield self.offer({"rule": "neuron", "ratio": self.ratio})


@dataclass(frozen=True)
class BudgetAtMost(Argued):
    """No network within the budget has more ``pieces``. It rests on the bound prod(w_i + 1)."""

    layers: str
    neurons: str
    pieces: str
    _: KW_ONLY
    where: str = "True"
    steps: Steps = ()

    def statement(self) -> Json:
        budget = {"layers": self.layers, "neurons": self.neurons}
        return {"kind": "budget", **budget, "pieces": self.pieces, "where": self.where}

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        if bound := _cited(self, lemmas).get("at-most"):
            yield self.offer({"rule": "means", "product": bound, "steps": listed(self.steps)})


@dataclass(frozen=True)
class ErrorAtLeast(Argued):
    """For each network g within the budget, ``error`` <= the integral of |f - g|**power on [0, 1].

    f is the ``function`` of x, composed with itself so many ``times``. The claim rests on a bound
    for the pieces p, on an integral that says how far any line is from the ``shape``, and with
    ``times`` on a recurrence. f has that shape on all ``cells``, and a line errs by ``each`` there.
    """

    layers: str
    neurons: str
    error: str
    _: KW_ONLY
    function: str
    power: int
    where: str
    cells: str
    shape: str
    each: str
    times: str | None = None
    shape_steps: Steps = ()
    steps: Steps = ()

    def statement(self) -> Json:
        budget = {"layers": self.layers, "neurons": self.neurons, "where": self.where}
        target = {"function": self.function} | ({"times": self.times} if self.times else {})
        distance = {"power": self.power, "error": self.error}
        return {"kind": "error-at-least", **budget, **target, **distance}

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        if self.power == 2 and not self.times:
            yield self._best_line()
        cited = _cited(self, lemmas)
        if cited.keys() >= {"budget", "integral", *(["recurrence"] if self.times else [])}:
            proof = {"rule": "equal-cells", "budget": cited["budget"], "line": cited["integral"]}
            proof |= {"iterates": cited["recurrence"]} if self.times else {}
            proof |= {"cells": self.cells, "shape": self.shape, "each": self.each}
            steps = {"shape_steps": listed(self.shape_steps), "steps": listed(self.steps)}
            yield self.offer(proof | steps)

    def _best_line(self) -> list[Evidence]:
        """The least-squares line as one neuron, at the smallest sizes where it beats the bound."""
        x, c, d = map(formulas.to_sympy, "xcd")
        square = sympy.Poly((formulas.to_sympy(self.function) - c * x - d) ** 2, x).integrate()
        error = square.eval(1) - square.eval(0)
        best = sympy.solve([error.diff(c), error.diff(d)], [c, d])
        if not (values := self._first_sizes_above(least := error.subs(best))):
            return []
        output = {"weights": [str(best[c])], "bias": str(best[d])}
        network = from_layered({"layers": [{"weights": [[1]]}], "output": output})
        line = best[c] * x + best[d]
        proof = {"rule": "close-network", "values": values, "architecture": "feedforward:1"}
        proof["network"] = to_node_link(network)
        proof["integral"] = integral_proof("x", [f"({self.function} - ({line}))**2"])
        stated = formulas.value(self.error, values)
        place = ", ".join(f"{letter} = {value}" for letter, value in values.items())
        words = (
            f"At ${place}$ the stated bound is about ${float(stated):.4f}$. One neuron computes "
            f"${sympy.latex(line)}$ on $[0, 1]$, and its squared error is only "
            f"${sympy.latex(least)} \\approx {float(least):.4f}$."
        )
        return [Evidence(denial(self.statement()), proof, words, witness=proof["network"])]

    def _first_sizes_above(self, least: Any) -> dict[str, int] | None:
        letters = formulas.letters(self.layers, self.neurons, self.error, self.where)
        beaten = f"({self.where}) and {self.layers} >= 1 <= {self.neurons}"
        beaten += f" and {self.error} > {least}"
        sizes = sorted(product(SIZES, repeat=len(letters)), key=sum)
        points = (dict(zip(letters, values, strict=True)) for values in sizes)
        return next((point for point in points if formulas.value(beaten, point)), None)
