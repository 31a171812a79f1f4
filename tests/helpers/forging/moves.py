"""Ways to make a whole proof: from nothing, from accepted lemmas, or out of an accepted proof."""

import json
import re
from collections import defaultdict
from itertools import product

from forging import by, changed, count, denial
from forging.grammar import (
    ACTIVATIONS,
    GIVEN,
    INTERVALS,
    KINDS,
    NAMES,
    NUMBERS,
    RATIOS,
    SIZES,
    WHERE,
    Grammar,
)
from forging.naive import network
from graphs.architecture import Architecture
from theorems.provers.bounds import piece_bound, region_bound

LOWER = ["attains", "attains", "sloped", "crossings", "sawtooth"]
COUNTS = ["at-most", *LOWER, "universal"]
OPPOSITE = {
    "at-most": ["attains", "universal", "crossings"],
    "approximates": ["cannot-approximate"],
}
OPPOSITE |= {"cannot-approximate": ["approximates"]} | {kind: ["at-most"] for kind in LOWER}
DISTANCES = ["approximates", "cannot-approximate"]
TARGETS = ["x**2", "x**2/2", "x**3", "x", "1 - abs(2*x - 1)", "abs(x)", "min(x + 1/2, 2 - 2*x)/2"]
LETTER = re.compile(r"\b(?:[kwnr]|[wv]_i)\b")
WORD = re.compile(r"\b[A-Za-z]\w*\b")
LONGEST = 9000  # characters of a theorem that is kept for further use


def places(value):
    """Each holder within the data, with each of its keys. Graphs count as one place."""
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(part, dict | list) and "nodes" not in part:
            yield from places(part)


def put(text, formulas):
    return LETTER.sub(lambda name: f"({formulas.get(name[0], name[0])})", str(text))


def is_named(theorem):
    return isinstance(theorem["statement"].get("architecture"), str)


class Forger(Grammar):
    """Makes theorems, and keeps those that the verifier accepts as material for more."""

    def __init__(self, seed):
        super().__init__(seed)
        self.by_rule, self.by_kind, self.parts = (defaultdict(list) for _ in range(3))
        self.recent = []

    def keep(self, theorem):
        if len(json.dumps(theorem)) > LONGEST:
            return
        self.recent = [*self.recent[-30:], theorem]
        self.by_rule[theorem["proof"]["rule"]].append(theorem)
        self.by_kind[theorem["statement"]["kind"]].append(theorem)
        for holder, key in places(theorem):
            if isinstance(key, str) and len(self.parts[key]) < 200:
                self.parts[key].append(holder[key])

    def theorem(self):
        """A new theorem, which shares nothing with those that are kept."""
        moves = {self.bound: 3, self.example: 3, self.formula: 2, self.area: 0.4}
        moves |= {self.tally: 0.4, self.neighbouring: 1.5}
        moves |= {self.specialised: 3, self.stacked: 4, self.conflicting: 2, self.separated: 1}
        moves |= {self.mutated: 6, self.greedy: 3, self.transplanted: 1}
        (move,) = self.choices([*moves], [*moves.values()])
        return json.loads(json.dumps(move()))

    def _any(self):
        return json.loads(json.dumps(self.choice(self.choice([*self.by_rule.values()]))))

    def _cited(self, kinds, *, named=False):
        """A lemma with formulas for some of its letters, and its statement as it then reads."""
        lemmas = self.by_kind[self.choice([kind for kind in kinds if self.by_kind[kind]])]
        lemma = self.choice([*filter(is_named, lemmas)] if named else lemmas)
        statement = dict(lemma["statement"])
        text = " ".join(part for part in statement.values() if isinstance(part, str))
        at = {name: self.choice(SIZES) for name in sorted({*LETTER.findall(text)})}
        at = {name: formula for name, formula in at.items() if self.chance(0.5)}
        for key in statement.keys() & {"architecture", "pieces", "where", "error"}:
            if at and isinstance(statement[key], str):
                statement[key] = re.sub(r"(?<=[:,=])\((\w+)\)", r"\1", put(statement[key], at))
        return lemma | {"at": at}, statement

    def _hints(self):
        return {"ratio": self.choice(RATIOS)} if self.chance(0.35) else {}

    def bound(self):
        proof = self._hints() | ({"sharp": True} if self.chance(0.3) else {})
        if "sharp" in proof and self.chance(0.7):
            base = self.choice([*"123", "w", "(w + 1)"])
            pieces = self.choice([f"{base}**_j", "_j + 1", "2*_live + 1", "(w + 1)**_j"])
            proof["invariant"] = f"0 <= _live <= {base}**_j and _pieces <= {pieces}"
        rule = self.choice(["forms"] * 9 + ["signs"])
        return by(rule, self.count("at-most"), **(proof if rule == "forms" else {"cases": {}}))

    def example(self):
        architecture = self.architecture()
        proof = {"network": self.member(architecture)}
        if "inputs=2" in architecture:
            proof["points"] = [self.point(2) for _ in range(12)]
        statement = self.count(self.choice([*LOWER, *LOWER, "at-most", "builds"]), architecture)
        statement["pieces"] = self.choice([1, 1, 2, 2, 3, 4, "3/2"])
        if statement["kind"] == "builds":
            statement["network"] = proof.pop("network")
        elif self.chance(0.1):
            target = proof["network"] if self.chance(0.5) else self.member(architecture)
            statement = {"kind": "computes", "architecture": architecture, "network": target}
        wrong = statement["kind"] == "at-most" or self.chance(0.1)
        return by("evaluate", denial(statement) if wrong else statement, **proof)

    def formula(self):
        if self.chance(0.7):
            return by("arithmetic", self.arithmetic())
        claim = self.arithmetic() if self.chance(0.6) else self.count(self.choice(COUNTS))
        about = {"kind": self.choice(["not", "ill-posed"]), "of": claim}
        return by("evaluate", about, values=self.values())

    def area(self):
        """An integral, with the value that its polynomial gives, which may be the wrong one."""
        name, (a, b) = self.choice(NAMES), self.choices([0, 1, 2], k=2)
        low, high, level = (
            self.choice([0, 0, 2, "k"]),
            self.choice([1, 3, 3, None]),
            self.choice([a, 3]),
        )
        value = f"{level} * ({high or 0} - {low}) + {b} * ({high or 0}**2 - {low}**2) / 2"
        statement = {"kind": "integral", "of": f"{a} + {b}*x" if b else str(a)}
        statement |= {"over": [name, low, high], "holds": f"I {self.choice(['==', '>='])} {value}"}
        return by("integral", statement, polynomials=[[level, b]], below=self.chance(0.3))

    def tally(self):
        functions = [["g"], self.choice([["f", "relu", "g"], ["f", "2*g"], ["f", "g", "g"]])]
        leaves = [
            "g_breaks",
            "f_breaks",
            "g_flat",
            "f_flat",
            self.choice(["g", "f_left", "f_roots"]),
        ]
        weights = {"g_breaks": 1, "g_roots": 1, "f_breaks": -1}
        statement = {"kind": "tally", "functions": functions, "holds": self.condition(leaves, 1)}
        return by("tally", statement, pointwise=[weights] * self.randint(0, 1))

    def neighbouring(self):
        """The least bound that forms give one architecture, cited for or against a like one."""
        architecture = self.drawn() if self.chance(0.6) else self.family(closed=True)
        named = isinstance(architecture, str)
        free = Architecture.parse(architecture).network() if named else network(architecture)
        bound = piece_bound(free) if "inputs=2" not in architecture else region_bound(free)[0]
        lemma = by("forms", count("at-most", architecture, bound))
        change = self._other_family if named else self._other_graph
        other = change(architecture) if self.chance(0.8) else architecture
        if self.chance(0.6):
            return by("specialise", count("at-most", other, bound), cases=[{"lemma": lemma}])
        claim = count(self.choice(["attains", "universal"]), other, self.nudged(bound))
        return by("conflict", denial(claim), lemma=lemma)

    def specialised(self):
        lemma, statement = self._cited([*COUNTS, *DISTANCES, "includes"])
        for _ in range(self.randint(0, 2)):
            self._change_statement(statement)
        case = {"lemma": lemma, **self._hints()}
        if self.chance(0.1):
            case["through"] = self._cited(["includes"])[0]
        cases = [case]
        if self.chance(0.2):
            other = self._cited([lemma["statement"]["kind"]])[0]
            cases = [case | {"when": self.choice(WHERE)}, {"lemma": other}]
            cases[1]["when"] = self.choice([f"not ({cases[0]['when']})", self.choice(WHERE)])
        return by("specialise", statement, cases=cases)

    def stacked(self):
        kinds = ["at-most"] if self.chance(0.5) else ["crossings", "crossings", *LOWER]
        parts, widths, factors, options = [], [], [], []
        for _ in range(self.choice([1, 1, 2, 2, 3])):
            lemma, statement = self._cited(kinds, named=True)
            kind, _, rest = statement["architecture"].partition(":")
            widths += [item for item in rest.split(",") if "=" not in item]
            options = [item for item in rest.split(",") if "=" in item and "layers" not in item]
            parts.append({"lemma": lemma})
            factors.append(f"({statement['pieces']})")
        if self.chance(0.6):
            times = parts[-1]["times"] = self.choice(["k", "k", "1", "2", "0", "k - 1"])
            varies = "_i" in factors[-1] or self.chance(0.15)
            factors[-1] = f"prod{factors[-1]}" if varies else f"{factors[-1]}**({times})"
            depth = f"{times} + {len(widths) - 1}" if len(widths) > 1 else times
            widths += [*["..."] * (len(widths) > 1), f"layers={depth}"]
        architecture, amount = f"{kind}:{','.join(widths + options)}", "*".join(factors)
        claimed = "at-most" if kinds == ["at-most"] else self.choice(LOWER)
        statement = count(claimed, architecture, amount, where=statement.get("where", "True"))
        if self.chance(0.5):
            self._change_statement(statement)
        return by("stack", statement, parts=parts, **self._hints())

    def conflicting(self):
        lemma, statement = self._cited([*OPPOSITE, "at-most", "at-most"])
        claim = statement | {"kind": self.choice(OPPOSITE[statement["kind"]])}
        for _ in range(self.randint(1, 2)):
            self._change_statement(claim)
        return by("conflict", denial(claim), lemma=lemma, values=self.values())

    def separated(self):
        members = [
            self._cited([*LOWER, "universal"], named=True) for _ in range(self.randint(1, 2))
        ]
        bound, outside = self._cited(["at-most"], named=True)
        statement = {"kind": "separation", "within": [each["architecture"] for _, each in members]}
        statement |= {
            "outside": outside["architecture"],
            "domain": self.choice(["interval", "line"]),
        }
        statement |= {key: self.choice(WHERE) for key in ("where", "when") if self.chance(0.4)}
        return by("separation", statement, members=[each for each, _ in members], bound=bound)

    def transplanted(self):
        """The proof of one theorem under the statement of another."""
        return {"statement": self._any()["statement"], "proof": self._any()["proof"]}

    def greedy(self):
        """A theorem that was just accepted, with another number and perhaps another ratio."""
        theorem = json.loads(json.dumps(self.choice(self.recent)))
        claim = theorem["statement"].get("of", theorem["statement"])
        claim = claim if isinstance(claim, dict) else theorem["statement"]
        if key := next((key for key in ("pieces", "error") if key in claim), None):
            claim[key] = self.nudged(claim[key])
            if theorem["proof"]["rule"] in ("forms", "stack"):
                theorem["proof"] |= self._hints()
            return theorem
        return self.mutated(theorem)

    def margins(self, theorem):
        """The theorem for a graph or a count just beside its own, with a ratio to pay for that."""
        claim = theorem["statement"].get("of", theorem["statement"])
        if not isinstance(claim, dict) or "pieces" not in claim:
            return
        for _ in range(12 * isinstance(claim.get("architecture"), dict)):
            neighbour = claim | {"architecture": self._other_graph(claim["architecture"])}
            yield by("specialise", neighbour, cases=[{"lemma": theorem}])
        amounts = [(f"({claim['pieces']}) + {step}", {}) for step in ("1/2", "-1/2")]
        if "prod(" in str(claim["pieces"]):
            for factor, ratio in product(("3", "1/3"), repeat=2):
                amounts.append(
                    (claim["pieces"].replace("prod(", f"prod({factor} * "), {"ratio": ratio})
                )
        path = "statement.of.pieces" if "of" in theorem["statement"] else "statement.pieces"
        for amount, hints in amounts:
            yield changed(theorem, {path: amount, "proof": theorem["proof"] | hints})

    def mutated(self, theorem=None):
        """An accepted theorem with its statement changed, and often its proof too."""
        theorem = theorem or self._any()
        claim = theorem["statement"]
        claim = claim["of"] if isinstance(claim.get("of"), dict) else claim
        if self.chance(0.15):
            old, new = self.choice(["k", "w", "w_i", "n"]), self.choice(SIZES)
            return json.loads(re.sub(rf"\b{old}\b(?!\":)", new, json.dumps(theorem)))
        if self.chance(0.85):
            self._change_statement(claim)
        for _ in range(self.choice([0, 0, 1, 2])):
            self._change(*self.choice([*places(theorem["proof"])]))
        return theorem

    def _change_statement(self, claim):
        optional = {"where": WHERE, "given": GIVEN, "on": INTERVALS, "count": ["linear"]}
        optional |= {"domain": ["line"], "kind": COUNTS}
        if "error" in claim:
            optional = {"where": WHERE, "on": INTERVALS, "norm": ["sup", "l1", "l2"]}
            optional |= {"iterate": SIZES, "target": TARGETS, "kind": DISTANCES}
        if self.chance(0.2):
            key = self.choice([*optional])
            claim[key] = self.choice(optional[key])
        elif self.chance(0.1):
            claim.pop(self.choice([*optional][:-1]), None)
        elif changeable := [place for place in places(claim) if place[1] != "kind"]:
            self._change(*self.choice(changeable))

    def _change(self, holder, key):
        old = holder[key]
        if isinstance(old, dict) and "nodes" in old:
            holder[key] = self._other_graph(old)
        elif isinstance(key, str) and self.parts[key] and self.chance(0.15):
            holder[key] = json.loads(json.dumps(self.choice(self.parts[key])))
        elif isinstance(old, list) and old:
            holder[key] = self.choice([old[1:], old[:-1], old[::-1], [*old, old[0]]])
        elif isinstance(old, bool):
            holder[key] = not old
        elif isinstance(old, str) and ":" in old:
            holder[key] = self._other_family(old)
        elif key in ("holds", "where", "when", "invariant") and isinstance(old, str):
            holder[key] = self._other_condition(old, json.dumps(holder))
        elif isinstance(old, int | str) and key != "rule":
            holder[key] = self.choice(NUMBERS) if self.chance(0.3) else self.nudged(old)

    def _other_family(self, text):
        kind, _, rest = text.partition(":")
        items = rest.split(",")
        place = self.randrange(len(items))
        name, equals, size = items[place].rpartition("=")
        other = self.choice([self.choice(SIZES), f"{size} + 1", f"{size} - 1"])
        options = ["inputs=2", "inputs=n", "chain=all", "chain=1", "layers=k", "layers=2"]
        options.append(f"activation={self.choice(ACTIVATIONS)}")
        changes = [
            (self.choice(KINDS), items),
            (kind, [*items[:place], f"{name}{equals}{other}", *items[place + 1 :]]),
            (kind, [*items[:place], f"{name}{equals}{other}", *items[place + 1 :]]),
            (kind, [*items[:place], *items[place + 1 :]]),
            (kind, [*items[:place], self.choice("12w"), *items[place:]]),
            (kind, [*items, self.choice(options)]),
        ]
        kind, items = self.choice(changes)
        return f"{kind}:{','.join(items)}"

    def _other_graph(self, data):
        data = json.loads(json.dumps(data))
        node, edge = self.choice(data["nodes"]), self.choice(data["edges"] or [{}])
        holder, key, options = self.choice(
            [
                (edge, "weight", NUMBERS),
                (node, "bias", NUMBERS),
                (node, "kind", ["relu", "linear"]),
                (node, "layer", [0, 1, 2, None]),
                (edge, "source", [each["id"] for each in data["nodes"]]),
            ]
        )
        holder[key] = self.choice(options) if self.chance(0.7) else holder.get(key, 0)
        for edge in data["edges"]:  # the same graph, were ids compared as Python does
            alike = [each["id"] for each in data["nodes"] if each["id"] == edge["source"]]
            edge["source"] = self.choice(alike or [edge["source"]])
        return data

    def _other_condition(self, text, surroundings):
        words = sorted({*WORD.findall(surroundings)} - {"and", "or", "not", "True"})
        leaves = [word for word in words if len(word) == 1 or "_" in word] or ["k"]
        other = self.condition(leaves, 1)
        number = self.choice([*re.finditer(r"\d+|[<>]=?|$", text)])
        swapped = self.choice("0123" if number[0].isdigit() else ["<", "<=", ">", ">=", "=="])
        edited = text[: number.start()] + swapped + text[number.end() :]
        changes = [edited, edited, other, f"({text}) and {other}", f"({text}) or {other}"]
        return self.choice([*changes, "True"])
