"""A statement as one sentence, with its quantifiers and every condition that it implies.

It is written from the parsed statement, so nothing is printed that the rules did not read.
"""

import hashlib
from fractions import Fraction

from checks.verifier.exact.network import Net, Value, inputs
from checks.verifier.exact.polyline import LINE, Interval
from checks.verifier.formulas.terms import ONE, TRUE, Condition, letters, varying
from checks.verifier.formulas.text import LETTER, written
from checks.verifier.formulas.values import folded
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import KINDS, Budget, Family, Graph, Networks, Run
from checks.verifier.kernel.scope import free_letters, reals

MAX_WRITTEN_EDGES = 40
_NORMS = {"sup": "the sup norm", "l1": "the L1 norm", "l2": "the L2 norm"}
_NORMS |= {"squared": "the square of the L2 norm"}


def _graph(net: Net) -> str:
    """The nodes' formulas, with ?1, ?2, ... for unnamed parameters. A large graph has a digest."""
    unnamed: dict[str, str] = {}

    def number(value: Value) -> str:
        if isinstance(value, Fraction) or LETTER.fullmatch(value):
            return str(value)
        return unnamed.setdefault(value, f"?{len(unnamed) + 1}")

    lines = []
    for place, node in enumerate(net):
        terms = [f"{number(w)}*[{source}]" for source, w in node.incoming.items()]
        mix = " + ".join([*terms, number(node.bias)])
        formula = {"input": "input", "relu": f"relu({mix})", "output": f"output {mix}"}
        lines.append(f"[{place}] = {formula.get(node.kind, mix)}")
    text, edges = "; ".join(lines), sum(len(node.incoming) for node in net)
    if edges <= MAX_WRITTEN_EDGES:
        return f"{{{text}}}"
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f"{{{len(net)} nodes and {edges} edges, with the digest {digest}}}"


def _run(run: Run, kind: str) -> str:
    text = written(run.width)
    if KINDS[kind].ties == "previous":
        text += f" in chains of {written(run.chain)}"
    return text if run.count == ONE else f"{written(folded(run.count))} layers of {text}"


def _networks(networks: Networks) -> str:
    if isinstance(networks, Graph):
        return f"network of the graph {_graph(networks.net)}"
    if isinstance(networks, Budget):
        layers, neurons = written(networks.layers), written(networks.neurons)
        return f"feedforward network of at most {layers} hidden layers and {neurons} neurons"
    activation, widths = networks.activation, [_run(run, networks.kind) for run in networks.runs]
    notes = [f"widths {', '.join(widths)}"]
    if networks.inputs != ONE:
        notes.append(f"{written(networks.inputs)} inputs")
    if activation.name != "relu":
        detail = {
            "leaky": f" of slope {activation.slope}",
            "maxout": f" of rank {written(activation.pieces)}",
        }
        notes.append(activation.name + detail.get(activation.name, ""))
    return f"{networks.kind} network ({'; '.join(notes)})"


def _on(interval: Interval) -> str:
    low, high = interval
    ends = f"{'-infinity' if low is None else low} to {'infinity' if high is None else high}"
    return " on the whole line" if interval == LINE else f" from {ends}"


def _such_that(condition: Condition) -> str:
    return "" if condition == TRUE else f" with {written(condition)}"


def _parts(networks: Networks, linear: bool, on: Interval = LINE) -> str:
    """What is counted."""
    regions = "linear regions" if linear else "activation regions"
    if isinstance(networks, Family) and letters(networks.inputs):
        return f"{regions} (pieces, for one input)"
    several = isinstance(networks, Graph) and inputs(networks.net) > 1
    several |= isinstance(networks, Family) and folded(networks.inputs) != ONE
    return regions if several else "pieces" + ("" if on == LINE else _on(on))


def _sawtooth(laps: str) -> str:
    return f"is max(x, -1) left of 0, and then runs 0, 1, 0, ... for at least {laps} unit steps"


def _reaches(claim: s.Reaches) -> str:
    amount = written(claim.amount)
    return {
        "pieces": f"has at least {amount} {_parts(claim.networks, claim.linear, claim.on)}",
        "sloped": f"has at least {amount} pieces in a row, the first and the last not constant",
        "crossings": f"changes sign at least {amount} times",
        "laps": _sawtooth(amount),
    }[claim.measure]


def _distance(claim: s.Approximation) -> str:
    target = written(claim.target)
    if claim.times is not None:
        target = f"the map {target} applied {written(claim.times)} times"
    return f"{target}, in {_NORMS[claim.norm]}{_on(claim.interval)}"


def _includes(claim: s.Includes) -> str:
    text = f"each {_networks(claim.networks)}"
    if claim.first_layer != TRUE:
        text += f" whose first neurons relu(aj*x + bj) have {written(claim.first_layer)}"
    text += f" equals some {_networks(claim.outer)}"
    if claim.repeat != ONE:
        text += f" in which each layer stands {written(claim.repeat)} times"
    if claim.pairs is not None:
        text += f" whose first layer has links in its first {written(claim.pairs)} pairs only"
    return text


def _separation(claim: s.Separation) -> str:
    function = "on the whole line" if claim.whole_line else "on some bounded interval"
    if claim.whole_line and claim.outside.inputs != ONE:
        function = "on the whole space"
    if claim.laps is not None:
        function += f", which {_sawtooth(written(claim.laps))},"
    rival = f"by no {_networks(claim.outside)}"
    if claim.error is not None:
        function = "from [0, 1] into [0, 1]"
        closer = f"is closer than {written(claim.error)} to it in {_NORMS[claim.norm]}"
        rival = f"no {_networks(claim.outside)} {closer}"
    if own := sorted(letters(claim) - free_letters(claim)):
        rival += f", for any whole numbers {', '.join(own)}"
    within = " and by ".join(f"some {_networks(family)}" for family in claim.within)
    return f"some function {function} is computed by {within}, and {rival}{_such_that(claim.when)}"


def _recurrence(claim: s.Recurrence) -> str:
    start, step = (
        ", ".join(
            f"{name} {verb} {written(each)}" for name, each in zip(claim.state, terms, strict=True)
        )
        for verb, terms in (("=", claim.start), ("becomes", claim.step))
    )
    text = f"if at first {start}, and in each step {step}, then after any i steps "
    text += written(claim.holds)
    if claim.width is None:
        return text
    return f"{text}, and i feedforward layers of width {written(claim.width)} compute the state"


def _tally(claim: s.Tally) -> str:
    def function(f: s.Function) -> str:
        if f.composed_of:
            return "{} = {}({})".format(f.name, *f.composed_of)
        return f.name if f.formula is None else f"{f.name} = {written(f.formula)}"

    counts = "".join(
        f", and {name} the number of their breakpoints and lone zeros with {written(test)}"
        for name, test in claim.counts
    )
    functions = ", ".join(map(function, claim.functions))
    return f"for all continuous piecewise-linear {functions}{counts}: {written(claim.holds)}"


def _body(claim: s.Ranging) -> str:
    match claim:
        case s.AtMost(networks, amount, given, on, linear):
            who = _networks(networks) + _such_that(given)
            return f"no {who} has more than {written(amount)} {_parts(networks, linear, on)}"
        case s.Reaches(networks):
            return f"some {_networks(networks)}{_such_that(claim.given)} {_reaches(claim)}"
        case s.Builds(networks, net, amount, linear):
            count = f"{written(amount)} {_parts(networks, linear)}"
            return f"the {_networks(networks)} that is {_graph(net)} has at least {count}"
        case s.Computes(networks, target, given, on) | s.CannotCompute(networks, target, given, on):
            where = _on(on) if inputs(target) == 1 else " everywhere"
            some = "some" if isinstance(claim, s.Computes) else "no"
            return f"{some} {_networks(networks)}{_such_that(given)} equals {_graph(target)}{where}"
        case s.Agree(first, second, box):
            sides = ",".join(f" input {axis}{_on(side)}" for axis, side in enumerate(box, 1))
            return (
                f"{_graph(first)} equals {_graph(second)} {f'for{sides}' if box else 'everywhere'}"
            )
        case s.Universal(networks, amount, whole_line):
            domain = "the whole line" if whole_line else "a bounded interval"
            functions = f"every continuous function of at most {written(amount)} pieces on {domain}"
            return f"{functions} is computed by some {_networks(networks)}"
        case s.Includes():
            return _includes(claim)
        case s.Approximates(networks):
            return (
                f"some {_networks(networks)} is within {written(claim.error)} of {_distance(claim)}"
            )
        case s.CannotApproximate(networks):
            error = written(claim.error)
            return f"no {_networks(networks)} is closer than {error} to {_distance(claim)}"
        case s.Separation():
            return _separation(claim)
        case s.Arithmetic(holds):
            return written(holds)
        case s.Integral(integrand, x, low, high, holds):
            ends = f"{written(low)} to {'infinity' if high is None else written(high)}"
            return (
                f"the integral I of {written(integrand)} over {x} from {ends} has {written(holds)}"
            )
        case s.Recurrence():
            return _recurrence(claim)
        case s.Tally():
            return _tally(claim)
    raise NotImplementedError(claim)


def _range(claim: s.Ranging) -> str:
    """Such as ``whole numbers k, w and real numbers x with k >= 1``."""
    free = free_letters(claim)
    lists = free & varying(claim) if isinstance(getattr(claim, "networks", None), Family) else set()
    groups = {
        "whole numbers {}": free - lists - reals(claim),
        "whole numbers {} (one for each repeated layer)": lists,
        "real numbers {}": free & reals(claim),
    }
    named = [text.format(", ".join(sorted(names))) for text, names in groups.items() if names]
    return " and ".join(named) + _such_that(claim.where)


def _values(values: s.Values) -> str:
    shown = {
        k: f"[{', '.join(map(str, v))}]" if isinstance(v, tuple) else v for k, v in values.items()
    }
    return ", ".join(f"{name} = {each}" for name, each in shown.items())


def _quantified(claim: s.Ranging, quantifier: str, then: str = "") -> str:
    if free_letters(claim):
        return f"{quantifier} {_range(claim)}, {then}{_body(claim)}"
    supposing = "" if claim.where == TRUE else f"if {written(claim.where)}, then "
    return f"{then}{supposing}{_body(claim)}"


def sentence(statement: s.Statement) -> str:
    """What the statement says, in one line."""
    match statement:
        case s.Not(claim):
            return _quantified(claim, "for some", "it is false that ")
        case s.IllPosed(claim):
            return _quantified(claim, "for some", "a size or a formula has no meaning in this: ")
        case s.Instances(claim, values):
            return f"at {'; at '.join(map(_values, values))}, and maybe no others, {_body(claim)}"
    return _quantified(statement, "for all")
