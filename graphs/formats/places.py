"""Points and boxes of a network's inputs, typed out or in ``.npy`` and ``.vnnlib`` files."""

import io
import os
from tokenize import TokenError

from gmpy2 import mpq

from graphs.disk import PathLike, format_suffix, read_bytes
from graphs.errors import InputError, located
from graphs.limits import MAX_NEURONS, check_limit
from graphs.rationals import Interval, parse_domain, parse_point, rational, whole


def read_point(text: PathLike) -> list[mpq]:
    """The coordinates in ``"0.5,-1/3"``, or the entries of a ``.npy`` file in row-major order."""
    text = os.fspath(text)
    if format_suffix(text) in (".npz", ".pt", ".pth"):
        raise InputError(f"{text}: save the one point with numpy.save, as a .npy file")
    if format_suffix(text) != ".npy":
        return parse_point(text)
    from numpy.lib.format import read_array

    with located(text):
        stream = io.BytesIO(read_bytes(text))
        try:
            array = read_array(stream, allow_pickle=False)
        except (ValueError, MemoryError, OverflowError, SyntaxError, TokenError):
            raise InputError(
                "this is not a whole .npy file of numbers (pickled objects are never loaded)"
            ) from None
        if array.dtype.kind not in "fiu":
            raise InputError(f"its entries have type {array.dtype}, and are not real numbers")
        check_limit(array.size, MAX_NEURONS, "coordinates")
        return list(map(rational, array.ravel().tolist()))


def names_a_property(text: PathLike) -> bool:
    """Whether text that stands for a box is ``FILE.vnnlib`` or ``FILE.vnnlib#K``."""
    text = os.fspath(text)
    return ".vnnlib" in (format_suffix(text), format_suffix(text.rpartition("#")[0]))


def read_box(text: PathLike, inputs: int) -> list[Interval]:
    """The intervals in ``"0:1,-1:1"``, or the box that a property gives to so many inputs."""
    text = os.fspath(text)
    if not names_a_property(text):
        return list(map(parse_domain, text.split(",")))
    from graphs.formats.vnnlib import input_boxes

    path, choice = (text, None) if format_suffix(text) == ".vnnlib" else text.rsplit("#", 1)
    with located(path):
        boxes = input_boxes(read_bytes(path).decode("utf-8-sig", errors="replace"))
        if len(boxes[0]) != inputs:
            raise InputError(f"it has {len(boxes[0])} input(s), and the network has {inputs}")
        number = 0 if choice is None else whole(choice, "the number after #", 0)
        if number >= len(boxes) or (choice is None and len(boxes) > 1):
            raise InputError(
                f"its inputs lie in {len(boxes)} box(es): choose one by adding its number to the "
                f"file's name, from #0 to #{len(boxes) - 1}"
            )
    return list(boxes[number])


def read_interval(text: str) -> Interval:
    """The interval in ``"0:1"``, or that of a property with one input."""
    return read_box(text, 1)[0] if names_a_property(text) else parse_domain(text)
