"""Where GPT-2's published weights go in our blocks."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hodl.errors import HodlError
from hodl.lm.published import Name, fill, open_weights, read_config

if TYPE_CHECKING:
    from hodl.lm.gpt import GPT

_SIZES = {
    "vocab_size": "vocab_size",
    "n_positions": "context_length",
    "n_embd": "embed_dim",
    "n_head": "num_heads",
    "n_layer": "num_blocks",
}
_FIXED = {
    "model_type": "gpt2",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}
_ACTIVATIONS = {"gelu_new": "gelu_tanh", "gelu_pytorch_tanh": "gelu_tanh"}
_ACTIVATIONS |= {"gelu": "gelu", "relu": "relu"}


def read_settings(name: Name) -> dict[str, Any]:
    """Return the arguments of `GPT` for a published model."""
    config = read_config(name, sizes=list(_SIZES), fixed=_FIXED)
    activation = config.get("activation_function", "gelu_new")
    if activation not in _ACTIVATIONS:
        raise HodlError(f"{name} has the activation {activation!r}, which is not supported.")
    return {ours: config[theirs] for theirs, ours in _SIZES.items()} | {
        "dense_dim": config.get("n_inner"),
        "activation": _ACTIVATIONS[activation],
        "epsilon": config.get("layer_norm_epsilon", 1e-5),
    }


def load_weights(model: "GPT", name: Name) -> None:
    """Copy every published array into its layer."""
    with open_weights(name, lambda array: array.removeprefix("transformer.")) as weights:

        def pair(layer: str) -> list[np.ndarray]:
            return [weights[f"{layer}.weight"], weights[f"{layer}.bias"]]

        if f"h.{model.num_blocks}.ln_1.weight" in weights:
            raise HodlError(f"{name} has more blocks than the {model.num_blocks} in config.json.")
        fill(model.embedding.token_embeddings, weights["wte.weight"])
        fill(model.embedding.position_embeddings, weights["wpe.weight"])
        for number, block in enumerate(model.blocks):
            # GPT-2 keeps the query, key and value projections side by side in one matrix.
            joined = pair(f"h.{number}.attn.c_attn")
            kernels, biases = (np.array_split(array, 3, axis=-1) for array in joined)
            fill(block.attention.query_dense, kernels[0], biases[0])
            fill(block.attention.key_dense, kernels[1], biases[1])
            fill(block.attention.value_dense, kernels[2], biases[2])
            fill(block.attention.output_dense, *pair(f"h.{number}.attn.c_proj"))
            fill(block.dense_proj.layers[0], *pair(f"h.{number}.mlp.c_fc"))
            fill(block.dense_proj.layers[1], *pair(f"h.{number}.mlp.c_proj"))
            fill(block.layernorm_1, *pair(f"h.{number}.ln_1"))
            fill(block.layernorm_2, *pair(f"h.{number}.ln_2"))
        fill(model.final_norm, *pair("ln_f"))
