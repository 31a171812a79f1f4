"""The notebook runs from top to bottom, and its stored outputs are what it gives."""

import ast
import json

from places import ROOT

NOTEBOOK = json.loads((ROOT / "examples" / "three_uses.ipynb").read_text(encoding="utf-8"))


def run_cell(source, names):
    """The value of a cell's last line, if that is an expression."""
    body = ast.parse(source).body
    last = body.pop() if isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "cell", "exec"), names)
    return last and eval(compile(ast.Expression(last.value), "cell", "eval"), names)


def test_each_cell_gives_its_stored_output(capsys):
    names, compared = {}, 0
    for cell in (cell for cell in NOTEBOOK["cells"] if cell["cell_type"] == "code"):
        value = run_cell("".join(cell["source"]), names)
        printed = "".join(line for output in cell["outputs"] for line in output.get("text", ()))
        assert capsys.readouterr().out == printed
        shown = [output["data"] for output in cell["outputs"] if "data" in output]
        assert len(shown) == (value is not None)
        for data in shown:
            assert repr(value) == "".join(data["text/plain"])
            assert "image/svg+xml" not in data or "<svg" in value._repr_svg_()
            compared += 1
    assert compared >= 3
