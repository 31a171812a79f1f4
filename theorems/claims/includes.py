"""Claims that an architecture computes a whole class of functions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from itertools import cycle, islice
from random import Random

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.errors import InputError, located, shown
from graphs.formats.nodelink import to_node_link
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import LINE
from theorems.claim import Claim, Evidence, Json, Lemmas, denial
from theorems.exhibits import Exhibit, Plot
from theorems.language.families import Family, candidates, full_condition
from theorems.language.formulas import letters, normalise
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
    pieces: str | int
    where: str | None = None
    _: KW_ONLY
    line: bool = False
    exhibits: tuple[Exhibit, ...] = ()

    def __post_init__(self) -> None:
        with located(f"claim {shown(self.id)}"):
            self.statement()

    def statement(self) -> Json:
        family, pieces = Family.parse(self.architecture), normalise(self.pieces, condition=False)
        statement = {"kind": "universal", "architecture": str(family), "pieces": pieces}
        # A letter that is itself a size is at least 1 without saying.
        if self.where or {*family.letters(), *letters(pieces)} - {family.tail, family.layers}:
            statement["where"] = full_condition(self.where, [family], pieces)
        return statement | ({"domain": "line"} if self.line else {})

    def words(self) -> str:
        domain = "the line" if self.line else "a bounded interval"
        default = f"{self.architecture} computes any function of {self.pieces} pieces on {domain}."
        return self.text or default

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        width = Family.parse(self.architecture).tail or ""
        if width.isdigit() and 2 <= int(width) <= MAX_GROUP:
            words = (
                "By induction over the layers, for all real breakpoints and slopes. Each layer has "
                "one neuron for the next hinge and one for the sum of the hinges so far. Where a "
                "sum would fall below 0 it is cut off, always at one point $z$ far to the right, "
                "and the last layer's hinge at $z$ takes the cuts back. So $n - 1$ breakpoints "
                "need $n$ layers, on the whole line and hence on any interval."
            )
            yield [Evidence(self.statement(), gadgets.sweep(int(width)), words, self.exhibits)]


@dataclass(frozen=True)
class Includes(Claim):
    """Every network of ``architecture`` has the same function as one of ``into``.

    A proof is sought where the two differ in their links only, and a counterexample among
    ``tries`` small random networks. ``when`` is a condition on the first neurons relu(a1*x + b1),
    relu(a2*x + b2) and relu(a3*x + b3). In ``into``, only the first ``pairs`` pairs of the first
    layer are linked, and each layer stands ``repeat`` times:

        Includes("odd", "feedforward:w", "linked:w", where="w >= 3 and w % 2 == 1")
        Includes("chains", "linked:w,chain=3", "feedforward:w", repeat=3)
    """

    architecture: str
    into: str
    where: str | None = None
    _: KW_ONLY
    when: str | None = None
    pairs: str | int | None = None
    repeat: int | None = None
    tries: int = 40
    exhibits: tuple[Exhibit, ...] = ()

    def __post_init__(self) -> None:
        with located(f"claim {shown(self.id)}"):
            self.statement()

    def statement(self) -> Json:
        families = [Family.parse(self.architecture), Family.parse(self.into)]
        optional = {"when": self.when, "pairs": self.pairs, "repeat": self.repeat}
        return {
            "kind": "includes",
            "architecture": str(families[0]),
            "into": str(families[1]),
            "where": full_condition(self.where, families),
            **{
                key: normalise(value, condition=key == "when")
                for key, value in optional.items()
                if value is not None
            },
        }

    def words(self) -> str:
        given = {"where": self.where, "when": self.when, "pairs": self.pairs, "repeat": self.repeat}
        extra = "".join(f"; {key}: {value}" for key, value in given.items() if value is not None)
        return self.text or f"Every function of {self.architecture} is one of {self.into}{extra}."

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        attempts = self._unlinking() if self.repeat else self._linking()
        for proof, words in attempts:
            yield [Evidence(self.statement(), proof, words, self.exhibits)]
        if (self.when, self.pairs, self.repeat) == (None, None, None):
            yield self._counterexample()

    def _counterexample(self) -> list[Evidence]:
        """Try random networks of the smallest sizes, until one is shown not to be represented."""
        statement, chance = self.statement(), Random(0)
        for values, inner, outer in islice(cycle(self._smallest()), self.tries):
            template = inner.network()
            drawn = {free: mpq(chance.randint(-9, 9)) for free in template.free_parameters()}
            network = assign(template, drawn)
            outcome = decide(Question.read(network, str(outer), LINE), SECONDS_A_TRY)
            if outcome.result == "impossible":
                proof = {"values": values, "architecture": str(inner), "lemma": outcome.theorem}
                words = f"A network of {inner} has no equal in {outer}: {outcome.reason}."
                plot = Plot("The counterexample", {str(inner): output_function(network)})
                against = Evidence(denial(statement), {"rule": "escape", **proof}, words, (plot,))
                return [against._replace(witness=to_node_link(network))]
        return []

    def _smallest(self) -> list[tuple[Json, Architecture, Architecture]]:
        inner, outer = Family.parse(self.architecture), Family.parse(self.into)
        sizes = []
        for values in candidates(inner, self.statement()["where"]) if self.tries else ():
            with suppress(InputError):
                sizes.append((values, inner.at(values), outer.at(values)))
        small = [s for s in sizes if s[1].inputs == s[2].inputs == 1 and sum(s[2].widths) <= 50]
        return sorted(small, key=lambda size: sum(size[1].widths))[:SIZES_TRIED]

    def _unlinking(self) -> Iterator[tuple[Json, str]]:
        chain, repeat = Family.parse(self.architecture).chain_of("all"), self.repeat or 1
        words = (
            r"For all real $g$ and all $f \ge 0$, $\sigma(\sigma(g) - f) = \sigma(g - f)$. So "
            f"{repeat} plain layers do the work of one with chains of {chain}: the first takes "
            "the ReLU of each sum, and each later one does one link of each chain."
        )
        if chain.isdigit() and int(chain) <= repeat <= MAX_GROUP:
            yield gadgets.unlink(int(chain), repeat), words

    def _linking(self) -> Iterator[tuple[Json, str]]:
        if self.when:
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
