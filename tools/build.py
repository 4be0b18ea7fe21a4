"""Build each lesson's two notebooks, and the projects' starters: python run.py build [NN ...]."""

import argparse
import base64
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from hodl._io.files import atomic_write
from hodl._io.progress import bar
from hodl.course.exercises import own_file
from hodl.course.exercises.gather import gather
from hodl.course.exercises.solutions import find_solution
from hodl.errors import HodlError
from tools import figure_parts
from tools.freshness import changes, code_of, fingerprints, pieces_used
from tools.lesson_source import (
    NOTEBOOKS,
    ROOT,
    digest,
    is_claims,
    notebook_path,
    render,
    sources,
    with_claims,
)
from tools.starters import render_starter, starter_path, starter_sources


def solved_file(ids: list[str]) -> str:
    """Return the my_transformer.py of a learner who has solved these exercises."""
    text = ""
    for worked in map(find_solution, ids):
        source = gather(worked.name, [worked.preamble, worked.code], worked.pieces.get)
        text = own_file.with_piece(text, worked.id, source)
    return text


def execute(notebook: NotebookNode) -> None:
    """Run a notebook in a fresh kernel, on real data, in full, with every claim enforced."""
    environment = os.environ | {"HODL_STRICT": "1", "HODL_QUICK": "0", "PYTHONPATH": str(ROOT)}
    environment["HODL_PROGRESS"] = "0"  # Even a finished bar would store an empty output.
    if data := os.environ.get("HODL_DATA"):
        environment["HODL_DATA"] = str(Path(data).expanduser().resolve())
    with_claims(notebook, NOTEBOOKS / "source" / f"{notebook.metadata.hodl.lesson}.py")
    cells = bar(notebook.metadata.hodl.lesson, len(code_of(notebook)), "cell", show=None)
    with tempfile.TemporaryDirectory() as folder, cells:
        record = Path(folder) / ".opened"
        environment["HODL_RECORD"] = str(record)
        if earlier := solved_file(pieces_used(notebook)):
            (Path(folder) / own_file.FILE).write_text(earlier, encoding="utf-8")
        client = NotebookClient(
            notebook,
            timeout=3600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=[
                "--IPKernelApp.exec_lines=__import__('tools.recorder');",
                "--IPKernelApp.exec_lines=__import__('tools.figure_parts').figure_parts.send();",
            ],
            on_cell_executed=lambda **_: cells.update(),
        )
        client.reset_execution_trackers()
        with client.setup_kernel(cwd=folder, env=environment, stderr=subprocess.DEVNULL):
            for place, cell in enumerate(notebook.cells):
                # A guard is not counted, so the stored cells have the numbers that a learner sees.
                client.execute_cell(cell, place, store_history=not is_claims(cell))
        notebook.cells = [cell for cell in notebook.cells if not is_claims(cell)]
        opened = record.read_text(encoding="utf-8").splitlines()
    notebook.metadata.hodl_uses = fingerprints(notebook, opened)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise HodlError(f"A cell wrote to stderr:\n{cell.source}\n\n{output.text}")


def holds_work(path: Path) -> bool:
    """Say whether someone has edited or run the learner's notebook at `path`."""
    if not path.exists():
        return False
    notebook = nbformat.read(path, as_version=4)
    edited = digest(notebook) != notebook.metadata.get("hodl", {}).get("digest")
    return edited or any(cell.get("execution_count") for cell in notebook.cells)


def reuse_outputs(notebook: NotebookNode, path: Path) -> None:
    """Take over the outputs stored at `path`, which came from the same code."""
    before = nbformat.read(path, as_version=4)
    new, old = ([c for c in book.cells if c.cell_type == "code"] for book in (notebook, before))
    notebook.metadata.hodl_uses = before.metadata.get("hodl_uses", {})
    for cell, stored in zip(new, old, strict=True):
        cell.outputs, cell.execution_count = stored.outputs, stored.execution_count


def _require_no_work(path: Path, force: bool) -> None:
    if holds_work(path) and not force:
        raise HodlError(f"{path.name} has been worked in. Move it, or add --force.")


def write(notebook: NotebookNode, path: Path) -> None:
    """Replace the notebook at `path`."""
    with atomic_write(path) as scratch:
        scratch.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def build(
    source: Path, *, rerun: bool = False, force: bool = False, draft: bool = False
) -> NotebookNode:
    """Write both notebooks of a lesson, and return the solved one. A `draft` is not run."""
    learner_path, solved_path = (notebook_path(source, solved=flag) for flag in (False, True))
    _require_no_work(learner_path, force)
    solved = render(source, solved=True)
    if draft or _solutions(solved) != _solutions(_stored(solved_path)):
        write(solved, solved_path)  # The run takes the lesson's reference answers from there.
    if not draft and (rerun or changes(source)):
        execute(solved)
        figure_parts.store(solved)
    elif not draft:
        reuse_outputs(solved, solved_path)
    write(solved, solved_path)
    write(render(source, solved=False), learner_path)
    return solved


def build_starters(*, force: bool = False) -> None:
    """Write the projects' starter notebooks. They store no outputs, so nothing is run."""
    for source in starter_sources():
        _require_no_work(starter_path(source), force)
        write(render_starter(source), starter_path(source))


def _stored(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4) if path.exists() else nbformat.v4.new_notebook()


def _solutions(notebook: NotebookNode) -> list[dict[str, object]]:
    worked = [cell.metadata.solution for cell in notebook.cells if "solution" in cell.metadata]
    return [{**solution, "why": ""} for solution in worked]


def export(notebook: NotebookNode, folder: Path) -> None:
    """Write a notebook's figures as PNG files, and its other outputs as text, to look them over."""
    folder.mkdir(parents=True, exist_ok=True)
    name, lines = notebook.metadata.hodl.lesson, []
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                (folder / f"{name}-{cell.id}.png").write_bytes(base64.b64decode(data["image/png"]))
            lines.append(f"--- {cell.id}\n{output.get('text') or data.get('text/plain', '')}")
    (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    """Build the lessons named on the command line, or all of them."""
    parser = argparse.ArgumentParser(prog="python run.py build", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="a number, or `projects`")
    parser.add_argument("--rerun", action="store_true", help="run even if no code has changed")
    parser.add_argument("--draft", action="store_true", help="write the notebooks, and run nothing")
    parser.add_argument("--force", action="store_true", help="replace a notebook with work in it")
    parser.add_argument("--export", type=Path, metavar="DIR", help="also save outputs as files")
    options = parser.parse_args()
    lessons = {source.stem[:2]: source for source in sources()}
    if unknown := set(options.lessons) - {*lessons, "projects"}:
        parser.error(f"no lesson {min(unknown)}; choose from {', '.join(lessons)}, projects")
    for number in options.lessons or [*lessons, "projects"]:
        if number == "projects":
            try:
                build_starters(force=options.force)
            except HodlError as error:
                sys.exit(f"projects: {error}")
            print("Built the projects' starters", flush=True)
            continue
        started = time.perf_counter()
        try:
            solved = build(
                lessons[number], rerun=options.rerun, force=options.force, draft=options.draft
            )
        except (HodlError, CellExecutionError) as error:
            sys.exit(f"{lessons[number].stem}: {error}")
        if options.export:
            export(solved, options.export)
        print(f"Built {lessons[number].stem} in {time.perf_counter() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
