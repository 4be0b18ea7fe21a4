"""Turn a pretrained BERT into a tagger: add one dense layer, and train a little more."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, overload

import keras
import numpy as np
import pandas as pd
from keras import ops

from hodl.errors import HodlError
from hodl.layers.common import Tensor
from hodl.lm import BERT
from hodl.lm.pieces import encode_words
from hodl.slots.augmentation import Swapper
from hodl.slots.bio import is_tag
from hodl.slots.decoding import may_follow, viterbi
from hodl.slots.examples import Example, read_examples
from hodl.slots.network import cross_entropy
from hodl.slots.packing import ROW_LENGTH, Packing
from hodl.slots.piece_model import PieceModel
from hodl.slots.recipe import Recipe
from hodl.slots.results import Tagged, tagged_at
from hodl.slots.saving import load_model, save_model
from hodl.slots.scores import Score, score
from hodl.slots.vocabulary import Vocabulary
from hodl.slots.words import Splitter
from hodl.tokenizers import WordPiece
from hodl.training import FitProgress, fit, warmup_cosine

NO_TAG = -1  # The loss skips these: [CLS], [SEP], padding, and a word's later pieces.
# The new layer has further to go than the pretrained ones. Scaled up, its steps count for more.
HEAD_SCALE = 4.0
COMPILE_FROM = 100  # In steps.


@dataclass(frozen=True)
class FineTuning:
    """How to fine-tune.

    Attributes:
        epochs: passes over the data; it need not be a whole number.
        rows: packed rows in a batch.
        learning_rate: Adam's, at its peak.
        swap, balance: as in `Recipe`.
    """

    epochs: float = 4.0
    rows: int = 6
    learning_rate: float = 5e-4
    swap: float = 0.5
    balance: float = 0.5

    def __post_init__(self) -> None:
        for name in ("epochs", "rows", "learning_rate"):
            if not 0 < getattr(self, name) < math.inf:
                raise HodlError(f"{name} must be above 0, but is {getattr(self, name)!r}.")


class PieceTagger:
    """A BERT and one dense layer, which tags each word by its first piece. `train` makes one.

    `words` are the training data's, by which typed text is split. `settings` are those that it was
    trained with, if it was.
    """

    def __init__(
        self, bert: BERT, tokenizer: WordPiece, tags: Sequence[str], *, words: Sequence[str] = ()
    ) -> None:
        if tokenizer.vocab_size > bert.vocab_size:
            raise HodlError(
                f"The tokenizer has {tokenizer.vocab_size} tokens, and the model only "
                f"{bert.vocab_size}. Load both from the same name."
            )
        self.bert, self.tokenizer, self.tags = bert, tokenizer, list(tags)
        self.words, self.splitter = list(words), Splitter(words)
        self.settings: FineTuning | None = None
        self.network = PieceNetwork(bert, len(tags))

    @classmethod
    def train(
        cls,
        frame: pd.DataFrame,
        bert: BERT,
        tokenizer: WordPiece,
        *,
        seed: int = 0,
        settings: FineTuning | None = None,
    ) -> "PieceTagger":
        """Fine-tune on the columns `query` and `slot filling`. This changes `bert`'s blocks."""
        examples, settings = read_examples(frame), settings or FineTuning()
        vocabulary = Vocabulary.collect(examples)
        tagger = cls(bert, tokenizer, vocabulary.tags, words=vocabulary.words)
        tagger.settings = settings
        *inputs, targets = tagger._make_rows(examples, settings, seed)
        steps = len(targets) // settings.rows
        schedule = warmup_cosine(settings.learning_rate, steps, warm_up=steps // 10 + 1)
        fit(
            tagger.network,
            keras.optimizers.Adam(schedule, beta_2=0.98),
            tuple(inputs),
            targets,
            batch_size=settings.rows,
            jit_compile=steps >= COMPILE_FROM,
            progress=FitProgress("Fine-tuning"),
        )
        return tagger

    @property
    def parameters(self) -> int:
        """The number of parameters, frozen ones included."""
        return self.network.count_params()

    @overload
    def tag(self, sentences: str) -> Tagged: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, sentences: Iterable[str]) -> list[Tagged]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]: ...
    def tag(self, sentences: Any) -> Any:
        """Return the best valid sequence of tags for each sentence, which is a list of words.

        A typed text, or a list of them, gives what `SlotTagger.tag` gives, with no intent.
        """
        if isinstance(sentences, str):
            return self.tag([sentences])[0]
        is_list = isinstance(sentences, Iterable) and not hasattr(sentences, "items")
        if is_list or isinstance(sentences, pd.Series):
            sentences = list(sentences)
            if all(isinstance(text, str) for text in sentences):
                return self._tag_texts(sentences)
            if all(isinstance(each, Iterable) and not isinstance(each, str) for each in sentences):
                return self._tag_words(sentences)
        raise HodlError("Give a list of texts, or a list of sentences, each a list of words.")

    def evaluate(self, frame: pd.DataFrame) -> Score:
        """Tag a frame's queries, and score the result against its tags."""
        examples = read_examples(frame)
        predicted = self._tag_words([example.words for example in examples])
        return score([example.tags for example in examples], predicted)

    def save(self, path: str | Path) -> None:
        """Write the tagger and its tokenizer to one `.keras` file, replacing any of that name."""
        contents: dict[str, Any] = {"tokenizer": self.tokenizer.get_config(), "tags": self.tags}
        contents |= {"words": self.words, "settings": self.settings and asdict(self.settings)}
        save_model(PieceModel(self.bert, self.network.tag_head, contents), Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "PieceTagger":
        """Read a tagger that `save` wrote, or raise a HodlError that says what is wrong."""
        model = load_model(Path(path), PieceModel)
        try:
            saved = model.contents
            if not all(map(is_tag, saved["tags"])):
                raise HodlError("A tag is O, B-name or I-name.")
            tokenizer = WordPiece(**saved["tokenizer"])
            tagger = cls(model.bert, tokenizer, saved["tags"], words=saved["words"])
            tagger.settings = saved["settings"] and FineTuning(**saved["settings"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = "its tokenizer, tags or settings cannot be read"
            raise HodlError(f"{path} is damaged: {cause}.") from error
        tagger.network.tag_head.set_weights(model.tag_head.get_weights())
        return tagger

    def _tag_texts(self, texts: list[str]) -> list[Tagged]:
        rows = [(str(text), self.splitter.split(text)) for text in texts]
        found = self._tag_words([[text[start:end] for start, end in row] for text, row in rows])
        return [tagged_at(*row, tags) for row, tags in zip(rows, found, strict=True)]

    def _tag_words(self, sentences: list[Sequence[str]]) -> list[list[str]]:
        """Tag lists of words. One that outgrows the context window is read in parts."""
        encoded = [encode_words(self.tokenizer, words) for words in sentences]
        room = max(self.bert.context_length - 2, 1)  # Each part has its own [CLS] and [SEP].
        parts = [
            (index, [ids[0], *ids[at : min(at + room, len(ids) - 1)], ids[-1]])
            for index, (ids, _) in enumerate(encoded)
            for at in range(1, len(ids) - 1, room)
        ]
        # Parts of like length share a batch, so that little of it is padding. A sentence's own
        # parts keep their order, since only its last can be shorter.
        parts.sort(key=lambda part: -len(part[1]))
        scores: list[list[np.ndarray]] = [[] for _ in encoded]
        for first in range(0, len(parts), 64):
            batch = parts[first : first + 64]
            rows = self.network.score_tags(self.bert([ids for _, ids in batch]))
            for (index, ids), row in zip(batch, ops.convert_to_numpy(rows), strict=True):
                scores[index].extend(row[1 : len(ids) - 1])
        transitions = np.where(may_follow(self.tags), 0, -np.inf)
        return [
            [self.tags[tag] for tag in viterbi(np.array(rows)[np.array(starts) - 1], transitions)]
            if starts
            else []
            for rows, (_, starts) in zip(scores, encoded, strict=True)
        ]

    def _make_rows(
        self, examples: Sequence[Example], settings: FineTuning, seed: int
    ) -> list[np.ndarray]:
        """Return ids, positions, sentence ids and tag ids for all epochs, `(rows, ROW_LENGTH)`."""
        swapper = Swapper(examples, Recipe(swap=settings.swap, balance=settings.balance), seed)
        epochs = [self._pack(swapper.epoch())]
        steps = math.ceil(settings.epochs * len(epochs[0][0]) / settings.rows)
        while sum(len(epoch[0]) for epoch in epochs) < steps * settings.rows:
            epochs.append(self._pack(swapper.epoch()))
        return [np.concatenate(part)[: steps * settings.rows] for part in zip(*epochs, strict=True)]

    def _pack(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """Pack one epoch. A sentence with more pieces than fit is cut into several."""
        longest, parts = min(ROW_LENGTH, self.bert.context_length), []
        tag_ids = {tag: index for index, tag in enumerate(self.tags)}
        for words, tags, _ in examples:
            ids, starts = encode_words(self.tokenizer, words)
            columns = np.stack([ids, np.arange(len(ids)) % longest, [NO_TAG] * len(ids)], axis=1)
            columns[starts, 2] = [tag_ids[tag] for tag in tags]
            parts += [columns[start : start + longest] for start in range(0, len(ids), longest)]
        packing = Packing([len(part) for part in parts])
        ids, positions, targets = np.moveaxis(packing.pack(np.concatenate(parts)), -1, 0)
        targets = np.where(packing.sentence_ids > 0, targets, NO_TAG)
        return [ids, positions, packing.sentence_ids, targets]


class PieceNetwork(keras.Model):
    """Reads packed rows of ids, positions and sentence ids, and scores the tags of every piece."""

    def __init__(self, bert: BERT, num_tags: int) -> None:
        super().__init__()
        self.bert = bert
        self.tag_head = keras.layers.Dense(num_tags, kernel_initializer="zeros")
        self.tag_head.build((None, None, bert.embed_dim))
        self.built = True

    @property
    def trainable_weights(self) -> list[keras.Variable]:
        """Leave the tables frozen: a word that training lacks then stays beside those it has."""
        layers = [*self.bert.blocks, self.tag_head]
        return [weight for layer in layers for weight in layer.trainable_weights]

    trainable_variables = trainable_weights

    def call(self, inputs: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        """Return `(rows, length, tags)`. There is no dropout: the run is too short to need it."""
        ids, positions, sentence_ids = inputs
        together = sentence_ids[:, :, None] == sentence_ids[:, None, :]  # (rows, queries, keys)
        vectors = self.bert.embed(ids, positions=positions)
        return self.score_tags(self.bert.transform(vectors, together, training=False))

    def score_tags(self, hidden: Tensor) -> Tensor:
        """Turn hidden states into scores, `(rows, length, tags)`."""
        return HEAD_SCALE * self.tag_head(hidden)

    def compute_loss(
        self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None, training: bool = True
    ) -> Tensor:
        """Return the mean cross-entropy of the pieces that have a tag."""
        has_tag = ops.cast(y != NO_TAG, "float32")  # (rows, length)
        return cross_entropy(y_pred, y, has_tag) / ops.maximum(ops.sum(has_tag), 1)
