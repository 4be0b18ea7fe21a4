"""Check what a person hands to BERT, and turn it into arrays."""

from typing import TYPE_CHECKING, Any

import keras
import numpy as np
from keras import ops

from hodl.errors import HodlError
from hodl.layers.common import Tensor

if TYPE_CHECKING:
    from hodl.lm.bert import BERT


def is_placeholder(value: Any) -> bool:
    """Say whether `value` is a tensor that has no numbers yet, as while Keras builds a graph."""
    if isinstance(value, keras.KerasTensor):
        return True
    if isinstance(value, np.ndarray) or not ops.is_tensor(value):
        return False
    try:
        ops.convert_to_numpy(value)
    except Exception:  # Each backend has its own error for this.
        return True
    return False


def read_inputs(
    model: "BERT", ids: Any, segment_ids: Any, mask: Any
) -> tuple[Tensor, Tensor, Tensor, bool]:
    """Return ids, segment ids and mask with a batch axis, and whether that axis was added."""
    if model.padding_id is None and _is_ragged(ids):
        raise HodlError("The rows differ in length, and this vocabulary has no padding id.")
    ids = _whole_numbers("ids", ids, model.vocab_size, model.padding_id or 0)
    if ids.ndim not in (1, 2) or not ids.size:
        raise HodlError(f"ids must be (batch, length) and not empty, but the shape is {ids.shape}.")
    length, is_single = ids.shape[-1], ids.ndim == 1
    if length > model.context_length:
        raise HodlError(
            f"The input has {length} tokens, but this model's context window is "
            f"{model.context_length}. Cut the text into shorter parts."
        )

    def beside_ids(name: str, values: Any, limit: int, *shapes: tuple[int, ...]) -> Tensor:
        if values is None or is_placeholder(values):
            return values
        values = _whole_numbers(name, values, limit, 0)
        if values.shape not in shapes:
            wanted = " or ".join(map(str, shapes))
            raise HodlError(f"{name} must have the shape {wanted}, but has {values.shape}.")
        return values[None] if is_single else values

    segment_ids = beside_ids("segment_ids", segment_ids, model.num_segments, ids.shape)
    mask = beside_ids("mask", mask, 2, ids.shape, (*ids.shape, length))
    return np.atleast_2d(ids), segment_ids, mask if mask is None else mask > 0, is_single


def _is_ragged(rows: Any) -> bool:
    if not isinstance(rows, list | tuple):
        return False
    is_rows = all(isinstance(row, list | tuple) or np.ndim(row) == 1 for row in rows)
    return is_rows and len({len(row) for row in rows}) > 1


def _whole_numbers(name: str, values: Any, limit: int, padding: int) -> np.ndarray:
    if _is_ragged(values):
        longest = max(map(len, values))
        values = [[*row, *[padding] * (longest - len(row))] for row in values]
    try:
        array = ops.convert_to_numpy(values) if ops.is_tensor(values) else np.asarray(values)
    except ValueError as error:
        raise HodlError(f"{name} must be whole numbers in rows: {error}") from error
    if array.dtype.kind not in "biuf":
        raise HodlError(
            f"{name} must be whole numbers. A tokenizer's `encode` turns text into ids."
        )
    wrong = array[(array < 0) | (array >= limit) | (array != np.floor(array.astype(float)))]
    if wrong.size:
        raise HodlError(f"{name} must be whole numbers from 0 to {limit - 1}, but has {wrong[0]}.")
    return array.astype("int32")
