"""What rules share: citing a lemma, comparing formulas, and arguing in steps or by an invariant."""

from collections.abc import Collection, Generator, Iterator, Mapping
from dataclasses import dataclass, field

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Net, output
from checks.verifier.exact.polyline import Polyline
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    ZERO,
    Compare,
    Condition,
    Letter,
    Product,
    Term,
    all_of,
    inside,
    is_whole,
    letters,
    replaced,
    substitute,
    total,
    varying,
)
from checks.verifier.kernel.checker import Holds, Obligation, Theorem
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Family, Networks, Run
from checks.verifier.kernel.meaning import is_member
from checks.verifier.kernel.scope import S, Scope, free_letters, reals, specialised

# Features, for rules that read a family through its table entries alone.
ANY_FAMILY = frozenset({*KINDS, *ACTIVATIONS, "where"})

# Each step is a condition, followed by the known conditions that alone imply it. With none listed,
# all that is known is used.
Steps = tuple[tuple[Condition, ...], ...]


@dataclass(frozen=True)
class Citation:
    """A lemma, to be read with the terms of ``at`` for its letters. Other letters stay."""

    theorem: Theorem
    at: Mapping[str, Term] = field(default_factory=dict)

    def use(self, kind: type[S], scope: Scope) -> Generator[Obligation, None, S]:
        """Oblige the lemma to hold throughout the scope, and return what it says there."""
        statement = self.theorem.statement
        if not isinstance(statement, kind) or reals(statement):
            raise Invalid(f"expected a lemma of the kind {kind.__name__}, with whole letters")
        yield self.theorem
        for name in sorted(free_letters(statement) & self.at.keys()):
            varies = varying(self.at[name])
            require(name.endswith("_i") or not varies, f"{name} cannot vary from layer to layer")
            yield Holds(is_whole(self.at[name]), scope.each_layer if varies else scope.fixed)
        lemma = specialised(statement, self.at)
        theirs = Scope.of(lemma)
        yield Holds(theirs.fixed, scope.fixed)
        if varying(lemma):
            yield Holds(theirs.repeats.equals(scope.repeats), scope.fixed)
            yield Holds(lemma.where, scope.each_layer)
        return lemma


@dataclass(frozen=True)
class Block:
    """A concrete network of one input, with the architecture that it belongs to."""

    architecture: Family
    network: Net

    def function(self) -> Polyline:
        require(is_member(self.network, self.architecture), "a block is not of its architecture")
        return output(self.network)


def family_of(networks: Networks) -> Family:
    """The networks, for a rule that accepts families alone."""
    if not isinstance(networks, Family):
        raise Invalid("expected a family")
    return networks


def one_layer(networks: Networks) -> Run:
    """The layer of a family that has just one, which does not vary."""
    runs = family_of(networks).runs
    require(len(runs) == 1 and runs[0].count == ONE and not varying(runs), "expected one layer")
    return runs[0]


def in_steps(
    goal: Condition, given: Condition, steps: Steps, reals: Collection[str] = ()
) -> Iterator[Holds]:
    """Show the steps in turn, and then the goal."""
    real = frozenset(reals)
    for claim, *reasons in steps:
        yield Holds(all_of(*reasons), given, real)
        yield Holds(claim, all_of(*reasons) if reasons else given, real)
        given &= claim
    yield Holds(goal, given, real)


def by_invariant(
    invariant: Condition,
    start: Mapping[str, Term],
    step: Mapping[str, Term],
    *,
    at_start: Condition,
    at_step: Condition,
    reals: Collection[str],
) -> Iterator[Holds]:
    """The invariant holds of the state at the start, and again after each step."""
    real = frozenset(reals)
    yield Holds(substitute(invariant, start), at_start, real)
    yield Holds(substitute(invariant, step), at_step & invariant, real)


def _one_product(formula: Term) -> Product | None:
    found = {part for part in inside(formula) if isinstance(part, Product)}
    require(len(found) <= 1, "a formula holds several products over the layers")
    return found.pop() if found else None


def compare(
    ours: Term, relation: str, theirs: Term, scope: Scope, ratio: Term = ONE, steps: Steps = ()
) -> Iterator[Holds]:
    """Show that one formula is at most (``<=``) or at least (``>=``) another.

    Products over the layers are compared factor by factor, up to the ``ratio``. A formula without
    such a product counts as having one of ones.
    """
    products = [_one_product(ours), _one_product(theirs)]
    if products == [None, None]:
        require(not varying(ours, theirs), "a letter that ends in _i stands outside a product")
        yield from in_steps(Compare(relation, ours, theirs), scope.fixed, steps)
        return
    require(not varying(ratio), "the ratio must not vary from layer to layer")
    factors: list[Term] = [ONE, ONE]
    unknowns: list[Term] = [ONE, ONE]
    sides = [ours, theirs]
    for side, product in enumerate(products):
        if product is not None:
            yield Holds(product.repeats.equals(scope.repeats), scope.fixed)
            factors[side] = product.factor
            unknowns[side] = Letter(f"__product_{products.index(product)}")
            sides[side] = replaced(sides[side], {product: unknowns[side]})
    require(not varying(*sides), "a letter that ends in _i stands outside a product")

    def relate(pair: list[Term], scale: Term) -> Condition:
        return (pair[0] > 0) & (pair[1] > 0) & Compare(relation, pair[0], scale * pair[1])

    yield Holds(ratio > 0, scope.fixed)
    yield Holds(relate(factors, ratio), scope.each_layer)
    known = scope.fixed & relate(unknowns, ratio**scope.repeats)
    yield from in_steps(Compare(relation, *sides), known, steps, letters(*unknowns))


def is_affine(
    formula: Term, variables: Collection[str], given: Condition = TRUE, reals: Collection[str] = ()
) -> Holds:
    """The formula is affine in the variables, with coefficients in ``reals`` and given letters."""
    require(letters(formula) <= {*letters(given), *variables, *reals}, "a mix has a stray letter")
    origin = dict.fromkeys(variables, ZERO)
    bias = substitute(formula, origin)
    terms = [Letter(v) * (substitute(formula, origin | {v: ONE}) - bias) for v in variables]
    return Holds(formula.equals(total(bias, *terms)), given, frozenset({*variables, *reals}))
