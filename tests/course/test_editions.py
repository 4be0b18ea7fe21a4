"""A saved notebook keeps the exercises, the numbers and the marks of its edition."""

from pathlib import Path

import pytest

from hodl.course import editions
from hodl.course.exercises import progress, solution
from hodl.course.exercises.registry import all_exercises, find
from hodl.course.grading.lessons import all_lessons, recognize
from hodl.course.grading.submissions import Cell, read_cells
from hodl.errors import HodlError
from tools.lesson_source import notebook_path, sources

RELEASED = sorted((Path(__file__).parents[1] / "release" / "notebooks").glob("*.ipynb"))


def as_colab_saves_them(cells):
    return [Cell(cell.kind, cell.source, {}) for cell in cells]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_notebook_is_marked_on_its_own_exercises(path):
    cells = read_cells(path)
    ids = [cell.metadata["exercise"] for cell in cells if "exercise" in cell.metadata]
    for kept in (cells, as_colab_saves_them(cells), cells[2:]):
        assert list(recognize(kept).functions) == ids
    stored = [cell.source for cell in recognize(cells).cells if cell.kind == "code"]
    assert stored == [cell.source for cell in cells if cell.kind == "code"]


@pytest.mark.parametrize("source", sources(), ids=lambda source: source.stem)
def test_a_new_notebook_is_marked_on_its_own_even_without_its_set_up_cell(source):
    cells = as_colab_saves_them(read_cells(notebook_path(source, solved=False)))
    lesson = next(lesson for lesson in all_lessons() if lesson.name == source.stem)
    assert recognize(cells) == lesson
    assert recognize(cells[:1] + cells[2:]).functions == lesson.functions


def test_every_exercise_belongs_to_an_edition():
    ids = {id for edition in (1, 2) for lesson in all_lessons(edition) for id in lesson.functions}
    assert ids == set(all_exercises())


def test_numbers_solutions_and_progress_follow_the_running_edition(monkeypatch, capsys):
    monkeypatch.setattr(editions, "_running", 1)
    assert find("13.2").id == "13-masked-loss" and find("13.2").retired
    solution("13.2")
    assert "def " in capsys.readouterr().out
    progress("06")
    shown = capsys.readouterr().out
    assert "of 5 exercises" in shown and find("06-encoder-block").title + ":" not in shown
    editions.start(editions.CURRENT)
    assert not find("13.2").retired


def test_a_notebook_from_a_later_edition_says_so():
    text = 'importlib.import_module("hodl.course.lesson").start(edition=9)'
    with pytest.raises(HodlError, match="edition 9"):
        recognize([Cell("code", text, {})])


def test_a_retired_exercise_still_has_a_reference_that_runs():
    from hodl.course.exercises.solutions import reference_answer

    assert reference_answer("12-perplexity").__globals__["np"].__name__ == "numpy"
