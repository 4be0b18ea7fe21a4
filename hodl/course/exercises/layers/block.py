"""The check of `EncoderBlock(embed_dim, dense_dim, num_heads, key_dim, ...)`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong
from hodl.course.exercises.judge import names_in
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import block, block_parameters
from hodl.course.exercises.registry import Answer
from hodl.course.parts import BLOCK, DENSE_DIM, EMBED_DIM, HEADS, KEY_DIM, Layout, randomize

_SIZES = EMBED_DIM, DENSE_DIM, HEADS, KEY_DIM
_SLIPS = {
    "no residual 1": "The residual connection around attention is missing. Add the step's input.",
    "no residual 2": "The residual connection around the feed-forward network is missing.",
    "adds the inputs": "The second residual connection adds the block's input. It must add the "
    "result of the first step.",
    "reads the inputs": "The feed-forward network reads the block's input. It must read the "
    "result of the first step.",
    "no activation": "The feed-forward network has no activation between its two layers.",
    "two activations": "The second dense layer must have no activation.",
    "norm the step": "You normalized the step's result alone. Normalize the sum, or with "
    "`norm_first` the step's input.",
    "adds the normed": "With `norm_first`, only the step reads the normalized copy. Add its result "
    "to the vector from before the norm.",
    "other order": "The norm is in the other place. With `norm_first=True` it comes before each "
    "step, and otherwise after each sum.",
}
_TWO_NORMS = "Each of the two steps needs a layer norm of its own."
_SLIPS |= dict.fromkeys(["one norm", "no norm 1", "no norm 2"], _TWO_NORMS)


@common.quiet()
def check_block(answer: Answer, rng: np.random.Generator) -> None:
    """Try the plain block, and then each option by itself."""
    inputs = rng.normal(size=(3, 5, EMBED_DIM)).astype("float32")
    is_word = np.arange(5) < np.array([[2], [5], [4]])
    padding, causal = is_word[:, None], np.tri(5, dtype=bool)[None]
    layout: Layout | None = None

    def require(otherwise: str, allowed: Any = None, mask: Any = None, **options: Any) -> Any:
        nonlocal layout
        layer = common.make(answer, *_SIZES, **options)
        with _mask_axes(allowed):
            common.output_of(layer, inputs, shape=inputs.shape)
        made_of = (
            "your `MultiHeadAttention`, two `Dense` layers (to `dense_dim`, and back to "
            "`embed_dim`) and two `LayerNormalization` layers"
        )
        common.require_weights(layer, BLOCK, made_of)
        weights = randomize(layer, rng)
        given = {} if mask is None else {"mask": keras.ops.convert_to_tensor(mask)}
        with _mask_axes(allowed):
            output = common.output_of(layer, inputs, shape=inputs.shape, **given)
        counts = 1 if mask is None else mask[..., None]  # Outputs at padding can be anything.
        settings = {name: options[name] for name in {"norm_first", "epsilon"} & set(options)}
        settings |= {"activation": np.tanh} if "activation" in options else {}

        def compute(parts: Any, slip: str) -> np.ndarray:
            return block(parts, inputs, HEADS, allowed, slip=slip, **settings) * counts

        layout = common.identify(
            weights, BLOCK, output * counts, compute, _SLIPS, otherwise, layout
        )
        return layer

    with _stage(1, "the plain block"):
        text = "The output is not the expected one: attention, add, norm, feed-forward, add, norm."
        require(text)
        require("`activation` has no effect. Give it to the first dense layer.", activation="tanh")
    with _stage(2, "`norm_first=True`"):
        require("Each step must be `x + step(norm(x))`, with no third norm.", norm_first=True)
    with _stage(3, "the masks"):
        for norm_first in (False, True):
            text = "Padding still gets attention. Give attention the mask as `(batch, 1, keys)`."
            require(text, padding, is_word, norm_first=norm_first)
            text = (
                "With `causal=True`, a word must see itself and the words before it, and no others."
            )
            require(text, causal, causal=True, norm_first=norm_first)
        text = "With `causal=True` and a padding mask, a key must pass both."
        holes = np.array([[1, 0, 1, 1, 0], [1, 1, 0, 1, 1], [1, 1, 1, 1, 1]], bool)
        layer = require(text, holes[:, None] & causal, holes, causal=True)
    with _stage(4, "`epsilon`"):
        require("`epsilon` must reach both layer norms.", epsilon=0.5)
    with _stage(5, "`dropout`"):
        require("Dropout must do nothing outside training.", dropout=0.5)
        _require_dropout(answer, inputs)
    with _stage(6, "`attention_layer`"):
        _require_given_attention(answer, inputs)

    sizes = {"embed_dim": 4, "dense_dim": 7, "num_heads": 3, "key_dim": 5}
    common.require_sizes(answer, sizes, block_parameters(**sizes), inputs[:2, :3, :4], causal=True)
    if not layer.supports_masking:
        raise Wrong("Set `self.supports_masking = True`, or the next block gets no padding mask.")
    try:
        common.require_trainable(lambda x, m: layer(x, mask=m), [inputs, is_word], layer.weights)
    except Wrong:
        if "tri" not in names_in(type(layer)):
            raise
        raise Wrong(
            "The numbers are right, but it would fail in `fit`. There the length is a tensor, "
            "`ops.shape(inputs)[1]`, which `tri` does not accept. Compare a row of positions from "
            "`ops.arange` with a column of them."
        ) from None
    common.require_saving(layer, inputs)
    common.require_kwargs(answer, layer, *_SIZES)


@contextmanager
def _stage(number: int, name: str) -> Iterator[None]:
    """Begin a diagnosis with the stages of the task that passed, and the one that failed."""
    try:
        yield
    except Wrong as wrong:
        passed = {1: "", 2: "Stage 1 is right. "}.get(
            number, f"Stages 1 to {number - 1} are right. "
        )
        raise Wrong(f"{passed}Stage {number}, {name}: {wrong.message}", wrong.details) from None


@contextmanager
def _mask_axes(allowed: Any) -> Iterator[None]:
    """Explain an error that appears only once there is a mask."""
    try:
        yield
    except Exception as error:
        # Keras's error lists the arguments of each call that it came through.
        if allowed is not None and re.search(r"context=.*dtype=(torch\.)?bool", str(error)):
            raise Wrong(
                "Your attention layer got the mask as its `context`, which is its second "
                "argument. Give the mask by name: `attention_mask=`."
            ) from None
        if allowed is None or not re.search("broadcast|[Ii]ncompatible shapes", str(error)):
            raise
        raise Wrong(
            "The mask does not fit the scores. `attention_mask` needs three axes: padding is "
            "`(batch, 1, keys)`, and the causal mask is `(1, queries, keys)`."
        ) from None


def _require_dropout(answer: Answer, inputs: np.ndarray) -> None:
    """When dropout zeroes nearly all, only the residual connections are left."""
    for norm_first in (True, False):
        layer = answer(*_SIZES, norm_first=norm_first, dropout=0.999999)
        output = common.output_of(layer, inputs, shape=inputs.shape, training=True)
        normed = (inputs - inputs.mean(-1, keepdims=True)) / inputs.std(-1, keepdims=True)
        if not np.allclose(output, inputs if norm_first else normed, atol=0.02):
            raise Wrong("Apply dropout to the result of each of the two steps, before it is added.")


def _require_given_attention(answer: Answer, inputs: np.ndarray) -> None:
    calls = []

    class Other(keras.Layer):
        def call(self, inputs: Any, context: Any = None, attention_mask: Any = None) -> Any:
            calls.append(inputs)
            return inputs

    common.output_of(answer(*_SIZES, attention_layer=Other()), inputs, shape=inputs.shape)
    if not calls:
        raise Wrong("If `attention_layer` is given, the block must use it in place of its own.")
