"""Count the activation regions of a layered JSON network on [-1, 1]^n with one tool.

It prints the count, and the CPU seconds that it took once the file was read.
benchmarks/regions.py runs it, in an interpreter that has the tool.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np


def arrays(layers, dtype):
    return [(np.array(x["weights"], dtype), np.array(x["biases"], dtype)) for x in layers]


def regioncam(path):
    from regioncam import Regioncam, Regioncam1D

    def count(layers):
        is_line = layers[0][0].shape[1] == 1
        partition = Regioncam1D((-1.0, 1.0)) if is_line else Regioncam(size=1)
        for weights, biases in layers:
            partition.linear(weights.T.copy(), biases)
            partition.relu()
        return partition.num_edges if is_line else partition.num_faces

    layers = json.loads(path.read_bytes())["layers"]
    return arrays(layers, np.float32), count


def affinitree(path):
    from affinitree import AffFunc, AffTree, Architecture, Polytope, builder

    def count(layers):
        inputs = layers[0][0].shape[1]
        architecture = Architecture(inputs)
        for weights, biases in layers:
            architecture.linear(AffFunc.from_mats(weights, biases))
            architecture.relu()
        box = Polytope.hyperrectangle(inputs, [(-1.0, 1.0)] * inputs)
        start = AffTree.from_poly(box, AffFunc.identity(inputs), None)
        return builder.from_layers(architecture, start).num_terminals()

    layers = json.loads(path.read_bytes())["layers"]
    return arrays(layers, np.float64), count


def depthsep(path):
    from graphs.formats.files import read_network
    from graphs.partition import branching, counting  # noqa: F401 (no import is timed)
    from graphs.partition.budget import Budget
    from graphs.partition.domain import Domain
    from graphs.partition.program import Program
    from graphs.rationals import ONE

    def count(program):
        box = Domain.box(program.inputs, [(-ONE, ONE)])
        return counting.count(program, box, Budget(), activation_only=True).activation_regions

    return Program(read_network(path)), count


def main():
    tool = {tool.__name__: tool for tool in (regioncam, affinitree, depthsep)}[sys.argv[1]]
    converted, count = tool(Path(sys.argv[2]))
    start = time.process_time()
    regions = count(converted)
    print(json.dumps({"regions": regions, "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main()
