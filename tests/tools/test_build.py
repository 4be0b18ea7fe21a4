import shutil
import sys
import types
from pathlib import Path

import nbformat
import pytest

from hodl.errors import HodlError
from tools import build, lesson_source
from tools.lesson_source import notebook_path, render, sources
from tools.setup_cell import setup_cell

SOURCE = next(source for source in sources() if source.stem.startswith("02"))
REPOSITORY = "https://github.com/OWNER/NAME"


def text(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def test_only_the_solution_notebook_has_the_answers():
    learner, solved = text(render(SOURCE, solved=False)), text(render(SOURCE, solved=True))
    for part in ("return weights @ vectors", "Why it works"):
        assert part in solved and part not in learner
    assert "SOLUTION" not in learner + solved
    assert "Exercise 2.1: A weighted average\n\n*Core. Easy, about 3 minutes*" in learner


def test_the_address_adds_a_badge_and_an_install_line():
    without = text(render(SOURCE, solved=False, repository=""))
    assert "files.upload" in without and "github" not in without
    linked = text(render(SOURCE, solved=False, repository=REPOSITORY))
    assert f"/github/OWNER/NAME/blob/main/notebooks/{SOURCE.stem}.ipynb" in linked
    assert f"git+{REPOSITORY}" in linked and "files.upload" not in linked


def test_a_learners_work_is_not_built_over(tmp_path, monkeypatch):
    (tmp_path / "solutions").mkdir()
    shutil.copy(notebook_path(SOURCE, solved=True), tmp_path / "solutions")
    monkeypatch.setattr(lesson_source, "NOTEBOOKS", tmp_path)
    monkeypatch.setattr(build, "changes", lambda source: [])
    path, notebook = notebook_path(SOURCE, solved=False), render(SOURCE, solved=False)
    notebook.cells[-1].source += " my note"
    nbformat.write(notebook, path)
    with pytest.raises(HodlError, match="--force"):
        build.build(SOURCE)
    assert "my note" in path.read_text(encoding="utf-8")
    build.build(SOURCE, force=True)
    assert not build.holds_work(path)


@pytest.mark.parametrize("changed", [[], ["hodl/layers/encoder.py"]])
def test_outputs_are_kept_only_if_nothing_has_changed(changed, tmp_path, monkeypatch):
    stored = shutil.copy(notebook_path(SOURCE, solved=True), tmp_path / "True.ipynb")
    monkeypatch.setattr(build, "notebook_path", lambda _, solved: tmp_path / f"{solved}.ipynb")
    monkeypatch.setattr(build, "changes", lambda source: changed)
    monkeypatch.setattr(build, "execute", (runs := []).append)
    monkeypatch.setattr(build.figure_parts, "FOLDER", tmp_path)
    build.build(SOURCE)
    kept = any(cell.get("outputs") for cell in nbformat.read(stored, as_version=4).cells)
    assert (len(runs), kept) == ((1, False) if changed else (0, True))


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """An empty folder on a machine without the course. Returns what pip was asked to install."""
    installed = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: iter([]))
    monkeypatch.setattr("subprocess.run", lambda command, check: installed.append(command[-1]))
    monkeypatch.setattr("hodl.course.lesson.start", lambda edition: None)
    return installed


@pytest.mark.parametrize("upload, name", [("a.zip", "a.zip"), ("a-any (1).whl", "a-any.whl")])
def test_the_set_up_cell_installs_an_upload_on_colab(pip, monkeypatch, upload, name):
    Path(upload).write_text("course")
    colab = types.SimpleNamespace(files=types.SimpleNamespace(upload=lambda: {upload: b""}))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    exec(setup_cell(""), {})
    assert pip == [Path(name).resolve()] and pip[0].read_text() == "course"


def test_the_set_up_cell_installs_from_the_address(pip):
    exec(setup_cell(REPOSITORY), {})
    assert pip == [f"git+{REPOSITORY}"]


def test_the_set_up_cell_says_what_to_do_elsewhere(pip):
    with pytest.raises(RuntimeError, match="python run.py"):
        exec(setup_cell(""), {})
    assert pip == []
