"""The examples in docstrings give what they show."""

import doctest
import importlib

import pytest
from places import ROOT

MODULES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("depthsep", "checks", "theorems", "graphs")
    for file in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples(name):
    if "torch" in name:
        pytest.importorskip("torch")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed
