"""The saved tagger: one .keras file, with the vocabulary and the recipe in its configuration."""

import zipfile
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras
from keras import ops

from hodl._io.formats import FORMAT_VERSION, read_keras_file, require_version, saving
from hodl.errors import HodlError
from hodl.layers.common import Tensor
from hodl.slots.network import Network
from hodl.slots.recipe import Recipe
from hodl.slots.vocabulary import Vocabulary

# The name in a file, and the tagger that writes and reads such files.
SAVED_BY = {"hodl>TaggerModel": "SlotTagger", "hodl>PieceModel": "PieceTagger"}
_LISTS = ["words", "features", "tags", "intents"]


@keras.saving.register_keras_serializable(package="hodl")
class TaggerModel(keras.Model):
    """All that a tagger has learned: its vocabulary, and networks whose scores are averaged."""

    def __init__(self, vocabulary: Vocabulary, recipe: Recipe) -> None:
        super().__init__(name="slot_tagger", dtype="float32")
        self.vocabulary, self.recipe = vocabulary, recipe
        self.members = [Network(vocabulary, recipe) for _ in range(recipe.members)]
        self.built = True

    def call(self, inputs: tuple[Tensor, Tensor]) -> tuple[Tensor, ...]:
        """Return the members' mean scores, in the shapes that `Network` gives them."""
        outputs = zip(*(member(inputs) for member in self.members), strict=True)
        return tuple(ops.mean(ops.stack(scores), axis=0) for scores in outputs)

    def get_config(self) -> dict[str, Any]:
        """Return everything but the weights, as plain JSON values."""
        lists = {name: getattr(self.vocabulary, name) for name in _LISTS}
        return {"format_version": FORMAT_VERSION, "recipe": asdict(self.recipe), **lists}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TaggerModel":
        """Rebuild the model, with new weights, from `get_config`'s result."""
        return cls(Vocabulary(*(config[name] for name in _LISTS)), Recipe(**config["recipe"]))


def save_model(model: keras.Model, path: Path) -> None:
    """Write the file whole, or leave whatever was there."""
    if path.suffix != ".keras":
        raise HodlError(f"A tagger's file name must end in .keras, but this one is {path}.")
    with saving(path.expanduser()) as scratch:
        model.save(scratch)


def load_model(path: Path, kind: type[keras.Model] = TaggerModel) -> Any:
    """Read a tagger of that `kind`. The file supplies only names and numbers: nothing is run."""
    path = path.expanduser()
    config = _read_config(path, keras.saving.get_registered_name(kind))
    try:
        model = kind.from_config(config)
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
            # Unpacking checks the weights against their checksum, which Keras does not always do.
            model.load_weights(archive.extract("model.weights.h5", folder))
    except Exception as error:  # Keras, h5py and zipfile each have errors of their own.
        raise HodlError(f"{path} is damaged: its weights or settings cannot be read.") from error
    return model


def _read_config(path: Path, wanted: str) -> dict[str, Any]:
    name, config = read_keras_file(path, "tagger")
    if name != wanted and (other := SAVED_BY.get(str(name))):
        raise HodlError(f"{path} holds a {other}. Open it with {other}.load.")
    if name != wanted:
        raise HodlError(f"{path} is a Keras model, but not a tagger that {SAVED_BY[wanted]} saved.")
    require_version(config.get("format_version"), path)
    return config
