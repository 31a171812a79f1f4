"""From the hinges of a circuit to residual blocks, which change their stream in place.

The stream has one coordinate for each input. What later hinges and the output need of the hinges
so far must stay a mix of those coordinates, which is a linear system for each block's weights.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import by_names
from graphs.circuit import CONSTANT, Circuit, Mix, mixed
from graphs.network import Network
from graphs.partition.elimination import row_reduce
from graphs.rationals import ONE, ZERO

TRIES_A_BLOCK = 12

Row = list[mpq]


def in_blocks(
    circuit: Circuit, output: Mix, architecture: Architecture, chance: Random
) -> Network | None:
    """A residual ReLU network with this output, if random choices of hinges lead to one."""
    stream: list[Mix] = [{axis: ONE} for axis in range(circuit.inputs)]
    waiting, values = circuit.hinges(output), dict[str, mpq]()

    def read(name: str, mix: Mix) -> None:
        *weights, values[f"b{name}"] = _in_terms_of(stream, mix)
        values.update({f"w{name}_{d}": weight for d, weight in enumerate(weights, 1)})

    for block, width in enumerate(architecture.widths, 1):
        ready = [hinge for hinge in waiting if not circuit.sums[hinge].keys() & waiting]
        for attempt in range(TRIES_A_BLOCK if ready else 0):
            most = min(len(ready), width)
            new = chance.sample(
                ready, most if 2 * attempt < TRIES_A_BLOCK else chance.randint(1, most)
            )
            signs = {hinge: chance.choice((1, -1)) for hinge in new}
            readers = [*(circuit.sums[hinge] for hinge in waiting if hinge not in new), output]
            if (added := _additions(circuit, stream, signs, readers, waiting)) is None:
                continue
            sums = [mixed([(sign, circuit.sums[hinge])]) for hinge, sign in signs.items()]
            for j, total in enumerate(sums, 1):
                read(f"{block}_{j}", total)
            for d, row in enumerate(added):
                values |= {f"v{block}_{d + 1}_{j}": weight for j, weight in enumerate(row, 1)}
                stream[d] = mixed([(1, stream[d]), *zip(row, map(circuit.relu, sums), strict=True)])
            waiting = [hinge for hinge in waiting if hinge not in new]
            break
    if waiting:
        return None
    read(f"{len(architecture.widths) + 1}_1", output)
    return by_names(architecture.network(), values)


def _additions(
    circuit: Circuit,
    stream: Sequence[Mix],
    signs: dict[int, int],
    readers: Sequence[Mix],
    waiting: Sequence[int],
) -> list[Row] | None:
    """What each coordinate takes of each new hinge, so that all the readers can still read it."""
    equations = []
    for mix in readers:
        known = {variable: factor for variable, factor in mix.items() if variable not in waiting}
        turned = [(mix.get(h, ZERO), circuit.sums[h]) for h, sign in signs.items() if sign < 0]
        weights = _in_terms_of(stream, mixed([(1, known), *turned]))[:-1]
        equations.append([*weights, *(mix.get(hinge, ZERO) for hinge in signs)])
    if len(row_reduce(equations, len(equations[0]))) > len(row_reduce(equations, len(stream))):
        return None
    solved = {
        pivot.column: pivot.row[len(stream) :] for pivot in row_reduce(equations, len(stream))
    }
    return [solved.get(d, [ZERO] * len(signs)) for d in range(len(stream))]


def _in_terms_of(stream: Sequence[Mix], mix: Mix) -> Row:
    """The weights, and then the bias, that make a mix from a stream which is known to hold it."""
    columns = [*stream, {CONSTANT: ONE}, mix]
    variables = sorted({variable for column in columns for variable in column})
    rows = ([column.get(variable, ZERO) for column in columns] for variable in variables)
    solved = {pivot.column: pivot.row[-1] for pivot in row_reduce(rows, len(stream) + 1)}
    return [solved.get(place, ZERO) for place in range(len(stream) + 1)]
