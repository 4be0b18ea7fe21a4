"""Causes that any exercise can have, in the learner's terms: names, number types and `ddof`."""

import difflib
import dis
import inspect
import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from numbers import Number
from types import FunctionType

from hodl.course.exercises.own_code import codes_in, own_functions
from hodl.course.exercises.registry import Answer, Exercise

_IMPORTED = {"np", "keras", "ops", "layers", "hodl", "Counter", "defaultdict", "json", "math"}
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_NOT_YET_SET = re.compile(r"cannot access (?:local|free) variable '(\w+)'")
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
# How TensorFlow, PyTorch and JAX say that two tensors differ in type.
_TWO_TYPES = re.compile(
    "same dtypes?|expected to be an? \\w+ tensor but is|that does not match type|requested dtype"
    "|to EagerTensor of dtype|expected scalar type|Value for attr 'T' of"
)


def with_cause(message: str, exercise: Exercise, answer: Answer) -> str:
    """Return a wrong answer's message, and under it what its code shows about the cause."""
    functions = own_functions(answer)
    cause = (
        _lost_name(message, functions)
        or _two_types(message)
        or _notebooks_variable(message, functions)
        or _ddof(message, exercise, functions)
    )
    return f"{message}\n{cause}" if cause else message


def _lost_name(message: str, functions: list[FunctionType]) -> str:
    if match := _NOT_YET_SET.search(message):
        return (
            f"`{match[1]}` is read before your function has given it a value. A name that a "
            "function sets anywhere is its own, and no longer the notebook's."
        )
    if match := _NO_ATTRIBUTE.search(message):
        kind, name = match.groups()
        if any(function.__qualname__.startswith(f"{kind}.") for function in functions):
            value = name if name in _set_up_by(functions, kind) else "..."
            return f"Nothing has set `self.{name}`. In `__init__`, write `self.{name} = {value}`."
    if not (match := _UNDEFINED.search(message)):
        return ""
    name = match[1]
    for function in (function for function in functions if name in _globals_read(function)):
        if advice := _belongs_to_self(name, function, functions):
            return f"`{name}` is not known in `{function.__name__}`. {advice}"
        codes = codes_in(function.__code__)
        near = {each for code in codes for each in code.co_varnames + code.co_cellvars}
        for other in difflib.get_close_matches(name, sorted(near), 1, 0.8):
            return f"Nothing is called `{name}` there. Did you mean `{other}`?"
    if name in _IMPORTED:
        return f"`{name}` has not been imported. Run the cell that imports it, or import it here."
    return (
        f"`{name}` is not an argument, and nothing has set it. Work it out from the arguments. "
        "If it is a function from another cell, run that cell first."
    )


def _two_types(message: str) -> str:
    if not _TWO_TYPES.search(message):
        if "EagerTensor" in message:
            return "Keras and hodl return tensors. `np.asarray(...)` turns one into a NumPy array."
        return ""
    if re.search("float64|[dD]ouble", message):
        return (
            "Two kinds of number have met. NumPy's arrays are float64 and Keras works in float32. "
            "NumPy mixes kinds freely, but tensors do not. If the exercise is in NumPy, put "
            "`np.asarray(...)` around each result of `keras.ops`. If it is in Keras, give both "
            'sides one kind, with `ops.cast(x, "float32")`.'
        )
    return (
        "Two kinds of number have met, such as whole numbers or True and False with floats. NumPy "
        "mixes kinds freely, but tensors do not. Give both sides one kind, as "
        '`ops.cast(x, "float32")` does.'
    )


def _notebooks_variable(message: str, functions: list[FunctionType]) -> str:
    for function in functions:
        for name in _globals_read(function):
            value = function.__globals__.get(name)
            is_data = isinstance(value, Number | str | list | tuple | dict) or (
                hasattr(type(value), "shape") and not callable(value)
            )
            # Capitals mark a constant that is meant to be one, and an empty table is a store.
            is_meant = name.isupper() or (isinstance(value, list | dict) and not value)
            if not is_data or is_meant or f"`{name}`" in message:
                continue
            shown = f", which is {reprlib.repr(value)}" if isinstance(value, int | str) else ""
            advice = _belongs_to_self(name, function, functions) or (
                "The check gives other inputs than the lesson's, so take what you need from the "
                "arguments."
            )
            return f"`{function.__name__}` reads the notebook's variable `{name}`{shown}. {advice}"
    return ""


def _ddof(message: str, exercise: Exercise, functions: list[FunctionType]) -> str:
    if "ddof" in " ".join([message, exercise.task, *exercise.hints]):
        return ""
    for function in functions:
        with suppress(OSError):
            if re.search(r"^[^#\n]*\bddof *= *1", inspect.getsource(function), re.M):
                return "`ddof=1` divides by n - 1. If the formula divides by n, leave `ddof` out."
    return ""


def _belongs_to_self(name: str, method: FunctionType, functions: list[FunctionType]) -> str:
    kind = method.__qualname__.rpartition(".")[0]
    if method.__name__ == "__init__" or name not in _set_up_by(functions, kind):
        return ""
    return (
        f"The `{name}` of `__init__` is known only there. Keep it, with `self.{name} = {name}`, "
        f"and write `self.{name}` in `{method.__name__}`."
    )


def _set_up_by(functions: list[FunctionType], kind: str) -> set[str]:
    """Return the arguments and the variables of a class's `__init__`."""
    codes = [each.__code__ for each in functions if each.__qualname__ == f"{kind}.__init__"]
    return {name for code in codes for name in code.co_varnames + code.co_cellvars}


def _globals_read(function: FunctionType) -> Iterator[str]:
    for code in codes_in(function.__code__):
        yield from (s.argval for s in dis.get_instructions(code) if s.opname == "LOAD_GLOBAL")
