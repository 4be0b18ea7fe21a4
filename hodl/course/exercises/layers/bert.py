"""The checks of lesson 13's models, and how to find their layers whatever those are called."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers, ops

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.layers import arithmetic, common
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Answer
from hodl.course.parts import find_layers, get_parts, randomize
from hodl.errors import HodlError
from hodl.tokenizers import WordPiece

_EPSILON = 1e-12
_IDS = np.array([[2, 7, 3, 5, 3], [2, 9, 3, 0, 0], [2, 4, 8, 3, 0]], "int32")
_SEGMENT_IDS = np.array([[0, 0, 0, 1, 1], [0, 1, 1, 0, 0], [0, 0, 1, 1, 0]], "int32")
_BERT_MISTAKES = {
    "no segments": "`segment_ids` has no effect. Add their embeddings to the other two.",
    "segments late": "The segment embeddings are added after the layer norm. Normalize the sum of "
    "all three.",
    "norm last": "The layer norm comes before the first block, and not after the last.",
    "no mask": "Padding still gets attention. A sum of two tensors loses Keras's mask, so give "
    "each block `mask=`, from the embedding's `compute_mask(ids)`.",
    "relu": 'The blocks use ReLU. BERT needs `activation="gelu"`.',
    "norm first": "BERT's blocks have the norm after each sum: leave `norm_first` False.",
    "causal": "The blocks are causal. In BERT, every token sees the whole text.",
    "side by side": "Every block reads the embeddings. Each must read the block before it.",
    "block epsilon": "The blocks need `epsilon=1e-12`, as in the published model.",
}


class BertLayers(NamedTuple):
    """The layers of a learner's `Bert`. The blocks are in the order in which they run."""

    embedding: keras.Layer
    segments: keras.Layer
    norm: keras.Layer
    blocks: list[keras.Layer]


class HeadLayers(NamedTuple):
    """The layers, and the bias `(vocab_size,)`, that a `MaskedLanguageModel` adds to its BERT."""

    dense: keras.Layer
    norm: keras.Layer
    bias: keras.Variable


def bert_layers(bert: keras.Layer) -> BertLayers:
    """Run a `Bert` once, which makes its weights, and return its layers by what they do."""
    bert(_IDS)
    embeddings, blocks = _with_part(bert, "tokens"), _with_part(bert, "widen")
    segments = _outside(bert, layers.Embedding, embeddings)
    norms = _outside(bert, layers.LayerNormalization, blocks)
    wanted = {
        "`PositionalEmbedding`": embeddings,
        "`Embedding` of its own, for the segments": segments,
        "`LayerNormalization` of its own, outside the blocks": norms,
    }
    for name, found in wanted.items():
        _require_one(found, name)
    return BertLayers(embeddings[0], segments[0], norms[0], _in_running_order(bert, blocks))


def head_layers(model: keras.Layer, bert: keras.Layer) -> HeadLayers:
    """Run a `MaskedLanguageModel` once, and return what it has apart from `bert`."""
    model(_IDS)
    dense = _require_one(_outside(model, layers.Dense, [bert]), "`Dense` layer in its head")
    norm = _require_one(_outside(model, layers.LayerNormalization, [bert]), "`LayerNormalization`")
    rest = _other_weights(model, [bert, dense, norm])
    return HeadLayers(dense, norm, _require_one(rest, "weight of its own, the bias"))


@common.quiet()
def check_bert(answer: Answer, rng: np.random.Generator) -> None:
    """Compare it with NumPy on the same weights, found just as the lesson's loading finds them."""
    made = []
    for sizes in [(13, 6, 6, 3, 1), (11, 7, 8, 2, 2)]:
        made.append(bert := common.make(answer, *sizes))
        shape = (*_IDS.shape, sizes[2])
        common.output_of(bert, _IDS, shape=shape, segment_ids=_SEGMENT_IDS)
        try:
            common.output_of(bert, _IDS, shape=shape)
        except (ValueError, TypeError, AttributeError):
            raise Wrong("It fails without `segment_ids`. If they are None, use zeros.") from None
        found = _diagnosed(bert_layers, bert)
        _require_sizes(bert, found, *sizes)
        _require_epsilon(found.norm)
        randomize(bert, rng)
        _require_arithmetic(bert, found, sizes[3])
    # Epsilon shows only where a norm's input is tiny, so make the first block's so.
    for layer in (found.norm, *found.blocks):
        layer.set_weights([weight * 0.01 for weight in layer.get_weights()])
    _require_arithmetic(bert, found, sizes[3], tolerance=1e-5)
    if any(norm.epsilon != _EPSILON for norm in find_layers(bert, layers.LayerNormalization)):
        raise Wrong(_BERT_MISTAKES["block epsilon"])
    common.require_trainable(made[0], [_IDS], made[0].weights)  # One block takes half the time.
    common.require_saving(made[0], _IDS)
    common.require_kwargs(answer, bert, *sizes)


@common.quiet()
def check_language_model(answer: Answer, rng: np.random.Generator) -> None:
    """Try the head on a small stand-in for BERT."""
    for vocab_size, embed_dim in [(13, 6), (11, 4)]:
        bert = _StandIn(vocab_size, embed_dim)
        model = _model(answer, bert, bert.tokens.embeddings)
        shape = (*_IDS.shape, vocab_size)
        common.output_of(model, _IDS, shape=shape)
        dense, norm, bias = _diagnosed(head_layers, model, bert)
        if tuple(bias.shape) != (vocab_size,) or len(dense.weights) + len(norm.weights) != 4:
            raise Wrong("The bias's shape is `(vocab_size,)`. The two layers keep their own too.")
        _require_epsilon(norm)
        if _array(bias).any():
            raise Wrong('The bias must start at 0. Give `add_weight` `initializer="zeros"`.')
        randomize(model, rng)
        kernel, shift = dense.get_weights()
        hidden, matrix = _array(bert(_IDS)) @ kernel + shift, bert.tokens.get_weights()[0]
        scores = _norm(norm, _gelu(hidden)) @ matrix.T
        mistakes = {
            "The bias is never added.": scores,
            "Return the logits, without a softmax.": softmax(scores + _array(bias)),
        }
        for message, vectors in {
            'The dense layer needs `activation="gelu"`.': _norm(norm, hidden),
            "The dense layer uses ReLU, and BERT's uses GELU.": _norm(norm, np.maximum(hidden, 0)),
            'That is the approximate GELU of GPT-2. BERT has the exact one: `activation="gelu"`.': (
                _norm(norm, _approximate_gelu(hidden))
            ),
            "The layer norm comes after the dense layer.": _gelu(
                _norm(norm, _array(bert(_IDS))) @ kernel + shift
            ),
        }.items():
            mistakes[message] = vectors @ matrix.T + _array(bias)
        _require_close(
            common.output_of(model, _IDS, shape=shape),
            scores + _array(bias),
            mistakes,
            "The logits are not the expected ones. Compare your steps with the equation. Also, "
            "keep `embedding_matrix` itself, and not a copy of its numbers: training changes them.",
            tolerance=1e-4,  # Close enough to tell the two GELUs apart.
        )
    common.require_trainable(model, [_IDS], model.weights)
    common.require_kwargs(answer, model, bert, bert.tokens.embeddings)


@common.quiet()
def check_tagger(answer: Answer, rng: np.random.Generator, tokenizers: list[WordPiece]) -> None:
    """Try its logits, its dropout and its `tag`, on a small stand-in for BERT."""
    tag_names = ["O", "B-city", "I-city"], [f"B-{letter}" for letter in "abcdefghijkl"]
    for names, tokenizer in zip(tag_names, tokenizers, strict=True):
        bert = _StandIn(tokenizer.vocab_size, 16)
        tagger = _model(answer, bert, tokenizer, list(names))
        shape = (*_IDS.shape, len(names))
        common.output_of(tagger, _IDS, shape=shape)
        own = _other_weights(tagger, [bert])
        if bert not in find_layers(tagger, _StandIn) or len(own) != 2:
            raise Wrong("Keep `bert` in an attribute, and add one `Dense` layer, with its bias.")
        randomize(tagger, rng)
        kernel, bias = sorted(map(_array, own), key=np.ndim, reverse=True)
        logits = _array(bert(_IDS)) @ kernel + bias
        output = common.output_of(tagger, _IDS, shape=shape)
        mistakes = {"Return the logits, without a softmax: the loss applies it.": softmax(logits)}
        otherwise = "Outside training, the logits must be the dense layer on the hidden states."
        _require_close(output, logits, mistakes, otherwise)
    in_training = common.output_of(tagger, _IDS, shape=shape, training=True)
    if np.allclose(in_training, output):
        raise Wrong("In training, apply dropout to the hidden states, before the dense layer.")
    if (in_training == 0).any():
        raise Wrong("Your dropout sets logits to 0. It belongs before the dense layer.")
    _require_tags(tagger, tokenizer, names)
    common.require_trainable(tagger, [_IDS], tagger.weights)
    if any(dropout.rate != 0.1 for dropout in find_layers(tagger, layers.Dropout)):
        raise Wrong("The dropout's rate must be 0.1.")
    common.require_kwargs(answer, tagger, bert, tokenizer, list(names))


class _StandIn(keras.Layer):
    """Like BERT, it gives each token a vector that depends on its place, and ignores padding."""

    def __init__(self, vocab_size: int, embed_dim: int) -> None:
        super().__init__(name="stand_in")  # TensorFlow refuses a name that begins with "_".
        self.tokens = layers.Embedding(vocab_size, embed_dim)
        self.tokens.build()
        self.built = True

    def call(self, ids: Any, segment_ids: Any = None) -> Any:
        vectors = self.tokens(ids) * ops.cast(ops.not_equal(ids, 0), "float32")[..., None]
        places = ops.cast(ops.arange(ops.shape(ids)[1]), "float32")[:, None]
        return 3 * ops.sin(vectors * (3 + places) + ops.sum(vectors, axis=1, keepdims=True))


def _require_tags(tagger: keras.Layer, tokenizer: WordPiece, names: list[str]) -> None:
    sentences = [text.split() for text in ("to laguardia on twa", "twa", "laguardia to boston")]
    picks: dict[str, list[list[str]]] = {}
    for words in sentences:
        ends = 1 + np.cumsum([len(tokenizer.encode(word)) for word in words])
        starts = np.array([1, *ends[:-1]])
        ids = np.array([tokenizer.encode(" ".join(["[CLS]", *words, "[SEP]"]))], "int32")
        best = np.take(names, _array(tagger(ids))[0].argmax(axis=-1))
        for message, places in {
            "": starts,
            "`tag` reads one position too early: position 0 belongs to `[CLS]`.": starts - 1,
            "`tag` reads each word's last piece. Read its first.": ends - 1,
            "`tag` reads the position after each word. Do not count the word's own pieces.": ends,
            "`tag` reads one position a word, but a word may have several pieces.": (
                1 + np.arange(len(words))
            ),
        }.items():
            picks.setdefault(message, []).append(best[places].tolist())
    got = tagger.tag([list(words) for words in sentences])
    otherwise = (
        "`tag` must return, for each sentence in order, the name of each word's best tag. Pad at "
        "the end, with 0, and leave dropout off."
    )
    expect(got, picks.pop(""), given={"sentences": sentences}, mistakes=picks, otherwise=otherwise)


def _require_sizes(bert: keras.Layer, found: BertLayers, *sizes: int) -> None:
    vocab_size, max_length, embed_dim, _, num_blocks = sizes
    if len(found.blocks) != num_blocks:
        raise Wrong(
            f"With `num_blocks={num_blocks}`, {len(found.blocks)} different `EncoderBlock` ran. "
            "Make a new one for each block, and run them all."
        )
    rows = [len(get_parts(found.embedding)[name][0]) for name in ("tokens", "positions")]
    if rows != [vocab_size, max_length]:
        raise Wrong("`PositionalEmbedding` takes `max_length` first, and then `vocab_size`.")
    if [tuple(weight.shape) for weight in found.segments.weights] != [(2, embed_dim)]:
        raise Wrong("The segment embedding needs two rows, each of `embed_dim` numbers.")
    for parts in map(get_parts, found.blocks):
        if parts["widen"][0].shape != (embed_dim, 4 * embed_dim):
            raise Wrong("A block's feed-forward network is 4 times as wide as `embed_dim`.")
        if parts["query"][0].shape != (embed_dim, embed_dim):
            raise Wrong("BERT's heads share the width: `key_dim` is `embed_dim // num_heads`.")
    if len(found.norm.weights) != 2 or _other_weights(bert, [*found[:3], *found.blocks]):
        raise Wrong("BERT has three embeddings, a full layer norm and blocks: no other weights.")


def _require_epsilon(norm: keras.Layer) -> None:
    if norm.epsilon != _EPSILON:
        raise Wrong("The `LayerNormalization` needs `epsilon=1e-12`, as in the published model.")


def _require_arithmetic(
    bert: keras.Layer, found: BertLayers, heads: int, tolerance: float = 3e-4
) -> None:
    words = arithmetic.embed(get_parts(found.embedding), _IDS).astype("float64")
    blocks, is_token = [get_parts(block) for block in found.blocks], _IDS != 0

    def compute(segment_ids: np.ndarray, mistake: str = "") -> np.ndarray:
        segments = found.segments.get_weights()[0][segment_ids * (mistake != "no segments")]
        hidden = first = {
            "segments late": _norm(found.norm, words) + segments,
            "norm last": words + segments,
        }.get(mistake, _norm(found.norm, words + segments))
        mask = is_token[:, None] | (mistake == "no mask")
        for parts in blocks:
            hidden = arithmetic.block(
                parts,
                first if mistake == "side by side" else hidden,
                heads,
                mask & np.tri(_IDS.shape[1], dtype=bool) if mistake == "causal" else mask,
                norm_first=mistake == "norm first",
                activation=(lambda x: np.maximum(x, 0)) if mistake == "relu" else _gelu,
                epsilon=1e-3 if mistake == "block epsilon" else _EPSILON,
            )
        return (_norm(found.norm, hidden) if mistake == "norm last" else hidden)[is_token]

    _require_close(
        _array(bert(_IDS, segment_ids=_SEGMENT_IDS))[is_token],
        compute(_SEGMENT_IDS),
        {message: compute(_SEGMENT_IDS, name) for name, message in _BERT_MISTAKES.items()},
        "The hidden states are not the expected ones. Add the three embeddings, normalize the sum, "
        "and run the blocks, each with `num_heads` heads, GELU and `epsilon=1e-12`.",
        tolerance,
    )
    otherwise = "Without `segment_ids`, every token gets the embedding of segment 0."
    _require_close(_array(bert(_IDS))[is_token], compute(0 * _IDS), {}, otherwise, tolerance)


def _require_close(
    got: np.ndarray,
    right: np.ndarray,
    mistakes: dict[str, np.ndarray],
    otherwise: str,
    tolerance: float = 3e-4,
) -> None:
    if not np.allclose(got, right, atol=tolerance):
        fits = (text for text, other in mistakes.items() if np.allclose(got, other, atol=tolerance))
        raise Wrong(next(fits, otherwise), show({"expected": right, "yours": got}))


def _model(answer: Answer, *arguments: Any) -> keras.Model:
    model = answer(*arguments)
    if not isinstance(model, keras.Model):
        raise Wrong("The answer must be a class that inherits from `keras.Model`.")
    return model


def _diagnosed(find: Callable, *arguments: Any) -> Any:
    try:
        return find(*arguments)
    except HodlError as error:
        raise Wrong(str(error)) from None


def _require_one(found: list[Any], name: str) -> Any:
    if len(found) != 1:
        raise HodlError(
            f"The model needs exactly one {name}, but uses {len(found)}. Make it in `__init__`, "
            "keep it in an attribute, and use it in `call`."
        )
    return found[0]


def _with_part(model: keras.Layer, name: str) -> list[keras.Layer]:
    """Find layers by their parts, since their class may come from a notebook, a file or us."""
    found = []
    for layer in find_layers(model, keras.Layer)[1:]:
        with suppress(HodlError):
            found += [layer] if name in get_parts(layer) else []
    # A layer that only wraps another has the same parts.
    return [one for one in found if not set(find_layers(one, keras.Layer)[1:]) & set(found)]


def _outside(model: keras.Layer, kind: type, parts: list[keras.Layer]) -> list[keras.Layer]:
    inside = [layer for part in parts for layer in find_layers(part, kind)]
    return [layer for layer in find_layers(model, kind) if layer.built and layer not in inside]


def _other_weights(model: keras.Layer, parts: list[keras.Layer]) -> list[keras.Variable]:
    inside = {id(weight) for part in parts for weight in part.weights}
    return [weight for weight in model.weights if id(weight) not in inside]


def _in_running_order(model: keras.Layer, blocks: list[keras.Layer]) -> list[keras.Layer]:
    ran = []

    def noting(block: keras.Layer, call: Callable) -> Callable:
        def noted(*arguments: Any, **options: Any) -> Any:
            ran.append(block)
            return call(*arguments, **options)

        return noted

    before = [vars(block).get("call") for block in blocks]
    for block in blocks:
        vars(block)["call"] = noting(block, block.call)  # Not through setattr, which Keras watches.
    try:
        model(_IDS)
    finally:
        for block, call in zip(blocks, before, strict=True):
            del vars(block)["call"]
            vars(block).update({"call": call} if call else {})
    return list(dict.fromkeys(ran))


def _norm(layer: keras.Layer, vectors: np.ndarray) -> np.ndarray:
    gain, shift = layer.get_weights()
    centred = vectors - vectors.mean(axis=-1, keepdims=True)
    return gain * centred / np.sqrt(vectors.var(axis=-1, keepdims=True) + _EPSILON) + shift


def _gelu(x: np.ndarray) -> np.ndarray:
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


def _approximate_gelu(x: np.ndarray) -> np.ndarray:
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def _array(tensor: Any) -> np.ndarray:
    return ops.convert_to_numpy(tensor)
