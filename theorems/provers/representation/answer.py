"""Whether an architecture can compute what a given network does."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple

from graphs.architecture import Architecture
from graphs.assign import assign, require_concrete, select_output, without_unused
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file, read_network
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import propagate
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.limits import MAX_SEARCH_EDGES, MAX_SEARCH_NEURONS, check_limit
from graphs.network import Free, Network
from graphs.partition.budget import Budget, StoppedError
from graphs.rationals import ZERO, Interval
from theorems.maxima.problem import Json
from theorems.provers.bounds import piece_bound
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import NO_CONDITION, Given
from theorems.provers.conditions.reading import read_declared, read_given, read_on
from theorems.provers.representation.conditioned import Fit
from theorems.provers.representation.fitting import built_networks
from theorems.provers.representation.plans import hidden_layers, identity
from theorems.provers.representation.probing import Prober

if TYPE_CHECKING:
    from graphs.convert import Graph

Result = Literal["found", "impossible", "unknown"]

FIRST_SLICE = 0.4  # seconds for each method in the first round


class Outcome(NamedTuple):
    """``theorem`` supports either answer, and ``network`` is set when found."""

    result: Result
    reason: str
    theorem: Json | None = None
    network: Network | None = None
    by_solver: bool = False


@dataclass(frozen=True)
class Question:
    """Does the ``template``, which a statement calls ``architecture``, compute the ``source``?"""

    source: Network
    template: Network
    architecture: Json
    on: Interval = LINE
    given: Given = NO_CONDITION

    @classmethod
    def read(
        cls,
        network: Network | Graph | PathLike,
        architecture: Graph | PathLike,
        on: Interval,
        given: object = None,
    ) -> Question:
        """Check what a user gave."""
        source = select_output(concrete_network(network), None)
        template, declared = read_declared(architecture)
        name, condition = None, read_given([*declared, given])
        if isinstance(architecture, str | os.PathLike) and not names_a_file(
            os.fspath(architecture)
        ):
            name = str(Architecture.parse(os.fspath(architecture)))
        for what, graph in (("network", source), ("architecture", template)):
            for end in ("input", "output"):
                if (number := len(graph.indices(end))) != 1:
                    raise InputError(
                        f"the {what} has {number} {end}s, and representation is decided for one "
                        "input and one output only"
                    )
        check_limit(len(template.nodes), MAX_SEARCH_NEURONS, "neurons for a search")
        edges = sum(len(node.sources) for node in template.nodes)
        check_limit(edges, MAX_SEARCH_EDGES, "edges for a search")
        identity(on)  # refuses an interval of no length
        Constrained(template, condition, on)  # refuses names that the architecture has not
        stated = name or to_node_link(template, named=bool(condition))
        return cls(source, template, stated, on, condition)

    def statement(self) -> Json:
        """That the answer is yes, in the verifier's terms."""
        stated = {"architecture": self.architecture, "network": to_node_link(self.source)}
        return {
            "kind": "computes",
            **stated,
            **Constrained(self.template, self.given, self.on).stated,
        }

    def found(self, network: Network) -> Outcome:
        proof = {"rule": "evaluate", "network": to_node_link(network)}
        theorem = {"statement": self.statement(), "proof": proof}
        return Outcome("found", "a network that is exactly equal", theorem, network)

    def impossible(self, reason: str, proof: Json) -> Outcome:
        return Outcome(
            "impossible",
            reason,
            {"statement": {"kind": "not", "of": self.statement()}, "proof": proof},
        )

    def too_many(self, pieces: int, bound: int, proof: Json) -> Outcome:
        statement = {"kind": "at-most", "architecture": self.architecture, "pieces": bound}
        return self.impossible(
            f"the function has {pieces} pieces, and the architecture at most {bound}",
            {"rule": "conflict", "lemma": {"statement": statement, "proof": proof}},
        )


def concrete_network(network: Network | Graph | PathLike) -> Network:
    """A network without free parameters, from a graph or a file."""
    if isinstance(network, str | os.PathLike):
        return read_network(network)
    if not isinstance(network, Network):
        from graphs.convert import from_graph

        network = from_graph(network)
    require_concrete(network)
    return network


def decide(question: Question, seconds: float) -> Outcome:
    """Try the bound from the graph, then known constructions, then the solver."""
    if not seconds > 0:
        raise InputError("the time limit must be a positive number of seconds")
    deadline, poll = time.monotonic() + seconds, Budget(timeout=seconds).check

    def function_of(network: Network) -> PiecewiseLinear:
        return propagate(network, [identity(question.on)], poll)[0]

    with suppress(StoppedError):
        target, template = function_of(question.source), question.template
        if question.given:
            return _under_condition(question, target, deadline)
        if target.pieces > (bound := piece_bound(template)):
            return question.too_many(target.pieces, bound, {"rule": "forms"})
        for network in built_networks(question.source, target, template, poll):
            if function_of(network) == target:
                return question.found(network)
        outcome = _search(question, target, deadline)
        if outcome.network and function_of(outcome.network) != target:
            raise RuntimeError("the solver's network is not the function")
        return outcome
    return Outcome("unknown", f"not settled in {seconds:g} s")


def _under_condition(question: Question, target: PiecewiseLinear, deadline: float) -> Outcome:
    """The question without its condition, and the methods that use the condition, in turns."""
    fit = Fit(Constrained(question.template, question.given, question.on), target)
    free = Outcome("unknown", "not asked yet")
    for turn in count():
        if (seconds := min(deadline - time.monotonic(), FIRST_SLICE * 2.0**turn)) <= 0:
            raise StoppedError
        if free.result == "unknown":
            free = decide(replace(question, given=NO_CONDITION), 2 * seconds)
            if free.network:
                fit.adapt(free.network)
        if free.result == "impossible":
            proof = {"rule": "conflict", "lemma": free.theorem}
            return question.impossible(free.reason, proof)._replace(by_solver=free.by_solver)
        if fit.is_open():
            fit.work(seconds, deadline)
        if fit.network:
            return question.found(fit.network)
        if tree := fit.tree.proof():
            reason = "no real parameters that meet the condition give the function"
            return question.impossible(reason, tree)._replace(by_solver=True)
        if not fit.is_open() and (free.network or turn > 2):
            break
    return Outcome("unknown", "no network that was found meets the condition, and z3 cannot decide")


def _search(question: Question, target: PiecewiseLinear, deadline: float) -> Outcome:
    """The solver on the architecture and on its narrower parts, and the case tree, in turns."""
    from theorems.provers.case_trees.engine import prove_at_most

    template, pieces = question.template, target.pieces
    whole = Prober(template, target)
    parts = [Prober(part, target) for part in _narrower(template) if piece_bound(part) >= pieces]
    counting = pieces > 2

    def share(turn: int) -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise StoppedError
        return min(left, FIRST_SLICE * 2.0**turn)

    for turn in count():
        probers = [p for p in (*parts, whole) if p.worth_trying()]
        for prober in probers:
            prober.work(share(turn))
            if prober.found is not None:
                zeros = dict.fromkeys(template.free_parameters(), ZERO)
                return question.found(assign(template, zeros | prober.found))
        if whole.proof:
            reason = "no real parameters give the function's line on each of its pieces"
            return question.impossible(reason, whole.proof)._replace(by_solver=True)
        if counting:
            started, allowed = time.monotonic(), share(turn)
            proof, example = prove_at_most(template, pieces - 1, allowed)
            if proof:
                return question.too_many(pieces, pieces - 1, proof)._replace(by_solver=True)
            counting = not example and time.monotonic() - started > allowed / 2
        if not probers and not counting:
            break
    return Outcome("unknown", "no known construction fits, and it is too large for the solver")


def _narrower(template: Network) -> Iterator[Network]:
    """The architecture with only the first 2 or 3 ReLUs of each layer in use."""
    layers = [[i for i in at if template.nodes[i].kind == "relu"] for at in hidden_layers(template)]
    for width in range(2, min(4, max(map(len, layers), default=0))):
        idle = {index for layer in layers for index in layer[width:]}
        edges = (edge for n in template.nodes for edge in zip(n.sources, n.weights, strict=True))
        cut = {weight: ZERO for at, weight in edges if at in idle and isinstance(weight, Free)}
        yield without_unused(assign(template, cut))


class Representation(NamedTuple):
    """``network`` is set when found. ``certificate`` supports either answer."""

    result: Result
    reason: str
    network: Graph | None
    certificate: Json | None


def represent(
    network: Graph | PathLike,
    architecture: Graph | PathLike,
    *,
    on: object = LINE,
    given: object = None,
    timeout: float = 60,
) -> Representation:
    """Find parameters of an architecture that compute the same function, or prove there are none.

    Both have one input and one output. The architecture is a string, a file, or a graph with free
    parameters. With ``on=(low, high)`` only that interval counts, and with ``given`` only the
    networks of the architecture that meet that side condition.

    >>> from graphs import feedforward, parameters, substitute
    >>> pair = feedforward([2])
    >>> pair = substitute(pair, dict(zip(parameters(pair), range(1, 8))))
    >>> represent(pair, "linked:2").result, represent(pair, "feedforward:1").result
    ('found', 'impossible')
    """
    from graphs.convert import to_graph
    from theorems.maxima.problem import certificate

    question = Question.read(network, architecture, read_on(on), given)
    result, reason, theorem, found, _ = decide(question, timeout)
    graph = to_graph(found) if found else None
    return Representation(result, reason, graph, certificate(theorem) if theorem else None)
