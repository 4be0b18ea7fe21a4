"""The check of `PositionalEmbedding(max_length, vocab_size, embed_dim, padding_id=0)`."""

import re
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import embed
from hodl.course.exercises.registry import Answer
from hodl.course.parts import EMBED_DIM, EMBEDDING, MAX_LENGTH, VOCAB_SIZE, randomize

_SIZES = MAX_LENGTH, VOCAB_SIZE, EMBED_DIM
_SLIPS = {
    "no positions": "The output has only the words' vectors. Add the positions' vectors to them.",
    "multiplied": "You multiplied the two vectors. Add them.",
    "from 1": "Your positions are 1 too high. The first word is at position `start`, which is 0.",
}


@common.quiet()
def check_embedding(answer: Answer, rng: np.random.Generator) -> None:
    """Try its sums, its `start`, its mask, and an input that is too long."""
    layer = common.make(answer, *_SIZES)
    ids = np.array([[4, 4, 6, 0], [2, 5, 0, 0], [1, 3, 2, 6]], "int32")
    common.output_of(layer, ids, shape=(*ids.shape, EMBED_DIM))
    made_of = "two `Embedding` layers: one with `vocab_size` rows, and one with `max_length` rows"
    common.require_weights(layer, EMBEDDING, made_of)
    weights, layout = randomize(layer, rng), None

    late = {"no start": "`start` has no effect. The positions are `start`, `start + 1`, and so on."}
    full = rng.integers(VOCAB_SIZE, size=(1, MAX_LENGTH)).astype("int32")
    for batch, start, slips in [(ids, 0, _SLIPS), (full, 0, {}), (ids, 3, late)]:
        options = {"start": start} if start else {}
        output = common.output_of(layer, batch, shape=(*batch.shape, EMBED_DIM), **options)

        def compute(parts: Any, slip: str, batch: Any = batch, start: int = start) -> np.ndarray:
            return embed(parts, batch, start, slip)

        otherwise = "Each output must be the word's vector plus the vector of its position."
        layout = common.identify(weights, EMBEDDING, output, compute, slips, otherwise, layout)

    _require_any_ids(layer, ids)
    _require_masks(answer, ids)
    _require_refusal(layer)
    sizes = {"max_length": 9, "vocab_size": 8, "embed_dim": 3}
    common.require_sizes(answer, sizes, (9 + 8) * 3, np.ones((2, 9), "int32"), width=3)
    common.require_trainable(layer, [ids], layer.weights)
    common.require_saving(layer, ids)
    common.require_kwargs(answer, layer, *_SIZES)


def _require_any_ids(layer: keras.Layer, ids: np.ndarray) -> None:
    """NumPy's whole numbers are int64, and a `Sequential` with no `Input` passes on float32."""
    for kind in ("int64", "float32"):
        try:
            layer(ids.astype(kind))
        except Exception as error:
            raise Wrong(
                f"The layer works for ids of the kind int32, but fails for {kind}, which the "
                "lessons use too. An `Embedding` layer takes any kind. Make the positions from "
                "the ids' shape, and do no arithmetic with the ids themselves.",
                common.reason_of(error),
            ) from None


def _require_masks(answer: Answer, ids: np.ndarray) -> None:
    for padding_id in (0, 2):
        layer = answer(*_SIZES, padding_id=padding_id)
        mask = layer.compute_mask(keras.ops.convert_to_tensor(ids), None)
        if mask is None:
            advice = "" if padding_id else " In an `if`, 0 counts as false: test with `is None`."
            raise Wrong(
                f"With `padding_id={padding_id}`, `compute_mask` must return a mask.{advice}"
            )
        mistakes = {
            "Your mask is the wrong way round: it must be True at the words.": ids == padding_id,
            "The padding id is not always 0. Use `padding_id`.": ids != 0,
        }
        given = {"ids": ids, "padding_id": padding_id}
        otherwise = "The mask must be True at the words, and False at the padding."
        expect(mask, ids != padding_id, given=given, mistakes=mistakes, otherwise=otherwise)
        if keras.ops.convert_to_numpy(mask).dtype != bool:
            raise Wrong("The mask must hold booleans, and not numbers.")
    try:
        mask = answer(*_SIZES, padding_id=None).compute_mask(keras.ops.convert_to_tensor(ids), None)
    except (ValueError, TypeError):
        mask = ids
    if mask is not None:
        raise Wrong("With `padding_id=None` there is no padding: `compute_mask` must return None.")
    try:
        layer(keras.Input((None,), dtype="int32"))
    except (ValueError, TypeError) as error:
        raise Wrong(
            "The layer fails on `keras.Input((None,))`, whose length is None and which holds no "
            "numbers. Use `keras.ops`, and compare the length only if it is not None.",
            common.reason_of(error),
        ) from None


def _require_refusal(layer: keras.Layer) -> None:
    def numbers_in_error(length: int, **options: int) -> set[int]:
        try:
            layer(np.ones((1, length), "int32"), **options)
        except ValueError as error:
            return set(map(int, re.findall(r"\d+", common.reason_of(error))))
        except Exception:  # The table's own error, which a GPU does not even raise.
            pass
        return set()

    if not {MAX_LENGTH, MAX_LENGTH + 2} <= numbers_in_error(MAX_LENGTH + 2):
        raise Wrong("For an input longer than `max_length`, raise a ValueError with both lengths.")
    numbers = numbers_in_error(3, start=MAX_LENGTH - 2)
    if MAX_LENGTH not in numbers:
        raise Wrong("A short input can pass the last position too: compare `start + length`.")
    if MAX_LENGTH + 1 not in numbers:
        raise Wrong("The error's message must give the sum `start + length`, as one number.")
