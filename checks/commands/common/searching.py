"""What the commands ``search`` and ``max`` share: options, the live display, and the files."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from graphs.network import Network
    from theorems.maxima.driver import Interval, Progress

NO_MEMBER = "no network meets the condition (verified)"

ArchitectureArgument = Annotated[
    str,
    typer.Argument(metavar="ARCH", help="Such as linked:4,4, or a file with free parameters."),
]
TimeoutOption = Annotated[
    float, typer.Option("--timeout", metavar="S", help="Stop after so many seconds.")
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Worker processes. [default: all cores]")
]
SeedOption = Annotated[int, typer.Option("--seed", metavar="N", help="Seed of the float search.")]
OutOption = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        help="Write certificates here, and a checkpoint from which the same command goes on.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the workers of a Dask scheduler."),
]


def run_search(
    architecture: str,
    target: int | None,
    timeout: float,
    jobs: int | None,
    seed: int,
    scheduler: str | None,
    out: Path | None,
    given: list[str] | None = None,
    on: str | None = None,
    count: str | None = None,
) -> tuple[Interval, list[str], str]:
    """The verified interval, the paths of the certificates written, and what was counted."""
    from checks.verifier import Invalid, Solver, verify
    from theorems.maxima.answers import evidence, result_of
    from theorems.maxima.asking import read_problem, settle
    from theorems.maxima.driver import Settings

    problem = read_problem(architecture, given, on, count)
    question = "max" if target is None else f"search-{target}"[:40]
    checkpoint = out and out / f"{problem.stem}.{question}.checkpoint"
    patient = partial(verify, solver=Solver(seconds=min(timeout + 10, 1e6)))
    with _display(problem.unit) as report:
        settings = Settings(
            timeout, jobs, seed, scheduler, checkpoint, patient, report, refusals=(Invalid,)
        )
        if out:
            out.mkdir(parents=True, exist_ok=True)
        interval = settle(problem, target, settings)
    if out is None or checkpoint is None:
        return interval, [], problem.unit
    paths = [str(problem.write_certificate(t, out)) for t in evidence(problem, interval, target)]
    if result_of(interval, target or interval.lower + 1) != "unknown":
        checkpoint.unlink(missing_ok=True)
    return interval, paths, problem.unit


def side_lines(given: list[str] | None, on: str | None) -> list[str]:
    """Which networks and pieces an answer is about, as its certificates spell that."""
    from graphs.functions.pwl import LINE, interval_text
    from theorems.provers.conditions.reading import read_given, read_on

    condition, interval = read_given(given), read_on(on)
    lines = [f"given {condition.text}"] if condition else []
    return lines + ([] if interval == LINE else [f"on {interval_text(interval)}"])


def witness_lines(network: Network) -> list[str]:
    """A small network as one equation a neuron."""
    if len(network.nodes) > 40:
        return ["  (too large to print: use --json or --out)"]
    lines = []
    for node in network.nodes:
        terms = zip(node.weights, node.sources, strict=True)
        total = " + ".join([*(f"{w}*{network.nodes[s].id}" for w, s in terms), str(node.bias)])
        total = total.replace("+ -", "- ")
        if node.kind != "input":
            lines.append(f"  {node.id} = {f'relu({total})' if node.kind == 'relu' else total}")
    return lines


@contextmanager
def _display(unit: str) -> Iterator[Callable[[Progress], None]]:
    """A live line on a terminal. Elsewhere, a line whenever the interval changes after a while."""
    from rich import progress
    from rich.console import Console
    from rich.logging import RichHandler

    console = Console(stderr=True, soft_wrap=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(bar_width=15),
        progress.TextColumn("{task.percentage:.1f}% of the tree closed"),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    line = bar.add_task("starting", total=1)
    shown = [""]

    def report(now: Progress) -> None:
        text = f"{unit} in {now.lower}..{now.upper}"
        bar.update(line, description=text, completed=min(now.closed, 0.999), refresh=True)
        if not console.is_terminal and text != shown[0] and (bar.tasks[0].elapsed or 0) > 2:
            console.print(text, highlight=False)
            shown[0] = text

    log = logging.getLogger("theorems.maxima")
    handler = RichHandler(console=console, show_time=False, show_level=False, show_path=False)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with bar:
            yield report
    finally:
        log.removeHandler(handler)
