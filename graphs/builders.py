"""Builders of the named architectures. Each returns a plain graph with real sympy symbols.

Each takes an ``activation``: ``relu``, ``leaky`` with its ``slope``, ``abs``, ``hardtanh``, or
``maxout`` with its ``rank``.
"""

from collections.abc import Iterable
from typing import TypedDict, Unpack

from graphs.activations import Activation
from graphs.architecture import Architecture, chain_length, positive
from graphs.convert import Graph, to_graph
from graphs.disk import PathLike
from graphs.errors import InputError, shown
from graphs.formats.files import read_architecture


class Options(TypedDict, total=False):
    """The keywords that every builder takes."""

    inputs: int
    activation: str
    slope: object
    rank: int


def feedforward(widths: Iterable[int], **options: Unpack[Options]) -> Graph:
    """Hidden layers of these widths, each neuron fed by the whole layer before.

    The keywords of every builder are ``inputs``, ``activation``, ``slope`` and ``rank``.
    """
    return _built("feedforward", widths, (), **options)


def intra_linked(
    widths: Iterable[int], chain: int | str | Iterable[int | str] = 2, **options: Unpack[Options]
) -> Graph:
    """Inside each group of ``chain`` neighbours, a neuron subtracts the one before it.

    ``chain`` is a length, ``"all"``, or one of these for each layer. Where it does not divide the
    width, the last group is shorter. The keywords are those of `feedforward`.
    """
    sizes = _widths(widths)
    each: list[object] = [chain] * len(sizes)
    if isinstance(chain, Iterable) and not isinstance(chain, str):
        each = list(chain)
    if len(each) != len(sizes):
        raise InputError(f"there are {len(each)} chain lengths for {len(sizes)} layers")
    return _built("linked", sizes, tuple(map(chain_length, each, sizes)), **options)


def dense(widths: Iterable[int], **options: Unpack[Options]) -> Graph:
    """Each neuron also takes a free mix of the earlier neurons of its own layer.

    The keywords are those of `feedforward`.
    """
    return _built("dense", widths, (), **options)


def residual(widths: Iterable[int], **options: Unpack[Options]) -> Graph:
    """A block for each width adds a free mix of its neurons to a stream that starts as the input.

    The keywords are those of `feedforward`.
    """
    return _built("residual", widths, (), **options)


def densenet(widths: Iterable[int], **options: Unpack[Options]) -> Graph:
    """Each layer, and the output, reads the input and all earlier layers.

    The keywords are those of `feedforward`.
    """
    return _built("densenet", widths, (), **options)


def build(architecture: PathLike) -> Graph:
    """The graph of a string such as ``"linked:4,4,chain=4"``, or of an architecture file."""
    return to_graph(read_architecture(architecture))


def _widths(widths: Iterable[int]) -> tuple[int, ...]:
    if isinstance(widths, str) or not isinstance(widths, Iterable):
        raise InputError(f"widths must be a list such as [2, 2], not {shown(widths)}")
    return tuple(positive(width, "a width") for width in widths)


def _built(
    kind: str,
    widths: Iterable[int],
    chains: tuple[int, ...],
    /,
    *,
    inputs: int = 1,
    activation: str = "relu",
    slope: object = None,
    rank: int | None = None,
) -> Graph:
    neuron = Activation(activation, slope, rank)
    return to_graph(Architecture(kind, _widths(widths), chains, inputs, neuron).network())
