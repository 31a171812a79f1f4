"""Text with mathematics between dollar signs, as HTML and as LaTeX.

Where it has the id of a claim in the report, the reader sees that claim's title.
"""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import TypeAlias
from urllib.parse import quote

from markupsafe import Markup, escape

from checks.report.mathml import mathml
from checks.report.notation import typeset

Titles: TypeAlias = Mapping[str, str]  # by id

_NO_TITLES: Titles = MappingProxyType({})
_FORMULA = re.compile(r"\$([^$]+)\$")
_WORD = re.compile(r"(\w+(?:[.-]\w+)+)")  # with a dot or a hyphen, so no ordinary word is an id
_LAST_RUN = re.compile(r"<math>(?:(?!</math>).)*</math>[.,;:)]+")  # with punctuation to keep by it
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def anchor(claim: str) -> str:
    """The HTML id of a claim's section."""
    return "claim-" + quote(claim, safe="", errors="backslashreplace")


def link(claim: str, titles: Titles) -> Markup:
    """A claim's title, which leads to its section. If the page has none, the id."""
    if claim not in titles:
        return escape(claim)
    return Markup('<a href="#{}">{}</a>').format(anchor(claim), as_html(titles[claim]))


def as_html(text: str, titles: Titles = _NO_TITLES) -> Markup:
    """Escaped text, with its formulas typeset and the claims that it names linked."""
    parts: list[str] = []
    for place, part in enumerate(_FORMULA.split(typeset(str(text)))):
        if place % 2:
            parts.append(mathml(part) or Markup("<code>${}$</code>").format(part))
        else:
            words = enumerate(_WORD.split(part))
            parts += [link(word, titles) if n % 2 else word for n, word in words]
    html = str(Markup().join(parts))
    return Markup(_LAST_RUN.sub(r'<span class="tied">\g<0></span>', html))


def as_latex(text: str, titles: Titles = _NO_TITLES) -> str:
    """LaTeX source on one line. Sound formulas stay as they are, and the rest is escaped."""
    parts = []
    for place, part in enumerate(_FORMULA.split(typeset(" ".join(str(text).split())))):
        if place % 2:
            parts.append(f"${part}$" if mathml(part) else _escaped(f"${part}$"))
        else:
            for n, word in enumerate(_WORD.split(part)):
                parts.append(as_latex(titles[word]) if n % 2 and word in titles else _escaped(word))
    return re.sub(r'"([^"$]*)"', r"``\1''", "".join(parts))


def _escaped(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)
