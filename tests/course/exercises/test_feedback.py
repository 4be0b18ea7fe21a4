import json
import re
import sys
from collections import Counter

import numpy as np
import pytest

from hodl._io.files import COURSE
from hodl.course.exercises import check, feedback, hint, progress, solution
from hodl.course.exercises.registry import all_exercises, find
from hodl.course.notice import Notice
from hodl.errors import HodlError

ID = "02-weighted-average"


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(feedback, "_statuses", {})
    monkeypatch.setattr(feedback, "_checked", {})
    monkeypatch.setattr(feedback, "_hints_shown", Counter())


def misspelt(weights, vectors):
    return np.dott(weights, vectors)


def in_place(weights, vectors):
    vectors *= weights[:, None]
    return vectors.sum(axis=0)


@pytest.mark.parametrize(
    "answer, expected",
    [
        (lambda weights, vectors: ..., "Not attempted"),
        (lambda weights, vectors: list(weights @ vectors), "Right"),
        (in_place, "Right"),
        (in_place, "changes its argument `vectors`"),
        (misspelt, "return np.dott(weights, vectors)"),
        (lambda weights, vectors: sys.exit(), "raised SystemExit"),
        (lambda weights, vectors: None, "`return` missing"),
        (lambda weights: weights, "Keep the arguments"),
        (lambda weights, vectors: "text", "returned a str"),
        (lambda weights, vectors: (weights @ vectors)[None], "shape (1, 2)"),
        (lambda weights, vectors: weights @ vectors / 0, "NaN or infinity"),
        (np.zeros(2), "the function itself"),
    ],
)
def test_what_the_learner_is_told(answer, expected, capsys):
    check(ID, answer)
    assert expected in capsys.readouterr().out


def test_a_change_inside_a_list_is_noticed_and_keeps_the_mark(capsys):
    def shift(translations, start_id, end_id):
        width = 1 + max(map(len, translations))
        inputs = [[start_id, *ids, *[0] * width][:width] for ids in translations]
        for ids in translations:
            ids += [end_id] + [0] * (width - len(ids) - 1)
        return np.array(inputs), np.array(translations)

    check("16-teacher-forcing", shift)
    shown = capsys.readouterr().out
    assert "Right" in shown and "changes its argument `translations`" in shown


def test_an_error_shows_the_inputs_and_explains_tensors(capsys):
    import keras

    check(ID, lambda weights, vectors: keras.ops.array(vectors).mean(axis=0))
    shown = capsys.readouterr().out
    assert "np.asarray" in shown and "vectors = [[" in shown


def test_the_library_may_not_do_the_whole_exercise(capsys):
    from hodl.course.exercises import reference

    check("02-softmax", lambda scores: reference.softmax(scores))
    assert "library's finished `softmax`" in capsys.readouterr().out


def test_progress_follows_the_latest_check(capsys):
    for answer, expected in [(in_place, "1 of 6"), (misspelt, "0 of 6")]:
        check(ID, answer)
        capsys.readouterr()
        progress(2)
        assert expected in capsys.readouterr().out


def test_hints_come_one_at_a_time(capsys):
    first, second = all_exercises()[ID].hints
    hint(ID)
    shown = capsys.readouterr().out
    assert first in shown and second not in shown
    hint(ID), hint(ID)
    assert second in capsys.readouterr().out


@pytest.mark.parametrize("id", all_exercises())
def test_every_exercise_has_a_worked_solution(id, capsys):
    solution(id)
    shown = capsys.readouterr().out
    assert "def " in shown and "Your code here" not in shown


@pytest.mark.parametrize("id", ["02-sofmax", "2-softmax", "02_softmax", "softmax"])
def test_a_mistyped_id_gets_a_suggestion(id):
    with pytest.raises(HodlError, match='Did you mean "02-softmax"'):
        hint(id)


@pytest.mark.parametrize("folder", ["notebooks", "notebooks/solutions"])
def test_the_number_in_each_heading_finds_its_exercise(folder):
    found = []
    for path in sorted((COURSE / folder).glob("[0-9][0-9]_*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            if heading := re.match(r"### Exercise ([\d.]+): (.*)", "".join(cell["source"])):
                assert find(heading[1]).title == find(float(heading[1])).title == heading[2]
                found.append(find(heading[1]).id)
    assert found == [id for id, exercise in all_exercises().items() if not exercise.retired]


@pytest.mark.parametrize(
    "number", ["2.3", 2.3, "02.3", "Exercise 2.3", " exercise 2.3: Softmax", "2,3", "２。３"]
)
def test_a_number_works_as_the_id_does(number, capsys):
    def shown(id):
        feedback._hints_shown.clear()
        hint(id), solution(id), check(id, lambda scores: scores), progress(2)
        return capsys.readouterr().out

    assert shown(number) == shown("02-softmax")


@pytest.mark.parametrize("id", ["2.9", "2.0", "2.13", 2, "02", "02-top-p", "2.3.1"])
def test_an_unknown_exercise_gets_the_list_of_its_lesson(id):
    with pytest.raises(HodlError, match='2.3 .*"02-softmax"') as error:
        hint(id)
    assert set(re.findall(r'"(\d\d)-', str(error.value))) == {"02"}


@pytest.mark.parametrize("id", ["99.1", "99-softmax", "", "help", None, ["2.3"], misspelt])
def test_nothing_is_suggested_for_what_is_like_no_exercise(id):
    with pytest.raises(HodlError, match="number in its heading") as error:
        hint(id)
    assert "Did you mean" not in str(error.value)


@pytest.mark.parametrize("lesson", ["02", "2", 2, 2.0, "Lesson 2"])
def test_progress_takes_a_lessons_number(lesson, capsys):
    progress(lesson)
    assert capsys.readouterr().out.startswith("Lesson 02: 0 of 6")


@pytest.mark.parametrize("lesson", [99, "", "2.3", None])
def test_progress_refuses_what_is_no_lesson(lesson):
    with pytest.raises(HodlError, match="no lesson"):
        progress(lesson)


def test_text_stays_text_in_html():
    html = Notice("<script>", "`<script>`", "<script>")._repr_html_()
    assert "<script" not in html and html.count("&lt;script&gt;") == 3
