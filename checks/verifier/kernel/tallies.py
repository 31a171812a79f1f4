"""What the counts of a tally mean. Each is a sum, over all points, of what a point adds to it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from checks.verifier.exact.formulas import function_of
from checks.verifier.exact.polyline import IDENTITY, Polyline, composed, relu
from checks.verifier.formulas.terms import ONE, ZERO, Choice, Condition, Letter, Or, Term
from checks.verifier.formulas.values import value
from checks.verifier.kernel.statements import Tally


def germ(name: str) -> tuple[Letter, Letter, Letter]:
    """A function at one point: its value, and its slopes to the left and to the right."""
    return Letter(name), Letter(f"{name}_left"), Letter(f"{name}_right")


def one_if(test: Condition) -> Term:
    return Choice(test, ONE, ZERO)


def summands(tally: Tally) -> dict[str, Term]:
    """What one point adds to each count."""
    adds: dict[str, Term] = {}
    notable: list[Condition] = []
    for function in tally.functions:
        height, left, right = germ(function.name)
        bends, ends_root = left.differs(right), height.equals(0) & left.differs(0)
        starts_root = height.equals(0) & right.differs(0) & bends
        adds[f"{function.name}_breaks"] = one_if(bends)
        adds[f"{function.name}_roots"] = one_if(ends_root) + one_if(starts_root)
        notable += [bends, ends_root]
    return adds | {name: one_if(test & Or(tuple(notable))) for name, test in tally.counts}


def polylines(tally: Tally, chosen: Sequence[Polyline]) -> dict[str, Polyline]:
    """The tally's functions, where those that it leaves open are the chosen ones."""
    functions, unused = dict[str, Polyline](), iter(chosen)
    for function in tally.functions:
        if function.formula is not None:
            functions[function.name] = function_of(function.formula, functions)
        elif function.composed_of:
            outer, inner = function.composed_of
            first = relu(IDENTITY) if outer == "relu" else functions[outer]
            functions[function.name] = composed(first, functions[inner])
        else:
            functions[function.name] = next(unused)
    return functions


def germs(functions: Mapping[str, Polyline]) -> dict[Fraction, dict[str, Fraction]]:
    """The values and the slopes at each point that may add to a count."""
    places = {x for f in functions.values() for x in f.breaks}
    places |= {-b / a for f in functions.values() for a, b in f.lines if a}
    points = {}
    for x in places:
        point: dict[str, Fraction] = {}
        for name, f in functions.items():
            numbers = f.at(x), f.line_before(x)[0], f.line_after(x)[0]
            point |= {letter.name: n for letter, n in zip(germ(name), numbers, strict=True)}
        points[x] = point
    return points


def totals(tally: Tally, chosen: Sequence[Polyline]) -> dict[str, Fraction]:
    """The counts, where the functions that the tally leaves open are the chosen ones."""
    functions = polylines(tally, chosen)
    points = germs(functions).values()
    counts = {f"{name}_flat": Fraction(f.lines.count((0, 0))) for name, f in functions.items()}
    for name, adds in summands(tally).items():
        counts[name] = sum((value(adds, point) for point in points), Fraction(0))
    return counts
