import keras
import numpy as np
import pandas as pd
import pytest

from hodl.errors import HodlError
from hodl.lm import BERT
from hodl.slots import Slot, spans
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


def test_a_word_gets_the_tag_of_its_first_piece_even_past_the_context_window():
    tagger = PieceTagger(small_bert(), PIECES, ["O", "B-a", "B-b", "B-c"])
    tagger.network.tag_head.kernel.assign(np.random.default_rng(0).normal(size=(16, 4)))
    scores = tagger.network.score_tags(tagger.bert([[2, *[6, 7, 4, 8] * 3, 5, 5, 3]]))[0]
    full, rest = [*["laguardia", "to", "rome"] * 3, "from", "from"], ["rome", "to", "la"]
    starts = [1, 3, 4, 5, 7, 8, 9, 11, 12, 13, 14]
    wanted = [tagger.tags[tag] for tag in np.argmax(scores, axis=-1)[starts]]
    long, short = tagger.tag([full * 2 + rest, rest])
    assert long == wanted * 2 + short and len(set(wanted)) > 1


def test_typed_text_gives_what_the_slot_tagger_gives():
    untrained = PieceTagger(small_bert(), PIECES, TAGS)
    untrained.network.tag_head.bias.assign([0, 1, 0, 2])
    result, empty = untrained.tag(pd.Series(["To  Rome, from LaGuardia?", ""]))
    assert result.words == ["To", "Rome", ",", "from", "LaGuardia", "?"]
    assert [result.tags] == untrained.tag([result.words]) and result.intent is None
    assert result.slots == [Slot("city", result.text, 0, 25)]
    assert (empty.words, untrained.tag(result.text)) == ([], result)


def test_bad_arguments_are_explained(untrained):
    for wrong in (["to rome", ["to"]], [None], {"to": "O"}, pd.DataFrame({"query": ["to"]}), 3):
        with pytest.raises(HodlError, match="list of words"):
            untrained.tag(wrong)
    with pytest.raises(HodlError, match="epochs"):
        FineTuning(epochs=0)
    with pytest.raises(HodlError, match="same name"):
        PieceTagger(BERT(5, 4, 4, 1, 1), PIECES, TAGS)


@pytest.mark.slow
def test_learns_the_tags_and_leaves_the_tables_alone(tmp_path):
    rows = [("to laguardia", "O B-airport"), ("from rome", "O B-city"), ("rome to", "B-city O")]
    frame, bert = pd.DataFrame(rows * 10, columns=["query", "slot filling"]), small_bert()
    before = [layer.get_weights()[0] for layer in (bert.embedding, bert.blocks[0])]
    settings = FineTuning(epochs=20, rows=1, learning_rate=0.01)
    tagger = PieceTagger.train(frame, bert, PIECES, settings=settings)
    assert tagger.evaluate(frame).f1 == 1
    assert (bert.embedding.get_weights()[0] == before[0]).all()
    assert (bert.blocks[0].get_weights()[0] != before[1]).any()
    tagger.save(tmp_path / "tuned.keras")
    loaded = PieceTagger.load(tmp_path / "tuned.keras")
    assert loaded.evaluate(frame).f1 == 1
    assert (loaded.settings, loaded.words) == (settings, ["from", "laguardia", "rome", "to"])
    assert (tmp_path / "tuned.keras").stat().st_size < 100_000 + 4 * tagger.parameters
