"""What a solver may assume of a network that meets a side condition, as SMT-LIB.

``kernel/side_conditions.py`` defines the condition. Here it is asserted of the parameters, of the
values of f, and of some of the output's slopes and kinks: those that the caller knows, and those
that the chords between the values of f show to be there.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, Value
from checks.verifier.exact.polyline import Interval, Polyline
from checks.verifier.formulas.terms import (
    ONE,
    Call,
    Condition,
    Letter,
    Term,
    conjuncts,
    inside,
    letters,
    replaced,
    substitute,
    term,
)
from checks.verifier.formulas.values import value
from checks.verifier.kernel.side_conditions import WORDS, free_biases, free_weights
from checks.verifier.solving.encoding import Encoding
from checks.verifier.solving.solver import literal

MAX_WHOLE = 100


class Members:
    """The networks of ``net`` that meet ``given`` and, ``on`` the interval, are any ``target``."""

    def __init__(
        self, net: Net, given: Condition, on: Interval, target: Polyline | None, whole: int
    ) -> None:
        require(0 <= whole <= MAX_WHOLE, f"whole is from 0 to {MAX_WHOLE}")
        self.net, self.on, self.target, self.whole = net, on, target, whole
        values = dict.fromkeys(v for node in net for v in (*node.incoming.values(), node.bias))
        self.parameters = {v: Letter(f"__p{i}") for i, v in enumerate(values) if isinstance(v, str)}
        require(letters(given) <= {*self.parameters, *WORDS}, "the condition has an unknown name")
        self.terms: dict[Value, str] = {
            v: _name(self.parameters[v]) if isinstance(v, str) else literal(v) for v in values
        }
        calls = (part for part in inside(given) if isinstance(part, Call) and part.function == "f")
        points = {call: value(call.arguments[0]) for call in calls}
        self.heights = {x: Letter(f"__f{i}") for i, x in enumerate(sorted({*points.values()}))}
        self.given = replaced(given, {call: self.heights[x] for call, x in points.items()})
        self._opening = cache(self._declared_and_asserted)

    def mix(self, index: int, start: str, sources: Sequence[str]) -> str:
        """``start``, plus a node's weights times the terms that are listed for its sources."""
        edges = self.net[index].incoming.items()
        return f"(+ 0.0 {start} {' '.join(f'(* {self.terms[w]} {sources[s]})' for s, w in edges)})"

    def script(self, slopes: Sequence[str], definitions: str) -> str:
        """What is known if the output has these slopes on neighbouring stretches, in order."""
        slopes = slopes if letters(self.given) & {"slopes", "kinks"} else []
        named = (f"(assert (= {_name(_slope(i))} {slope}))\n" for i, slope in enumerate(slopes))
        return f"{self._opening(len(slopes))}\n{definitions}{''.join(named)}"

    def _declared_and_asserted(self, count: int) -> str:
        slopes = [_slope(place) for place in range(count)]
        known = [*self._known(slopes)]
        remainders = (p for p in inside(tuple(known)) if isinstance(p, Call) and p.function == "%")
        for rest in dict.fromkeys(remainders):
            number, divisor = rest.arguments
            for n in range(-self.whole, self.whole) if divisor == ONE else ():
                known.append((number < n) | (number >= n + 1) | rest.equals(number - n))
        unknowns = (*self.parameters.values(), *self.heights.values(), *slopes)
        encoding = Encoding(letters(*unknowns, *known))
        for letter in unknowns:
            encoding.term(letter)  # which declares it
        facts = [encoding.condition(each) for each in known]
        facts += [f"(= {_name(f)} {self._output(x)})" for x, f in self.heights.items()]
        return encoding.script(facts, logs=False, integers=False)

    def _known(self, in_a_row: Sequence[Term]) -> Iterator[Condition]:
        """Some slope is at most a chord's and some at least. Some kink bends as two chords do."""
        low, high = self.on
        points = [
            x for x in self.heights if (low is None or low <= x) and (high is None or x <= high)
        ]
        chords = [(self.heights[b] - self.heights[a]) / (b - a) for a, b in pairwise(points)]
        slopes, kinks = [Letter("__any"), *in_a_row], [b - a for a, b in pairwise(in_a_row)]
        for place, chord in enumerate(chords):
            slopes += [least := Letter(f"__least{place}"), most := Letter(f"__most{place}")]
            yield (least <= chord) & (most >= chord)
        for place, (left, right) in enumerate(pairwise(chords)):
            kinks.append(kink := Letter(f"__kink{place}"))
            yield (kink * (right - left) > 0) | (kink.equals(0) & left.equals(right))
        if self.target:
            slopes += [term(slope) for slope, _ in self.target.lines]
            kinks += map(term, self.target.kinks())
            yield from (self.heights[x].equals(self.target.at(x)) for x in points)
        each: dict[str, Sequence[Term]] = {"slopes": slopes, "kinks": kinks}
        for word, names in (("weights", free_weights(self.net)), ("biases", free_biases(self.net))):
            each[word] = [letter for name, letter in self.parameters.items() if name in names]
        for part in conjuncts(self.given):
            words = sorted(letters(part) & WORDS)
            for members in product(*(each[word] for word in words)):
                chosen = dict(zip(words, members, strict=True))
                fact = substitute(part, {**self.parameters, **chosen})
                yield chosen["kinks"].equals(0) | fact if "kinks" in chosen else fact

    def _output(self, x: Fraction) -> str:
        names, opened = [f"n{index}" for index in range(len(self.net))], []
        for index, node in enumerate(self.net):
            total = self.mix(
                index, literal(x) if node.kind == "input" else self.terms[node.bias], names
            )
            if node.kind == "relu":
                total = f"(let ((g {total})) (ite (> g 0.0) g 0.0))"
            opened.append(f"(let (({names[index]} {total})) ")
        last = [node.kind for node in self.net].index("output")
        return f"{''.join(opened)}{names[last]}{')' * len(opened)}"


def _slope(place: int) -> Letter:
    return Letter(f"__s{place}")


def _name(letter: Letter) -> str:
    """What every encoding calls a real letter."""
    return Encoding({letter.name}).term(letter)
