"""The tutorial's commands print what the page shows."""

import doctest
import re
import shlex
from pathlib import Path

from places import ROOT

PAGE = (ROOT / "docs" / "claims.md").read_text()


def test_the_tutorial(depthsep, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (claims,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    Path("draft.py").write_text(claims)
    sessions = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL))
    for example in sessions.split("$ depthsep ")[1:]:
        command, shown = example.split("\n", 1)
        printed = depthsep(*shlex.split(command)).out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert list(Path("review/figures").glob("*.pdf"))
