"""Statements and LaTeX as plain text, for the terminal."""

import json
import re

from checks.verifier.core import Json

_COUNTS = {
    "at-most": "no network of {} has more than {} pieces",
    "attains": "some network of {} has at least {} pieces",
    "sloped": "some network of {} has {} pieces in a row, the first and last not constant",
    "crossings": "some network of {} changes sign at least {} times",
    "sawtooth": "some network of {} is a sawtooth of {} laps",
    "builds": "the given network of {} has at least {} pieces",
}
_ABOUT = {"not": "it is false that", "ill-posed": "it has no meaning that"}
_SYMBOLS = {"geq": ">=", "ge": ">=", "leq": "<=", "le": "<=", "cdot": "*", "wedge": "and"}
_SYMBOLS |= {"left": "", "right": "", "bmod": "mod", "neq": "!=", "ne": "!=", "times": "x"}
_SYMBOLS |= {"dots": "...", "cdots": "...", "circ": "o", "approx": "~", "pm": "+-", "infty": "inf"}
_ARGUMENT = r"\s*(?:\{([^{}]*)\}|(\w))"
_REWRITES = (
    (r"(?<=\w)(?=\\(?!right)[A-Za-z])|\\[,;: !]", " "),
    (r"([_^])\{(\d+|[A-Za-z])\}", r"\1\2"),
    (r"([_^])\{([^{}]*)\}", r"\1(\2)"),
    (rf"\\(?:mathbb|mathrm|text|operatorname){_ARGUMENT}", r"\1\2"),
    (rf"\\bar{_ARGUMENT}", r"\1\2_bar"),
    (rf"\\binom{_ARGUMENT * 2}", r"C(\1\2, \3\4)"),
    (rf"\\[dt]?frac{_ARGUMENT * 2}", r"(\1\2)/(\3\4)"),
    (r"\((\d+|[A-Za-z])\)(?=/\()", r"\1"),
    (r"(?<=/)\((\d+|[A-Za-z])\)", r"\1"),
)


def _brief(value: Json) -> str:
    if isinstance(value, dict) and "nodes" in value:
        return f"a graph of {len(value['nodes'])} nodes"
    return value if isinstance(value, str) else json.dumps(value)


def statement_text(statement: Json) -> str:
    """What a verified statement says, in one line."""
    kind = statement["kind"]
    if kind in _ABOUT:
        return f"{_ABOUT[kind]} {statement_text(statement['of'])}"
    if kind == "instances":
        return f"at {_brief(statement['values'])} only: {statement_text(statement['of'])}"
    if kind in _COUNTS:
        text = _COUNTS[kind].format(_brief(statement["architecture"]), statement["pieces"])
        return text + (f", for {statement['where']}" if "where" in statement else "")
    fields = (f"{key} = {_brief(value)}" for key, value in statement.items() if key != "kind")
    return f"{kind}({'; '.join(fields)})"


def plain(text: str) -> str:
    """Text with its mathematics made readable without typesetting."""

    def untypeset(found: re.Match[str]) -> str:
        latex = found[1]
        for pattern, replacement in _REWRITES:
            latex = re.sub(pattern, replacement, latex)
        latex = re.sub(r"\\([A-Za-z]+)", lambda name: _SYMBOLS.get(name[1], name[1]), latex)
        return " ".join(latex.replace("{", "(").replace("}", ")").split())

    return re.sub(r"\$([^$]+)\$", untypeset, text)
