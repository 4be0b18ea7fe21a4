import keras
import numpy as np
import pytest
from keras import ops

from hodl.errors import HodlError
from hodl.layers import Pooling, PositionalEmbedding, TransformerEncoder
from hodl.lm import BERT, GPT

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

MODES = ["mean", "max", "first", "last"]
VECTORS = np.array([[[np.nan, 9], [-1, -8], [-2, -2], [-6, -5], [np.inf, 9]]], "float32")
IS_REAL = np.array([[False, True, True, True, False]])


def encoder():
    return [PositionalEmbedding(8, 12, 4), TransformerEncoder(4, 4, 2)]


def classifier(reader, mode, **options):
    top = [Pooling(mode, **options), keras.layers.Dense(3)]
    return keras.Sequential([keras.Input((None,), dtype="int32"), *reader, *top])


def run(layer, *inputs, **options):
    return ops.convert_to_numpy(layer(*inputs, **options))


@pytest.mark.parametrize(
    "mode, wanted", [("mean", [-3, -5]), ("max", [-1, -2]), ("first", [-1, -8]), ("last", [-6, -5])]
)
def test_pools_the_real_tokens_whatever_the_padding_holds(mode, wanted):
    np.testing.assert_allclose(run(Pooling(mode), VECTORS, mask=IS_REAL), [wanted], rtol=1e-6)
    np.testing.assert_allclose(run(Pooling(mode), VECTORS[:, 1:4]), [wanted], rtol=1e-6)
    assert run(Pooling(mode), VECTORS, mask=IS_REAL & False).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    "reader",
    [encoder, lambda: [BERT(12, 8, 4, 2, 1)], lambda: [GPT(12, 8, 4, 2, 1, padding_id=0)]],
    ids=["encoder", "BERT", "GPT"],
)
def test_a_sentence_gets_the_same_scores_with_any_padding(reader, randomize):
    reader = reader()
    for mode in MODES:
        model = randomize(classifier(reader, mode))
        padded = run(model, np.array([[5, 7, 0, 0], [1, 2, 3, 4], [0, 0, 0, 0]]))
        np.testing.assert_allclose(padded[:1], run(model, np.array([[5, 7]])), atol=1e-5)
        assert np.isfinite(padded).all()


def test_a_gpts_hidden_states_keep_their_mask(randomize):
    gpt, pool = randomize(GPT(12, 8, 4, 2, 1, padding_id=0)), Pooling("last")
    alone = run(gpt.transform, gpt.embedding(np.array([[5, 7]])))[:, -1]
    padded = run(pool, gpt.transform(gpt.embedding(np.array([[5, 7, 0, 0]]))))
    np.testing.assert_allclose(padded, alone, atol=1e-5)


def test_a_mask_given_to_bert_reaches_the_pooling(randomize):
    bert, pool = randomize(BERT(12, 8, 4, 2, 1, padding_id=None)), Pooling()
    padded = run(pool, bert([[5, 0, 9, 9]], mask=[[1, 1, 0, 0]]))
    np.testing.assert_allclose(padded, run(pool, bert([[5, 0]])), atol=1e-5)


@pytest.mark.parametrize("mode", ["mean", "max"])
def test_an_empty_row_leaves_the_gradients_finite(mode, gradients):
    keras.utils.set_random_seed(0)
    model = classifier(encoder(), mode, dtype="mixed_float16")
    found = gradients(model, np.array([[5, 7, 0], [0, 0, 0]]))
    assert np.isfinite(found).all() and found.any()


def test_a_long_mean_does_not_overflow_16_bits():
    vectors = np.full((1, 512, 2), 1024, "float32")
    assert run(Pooling(dtype="mixed_float16"), vectors).tolist() == [[1024, 1024]]


def test_the_mode_is_saved():
    assert Pooling.from_config(Pooling("last").get_config()).mode == "last"


def test_mistakes_are_explained():
    with pytest.raises(HodlError, match="mean, max, first, last"):
        Pooling("average")
    with pytest.raises(ValueError, match=r"\(batch, length, embed_dim\)"):
        Pooling()(VECTORS[0])
    with pytest.raises(ValueError, match=r"mask must be \(batch, length\)"):
        Pooling()(VECTORS, mask=np.ones((1, 5, 5), bool))
