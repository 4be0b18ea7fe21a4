"""The time that `hodl grade` takes for a class of 200, against a command for each notebook."""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from hodl.course.exercises.own_file import FILE
from tools.benchmarks.report import measure, print_table
from tools.build import solved_file
from tools.lesson_source import ROOT, notebook_path, sources

STUDENTS = 200
LIMIT_SECONDS = 600
SLOWEST = "08"


def run(path: Path) -> tuple[float, float, list[dict]]:
    """Grade with one command. Return its seconds, its peak GB and the marks."""
    with tempfile.TemporaryFile() as output:
        command = [sys.executable, "-m", "hodl", "grade", str(path), "--json"]
        seconds, peak = measure(command, cwd=ROOT, stdout=output, stderr=subprocess.DEVNULL)
        output.seek(0)
        return seconds, peak, [json.loads(line) for line in output]


def main() -> None:
    """Grade classes that have solved everything, which takes longest, and print the table."""
    solved = {source.stem[:2]: notebook_path(source, solved=True) for source in sources()}
    alone = {number: run(path)[0] for number, path in solved.items()}
    own_file = solved_file(["03-attention", "04-multi-head-layer", "06-encoder-block"])
    classes = {"Every lesson, ten times": list(solved), f"Lesson {SLOWEST}": [SLOWEST]}
    rows = []
    for name, lessons in classes.items():
        handed_in = [lessons[student % len(lessons)] for student in range(STUDENTS)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "submissions.zip"
            with zipfile.ZipFile(path, "w") as archive:
                for student, number in enumerate(handed_in):
                    archive.write(solved[number], f"student_{student}_1_homework.ipynb")
                    archive.writestr(f"student_{student}_2_{FILE}", own_file)
            seconds, peak, marks = run(path)
        in_turn = sum(alone[number] for number in handed_in)
        rows.append(
            {
                f"{STUDENTS} notebooks": name,
                "Full marks": sum(0 < each["passed"] == each["total"] for each in marks),
                "Seconds": f"{seconds:.0f}",
                "Against a command for each": f"{seconds / in_turn:.2f}",
                "Peak GB": f"{peak:.1f}",
                f"Under {LIMIT_SECONDS} s": "yes" if seconds < LIMIT_SECONDS else "NO",
            }
        )
    print_table("Grading a class", rows)
    each = [{"Lesson": number, "Seconds": f"{alone[number]:.1f}"} for number in alone]
    print_table("Grading one notebook", each)
