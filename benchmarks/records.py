"""Compute the certificates in theorems/records/, and the table in docs/records.md.

    python benchmarks/records.py                      # every row that is missing or still open
    python benchmarks/records.py linked:4,4,4 --timeout 600
    python benchmarks/records.py feedforward:2,layers=5 --pieces 127
    python benchmarks/records.py --blocks

A stored certificate is replaced only by a better or a shorter one.
Delete the folder to compute all afresh.
"""

import argparse
import json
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
from theorems.provers.annealing.search import WitnessSearch
from theorems.provers.bounds import piece_bound
from theorems.records.store import FOLDER, stored
from theorems.records.table import load_records

PAGE = Path(__file__).parent.parent / "docs" / "records.md"
MARK = "<!-- The table is written by benchmarks/records.py. -->\n\n"
NEURONS = 8
LARGEST_SHIPPED = 30_000  # bytes of one proof
FURTHER = [
    *(f"feedforward:2,layers={k}" for k in (4, 5, 6)),
    *(f"linked:2,layers={k}" for k in (4, 5)),
    *(f"feedforward:3,layers={k}" for k in (3, 4)),
    *(f"{kind}:{w}" for kind in ("feedforward", "linked") for w in ("4,6", "6,4", "6,6")),
    "feedforward:4,4,4",
    "linked:3,3,3",
    "linked:4,4,4",
    *(f"linked:{w},chain=all" for w in ("3", "4", "3,3", "4,4")),
    *(f"dense:{w}" for w in ("3", "4", "2,2", "3,3")),
    "residual:1,layers=4",
]
# The rows of the manual's table.
SHOWN = [
    *(f"{kind}:2,layers={k}" for kind in ("feedforward", "linked") for k in (2, 3, 4, 5)),
    "feedforward:2,layers=6",
    "feedforward:1,layers=7",
    *(f"feedforward:{w}" for w in ("3,3", "3,3,3", "4,4", "2,3", "2,3,2", "2,4,2", "3,3,1")),
    *(f"linked:{w}" for w in ("4", "2,4", "4,2", "4,4", "6,4", "6,6", "2,2,4", "2,4,2", "4,2,2")),
    *(f"linked:{w}" for w in ("4,4,4", "3,3,chain=3", "4,4,chain=4")),
    *(f"dense:{w}" for w in ("2,2", "3,3")),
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
    old = list(FOLDER.glob(f"{problem.stem}.{theorem['statement']['kind']}-*.json"))
    for path in {*old} - {problem.write_certificate(theorem, FOLDER)}:
        path.unlink()


def improve(architecture, options):
    problem, bounds = Problem.named(architecture), stored("at-most")
    witness = stored("attains").get(architecture)
    lower, upper = pieces_of(witness) if witness else 0, pieces_of(best_shortcut(problem, bounds))
    if lower == upper and not options.afresh:
        return
    known = {each: bound for each, bound in bounds.items() if each != architecture}
    started = time.monotonic()
    settings = Settings(options.timeout, options.jobs, options.seed, verify=verify, known=known)
    found = narrow(problem, options.pieces, settings)
    seconds, size = time.monotonic() - started, size_of(found.bound)
    if found.lower > lower:
        replace(problem, found.lower_theorem(problem))
    is_shorter = architecture in bounds and size < size_of(bounds[architecture])
    if size <= LARGEST_SHIPPED and (found.upper < upper or (found.upper == upper and is_shorter)):
        replace(problem, found.bound)
    print(architecture, found.lower, found.upper, f"{seconds:.1f} s, {size} bytes", flush=True)


def size_of(theorem):
    return len(json.dumps(theorem["proof"], separators=(",", ":")))


def improve_block(architecture, options):
    problem, old = Problem.named(architecture), stored("crossings")
    finder = WitnessSearch(problem.network, "crossings", piece_bound(problem.network), options.seed)
    deadline = time.monotonic() + options.timeout
    while not finder.finished() and time.monotonic() < deadline:
        finder.step()
    if architecture not in old or finder.count > pieces_of(old[architecture]):
        proof = {"rule": "evaluate", "network": to_node_link(finder.network())}
        theorem = problem.theorem("crossings", finder.count, proof)
        verify(certificate(theorem))
        replace(problem, theorem)
    print(architecture, finder.count, "crossings", flush=True)


def write_page():
    command = [Path(sys.executable).with_name("depthsep"), "records", "--markdown", *SHOWN]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + table)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("architectures", nargs="*", type=Architecture.parse)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each")
    parser.add_argument("--pieces", type=int, help="find or rule out just so many")
    parser.add_argument("--blocks", action="store_true", help="look for crossings, not pieces")
    parser.add_argument("--afresh", action="store_true", help="also rows that are closed")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    everything = map(Architecture.parse, BLOCKS) if options.blocks else wanted()
    for architecture in options.architectures or everything:
        (improve_block if options.blocks else improve)(architecture, options)
    write_page()
    print("open:", *(a for a, record in load_records().items() if record.lower < record.upper))


if __name__ == "__main__":
    main()
