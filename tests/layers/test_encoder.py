import math

import keras
import numpy as np
import pytest
from keras.ops import convert_to_numpy as to_numpy

import HODL
from hodl import PositionalEmbedding, TransformerEncoder

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
VARIANTS = [{}, {"norm_first": True, "key_dim": 2}, {"causal": True}]
ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2,
    keras.activations.tanh: np.tanh,
}


def tagger(**options):
    dtype = options.get("dtype")
    return keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            PositionalEmbedding(8, 12, 6, dtype=dtype),
            TransformerEncoder(6, 5, 3, **options),
            TransformerEncoder(6, 5, 3, **options),
        ]
    )


def run(model, inputs, **options):
    return to_numpy(model(inputs, **options))


def in_numpy(block, inputs, mask, activation="relu", epsilon=1e-3, **_):
    """The block for one sentence, a head at a time. Returns the output and the weights."""
    wq, bq, wk, bk, wv, bv, wo, bo = block.attention.get_weights()
    w1, b1, w2, b2 = block.dense_proj.get_weights()
    allowed = np.tile(mask, (len(mask), 1))
    allowed = np.tril(allowed) if block.causal else allowed
    maps = []

    def norm(x, layer):
        gain, shift = layer.get_weights()
        return (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + epsilon) * gain + shift

    def attend(x):
        total = bo
        for h in range(len(wo)):
            scores = (x @ wq[:, h] + bq[h]) @ (x @ wk[:, h] + bk[h]).T / np.sqrt(wq.shape[2])
            weights = np.exp(scores) * allowed
            maps.append(weights / weights.sum(1)[:, None])
            total = total + maps[-1] @ (x @ wv[:, h] + bv[h]) @ wo[h]
        return total

    def feed(x):
        return ACTIVATIONS[activation](x @ w1 + b1) @ w2 + b2

    if block.norm_first:
        hidden = inputs + attend(norm(inputs, block.layernorm_1))
        return hidden + feed(norm(hidden, block.layernorm_2)), maps
    hidden = norm(inputs + attend(inputs), block.layernorm_1)
    return norm(hidden + feed(hidden), block.layernorm_2), maps


@pytest.mark.parametrize(
    "options",
    [*VARIANTS, {"activation": "gelu", "epsilon": 0.5}, {"activation": keras.activations.tanh}],
)
def test_agrees_with_numpy(options, randomize):
    inputs = np.random.default_rng(0).normal(size=(2, 4, 6)).astype("float32")
    mask = np.array([[True] * 4, [True, True, False, False]])
    block = TransformerEncoder(6, 5, 3, **options)
    block(inputs)
    output = run(randomize(block), inputs, mask=mask)
    weights = to_numpy(block.attention_weights(inputs, mask))
    for row in range(2):
        expected_output, expected_weights = in_numpy(block, inputs[row], mask[row], **options)
        np.testing.assert_allclose(output[row], expected_output, atol=1e-5)
        np.testing.assert_allclose(weights[row], expected_weights, atol=1e-5)


def test_the_class_notebooks_sizes_and_names():
    assert HODL.TransformerEncoder is TransformerEncoder
    assert HODL.PositionalEmbedding is PositionalEmbedding
    block = TransformerEncoder(embed_dim=512, dense_dim=64, num_heads=5)
    block(keras.Input((30, 512)))
    assert block.count_params() == 5_319_232


@pytest.mark.parametrize("options", VARIANTS)
def test_padding_changes_nothing(options, randomize):
    model, rng = randomize(tagger(**options)), np.random.default_rng(0)
    for ids in [[5, 7], *(list(rng.integers(1, 12, size=length)) for length in range(1, 7))]:
        padded = run(model, np.array([ids + [0, 0]]))[:, : len(ids)]
        np.testing.assert_allclose(padded, run(model, np.array([ids])), atol=1e-5)


@pytest.mark.parametrize("options", VARIANTS)
def test_the_weights_that_are_read_hide_padding(options):
    embedding, block, _ = tagger(**options).layers
    weights = to_numpy(block.attention_weights(embedding(np.array([[5, 7, 0]]))))
    assert weights.shape == (1, 3, 3, 3) and np.all(weights[..., 2] == 0)


@pytest.mark.parametrize("batch, length", [(3, 3), (6, 6), (3, 1), (2, 5), (5, 3)])
def test_a_batch_equals_its_rows(batch, length, randomize):
    model, rng = randomize(tagger()), np.random.default_rng(batch)
    ids = rng.integers(1, 12, (batch, length))
    ids *= np.arange(length) <= rng.integers(length, size=(batch, 1))
    rows = np.concatenate([run(model, row[None]) for row in ids])
    np.testing.assert_allclose(run(model, ids), rows, atol=1e-5)


@pytest.mark.parametrize("norm_first", [False, True])
def test_the_future_never_leaks(norm_first, randomize):
    model, rng = randomize(tagger(causal=True, norm_first=norm_first)), np.random.default_rng(0)
    for kept in range(1, 8):
        ids = rng.integers(1, 11, size=(2, 8))
        changed = ids + (np.arange(8) >= kept)
        before, after = run(model, ids), run(model, changed)
        np.testing.assert_array_equal(before[:, :kept], after[:, :kept])
        assert not np.allclose(before[:, kept], after[:, kept])


@pytest.mark.parametrize("seed", range(5))
def test_without_positions_a_permutation_permutes_the_output(seed, randomize):
    rng = np.random.default_rng(seed)
    inputs, order = rng.normal(size=(2, 7, 6)), rng.permutation(7)
    block = TransformerEncoder(6, 5, 3)
    block(inputs)
    output = run(randomize(block, seed), inputs)
    np.testing.assert_allclose(run(block, inputs[:, order]), output[:, order], atol=1e-5)


def test_an_empty_sentence_gives_finite_numbers():
    assert np.isfinite(run(tagger(), np.array([[0, 0]]))).all()


def test_dropout_acts_only_in_training():
    model, ids = tagger(dropout=0.5), np.array([[5, 7]])
    np.testing.assert_array_equal(run(model, ids), run(model, ids))
    assert not np.allclose(run(model, ids), run(model, ids, training=True))


def test_a_wrong_width_gives_both_widths():
    built = TransformerEncoder(6, 5, 3)
    built(np.ones((1, 2, 6)))
    for block in (TransformerEncoder(6, 5, 3), built):
        for inputs in (np.ones((1, 2, 4)), keras.Input((2, 4))):
            with pytest.raises(ValueError, match="4 wide.*embed_dim=6"):
                block(inputs)


def test_mixed_float16_stays_close_to_float32(randomize, gradients):
    ids = np.array([[5, 7, 3, 0], [0, 0, 0, 0]])
    full, half = (randomize(tagger(dtype=dtype)) for dtype in ("float32", "mixed_float16"))
    assert (full.outputs[0].dtype, half.outputs[0].dtype) == ("float32", "float16")
    np.testing.assert_allclose(run(half, ids), run(full, ids), atol=0.02)
    expected = gradients(full, ids)
    assert np.abs(expected).max() > 0.05
    np.testing.assert_allclose(gradients(half, ids), expected, atol=0.02)


@pytest.mark.parametrize("activation", ["gelu", keras.activations.gelu])
def test_the_config_keeps_the_activation_and_epsilon(activation):
    config = TransformerEncoder(6, 5, 3, activation=activation, epsilon=1e-12).get_config()
    block = TransformerEncoder.from_config(config)
    assert block.dense_proj.layers[0].activation is keras.activations.gelu
    assert block.layernorm_1.epsilon == block.layernorm_2.epsilon == 1e-12


def test_a_config_without_them_gives_the_defaults():
    config = TransformerEncoder(6, 5, 3, activation="gelu", epsilon=0.1).get_config()
    del config["activation"], config["epsilon"]
    block = TransformerEncoder.from_config(config)
    assert block.dense_proj.layers[0].activation is keras.activations.relu
    assert block.layernorm_1.epsilon == block.layernorm_2.epsilon == 1e-3
