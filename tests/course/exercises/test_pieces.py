"""my_transformer.py and `use`, in one notebook after another, in one folder."""

import atexit
import codecs
import subprocess
import sys
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from hodl.course.exercises import feedback, pieces
from hodl.course.exercises.solutions import find_solution

FILE = Path("my_transformer.py")
IMPORTS = """\
import keras
import numpy as np
from keras import layers, ops
from hodl.course.exercises import check, hint, progress, solution, use
"""
MINE = """\
def attention(queries, keys, values, mask=None):
    # My own comment, 注意力.
    scores = queries @ ops.swapaxes(keys, -1, -2) / keys.shape[-1] ** 0.5
    if mask is not None:
        scores = ops.where(mask, scores, -1e9)
    weights = ops.softmax(scores)
    return weights @ values, weights
"""
CHECK, USE = '\ncheck("03-attention", attention)', 'attention = use("03-attention")'
HEADS_ID = "04-multi-head-layer"
HEADS = find_solution(HEADS_ID).code.replace("to_queries", "asking")
HEADS += f'\ncheck("{HEADS_ID}", MultiHeadAttention)'
USE_HEADS = f'MultiHeadAttention = use("{HEADS_ID}")'


@pytest.fixture
def notebook(tmp_path, monkeypatch, capsys):
    """Run cells in a new shell, after a lesson's imports. Return what the last one shows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # A shell replaces it.

    def run(*cells):
        InteractiveShell.clear_instance()
        for state in (feedback._statuses, feedback._checked, feedback._answers, pieces._known):
            state.clear()
        shell = InteractiveShell.instance()
        atexit.unregister(shell.atexit_operations)  # It would collect garbage, for each shell.
        feedback._history()
        for cell in [IMPORTS, *cells]:
            capsys.readouterr()
            shell.run_cell(cell).raise_error()
        return capsys.readouterr().out.strip()

    yield run
    InteractiveShell.clear_instance()
    feedback._statuses.clear()


def test_a_right_answer_is_kept_as_written_and_the_next_lesson_runs_it(notebook):
    assert "kept in my_transformer.py" in notebook(MINE + CHECK)
    text = FILE.read_text(encoding="utf-8")
    assert MINE in text and "from keras import ops\n" in text
    assert "numpy" not in text and "hodl.course" not in text
    assert notebook(USE) == "Using your attention, from my_transformer.py."
    assert notebook(MINE + CHECK, USE) == "Using your attention, from this notebook."
    assert FILE.read_text(encoding="utf-8") == text


def test_with_no_answer_a_lesson_runs_the_reference_and_says_why(notebook):
    assert "reference attention, because this folder has no my_transformer.py" in notebook(USE)
    wrong = MINE.replace("** 0.5", "")
    assert "is not right yet" in notebook(wrong + CHECK, USE)
    assert "is not done yet" in notebook('softmax = use("02-softmax")')
    assert not FILE.exists()


def test_a_wrong_answer_leaves_the_kept_one_in_use(notebook):
    notebook(MINE + CHECK)
    assert "from my_transformer.py" in notebook(MINE.replace("** 0.5", "") + CHECK, USE)


def test_the_reference_is_no_answer(notebook):
    assert "That is the reference" in notebook(USE, CHECK)
    assert not FILE.exists()


def test_pieces_build_on_each_other_in_any_order(notebook):
    notebook(USE, HEADS)
    assert notebook(USE_HEADS).endswith("my_transformer.py (built on the reference attention).")
    assert "reference attention" in notebook(USE)
    notebook(MINE + CHECK)
    assert notebook(USE_HEADS) == "Using your MultiHeadAttention, from my_transformer.py."
    line = notebook('EncoderBlock = use("06-encoder-block")')
    assert "reference EncoderBlock (built on your MultiHeadAttention and attention)" in line
    assert notebook('print(use("06-encoder-block") is use("06-encoder-block"))').endswith("True")
    text = FILE.read_text(encoding="utf-8")
    assert (
        text.index("def attention") < text.index("class MultiHead") and '03-attention")' not in text
    )


@pytest.mark.slow
def test_another_program_imports_the_file(notebook):
    notebook(MINE + CHECK, USE, HEADS)
    code = "import sys, numpy, my_transformer as m; x = numpy.ones((1, 3, 4), 'f')\n"
    code += "print(tuple(m.MultiHeadAttention(4, 2, 2)(x).shape), 'hodl.course' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "(1, 3, 4) False\n", done.stderr


def test_helpers_constants_and_imports_come_along_and_nothing_else(notebook):
    cells = [
        "%%time\nimport math, json\nHIDDEN = -np.float64(1e9)\ndata = np.zeros(3)",
        "def root(x):\n    return 0",
        "def root(x):\n    return math.sqrt(x)",
        MINE.replace("keys.shape[-1] ** 0.5", "root(keys.shape[-1])")
        .replace("-1e9", "float(HIDDEN)")
        .replace("def attention", "def mine"),
        'check("03-attention", mine)',
    ]
    assert "kept in" in notebook(*cells)
    text = FILE.read_text(encoding="utf-8")
    assert "math.sqrt" in text and not any(word in text for word in ["return 0", "json", "data"])
    assert notebook(USE) == "Using your attention, from my_transformer.py."


def test_an_answer_that_needs_the_notebooks_data_is_used_but_not_kept(notebook):
    cells = ["ones = np.ones(1, 'f')", MINE.replace("@ values", "@ values * ones") + CHECK]
    assert "variable `ones`" in notebook(*cells) and not FILE.exists()
    assert "from this notebook" in notebook(*cells, USE)


def test_a_new_answer_replaces_the_old_and_leaves_the_learners_own_code(notebook):
    notebook(MINE + CHECK)
    FILE.write_bytes(FILE.read_bytes() + b"\n\ndef extra():\n    return 1\n")
    notebook(MINE.replace("My own", "A better") + CHECK)
    text = FILE.read_text(encoding="utf-8")
    assert "A better" in text and "My own" not in text and "def extra" in text


def test_the_worked_solution_does_not_replace_the_learners_own(notebook):
    notebook(MINE + CHECK)
    assert "your own answer stays" in notebook(find_solution("03-attention").code + CHECK)
    assert MINE in FILE.read_text(encoding="utf-8")


def test_two_helpers_of_one_name_are_not_mixed_up(notebook):
    notebook("def one(): return 1", MINE.replace("@ values", "@ values * one()") + CHECK)
    before = FILE.read_bytes()
    heads = HEADS.replace("Dense(embed_dim)", "Dense(embed_dim + one())")
    assert "already has another `one`" in notebook(USE, "def one(): return 0", heads)
    assert FILE.read_bytes() == before


EDITS = {
    "a comment": (lambda text: text.replace("My own", "Edited"), "Using your attention"),
    "no markers": (lambda text: text.replace("# ----", "#"), "Using your attention"),
    "a wrong scale": (lambda text: text.replace("** 0.5", ""), "Divide by its square root"),
    "a syntax error": (lambda text: text.replace("None):", "None)"), "has an error at line 11"),
    "a missing import": (lambda text: "import no_such_thing\n" + text, "line 1 (ModuleNotFound"),
    "an exit": (lambda text: text + "raise SystemExit(3)\n", "SystemExit"),
    "not a function": (lambda text: text + "attention = 3\n", "cannot be called"),
    "not text": (lambda text: "\0\1" + text, "has an error"),
    "huge": (lambda text: text + "#" * 2_000_000, "larger than 1 MB"),
}


@pytest.mark.parametrize("edit, says", EDITS.values(), ids=EDITS)
def test_an_edited_or_broken_file_gets_one_line_and_is_never_overwritten(notebook, edit, says):
    notebook(MINE + CHECK)
    FILE.write_text(edit(FILE.read_text(encoding="utf-8")), encoding="utf-8")
    before = FILE.read_bytes()
    line = notebook(USE)
    assert says in line and "\n" not in line
    shown = notebook(MINE.replace("My own", "Another") + CHECK)
    assert "✓ Right" in shown and "not added to my_transformer.py" in shown
    assert FILE.read_bytes() == before


SAVED = {
    "Notepad": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "stripped": lambda text: text.replace("\n\n\n", "\n").rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_that_an_editor_only_saved_is_the_same_file(notebook, save):
    notebook(MINE + CHECK)
    FILE.write_bytes(save(FILE.read_text(encoding="utf-8")))
    assert notebook(USE) == "Using your attention, from my_transformer.py."
    assert "kept in" in notebook(MINE.replace("My own", "Another") + CHECK)
    assert "Another comment, 注意力" in FILE.read_text(encoding="utf-8")


def test_a_folder_in_its_place_is_named(notebook):
    FILE.mkdir()
    assert "cannot be read" in notebook(USE)
    assert "cannot be read" in notebook(MINE + CHECK)
