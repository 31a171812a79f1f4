"""Claims that bound the pieces of an architecture or a family, from above or from below."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import ClassVar, TypeAlias

from graphs.convert import Graph, from_graph
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file
from graphs.functions.evaluate import output_function
from graphs.network import Network
from theorems.claim import Claim, Evidence, Inquiry, Rounds, check_timeout
from theorems.claims import conditioned, regions
from theorems.language.families import Family, full_condition, refuse_stray_letters
from theorems.language.proofs import Theorem, Witness
from theorems.language.reading import condition, formula
from theorems.language.statements import Count, CountKind
from theorems.language.terms import ONE, TRUE, Condition, Number, Term, letters_of
from theorems.language.values import Values, holds, latex
from theorems.provers.conditions.reading import read_declared
from theorems.provers.counting import lower, outcomes, pictures, upper
from theorems.provers.counting.blocks import LARGEST_BLOCK, Block
from theorems.provers.counting.cases import Splitter
from theorems.provers.counting.goals import Argument, Bound, Goal
from theorems.provers.counting.ranges import Member, Range, bound_from_graph, by_architecture
from theorems.provers.counting.replay import Attempt, replays
from theorems.provers.counting.searched import searched_bound
from theorems.provers.counting.stacks import repeated_blocks
from theorems.provers.counting.trials import Trials, threshold
from theorems.provers.regions.replay import replays as region_replays
from theorems.provers.stacking import IDENTITY, rescaled, stacked

PASSES = ((3, 2), (12, 3), (48, 4), (200, 4), (1000, 4))  # seconds a search, most layers a block
PASSES_BY_CASES = 2  # of these, after which cases are tried again
Construction: TypeAlias = "Callable[..., Graph] | Graph | None"

REPLAYS, LARGEST_REPLAY = 4, 1_000  # sizes tried, and pieces in one


@dataclass(frozen=True)
class CountClaim(Claim):
    """What AtMost and Attains share."""

    architecture: Graph | PathLike
    pieces: str | int | Term
    where: str | Condition | None = None
    _: KW_ONLY
    given: object = None
    on: object = None
    count: str | None = None
    timeout: float = 30

    KIND: ClassVar[CountKind]
    WORDS: ClassVar[str]

    def check(self) -> None:
        check_timeout(self.timeout)
        self.statement()

    @cached_property
    def scope(self) -> Range | None:
        """The members that the claim covers. None for a graph."""
        if not isinstance(self.architecture, str) or names_a_file(self.architecture):
            return None
        family = Family.parse(self.architecture)
        pieces, where = formula(self.pieces), condition(self.where)
        if stray := pieces.letters() - {*family.letters(), *where.letters()}:
            raise InputError(f"the formula has the letter {min(stray)}, which {family} has not")
        return Range(family, full_condition(where, [family], pieces), (pieces,))

    def statement(self) -> Count:
        return self._statement

    @cached_property
    def _statement(self) -> Count:
        pieces = formula(self.pieces)
        if self.scope:
            free = regions.counting(self.scope.statement(self.KIND, pieces), self.count)
            return conditioned.restricted(free, self.scope, self.given, self.on)
        if self.where not in (None, "") or not isinstance(pieces, Number):
            raise InputError("a claim about one graph takes a whole number of pieces, and no where")
        network, declared = read_declared(self.architecture)
        free = regions.counting(Count(self.KIND, network, pieces), self.count)
        return conditioned.restricted(free, None, [*declared, self.given], self.on)

    def words(self) -> str:
        stated = self.statement()
        name = stated.family if self.scope else "the given graph"
        when = "" if stated.where == TRUE else f", whenever ${latex(stated.where)}$"
        side = conditioned.side_words(stated)
        unit = stated.unit(2 if regions.has_several_inputs(stated) else 1)
        return self.text or self.WORDS.format(name, latex(stated.pieces), unit) + side + when + "."

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry, claimed = inquiry.within(self.timeout), self.statement()
        if claimed.given or claimed.on:
            yield outcomes.ill_posed(claimed, self.scope.flaws if self.scope else [])
            free = replace(self, given=None, on=None).evidence
            yield from conditioned.rounds(claimed, self.scope, free, inquiry)
            return
        if regions.has_several_inputs(claimed):
            arguments = partial(self._arguments_in_case, inquiry, 0, 1)
            yield from regions.rounds(claimed, self.scope, inquiry, self.offered, arguments)
            return
        if not (scope := self.scope):
            yield outcomes.on_graph(claimed, self.architecture, inquiry)
            return
        yield outcomes.ill_posed(claimed, scope.flaws)
        yield from self._on_one_input(scope, inquiry)

    def _on_one_input(self, scope: Range, inquiry: Inquiry) -> Rounds:
        """Proofs for all sizes and trials of small ones, in turns that grow longer."""
        goal = Goal(scope, self.statement())
        trials = Trials(scope, goal.claimed, inquiry)

        def tried(seconds: float, depth: int) -> list[Evidence]:
            if answer := trials.counterexample(seconds, depth):
                return [outcomes.refutation(trials, trials.shrunk(answer))]
            held = [] if scope.letters else trials.held
            return self.offered(outcomes.of_only_member(goal.claimed, each) for each in held)

        def by_cases(seconds: float, depth: int) -> list[Evidence]:
            splitter = Splitter(partial(self._arguments_in_case, inquiry, seconds, depth), inquiry)
            return self.offered(filter(None, [splitter.by_cases(goal)]))

        if not scope.letters:
            yield tried(0, 0)
        yield from self._each_offered(self.arguments(goal, inquiry))
        yield tried(0, 0)
        yield by_cases(0, 1)
        for turn, (seconds, deepest) in enumerate(PASSES):
            for depth in range(2, deepest + 1):
                if scope.letters and (left := inquiry.seconds_left(seconds)):
                    yield from self._each_offered(self.searched_arguments(goal, depth, left))
            yield tried(seconds, min(deepest - 1, 2))
            if turn == 0 and (answer := trials.against_the_bounds()):
                yield [outcomes.refutation(trials, answer)]
            if turn < PASSES_BY_CASES:
                yield by_cases(seconds, deepest)
        inquiry.account.tried.append("cases for the smallest sizes")
        inquiry.account.tried.append("a search for a counterexample, by growing sizes")
        inquiry.account.found += outcomes.how_far(goal, self.bounds(scope), trials)
        yield outcomes.instances(trials)

    def _arguments_in_case(
        self, inquiry: Inquiry, seconds: float, deepest: int, goal: Goal
    ) -> Iterator[Argument]:
        """The arguments for one case, which may have no letters left."""
        yield from self.arguments(goal, inquiry)
        if not goal.scope.letters:
            trials = Trials(goal.scope, goal.claimed, inquiry)
            for member in goal.scope.members:
                if (answer := trials.ask(member, seconds, 1)) and not trials.refutes(answer):
                    yield outcomes.of_only_member(goal.claimed, answer)
            return
        for depth in range(2, deepest + 1):
            if left := inquiry.seconds_left(seconds):
                yield from self.searched_arguments(goal, depth, left)

    @abstractmethod
    def bounds(self, scope: Range) -> Iterator[Bound]:
        """The counts of the claim's kind that the general methods give for all sizes."""

    @abstractmethod
    def arguments(self, goal: Goal, inquiry: Inquiry) -> Iterator[Argument]:
        """Proofs for all sizes that take no long search."""

    @abstractmethod
    def searched_arguments(self, goal: Goal, depth: int, seconds: float) -> Iterator[Argument]:
        """Proofs for all sizes from what a search finds on blocks of so many layers."""

    def _each_offered(self, arguments: Iterable[Argument]) -> Rounds:
        """A round for each argument, so that a later one is sought only if it is needed."""
        return (self.offered([argument]) for argument in arguments)

    def offered(self, arguments: Iterable[Argument]) -> list[Evidence]:
        """Proofs for all sizes, as a round of evidence."""
        scope, claimed = self.scope, self.statement()
        assert scope
        doubt = "" if scope.members else " No small size meets the condition: check that some does."
        growth = partial(pictures.growth, scope, scope.family.with_powers(claimed.pieces), [])
        return [
            Evidence(claimed, proof, words + doubt, exhibits + growth())
            for proof, words, exhibits in arguments
        ]


@dataclass(frozen=True)
class AtMost(CountClaim):
    """No network of the architecture or family has more than ``pieces`` pieces.

    The claim covers all whole numbers that meet ``where``. A letter that ``where`` does not
    mention is at least 1. ``timeout`` limits the seconds of search. With ``given`` it is about the
    networks that meet that side condition, and with ``on=(low, high)`` about that interval.
    With several inputs, activation regions are counted, or linear regions if ``count="linear"``.
    """

    KIND: ClassVar[CountKind] = "at-most"
    WORDS = "Every network of {} has at most ${}$ {}"

    def bounds(self, scope: Range) -> Iterator[Bound]:
        return upper.bounds(scope)

    def arguments(self, goal: Goal, inquiry: Inquiry) -> Iterator[Argument]:
        inquiry.account.tried.append("counting affine forms layer by layer")
        yield from goal.arguments(self.bounds(goal.scope))
        if goal.scope.letters and (known := by_architecture(inquiry.counts(), "at-most")):
            depth = max(len(block.widths) for block in known)
            yield from upper.by_blocks(
                goal, depth, lambda block: known.get(block) or bound_from_graph(block)
            )

    def searched_arguments(self, goal: Goal, depth: int, seconds: float) -> Iterator[Argument]:
        blocks = repeated_blocks(goal.scope.family, depth)
        if sum(blocks[-1].widths) <= LARGEST_BLOCK if blocks else depth == 2:
            yield from upper.by_blocks(goal, depth, partial(searched_bound, seconds=seconds))


@dataclass(frozen=True)
class Attains(CountClaim):
    """Some network of the architecture, or of each in the family, has at least ``pieces`` pieces.

    ``construction`` takes the letters as keywords and returns the source's network, which is
    replayed at the smallest sizes that meet ``constructed_for``. ``repair`` gives a corrected
    network in the same way. ``block`` is a concrete network of one or more of the repeated
    layers, to be stacked.
    """

    _: KW_ONLY
    construction: Construction = None
    constructed_for: str | Condition = "True"
    repair: Construction = None
    block: Graph | None = None

    KIND: ClassVar[CountKind] = "attains"
    WORDS = "Some network of {} has at least ${}$ {}"

    def check(self) -> None:
        super().check()
        refuse_stray_letters(condition(self.constructed_for), letters_of(self.statement().where))
        if self.repair is not None and (self.statement().given or self.statement().on):
            raise InputError("repair cannot go with given or on: state it as a claim of its own")

    def evidence(self, inquiry: Inquiry) -> Rounds:
        return super().evidence(inquiry.knowing(self._constructed()))

    def _constructed(self) -> list[Theorem[Count]]:
        """The count of the construction, if the claim is about one architecture."""
        if self.scope and not self.scope.family.letters() and self.construction is not None:
            with suppress(Exception):  # the replay reports what is wrong with a construction
                network = _built(self.construction, {})
                if self.scope.family.inputs != ONE:
                    return [regions.counted(self.statement(), network)]
                pieces = output_function(network).pieces
                stated = Count.of("attains", self.scope.family.at({}), pieces)
                return [Theorem(stated, Witness(network))]
        return []

    def bounds(self, scope: Range) -> Iterator[Bound]:
        return lower.bounds(scope, self.KIND)

    def arguments(self, goal: Goal, inquiry: Inquiry) -> Iterator[Argument]:
        inquiry.account.tried.append("stacking a block for each layer")
        if self.block is not None:
            network = from_graph(self.block)
            layers = len({node.layer for node in network.nodes if node.kind == "relu"})
            for architecture in repeated_blocks(goal.scope.family, layers)[-1:]:
                yield from lower.by_blocks(goal, Block.of(network, architecture))
        yield from goal.arguments(self.bounds(goal.scope))

    def searched_arguments(self, goal: Goal, depth: int, seconds: float) -> Iterator[Argument]:
        if depth == 2:
            yield from lower.by_blocks(goal, None, seconds)
        if own := lower.searched_block(goal, depth, seconds):
            yield from lower.by_blocks(goal, own)

    def _replayed(self) -> list[tuple[Member, int]]:
        """The smallest members that the construction is for, with the pieces that it promises."""
        if self.construction is None or not self.scope:
            return []
        built = condition(self.constructed_for)
        members = [m for m in self.scope.members if holds(built, m.values)]
        members.sort(key=lambda member: member.architecture.inputs == 1)  # those say less
        promises = [(member, threshold(self.statement(), member)) for member in members[:REPLAYS]]
        return [(member, pieces) for member, pieces in promises if pieces <= LARGEST_REPLAY]

    def replays(self) -> list[Evidence]:
        if (claimed := self.statement()).given or claimed.on:
            return [
                conditioned.replay(
                    claimed, member, promised, _built(self.construction, member.values)
                )
                for member, promised in self._replayed()
            ]
        attempts = []
        for member, promised in self._replayed():
            printed = _built(self.construction, member.values)
            repaired = None if self.repair is None else _built(self.repair, member.values)
            attempts.append(Attempt(member, promised, printed, repaired))
        single = [each for each in attempts if each.member.architecture.inputs == 1]
        several = [each for each in attempts if each.member.architecture.inputs > 1]
        return replays(single) + region_replays(several, linear=bool(claimed.count))


def _built(construction: Construction, values: Values) -> Network:
    assert construction is not None
    return from_graph(construction(**values) if callable(construction) else construction)


@dataclass(frozen=True)
class Sawtooth(Attains):
    """Each member of the family computes the sawtooth of exactly ``pieces`` equal laps."""

    KIND: ClassVar[CountKind] = "sawtooth"
    WORDS = "Some network of {} is a sawtooth of ${}$ laps"

    def evidence(self, inquiry: Inquiry) -> Rounds:
        if self.scope:
            yield from self._each_offered(
                self.arguments(Goal(self.scope, self.statement()), inquiry)
            )

    def replays(self) -> list[Evidence]:
        """Beside the counts: each network on [0, 1], stretched to unit laps, is the sawtooth."""
        shapes = []
        for (values, architecture), laps in self._replayed():
            network = rescaled(_built(self.construction, values), laps)
            unit = stacked([rescaled(IDENTITY, Fraction(1, laps)), network], architecture)
            shapes.append(Evidence(Count.of("sawtooth", architecture, laps), Witness(unit)))
        return super().replays() + shapes
