"""Upper bounds that take no search: from the graph, and from bounds on runs of layers."""

from collections.abc import Mapping

from graphs.activations import RELU
from graphs.architecture import Architecture
from theorems.maxima.problem import Json, Problem, layers_of, pieces_of, stating
from theorems.provers.bounds import piece_bound

Known = Mapping[Architecture, Json]


def from_the_graph(problem: Problem) -> Json:
    if problem.architecture and problem.architecture.activation != RELU:
        return _by_whole_neurons(problem, problem.architecture)
    return problem.theorem("at-most", piece_bound(problem.network), {"rule": "forms"})


def _by_whole_neurons(problem: Problem, named: Architecture) -> Json:
    """An activation bends less often than the ReLUs that spell it out can switch."""
    from theorems.language.families import Family
    from theorems.language.terms import TRUE
    from theorems.language.values import value
    from theorems.provers.counting import upper
    from theorems.provers.counting.ranges import Range

    theorems = [bound.theorem for bound in upper.bounds(Range(Family.of(named), TRUE))]
    counts = [(int(value(each.statement.pieces, {})), each.proof.json()) for each in theorems]
    return problem.theorem("at-most", *min(counts, key=lambda count: count[0]))


def best_shortcut(problem: Problem, known: Known) -> Json:
    """The least bound that follows at once from the graph and the known theorems."""
    theorems = [from_the_graph(problem)]
    if named := problem.architecture:
        theorems += [known[named]] if named in known else []
        pieces, lemmas = _best_product(named, known)
        theorems.append(problem.theorem("at-most", pieces, {"rule": "product", "lemmas": lemmas}))
        if {*named.widths, *named.chains} == {2} and named.activation == RELU:
            theorems.append(_linked_pairs(problem, len(named.widths)))
    return min(theorems, key=pieces_of)


def _linked_pairs(problem: Problem, layers: int) -> Json:
    """Of the 4 pieces that a linked pair can make of one, only 3 can split again."""
    pieces = (3 ** (layers + 1) - 1) // 2
    proof = {"rule": "live-pieces", "neuron": "j", "group": "j * (j + 1) / 2"}
    lemma = stating(f"linked:2,layers={layers}", "at-most", pieces, proof)
    return problem.theorem("at-most", pieces, {"rule": "product", "lemmas": [lemma]})


def _best_product(architecture: Architecture, known: Known) -> tuple[int, list[Json]]:
    """The cheapest way to cover the layers with known runs and single layers."""
    lengths = sorted({1, *(len(run.widths) for run in known)}, reverse=True)
    best: list[tuple[int, list[Json]]] = [(1, [])]
    for end in range(1, len(architecture.widths) + 1):
        options = []
        for start in (end - length for length in lengths if length <= end):
            run = layers_of(architecture, slice(start, end))
            if run in known or end - start == 1:
                lemma = known.get(run) or from_the_graph(Problem.named(run))
                options.append((best[start][0] * pieces_of(lemma), [*best[start][1], lemma]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1]
