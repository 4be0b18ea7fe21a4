"""An encoder and a decoder, trained together on a toy language."""

from itertools import product

import keras
import numpy as np
import pytest

from hodl.layers import PositionalEmbedding, TransformerDecoder, TransformerEncoder

START, END, WORDS = 1, 2, range(3, 9)


def translate(sentence):
    """Every word has its own translation, and the order is reversed."""
    return [START, *(word + len(WORDS) for word in reversed(sentence)), END]


def padded(sentences, length):
    return np.array([[*sentence] + [0] * (length - len(sentence)) for sentence in sentences])


def decode_greedily(model, sources):
    written = padded([[START]] * len(sources), 6)
    for step in range(5):
        best = model.predict_on_batch([sources, written[:, :-1]])[:, step].argmax(axis=-1)
        written[:, step + 1] = np.where((written == END).any(axis=1), 0, best)
    return written


@pytest.mark.slow
def test_learns_a_toy_translation_and_decodes_new_sentences():
    keras.utils.set_random_seed(0)
    sentences = [words for length in (2, 3, 4) for words in product(WORDS, repeat=length)]
    sentences = [sentences[i] for i in np.random.default_rng(0).permutation(len(sentences))]
    sources, targets = padded(sentences, 4), padded(map(translate, sentences), 6)
    train, held_out = slice(1280), slice(1280, None)

    source, target = keras.Input((4,), dtype="int32"), keras.Input((5,), dtype="int32")
    encoded = TransformerEncoder(32, 64, 4, key_dim=8)(PositionalEmbedding(4, 9, 32)(source))
    decoded = TransformerDecoder(32, 64, 4, key_dim=8)(
        PositionalEmbedding(5, 15, 32)(target), encoded
    )
    model = keras.Model([source, target], keras.layers.Dense(15)(decoded))
    schedule = keras.optimizers.schedules.CosineDecay(0.01, decay_steps=300)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(schedule), loss)

    def share_right():
        written = decode_greedily(model, sources[held_out])
        return (written == targets[held_out]).all(axis=1).mean()

    assert share_right() < 0.05
    inputs = [sources[train], targets[train, :-1]]
    model.fit(inputs, targets[train, 1:], batch_size=64, epochs=15, verbose=0)
    assert share_right() > 0.95
