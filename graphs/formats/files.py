"""Reading and writing a network in the format that its file's name asks for."""

import json
import os
from pathlib import Path
from typing import Any

from graphs.architecture import Architecture
from graphs.disk import PathLike, parse_json, read_bytes, write_atomically
from graphs.errors import InputError, located, shown
from graphs.formats.fields import as_object
from graphs.formats.layered import from_layered
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.network import Network


def read_network(
    path: PathLike, *, logits: bool = False, nnet_scaling: bool = False, free: bool | None = False
) -> Network:
    """Read a ``.onnx`` or ``.nnet`` file, or else either JSON form.

    ``free`` says what absent values in a node-link file mean, as in ``from_node_link``.
    """
    path = Path(path)
    if path.suffix.lower() == ".onnx":
        from graphs.formats.onnx_io import read_onnx

        return read_onnx(path, logits=logits)
    if path.suffix.lower() == ".nnet":
        from graphs.formats.nnet import read_nnet

        return read_nnet(path, scaling=nnet_scaling)
    with located(path):
        document = as_object(parse_json(read_bytes(path)), "a network")
        if "nodes" in document:
            return from_node_link(document, free=free)
        if "layers" in document:
            return from_layered(document)
        raise InputError('this is no network: it has neither "nodes" nor "layers"')


def names_a_file(text: str) -> bool:
    """Whether text that stands for an architecture is a path."""
    # os.path.isfile, unlike Path.is_file, does not raise on a name that is too long.
    return text.lower().endswith(".json") or os.path.isfile(text)  # noqa: PTH113


def read_architecture(text_or_path: PathLike) -> Network:
    """Read an architecture string, or a node-link file whose absent values are free."""
    text = os.fspath(text_or_path)
    if names_a_file(text):
        return read_network(text, free=True)
    architecture = Architecture.parse(text)
    with located(f"architecture {shown(text)}"):
        return architecture.network()


def write_network(network: Network, path: PathLike) -> None:
    """Write ONNX if the name ends in ``.onnx``, else node-link JSON."""
    suffix = Path(path).suffix.lower()
    if suffix == ".nnet":
        raise InputError(f"{path}: .nnet files are only read; write .json or .onnx")
    if suffix == ".onnx":
        from graphs.formats.onnx_io import write_onnx

        write_atomically(path, write_onnx(network))
    else:
        write_atomically(path, _one_entry_a_line(to_node_link(network, named=True)))


def _one_entry_a_line(document: dict[str, Any]) -> str:
    def written(value: object) -> str:
        if isinstance(value, list):
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "]"
        return json.dumps(value)

    return "{" + ",\n ".join(f'"{key}": {written(item)}' for key, item in document.items()) + "}\n"
