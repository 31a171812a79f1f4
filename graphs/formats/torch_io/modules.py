"""The layers that PyTorch lacks: linked neurons, two activations, and the skips of a DenseNet."""

import torch
from torch import Tensor, nn

from graphs.architecture import chain_length, positive


class IntraLinked(nn.Linear):
    """``nn.Linear`` and ReLU in one, with each neuron's output subtracted from its neighbour.

    With g the affine map, neuron j gives ``f[j] = relu(g[j] - f[j-1])``, and the first neuron of
    each group of ``chain`` gives ``relu(g[j])``. ``chain="all"`` makes one group and ``chain=1`` a
    plain layer; the last group may be shorter. Parameters and their initial values are those of
    ``nn.Linear``, so each loads the other's ``state_dict``.
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
        *,
        chain: int | str = 2,
    ) -> None:
        super().__init__(in_features, positive(out_features, "out_features"), bias, device, dtype)
        self.chain = chain_length(chain, out_features)

    def forward(self, input: Tensor) -> Tensor:
        return linked_relu(super().forward(input), self.out_features, self.chain)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, chain={self.chain}"


def linked_relu(g: Tensor, width: int, chain: int) -> Tensor:
    """Activate the last axis, of this width. All groups take each step of the chain together."""
    if chain == 1:
        return g.relu()
    if rest := width % chain:
        whole, last = g.split([width - rest, rest], -1)  # type: ignore[no-untyped-call]
        return torch.cat(
            [linked_relu(whole, width - rest, chain), linked_relu(last, rest, rest)], -1
        )
    first, *others = g.reshape(-1, chain).unbind(1)
    steps = [first.relu()]
    for column in others:
        steps.append((column - steps[-1]).relu())
    return torch.stack(steps, 1).reshape(g.shape)


class TwoSlopes(nn.Module):
    """``max(g, slope * g)``, which ``nn.LeakyReLU`` is only for slopes up to 1."""

    def __init__(self, slope: float) -> None:
        super().__init__()
        self.slope = slope

    def forward(self, input: Tensor) -> Tensor:
        return torch.maximum(input, self.slope * input)


class Maxout(nn.Module):
    """The largest of each ``rank`` neighbours on the last axis."""

    def __init__(self, rank: int) -> None:
        super().__init__()
        self.rank = rank

    def forward(self, input: Tensor) -> Tensor:
        largest = input[..., 0 :: self.rank]
        for place in range(1, self.rank):
            largest = torch.maximum(largest, input[..., place :: self.rank])
        return largest


class Appending(nn.Sequential):
    """Layers whose result is appended to their input, as in a DenseNet."""

    def forward(self, input: Tensor) -> Tensor:
        return torch.cat([input, super().forward(input)], -1)  # type: ignore[no-untyped-call]
