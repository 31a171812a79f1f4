"""Architectures with letters for sizes, and the sizes that a claim about them covers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from graphs.architecture import KINDS, Architecture
from graphs.errors import InputError, located, shown
from graphs.limits import MAX_FORMULA_LENGTH, MAX_LETTERS, MAX_NEURONS, check_limit
from theorems.language.formulas import (
    TooLargeError,
    UndefinedError,
    Values,
    each_layer,
    latex,
    letters,
    normalise,
    value,
)

# How far each letter runs when sizes are listed, by the number of letters.
_REACH = {0: 0, 1: 64, 2: 12, 3: 5, 4: 3, 5: 2, 6: 2}


def varies(letter: str) -> bool:
    """Whether a letter may differ from one repeated layer to the next."""
    return letter.endswith("_i")


@dataclass(frozen=True)
class Family:
    """``widths``, of which the last repeats until there are ``layers``, if that is given."""

    kind: str
    widths: tuple[str, ...]
    layers: str | None = None
    chain: str | None = None
    inputs: str = "1"

    @classmethod
    def parse(cls, text: str) -> Family:
        """Read ``KIND:W1,W2[,...][,layers=K][,chain=N][,inputs=N]``, with formulas for numbers."""
        check_limit(len(text), MAX_FORMULA_LENGTH, "characters in a family")
        kind, _, rest = (part.strip() for part in text.partition(":"))
        items = [item.strip() for item in rest.split(",")]
        if kind.lower() not in KINDS or not re.search(r"[A-Za-z.*^+(]", _sizes_of(items)):
            text = str(Architecture.parse(text))  # no letters: the plain reader checks it all
            kind, rest = text.split(":")
            items = rest.split(",")
        with located(f"family {shown(text)}"):
            named = [item.split("=", 1) for item in items if "=" in item]
            options = {name.strip().lower(): size.strip() for name, size in named}
            if len(options) < len(named) or options.keys() - {"layers", "chain", "inputs"}:
                raise InputError("the options are layers, chain and inputs, each at most once")
            if "chain" in options and kind.lower() != "linked":
                raise InputError("chain applies to the kind linked only")
            widths = [item for item in items if "=" not in item]
            if "layers" in options and len(widths) > 1 and widths.pop() not in ("...", "…"):
                raise InputError("with layers=, give one width, or end the widths with ...")
            if not widths:
                raise InputError("an architecture needs at least one hidden layer")
            sizes = {name: _size(size, name) for name, size in options.items()}
            return cls(kind.lower(), tuple(map(_size, widths)), **sizes)

    def __str__(self) -> str:
        parts = [*self.widths, *["..."] * (bool(self.layers) and len(self.widths) > 1)]
        options = {"layers": self.layers, "chain": self.chain, "inputs": self.inputs}
        parts += [
            f"{name}={size}"
            for name, size in options.items()
            if size and (name, size) != ("inputs", "1")
        ]
        return f"{self.kind}:{','.join(parts)}".replace(" ", "")

    @property
    def head(self) -> tuple[str, ...]:
        """The widths that do not repeat."""
        return self.widths[:-1] if self.layers else self.widths

    @property
    def tail(self) -> str | None:
        """The width that repeats."""
        return self.widths[-1] if self.layers else None

    def letters(self) -> list[str]:
        """The letters in its sizes."""
        sizes = [*self.widths, self.layers, self.chain, self.inputs]
        return letters(*(size for size in sizes if size and size != "all"))

    def chain_of(self, width: str) -> str:
        """The size of the groups in a layer of this width, as a formula."""
        chain = self.chain or {"linked": "2", "dense": "all"}.get(self.kind, "1")
        return width if chain == "all" else chain

    def at(self, values: Values) -> Architecture:
        """One member. Raises UndefinedError if a size is no whole number from 1 up."""
        if not self.letters() and self.chain and "/" in self.chain:
            return Architecture.parse(str(self))
        layers = [self._layer(width, values) for width in self.head]
        if self.tail and self.layers:
            repeats = _whole(self.layers, values) - len(self.head)
            if repeats < 0:
                raise UndefinedError(f"layers={self.layers} is fewer than the widths before ...")
            if (rows := each_layer(values)) is None:
                layers += [self._layer(self.tail, values)] * repeats if repeats else []
            else:
                layers += [self._layer(self.tail, row) for row in rows]
        widths, chains = zip(*layers, strict=True)
        return Architecture(self.kind, widths, chains, _whole(self.inputs, values))

    def _layer(self, width: str, values: Values) -> tuple[int, int]:
        chain = self.chain_of(width) if self.kind == "linked" else "1"
        return _whole(width, values), _whole(chain, values)


def _sizes_of(items: list[str]) -> str:
    sizes = (item.split("=")[-1].strip() for item in items)
    return " ".join(size for size in sizes if size.lower() != "all")


def _size(text: str, option: str = "") -> str:
    if option == "chain" and (text.lower() == "all" or re.fullmatch(r"\d+(/\d+)+", text)):
        return text.lower()
    size = normalise(text, condition=False)
    if not letters(size):
        return str(_whole(size, {}))
    return size


def _whole(formula: str, values: Values) -> int:
    size = int(formula) if formula.isdigit() else values.get(formula) or value(formula, values)
    if int(size) != size or size < 1:
        raise UndefinedError(f"the size {formula} is {size}, not a whole number from 1 up")
    if size > MAX_NEURONS:
        raise TooLargeError(f"the size {formula} is past the limit of {MAX_NEURONS:,} neurons")
    return int(size)


def full_condition(where: str | None, families: Sequence[Family], *formulas: str) -> str:
    """``where``, and that each letter which it does not mention is at least 1."""
    parts = [normalise(where, condition=True)] if where else []
    used = {*letters(*formulas), *(letter for family in families for letter in family.letters())}
    check_limit(len(used | set(letters(*parts))), MAX_LETTERS, "letters in a claim")
    parts += [f"{letter} >= 1" for letter in sorted(used - set(letters(*parts)))]
    return normalise(" and ".join(f"({part})" for part in parts) or "True", condition=True)


def candidates(family: Family, where: str) -> Iterator[dict[str, Any]]:
    """Small values of the letters that meet the condition, and those near its constants."""
    names = letters(where)
    fixed = [name for name in names if not varies(name)]
    lists = [name for name in names if varies(name)]
    sizes = {*family.widths, family.layers, family.chain, family.inputs}
    near = {int(n) + step for n in re.findall(r"\b\d{1,4}\b", where) for step in (-1, 0, 1, 2)}
    span = sorted({*range(_REACH[len(names)] + 1), *sorted(near)[-8:]} - {-1})
    ranges = [[n for n in span if n > 0 or name not in sizes] for name in fixed]
    for numbers in product(*ranges):
        base = dict(zip(fixed, numbers, strict=True))
        for sequences in _sequences(family, base, lists, [n for n in span if n > 0]):
            try:
                if value(where, base | sequences):
                    yield base | sequences
            except (UndefinedError, TooLargeError):
                continue


def _sequences(
    family: Family, base: Values, names: list[str], span: list[int]
) -> Iterator[dict[str, Any]]:
    """Lists for the varying letters: all short ones of small numbers, and constant ones."""
    if not names:
        yield {}
        return
    repeats = value(family.layers or "0", base) - len(family.head)
    if repeats not in range(1, 5):
        return
    rows = list(product(span, repeat=len(names)))
    chosen = {(row,) * repeats for row in rows}
    if len(rows) ** repeats <= 50:
        chosen |= set(product(rows, repeat=repeats))
    for layers in sorted(chosen):
        yield {name: [row[place] for row in layers] for place, name in enumerate(names)}


def values_text(values: Values) -> str:
    """Such as ``$k = 4$, $w = 2$``."""
    return ", ".join(f"${latex(name)} = {given}$" for name, given in values.items())
