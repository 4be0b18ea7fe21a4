"""The checks of lesson 08's `NoScale`, `AblatedBlock` and `build_tagger`."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.layers import common
from hodl.course.exercises.layers.arithmetic import (
    Parts,
    attend,
    attention_parameters,
    block_parameters,
    multi_head,
)
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Answer
from hodl.course.parts import (
    BLOCK,
    DENSE_DIM,
    EMBED_DIM,
    HEADS,
    KEY_DIM,
    find_layers,
    fitting,
    randomize,
)

_SIZES = EMBED_DIM, DENSE_DIM, HEADS, KEY_DIM
_IS_WORD = np.arange(5) < np.array([[2], [5], [4]])


@common.quiet()
def check_no_scale(answer: Answer, rng: np.random.Generator) -> None:
    """Compare `attend` with the softmax of plain dot products, at two widths of a head."""
    for key_dim, mask in [(KEY_DIM, None), (9, None), (9, _IS_WORD[:, None, None])]:
        layer = common.make(answer, EMBED_DIM, HEADS, key_dim)
        queries, keys, values = rng.normal(0, 0.6, (3, 3, HEADS, 5, key_dim)).astype("float32")
        tensors = [keras.ops.convert_to_tensor(array) for array in (queries, keys, values)]
        got = layer.attend(*tensors, None if mask is None else keras.ops.convert_to_tensor(mask))
        if not isinstance(got, tuple | list) or len(got) != 2:
            raise Wrong("`attend` must return a pair, as `attention` does: `(heads, weights)`.")
        scores = queries @ keys.swapaxes(-1, -2)
        weights = softmax(scores if mask is None else np.where(mask, scores, -1e9))
        root = key_dim**0.5
        factors = {
            "The scores are still divided by √key_dim. Cancel that division.": 1,
            "That multiplies the scores by `key_dim`, but they are divided only by its square "
            "root.": key_dim,
            "That divides the scores by √key_dim a second time. Multiply, to cancel it.": 1 / root,
            "That fits only one width of a head. Read `key_dim` from `keys.shape[-1]`.": 2,
            "That uses the number of keys. `key_dim` is the last axis: `keys.shape[-1]`.": 5**0.5,
        }
        factors["That uses the number of heads. `key_dim` is the last axis."] = HEADS**0.5
        mistakes = {text: attend(queries * by, keys, values, mask) for text, by in factors.items()}
        mistakes["The mask is lost. Hand it on: an ablation changes one thing."] = attend(
            queries * root, keys, values
        )
        mistakes["You changed the values. The scores come from the queries and keys."] = attend(
            queries, keys, values * root, mask
        )
        given = {"key_dim": key_dim}
        expect(got, (weights @ values, weights), given=given, mistakes=mistakes)
    inputs = rng.normal(size=(3, 5, EMBED_DIM)).astype("float32")
    common.output_of(layer, inputs, shape=inputs.shape)
    if layer.count_params() != attention_parameters(EMBED_DIM, HEADS, key_dim):
        raise Wrong("Keep the weights of `MultiHeadAttention`. Change only `attend`.")
    common.require_trainable(layer, [inputs], layer.weights)


def _block(
    parts: Parts,
    inputs: np.ndarray,
    mask: np.ndarray | None,
    *,
    residuals: tuple[bool, bool],
    norm_first: bool,
    has_relu: bool = True,
) -> np.ndarray:
    """Return `(batch, length, embed_dim)`, from whichever parts there are."""

    def norm(name: str, x: np.ndarray) -> np.ndarray:
        if name not in parts:
            return x
        centred = x - x.mean(axis=-1, keepdims=True)
        return parts[name][0] * centred / np.sqrt(x.var(-1, keepdims=True) + 1e-3) + parts[name][1]

    def feed_forward(x: np.ndarray) -> np.ndarray:
        wide = x @ parts["widen"][0] + parts["widen"][1]
        return (np.maximum(wide, 0) if has_relu else wide) @ parts["narrow"][0] + parts["narrow"][1]

    steps: list[Callable] = [lambda x: multi_head(parts, x, HEADS, mask=mask)]
    steps += [feed_forward] if "widen" in parts else []
    hidden = inputs
    for step, name, adds in zip(steps, ["norm_1", "norm_2"], residuals, strict=False):
        if norm_first:
            hidden = adds * hidden + step(norm(name, hidden))
        else:
            hidden = norm(name, adds * hidden + step(hidden))
    return hidden


def _require_block(
    answer: Answer, rng: np.random.Generator, mask: np.ndarray | None = None, **switches: bool
) -> keras.Layer:
    """Return a block with these switches, if it has the right weights and the right output."""
    inputs = rng.normal(size=(3, 5, EMBED_DIM)).astype("float32")
    setting = " and ".join(f"`{k}={v}`" for k, v in switches.items()) or "the default switches"
    has_norm, has_second = switches.get("norm", True), switches.get("feed_forward", True)
    gone = {"norm_1", "norm_2"} if not has_norm else set()
    gone |= {"widen", "narrow", "norm_2"} if not has_second else set()
    shapes = {name: arrays for name, arrays in BLOCK.items() if name not in gone}
    norms = ["no layer norm", "one layer norm", "two layer norms"][has_norm * (1 + has_second)]
    dense = "the two dense layers" if has_second else "no feed-forward network"

    layer = common.make(answer, *_SIZES, **switches)
    common.output_of(layer, inputs, shape=inputs.shape)
    common.require_weights(layer, shapes, f"attention, {dense} and {norms}, with {setting}")
    weights = randomize(layer, rng)
    given = {} if mask is None else {"mask": keras.ops.convert_to_tensor(mask)}
    counts = 1 if mask is None else mask[..., None]  # Outputs at padding can be anything.
    output = common.output_of(layer, inputs, shape=inputs.shape, **given) * counts

    adds, norm_first = switches.get("residuals", True), switches.get("norm_first", False)
    right: dict[str, Any] = {"mask": None if mask is None else mask[:, None]}
    right |= {"norm_first": norm_first, "residuals": (adds, adds)}

    def fits(change: dict[str, Any]) -> bool:
        def compute(parts: Parts) -> np.ndarray:
            return _block(parts, inputs, **(right | change)) * counts

        return fitting(weights, shapes, output, compute) is not None

    if fits({}):
        return layer
    state = "missing" if adds else "still there"
    mistakes: dict[str, dict[str, Any]] = {
        f"the residual connection around attention is {state}.": {"residuals": (not adds, adds)},
        f"the residual connection around the feed-forward network is {state}.": {
            "residuals": (adds, not adds)
        },
        f"both residual connections are {state}.": {"residuals": (not adds, not adds)},
        f"the norm must come {'before each sublayer' if norm_first else 'after each sum'}.": {
            "norm_first": not norm_first
        },
        "padding still gets attention. Give attention the mask as `(batch, 1, keys)`.": {
            "mask": None
        },
        "the ReLU between the two dense layers is missing.": {"has_relu": False},
    }
    otherwise = "the output is not the expected one. Compare each step with the equations."
    if norm_first:
        otherwise += " Does each sublayer use its own argument, which is the normalized input?"
    reason = next((text for text, change in mistakes.items() if fits(change)), otherwise)
    raise Wrong(f"With {setting}, {reason}")


class SilentAttention(keras.Layer):
    """Stands in for attention: it notes how it was made and called, and returns zeros."""

    def __init__(self, embed_dim: int = 0, num_heads: int = 0, key_dim: int = 0) -> None:
        super().__init__()
        self.supports_masking = True
        self.sizes, self.was_called = (embed_dim, num_heads, key_dim), False

    def call(self, inputs: Any, context: Any = None, attention_mask: Any = None) -> Any:
        """Return zeros, `(batch, length, embed_dim)`."""
        self.was_called = True
        return 0 * inputs


@common.quiet()
def check_ablated_block(answer: Answer, rng: np.random.Generator) -> None:
    """Try the intact block, each switch by itself, and some together."""
    _require_block(answer, rng)
    for switch in ("residuals", "norm", "feed_forward"):
        _require_block(answer, rng, None, **{switch: False})
    layer = _require_block(answer, rng, _IS_WORD)
    _require_block(answer, rng, _IS_WORD, norm_first=True)
    _require_block(answer, rng, _IS_WORD, norm_first=True, residuals=False)
    _require_block(answer, rng, _IS_WORD, norm_first=True, feed_forward=False)
    _require_block(answer, rng, _IS_WORD, residuals=False, norm=False, feed_forward=False)

    inputs, other = rng.normal(size=(3, 5, EMBED_DIM)).astype("float32"), SilentAttention()
    common.output_of(answer(*_SIZES, attention_layer=other), inputs, shape=inputs.shape)
    if not other.was_called:
        raise Wrong("If `attention_layer` is given, the block must use it in place of its own.")
    sizes = {"embed_dim": 4, "dense_dim": 7, "num_heads": 3, "key_dim": 5}
    common.require_sizes(answer, sizes, block_parameters(**sizes), inputs[:2, :3, :4])
    if not layer.supports_masking:
        raise Wrong("Set `self.supports_masking = True`, or the next block gets no padding mask.")
    common.require_trainable(lambda x, m: layer(x, mask=m), [inputs, _IS_WORD], layer.weights)
    common.require_saving(layer, inputs)
    common.require_kwargs(answer, layer, *_SIZES)


_WORDS, _TAGS = 11, 7
_OUTSIDE = _WORDS * 32 + 33 * _TAGS  # The embedding matrix and the last layer.
_POSITIONS, _FEED_FORWARD, _NORM = 48 * 32, 33 * 64 + 65 * 32, 2 * 32


@common.quiet()
def check_tagger(answer: Answer, rng: np.random.Generator) -> None:
    """Build small designs, and test each by its parameters and by what changes its output."""

    def build(parameters: int, advice: str, **design: Any) -> keras.Model:
        model = answer(_WORDS, _TAGS, **design)
        if not isinstance(model, keras.Model):
            raise Wrong("Return a model: `keras.Model(ids, logits)`.")
        if any(shape[1] is not None for shape in (each.shape for each in model.inputs)):
            raise Wrong("Batches differ in length, so the input's shape must be `(None,)`.")
        logits(model, [5, 7, 3])
        if model.count_params() != parameters:
            raise Wrong(advice, show({"parameters": model.count_params(), "expected": parameters}))
        return model

    def logits(model: keras.Model, ids: list[int]) -> np.ndarray:
        return common.output_of(model, np.array([ids], "int32"), shape=(1, len(ids), _TAGS))[0]

    def changes(model: keras.Model, ids: list[int], place: int) -> bool:
        """Say whether word 5 has other logits at `place` in `ids` than in [5, 7, 3]."""
        return not np.allclose(logits(model, ids)[place], logits(model, [5, 7, 3])[0], atol=1e-4)

    advice = "With `num_blocks=0`, the model is a `PositionalEmbedding` and one dense layer."
    bare = build(_OUTSIDE + _POSITIONS, advice, num_blocks=0)
    randomize(bare, rng)
    if np.allclose(logits(bare, [5, 7, 3]).sum(axis=-1), 1):
        raise Wrong("Those are probabilities. Return logits: the last layer has no softmax.")
    if logits(bare, [5, 7, 3]).min() >= 0:
        raise Wrong("Logits can be negative. The last layer has no activation.")
    try:
        logits(bare, [1] * 48)
    except ValueError:
        raise Wrong("`PositionalEmbedding` takes `max_length` first, then `num_words`.") from None
    sizes, ids = {"num_words": 60, "num_tags": 3}, np.array([[59, 1]], "int32")
    common.require_sizes(answer, sizes, (60 + 48) * 32 + 33 * 3, ids, width=3, num_blocks=0)
    advice = "With `positions=False`, use a plain `layers.Embedding(num_words, embed_dim, ...)`."
    build(_OUTSIDE, advice, num_blocks=0, positions=False)

    block = 4 * 33 * 32 + _FEED_FORWARD + 2 * _NORM
    advice = (
        "The blocks have the wrong number of parameters. Each needs layers of its own, attention "
        "too, with `key_dim = embed_dim // num_heads` and a feed-forward network `dense_dim` wide. "
        "A block counts only if its output is used, so each must read the one before it."
    )
    intact = build(_OUTSIDE + _POSITIONS + 2 * block, advice)
    unordered = build(_OUTSIDE + block, advice, positions=False, num_blocks=1, num_heads=1)
    for model in (intact, unordered):
        if changes(model, [5, 7, 3, 0, 0], 0):
            raise Wrong("Padding changes the words' logits. `Embedding` needs `mask_zero=True`.")

    advice = "Give each block a new layer of `attention_class`, and hand `**switches` on to it."
    design = {"attention_class": SilentAttention, "feed_forward": False, "residuals": False}
    silent = build(_OUTSIDE + _POSITIONS + 2 * _NORM, advice, num_heads=2, **design)
    if [layer.sizes for layer in find_layers(silent, SilentAttention)] != [(32, 2, 16)] * 2:
        raise Wrong("Make the attention as `attention_class(embed_dim, num_heads, key_dim)`.")
    if changes(silent, [3, 7, 5], 0):
        raise Wrong("`residuals=False` does not reach the blocks. Hand on `**switches`.")
