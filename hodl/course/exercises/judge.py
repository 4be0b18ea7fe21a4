"""Run one check on a learner's function, whatever that function does."""

import copy
import dis
import inspect
import re
import traceback
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, Literal

import numpy as np

from hodl.course.exercises.causes import with_cause
from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.own_code import codes_in
from hodl.course.exercises.registry import Answer, Exercise, find
from hodl.course.exercises.shortcuts import EARLIER_ANSWERS
from hodl.course.exercises.solutions import functions_of, solved_exercise
from hodl.course.exercises.waiting import Missing
from hodl.course.exercises.watch import Watch


@dataclass(frozen=True)
class Verdict:
    """How an answer did. `message` is the diagnosis, and `details` the values or the line.

    A right answer's `message` is advice, or empty.
    """

    status: Literal["right", "wrong", "not attempted"]
    message: str = ""
    details: str = ""


class _NotAttempted(Exception):
    pass


def judge(exercise: Exercise, answer: Answer) -> Verdict:
    """Check `answer`. No exception in it gets out, except the learner's own interrupt."""
    if not callable(answer):
        return Verdict("wrong", "Give `check` the function itself, with no brackets after it.")

    if any(solved_exercise(each) == exercise.id for each in getattr(answer, "__mro__", [answer])):
        return Verdict("wrong", "That is the reference. Run the cell with your own answer again.")
    if isinstance(answer, Missing) or (
        inspect.isclass(answer) and any(map(_is_unfinished, functions_of(answer)))
    ):
        return Verdict("not attempted")

    watch = Watch(exercise, answer)
    with watch.running():
        verdict = _try(exercise, watch)
    if verdict.status == "not attempted":
        return verdict
    # A check that has named the finished layer itself knows best what to say.
    if watch.refusal and not (exercise.slow and "finished" in verdict.message):
        return Verdict("wrong", watch.refusal)
    if verdict.status == "wrong":
        return Verdict("wrong", with_cause(verdict.message, exercise, answer), verdict.details)
    if name := _earlier_answer_used(exercise, watch):
        return Verdict("wrong", f"The result is right. Now get it without `{name}`.")
    return verdict


def _try(exercise: Exercise, watch: Watch) -> Verdict:
    code = getattr(watch.answer, "__code__", None)
    inputs: dict[str, Any] = {}
    changed: list[str] = []

    def call(*args: Any, **kwargs: Any) -> Any:
        if watch.refusal:  # The rest of the check would change nothing.
            raise Wrong(watch.refusal)
        names = code.co_varnames[: code.co_argcount] if code else ()
        inputs.update(zip(names, args, strict=False))
        watch.allow(args, kwargs)
        # Copies, so that an answer which changes its arguments cannot change the right result.
        copies = [_copy(value) for value in args]
        result = watch.call(*copies, **kwargs)
        changed.extend(compress(names, map(_differ, args, copies)))
        if result is ... or (isinstance(result, tuple) and any(part is ... for part in result)):
            raise _NotAttempted
        if result is None:
            raise Wrong("Your function returns nothing. Is its `return` missing?")
        return result

    try:
        with np.errstate(all="ignore"):
            exercise.check(call, np.random.default_rng(0))
    except _NotAttempted:
        return Verdict("not attempted")
    except Wrong as wrong:
        return Verdict("wrong", wrong.message, wrong.details)
    except (Exception, SystemExit) as error:
        return _explain(error, watch, inputs)
    if changed:
        return Verdict(
            "right",
            f"But your function also changes its argument `{changed[0]}`. That costs no mark. "
            "Later cells may need the old value, so work on a copy.",
        )
    return Verdict("right")


def _earlier_answer_used(exercise: Exercise, watch: Watch) -> str | None:
    """Return the name of an answer that the text rules out. A mere namesake fails its check."""
    ruled_out = EARLIER_ANSWERS.get(exercise.id, {})
    for code, namespace in watch.own.values():
        name = code.co_qualname
        is_other = name in ruled_out and namespace.get(name) is not watch.answer
        if is_other and judge(find(ruled_out[name]), namespace.get(name, "")).status == "right":
            return name
    return None


def names_in(answer: Answer) -> set[str]:
    """Return the global names and the attributes that a function or a class mentions."""
    codes = (code for function in functions_of(answer) for code in codes_in(function.__code__))
    return {name for code in codes for name in code.co_names}


def _is_unfinished(method: Any) -> bool:
    """Say whether it still has its `return ...`. Keras would raise before we saw that result."""
    return any(
        (first.argval is ... and second.opname == "RETURN_VALUE")
        or (second.argval is ... and second.opname == "RETURN_CONST")
        for first, second in pairwise(dis.get_instructions(method))
    )


def _copy(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, np.ndarray | list | dict | set) else value


def _differ(before: Any, after: Any) -> bool:
    """Say whether a `_copy` has been changed. Of other objects than data, nothing is known."""
    if isinstance(before, np.ndarray) and isinstance(after, np.ndarray):
        return before.dtype != object and before.tobytes() != after.tobytes()
    if isinstance(before, dict) and isinstance(after, dict):
        return _differ(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        return len(before) != len(after) or any(map(_differ, before, after))
    is_plain = isinstance(before, str | int | float | set)
    return type(before) is not type(after) or (is_plain and before not in [after])


def _explain(error: BaseException, watch: Watch, inputs: dict[str, Any]) -> Verdict:
    # Keras wraps an error from inside a layer in a long report, with the reason in bold.
    reasons = re.findall(r"\x1b\[1m(.*?)\x1b\[0m", str(error), re.S) or [str(error)]
    reason = re.sub(r"\{\{function_node .*?\}\} ", "", reasons[0])
    summary = f"{type(error).__name__}: {reason}"[:600]
    if "EagerTensor" in summary:
        summary = summary.strip().splitlines()[0]
    frames = list(traceback.walk_tb(error.__traceback__))
    if theirs := [(frame, line) for frame, line in frames if watch.is_theirs(frame)]:
        place = traceback.StackSummary.extract(iter(theirs))[-1]
        return Verdict(
            "wrong",
            f"Your code raised {summary}",
            f"in {place.name}, line {place.lineno}:\n    {place.line}\n\n{show(inputs)}",
        )
    if frames[-1][0].f_code is Watch.call.__code__:
        return Verdict("wrong", f"Keep the arguments that the exercise gave you. {summary}")
    return Verdict("wrong", f"Your result is not the kind of thing that was asked for. {summary}")
