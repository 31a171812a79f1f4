"""The claim that an architecture computes one given function."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from graphs.convert import Graph
from graphs.disk import PathLike
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE, interval_text
from graphs.network import Network
from theorems.claim import Claim, Evidence, Inquiry, Rounds, check_timeout
from theorems.exhibits import Diagram, Exhibit, Plot
from theorems.language.families import Family
from theorems.language.proofs import Recorded
from theorems.language.statements import Computes, Denial
from theorems.provers.conditions.reading import read_on
from theorems.provers.representation.answer import Outcome, Question, concrete_network, decide

MAX_DRAWN_NODES = 30
MAX_DRAWN_PIECES = 500


@dataclass(frozen=True)
class Represents(Claim):
    """Some network of the architecture has the same function as ``network``.

    ``network`` is a concrete graph or a file. With ``on=(low, high)`` only that interval counts,
    and with ``given`` only the networks of the architecture that meet that side condition.
    A ``construction`` is the network that the source gives. If there is none, or it is wrong,
    the search for one takes up to ``timeout`` seconds:

        Represents("hat", "hat.json", "feedforward:3")
    """

    network: Network | Graph | PathLike
    architecture: Graph | PathLike
    _: KW_ONLY
    on: object = LINE
    given: object = None
    construction: Network | Graph | PathLike | None = None
    timeout: float = 20

    def check(self) -> None:
        check_timeout(self.timeout)
        _ = self._question, self._constructed

    @cached_property
    def _question(self) -> Question:
        return Question.read(self.network, self.architecture, read_on(self.on), self.given)

    @cached_property
    def _constructed(self) -> Network | None:
        """The construction, under the architecture's names if it has the same kinds of node."""
        if self.construction is None:
            return None
        network, wanted = concrete_network(self.construction), self._question.template.nodes
        if [node.kind for node in network.nodes] != [node.kind for node in wanted]:
            return network
        pairs = zip(network.nodes, wanted, strict=True)
        return Network(tuple(node._replace(id=theirs.id) for node, theirs in pairs))

    def statement(self) -> Computes:
        question = self._question
        name = question.architecture
        architecture = Family.parse(name) if isinstance(name, str) else question.template
        on = None if question.on == LINE else question.on
        return Computes(architecture, question.source, on, question.given.text or None)

    def words(self) -> str:
        name, on = self._question.architecture, self._question.on
        subject = name if isinstance(name, str) else "The given architecture"
        subject += f", given {self._question.given.text}," if self._question.given else ""
        where = "the whole line" if on == LINE else interval_text(on)
        return self.text or f"{subject} computes the given function on {where}."

    def replays(self) -> list[Evidence]:
        if self._constructed is None:
            return []
        words = "The given construction belongs to the architecture and is exactly equal."
        return [
            self._evidence(self._question.found(self._constructed))._replace(
                words=words, exhibits=()
            )
        ]

    def evidence(self, inquiry: Inquiry) -> Rounds:
        if self._constructed:
            yield [self._evidence(self._question.found(self._constructed))]
        seconds = inquiry.seconds_left(self.timeout)
        if seconds and (outcome := decide(self._question, seconds)).theorem:
            yield [self._evidence(outcome)]
        inquiry.account.tried.append("the bound from the graph, known constructions and the solver")
        inquiry.account.ran_out_of_time = True

    def _evidence(self, outcome: Outcome) -> Evidence:
        function = output_function(self._question.source, self._question.on)
        exhibits: list[Exhibit] = []
        if function.pieces <= MAX_DRAWN_PIECES:
            exhibits.append(Plot("The function", {f"{function.pieces} pieces": function}))
        if outcome.network and len(outcome.network.nodes) <= MAX_DRAWN_NODES:
            exhibits.append(Diagram("A network that computes it", outcome.network))
        words = f"{outcome.result.capitalize()}: {outcome.reason}."
        statement = self.statement() if outcome.result == "found" else Denial(self.statement())
        assert outcome.theorem
        return Evidence(statement, Recorded(outcome.theorem["proof"]), words, tuple(exhibits))
