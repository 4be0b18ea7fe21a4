"""Cut a stored figure down to the part that a slide shows."""

import io

import numpy as np
from PIL import Image

from tools.slides.model import Picture, SlideError

# The size, in points, of the small labels in hodl.course.plots. Titles and ticks are 11 or 12.
LETTERING = 10
_ENLARGE = 2  # Programs enlarge pictures with coarser filters than Pillow's.


def figure(png: bytes, alt: str, *, crop: str = "", panel: str = "", row: str = "") -> Picture:
    """Return a figure with no margin. `crop` is "left,top,right,bottom" in %; a part is "2/3"."""
    stored = Image.open(io.BytesIO(png))
    points = 72 / stored.info.get("dpi", (100,))[0]
    image = Image.alpha_composite(Image.new("RGBA", stored.size, "white"), stored.convert("RGBA"))
    pixels = np.asarray(image.convert("RGB"))
    if crop:
        pixels = _crop(pixels, crop)
    if row:
        pixels = _part(pixels, row)
    if panel:
        pixels = _part(pixels.swapaxes(0, 1), panel).swapaxes(0, 1)
    rows, columns = np.nonzero(_ink(pixels))
    if not rows.size:
        raise SlideError("That part of the figure is blank.")
    pixels = pixels[
        max(rows.min() - 2, 0) : rows.max() + 3, max(columns.min() - 2, 0) : columns.max() + 3
    ]
    height, width = pixels.shape[:2]
    size, file = (width * _ENLARGE, height * _ENLARGE), io.BytesIO()
    enlarged = Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS)
    enlarged.save(file, "PNG", compress_level=3)
    return Picture(file.getvalue(), width * points, height * points, alt, LETTERING)


def _ink(pixels: np.ndarray) -> np.ndarray:
    return pixels.min(axis=-1) < 253  # The palest cell of a matrix is not a gap.


def _crop(pixels: np.ndarray, crop: str) -> np.ndarray:
    problem = SlideError(f"crop={crop} must be left,top,right,bottom in %, such as 0,0,50,100.")
    try:
        left, top, right, bottom = (float(edge) / 100 for edge in crop.split(","))
    except ValueError:
        raise problem from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise problem
    height, width = pixels.shape[:2]
    return pixels[
        round(top * height) : round(bottom * height), round(left * width) : round(right * width)
    ]


def _part(pixels: np.ndarray, part: str) -> np.ndarray:
    """Return one of some bands along the first axis, cut at the widest gaps near equal shares."""
    which, _, count = part.partition("/")
    if not (which.isdecimal() and count.isdecimal() and 1 <= int(which) <= int(count)):
        raise SlideError(f"{part} must be a part and the number of parts, such as 2/3.")
    blank = ~_ink(pixels).any(axis=1)
    gaps = np.flatnonzero(np.diff(blank, prepend=False, append=False)).reshape(-1, 2)
    share = len(pixels) / int(count)

    def cut(index: int) -> int:
        if index in (0, int(count)):
            return round(index * share)
        near = [
            (b - a, (a + b) // 2) for a, b in gaps if abs((a + b) / 2 - index * share) < share / 3
        ]
        if not near:
            raise SlideError(f"The figure has no gap around part {part}. Use crop= instead.")
        return int(max(near)[1])

    return pixels[cut(int(which) - 1) : cut(int(which))]
