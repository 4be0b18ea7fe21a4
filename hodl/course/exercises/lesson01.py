"""Checks for lesson 01: the task."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, groupby

import numpy as np

from hodl.course.exercises.compare import expect
from hodl.course.exercises.registry import Answer, exercise
from hodl.slots import spans

Span = tuple[str, int, int]
Rows = list[list[str]]

_NAMES = ["from", "to", "day", "depart_time.time"]


def _spans(tags: Iterable[str], *, strict: bool = False) -> list[Span]:
    return [(name, start, end) for name, start, end in spans(tags, strict=strict)]


def _random_tags(rng: np.random.Generator, length: int) -> list[str]:
    """Return tags in any order, as a poor tagger might write them."""
    names = rng.choice(_NAMES, 2, replace=False)
    choices = ["O", "O"] + [f"{prefix}-{name}" for prefix in "BI" for name in names]
    return [str(tag) for tag in rng.choice(choices, length)]


def _tags(length: int, slot_spans: Iterable[Span], first: str = "B", rest: str = "I") -> list[str]:
    tags = ["O"] * length
    for name, start, end in slot_spans:
        for position in range(start, min(end, length)):
            tags[position] = f"{first if position == start else rest}-{name}"
    return tags


@exercise(
    "01-write-tags",
    "From spans to tags",
    "easy",
    minutes=4,
    hints=[
        'Start with `["O"] * length`, and overwrite the positions that are in a span.',
        'For each span, loop over `range(start, end)`. The position `start` gets `"B-" + name`, '
        'and the others get `"I-" + name`.',
    ],
)
def _write_tags(answer: Answer, rng: np.random.Generator) -> None:
    cases = [(7, [("to", 1, 4), ("day", 5, 6)]), (4, [("to", 0, 1), ("to", 1, 3)]), (3, [])]
    cases += [(length, _spans(_random_tags(rng, length))) for length in (6, 9)]
    for length, slot_spans in cases:
        right = _tags(length, slot_spans)
        expect(
            answer(length, slot_spans),
            right,
            given={"length": length, "slot_spans": slot_spans},
            mistakes={
                "Every word of a span got B-. Only the first does; the rest get I-.": (
                    _tags(length, slot_spans, rest="B")
                ),
                "Every word of a span got I-. The first one gets B-.": (
                    _tags(length, slot_spans, first="I")
                ),
                "Your spans run one word too far. As in a slice, `end` is not included.": (
                    _tags(length, [(name, start, end + 1) for name, start, end in slot_spans])
                ),
                "You tagged only the first word of each span. The rest get I-.": (
                    _tags(length, [(name, start, start + 1) for name, start, _ in slot_spans])
                ),
                "Only the first span was tagged. Is your `return` inside the loop?": (
                    _tags(length, slot_spans[:1])
                ),
                "The outside tag is the letter O, not the digit 0.": [
                    "0" if tag == "O" else tag for tag in right
                ],
                "The slot's name is missing: a tag is B- or I-, and then the name.": [
                    tag[0] for tag in right
                ],
            },
        )


@exercise(
    "01-accuracy",
    "Accuracy without the padding",
    "easy",
    minutes=5,
    hints=[
        "Use two loops with `zip`: one over the sentences, and one over the tags of a sentence.",
        'Skip a position if its gold tag is `""`. For the others, count how many there are and how '
        "many match. Divide once, after both loops.",
    ],
)
def _accuracy(answer: Answer, rng: np.random.Generator) -> None:
    cases = [
        (
            [["O", "B-to", "I-to", "O", "B-day", "I-day"], ["O", "B-to", "O", "", "", ""]],
            [["O", "B-to", "", "O", "B-day", "I-day"], ["O", "B-from", "O", "O", "O", ""]],
        )
    ]
    for lengths in [(3, 8, 5), (8, 2, 4, 6)]:
        gold = [["B-to", *_random_tags(rng, size - 1)] + [""] * (8 - size) for size in lengths]
        cases.append((gold, [[tag if rng.random() < 0.6 else "O" for tag in row] for row in gold]))
    for gold, predicted in cases:
        truth, guess = np.array(gold), np.array(predicted)
        hits, real = truth == guess, truth != ""
        expect(
            answer(gold, predicted),
            hits[real].mean(),
            given={"gold": gold, "predicted": predicted},
            mistakes={
                "You counted the padding too.": hits.mean(),
                "You left out the positions *predicted* as padding. The gold tag decides.": (
                    hits[guess != ""].mean()
                ),
                "A word predicted as padding was skipped. It counts, as a mistake.": (
                    hits[real & (guess != "")].mean()
                ),
                "You left out the O words as well. They are real words, and count.": (
                    hits[real & (truth != "O")].mean()
                ),
                "The padding is out of your hits, but still in the total that you divide by.": (
                    hits[real].sum() / hits.size
                ),
                "The padding is out of your total, but still among your hits.": (
                    hits.sum() / real.sum()
                ),
                "You averaged the sentences' accuracies. Count over all the words together.": (
                    ((hits & real).sum(axis=1) / real.sum(axis=1)).mean()
                ),
                "That is a percentage. Return a share from 0 to 1.": 100 * hits[real].mean(),
            },
        )


def _runs(tags: Sequence[str]) -> list[Span]:
    """Group neighbours of one name, whether they say B or I."""
    runs = [(name, list(run)) for name, run in groupby(range(len(tags)), lambda i: tags[i][2:])]
    return [(name, run[0], run[-1] + 1) for name, run in runs if name]


def _joined(tags: Sequence[str], joins: Callable[[Span, int], bool]) -> list[Span]:
    """Group tags, with `joins(last span, position)` deciding whether an I- continues it."""
    found: list[Span] = []
    for position, tag in enumerate(tags):
        if tag[0] == "I" and found and joins(found[-1], position):
            found[-1] = (*found[-1][:2], position + 1)
        elif tag != "O":
            found.append((tag[2:], position, position + 1))
    return found


def _grouping_mistakes(tags: Sequence[str]) -> dict[str, list[Span]]:
    right = _spans(tags)
    any_name = _joined(tags, lambda last, position: last[2] == position)
    return {
        "Your `end` is the span's last word. As in a slice, it should be one past it.": [
            (name, start, end - 1) for name, start, end in right
        ],
        "Your names still start with B- or I-. The name is `tag[2:]`.": [
            (tags[start], start, end) for _, start, end in right
        ],
        "Each word became a span of its own. An I- of the same name extends the last span.": (
            _joined(tags, lambda last, position: False)
        ),
        "A span that runs to the last word is lost. Add it when the loop ends.": [
            span for span in right if span[2] < len(tags)
        ],
        "Two spans side by side became one. A B- always begins a new span.": _runs(tags),
        "You dropped an I- that continues nothing. It begins a new span.": (
            _spans(tags, strict=True)
        ),
        "An I- joined a span of another name. It begins a new span.": any_name,
        "An I- joined a span of another name, and renamed it. It begins a new span.": [
            (tags[end - 1][2:], start, end) for _, start, end in any_name
        ],
        "An I- joined a span across an O. An O ends the span before it.": (
            _joined(tags, lambda last, position: last[0] == tags[position][2:])
        ),
    }


@exercise(
    "01-group-spans",
    "From tags to spans",
    "medium",
    minutes=8,
    hints=[
        "Walk along the tags with `enumerate`, and remember the slot name of the word before: "
        "`tag[2:]`, or `None` for an O.",
        "If the tag starts with I- and its name is the one you remember, move the last span's end "
        "on. Otherwise, unless the tag is O, append `(name, position, position + 1)`.",
        "A tuple cannot change, so replace it: `found[-1] = (name, found[-1][1], position + 1)`.",
    ],
)
def _group_spans(answer: Answer, rng: np.random.Generator) -> None:
    # One rule at a time, so that the first case to fail shows one mistake.
    cases = [
        "O B-from I-from I-from O B-day O",
        "B-day O B-to I-to",
        "B-to B-to I-to O",
        "B-day O I-to O",
        "I-to I-to O",
        "B-from I-to O",
        "B-to O I-to O",
        "O O",
    ]
    for tags in [case.split() for case in cases] + [_random_tags(rng, 9) for _ in range(8)]:
        expect(answer(tags), _spans(tags), given={"tags": tags}, mistakes=_grouping_mistakes(tags))


def _f1(gold: Iterable[Iterable[Hashable]], predicted: Iterable[Iterable[Hashable]]) -> float:
    pairs = [(set(truth), set(guess)) for truth, guess in zip(gold, predicted, strict=True)]
    right = sum(len(truth & guess) for truth, guess in pairs)
    return 2 * right / sum(len(truth) + len(guess) for truth, guess in pairs) if right else 0.0


def _f1_mistakes(gold: list[list[Span]], predicted: list[list[Span]]) -> dict[str, float]:
    def f1_of(part: slice) -> float:
        return _f1(*([[span[part] for span in row] for row in side] for side in (gold, predicted)))

    pairs = list(zip(gold, predicted, strict=True))
    right = sum(len(set(truth) & set(guess)) for truth, guess in pairs)
    precision = right / max(1, sum(map(len, predicted)))
    recall = right / max(1, sum(map(len, gold)))
    f1 = _f1(gold, predicted)
    return {
        "That is the precision. F1 takes the recall into account too.": precision,
        "That is the recall. F1 takes the precision into account too.": recall,
        "That is the plain average of precision and recall. F1 is their harmonic mean.": (
            (precision + recall) / 2
        ),
        "That is half of F1: the factor 2 is missing.": f1 / 2,
        "That is out of 100. Return a share from 0 to 1.": 100 * f1,
        "You averaged the sentences' F1s. Add up the counts, and divide once at the end.": (
            sum(_f1([truth], [guess]) for truth, guess in pairs) / len(pairs)
        ),
        "You pooled the spans of all the sentences. Match them one sentence at a time.": (
            _f1([chain(*gold)], [chain(*predicted)])
        ),
        "A span with the wrong name counted as right. The name must match too.": f1_of(slice(1, 3)),
        "A span with the wrong end counted as right. The end must match too.": f1_of(slice(0, 2)),
    }


@exercise(
    "01-span-f1",
    "Span F1",
    "medium",
    minutes=7,
    hints=[
        "Keep three running counts: the right spans, the gold spans and the predicted spans.",
        "In one sentence, `len(set(gold_spans) & set(predicted_spans))` spans are right.",
        "After the loop, return 0 if none was right, and `2 * right / (predicted + gold)` if any.",
    ],
)
def _span_f1(answer: Answer, rng: np.random.Generator) -> None:
    cases: list[tuple[list[list[Span]], list[list[Span]]]] = [
        (
            [
                [("from", 1, 2), ("to", 3, 5), ("day", 6, 7), ("time", 8, 9)],
                [("to", 1, 2), ("from", 3, 4), ("day", 5, 6)],
                [("day", 0, 1), ("to", 2, 3)],
            ],
            [
                [("to", 1, 2), ("to", 3, 4), ("day", 6, 7)],
                [("from", 1, 2), ("from", 3, 4), ("day", 5, 6)],
                [("day", 0, 1)],
            ],
        )
    ]
    for count in (2, 4):
        rows = [_random_tags(rng, 7) for _ in range(count)]
        guesses = [[tag if rng.random() < 0.7 else "O" for tag in row] for row in rows]
        cases.append(([*map(_spans, rows), []], [*map(_spans, guesses), [("to", 0, 1)]]))
    cases += [([[("to", 1, 2)]], [[("from", 1, 2)]]), ([[("to", 1, 2)]], [[]]), ([[]], [[]])]
    for gold, predicted in cases:
        expect(
            answer(gold, predicted),
            _f1(gold, predicted),
            given={"gold": gold, "predicted": predicted},
            mistakes=_f1_mistakes(gold, predicted),
        )


def _by_pairs(sentences: Rows, tags: Rows, new_sentences: Rows, mistake: str = "") -> Rows:
    """Tag by pairs, then by words, then with O; or make the named `mistake`."""

    def keys(words: list[str]) -> list[Sequence[Hashable]]:
        neighbours = {"next word": [*words[1:], ""], "wraps": [words[-1], *words[:-1]]}
        pairs = zip(neighbours.get(mistake, ["", *words[:-1]]), words, strict=True)
        use = {"no pairs": slice(1, 2), "no words": slice(0, 1)}.get(mistake, slice(2))
        return [[pair, pair[1]][use] for pair in pairs]

    seen: dict[Hashable, list[str]] = {}
    for words, row in zip(sentences, tags, strict=True):
        for word_keys, tag in zip(keys(words), row, strict=True):
            for key in word_keys:
                seen.setdefault(key, []).append(tag)

    def choose(word_keys: Sequence[Hashable]) -> str:
        met = next((seen[key] for key in word_keys if key in seen), ["O"])
        return {"first": met[0], "last": met[-1]}.get(mistake, Counter(met).most_common(1)[0][0])

    return [[choose(word_keys) for word_keys in keys(words)] for words in new_sentences]


@exercise(
    "01-one-word-back",
    "A table that looks one word back",
    "hard",
    minutes=12,
    optional=True,
    hints=[
        "Build two tables as the lesson built `tags_of`: one keyed by `(previous, word)`, and one "
        "by `word`.",
        '`zip([""] + words, words)` gives each word with the one before it.',
        "To tag a word, take its pair's counter, or the word's if that is empty. If both are empty "
        'the tag is "O"; otherwise it is `counter.most_common(1)[0][0]`.',
    ],
)
def _one_word_back(answer: Answer, rng: np.random.Generator) -> None:
    diagnoses = {
        "no pairs": "Each word got its own commonest tag: the previous word was not used.",
        "no words": "A known word in a new pair got O. Fall back on the word's own commonest tag.",
        "next word": "You paired each word with the next one. Use the one before it.",
        "wraps": 'The word before the first is "", but `words[-1]` is the last word.',
        "first": "You kept the first tag that you met. Count them, and take the commonest.",
        "last": "You kept the last tag that you met. Count them, and take the commonest.",
    }
    cities = ["boston", "denver", "dallas", "miami", "tampa", "newark"]
    for turn, origin in enumerate(["from", "origin", "start"]):
        one, two, unknown = map(str, rng.choice(cities, 3, replace=False))
        # No pair and no word has a tie for its commonest tag.
        examples = [
            (f"at {one}", "O B-stop"),
            (f"from {one} to {two}", "O B-from O B-to"),
            (f"at {one}", "O B-from"),
            (f"to {one}", "O B-to"),
            (f"at {one}", "O B-from"),
            (f"{two} please", "B-from O"),
            (f"to {two}", "O B-to"),
            (f"at {one}", "O B-city"),
        ]
        examples = [(text, row.replace("from", origin)) for text, row in examples]
        sentences, tags = ([text.split() for text in side] for side in zip(*examples, strict=True))
        texts = [f"{two} to {one}", f"at {one} via {two} please", f"{one} or {unknown}"]
        new = [text.split() for text in texts[turn:] + texts[:turn]]
        expect(
            answer(sentences, tags, new),
            _by_pairs(sentences, tags, new),
            given={"sentences": sentences, "tags": tags, "new_sentences": new},
            mistakes={
                message: _by_pairs(sentences, tags, new, mistake)
                for mistake, message in diagnoses.items()
            },
        )
