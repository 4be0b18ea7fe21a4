"""Read and set the weights of a learner's layer by what each does, whatever its name or place.

A small layer of the same class is given random weights. We then try which weight plays which
part, until the same arithmetic in NumPy gives the layer's own output.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import permutations, product
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.layers import arithmetic
from hodl.course.exercises.layers.arithmetic import Parts
from hodl.errors import HodlError

__all__ = ["find_layers", "get_parts", "set_parts"]

# For each part, its arrays' places in `layer.weights`, and which third if one layer holds three.
Layout = dict[str, list[tuple[int, int | None]]]
Shapes = dict[str, list[tuple[int, ...]]]

# The small layers' sizes. They differ, so that a weight's size says much about its part.
EMBED_DIM, DENSE_DIM, HEADS, KEY_DIM, MAX_LENGTH, VOCAB_SIZE = 6, 10, 2, 4, 7, 11
_JOINED = HEADS * KEY_DIM
EMBEDDING: Shapes = {"tokens": [(VOCAB_SIZE, EMBED_DIM)], "positions": [(MAX_LENGTH, EMBED_DIM)]}
MULTI_HEAD: Shapes = {
    **{name: [(EMBED_DIM, _JOINED), (_JOINED,)] for name in ("query", "key", "value")},
    "output": [(_JOINED, EMBED_DIM), (EMBED_DIM,)],
}
BLOCK: Shapes = MULTI_HEAD | {
    "widen": [(EMBED_DIM, DENSE_DIM), (DENSE_DIM,)],
    "narrow": [(DENSE_DIM, EMBED_DIM), (EMBED_DIM,)],
    **{name: [(EMBED_DIM,), (EMBED_DIM,)] for name in ("norm_1", "norm_2")},
}


def find_layers(model: keras.Layer, kind: Any) -> list[Any]:
    """Return the layers of one class at any depth of `model`, in the order of their making."""
    found = [model] if isinstance(model, kind) else []
    for inner in model._layers:  # Keras has no public way to list what a plain layer holds.
        found += [layer for layer in find_layers(inner, kind) if layer not in found]
    return found


def get_parts(layer: keras.Layer) -> Parts:
    """Return the arrays of a built `PositionalEmbedding`, `MultiHeadAttention` or `EncoderBlock`.

    An embedding has the parts "tokens" and "positions", each `[table]`. Attention has "query",
    "key", "value" and "output", each `[matrix, bias]`. A block has those four, "widen" and
    "narrow" likewise, and "norm_1" and "norm_2", each `[gain, shift]`. Every matrix is
    `(inputs, outputs)`, with the heads side by side.
    """
    return take(layer.get_weights(), _layout_of(layer))


def set_parts(layer: keras.Layer, **parts: Any) -> None:
    """Copy arrays into a built layer: some or all of the parts that `get_parts` names."""
    layout, weights = _layout_of(layer), layer.get_weights()
    views = take(weights, layout)
    for name, given in parts.items():
        if name not in views:
            raise HodlError(f"{type(layer).__name__} has no {name!r}, only {', '.join(views)}.")
        arrays = given if isinstance(given, list | tuple) else [given]
        wanted, got = [view.shape for view in views[name]], [np.shape(one) for one in arrays]
        if wanted != got:
            raise HodlError(f"{name} needs arrays of the shapes {wanted}, but got {got}.")
        for view, array in zip(views[name], arrays, strict=True):
            view[...] = array
    layer.set_weights(weights)


def take(weights: Sequence[np.ndarray], layout: Layout) -> Parts:
    """Return views of `weights`, part by part."""
    parts = {}
    for name, places in layout.items():
        columns = weights[places[-1][0]].shape[-1] if len(places) == 1 else None
        arrays = [weights[place] for place, _ in places]
        if not name.startswith("norm"):  # `EinsumDense` has an axis for the heads.
            arrays[0] = arrays[0].reshape(-1, columns or arrays[1].size)
        arrays[1:] = [array.reshape(-1) for array in arrays[1:]]
        third = places[0][1]
        parts[name] = arrays if third is None else [np.split(a, 3, -1)[third] for a in arrays]
    return parts


def layouts(weights: Sequence[np.ndarray], shapes: Shapes) -> Iterator[Layout]:
    """Yield each way in which a small layer's weights could play the parts in `shapes`."""
    wanted, held = defaultdict(list), defaultdict(list)
    for name, arrays in shapes.items():
        wanted[tuple(int(np.prod(shape)) for shape in arrays)].append(name)
    count = len(next(iter(wanted)))
    for first in range(0, len(weights), count):
        places = range(first, min(first + count, len(weights)))
        sizes = tuple(weights[place].size for place in places)
        for third in [0, 1, 2] if sizes == (3 * EMBED_DIM * _JOINED, 3 * _JOINED) else [None]:
            share = sizes if third is None else (sizes[0] // 3, sizes[1] // 3)
            held[share].append([(place, third) for place in places])
    if {k: len(v) for k, v in held.items()} == {k: len(v) for k, v in wanted.items()}:
        for choice in product(*(permutations(held[sizes]) for sizes in wanted)):
            names = [name for group in wanted.values() for name in group]
            yield dict(zip(names, (each for group in choice for each in group), strict=True))


def randomize(layer: keras.Layer, rng: np.random.Generator) -> list[np.ndarray]:
    """Give a built layer random weights, biases and gains too, and return them."""
    weights = [rng.uniform(-0.8, 0.8, w.shape).astype("float32") for w in layer.weights]
    layer.set_weights(weights)
    return weights


def fitting(
    weights: list[np.ndarray], shapes: Shapes, output: np.ndarray, compute: Callable[[Parts], Any]
) -> Layout | None:
    """Return the layout with which `compute` gives `output`, if there is one."""
    for layout in layouts(weights, shapes):
        with np.errstate(all="ignore"):
            computed = compute(take(weights, layout))
        if computed.shape == output.shape and np.allclose(computed, output, atol=2e-4):
            return layout
    return None


def _layout_of(layer: keras.Layer) -> Layout:
    if not layer.weights:
        raise HodlError(f"This {type(layer).__name__} has no weights yet. Call it once first.")
    for kind in type(layer).__mro__:  # A subclass may take other arguments, or do other things.
        layout = _probe(kind, len(layer.weights)) if kind.__module__[:6] != "keras." else None
        if layout:
            return layout
    raise HodlError(
        f"{type(layer).__name__} is not a PositionalEmbedding, MultiHeadAttention or EncoderBlock "
        "that passes its exercise's check."
    )


@cache
def _probe(kind: type, count: int) -> Layout | None:
    rng = np.random.default_rng(0)
    x, ids = rng.normal(size=(1, 5, EMBED_DIM)).astype("float32"), np.array([[3, 9, 1]])
    compute: Callable[[Parts], Any]
    if count == 2:
        sizes, inputs, shapes = [MAX_LENGTH, VOCAB_SIZE, EMBED_DIM], ids, EMBEDDING
        compute = lambda parts: arithmetic.embed(parts, ids)  # noqa: E731
    elif hasattr(kind, "attend") and count <= 8:  # A block may have a helper of that name.
        sizes, inputs, shapes = [EMBED_DIM, HEADS, KEY_DIM], x, MULTI_HEAD
        compute = lambda parts: arithmetic.multi_head(parts, x, HEADS)  # noqa: E731
    else:
        sizes, inputs, shapes = [EMBED_DIM, DENSE_DIM, HEADS, KEY_DIM], x, BLOCK
        compute = lambda parts: arithmetic.block(parts, x, HEADS)  # noqa: E731
    try:
        small = kind(*sizes)
        small(inputs)
        weights = randomize(small, rng)
        output = keras.ops.convert_to_numpy(small(inputs))
    except Exception:  # Another kind of layer may raise anything.
        return None
    return fitting(weights, shapes, output, compute) if len(weights) == count else None
