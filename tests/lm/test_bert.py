import json
import shutil
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from hodl import TransformerEncoder
from hodl._io.files import COURSE
from hodl.errors import HodlError
from hodl.layers import Pooling
from hodl.lm import BERT

TINY = Path(__file__).with_name("tiny_bert")
REFERENCE = json.loads((TINY / "reference.json").read_text())
PUBLISHED = json.loads((COURSE / "data" / "bert_reference.json").read_text())


@pytest.fixture(scope="module")
def tiny():
    return BERT.from_pretrained(TINY)


def assert_close(got, expected, atol=1e-5):
    np.testing.assert_allclose(got, expected, rtol=0, atol=atol)


def assert_agrees(model, record):
    """Compare with what transformers gave: for the padded batch, and for its last row alone."""
    hidden = model(record["ids"], record["segment_ids"])
    outputs = {"hidden": hidden}
    assert model.fill_in_head == ("logits" in record)
    if model.fill_in_head:
        outputs["logits"] = model.to_logits(hidden)
    for name, values in outputs.items():
        assert_close(np.asarray(values)[..., record[name]["columns"]], record[name]["values"], 1e-4)
    ids = [id for id in record["ids"][-1] if id]
    alone = np.asarray(model([ids]))[0][:, record["hidden"]["columns"]]
    assert_close(alone, record["hidden"]["values"][-1][: len(ids)], 1e-4)


def changed_copy(folder, config=None, weights=dict):
    shutil.copytree(TINY, folder, dirs_exist_ok=True)
    settings = json.loads((TINY / "config.json").read_text()) | (config or {})
    (folder / "config.json").write_text(json.dumps(settings))
    save_file(weights(load_file(TINY / "model.safetensors")), folder / "model.safetensors")
    return folder


def test_agrees_with_transformers_on_a_tiny_model(tiny):
    assert_agrees(tiny, REFERENCE)
    assert all(type(block) is TransformerEncoder for block in tiny.blocks)


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLISHED)
def test_agrees_with_transformers_on_published_models(real_data, name):
    assert_agrees(real_data(lambda: BERT.from_pretrained(name)), PUBLISHED[name])


def test_reads_old_names_and_a_file_without_a_head(tiny, tmp_path):
    def older(weights):
        return {
            name.removeprefix("bert.")
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta"): array
            for name, array in weights.items()
            if not name.startswith("cls.")
        }

    model = BERT.from_pretrained(changed_copy(tmp_path, weights=older))
    assert_close(model([[2, 5]]), tiny([[2, 5]]))
    with pytest.raises(HodlError, match="no fill-in head"):
        model.to_logits(model([[2, 5]]))


def test_keeps_only_the_first_blocks(tiny):
    model, ids = BERT.from_pretrained(TINY, num_blocks=1), np.array([[2, 5, 3]])
    assert_close(model(ids), tiny.blocks[0](tiny.embed(ids)))
    assert not model.fill_in_head
    with pytest.raises(HodlError, match="from 1 to 2"):
        BERT.from_pretrained(TINY, num_blocks=3)


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({"model_type": "roberta"}, "model_type"),
        ({"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ({"hidden_act": "swish"}, "hidden_act"),
        ({"hidden_size": "8"}, "hidden_size"),
        ({"layer_norm_eps": "small"}, "layer_norm_eps"),
        ({"pad_token_id": 20}, "pad_token_id"),
        ({"num_attention_heads": 3}, "cannot split"),
        ({"num_hidden_layers": 1}, "more blocks"),
        ({"num_hidden_layers": 3}, "no array named"),
        ({"intermediate_size": 12}, "do not fit"),
    ],
)
def test_refuses_settings_that_would_compute_something_else(tmp_path, config, says):
    with pytest.raises(HodlError, match=says):
        BERT.from_pretrained(changed_copy(tmp_path, config))


def test_takes_lists_arrays_tensors_and_rows_of_unequal_length(tiny):
    ids = np.array([[2, 7, 3], [2, 3, 0]])
    expected = tiny(ids)
    for form in (ids.tolist(), ids.astype("float32"), keras.ops.array(ids), [[2, 7, 3], (2, 3)]):
        assert_close(tiny(form), expected)
    assert_close(tiny([2, 7, 3]), expected[0])
    assert_close(tiny.predict(ids, verbose=0), expected)


def test_reads_in_both_directions(tiny):
    assert np.abs(tiny([2, 7, 3])[0] - tiny([2, 7, 9])[0]).max() > 1e-3


def test_an_explicit_mask_replaces_the_padding_mask(tiny):
    assert_close(tiny([[2, 7, 9]], mask=[[1, 1, 0]])[:, :2], tiny([[2, 7]]))
    assert np.abs(tiny([2, 7, 0], mask=[True] * 3)[:2] - tiny([2, 7])).max() > 1e-3
    causal = np.tri(3, dtype=bool)[None]
    assert_close(tiny([[2, 7, 9]], mask=causal)[:, :2], tiny([[2, 7, 5]], mask=causal)[:, :2])


def test_padding_is_the_vocabularys_own_id(tmp_path):
    model = BERT.from_pretrained(changed_copy(tmp_path, {"pad_token_id": 1}))
    assert_close(model([[0, 7, 1, 1]])[:, :2], model([[0, 7]]))
    assert_close(model([[0, 7], [0, 7, 3]])[:1, :2], model([[0, 7]]))
    assert np.abs(model([7, 0])[:1] - model([7])).max() > 1e-3


@pytest.mark.parametrize(
    ("ids", "options", "says"),
    [
        ([[2] * 13], {}, "13 tokens.*12"),
        ([[2, 20]], {}, "0 to 19, but has 20"),
        ([[2, -1]], {}, "has -1"),
        ([[2, 1.5]], {}, "has 1.5"),
        ([[2, np.nan]], {}, "has nan"),
        ("a text", {}, "encode"),
        ([], {}, "not empty"),
        ([[[2]]], {}, "shape"),
        ([[2, 3], 4], {}, "in rows"),
        ([[2, 3]], {"segment_ids": [[0, 2]]}, "segment_ids.*0 to 1"),
        ([[2, 3]], {"segment_ids": [[0]]}, "segment_ids must have the shape"),
        ([[2, 3]], {"mask": [[True]]}, "mask must have the shape"),
    ],
)
def test_bad_inputs_are_explained(tiny, ids, options, says):
    with pytest.raises(HodlError, match=says):
        tiny(ids, **options)


@pytest.mark.filterwarnings("error::UserWarning")
def test_hands_its_padding_mask_to_the_layers_after_it(tiny):
    ids = keras.Input((None,), dtype="int32")
    model = keras.Model(ids, keras.layers.GlobalAveragePooling1D()(tiny(ids)))
    assert_close(model(np.array([[2, 7, 0, 0]])), model(np.array([[2, 7]])))


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_classifier_on_it_learns_and_loads_in_a_new_process(tiny, tmp_path):
    keras.utils.set_random_seed(0)
    bert = BERT.from_pretrained(TINY, fill_in_head=False)
    assert tiny.fill_in_head and not bert.fill_in_head
    assert_close(bert([[2, 7, 3]]), tiny([[2, 7, 3]]))
    parts = [keras.Input((None,), dtype="int32"), bert, Pooling(), keras.layers.Dense(2, "softmax")]
    model, ids = keras.Sequential(parts), np.array([[2, 7, 3, 0], [2, 8, 9, 3]])
    model.compile(keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy")
    model.fit(ids.repeat(20, 0), np.repeat([0, 1], 20), batch_size=8, epochs=30, verbose=0)
    expected = np.asarray(model(ids))
    assert expected.diagonal().min() > 0.8
    model.save(tmp_path / "classifier.keras")
    script = (
        "import hodl, keras, numpy, warnings; warnings.simplefilter('error', UserWarning);"
        "model = keras.saving.load_model('classifier.keras');"
        f"numpy.save('output.npy', model.predict(numpy.pad({ids.tolist()}, [(0, 0), (0, 3)])))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert_close(np.load(tmp_path / "output.npy"), expected)


def test_the_fill_in_head_takes_a_batch_a_text_or_one_vector(tiny):
    hidden = tiny([[2, 7, 3]])
    logits = tiny.to_logits(hidden)
    assert_close(tiny.to_logits(hidden[0]), logits[0])
    assert_close(tiny.to_logits(hidden[0, 1]), logits[0, 1])


def test_the_head_stays_tied_to_the_table_in_a_functional_model():
    bert, ids = BERT(6, 4, 4, 2, 1), keras.Input((None,), dtype="int32")
    model = keras.Model(ids, bert.to_logits(bert(ids)))
    table = bert.embedding.token_embeddings.embeddings
    table.assign(table * 3)
    bert.head_bias.assign(np.arange(6))
    assert_close(model(np.array([[2, 3]])), bert.to_logits(bert([[2, 3]])))


def test_a_file_of_format_version_1_still_opens():
    assert_agrees(keras.saving.load_model(TINY / "version_1.keras"), REFERENCE)


def test_another_format_version_is_refused(tiny):
    with pytest.raises(HodlError, match="version 2"):
        BERT.from_config(tiny.get_config() | {"format_version": 2})


@pytest.mark.slow
def test_loads_in_a_new_process_after_import_hodl(tiny, tmp_path):
    tiny.save(tmp_path / "bert.keras")
    code = (
        "import hodl, keras, numpy, warnings; warnings.simplefilter('error', UserWarning);"
        f"model = keras.saving.load_model({str(tmp_path / 'bert.keras')!r});"
        f"numpy.save({str(tmp_path / 'out.npy')!r}, model.to_logits(model([[2, 7, 0]])))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
    assert_close(np.load(tmp_path / "out.npy"), tiny.to_logits(tiny([[2, 7, 0]])))
