"""Split a project's data once and for all."""

import unicodedata
from hashlib import sha256

import pandas as pd

from hodl.errors import HodlError
from hodl.slots.labelled.columns import plain

HELD_OUT = 0.15  # For the development split, and as much again for the test split.
FEWEST = 30


def split(frame: pd.DataFrame, by: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return `(train, development, test)`, about 70%, 15% and 15%, without repeated rows.

    A checksum of the letters and digits in the column `by` decides a row's split. So texts that
    differ only in capitals, spaces or punctuation stay together, and a row stays in its split when
    others are added, removed or sorted.
    """
    if by not in frame:
        raise HodlError(f"There is no column {by!r}. The columns are {list(frame)}.")
    frame = frame.drop_duplicates()
    place = frame[by].map(_place)
    ranges = (2 * HELD_OUT, 1), (HELD_OUT, 2 * HELD_OUT), (0, HELD_OUT)
    train, development, test = (
        frame[place.between(*ends, inclusive="left")].reset_index(drop=True) for ends in ranges
    )
    if place.nunique() < FEWEST or train.empty or development.empty or test.empty:
        raise HodlError(
            f"The column {by!r} has only {place.nunique()} different values, which is too few for "
            f"three splits. It takes at least {FEWEST}, and scores mean little with under 300."
        )
    return train, development, test


def _place(value: object) -> float:
    """Return a number from 0 to under 1, which is the same on every machine."""
    text = unicodedata.normalize("NFKC", str(value))
    return int.from_bytes(sha256((plain(text) or text).encode()).digest()[:6]) / 2**48
