"""BERT: a stack of encoder blocks that reads in both directions, and can fill in blanks."""

from typing import Any

import keras
from keras import ops

from hodl._io.formats import FORMAT_VERSION, require_version
from hodl._io.hub import Name
from hodl.errors import HodlError, require_flag, require_whole
from hodl.layers import PositionalEmbedding, TransformerEncoder
from hodl.layers.common import Shape, Tensor
from hodl.lm import bert_weights
from hodl.lm.base import LanguageModel
from hodl.lm.inputs import read_inputs


@keras.saving.register_keras_serializable(package="hodl")
class BERT(LanguageModel):
    """Ids `(batch, length)` in, and the last hidden states `(batch, length, embed_dim)` out.

    It takes the arguments of `GPT`, with BERT's own defaults and without "gelu_tanh", and these:

    Args:
        num_segments: the number of segment ids, which tell two texts in one input apart.
        dropout: the share of the embeddings, and of each step's output, zeroed in training.
        fill_in_head: add the layers that `to_logits` needs.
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
        num_segments: int = 2,
        activation: str = "gelu",
        epsilon: float = 1e-12,
        dropout: float = 0.0,
        padding_id: int | None = 0,
        fill_in_head: bool = True,
        **kwargs: Any,
    ) -> None:
        sizes = vocab_size, context_length, embed_dim, num_heads, num_blocks, dense_dim
        super().__init__(*sizes, activation, epsilon, padding_id, **kwargs)
        require_whole(1, num_segments=num_segments)
        require_flag(fill_in_head=fill_in_head)
        self.num_segments, self.dropout, self.fill_in_head = num_segments, dropout, fill_in_head

        dtype = self.dtype_policy
        self.embedding = PositionalEmbedding(
            context_length, vocab_size, embed_dim, padding_id=padding_id, dtype=dtype
        )
        self.segment_embeddings = keras.layers.Embedding(num_segments, embed_dim, dtype=dtype)
        self.first_norm = keras.layers.LayerNormalization(epsilon=epsilon, dtype=dtype)
        self.drop = keras.layers.Dropout(dropout, dtype=dtype)
        self.blocks = [
            TransformerEncoder(
                embed_dim,
                self.dense_dim,
                num_heads,
                key_dim=embed_dim // num_heads,
                dropout=dropout,
                activation=activation,
                epsilon=epsilon,
                dtype=dtype,
            )
            for _ in range(num_blocks)
        ]
        if fill_in_head:
            self.head_dense = keras.layers.Dense(embed_dim, activation=activation, dtype=dtype)
            self.head_norm = keras.layers.LayerNormalization(epsilon=epsilon, dtype=dtype)
            self.head_bias = self.add_weight(shape=(vocab_size,), initializer="zeros", name="bias")
        self.build((None, None))

    @classmethod
    def from_pretrained(
        cls,
        name: Name,
        *,
        num_blocks: int | None = None,
        fill_in_head: bool = True,
        dtype: Any = None,
        trainable: bool = True,
    ) -> "BERT":
        """Load a published BERT from a folder, or by its name on the Hugging Face Hub.

        `num_blocks` keeps only the first blocks. The fill-in head reads the last, so it goes too.
        `fill_in_head=False` leaves the head out in any case, as suits a classifier.
        """
        require_flag(fill_in_head=fill_in_head)
        if num_blocks is not None:
            require_whole(1, num_blocks=num_blocks)
        settings = bert_weights.read_settings(name)
        if num_blocks not in (None, published := settings["num_blocks"]):
            if num_blocks not in range(1, published):
                raise HodlError(f"num_blocks must be from 1 to {published}, not {num_blocks!r}.")
            settings |= {"num_blocks": num_blocks, "fill_in_head": False}
        if not fill_in_head:
            settings["fill_in_head"] = False
        model = cls(**settings, dtype=dtype, trainable=trainable)
        bert_weights.load_into(model, name)
        return model

    def __call__(
        self, ids: Any, segment_ids: Any = None, mask: Any = None, **options: Any
    ) -> Tensor:
        """Check the inputs, which may be lists, and run `call`.

        Lists of unequal lengths are padded. One flat list gives `(length, embed_dim)`.
        """
        if (training := options.get("training")) is not None and not ops.is_tensor(training):
            require_flag(training=training)
        ids, segment_ids, mask, is_single = read_inputs(self, ids, segment_ids, mask)
        hidden = super().__call__(ids, segment_ids=segment_ids, mask=mask, **options)
        return hidden[0] if is_single else hidden

    def call(
        self,
        ids: Tensor,
        segment_ids: Tensor = None,
        mask: Tensor = None,
        training: bool | None = None,
    ) -> Tensor:
        """Return the last hidden states, `(batch, length, embed_dim)`.

        Args:
            ids: `(batch, length)`.
            segment_ids: `(batch, length)`; all 0 if left out.
            mask: `(batch, length)` or `(batch, queries, keys)`, True for "may attend". If left
                out, it hides the padding id.
            training: use dropout.
        """
        mask = self.embedding.compute_mask(ids) if mask is None else mask
        return self.transform(self.embed(ids, segment_ids), mask, training)

    def embed(self, ids: Tensor, segment_ids: Tensor = None, positions: Tensor = None) -> Tensor:
        """Add up each token's, position's and segment's vector, and normalize the sum.

        `positions` count from 0 if left out. All three arguments are `(batch, length)`.
        """
        if positions is None:
            vectors = self.embedding(ids)
        else:
            vectors = self.embedding.token_embeddings(ids)
            vectors = vectors + self.embedding.position_embeddings(positions)
        segment_ids = ops.zeros_like(ids) if segment_ids is None else segment_ids
        return self.first_norm(vectors + self.segment_embeddings(segment_ids))

    def transform(
        self, vectors: Tensor, mask: Tensor = None, training: bool | None = None
    ) -> Tensor:
        """Run the blocks on any vectors, `(batch, length, embed_dim)`."""
        vectors = self.drop(vectors, training=training)
        for block in self.blocks:
            vectors = block(vectors, mask=mask, training=training)
        return vectors

    def to_logits(self, vectors: Tensor) -> Tensor:
        """The fill-in head: score every token for each hidden state. `(..., vocab_size)`."""
        if not self.fill_in_head:
            raise HodlError(
                "This model has no fill-in head, so it gives vectors but cannot fill in blanks. "
                "Some models are published without one; bert-base-uncased has it."
            )
        if len(vectors.shape) < 3:  # The layers were built for (batch, length, embed_dim).
            return self.to_logits(vectors[None])[0]
        vectors = self.head_norm(self.head_dense(vectors))
        return ops.cast(ops.add(super().to_logits(vectors), self.head_bias), self.compute_dtype)

    def compute_mask(self, ids: Tensor, previous_mask: Tensor = None) -> Tensor:
        """Return `(batch, length)`, False at padding, for the layers that follow."""
        if previous_mask is not None and len(previous_mask.shape) == 2:
            return previous_mask
        return self.embedding.compute_mask(ids)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Return `(batch, length, embed_dim)`."""
        return self.embedding.compute_output_shape(input_shape)

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that rebuild this model."""
        return super().get_config() | {"format_version": FORMAT_VERSION}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "BERT":
        """Rebuild the model, with new weights, from `get_config`'s result."""
        config = dict(config)
        require_version(config.pop("format_version", FORMAT_VERSION), "This BERT")
        return cls(**config)
