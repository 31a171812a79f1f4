"""The intra-linked layer for PyTorch, and the way between modules and graphs."""

from importlib.util import find_spec

if find_spec("torch") is None:
    raise ModuleNotFoundError(
        "this needs PyTorch: pip install '.[train]' in the checkout", name="torch"
    )
