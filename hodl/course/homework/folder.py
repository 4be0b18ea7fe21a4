"""A folder for students: a small copy of the course, with chosen lessons and no solutions."""

import json
import re
import shutil
from pathlib import Path
from string import Template

from hodl._io.files import COURSE, IN_CHECKOUT, atomic_write
from hodl.course import editions
from hodl.course.homework.notebooks import exercise_list, student_notebook, without_dead_links
from hodl.errors import HodlError

ARCHIVE = "for-colab.zip"
_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_AS_THEY_ARE = ["run.py", "pyproject.toml", "requirements.txt", "LICENSE"]
_PACKAGE_FILES = {".py", ".pyi", ".txt", ".js", ".css", ".json"}


def write_homework(
    lessons: list[str], folder: Path, *, checks: str = "", force: bool = False
) -> list[Path]:
    """Write the folder, and return its notebooks. `checks` is the text of an instructor's file.

    With `force`, its files replace those of the same names. No other file is touched.
    """
    if folder.exists() and not folder.is_dir():
        raise HodlError(f"{folder} is a file. Give --out the name of a new folder.")
    if (folder / "hodl").exists() and not (folder / editions.HOMEWORK).exists():
        raise HodlError(f"{folder} holds a copy of the course. Give --out a new folder.")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise HodlError(f"{folder} is not empty. Give a new folder, or add --force.")
    names = [f"notebooks/{lesson}.ipynb" for lesson in lessons]
    texts = dict(zip(names, [student_notebook(each, lessons) for each in lessons], strict=True))
    listed = exercise_list(lessons)
    texts[editions.HOMEWORK.as_posix()] = json.dumps(listed)
    texts["README.md"] = Template((_HERE / "README.template").read_text("utf-8")).substitute(
        lessons="\n".join(f"- [{Path(name).stem}]({name})" for name in names), archive=ARCHIVE
    )
    glossary = (COURSE / "notebooks" / "glossary.md").read_text("utf-8")
    texts["notebooks/glossary.md"] = without_dead_links(glossary, lessons)
    # The registry imports every file whose name starts with "lesson".
    texts["hodl/course/exercises/lesson_added.py"] = checks

    with atomic_write(folder / ARCHIVE) as archive:
        draft = archive.with_name("homework")
        for name, original in _copied({name[:2] for name in listed}).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, draft / name)
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8", newline="\n")
        shutil.make_archive(str(archive.with_suffix("")), "zip", draft.parent, draft.name)
        for file in [path for path in draft.rglob("*") if path.is_file()]:
            target = folder / file.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    return [folder / name for name in names]


def _copied(lessons: set[str]) -> dict[str, Path]:
    """Return the files that go as they are, by their place in the folder."""
    # A wheel keeps these with its metadata, beside the package.
    homes = [COURSE] if IN_CHECKOUT else _PACKAGE.parent.glob("hodl_course-*/extra_metadata")
    files = {name: home / name for home in homes for name in _AS_THEY_ARE}
    for path in _PACKAGE.rglob("*"):
        is_left_out = path.is_relative_to(_HERE) or path.is_relative_to(_PACKAGE / "bundled")
        # A check gives much of its answer away, so next week's stay here.
        checks = re.fullmatch(r"lesson(\d\d)", path.stem)
        if (
            path.suffix in _PACKAGE_FILES
            and not is_left_out
            and (not checks or checks[1] in lessons)
        ):
            files[path.relative_to(_PACKAGE.parent).as_posix()] = path
    for path in (COURSE / "data").rglob("*"):
        if path.is_file() and not path.name.startswith("edition_"):  # That has solutions.
            files[path.relative_to(COURSE).as_posix()] = path
    return files
