"""The report in headless Chromium, wide and narrow."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from report_findings import WORDY, exhibits, finding

from checks.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WIDTHS = (375, 1280)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--hide-scrollbars"),
    *("--allow-file-access-from-files", "--dump-dom"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# A page around the report uses it and takes the measurements, in one frame a width.
MEASURE = """<script>
function measure(frame) {
  const page = frame.contentDocument;
  const boxes = (selector) =>
    [...page.querySelectorAll(selector)].map((element) => element.getBoundingClientRect());
  const form = page.querySelector("form");
  const shown = () =>
    [...page.querySelectorAll("article")].filter((one) => one.offsetHeight).map((one) => one.id);
  function choose(choices) {
    form.reset();
    for (const [name, value] of Object.entries(choices)) form[name].value = value;
    form.dispatchEvent(new Event("input"));
    return shown();
  }
  const choices = [{kind: "major"}, {verdict: "instances-only"}, {phrase: " theorem  19"}];
  const chosen = choices.map(choose);
  page.querySelector(".findings a").click();
  const revealed = shown();
  page.querySelectorAll("details").forEach((folded) => { folded.open = true; });
  return {
    chosen,
    revealed,
    cells: boxes("td"),
    width: page.documentElement.scrollWidth,
    fraction: boxes("article mfrac > *"),
    pictures: boxes("svg"),
    letters: boxes("svg g[transform] > use"),
    formula: boxes("#claim-long math"),
  };
}
onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  document.querySelector("output").textContent = JSON.stringify(frames.map(measure));
};
</script><output></output>"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    long_sum = " + ".join(f"w_{{{i}}}" for i in range(16))
    findings = [
        finding(
            "a.half",
            "refuted",
            "fails",
            r"It is $\frac{a}{b}$.",
            exhibits=exhibits("label"),
            weight="major",
        ),
        finding(
            "long", text=f"${long_sum}$", sentence="9" * 300, title="Theorem 19", exhibits=[WORDY]
        ),
        finding(
            "x" * 120,
            "instances-only",
            "as-printed",
            f"${'9' * 200}$ {'y' * 200}",
            paths=[str(folder / f"{'z' * 100}.json")],
        ),
    ]
    write_report(findings, folder)
    frames = "".join(f'<iframe src="index.html" width="{width}"></iframe>' for width in WIDTHS)
    (folder / "frames.html").write_text(MEASURE + frames)
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}"]
    command.append((folder / "frames.html").as_uri())
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    results = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
    return dict(zip(WIDTHS, results, strict=True))


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_does_not_scroll_sideways(measured, width):
    assert measured[width]["width"] == width


@pytest.mark.parametrize("width", WIDTHS)
def test_mathematics_and_pictures_are_drawn(measured, width):
    numerator, denominator = measured[width]["fraction"]
    assert numerator["top"] < numerator["bottom"] <= denominator["top"]
    pictures, letters = measured[width]["pictures"], measured[width]["letters"]
    assert len(pictures) == 4
    assert all(picture["width"] > 300 and picture["height"] > 50 for picture in pictures)
    assert sum(letter["height"] > 0 for letter in letters) > 0.8 * len(letters) > 50


@pytest.mark.parametrize("width", WIDTHS)
def test_no_column_of_a_table_is_hidden(measured, width):
    assert 0 < max(cell["right"] for cell in measured[width]["cells"]) <= width


@pytest.mark.parametrize("width", WIDTHS)
def test_claims_can_be_filtered_and_searched(measured, width):
    assert measured[width]["chosen"] == [["claim-a.half"], [f"claim-{'x' * 120}"], ["claim-long"]]
    assert "claim-a.half" in measured[width]["revealed"]


def test_a_long_formula_wraps_on_a_phone(measured):
    runs = measured[375]["formula"]
    assert runs[-1]["top"] > runs[0]["bottom"]
    assert max(run["right"] for run in runs) <= 375
