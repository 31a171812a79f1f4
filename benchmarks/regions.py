"""Time the counting of regions, beside regioncam 0.5.2 and affinitree 0.23.0 or beside itself.

    python benchmarks/regions.py [WORK...] [--peers PYTHON] [--repeats N]

It makes its own networks. Each figure is the least CPU time of several fresh processes, and the
two sides of a ratio take turns.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import regions_networks as networks

CHILD = Path(__file__).with_name("regions_child.py")
DEPTHSEP = Path(sys.executable).with_name("depthsep")


def run(*command):
    """The JSON that a process prints last, and the CPU seconds that it took."""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, capture_output=True, check=True, env=environment).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(printed.splitlines()[-1]), seconds


def command(net, *flags, kind="activation"):
    found, seconds = run(DEPTHSEP, "regions", net, "--json", *flags)
    return found[f"{kind}_regions"], seconds


def whole_process(python, tool, net):
    found, seconds = run(python, CHILD, tool, net)
    return found["regions"], seconds


def counting(python, tool, net):
    found, _ = run(python, CHILD, tool, net)
    return found["regions"], found["seconds"]


def beside_regioncam(folder, peers):
    for inputs, width, depth in [(2, 96, 4), (2, 16, 3), (1, 256, 8)]:
        net = networks.dense(folder / "net.json", inputs, width, depth)
        yield (
            f"{inputs} in, {width} x {depth}, whole process / regioncam",
            partial(command, net, "--on=-1:1", "--activation-only"),
            partial(whole_process, peers, "regioncam", net),
        )


def beside_affinitree(folder, peers):
    for inputs in [3, 6, 9, 12, 50, 100]:
        net = networks.dense(folder / "net.json", inputs, 6, 2)
        yield (
            f"{inputs} in, 6 x 2, counting / affinitree",
            partial(counting, sys.executable, "depthsep", net),
            partial(counting, peers, "affinitree", net),
        )


def joining(folder, _):
    net = networks.convolutional(folder / "net.onnx")
    plane = [*(f"--through={','.join(point)}" for point in networks.points(3, 144)), "--on=0:0.53"]
    yield (
        "776 ReLUs, convolutional, linear / activation",
        partial(command, net, *plane, kind="linear"),
        partial(command, net, *plane, "--activation-only"),
    )


def small_box(folder, _):
    net = networks.dense(folder / "net.json", 784, 256, 2, outputs=10)
    (centre,) = networks.points(1, 784)

    def box(radius):
        return "--on=" + ",".join(f"{float(x) - radius}:{float(x) + radius}" for x in centre)

    yield (
        "784 in, 256 x 2, radius 1e-6 / one point",
        partial(command, net, box(1e-6)),
        partial(command, net, box(0)),
    )


def widths(folder, _):
    wide, narrow = (networks.staircase(folder / f"{size}.json", size) for size in (20_000, 2_000))
    yield "1 in, width 20,000 / width 2,000", partial(command, wide), partial(command, narrow)


WORK = {
    "regioncam": beside_regioncam,
    "affinitree": beside_affinitree,
    "joining": joining,
    "box": small_box,
    "width": widths,
}
WITH_PEERS = ("regioncam", "affinitree")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)}; the default is all")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has both peers")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.work) - set(WORK):
        parser.error(f"no such work: {', '.join(unknown)}")
    print(f"{'first / second':48} {'regions':>17} {'CPU seconds':>17} {'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for work in arguments.work or WORK:
            for title, *sides in WORK[work](Path(folder), arguments.peers):
                runs = [[side() for side in sides] for _ in range(arguments.repeats)]
                (count, seconds), (other_count, other_seconds) = map(min, zip(*runs, strict=True))
                figures = f"{count:8} {other_count:8} {seconds:8.3f} {other_seconds:8.3f}"
                print(f"{title:48} {figures} {seconds / other_seconds:7.2f}", flush=True)
                if work in WITH_PEERS and count != other_count:
                    print("  the counts differ: the peer rounds")


if __name__ == "__main__":
    main()
