"""What checks are made of: compare an answer with the right one, and with known mistakes."""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np

_UNEXPECTED = "Your result is not the expected one."


class Wrong(Exception):
    """The answer is wrong. `message` says how, in the learner's terms; `details` shows values."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.message, self.details = message, details


def expect(
    got: Any,
    right: Any,
    *,
    given: Mapping[str, Any],
    mistakes: Mapping[str, Any] | None = None,
    otherwise: str = _UNEXPECTED,
) -> None:
    """Raise Wrong unless `got` matches `right`.

    Args:
        got: what the learner's function returned.
        right: an array or a number (compared to about four digits), or lists, tuples and dicts
            of anything.
        given: the arguments by name, to show the learner.
        mistakes: for each diagnosis, what a function with that mistake returns.
        otherwise: the message when no diagnosis fits.
    """
    if same(got, right):
        return
    diagnoses = (message for message, value in (mistakes or {}).items() if same(got, value))
    message = next(diagnoses, None) or _wrong_form(got, right, otherwise) or otherwise
    raise Wrong(message, show({**given, "expected": right, "yours": got}))


def show(values: Mapping[str, Any]) -> str:
    """Write out named values for the learner, each cut short if it is long."""
    return "\n".join(_show(name, value) for name, value in values.items() if not callable(value))


def same(got: Any, right: Any) -> bool:
    """Say whether `got` matches `right`. A list, a tuple, an array or a tensor are all alike."""
    if _is_numeric(right):
        array = _as_numbers(got)
        if array is None or array.shape != np.shape(right):
            return False
        return bool(np.allclose(array, right, rtol=1e-4, atol=1e-5, equal_nan=True))
    if isinstance(right, Mapping):
        if not isinstance(got, Mapping) or set(got) != set(right):
            return False
        return all(same(got[key], right[key]) for key in right)
    if isinstance(right, list | tuple | np.ndarray):
        is_sequence = isinstance(got, list | tuple) or len(getattr(got, "shape", ())) > 0
        return is_sequence and len(got) == len(right) and all(map(same, got, right))
    return isinstance(got, type(right) if not isinstance(right, str) else str) and got == right


def _is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    return isinstance(value, Number)


def _as_numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _wrong_form(got: Any, right: Any, otherwise: str) -> str | None:
    if _is_numeric(right):
        array = _as_numbers(got)
        wanted = f"an array of shape {np.shape(right)}" if np.ndim(right) else "a single number"
        if array is None and isinstance(got, list | tuple):
            return (
                f"Expected {wanted}, but got a {type(got).__name__} of unlike things. If you "
                "called `hodl.attention`, it returns a pair: `(output, weights)`."
            )
        if array is None:
            return f"Expected {wanted}, but your function returned a {type(got).__name__}."
        if array.shape != np.shape(right):
            return f"Expected {wanted}, but your result has the shape {array.shape}."
        if not np.isfinite(array).all():
            return (
                "Your result holds NaN or infinity. Look for a division by 0, an overflow, or a "
                "mask that hides a whole row."
            )
    elif isinstance(right, list | tuple) and isinstance(got, list | tuple):
        if len(got) != len(right):
            # A list's length often follows from its content, so the check's advice still holds.
            advice = "" if otherwise == _UNEXPECTED else f" {otherwise}"
            return f"Expected {len(right)} items, but your result has {len(got)}.{advice}"
    elif not isinstance(got, type(right)):
        return f"Expected a {type(right).__name__}, but got a {type(got).__name__}."
    return None


def _show(name: str, value: Any) -> str:
    with np.printoptions(precision=3, suppress=True, threshold=60, edgeitems=2, legacy="1.25"):
        text = str(np.asarray(value)) if hasattr(value, "__array__") else repr(value)
    if len(text) > 600:
        text = text[:600] + " …"
    return f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3))
