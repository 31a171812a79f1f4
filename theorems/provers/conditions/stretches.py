"""The line cut into stretches by the ReLUs decided so far, in terms that z3 can reason about.

No parameter is taken to be generic, so the cases hold under any condition. docs/conditions.md
gives the argument.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from graphs.network import Free, Network
from graphs.rationals import Interval
from theorems.provers import smt
from theorems.provers.smt import ONE, ZERO


class Form(NamedTuple):
    """An affine function of the input."""

    slope: str
    intercept: str

    def at(self, end: End) -> str:
        """A positive multiple of its value at a finite end, and its growth at an infinite one."""
        return smt.total([smt.times(self.slope, end.top), smt.times(self.intercept, end.bottom)])


class End(NamedTuple):
    """The point top / bottom. The bottom is positive, or 0 for an infinite end."""

    top: str
    bottom: str


OFF = Form(ZERO, ZERO)


@dataclass(frozen=True)
class Stretches:
    """Between neighbouring ``ends``, each node so far is affine, with the listed form.

    ``script`` defines the names that the forms use, and asserts what the cases so far say.
    """

    template: Network
    parameters: Mapping[Free, str]
    ends: tuple[End, ...]
    forms: tuple[tuple[Form, ...], ...]
    script: str = ""

    @classmethod
    def start(cls, template: Network, parameters: Mapping[Free, str], on: Interval) -> Stretches:
        """One stretch, at the first ReLU."""
        ends = tuple(
            End(smt.literal(side), ZERO) if end is None else End(smt.literal(end), ONE)
            for end, side in zip(on, (-1, 1), strict=True)
        )
        return cls(template, parameters, ends, ((),))._advanced()

    @property
    def node(self) -> int:
        """The ReLU that is to be decided, or the output. Its last form is that of its sum."""
        return len(self.forms[0]) - 1

    @property
    def sums(self) -> list[Form]:
        return [forms[-1] for forms in self.forms]

    def letters(self) -> list[dict[str, str]]:
        """For each stretch, what each letter says of the ReLU there."""
        sums = self.sums
        # The sum is continuous, so one form gives its sign at an end for both sides.
        signs = [form.at(end) for form, end in zip([sums[0], *sums], self.ends, strict=True)]
        whole_line = all(end.bottom == ZERO for end in self.ends)
        meanings = []
        for form, (left, right) in zip(sums, pairwise(signs), strict=True):
            tests = [left, right, form.intercept] if whole_line else [left, right]
            positive = smt.any_of(f"(> {test} 0.0)" for test in tests)
            on = smt.all_of([*(f"(>= {test} 0.0)" for test in tests), positive])
            off = smt.all_of(f"(<= {test} 0.0)" for test in tests)
            up = f"(and (< {left} 0.0) (> {right} 0.0) (> {form.slope} 0.0))"
            down = f"(and (> {left} 0.0) (< {right} 0.0) (< {form.slope} 0.0))"
            meanings.append({"u": up, "d": down, "+": on, "-": off, "=": f"(or {on} {off})"})
        return meanings

    def after(self, pattern: str) -> Stretches:
        """The stretches at the next ReLU, in the case that this one has the pattern."""
        ends, forms, facts = [self.ends[0]], [], []
        for place, (letter, meanings) in enumerate(zip(pattern, self.letters(), strict=True)):
            *earlier, form = self.forms[place]
            slope, intercept = form
            facts.append(meanings[letter])
            either = Form(*(f"(ite {meanings['+']} {part} 0.0)" for part in form))
            states = {"u": [OFF, form], "d": [form, OFF], "+": [form], "-": [OFF], "=": [either]}
            zeros = {"u": [End(f"(- {intercept})", slope)], "d": [End(intercept, f"(- {slope})")]}
            forms += [(*earlier, state) for state in states[letter]]
            ends += [*zeros.get(letter, []), self.ends[place + 1]]
        script = self.script + smt.assertions(facts)
        return replace(self, ends=tuple(ends), forms=tuple(forms), script=script)._advanced()

    def _advanced(self) -> Stretches:
        """With the sums of the next nodes, up to a ReLU or the output."""
        forms, script = [list(each) for each in self.forms], self.script
        for index in range(len(forms[0]), len(self.template.nodes)):
            node = self.template.nodes[index]
            for place, known in enumerate(forms):
                form = self._sum(index, known)
                named = Form(f"a{index}_{place}", f"c{index}_{place}")
                for name, term in zip(named, form, strict=True):
                    script += f"(define-fun {name} () Real {term})\n"
                known.append(
                    Form(*(t if "(" not in t else n for t, n in zip(form, named, strict=True)))
                )
            if node.kind in ("relu", "output"):
                break
        return replace(self, forms=tuple(map(tuple, forms)), script=script)

    def _sum(self, index: int, known: Sequence[Form]) -> Form:
        node = self.template.nodes[index]
        if node.kind == "input":
            return Form(ONE, ZERO)
        slope = smt.weighted(node, self.parameters, (known[s].slope for s in node.sources))
        rest = smt.weighted(node, self.parameters, (known[s].intercept for s in node.sources))
        return Form(slope, smt.total([smt.term_of(node.bias, self.parameters), rest]))
