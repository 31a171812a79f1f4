"""Bounds that use a side condition: a tree of the ReLUs' signs, whose cases z3 lists and closes."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import TypeAlias

from gmpy2 import mpq

from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network
from theorems.maxima.problem import Json
from theorems.provers import smt
from theorems.provers.bounds import switch_counts
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.language import Apply, parts
from theorems.provers.conditions.stretches import Stretches
from theorems.provers.solver import Answer, Session, nlsat

# For each pattern that the next ReLU can have, the cases below it. None is still open.
Cases: TypeAlias = "dict[str, Cases | None]"

FIRST_PATIENCE = 0.5  # seconds for a query in the first pass over the tree
MOST_UNCONDITIONED = 8  # ReLUs, for a graph without a condition
MOST_WHOLE = 8  # the largest whole number that z3 is told of
TACTICS = ("qfnra-nlsat", nlsat(0), "smt", nlsat(1), nlsat(3))  # the verifier tries the same


class SignTree:
    """Shows that no member has more than ``pieces`` pieces or, with a ``target``, computes it.

    ``pieces`` may rise while it works, since what is closed for fewer is closed for more. Each
    network that z3 finds at a leaf goes to ``found``, which may raise it.
    """

    def __init__(
        self,
        constrained: Constrained,
        pieces: int,
        found: Callable[[Mapping[Free, mpq]], None],
        target: PiecewiseLinear | None = None,
    ) -> None:
        self.constrained, self.pieces, self.target = constrained, pieces, target
        self.top: Cases = {"": None}
        self.deadline = math.inf
        self.stuck = False  # a case is too large, or has real solutions that cannot be used
        self._found = found
        self._nodes = constrained.template.nodes
        self._names = {free: f"p{place}" for place, free in enumerate(constrained.parameters)}
        self._switches = switch_counts(constrained.template)
        self._whole = _largest_number(constrained)
        self._integers: dict[str, str] = {}
        self._operations = smt.OPERATIONS | {"integer": self._maybe_whole}
        self._heights = {point: f"f{place}" for place, point in enumerate(constrained.points)}
        self._pass = 0

    def proof(self) -> Json | None:
        """The proof by the rule ``signs``, once no case is open."""
        if not _is_closed(self.top):
            return None
        formulas = (each.formula for each in self.constrained.given.requirements)
        operations = {p.operation for each in formulas for p in parts(each) if isinstance(p, Apply)}
        whole = {"whole": self._whole} if "integer" in operations else {}
        return {"rule": "signs", "cases": self.top[""], **whole}

    def aim(self, pieces: int) -> None:
        """Raise the bound that is to be shown. A case that was stuck may then close."""
        if pieces > self.pieces:
            self.pieces, self.stuck = pieces, False

    def steps(self) -> Iterator[None]:
        """Work, pausing after each case. Each pass gives z3 longer for what is left."""
        start = Stretches.start(self.constrained.template, self._names, self.constrained.on)
        while not _is_closed(self.top):
            yield from self._visit(self.top, "", start, 1)
            self._pass += 1
            yield

    def _visit(self, parent: Cases, pattern: str, at: Stretches, entering: int) -> Iterator[None]:
        """Work on one case and those below it. ``entering`` stretches came into its layer."""
        if parent[pattern] is None:
            is_leaf = self._nodes[at.node].kind == "output"
            parent[pattern] = self._leaf(at) if is_leaf else self._cases(at, entering)
            yield
        cases = parent[pattern] or {}
        for each in sorted(cases, key=_crossings, reverse=True):
            if _crossings(each) < self._needed(at, entering):
                del cases[each]
            elif not self.stuck and not _is_closed({each: cases[each]}):
                after = at.after(each)
                stage = {node.layer for node in self._nodes[at.node : after.node + 1]}
                count = entering if len(stage) == 1 else len(after.forms)
                yield from self._visit(cases, each, after, count)

    def _needed(self, at: Stretches, entering: int) -> int:
        """The fewest stretches that the ReLU must cut in two, if there are to be more pieces."""
        own, later = self._switches[at.node]
        return self.pieces // later + 1 - len(at.forms) - entering * own

    def _cases(self, at: Stretches, entering: int) -> Cases | None:
        """All patterns that could lead to more pieces, or None if z3 could not list them."""
        letters, needed = at.letters(), self._needed(at, entering)
        if needed > len(letters):
            return {}
        cuts = [f"(or {each['u']} {each['d']})" for each in letters]
        if not smt.can_spell_out(needed, cuts):
            self.stuck = True
            return None
        facts = self._outline()
        patterns = self._patterns(at, [*facts, smt.at_least(max(needed, 1), cuts)], "ud+-")
        if patterns is None or needed > 0:
            return None if patterns is None else dict.fromkeys(patterns)
        # Where the ReLU cuts nothing, its state is spelt out only if later layers could gain by it.
        vague = not patterns or self._switches[at.node][1] == 1
        others = self._patterns(at, [*facts, f"(not {smt.any_of(cuts)})"], "=" if vague else "+-")
        return None if others is None else dict.fromkeys(patterns + others)

    def _patterns(self, at: Stretches, facts: list[str], alphabet: str) -> list[str] | None:
        script, names = self._script(at, facts), []
        for place, meanings in enumerate(at.letters()):
            for number, letter in enumerate(alphabet):
                names.append(f"l{place}_{number}")
                script += f"(define-fun {names[-1]} () Bool {meanings[letter]})\n"
        session, patterns = Session(script), []
        while (answer := self._ask(session, names)).status == "sat":
            chosen = [name for name in names if answer.values[name]]
            patterns.append("".join(alphabet[int(name[-1])] for name in chosen))
            session.add(smt.assertions([f"(not {smt.all_of(chosen)})"]))
        return patterns if answer.status == "unsat" else None

    def _leaf(self, at: Stretches) -> Cases | None:
        """No cases, if no network of this case meets the condition and has more pieces."""
        slopes = [form.slope for form in at.sums]
        changes = [f"(- {right} {left})" for left, right in pairwise(slopes)]
        while True:
            before = self.pieces
            if not smt.can_spell_out(before, changes):
                self.stuck = True
                return None
            bends = smt.at_least(before, [f"(distinct {change} 0.0)" for change in changes])
            facts = [*self._of_output(slopes, changes), bends, *self._matches_target(at)]
            answer = self._ask(Session(self._script(at, facts)), list(self._names.values()))
            if answer.status != "sat":
                return {} if answer.status == "unsat" else None
            self._found({free: answer.values[name] for free, name in self._names.items()})
            if self.pieces == before:
                self.stuck = self._pass > 0
                return None

    def _matches_target(self, at: Stretches) -> Iterator[str]:
        """Each stretch lies in a piece of the target, and has its line."""
        for form, (left, right) in zip(at.sums, pairwise(at.ends), strict=True):
            options = []
            for start, end, slope, intercept in self.target or ():
                facts = [f"(= {form.slope} {smt.literal(slope)})"]
                facts += [f"(= {form.intercept} {smt.literal(intercept)})"]
                for relation, ours, theirs in ((">=", left, start), ("<=", right, end)):
                    if theirs is not None:
                        facts += [
                            f"({relation} {ours.top} (* {smt.literal(theirs)} {ours.bottom}))"
                        ]
                options.append(smt.all_of(facts))
            if options:
                yield smt.any_of(options)

    def _outline(self) -> list[str]:
        """What the condition says of the output before its stretches are known.

        Between two points some slope is no less than the chord's, and some is no greater. Where
        two chords bend, some kink bends the same way.
        """
        if self.target:
            slopes = [smt.literal(slope) for slope in self.target.slopes]
            return self._of_output(slopes, [f"(- {b} {a})" for a, b in pairwise(slopes)])
        if not self.constrained.of_output:
            return []
        inside = [point for point in self._heights if self.constrained.covers(point)]
        chords = [
            f"(/ (- {self._heights[right]} {self._heights[left]}) {smt.literal(right - left)})"
            for left, right in pairwise(inside)
        ]
        slopes, changes, facts = ["s"], [], []
        for place, chord in enumerate(chords):
            slopes += [f"s{place}_0", f"s{place}_1"]
            facts.append(f"(<= s{place}_0 {chord} s{place}_1)")
        for place, (left, right) in enumerate(pairwise(chords)):
            changes.append(f"k{place}")
            facts += [f"(= ({sign} k{place} 0.0) ({sign} {right} {left}))" for sign in "<>"]
        return facts + self._of_output(slopes, changes)

    def _of_output(self, slopes: list[str], changes: list[str]) -> list[str]:
        constrained = self.constrained
        return constrained.output_facts(
            self._names, self._heights, slopes, changes, self._operations
        )

    def _script(self, at: Stretches, facts: list[str]) -> str:
        known = self.constrained.parameter_facts(self._names, self._operations)
        for point, height in self._heights.items():
            output = smt.output_at(self.constrained.template, self._names, smt.literal(point))
            known.append(f"(= {height} {output})")
            if self.target and self.constrained.covers(point):
                known.append(f"(= {height} {smt.literal(self.target(point))})")
        outline = [f"{n}{place}{end}" for place in range(len(self._heights)) for n, end in _OUTLINE]
        reals = [*self._names.values(), *self._heights.values(), "s", *outline]
        declared = smt.declarations(reals) + smt.declarations(self._integers.values(), "Bool")
        return declared + smt.assertions(known) + at.script + smt.assertions(facts)

    def _maybe_whole(self, term: str) -> str:
        """All that z3's theory of the reals is told of ``integer``: where it holds near 0."""
        flag = self._integers.setdefault(term, f"i{len(self._integers)}")
        sizes = range(-self._whole, self._whole)
        gaps = (f"(not (< {smt.literal(n)} {term} {smt.literal(n + 1)}))" for n in sizes)
        small = (f"(= {term} {smt.literal(n)})" for n in sizes)
        return smt.any_of([*small, smt.all_of([flag, *gaps])])

    def _ask(self, session: Session, names: list[str]) -> Answer:
        """z3's times are heavy-tailed, so several of its methods take turns."""
        for tactic in TACTICS[: 3 + 2 * self._pass]:
            seconds = min(
                FIRST_PATIENCE * 4 ** min(self._pass, 8), self.deadline - time.monotonic()
            )
            if (answer := session.check(seconds, names, tactic)).status != "unknown":
                return answer
        return Answer("unknown")


_OUTLINE = (("s", "_0"), ("s", "_1"), ("k", ""))


def suits_signs(network: Network) -> bool:
    """Whether a tree of signs may beat a case tree without any condition.

    That is so of small graphs in which shared parameters or lowered activations leave the case
    tree few of its shortcuts.
    """
    if len(network.indices("input")) != 1 or len(network.indices("relu")) > MOST_UNCONDITIONED:
        return False
    values = [
        v for node in network.nodes for v in (node.bias, *node.weights) if isinstance(v, Free)
    ]
    fixed_bias = any(n.kind == "relu" and not isinstance(n.bias, Free) for n in network.nodes)
    return fixed_bias or len(set(values)) < len(values)


def _is_closed(cases: Cases | None) -> bool:
    return cases is not None and all(map(_is_closed, cases.values()))


def _crossings(pattern: str) -> int:
    return pattern.count("u") + pattern.count("d")


def _largest_number(constrained: Constrained) -> int:
    formulas = (each.formula for each in constrained.given.requirements)
    numbers = (part for formula in formulas for part in parts(formula) if isinstance(part, mpq))
    return min(MOST_WHOLE, int(max(map(abs, numbers), default=0)) + 2)
