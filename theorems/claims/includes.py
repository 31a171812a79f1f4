"""Claims that an architecture computes a whole class of functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from itertools import cycle, islice
from random import Random

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.errors import InputError
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE
from theorems.claim import Claim, Evidence, Inquiry, Rounds
from theorems.claims.holds import Holds
from theorems.exhibits import Exhibit, Plot
from theorems.language.encoding import Json
from theorems.language.families import Family, full_condition, refuse_stray_letters
from theorems.language.proofs import BySolver, Proof, Recorded
from theorems.language.reading import condition, formula
from theorems.language.statements import Denial, Inclusion, Universality
from theorems.language.terms import TRUE, Condition, Letter, Number, Term, letters_of
from theorems.language.values import Values
from theorems.provers.counting.ranges import candidates
from theorems.provers.representation import gadgets
from theorems.provers.representation.answer import Question, decide

SIZES_TRIED = 4
SECONDS_A_TRY = 1
MAX_GROUP = 8  # neurons that the verifier takes in one gadget


@dataclass(frozen=True)
class Universal(Claim):
    """The family computes every continuous function of so many pieces on a bounded interval.

    With ``line``, on the whole line. It is proved from one layer for each piece:

        Universal("narrow", "feedforward:3,layers=2*n", pieces="n + 1", line=True)
    """

    architecture: str
    pieces: str | int | Term
    where: str | Condition | None = None
    _: KW_ONLY
    line: bool = False
    exhibits: tuple[Exhibit, ...] = ()

    def statement(self) -> Universality:
        family, pieces = Family.parse(self.architecture), formula(self.pieces)
        where = full_condition(condition(self.where), [family], pieces)
        # A letter that is itself a size is at least 1 without saying.
        bare = all(Letter(name) in (family.tail, family.layers) for name in where.letters())
        stated = TRUE if bare and self.where is None else where
        return Universality(family, pieces, stated, "line" if self.line else None)

    def words(self) -> str:
        domain = "the line" if self.line else "a bounded interval"
        default = f"{self.architecture} computes any function of {self.pieces} pieces on {domain}."
        return self.text or default

    def evidence(self, inquiry: Inquiry) -> Rounds:
        width = self.statement().architecture.tail
        if isinstance(width, Number) and 2 <= width.value <= MAX_GROUP:
            inquiry.account.tried.append("one layer for each piece")
            words = (
                "By induction over the layers, for all real breakpoints and slopes. Each layer has "
                "one neuron for the next hinge and one for the sum of the hinges so far. Where a "
                "sum would fall below 0 it is cut off, always at one point $z$ far to the right, "
                "and the last layer's hinge at $z$ takes the cuts back. So $n - 1$ breakpoints "
                "need $n$ layers, on the whole line and hence on any interval."
            )
            proof = Recorded(gadgets.sweep(width.value))
            yield [Evidence(self.statement(), proof, words, self.exhibits)]


@dataclass(frozen=True)
class Escape(Proof):
    """At the values, a network of ``architecture`` has a function that ``lemma`` rules out."""

    RULE = "escape"
    values: Values
    architecture: Architecture
    lemma: Json


@dataclass(frozen=True)
class Includes(Claim):
    """Every network of ``architecture`` has the same function as one of ``into``.

    A proof is sought where the two differ in their links only, and a counterexample among
    ``tries`` small random networks. ``when`` is a condition on the first neurons relu(a1*x + b1),
    relu(a2*x + b2) and relu(a3*x + b3). In ``into``, only the first ``pairs`` pairs of the first
    layer are linked, and each layer stands ``repeat`` times. ``printed`` is what the source's own
    formulas promise.

        Includes("odd", "feedforward:w", "linked:w", where="w >= 3 and w % 2 == 1")
        Includes("chains", "linked:w,chain=3", "feedforward:w", repeat=3)
    """

    architecture: str
    into: str
    where: str | Condition | None = None
    _: KW_ONLY
    when: str | Condition | None = None
    pairs: str | int | Term | None = None
    repeat: int | None = None
    tries: int = 40
    exhibits: tuple[Exhibit, ...] = ()
    printed: Sequence[Holds] = ()

    def statement(self) -> Inclusion:
        inner, outer = Family.parse(self.architecture), Family.parse(self.into)
        where = full_condition(condition(self.where), [inner, outer])
        when = None if self.when is None else condition(self.when)
        pairs = None if self.pairs is None else formula(self.pairs)
        repeat = None if self.repeat is None else formula(self.repeat)
        if when is not None:
            refuse_stray_letters(when, [f"{name}{j}" for j in (1, 2, 3) for name in "ab"])
        if stray := set(letters_of(pairs, repeat)) - where.letters():
            raise InputError(f"the letter {min(stray)} is in neither architecture")
        return Inclusion(inner, outer, where, when, pairs, repeat)

    def words(self) -> str:
        given = {"where": self.where, "when": self.when, "pairs": self.pairs, "repeat": self.repeat}
        extra = "".join(f"; {key}: {value}" for key, value in given.items() if value is not None)
        return self.text or f"Every function of {self.architecture} is one of {self.into}{extra}."

    def replays(self) -> list[Evidence]:
        return [Evidence(each.statement(), BySolver(), each.words()) for each in self.printed]

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry.account.tried.append("adding or removing links, neuron by neuron")
        attempts = self._unlinking() if self.repeat else self._linking()
        for proof, words in attempts:
            yield [Evidence(self.statement(), Recorded(proof), words, self.exhibits)]
        if (self.when, self.pairs, self.repeat) == (None, None, None):
            inquiry.account.tried.append(f"{self.tries} small random networks as counterexamples")
            yield self._counterexample(inquiry)

    def _counterexample(self, inquiry: Inquiry) -> list[Evidence]:
        """Try random networks of the smallest sizes, until one is shown not to be represented."""
        chance = Random(0)
        for values, inner, outer in islice(cycle(self._smallest()), self.tries):
            if not (seconds := inquiry.seconds_left(SECONDS_A_TRY)):
                inquiry.account.ran_out_of_time = True
                break
            template = inner.network()
            drawn = {free: mpq(chance.randint(-9, 9)) for free in template.free_parameters()}
            network = assign(template, drawn)
            outcome = decide(Question.read(network, str(outer), LINE), seconds)
            if outcome.result == "impossible":
                proof = Escape(values, inner, outcome.theorem)
                words = f"A network of {inner} has no equal in {outer}: {outcome.reason}."
                plot = Plot("The counterexample", {str(inner): output_function(network)})
                return [Evidence(Denial(self.statement()), proof, words, (plot,), witness=network)]
        return []

    def _smallest(self) -> list[tuple[Values, Architecture, Architecture]]:
        stated, sizes = self.statement(), []
        for values in candidates(stated.architecture, stated.where) if self.tries else ():
            with suppress(InputError):
                sizes.append((values, stated.architecture.at(values), stated.into.at(values)))
        small = [s for s in sizes if s[1].inputs == s[2].inputs == 1 and sum(s[2].widths) <= 50]
        return sorted(small, key=lambda size: sum(size[1].widths))[:SIZES_TRIED]

    def _unlinking(self) -> Iterator[tuple[Json, str]]:
        chain, repeat = self.statement().architecture.group(0), self.repeat or 1
        words = (
            r"For all real $g$ and all $f \ge 0$, $\sigma(\sigma(g) - f) = \sigma(g - f)$. So "
            f"{repeat} plain layers do the work of one with chains of {chain}: the first takes "
            "the ReLU of each sum, and each later one does one link of each chain."
        )
        if isinstance(chain, Number) and chain.value <= repeat <= MAX_GROUP:
            yield gadgets.unlink(chain.value, repeat), words

    def _linking(self) -> Iterator[tuple[Json, str]]:
        if self.when is not None:
            words = (
                "Two cases, by which neuron is on wherever the other is. They are shown to cover "
                "all real parameters: both signs, both orders of the breakpoints, and ties. In "
                "each, both old neurons are linear in the linked pair, for all real $x$."
            )
            yield gadgets.link_pairs(2), words
        proof = gadgets.link_pairs(3)
        words = (
            "Among any three plain neurons, two face the same way or one is constant. In each of "
            f"these {len(proof['cases'])} cases, which cover all real parameters, the three are "
            "affine in a linked pair and one plain neuron, and the next layer takes up the "
            "difference. This can be done again while three plain neurons are left."
        )
        yield proof, words
