"""Whether a statement is true at small values, judged without the verifier and without a solver.

Formulas are run by Python. Networks are counted by the ``graphs`` engine, and architectures are
held against the recorded maxima. What these leave open may follow from a stored statement.
"""

import ast
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

from gmpy2 import mpq
from scipy.integrate import quad

from graphs.architecture import Architecture
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network, Node
from theorems.provers.bounds import piece_bound, region_bound
from theorems.records.table import load_records

Json = Any
Shape = tuple[str, tuple[int, ...], tuple[int, ...], int]  # kind, widths, chains, inputs
POINTS = 150


class Meaningless(Exception):
    """A formula has no value, or a size is no size."""


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) > 300:
        raise OverflowError
    if isinstance(result := base**exponent, complex):
        raise Meaningless
    return Fraction(result)


CALLS = {"F": Fraction, "power": _power, "abs": abs, "min": min, "max": max}
CALLS |= {"relu": lambda x: max(x, Fraction(0)), "floor": math.floor, "ceil": math.ceil}
CALLS |= {"binomial_sum": lambda m, n: sum(math.comb(int(m), j) for j in range(int(n) + 1))}


@cache
def _compiled(text: str) -> Any:
    class Exact(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            match node:
                case ast.Call(ast.Name("prod"), [factor]):
                    return ast.parse(f"prod({ast.unparse(factor)!r})", mode="eval").body
            match self.generic_visit(node):
                case ast.BinOp(base, ast.Pow(), exponent):
                    node = ast.Call(ast.Name("power"), [base, exponent], [])
            exact = isinstance(node, ast.Constant | ast.BinOp | ast.Call)
            return ast.Call(ast.Name("F"), [node], []) if exact else node

    return compile(ast.unparse(Exact().visit(ast.parse(text.strip()))), "formula", "eval")


@cache
def _drawn(letter: str, number: int, real: bool) -> Fraction:
    random = Random(f"{letter} {number}")
    if real:
        return Fraction(random.randint(-4, 8), random.choice([1, 2, 4, 8]))
    return Fraction(random.choice([-1, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 10]))


def _with_bare_sizes(where: str, *architectures: str) -> str:
    """A letter that stands alone as a size is at least 1, throughout its statement."""
    items = [item for text in architectures for item in text.partition(":")[2].split(",")]
    sizes = [item.strip().rpartition("=")[2] for item in items]
    bare = [size for size in sizes if size.isidentifier() and size != "all"]
    return " and ".join([f"({where})", *(f"{size} >= 1" for size in bare)])


class Point(dict[str, Any]):
    """The values given, and seeded ones for all other letters. ``layers`` are the repeated ones."""

    def __init__(self, number: int, reals: Iterable[str] = (), given: Json = ()) -> None:
        super().__init__(given)
        self.number, self.reals, self.layers = number, reals, list[Point]()

    def __missing__(self, letter: str) -> Any:
        if letter == "prod":
            return lambda factor: math.prod(layer(factor) for layer in self.layers)
        return CALLS.get(letter) or _drawn(letter, self.number, letter in self.reals)

    def __call__(self, formula: Json, **more: Any) -> Any:
        try:
            values = Point(self.number, self.reals, {**self, **more}) if more else self
            return eval(_compiled(str(formula)), {"__builtins__": {}}, values)
        except ZeroDivisionError:
            raise Meaningless from None

    def meets(self, where: Json) -> bool:
        """A condition that has no value is not met."""
        with suppress(Meaningless):
            return bool(self(where))
        return False

    def repeat(self, count: Fraction, text: str) -> None:
        """Make so many layers, each with its own values of the letters that end in _i."""
        if count > 100:
            raise OverflowError
        self.layers = [Point(self.number, self.reals, self) for _ in range(int(count))]
        for at, layer in enumerate(self.layers):
            for letter in (name for name in ("w_i", "m_i", "v_i", "n_i") if name in text):
                drawn = max(1, _drawn(f"{letter} {at}", self.number, False) % 5)
                layer[letter] = Fraction(self[letter][at] if letter in self else drawn)

    def shape(self, text: str, where: str) -> Shape | None:
        """The architecture at this point, or None if the statement does not cover the point."""
        kind, _, rest = text.partition(":")
        items = [item.strip().rpartition("=") for item in rest.split(",") if item != "..."]
        options = {name: size for name, _, size in items if name}
        widths = [size for name, _, size in items if not name]
        where = _with_bare_sizes(where, text)
        if "_i" not in where and not self.meets(where):
            return None
        depth = self(options.get("layers", len(widths)))
        fixed = len(widths) - ("layers" in options)
        self.repeat(max(depth - fixed, 1), text + where)
        if "_i" in where and not all(layer.meets(where) for layer in self.layers):
            return None
        self.repeat(depth - fixed, text + where)
        sizes = [*map(self, widths[:fixed]), *(layer(widths[-1]) for layer in self.layers)]
        chain = options.get("chain", "2" if kind == "linked" else "1")
        chains = sizes if chain == "all" else [at(chain) for at in [self] * fixed + self.layers]
        inputs = self(options.get("inputs", 1))
        if depth < fixed or any(n < 1 or n % 1 for n in (depth, inputs, *sizes, *chains)):
            raise Meaningless
        return kind, tuple(map(int, sizes)), tuple(map(int, map(min, chains, sizes))), int(inputs)


def network(data: Json, free: bool = False) -> Network:
    def value(holder: Json, key: str) -> Any:
        if key not in holder:
            return Free(f"p{id(holder)}") if free and holder.get("kind") != "input" else mpq(0)
        return Free(repr(holder[key])) if isinstance(holder[key], dict) else mpq(holder[key])

    ids, nodes = [repr(node["id"]) for node in data["nodes"]], []
    for at, (name, node) in enumerate(zip(ids, data["nodes"], strict=True)):
        edges = [edge for edge in data["edges"] if repr(edge["target"]) == name]
        sources = tuple(ids.index(repr(edge["source"])) for edge in edges)
        weights = tuple(value(edge, "weight") for edge in edges)
        nodes.append(Node(name, node["kind"], min(at, 1), value(node, "bias"), sources, weights))
    return Network(tuple(nodes))


def belongs(net: Network, shape: Shape) -> bool:
    wanted = Architecture(*shape).network().nodes
    if [node.kind for node in wanted] != [node.kind for node in net.nodes]:
        return False
    for ours, theirs in zip(net.nodes, wanted, strict=True):
        a, b = (
            {-1: n.bias, **dict(zip(n.sources, n.weights, strict=True))} for n in (ours, theirs)
        )
        if any(not isinstance(b.get(s), Free) and a.get(s, 0) != b.get(s, 0) for s in a | b):
            return False
    return True


records = cache(load_records)


@cache
def piece_range(shape: Shape) -> tuple[int, float]:
    """What is known of the most pieces, or with several inputs the most regions."""
    if sum(shape[1]) > 120 or shape[3] > 20:
        return 2, math.inf
    each = Architecture(*shape)
    if record := records().get(each):
        return record.lower, record.upper
    if each.inputs > 1:
        return 2, region_bound(each.network())[0]
    return each.widths[0] + 1 if len(each.widths) == 1 else 2, piece_bound(each.network())


def _measure(kind: str, f: PiecewiseLinear, count: Fraction) -> bool:
    if kind == "sawtooth":
        teeth = [(-1, -1), *((j, j % 2) for j in range(min(int(count), 99) + 1))]
        wanted = PiecewiseLinear.through(teeth, 0, 0).restrict(None, count)
        return count >= 1 and count % 1 == 0 and f.restrict(None, count) == wanted
    if kind == "crossings":
        signs = [f(x) > 0 for x in (-(10**900), *f.breakpoints, 10**900) if f(x)]
        return sum(a != b for a, b in pairwise(signs)) >= count
    return f.pieces - (kind == "sloped") * (f.slopes[:1] + f.slopes[-1:]).count(0) >= count


def _tally(claim: Json, point: Point, examples: Json) -> bool:
    random, functions, near = Random(point.number), {}, mpq(1, 10**9)
    for name, *how in claim["functions"]:
        if len(how) == 2:
            inner = functions[how[1]]
            f = inner.relu() if how[0] == "relu" else functions[how[0]].compose(inner)
        elif how:
            zero = dict.fromkeys(functions, 0)
            f = PiecewiseLinear.affine(0, bias := point(how[0], **zero))
            f = sum((g * (point(how[0], **zero | {n: 1}) - bias) for n, g in functions.items()), f)
        elif name in examples and point.number == 0:
            f = output_function(network(examples[name]))
        else:
            left, right, *values = (random.randint(-2, 2) for _ in range(random.randint(3, 6)))
            f = PiecewiseLinear.through(enumerate(values, -1), left, right)
        functions[name] = f
    marks = {x for f in functions.values() for x in (*f.breakpoints, *sum(f.zeros(), ()))} - {None}
    totals = dict.fromkeys(claim.get("counts", {}), 0)
    for x in marks:
        germs = {}
        for n, f in functions.items():
            left, right = (f(x) - f(x - near)) / near, (f(x + near) - f(x)) / near
            germs |= {n: f(x), f"{n}_left": left, f"{n}_right": right}
        germs = {key: Fraction(str(value)) for key, value in germs.items()}
        for name in totals:
            totals[name] += bool(point(claim["counts"][name], **germs))
    for n, f in functions.items():
        flat = list(zip(f.slopes, f.intercepts, strict=True)).count((0, 0))
        totals |= {f"{n}_breaks": f.pieces - 1, f"{n}_flat": flat}
    return bool(point(claim["holds"], **{name: Fraction(n) for name, n in totals.items()}))


def _integral(claim: Json, point: Point) -> bool | None:
    """The integral is known to six places. A condition that turns within them counts as met."""
    x, low, high = claim["over"]
    ends = float(point(low)), float(point(low) + 40 if high is None else point(high))
    cuts = [ends[0] + (ends[1] - ends[0]) * j / 8 for j in range(1, 8)]
    area = Fraction(quad(lambda t: point(claim["of"], **{x: Fraction(t)}), *ends, points=cuts)[0])
    near = [area.limit_denominator(10**4), area * Fraction(999999, 10**6), area + abs(area) / 10**6]
    return any(point(claim["holds"], I=value) for value in near)


def _error(claim: Json, point: Point, net: Network) -> Iterator[bool | None]:
    """False, if this network is within the budget and comes closer than the claim allows."""
    if point.meets(claim.get("where", "True")):
        g, size = output_function(net), len(net.nodes) - 2

        def gap(x: float) -> float:
            return abs(point(claim["function"], x=Fraction(x)) - float(g(Fraction(x))))

        close = quad(lambda x: gap(x) ** claim["power"], 0, 1)[0] < point(claim["error"])
        yield (
            False
            if close and size <= min(point(claim["layers"]), point(claim["neurons"]))
            else None
        )


def _recurrence(claim: Json, point: Point) -> bool:
    state = {name: point(formula) for name, formula in claim["start"].items()}
    for i in map(Fraction, range(6)):
        if not point(claim["holds"], i=i, **state):
            return False
        state = {name: point(formula, i=i, **state) for name, formula in claim["step"].items()}
    return True


def _strength(claim: Json, point: Point) -> tuple[Any, Fraction] | None:
    """What the claim is about at a point, and a number that rises with what it says of that."""
    kind, where = claim["kind"], str(claim.get("where", "True"))
    if kind == "error-at-least":
        if not point.meets(where):
            return None
        values = tuple(point(claim["function"], x=Fraction(j, 16)) for j in range(17))
        sizes = tuple(point(claim[key]) for key in ("layers", "neurons", "power"))
        return (kind, values, sizes, point(claim.get("times", 1))), point(claim["error"])
    if kind in ("separation", "includes"):
        where = _with_bare_sizes(where, *claim.get("within", []))
        for text in claim.get("within", []):  # these must have a meaning, whatever the rival is
            point.shape(text, where)
        where = f"({where}) and ({claim.get('when', 'True')})" if kind == "separation" else where
        texts = [*claim.get("within", []), *map(claim.get, ("outside", "architecture", "into"))]
        shapes = tuple(point.shape(text, where) for text in texts if text)
        if None in shapes:
            return None
        more = [point(claim[key]) for key in ("sawtooth", "repeat", "pairs") if key in claim]
        if kind == "includes":
            when = [Point(n, ["a1", "a2"])(claim.get("when", "True")) for n in range(60)]
            more += when
        return (kind, shapes, claim.get("domain"), *more), Fraction(0)
    if not (shape := point.shape(claim["architecture"], where)):
        return None
    count = point(claim["pieces"])
    about = kind, shape, claim.get("domain"), count if kind == "sawtooth" else None
    return about, -count if kind == "at-most" else count


def _by_counting(kind: str, shape: Shape, count: Fraction, witness: Json) -> bool | None:
    lower, upper = piece_range(shape)
    f = output_function(network(witness)) if witness and belongs(network(witness), shape) else None
    if kind == "at-most":
        return False if -count < max(lower, f.pieces if f else 0) else -count >= upper or None
    if f and kind != "universal" and (_measure(kind, f, count) or kind == "builds"):
        return _measure(kind, f, count)
    if (count // 1 if kind == "universal" else count) > upper:
        return False
    return (
        kind not in ("builds", "sawtooth") and count <= (lower if kind == "attains" else 1)
    ) or None


def _points(claim: Json, most: int) -> int:
    """How many points to try. A claim about one architecture needs one."""
    sizes = f"{claim.get('architecture')} {claim.get('pieces', '')} {claim.get('where', '')}"
    return 1 if re.fullmatch(r"\w+:[\d,/ -]+", sizes) else most


class Oracle:
    """``judge`` gives true, false or open. The ``trusted`` statements are taken to be true."""

    def __init__(self, trusted: list[Json]) -> None:
        self.trusted, self.known = trusted, cache(self._known)

    def _known(self, kind: str) -> dict[Any, Fraction]:
        known: dict[Any, Fraction] = {}
        for claim in (claim for claim in self.trusted if claim["kind"] == kind):
            for number in range(_points(claim, 3 * POINTS)):
                with suppress(OverflowError, AttributeError):
                    if found := _strength(claim, Point(number)):
                        known[found[0]] = max(found[1], known.get(*found))
        return known

    def _counted(self, claim: Json, point: Point, witness: Json) -> Iterator[bool | None]:
        kind = claim["kind"]
        if isinstance(claim.get("architecture"), dict):
            bound = piece_bound(network(claim["architecture"], free=True))
            yield (kind == "at-most" and point(claim["pieces"]) >= bound) or None
        elif found := _strength(claim, point):
            about, count = found
            result = _by_counting(kind, about[1], count, witness) if "pieces" in claim else None
            if result is None and count <= self.known(kind).get(about, -math.inf):
                result = True
            yield result

    def _computes(self, claim: Json, point: Point, witness: Json) -> bool | None:
        on = [None if end is None else mpq(end) for end in claim.get("on", [None, None])]
        f = output_function(network(claim["network"])).restrict(*on)
        shape = point.shape(claim["architecture"], "True")
        if witness and belongs(network(witness), shape):
            return output_function(network(witness)).restrict(*on) == f or None
        # One plain neuron is constant on one side of its kink, and has one unless it is constant.
        one = shape[0] != "residual" and shape[1] == (1,) and (f.pieces > 1 or on == [None, None])
        return False if f.pieces > piece_range(shape)[1] or (one and all(f.slopes)) else None

    def _at(self, claim: Json, point: Point, proof: Json) -> Iterator[bool | None]:
        """Nothing, if the claim does not cover the point."""
        kind, witness = claim["kind"], proof.get("lemma", {}).get("proof", proof).get("network")
        where = claim.get("where", "True")
        if kind == "computes":
            yield self._computes(claim, point, witness)
        elif kind == "error-at-least" and witness:
            yield from _error(claim, point, network(witness))
        elif kind == "includes" and "lemma" in proof:
            inner, outer = (point.shape(claim[key], where) for key in ("architecture", "into"))
            net = network(proof["lemma"]["statement"]["of"]["network"])
            beyond = output_function(net).pieces > piece_range(outer)[1]
            yield False if beyond and belongs(net, inner) else None
        elif kind == "neuron":
            point["i"] = i = max(point["i"], Fraction(1))
            point.repeat(i - 1, "m_i")
            yield point(claim["pieces"]) >= 2 * point("prod(m_i + 1)") or None
        elif kind not in ("arithmetic", "recurrence", "integral", "tally", "budget"):
            yield from self._counted(claim, point, claim.get("network", witness))
        elif not point.meets(where):
            return
        elif kind == "budget":
            depth, total = int(point(claim["layers"])), int(point(claim["neurons"]))
            if depth > 99:
                raise OverflowError
            most = math.prod((total + at) // depth + 1 for at in range(depth))
            yield point(claim["pieces"]) >= most or None
        elif kind == "tally":
            yield _tally(claim, point, proof.get("networks", {}))
        elif kind == "integral":
            yield _integral(claim, point) if point.number < 40 else True
        else:
            yield bool(point(claim["holds"])) if kind == "arithmetic" else _recurrence(claim, point)

    def _results(self, claim: Json, proof: Json, given: list[Json]) -> set[bool | str | None]:
        results: set[bool | str | None] = set()
        for number, values in enumerate(given or [{}] * _points(claim, POINTS)):
            exact = {k: v if isinstance(v, list) else Fraction(v) for k, v in dict(values).items()}
            try:
                point = Point(number, claim.get("reals", []), exact)
                results.update(self._at(claim, point, proof))
            except OverflowError:
                results.add(None if given or _points(claim, 2) == 1 else "too large")
            except Meaningless:
                results.add("meaningless")
        return results

    def judge(self, statement: Json, proof: Json) -> str:
        """The proof serves only to say where to look: its values and its networks."""
        kind = statement["kind"]
        if kind in ("not", "ill-posed"):
            results = self._results(statement["of"], proof, [proof.get("values", {})])
            sought = False if kind == "not" else "meaningless"
            return "true" if sought in results else "open" if None in results else "false"
        claim = statement["of"] if kind == "instances" else statement
        results = self._results(claim, proof, statement.get("values", []))
        if results == {"too large"}:
            return "open"
        return (
            "false" if results & {False, "meaningless"} else "open" if None in results else "true"
        )
