"""Proofs and their verification, beside those of an older checkout, in one run.

    git worktree add ../before 605bebb
    python benchmarks/speedup.py ../before [ARCHITECTURE=PIECES ...]

Each side is a new interpreter that proves one bound and verifies it, with no remembered suffixes.
Times are CPU seconds, with start-up and z3. A side that runs out of time counts with the time that
it has used, so its ratio is too low. The mean is over the rows that take the older one over 10 s.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent.parent
SLOW = 10  # seconds

# The longest proofs that 605bebb ships, for 7 neurons or fewer, and for four layers of width 2.
ROWS = [
    "linked:3,3,1=31",
    "linked:4,1,1,1=14",
    "linked:3,2,1,1=26",
    "feedforward:2,2,1,1,1=13",
    "linked:3,1,1,1,1=10",
    "linked:4,1,2=26",
    "linked:3,1,1,2=18",
    "linked:3,2,2=46",
    "feedforward:2,2,2,2=45",
    "feedforward:2,2,2,1=25",
    # Some of 8 neurons.
    "linked:3,3,1,1=40",
    "linked:4,1,1,1,1=14",
    "linked:1,3,2,1,1=26",
]

SIDE = """
import importlib, importlib.util, json, os, sys
import psutil
from checks.verifier import certificate, verify
from graphs.architecture import Architecture

home = "proof" if importlib.util.find_spec("theorems.proof") else "provers.case_trees"
engine = importlib.import_module(f"theorems.{home}.engine")
text, pieces, seconds = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])

def used():
    solvers = psutil.Process().children(recursive=True)
    return sum(os.times()[:4]) + sum(sum(each.cpu_times()[:2]) for each in solvers)

proof = engine.prove_at_most(Architecture.parse(text).network(), pieces, seconds).proof
proving = used()
if proof:
    statement = {"kind": "at-most", "architecture": text, "pieces": pieces}
    verify(certificate({"statement": statement, "proof": proof}))
size = len(json.dumps(proof, separators=(",", ":"))) if proof else 0
print(json.dumps([proving, used(), size]))
"""


def measure(checkout, row, seconds):
    """The CPU time to prove, that to prove and verify, and the bytes of the proof or 0."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"PYTHONPATH": str(checkout), "DEPTHSEP_SUFFIXES": empty}
        command = [sys.executable, "-c", SIDE, *row.rsplit("=", 1), str(seconds)]
        return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


def cells(proving, total, size):
    return f"{proving:.1f} + {total - proving:.1f} | {size:,}" if size else f"over {total:.0f} | "


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("before", type=Path, help="the older checkout")
    parser.add_argument("rows", nargs="*", default=ROWS, metavar="ARCHITECTURE=PIECES")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each proof")
    options = parser.parse_intermixed_args()
    measure(HERE, ROWS[0], 600)  # fills numba's cache, as any earlier search would have
    print("| bound | before: prove + verify | bytes | ours: prove + verify | bytes | ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    ratios = []
    for row in options.rows:
        theirs = measure(options.before.resolve(), row, options.timeout)
        ours = measure(HERE, row, options.timeout)
        if not ours[2]:
            sys.exit(f"{row} was not proved")
        ratio = theirs[1] / ours[1]
        ratios += [ratio] if theirs[1] > SLOW else []
        print(f"| `{row}` | {cells(*theirs)} | {cells(*ours)} | {ratio:.1f} |", flush=True)
    if ratios:
        print(f"\nGeometric mean of {len(ratios)} rows: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
