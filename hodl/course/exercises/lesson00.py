"""The check for lesson 00: start here."""

import numpy as np

from hodl.course.exercises.compare import expect
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "00-dot-product",
    "A dot product",
    "easy",
    minutes=2,
    hints=[
        "There are two steps: multiply, then add. In NumPy, `*` multiplies entry by entry.",
        "`np.sum` adds up the entries of an array. Give it `first * second`.",
    ],
)
def _dot_product(answer: Answer, rng: np.random.Generator) -> None:
    for entries, sign in [(3, 1), (2, 1), (6, 1), (4, -1)]:
        first, second = rng.integers(1, 9, size=(2, entries))
        second *= sign
        expect(
            answer(first, second),
            first @ second,
            given={"first": first, "second": second},
            mistakes={
                "You multiplied entry by entry, which is half of it. Now add the results up.": (
                    first * second
                ),
                "You added first and multiplied afterwards. Multiply the pairs, then add.": (
                    first.sum() * second.sum()
                ),
                "You added the two vectors. Multiply them, then add up.": (first + second).sum(),
                "Keep the sign: a dot product can be negative.": abs(first @ second),
            },
        )
