import keras
import numpy as np
import pytest
from keras.ops import convert_to_numpy as to_numpy

from hodl.layers import (
    MultiHeadAttention,
    PositionalEmbedding,
    TransformerDecoder,
    TransformerEncoder,
    WindowAttention,
    window_mask,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
needs_tensorflow = pytest.mark.skipif(
    keras.backend.backend() != "tensorflow", reason="traces a TensorFlow graph"
)


def numbers(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("float32")


def by_loops(length, window, global_tokens):
    rows = [
        [abs(i - j) <= window or min(i, j) < global_tokens for j in range(length)]
        for i in range(length)
    ]
    return np.array(rows)


@pytest.fixture
def twins(randomize):
    """A window layer, and a function that runs dense attention under the matching mask."""

    def make(window, global_tokens, **options):
        layer = WindowAttention(2, 3, window, global_tokens=global_tokens, **options)
        dense = MultiHeadAttention(2, 3)
        for each in (layer, dense):
            each.build((None, None, 4), (None, None, 4))
            randomize(each)

        def expected(inputs, *others, attention_mask=True, **options):
            mask = by_loops(inputs.shape[1], window, global_tokens) & attention_mask
            return dense(inputs, *others, attention_mask=mask, **options)

        return layer, expected

    return make


def assert_close(ours, expected, atol=1e-5):
    assert tuple(ours.shape) == tuple(expected.shape)
    np.testing.assert_allclose(to_numpy(ours), to_numpy(expected), atol=atol)


@pytest.mark.parametrize("case", [(1, 1, 0), (7, 2, 0), (7, 1, 2), (3, 5, 0), (3, 1, 5)])
def test_the_mask(case):
    np.testing.assert_array_equal(to_numpy(window_mask(*case)), by_loops(*case))


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    "length, window, global_tokens",
    [(1, 3, 0), (1, 1, 1), (2, 5, 3), (9, 3, 0), (10, 3, 1), (11, 1, 2), (11, 2, 5), (150, 70, 1)],
)
def test_equals_dense_attention_under_the_mask(length, window, global_tokens, causal, twins):
    layer, expected = twins(window, global_tokens)
    inputs = numbers(3, length, 4)
    # No padding, padding at the end, and padding at the start, where the global tokens are.
    real = np.array([[True] * length, np.arange(length) < length / 2, np.arange(length) > 3])
    for padding in (None, real):
        options = {"value_mask": padding, "use_causal_mask": causal}
        assert_close(layer(inputs, inputs, **options), expected(inputs, inputs, **options))


@pytest.mark.parametrize("shape", [(7,), (7, 7), (2, 1, 7), (2, 7, 1), (2, 7, 7), (2, 2, 7, 7)])
def test_takes_any_mask_and_separate_keys(shape, twins):
    layer, expected = twins(2, 1)
    inputs, mask = numbers(3, 2, 7, 4), numbers(*shape) > -0.5
    assert_close(layer(*inputs, attention_mask=mask), expected(*inputs, attention_mask=mask))


@pytest.mark.parametrize("causal", [False, True])
def test_the_weights_that_are_read_are_the_ones_that_it_uses(causal, randomize):
    window = WindowAttention(2, 3, 2, global_tokens=1)
    block = TransformerEncoder(4, 5, 2, causal=causal, attention=window)
    inputs, real = numbers(1, 9, 4), np.arange(9)[None] < 8
    block(inputs)
    weights = to_numpy(randomize(block).attention_weights(inputs, real))
    visible = by_loops(9, 2, 1) & real
    np.testing.assert_array_equal(weights[0, 1] > 0, np.tril(visible) if causal else visible)
    *_, value_kernel, value_bias, output_kernel, output_bias = window.get_weights()
    values = np.einsum("ble,ehd->blhd", inputs, value_kernel) + value_bias
    output = np.einsum("bhqk,bkhd,hde->bqe", weights, values, output_kernel) + output_bias
    assert_close(window(inputs, inputs, value_mask=real, use_causal_mask=causal), output)


@pytest.mark.parametrize("causal, global_tokens", [(False, 2), (True, 0)])
def test_gradients_equal_dense_attentions(causal, global_tokens, randomize, gradients):
    class Masked(MultiHeadAttention):
        def attend(self, queries, keys, values, mask):
            in_view = keras.ops.convert_to_tensor(by_loops(7, 2, global_tokens))
            return super().attend(queries, keys, values, mask & in_view)

    ids, results = np.array([[1, 2, 3, 4, 5, 6, 7], [8, 9, 0, 0, 0, 0, 0]]), []
    for attention in (WindowAttention(2, 3, 2, global_tokens=global_tokens), Masked(2, 3)):
        block = TransformerEncoder(4, 5, 2, causal=causal, attention=attention)
        model = keras.Sequential([keras.Input((7,)), PositionalEmbedding(7, 10, 4), block])
        results.append(gradients(randomize(model), ids))
    assert np.abs(results[0][4:40]).min() > 0, "every token's vector gets a gradient"
    np.testing.assert_allclose(*results, atol=1e-5)


@needs_tensorflow
@pytest.mark.parametrize(
    "causal, global_tokens, jit_compile",
    [(False, 0, False), (True, 3, False), pytest.param(False, 3, True, marks=pytest.mark.slow)],
)
def test_one_graph_serves_every_length(causal, global_tokens, jit_compile, twins):
    import tensorflow as tf

    layer, expected = twins(4, global_tokens)
    signature = [tf.TensorSpec((None, None, 4)), tf.TensorSpec((None, None), "bool")]

    @tf.function(input_signature=signature, jit_compile=jit_compile)
    def traced(inputs, real):
        return layer(inputs, inputs, value_mask=real, use_causal_mask=causal)

    for length in (2, 13) if jit_compile else (1, 2, 4, 13):
        inputs, real = numbers(2, length, 4), np.arange(length) < [[length], [length - 2]]
        dense = expected(inputs, inputs, value_mask=real, use_causal_mask=causal)
        assert_close(traced(inputs, real), dense)


@needs_tensorflow
def test_the_largest_tensor_grows_with_the_length_and_not_its_square():
    import tensorflow as tf

    def largest(attention, length):
        block = TransformerEncoder(4, 5, 2, causal=True, attention=attention)
        block.build((None, None, 4))

        @tf.function(autograph=False)
        def gradient(inputs, real):
            return tf.gradients(block(inputs, mask=real), inputs)

        specs = tf.TensorSpec((1, length, 4)), tf.TensorSpec((1, length), "bool")
        steps = gradient.get_concrete_function(*specs).graph.get_operations()
        return max(tensor.shape.num_elements() or 0 for step in steps for tensor in step.outputs)

    window = WindowAttention(2, 3, 16, global_tokens=2)
    assert largest(MultiHeadAttention(2, 3), 4096) == 2 * 4096**2
    for length in (4096, 16384):
        assert largest(window, length) == 2 * length * (2 * 16 + 2)  # heads × queries × keys


@pytest.mark.parametrize("options", [{}, {"causal": True, "norm_first": True}])
def test_in_a_model_of_any_length_padding_changes_nothing(options, randomize):
    block = TransformerEncoder(
        4, 5, 2, attention=WindowAttention(2, 3, 2, global_tokens=1), **options
    )
    model = keras.Sequential([keras.Input((None,)), PositionalEmbedding(12, 9, 4), block])
    ids = np.array([[1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0]])
    assert_close(randomize(model)(ids)[:, :7], model(ids[:, :7]))


def test_serves_as_a_decoders_self_attention():
    block = TransformerDecoder(4, 5, 2, attention=WindowAttention(2, 3, 1))
    target, source = numbers(1, 6, 4), numbers(1, 3, 4)
    changed = target + (np.arange(6) == 2)[:, None].astype("float32")
    moved = np.abs(to_numpy(block(target, source) - block(changed, source))).max(axis=-1)
    assert (moved > 1e-6).tolist() == [[False, False, True, True, False, False]]


def test_symbolic_shapes_stay_known():
    for length in (None, 7):
        vectors, layer = keras.Input((length, 4)), WindowAttention(2, 3, 2, global_tokens=1)
        assert layer(vectors, vectors).shape == (None, length, 4)
        _, weights = layer(vectors, vectors, return_attention_scores=True)
        assert weights.shape == (None, 2, length, length)


def test_mixed_float16_stays_close_to_float32(twins):
    (layer, expected), inputs = twins(2, 1, dtype="mixed_float16"), numbers(2, 7, 4)
    assert_close(layer(inputs, inputs), expected(inputs, inputs), atol=0.02)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="window .* 0"):
        WindowAttention(2, 3, 0)
    with pytest.raises(ValueError, match="global_tokens .* -1"):
        WindowAttention(2, 3, 2, global_tokens=-1)
    layer, inputs = WindowAttention(2, 3, 2), numbers(1, 5, 4)
    with pytest.raises(ValueError, match="3 queries and 5 keys"):
        layer(inputs[:, :3], inputs)
    with pytest.raises(ValueError, match="covers 4 tokens, but the input has 5"):
        layer(inputs, inputs, value_mask=np.ones((1, 4), bool))
