"""The check of `CachedAttention(embed_dim, num_heads, key_dim)`."""

from itertools import pairwise
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong
from hodl.course.exercises.layers import arithmetic, common
from hodl.course.exercises.registry import Answer
from hodl.course.parts import (
    EMBED_DIM,
    HEADS,
    KEY_DIM,
    MULTI_HEAD,
    get_parts,
    randomize,
    set_parts,
)

_LENGTH = 8
_CAUSAL = np.tri(_LENGTH, dtype=bool)


@common.quiet()
def check_cache(answer: Answer, rng: np.random.Generator) -> None:
    """Feed a text in pieces, and compare each with the whole text under a causal mask."""
    layer = common.make(answer, EMBED_DIM, HEADS, KEY_DIM)
    text, other = rng.normal(size=(2, 3, _LENGTH, EMBED_DIM)).astype("float32")
    _require_plain(layer, text, rng)
    layer.reset(caching=True)
    _require_pieces(layer, text)
    layer.reset(caching=True)
    _require_empty(layer, other)
    _require_no_second_look(layer, other, rng)
    layer.reset(caching=False)
    _require_plain(layer, text, rng)
    common.require_trainable(layer, [text], layer.weights)

    # Other sizes, and the pair that `attend` returns.
    sizes = {"embed_dim": 4, "num_heads": 3, "key_dim": 5}
    parameters = arithmetic.attention_parameters(**sizes)
    layer = common.require_sizes(answer, sizes, parameters, text[..., :4])
    layer.reset(caching=True)
    heads = keras.ops.ones((1, 3, 2, 5))
    masks = _CAUSAL[None, None, :2, :2], None
    results = [layer.attend(heads, heads, heads, mask) for mask in masks]
    if [np.shape(part) for part in results[1]] != [(1, 3, 2, 5), (1, 3, 2, 4)]:
        raise Wrong("`attend` must return the heads and the weights, for the new queries only.")
    common.require_kwargs(answer, layer, *sizes.values())


def _feed(layer: keras.Layer, piece: np.ndarray) -> np.ndarray:
    """Call the layer as a causal block does, with a mask that covers only the new tokens."""
    mask = keras.ops.convert_to_tensor(_CAUSAL[None, : piece.shape[1], : piece.shape[1]])
    return common.output_of(layer, piece, shape=piece.shape, attention_mask=mask)


def _close(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(np.allclose(first, second, atol=2e-4))


def _require_plain(layer: keras.Layer, text: np.ndarray, rng: np.random.Generator) -> None:
    message = (
        "With `caching=False` it must be ordinary attention: keep nothing, and use the mask that "
        "it is given."
    )
    try:
        common.output_of(layer, text, shape=text.shape)
        common.require_weights(layer, MULTI_HEAD, "those of `MultiHeadAttention`, and no others")
    except TypeError as error:  # It kept the placeholders on which Keras builds a layer.
        if "out of scope" not in str(error):
            raise
        raise Wrong(message) from None
    randomize(layer, rng)
    parts = get_parts(layer)
    for mask in (None, _CAUSAL[None]):
        output = common.output_of(layer, text, shape=text.shape, attention_mask=mask)
        if not _close(output, arithmetic.multi_head(parts, text, HEADS, mask=mask)):
            raise Wrong(message)


def _require_pieces(layer: keras.Layer, text: np.ndarray) -> None:
    parts, places, cuts = get_parts(layer), np.arange(_LENGTH), [0, 3, 4, 5, _LENGTH]
    for before, (start, end) in zip([0, *cuts], pairwise(cuts), strict=False):
        right = _CAUSAL[start:end]
        masks = {
            "": right,
            "A new token can see the new ones after it. They still need a causal mask.": (
                (places < end)[None]
            ),
            "The new tokens see only each other. Keep the keys and values, and put them before "
            "the new ones.": right & (places >= start),
            "Your mask treats the first new token as position 0. It comes after the whole past.": (
                _CAUSAL[: end - start]
            ),
            "The cache holds only the last call's tokens. Keep the joined keys and values.": (
                right & (places >= before)
            ),
        }
        output = _feed(layer, text[:, start:end])

        def expected(mask: np.ndarray, piece: Any = text[:, start:end]) -> np.ndarray:
            return arithmetic.multi_head(parts, piece, HEADS, text, mask[None])

        fits = (message for message, mask in masks.items() if _close(output, expected(mask)))
        otherwise = (
            f"After {start} tokens in the cache, the output for {end - start} more is not that of "
            "the whole text under a causal mask. Join the keys, and the values, old before new."
        )
        if message := next(fits, otherwise):
            raise Wrong(message)


def _require_empty(layer: keras.Layer, text: np.ndarray) -> None:
    right = arithmetic.multi_head(get_parts(layer), text, HEADS, mask=_CAUSAL[None])
    if not _close(_feed(layer, text[:, :-1]), right[:, :-1]):
        raise Wrong("A new text still sees the old one. `reset` must empty the cache.")


def _require_no_second_look(layer: keras.Layer, text: np.ndarray, rng: np.random.Generator) -> None:
    """Change the projections before the last token. Keys that were kept cannot notice."""
    old = get_parts(layer)
    new = {name: [rng.uniform(-0.8, 0.8, a.shape) for a in old[name]] for name in ("key", "value")}
    set_parts(layer, **new)

    def heads(parts: Any, name: str, inputs: np.ndarray) -> np.ndarray:
        joined = inputs @ parts[name][0] + parts[name][1]
        return joined.reshape(len(inputs), -1, HEADS, KEY_DIM).swapaxes(1, 2)

    past, last = text[:, :-1], text[:, -1:]
    keys, values = (np.concatenate([heads(old, n, past), heads(new, n, last)], 2) for n in new)
    joined = arithmetic.attend(heads(old, "query", last), keys, values)[0].reshape(len(text), 1, -1)
    if not _close(_feed(layer, last), joined @ old["output"][0] + old["output"][1]):
        raise Wrong(
            "The numbers are right, but the old tokens' keys and values are computed again. Keep "
            "the keys and values themselves, and not the inputs."
        )
