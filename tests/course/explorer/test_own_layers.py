"""Lesson 07's explorer runs on the learner's layers, however a right answer is written."""

import keras
import numpy as np
import pytest

from hodl import explore
from hodl.course.exercises import reference_answer
from hodl.course.parts import get_parts, set_parts
from tests.course.explorer.test_explore import IDS, TEXT, VOCABULARY, data, numbers
from tests.course.test_parts import Block, Heads

Reference = reference_answer("06-encoder-block")


class WithAHelper(Reference):
    def attend(self, inputs):
        """The block's own name for its first step."""
        return self.attention(inputs)


class WithAnAttribute(Reference):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.attend = self.attention


class GivesItsOwnContext(Heads):
    def __call__(self, inputs, **options):
        return super().__call__(inputs, 1 * inputs, **options)


@pytest.mark.filterwarnings("ignore:.*mask")
@pytest.mark.parametrize(
    "make",
    [
        Block,
        WithAHelper,
        WithAnAttribute,
        lambda *sizes: Block(*sizes, attention_layer=GivesItsOwnContext(8, 3, 4)),
    ],
)
def test_another_way_to_write_the_block_shows_the_same_attention(make):
    keras.utils.set_random_seed(0)
    embedding = reference_answer("05-positional-embedding")(9, 6, 8)
    blocks, ids = [Reference(8, 5, 3, 4), make(8, 5, 3, 4)], keras.Input((None,), dtype="int32")
    models = [keras.Model(ids, block(embedding(ids))) for block in blocks]
    embedding.set_weights([30 * table for table in embedding.get_weights()])  # Uneven weights.
    layers = [getattr(block, "mix", None) or block.attention for block in blocks]
    set_parts(layers[1], **get_parts(layers[0]))
    vectorizer = keras.layers.TextVectorization(output_sequence_length=9, vocabulary=VOCABULARY)

    [shown] = data(explore(models[1], TEXT, vectorizer))["blocks"]

    parts, vectors = get_parts(layers[0]), np.asarray(embedding(IDS))[0]
    queries, keys = (
        (vectors @ parts[name][0] + parts[name][1]).reshape(4, 3, 4) for name in ("query", "key")
    )
    weights = keras.ops.softmax(np.einsum("qhd,khd->hqk", queries, keys) / 2)
    assert (shown["name"], shown["keyWords"]) == ("0", TEXT.split())
    np.testing.assert_allclose(numbers(shown), weights, atol=6e-4)
    assert np.ptp(weights) > 0.3
