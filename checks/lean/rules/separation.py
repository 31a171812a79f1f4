"""The rule ``separation``: a function with more pieces than any network outside can have."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.architectures import architecture
from checks.lean.expressions import NAT, Expr, Unsupported
from checks.lean.rules.fitting import locally, moved, weakened
from checks.lean.scope import Scope, Shown
from checks.lean.statements import rivals
from checks.verifier.errors import require
from checks.verifier.formulas.terms import Call, Term, call, substitute
from checks.verifier.kernel.statements import Separation
from checks.verifier.rules.citing import Citation
from checks.verifier.rules.functions.separation import ByPieces


class Member(NamedTuple):
    """A family within, the lemma about it, and that lemma's number as a Nat."""

    family: Expr
    lemma: Shown
    whole: Expr


class Function(NamedTuple):
    """How the proof ``opens``, its first parts, and the proof that f has so many pieces."""

    opens: str
    parts: list[str]
    pieces: Expr
    hard: str


def _whole_bases(term: Term) -> Term:
    """The term with each base rounded down, which is simpler than a rounded power."""
    if not isinstance(term, Call):
        return term
    first, *rest = map(_whole_bases, term.arguments)
    return call(term.function, call("floor", first) if term.function == "**" else first, *rest)


def _count(citation: Citation, scope: Scope) -> Expr:
    amount: Term = vars(citation.theorem.statement)["amount"]
    return scope.letters.size(_whole_bases(substitute(amount, citation.at)))


def _enough(count: Expr, member: Member, scope: Scope) -> str:
    return scope.show(e.cast(count) <= member.lemma.amount)


def _laps(source: Member, claim: Separation, scope: Scope) -> list[str]:
    if claim.laps is None:
        return []
    enough = scope.show(scope.letters.term(claim.laps) <= e.cast(source.whole))
    return [f"⟨{source.whole}, teeth, {enough}⟩"]


def _sawtooth(source: Member, scope: Scope) -> str:
    laps = (
        f"Sawtooth.laps {source.lemma.proof} {source.whole} {_enough(source.whole, source, scope)}"
    )
    return f"Exists.elim ({laps}) fun f ⟨computes, teeth⟩ => "


def _on_the_line(
    rule: ByPieces, claim: Separation, members: Sequence[Member], scope: Scope
) -> Function:
    source, *others = (m._replace(lemma=moved(m.lemma, m.family, scope)) for m in members)
    parts = ["f", *_laps(source, claim, scope), "computes"]
    for other in others:
        if rule.ceiling is None:
            raise Unsupported("a second family on the line without a ceiling")
        ceiling = moved(scope.cite(rule.ceiling), source.family, scope)
        few = scope.show(ceiling.amount <= other.lemma.amount)
        parts.append(
            f"{other.lemma.proof} f (PiecesAtMost.mono ({ceiling.proof} f computes) {few})"
        )
    if source.lemma.says.op == "Sawtooth":
        hard = "PiecesAtLeast.outside (IsSawtooth.hard teeth f fun _ _ => rfl)"
        return Function(_sawtooth(source, scope), parts, e.cast(source.whole) + 1, hard)
    opens = (
        f"Exists.elim {weakened(source.lemma, 'Attains', scope).proof} fun f ⟨computes, hard⟩ => "
    )
    return Function(opens, parts, source.lemma.amount, "PiecesAtLeast.outside hard")


def _on_an_interval(claim: Separation, members: Sequence[Member], scope: Scope) -> Function:
    source, *others = members
    carry = [locally(member.lemma.architecture, member.family, scope) for member in members]
    if all(member.lemma.says.op == "Sawtooth" for member in members):
        parts = ["f", "-2", str(e.cast(source.whole)), *_laps(source, claim, scope)]
        for member, onward in zip(members, carry, strict=True):
            enough = _enough(source.whole, member, scope)
            same = f"Sawtooth.computesOn {member.lemma.proof} teeth {enough}"
            parts.append(f"ComputesOn.locally ({same}) {onward}")
        hard = "Hard.outside (IsSawtooth.hard teeth)"
        return Function(_sawtooth(source, scope), parts, e.cast(source.whole) + 1, hard)
    if source.lemma.says.op == "Sawtooth":
        enough = _enough(source.whole, source, scope)
        foot = f"(Sawtooth.with_foot {source.lemma.proof} {source.whole} {enough})"
        says = e.applied("Attains", source.lemma.architecture, e.cast(source.whole) + 1)
        source = Member(source.family, Shown(says, foot), source.whole + 1)
    lemma, parts = weakened(source.lemma, "Attains", scope), ["f", "low", "high"]
    if not others:
        opens = f"let ⟨f, low, high, computes, hard⟩ := (Attains.hard {lemma.proof}); "
        return Function(
            opens, [*parts, f"{carry[0]} f low high computes"], lemma.amount, "Hard.outside hard"
        )
    count = reduce(
        lambda a, b: e.applied("min", a, b, sort=NAT), (m.whole for m in [source, *others])
    )
    in_range = f"{scope.show(count >= 1)} {_enough(count, source, scope)}"
    cut = f"Attains.cut {lemma.proof} {count} {in_range}"
    parts.append(f"ComputesOn.locally computes {carry[0]}")
    for other, onward in zip(others, carry[1:], strict=True):
        universal = weakened(other.lemma, "UniversalOnIntervals", scope).proof
        few = f"(PiecesAtMost.mono few {_enough(count, other, scope)})"
        parts.append(f"ComputesOn.locally ({universal} f low high {few}) {onward}")
    opens = f"let ⟨f, low, high, computes, hard, few⟩ := ({cut}); "
    return Function(opens, parts, e.cast(count), "Hard.outside hard")


def export(rule: ByPieces, statement: Separation, goal: Expr, scope: Scope) -> str:
    require(len(rule.members) == len(statement.within), "expected a lemma for each family")
    members = [
        Member(architecture(scope.letters, family), scope.cite(citation), _count(citation, scope))
        for family, citation in zip(statement.within, rule.members, strict=True)
    ]
    if statement.whole_line:
        function = _on_the_line(rule, statement, members, scope)
    else:
        function = _on_an_interval(statement, members, scope)
    start, rival = scope.entering(rivals(statement, scope.letters))
    bound = moved(rival.cite(rule.bound), architecture(rival.letters, statement.outside), rival)
    fewer = rival.show(bound.amount < function.pieces, rule.steps)
    parts = [*function.parts, f"{start}{function.hard} {bound.proof} {fewer}"]
    return f"{function.opens}⟨{', '.join(parts)}⟩"
