"""The check of `RelativeAttention(embed_dim, num_heads, key_dim, max_distance)`."""

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import attention_parameters
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Answer


@common.quiet()
def check_relative(answer: Answer, rng: np.random.Generator) -> None:
    """Give the bias random numbers, and compare `attend` with NumPy."""
    for embed_dim, heads, key_dim, reach, length in [(6, 2, 4, 2, 6), (4, 3, 5, 3, 2)]:
        layer = common.make(answer, embed_dim, heads, key_dim, max_distance=reach)
        shape = (heads, 2 * reach + 1)
        found = [weight for weight in layer.weights if tuple(weight.shape) == shape]
        if len(found) != 1:
            raise Wrong(
                "`__init__` must make one weight of the shape `(num_heads, 2 * max_distance + 1)`: "
                "each head has its own bias for every offset, and one offset is 0.",
                show({"needed": shape, "yours": [tuple(weight.shape) for weight in layer.weights]}),
            )
        if keras.ops.convert_to_numpy(found[0]).any():
            raise Wrong('The bias must start at 0. Give `add_weight` `initializer="zeros"`.')
        biases = rng.normal(size=shape).astype("float32")
        found[0].assign(biases)
        tensors = rng.normal(size=(3, 4, heads, length, key_dim)).astype("float32")
        hides = (rng.random((4, 1, length, length)) < 0.6) | np.eye(length, dtype=bool)
        for mask in (None, hides):
            _require_numbers(layer, tensors, mask, biases)

    text = rng.normal(size=(2, 5, embed_dim)).astype("float32")
    common.output_of(layer, text, shape=text.shape)
    if layer.count_params() != attention_parameters(embed_dim, heads, key_dim) + biases.size:
        raise Wrong(
            "The layer needs the weights of `MultiHeadAttention(embed_dim, num_heads, key_dim)`, "
            "and the biases. Keep the given line that hands those sizes to `super().__init__`."
        )
    common.require_trainable(layer, [text], layer.weights)
    common.require_kwargs(answer, layer, embed_dim, heads, key_dim)


def _require_numbers(
    layer: keras.Layer, tensors: np.ndarray, mask: np.ndarray | None, biases: np.ndarray
) -> None:
    """`tensors` holds the queries, keys and values, each `(batch, heads, length, key_dim)`."""
    queries, keys, values = tensors
    given = None if mask is None else keras.ops.convert_to_tensor(mask)
    result = layer.attend(*map(keras.ops.convert_to_tensor, tensors), given)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong("`attend` must return a pair, as `attention` does: the output and the weights.")
    output, weights = map(keras.ops.convert_to_numpy, result)

    places, reach, root = np.arange(keys.shape[2]), biases.shape[1] // 2, keys.shape[3] ** 0.5
    offsets = (places - places[:, None]).clip(-reach, reach)
    scores, bias = queries @ keys.swapaxes(-1, -2) / root, biases[:, offsets + reach]

    def fits(total: np.ndarray, allowed: np.ndarray | None = mask) -> bool:
        expected = softmax(total if allowed is None else np.where(allowed, total, -1e9))
        return weights.shape == expected.shape and np.allclose(weights, expected, atol=2e-4)

    if fits(scores + bias):
        if output.shape != values.shape or not np.allclose(output, weights @ values, atol=2e-4):
            raise Wrong("The weights are right. The output must be the weights times the values.")
        return
    if fits(scores + bias, None):
        raise Wrong("The mask has no effect. Hide its `False` scores before softmax.")
    slips = {
        "The bias has no effect. Add it to the scores, before softmax.": scores,
        "Ahead and behind are swapped. An offset is the key's position minus the query's.": (
            scores + bias.swapaxes(1, 2)
        ),
        "You used the offsets as indices. Offset 0 is the middle column: add `max_distance`.": (
            scores + biases[:, offsets]
        ),
        "The bias was divided by the square root too. Add it after scaling.": scores + bias / root,
        "The dot products are not scaled. Divide them by the square root of `key_dim`.": (
            scores * root + bias
        ),
    }
    otherwise = (
        "The weights are not the expected ones. Scale the dot products, add each head's bias for "
        "the clipped offset, mask, and take softmax. Return the output first, then the weights."
    )
    raise Wrong(next((message for message, total in slips.items() if fits(total)), otherwise))
