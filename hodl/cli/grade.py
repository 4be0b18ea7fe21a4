"""`hodl grade`."""

import io
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hodl._io.files import atomic_write, refuse_to_replace, require_writable
from hodl._io.progress import bar
from hodl.cli.render import notify, printable
from hodl.errors import HodlError

if TYPE_CHECKING:
    from hodl.course.grading.marks import Marks
    from hodl.course.grading.standing import Standing


def _file(help: str) -> object:
    return typer.Option(metavar="FILE", help=help)


def grade(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A notebook, a folder, or the .zip from Canvas, Moodle or Blackboard.",
        ),
    ],
    out: Annotated[Path | None, _file("Write the CSV there, and not to standard output.")] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time for each answer, apart from imports.")
    ] = 5,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a line.")] = False,
    *,
    roster: Annotated[
        Path | None, _file("The class, or its gradebook. The CSV gets a row for each student.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The gradebook's column for these marks.")
    ] = None,
    lesson: Annotated[
        list[str] | None,
        typer.Option(metavar="NN", help="The lessons that count. Default: all that are found."),
    ] = None,
    weights: Annotated[Path | None, _file("A CSV with the points for each exercise.")] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page for each student there.")
    ] = None,
    checks: Annotated[Path | None, _file("A Python file with exercises of your own.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks at once. Default: one for each core.")
    ] = None,
) -> None:
    """Mark notebooks, and write a CSV. This runs the students' code, and is no sandbox."""
    from hodl.course.exercises.added import read_checks
    from hodl.course.grading import gradebook, marks, pages
    from hodl.course.grading.inbox import collect
    from hodl.course.grading.lessons import named_lessons
    from hodl.course.grading.roster import read_roster
    from hodl.course.grading.standing import possible_points, standings
    from hodl.course.grading.tables import write_table
    from hodl.course.grading.weights import read_weights

    # Every mistake in the command is found before the long wait.
    if not 0 < timeout <= 3600:
        raise HodlError(f"--timeout must be above 0 and at most 3600 seconds, not {timeout:g}.")
    if column and not roster:
        raise HodlError("--column names a column of a gradebook. Give that with --roster.")
    if lesson and not (roster or feedback):
        raise HodlError("--lesson is for the totals of --roster and --feedback. Add one of them.")
    lessons = named_lessons(lesson or [])
    added = read_checks(checks) if checks else ""
    worth = read_weights(weights) if weights else {}
    class_list = read_roster(roster) if roster else None
    place = gradebook.find_column(class_list, column) if class_list else None

    with tempfile.TemporaryDirectory(prefix="hodl-inbox-") as scratch:
        inbox = collect(path, Path(scratch))
        everyone, owners = standings(inbox, class_list)
        files = [feedback / name for name in pages.page_names(everyone)] if feedback else []
        handed_in = [path, *(file for e in inbox.notebooks for file in (e.content, e.own_file))]
        for target in [out, *files] if out else files:
            _require_free(target, handed_in, [roster, weights, checks], force)
        for name, _, reason in inbox.left_out:
            notify(f"{printable(name)}: left out, as {reason}")

        marking = marks.grade_all(
            inbox.notebooks, seconds=timeout, weights=worth, checks=added, jobs=jobs
        )
        with closing(marking):
            results = _hand_out(marking, owners, as_json)

    possible = possible_points(lessons or [each.lesson or "" for each in results], worth)
    _report(everyone, results, asks_for_lessons=bool(roster or feedback) and not lessons)
    for each in everyone if as_json and roster else []:
        if not each.marks:
            missing = marks.Marks("", error=each.remarks(possible)[0])
            print(json.dumps(asdict(replace(missing, student=each.name, student_id=each.id))))

    table = io.StringIO()
    if class_list:
        write_table(gradebook.gradebook(class_list, everyone, possible, place), table)
    else:
        is_zip = path.is_file() and inbox.notebooks[0].content != path
        is_named = is_zip or any(each.student.system for each in inbox.notebooks)
        marks.write_csv(results, table, in_full=bool(is_named or weights or feedback))
    if out or not as_json:
        _write(table.getvalue(), out)
    if feedback:
        for file, each in zip(files, everyone, strict=True):
            pages.write_page(file, each, possible, worth)
        notify(f"Wrote a page for each student to {feedback}")


def _hand_out(
    marking: Iterable["Marks"], owners: dict[str, "Standing"], as_json: bool
) -> list["Marks"]:
    """Give each notebook's marks to its student as they come in, and show the progress."""
    results: list[Marks] = []
    with bar("Marking", len(owners), "notebook", show=None) as progress:
        for result in marking:
            owner = owners[result.file]
            results.append(result := replace(result, student=owner.name, student_id=owner.id))
            owner.marks.append(result)
            progress.update()
            with progress.external_write_mode():
                summary = result.error or f"{result.passed} of {result.total} in {result.lesson}"
                notify(printable(f"[{len(results)}/{len(owners)}] {result.file}: {summary}"))
                if as_json:
                    print(json.dumps(asdict(result)), flush=True)
    return results


def _write(table: str, out: Path | None) -> None:
    if out:
        with atomic_write(out) as draft:
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
            draft.write_text(table, encoding="utf-8-sig", newline="")
        notify(f"Wrote the marks to {out}")
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.write(table)


def _require_free(target: Path, handed_in: list, given: list[Path | None], force: bool) -> None:
    for files, what in [(handed_in, "a submission"), (given, "a file that this command reads")]:
        there = [file for file in files if target.exists() and isinstance(file, Path)]
        if any(file.is_file() and target.samefile(file) for file in there):
            raise HodlError(f"{target} is {what}. Give --out another name, such as marks.csv.")
    refuse_to_replace(target, force)
    require_writable(target)


def _report(everyone: list["Standing"], results: list["Marks"], asks_for_lessons: bool) -> None:
    """Say what the teacher should look at before the marks go out."""
    if unknown := sorted({id for each in results for id in each.unknown}):
        notify(printable(f"Not marked: {', '.join(unknown)}. Is --checks missing?"))
    found = Counter(each.lesson[:2] for each in results if each.lesson)
    if asks_for_lessons and len(found) > 1:
        counts = ", ".join(f"{lesson} ({found[lesson]} handed in)" for lesson in sorted(found))
        notify(f"These lessons all count: {counts}. If some were not set, use --lesson.")
    for each in everyone:
        if each.doubt and each.marks:
            files = ", ".join(marks.file for marks in each.marks)
            notify(printable(f"Look at {files}: {each.name} {each.doubt}, so no student got it."))
    if missing := [each.name for each in everyone if each.entry and not each.marks]:
        notify(printable(f"No notebook, so 0 points: {'; '.join(missing)}"))
