"""First weights that save a policy minutes of training. All of them are trained afterwards.

None holds a fact about any word, colour or shape.
"""

import numpy as np

from hodl.robot.bins import BINS, from_bins
from hodl.robot.network import GRID, LENGTH, PATCHES, STATE, Network
from hodl.robot.vocabulary import Vocabulary


def give_head_start(network: Network, vocabulary: Vocabulary, rng: np.random.Generator) -> None:
    """Replace the GPT's tables, most of its blocks' weights, and the state's projection."""
    gpt = network.gpt
    tokens = rng.normal(0, 1, (vocabulary.size, gpt.embed_dim))
    positions = rng.normal(0, 0.3, (LENGTH, gpt.embed_dim))
    tokens[vocabulary.padding_id] *= 0.5

    # Bins and patches get sinusoids of their place on the table, x's and y's in separate columns.
    # So neighbouring bins start alike, and each starts like the patches that it lies in.
    speeds = 0.45 * np.pi * np.arange(1, max(gpt.embed_dim // 10, 1) + 1)
    rows, columns = np.divmod(np.arange(PATCHES), GRID)
    positions[:PATCHES] *= 0.1
    positions[PATCHES:STATE] *= 2
    for axis, cells in enumerate([columns, rows]):
        ids, own = vocabulary.ranges[axis], 2 * len(speeds) * axis + np.arange(2 * len(speeds))
        tokens[ids] *= 0.05
        tokens[ids.start : ids.stop, own] += _waves(from_bins(np.arange(BINS)), speeds)
        positions[:PATCHES, own] += _waves(from_bins(cells, GRID), speeds)

    # Each attention starts by copying what it looks at, so looking at a patch favours its bins.
    for block in gpt.blocks:
        attention = block.attention
        for layer in (attention.value_dense, attention.output_dense):
            layer.kernel.assign(np.eye(gpt.embed_dim).reshape(layer.kernel.shape))
        for layer in (attention.query_dense, attention.key_dense):
            layer.kernel.assign(rng.normal(0, 0.7 * gpt.embed_dim**-0.5, layer.kernel.shape))
        narrow = block.dense_proj.layers[-1].kernel  # The feed-forward network starts silent.
        narrow.assign(np.zeros(narrow.shape))

    # The last column marks the instruction's positions, and the first block's heads look for it.
    tokens[:, -1], positions[:, -1] = 0, 0
    positions[PATCHES:STATE, -1] = 3
    first = gpt.blocks[0].attention
    keys, queries = first.key_dense.kernel.numpy(), first.query_dense.bias.numpy()
    keys[:, :, 0], keys[-1, :, 0], queries[:, 0] = 0, 1, 6
    keys[-1, 0, 0] = -2.5  # But one head looks the other way, for the action written so far.
    first.key_dense.kernel.assign(keys)
    first.query_dense.bias.assign(queries)
    values = first.value_dense.kernel.numpy()
    values[-1] = 0
    first.value_dense.kernel.assign(values)

    # The first logits are small, and favour bins over words.
    tokens[vocabulary.padding_id + 1 :, -1] = -1
    gpt.final_norm.gamma.assign(np.full(gpt.embed_dim, 0.3))
    gpt.final_norm.beta.assign(-10 * np.eye(gpt.embed_dim)[-1])

    # The gripper's state keeps out of the columns that are spoken for.
    state = rng.normal(0, 0.5, (4, gpt.embed_dim))
    state[:, : 4 * len(speeds)], state[:, -1] = 0, 0
    network.project_state.kernel.assign(state)

    gpt.embedding.token_embeddings.embeddings.assign(tokens)
    gpt.embedding.position_embeddings.embeddings.assign(positions)


def _waves(places: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    angles = places[:, None] * speeds
    return 0.5 * np.concatenate([np.sin(angles), np.cos(angles)], axis=1)
