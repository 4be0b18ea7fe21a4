"""The same cells, run in an IPython shell and given to the grader, get the same verdict."""

import atexit
import re
import sys
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from hodl.course.exercises import feedback, pieces
from hodl.course.exercises.solutions import find_solution
from hodl.course.grading import worker
from hodl.course.grading.answers import Program, find_answers
from hodl.course.grading.lessons import all_lessons
from hodl.course.grading.submissions import Cell

IMPORTS = """\
import functools, dataclasses
import numpy as np
from hodl.course.exercises import check, use, reference_answer
"""
ID = "02-weighted-average"
CHECK = f'check("{ID}", weighted_average)'


def forget():
    for state in (feedback._statuses, feedback._checked, feedback._answers, pieces._known):
        state.clear()


@pytest.fixture
def verdicts(tmp_path, monkeypatch):
    """Return an exercise's status in a notebook, whose cells run in `order`, and when graded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    main = sys.modules["__main__"]

    def both(id, sources, order=None):
        forget()
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        atexit.unregister(shell.atexit_operations)  # It would collect garbage, for each shell.
        try:
            feedback._history()
            for source in [IMPORTS, *(sources[n] for n in order or range(len(sources)))]:
                shell.run_cell(source)
        finally:
            InteractiveShell.clear_instance()
            sys.modules["__main__"] = main
        here = feedback._statuses.get(id, "not attempted")
        forget()
        Path("my_transformer.py").unlink(missing_ok=True)
        [lesson] = (lesson for lesson in all_lessons() if id in lesson.functions)
        found = find_answers([Cell("code", text, {}) for text in [IMPORTS, *sources]], lesson)[id]
        if isinstance(found, Program):
            found = worker.run(id, found.name, found.steps, log=lambda **entry: None)
        return here, found.status

    yield both
    forget()


# Each row's cells make the expression after them come to N. So the answer is right only for 1.
STYLES = {
    "a registry": (
        "TABLE = {}\ndef register(f):\n    TABLE[f.__name__] = f\n    return f",
        "@register\ndef one():\n    return N",
        "TABLE['one']()",
    ),
    "a registry with arguments": (
        "steps = []\ndef step(name):\n    def add(f):\n        steps.append(f)\n    return add",
        "@step('a')\ndef one():\n    return N",
        "steps[0]()",
    ),
    "a registry in an object": (
        "class Book(dict):\n    def add(self, f):\n        self[0] = f\nbook = Book()",
        "@book.add\ndef one():\n    return N",
        "book[0]()",
    ),
    "a registry on the decorator": (
        "def note(f):\n    note.last = f",
        "@note\ndef one():\n    return N",
        "note.last()",
    ),
    "subclasses that sign up": (
        "class Base:\n    def __init_subclass__(cls):\n        Base.last = cls",
        "class One(Base):\n    k = N",
        "Base.last.k",
    ),
    "singledispatch": (
        "@functools.singledispatch\ndef pick(x):\n    return 0",
        "@pick.register\ndef _(x: int):\n    return N",
        "pick(3)",
    ),
    "fill(table)": ("def fill(t):\n    t['k'] = N", "table = {}", "fill(table)", "table['k']"),
    "fill, with a result": ("fill = lambda t: t.append(N)\nt = []", "print(fill(t))", "t[0]"),
    "filled two calls down": (
        "t = {}\ndef inner():\n    t[0] = N\ndef outer():\n    inner()",
        "outer()",
        "t[0]",
    ),
    "filled by a library": ("t = np.zeros((1, 1))", "np.fill_diagonal(t, N)", "t[0, 0]"),
    "filled through out": ("t = np.zeros(1)", "u = np.add(t, N, out=t)", "t[0]"),
    "an alias": ("t = [0]\nu = t", "u[0] = N", "t[0]"),
    "an alias that grows": ("t = []\nu = t", "u += [N]", "t[0]"),
    "a view": ("t = np.zeros(2)\nfirst = t[:1]", "first += N", "t[0]"),
    "rows in a loop": ("t = [[]]", "for row in t:\n    row.append(N)", "t[0][0]"),
    "a comprehension that fills": ("t = []", "[t.append(k) for k in [N]]", "t[0]"),
    "pop": ("t = [N, 5]", "last = t.pop()", "t[-1]"),
    "next": ("t = iter([5, N])", "next(t)", "k = next(t)", "k"),
    "del an item": ("t = [5, N]", "del t[0]", "t[0]"),
    "del a name": ("def len(x):\n    return 7", "del len", "len([0] * N)"),
    "a class attribute set later": ("class C:\n    k = 0", "C.k = N", "C.k"),
    "setattr": ("class C:\n    k = 0", "setattr(C, 'k', N)", "C.k"),
    "setattr in a loop": ("class C: pass", "for a in 'k':\n    setattr(C, a, N)", "C.k"),
    "a class that is set up": ("class C: pass\ndef prepare(c):\n    c.k = N", "prepare(C)", "C.k"),
    "a class method": (
        "class C:\n    @classmethod\n    def prepare(cls):\n        cls.k = N",
        "done = C.prepare()",
        "C.k",
    ),
    "counted instances": (
        "class C:\n    k = 0\n    def __init__(self):\n        type(self).k += N",
        "c = C()",
        "C.k",
    ),
    "a method added": (
        "class C: pass\ndef add_to(c):\n    return lambda f: setattr(c, f.__name__, f)",
        "@add_to(C)\ndef k(self):\n    return N",
        "C().k()",
    ),
    "a function's attribute": ("def f():\n    return f.k", "f.k = N", "f()"),
    "a default that is a list": (
        "def f(x, t=[]):\n    t.append(x)\n    return t[0]",
        "f(N)",
        "f(5)",
    ),
    "a global set two calls down": (
        "k = 0\ndef inner():\n    global k\n    k = N\ndef outer():\n    inner()",
        "outer()",
        "k",
    ),
    "a global set by a method": (
        "class C:\n    def go(self):\n        global k\n        k = N\nc = C()",
        "c.go()",
        "k",
    ),
    "a closure": (
        "def store():\n    k = 0\n    def put(x):\n        nonlocal k\n        k = x\n"
        "    return put, lambda: k\nput, get = store()",
        "put(N)",
        "get()",
    ),
    "a partial that fills": ("t = []\nadd = functools.partial(list.append, t)", "add(N)", "t[0]"),
    "a bound method": ("t = []\nadd = t.append", "add(N)", "t[0]"),
    "a dataclass": (
        "@dataclasses.dataclass\nclass Settings:\n    k: float = 0\nsettings = Settings()",
        "settings.k = N",
        "settings.k",
    ),
    "a named tuple": ("import typing\nclass P(typing.NamedTuple):\n    k: int", "P(N).k"),
    "an enum": ("import enum\nclass E(enum.IntEnum):\n    K = N", "E.K"),
    "a cache": ("@functools.cache\ndef f():\n    return N", "f()"),
    "try an import": (
        "try:\n    from nowhere import f\nexcept ImportError:\n    def f():\n        return N",
        "f()",
    ),
    "an import that works": (
        "try:\n    import math\nexcept ImportError:\n    math = 0",
        "math.sqrt(N)",
    ),
    "a walrus": ("print(k := N)", "k"),
    "a walrus in a comprehension": ("[k := n for n in [N]]", "k"),
    "a loop's variable": ("for k in range(N + 1):\n    pass", "k"),
    "a comprehension's variable": ("k = N", "t = [k for k in [5]]", "k"),
    "while": ("k = 0\nwhile k < N:\n    k += 1", "k"),
    "with": ("import contextlib\nwith contextlib.nullcontext(N) as k:\n    pass", "k"),
    "match": ("match [N]:\n    case [k]:\n        pass", "k"),
    "unpacking": ("k, *rest = N, 5, 5", "k"),
    "an annotation": ("k: int = N", "k"),
    "globals()": ("globals()['k'] = N", "k"),
    "a name in a string": ("k = N", "globals()['k']"),
    "exec": ("exec('k = N')", "k"),
    "a helper redefined": ("def f():\n    return 5", "def f():\n    return N", "f()"),
    "an old helper kept": ("def f():\n    return N\ng = f", "def f():\n    return 5", "g()"),
    "an abstract helper": (
        "class A:\n    def k(self):\n        return ...\nclass B(A):\n    def k(self):\n"
        "        return N",
        "B().k()",
    ),
    "named as the lesson's variable": (
        "def vectors_of():\n    return N\nscores = vectors_of",
        "scores()",
    ),
    "named as a later exercise": ("def softmax():\n    return N", "softmax()"),
}
# Each row makes `weighted_average` out of `mix`.
SHAPES = {
    "an alias": "weighted_average = mix",
    "a lambda": "weighted_average = lambda w, v: mix(w, v)",
    "a partial": "weighted_average = functools.partial(mix)",
    "a closure": "def make(f):\n    return lambda *a: f(*a)\nweighted_average = make(mix)",
    "wraps": "def log(f):\n    @functools.wraps(f)\n    def g(*a):\n        return f(*a)\n"
    "    return g\n@log\ndef weighted_average(w, v):\n    return mix(w, v)",
    "wrapped afterwards": "def weighted_average(w, v):\n    return mix(w, v)\n"
    "weighted_average = functools.partial(weighted_average)",
    "an object": "class Mixer:\n    def __call__(self, w, v):\n        return mix(w, v)\n"
    "weighted_average = Mixer()",
    "a method": "class M:\n    def go(self, w, v):\n        return mix(w, v)\n"
    "weighted_average = M().go",
    "under if": "if True:\n    def weighted_average(w, v):\n        return mix(w, v)",
    "made by a function": "def make():\n    global weighted_average\n"
    "    weighted_average = mix\nmake()",
    "made by exec": "exec('def weighted_average(w, v): return mix(w, v)')",
    "a lambda in the call": f"check('{ID}', lambda w, v: mix(w, v))",
    "a partial in the call": f"check('{ID}', functools.partial(mix))",
    "an item in the call": f"tries = [mix]\ncheck('{ID}', tries[0])",
    "in a loop": f"for each in [mix]:\n    check('{ID}', each)",
}
both_ways = pytest.mark.parametrize(
    "n, status", [("1", "right"), pytest.param("2", "wrong", marks=pytest.mark.slow)]
)


@both_ways
@pytest.mark.parametrize("style", STYLES)
def test_whatever_an_answer_depends_on(style, n, status, verdicts):
    *cells, value = (re.sub(r"\bN\b", n, text) for text in STYLES[style])
    answer = f"def weighted_average(w, v):\n    return {value} * w @ v\n{CHECK}"
    assert verdicts(ID, [*cells, answer]) == (status, status)


@both_ways
@pytest.mark.parametrize("shape", SHAPES)
def test_however_it_is_made(shape, n, status, verdicts):
    cells = [f"def mix(w, v):\n    return {n} * w @ v", SHAPES[shape]]
    assert verdicts(ID, cells + [CHECK] * ("check(" not in cells[1])) == (status, status)


@pytest.mark.parametrize(
    "cell",
    [
        f"check('{ID}', np.dot)\nweighted_average = np.dot\n{CHECK}",
        f"from numpy import dot as weighted_average\n{CHECK}",
        f"theirs = use('{ID}')\ndef weighted_average(w, v):\n    return theirs(w, v)\n{CHECK}",
        f"def weighted_average(*a):\n    return reference_answer(2.1)(*a)\n{CHECK}",
    ],
)
def test_what_is_not_their_work_fails_in_both(cell, verdicts):
    assert verdicts(ID, [cell]) == ("wrong", "wrong")


OPS = "import keras\nfrom keras import layers, ops"
HELPER = "def attention(query, keys):\n    e = np.exp(keys @ query / len(query) ** 0.5)\n"
HELPER += "    return e / e.sum()\n"
LOOK_UP = "def look_up(q, k, v):\n    return attention(q, k) @ v\ncheck('03-one-query', look_up)\n"
ATTENTION = find_solution("03-attention").code + "\n"
CHECKED = ATTENTION + 'check("03-attention", attention)'
STUB = 'def attention(queries, keys, values, mask=None):\n    return ...\ncheck("3.4", attention)'
USE = 'attention = use("03-attention")'
FOUR_ARGUMENTS = HELPER.replace("query, keys", "query, keys, values, mask=None")
NAMESAKES = {
    "before the exercise": ([HELPER + LOOK_UP, CHECKED, USE], None),
    "after the exercise": ([CHECKED, USE, HELPER + LOOK_UP], None),
    "after it, in a cell of its own": ([CHECKED, USE, HELPER, LOOK_UP], None),
    "after it, with the same arguments": (
        [CHECKED, USE, FOUR_ARGUMENTS + LOOK_UP.replace("(q, k)", "(q, k, v)")],
        None,
    ),
    "above `use`, run after it": ([HELPER, CHECKED, USE, LOOK_UP], [1, 2, 0, 3]),
    "at the bottom, run first": ([CHECKED, USE, LOOK_UP, HELPER], [0, 1, 3, 2]),
}


@pytest.mark.slow
@pytest.mark.parametrize("id", ["03-one-query", "03-attention"])
@pytest.mark.parametrize("case", NAMESAKES)
def test_a_helper_named_attention_costs_no_mark(case, id, verdicts):
    cells, order = NAMESAKES[case]
    assert (
        verdicts(id, [*cells, OPS], [len(cells), *(order or range(len(cells)))]) == ("right",) * 2
    )


def test_a_helper_does_not_hide_a_wrong_answer_or_a_stub(verdicts):
    wrong = HELPER.replace("** 0.5", "")
    assert verdicts("03-one-query", [OPS, wrong, CHECKED, USE, LOOK_UP]) == ("wrong", "wrong")
    assert verdicts("03-one-query", [HELPER + LOOK_UP, STUB, USE]) == ("right", "right")
    assert "right" not in verdicts("03-attention", [HELPER + LOOK_UP, STUB, USE])


def test_an_answer_may_call_the_students_own_later_one(verdicts):
    look_up = LOOK_UP.replace("attention(q, k) @ v", "attention(q[None], k, v)[0][0]")
    assert verdicts("03-one-query", [OPS, look_up, CHECKED, USE], [0, 2, 3, 1]) == ("right",) * 2


def solved(id, *edits):
    """Return an exercise's cell, with its solution edited, and the `use` line after it."""
    worked = find_solution(id)
    code = worked.code
    for old, new in edits:
        assert old in code
        code = code.replace(old, new)
    return [
        worked.preamble,
        f"{code}\ncheck('{id}', {worked.name})",
        f"{worked.name} = use('{id}')",
    ]


@pytest.mark.parametrize("peak, status", [("scores.max", "right"), ("0 * scores.max", "wrong")])
def test_an_answer_gets_the_students_own_earlier_one_if_that_is_right(peak, status, verdicts):
    cells = solved("02-softmax", ("(scores):", "(scores, axis=-1):"), ("scores.max", peak))
    cells += solved("02-contextualize", ("softmax(scores)", "softmax(scores, axis=1)"))
    assert verdicts("02-contextualize", cells) == (status, status)


@pytest.mark.slow
def test_a_layer_may_use_an_option_that_only_the_students_earlier_answer_has(verdicts):
    cells = [OPS, USE, *solved("17-rotate", ("positions, base):", "positions, base, own=True):"))]
    cells += solved("17-grouped-attention", ("self.base)", "self.base, own=True)"))
    assert verdicts("17-grouped-attention", cells) == ("right", "right")


SCALED = ATTENTION.replace("key_dim**0.5", "key_dim ** POWER")
KEPT = {
    "an attribute set later": ("class C:\n    k = 0\nC.k = 0.5", "C.k"),
    "setattr": ("class C: pass\nsetattr(C, 'k', 0.5)", "C.k"),
    "fill(table)": ("def fill(t):\n    t['k'] = 0.5\ntable = {}\nfill(table)", "table['k']"),
    "a global set by a function": ("def go():\n    global k\n    k = 0.5\ngo()", "k"),
    "wrapped afterwards": ("def f():\n    return 0.5\nf = functools.cache(f)", "f()"),
    "a dataclass": ("@dataclasses.dataclass\nclass S:\n    k: float = 0.5", "S().k"),
    "try an import": (
        "try:\n    from nowhere import f\nexcept ImportError:\n    def f():\n        return 0.5",
        "f()",
    ),
    "two constants in a line": ("a, b = 1, 2", "(a / b)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("helpers, power", KEPT.values(), ids=KEPT)
def test_a_piece_is_kept_with_its_helpers(helpers, power, verdicts, capsys):
    cells = [OPS, helpers, SCALED.replace("POWER", power) + "check('3.4', attention)"]
    assert verdicts("03-attention", cells) == ("right", "right")
    assert "It is kept in my_transformer.py" in capsys.readouterr().out


def test_a_piece_that_cannot_be_kept_is_told_why(verdicts, capsys):
    *helpers, power = (text.replace("N", "0.5") for text in STYLES["a registry"])
    cells = [OPS, *helpers, SCALED.replace("POWER", power) + "check('3.4', attention)"]
    assert verdicts("03-attention", cells) == ("right", "right")
    assert "uses this notebook's variable `TABLE`" in capsys.readouterr().out
