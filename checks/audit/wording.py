"""LaTeX as plain text, for the terminal."""

import re

_SYMBOLS = {"geq": ">=", "ge": ">=", "leq": "<=", "le": "<=", "cdot": "*", "wedge": "and"}
_SYMBOLS |= {"left": "", "right": "", "bmod": "mod", "neq": "!=", "ne": "!=", "times": "x"}
_SYMBOLS |= {"dots": "...", "cdots": "...", "circ": "o", "approx": "~", "pm": "+-", "infty": "inf"}
_INSIDE = r"[^{}]*"
for _depth in range(6):
    _INSIDE = rf"(?:[^{{}}]|\{{{_INSIDE}\}})*"
_ARGUMENT = rf"\s*(?:\{{({_INSIDE})\}}|(\w))"
_REWRITES = (
    (r"\s*\\\\", "; "),
    (r"\\begin\{cases\}\s*(.*?)\s*\\end\{cases\}", r"(\1)"),
    (r"\s*&", ","),
    (rf"\\left\\l(floor|ceil){_ARGUMENT}\\right\\r\1", r"\\\1(\2\3)"),
    (rf"\\left\|{_ARGUMENT}\\right\|", r"|\1\2|"),
    (r"\{\\left\(([^(){}]*?)\s*\\right\)\}", r"(\1)"),
    (r"(?<=\w)(?=\\(?!right|left))|\\[,;: !]", " "),
    (r"([_^])\{(\d+|[A-Za-z]|\(\w+\))\}", r"\1\2"),
    (r"([_^])\{([^{}]*)\}", r"\1(\2)"),
    (rf"\\(?:mathbb|mathrm|text|operatorname){_ARGUMENT}", r"\1\2"),
    (rf"\\bar{_ARGUMENT}", r"\1\2_bar"),
    (rf"\\binom{_ARGUMENT * 2}", r"C(\1\2, \3\4)"),
    (rf"\\[dt]?frac{_ARGUMENT * 2}", r"(\1\2)/(\3\4)"),
    (r"(?<!\w)\((\d+|[A-Za-z])\)(?=/\()", r"\1"),
    (r"(?<=/)\((\d+|[A-Za-z])\)", r"\1"),
)


def plain(text: str) -> str:
    """Text with its mathematics made readable without typesetting."""

    def untypeset(found: re.Match[str]) -> str:
        latex, before = found[1], ""
        while latex != before:  # a fraction may hold another
            before = latex
            for pattern, replacement in _REWRITES:
                latex = re.sub(pattern, replacement, latex)
        latex = re.sub(r"\\([A-Za-z]+)", lambda name: _SYMBOLS.get(name[1], name[1]), latex)
        return " ".join(latex.replace("{", "(").replace("}", ")").split())

    return re.sub(r"\$([^$]+)\$", untypeset, text)
