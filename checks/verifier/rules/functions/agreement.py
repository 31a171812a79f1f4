"""The rule ``agreement``: two concrete networks have the same function."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.hinges import CONSTANT, ONE, Hinges, Mix, mixed
from checks.verifier.exact.network import Net, inputs, output
from checks.verifier.exact.polyline import Interval
from checks.verifier.formulas.terms import TRUE
from checks.verifier.kernel.checker import Holds, NoSolution, Obligation, Rule
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.meaning import is_member
from checks.verifier.kernel.scope import Scope, instance, makes_sense
from checks.verifier.kernel.statements import Agree, CannotCompute, Computes, Not, Values
from checks.verifier.rules.citing import ANY_FAMILY
from checks.verifier.rules.fitting import fits
from checks.verifier.solving.solver import literal


def _written(mix: Mix) -> str:
    terms = (literal(c) if v == CONSTANT else f"(* {literal(c)} v{v})" for v, c in mix)
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def agreeing(first: Net, second: Net, box: Sequence[Interval] = ()) -> Iterator[Obligation]:
    """What implies that two networks agree on a box, or everywhere.

    Shared ReLUs cancel. That the rest is zero is a linear query or, for one input, is computed.
    """
    hinges = Hinges(inputs(first))
    gap = mixed([(ONE, hinges.output(first)), (-ONE, hinges.output(second))])
    low, high = box[0] if box else (None, None)
    if gap and hinges.inputs == 1 and (low is None or low != high):
        same = output(first).on((low, high)) == output(second).on((low, high))
        require(same, "the two functions differ")
    elif gap:
        script = [f"(declare-const v{axis} Real)" for axis in range(hinges.inputs)]
        for axis, ends in enumerate(box):
            sides = (each for each in zip(("<=", ">="), ends, strict=True) if each[1] is not None)
            script += [f"(assert ({way} {literal(end or 0)} v{axis}))" for way, end in sides]
        for g, hinge in hinges.variables.items():
            relu = f"(let ((g {_written(g)})) (ite (> g 0.0) g 0.0))"
            script.append(f"(define-fun v{hinge} () Real {relu})")
        script.append(f"(assert (distinct {_written(gap)} 0.0))")
        yield NoSolution("\n".join(script), "a difference of the two", {"random_seed": 0})


@dataclass(frozen=True)
class Agreement(Rule[Agree | Computes | Not]):
    """The statement's two networks agree, or its target agrees with the ``network``.

    That network is one of the statement's, at the ``values`` if these are to refute it. Or it is
    one of the architecture ``within``, which fits into each that the statement covers.
    """

    name = "agreement"
    accepts = ANY_FAMILY | {"Agree", "Computes", "Not CannotCompute"}
    accepts |= {"box", "graph", "inputs", "given", "on"}

    network: Net | None = None
    within: Family | None = None
    values: Values = field(default_factory=dict)

    def obligations(self, statement: Agree | Computes | Not) -> Iterator[Obligation]:
        claim = instance(statement.of, self.values) if isinstance(statement, Not) else statement
        if isinstance(claim, Agree):
            yield from agreeing(claim.first, claim.second, claim.box)
            return
        if self.network is None or not isinstance(claim, Computes | CannotCompute):
            raise Invalid("expected a network")
        if isinstance(statement, Not):
            yield Holds(claim.where)
            yield from (Holds(*each) for each in makes_sense(claim))
        if self.within is not None:
            require(claim.given == TRUE, "a network that is padded may break the side condition")
            yield from fits(self.within, claim.networks, Scope.of(claim))
        member = is_member(self.network, self.within or claim.networks, claim.given, claim.on)
        require(member, "the network is not one of its architecture, or breaks the side condition")
        yield from agreeing(self.network, claim.target, [claim.on])
