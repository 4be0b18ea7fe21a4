"""Compare methods on the same examples, with lesson 08's bootstrap."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from hodl.course.plots.style import BLUE, GREY, canvas, literal, tint
from hodl.errors import HodlError

DRAWS = 1000


def compare(
    results: Mapping[str, ArrayLike], metric: Callable[[np.ndarray], float]
) -> pd.DataFrame:
    """Return each method's `score`, and its `gain` over the first, with 95% intervals.

    Args:
        results: for each method, an array `(examples, ...)`, in one order. The first method is the
            baseline.
        metric: turns such an array, or a draw of its rows, into one number.
    """
    arrays = [np.asarray(rows) for rows in results.values()]
    sizes = dict(zip(results, map(len, arrays), strict=True))
    if len(set(sizes.values())) != 1 or not len(arrays[0]):
        raise HodlError(f"Every method needs one row for each example, but they have {sizes}.")
    rng, size = np.random.default_rng(0), len(arrays[0])
    draws = (rng.integers(size, size=size) for _ in range(DRAWS))  # All methods get the same draw.
    drawn = np.array([[metric(rows[draw]) for rows in arrays] for draw in draws])
    table = pd.DataFrame({"score": [metric(rows) for rows in arrays]}, index=list(results))
    table["low"], table["high"] = np.percentile(drawn, [2.5, 97.5], axis=0)
    table["gain"] = table["score"] - table["score"].iloc[0]
    table["gain low"], table["gain high"] = np.percentile(drawn - drawn[:, :1], [2.5, 97.5], axis=0)
    return table


def draw_scores(table: pd.DataFrame, metric: str, title: str) -> Figure:
    """Draw `compare`'s table: the scores, from 0 to 100, and beside them the gains."""
    figure, (left, right) = canvas(
        10, 0.5 * len(table) + 1.5, ncols=2, sharey=True, width_ratios=[3, 2]
    )
    for row, (score, low, high, gain, gain_low, gain_high) in enumerate(table.to_numpy()):
        left.barh(row, score, 0.62, color=tint(BLUE if row else GREY, 0.55))
        left.plot([low, high], [row, row], color="black", marker="|")
        left.text(max(high, score) + 1.5, row, f"{score:.1f}", va="center")
        if row:
            right.plot([gain_low, gain_high], [row, row], color="black", marker="|")
            right.plot(gain, row, "o", color=BLUE)
            right.text(gain, row - 0.16, f"{gain:+.1f}", ha="center")
    left.set_yticks(range(len(table)), map(literal, table.index))
    left.set(xlim=(0, 112), ylim=(len(table) - 0.5, -0.5), xlabel=literal(metric))
    right.axvline(0, color=GREY, linestyle="--")
    right.margins(x=0.12)
    right.set(xlabel="gain over the baseline")
    right.spines["left"].set_visible(False)
    right.tick_params(left=False)
    figure.suptitle(literal(title), size=12)
    return figure
