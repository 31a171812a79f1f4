"""Read the .nnet text format, in which the ACAS Xu networks are published."""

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
    """The lines that hold numbers, taken one at a time."""

    def __init__(self, text: str) -> None:
        lines = (line.partition("//")[0].strip() for line in text.splitlines())
        self._rows = ((n, line) for n, line in enumerate(lines, 1) if line.strip(",; \t"))
        self._unterminated = not text.endswith(("\n", "\r"))
        self._all_closed = True  # whether each row before the latest ended in a comma
        self._latest = ","
        self.line = 0

    def take(self, what: str, *counts: int) -> list[mpq]:
        """The next row, which must have one of these lengths, if any are given."""
        self._all_closed &= self._latest.endswith(",")
        self.line, self._latest = next(self._rows, (self.line, ""))
        if not self._latest:
            raise InputError(f"the file ends before {what}")
        row = self._latest.rstrip(",; \t")
        fields = row.split(",") if "," in row else row.replace(";", " ").split()
        if counts and len(fields) not in counts:
            raise InputError(f"expected {counts[0]} value(s) for {what}, found {len(fields)}")
        return [rational(field.strip()) for field in fields]

    def sizes(self, what: str, *counts: int) -> list[int]:
        values = self.take(what, *counts)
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
        return _parse(rows, scaling)
    except InputError as error:
        raise InputError(f"{path}, line {max(1, rows.line)}: {error}") from None


def _parse(rows: _Rows, scaling: bool) -> Network:
    sizes = _layer_sizes(rows)
    inputs = sizes[0]
    rows.take("the unused flag")
    rows.take("the input minima", inputs)
    rows.take("the input maxima", inputs)
    # The entry after those of the inputs serves all outputs. Some writers leave it out.
    means = [*rows.take("the means", inputs + 1, inputs), ZERO]
    ranges = [*rows.take("the ranges", inputs + 1, inputs), ONE]
    if scaling and 0 in ranges[:inputs]:
        raise InputError("an input has range 0, so it cannot be scaled")

    nodes = input_nodes(inputs)
    outputs = numbered("y", sizes[-1])
    for layer, (fan_in, width) in enumerate(pairwise(sizes), 1):
        kind: Kind = "output" if layer == len(sizes) - 1 else "relu"
        sources = tuple(range(len(nodes) - fan_in, len(nodes)))
        matrix = [rows.take(f"a row of weights of layer {layer}", fan_in) for _ in range(width)]
        for j, weights in enumerate(matrix):
            (bias,) = rows.take(f"a bias of layer {layer}", 1)
            if scaling and layer == 1:
                weights = [weight / ranges[i] for i, weight in enumerate(weights)]
                bias -= sum(weight * means[i] for i, weight in enumerate(weights))
            if scaling and kind == "output":
                weights = [weight * ranges[inputs] for weight in weights]
                bias = bias * ranges[inputs] + means[inputs]
            name = f"h{layer}_{j + 1}" if kind == "relu" else outputs[j]
            nodes.append(Node(name, kind, layer, bias, sources, tuple(weights)))
    rows.finish()
    return Network(tuple(nodes))


def _layer_sizes(rows: _Rows) -> list[int]:
    layers, inputs, outputs, _ = rows.sizes("the header (layers, inputs, outputs, widest layer)", 4)
    sizes = rows.sizes("the layer sizes", layers + 1)
    if (sizes[0], sizes[-1]) != (inputs, outputs):
        raise InputError(f"the layer sizes must start with {inputs} and end with {outputs}")
    check_size(sum(sizes), sum(a * b for a, b in pairwise(sizes)))
    return sizes
