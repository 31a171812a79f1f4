"""Reading and writing a network in the format that its file's name asks for."""

import gzip
import json
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphs.architecture import Architecture
from graphs.disk import PathLike, format_suffix, parse_json, read_bytes, write_atomically
from graphs.errors import InputError, located, shown
from graphs.formats.fields import as_object
from graphs.formats.layered import from_layered
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.network import Network
from graphs.rationals import whole

_FROM_PYTORCH = (
    "a PyTorch checkpoint is never opened here, since loading one can run code. Load the model "
    "in Python, then call torch.onnx.export(model.eval(), (example_input,), 'model.onnx') or "
    "graphs.from_torch(model)"
)
_FROM_KERAS = (
    "a Keras file is not read. Convert it to ONNX in Python: "
    "keras.models.load_model(path).export('model.onnx', format='onnx'), or use tf2onnx"
)
_CONVERSIONS = {
    **dict.fromkeys([".pt", ".pt2", ".pth", ".ckpt", ".safetensors"], _FROM_PYTORCH),
    **dict.fromkeys([".h5", ".hdf5", ".keras"], _FROM_KERAS),
    **dict.fromkeys([".pb", ".tflite"], "a TensorFlow file is not read. tf2onnx makes it ONNX"),
    **dict.fromkeys(
        [".pkl", ".pickle", ".joblib"],
        "a pickle is never opened here, since loading one can run code. Export the model to "
        "ONNX, with torch.onnx.export or skl2onnx",
    ),
    ".mat": "a MATLAB file is not read. exportONNXNetwork(net, 'model.onnx') makes it ONNX",
}


def read_network(
    path: PathLike,
    *,
    logits: bool = False,
    nnet_scaling: bool = False,
    input_shape: str | Sequence[object] | None = None,
    free: bool | None = False,
) -> Network:
    """Read a ``.onnx`` or ``.nnet`` file, or else either JSON form. Each may be gzipped.

    ``input_shape`` fixes the dynamic axes of an ONNX model; other files must agree with it.
    ``free`` says what absent values in a node-link file mean, as in ``from_node_link``.
    """
    path, shapes = Path(path), _shapes(input_shape)
    if format_suffix(path) in _CONVERSIONS:
        raise InputError(f"{path}: {_CONVERSIONS[format_suffix(path)]}")
    if format_suffix(path) == ".onnx":
        from graphs.formats.onnx_io import read_onnx

        return read_onnx(path, logits=logits, shapes=shapes)
    network = _read_text(path, nnet_scaling, free)
    inputs = len(network.indices("input"))
    if shapes and sum(map(math.prod, shapes)) != inputs:
        raise InputError(f"{path}: the input shape does not fit its {inputs} input(s)")
    return network


def _shapes(given: str | Sequence[object] | None) -> list[list[int]]:
    """The shape of each input tensor, from ``(1, 3)``, ``"1,3"`` or, for two, ``"1,3/1,2"``."""
    if given is None:
        return []
    texts = given if isinstance(given, str) else ",".join(map(str, given))
    return [
        [whole(side, "each side of the input shape", 1) for side in re.split("[,x]", text)]
        for text in (text.strip("()[] ,") for text in texts.lower().split("/"))
    ]


def _read_text(path: Path, nnet_scaling: bool, free: bool | None) -> Network:
    if format_suffix(path) == ".nnet":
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
    """Write ONNX if the name ends in ``.onnx``, else node-link JSON. ``.gz`` packs either."""
    suffix = format_suffix(path)
    if suffix == ".nnet":
        raise InputError(f"{path}: .nnet files are only read; write .json or .onnx")
    if suffix == ".onnx":
        from graphs.formats.onnx_io import write_onnx

        content = write_onnx(network)
    else:
        content = _one_entry_a_line(to_node_link(network, named=True)).encode()
    is_packed = Path(path).suffix.lower() == ".gz"
    write_atomically(path, gzip.compress(content, mtime=0) if is_packed else content)


def _one_entry_a_line(document: dict[str, Any]) -> str:
    def written(value: object) -> str:
        if isinstance(value, list):
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "]"
        return json.dumps(value)

    return "{" + ",\n ".join(f'"{key}": {written(item)}' for key, item in document.items()) + "}\n"
