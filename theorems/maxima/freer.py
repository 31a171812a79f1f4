"""A bound on an architecture holds when its weights are tied, or must meet a condition."""

from collections import Counter
from functools import partial
from itertools import count

from graphs.architecture import KINDS, Architecture
from graphs.formats.nodelink import to_node_link
from graphs.network import Free, Network, Value
from theorems.maxima.driver import Verify
from theorems.maxima.problem import Json, Problem, certificate, pieces_of


def untied(problem: Problem) -> Problem | None:
    """The problem with a parameter of its own in each place of a shared one. None if none is."""
    numbers = count()

    def own(value: Value) -> Value:
        return Free(f"p{next(numbers)}") if isinstance(value, Free) else value

    nodes = problem.network.nodes
    network = Network(
        tuple(n._replace(bias=own(n.bias), weights=tuple(map(own, n.weights))) for n in nodes)
    )
    if next(numbers) == len(problem.network.free_parameters()):
        return None
    widths = tuple(Counter(node.layer for node in nodes if node.kind == "relu").values())
    for named in (Problem.named(Architecture(kind, widths)) for kind in KINDS if widths):
        if to_node_link(named.network) == to_node_link(network):
            return named  # whose search knows more
    return Problem(network)


def carried(bound: Json, problem: Problem) -> Json:
    """A bound on a freer problem, as one on this."""
    lemma = {key: bound[key] for key in ("statement", "proof")}
    proof = {"rule": "specialise", "cases": [{"lemma": lemma}]}
    return problem.theorem("at-most", pieces_of(bound), proof)


def verifying_carried(freer: Problem, problem: Problem, verify: Verify | None) -> Verify | None:
    """A check for the freer search, which takes its bounds in the form that would be reported."""
    return verify and partial(_as_carried, freer.stated, problem, verify)


def _as_carried(freer: Json, problem: Problem, verify: Verify, theorem: Json) -> None:
    statement = theorem["statement"]
    is_bound = (statement["kind"], statement["architecture"]) == ("at-most", freer)
    verify(certificate(carried(theorem, problem)) if is_bound else theorem)
