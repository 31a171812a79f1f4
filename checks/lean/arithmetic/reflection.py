"""Expressions as the data of ``Terms.lean`` and ``Refutations.lean``, for the tactic ``refute``."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.polynomials import Ring, is_fixed_power, is_ring_operation, lifted
from checks.lean.expressions import FIELD, INT, NAT, Expr, Sort

_TYPES: dict[Sort, str] = {NAT: "Natural", INT: "Integer", FIELD: "Term"}
_OPERATIONS = {"+": "add", "*": "mul", "-": "sub", "neg": "neg"}
_CONNECTIVES = {"¬": "not", "∧": "and", "∨": "or", "→": "implies"}
_RELATIONS = {"≤": "le", "<": "lt", "=": "eq"}
_LEAVES = ("naturals", "integers", "aliases", "divisors")


@dataclass(frozen=True, eq=False)
class Node:
    """A constructor with its arguments. One that recurs is written only once."""

    name: str
    args: Sequence[Node | int] = ()


def listed(kind: str, items: Iterable[Node]) -> Node:
    whole = Node("nil", [element := Node(kind)])
    for item in reversed([*items]):
        whole = Node("cons", [element, item, whole])
    return whole


def postfix(whole: Node) -> str:
    """The text that ``decoded`` reads."""
    places: dict[Node, int] = {}
    words: list[str] = []
    waiting: list[tuple[Node | int, bool]] = [(whole, False)]
    while waiting:
        node, opened = waiting.pop()
        if isinstance(node, int):
            words.append(str(node))
        elif opened:
            places[node] = len(places)
            words.append(node.name)
        elif node in places:
            words.append(f"#{places[node]}")
        else:
            waiting += [(node, True), *((part, False) for part in reversed(node.args))]
    return " ".join(words)


@dataclass
class Reflection:
    """Numbers the comparisons, the atoms of the field, and the leaves that stand for atoms."""

    ring: Ring = field(default_factory=Ring)
    tests: dict[Expr, int] = field(default_factory=dict)
    _atoms: dict[Expr, int] = field(default_factory=dict)
    _leaves: dict[str, dict[Expr, int]] = field(default_factory=lambda: {k: {} for k in _LEAVES})
    _nodes: dict[Expr, Node] = field(default_factory=dict)

    def test(self, comparison: Expr) -> int:
        return self.tests.setdefault(comparison, len(self.tests))

    def node(self, of: Expr) -> Node:
        """The term, or the formula."""
        if of not in self._nodes:
            self._nodes[of] = self._formula(of) if of.sort == e.PROP else self._term(of)
        return self._nodes[of]

    def _formula(self, of: Expr) -> Node:
        if of.op in e.COMPARISONS:
            return Node("Formula.test", [self.test(of)])
        name = _CONNECTIVES[of.op] if of.args else of.name.lower()
        return Node(f"Formula.{name}", [*map(self.node, of.args)])

    def _term(self, of: Expr) -> Node:
        kind = _TYPES[of.sort]
        if of.op == "number":
            return Node(f"{kind}.number", [int(of.name)])
        if of.op == "cast":
            return Node(f"{kind}.{_TYPES[of.args[0].sort].lower()}", [self.node(of.args[0])])
        if is_ring_operation(of):
            return Node(f"{kind}.{_OPERATIONS[of.op]}", [*map(self.node, of.args)])
        if is_fixed_power(of):
            return Node(f"{kind}.pow", [self.node(of.args[0]), int(of.args[1].name)])
        if (of.op, of.sort) == ("/", FIELD):
            top, bottom = of.args
            if bottom.op == "number" and int(bottom.name):
                return Node("Term.over", [self.node(top), int(bottom.name)])
            return Node("Term.div", [self.node(top), self._leaf("divisors", bottom)])
        if of.sort == FIELD and lifted(of) == of:
            return Node("Term.atom", [self._atom(of)])
        return Node(f"{kind}.leaf", [self._leaf(_LEAVES[e.NUMERIC.index(of.sort)], of)])

    def _atom(self, of: Expr) -> int:
        return self._atoms.setdefault(of, len(self._atoms))

    def _leaf(self, kind: str, of: Expr) -> int:
        return self._leaves[kind].setdefault(of, len(self._leaves[kind]))

    def _linked(self, kind: str) -> Iterator[tuple[str, Node]]:
        """Each leaf in Lean, with its ``Meaning``."""
        for leaf in self._leaves[kind]:
            plain = atom = lifted(leaf)
            if kind == "divisors":
                atom = Expr("inverse", (plain,), FIELD)
            same = plain == e.cast(leaf)
            written = f".plain {leaf}" if same else f"⟨{leaf}, {atom}, by casts⟩"
            if plain.op == "number" and int(plain.name):
                yield written, Node("Meaning.reciprocal", [int(plain.name)])
            else:
                yield written, Node("Meaning.atom", [self._atom(atom)])

    def tactic(self, facts: Sequence[Hint], goal: Expr, proof: Node) -> str:
        """The facts without a proof come first, and are the hypotheses that have been taken."""
        formulas = listed("Formula", (self.node(fact.says) for fact in facts)), self.node(goal)
        proofs = (fact.proof or f"fact{place}" for place, fact in enumerate(facts))
        relations = {op: Node(f"Relation.{name}") for op, name in _RELATIONS.items()}
        tests = [
            Node(
                f"Test.{_TYPES[c.args[0].sort].lower()}", [relations[c.op], *map(self.node, c.args)]
            )
            for c in self.tests
        ]
        leaves = [[*self._linked(kind)] for kind in _LEAVES]
        meanings = Node("Meanings.mk", [listed("Meaning", (m for _, m in f)) for f in leaves])
        lists = [map(str, self._atoms), *((text for text, _ in each) for each in leaves)]
        values = " ".join(f"[{', '.join(each)}]" for each in lists)
        problem = postfix(Node("Problem.mk", [meanings, listed("Test", tests), *formulas, proof]))
        return f'refute (Reflection.Values.mk (K := K) {values}) [{", ".join(proofs)}] "{problem}"'
