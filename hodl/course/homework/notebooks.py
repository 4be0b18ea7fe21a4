"""The notebooks that students get, and the list of exercises that replaces the solutions."""

import json
import re
from pathlib import Path
from typing import Any

from hodl._io.files import COURSE
from hodl.course import editions
from hodl.course.exercises.added import added_to
from hodl.course.exercises.gather import bindings, exercise_used, gather
from hodl.course.exercises.registry import all_exercises, find, number_of
from hodl.course.exercises.solutions import find_solution
from hodl.course.grading.lessons import all_lessons
from hodl.errors import HodlError

Cell = dict[str, Any]
_NOTE = """\
> **This is homework.** `check` and `hint` work as usual, but there are no worked solutions, and no
> reference takes the place of your answer. Code that needs an exercise **waits** until that
> exercise is right. Hand in this notebook, and `my_transformer.py` if there is one beside it."""


def student_notebook(lesson: str, together: list[str]) -> str:
    """Return the JSON of a lesson, such as "01_the_task", that goes out with these lessons."""
    notebook = _unsolved(lesson)
    cells = notebook["cells"]
    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = without_dead_links(cell["source"], together)
    end = max(place for place, cell in enumerate(cells) if cell["source"].startswith("progress("))
    end = next((p for p, cell in enumerate(cells) if cell["source"].startswith("## Recap")), end)
    if added := [cell for pair in added_to(lesson[:2]).items() for cell in _exercise(*pair)]:
        cells[end:end] = [_markdown("## From your teacher"), *added]
    cells.insert(1, _markdown(_NOTE))
    for place, cell in enumerate(cells):
        cell["id"] = f"cell-{place:03}"
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def exercise_list(lessons: list[str]) -> dict[str, list[Cell]]:
    """Return what `editions.lessons` gives in homework: the exercises, but no solutions."""
    stand_ins = needed_from_elsewhere(lessons)
    return {
        lesson.name: [_entry(id, name, id in stand_ins) for id, name in lesson.functions.items()]
        for lesson in all_lessons()
        if lesson.name in lessons or any(id[:2] == lesson.name[:2] for id in stand_ins)
    }


def needed_from_elsewhere(lessons: list[str]) -> list[str]:
    """Return the ids of other lessons' exercises that these lessons run, directly or not."""
    solved = editions.lessons(editions.CURRENT)
    code = ["".join(cell["source"]) for name in lessons for cell in solved[name]]
    ids = [
        id for text in code if "use(" in text for b in bindings(text) if (id := exercise_used(b))
    ]
    for id in ids:
        ids += [other for other in find_solution(id).pieces.values() if other not in ids]
    ours = {name[:2] for name in lessons}
    return [id for id in all_exercises() if id in ids and id[:2] not in ours]


def _unsolved(lesson: str) -> dict[str, Any]:
    """Take the answers out of the solution notebook. The learner's may hold the teacher's own."""
    path = COURSE / "notebooks" / "solutions" / f"{lesson}.ipynb"
    notebook = json.loads(path.read_bytes())
    cells = [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"]]
    if editions.digest(cells) != notebook["metadata"].get("hodl", {}).get("digest"):
        raise HodlError(
            f"{path} has been edited, so its answers cannot be taken out safely. Put the course's "
            f"own copy back, or build it again: python run.py build {lesson[:2]}"
        )
    cells = [cell for cell in cells if not cell["source"].startswith("**Why it works.**")]
    for cell in cells:
        if cell["cell_type"] == "code":
            cell["metadata"].pop("solution", None)
            cell["source"] = cell["metadata"].pop("starter", cell["source"])
            cell |= {"outputs": [], "execution_count": None}
        else:
            cell["source"] = cell["source"].replace("](../", "](")
    about = {name: notebook["metadata"][name] for name in ("kernelspec", "language_info")}
    return notebook | {"cells": cells, "metadata": about}


def _entry(id: str, function: str, has_stand_in: bool) -> Cell:
    pieces = {} if find(id).starter else find_solution(id).pieces
    solution = {"code": "", "why": "", "pieces": pieces}
    if has_stand_in:
        text = Path(__file__).with_name("stand_ins.py").read_text(encoding="utf-8")
        source = gather(function, [text], pieces.get)
        solution |= {"preamble": "\n".join(source.imports), "code": "\n".join(source.definitions)}
    return {"metadata": {"exercise": id, "function": function, "solution": solution}}


def _exercise(id: str, function: str) -> list[Cell]:
    exercise = find(id)
    code: Cell = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"tags": ["exercise"], "exercise": id, "function": function},
        "outputs": [],
        "source": f'{exercise.starter}\n\n\ncheck("{id}", {function})',
    }
    return [_markdown(exercise.heading(number_of(id)) + exercise.task), code]


def _markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def without_dead_links(text: str, lessons: list[str]) -> str:
    """Leave only the words of a link to another lesson, and drop the way to the public copy."""
    text = re.sub(r"\s*\[!\[Open in Colab\].*", "", text)
    link = r"\[([^\[\]]+)\]\((\w+)\.ipynb[^)]*\)"
    return re.sub(link, lambda found: found[0] if found[2] in lessons else found[1], text)
