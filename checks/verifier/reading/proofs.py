"""Proofs from JSON. The annotations of a rule's fields say how each key is read."""

import json
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import Net
from checks.verifier.formulas.terms import Condition, Term
from checks.verifier.formulas.text import Grammar
from checks.verifier.kernel.checker import Rule, Theorem
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.statements import Values
from checks.verifier.reading.fields import Fields, as_list, as_object, as_text, rational
from checks.verifier.reading.networks import read_family, read_network
from checks.verifier.reading.statements import read_statement, read_values
from checks.verifier.rules.citing import Citation
from checks.verifier.rules.table import RULES

_GRAMMAR = Grammar(rule_letters=True)
_LEAVES: dict[object, Callable[[object], object]] = {
    Term: _GRAMMAR.term,
    Condition: _GRAMMAR.condition,
    Fraction: rational,
    Net: read_network,
    Family: lambda data: read_family(data)[0],
    Values: read_values,
    object: lambda data: data,
}
_annotations = cache(get_type_hints)


@dataclass
class Reader:
    """Reads the theorems of one certificate. A lemma that stands twice becomes one value."""

    _theorems: dict[str, Theorem] = field(default_factory=dict)

    def theorem(self, data: Fields) -> Theorem:
        """The theorem in the keys ``statement`` and ``proof``."""
        statement, proof = data.take("statement"), data.take("proof")
        key = json.dumps([statement, proof], sort_keys=True)
        if key not in self._theorems:
            self._theorems[key] = Theorem(read_statement(statement), self._proof(proof))
        return self._theorems[key]

    def _proof(self, data: object) -> Rule[Any]:
        with Fields(data, "a proof") as keys:
            name = as_text(keys.take("rule"), "the name of a rule")
            require(name in RULES, f"unknown rule {name!r}")
            keys.what = f"a proof by {name}"
            return RULES[name](**self._arguments(RULES[name], keys))

    def _arguments(self, record: Any, keys: Fields) -> dict[str, object]:
        return {
            each.name: self._read(_annotations(record)[each.name], keys.take(each.name), each.name)
            for each in fields(record)
            if each.name in keys or (each.default, each.default_factory) == (MISSING, MISSING)
        }

    def _read(self, kind: Any, data: object, what: str) -> object:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind in _LEAVES:
            return _LEAVES[kind](data)
        if origin in (Union, UnionType):
            plain = type(data) in arguments and type(data) in (NoneType, bool, int)
            return data if plain else self._read(arguments[0], data, what)
        if kind in (bool, int, str):
            require(type(data) is kind, f"{what} must be of the type {kind.__name__}")
            return data
        if origin is tuple:
            repeated = arguments[-1] is Ellipsis
            items = as_list(data, what, None if repeated else len(arguments))
            kinds = arguments[:1] * len(items) if repeated else arguments
            return tuple(self._read(*pair, what) for pair in zip(kinds, items, strict=True))
        if origin is Mapping:
            entries = as_object(data, what).items()
            return {key: self._read(arguments[1], each, what) for key, each in entries}
        if origin is Rule:
            return self._proof(data)
        with Fields(data, what) as keys:
            if kind is Theorem:
                return self.theorem(keys)
            if kind is Citation:
                at = as_object(keys.take("at", {}), "at")
                return Citation(self.theorem(keys), {k: _GRAMMAR.term(v) for k, v in at.items()})
            if is_dataclass(kind) and isinstance(kind, type):
                return kind(**self._arguments(kind, keys))
        raise Invalid(f"{what} cannot be read")
