"""Attention that remembers its keys and values, so that a text can grow one token at a time."""

from dataclasses import dataclass

import keras
from keras import ops

from hodl.layers.common import Tensor
from hodl.layers.dot_product import attention
from hodl.layers.multi_head import MultiHeadAttention


@dataclass
class KeyValueCache:
    """The keys and values of the tokens so far, each `(batch, heads, past, key_dim)`."""

    keys: Tensor
    values: Tensor


@keras.saving.register_keras_serializable(package="hodl")
class CachedAttention(MultiHeadAttention):
    """Multi-head attention that, while its `cache` is set, also attends to what is in there.

    It is then called on the new tokens alone, and adds their keys and values to the cache.
    """

    cache: KeyValueCache | None = None

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Run all heads, `(batch, heads, new, key_dim)`, over the past tokens and the new ones."""
        if self.cache is None:
            return attention(queries, keys, values, mask)
        if mask is not None:  # It covers the new tokens. Each of them may see all of the past.
            past = ops.ones((*ops.shape(mask)[:-1], ops.shape(self.cache.keys)[2]), "bool")
            mask = ops.concatenate([past, mask], axis=-1)  # (..., new, past + new)
        self.cache.keys = ops.concatenate([self.cache.keys, keys], axis=2)
        self.cache.values = ops.concatenate([self.cache.values, values], axis=2)
        return attention(queries, self.cache.keys, self.cache.values, mask)
