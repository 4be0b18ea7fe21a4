"""What the projects' starter notebooks share: the learner's files, an honest split, and scores."""

from hodl.course.projects.comparison import compare, draw_scores
from hodl.course.projects.files import read_table, unused_name
from hodl.course.projects.splits import split

__all__ = ["compare", "draw_scores", "read_table", "split", "unused_name"]
