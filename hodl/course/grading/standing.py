"""Each student's marks over the whole assignment, which may have several lessons."""

from dataclasses import dataclass, field

from hodl.course.grading.inbox import Inbox
from hodl.course.grading.lessons import all_lessons
from hodl.course.grading.marks import Marks
from hodl.course.grading.roster import Entry, Roster
from hodl.course.grading.students import Student


@dataclass
class Standing:
    """One student's work. `entry` is their row of the roster, or else `doubt` says why not."""

    name: str
    id: str = ""
    entry: Entry | None = None
    doubt: str = ""
    marks: list[Marks] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)

    def counted(self, lesson: str) -> Marks | None:
        """Return the notebook that counts for a lesson: of several, the best."""
        theirs = [marks for marks in self.marks if marks.lesson == lesson]
        return max(theirs, key=lambda marks: marks.share, default=None)

    def points(self, possible: dict[str, float]) -> float:
        """Return the points out of `possible`, which has each lesson's."""
        counted = {lesson: self.counted(lesson) for lesson in possible}
        return sum(marks.share * possible[lesson] for lesson, marks in counted.items() if marks)

    def remarks(self, possible: dict[str, float]) -> list[str]:
        """Return what there is to say about their files, apart from the exercises."""
        if not self.marks:
            only = f"No notebook was handed in, only {', '.join(self.other_files)}."
            return [only if self.other_files else "Nothing was handed in."]
        said = [f"No notebook for {lesson}." for lesson in possible if not self.counted(lesson)]
        for marks in self.marks:
            if not marks.lesson:
                said.append(f"{marks.file}: {marks.error}")
            elif marks.lesson not in possible:
                said.append(f"{marks.file} does not count: it is {marks.lesson}.")
            elif marks is not self.counted(marks.lesson):
                said.append(f"{marks.file} does not count: another notebook is at least as good.")
        return said


def standings(inbox: Inbox, roster: Roster | None) -> tuple[list[Standing], dict[str, Standing]]:
    """Return every student, the roster's first and with no marks yet, and whose each file is."""
    everyone: dict[Entry | Student, Standing] = {
        entry: Standing(entry.name, entry.id, entry) for entry in (roster.entries if roster else [])
    }

    def owner(file: str, student: Student) -> Standing:
        rows = roster.candidates(student, file) if roster else []
        if len(rows) == 1:
            return everyone[rows[0]]
        lines = " and ".join(str(entry.line) for entry in rows)
        doubt = f"fits lines {lines} of the roster" if rows else "is not on the roster"
        return everyone.setdefault(
            student, Standing(student.name, student.id, doubt=doubt if roster else "")
        )

    owners = {each.name: owner(each.name, each.student) for each in inbox.notebooks}
    for file, student, _ in inbox.left_out:
        if roster and len(roster.candidates(student, file)) == 1 or student.system:
            owner(file, student).other_files.append(file)
    return list(everyone.values()), owners


def possible_points(lessons: list[str], weights: dict[str, float]) -> dict[str, float]:
    """Return the points of each of these lessons, in today's edition."""
    return {
        lesson.name: sum(weights.get(id, 1) for id in lesson.functions)
        for lesson in all_lessons()
        if lesson.name in lessons
    }
