"""The one activation that a published model needs and Keras has no name for."""

import keras

from hodl.layers.common import Tensor


@keras.saving.register_keras_serializable(package="hodl")
def gelu_tanh(inputs: Tensor) -> Tensor:
    """GELU, a ReLU with a rounded corner, in the approximate form that GPT-2 was trained with."""
    return keras.ops.gelu(inputs, approximate=True)
