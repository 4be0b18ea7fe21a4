import pytest

from hodl import datasets


def test_atis_is_whole_and_aligned(atis):
    train, test = atis
    assert (len(train), len(test)) == (4978, 893)
    for frame in atis:
        assert list(frame.columns) == ["query", "intent", "slot filling"]
        words, tags = frame["query"].str.split(), frame["slot filling"].str.split()
        assert (words.str.len() == tags.str.len()).all()
        assert not words.explode().isin(["BOS", "EOS"]).any()
    assert train["slot filling"].str.split().explode().nunique() == 123
    assert test["query"].str.split().str.len().sum() == 9198


def test_load_atis_never_gives_a_stand_in(no_data):
    with pytest.raises(datasets.DataUnavailable, match="https://raw.githubusercontent.com/"):
        datasets.load_atis()


def test_the_texts_are_whole(real_data):
    text, (train, held_out) = real_data(datasets.load_shakespeare), real_data(datasets.load_chinese)
    assert (len(text), len(set(text))) == (1_115_394, 65)
    assert (len(train), len(held_out)) == (500, 500) and not set(train) & set(held_out)
