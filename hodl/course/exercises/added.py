"""An instructor's own exercises, from the file that `--checks` names."""

import ast
import re
import traceback
from functools import cache
from pathlib import Path

from hodl._io.text import decode
from hodl.course import editions
from hodl.course.exercises import registry
from hodl.course.exercises.registry import Exercise, all_exercises
from hodl.course.exercises.solutions import run
from hodl.errors import HodlError


def read_checks(path: Path) -> str:
    """Add the file's exercises to the course's, and return its text. This runs the file."""
    text = re.sub(r"\r\n?", "\n", decode(path.read_bytes()).text)
    try:
        add_exercises(text)
    except HodlError as error:
        raise HodlError(f"{path}: {error}") from None
    return text


@cache
def add_exercises(text: str) -> None:
    """Run the text of a checks file. If anything in it is wrong, nothing is added."""
    before = all_exercises()
    try:
        _run(text)
        new = [each for id, each in registry._exercises.items() if each is not before.get(id)]
        if not new:
            raise HodlError("It has no exercise. Put `@exercise(...)` above each check.")
        for exercise in new:
            _require_complete(exercise)
    except HodlError:
        registry._exercises.clear()
        registry._exercises.update(before)
        raise
    finally:
        all_exercises.cache_clear()


def added_to(lesson: str) -> dict[str, str]:
    """Return the name that each added exercise of a lesson, such as "02", asks for, by its id."""
    added = (each for each in all_exercises().values() if each.starter and each.id[:2] == lesson)
    return {each.id: _asked_for(each.starter) for each in added}


def _run(text: str) -> None:
    try:
        run(text, "<checks>", {"__name__": "checks"})
    except SyntaxError as error:
        raise HodlError(f"Line {error.lineno or 1} is not Python: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f.lineno for f in reversed(frames) if f.filename == "<checks>"), 1)
        cause = error if isinstance(error, HodlError) else f"{type(error).__name__}: {error}"
        raise HodlError(f"Line {line}: {cause}") from None


def _require_complete(exercise: Exercise) -> None:
    id = exercise.id
    if not re.fullmatch(r"\d\d-[a-z][a-z0-9_-]*", str(id)):
        raise HodlError(f'The id {id!r} must be a lesson and small letters, as in "02-spread".')
    if not editions.lessons(editions.CURRENT, id[:2]):
        raise HodlError(f'"{id}" belongs to lesson {id[:2]}, which the course does not have.')
    if not (exercise.task and _asked_for(exercise.starter)):
        raise HodlError(
            f'"{id}" needs a `task`, and a `starter`: Python that ends with the function or the '
            "class that the student completes."
        )
    if isinstance(exercise.hints, str) or not exercise.hints:
        raise HodlError(f'The `hints` of "{id}" must be a list with at least one text.')
    if exercise.kept or exercise.retired:
        raise HodlError(f'"{id}" cannot be `kept` or `retired`: those are for the lessons\' own.')


def _asked_for(starter: str) -> str:
    try:
        return getattr(ast.parse(starter).body[-1], "name", "")
    except (SyntaxError, IndexError):
        return ""
