"""An instructor's own exercise, for `hodl assign --checks` and `hodl grade --checks`."""

from collections.abc import Callable

import numpy as np

from hodl.course.exercises import exercise, expect


@exercise(
    "02-spread",
    "How many words does it look at?",
    "medium",
    minutes=10,
    task=r"""
        A row of attention weights may rest on one word, or spread over many. Its **spread** is
        $e^H$, where $H = -\sum_i w_i \ln w_i$. A weight of 0 adds nothing to the sum.
        Write `spread`, for every row at once.
    """,
    starter='''
        def spread(weights):
            """weights: (queries, keys), each row with the sum 1. Return (queries,)."""
            return ...  # Your code here.
    ''',
    hints=["Try a row of four equal weights on paper.", "What is `np.log(0)`? And `np.log(1)`?"],
    without="entropy",
)
def _spread(answer: Callable, rng: np.random.Generator) -> None:
    # Students can read this file, so it holds cases with known results, and not the formula.
    cases = [([1.0], 1), ([0.5, 0.25, 0.25], 2.82843), ([0.7, 0.2, 0.1], 2.22959)]
    cases += [([1 / count] * count, count) for count in rng.integers(2, 7, size=3)]
    weights = np.array([rng.permutation(row + [0] * (7 - len(row))) for row, _ in cases])
    right = np.array([result for _, result in cases])
    expect(
        answer(weights),
        right,
        given={"weights": weights},
        mistakes={
            "That is H. The spread is e to the power of H.": np.log(right),
            "The minus sign in front of the sum is missing.": 1 / right,
        },
    )
