"""Measure text with no font installed, so that a deck that fits here fits everywhere.

Arial and Liberation Sans have Helvetica's widths, which matplotlib carries. Any character beyond
ASCII counts as a full square, as Chinese ones are, and every width gets a margin on top.
"""

import re
from functools import cache
from pathlib import Path

import matplotlib

from tools.slides.inline import Run
from tools.slides.model import SlideError

LEADING = 1.22
# Programs draw a subscript at about two thirds of its size, which leaves 18 points of this one.
SCRIPT_SIZE = 28
_MARGIN = 1.03
_FIXED = 0.603  # DejaVu Sans Mono, which is wider than Consolas and stands in for it.


@cache
def _widths(bold: bool) -> dict[str, float]:
    name = "Helvetica-Bold.afm" if bold else "Helvetica.afm"
    text = Path(matplotlib.get_data_path(), "fonts", "pdfcorefonts", name).read_text("latin-1")
    found = re.findall(r"^C (\d+) ; WX (\d+)", text, re.M)
    widths = {chr(int(code)): int(wide) / 1000 for code, wide in found if int(code) < 127}
    return widths | {"\xa0": widths[" "]} | dict.fromkeys("×−–’≈≤≥√°±", 0.6) | {"·": 0.34}


def width(runs: list[Run], size: float) -> float:
    """Return the width of runs on one line."""
    total = 0.0
    for run in runs:
        if run.code:
            ems = sum(_FIXED if ord(letter) < 0x2E80 else 1 for letter in run.text)
        else:
            ems = sum(_widths(run.bold).get(letter, 1) for letter in run.text)
        total += ems * (max(size, SCRIPT_SIZE) * 0.7 if run.shift else size)
    return total * _MARGIN


def words(runs: list[Run]) -> list[list[Run]]:
    """Split runs wherever a line may end: after a space, and after a Chinese character."""
    found: list[list[Run]] = [[]]
    for run in runs:
        for piece in re.findall(r"[^ \u3400-\u9fff]*(?:[ \u3400-\u9fff]|$)", run.text):
            if piece:
                found[-1].append(Run(piece, run.bold, run.italic, run.code, run.shift))
                if re.match(r"[ \u3400-\u9fff]", piece[-1]):
                    found.append([])
    return found


def height(runs: list[Run], size: float, room: float) -> float:
    """Return the height of a paragraph that wraps at the width `room`."""
    lines, used = 1, 0.0
    for word in words(runs):
        wide = width(word, size)
        if wide > room + 0.01:
            raise SlideError(f'"{"".join(run.text for run in word)}" is wider than its column.')
        lines, used = (lines + 1, wide) if used + wide > room + 0.01 else (lines, used + wide)
    tall = any(run.shift or max(run.text, default="") >= "\u2e80" for run in runs)
    return lines * size * (1.45 if tall else LEADING)
