"""The worked solutions, as the solution notebooks hold them, and as code that runs."""

import inspect
import linecache
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hodl.course import editions
from hodl.course.exercises.registry import Answer, find
from hodl.course.exercises.waiting import Missing
from hodl.errors import HodlError

_USUAL = {"hodl.": "import hodl", "keras.": "import keras", "np.": "import numpy as np"}


@dataclass(frozen=True)
class Solution:
    """An exercise's worked answer, which defines `name`. Homework has no `code`, or a stand-in."""

    id: str
    name: str
    code: str
    why: str
    preamble: str = ""  # The lesson's imports and helpers that it needs.
    pieces: dict[str, str] = field(default_factory=dict)  # The exercise behind each other name.


def find_solution(id: str) -> Solution:
    """Return the solution from the newest edition that has the exercise."""
    for edition in range(editions.CURRENT, 0, -1):
        for cells in editions.lessons(edition, id[:2]).values():
            for about in (cell["metadata"] for cell in cells):
                if about.get("exercise") == id and "solution" in about:
                    worked = about["solution"]  # The first edition's have no preamble.
                    imports = [line for name, line in _USUAL.items() if name in worked["code"]]
                    return Solution(
                        id, about["function"], **{"preamble": "\n".join(imports)} | worked
                    )
    raise HodlError(f"The solution notebook of lesson {id[:2]} is missing from this installation.")


def reference_answer(id: str) -> Answer:
    """Return the function or the class of an exercise's worked solution. `use` prefers yours."""
    id = find(id).id
    return built_on(id, *map(reference_answer, find_solution(id).pieces.values()))


@cache  # The same parts give the same class, so that `isinstance` works.
def built_on(id: str, *parts: Answer) -> Answer:
    """Run a solution's code. `parts` are the answers that it builds on, as in its `pieces`."""
    solution = find_solution(id)
    if missing := [part for part in parts if isinstance(part, Missing)]:
        return missing[0]
    if not solution.code:
        return Missing(id)
    namespace: dict[str, Any] = dict(zip(solution.pieces, parts, strict=True))
    namespace |= {"__name__": "reference", "__exercise__": id}
    code = f"{solution.preamble}\n{solution.code}"
    return run(code, f"<solution of {id}>", namespace)[solution.name]


def run(code: str, file: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Run `code` in `namespace`, so that an error can show its lines, and return `namespace`."""
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    exec(compile(code, file, "exec"), namespace)
    return namespace


def functions_of(answer: Answer) -> Iterator[Any]:
    """Yield a function itself, or the methods that a class defines."""
    members = vars(answer).values() if inspect.isclass(answer) else [answer]
    for member in members:
        member = member.__func__ if isinstance(member, staticmethod | classmethod) else member
        if callable(member) and inspect.isfunction(function := inspect.unwrap(member)):
            yield function


def solved_exercise(answer: Answer) -> str | None:
    """Return the exercise's id if `answer` is its worked solution, and None if it is not one."""
    return next((f.__globals__.get("__exercise__") for f in functions_of(answer)), None)
