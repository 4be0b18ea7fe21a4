"""The checks of lesson 18 that need Keras: the loss on the answer, and the LoRA layer."""

import keras
import numpy as np
from keras import ops

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.layers import common
from hodl.course.exercises.registry import Answer


def check_answer_loss(answer: Answer, rng: np.random.Generator) -> None:
    """Try rows whose answers differ in length, so that a mean of the rows' means shows."""
    for marks in ([[0, 0, 1, 1], [0, 0, 0, 1]], [[0, 1, 1, 0, 0, 1, 0]], [[1], [0], [1]]):
        is_answer = np.array(marks, bool)
        vectors, matrix = _normal(rng, *is_answer.shape, 5), _normal(rng, 9, 5)
        targets = rng.integers(9, size=is_answer.shape, dtype="int32")
        inputs = [vectors, targets, is_answer, matrix]
        logits = vectors @ matrix.T
        losses = _cross_entropy(logits, targets)
        as_probabilities = ops.sparse_categorical_crossentropy(targets, logits)
        by_row = (losses * is_answer).sum(axis=1) / np.maximum(is_answer.sum(axis=1), 1)
        expect(
            _loss(answer, inputs),
            losses[is_answer].mean(),
            given={"targets": targets, "is_answer": is_answer},
            mistakes={
                "The prompt's tokens count too. Keep only the places where `is_answer` is True.": (
                    losses.mean()
                ),
                "That is the loss on the prompt. `is_answer` is True at the places to keep.": (
                    losses[~is_answer].mean()
                ),
                "You divided by the number of all places. Divide by that of the answer's.": (
                    (losses * is_answer).mean()
                ),
                "That is the sum. Take the mean.": losses[is_answer].sum(),
                "Return one number: the mean of these losses.": losses[is_answer],
                "Take one mean over all the answers' tokens, and not a mean for each row.": (
                    by_row.mean()
                ),
                "The logits were read as probabilities. Give `from_logits=True`.": (
                    ops.convert_to_numpy(as_probabilities)[is_answer].mean()
                ),
                "Softmax was applied twice. With `from_logits=True`, the loss applies it.": (
                    _cross_entropy(_softmax(logits), targets)[is_answer].mean()
                ),
            },
            otherwise="That is not the mean cross-entropy at the answer's places. The targets are "
            "already shifted, so each vector goes with the target at its own place.",
        )
    fixed = keras.Variable(matrix).value  # As in the lesson. In `fit`, NumPy cannot read it.
    common.require_trainable(lambda *tensors: answer(*tensors, fixed), inputs[:3])


def _loss(answer: Answer, inputs: list[np.ndarray]) -> object:
    try:
        return answer(*map(ops.convert_to_tensor, inputs))
    except AttributeError as error:
        if "attribute 'T'" not in str(error):
            raise
        raise Wrong("A tensor has no `.T`. Use `ops.transpose`.") from None


@common.quiet()
def check_lora(answer: Answer, rng: np.random.Generator) -> None:
    """Try a layer that widens, one that narrows and a square one: new, and then as if trained."""
    for shape, outputs, rank, scale in [
        ((2, 3, 6), 10, 2, 3.0),
        ((4, 7), 5, 3, 0.5),
        ((2, 4), 4, 1, 2.0),
    ]:
        x, dense = _normal(rng, *shape), keras.layers.Dense(outputs, use_bias=False)
        dense.build(shape)
        dense.set_weights([kernel := _normal(rng, shape[-1], outputs)])
        dense.kernel.trainable = False
        layer = common.make(answer, dense, rank, scale)
        _require_matrices(layer, {"down": (shape[-1], rank), "up": (rank, outputs)})
        _require_start(ops.convert_to_numpy(layer.down), ops.convert_to_numpy(layer.up))

        layer.down.assign(down := _normal(rng, shape[-1], rank))
        layer.up.assign(up := _normal(rng, rank, outputs))
        frozen, change = x @ kernel, x @ down @ up
        output = common.output_of(layer, x, shape=frozen.shape)
        slips = {
            "That is only the change. Add it to the output of `dense`.": scale * change,
            "The two matrices have no effect. Add their path to the output of `dense`.": frozen,
            "`scale` has no effect. Multiply the change by it.": frozen + change,
            "Only the change is scaled. The output of `dense` stays as it is.": (
                scale * (frozen + change)
            ),
            "`scale` is already divided by the rank. Use it as it is.": (
                frozen + scale / rank * change
            ),
            "LoRA has no activation. With one, it could not be merged into the kernel.": (
                frozen + scale * np.maximum(x @ down, 0) @ up
            ),
        }
        if not np.allclose(output, frozen + scale * change, atol=1e-3):
            found = (says for says, slip in slips.items() if np.allclose(output, slip, atol=1e-3))
            plan = (
                "Both paths read `inputs`. One is `dense`; the other is `down`, `up` and `scale`."
            )
            raise Wrong(next(found, f"The output is not the expected one. {plan}"))
    common.require_trainable(layer, [_normal(rng, 2, 3, 4)], [layer.down, layer.up])
    _require_whole_gradient(layer, x, kernel + scale * down @ up)
    if not layer.supports_masking:
        raise Wrong("Keep the line `self.supports_masking = True`, or Keras drops a mask.")
    common.require_kwargs(answer, layer, dense, rank, scale)


def _require_whole_gradient(layer: keras.Layer, x: np.ndarray, merged: np.ndarray) -> None:
    if keras.backend.backend() != "tensorflow":
        return
    import tensorflow as tf

    with tf.GradientTape() as tape:
        tape.watch(inputs := tf.constant(x))
        output = layer(inputs)
    if not np.allclose(tape.gradient(output, inputs), merged.sum(axis=1), atol=1e-3):
        raise Wrong(
            "The numbers are right, but the gradient must pass back through both paths, or the "
            "earlier adapters learn badly. `dense` is frozen already, and needs no `stop_gradient`."
        )


def _require_matrices(layer: keras.Layer, shapes: dict[str, tuple[int, int]]) -> None:
    for name, shape in shapes.items():
        matrix = getattr(layer, name, None)
        if not isinstance(matrix, keras.Variable):
            raise Wrong(f"Make `self.{name}` with `self.add_weight`, so that it can be trained.")
        if tuple(matrix.shape) != shape:
            raise Wrong(
                f"`{name}` has the wrong shape. `down` is `(inputs, rank)`, and `up` is "
                "`(rank, outputs)`.",
                show({"needed": shape, "yours": tuple(matrix.shape)}),
            )
    if any(each is not layer.down and each is not layer.up for each in layer.trainable_weights):
        raise Wrong("Only `down` and `up` may be trainable. Keep the frozen `dense` as it came.")


def _require_start(down: np.ndarray, up: np.ndarray) -> None:
    if not down.any() and not up.any():
        raise Wrong(
            "Both matrices start at 0, so each makes the other's gradient 0, and nothing is ever "
            "learned. Start `down` at random."
        )
    if up.any():
        raise Wrong("`up` must start at 0, so that the new layer starts as the old one.")
    if np.ptp(down) == 0:
        raise Wrong("The columns of `down` are alike, and would stay alike. Start it at random.")


def _normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).astype("float32")


def _softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


def _cross_entropy(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return -np.log(np.take_along_axis(_softmax(logits), targets[..., None], axis=-1)[..., 0])
