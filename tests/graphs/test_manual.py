import re
from pathlib import Path

from places import ROOT

PAGE = (ROOT / "docs" / "networks.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_python_examples_run():
    source = "\n".join(blocks("python"))
    assert "assert" in source
    exec(source, {})


def test_the_commands_print_what_the_page_shows(depthsep, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layered, node_link = blocks("json")
    Path("net.json").write_text(layered)
    for example in blocks("console")[0].split("$ depthsep ")[1:]:
        command, shown = example.split("\n", 1)
        assert depthsep(*command.split()).out == shown
    Path("net.json").write_text(node_link)
    assert depthsep("pieces", "net.json", "--json").json["breakpoints"] == ["1/4"]
