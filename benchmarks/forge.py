"""Forge whole proofs at random, and hold all that the verifier accepts against its meaning.

    python benchmarks/forge.py --proofs 100000    # in rounds of 10,000, each with its own seed
    python benchmarks/forge.py --holes            # put each known hole back, and find it

The exit status is 1 if a false statement is accepted, the verifier crashes or a hole is missed.
"""

import argparse
import faulthandler
import json
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))

from forging.holes import HOLES
from forging.run import forged

ROUND = 10_000


def forge(proofs: int, first_seed: int) -> bool:
    results, rules = Counter[str](), Counter[str]()
    for seed, done in enumerate(range(0, proofs, ROUND), first_seed):
        with closing(forged(seed)) as outcomes:
            for result, theorem, cause in islice(outcomes, min(ROUND, proofs - done)):
                results[result] += 1
                if result in ("held", "untried", "unread"):
                    rules[theorem["proof"]["rule"]] += 1
                if result in ("false", "fault", "unread"):
                    print(result, cause, json.dumps(theorem), flush=True)
        print(f"{results.total()} proofs, {time.process_time():.0f} s: {dict(results)}", flush=True)
    print("accepted, by rule:", dict(rules.most_common()))
    return not results["false"] and not results["fault"]


def find_holes(proofs: int, seed: int) -> bool:
    found = []
    for hole in HOLES:
        with hole(), closing(forged(seed)) as outcomes:
            numbered = enumerate(islice(outcomes, proofs), 1)
            found.append(next((n for n, each in numbered if each.result == "false"), None))
        print(hole.__name__, f"found by proof {found[-1]}" if found[-1] else "missed", flush=True)
    return all(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proofs", type=int, default=100_000, help="in all, or for each hole")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--holes", action="store_true")
    options = parser.parse_args()
    faulthandler.enable()  # a crash within z3 is a finding too
    sys.exit(not (find_holes if options.holes else forge)(options.proofs, options.seed))


if __name__ == "__main__":
    main()
