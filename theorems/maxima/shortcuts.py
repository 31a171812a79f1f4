"""Upper bounds that take no search: from the graph, and from bounds on runs of layers."""

from collections.abc import Mapping

from graphs.activations import RELU
from graphs.architecture import Architecture
from theorems.maxima.problem import Json, Problem, layers_of, pieces_of
from theorems.provers.bounds import piece_bound

Known = Mapping[Architecture, Json]


def from_the_graph(problem: Problem) -> Json:
    """Count forms. An activation bends less often than the ReLUs that spell it out can switch."""
    if problem.architecture and problem.architecture.activation != RELU:
        from theorems.maxima.families import family_bounds

        return min(family_bounds(problem), key=pieces_of)
    return problem.theorem("at-most", piece_bound(problem.network), {"rule": "forms"})


def best_shortcut(problem: Problem, known: Known) -> Json:
    """The least bound that follows at once from the graph and the known theorems."""
    theorems = [from_the_graph(problem)]
    if named := problem.architecture:
        theorems += [known[named]] if named in known else []
        pieces, lemmas = _best_product(named, known)
        proof = {"rule": "stack", "parts": [{"lemma": lemma} for lemma in lemmas]}
        theorems.append(problem.theorem("at-most", pieces, proof))
    return min(theorems, key=pieces_of)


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
