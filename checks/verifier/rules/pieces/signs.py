"""The rule ``signs``: all cases of where each ReLU is on, for real parameters under a condition.

The ReLUs are decided in order. Those so far cut the interval into stretches of positive length, on
which every node is affine, with a slope and an intercept that are polynomials in the parameters.
On a stretch the next ReLU's sum crosses zero upwards (u) or downwards (d), or else keeps its sign
(=), and is then somewhere positive (+) or nowhere (-). A pattern has a letter for each stretch.

Nothing is taken to be generic, and no case stands for another. The solver shows that a network
which breaks the statement has one of the listed patterns, and at the output that there is none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import output
from checks.verifier.exact.polyline import Polyline
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import NoSolution, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.statements import AtMost, Computes, Not
from checks.verifier.kernel.wiring import template
from checks.verifier.reading.fields import as_object
from checks.verifier.rules.pieces.forms import graph_bound
from checks.verifier.solving.members import Members
from checks.verifier.solving.solver import literal

MAX_CHOICES = 5_000  # that a count spells out

Form = tuple[str, str]  # a slope and an intercept
End = tuple[str, str]  # the point top / bottom. The bottom is positive, or 0 at infinity.
OFF: Form = ("0.0", "0.0")


def _all(parts: Iterable[str]) -> str:
    return f"(and true true {' '.join(parts)})"


def _any(parts: Iterable[str]) -> str:
    return f"(or false false {' '.join(parts)})"


def _at_least(count: int, parts: Sequence[str]) -> str:
    require(comb(len(parts), max(count, 0)) <= MAX_CHOICES, "a case has too many stretches")
    return _any(map(_all, combinations(parts, max(count, 0))))


class _Letter(NamedTuple):
    """What a letter says, the ReLU's forms from left to right, and the point between them."""

    meaning: str
    forms: tuple[Form, ...]
    cuts: tuple[End, ...] = ()


@dataclass(frozen=True)
class _Case:
    """The nodes' ``forms`` between neighbouring ``ends``. The ``script`` defines and asserts."""

    ends: tuple[End, ...]
    forms: tuple[tuple[Form, ...], ...]
    script: str = ""
    entering: int = 1  # the stretches at the start of this run of nodes with one layer

    def summed(self, members: Members) -> _Case:
        """With one more form on each stretch: that of the next node, before any ReLU acts."""
        net, index, script, forms = members.net, len(self.forms[0]), self.script, []
        for place, known in enumerate(self.forms):
            rise = "1.0" if net[index].kind == "input" else "0.0"
            slope = members.mix(index, rise, [form[0] for form in known])
            intercept = members.mix(index, members.terms[net[index].bias], [f[1] for f in known])
            script += f"(define-fun a{index}_{place} () Real {slope})\n"
            script += f"(define-fun c{index}_{place} () Real {intercept})\n"
            forms.append((*known, (f"a{index}_{place}", f"c{index}_{place}")))
        goes_on = index > 0 and net[index].layer == net[index - 1].layer
        return _Case(self.ends, tuple(forms), script, self.entering if goes_on else len(forms))

    def letters(self) -> Iterator[dict[str, _Letter]]:
        """For each stretch. The sum is continuous, so either side gives its sign at an end."""
        sums = [known[-1] for known in self.forms]
        signs = [
            f"(+ (* {slope} {top}) (* {intercept} {bottom}))"
            for (slope, intercept), (top, bottom) in zip([sums[0], *sums], self.ends, strict=True)
        ]
        endless = all(bottom == "0.0" for _, bottom in self.ends)  # there a constant shows no sign
        for (a, c), (left, right) in zip(sums, pairwise(signs), strict=True):
            tests = [left, right, c] if endless else [left, right]
            off = _all(f"(<= {test} 0.0)" for test in tests)
            on = _all([*(f"(>= {test} 0.0)" for test in tests), f"(not {off})"])
            up = f"(and (< {left} 0.0) (> {right} 0.0) (> {a} 0.0))"
            down = f"(and (> {left} 0.0) (< {right} 0.0) (< {a} 0.0))"
            yield {
                "u": _Letter(up, (OFF, (a, c)), ((f"(- {c})", a),)),
                "d": _Letter(down, ((a, c), OFF), ((c, f"(- {a})"),)),
                "+": _Letter(on, ((a, c),)),
                "-": _Letter(off, (OFF,)),
                "=": _Letter(_any([on, off]), ((f"(ite {on} {a} 0.0)", f"(ite {on} {c} 0.0)"),)),
            }

    def after(self, pattern: Sequence[_Letter]) -> _Case:
        """The case in which the ReLU has this pattern."""
        ends, forms, script = [self.ends[0]], [], self.script
        for letter, known, right in zip(pattern, self.forms, self.ends[1:], strict=True):
            script += f"(assert {letter.meaning})\n"
            forms += [(*known[:-1], form) for form in letter.forms]
            ends += [*letter.cuts, right]
        return replace(self, ends=tuple(ends), forms=tuple(forms), script=script)

    def follows(self, target: Polyline) -> Iterator[str]:
        """Each stretch of the output lies in a piece of the target, and has its line."""
        breaks = [None, *map(literal, target.breaks), None]
        for known, (left, right) in zip(self.forms, pairwise(self.ends), strict=True):
            options = []
            for line, (low, high) in zip(target.lines, pairwise(breaks), strict=True):
                facts = [f"(= {a} {literal(b)})" for a, b in zip(known[-1], line, strict=True)]
                facts += [f"(>= {left[0]} (* {low} {left[1]}))"] if low else []
                facts += [f"(<= {right[0]} (* {high} {right[1]}))"] if high else []
                options.append(_all(facts))
            yield _any(options)


class _Tree:
    """The check that no member has more than ``most`` pieces, and is the target if there is one."""

    def __init__(self, members: Members, most: int) -> None:
        self.members, self.net, self.most = members, members.net, most
        self.bound = cache(lambda nodes: graph_bound(self.net[:nodes]))

    def _fewest_cuts(self, case: _Case, relu: int) -> int:
        """With fewer, counting the affine forms of the later ReLUs keeps within ``most``."""
        others = [at for at, node in enumerate(self.net) if node.layer != self.net[relu].layer]
        start = max((at + 1 for at in others if at < relu), default=0)
        end = min((at for at in others if at > relu), default=len(self.net))
        in_this_layer = (self.bound(end) - self.bound(relu + 1)) // self.bound(start)
        later_factor = self.bound(len(self.net)) // self.bound(end)
        return self.most // later_factor + 1 - len(case.forms) - case.entering * in_this_layer

    def _empty(self, case: _Case, facts: list[str], slopes: Sequence[str] = ()) -> NoSolution:
        script = self.members.script(slopes, case.script) + f"(assert {_all(facts)})"
        return NoSolution(script, "a case of the tree of signs", in_turns=True)

    def check(self, case: _Case, data: object) -> Iterator[NoSolution]:
        cases, case = as_object(data, "the cases of a tree"), case.summed(self.members)
        while (kind := self.net[len(case.forms[0]) - 1].kind) not in ("relu", "output"):
            case = case.summed(self.members)
        if kind == "output":
            require(not cases, "the tree goes on past the output")
            slopes, target = [known[-1][0] for known in case.forms], self.members.target
            bends = _at_least(self.most, [f"(distinct {a} {b})" for a, b in pairwise(slopes)])
            yield self._empty(case, [bends, *(case.follows(target) if target else ())], slopes)
            return
        letters, facts = list(case.letters()), []
        for pattern, below in cases.items():
            fits = len(pattern) == len(letters) and set(pattern) <= set("ud+-=")
            require(fits, f"{pattern!r} is no pattern for {len(letters)} stretches")
            chosen = [each[letter] for each, letter in zip(letters, pattern, strict=True)]
            facts.append(f"(not {_all(letter.meaning for letter in chosen)})")
            yield from self.check(case.after(chosen), below)
        cuts = [_any([each["u"].meaning, each["d"].meaning]) for each in letters]
        if (fewest := self._fewest_cuts(case, len(case.forms[0]) - 1)) <= len(cuts):
            yield self._empty(case, [*facts, _at_least(fewest, cuts)])


@dataclass(frozen=True)
class Signs(Rule[AtMost | Not]):
    """``cases`` maps each pattern of the first ReLU to the like for the next, and so on.

    ``integer`` is known to leave out the gaps between the whole numbers up to ``whole`` in size.
    """

    name = "signs"
    accepts = frozenset({"AtMost", "Not Computes", "graph", "given", "on", *KINDS, *ACTIVATIONS})

    cases: object
    whole: int = 0

    def obligations(self, statement: AtMost | Not) -> Iterator[Obligation]:
        match statement:
            case AtMost(networks, amount, given, on):
                target, most = None, whole(amount)
            case Not(Computes(networks, network, given, on)):
                target = output(network).on(on)
                most = target.pieces() - 1
            case _:
                raise Invalid("expected a bound, or that a function is not computed")
        members = Members(template(networks), given, on, target, self.whole)
        ends = [
            (literal(side), "0.0") if end is None else (literal(end), "1.0")
            for end, side in zip(on, (-1, 1), strict=True)
        ]
        yield from (Fact.ONE_ZERO, Fact.CHORDS)
        yield from _Tree(members, most).check(_Case(tuple(ends), ((),)), self.cases)
