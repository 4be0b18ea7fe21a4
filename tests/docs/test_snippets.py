"""Run the code in the docs, page by page, with training cut short."""

import ast
import io
import re
import runpy
import shlex
import shutil
import sys
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import keras
import numpy as np
import pytest

import run
from hodl.cli import app
from hodl.robot import Policy, scorecard
from hodl.slots import FineTuning, PieceTagger, SlotTagger
from tools.lesson_source import ROOT

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
WORDS, TAGS = "play yellow submarine {}", "O B-song I-song O"
FILES = {
    "songs.csv": ["query,slot filling", f"{WORDS},{TAGS}"],
    "my_sentences.csv": ["query,slot filling", f"{WORDS},{TAGS}"],
    "phrases.csv": ["phrase,but,x", f"{WORDS},music,{TAGS}"],
    "requests.txt": [WORDS],
    "my_notes/week.md": ["The dentist is on Thursday."],
    "gradebook.csv": ["name", "Student {}"],
    "questions.txt": ["flights from boston to denver"],
    **{f"snips/{split}/seq.in": [WORDS] for split in ("train", "test")},
    **{f"snips/{split}/seq.out": [TAGS] for split in ("train", "test")},
}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [text for language, text in found if language in languages]


def command_lines(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    lines += re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M)
    commands = [shlex.split(line, comments=True) for line in lines]
    return [[word for word in words if not re.match(r"[A-Z_]+=", word)] for words in commands]


def hodl_commands(page):
    """Return the arguments of each `hodl` command, which `python run.py` also passes on."""
    found = []
    for words in command_lines(page):
        if words[0] == "hodl":
            found.append(words[1:])
        elif words[:2] == ["python", "run.py"] and not run.TOOLS.keys() & words[2:3]:
            found.append(words[2:] or ["lab"])
    return found


def pages_with(find):
    pages = [page for page in PAGES if find(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def workplace(tmp_path, monkeypatch, own_exercises):
    """A folder with the files that the docs name, where all training is short."""
    monkeypatch.chdir(tmp_path)
    for name, (*header, row) in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("\n".join([*header, *map(row.format, range(12))]) + "\n")
    Path("submissions").mkdir()
    shutil.copy(next(ROOT.glob("notebooks/solutions/00_*")), "submissions")
    shutil.make_archive("submissions", "zip", "submissions")
    shutil.copy(ROOT / "docs/examples/my_checks.py", ".")

    def shorten(model, **amount):
        train = model.train
        monkeypatch.setattr(model, "train", lambda *a, **options: train(*a, **options | amount))

    shorten(SlotTagger, epochs=1)
    shorten(Policy, steps=2)
    shorten(PieceTagger, settings=replace(FineTuning(), epochs=0.02))
    monkeypatch.setattr("hodl.robot.evaluation.scorecard", lambda policy, _: scorecard(policy, 2))
    monkeypatch.setenv("HODL_QUICK", "1")  # So what is cached is named as cut short.
    monkeypatch.setattr("hodl.course.lab.serve", lambda *_, **__: None)


@pytest.mark.slow
@pages_with(lambda page: blocks(page, "python"))
def test_the_python_runs(page, workplace, real_data):
    names = {}
    for code in blocks(page, "python"):
        real_data(partial(exec, compile(code, page.name, "exec"), names))


@pytest.mark.slow
def test_the_masked_language_recipe_learns_to_name_the_hidden_tokens():
    [code] = [b for b in blocks(ROOT / "docs/bert.md", "python") if "mask_tokens(" in b]
    keras.utils.set_random_seed(0)
    exec(code, names := {})
    logits = names["model"].predict(names["inputs"], verbose=0)
    assert logits.shape == (*names["ids"].shape, names["tokenizer"].vocab_size)
    hidden = names["inputs"] == names["mask_id"]
    answers = names["ids"][hidden]
    always_the_commonest = np.bincount(answers).max() / len(answers)
    assert (logits.argmax(-1)[hidden] == answers).mean() > 2 * always_the_commonest


@pytest.mark.slow
@pages_with(hodl_commands)
def test_the_commands_run(page, workplace, real_data, monkeypatch, tmp_path):
    monkeypatch.setenv("HODL_CACHE", str(tmp_path / "cache"))
    for words in hodl_commands(page):
        typed = b""
        if "<" in words:
            typed, words = Path(words[-1]).read_bytes(), words[:-2]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(typed))))
        assert not real_data(partial(app, words, standalone_mode=False)), words


@pages_with(command_lines)
def test_the_tools_exist_and_take_their_arguments(page, monkeypatch):
    """These take minutes to hours, and have tests of their own. Each stops once it has parsed."""

    def parse_and_stop(parser, arguments=None):
        assert parser.parse_known_args()[1] == []
        raise InterruptedError

    monkeypatch.setattr(ArgumentParser, "parse_args", parse_and_stop)
    for words in command_lines(page):
        if words[:2] == ["python", "run.py"] and run.TOOLS.keys() & words[2:3]:
            monkeypatch.setattr(sys, "argv", words[2:])
            monkeypatch.delitem(sys.modules, run.TOOLS[words[2]], raising=False)
            with pytest.raises(InterruptedError):
                runpy.run_module(run.TOOLS[words[2]], run_name="__main__")
        elif words[:2] == ["python", "-m"]:
            assert find_spec(words[2]) and all((ROOT / path).exists() for path in words[3:])
        else:
            assert words[0] in ("hodl", "pip") or words[:2] == ["python", "run.py"], words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_imports_only_exports_and_names_only_what_exists(page):
    for node in ast.walk(ast.parse("".join(blocks(page, "python")))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hodl."):
            assert {alias.name for alias in node.names} <= {*import_module(node.module).__all__}
    text = page.read_text("utf-8")
    for name in re.findall(r"`(hodl(?:\.\w+)+)", text):
        resolve_name(name)
    paths = re.findall(r"`((?:hodl|tests|tools)/[\w/.]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists() and "NN" not in path] == []
