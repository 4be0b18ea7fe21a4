"""What each exercise is worth."""

from pathlib import Path

from hodl.course.exercises.registry import all_exercises, find
from hodl.course.grading.tables import Row, number_in, read_table
from hodl.errors import HodlError

_GROUPS = ("core", "optional")


def read_weights(path: Path) -> dict[str, float]:
    """Return every exercise's weight. Each row is an exercise or a group, and then a number."""
    rows = read_table(path, _fit)
    if not rows or (len(rows) == 1 and _columns(rows[0][1])):
        raise HodlError(f'{path} has no weights. Write a row such as "02-softmax,2" for each.')
    given: dict[str, float] = {}
    headings = [cell.lower() for cell in rows[0][1]]
    first, second = _columns(headings) or (0, 1)
    for line, row in rows[1:] if _columns(headings) else rows:
        name, text = ([*row, *[""] * (first + second)][place] for place in (first, second))
        if (
            name.startswith("#")
            or [cell.lower() for cell in row] == headings
            and _columns(headings)
        ):
            continue
        try:
            key = name.lower() if name.lower() in _GROUPS else find(name).id
            if any(row[len(headings) if _columns(headings) else 2 :]):
                raise HodlError("The row has too many cells. Write a half as 0.5.")
            if (weight := number_in(text)) is None:
                raise HodlError(f"The weight {text!r} is not a number such as 0, 2 or 0.5.")
            if given.setdefault(key, weight) != weight:
                raise HodlError(f"{key} has another weight above.")
        except HodlError as error:
            raise HodlError(f"{path}, line {line}: {error}") from None
    return {
        id: given.get(id, given.get(_GROUPS[exercise.optional], 1))
        for id, exercise in all_exercises().items()
    }


def _columns(row: Row) -> tuple[int, int] | None:
    """Return where a header has the exercise and the weight, or None if it is no header."""
    names = [cell.lower() for cell in row]
    exercises = [names.index(name) for name in ("exercise", "id") if name in names]
    weights = [names.index(name) for name in ("weight", "points", "marks") if name in names]
    return (exercises[0], weights[0]) if exercises and weights else None


def _fit(row: Row) -> int:
    if _columns(row):
        return 2
    if len(row) < 2 or ";" in row[0] or "\t" in row[0]:  # Split at a decimal comma.
        return 0
    # Any row that is meant as one, so that a slip in the first is not taken for a title.
    is_named = row[0][:1].isdigit() or row[0].lower() in _GROUPS
    return int(is_named or number_in(row[1]) is not None)
