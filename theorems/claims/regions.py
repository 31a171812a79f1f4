"""The evidence for counts and separations of architectures with several inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from graphs.network import Network
from theorems.claim import Evidence, Inquiry, Rounds
from theorems.language.families import Family
from theorems.language.proofs import Theorem, following_from
from theorems.language.statements import Count
from theorems.language.terms import ONE, Number
from theorems.language.values import value
from theorems.maxima.regional import Regional, is_linear, refuse_maxout_patterns
from theorems.provers.counting import outcomes
from theorems.provers.counting.cases import Splitter
from theorems.provers.counting.goals import Argument, Goal
from theorems.provers.counting.ranges import Range
from theorems.provers.regions import lower, upper
from theorems.provers.regions.trials import RegionTrials, reaching, searched
from theorems.provers.regions.witness import recounted

SECONDS_A_SEARCH = (4, 16, 64, 256, 1000)
PASSES_BY_CASES = 1  # of these, after which cases are tried again

Offer = Callable[[Iterable[Argument]], list[Evidence]]
OnOneInput = Callable[[Goal], Iterator[Argument]]


def has_several_inputs(stated: Count) -> bool:
    """Whether the count is about any network with more than one input."""
    if isinstance(stated.architecture, Network):
        return len(stated.architecture.indices("input")) > 1
    return stated.family.inputs != ONE


def counting(stated: Count, count: object) -> Count:
    """The statement about the regions that a user asks for."""
    linear = is_linear(count, has_several_inputs(stated))
    if not has_several_inputs(stated):
        return stated
    if isinstance(family := stated.architecture, Family):
        refuse_maxout_patterns(family.activation, family.rank == Number(2), linear)
    return replace(stated, count="linear") if linear else stated


def counted(claimed: Count, network: Network) -> Theorem[Count]:
    """The theorem that one network of the claim's architecture shows."""
    linear = claimed.count == "linear"
    return reaching(Family.of(claimed.family.at({})), recounted(network, linear), linear)


def rounds(
    claimed: Count, scope: Range | None, inquiry: Inquiry, offer: Offer, on_one_input: OnOneInput
) -> Rounds:
    """The evidence for or against a count. ``offer`` makes evidence of arguments for it."""
    if scope:
        yield outcomes.ill_posed(claimed, scope.flaws)
        yield from _on_family(Goal(scope, claimed), inquiry, offer, on_one_input)
    elif isinstance(claimed.architecture, Network):
        yield _on_graph(claimed, claimed.architecture, inquiry)


def _on_family(goal: Goal, inquiry: Inquiry, offer: Offer, on_one_input: OnOneInput) -> Rounds:
    """Proofs for all sizes and trials of small ones, in turns that grow longer."""
    scope, claimed = goal.scope, goal.claimed
    trials = RegionTrials(scope, claimed, inquiry)
    prover = upper if claimed.kind == "at-most" else lower
    method = "a tally by rank" if prover is upper else "folds and hyperplanes in general position"
    inquiry.account.tried += [method, "a search for networks and bounds, by growing sizes"]

    def tried(seconds: float) -> list[Evidence]:
        if answer := trials.counterexample(seconds, 1):
            return [outcomes.refutation(trials, trials.shrunk(answer))]
        held = [] if scope.letters else trials.held
        return offer(outcomes.of_only_member(claimed, each) for each in held)

    def in_case(seconds: float, case: Goal) -> Iterator[Argument]:
        if case.scope.family.inputs == ONE:
            pieces = replace(case.claimed, count=None)
            for each in on_one_input(Goal(case.scope, pieces)):
                yield each._replace(proof=following_from(Theorem(pieces, each.proof)))
            return
        yield from prover.arguments(case)
        alone = RegionTrials(case.scope, case.claimed, inquiry)
        for member in () if case.scope.letters else case.scope.members:
            if (answer := alone.ask(member, seconds, 1)) and not alone.refutes(answer):
                yield outcomes.of_only_member(case.claimed, answer)

    def by_cases(seconds: float) -> list[Evidence]:
        return offer(filter(None, [Splitter(partial(in_case, seconds), inquiry).by_cases(goal)]))

    if not scope.letters:  # A network and its points say more to a reader than a construction.
        yield tried(SECONDS_A_SEARCH[0])
    for argument in prover.arguments(goal):
        yield offer([argument])
        if not inquiry.seconds_left():
            break
    if prover is upper or not trials.is_above_a_tally():
        yield by_cases(0)
    for turn, seconds in enumerate(SECONDS_A_SEARCH):
        yield tried(seconds)
        if turn == 0 and (answer := trials.against_the_bounds()):
            yield [outcomes.refutation(trials, answer)]
        if turn < PASSES_BY_CASES:
            yield by_cases(seconds)
    if claimed.count and prover is upper:
        inquiry.account.out_of_scope.append(
            "Linear regions are bounded by activation regions only."
        )
    yield outcomes.instances(trials)


def _on_graph(claimed: Count, network: Network, inquiry: Inquiry) -> list[Evidence]:
    """Search one user's graph, for or against the statement."""
    problem = Regional(network, None, claimed.count == "linear")
    regions = claimed.number + (claimed.kind == "at-most")
    inquiry.account.tried.append(f"a search for a network of {regions} {problem.unit}")
    if not (theorem := searched(problem, regions, inquiry, inquiry.seconds_left())):
        return []
    return [outcomes.of_graph(claimed, theorem, problem.unit)]


def separating(
    within: Range, rival: Range, inquiry: Inquiry
) -> Iterator[tuple[Theorem[Count], Theorem[Count]]]:
    """Pairs of a construction and a bound for the rival, which may have fewer linear regions."""
    for bound in upper.bounds(rival):
        for built in lower.bounds(within, linear=True):
            gaps = (value(built.pieces - bound.pieces, values) for values, _ in rival.members)
            if all(gap > 0 for gap in gaps):
                yield built.theorem, bound.theorem
        if within.family.letters() or not rival.members:
            continue
        most = max(int(value(bound.pieces, member.values)) for member in rival.members)
        architecture = within.family.at({})
        problem = Regional(architecture.network(), architecture, linear=True)
        found = searched(problem, most + 1, inquiry, SECONDS_A_SEARCH[1])
        if found and found.statement.kind == "attains":
            yield found, bound.theorem
