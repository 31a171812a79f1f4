"""The figures of docs/search.md: the search beside the textbook encoding, in one run.

    python benchmarks/maxima.py [baseline] [closed] [open] [refute]

Each row but the baseline's is a fresh command, with start-up and verification in its time.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from textbook import textbook

from checks.verifier import verify
from graphs.architecture import Architecture
from theorems.maxima.answers import search
from theorems.provers.solver import solve

# Architectures with the time that each may take.
CLOSED = {
    "feedforward:2,2": 60,
    "feedforward:2,layers=3": 60,
    "feedforward:2,layers=4": 600,
    "linked:2,2": 60,
    "linked:2,layers=3": 60,
    "linked:2,layers=4": 60,
    "linked:4,4": 60,
    "linked:3,3,chain=3": 60,
    "feedforward:2,3,2": 60,
    "linked:3,4": 60,
    "dense:2,2": 60,
    "residual:2,2": 60,
    "linked:4,3,1": 120,
    "feedforward:5,layers=10": 60,
}
# Architectures with the pieces that a first prototype of the search reached.
OPEN = {
    "feedforward:2,layers=5": 101,
    "feedforward:2,layers=6": 269,
    "linked:2,layers=4": 100,
    "linked:4,layers=3": 259,
}


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def depthsep(*arguments):
    command = [Path(sys.executable).with_name("depthsep"), *map(str, arguments), "--json"]
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"DEPTHSEP_SUFFIXES": empty}
        run, seconds = timed(
            subprocess.run, command, capture_output=True, text=True, env=environment
        )
    if not run.stdout:
        sys.exit(run.stderr)
    return json.loads(run.stdout), seconds


def baseline():
    """Rule out 8 pieces for feedforward:2,2 both ways, with the libraries loaded and z3 started.

    The search runs once only, since a second run would reuse the lemmas of the first.
    """
    importlib.import_module("sympy")
    _, start = timed(solve, "(assert false)", 60)
    answer, ours = timed(search, "feedforward:2,2", 8, verify=verify)
    assert answer.result == "impossible"
    status, theirs = timed(textbook, Architecture.parse("feedforward:2,2").network(), 8, 120)
    print(f"search, verified: {ours:.4f} s, after {start:.4f} s to start z3")
    print(f"textbook: {status} after {theirs:.1f} s")
    print(f"ratio: {'over ' * (status == 'unknown')}{theirs / ours:,.0f}")


def closed():
    for text, timeout in CLOSED.items():
        answer, seconds = depthsep("max", text, "--timeout", timeout)
        print(f"max {text}: {answer['lower']}..{answer['upper']} in {seconds:.1f} s", flush=True)


def open_rows():
    for text, pieces in OPEN.items():
        answer, seconds = depthsep("search", text, "--pieces", pieces, "--timeout", 60)
        print(f"search {text} --pieces {pieces}: {answer['result']} in {seconds:.1f} s")
        answer, seconds = depthsep("max", text, "--timeout", 60)
        print(f"max {text}: {answer['lower']}..{answer['upper']} in {seconds:.1f} s", flush=True)


def refute():
    formula = ("--at-most", "3*2**k - 5", "--where", "k >= 2")
    answer, seconds = depthsep("refute", "feedforward:2,layers=k", *formula)
    print(f"refute 3*2**k - 5: {answer['statement']} at {answer.get('values')} in {seconds:.1f} s")


PARTS = {"baseline": baseline, "closed": closed, "open": open_rows, "refute": refute}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    depthsep("max", "linked:3,3,1", "--timeout", 600)  # fills numba's cache
    for part in parts:
        PARTS[part]()
