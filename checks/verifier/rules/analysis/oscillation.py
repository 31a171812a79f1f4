"""The rule ``oscillation``: a function that crosses a band often is far from one of few pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from checks.verifier.errors import require
from checks.verifier.exact.formulas import function_of
from checks.verifier.exact.polyline import IDENTITY, Polyline
from checks.verifier.formulas.terms import TRUE, ZERO, Condition, Letter, substitute, term, total
from checks.verifier.kernel.checker import Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.meaning import integral_bound
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost, CannotApproximate
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, by_invariant, in_steps
from checks.verifier.rules.fitting import fits

Band = tuple[Fraction, Fraction]
DONE = Letter("_j")


def crossings(function: Polyline, stretch: Band, band: Band) -> int:
    """How often on the stretch the function passes from one edge of the band to the other."""
    outside = [y for y in function.heights(*stretch) if not band[0] < y < band[1]]
    return sum((a <= band[0]) != (b <= band[0]) for a, b in pairwise(outside))


@dataclass(frozen=True)
class Oscillation(Rule[CannotApproximate]):
    """The target crosses a ``band``, between two ``levels``, more often than a network can.

    Wherever an iterate crosses a band, the next does all that the map does on that band. So the
    map acts linearly on the counts _c1, _c2, ..., and the ``invariant`` holds of them after _j
    steps. Two crossings in a row make a tooth, and a network of p pieces, by the ``bound``, is a
    line on all teeth but p - 1.
    """

    name = "oscillation"
    accepts = ANY_FAMILY | {"CannotApproximate", "budget", "times"}
    cites = ANY_FAMILY | {"AtMost", "budget"}

    bound: Citation
    levels: tuple[Fraction, ...]
    band: int = 1
    invariant: Condition = TRUE
    steps: Steps = ()

    def obligations(self, statement: CannotApproximate) -> Iterator[Obligation]:
        scope, interval, times = Scope.of(statement), statement.interval, statement.times
        bound = yield from self.bound.use(AtMost, scope)
        yield from fits(statement.networks, bound.networks, scope)
        bands, target = [*pairwise(self.levels)], function_of(statement.target, {"x": IDENTITY})
        require(all(a < b for a, b in bands) and 1 <= self.band <= len(bands), "expected a band")
        band, counts = bands[self.band - 1], {each: f"_c{n}" for n, each in enumerate(bands, 1)}
        steepest = term(max(abs(slope) for slope, _ in target.on(interval).lines))
        crossed, known = term(crossings(target, interval, band)), scope.fixed
        if times is not None:
            stays = all(interval[0] <= y <= interval[1] for y in target.heights(*interval))
            require(stays, "the map leaves the interval")
            start = {
                name: term(crossings(IDENTITY, interval, each)) for each, name in counts.items()
            }
            step = {
                name: total(*(Letter(counts[old]) * crossings(target, old, new) for old in bands))
                for new, name in counts.items()
            }
            yield from by_invariant(
                self.invariant,
                start | {DONE.name: ZERO},
                step | {DONE.name: DONE + 1},
                at_start=known,
                at_step=known & (DONE >= 0) & (times > DONE),
                reals=start,
            )
            known &= substitute(self.invariant, {DONE.name: times})
            crossed, steepest = Letter(counts[band]), steepest**times
        yield Fact.OSCILLATION
        height, lines = band[1] - band[0], crossed // 2 - bound.amount + 1
        if statement.norm == "sup":
            goal = (bound.amount < crossed) & (statement.error <= height / 2)
        else:
            each = height**2 / 4 if statement.norm == "l1" else height**3 / 12
            goal = (steepest > 0) & (lines * each >= integral_bound(statement) * steepest)
        yield from in_steps(goal, known, self.steps, counts.values())
