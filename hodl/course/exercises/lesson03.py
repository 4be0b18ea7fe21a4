"""Checks for lesson 03: queries, keys, values."""

import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.layers.arithmetic import attend
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise

_NO_SCALE = "The scores were not scaled. Divide them by the square root of `key_dim`."
_NO_ROOT = "You divided the scores by `key_dim`. Divide by its square root."
_FIXED_WIDTH = (
    "You divided by √2. The notebook's own `key_dim` is always 2: read the width from the keys."
)


@exercise(
    "03-count-parameters",
    "Count a head's parameters",
    "easy",
    minutes=3,
    hints=[
        "Write down the shape of each of the three matrices. A matrix holds rows × columns.",
        "Each matrix has `embed_dim` rows. Two have `key_dim` columns, and one has `value_dim`.",
    ],
)
def _count_parameters(answer: Answer, rng: np.random.Generator) -> None:
    for length, embed_dim, key_dim, value_dim in [(6, 3, 2, 5), (30, 16, 8, 4), (9, 100, 7, 7)]:
        columns = 2 * key_dim + value_dim
        expect(
            answer(length, embed_dim, key_dim, value_dim),
            embed_dim * columns,
            given={
                "length": length,
                "embed_dim": embed_dim,
                "key_dim": key_dim,
                "value_dim": value_dim,
            },
            mistakes={
                "You counted the matrices once for each word, but all the words share them.": (
                    length * embed_dim * columns
                ),
                "That counts the queries, keys and values of one sentence. The parameters are the "
                "matrices that make them.": length * columns,
                "That is two matrices. Queries and keys have one each.": (
                    embed_dim * (key_dim + value_dim)
                ),
                "The value matrix has `value_dim` columns.": 3 * embed_dim * key_dim,
                "You counted biases too. Our head has only the three matrices.": (
                    (embed_dim + 1) * columns
                ),
            },
        )


@exercise(
    "03-one-query",
    "Answer one query",
    "easy",
    minutes=5,
    hints=[
        "Four steps: one score for each key, scale, softmax, weighted average of the values.",
        "`keys @ query` gives the scores. `key_dim` is the number of entries in `query`.",
    ],
)
def _one_query(answer: Answer, rng: np.random.Generator) -> None:
    for length, key_dim, value_dim in [(3, 2, 5), (5, 4, 3), (4, 3, 3)]:
        query, keys = small_numbers(rng, key_dim), small_numbers(rng, length, key_dim)
        values = small_numbers(rng, length, value_dim)
        scores = keys @ query
        weights = softmax(scores / np.sqrt(key_dim))
        expect(
            answer(query, keys, values),
            weights @ values,
            given={"query": query, "keys": keys, "values": values},
            mistakes={
                _NO_SCALE: softmax(scores) @ values,
                _NO_ROOT: softmax(scores / key_dim) @ values,
                "You scaled by the number of keys. `key_dim` is the width of one key.": (
                    softmax(scores / np.sqrt(length)) @ values
                ),
                "You scaled by the width of the values. Use the width of the keys.": (
                    softmax(scores / np.sqrt(value_dim)) @ values
                ),
                _FIXED_WIDTH: softmax(scores / np.sqrt(2)) @ values,
                "You scaled after softmax. Scale the scores, before it.": (
                    softmax(scores) @ values / np.sqrt(key_dim)
                ),
                "You averaged the keys. The weights average the values.": weights @ keys,
                "Those are the weights. Use them to average the values.": weights,
                "You averaged with the scores. Softmax turns them into weights.": (
                    scores / np.sqrt(key_dim) @ values
                ),
            },
        )


def _padded_ids(rng: np.random.Generator, lengths: list[int]) -> np.ndarray:
    """Return ids `(len(lengths), max(lengths))`, with zeros after each sentence's end."""
    ids = rng.integers(1, 10, size=(len(lengths), max(lengths)))
    return ids * (np.arange(max(lengths)) < np.array(lengths)[:, None])


@exercise(
    "03-mask",
    "Two masks in one",
    "medium",
    minutes=7,
    hints=[
        "`ids != 0` is True at the real words. `np.tri(length, dtype=bool)` is the causal mask, "
        "`(queries, keys)`.",
        "Indexing with `[:, None, :]` turns `(batch, keys)` into `(batch, 1, keys)`, which NumPy "
        "repeats for every query.",
        "A key is allowed only if both masks allow it: join them with `&`.",
    ],
)
def _mask(answer: Answer, rng: np.random.Generator) -> None:
    for lengths in [[3, 2], [2, 5, 4], [4], [1, 3, 2]]:
        ids = _padded_ids(rng, lengths)
        keys, queries = (ids != 0)[:, None, :], (ids != 0)[:, :, None]
        causal = np.tri(max(lengths), dtype=bool)
        right = keys & causal
        expect(
            answer(ids),
            right,
            given={"ids": ids},
            mistakes={
                'Your mask is the wrong way round: True means "may attend".': ~right,
                "You allowed the padding and hid the words. Id 0 is padding.": ~keys & causal,
                "You allowed what either mask allows. A key must pass both.": keys | causal,
                "You hid padding as a query (rows). Hide only its columns.": queries & causal,
                "You hid the padding's rows as well, which leaves them nothing to attend to. Hide "
                "only its columns.": queries & right,
                "Your words see ahead and not behind: the triangle is transposed.": keys & causal.T,
                "A word may attend to itself: keep the diagonal.": keys & ~causal.T,
                "The padding is still visible.": np.broadcast_to(causal, right.shape),
                "The words ahead are still visible.": np.broadcast_to(keys, right.shape),
            },
        )


@exercise(
    "03-attention",
    "Attention, in Keras",
    "hard",
    minutes=15,
    kept=True,
    slow=True,
    hints=[
        "Five steps: score, scale, mask, softmax, average. The section *Queries meet keys* does "
        "all but the mask in NumPy, for one sentence.",
        "`ops.swapaxes(keys, -1, -2)` is the transpose that works with any axes in front. "
        "`key_dim` is `keys.shape[-1]`, and `key_dim**0.5` is its square root.",
        "Test for a mask with `if mask is not None`. `ops.where(mask, scores, -1e9)` keeps a score "
        "where the mask is True.",
        "Softmax runs over the keys, `axis=-1`. Multiply its result by the values with "
        "`ops.matmul`, and return both.",
    ],
)
def _attention_piece(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.attention import check_attention

    check_attention(answer, rng)


@exercise(
    "03-masked-head",
    "A whole head, with padding",
    "hard",
    minutes=12,
    retired=True,
    hints=[
        "Six steps: project, score, scale, mask, softmax, average the values.",
        "As in lesson 02, `np.swapaxes(keys, -1, -2)` transposes each sentence of a batch.",
        "`(ids != 0)[:, None, :]` is `(batch, 1, keys)`. Use it in `np.where`, to put `-np.inf` "
        "in place of the hidden scores before softmax.",
    ],
)
def _masked_head(answer: Answer, rng: np.random.Generator) -> None:
    for lengths, embed_dim, key_dim, value_dim in [([3, 2], 5, 2, 4), ([2, 5, 4], 3, 6, 4)]:
        ids = _padded_ids(rng, lengths)
        given = {
            "ids": ids,
            "vectors": small_numbers(rng, *ids.shape, embed_dim),
            "query_matrix": small_numbers(rng, embed_dim, key_dim),
            "key_matrix": small_numbers(rng, embed_dim, key_dim),
            "value_matrix": small_numbers(rng, embed_dim, value_dim),
        }
        queries, keys, values = (given["vectors"] @ matrix for matrix in list(given.values())[2:])
        raw, is_word = queries @ keys.swapaxes(1, 2), (ids != 0)[:, None, :]
        scores, hide = raw / np.sqrt(key_dim), np.where(is_word, 0, -np.inf)
        mistaken_weights = {
            "Padding still gets weight. Hide it as a key: in the columns of the scores.": (
                softmax(scores)
            ),
            "You set the hidden scores to 0, but e to the 0 is 1. Use `-np.inf`.": (
                softmax(scores * is_word)
            ),
            "You masked after softmax, so the weights no longer sum to 1. Mask the scores.": (
                softmax(scores) * is_word
            ),
            _NO_SCALE: softmax(raw + hide),
            _NO_ROOT: softmax(raw / key_dim + hide),
            "You scaled by `embed_dim`. Use the width of the keys.": (
                softmax(raw / np.sqrt(embed_dim) + hide)
            ),
            _FIXED_WIDTH: softmax(raw / np.sqrt(2) + hide),
            "Queries and keys have changed places. A row of scores belongs to one query.": (
                softmax(scores.swapaxes(1, 2) + hide)
            ),
            "Softmax ran over the queries. It belongs on the last axis, the keys.": (
                softmax(scores + hide, axis=1)
            ),
        }
        got, counts = answer(*given.values()), (ids != 0)[:, :, None]
        if np.shape(got) == values.shape:
            got = np.where(counts, got, 0)  # Outputs at padding can be anything.
        expect(
            got,
            softmax(scores + hide) @ values * counts,
            given=given,
            mistakes={
                message: np.where(counts, weights @ values, 0)
                for message, weights in mistaken_weights.items()
            },
            otherwise="Your result is not the expected one. (Outputs at padding are shown as 0.)",
        )


@exercise(
    "03-design-a-head",
    "Design a head",
    "hard",
    minutes=10,
    optional=True,
    hints=[
        "`np.eye(length) @ matrix` is just `matrix`. So row `i` of each matrix is word `i`'s "
        "query or key.",
        "Give each word a key that has a dot product of 0 with every other key. Which query "
        "then matches only the key of word `targets[i]`?",
        "Let the keys be `np.eye(length)`, and query `i` a copy of key `targets[i]`. Then make "
        "the queries much larger, to sharpen the weights.",
    ],
)
def _design_a_head(answer: Answer, rng: np.random.Generator) -> None:
    for targets in [np.array([1, 2, 0]), np.array([2, 0, 0]), rng.integers(12, size=12)]:
        words = np.arange(len(targets))
        query_matrix, key_matrix = _two_matrices(answer(targets), len(targets))
        scores = query_matrix @ key_matrix.T / np.sqrt(key_matrix.shape[1])
        weights = softmax(scores)
        on_target = weights[words, targets]
        if (on_target >= 0.9).all():
            continue
        word = int(on_target.argmin())
        details = f"targets = {targets}\nweights of word {word} = {weights[word].round(2)}"
        if not np.isfinite(weights).all():
            message = "Your scores hold NaN or infinity. Use large but finite numbers."
        elif _points_at(scores, targets):
            message = (
                "Every word favours its target, but the weights are not sharp enough. Widen the "
                "gaps between scores, and remember that they are divided by √key_dim."
            )
        elif _points_at(scores.T, targets):
            message = "Each target looks at its word. Queries and keys have changed places."
        else:
            message = f"Word {word} should favour word {targets[word]}, but does not."
        raise Wrong(message, details)


def _two_matrices(result: object, length: int) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong("Return two matrices: `return query_matrix, key_matrix`.")
    first, second = (np.asarray(matrix, dtype=float) for matrix in result)
    if first.shape != second.shape or first.ndim != 2 or len(first) != length:
        raise Wrong(
            f"For {length} words both matrices must be ({length}, key_dim), but yours are "
            f"{first.shape} and {second.shape}."
        )
    return first, second


def _points_at(scores: np.ndarray, targets: np.ndarray) -> bool:
    """Say whether each row's target, and no other column, holds the row's highest score."""
    is_highest = scores == scores.max(axis=-1, keepdims=True)
    return np.array_equal(is_highest, np.eye(len(targets), dtype=bool)[targets])


@exercise(
    "03-gradients",
    "Backpropagate through attention",
    "hard",
    minutes=20,
    optional=True,
    hints=[
        "The last step is `output = weights @ values`. The first rule gives the gradients of the "
        "weights and of the values. Check that each has the shape of its array.",
        "The sum in the softmax rule is one number for each row: "
        "`(weights * weight_gradient).sum(axis=-1, keepdims=True)`.",
        "Divide the scores' gradient by √key_dim. Times the keys, that gives the queries' "
        "gradient. Its transpose times the queries gives the keys'.",
    ],
)
def _gradients(answer: Answer, rng: np.random.Generator) -> None:
    for rows, length, key_dim, value_dim in [(3, 3, 2, 3), (2, 4, 3, 5), (1, 5, 4, 2)]:
        given = {
            "queries": small_numbers(rng, rows, key_dim),
            "keys": small_numbers(rng, length, key_dim),
            "values": small_numbers(rng, length, value_dim),
            "output_gradient": small_numbers(rng, rows, value_dim),
        }
        queries, keys, values, gradient = given.values()
        result = answer(*given.values())
        if not isinstance(result, tuple | list) or len(result) != 3:
            raise Wrong("Return three gradients: of the queries, of the keys and of the values.")
        right = [_measured_gradient([queries, keys, values], place, gradient) for place in range(3)]
        weights, root = attend(queries, keys, values)[1], np.sqrt(key_dim)
        back = gradient @ values.T  # (queries, keys)
        by_column = (weights * back).sum(axis=0)
        mistakes = [
            {
                "The scores were divided by √key_dim, so their gradient must be too.": (
                    right[0] * root
                ),
                "You went back through softmax as if it were not there.": back @ keys / root,
                "In the softmax rule, the sum over the row is missing.": (
                    weights * back @ keys / root
                ),
                "In the softmax rule, sum along each row: `axis=-1, keepdims=True`.": (
                    weights * (back - by_column) @ keys / root
                ),
                "The queries' gradient comes first, and the keys' second.": right[1],
            },
            {"The keys' gradient must be divided by √key_dim too.": right[1] * root},
            {_FIXED_WIDTH: softmax(queries @ keys.T / np.sqrt(2)).T @ gradient},
        ]
        if rows == length:
            transpose = "The values' gradient needs the transpose of the weights."
            mistakes[2][transpose] = weights @ gradient
        for place, name in [(2, "values"), (0, "queries"), (1, "keys")]:
            otherwise = f"The gradient of the {name} is not the expected one."
            expect(
                result[place],
                right[place],
                given=given,
                mistakes=mistakes[place],
                otherwise=otherwise,
            )


def _measured_gradient(arrays: list[np.ndarray], place: int, gradient: np.ndarray) -> np.ndarray:
    """Move each entry of `arrays[place]` a little each way, and see how far the error moves."""
    shape = arrays[place].shape
    steps = 1e-5 * np.eye(arrays[place].size).reshape(-1, *shape)
    errors = []
    for moved in (arrays[place] + steps, arrays[place] - steps):
        queries, keys, values = (moved if at == place else arrays[at] for at in range(3))
        errors.append((attend(queries, keys, values)[0] * gradient).sum(axis=(1, 2)))
    return ((errors[0] - errors[1]) / 2e-5).reshape(shape)
