"""The side bar: the lessons by part, and the guides by reader."""

import re
from collections.abc import Mapping

# A part runs from this lesson to the next part's first.
PARTS = {
    "00": "Part 1 · Build the Transformer",
    "07": "Part 2 · Train a tagger",
    "11": "Part 3 · Language models",
    "15": "Part 4 · Robots and translation",
    "17": "Part 5 · Chat models",
}
_LIBRARY = "The library"  # It takes every guide that is not named below.
_GROUPS = {
    "For learners": ["downloads", "setup", "my-transformer", "explorer", "projects", "glossary"],
    "Teaching": ["instructors", "slides", "homework", "grading"],
    _LIBRARY: [],
    "The project": ["about", "README", "benchmarks", "architecture", "website", "contributing"],
}


def part_of(number: str) -> str:
    """Return the name of the part that has the lesson with this number."""
    return PARTS[max(first for first in PARTS if first <= number)]


def contents(lessons: Mapping[str, str], guides: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the entries under each heading. Both arguments give each page's title, in order."""
    groups: dict[str, list[str]] = {name: [] for name in [*PARTS.values(), *_GROUPS]}
    for page, title in lessons.items():
        groups[part_of(title[:2])].append(page)
    taken = {re.sub(r"^\d+ · |:.*", "", title).lower() for title in lessons.values()}
    for page, title in guides.items():
        name = page.rpartition("/")[2]
        group = next((group for group, names in _GROUPS.items() if name in names), _LIBRARY)
        if title.lower() in taken:
            title += " in the library"
        groups[group].append(f"{'Overview' if title == group else title} <{page}>")
    return {name: pages for name, pages in groups.items() if pages}
