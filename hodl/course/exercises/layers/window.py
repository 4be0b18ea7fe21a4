"""The checks of lesson 14's `WindowAttention` and `GlobalWindowAttention`."""

from math import prod
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.layers import arithmetic, common
from hodl.course.exercises.registry import Answer
from hodl.course.parts import EMBED_DIM, HEADS, KEY_DIM, MULTI_HEAD

_LONG = 4000


@common.quiet()
def check_window(answer: Answer, rng: np.random.Generator, *, with_global: bool) -> None:
    """Compare `attend` with masked dense attention, and look for a square among its tensors."""
    for length, window, count in [(12, 3, 1), (11, 4, 2), (7, 1, 3), (3, 5, 1)]:
        options = {"window": window} | ({"global_tokens": count} if with_global else {})
        layer = common.make(answer, EMBED_DIM, HEADS, KEY_DIM, **options)
        tensors = rng.normal(size=(3, 3, HEADS, length, KEY_DIM)).astype("float32")
        is_word = np.arange(length) < np.array([length - 1, length, length // 2 + 1])[:, None]
        for mask in (None, is_word[:, None, None, :]):
            _require_numbers(layer, tensors, mask, window, count * with_global)

    text = rng.normal(size=(2, 7, EMBED_DIM)).astype("float32")
    common.output_of(layer, text, shape=text.shape)
    common.require_weights(layer, MULTI_HEAD, "those of `MultiHeadAttention`, and no others")
    common.require_trainable(layer, [text], layer.weights)  # A Python loop over chunks fails here.
    _require_no_square(layer)
    _require_other_sizes(answer, text[:1, :, :4], with_global)
    common.require_kwargs(answer, layer, EMBED_DIM, HEADS, KEY_DIM, window)


def _require_other_sizes(answer: Answer, text: np.ndarray, with_global: bool) -> None:
    """Run a whole layer on `(1, 7, 4)`, and look at what `attend` is given, and at its weights."""
    sizes, seen = {"embed_dim": 4, "num_heads": 3, "key_dim": 5}, []
    parameters = arithmetic.attention_parameters(**sizes)
    layer = common.require_sizes(answer, sizes, parameters, text, window=3)
    attend = layer.attend

    def noted(queries: Any, keys: Any, values: Any, mask: Any = None) -> Any:
        output, weights = attend(queries, keys, values, mask)
        seen.append((tuple(queries.shape), weights))
        return output, weights

    vars(layer)["attend"] = noted
    layer(text)
    shape, weights = seen[-1]
    if shape != (1, 3, 7, 5):
        raise Wrong("Keep the given line that hands the sizes to `super().__init__`, in its order.")
    keys = 3 * 3 + with_global  # Not the length, which the weights of a global row have.
    yours = tuple(getattr(weights, "shape", ()))
    if yours[-1:] != (keys,):
        raise Wrong(
            "The output is right. The second result must be the chunks' weights, as `attention` "
            "gave them: one for each key in a row of `key_at`.",
            show({"window": 3, "keys": keys, "your shape": yours}),
        )


def _require_numbers(
    layer: keras.Layer, tensors: np.ndarray, mask: np.ndarray | None, window: int, count: int
) -> None:
    """`tensors` holds the queries, keys and values. The first `count` tokens are global."""
    queries, keys, values = tensors
    given = None if mask is None else keras.ops.convert_to_tensor(mask)
    result = layer.attend(*map(keras.ops.convert_to_tensor, tensors), given)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong("`attend` must return a pair, as `attention` does: the output and the weights.")
    output, length = keras.ops.convert_to_numpy(result[0]), queries.shape[2]
    sizes = {"length": length, "window": window} | ({"global_tokens": count} if count else {})
    if output.shape != queries.shape:
        advice = (
            "The last chunk is only partly filled. Cut its extra rows off."
            if output.ndim == 4 and output.shape[2] > length
            else "Join the chunks again, with one row for each token."
        )
        message = f"The output must be {queries.shape}, but yours is {output.shape}. {advice}"
        raise Wrong(message, show(sizes))

    places = np.arange(length)
    is_word = np.ones((1, 1, 1, length), bool) if mask is None else mask
    counted = np.broadcast_to(is_word[:, :, 0], output.shape[:3])  # Padding's own rows are free.

    def fits(allowed: np.ndarray, at: np.ndarray = places, padding: bool = True) -> bool:
        """Say whether the output is attention to the keys `at`, under `(queries, len(at))`."""
        allowed = allowed & is_word[..., at] if padding else allowed
        expected = arithmetic.attend(queries, keys[:, :, at], values[:, :, at], allowed)[0]
        return bool(np.allclose(output[counted], expected[counted], atol=2e-4))

    distance, seen = abs(places - places[:, None]), places < count
    near, sees = distance <= window, seen[:, None]
    if fits(near | seen | sees):
        return
    beyond = np.arange(-window, length + window)
    same_or_next = abs(places // window - places[:, None] // window) <= 1
    slips = {
        "The padding mask has no effect. Hide the keys where `mask` is False.": (
            fits(near | seen | sees, padding=False)
        ),
        "That is dense attention: every token saw every other.": fits(np.ones_like(near)),
        "Your window is one too narrow. A key exactly `window` away is in view.": (
            fits((distance < window) | seen | sees)
        ),
        "Each query sees all its chunk's keys. Hide those that are more than `window` away.": (
            fits(same_or_next | seen | sees)
        ),
        "Hide the positions outside the text. `fetch` gives copies of the end tokens there.": (
            fits(abs(beyond - places[:, None]) <= window, beyond.clip(0, length - 1))
        ),
        "That is the window alone. The global tokens are missing.": fits(near),
        "Every token sees the global tokens, but they must also see every token.": fits(
            near | seen
        ),
        "The global tokens see every token, but every token must also see them.": fits(near | sees),
        "A global token inside a window was counted twice.": (
            fits(np.hstack([near | sees, seen & ~sees]), np.tile(places, 2))
            or fits(
                np.hstack([same_or_next & (near | seen) | sees, seen & ~sees]), np.tile(places, 2)
            )
        ),
    }
    otherwise = (
        "The output is not that of dense attention under the window's mask. "
        + ("It is right without a padding mask, so look at that step. " if mask is not None else "")
        + ("There can be several global tokens: use `self.global_tokens`. " if count > 1 else "")
        + "Keys and values come from `key_at`, and a key outside either end of the text is hidden."
    )
    raise Wrong(next((message for message, fit in slips.items() if fit), otherwise), show(sizes))


def _require_no_square(layer: keras.Layer) -> None:
    """Trace `attend` on a long text, which computes nothing, and read every tensor's shape."""
    if keras.backend.backend() != "tensorflow":
        return
    import tensorflow as tf

    heads, mask = tf.TensorSpec((1, HEADS, _LONG, KEY_DIM)), tf.TensorSpec((1, 1, 1, _LONG), "bool")
    traced = tf.function(layer.attend, autograph=False).get_concrete_function(*[heads] * 3, mask)
    shapes = [out.shape for step in traced.graph.get_operations() for out in step.outputs]
    largest = max((tuple(shape) for shape in shapes if shape.is_fully_defined()), key=prod)
    if prod(largest) >= _LONG**2 // 8:
        raise Wrong(
            f"The numbers are right, but for {_LONG:,} tokens you build a tensor of the shape "
            f"{largest}. That is still a square. Give each chunk only its own keys."
        )
