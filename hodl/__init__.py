"""The library behind the hodl course. Importing it does not start TensorFlow."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from hodl.explorer import explore
    from hodl.layers import (
        MultiHeadAttention,
        PositionalEmbedding,
        TransformerDecoder,
        TransformerEncoder,
        attention,
        causal_mask,
        sinusoidal_positions,
    )

__all__ = [
    "MultiHeadAttention",
    "PositionalEmbedding",
    "TransformerDecoder",
    "TransformerEncoder",
    "attention",
    "causal_mask",
    "explore",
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
    if name == "explore":
        return import_module("hodl.explorer").explore
    if name in __all__:
        return getattr(import_module("hodl.layers"), name)
    if name in _MODULES:
        return import_module(f"hodl.{name}")
    raise AttributeError(f"module 'hodl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__ + _MODULES


def _register_everything(layers: ModuleType) -> None:
    for module in iter_modules(layers.__path__):
        import_module(f"hodl.layers.{module.name}")
    import_module("hodl.lm")


# Keras can load a saved model only if it knows our classes, so they follow it in. The models wait
# for the layers, which may be half imported when Keras arrives.
register_post_import_hook(_register_everything, "hodl.layers")
register_post_import_hook(lambda keras: import_module("hodl.layers"), "keras")
