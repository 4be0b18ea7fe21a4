"""Checks for lesson 06: the encoder block."""

from collections.abc import Callable

import numpy as np

from hodl.course.exercises.compare import expect
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise

EPSILON = 0.001
_DDOF = (
    "Your variance divides by n - 1, as `ddof=1` does. Layer norm divides by n, the number of "
    "entries: leave `ddof` out."
)
Step = Callable[[np.ndarray], np.ndarray]


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


def _norm(vectors: np.ndarray, axis: int | None = -1, ddof: int = 0) -> np.ndarray:
    centred = vectors - vectors.mean(axis=axis, keepdims=True)
    return centred / np.sqrt(vectors.var(axis=axis, keepdims=True, ddof=ddof) + EPSILON)


@exercise(
    "06-feed-forward",
    "The feed-forward network",
    "easy",
    minutes=4,
    hints=[
        "A dense layer is `vectors @ matrix + bias`. `@` works on the last axis of `vectors`, so "
        "it treats every word alike, with no loop.",
        "ReLU is `np.maximum(0, x)`. It goes between the two layers, and nowhere else.",
    ],
)
def _feed_forward(answer: Answer, rng: np.random.Generator) -> None:
    for batch, length, embed_dim, dense_dim in [(1, 3, 2, 4), (2, 4, 3, 12), (3, 2, 5, 2)]:
        vectors = small_numbers(rng, batch, length, embed_dim)
        matrix_1, bias_1 = small_numbers(rng, embed_dim, dense_dim), small_numbers(rng, dense_dim)
        matrix_2, bias_2 = small_numbers(rng, dense_dim, embed_dim), small_numbers(rng, embed_dim)
        product = vectors @ matrix_1
        right = _relu(product + bias_1) @ matrix_2 + bias_2
        expect(
            answer(vectors, matrix_1, bias_1, matrix_2, bias_2),
            right,
            given={"vectors": vectors, "matrix_1": matrix_1, "bias_1": bias_1}
            | {"matrix_2": matrix_2, "bias_2": bias_2},
            mistakes={
                "The ReLU is missing, so your two layers do no more than one could.": (
                    (product + bias_1) @ matrix_2 + bias_2
                ),
                "The second layer has no ReLU: its output may be negative.": _relu(right),
                "Add `bias_1` before the ReLU, not after it.": (
                    (_relu(product) + bias_1) @ matrix_2 + bias_2
                ),
                "`bias_1` was not added.": _relu(product) @ matrix_2 + bias_2,
                "`bias_2` was not added.": right - bias_2,
                "Both biases are missing.": _relu(product) @ matrix_2,
            },
        )


@exercise(
    "06-layer-norm",
    "Layer norm for a batch",
    "medium",
    minutes=7,
    hints=[
        "Each word has its own mean and its own variance, so both run over the last axis.",
        "Use `axis=-1, keepdims=True` with `.mean` and `.var`, so that they line up with the "
        "words.",
        "Divide by `np.sqrt(variance + 0.001)`. Then multiply by `gain`, and add `shift` last.",
    ],
)
def _layer_norm(answer: Answer, rng: np.random.Generator) -> None:
    for shape in [(2, 3, 4), (3, 3, 3), (1, 2, 6)]:
        vectors = small_numbers(rng, *shape)
        if shape[0] == 1:
            vectors[0, 0] = 0.5  # A variance of 0: this word needs the epsilon.
        gain, shift = small_numbers(rng, 2, shape[-1])
        centred = vectors - vectors.mean(axis=-1, keepdims=True)
        variance, normed = vectors.var(axis=-1, keepdims=True), _norm(vectors)
        wrongly_normed = {
            "You took the mean and variance across the words. Each word has its own: use the "
            "last axis.": _norm(vectors, 1),
            "You took the mean and variance across the batch, as batch norm does. Use the last "
            "axis.": _norm(vectors, 0),
            "You used one mean and variance for the whole array. Each word has its own.": (
                _norm(vectors, None)
            ),
            _DDOF: _norm(vectors, ddof=1),
            "You divided by the variance. Take its square root.": centred / (variance + EPSILON),
            "Add ε = 0.001 to the variance, or a word whose entries are all equal gives 0 / 0.": (
                centred / np.sqrt(variance)
            ),
            "ε goes inside the square root.": centred / (np.sqrt(variance) + EPSILON),
            "You did not subtract the mean.": vectors / np.sqrt(variance + EPSILON),
        }
        expect(
            answer(vectors, gain, shift),
            gain * normed + shift,
            given={"vectors": vectors, "gain": gain, "shift": shift},
            mistakes={message: gain * value + shift for message, value in wrongly_normed.items()}
            | {
                "So far so good. Now multiply by `gain` and add `shift`.": normed,
                "Multiply by `gain` first, and add `shift` after.": gain * (normed + shift),
            },
        )


def _random_step(rng: np.random.Generator, embed_dim: int) -> Step:
    matrix = small_numbers(rng, embed_dim, embed_dim)
    return lambda vectors: np.tanh(np.asarray(vectors) @ matrix)


def _random_norm(rng: np.random.Generator, embed_dim: int) -> Step:
    gain, shift = small_numbers(rng, 2, embed_dim)
    return lambda vectors: gain * _norm(np.asarray(vectors)) + shift


@exercise(
    "06-norm-first",
    "A block with the norm first",
    "medium",
    minutes=6,
    retired=True,
    hints=[
        "Each step has the form `x + step(norm(x))`. What is added back has not been normed.",
        "Call the result of the attention step `hidden`. The second step starts from `hidden`, "
        "and adds to `hidden`.",
    ],
)
def _norm_first(answer: Answer, rng: np.random.Generator) -> None:
    for shape in [(1, 2, 4), (2, 3, 5)]:
        vectors = small_numbers(rng, *shape)
        attend, feed = _random_step(rng, shape[-1]), _random_step(rng, shape[-1])
        norm_1, norm_2 = _random_norm(rng, shape[-1]), _random_norm(rng, shape[-1])
        hidden = vectors + attend(norm_1(vectors))
        after = norm_1(vectors + attend(vectors))
        normed = norm_2(norm_1(vectors) + attend(norm_1(vectors)))
        expect(
            answer(vectors, attend, feed, norm_1, norm_2),
            hidden + feed(norm_2(hidden)),
            given={"vectors": vectors},
            mistakes={
                "That is the block with the norm after each step.": norm_2(after + feed(after)),
                "You added back the normed vectors. The residual connection goes round the norm "
                "as well.": normed + feed(normed),
                "Your second step adds to the block's input, which loses what attention found. "
                "Add to the first step's result.": vectors + feed(norm_2(hidden)),
                "Your feed-forward step reads the block's input. It should read the first step's "
                "result.": hidden + feed(norm_2(vectors)),
                "You used `norm_1` twice. Each step has its own norm.": (
                    hidden + feed(norm_1(hidden))
                ),
                "Leave out the last norm: it belongs to the whole stack, not to each block.": (
                    norm_2(hidden + feed(norm_2(hidden)))
                ),
                "The residual connections are missing.": feed(norm_2(attend(norm_1(vectors)))),
            },
        )


@exercise(
    "06-encoder-block",
    "The encoder block",
    "hard",
    minutes=25,
    kept=True,
    slow=True,
    hints=[
        "The feed-forward network is `layers.Dense(dense_dim, activation=activation)` and then "
        "`layers.Dense(embed_dim)`. Each norm is `layers.LayerNormalization(epsilon=epsilon)`. "
        "Keep every layer in an attribute, and `norm_first` and `causal` too.",
        "With the norm after, `hidden = norm_1(inputs + attention(inputs))`. The second step reads "
        "`hidden`, and adds to `hidden`. With the norm first, `hidden = inputs + "
        "attention(norm_1(inputs))`.",
        "The padding mask hides keys, so it becomes `mask[:, None, :]`. For the causal mask, take "
        "`places = ops.arange(length)`. A key is allowed where `places[None, :] <= places[:, "
        "None]`, and `[None]` adds the batch axis.",
        "`allowed` has four cases: neither mask, one, the other, and both. In `call`, use "
        "`self.allowed(ops.shape(inputs)[1], mask)`.",
        "With dropout, a step is `x + dropout(step(x))`. In `__init__`, make your own attention "
        "layer only if `attention_layer` is None.",
    ],
)
def _block_piece(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.block import check_block

    check_block(answer, rng)


@exercise(
    "06-parameters",
    "Count any block",
    "medium",
    minutes=7,
    optional=True,
    hints=[
        "A dense layer has inputs × outputs + outputs parameters. The block has six: query, key, "
        "value, output, and the two of the feed-forward network.",
        "Side by side the heads are `num_heads * key_dim` wide. Query, key and value go from "
        "`embed_dim` to that width, and the output projection comes back.",
        "Each of the two layer norms has a gain and a shift, both `embed_dim` long.",
    ],
)
def _parameters(answer: Answer, rng: np.random.Generator) -> None:
    for embed_dim, dense_dim, heads, key_dim in [(6, 20, 3, 5), (512, 64, 5, 512), (8, 32, 2, 4)]:
        joined = heads * key_dim
        biases = 3 * joined + dense_dim + 2 * embed_dim
        right = 4 * embed_dim * joined + 2 * embed_dim * dense_dim + biases + 4 * embed_dim
        per_joined = 4 * embed_dim + 3
        expect(
            answer(embed_dim, dense_dim, heads, key_dim),
            right,
            given={"embed_dim": embed_dim, "dense_dim": dense_dim}
            | {"num_heads": heads, "key_dim": key_dim},
            mistakes={
                "The layer norms are missing.": right - 4 * embed_dim,
                "You have half of the norms' parameters. There are two norms, each with a gain "
                "and a shift.": right - 2 * embed_dim,
                "The dense layers' biases are missing.": right - biases,
                "Attention's output projection is missing.": right - (joined + 1) * embed_dim,
                "The output projection has `embed_dim` outputs, and so `embed_dim` biases.": (
                    right + joined - embed_dim
                ),
                "You counted one head only.": right - per_joined * (joined - key_dim),
                "You made each head `embed_dim` wide. Use `key_dim`.": (
                    right + per_joined * (heads * embed_dim - joined)
                ),
            },
        )


def _block(
    vectors: np.ndarray, mask: np.ndarray, matrices: dict[str, np.ndarray], slip: str = ""
) -> np.ndarray:
    """Run a block of one head on `(length, embed_dim)`, with the mistake named by `slip`."""
    queries, keys, values = (vectors @ matrices[name] for name in ("query", "key", "value"))
    width = {"no scale": 1, "wrong scale": vectors.shape[-1]}.get(slip, keys.shape[-1])
    scores = queries @ keys.T / np.sqrt(width)
    allowed = {"no mask": np.ones_like(mask), "inverted": ~mask}.get(slip, mask)
    weights = softmax(np.where(allowed, scores, 0 if slip == "zero" else -1e30))
    attended = weights @ values @ matrices["output"]
    ddof = int(slip == "ddof")
    hidden = _norm(attended if slip == "no residual" else vectors + attended, ddof=ddof)
    fed = _relu(hidden @ matrices["widen"]) @ matrices["narrow"]
    summed = fed + (vectors if slip == "old residual" else hidden)
    return summed if slip == "no norm" else _norm(summed, ddof=ddof)


_SLIPS = {
    "no scale": "The scores are not scaled. Divide them by √key_dim.",
    "wrong scale": "You divided the scores by √embed_dim. Use the width of the keys.",
    "no mask": "The words attend to the padding. The mask must hide its columns of the scores.",
    "inverted": "You hid the words and kept the padding. True means a word.",
    "zero": "A score of 0 still gets weight. Give the padding a hugely negative score.",
    "no residual": "The residual connection around attention is missing.",
    "old residual": "The second residual connection should carry the first norm's output, not the "
    "block's input.",
    "no norm": "The last layer norm is missing.",
    "ddof": _DDOF,
}


@exercise(
    "06-numpy-block",
    "The whole block in NumPy",
    "hard",
    minutes=15,
    optional=True,
    hints=[
        'Attention first. The queries are `vectors @ matrices["query"]`, and the keys and values '
        "are made likewise. The scores are `queries @ keys.T`, divided by √key_dim.",
        "`np.where(mask, scores, -1e9)` hides the padding's columns. Then take the softmax of each "
        'row, average the values, and multiply by `matrices["output"]`.',
        "Write a small `norm` function inside yours. Then `hidden = norm(vectors + attended)`, and "
        "the result is `norm(hidden + fed)`, where `fed` is the feed-forward network on `hidden`.",
    ],
)
def _numpy_block(answer: Answer, rng: np.random.Generator) -> None:
    for length, words, embed_dim, key_dim in [(4, 3, 4, 2), (5, 5, 6, 3), (6, 2, 5, 5)]:
        vectors, mask = small_numbers(rng, length, embed_dim), np.arange(length) < words
        shapes = dict.fromkeys(["query", "key", "value"], (embed_dim, key_dim))
        shapes |= {"output": (key_dim, embed_dim), "widen": (embed_dim, 8)}
        shapes |= {"narrow": (8, embed_dim)}
        matrices = {name: small_numbers(rng, *shape) / 2 for name, shape in shapes.items()}
        got = answer(vectors, mask, matrices)
        # Nothing reads the outputs at the padding, so any values will do there.
        rows = slice(words if np.shape(got) == vectors.shape else None)
        expect(
            np.asarray(got)[rows] if np.ndim(got) else got,
            _block(vectors, mask, matrices)[rows],
            given={"vectors": vectors, "mask": mask},
            mistakes={
                message: _block(vectors, mask, matrices, slip)[rows]
                for slip, message in _SLIPS.items()
            },
            otherwise="Your result is not the expected one. Check the order of the steps, the "
            "ReLU, and that both norms work on each word alone, with ε = 0.001.",
        )
