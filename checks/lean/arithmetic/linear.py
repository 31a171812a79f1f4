"""A problem with an unknown for each monomial. z3 says if it closes.

z3 is spoken to in SMT-LIB, which is many times quicker than building its terms one by one.
"""

import time
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple

import z3

from checks.lean import expressions as e
from checks.lean.arithmetic import algebra, hints
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.polynomials import Monomial, Polynomial, Ring, combined, quotient
from checks.lean.expressions import FIELD, Expr

EFFORT = 5_000_000  # in z3's units, so that an answer does not depend on the load
MAX_DEGREE = 7  # an equation may raise the degree, again and again
MAX_HINTS = 3000
_SYMBOLS = {"¬": "not", "→": "=>", "∧": "and", "∨": "or", "≤": "<=", "<": "<", "=": "="}


class Equation(NamedTuple):
    left: Expr
    right: Expr
    leading: Collection[Monomial]  # where one atom is another, either may give way


def _numeral(value: Fraction) -> str:
    size = str(abs(value.numerator))
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator})"
    return f"(- {size})" if value < 0 else size


def _solver() -> z3.Solver:
    solver = z3.SimpleSolver()
    solver.set("rlimit", EFFORT)
    return solver


class Linear:
    """Holds hints, and adds those that define their atoms and carry whole numbers to the field."""

    def __init__(self, denied: Expr, deadline: float, *, directed: bool = False) -> None:
        self._directed = directed  # whether the left side of an equation always gives way
        self._deadline = deadline  # in processor time
        self.ring = Ring()
        self.unknowns: dict[Monomial, str] = {}
        self.bounds: dict[Expr, Polynomial] = {}  # each may be known not to be negative
        self.gaps: list[Polynomial] = []  # between the sides of each comparison in the field
        self._equations: dict[Expr, Equation] = {}
        self._declarations: list[str] = []
        self._unsent: list[str] = []
        self._hints: dict[Hint, str] = {}
        self._noted: dict[tuple[Expr, bool], str] = {}
        self._waiting: list[Hint] = []
        self._atoms_defined = 0
        self._multiplied: set[tuple[Expr, Monomial]] = set()
        self._solver = _solver()
        self._denial = f"(assert {self._formula(~denied, True)})"
        self._unsent.append(self._denial)

    def state(self, new: Iterable[Hint], *, prune: bool = False) -> None:
        """Add these hints alone. To ``prune`` is to leave out the cases that cannot occur."""
        for hint in new:
            if time.process_time() > self._deadline:
                raise e.Unsupported("a quick enough way to this certificate's side conditions")
            if hint not in self._hints and len(self._hints) < MAX_HINTS:
                text = self._formula(self._possible(hint.says) if prune else hint.says, True)
                self._hints[hint] = text
                self._unsent.append(f"(assert {text})")

    def add(self, new: Iterable[Hint], *, prune: bool = False) -> bool:
        """Add hints, and all that they call for. Tell whether any was new."""
        before = len(self._hints)
        self.state(new, prune=prune)
        while self._waiting or self._atoms_defined < len(self.ring.atoms):
            waiting, self._waiting = self._waiting, []
            self.state(waiting)
            for atom in self.ring.atoms[self._atoms_defined :]:
                self._atoms_defined += 1
                self.state(hints.about(atom.args[0] if atom.op == "cast" else atom), prune=True)
        return len(self._hints) > before

    def _possible(self, says: Expr) -> Expr:
        if says.op == "∧":
            return e.conjunction(*map(self._possible, says.args))
        if says.op != "→":
            return says
        given, follows = says.args
        return e.TRUE if self.closes(given) else given.implies(self._possible(follows))

    def multiply_equations(self) -> None:
        """Use each equation inside each monomial that its leading one divides."""
        atoms = self.ring.atoms
        while True:
            products = (m for m in self.unknowns if 1 < len(m) <= MAX_DEGREE)
            monomials = [m for m in products if atoms[m[0]].sort == FIELD]
            pairs = [(q, m) for q in self._equations for m in monomials]
            fresh = [pair for pair in pairs if pair not in self._multiplied]
            self._multiplied.update(fresh)
            multiples = [
                hints.scaled(self.ring.expression({rest: Fraction(1)}), *self._equations[q][:2])
                for q, monomial in fresh
                for lead in self._equations[q].leading
                if lead[0] in monomial and (rest := quotient(monomial, lead))
            ]
            if not self.add(multiples):
                return

    def closes(self, also: Expr = e.TRUE) -> bool:
        """Whether the hints, with this proposition, contradict the denial."""
        switch = f"case{len(self._declarations)}"
        text = self._formula(also, None)
        self._declare(switch, "Bool")
        self._solver.from_string(" ".join([*self._unsent, f"(assert (=> {switch} {text}))"]))
        self._unsent.clear()
        self._answer = self._solver.check(z3.Bool(switch))
        return bool(self._answer == z3.unsat)

    def needed(self) -> list[Hint]:
        """Once the problem closes: hints that suffice, and of which few can be left out."""
        solver, names = _solver(), {f"hint{n}": hint for n, hint in enumerate(self._hints)}
        tracked = (
            f"(declare-const {name} Bool) (assert (=> {name} {self._hints[hint]}))"
            for name, hint in names.items()
        )
        solver.set("core.minimize", True)
        solver.from_string(" ".join([*self._declarations, self._denial, *tracked]))
        if solver.check(*map(z3.Bool, names)) != z3.unsat:
            raise e.Unsupported("arithmetic with so many cases")
        core = {each.decl().name() for each in solver.unsat_core()}
        return [hint for name, hint in names.items() if name in core]

    def model(self) -> dict[Monomial, Fraction]:
        """After a problem did not close, values of the monomials of the field that show why."""
        if self._answer != z3.sat:
            return {}
        model = self._solver.model()
        found = {
            monomial: model.eval(z3.Real(name), True).as_fraction()
            for monomial, name in self.unknowns.items()
            if self.ring.atoms[monomial[0]].sort == FIELD
        }
        return {(): Fraction(1), **found}

    def formula(self, of: Expr) -> z3.BoolRef:
        """A proposition whose monomials are known already, as a term of z3."""
        text = f"(assert {self._formula(of, None)})"
        used = set(text.replace(")", " ").split())
        known = (each for each in self._declarations if each.split()[1] in used)
        return z3.parse_smt2_string(" ".join([*known, text]))[0]

    def _declare(self, name: str, sort: str) -> None:
        self._declarations.append(f"(declare-const {name} {sort})")
        self._unsent.append(self._declarations[-1])

    def _formula(self, of: Expr, positive: bool | None) -> str:
        """The proposition for z3. With a polarity, its comparisons are noted for later hints."""
        if of.op in e.COMPARISONS:
            return self._comparison(of, positive)
        if of in (e.TRUE, e.FALSE):
            return of.name.lower()
        if of.op not in _SYMBOLS:
            raise e.Unsupported(f"arithmetic on {of.op}")
        first = not positive if of.op in "¬→" and positive is not None else positive
        parts = map(self._formula, of.args, (first, positive))
        return f"({_SYMBOLS[of.op]} {' '.join(parts)})"

    def _comparison(self, of: Expr, positive: bool | None) -> str:
        if known := self._noted.get((of, bool(positive))):
            return known
        a, b = of.args
        gap = combined(self.ring.polynomial(b), self.ring.polynomial(a), -1)
        for monomial in gap.keys() - {()} - self.unknowns.keys():
            self.unknowns[monomial] = f"m{len(self.unknowns)}"
            self._declare(self.unknowns[monomial], "Real" if a.sort == FIELD else "Int")
            self._waiting += algebra.whole_signs(self.ring, monomial) if a.sort != FIELD else []
        terms = (f"(* {_numeral(c)} {self.unknowns[m] if m else 1})" for m, c in gap.items())
        text = f"({_SYMBOLS[of.op]} 0 (+ 0 0 {' '.join(terms)}))"
        if positive is not None:
            self._noted[of, positive] = text
            self._note(of, gap, positive)
        return text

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
            leading = [*gap] if [*map(len, gap)] == [1, 1] else [max(gap)]
            if self._directed and len(left := self.ring.polynomial(a)) == 1 and any(left):
                leading = [*left]
            self._equations[comparison] = Equation(a, b, leading)
