"""What statements about sequences, integrals and distances say in Lean."""

from collections.abc import Mapping, Sequence

from checks.lean import expressions as e
from checks.lean.architectures import architecture
from checks.lean.expressions import FIELD, INDEX, NAT, Expr, Unsupported
from checks.lean.formulas import Letters, has_value, lean_name
from checks.verifier.formulas import terms as t
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import Budget
from checks.verifier.kernel.meaning import integral_bound

X, AREA = e.variable("x", FIELD), e.variable("I", FIELD)


def entries(function: str, count: int) -> list[Expr]:
    """The first values of a Lean function from the natural numbers to the field."""
    return [Expr("at", (e.word(function), e.number(place, NAT)), FIELD) for place in range(count)]


def meaning(letters: Letters, meanings: Mapping[str, Expr]) -> Letters:
    return Letters({**letters.meanings, **meanings})


def with_state(letters: Letters, names: Sequence[str], function: str) -> Letters:
    """The letters of a state stand for the entries of the function, and i for the step."""
    return meaning(
        letters, dict(zip(names, entries(function, len(names)), strict=True)) | {"i": INDEX}
    )


def start_and_step(claim: s.Recurrence, letters: Letters) -> tuple[Expr, str]:
    step = e.listed(*map(with_state(letters, claim.state, "old").term, claim.step))
    return e.listed(*map(letters.term, claim.start)), f"(fun i old => {step.text})"


def orbit(claim: s.Recurrence, letters: Letters) -> str:
    start, step = start_and_step(claim, letters)
    return f"orbit (K := K) {start} {step}"


def at_inputs(claim: s.Recurrence, letters: Letters) -> Letters:
    """The real letters stand for the coordinates of a network's ``input``."""
    return meaning(
        letters, dict(zip(sorted(claim.reals), entries("input", len(claim.reals)), strict=True))
    )


def recurrence(claim: s.Recurrence, letters: Letters) -> Expr:
    holds = with_state(letters, claim.state, "state i").condition(claim.holds)
    always = e.binding(f"let state := ({orbit(claim, letters)}); ∀ i : Nat, ", holds)
    if claim.width is None:
        return always
    inputs, over = at_inputs(claim, letters), f"fun input : Fin {len(claim.reals)} → K =>"
    layers = f"(layers i fun _ => ⟨{letters.size(claim.width).text}, 1⟩)"
    domain, state = inputs.condition(claim.where).text, f"{orbit(claim, inputs)} i"
    computed = e.word(f"ComputeAll {layers} ({over} {domain}) ({over} {state})", e.PROP)
    return always & e.binding("∀ i : Nat, ", computed)


def integrand(claim: s.Integral, letters: Letters) -> Expr:
    x = e.variable(lean_name(claim.variable), FIELD)
    return e.word(
        f"fun {x} : K => {meaning(letters, {claim.variable: x}).term(claim.integrand).text}"
    )


def least(claim: s.Integral) -> t.Term | None:
    """The bound, if all that is said is that an integral over a bounded interval is at least it."""
    match claim.holds:
        case t.Compare(">=", t.Letter("I"), bound) | t.Compare("<=", bound, t.Letter("I")):
            return bound if claim.high is not None and "I" not in t.letters(bound) else None
    return None


def integral(claim: s.Integral, letters: Letters) -> Expr:
    """An integral to infinity is one that stays the same from some upper end on."""
    f, low = integrand(claim, letters), letters.term(claim.low)
    holds = meaning(letters, {"I": AREA}).condition(claim.holds)
    if claim.high is None:
        stays = f"∃ far : K, ∀ high, far ≤ high → IsIntegral {f} {low} high I"
        return e.binding("∃ I : K, ", e.word(f"({stays})", e.PROP) & holds)
    high = letters.term(claim.high)
    if (bound := least(claim)) is not None:
        return (low <= high) & e.applied("IntegralAtLeast", f, low, high, letters.term(bound))
    return (low <= high) & e.binding(
        "∃ I : K, ", e.applied("IsIntegral", f, low, high, AREA) & holds
    )


def iterated(target: t.Term) -> s.Recurrence:
    """The sequence t of a map's iterates at x."""
    step = t.substitute(target, {"x": t.Letter("t")})
    return s.Recurrence(("t",), (t.Letter("x"),), (step,), t.TRUE, frozenset("x"))


def target(claim: s.Approximation, letters: Letters) -> Expr:
    """The function that is to be approximated, at x."""
    if has_value(claim.target) != t.TRUE:
        raise Unsupported("a target that may have no value")
    letters = meaning(letters, {"x": X})
    if claim.times is None:
        return letters.term(claim.target)
    return entries(f"{orbit(iterated(claim.target), letters)} {letters.size(claim.times)}", 1)[0]


def size_of(norm: s.Norm, gap: Expr) -> Expr:
    """What the norm integrates."""
    if norm == "sup":
        raise Unsupported("the largest distance between two functions")
    return e.applied("abs", gap, sort=FIELD) if norm == "l1" else gap**2


def _gap(claim: s.Approximation, letters: Letters) -> Expr:
    return target(claim, letters) - Expr("at", (e.word("f"), X), FIELD)


def _close(claim: s.Approximation, letters: Letters, bound: Expr) -> Expr:
    """That f is within the bound of the target, on the whole interval."""
    (low, high), distance = map(e.number, claim.interval), size_of("l1", _gap(claim, letters))
    return e.binding("∀ x : K, ", e.implication(low <= X, high >= X, distance <= bound))


def approximates(claim: s.Approximates, letters: Letters) -> Expr:
    if claim.norm != "sup":
        raise Unsupported("upper bounds on the integral of an error")
    computes = e.applied("Computes", architecture(letters, claim.networks), e.word("f"))
    return e.binding("∃ f : K → K, ", computes & _close(claim, letters, letters.term(claim.error)))


def cannot_approximate(claim: s.CannotApproximate, letters: Letters) -> Expr:
    least, bound = letters.term(integral_bound(claim)), e.variable("bound", FIELD)
    if claim.norm == "sup":
        errs = e.binding("∀ bound : K, ", _close(claim, letters, bound).implies(least <= bound))
    else:
        error = e.word(f"fun x : K => {size_of(claim.norm, _gap(claim, letters)).text}")
        errs = e.applied("IntegralAtLeast", error, *map(e.number, claim.interval), least)
    if not isinstance(claim.networks, Budget):
        return e.binding(
            f"∀ f : K → K, Computes {architecture(letters, claim.networks)} f → ", errs
        )
    depth, neurons = letters.size(claim.networks.layers), letters.term(claim.networks.neurons)
    within = f"hidden.length ≤ {depth} → ((hidden.map (·.width)).sum : Nat) ≤ {neurons}"
    computes = "∀ f : K → K, Computes ⟨.feedforward, .relu, hidden⟩ f"
    return e.binding(f"∀ hidden : List Layer, {within} → {computes} → ", errs)
