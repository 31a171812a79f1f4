"""Proofs of format version 1, translated rule by rule. Statements are the same in both versions."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from checks.verifier.errors import require
from checks.verifier.formulas.terms import Condition, Letter, Term, all_of, substitute, term
from checks.verifier.formulas.text import Grammar, written
from checks.verifier.formulas.values import value, whole
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.statements import Ranging
from checks.verifier.reading.networks import read_family, read_network
from checks.verifier.reading.statements import read_statement
from checks.verifier.rules.citing import Block
from checks.verifier.rules.pieces.forms import DONE, LIVE, PIECES, bends
from checks.verifier.rules.pieces.iterate import Corner, corners_after, corners_of

Json: TypeAlias = Any
_PLAIN = Grammar()


def _keep(proof: Json, *keys: str) -> Json:
    return {key: proof[key] for key in keys if key in proof}


def _theorem(old: Json) -> Json:
    """A lemma, with the formulas that it is cited at."""
    return _keep(old, "statement", "at") | {"proof": upgraded_proof(old["statement"], old["proof"])}


def _family(statement: Json) -> Family:
    return read_family(statement["architecture"])[0]


def _claim(statement: Json) -> Ranging:
    claim = read_statement(statement)
    if not isinstance(claim, Ranging):
        raise TypeError("expected a claim")
    return claim


def _whatever_where_says(statement: Json, proof: Json) -> Json:
    """These rules did not read ``where``. What they show without it holds with it."""
    if "where" not in statement:
        return proof
    plain = {key: part for key, part in statement.items() if key != "where"}
    return {"rule": "specialise", "cases": [{"lemma": {"statement": plain, "proof": proof}}]}


def _witness(statement: Json, proof: Json) -> Json:
    return _whatever_where_says(statement, {"rule": "evaluate", "network": proof["network"]})


def _live_pieces(statement: Json, _proof: Json) -> Json:
    family = _family(statement)
    (run,) = family.runs
    forms = whole(bends(family, run))
    live = min(forms + 1, 2 ** whole(run.width) - 1)
    invariant = LIVE.equals(term(live) ** DONE)
    if live > 1:
        invariant &= PIECES.equals((term(live) ** DONE - 1) * forms / (live - 1) + 1)
    return {"rule": "forms", "sharp": True, "invariant": written(invariant)}


def _product(statement: Json, proof: Json) -> Json:
    """Blocks of d layers become a case for each remainder of the depth."""
    head = [{"lemma": _theorem(each)} for each in proof.get("lemmas", [])]
    repeated = [_theorem(each) for each in proof.get("repeated", [])]
    family = _family(statement)
    if len(repeated) <= 1:
        tail = [{"lemma": each, "times": written(family.repeats)} for each in repeated]
        return {"rule": "stack", "parts": head + tail, **_keep(proof, "ratio")}
    claim, blocks, before = _claim(statement), Letter("whole_blocks"), len(family.runs) - 1
    start, _, end = statement["architecture"].partition("layers=")
    name, comma, options = end.partition(",")
    cases = []
    for rest in range(len(repeated)):
        depth: dict[str, Term] = {name.strip(): blocks * len(repeated) + (before + rest)}
        where: Condition = substitute(claim.where, depth) & (blocks >= 0)
        amount = Grammar(repeats=family.repeats).term(statement["pieces"])
        lemma = statement | {
            "architecture": f"{start}layers={written(depth[name.strip()])}{comma}{options}",
            "pieces": written(substitute(amount, depth)),
            "where": written(where),
        }
        parts = [*head, {"lemma": repeated[-1], "times": blocks.name}]
        parts += [{"lemma": repeated[rest - 1]}] if rest else []
        cited = {
            "statement": lemma,
            "proof": {"rule": "stack", "parts": parts},
            "at": {blocks.name: written((family.repeats - rest) / len(repeated))},
        }
        cases.append(
            {"when": written((family.repeats % len(repeated)).equals(rest)), "lemma": cited}
        )
    return {"rule": "specialise", "cases": cases}


def _orbit(statement: Json, proof: Json) -> Json:
    """After the first block, each count of corners is a constant plus a multiple of a power."""
    start, block = (
        Block(_family(each), read_network(each["network"]))
        for each in (proof["start"], proof["block"])
    )
    tallies, function = [corners_of(start.function())], block.function()
    for _ in range(2):
        after: Counter[Corner] = Counter()
        for corner, count in tallies[-1].items():
            after.update({new: n * count for new, n in corners_after(corner, function).items()})
        tallies.append(after)
    first, one, two = tallies
    growth, corners = Fraction(str(proof["growth"])), sorted(first | one | two)
    require(growth > 1, "the block does not reproduce its corners")
    gained = (term(growth) ** (DONE - 1) - 1) / (growth - 1)
    counts = [(Letter(f"_c{n}"), corner) for n, corner in enumerate(corners, 1)]
    at_first = all_of(DONE.equals(0), *(count.equals(first[c]) for count, c in counts))
    later = all_of(
        DONE >= 1, *(count.equals(gained * (two[c] - one[c]) + one[c]) for count, c in counts)
    )
    return _keep(proof, "start", "block") | {
        "rule": "iterate",
        "times": written(_family(statement).repeats - start.architecture.depth()),
        "corners": [[*map(str, corner)] for corner in corners],
        "invariant": written(at_first | later),
    }


def _separation(_statement: Json, proof: Json) -> Json:
    lemmas = {key: _theorem(proof[key]) for key in ("bound", "ceiling") if key in proof}
    return proof | lemmas | {"members": [*map(_theorem, proof["members"])]}


def _link_pairs(_statement: Json, proof: Json) -> Json:
    cases = [_keep(case, "when", "mixes") | {"layers": [case["layer"]]} for case in proof["cases"]]
    return {"rule": "substitution", "cases": cases}


def _sweep(_statement: Json, proof: Json) -> Json:
    """A layer for each knot, whose neurons are the values, and a spare knot far to the right."""
    places = range(len(proof["first"]))
    same = [[int(at == j) for at in (*places, None)] for j in places]

    def move(key: str) -> Json:
        memory = {name: each[key] for name, each in proof["memory"].items()}
        return {"neurons": proof[key], "values": same, "memory": memory}

    moves = {"first": move("first"), "down": move("next"), "spare": "z"}
    return {"rule": "knots", **moves, **_keep(proof, "output", "invariant")}


def _equal_cells(_statement: Json, proof: Json) -> Json:
    lemmas = {key: _theorem(proof[key]) for key in ("line", "iterates") if key in proof}
    rest = _keep(proof, "cells", "shape", "each", "shape_steps", "steps")
    return {"rule": "cells", "bound": _theorem(proof["budget"]), **lemmas, **rest}


def _close_network(statement: Json, proof: Json) -> Json:
    """The network's own error, which its polynomials give, is a lemma."""
    old, integral = statement["of"], proof["integral"]
    ends = [
        Fraction(0),
        *(value(_PLAIN.term(cut)) for cut in integral.get("cuts", [])),
        Fraction(1),
    ]
    area = sum(
        value(_PLAIN.term(c)) * (b**k - a**k) / k
        for a, b, coefficients in zip(ends, ends[1:], integral["polynomials"], strict=False)
        for k, c in enumerate(coefficients, 1)
    )
    close = {"kind": "error-at-most", "architecture": proof["architecture"], "error": str(area)}
    distance = {"rule": "distance", "network": proof["network"], "proof": integral}
    lemma = {"statement": close | _keep(old, "function", "power"), "proof": distance}
    return {"rule": "conflict", "values": proof["values"], "lemma": lemma}


def _tally_example(statement: Json, proof: Json) -> Json:
    return {"rule": "evaluate", "networks": [*proof["networks"].values()]}


def _counterexample(_statement: Json, proof: Json) -> Json:
    if "lemma" not in proof:
        return {"rule": "evaluate", "values": proof["values"]}
    return {"rule": "conflict", "lemma": _theorem(proof["lemma"]), **_keep(proof, "values")}


def _instances(_statement: Json, proof: Json) -> Json:
    return {"rule": "specialise", "cases": [{"lemma": _theorem(each)} for each in proof["lemmas"]]}


_RENAMED: dict[str, Callable[[Json, Json], Json]] = {
    "witness": _witness,
    "same-function": _witness,
    "recount": lambda *_: {"rule": "evaluate"},
    "meaningless": lambda _, proof: {"rule": "evaluate", "values": proof["values"]},
    "tally-example": _tally_example,
    "layer-forms": lambda _, proof: {"rule": "forms", **_keep(proof, "ratio")},
    "neuron": lambda _, proof: {"rule": "forms", **_keep(proof, "ratio")},
    "means": lambda _, proof: {"rule": "forms", **_keep(proof, "steps")},
    "live-pieces": _live_pieces,
    "product": _product,
    "orbit": _orbit,
    "sweep": _sweep,
    "link-pairs": _link_pairs,
    "unlink": lambda _, proof: {"rule": "substitution", "cases": proof["cases"]},
    "equal-cells": _equal_cells,
    "close-network": _close_network,
    "counterexample": _counterexample,
    "escape": _counterexample,
    "too-many-pieces": lambda _, proof: {"rule": "conflict", "lemma": _theorem(proof["bound"])},
    "instances": _instances,
}
_KEPT: dict[str, Callable[[Json, Json], Json]] = {
    "separation": _separation,
    "case-tree": _whatever_where_says,
}


def uses_old_rules(data: Json) -> bool:
    """Whether a rule of version 1 is named anywhere in a theorem."""
    if isinstance(data, list):
        return any(map(uses_old_rules, data))
    if not isinstance(data, dict) or data.get("rule") == "case-tree" or "nodes" in data:
        return False
    return str(data.get("rule")) in _RENAMED or any(map(uses_old_rules, data.values()))


def _with_lemmas_upgraded(data: Json) -> Json:
    """A part of a current proof, which may cite old lemmas."""
    if isinstance(data, list):
        return [*map(_with_lemmas_upgraded, data)]
    if not isinstance(data, dict) or not uses_old_rules(data):
        return data
    if "statement" in data:
        return _theorem(data)
    return {key: _with_lemmas_upgraded(part) for key, part in data.items()}


def upgraded_proof(statement: Json, proof: Json) -> Json:
    """The proof in the rules of version 2."""
    read_statement(statement)  # so that a bad statement gets the reader's own message
    translate = (_RENAMED | _KEPT).get(str(proof.get("rule"))) if isinstance(proof, dict) else None
    return translate(statement, proof) if translate else _with_lemmas_upgraded(proof)
