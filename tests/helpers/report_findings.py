"""Findings made by hand, for the tests of the report."""

from gmpy2 import mpq

from checks.audit.verdicts import Finding
from graphs.architecture import Architecture
from graphs.functions.pwl import PiecewiseLinear
from theorems.exhibits import Diagram, Growth, Plot, Table

RAMP = PiecewiseLinear.affine(mpq(1), mpq(-1, 2)).relu()
LINE = PiecewiseLinear.affine(mpq(1), mpq(0))
WORDY = Table(
    "Cases", ["case", "$p$", "$c$", "why"], [["a long case " * 5, 3, 2, "a reason " * 15]]
)


def finding(name, statement="proved", construction="not-given", text="A claim.", **fields):
    fields = {"note": "", "checked": {"kind": "at-most"}, "words": "Because.", **fields}
    return Finding(name, text, statement=statement, construction=construction, **fields)


def exhibits(label):
    """One of each kind, with this text wherever there is text. They make four pictures."""
    return [
        Plot(label, {label: RAMP}),
        Plot(label, {label: RAMP, "a line": LINE}, overlaid=True),
        Diagram(label, Architecture.parse("linked:2,layers=5").network()),
        Growth(label, label, {label: {1: 4, 2: 16, 5: 1024}, "found": {1: 3, 2: 7}}),
        Table(label, [label] * 6, [[label] * 6]),
    ]
