"""Read the .nnet text format, in which the ACAS Xu networks are published."""

import logging
from itertools import pairwise
from pathlib import Path

from gmpy2 import mpq

from graphs.architecture import input_nodes, numbered
from graphs.disk import read_bytes
from graphs.errors import InputError, located
from graphs.limits import MAX_NEURONS, check_size
from graphs.network import Kind, Network, Node
from graphs.rationals import ONE, ZERO, rational


class _Rows:
    """The lines that are neither empty nor comments, taken one at a time."""

    def __init__(self, text: str) -> None:
        lines = (line.partition("//")[0].strip() for line in text.splitlines())
        self._rows = ((n, line) for n, line in enumerate(lines, 1) if line.strip(",; \t"))
        self._unterminated = not text.endswith(("\n", "\r"))
        self._all_closed = True  # whether each row before the latest ended in a comma
        self._latest = ","
        self.line = 0

    def fields(self, what: str) -> list[str]:
        """The next row, as text."""
        self._all_closed &= self._latest.endswith(",")
        self.line, self._latest = next(self._rows, (self.line, ""))
        if not self._latest:
            raise InputError(f"the file ends before {what}")
        row = self._latest.rstrip(",; \t")
        fields = row.split(",") if "," in row else row.replace(";", " ").split()
        return [field.strip() for field in fields]

    def take(self, what: str, count: int | None = None) -> list[mpq]:
        """The next row, which must have this length if one is given."""
        fields = self.fields(what)
        if count not in (None, len(fields)):
            raise InputError(f"expected {count} value(s) for {what}, found {len(fields)}")
        return list(map(rational, fields))

    def sizes(self, what: str) -> list[int]:
        values = self.take(what)
        if not all(value.denominator == 1 and 0 < value <= MAX_NEURONS for value in values):
            raise InputError(f"{what} must be whole numbers from 1 to {MAX_NEURONS:,}")
        return [int(value) for value in values]

    def finish(self) -> None:
        extra = next(self._rows, None)
        if extra:
            self.line = extra[0]
            raise InputError("there is more data than the layer sizes account for")
        if self._unterminated and self._all_closed and not self._latest.endswith(","):
            raise InputError(
                "the last number lacks the comma that ends every other row: cut short?"
            )


def read_nnet(path: str | Path, *, scaling: bool = False) -> Network:
    """The network in a .nnet file, in normalised coordinates or else with the file's scaling."""
    with located(path):
        rows = _Rows(read_bytes(path).decode("utf-8-sig", errors="replace"))
    try:
        sizes = _layer_sizes(rows)
        means, ranges = _stated_scaling(rows, sizes[0])
        applied = _scaling(means, ranges, sizes[0]) if scaling else None
        network = _layers(rows, sizes, applied)
    except InputError as error:
        raise InputError(f"{path}, line {max(1, rows.line)}: {error}") from None
    if not scaling and (any(means) or set(ranges) - {1}):
        logging.getLogger("graphs").warning(
            "note: %s: its means and ranges are not applied, so inputs and outputs are in "
            "normalised coordinates. To work in the units of the file's minima and maxima, "
            "pass --nnet-scaling (in Python, nnet_scaling=True).",
            path,
        )
    return network


def _stated_scaling(rows: _Rows, inputs: int) -> tuple[list[mpq], list[mpq]]:
    """The means and ranges, after the flag and the bounds. A lone 0 stands for a row left out."""
    rows.fields("the unused flag")
    for what in ("the input minima", "the input maxima"):
        for field in rows.fields(what):
            if field.lower().lstrip("+-") not in ("inf", "infinity"):
                rational(field)
    means, ranges = rows.take("the means"), rows.take("the ranges")
    return ([], []) if means == ranges == [0] else (means, ranges)


def _scaling(means: list[mpq], ranges: list[mpq], inputs: int) -> list[tuple[mpq, mpq]]:
    """The mean and range of each input, and then the one pair that serves all outputs."""
    if not means:
        raise InputError("the file gives no means and ranges, so it cannot be scaled")
    if min(len(means), len(ranges)) < inputs:
        raise InputError(f"scaling needs a mean and a range for each of the {inputs} input(s)")
    if 0 in ranges[:inputs]:
        raise InputError("an input has range 0, so it cannot be scaled")
    of_outputs = means[inputs:] or [ZERO], ranges[inputs:] or [ONE]
    if any(row[0] != row[-1] for row in of_outputs):
        raise InputError(
            f"the means and ranges have more than {inputs + 1} entries, so it is unclear which "
            "scale the outputs; remove those that are not meant"
        )
    of_inputs = zip(means[:inputs], ranges[:inputs], strict=True)
    return [*of_inputs, (of_outputs[0][0], of_outputs[1][0])]


def _layers(rows: _Rows, sizes: list[int], scaling: list[tuple[mpq, mpq]] | None) -> Network:
    nodes = input_nodes(sizes[0])
    outputs = numbered("y", sizes[-1])
    for layer, (fan_in, width) in enumerate(pairwise(sizes), 1):
        kind: Kind = "output" if layer == len(sizes) - 1 else "relu"
        sources = tuple(range(len(nodes) - fan_in, len(nodes)))
        matrix = [rows.take(f"a row of weights of layer {layer}", fan_in) for _ in range(width)]
        for j, weights in enumerate(matrix):
            (bias,) = rows.take(f"a bias of layer {layer}", 1)
            if scaling and layer == 1:
                weights = [weight / scaling[i][1] for i, weight in enumerate(weights)]
                bias -= sum(weight * scaling[i][0] for i, weight in enumerate(weights))
            if scaling and kind == "output":
                mean, extent = scaling[-1]
                weights, bias = [weight * extent for weight in weights], bias * extent + mean
            name = f"h{layer}_{j + 1}" if kind == "relu" else outputs[j]
            nodes.append(Node(name, kind, layer, bias, sources, tuple(weights)))
    rows.finish()
    return Network(tuple(nodes))


def _layer_sizes(rows: _Rows) -> list[int]:
    """The header may stop after the number of layers, and sizes past that number are padding."""
    layers, *stated = rows.sizes("the header (layers, inputs, outputs, widest layer)")
    if len(stated) not in (0, 2, 3):
        raise InputError("the header must be: layers, inputs, outputs, widest layer")
    sizes = rows.sizes("the layer sizes")[: layers + 1]
    if len(sizes) <= layers:
        raise InputError(f"expected {layers + 1} value(s) for the layer sizes, found {len(sizes)}")
    if stated and [sizes[0], sizes[-1]] != stated[:2]:
        raise InputError(f"the layer sizes must start with {stated[0]} and end with {stated[1]}")
    check_size(sum(sizes), sum(a * b for a, b in pairwise(sizes)))
    return sizes
