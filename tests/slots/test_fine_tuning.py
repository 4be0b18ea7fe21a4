import keras
import numpy as np
import pandas as pd
import pytest

from hodl.errors import HodlError
from hodl.lm import BERT
from hodl.slots import spans
from hodl.slots.examples import Example
from hodl.slots.fine_tuning import NO_TAG, FineTuning, PieceTagger
from hodl.tokenizers import WordPiece

PIECES = WordPiece(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "to", "from", "la", "##guardia", "rome"])
TAGS = ["O", "B-city", "B-airport", "I-city"]


def small_bert():
    keras.utils.set_random_seed(0)
    return BERT(PIECES.vocab_size, 16, 16, 2, 1)


@pytest.fixture(scope="module")
def untrained():
    tagger = PieceTagger(small_bert(), PIECES, TAGS)
    tagger.network.tag_head.kernel.assign(np.random.default_rng(0).normal(size=(16, 4)))
    return tagger


def test_packed_sentences_score_as_they_do_alone_with_tags_on_first_pieces(untrained):
    examples = [Example(["laguardia", "to"], ["B-airport", "O"]), Example(["rome"], ["B-city"])]
    *inputs, targets = untrained._pack(examples)
    assert targets[0, :8].tolist() == [NO_TAG, 2, NO_TAG, 0, NO_TAG, NO_TAG, 1, NO_TAG]
    assert (targets[0, 8:] == NO_TAG).all()
    alone = untrained.network.score_tags(untrained.bert([[2, 8, 3]]))
    np.testing.assert_allclose(untrained.network(tuple(inputs))[:, 5:8], alone, atol=1e-4)


def test_a_training_sentence_longer_than_the_window_keeps_all_its_tags(untrained):
    _, positions, _, targets = untrained._pack([Example(["laguardia"] * 40, ["B-airport"] * 40)])
    assert (targets == 2).sum() == 40 and positions.max() == 15


def test_gives_one_valid_tag_a_word_in_the_order_asked(untrained):
    sentences = [["from", "laguardia", "to", "rome"], [], ["unknown"], ["la", "la", "to"]]
    results = untrained.tag(sentences)
    assert results == [untrained.tag([words])[0] for words in sentences]
    assert list(map(len, results)) == list(map(len, sentences))
    assert all(spans(tags) == spans(tags, strict=True) for tags in results)


def test_bad_arguments_are_explained(untrained):
    with pytest.raises(HodlError, match="list of words"):
        untrained.tag(["to rome"])
    with pytest.raises(HodlError, match="context window"):
        untrained.tag([["to"] * 15])
    with pytest.raises(HodlError, match="epochs"):
        FineTuning(epochs=0)
    with pytest.raises(HodlError, match="same name"):
        PieceTagger(BERT(5, 4, 4, 1, 1), PIECES, TAGS)


@pytest.mark.slow
def test_learns_the_tags_and_leaves_the_tables_alone():
    rows = [("to laguardia", "O B-airport"), ("from rome", "O B-city"), ("rome to", "B-city O")]
    frame, bert = pd.DataFrame(rows * 10, columns=["query", "slot filling"]), small_bert()
    before = [layer.get_weights()[0] for layer in (bert.embedding, bert.blocks[0])]
    settings = FineTuning(epochs=20, rows=1, learning_rate=0.01)
    assert PieceTagger.train(frame, bert, PIECES, settings=settings).evaluate(frame).f1 == 1
    assert (bert.embedding.get_weights()[0] == before[0]).all()
    assert (bert.blocks[0].get_weights()[0] != before[1]).any()
