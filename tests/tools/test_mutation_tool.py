import dataclasses

import numpy as np
import pytest

from hodl.course.exercises.compare import expect
from hodl.course.exercises.registry import find
from hodl.errors import HodlError
from tools.mutants import trial
from tools.mutants.__main__ import main
from tools.mutants.changes import Mutant, mutants_of

CODE = '''
def spread(scores, key_dim, p=0.5):
    """Not mutated."""
    if not key_dim:
        raise ValueError("Nor this.")
    return scores[scores >= p].var(axis=1) / max(key_dim, 2)
'''


def with_check(monkeypatch, id, check):
    exercise = dataclasses.replace(find(id), check=check)
    monkeypatch.setattr(trial, "find", lambda _: exercise)


@pytest.mark.parametrize(
    "text",
    [
        "scores > p",
        "var(axis=1, ddof=1)",
        "var(axis=0)",
        "var()",
        "std(axis=1)",
        "* max(key_dim, 2)",
        "min(key_dim, 2)",
        "if key_dim:",
        "key_dim = first_seen(key_dim)",
        "return abs(",
        "return np.maximum(",
    ],
)
def test_it_makes_each_kind_of_change(text):
    assert any(text in mutant.code for mutant in mutants_of(CODE))


def test_mutants_differ_compile_and_keep_the_signature_and_the_messages():
    mutants = mutants_of(CODE)
    assert len({m.name for m in mutants}) == len({m.code for m in mutants}) == len(mutants)
    for mutant in mutants:
        compile(mutant.code, mutant.name, "exec")
        assert all(text in mutant.code for text in ["p=0.5", "Not mutated.", "'Nor this.'"])


def test_a_check_without_a_negative_result_is_reported(monkeypatch, capsys):
    def check(answer, rng):
        for first, second in rng.uniform(1, 2, (3, 2, 4)):
            expect(answer(first, second), first @ second, given={})

    with_check(monkeypatch, "00-dot-product", check)
    assert main(["00"]) == 1
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "00-dot-product, line 1: not caught: abs(result)",
        "00-dot-product, line 1: not caught: max(result, 0)",
    ]


def test_a_stale_entry_is_reported(monkeypatch):
    listed = {"never-negative": [], "00-dot-product": {"Untrue.": ["abs(result)", "a -> b"]}}
    monkeypatch.setattr(trial, "listed", lambda: listed)
    assert trial.faults("00-dot-product", trial.mutants("00-dot-product")) == [
        "00-dot-product: no such mutant: a -> b",
        "00-dot-product, line 1: listed as equivalent, but caught: abs(result)",
    ]


def test_a_check_that_refuses_everything_does_not_pass(monkeypatch):
    with_check(monkeypatch, "00-dot-product", lambda *_: expect(np.ones(1), 0, given={}))
    with pytest.raises(HodlError, match="refuses the solution itself"):
        main(["00"])


def test_an_endless_mutant_counts_as_caught():
    endless = Mutant("endless", 1, "def dot_product(first, second):\n    while True: pass")
    assert list(trial.survivors("00-dot-product", [endless])) == []


def test_the_command_takes_an_id_and_refuses_an_unknown_name(capsys):
    assert main(["02-cosine"]) == 0
    assert "Listed as equivalent: 1. Faults: 0." in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["02-cosin"])
    assert "no lesson or exercise '02-cosin'" in capsys.readouterr().err
