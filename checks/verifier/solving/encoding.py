"""Formulas as SMT-LIB.

A power with letters in its exponent, a quotient, a logarithm and a sum each become an unknown
about which only true things are asserted. The solver so sees more possibilities than there are,
and ``unsat`` carries over to the real functions.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import combinations, permutations

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    ONE,
    ZERO,
    And,
    Call,
    Choice,
    Compare,
    Condition,
    Letter,
    Negation,
    Or,
    Sum,
    Term,
    call,
    inside,
    letters,
    product,
    substitute,
    term,
    total,
)
from checks.verifier.formulas.text import written
from checks.verifier.formulas.values import constant, value
from checks.verifier.solving.solver import literal

SMALL = 24  # powers and sums up to this size are written out
MAX_SIZE = 5_000_000  # characters of terms built for one query
LOG_STEPS = 1024  # logarithms of constants are enclosed to within 1 / LOG_STEPS
_RELATIONS = {"==": "=", "!=": "distinct", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


def _spelled_out(number: Term) -> Term | None:
    """The term in simpler operations, if it is short for such."""
    match number:
        case Call("negative", (a,)):
            return ZERO - a
        case Call("relu", (a,)):
            return Choice(a > 0, a, ZERO)
        case Call("abs", (a,)):
            return Choice(a > 0, a, -a)
        case Call("min", arguments):
            return reduce(lambda a, b: Choice(a < b, a, b), arguments)
        case Call("max", arguments):
            return reduce(lambda a, b: Choice(a > b, a, b), arguments)
        case Call("floor", (Call("/", (a, b)),)):
            return a // b
        case Call("floor", (a,)):
            return a // 1
        case Call("ceil", (a,)):
            return -(-a // 1)
        case Call("binomial", (m, j)):
            return call("binomial_sum", m, j) - Choice(j >= 1, call("binomial_sum", m, j - 1), ZERO)
        case Sum(Call("binomial", (m, Letter(j))), index, low, high) if (
            j == index and low == ZERO and j not in letters(m)
        ):
            return Choice(high >= 0, call("binomial_sum", m, high), ZERO)
        case Sum(summand, index, low, high):
            first, last = constant(low), constant(high)
            if first is not None and last is not None and last - first <= SMALL:
                indices = range(math.ceil(first), math.floor(last) + 1)
                return total(*(substitute(summand, {index: term(j)}) for j in indices))
    return None


def _small(number: Fraction | None) -> int | None:
    """The number, if it is whole and from 0 to SMALL."""
    return int(number) if number is not None and number in range(SMALL + 1) else None


def _times(factors: list[str]) -> str:
    return f"(* 1.0 1.0 {' '.join(factors)})"


def _prime_factors(number: int) -> Iterator[int]:
    """Factors whose product is the number: primes below 100, then whatever is left."""
    for prime in range(2, 100):
        while number % prime == 0:
            number //= prime
            yield prime
    if number > 1:
        yield number


class Encoding:
    """One query. Letters are whole numbers, except the ``reals``.

    A ``guard`` holds wherever the value of a formula is looked at.
    """

    def __init__(self, reals: Collection[str]) -> None:
        self.reals = reals
        self.size = 0
        self.unknowns: dict[tuple[str, ...], tuple[str, bool]] = {}
        self.facts: list[str] = []
        self.needs: list[str] = []  # what must hold for the formulas so far to have a value
        self.powers: dict[str, tuple[Term, Term]] = {}
        self.binomial_sums: dict[str, tuple[str, str]] = {}
        self.sums: dict[str, Sum] = {}
        self.compared: list[Term] = []
        self.logs: dict[str, str] = {}

    def _unknown(self, *key: str, whole: bool = False) -> str:
        """The same unknown for the same key. Brackets mark one that is a whole number."""
        name = key[1] if key[0] == "letter" else str(len(self.unknowns))
        name, whole = self.unknowns.setdefault(key, (f"{key[0]}_{name}", whole))
        return f"[{name}]" if whole else name

    def _grain(self, number: Term) -> tuple[int, str]:
        """A d (0 if none is known), and a condition under which d times the term is whole."""
        if (fixed := constant(number)) is not None:
            return fixed.denominator, "true"
        match number:
            case Letter(name):
                return (0 if name in self.reals else 1), "true"
            case Call("//" | "floor" | "ceil" | "binomial" | "binomial_sum"):
                return 1, "true"
            case Call(function, arguments) if function != "log2":
                grains, conditions = zip(*map(self._grain, arguments), strict=True)
                when = f"(and true {' '.join(conditions)})"
                if function == "**":
                    exponent = self.term(arguments[1])
                    return (1 if grains == (1, 1) else 0), f"(and {when} (>= {exponent} 0.0))"
                if function == "/":
                    return grains[0] * abs((constant(arguments[1]) or 0).numerator), when
                if function == "*":
                    return math.prod(grains), when
                if function in ("+", "-", "%", "negative", "relu", "abs", "min", "max"):
                    return math.lcm(*grains), when
        return 0, "false"

    def condition(self, condition: Condition, guard: str = "true") -> str:
        """The condition as a term of sort Bool."""
        match condition:
            case And(parts) | Or(parts):
                join, empty = ("and", "true") if isinstance(condition, And) else ("or", "false")
                terms = [empty]
                for part in parts:
                    terms.append(self.condition(part, guard))
                    guard = f"(and {guard} (= {terms[-1]} {empty}))"
                return f"({join} {empty} {' '.join(terms)})"
            case Negation(part):
                return f"(not {self.condition(part, guard)})"
            case Compare(relation, left, right):
                a, b = self.term(left, guard), self.term(right, guard)
                self.compared += [left, right]
                grain, when = self._grain(left - right)
                if grain:  # multiples of 1/d are equal or 1/d apart: a solver for reals sees that
                    gap = literal(Fraction(1, grain))
                    apart = f"(>= {a} (+ {b} {gap})) (>= {b} (+ {a} {gap}))"
                    self.facts.append(f"(=> {when} (or (= {a} {b}) {apart}))")
                return f"({_RELATIONS[relation]} {a} {b})"
        raise NotImplementedError(condition)

    def term(self, number: Term, guard: str = "true") -> str:
        """The term as one of sort Real."""
        fixed = constant(number)
        text = self._term(number, guard) if fixed is None else literal(fixed)
        self.size += len(text) + len(guard)
        require(self.size <= MAX_SIZE, "a formula is too large for the solver")
        return text

    def _term(self, number: Term, guard: str) -> str:
        if (simpler := _spelled_out(number)) is not None:
            return self.term(simpler, guard)
        match number:
            case Letter(name):
                return self._unknown("letter", name, whole=name not in self.reals)
            case Choice(test, then, otherwise):
                self.compared += [then, otherwise]
                asked = self.condition(test, guard)
                yes = self.term(then, f"(and {guard} {asked})")
                no = self.term(otherwise, f"(and {guard} (not {asked}))")
                return f"(ite {asked} {yes} {no})"
            case Call("+" | "-" | "*" as symbol, arguments):
                return f"({symbol} {' '.join(self.term(each, guard) for each in arguments)})"
            case Call("/" | "//" | "%" as symbol, (left, right)):
                return self._division(symbol, left, right, guard)
            case Call("**", (base, exponent)):
                return self._power(base, exponent, guard)
            case Call("log2", (argument,)):
                self.needs.append(f"(=> {guard} (> {self.term(argument, guard)} 0.0))")
                return self._log(argument)
            case Call("binomial_sum", (m, n)):
                return self._binomial_sum(m, n, guard)
            case Sum():
                return self._sum(number, guard)
        raise Invalid(f"the solver cannot take {written(number)}")

    def _division(self, symbol: str, left: Term, right: Term, guard: str) -> str:
        a, b = self.term(left, guard), self.term(right, guard)
        self.needs.append(f"(=> {guard} (distinct {b} 0.0))")
        if symbol == "/":
            return f"(/ {a} {b})"
        quotient = self._unknown("quotient", a, b, whole=True)
        rest = f"(- {a} (* {b} {quotient}))"
        self.facts.append(f"(=> (> {b} 0.0) (and (<= 0.0 {rest}) (< {rest} {b})))")
        grain, when = self._grain(left % right)
        if grain:
            gap = literal(Fraction(1, grain))
            self.facts.append(f"(=> (and {when} (> {b} 0.0)) (<= {rest} (- {b} {gap})))")
        if grain == 1:
            self.facts.append(f"(=> (and {when} (= {b} 1.0)) (= {quotient} {a}))")
        return rest if symbol == "%" else quotient

    def _binomial_sum(self, top: Term, count: Term, guard: str) -> str:
        m, n = self.term(top, guard), self.term(count, guard)
        self.needs.append(f"(=> {guard} (and (>= {m} 0.0) (>= {n} 0.0)))")
        unknown = self._unknown("binomials", m, n, whole=True)
        self.binomial_sums[unknown] = (m, n)
        self.facts.append(f"(>= {unknown} 1.0)")
        last, (grain, when) = _small(constant(count)), self._grain(top)
        if grain > 1 and last is not None:
            top, grain = top // 1, 1
        if grain == 1:  # for a whole m, each C(m, j) is a polynomial in m
            for size in [0, 1, 2] if last is None else [last]:
                falling = [product(*(top - i for i in range(j))) for j in range(size + 1)]
                terms = total(*(part / math.factorial(j) for j, part in enumerate(falling)))
                known = f"(and {when} (>= {m} 0.0) (= {n} {size}.0))"
                self.facts.append(f"(=> {known} (= {unknown} {self.term(terms, guard)}))")
        if (things := _small(constant(top))) is not None:
            self.facts.append(f"(=> (>= {n} {m}) (= {unknown} {2**things}.0))")
        return unknown

    def _binomial_facts(self) -> Iterator[str]:
        """Such a sum counts the subsets of up to n of m things, with m and n rounded down."""
        for (a, (m_a, n_a)), (b, (m_b, n_b)) in permutations(self.binomial_sums.items(), 2):
            # A sum without a value may stand behind a guard, and must not contradict the others.
            known = f"(>= {m_a} 0.0) (>= {n_a} 0.0)"
            more = f"(<= {m_a} {m_b}) (or (<= {n_a} {n_b}) (<= {m_a} {n_b}))"
            yield f"(=> (and {known} {more}) (<= {a} {b}))"
            one_more = f"(<= (+ {m_a} 1.0) {m_b}) (<= (+ {n_a} 1.0) {n_b})"
            yield f"(=> (and {known} {one_more}) (<= (* 2.0 {a}) {b}))"
        for subsets, (m, n) in list(self.binomial_sums.items()):
            for power, (base, exponent) in list(self.powers.items()):
                b, e = self.term(base), self.term(exponent)
                above = f"(or (and (>= {b} 2.0) (>= {e} {m})) (and (> {b} {m}) (>= {e} {n})))"
                grain, when = self._grain(base)
                if grain == 1:
                    known = f"(and {when} (>= {m} 0.0) (>= {n} 0.0))"
                    yield f"(=> (and {known} {above}) (<= {subsets} {power}))"
                    images = (
                        f"(>= {b} {m} 1.0) (>= {e} {n})"  # each but one, of a map from n things
                    )
                    yield f"(=> (and {known} {images}) (<= {subsets} (+ {power} 1.0)))"
                whole, when = self._grain(exponent)
                if (grain, whole) == (1, 1):  # at most one thing from each of e sets of b - 1
                    fewer = f"(<= 0.0 {e} {n}) (>= {b} 1.0) (<= (* (- {b} 1.0) {e}) {m})"
                    yield f"(=> (and {known} {when} {fewer}) (<= {power} {subsets}))"

    def _sum(self, whole_sum: Sum, guard: str) -> str:
        """A sum has a value if its summand has one at an index that may be any in its range."""
        low, high = self.term(whole_sum.low, guard), self.term(whole_sum.high, guard)
        unknown = self._unknown("sum", written(whole_sum))
        self.sums[unknown] = whole_sum
        index = Letter(f"__index_of_{unknown}")
        in_range = f"(and {guard} (<= {low} {self.term(index)} {high}))"
        self.term(substitute(whole_sum.summand, {whole_sum.index: index}), in_range)
        return unknown

    def _sum_facts(self) -> Iterator[str]:
        """A sum is 0 if it is empty, and else its last term more than the sum that stops before."""
        sums = list(self.sums.items())
        for unknown, each in sums:
            low, high = self.term(each.low), self.term(each.high)
            yield f"(=> (< {high} {low}) (= {unknown} 0.0))"
            grain, when = self._grain(each.high)
            if grain != 1:
                continue
            last = self.term(substitute(each.summand, {each.index: each.high}))
            yield f"(=> (and {when} (= {low} {high})) (= {unknown} {last}))"
            for other, short in sums:
                if (short.summand, short.index, short.low) == (each.summand, each.index, each.low):
                    longer = (
                        f"(and {when} (<= {low} {high}) (= {high} {self.term(short.high + 1)}))"
                    )
                    yield f"(=> {longer} (= {unknown} (+ {other} {last})))"

    def _power(self, base: Term, exponent: Term, guard: str) -> str:
        b, e = self.term(base, guard), self.term(exponent, guard)
        if (times := _small(constant(exponent))) is not None:
            return _times([b] * times)
        self.needs.append(f"(=> {guard} (or (> {b} 0.0) (and (= {b} 0.0) (>= {e} 0.0))))")
        self.powers[power := self._unknown("power", b, e)] = (base, exponent)
        self.facts.append(f"(=> (and (= {b} 0.0) (> {e} 0.0)) (= {power} 0.0))")
        self.facts.append(f"(=> (= {e} 0.0) (= {power} 1.0))")
        return power

    def _power_facts(self, power: str, base: Term, exponent: Term) -> Iterator[str]:
        """What holds of a power whose base is positive."""
        b, e = self.term(base), self.term(exponent)
        yield f"(> {power} 0.0)"
        yield f"(=> (= {b} 1.0) (= {power} 1.0))"
        yield f"(=> (= {e} 1.0) (= {power} {b}))"
        yield f"(=> (>= {e} 1.0) (>= {power} (+ 1.0 (* {e} (- {b} 1.0)))))"  # Bernoulli
        grain, when = self._grain(base**exponent)
        if grain:
            yield f"(=> {when} (= {power} {self._unknown('whole', power, whole=True)}))"
        root = constant(exponent)
        if root and 0 < root.numerator <= SMALL and root.denominator <= SMALL:
            yield f"(= {_times([power] * root.denominator)} {_times([b] * root.numerator)})"
        for other, (other_base, other_exponent) in list(self.powers.items()):
            gap, alike = exponent - other_exponent, f"(= {b} {self.term(other_base)})"
            if other == power:
                continue
            yield f"(=> (and {alike} (= {self.term(gap)} 0.0)) (= {power} {other}))"
            # The gap is guessed at one point. The fact is true whatever the guess.
            with suppress(Invalid):
                steps = _small(value(gap, dict.fromkeys(letters(gap), Fraction(60))))
                if steps and self.term(other_base) == b:
                    longer = _times([other] + [b] * steps)
                    yield f"(=> (= {self.term(gap)} {steps}.0) (= {power} {longer}))"

    def _log_of_factor(self, factor: int) -> str:
        if factor == 2:
            return "1.0"
        log, low = self._unknown("log", str(factor)), (factor**LOG_STEPS).bit_length() - 1
        ends = [literal(Fraction(end, LOG_STEPS)) for end in (low, low + 1)]
        self.facts.append(f"(and (<= {ends[0]} {log}) (< {log} {ends[1]}))")
        return log

    def _log(self, number: Term) -> str:
        """A term that equals log2 of the number wherever that is positive."""
        needs = len(self.needs)
        text, fixed = self.term(number), constant(number)
        if text in self.logs:
            pass
        elif fixed is not None and 0 < fixed.numerator * fixed.denominator < 2**256:
            up, down = (
                f"(+ 0.0 0.0 {' '.join(map(self._log_of_factor, _prime_factors(part)))})"
                for part in (fixed.numerator, fixed.denominator)
            )
            self.logs[text] = f"(- {up} {down})"
        else:
            self.logs[text] = self._unknown("log", "of", text)
            self._split_log(self.logs[text], number)
        del self.needs[needs:]  # these facts ask nothing of the formula's own values
        return self.logs[text]

    def _split_log(self, log: str, number: Term) -> None:
        """The logarithm of a power, a product or a quotient of positive numbers."""
        match number:
            case Call("**", (base, exponent)):
                parts, whole = [base], f"(* {self.term(exponent)} {self._log(base)})"
            case Call("*" | "/" as symbol, arguments):
                sign = "+" if symbol == "*" else "-"
                parts, whole = [*arguments], f"({sign} {' '.join(map(self._log, arguments))})"
            case _:
                return
        positive = " ".join(f"(> {self.term(part)} 0.0)" for part in parts)
        self.facts.append(f"(=> (and true {positive}) (= {log} {whole}))")

    def _log_facts(self) -> Iterator[str]:
        """The logarithm rises strictly. This compares powers with each other."""
        powers = [base**exponent for base, exponent in self.powers.values()]
        for base, exponent in list(self.powers.values()):
            match exponent:  # b**(2 * k) is also a power of b**2
                case Call("*", (factor, _)) if _small(constant(factor)):
                    powers.append(base**factor)
        sides = [side for side in self.compared if any(map(_is_power, inside(side)))]
        for number in (ONE, term(2), *powers, *sides):
            self._log(number)
        for (a, log_a), (b, log_b) in combinations(self.logs.items(), 2):
            order = f"(= (< {a} {b}) (< {log_a} {log_b})) (= (> {a} {b}) (> {log_a} {log_b}))"
            yield f"(=> (and (> {a} 0.0) (> {b} 0.0)) (and {order}))"

    def script(self, assertions: list[str], *, logs: bool, integers: bool) -> str:
        """Declarations and assertions. Without ``integers``, whole unknowns may be any reals."""
        facts = [*self._sum_facts(), *(self._log_facts() if logs else ())]
        for power, (base, exponent) in list(self.powers.items()):
            known = " ".join(self._power_facts(power, base, exponent))
            facts.append(f"(=> (> {self.term(base)} 0.0) (and {known}))")
        facts += self._binomial_facts()
        lines = [
            f"(declare-const {name} {'Int' if whole and integers else 'Real'})"
            for name, whole in self.unknowns.values()
        ]
        lines += [f"(assert {fact})" for fact in dict.fromkeys(self.facts + facts + assertions)]
        opening, closing = ("(to_real ", ")") if integers else ("", "")
        return "\n".join(lines).replace("[", opening).replace("]", closing)


def _is_power(part: object) -> bool:
    return isinstance(part, Call) and part.function == "**"
