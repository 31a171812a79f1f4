"""Forge the stored certificates, and hold each statement that is still accepted against an oracle.

    python benchmarks/forge.py                       # every forgery
    python benchmarks/forge.py --sample 2000 orbit   # a seeded sample, of some certificates

It lists each forgery that is false, is a fault, runs out of time, or is ``open``: the oracle cannot
tell, so the statement must be read. The exit status is 1 if one is false or a fault.
"""

import argparse
import json
from collections import Counter
from functools import partial
from random import Random

from forge_oracle import Oracle
from forgeries import Json, fields, forgeries, load_stored
from limited import limited

from checks.audit.wording import statement_text
from checks.verifier import Invalid, Unsettled, arithmetic, verify

QUIET = ("refused", "unsettled", "same statement", "true")


def remember_arithmetic() -> None:
    """Settle each condition once. Most of a forgery's conditions are those of its source."""
    direct, answers = arithmetic._direct, {}

    def remembered(checker: Json, *question: Json) -> bool:
        if (key := repr(question)) not in answers:
            answers[key] = direct(checker, *question)
        return answers[key]

    arithmetic._direct = remembered


def oracle_for(stored: dict[str, Json]) -> Oracle:
    statements = {json.dumps(v): v for place, v in fields(stored) if place[-1] == "statement"}
    return Oracle(list(statements.values()))


def verdict(data: Json) -> str:
    """What ``depthsep verify`` makes of the data."""
    try:
        statement_text(verify(data).statement)
    except Invalid:
        return "refused"
    except Unsettled:
        return "unsettled"
    except Exception as error:
        return f"fault {error!r}"
    return "accepted"


def truth(data: Json, source: Json, oracle: Oracle) -> str:
    """Whether an accepted forgery says anything new, and if so whether that is true."""
    if json.dumps(data["statement"]) == json.dumps(source["statement"]):
        return "same statement"
    try:
        return oracle.judge(data["statement"], data["proof"])
    except Exception as error:
        return f"open {error!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="beginnings of the certificates' names")
    parser.add_argument("--sample", type=int, help="how many forgeries to try")
    parser.add_argument("--seconds", type=float, default=5, help="CPU time for each")
    options = parser.parse_args()
    stored = load_stored()
    chosen = [f for f in forgeries(stored) if f.source.startswith(tuple(options.names) or "")]
    if options.sample:
        chosen = Random(0).sample(chosen, options.sample)
    oracle, counts = oracle_for(stored), Counter[str]()
    remember_arithmetic()
    for name in {forgery.source for forgery in chosen}:
        verify(stored[name])
    jobs = [partial(lambda forgery: verdict(forgery.applied(stored)), each) for each in chosen]
    for forgery, result in zip(chosen, limited(jobs, options.seconds), strict=True):
        if result == "accepted":
            result = truth(forgery.applied(stored), stored[forgery.source], oracle)
        counts[result if result in QUIET else result.split()[0]] += 1
        if result not in QUIET:
            print(f"{result}: {forgery}", flush=True)
    print(f"{len(chosen)} forgeries:", ", ".join(f"{n} {what}" for what, n in counts.most_common()))
    raise SystemExit(bool(counts.keys() & {"false", "fault", "crash"}))


if __name__ == "__main__":
    main()
