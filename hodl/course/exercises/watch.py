"""Watch a check run, and notice when the answer leaves its job to a library or to the reference.

This goes by the functions that really start, and by where they live. So another name or route
changes nothing, and nor does it matter what the learner calls their own helpers.
"""

import inspect
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hodl.course.exercises import reference
from hodl.course.exercises.own_code import codes_in, is_own, is_own_class, own_functions, reached
from hodl.course.exercises.registry import Answer, Exercise
from hodl.course.exercises.shortcuts import SHORTCUTS, matches
from hodl.course.exercises.solutions import solved_exercise

# Watching adds half to the time that Keras takes. A layer's check calls it many times, and one
# that leaves its job to a library does so from the start.
_CALLS_OF_A_LAYER = 3
_SAME = "Your answer runs the reference answer to this same exercise."
_Cached = type(cache(print))
_CHECKS = re.compile(r"hodl\.course\.exercises\.(lesson\d+|layers\.\w+)")


class Watch:
    """What one answer calls during one check. `refusal` says why it gets no mark, if so."""

    def __init__(self, exercise: Exercise, answer: Answer) -> None:
        self.exercise, self.answer = exercise, answer
        self.rules = f"{SHORTCUTS.get(exercise.id, '')} {exercise.without}"
        self.refusal = ""
        self.own: dict[int, tuple[CodeType, dict[str, Any]]] = {}  # What ran, and its globals.
        # Codes by their `id`, which is quick. They are kept, so that no other gets that `id`.
        self._harmless: dict[int, CodeType] = {}
        self._given: set[object] = set()
        self._kinds = {answer if isinstance(answer, type) else type(answer)}
        self._calls_left = _CALLS_OF_A_LAYER if exercise.slow else float("inf")
        self._check_globals = getattr(inspect.unwrap(exercise.check), "__globals__", None)
        # An instructor's check and solution may share one file.
        self._named = {code for f in own_functions(answer) for code in codes_in(f.__code__)}

    def allow(self, *given: object) -> None:
        """Let the answer use the functions among these arguments, which the check gives it."""
        self._given.update(f.__code__ for f in reached(given) if inspect.isfunction(f))

    def call(self, *args: Any, **kwargs: Any) -> Any:
        """Call the answer. All that runs under this call is the answer's doing."""
        result = self.answer(*args, **kwargs)
        if callable(result):  # A layer, which the check goes on to call by itself.
            self._kinds.add(type(result))
        return result

    @contextmanager
    def running(self) -> Iterator[None]:
        """Watch as a profiler, which leaves a debugger's or coverage's tracer alone."""
        for thing in reached(self.answer):
            if isinstance(thing, _Cached) and own_functions(thing):
                thing.cache_clear()  # A result that is remembered would hide how it was made.
        before: Any = sys.getprofile()
        in_threads = threading.getprofile()
        threading.setprofile(self._see)
        sys.setprofile(self._see)
        try:
            yield
        finally:
            self._calls_left = 0
            sys.setprofile(before if callable(before) else None)
            threading.setprofile(in_threads)
            if hasattr(before, "enable"):  # cProfile, in Python 3.11.
                before.enable()
        self._look_at_the_unseen()

    def is_theirs(self, frame: FrameType) -> bool:
        """Say whether the frame runs the learner's own code."""
        if frame.f_globals is self._check_globals:
            return frame.f_code in self._named and is_own(frame.f_globals)
        return is_own(frame.f_globals)

    def _see(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call":
            if id(frame.f_code) not in self._harmless:
                self._starts(frame)
        elif event == "c_call" and id(frame.f_code) in self.own:
            self._refuse(self._finished(*_home(called)))

    def _starts(self, frame: FrameType) -> None:
        code, namespace = frame.f_code, frame.f_globals
        if self.refusal or self._calls_left <= 0:
            sys.setprofile(None)
            return
        if code.co_name == "_find_and_load":
            self._wait_for(frame)
            return
        reason = ""
        if is_theirs := self.is_theirs(frame):
            self.own[id(code)] = code, namespace
        elif not (reason := self._objection(code, namespace)) and "__exercise__" not in namespace:
            self._harmless[id(code)] = code
        if reason and self._is_for_the_answer(frame, reason):
            self._refuse(reason)
        elif self.exercise.slow and (is_theirs or "__exercise__" in namespace):
            self._calls_left -= code.co_name in ("call", "attend") and self._is_outermost(frame)

    def _wait_for(self, importing: FrameType) -> None:
        """Look away until an import is over: TensorFlow's starts thousands of functions."""

        def wait(frame: FrameType, event: str, result: Any) -> None:
            if frame is importing and event == "return":
                sys.setprofile(self._see)

        sys.setprofile(wait)

    def _objection(self, code: CodeType, namespace: dict[str, Any]) -> str:
        """Say why the answer may not run this code, which is not the learner's, if it may not."""
        module, name, id = str(namespace.get("__name__")), code.co_qualname, self.exercise.id
        if other := namespace.get("__exercise__"):
            if other == id:
                return _SAME
            is_later = id in SHORTCUTS and other[:2] > id[:2]
            if is_later or matches(self.rules, "", name):
                return f"Your answer runs `{name.partition('.')[0]}`, another exercise's answer."
            return ""
        if _CHECKS.fullmatch(module):
            # Its classes and inner functions reach an answer only as arguments.
            if name.isidentifier() and code not in self._given:
                return f"Your answer uses `{name}`, which is the check's own arithmetic."
            return ""
        is_nameless = name.startswith("__create_fn__")  # A dataclass's `__init__`.
        return "" if is_nameless or code in self._given else self._finished(module, name)

    def _finished(self, module: str, name: str) -> str:
        # A list's `append` takes its home from the list's class: the learner's, or the check's.
        is_machinery = module.startswith("hodl.course.exercises.") and module != reference.__name__
        if is_machinery or module == "__main__" or not matches(self.rules, module, name):
            return ""
        name, package = name.partition(".")[0], module.partition(".")[0]
        return f"Your answer uses the library's finished `{name}`, from {package}."

    def _refuse(self, reason: str) -> None:
        if reason and not self.refusal:
            self.refusal = (
                f"{reason} That does the work which this exercise asks of you, so it earns no "
                "mark. Write the steps yourself."
            )

    def _is_for_the_answer(self, frame: FrameType, reason: str) -> bool:
        """Say whether the answer led to this call, and not the check."""
        for caller in _callers(frame):
            module = str(caller.f_globals.get("__name__"))
            if caller.f_code is Watch.call.__code__ or self.is_theirs(caller):
                return True
            is_check = caller.f_globals is self._check_globals or _CHECKS.fullmatch(module)
            if is_check or module == "hodl.course.exercises.judge":
                return False
            if "__exercise__" in caller.f_globals and reason != _SAME:
                return False  # An earlier answer may be made of anything.
        return True  # A thread that was started for it.

    def _is_outermost(self, frame: FrameType) -> bool:
        return not any(
            id(caller.f_code) in self.own or "__exercise__" in caller.f_globals
            for caller in _callers(frame)
        )

    def _look_at_the_unseen(self) -> None:
        """Look at what it inherits, and at compiled functions, whose start nobody is told of."""
        things = reached(self.answer)
        for thing in things:
            is_class = isinstance(thing, type) and not is_own_class(thing)
            if isinstance(thing, BuiltinFunctionType | np.ufunc) or (
                is_class and not isinstance(thing.__init__, FunctionType)
            ):
                self._refuse(self._finished(*_home(thing)))
        for base in (base for kind in self._kinds for base in kind.__mro__):
            if solved_exercise(base) == self.exercise.id:
                self._refuse(_SAME)
            elif base.__module__ in sys.modules and not is_own_class(base):
                self._refuse(self._finished(*_home(base)))
        if not (self.own or self._named or any(map(_is_own_kind, things))):
            name = getattr(self.answer, "__name__", type(self.answer).__name__)
            self._refuse(f"`{name}` is a finished function, with none of your code in it.")


def _is_own_kind(thing: object) -> bool:
    return isinstance(thing, type) and is_own_class(thing)


def _callers(frame: FrameType) -> Iterator[FrameType]:
    while caller := frame.f_back:
        yield (frame := caller)


def _home(thing: Any) -> tuple[str, str]:
    """Return the module and the full name of a class or a compiled function."""
    owner = getattr(thing, "__self__", None)
    kind = owner if isinstance(owner, type) else type(owner)
    is_method = not isinstance(thing, type) and not isinstance(owner, ModuleType | None)
    module = getattr(thing, "__module__", None) or (kind.__module__ if is_method else "numpy")
    return module, getattr(thing, "__qualname__", thing.__name__)
