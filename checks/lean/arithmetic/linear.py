"""A problem as ``grind`` sees it, with an unknown for each monomial. z3 says if it closes."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple

import z3

from checks.lean import expressions as e
from checks.lean.arithmetic import algebra, hints
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.polynomials import Monomial, Polynomial, Ring, combined, quotient
from checks.lean.expressions import FIELD, Expr

EFFORT = 20_000_000  # in z3's units, so that an answer does not depend on the load
MAX_HINTS = 4000


class Equation(NamedTuple):
    left: Expr
    right: Expr
    leading: Collection[Monomial]  # where one atom is another, either may give way


class Linear:
    """Holds hints, and adds those that define their atoms and carry whole numbers to the field."""

    def __init__(self, denied: Expr) -> None:
        self.ring = Ring()
        self.unknowns: dict[Monomial, z3.ArithRef] = {}
        self.bounds: dict[Expr, Polynomial] = {}  # each may be known not to be negative
        self.equations: dict[Expr, Equation] = {}
        self.gaps: list[Polynomial] = []  # between the sides of each comparison in the field
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set("rlimit", EFFORT)
        self._switches: dict[Hint, z3.BoolRef] = {}
        self._formulas: dict[tuple[Expr, bool], z3.BoolRef] = {}
        self._waiting: list[Hint] = []
        self._atoms_defined = 0
        self._solver.add(self._formula(~denied, True))

    def add(self, new: Iterable[Hint], *, alone: bool = False) -> bool:
        """Add hints and, unless ``alone``, all that they call for. Tell whether any was new."""
        before, queue = len(self._switches), list(new)
        while len(self._switches) < MAX_HINTS:
            for hint in queue:
                if hint not in self._switches:
                    switch = self._switches[hint] = z3.Bool(len(self._switches), self._context)
                    self._solver.add(z3.Implies(switch, self._formula(hint.says, True)))
            if alone:
                break
            atoms, self._atoms_defined = (
                self.ring.atoms[self._atoms_defined :],
                len(self.ring.atoms),
            )
            whole = (atom.args[0] if atom.op == "cast" else atom for atom in atoms)
            queue, self._waiting = [*self._waiting, *(h for a in whole for h in hints.about(a))], []
            if not queue and not atoms:
                break
        return len(self._switches) > before

    def multiply_equations(self) -> None:
        """Use each equation inside each monomial that its leading one divides."""
        done: set[Monomial] = set()
        while len(self._switches) < MAX_HINTS and (
            fresh := [m for m in self.unknowns if len(m) > 1 and m not in done]
        ):
            done.update(fresh)
            self.add(
                [
                    hints.scaled(self.ring.expression({rest: Fraction(1)}), left, right)
                    for left, right, leading in self.equations.values()
                    for monomial in fresh
                    if self.ring.atoms[monomial[0]].sort == FIELD
                    for lead in leading
                    if (rest := quotient(monomial, lead))
                ]
            )

    def closes(self, *also: Expr) -> bool:
        """Whether the hints, with these propositions, contradict the denial."""
        extra = [self._formula(each, None) for each in also]
        self._answer = self._solver.check(*self._switches.values(), *extra)
        return bool(self._answer == z3.unsat)

    def needed(self) -> list[Hint]:
        """Hints that suffice, and of which none can be left out."""
        core = {each.get_id() for each in self._solver.unsat_core()}
        kept = [hint for hint, switch in self._switches.items() if switch.get_id() in core]
        for hint in reversed(kept.copy()):
            others = [self._switches[each] for each in kept if each != hint]
            if self._solver.check(*others) == z3.unsat:
                kept.remove(hint)
        return kept

    def model(self) -> dict[Monomial, Fraction]:
        """After a problem did not close, values of the monomials of the field that show why."""
        if self._answer != z3.sat:
            return {}
        model = self._solver.model()
        real = ((m, unknown) for m, unknown in self.unknowns.items() if unknown.is_real())
        found = {m: model.eval(unknown, True).as_fraction() for m, unknown in real}
        return {(): Fraction(1), **found}

    def formula(self, of: Expr) -> z3.BoolRef:
        return self._formula(of, None)

    def _formula(self, of: Expr, positive: bool | None) -> z3.BoolRef:
        """The proposition for z3. With a polarity, its comparisons are noted for later hints."""
        opposite = None if positive is None else not positive
        if of.op in e.COMPARISONS:
            return self._comparison(of, positive)
        if of.op in ("¬", "→"):
            first = z3.Not(self._formula(of.args[0], opposite))
            return z3.Or(first, *(self._formula(each, positive) for each in of.args[1:]))
        if of.op in ("∧", "∨"):
            join = z3.And if of.op == "∧" else z3.Or
            return join(*(self._formula(each, positive) for each in of.args))
        if of not in (e.TRUE, e.FALSE):
            raise e.Unsupported(f"arithmetic on {of.op}")
        return z3.BoolVal(of == e.TRUE, self._context)

    def _comparison(self, of: Expr, positive: bool | None) -> z3.BoolRef:
        key = (of, bool(positive))
        if key in self._formulas:
            return self._formulas[key]
        a, b = of.args
        gap = combined(self.ring.polynomial(b), self.ring.polynomial(a), -1)
        real = a.sort == FIELD
        constant = z3.RealVal if real else z3.IntVal
        total = constant(str(gap.get((), 0)), self._context)
        for monomial in filter(None, gap):
            if monomial not in self.unknowns:
                make = z3.Real if real else z3.Int
                self.unknowns[monomial] = make(f"m{len(self.unknowns)}", self._context)
            total += constant(str(gap[monomial]), self._context) * self.unknowns[monomial]
        formula = total >= 0 if of.op == "≤" else total > 0 if of.op == "<" else total == 0
        if positive is not None:
            self._formulas[key] = formula
            self._note(of, gap, positive)
        return formula

    def _note(self, comparison: Expr, gap: Polynomial, positive: bool) -> None:
        a, b = comparison.args
        if not any(gap):
            return
        self.gaps += [gap] * (a.sort == FIELD)
        if a.sort != FIELD:
            self._waiting += algebra.divided(self.ring, gap) if a.sort == e.INT else []
            self._waiting += [hints.bridge(a, b)] if comparison.op != "<" else []
            self._waiting += [hints.bridge(b, a)] if comparison.op != "≤" else []
            if comparison.op == "=" and positive:
                x, y = e.cast(a), e.cast(b)
                self._note(x.equals(y), self.ring.polynomial(y - x), positive)
        elif comparison.op != "=":
            bound = combined({}, gap, (1 if positive else -1) / abs(gap[max(gap)]))
            self.bounds[self.ring.expression(bound)] = bound
        elif positive and not (a.op == b.op == "*" and a.args[0] == b.args[0]):
            self.equations[comparison] = Equation(
                a, b, [*gap] if [*map(len, gap)] == [1, 1] else [max(gap)]
            )
