"""An architecture with a side condition and an interval: which networks belong to it."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from math import prod
from typing import TypeAlias

from gmpy2 import mpq

from graphs.assign import assign, renamed
from graphs.errors import InputError, shown
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE, PiecewiseLinear
from graphs.limits import MAX_REQUIREMENTS, check_limit
from graphs.network import Free, Network, Value
from graphs.rationals import Interval
from theorems.provers import smt
from theorems.provers.conditions.language import (
    EXACT,
    GROUPS,
    Apply,
    Formula,
    Given,
    Output,
    Requirement,
    Unknown,
    value,
)

Values: TypeAlias = Mapping[Free, mpq]


@dataclass(frozen=True)
class Constrained:
    """The networks of a ``template`` of one input that meet ``given``, seen ``on`` an interval.

    Pieces, slopes and kinks are those inside the interval. ``f(Q)`` may be anywhere.
    """

    template: Network
    given: Given
    on: Interval = LINE

    def __post_init__(self) -> None:
        for end in ("input", "output"):
            if (number := len(self.template.indices(end))) != 1:
                raise InputError(
                    f"the architecture has {number} {end}s, but side conditions and intervals "
                    "are for one input and one output"
                )
        low, high = self.on
        if low is not None and high is not None and low >= high:
            raise InputError(f"the interval from {low} to {high} has no length")
        self._check_names()
        sizes = {group: len(members) for group, members in self._members.items()}
        copies = (prod(sizes.get(g, 1) for g in each.groups) for each in self.given.requirements)
        check_limit(sum(copies), MAX_REQUIREMENTS, "comparisons, with each group written out")

    def _check_names(self) -> None:
        names = [free.name for free in self.parameters]
        for name in self.given.parameters():
            if name not in names:
                near = difflib.get_close_matches(name, [*names, *GROUPS]) or names[:3]
                raise InputError(
                    f"the condition names {shown(name)}, which is no parameter of the "
                    f"architecture and none of {', '.join(GROUPS)}; there are {', '.join(near)}"
                )
        if self.given and (clash := set(names).intersection(GROUPS)):
            raise InputError(f"a parameter is called {min(clash)}, as a group is: rename it")

    @property
    def stated(self) -> dict[str, object]:
        """What a certificate's statement holds beside the architecture."""
        ends = [None if end is None else str(end) for end in self.on]
        given: dict[str, object] = {"given": self.given.text} if self.given else {}
        return given | ({} if self.on == LINE else {"on": ends})

    @cached_property
    def parameters(self) -> list[Free]:
        return self.template.free_parameters()

    @cached_property
    def _members(self) -> dict[str, list[Formula]]:
        groups = self.template.parameter_groups()
        return {group: [free.name for free in members] for group, members in groups.items()}

    @cached_property
    def _requirements(self) -> list[Requirement]:
        return [
            each for stated in self.given.requirements for each in stated.for_each(self._members)
        ]

    @cached_property
    def of_parameters(self) -> list[Requirement]:
        """The requirements on parameters alone, with one for each weight or bias of a group."""
        return [each for each in self._requirements if not each.reads_output]

    @cached_property
    def of_output(self) -> list[Requirement]:
        """The other requirements."""
        return [each for each in self._requirements if each.reads_output]

    @cached_property
    def points(self) -> list[mpq]:
        """Where the condition reads the output, from left to right."""
        return sorted({output.point for each in self.of_output for output in each.outputs})

    def covers(self, point: mpq) -> bool:
        """Whether the point is in the interval."""
        low, high = self.on
        return (low is None or low <= point) and (high is None or point <= high)

    def function(self, values: Values) -> PiecewiseLinear:
        """What a member computes, on the whole line."""
        return output_function(assign(self.template, values))

    def counted(self, function: PiecewiseLinear) -> PiecewiseLinear:
        """The part of a function that is in the interval."""
        return function if self.on == LINE else function.restrict(*self.on)

    def allows(self, values: Values) -> bool:
        """Whether the requirements on parameters alone are met."""
        known: dict[Unknown, mpq] = {free.name: number for free, number in values.items()}
        return all(value(each.formula, known, EXACT) for each in self.of_parameters)

    def pieces(self, values: Values) -> int:
        """The exact pieces of a member, or 0 if it does not meet the condition."""
        if not self.allows(values):
            return 0
        function = self.function(values)
        return self.counted(function).pieces if all(self.output_checks(values, function)) else 0

    def output_checks(self, values: Values, function: PiecewiseLinear) -> Iterator[bool]:
        """Whether each requirement on the output holds, at each slope and each kink."""
        if not self.of_output:
            return
        known: dict[Unknown, mpq] = {free.name: number for free, number in values.items()}
        known |= {Output(point): function(point) for point in self.points}
        slopes = self.counted(function).slopes
        members = {"slopes": slopes, "kinks": [right - left for left, right in pairwise(slopes)]}
        for each in self.of_output:
            for chosen in product(*(members[group] for group in each.groups)):
                known.update(zip(each.groups, chosen, strict=True))
                yield bool(value(each.formula, known, EXACT))

    def parameter_facts(
        self,
        terms: Mapping[Free, str],
        operations: Mapping[str, Callable[..., str]] = smt.OPERATIONS,
    ) -> list[str]:
        """The requirements on parameters, in SMT-LIB."""
        known: dict[Unknown, str] = {free.name: term for free, term in terms.items()}
        return [value(each.formula, known, operations) for each in self.of_parameters]

    def output_facts(
        self,
        terms: Mapping[Free, str],
        heights: Mapping[mpq, str],
        slopes: Sequence[str],
        changes: Sequence[str],
        operations: Mapping[str, Callable[..., str]] = smt.OPERATIONS,
    ) -> list[str]:
        """The requirements on the output, in SMT-LIB. A change of slope that is 0 is no kink."""
        known: dict[Unknown, str] = {free.name: term for free, term in terms.items()}
        known |= {Output(point): height for point, height in heights.items()}
        members, facts = {"slopes": slopes, "kinks": changes}, []
        for each in self.of_output:
            for chosen in product(*(members[group] for group in each.groups)):
                known.update(zip(each.groups, chosen, strict=True))
                fact = value(each.formula, known, operations)
                facts.append(
                    f"(or (= {known['kinks']} 0.0) {fact})" if "kinks" in each.groups else fact
                )
        return facts

    def facts_of_function(self, terms: Mapping[Free, str], function: PiecewiseLinear) -> list[str]:
        """All requirements, in SMT-LIB, for a member that is this function on the interval."""
        heights = {
            x: smt.literal(function(x))
            if self.covers(x)
            else smt.output_at(self.template, terms, smt.literal(x))
            for x in self.points
        }
        slopes = [smt.literal(slope) for slope in function.slopes]
        changes = [smt.literal(right - left) for left, right in pairwise(function.slopes)]
        return self.parameter_facts(terms) + self.output_facts(terms, heights, slopes, changes)

    @cached_property
    def ties(self) -> dict[Free, Value]:
        """The number or the other parameter that the condition plainly sets a parameter to."""
        ties: dict[Free, Value] = {}
        for each in self.of_parameters:
            match each.formula:
                case Apply("==", (str() | mpq() as left, str() | mpq() as right)):
                    sides = [
                        ties.get(Free(s), Free(s)) if isinstance(s, str) else s
                        for s in (left, right)
                    ]
                    kept, replaced = sorted(sides, key=lambda side: isinstance(side, Free))
                    if isinstance(replaced, Free) and replaced != kept:
                        ties = {free: kept if to == replaced else to for free, to in ties.items()}
                        ties[replaced] = kept
        return ties

    @cached_property
    def tied(self) -> Network:
        """The template with those ties made. It holds every member that meets the condition."""
        return renamed(self.template, self.ties)


def values_of(template: Network, member: Network) -> dict[Free, mpq]:
    """The parameters at which the template is this network."""
    return {
        free: number
        for ours, theirs in zip(template.nodes, member.nodes, strict=True)
        for free, number in zip(
            (ours.bias, *ours.weights), (theirs.bias, *theirs.weights), strict=True
        )
        if isinstance(free, Free)
    }
