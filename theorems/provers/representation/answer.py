"""Whether an architecture can compute a given function."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from graphs.assign import assign, without_unused
from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.formats.files import names_a_file
from graphs.functions.evaluate import propagate
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.network import Free, Network
from graphs.partition.budget import Budget, StoppedError
from graphs.rationals import ZERO, Interval
from theorems.language.encoding import Json
from theorems.language.families import Family
from theorems.language.terms import Letter
from theorems.maxima.problem import certificate
from theorems.provers.bounds import piece_bound
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import NO_CONDITION
from theorems.provers.conditions.reading import read_on
from theorems.provers.representation.conditioned import Fit
from theorems.provers.representation.fitting import built_networks
from theorems.provers.representation.functions import Function
from theorems.provers.representation.local import telling_point
from theorems.provers.representation.one_layer import WIDTH, Lack, OneLayer, is_one_layer
from theorems.provers.representation.plans import hidden_layers, identity
from theorems.provers.representation.probing import FIRST_SLICE, Prober
from theorems.provers.representation.proofs import Conflict
from theorems.provers.representation.question import TOO_LARGE, Outcome, Question, Result
from theorems.provers.representation.several_inputs import Fitting

if TYPE_CHECKING:
    from graphs.convert import Graph


def answer(
    function: Function, architecture: Graph | PathLike, on: Interval, given: object, seconds: float
) -> Outcome:
    """Decide what a user asks. If the width of one hidden layer is a letter, find the least."""
    family = None if given or on != LINE else _of_any_width(architecture)
    if family is None:
        return decide(Question.read(function, architecture, on, given), seconds)
    _check(seconds)
    (letter,) = family.letters()
    question = Question.read(function, str(shape := family.at({letter: 1})), on)
    with suppress(StoppedError):
        return _narrowest(question, OneLayer(question.source, shape, time.monotonic() + seconds))
    return Outcome("unknown", f"not settled in {seconds:g} s")


def _narrowest(question: Question, layer: OneLayer) -> Outcome:
    width, network, lack = layer.least()
    if network:
        narrowest = replace(layer.shape, widths=(width,))
        question = replace(question, template=narrowest.network(), architecture=str(narrowest))
        return _compared(question, network, layer.deadline)._replace(
            reason=f"a network that is exactly equal, of the least width {width}",
            by_solver=True,
            narrower=lack.theorem.json() if lack else None,
        )
    if lack and lack.least is None:
        return Outcome("impossible", lack.reason, lack.theorem.json(), by_solver=True)
    return Outcome("unknown", "the least width is not known for this kind of layer")


def _of_any_width(architecture: Graph | PathLike) -> Family | None:
    """The architecture, if it is one hidden layer whose only letter is its width."""
    if not isinstance(architecture, str) or names_a_file(architecture):
        return None
    family = Family.parse(architecture)
    width, letters = family.widths[0], family.letters()
    is_open = isinstance(width, Letter) and family.sizes.count(width) == len(letters) == 1
    return family if is_open and is_one_layer(family.at({letters[0]: 2})) else None


def _check(seconds: float) -> None:
    if not seconds > 0:
        raise InputError("the time limit must be a positive number of seconds")


def decide(question: Question, seconds: float) -> Outcome:
    """Try bounds from the graph, then known constructions, then the solver."""
    _check(seconds)
    deadline = time.monotonic() + seconds
    with suppress(StoppedError):
        if question.inputs == 1:
            return _with_one_input(question, deadline)
        return _in_one_layer(question, deadline) or Fitting(question, deadline).outcome()
    return Outcome("unknown", f"not settled in {seconds:g} s")


def _with_one_input(question: Question, deadline: float) -> Outcome:
    poll = Budget(timeout=deadline - time.monotonic()).check

    def function_of(network: Network) -> PiecewiseLinear:
        return propagate(network, [identity(question.on)], poll)[0]

    target, template = function_of(question.source), question.template
    if question.given:
        return _under_condition(question, target, deadline)
    if target.pieces > (bound := piece_bound(template)):
        return question.too_many(target.pieces, bound, {"rule": "forms"})
    for network in built_networks(question.source, target, template, poll):
        if function_of(network) == target:
            return question.found(network)
    outcome = _in_one_layer(question, deadline) or _search(question, target, deadline)
    if outcome.network and function_of(outcome.network) != target:
        raise RuntimeError("the solver's network is not the function")
    return outcome


def _in_one_layer(question: Question, deadline: float) -> Outcome | None:
    """The answer by the function's bends, if the architecture has one plain hidden layer."""
    if not ((shape := question.named) and is_one_layer(shape)):
        return None
    width = shape.widths[0]
    match OneLayer(question.source, shape, deadline).at(width):
        case Network() as network:
            return _compared(question, network, deadline)
        case Lack(_, reason, theorem) if question.on == LINE:
            proof = Conflict(theorem.cited({WIDTH.name: width}))
            return question.impossible(reason, proof.json())._replace(by_solver=True)
    return None


def _compared(question: Question, network: Network, deadline: float) -> Outcome:
    """The answer that a network is found, once it is seen to be the function."""
    budget = Budget(timeout=deadline - time.monotonic())
    if telling_point(question.source, network, budget, Random(0)):
        raise RuntimeError("the network of the function's hinges is not the function")
    return question.found(network)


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
    return Outcome("unknown", TOO_LARGE)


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
    network: Function,
    architecture: Graph | PathLike,
    *,
    on: object = LINE,
    given: object = None,
    timeout: float = 60,
) -> Representation:
    """Find parameters of an architecture that compute the same function, or prove there are none.

    The function is a graph, a file, or a formula in x or in x1, x2, ... The architecture is a
    string, a file, or a graph with free parameters. If the width of its one hidden layer is a
    letter, the least width is found. With one input, only the interval ``on=(low, high)`` counts,
    and only the networks that meet the side condition ``given``.

    >>> from graphs import feedforward, parameters, substitute
    >>> pair = feedforward([2])
    >>> pair = substitute(pair, dict(zip(parameters(pair), range(1, 8))))
    >>> represent(pair, "linked:2").result, represent(pair, "feedforward:1").result
    ('found', 'impossible')
    >>> represent("max(0, x1, x2)", "feedforward:3,2,inputs=2").result
    'found'
    """
    from graphs.convert import to_graph

    result, reason, theorem, found, *_ = answer(network, architecture, read_on(on), given, timeout)
    graph = to_graph(found) if found else None
    return Representation(result, reason, graph, certificate(theorem) if theorem else None)
