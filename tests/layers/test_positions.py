import math

import keras
import numpy as np
import pytest
from keras.ops import convert_to_numpy as to_numpy

from hodl import PositionalEmbedding, TransformerEncoder, sinusoidal_positions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
KINDS = ["learned", "sinusoidal"]


def test_adds_the_two_tables():
    layer = PositionalEmbedding(sequence_length=4, input_dim=9, output_dim=3)
    output = to_numpy(layer(np.array([[5, 5, 7]])))
    words, places = layer.token_embeddings.get_weights()[0], layer.get_weights()[1]
    assert (words.shape, places.shape) == ((9, 3), (4, 3))
    np.testing.assert_array_equal(places, layer.position_embeddings.get_weights()[0])
    np.testing.assert_allclose(output[0], words[[5, 5, 7]] + places[:3], atol=1e-6)


@pytest.mark.parametrize("positions", KINDS)
@pytest.mark.parametrize("shape, dtype", [((None,), "int32"), ((3,), None), ((None,), None)])
def test_builds_on_symbolic_inputs(shape, dtype, positions):
    ids = keras.Input(shape, dtype=dtype)
    layer = PositionalEmbedding(4, 9, 3, positions=positions)
    batch = np.array([[5, 7, 0]])
    output = keras.Model(ids, layer(ids)).predict(batch, verbose=0)
    np.testing.assert_allclose(output, to_numpy(layer(batch)), atol=1e-6)


def test_id_0_makes_the_mask():
    mask = PositionalEmbedding(4, 9, 3).compute_mask(np.array([[5.0, 0.0]]))
    assert to_numpy(mask).tolist() == [[True, False]]


@pytest.mark.parametrize("padding_id, seen", [(0, [1, 0, 1]), (8, [1, 1, 0]), (None, [1, 1, 1])])
def test_the_padding_id_decides_what_the_next_block_sees(padding_id, seen):
    config = PositionalEmbedding(4, 9, 3, padding_id=padding_id).get_config()
    vectors = PositionalEmbedding.from_config(config)(np.array([[5, 0, 8]]))
    weights = to_numpy(TransformerEncoder(3, 2, 1).attention_weights(vectors))
    assert (weights[0, 0] > 0).tolist() == [seen] * 3


def test_a_config_without_a_padding_id_pads_with_0():
    config = PositionalEmbedding(4, 9, 3, padding_id=8).get_config()
    del config["padding_id"]
    mask = PositionalEmbedding.from_config(config).compute_mask(np.array([[8, 0]]))
    assert to_numpy(mask).tolist() == [[True, False]]


@pytest.mark.parametrize("positions", KINDS)
def test_too_long_an_input_gives_both_lengths(positions):
    layer = PositionalEmbedding(4, 9, 3, positions=positions)
    model = keras.Sequential([keras.Input((None,), dtype="int32"), layer])
    five = np.ones((1, 5), "int32")
    for attempt in (layer, lambda ids: model.predict(ids, verbose=0)):
        with pytest.raises(ValueError, match="5 tokens.* 4 positions"):
            attempt(five)
    with pytest.raises(ValueError, match="5 tokens.* 4 positions"):
        layer(keras.Input((5,)))


@pytest.mark.skipif(
    keras.backend.backend() != "tensorflow", reason="only TensorFlow traces an unknown length"
)
@pytest.mark.parametrize("jit_compile", [False, True])
def test_too_long_an_input_fails_in_a_graph_that_takes_any_length(jit_compile):
    model = keras.Sequential([keras.Input((None,), dtype="int32"), PositionalEmbedding(4, 9, 3)])
    model.compile(jit_compile=jit_compile)
    for length in (2, 3, 4):
        model.predict(np.ones((1, length), "int32"), verbose=0)
    with pytest.raises(Exception, match=r"5 tokens.* 4 positions|\[0, 4\], but got 5"):
        model.predict(np.ones((1, 5), "int32"), verbose=0)


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_sinusoids_follow_the_paper(width):
    table = sinusoidal_positions(7, width)
    assert table.shape == (7, width)
    for position, column in np.ndindex(7, width):
        wave = math.cos if column % 2 else math.sin
        expected = wave(position / 10000 ** ((column - column % 2) / width))
        assert table[position, column] == pytest.approx(expected, abs=1e-6)


def test_sinusoids_are_added_and_not_trained():
    layer = PositionalEmbedding(4, 9, 5, positions="sinusoidal")
    output = to_numpy(layer(np.array([[5, 7]])))
    (words,) = layer.get_weights()
    np.testing.assert_allclose(output[0], words[[5, 7]] + sinusoidal_positions(2, 5), atol=1e-6)


def test_float_ids_are_not_rounded_by_mixed_precision():
    layer = PositionalEmbedding(2, 3000, 4, dtype="mixed_float16")
    ids = np.array([[2049, 2051]])
    np.testing.assert_array_equal(to_numpy(layer(ids.astype("float32"))), to_numpy(layer(ids)))


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="'rotary'"):
        PositionalEmbedding(4, 9, 3, positions="rotary")
    with pytest.raises(ValueError, match="output_dim"):
        PositionalEmbedding(4, 9, 0)
