"""The editions of the lessons. A saved notebook keeps the exercises that it came with."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from hodl._io.files import COURSE
from hodl.errors import HodlError

CURRENT = 2
# A folder from `hodl assign` has this list of the exercises in place of the solution notebooks.
HOMEWORK = Path("data/homework.json")
IS_HOMEWORK = (COURSE / HOMEWORK).exists()

_running = CURRENT
_reading: ContextVar[int | None] = ContextVar("edition", default=None)


def start(edition: int) -> None:
    """Note the edition of the notebook that this kernel runs."""
    global _running
    _running = known(edition)


def known(edition: int) -> int:
    """Return `edition`, or raise a HodlError if it is newer than the installed course."""
    if edition not in range(1, CURRENT + 1):
        raise HodlError(
            f"This notebook is from edition {edition!r} of the course, and edition {CURRENT} is "
            "installed. Install the course that the notebook came with."
        )
    return edition


def in_use() -> int:
    """Return the edition that a number such as "2.3" refers to just now."""
    return _reading.get() or _running


@contextmanager
def reading(edition: int) -> Iterator[None]:
    """Let exercises' numbers refer to `edition`, in this thread."""
    token = _reading.set(edition)
    try:
        yield
    finally:
        _reading.reset(token)


def lessons(edition: int, number: str = "[0-9][0-9]") -> dict[str, list[dict[str, Any]]]:
    """Return the cells of each solved lesson, or of lesson `number`, by the lesson's name."""
    if edition < CURRENT or IS_HOMEWORK:
        stored = _stored(HOMEWORK if IS_HOMEWORK else Path(f"data/edition_{edition}.json"))
        return {name: cells for name, cells in stored.items() if re.match(number, name)}
    paths = sorted((COURSE / "notebooks" / "solutions").glob(f"{number}_*.ipynb"))
    # A copy, such as "02_dot_product_attention-Copy1", is not another lesson.
    paths = [path for path in paths if re.fullmatch(r"\w+", path.stem)]
    return {path.stem: _cells(path, path.stat().st_mtime_ns) for path in paths}


def digest(cells: Iterable[Mapping[str, Any]]) -> str:
    """Return a fingerprint of the cells' text, which running them does not change."""
    text = "\0".join(f"{cell['cell_type']}\0{cell['source']}" for cell in cells)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _stored(file: Path) -> dict[str, list[dict[str, Any]]]:
    return json.loads((COURSE / file).read_bytes())


@cache
def _cells(path: Path, modified: int) -> list[dict[str, Any]]:
    return [cell | {"outputs": []} for cell in json.loads(path.read_bytes())["cells"]]
