"""No sampled or annealed network lies above a bound that the verifier accepts."""

from random import Random

import pytest
from certificates import accepts
from random_regions import architecture, named, sampled

from graphs.architecture import Architecture
from theorems.maxima.problem import pieces_of
from theorems.maxima.regional import Regional
from theorems.provers.bounds import region_bounds
from theorems.provers.regions.ranks import rank_bound
from theorems.provers.regions.search import RegionSearch
from theorems.provers.regions.signs import bound_by_signs
from theorems.provers.regions.witness import recounted


def best_found(random, network, steps):
    search = RegionSearch(network, False, 10**4, seed=0)
    for _ in range(steps):
        search.step()
    counts = [recounted(sampled(random, network, size), False) for size in (1, 1, 2, 50)]
    return max(each.regions for each in [search.best, *counts])


@pytest.mark.parametrize("seed", range(60))
def test_fact_ranks(seed):
    random = Random(seed)
    network = architecture(random, random.randint(2, 6))
    bound = Regional(network).by_ranks()
    assert best_found(random, network, 3) <= min(pieces_of(bound), *region_bounds(network).values())
    assert accepts(bound)
    bound["statement"]["pieces"] -= 1
    assert not accepts(bound)


@pytest.mark.parametrize("seed", range(30))
def test_fact_open_patterns(seed):
    """The least bound from signs is verified, and holds of networks that are not generic too."""
    random = Random(seed)
    while len((network := architecture(random, random.randint(3, 4))).indices("relu")) > 4:
        pass
    problem, goal = Regional(network), 1
    while (
        goal < 2 ** len(network.indices("relu"))
        and not (outcome := bound_by_signs(network, goal, 60)).proof
    ):
        goal = outcome.allow
    assert best_found(random, network, 4) <= goal
    if goal < 2 ** len(network.indices("relu")):
        assert accepts(problem.theorem("at-most", goal, outcome.proof.json()))
        assert not accepts(problem.theorem("at-most", goal - 1, outcome.proof.json()))


@pytest.mark.parametrize("seed", range(20))
def test_the_tally_of_plain_layers_is_serras_bound(seed):
    random = Random(seed)
    widths = tuple(random.randint(1, 7) for _ in range(random.randint(1, 5)))
    network = Architecture("feedforward", widths, inputs=(inputs := random.randint(2, 6))).network()
    assert rank_bound(network, inputs) == region_bounds(network)["serra"]


@pytest.mark.parametrize("seed", range(25))
def test_a_witness_proves_its_exact_count_of_linear_regions(seed):
    random = Random(seed)
    each = named(random, random.randint(2, 5))
    problem = Regional(each.network(), each, linear=True)
    network, regions = recounted(sampled(random, problem.network, random.choice([1, 2])), True)
    assert accepts(problem.attains(regions, network))
    assert not accepts(problem.attains(regions + 1, network))
