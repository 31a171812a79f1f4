"""Instances of the facts in ``library/Depthsep/Arithmetic.lean``, as the search sees them."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.arithmetic.values import value
from checks.lean.expressions import FIELD, INT, NAT, Expr, implication

MAX_REMAINDERS = 12
ROOT_PRECISION = 10_000


class Hint(NamedTuple):
    """A true proposition with its Lean proof, unless it follows ``by_sum`` (see ``sums.py``)."""

    says: Expr
    proof: str = ""
    by_sum: bool = False
    factor: Expr | None = None


def by(lemma: str, args: tuple[Expr, ...], *parts: Expr) -> Hint:
    """The lemma at these arguments, where it says that all parts but the last imply the last."""
    return Hint(implication(*parts), " ".join([f"Arithmetic.{lemma}", *map(str, args)]))


def _by_tactic(tactic: str, says: Expr) -> Hint:
    return Hint(says, f"show {says.text} by {tactic}")


def _either(test: Expr, atom: Expr, then: Expr, otherwise: Expr) -> Expr:
    return test.implies(atom.equals(then)) & (~test).implies(atom.equals(otherwise))


def bridge(a: Expr, b: Expr) -> Hint:
    """Whole numbers compare as they do in the field, and differ by one at least."""
    x, y = e.cast(a), e.cast(b)
    says = (a <= b).implies(x <= y) & (~(a <= b)).implies(y + 1 <= x)
    return Hint(says, by_sum=True)


def _by_product(factor: Expr, *parts: Expr) -> Hint:
    return Hint(implication(*parts), by_sum=True, factor=factor)


def scaled(factor: Expr, a: Expr, b: Expr) -> Hint:
    return _by_product(factor, a.equals(b), (factor * a).equals(factor * b))


def products(a: Expr, b: Expr) -> Iterator[Hint]:
    yield _by_product(a, a >= 0, b >= 0, a * b >= 0)
    yield _by_product(a, a > 0, b > 0, a * b > 0)


def square(a: Expr) -> Hint:
    return _by_product(a, a * a >= 0)


def about(atom: Expr) -> Iterator[Hint]:
    """What defines the atom."""
    zero = e.number(0, atom.sort)
    if atom.sort == NAT:
        yield Hint(atom >= 0, f"Nat.zero_le {atom}")
    match atom.op, atom.args:
        case "/" | "%", (a, b):
            name, rest = atom.sort.lower(), a % b
            yield by(f"{name}_div", (a, b), a.equals(b * (a / b) + rest))
            bounds = rest + 1 <= b if atom.sort == NAT else (rest >= 0) & (rest + 1 <= b)
            yield by(f"{name}_mod", (a, b), b >= 1, bounds)
            for each in range(min(int(value(b) or 1), MAX_REMAINDERS)):
                yield bridge(rest, e.number(each, atom.sort))
            if atom.op == "/":
                yield from (bridge(b * atom, a), bridge(b * atom + b, a))
        case "Int.fdiv" | "Int.fmod", (a, b):
            same = (a / b) if atom.op == "Int.fdiv" else a % b
            yield by(atom.op.removeprefix("Int."), (a, b), b >= 0, atom.equals(same))
        case "toNat", (a,):
            yield _by_tactic("omega", _either(a >= 0, e.cast(atom, INT), a, e.number(0, INT)))
        case "-", (a, b):
            yield _by_tactic(
                "omega", (b <= a).implies((atom + b).equals(a)) & ((b <= a) | atom.equals(0))
            )
        case "min" | "max", (a, b):
            yield _by_tactic(
                "omega", _either(a <= b, atom, *((a, b) if atom.op == "min" else (b, a)))
            )
        case "minimum" | "maximum", (a, b):
            branches = (a, b) if atom.op == "minimum" else (b, a)
            yield by(f"{atom.op}_cases", (a, b), _either(a <= b, atom, *branches))
        case "relu" | "abs", (a,):
            other = zero if atom.op == "relu" else -a
            yield by(f"{atom.op}_cases", (a,), _either(a <= other, atom, other, a))
        case "if", (test, a, b):
            yield by("cases", (test, a, b), _either(test, atom, a, b))
        case "inverse", (a,):
            yield by("inverse", (a,), ~a.equals(0), (a * atom).equals(1))
            if a.op == "^" and a.args[1].sort == NAT and a.args[1].op != "number":
                yield by("inverse_pow", a.args, atom.equals((e.number(1) / a.args[0]) ** a.args[1]))
            yield by("inverse_pos", (a,), a > 0, atom > 0)
            yield by("inverse_neg", (a,), a < 0, atom < 0)
        case "floor", (a,):
            yield Hint((e.cast(atom) <= a) & (a < e.cast(atom) + 1), f"Floors.spec {a}")
        case "binomialSum", _ if (known := value(atom)) is not None:
            yield _by_tactic("decide +kernel", atom.equals(e.number(known, NAT)))
        case "binomialSum", (m, r):
            yield from _about_binomial_sum(atom, m, r)
        case "root", (n, a):
            yield from _about_root(atom, n, a)
        case "^", (a, n) if atom.sort == FIELD:
            yield from _about_power(atom, a, n)


def _about_binomial_sum(total: Expr, m: Expr, r: Expr) -> Iterator[Hint]:
    two = e.number(2, NAT)
    yield by(
        "binomial_bounds", (m, r), e.conjunction(total >= 1, total <= two**m, total <= (m + 1) ** r)
    )
    line, plane = total.equals(m + 1), (two * total).equals(m * m + m + 2)
    known = (
        r.equals(1).implies(line),
        r.equals(2).implies(plane),
        (m <= r).implies(total.equals(two**m)),
    )
    yield by("binomial_values", (m, r), e.conjunction(*known))


def binomial_sums(atoms: Iterable[Expr]) -> Iterator[Hint]:
    """More things, or larger subsets of them, give a larger sum."""
    for p, q in permutations((atom for atom in atoms if atom.op == "binomialSum"), 2):
        (a, r), (b, s) = p.args, q.args
        yield by("binomial_mono", (a, r, b, s), a <= b, r <= s, p <= q)


def _about_root(root: Expr, n: Expr, a: Expr) -> Iterator[Hint]:
    yield by("root_spec", (n, a), n >= 1, a >= 0, (root >= 0) & (root**n).equals(a))
    if (roughly := value(root)) is not None:
        low = Fraction(int(roughly * ROOT_PRECISION), ROOT_PRECISION)
        x, y = e.number(low), e.number(low + Fraction(1, ROOT_PRECISION))
        given = (n >= 1, a >= 0, y >= 0, x**n <= a, a <= y**n)
        yield by("root_between", (n, a, x, y), *given, (x <= root) & (root <= y))


def _about_power(power: Expr, a: Expr, n: Expr) -> Iterator[Hint]:
    if n.sort == INT:
        up, down = (a ** Expr("toNat", (m,), NAT) for m in (n, e.number(0, INT) - n))
        yield by("zpow_cases", (a, n), _either(n >= 0, power, up, Expr("inverse", (down,), FIELD)))
        return
    yield by("pow_pos", (a, n), a > 0, power > 0)
    yield by("pow_nonneg", (a, n), a >= 0, power >= 0)
    yield by("pow_one", (a, n), a.equals(1), power.equals(1))
    yield by("one_le_pow", (a, n), a >= 1, power >= 1)
    yield by("bernoulli", (a, n), a >= 0, e.number(1) + e.cast(n) * (a - 1) <= power)
    if n.op == "%":
        for rest in range(min(int(value(n.args[1]) or 0), MAX_REMAINDERS)):
            fixed = e.number(rest, NAT)
            yield by(
                "pow_eq", (a, a, n, fixed), a.equals(a), n.equals(fixed), power.equals(a**fixed)
            )
    if a.op == "root" and a.args[0].op != "number":
        degree, base = a.args
        says = (power**degree).equals(base**n)
        yield by("root_pow", (degree, n, base), degree >= 1, base >= 0, says)
