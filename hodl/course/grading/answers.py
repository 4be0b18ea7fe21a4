"""Pick out each answer, and the statements that it needs. Nothing else in a notebook is run."""

import ast
import builtins
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

from hodl.course.exercises.cells import global_reads, read
from hodl.course.exercises.history import explain
from hodl.course.exercises.judge import Verdict, judge
from hodl.course.exercises.registry import Answer, find
from hodl.course.grading.dependencies import Dependencies
from hodl.course.grading.lessons import Lesson
from hodl.course.grading.statements import Statement, split
from hodl.course.grading.submissions import Cell

_USE = re.compile(r"^\w+ = use\(.*", re.M)
_MEMBERS = re.compile(r"(?<=def )\w+|(?<=self\.)\w+|\w+(?==)")
_UNNAMED = "_answer"  # For what is given to `check` and has no name, such as a lambda.


@dataclass(frozen=True)
class Program:
    """Code that leaves an answer under `name`. Each step is `(cell number, statement)`."""

    name: str
    steps: list[tuple[int, str]]


def find_answers(cells: list[Cell], lesson: Lesson) -> dict[str, Program | Verdict]:
    """Return each exercise's program by its id, or its verdict if there is nothing to run."""
    submitted, errors = split(cells)
    notebook = _Notebook(submitted, lesson)
    answers: dict[str, Program | Verdict] = {}
    for id, function in lesson.functions.items():
        if id in notebook.answers:
            answers[id] = notebook.program(id)
            continue
        answers[id] = _missing_name(id, cells, submitted) or Verdict("not attempted")
        for number, error in errors.items():
            if re.search(rf"\b(def|class) +{function}\b", cells[number - 1].source):
                answers[id] = Verdict("wrong", f"Cell {number} cannot be run. {error}")
    return answers


def is_right(id: str, answer: Answer) -> bool:
    """Say whether an answer passes. A program that has two orders to try calls this."""
    return judge(find(id), answer).status == "right"


def _is_wrong(id: str, name: str) -> str:
    return f"not _is_right({id!r}, globals().get({name!r}))"


def _under(condition: str, code: str) -> str:
    return ast.unparse(ast.If(ast.parse(condition, mode="eval").body, ast.parse(code).body, []))


def _missing_name(id: str, cells: list[Cell], submitted: list[Statement]) -> Verdict | None:
    """Return what `check` says if it is given a name that the notebook never defines."""
    for statement in reversed(submitted):
        if (name := statement.checks.get(id, "")).isidentifier():
            # The lesson's `name = use(id)` is not the student's definition.
            sources = [_USE.sub("", cell.source) for cell in cells if cell.kind == "code"]
            if any(name in read(source).needs for source in sources):
                return None
            return Verdict("wrong", explain(name, read(cells[statement.cell - 1].source)))
    return None


class _Notebook:
    """The statements that may be run, each known by its place, and how they depend on others."""

    def __init__(self, submitted: list[Statement], lesson: Lesson) -> None:
        slow = {
            statement.code
            for statement in lesson.statements("train", "download")
            if not (statement.is_definition or statement.imports or statement.is_constant)
        }
        # An answer may count on the lesson's imports, even if their cell was lost.
        self.statements = [replace(each, cell=0) for each in lesson.statements("imports")] + [
            each
            for each in submitted
            # The set-up cell, whichever release it is from, would install "hodl-course".
            if not (each.trains or each.code in slow or "hodl-course" in each.code)
        ]
        self.functions, self.cells = lesson.functions, lesson.cells
        self.stubs = {
            place
            for place, each in enumerate(self.statements)
            if each.is_stub and each.sets & set(self.functions.values())
        }
        lessons = {statement.code for statement in lesson.statements()}
        self.theirs = {
            place: each
            for place, each in enumerate(self.statements)
            if each.code not in lessons and place not in self.stubs
        }
        self.dependencies = Dependencies(self.statements, set(self.theirs), self.stubs)
        found = {id: self._last_answer(id) for id in self.functions}
        self.answers = {id: last for id, last in found.items() if last}

    def program(self, id: str) -> Program:
        """Return the statements that the answer needs, as if the notebook ran from the top.

        The notebook may have held other values: the student's own pieces where `use` gives the
        grader the reference, or their helpers if cells ran in another order. If so, a second try
        follows, which runs only if the first is wrong.
        """
        answer, end = self.answers[id]
        name, cell = answer if answer.isidentifier() else _UNNAMED, self.statements[end].cell
        naming = [] if name == answer else [(cell, f"{name} = {answer}")]
        places, names = self._needed(answer, end)
        steps = [*self._steps(places, {}), *naming]
        hidden = {each for each in names - {answer} if self._is_hidden(each, end)}
        pieces = self._own_pieces(id, places)
        if hidden or pieces:
            steps.append((cell, f"from {__name__} import is_right as _is_right"))
            steps.append((cell, f"_again = {_is_wrong(id, name)}"))
            second = [*self._steps(self._needed(answer, end, hidden)[0], pieces), *naming]
            steps += [(number, _under("_again", code)) for number, code in second]
        return Program(name, steps)

    def _steps(self, places: set[int], conditions: dict[int, str]) -> list[tuple[int, str]]:
        return [
            (each.cell, _under(conditions[place], each.code) if place in conditions else each.code)
            for place, each in enumerate(self.statements)
            if place in places
        ]

    def _own_pieces(self, id: str, places: set[int]) -> dict[int, str]:
        """Return each `use` that would give back the student's answer, and when it would not."""
        found: dict[int, str] = {}
        for other, (name, end) in self.answers.items():
            own = self._last_set(name, end, self.theirs)
            uses = [p for p in places if _USE.match(self.statements[p].code) and p > end]
            uses = [p for p in uses if name in self.statements[p].sets]
            if own is None or own not in places:
                continue
            if not find(id).slow or self._leans_on(own, other, places):
                found |= dict.fromkeys(uses, _is_wrong(other, name))
        return found

    def _leans_on(self, own: int, id: str, places: set[int]) -> bool:
        """Say whether the rest uses a method, an attribute or an option that only `own` has.

        A second try makes a right answer's check run twice, which is too slow for every layer.
        """
        rest = "\n".join(self.theirs[p].code for p in places - {own} if p in self.theirs)
        worked = (cell.source for cell in self.cells if cell.metadata.get("exercise") == id)
        new = set(_MEMBERS.findall(self.statements[own].code))
        new -= set(re.findall(r"\w+", "\n".join(worked)))
        return any(re.search(rf"\.{word}\b|\b{word}=", rest) for word in new)

    def _last_answer(self, id: str) -> tuple[str, int] | None:
        """Return the answer's name or code, and the last place that defines or checks it."""
        found = list(self._versions(id))
        for (answer, place), (_, earlier) in zip(found[::-1], found[-2::-1], strict=False):
            if id in self.statements[place].checks or not self._is_namesake(id, place, earlier):
                return answer, self._end(answer, place, id)
        return (found[0][0], self._end(*found[0], id)) if found else None

    def _versions(self, id: str) -> Iterator[tuple[str, int]]:
        their_names = {name for each in self.theirs.values() for name in each.sets | each.changes}
        for place, statement in self.theirs.items():
            if given := statement.checks.get(id):
                names = global_reads(given)
                is_stub = any(self._last_set(name, place) in self.stubs for name in names)
                if given.startswith("lambda") or (names & their_names and not is_stub):
                    yield given, place
                    continue
            if self.functions[id] in statement.defines:
                yield self.functions[id], place

    def _end(self, answer: str, place: int, id: str) -> int:
        """Without a `check`, the rest of the answer's cell may still prepare what it needs."""
        first = self.statements[place]
        for later in self.statements[place + 1 :] if id not in first.checks else []:
            if later.cell != first.cell or answer in later.sets:
                break
            place += 1
        return place

    def _is_namesake(self, id: str, place: int, earlier: int) -> bool:
        """Say whether a later definition only shares the answer's name, and has another job."""
        name = self.functions[id]
        before = self._last_set(name, earlier, self.theirs)
        counts = {self.statements[p].arguments for p in (before, place) if p is not None}
        if len(counts - {None}) > 1:
            return True
        others = {other: function for other, function in self.functions.items() if other != id}
        return any(
            (each.checks.keys() & others or each.defines & set(others.values()))
            and self._last_set(name, later) == place
            and name in self.dependencies.reach(each.reads)
            for later, each in self.theirs.items()
        )

    def _last_set(self, name: str, end: int, among: Iterable[int] | None = None) -> int | None:
        places = range(end + 1) if among is None else among
        return max(
            (p for p in places if p <= end and name in self.statements[p].sets), default=None
        )

    def _helpers(self, name: str) -> set[int]:
        """Return where the student sets `name`, other than as an exercise's answer."""
        places = {place for place, each in self.theirs.items() if name in each.sets}
        if name not in self.functions.values():
            return places
        # An answer's drafts are no helpers either: those stand in the cell of one of its checks.
        ids = {id for id, function in self.functions.items() if function == name}
        cells = {each.cell for each in self.statements if each.checks.keys() & ids}
        ends = [self.answers[id][1] for id in ids if id in self.answers]
        answers = {self._last_set(name, end, self.theirs) for end in ends}
        return {place for place in places - answers if self.statements[place].cell not in cells}

    def _is_hidden(self, name: str, end: int) -> bool:
        """Say whether the student has their own `name`, but from the top another would be used."""
        helpers = self._helpers(name)
        helpers = {place for place in helpers if place <= end or self.statements[place].defines}
        return bool(helpers) and self._last_set(name, end) not in {None, *helpers}

    def _needed(
        self, answer: str, end: int, only_helpers: Container[str] = ()
    ) -> tuple[set[int], set[str]]:
        """Follow the names that `answer` reads to the statements that set them, and so on."""
        chosen: set[int] = set()
        waiting = [*global_reads(answer), "*"]  # `from numpy import *` could set any name.
        for name in waiting:
            places = self.dependencies.places(name)
            setting = {place for place in places if name in self.statements[place].sets}
            if name in only_helpers:
                places, setting = places - (setting - self._helpers(name)), self._helpers(name)
            is_above = any(place <= end for place in setting)
            if name == answer or (not is_above and setting & self.theirs.keys()):
                places &= self.theirs.keys()
            # Students run cells in any order, so a name that is not set above may be set below.
            if is_above or hasattr(builtins, name):
                places = {place for place in places if place <= end}
            chosen |= places
            waiting += {each for p in places for each in self.statements[p].reads} - set(waiting)
        return chosen, set(waiting)
