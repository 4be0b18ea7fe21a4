"""Which statements of a notebook can set a name, or change what it holds."""

import re
from collections import defaultdict

from hodl.course.grading.statements import Statement

_FEEDBACK = re.compile(r"(check|hint|solution|progress)\(")
_USE = re.compile(r"\w+ = use\(")


class Dependencies:
    """The statements that touch each name, by their places in the notebook.

    A lesson's statement counts if it plainly changes the name. A student's counts if it might,
    since leaving out `fill(table)` costs a mark, and running a needless one only a moment.
    """

    def __init__(self, statements: list[Statement], theirs: set[int], left_out: set[int]) -> None:
        kept = {place: each for place, each in enumerate(statements) if place not in left_out}
        self._imported = {name for each in kept.values() for name in each.imports}
        self._data: set[str] = set()  # Names that may hold a list, a table, an array or an object.
        self._made_by: dict[str, list[Statement]] = defaultdict(list)
        for place, each in kept.items():
            if not (each.is_constant or _USE.match(each.code)):
                self._data |= each.sets - each.imports - each.defines
            if each.is_definition or place in theirs:
                changed = set() if each.is_definition else each.changes - self._imported
                for name in each.sets | changed:
                    self._made_by[name].append(each)

        self._places: dict[str, set[int]] = defaultdict(set)
        for place, each in kept.items():
            changed = self._might_change(each) if place in theirs else self._changes(each)
            # `np.save(...)` looks like a change to `np`, but no answer needs it.
            for name in each.sets | (changed - self._imported):
                self._places[name].add(place)

    def places(self, name: str) -> set[int]:
        """Return the places of the statements that set or change `name`."""
        return set(self._places[name])

    def reach(self, names: set[str]) -> set[str]:
        """Return these names, and all that their functions and the student's values lead to."""
        found = list(names)
        for name in found:
            # What one statement makes may share its state, as in `get, put = make_store()`.
            leads = {other for each in self._made_by[name] for other in each.reads | each.sets}
            found += leads - set(found)
        return set(found)

    def _changes(self, statement: Statement) -> set[str]:
        if statement.is_definition:
            return set()
        makers = (each for name in statement.reads for each in self._made_by[name])
        return statement.changes.union(*(each.changes for each in makers if each.is_definition))

    def _might_change(self, statement: Statement) -> set[str]:
        if _FEEDBACK.match(statement.code):
            return set()
        names = self.reach(statement.reads_now)
        run = [each for name in names for each in self._made_by[name] if each.defines]
        run += [] if statement.is_definition else [statement]
        changed = statement.calls_on.union(*(each.changes for each in run))
        # A function or a class changes only if something writes to it. Data may in any call.
        is_writing = any(each.writes for each in run)
        return changed | {name for name in names if name in self._data or is_writing}
