"""Whatever the exercise, a wrong answer is told the causes that its code shows."""

from dataclasses import replace

import pytest

from hodl.course.exercises import reference_answer
from hodl.course.exercises.compare import expect
from hodl.course.exercises.judge import judge
from hodl.course.exercises.registry import find
from hodl.course.exercises.solutions import find_solution, run


def define(id, old, new, above=""):
    worked = find_solution(id)
    assert old in worked.code
    namespace = {name: reference_answer(other) for name, other in worked.pieces.items()}
    code = f"from keras import ops\n{worked.preamble}\n{above}\n{worked.code.replace(old, new)}"
    return run(code, "<cell>", namespace | {"__name__": "__main__"})[worked.name]


HEADS, NO_SELF = (
    "04-multi-head-layer",
    ("self.num_heads, self.key_dim))", "self.num_heads, key_dim))"),
)
CASES = {
    "a global in a layer": ((HEADS, *NO_SELF, "key_dim = 2"), "variable `key_dim`, which is 2"),
    "where to keep it": ((HEADS, *NO_SELF, "key_dim = 2"), "write `self.key_dim` in `split`"),
    "no such global": ((HEADS, *NO_SELF), "write `self.key_dim` in `split`"),
    "never kept": (
        (HEADS, "self.num_heads, self.key_dim = num_heads, key_dim", "self.num_heads = num_heads"),
        "write `self.key_dim = key_dim`",
    ),
    "a global for a shape": (
        ("08-no-scale", "key_dim = keys.shape[-1]", "pass", "key_dim = 8"),
        "reads the notebook's variable `key_dim`",
    ),
    "the lesson's array": (
        ("02-weighted-average", "@ vectors", "@ table", "import numpy\ntable = numpy.eye(9)"),
        "reads the notebook's variable `table`",
    ),
    "a global in a helper": (
        ("15-to-bins", "/ 2 * bins", "/ 2 * size()", "count = 3\ndef size(): return count"),
        "`size` reads the notebook's variable `count`",
    ),
    "undefined": (("03-attention", "key_dim = keys.shape[-1]", "pass"), "is not an argument"),
    "misspelt": (("02-softmax", "np.exp(scores", "np.exp(score"), "Did you mean `scores`?"),
    "not imported": (("02-softmax", "np.exp", "math.exp"), "has not been imported"),
    "read too early": (("02-softmax", "(scores -", "(exponentials -"), "is read before"),
    "float64 input": (
        ("03-one-query", "keys @ query / np.sqrt", "ops.dot(keys, query) / ops.sqrt"),
        "NumPy's arrays are float64",
    ),
    "float64 in Keras": (
        ("03-attention", "key_dim**0.5", "ops.cast(key_dim, 'float64') ** 0.5"),
        "NumPy's arrays are float64",
    ),
    "True and False": (
        ("03-attention", "ops.where(mask, scores, -1e9)", "scores - (1 - mask) * 1e9"),
        "True and False with floats",
    ),
}


@pytest.mark.parametrize("edit, says", CASES.values(), ids=CASES)
def test_the_cause_is_named(edit, says):
    verdict = judge(find(edit[0]), define(*edit))
    assert verdict.status == "wrong" and says in verdict.message, verdict


def test_a_constant_in_capitals_is_not_blamed():
    answer = define("02-weighted-average", "@ vectors", "@ vectors * TWO", "TWO = 2")
    verdict = judge(find("02-weighted-average"), answer)
    assert verdict.status == "wrong" and "TWO" not in verdict.message


def test_ddof_is_named_by_a_check_that_does_not_know_it():
    def check(answer, rng):
        values = rng.normal(size=4)
        expect(answer(values), values.std(), given={})

    exercise = replace(find("00-dot-product"), id="00-spread", check=check)
    answer = run("def f(x):\n    return x.std(ddof=1)", "<cell>", {"__name__": "__main__"})["f"]
    assert "`ddof=1` divides by n - 1" in judge(exercise, answer).message


def test_ddof_is_not_blamed_where_the_exercise_asks_for_it():
    answer = define("08-seed-interval", "scores - control", "control - scores")
    verdict = judge(find("08-seed-interval"), answer)
    assert verdict.status == "wrong" and "ddof" not in verdict.message
