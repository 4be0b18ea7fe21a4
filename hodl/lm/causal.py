"""What GPT and Llama share: blocks that see only the past, and so can write."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import keras

from hodl.errors import require_flag, require_whole
from hodl.layers.common import Shape, Tensor
from hodl.lm.base import LanguageModel
from hodl.lm.generation import TokenGenerator
from hodl.lm.inputs import read_ids, read_prompt, read_prompts, read_stop_ids
from hodl.lm.sampling import Sampler, random_generator


class CausalLanguageModel(LanguageModel):
    """A subclass makes `embedding`, causal `blocks` and `final_norm`, and has `embed`."""

    final_norm: keras.Layer

    def transform(self, vectors: Tensor, mask: Tensor = None) -> Tensor:
        """Run the blocks and the last norm on any vectors, `(batch, length, embed_dim)`."""
        for block in self.blocks:
            vectors = block(vectors, mask=mask)
        return self.final_norm(vectors)

    def generate(
        self,
        ids: Sequence[int] | Sequence[Sequence[int]],
        max_new_tokens: int,
        temperature: float = 0,
        *,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        stop_id: int | Collection[int] | None = None,
        use_cache: bool = True,
    ) -> list[Any]:
        """Return the list `ids`, extended by `max_new_tokens` or up to the first new `stop_id`.

        A list of prompts, of any lengths, runs as a batch and gives a list of such lists.
        `stop_id` is one id, or several.
        `Sampler` explains `temperature`, `top_k` and `top_p`. The same `seed` gives the same text.
        Once the text outgrows `context_length`, the model sees only that many of the last tokens.
        """
        require_whole(0, max_new_tokens=max_new_tokens)
        require_flag(use_cache=use_cache)
        (texts, is_single), stop_ids = read_prompts(self, ids), read_stop_ids(self, stop_id)
        sampler, rng = Sampler(temperature, top_k, top_p), random_generator(seed)
        rngs = [rng] if is_single else rng.spawn(len(texts))  # No row's draws depend on another's.
        for rows in self._generator.batches(texts, int(max_new_tokens)):
            batch, draws = [texts[row] for row in rows], [rngs[row] for row in rows]
            steps = self._generator.extend(batch, sampler, draws, stop_ids, use_cache)
            for _ in islice(steps, int(max_new_tokens)):
                pass
        return texts[0] if is_single else texts

    def stream(
        self,
        ids: Sequence[int],
        max_new_tokens: int,
        temperature: float = 0,
        *,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        stop_id: int | Collection[int] | None = None,
    ) -> Iterator[int]:
        """Yield the ids that `generate` would add to one prompt, each as soon as it is chosen."""
        require_whole(0, max_new_tokens=max_new_tokens)
        text, stop_ids = read_prompt(self, ids), read_stop_ids(self, stop_id)
        sampler, rng = Sampler(temperature, top_k, top_p), random_generator(seed)
        tokens = self._generator.stream(text, sampler, rng, True, stop_ids=stop_ids)
        return islice(tokens, int(max_new_tokens))

    def __call__(self, ids: Any, *args: Any, **kwargs: Any) -> Tensor:
        """Check the ids, and run `call`. One flat list gives `(length, vocab_size)`."""
        ids, is_single = read_ids(self, ids)
        logits = super().__call__(ids, *args, **kwargs)
        return logits[0] if is_single else logits

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Return `(batch, length, vocab_size)`. Or JAX and PyTorch try a length of their own."""
        return (*input_shape, self.vocab_size)

    def _blocks_are_alike(self) -> bool:
        shapes = [[each.shape for each in block.variables] for block in self.blocks]
        return all(each == shapes[0] for each in shapes)

    @cached_property
    def _generator(self) -> TokenGenerator:
        return TokenGenerator(self)  # Kept, because it compiles a graph.
