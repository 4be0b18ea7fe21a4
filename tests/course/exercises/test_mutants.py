"""Every check must refuse each mutant of its solution, but those in equivalent.toml.

The checks that run Keras get a sample here, and all their mutants from `python -m tools.mutants`.
"""

import random

import pytest

from hodl.course.exercises.registry import all_exercises
from tools.mutants import trial

EXERCISES = all_exercises()


@pytest.mark.parametrize("id", [id for id in EXERCISES if not EXERCISES[id].slow])
def test_every_mutant_is_caught(id):
    mutants = trial.mutants(id)
    assert len(mutants) >= 5
    assert trial.faults(id, mutants) == []


@pytest.mark.slow
@pytest.mark.parametrize("id", [id for id in EXERCISES if EXERCISES[id].slow])
def test_a_sample_of_a_layers_mutants_is_caught(id):
    assert trial.faults(id, random.Random(id).sample(trial.mutants(id), 3)) == []


def test_only_exercises_are_listed():
    listed = dict(trial.listed())
    assert {*listed.pop("never-negative"), *listed} <= set(EXERCISES)
