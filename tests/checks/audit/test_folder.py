"""An audit's folder holds that audit alone, and nothing of the user's is lost."""

import shutil

import pytest
from places import ROOT

from checks.audit.folder import LIST, Folder
from graphs import InputError


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != LIST]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_old_certificates_never_pass_for_new(depthsep, tmp_path):
    claims, out = tmp_path / "claims.py", tmp_path / "out"
    header = "import time\nfrom theorems import *\nCLAIMS = "
    claims.write_text(header + '[AtMost(id, "feedforward:w", "w + 1") for id in ("thm", "old")]')
    assert depthsep("audit", claims, "--out", out, "--jobs", 1).status == 0
    assert contents(out).keys() >= {"thm.json", "old.json", "index.html"}
    assert "<span>thm.json</span>" in (out / "index.html").read_text()
    (out / "notes.txt").write_text("mine")
    hangs = '[Attains("thm", "feedforward:w", "w", construction=lambda w: time.sleep(999))]'
    claims.write_text(header + hangs)
    run = depthsep("audit", claims, "--out", out, "--timeout", 0.5, "--json")
    assert (run.status, run.json["claims"][0]["statement"]) == (0, "undecided")
    assert contents(out).keys() == {"notes.txt", "index.html", "summary.tex"}
    assert depthsep("verify", out).status == 2


@pytest.mark.parametrize("name", ["index.html", "a.json", "a_replay-2.json", "figures/a_1.svg"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_user_s_file_in_the_way_is_refused_and_nothing_changes(tmp_path, name, edited):
    folder = Folder(tmp_path, ["a"])
    folder.write("earlier.json", b"{}")
    if edited:
        folder.write(name, b"ours")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="is in the way"):
        Folder(tmp_path, ["a"])
    assert contents(tmp_path) == before


def test_refute_leaves_a_user_s_page(depthsep, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    run = depthsep("refute", "feedforward:w", "--at-most", "w + 1", "--out", tmp_path)
    assert (run.status, contents(tmp_path)) == (2, {"index.html": b"mine"})
    assert "index.html is in the way" in run.err


def test_one_more_claim_replaces_only_its_own_files(tmp_path):
    folder = Folder(tmp_path, ["a", "bound"])
    for name in ("a.json", "bound.json", "index.html"):
        folder.write(name, b"{}")
    Folder(tmp_path, ["bound"], alone=False)
    assert list(contents(tmp_path)) == ["a.json"]
    Folder(tmp_path, ["b"])
    assert not contents(tmp_path)


def test_a_folder_of_the_first_release_is_cleared(tmp_path, caplog):
    (tmp_path / "figures").mkdir()
    (tmp_path / "index.html").write_text(
        "<title>Audit of 1 claim · depthsep</title> depthsep verify <span>old.json</span>"
        '<a href="figures/old_1.svg">SVG</a>',
        encoding="utf-8",
    )
    for name in ("old.json", "figures/old_1.svg", "mine.json"):
        (tmp_path / name).write_text("{}")
    Folder(tmp_path, ["new"])
    assert list(contents(tmp_path)) == ["mine.json"]
    assert "no part of this audit, such as mine.json" in caplog.text


def test_the_stored_list_is_read_and_reaches_nothing_outside(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    listing = shutil.copy(ROOT / "tests/stored/audit-files-1.txt", out / LIST)
    entry = listing.read_text().splitlines()[1]
    listing.write_text(listing.read_text() + entry.replace("old.json", "../old.json") + "\n")
    for folder in (tmp_path, out):
        (folder / "old.json").write_bytes(b"{}\n")
    Folder(out, ["new"])
    assert list(contents(tmp_path)) == ["old.json"]
    listing.write_text("depthsep-files 2\n")
    with pytest.raises(InputError, match="newer depthsep"):
        Folder(out, ["new"])
