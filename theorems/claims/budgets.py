"""Claims about all plain networks within a budget of hidden layers and neurons."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from itertools import product

import sympy

from graphs.architecture import Architecture
from graphs.formats.layered import from_layered
from graphs.network import Network
from theorems.claim import Evidence, Inquiry, Rounds
from theorems.claims.analysis import (
    AfterSteps,
    Argued,
    OfIntegral,
    PowerRule,
    ReadSteps,
    Steps,
    coefficients,
    read_steps,
)
from theorems.language.proofs import Proof, Theorem
from theorems.language.reading import condition, formula
from theorems.language.statements import Count, Denial, Statement
from theorems.language.terms import Condition, Term, letters_of
from theorems.language.values import Values, from_sympy, holds, to_sympy, value

SIZES = range(13)  # the values of each letter at which the best line is tried


def _cited(inquiry: Inquiry, kind: type[Statement]) -> Theorem[Statement] | None:
    """The lemma whose statement is of this kind."""
    return next((lemma for lemma in inquiry.lemmas if isinstance(lemma.statement, kind)), None)


@dataclass(frozen=True)
class NeuronBound(Statement):
    KIND = "neuron"
    pieces: Term


@dataclass(frozen=True)
class LayerByLayer(Proof):
    RULE = "neuron"
    ratio: int


@dataclass(frozen=True)
class NeuronAtMost(Argued):
    """No neuron of layer i has more ``pieces``, a formula in i and ``prod`` over the m_i before.

    Each earlier layer may cost ``ratio`` times its factor in the product.
    """

    pieces: str | Term
    ratio: int = 1

    def statement(self) -> NeuronBound:
        return NeuronBound(formula(self.pieces))

    def evidence(self, inquiry: Inquiry) -> Rounds:
        yield self.offer(LayerByLayer(self.ratio))


@dataclass(frozen=True)
class BudgetBound(Statement):
    KIND = "budget"
    layers: Term
    neurons: Term
    pieces: Term
    where: Condition


@dataclass(frozen=True)
class Means(Proof):
    RULE = "means"
    product: Theorem[Statement]
    steps: ReadSteps


@dataclass(frozen=True)
class BudgetAtMost(Argued):
    """No network within the budget has more ``pieces``. It rests on the bound prod(w_i + 1)."""

    layers: str | Term
    neurons: str | Term
    pieces: str | Term
    _: KW_ONLY
    where: str | Condition = "True"
    steps: Steps = ()

    def statement(self) -> BudgetBound:
        layers, neurons, pieces = map(formula, (self.layers, self.neurons, self.pieces))
        return BudgetBound(layers, neurons, pieces, condition(self.where))

    def evidence(self, inquiry: Inquiry) -> Rounds:
        if bound := _cited(inquiry, Count):
            yield self.offer(Means(bound, read_steps(self.steps)))


@dataclass(frozen=True)
class ErrorBound(Statement):
    KIND = "error-at-least"
    layers: Term
    neurons: Term
    function: Term
    power: int
    error: Term
    where: Condition
    times: Term | None = None


@dataclass(frozen=True)
class EqualCells(Proof):
    RULE = "equal-cells"
    budget: Theorem[Statement]
    line: Theorem[Statement]
    cells: Term
    shape: Term
    each: Term
    shape_steps: ReadSteps
    steps: ReadSteps
    iterates: Theorem[Statement] | None = None


@dataclass(frozen=True)
class CloseNetwork(Proof):
    RULE = "close-network"
    values: Values
    architecture: Architecture
    network: Network
    integral: PowerRule


@dataclass(frozen=True)
class ErrorAtLeast(Argued):
    """For each network g within the budget, ``error`` <= the integral of |f - g|**power on [0, 1].

    f is the ``function`` of x, composed with itself so many ``times``. The claim rests on a bound
    for the pieces p, on an integral that says how far any line is from the ``shape``, and with
    ``times`` on a recurrence. f has that shape on all ``cells``, and a line errs by ``each`` there.
    """

    layers: str | Term
    neurons: str | Term
    error: str | Term
    _: KW_ONLY
    function: str | Term
    power: int
    where: str | Condition
    cells: str | Term
    shape: str | Term
    each: str | Term
    times: str | Term | None = None
    shape_steps: Steps = ()
    steps: Steps = ()

    def statement(self) -> ErrorBound:
        layers, neurons = formula(self.layers), formula(self.neurons)
        function, error = formula(self.function), formula(self.error)
        times = None if self.times is None else formula(self.times)
        return ErrorBound(
            layers, neurons, function, self.power, error, condition(self.where), times
        )

    def evidence(self, inquiry: Inquiry) -> Rounds:
        if self.power == 2 and not self.times:
            yield self._best_line()
        budget, line = _cited(inquiry, BudgetBound), _cited(inquiry, OfIntegral)
        iterates = _cited(inquiry, AfterSteps)
        if budget and line and (iterates or not self.times):
            cells, shape, each = map(formula, (self.cells, self.shape, self.each))
            steps = read_steps(self.shape_steps), read_steps(self.steps)
            yield self.offer(EqualCells(budget, line, cells, shape, each, *steps, iterates))

    def _best_line(self) -> list[Evidence]:
        """The least-squares line as one neuron, at the smallest sizes where it beats the bound."""
        stated = self.statement()
        x, c, d = sympy.symbols("x c d", real=True)
        square = sympy.Poly((to_sympy(stated.function) - c * x - d) ** 2, x).integrate()
        error = square.eval(1) - square.eval(0)
        best = sympy.solve([error.diff(c), error.diff(d)], [c, d])
        least, line = error.subs(best), best[c] * x + best[d]
        if not (values := self._first_sizes_above(from_sympy(least))):
            return []
        output = {"weights": [str(best[c])], "bias": str(best[d])}
        network = from_layered({"layers": [{"weights": [[1]]}], "output": output})
        integral = PowerRule([coefficients((stated.function - from_sympy(line)) ** 2, "x")])
        proof = CloseNetwork(values, Architecture("feedforward", (1,)), network, integral)
        place = ", ".join(f"{letter} = {number}" for letter, number in values.items())
        words = (
            f"At ${place}$ the stated bound is about ${float(value(stated.error, values)):.4f}$. "
            f"One neuron computes ${sympy.latex(line)}$ on $[0, 1]$, and its squared error is only "
            f"${sympy.latex(least)} \\approx {float(least):.4f}$."
        )
        return [Evidence(Denial(stated), proof, words, witness=network)]

    def _first_sizes_above(self, least: Term) -> Values | None:
        stated = self.statement()
        beaten = stated.where & (stated.layers >= 1) & (stated.neurons >= 1)
        beaten &= stated.error > least
        letters = letters_of(beaten)
        sizes = sorted(product(SIZES, repeat=len(letters)), key=sum)
        points = (dict(zip(letters, numbers, strict=True)) for numbers in sizes)
        return next((point for point in points if holds(beaten, point)), None)
