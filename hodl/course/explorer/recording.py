"""Run a model once, and note what reaches each of its attention layers."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from inspect import signature
from typing import Any

import keras
import numpy as np
from keras import ops

from hodl.course.parts import find_layers
from hodl.errors import HodlError
from hodl.layers import MultiHeadAttention, attention
from hodl.layers.common import Tensor
from hodl.layers.relative import RelativeAttention


@dataclass(frozen=True)
class Call:
    """One run of one attention layer. The arrays are those of `plots.explorer.Attention`."""

    queries: np.ndarray
    keys: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    mask: np.ndarray
    bias: np.ndarray | None
    is_cross: bool  # The keys come from another sequence than the queries.
    is_causal: bool
    is_plain: bool  # The weights are the softmax of the scaled, biased and masked dot products.


def record(model: keras.Layer, inputs: Any) -> list[Call]:
    """Call `model` on a batch of one, and return its attention layers' calls in order."""
    arguments = (inputs, inputs) if isinstance(model, MultiHeadAttention) else (inputs,)
    if isinstance(inputs, list) and not isinstance(model, keras.Model):
        arguments = tuple(reversed(inputs))  # A decoder block takes the target first.

    def run() -> None:
        try:
            model(*arguments)
        except Exception as error:  # Each backend has its own kinds of error.
            reason = str(error).partition("Arguments received")[0].strip()
            raise HodlError(f"The model could not run on this sentence. {reason}") from error

    if not model.built:  # Building may make layers, and calls them on placeholders.
        run()
    calls: list[Call] = []
    with ExitStack() as stack:
        for layer in find_layers(model, keras.Layer):
            if _is_attention(layer):
                stack.enter_context(_listen(layer, calls))
        run()
    if not calls:
        raise HodlError(
            "No hodl attention layer ran in this model. Use your own from lesson 04, or "
            "hodl.MultiHeadAttention, alone or in a TransformerEncoder. "
            "It takes the weights of Keras's own layer: "
            "ours.set_weights(theirs.get_weights())."
        )
    return calls


def _is_attention(layer: keras.Layer) -> bool:
    """Say whether this is our attention layer, or a learner's from lesson 04.

    A learner's block may also have something named `attend`, so only the innermost counts.
    """
    return [one for one in find_layers(layer, keras.Layer) if hasattr(one, "attend")] == [layer]


@contextmanager
def _listen(layer: MultiHeadAttention, calls: list[Call]) -> Iterator[None]:
    """Stand between the layer and two of its own methods, and then leave it as it was."""
    call, attend = layer.call, layer.attend
    names, kind = list(signature(call).parameters), {}

    def noting_call(query: Tensor, value: Tensor, *others: Any, **options: Any) -> Tensor:
        kind["is_cross"] = _differ(query, value)
        options |= dict(zip(names[2:], others, strict=False))
        kind["is_causal"] = bool(options.get("use_causal_mask"))
        if "return_attention_scores" not in names or options.get("return_attention_scores"):
            return call(query, value, **options)
        # A sliding window comes to `attend` only when it is asked for its weights.
        return call(query, value, **options | {"return_attention_scores": True})[0]

    def noting_learners_call(inputs: Tensor, *others: Any, **options: Any) -> Tensor:
        context = others[0] if others else options.get("context")
        kind.update(is_cross=context is not None and _differ(inputs, context), is_causal=False)
        return call(inputs, *others, **options)

    def noting_attend(*arguments: Tensor, **named: Tensor) -> tuple[Tensor, Tensor]:
        bound = signature(attend).bind(*arguments, **named)
        bound.apply_defaults()
        calls.append(_measure(layer, attend, *bound.args, **kind))
        return attend(*bound.args)

    own: Any = vars(layer)  # Not through setattr, which Keras watches.
    before = {name: own[name] for name in ("call", "attend") if name in own}
    is_ours = isinstance(layer, MultiHeadAttention)
    own.update(call=noting_call if is_ours else noting_learners_call, attend=noting_attend)
    try:
        yield
    finally:
        del own["call"], own["attend"]
        own.update(before)


def _measure(layer: MultiHeadAttention, attend: Callable, *arguments: Tensor, **kind: bool) -> Call:
    queries, keys, values, mask = arguments
    # With one-hot values, the weighted average is the weights themselves. So these are the weights
    # that the layer applies, whatever else it returns.
    count = keys.shape[2]
    one_hot = ops.broadcast_to(ops.eye(count, dtype="float32"), (*keys.shape[:3], count))
    weights = _array(attend(queries, keys, one_hot, mask)[0])[0]
    # With equal scores, only a mask can make a weight 0.
    allowed = _array(attend(ops.zeros_like(queries), ops.zeros_like(keys), one_hot, mask)[0])[0] > 0

    queries, keys, values = (_array(tensor)[0] for tensor in (queries, keys, values))
    bias = None
    if isinstance(layer, RelativeAttention):
        offsets = np.arange(count) - np.arange(queries.shape[1])[:, None]
        columns = offsets.clip(-layer.max_distance, layer.max_distance) + layer.max_distance
        bias = _array(layer.offset_bias)[:, columns]
    plain = _array(attention(queries, keys, values, allowed, bias=bias)[1])
    is_plain = np.allclose(plain, weights, atol=5e-3)
    return Call(queries, keys, values, weights, allowed, bias, is_plain=is_plain, **kind)


def _differ(first: Tensor, second: Tensor) -> bool:
    return not np.array_equal(_array(first), _array(second), equal_nan=True)


def _array(tensor: Tensor) -> np.ndarray:
    return ops.convert_to_numpy(ops.cast(tensor, "float32"))
