"""The largest number of pieces with other activations, by certificate."""

import pytest

import depthsep as ds


@pytest.mark.parametrize(
    ("architecture", "most"),
    [
        ("feedforward:2,2,activation=leaky", 9),
        ("feedforward:2,2,activation=maxout", 9),
        ("feedforward:2,2,activation=abs", 7),
        ("feedforward:2,activation=maxout,rank=3", 5),
        ("feedforward:1,layers=4,activation=leaky", 5),
        ("feedforward:1,layers=3,activation=hardtanh", 3),
        ("densenet:2,2", 9),
    ],
)
def test_maxima(architecture, most):
    best = ds.maximum(architecture, timeout=600, jobs=1)
    assert best[:2] == (most, most) and ds.count_pieces(best.network) == most
    assert ds.bound(architecture) >= most
