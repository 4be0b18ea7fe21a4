"""Checks for lesson 09: a better tagger."""

from itertools import pairwise, product

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, same, show
from hodl.course.exercises.reference import small_numbers
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "09-packed-mask",
    "Keep packed sentences apart",
    "easy",
    minutes=5,
    hints=[
        "Entry `[row, query, key]` is True when `sentence_ids[row, query]` equals "
        "`sentence_ids[row, key]`, and that id is not 0.",
        "`sentence_ids[:, :, None]` is `(rows, length, 1)` and `sentence_ids[:, None, :]` is "
        "`(rows, 1, length)`. Compare them with `==`, and join conditions with `&`.",
    ],
)
def _packed_mask(answer: Answer, rng: np.random.Generator) -> None:
    for rows in ([[1, 1, 2, 0]], [[1, 2, 2], [3, 3, 0]], [[4, 4, 7, 9, 9, 0, 0]]):
        ids = np.array(rows)
        queries, keys = np.broadcast_arrays(ids[:, :, None], ids[:, None, :])
        right = (queries == keys) & (keys > 0)
        expect(
            answer(ids),
            right,
            given={"sentence_ids": ids},
            mistakes={
                "Sentences are kept apart, but padding attends to padding. Leave out id 0.": (
                    queries == keys
                ),
                "That hides the padding, but lets one sentence attend to another.": (
                    (queries > 0) & (keys > 0)
                ),
                "Your mask allows the other sentences. True means 'may attend'.": (
                    (queries != keys) & (keys > 0)
                ),
                "Your mask is the wrong way round. True means 'may attend'.": ~right,
            },
        )


@exercise(
    "09-relative-attention",
    "Attention with a bias for each offset",
    "medium",
    minutes=12,
    slow=True,
    hints=[
        "With `places = ops.arange(ops.shape(keys)[2])`, the offsets are `places[None, :] - "
        "places[:, None]`: the key's position minus the query's.",
        "The bias's column for each pair is `ops.clip(offsets, -self.max_distance, "
        "self.max_distance) + self.max_distance`. `ops.take(self.offset_bias, columns, axis=1)` is "
        "then `(heads, queries, keys)`, which broadcasts over the batch.",
        "The rest is the body of your `attention`. Add the bias after dividing by the square root, "
        "and before the mask.",
    ],
)
def _relative_attention(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.relative import check_relative

    check_relative(answer, rng)


@exercise(
    "09-swap-values",
    "Swap the values of a question",
    "medium",
    minutes=10,
    optional=True,
    hints=[
        "Build two new lists from left to right. For each slot of `spans(tags)`, first copy what "
        "stands between the last slot's end and this slot's start.",
        "The slot's words are `new_values.get(name, words[start:end])`. They get one B tag, and "
        "then an I tag for each further word.",
        "After the loop, copy what stands after the last slot.",
    ],
)
def _swap_values(answer: Answer, rng: np.random.Generator) -> None:
    # Each question is a list of (slot name or "", its words).
    for parts, new in [
        ([("", "to"), ("to", "boston")], {"to": "salt lake city"}),
        ([("from", "new york"), ("", "to"), ("to", "rome")], {"from": "oslo", "to": "san jose"}),
        ([("", "to"), ("to", "rome"), ("day", "next monday"), ("", "please")], {"to": "la paz"}),
        ([("day", "monday"), ("day", "friday")], {"day": "next week", "to": "oslo"}),
        ([("", "hello there")], {"to": "oslo"}),
    ]:
        words, tags = _written(parts)
        swapped = [(name, new.get(name, text)) for name, text in parts]
        new_words, new_tags = _written(swapped)
        new_values = {name: text.split() for name, text in new.items()}
        expect(
            answer(words, tags, new_values),
            (new_words, new_tags),
            given={"words": words, "tags": tags, "new_values": new_values},
            mistakes={
                "You kept the old tags, but a new value may have another length.": (
                    (new_words, tags)
                ),
                "Every new word has a B tag, so each is a slot of its own. Only the first begins "
                "the slot.": (new_words, [tag.replace("I-", "B-") for tag in new_tags]),
                "The words after the last slot are missing.": (
                    _written(swapped if swapped[-1][0] else swapped[:-1])
                ),
                "A slot that is not in `new_values` must keep its words.": (
                    _written([part for part in swapped if part[0] in ("", *new)])
                ),
            },
            otherwise="The lists are not the expected ones. Swap every slot of a name, and not "
            "only the first. A swap moves the later slots, so read from the old lists, and write "
            "into new ones.",
        )


def _written(parts: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Return the words and the BIO tags of a question's parts."""
    words = [word for _, text in parts for word in text.split()]
    tags = [
        f"{'I' if place else 'B'}-{name}" if name else "O"
        for name, text in parts
        for place in range(len(text.split()))
    ]
    return words, tags


@exercise(
    "09-transitions",
    "The rule of BIO, as a matrix",
    "easy",
    minutes=5,
    hints=[
        "Start from zeros, and loop over every pair of tags. O and every B tag may follow "
        "anything. Only an I tag has a condition.",
        "`tag[2:]` is the slot's name. Write `-np.inf` where an I tag's name differs from the "
        "previous tag's.",
    ],
)
def _transitions(answer: Answer, rng: np.random.Generator) -> None:
    for line in ["O B-city I-city", "O I-day B-city I-city B-day", "O B-to.city I-city B-day"]:
        tags = line.split()
        previous, tag = np.meshgrid(tags, tags, indexing="ij")
        names = np.array([each[2:] for each in tags])
        is_free, same_name = ~np.char.startswith(tag, "I-"), names[:, None] == names
        allowed = {
            "Your matrix is transposed. A row is the previous tag.": (is_free | same_name).T,
            "A slot may have three words or more, so I-city may follow I-city.": (
                is_free | (same_name & (previous != tag))
            ),
            "An I tag continues only a slot of the same name.": is_free | (previous != "O"),
            "Compare the whole names: to.city is not city.": (
                is_free | np.char.endswith(previous, names)
            ),
            "O and every B tag may follow anything.": same_name,
        }
        mistakes = {message: np.where(mask, 0, -np.inf) for message, mask in allowed.items()}
        mistakes["Return scores, not booleans: 0 if allowed, and `-np.inf` if not."] = (
            is_free | same_name
        )
        right = np.where(is_free | same_name, 0, -np.inf)
        got = answer(tags)
        if np.shape(got) == right.shape and not any(
            same(got, m) for m in [right, *mistakes.values()]
        ):
            raise Wrong(
                "An entry is wrong. It must be `-np.inf` where an I tag follows a tag of another "
                "name, or O, and 0 everywhere else.",
                show({"tag_names": tags, "expected": right, "yours": got}),
            )
        expect(got, right, given={"tag_names": tags}, mistakes=mistakes)


def _lattice(rng: np.random.Generator, length: int, tags: int) -> tuple[np.ndarray, np.ndarray]:
    """Return scores `(length, tags)` without ties, and transitions with one forbidden pair."""
    transitions = rng.normal(size=(tags, tags)).round(3)
    transitions[0, -1] = -np.inf
    return rng.normal(size=(length, tags)).round(3), transitions


def _forward(first: np.ndarray, scores: np.ndarray, transitions: np.ndarray) -> list[np.ndarray]:
    """Return, for each word, the best total that ends in each tag."""
    best = [first]
    for word_scores in scores[1:]:
        best.append((best[-1][:, None] + transitions).max(axis=0) + word_scores)
    return best


def _path(first: np.ndarray, scores: np.ndarray, transitions: np.ndarray) -> list[int]:
    *earlier, last = _forward(first, scores, transitions)
    path = [int(last.argmax())]
    for totals in reversed(earlier):
        path.insert(0, int((totals + transitions[:, path[0]]).argmax()))
    return path


@exercise(
    "09-viterbi-path",
    "The Viterbi algorithm",
    "hard",
    minutes=18,
    hints=[
        "Keep one array, `best`, with an entry for each tag. For the first word it is "
        "`transitions[0] + scores[0]`.",
        "For each later word, `totals = best[:, None] + transitions` is `(previous tag, next "
        "tag)`. Append `totals.argmax(axis=0)` to a list of backpointers. The new `best` is "
        "`totals.max(axis=0)` plus the word's scores.",
        "The last word's tag is `best.argmax()`. Go through the backpointers from the last to the "
        "first: each, indexed by the tag that you have just found, gives the tag before it.",
        "You have found the tags from the last word to the first, so reverse the list.",
    ],
)
def _viterbi_path(answer: Answer, rng: np.random.Generator) -> None:
    # A short path can fit several mistakes by chance, so the diagnosis comes from a longer one.
    for length, tags in [(8, 3), (12, 4), (12, 3), *[(4, 4)] * 8, (2, 3), (1, 3), (1, 5), (40, 5)]:
        scores, transitions = _lattice(rng, length, tags)
        first = transitions[0] + scores[0]
        right, greedy = _path(first, scores, transitions), [0]
        for word_scores in scores:
            greedy.append(int((transitions[greedy[-1]] + word_scores).argmax()))
        best = _forward(first, scores, transitions)
        forwards = [int(best[-1].argmax())]
        for totals in best[:-1]:
            forwards.append(int((totals + transitions[:, forwards[-1]]).argmax()))
        expect(
            answer(scores, transitions),
            right,
            given={"scores": scores, "transitions": transitions},
            mistakes={
                "Your path runs from the last word to the first. Reverse it.": right[::-1],
                "That is the best total. Return the tag ids that give it.": best[-1].max(),
                "The first word has a transition too: it follows tag 0.": (
                    _path(scores[0], scores, transitions)
                ),
                "Each word took its best tag, and the transitions were left out.": (
                    scores.argmax(axis=1)
                ),
                "You settled each word's tag before seeing the next word. Keep the best total for "
                "every tag, and choose only at the end.": greedy[1:],
                "You took the best entry of each column of the trellis. Those need not lie on one "
                "path: follow the backpointers.": np.argmax(best, axis=1),
                "You read the backpointers from the first word on. Start from the last.": (
                    forwards[::-1]
                ),
                "You read the transitions backwards. A row is the previous tag.": (
                    _path(first, scores, transitions.T)
                ),
            },
            otherwise="That is not the best path. In `best[:, None] + transitions`, a row is the "
            "previous tag, so the maximum and the backpointer both run over axis 0. The way back "
            "starts from the last `best`, and not from the last word's own scores.",
        )


@exercise(
    "09-crf-loss",
    "The loss of a CRF",
    "hard",
    minutes=15,
    optional=True,
    hints=[
        "The gold total adds, for each word, its score for its gold tag and the transition into "
        "that tag. The first word follows tag 0.",
        "For ln Z, copy the forward pass of your `viterbi`, without the backpointers. Put "
        "`np.logaddexp.reduce(totals, axis=0)` in place of the maximum.",
        "After the last word, `np.logaddexp.reduce` once more gives ln Z. Subtract the gold total.",
    ],
)
def _crf_loss(answer: Answer, rng: np.random.Generator) -> None:
    def log_sum(first: np.ndarray, scores: np.ndarray, transitions: np.ndarray) -> float:
        for word_scores in scores[1:]:
            first = np.logaddexp.reduce(first[:, None] + transitions, axis=0) + word_scores
        return float(np.logaddexp.reduce(first))

    for length, tags, scale in [(3, 3, 1), (5, 4, 1), (1, 3, 1), (40, 4, 50)]:
        scores, transitions = _lattice(rng, length, tags)
        scores, gold = scale * scores, rng.integers(tags - 1, size=length).tolist()
        first, own = transitions[0] + scores[0], scores[np.arange(length), gold].sum()
        total = own + sum(transitions[pair] for pair in pairwise([0, *gold]))
        log_z = log_sum(first, scores, transitions)
        got = answer(scores, transitions, gold)
        if scale > 1 and isinstance(got, float | np.floating) and not np.isfinite(got):
            raise Wrong("With large scores, `np.exp` overflows. Use `np.logaddexp.reduce`.")
        expect(
            got,
            log_z - total,
            given={"scores": scores, "transitions": transitions, "gold": gold},
            mistakes={
                "The sign is wrong. The loss is ln Z minus the gold total.": total - log_z,
                "That is ln Z. Subtract the gold sequence's total.": log_z,
                "The gold total needs its transitions too.": log_z - own,
                "In the gold total, the first word follows tag 0. Add that transition.": (
                    log_z - total + transitions[0, gold[0]]
                ),
                "In Z, the first word follows tag 0. Add `transitions[0]`.": (
                    log_sum(scores[0], scores, transitions) - total
                ),
                "That uses only the best sequence. Z adds up all of them.": (
                    _forward(first, scores, transitions)[-1].max() - total
                ),
            },
        )


@exercise(
    "09-swap",
    "Swap a slot's value",
    "medium",
    minutes=7,
    retired=True,
    hints=[
        "Both lists have three parts: what stands before `start`, the new value, and what stands "
        "from `end` on.",
        "The slot's name is `tags[start][2:]`. The value gets one B tag, then an I tag for each of "
        "its other `len(value) - 1` words.",
    ],
)
def _swap(answer: Answer, rng: np.random.Generator) -> None:
    for sentence, labels, start, end, new in [
        ("to boston today", "O B-to B-day", 1, 2, "salt lake city"),
        ("from new york to rome", "O B-from I-from O B-to", 1, 3, "oslo"),
        ("play blue moon", "O B-song I-song", 1, 3, "let it be"),
        ("rome by noon", "B-to O B-time", 0, 1, "new york"),
    ]:
        words, tags, value = sentence.split(), labels.split(), new.split()
        begin, inside = tags[start], "I" + tags[start][1:]
        swapped = words[:start] + value + words[end:]
        before, after = tags[:start], tags[end:]
        expect(
            answer(words, tags, start, end, value),
            (swapped, [*before, begin, *[inside] * (len(value) - 1), *after]),
            given={"words": words, "tags": tags, "start": start, "end": end, "value": value},
            mistakes={
                "You kept the old tags, but the new value has another length.": (swapped, tags),
                "Every new word has a B tag, so each is a slot of its own. Only the first begins "
                "the slot.": (swapped, before + [begin] * len(value) + after),
                "There is one tag too many: the first word already has its B tag.": (
                    (swapped, [*before, begin, *[inside] * len(value), *after])
                ),
            },
        )


@exercise(
    "09-may-follow",
    "Which tag may follow which",
    "easy",
    minutes=4,
    retired=True,
    hints=[
        "O and every B tag may follow anything. Only an I tag has a condition.",
        "`tag[2:]` is the slot's name. An I tag needs the previous tag to have the same name.",
    ],
)
def _may_follow(answer: Answer, rng: np.random.Generator) -> None:
    tags = ["O", "B-city", "I-city", "B-day", "I-day", "B-to.city"]
    diagnoses = {
        ("O", "I-city"): "An I tag cannot follow O: there is no slot to continue.",
        ("I-city", "I-city"): "A slot may have three words or more, so I-city may follow I-city.",
        ("B-city", "I-day"): "An I tag continues only a slot of the same name.",
        ("O", "B-city"): "A B tag may follow anything.",
        ("B-city", "B-city"): "A B tag may follow anything: two slots can stand side by side.",
        ("B-to.city", "I-city"): "Compare the whole names: to.city is not city.",
    }
    for previous, tag in product(tags, tags):
        right = tag[0] != "I" or previous in (f"B{tag[1:]}", tag)
        diagnosis = diagnoses.get((previous, tag))
        expect(
            answer(previous, tag),
            right,
            given={"previous": previous, "tag": tag},
            mistakes={diagnosis: not right} if diagnosis else None,
        )


@exercise(
    "09-viterbi",
    "The best valid total",
    "hard",
    minutes=12,
    retired=True,
    hints=[
        "Keep one array, `best`, with an entry for each tag: the total of the best sequence so far "
        "that ends in it. For the first word it is `transitions[0] + scores[0]`.",
        "`best[:, None] + transitions` is `(previous tag, next tag)`. Take its maximum over the "
        "previous tag, then add the next word's scores.",
        "After the last word, the answer is `best.max()`.",
    ],
)
def _viterbi(answer: Answer, rng: np.random.Generator) -> None:
    def walk(
        best: np.ndarray, scores: np.ndarray, transitions: np.ndarray, new: int = 1, over: int = 0
    ) -> float:
        for word_scores in scores[1:]:
            best = (np.expand_dims(best, new) + transitions).max(axis=over) + word_scores
        return float(best.max())

    for length in [3, 2, 4, 1, 5, 5, 6, 6, 40]:
        scores, transitions = small_numbers(rng, length, 3), small_numbers(rng, 3, 3)
        scores -= 3 * (length == 4)  # The best total can be below 0.
        transitions[0, 2] = -np.inf
        first, allowed = transitions[0] + scores[0], np.where(transitions > -np.inf, 0, -np.inf)
        tag, greedy = 0, 0.0
        for word_scores in scores:
            totals = transitions[tag] + word_scores
            tag, greedy = int(totals.argmax()), greedy + totals.max()
        expect(
            answer(scores, transitions),
            walk(first, scores, transitions),
            given={"scores": scores, "transitions": transitions},
            mistakes={
                "Each word took its best tag, and the transitions were left out.": (
                    scores.max(axis=1).sum()
                ),
                "The first word has a transition too: it follows tag 0.": (
                    walk(scores[0], scores, transitions)
                ),
                "You read the transitions backwards. A row is the previous tag.": (
                    walk(first, scores, transitions.T)
                ),
                "You settled each word's tag before seeing the next word. Keep the best total for "
                "every tag.": greedy,
                "`best` lined up with the next tag. It belongs to the previous one, the rows: "
                "`best[:, None]`.": walk(first, scores, transitions, new=0),
                "Your maximum ran over the next tag. Take it over the previous one: axis 0.": (
                    walk(first, scores, transitions, over=1)
                ),
                "You let the first word follow any tag. It follows tag 0.": (
                    walk(transitions.max(axis=0) + scores[0], scores, transitions)
                ),
                "An allowed transition has a score too. Add it to the total.": (
                    walk(allowed[0] + scores[0], scores, allowed)
                ),
            },
        )
