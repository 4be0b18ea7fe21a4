import numpy as np
import pandas as pd
import pytest

from hodl.course.projects import compare, split
from hodl.errors import HodlError

NOTES = pd.DataFrame({"text": [f"note {number}" for number in range(1000)], "label": "a"})


def texts(frame):
    return [set(part["text"]) for part in split(frame, by="text")]


def test_every_row_is_in_one_split_of_about_the_stated_size():
    parts = split(pd.concat([NOTES, NOTES]), by="text")
    assert sorted(pd.concat(parts)["text"]) == sorted(NOTES["text"])
    np.testing.assert_allclose([len(part) for part in parts], [700, 150, 150], atol=30)


def test_copies_of_a_text_stay_together_whatever_their_label():
    copies = NOTES.assign(text=NOTES["text"].str.replace("note ", " ＮOTE, ") + "!", label="b")
    for part in split(pd.concat([NOTES, copies]), by="text"):
        assert set(part["text"].str.extract(r"(\d+)")[0].value_counts()) == {2}


def test_a_row_stays_in_its_split_when_the_file_grows_or_is_sorted():
    for before, after in zip(texts(NOTES[:200]), texts(NOTES[::-1]), strict=True):
        assert before == after & set(NOTES["text"][:200])


def test_too_little_data_is_refused():
    with pytest.raises(HodlError, match="only 29 different"):
        split(pd.concat([NOTES[:29]] * 5), by="text")


def test_intervals_are_as_wide_as_the_binomials_and_gains_are_paired():
    baseline = np.arange(400) < 200
    better = np.arange(400) < 212  # Never wrong where the baseline is right.
    table = compare({"baseline": baseline, "same": baseline, "better": better}, np.mean)
    assert table["score"].tolist() == [0.5, 0.5, 0.53]
    np.testing.assert_allclose(table.loc["baseline", ["low", "high"]], [0.451, 0.549], atol=0.006)
    assert table.loc["same", ["gain", "gain low", "gain high"]].tolist() == [0, 0, 0]
    gains = table.loc["better", ["gain", "gain low", "gain high"]]
    np.testing.assert_allclose(gains, [0.03, 0.014, 0.047], atol=0.004)


def test_methods_must_have_the_same_examples():
    with pytest.raises(HodlError, match="one row for each example"):
        compare({"a": [1, 0], "b": [1]}, np.mean)
