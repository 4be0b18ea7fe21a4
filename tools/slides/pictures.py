"""Render a deck to pictures with LibreOffice, to look it over."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from hodl.errors import HodlError

_ACROSS, _DOWN, _BORDER = 2, 3, 8


def contact_sheets(deck: Path) -> list[Path]:
    """Write a PNG of each slide, and sheets of six, beside a deck. Return the sheets."""
    office = shutil.which("soffice") or shutil.which("libreoffice")
    if not office or not shutil.which("pdftoppm"):
        raise HodlError(
            "--pictures needs LibreOffice's soffice and Poppler's pdftoppm on the PATH."
        )
    folder = deck.parent / "pictures" / deck.stem
    folder.mkdir(parents=True, exist_ok=True)
    for old in [*folder.glob("slide-*.png"), *folder.glob("sheet-*.png")]:
        old.unlink()
    with tempfile.TemporaryDirectory() as scratch:
        # With a profile of its own, it does not hand the work to a LibreOffice that is open.
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        pdf = Path(scratch, f"{deck.stem}.pdf")
        for command in (
            [office, profile, "--headless", "--convert-to", "pdf", "--outdir", scratch, str(deck)],
            ["pdftoppm", "-png", "-r", "72", str(pdf), str(folder / "slide")],
        ):
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode or not pdf.exists():
                raise HodlError(f"{command[0]} could not render {deck}: {done.stderr.strip()}")
    slides = [Image.open(path).convert("RGB") for path in sorted(folder.glob("slide-*.png"))]
    width, height = (side + _BORDER for side in slides[0].size)
    sheets: list[Path] = []
    for start in range(0, len(slides), _ACROSS * _DOWN):
        sheet = Image.new("RGB", (_ACROSS * width + _BORDER, _DOWN * height + _BORDER), "grey")
        for index, slide in enumerate(slides[start : start + _ACROSS * _DOWN]):
            row, column = divmod(index, _ACROSS)
            sheet.paste(slide, (column * width + _BORDER, row * height + _BORDER))
        sheets.append(folder / f"sheet-{len(sheets) + 1}.png")
        sheet.save(sheets[-1])
    return sheets
