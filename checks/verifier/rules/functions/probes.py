"""The rule ``probes``: no parameters make an architecture follow a function at a few places."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Form, Net, Value, inputs, output, region_at
from checks.verifier.kernel.checker import NoSolution, Obligation, Rule
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.statements import Computes, Not
from checks.verifier.kernel.wiring import template
from checks.verifier.solving.solver import Options, literal

MAX_PATTERNS = 100_000

Point = tuple[Fraction, ...]
Probe = tuple[Fraction | None, int]  # just to the left (-1) or right (1) of a point, or far out


def _follows(net: Net, terms: dict[Value, str], at: Point | None, side: int, wanted: Form) -> str:
    """The condition, in SMT-LIB, that the network is this affine map beside a point, or far out.

    Beside means at + side * (e, e**2, ...) for a small e, so a form has there the first sign of
    its height and its slopes. The condition branches on each neuron's state.
    """
    axes = [place for place, node in enumerate(net) if node.kind == "input"]

    def is_positive(form: Sequence[str]) -> str:
        rises = [f"(* {literal(side)} {slope})" for slope in form[:-1]]
        steps = (f"(* {literal(x)} {slope})" for x, slope in zip(at or (), form, strict=False))
        signs = [*rises, form[-1]] if at is None else [f"(+ {' '.join(steps)} {form[-1]})", *rises]
        decided = "(or (> {1} 0.0) (and (= {1} 0.0) {0}))".format
        return reduce(decided, reversed(signs[:-1]), f"(> {signs[-1]} 0.0)")

    def rest(known: list[list[str]]) -> str:
        node, names = net[len(known)], [f"n{len(known)}_{part}" for part in range(len(wanted))]
        form = [*("1.0" if axis == len(known) else "0.0" for axis in axes), terms[node.bias]]
        for source, weight in node.incoming.items():
            pairs = zip(form, known[source], strict=True)
            form = [f"(+ {so_far} (* {terms[weight]} {part}))" for so_far, part in pairs]
        if node.kind == "output":
            equations = (f"(= {a} {literal(b)})" for a, b in zip(form, wanted, strict=True))
            return f"(and {' '.join(equations)})"
        goes_on = rest([*known, names])
        if node.kind == "relu":
            goes_on = f"(ite {is_positive(names)} {goes_on} {rest([*known, ['0.0'] * len(names)])})"
        bound = (f"({name} {part})" for name, part in zip(names, form, strict=True))
        return f"(let ({' '.join(bound)}) {goes_on})"

    return rest([])


@dataclass(frozen=True)
class Probes(Rule[Not]):
    """No real parameters give the function's lines at all the ``probes``, let alone everywhere.

    With several inputs, none give its affine maps at the ``points``, which lie inside its regions.
    """

    name = "probes"
    accepts = frozenset({"Not Computes", "graph", "inputs", "on", *KINDS, *ACTIVATIONS})

    probes: tuple[Probe, ...] = ()
    hints: Options | None = None
    points: tuple[Point, ...] = ()

    def obligations(self, statement: Not) -> Iterator[Obligation]:
        claim = statement.of
        if not isinstance(claim, Computes):
            raise Invalid("expected a statement about one function")
        (low, high), net = claim.on, template(claim.networks)
        require(inputs(net) == inputs(claim.target), "the numbers of inputs differ")
        require(not self.points or inputs(net) > 1, "with one input, give probes")
        patterns = 2 ** len([node for node in net if node.kind == "relu"])
        places = len(self.probes) + len(self.points)
        require(patterns * places <= MAX_PATTERNS, "too many neurons or probes")
        values = dict.fromkeys(v for node in net for v in (*node.incoming.values(), node.bias))
        terms = {v: f"p{i}" if isinstance(v, str) else literal(v) for i, v in enumerate(values)}
        script = [f"(declare-const {terms[v]} Real)" for v in values if isinstance(v, str)]
        for point in self.points:
            form = region_at(claim.target, point).output
            script.append(f"(assert {_follows(net, terms, point, 1, form)})")
        for x, side in self.probes:
            function = output(claim.target)
            require(side in (-1, 1), "a side is -1 or 1")
            if x is None:
                inside = (high if side > 0 else low) is None
                line = function.lines[-1 if side > 0 else 0]
            else:
                after_low = low is None or (x, side) > (low, 0)
                inside = after_low and (high is None or (x, side) < (high, 0))
                line = function.line_after(x) if side > 0 else function.line_before(x)
            require(inside, "a probe lies outside the interval")
            script.append(
                f"(assert {_follows(net, terms, None if x is None else (x,), side, line)})"
            )
        yield NoSolution("\n".join(script), "the fit at the probes", self.hints)
