"""Homework has no reference to fall back on, so the code that needs an unsolved exercise waits.

Each top-level statement of a cell runs only if nothing that it reads is waiting. Otherwise what it
would have set waits too. So the rest of the lesson, and the other exercises, still run.
"""

import ast
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NoReturn

from hodl.course.exercises.cells import changed_in_place, global_reads, read
from hodl.course.exercises.registry import number_of
from hodl.course.notice import WARNING, Notice
from hodl.errors import HodlError

_READY = "_hodl_ready"


@dataclass(frozen=True)
class Missing:
    """What `use` returns in homework, in place of an answer that is not right yet."""

    id: str

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        """Say which exercise comes first. In a notebook, the call waits and never gets here."""
        raise HodlError(f"This needs your answer to exercise {number_of(self.id)}.")

    def __mro_entries__(self, bases: tuple[Any, ...]) -> NoReturn:
        self()


def watch(shell: Any) -> None:
    """From the next cell on, leave out what needs a missing answer, and say so under the cell."""
    guard = _Guard(shell)
    shell.ast_transformers.append(guard)
    shell.events.register("post_run_cell", guard.report)


class _Guard:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.waits: dict[str, set[str]] = {}  # The exercises that each name waits for.
        self.later: dict[str, set[str]] = {}  # What a function or a class reads once it is called,
        self.changes: dict[str, set[str]] = {}  # and what it then changes in place.
        self.in_this_cell: set[str] = set()

    def visit(self, cell: ast.Module) -> ast.Module:
        """Put each statement under a condition. IPython calls this before it runs a cell."""
        self.shell.push({_READY: self.ready}, interactive=False)
        for place, node in enumerate(cell.body):
            if isinstance(node, ast.Import | ast.ImportFrom):
                continue
            test = ast.Call(ast.Name(_READY, ast.Load()), [ast.Constant(ast.unparse(node))], [])
            guarded: ast.stmt = ast.If(test, [node], [])
            if isinstance(node, ast.Expr):  # It stays an expression, so that a cell shows it.
                guarded = ast.Expr(ast.IfExp(test, node.value, ast.Constant(None)))
            cell.body[place] = ast.copy_location(guarded, node)
        return cell

    def ready(self, code: str) -> bool:
        """Say whether this statement can run, and note what follows from that."""
        node, sets = ast.parse(code).body[0], set(read(code).needs)
        try:
            reads = now = global_reads(code)
        except SyntaxError:  # Such as a stray `return`, which running it will report.
            return True
        changes = self._changed(node) & reads
        if is_definition := isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = [ast.Pass()]
            now = global_reads(ast.unparse(node))
        elif not isinstance(node, ast.Assign | ast.AugAssign):
            now = reads - sets  # A loop sets its own variables before it reads them.

        reached = self._reached(now)
        if needed := self._waiting_for(reached):
            # What a callback would have filled in waits too.
            undone = changes.union(*(self.changes.get(name, ()) for name in reached))
            self.waits |= dict.fromkeys(undone, needed)
            self.in_this_cell |= needed
        self.waits |= dict.fromkeys(sets, needed)
        functions = {name for name in now if self.changes.get(name) or self.later.get(name)}
        self.later |= dict.fromkeys(sets, reads if is_definition else functions - sets)
        self.changes |= dict.fromkeys(sets, changes if is_definition else set())
        return not needed

    def report(self, result: Any) -> None:
        """Say which exercises the cell that has just run waits for."""
        from IPython.display import display

        if numbers := sorted(map(number_of, self.in_this_cell)):
            title = f"○ Waiting for exercise{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
            text = (
                "Code in this cell needs your answer, so it was left out. When the check says "
                '"Right", run the cells from that exercise down to here again.'
            )
            display(Notice(title, text, colour=WARNING))
        self.in_this_cell = set()

    def _reached(self, names: set[str]) -> set[str]:
        followed = list(names)
        for name in followed:
            followed += self.later.get(name, set()) - set(followed)
        return set(followed)

    def _waiting_for(self, names: set[str]) -> set[str]:
        values = dict(self.shell.user_ns)
        # IPython's `_` and `_7` keep old results, which would never be solved.
        missing = {n: v.id for n, v in values.items() if type(v) is Missing and n[0] != "_"}
        found: set[str] = set()
        for name in names:
            found |= {missing[name]} if name in missing else self.waits.get(name, set())
        return found & set(missing.values())

    def _changed(self, node: ast.AST) -> set[str]:
        """Return what it would change in place. `plt.show()` and its like change no result."""
        names = changed_in_place(node)
        return {name for name in names if not isinstance(self.shell.user_ns.get(name), ModuleType)}
