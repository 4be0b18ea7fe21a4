"""Mark submitted notebooks with the course's own checks. docs/grading.md has the rules.

`inbox` gathers what was handed in, from a folder or one of the `archives`, and `students` tells
whose each file is. `submissions` reads a notebook, `lessons` tells which lesson it is, and
`answers` picks out the `statements` that an answer needs. `process` has `worker` run them, started
by the `launcher`, and `marks` holds the result. With `weights` and a `roster`, `standing` adds up a
student's marks, for the `gradebook` and the feedback `pages`.
"""
