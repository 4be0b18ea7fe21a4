"""The explorer and the playgrounds in Chromium: a page, a frame like Colab's, and JupyterLab."""

import os
import re
import socket
import subprocess
import sys
from html import escape

import nbformat
import numpy as np
import pytest
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from hodl.course.plots.explorer import Attention, attention_explorer
from hodl.course.plots.playgrounds import sinusoid_playground, vector_playground

pytestmark = pytest.mark.slow

WORDS = ["机器人", "<script>window.ran=1</script>", "</script>", "$5", "$9", "'\"&lt;`${x}`"]
POINTS = {"train": [2, 0], "<b>收音机</b>": [0, 2], "station": [1, 0.5]}
PAPER = {"light": "rgb(255, 255, 255)", "dark": "rgb(25, 28, 34)"}


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


def make_block(seed, mask=True, has_bias=False):
    queries, keys, values, bias = np.random.default_rng(seed).normal(size=(4, 3, 6, 6)) * 1.5
    scores = queries @ keys.swapaxes(1, 2) / np.sqrt(6) + bias * has_bias
    weights = softmax(np.where(mask, scores, -np.inf))
    bias = bias if has_bias else None
    return Attention(str(seed), WORDS, WORDS, queries, keys, values, weights, mask, bias)


BLOCKS = [make_block(0), make_block(1, np.tri(6, dtype=bool), has_bias=True)]
EXPLORER = attention_explorer(BLOCKS, word=0).html
ALL = [EXPLORER, EXPLORER, vector_playground(POINTS).html, sinusoid_playground(12, 8).html]


def show(page, *views):
    page.set_content("<!doctype html><body>" + "".join(views))
    return page.locator(".card")


def radio(card, group, index):
    return card.get_by_role("radiogroup", name=group).get_by_role("radio").nth(index)


def cells(card, rows="tbody tr"):
    script = "rows => rows.map(row => [...row.querySelectorAll('td')].map(td => td.textContent))"
    return card.locator(rows).evaluate_all(script)


def written(values, decimals=2):
    return [f"{value:z.{decimals}f}".replace("-", "−") for value in values]


def assert_weights(card, block, head, word):
    shown = card.locator(".looked small").all_text_contents()
    assert shown == written(BLOCKS[block].weights[head, word], 3)


def wait_for_theme(card, theme):
    from playwright.sync_api import expect

    expect(card).to_have_css("background-color", PAPER[theme])


def assert_works_by_keyboard(page, card):
    radio(card, "Block", 0).focus()
    for key in ["Tab", "End", "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    assert_weights(card, 0, head=2, word=2)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert cells(card) == [written(row, 3) for row in BLOCKS[0].weights[:, 2].T]


def test_every_step_shows_numpys_numbers(page):
    card = show(page, EXPLORER)
    for index, head, word in [(0, 0, 1), (0, 2, 5), (1, 1, 3)]:
        radio(card, "Block", index).click()
        radio(card, "Head", head).click()
        radio(card, "The word that looks", word).hover()
        block = BLOCKS[index]
        dots, weights = block.keys[head] @ block.queries[head, word], block.weights[head, word]
        columns = [written(dots), written(dots / np.sqrt(6))]
        if block.bias is not None:
            columns.append(written(block.bias[head, word]))
        columns.append([f"{weight:.3f}" if weight else "masked" for weight in weights])
        columns += map(written, block.values[head].T[:4])
        assert cells(card) == [list(row) for row in zip(*columns, strict=True)]
        assert cells(card, "tfoot tr") == [written((weights @ block.values[head])[:4])]
        assert card.locator(".sentence path").count() == np.count_nonzero(weights.round(3))


def test_tokens_stay_text_and_nothing_is_fetched(page):
    card = show(page, *ALL)
    assert card.first.locator("tbody th").all_text_contents() == WORDS
    assert card.nth(2).locator("tbody th").all_text_contents() == list(POINTS)
    assert page.evaluate("window.ran") is None and page.requests == []


def test_two_on_a_page_are_independent(page):
    cards = show(page, EXPLORER, EXPLORER)
    assert_works_by_keyboard(page, cards.nth(1))
    assert_weights(cards.first, 0, head=0, word=0)
    cards.first.locator(".map").hover(position={"x": 9, "y": 40})
    assert_weights(cards.first, 0, head=0, word=1)


def test_a_click_holds_a_word_against_the_pointer_until_it_is_clicked_again(page):
    card = show(page, EXPLORER)
    first, second, third = (radio(card, "The word that looks", i) for i in (1, 3, 4))
    for choose in (first.click, lambda: second.press("Home"), first.dblclick):
        choose()
        held = card.locator(".looked small").all_text_contents()
        second.hover()
        card.locator(".map").hover(position={"x": 9, "y": 70})
        assert card.locator(".looked small").all_text_contents() == held
        card.locator(".map").click(position={"x": 9, "y": 70})
        third.hover()
        assert_weights(card, 0, head=0, word=2)
    third.click()
    third.click()
    second.hover()
    assert_weights(card, 0, head=0, word=3)


def long_sentence(heads=12):
    """Lesson 13's words, with numbers whose lengths differ from head to head."""
    text = "[CLS] the animal did not cross the street , because it was too wide . [SEP]"
    words = text.split()
    arrays = np.random.default_rng(0).normal(size=(3, heads, 16, 8))
    weights = softmax(arrays[0] @ arrays[1].swapaxes(1, 2) / 4)
    queries, keys, values = arrays * np.logspace(0, 3, heads)[:, None, None]
    return attention_explorer([Attention("0", words, words, queries, keys, values, weights)]).html


@pytest.mark.parametrize("width", [340, 620, 760, 1100])
def test_nothing_moves_as_words_and_heads_change(page, width):
    page.set_viewport_size({"width": width, "height": 2400})
    card = show(page, long_sentence())
    boxes = """card => [card, ...card.querySelectorAll('button, th, td, .map, .looked > span')]
        .map(node => JSON.stringify(node.getBoundingClientRect()))"""
    for view in range(2):
        radio(card, "View", view).click()
        before = card.evaluate(boxes)
        for head, word in [(0, 8), (11, 9), (5, 0)]:
            radio(card, "Head", head).click()
            radio(card, "The word that looks", word).click()
            assert card.evaluate(boxes) == before


@pytest.mark.parametrize("width", [340, 760, 1100])
def test_a_long_sentence_has_a_line_to_each_word(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    card = show(page, long_sentence())
    ends = """card => [...card.querySelectorAll('.sentence path')].map((path, key) => {
        const {x, y} = path.getPointAtLength(1e6).matrixTransform(path.getScreenCTM());
        const box = card.querySelector('.looked').children[key].getBoundingClientRect();
        return box.right < innerWidth && Math.hypot(Math.max(box.left - x, x - box.right, 0),
            Math.max(box.top - y, y - box.bottom, 0)) < 2;
    })"""
    assert card.evaluate(ends) == [True] * 16


@pytest.mark.parametrize("heads", [1, 12, 32])
def test_every_head_is_in_sight_when_they_are_compared(page, heads):
    card = show(page, long_sentence(heads))
    card.get_by_text("Compare heads").click()
    for width in (760, 340):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(
            """card => [...card.querySelectorAll('.heads :is(th, .bar)')].every(cell =>
                cell.getBoundingClientRect().right < card.getBoundingClientRect().right
                && (cell.scope === 'row' || cell.scrollWidth <= cell.clientWidth))""",
            arg=card.element_handle(),
        )
        names = card.locator(".heads thead th").all_text_contents()
        assert names == [f"head {head}" for head in range(heads)]


def test_the_pages_theme_outranks_the_systems(page):
    card = show(page, EXPLORER)
    for system, other in [("dark", "light"), ("light", "dark")]:
        page.emulate_media(color_scheme=system)
        wait_for_theme(card, system)
        for node, name, value in [
            ("html", "data-theme", other),
            ("html", "theme", other),
            ("body", "data-vscode-theme-kind", f"vscode-{other}"),
        ]:
            page.locator(node).evaluate(f"node => node.setAttribute('{name}', '{value}')")
            wait_for_theme(card, other)
            page.locator(node).evaluate(f"node => node.removeAttribute('{name}')")
            wait_for_theme(card, system)


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    card = show(page, long_sentence(heads=1))
    card.get_by_text("Step by step").click()
    assert card.locator(".scroll").first.evaluate("box => box.scrollWidth - box.clientWidth") == 0
    cards = show(page, *ALL)
    cards.first.get_by_text("Compare heads").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert cards.evaluate_all("cards => cards.map(c => c.scrollWidth - c.clientWidth)") == [0] * 4


def assert_vectors_move(page, card):
    points = np.array(list(POINTS.values()), float)

    def assert_follows(word):
        scores = points @ points[word]
        pairs = zip(written(scores), written(softmax(scores), 3), strict=True)
        assert [row[1:] for row in cells(card)] == [list(pair) for pair in pairs]
        average = ", ".join(written(softmax(scores) @ points))
        assert card.locator(".summary").text_content().endswith(f"[{average}]")

    card.locator(".grip").nth(2).drag_to(card.locator(".grip").first, force=True)
    points[2] = points[0]
    assert_follows(2)
    card.locator(".handles g").nth(1).focus()
    for key in ["ArrowLeft", "ArrowLeft", "ArrowUp"]:
        page.keyboard.press(key)
    points[1] += [-0.2, 0.1]
    radio(card, "The word that looks", 1).click()
    assert_follows(1)
    card.get_by_text("Put them back").click()
    points[:] = list(POINTS.values())
    assert_follows(1)


def assert_sliders_work(card):
    for name, key, base, width, position in [
        ("Position", "ArrowLeft", 10_000, 8, 9),
        ("Base", "ArrowLeft", 3000, 8, 9),
        ("Width", "End", 3000, 64, 9),
    ]:
        card.get_by_role("slider", name=name).press(key)
        angles = np.outer(range(12), float(base) ** (-np.arange(0, width, 2) / width))
        table = np.hstack([np.sin(angles), np.cos(angles)])
        shown = [text.split()[-1] for text in card.locator("rect title").all_text_contents()]
        assert shown == written(table @ table[position])


def test_dragging_a_vector_moves_the_weights(page):
    assert_vectors_move(page, show(page, ALL[2]))


def test_the_sliders_change_the_sinusoids(page):
    assert_sliders_work(show(page, ALL[3]))


def in_frame(page, sandbox):
    document = escape(f'<!doctype html><html theme="dark"><body>{"".join(ALL)}')
    page.set_content(
        f'<iframe sandbox="{sandbox}" width=1000 height=850 srcdoc="{document}"></iframe>'
    )
    return page.frame_locator("iframe")


def test_in_a_sandboxed_frame_as_in_colab(page):
    cards = in_frame(page, "allow-scripts").locator(".card")
    wait_for_theme(cards.nth(3), "dark")
    assert_works_by_keyboard(page, cards.first)
    assert page.requests == []


def assert_still(output):
    output.locator("table").first.wait_for()
    table = output.locator("table").first
    assert table.locator("tr > th:first-child").all_text_contents() == ["", *WORDS]
    assert cells(table, "tr")[1:] == [written(row) for row in BLOCKS[0].weights[0]]
    colours = "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
    assert len(set(table.locator("td").evaluate_all(colours))) > 10
    assert output.locator(".card").count() == 0 and "mount(" not in output.inner_text()


def test_without_scripts_there_is_a_still_picture(page):
    body = in_frame(page, "").locator("body")
    assert_still(body)
    assert body.locator("table:visible").count() == 4


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """The address of `hodl lab`, with a trusted and an untrusted notebook of stored views."""
    folder = tmp_path_factory.mktemp("lab")
    for name in ("trusted", "untrusted"):
        notebook = new_notebook()
        for html in ALL:
            output = new_output("display_data", {"text/html": html, "text/plain": "view"})
            notebook.cells.append(new_code_cell(name, outputs=[output]))
        nbformat.write(notebook, folder / f"{name}.ipynb")
    NotebookNotary(data_dir=str(folder)).sign(nbformat.read(folder / "trusted.ipynb", 4))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = os.environ | {f"JUPYTER_{kind}_DIR": str(folder) for kind in ("DATA", "CONFIG")}
    command = [sys.executable, "-m", "hodl", "lab", folder, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout if "http://" in line)
            yield lambda name: re.sub(r"/lab/.*\?", f"/doc/tree/{name}.ipynb?", address)
        finally:
            server.kill()  # It has started no kernel, and a gentler signal can leave it hanging.


def test_in_jupyterlab(page, lab):
    page.set_viewport_size({"width": 1200, "height": 2400})
    page.emulate_media(color_scheme="dark")
    page.goto(lab("trusted"))
    cards = page.locator(".hodl-view .card")
    page.get_by_role("dialog").get_by_text("No Kernel", exact=True).last.click(timeout=90_000)
    page.get_by_role("dialog").wait_for(state="detached")
    wait_for_theme(cards.first, "light")
    assert_works_by_keyboard(page, cards.nth(1))
    assert_weights(cards.first, 0, head=0, word=0)
    assert cards.first.locator("tbody th").all_text_contents() == WORDS
    assert page.evaluate("window.ran") is None
    assert_vectors_move(page, cards.nth(2))
    assert_sliders_work(cards.nth(3))

    for name in ["Settings", "Theme", "JupyterLab Dark"]:
        page.locator(".lm-MenuBar, .lm-Menu").get_by_text(name, exact=True).click()
    wait_for_theme(cards.first, "dark")


def test_in_an_untrusted_notebook(page, lab):
    page.goto(lab("untrusted"))
    output = page.locator(".jp-NotebookPanel:visible .jp-OutputArea-output").first
    output.wait_for(timeout=90_000)
    assert_still(output)
    assert page.evaluate("window.ran") is None
