"""What homework runs in place of a piece from another lesson, if the student has none of their own.

Each passes its exercise's check. A folder gets only those that its lessons need, and never one
for an exercise that it sets. They cannot be the library's layers, which checks refuse as parts.
"""

from collections.abc import Callable
from typing import Any

import keras


def attention(queries: Any, keys: Any, values: Any, mask: Any = None) -> tuple[Any, Any]:
    """Stand in for 03-attention."""
    pairs = keras.ops.einsum("...qd,...kd->...qk", queries, keys) * keys.shape[-1] ** -0.5
    shares = keras.ops.softmax(pairs if mask is None else keras.ops.where(mask, pairs, -1e9))
    return keras.ops.einsum("...qk,...kd->...qd", shares, values), shares


class MultiHeadAttention(keras.Layer):
    """Stand in for 04-multi-head-layer."""

    def __init__(self, embed_dim: int, num_heads: int, key_dim: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.supports_masking, self.num_heads, self.key_dim = True, num_heads, key_dim
        dense = map(keras.layers.Dense, [num_heads * key_dim] * 3 + [embed_dim])
        self.to_queries, self.to_keys, self.to_values, self.to_output = dense

    def split(self, joined: Any) -> Any:
        """Turn (batch, length, num_heads * key_dim) into (batch, num_heads, length, key_dim)."""
        shape = (*keras.ops.shape(joined)[:2], self.num_heads, self.key_dim)
        return keras.ops.transpose(keras.ops.reshape(joined, shape), (0, 2, 1, 3))

    def join(self, heads: Any) -> Any:
        """Undo `split`."""
        return keras.ops.concatenate(keras.ops.unstack(heads, self.num_heads, axis=1), axis=-1)

    def attend(self, queries: Any, keys: Any, values: Any, mask: Any) -> tuple[Any, Any]:
        """Return every head's output and weights."""
        return attention(queries, keys, values, mask=mask)

    def call(self, inputs: Any, context: Any = None, attention_mask: Any = None) -> Any:
        """Return (batch, queries, embed_dim)."""
        seen = inputs if context is None else context
        projected = self.to_queries(inputs), self.to_keys(seen), self.to_values(seen)
        first, second, third = map(self.split, projected)
        mask = None if attention_mask is None else keras.ops.expand_dims(attention_mask, 1)
        return self.to_output(self.join(self.attend(first, second, third, mask)[0]))


class PositionalEmbedding(keras.Layer):
    """Stand in for 05-positional-embedding."""

    def __init__(
        self, max_length: int, vocab_size: int, embed_dim: int, padding_id: Any = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        tables = [keras.layers.Embedding(rows, embed_dim) for rows in (vocab_size, max_length)]
        self.tokens, self.positions = tables
        self.padding_id, self.max_length = padding_id, max_length

    def call(self, ids: Any, start: int = 0) -> Any:
        """Return (batch, length, embed_dim)."""
        if ids.shape[1] is not None and (end := start + ids.shape[1]) > self.max_length:
            raise ValueError(f"There are {self.max_length} positions, and the input needs {end}.")
        return self.tokens(ids) + self.positions(keras.ops.arange(keras.ops.shape(ids)[1]) + start)

    def compute_mask(self, ids: Any, previous_mask: Any = None) -> Any:
        """Return (batch, length), False at padding; or None."""
        return None if self.padding_id is None else keras.ops.not_equal(ids, self.padding_id)


class EncoderBlock(keras.Layer):
    """Stand in for 06-encoder-block."""

    def __init__(
        self,
        embed_dim: int,
        dense_dim: int,
        num_heads: int,
        key_dim: int,
        norm_first: bool = False,
        causal: bool = False,
        activation: Any = "relu",
        epsilon: float = 1e-3,
        dropout: float = 0.0,
        attention_layer: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.supports_masking, self.norm_first, self.causal = True, norm_first, causal
        if attention_layer is None:
            attention_layer = MultiHeadAttention(embed_dim, num_heads, key_dim)
        self.attention, self.widen = attention_layer, keras.layers.Dense(dense_dim, activation)
        self.narrow, self.dropout = keras.layers.Dense(embed_dim), keras.layers.Dropout(dropout)
        self.norm_1, self.norm_2 = (keras.layers.LayerNormalization(-1, epsilon) for _ in "12")

    def allowed(self, length: Any, mask: Any) -> Any:
        """Return (batch or 1, queries or 1, keys), or None."""
        views = [] if mask is None else [keras.ops.expand_dims(mask, 1)]
        if self.causal:
            order = keras.ops.arange(length)
            views.append(order[None, :, None] >= order[None, None, :])
        return keras.ops.logical_and(views[0], views[-1]) if views else None

    def call(self, inputs: Any, mask: Any = None) -> Any:
        """Return (batch, length, embed_dim)."""
        view = self.allowed(keras.ops.shape(inputs)[1], mask)
        stream = inputs
        for norm in (self.norm_1, self.norm_2):
            read = norm(stream) if self.norm_first else stream
            if norm is self.norm_1:
                stream = stream + self.dropout(self.attention(read, attention_mask=view))
            else:
                stream = stream + self.dropout(self.narrow(self.widen(read)))
            stream = stream if self.norm_first else norm(stream)
        return stream


def generate(
    model: Callable, prompt: Any, count: int, choose: Callable, max_length: int, stop_id: Any = None
) -> list[int]:
    """Stand in for 12-generate."""
    new: list[int] = []
    while len(new) < count and stop_id not in new:
        batch = keras.ops.convert_to_numpy([[*prompt, *new][-max_length:]])
        new += [int(choose(model(batch)[0, -1]))]
    return [*prompt, *new]


class Bert(keras.Layer):
    """Stand in for 13-bert."""

    def __init__(
        self,
        vocab_size: int,
        max_length: int,
        embed_dim: int,
        num_heads: int,
        num_blocks: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        sizes = embed_dim, 4 * embed_dim, num_heads, embed_dim // num_heads
        self.embedding = PositionalEmbedding(max_length, vocab_size, embed_dim, padding_id=0)
        self.segments = keras.layers.Embedding(2, embed_dim)
        self.norm = keras.layers.LayerNormalization(-1, 1e-12)
        self.blocks = [EncoderBlock(*sizes, False, False, "gelu", 1e-12) for _ in range(num_blocks)]

    def call(self, ids: Any, segment_ids: Any = None) -> Any:
        """Return (batch, length, embed_dim)."""
        segments = self.segments(ids * 0 if segment_ids is None else segment_ids)
        stream = self.norm(self.embedding(ids) + segments)
        for each in self.blocks:
            stream = each(stream, mask=self.embedding.compute_mask(ids))
        return stream
