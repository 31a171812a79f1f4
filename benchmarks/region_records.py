"""Compute the records for two inputs, in theorems/records/.

    python benchmarks/region_records.py               # every row that is missing or still open
    python benchmarks/region_records.py feedforward:4,4,inputs=2 --timeout 600 --seed 100

A stored certificate is replaced only by a better one. All work is done in this one process.
"""

import argparse
import time

from records import all_widths, replace

from graphs.architecture import Architecture
from theorems.maxima.driver import Settings
from theorems.maxima.problem import pieces_of
from theorems.maxima.regional import Regional
from theorems.maxima.regions import narrow_regions
from theorems.maxima.workers import InProcess
from theorems.records.store import stored

NEURONS = 6
FURTHER = ["linked:8", "feedforward:4,3", "feedforward:3,4", "feedforward:4,4"]


def wanted():
    for neurons in range(1, NEURONS + 1):
        for widths in all_widths(neurons):
            yield Architecture("feedforward", widths, inputs=2)
            if max(widths) > 1:
                yield Architecture("linked", widths, inputs=2)
    yield from (Architecture.parse(f"{text},inputs=2") for text in FURTHER)


def improve(architecture, options):
    problem = Regional.named(architecture)
    witness = stored("attains").get(architecture)
    lower = pieces_of(witness) if witness else 0
    upper = pieces_of(stored("at-most").get(architecture) or problem.by_ranks())
    if lower == upper:
        return
    started = time.process_time()
    found = narrow_regions(problem, None, Settings(options.timeout, 1, options.seed), InProcess())
    if found.lower > lower:
        replace(problem, problem.attains(found.lower, found.witness))
    if found.upper < upper:
        replace(problem, found.bound)
    seconds = time.process_time() - started
    print(architecture, found.lower, found.upper, f"{seconds:.1f} s of CPU", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("architectures", nargs="*", type=Architecture.parse)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for architecture in options.architectures or wanted():
        improve(architecture, options)


if __name__ == "__main__":
    main()
