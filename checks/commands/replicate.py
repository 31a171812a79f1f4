"""``depthsep replicate``."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.terminal import JsonFlag, answer, progress_bar
from checks.experiment.protocol import PRINTED, Choices, Scaling
from graphs.errors import InputError, shown


def command(
    csv: Annotated[Path, typer.Argument(metavar="CSV", help="The table BankChurners.csv.")],
    seeds: Annotated[int, typer.Option(min=1, max=10_000, help="Pairs of runs a shape.")] = 10,
    only: Annotated[
        list[str] | None, typer.Option(metavar="SHAPE", help="Run this shape only. Repeatable.")
    ] = None,
    scaling: Annotated[
        Scaling, typer.Option(case_sensitive=False, help="How the inputs are scaled.")
    ] = Choices.scaling,
    epochs: Annotated[int, typer.Option(min=1, max=1_000_000)] = Choices.epochs,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="Rows a step. Default: all training rows.")
    ] = Choices.batch_size,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the table: .png, .svg or .pdf.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Repeat the paper's experiment: plain against linked networks on credit-card churn.

    This needs PyTorch, which the extra "train" installs.

    \b
    Example:
      depthsep replicate BankChurners.csv --only 22-8-2 --seeds 5 --plot table.svg
    """
    if find_spec("torch") is None:
        raise InputError("replicate needs PyTorch: pip install '.[train]' in the checkout")
    from checks.experiment.customers import read_customers
    from graphs.drawing.pictures import picture_format, save_figure

    shapes = list(dict.fromkeys(only or PRINTED))
    for shape in shapes:
        if shape not in PRINTED:
            raise InputError(f"--only: {shown(shape)} is none of {', '.join(PRINTED)}")
    if plot is not None:
        picture_format(plot)
    customers = read_customers(csv)
    choices = Choices(scaling, epochs, batch_size)

    import torch  # slow to load, so only after the input has passed

    from checks.experiment.comparison import compare, overall_gain
    from checks.experiment.presentation import picture, table

    torch.set_num_threads(1)  # sums then have one order, and a run repeats exactly
    with progress_bar("training", 2 * len(shapes)) as advance:
        results = [compare(customers, shape, seeds, choices, advance) for shape in shapes]
    rows, churned = len(customers.churned), int(customers.churned.sum())
    majority = max(churned, rows - churned) / rows
    if plot is not None:
        save_figure(picture(results, majority), plot)
    gain, interval = overall_gain(results)
    data = {
        "rows": rows,
        "dropped": customers.dropped,
        "majority": majority,
        "seeds": seeds,
        **asdict(choices),
        "results": list(map(asdict, results)),
        "gain": gain,
        "interval": interval,
    }
    text = (
        f"{rows:,} rows ({customers.dropped:,} incomplete ones dropped). "
        f"Always answering the larger class scores {majority:.2%}.\n"
        f"Seeds: {seeds}. Scaling: {scaling}. Epochs: {epochs}. Batch: {batch_size or 'all rows'}."
        f"\n\n{table(results)}\n\nScores are per cent, on test rows. An experiment is not a proof."
    )
    answer(as_json, data, text)
