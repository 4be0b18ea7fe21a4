"""Folders and archives as the three systems name them."""

import io
import zipfile

import pytest

from hodl.course.grading import archives, inbox
from hodl.course.grading.inbox import collect
from hodl.course.grading.students import Student, student_of
from hodl.errors import HodlError

NOTEBOOK = '{"cells": []}'
WHEN = "attempt_2027-01-31-09-05-00"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def gathered(tmp_path):
    (tmp_path / "scratch").mkdir()

    def gather(files):
        (tmp_path / "in.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
        return collect(tmp_path / "in.zip", tmp_path / "scratch")

    return gather


@pytest.mark.parametrize(
    "file, student",
    [
        ("doejane_4711_98765_02_dot_product_attention.ipynb", ("doejane", "4711", "Canvas")),
        ("doejane_LATE_4711_98765_hw_1_2_final-1.ipynb", ("doejane", "4711", "Canvas")),
        ("李雷_12_34_作业.ipynb", ("李雷", "12", "Canvas")),
        ("doejane_4711_text.html", ("doejane", "4711", "Canvas")),
        ("LATE_anon_Ab3dE_98765_hw.ipynb", ("anon_Ab3dE", "Ab3dE", "Canvas")),
        ("Jane Doe_4711_assignsubmission_file/hw_1_2_x.ipynb", ("Jane Doe", "4711", "Moodle")),
        ("Jane Doe_4711_assignsubmission_file_/a/hw.ipynb", ("Jane Doe", "4711", "Moodle")),
        ("José O'Neil_7_assignsubmission_file_02_x.ipynb", ("José O'Neil", "7", "Moodle")),
        (f"HW_1_2_jdoe_{WHEN}_hw_3_4_x.ipynb", ("jdoe", "jdoe", "Blackboard")),
        ("ann/02_dot_product_attention.ipynb", ("ann", "", "")),
        ("ann/hw_1_2_final.ipynb", ("ann", "", "")),
        ("ann.lee.ipynb.txt", ("ann.lee", "", "")),
        ("ann_my_transformer.py", ("ann", "", "")),
    ],
)
def test_the_student_is_found_in_the_name(file, student):
    assert student_of(file, {}) == Student(*student)


def test_each_notebook_gets_its_own_students_file(gathered):
    found = gathered(
        {
            "ann_1_10_hw.ipynb": NOTEBOOK,
            "ann_1_11_my_transformer-1.py": "ann's",
            "bob_2_12_hw.ipynb": NOTEBOOK,
            "bob_2_13_notes.pdf": "",
            "cy_3_14_work.zip": zipped({"w/hw.ipynb": NOTEBOOK, "w/my_transformer.py": "cy's"}),
            "__MACOSX/._ann_1_10_hw.ipynb": "",
        }
    )
    files = {e.student.name: e.own_file and e.own_file.read_text() for e in found.notebooks}
    assert files == {"ann": "ann's", "bob": None, "cy": "cy's"}
    assert [name for name, *_ in found.left_out] == ["bob_2_13_notes.pdf"]


def test_blackboard_has_receipts_and_attempts(gathered):
    later = WHEN.replace("01-31", "02-01")
    found = gathered(
        {
            f"HW_1_j_doe_{WHEN}.txt": "Name: Jane Doe (j_doe)\r\nAssignment: HW_1\r\n",
            f"HW_1_j_doe_{WHEN}_hw.ipynb": NOTEBOOK,
            f"HW_1_j_doe_{later}_hw.ipynb": NOTEBOOK,
        }
    )
    (only,) = found.notebooks
    assert later in only.name and only.student == Student("Jane Doe", "j_doe", "Blackboard")
    assert [reason for *_, reason in found.left_out] == ["there is a later attempt"]


def test_a_folder_round_everything_is_no_student(gathered):
    found = gathered({"week 1/ann/a.ipynb": NOTEBOOK, "week 1/bob.ipynb": NOTEBOOK})
    assert [each.student.name for each in found.notebooks] == ["ann", "bob"]
    (alone,) = gathered({"Ann_1_assignsubmission_file/a.ipynb": NOTEBOOK}).notebooks
    assert alone.student.name == "Ann"


def test_canvas_files_may_be_unpacked_in_a_subfolder(gathered):
    names = ["a/ann_1_2_hw.ipynb", "a/bob_3_4_hw.ipynb", "cy/hw_1_2_x.ipynb"]
    found = gathered(dict.fromkeys(names, NOTEBOOK))
    assert [each.student.name for each in found.notebooks] == ["ann", "bob", "cy"]


def test_utf8_names_need_no_flag(gathered):
    data = zipped({"XXXXXX_1_2_hw.ipynb": NOTEBOOK}).replace(b"XXXXXX", "李雷".encode())
    assert gathered(data).notebooks[0].student.name == "李雷"


def test_names_that_no_disk_takes_and_twins_are_all_kept(gathered):
    names = ["A.ipynb", "a.ipynb", "x" * 400 + ".ipynb", "a.ipynb/b.ipynb", "con:?.ipynb"]
    assert len(gathered(dict.fromkeys(names, NOTEBOOK)).notebooks) == 5
    twins = zipped({"twin1.ipynb": "1", "twin2.ipynb": "2"}).replace(b"twin2", b"twin1")
    assert sorted(each.content.read_text() for each in gathered(twins).notebooks) == ["1", "2"]


@pytest.mark.parametrize("name", ["../x.ipynb", "a/../../x", "/x.ipynb", "..\\x", "C:\\x", "C:/x"])
def test_an_archive_that_escapes_is_refused_whole(name, gathered, tmp_path):
    with pytest.raises(HodlError, match="outside its folder"):
        gathered({"ann.ipynb": NOTEBOOK, name: NOTEBOOK})
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in.zip", "scratch"]


def test_other_archives_that_are_refused(gathered, monkeypatch, tmp_path):
    link = zipfile.ZipInfo("ann.ipynb")
    link.external_attr = 0o120777 << 16
    with pytest.raises(HodlError, match="is a link"):
        gathered({link: "elsewhere"})
    with pytest.raises(HodlError, match="cut short"):
        gathered(zipped({"ann.ipynb": NOTEBOOK})[:-30])
    monkeypatch.setattr(archives, "MOST_BYTES", 2_000_000)
    with pytest.raises(HodlError, match="unpacks to 3 MB, and the limit is 2 MB"):
        gathered({"ann.ipynb": "0" * 3_000_000})
    monkeypatch.setattr(archives, "MOST_FILES", 2)
    with pytest.raises(HodlError, match="holds 3 files"):
        gathered(dict.fromkeys("abc", ""))
    assert not any((tmp_path / "scratch").iterdir())
    with pytest.raises(HodlError, match="no notebook in"):
        gathered({"ann.pdf": ""})


def test_a_students_bad_archive_costs_only_that_student(gathered, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_BYTES_OF_A_STUDENT", 1000)
    files = {"ann.zip": zipped({"../a": ""}), "bob.zip": zipped({"a.ipynb": "0" * 2000})}
    ann, bob, cy = gathered(files | {"cy.ipynb": NOTEBOOK}).notebooks
    assert "outside" in str(ann.content) and "limit" in str(bob.content)
    assert cy.content.read_text() == NOTEBOOK
