import json
import re
import zipfile
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_output

from hodl.errors import HodlError
from tools.lesson_source import NOTEBOOKS, ROOT, render, sources
from tools.site import build as site
from tools.site import glossary
from tools.site.archives import fresh_notebooks, pack
from tools.site.check import faults
from tools.site.folder import MANIFEST, publish
from tools.site.formulas import mathml, side_by_side

LESSON = '''\
# %% [markdown]
"""
# 00 · A lesson

**What is $x^2$?** See [the guide](../docs/guide.md#2-a-b).
"""

# %% [markdown] exercise="00-dot-product"
"""
The task.
"""

# %%
def dot_product(first, second):
    # BEGIN SOLUTION
    return "the_answer"
    # END SOLUTION

# %% [markdown] tags=["why"]
"""
The reason.
"""

# %%
raise SystemExit("A lesson is never run.")
'''
PROJECT = """\
[project]
name = "hodl-course"
version = "1"
[tool.hatch.build.targets.wheel]
include = ["/hodl", "/notebooks"]
"""
GLOSSARY = "# Glossary\n\n|a|b|c|d|\n|-|-|-|-|\n| guide | 指南 | Help. | [00](00_new.ipynb{}) |"
MODULE = '''\
"""A new module."""
import not_installed

def shout(text: str, *, times: int = 2) -> str:
    """Keep <unk> as text.

    Args:
        text: what to shout.
    """

def helper(): ...
'''


def build(root, destination):
    def decks(folder):
        return [write(folder, {"00_new.pptx": "A deck."}) / "00_new.pptx"]

    site.build(root, destination, decks)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def course(tmp_path):
    root = write(
        tmp_path / "course",
        {
            "README.md": "# hodl\n\nA [lesson](notebooks/00_new.ipynb), and a [licence](LICENSE).",
            "LICENSE": "Free.",
            "pyproject.toml": PROJECT,
            ".gitignore": (ROOT / ".gitignore").read_text(),
            "notebooks/glossary.md": GLOSSARY.format("#00-%C2%B7-A-lesson"),
            "notebooks/projects/source/01_own.py": '# %% [markdown]\n"""\n# A starter\n"""\n',
            "notebooks/projects/01_own.ipynb": "Someone's work.",
            "docs/projects.md": "# Projects\n\n[Start](../notebooks/projects/01_own.ipynb)",
            "docs/setup.md": "# Which Python\n\n![Badge](https://example.invalid/a.svg) $5 or $6",
            "docs/guide.md": "# Guide\n\n## 2 `a` b\n\n[Code](../hodl/new/loud.py), [up](#guide)",
            "notebooks/source/00_new.py": LESSON,
            "notebooks/00_new.ipynb": "Someone's work.",
            "hodl/__init__.py": "",
            "hodl/new/__init__.py": "from hodl.new.loud import shout\n__all__ = ['shout']",
            "hodl/new/loud.py": MODULE,
        },
    )
    solved = render(root / "notebooks/source/00_new.py", solved=True, repository="")
    solved.cells[-1].outputs = [new_output("stream", text="A stored output")]
    return write(root, {"notebooks/solutions/00_new.ipynb": nbformat.writes(solved)})


@pytest.mark.slow
def test_new_lessons_docs_and_modules_find_their_own_way_onto_the_site(course, tmp_path):
    build(course, tmp_path / "site")

    def read(name):
        return (tmp_path / "site" / name).read_text(encoding="utf-8")

    for page in ("notebooks/00_new.html", "docs/guide.html", "api/hodl.new.html"):
        assert f'href="{page}"' in read("index.html")
    lesson = read("notebooks/00_new.html")
    shown, folded = lesson.split("<summary>Solution</summary>")
    assert "Your code here" in shown and "the_answer" not in shown and "The reason" not in shown
    assert "the_answer" in folded and "The reason" in folded.split("</details>")[0]
    assert "A stored output" in lesson and "<msup>" in lesson
    assert 'href="../docs/guide.html#2-a-b"' in lesson
    assert "Your code here" in read("notebooks/00_new.ipynb") and read("LICENSE") == "Free."
    assert 'href="00_new.html#term-guide"' in read("notebooks/glossary.html")
    assert re.search(r'<span id="term-guide"></span><strong>What is', lesson)
    assert 'download="" href="../notebooks/projects/01_own.ipynb"' in read("docs/projects.html")
    assert "# A starter" in read("notebooks/projects/01_own.ipynb")
    assert 'href="../slides/00_new.pptx"' in lesson and read("slides/00_new.pptx") == "A deck."
    assert "Badge $5 or $6" in read("docs/setup.html")
    assert "hodl.new.html#source-hodl.new.loud" in read("docs/guide.html")
    api = read("api/hodl.new.html")
    assert 'id="hodl.new.shout"' in api and "<p>Keep &lt;unk&gt; as text.</p>" in api
    assert "<li><code>text</code>: what to shout.</li>" in api and '.helper"' not in api


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        {"[a](gone.md)": "gone.md", "![a](gone.png)": "gone.png", r"$\nope$": r"\nope is not"},
        {
            "[a](setup.md#gone)": "setup.html#gone",
            "[a](#nowhere)": "#nowhere",
            "[a](../notebooks/00_new.ipynb#Gone)": "00_new.html#gone",
            '<a href="raw.html">a</a>': "raw.html",
        },
    ],
    ids=["files and formulas", "anchors"],
)
def test_a_fault_fails_the_build_and_nothing_is_published(course, tmp_path, lines):
    write(course, {"docs/bad.md": "\n\n".join(["# Bad", *lines])})
    with pytest.raises(HodlError) as error:
        build(course, tmp_path / "site")
    for message in lines.values():
        assert any("bad." in line and message in line for line in str(error.value).splitlines())
    assert not (tmp_path / "site").exists()


@pytest.mark.slow
def test_a_glossary_link_to_no_heading_fails_the_build(course, tmp_path):
    write(course, {"notebooks/glossary.md": GLOSSARY.format("#Renamed")})
    with pytest.raises(HodlError, match="'guide' must name a heading of 00_new"):
        build(course, tmp_path / "site")


def test_every_glossary_link_names_a_heading_as_jupyter_spells_it():
    anchors = set()
    for source in sources():
        cells = [
            cell for cell in render(source, solved=False).cells if cell.cell_type == "markdown"
        ]
        for heading in re.findall(r"^#+ (.+)", "\n".join(cell.source for cell in cells), re.M):
            anchors.add(f"{source.stem}.ipynb#{re.sub('[`*]', '', heading).replace(' ', '-')}")
    path = NOTEBOOKS / "glossary.md"
    links = re.findall(r"\]\((.+?)\)", path.read_text(encoding="utf-8"))
    assert not set(map(unquote, links)) - anchors
    assert len({term.anchor for term in glossary.read(path)}) == len(links) > 200


def test_the_zip_and_the_wheel_hold_the_course_and_nobodys_work(course, tmp_path):
    private = ["marks.csv", "my-lessons/00_new.ipynb", "notebooks/my_transformer.py"]
    private += ["notebooks/00_copy.ipynb", "notebooks/projects/mine.csv", "data/tagger.keras"]
    write(course, dict.fromkeys(private, "Someone's work."))
    packed = pack(course, fresh_notebooks(course), tmp_path / "packed")
    for path, top in zip(packed, ["hodl-course/", ""], strict=True):
        with zipfile.ZipFile(path) as archive:
            assert not [n for n in archive.namelist() if b"Someone's work" in archive.read(n)]
            assert b"Your code here" in archive.read(f"{top}notebooks/00_new.ipynb")
            assert b"shout" in archive.read(f"{top}hodl/new/loud.py")


def test_formulas_are_cut_only_at_the_outermost_gaps():
    inner = r"\left(a \qquad b\right) \frac{c \qquad d}{\{e} \begin{cases}f \qquad g\end{cases}"
    assert side_by_side(rf"x \leftarrow 1\qquad\qquad {inner}") == [r"x \leftarrow 1", f" {inner}"]


@pytest.mark.parametrize(
    "html, fault",
    [
        ('<a href="b c.html#here"></a><a href="b%20c.html?q=1"></a><a href="#"></a>', None),
        ('<a href="https://example.invalid"></a><img src="data:image/png;base64,">', None),
        ('<a href="gone.html"></a>', "broken link"),
        ('<a href="../outside.html"></a>', "broken link"),
        ('<a href="b c.html#there"></a>', "no such anchor"),
        ('<img src="gone.png">', "broken link"),
        ('<script src="https://example.invalid/a.js"></script>', "another host"),
        ('<link rel="stylesheet" href="//example.invalid/a.css">', "another host"),
        ("<style>@import 'https://example.invalid/a.css';</style>", "another host"),
        ('<p style="background: url(https://example.invalid/a.png)">', "another host"),
    ],
)
def test_the_check_of_built_pages(tmp_path, html, fault):
    write(tmp_path, {"site/a.html": html, "site/b c.html": '<p id="here">', "outside.html": ""})
    found = faults(tmp_path / "site")
    assert [fault in line for line in found] == [True] if fault else found == []


def test_a_formula_stays_text_and_loses_its_escapes():
    math = mathml(r"\text{a\_b <script>} < \sqrt{x}", block=True)
    assert "a_b" in math and "<msqrt>" in math and "<script>" not in math and "&amp;" not in math
    with pytest.raises(ValueError):
        mathml("x^", block=False)


def test_a_rebuild_removes_its_own_old_files_and_no_others(tmp_path):
    site = write(tmp_path / "site", {".git/HEAD": "main"})
    publish(write(tmp_path / "first", {"index.html": "1", "old/page.html": "1"}), site)
    write(site, {"old/notes.txt": "mine"})
    publish(write(tmp_path / "second", {"index.html": "2"}), site)
    kept = {"index.html": "2", "old/notes.txt": "mine", ".git/HEAD": "main"}
    assert contents(site) == kept
    with pytest.raises(HodlError, match="did not make"):
        publish(write(tmp_path / "third", {"old/notes.txt": "3"}), site)
    assert contents(site) == kept


@pytest.mark.parametrize(
    "manifest",
    [None, "", "[]", '{"format": 2, "files": []}', '{"format": 1, "files": ["../mine.txt"]}'],
)
def test_a_folder_that_is_not_ours_is_refused(course, tmp_path, manifest):
    files = {"site/index.html": "mine", "mine.txt": "mine"}
    write(tmp_path / "out", files | ({} if manifest is None else {f"site/{MANIFEST}": manifest}))
    for destination in ("site", "mine.txt"):
        with pytest.raises(HodlError, match="Give a"):
            build(course, tmp_path / "out" / destination)
    assert contents(tmp_path / "out") == files


def test_a_site_of_format_1_can_be_rebuilt(tmp_path):
    manifest = json.dumps({"format": 1, "files": ["old.html"]})
    site = write(tmp_path / "site", {MANIFEST: manifest, "old.html": ""})
    publish(write(tmp_path / "new", {"index.html": ""}), site)
    assert contents(site) == {"index.html": ""}
