"""Evidence from what a sweep over small sizes found."""

from __future__ import annotations

import sympy

from graphs.convert import Graph
from graphs.disk import PathLike
from graphs.formats.nodelink import to_node_link
from theorems.claim import Evidence, Json, denial, theorem_in
from theorems.language.families import values_text
from theorems.language.formulas import value
from theorems.maxima.answers import search
from theorems.provers.counting import pictures
from theorems.provers.counting.ranges import Flaw
from theorems.provers.counting.sweep import Answer, Sweep

MOST_INSTANCES = 12


def ill_posed(statement: Json, flaws: list[Flaw]) -> list[Evidence]:
    """The first values, if any, at which the statement has no meaning."""
    return [
        Evidence(
            {"kind": "ill-posed", "of": statement},
            {"rule": "meaningless", "values": values},
            f"At {values_text(values)}, {reason}.",
        )
        for values, reason in flaws[:1]
    ]


def refutation(statement: Json, sweep: Sweep, answer: Answer) -> Evidence:
    """The statement fails at one member."""
    (values, architecture), theorem, witness = answer
    count, stated = theorem["statement"]["pieces"], sympy.latex(value(sweep.formula, values))
    found = f"{architecture} has a network of {count} pieces, more than ${stated}$"
    if theorem["statement"]["kind"] == "at-most":
        found = f"{architecture} never has more than {count} pieces, which is short of ${stated}$"
    words = f"At {values_text(values)}, {found}." if values else f"In fact {found}."
    words += " No smaller size fails." * (bool(values) and not sweep.open_before(answer.member))
    return Evidence(
        denial(statement),
        {"rule": "counterexample", "values": values, "lemma": theorem},
        words,
        pictures.witness(answer) + pictures.growth(sweep.scope, sweep.formula, [answer]),
        witness=to_node_link(witness) if witness else None,
    )


def from_only_member(statement: Json, sweep: Sweep) -> list[Evidence]:
    """A claim about one architecture is proved once it holds there."""
    if sweep.scope.family.letters() or not sweep.held:
        return []
    answer = sweep.held[0]
    count = answer.theorem["statement"]["pieces"]
    if answer.witness:
        words = f"The network in the certificate has at least {count} pieces."
        return [Evidence(statement, answer.theorem["proof"], words, pictures.witness(answer))]
    words = f"No real parameters give more than {count} pieces."
    return [Evidence(statement, {"rule": "product", "lemmas": [answer.theorem]}, words)]


def instances(statement: Json, sweep: Sweep, seconds: float) -> list[Evidence]:
    """The sizes at which the statement was seen to hold."""
    held = sweep.held[:MOST_INSTANCES]
    values = [answer.member.values for answer in held]
    evidence = Evidence(
        {"kind": "instances", "of": statement, "values": values},
        {"rule": "instances", "lemmas": [answer.theorem for answer in held]},
        f"It holds at {'; '.join(map(values_text, values))}. The bound from the graph, blocks and "
        f"{seconds:g} s of search were tried, and settled no more.",
    )
    return [evidence] if held else []


def on_graph(statement: Json, graph: Graph | PathLike, seconds: float) -> list[Evidence]:
    """Search one user's graph, for or against the statement."""
    pieces = max(1, statement["pieces"] + (statement["kind"] == "at-most"))
    if not (found := search(graph, pieces, timeout=seconds, jobs=1).certificate):
        return []
    kind, count = found["statement"]["kind"], found["statement"]["pieces"]
    words = f"The graph {'has at most' if kind == 'at-most' else 'reaches'} {count} pieces."
    if kind == statement["kind"]:
        return [Evidence(statement, found["proof"], words)]
    proof = {"rule": "counterexample", "values": {}, "lemma": theorem_in(found)}
    return [Evidence(denial(statement), proof, words, witness=found["proof"].get("network"))]
