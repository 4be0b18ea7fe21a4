"""The check of `MultiHeadAttention(embed_dim, num_heads, key_dim)`."""

from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import attend, attention_parameters, multi_head
from hodl.course.exercises.registry import Answer
from hodl.course.parts import EMBED_DIM, HEADS, KEY_DIM, MULTI_HEAD, randomize

_CUT = (
    "The heads were cut with one `reshape`, which mixes the words up. Reshape to "
    "`(batch, length, heads, key_dim)`, and then swap the two middle axes."
)
_SLIPS = {
    "split": _CUT,
    "split and join": _CUT,
    "join": "The heads were joined with one `reshape`, which mixes the words up. First swap the "
    "axes back, to `(batch, length, heads, key_dim)`.",
}
_MASK_SLIPS = {
    "no mask": "`attention_mask` has no effect. Hand it on to `self.attend`.",
    "mask by head": "The mask's batch axis has met the heads' axis. Give the mask an axis for the "
    "heads: `(batch, 1, queries, keys)`.",
}
_OTHER_LENGTH = (
    "It is right without `context`, and fails with a context of another length. The queries come "
    "from `inputs`. Both the keys and the values come from `context`, and have its length."
)


@common.quiet()
def check_multi_head(answer: Answer, rng: np.random.Generator) -> None:
    """Try it without a mask, with two kinds of mask, and with a context."""
    layer = common.make(answer, EMBED_DIM, HEADS, KEY_DIM)
    # As many sentences as heads: a mask without the heads' axis then runs, and can be named.
    inputs, context = (rng.normal(size=(HEADS, n, EMBED_DIM)).astype("float32") for n in (5, 3))
    common.output_of(layer, inputs, shape=inputs.shape)
    made_of = (
        "four `Dense` layers with biases: three to `num_heads * key_dim`, and one to `embed_dim`"
    )
    common.require_weights(layer, MULTI_HEAD, made_of)
    weights, layout = randomize(layer, rng), None

    padding = (np.arange(5) < np.array([[2], [4]]))[:, None]
    wrong_mask = "It is right without `attention_mask`, and wrong with it."
    cases: list[tuple[dict[str, Any], dict[str, str], str]] = [
        ({}, _SLIPS, "The output is not the expected one. Project, split, attend, join, project."),
        ({"attention_mask": padding}, _MASK_SLIPS, wrong_mask),
        ({"attention_mask": np.tri(5, dtype=bool)[None]}, {}, wrong_mask),
        (
            {"context": context},
            {"no context": "`context` has no effect. The keys and the values come from it."},
            "With a `context`, the queries come from `inputs`, and keys and values from `context`.",
        ),
    ]
    for options, slips, otherwise in cases:
        try:
            output = common.output_of(layer, inputs, shape=inputs.shape, **options)
        except Exception as error:
            if isinstance(error, Wrong) or "context" not in options:
                raise
            raise Wrong(_OTHER_LENGTH, common.reason_of(error)) from None
        given = options.get("context"), options.get("attention_mask")

        def compute(parts: Any, slip: str, given: Any = given) -> np.ndarray:
            return multi_head(parts, inputs, HEADS, given[0], given[1], slip)

        layout = common.identify(weights, MULTI_HEAD, output, compute, slips, otherwise, layout)

    _require_attend(answer, rng)
    if not layer.supports_masking:
        raise Wrong(
            "Keep the line `self.supports_masking = True`, or Keras drops the padding mask."
        )
    try:
        common.require_trainable(
            lambda x, m: layer(x, attention_mask=m), [inputs, padding], layer.weights
        )
        common.require_saving(layer, inputs)
    except Wrong:
        if part := _unknown_width(answer):
            raise Wrong(
                f"The numbers are right, but it would fail in `fit`: the width of {part} is not "
                "known in advance. In a reshape, give the last axis as a Python number: not -1, "
                "and not from `ops.shape`."
            ) from None
        raise
    common.require_kwargs(answer, layer, EMBED_DIM, HEADS, KEY_DIM)


def _unknown_width(answer: Answer) -> str:
    """Name the tensor, if any, that has lost its width when the layer runs on a placeholder."""
    layer, widths = answer(EMBED_DIM, HEADS, KEY_DIM), []

    def spy(queries: Any, keys: Any, values: Any, mask: Any = None) -> tuple[Any, Any]:
        widths.append(keys.shape[-1])
        return values, None

    layer.__dict__["attend"] = spy
    try:
        layer(keras.Input((None, EMBED_DIM)))
        has_no_matrix = False
    except Exception as error:
        has_no_matrix = "fully-defined" in str(error)
    return "a head" if None in widths else "the joined heads" if has_no_matrix else ""


def _require_attend(answer: Answer, rng: np.random.Generator) -> None:
    """Later lessons replace `attend`, so all the heads must go through it. Other sizes, too."""
    sizes, seen = {"embed_dim": 4, "num_heads": 3, "key_dim": 7}, []
    inputs = rng.normal(size=(5, 6, 4)).astype("float32")
    layer = common.require_sizes(answer, sizes, attention_parameters(**sizes), inputs)
    before = common.output_of(layer, inputs, shape=inputs.shape)

    def silent(queries: Any, keys: Any, values: Any, mask: Any = None) -> tuple[Any, Any]:
        seen.append([tuple(tensor.shape) for tensor in (queries, keys, values)])
        return keras.ops.zeros_like(values), None

    vars(layer)["attend"] = silent
    after = common.output_of(layer, inputs, shape=inputs.shape)
    if not hasattr(type(layer), "attend") or not seen or np.allclose(before, after):
        raise Wrong(
            "The numbers are right. Now let `call` use `self.attend`: later lessons need it."
        )
    if seen != [[(5, 3, 6, 7)] * 3]:
        raise Wrong(
            "Call `self.attend` once, on all the heads: `(batch, num_heads, length, key_dim)`.",
            f"With 3 heads of width 7, on 5 sentences of 6 words, it was given {seen}.",
        )
    del vars(layer)["attend"]
    queries, keys, values = heads = rng.normal(size=(3, 1, 3, 2, 7)).astype("float32")
    expect(
        layer.attend(*map(keras.ops.convert_to_tensor, heads), None),
        attend(queries, keys, values),
        given={},
        otherwise="Keep `attend` as it was given: `attention(queries, keys, values, mask)`.",
    )
