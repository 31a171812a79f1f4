"""The rule ``identities``: an upper bound on the activation regions of one architecture.

Give each ReLU a bias of its own. A small change of the parameters then keeps every pattern, with
no ReLU's sum zero at its point, and makes each of finitely many nonzero polynomials nonzero. So
each polynomial is positive or negative. Summands that add up to zero cannot all have one sign.
The solver shows that no choice of signs leaves room for more patterns than are claimed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from math import floor

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Value
from checks.verifier.formulas.values import value
from checks.verifier.kernel.checker import NoSolution, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.statements import AtMost
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.citing import ANY_FAMILY

MAX_RELUS = 10
MAX_PRODUCTS = 1_000_000  # of two monomials, in one product of polynomials

Polynomial = dict[tuple[str, ...], Fraction]  # by sorted variables, and with no zero coefficient
Written = tuple[tuple[Fraction, tuple[int, ...]], ...]  # coefficients, and places of variables
# A number, times some of the factors, times the absolute value of one ReLU's sum or of 1.
Summand = tuple[Fraction, tuple[int, ...], int | None]


def _sum(terms: Iterable[tuple[Iterable[str], Fraction]]) -> Polynomial:
    total: Polynomial = defaultdict(Fraction)
    for variables, coefficient in terms:
        total[tuple(sorted(variables))] += coefficient
    return {monomial: each for monomial, each in total.items() if each}


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    require(len(a) * len(b) <= MAX_PRODUCTS, "a polynomial is too large")
    return _sum((m + n, a[m] * b[n]) for m in a for n in b)


def _polynomial(given: Value) -> Polynomial:
    return {(f"parameter {given}",): Fraction(1)} if isinstance(given, str) else _sum([((), given)])


def _parameter(net: Net, node: int, source: int | None) -> Polynomial:
    """The weight of an edge or, with no source, the bias."""
    require(0 <= node < len(net), "a variable belongs to no node")
    if source is None and net[node].kind == "relu":
        return {(f"bias {node}",): Fraction(1)}
    return _polynomial(net[node].bias if source is None else net[node].incoming[source])


def _sizes(net: Net, pattern: str) -> list[Polynomial]:
    """The absolute values of the first ReLUs' sums, where they are on (1) and off (0) like this."""
    forms: list[Polynomial] = []
    sizes: list[Polynomial] = []
    for index, node in enumerate(net):
        if len(sizes) == len(pattern):
            break
        terms = [_times(_parameter(net, index, at), forms[at]) for at in node.incoming]
        form = _sum(
            item for each in [_parameter(net, index, None), *terms] for item in each.items()
        )
        if node.kind == "input":
            form = {(f"input {index}",): Fraction(1)}
        if node.kind == "relu":
            is_on = pattern[len(sizes)] == "1"
            sizes.append(form if is_on else _times(form, {(): Fraction(-1)}))
            form = form if is_on else {}
        forms.append(form)
    return sizes


def _counter(prefix: str, relus: int, wanted: int, lines: list[str]) -> list[str]:
    """Flags, of which flag k implies that more than k patterns that start like this occur."""
    lines.append(f"(declare-const occurs_{prefix} Bool)")
    if len(prefix) == relus:
        return [f"occurs_{prefix}"]
    off, on = (_counter(prefix + state, relus, wanted, lines) for state in "01")
    lines += [f"(assert (=> occurs_{prefix}{state} occurs_{prefix}))" for state in "01"]
    flags = [f"more_{prefix}_{k}" for k in range(min(len(off) + len(on), wanted))]
    lines += [f"(declare-const {flag} Bool)" for flag in flags]
    for (i, a), (j, b) in product(enumerate([*off, "false"]), enumerate([*on, "false"])):
        if i + j < len(flags):
            lines.append(f"(assert (=> {flags[i + j]} (or {a} {b})))")
    return flags


@dataclass(frozen=True)
class Identities(Rule[AtMost]):
    """Each of the ``identities`` is a pattern of the first ReLUs, and summands that cancel on it.

    The ``factors`` are polynomials in the ``variables``. Each of those is the position of a node,
    with that of a source for a weight, and with none for the bias.
    """

    name = "identities"
    accepts = ANY_FAMILY | {"AtMost", "graph", "inputs", "linear"}

    variables: tuple[tuple[int, int | None], ...]
    factors: tuple[Written, ...]
    identities: tuple[tuple[str, tuple[Summand, ...]], ...]

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        net, allowed = template(statement.networks), floor(value(statement.amount))
        relus = sum(node.kind == "relu" for node in net)
        require(
            relus <= MAX_RELUS and allowed >= 1, f"expected up to {MAX_RELUS} ReLUs, and a count"
        )
        lines = [f"(declare-const negative_{k} Bool)" for k in range(len(self.factors))]
        flags = [*_counter("", relus, allowed + 1, lines), "false"]
        lines.append(f"(assert {flags[min(allowed, len(flags) - 1)]})")
        for pattern, summands in self._checked(net, relus):
            signs = " ".join(
                f"(xor {str(number < 0).lower()} false {' '.join(f'negative_{k}' for k in own)})"
                for number, own, _ in summands
            )
            mixed = f"(and (or false {signs}) (not (and true {signs})))"
            lines.append(f"(assert (=> occurs_{pattern} {mixed}))")
        yield Fact.OPEN_PATTERNS
        what = f"a choice of signs for {allowed + 1} regions"
        yield NoSolution("\n".join(lines), what, {"random_seed": 0})

    def _checked(self, net: Net, relus: int) -> Iterator[tuple[str, tuple[Summand, ...]]]:
        variables = dict(enumerate(_parameter(net, *each) for each in self.variables))

        def expanded(number: Fraction, parts: Iterable[Polynomial]) -> Polynomial:
            return reduce(_times, parts, _polynomial(number))

        def read(factor: Written) -> Polynomial:
            terms = (expanded(number, (variables[k] for k in own)) for number, own in factor)
            return _sum(item for each in terms for item in each.items())

        factors = dict(enumerate(map(read, self.factors)))
        require(all(factors.values()), "a factor is zero")
        one = _polynomial(Fraction(1))
        sizes = cache(lambda pattern: dict(enumerate(_sizes(net, pattern))) | {None: one})
        for pattern, summands in self.identities:
            require(set(pattern) <= {"0", "1"} and len(pattern) <= relus, "that is no pattern")
            require(summands and all(number for number, _, _ in summands), "a summand is zero")
            terms = (
                expanded(number, [*(factors[k] for k in own), sizes(pattern)[relu]])
                for number, own, relu in summands
            )
            require(not _sum(item for each in terms for item in each.items()), "an identity fails")
            yield pattern, summands
