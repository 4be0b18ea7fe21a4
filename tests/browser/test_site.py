"""The real website, served under a sub-path. The `page` fixture fails on any outside request."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tools.lesson_source import ROOT, sources

pytestmark = pytest.mark.slow
LESSON = "notebooks/02_dot_product_attention.html"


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


def test_pages_fit_a_phone_have_their_files_and_bring_their_figures_to_life(page, site, folder):
    missing, views = [], 0
    page.on("response", lambda reply: reply.status >= 400 and missing.append(reply.url))
    page.set_viewport_size({"width": 360, "height": 740})
    page.route("**/fontawesome.js*", lambda route: route.fulfill(body=""))  # Slow, and only icons.
    pages = [f"notebooks/{source.stem}.html" for source in sources()]
    pages += [f"docs/{path.name}" for path in folder.glob("docs/*.html")]
    pages += ["index.html", "about.html", "data/README.html", "notebooks/glossary.html"]
    for name in [*pages, "api/index.html", "api/hodl.layers.html"]:
        page.goto(site + name)
        page.evaluate("document.querySelectorAll('.exercise details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        alive = page.locator(".hodl-view").evaluate_all("views => views.map(v => !!v.shadowRoot)")
        assert all(alive), name
        views += len(alive)
    assert views and not missing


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
        page.get_by_text("Download the notebook").click()
    notebook = download.value.path().read_text(encoding="utf-8")
    assert download.value.suggested_filename == "02_dot_product_attention.ipynb"
    assert "Your code here" in notebook and "return weights @ vectors" not in notebook


@pytest.mark.parametrize(
    "words, best", [("mask", "notebooks/"), ("TransformerEncoder", "api/hodl.layers.html")]
)
def test_search_finds_lessons_for_ideas_and_the_api_for_names(page, site, words, best):
    page.goto(site)
    page.get_by_role("button", name="Search").first.click()
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html*")
    assert page.locator("#search-results ul.search a").first.get_attribute("href").startswith(best)


def test_the_menu_opens_on_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(site)
    page.locator(".primary-toggle:visible").click()
    page.get_by_role("link", name="Glossary").first.click()
    page.get_by_text("注意力图").wait_for()
