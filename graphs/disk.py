"""Bytes and JSON from files within the size limit, and writes that are whole or not at all."""

import gzip
import io
import json
import os
import zlib
from pathlib import Path
from typing import Any, TypeAlias

from graphs.errors import InputError, shown
from graphs.limits import MAX_DIGITS, MAX_FILE_BYTES, check_limit

PathLike: TypeAlias = str | os.PathLike[str]

_GZIP_START = b"\x1f\x8b"


def format_suffix(path: PathLike) -> str:
    """The suffix that names a file's format: ``.onnx`` for ``a.onnx`` and for ``A.ONNX.gz``."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def read_bytes(path: PathLike) -> bytes:
    """A file's content, with gzip undone, within the size limit. The caller names the path."""
    try:
        with Path(path).open("rb") as file:
            check_limit(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES, "bytes in a file")
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size in advance
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    check_limit(len(content), MAX_FILE_BYTES, "bytes in a file")
    return _unpacked(content) if content.startswith(_GZIP_START) else content


def _unpacked(packed: bytes) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("its gzip data is damaged or cut short") from None
    check_limit(len(content), MAX_FILE_BYTES, "bytes in a file, once unpacked")
    return content


def parse_json(content: bytes) -> Any:
    """JSON data in which every number but an integer is still its text, so none is rounded."""
    try:
        return json.loads(
            content,
            parse_float=str,
            parse_constant=str,
            parse_int=lambda text: int(text) if len(text) <= MAX_DIGITS else text,
            object_pairs_hook=_without_repeats,
        )
    except json.JSONDecodeError as error:
        raise InputError(_syntax_message(error)) from None
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8: save the file as UTF-8 JSON") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write a file whole or not at all, and make its folder if need be."""
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: cannot write it: it is not a regular file")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"an object has the key {shown(key)} twice: {shown(fields)}")
        fields[key] = value
    return fields


def _syntax_message(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "the file is empty"
    place = f"line {error.lineno}, column {error.colno}"
    if not error.doc[error.pos :].strip() or error.msg.startswith("Unterminated string"):
        return f"{place}: the JSON ends too early; is the file cut short?"
    return f"{place}: not valid JSON at {shown(error.doc[error.pos :][:20])} ({error.msg})"
