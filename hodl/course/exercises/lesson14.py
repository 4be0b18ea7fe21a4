"""Checks for lesson 14: long sequences."""

import tracemalloc
from collections.abc import Callable
from math import isqrt

import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise


def _offsets(length: int) -> np.ndarray:
    """Return each key's position minus each query's, `(queries, keys)`."""
    return np.arange(length) - np.arange(length)[:, None]


@exercise(
    "14-longest-input",
    "The longest input that fits",
    "easy",
    minutes=4,
    optional=True,
    hints=[
        "The scores take `batch × heads × length × length × 4` bytes. Solve that for the length.",
        "Divide the bytes by 4, by `batch` and by `heads`. Take the square root, and round down.",
    ],
)
def _longest_input(answer: Answer, rng: np.random.Generator) -> None:
    for megabytes, batch, heads in [(1000, 2, 12), (50, 3, 2), (8000, 32, 5), (4, 1, 1)]:
        size, squares = megabytes * 10**6, batch * heads
        scores = size // (4 * squares)
        expect(
            answer(megabytes, batch, heads),
            isqrt(scores),
            given={"megabytes": megabytes, "batch": batch, "heads": heads},
            mistakes={
                "That is the number of scores in one square. The length is its side.": scores,
                "Each score takes 4 bytes, not 1.": isqrt(size // squares),
                "Every text in the batch has its own squares.": isqrt(size // (4 * heads)),
                "Every head has its own square.": isqrt(size // (4 * batch)),
                "That is just too long to fit. Round down.": isqrt(scores) + 1,
                "A length is a whole number. Round down.": np.sqrt(scores),
                "Here a megabyte is a million bytes.": isqrt(megabytes * 2**20 // (4 * squares)),
            },
        )


@exercise(
    "14-window-mask",
    "A sliding window's mask",
    "easy",
    minutes=5,
    hints=[
        "Make a table of offsets: the key's position minus the query's.",
        "With `positions = np.arange(length)`, that is `positions[None, :] - positions[:, None]`.",
        "Compare the offsets' `np.abs` with `window`. For the causal rule, join a second test on "
        "with `&`.",
    ],
)
def _window_mask(answer: Answer, rng: np.random.Generator) -> None:
    for length, window, causal in [(5, 2, False), (6, 2, True), (7, 1, False), (3, 4, True)]:
        offsets = _offsets(length)
        near, allowed = abs(offsets) <= window, (offsets <= 0) | (not causal)
        mistakes = {
            'That is the opposite mask. True means "may attend".': ~(near & allowed),
            "Your window is one too narrow. A key exactly `window` away is in view.": (
                (abs(offsets) < window) & allowed
            ),
            "`window` counts the tokens on each side, not on both together.": (
                (abs(offsets) <= window // 2) & allowed
            ),
            "Your window has no limit behind the query. Take the offset's `np.abs`.": (
                (offsets <= window) & allowed
            ),
            "Your window has no limit ahead of the query. Take the offset's `np.abs`.": (
                (offsets >= -window) & allowed
            ),
            "With `causal`, later keys must be hidden. Yours are still in view.": near,
            "You hid the later keys, although `causal` is false.": near & (offsets <= 0),
            "You hid the past, and not the future. Rows are queries.": near & (offsets >= 0),
            "A token may always attend to itself.": near & (offsets < 0),
        }
        given = {"length": length, "window": window, "causal": causal}
        expect(answer(length, window, causal), near & allowed, given=given, mistakes=mistakes)


@exercise(
    "14-chunk-keys",
    "Every chunk's keys at once",
    "medium",
    minutes=8,
    hints=[
        "The chunks start at `np.arange(0, length, window)`.",
        "A chunk's keys run from `window` before its start to just short of `2 * window` after it. "
        "Add a row of those steps to a column of the starts.",
        "`np.where(inside, positions, -1)` marks the rest. Look out for both ends of the text.",
    ],
)
def _chunk_keys(answer: Answer, rng: np.random.Generator) -> None:
    for length, window in [(7, 2), (9, 3), (4, 1), (2, 5)]:
        at = np.arange(0, length, window)[:, None] + np.arange(-window, 2 * window)
        right = np.where((at >= 0) & (at < length), at, -1)
        expect(
            answer(length, window),
            right,
            given={"length": length, "window": window},
            mistakes={
                "The positions are right. Now write -1 for those outside the text.": at,
                "Positions past the end of the text must be -1 too.": np.maximum(at, -1),
                "Every position before the start must be exactly -1.": (
                    np.where(at < length, at, -1)
                ),
                "The last token is at `length - 1`, so `length` itself is outside.": (
                    np.where((at >= 0) & (at <= length), at, -1)
                ),
                "Position 0 is inside the text.": np.where(right > 0, right, -1),
                "You left out the last chunk, which is only partly filled.": right[:-1],
                "You clipped the positions, so the end tokens would be counted several times. "
                "Write -1 there.": at.clip(0, length - 1),
            },
        )


@exercise(
    "14-window-layer",
    "Window attention, as a layer",
    "hard",
    minutes=25,
    slow=True,
    hints=[
        "`batch, heads, length, key_dim = ops.shape(queries)`. With `starts = ops.arange(0, "
        "length, self.window)[:, None]`, `query_at` is `starts + ops.arange(self.window)`, and "
        "`key_at` is `starts + ops.arange(-self.window, 2 * self.window)`.",
        "The offsets are `key_at[:, None, :] - query_at[:, :, None]`. Whether a key is inside the "
        "text has the shape `(chunks, 3 * window)`, so it needs `[:, None, :]` before you join the "
        "two tests with `ops.logical_and`.",
        "`is_word = fetch(mask[:, :, 0], key_at)` is `(batch, 1, chunks, 3 * window)`. Give it an "
        "axis for the queries, `is_word[:, :, :, None, :]`, and join it on too.",
        "`attention` returns outputs `(batch, heads, chunks, window, key_dim)`. Reshape them to "
        "`(batch, heads, -1, key_dim)`, and keep `[:, :, :length]`.",
    ],
)
def _window_layer(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.window import check_window

    check_window(answer, rng, with_global=False)


@exercise(
    "14-reach",
    "What can affect what",
    "medium",
    minutes=8,
    optional=True,
    hints=[
        "Keep a table of which inputs each token holds. Before the first block it is `np.eye`.",
        "After a block, token i holds input j if some token k has `mask[i, k]` and `holds[k, j]`. "
        "On boolean arrays, `mask @ holds` works that out.",
        "For the residual connection, join the old table to the new one with `|`.",
    ],
)
def _reach(answer: Answer, rng: np.random.Generator) -> None:
    offsets, power = _offsets(7), np.linalg.matrix_power
    near, causal = abs(offsets) <= 1, (offsets <= 0) & (offsets >= -1)
    scattered = (rng.random((7, 7)) < 0.2) & (offsets != 0)
    cases = [(near, 3), (causal, 2), (offsets == -1, 3), (scattered, 2), (near[:4, :4], 1)]
    for mask, blocks in cases:
        step = mask | np.eye(len(mask), dtype=bool)
        expect(
            answer(mask, blocks),
            power(step, blocks),
            given={"mask": mask, "blocks": blocks},
            mistakes={
                "That is what one block can do. Information travels further in each.": step,
                "Your table reaches as far as it should after one more block.": power(
                    step, blocks + 1
                ),
                "You ran one block too few.": power(step, blocks - 1),
                "You doubled the reach in each block. Apply the original mask each time.": (
                    power(step, 2**blocks)
                ),
                "Your table is transposed. Rows are outputs, and columns inputs.": (
                    power(step, blocks).T
                ),
                "A token also keeps what it held: the residual connection is missing.": (
                    power(mask, blocks)
                ),
                "You counted the routes. Return only whether there is one.": (
                    power(step.astype(int), blocks)
                ),
            },
        )


@exercise(
    "14-global-layer",
    "A window and global tokens, as a layer",
    "hard",
    minutes=20,
    optional=True,
    slow=True,
    hints=[
        "Call the old key positions `near_at`. `ops.where(near_at < self.global_tokens, -1, "
        "near_at)` takes the global tokens out of them.",
        "`ops.zeros_like(starts) + ops.arange(self.global_tokens)` is the global positions, once "
        "for each chunk. Put them in front with `ops.concatenate(..., axis=1)`. A key is in view "
        "if it is near, or if `key_at < self.global_tokens`; it must still be inside the text.",
        "Before you cut anything into chunks, run `attention(queries[:, :, : self.global_tokens], "
        "keys, values, mask)`. Its outputs replace the first rows of the result.",
    ],
)
def _global_layer(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.window import check_window

    check_window(answer, rng, with_global=True)


def _attend(queries: np.ndarray, keys: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    scores = queries @ keys.T / np.sqrt(keys.shape[1])
    return softmax(scores if mask is None else np.where(mask, scores, -1e30)) @ keys


def _peak_bytes(work: Callable[[], object]) -> int:
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        work()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already_tracing:
            tracemalloc.stop()


@exercise(
    "14-global-attention",
    "A window and global tokens, in linear memory",
    "hard",
    minutes=15,
    retired=True,
    hints=[
        "Take one position at a time. `vectors[position : position + 1]` is its query, as a table "
        "of one row. A global token's keys are all the vectors.",
        "Any other token's keys are the global tokens and its window, joined by `np.concatenate`.",
        "Start the window at `max(position - window, global_tokens)`. That keeps it from going "
        "below 0, and from listing a global token twice.",
    ],
)
def _global_attention(answer: Answer, rng: np.random.Generator) -> None:
    for length, window, global_tokens in [(7, 2, 1), (9, 1, 3), (6, 2, 0), (3, 5, 1)]:
        vectors, offsets = small_numbers(rng, length, 2), _offsets(length)
        near, seen = abs(offsets) <= window, np.arange(length) < global_tokens
        sees = seen[:, None]
        masks = {
            "That is the window alone. The global tokens are missing.": near,
            "Every token sees the global tokens, but they must also see every token.": near | seen,
            "The global tokens see every token, but every token must also see them.": near | sees,
            "Your window stops one short on the right. A slice leaves out its end.": (
                (near & (offsets < window)) | seen | sees
            ),
            "That is dense attention: every token saw every other.": np.ones_like(near),
        }
        mistakes = {message: _attend(vectors, vectors, mask) for message, mask in masks.items()}
        mistakes["A global token inside a window was counted twice."] = _attend(
            vectors, np.tile(vectors, (2, 1)), np.hstack([near | sees, seen & ~sees])
        )
        expect(
            answer(vectors, window, global_tokens, _attend),
            _attend(vectors, vectors, near | seen | sees),
            given={"vectors": vectors, "window": window, "global_tokens": global_tokens},
            mistakes=mistakes,
        )

    length = 2000
    vectors = small_numbers(rng, length, 2)
    peak = _peak_bytes(lambda: answer(vectors, 4, 2, _attend))
    if peak >= length**2:  # Even a square of booleans takes a byte a pair.
        raise Wrong(
            f"The numbers are right, but {length:,} tokens took {peak / 1e6:.0f} MB. You built a "
            "square, of scores or as a mask."
        )
