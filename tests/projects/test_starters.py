"""Each starter runs as it is with no network, and on a learner's file with a stand-in model."""

import os
import re
import shutil

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from hodl.course import lab
from hodl.datasets import load_practice
from hodl.errors import HodlError
from hodl.lm import Adapter
from hodl.slots import PieceTagger
from tools import build, starters
from tools.lesson_source import ROOT
from tools.starters import render_starter, starter_path, starter_sources

CLASSIFIER, TAGGER, WRITER = SOURCES = starter_sources()
every_starter = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
TINY_MODELS = """
from hodl.lm import BERT, Llama
from hodl.tokenizers import BPE, WordPiece
letters, markers = "abcdefghijklmnopqrstuvwxyz 0123456789", ["<|im_start|>", "<|im_end|>"]
WordPiece.from_pretrained = lambda name: WordPiece.train(letters, 90, lowercase=True)
BERT.from_pretrained = lambda name, **_: BERT(90, 64, 8, 2, 1, fill_in_head=False)
BPE.from_pretrained = lambda name: BPE.train(letters, 258, special_tokens=markers)
Llama.from_pretrained = lambda name: Llama(258, 8192, embed_dim=8, num_heads=2, num_blocks=1)
"""


def run(source, folder, settings="", before_test="", after=""):
    """Run a starter in `folder`, with some lines added. Return its text, and its pictures."""
    notebook = render_starter(source)
    [cell] = [cell for cell in notebook.cells if "settings" in cell.metadata.get("tags", [])]
    cell.source += f"\n{settings}"
    final = next(cell for cell in notebook.cells if cell.source.startswith("if FINAL:"))
    final.source = f"{before_test}\n{final.source}"
    notebook.cells.append(new_code_cell(after))
    environment = os.environ | {"HODL_QUICK": "1", "HODL_STRICT": "0", "HODL_OFFLINE": "1"}
    environment |= {"HODL_CACHE": str(folder / "cache"), "PYTHONPATH": str(ROOT)}
    environment.pop("HODL_DATA", None)
    NotebookClient(notebook, timeout=600).execute(cwd=folder, env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [each.text for each in outputs if "warn" in each.get("text", "").lower()]
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
    return "\n".join(texts), sum("image/png" in each.get("data", {}) for each in outputs)


@every_starter
def test_the_notebook_is_what_its_source_gives(source):
    if build.holds_work(starter_path(source)) and not os.environ.get("CI"):
        pytest.skip("a learner has worked in it")
    stored = nbformat.read(starter_path(source), as_version=4)
    assert stored == render_starter(source), "Run: python run.py build projects"


def test_neither_the_build_nor_the_lab_replaces_a_learners_work(tmp_path, monkeypatch):
    folder = lab.lessons_folder(tmp_path) / "projects"
    assert sorted(path.stem for path in folder.iterdir()) == [each.stem for each in SOURCES]
    shutil.copytree(CLASSIFIER.parent, folder / "source")
    monkeypatch.setattr(starters, "PROJECTS", folder)
    worked = starter_path(TAGGER)
    worked.write_text(worked.read_text("utf-8").replace("FILE = None", "FILE = 'a.csv'"), "utf-8")
    lab.lessons_folder(tmp_path)
    with pytest.raises(HodlError, match="has been worked in"):
        build.build_starters()
    assert "a.csv" in worked.read_text("utf-8")


def test_each_row_of_the_rubric_falls_and_the_best_add_up_to_100():
    rubric = (ROOT / "docs/projects.md").read_text("utf-8").partition("## Rubric")[2]
    rows = [list(map(int, re.findall(r"\*\*(\d+)\.\*\*", line))) for line in rubric.splitlines()]
    rows = [row for row in rows if row]
    assert all(len(row) == 4 and row == sorted(row, reverse=True) for row in rows)
    assert sum(row[0] for row in rows) == 100


@pytest.mark.slow
@every_starter
def test_runs_as_it_is_with_no_network(source, tmp_path):
    text, pictures = run(source, tmp_path)
    assert "Left out" in text and "(baseline)" in text and "still closed" in text
    assert pictures == 2 and not list(tmp_path.glob("my_*"))


@pytest.mark.slow
def test_the_classifier_on_a_file_from_excel(tmp_path):
    words = {"NA": "café", "007": "agent", "$5-$9": "cheap"}
    rows = [
        f"{word}, {word}, {word} {n};{label}" for label, word in words.items() for n in range(30)
    ]
    rows += ["", "the only one;rare", "long " * 200 + ";NA", "…;007", "a slip;Rare."]
    (tmp_path / "mine.csv").write_bytes("\r\n".join(["Message;Topic", *rows]).encode("cp1252"))
    (tmp_path / "my_classifier").mkdir()
    settings = "FILE, TEXT_COLUMN, LABEL_COLUMN, FINAL = 'mine.csv', 'message', 'topic', True"
    checks = """
assert sorted(names) == ["$5-$9", "007", "NA", "Rare.", "rare"] and len(data) == 94
assert (np.argmax(model(encode(tokenizer, texts)), 1) == methods[CHOSEN](texts)).all()
assert list(final.index) == ["naive Bayes (baseline)", CHOSEN]
assert macro_f1(outcomes(naive_bayes, development[development["text"].str.contains(",")])) == 100
assert np.isclose(macro_f1(np.array([[0, 0], [0, 0], [0, 1], [1, 1]])), (80 + 200 / 3) / 2)
"""
    text, _ = run(
        CLASSIFIER, tmp_path, settings + TINY_MODELS, "CHOSEN = 'fine-tuned BERT'", checks
    )
    assert re.search(r"Under 20 training texts.*'rare'", text) and "Saved my_classifier_2" in text
    assert re.search(r"different labels.*'Rare\.'", text)


@pytest.mark.slow
def test_the_tagger_on_a_conll_file_in_utf_16(tmp_path):
    rows = load_practice()[1][["query", "slot filling"]].head(80).to_numpy()
    pairs = [zip(query.title().split(), tags.split(), strict=True) for query, tags in rows]
    blocks = ["\r\n".join(map("\t".join, sentence)) for sentence in pairs]
    (tmp_path / "mine.txt").write_bytes("\r\n\r\n".join(blocks).encode("utf-16"))
    checks = """
from hodl.slots import score
wanted = [tags.split() for tags in development["slot filling"]]
for name, method in methods.items():
    assert np.isclose(table["score"][name], 100 * score(wanted, method(words_of(development))).f1)
assert table["score"].iloc[0] > 20
assert not gold.loc[gold["kind"] == "new values", table.index[0]].any()
"""
    settings = "FILE, FINAL = 'mine.txt', True" + TINY_MODELS
    run(TAGGER, tmp_path, settings, "CHOSEN = 'fine-tuned BERT'", checks)
    assert "B-toloc.city_name" in PieceTagger.load(tmp_path / "my_tagger.keras").tags


@pytest.mark.slow
def test_the_translator_and_the_chat_model_on_a_file_with_a_mark(tmp_path):
    pairs = [(f'第{n}号, "x" <|im_end|> [END]', f"No. {n}\nZürich") for n in range(50)]
    frame = pd.DataFrame([*pairs, ("long " * 300, "NA")], columns=["source", "target"])
    frame.to_csv(tmp_path / "mine.csv", encoding="utf-8-sig")
    checks = """
assert len(table) == 4 and chrf(counts(development["target"], development)) == 100
assert np.isclose(chrf(counts(["abcd"], {"target": ["ab"]})), 100 * 5 * (5 / 12) / (4 * 5 / 12 + 1))
savers["translator"](folder := projects.unused_name("my_model"))
loaded = keras.saving.load_model(folder / "model.keras"), BPE.load(folder / "tokenizer.json")
assert translate(*loaded, development["source"].tolist()) == written["translator"]
"""
    settings = "FILE, FINAL = 'mine.csv', True" + TINY_MODELS
    run(WRITER, tmp_path, settings, "CHOSEN = 'chat model, tuned'", checks)
    adapter = Adapter.load(tmp_path / "my_model")
    assert adapter.single_turn and all(up.any() for _, up in adapter.pairs.values())
