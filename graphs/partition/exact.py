"""The exact forms of a network's nodes under a pattern."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.limits import MAX_COMPUTED_BITS, check_limit
from graphs.partition.arrays import Array, to_words, unpack, words_for
from graphs.partition.budget import Budget
from graphs.partition.chart import Chart
from graphs.partition.elimination import direction
from graphs.partition.program import Program, Step, over_one_denominator

_CACHED_BYTES = 2**27
_MOST_FORWARD_DIMENSIONS = 10


class Scaled(NamedTuple):
    """The forms ``numerators[:, node] / denominator``. The denominator is positive."""

    numerators: Array
    denominator: int

    def rationals(self) -> Array:
        forms: Array = self.numerators * mpq(1, self.denominator)
        return forms


class ExactForms:
    """Integer forms in a chart's coordinates.

    With few coordinates, all forms are carried forwards, and patterns that start alike share
    their work. With many, each form is traced back from its own node.
    """

    def __init__(self, program: Program, chart: Chart, budget: Budget) -> None:
        self.program, self._budget = program, budget
        numerators, self._denominator = over_one_denominator([*chart.origin, *chart.rates])
        origin, rates = np.split(numerators, [len(chart.origin)])
        self._chart = chart._replace(origin=origin, rates=rates)
        self._goes_forwards = len(chart.sizes) <= _MOST_FORWARD_DIMENSIONS
        self._cache: dict[tuple[int, ...], Scaled] = {}
        self._cached_bytes = 0
        self._latest: dict[Step, tuple[Array, Array]] = {}  # values before it, and its sums

    @cached_property
    def _inputs(self) -> Scaled:
        matrix = self._chart.matrix()
        matrix[matrix == 0] = 0  # an integer, like the other entries
        return Scaled(matrix, self._denominator)

    def before_relu(self, number: int, pattern: int) -> Scaled:
        """The values after step ``number``, with its own ReLUs not yet applied."""
        steps = self.program.steps
        missing = []
        forms = self._inputs
        while number >= 0:
            key = number, pattern & ((1 << steps[number].first) - 1)
            if (known := self._cache.get(key)) is not None:
                forms = known
                break
            missing.append(key)
            number -= 1
        for key in reversed(missing):
            values = forms.numerators
            if number >= 0:
                values = _switched(steps[number], values, pattern)
            number += 1
            forms = self._advance(steps[number], Scaled(values, forms.denominator))
            self._remember(key, forms)
        return forms

    def relu(self, relu: int, pattern: int) -> Array:
        """A positive multiple of one ReLU's pre-activation."""
        number = self.program.step_of(relu)
        step = self.program.steps[number]
        if self._goes_forwards:
            return self.before_relu(number, pattern).numerators[:, relu - step.first]
        key = number, pattern & ((1 << step.first) - 1), relu
        if (form := self._cache.get(key)) is None:
            form = self._traced_back(number, np.array([relu - step.first]), pattern)
            self._remember(key, form)
        return form.numerators[:, 0]

    def inequality(self, relu: int, pattern: int) -> Array:
        """The ReLU's pre-activation, with the sign that makes it positive in the region."""
        return self.relu(relu, pattern) * (1 if pattern >> relu & 1 else -1)

    def inequalities(self, pattern: int, relus: Iterable[int]) -> list[Array]:
        """The distinct inequalities of those of the ReLUs that are not constant."""
        forms = (self.inequality(relu, pattern) for relu in relus)
        return list({direction(form): form for form in forms if form[:-1].any()}.values())

    def outputs(self, pattern: int) -> Scaled:
        """The denominator is the same for all patterns."""
        last, columns = len(self.program.steps) - 1, self.program.outputs
        if self._goes_forwards:
            forms = self.before_relu(last, pattern)
            return Scaled(forms.numerators[:, columns], forms.denominator)
        if (outputs := self._cache.get((pattern,))) is None:
            outputs = self._traced_back(last, columns, pattern)
            self._remember((pattern,), outputs)
        return outputs

    def _advance(self, step: Step, before: Scaled) -> Scaled:
        """Nearby regions differ in few values, so the latest sums are updated if that is less."""
        starts, ends, weights, biases, factor = step.integers
        values = before.numerators
        sums = np.zeros((len(values), len(biases)), dtype=object)
        terms = values
        if (latest := self._latest.get(step)) is not None:
            changes = values - latest[0]
            if np.count_nonzero(changes) < np.count_nonzero(values):
                terms, sums = changes, latest[1].copy()
        self._add_products(sums, ends, terms, starts, weights)
        self._latest[step] = values, sums
        after = np.concatenate([sums, values[:, step.kept] * factor], axis=1)
        after[-1, : len(biases)] += biases * before.denominator
        return Scaled(after, before.denominator * factor)

    def _traced_back(self, number: int, columns: Array, pattern: int) -> Scaled:
        """These columns of `before_relu`."""
        steps = self.program.steps[: number + 1]
        gradients = np.zeros((len(columns), len(steps[-1].nodes) + len(steps[-1].kept)), object)
        gradients[np.arange(len(columns)), columns] = 1
        constants, denominator = np.zeros(len(columns), dtype=object), 1
        for step in reversed(steps):
            if step is not steps[-1]:
                gradients = _switched(step, gradients, pattern)
            starts, ends, weights, biases, factor = step.integers
            own, kept = np.split(gradients, [len(biases)], axis=1)
            gradients = np.zeros((len(columns), step.width_before), dtype=object)
            gradients[:, step.kept] = kept * factor
            self._add_products(gradients, starts, own, ends, weights)
            constants, denominator = constants * factor + own @ biases, denominator * factor
            _check_bits(Scaled(gradients, denominator))
        forms = self._chart.pull_back(gradients)
        forms[:, -1] += constants * self._denominator
        return Scaled(forms.T, denominator * self._denominator)

    def _add_products(
        self, sums: Array, targets: Array, terms: Array, sources: Array, weights: Array
    ) -> None:
        """In each row, add ``terms[source] * weight`` to ``sums[target]`` for every edge."""
        for total, row in zip(sums, terms, strict=True):
            self._budget.check()
            edges = row.astype(bool)[sources].nonzero()[0]
            np.add.at(total, targets[edges], row[sources[edges]] * weights[edges])

    def _remember(self, key: tuple[int, ...], forms: Scaled) -> None:
        self._cached_bytes += 300 + forms.numerators.size * (64 + _check_bits(forms) // 8)
        if self._cached_bytes > _CACHED_BYTES:
            self._cache, self._cached_bytes = {}, 0
        self._cache[key] = forms


def _check_bits(forms: Scaled) -> int:
    """The length of the numbers, judged by the first node's. It must be within the limit."""
    bits = int(max(forms.denominator, abs(forms.numerators[:, :1]).max(initial=0)).bit_length())
    check_limit(bits, MAX_COMPUTED_BITS, "bits in a computed number")
    return bits


def _switched(step: Step, values: Array, pattern: int) -> Array:
    """A copy with zeros in the columns of the step's ReLUs that are off."""
    own = pattern >> step.first & (1 << step.relus) - 1
    on = unpack(to_words([own], words_for(step.relus)), 0, step.relus)[0]
    values = values.copy()
    values[:, (~on).nonzero()[0]] = 0
    return values
