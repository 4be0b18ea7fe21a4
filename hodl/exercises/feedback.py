"""What the learner calls: check an answer, get a hint or the solution, see their progress."""

import json
from collections import Counter

from hodl.errors import HodlError
from hodl.exercises.judge import judge
from hodl.exercises.registry import Answer, all_exercises, find
from hodl.files import COURSE
from hodl.notice import BAD, GOOD, NEUTRAL, Notice

_MARKS = {"right": "✓", "wrong": "✗", "not attempted": "○"}
_statuses: dict[str, str] = {}
_hints_shown: Counter[str] = Counter()


def check(id: str, answer: Answer) -> None:
    """Try the function `answer` on varied inputs, and show what is wrong with it, if anything."""
    verdict = judge(find(id), answer)
    _statuses[id] = verdict.status
    lesson = _ids(id[:2])
    if verdict.status == "right":
        done = sum(_statuses.get(other) == "right" for other in lesson)
        _show(Notice("✓ Right", f"{done} of {len(lesson)} done in this lesson.", colour=GOOD))
    elif verdict.status == "wrong":
        text = f'{verdict.message}\nFor a nudge, run `hint("{id}")`.'
        _show(Notice("✗ Not yet", text, verdict.details, BAD))
    else:
        text = (
            "Replace the `...` with your code, and run the cell again.\n"
            f'Stuck? Run `hint("{id}")`, or as a last resort `solution("{id}")`.'
        )
        _show(Notice("○ Not attempted", text))


def hint(id: str) -> None:
    """Show the hints so far, and one more each time it is called."""
    hints = find(id).hints
    shown = _hints_shown[id] = min(_hints_shown[id] + 1, len(hints))
    lines = [f"{number}. {text}" for number, text in enumerate(hints[:shown], start=1)]
    last = f'That was the last hint. `solution("{id}")` shows a worked answer.'
    lines.append(last if shown == len(hints) else "Run this again for the next hint.")
    _show(Notice(f"Hint {shown} of {len(hints)}", "\n".join(lines)))


def solution(id: str) -> None:
    """Show the worked solution, which is read from the lesson's solution notebook."""
    title = find(id).title
    for path in (COURSE / "notebooks" / "solutions").glob(f"{id[:2]}_*.ipynb"):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            if cell["metadata"].get("exercise") == id and "solution" in cell["metadata"]:
                worked = cell["metadata"]["solution"]
                _show(Notice(f"Solution: {title}", worked["why"], worked["code"]))
                return
    raise HodlError(f"The solution notebook of lesson {id[:2]} is missing from this installation.")


def progress(lesson: str | int) -> None:
    """Show which exercises of a lesson, such as "02", were right when last checked."""
    ids = _ids(f"{lesson:0>2}")
    if not ids:
        raise HodlError(f'There is no lesson {lesson!r}. Give its number, as in progress("02").')
    statuses = [_statuses.get(id, "not attempted") for id in ids]
    lines = [
        f"{_MARKS[status]} {find(id).title}: {status}"
        for id, status in zip(ids, statuses, strict=True)
    ]
    done = statuses.count("right")
    title = f"Lesson {lesson:0>2}: {done} of {len(ids)} exercises right"
    _show(Notice(title, "\n".join(lines), colour=GOOD if done == len(ids) else NEUTRAL))


def _ids(lesson: str) -> list[str]:
    return [id for id in all_exercises() if id.startswith(f"{lesson}-")]


def _show(notice: Notice) -> None:
    from IPython.display import display  # Slow to import, and grading has no use for it.

    display(notice)
