"""The rule ``bends``: one hidden layer does not compute a function, at any width or below one."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.hinges import CONSTANT, Hinges
from checks.verifier.exact.network import Form, Net, height, inputs, region_at
from checks.verifier.formulas.terms import ONE, term
from checks.verifier.kernel.checker import Holds, NoSolution, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Family
from checks.verifier.kernel.statements import CannotCompute
from checks.verifier.rules.functions.agreement import agreeing
from checks.verifier.solving.solver import literal

Point = tuple[Fraction, ...]
Bend = tuple[Fraction, dict[int, Fraction]]  # c and g of the hinge c relu(g)


def _jump(net: Net, wall: Form, point: Point) -> Form:
    """By how much the function's affine map changes across the wall, all round a point of it."""
    require(any(wall[:-1]) and height(wall, point) == 0, "a point is not on the hyperplane")
    above, below = (region_at(net, point, side).output for side in (wall, tuple(-a for a in wall)))
    return tuple(a - b for a, b in zip(above, below, strict=True))


def _bends_of(net: Net) -> tuple[list[Bend], dict[int, Fraction]]:
    """The hinges of one hidden layer, each on a hyperplane of its own, and the rest."""
    hinges = Hinges(inputs(net))
    rest = dict(hinges.output(net))
    bends = [(rest.pop(hinge), dict(g)) for g, hinge in hinges.variables.items() if hinge in rest]
    affine = {CONSTANT, *range(hinges.inputs)}
    require(all(g.keys() <= affine for _, g in bends), "the network has more than one layer")
    return bends, rest


@dataclass(frozen=True)
class Bends(Rule[CannotCompute]):
    """The function bends in two ways at two ``points`` of the hyperplane ``wall``.

    Or it is the function of the ``network``, a sum of k hinges and an affine map, and takes
    ``least`` neurons. Each of the k hyperplanes needs one. With no more than k, the neurons make
    the affine map by the ways in which they face. One more can only share a hyperplane, and then
    frees the slope across it. An abs neuron faces both ways at once, so more of those never help.
    """

    name = "bends"
    accepts = frozenset({"CannotCompute", "where", "inputs", *ACTIVATIONS})
    accepts |= {name for name, kind in KINDS.items() if kind.ties == "none"}

    wall: Form = ()
    points: tuple[Point, Point] | None = None
    network: Net | None = None
    least: int | None = None

    def obligations(self, statement: CannotCompute) -> Iterator[Obligation]:
        family, target, where = statement.networks, statement.target, statement.where
        if not isinstance(family, Family) or [run.count for run in family.runs] != [ONE]:
            raise Invalid("expected one hidden layer")
        if family.activation.name == "maxout":
            yield Holds(family.activation.pieces <= 2, where)
        yield Fact.BENDS
        if self.points is not None:
            here, there = (_jump(target, self.wall, point) for point in self.points)
            require(here != there, "the function bends alike at the two points")
            return
        if self.network is None:
            raise Invalid("expected two points, or a network")
        yield from agreeing(self.network, target)
        (bends, rest), width = _bends_of(self.network), family.runs[0].width
        if self.least is not None:
            yield Holds(width * (family.activation.pieces - 1) < term(self.least), where)
        if self.least is None or self.least > len(bends):
            yield self._no_way_to_face(family, bends, rest, inputs(target))

    def _no_way_to_face(
        self, family: Family, bends: list[Bend], rest: dict[int, Fraction], axes: int
    ) -> NoSolution:
        """A neuron that makes c relu(g) also adds c t g, for one of two numbers t."""
        slope = Fraction(0) if family.activation.name == "relu" else family.activation.slope
        if slope is None or slope == 1 or KINDS[family.kind].skips:
            raise Invalid("in this architecture the affine map is not known to cost neurons")
        spare = None if self.least is None else self.least - 1 - len(bends)
        require(slope == -1 or spare in (0, 1), "two more neurons make any affine map")
        forward = min(slope, Fraction(1)) / abs(1 - slope)
        script = ["(declare-const shared Real)"]
        for j in range(len(bends)):
            ways = [f"(= t{j} {literal(t)})" for t in (forward, -1 - forward)]
            ways += [f"(= shared {literal(j)})"] if spare and slope != -1 else []
            script += [f"(declare-const t{j} Real)", f"(assert (or {' '.join(ways)}))"]
        for axis in range(axes):
            terms = (f"(* {literal(c * g.get(axis, 0))} t{j})" for j, (c, g) in enumerate(bends))
            script.append(
                f"(assert (= {literal(rest.get(axis, 0))} (+ 0.0 0.0 {' '.join(terms)})))"
            )
        return NoSolution("\n".join(script), "the choice of ways to face", {"random_seed": 0})
