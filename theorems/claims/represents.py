"""The claims that an architecture computes one given function, and that it does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import ClassVar

from graphs.convert import Graph
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE, interval_text
from graphs.network import Network
from graphs.partition.budget import StoppedError
from theorems.claim import Claim, Evidence, Inquiry, Rounds, check_timeout
from theorems.exhibits import Diagram, Exhibit, Plot
from theorems.language.families import Family, full_condition, refuse_stray_letters, varies
from theorems.language.proofs import Proof, Recorded
from theorems.language.reading import condition
from theorems.language.statements import CannotCompute, Computes, Denial, Statement
from theorems.language.terms import Condition
from theorems.language.values import holds
from theorems.provers.conditions.reading import read_on
from theorems.provers.counting.ranges import Member, Range
from theorems.provers.representation.answer import decide
from theorems.provers.representation.functions import Function, read_function
from theorems.provers.representation.one_layer import OneLayer, is_one_layer
from theorems.provers.representation.proofs import Agreement, Conflict
from theorems.provers.representation.question import Outcome, Question

MAX_DRAWN_NODES = 30
MAX_DRAWN_PIECES = 500
MEMBERS_TRIED = 4  # of a family


@dataclass(frozen=True)
class _AboutFunction(Claim):
    """A claim about one function, and an architecture or each member of a family."""

    STATES: ClassVar[type[Computes]]
    VERB: ClassVar[str]

    network: Function
    architecture: Graph | PathLike
    _: KW_ONLY
    where: str | Condition | None = None
    on: object = LINE
    given: object = None
    timeout: float = 20

    def check(self) -> None:
        check_timeout(self.timeout)
        self.statement()

    @cached_property
    def _range(self) -> Range | None:
        """The members that the claim covers, if its architecture has letters."""
        text, where = self.architecture, condition(self.where)
        family = Family.parse(text) if isinstance(text, str) and not names_a_file(text) else None
        if family is None or not family.letters():
            refuse_stray_letters(where, [])
            if not holds(where, {}):
                raise InputError("the condition is false, so the claim says nothing")
            return None
        if family.inputs.letters() or varies(*family.sizes):
            raise InputError("the number of inputs must be given, and no letter may end in _i")
        scope = Range(family, full_condition(where, [family]))
        if scope.flaws or not scope.members:
            raise InputError(scope.flaws[0].reason if scope.flaws else "no small size meets where")
        return scope

    @cached_property
    def _question(self) -> Question:
        """The question for the architecture, or for the smallest member."""
        first = str(self._range.members[0].architecture) if self._range else self.architecture
        return Question.read(self.network, first, read_on(self.on), self.given)

    def statement(self) -> Computes:
        question = self._question
        name = question.architecture
        architecture = Family.parse(name) if isinstance(name, str) else question.template
        on = None if question.on == LINE else question.on
        stated = self.STATES(architecture, question.source, on, question.given.text or None)
        scope = self._range
        return replace(stated, architecture=scope.family, where=scope.where) if scope else stated

    def words(self) -> str:
        question, scope = self._question, self._range
        name = str(scope.family) if scope else question.architecture
        subject = name if isinstance(name, str) else "The given architecture"
        subject += f", given {question.given.text}," if question.given else ""
        function = "the given function" if question.formula is None else question.formula
        where = "the whole line" if question.on == LINE else interval_text(question.on)
        where = where if question.inputs == 1 else "the whole space"
        sizes = f", whenever {scope.where}" if scope else ""
        return self.text or f"{subject} {self.VERB} {function} on {where}{sizes}."

    def _outcomes(
        self, members: Sequence[Member], inquiry: Inquiry
    ) -> Iterator[tuple[Member, Outcome]]:
        """The answer at each member in turn. Each may take half of the time that is left."""
        asked = self._question
        function = asked.source if asked.formula is None else asked.formula
        for member in members:
            try:
                question = Question.read(function, str(member.architecture), asked.on, self.given)
            except InputError as error:
                inquiry.account.out_of_scope.append(f"At {member.architecture}: {error}.")
                continue
            if seconds := inquiry.seconds_left() / 2:
                yield member, decide(question, seconds)

    def _evidence(
        self, stated: Statement, proof: Proof, outcome: Outcome, at: str = ""
    ) -> Evidence:
        question, exhibits = self._question, list[Exhibit]()
        if question.inputs == 1:
            function = output_function(question.source, question.on)
            if function.pieces <= MAX_DRAWN_PIECES:
                exhibits.append(Plot("The function", {f"{function.pieces} pieces": function}))
        if outcome.network and len(outcome.network.nodes) <= MAX_DRAWN_NODES:
            exhibits.append(Diagram("A network that computes it", outcome.network))
        words = f"{outcome.result.capitalize()}{f' in {at}' if at else ''}: {outcome.reason}."
        return Evidence(stated, proof, words, tuple(exhibits))

    def _give_account(self, inquiry: Inquiry) -> None:
        inquiry.account.tried.append("the bound from the graph, known constructions and the solver")
        inquiry.account.ran_out_of_time = self._range is None
        if self._range:
            inquiry.account.out_of_scope.append(
                "For all sizes at once, a network can be widened unless there is a side condition, "
                "and one hidden layer can be ruled out on the whole space."
            )


@dataclass(frozen=True)
class Represents(_AboutFunction):
    """Some network of the architecture has the same function as ``network``.

    ``network`` is a concrete graph, a file, or a formula in x or in x1, x2, ... If sizes are
    letters, the claim is about all their values that meet ``where``. With one input, only the
    interval ``on`` counts, and only the networks that meet the side condition ``given``.
    A ``construction`` is the network that the source gives, at the smallest size. If there is
    none, or it is wrong, the search for one takes up to ``timeout`` seconds:

        Represents("hat", "hat.json", "feedforward:3")
        Represents("norm", "abs(x1) + abs(x2)", "feedforward:w,inputs=2", where="w >= 4")
    """

    STATES = Computes
    VERB = "computes"

    _: KW_ONLY
    construction: Network | Graph | PathLike | None = None

    def check(self) -> None:
        super().check()
        _ = self._constructed

    @cached_property
    def _constructed(self) -> Network | None:
        """The construction, under the architecture's names if it has the same kinds of node."""
        if self.construction is None:
            return None
        network, wanted = read_function(self.construction), self._question.template.nodes
        if not isinstance(network, Network):
            raise InputError("a construction is a network, and not a formula")
        if [node.kind for node in network.nodes] != [node.kind for node in wanted]:
            return network
        pairs = zip(network.nodes, wanted, strict=True)
        return Network(tuple(node._replace(id=theirs.id) for node, theirs in pairs))

    def replays(self) -> list[Evidence]:
        if self._constructed is None:
            return []
        words = "The given construction belongs to the architecture and is exactly equal."
        return [self._as_constructed(self._constructed)._replace(words=words, exhibits=())]

    def evidence(self, inquiry: Inquiry) -> Rounds:
        if self._constructed:
            yield [self._as_constructed(self._constructed)]
        inquiry = inquiry.within(self.timeout)
        if self._range:
            outcomes = self._outcomes(self._range.members[:MEMBERS_TRIED], inquiry)
            yield from ([self._settling(o, member)] for member, o in outcomes if o.theorem)
        elif (seconds := inquiry.seconds_left()) and (
            outcome := decide(self._question, seconds)
        ).theorem:
            yield [self._settling(outcome, None)]
        self._give_account(inquiry)

    def _as_constructed(self, network: Network) -> Evidence:
        first = self._range.members[0] if self._range else None
        return self._settling(self._question.found(network), first)

    def _settling(self, outcome: Outcome, member: Member | None) -> Evidence:
        """What the answer for the architecture, or for one member, says of the claim."""
        assert outcome.theorem
        stated = self.statement() if outcome.network else Denial(self.statement())
        if member is None:
            return self._evidence(stated, Recorded(outcome.theorem["proof"]), outcome)
        proof: Proof = Conflict(outcome.theorem, values=member.values)
        if outcome.network:
            proof = Agreement(outcome.network, within=member.architecture)
        return self._evidence(stated, proof, outcome, str(member.architecture))


@dataclass(frozen=True)
class CannotRepresent(_AboutFunction):
    """No network of the architecture has the same function as ``network``, at any of its sizes.

    The arguments are those of `Represents`:

        CannotRepresent("one-layer", "max(0, x1, x2)", "feedforward:w,inputs=2")
    """

    STATES = CannotCompute
    VERB = "does not compute"

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry = inquiry.within(self.timeout)
        if self._range:
            yield from self._for_all_sizes(self._range, inquiry)
        elif seconds := inquiry.seconds_left():
            outcome = decide(self._question, seconds)
            if outcome.network:
                proof = Agreement(outcome.network)
                yield [self._evidence(Denial(self.statement()), proof, outcome)]
            elif outcome.theorem:
                yield [self._evidence(self.statement(), Conflict(outcome.theorem), outcome)]
        self._give_account(inquiry)

    def _for_all_sizes(self, scope: Range, inquiry: Inquiry) -> Rounds:
        """The function's bends, for one hidden layer. Then members that may compute it."""
        members, shape, width = scope.members, scope.members[0].architecture, 1
        if is_one_layer(shape):
            with suppress(StoppedError):
                width, _, lack = OneLayer(self._question.source, shape, inquiry.deadline).least()
                if lack:
                    outcome = Outcome("impossible", lack.reason)
                    yield [self._evidence(self.statement(), lack.theorem.proof, outcome)]
            if holds(scope.where, values := dict.fromkeys(scope.letters, width)):
                with suppress(InputError):
                    members = [Member(values, scope.family.at(values)), *members]
        # A larger member is likelier to compute it, so the sizes that are tried double.
        members = [member for member in members if member.architecture.widths[0] >= width]
        spread = [members[2**step - 1] for step in range(len(members).bit_length())]
        for member, outcome in self._outcomes([*spread[:1], *members[-1:], *spread[1:]], inquiry):
            if outcome.network:
                proof, name = Agreement(outcome.network, values=member.values), member.architecture
                yield [self._evidence(Denial(self.statement()), proof, outcome, str(name))]
