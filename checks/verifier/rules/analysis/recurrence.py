"""The rule ``recurrence``: sequences of real numbers, and the layers that compute them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ZERO,
    Condition,
    Letter,
    Term,
    all_of,
    call,
    has_value,
    letters,
    substitute,
)
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.statements import Recurrence
from checks.verifier.rules.citing import Steps, in_steps, is_affine

COUNTER = Letter("i")


@dataclass(frozen=True)
class ByInvariant(Rule[Recurrence]):
    """The ``invariant`` holds at the start, passes from i to i + 1, and implies the statement.

    The hints in ``step`` may call the next value of t t_next. If a width is stated, ``neurons``
    are the sums that a layer takes of the state, and ``mixes`` make the next state of n1, n2, ....
    """

    name = "recurrence"
    accepts = frozenset({"Recurrence", "where", "reals", "width"})

    invariant: Condition
    step: Steps = ()
    steps: Steps = ()
    neurons: tuple[Term, ...] = ()
    mixes: Mapping[str, Term] = field(default_factory=dict)

    def obligations(self, statement: Recurrence) -> Iterator[Obligation]:
        start = dict(zip(statement.state, statement.start, strict=True))
        step = dict(zip(statement.state, statement.step, strict=True))
        reals = statement.reals | set(statement.state)
        known = statement.where & (COUNTER >= 0) & self.invariant
        yield Holds(all_of(*map(has_value, statement.start)), statement.where, reals)
        yield Holds(all_of(*map(has_value, statement.step)), known, reals)
        yield Holds(substitute(self.invariant, start | {"i": ZERO}), statement.where, reals)
        after = {name: Letter(f"{name}_next") for name in statement.state}
        taken = letters(statement, self.invariant) | reals
        require(not taken & letters(*after.values()), "a letter that ends in _next is taken")
        stepped = all_of(known, *(after[name].equals(step[name]) for name in step))
        goal = substitute(self.invariant, {**after, "i": COUNTER + 1})
        yield from in_steps(goal, stepped, self.step, reals | letters(*after.values()))
        yield from in_steps(statement.holds, known, self.steps, reals)
        if statement.width is None:
            return
        require(whole(statement.width) >= 1, "a layer needs a neuron")
        require(len(self.neurons) <= whole(statement.width), "the layer has too many neurons")
        require(self.mixes.keys() == step.keys(), "each letter of the state needs a mix")
        outputs = {f"n{j}": call("relu", each) for j, each in enumerate(self.neurons, 1)}
        yield from (is_affine(each, statement.state, COUNTER >= 0) for each in self.neurons)
        for name, mix in self.mixes.items():
            yield is_affine(start[name], sorted(statement.reals))
            yield is_affine(mix, outputs, COUNTER >= 0)
            yield Holds(substitute(mix, outputs).equals(step[name]), known, reals)
