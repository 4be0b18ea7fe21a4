"""Split a notebook's code into statements, and note the names that each reads and sets."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hodl.course.exercises.cells import (
    changed_in_place,
    checked,
    global_reads,
    inner_globals,
    parse,
    root_name,
)
from hodl.course.grading.submissions import Cell

_TRAINING_CALLS = {"fit", "train", "train_on_batch", "apply_gradients", "from_pretrained"}
_BY_TEXT = {"globals", "locals", "vars", "eval", "exec"}  # They reach a name through a string.
_PLAIN = ast.Constant | ast.Tuple | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop | ast.Load


@dataclass(frozen=True)
class Statement:
    """One top-level statement, such as an import, an assignment, a loop or a whole function."""

    cell: int  # Counted from 1.
    code: str  # Without comments, and in one layout, so that equal statements have equal code.
    reads: set[str]
    sets: set[str]
    imports: set[str]  # Those of `sets` that it imports,
    defines: set[str]  # and those that it makes a function or a class.
    changes: set[str]  # In place, as `table[word] = ...` and `table.update(...)` do.
    checks: dict[str, str]  # The code of what it gives to `check`, by exercise id.
    is_definition: bool
    trains: bool
    # Those of `reads` that are not only inside a function that it defines.
    reads_now: set[str] = field(default_factory=set)
    # The names whose methods it calls now, as in `x = table.pop()`.
    calls_on: set[str] = field(default_factory=set)
    arguments: int | None = None  # How many the function needs, if it is a `def`.
    is_stub: bool = False  # A function, or a class with a method, that has only `return ...`.
    is_constant: bool = False  # It assigns only numbers and texts, which cannot change in place.
    writes: bool = False  # It may change something that it is given, or that is outside it.


def split(cells: list[Cell]) -> tuple[list[Statement], dict[int, str]]:
    """Return the statements, and by cell number the error of each cell that is not Python."""
    statements, errors = [], {}
    for number, cell in enumerate(cells, start=1):
        if cell.kind != "code":
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                statements += [_describe(number, node) for node in parse(cell.source).body]
        except Exception as error:  # Not only SyntaxError: a null byte, or endless nesting.
            errors[number] = f"{type(error).__name__}: {error}".replace("<unknown>, ", "")
    return statements, errors


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_stub, node.body))
    if not isinstance(node, ast.FunctionDef):
        return False
    returns = [ast.unparse(part) for part in _run_now(*node.body) if isinstance(part, ast.Return)]
    return returns == ["return ..."]


def _describe(cell: int, node: ast.stmt) -> Statement:
    code, now = ast.unparse(node), list(_run_now(node))
    table = symtable.symtable(code, "<unknown>", "exec")
    outer, inner = table.get_symbols(), list(inner_globals(table))
    reads = global_reads(code)
    imports = {symbol.get_name() for symbol in outer if symbol.is_imported()}
    defines = {symbol.get_name() for symbol in outer if symbol.is_namespace()}
    assigned = {symbol.get_name() for symbol in outer if symbol.is_assigned()}
    assigned |= _names(part.target for part in now if isinstance(part, ast.NamedExpr))
    changes = {symbol.get_name() for symbol in inner if symbol.is_assigned()}
    is_constant = False
    match node:
        case ast.Assign([ast.Name(name)], ast.Lambda() | ast.Name()):
            defines.add(name)
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            is_constant = all(isinstance(part, _PLAIN) for part in ast.walk(value))
        case ast.AugAssign(ast.Name(name)):
            reads.add(name)
        case ast.ImportFrom(names=[ast.alias("*")]):
            imports.add("*")
    written = set(changed_in_place(node))
    changes |= written & reads
    if reads & _BY_TEXT:
        texts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
        words = {word for text in texts for word in re.findall(r"[^\W\d]\w*", str(text))}
        reads, changes = reads | words, changes | words

    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    methods = [part.func for part in now if isinstance(part, ast.Call)]
    methods += getattr(node, "decorator_list", [])
    methods = [method for method in methods if isinstance(method, ast.Attribute)]
    given = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)} - {"self"}
    return Statement(
        cell,
        code,
        reads=reads,
        reads_now=reads & _names(now) if is_definition else reads,
        sets=imports | (assigned - _only_in_comprehensions(now)),
        imports=imports,
        defines=defines,
        changes=changes,
        calls_on=set(map(root_name, methods)) & reads,
        checks={call[0]: ast.unparse(call[1]) for part in now if (call := checked(part))},
        arguments=(
            len(node.args.posonlyargs + node.args.args) - len(node.args.defaults)
            if isinstance(node, ast.FunctionDef)
            else None
        ),
        is_definition=is_definition,
        is_stub=_is_stub(node),
        is_constant=is_constant,
        trains=any(getattr(method, "attr", "") in _TRAINING_CALLS for method in methods),
        writes=bool(written & (reads | given)),
    )


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _only_in_comprehensions(nodes: list[ast.AST]) -> set[str]:
    """Return their loop variables, which Python from 3.12 lists among the top-level names."""
    targets = [node.target for node in nodes if isinstance(node, ast.comprehension)]
    inside = {part for target in targets for part in ast.walk(target)}
    stored = {node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)}
    return _names(inside) - _names(stored - inside)


def _run_now(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes and their parts, but not the insides of the functions that they define."""
    for node in nodes:
        yield node
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from _run_now(*getattr(node, "decorator_list", []), node.args)
        else:
            yield from _run_now(*ast.iter_child_nodes(node))
