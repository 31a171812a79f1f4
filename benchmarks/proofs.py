"""Time the proofs of upper bounds, their verification, and the textbook encoding beside them.

    python benchmarks/proofs.py                  # the baseline is cut off at 120 s
    python benchmarks/proofs.py --baseline 0 linked:3,3,3=100

Each proof is made from nothing, on one core, in this process. Times are wall-clock.
"""

import argparse
import json
import time

from textbook import textbook

from checks.verifier import Solver, certificate, verify
from graphs.architecture import Architecture
from theorems.provers.case_trees.engine import prove_at_most
from theorems.provers.case_trees.suffixes import shape_of

ROWS = [
    "feedforward:2,2=7",
    "feedforward:2,layers=3=19",
    "feedforward:2,layers=4=45",
    "linked:2,2=12",
    "linked:2,layers=3=34",
    "linked:4,4=43",
    "linked:3,3,chain=3=43",
]


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def measure(architecture, pieces, seconds):
    """Print one row of the table, and return the time that the proof took."""
    shape_of.cache_clear()  # and with it the lemmas that earlier rows proved
    network = Architecture.parse(architecture).network()
    outcome, proving = timed(prove_at_most, network, pieces, seconds)
    if outcome.proof is None:
        print(f"| `{architecture}` | {pieces} | {'false' if outcome.network else 'open'} |")
        return None
    statement = {"kind": "at-most", "architecture": architecture, "pieces": pieces}
    data, solver = certificate({"statement": statement, "proof": outcome.proof}), Solver()
    _, verifying = timed(verify, data, solver)
    size = len(json.dumps(data, separators=(",", ":")))
    print(
        f"| `{architecture}` | {pieces} | {proving:.3f} | {verifying:.3f} | {size:,} "
        f"| {solver.leaves['multipliers']} | {solver.leaves['z3']} |",
        flush=True,
    )
    return proving


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", default=ROWS, metavar="ARCHITECTURE=PIECES")
    parser.add_argument("--timeout", type=float, default=600)
    parser.add_argument("--baseline", type=float, default=120, help="seconds; 0 leaves it out")
    arguments = parser.parse_args()
    rows = [(row.rpartition("=")[0], int(row.rpartition("=")[2])) for row in arguments.rows]
    print(
        "| architecture | at most | prove, s | verify, s | bytes | multiplier leaves | z3 leaves |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- |")
    ours, *_ = [measure(*row, arguments.timeout) for row in rows]
    if arguments.baseline and ours:
        architecture, pieces = rows[0]
        network = Architecture.parse(architecture).network()
        answer, theirs = timed(textbook, network, pieces + 1, arguments.baseline)
        print(
            f"\nTextbook encoding, {pieces + 1} pieces for {architecture}: {answer} after "
            f"{theirs:.1f} s. Ratio: {'over ' * (answer == 'unknown')}{theirs / ours:,.0f}."
        )


if __name__ == "__main__":
    main()
