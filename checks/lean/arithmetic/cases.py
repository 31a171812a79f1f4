"""A refutation by explicit cases, for problems on which ``grind`` would try far too many.

Comparisons are split on until a fact is false, or until they contradict each other linearly. Only
such a contradiction is left to ``grind``.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import z3

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint
from checks.lean.expressions import Expr, Unsupported

MAX_CASES = 5000

Chosen = Mapping[Expr, bool]
Leaf = tuple[tuple[Expr, bool], ...]


def _comparisons(of: Expr) -> Iterator[Expr]:
    if of.op in e.COMPARISONS:
        yield of
    else:
        for part in of.args:
            yield from _comparisons(part)


def _truth(of: Expr, chosen: Chosen) -> bool | None:
    """Whether the proposition holds, if the chosen comparisons settle that."""
    if of.op in e.COMPARISONS:
        return chosen.get(of)
    if not of.args:
        return of == e.TRUE
    parts = [_truth(part, chosen) for part in of.args]
    if of.op in ("¬", "→") and parts[0] is not None:
        parts[0] = not parts[0]
    decisive = of.op != "∧"
    return decisive if decisive in parts else None if None in parts else not decisive


@dataclass
class _Refutation:
    """Each method that writes a proof adds the comparisons that it rests on to ``used``."""

    facts: Mapping[str, Expr]
    formulas: Mapping[Expr, z3.BoolRef]
    solver: z3.Solver
    numbers: Mapping[Expr, int]
    leaves: dict[Leaf, str] = field(default_factory=dict)
    cases: int = 0

    def false(self, chosen: Chosen, used: set[Expr]) -> str:
        """A proof of False from the facts and the chosen comparisons."""
        self.cases += 1
        if self.cases > MAX_CASES:
            raise Unsupported("arithmetic with so many cases")
        for name, fact in self.facts.items():
            if _truth(fact, chosen) is False:
                return self._against(fact, name, chosen, used)
        if (leaf := self._contradiction(chosen)) is not None:
            used.update(each for each, _ in leaf)
            name = self.leaves.setdefault(leaf, f"leaf{len(self.leaves)}")
            return f"({' '.join([name, *(f'case{self.numbers[each]}' for each, _ in leaf)])})"
        split, branches, needed = self._offended(chosen), [], set[Expr]()
        for side in (True, False):
            own = set[Expr]()
            proof = self.false({**chosen, split: side}, own)
            if split not in own:
                used.update(own)
                return proof
            branches.append(f"(fun case{self.numbers[split]} => {proof})")
            needed |= own
        used.update(needed - {split})
        return f"(by_test test{self.numbers[split]} {' '.join(branches)})"

    def _contradiction(self, chosen: Chosen) -> Leaf | None:
        for leaf in self.leaves:
            if all(chosen.get(each) == side for each, side in leaf):
                return leaf
        signed = {(c, side): self.formulas[c] == side for c, side in chosen.items()}
        if self.solver.check(*signed.values()) != z3.unsat:
            return None
        core = {each.get_id() for each in self.solver.unsat_core()}
        return tuple(literal for literal, formula in signed.items() if formula.get_id() in core)

    def _offended(self, chosen: Chosen) -> Expr:
        """An open comparison, from the fact with the fewest among those that z3's model offends."""
        model = self.solver.model()
        there = {c: z3.is_true(model.eval(f, True)) for c, f in self.formulas.items()}

        def open_in(of: Expr, wanted: bool) -> list[Expr]:
            if _truth(of, chosen) is not None or _truth(of, there) == wanted:
                return []
            if of.op in e.COMPARISONS:
                return [of]
            sides = [wanted != (of.op in ("¬", "→")), wanted]
            parts = [open_in(part, side) for part, side in zip(of.args, sides, strict=False)]
            needs_all = (of.op == "∧") == wanted
            return min(filter(None, parts), key=len) if needs_all else [c for p in parts for c in p]

        return min(filter(None, (open_in(fact, True) for fact in self.facts.values())), key=len)[0]

    def _against(self, of: Expr, proof: str, chosen: Chosen, used: set[Expr]) -> str:
        """False, from the proof of a proposition that the chosen comparisons make false."""
        match of.op, of.args:
            case "¬", (inner,):
                return f"({proof} {self._for(inner, chosen, used)})"
            case "→", (first, second):
                return self._against(
                    second, f"({proof} {self._for(first, chosen, used)})", chosen, used
                )
            case "∧", parts:
                place = [_truth(part, chosen) for part in parts].index(False)
                return self._against(parts[place], f"{proof}.{place + 1}", chosen, used)
            case "∨", parts:
                cases = (f"(fun h => {self._against(part, 'h', chosen, used)})" for part in parts)
                return f"(Or.elim {proof} {' '.join(cases)})"
            case _, ():
                return proof
        used.add(of)
        return f"(case{self.numbers[of]} {proof})"

    def _for(self, of: Expr, chosen: Chosen, used: set[Expr]) -> str:
        """The proof of a proposition that the chosen comparisons make true."""
        match of.op, of.args:
            case "→", (_, second) if _truth(second, chosen):
                return f"(fun _ => {self._for(second, chosen, used)})"
            case "¬" | "→", (first, *_):
                return f"(fun h => False.elim {self._against(first, 'h', chosen, used)})"
            case "∧", parts:
                return f"(And.intro {' '.join(self._for(part, chosen, used) for part in parts)})"
            case "∨", parts:
                place = [_truth(part, chosen) for part in parts].index(True)
                return f"(Or.in{'lr'[place]} {self._for(parts[place], chosen, used)})"
            case _, ():
                return "trivial"
        used.add(of)
        return f"case{self.numbers[of]}"


def by_cases(
    goal: Expr, needed: Sequence[Hint], formula: Callable[[Expr], z3.BoolRef]
) -> list[str]:
    """Tactics for the goal. The hints without a proof are the last hypotheses that were taken."""
    names = {f"fact{place}": hint for place, hint in enumerate(needed)}
    facts = {"denied": ~goal} | {name: hint.says for name, hint in names.items()}
    formulas = {each: formula(each) for fact in facts.values() for each in _comparisons(fact)}
    solver = z3.SimpleSolver(ctx=formula(e.TRUE).ctx)
    solver.set("core.minimize", True)
    refutation = _Refutation(facts, formulas, solver, {each: n for n, each in enumerate(formulas)})
    proof = refutation.false({}, set())
    words = set(proof.replace("(", " ").replace(")", " ").split())
    given = " ".join(name for name, hint in names.items() if not hint.proof)
    tactics = [f"rename_i {given}", f"revert {given}"] if given else []
    leaves = {name: leaf for leaf, name in refutation.leaves.items() if name in words}
    tests = {each: e.word(f"test{n}", e.PROP) for each, n in refutation.numbers.items()}
    for each in tests:  # named, so that Lean reads each just once
        tactics.append(f"let {tests[each]} : Prop := {each.text}")
    if leaves:  # side by side, since grind would split on each that it could see
        literals = ([tests[c] if side else ~tests[c] for c, side in f] for f in leaves.values())
        says = e.conjunction(*(e.implication(*each, e.FALSE) for each in literals), e.TRUE)
        tactics.append(f"have leaves : {says.text} := by each_linear")
        tactics.append(f"obtain ⟨{', '.join(leaves)}, _⟩ := leaves")
    tactics += [f"intro {given}"] * bool(given)
    tactics += [f"have {n} : {h.says.text} := {h.proof}" for n, h in names.items() if h.proof]
    return [*tactics, f"exact Classical.byContradiction fun denied => {proof}"]
