"""The rule ``knots``: the library's induction, given that each move keeps the invariant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from checks.lean import expressions as e
from checks.lean.analysis import entries
from checks.lean.architectures import layer, shape
from checks.lean.expressions import FIELD, NAT, Expr, Unsupported
from checks.lean.formulas import Letters
from checks.lean.rules.rows import applied_row, relu, written_row, written_rows
from checks.lean.scope import Scope
from checks.verifier.errors import require
from checks.verifier.formulas.terms import ONE, varying
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.statements import Statement, Universal
from checks.verifier.rules.functions.knots import Knots, Move

# The rule's letters. In Lean each has two primes, and so is no letter of a statement.
NAMES = {
    name: e.variable(f"{name}''", FIELD)
    for name in ["a", "z", "low", "p", "y", "s", "t", "q", "x", "F"]
}
A, Z, LOW, P, Y, S, T, Q, X, F = NAMES.values()
KNOT = f"{A} {Z} {LOW} {P} {Y} {S}"
BENT = F + (T - S) * relu(X - P)


def _activated(name: str, g: Expr) -> Expr:
    if name == "hardtanh":
        return e.applied(
            "minimum", e.applied("maximum", g, e.number(-1), sort=FIELD), e.number(1), sort=FIELD
        )
    if name not in ("relu", "abs"):
        raise Unsupported(f"the rule knots for the activation {name}")
    return e.applied(name, g, sort=FIELD)


@dataclass(frozen=True)
class _Scheme:
    """A certificate of the rule, and the proofs of what the library's ``Scheme`` asks of it."""

    rule: Knots
    family: Family
    whole_line: bool
    scope: Scope

    def values(self, name: str) -> list[Expr]:
        return entries(name, len(self.rule.first.values))

    def letters(self, **changed: Expr | Sequence[Expr]) -> Letters:
        """The rule's letters, with others in place of some. ``m``, ``h`` and ``g`` are lists."""
        memory = self.rule.first.memory
        lists = {
            "m": entries("memory", len(memory)),
            "h": self.values("values"),
            "g": self.values("read"),
        }
        lists |= {name: [*each] for name, each in changed.items() if not isinstance(each, Expr)}
        meanings = {f"{stem}{j}": each for stem in "hg" for j, each in enumerate(lists[stem], 1)}
        meanings |= dict(zip(memory, lists["m"], strict=True))
        single = {name: each for name, each in changed.items() if isinstance(each, Expr)}
        return Letters(NAMES | meanings | single)

    def invariant(self, **changed: Expr | Sequence[Expr]) -> Expr:
        return self.letters(**changed).condition(self.rule.invariant)

    def knowing(self, facts: Mapping[str, Expr]) -> Scope:
        inside = e.conjunction(A <= P, P <= Z, e.TRUE if self.whole_line else (A <= X) & (X <= Z))
        scope = replace(self.scope, facts=(), layered=()).knowing(inside, "inside")
        for name, says in facts.items():
            scope = scope.knowing(says, name)
        return scope

    def made(
        self, move: Move, reads: Sequence[Expr], kept: Sequence[Expr]
    ) -> tuple[str, dict[str, list[Expr]]]:
        """The move's rows and memory, written out, and the values and the memory after it."""
        letters, memory = self.letters(), self.rule.first.memory
        require(move.memory.keys() == memory.keys(), "each move must set all the memory")
        sums = (applied_row(letters, row, reads) for row in move.neurons)
        new = [*(_activated(self.family.activation.name, g) for g in sums), *kept]
        after = {
            "h": [applied_row(letters, row, new) for row in move.values],
            "m": [letters.term(move.memory[name]) for name in memory],
        }
        rows = f"{written_rows(letters, move.neurons)}, {written_rows(letters, move.values)}"
        return f"{rows}, (List.getD {e.listed(*after['m'])} · 0), rfl", after

    def first(self) -> str:
        data, after = self.made(self.rule.first, [X], [X] * (self.family.kind == "densenet"))
        goal = self.invariant(**after, g=[X] * len(after["h"]), F=Y + S * (X - P))
        spare = P.equals(A) if self.rule.spare == "a" else e.TRUE
        proof = self.knowing({"falls": S <= 0, "spare": spare}).show(goal)
        return f"(fun {KNOT} => ⟨{data}, fun {X} inside falls spare => {proof}⟩)"

    def move(self, move: Move, *, down: bool) -> str:
        old = self.values("values")
        reads = old if down else self.values("read")
        data, after = self.made(move, reads, [] if down and self.family.kind != "densenet" else old)
        goal = self.invariant(**after, g=reads, p=Q, y=Y + T * (Q - P), s=T, F=BENT)
        onward = e.conjunction(P <= Q, Q <= Z, LOW <= Y, (T >= 0) | (Y + T * (Z - P) <= LOW))
        proof = self.knowing({"before": self.invariant(), "onward": onward}).show(goal)
        inner = f"fun {X} {F} values read inside before onward => {proof}"
        return f"fun {KNOT} memory {T} {Q} => ⟨{data}, {inner}⟩"

    def output(self) -> str:
        letters, row = self.letters(), self.rule.output
        spare = P.equals(Z) & T.equals(S) if self.rule.spare == "z" else e.TRUE
        goal = applied_row(letters, row, self.values("values")).equals(BENT)
        proof = self.knowing({"before": self.invariant(), "spare": spare}).show(goal)
        inner = f"fun {X} {F} values read inside before spare => {proof}"
        return f"(fun {KNOT} memory {T} => ⟨{written_row(letters, row)}, {inner}⟩)"

    def record(self) -> str:
        invariant = f"fun {KNOT} memory {X} {F} values read => {self.invariant().text}"
        line, size = str(self.whole_line).lower(), len(self.rule.first.values)
        wiring = f".{self.family.kind}, .{self.family.activation.name}"
        return f"(⟨{wiring}, {line}, .{self.rule.spare}, {size}, {invariant}⟩ : Scheme K)"


def _room(family: Family, opening: int, gain: int, scope: Scope) -> tuple[Expr, str]:
    """How many knots the layers take, with the proof of ``Room``."""
    knots, proof = e.number(0, NAT), f"(Room.nil (opening := {opening}) (gain := {gain}))"
    for run in reversed(family.runs):
        each, count = layer(scope.letters, run, family.kind), scope.letters.size(run.count)
        wide = each.args[0] >= opening
        own = e.number(1, NAT) + e.number(gain, NAT) * (each.args[0] - opening)
        if run.count == ONE:
            knots, proof = own + knots, f"(Room.cons (l := {each}) {scope.show(wide)} {proof})"
        else:
            wide = (count > 0).implies(wide)
            knots, proof = (
                count * own + knots,
                f"(Room.repeated {count} {each} {scope.show(wide)} {proof})",
            )
    return knots, proof


def export(rule: Knots, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Universal) or not isinstance(statement.networks, Family):
        raise Unsupported("the rule knots for what is not about all functions")
    family, layers = statement.networks, goal.args[0].args[2]
    if varying(family):
        raise Unsupported("the rule knots for layers that vary")
    scheme = _Scheme(rule, family, statement.whole_line, scope)
    depth, first = shape(layers), len(rule.first.neurons)
    if rule.down is None or scope.holds(depth.depth <= 1):
        later, down = (
            first,
            f"(.inl (Nat.le_trans (Nat.le_of_eq {depth.proof}.1) {scope.show(depth.depth <= 1)}))",
        )
    else:
        later, down = len(rule.down.neurons), f"(.inr {scheme.move(rule.down, down=True)})"
    gain, across = 0, "(.inl rfl)"
    if rule.across is not None:
        gain, across = 1, f"(.inr ⟨rfl, {scheme.move(rule.across, down=False)}⟩)"
    knots, room = _room(family, later, gain, scope)
    pieces = knots + gain * max(later - first, 0) + int(rule.spare == "none")
    sizes = scope.show((knots > 0) & (e.number(first, NAT) <= later))
    given = f"(S := {scheme.record()}) (first := {first}) (later := {later}) (gain := {gain})"
    moves = f"{scheme.first()} {down} {across} {scheme.output()}"
    proof = (
        f"Scheme.sound (L := {layers}) {given} "
        f"({'.inl' if family.kind == 'feedforward' else '.inr'} rfl) {moves} (Room.relist {room} "
        "(by rebracket))"
    )
    proof += f" {sizes} {scope.show(goal.args[1] <= e.cast(pieces))}"
    return f"universal_of_computesOn ({proof})" if statement.whole_line else proof
