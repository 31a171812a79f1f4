"""The replicated table, as text and as a picture."""

from statistics import fmean

from matplotlib.figure import Figure

from checks.experiment.comparison import Comparison, overall_gain
from checks.experiment.protocol import PRINTED
from graphs.drawing.pictures import BLUE, GREY, INK, ORANGE, new_figure

_COLUMNS = "{:<11} {:>10}  {:>6} {:>6}  {:>21}  {:>7}  {:>6} {:>6}"


def table(results: list[Comparison]) -> str:
    """Means over the seeds, in per cent."""
    lines = [
        f"{'':24}{'micro-F1':^13}  {'gain of links':^30}  {'churn F1':^13}".rstrip(),
        _COLUMNS.format(
            "shape",
            "parameters",
            "plain",
            "linked",
            "here [95% interval]",
            "paper",
            "plain",
            "linked",
        ),
    ]
    for row in results:
        micro = (f"{100 * fmean(scores):.2f}" for scores in (row.feedforward, row.linked))
        churn = (f"{100 * fmean(s):.1f}" for s in (row.feedforward_churn_f1, row.linked_churn_f1))
        gains = _gain(row.gain, row.interval), _gain(row.printed_gain)
        lines.append(_COLUMNS.format(row.shape, row.parameters, *micro, *gains, *churn))
    if len(results) > 1:
        gains = _gain(*overall_gain(results)), _gain(fmean(row.printed_gain for row in results))
        lines.append(_COLUMNS.format("mean", "", "", "", *gains, "", "").rstrip())
    return "\n".join(lines)


def _gain(mean: float, interval: tuple[float, float] | None = None) -> str:
    ends = "" if interval is None else f" [{100 * interval[0]:+.2f}, {100 * interval[1]:+.2f}]"
    return f"{100 * mean:+.2f}{ends}"


def picture(results: list[Comparison], majority: float) -> Figure:
    """Each seed's score on the left, the gain of links on the right, both beside the paper's."""
    figure = new_figure(9, 1.8 + 0.35 * len(results))
    scores, gains = figure.subplots(1, 2, sharey=True)
    for place, row in enumerate(results):
        kinds = [("plain", row.feedforward, BLUE, -0.15), ("linked", row.linked, ORANGE, 0.15)]
        for (kind, values, colour, shift), printed in zip(kinds, PRINTED[row.shape], strict=True):
            heights = [place + shift] * len(values)
            scores.plot(
                [100 * v for v in values], heights, ".", color=colour, alpha=0.6, label=kind
            )
            scores.plot(100 * printed, place + shift, "x", color=colour, label=f"{kind}, paper")
        if row.interval is not None:
            gains.plot([100 * end for end in row.interval], [place, place], color=INK)
        gains.plot(100 * row.gain, place, "o", color=INK, label="gain, with 95% interval")
        gains.plot(100 * row.printed_gain, place, "x", color=INK, label="gain, paper")
    scores.axvline(100 * majority, color=GREY, linestyle="--", label="always the larger class")
    gains.axvline(0, color=GREY, linewidth=0.8)
    scores.set_yticks(range(len(results)), [row.shape for row in results])
    scores.set(xlabel="micro-F1 on the test rows (%)", ylim=(len(results) - 0.5, -0.5))
    gains.set(xlabel="linked less plain (percentage points)")
    legend = {line.get_label(): line for line in (*scores.lines, *gains.lines)}
    named = [line for label, line in legend.items() if not label.startswith("_")]
    figure.legend(handles=named, loc="outside lower center", ncols=4, frameon=False)
    for axes in (scores, gains):
        axes.spines[["top", "right"]].set_visible(False)
    return figure
