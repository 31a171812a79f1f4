"""The named kinds of architecture, and their strings such as ``linked:4,4,chain=4``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gmpy2 import mpq

from graphs.activations import RELU, Activation
from graphs.errors import InputError, located, shown
from graphs.limits import MAX_DIGITS, MAX_NEURONS, check_limit, check_size
from graphs.network import Free, Network, Node, Value
from graphs.rationals import ONE, ZERO, whole


class Wiring(NamedTuple):
    """What a neuron reads ``within`` its own layer, and what a layer ``passes_on`` to the next.

    Within a layer it reads nothing, or subtracts the neuron before it in its chain (a link), or
    takes a free mix of all earlier ones. A layer passes on its own neurons, or a stream to which
    it adds a free mix of them, or them and everything that it read.
    """

    within: Literal["nothing", "link", "mix"]
    passes_on: Literal["layer", "stream", "everything"]


KINDS = {
    "feedforward": Wiring("nothing", "layer"),
    "linked": Wiring("link", "layer"),
    "dense": Wiring("mix", "layer"),
    "residual": Wiring("nothing", "stream"),
    "densenet": Wiring("nothing", "everything"),
}
LINK = mpq(-1)
OPTIONS = ("layers", "chain", "inputs", "activation", "slope", "rank")


@dataclass(frozen=True)
class Architecture:
    """Hidden layers of the given widths, and one output.

    ``chains`` has one entry a layer: the length of its linked groups, which is at most the width,
    and 1 for every kind but ``linked``. Left empty, it means pairs.
    """

    kind: str
    widths: tuple[int, ...]
    chains: tuple[int, ...] = ()
    inputs: int = 1
    activation: Activation = RELU

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"the kind {shown(self.kind)} is none of {', '.join(KINDS)}")
        if not self.widths:
            raise InputError("an architecture needs at least one hidden layer")
        widths = tuple(positive(width, "a width") for width in self.widths)
        object.__setattr__(self, "inputs", positive(self.inputs, "inputs"))
        check_limit(sum(widths) + self.inputs, MAX_NEURONS, "neurons")
        linked = KINDS[self.kind].within == "link"
        chains = self.chains or (2 if linked else 1,) * len(widths)
        if len(chains) != len(widths):
            raise InputError(f"there are {len(chains)} chain lengths for {len(widths)} layers")
        if not linked and set(chains) != {1}:
            raise InputError("chain applies to the kind linked only")
        object.__setattr__(self, "widths", widths)
        object.__setattr__(self, "chains", tuple(map(chain_length, chains, widths)))

    @classmethod
    def parse(cls, text: str) -> Architecture:
        """Read ``KIND:W1,W2,...``, followed by any of the ``OPTIONS`` as ``,NAME=VALUE``."""
        with located(f"architecture {shown(text)}"):
            kind, colon, rest = text.lower().partition(":")
            if not colon or kind.strip() not in KINDS:
                raise InputError(
                    f"write KIND:WIDTHS, as in feedforward:2,2; the kinds are {', '.join(KINDS)}"
                )
            widths, options = _split(rest)
            if "layers" in options:
                if len(widths) != 1:
                    raise InputError("layers=K repeats one width, so give exactly one")
                widths *= _size_in_text(options["layers"], "layers")
            chains = _parse_chains(options["chain"], widths) if "chain" in options else ()
            inputs = _size_in_text(options.get("inputs", "1"), "inputs")
            rank = _size_in_text(options["rank"], "rank") if "rank" in options else None
            activation = Activation(options.get("activation", "relu"), options.get("slope"), rank)
            return cls(kind.strip(), tuple(widths), chains, inputs, activation)

    def __str__(self) -> str:
        parts = [str(width) for width in self.widths]
        if self.kind == "residual" and len(parts) > 1 and len(set(parts)) == 1:
            parts = [parts[0], f"layers={len(parts)}"]
        if KINDS[self.kind].within == "link" and not self._chains_are(2):
            longest = max(self.chains)
            lengths = [longest] if self._chains_are(longest) else self.chains
            parts.append("chain=" + "/".join(map(str, lengths)))
        if self.inputs != 1:
            parts.append(f"inputs={self.inputs}")
        parts += self.activation.options()
        return f"{self.kind}:{','.join(parts)}"

    def _chains_are(self, length: int) -> bool:
        return self.chains == tuple(min(length, width) for width in self.widths)

    def network(self) -> Network:
        """The graph with free parameters.

        Neuron j of layer i has the bias ``b{i}_{j}``, the weight ``w{i}_{j}_{m}`` from the m-th
        value that its layer reads, and in a dense layer ``u{i}_{j}_{m}`` from neuron m of its own.
        Block i adds neuron j to coordinate d of a residual stream with the weight ``v{i}_{d}_{j}``.
        The parameters of a maxout neuron end in the number of their affine map.
        """
        check_size(*self._size())
        nodes = input_nodes(self.inputs)
        before = tuple(range(self.inputs))
        for layer in range(1, len(self.widths) + 1):
            own = self._add_layer(nodes, layer, before)
            match KINDS[self.kind].passes_on:
                case "layer":
                    before = own
                case "stream":
                    before = _add_stream(nodes, layer, before, own)
                case "everything":
                    before += own
        nodes.append(_affine_node("y", len(self.widths) + 1, 1, before)._replace(kind="output"))
        return Network(tuple(nodes))

    def _add_layer(self, nodes: list[Node], layer: int, before: tuple[int, ...]) -> tuple[int, ...]:
        """Append the neurons of a layer, and return the positions of their values."""
        own: list[int] = []
        for place in range(self.widths[layer - 1]):
            node = _affine_node("", layer, place + 1, before)
            if KINDS[self.kind].within == "mix":
                mix = _free_row(f"u{layer}_{place + 1}", place)
                node = node._replace(sources=(*before, *own), weights=node.weights + mix)
            if place % self.chains[layer - 1]:
                node = with_link(node, own[-1])
            nodes += _lowered(node, f"{layer}_{place + 1}", self.activation, len(nodes))
            own.append(len(nodes) - 1)
        return tuple(own)

    def _size(self) -> tuple[int, int]:
        """The numbers of nodes and edges, found without building them."""
        kind, parts = KINDS[self.kind], self.activation.parts
        neurons = sum(self.widths)
        nodes = self.inputs + neurons * len(parts) + 1
        edges = neurons * sum(len(part.reads) for part in parts)
        before = self.inputs
        for width, chain in zip(self.widths, self.chains, strict=True):
            groups = -(-width // chain)
            within = width * (width - 1) // 2 if kind.within == "mix" else width - groups
            edges += (before * width + within) * self.activation.maps
            if kind.passes_on == "stream":
                nodes += before
                edges += before * (width + 1)
            else:
                before = width if kind.passes_on == "layer" else before + width
        return nodes, edges + before


def positive(value: object, what: str) -> int:
    """``value``, checked to be a whole number from 1 up."""
    return whole(value, what, least=1)


def chain_length(chain: object, width: int) -> int:
    """The length of the linked groups of a layer, from a number or ``"all"``."""
    if isinstance(chain, str) and chain.strip().lower() == "all":
        return width
    return min(positive(chain, "chain"), width)


def numbered(stem: str, count: int) -> list[str]:
    """Ids such as ``x`` for one node, and ``x1``, ``x2`` for several."""
    return [stem] if count == 1 else [f"{stem}{place}" for place in range(1, count + 1)]


def input_nodes(count: int) -> list[Node]:
    """The first nodes of a network with ``count`` inputs."""
    return [Node(name, "input", 0, ZERO, (), ()) for name in numbered("x", count)]


def with_link(node: Node, neighbour: int) -> Node:
    """``node`` with the output of ``neighbour`` subtracted from its pre-activation."""
    return node._replace(sources=(*node.sources, neighbour), weights=(*node.weights, LINK))


def _free_row(stem: str, count: int) -> tuple[Free, ...]:
    return tuple(Free(f"{stem}_{place}") for place in range(1, count + 1))


def _affine_node(name: str, layer: int, place: int, sources: tuple[int, ...]) -> Node:
    weights = _free_row(f"w{layer}_{place}", len(sources))
    return Node(name, "relu", layer, Free(f"b{layer}_{place}"), sources, weights)


def _lowered(affine: Node, label: str, activation: Activation, start: int) -> list[Node]:
    """The nodes, from position ``start`` on, of the neuron that activates this affine map."""
    nodes = []
    for place, part in enumerate(activation.parts, 1):
        node = affine._replace(id=part.name.format(label), kind=part.kind)
        if part.reads:
            sources = tuple(start + source for source in part.reads)
            weights = tuple(part.reads.values())
            node = node._replace(bias=part.bias, sources=sources, weights=weights)
        elif activation.rank is not None:
            weights = tuple(_suffixed(weight, place) for weight in node.weights)
            node = node._replace(bias=_suffixed(node.bias, place), weights=weights)
        nodes.append(node)
    return nodes


def _suffixed(value: Value, number: int) -> Value:
    return Free(f"{value.name}_{number}") if isinstance(value, Free) else value


def _add_stream(
    nodes: list[Node], layer: int, stream: tuple[int, ...], block: tuple[int, ...]
) -> tuple[int, ...]:
    """Append the stream after a residual block, and return its positions."""
    for place, earlier in enumerate(stream, 1):
        name = f"s{layer}" if len(stream) == 1 else f"s{layer}_{place}"
        mix = _free_row(f"v{layer}_{place}", len(block))
        nodes.append(Node(name, "linear", layer, ZERO, (earlier, *block), (ONE, *mix)))
    return tuple(range(len(nodes) - len(stream), len(nodes)))


def _split(text: str) -> tuple[list[int], dict[str, str]]:
    """The widths and the options in what follows the colon."""
    widths: list[int] = []
    options: dict[str, str] = {}
    for part in text.split(","):
        name, equals, value = (word.strip() for word in part.partition("="))
        if not equals and options:
            raise InputError("widths come first; write a chain for each layer as chain=2/3")
        if not equals:
            widths.append(_size_in_text(name, "a width"))
        elif name not in OPTIONS:
            raise InputError(f"the option {shown(name)} is none of {', '.join(OPTIONS)}")
        elif name in options:
            raise InputError(f"{name} is given twice")
        else:
            options[name] = value
    return widths, options


def _parse_chains(text: str, widths: Sequence[int]) -> tuple[int, ...]:
    words = text.split("/") if "/" in text else [text] * len(widths)
    if len(words) != len(widths):
        raise InputError(f"there are {len(words)} chain lengths for {len(widths)} layers")
    lengths = [
        word if word.strip() == "all" else _size_in_text(word.strip(), "chain") for word in words
    ]
    return tuple(map(chain_length, lengths, widths))


def _size_in_text(word: str, what: str) -> int:
    if re.fullmatch(r"[a-z]\w*", word):
        raise InputError(f"{what} is {shown(word)}, as in a family, but a number is needed here")
    check_limit(len(word), MAX_DIGITS, "digits in a number")
    if (number := positive(word, what)) > MAX_NEURONS:
        raise InputError(f"{what} is past the limit of {MAX_NEURONS:,} neurons")
    return number
