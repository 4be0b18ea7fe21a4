"""A page of feedback for each student, which needs no other file."""

import re
from html import escape
from pathlib import Path

from hodl._io.files import atomic_write
from hodl.course.exercises.registry import find
from hodl.course.grading.marks import Marks
from hodl.course.grading.standing import Standing
from hodl.course.grading.tables import tidy
from hodl.course.notice import BAD, GOOD, NEUTRAL, WARNING, Notice

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Feedback for {name}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
body {{ overflow-wrap: anywhere }}
body > div {{ margin: .6em 0 }}
pre {{ overflow-x: auto; font-size: 14px }}
</style>
<h1>Feedback for <bdi>{name}</bdi></h1>
<p><b>{points} of {possible} points</b></p>
{body}
</html>
"""


def page_names(everyone: list[Standing]) -> list[str]:
    """Return a file name for each student. They are safe, and differ even where case does not."""
    names: list[str] = []
    for standing in everyone:
        words = re.findall(r"[^\W_]+", standing.name)
        words += re.findall(r"[^\W_]+", standing.id) if standing.id != standing.name else []
        stem = "_".join(words)[:60] or "student"
        name, number = f"{stem}_feedback.html", 1
        while name.casefold() in map(str.casefold, names):
            number += 1
            name = f"{stem}_{number}_feedback.html"
        names.append(name)
    return names


def write_page(
    path: Path, standing: Standing, possible: dict[str, float], weights: dict[str, float]
) -> None:
    """Write each exercise's verdict and diagnosis. `possible` has each lesson's points."""
    parts = [Notice(text, colour=WARNING)._repr_html_() for text in standing.remarks(possible)]
    for lesson in possible:
        if marks := standing.counted(lesson):
            title = f"Lesson {lesson[:2]}: {marks.passed} of {marks.total} exercises right"
            parts += [f"<h2>{title}</h2>", f"<p>From <code>{escape(marks.file)}</code></p>"]
            parts += [_verdict(marks, id, weights.get(id, 1)) for id in marks.exercises]
    page = _PAGE.format(
        name=escape(standing.name),
        points=tidy(standing.points(possible)),
        possible=tidy(sum(possible.values())),
        body="\n".join(parts),
    )
    with atomic_write(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _verdict(marks: Marks, id: str, weight: float) -> str:
    is_right = marks.exercises[id]
    title = f"{find(id).title} ({id}): {tidy(weight * is_right)} of {tidy(weight)}"
    if is_right:
        return Notice(f"✓ {title}", colour=GOOD)._repr_html_()
    sign, colour = ("○", NEUTRAL) if marks.notes[id] == "Not attempted." else ("✗", BAD)
    return Notice(
        f"{sign} {title}", marks.notes[id], marks.details.get(id, ""), colour
    )._repr_html_()
