"""GPT: a stack of causal encoder blocks that predicts each next token."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import keras
import numpy as np
from keras import ops

from hodl.errors import HodlError
from hodl.layers import PositionalEmbedding, TransformerEncoder
from hodl.layers.cached import CachedAttention
from hodl.layers.common import Shape, Tensor, require_positive
from hodl.lm import gpt2
from hodl.lm.generation import Writer
from hodl.lm.published import Name
from hodl.lm.sampling import Sampler


@keras.saving.register_keras_serializable(package="hodl")
def gelu_tanh(inputs: Tensor) -> Tensor:
    """GELU, a ReLU with a rounded corner, in the approximate form that GPT-2 was trained with."""
    return ops.gelu(inputs, approximate=True)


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
        activation: the feed-forward networks': a name in Keras, or GPT-2's "gelu_tanh".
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
            raise HodlError(f"{num_heads} heads cannot split embed_dim={embed_dim} evenly.")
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
                norm_first=True,
                causal=True,
                activation=gelu_tanh if activation == "gelu_tanh" else activation,
                epsilon=epsilon,
                attention=CachedAttention(num_heads, embed_dim // num_heads),
            )
            for _ in range(num_blocks)
        ]
        self.final_norm = keras.layers.LayerNormalization(epsilon=epsilon)
        self.build((None, None))

    def build(self, input_shape: Shape) -> None:
        """Make the weights. Their shapes do not depend on the input's."""
        if not self.built:
            self.embedding.build((None, None))
            for layer in (*self.blocks, self.final_norm):
                layer.build((None, None, self.embed_dim))

    @classmethod
    def from_pretrained(cls, name: Name) -> "GPT":
        """Load "gpt2" (548 MB), "distilgpt2" (353 MB), or a folder with such a model's files."""
        model = cls(**gpt2.read_settings(name))
        gpt2.load_weights(model, name)
        return model

    def __call__(self, ids: Any, *args: Any, **kwargs: Any) -> Tensor:
        """Also take lists, which Keras would read as many inputs."""
        ids = np.asarray(ids) if isinstance(ids, list | tuple) else ids
        if len(ids.shape) != 2:
            raise HodlError(f"ids need the shape (batch, length), not {ids.shape}. Try [ids].")
        if isinstance(ids, np.ndarray):
            self._check(ids)
        return super().__call__(ids, *args, **kwargs)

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
        # Not a transpose: in a functional model, that would be done once and never updated.
        return ops.tensordot(vectors, self.embedding.token_embeddings.embeddings, axes=[[-1], [1]])

    def generate(
        self,
        ids: Sequence[int],
        max_new_tokens: int,
        temperature: float = 0,
        *,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        stop_id: int | None = None,
        use_cache: bool = True,
    ) -> list[int]:
        """Return the list `ids`, extended by `max_new_tokens` or up to the first new `stop_id`.

        `Sampler` explains `temperature`, `top_k` and `top_p`. The same `seed` gives the same text.
        Once the text outgrows `context_length`, the model sees only that many of the last tokens.
        """
        sampler, prompt = Sampler(temperature, top_k, top_p), np.asarray(ids)
        if prompt.ndim != 1 or prompt.dtype.kind not in "iu" or not prompt.size:
            raise HodlError("The prompt must be a list of token ids, with at least one in it.")
        if not isinstance(max_new_tokens, Integral) or max_new_tokens < 0:
            raise HodlError(f"max_new_tokens must be a whole number, not {max_new_tokens!r}.")
        self._check(prompt)
        if self.padding_id in prompt:
            raise HodlError(f"The prompt holds the padding id {self.padding_id}. Leave that out.")
        text = prompt.tolist()
        for token in islice(self._writer.write(text, sampler, seed, use_cache), max_new_tokens):
            text.append(token)
            if token == stop_id:
                break
        return text

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self)

    def _check(self, ids: np.ndarray) -> None:
        if ids.shape[-1] > self.context_length:
            raise HodlError(
                f"The input has {ids.shape[-1]} tokens, but this model's context window holds "
                f"only {self.context_length}. Shorten it."
            )
        if (strays := ids[(ids < 0) | (ids >= self.vocab_size)]).size:
            raise HodlError(f"This model's ids are 0 to {self.vocab_size - 1}, not {strays[0]}.")

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that rebuild this model."""
        names = ["vocab_size", "context_length", "embed_dim", "num_heads", "num_blocks"]
        names += ["dense_dim", "activation", "epsilon", "padding_id", "name"]
        return {name: getattr(self, name) for name in names}
