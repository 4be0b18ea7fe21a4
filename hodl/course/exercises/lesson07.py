"""Checks for lesson 07: slot filling on ATIS."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, same, show
from hodl.course.exercises.registry import Answer, exercise
from hodl.slots import spans


@exercise(
    "07-to-ids",
    "Words to ids",
    "easy",
    minutes=5,
    retired=True,
    hints=[
        "`vocabulary.index(word)` is a word's id. Test `word in vocabulary` first.",
        "An unknown word is 1. Padding is 0, and goes at the end.",
        "Add `[0] * length` to your list, then keep its first `length` items.",
    ],
)
def _to_ids(answer: Answer, rng: np.random.Generator) -> None:
    known = ["to", "from", "fly", "boston", "denver", "monday"]
    for sentence, length in [("fly to paris", 5), ("from denver to rome on monday", 4), ("to", 1)]:
        words, vocabulary = sentence.split(), ["", "[UNK]", *rng.permutation(known).tolist()]
        ids = [vocabulary.index(word) if word in known else 1 for word in words]
        blanks = [0] * (length - len(ids))
        right = (ids + blanks)[:length]
        expect(
            answer(words, vocabulary, length),
            right,
            given={"words": words, "vocabulary": vocabulary, "length": length},
            mistakes={
                "An unknown word got 0, which means padding. Give it 1.": [
                    0 if id == 1 else id for id in right
                ],
                "An unknown word was dropped, which would shift the tags. Give it 1.": (
                    [id for id in ids if id != 1] + [0] * length
                )[:length],
                "The padding goes after the words, not before.": (blanks + ids)[:length],
                "A short sentence must be padded with 0 up to `length`.": ids[:length],
                "A long sentence must be truncated to `length`.": ids + blanks,
            },
        )


@exercise(
    "07-vectorize",
    "A vocabulary, and ids",
    "easy",
    minutes=8,
    hints=[
        "Count the words of `training` with a `Counter`. Its `most_common()` lists the pairs "
        "`(word, count)`, commonest first.",
        'The vocabulary is `["", "[UNK]"]` and then those words. A dict from each word to its '
        "place makes the look-up quick, and `.get(word, 1)` handles unknown words.",
        "Start from `np.zeros((len(sentences), length), int)`, which is all padding, and fill in "
        "the first `length` words of each sentence.",
    ],
)
def _vectorize(answer: Answer, rng: np.random.Generator) -> None:
    for known, new, length in [
        (["fly to boston to denver", "to denver"], ["fly to paris", "to boston to denver now"], 4),
        (["show me fares", "fares me", "fares"], ["cheap fares", "me", "show me show me"], 3),
        (["to rome", "rome"], ["rome to oslo"], 2),
    ]:
        training, sentences = ([text.split() for text in texts] for texts in (known, new))
        given = {"training": training, "sentences": sentences, "length": length}
        got = answer(training, sentences, length)
        if not isinstance(got, tuple | list) or len(got) != 2 or not isinstance(got[0], list):
            raise Wrong("Return two things: the vocabulary as a list, and then the ids.")
        vocabulary, counts = got[0], Counter(sum(training, []))
        details = show(given | {"your vocabulary": vocabulary})
        if vocabulary[:2] != ["", "[UNK]"]:
            raise Wrong('The vocabulary must begin with `""` and `"[UNK]"`.', details)
        if sorted(map(str, vocabulary[2:])) != sorted(counts):
            raise Wrong("The vocabulary needs each word of `training` once, and no other.", details)
        if (order := [counts[word] for word in vocabulary[2:]]) != sorted(order, reverse=True):
            raise Wrong("Put the commonest words first.", details)

        rows = [[vocabulary.index(w) if w in counts else 1 for w in words] for words in sentences]
        right = np.array([(row + [0] * length)[:length] for row in rows])
        expect(
            got[1],
            right,
            given=given | {"your vocabulary": vocabulary},
            mistakes={
                "An unknown word got 0, which means padding. Give it 1.": right * (right > 1),
                "The padding must be 0. Id 1 is an unknown word.": np.maximum(right, 1),
                "The padding goes after the words, not before.": [
                    ([0] * length + row[:length])[-length:] for row in rows
                ],
                "A long sentence must lose its end, not its beginning.": [
                    (row[-length:] + [0] * length)[:length] for row in rows
                ],
            },
        )


@exercise(
    "07-build-tagger",
    "Assemble the tagger",
    "medium",
    minutes=11,
    slow=True,
    hints=[
        'Begin with `inputs = keras.Input((None,), dtype="int32")`. Call each layer on the result '
        "of the one before, and end with `keras.Model(inputs, outputs)`.",
        "Your layers take `PositionalEmbedding(max_length, vocab_size, embed_dim)` and "
        "`EncoderBlock(embed_dim, dense_dim, num_heads, key_dim)`. A full-width head has "
        "`key_dim=embed_dim`.",
        'The classifier is `layers.Dense(128, activation="relu")`, `layers.Dropout(0.5)` and '
        '`layers.Dense(num_tags, activation="softmax")`. Keras passes the mask along by itself.',
    ],
)
def _build_tagger(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.tagger import check_tagger

    check_tagger(answer, rng)


@exercise(
    "07-masked-loss",
    "The loss, without the padding",
    "medium",
    minutes=8,
    optional=True,
    hints=[
        "For one word, the probability that you want is "
        "`probabilities[row, position, gold_ids[row, position]]`.",
        "Loop over the rows and the positions, and skip those whose gold id is 0.",
        "Collect `-np.log(p)` for all the real words in one list, and return its mean.",
    ],
)
def _masked_loss(answer: Answer, rng: np.random.Generator) -> None:
    for lengths, tags in [([3, 1], 4), ([2, 5, 4], 6)]:
        real = np.arange(max(lengths)) < np.array(lengths)[:, None]
        gold_ids = rng.integers(1, tags, size=real.shape) * real
        probabilities = rng.dirichlet(np.full(tags, 3.0), size=real.shape)
        losses = -np.log(np.take_along_axis(probabilities, gold_ids[..., None], -1)[..., 0])
        right = losses[real].mean()
        expect(
            answer(probabilities, gold_ids),
            right,
            given={"probabilities": probabilities, "gold_ids": gold_ids},
            mistakes={
                "The padding was counted as if it were words.": losses.mean(),
                "You left the padding out of the sum, but not out of the count that you divide "
                "by.": (losses * real).mean(),
                "That is the sum. Divide it by the number of real words.": losses[real].sum(),
                "The minus sign is missing: the log of a probability is negative.": -right,
                "You averaged each question, then the questions. Average over all the words at "
                "once.": ((losses * real).sum(axis=1) / lengths).mean(),
                "You took the largest probability. Take the gold tag's.": (
                    -np.log(probabilities.max(axis=-1))[real].mean()
                ),
            },
        )


@exercise(
    "07-count-positions",
    "What sorting saves",
    "medium",
    minutes=6,
    retired=True,
    hints=[
        "Start with `sorted(lengths)`. A batch begins at each of "
        "`range(0, len(lengths), batch_size)`.",
        "A batch takes `len(batch) * max(batch)` positions. Add that up over the batches.",
    ],
)
def _count_positions(answer: Answer, rng: np.random.Generator) -> None:
    def cut(lengths: list[int], size: int) -> list[list[int]]:
        return [lengths[start : start + size] for start in range(0, len(lengths), size)]

    def area(batches: list[list[int]]) -> int:
        return sum(len(batch) * max(batch) for batch in batches)

    for questions, size in [(8, 3), (12, 4), (50, 8)]:
        lengths = rng.integers(1, 12, size=questions).tolist()
        lengths[::size] = [length + 15 for length in lengths[::size]]  # So that sorting pays.
        batches = cut(sorted(lengths), size)
        expect(
            answer(lengths, size),
            area(batches),
            given={"lengths": lengths, "batch_size": size},
            mistakes={
                "You batched the questions as they came. Sort them first.": (
                    area(cut(lengths, size))
                ),
                "You counted the last batch as full, but it has fewer questions.": (
                    size * sum(map(max, batches))
                ),
                "The last, smaller batch was left out.": area(batches[:-1]),
                "That counts the words, without their padding.": sum(lengths),
                "That adds up the batches' widths. Multiply each by its number of questions.": (
                    sum(map(max, batches))
                ),
            },
        )


@exercise(
    "07-make-batches",
    "Sorted, trimmed batches",
    "hard",
    minutes=15,
    hints=[
        "A question's length is `np.count_nonzero(ids, axis=1)`. Work with row numbers, so that "
        "the words and the tags stay together.",
        "`rng.permutation(len(ids))` shuffles the row numbers. Then sort those by their lengths: "
        "Python's `sorted` leaves rows of equal length in their shuffled order.",
        "Cut the sorted row numbers at `range(0, len(ids), batch_size)`. For each group `rows`, "
        "keep `ids[rows, :longest]` and `tag_ids[rows, :longest]`. Last, `rng.shuffle(batches)`.",
    ],
)
def _make_batches(answer: Answer, rng: np.random.Generator) -> None:
    for count, size in [(7, 3), (62, 4)]:
        lengths = rng.integers(1, 7, count)
        is_word = np.arange(8) < lengths[:, None]
        ids = (10 * np.arange(1, count + 1)[:, None] + np.arange(8)) * is_word  # All different.
        details = show({"ids": ids, "tag_ids": "ids + 1000, and 0 at padding", "batch_size": size})
        epochs = [
            _rows_of(answer(ids, (ids + 1000) * is_word, size, draws), ids, size, details)
            for draws in map(np.random.default_rng, [0, 0, 1, 2])
        ]
    widths = [[lengths[rows].max() for rows in epoch] for epoch in epochs]
    if epochs[0] != epochs[1]:
        raise Wrong("Take all random numbers from `rng`, so that a seed gives the same batches.")
    if widths[0] == widths[2] == widths[3]:
        raise Wrong("The batches' lengths always come in the same order. Shuffle the batches.")
    if len({frozenset(map(frozenset, epoch)) for epoch in epochs}) == 1:
        raise Wrong("The same questions always share a batch. Shuffle them before you sort them.")


def _rows_of(batches: Any, ids: np.ndarray, size: int, details: str) -> list[list[int]]:
    """Return the row numbers in each batch, or raise Wrong unless they are sorted and trimmed."""
    if not isinstance(batches, list) or not all(
        isinstance(pair, tuple | list) and [getattr(part, "ndim", 0) for part in pair] == [2, 2]
        for pair in batches
    ):
        raise Wrong("Return a list of pairs of arrays `(ids, tag_ids)`, each `(batch, length)`.")
    lengths, groups = np.count_nonzero(ids, axis=1), []
    for words, tags in batches:
        if words.dtype.kind not in "iu" or tags.dtype.kind not in "iu":
            raise Wrong("The ids must stay whole numbers.", details)
        if not words.size or not np.isin(words[:, 0], ids[:, 0]).all():
            raise Wrong("Each row of a batch must begin with a question's first word.", details)
        rows = words[:, 0] // 10 - 1
        if not same(tags, (words + 1000) * (words > 0)):
            raise Wrong("The tags no longer match the words. Cut both in the same way.", details)
        if words.shape[1] > lengths[rows].max():
            raise Wrong("Trim each batch to its own longest question.", details)
        if not same(words, ids[rows, : lengths[rows].max()]):
            raise Wrong("Some words were lost. Keep as many columns as the longest has.", details)
        groups.append(rows.tolist())
    if sorted(sum(groups, [])) != list(range(len(ids))):
        raise Wrong("Every question must come once. Is the last, smaller batch there?", details)
    if sorted(map(len, groups)) != [len(ids) % size] + [size] * (len(ids) // size):
        raise Wrong("Every batch but one must have `batch_size` questions.", details)
    ranges = sorted((lengths[rows].min(), lengths[rows].max()) for rows in groups)
    if any(first[1] > second[0] for first, second in pairwise(ranges)):
        raise Wrong(
            "Short and long questions share a batch. Sort by length first. If you used `argsort` "
            "on shuffled lengths, it gave places in the shuffled list, and not row numbers.",
            f"{details}\nYour batches' lengths: {[lengths[rows].tolist() for rows in groups]}",
        )
    return groups


@exercise(
    "07-read-tags",
    "From probabilities to tags",
    "easy",
    minutes=6,
    hints=[
        "`probabilities[..., 2:].argmax(axis=-1)` looks only at the real tags. Its 0 means id 2.",
        "For each question, keep the first `length` ids, and look each one up in `tag_names`.",
        'A truncated question still lacks some tags. Add `["O"] * (length - len(tags))`.',
    ],
)
def _read_tags(answer: Answer, rng: np.random.Generator) -> None:
    def read(best: np.ndarray, lengths: list[int], fill: list[str]) -> list[list[str]]:
        pairs = zip(best, lengths, strict=True)
        return [([names[id] for id in row] + fill * length)[:length] for row, length in pairs]

    for lengths, slot in [([3, 1], "city"), ([2, 6, 4], "airline")]:
        names = ["", "[UNK]", "O", f"B-{slot}", f"I-{slot}", "B-day"]
        probabilities = rng.dirichlet(np.ones(len(names)), size=(len(lengths), 4))
        probabilities[0, 0] = [0.1, 0.5, 0.05, 0.25, 0.05, 0.05]
        best = probabilities[..., 2:].argmax(axis=-1) + 2
        expect(
            answer(probabilities, lengths, names),
            read(best, lengths, ["O"]),
            given={"probabilities": probabilities, "lengths": lengths, "tag_names": names},
            mistakes={
                "Ids 0 and 1 are not tags. Choose among the others.": (
                    read(probabilities.argmax(axis=-1), lengths, ["O"])
                ),
                "You left out two ids, so add 2 to what `argmax` gives.": (
                    read(best - 2, lengths, ["O"])
                ),
                'The words of a question that were truncated need the tag "O".': (
                    read(best, lengths, [])
                ),
                "The padding got tags too. Keep one tag for each word.": (
                    read(best, [4] * len(lengths), [])
                ),
            },
        )


@exercise(
    "07-recall-by-slot",
    "Which slots fail?",
    "hard",
    minutes=12,
    optional=True,
    hints=[
        "Keep two Counters by slot name: the gold spans, and those of them that were found.",
        "Go through the sentences in pairs. A gold span is found if it is `in` the predicted "
        "spans of the same sentence.",
        "At the end, divide one count by the other for every name in the first Counter.",
    ],
)
def _recall_by_slot(answer: Answer, rng: np.random.Generator) -> None:
    def shares(hits: Iterable[tuple[str, bool]]) -> dict[str, float]:
        by_name = defaultdict(list)
        for name, hit in hits:
            by_name[name].append(hit)
        return {name: sum(row) / len(row) for name, row in by_name.items()}

    def recall(gold: list[list[str]], predicted: list[list[str]]) -> dict[str, float]:
        pairs = zip(map(spans, gold), map(spans, predicted), strict=True)
        return shares((span.name, span in found) for wanted, found in pairs for span in wanted)

    cases = [
        (
            [["B-to", "I-to", "B-day"], ["B-to", "O", "O"], ["O", "B-to", "O"]],
            [["B-to", "O", "O"], ["B-to", "O", "B-to"], ["B-to", "I-to", "B-time"]],
        )
    ]
    for sentences in (4, 9):
        truth, noise = rng.choice(["O", "B-to", "I-to", "B-day", "B-from"], (2, sentences, 5))
        guesses = np.asarray(np.where(rng.random(truth.shape) < 0.6, truth, noise))
        cases.append((truth.tolist(), guesses.tolist()))

    for gold, predicted in cases:
        right = recall(gold, predicted)
        words = list(zip(sum(gold, []), sum(predicted, []), strict=True))
        anywhere = {span for row in predicted for span in spans(row)}
        expect(
            answer(gold, predicted),
            right,
            given={"gold": gold, "predicted": predicted},
            mistakes={
                "That is precision. Recall starts from the gold spans.": recall(predicted, gold),
                "A slot that is never found is missing. It should be there, with 0.": {
                    name: share for name, share in right.items() if share
                },
                "You counted words. Count whole spans.": shares(
                    (tag[2:], tag == guess) for tag, guess in words if tag != "O"
                ),
                "A span was matched with one from another sentence.": shares(
                    (span.name, span in anywhere) for row in gold for span in spans(row)
                ),
            },
        )
