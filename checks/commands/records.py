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
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the paper's range and our interval for the largest number of pieces.

    The intervals come from certificates that ship with the package.

    Example: depthsep records linked:4,4 --out records && depthsep verify records
    """
    from graphs.architecture import Architecture
    from graphs.errors import InputError
    from theorems.maxima.problem import Problem
    from theorems.records.table import FOLDER, load_records

    records = load_records()
    chosen = [Architecture.parse(text) for text in architectures or ()] or list(records)
    rows = []
    for each in chosen:
        if each not in records:
            raise InputError(f"there is no record for {each}: run `depthsep max {each}`")
        rows.append(_row(records[each]))
        if out:
            for theorem in (records[each].attains, records[each].at_most):
                Problem.named(each).write_certificate(theorem, out)
    cells = [_HEADINGS, *map(_cells, rows)]
    text = _markdown(cells) if markdown else _aligned(cells)
    answer(as_json, {"records": rows, "folder": str(out or FOLDER)}, text)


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
