"""What every lesson needs: a quiet start, data that is always there, and checked claims."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from IPython.display import display

from hodl import datasets
from hodl._io import progress
from hodl._io.backend import start_keras
from hodl._io.files import COURSE, switched_on
from hodl.course import editions, plots
from hodl.course.notice import WARNING, Notice

__all__ = [
    "DATA",
    "budget",
    "claim",
    "load_or",
    "load_questions",
    "load_text",
    "optional",
    "progress_bar",
    "start",
]

DATA = COURSE / "data"
"""The folder of the course's own tables: the practice set, and stored results."""

Amount = TypeVar("Amount")
Loaded = TypeVar("Loaded")

_on_practice_set = False


def start(*, edition: int = 1) -> None:
    """Start Keras quietly, style figures and numbers, and show a clock under slow cells.

    `edition` is the notebook's. It decides which exercises a lesson has, and their numbers.
    """
    editions.start(edition)
    start_keras()
    progress.watch_cells()
    plots.use_style()
    np.set_printoptions(precision=3, suppress=True, legacy="1.25")  # 0.5, not np.float64(0.5)
    pd.set_option("display.max_colwidth", 120)


def load_questions() -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """Return `(train, test, name)`: "ATIS", or with a prominent notice "the practice set"."""
    global _on_practice_set
    atis = _or_notice(
        datasets.load_atis,
        "⚠ ATIS is not available. This lesson is running on the practice set.",
        "The practice set is about 2,000 generated questions. Every cell works on it, but "
        "the numbers you will see are not ATIS's, and will differ from those in the text.",
    )
    _on_practice_set = atis is None
    return (*datasets.load_practice(), "the practice set") if atis is None else (*atis, "ATIS")


def load_text() -> tuple[str, str]:
    """Return `(text, name)`: "Shakespeare", or with a prominent notice "the practice set"."""
    global _on_practice_set
    text = _or_notice(
        datasets.load_shakespeare,
        "⚠ Shakespeare is not available. This lesson is running on the practice set.",
        "The practice set is about 2,000 generated questions about flights. Every cell works on "
        "it, but the numbers and the words you will see will differ from those in the text.",
    )
    _on_practice_set = text is None
    if text is None:
        return "\n".join(pd.concat(datasets.load_practice())["query"]) + "\n", "the practice set"
    return text, "Shakespeare"


def load_or(
    load: Callable[[], Loaded], stand_in: Callable[[], Loaded], name: str
) -> tuple[Loaded, str]:
    """Return `(load(), name)`, or with a prominent notice `(stand_in(), "the practice set")`."""
    global _on_practice_set
    data = _or_notice(
        load,
        f"⚠ {name} is not available. This lesson is running on a practice set.",
        "The practice set is small, and was made for this course. Every cell works on it, but "
        "the numbers and the words you will see will differ from those in the text.",
    )
    _on_practice_set = data is None
    return (stand_in(), "the practice set") if data is None else (data, name)


def optional(load: Callable[..., Loaded], *arguments: Any, sections: str) -> Loaded | None:
    """Return `load(*arguments)`. If its download fails, say what is left out, and return None."""
    return _or_notice(
        lambda: load(*arguments),
        f"⚠ Left out: {sections}",
        "A download is not available, so the cells that need it will do nothing. The rest "
        "runs, and so does every exercise. A lesson's solution notebook shows their outputs.",
    )


def _or_notice(load: Callable[[], Loaded], title: str, text: str) -> Loaded | None:
    try:
        return load()
    except datasets.DataUnavailable as error:
        if switched_on("HODL_STRICT"):
            raise
        display(Notice(title, text, code=str(error), colour=WARNING))
        return None


def progress_bar(description: str = "Training") -> Any:
    """Return a callback for `model.fit` that shows how far it is, and then goes away."""
    from hodl.training import FitProgress

    return FitProgress(description)


def budget(full: Amount, *, quick: Amount) -> Amount:
    """Return `full`, or `quick` when HODL_QUICK is set, as it is in the course's own tests."""
    return quick if switched_on("HODL_QUICK") else full


def claim(holds: bool | np.bool_, statement: str) -> None:
    """Guard something the text says, which is true only on real data with full training.

    Under HODL_STRICT a false claim is an error. A learner, who may have changed the code on
    purpose, gets a note. On the practice set or with training cut short, nothing is claimed.
    """
    if holds:
        return
    if switched_on("HODL_STRICT"):
        raise AssertionError(f"The lesson claims: {statement}")
    if not (_on_practice_set or switched_on("HODL_QUICK")):
        text = f"The text says: {statement}\nIf you changed the code above, that may be why."
        display(Notice("Your run differs from the text", text, colour=WARNING))
