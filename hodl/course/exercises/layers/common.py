"""What every Keras piece must do: have the right weights, train, and be saved and loaded."""

import inspect
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras.src.backend.common import global_state

from hodl.course.exercises.compare import Wrong, show
from hodl.course.exercises.layers.arithmetic import Parts
from hodl.course.parts import Layout, Shapes, find_layers, fitting, layouts, take

_rehearsed: set[type] = set()  # The classes that Keras has built in its usual way, in this check.


@contextmanager
def quiet() -> Iterator[None]:
    """Hide Keras's warnings about a half-right layer: the diagnosis says it better."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        _rehearsed.clear()
        # After some errors Keras thinks that a call is still running, and from then on keeps the
        # last `training=True`. `clear_session`, the public way out, would reset much else.
        global_state.set_global_attribute("current_call_ctx", None)


def make(answer: Callable, *arguments: Any, **options: Any) -> keras.Layer:
    """Return the learner's layer, which may not just wrap a finished one."""
    layer = answer(*arguments, **options)
    if not isinstance(layer, keras.Layer):
        raise Wrong("The answer must be a class that inherits from `keras.layers.Layer`.")
    finished = (keras.layers.MultiHeadAttention, keras.layers.GroupQueryAttention)
    for part in find_layers(layer, keras.Layer):
        ours = [kind for kind in type(part).__mro__ if kind.__module__.startswith("hodl.")]
        if ours or isinstance(part, finished):
            name = (ours[0] if ours else type(part)).__name__
            raise Wrong(f"That uses the library's finished `{name}`. Build it from its parts.")
    return layer


def output_of(layer: Callable, *arguments: Any, shape: Sequence[int], **options: Any) -> np.ndarray:
    """Call the layer, and return its output, which must be one finite array of `shape`."""
    if isinstance(layer, keras.Layer) and not layer.built:
        _rehearse_once(layer)
    output = layer(*arguments, **options)
    if output is None:
        raise Wrong("`call` returns nothing. Is its `return` missing?")
    if not hasattr(output, "shape"):
        raise Wrong(f"`call` must return one tensor, but returns a {type(output).__name__}.")
    if tuple(output.shape) != tuple(shape):
        raise Wrong(
            f"For an input of the shape {np.shape(arguments[0])}, the output must be "
            f"{tuple(shape)}, but yours is {tuple(output.shape)}."
        )
    array = keras.ops.convert_to_numpy(output)
    if not np.isfinite(array).all():
        raise Wrong("The output holds NaN or infinity.")
    return array


def _rehearse_once(layer: keras.Layer) -> None:
    """Spare all but a class's first layer the run without numbers by which Keras builds it.

    That run takes most of a check's time. The parts that have weights are still built, when the
    numbers reach them.
    """
    if type(layer) in _rehearsed:
        for part in find_layers(layer, keras.Layer):
            if type(part).build is keras.Layer.build:
                part.built = True
    _rehearsed.add(type(layer))


def require_weights(layer: keras.Layer, shapes: Shapes, made_of: str) -> None:
    """Raise Wrong unless the built layer has the arrays in `shapes`, in whatever order."""
    if not next(layouts(layer.get_weights(), shapes), None):
        wanted = [shape for arrays in shapes.values() for shape in arrays]
        raise Wrong(
            f"The layer does not have the right weights. It needs {made_of}. Make each one in "
            "`__init__`, keep it in an attribute, and use it in `call`.",
            show(
                {"needed, in any order": wanted, "yours": [tuple(w.shape) for w in layer.weights]}
            ),
        )


def require_sizes(
    answer: Callable,
    sizes: Mapping[str, Any],
    parameters: int,
    *inputs: Any,
    width: int | None = None,
    **options: Any,
) -> keras.Layer:
    """Return a layer of other `sizes` than before, which must run and have so many `parameters`.

    Its output for `inputs` has the shape of the first, or with `width` one more axis of that size.
    """
    shape = inputs[0].shape if width is None else (*inputs[0].shape, width)
    try:
        layer = answer(*sizes.values(), **options)
        output_of(layer, *inputs, shape=shape)
        if layer.count_params() == parameters:
            return layer
        reason = f"It has {layer.count_params()} parameters, and needs {parameters}."
    except Exception as error:
        reason = reason_of(error)
    raise Wrong(
        "It is right for the first sizes, but not for others. Take each size from the arguments, "
        "or from the input's shape: not from a variable of the notebook, and not a fixed number.",
        show({**sizes, "the input's shape": inputs[0].shape}) + f"\n\n{reason}",
    )


def require_kwargs(answer: Callable, layer: keras.Layer, *arguments: Any) -> None:
    """Raise Wrong if the class of `layer` takes Keras's own options, and then ignores them."""
    if _takes_kwargs(layer) and answer(*arguments, trainable=False).trainable:
        raise Wrong(
            "Keras's own options, such as `name` and `trainable`, are lost. Keep the given line "
            "that hands `**kwargs` on to `super().__init__`."
        )


def _takes_kwargs(layer: keras.Layer) -> bool:
    arguments = inspect.signature(type(layer).__init__).parameters.values()
    return any(argument.kind is argument.VAR_KEYWORD for argument in arguments)


def reason_of(error: Exception) -> str:
    """Return an error's text, without Keras's bold type and its list of the arguments."""
    text = str(error).replace("\x1b[1m", "").replace("\x1b[0m", "")
    return text.partition("Arguments received")[0].strip()[:600]


def identify(
    weights: list[np.ndarray],
    shapes: Shapes,
    output: np.ndarray,
    compute: Callable[[Parts, str], np.ndarray],
    slips: Mapping[str, str],
    otherwise: str,
    known: Layout | None = None,
) -> Layout:
    """Return which weight plays which part, or raise Wrong with the slip that explains `output`.

    `compute(parts, slip)` does the layer's arithmetic. `slips` has the message for each slip.
    With `known`, the weights must play the same parts as they did before.
    """
    if known and np.allclose(compute(take(weights, known), ""), output, atol=2e-4):
        return known
    if not known and (found := fitting(weights, shapes, output, lambda parts: compute(parts, ""))):
        return found
    for slip, message in slips.items():
        if fitting(weights, shapes, output, lambda parts, slip=slip: compute(parts, slip)):  # type: ignore[misc]
            raise Wrong(message)
    raise Wrong(otherwise)


def require_trainable(run: Callable, inputs: Sequence[np.ndarray], weights: Sequence = ()) -> None:
    """Raise Wrong unless `run` works as it must in `fit`, and gradients reach all it depends on.

    In `fit`, TensorFlow runs it once without numbers, and without the batch's size or length.
    """
    if keras.backend.backend() != "tensorflow":
        return
    import tensorflow as tf

    def step(*tensors: Any) -> list[bool]:
        floats = [tensor for tensor in tensors if tensor.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(floats)
            output = run(*tensors)
        reached[:] = [g is not None for g in tape.gradient(output, [*floats, *weights])]
        return []

    reached: list[bool] = []
    specs = [
        tf.TensorSpec(
            [*[None] * (a.ndim - 1), a.shape[-1] if a.dtype.kind == "f" else None], a.dtype
        )
        for a in inputs
    ]
    try:
        tf.function(step, autograph=False).get_concrete_function(*specs)
    except Exception as error:
        is_numpy = "numpy" in str(error).lower()
        advice = (
            "Use `keras.ops` on tensors, and not NumPy: training cannot follow a NumPy array."
            if is_numpy
            else "There the batch's size and its length are not known in advance, so both are None "
            "in `x.shape`, and `len(x)` fails. Read them from `ops.shape(x)`, as in "
            "`ops.shape(x)[0]`."
        )
        raise Wrong(
            f"The numbers are right, but it would fail in `fit`. {advice}", reason_of(error)
        ) from None
    if not all(reached):
        raise Wrong("The numbers are right, but no gradient gets through: it could not be trained.")
    if not all(weight.trainable for weight in weights):
        raise Wrong("The numbers are right, but some weights are not trainable.")


def require_saving(layer: keras.Layer, inputs: np.ndarray) -> None:
    """Raise Wrong unless a model that holds the layer is the same after saving and loading."""
    kinds = {type(part).__name__: type(part) for part in find_layers(layer, keras.Layer)}
    start = keras.Input((None, *inputs.shape[2:]), dtype=inputs.dtype.name)
    model = keras.Model(start, layer(start))
    try:
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder) / "layer.keras")
            loaded = keras.saving.load_model(Path(folder) / "layer.keras", custom_objects=kinds)
        is_same, reason = np.allclose(loaded(inputs), model(inputs), atol=1e-5), ""
    except Exception as error:
        is_same, reason = False, str(error).rpartition("Exception encountered:")[2].strip()[:400]
    if not is_same:
        advice = (
            "If you wrote `get_config`, it must return every argument of `__init__`."
            if _takes_kwargs(layer)
            else "Keep `**kwargs` in `__init__`, and hand it on: `super().__init__(**kwargs)`."
        )
        raise Wrong(f"The layer works, but cannot be saved and loaded. {advice}", reason)
