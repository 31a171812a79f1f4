"""The search for hints: definitions first, then powers, and then products that a model offends."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement, islice, permutations

from checks.lean import expressions as e
from checks.lean.arithmetic import algebra, hints, powers
from checks.lean.arithmetic.cases import by_cases
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.linear import Linear
from checks.lean.arithmetic.polynomials import Monomial, Polynomial, combined, times
from checks.lean.expressions import NAT, Expr

ROUNDS = 8
PRODUCTS_A_ROUND = 120
MAX_PRODUCT = 64  # terms
_LINEAR = {"variable", "number", "word", "cast", "toNat", "min", "max", "neg", *"+-≤<=∧∨→¬"}

Model = Mapping[Monomial, Fraction]
Found = tuple[list[int], str]
_SEEN: dict[tuple[Expr, tuple[Expr, ...]], Found | None] = {}


def _suits_omega(of: Expr) -> bool:
    if of.op in "*/%":
        factors = of.args if of.op == "*" else of.args[1:]
        return of.sort != e.FIELD and any(part.op == "number" for part in factors)
    return of.op in _LINEAR and of.sort != e.FIELD


def search(goal: Expr, known: tuple[Expr, ...], deadline: float = math.inf) -> Found | None:
    """The places of the known facts that are needed for the goal, and the tactic that shows it."""
    if (goal, known) not in _SEEN:
        _SEEN[goal, known] = _search(goal, known, deadline)
    return _SEEN[goal, known]


def _search(goal: Expr, known: Sequence[Expr], deadline: float) -> Found | None:
    facts, problem = [Hint(each) for each in known], Linear(goal, deadline, directed=True)
    if not (_divides_by_powers(goal) and _closes_by_inverses(problem, facts)):
        problem = Linear(goal, deadline)
        if not _closes(problem, facts):
            return None
    needed = problem.needed()
    used = [facts.index(hint) for hint in needed if hint in facts]
    parts = (part for each in [goal, *(known[place] for place in used)] for part in e.inside(each))
    if all(map(_suits_omega, parts)) and goal != e.TRUE:
        return used, "integers"
    return used, by_cases(goal, needed, problem.formula)


def _closes(problem: Linear, facts: Sequence[Hint]) -> bool:
    problem.state(facts)
    stated = problem.gaps.copy()
    if problem.closes() or (problem.add([]) and problem.closes()):
        return True
    problem.add([*hints.binomial_sums(problem.ring.atoms), *algebra.remainders(problem.ring)])
    problem.add(list(_exact_roundings(problem)))
    problem.multiply_equations()
    for stage in range(3):
        if problem.closes():
            return True
        _relate_powers(problem, split=stage > 0)
        problem.multiply_equations()
    if problem.closes():
        return True
    problem.add([*algebra.related_inverses(problem.ring), *_inverted_twice(problem)])
    for polynomial in stated:
        problem.add(list(algebra.completed_squares(problem.ring, polynomial)))
    problem.multiply_equations()
    wanted = {part for monomial in [(), *problem.unknowns] for part in _divisors(monomial)}
    for attempt in range(ROUNDS):
        if problem.closes():
            return True
        model = problem.model()
        new = problem.add([*_cuts(problem, model), *_products(problem, model, wanted, all)])
        if not new or attempt >= ROUNDS // 2:
            offended = _products(problem, model, wanted, any)
            if not problem.add(list(islice(offended, PRODUCTS_A_ROUND))) and not new:
                return False
        problem.multiply_equations()
    return problem.closes()


def _divides_by_powers(goal: Expr) -> bool:
    """Whether some divisor is a product with a power in it."""
    divisors = (part.args[1] for part in e.inside(goal) if (part.op, part.sort) == ("/", e.FIELD))
    return any(each.op == "*" and "^" in each.text for each in divisors)


def _closes_by_inverses(problem: Linear, facts: Sequence[Hint]) -> bool:
    """Each inverse and each power is taken apart."""
    ring = problem.ring
    problem.state(facts)
    inverses = (Expr("inverse", (power,), e.FIELD) for power in powers.powers_in(ring))
    problem.add([hint for each in inverses for hint in hints.about(each)])
    for _ in range(2):
        problem.add(list(algebra.factored_inverses(ring)), prune=True)
    found = powers.powers_in(ring)
    problem.add(
        list(powers.raised(found, {p.args[1]: _resolved(problem, p.args[1]) for p in found}))
    )
    problem.add([hint for pair in _factors(problem) for hint in hints.products(*pair)])
    problem.multiply_equations()
    problem.add(list(algebra.fixed_powers(ring, problem.unknowns)), prune=True)
    return problem.closes()


def _factors(problem: Linear) -> list[tuple[Expr, Expr]]:
    """The products of two atoms of the field that occur."""
    pairs = ([problem.ring.atoms[atom] for atom in m] for m in problem.unknowns if len(m) == 2)
    return [(a, b) for a, b in pairs if a.sort == e.FIELD]


def _exact_roundings(problem: Linear) -> Iterator[Hint]:
    """A rounding that changes nothing is an equation, which can then be used inside products."""
    ring = problem.ring
    for place in sorted({atom for m in problem.unknowns if len(m) > 1 for atom in m}):
        atom = ring.atoms[place]
        if atom.op == "cast" and (exact := _resolved(problem, atom)) != {(place,): 1}:
            same = atom.equals(ring.expression(exact))
            yield Hint(same.implies(same), by_sum=True)


def _inverted_twice(problem: Linear) -> Iterator[Hint]:
    for u, v in permutations([atom for atom in problem.ring.atoms if atom.op == "inverse"], 2):
        if problem.closes(~(same := u.args[0].equals(v))):
            yield hints.by("inverse_inverse", (*u.args, *v.args), same, u.equals(v.args[0]))


def _relate_powers(problem: Linear, *, split: bool) -> None:
    ring = problem.ring
    found = powers.powers_in(ring)
    exponents = {power.args[1]: _resolved(problem, power.args[1]) for power in found}
    if split:
        pairs = {pair for m in problem.unknowns for pair in combinations(m, 2)}
        atoms = [(ring.atoms[a], ring.atoms[b]) for a, b in sorted(pairs)]
        alike = [(p, q) for p, q in atoms if p in found and q in found]
        problem.add(
            [powers.merged(p, q) for p, q in alike if exponents[p.args[1]] == exponents[q.args[1]]]
        )
        problem.add(list(powers.split(ring, found, exponents)), prune=True)
        found = powers.powers_in(ring)
        exponents |= {
            n: _resolved(problem, n) for n in (p.args[1] for p in found) if n not in exponents
        }
    problem.add(list(powers.compared(found, exponents)), prune=True)


def _resolved(problem: Linear, of: Expr) -> Polynomial:
    """The value as a polynomial, without the truncations and roundings that change nothing."""
    ring = problem.ring

    def atom(place: int) -> Polynomial:
        inner = ring.atoms[place].args[0] if ring.atoms[place].op == "cast" else ring.atoms[place]
        if inner.op == "toNat" and problem.closes(inner.args[0] < 0):
            return _resolved(problem, inner.args[0])
        if inner.op == "/" and inner.args[1].op == "number":
            a, b = inner.args
            for rest in range(min(int(b.name), hints.MAX_REMAINDERS)):
                if problem.closes(~(a % b).equals(rest)):
                    exact = combined(_resolved(problem, a), {(): Fraction(rest)}, -1)
                    return combined({}, exact, 1 / Fraction(b.name))
        if inner.op == "%" or (inner.op == "variable" and inner.sort == NAT):
            for fixed in range(3):
                if problem.closes(~inner.equals(fixed)):
                    return combined({}, {(): Fraction(fixed)})
        return {(place,): Fraction(1)}

    total: Polynomial = {}
    for monomial, weight in ring.polynomial(e.cast(of)).items():
        one: Polynomial = {(): Fraction(1)}
        total = combined(total, reduce(times, map(atom, monomial), one), weight)
    return total


def _divisors(monomial: Monomial) -> Iterator[Monomial]:
    return (part for size in range(len(monomial) + 1) for part in combinations(monomial, size))


def _at(polynomial: Polynomial, model: Model) -> Fraction | None:
    if not polynomial.keys() <= model.keys():
        return None
    return sum((weight * model[monomial] for monomial, weight in polynomial.items()), Fraction(0))


def _cuts(problem: Linear, model: Model) -> Iterator[Hint]:
    """No whole number lies between two neighbours."""
    for place, atom in enumerate(problem.ring.atoms):
        there = model.get((place,), Fraction(0))
        if atom.op == "cast" and there.denominator > 1 and (there > 0 or atom.args[0].sort != NAT):
            yield hints.bridge(atom.args[0], e.number(math.floor(there), atom.args[0].sort))


def _products(
    problem: Linear, model: Model, wanted: set[Monomial], enough: Callable[[Iterable[bool]], bool]
) -> Iterator[Hint]:
    """Squares, and products of bounds that hold, of whose monomials enough are wanted."""
    values = {bound: _at(polynomial, model) for bound, polynomial in problem.bounds.items()}
    by_size = sorted((b for b in values if values[b] is not None), key=lambda b: len(b.text))
    degrees, top = {b: max(map(len, problem.bounds[b])) for b in by_size}, max(map(len, wanted))
    pairs = combinations_with_replacement(by_size, 2)
    for a, b in sorted(pairs, key=lambda pair: max(top, degrees[pair[0]] + degrees[pair[1]])):
        x, y, p, q = values[a], values[b], problem.bounds[a], problem.bounds[b]
        if x is None or y is None or (a != b and min(x, y) < 0) or len(p) * len(q) > MAX_PRODUCT:
            continue
        monomials = (tuple(sorted(m + n, reverse=True)) for m in p for n in q if m and n)
        if not enough(monomial in wanted for monomial in monomials):
            continue
        there = _at(times(p, q), model)
        if there is None or there < 0 or (there == 0 and min(x, y) > 0):
            yield from hints.products(a, b)
            yield from [hints.square(a)] if a == b else []
