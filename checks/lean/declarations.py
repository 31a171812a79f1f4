"""The theorems of a Lean file. A lemma is named after its text, so one that recurs stands once."""

import hashlib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from checks.lean.expressions import Expr

WIDTH = 100
_CLASSES = {"root": "Roots", "floor": "Floors"}  # a function, and the class that offers it
_INLINE_TACTIC = re.compile(r"\bby (decide|simp)[^()]*")  # a line break would end it
WORD = re.compile(r"[\w']+")


class Declaration(NamedTuple):
    """``uses`` names the lemmas in the proof."""

    name: str
    statement: str
    proof: str
    classes: frozenset[str]
    uses: tuple[str, ...]

    def text(self) -> str:
        return f"{self.statement} :=\n{self.proof}\n"


def _wrapped(text: str, indent: int, later: int) -> str:
    options = {"break_long_words": False, "break_on_hyphens": False}
    indents = {"initial_indent": " " * indent, "subsequent_indent": " " * later}
    whole = _INLINE_TACTIC.sub(lambda found: found[0].replace(" ", "\0"), text)
    lines = textwrap.fill(whole, WIDTH - 3, **options, **indents)  # type: ignore[arg-type]
    return lines.replace("\0", " ")


@dataclass
class Book:
    """All the theorems that have been written, by name."""

    declarations: dict[str, Declaration] = field(default_factory=dict)

    def theorem(self, name: str, says: Expr, proof: str) -> Declaration:
        """A proof is a term, or ``by`` and then one tactic a line."""
        words = dict.fromkeys(WORD.findall(f"{says.text} {proof}"))
        uses = tuple(each for each in words if each in self.declarations)
        classes = frozenset(_CLASSES[each] for each in words if each in _CLASSES)
        classes = classes.union(*(self.declarations[each].classes for each in uses))
        needs = "".join(f" [{each} K]" for each in sorted(classes))
        head = f"theorem {name} (K : Type) [OrderedField K]{needs} :"
        first, *tactics = proof.split("\n")
        lines = [_wrapped(first, 2, 4), *(_wrapped(each, 2, 6) for each in tactics)]
        statement = f"{head}\n{_wrapped(says.text, 4, 6)}"
        return Declaration(name, statement, "\n".join(lines), classes, uses)

    def lemma(self, prefix: str, says: Expr, proof: str) -> str:
        """Write a lemma, and return the term that cites it."""
        name = f"{prefix}_{hashlib.sha256(f'{says.text} {proof}'.encode()).hexdigest()[:10]}"
        if name not in self.declarations:
            self.declarations[name] = self.theorem(name, says, proof)
        return f"{name} K"

    def needed_by(self, theorem: Declaration, written: set[str]) -> Iterator[Declaration]:
        """The lemmas behind a theorem that are not yet ``written``, each before its use."""
        for name in theorem.uses:
            if name not in written:
                written.add(name)
                yield from self.needed_by(self.declarations[name], written)
                yield self.declarations[name]
