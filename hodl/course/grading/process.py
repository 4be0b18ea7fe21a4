"""Run one notebook's answers in a process of their own, and start another if one ends it."""

import json
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hodl.course.exercises.gather import bindings, exercise_used
from hodl.course.exercises.judge import Verdict
from hodl.course.exercises.own_file import FILE
from hodl.course.exercises.registry import find, id_of
from hodl.course.grading.answers import Program
from hodl.course.grading.launcher import Launch, launch_anew
from hodl.course.grading.worker import IMPORT_SECONDS, seconds_for
from hodl.errors import HodlError

MEMORY_GB = 3
_MOST_STEPS_LEFT_OUT = 2
_STOPPED = "The code "


@dataclass(frozen=True)
class Setting:
    """What a notebook's answers run with."""

    checks: str = ""  # The text of the instructor's file.
    own_file: Path | None = None  # The student's my_transformer.py, which they may import,
    uses_own_file: bool = False  # and from which `use` takes their pieces.
    launch: Launch = launch_anew


def run_programs(
    programs: dict[str, Program], seconds: float, *, setting: Setting | None = None
) -> dict[str, Verdict]:
    """Return a verdict for each exercise id. Each program has `seconds`, apart from imports."""
    setting = setting or Setting()
    verdicts = _run_all(programs, seconds, setting)
    # `use` checks each piece that it takes from the file, which is slow. So the reference goes
    # first, and the student's pieces are tried only under an answer that is wrong without them.
    again = {
        id: program
        for id, program in programs.items()
        if verdicts[id].status == "wrong" and not verdicts[id].message.startswith(_STOPPED)
        if setting.own_file and _uses_kept_piece(program)
    }
    second = _run_all(again, 3 * seconds, replace(setting, uses_own_file=True))
    return verdicts | {id: verdict for id, verdict in second.items() if verdict.status == "right"}


def _uses_kept_piece(program: Program) -> bool:
    used = [exercise_used(each) for _, code in program.steps for each in bindings(code)]
    return any(find(id).kept for id in map(id_of, used) if id)


def _run_all(programs: dict[str, Program], seconds: float, setting: Setting) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    left_out: set[str] = set()
    while waiting := [id for id in programs if id not in verdicts]:
        job = {
            id: {
                "name": programs[id].name,
                "steps": [step for step in programs[id].steps if step[1] not in left_out],
            }
            for id in waiting
        }
        log, ending = _run_worker(job, seconds, setting)
        if not log:
            raise HodlError(f"The process for this notebook could not start: it {ending}.")
        verdicts |= {
            entry["id"]: Verdict(**entry["verdict"]) for entry in log if "verdict" in entry
        }
        last = log[-1]
        if "step" in last and len(left_out) < _MOST_STEPS_LEFT_OUT:
            left_out.add(last["step"])  # The answer may be right without it.
        elif "verdict" not in last:
            verdicts[last["id"]] = Verdict("wrong", f"{_STOPPED}{ending}.")
    return verdicts


def _run_worker(
    job: dict[str, Any], seconds: float, setting: Setting
) -> tuple[list[dict[str, Any]], str]:
    """Return the worker's log, and what stopped it if it did not finish."""
    with tempfile.TemporaryDirectory(prefix="hodl-grade-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "scratch").mkdir()
        (folder / "programs.json").write_text(json.dumps(job))
        (folder / "checks.txt").write_text(setting.checks, encoding="utf-8")
        if setting.own_file:
            shutil.copyfile(setting.own_file, folder / FILE)
        if setting.own_file and setting.uses_own_file:
            shutil.copyfile(setting.own_file, folder / "scratch" / FILE)
        most_seconds = sum(seconds_for(id, seconds) for id in job) + IMPORT_SECONDS
        ending = setting.launch(folder, seconds, most_seconds, MEMORY_GB)
        lines = _read(folder / "log").split("\n")[:-1]  # The last may have been cut short.
        try:
            log = [json.loads(line) for line in lines]
        except ValueError as error:
            raise HodlError("The notebook's code wrote over the grader's log.") from error
        if _read(folder / "alarm"):
            allowed = seconds_for(log[-1]["id"], seconds) if log else seconds
            ending = f"was stopped after {allowed:g} s. Look for an endless loop"
        return log, ending


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
