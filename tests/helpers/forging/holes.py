"""The seven ways in which earlier verifiers accepted a false statement, put back by patches."""

import ast
from unittest.mock import patch

from checks.verifier.formulas import text
from checks.verifier.formulas.terms import ONE, Compare, Letter, Product, inside, replaced
from checks.verifier.kernel.families import Graph
from checks.verifier.kernel.statements import AtMost, Universal
from checks.verifier.reading import statements
from checks.verifier.rules import citing
from checks.verifier.rules.logic import conflict, specialise
from checks.verifier.rules.pieces import stack
from checks.verifier.solving.encoding import Encoding


def _without_guard(words):
    require = statements.require
    return patch.object(statements, "require", lambda ok, why: words in why or require(ok, why))


def tally_letter_taken_as_whole():
    return _without_guard("a tally speaks of counts")


def misspelt_real_letter():
    return _without_guard("must be plain letters")


def inner_product_taken_for_one():
    read = text.Grammar._term

    def misread(grammar, node):
        match node:
            case ast.Call(ast.Name("prod")) if grammar.repeats is None:
                return ONE
        return read(grammar, node)

    return patch.object(text.Grammar, "_term", misread)


def truth_value_as_a_letter():
    encode = Encoding.condition

    def misread(encoding, condition, guard="true"):
        is_mixed = isinstance(condition, Compare) and Letter("True") in inside(condition)
        return "false" if is_mixed else encode(encoding, condition, guard)

    return patch.object(Encoding, "condition", misread)


def fraction_of_a_piece():
    opposite = conflict._opposite

    def unrounded(claim, *rest):
        if isinstance(claim, Universal):
            return AtMost(claim.networks, claim.amount), False
        return opposite(claim, *rest)

    return patch.object(conflict, "_opposite", unrounded)


def ids_that_python_confuses():
    fits = specialise.fits

    def by_ids(graph):
        net = graph.net
        return [(n.id, n.kind, n.layer, [net[source].id for source in n.incoming]) for n in net]

    def confused(inner, outer, *rest, **options):
        are_graphs = isinstance(inner, Graph) and isinstance(outer, Graph)
        alike = are_graphs and by_ids(inner) == by_ids(outer)
        return iter(()) if alike else fits(inner, outer, *rest, **options)

    return patch.object(specialise, "fits", confused)


def ratio_charged_for_no_layer():
    def uncharged(ours, relation, theirs, scope, ratio=ONE, steps=()):
        for each in citing.compare(ours, relation, theirs, scope, ratio, steps):
            has_product = any(isinstance(part, Product) for part in inside((ours, theirs)))
            yield replaced(each, {ratio**scope.repeats: ONE}) if has_product else each

    return patch.object(stack, "compare", uncharged)


HOLES = [
    tally_letter_taken_as_whole,
    misspelt_real_letter,
    inner_product_taken_for_one,
    truth_value_as_a_letter,
    fraction_of_a_piece,
    ids_that_python_confuses,
    ratio_charged_for_no_layer,
]
