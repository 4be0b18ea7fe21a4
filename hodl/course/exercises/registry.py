"""The list of exercises. Each lesson's checks are in a file of their own, such as lesson02.py."""

import difflib
import pkgutil
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import cleandoc
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal

import numpy as np

from hodl.course import editions
from hodl.errors import HodlError

Answer = Callable[..., Any]
Check = Callable[[Answer, np.random.Generator], None]
Difficulty = Literal["easy", "medium", "hard"]


@dataclass(frozen=True)
class Exercise:
    """One exercise. Its id, such as "02-softmax", never changes: saved notebooks call it."""

    id: str
    title: str
    difficulty: Difficulty
    minutes: int
    hints: list[str]
    check: Check
    without: str = ""
    optional: bool = False
    kept: bool = False
    retired: bool = False
    slow: bool = False
    task: str = ""
    starter: str = ""

    def heading(self, number: str) -> str:
        """Return the Markdown that stands above the task in a notebook, for a number like "2.3"."""
        return (
            f"### Exercise {number}: {self.title}\n\n"
            f"*{'Optional' if self.optional else 'Core'}. "
            f"{self.difficulty.capitalize()}, about {self.minutes} minutes*\n\n"
        )


_exercises: dict[str, Exercise] = {}


def exercise(
    id: str,
    title: str,
    difficulty: Difficulty,
    *,
    minutes: int,
    hints: list[str],
    without: str = "",
    optional: bool = False,
    kept: bool = False,
    retired: bool = False,
    slow: bool = False,
    task: str = "",
    starter: str = "",
) -> Callable[[Check], Check]:
    """Register a check: a function of the learner's function and a seeded random generator.

    Args:
        without: the library functions that would do the whole exercise, with spaces between them.
        optional: it is not part of the lesson's core.
        kept: a right answer goes into my_transformer.py.
        retired: only the notebooks of an earlier edition have it.
        slow: the check runs Keras layers, so `hodl grade` gives it more time.
        task, starter: for an instructor's own exercise, its text in Markdown and the code that
            the student completes. The course's own are in the lessons.
    """

    def register(check: Check) -> Check:
        if starter and id in _exercises:
            raise HodlError(f'There is already an exercise "{id}". Choose another id.')
        kinds = optional, kept, retired, slow
        page = cleandoc(task), dedent(starter).strip()
        _exercises[id] = Exercise(
            id, title, difficulty, minutes, hints, check, without, *kinds, *page
        )
        return check

    return register


@cache
def all_exercises() -> dict[str, Exercise]:
    """Return every exercise by id, in the order of the course."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("lesson"):
            import_module(f"hodl.course.exercises.{module.name}")
    return dict(sorted(_exercises.items(), key=lambda item: item[0][:2]))


def numbered(lesson: int) -> dict[str, str]:
    """Return a lesson's exercise ids by the number that its page shows, such as "2.3"."""
    if editions.in_use() == editions.CURRENT:
        ids = [id for id, e in all_exercises().items() if int(id[:2]) == lesson and not e.retired]
    else:
        pages = editions.lessons(editions.in_use(), f"{lesson:02}").values()
        ids = [id for cells in pages for cell in cells if (id := cell["metadata"].get("exercise"))]
    return {f"{lesson}.{place}": id for place, id in enumerate(ids, start=1)}


def number_of(id: str) -> str:
    """Return an exercise's number, such as "2.3", or its id if the page does not have it."""
    return next((number for number, other in numbered(int(id[:2])).items() if other == id), id)


def id_of(name: object) -> str | None:
    """Return the id that `name` means: an id, or a number such as "2.3" or "Exercise 2.3"."""
    text = _plain(name)
    if number := re.fullmatch(r"(\d{1,3})[.,-](\d{1,3})\.?\s*(:.*)?", text):
        return numbered(int(number[1])).get(f"{int(number[1])}.{int(number[2])}")
    return text if text in all_exercises() else None


def find(id: str | float) -> Exercise:
    """Return the exercise with this id or number, or raise a HodlError that says what there is."""
    exercises = all_exercises()
    if known := id_of(id):
        return exercises[known]
    text = _plain(id)
    lesson = re.match(r"\d{1,3}", text)
    # With a lesson's number, only that lesson's exercises are suggested.
    offered = numbered(int(lesson[0])) if lesson else {}
    words = {other[3:]: other for other in (offered.values() if lesson else exercises)}
    message = f"There is no exercise {id!r}."
    for nearest in difflib.get_close_matches(text.lstrip("0123456789-_. "), words, 1, 0.8):
        message += f' Did you mean "{words[nearest]}"?'
    if offered:
        lines = [f'{n} {exercises[other].title}: "{other}"' for n, other in offered.items()]
        raise HodlError("\n".join([f"{message} That lesson has:", *lines]))
    raise HodlError(f"{message} Give the number in its heading, or the id in its call to `check`.")


def find_lesson(lesson: str | int) -> list[str]:
    """Return the exercise ids of a lesson, which is given as 2, "2", "02" or "Lesson 02"."""
    number = re.fullmatch(r"(\d{1,3})(\.0)?", _plain(lesson))
    if number and (ids := numbered(int(number[1]))):
        return list(ids.values())
    raise HodlError(f'There is no lesson {lesson!r}. Give its number, as in progress("02").')


def _plain(name: object) -> str:
    # A Chinese or Japanese keyboard gives wide digits and a round full stop.
    text = unicodedata.normalize("NFKC", str(name)).replace("。", ".").lower().strip()
    return re.sub(r"^(exercise|lesson)\s*", "", text)
