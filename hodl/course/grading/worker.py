"""The process that runs a student's code: python -m hodl.course.grading.worker FOLDER SECONDS.

It reads the programs in FOLDER, and logs each step there before taking it, so that the log shows
what was running if the process dies.
"""

import __future__

import builtins
import faulthandler
import json
import linecache
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import psutil

from hodl.course.exercises.added import add_exercises
from hodl.course.exercises.judge import Verdict, judge
from hodl.course.exercises.registry import all_exercises, find

IMPORT_SECONDS = 120
SLOW_FACTOR = 6  # The check of a Keras layer builds, traces, saves and loads it.


def seconds_for(id: str, seconds: float) -> float:
    """Return how long an exercise may take, where an ordinary one has `seconds`."""
    return seconds * SLOW_FACTOR if find(id).slow else seconds


class _Clock:
    """Ends the process when time is up, even inside C code. It stands still during imports."""

    def __init__(self, alarm: TextIO) -> None:
        self.alarm, self.deadline = alarm, 0.0
        self.seen = {"my_transformer"}  # That is the student's code, so it is timed.
        self.plain_import = builtins.__import__
        vars(builtins)["__import__"] = self.untimed_import

    def start(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True, file=self.alarm)

    def untimed_import(self, name: str, *arguments: Any, **options: Any) -> Any:
        # TensorFlow takes longer to start than any answer takes to run.
        if name in sys.modules or name in self.seen:
            return self.plain_import(name, *arguments, **options)
        self.seen.add(name)
        left = self.deadline - time.monotonic()
        self.start(IMPORT_SECONDS)
        vars(builtins)["__import__"] = self.plain_import
        try:
            return self.plain_import(name, *arguments, **options)
        finally:
            vars(builtins)["__import__"] = self.untimed_import
            self.start(left)


class _NoNotebook:
    """Stands in for `display` and `get_ipython`: any call on it does nothing."""

    def __call__(self, *arguments: Any, **options: Any) -> "_NoNotebook":
        return self

    def __getattr__(self, name: str) -> "_NoNotebook":
        return self


def _refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("nothing is downloaded during grading")


def run(id: str, name: str, steps: list[tuple[int, str]], log: Callable[..., None]) -> Verdict:
    """Run the steps in a fresh namespace, whatever they raise, and judge the function `name`."""
    namespace: dict[str, Any] = dict.fromkeys(["display", "get_ipython"], _NoNotebook())
    namespace["__name__"] = "__main__"
    errors: dict[int, str] = {}
    waiting = list(enumerate(steps))
    for number, (cell, code) in waiting:
        log(id=id, step=code)
        file = f"<{id} step {number}>"
        linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
        try:
            exec(compile(code, file, "exec", __future__.annotations.compiler_flag), namespace)
            errors.pop(number, None)
        except BaseException as error:
            if isinstance(error, NameError) and number not in errors:
                waiting.append((number, (cell, code)))  # Once more, after the cells below.
            errors[number] = f"Cell {cell} raised {type(error).__name__}: {error}"

    log(id=id)
    cause = next(iter(errors.values()), "")
    if not callable(namespace.get(name)):
        return Verdict("wrong", f"`{name}` is not a function. {cause}")
    try:
        verdict = judge(find(id), namespace[name])
    except BaseException as error:  # In a notebook, `judge` lets an interrupt through.
        verdict = Verdict("wrong", f"Your code raised {type(error).__name__}")
    if verdict.status == "wrong" and cause:
        return Verdict("wrong", f"{verdict.message} ({cause})", verdict.details)
    return verdict


def main(folder: Path, seconds: float) -> None:
    """Judge each program in turn, and give each `seconds`."""
    programs = json.loads((folder / "programs.json").read_bytes())
    all_exercises()  # Loads the checks before any student's code runs.
    if (folder / "checks.txt").exists() and (text := (folder / "checks.txt").read_text("utf-8")):
        add_exercises(text)
    sys.path.append(str(folder))  # For my_transformer.py.
    with (folder / "log").open("w") as file, (folder / "alarm").open("w") as alarm:

        def log(**entry: Any) -> None:
            file.write(json.dumps(entry) + "\n")
            file.flush()

        sys.addaudithook(_refuse_network)
        clock = _Clock(alarm)
        for id, program in programs.items():
            clock.start(seconds_for(id, seconds))
            log(id=id, verdict=asdict(run(id, program["name"], program["steps"], log)))
        clock.start(IMPORT_SECONDS)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(0)  # A normal exit would wait for the student's threads.


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
