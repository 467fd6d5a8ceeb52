"""report.html in headless Chromium. The tests are skipped where there is none."""

import shutil

import pytest

from benchmarks.browser import open_report
from foldminer.output.report import content
from tests.runner.support import CHEAP, MYOGLOBIN, fold, random_sequences, write_fasta

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

AWKWARD = ["</script><script>document.title='x'</script>", "<b>bold</b>&amp;", "=1+1", "$data"]

HOVER_THIRD_FOLD = """{
  const plot = document.getElementById("energies-plot");
  const curveNumber = plot.data.findIndex((trace) => trace.customdata?.includes(2));
  const pointNumber = plot.data[curveNumber].customdata.indexOf(2);
  Plotly.Fx.hover(plot, [{ curveNumber, pointNumber }]);
}"""


def report_of(folder, sequences, *options):
    fasta = write_fasta(folder / "in.fa", sequences)
    assert fold(fasta, *CHEAP, *options, "-o", folder / "out").exit_code == 0
    return folder / "out" / "report.html"


@pytest.fixture(scope="module")
def proteins(tmp_path_factory):
    others = random_sequences(4, "ACDEFGHIKLMNPQRSTVWY").values()
    sequences = {"myoglobin sperm whale": MYOGLOBIN, **dict(zip(AWKWARD, others, strict=True))}
    return report_of(tmp_path_factory.mktemp("proteins"), sequences)


def ids(page):
    return page.locator("tbody td:first-child")


def test_a_reader_can_search_sort_and_hover(proteins):
    with open_report(proteins) as (page, problems):
        for plot in ("fold", "tracks", "energies", "families", "patterns", "loadings"):
            expect(page.locator(f"#{plot}-plot .main-svg").first).to_be_visible()
        expect(ids(page)).to_have_text(["myoglobin", *AWKWARD])

        page.locator("#fold-plot .point").first.hover(force=True)
        expect(page.locator("#fold-plot .hovertext")).to_contain_text("HMM:")

        page.get_by_role("button", name="Length").click()
        lengths = [int(text) for text in page.locator("tbody td:nth-child(2)").all_inner_texts()]
        assert lengths == sorted(lengths)
        page.fill("#search", "WHALE")
        expect(ids(page)).to_have_text(["myoglobin"])

        page.fill("#search", "bold")
        ids(page).click()
        expect(page.locator("#fold-id")).to_have_text(AWKWARD[1])
        page.evaluate(HOVER_THIRD_FOLD)
        expect(page.locator("#energies-plot .hovertext")).to_contain_text(AWKWARD[1])

        page.locator("#families-plot .slice").last.click()
        expect(page.locator("#fold-id")).to_have_text("myoglobin")
        assert page.title() == "foldminer report"
    assert problems == []


def test_a_cubic_fold_rotates_and_a_long_run_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(content, "MOST_LISTED", 3)
    monkeypatch.setattr(content, "MOST_RESIDUES_DRAWN", 50)
    path = report_of(tmp_path, random_sequences(5, lengths=(20, 20)), "--lattice", "cubic")
    with open_report(path) as (page, problems):
        camera = "document.getElementById('fold-plot').layout.scene.camera?.eye"
        before = page.evaluate(camera)
        page.locator("#fold-plot").hover()
        page.mouse.down()
        page.mouse.move(1200, 400, steps=3)
        page.mouse.up()
        assert page.evaluate(camera) != before

        expect(page.locator("#limits")).to_contain_text("first 3 of 5")
        expect(page.locator("#tracks")).to_be_hidden()
        ids(page).last.click()
        expect(page.locator("#fold-plot")).to_be_hidden()
    assert problems == []
