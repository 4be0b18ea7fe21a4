"""The library behind the hodl course. Importing it does not start TensorFlow."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from hodl.layers import (
        MultiHeadAttention,
        PositionalEmbedding,
        TransformerEncoder,
        attention,
        causal_mask,
        sinusoidal_positions,
    )

__all__ = [
    "MultiHeadAttention",
    "PositionalEmbedding",
    "TransformerEncoder",
    "attention",
    "causal_mask",
    "sinusoidal_positions",
]
_MODULES = [
    "datasets",
    "flights",
    "layers",
    "lesson",
    "lm",
    "plots",
    "robot",
    "slots",
    "tokenizers",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("hodl.layers"), name)
    if name in _MODULES:
        return import_module(f"hodl.{name}")
    raise AttributeError(f"module 'hodl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__ + _MODULES


# Keras can load a saved model only if it knows our layers, so they follow it in.
register_post_import_hook(lambda keras: import_module("hodl.layers"), "keras")
