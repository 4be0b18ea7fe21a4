"""SlotTagger: train on labelled sentences, then find the intent and the slots of new ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd

from hodl.errors import HodlError, require_seed, require_whole
from hodl.slots.decoding import may_follow, viterbi
from hodl.slots.examples import read_examples
from hodl.slots.prediction import predict_scores, trace
from hodl.slots.recipe import DEFAULT, THOROUGH, Recipe
from hodl.slots.results import Tagged, tagged_at
from hodl.slots.saving import TaggerModel, load_model, save_model
from hodl.slots.scores import score
from hodl.slots.training import train_networks
from hodl.slots.vocabulary import Vocabulary
from hodl.slots.words import Splitter

SENTENCES_AT_ONCE = 1024


class SlotTagger:
    """Finds a sentence's slots and intent. Make one with `SlotTagger.train` or `.load`."""

    def __init__(self, model: TaggerModel) -> None:
        self.model, self.vocabulary, self.recipe = model, model.vocabulary, model.recipe
        self.splitter = Splitter(self.vocabulary.words)
        learned = np.mean([member.transitions.numpy() for member in model.members], axis=0)
        self.transitions = np.where(may_follow(self.vocabulary.tags), learned, -np.inf)

    @classmethod
    def train(
        cls,
        frame: pd.DataFrame,
        seed: int = 0,
        *,
        thorough: bool = False,
        epochs: int | None = None,
        progress: bool | None = None,
        recipe: Recipe | None = None,
    ) -> "SlotTagger":
        """Train a new tagger.

        Args:
            frame: has the columns `query` and `slot filling`, with one tag for each
                space-separated word, and optionally `intent`.
            seed: the same seed gives the same tagger on one machine.
            thorough: train several networks for longer, and average their scores.
            epochs: passes over the data, in place of a number that suits its size.
            progress: whether to show a progress bar. Left out: in a terminal or a notebook.
            recipe: other settings, in place of the default or the thorough ones.
        """
        examples = read_examples(frame)
        require_seed(seed)
        if epochs is not None:
            require_whole(1, epochs=epochs)
        recipe = recipe or (THOROUGH if thorough else DEFAULT)

        vocabulary = Vocabulary.collect(examples, recipe.spelling)
        networks = train_networks(examples, vocabulary, recipe, int(seed), epochs, progress)
        model = TaggerModel(vocabulary, recipe)  # A fresh one, free of the optimizers' state.
        for member, network in zip(model.members, networks, strict=True):
            member.set_weights(network.get_weights())
        return cls(model)

    @overload
    def tag(self, texts: str) -> Tagged: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, texts: Iterable[str]) -> list[Tagged]: ...
    def tag(self, texts: str | Iterable[str]) -> Tagged | list[Tagged]:
        """Tag texts as people type them. One text gives one result, and several give a list."""
        if isinstance(texts, str):
            return self.tag([texts])[0]
        texts = _strings(texts, "texts")
        return self._tag(texts, [self.splitter.split(text) for text in texts])

    def tag_words(self, sentences: Iterable[Iterable[str]]) -> list[Tagged]:
        """Tag lists of words, which stay as they are. A result's text is its words with spaces."""
        texts, places = [], []
        for sentence in sentences:
            words = _strings(sentence, "words")
            starts = accumulate((len(word) + 1 for word in words), initial=0)
            texts.append(" ".join(words))
            places.append([(at, at + len(word)) for at, word in zip(starts, words, strict=False)])
        return self._tag(texts, places)

    def evaluate(self, frame: pd.DataFrame) -> dict[str, Any]:
        """Return the fields of `score`, and `intent_accuracy`, which is None without intents."""
        examples = read_examples(frame)
        results = self.tag_words(example.words for example in examples)
        scores = score([example.tags for example in examples], [result.tags for result in results])
        hits = [one.intent == other.intent for one, other in zip(examples, results, strict=True)]
        has_intents = self.vocabulary.intents and examples[0].intent is not None
        return asdict(scores) | {"intent_accuracy": sum(hits) / len(hits) if has_intents else None}

    @property
    def parameters(self) -> int:
        """The number of learned weights."""
        return int(self.model.count_params())

    def save(self, path: str | Path) -> None:
        """Write the tagger to one `.keras` file, replacing any file of that name."""
        save_model(self.model, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "SlotTagger":
        """Read a tagger that `save` wrote, or raise a HodlError that says what is wrong."""
        return cls(load_model(Path(path)))

    @cached_property
    def _graph(self) -> Callable:
        return trace(self.model)

    def _tag(self, texts: list[str], places: list[list[tuple[int, int]]]) -> list[Tagged]:
        """Tag texts, given the `(start, end)` of each word in each."""
        sentences = [
            [text[start:end] for start, end in row] for text, row in zip(texts, places, strict=True)
        ]
        rows = zip(texts, places, self._predict(sentences), strict=True)
        return [tagged_at(text, row, tags, intent) for text, row, (tags, intent) in rows]

    def _predict(self, sentences: list[list[str]]) -> Iterator[tuple[list[str], str | None]]:
        """Yield each sentence's tags and intent. The network is not shown unknown punctuation."""
        vocabulary = self.vocabulary
        for start in range(0, len(sentences), SENTENCES_AT_ONCE):
            batch = sentences[start : start + SENTENCES_AT_ONCE]
            shown = [[word for word in words if not vocabulary.is_noise(word)] for words in batch]
            worded = [words for words in shown if words]
            scored = iter(predict_scores(self._graph, vocabulary, worded) if worded else [])
            for words, shown_words in zip(batch, shown, strict=True):
                if not shown_words:
                    yield ["O"] * len(words), None
                    continue
                tag_scores, intent_scores = next(scored)
                yield self._fill_in(words, self._decode(tag_scores)), self._intent(intent_scores)

    def _decode(self, scores: np.ndarray) -> list[str]:
        best = viterbi(scores, self.transitions) if self.recipe.valid_only else scores.argmax(-1)
        return [self.vocabulary.tags[index] for index in best]

    def _intent(self, scores: np.ndarray) -> str | None:
        intents = self.vocabulary.intents
        return intents[scores[: len(intents)].argmax()] if intents else None

    def _fill_in(self, words: list[str], shown_tags: list[str]) -> list[str]:
        """Tag the words that were left out: inside a slot they continue it, and elsewhere are O."""
        tags, position = [], 0
        for word in words:
            upcoming = shown_tags[position] if position < len(shown_tags) else "O"
            is_noise = self.vocabulary.is_noise(word)
            tags.append("O" if is_noise and not upcoming.startswith("I-") else upcoming)
            position += not is_noise
        return tags


def _strings(items: Iterable[str], what: str) -> list[str]:
    if isinstance(items, str | bytes | Mapping | pd.DataFrame) or not isinstance(items, Iterable):
        raise HodlError(f"Expected a list of {what}, but got a {type(items).__name__}.")
    items = list(items)
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise HodlError(f"The {what} must be strings, but number {index} is {item!r}.")
    return list(map(str, items))
