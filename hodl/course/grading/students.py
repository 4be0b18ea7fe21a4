"""Whose a file is, by the name that Canvas, Moodle or Blackboard gives it."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

# Jane Doe_4711_assignsubmission_file/hw.ipynb, or the same with "_" in place of the "/".
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(_.*)?", re.S)
# Homework 1_jdoe_attempt_2027-01-31-09-05-00_hw.ipynb. Its receipt ends in ".txt" after the time.
_BLACKBOARD = re.compile(r"(?P<start>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(?P<rest>[_.].*)?", re.S)
# doejane_LATE_4711_98765_hw.ipynb: the user's id, and then the file's.
_CANVAS = re.compile(
    r"(?P<name>.*?)(_LATE|_late)?_(?P<id>\d+)_(\d+_.+|(text|link)\.html)",
    re.S,
)
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]+))_\d+_.+", re.S)


@dataclass(frozen=True)
class Student:
    """A student as a file's name gives them. `id` is the one that `system` uses."""

    name: str
    id: str = ""
    system: str = ""  # "Canvas", "Moodle", "Blackboard", or none.
    attempt: str = field(default="", compare=False)  # Blackboard's time, which sorts as text.


def student_of(file: str, receipts: dict[str, Student]) -> Student:
    """Return whose `file` is. With no system's pattern in it, its folder or its name tells."""
    parts = PurePosixPath(file).parts
    for part in parts:
        if found := _MOODLE.fullmatch(part):
            return Student(found["name"], found["id"], "Moodle")
        if found := _BLACKBOARD.fullmatch(part):
            # Both the title and the username may hold a "_". Only a receipt settles where it is.
            user = found["start"].rpartition("_")[2]
            known = receipts.get(found["start"], Student(user, user))
            return Student(known.name, known.id, "Blackboard", found["time"])
    # Canvas makes no folders, and "ann/hw_1_2_final.ipynb" would fit its pattern.
    if found := _CANVAS_ANONYMOUS.fullmatch(parts[0]) or _CANVAS.fullmatch(parts[0]):
        return Student(found["name"] or found["id"], found["id"], "Canvas")
    if len(parts) > 1:
        return Student(re.sub(r"(?i)\.zip$", "", parts[0]))
    return Student(re.sub(r"(?i)([ _-]my_transformer.*)?(\.(ipynb|txt|json|zip|py))*$", "", file))


def students_of(files: list[str], receipts: dict[str, Student]) -> list[Student]:
    """Return whose each file is. A folder that holds several of Canvas's students is no student."""
    names: dict[str, set[str]] = {}
    for parts in (PurePosixPath(file).parts for file in files):
        for depth in range(1, len(parts)):
            if found := _CANVAS_ANONYMOUS.fullmatch(parts[depth]) or _CANVAS.fullmatch(
                parts[depth]
            ):
                names.setdefault("/".join(parts[:depth]) + "/", set()).add(found["name"])
    shared = [folder for folder in names if len(names[folder]) > 1]
    starts = (next((each for each in shared if file.startswith(each)), "") for file in files)
    return [student_of(f.removeprefix(s), receipts) for f, s in zip(files, starts, strict=True)]


def attempt_of(file: str) -> str:
    """Return what stands before Blackboard's "_attempt_": the title and the username."""
    matches = map(_BLACKBOARD.fullmatch, PurePosixPath(file).parts)
    return next((found["start"] for found in matches if found), "")


def is_receipt(file: str) -> bool:
    """Say whether this is the text file that Blackboard adds to each attempt."""
    found = _BLACKBOARD.fullmatch(PurePosixPath(file).name)
    return bool(found and found["rest"] == ".txt")


def from_receipt(file: str, text: str) -> Student | None:
    """Return the student in a receipt, whose first line is like "Name: Jane Doe (j_doe)"."""
    found = re.match(r"[^:\n]+: *(.+) \(([^()\n]+)\)\s*$", text, re.M)
    if found and attempt_of(file).endswith(f"_{found[2]}"):
        return Student(found[1], found[2])
    return None
