"""`hodl assign`."""

from pathlib import Path
from typing import Annotated

import typer

from hodl.cli.render import notify


def assign(
    lessons: Annotated[
        list[str], typer.Argument(metavar="LESSON...", help="The lessons, such as 02 03.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to make.")],
    checks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A Python file with exercises of your own.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files in DIR.")] = False,
) -> None:
    """Make a folder for students, with checks and hints but no worked solutions."""
    from hodl.course.exercises.added import read_checks
    from hodl.course.exercises.registry import all_exercises
    from hodl.course.grading.lessons import named_lessons

    names = named_lessons(lessons)  # First, as it explains why homework cannot set homework.
    from hodl.course.homework.folder import write_homework
    from hodl.course.homework.notebooks import needed_from_elsewhere

    text = read_checks(checks) if checks else ""
    for notebook in write_homework(names, out, checks=text, force=force):
        print(notebook)
    if checks:
        notify(f"Students can read {checks.name}: all of it is in the folder.")
    for id, exercise in all_exercises().items():
        if exercise.starter and not any(name[:2] == id[:2] for name in names):
            notify(f"{id} is in no notebook, as lesson {id[:2]} is not among these.")
    if earlier := needed_from_elsewhere(names):
        notify(f"These lessons build on others. The folder has stand-ins for {', '.join(earlier)}.")
    notify(f"Hand out {out}. Its README.md tells students how to start.")
