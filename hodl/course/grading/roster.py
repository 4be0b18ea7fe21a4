"""The list of a class, as a gradebook exports it or a teacher types it, and who is who in it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from hodl.course.grading.students import Student, attempt_of
from hodl.course.grading.tables import Row, read_table
from hodl.errors import HodlError

_NAMES = {"student", "name", "fullname", "studentname", "姓名"}
_FIRST_NAMES = {"firstname", "givenname", "forename", "first"}
_LAST_NAMES = {"lastname", "surname", "familyname", "last"}
_IDS = {"id", "identifier", "studentid", "idnumber", "studentnumber", "userid", "sisuserid", "学号"}
_LOGINS = {"username", "login", "sisloginid", "netid", "email", "emailaddress"}
# The headings that mark a system's own export. The first has the id that is in its file names.
_SYSTEMS = {
    "Canvas": ["id", "section"],
    "Moodle": ["identifier", "grade", "lastmodifiedgrade"],
    "Blackboard": ["username", "lastname", "firstname", "lastaccess"],
}


@dataclass(frozen=True)
class Entry:
    """A student's row. `id` is the first of `ids`; `names` has each way to write their name."""

    line: int
    name: str
    id: str
    cells: tuple[str, ...]
    ids: frozenset[str]
    names: frozenset[str]


@dataclass(frozen=True)
class Roster:
    """A class. `possible` is the row in which Canvas gives each assignment's points."""

    path: Path
    system: str
    headings: Row
    entries: list[Entry]
    possible: Row

    def place(self, heading: str) -> int | None:
        """Return the number of the column with this heading, whatever its case and spaces."""
        plain = list(map(squeezed, self.headings))
        return plain.index(squeezed(heading)) if squeezed(heading) in plain else None

    def candidates(self, student: Student, file: str) -> list[Entry]:
        """Return the rows that a file may belong to. It is certain only if there is one."""
        if start := attempt_of(file).casefold():
            # The longest username wins: "Homework_van_dam" is van_dam's, and not dam's.
            logins = ["_".join(start.split("_")[cut:]) for cut in range(1, start.count("_") + 1)]
            for login in [student.id.casefold()] if student.name != student.id else logins:
                if found := [entry for entry in self.entries if login in entry.ids]:
                    return found
        if self.system and student.system == self.system:
            return [entry for entry in self.entries if entry.id.casefold() == student.id.casefold()]
        by_id = [entry for entry in self.entries if student.id.casefold() in entry.ids]
        name = student.name.casefold()
        by_name = [e for e in self.entries if squeezed(name) in e.names or name in e.ids]
        if found := [entry for entry in by_id if entry in by_name] or by_id + by_name:
            return found
        if student.system in ("Moodle", "Blackboard"):
            return []
        return self._named_in(student.name) or self._named_in(file)

    def _named_in(self, text: str) -> list[Entry]:
        """Return those whose name or id is some words in a row, as in "hw2 Jane Doe final"."""
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))[:50]
        spans = [(a, b) for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
        runs = {squeezed("".join(words[a:b])): (a, b) for a, b in spans}
        # A short number is more likely a lesson's or a copy's.
        runs = {run: span for run, span in runs.items() if not (run.isdigit() and len(run) < 4)}
        hits = [
            (entry, runs[key])
            for entry in self.entries
            for key in entry.names | set(map(squeezed, entry.ids))
            if key in runs
        ]
        whole = [  # "Ann" is not in "Ann Lee" if there is an Ann Lee.
            entry
            for entry, (a, b) in hits
            if not any(c <= a and b <= d and (c, d) != (a, b) for _, (c, d) in hits)
        ]
        return list(dict.fromkeys(whole))


def read_roster(path: Path) -> Roster:
    """Read a class list. Its header must name a column of names, of ids or of logins."""
    known = _NAMES | _FIRST_NAMES | _LAST_NAMES | _IDS | _LOGINS
    rows = read_table(path, lambda row: len(known & set(map(squeezed, row))))
    if not rows:
        raise HodlError(
            f'{path} has no header with a column such as "name", "id", "username" or "email". '
            "Add one, or export the gradebook in English."
        )
    headings = rows[0][1]
    while not headings[-1]:
        headings = headings[:-1]
    plain = list(map(squeezed, headings))
    system = next((name for name, marks in _SYSTEMS.items() if set(marks) <= set(plain)), "")
    if system == "Canvas" and plain[:2] != ["student", "id"] and plain[2:3] != ["id"]:
        system = ""
    if not system and "username" in plain and any("[Total Pts" in each for each in headings):
        system = "Blackboard"

    entries: dict[tuple[str, ...], Entry] = {}
    possible: Row = []
    for line, row in rows[1:]:
        if len(headings) == 1:  # A list of "Doe, Jane", which nobody quotes.
            row = [", ".join(filter(None, row))]
        if any(row[len(headings) :]):
            raise HodlError(
                f"{path}, line {line}: the row has {len(row)} cells, but the header has "
                f"{len(headings)}. Put double quotes round a name that holds a comma."
            )
        row = (row + [""] * len(headings))[: len(headings)]
        entry = _entry(line, row, plain, system)
        if "\n" in entry.name + "".join(entry.ids):
            raise HodlError(f"{path}, line {line}: a name runs on. Is a quote unclosed?")
        if system == "Canvas" and not entry.id:  # Rows about the assignments.
            possible = row if "pointspossible" in map(squeezed, row) else possible
        elif squeezed(entry.name) and row != headings and not row[0].startswith("# "):
            entries.setdefault(entry.cells, entry)
    if not entries:
        raise HodlError(f"{path} has a header, but no students.")
    return Roster(path, system, headings, list(entries.values()), possible)


def squeezed(text: str) -> str:
    """Return only the letters and digits, small and without accents, as Canvas writes a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _entry(line: int, row: Row, plain: list[str], system: str) -> Entry:
    def under(wanted: set[str]) -> list[str]:
        return [cell for name, cell in zip(plain, row, strict=True) if name in wanted and cell]

    own = under({_SYSTEMS[system][0]}) if system else []
    ids = own + under(_IDS) + under(_LOGINS)
    if "identifier" in plain:
        ids = [id.removeprefix("Participant ") for id in ids]
    name = " ".join(under(_NAMES)[:1] or under(_FIRST_NAMES)[:1] + under(_LAST_NAMES)[:1])
    words = re.split(r"[,\s]+", name)
    turned = {squeezed("".join(words[cut:] + words[:cut])) for cut in range(len(words))}
    keys = {key.casefold() for id in ids for key in (id, id.partition("@")[0])}
    id = ids[0] if ids and (own or not system) else ""
    return Entry(line, name or id, id, tuple(row), frozenset(keys - {""}), frozenset(turned - {""}))
