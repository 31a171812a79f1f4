"""Families from their text, and graphs from node-link data."""

import re
from dataclasses import replace
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Node, Value
from checks.verifier.formulas.terms import ZERO, Condition, Letter, Term, all_of, varying
from checks.verifier.formulas.text import Grammar
from checks.verifier.formulas.values import value
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Activation, Family, Run
from checks.verifier.reading.fields import Fields, as_list, as_text, rational

_PLAIN = Grammar()
_USUAL_CHAIN = {"none": "1", "previous": "2", "all": "all"}


def _items(text: str) -> list[str]:
    """The parts between those commas that stand in no bracket."""
    items: list[str] = []
    for part in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            part = f"{items.pop()},{part}"
        items.append(part.strip())
    return items


def _activation(options: Fields) -> Activation:
    name = options.take("activation", "relu")
    require(name in ACTIVATIONS, f"unknown activation {name!r}")
    activation = ACTIVATIONS[str(name)]
    if name == "leaky" and "slope" in options:
        return replace(activation, slope=value(_PLAIN.term(options.take("slope"))))
    if name == "maxout" and "rank" in options:
        return replace(activation, pieces=_PLAIN.term(options.take("rank")))
    return activation


def read_family(data: object) -> tuple[Family, Condition]:
    """Read ``KIND:W1,W2[,...][,layers=K][,chain=N][,inputs=N][,activation=A][,slope=Q][,rank=R]``.

    With ``layers``, the last width repeats until there are K layers. The condition that comes with
    the family says that each size which is a bare letter is at least 1.
    """
    kind, _, rest = as_text(data, "an architecture").partition(":")
    require(kind in KINDS, f"unknown kind of architecture {kind!r}")
    items = _items(rest)
    named = [found for item in items if (found := re.fullmatch(r"(\w+) *=(?!=) *(.*)", item))]
    widths = items[: len(items) - len(named)]
    require(len({found[1] for found in named}) == len(named), "an option is given twice")
    with Fields({found[1]: found[2] for found in named}, f"the architecture {data!r}") as options:
        layers = _PLAIN.term(options.take("layers")) if "layers" in options else None
        usual = _USUAL_CHAIN[KINDS[kind].ties]
        chain = str(options.take("chain", usual)) if KINDS[kind].ties == "previous" else usual
        inputs, activation = _PLAIN.term(options.take("inputs", 1)), _activation(options)
    if layers is not None and len(widths) > 1:
        require(widths.pop() == "...", "with layers=, give one width or end the widths with ...")
    chains = chain.split("/") if re.fullmatch(r"\d+(/\d+)+", chain) else [chain] * len(widths)
    require(widths and len(chains) == len(widths), "expected a width, and a chain for each")
    runs = [
        Run(_PLAIN.term(width), _PLAIN.term(width if each == "all" else each))
        for width, each in zip(widths, chains, strict=True)
    ]
    sizes = [inputs, activation.pieces, *(size for run in runs for size in (run.width, run.chain))]
    repeats: Term = ZERO
    if layers is not None:
        repeats = layers - (len(runs) - 1) if len(runs) > 1 else layers
        sizes.append(layers)
        runs[-1] = replace(runs[-1], count=repeats)
    once = runs if layers is None else runs[:-1]
    fixed = varying(inputs, activation, repeats, *once)
    require(not fixed, "a letter that ends in _i stands outside the repeated layers")
    bare = all_of(*(size >= 1 for size in sizes if isinstance(size, Letter)))
    return Family(kind, tuple(runs), repeats, inputs, activation), bare


def _value(holder: Fields, key: str, unnamed: Value | None) -> Value:
    """A weight or a bias. If it is absent it is ``unnamed``, unless that is None."""
    if key not in holder and unnamed is not None:
        return unnamed
    given = holder.take(key)
    if not (isinstance(given, dict) and isinstance(unnamed, str)):
        return rational(given)
    with Fields(given, "a parameter") as parameter:
        name = as_text(parameter.take("parameter"), "a parameter's name")
    require(not name.startswith("?"), "a parameter's name starts with ?")
    return name


def read_network(data: object, *, free: bool = False) -> Net:
    """Read node-link data whose nodes are in topological order. ``free`` admits parameters."""
    with Fields(data, "a network") as network:
        nodes, edges = (as_list(network.take(key), key) for key in ("nodes", "edges"))
        usual = network.take("directed", True), network.take("multigraph", False)
        require(usual == (True, False), "a network is directed, and is no multigraph")
        for key in ("format", "version", "graph"):  # these say nothing of its function
            network.take(key, None)
    net: Net = []
    position: dict[str, int] = {}
    for each in nodes:
        with Fields(each, "a node") as node:
            name, kind, layer = node.take("id"), str(node.take("kind")), node.take("layer", None)
            bias = _value(node, "bias", f"?{len(net)}" if free and kind != "input" else Fraction(0))
        require(kind in ("input", "relu", "linear", "output"), f"unknown kind of node {kind!r}")
        require(layer is None or type(layer) in (int, str), "a layer is a whole number or a name")
        require(repr(name) not in position, f"two nodes are called {name!r}")
        require(kind != "input" or bias == 0, "an input has a bias")
        position[repr(name)] = len(net)
        net.append(Node(name, kind, layer, bias, {}))
    for each in edges:
        with Fields(each, "an edge") as edge:
            ends = [repr(edge.take(key)) for key in ("source", "target")]
            require(position.keys() >= set(ends), "an edge ends at no node")
            source, target = (position[end] for end in ends)
            weight = _value(edge, "weight", f"?{source}_{target}" if free else None)
        require(source < target and net[target].kind != "input", "an edge runs backwards")
        require(source not in net[target].incoming, "an edge is given twice")
        net[target].incoming[source] = weight
    kinds = [node.kind for node in net]
    require("input" in kinds and kinds.count("output") == 1, "expected inputs and one output")
    return net
