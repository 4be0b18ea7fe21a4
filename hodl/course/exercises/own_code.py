"""Tell a learner's own code from a library's, and find the objects that an answer leads to."""

import dis
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_MOST_ITEMS = 100  # A longer list is data, and no table of functions.


def is_own(namespace: Mapping[str, Any]) -> bool:
    """Say whether these are the globals of a notebook, or of a file that no package installed."""
    # The grader's worker is called `__main__` too, but has a spec with its real name.
    module = getattr(namespace.get("__spec__"), "name", namespace.get("__name__"))
    package = str(module).partition(".")[0]
    return not (
        package == "hodl"
        or package in sys.stdlib_module_names
        or "-packages" in str(namespace.get("__file__"))
        or "__exercise__" in namespace
    )


def is_own_class(kind: type) -> bool:
    """Say whether the learner wrote this class."""
    members = [member for member in vars(kind).values() if isinstance(member, FunctionType)]
    if kind.__module__ == "__main__" or any(is_own(member.__globals__) for member in members):
        return True
    module = sys.modules.get(kind.__module__)
    return is_own(vars(module)) if module else not members


def reached(answer: object) -> list[Any]:
    """Return the answer, and all that it names or holds, as far as its own code goes."""
    found, seen = [answer], {id(answer)}
    for thing in found:
        with suppress(Exception):  # A learner's object may raise on any look at it.
            for part in _parts(thing):
                if id(part) not in seen:
                    seen.add(id(part))
                    found.append(part)
    return found


def own_functions(answer: object) -> list[FunctionType]:
    """Return the learner's functions and methods that the answer leads to, nearest first."""
    return [f for f in reached(answer) if isinstance(f, FunctionType) and is_own(f.__globals__)]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _parts(thing: Any) -> Iterator[Any]:
    if isinstance(thing, FunctionType) and is_own(thing.__globals__):
        for code in codes_in(thing.__code__):
            yield from _named(code, thing.__globals__)
        yield from [thing.__defaults__, thing.__kwdefaults__, *(thing.__closure__ or ())]
    elif isinstance(thing, type):
        if is_own_class(thing):
            yield from [*vars(thing).values(), *thing.__bases__]
    elif isinstance(thing, partial):
        yield from [thing.func, thing.args, thing.keywords]
    elif isinstance(thing, MethodType):
        yield from [thing.__func__, thing.__self__]
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif isinstance(thing, property):
        yield thing.fget
    elif isinstance(thing, CellType):
        yield thing.cell_contents
    elif type(thing) in (dict, list, tuple):  # A check's own subclass may count each look.
        if len(thing) <= _MOST_ITEMS:
            yield from thing.values() if isinstance(thing, dict) else thing
    elif not isinstance(thing, ModuleType):
        if is_own_class(type(thing)):
            yield from [type(thing), *vars(thing).values()]
        elif callable(thing):
            yield getattr(thing, "__dict__", {}).get("__wrapped__")


def _named(code: CodeType, namespace: Mapping[str, Any]) -> Iterator[Any]:
    """Yield the globals that the code reads, and what it takes out of modules."""
    local: dict[str, Any] = {}
    value = imported = None
    for step in dis.get_instructions(code):
        operation, name = step.opname, step.argval
        if operation in ("EXTENDED_ARG", "PUSH_NULL"):
            continue
        if not isinstance(name, str):
            value = None
        elif operation == "LOAD_GLOBAL":
            value = namespace.get(name)
        elif operation == "IMPORT_NAME":
            value = imported = sys.modules.get(name)
        elif operation == "STORE_FAST":
            local[name], value = value, None
        elif operation.startswith("LOAD_FAST"):
            value = local.get(name)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "LOAD_CONST"):
            # A text straight after a module is as in `getattr(np, "exp")`.
            owner = imported if operation == "IMPORT_FROM" else value
            value = vars(owner).get(name) if isinstance(owner, ModuleType) else None
        else:
            value = None
        yield value
