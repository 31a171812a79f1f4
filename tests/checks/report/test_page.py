import json
import re
import shlex
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from gmpy2 import mpq
from report_findings import LINE, RAMP, exhibits, finding

from checks.report import write_report
from checks.report.prose import as_html, as_latex
from checks.verifier import verify
from theorems.exhibits import Plot, Table
from theorems.sources.work import Work

MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)> --> <b id="leak">'
FORMULAS = [
    r"\text{<script>alert(1)</script>}",
    r"\text{&#x3C;script&#x3E;alert(1)&lt;/script&gt;}",
    r"\href{javascript:alert(1)}{x}",
    r"\style{position:fixed}{x}",
    r"\class{leak}{x}",
    r'\hspace{1em" onerror="alert(1)}',
    r"\operatorname{<script>}",
    r"\unicode{x3C}script\unicode{x3E}",
    r"\frac{<script>",
]


class Page(HTMLParser):
    """A report, read as a browser would read it."""

    def __init__(self, folder):
        super().__init__()
        self.source = (folder / "index.html").read_text(encoding="utf-8")
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def page_of(findings, folder):
    write_report(findings, folder)
    return Page(folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def page(folder):
    """A page with markup in every field that a claims file can fill."""
    (folder / "<img> it's.json").touch()
    text = MARKUP + " ".join(f"${formula}$" for formula in FORMULAS)
    fields = {"text": text, "note": text, "words": text, "replay_words": [text]}
    fields |= {"checked": {MARKUP: MARKUP}, "rests_on": [MARKUP, "plain"], "tried": text}
    fields |= {"title": text, "fix": text, "sentence": MARKUP, "lean": MARKUP, "weight": "major"}
    fields |= {"work": Work(text, text, (text,))}
    return page_of(
        [
            finding(MARKUP, "refuted", "fails", **fields, exhibits=exhibits(MARKUP + r" $\bad$")),
            finding(f"{MARKUP}.b", paths=[str(folder / "<img> it's.json")]),
            finding("plain", facts=["one-zero"], exhibits=[Plot("", {"a": RAMP, "b": RAMP})]),
        ],
        folder,
    )


def test_nothing_from_a_claim_becomes_markup(page):
    assert MARKUP in page.text
    assert "img" not in page.tags and page.tags.count("script") == 1
    assert not [name for name, _ in page.attributes if name.startswith("on")]
    assert "leak" not in page.values("id") + page.values("class")
    assert not [style for style in page.values("style") if "position" in style]


def test_the_page_loads_nothing_and_every_link_has_a_target(page, folder):
    assert not {"link", "iframe", "object", "image"} & set(page.tags)
    assert not re.search(r"https?:|@import|url\((?!#)", page.source)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    for target in page.values("href") + re.findall(r"url\((.*?)\)", page.source):
        assert target[1:] in ids if target[0] == "#" else (folder / unquote(target)).is_file()


def test_each_picture_is_also_a_file(page, folder):
    svgs = sorted((folder / "figures").glob("*.svg"))
    assert len(svgs) == page.tags.count("svg") == 6
    for svg in svgs:
        assert ElementTree.parse(svg).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert sum(f"{{figures/{svg.stem}.pdf}}" in page.text for svg in svgs) == 5  # one is too wide


def test_the_command_is_quoted_and_relative(page, folder):
    command = re.search(r"depthsep verify '.*", page.text)[0]
    assert shlex.split(command) == ["depthsep", "verify", "<img> it's.json"]
    assert str(folder) not in page.source


def test_the_summary_has_only_what_the_author_should_change(tmp_path):
    findings = [
        finding("a.sound", title="Lemma 1"),
        finding("a.sound.other", "refuted", origin="reading"),
        finding("a.typo", "refuted", weight="slip", fix="Mend the sign."),
        finding("a.open", "undecided", tried="Tried: cases."),
        finding("a.gap", weight="minor", fix="Add a step."),
        finding("a.mended", "proved", "repaired", weight="major", fix="Write 2."),
        finding("a.false.corrected", origin="correction"),
        finding("a.false", "refuted", weight="major"),
        finding("a.unweighed", "ill-posed"),
    ]
    opening, rest = page_of(findings, tmp_path).source.split('id="reading"')
    listed = re.findall(r'href="#claim-a.(.*?)"', opening)
    assert listed == ["false", "mended", "unweighed", "gap", "typo", "open"]
    assert "1 holds with nothing to change: Lemma 1." in opening
    assert "Write 2." in opening and "Tried: cases." in opening
    nested = re.findall(r'<article id="claim-a.(\S*)" class="[^"]*nested', rest)
    assert nested == ["sound.other", "false.corrected"]
    assert rest.index('id="claim-a.false"') < rest.index('id="claim-a.false.corrected"')


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("residual:1,layers=4, and", r"$\text{residual}(1;\ 4 \text{ layers})$, and"),
        ("of linked:2*k,chain=all.", r"of $\text{linked}(2 k;\ \text{full chains})$."),
        ("h3_2 and w2_1_1", "$h_{3,2}$ and $w_{2,1,1}$"),
        ("linked:no!such", "linked:no!such"),
    ],
)
def test_code_in_prose_is_typeset(text, typeset):
    assert as_latex(text) == typeset
    assert "<code>" not in as_html(text)


def test_a_picture_that_cannot_be_drawn_costs_only_itself(tmp_path):
    huge = Plot("Huge", {"f": LINE * mpq(10**400)})
    page = page_of([finding("a", exhibits=[huge, Table("Kept", ["n"], [[7]])])], tmp_path)
    assert "Huge (not drawn: the function has values past 1e300" in page.text
    assert "</span> 7</td>" in page.source


def test_ids_in_prose_are_linked_whole():
    titles = {"a.b-1": "Lemma 1", "a.b-1.c": "Lemma 1 (corrected)", "bound": "Bound"}
    html = as_html("See a.b-1.c. Not a.b-12, a.b-1.d or a bound.", titles)
    assert re.findall(r'href="(.*?)"', html) == ["#claim-a.b-1.c"]
    assert as_latex("See a.b-1.c.", titles) == "See Lemma 1 (corrected)."


def test_formulas_are_typeset():
    html = as_html(r"If $a < \frac{b}{2}$ & so on")
    assert re.fullmatch(r"If <math><mi>a</mi><mo>&lt;</mo><mfrac>.*</math> &amp; so on", html)


@pytest.mark.parametrize("latex", [r"\frac{1", "x^", r"\nosuch", r"\left( x", "w % 2 = 0", " "])
def test_bad_latex_is_shown_as_typed(latex):
    assert as_html(f"${latex}$") == f"<code>${latex}$</code>"


def test_latex_keeps_formulas_and_escapes_the_rest():
    assert as_latex(r"my_2 & 5% of $w_1^2$, \x $\bad$") == (
        r"my\_2 \& 5\% of $w_1^2$, \textbackslash{}x \$\textbackslash{}bad\$"
    )


def test_an_audit_s_commands_work_after_its_folder_is_moved(depthsep, tmp_path, monkeypatch):
    claims = tmp_path / "claims.py"
    claims.write_text(
        "from theorems import AtMost\nCLAIMS = [AtMost('My <bound>', 'feedforward:w', 'w')]"
    )
    assert depthsep("audit", claims, "--out", tmp_path / "old", "--jobs", 1).status == 0
    moved = (tmp_path / "old").rename(tmp_path / "new place")
    monkeypatch.chdir(moved)
    page = Page(moved)
    assert "false as stated" in page.text
    assert "svg" in page.tags
    (certificate,) = [target for target in page.values("href") if target.endswith(".json")]
    assert verify(json.loads((moved / certificate).read_text())).sentence() in page.text
    command = shlex.split(re.search(r"depthsep (verify \S+\.json.*)", page.text)[1])
    assert depthsep(*command, "--json").json["valid"] == command[1:]
