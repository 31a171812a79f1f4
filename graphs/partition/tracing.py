"""Forms of single ReLUs, with error bounds that hardly grow with depth.

Carried forwards, an error is multiplied by the sizes of the weights in every layer. Traced back,
each rounding is multiplied only by the slope that the ReLU really has against the rounded node.
The analysis assumes what `enclosures` does.
"""

import numpy as np

from graphs.partition.arrays import Array, blocks, unpack
from graphs.partition.enclosures import Forms, above_tiny, sizes_of, slack
from graphs.partition.program import Program


def traced(program: Program, inputs: Forms, relus: Array, patterns: Array) -> tuple[Array, Array]:
    """The pre-activation [pair, coefficient] of each ReLU in its pattern, and its error."""
    parts = blocks(len(relus), len(program.network.nodes) // 16)
    found = [_traced(program, inputs, relus[part], patterns[part]) for part in parts]
    values, errors = map(np.concatenate, zip(*found, strict=True))
    return values, errors


def _traced(program: Program, inputs: Forms, relus: Array, patterns: Array) -> tuple[Array, Array]:
    """Each ReLU is ``factors @ values + constants`` at every step, up to its error so far."""
    steps = program.steps[: program.step_of(int(relus.max())) + 1]
    gamma = slack(program.widest + inputs.values.shape[1] + len(steps))
    norms = _norms_before(program, len(steps), inputs, patterns)
    factors = np.zeros((len(relus), len(steps[-1].nodes) + len(steps[-1].kept)))
    constants, masses = np.zeros((2, len(relus)))  # a mass sums the sizes of rounded terms
    for step, before in zip(reversed(steps), reversed(norms), strict=True):
        rounded, end = step.rounded, step.first + step.relus
        factors[:, : step.relus] *= unpack(patterns, step.first, end)
        starting = np.flatnonzero((step.first <= relus) & (relus < end))
        factors[starting, relus[starting] - step.first] = 1
        own, kept = np.split(factors, [len(step.nodes)], axis=1)
        terms = above_tiny(before[:, step.reads] @ rounded.weight_sizes + rounded.bias_sizes)
        terms = np.concatenate([terms, before[:, step.kept]], axis=1)
        masses += (sizes_of(factors) * terms).sum(axis=1) + sizes_of(constants)
        constants += own @ rounded.biases
        factors = np.zeros((len(relus), step.width_before))
        factors[:, step.reads] = own @ rounded.weights.T
        factors[:, step.kept] += kept
    values = factors @ inputs.values[0].T
    values[:, -1] += constants
    masses += (sizes_of(factors) * norms[0]).sum(axis=1) + sizes_of(constants)
    errors = gamma * masses + sizes_of(factors) @ inputs.errors[0]
    return values, above_tiny(errors * (1 + gamma))


def _norms_before(program: Program, steps: int, inputs: Forms, patterns: Array) -> list[Array]:
    """For each of the first steps, bounds [pattern, value] on the 1-norms of the true forms."""
    forms = inputs.of_cells(np.zeros(len(patterns), dtype=np.intp))
    norms = [forms.norms() + forms.errors]
    for step in program.steps[: steps - 1]:
        forms = step.before_relu(forms)
        step.apply_relu(forms, patterns)
        norms.append(forms.norms() + forms.errors)
    return norms
