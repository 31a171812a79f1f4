"""The textbook encoding of "some parameters give at least N pieces": the baseline for proofs.

Weights are symbols and a ReLU is an if-then-else. A function has N pieces or more just when there
are N - 1 consecutive intervals whose midpoints lie off their chords. It is sound and complete.

    python benchmarks/textbook.py feedforward:2,2 8 --timeout 120
"""

import argparse
import time
from itertools import pairwise

from graphs.architecture import Architecture
from graphs.network import Free
from theorems.provers.case_trees.polynomials import smt_number
from theorems.provers.solver import solve


def output_term(network, names, x):
    """The network's output at the term ``x``."""

    def number(value):
        return names[value] if isinstance(value, Free) else smt_number(value)

    term = f"n{network.indices('output')[0]}"
    for index, node in reversed(list(enumerate(network.nodes))):
        products = (
            f"(* {number(w)} n{s})" for s, w in zip(node.sources, node.weights, strict=True)
        )
        value = x if node.kind == "input" else f"(+ 0.0 {number(node.bias)} {' '.join(products)})"
        if node.kind == "relu":
            value = f"(let ((g {value})) (ite (> g 0.0) g 0.0))"
        term = f"(let ((n{index} {value})) {term})"
    return term


def encoding(network, pieces):
    names = {free: f"p{place}" for place, free in enumerate(network.free_parameters())}
    points = [f"x{place}" for place in range(pieces)]
    lines = [f"(declare-const {name} Real)" for name in (*names.values(), *points)]
    for left, right in pairwise(points):
        a, c = output_term(network, names, left), output_term(network, names, right)
        middle = output_term(network, names, f"(/ (+ {left} {right}) 2.0)")
        lines.append(f"(assert (and (< {left} {right}) (not (= (+ {a} {c}) (* 2.0 {middle})))))")
    return "\n".join(["(set-logic QF_NRA)", *lines])


def textbook(network, pieces, seconds):
    """``sat`` if some parameters give so many pieces, ``unsat`` if none do, else ``unknown``."""
    return solve(encoding(network, pieces), seconds).status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("architecture")
    parser.add_argument("pieces", type=int)
    parser.add_argument("--timeout", type=float, default=120)
    arguments = parser.parse_args()
    start = time.perf_counter()
    network = Architecture.parse(arguments.architecture).network()
    print(textbook(network, arguments.pieces, arguments.timeout), end=" ")
    print(f"after {time.perf_counter() - start:.2f} s")
