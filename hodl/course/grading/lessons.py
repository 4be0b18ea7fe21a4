"""What the installed lessons ask for, and which of them a submission is."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hodl.course import editions
from hodl.course.exercises.added import added_to
from hodl.course.grading.statements import Statement, split
from hodl.course.grading.submissions import Cell, as_cell
from hodl.errors import HodlError


@dataclass(frozen=True)
class Lesson:
    """A lesson, such as "02_dot_product_attention", as its solution notebook has it."""

    name: str
    cells: list[Cell]
    edition: int = editions.CURRENT

    @property
    def functions(self) -> dict[str, str]:
        """The name of each exercise's function, by exercise id."""
        exercises = [cell.metadata for cell in self.cells if "function" in cell.metadata]
        added = added_to(self.name[:2]) if self.edition == editions.CURRENT else {}
        return {exercise["exercise"]: exercise["function"] for exercise in exercises} | added

    def statements(self, *tags: str) -> list[Statement]:
        """Return the lesson's own code, without the exercises: all, or the cells with a tag."""
        cells = [cell for cell in self.cells if "function" not in cell.metadata]
        if tags:
            cells = [cell for cell in cells if set(tags) & set(cell.metadata.get("tags", []))]
        return split(cells)[0]


@cache
def all_lessons(edition: int = editions.CURRENT) -> list[Lesson]:
    """Return an edition's lessons in order. A wheel carries their solution notebooks too."""
    if editions.IS_HOMEWORK:
        raise HodlError("This copy is homework. Setting and marking it need the whole course.")
    stored = editions.lessons(edition)
    if not stored:
        raise HodlError("The solution notebooks are missing from this installation.")
    return [Lesson(name, list(map(as_cell, cells)), edition) for name, cells in stored.items()]


def named_lessons(given: list[str]) -> list[str]:
    """Return the lessons' names, in order. Each is given as "2", "02", its name or its file."""
    names = {int(lesson.name[:2]): lesson.name for lesson in all_lessons()}
    found = set()
    for text in (part.strip() for each in given for part in each.split(",")):
        number = re.fullmatch(r"(\d{1,2})(_\w*)?(\.ipynb)?", Path(text).name)
        if not (number and int(number[1]) in names):
            raise HodlError(f"There is no lesson {text!r}. Give a number from 00 to {max(names)}.")
        found.add(names[int(number[1])])
    return sorted(found)


def recognize(cells: list[Cell]) -> Lesson:
    """Return the lesson and the edition that these cells come from, whatever the file's name."""
    text = "\n".join(f"{cell.source} {cell.metadata.get('exercise')!r}" for cell in cells)
    defined = set(re.findall(r"\b(?:def|class) +(\w+)", text))
    set_up = re.search(r'lesson"\)\.start\((?:edition=(\d{1,3}))?\)', text)
    edition = editions.known(int(set_up[1] or 1)) if set_up else None
    # What a lesson only uses, it does not ask for.
    text = re.sub(r"\buse\([^)]*\)", "", text)

    def ids(lesson: Lesson) -> int:
        return sum(f'"{id}"' in text or f"'{id}'" in text for id in lesson.functions)

    def evidence(lesson: Lesson) -> int:
        title = lesson.cells[0].source.partition("\n")[0]
        names = len(defined & set(lesson.functions.values()))
        # Many notebooks define a `softmax`, so one name alone proves nothing.
        return 3 * (title in text) + ids(lesson) + (names if names > 1 else 0)

    numbers = range(1, editions.CURRENT + 1)
    lessons = [lesson for edition in numbers for lesson in all_lessons(edition)]
    best = max(lessons, key=evidence)
    if not evidence(best):
        raise HodlError("The notebook is not from this course: it has no lesson's exercises.")
    versions = [lesson for lesson in lessons if lesson.name == best.name]
    versions = [lesson for lesson in versions if lesson.edition == edition] or versions
    # With no set-up cell, the exercises tell the edition. In a tie, it is the oldest.
    return max(versions, key=ids) if ids(best) else max(versions, key=evidence)
