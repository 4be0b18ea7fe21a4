"""Find an answer's code among a notebook's cells, with the imports and helpers that it needs."""

import ast
import builtins
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hodl.course.exercises.cells import as_python, global_reads, read

_DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Try | ast.If


class NotSelfContained(Exception):
    """The answer reads something that cannot be taken out of its notebook."""


@dataclass(frozen=True)
class Binding:
    """A top-level statement that gives `name` its value. An import is cut down to that name."""

    name: str
    code: str
    node: ast.stmt
    amends: bool = False  # It only changes the value, as `Layer.scale = 2` does.

    @property
    def is_import(self) -> bool:
        """Whether it is an import."""
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@dataclass
class Source:
    """An answer, ready to stand in a file of its own."""

    imports: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)  # In the order in which they ran.
    pieces: dict[str, str] = field(default_factory=dict)  # The exercise behind each other name.


def bindings(cell: str) -> Iterator[Binding]:
    """Yield what the top level of a cell, or of a file, defines, assigns and imports."""
    with suppress(SyntaxError, ValueError):
        with warnings.catch_warnings(action="ignore"):
            text = as_python(cell)
            body, lines = ast.parse(text).body, text.split("\n")
        for node in body:
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name):
                    first = min(part.lineno for part in [node, *node.decorator_list])
                    yield Binding(name, "\n".join(lines[first - 1 : node.end_lineno]), node)
                case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                    code = ast.get_source_segment(text, node) or ""
                    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                    for target in targets:
                        yield from _assigned(target, code, node)
                case ast.Expr(ast.Call(ast.Name("setattr"), [ast.Name(name), *_])):
                    yield Binding(name, ast.get_source_segment(text, node) or "", node, True)
                case ast.Try() | ast.If() if _only_defines(node):
                    code = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                    yield from (Binding(name, code, node) for name in read(code).needs)
                case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                    for alias in aliases:
                        node.names = [alias]
                        name = alias.asname or alias.name.partition(".")[0]
                        yield Binding(name, ast.unparse(node), node)


def _assigned(target: ast.expr, code: str, node: ast.stmt) -> Iterator[Binding]:
    match target:
        case ast.Name(name, ctx):
            yield Binding(name, code, node, amends=isinstance(ctx, ast.Load))
        case ast.Attribute(value) | ast.Subscript(value) | ast.Starred(value):
            yield from _assigned(value, code, node)
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                yield from _assigned(part, code, node)


def _only_defines(node: ast.AST) -> bool:
    """Say whether a block only chooses among imports and definitions, as `try: import ...` does."""
    if isinstance(node, ast.Try | ast.If | ast.ExceptHandler):
        inside = ast.iter_child_nodes(node)
        return all(_only_defines(part) for part in inside if not isinstance(part, ast.expr))
    if isinstance(node, ast.Assign):
        return not isinstance(node.value, ast.Call)
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.Pass)


def exercise_used(binding: Binding) -> str | None:
    """Return the id, if the statement is like `attention = use("03-attention")`."""
    match binding.node:
        case ast.Assign(value=ast.Call(ast.Name("use"), [ast.Constant(id)])):
            return str(id)
    return None


def gather(
    answer: str,
    cells: Iterable[str],
    exercise_of: Callable[[str], str | None],
    values: Mapping[str, Any] | None = None,
) -> Source:
    """Follow the names that `answer` reads, each to the last statement that sets it.

    Args:
        answer: the name of a function or a class.
        cells: the text of the cells, in the order in which they ran.
        exercise_of: gives the id if a name stands for another exercise's answer.
        values: the notebook's variables, if it is running.
    """
    ran = [each for cell in cells for each in bindings(cell) if not exercise_used(each)]
    last = {each.name: place for place, each in enumerate(ran) if not each.amends}
    source, waiting = Source(), [answer]
    chosen: dict[int, str] = {}
    constants: list[str] = []
    for name in waiting:
        if name != answer and (id := exercise_of(name)):
            source.pieces[name] = id
        elif name in last and ran[last[name]].is_import:
            source.imports.append(ran[last[name]].code)
        elif name in last:
            codes = _making(name, ran, last[name], values)
            chosen |= codes
            waiting += sorted(global_reads("\n".join(codes.values())) - set(waiting))
        elif hasattr(builtins, name) or (values is not None and name not in values):
            continue  # A name that is set nowhere is in a branch that the check never took.
        elif "*" in last:
            source.imports += [each.code for each in ran if each.name == "*"]
        elif values is not None and (constant := _constant(name, values[name])):
            constants.append(constant)  # A loop or a function has set it.
        else:
            raise NotSelfContained(f"It uses `{name}`, which no `def`, `class` or import makes.")
    source.imports = sorted(set(source.imports), key=lambda line: (line[0] == "f", line))
    source.definitions = constants + list(dict.fromkeys(chosen[place] for place in sorted(chosen)))
    return source


def _making(
    name: str, ran: list[Binding], last: int, values: Mapping[str, Any] | None
) -> dict[int, str]:
    """Return its statements by place; but a constant's value, and never the making of data."""
    if values is not None and not isinstance(ran[last].node, _DEFINITIONS):
        value = values.get(name)
        if constant := _constant(name, value):
            return {last: constant}
        if not callable(value) or hasattr(value, "weights"):
            raise NotSelfContained(
                f"It uses this notebook's variable `{name}`. Make that inside your answer."
            )
    own = [place for place, each in enumerate(ran) if each.name == name]
    # `helper = cache(helper)` needs the `def` before it.
    fresh = [p for p in own if p <= last and not (ran[p].amends or _wraps_itself(ran[p]))]
    return {place: ran[place].code for place in own if place >= max(fresh, default=last)}


def _wraps_itself(binding: Binding) -> bool:
    return isinstance(binding.node, ast.Assign) and binding.name in global_reads(binding.code)


def _constant(name: str, value: Any) -> str | None:
    """Return a line that gives `name` this value, if it is short and can be written out."""
    if isinstance(value, float):  # NumPy's too, and infinity, which have no literal.
        text = str(float(value))
        return f"{name} = {text if text[-1].isdigit() else f'float({text!r})'}"
    with suppress(ValueError, SyntaxError):
        if len(text := repr(value)) < 500:
            ast.literal_eval(text)
            if not hasattr(value, "shape"):
                return f"{name} = {text}"
    return None
