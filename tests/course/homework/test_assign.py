"""The folder that students get: what is in it, and how its notebooks run."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from hodl._io.files import COURSE
from hodl.cli.assign import assign
from hodl.course.exercises.added import read_checks
from hodl.course.exercises.judge import Verdict, judge
from hodl.course.exercises.registry import all_exercises, find
from hodl.course.exercises.solutions import find_solution
from hodl.course.exercises.solutions import run as run_code
from hodl.course.grading.lessons import all_lessons
from hodl.course.homework import notebooks
from hodl.course.homework.folder import write_homework
from hodl.errors import HodlError
from tools.lesson_source import render, sources

EXAMPLE = COURSE / "docs/examples/my_checks.py"
NAMES = [lesson.name for lesson in all_lessons()]
SPREAD = """\
def spread(weights):
    return np.prod(weights**-weights, axis=1)
check("2.7", spread)"""


def run(path, solved, *more):
    """Run a student's notebook with these exercises solved, and return what it shows."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if (id := cell.metadata.get("exercise")) in solved:
            cell.source = f'{find_solution(id).code}\ncheck("{id}", {find_solution(id).name})'
    notebook.cells += map(nbformat.v4.new_code_cell, more)
    settings = os.environ | {"HODL_QUICK": "1", "HODL_OFFLINE": "1", "HODL_STRICT": "0"}
    NotebookClient(notebook, timeout=900).execute(cwd=str(path.parent), env=settings)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("source", sources(), ids=lambda source: source.stem)
def test_a_student_gets_the_learners_code(source):
    given = nbformat.reads(notebooks.student_notebook(source.stem, NAMES), as_version=4)
    nbformat.validate(given)
    del given.cells[1]  # The note on homework.
    learners = render(source, solved=False, repository="")
    assert [(c.source, c.metadata, c.get("outputs")) for c in given.cells] == [
        (c.source, c.metadata, c.get("outputs")) for c in learners.cells
    ]


@pytest.mark.parametrize("lessons", [NAMES, ["07_slot_filling_on_atis", "19_search_then_answer"]])
def test_no_file_holds_a_solution(lessons, tmp_path):
    write_homework(lessons, tmp_path)
    files = {p.relative_to(tmp_path).as_posix(): p for p in tmp_path.rglob("*") if p.is_file()}
    with zipfile.ZipFile(files.pop("for-colab.zip")) as archive:
        inside = {name for name in archive.namelist() if not name.endswith("/")}
        assert inside == {f"homework/{name}" for name in files}
    text = "".join(path.read_text("utf-8") for path in files.values())
    for worked in map(find_solution, all_exercises()):
        for secret in (worked.code, worked.why):
            assert secret not in text and json.dumps(secret)[1:-1] not in text, worked.id
    assert ("hodl/course/exercises/lesson08.py" in files) == (lessons == NAMES)
    listed = json.loads(files["data/homework.json"].read_bytes())
    codes = [cell["metadata"]["solution"]["code"] for name in lessons for cell in listed[name]]
    assert codes and not any(codes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "id", sorted({id for name in NAMES for id in notebooks.needed_from_elsewhere([name])})
)
def test_a_stand_in_passes_its_check(id):
    text = (COURSE / "hodl/course/homework/stand_ins.py").read_text("utf-8")
    stand_in = run_code(text, "<stand-ins>", {"__name__": "homework"})[find_solution(id).name]
    assert judge(find(id), stand_in) == Verdict("right")


@pytest.mark.slow
def test_code_waits_for_its_exercise_and_the_rest_runs(tmp_path, own_exercises):
    (path,) = write_homework([NAMES[2]], tmp_path, checks=read_checks(EXAMPLE))
    late = f"{find_solution('02-softmax').code}\ncheck('02-softmax', softmax)"
    shown = run(
        path,
        ["02-weighted-average", "02-nearby-attention"],
        "import hodl; print(hodl.__file__); solution('2.3'); hint('2.7')",
        "early = softmax(np.ones((1, 2)))\nprint('the rest', 1 + 1)",
        "seen = []\ndef note(row):\n    seen.append(row)\nlater = [note]",
        "later[0](early)",
        "print('too early', seen[0])",
        SPREAD,
        late,
        "softmax = use('02-softmax')",
        "early = softmax(np.ones((1, 2)))\nprint('at last', early)",
    )
    assert str(tmp_path) in shown and "no worked solutions" in shown and "on paper" in shown
    assert "Waiting for exercise 2.3" in shown and "the rest 2" in shown
    assert "too early" not in shown and "at last [[0.5 0.5]]" in shown
    assert shown.count("✓ Right") == 3 and "3 of 7 done" in shown and "✗" not in shown


@pytest.mark.slow
def test_a_lesson_runs_to_its_end_on_stand_ins(tmp_path):
    (path,) = write_homework([NAMES[4]], tmp_path)
    shown = run(path, all_lessons()[4].functions)
    assert "Using the course's attention" in shown and "6 of 6 exercises right" in shown
    assert "Waiting" not in shown


@pytest.mark.slow
def test_the_upload_for_colab_installs(tmp_path):
    write_homework([NAMES[1]], tmp_path / "week")
    install = "-m pip install --no-index --no-deps --no-build-isolation --target there"
    archive = tmp_path / "week/for-colab.zip"
    subprocess.run([sys.executable, *install.split(), archive], cwd=tmp_path, check=True)
    code = "from hodl.course.exercises import *; hint('1.1'); solution('1.1')"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path / "there", capture_output=True, text=True
    )
    assert "Hint 1" in done.stdout and "no worked solutions" in done.stdout
    marking = [sys.executable, "-m", "hodl", "grade", "."]
    done = subprocess.run(marking, cwd=tmp_path / "there", capture_output=True, text=True)
    assert done.returncode == 2 and "need the whole course" in done.stderr


def test_nothing_is_replaced_unasked(tmp_path, capsys):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(HodlError, match="not empty"):
        assign(["2"], tmp_path)
    with pytest.raises(HodlError, match="no lesson '20'"):
        assign(["2", "20"], tmp_path / "new")
    with pytest.raises(HodlError, match="copy of the course"):
        assign(["2"], COURSE, force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
    assign(["notebooks/07_slot_filling_on_atis.ipynb", "3,03"], tmp_path, force=True)
    printed, said = capsys.readouterr()
    assert len(printed.splitlines()) == 2 and "stand-ins for 04-multi-head-layer, 05" in said
    assert (tmp_path / "mine.txt").read_text() == "mine"


def test_an_edited_solution_notebook_is_not_trusted(tmp_path, monkeypatch):
    shutil.copytree(COURSE / "notebooks/solutions", tmp_path / "notebooks/solutions")
    path = tmp_path / f"notebooks/solutions/{NAMES[1]}.ipynb"
    path.write_text(path.read_text("utf-8").replace("Why it works", "My note"), "utf-8")
    monkeypatch.setattr(notebooks, "COURSE", tmp_path)
    with pytest.raises(HodlError, match="has been edited"):
        notebooks.student_notebook(NAMES[1], NAMES)


def test_the_docs_show_the_example_as_it_is():
    code = EXAMPLE.read_text("utf-8").split('"""\n\n', 1)[1]
    assert f"```py\n{code}```" in (COURSE / "docs/homework.md").read_text("utf-8")


@pytest.mark.parametrize(
    "old, new, says",
    [
        ("02-spread", "02-softmax", "already an exercise"),
        ("02-spread", "spread", "must be a lesson"),
        ("02-spread", "77-spread", "lesson 77"),
        ("def spread(weights):", "spread weights", "needs a `task`, and a `starter`"),
        ("import numpy as np", "import nmpy as np", "Line 5: ModuleNotFoundError"),
        ("minutes=10,", "minutes=10", "is not Python"),
        ("without=", "kept=", "cannot be `kept`"),
    ],
)
def test_a_faulty_checks_file_adds_nothing(old, new, says, tmp_path, own_exercises):
    before = dict(all_exercises())
    (tmp_path / "checks.py").write_text(EXAMPLE.read_text("utf-8").replace(old, new))
    with pytest.raises(HodlError, match=f"checks.py: .*{says}"):
        read_checks(tmp_path / "checks.py")
    assert all_exercises() == before
