"""The rule ``probes``: no parameters make an architecture follow a function at a few places."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Net, Value, output
from checks.verifier.exact.polyline import Line
from checks.verifier.kernel.checker import NoSolution, Obligation, Rule
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.statements import Computes, Not
from checks.verifier.kernel.wiring import template
from checks.verifier.solving.solver import Options, literal

MAX_PATTERNS = 100_000

Probe = tuple[Fraction | None, int]  # just to the left (-1) or right (1) of a point, or far out


def _follows(net: Net, terms: dict[Value, str], probe: Probe, line: Line) -> str:
    """The condition, in SMT-LIB, that the network is this line at the probe.

    It branches on each neuron's state there. Each node is then a slope and an intercept.
    """
    x, side = probe

    def rest(known: list[tuple[str, str]]) -> str:
        node, name = net[len(known)], f"n{len(known)}"
        slope, intercept = "1.0" if node.kind == "input" else "0.0", terms[node.bias]
        for source, weight in node.incoming.items():
            slope = f"(+ {slope} (* {terms[weight]} {known[source][0]}))"
            intercept = f"(+ {intercept} (* {terms[weight]} {known[source][1]}))"
        if node.kind == "output":
            return f"(and (= {slope} {literal(line[0])}) (= {intercept} {literal(line[1])}))"
        goes_on = rest([*known, (f"{name}s", f"{name}i")])
        if node.kind == "relu":
            rise = f"(* {literal(side)} {name}s)"
            height = f"(+ (* {literal(x or 0)} {name}s) {name}i)"
            first, second = (rise, height) if x is None else (height, rise)
            positive = f"(or (> {first} 0.0) (and (= {first} 0.0) (> {second} 0.0)))"
            goes_on = f"(ite {positive} {goes_on} {rest([*known, ('0.0', '0.0')])})"
        return f"(let (({name}s {slope}) ({name}i {intercept})) {goes_on})"

    return rest([])


@dataclass(frozen=True)
class Probes(Rule[Not]):
    """No real parameters give the function's lines at all the ``probes``, let alone everywhere."""

    name = "probes"
    accepts = frozenset({"Not Computes", "graph", "on", *KINDS, *ACTIVATIONS})

    probes: tuple[Probe, ...]
    hints: Options | None = None

    def obligations(self, statement: Not) -> Iterator[Obligation]:
        claim = statement.of
        if not isinstance(claim, Computes):
            raise Invalid("expected a statement about one function")
        function, (low, high), net = output(claim.target), claim.on, template(claim.networks)
        patterns = 2 ** len([node for node in net if node.kind == "relu"])
        require(patterns * len(self.probes) <= MAX_PATTERNS, "too many neurons or probes")
        values = dict.fromkeys(v for node in net for v in (*node.incoming.values(), node.bias))
        terms = {v: f"p{i}" if isinstance(v, str) else literal(v) for i, v in enumerate(values)}
        script = [f"(declare-const {terms[v]} Real)" for v in values if isinstance(v, str)]
        for x, side in self.probes:
            require(side in (-1, 1), "a side is -1 or 1")
            if x is None:
                inside = (high if side > 0 else low) is None
                line = function.lines[-1 if side > 0 else 0]
            else:
                after_low = low is None or (x, side) > (low, 0)
                inside = after_low and (high is None or (x, side) < (high, 0))
                line = function.line_after(x) if side > 0 else function.line_before(x)
            require(inside, "a probe lies outside the interval")
            script.append(f"(assert {_follows(net, terms, (x, side), line)})")
        yield NoSolution("\n".join(script), "the fit at the probes", self.hints)
