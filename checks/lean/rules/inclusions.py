"""The rule ``specialise`` for inclusions, and for counts that are carried through one."""

from checks.lean import expressions as e
from checks.lean.architectures import architecture
from checks.lean.expressions import Expr, Unsupported
from checks.lean.rules.fitting import UPPER_BOUNDS, carried, moved, on_the_line, padding, within
from checks.lean.scope import Scope, Shown
from checks.lean.statements import changes, stated
from checks.verifier.formulas.terms import ONE
from checks.verifier.kernel.checker import features
from checks.verifier.kernel.statements import Includes
from checks.verifier.rules.citing import Citation
from checks.verifier.rules.logic.specialise import Case

_OF_ONE_INPUT = ("AtMost", "Attains", "Sloped", "Crossings", "Sawtooth", "Universal")


def _cited(citation: Citation, scope: Scope) -> Shown:
    """An inclusion of one input, as the library's ``Within``."""
    lemma = citation.theorem.statement
    if not isinstance(lemma, Includes) or features(lemma) & {"inputs", "first_layer", "pairs"}:
        raise Unsupported("citing this kind of inclusion")
    if lemma.repeat != ONE:
        raise Unsupported("citing an inclusion that repeats layers")
    parts = stated(lemma)
    there = changes(parts, citation.at, scope.letters)
    sides = (architecture(parts.letters, each) for each in (lemma.networks, lemma.outer))
    inner, outer = (e.replaced(each, there) for each in sides)
    says = e.applied("Within K", inner, outer)
    return Shown(says, f"(show {says.text} from {scope.cite(citation).proof})")


def through(lemma: Shown, citation: Citation, scope: Scope) -> Shown:
    """The lemma, about the family on the other side of an inclusion."""
    lemma, inclusion = on_the_line(lemma), _cited(citation, scope)
    if (name := lemma.says.op) not in _OF_ONE_INPUT:
        raise Unsupported(f"carrying {name} through an inclusion")
    near, far = reversed(inclusion.says.args) if name in UPPER_BOUNDS else inclusion.says.args
    proof = f"({name}.within {moved(lemma, near, scope).proof} {inclusion.proof})"
    return Shown(e.applied(name, far, lemma.amount), proof)


def included(case: Case, claim: Includes, goal: Expr, scope: Scope) -> str:
    inner, outer = (architecture(scope.letters, each) for each in (claim.networks, claim.outer))
    steps = [each for each in (case.lemma, case.through) if each is not None]
    if features(claim) & {"first_layer", "pairs", "repeat"} or (goal.op == "Includes" and steps):
        raise Unsupported("the rule specialise for this kind of inclusion")
    if goal.op == "Includes":
        return f"(Shape.includes {padding(inner, outer, scope)})"
    if case.lemma is not None and case.ceiling is not None:
        universal = scope.cite(case.lemma)
        if case.through is not None:
            universal = through(universal, case.through, scope)
        if universal.says.op != "Universal":
            raise Unsupported(f"an inclusion from {universal.says.op}")
        most = e.applied("AtMost", inner, universal.amount)
        few = carried(scope.cite(case.ceiling), most, scope, case.ratio, case.steps)
        return f"(Universal.contains {moved(universal, outer, scope).proof} {few})"
    start = ""
    for step in (_cited(each, scope) for each in steps):
        fits = within(inner, step.architecture, scope)
        start += f"Within.trans (Within.trans {fits} {step.proof}) <| "
        inner = step.says.args[1]
    return f"({start}{within(inner, outer, scope)})"
