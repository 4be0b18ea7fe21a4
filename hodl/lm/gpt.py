"""GPT: a stack of causal encoder blocks that predicts each next token."""

from typing import Any

import keras
from keras import ops

from hodl.layers import PositionalEmbedding, TransformerEncoder
from hodl.layers.common import Shape, Tensor, require_positive


@keras.saving.register_keras_serializable(package="hodl")
class GPT(keras.Model):
    """Ids `(batch, length)` in, and logits for the next token `(batch, length, vocab_size)` out.

    Args:
        vocab_size: the number of token ids.
        context_length: the longest input.
        embed_dim: the width of a token's vector. The heads split it between them.
        num_heads: the number of heads in a block.
        num_blocks: the number of blocks.
        dense_dim: the width inside the feed-forward networks; `4 * embed_dim` if left out.
        activation: the feed-forward networks'.
        epsilon: layer norm's.
        padding_id: the id that stands for padding. GPT-2 has none: its id 0 is "!".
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
        super().__init__(**kwargs | {"autocast": False})
        require_positive(embed_dim=embed_dim, num_heads=num_heads, num_blocks=num_blocks)
        if embed_dim % num_heads:
            raise ValueError(f"{num_heads} heads cannot split embed_dim={embed_dim} evenly.")
        self.vocab_size, self.context_length = vocab_size, context_length
        self.embed_dim, self.num_heads, self.num_blocks = embed_dim, num_heads, num_blocks
        self.dense_dim = dense_dim or 4 * embed_dim
        self.activation, self.epsilon, self.padding_id = activation, epsilon, padding_id

        self.embedding = PositionalEmbedding(
            context_length, vocab_size, embed_dim, padding_id=padding_id
        )
        self.blocks = [
            TransformerEncoder(
                embed_dim,
                self.dense_dim,
                num_heads,
                key_dim=embed_dim // num_heads,
                norm_first=True,
                causal=True,
                activation=activation,
                epsilon=epsilon,
            )
            for _ in range(num_blocks)
        ]
        self.final_norm = keras.layers.LayerNormalization(epsilon=epsilon)
        self.build((None, None))

    def build(self, input_shape: Shape) -> None:
        """Make the weights. Their shapes do not depend on the input's."""
        for layer in (self.embedding, *self.blocks, self.final_norm):
            if not layer.built:
                layer.build(
                    (None, None) if layer is self.embedding else (None, None, self.embed_dim)
                )

    def call(self, ids: Tensor) -> Tensor:
        """Return the logits, `(batch, length, vocab_size)`."""
        return self.to_logits(self.transform(self.embedding(ids), self.embedding.compute_mask(ids)))

    def transform(self, vectors: Tensor, mask: Tensor = None) -> Tensor:
        """Run the blocks and the last norm on any vectors, `(batch, length, embed_dim)`."""
        for block in self.blocks:
            vectors = block(vectors, mask=mask)
        return self.final_norm(vectors)

    def to_logits(self, vectors: Tensor) -> Tensor:
        """Take each vector's dot product with every token's: `(..., vocab_size)`."""
        return ops.matmul(vectors, ops.transpose(self.embedding.token_embeddings.embeddings))

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that rebuild this model."""
        names = ["vocab_size", "context_length", "embed_dim", "num_heads", "num_blocks"]
        names += ["dense_dim", "activation", "epsilon", "padding_id", "name"]
        return {name: getattr(self, name) for name in names}
