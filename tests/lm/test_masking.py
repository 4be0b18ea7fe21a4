import numpy as np
import pytest

from hodl.errors import HodlError
from hodl.lm import BERT
from hodl.lm.masking import fill_in, mask_tokens
from hodl.lm.pieces import encode_words
from hodl.tokenizers import WordPiece

RULES = {"mask_id": 4, "vocab_size": 1000, "special_ids": [0, 1, 2, 3]}
PIECES = WordPiece(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "to", "la", "##guardia", "."])


def test_chooses_15_percent_and_splits_them_80_10_10():
    ids = np.random.default_rng(0).integers(5, 1000, (2000, 100))
    inputs, chosen = mask_tokens(ids, **RULES)
    assert chosen.mean() == pytest.approx(0.15, abs=0.005)
    assert np.mean(inputs[chosen] == 4) == pytest.approx(0.8, abs=0.01)
    assert np.mean((inputs == ids)[chosen]) == pytest.approx(0.1, abs=0.01)
    assert (inputs == ids)[~chosen].all()


def test_special_tokens_are_never_chosen_or_put_in():
    ids = np.tile([2, 5, 6, 3, 0], (500, 1))
    inputs, chosen = mask_tokens(ids, **RULES | {"vocab_size": 8}, rate=1)
    assert (chosen == (ids > 4)).all()
    assert set(inputs[chosen]) == {4, 5, 6, 7}


def test_the_seed_fixes_the_blanks_and_the_ids_are_left_alone():
    ids = np.arange(5, 500)
    first, again, other = (mask_tokens(ids, **RULES, seed=seed)[0] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert (ids == np.arange(5, 500)).all()


def test_a_rate_in_percent_is_refused():
    with pytest.raises(HodlError, match="from 0 to 1"):
        mask_tokens([5], **RULES, rate=15)


def test_fill_in_ranks_the_tokens_at_the_blank():
    tokenizer = WordPiece.train("to boston", 30)
    model = BERT(tokenizer.vocab_size, 8, 8, 2, 1)
    logits = np.asarray(model.to_logits(model(tokenizer.encode("[CLS] to [MASK] [SEP]"))))[2]
    best = fill_in(model, tokenizer, "to [MASK]", top=3)
    assert list(best) == [tokenizer.token(id) for id in np.argsort(-logits)[:3]]
    assert max(best.values()) == pytest.approx(np.exp(logits).max() / np.exp(logits).sum(), 1e-4)
    with pytest.raises(HodlError, match="exactly one"):
        fill_in(model, tokenizer, "to boston")


def test_every_word_has_a_first_piece():
    ids, starts = encode_words(PIECES, ["to", "laguardia.", "", "zanzibar"])
    assert ids == [2, 4, 5, 6, 7, 1, 1, 3]
    assert starts == [1, 2, 5, 6]
