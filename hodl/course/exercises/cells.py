"""Read the text of a notebook's cell: what it defines, what that needs, and what it checks."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from hodl.course.exercises.registry import id_of

# Magics that run the Python after them.
_WRAPPERS = re.compile(r"\A\s*%%(time|capture|prun)\b.*|^([ \t]*)%time +", re.M)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass
class Contents:
    """What a cell's text says. Whether each line ran is not known here."""

    source: str
    needs: dict[str, set[str]] = field(default_factory=dict)  # What each name is made from.
    definitions: dict[str, str] = field(default_factory=dict)  # The code of a `def` or a lambda.
    arguments: dict[str, list[str]] = field(default_factory=dict)  # Those of each `def`.
    checks: dict[str, set[str]] = field(default_factory=dict)  # The names in each id's answer.
    reads: set[str] = field(default_factory=set)


def parse(source: str) -> ast.Module:
    """Parse a cell, which may hold magics and shell commands."""
    return ast.parse(as_python(source))


def as_python(source: str) -> str:
    """Return a cell's text, with any magics and shell commands turned into Python."""
    try:
        ast.parse(source)
        return source
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # Slow to import.

        return TransformerManager().transform_cell(_WRAPPERS.sub(r"\2", source))


def global_reads(code: str) -> set[str]:
    """Return the top-level names that this code reads, also inside its functions."""
    table = symtable.symtable(code, "<unknown>", "exec")
    symbols = [*table.get_symbols(), *inner_globals(table)]
    return {symbol.get_name() for symbol in symbols if symbol.is_referenced()}


def inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the top-level names that the functions and classes in this code mention."""
    for child in table.get_children():
        yield from (symbol for symbol in child.get_symbols() if symbol.is_global())
        yield from inner_globals(child)


def changed_in_place(node: ast.AST) -> Iterator[str]:
    """Yield the names whose values this code, or a function in it, changes in place."""
    for part in ast.walk(node):
        match part:
            case (
                ast.Attribute(value=target, ctx=ast.Store() | ast.Del())
                | ast.Subscript(value=target, ctx=ast.Store() | ast.Del())
                | ast.Expr(ast.Call(ast.Attribute(value=target)))
                | ast.Call(ast.Attribute(target, "fit" | "append"))
                | ast.Call(ast.Name("setattr" | "delattr"), [target, *_])
            ):
                yield root_name(target)


def root_name(node: ast.AST) -> str:
    """Return the name that an expression starts with: `model` for `model.layers[0]`."""
    return re.split(r"\W", ast.unparse(node))[0]


def checked(node: ast.AST) -> tuple[str, ast.expr] | None:
    """Return the exercise's id and the answer, if this is a call such as `check("2.3", f)`."""
    match node:
        case ast.Call(ast.Name("check") | ast.Attribute(attr="check")):
            given = dict(zip(["id", "answer"], node.args, strict=False))
            given |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
            match given:
                case {"id": ast.Constant(value), "answer": answer} if id := id_of(value):
                    return id, answer
    return None


def read(source: str) -> Contents:
    """Describe a cell. One that is not Python defines nothing."""
    contents = Contents(source)
    try:
        with warnings.catch_warnings(action="ignore"):  # Running the cell gives them already.
            tree = parse(source)
        for node in _top_level(tree):
            _note(node, contents)
    except Exception:  # Not only SyntaxError: a null byte, or endless nesting.
        return Contents(source)
    return contents


def _note(node: ast.AST, contents: Contents) -> None:
    names, needs = [], _globals(node) if isinstance(node, _Definition | ast.Assign) else set()
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            names = [name]
            contents.definitions[name] = ast.dump(node)
            if not isinstance(node, ast.ClassDef):
                contents.arguments[name] = [argument.arg for argument in node.args.args]
        case ast.Assign([ast.Name(name)], value):
            names = [name]
            if isinstance(value, ast.Lambda):
                contents.definitions[name] = ast.dump(node)
        case ast.Name(name, ast.Store()):
            names = [name]
        case ast.Name(name):
            needs = {name}
        case ast.alias(name, other_name):
            names = [other_name or name.partition(".")[0]]
    for name in names:
        contents.needs.setdefault(name, set()).update(needs)
    contents.reads |= needs
    if call := checked(node):
        contents.checks.setdefault(call[0], set()).update(_globals(call[1]))


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and its parts, but not the insides of functions and classes."""
    yield node
    if not isinstance(node, _Definition | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _top_level(child)


def _globals(node: ast.AST) -> set[str]:
    """Return the names that this code reads, and does not set itself."""
    reads: set[str] = set()
    own: set[str | None] = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Load()):
                reads.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                own.add(name)
            case ast.alias(name, other_name):
                own.add(other_name or name.partition(".")[0])
            case ast.ExceptHandler():
                own.add(part.name)
    return reads - own
