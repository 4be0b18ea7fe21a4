"""Judge an exercise's mutants with its real check."""

import ast
import tomllib
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from hodl.course.exercises import reference_answer
from hodl.course.exercises.judge import judge
from hodl.course.exercises.registry import find
from hodl.course.exercises.solutions import find_solution, run
from hodl.errors import HodlError
from tools.mutants.changes import Mutant, mutants_of

EQUIVALENT = Path(__file__).with_name("equivalent.toml")


class _Endless(BaseException):
    """Not an Exception, so that neither a check nor Keras catches it."""


@cache
def mutants(id: str) -> list[Mutant]:
    """Return the mutants of an exercise's worked solution."""
    return mutants_of(find_solution(id).code, tensors=find(id).slow)


def survivors(id: str, tried: Iterable[Mutant]) -> Iterator[Mutant]:
    """Yield those of an exercise's mutants that its check calls right."""
    is_right, rounds = _judge(id, find_solution(id).code, float("inf"))
    if not is_right:
        raise HodlError(f"The check of {id} refuses the solution itself.")
    # Counting the rounds of loops, and not seconds, gives the same result on every machine.
    return (mutant for mutant in tried if _judge(id, mutant.code, 5 * rounds + 1000)[0])


def equivalent(id: str) -> set[str]:
    """Return the names of the mutants that are listed as unable to change a result."""
    names = {name for names in listed().get(id, {}).values() for name in names}
    if id in listed()["never-negative"]:
        names |= {"abs(result)", "max(result, 0)"}
    return names


@cache
def listed() -> dict[str, Any]:
    """Return what equivalent.toml holds."""
    return tomllib.loads(EQUIVALENT.read_text(encoding="utf-8"))


def faults(id: str, tried: list[Mutant]) -> list[str]:
    """Return a line for each mutant that passes and is not listed, or is listed and is caught."""
    passed = {mutant.name for mutant in survivors(id, tried)}
    excused = equivalent(id)
    found = [f"{id}: no such mutant: {name}" for name in excused - {m.name for m in mutants(id)}]
    for mutant in tried:
        if (mutant.name in passed) != (mutant.name in excused):
            what = "not caught" if mutant.name in passed else "listed as equivalent, but caught"
            found.append(f"{id}, line {mutant.line}: {what}: {mutant.name}")
    return found


def _judge(id: str, code: str, limit: float) -> tuple[bool, int]:
    """Return whether the check calls `code` right, and how many rounds its loops made."""
    solution, rounds = find_solution(id), 0
    seen: list[Any] = []

    def count_round() -> None:
        nonlocal rounds
        if (rounds := rounds + 1) > limit:
            raise _Endless

    def first_seen(value: Any) -> Any:
        seen[:] = seen or [value]
        return seen[0]

    tree = ast.parse(code)
    for loop in ast.walk(tree):
        if isinstance(loop, ast.For | ast.While):
            loop.body[:0] = ast.parse("count_round()").body
    namespace: dict[str, Any] = {name: reference_answer(of) for name, of in solution.pieces.items()}
    namespace |= {"__name__": "__main__", "count_round": count_round, "first_seen": first_seen}
    imports = "import hodl\nimport numpy as np" + "\nimport keras" * ("keras." in code)
    source = f"{imports}\n{solution.preamble}\n{ast.unparse(tree)}\n"
    with warnings.catch_warnings(action="ignore"):
        answer = run(source, f"<mutant of {id}>", namespace)[solution.name]
        try:
            return judge(find(id), answer).status == "right", rounds
        except _Endless:
            return False, rounds
