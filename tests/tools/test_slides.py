"""Every lesson has a lecture that fits its slides, and a faulty slide gets a clear error."""

import base64
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import combinations

import nbformat
import pandas as pd
import pptx
import pytest
from matplotlib.patches import Rectangle
from PIL import Image

from hodl.course.plots.diagram import label, sheet
from hodl.errors import HodlError
from tools import figure_parts
from tools.lesson_source import ROOT, notebook_path, render, sources
from tools.slides import figures, measure
from tools.slides.__main__ import main
from tools.slides.build import build, make_deck
from tools.slides.inline import Run, plain, runs
from tools.slides.layout import place
from tools.slides.lesson import Lesson, _html_table
from tools.slides.lettering import letter
from tools.slides.model import SlideError
from tools.slides.rules import Rules
from tools.slides.script import read, scripts
from tools.slides.theme import Box

SOURCE = sources()[2]
NOTES = "\nNotes:" + " Say this." * 10


@pytest.fixture(scope="module")
def lesson():
    return Lesson(SOURCE)


def apart(a, b):
    across = a.left + a.width <= b.left or b.left + b.width <= a.left
    return across or a.top + a.height <= b.top or b.top + b.height <= a.top


@pytest.mark.parametrize("source", sources(), ids=lambda source: source.stem)
def test_a_lesson_has_a_lecture(source, tmp_path):
    path, _ = build(source, tmp_path)  # This refuses pasted paragraphs and worked solutions.
    deck = pptx.Presentation(path)
    assert 15 <= len(deck.slides) <= 30 and deck.slide_width * 9 == deck.slide_height * 16
    for slide in deck.slides:
        assert slide.shapes.title.text and len(slide.notes_slide.notes_text_frame.text) > 60
        assert all(apart(*pair) for pair in combinations(slide.shapes, 2)), slide.shapes.title.text
        ids = slide.element.xpath("//p:cNvPr/@id")
        assert len(set(ids)) == len(ids)
        assert all(each.get("descr") for each in slide.element.xpath("//p:pic//p:cNvPr"))
        for shape in slide.shapes:
            assert 0 <= shape.left <= deck.slide_width - shape.width
            assert 0 <= shape.top <= deck.slide_height - shape.height
    assert all(slide.element.xpath("//a:fld[@type='slidenum']") for slide in [*deck.slides][1:])
    with zipfile.ZipFile(path) as archive:
        pages = [name for name in archive.namelist() if re.match(r"ppt/slide.*\.xml$", name)]
        xml = "".join(archive.read(name).decode() for name in pages)
    assert min(map(int, re.findall(r' sz="(\d+)"', xml))) >= 1800 and "normAutofit" not in xml
    used = {slide.slide_layout.name for slide in deck.slides}
    assert "Test yourself" in used or "## Test yourself" not in source.read_text("utf-8")
    text = source.read_text("utf-8")
    assert text.count("\n@predict ") == text.count("**Predict before")


def test_slide_cells_leave_the_notebooks_as_they_are(tmp_path):
    cell = r'# %% \[markdown\] tags=\["slide"\]\nr?""".*?"""\n+'
    text, count = re.subn(cell, "", SOURCE.read_text("utf-8"), flags=re.S)
    (bare := tmp_path / SOURCE.name).write_text(text, "utf-8")
    assert count > 10 and not list(scripts(bare))
    for solved in (False, True):
        assert render(bare, solved=solved) == render(SOURCE, solved=solved)
    with pytest.raises(HodlError, match="It has 0 slides"):
        make_deck(bare)


def test_an_edited_deck_is_kept_unless_forced(tmp_path, capsys):
    path, _ = build(SOURCE, tmp_path)
    command = ["02", "--out", str(tmp_path)]
    assert main(command) == 0
    deck = pptx.Presentation(path)
    deck.slides[0].shapes.title.text = "Mine"
    deck.save(path)
    assert main(command) == 1 and "has been edited" in capsys.readouterr().err
    assert pptx.Presentation(path).slides[0].shapes.title.text == "Mine"
    assert main([*command, "--force"]) == 0
    assert pptx.Presentation(path).slides[0].shapes.title.text == "Dot-product attention"


def test_the_error_names_every_faulty_slide(tmp_path):
    text = SOURCE.read_text("utf-8").replace("@figure draw.mixing", "@figure draw.gone")
    text += f'\n# %% [markdown] tags=["slide"]\n"""\n# Last\n@predict Add 10{NOTES}\n"""\n'
    (source := tmp_path / SOURCE.name).write_text(text, "utf-8")
    with pytest.raises(HodlError, match=r'(?s)slide 5, "Let.*draw.gone.*"Last": A prediction'):
        build(source, tmp_path)
    assert not list(tmp_path.glob("*.pptx"))


def test_a_predictions_answer_is_in_the_next_slides_notes():
    slides = list(make_deck(SOURCE)[0].slides)
    at = [slide.slide_layout.name for slide in slides].index("Predict")
    notes = [slide.notes_slide.notes_text_frame.text for slide in slides[at : at + 2]]
    assert ["Adding changes nothing" in text for text in notes] == [False, True]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("@figure plots.matrix", "exactly one cell with a figure, and is in 5"),
        ("@figures draw.mixing", "Write one of @figure"),
        ("@figure draw.mixing | zoom=2", "no option zoom"),
        ("@figure draw.mixing | crop=50,0,10,100", "left,top,right,bottom"),
        ("@figure draw.mixing | panel=4/3", "such as 2/3"),
        ("@figure draw.mixing | without=(", "no regular expression"),
        ("@figure draw.mixing | without=absent", "matches no label"),
        ("@figure draw.mixing | stretch=9", "from 0.5 to 2"),
        ("@output changed_scores | lines=9", "from 1 to 3"),
        ("@question 9", "from 1 to 4"),
        ("@picture docs/gone.png | alt=Gone", "Cannot read the picture"),
        ("- item\n" * 14, "too tall"),
        ("```\n" + "x" * 78 + "\n```", "77 characters fit"),
        ("```\n" + "x" * 37 + "\n```\n||\nText", "36 characters fit"),
        ("|" + "Headings|" * 12, "table is too wide"),
        ("|a|b|\n|c|", "same number of cells"),
        ("$$" + "x + " * 40 + "x$$", "formula is too wide"),
        (r"$$\nonsense x$$", "is not known"),
        ("Text\n||", "empty"),
        ("word " * 51, "51 words"),
        (
            "A network works on numbers, so each word is first replaced by a list of numbers: its "
            "embedding, or simply its vector.",
            "copies the lesson",
        ),
        ("```\nreturn first @ second / norms\n```", "worked solution"),
        ("Text\nNotes: Short.", "20 words or more"),
    ],
)
def test_a_faulty_slide_is_refused(lesson, body, message):
    with pytest.raises(SlideError, match=message):
        slide = read(f"# Headline\n{body}" + NOTES * ("Notes:" not in body), lesson)
        Rules(lesson).enforce(slide)
        place(slide)


def test_a_long_headline_is_refused(lesson):
    with pytest.raises(SlideError, match="one line"):
        place(read(f"# {'Headline ' * 9}\nText", lesson))


def test_references_show_the_lessons_own_content(lesson):
    body = "@output distances.append | lines=1,5\n@table One use | rows=2 | columns=1,3"
    output, table, _, code = read(f"# A\n{body}\n@exercise 02-cosine", lesson).blocks
    assert output.lines == ["reach 0: distance 0.00", "reach 4: distance 1.19"]
    assert table.rows == [["Word", "Another"], ["bank", "the *bank* lent her money"]]
    assert code.lines[0] == "def cosine(first, second):" and len(code.lines) == 2
    assert Rules(lesson).unsourced(read("# A\n1.19 and 7.77", lesson)) == ["7.77"]


def test_a_dataframes_headers_become_one_row():
    frame = pd.DataFrame({"F1": ["<9>"]}, index=pd.Index(["多头"], name="model"))
    assert _html_table(frame.to_html()) == [["model", "F1"], ["多头", "<9>"]]


def test_inline_styles_and_formulas():
    assert runs("**a** `$b$` $d_k$") == [
        *[Run("a", bold=True), Run(" "), Run("$b$", code=True), Run(" ")],
        *[Run("d", italic=True), Run("k", italic=True, shift=-1)],
    ]
    assert plain(r"$\frac{a+b}{\sqrt{n}}$ <s> $5 or $9") == "(a\xa0+\xa0b)/√n <s> $5 or $9"


def test_a_subscript_inside_a_power_stays_raised():
    assert [run.shift for run in runs("$e^{s_i}$")] == [0, 1, 1]


def test_chinese_is_measured_as_squares_and_wraps_anywhere():
    assert measure.height([Run("注" * 25)], 20, 210) == 3 * measure.height([Run("注")], 20, 210)


def two_boxes(*words):
    """A drawing of 200 by 50 points, with a word in the middle of each of its boxes."""
    figure, axes = sheet(200 / 72, 50 / 72)
    axes.set(xlim=(0, 200), ylim=(0, 50))
    for left, width, colour in [(10, 100, "#f6f6f6"), (130, 60, "red")]:
        axes.add_patch(Rectangle((left, 10), width, 30, color=colour, linewidth=0))
    for x, word in zip((60, 160), words, strict=False):
        label(axes, (x, 25), word, size=8)
    return figure_parts.separate(figure)


def test_a_panel_is_cut_at_the_gap_and_takes_its_own_labels():
    panels = [figures.figure(two_boxes("a", "b"), "", panel=f"{n}/2") for n in (1, 2)]
    assert [each.width for each in panels] == pytest.approx([100, 60], abs=1)
    assert [[label.text for label in each.labels] for each in panels] == [["a"], ["b"]]
    assert panels[1].labels[0].anchor == pytest.approx((30, 15), abs=1)


def test_a_figures_text_leaves_the_drawing_and_comes_back_large_and_in_its_place():
    parts = two_boxes(r"*a* \$5", "$W_Q$")
    assert figure_parts.read(parts)[0].tobytes() == figure_parts.read(two_boxes())[0].tobytes()
    drawing, (first, second) = letter(figures.figure(parts, ""), 180, Box(0, 0, 180, 60))
    assert (first.size, first.lines) == (18, [[Run("*a* $5")]])
    assert [(run.text, run.shift) for run in second.lines[0]] == [("W", 0), ("Q", -1)]
    assert second.box.left + second.box.width / 2 - drawing.left == pytest.approx(150, abs=1)


def test_labels_that_would_touch_are_refused_until_they_are_cut_or_given_room():
    parts, room = two_boxes("a long first label", "the second"), Box(0, 0, 400, 60)
    with pytest.raises(SlideError, match="collide: 'a long first label' and 'the second'"):
        letter(figures.figure(parts, ""), 180, room)
    _, labels = letter(figures.figure(parts, "", without=" long|the.*"), 180, room)
    assert [each.label.text for each in labels] == ["a first label"]
    assert len(letter(figures.figure(parts, "", stretch="2"), 360, room)[1]) == 2


@pytest.mark.parametrize("source", sources(), ids=lambda source: source.stem)
def test_the_parts_on_file_are_those_of_the_stored_figures(source):
    cells = nbformat.read(notebook_path(source, solved=True), as_version=4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    pictures = [base64.b64decode(data["image/png"]) for data in shown if "image/png" in data]
    stored = set((figure_parts.FOLDER / source.stem[:2]).glob("*.png"))
    assert stored == {figure_parts.path_of(source.stem, png) for png in pictures}


def test_building_needs_no_tensorflow():
    code = "import sys, tools.slides.build; sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftoppm")), reason="no office")
def test_libreoffice_renders_every_slide(tmp_path):
    assert main(["02", "--out", str(tmp_path), "--pictures"]) == 0
    pictures = list(tmp_path.glob("pictures/02_*/slide-*.png"))
    assert len(pictures) == len(list(scripts(SOURCE)))
    assert Image.open(pictures[0]).height == 540
