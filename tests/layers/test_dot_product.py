import math

import numpy as np
import pytest
from keras.ops import convert_to_numpy as to_numpy

import hodl

pytestmark = pytest.mark.filterwarnings("error")


def attention(*arguments, **options):
    return [to_numpy(result) for result in hodl.attention(*arguments, **options)]


def by_loops(query, key, value, mask):
    weights = np.zeros((len(query), len(key)))
    for i, j in np.ndindex(weights.shape):
        dot = sum(a * b for a, b in zip(query[i], key[j], strict=True))
        weights[i, j] = math.exp(dot / math.sqrt(key.shape[1])) if mask[i, j] else 0
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ value, weights


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_formula_written_as_loops(seed):
    rng = np.random.default_rng(seed)
    queries, keys, key_dim, value_dim = rng.integers(1, 6, size=4)
    query, key = rng.normal(size=(queries, key_dim)), rng.normal(size=(keys, key_dim))
    value = rng.normal(size=(keys, value_dim))
    mask = rng.random((queries, keys)) < 0.6
    mask[:, 0] = True
    results = zip(
        attention(query, key, value, mask), by_loops(query, key, value, mask), strict=True
    )
    for ours, expected in results:
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(3,), (3, 3), (3, 1, 1, 3), (3, 3, 3, 3)])
def test_the_mask_broadcasts(shape):
    vectors = np.random.default_rng(0).normal(size=(3, 3, 3, 3))
    mask = np.random.default_rng(1).random(shape) < 0.6
    weights = attention(vectors, vectors, vectors, mask)[1]
    np.testing.assert_array_equal(weights > 0, np.broadcast_to(mask, weights.shape))


def test_a_query_with_nothing_to_attend_to_gets_zeros():
    output, weights = attention([[1.0]], [[1.0], [2.0]], [[3.0], [4.0]], [[False, False]])
    assert output.tolist() == [[0]] and weights.tolist() == [[0, 0]]


def test_a_huge_masked_score_stays_hidden():
    output, _ = attention([[1e6]], [[-1e6], [1e6]], [[3], [4]], [[1, 0]])
    assert output.tolist() == [[3]]


def test_half_precision_does_not_overflow():
    vectors = np.full((2, 64), 200, dtype="float16")
    np.testing.assert_allclose(attention(vectors, vectors, vectors)[0], vectors)


def test_bias_is_added_after_scaling():
    zeros = np.zeros((2, 4))
    weights = attention(zeros, zeros, zeros, bias=np.log([1.0, 3.0]))[1]
    np.testing.assert_allclose(weights, [[0.25, 0.75]] * 2, atol=1e-6)


@pytest.mark.parametrize(
    "shapes, message",
    [
        ([(2, 3), (2, 4), (2, 4)], "3 wide and keys 4"),
        ([(2, 3), (2, 3), (5, 3)], "2 keys and 5 values"),
        ([(3,), (2, 3), (2, 3)], "two axes"),
    ],
)
def test_shapes_that_do_not_fit_are_named(shapes, message):
    with pytest.raises(ValueError, match=message):
        attention(*map(np.ones, shapes))


def test_causal_mask():
    np.testing.assert_array_equal(to_numpy(hodl.causal_mask(3)), np.tril(np.ones((3, 3), bool)))
