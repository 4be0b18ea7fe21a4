"""Checked exercises. Lessons call `check`, `hint`, `solution`, `use` and `progress`.

An instructor's own checks are made of `exercise`, `expect` and `Wrong`.
"""

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.feedback import check, hint, progress, solution, use
from hodl.course.exercises.registry import exercise
from hodl.course.exercises.solutions import reference_answer

__all__ = [
    "Wrong",
    "check",
    "exercise",
    "expect",
    "hint",
    "progress",
    "reference_answer",
    "solution",
    "use",
]
