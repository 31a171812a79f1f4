import re
import runpy

import pytest
from places import ROOT

pytest.importorskip("torch")

EXAMPLE = ROOT / "examples" / "train_sawtooth.py"


def test_trained_pieces_lie_below_the_maximum_and_the_bound(monkeypatch, capfd, tmp_path):
    options = ["--widths", "2", "--steps", "2", "--starts", "3", "--plot", str(tmp_path / "p.svg")]
    monkeypatch.setattr("sys.argv", [str(EXAMPLE), *options])
    runpy.run_path(str(EXAMPLE))["main"]()
    found = re.findall(r"(\d+) pieces, maximum (\d+), bound (\d+)", capfd.readouterr().out)
    assert [limits for _, *limits in found] == [["3", "3"], ["4", "4"]]
    assert all(1 < int(pieces) <= int(most) for pieces, most, _ in found)
    assert "<svg" in (tmp_path / "p.svg").read_text()
