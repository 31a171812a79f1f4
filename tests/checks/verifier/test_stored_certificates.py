"""Certificates of each format version, which every later release must accept. Change none."""

import json
import os

import pytest
from forging import STORED, released

from checks.verifier import verify

FILES = sorted(STORED.rglob("*.json"))
LONG_TREE = 3000  # bytes. Longer ones take minutes in all, and are checked if LONG_PROOFS is set.


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    verified = verify(json.loads(path.read_bytes()))
    assert verified.statement == json.loads(path.read_bytes())["statement"]
    assert verified.sentence()


@pytest.mark.parametrize("folder", ["audit", "records"])
def test_all_that_the_first_release_wrote_and_shipped_is_accepted(folder):
    texts = [text for name, text in released().items() if name.startswith(folder)]
    assert len(texts) == {"audit": 179, "records": 541}[folder]
    for text in texts:
        if len(text) < LONG_TREE or b"case-tree" not in text or os.environ.get("LONG_PROOFS"):
            assert verify(json.loads(text)).statement == json.loads(text)["statement"]
