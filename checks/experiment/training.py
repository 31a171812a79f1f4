"""Train one network a seed, all seeds at once, and score each on its own test rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from checks.experiment.customers import Customers
from checks.experiment.protocol import LEARNING_RATE, TEST_SHARE, Choices, Scaling
from graphs.formats.torch_io.modules import IntraLinked


class Rows(NamedTuple):
    """Scaled inputs (seed, row, input) and labels (seed, row)."""

    inputs: Tensor
    labels: Tensor


class Scores(NamedTuple):
    """With one label a row, micro-F1 is the share of right answers."""

    micro_f1: float
    churn_f1: float


def split(customers: Customers, seeds: Sequence[int], scaling: Scaling) -> tuple[Rows, Rows]:
    """The training rows and the test rows of each seed."""
    count = len(customers.inputs)
    orders = np.array([np.random.default_rng(seed).permutation(count) for seed in seeds])
    cut = count - round(TEST_SHARE * count)
    inputs, labels = customers.inputs[orders], torch.from_numpy(customers.churned[orders])
    if scaling != Scaling.NONE:
        centre, spread = (np.mean, np.std) if scaling == Scaling.STANDARD else (np.min, np.ptp)
        seen = inputs[:, :cut]
        varies = np.ptp(seen, 1, keepdims=True) > 0
        inputs = inputs - centre(seen, 1, keepdims=True)
        inputs /= np.where(varies, spread(seen, 1, keepdims=True), 1)
    scaled = torch.from_numpy(inputs).float()
    return Rows(scaled[:, :cut].contiguous(), labels[:, :cut]), Rows(
        scaled[:, cut:], labels[:, cut:]
    )


def build(shape: str, chain: int, seed: int) -> nn.Sequential:
    """A network such as ``22-8-2``. Its initial weights depend on the seed and not on the chain."""
    *sizes, outputs = map(int, shape.split("-"))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        hidden = [IntraLinked(before, width, chain=chain) for before, width in pairwise(sizes)]
        return nn.Sequential(*hidden, nn.Linear(sizes[-1], outputs))


def train(
    models: Sequence[nn.Module], seeds: Sequence[int], rows: Rows, choices: Choices
) -> Callable[[Tensor], Tensor]:
    """Train stacked copies of the models, and return the map from inputs to their logits.

    The loss is the sum of the models' losses and Adam treats each weight alone, so each model
    learns what it would learn by itself.
    """
    weights, _ = torch.func.stack_module_state(list(models))
    forward = torch.vmap(lambda own, x: torch.func.functional_call(models[0], own, x))
    optimiser = torch.optim.Adam(weights.values(), lr=LEARNING_RATE)
    shufflers = [torch.Generator().manual_seed(seed) for seed in seeds]
    for _ in range(choices.epochs):
        for batch in _batches(rows, choices.batch_size, shufflers):
            optimiser.zero_grad()
            logits = forward(weights, batch.inputs).transpose(1, 2)
            loss = nn.functional.cross_entropy(logits, batch.labels, reduction="none")
            loss.mean(1).sum().backward()  # type: ignore[no-untyped-call]
            optimiser.step()
    return lambda inputs: forward(weights, inputs).detach()


def _batches(rows: Rows, size: int | None, shufflers: Sequence[torch.Generator]) -> list[Rows]:
    if size is None:
        return [rows]
    seeds, count = rows.labels.shape
    orders = torch.stack([torch.randperm(count, generator=shuffler) for shuffler in shufflers])
    own = torch.arange(seeds)[:, None]
    parts = orders.split(min(size, count), 1)  # type: ignore[no-untyped-call]
    return [Rows(rows.inputs[own, part], rows.labels[own, part]) for part in parts]


def score(logits: Tensor, labels: Tensor) -> list[Scores]:
    """The scores of each seed. The F1 of a class that neither occurs nor is predicted is 0."""
    guesses = logits.argmax(-1)
    right = (guesses == labels).double().mean(1)
    churn = 2 * (guesses * labels).sum(1).double() / (guesses + labels).sum(1).clamp(min=1)
    return list(map(Scores, right.tolist(), churn.tolist()))
