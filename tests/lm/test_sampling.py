import numpy as np
import pytest

from hodl.errors import HodlError
from hodl.lm.sampling import Sampler

CHANCES = np.array([0.1, 0.5, 0.15, 0.25])


@pytest.mark.parametrize(
    "sampler, shares",
    [
        (Sampler(0), [0, 1, 0, 0]),
        (Sampler(1e-320), [0, 1, 0, 0]),
        (Sampler(1), CHANCES),
        (Sampler(0.5), CHANCES**2),
        (Sampler(top_k=2), [0, 2, 0, 1]),
        (Sampler(top_k=99), CHANCES),
        (Sampler(top_p=1e-9), [0, 1, 0, 0]),
        (Sampler(top_p=0.76), [0, 50, 15, 25]),
        (Sampler(top_p=1), CHANCES),
        (Sampler(top_k=2, top_p=0.6), [0, 1, 0, 0]),  # Top-p sees what top-k left: 2/3 and 1/3.
    ],
)
def test_probabilities(sampler, shares):
    got = sampler.probabilities(np.log(CHANCES) + 1000)
    np.testing.assert_allclose(got, np.divide(shares, np.sum(shares)), atol=1e-9)


def test_top_k_keeps_exactly_k_of_a_tie():
    assert Sampler(top_k=2).probabilities(np.zeros(4)).tolist() == [0.5, 0.5, 0, 0]


def test_draws_follow_the_probabilities():
    rng, sampler = np.random.default_rng(0), Sampler(top_k=3)
    counts = np.bincount([sampler.choose(np.log(CHANCES), rng) for _ in range(3000)], minlength=4)
    assert counts[0] == 0
    np.testing.assert_allclose(counts[1:] / 3000, CHANCES[1:] / 0.9, atol=0.03)


@pytest.mark.parametrize(
    "name, value",
    [("temperature", -1), ("temperature", np.nan), ("top_k", 0), ("top_k", 0.9), ("top_p", 0)],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(HodlError, match=name):
        Sampler(**{name: value})
