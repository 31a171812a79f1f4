"""What a user states is honoured or refused."""

import pytest
import sympy

from checks.verifier import Invalid, certificate, verify
from graphs import InputError, feedforward, parameters, substitute
from theorems import AtMost, search


def test_a_product_over_unrolled_layers_takes_no_free_ratio():
    one_neuron = {"kind": "at-most", "architecture": "feedforward:1", "pieces": 2}
    lemma = {"statement": one_neuron, "proof": {"rule": "forms"}}
    false = {"architecture": "feedforward:1,layers=1", "pieces": "2*prod(1/w_i)"}
    statement = one_neuron | false | {"where": "w_i == 2"}
    proof = {"rule": "product", "ratio": 2, "lemmas": [lemma]}
    with pytest.raises(Invalid):
        verify(certificate({"statement": statement, "proof": proof}))


def declaring(assumption):
    free = feedforward([2, 2])
    weight = parameters(free)[0]
    return weight.name, substitute(free, {weight: sympy.Symbol(weight.name, **{assumption: True})})


@pytest.mark.parametrize(
    ("assumption", "condition"),
    [("positive", "{} > 0"), ("integer", "integer({})"), ("nonzero", "{} != 0")],
)
def test_an_assumption_on_a_symbol_is_part_of_the_statement(assumption, condition):
    name, graph = declaring(assumption)
    assert AtMost("bound", graph, pieces=5).statement().given == condition.format(name)


def test_an_assumption_that_no_condition_can_say_is_refused():
    name, graph = declaring("rational")
    for ask in (lambda: AtMost("bound", graph, pieces=5), lambda: search(graph, 7)):
        with pytest.raises(InputError, match=f"{name} is declared rational"):
            ask()
