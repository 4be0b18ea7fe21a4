"""The check of `DecoderBlock(embed_dim, dense_dim, num_heads, key_dim)`."""

from itertools import permutations, product
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import (
    attention_parameters,
    block_parameters,
    multi_head,
)
from hodl.course.exercises.registry import Answer
from hodl.course.parts import EMBED_DIM, HEADS, KEY_DIM, find_layers, get_parts, randomize

_SLIPS = {
    "sees ahead": "Self-attention has no causal mask, so a token can read the one it must predict.",
    "sees padding": "Cross-attention reads the source's padding. Give it `is_source` as its mask.",
    "no residual 0": "The residual connection around self-attention is missing.",
    "no residual 1": "The residual connection around cross-attention is missing.",
    "no residual 2": "The residual connection around the feed-forward network is missing.",
    "norm after": "The norms come after the sums. Here each step is `x + step(norm(x))`.",
    "adds the normed": "Only the step reads the normalized copy. Add its result to the vector "
    "from before the norm.",
    "reads the inputs": "Cross-attention's queries come from the block's input. They must come "
    "from the result of self-attention.",
    "norms the context": "Leave `context` as it is. Only the queries go through the norm.",
    "no activation": 'The first dense layer needs `activation="relu"`.',
}


@common.quiet()
def check_decoder_block(answer: Answer, rng: np.random.Generator) -> None:
    """Try a source as long as the target, where a mixed-up mask still runs, and then others."""
    for length, dense_dim in [(4, 10), (6, 7), (2, 10)]:
        layer = common.make(answer, EMBED_DIM, dense_dim, HEADS, KEY_DIM)
        inputs, context = (
            rng.normal(size=(3, size, EMBED_DIM)).astype("float32") for size in (4, length)
        )
        arrays = inputs, context, np.arange(length) < np.array([[1], [length], [length - 1]])
        tensors = [keras.ops.convert_to_tensor(array) for array in arrays]
        _first_call(layer, tensors)
        randomize(layer, rng)
        output = common.output_of(layer, *tensors, shape=inputs.shape)
        attentions, norms, dense = _parts(layer, dense_dim)
        orders = list(product(permutations(attentions), permutations(norms)))
        fitting = (
            slip
            for slip in ["", *_SLIPS]
            for order in orders
            if np.allclose(_decode(*order, dense, *arrays, slip), output, atol=2e-4)
        )
        if slip := next(fitting, "other"):
            raise Wrong(_SLIPS.get(slip) or _other_fault(layer, tensors, output))
    common.require_trainable(layer, arrays, layer.weights)
    sizes = {"embed_dim": 4, "dense_dim": 7, "num_heads": 3, "key_dim": 5}
    parameters = block_parameters(**sizes) + attention_parameters(4, 3, 5) + 2 * 4
    smaller = tensors[0][:2, :3, :4], tensors[1][:2, :, :4], tensors[2][:2]
    common.require_sizes(answer, sizes, parameters, *smaller)
    if not layer.supports_masking:
        raise Wrong("Keep the line `self.supports_masking = True`, or Keras drops a mask.")
    common.require_kwargs(answer, layer, *sizes.values())


def _first_call(layer: keras.Layer, tensors: list[Any]) -> None:
    try:
        common.output_of(layer, *tensors, shape=tensors[0].shape)
    except Exception as error:
        if not any(word in str(error).lower() for word in ("broadcast", "incompatible shapes")):
            raise
        raise Wrong(
            "Two shapes do not fit. The causal mask is `(1, queries, keys)`, and the source's is "
            "`(batch, 1, keys)`. Cross-attention takes the target first, and then `context`."
        ) from None


def _parts(layer: keras.Layer, dense_dim: int) -> tuple[list[Any], list[Any], list[Any]]:
    """Return the weights of the two attention layers, the three norms and the two dense layers."""
    attentions = [part for part in find_layers(layer, keras.Layer) if hasattr(part, "attend")]
    inner = [part for each in attentions for part in find_layers(each, keras.Layer)]
    norms = find_layers(layer, keras.layers.LayerNormalization)
    dense = [part for part in find_layers(layer, keras.layers.Dense) if part not in inner]
    for parts, count, name in [
        (attentions, 2, "`MultiHeadAttention` layers: one for the target, and one for the source"),
        (norms, 3, "layer norms: one for each step"),
        (dense, 2, "dense layers of its own: to `dense_dim`, and back to `embed_dim`"),
    ]:
        if len(parts) != count or not all(part.weights for part in parts):
            raise Wrong(f"The block must make, and use, {count} {name}.")
    dense.sort(key=lambda part: -part.units)
    if [(part.units, part.use_bias) for part in dense] != [(dense_dim, True), (EMBED_DIM, True)]:
        raise Wrong("The dense layers go to `dense_dim` and back to `embed_dim`, with biases.")
    weights = [[part.get_weights() for part in parts] for parts in (norms, dense)]
    return [get_parts(part) for part in attentions], weights[0], weights[1]


def _decode(
    attentions: Any, norms: Any, dense: Any, inputs: Any, context: Any, is_source: Any, slip: str
) -> np.ndarray:
    """Do the block's arithmetic, with one of the `_SLIPS` or with none."""

    def norm(number: int, x: np.ndarray) -> np.ndarray:
        gain, shift = norms[number]
        centred = x - x.mean(axis=-1, keepdims=True)
        return gain * centred / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-3) + shift

    def feed_forward(x: np.ndarray) -> np.ndarray:
        wide = x @ dense[0][0] + dense[0][1]
        return (wide if slip == "no activation" else wide.clip(0)) @ dense[1][0] + dense[1][1]

    causal = None if slip == "sees ahead" else np.tri(inputs.shape[1], dtype=bool)[None]
    padding = None if slip == "sees padding" else is_source[:, None]
    context = norm(1, context) if slip == "norms the context" else context
    steps = [
        lambda x: multi_head(attentions[0], x, HEADS, mask=causal),
        lambda x: multi_head(attentions[1], x, HEADS, context, padding),
        feed_forward,
    ]
    hidden = inputs
    for number, step in enumerate(steps):
        if slip == "norm after":
            hidden = norm(number, hidden + step(hidden))
            continue
        normed = norm(number, inputs if (slip, number) == ("reads the inputs", 1) else hidden)
        old = normed if slip == "adds the normed" else hidden * (slip != f"no residual {number}")
        hidden = old + step(normed)
    return hidden


def _other_fault(layer: keras.Layer, tensors: list[Any], output: np.ndarray) -> str:
    inputs, context, is_source = tensors
    if np.allclose(
        common.output_of(layer, inputs, -context, is_source, shape=output.shape), output
    ):
        return "`context` has no effect. Give it to the second attention layer."
    return (
        "The output is not the expected one. Compare `call` with the three equations. Each step "
        "adds to the result of the step before, and self-attention reads only the normalized copy. "
        "The causal mask is for self-attention, and the source's for cross-attention."
    )
