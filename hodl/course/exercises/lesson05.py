"""Checks for lesson 05: positional embedding."""

import numpy as np

from hodl.course.exercises.compare import expect, same
from hodl.course.exercises.reference import small_numbers
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "05-table-sizes",
    "The size of the two tables",
    "easy",
    minutes=2,
    retired=True,
    hints=[
        "Work out the shape of each table. What does it have one row for?",
        "The tables are `(input_dim, output_dim)` and `(sequence_length, output_dim)`. A table has "
        "no biases.",
    ],
)
def _table_sizes(answer: Answer, rng: np.random.Generator) -> None:
    for length, ids, width in [(5, 10, 4), (30, 888, 512), (7, 3, 9)]:
        expect(
            answer(length, ids, width),
            (length + ids) * width,
            given={"sequence_length": length, "input_dim": ids, "output_dim": width},
            mistakes={
                "That is the word table alone. Add the position table.": ids * width,
                "That is the position table alone. Add the word table.": length * width,
                "That would be one row for each pair of a word and a position. The two tables "
                "are separate.": length * ids * width,
                "A table has no biases: count only its rows.": (length + ids + 2) * width,
            },
        )


@exercise(
    "05-embed",
    "Embed a batch",
    "easy",
    minutes=5,
    hints=[
        "`word_table[ids]` works for a whole batch, and gives `(batch, length, embed_dim)`.",
        "The sentences' length is `ids.shape[1]`. Take that many rows from the top of "
        "`position_table`, and NumPy adds them to every sentence.",
    ],
)
def _embed(answer: Answer, rng: np.random.Generator) -> None:
    for batch, length, rows, embed_dim in [(2, 4, 4, 2), (3, 3, 6, 2), (1, 5, 8, 3), (4, 2, 5, 3)]:
        ids = rng.integers(0, 4, size=(batch, length))
        word_table = small_numbers(rng, 4, embed_dim)
        position_table = small_numbers(rng, rows, embed_dim)
        words, positions = word_table[ids], position_table[:length]
        expect(
            answer(ids, word_table, position_table),
            words + positions,
            given={"ids": ids, "word_table": word_table, "position_table": position_table},
            mistakes={
                "Those are the word vectors alone. Add each position's row.": words,
                "You looked up `position_table` with the word ids. Its rows are chosen by "
                "place: 0, 1, 2 and so on.": words + position_table[ids],
                "You used the last rows of `position_table`. Positions start at 0.": (
                    words + position_table[-length:]
                ),
                "Embed id 0 like any other. It is the mask that hides it, later.": (
                    (words + positions) * (ids != 0)[..., None]
                ),
                "You multiplied the two vectors. Add them.": words * positions,
            },
        )


@exercise(
    "05-positional-embedding",
    "A positional embedding, as a layer",
    "medium",
    minutes=15,
    kept=True,
    slow=True,
    hints=[
        "`__init__` makes `layers.Embedding(vocab_size, embed_dim)` and `layers.Embedding("
        "max_length, embed_dim)`, and keeps `max_length` and `padding_id`, each in an attribute.",
        "The positions are `start + ops.arange(ops.shape(ids)[1])`. Give them to the second "
        "`Embedding`, give the ids to the first, and add the two results.",
        "For the refusal, use `length = ids.shape[1]`, and test `length is not None and start + "
        "length > self.max_length`. Put both numbers into the message with an f-string.",
        "In `compute_mask`, first return None if `self.padding_id is None`. Otherwise return "
        "`ops.not_equal(ids, self.padding_id)`.",
    ],
)
def _embedding_piece(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.embedding import check_embedding

    check_embedding(answer, rng)


def _frequencies(width: int) -> np.ndarray:
    return 10_000.0 ** (-np.arange(0, width, 2) / width)


def _in_pairs(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    return np.stack([across, up], axis=-1).reshape(len(across), -1)


def _waves(positions: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    angles = np.outer(positions, frequencies)
    return _in_pairs(np.sin(angles), np.cos(angles))


@exercise(
    "05-sinusoids",
    "Sinusoids of any size",
    "medium",
    minutes=8,
    hints=[
        "There are `embed_dim // 2` pairs. With `pairs = np.arange(embed_dim // 2)`, their "
        "frequencies are `10000.0 ** (-2 * pairs / embed_dim)`.",
        "`np.outer(np.arange(length), frequencies)` is the angle of each pair at each position.",
        "Start from `np.zeros((length, embed_dim))`. Its columns `[:, 0::2]` take the sines, and "
        "`[:, 1::2]` the cosines.",
    ],
)
def _sinusoids(answer: Answer, rng: np.random.Generator) -> None:
    for length, embed_dim in [(3, 6), (5, 4), (12, 16), (1, 2)]:
        positions, frequencies = np.arange(length), _frequencies(embed_dim)
        angles = np.outer(positions, frequencies)
        sines, cosines = np.sin(angles), np.cos(angles)
        expect(
            answer(length, embed_dim),
            _in_pairs(sines, cosines),
            given={"length": length, "embed_dim": embed_dim},
            mistakes={
                "Sine and cosine are swapped: the sine comes first in each pair.": (
                    _in_pairs(cosines, sines)
                ),
                "All your sines come before all your cosines. Some models do that, but here each "
                "pair's two columns stand side by side.": np.hstack([sines, cosines]),
                "Your later pairs turn faster. They should be slower: check the exponent's "
                "sign.": _waves(positions, 1 / frequencies),
                "Your frequencies fall too gently: the exponent is missing its 2.": (
                    _waves(positions, frequencies**0.5)
                ),
                "Your frequencies fall too steeply. Here i counts pairs, not columns.": (
                    _waves(positions, frequencies**2)
                ),
                "The frequencies 1, 0.1, 0.01 hold only for a width of 8. Use the formula.": (
                    _waves(positions, 0.1 ** np.arange(embed_dim // 2))
                ),
                "Your positions start at 1. Start at 0.": _waves(positions + 1, frequencies),
            },
        )


@exercise(
    "05-offset-bias",
    "A bias for each offset",
    "medium",
    minutes=8,
    optional=True,
    hints=[
        "Start from the matrix of offsets: key position minus query position. The largest offset "
        "with a bias of its own is `reach = len(biases) // 2`.",
        "`np.clip(offsets, -reach, reach)` pulls the far offsets in.",
        "Offset `-reach` is at index 0 of `biases`, so add `reach`. Indexing `biases` with a "
        "matrix of indices gives a matrix.",
    ],
)
def _offset_bias(answer: Answer, rng: np.random.Generator) -> None:
    for length, reach in [(4, 1), (6, 2), (2, 3), (5, 4)]:
        biases = rng.permutation(2 * reach + 1) - 0.5
        offsets = np.arange(length) - np.arange(length)[:, None]
        clipped = offsets.clip(-reach, reach)
        right = biases[clipped + reach]
        expect(
            answer(biases, length),
            right,
            given={"biases": biases, "length": length},
            mistakes={
                "Ahead and behind are swapped. An offset is the key's position (the column) minus "
                "the query's (the row).": right.T,
                "You used the offsets as indices. Offset 0 belongs to the middle of `biases`.": (
                    biases[clipped]
                ),
                "You dropped the offsets' signs. Ahead and behind have different biases.": (
                    biases[np.abs(clipped) + reach]
                ),
                "Your far offsets get 0. They share the bias at their end of `biases`.": (
                    np.where(offsets == clipped, right, 0)
                ),
                "Those are the indices. Use them to look up `biases`.": clipped + reach,
            },
        )


def _turn(across: np.ndarray, up: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sines, cosines = np.sin(angles), np.cos(angles)
    return across * cosines + up * sines, up * cosines - across * sines


@exercise(
    "05-rotary",
    "Rotary positions",
    "hard",
    minutes=15,
    optional=True,
    hints=[
        "The angles are those of the sinusoids: position × frequency, `(length, key_dim // 2)`.",
        "`across = vectors[:, 0::2]` and `up = vectors[:, 1::2]` have that same shape.",
        "Multiplying out the rotation matrix gives `across * cos + up * sin` for the new across, "
        "and `up * cos - across * sin` for the new up. Write them into a new array.",
    ],
)
def _rotary(answer: Answer, rng: np.random.Generator) -> None:
    direction = 0
    for length, key_dim in [(3, 4), (4, 2), (7, 8), (1, 6)]:
        vectors = small_numbers(rng, length, key_dim)
        across, up = vectors[:, 0::2], vectors[:, 1::2]
        positions, frequencies = np.arange(length)[:, None], _frequencies(key_dim)
        got = answer(vectors)
        if not direction:  # Turning every pair anticlockwise is just as right.
            anticlockwise = _in_pairs(*_turn(across, up, -positions * frequencies))
            direction = -1 if same(got, anticlockwise) else 1
        angles = direction * positions * frequencies
        sines, cosines = np.sin(angles), np.cos(angles)
        new_across, new_up = _turn(across, up, angles)
        first_half, second_half = np.hsplit(vectors, 2)
        expect(
            got,
            _in_pairs(new_across, new_up),
            given={"vectors": vectors},
            mistakes={
                "You added sinusoids to the vectors. Turn the vectors instead.": (
                    vectors + _in_pairs(sines, cosines)
                ),
                "Your pairs change their norm: one of the two sine terms needs a minus sign.": (
                    _in_pairs(new_across, up * cosines + across * sines)
                ),
                "All your pairs have the frequency 1. Each has its own frequency.": (
                    _in_pairs(*_turn(across, up, positions))
                ),
                "You overwrote `across` before using it for `up`. Write into a new array.": (
                    _in_pairs(new_across, up * cosines - new_across * sines)
                ),
                "The pairs are turned rightly, but put each one's two entries back side by "
                "side.": np.hstack([new_across, new_up]),
                "You paired the first half of each vector with the second. Some models do that, "
                "but here a pair is two neighbouring entries.": (
                    np.hstack(_turn(first_half, second_half, angles))
                ),
                "Your positions start at 1. Row 0 should not turn at all.": (
                    _in_pairs(*_turn(across, up, angles + frequencies))
                ),
            },
        )
