"""What a tally states in Lean: its functions and its counts have names, and a condition holds."""

from collections.abc import Iterator

from checks.lean import expressions as e
from checks.lean.expressions import FIELD, NAT, Expr
from checks.lean.formulas import Letters, lean_name
from checks.verifier.formulas import terms as t
from checks.verifier.kernel.statements import Function, Tally

POINT = e.variable("point", FIELD)
SIDES = {"left": "(-1)", "right": "1"}
COUNTS = {"breaks": "breakCount", "roots": "rootCount", "flat": "flatCount"}


def at(function: str, point: Expr = POINT) -> Expr:
    return Expr("at", (e.word(function), point), FIELD)


def slope(side: str, name: str, point: Expr = POINT) -> Expr:
    return at(f"slope {SIDES[side]} {lean_name(name)}", point)


def at_a_point(tally: Tally, letters: Letters) -> Letters:
    """With letters for the value and the slopes of each function at ``POINT``."""
    meanings = dict(letters.meanings)
    for name in (function.name for function in tally.functions):
        meanings[name] = at(lean_name(name))
        meanings |= {f"{name}_{side}": slope(side, name) for side in SIDES}
    return Letters(meanings)


def value(function: Function, letters: Letters) -> Expr | None:
    """The function at ``POINT``, unless it may be any."""
    if function.formula is not None:
        return letters.term(function.formula)
    if function.composed_of is None:
        return None
    outer, inner = function.composed_of
    if outer == "relu":
        return e.applied("relu", letters.meanings[inner], sort=FIELD)
    return at(lean_name(outer), letters.meanings[inner])


def counts(tally: Tally, letters: Letters) -> dict[str, str]:
    """The definition of each count that the tally may speak of."""
    names = [function.name for function in tally.functions]
    found = {f"{name}_{n}": f"{COUNTS[n]} {lean_name(name)}" for name in names for n in COUNTS}
    notable = e.disjunction(*(e.applied("Notable", e.word(lean_name(n)), POINT) for n in names))
    for name, test in tally.counts:
        counted = at_a_point(tally, letters).condition(test) & notable
        found[name] = f"count fun {POINT} : K => {counted.text}"
    return found


def count(name: str) -> Expr:
    return e.variable(lean_name(name), NAT)


def holds(tally: Tally, letters: Letters) -> Expr:
    meanings = {name: count(name) for name in counts(tally, letters)}
    return Letters({**letters.meanings, **meanings}).condition(tally.holds)


def definition(function: Function, tally: Tally, letters: Letters) -> str | None:
    body = value(function, at_a_point(tally, letters))
    if body is None:
        return None
    return f"let {lean_name(function.name)} := (fun {POINT} : K => {body.text}); "


def conclusion(tally: Tally, letters: Letters) -> Expr:
    def binders() -> Iterator[str]:
        for function in tally.functions:
            name = lean_name(function.name)
            yield (
                definition(function, tally, letters)
                or f"∀ {name} : K → K, PiecewiseLinear {name} → "
            )
        for name, defined in counts(tally, letters).items():
            if name in t.letters(tally.holds):
                yield f"let {count(name)} : Nat := ({defined}); "

    return e.binding("".join(binders()), holds(tally, letters))
