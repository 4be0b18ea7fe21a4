"""The check of `GPT(vocab_size, max_length, embed_dim, num_heads, num_blocks, attention_class)`.

It loads random weights just as lesson 12 loads GPT-2's, so a model that passes can take those.
"""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.layers import arithmetic, common
from hodl.course.exercises.layers.arithmetic import Parts
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Answer
from hodl.course.exercises.solutions import functions_of
from hodl.course.parts import find_layers, get_parts, set_parts

_VOCAB_SIZE, _MAX_LENGTH, _EMBED_DIM, _HEADS, _BLOCKS = _SIZES = 11, 7, 6, 3, 2
_EPSILON = 1e-5
_GELU = "The blocks need GPT-2's activation. Give them the lesson's function: `activation=gelu`."
_SLIPS = {
    "not causal": "A position can see the token that it must predict. Give the blocks "
    "`causal=True`.",
    "norm after": "GPT-2 normalizes before each step. Give the blocks `norm_first=True`.",
    "relu": _GELU,
    "exact gelu": f'Keras\'s "gelu" is a slightly different curve. {_GELU}',
    "epsilon": "The blocks need GPT-2's `epsilon=1e-5`.",
    "padding": "The id 0 is hidden as padding, but here it is a real token. Give the embedding "
    "`padding_id=None`.",
    "softmax": "Those are probabilities. Return the logits: the loss takes the softmax itself.",
    "reversed": "The blocks must run in the order in which you made them.",
    "last block": "Every block reads the embedding. Each must read the output of the one before.",
    "norm early": "The final layer norm comes after the last block, and not before the first.",
    "no start": "`start` has no effect. Call the embedding with `start=start`.",
}
_ACTIVATIONS = {
    "": lambda x: 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "relu": lambda x: np.maximum(x, 0),
    "exact gelu": lambda x: 0.5 * x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))),
}


@dataclass(frozen=True)
class _Weights:
    embedding: Parts
    blocks: list[Parts]
    final_norm: list[np.ndarray]


@common.quiet()
def check_gpt(answer: Answer, rng: np.random.Generator) -> None:
    """Try its layers, its logits on known weights, its `attention_class`, training and saving."""
    model = common.make(answer, *_SIZES)
    if not isinstance(model, keras.Model):
        raise Wrong("The class must inherit from `keras.Model`, so that it has `fit`.")
    ids = np.array([[4, 0, 6, 10, 0], [2, 5, 0, 9, 1]], "int32")
    common.output_of(model, ids, shape=(*ids.shape, _VOCAB_SIZE))
    weights = _load(model, rng)
    for batch, start in [(ids, 0), (rng.integers(_VOCAB_SIZE, size=(1, _MAX_LENGTH)), 0), (ids, 2)]:
        _require_logits(model, weights, batch, start)
    _require_attention_class(answer, model)
    _require_refusal(answer)
    common.require_trainable(model, [ids], model.weights)
    _require_saving(answer, model, ids)
    common.require_kwargs(answer, model, *_SIZES)


def _logits(weights: _Weights, ids: np.ndarray, start: int, slip: str = "") -> np.ndarray:
    """Return `(batch, length, vocab_size)` for ids `(batch, length)`."""

    def final_norm(x: np.ndarray) -> np.ndarray:
        gain, shift = weights.final_norm
        centred = x - x.mean(axis=-1, keepdims=True)
        return gain * centred / np.sqrt(x.var(axis=-1, keepdims=True) + _EPSILON) + shift

    mask = np.tri(ids.shape[1], dtype=bool)[None] | (slip == "not causal")
    mask = mask & (ids != 0)[:, None] if slip == "padding" else mask
    hidden = arithmetic.embed(weights.embedding, ids, start, slip)
    hidden = final_norm(hidden) if slip == "norm early" else hidden
    orders = {"reversed": weights.blocks[::-1], "last block": weights.blocks[-1:]}
    for parts in orders.get(slip, weights.blocks):
        hidden = arithmetic.block(
            parts,
            hidden,
            _HEADS,
            mask,
            norm_first=slip != "norm after",
            activation=_ACTIVATIONS.get(slip, _ACTIVATIONS[""]),
            epsilon=1e-3 if slip == "epsilon" else _EPSILON,
        )
    hidden = hidden if slip == "norm early" else final_norm(hidden)
    logits = hidden @ weights.embedding["tokens"][0].T
    return softmax(logits) if slip == "softmax" else logits


def _require_logits(model: keras.Model, weights: _Weights, ids: np.ndarray, start: int) -> None:
    options = {"start": start} if start else {}
    output = common.output_of(model, ids, shape=(*ids.shape, _VOCAB_SIZE), **options)
    for slip in ["", *_SLIPS]:
        # Close enough to tell the two GELUs apart.
        if np.allclose(output, _logits(weights, ids, start, slip), rtol=0, atol=2e-5):
            if slip:
                raise Wrong(_SLIPS[slip])
            return
    raise Wrong(
        "The logits are not the expected ones. Check the order (embedding, blocks, final norm, dot "
        "products with the embedding matrix), `padding_id`, and the blocks' four options. Get the "
        "matrix anew in every call: training changes it."
    )


def _pieces(model: keras.Model, name: str) -> list[Any]:
    """Return the layers of the class that the learner's code knows as `name`."""
    kinds = (method.__globals__.get(name) for method in functions_of(type(model)))
    kind = next(filter(None, kinds), None)
    return find_layers(model, kind) if isinstance(kind, type) else []


def _find(model: keras.Model) -> tuple[Any, list[Any], Any]:
    """Return the embedding, the blocks and the final norm, which must hold all the weights."""
    embeddings, blocks = _pieces(model, "PositionalEmbedding"), _pieces(model, "EncoderBlock")
    if len(embeddings) != 1:
        raise Wrong("Make one `PositionalEmbedding` in `__init__`, and keep it in an attribute.")
    if len(blocks) != _BLOCKS:
        raise Wrong(
            f"With `num_blocks={_BLOCKS}`, the model holds {len(blocks)} `EncoderBlock`. Make a "
            "new one for each place in a list, and keep the list in an attribute."
        )
    inside = [layer for block in blocks for layer in find_layers(block, keras.Layer)]
    norms = [n for n in find_layers(model, keras.layers.LayerNormalization) if n not in inside]
    if len(norms) != 1 or len(norms[0].weights) != 2:
        raise Wrong("After the last block, the vectors must go through one `LayerNormalization`.")
    if not math.isclose(norms[0].epsilon, _EPSILON):
        raise Wrong("The final layer norm needs `epsilon=1e-5` too.")
    if not all(layer.weights for layer in [*embeddings, *blocks]):
        raise Wrong("`call` must use the embedding and every block.")
    needed = sum(len(layer.weights) for layer in [*embeddings, *blocks, *norms])
    if len(model.weights) > needed:
        raise Wrong(
            "The model has weights that GPT-2 does not have. The output is tied: it needs no "
            "`Dense` layer, only dot products with the embedding matrix."
        )
    if len(model.weights) < needed:
        raise Wrong("The blocks share an attention layer. Make a new one for each block.")
    return embeddings[0], blocks, norms[0]


def _load(model: keras.Model, rng: np.random.Generator) -> _Weights:
    """Give the model random weights, role by role, and return them."""
    embedding, blocks, final_norm = _find(model)

    def fill(layer: keras.Layer, wanted: dict[str, tuple[int, int]], advice: str) -> Parts:
        parts = get_parts(layer)
        shapes = {name: parts[name][0].shape for name in wanted}
        if shapes != wanted:
            raise Wrong(advice, show({"needed": wanted, "yours": shapes}))
        parts = {name: [rng.uniform(-0.8, 0.8, a.shape) for a in parts[name]] for name in parts}
        set_parts(layer, **parts)
        return parts

    matrices = {"tokens": (_VOCAB_SIZE, _EMBED_DIM), "positions": (_MAX_LENGTH, _EMBED_DIM)}
    dense = {"query": (_EMBED_DIM, _EMBED_DIM), "widen": (_EMBED_DIM, 4 * _EMBED_DIM)}
    order = "`PositionalEmbedding` takes `max_length` first, and then `vocab_size` and `embed_dim`."
    sizes = "A block needs `dense_dim = 4 * embed_dim`, and `key_dim = embed_dim // num_heads`."
    weights = _Weights(
        fill(embedding, matrices, order),
        [fill(block, dense, sizes) for block in blocks],
        list(rng.uniform(0.5, 1.5, (2, _EMBED_DIM))),
    )
    final_norm.set_weights(weights.final_norm)
    return weights


def _require_attention_class(answer: Answer, plain: keras.Model) -> None:
    """Each block must run an `attention_class` of its own. Other sizes, too."""
    base: Any = next(type(a) for a in find_layers(plain, keras.Layer) if hasattr(a, "attend"))
    seen = []

    class Watched(base):
        def attend(self, queries: Any, keys: Any, values: Any, mask: Any = None) -> Any:
            seen.append((id(self), tuple(queries.shape)))
            return super().attend(queries, keys, values, mask)

    sizes = {"vocab_size": 5, "max_length": 12, "embed_dim": 8, "num_heads": 2, "num_blocks": 3}
    parameters = (5 + 12 + 2) * 8 + 3 * arithmetic.block_parameters(8, 32, 2, 4)
    ids = np.array([[1, 2, 3]])
    common.require_sizes(answer, sizes, parameters, ids, width=5, attention_class=Watched)
    if not seen:
        raise Wrong(
            "`attention_class` has no effect. Make one for each block, and give it to the block "
            "as `attention_layer=`."
        )
    if len(dict(seen)) != 3 or seen[-1][1] != (1, 2, 3, 4):
        raise Wrong(
            "Each of the `num_blocks` blocks needs its own "
            "`attention_class(embed_dim, num_heads, key_dim)`."
        )


def _require_refusal(answer: Answer) -> None:
    try:
        answer(5, 9, 8, 3, 1)
    except ValueError:
        return
    raise Wrong("3 heads cannot share `embed_dim=8` equally. Raise a ValueError in such a case.")


def _require_saving(answer: Answer, model: keras.Model, ids: np.ndarray) -> None:
    """Only the weights: Keras writes no `get_config` for a subclass of `Model`."""
    loaded = answer(*_SIZES)
    common.output_of(loaded, ids, shape=(*ids.shape, _VOCAB_SIZE))
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "gpt.weights.h5")
        model.save_weights(path)
        loaded.load_weights(path)
    before, after = (keras.ops.convert_to_numpy(each(ids)) for each in (model, loaded))
    if not np.allclose(before, after, atol=1e-5):
        raise Wrong(
            "The model works, but gives other logits after `save_weights` and `load_weights`. Get "
            "the embedding matrix anew in every call, and keep no copy of it."
        )
