"""What all commands share: exit statuses, common options, and how an answer is printed."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, NoReturn

import typer


class Exit(IntEnum):
    """The exit status of every command."""

    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNSETTLED = 3
    FAULT = 4


JsonFlag = Annotated[bool, typer.Option("--json", help="Write one JSON object to standard output.")]


def answer(
    as_json: bool, data: Mapping[str, object], text: str, status: Exit = Exit.YES
) -> NoReturn:
    """Print the result in the form that was asked for, and end the command."""
    print(json.dumps(data) if as_json else text)
    raise typer.Exit(status)


@contextmanager
def progress_bar(
    title: str, total: int, most_lines: float = math.inf
) -> Iterator[Callable[[str], None]]:
    """Gives a function to call after each step.

    Without a terminal its text is printed instead, at even steps and at most ``most_lines`` times.
    """
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, stride = bar.add_task("", total=total), max(1, math.ceil(total / most_lines))

        def advance(text: str) -> None:
            bar.update(task, advance=1, description=escape(text))
            done = round(bar.tasks[0].completed)
            if text and not console.is_terminal and done % stride == 0:
                print(f"[{done}/{total}] {text}", file=sys.stderr)

        yield advance
