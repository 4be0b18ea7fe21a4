"""A whole class, from the .zip to the gradebook."""

import csv
import json
import subprocess
import sys
import zipfile

import pytest

from hodl._io.files import COURSE
from hodl.course.exercises.solutions import find_solution
from hodl.course.grading import launcher
from hodl.course.grading.marks import grade
from hodl.course.grading.process import Setting

pytestmark = pytest.mark.slow
SPREAD = """
def spread(weights):
    return np.exp({sign}np.sum(weights * np.log(np.where(weights > 0, weights, 1)), axis=1))
"""
CLOCK = "10-clock-time", "def clock_time(hour, minute, half):\n    "


def run(folder, *arguments):
    command = [sys.executable, "-m", "hodl", "grade", *map(str, arguments), "--timeout", "60"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_from_the_zip_to_the_gradebook(submission, tmp_path):
    softmax = "02-softmax", "def softmax(scores):\n    import os; os.abort()"
    files = {
        "leeann_1_10_hw.ipynb": submission("02", True).add(SPREAD.format(sign="-")),
        "raybob_LATE_2_11_hw.ipynb": submission("02", True).add(SPREAD.format(sign="")),
        "foxcy_3_12_hw.ipynb": submission("02").answer(*softmax),
        "gone_9_13_hw.ipynb": submission("02"),
    }
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        for name, notebook in files.items():
            archive.write(notebook.save(), name)
        archive.writestr("kimdee_4_14_hw.pdf", "")
    names = ["Lee, Ann", "Ray, Bob", "Fox, Cy", "Kim, Dee", "Ito, Eve"]
    lines = [f'"{name}",{id},A' for id, name in enumerate(names, start=1)]
    (tmp_path / "class.csv").write_text("\n".join(["Student,ID,Section", *lines]))
    (tmp_path / "weights.csv").write_text("02-spread,4")
    arguments = "submissions.zip --roster class.csv --weights weights.csv --feedback pages --json"
    arguments = [*arguments.split(), "--checks", COURSE / "docs/examples/my_checks.py"]

    done = run(tmp_path, *arguments, "--out", "marks.csv")
    assert done.returncode == 0 and "[4/4]" in done.stderr
    assert "gone is not on the roster" in done.stderr and "Kim, Dee; Ito, Eve" in done.stderr
    points = {each["student"]: each["points"] for each in map(json.loads, done.stdout.splitlines())}
    assert points == dict(zip([*names, "gone"], [10, 6, 0, 0, 0, 0], strict=True))
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as table:
        assert [row[-1] for row in csv.reader(table)] == ["hodl 02", "10", "10", "6", "0", "0", "0"]
    pages = {page.name: page.read_text("utf-8") for page in (tmp_path / "pages").iterdir()}
    assert len(pages) == 6 and "minus sign" in pages["Ray_Bob_2_feedback.html"]
    assert "only kimdee_4_14_hw.pdf" in pages["Kim_Dee_4_feedback.html"]
    assert "ended Python" in pages["Fox_Cy_3_feedback.html"]

    for more, says in [([], "--force"), (["--out", "class.csv", "--force"], "command reads")]:
        again = run(tmp_path, *arguments, *more)
        assert again.returncode == 2 and says in again.stderr and not again.stdout


def test_an_exercise_from_a_forgotten_file_is_named(submission, tmp_path):
    path = submission("01").add('check("01-mine", mine)').save()
    assert "Not marked: 01-mine. Is --checks missing?" in run(tmp_path, path).stderr


def test_an_answer_may_count_on_the_students_own_file(submission, tmp_path):
    own = tmp_path / "theirs.py"
    worked = find_solution("03-attention")
    own.write_text(f"{worked.preamble}\n{worked.code}\nattention.extra = NOON = 12\n")
    body = 'return (hour % NOON + attention.extra * (half == "pm")) * 100 + minute'
    notebook = submission("10").answer(CLOCK[0], CLOCK[1] + body)
    notebook.add('from my_transformer import NOON\nattention = use("03-attention")', at=3)
    assert grade(notebook.save(), seconds=60, setting=Setting(own_file=own)).passed == 1
    assert grade(notebook.save(), seconds=60).passed == 0


@pytest.mark.skipif(not launcher.CAN_COPY, reason="Only Linux has warm workers.")
def test_warm_workers_start_clean_and_outlast_anything(submission):
    warm = launcher.WarmLauncher()

    def marks(notebook, seconds=60):
        return grade(notebook.save(), seconds=seconds, setting=Setting(launch=warm))

    def answering(body):
        return submission("10", solved=True).answer(CLOCK[0], CLOCK[1] + body)

    try:
        for body, seconds, says in [
            ("while True: pass", 2, "endless loop"),
            ("import numpy; numpy.exp = None; return -1", 60, ""),
            ("import os; os.kill(os.getppid(), 9); os._exit(0)", 60, "ended the process"),
        ]:
            result = marks(answering(body), seconds)
            assert list(result.notes) == [CLOCK[0]] and says in result.notes[CLOCK[0]]
            if not says:
                assert marks(submission("05", solved=True)).notes == {}
    finally:
        warm.close()
