"""The check of `InputSequence(tokens, outlines, size, max_length, embed_dim)`."""

from typing import Any

import keras
import numpy as np
from keras import layers

from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.layers import common
from hodl.course.exercises.registry import Answer
from hodl.course.parts import randomize

_VOCAB_SIZE = 23
_ERRORS = {
    "strips": "A reshape alone cuts the image into strips, not squares. Swap two axes in between.",
    "down": "Your patches run down the columns. Go along each row first, as in reading.",
    "transposed": "Each patch is transposed. Keep its pixels in reading order.",
    "no outlines": "Add `outlines(pixels)` to the projected patches.",
    "words first": "The order is: patches, words, state, action. Your words come first.",
    "state last": "The state must come before the action's tokens: its output predicts x.",
    "no state": "Add the state's vector to the vector of each action token.",
    "no positions": "The positions are missing. Add one to every vector, the patches' too.",
}


@common.quiet()
def check_input_sequence(answer: Answer, rng: np.random.Generator) -> None:
    """Compare it with NumPy on two sizes of image, and see that it can be trained."""
    for batch, rows, columns, size, words, embed_dim in [(3, 2, 3, 2, 4, 5), (2, 4, 3, 3, 3, 6)]:
        length = rows * columns + words + 3
        tokens = layers.Embedding(_VOCAB_SIZE, embed_dim)
        start = keras.Input((rows * size, columns * size, 3))
        filtered = layers.Conv2D(embed_dim, size, size, use_bias=False, activation="tanh")(start)
        outlines = keras.Model(start, layers.Reshape((-1, embed_dim))(filtered))
        layer = common.make(answer, tokens, outlines, size, length, embed_dim)
        inputs = (
            rng.normal(size=(batch, *start.shape[1:])).astype("float32"),
            rng.integers(_VOCAB_SIZE, size=(batch, words)).astype("int32"),
            rng.normal(size=(batch, 4)).astype("float32"),
            rng.integers(_VOCAB_SIZE, size=(batch, 2)).astype("int32"),
        )
        shape = (batch, length, embed_dim)
        common.output_of(layer, *inputs, shape=shape)
        names = {
            (_VOCAB_SIZE, embed_dim): "tokens",
            (size, size, 3, embed_dim): "filters",
            (size * size * 3, embed_dim): "patches",
            (4, embed_dim): "state",
            (embed_dim,): "bias",
            (length, embed_dim): "positions",
        }
        shapes = [tuple(weight.shape) for weight in layer.weights]
        if sorted(shapes) != sorted(names):
            raise Wrong(
                "The layer does not have the right weights. Beside `tokens` and `outlines`, it "
                "needs a `Dense` layer without a bias for the patches, one with a bias for the "
                "state, and an `Embedding` for the positions. Use each of them in `call`.",
                show({"needed, in any order": list(names), "yours": shapes}),
            )
        parts = {names[weight.shape]: weight for weight in randomize(layer, rng)}
        parts["outlines"] = keras.ops.convert_to_numpy(outlines(inputs[0]))
        output = common.output_of(layer, *inputs, shape=shape)
        fits = (
            error
            for error in ["", *_ERRORS]
            if np.allclose(output, _sequence(parts, inputs, size, error), atol=2e-4)
        )
        if (error := next(fits, None)) != "":
            raise Wrong(_ERRORS.get(error or "") or _locate(output, parts, inputs, size))
    _require_trainable(layer, inputs)
    common.require_kwargs(answer, layer, tokens, outlines, size, length, embed_dim)


def _sequence(parts: Any, inputs: Any, size: int, error: str = "") -> np.ndarray:
    """Return the sequence, `(batch, length, embed_dim)`, as it comes out with `error`."""
    pixels, word_ids, grippers, action_ids = inputs
    batch, height, width, _ = pixels.shape
    corners = [(top, left) for top in range(0, height, size) for left in range(0, width, size)]
    if error == "down":
        corners.sort(key=lambda corner: corner[::-1])
    squares = np.stack([pixels[:, y : y + size, x : x + size] for y, x in corners], axis=1)
    squares = {"strips": pixels, "transposed": squares.swapaxes(2, 3)}.get(error, squares)
    patches = squares.reshape(batch, len(corners), -1) @ parts["patches"]
    patches += parts["outlines"] * (error != "no outlines")
    words, state = parts["tokens"][word_ids], (grippers @ parts["state"] + parts["bias"])[:, None]
    action = parts["tokens"][action_ids] + state * (error != "no state")
    order = {
        "words first": [words, patches, state, action],
        "state last": [patches, words, action, state],
    }.get(error, [patches, words, state, action])
    return np.concatenate(order, axis=1) + parts["positions"] * (error != "no positions")


def _locate(output: np.ndarray, parts: Any, inputs: Any, size: int) -> str:
    """Say which kinds of token have wrong vectors."""
    differs = (np.abs(output - _sequence(parts, inputs, size)) > 2e-4).any(axis=(0, 2))
    patches = parts["outlines"].shape[1]
    kinds = np.split(differs, [patches, -3, -2])
    names = ["the patches", "the words", "the state", "the action"]
    wrong = ", ".join(name for name, kind in zip(names, kinds, strict=True) if kind.any())
    return f"The shape is right, but the vectors of these parts are not: {wrong}."


def _require_trainable(layer: keras.Layer, inputs: Any) -> None:
    """As in `fit`, only the batch's size is unknown: the image's and the instruction's are set."""

    def run(*tensors: Any) -> Any:
        pairs = zip(tensors, inputs, strict=True)
        return layer(*(keras.ops.reshape(tensor, (-1, *like.shape[1:])) for tensor, like in pairs))

    common.require_trainable(run, inputs, layer.weights)
