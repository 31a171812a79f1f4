"""What one layer reaches at each width: small widths by a witness, and the rest by a pattern."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from graphs.architecture import Architecture
from theorems.language.families import Family
from theorems.language.proofs import Case, Specialise, Theorem, following_from
from theorems.language.statements import Count, CountKind
from theorems.language.terms import (
    ONE,
    TRUE,
    Condition,
    Letter,
    Number,
    Term,
    all_of,
    choice,
    term,
)
from theorems.provers.counting.blocks import LARGEST_BLOCK, found_block
from theorems.provers.counting.ranges import graph_bound
from theorems.provers.counting.teeth import WRITTEN, Pattern, found_patterns, written_patterns

W = Letter("w")
WIDTHS_COMPARED = 24
PERIOD = 12  # of the conditions on remainders that are noticed

# Each of these counts is at least as hard to reach as those before it.
STRENGTH: list[CountKind] = ["attains", "sloped", "crossings", "sawtooth"]


class Offer(NamedTuple):
    """The ``lemma`` reaches ``rate * w + offset`` at the widths ``first``, ``first + step``, ...

    With the step 0 it is about one width.
    """

    lemma: Theorem[Count]
    first: int
    step: int
    rate: Fraction
    offset: Fraction

    @classmethod
    def of(cls, pattern: Pattern, shape: Family) -> Offer:
        """The pattern as a theorem on each width that is made of its start and whole teeth."""
        start, tooth = pattern.proof.start.architecture, pattern.proof.tooth.architecture
        first, step = start.widths[0], tooth.widths[0]
        rate = Fraction(pattern.gain, step)
        offset = pattern.first - rate * first
        stated = Count(pattern.kind, shape, _affine(rate, offset), _widths(first, step))
        return cls(Theorem(stated, pattern.proof).cited({"w": W}), first, step, rate, offset)

    def padded(self, idle: int) -> Offer:
        """The same for layers with so many more neurons, which nothing reads."""
        lemma, offset = self.lemma.cited({"w": W - idle}), self.offset - self.rate * idle
        return self._replace(lemma=lemma, first=self.first + idle, offset=offset)

    def at(self, width: int) -> Fraction:
        """What it reaches at one width, which is 0 if it is about others."""
        beyond = width - self.first
        covered = beyond == 0 or (beyond > 0 and self.step > 0 and beyond % self.step == 0)
        return self.rate * width + self.offset if covered else Fraction(0)


def _affine(rate: Fraction, offset: Fraction) -> Term:
    if not rate:
        return term(offset)
    sloped = rate.numerator * W / rate.denominator
    return sloped - -offset if offset < 0 else sloped + offset


def _widths(first: int, step: int) -> Condition:
    if not step:
        return W.equals(first)
    return (first <= W) & ((W % step).equals(first % step) if step > 1 else TRUE)


def _plain(layer: Family) -> Family:
    """A layer of any width whose patterns serve this one: a dense layer needs no ties."""
    if layer.kind == "dense" or (layer.kind == "linked" and layer.chain == ONE):
        layer = replace(layer, kind="feedforward", chain=None)
    return replace(layer, widths=(W,))


def _patterns(shape: Family, kind: CountKind, *, search: bool) -> Iterator[Pattern]:
    size = shape.group(0)
    if not isinstance(size, Number) or size.value > LARGEST_BLOCK or shape.letters() != ["w"]:
        return
    if shape.activation == "relu" and (shape.kind, size.value) in WRITTEN:
        yield from written_patterns(shape.kind)
    elif search and kind != "sawtooth":
        for counted in dict.fromkeys((kind, "crossings")):
            yield from found_patterns(shape.at({"w": size.value}), counted)


def _witness(architecture: Architecture) -> Offer:
    block = found_block(architecture)
    return Offer(block.theorem, architecture.widths[0], 0, Fraction(0), Fraction(block.crossings))


def _offers(layer: Family, kind: CountKind, widths: Sequence[int], *, search: bool) -> list[Offer]:
    """Patterns and, where those fall short in a small layer, what the search finds."""
    shape = _plain(layer)
    patterns = _patterns(shape, kind, search=search)
    strong = [each for each in patterns if STRENGTH.index(each.kind) >= STRENGTH.index(kind)]
    offers = [Offer.of(pattern, shape) for pattern in strong]
    offers += [offer.padded(idle) for offer in offers for idle in range(1, offer.step)]
    own = replace(layer, widths=(W,))
    can_cover = offers or widths[-1] <= LARGEST_BLOCK
    if search and can_cover and kind != "sawtooth" and own.letters() == ["w"]:
        for width in (width for width in widths if width <= LARGEST_BLOCK):
            architecture = own.at({"w": width})
            reached = max((offer.at(width) for offer in offers), default=0)
            if not reached or (len(widths) == 1 and reached < graph_bound(architecture)):
                offers.append(_witness(architecture))
    return offers


def layer_theorem(
    layer: Family, kind: CountKind, widths: Sequence[int], *, search: bool, exact: bool
) -> Theorem[Count] | None:
    """What a layer reaches, cited at its width, which is known to take the values ``widths``.

    The count is one affine formula or, if it is to be ``exact``, may have one for each case.
    """
    (width,) = layer.widths
    step = gcd(PERIOD, *(each - widths[0] for each in widths)) if widths[2:] else 1
    if not isinstance(width, Number):
        widths = range(widths[0], widths[0] + WIDTHS_COMPARED * step, step)
    offers = _offers(layer, kind, widths, search=search)
    best = {each: max(offers, key=lambda offer: offer.at(each)) for each in widths if offers}
    if not best or any(offer.at(each) < 1 for each, offer in best.items()):
        return None
    # The cases are read in order, so one that does better comes before one that covers more.
    used = [offer for offer in offers if any(offer is chosen for chosen in best.values())]
    used.sort(key=lambda offer: (offer.step > 0, -offer.rate, -offer.offset))
    lemma = used[0].lemma
    only = lemma.cited({name: at.at({"w": width}) for name, at in lemma.at.items()})
    if len(used) == 1 and lemma.statement.family.kind == layer.kind:
        return only
    if isinstance(width, Number):
        return Theorem(Count(kind, layer, term(used[0].at(width.value))), following_from(only))
    tests = [_widths(offer.first, offer.step) for offer in used]
    cases = [
        Case(offer.lemma, all_of([tests[place], *(~test for test in tests[:place])]))
        for place, offer in enumerate(used)
    ]
    rate = min(offer.rate for offer in used if offer.step) if used[-1].step else Fraction(0)
    offsets = {offer.at(each) - rate * each for each, offer in best.items()}
    count = _affine(rate, min(offsets))
    if len(offsets) > 1 and (exact or rate * widths[0] + min(offsets) < 1):
        count = _affine(used[-1].rate, used[-1].offset)
        for offer, test in reversed([*zip(used[:-1], tests, strict=False)]):
            count = choice(_affine(offer.rate, offer.offset), test, count)
    stated = Count(kind, replace(layer, widths=(W,)), count, _widths(widths[0], step))
    return Theorem(stated, Specialise(cases)).cited({"w": width})
