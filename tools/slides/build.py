"""Turn a lesson's slide cells into a .pptx file, and never replace a deck that has been edited."""

import hashlib
import zipfile
from pathlib import Path
from typing import Any

from hodl._io.files import atomic_write
from hodl.errors import HodlError
from tools.lesson_source import sources
from tools.slides.draw import add_slide
from tools.slides.layout import place
from tools.slides.lesson import Lesson
from tools.slides.model import SlideError
from tools.slides.rules import FEWEST, MOST, Rules
from tools.slides.script import read, scripts
from tools.slides.theme import empty_deck


def make_deck(source: Path) -> tuple[Any, list[str]]:
    """Return a lesson's presentation and remarks on it, or raise a HodlError with every fault."""
    lesson = Lesson(source)
    rules, deck = Rules(lesson), empty_deck(f"Lesson {lesson.number} · {lesson.name}")
    deck.core_properties.title = lesson.name
    deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    faults, remarks, answer = [], [], ""
    texts = list(scripts(source))
    for number, script in enumerate(texts, 1):
        try:
            slide = read(script, lesson)
            if (number == 1) != (slide.activity == "Title Slide"):
                raise SlideError('The first slide, and no other, is "# @title".')
            if number == len(texts) and slide.activity == "Predict":
                raise SlideError("A prediction needs a slide after it, with the answer.")
            rules.enforce(slide)
            placed = place(slide)
        except SlideError as error:
            faults.append(f'slide {number}, "{script.splitlines()[0].lstrip("# ")}": {error}')
            continue
        slide.notes += [answer] if answer else []
        answer = slide.answer
        add_slide(deck, slide, placed)
        if numbers := rules.unsourced(slide):
            remarks.append(
                f"slide {number}: {', '.join(numbers)} not in the lesson's text or output"
            )
    if not FEWEST <= len(texts) <= MOST:
        faults.append(f"It has {len(texts)} slides, and a lecture has {FEWEST} to {MOST}.")
    if faults:
        raise HodlError("\n  ".join([f"{source.name}:", *faults]))
    return deck, remarks


def _seal(archive: zipfile.ZipFile) -> bytes:
    contents = sorted((each.filename, each.CRC, each.file_size) for each in archive.infolist())
    return hashlib.sha256(repr(contents).encode()).hexdigest().encode()


def edited(path: Path) -> bool:
    """Say whether `path` holds anything but a deck as built, whose zip comment is its digest."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment != _seal(archive)
    except (OSError, zipfile.BadZipFile):
        return path.exists()


def build(source: Path, folder: Path, *, force: bool = False) -> tuple[Path, list[str]]:
    """Write one lesson's deck into `folder`. Return its path, and the remarks on it."""
    path = folder / f"{source.stem}.pptx"
    if edited(path) and not force:
        raise HodlError(f"{path} has been edited since it was built. Move it, or add --force.")
    deck, remarks = make_deck(source)
    try:
        with atomic_write(path) as scratch:
            deck.save(scratch)
            with zipfile.ZipFile(scratch, "a") as archive:
                archive.comment = _seal(archive)
    except OSError as error:
        raise HodlError(f"Could not write {path}: {error.strerror}.") from None
    return path, remarks


def build_all(folder: Path) -> list[Path]:
    """Write every lesson's deck into `folder`, and return their paths in order."""
    return [build(source, folder)[0] for source in sources()]
