"""Choose whose code a lesson runs: this notebook's answer, the learner's file, or the reference."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hodl.course import editions
from hodl.course.exercises import own_file
from hodl.course.exercises.gather import NotSelfContained, gather
from hodl.course.exercises.judge import Verdict, judge, names_in
from hodl.course.exercises.own_file import FILE, Unusable
from hodl.course.exercises.registry import Answer, find, number_of
from hodl.course.exercises.solutions import (
    built_on,
    find_solution,
    functions_of,
    solved_exercise,
)
from hodl.course.exercises.waiting import Missing

_THEIRS = "the course's" if editions.IS_HOMEWORK else "the reference"
_known: list[tuple[Answer, str]] = []  # The answers that have a place of their own in the file.


@dataclass(frozen=True)
class Choice:
    """An exercise's answer, and one line that says whose it is, and why."""

    answer: Answer
    line: str
    kind: str  # "yours", "reference", or "problem": the reference, since theirs does not work.


def choose(id: str, here: Callable[[str], tuple[str, Answer | None]]) -> Choice:
    """Return the best answer there is. `here` gives an exercise's status and its answer here."""
    worked, (status, answer) = find_solution(id), here(id)
    if answer and status == "right":
        return _yours(id, answer, "from this notebook")
    reasons = {"not attempted": "is not done yet", "wrong": "is not right yet"}
    why = f"exercise {number_of(id)} {reasons.get(status, f'has {status}')}."
    is_problem = False
    if find(id).kept:
        try:
            if saved := _from_file(id, worked.name):
                return _yours(id, saved, f"from {FILE}")
            if answer is None and status == "not attempted":
                why = f"this folder has no {FILE} with your answer to exercise {number_of(id)}."
        except Unusable as problem:
            why, is_problem = " ".join(str(problem).replace("`", "").split()), True
            why += " The file is left as it is."

    answer = built_on(id, *(choose(other, here).answer for other in worked.pieces.values()))
    if isinstance(answer, Missing):
        line = f"There is no {worked.name} yet, because {why} The code that needs it will wait."
        return Choice(answer, line, "problem")
    yours = [name for name, part in _parts(id, answer).items() if not solved_exercise(part)]
    note = f" (built on your {' and '.join(yours)})" if yours else ""
    line = f"Using {_THEIRS} {worked.name}{note}, because {why}"
    return Choice(answer, line, "problem" if is_problem else "reference")


def keep(id: str, answer: Answer, cells: Iterable[str], values: Mapping[str, Any]) -> str:
    """Put a notebook's right answer into the file, and return a sentence on how that went."""
    if answer.__module__ == FILE.removesuffix(".py"):
        return f"It is already in {FILE}."
    _known.append((answer, id))

    def exercise_of(name: str) -> str | None:
        value: Any = values.get(name)
        return next((id for each, id in _known if each is value), None) or solved_exercise(value)

    name, wanted = getattr(answer, "__name__", ""), find_solution(id).name
    if values.get(name) is not answer:
        name = next((key for key, value in values.items() if value is answer), "")
    try:
        if not name:
            raise NotSelfContained("It has no name.")
        source = gather(name, cells, exercise_of, values)
        source.definitions += [f"{wanted} = {name}"] if name != wanted else []
        own_file.keep(id, source)
    except (NotSelfContained, Unusable) as problem:
        return f"This notebook will use it, but it was not added to {FILE}. {problem}"
    return f"It is kept in {FILE}, beside this notebook, for later lessons."


def _from_file(id: str, name: str) -> Answer | None:
    answer = own_file.load(own_file.read() or "").get(name)
    if answer is None or isinstance(answer, Missing) or solved_exercise(answer):
        return None
    verdict = _judged(id, answer) if callable(answer) else Verdict("wrong", "It cannot be called.")
    if verdict.status != "right":
        raise Unusable(f"the one in {FILE} does not pass its check. {verdict.message}")
    return answer


@lru_cache(maxsize=64)
def _judged(id: str, answer: Answer) -> Verdict:
    return judge(find(id), answer)


def _yours(id: str, answer: Answer, place: str) -> Choice:
    if find(id).kept:
        _known.append((answer, id))
    borrowed = [name for name, part in _parts(id, answer).items() if solved_exercise(part)]
    note = f" (built on {_THEIRS} {' and '.join(borrowed)})" if borrowed else ""
    return Choice(answer, f"Using your {find_solution(id).name}, {place}{note}.", "yours")


def _parts(id: str, answer: Answer) -> dict[str, Answer]:
    """Return the other exercises' answers that `answer` runs, directly or through one of them."""
    bases = {base.__name__: base for base in getattr(answer, "__bases__", ())}
    scope: dict[str, Any] = next((function.__globals__ for function in functions_of(answer)), {})
    within = {name: scope.get(name) for name in names_in(answer)} | bases
    found: dict[str, Answer] = {}
    for name, other in find_solution(id).pieces.items():
        if callable(part := within.get(name)):
            found |= {name: part} | _parts(other, part)
    return found
