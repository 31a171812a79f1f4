"""A second reading of a statement's text, by Python itself. It uses nothing of the verifier."""

import ast
import math
import unicodedata
from fractions import Fraction
from functools import cache

from graphs.architecture import Architecture
from graphs.errors import InputError
from graphs.network import Free, Network, Node
from graphs.rationals import rational

MOST_NEURONS = 14


class Meaningless(Exception):
    """A formula has no value, or a size is no size."""


class Beyond(Exception):
    """A value is irrational, or too large to try."""


def _power(base, exponent):
    if base < 0 and exponent % 1:
        raise Meaningless
    if exponent % 1 or abs(exponent) > 200 or abs(base) > 10**30:
        raise Beyond
    return base**exponent


def _log2(number):
    if number <= 0:
        raise Meaningless
    if Fraction(2) ** round(math.log2(number)) != number:
        raise Beyond
    return round(math.log2(number))


def _binomial_sum(m, n):
    if min(m, n) < 0:
        raise Meaningless
    return sum(math.comb(int(m), j) for j in range(int(min(m, n, 500)) + 1))


def _sum(summand, low, high):
    if high - low > 200:
        raise Beyond
    return sum(summand(Fraction(j)) for j in range(math.ceil(low), math.floor(high) + 1))


def _binomial(m, j):
    if min(m, j) < 0:
        raise Meaningless
    return math.comb(int(m), int(j)) if j < 500 else _power(m, j)


CALLS = {
    "exact": Fraction,
    "power": _power,
    "binomial": _binomial,
    "log2": _log2,
    "binomial_sum": _binomial_sum,
}
CALLS |= {"relu": lambda x: max(x, 0), "floor": math.floor, "ceil": math.ceil, "sum": _sum}
CALLS |= {"abs": abs, "min": min, "max": max}
FUNCTIONS = {f"_{name}": function for name, function in CALLS.items()} | {"__builtins__": {}}


class _Exact(ast.NodeTransformer):
    def visit(self, node):
        match node:
            case ast.Call(ast.Name("prod"), [factor]):
                return ast.parse(f"_prod({ast.unparse(factor)!r})", mode="eval").body
        match self.generic_visit(node):
            case ast.BinOp(base, ast.Pow(), exponent):
                node = ast.Call(ast.Name("power"), [base, exponent], [])
            case ast.Call(ast.Name("sum"), [summand, index, *ends]):
                function = ast.parse(f"lambda {index.id}: {ast.unparse(summand)}", mode="eval")
                node.args = [function.body, *ends]
        if isinstance(node, ast.Call):
            node.func = ast.Name(f"_{node.func.id}")  # a letter may have a function's name
        is_number = isinstance(node, ast.Constant | ast.BinOp | ast.Call)
        return ast.Call(ast.Name("_exact"), [node], []) if is_number else node


@cache
def _compiled(text):
    return compile(ast.unparse(_Exact().visit(ast.parse(text.strip()))), "formula", "eval")


def _items(family):
    """The kind, the widths and the options of a family."""
    kind, _, rest = family.partition(":")
    items = []
    for part in rest.split(","):
        is_open = items and items[-1].count("(") > items[-1].count(")")
        items.append(f"{items.pop()},{part}" if is_open else part.strip())
    named = [item.partition("=") for item in items if item.partition("=")[0].isalpha()]
    options = {name: value for name, equals, value in named if equals}
    widths = [item for item in items[: len(items) - len(options)] if item != "..."]
    return kind, widths, options


def plain_name(name):
    """The name as Python reads it."""
    return unicodedata.normalize("NFKC", name).strip()


class Reading:
    """Text at values of its letters. A letter that ends in _i has a list, which is cycled."""

    def __init__(self, values):
        self.lists = {name: each for name, each in values.items() if isinstance(each, list)}
        self.numbers = {k: Fraction(v) for k, v in values.items() if k not in self.lists}
        self.layers = []

    def __call__(self, text, **more):
        def prod(factor):
            return math.prod(self(factor, **layer) for layer in self.layers)

        try:
            return eval(_compiled(str(text)), {**FUNCTIONS, **self.numbers, **more, "_prod": prod})
        except (ZeroDivisionError, NameError):
            raise Meaningless from None

    def meets(self, where, *families):
        """Whether the values meet the condition, and each size that is a bare letter is >= 1."""
        sizes = []
        for _, widths, options in (_items(each) for each in families if isinstance(each, str)):
            sizes += [*widths, *(options.get(key, "") for key in ("layers", "inputs", "rank"))]
            sizes += [options.get("chain", "").replace("all", "")]
        bare = [size.strip("() ") for size in sizes]
        text = " and ".join(
            [f"({where})", *(f"{each} >= 1" for each in bare if each.isidentifier())]
        )
        try:
            if "_i" in text:
                self._repeat(next((each for each in families if "layers=" in each), None))
            idle = dict.fromkeys(self.lists, Fraction(2))
            return all(self(text, **layer) for layer in self.layers or [idle])
        except Meaningless:
            return False

    def _repeat(self, family):
        self.layers = []
        if family is None:
            return
        _, widths, options = _items(family)
        repeats = self(options["layers"]) - len(widths) + 1 if "layers" in options else 0
        if repeats > 50:
            raise Beyond
        lists = {name: each for name, each in self.lists.items() if each}
        self.layers = [
            {name: Fraction(each[place % len(each)]) for name, each in lists.items()}
            for place in range(int(repeats))
        ]

    def architecture(self, family):
        """The family's architecture at these values."""
        kind, widths, options = _items(family)
        self._repeat(family)
        layers = [(width, {}) for width in widths]
        if "layers" in options:
            layers[-1:] = [(widths[-1], layer) for layer in self.layers]
        sizes = [self(width, **layer) for width, layer in layers]
        chain = options.get("chain", "2")
        chains = sizes if chain == "all" else [self(chain, **layer) for _, layer in layers]
        if chain.replace("/", "").isdigit() and "/" in chain:
            listed = chain.split("/")
            chains = [int(listed[min(place, len(listed) - 1)]) for place in range(len(sizes))]
        numbers = {key: self(options[key]) for key in ("inputs", "rank") if key in options}
        depth = self(options.get("layers", len(widths)))
        if depth != len(sizes) or any(n < 1 or n % 1 for n in (depth, *sizes, *numbers.values())):
            raise Meaningless
        if sum(sizes) > MOST_NEURONS or max(numbers.values(), default=0) > 4:
            raise Beyond
        rest = {key: options[key] for key in ("activation", "slope") if key in options} | numbers
        if kind == "linked":
            rest["chain"] = "/".join(map(str, chains))
        parts = [*map(str, sizes), *(f"{key}={value}" for key, value in rest.items())]
        try:
            return Architecture.parse(f"{kind}:{','.join(parts)}")
        except InputError:
            raise Beyond from None


def network(data):
    """A graph from node-link data. What has no number is a free parameter."""

    def value(holder, key):
        given = holder.get(key, 0 if holder.get("kind") == "input" else {"own": id(holder)})
        return Free(repr(given)) if isinstance(given, dict) else rational(given)

    ids, nodes = [repr(node["id"]) for node in data["nodes"]], []
    for place, (name, node) in enumerate(zip(ids, data["nodes"], strict=True)):
        edges = [edge for edge in data["edges"] if repr(edge["target"]) == name]
        sources = tuple(ids.index(repr(edge["source"])) for edge in edges)
        weights = tuple(value(edge, "weight") for edge in edges)
        nodes.append(Node(name, node["kind"], min(place, 1), value(node, "bias"), sources, weights))
    return Network(tuple(nodes))
