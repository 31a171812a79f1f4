"""Write the manual's table of verdicts from the audit's JSON.

depthsep audit --json | python docs/make_verdicts.py
"""

import json
import re
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from checks.report.outline import CONSTRUCTIONS, STATEMENTS, source_title
from graphs.disk import write_atomically

PAGE = Path(__file__).with_name("verdicts.md")
_OPENING = """\
# Verdicts

What `depthsep audit` finds for each built-in claim: {tally}.
A verdict is about the statement as it is worded here. For the evidence, the pictures and the notes
on how each source was read, run `depthsep audit --out report` and open `report/index.html`.

This page is generated, and `pytest checks/` fails if it is out of date. To write it again:

```sh
depthsep audit --json | python docs/make_verdicts.py
```"""


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ("---",) * len(header), *rows))


def _row(claim: dict[str, Any]) -> tuple[str, ...]:
    verdicts = (claim["statement"], claim["construction"])
    marked = (v if v in ("proved", "as-printed", "not-given") else f"**{v}**" for v in verdicts)
    words = re.sub(r"([\\`*_|<\[$~])", r"\\\1", " ".join(claim["claim"].split()))
    return f"`{claim['id']}`", *marked, words


def markdown(claims: list[dict[str, Any]]) -> str:
    """The page. It holds nothing that differs between runs, such as times or paths."""
    counts = Counter(claim["statement"] for claim in claims)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in STATEMENTS if counts[verdict])
    blocks = [_OPENING.format(tally=tally)]
    for title, group in groupby(claims, lambda claim: source_title(claim["id"])):
        header = ("id", "statement", "construction", "claim")
        blocks += [f"## {title}", _table(header, list(map(_row, group)))]
    blocks.append("## Key")
    for name, meanings in (("statement", STATEMENTS), ("construction", CONSTRUCTIONS)):
        blocks.append(_table((name, "meaning"), list(meanings.items())))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    write_atomically(PAGE, markdown(json.load(sys.stdin)["claims"]))
