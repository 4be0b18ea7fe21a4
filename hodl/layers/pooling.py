"""Make one vector for a sentence from its tokens' vectors, leaving the padding out."""

from typing import Any

import keras
from keras import ops

from hodl.errors import HodlError
from hodl.layers.common import Shape, Tensor
from hodl.layers.part import Part

_MODES = ("mean", "max", "first", "last")


@keras.saving.register_keras_serializable(package="hodl")
class Pooling(Part):
    """Pool the real tokens: `(batch, length, embed_dim)` to `(batch, embed_dim)`.

    A row that is all padding gives zeros.

    Args:
        mode: "mean"; "max", for each column's largest number; "first", for BERT's `[CLS]`; or
            "last", for a causal model, in which only the last token has seen them all.
    """

    def __init__(self, mode: str = "mean", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if mode not in _MODES:
            raise HodlError(f"mode must be one of {', '.join(_MODES)}, not {mode!r}.")
        self.mode = mode

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """Pool. `mask` is `(batch, length)`, False at padding; Keras fills it in."""
        self.compute_output_shape(inputs.shape)
        if mask is not None and len(mask.shape) != 2:
            raise ValueError(f"mask must be (batch, length), but has {tuple(mask.shape)}.")
        mask = ops.ones_like(inputs[:, :, 0]) if mask is None else mask
        used = ops.cast(ops.cast(mask, "bool"), "int32")[:, :, None]  # (batch, length, 1)
        count = ops.sum(used, axis=1)  # (batch, 1)
        if self.mode == "max":
            largest = ops.max(ops.where(used > 0, inputs, float("-inf")), axis=1)
            return ops.where(count > 0, largest, 0)
        if self.mode == "mean":
            inputs = inputs / ops.cast(ops.maximum(count, 1), inputs.dtype)[:, None]
        else:
            wanted = 1 if self.mode == "first" else count[:, None]
            used = used * ops.cast(ops.cumsum(used, axis=1) == wanted, "int32")
        return ops.sum(ops.where(used > 0, inputs, 0), axis=1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        """Hand on no mask: the axis that it covers is gone."""

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Return `(batch, embed_dim)`."""
        if len(input_shape) != 3:
            raise ValueError(f"Expected (batch, length, embed_dim), got {tuple(input_shape)}.")
        return input_shape[0], input_shape[2]
