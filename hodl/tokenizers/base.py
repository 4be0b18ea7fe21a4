"""What all three tokenizers share. Each adds how it finds words, cuts them and joins tokens."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from hodl._io.hub import Name, model_file
from hodl.errors import HodlError, is_number, require_flag, require_whole
from hodl.tokenizers import files, overrides
from hodl.tokenizers.text import Preparer, Special, check_text, check_texts

_PADDING = ("[PAD]", "<pad>", "<|pad|>", "<|padding|>")
_REMEMBERED_WORDS = 100_000


class Tokenizer(ABC):
    """Text to ids and back. Make one with `train`, `from_pretrained` or `load`."""

    kind: ClassVar[str]
    _state: dict[str, Any]  # The subclass's own arguments, which `save` writes.

    def __init__(
        self,
        vocabulary: Sequence[str],
        specials: Sequence[Special],
        normalizer: Mapping[str, Any] | None,
    ) -> None:
        self.specials = [Special(*special) for special in specials]
        self.normalizer = normalizer
        self._prepare = Preparer(self.specials, normalizer)
        self._prepare_plain = Preparer((), normalizer)
        self._tokens = [check_text(token) for token in vocabulary]
        for special in self.specials:
            if special.id == len(self._tokens):
                self._tokens.append(special.text)
            self._tokens[self._checked(special.id)] = special.text
        self._ids = {token: index for index, token in enumerate(self._tokens)}
        self._known_words: dict[str, list[int]] = {}

    @classmethod
    def from_pretrained(cls, name: Name) -> Self:
        """Read the tokenizer.json of a published model, by its name on the hub or its folder."""
        path, settings = model_file(name, "tokenizer.json"), overrides.read_settings(name)
        with files.reading(path, files.published_float) as content:
            files.require_kind(files.published_kind(content), cls.kind)
            files.require_known_parts(content)
            tokenizer = cls._from_published(content)
            ids = {special.text: special.id for special in tokenizer.specials}
            overrides.require_agreement(name, settings, content, ids)
            return tokenizer

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        with files.reading(Path(path).expanduser()) as content:
            return cls(**files.saved_state(content, cls.kind))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tokenizer to one JSON file."""
        files.write_saved(Path(path).expanduser(), self.kind, self.get_config())

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that rebuild this tokenizer."""
        specials = [list(special) for special in self.specials]
        return {**self._state, "specials": specials, "normalizer": self.normalizer}

    def encode(self, text: str, *, specials: bool = True) -> list[int]:
        """Return the ids of a text. No special token is added, and nothing is cut off.

        With `specials=False`, one that is typed in the text, such as "[SEP]", is ordinary text.
        """
        if specials is not True:
            require_flag(specials=specials)
        ids = []
        if len(self._known_words) > _REMEMBERED_WORDS:
            self._known_words = {}
        known = self._known_words
        for part in (self._prepare if specials else self._prepare_plain)(check_text(text)):
            if isinstance(part, Special):
                ids.append(part.id)
                continue
            for word in self._words(part):
                if word not in known:
                    known[word] = self._encode_word(word)
                ids.extend(known[word] if specials else self._as_text(word, known[word]))
        return ids

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        max_length: int | None = None,
        padding_id: int | None = None,
        start: str | None = None,
        end: str | None = None,
        specials: bool = True,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the texts' ids, padded on the right, and a mask that is False at the padding.

        Both are `(batch, length)`, as long as the longest row.

        Args:
            texts: one string counts as one text.
            max_length: longer rows lose the end of their text. `start` and `end` count, and stay.
            padding_id: the vocabulary's own if left out, or 0 if it has none.
            start: a token, such as "[CLS]", to put before each text.
            end: a token, such as "[SEP]", to put after it.
            specials: as for `encode`.
        """
        before, after = ([] if token is None else [self.token_id(token)] for token in (start, end))
        room = None
        if max_length is not None:
            require_whole(len(before + after) + 1, max_length=max_length)
            room = int(max_length) - len(before + after)
        padding = (self.padding_id or 0) if padding_id is None else self._checked(padding_id)
        encoded = (self.encode(text, specials=specials) for text in check_texts(texts))
        rows = [before + row[:room] + after for row in encoded]
        lengths = np.array([len(row) for row in rows], "int32")
        mask = np.arange(lengths.max(initial=0)) < lengths[:, None]
        ids = np.full(mask.shape, padding, "int32")
        ids[mask] = [id for row in rows for id in row]
        return ids, mask

    @abstractmethod
    def decode(self, ids: Iterable[int]) -> str:
        """Return the text of some ids, special tokens included."""

    def tokens(self, text: str) -> list[str]:
        """Return a text's tokens, in a form that can be read."""
        return [self._tokens[index] for index in self.encode(text)]

    def token(self, id: int) -> str:
        """Return one id's token, in a form that can be read."""
        return self._tokens[self._checked(id)]

    def token_id(self, token: str) -> int:
        """Return the id of one token, such as "[CLS]"."""
        if check_text(token) not in self._ids:
            raise HodlError(f"{token!r} is not a token of this vocabulary.")
        return self._ids[token]

    @property
    def vocab_size(self) -> int:
        """The number of ids, special tokens included."""
        return len(self._tokens)

    @property
    def padding_id(self) -> int | None:
        """The id that is kept for padding, or None if the vocabulary has none."""
        return next((special.id for special in self.specials if special.text in _PADDING), None)

    def __repr__(self) -> str:
        return f"<{self.kind} tokenizer with {self.vocab_size:,} tokens>"

    def _as_text(self, word: str, ids: list[int]) -> list[int]:
        """Spell out a word in which a special token was found as an ordinary piece, as "<s>" is."""
        if any(special.id in ids and special.text in word for special in self.specials):
            return [id for character in word for id in self._encode_word(character)]
        return ids

    def _checked(self, id: Any) -> int:
        if type(id) is not int and not is_number(id, whole=True):  # The first test is quicker.
            raise HodlError(f"An id must be a whole number, not {id!r:.60}.")
        if not 0 <= int(id) < self.vocab_size:
            raise HodlError(f"There is no id {id}: the ids run from 0 to {self.vocab_size - 1}.")
        return int(id)

    def _all_checked(self, ids: Iterable[int]) -> Iterable[int]:
        # Python can loop over all of these, but none is a row of ids.
        others = str | bytes | bytearray | Mapping | Set
        if not isinstance(ids, others) and not hasattr(ids, "columns"):
            with suppress(TypeError):
                return map(self._checked, ids.tolist() if hasattr(ids, "tolist") else ids)
        raise HodlError(f"Give a list of ids, not {ids!r:.60}.")

    @abstractmethod
    def _words(self, text: str) -> list[str]:
        """Cut a text into words. No token reaches across two."""

    @abstractmethod
    def _encode_word(self, word: str) -> list[int]:
        """Cut one word into tokens."""

    @classmethod
    @abstractmethod
    def _from_published(cls, content: Mapping[str, Any]) -> Self:
        """Build the tokenizer that a tokenizer.json describes."""


def check_size(vocab_size: int, needed: int, what: str) -> None:
    """Raise a HodlError unless `vocab_size` has room for the tokens that training starts with."""
    require_whole(0, vocab_size=vocab_size)
    if vocab_size < needed:
        raise HodlError(f"vocab_size is {vocab_size}, but {what} alone need {needed}.")
