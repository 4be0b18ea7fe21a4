"""Turn a number from -1 to 1 into one of a few equal bins, and back."""

import numpy as np
from numpy.typing import ArrayLike

BINS = 32


def to_bins(values: ArrayLike, bins: ArrayLike = BINS) -> np.ndarray:
    """Return each value's bin, from 0 to `bins - 1`. A value out of range gets the nearest."""
    bins = np.asarray(bins)
    return np.clip(np.floor((np.asarray(values) + 1) / 2 * bins), 0, bins - 1).astype("int32")


def from_bins(indices: ArrayLike, bins: ArrayLike = BINS) -> np.ndarray:
    """Return the value at the centre of each bin."""
    return (np.asarray(indices) + 0.5) / np.asarray(bins) * 2 - 1


def soft_bins(values: np.ndarray, bins: int = BINS) -> np.ndarray:
    """Share each value among the bins around it, `(..., bins)`, so that a near miss costs less."""
    bins_away = (values[..., None] - from_bins(np.arange(bins), bins)) * bins / 2
    shares = np.exp(-0.5 * bins_away**2)
    return shares / shares.sum(axis=-1, keepdims=True)
