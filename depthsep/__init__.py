"""Check theorems about ReLU networks, exactly and with certificates.

This offers every public name of ``graphs`` and ``theorems``, and ``audit``, ``refute``, ``verify``
and ``claim_tests``. Its ``maximum``, ``search`` and ``represent`` return only what the verifier
has accepted. Each name loads on first use.
"""

import importlib

import graphs
import theorems

_OWN = {
    **dict.fromkeys(["maximum", "represent", "search"], "depthsep.verified"),
    **dict.fromkeys(["audit", "refute", "verify"], "depthsep.judging"),
    **dict.fromkeys(["Invalid", "Unsettled"], "checks.verifier"),
    "claim_tests": "checks.testing",
}
_HOMES = dict.fromkeys(dir(graphs), "graphs") | dict.fromkeys(dir(theorems), "theorems") | _OWN

__all__ = sorted({*graphs.__all__, *theorems.__all__, *_OWN})


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'depthsep' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
