"""Counterexamples to inclusions and to universality: a function that an architecture lacks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import cycle, islice, pairwise
from random import Random

from gmpy2 import mpq

from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE
from graphs.network import Network
from graphs.rationals import Interval
from theorems.claim import Evidence, Inquiry
from theorems.exhibits import Plot
from theorems.language.families import Family
from theorems.language.proofs import Counterexample, Proof, Recorded, Theorem
from theorems.language.statements import Computes, Denial, Statement, Universality
from theorems.language.terms import TRUE, call
from theorems.language.values import Values, value, values_text
from theorems.provers.counting import upper
from theorems.provers.counting.ranges import Member, Range
from theorems.provers.counting.replay import MOST_DRAWN_PIECES
from theorems.provers.counting.trials import LARGEST_RECOUNT, Trials, threshold
from theorems.provers.inclusions.including import Pair
from theorems.provers.representation.answer import decide
from theorems.provers.representation.question import Question
from theorems.provers.stacking import layer

SIZES_TRIED = 4  # by the solver
SIZES_COUNTED = 40
LARGEST_RIVAL = 50  # neurons, for the solver
MOST_KNOTS = 12  # of a function that is put to the solver
SECONDS_A_TRY = (1, 5)


def _evidence(
    stated: Statement, values: Values, lacking: Computes, proof: Proof, words: str
) -> Evidence:
    """The statement is false, since at these values it needs what an architecture lacks."""
    function = output_function(lacking.network, lacking.on or LINE)
    plot = Plot("The counterexample", {f"{function.pieces} pieces": function})
    refutation = Counterexample(values, Theorem(Denial(lacking), proof))
    words = f"At {values_text(values)}: {words}" if values else words
    exhibits = (plot,) if function.pieces <= MOST_DRAWN_PIECES else ()
    return Evidence(Denial(stated), refutation, words, exhibits, witness=lacking.network)


def _put_to_the_solver(
    stated: Statement, questions: Iterable[tuple[Values, Computes, str]], inquiry: Inquiry
) -> list[Evidence]:
    """The first function that is shown not to be computed. Open ones get a second, longer turn."""
    for most_seconds in SECONDS_A_TRY:
        still_open = []
        for values, computes, words in questions:
            if not (seconds := inquiry.seconds_left(most_seconds)):
                inquiry.account.ran_out_of_time = True
                return []
            on = computes.on or LINE
            outcome = decide(
                Question.read(computes.network, str(computes.architecture), on), seconds
            )
            if outcome.result == "impossible" and outcome.theorem:
                proof = Recorded(outcome.theorem["proof"])
                return [_evidence(stated, values, computes, proof, f"{words}: {outcome.reason}.")]
            if outcome.result == "unknown":
                still_open.append((values, computes, words))
        questions = still_open[:SIZES_TRIED]
    return []


def by_more_pieces(
    stated: Statement, pairs: Sequence[Pair], inquiry: Inquiry, seconds: float
) -> list[Evidence]:
    """An inner network with more pieces than the outer bound allows.

    A few sizes get so many seconds of search, and the others only blocks.
    """
    for place, (values, inner, outer) in enumerate(pairs[:SIZES_COUNTED]):
        if not inquiry.seconds_left():
            break
        rival, scope = Family.of(outer), Range(Family.of(inner), TRUE)
        bound = min(upper.bounds(Range(rival, TRUE)), key=lambda each: value(each.pieces, {}))
        trials = Trials(scope, scope.statement("at-most", bound.pieces), inquiry)
        answer = trials.ask(Member({}, inner), seconds if place < 2 * SIZES_TRIED else 0, 2)
        if answer and answer.witness and answer.theorem.statement.number <= LARGEST_RECOUNT:
            words = (
                f"A network of {inner} has {answer.theorem.statement.number} pieces, and one of "
                f"{outer} at most {bound.pieces}."
            )
            lacking, proof = Computes(rival, answer.witness), Counterexample({}, bound.theorem)
            return [_evidence(stated, values, lacking, proof, words)]
    return []


def by_random_networks(
    stated: Statement, pairs: Sequence[Pair], inquiry: Inquiry, tries: int
) -> list[Evidence]:
    """Random inner networks of the smallest sizes, until one is shown to have no equal."""
    chance = Random(0)

    def question(pair: Pair) -> tuple[Values, Computes, str]:
        template = pair.inner.network()
        drawn = {free: mpq(chance.randint(-9, 9)) for free in template.free_parameters()}
        computes = Computes(Family.of(pair.outer), assign(template, drawn))
        return pair.values, computes, f"A network of {pair.inner} has no equal in {pair.outer}"

    small = [pair for pair in pairs if sum(pair.outer.widths) <= LARGEST_RIVAL][:SIZES_TRIED]
    return _put_to_the_solver(stated, map(question, islice(cycle(small), tries)), inquiry)


def by_too_few_pieces(
    stated: Universality, scope: Range, inquiry: Inquiry, seconds: float
) -> list[Evidence]:
    """A member that never has as many pieces as it is said to compute."""
    trials = Trials(scope, scope.statement("attains", call("floor", stated.pieces)), inquiry)
    found = trials.counterexample(seconds, 0) if seconds else trials.against_the_bounds()
    if not found:
        return []
    (values, architecture), theorem, _ = found
    words = (
        f"{architecture} never has more than {theorem.statement.number} pieces, so it computes no "
        f"function of {threshold(trials.claimed, found.member)}."
    )
    opening = f"At {values_text(values)}," if values else "In fact"
    return [Evidence(Denial(stated), Counterexample(values, theorem), f"{opening} {words}")]


def _with_slopes(slopes: Sequence[int]) -> Network:
    """The function that has these slopes, with its knots at 1, 2, ..."""
    kinks = (after - before for before, after in pairwise(slopes))
    hinges = [(1, -knot, kink) for knot, kink in enumerate(kinks, 1)]
    return layer("feedforward", [(1, 0, slopes[0]), (-1, 0, -slopes[0]), *hinges])


def by_awkward_functions(stated: Universality, scope: Range, inquiry: Inquiry) -> list[Evidence]:
    """Functions of as many pieces as is claimed: convex, zigzag, and rising in steps."""
    questions = []
    for values, architecture in scope.members:
        pieces = min(int(value(stated.pieces, values)), MOST_KNOTS + 1)
        if pieces < 1 or sum(architecture.widths) > LARGEST_RIVAL:
            continue
        on: Interval | None = None if stated.domain else (mpq(0), mpq(pieces))
        shapes = [
            [3**place for place in range(pieces)],
            [(-3) ** place for place in range(pieces)],
            [1 + 3**place * (place % 2) for place in range(pieces)],
        ]
        for slopes in dict.fromkeys(map(tuple, shapes)):
            words = f"{architecture} does not compute the function with the slopes {[*slopes]}"
            computes = Computes(Family.of(architecture), _with_slopes(slopes), on)
            questions.append((values, computes, words))
        if len(questions) >= len(shapes) * SIZES_TRIED:
            break
    return _put_to_the_solver(stated, questions, inquiry)
