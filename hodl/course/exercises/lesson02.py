"""Checks for lesson 02: dot-product attention."""

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "02-weighted-average",
    "A weighted average",
    "easy",
    minutes=3,
    hints=[
        "Multiply each row of `vectors` by its weight, then add the rows up.",
        "A `(length,)` array times a `(length, embed_dim)` one, with `@`, does both at once.",
    ],
)
def _weighted_average(answer: Answer, rng: np.random.Generator) -> None:
    for length, embed_dim in [(3, 2), (5, 4), (4, 4)]:
        weights = rng.dirichlet(np.ones(length))
        vectors = small_numbers(rng, length, embed_dim)
        scaled = weights[:, None] * vectors
        expect(
            answer(weights, vectors),
            scaled.sum(axis=0),
            given={"weights": weights, "vectors": vectors},
            mistakes={
                "That is the plain average: the weights were not used.": vectors.mean(axis=0),
                "You divided by the number of words. The weights already sum to 1, so add the "
                "rows and stop.": scaled.mean(axis=0),
                "You scaled each word's vector, but did not add them up.": scaled,
                "You added along each row. Add the rows to each other: axis 0.": scaled.sum(axis=1),
            },
        )


@exercise(
    "02-cosine",
    "The angle between two words",
    "easy",
    minutes=4,
    optional=True,
    hints=[
        "The dot product is norm × norm × cosine. Solve that for the cosine.",
        "`np.linalg.norm(first)` is the norm of `first`. Divide the dot product by both norms.",
    ],
)
def _cosine(answer: Answer, rng: np.random.Generator) -> None:
    for embed_dim, sign in [(2, 1), (3, 1), (6, 1), (3, -1)]:
        first, second = small_numbers(rng, 2, embed_dim)
        second = second if sign * (first @ second) > 0 else -second
        dot, norm_1, norm_2 = first @ second, np.linalg.norm(first), np.linalg.norm(second)
        expect(
            answer(first, second),
            dot / (norm_1 * norm_2),
            given={"first": first, "second": second},
            mistakes={
                "That is the dot product, which still has both norms in it.": dot,
                "You divided by one norm and multiplied by the other. Put brackets round the "
                "product of the norms.": dot / norm_1 * norm_2,
                "You divided by the squared norms: a square root is missing.": (
                    dot / (norm_1 * norm_2) ** 2
                ),
                "`len` counts a vector's entries. Its norm is `np.linalg.norm`.": (
                    dot / embed_dim**2
                ),
                "Keep the sign: vectors that point apart have a negative cosine.": (
                    abs(dot) / (norm_1 * norm_2)
                ),
                "Do not cut the result off at 0. A cosine goes down to -1.": (
                    max(dot, 0) / (norm_1 * norm_2)
                ),
            },
        )


@exercise(
    "02-softmax",
    "Softmax, row by row",
    "medium",
    minutes=7,
    hints=[
        "Three steps: subtract each row's largest score, take `np.exp`, divide by each row's sum.",
        "`scores.max(axis=-1, keepdims=True)` has the shape `(rows, 1)`, so it lines up with the "
        "rows. Without `keepdims`, NumPy lines it up with the columns.",
        "The sum needs `axis=-1, keepdims=True` too.",
    ],
)
def _softmax(answer: Answer, rng: np.random.Generator) -> None:
    for shape in [(3, 3), (2, 5), (4, 1)]:
        scores = small_numbers(rng, *shape)
        raw, shifted = np.exp(scores), np.exp(scores - scores.max(axis=-1, keepdims=True))
        mistakes = {
            "Your weights sum to 1 down the columns: softmax ran over the wrong axis.": (
                softmax(scores, axis=0)
            ),
            "Your whole matrix sums to 1. Each row should, on its own.": raw / raw.sum(),
            "You divided the scores by their sum, without taking `np.exp` first.": (
                scores / scores.sum(axis=-1, keepdims=True)
            ),
        }
        if shape[0] == shape[1]:
            lined_up = "Each column was divided by some row's sum. Add `keepdims=True` to the sum"
            mistakes[f"{lined_up}."] = shifted / shifted.sum(axis=-1)
            mistakes[f"{lined_up}, and subtract each row's largest score."] = raw / raw.sum(axis=-1)
            unaligned = np.exp(scores - scores.max(axis=-1))
            mistakes[
                "Your maxima and sums lined up with the columns. Give both `keepdims=True`."
            ] = unaligned / unaligned.sum(axis=-1)
            mistakes["The largest scores lined up with the columns. Add `keepdims=True`."] = (
                softmax(scores - scores.max(axis=-1))
            )
        expect(answer(scores), softmax(scores), given={"scores": scores}, mistakes=mistakes)

    scores = small_numbers(rng, 2, 3) + [[-1000, 1000, 1000], [0, 0, 0]]
    raw, shifted = np.exp(scores), np.exp(scores - scores.max())
    expect(
        answer(scores),
        softmax(scores),
        given={"scores": scores},
        mistakes={
            "Right for small scores, but `np.exp(1000)` overflows. Subtract each row's largest "
            "score first.": raw / raw.sum(axis=-1, keepdims=True),
            "You subtracted the largest score of the whole matrix, so a row of small scores became "
            "0 / 0. Subtract each row's own.": shifted / shifted.sum(axis=-1, keepdims=True),
        },
    )


@exercise(
    "02-self-attention",
    "Attention for a batch of sentences",
    "medium",
    minutes=10,
    hints=[
        "The steps are the same: scores, softmax, weighted average. `@` works on the last two "
        "axes, and repeats itself for each sentence of the batch.",
        "`.T` reverses all three axes. To swap only the last two, use `np.swapaxes(x, -1, -2)`.",
        "The scores are `(batch, length, length)`. Take the softmax along the last axis, and "
        "multiply the result by `sentences`.",
    ],
)
def _self_attention(answer: Answer, rng: np.random.Generator) -> None:
    for shape in [(2, 3, 2), (3, 4, 5), (1, 6, 3)]:
        sentences = small_numbers(rng, *shape)
        scores = sentences @ sentences.swapaxes(-1, -2)
        all_words = sentences.reshape(-1, shape[-1])
        expect(
            answer(sentences),
            softmax(scores) @ sentences,
            given={"sentences": sentences},
            mistakes={
                "You averaged with the raw scores. Softmax turns them into weights.": (
                    scores @ sentences
                ),
                "Your weights sum to 1 down the columns: softmax ran over the wrong axis.": (
                    softmax(scores, axis=1) @ sentences
                ),
                "Your softmax ran across the batch. It belongs on the last axis.": (
                    softmax(scores, axis=0) @ sentences
                ),
                "You divided the scores by √embed_dim, as `hodl.attention` does. Here there is no "
                "division.": softmax(scores / np.sqrt(shape[-1])) @ sentences,
                "Those are the weights. Use them to average the vectors.": softmax(scores),
                "Words attended to words of other sentences. Keep the batch axis.": (
                    softmax(all_words @ all_words.T) @ all_words
                ).reshape(shape),
            },
        )


def _from_ids(matrix: np.ndarray, ids: list[int], axis: int = -1) -> tuple[np.ndarray, np.ndarray]:
    vectors = matrix[ids]
    weights = softmax(vectors @ vectors.T, axis=axis)
    return weights @ vectors, weights


@exercise(
    "02-contextualize",
    "From a sentence to contextual vectors",
    "medium",
    minutes=12,
    hints=[
        "`sentence.lower().split()` gives the words. A word's id is its place in `vocabulary`.",
        'With a dict `id_of` from word to id, `id_of.get(word, id_of["[UNK]"])` handles unknown '
        "words. `embedding_matrix[ids]` takes all the rows at once, as `(length, embed_dim)`.",
        "The scores are `vectors @ vectors.T`. Your `softmax` turns them into weights. Return "
        "`weights @ vectors` and the weights.",
    ],
)
def _contextualize(answer: Answer, rng: np.random.Generator) -> None:
    # One rule at a time: known words, a repeated word, an unknown word, capitals, one word.
    sentences = ["bank the river", "the bank lent the money", "the old bank", "The River", "bank"]
    for sentence, embed_dim in zip(sentences, (2, 3, 4, 3, 2), strict=True):
        vocabulary = rng.permutation(["the", "river", "bank", "lent", "money"]).tolist()
        unknown = int(rng.integers(1, 4))
        vocabulary.insert(unknown, "[UNK]")
        matrix = small_numbers(rng, len(vocabulary), embed_dim)
        given = {"sentence": sentence, "vocabulary": vocabulary, "embedding_matrix": matrix}
        try:
            got = answer(sentence, vocabulary, matrix)
        except (KeyError, ValueError) as error:
            if "'old'" in str(error):
                message = 'A word that is not in the vocabulary gets the id of "[UNK]".'
                raise Wrong(message, show(given)) from None
            raise
        if not isinstance(got, tuple | list) or len(got) != 2:
            raise Wrong("Return a pair: the contextual vectors, and then the weights.", show(given))

        id_of = {word: id for id, word in enumerate(vocabulary)}
        words = sentence.lower().split()
        ids = [id_of.get(word, unknown) for word in words]
        right = contextual, weights = _from_ids(matrix, ids)
        vectors = matrix[ids]
        scores = vectors @ vectors.T
        scaled = softmax(scores / np.sqrt(embed_dim))
        expect(
            got,
            right,
            given=given,
            mistakes={
                "The two results are swapped. The contextual vectors come first.": right[::-1],
                "You returned the static embeddings. Average them with the weights.": (
                    (vectors, weights)
                ),
                "Your second result holds the scores. Return the weights.": (contextual, scores),
                "You averaged with the raw scores. Softmax turns them into weights.": (
                    (scores @ vectors, scores)
                ),
                "Your weights sum to 1 down the columns: softmax ran over the wrong axis.": (
                    _from_ids(matrix, ids, axis=0)
                ),
                "You divided the scores by √embed_dim. Here there is no division.": (
                    (scaled @ vectors, scaled)
                ),
                "You used the whole embedding matrix. Take only the rows of the sentence's "
                "words.": _from_ids(matrix, list(id_of.values())),
                "The words are in the vocabulary's order. Keep the order of the sentence.": (
                    _from_ids(matrix, sorted(set(ids)))
                ),
                'An unknown word was dropped. It gets the row of "[UNK]".': (
                    _from_ids(matrix, [id for id in ids if id != unknown])
                ),
                'An unknown word got row 0. Look up where "[UNK]" is in the vocabulary.': (
                    _from_ids(matrix, [id_of.get(word, 0) for word in words])
                ),
                'An unknown word got the last row. Look up where "[UNK]" is in the vocabulary.': (
                    _from_ids(matrix, [id_of.get(word, -1) for word in words])
                ),
                "A word with a capital letter became unknown. Put the sentence in lower case.": (
                    _from_ids(matrix, [id_of.get(word, unknown) for word in sentence.split()])
                ),
            },
        )


@exercise(
    "02-nearby-attention",
    "Attention to nearby words only",
    "hard",
    minutes=12,
    optional=True,
    hints=[
        "Loop over the positions. For each, slice out the nearby vectors, and do for that one "
        'word what the lesson did for "station": scores, softmax, weighted average.',
        "The slice is `vectors[max(0, position - reach) : position + reach + 1]`. Without `max`, "
        "a negative start would count from the end.",
        "Your `softmax` takes a matrix. `scores[None]` makes a matrix of one row, and `[0]` takes "
        "that row out of the result.",
    ],
)
def _nearby_attention(answer: Answer, rng: np.random.Generator) -> None:
    for length, embed_dim, reach in [(6, 2, 2), (7, 3, 1), (3, 4, 5), (4, 2, 0)]:
        vectors = small_numbers(rng, length, embed_dim)
        scores = vectors @ vectors.T
        ahead = np.arange(length) - np.arange(length)[:, None]  # (the word, the word it looks at)
        near = np.abs(ahead) <= reach
        sees = {
            "Every word attended to the whole sentence: `reach` was not used.": near | True,
            "The last word in reach is missing. A slice leaves out its end, so add 1.": (
                near & (ahead < reach)
            ),
            "The words looked only backward. `reach` counts on both sides.": near & (ahead <= 0),
            "A word exactly `reach` places away counts too.": np.abs(ahead) < reach,
            "A word did not attend to itself.": near & (ahead != 0),
        }
        mistakes = {
            message: softmax(np.where(allowed, scores, -np.inf)) @ vectors
            for message, allowed in sees.items()
        }
        mistakes["Your weights sum to less than 1. Take the softmax of the nearby scores only."] = (
            softmax(scores) * near @ vectors
        )
        mistakes["A score of 0 still gets some weight. Leave the far words out of the softmax."] = (
            softmax(scores * near) @ vectors
        )
        expect(
            answer(vectors, reach),
            softmax(np.where(near, scores, -np.inf)) @ vectors,
            given={"vectors": vectors, "reach": reach},
            mistakes=mistakes,
        )
