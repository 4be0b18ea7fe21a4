"""Checks for lesson 13: BERT."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise

if TYPE_CHECKING:
    from hodl.tokenizers import WordPiece


class _Shared(np.ndarray):
    """An array that reaches the answer itself, where any other would be copied."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


def _tokenizer(extra: Sequence[str] = ()) -> "WordPiece":
    """Return a tiny tokenizer that cuts some words into two or three pieces."""
    from hodl.tokenizers.text import Special
    from hodl.tokenizers.wordpiece import SPECIAL_TOKENS, WordPiece

    pieces = [*extra, "to", "on", "boston", "la", "##guard", "##ia", "t", "##wa"]
    specials = [Special(name, index) for index, name in enumerate(SPECIAL_TOKENS)]
    return WordPiece([*SPECIAL_TOKENS, *pieces], specials)


@exercise(
    "13-hide",
    "Hide, replace or keep",
    "medium",
    minutes=5,
    hints=[
        "`np.where(condition, a, b)` takes `a` where the condition holds, and `b` elsewhere.",
        "First work out what would happen to every token, with one `np.where` inside another. "
        "Then use a third to apply that only where `chosen` is True.",
    ],
)
def _hide(answer: Answer, rng: np.random.Generator) -> None:
    for shape, mask_id in [((1, 8), 4), ((2, 8), 103), ((3, 16), 1)]:
        ids, random_ids = rng.integers(10, 50, shape), rng.integers(50, 99, shape)
        # Every fate, and both borders, for a chosen token; then the same for some that are not.
        order = rng.permutation(ids.size).reshape(shape) % 8
        draws = np.array([0.1, 0.75, 0.8, 0.85, 0.9, 0.3, 0.85, 0.95])[order]
        chosen = order < 5
        hidden, replaced = chosen & (draws < 0.8), chosen & (draws < 0.9)
        mine = ids.copy().view(_Shared)
        got = answer(mine, chosen, draws, random_ids, mask_id)
        if not np.array_equal(mine, ids):
            raise Wrong("You changed the caller's `ids`, which are the targets. Use `ids.copy()`.")
        expect(
            got,
            np.select([hidden, replaced], [mask_id, random_ids], ids),
            given={
                "ids": ids,
                "chosen": chosen,
                "draws": draws,
                "random_ids": random_ids,
                "mask_id": mask_id,
            },
            mistakes={
                "Tokens that were not chosen changed too. They must stay as they are.": (
                    np.select([draws < 0.8, draws < 0.9], [mask_id, random_ids], ids)
                ),
                "Every chosen token became `mask_id`. Only those with a draw below 0.8 do.": (
                    np.where(chosen, mask_id, ids)
                ),
                "No chosen token was kept. From a draw of 0.9 on, the token stays.": (
                    np.select([hidden, chosen], [mask_id, random_ids], ids)
                ),
                "No token was replaced by its entry of `random_ids`.": (
                    np.where(hidden, mask_id, ids)
                ),
                "The random tokens overwrote the hidden ones: a draw below 0.8 is also below "
                "0.9.": np.where(replaced, random_ids, ids),
                "Look at the borders: a draw of exactly 0.8 replaces, and 0.9 keeps.": np.select(
                    [chosen & (draws <= 0.8), chosen & (draws <= 0.9)], [mask_id, random_ids], ids
                ),
            },
        )


@exercise(
    "13-bert",
    "BERT",
    "hard",
    minutes=15,
    kept=True,
    slow=True,
    hints=[
        "`__init__` makes a `PositionalEmbedding`, a `layers.Embedding(2, embed_dim)`, a "
        "`layers.LayerNormalization`, and a list of `EncoderBlock`.",
        "Each block is `EncoderBlock(embed_dim, 4 * embed_dim, num_heads, embed_dim // num_heads, "
        "...)`, with `activation` and `epsilon` given by name.",
        "In `call`, `ops.zeros_like(ids)` gives the missing segment ids. Get the mask from your "
        "embedding's `compute_mask(ids)`, and loop: `hidden = block(hidden, mask=mask)`.",
    ],
)
def _bert(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.bert import check_bert

    check_bert(answer, rng)


@exercise(
    "13-mlm-head",
    "The masked-language-model head",
    "medium",
    minutes=10,
    optional=True,
    slow=True,
    hints=[
        "`vocab_size, embed_dim = embedding_matrix.shape` gives both sizes. Keep `bert` and "
        "`embedding_matrix` in attributes, and make the dense layer, the norm and the bias.",
        "The hidden states are `(batch, length, embed_dim)`, and the matrix is `(vocab_size, "
        "embed_dim)`. So multiply by `ops.transpose` of the matrix, in `call`, and add the bias.",
    ],
)
def _mlm_head(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.bert import check_language_model

    check_language_model(answer, rng)


@exercise(
    "13-align",
    "From words' tags to pieces' targets",
    "medium",
    minutes=5,
    hints=[
        "Start with `[-1]` for `[CLS]`, go through the words, and end with another -1.",
        "A word with `count` pieces adds its tag id, and then -1 for each of the other "
        "`count - 1`.",
    ],
)
def _align(answer: Answer, rng: np.random.Generator) -> None:
    for tag_ids, counts in [([0, 5, 2], [1, 3, 2]), ([7], [2]), ([3, 4, 0, 0], [4, 1, 2, 1])]:
        words = list(zip(tag_ids, counts, strict=True))
        inner = [target for tag, count in words for target in [tag] + [-1] * (count - 1)]
        on_last = [target for tag, count in words for target in [-1] * (count - 1) + [tag]]
        too_long = [target for tag, count in words for target in [tag] + [-1] * count]
        expect(
            answer(tag_ids, counts),
            [-1, *inner, -1],
            given={"tag_ids": tag_ids, "piece_counts": counts},
            mistakes={
                "`[CLS]` and `[SEP]` need a -1 each.": inner,
                "The -1 for `[SEP]` is missing at the end.": [-1, *inner],
                "The -1 for `[CLS]` is missing at the start.": [*inner, -1],
                "Every piece got its word's tag. Only the first does: a repeated B tag would begin "
                "a new slot.": [-1, *np.repeat(tag_ids, counts).tolist(), -1],
                "The tag went to each word's last piece. Give it to the first.": [-1, *on_last, -1],
                "Each word has one -1 too many: its first piece has the tag.": [-1, *too_long, -1],
            },
        )


@exercise(
    "13-batches",
    "Batches with little padding",
    "medium",
    minutes=12,
    optional=True,
    hints=[
        "First make a list with `(ids, targets)` for each sentence, from `encode_words` and "
        "`align`. Then sort it: `examples.sort(key=lambda example: len(example[0]))`.",
        "Step through the list with `range(0, len(examples), batch_size)`. "
        '`keras.utils.pad_sequences(rows, padding="post", value=-1)` pads to the longest row.',
    ],
)
def _batches(answer: Answer, rng: np.random.Generator) -> None:
    tokenizer = _tokenizer()
    texts = ["laguardia twa", "to boston on", "boston", "to laguardia on twa", "twa"]
    sentences = [text.split() for text in texts]
    tag_ids = [rng.integers(1, 9, len(words)).tolist() for words in sentences]
    examples = []
    for text, tags in zip(texts, tag_ids, strict=True):
        pieces, remaining = tokenizer.tokens(f"[CLS] {text} [SEP]"), iter(tags)
        targets = [-1 if piece[0] in "[#" else next(remaining) for piece in pieces]
        examples.append((tokenizer.encode(f"[CLS] {text} [SEP]"), targets))

    def batched(order: list[int], size: int, fill: int = -1, how: str = "") -> list[Any]:
        def padded(rows: list[list[int]], value: int) -> np.ndarray:
            length = max(map(len, [ids for ids, _ in examples] if how == "all" else rows))
            gaps = [(0, length - len(row))[:: -1 if how == "front" else 1] for row in rows]
            pairs = zip(rows, gaps, strict=True)
            return np.array([np.pad(row, gap, constant_values=value) for row, gap in pairs])

        ids, targets = ([examples[place][part] for place in order] for part in (0, 1))
        cuts = [slice(start, start + size) for start in range(0, len(order), size)]
        return [(padded(ids[cut], 0), padded(targets[cut], fill)) for cut in cuts]

    by_pieces, by_words = [2, 4, 1, 0, 3], [2, 4, 0, 1, 3]
    for size in (2, 3, 5):
        got, right = answer(sentences, tag_ids, tokenizer, size), batched(by_pieces, size)
        if not isinstance(got, list):
            raise Wrong("Return a list of batches: training goes through it many times.")
        expect(
            got,
            right,
            given={"sentences": sentences, "tag_ids": tag_ids, "batch_size": size},
            mistakes={
                "The sentences are not sorted by length.": batched([0, 1, 2, 3, 4], size),
                "Put the shortest sentences first.": batched(by_pieces[::-1], size),
                "Sort by the number of pieces, and not of words.": batched(by_words, size),
                "The targets are padded with 0, which is a real tag. Pad them with -1.": (
                    batched(by_pieces, size, fill=0)
                ),
                "Pad each batch only to its own longest row.": batched(by_pieces, size, how="all"),
                "The last batch is missing. Keep it, even if it is smaller.": right[:-1],
                "The padding is in front. Put it at the end, so that positions start at 0.": (
                    batched(by_pieces, size, how="front")
                ),
            },
        )
        if not all(hasattr(part, "shape") for batch in got for part in batch):
            raise Wrong("The numbers are right. Make each an array.", show({"yours": got[0]}))

    # More sentences than before, and a tokenizer with other ids.
    sentences, tag_ids = [["oslo"]] * 6, [[7]] * 6
    expect(
        answer(sentences, tag_ids, tokenizer := _tokenizer(["oslo"]), 5),
        [([tokenizer.encode("[CLS] oslo [SEP]")] * rows, [[-1, 7, -1]] * rows) for rows in (5, 1)],
        given={"sentences": sentences, "tag_ids": tag_ids, "batch_size": 5},
        otherwise="Use all the sentences, the tags and the tokenizer that your function is given.",
    )

    # `np.argsort` keeps the order of equal rows in a short list, so this one is long.
    sentences, places = [["on"], ["twa"], ["to"]] * 20, range(60)
    [(_, targets)] = answer(sentences, [[59 - place] for place in places], tokenizer, 60)
    if list(59 - np.asarray(targets)[:, 1]) != sorted(places, key=lambda place: place % 3 == 1):
        raise Wrong(
            "Sentences of equal length must keep their order. Sort by the length alone, with "
            '`sorted`, or with `np.argsort(lengths, kind="stable")`.'
        )


@exercise(
    "13-piece-tagger",
    "The fine-tuning model",
    "hard",
    minutes=15,
    slow=True,
    hints=[
        "`call` is three layers in a row: `bert`, a `layers.Dropout(0.1)`, and a "
        "`layers.Dense(len(tag_names))` with no activation.",
        "In `tag`, run `encode_words` on each sentence, pad the ids with "
        '`keras.utils.pad_sequences(rows, padding="post")`, and take '
        "`np.argmax(self(ids), axis=-1)`.",
        "A word starts after `[CLS]` and all the pieces of the words before it: "
        "`1 + np.cumsum(piece_counts) - piece_counts`. Index the sentence's row with that.",
    ],
)
def _piece_tagger(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.bert import check_tagger

    check_tagger(answer, rng, [_tokenizer(["oslo"]), _tokenizer()])


@exercise(
    "13-masked-loss",
    "The loss of the blanks",
    "hard",
    minutes=9,
    retired=True,
    hints=[
        "`probabilities[chosen]` is `(chosen tokens, vocab_size)`, and `targets[chosen]` says "
        "which column of each row is the right one.",
        "`rows[np.arange(len(rows)), columns]` picks one entry from each row. Then take `-np.log`, "
        "and the mean.",
    ],
)
def _masked_loss(answer: Answer, rng: np.random.Generator) -> None:
    for rows, vocab_size in [([[1, 0, 1], [0, 1, 0]], 4), ([[0, 1, 1, 1], [1, 0, 0, 0]] * 2, 6)]:
        chosen = np.array(rows, bool)
        probabilities = softmax(small_numbers(rng, *chosen.shape, vocab_size))
        targets = rng.integers(vocab_size, size=chosen.shape)
        right = (probabilities * np.eye(vocab_size)[targets]).sum(axis=-1)
        losses = -np.log(right)
        expect(
            answer(probabilities, targets, chosen),
            losses[chosen].mean(),
            given={"probabilities": probabilities, "targets": targets, "chosen": chosen},
            mistakes={
                "You averaged over every position. Only the chosen ones count.": losses.mean(),
                "You added up the chosen positions, but divided by the number of all positions.": (
                    (losses * chosen).mean()
                ),
                "That is the sum. Divide by the number of chosen positions.": losses[chosen].sum(),
                "The minus sign is missing: a loss is positive.": -losses[chosen].mean(),
                "Take the logarithm of each probability first, and then the mean.": (
                    -np.log(right[chosen].mean())
                ),
                "You took the model's likeliest token. Take the original one, from `targets`.": (
                    -np.log(probabilities.max(axis=-1))[chosen].mean()
                ),
                "You averaged each sentence, and then the sentences. Every chosen position of the "
                "batch counts the same.": np.mean((losses * chosen).sum(1) / chosen.sum(1)),
            },
        )


@exercise(
    "13-pair",
    "Two texts in one input",
    "easy",
    minutes=4,
    retired=True,
    hints=[
        "The ids are `cls_id`, the first text, `sep_id`, the second text, and `sep_id` again.",
        "Segment 0 has `len(first) + 2` tokens, and segment 1 has `len(second) + 1`.",
    ],
)
def _pair(answer: Answer, rng: np.random.Generator) -> None:
    for lengths, cls_id, sep_id in [((2, 3), 101, 102), ((4, 1), 2, 3), ((1, 1), 7, 5)]:
        first, second = (rng.integers(10, 99, length).tolist() for length in lengths)
        ids = [cls_id, *first, sep_id, *second, sep_id]
        segments = [0] * (len(first) + 2) + [1] * (len(second) + 1)
        expect(
            answer(first, second, cls_id, sep_id),
            (ids, segments),
            given={"first": first, "second": second, "cls_id": cls_id, "sep_id": sep_id},
            mistakes={
                "The second text needs a `[SEP]` at its end too.": (ids[:-1], segments[:-1]),
                "The first `[SEP]` still belongs to segment 0.": (ids, [*segments[1:], 1]),
                "The special tokens need segment ids too.": (ids, segments[2:-1]),
                "There is only one `[CLS]`, at the very start.": (
                    [cls_id, *first, sep_id, cls_id, *second, sep_id],
                    [*segments, 1],
                ),
            },
        )


@exercise(
    "13-word-scores",
    "From pieces' scores to words'",
    "medium",
    minutes=6,
    retired=True,
    hints=[
        "Find the row at which each word starts. The first word starts at row 1, and each word "
        "moves the next one on by its number of pieces.",
        "`np.cumsum(piece_counts)` counts the pieces up to and including each word. Take the "
        "word's own away, add 1, and index `scores` with the result.",
    ],
)
def _word_scores(answer: Answer, rng: np.random.Generator) -> None:
    for counts in map(np.array, ([1, 3, 2], [2, 1, 1, 4], [3])):
        scores, ends = small_numbers(rng, counts.sum() + 2, 3), 1 + np.cumsum(counts)
        starts = ends - counts
        expect(
            answer(scores, counts),
            scores[starts],
            given={"scores": scores, "piece_counts": counts},
            mistakes={
                "You are one row early: row 0 belongs to `[CLS]`.": scores[starts - 1],
                "Those are the rows of the words' last pieces.": scores[ends - 1],
                "Those rows come after each word. Do not count the word's own pieces.": scores[
                    ends
                ],
                "You took one row a word, but a word may have several pieces.": (
                    scores[1 : len(counts) + 1]
                ),
                "Return the rows of scores, not the best tag of each.": scores[starts].argmax(-1),
            },
        )
