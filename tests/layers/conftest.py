import warnings

import keras
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def excused_warnings():
    """Warnings are errors here, except those that Keras's own code gets from PyTorch."""
    on_torch = keras.backend.backend() == "torch"
    messages = ["Using a non-tuple sequence", "__array__ implementation"] if on_torch else []
    for message in messages:
        warnings.filterwarnings("ignore", message)
    return messages


@pytest.fixture
def randomize():
    """Give every weight a random value: biases of 0 and gains of 1 would hide mistakes."""

    def apply(layer, seed=0):
        rng = np.random.default_rng(seed)
        layer.set_weights([rng.normal(scale=0.4, size=w.shape) for w in layer.get_weights()])
        return layer

    return apply


@pytest.fixture
def gradients():
    """A loss's gradient for all of a model's weights, on any backend: one SGD step of size 1."""

    def measure(model, inputs):
        before = model.get_weights()
        targets = np.random.default_rng(0).normal(size=model(inputs).shape).astype("float32")
        model.compile(keras.optimizers.SGD(1.0), "mse", auto_scale_loss=False, run_eagerly=True)
        model.train_on_batch(inputs, targets)
        return np.concatenate(before, axis=None) - np.concatenate(model.get_weights(), axis=None)

    return measure
