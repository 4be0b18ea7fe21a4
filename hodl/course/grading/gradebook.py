"""A row for each student, in the form that their roster's system imports."""

import re
from html import escape

from hodl.course.exercises.registry import all_exercises
from hodl.course.grading.roster import Roster, squeezed
from hodl.course.grading.standing import Standing
from hodl.course.grading.tables import number_in
from hodl.errors import HodlError

Table = list[list[str | float]]
# Canvas ends a column's heading with "(123)", and Blackboard with "[Total Pts: 10 Score] |123".
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?) *(\(\d+\)|\[Total Pts: *(?P<points>[\d.,]*).*|\|\d+)", re.S
)


def find_column(roster: Roster, title: str | None) -> int | None:
    """Return the gradebook's column for these marks, or None if they are to make a new one."""
    if roster.system == "Moodle":
        for entry in roster.entries:
            if not _moodle_maximum(roster, entry.cells):
                raise HodlError(
                    f'{roster.path}, line {entry.line}: "Maximum Grade" has no number. Set the '
                    "assignment's grade type to Point, and download the worksheet again."
                )
    if title is None:
        return None
    if roster.system not in ("Canvas", "Blackboard"):
        raise HodlError("--column is for a roster that Canvas or Blackboard has exported.")
    titles = {
        place: found["title"]
        for place, heading in enumerate(roster.headings)
        if (found := _ASSIGNMENT.fullmatch(heading))
    }
    named = [p for p in titles if title in (roster.headings[p], titles[p])]
    named = named or [place for place in titles if squeezed(titles[place]) == squeezed(title)]
    if len(named) != 1:
        there = ", ".join(repr(roster.headings[place]) for place in named or titles) or "none"
        raise HodlError(f"{roster.path} has {len(named)} columns named {title!r}. It has: {there}.")
    return named[0]


def gradebook(
    roster: Roster, everyone: list[Standing], possible: dict[str, float], column: int | None
) -> Table:
    """Return the header and the rows. `possible` has the points of each lesson that counts."""
    if not roster.system:
        return _plain(roster, everyone, possible)
    total = sum(possible.values())
    listed = [(each.entry.cells, each) for each in everyone if each.entry]
    if roster.system == "Moodle":
        table: Table = [[*roster.headings]]
        for cells, standing in listed:
            row: list[str | float] = [*cells]
            share = standing.points(possible) / (total or 1)
            row[roster.place("Grade") or 0] = share * _moodle_maximum(roster, cells)
            place = roster.place("Feedback comments")
            if place is not None and not cells[place]:  # What the teacher has written stays.
                row[place] = "<br>".join(map(escape, _notes(standing, possible)))
            table.append(row)
        return table

    # Only who is who, and this one column: an old export must not undo newer marks in the others.
    if roster.system == "Canvas":
        kept = list(range((roster.place("Section") or 0) + 1))
    else:
        names = "Last Name", "First Name", "Username", "Student ID"
        kept = [place for place in map(roster.place, names) if place is not None]
    heading, out_of = "hodl " + " ".join(lesson[:2] for lesson in possible), total
    if column is not None:
        heading = roster.headings[column]
        found = _ASSIGNMENT.fullmatch(heading)
        written = roster.possible[column] if roster.possible else found and found["points"]
        out_of = number_in(written or "") or total
    table = [[*(roster.headings[place] for place in kept), heading]]
    if roster.system == "Canvas":
        table.append(["    Points Possible", *[""] * (len(kept) - 1), out_of])
    for cells, standing in listed:
        points = standing.points(possible) / (total or 1) * out_of
        table.append([*(cells[place] for place in kept), points])
    return table


def _plain(roster: Roster, everyone: list[Standing], possible: dict[str, float]) -> Table:
    marked = {
        id for each in everyone for m in each.marks if m.lesson in possible for id in m.exercises
    }
    ids = [id for id in all_exercises() if id in marked]
    ours = ["status", "points", "out of", *ids, "notes"]
    ours = [f"hodl {name}" if roster.place(name) is not None else name for name in ours]
    table: Table = [[*roster.headings, *ours]]
    for standing in everyone:
        blank = [standing.name, *[""] * (len(roster.headings) - 1)]
        counted = [marks for lesson in possible if (marks := standing.counted(lesson))]
        right = {id: int(is_right) for marks in counted for id, is_right in marks.exercises.items()}
        status = "marked" if counted else "not marked" if standing.marks else "missing"
        table.append(
            [
                *(standing.entry.cells if standing.entry else blank),
                standing.doubt or status,
                standing.points(possible),
                sum(possible.values()),
                *(right.get(id, "") for id in ids),
                " | ".join(_notes(standing, possible)),
            ]
        )
    return table


def _notes(standing: Standing, possible: dict[str, float]) -> list[str]:
    counted = [marks for lesson in possible if (marks := standing.counted(lesson))]
    lost = [f"{id}: {note}" for marks in counted for id, note in marks.notes.items()]
    return standing.remarks(possible) + lost


def _moodle_maximum(roster: Roster, cells: tuple[str, ...]) -> float:
    place = roster.place("Maximum Grade")
    return 0 if place is None else number_in(cells[place]) or 0
