"""Short ways to write small certificates, honest or not.

The modules ``refused_*`` list forgeries one by one. The others make them at random: see ``run``.
"""

import json
import tarfile
from functools import cache

from places import ROOT

from graphs.architecture import Architecture
from graphs.formats.nodelink import to_node_link

STORED = ROOT / "tests" / "stored" / "certificates"


@cache
def released():
    """The text of each certificate that release 605bebb writes or ships, by folder and name."""
    with tarfile.open(ROOT / "tests" / "stored" / "certificates-605bebb.tar.xz") as archive:
        files = filter(tarfile.TarInfo.isfile, archive)
        return {file.name.removesuffix(".json"): archive.extractfile(file).read() for file in files}


def audited(claim):
    """The version 1 certificate of a claim of the audit."""
    return json.loads(released()[f"audit/{claim}"])


def changed(data, changes):
    """A copy, with the entries at some dotted paths replaced."""
    data = json.loads(json.dumps(data))
    for path, value in changes.items():
        holder, (*parents, last) = data, path.split(".")
        for key in parents:
            holder = holder[int(key) if isinstance(holder, list) else key]
        holder[int(last) if isinstance(holder, list) else last] = value
    return data


def stored(name, proof=None, **statement):
    """A stored certificate, with changes to its proof and to the claim that it is about."""
    data = json.loads((STORED / f"{name}.json").read_bytes())
    claim = data["statement"]
    (claim["of"] if claim["kind"] in ("not", "ill-posed", "instances") else claim).update(statement)
    return data | {"proof": changed(data["proof"], proof or {})}


def by(rule, statement, **proof):
    return {"statement": statement, "proof": {"rule": rule, **proof}}


def count(kind, architecture, pieces, **more):
    return {"kind": kind, "architecture": architecture, "pieces": pieces, **more}


def denial(statement):
    return {"kind": "not", "of": statement}


def forms(architecture, pieces):
    return by("forms", count("at-most", architecture, pieces))


def layer_forms(architecture, pieces, proof=None, **more):
    statement = count("at-most", architecture, pieces, **more)
    return by("layer-forms", statement, **{"neuron": "1", "group": "j"} | (proof or {}))


def graph(architecture):
    """The architecture as node-link data, with its parameters free."""
    return to_node_link(Architecture.parse(architecture).network())


def block(architecture, *rows):
    """A network. Each row has the free weights into a node, then its bias. The output's is last."""
    data, rows = graph(architecture), iter(rows)
    for node in data["nodes"]:
        if node["kind"] in ("relu", "output"):
            *weights, node["bias"] = next(rows)
        elif node["kind"] == "linear":
            weights = next(rows)
        into = [edge for edge in data["edges"] if edge["target"] == node["id"]]
        for edge in (edge for edge in into if not isinstance(edge.get("weight"), str)):
            edge["weight"] = weights.pop(0)
    return {"architecture": architecture, "network": data}


def layer(*neurons, bias=0, kind="feedforward"):
    """One layer. Each neuron is a slope, a bias and an output weight."""
    rows = [neuron[:2] for neuron in neurons]
    return block(f"{kind}:{len(neurons)}", *rows, [*(neuron[2] for neuron in neurons), bias])


def sawtooth(laps):
    return layer((1, 1, 1), *((1, -j, 2 * (-1) ** j) for j in range(1, laps)), bias=-1)


def witness(kind, block, pieces):
    return by("witness", count(kind, block["architecture"], pieces), network=block["network"])


RELU = layer((1, 0, 1))
IDENTITY = layer((1, 0, 1), (-1, 0, -1))
