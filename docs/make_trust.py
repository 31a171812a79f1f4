"""Write the tables of rules and facts into trust.md, from the verifier and the Lean exporter.

python docs/make_trust.py
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from checks.lean.facts import IN_PART, PROVED
from checks.lean.rules.table import EXPORTERS
from checks.verifier.kernel.facts import Fact
from checks.verifier.rules.table import RULES
from graphs.disk import write_atomically

PAGE = Path(__file__).with_name("trust.md")


def _rules() -> Iterator[str]:
    yield "| rule | exported to Lean | its idea |\n| --- | --- | --- |"
    for name, rule in RULES.items():
        summary = str(sys.modules[rule.__module__].__doc__).splitlines()[0]
        idea = summary.partition(": ")[2].rstrip(".").replace("``", "`")
        yield f"| `{name}` | {'some forms' if name in EXPORTERS else 'no'} | {idea} |"


def _facts() -> Iterator[str]:
    yield "| fact | lemma | in Lean |\n| --- | --- | --- |"
    for fact in Fact:
        proof = f"`{PROVED[fact]}`" if fact in PROVED else "lacks a proof"
        if fact in IN_PART:
            proof = "in part, {1}: `{0}`".format(*IN_PART[fact])
        yield f"| `{fact.label}` | {fact.value} | {proof} |"


def with_tables(page: str) -> str:
    """The page with current tables between its markers."""
    tables = {"rules": _rules, "facts": _facts}

    def filled(found: re.Match[str]) -> str:
        return "\n".join([f"<!-- {found[1]} -->", *tables[found[1]](), "<!-- end -->"])

    return re.sub(r"<!-- (rules|facts) -->.*?<!-- end -->", filled, page, flags=re.DOTALL)


if __name__ == "__main__":
    write_atomically(PAGE, with_tables(PAGE.read_text()))
