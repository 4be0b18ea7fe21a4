"""Every check, tried with its solution, its stub, a pasted constant and plausible wrong answers.

The wrong answers are in wrong_answers/NN.toml, as edits of the solution.
"""

import inspect
import tomllib
from functools import cache
from pathlib import Path

import pytest

from hodl.course import editions
from hodl.course.exercises import reference_answer
from hodl.course.exercises.judge import judge
from hodl.course.exercises.registry import all_exercises, numbered
from hodl.course.exercises.solutions import find_solution
from tools.lesson_source import render, sources

EXERCISES = all_exercises()
CURRENT = [id for id, exercise in EXERCISES.items() if not exercise.retired]


@cache
def wrong_answers(lesson):
    path = Path(__file__).with_name("wrong_answers") / f"{lesson}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def exercise_cells(lesson, solved=True):
    source = next(source for source in sources() if source.stem.startswith(lesson))
    cells = render(source, solved=solved).cells
    return {cell.metadata.exercise: cell for cell in cells if "exercise" in cell.metadata}


def first_edition_imports(lesson):
    [cells] = editions.lessons(1, lesson).values()
    return next(cell["source"] for cell in cells if "imports" in cell["metadata"].get("tags", []))


def define(id, old="", new="", solved=True):
    """Run an exercise's code with only what it may count on: imports and earlier pieces."""
    if EXERCISES[id].retired:
        name, code = find_solution(id).name, find_solution(id).code
        preamble, pieces = first_edition_imports(id[:2]), {}
    else:
        about = exercise_cells(id[:2])[id].metadata
        name, preamble, pieces = about.function, about.solution.preamble, about.solution.pieces
        code = exercise_cells(id[:2], solved)[id].source.rpartition("\ncheck(")[0]
        preamble = f"import keras\nimport numpy as np\nimport hodl\n{preamble}"
    assert old in code
    namespace = {local: reference_answer(other) for local, other in pieces.items()}
    namespace["__name__"] = "__main__"
    exec(f"{preamble}\n{code.replace(old, new)}", namespace)
    return namespace[name]


@pytest.mark.parametrize("lesson", [source.stem[:2] for source in sources()])
def test_lessons_checks_and_wrong_answers_list_the_same_exercises(lesson):
    assert list(exercise_cells(lesson)) == list(numbered(int(lesson)).values())
    assert set(wrong_answers(lesson)) == {id for id in EXERCISES if id.startswith(lesson)}


@pytest.mark.parametrize("id", EXERCISES)
def test_the_solution_is_right(id):
    verdict = judge(EXERCISES[id], define(id))
    assert (verdict.status, verdict.message) == ("right", ""), verdict


@pytest.mark.parametrize("id", CURRENT)
def test_the_stub_is_not_attempted(id):
    assert judge(EXERCISES[id], define(id, solved=False)).status == "not attempted"


@pytest.mark.parametrize("id", EXERCISES)
def test_a_pasted_constant_fails(id):
    solution, results = define(id), []

    def constant(*args, **kwargs):
        if not results:
            results.append(solution(*args, **kwargs))
        return results[0]

    assert judge(EXERCISES[id], constant).status == "wrong"


@pytest.mark.parametrize(
    "id", [pytest.param(id, marks=[pytest.mark.slow] * e.slow) for id, e in EXERCISES.items()]
)
def test_each_wrong_answer_gets_its_own_diagnosis(id):
    messages = []
    for wrong in wrong_answers(id[:2])[id]:
        verdict = judge(EXERCISES[id], define(id, wrong["old"], wrong["new"]))
        assert verdict.status == "wrong", wrong
        assert wrong["says"] in verdict.message
        assert not verdict.message.startswith(("Your code raised", "Your result is not the"))
        messages.append(verdict.message)
    assert len(set(messages)) == len(messages) >= (5 if inspect.isclass(define(id)) else 2)


@pytest.mark.slow
def test_a_layer_that_holds_itself_does_not_spoil_the_next_check():
    bias = 'self.add_weight(shape=(vocab_size,), initializer="zeros")'
    assert judge(EXERCISES["13-mlm-head"], define("13-mlm-head", bias, "self")).status == "wrong"
    assert judge(EXERCISES["13-piece-tagger"], define("13-piece-tagger")).status == "right"


@pytest.mark.parametrize("id", EXERCISES)
def test_hints_come_in_steps(id):
    assert len(EXERCISES[id].hints) >= 2
