"""The saved PieceTagger: one .keras file, with the tokenizer and the tags in its configuration."""

from typing import Any

import keras

from hodl._io.formats import FORMAT_VERSION
from hodl.errors import HodlError
from hodl.lm import BERT

_BERT_ARGUMENTS = """vocab_size context_length embed_dim num_heads num_blocks dense_dim num_segments
    activation epsilon dropout padding_id fill_in_head""".split()  # noqa: SIM905


@keras.saving.register_keras_serializable(package="hodl")
class PieceModel(keras.Model):
    """Holds a BERT, its dense layer and, as plain JSON values, `contents`. It is never called."""

    def __init__(self, bert: BERT, tag_head: keras.Layer, contents: dict[str, Any]) -> None:
        super().__init__(name="piece_tagger", dtype="float32")
        if type(bert) is not BERT or not isinstance(bert.activation, str):
            raise HodlError("Only a tagger on hodl's own BERT, with a named activation, is saved.")
        self.bert, self.tag_head = bert, tag_head
        object.__setattr__(self, "contents", contents)  # Or Keras looks through it for layers.
        self.built = True

    def get_config(self) -> dict[str, Any]:
        """Return everything but the weights."""
        bert = {name: getattr(self.bert, name) for name in _BERT_ARGUMENTS}
        bert["dtype"] = self.bert.dtype_policy.name
        return self.contents | {"format_version": FORMAT_VERSION, "bert": bert}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "PieceModel":
        """Rebuild the model, with new weights, from `get_config`'s result."""
        arguments = {name: config["bert"][name] for name in [*_BERT_ARGUMENTS, "dtype"]}
        # Keras would build whatever class a dictionary names.
        if any(isinstance(value, dict | list) for value in arguments.values()):
            raise HodlError("BERT's settings must be names and numbers.")
        bert, tag_head = BERT(**arguments), keras.layers.Dense(len(config["tags"]))
        tag_head.build((None, None, bert.embed_dim))
        return cls(bert, tag_head, config)
