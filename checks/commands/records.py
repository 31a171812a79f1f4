"""``depthsep records``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from checks.commands.common.terminal import JsonFlag, answer

if TYPE_CHECKING:
    from theorems.records.table import Record

_HEADINGS = ("architecture", "the paper", "ours")


def command(
    architectures: Annotated[
        list[str] | None, typer.Argument(metavar="[ARCH]...", help="Only these rows.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Write both certificates of each row here."),
    ] = None,
    inputs: Annotated[
        int | None, typer.Option("--inputs", metavar="N", help="Only the rows with N inputs.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option("--plot", metavar="FILE", help="Draw the regions of one row with two inputs."),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the paper's range and our interval for the largest number of pieces.

    The intervals come from certificates that ship with the package. With several inputs they
    count activation regions.

    Example: depthsep records linked:4,4 --out records && depthsep verify records
    """
    from graphs.architecture import Architecture
    from graphs.errors import InputError
    from theorems.maxima.problem import Problem
    from theorems.records.store import FOLDER
    from theorems.records.table import load_records

    records = load_records()
    chosen = [Architecture.parse(text) for text in architectures or ()] or list(records)
    if missing := [each for each in chosen if each not in records]:
        raise InputError(f"there is no record for {missing[0]}: run `depthsep max {missing[0]}`")
    if not (chosen := [each for each in chosen if inputs in (None, each.inputs)]):
        raise InputError(f"none of these records has {inputs} inputs")
    if plot:
        _draw([records[each] for each in chosen], plot)
    rows = []
    for each in chosen:
        rows.append(_row(records[each]))
        if out:
            for theorem in (records[each].attains, records[each].at_most):
                Problem.named(each).write_certificate(theorem, out)
    cells = [_HEADINGS, *map(_cells, rows)]
    text = _markdown(cells) if markdown else _aligned(cells)
    answer(as_json, {"records": rows, "folder": str(out or FOLDER)}, text)


def _draw(records: list[Record], path: Path) -> None:
    from graphs.drawing.pictures import save_figure
    from graphs.errors import InputError
    from graphs.formats.nodelink import from_node_link
    from graphs.partition.budget import Budget
    from graphs.partition.domain import Domain
    from graphs.partition.picture import partition_figure
    from graphs.partition.program import Program
    from graphs.rationals import ONE
    from theorems.provers.regions.spreading import spread
    from theorems.provers.regions.witness import Witness

    if len(records) != 1 or records[0].architecture.inputs != 2:
        raise InputError("--plot draws one row with two inputs, such as feedforward:3,3,inputs=2")
    (record,) = records
    title = f"{record.architecture}: {record.lower} activation regions"
    stored = Witness(from_node_link(record.attains["proof"]["network"]), record.lower)
    shown = spread(stored, record.architecture.network())
    window = Domain.box(2, None if shown is stored else [(-ONE, ONE)])
    save_figure(
        partition_figure(Program(shown.network), window, Budget(), title, joined=False), path
    )


def _row(record: Record) -> dict[str, Any]:
    from theorems.records.paper import paper_range

    lower, upper = (stated and stated._asdict() for stated in paper_range(record.architecture))
    return {
        "architecture": str(record.architecture),
        "paper": {"lower": lower, "upper": upper},
        "lower": record.lower,
        "upper": record.upper,
    }


def _cells(row: dict[str, Any]) -> tuple[str, str, str]:
    paper = (stated and stated["pieces"] for stated in row["paper"].values())
    return row["architecture"], _interval(*paper), _interval(row["lower"], row["upper"])


def _interval(lower: int | None, upper: int | None) -> str:
    if lower is None:
        return "-" if upper is None else f"<= {upper}"
    return str(lower) if lower == upper else f"{lower}..{upper}"


def _aligned(cells: list[tuple[str, str, str]]) -> str:
    first, second = (max(len(row[column]) for row in cells) for column in (0, 1))
    return "\n".join(f"{a:<{first}}  {b:<{second}}  {c}" for a, b, c in cells)


def _markdown(cells: list[tuple[str, str, str]]) -> str:
    rows = [cells[0], ("---",) * 3, *((f"`{a}`", b, c) for a, b, c in cells[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
