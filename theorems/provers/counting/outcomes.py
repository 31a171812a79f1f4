"""Evidence from what trials of small sizes found."""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from graphs.convert import Graph
from graphs.disk import PathLike
from theorems.claim import Evidence, Inquiry
from theorems.language.proofs import (
    AtValues,
    Case,
    Counterexample,
    Specialise,
    Theorem,
    Witness,
    counted,
    following_from,
)
from theorems.language.statements import Count, Denial, IllPosed, Instances, Statement
from theorems.language.values import latex, value, values_text
from theorems.maxima.answers import search
from theorems.provers.counting import pictures
from theorems.provers.counting.goals import Argument, Bound, Goal
from theorems.provers.counting.ranges import Flaw
from theorems.provers.counting.trials import Answer, Trials, threshold

MOST_INSTANCES = 12


def ill_posed(statement: Statement, flaws: list[Flaw]) -> list[Evidence]:
    """The first values, if any, at which the statement has no meaning."""
    return [
        Evidence(IllPosed(statement), AtValues(values), f"At {values_text(values)}, {reason}.")
        for values, reason in flaws[:1]
    ]


def refutation(trials: Trials, answer: Answer) -> Evidence:
    """The statement fails at one member."""
    (values, architecture), theorem, witness = answer
    formula = trials.scope.family.with_powers(trials.claimed.pieces)
    count, stated = theorem.statement.number, sympy.latex(value(formula, values))
    unit = trials.claimed.unit(architecture.inputs)
    found = f"{architecture} has a network of {count} {unit}, more than ${stated}$"
    if theorem.statement.kind == "at-most":
        found = f"{architecture} never has more than {count} {unit}, which is short of ${stated}$"
    words = f"At {values_text(values)}, {found}." if values else f"In fact {found}."
    if values and trials.is_smallest(answer.member):
        words += " No smaller size fails."
    exhibits = pictures.witness(answer) + pictures.growth(trials.scope, formula, [answer])
    proof = Counterexample(values, theorem)
    return Evidence(Denial(trials.claimed), proof, words, exhibits, witness=witness)


def of_only_member(claimed: Count, answer: Answer) -> Argument:
    """A claim about one architecture is proved once it holds there."""
    count, proof = answer.theorem.statement.number, answer.theorem.proof
    unit = claimed.unit(answer.member.architecture.inputs)
    if claimed.kind == "at-most":
        words = f"No real parameters give more than {count} {unit}."
        return Argument(following_from(answer.theorem), words)
    words = f"The network in the certificate has at least {count} {unit}."
    if isinstance(proof, Specialise) and not answer.witness:
        words = f"The construction in the certificate has at least {count} {unit}."
    proof = proof if isinstance(proof, Witness) else following_from(answer.theorem)
    return Argument(proof, words, pictures.witness(answer))


def how_far(goal: Goal, bounds: Iterable[Bound], trials: Trials) -> list[str]:
    """For an unsettled claim: the nearest bound for all sizes, and the first open size."""
    side = "at most" if goal.claimed.kind == "at-most" else "at least"
    sentences = []
    misses = {bound.pieces: [*goal.misses(bound.pieces)] for bound in bounds}
    if misses:
        nearest = min(misses, key=lambda count: len(misses[count]))
        known = f"The general methods give {side} ${latex(nearest)}$"
        if not misses[nearest]:
            sentences.append(
                f"{known}. That suffices at each small size, but the solver did not show that it "
                "does at all sizes."
            )
        elif values := misses[nearest][0]:
            sentences.append(f"{known}, which says less than the claim at {values_text(values)}.")
        else:
            sentences.append(f"{known}.")
    elif goal.scope.members:
        sentences.append("No pattern covers all its layers: the length of a chain may be a letter.")
    if not goal.scope.members:
        sentences.append("No small size meets its condition, so none was tried.")
    for member in trials.open_members()[:1]:
        pieces = threshold(goal.claimed, member)
        sentences.append(f"It is first open whether {member.architecture} reaches {pieces} pieces.")
    return sentences


def instances(trials: Trials) -> list[Evidence]:
    """The sizes at which the statement was seen to hold."""
    held = trials.held[:MOST_INSTANCES]
    values = [answer.member.values for answer in held]
    evidence = Evidence(
        Instances(trials.claimed, values),
        Specialise([Case(answer.theorem) for answer in held]),
        f"It holds at {'; '.join(map(values_text, values))}.",
    )
    return [evidence] if held else []


def on_graph(claimed: Count, graph: Graph | PathLike, inquiry: Inquiry) -> list[Evidence]:
    """Search one user's graph, for or against the statement."""
    pieces = claimed.number + 1 if claimed.kind == "at-most" else max(claimed.number, 1)
    seconds = inquiry.seconds_left()
    inquiry.account.tried.append(f"{seconds:.0f} s of search for a network of {pieces} pieces")
    if not seconds or not (found := search(graph, pieces, timeout=seconds, jobs=1).certificate):
        inquiry.account.ran_out_of_time = True
        return []
    return [of_graph(claimed, counted(found), "pieces")]


def of_graph(claimed: Count, theorem: Theorem[Count], unit: str) -> Evidence:
    """What a search has shown of a user's graph, as evidence for or against the statement."""
    kind, count = theorem.statement.kind, theorem.statement.number
    words = f"The graph {'has at most' if kind == 'at-most' else 'reaches'} {count} {unit}."
    if kind == claimed.kind:
        return Evidence(claimed, theorem.proof, words)
    witness = theorem.proof.network if isinstance(theorem.proof, Witness) else None
    return Evidence(Denial(claimed), Counterexample({}, theorem), words, witness=witness)
