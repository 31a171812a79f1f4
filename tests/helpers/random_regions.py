"""Small random architectures with several inputs, and concrete networks of them."""

from gmpy2 import mpq
from random_architectures import drawn

from graphs.architecture import KINDS, Architecture
from graphs.assign import assign
from graphs.network import Free, Network, Node

OPTIONS = ["", "", "", ",activation=abs", ",activation=leaky", ",activation=hardtanh"]
OPTIONS += [",activation=maxout"]


def named(random, neurons):
    widths = []
    while sum(widths) < neurons:
        widths.append(random.randint(1, min(4, neurons - sum(widths))))
    kind = random.choice([*KINDS, "feedforward", "linked"])
    chain = random.choice(["", ",chain=3"]) if kind == "linked" else ""
    options = f"{chain},inputs={random.choice([2, 2, 3])}{random.choice(OPTIONS)}"
    return Architecture.parse(f"{kind}:{','.join(map(str, widths))}{options}")


def any_graph(random, neurons):
    """A DAG with free, fixed and shared weights, of which some nodes read a second input."""
    first, *rest = drawn(random, neurons).nodes
    nodes = [Node("z", "input", 0, mpq(0), (), ()), first]
    for node in rest:
        sources, weights = tuple(source + 1 for source in node.sources), node.weights
        if random.random() < 0.6:
            sources, weights = (0, *sources), (Free(f"z_{node.id}"), *weights)
        nodes.append(node._replace(sources=sources, weights=weights))
    return Network(tuple(nodes))


def architecture(random, neurons):
    return named(random, neurons).network() if random.random() < 0.6 else any_graph(random, neurons)


def sampled(random, network, size):
    """With a small size many parameters are zero or equal, so the network is far from generic."""
    return assign(network, {f: mpq(random.randint(-size, size)) for f in network.free_parameters()})
