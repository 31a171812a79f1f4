"""The rule ``partition``: the exact number of regions of one concrete network.

Points alone show that there are at least so many patterns, or so many affine maps. This rule also
shows that there are no more, and tells apart linear regions that have one map.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Form, Net, Region, height, inputs, region_at
from checks.verifier.formulas.values import value
from checks.verifier.kernel.checker import NoSolution, Obligation, Rule
from checks.verifier.kernel.meaning import is_member
from checks.verifier.kernel.statements import AtMost, Builds, Not, Reaches
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.citing import ANY_FAMILY
from checks.verifier.solving.solver import literal

Point = tuple[Fraction, ...]


def _seam(a: Region, b: Region) -> tuple[Form, set[Form]] | None:
    """The one hyperplane that has two regions on its two sides, and their other walls.

    The regions share a facet just if at some point of it all the other walls are positive.
    """
    opposed = [(wall, turned) for wall in a.walls if (turned := tuple(-x for x in wall)) in b.walls]
    return (opposed[0][0], set(a.walls | b.walls) - {*opposed[0]}) if len(opposed) == 1 else None


def _each(relation: str, forms: Iterable[Form]) -> str:
    def written(form: Sequence[Fraction]) -> str:
        terms = (f"(* {literal(slope)} x{axis})" for axis, slope in enumerate(form[:-1]))
        return f"(+ {literal(form[-1])} {' '.join(terms)})"

    return f"(and true true {' '.join(f'({relation} {written(f)} 0.0)' for f in sorted(forms))})"


@dataclass(frozen=True)
class Partition(Rule[AtMost | Builds | Reaches | Not]):
    """The ``points`` lie one in each activation region of the ``network``, or of the statement's.

    Each of the ``seams`` is two regions with one affine map, and a point of the facet that they
    share. The solver shows that the regions cover the space, and that no seam joins any more.
    """

    name = "partition"
    accepts = ANY_FAMILY | {
        "AtMost",
        "Reaches",
        "Builds",
        "Not Builds",
        "graph",
        "inputs",
        "linear",
    }

    points: tuple[Point, ...]
    seams: tuple[tuple[int, int, Point], ...] = ()
    network: Net | None = None

    def obligations(self, statement: AtMost | Builds | Reaches | Not) -> Iterator[Obligation]:
        claim = statement.of if isinstance(statement, Not) else statement
        net = claim.network if isinstance(claim, Builds) else self.network
        if net is None or not isinstance(claim, AtMost | Builds | Reaches):
            raise Invalid("expected a network")
        require(self.network in (None, net), "the statement is about another network")
        require(inputs(net) > 1, "expected several inputs")
        require(is_member(net, claim.networks), "the network is not one of its architecture")
        regions = dict(enumerate(region_at(net, point) for point in self.points))
        require(
            len({each.pattern for each in regions.values()}) == len(regions), "a region repeats"
        )
        parts = self._joined(regions)
        count = len(set(parts.values())) if claim.linear else len(regions)
        if isinstance(claim, AtMost):
            require(template(claim.networks) == net, "the architecture has other networks")
        amount = value(claim.amount)
        holds = count <= amount if isinstance(claim, AtMost) else count >= amount
        require(holds != isinstance(statement, Not), f"the network has {count} regions")
        axes = "".join(f"(declare-const x{axis} Real)" for axis in range(inputs(net)))
        outside = (f"(assert (not {_each('>=', each.walls)}))" for each in regions.values())
        yield NoSolution("\n".join([axes, *outside]), "a point in no region", {"random_seed": 0})
        by_map = defaultdict(list)
        for index, region in regions.items() if claim.linear else ():
            by_map[region.output].append(index)
        for a, b in (pair for alike in by_map.values() for pair in combinations(alike, 2)):
            if parts[a] != parts[b] and (seam := _seam(regions[a], regions[b])):
                shared = f"(assert (and {_each('=', seam[:1])} {_each('>', seam[1])}))"
                yield NoSolution(axes + shared, "a seam that is not listed")

    def _joined(self, regions: dict[int, Region]) -> dict[int, int]:
        """A label for each region, which those share that the seams join."""
        labels = {index: index for index in regions}
        for a, b, point in self.seams:
            seam = _seam(regions[a], regions[b])
            if seam is None or regions[a].output != regions[b].output:
                raise Invalid("a seam joins regions that are not neighbours with one map")
            inside = all(height(wall, point) > 0 for wall in seam[1])
            require(inside and height(seam[0], point) == 0, "a point is not on its seam")
            labels = {at: labels[a] if own == labels[b] else own for at, own in labels.items()}
        return labels
