"""Random statements and their parts, as JSON. Degenerate and misleading ones are common."""

from fractions import Fraction
from random import Random

from forging import count, graph

KINDS = [*["feedforward"] * 5, "linked", "linked", "dense", "residual", "densenet"]
ACTIVATIONS = ["leaky", "leaky,slope=-1/2", "leaky,slope=1", "leaky,slope=0", "abs", "hardtanh"]
ACTIVATIONS += ["maxout", "maxout,rank=3", "maxout,rank=1", "maxout,rank=r"]
WIDTHS = [*"1112223w", "w", "0", "2*w", "w - 1", "w + 1", "w/2", "k", "w_i"]
REPEATED = [*"122w", "w_i", "w_i", "w_i", "v_i", "2*w_i", "w_i - 1"]
DEPTHS = [*"kkkk1123", "0", "k + 1", "k - 1", "2*k", "w"]
FACTORS = ["w_i + 1", "w_i + 1", "w_i", "2*w_i + 1", "w_i - 1", "1", "2", "3", "w + 1", "v_i + 1"]
SIZES = [*"0112234", "-1", "3/2", "k", "w", "w_i", "k + 1", "k - 1", "2*k", "w + 1", "n"]
RATIOS = ["1", "2", "3", "1/2", "1/1000", "1000", "0", "-1", "w", "k", "w_i"]
WHERE = ["w >= 2", "w >= 3", "k >= 2", "k >= 0", "w_i >= 2", "w_i <= 2", "w_i == 1", "k == 1"]
WHERE += ["w % 2 == 0", "w <= k", "False", "w_i <= k", "v_i >= w_i", "1/(w - 1) > 0", "k <= 3"]
GIVEN = ["weights >= 0", "biases == 0", "weights in (-1, 0, 1)", "kinks >= 0", "slopes >= 0"]
GIVEN += ["abs(slopes) <= 1", "f(0) == 0", "f(0) == 0 and f(1) == 1", "w1_1_1 == 0", "kinks == 0"]
GIVEN += ["integer(weights)", "b1_1 > w1_1_1", "weights > 0 or biases > 0", "1/weights > 0"]
INTERVALS = [[0, 1], [-1, 1], [None, 0], [0, None], ["1/2", 3], [None, None]]
NAMES = ["x", "x", "x", "y", "k", "True", "I", "x ", "\N{FULLWIDTH LATIN SMALL LETTER X}"]
NUMBERS = [0, 0, 1, 1, -1, -1, 2, -2, 3, "1/2", "-1/2", "-3/2"]
WHOLE_ONLY = ["{0} * {0} >= {0}", "{0} <= 0 or {0} >= 1", "{0} % 1 == 0", "floor({0}) == {0}"]
IDS = [1, True, 1.0, "1", "h"]


class Grammar(Random):
    """Each method draws one thing."""

    def chance(self, probability):
        return self.random() < probability

    def family(self, *, closed=False):
        """With ``closed``, one architecture of a few neurons."""
        kind = self.choice(KINDS)
        pool = "11223" if closed else WIDTHS
        parts = [self.choice(pool) for _ in range(self.choice([1, 1, 1, 2, 2, 3]))]
        if not closed and self.chance(0.6):
            head = parts[:1] if self.chance(0.3) else []
            dots = ["..."] if head else []
            parts = [*head, self.choice(REPEATED), *dots, f"layers={self.choice(DEPTHS)}"]
        if kind == "linked" and self.chance(0.4):
            parts.append(f"chain={self.choice(['1', '3', 'all', *['w'] * (not closed)])}")
        if self.chance(0.12):
            parts.append(f"inputs={self.choice('122' if closed else '122n')}")
        if self.chance(0.2):
            parts.append(f"activation={self.choice(ACTIVATIONS[: -1 if closed else None])}")
        return f"{kind}:{','.join(parts)}"

    def drawn(self):
        """A graph with free, shared and fixed weights, and ids that Python confuses."""
        ids = ["x", *self.sample(IDS, self.randint(1, 4)), "y"]
        kinds = ["input", *(self.choice(["relu", "relu", "linear"]) for _ in ids[2:]), "output"]
        nodes = [
            {"id": name, "kind": kind, "layer": 1} for name, kind in zip(ids, kinds, strict=False)
        ]
        edges = [
            {"source": source, "target": target}
            for place, target in enumerate(ids[1:], 1)
            for source in self.sample(ids[:place], self.randint(1, min(place, 2)))
        ]
        for holder, key in [*((n, "bias") for n in nodes[1:]), *((e, "weight") for e in edges)]:
            if self.chance(0.15):
                holder[key] = self.choice([0, 1, -1, {"parameter": "p"}, {"parameter": "p"}])
        return {"nodes": nodes, "edges": edges}

    def architecture(self):
        """One architecture, named or drawn."""
        return self.drawn() if self.chance(0.25) else self.family(closed=True)

    def member(self, architecture, numbers=NUMBERS):
        """A network of the architecture."""
        shape, shared = graph(architecture) if isinstance(architecture, str) else architecture, {}

        def filled(holder, key):
            if isinstance(given := holder.get(key), dict):
                return holder | {key: shared.setdefault(given["parameter"], self.choice(numbers))}
            is_fixed = given is not None or holder.get("kind") == "input"
            return holder if is_fixed else holder | {key: self.choice(numbers)}

        nodes = [filled(node, "bias") for node in shape["nodes"]]
        return {"nodes": nodes, "edges": [filled(edge, "weight") for edge in shape["edges"]]}

    def term(self, leaves, depth=2):
        if depth == 0 or self.chance(0.25):
            return self.choice([*leaves, *"0123"])
        a, b = self.term(leaves, depth - 1), self.term(leaves, depth - 1)
        if self.chance(0.7):
            return f"({a} {self.choice(['+', '-', '*', '*', '/', '//', '%', '**'])} {b})"
        unary = [f"{name}({a})" for name in ("floor", "ceil", "abs", "relu", "log2", "-")]
        binary = [f"{name}({a}, {b})" for name in ("min", "max", "binomial_sum")]
        others = [f"sum({self.choice(['j', '2**j', a])}, j, {self.choice('012')}, {b})"]
        others += [f"({a} if {self.condition(leaves, 0)} else {b})"]
        return self.choice(unary + binary + others)

    def condition(self, leaves, depth=2):
        relation = self.choice(["<=", ">=", "<", "==", "!="])
        text = f"{self.term(leaves, depth)} {relation} {self.term(leaves, max(depth - 1, 0))}"
        if self.chance(0.1):
            return self.choice(WHOLE_ONLY).format(self.choice(leaves))
        if depth and self.chance(0.15):
            return f"{text} {self.choice(['and', 'or', 'or not'])} {self.condition(leaves, 1)}"
        return text

    def amount(self, architecture):
        """A count that may suit the architecture."""
        text = architecture if isinstance(architecture, str) else ""
        if "_i" in text and self.chance(0.85):
            amount = f"prod({self.choice(FACTORS)})"
        elif "k" in text.partition(":")[2]:
            amount = f"({self.choice([*'2234', 'w + 1', 'w', '2*w + 1'])})**k"
        elif "w" in text.partition(":")[2]:
            amount = self.choice(["w + 1", "w", "2*w + 1", "2**w", "(w + 1)**2", "3*w + 3"])
        else:
            amount = str(self.choice([*range(1, 10), 12, 16, 27]))
        return self.nudged(amount) if self.chance(0.4) else amount

    def nudged(self, amount):
        """A formula that is a little or a lot more or less."""
        size, factor = self.choice(SIZES), self.choice(FACTORS)
        if "prod(" in str(amount) and self.chance(0.4):
            return amount.replace(
                "prod(", f"prod({self.choice(['1 + ', '-1 + ', '3 * ', '1/2 * '])}"
            )
        shapes = ["{} + 1", "{} - 1", "{} + 1", "{} - 1", "{} - 1/2", "{} + 1/2", "2*{}", "{}/2"]
        shapes += ["1000*{}", "{}/1000", f"{{}} * ({size})", f"{{}} + ({size})", "-{}"]
        shapes += [f"{{}} * prod({factor})", f"{{}} / prod({factor})", "prod({})"]
        shapes += [f"{{}} / prod(prod({factor}))", f"min({{}}, {size})"]
        return self.choice(shapes).format(f"({amount})")

    def extras(self, architecture):
        """Optional keys of a count."""
        options = {"where": WHERE, "given": GIVEN, "on": INTERVALS, "count": ["linear"]}
        chances = {"where": 0.3 * ("w" in architecture or "k" in architecture), "given": 0.07}
        return {
            key: self.choice(values)
            for key, values in options.items()
            if self.chance(chances.get(key, 0.05))
        }

    def count(self, kind, architecture=None):
        architecture = architecture or (self.architecture() if self.chance(0.3) else self.family())
        return count(kind, architecture, self.amount(architecture), **self.extras(architecture))

    def arithmetic(self):
        leaves = self.choice([["k"], ["k", "w"], ["x"], ["x", "k"]])
        statement = {"kind": "arithmetic", "holds": self.condition(leaves)}
        if self.chance(0.6):
            statement["where"] = f"{self.choice(leaves)} >= {self.choice('012')}"
        if "x" in leaves:
            statement["reals"] = [self.choice(NAMES)]
        return statement

    def values(self, names="kwnrx", lists=("w_i", "v_i")):
        """Values for the usual letters, with lists that often have the right length."""
        values = {name: self.choice([-1, 0, 1, 1, 1, 2, 2, 2, 3, 4]) for name in names}
        length = self.choice([values.get("k", 1)] * 3 + [0, 1, 2])
        return values | {name: [self.choice([1, 1, 2, 3]) for _ in range(length)] for name in lists}

    def point(self, inputs):
        return [str(Fraction(self.randint(-400, 400), 97)) for _ in range(inputs)]
