"""Rosters in, and gradebooks and pages out. The marks are made up, so no notebook runs."""

import csv
import io
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from hodl.course.grading.gradebook import find_column, gradebook
from hodl.course.grading.inbox import Inbox, Submission
from hodl.course.grading.marks import Marks
from hodl.course.grading.pages import page_names, write_page
from hodl.course.grading.roster import read_roster
from hodl.course.grading.standing import Standing, standings
from hodl.course.grading.students import student_of
from hodl.course.grading.tables import write_table
from hodl.course.grading.weights import read_weights
from hodl.errors import HodlError

LESSON = "02_dot_product_attention"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1 (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Doe, Jane",11,0042,jdoe,A,4.00,,80
"Doe, Jane",12,0043,jdoe2,A,3.00,,60
"""
MOODLE = """\
Identifier,"Full name",Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 11","Jane Doe",,100.00,-,
"Participant 12","Jane Doe",,100.00,-,"See me"
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"HW [Total Pts: 20 Score] |99"
"Dam"\t"Jo"\t"dam"\t"1"\t""\t""
"van Dam"\t"Jo"\t"van_dam"\t"2"\t""\t"Needs Grading"
"""


def half_right(file, note="<b>Too small</b>", lesson=LESSON, points=1):
    right = {"02-cosine": True, "02-softmax": False}
    return Marks(file, lesson, 1, 2, right, {"02-softmax": note}, points=points, possible=2)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_text(text, encoding=encoding)
        return tmp_path / "table.csv"

    return save


def rows(path, files, column=None):
    roster = read_roster(path)
    inbox = Inbox([Submission(file, Path(), student_of(file, {})) for file in files], [])
    everyone, owners = standings(inbox, roster)
    for file in files:
        owners[file].marks.append(half_right(file))
    table = io.StringIO()
    write_table(gradebook(roster, everyone, {LESSON: 6}, find_column(roster, column)), table)
    return list(csv.reader(io.StringIO(table.getvalue())))


def test_canvas_gets_its_columns_and_one_assignment(saved):
    files = ["doejane_LATE_12_5_hw.ipynb", "doejane_99_6_hw.ipynb"]
    assert rows(saved(CANVAS, "utf-8-sig"), files, "homework 1") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1 (8)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["Doe, Jane", "11", "0042", "jdoe", "A", "0"],
        ["Doe, Jane", "12", "0043", "jdoe2", "A", "5"],
    ]
    assert [row[-1] for row in rows(saved(CANVAS), files)] == ["hodl 02", "6", "0", "3"]
    with pytest.raises(HodlError, match="0 columns named 'Homework 2'.*Homework 1"):
        rows(saved(CANVAS), files, "Homework 2")


def test_moodle_gets_its_worksheet_filled_in(saved):
    header, first, second = rows(saved(MOODLE), ["Jane Doe_11_assignsubmission_file/hw.ipynb"])
    assert header == next(csv.reader([MOODLE.partition("\n")[0]]))
    comment = "02-softmax: &lt;b&gt;Too small&lt;/b&gt;"
    assert first == ["Participant 11", "Jane Doe", "50", "100.00", "-", comment]
    assert second == ["Participant 12", "Jane Doe", "0", "100.00", "-", "See me"]
    with pytest.raises(HodlError, match="line 2.*Maximum Grade"):
        rows(saved(MOODLE.replace("100.00", "")), [])


def test_blackboard_gets_usernames_and_its_column(saved):
    files = ["HW_van_dam_attempt_2027-01-31-09-05-00_hw.ipynb"]
    assert rows(saved(BLACKBOARD, "utf-16"), files, "HW") == [
        ["Last Name", "First Name", "Username", "Student ID", "HW [Total Pts: 20 Score] |99"],
        ["Dam", "Jo", "dam", "1", "0"],
        ["van Dam", "Jo", "van_dam", "2", "10"],
    ]


@pytest.mark.parametrize(
    "file, owner",
    [
        ("nunezjose_500_6_hw.ipynb", "José Núñez"),
        ("José Núñez_3_assignsubmission_file/hw.ipynb", "José Núñez"),
        ("HW_jn7_attempt_2027-01-31-09-05-00_hw.ipynb", "José Núñez"),
        ("hw2 - Ann Lee (1).ipynb", "Ann Lee"),
        ("ann/hw.ipynb", "Ann"),
        ("20270002_02.ipynb", "Ann Lee"),
        ("joanne.ipynb", None),
        ("Ann Other_9_assignsubmission_file/hw.ipynb", None),
        ("Ann Lee and José Núñez.ipynb", None),
    ],
)
def test_a_typed_list_is_matched_but_never_guessed(file, owner, saved):
    text = "Class of 2027\n\nName;Student ID;E-mail\nJosé Núñez;20270001;jn7@example.org\n;;\n"
    table = rows(saved(text + "Ann Lee;20270002;\nAnn;20270003;\n", "cp1252"), [file])
    assert table[0][:6] == ["Name", "Student ID", "E-mail", "status", "points", "out of"]
    assert [row[0] for row in table[1:4] if row[4] == "3"] == ([owner] if owner else [])
    assert [row[3] for row in table[1:4]].count("missing") == (2 if owner else 3)
    assert len(table) == (4 if owner else 5)  # Work that is nobody's still has its row.


def test_names_stay_text(saved, tmp_path):
    name = "=HYPERLINK(1)<script>alert(1)</script>"
    assert rows(saved(f"name\n{name}\nDoe, Jane\n"), [])[1][0] == f"'{name}"
    standing = Standing(name, marks=[half_right("<img src=x>.ipynb")])
    write_page(tmp_path / "page.html", standing, {LESSON: 2}, {})
    page = BeautifulSoup((tmp_path / "page.html").read_text("utf-8"), "html.parser")
    assert not page.select("script, img") and name in page.h1.text
    assert "<b>Too small</b>" in page.text and "1 of 2 points" in page.text
    names = page_names([Standing("../Ann"), Standing("ann"), Standing("/")])
    assert names == ["Ann_feedback.html", "ann_2_feedback.html", "student_feedback.html"]


def test_the_best_notebook_of_each_lesson_counts():
    marks = [half_right("a", points=0), half_right("b"), half_right("c", lesson="01_the_task")]
    standing, possible = Standing("Ann", marks=marks), {LESSON: 6, "03_next": 4}
    assert standing.points(possible) == 3
    assert [remark[:16] for remark in standing.remarks(possible)] == [
        "No notebook for ",
        "a does not count",
        "c does not count",
    ]


@pytest.mark.parametrize(
    "text, says",
    [
        ("Jane Doe\nAnn Lee\n", "no header"),
        ("name,id\n", "no students"),
        ("name,id\nDoe, Jane,7\n", "line 2: the row has 3 cells"),
        ('name,id\n"Doe,7\nAnn,8\nBob,9\n', "line 2: .*quote"),
    ],
)
def test_an_unclear_roster_is_refused(text, says, saved):
    with pytest.raises(HodlError, match=says):
        read_roster(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "exercise,weight\n02-softmax,2.5\noptional,0\n",
        "2.3, 2.5\r\n\r\nOptional, 0",
        "Week 1\nPoints;Exercise;Why\n2,5;02-softmax;hard\n0;optional;\n",
    ],
)
def test_weights(text, saved):
    weights = read_weights(saved(text))
    assert [weights[id] for id in ("02-softmax", "02-cosine", "03-attention")] == [2.5, 0, 1]


@pytest.mark.parametrize(
    "text, says",
    [
        ("02-sofmax,2\n02-cosine,1", 'line 1: .*Did you mean "02-softmax"'),
        ("02-softmax,-1", "not a number"),
        ("02-softmax,nan", "not a number"),
        ("02-softmax;1,000", "not a number|too many"),
        ("02-softmax,2,5", "too many cells"),
        ("02-softmax,1\n2.3,2", "line 2: .*another weight"),
        ("", "no weights"),
        ("exercise,weight", "no weights"),
    ],
)
def test_unclear_weights_are_refused(text, says, saved):
    with pytest.raises(HodlError, match=says):
        read_weights(saved(text))
