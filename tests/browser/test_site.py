"""The real website, served under a sub-path. The `page` fixture fails on any outside request."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distributions
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from pptx import Presentation

from hodl.errors import HodlError
from tools.colab.runtime import Runtime
from tools.lesson_source import NOTEBOOKS, ROOT, sources
from tools.run_tests import environment
from tools.site import glossary

pytestmark = pytest.mark.slow
LESSON = "notebooks/02_dot_product_attention.html"
TERMS = glossary.read(NOTEBOOKS / "glossary.md")
# What sticks out of the column, or has to be scrolled sideways within it.
TOO_WIDE = """async () => {
    await document.fonts.ready;
    for (const _ of [1, 2, 3, 4]) {
        // After a change of width the sidebar slides in, and the column is narrower in each frame.
        for (const each of document.getAnimations()) if (each.transitionProperty) each.finish();
        await new Promise(requestAnimationFrame);
    }
    const article = document.querySelector('.bd-article');
    const views = [...article.querySelectorAll('.hodl-view')].map(view => view.shadowRoot);
    const blocks = [article, ...views].flatMap(root => [...root.querySelectorAll('div, pre')]);
    return [document.documentElement, article, ...blocks]
        .filter(node => node.scrollWidth > node.clientWidth + 1 && node.clientWidth
            && (!blocks.includes(node) || getComputedStyle(node).overflowX !== 'visible'))
        .map(node => `${node.className}: ${node.textContent.slice(0, 40)}`);
}"""
IN_SIGHT = """() => {
    const top = document.querySelector(':target')?.getBoundingClientRect().top;
    return scrollY > 500 && top > 40 && top < 250;
}"""


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    if built := os.environ.get("HODL_SITE"):
        return Path(built).resolve()
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "tools.site", "--out", folder], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="module")
def site(folder):
    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            _, inside, rest = path.partition("/course/")
            return super().translate_path(rest if inside else "not-in-the-site")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


@pytest.fixture(scope="module")
def lessons(folder):
    """Each lesson's article, as it was built."""
    pages = {source.stem: folder / f"notebooks/{source.stem}.html" for source in sources()}
    return {
        name: BeautifulSoup(path.read_bytes(), "html.parser").select_one("article")
        for name, path in pages.items()
    }


def test_every_page_fits_its_column_has_its_files_and_brings_its_figures_to_life(
    page, site, folder
):
    missing, too_wide, views = [], [], 0
    page.on("response", lambda reply: reply.status >= 400 and missing.append(reply.url))
    page.route("**/fontawesome.js*", lambda route: route.fulfill(body=""))  # Slow, and only icons.
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.html")}
    widths = [1280, 390]
    page.set_viewport_size({"width": widths[0], "height": 740})
    for name in sorted(name for name in names if not name.startswith(("_static", "search"))):
        page.goto(site + name)
        alive = page.locator(".hodl-view").evaluate_all("views => views.map(v => !!v.shadowRoot)")
        assert all(alive), name
        views += len(alive)
        page.locator("article details:not(.source)").evaluate_all("l => l.map(d => d.open = true)")
        for width in widths:
            page.set_viewport_size({"width": width, "height": 740})
            too_wide += [(name, width, what) for what in page.evaluate(TOO_WIDE)]
        widths.reverse()
    assert views and not missing and not too_wide


def test_wrapped_code_is_copied_as_it_was_written(page, site):
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(site + LESSON)
    cells = nbformat.read(NOTEBOOKS / "solutions" / f"{Path(LESSON).stem}.ipynb", 4).cells
    selected = page.locator(".cell_input pre").evaluate_all(
        "all => all.map(pre => (getSelection().selectAllChildren(pre), `${getSelection()}`))"
    )
    assert max(len(line) for code in selected for line in code.splitlines()) > 80
    assert {code.strip() for code in selected} <= {cell.source for cell in cells}


def test_lessons_show_no_verdict_and_describe_each_figure(lessons):
    descriptions = []
    for name, article in lessons.items():
        outputs = " ".join(output.get_text() for output in article.select(".cell_output"))
        verdict = r"✓ Right|exercises right|done in this lesson|Using (your|the reference)"
        assert not re.search(verdict, outputs), name
        descriptions += [figure["alt"] for figure in article.select("img")]
    assert len(set(descriptions)) == len(descriptions) > 100
    assert all(len(text.split()) >= 6 for text in descriptions)


def test_figures_are_dimmed_in_the_dark_and_dark_stays_dark(page, site):
    page.goto(site + LESSON)
    figure, seen = page.locator(".cell_output img").first, {}
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        page.locator(f"html[data-theme={theme}]").wait_for()
        pixels = Image.open(BytesIO(figure.screenshot())).convert("RGB")
        seen[theme] = np.asarray(pixels, float)[8:-8, 8:-8].ravel()
    assert seen["light"].max() == 255 and 140 < seen["dark"].max() < 185
    assert np.corrcoef(seen["light"], seen["dark"])[0, 1] > 0.95


def test_the_side_bar_is_grouped_by_part_and_has_each_title_once(page, site):
    page.goto(site)
    bar = page.locator(".bd-sidebar-primary nav")
    part = bar.locator(".caption:has-text('Part 2') + ul a").all_text_contents()
    assert [title[:2] for title in part] == ["07", "08", "09", "10"]
    titles = [re.sub(r"^\d+ · |:.*", "", t) for t in bar.locator("a, .caption").all_text_contents()]
    assert len(set(titles)) == len(titles)


@pytest.mark.parametrize("name", ["index.html", "notebooks/03_queries_keys_values.html"])
def test_the_explorer_answers_the_keyboard_and_follows_the_theme(page, site, name):
    page.goto(site + name)
    card = page.locator(".hodl-explorer .card").first
    assert "train gives most weight" in card.inner_text()
    card.get_by_role("radio", name="train").press("ArrowRight")
    assert "slowly gives most weight" in card.inner_text()
    assert page.url == site + name  # Elsewhere on the site, that key turns the page.
    assert card.get_attribute("data-theme") == "light"
    page.emulate_media(color_scheme="dark")
    page.locator(".hodl-explorer .card[data-theme=dark]").first.wait_for()


def test_formulas_are_drawn_in_their_own_font(page, site):
    page.goto(site + LESSON)
    top, bottom = (part.bounding_box() for part in page.locator("mfrac").first.locator("> *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    fonts = "document.fonts.ready.then(all => [...all].map(f => f.family + ' ' + f.status))"
    assert "STIX Two Math loaded" in page.evaluate(fonts)
    assert "$" not in page.locator("article.bd-article").inner_text()


def test_a_solution_is_hidden_until_it_is_asked_for(page, site):
    page.goto(site + LESSON)
    exercise = page.locator("#exercise-02-weighted-average")
    assert "return ...  # Your code here." in exercise.inner_text()
    for hidden in ("return weights @ vectors", "Why it works"):
        assert hidden not in exercise.inner_text()
    exercise.get_by_text("Solution", exact=True).click()
    for shown in ("return weights @ vectors", "Why it works"):
        assert shown in exercise.inner_text()


def test_a_card_leads_to_its_lesson_and_the_lesson_to_its_notebook(page, site):
    page.goto(site)
    page.locator("a.lesson", has_text="Dot-product attention").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    notebook = download.value.path().read_text(encoding="utf-8")
    assert download.value.suggested_filename == "02_dot_product_attention.ipynb"
    assert "Your code here" in notebook and "return weights @ vectors" not in notebook


def download(page, link, folder):
    with page.expect_download() as started:
        link.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_visitor_downloads_a_lesson_and_the_course_and_runs_it_in_a_new_environment(
    page, site, tmp_path
):
    page.goto(site + "notebooks/00_start_here.html")
    panel = page.locator(".take-away")
    lesson, solved, archive, wheel = (
        download(page, panel.get_by_role("link", name=name), tmp_path)
        for name in ("Download the notebook", "With solutions", "a zip", "a wheel")
    )
    assert (lesson.name, solved.name) == ("00_start_here.ipynb", "00_start_here_solutions.ipynb")
    panel.get_by_text("How to run it").click()
    assert f"pip install {wheel.name}" in panel.inner_text()

    runtime = Runtime(tmp_path / "visitor", sys.executable)
    versions = {re.sub(r"[_.]", "-", each.name.lower()): each.version for each in distributions()}
    del versions["hodl-course"]
    try:
        runtime.preinstall(versions, ROOT / "requirements.txt")
    except HodlError as error:
        if os.environ.get("HODL_BROWSER") == "required":
            raise
        pytest.skip(f"needs a package index: {error}")

    def run(path, upload=""):
        notebook = nbformat.read(path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell("import hodl; print(hodl.__file__)"))
        settings = environment(full=False) | {"HODL_UPLOAD": str(upload)}
        with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop.
            pool.submit(runtime.run, notebook, path.name, settings).result()
        [exercise] = [cell for cell in notebook.cells if "exercise" in cell.metadata]
        home = Path(notebook.cells[-1].outputs[0].text.strip()).resolve()
        return exercise.outputs[0].data["text/plain"], home

    for path, upload, verdict in [(lesson, wheel, "○ Not attempted"), (solved, archive, "✓ Right")]:
        assert "hodl-course" not in runtime.packages()
        said, home = run(path, upload)  # As in Colab.
        assert said.startswith(verdict) and home.is_relative_to(runtime.venv.resolve())
        runtime.uninstall("hodl-course")

    shutil.unpack_archive(archive, tmp_path)  # As on a computer: the notebook lies in the course.
    shutil.copytree(tmp_path / "hodl-course", runtime.folder, dirs_exist_ok=True)
    said, home = run(solved)
    assert said.startswith("✓ Right") and home.parent == runtime.folder.resolve() / "hodl"
    assert (runtime.folder / "run.py").exists()


def test_one_page_offers_every_deck_and_starter(page, site, folder, tmp_path):
    page.goto(site + "docs/slides.html")
    page.get_by_role("link", name="Download the decks").click()
    page.wait_for_url("**/downloads.html*")
    links = page.locator("article a[download]").evaluate_all("l => l.map(a => a.href)")
    offered = {link.removeprefix(site) for link in links}
    assert {f"slides/{source.stem}.pptx" for source in sources()} <= offered
    files = [*NOTEBOOKS.glob("projects/*.ipynb"), *ROOT.glob("docs/examples/*.py")]
    assert {path.relative_to(ROOT).as_posix() for path in files} <= offered
    page.goto(site + LESSON)
    deck = download(page, page.locator(".take-away").get_by_text("Slides"), tmp_path)
    assert Presentation(deck).core_properties.title == "Dot-product attention"


@pytest.mark.parametrize(
    "words, best",
    [
        ("mask", "notebooks/03_"),
        ("TransformerEncoder", "api/hodl.layers.html#hodl.layers.TransformerEncoder"),
        ("注意力机制", "notebooks/02_dot_product_attention.html#term-attention"),
        ("多头", "notebooks/04_multi_head_attention.html#term-multi-head-attention"),
        ("残差有什么用？", "notebooks/06_the_encoder_block.html#term-residual-connection"),
    ],
)
def test_search_finds_lessons_for_ideas_and_the_api_for_names(page, site, words, best):
    page.goto(site)
    page.get_by_role("button", name="Search").first.click()
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    assert page.locator("#hits a").first.get_attribute("href").startswith(best)
    assert page.locator("#hits li:not(.term) mark").count() > 0


def test_search_finds_every_chinese_term_alone_and_in_a_question(page, site):
    page.goto(site + "search.html")
    found = "queries => queries.map(query => findTerms(query).map(term => term.english))"
    for question in ("{}", "请问{}是什么意思？"):
        results = page.evaluate(found, [question.format(term.chinese) for term in TERMS])
        pairs = zip(TERMS, results, strict=True)
        assert not [term.chinese for term, names in pairs if term.english not in names]


def test_a_query_stays_text_and_the_search_works_from_disk(page, folder):
    query = '<img src=x onerror="window.ran=1"> softmax'
    page.goto(f"{(folder / 'search.html').as_uri()}?q={quote(query)}")
    assert query in page.locator("#hits").inner_text() and page.evaluate("window.ran") is None
    assert page.locator("#hits li").count() > 0


@pytest.mark.parametrize("width", [1280, 390])
def test_a_hit_and_a_glossary_link_land_at_the_passage(page, site, width):
    page.set_viewport_size({"width": width, "height": 740})
    page.goto(site + "search.html?q=distribution+shift")
    hit = page.locator("#hits li:not(.term) a").first
    hit.click()
    page.wait_for_function(IN_SIGHT)
    assert "distribution shift" in page.locator(":target").inner_text().lower()
    page.goto(site + "notebooks/glossary.html")
    page.locator("#term-greedy-decoding a").click()
    page.wait_for_function(IN_SIGHT)
    assert "choice is greedy decoding" in page.locator("p:has(> :target)").inner_text()


def test_the_index_has_anchors_that_exist_and_nothing_that_is_folded_away(folder, lessons):
    script = (folder / "searchindex.js").read_text(encoding="utf-8")
    index = json.loads(script[script.index("{") : script.rindex(";")])["pages"]
    for name, article in lessons.items():
        nodes = {node["id"]: node for node in article.select("[id]")}
        for _, anchor, _, _ in index[f"notebooks/{name}"]:
            assert not nodes[anchor].find_parent("details"), name
            assert not nodes[anchor].find_parent(class_="cell_output"), name
    text = " ".join(passage[2] for passages in index.values() for passage in passages)
    assert "contextual vectors" in text
    # A set-up cell, a solution, a prediction's answer and a self-test's.
    for hidden in ("importlib.metadata", "return weights @ vectors", "btoloccityname", "51,200"):
        assert hidden not in text and any(hidden in page.get_text() for page in lessons.values())


def test_the_drawers_open_on_a_phone_and_close_after_a_choice(page, site):
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(site + LESSON)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="Recap").click()
    page.wait_for_function(IN_SIGHT)
    assert page.locator("dialog[open]").count() == 0
    page.locator(".primary-toggle:visible").click()
    page.get_by_role("link", name="Glossary").first.click()
    page.get_by_text("注意力图").wait_for()
    assert page.locator("dialog[open]").count() == 0
