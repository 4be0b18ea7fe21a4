import keras
import numpy as np
import pytest
from keras.ops import convert_to_numpy as to_numpy

import HODL
from hodl.layers import PositionalEmbedding, TransformerDecoder, TransformerEncoder

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
VARIANTS = [{}, {"norm_first": True, "key_dim": 2, "activation": "tanh", "epsilon": 0.1}]


def translator(**options):
    source, target = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="int32")
    dtype = options.get("dtype")
    encoded = PositionalEmbedding(8, 12, 6, dtype=dtype)(source)
    encoded = TransformerEncoder(6, 5, 3, dtype=dtype)(encoded)
    hidden = PositionalEmbedding(8, 12, 6, dtype=dtype)(target)
    for _ in range(2):
        hidden = TransformerDecoder(6, 5, 3, **options)(hidden, encoded)
    return keras.Model([source, target], hidden)


def run(model, source, target, **options):
    return to_numpy(model([np.array(source), np.array(target)], **options))


def numbers(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("float32")


def in_numpy(block, target, source, target_mask, source_mask):
    """The block for one pair of sentences. Returns the output and both attentions' weights."""
    maps = []

    def attend(layer, x, other, allowed):
        wq, bq, wk, bk, wv, bv, wo, total = layer.get_weights()
        maps.append([])
        for h in range(len(wo)):
            scores = (x @ wq[:, h] + bq[h]) @ (other @ wk[:, h] + bk[h]).T / np.sqrt(wq.shape[2])
            weights = np.exp(scores) * allowed
            maps[-1].append(weights / weights.sum(1)[:, None])
            total = total + maps[-1][-1] @ (other @ wv[:, h] + bv[h]) @ wo[h]
        return total

    def feed(x):
        w1, b1, w2, b2 = block.dense_proj.get_weights()
        inner = x @ w1 + b1
        return (np.tanh(inner) if block.activation == "tanh" else np.maximum(inner, 0)) @ w2 + b2

    def norm(x, layer):
        gain, shift = layer.get_weights()
        return (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + block.epsilon) * gain + shift

    allowed = np.tile(target_mask, (len(target), 1))
    allowed = np.tril(allowed) if block.causal else allowed
    for layer, work in [
        (block.layernorm_1, lambda x: attend(block.attention_1, x, x, allowed)),
        (block.layernorm_2, lambda x: attend(block.attention_2, x, source, source_mask)),
        (block.layernorm_3, feed),
    ]:
        if block.norm_first:
            target = target + work(norm(target, layer))
        else:
            target = norm(target + work(target), layer)
    return target, *maps


@pytest.mark.parametrize("options", [*VARIANTS, {"causal": False}])
def test_agrees_with_numpy(options, randomize):
    target, source = numbers(2, 3, 6), numbers(2, 5, 4)
    mask, source_mask = np.array([[1, 1, 1], [1, 0, 1]], bool), np.arange(5) < [[2], [5]]
    block = TransformerDecoder(6, 5, 3, **options)
    block(target, source)
    masks = {"mask": mask, "encoder_outputs_mask": source_mask}
    results = (
        randomize(block)(target, source, **masks),
        *block.attention_weights(target, source, **masks),
    )
    for row in range(2):
        expected = in_numpy(block, target[row], source[row], mask[row], source_mask[row])
        for ours, theirs in zip(results, expected, strict=True):
            np.testing.assert_allclose(to_numpy(ours)[row], theirs, atol=1e-4)


def test_the_class_notebooks_names_and_sizes():
    assert HODL.TransformerDecoder is TransformerDecoder
    block = TransformerDecoder(embed_dim=512, dense_dim=64, num_heads=5)
    output = block(inputs=keras.Input((3, 512)), encoder_outputs=keras.Input((5, 512)))
    assert output.shape == (None, 3, 512)
    one_attention, one_norm = 3 * 513 * 5 * 512 + 5 * 512 * 512 + 512, 2 * 512
    assert block.count_params() == 5_319_232 + one_attention + one_norm


@pytest.mark.parametrize("options", [*VARIANTS, {"causal": False}])
def test_padding_changes_nothing(options, randomize):
    model = randomize(translator(**options))
    plain = run(model, [[3, 4, 5, 6, 7]], [[1, 8, 9]])
    assert plain.shape == (1, 3, 6)
    padded = run(model, [[3, 4, 5, 6, 7, 0, 0]], [[1, 8, 9, 0]])
    np.testing.assert_allclose(padded[:, :3], plain, atol=1e-5)
    assert not np.allclose(run(model, [[3, 4, 5, 6, 2]], [[1, 8, 9]])[:, 0], plain[:, 0])


def test_padding_changes_nothing_under_predict(randomize):
    model = randomize(translator())
    padded = model.predict([np.array([[3, 4, 0]]), np.array([[1, 8, 9]])], verbose=0)
    np.testing.assert_allclose(padded, run(model, [[3, 4]], [[1, 8, 9]]), atol=1e-5)


@pytest.mark.parametrize("options", VARIANTS)
def test_the_weights_that_are_read_hide_padding_and_the_future(options):
    embedding, block = PositionalEmbedding(8, 12, 6), TransformerDecoder(6, 5, 3, **options)
    target, source = embedding(np.array([[1, 0, 9]])), embedding(np.array([[3, 4, 5, 0, 0]]))
    own, cross = map(to_numpy, block.attention_weights(target, source))
    assert (own[0, 0] > 0).tolist() == [[1, 0, 0], [1, 0, 0], [1, 0, 1]]
    assert (cross[0, 0] > 0).tolist() == [[1, 1, 1, 0, 0]] * 3


def test_a_mask_may_be_given_by_position_beside_the_sources_own():
    embedding, block = PositionalEmbedding(8, 12, 6), TransformerDecoder(6, 5, 3)
    target, mask = numbers(1, 3, 6), np.array([[False, True, True]])
    padded = block(target, embedding(np.array([[3, 4, 0]])), mask)
    plain = block(target[:, 1:], embedding(np.array([[3, 4]])))
    np.testing.assert_allclose(to_numpy(padded)[:, 1:], to_numpy(plain), atol=1e-5)


def test_a_batch_equals_its_rows(randomize):
    model, rng = randomize(translator()), np.random.default_rng(0)
    for batch, *lengths in [(3, 3, 3), (3, 5, 3), (2, 1, 6), (3, 3, 1)]:
        source, target = (
            rng.integers(1, 12, (batch, n)) * (np.arange(n) <= rng.integers(n, size=(batch, 1)))
            for n in lengths
        )
        rows = [run(model, source[[row]], target[[row]]) for row in range(batch)]
        np.testing.assert_allclose(run(model, source, target), np.concatenate(rows), atol=1e-5)


@pytest.mark.parametrize("options", VARIANTS)
def test_the_future_never_leaks(options, randomize):
    model = randomize(translator(**options))
    before, after = run(model, [[5, 7]], [[1, 2, 3]]), run(model, [[5, 7]], [[1, 2, 9]])
    np.testing.assert_array_equal(before[:, :2], after[:, :2])
    assert not np.allclose(before[:, 2], after[:, 2])


def test_empty_sentences_give_finite_numbers():
    assert np.isfinite(run(translator(), [[0, 0]], [[0, 0, 0]])).all()


def test_dropout_acts_only_in_training():
    model, pair = translator(dropout=0.5), ([[5, 7]], [[1, 2]])
    np.testing.assert_array_equal(run(model, *pair), run(model, *pair))
    assert not np.allclose(run(model, *pair), run(model, *pair, training=True))


def test_shapes_that_do_not_fit_are_named():
    built, source = TransformerDecoder(6, 5, 3), numbers(1, 2, 6)
    built(source, source)
    for block in (TransformerDecoder(6, 5, 3), built):
        with pytest.raises(ValueError, match="4 wide.*embed_dim=6"):
            block(numbers(1, 2, 4), source)
        with pytest.raises(ValueError, match="4 wide.*embed_dim=6"):
            block(keras.Input((2, 4)), keras.Input((2, 6)))
        with pytest.raises(ValueError, match=r"encoder_outputs .* \(2, 6\)"):
            block(source, source[0])
    with pytest.raises(ValueError, match=r"source's mask .* \(1, 2, 2\)"):
        built(source, source, encoder_outputs_mask=np.ones((1, 2, 2), bool))
    with pytest.raises(ValueError, match="dense_dim"):
        TransformerDecoder(6, 0, 3)


def test_mixed_float16_stays_close_to_float32(randomize, gradients):
    pair = [np.array([[5, 7, 3, 0], [0, 0, 0, 0]]), np.array([[1, 2, 0], [1, 0, 0]])]
    full, half = (randomize(translator(dtype=dtype)) for dtype in ("float32", "mixed_float16"))
    assert half.outputs[0].dtype == "float16"
    np.testing.assert_allclose(run(half, *pair), run(full, *pair), atol=0.02)
    expected = gradients(full, pair)
    assert np.abs(expected).max() > 0.05
    np.testing.assert_allclose(gradients(half, pair), expected, atol=0.02)


def test_the_config_keeps_every_option():
    options = VARIANTS[1] | {"causal": False, "dropout": 0.25, "activation": keras.activations.gelu}
    block = TransformerDecoder(6, 5, 3, attention=keras.layers.MultiHeadAttention(2, 4), **options)
    copy = TransformerDecoder.from_config(block.get_config())
    assert {name: getattr(copy, name) for name in options} == options
    assert isinstance(copy.attention_1, keras.layers.MultiHeadAttention)
