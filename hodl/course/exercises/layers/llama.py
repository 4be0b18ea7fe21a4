"""The checks of the four parts of today's block: RMSNorm, rotation, SwiGLU and grouped queries."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers import llama_arithmetic as arithmetic
from hodl.course.exercises.registry import Answer
from hodl.course.parts import find_layers

_NORM_SLIPS = {
    "centred": "You subtracted the mean, as layer norm does. RMSNorm only divides.",
    "variance": "The variance measures from the mean. Take the mean of the plain squares.",
    "whole batch": "You averaged over the whole batch. Each vector has its own RMS: use `axis=-1`.",
    "sum": "You added the squares up. Take their mean.",
    "no root": "The square root is missing.",
    "no gain": "The gain has no effect. Multiply the result by it.",
    "epsilon outside": "`epsilon` belongs under the square root.",
    "no epsilon": "`epsilon` is missing, so a vector of zeros would give NaN.",
    "fixed epsilon": "Use the `epsilon` that `__init__` was given, and not a fixed number.",
}
_ROTATION_SLIPS = {
    "neighbours": "Those are lesson 05's neighbouring pairs. Here the first half of a vector is "
    "paired with its second half.",
    "neighbours in": "You took every second entry. `a` is the first half, and `b` the second.",
    "neighbours out": "The pairs are turned well, but come back interleaved. Concatenate the two "
    "halves.",
    "clockwise": "You turned the other way. The published weights need the signs of the equation.",
    "no minus": "A minus sign is missing, so the vectors change their norms.",
    "overwritten": "The second half was made from the new first half. Both need the old `a`.",
    "half exponent": "The frequencies fall too slowly. The exponent is `-2 * i / key_dim`.",
    "positive exponent": "Your frequencies rise. The exponent needs its minus sign.",
    "fixed base": "`base` has no effect. It is not always 10000.",
    "counted": "`positions` has no effect. They do not always count up from 0.",
}
_SWIGLU_SLIPS = {
    "swapped": "SiLU is on the wrong branch. It belongs to `gate_proj`, and `up_proj` has none.",
    "added": "You added the two branches. Multiply them.",
    "sigmoid": "That is the sigmoid alone. SiLU is `z * sigmoid(z)`: use `ops.silu`.",
    "relu": "That is ReLU. The gate needs `ops.silu`.",
    "no activation": "The activation is missing. The gate goes through `ops.silu`.",
    "both": "Only the gate goes through SiLU. `up_proj` has no activation.",
    "of the product": "Apply SiLU to the gate first, and multiply afterwards.",
}
_ATTENTION_SLIPS = {
    "tiled": "Your shared heads come in the order 0, 1, 0, 1. Neighbours form a group, so they "
    "must come as 0, 0, 1, 1: use `ops.repeat`.",
    "no context": "`context` has no effect. The keys and values come from it.",
    "all context": "`inputs` has no effect. The queries come from it.",
    "no rotation": "Nothing was turned. Give the queries and the keys to `rotate`.",
    "only queries": "Turn the keys too, or a score depends on more than the offset.",
    "only keys": "Turn the queries too, or a score depends on more than the offset.",
    "values too": "Do not turn the values. Positions only change who attends to whom.",
    "fixed base": "`self.base` has no effect. Give it to `rotate`.",
    "no mask": "The mask has no effect, so a token sees those after it. Give it to `attention`.",
}


@common.quiet()
def check_rms_norm(answer: Answer, rng: np.random.Generator) -> None:
    """Try two widths and ranks. Small inputs show where `epsilon` was put."""
    for shape, epsilon, size in [((2, 3, 6), 3e-4, 0.01), ((4, 5), 1e-5, 1)]:
        layer, x = common.make(answer, shape[-1], epsilon), size * (_normal(rng, *shape) + 0.5)
        finished = (keras.layers.RMSNormalization, keras.layers.LayerNormalization)
        if find_layers(layer, finished):
            raise Wrong("That uses a finished norm from Keras. Write the arithmetic with `ops`.")
        common.output_of(layer, x, shape=shape)
        if (shapes := [tuple(weight.shape) for weight in layer.weights]) != [shape[-1:]]:
            raise Wrong(
                "The layer needs just one weight: the gain, of the shape `(embed_dim,)`.",
                show({"needed": [shape[-1:]], "yours": shapes}),
            )
        if not (layer.get_weights()[0] == 1).all():
            raise Wrong('The gain must start as ones: `initializer="ones"`.')
        layer.set_weights([gain := _normal(rng, shape[-1])])
        _require_output(
            common.output_of(layer, x, shape=shape),
            partial(arithmetic.rms_norm, x, gain, epsilon),
            _NORM_SLIPS,
            "Square, take the mean over the last axis, add `epsilon`, take the root, and divide.",
        )
    common.require_trainable(layer, [x], layer.weights)
    common.require_kwargs(answer, layer, shape[-1])


def check_rotate(answer: Answer, rng: np.random.Generator) -> None:
    """Try it on arrays and on tensors, with and without axes in front."""
    cases = [((3, 4), 0, 100.0), ((2, 3, 5, 6), 4, 100000.0), ((2, 1, 2), 7, 50.0)]
    for convert in (np.asarray, keras.ops.convert_to_tensor):
        for shape, start, base in cases:
            vectors = _normal(rng, *shape)
            positions = np.array([0, 1, 2, 6, 3], "int32")[: shape[-2]] + start
            compute = partial(arithmetic.rotate, vectors, positions, base)
            try:
                got = answer(convert(vectors), convert(positions), base)
            except Exception as error:
                if "float" not in str(error) or not re.search("int32|int64|double", str(error)):
                    raise
                raise Wrong(
                    "Two tensors have different types. Make everything float32: use "
                    '`ops.cast(positions, "float32")`, and give `ops.arange` `dtype="float32"`.'
                ) from None
            expect(
                got,
                compute(),
                given={"vectors": vectors, "positions": positions, "base": base},
                mistakes={message: compute(slip) for slip, message in _ROTATION_SLIPS.items()},
                otherwise="Each angle is a vector's own entry of `positions`, times a frequency.",
            )
    inputs = [_normal(rng, 2, 3, 5, 6), np.arange(5, dtype="int32")]
    common.require_trainable(lambda vectors, positions: answer(vectors, positions, 100.0), inputs)


@common.quiet()
def check_swiglu(answer: Answer, rng: np.random.Generator) -> None:
    """Try two sets of sizes."""
    for narrow, wide in [(6, 10), (4, 3)]:
        layer, x = common.make(answer, narrow, wide), _normal(rng, 2, 5, narrow)
        shapes = dict.fromkeys(["gate_proj", "up_proj"], (narrow, wide))
        kernels = _fill(layer, shapes | {"down_proj": (wide, narrow)}, [x], rng)
        _require_output(
            common.output_of(layer, x, shape=x.shape),
            partial(arithmetic.swiglu, kernels, x),
            _SWIGLU_SLIPS,
            "Both branches read `inputs`, and the gate's goes through `ops.silu`. Their product "
            "goes through `down_proj`, and no further.",
        )
    common.require_trainable(layer, [x], layer.weights)
    common.require_kwargs(answer, layer, narrow, wide)


@common.quiet()
def check_grouped_attention(answer: Answer, rng: np.random.Generator) -> None:
    """Try groups of several sizes, no rotation, and padding."""
    padding = (np.arange(5) < np.array([[3], [5]]))[:, None]  # (batch, 1, keys)
    cases: list[tuple[int, int, int, float | None, Any]]
    cases = [(4, 2, 6, 50.0, None), (6, 2, 4, 900.0, padding), (3, 1, 2, 50.0, None)]
    for heads, shared, key_dim, base, padded in [*cases, (2, 2, 4, None, None)]:
        layer, x = common.make(answer, 10, heads, shared, key_dim, base), _normal(rng, 2, 5, 10)
        shapes = {"q_proj": (10, heads * key_dim), "o_proj": (heads * key_dim, 10)}
        shapes |= dict.fromkeys(["k_proj", "v_proj"], (10, shared * key_dim))
        mask = np.tri(5, dtype=bool) & (True if padded is None else padded[:, None])
        try:
            kernels = _fill(layer, shapes, [x, x], rng)
        except Wrong:
            raise
        except Exception as error:
            if base is None:
                raise Wrong("If `self.base` is None, do not call `rotate` at all.") from None
            if "matmul" not in str(error).lower():
                raise
            raise Wrong(
                "The queries, keys and values do not fit together. Repeat both the keys and the "
                "values `num_heads // num_key_value_heads` times, along axis 1."
            ) from None
        context = _normal(rng, *x.shape)
        _require_output(
            common.output_of(layer, x, context, shape=x.shape, attention_mask=padded),
            partial(arithmetic.grouped_attention, kernels, x, context, key_dim, base, mask),
            _ATTENTION_SLIPS,
            "Project, split, turn the queries and keys, repeat the keys and values, attend with "
            "the mask, join, and project.",
        )
    layer = answer(10, 4, 2, 6, 50.0)
    layer(x, x)
    common.require_trainable(lambda x: layer(x, x), [x], layer.weights)
    sizes = {"embed_dim": 7, "num_heads": 2, "num_key_value_heads": 1, "key_dim": 4, "base": 9.0}
    x = _normal(rng, 1, 3, 7)
    common.require_sizes(answer, sizes, 2 * 7 * (2 + 1) * 4, x, x)
    common.require_kwargs(answer, layer, *sizes.values())


def _normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).astype("float32")


def _fill(
    layer: keras.Layer,
    shapes: Mapping[str, tuple[int, int]],
    inputs: list[np.ndarray],
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Require a dense layer under each name, and give it a random kernel. Return the kernels."""
    for name, shape in shapes.items():
        dense = getattr(layer, name, None)
        if not isinstance(dense, keras.layers.Dense):
            raise Wrong(f"Keep a `projection` in `self.{name}`: the published weights need it.")
        if dense.use_bias:
            raise Wrong(f"`{name}` has a bias, and today's block has none. Use `projection`.")
        if not dense.built:
            dense.build((None, shape[0]))
        if tuple(dense.kernel.shape) != shape:
            raise Wrong(f"Here `{name}` must have the shape {shape}, not {dense.kernel.shape}.")
    common.output_of(layer, *inputs, shape=inputs[0].shape)
    if len(layer.weights) != len(shapes):
        raise Wrong(f"The layer needs {len(shapes)} separate projections, and no other weight.")
    kernels = {name: 0.5 * _normal(rng, *shape) for name, shape in shapes.items()}
    for name, kernel in kernels.items():
        getattr(layer, name).set_weights([kernel])
    return kernels


def _require_output(
    output: np.ndarray, compute: Callable[[str], np.ndarray], slips: Mapping[str, str], plan: str
) -> None:
    """Raise Wrong, with the slip that explains `output`, unless it is `compute("")`."""
    if not np.allclose(output, compute(""), atol=2e-4):
        found = (
            says for slip, says in slips.items() if np.allclose(output, compute(slip), 0, 2e-4)
        )
        raise Wrong(next(found, f"The output is not the expected one. {plan}"))
