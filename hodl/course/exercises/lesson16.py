"""Checks for lesson 16: translation."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Answer, exercise

_VOCAB_SIZE = 5


@exercise(
    "16-ngrams",
    "Count shared n-grams",
    "easy",
    minutes=5,
    hints=[
        "The n-grams of `text` are `text[i : i + n]`, for `i` in `range(len(text) - n + 1)`.",
        "Make a `Counter` of each side's n-grams. `first & second` keeps the smaller counts, and "
        "`.total()` adds a counter up.",
    ],
)
def _ngrams(answer: Answer, rng: np.random.Generator) -> None:
    cases: list[tuple[Sequence[str], Sequence[str], int]] = [
        ("trains", "train", 2),
        ("banana", "bandana", 2),
        (("the", "the", "the", "end"), ("the", "end", "the"), 1),
        (("a", "b", "c", "d"), ("ab", "c", "d"), 3),
        ("no", "north", 4),
        ("", "a", 1),
        ("an", "banana", 2),
        (("a", "part"), ("ap", "art"), 2),
    ]
    for written, reference, n in cases:
        ours, theirs = (
            list(zip(*(text[i:] for i in range(n)), strict=False)) for text in (written, reference)
        )
        shared = sum(min(ours.count(gram), theirs.count(gram)) for gram in set(ours))
        sizes = len(ours), len(theirs)
        expect(
            answer(written, reference, n),
            (shared, *sizes),
            given={"written": written, "reference": reference, "n": n},
            mistakes={
                "The count for `written` comes before that for `reference`.": (
                    shared,
                    *sizes[::-1],
                ),
                "The last n-gram is missing. It starts at `len(text) - n`.": (
                    len(set(ours[:-1]) & set(theirs[:-1])),
                    *(size - 1 for size in sizes),
                ),
                "An n-gram that both have twice is shared twice. A set forgets that.": (
                    len(set(ours) & set(theirs)),
                    *sizes,
                ),
                "An n-gram is shared only as often as the reference has it too.": (
                    sum(gram in theirs for gram in ours),
                    *sizes,
                ),
                "An n-gram is shared only as often as `written` has it too.": (
                    sum(gram in ours for gram in theirs),
                    *sizes,
                ),
                "A text that is shorter than `n` has 0 n-grams.": (
                    shared,
                    *(len(text) - n + 1 for text in (written, reference)),
                ),
            },
        )


@exercise(
    "16-decoder-block",
    "The decoder block",
    "hard",
    minutes=14,
    slow=True,
    hints=[
        "With `places = ops.arange(ops.shape(inputs)[1])`, the causal mask is "
        "`(places[None, :] <= places[:, None])[None]`. The other is `is_source[:, None, :]`.",
        "Each equation is one line. The first is `a = inputs + "
        "self.self_attention(self.norm_1(inputs), attention_mask=causal)`.",
        "The second line reads `self.norm_2(a)`, and gives its layer `context=context` and the "
        "source's mask.",
    ],
)
def _decoder_block(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.decoder import check_decoder_block

    check_decoder_block(answer, rng)


@exercise(
    "16-teacher-forcing",
    "Inputs and targets",
    "easy",
    minutes=5,
    hints=[
        'Start from two arrays of zeros: `np.zeros((len(translations), longest + 1), "int32")`.',
        "For each row, fill the first `len(ids) + 1` places: with `[start_id] + ids` in one array, "
        "and `ids + [end_id]` in the other.",
    ],
)
def _teacher_forcing(answer: Answer, rng: np.random.Generator) -> None:
    for lengths, start_id, end_id in [([2, 4, 1], 20, 21), ([3], 31, 30), ([0, 2], 1, 2)]:
        rows = [rng.integers(3, 20, length).tolist() for length in lengths]
        longest = max(lengths)
        plain = np.array([row + [0] * (longest - len(row)) for row in rows])
        inputs = np.insert(plain, 0, start_id, axis=1)
        unended = np.insert(plain, longest, 0, axis=1)
        targets = np.where(np.arange(longest + 1) == np.c_[lengths], end_id, unended)
        got = answer(rows, start_id, end_id)
        expect(
            got,
            (inputs, targets),
            given={"translations": rows, "start_id": start_id, "end_id": end_id},
            mistakes={
                "The inputs come first, and then the targets.": (targets, inputs),
                "The targets lack `end_id`, so the model never learns to stop.": (inputs, unended),
                "`end_id` goes straight after each row's last token, before the padding.": (
                    inputs,
                    np.insert(plain, longest, end_id, axis=1),
                ),
                "The targets are the inputs. Each must be the token that comes next.": (
                    inputs,
                    inputs,
                ),
                "In the shorter rows, `end_id` is among the inputs. It is only a target.": (
                    np.insert(targets[:, :-1], 0, start_id, axis=1),
                    targets,
                ),
            },
        )
        if not all(isinstance(each, np.ndarray) and each.dtype.kind == "i" for each in got):
            raise Wrong('Ids must be NumPy arrays of whole numbers: give the type `"int32"`.')


def _toy_model(seed: int, end_id: int) -> Callable[[Any], np.ndarray]:
    """Return a `next_log_probs` whose every row depends on all the ids before it."""

    def next_log_probs(beginnings: Any) -> np.ndarray:
        if len(beginnings) == 0:
            raise Wrong("`next_log_probs` was called with an empty beam. Stop when it is empty.")
        if not all(isinstance(ids, list | tuple | np.ndarray) for ids in beginnings) or any(
            not isinstance(id, int | np.integer) for ids in beginnings for id in ids
        ):
            raise Wrong("Give `next_log_probs` a list of lists of ids, without their scores.")
        if any(end_id in ids for ids in beginnings):
            raise Wrong("A candidate that ends with `end_id` is finished. Take it out of the beam.")
        rngs = [np.random.default_rng([seed, len(ids), *ids]) for ids in beginnings]
        return np.log(softmax(np.array([rng.normal(size=_VOCAB_SIZE) for rng in rngs])))

    return next_log_probs


def _search(model: Callable, end_id: int, width: int, max_length: int, slip: str = "") -> list[Any]:
    beam: list[tuple[float, list[int]]] = [(0.0, [])]
    finished: list[tuple[float, list[int]]] = []
    for _ in range(max_length):
        longer = [
            (score * (slip != "last token") + log_prob, [*ids, token])
            for score, ids in beam
            for token, log_prob in enumerate(model([ids])[0])
        ]
        count = width - len(finished) * (slip != "keeps its width")
        kept = sorted(longer)[:count] if slip == "worst" else nlargest(count, longer)
        finished += [each for each in kept if each[1][-1] == end_id]
        beam = [each for each in kept if each[1][-1] != end_id]
    return {"no leftovers": finished, "no finished": beam}.get(slip, finished + beam)


def _in_order(found: Any) -> list[Any]:
    """Return candidates by their ids, with scores rounded as a learner would read them."""
    try:
        return sorted(([int(id) for id in ids], round(float(score), 3)) for score, ids in found)
    except (TypeError, ValueError):
        raise Wrong("Return a list of pairs. Each is a score, and then a list of ids.") from None


_BEAM_SLIPS = {
    "last token": "A score is only the last token's. Add the candidate's score to its row.",
    "worst": "Those are the worst entries. `argsort` puts the smallest first.",
    "keeps its width": "There are too many candidates. Each finished one takes up a place, so keep "
    "`width - len(finished)` entries.",
    "no leftovers": "At `max_length`, return the candidates that are still in the beam too.",
    "no finished": "The finished candidates are missing. Keep them in a list of their own.",
}


@exercise(
    "16-beam-search",
    "Beam search",
    "hard",
    minutes=16,
    hints=[
        "With the beam's scores in an array, `totals = scores[:, None] + log_probs` has an entry "
        "for each way to go on.",
        "`np.argsort(-totals, axis=None)` ranks the entries of the whole array. "
        "`divmod(entry, totals.shape[1])` turns one into its row and its token.",
        "The new candidate is `(totals[row, token], beam[row][1] + [token])`. Make all of them "
        "before you replace `beam`, and `break` when it is empty.",
    ],
)
def _beam_search(answer: Answer, rng: np.random.Generator) -> None:
    cases = [(4, 2, 2), (4, 3, 4), (0, 1, 5), (2, 4, 3), (1, 2, 40), (3, 3, 6), (0, 4, 8)]
    for seed, (end_id, width, max_length) in enumerate(cases):
        arguments = _toy_model(seed, end_id), end_id, width, max_length
        expect(
            _in_order(answer(*arguments)),
            _in_order(_search(*arguments)),
            given={"end_id": end_id, "width": width, "max_length": max_length},
            mistakes={
                says: _in_order(_search(*arguments, slip)) for slip, says in _BEAM_SLIPS.items()
            },
            otherwise="Those are not the expected candidates. Below, each one's ids come first.",
        )
