"""Mathematical notation for what provers write as code: architectures, neurons and networks."""

from __future__ import annotations

import re

import sympy

from graphs.architecture import KINDS
from graphs.errors import InputError
from graphs.network import Network
from theorems.exhibits import Table
from theorems.language.families import Family
from theorems.language.terms import ONE, Term
from theorems.language.values import latex

_FORMULA = re.compile(r"(\$[^$]+\$)")
_ARCHITECTURE = re.compile(rf"\b(?:{'|'.join(KINDS)}):\S*[\w)]")
_INDEXED = re.compile(r"(?<![\w.-])([a-z])(\d+(?:_\d+)+)\b")  # such as h3_2, or w2_1_1


def typeset(text: str) -> str:
    """The text with a formula for each architecture, neuron and parameter that it names."""
    for pattern, replacement in ((_ARCHITECTURE, _architecture), (_INDEXED, _indexed)):
        parts = enumerate(_FORMULA.split(text))
        text = "".join(part if n % 2 else pattern.sub(replacement, part) for n, part in parts)
    return text


def _indexed(found: re.Match[str]) -> str:
    return f"${found[1]}_{{{found[2].replace('_', ',')}}}$"


def _architecture(found: re.Match[str]) -> str:
    try:
        family = Family.parse(found[0])
        widths = [
            *map(latex, family.widths),
            *([r"\ldots"] if family.layers and family.head else []),
        ]
        options = [", ".join(widths), *_options(family)]
    except InputError:
        return found[0]
    listed = r";\ ".join(options)
    return rf"$\text{{{family.kind}}}({listed})$"


def _options(family: Family) -> list[str]:
    options = []
    if family.layers:
        options.append(rf"{latex(family.layers)} \text{{ layers}}")
    if isinstance(family.chain, tuple):
        options.append(rf"\text{{chains of }} {', '.join(map(str, family.chain))}")
    elif isinstance(family.chain, Term):
        options.append(rf"\text{{chains of }} {latex(family.chain)}")
    elif family.chain:
        options.append(r"\text{full chains}")
    if family.inputs != ONE:
        options.append(rf"{latex(family.inputs)} \text{{ inputs}}")
    if family.rank:
        options.append(rf"\text{{maxout of rank }} {latex(family.rank)}")
    elif family.activation == "leaky":
        options.append(rf"\text{{leaky, slope }} {family.slope}")
    elif family.activation != "relu":
        options.append(rf"\text{{{family.activation}}}")
    return options


def formulas(network: Network, caption: str) -> Table:
    """A concrete network, as one formula for each node."""
    symbols = [sympy.Symbol(_name(node.id, place)) for place, node in enumerate(network.nodes)]
    rows = []
    for symbol, node in zip(symbols, network.nodes, strict=True):
        terms = zip(node.sources, node.weights, strict=True)
        mix = sum(sympy.Rational(str(weight)) * symbols[source] for source, weight in terms)
        mix += sympy.Rational(str(node.bias))
        formula = sympy.Function("sigma")(mix) if node.kind == "relu" else mix
        if node.kind != "input":
            rows.append([f"${sympy.latex(symbol)}$", f"${sympy.latex(formula)}$"])
    return Table(caption, ("node", "value"), rows)


def _name(node_id: object, place: int) -> str:
    """The builders' names stay. A user's own may be anything, so it gives way to a number."""
    if found := re.fullmatch(r"([a-z])(\d+(?:_\d+)*)?", str(node_id)):
        return f"{found[1]}_{{{found[2].replace('_', ',')}}}" if found[2] else found[1]
    return rf"\nu_{{{place}}}"
