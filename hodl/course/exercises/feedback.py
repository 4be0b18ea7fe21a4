"""What the learner calls: check an answer, get a hint or the solution, see their progress."""

import sys
from collections import Counter
from functools import cache
from typing import Any

from hodl.course import editions
from hodl.course.exercises import pieces, waiting
from hodl.course.exercises.history import History, explain
from hodl.course.exercises.judge import judge
from hodl.course.exercises.registry import Answer, find, find_lesson
from hodl.course.exercises.solutions import find_solution
from hodl.course.notice import BAD, GOOD, NEUTRAL, WARNING, Notice

_CHANGED = "changed since its check"
_MARKS = {"right": "✓", "wrong": "✗", "not attempted": "○", _CHANGED: "○"}
_statuses: dict[str, str] = {}
_checked: dict[str, tuple[set[str], dict[str, str]]] = {}  # Each answer's names, and its code.
_answers: dict[str, Answer] = {}
_hints_shown: Counter[str] = Counter()


def check(id: str | float, answer: Answer) -> None:
    """Try `answer`, a function or a class, on varied inputs, and show what is wrong with it.

    `id` is the exercise's id, or the number in its heading, such as "2.3". In a notebook, a
    function whose `def` has been renamed or deleted is not tried, and a right piece of the
    Transformer is kept in my_transformer.py.
    """
    exercise = find(id)
    id = exercise.id
    if history := _history():
        names = history.names_of(id, answer)
        _checked[id] = names, history.code_of(names)
        if problem := history.problem(names):
            _statuses[id] = "wrong"
            _show(Notice("✗ Not yet", problem, colour=BAD))
            return
    verdict = judge(exercise, answer)
    _statuses[id], _answers[id] = verdict.status, answer
    lesson = find_lesson(id[:2])
    if verdict.status == "right":
        done = sum(_status(other) == "right" for other in lesson)
        text = f"{done} of {len(lesson)} done in this lesson."
        if verdict.message:
            text += f"\n{verdict.message}"
        if exercise.kept and history:
            text += "\n" + pieces.keep(id, answer, history.ran, history.shell.user_ns)
        _show(Notice("✓ Right", text, colour=GOOD))
    elif verdict.status == "wrong":
        text = f'{verdict.message}\nFor a hint, run `hint("{id}")`.'
        _show(Notice("✗ Not yet", text, verdict.details, BAD))
    else:
        last = "" if editions.IS_HOMEWORK else f', or as a last resort `solution("{id}")`'
        text = (
            "Replace the `...` with your code, and run the cell again.\n"
            f'Stuck? Run `hint("{id}")`{last}.'
        )
        _show(Notice("○ Not attempted", text))


def use(id: str | float) -> Answer:
    """Return an exercise's function or class, and show one line that says whose it is.

    It is this notebook's answer if that is right, or else the one in my_transformer.py if that
    is right, or else the reference: the lesson's worked solution.
    """
    choice = pieces.choose(find(id).id, lambda other: (_status(other), _answers.get(other)))
    colours = {"yours": GOOD, "reference": NEUTRAL, "problem": WARNING}
    _show(Notice(choice.line, colour=colours[choice.kind]))
    return choice.answer


def hint(id: str | float) -> None:
    """Show the hints so far, and one more each time. `id` may be a number, such as "2.3"."""
    exercise = find(id)
    id, hints = exercise.id, exercise.hints
    shown = _hints_shown[id] = min(_hints_shown[id] + 1, len(hints))
    lines = [f"{number}. {text}" for number, text in enumerate(hints[:shown], start=1)]
    last = "That was the last hint."
    last += "" if editions.IS_HOMEWORK else f' `solution("{id}")` shows a worked answer.'
    lines.append(last if shown == len(hints) else "Run this again for the next hint.")
    _show(Notice(f"Hint {shown} of {len(hints)}", "\n".join(lines)))


def solution(id: str | float) -> None:
    """Show the worked solution from the solution notebook. `id` may be a number, such as "2.3"."""
    exercise = find(id)
    if editions.IS_HOMEWORK:
        text = f'Try `hint("{exercise.id}")`, or ask your teacher.'
        return _show(Notice("This is homework, so it has no worked solutions", text))
    worked = find_solution(exercise.id)
    _show(Notice(f"Solution: {exercise.title}", worked.why, worked.code))


def progress(lesson: str | int) -> None:
    """Show which exercises of a lesson, such as "02", were right and have not changed since."""
    ids = find_lesson(lesson)
    statuses = [_status(id) for id in ids]
    lines = [
        f"{_MARKS[status]} {find(id).title}{' (optional)' * _is_optional(id)}: {status}"
        for id, status in zip(ids, statuses, strict=True)
    ]
    done = statuses.count("right")
    title = f"Lesson {ids[0][:2]}: {done} of {len(ids)} exercises right"
    _show(Notice(title, "\n".join(lines), colour=GOOD if done == len(ids) else NEUTRAL))


def _is_optional(id: str) -> bool:
    return find(id).optional and editions.in_use() > 1  # The first edition has no such mark.


def _status(id: str) -> str:
    status = _statuses.get(id, "not attempted")
    if status == "right" and id in _checked and (history := _history()):
        names, then = _checked[id]
        now = history.code_of(names)
        if history.problem(names) or any(
            now.get(name, code) != code for name, code in then.items()
        ):
            return _CHANGED
    return status


def _history() -> History | None:
    """Return the history of the notebook that is running, or None in plain Python."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _watch(shell) if shell else None


@cache
def _watch(shell: Any) -> History:
    history = History(shell)
    shell.events.register("pre_run_cell", history.start_cell)
    shell.events.register("post_run_cell", history.end_cell)
    shell.events.register("post_run_cell", _explain_name_error)
    if editions.IS_HOMEWORK:
        waiting.watch(shell)
    return history


def _explain_name_error(result: Any) -> None:
    """Help when the answer's name was never defined, so that `check` was not even called."""
    error = getattr(result, "error_in_exec", None)
    if not (isinstance(error, NameError) and error.name and (history := _history())):
        return
    for id, names in history.cell.checks.items():
        if error.name in names:
            _statuses[id] = "wrong"
            _show(Notice("✗ Not yet", explain(error.name, history.cell), colour=BAD))


def _show(notice: Notice) -> None:
    from IPython.display import display  # Slow to import, and grading has no use for it.

    display(notice)


_history()  # From the lesson's imports on, so that every answer's cell is seen.
