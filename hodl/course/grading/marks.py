"""A notebook's marks, those of a whole class, and their table."""

import os
import queue
import re
from collections.abc import Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import psutil

from hodl.course import editions
from hodl.course.exercises.judge import Verdict
from hodl.course.exercises.registry import all_exercises
from hodl.course.grading.answers import Program, find_answers
from hodl.course.grading.inbox import Submission
from hodl.course.grading.launcher import CAN_COPY, Launch, WarmLauncher, launch_anew
from hodl.course.grading.lessons import recognize
from hodl.course.grading.process import MEMORY_GB, Setting, run_programs
from hodl.course.grading.submissions import read_cells
from hodl.course.grading.tables import write_table
from hodl.errors import HodlError

_WORTH_WARMING = 3  # Notebooks for each core. Fewer may be done before Keras has started.


@dataclass(frozen=True)
class Marks:
    """One notebook's result. `notes` says why each mark was lost, and `error` why all were."""

    file: str
    lesson: str | None = None
    passed: int = 0
    total: int = 0
    exercises: dict[str, bool] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    student: str = ""
    student_id: str = ""
    points: float = 0  # `passed` and `total`, with each exercise's weight.
    possible: float = 0
    details: dict[str, str] = field(default_factory=dict)  # The values behind a note.
    unknown: list[str] = field(default_factory=list)  # Exercises that it checks, and we have not.

    @property
    def share(self) -> float:
        """The points, as a part of those possible."""
        return self.points / self.possible if self.possible else 0


def grade(
    path: Path,
    *,
    name: str | None = None,
    seconds: float = 5,
    weights: Mapping[str, float] | None = None,
    setting: Setting | None = None,
) -> Marks:
    """Mark a notebook, with `seconds` for each answer. This runs its code, and is no sandbox."""
    name = name or path.name
    try:
        cells = read_cells(path)
        lesson = recognize(cells)
        with editions.reading(lesson.edition):
            answers = find_answers(cells, lesson)
            programs = {id: each for id, each in answers.items() if isinstance(each, Program)}
            ran = run_programs(programs, seconds, setting=setting)
    except (HodlError, OSError) as error:
        return Marks(name, error=str(error))
    verdicts = {id: each if isinstance(each, Verdict) else ran[id] for id, each in answers.items()}
    right = {id: verdict.status == "right" for id, verdict in verdicts.items()}
    lost = {id: verdict for id, verdict in verdicts.items() if not right[id]}
    worth = {id: (weights or {}).get(id, 1) for id in right}
    checked = re.findall(r'^check\("(\d\d-[\w-]+)"', "\n".join(c.source for c in cells), re.M)
    return Marks(
        name,
        lesson.name,
        sum(right.values()),
        len(right),
        right,
        {id: _one_line(each.message) or "Not attempted." for id, each in lost.items()},
        points=sum(worth[id] for id in right if right[id]),
        possible=sum(worth.values()),
        details={id: each.details[:4000] for id, each in lost.items() if each.details},
        unknown=sorted(set(checked) - set(all_exercises())),
    )


def grade_all(
    submissions: list[Submission],
    *,
    seconds: float = 5,
    weights: Mapping[str, float] | None = None,
    checks: str = "",
    jobs: int | None = None,
) -> Generator[Marks, None, None]:
    """Yield the marks in order. `jobs` notebooks run at once: by default, one on each core."""
    jobs = min(jobs or _room(), len(submissions))
    is_warm = CAN_COPY and len(submissions) >= _WORTH_WARMING * jobs
    warm = [WarmLauncher() for _ in range(jobs * is_warm)]
    free: queue.SimpleQueue[Launch] = queue.SimpleQueue()
    for place in range(jobs):
        free.put(warm[place] if warm else launch_anew)
    is_over = False

    def run(folder: Path, *limits: float) -> str:
        launch = free.get()
        try:
            if is_over:  # After Ctrl+C, a notebook must not start another worker.
                raise HodlError("Grading was stopped.")
            return launch(folder, *limits)
        finally:
            free.put(launch)

    def mark(each: Submission) -> Marks:
        if isinstance(each.content, HodlError):
            return Marks(each.name, error=str(each.content))
        setting = Setting(checks, each.own_file, launch=run)
        try:
            return grade(
                each.content, name=each.name, seconds=seconds, weights=weights, setting=setting
            )
        except Exception as error:  # Whatever one notebook does, the others get their marks.
            return Marks(each.name, error=f"It could not be marked: {error!r:.300}")

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(mark, submissions)
        finally:
            is_over = True
            pool.shutdown(wait=False, cancel_futures=True)
            for launcher in warm:
                launcher.close()


def write_csv(results: list[Marks], file: TextIO, *, in_full: bool = False) -> None:
    """Write a row for each notebook, with 1 or 0 for each exercise of its own lesson.

    `in_full` adds the student, and the weighted points.
    """
    by_lesson = sorted(results, key=lambda marks: marks.lesson or "")
    ids = list(dict.fromkeys(id for marks in by_lesson for id in marks.exercises))
    more = ["student", "student_id", "points", "possible"] if in_full else []
    rows: list[list[str | float]] = [["file", "lesson", "passed", "total", *more, *ids, "notes"]]
    for marks in results:
        start = marks.file, marks.lesson or "", marks.passed, marks.total
        each = [int(marks.exercises[id]) if id in marks.exercises else "" for id in ids]
        notes = marks.error or " | ".join(f"{id}: {note}" for id, note in marks.notes.items())
        rows.append([*start, *(getattr(marks, name) for name in more), *each, notes])
    write_table(rows, file)


def _one_line(message: str) -> str:
    """Python's errors end in no full stop, and the cause follows them on the next line."""
    return " ".join(re.sub(r"(?<=[\w'\")])\n(?=[A-Z`])", ". ", message).split())[:800]


def _room() -> int:
    """Return how many notebooks this machine can run at once without slowing any of them."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    cores = len(allowed) if allowed else os.cpu_count() or 1
    return max(1, min(cores, 8, int(psutil.virtual_memory().total / (MEMORY_GB * 1e9))))
