"""What makes a deck a lecture: its length, few words, notes, and no worked solution."""

import re

from tools.slides.lesson import Lesson, one_line
from tools.slides.model import Code, Slide, SlideError, Table, Text

FEWEST, MOST = 15, 30
MOST_WORDS, FEWEST_NOTES, COPIED_RUN = 50, 20, 20


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", re.sub(r"\$[^$]+\$", "x", text.lower()))


def _written(slide: Slide) -> str:
    lines = [slide.headline, *slide.notes]
    for block in slide.blocks:
        if isinstance(block, Text):
            lines += block.paragraphs
        elif isinstance(block, Code):
            lines += block.lines
        elif isinstance(block, Table):
            lines += [cell for row in block.rows for cell in row]
    return one_line(" ".join(lines))


class Rules:
    """The rules for the slides of one lesson."""

    def __init__(self, lesson: Lesson) -> None:
        self.prose = " ".join(_words(lesson.prose))
        self.seen = one_line(lesson.everything())
        source = lesson.source.read_text(encoding="utf-8")
        solutions = re.findall(r"# BEGIN SOLUTION\n(.*?)# END SOLUTION", source, re.S)
        lines = [one_line(line.split("  #")[0]) for line in "".join(solutions).splitlines()]
        lines = [line.removeprefix("return ") for line in lines if not line.startswith("#")]
        self.secrets = [line for line in lines if len(line) > 15 and line not in self.seen]

    def enforce(self, slide: Slide) -> None:
        """Raise a SlideError if a slide breaks a rule."""
        if len(_words(slide.own_notes)) < FEWEST_NOTES:
            raise SlideError(f'It needs "Notes:" of {FEWEST_NOTES} words or more, on what to say.')
        words = _words(" ".join(slide.own))
        if len(words) > MOST_WORDS:
            raise SlideError(f"It has {len(words)} words, and {MOST_WORDS} is the most.")
        for start in range(len(words) - COPIED_RUN + 1):
            if (run := " ".join(words[start : start + COPIED_RUN])) in self.prose:
                raise SlideError(f'It copies the lesson: "{run}". Say it in fewer words.')
        written = _written(slide)
        for line in self.secrets:
            if line in written:
                raise SlideError(f"It gives away a line of a worked solution: {line}")

    def unsourced(self, slide: Slide) -> list[str]:
        """Return the decimal numbers typed on a slide that the lesson's text and outputs lack."""
        typed = " ".join([slide.headline, *slide.own, slide.own_notes])
        return sorted({n for n in re.findall(r"\d+\.\d+", typed) if n not in self.seen})
