"""Checks for lesson 19: search, then answer."""

import math
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.reference import small_numbers
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "19-recall",
    "Recall at k",
    "easy",
    minutes=5,
    hints=[
        "`np.argsort(-scores, axis=1)` gives each question's passages, with the best first. Keep "
        "the first `k` columns.",
        "Compare those with `right[:, None]`. A question is found if any of its row is True. The "
        "mean of True and False values is a share.",
    ],
)
def _recall(answer: Answer, rng: np.random.Generator) -> None:
    for ranks, passages, k in [
        ([1, 2, 3, 5, 2, 4, 4, 2, 2, 4, 3, 3], 5, 2),
        ([1, 4, 2, 1, 1, 3, 2], 4, 1),
        ([3, 4, 1, 6, 2, 2, 3, 5], 9, 3),
        ([2, 3, 1], 3, 3),
    ]:
        scores = np.array([rng.permutation(passages) for _ in ranks]) / 2 - 1
        rank = np.array(ranks)
        right = np.argsort(-scores)[np.arange(len(rank)), rank - 1]
        share = np.mean(rank <= k)
        expect(
            answer(scores, right, k),
            share,
            given={"scores": scores, "right": right, "k": k},
            mistakes={
                "You took the `k` lowest scores. `np.argsort` puts the smallest first.": (
                    np.mean(rank > passages - k)
                ),
                "You divided by `k` too. A question is found if any of its `k` is right.": (
                    share / k
                ),
                "You looked at one passage too few.": np.mean(rank < k),
                "You looked at one passage too many.": np.mean(rank <= k + 1),
                "Only place `k` counts in yours. The places before it count too.": (
                    np.mean(rank == k)
                ),
                "That is the number of questions found. Return their share.": np.sum(rank <= k),
                "Return a share from 0 to 1, and not a percentage.": 100 * share,
            },
        )
    # Each passage is right once, so the share is the same however the ties are broken.
    scores, right = np.zeros((5, 5)), np.arange(5)
    expect(
        answer(scores, right, 2),
        0.4,
        given={"scores": scores, "right": right, "k": 2},
        otherwise="Take exactly `k` passages, even if more have the same score. A search "
        "that gives every passage 0 then finds some, as a guess would: not all, and not none.",
    )


_BM25_MISTAKES = {
    "no idf": "Rare and common words count alike. Multiply each word's part by its idf.",
    "occurrences": "n is the number of passages that have the word, however often each has it. "
    "Count `set(passage)`.",
    "no 1": "The `1 +` inside the logarithm is missing, so a common word lowers the score.",
    "log 10": "Use the natural logarithm, `np.log`.",
    "no length": "A passage's length has no effect, but it must: see the term with `b`.",
    "different words": "A passage's length is its number of words, with the repeats.",
    "upside down": "Divide the passage's length by the mean length, and not the other way round.",
    "no k1 + 1": "The factor `k1 + 1` is missing above the line.",
    "repeats": "A word that the question repeats was counted twice. Use `set(question)`.",
    "defaults": "Use the `k1` and `b` that `__init__` was given, and not fixed numbers.",
}


def _bm25_scores(
    passages: list[list[str]], question: list[str], k1: float, b: float, mistake: str = ""
) -> np.ndarray:
    k1, b = (1.2, 0.75) if mistake == "defaults" else (k1, 0 if mistake == "no length" else b)
    lengths = np.array([len(set(p) if mistake == "different words" else p) for p in passages])
    relative = (lengths / lengths.mean()) ** (-1 if mistake == "upside down" else 1)
    scores = np.zeros(len(passages))
    for word in question if mistake == "repeats" else set(question):
        counts = np.array([passage.count(word) for passage in passages])
        n = counts.sum() if mistake == "occurrences" else np.count_nonzero(counts)
        idf = np.log((mistake != "no 1") + (len(passages) - n + 0.5) / (n + 0.5))
        idf = {"no idf": 1, "log 10": idf / math.log(10)}.get(mistake, idf)
        top = counts if mistake == "no k1 + 1" else counts * (k1 + 1)
        scores += idf * top / (counts + k1 * (1 - b + b * relative))
    return scores


@exercise(
    "19-bm25",
    "BM25",
    "hard",
    minutes=13,
    hints=[
        "`Counter(passage)` counts a passage's words, and gives 0 for a word that it lacks. Keep "
        "one for each passage, and an array of their lengths.",
        "In `scores`, start from `np.zeros(N)` and loop over `set(question)`. For one word, `f` is "
        "an array with its count in each passage, and `n` is `np.count_nonzero(f)`.",
        "With `f` and the lengths as arrays, the equation scores all the passages at once. Add "
        "its result to your total.",
    ],
)
def _bm25(answer: Answer, rng: np.random.Generator) -> None:
    trains = ["the train left", "the bus left the bus stop", "the night train to the coast", "rain"]
    letters = [" ".join(rng.choice(list("abcdefg"), size)) for size in (2, 9, 4, 14, 5, 3)]
    for texts, questions, k1, b in [
        (trains, ["bus train", "the train left", "the bus or the train", "ferry", ""], 1.2, 0.75),
        (letters, ["a c g", "b z"], 2.0, 0.4),
    ]:
        passages = [text.split() for text in texts]
        bm25 = answer(passages, k1, b)
        for question in map(str.split, questions):
            got = bm25.scores(list(question))
            if got is None:
                raise Wrong("`scores` returns nothing. Is its `return` missing?")
            expect(
                got,
                _bm25_scores(passages, question, k1, b),
                given={"passages": passages, "k1": k1, "b": b, "question": question},
                mistakes={
                    message: _bm25_scores(passages, question, k1, b, mistake)
                    for mistake, message in _BM25_MISTAKES.items()
                },
            )


def _unit(vectors: np.ndarray, axis: int | None = -1) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=axis, keepdims=True)


@exercise(
    "19-pool",
    "Mean pooling",
    "medium",
    minutes=5,
    hints=[
        "`mask[:, :, None]` has the shape `(batch, length, 1)`, so it can multiply `hidden`. That "
        "makes the padding's vectors 0. Then sum over the axis of the tokens.",
        "`np.linalg.norm(vectors, axis=-1, keepdims=True)` gives each row's norm. Divide by it.",
    ],
)
def _pool(answer: Answer, rng: np.random.Generator) -> None:
    for lengths, embed_dim in [([3, 2], 4), ([2, 5, 1], 3), ([4], 2)]:
        mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
        hidden = small_numbers(rng, *mask.shape, embed_dim) + 0.05  # No vector is all zeros.
        real = mask[..., None]
        sums = (hidden * real).sum(axis=1)
        means = sums / real.sum(axis=1)
        expect(
            answer(hidden, mask),
            _unit(sums),
            given={"hidden": hidden, "mask": mask},
            mistakes={
                "The padding is in your mean. Its hidden states are not 0, so use `mask`.": (
                    _unit(hidden.sum(axis=1))
                ),
                "The means are right. Now scale each to norm 1.": means,
                "Those are the sums. Scale each to norm 1.": sums,
                "Your mean has the padding in it, and is not scaled to norm 1.": hidden.mean(1),
                "You took one norm for the whole batch. Give `axis=-1`.": _unit(means, None),
                "You scaled the columns. Each text's row must have norm 1.": _unit(means, 0),
                "That is only the first token. Take the mean of all the real ones.": (
                    _unit(hidden[:, 0])
                ),
                "You scaled each token's vector. Take the mean first, and then scale that.": (
                    (_unit(hidden) * real).sum(axis=1) / real.sum(axis=1)
                ),
            },
        )


def _standard(scores: np.ndarray, axis: int | None = 1, ddof: int = 0) -> np.ndarray:
    spread = scores.std(axis=axis, keepdims=True, ddof=ddof)
    return (scores - scores.mean(axis=axis, keepdims=True)) / (spread + 1e-9)


@exercise(
    "19-mix",
    "Mix two scores",
    "easy",
    minutes=4,
    hints=[
        "Write a small function inside yours that standardizes one array, and call it twice.",
        "Each question is a row, so give `mean` and `std` the arguments `axis=1, keepdims=True`.",
    ],
)
def _mix(answer: Answer, rng: np.random.Generator) -> None:
    for shape, weight, has_no_match in [((2, 4), 0.7, 0), ((3, 3), 0.2, 0), ((2, 5), 0.5, 1)]:
        words, meaning = rng.uniform(0, 20, shape).round(1), rng.uniform(0, 1, shape).round(2)
        words[:has_no_match] = 0
        shares, both = np.array([1 - weight, weight]), np.array([words, meaning])
        standard = np.array([_standard(each) for each in both])
        spreads = both.std(axis=2, keepdims=True)
        wrong = {
            "The scores are not standardized, so BM25's large ones decide alone.": both,
            "`weight` belongs to the meaning, and `1 - weight` to the words.": standard[::-1],
            "You standardized each passage's column. Use each question's row: `axis=1`.": [
                _standard(each, 0) for each in both
            ],
            "You standardized the whole array at once. Give `axis=1, keepdims=True`.": [
                _standard(each, None) for each in both
            ],
            "Subtract each row's mean before you divide.": both / (spreads + 1e-9),
            "Divide by the standard deviation, and not by the variance.": standard / spreads,
            "Your standard deviation divides by n - 1, as `ddof=1` does. Leave `ddof` out, so that "
            "it divides by n, the number of passages.": [_standard(each, ddof=1) for each in both],
            "A row of equal scores gave NaN. Add 1e-9 to the standard deviation.": (
                standard * spreads / spreads
            ),
        }
        expect(
            answer(words, meaning, weight),
            np.tensordot(shares, standard, 1),
            given={"by_words": words, "by_meaning": meaning, "weight": weight},
            mistakes={
                why: np.tensordot(shares, np.array(parts), 1) for why, parts in wrong.items()
            },
        )
    tiny = 1e-9 * np.array([[1.0, 4.0, 9.0]])
    expect(
        answer(tiny, tiny, 0.5),
        _standard(tiny),
        given={"by_words": tiny.tolist(), "by_meaning": tiny.tolist(), "weight": 0.5},
        otherwise="Right, except for tiny scores. Add exactly 1e-9, and add it to the standard "
        "deviation, and not to the variance.",
    )


def _chat(
    system: str, turns: list[tuple[Any, ...]], layout: str = "Passage: {}\n\nQuestion: {}"
) -> list[dict[str, str]]:
    """Return the messages for turns of `(passage, question)`, with their answers if any."""
    messages = [{"role": "system", "content": system}]
    for passage, question, *said in turns:
        text = f"Question: {question}" if passage is None else layout.format(passage, question)
        messages += [{"role": "user", "content": text}]
        messages += [{"role": "assistant", "content": each} for each in said]
    return messages


@exercise(
    "19-prompt",
    "The prompt",
    "medium",
    minutes=6,
    hints=[
        'A message is a dict such as `{"role": "user", "content": text}`. Start a list with the '
        "system's, and append two for each example.",
        "The examples and the real question have one layout, so write a small function that makes "
        "a user's message from a passage and a question.",
    ],
)
def _prompt(answer: Answer, rng: np.random.Generator) -> None:
    shown = [("Ann has a cat.", "Who has a cat?", "Ann"), ("It is May.", "Which month?", "May")]
    for question, passage, system, examples in [
        ("When does it leave?", "The train leaves at six.", "Be brief.", shown[:1]),
        ("What is {x}?", "Let {x} be 3.", "Use the passage.", shown),
        ("Why?", "Because.", "Answer.", []),
        ("When does it leave?", None, "Be brief.", shown),
        ("Why?", "Because.", "Answer.", [*shown, ("Bo is six.", "How old is Bo?", "six")]),
    ]:
        got = answer(question, passage, system, examples)
        turns = [*examples, (passage, question)]
        right = _chat(system, turns)
        if not isinstance(got, list | tuple) or not all(isinstance(each, dict) for each in got):
            raise Wrong("Return a list of messages, each of them a dict.", show({"yours": got}))
        expect(
            got,
            right,
            given={"question": question, "passage": passage, "examples": examples},
            mistakes={
                "The system message is missing. It comes first.": right[1:],
                "The examples are missing.": [right[0], right[-1]],
                "The real question is missing. It is the last message.": right[:-1],
                "Each example needs its answer, in a message of the assistant.": (
                    _chat(system, [turn[:2] for turn in turns])
                ),
                "The examples' answers need the role `assistant`.": [
                    right[0],
                    *({**message, "role": "user"} for message in right[1:]),
                ],
                "The last message has an example's passage and question. Did your loop's "
                "variables replace the arguments?": _chat(system, [*examples, turns[-2:][0][:2]]),
                "Put an empty line, `\\n\\n`, between the passage and the question.": (
                    _chat(system, turns, "Passage: {}\nQuestion: {}")
                ),
                "The passage comes first, and then the question.": (
                    _chat(system, turns, "Question: {1}\n\nPassage: {0}")
                ),
                "The model would read the word None. With no passage, give only the question.": (
                    _chat(system, [*examples, (str(passage), question)])
                ),
            },
            otherwise=_first_difference(got, right),
        )


def _first_difference(got: Any, right: list[dict[str, str]]) -> str:
    pairs = enumerate(zip(got, right, strict=False), start=1)
    differences = (
        f"Message {n} should be {b}, but is {a!r:.200}." for n, (a, b) in pairs if a != b
    )
    return next(differences, "The number of messages is wrong.")


@exercise(
    "19-answer-f1",
    "Score an answer",
    "medium",
    minutes=7,
    hints=[
        "`Counter(first) & Counter(second)` keeps each word with the smaller of its two counts. "
        "Its `.total()` is the number of shared words.",
        "Return 0 at once if that is 0. Otherwise divide it by the answer's number of words for "
        "the precision, and by the gold answer's for the recall.",
    ],
)
def _answer_f1(answer: Answer, rng: np.random.Generator) -> None:
    # An answer, the gold one, their numbers of words, and how many they share.
    for said, gold, ours, theirs, shared in [
        ("it was built in 1871", "in 1871 exactly", 5, 3, 2),
        ("The Grey Heron.", "grey heron", 2, 2, 2),
        ("six six six days", "six days", 4, 2, 2),
        ("new york new york", "new york or new jersey", 4, 5, 3),
        ("puffins", "red flag", 1, 2, 0),
        ("", "red flag", 0, 2, 0),
        ("york", "york york york", 1, 3, 1),
        ("grey heron", "The Grey Heron.", 2, 2, 2),
        ("the", "a", 0, 0, 0),
    ]:
        first, second = said.split(), gold.split()
        both = max(ours + theirs, 1)
        precision, recall = shared / max(ours, 1), shared / max(theirs, 1)
        try:
            got = answer(said, gold)
        except ZeroDivisionError:
            message = "You divided by 0. If the two share no word, return 0 at once."
            raise Wrong(message, show({"answer": said, "gold": gold})) from None
        mistakes = {
            "That is the recall alone, so a long answer would lose nothing.": recall,
            "That is the precision alone.": precision,
            "That is the plain mean of precision and recall. F1 is 2PR / (P + R).": (
                (precision + recall) / 2
            ),
            "The factor 2 is missing.": shared / both,
            "A word was shared more often than the gold answer has it.": (
                2 * sum(word in second for word in first) / both
            ),
            "A word was shared more often than the answer has it.": (
                2 * sum(word in first for word in second) / both
            ),
            "A word that both have twice is shared twice. Sets lose that: use `Counter`.": (
                2 * len({*first} & {*second}) / both
            ),
            "Sets drop the repeated words, which count too. Use `Counter`.": (
                2 * len({*first} & {*second}) / (len({*first}) + len({*second}))
            ),
        }
        if said != said.lower():
            mistakes = {"Capitals, punctuation and `the` must not matter: use `answer_words`.": 0}
        if gold != gold.lower():
            mistakes = {"The gold answer must go through `answer_words` too.": got}
        expect(got, 2 * shared / both, given={"answer": said, "gold": gold}, mistakes=mistakes)
