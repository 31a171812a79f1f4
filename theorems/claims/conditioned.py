"""Evidence on a count that has a side condition or an interval."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy

from graphs.architecture import Architecture
from graphs.errors import InputError, located
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE, interval_text
from graphs.network import Network
from theorems.claim import Account, Evidence, Inquiry, Rounds
from theorems.exhibits import Diagram, Exhibit, Plot
from theorems.language.families import Family, varies
from theorems.language.proofs import (
    Case,
    Counterexample,
    Recorded,
    Specialise,
    Theorem,
    Witness,
    following_from,
)
from theorems.language.statements import Count, Denial, Instances
from theorems.language.terms import ONE, TRUE, Letter, Number, all_of
from theorems.language.values import Values, value, values_text
from theorems.maxima.conditioned import Conditioned, narrow_within
from theorems.maxima.driver import Settings
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.reading import read_given, read_on
from theorems.provers.counting.ranges import Member, Range

PASSES = (2, 8, 32, 128, 1000)  # seconds for one size
OPEN_A_PASS = 3  # sizes that may stay open before a pass ends
SECONDS_TO_SHRINK = 15
MOST_INSTANCES = 12
MOST_DRAWN_NODES = 30


class Size(NamedTuple):
    """The values of the letters, and the one architecture that they give."""

    values: Values
    architecture: Architecture | Network


def restricted(free: Count, scope: Range | None, given: object, on: object) -> Count:
    """The count of those networks that meet ``given``, ``on`` an interval."""
    condition, interval = read_given(given), read_on(on)
    if not condition and interval == LINE:
        return free
    if free.kind not in ("at-most", "attains") or (scope and scope.family.inputs != ONE):
        raise InputError("given and on apply to AtMost and Attains, with one input")
    for values, architecture in _sizes(free, scope)[:MOST_INSTANCES]:
        with located(f"at {values_text(values)}" if values else "its architecture"):
            Constrained(_template(architecture), condition, interval)
    return replace(free, given=condition.text or None, on=None if interval == LINE else interval)


def side_words(claimed: Count) -> str:
    """The interval and the condition, to follow a count in a sentence."""
    on = f" on {interval_text(claimed.on)}" if claimed.on else ""
    return on + (f", given {claimed.given}" if claimed.given else "")


def _sizes(claimed: Count, scope: Range | None) -> list[Size]:
    if isinstance(claimed.architecture, Network):
        return [Size({}, claimed.architecture)]
    return [Size(*member) for member in scope.members] if scope else []


def _template(architecture: Architecture | Network) -> Network:
    return architecture if isinstance(architecture, Network) else architecture.network()


def rounds(
    claimed: Count, scope: Range | None, free: Callable[[Inquiry], Rounds], inquiry: Inquiry
) -> Rounds:
    """``free`` gives the evidence on the same claim without its condition, on the whole line."""
    trials = _Trials(claimed, _sizes(claimed, scope), inquiry)
    aside = replace(inquiry, account=Account())
    for turn, seconds in enumerate(PASSES if trials.sizes[1:] else PASSES[-1:]):
        if turn < 2:
            share = turn * inquiry.seconds_left() / 3
            yield from _carried(claimed, free(aside.within(share)))
        yield trials.one_pass(seconds)
    inquiry.account.tried.append("networks that meet the condition, and trees of signs, by size")
    if scope and scope.family.letters():
        note = "A bound that needs a side condition is proved for one size at a time."
        inquiry.account.out_of_scope.append(note)
        yield trials.instances()


def replay(claimed: Count, member: Member, promised: int, network: Network) -> Evidence:
    """That a printed network meets the condition and keeps its promise. The verifier decides."""
    family, pieces = Family.of(member.architecture), Number(promised)
    statement = replace(claimed, architecture=family, pieces=pieces, where=TRUE)
    words = f"The printed network of {family} has {promised} pieces or more{side_words(claimed)}."
    return Evidence(statement, Witness(network), words)


def _carried(claimed: Count, free: Rounds) -> Rounds:
    """A bound holds under any condition, and free weights move all pieces into any interval."""
    if isinstance(claimed.architecture, Network) or (claimed.kind == "attains" and claimed.given):
        return
    plain = replace(claimed, given=None, on=None)
    note = "That holds without the side condition, and on the whole line."
    for proposals in free:
        if any(isinstance(each.statement, Denial) for each in proposals):
            return
        yield [
            each._replace(
                statement=claimed, proof=following_from(each.theorem), words=f"{each.words} {note}"
            )
            for each in proposals
            if each.statement == plain
        ]


@dataclass
class _Trials:
    """``held`` has a theorem for each size at which the claim was seen to hold."""

    claimed: Count
    sizes: list[Size]
    inquiry: Inquiry
    held: dict[int, Theorem[Count]] = field(default_factory=dict)

    def one_pass(self, seconds: float) -> list[Evidence]:
        """Search the open sizes from the smallest up, until the claim fails or some stay open."""
        left_open = 0
        for place, size in enumerate(self.sizes):
            if place in self.held:
                continue
            if (theorem := self._decided(size, self.inquiry.seconds_left(seconds))) is None:
                self.inquiry.account.ran_out_of_time = True
                if (left_open := left_open + 1) == OPEN_A_PASS:
                    break
            elif theorem.statement.kind == self.claimed.kind:
                self.held[place] = theorem
            else:
                return [self._refutation(place, theorem)]
        return [] if left_open else list(self._at_every_size())

    def _refutation(self, failing: int, theorem: Theorem[Count]) -> Evidence:
        """From the smallest size that fails, after a longer look at those that were left open."""
        for place in [place for place in range(failing) if place not in self.held]:
            found = self._decided(self.sizes[place], self.inquiry.seconds_left(SECONDS_TO_SHRINK))
            if found and found.statement.kind != self.claimed.kind:
                failing, theorem = place, found
                break
            self.held |= {place: found} if found else {}
        size = self.sizes[failing]
        evidence = Evidence(Denial(self.claimed), Counterexample(size.values, theorem))
        evidence = self._shown(evidence, size, theorem)
        is_least = size.values and all(place in self.held for place in range(failing))
        return evidence._replace(words=evidence.words + " No smaller size fails." * bool(is_least))

    def _decided(self, size: Size, seconds: float) -> Theorem[Count] | None:
        """That the size reaches the pieces that would settle the claim there, or falls short."""
        claimed, architecture = self.claimed, size.architecture
        stated = value(claimed.pieces, size.values)
        wanted = sympy.floor(stated) + 1 if claimed.kind == "at-most" else sympy.ceiling(stated)
        target = max(int(wanted), 1)
        named = architecture if isinstance(architecture, Architecture) else None
        of_size = replace(
            claimed, architecture=Family.of(named) if named else _template(architecture), where=TRUE
        )
        for lemma in self.inquiry.counts():
            if (
                isinstance(lemma.proof, Witness)
                and lemma.statement.architecture == of_size.architecture
            ):
                known = replace(
                    lemma, statement=replace(of_size, kind="attains", pieces=Number(target))
                )
                if self.inquiry.accepts(known):
                    return known
        if not seconds:
            return None
        try:
            given, on = read_given(claimed.given), claimed.on or LINE
            problem = Conditioned(_template(architecture), named, given, on)
        except InputError as reason:
            self.inquiry.account.out_of_scope.append(f"Some sizes cannot be searched: {reason}.")
            return None
        found = narrow_within(problem, target, Settings(seconds, jobs=1))
        if found.witness and found.lower >= target:
            reached = replace(of_size, kind="attains", pieces=Number(found.lower))
            return Theorem(reached, Witness(found.witness))
        if found.upper < target:
            bounded = replace(of_size, kind="at-most", pieces=Number(found.upper))
            return Theorem(bounded, Recorded(found.bound["proof"]))
        return None

    def _at_every_size(self) -> Iterator[Evidence]:
        """The verifier accepts this only if the listed sizes are all that the claim covers."""
        if not self.sizes or varies(*map(Letter, self.sizes[0].values)):
            return
        cases = [
            Case(
                self.held[place],
                all_of(Letter(n).equals(int(value(Letter(n), values))) for n in values),
            )
            for place, (values, _) in enumerate(self.sizes)
        ]
        evidence = Evidence(self.claimed, Specialise(cases), "It holds at each of its sizes.")
        yield evidence if cases[1:] else self._shown(evidence, self.sizes[0], self.held[0])

    def _shown(self, evidence: Evidence, size: Size, theorem: Theorem[Count]) -> Evidence:
        """The evidence with what the theorem says in words, and with any witness."""
        count, proof = theorem.statement.number, theorem.proof
        at = f"At {values_text(size.values)}, " if size.values else "In fact "
        that = " that meets the condition" if self.claimed.given else ""
        on = side_words(replace(self.claimed, given=None))
        if not isinstance(proof, Witness):
            fact = f"no network{that} has more than {count} pieces{on}"
            return evidence._replace(
                words=f"{at}{fact if count else 'no network meets the condition'}."
            )
        function = output_function(proof.network, self.claimed.on or LINE)
        exhibits: tuple[Exhibit, ...] = ()
        if len(proof.network.nodes) <= MOST_DRAWN_NODES:
            plot = Plot("The witness and its breakpoints", {f"{count} pieces": function})
            exhibits = (plot, Diagram("Its network", proof.network))
        witness = proof.network if isinstance(evidence.statement, Denial) else None
        words = f"{at}a network{that} has {count} pieces{on}."
        return evidence._replace(words=words, exhibits=exhibits, witness=witness)

    def instances(self) -> list[Evidence]:
        """The sizes at which the claim was seen to hold."""
        places = sorted(self.held)[:MOST_INSTANCES]
        values = [self.sizes[place].values for place in places]
        proof = Specialise([Case(self.held[place]) for place in places])
        words = f"It holds at {'; '.join(map(values_text, values))}."
        return [Evidence(Instances(self.claimed, values), proof, words)] if places else []
