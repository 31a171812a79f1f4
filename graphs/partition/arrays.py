"""Arrays of bit sets and of runs of unequal length."""

from typing import Any, TypeAlias

import numpy as np
from gmpy2 import xmpz
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

WORD = 64
WORD_TYPE = np.dtype("<u8")
_CACHED_FLOATS = 2**16


def keep_freed_memory() -> None:
    """After freeing one large block, glibc reuses smaller ones without fresh page faults."""
    np.empty(3 * 2**20)


def words_for(bits: int) -> int:
    return -(-bits // WORD)


def pack(flags: Array, offset: int = 0) -> Array:
    """Each row of Booleans as 64-bit words, with its first flag at bit ``offset``."""
    rows, count = flags.shape
    padded = np.zeros((rows, words_for(offset + count) * WORD), dtype=bool)
    padded[:, offset : offset + count] = flags
    return np.packbits(padded, axis=1, bitorder="little").view(WORD_TYPE)


def unpack(words: Array, start: int, stop: int) -> Array:
    """Bits ``start`` to ``stop`` of each row of words, as Booleans."""
    first = start // WORD
    as_bytes = np.ascontiguousarray(words[:, first : words_for(stop)], WORD_TYPE).view(np.uint8)
    flags = np.unpackbits(as_bytes, axis=1, bitorder="little").view(bool)
    return flags[:, start - first * WORD : stop - first * WORD]


def bits_at(words: Array, rows: Array, bits: Array) -> Array:
    """For each pair of a row of words and a position, whether that bit is set."""
    flags: Array = words[rows, bits // WORD] >> (bits % WORD).astype(WORD_TYPE) & 1 != 0
    return flags


def to_int(words: Array) -> int:
    return int.from_bytes(words.astype(WORD_TYPE).tobytes(), "little")


def to_words(numbers: list[int], words: int) -> Array:
    """A row of words for each number."""
    joined = b"".join(number.to_bytes(8 * words, "little") for number in numbers)
    return np.frombuffer(joined, WORD_TYPE).reshape(len(numbers), words)


def set_bits(number: int) -> list[int]:
    return list(xmpz(number).iter_set())


def lowest_bit(masks: Array) -> Array:
    lowest: Array = masks & ~(masks - 1)
    return lowest


def bit_position(single_bits: Array) -> Array:
    positions: Array = np.bitwise_count(single_bits - 1).astype(np.intp)
    return positions


def run_starts(sizes: Array) -> Array:
    starts: Array = sizes.cumsum() - sizes
    return starts


def run_indices(sizes: Array) -> Array:
    """For each element, the run that it is in."""
    return np.arange(len(sizes)).repeat(sizes)


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges with these starts and sizes, one after another."""
    shifts = (starts - run_starts(sizes)).repeat(sizes)
    joined: Array = shifts + np.arange(len(shifts))
    return joined


def padded(owners: Array, items: Array, count: int) -> Array:
    """A row for each of ``count`` owners, with its items and then -1."""
    sizes = np.bincount(owners, minlength=count)
    table = np.full((count, sizes.max(initial=0)), -1)
    order = owners.argsort(kind="stable")
    table[owners[order], ranges(np.zeros_like(sizes), sizes)] = items[order]
    return table


def renumber(indices: Array, count: int) -> tuple[Array, Array]:
    """Which of ``range(count)`` occur, and the indices as positions among those."""
    used = np.zeros(count, dtype=bool)
    used[indices] = True
    return used.nonzero()[0], (used.cumsum() - 1)[indices]


def blocks(rows: int, floats_per_row: int) -> list[slice]:
    """The rows in parts that fit the processor's cache."""
    size = _CACHED_FLOATS // (floats_per_row + 1) + 1
    return [slice(start, start + size) for start in range(0, rows, size)]


def row_keys(rows: Array) -> Array:
    """Each row as one opaque value, to sort and compare."""
    rows = np.ascontiguousarray(rows)
    return rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
