"""Learn merges without recounting: a merge changes only the pairs on either side of it."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

Pair = tuple[str, str]


class Pairs:
    """The counts of neighbouring pieces in some words, kept up to date through merges.

    `words` gives each word's count, and a word is a sequence of pieces. Overlapping pairs all
    count: "aaaa" holds ("a", "a") three times.
    """

    def __init__(self, words: Mapping[Sequence[str], int]) -> None:
        # All words lie in one row, with "" between them. Each place is linked to its neighbours.
        self._pieces, self._weights = [""], [0]
        for word, count in words.items():
            self._pieces += [*word, ""]
            self._weights += [count] * (len(word) + 1)
        self._before = list(range(-1, len(self._pieces) - 1))
        self._after = list(range(1, len(self._pieces) + 1))

        self.counts: Counter[Pair] = Counter()
        self.changed: set[Pair] = set()
        self._places: defaultdict[Pair, set[int]] = defaultdict(set)
        for place in range(len(self._pieces) - 1):
            self._count(place, +1)

    def merge(self, pair: Pair, merged: str) -> int:
        """Replace `pair` by `merged` from left to right, and return how often it was replaced."""
        replaced = 0
        for place in sorted(self._places[pair]):
            if place not in self._places[pair]:
                continue  # The merge before took its first piece, as in "aaa".
            before, second = self._before[place], self._after[place]
            for old in (before, place, second):
                self._count(old, -1)
            self._pieces[place] = merged
            self._after[place] = self._after[second]
            self._before[self._after[second]] = place
            for new in (before, place):
                self._count(new, +1)
            replaced += self._weights[place]
        return replaced

    def _count(self, place: int, sign: int) -> None:
        pair = self._pieces[place], self._pieces[self._after[place]]
        if pair[0] and pair[1]:
            self.counts[pair] += sign * self._weights[place]
            self.changed.add(pair)
            if sign > 0:
                self._places[pair].add(place)
            else:
                self._places[pair].remove(place)


class Ranking:
    """Finds the pair with the highest score. Of equal pairs, the one that sorts first wins."""

    def __init__(self, pairs: Pairs, score: Callable[[Pair], float]) -> None:
        self._pairs, self._score = pairs, score
        self._heap: list[tuple[float, Pair]] = []

    def best(self) -> Pair | None:
        """Return the best pair, or None if every word is one piece."""
        counts = self._pairs.counts
        for pair in self._pairs.changed:
            if counts[pair]:
                heapq.heappush(self._heap, (-self._score(pair), pair))
        self._pairs.changed.clear()
        while self._heap:
            negative_score, pair = heapq.heappop(self._heap)
            # A heap cannot update an entry, so those that are out of date are dropped here.
            if counts[pair] and -negative_score == self._score(pair):
                return pair
        return None


def learn_merges(words: Mapping[Sequence[str], int], steps: int) -> list[Pair]:
    """Merge the commonest pair `steps` times, or until none is left, and return the merges."""
    pairs = Pairs(words)
    ranking = Ranking(pairs, score=pairs.counts.__getitem__)
    merges: list[Pair] = []
    while len(merges) < steps and (pair := ranking.best()):
        pairs.merge(pair, pair[0] + pair[1])
        merges.append(pair)
    return merges
