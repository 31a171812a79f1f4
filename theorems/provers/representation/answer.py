"""Whether an architecture can compute what a given network does."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple

from graphs.architecture import Architecture
from graphs.assign import assign, require_concrete, select_output, without_unused
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file, read_architecture, read_network
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import propagate
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.limits import MAX_SEARCH_EDGES, MAX_SEARCH_NEURONS, check_limit
from graphs.network import Free, Network
from graphs.partition.budget import Budget, StoppedError
from graphs.rationals import ZERO, Interval
from theorems.maxima.problem import Json
from theorems.provers.bounds import piece_bound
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

    @classmethod
    def read(
        cls, network: Network | Graph | PathLike, architecture: Graph | PathLike, on: Interval
    ) -> Question:
        """Check what a user gave."""
        source = select_output(concrete_network(network), None)
        if isinstance(architecture, str | os.PathLike):
            text = os.fspath(architecture)
            template = read_architecture(text)
            name = None if names_a_file(text) else str(Architecture.parse(text))
        else:
            from graphs.convert import from_graph

            template, name = from_graph(architecture, free=True), None
        for what, given in (("network", source), ("architecture", template)):
            for end in ("input", "output"):
                if (number := len(given.indices(end))) != 1:
                    raise InputError(
                        f"the {what} has {number} {end}s, and representation is decided for one "
                        "input and one output only"
                    )
        check_limit(len(template.nodes), MAX_SEARCH_NEURONS, "neurons for a search")
        edges = sum(len(node.sources) for node in template.nodes)
        check_limit(edges, MAX_SEARCH_EDGES, "edges for a search")
        identity(on)  # refuses an interval of no length
        return cls(source, template, name or to_node_link(template), on)

    def statement(self) -> Json:
        """That the answer is yes, in the verifier's terms."""
        ends = [None if end is None else str(end) for end in self.on]
        stated = {"architecture": self.architecture, "network": to_node_link(self.source)}
        return {"kind": "computes", **stated, **({} if self.on == LINE else {"on": ends})}

    def found(self, network: Network) -> Outcome:
        proof = {"rule": "same-function", "network": to_node_link(network)}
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
            {"rule": "too-many-pieces", "bound": {"statement": statement, "proof": proof}},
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
    on: Sequence[object] = LINE,
    timeout: float = 60,
) -> Representation:
    """Find parameters of an architecture that compute the same function, or prove there are none.

    Both have one input and one output. The architecture is a string, a file, or a graph with free
    parameters. With ``on=(low, high)`` only that interval counts.

    >>> from graphs import feedforward, parameters, substitute
    >>> pair = feedforward([2])
    >>> pair = substitute(pair, dict(zip(parameters(pair), range(1, 8))))
    >>> represent(pair, "linked:2").result, represent(pair, "feedforward:1").result
    ('found', 'impossible')
    """
    from graphs.convert import to_graph
    from graphs.operations import exact_interval
    from theorems.maxima.problem import certificate

    question = Question.read(network, architecture, exact_interval(on))
    result, reason, theorem, found, _ = decide(question, timeout)
    graph = to_graph(found) if found else None
    return Representation(result, reason, graph, certificate(theorem) if theorem else None)
