"""What a class has handed in: each notebook, with its student and their my_transformer.py."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hodl._io.text import decode
from hodl.course.exercises.own_file import FILE
from hodl.course.grading import archives, students
from hodl.course.grading.students import Student
from hodl.course.grading.submissions import files_in, may_be_notebook
from hodl.errors import HodlError

MOST_BYTES_OF_A_STUDENT = 100_000_000
# Browsers and Canvas number a second copy: "my_transformer (1).py", "my_transformer-1.py".
_OWN_FILE = re.compile(r"(.*[/ _-])?my[_ ]transformer[^/.]*\.py(\.txt)?", re.I | re.S)
_Files = dict[str, Path | HodlError]


@dataclass(frozen=True)
class Submission:
    """A notebook. `content` is its file, or why there is none."""

    name: str
    content: Path | HodlError
    student: Student
    own_file: Path | None = None


@dataclass(frozen=True)
class Inbox:
    """The notebooks to mark, and the other files, each with its student and why it is left out."""

    notebooks: list[Submission]
    left_out: list[tuple[str, Student, str]]


def collect(path: Path, scratch: Path) -> Inbox:
    """Gather a notebook, a folder or a .zip. What is unpacked goes under `scratch`."""
    if not path.exists():
        raise HodlError(f"{path} does not exist. Give a notebook, a folder of them, or a .zip.")
    if path.is_dir():
        files: _Files = dict(files_in(path))
    elif _is_archive(path.name, path):
        try:
            files = archives.unpack(path, scratch, archives.MOST_BYTES)
        except HodlError as error:
            raise HodlError(f"{path} is refused. {error}") from None
    else:
        beside = path.with_name(FILE)
        student = students.student_of(path.name, {})
        return Inbox(
            [Submission(path.name, path, student, beside if beside.exists() else None)], []
        )

    wrapper = "" if path.is_dir() else _wrapper(list(files))
    inbox = _sorted_out(_with_inner_archives(files, scratch), wrapper)
    if not inbox.notebooks:
        raise HodlError(f"There is no notebook in {path}.")
    return inbox


def _is_archive(name: str, file: Path) -> bool:
    if name.lower().endswith(".zip") or not file.is_file():
        return name.lower().endswith(".zip")
    if PurePosixPath(name).suffix:  # A .docx is a zip too.
        return False
    with file.open("rb") as opened:
        return opened.read(4) == b"PK\x03\x04"


def _wrapper(names: list[str]) -> str:
    """Return the one folder, such as "submissions/", that an archive may have round everything."""
    tops = {name.partition("/")[0] + "/" for name in names}
    top = tops.pop() if len(tops) == 1 else ""
    return "" if top and students.student_of(top + "_", {}).system else top


def _with_inner_archives(files: _Files, scratch: Path) -> _Files:
    """Open the .zip files that students made. A bad one costs only its own student."""
    opened: _Files = {}
    room = archives.MOST_BYTES
    for name, file in files.items():
        if isinstance(file, HodlError) or not name.lower().endswith(".zip"):
            opened[name] = file
            continue
        try:
            inner = archives.unpack(file, scratch, min(room, MOST_BYTES_OF_A_STUDENT))
        except (HodlError, OSError) as error:
            opened[name] = HodlError(f"This .zip is refused. {error}")
            continue
        room -= sum(each.stat().st_size for each in inner.values() if isinstance(each, Path))
        opened |= {f"{name}/{within}": each for within, each in inner.items()} or {name: file}
    return opened


def _sorted_out(files: _Files, wrapper: str) -> Inbox:
    receipts = {}
    for name, file in files.items():
        if students.is_receipt(name) and isinstance(file, Path):
            with file.open("rb") as opened:
                text = decode(opened.read(1 << 20)).text
            if student := students.from_receipt(name, text):
                receipts[students.attempt_of(name)] = student
    within = [name.removeprefix(wrapper) for name in files]
    owners = dict(zip(files, students.students_of(within, receipts), strict=True))
    own_files = {n: f for n, f in files.items() if _OWN_FILE.fullmatch(n) and isinstance(f, Path)}
    notebooks = [n for n, f in files.items() if not isinstance(f, Path) or may_be_notebook(f, n)]
    latest = {owners[name]: "" for name in notebooks}
    for name in notebooks:
        latest[owners[name]] = max(latest[owners[name]], owners[name].attempt)

    inbox = Inbox([], [])
    for name, file in files.items():
        student = owners[name]
        if name in notebooks and student.attempt == latest[student]:
            # The one beside it, or else any of the student's. Of several, the last by name.
            folder = PurePosixPath(name).parent
            beside = [each for each in own_files if each == str(folder / FILE)]
            theirs = [each for each in own_files if owners[each] == student]
            own = (beside or theirs) if len(folder.parts) else (theirs or beside)
            inbox.notebooks.append(
                Submission(name, file, student, own_files[own[-1]] if own else None)
            )
        elif name in notebooks:
            inbox.left_out.append((name, student, "there is a later attempt"))
        elif not (name in own_files or students.is_receipt(name)):
            inbox.left_out.append((name, student, "it is not a notebook"))
    return inbox
