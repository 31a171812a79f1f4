"""Small random architectures with free, fixed and shared weights, and values for them."""

from gmpy2 import mpq

from checks.verifier import certificate
from graphs.architecture import Architecture
from graphs.formats.nodelink import to_node_link
from graphs.network import Free, Network, Node

FIXED = [mpq(text) for text in ("1", "-1", "2", "-1/2", "0")]


def layered(random, neurons):
    widths = []
    while sum(widths) < neurons:
        widths.append(random.randint(1, min(3, neurons - sum(widths))))
    kind = random.choice(["feedforward", "linked", "linked", "dense", "residual"])
    chain = ",chain=all" if kind == "linked" and random.random() < 0.3 else ""
    return Architecture.parse(f"{kind}:{','.join(map(str, widths))}{chain}").network()


def drawn(random, neurons):
    """Any DAG. Some are free throughout, and some have few free parameters."""
    freedom = random.choice([1, 0.8, 0.6, 0.3])

    def value(name):
        if random.random() < freedom:
            return Free(name)
        return (
            Free(f"shared{random.randint(0, 1)}") if random.random() < 0.4 else random.choice(FIXED)
        )

    kinds = ["relu"] * neurons + ["linear"] * (random.random() < 0.4)
    random.shuffle(kinds)
    nodes, layer = [Node("x", "input", 0, mpq(0), (), ())], 1
    for at, kind in enumerate([*kinds, "output"], 1):
        layer += kind == "output" or (at > 1 and random.random() < 0.5)
        sources = tuple(s for s in range(at) if random.random() < 0.7) or (at - 1,)
        weights = tuple(value(f"w{s}_{at}") for s in sources)
        nodes.append(Node(f"n{at}", kind, layer, value(f"b{at}"), sources, weights))
    return Network(tuple(nodes))


def pinned(random, neurons):
    """A layered architecture in which a few parameters are fixed or tied, to break a shortcut."""
    network = layered(random, neurons)
    chosen = random.sample(network.free_parameters(), random.randint(1, 3))
    other = {free: random.choice([*FIXED, Free("tied"), Free("tied")]) for free in chosen}
    return Network(
        tuple(
            node._replace(
                bias=other.get(node.bias, node.bias),
                weights=tuple(other.get(weight, weight) for weight in node.weights),
            )
            for node in network.nodes
        )
    )


def architecture(random, neurons):
    return random.choice([layered, drawn, pinned])(random, neurons)


def generic_value(random):
    """A number at which no polynomial that matters will vanish."""
    return mpq(random.choice([-1, 1]) * random.randint(10**8, 10**9), random.choice([10**8, 10**9]))


def values_at(net, x):
    """Each node's value before any ReLU, in a concrete network as the verifier reads it."""
    before, after = [], []
    for node in net:
        value = node.bias + sum(weight * after[s] for s, weight in node.incoming.items())
        before.append(x if node.kind == "input" else value)
        after.append(max(before[-1], 0) if node.kind == "relu" else before[-1])
    return before


def at_most(shape, pieces, proof):
    """The certificate of a bound, for an architecture given as text or as a network."""
    described = shape if isinstance(shape, str) else to_node_link(shape)
    statement = {"kind": "at-most", "architecture": described, "pieces": pieces}
    return certificate({"statement": statement, "proof": proof})
