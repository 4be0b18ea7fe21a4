"""What the learner's layers must compute, in NumPy. `slip` names a usual mistake to make."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hodl.course.exercises.reference import softmax

Parts = dict[str, list[np.ndarray]]


def attend(
    queries: np.ndarray, keys: np.ndarray, values: np.ndarray, mask: Any = None, slip: str = ""
) -> tuple[np.ndarray, np.ndarray]:
    """Return the output `(..., queries, value_dim)` and the weights `(..., queries, keys)`."""
    key_dim = int(keys.shape[-1])
    squares: dict[str, int] = {"no scale": 1, "no root": key_dim**2, "by length": keys.shape[-2]}
    squares["by values"] = values.shape[-1]
    scores = queries @ keys.swapaxes(-1, -2) / np.sqrt(squares.get(slip, key_dim))
    mask = True if mask is None or slip == "no mask" else mask
    if slip == "mask after":
        weights = softmax(scores) * mask
    else:
        mask = np.logical_not(mask) if slip == "mask reversed" else mask
        scores = np.where(mask, scores, 0 if slip == "mask zero" else -1e9)
        weights = softmax(scores, axis=-2 if slip == "softmax axis" else -1)
    return weights @ values, weights


def multi_head(
    parts: Parts,
    inputs: np.ndarray,
    heads: int,
    context: Any = None,
    mask: Any = None,
    slip: str = "",
) -> np.ndarray:
    """Return `(batch, queries, embed_dim)`. `mask` broadcasts to `(batch, queries, keys)`."""
    context = inputs if context is None or slip == "no context" else context

    def split(joined: np.ndarray) -> np.ndarray:
        batch, length, _ = joined.shape
        if slip in ("split", "split and join"):
            return joined.reshape(batch, heads, length, -1)
        return joined.reshape(batch, length, heads, -1).swapaxes(1, 2)

    queries = split(_dense(parts["query"], inputs))
    keys, values = (split(_dense(parts[name], context)) for name in ("key", "value"))
    if mask is not None:
        mask = mask[None] if slip == "mask by head" else mask[:, None]
    output = attend(queries, keys, values, mask, slip)[0]
    output = output if slip in ("join", "split and join") else output.swapaxes(1, 2)
    return _dense(parts["output"], output.reshape(*inputs.shape[:2], -1))


def embed(parts: Parts, ids: np.ndarray, start: int = 0, slip: str = "") -> np.ndarray:
    """Return `(batch, length, embed_dim)` for ids `(batch, length)`."""
    places = np.arange(ids.shape[1]) + {"from 1": start + 1, "no start": 0}.get(slip, start)
    tokens, positions = parts["tokens"][0][ids], parts["positions"][0].take(places, 0, mode="clip")
    if slip == "multiplied":
        return tokens * positions
    return tokens + positions * (slip != "no positions")


def block(
    parts: Parts,
    inputs: np.ndarray,
    heads: int,
    mask: Any = None,
    *,
    norm_first: bool = False,
    activation: Callable[[np.ndarray], np.ndarray] = lambda x: np.maximum(x, 0),
    epsilon: float = 1e-3,
    slip: str = "",
) -> np.ndarray:
    """Return `(batch, length, embed_dim)`. `mask` broadcasts to `(batch, queries, keys)`."""

    def norm(number: int, x: np.ndarray) -> np.ndarray:
        if slip == f"no norm {number}":
            return x
        gain, shift = parts["norm_1" if slip == "one norm" else f"norm_{number}"]
        centred = x - x.mean(axis=-1, keepdims=True)
        return gain * centred / np.sqrt(x.var(axis=-1, keepdims=True) + epsilon) + shift

    def feed_forward(x: np.ndarray) -> np.ndarray:
        wide = _dense(parts["widen"], x)
        narrow = _dense(parts["narrow"], wide if slip == "no activation" else activation(wide))
        return activation(narrow) if slip == "two activations" else narrow

    steps: list[Callable] = [lambda x: multi_head(parts, x, heads, mask=mask), feed_forward]
    hidden = inputs
    for number, step in enumerate(steps, start=1):
        old = inputs if slip == "adds the inputs" else hidden
        old = old * (slip != f"no residual {number}")
        reads = inputs if slip == "reads the inputs" else hidden
        if slip == "norm the step":
            hidden = old + norm(number, step(reads))
        elif slip == "adds the normed":
            hidden = norm(number, old) + step(norm(number, reads))
        elif norm_first != (slip == "other order"):
            hidden = old + step(norm(number, reads))
        else:
            hidden = norm(number, old + step(reads))
    return hidden


def attention_parameters(embed_dim: int, num_heads: int, key_dim: int) -> int:
    """Return the number of parameters in multi-head attention."""
    return (4 * embed_dim + 3) * num_heads * key_dim + embed_dim


def block_parameters(embed_dim: int, dense_dim: int, num_heads: int, key_dim: int) -> int:
    """Return the number of parameters in an encoder block."""
    feed_forward, norms = (2 * embed_dim + 1) * dense_dim + embed_dim, 4 * embed_dim
    return attention_parameters(embed_dim, num_heads, key_dim) + feed_forward + norms


def _dense(part: list[np.ndarray], inputs: np.ndarray) -> np.ndarray:
    return inputs @ part[0] + part[1]
