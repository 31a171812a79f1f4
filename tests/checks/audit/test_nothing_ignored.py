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


@pytest.mark.parametrize("assumption", ["positive", "integer", "nonzero", "rational"])
def test_an_assumption_on_a_symbol_is_not_dropped(assumption):
    free = feedforward([2, 2])
    weight = parameters(free)[0]
    graph = substitute(free, {weight: sympy.Symbol(weight.name, **{assumption: True})})
    for ask in (lambda: AtMost("bound", graph, pieces=5), lambda: search(graph, 7)):
        with pytest.raises(InputError, match=f"{weight.name} is declared {assumption}"):
            ask()
