"""Checks for lesson 11: tokenizers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.registry import Answer, exercise

Pair = tuple[str, str]


def _merged(
    word: Iterable[str], merges: Iterable[Pair], *, once: bool = False, key: Callable = tuple
) -> list[str]:
    pieces = list(word)
    for pair in merges:
        rest, pieces, done = pieces, [], False
        while rest:
            fits = len(rest) > 1 and key(rest[:2]) == key(pair) and not (once and done)
            pieces.append("".join(rest[: 1 + fits]))
            rest, done = rest[1 + fits :], done or fits
    return pieces


def _longest_first(word: str, pieces: Iterable[str]) -> list[str]:
    if not word:
        return []
    first = max((piece for piece in [word[0], *pieces] if word.startswith(piece)), key=len)
    return [first, *_longest_first(word[len(first) :], pieces)]


@exercise(
    "11-apply-merges",
    "Encode with BPE",
    "medium",
    minutes=8,
    hints=[
        "Start from `list(word)`. The outer loop is over the merges, and the inner one walks along "
        "the pieces.",
        "The list shrinks as you go, so walk with `while place < len(pieces) - 1`. "
        "`pieces[place : place + 2] = [first + second]` replaces two pieces by one.",
    ],
)
def _apply_merges(answer: Answer, rng: np.random.Generator) -> None:
    rail = [("a", "i"), ("r", "ai"), ("rai", "n"), ("t", "rain"), ("rai", "l")]
    cases = [("strain", rail), ("railtrains", rail), ("x", rail), ("rain", [])]
    cases += [("aaaaa", [("a", "a")]), ("abc", [("b", "c"), ("a", "b")])]
    cases += [("abc", [("a", "b"), ("b", "c"), ("a", "bc")]), (" to", [("t", "o"), (" ", "to")])]
    some = [("b", "a"), ("a", "a"), ("ba", "b"), ("aa", "ba")]
    cases += [("".join(rng.choice(["a", "b"], 12)), some) for _ in range(4)]
    for word, merges in cases:
        mirrored = [(second[::-1], first[::-1]) for first, second in merges]
        expect(
            answer(word, merges),
            _merged(word, merges),
            given={"word": word, "merges": merges},
            mistakes={
                "Nothing was merged. Compare each two neighbouring pieces with the pair.": (
                    list(word)
                ),
                "Each merge was applied only once. It may fit in several places.": (
                    _merged(word, merges, once=True)
                ),
                "The merges were applied last to first. Keep their order.": (
                    _merged(word, merges[::-1])
                ),
                "Where pairs overlap, the left one is merged first.": [
                    piece[::-1] for piece in _merged(word[::-1], mirrored)[::-1]
                ],
                "Compare each of the two pieces with its half of the pair. Other pieces may join "
                "into the same text.": _merged(word, merges, key="".join),
                "A space is a character like any other. Yours was lost.": (
                    _merged(word.replace(" ", ""), merges)
                ),
                "You took the longest or the leftmost piece that fits. BPE finishes one merge, "
                "all along the word, before it tries the next.": (
                    _longest_first(word, ["".join(pair) for pair in merges])
                ),
            },
        )


def _trained(word_counts: Mapping[str, int], steps: int, mistake: str = "") -> list[Pair]:
    """Train BPE by encoding every word afresh at each step; or make the named `mistake`."""
    merges: list[Pair] = []
    counts: Counter[Pair] = Counter()
    for _ in range(steps):
        counts = counts if mistake == "old counts" else Counter()
        for word, count in word_counts.items():
            so_far = [] if mistake == "no merging" else merges
            pairs = list(pairwise(_merged(word, so_far, once=mistake == "merged once")))
            for pair in dict.fromkeys(pairs) if mistake == "counted once" else pairs:
                counts[pair] += 1 if mistake == "no counts" else count
        if max(counts.values(), default=0) < 1 + (mistake == "needs two"):
            break
        top = (min if mistake == "rarest" else max)(counts.values())
        tied = [pair for pair in counts if counts[pair] == top]
        slips = {"first met": tied[0], "last sorted": max(tied), "joined": min(tied, key="".join)}
        merges.append(slips.get(mistake, min(tied)))
    return merges


_TRAINING_MISTAKES = {
    "no merging": "The same pair wins every time. Merge it in the words before you count again.",
    "old counts": "The counts of earlier steps are still there. A merged pair no longer counts.",
    "no counts": "Each word counted once. A pair counts as often as its word occurs.",
    "rarest": "You merged the rarest pair. Take the commonest.",
    "joined": "In a tie, compare the pairs themselves, as tuples, and not their joined text.",
    "first met": "In a tie you took the pair that you met first. Take the one that sorts first.",
    "last sorted": "In a tie you took the pair that sorts last. Take the one that sorts first.",
    "counted once": "A pair that occurs twice in a word counts twice.",
    "merged once": "A pair was merged only once in each word. It may fit in several places.",
    "needs two": "You stopped too early. A pair that occurs only once is merged too.",
}


def _expect_merges(answer: Answer, rng: np.random.Generator) -> None:
    cases = [
        ({"step": 2, "stem": 1, "stop": 1, "up": 9}, 1),
        ({"the": 7, "then": 2, "hen": 3, "ten": 1}, 3),
        ({"to": 2, "up": 2, "at": 2}, 3),
        ({"haha": 3, "oh": 4}, 1),
        ({"tomato": 3}, 2),
        ({"aaaaa": 2, "baaab": 1}, 3),
        ({"cab": 2, "a": 5}, 6),
        ({"cab": 2}, 0),
        ({"abac": 2}, 2),
        ({"ab": 1}, 1),
    ]
    for _ in range(4):
        words = ["".join(rng.choice(list(" abc"), rng.integers(2, 9))) for _ in range(6)]
        cases.append(({word: int(rng.integers(1, 6)) for word in words}, 10))
    for word_counts, steps in cases:
        given, right = {"word_counts": word_counts, "steps": steps}, _trained(word_counts, steps)
        try:
            got = answer(word_counts, steps)
        except (ValueError, IndexError):
            if len(right) == steps:
                raise
            raise Wrong("Stop early when no pair is left to merge.", show(given)) from None
        mistakes: dict[str, object] = {
            message: _trained(word_counts, steps, mistake)
            for mistake, message in _TRAINING_MISTAKES.items()
        }
        mistakes["Those are the new pieces. Return each merge as a pair of pieces."] = [
            "".join(pair) for pair in right
        ]
        expect(
            got,
            right,
            given=given,
            mistakes=mistakes,
            otherwise="Those are not the merges. Find the first that differs, and print your "
            "counts and your words at that step.",
        )


@exercise(
    "11-train-bpe",
    "BPE's training loop",
    "medium",
    minutes=15,
    hints=[
        "Keep each word as a list of pieces, with its count: `(list(word), count)`. In each step, "
        "start a new `Counter`, and add `count` for every pair in `pairwise(pieces)`.",
        "If the `Counter` is empty, `break`. Otherwise the winner is "
        "`min(pair_counts, key=lambda pair: (-pair_counts[pair], pair))`: the highest count, "
        "and then the pair that sorts first.",
        "Append the winner to the merges. Then merge it in every word's list, with the inner loop "
        "of your `apply_merges`.",
    ],
)
def _train_bpe(answer: Answer, rng: np.random.Generator) -> None:
    _expect_merges(answer, rng)


def _spell(text: str) -> str:
    return text.encode().decode("latin-1")


def _ids(words: Iterable[str], merges: Sequence[Pair]) -> list[int]:
    vocabulary = [*map(chr, range(256)), *map("".join, merges)]
    return [vocabulary.index(piece) for word in words for piece in _merged(word, merges)]


def _expect_encoded(encode: Answer, words: Sequence[str], merges: Sequence[Pair]) -> None:
    text, spelled = "".join(words), [_spell(word) for word in words]
    given, right = {"merges": merges, "text": text}, _ids(spelled, merges)
    not_bytes = "`encode` worked on characters. Spell each word in bytes first, with `as_bytes`."
    try:
        got = encode(text)
    except (KeyError, ValueError) as error:
        if any(repr(character) in str(error) for character in text if ord(character) > 255):
            raise Wrong(not_bytes, show(given)) from None
        raise
    mistakes = {
        "`encode` returned pieces. Look up each piece's id.": [
            piece for word in spelled for piece in _merged(word, merges)
        ],
        "`encode` returned a list for each word. Return one flat list of ids.": [
            _ids([word], merges) for word in spelled
        ],
        "`encode` returned single bytes. Apply the merges to each word.": list(text.encode()),
        "`encode` lost the spaces. `split_words` keeps each space with the word after it.": (
            _ids(map(_spell, text.split()), merges)
        ),
        "A merge joined two words. Split the text with `split_words` first.": (
            _ids(["".join(spelled)], merges)
        ),
        "The merges' ids are 1 too high. The first merge has the id 256.": [
            id + (id > 255) for id in right
        ],
    }
    if max(map(ord, text), default=0) < 256:
        mistakes[not_bytes] = _ids(words, merges)
    otherwise = "`encode` gave other ids. A byte's id is its value, and merge i has the id 256 + i."
    expect(got, right, given=given, mistakes=mistakes, otherwise=otherwise)


def _expect_decoded(decode: Answer, ids: Sequence[int], merges: Sequence[Pair]) -> None:
    vocabulary = [*map(chr, range(256)), *map("".join, merges)]
    pieces = [vocabulary[id].encode("latin-1") for id in ids]
    given, data = {"merges": merges, "ids": ids}, b"".join(pieces)
    right = data.decode(errors="replace")
    apart = "`decode` read each piece on its own. Join them first: a character may be split."
    broken = 'Bytes that make no character must become "�". Decode with `errors="replace"`.'
    try:
        got = decode(list(ids))
    except UnicodeDecodeError as error:
        raise Wrong(broken if error.object == data else apart, show(given)) from None
    expect(
        got,
        right,
        given=given,
        mistakes={
            "`decode` returned bytes. `.decode()` turns them into text.": data,
            "`decode` left one character for each byte. Undo `as_bytes`.": data.decode("latin-1"),
            apart: "".join(piece.decode(errors="replace") for piece in pieces),
            broken: data.decode(errors="ignore"),
            "`decode` lost the spaces at the ends. They are part of the text.": right.strip(),
        },
        otherwise="`decode` gave another text. Join the pieces with nothing between them.",
    )


@exercise(
    "11-tokenizer",
    "A whole tokenizer",
    "medium",
    minutes=12,
    hints=[
        "In `__init__`, keep the merges, and make a list of the pieces in the order of their ids: "
        "`chr(0)` to `chr(255)`, then `first + second` for each merge. Also make a dict from "
        "piece to id.",
        "In `encode`, loop over `split_words(text)`. `apply_merges(as_bytes(word), self.merges)` "
        "gives a word's pieces. Add their ids to one list.",
        "In `decode`, join the pieces of all the ids into one string. Then call "
        '`.encode("latin-1").decode(errors="replace")` once, on the whole string.',
    ],
)
def _tokenizer(answer: Answer, rng: np.random.Generator) -> None:
    english = [("t", "o"), (" ", "to"), ("to", "p"), ("o", ","), ("s", "top")]
    mixed = [("\xe6", "\x9c"), ("c", "a"), ("\xc3", "\xa9"), ("f", "\xc3\xa9")]
    texts = [["stop"], ["top", " to", " stop"], ["go", ",", " go"], ["café"], ["机器", " to"], []]
    # Both exist at once, so that anything they share by mistake shows.
    for merges, tokenizer in [(merges, answer(merges)) for merges in (english, mixed)]:
        for words in texts:
            _expect_encoded(tokenizer.encode, words, merges)
        for words in texts:
            _expect_decoded(tokenizer.decode, _ids(map(_spell, words), merges), merges)
        _expect_decoded(tokenizer.decode, [97, 230, 156], merges)
        _expect_decoded(tokenizer.decode, list(b" a\n"), merges)


class _Letter(str):
    """Counts how often it is looked up, which measures a trainer's work without a clock."""

    looks = 0

    def __hash__(self) -> int:
        _Letter.looks += 1
        return super().__hash__()


class _Word(str):
    def __iter__(self) -> Iterator[str]:
        return map(_Letter, super().__iter__())


@exercise(
    "11-train-bpe-fast",
    "Train without recounting",
    "hard",
    minutes=25,
    optional=True,
    hints=[
        "Keep three dicts: each word's current pieces, each pair's count, and for each pair the "
        "set of words that hold it. Fill them once, before the loop.",
        "Write a helper `count(word, sign)` that adds `sign` times the word's count to each of its "
        "pairs, and notes the word under the pair. Delete a pair whose count falls to 0.",
        "In each step, loop over a copy of the winner's set of words. For each: `count(word, -1)`, "
        "merge, `count(word, +1)`. A word that no longer holds the pair does no harm.",
    ],
)
def _train_bpe_fast(answer: Answer, rng: np.random.Generator) -> None:
    _expect_merges(answer, rng)
    # The merges all fall in one common word, so the rare words need to be counted only once.
    rare = {_Word("".join(rng.choice(list("01"), 12))): 1 for _ in range(100)}
    common = {"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNO": 10_000}
    work = []
    for steps in (1, 40):
        _Letter.looks = 0
        got = answer({**common, **rare}, steps)
        work.append(_Letter.looks)
        expect(got, _trained(common, steps), given={"steps": steps})
    if work[1] > 4 * work[0]:
        raise Wrong(
            "The merges are right, but every step still goes through all the words. Visit only "
            "the words that hold the winning pair."
        )


def _table(merges: Iterable[tuple[int, int]], order: int = 1) -> list[bytes]:
    pieces = [bytes([byte]) for byte in range(256)]
    for pair in merges:
        pieces.append(b"".join(pieces[index] for index in pair[::order]))
    return pieces


@exercise(
    "11-decode",
    "From ids back to text",
    "easy",
    minutes=6,
    retired=True,
    hints=[
        "Make a list with the bytes of every id. It starts as `[bytes([n]) for n in range(256)]`, "
        "and each merge appends one entry.",
        "Look up each id, join all the bytes, and call `.decode()` once, at the very end.",
    ],
)
def _decode(answer: Answer, rng: np.random.Generator) -> None:
    first = [(97, 105), (114, 256), (257, 110), (230, 156)]
    cases = [[116, 256, 108], [116, 258, 115], [259, 186, 32, 195, 169], []]
    cases.append(rng.choice([32, 116, 256, 257, 258], 6).tolist())
    for ids, merges in [*((ids, first) for ids in cases), ([115, 257], [(111, 112), (116, 256)])]:
        given = {"ids": ids, "merges": merges}
        pieces = [_table(merges)[index] for index in ids]
        apart = "Each token became text on its own. Join the bytes first: a character may be split."
        try:
            got = answer(ids, merges)
        except UnicodeDecodeError as error:
            if error.object not in pieces:
                raise
            raise Wrong(apart, show(given)) from None
        swapped = b"".join(_table(merges, order=-1)[index] for index in ids)
        expect(
            got,
            b"".join(pieces).decode(),
            given=given,
            mistakes={
                "Those are still bytes. `.decode()` turns them into text.": b"".join(pieces),
                "The two halves of each merge are swapped.": swapped.decode(errors="replace"),
                "You read each byte as a character. That is right only for English: use "
                "`.decode()`.": b"".join(pieces).decode("latin-1"),
                apart: "".join(piece.decode(errors="replace") for piece in pieces),
            },
        )


def _all_or_nothing(tokens: Iterable[bytes]) -> list[str]:
    shown, waiting = [], b""
    for token in tokens:
        waiting += token
        text = waiting.decode(errors="ignore")
        shown.append(text if text.encode() == waiting else "")
        waiting = b"" if shown[-1] else waiting
    return shown


@exercise(
    "11-stream",
    "Decode a stream",
    "medium",
    minutes=8,
    retired=True,
    hints=[
        'Keep the bytes that have not been shown in a variable, which starts as `b""`. Add each '
        "token to it, and decode what you can.",
        "`len(complete.encode())` is the number of bytes that the complete characters used. Cut "
        "that many off the front, and keep the rest.",
    ],
)
def _stream(answer: Answer, rng: np.random.Generator) -> None:
    cases = [("a机b", [1, 2, 3, 4]), ("é机器", [2, 4, 6])]
    cases += [
        ("我爱🙂 café!", sorted(rng.choice(range(1, 17), 6, replace=False))) for _ in range(3)
    ]
    for text, places in cases:
        data = text.encode()
        tokens = [data[start:end] for start, end in pairwise([0, *places, len(data)])]
        so_far = [part.decode(errors="ignore") for part in accumulate(tokens)]
        right = [now[len(before) :] for before, now in pairwise(["", *so_far])]
        expect(
            answer(tokens),
            right,
            given={"tokens": tokens},
            mistakes={
                "The bytes of an unfinished character were lost. Keep them for the next token.": [
                    token.decode(errors="ignore") for token in tokens
                ],
                "You show all the text so far. Return only what is new.": so_far,
                'Return one string for each token, and "" where nothing is complete.': [
                    part for part in right if part
                ],
                "You held back complete characters because an unfinished one came after them.": (
                    _all_or_nothing(tokens)
                ),
            },
            otherwise="That is not the expected text. When you cut the waiting bytes, do you count "
            "bytes, and not characters?",
        )


@exercise(
    "11-join-pieces",
    "From pieces to words",
    "easy",
    minutes=4,
    retired=True,
    hints=[
        "Build a list of words. A piece either starts a new word, or is added to the last one.",
        '`piece.startswith("##")` tells you which, and `piece[2:]` is the piece without its mark.',
    ],
)
def _join_pieces(answer: Answer, rng: np.random.Generator) -> None:
    cases: list[list[list[str]]] = [
        [["train", "##s"], ["left"]],
        [["la"], ["gu", "##ard", "##ia"], ["."]],
        [["gate"], ["#"], ["1", "##2"]],
        [],
    ]
    for words in cases:
        pieces = [piece for word in words for piece in word]
        right = ["".join(word).replace("##", "") for word in words]
        expect(
            answer(pieces),
            right,
            given={"pieces": pieces},
            mistakes={
                "The words still have their ## marks.": ["".join(word) for word in words],
                "The pieces that continue a word were dropped.": [word[0] for word in words],
                "The marks are gone, but the pieces are not joined.": [
                    piece.removeprefix("##") for piece in pieces
                ],
                "Return a list of words, not one string.": " ".join(right),
            },
            otherwise="Those are not the words. A word may have many pieces, and a single # is an "
            "ordinary character.",
        )


def _word_pieces(word: str, vocabulary: set[str], mistake: str = "") -> list[str]:
    """Cut a word as WordPiece does; or make the named `mistake`."""
    pieces: list[str] = []
    while word:
        mark = "##" if pieces and mistake != "no marks" else ""
        last = len(word) - (mistake == "one short")
        fits = [word[:end] for end in range(1, last + 1) if mark + word[:end] in vocabulary]
        if not fits:
            return [*pieces, "[UNK]"] if mistake == "partly unknown" else ["[UNK]"]
        piece = fits[0 if mistake == "shortest" else -1]
        pieces.append(mark + piece)
        word = word[len(piece) :]
    return pieces


@exercise(
    "11-longest-first",
    "Encode with WordPiece",
    "medium",
    minutes=10,
    optional=True,
    hints=[
        "Keep `start`, the place where the next piece begins. The mark is `##` if `start` is "
        "above 0, and an empty string if not.",
        "List every `end` for which `mark + word[start:end]` is in the vocabulary. If there is "
        'none, return `["[UNK]"]`. Otherwise take the largest, and go on from there.',
    ],
)
def _wordpiece(answer: Answer, rng: np.random.Generator) -> None:
    plays = {"p", "play", "player", "s", "##l", "##a", "##y", "##lay", "##e", "##er", "##s"}
    plays |= {"##r", "##ing", "##ayed"}
    diagnoses = {
        "shortest": "You took the shortest piece that fits. Take the longest.",
        "no marks": "Every piece but the first is looked up with `##` in front of it.",
        "partly unknown": 'If no piece fits, the whole word is unknown: return only `["[UNK]"]`.',
        "one short": "No piece reached the word's last character. `end` goes up to `len(word)`.",
    }
    words = ["play", "playing", "players", "plays", "splay", "played", "lay", "s"]
    words += ["p" + "".join(rng.choice(["lay", "er", "s"], 3)) for _ in range(3)]
    trains = {"t", "train", "##ing"}
    for word, vocabulary in [*((word, plays) for word in words), ("training", trains)]:
        right = _word_pieces(word, vocabulary)
        mistakes: dict[str, object] = {
            "Keep the `##` on the pieces that you return.": [
                piece.removeprefix("##") for piece in right
            ],
            'Return a list, even for an unknown word: `["[UNK]"]`.': "[UNK]",
        }
        mistakes |= {text: _word_pieces(word, vocabulary, key) for key, text in diagnoses.items()}
        given = {"word": word, "vocabulary": sorted(vocabulary)}
        otherwise = "Take the longest piece that fits, and never go back to try a shorter one."
        expect(answer(word, vocabulary), right, given=given, mistakes=mistakes, otherwise=otherwise)


def _cut(word: str, scores: Mapping[str, float], key: Callable[[list[str]], float]) -> list[str]:
    best: list[list[str]] = [[]]
    for end in range(1, len(word) + 1):
        cuts = ([*best[start], word[start:end]] for start in range(end))
        best.append(max((cut for cut in cuts if cut[-1] in scores), key=key))
    return best[-1]


class _Scores(dict[str, float]):
    """Stops an answer that tries every cut of a long word, which would never finish."""

    looks_left = 200_000

    def __getitem__(self, piece: str) -> float:
        self._look()
        return super().__getitem__(piece)

    def __contains__(self, piece: object) -> bool:
        self._look()
        return super().__contains__(piece)

    def _look(self) -> None:
        self.looks_left -= 1
        if self.looks_left < 0:
            raise Wrong(
                "Right for short words, but you try too many cuts. For each `word[:end]`, keep "
                "only the best."
            )


@exercise(
    "11-best-cut",
    "The likeliest cut",
    "hard",
    minutes=15,
    optional=True,
    hints=[
        "Keep a list `best`, where `best[end]` holds the highest sum for `word[:end]` and the "
        "pieces that give it. It starts as `[(0.0, [])]`.",
        "For each `end`, try every `start` before it. If `word[start:end]` is in `scores`, it "
        "offers the sum of `best[start]` plus that piece's score.",
        "Append the highest offer to `best`. The answer is the pieces of the last entry.",
    ],
)
def _best_cut(answer: Answer, rng: np.random.Generator) -> None:
    letters = dict.fromkeys("trains", -4.0)
    cases = [
        ("trains", letters | {"trai": -3.0, "rain": -1.0, "s": -1.5}),
        ("trains", letters | {"tr": -1.0, "ai": -1.5, "ns": -1.0, "rains": -6.0, "tra": -9.0}),
        ("t", letters),
    ]
    pieces = ["a", "b", "ab", "ba", "aa", "bb", "aab", "bab", "abba"]
    for _ in range(4):
        # Sums of these are exact, so a cut of the same pieces in another order ties exactly.
        scores = dict(zip(pieces, (rng.integers(-48, -8, 9) / 8).tolist(), strict=True))
        cases.append(("".join(rng.choice(["a", "b"], 9)), scores))
    cases.append(("trains" * 3, letters | {"trains" * 3: -3.5, "ai": -20.0}))
    for word, scores in cases:
        _expect_best(answer(word, scores), word, scores)
    word, scores = "ab" * 12, {"a": -2.0, "b": -2.0, "ab": -3.0, "ba": -1.0, "aba": -7.0}
    _expect_best(answer(word, _Scores(scores)), word, scores)


def _expect_best(got: object, word: str, scores: Mapping[str, float]) -> None:
    def total(cut: Sequence[str]) -> float:
        return sum(scores[piece] for piece in cut)

    right = _cut(word, scores, total)
    if isinstance(got, list | tuple) and all(isinstance(p, str) and p in scores for p in got):
        if "".join(got) == word and total(got) == total(right):
            return
        if "".join(got) == word and total(got) == total(_cut(word, scores, lambda c: -total(c))):
            raise Wrong("That is the lowest sum. The best is the highest: the nearest to 0.")
    expect(
        got,
        right,
        given={"word": word, "scores": scores},
        mistakes={
            "The pieces are right, but backwards.": right[::-1],
            "That is the highest sum. Return the pieces that give it.": total(right),
            "You took the longest piece each time, as WordPiece does. Compare the sums.": (
                _longest_first(word, scores)
            ),
            "You chose by the last piece's score alone. Add the best sum before it.": (
                _cut(word, scores, lambda cut: scores[cut[-1]])
            ),
        },
        otherwise="Another cut has a higher sum, or yours does not spell the word.",
    )


@exercise(
    "11-characters-that-fit",
    "What fits in the window",
    "easy",
    minutes=3,
    retired=True,
    hints=[
        "Add up `len(encode(text))` over the texts, and `len(text)` too.",
        "Characters divided by tokens is what one token holds. Multiply by `window`, and round "
        "down.",
    ],
)
def _characters_that_fit(answer: Answer, rng: np.random.Generator) -> None:
    cases = [(["the red block", "机器人"], 100, 2), (["红色方块", "go", "café"], 1024, 3)]
    for texts, window, step in cases:

        def encode(text: str, step: int = step) -> list[int]:
            return list(text.encode()[::step])

        tokens = np.array([len(encode(text)) for text in texts])
        characters = np.array([len(text) for text in texts])
        exact = window * characters.sum() / tokens.sum()
        averaged = "You averaged each text's own rate. Use the totals"
        expect(
            answer(encode, texts, window),
            int(exact),
            given={"texts": texts, "their tokens": tokens, "window": window},
            mistakes={
                "Round down to a whole number of characters.": exact,
                "The rate is upside down: more tokens per character means less room.": (
                    window * tokens.sum() // characters.sum()
                ),
                f"{averaged}.": int(window * (characters / tokens).mean()),
                f"{averaged} instead.": int(window / (tokens / characters).mean()),
                "You counted bytes. `len(text)` counts characters.": (
                    window * len("".join(texts).encode()) // tokens.sum()
                ),
                "You rounded before multiplying by `window`. Round last.": (
                    window * (characters.sum() // tokens.sum())
                ),
            },
        )
