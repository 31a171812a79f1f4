"""Exhibits for claims about counts."""

from __future__ import annotations

from graphs.functions.evaluate import output_function
from theorems.exhibits import Diagram, Exhibit, Growth, Plot, Regions
from theorems.language.families import varies
from theorems.language.terms import ONE, Letter, Term
from theorems.language.values import value
from theorems.provers.counting.ranges import Range, graph_bound
from theorems.provers.counting.replay import MOST_DRAWN_PIECES
from theorems.provers.counting.trials import Answer

SIZES_DRAWN, LARGEST_DRAWN = 6, 10**100
MOST_DRAWN_REGIONS = 300


def witness(answer: Answer) -> tuple[Exhibit, ...]:
    """The function of a witness, and its graph."""
    if not answer.witness or answer.theorem.statement.number > MOST_DRAWN_PIECES:
        return ()
    stated, inputs = answer.theorem.statement, answer.member.architecture.inputs
    if inputs > 1:
        regions = Regions(
            f"The witness's {stated.unit(inputs)}", answer.witness, bool(stated.count)
        )
        is_clear = inputs == 2 and stated.number <= MOST_DRAWN_REGIONS
        diagram = Diagram("The witness", answer.witness)
        return (regions, diagram) if is_clear else (diagram,)
    function = {str(answer.member.architecture): output_function(answer.witness)}
    return Plot("The witness and its breakpoints", function), Diagram("Its network", answer.witness)


def growth(scope: Range, formula: Term, answers: list[Answer]) -> tuple[Exhibit, ...]:
    """The claimed count against the family's one letter, if the bound from the graph differs."""
    members = scope.members
    if len(members) < 2 or len(members[0].values) != 1 or scope.family.inputs != ONE:
        return ()
    (letter,) = members[0].values
    if varies(Letter(letter)):
        return ()
    answers = [answer for answer in answers if answer.member in members]
    reach = max([SIZES_DRAWN, *(members.index(answer.member) + 2 for answer in answers)])
    series: dict[str, dict[int, float]] = {"claimed": {}, "bound from the graph": {}}
    for values, architecture in members[:reach]:
        for counts, count in zip(
            series.values(), (value(formula, values), graph_bound(architecture)), strict=True
        ):
            if 0 < count < LARGEST_DRAWN:
                counts[int(value(Letter(letter), values))] = float(count)
    for (values, _), theorem, _ in answers:
        if (count := theorem.statement.number) < LARGEST_DRAWN:
            series["proved bound" if theorem.statement.kind == "at-most" else "witness"] = {
                int(value(Letter(letter), values)): count
            }
    differs = answers or series["claimed"] != series["bound from the graph"]
    return (Growth("The pieces against the bound", letter, series),) if differs else ()
