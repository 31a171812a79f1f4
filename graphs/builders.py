"""Builders of the named architectures. Each returns a plain graph with real sympy symbols."""

from collections.abc import Iterable

from graphs.architecture import Architecture, chain_length, positive
from graphs.convert import Graph, to_graph
from graphs.disk import PathLike
from graphs.errors import InputError, shown
from graphs.formats.files import read_architecture


def feedforward(widths: Iterable[int], *, inputs: int = 1) -> Graph:
    """Hidden layers of these widths, each neuron fed by the whole layer before."""
    return _built("feedforward", widths, inputs)


def intra_linked(
    widths: Iterable[int], chain: int | str | Iterable[int | str] = 2, *, inputs: int = 1
) -> Graph:
    """Inside each group of ``chain`` neighbours, a neuron subtracts the one before it.

    ``chain`` is a length, ``"all"``, or one of these for each layer. Where it does not divide the
    width, the last group is shorter.
    """
    sizes = _widths(widths)
    each: list[object] = [chain] * len(sizes)
    if isinstance(chain, Iterable) and not isinstance(chain, str):
        each = list(chain)
    if len(each) != len(sizes):
        raise InputError(f"there are {len(each)} chain lengths for {len(sizes)} layers")
    chains = tuple(map(chain_length, each, sizes))
    return _built("linked", sizes, inputs, chains)


def dense(widths: Iterable[int], *, inputs: int = 1) -> Graph:
    """Each neuron also takes a free mix of the earlier neurons of its own layer."""
    return _built("dense", widths, inputs)


def residual(widths: Iterable[int], *, inputs: int = 1) -> Graph:
    """A block for each width adds a free mix of its ReLUs to a stream that starts as the input."""
    return _built("residual", widths, inputs)


def build(architecture: PathLike) -> Graph:
    """The graph of a string such as ``"linked:4,4,chain=4"``, or of an architecture file."""
    return to_graph(read_architecture(architecture))


def _widths(widths: Iterable[int]) -> tuple[int, ...]:
    if isinstance(widths, str) or not isinstance(widths, Iterable):
        raise InputError(f"widths must be a list such as [2, 2], not {shown(widths)}")
    return tuple(positive(width, "a width") for width in widths)


def _built(kind: str, widths: Iterable[int], inputs: int, chains: tuple[int, ...] = ()) -> Graph:
    return to_graph(Architecture(kind, _widths(widths), chains, inputs).network())
