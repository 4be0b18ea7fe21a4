import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest

from hodl.errors import HodlError
from hodl.lm import BERT
from hodl.slots import PieceTagger, SlotTagger
from hodl.tokenizers import WordPiece

HERE = Path(__file__).parent
TEXTS = ["I'd fly from Zürich to 北京, St. Louis!", "", "ZÜRICH " * 30]


def random_tagger():
    tokenizer = WordPiece.train(TEXTS, 60, lowercase=True)
    bert = BERT(tokenizer.vocab_size, 16, 8, 2, 1, dense_dim=4, epsilon=0.1, activation="relu")
    tagger = PieceTagger(bert, tokenizer, ["O", "B-城市", "I-城市", "B-x"], words=["'d", "st."])
    rng = np.random.default_rng(0)
    tagger.network.set_weights([rng.normal(size=each.shape) for each in tagger.network.weights])
    return tagger


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    tagger, path = random_tagger(), tmp_path_factory.mktemp("saved") / "tagger.keras"
    tagger.save(path)
    return tagger, path


def changed(path, folder, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(folder / "changed.keras", "w") as new:
        content = json.loads(old.read("config.json"))
        change(content["config"])
        new.writestr("config.json", json.dumps(content))
        new.writestr("model.weights.h5", old.read("model.weights.h5"))
    return folder / "changed.keras"


def test_everything_comes_back(saved):
    tagger, path = saved
    loaded = PieceTagger.load(path)
    assert loaded.tag(TEXTS) == tagger.tag(TEXTS) and len(set(tagger.tag(TEXTS[0]).tags)) > 1
    assert loaded.tokenizer.get_config() == tagger.tokenizer.get_config()
    for ours, theirs in zip(loaded.network.weights, tagger.network.weights, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(loaded.bert([2, 7, 3]), tagger.bert([2, 7, 3]))


def test_a_file_of_the_first_version_opens():
    stored = PieceTagger.load(HERE / "tiny_piece_tagger.keras")
    assert stored.tag(TEXTS) == random_tagger().tag(TEXTS)


@pytest.mark.slow
def test_hodl_tag_gives_the_same_tags_with_no_network_and_no_cache(saved, tmp_path):
    tagger, path = saved
    command = [sys.executable, "-m", "hodl", "tag", "--json", "--model", path]
    settings = os.environ | {"HODL_OFFLINE": "1", "HODL_CACHE": str(tmp_path)}
    lines = subprocess.check_output(command, input="\n".join(TEXTS).encode(), env=settings)
    assert list(map(json.loads, lines.splitlines())) == [r.to_dict() for r in tagger.tag(TEXTS)]


@pytest.mark.parametrize(
    "change, says",
    [
        (lambda config: config.update(format_version=2), "format version 2"),
        (lambda config: config["tags"].pop(), "damaged"),
        (lambda config: config.update(tags=["O", "x", "y", "z"]), "damaged"),
        (lambda config: config.pop("tokenizer"), "damaged"),
        (lambda config: config["bert"].update(num_blocks=2), "damaged"),
        (lambda config: config["bert"].update(dtype={"class_name": "DTypePolicy"}), "damaged"),
    ],
)
def test_a_changed_file_is_refused(saved, tmp_path, change, says):
    with pytest.raises(HodlError, match=says):
        PieceTagger.load(changed(saved[1], tmp_path, change))


def test_another_kind_of_file_is_named(saved, tmp_path):
    tagger, path = saved
    (tmp_path / "short.keras").write_bytes(path.read_bytes()[:-100])
    tagger.bert.save(tmp_path / "bert.keras")
    for file, says in {
        tmp_path / "none.keras": "no file",
        tmp_path / "short.keras": "cut short",
        tmp_path / "bert.keras": "not a tagger that PieceTagger saved",
        HERE / "tiny_tagger.keras": r"SlotTagger\.load",
    }.items():
        with pytest.raises(HodlError, match=says):
            PieceTagger.load(file)
    with pytest.raises(HodlError, match=r"PieceTagger\.load"):
        SlotTagger.load(path)


def test_a_failed_save_leaves_the_older_file(saved, tmp_path, monkeypatch):
    def fail(model, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "tagger.keras").write_text("older")
    monkeypatch.setattr(keras.Model, "save", fail)
    with pytest.raises(HodlError, match="No space"):
        saved[0].save(tmp_path / "tagger.keras")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]
