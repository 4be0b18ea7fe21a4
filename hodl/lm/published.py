"""Read a published model: its settings from config.json, and its weights from safetensors."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np
from safetensors import SafetensorError, safe_open

from hodl.errors import HodlError
from hodl.hub import model_file

Name = str | os.PathLike[str]


def read_config(name: Name, *, sizes: Sequence[str], fixed: Mapping[str, Any]) -> dict[str, Any]:
    """Return a model's settings, or raise a HodlError if our model would compute something else.

    Each of `sizes` must be a whole number. Each of `fixed` that is present must have that value.
    """
    path = model_file(name, "config.json")
    try:
        config = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise HodlError(f"{path} is not a model's settings in JSON: {error}") from error
    for key, value in fixed.items():
        if config.get(key, value) != value:
            raise HodlError(f"{name} has {key}={config[key]!r}, but only {value!r} is supported.")
    for key in sizes:
        if type(config.get(key)) is not int or config[key] < 1:
            raise HodlError(f"{path} needs a whole number above 0 for {key}.")
    return config


class Weights(Mapping[str, np.ndarray]):
    """A file's arrays by name. Each is read only when it is asked for, which halves the memory."""

    def __init__(self, file: Any, rename: Callable[[str], str]) -> None:
        self._file = file
        self._names = {rename(name): name for name in file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise HodlError(f"model.safetensors has no array named {name}.")
        return self._file.get_tensor(self._names[name]).astype("float32", copy=False)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@contextmanager
def open_weights(name: Name, rename: Callable[[str], str] = str) -> Iterator[Weights]:
    """Open a model's weights. `rename` evens out the names that different exports use."""
    path = model_file(name, "model.safetensors")
    try:
        with safe_open(path, framework="numpy") as file:
            yield Weights(file, rename)
    except SafetensorError as error:
        raise HodlError(f"{path} is damaged, or is not a safetensors file: {error}") from error


def fill(layer: keras.Layer, *arrays: np.ndarray) -> None:
    """Give a layer its weights. Published files keep all heads on one axis, which is split here."""
    for variable, array in zip(layer.weights, arrays, strict=True):
        shape = tuple(variable.shape)
        same_axes = array.ndim != len(shape) or array.shape == shape
        if array.size != np.prod(shape) or not same_axes:
            raise HodlError(
                f"The weights do not fit config.json: {layer.name} needs the shape {shape}, and "
                f"the file has {array.shape}."
            )
        variable.assign(array.reshape(shape))
