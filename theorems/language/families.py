"""Architectures with letters for sizes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias

from graphs.activations import ACTIVATIONS, Activation
from graphs.architecture import KINDS, OPTIONS, Architecture, Wiring
from graphs.errors import InputError, located, shown
from graphs.limits import MAX_FORMULA_LENGTH, MAX_LETTERS, MAX_NEURONS, check_limit
from theorems.language.reading import formula
from theorems.language.terms import (
    ONE,
    ZERO,
    Condition,
    Expression,
    Letter,
    Number,
    Numeric,
    OverLayers,
    Term,
    all_of,
    letters_of,
)
from theorems.language.values import (
    TooLargeError,
    UndefinedError,
    Values,
    each_layer,
    folded,
    latex,
    value,
)

# One length for the linked groups of all layers, whole layers, or one length for each width.
Chain: TypeAlias = Term | Literal["all"] | tuple[int, ...]


def varies(*expressions: Expression | None) -> bool:
    """Whether they have a letter that may differ from one repeated layer to the next."""
    return any(name.endswith("_i") for name in letters_of(*expressions))


@dataclass(frozen=True)
class Family:
    """``widths``, of which the last repeats until there are ``layers``, if that is given.

    ``slope`` and ``rank`` are set just when the activation has that option.
    """

    kind: str
    widths: tuple[Term, ...]
    layers: Term | None = None
    chain: Chain | None = None
    inputs: Term = ONE
    activation: str = "relu"
    slope: Fraction | None = None
    rank: Term | None = None

    @classmethod
    def parse(cls, text: str) -> Family:
        """Read an architecture that may have formulas for its numbers."""
        check_limit(len(text), MAX_FORMULA_LENGTH, "characters in a family")
        kind, _, rest = (part.strip() for part in text.partition(":"))
        widths, options = _split(rest)
        sizes = [*widths, *(size for name, size in options if name not in ("activation", "slope"))]
        formulas = [size for size in sizes if size.lower() != "all"]
        if kind.lower() not in KINDS or not re.search(r"[A-Za-z.*^+(…]", " ".join(formulas)):
            return cls.of(Architecture.parse(text))  # no letters: the plain reader checks it all
        with located(f"family {shown(text)}"):
            return _read(kind.lower(), widths, options)

    @classmethod
    def of(cls, architecture: Architecture) -> Family:
        """The family whose only member this is."""
        kind, _, rest = str(architecture).partition(":")
        return _read(kind, *_split(rest))

    def __str__(self) -> str:
        parts = [str(width) for width in self.widths]
        if self.layers and self.head:
            parts.append("...")
        if self.layers:
            parts.append(f"layers={self.layers}")
        if isinstance(self.chain, tuple):
            parts.append("chain=" + "/".join(map(str, self.chain)))
        elif self.chain:
            parts.append(f"chain={self.chain}")
        if self.inputs != ONE:
            parts.append(f"inputs={self.inputs}")
        if self.rank is None or isinstance(self.rank, Number):
            parts += self.activation_at({}).options()
        else:
            parts += [f"activation={self.activation}", f"rank={self.rank}"]
        return re.sub(r"(?<!\w) | (?!\w)", "", f"{self.kind}:{','.join(parts)}")

    @property
    def wiring(self) -> Wiring:
        """What its neurons read, and what its layers pass on."""
        return KINDS[self.kind]

    @property
    def head(self) -> tuple[Term, ...]:
        """The widths that do not repeat."""
        return self.widths[:-1] if self.layers else self.widths

    @property
    def tail(self) -> Term | None:
        """The width that repeats."""
        return self.widths[-1] if self.layers else None

    @property
    def repeats(self) -> Term:
        """How many layers have the width that repeats."""
        return self.layers - len(self.head) if self.layers else ZERO

    @property
    def depth(self) -> Term:
        """The number of hidden layers."""
        return self.layers or Number(len(self.widths))

    @property
    def sizes(self) -> list[Term]:
        """All its formulas."""
        held = [*self.widths, self.layers, self.chain, self.inputs, self.rank]
        return [size for size in held if isinstance(size, Term)]

    def letters(self) -> list[str]:
        """The letters in its sizes."""
        return letters_of(*self.sizes)

    def group(self, place: int) -> Term:
        """How many neurons are tied together in the layer whose width stands at this place."""
        if self.chain == "all" or self.wiring.within == "mix":
            return self.widths[place]
        if isinstance(self.chain, tuple):
            return Number(self.chain[place])
        if isinstance(self.chain, Term):
            return self.chain
        return Number(2) if self.wiring.within == "link" else ONE

    def layer(self, place: int) -> Family:
        """The family of one layer like the one whose width stands at this place."""
        return self.of_places([place])

    def of_places(self, places: Sequence[int]) -> Family:
        """The family with one layer for the width at each of these places."""
        chain = self.chain
        if isinstance(chain, tuple):
            lengths = tuple(chain[place] for place in places)
            chain = lengths if lengths[1:] else Number(lengths[0])
        widths = tuple(self.widths[place] for place in places)
        return replace(self, widths=widths, layers=None, chain=chain)

    def specialised(self, formulas: Mapping[str, Numeric]) -> Family:
        """The family with these formulas in place of its letters."""

        def put(size: Term) -> Term:
            return folded(size.at(formulas))

        return replace(
            self,
            widths=tuple(map(put, self.widths)),
            layers=put(self.layers) if self.layers else None,
            chain=put(self.chain) if isinstance(self.chain, Term) else self.chain,
            inputs=put(self.inputs),
            rank=put(self.rank) if self.rank else None,
        )

    def with_powers(self, count: Term) -> Term:
        """The formula with a power for each product over the layers whose factor does not vary."""

        def power(part: Expression) -> Term | None:
            if isinstance(part, OverLayers) and not varies(part.factor):
                return part.factor**self.repeats
            return None

        return count.rewritten(power)

    def activation_at(self, values: Values) -> Activation:
        """The activation of one member."""
        rank = _whole(self.rank, values) if self.rank else None
        return Activation(self.activation, self.slope, rank)

    def at(self, values: Values) -> Architecture:
        """One member. Raises UndefinedError if a size is no whole number from 1 up."""
        layers = [self._sizes_at(place, values) for place in range(len(self.head))]
        if self.layers:
            repeats = _whole(self.layers, values) - len(self.head)
            if repeats < 0:
                raise UndefinedError(f"layers={self.layers} is fewer than the widths before ...")
            if (rows := each_layer(values)) is not None:
                layers += [self._sizes_at(-1, row) for row in rows]
            elif repeats:
                layers += [self._sizes_at(-1, values)] * repeats
        widths, chains = zip(*layers, strict=True)
        inputs = _whole(self.inputs, values)
        return Architecture(self.kind, widths, chains, inputs, self.activation_at(values))

    def _sizes_at(self, place: int, values: Values) -> tuple[int, int]:
        chain = self.group(place) if self.wiring.within == "link" else ONE
        return _whole(self.widths[place], values), _whole(chain, values)


def _split(text: str) -> tuple[list[str], list[tuple[str, str]]]:
    """The widths and the options in what follows the colon. A comma within parentheses stays."""
    items: list[str] = []
    for piece in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            items[-1] += f",{piece}"
        else:
            items.append(piece)
    named = [re.fullmatch(r"\s*(\w+)\s*=(?!=)(.*)", item, re.DOTALL) for item in items]
    widths = [item.strip() for item, option in zip(items, named, strict=True) if not option]
    return widths, [(option[1].lower(), option[2].strip()) for option in named if option]


def _read(kind: str, widths: list[str], named: list[tuple[str, str]]) -> Family:
    options = dict(named)
    if len(options) < len(named) or options.keys() - set(OPTIONS):
        raise InputError(f"the options are {', '.join(OPTIONS)}, each at most once")
    if "chain" in options and KINDS[kind].within != "link":
        raise InputError("chain applies to the kind linked only")
    if "layers" in options and len(widths) > 1 and widths.pop() not in ("...", "…"):
        raise InputError("with layers=, give one width, or end the widths with ...")
    if not widths:
        raise InputError("an architecture needs at least one hidden layer")
    sizes = {name: _size(options[name]) for name in ("layers", "inputs", "rank") if name in options}
    rank = sizes.get("rank")
    sample_rank = rank.value if isinstance(rank, Number) else 2 if rank else None
    activation = Activation(options.get("activation", "relu"), options.get("slope"), sample_rank)
    if ACTIVATIONS[activation.name].option == "rank" and activation.rank:
        rank = rank or Number(activation.rank)
    slope = activation.slope
    return Family(
        kind,
        tuple(map(_size, widths)),
        sizes.get("layers"),
        _chain(options["chain"], len(widths)) if "chain" in options else None,
        sizes.get("inputs", ONE),
        activation.name,
        None if slope is None else Fraction(int(slope.numerator), int(slope.denominator)),
        rank,
    )


def _chain(text: str, widths: int) -> Chain:
    if text.lower() == "all":
        return "all"
    if not re.fullmatch(r"\d+(/\d+)+", text):
        return _size(text)
    lengths = tuple(_whole(formula(length), {}) for length in text.split("/"))
    if len(lengths) != widths:
        raise InputError(f"there are {len(lengths)} chain lengths for {widths} widths")
    return lengths


def _size(text: str) -> Term:
    size = Number(int(text)) if re.fullmatch(r"[0-9]{1,9}", text) else formula(text)
    return size if size.letters() else Number(_whole(size, {}))


def _whole(size: Term, values: Values) -> int:
    number = value(size, values)
    if not number.is_Integer or number < 1:
        name = f"${latex(size)}$" if size.letters() else size  # with letters, it goes into a report
        raise UndefinedError(f"the size {name} is {number}, not a whole number from 1 up")
    if number > MAX_NEURONS:
        raise TooLargeError(f"the size {size} is past the limit of {MAX_NEURONS:,} neurons")
    return int(number)


def full_condition(
    where: Condition, families: Sequence[Family], *formulas: Expression
) -> Condition:
    """``where``, and that each letter of the claim which it does not mention is at least 1.

    A letter that only ``where`` has is refused: it may be a misspelt size, or meant as a weight.
    """
    used = letters_of(*formulas, *(size for family in families for size in family.sizes))
    check_limit(len(used), MAX_LETTERS, "letters in a claim")
    refuse_stray_letters(where, used)
    return all_of([where, *(Letter(name) >= 1 for name in used if name not in where.letters())])


def refuse_stray_letters(condition: Condition, used: Sequence[str]) -> None:
    """Refuse a condition on letters other than these."""
    if not (stray := sorted(condition.letters() - set(used))):
        return
    known = f"Its letters are {', '.join(used)}" if used else "It has no letters"
    message = f"the condition names {', '.join(stray)}, which the claim does not use. {known}"
    if any(re.fullmatch(r"[wbuv]\d+(_\d+)+|weights|biases", name) for name in stray):
        message += ". This condition is on sizes: one on weights goes in given"
    raise InputError(message)
