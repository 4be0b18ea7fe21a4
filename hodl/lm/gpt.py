"""GPT: a stack of causal encoder blocks that predicts each next token."""

from typing import Any

import keras

from hodl._io.hub import Name
from hodl.layers import CachedAttention, PositionalEmbedding, TransformerEncoder, gelu_tanh
from hodl.layers.common import Tensor
from hodl.lm import gpt2
from hodl.lm.causal import CausalLanguageModel


@keras.saving.register_keras_serializable(package="hodl")
class GPT(CausalLanguageModel):
    """Ids `(batch, length)` in, and logits for the next token `(batch, length, vocab_size)` out.

    Args:
        vocab_size: the number of token ids.
        context_length: the longest input.
        embed_dim: the width of a token's vector. The heads split it between them.
        num_heads: the number of heads in a block.
        num_blocks: the number of blocks.
        dense_dim: the width inside the feed-forward networks; `4 * embed_dim` if left out.
        activation: the feed-forward networks': a name in Keras, or GPT-2's "gelu_tanh".
        epsilon: layer norm's.
        padding_id: the id that stands for padding. GPT-2 has none: its id 0 is "!".
        **kwargs: what any Keras model takes, such as `dtype`, `name` and `trainable`.
    """

    def __init__(
        self,
        vocab_size: int,
        context_length: int,
        embed_dim: int,
        num_heads: int,
        num_blocks: int,
        *,
        dense_dim: int | None = None,
        activation: str = "relu",
        epsilon: float = 1e-5,
        padding_id: int | None = None,
        **kwargs: Any,
    ) -> None:
        sizes = vocab_size, context_length, embed_dim, num_heads, num_blocks, dense_dim
        super().__init__(*sizes, activation, epsilon, padding_id, **kwargs)

        dtype = self.dtype_policy
        self.embedding = PositionalEmbedding(
            context_length, vocab_size, embed_dim, padding_id=padding_id, dtype=dtype
        )
        self.blocks = [
            TransformerEncoder(
                embed_dim,
                self.dense_dim,
                num_heads,
                norm_first=True,
                causal=True,  # A position must not see the token that it is to predict.
                activation=gelu_tanh if activation == "gelu_tanh" else activation,
                epsilon=epsilon,
                attention=CachedAttention(num_heads, embed_dim // num_heads, dtype=dtype),
                dtype=dtype,
            )
            for _ in range(num_blocks)
        ]
        self.final_norm = keras.layers.LayerNormalization(epsilon=epsilon, dtype=dtype)
        self.build((None, None))

    def call(self, ids: Tensor) -> Tensor:
        """Return each position's logits for the token after it, `(batch, length, vocab_size)`."""
        vectors = self.embedding(ids)  # (batch, length, embed_dim)
        hidden = self.transform(vectors, self.embedding.compute_mask(ids))  # The same shape.
        return self.to_logits(hidden)  # Dot products with the same table that embeds the ids.

    def compute_mask(self, ids: Tensor, previous_mask: Tensor = None) -> Tensor:
        """Return `(batch, length)`, False at padding, for the layers that follow and the loss."""
        return self.embedding.compute_mask(ids)

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        """Add tokens' and positions' vectors: `(batch, length)` to `(batch, length, embed_dim)`."""
        return self.embedding.token_embeddings(ids) + self.embedding.position_embeddings(positions)

    @classmethod
    def from_pretrained(cls, name: Name, *, dtype: Any = None, trainable: bool = True) -> "GPT":
        """Load "gpt2" (548 MB), "distilgpt2" (353 MB), or a folder with such a model's files."""
        model = cls(**gpt2.read_settings(name), dtype=dtype, trainable=trainable)
        gpt2.load_weights(model, name)
        return model
