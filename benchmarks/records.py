"""Compute the certificates in theorems/records/, and the table in docs/records.md.

    python benchmarks/records.py                      # every row that is missing or still open
    python benchmarks/records.py linked:4,4,4 --timeout 600
    python benchmarks/records.py feedforward:2,layers=5 --pieces 127
    python benchmarks/records.py --blocks

A stored certificate is replaced only by a better one. Delete the folder to compute all afresh.
"""

import argparse
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

from checks.verifier import verify
from graphs.architecture import Architecture
from graphs.formats.nodelink import to_node_link
from theorems.maxima.driver import Settings, narrow
from theorems.maxima.problem import Problem, certificate, pieces_of
from theorems.maxima.shortcuts import best_shortcut
from theorems.provers.annealing.annealer import compiled_walk
from theorems.provers.annealing.search import WitnessSearch
from theorems.provers.bounds import piece_bound
from theorems.records.table import FOLDER, load_records, stored

PAGE = Path(__file__).parent.parent / "docs" / "records.md"
MARK = "<!-- The table is written by benchmarks/records.py. -->\n\n"
NEURONS = 7
FURTHER = [
    *(f"feedforward:2,layers={k}" for k in (4, 5, 6)),
    *(f"linked:2,layers={k}" for k in (4, 5)),
    *(f"feedforward:3,layers={k}" for k in (3, 4)),
    *(f"{kind}:{w}" for kind in ("feedforward", "linked") for w in ("2,6", "6,2", "3,5", "5,3")),
    *(f"{kind}:{w}" for kind in ("feedforward", "linked") for w in ("4,4", "4,6", "6,4", "6,6")),
    *(f"{kind}:{w}" for kind in ("feedforward", "linked") for w in ("2,2,4", "2,4,2", "4,2,2")),
    *(f"feedforward:{w}" for w in ("2,3,3", "3,2,3", "3,3,2", "4,4,4")),
    "linked:3,3,3",
    "linked:4,4,4",
    *(f"linked:{w},chain=all" for w in ("3", "4", "3,3", "4,4")),
    *(f"dense:{w}" for w in ("3", "4", "2,2", "3,3")),
    "residual:1,layers=4",
]
# Blocks whose output crosses zero often. Stacked, m crossings in d layers give m^(k/d) pieces.
BLOCKS = [*(f"feedforward:2,layers={k}" for k in (2, 3, 4)), "linked:2", "linked:4,4"]


def all_widths(neurons):
    """Every way to put so many neurons into layers."""
    for gaps in product((False, True), repeat=neurons - 1):
        widths = [1]
        for new_layer in gaps:
            widths[-1:] = [widths[-1], 1] if new_layer else [widths[-1] + 1]
        yield tuple(widths)


def wanted():
    for neurons in range(1, NEURONS + 1):
        for widths in all_widths(neurons):
            yield Architecture("feedforward", widths)
            if max(widths) > 1:
                yield Architecture("linked", widths)
    yield from map(Architecture.parse, FURTHER)


def replace(problem, theorem):
    verify(certificate(theorem))
    old = list(FOLDER.glob(f"{problem.stem}.{theorem['statement']['kind']}-*.json"))
    problem.write_certificate(theorem, FOLDER)
    for path in old:
        path.unlink()


def improve(architecture, options):
    problem, bounds = Problem.named(architecture), stored("at-most")
    witness = stored("attains").get(architecture)
    lower, upper = pieces_of(witness) if witness else 0, pieces_of(best_shortcut(problem, bounds))
    if lower == upper:
        return
    started = time.monotonic()
    settings = Settings(options.timeout, options.jobs, options.seed, known=bounds)
    found = narrow(problem, options.pieces, settings)
    if found.lower > lower:
        replace(problem, problem.attains(found.lower, found.witness))
    if found.upper < upper:
        replace(problem, found.bound)
    print(architecture, found.lower, found.upper, f"{time.monotonic() - started:.1f} s", flush=True)


def improve_block(architecture, options):
    problem, old = Problem.named(architecture), stored("crossings")
    finder = WitnessSearch(problem.network, "crossings", piece_bound(problem.network), options.seed)
    deadline = time.monotonic() + options.timeout
    while not finder.finished() and time.monotonic() < deadline:
        finder.step()
    if architecture not in old or finder.count > pieces_of(old[architecture]):
        proof = {"rule": "evaluate", "network": to_node_link(finder.network())}
        replace(problem, problem.theorem("crossings", finder.count, proof))
    print(architecture, finder.count, "crossings", flush=True)


def write_page():
    command = [Path(sys.executable).with_name("depthsep"), "records", "--inputs=1", "--markdown"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + table)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("architectures", nargs="*", type=Architecture.parse)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each")
    parser.add_argument("--pieces", type=int, help="find or rule out just so many")
    parser.add_argument("--blocks", action="store_true", help="look for crossings, not pieces")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    compiled_walk()  # once, for all the workers to inherit
    everything = map(Architecture.parse, BLOCKS) if options.blocks else wanted()
    for architecture in options.architectures or everything:
        (improve_block if options.blocks else improve)(architecture, options)
    write_page()
    print("open:", *(a for a, record in load_records().items() if record.lower < record.upper))


if __name__ == "__main__":
    main()
