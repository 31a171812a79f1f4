"""The verifier's formulas as Lean expressions, each with the same value.

A formula is read in the natural numbers or the integers where that is exact, and else in the field.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

from checks.lean import expressions as e
from checks.lean.expressions import FIELD, INT, NAT, NUMERIC, Expr, Sort, Unsupported
from checks.verifier.errors import require
from checks.verifier.formulas import terms as t
from checks.verifier.formulas.terms import ONE, Call, Condition, Letter, Number, Term, call
from checks.verifier.formulas.values import constant

_SAFE_NAME = re.compile(r"(?![iKf]$)[A-Za-z]\d*_?")  # no keyword, and no name of the library
_EXTREMES = {"min": "minimum", "max": "maximum"}


def _widest(*sorts: Sort) -> Sort:
    return max(sorts, key=NUMERIC.index)


def _times(left: Term, right: Term) -> Term:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value * right.value)
    return left if right == ONE else right if left == ONE else left * right


def lean_name(letter: str) -> str:
    """The letter w_i is the function w_ of a layer's number. Some names need a prime."""
    name = letter.removesuffix("i") if letter.endswith("_i") else letter
    return name if _SAFE_NAME.fullmatch(name) else f"{name}'"


@dataclass(frozen=True)
class Letters:
    """What each letter stands for in Lean, and so what each formula does."""

    meanings: Mapping[str, Expr]

    def also(
        self, names: Collection[str], given: Condition = t.TRUE, reals: Collection[str] = ()
    ) -> "Letters":
        """With further variables. A whole letter is a Nat if ``given`` plainly bounds it below."""
        found = self._with(dict.fromkeys(names, INT) | {n: FIELD for n in names if n in reals})
        for part in t.conjuncts(given) * len(names):
            match part:
                case t.Compare(">=" | ">" | "==", Letter(name), low) | t.Compare(
                    "<=" | "<", low, Letter(name)
                ) if name in names and name not in reals and found.sort(low) == NAT:
                    found = found._with({name: NAT})
        return found

    def _with(self, sorts: Mapping[str, Sort]) -> "Letters":
        def meaning(name: str, sort: Sort) -> Expr:
            if name.endswith("_i"):
                return Expr("at", (e.variable(lean_name(name), "other"), e.INDEX), sort)
            return e.variable(lean_name(name), sort)

        return Letters({**self.meanings, **{n: meaning(n, sorts[n]) for n in sorted(sorts)}})

    def sort(self, term: Term) -> Sort:
        """The narrowest sort in which the term can be computed."""
        match term:
            case Number(value) if value.denominator == 1:
                return NAT if value >= 0 else INT
            case Letter(name):
                require(name in self.meanings, f"the letter {name} means nothing here")
                return self.meanings[name].sort
            case Call("+" | "*" | "%" | "min" | "max" | "abs" | "relu", parts):
                return _widest(*map(self.sort, parts))
            case t.Choice(_, then, otherwise):
                return _widest(self.sort(then), self.sort(otherwise))
            case Call("-" | "negative", parts):
                return _widest(INT, *map(self.sort, parts))
            case Call("**", (base, exponent)) if self.sort(exponent) == NAT:
                return self.sort(base)
            case Call("//" | "floor" | "ceil"):
                return self._rounded(term).sort
            case Call("binomial_sum" | "size"):
                return NAT
        return FIELD

    def term(self, term: Term, sort: Sort = FIELD) -> Expr:
        """The term in a sort that is wide enough for it."""

        def each(parts: Collection[Term]) -> Iterator[Expr]:
            return (self.term(part, sort) for part in parts)

        match term:
            case Number(value):
                return e.number(value, sort)
            case Letter(name) if self.sort(term):
                return e.cast(self.meanings[name], sort)
            case Call("+" | "-" | "*" | "/" as op, parts):
                return reduce(lambda a, b: Expr(op, (a, b), sort), each(parts))
            case Call("negative", (part,)):
                return -self.term(part, sort)
            case Call("min" | "max" as name, parts):
                name = _EXTREMES[name] if sort == FIELD else name
                return reduce(lambda a, b: e.applied(name, a, b, sort=sort), each(parts))
            case Call("abs" | "relu" as name, (part,)):
                if sort == FIELD:
                    return e.applied(name, self.term(part), sort=sort)
                other = -part if name == "abs" and sort == INT else t.ZERO
                return self.term(call("max", part, other), sort)
            case Call("**", (base, exponent)):
                return self._power(base, exponent, sort)
            case Call("//" | "floor" | "ceil"):
                return e.cast(self._rounded(term), sort)
            case Call("%", (a, b)):
                if self.sort(term) == FIELD:
                    return self.term(a - _times(b, call("floor", a if b == ONE else a / b)))
                return e.cast(self._divided("%", a, b), sort)
            case Call("binomial_sum", parts):
                sizes = (self.size(call("floor", part)) for part in parts)
                return e.cast(e.applied("binomialSum", *sizes, sort=NAT), sort)
            case Call("size", (part,)):
                return e.cast(self.size(part), sort)
            case t.Choice(test, then, otherwise):
                return e.choice(self.condition(test), *each([then, otherwise]))
            case t.Product(factor, repeats):
                return product(self.size(repeats), self.term(factor))
        raise Unsupported(f"the function {term.function if isinstance(term, Call) else 'sum'}")

    def condition(self, condition: Condition) -> Expr:
        match condition:
            case t.Compare("==" | "!=", Call("%", (a, Number(1))), Number(0)) if self.sort(
                a
            ) == FIELD and (parts := self._fraction(a)):
                return self.condition(replace(condition, left=parts[0] % parts[1]))
            case t.Compare(relation, left, right):
                sort = _widest(self.sort(left), self.sort(right))
                x, y = self.term(left, sort), self.term(right, sort)
                order = {"<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}
                return (order | {"==": x.equals(y), "!=": ~x.equals(y)})[relation]
            case t.And(conditions):
                return e.conjunction(*map(self.condition, conditions))
            case t.Or(conditions):
                return e.disjunction(*map(self.condition, conditions))
            case t.Negation(part):
                return ~self.condition(part)
        raise NotImplementedError(condition)

    def size(self, term: Term, sort: Sort = NAT) -> Expr:
        """The term as a Nat or an Int. That is its value wherever it and its exponents are such."""
        value = constant(term)
        if value is not None and value.denominator == 1:
            term = Number(value)
        term = self._natural_exponents(term)
        whole = call("floor", term) if self.sort(term) == FIELD else term
        found = self.term(whole, _widest(self.sort(whole), sort))
        return found if found.sort == sort else Expr("toNat", (found,), NAT)

    def _natural_exponents(self, term: Term) -> Term:
        if not isinstance(term, Call):
            return term
        parts = [*map(self._natural_exponents, term.arguments)]
        if term.function == "**" and self.sort(parts[1]) != NAT:
            parts[1] = call("size", parts[1])
        return call(term.function, *parts)

    def _power(self, base: Term, exponent: Term, sort: Sort) -> Expr:
        if self.sort(exponent) != FIELD:
            return self.term(base, sort) ** self.term(exponent, self.sort(exponent))
        parts = self._fraction(exponent)
        if parts is None or self.sort(parts[1]) != NAT or not self._is_nonnegative(base):
            raise Unsupported("a power that is not plainly a root of a positive number")
        power, degree = parts
        root = e.applied("root", self.term(degree, NAT), self.term(base), sort=FIELD)
        return root if power == ONE else root ** self.term(power, self.sort(power))

    def _is_nonnegative(self, term: Term) -> bool:
        if isinstance(term, Call) and term.function in ("+", "*", "/"):
            return all(map(self._is_nonnegative, term.arguments))
        return self.sort(term) == NAT

    def _fraction(self, term: Term) -> tuple[Term, Term] | None:
        """A whole numerator and denominator, if the term plainly has them."""
        if self.sort(term) != FIELD:
            return term, ONE
        if isinstance(term, Number):
            return t.term(term.value.numerator), t.term(term.value.denominator)
        if not isinstance(term, Call):
            return None
        match term.function, [*map(self._fraction, term.arguments)]:
            case "negative", [(a, b)]:
                return -a, b
            case "*", [(a, b), (c, d)]:
                return _times(a, c), _times(b, d)
            case "/", [(a, b), (c, d)]:
                return _times(a, d), _times(b, c)
            case "+" | "-" as op, [(a, b), (c, d)]:
                return call(op, _times(a, d), _times(c, b)), _times(b, d)
            case "**", [(a, b), (c, _)] if self.sort(term.arguments[1]) == NAT:
                return a**c, b**c
        return None

    def _rounded(self, term: Term) -> Expr:
        assert isinstance(term, Call)
        inner = call("/", *term.arguments) if term.function == "//" else term.arguments[0]
        upwards = term.function == "ceil"
        if (parts := self._fraction(inner)) is None:
            floor = e.applied("floor", self.term(-inner if upwards else inner), sort=INT)
            return -floor if upwards else floor
        a, b = parts
        if b == ONE:
            return self.term(a, self.sort(a))
        if upwards and isinstance(b, Number) and b.value > 0:
            return self._divided("/", a + (b.value - 1), b)
        return -self._divided("/", -a, b) if upwards else self._divided("/", a, b)

    def _divided(self, op: str, a: Term, b: Term) -> Expr:
        """Lean's / and % round down only if the divisor is not negative."""
        sort = _widest(self.sort(a), self.sort(b))
        if self.sort(b) != NAT:
            op = {"/": "Int.fdiv", "%": "Int.fmod"}[op]
        return Expr(op, (self.term(a, sort), self.term(b, sort)), sort)


def product(count: Expr, factor: Expr) -> Expr:
    """The product of a factor over so many layers."""
    return e.applied("prod", count, e.of_layer(factor), sort=FIELD)


def has_value(formula: Term | Condition) -> Condition:
    """That no part that is read divides by zero. In Lean such a part would quietly be zero."""

    def provided(test: Condition, need: Condition) -> Condition:
        return t.TRUE if need == t.TRUE else ~test | need

    match formula:
        case t.Choice(test, then, otherwise):
            branches = provided(test, has_value(then)), provided(~test, has_value(otherwise))
            return t.all_of(has_value(test), *branches)
        case t.And((first, *rest)) | t.Or((first, *rest)):
            goes_on = first if isinstance(formula, t.And) else ~first
            later = has_value(replace(formula, parts=tuple(rest)))
            return has_value(first) & provided(goes_on, later)
    parts = formula.arguments if isinstance(formula, Call) else t.parts(formula)
    needs = [has_value(part) for part in parts if isinstance(part, Term | Condition)]
    match formula:
        case Call("/" | "//" | "%", (_, divisor)) if not constant(divisor):
            needs.append(divisor.differs(0))
        case Call("**", (base, exponent)) if not constant(base):
            needs += [] if (constant(exponent) or -1) > 0 else [(exponent >= 0) | base.differs(0)]
        case Call("binomial_sum", sizes):
            needs += [size >= 0 for size in sizes]
    return t.all_of(*needs)
