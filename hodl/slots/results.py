"""What the tagger returns for a text."""

from dataclasses import asdict, dataclass
from typing import Any

from hodl.slots.bio import spans


@dataclass(frozen=True)
class Slot:
    """A slot's name and its value as typed, which is `original[start:end]`."""

    name: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Tagged:
    """A text, its words as typed, one tag for each word, its intent if any, and its slots."""

    text: str
    words: list[str]
    tags: list[str]
    intent: str | None
    slots: list[Slot]

    def to_dict(self) -> dict[str, Any]:
        """Return `words`, `tags`, `intent` and `slots` as plain values, ready for JSON."""
        return {name: value for name, value in asdict(self).items() if name != "text"}


def tagged_at(
    text: str, places: list[tuple[int, int]], tags: list[str], intent: str | None = None
) -> Tagged:
    """Return the result for a text, given each word's `(start, end)` and its tag."""
    edges = [(name, places[start][0], places[end - 1][1]) for name, start, end in spans(tags)]
    slots = [Slot(name, text[start:end], start, end) for name, start, end in edges]
    return Tagged(text, [text[start:end] for start, end in places], tags, intent, slots)
