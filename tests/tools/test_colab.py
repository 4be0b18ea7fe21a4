import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from hodl.errors import HodlError
from tools.colab import versions
from tools.colab.__main__ import faults, plan
from tools.colab.runtime import Runtime, output_of, pack
from tools.run_tests import environment

FREEZE = """\
# keras==1.0
Keras==3.13.2
huggingface_hub == 1.33.0  # A comment.
torch==2.9.0+cpu
google-colab @ file:///colabtools/dist/google-colab-1.0.0.tar.gz
numpy>=2
"""
PINS = {"keras": "3.13.2", "huggingface-hub": "1.33.0", "torch": "2.9.0"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_versions_are_read_from_a_freeze(tmp_path, encoding, newline):
    (tmp_path / "freeze.txt").write_text(FREEZE, encoding=encoding, newline=newline)
    assert versions.read_pins(tmp_path / "freeze.txt") == PINS


def test_with_no_file_the_published_list_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "PUBLISHED", (tmp_path / "freeze.txt").as_uri())
    monkeypatch.setenv("HODL_OFFLINE", "0")
    with pytest.raises(HodlError, match="--versions"):
        versions.read_pins(None)
    (tmp_path / "freeze.txt").write_text(FREEZE)
    assert versions.read_pins(None) == PINS
    monkeypatch.setenv("HODL_OFFLINE", "1")
    with pytest.raises(HodlError, match="HODL_OFFLINE"):
        versions.read_pins(None)


def test_a_file_with_no_versions_is_refused(tmp_path):
    (tmp_path / "empty.txt").write_text("numpy\n")
    with pytest.raises(HodlError, match="name==version"):
        versions.read_pins(tmp_path / "empty.txt")


def test_an_upgrade_and_a_removal_are_changes_and_an_addition_is_not():
    before, after = {"a": "1", "b": "1", "c": "1"}, {"a": "1", "b": "2", "d": "1"}
    assert versions.changes(before, after) == ["b 1 -> 2", "c 1 -> removed"]


def test_python_is_chosen_by_the_version_that_it_reports(tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "_candidates", lambda: [str(tmp_path / "gone"), sys.executable])
    monkeypatch.setattr(versions, "PYTHON", sysconfig.get_python_version())
    assert versions.find_python() == sys.executable
    monkeypatch.setattr(versions, "PYTHON", "3.99")
    with pytest.raises(HodlError, match="3.99, and none was found"):
        versions.find_python()
    assert versions.find_python(sys.executable) == sys.executable
    with pytest.raises(HodlError, match="not a Python"):
        versions.find_python(str(tmp_path / "gone"))


def test_every_lesson_and_every_route_gets_a_turn():
    assert plan(["00"], ["git", "zip"]) == [("00", "git"), ("00", "zip")]
    assert plan(["00", "01", "02"], ["git", "zip"]) == [("00", "git"), ("01", "zip"), ("02", "git")]


def test_the_course_is_packed_as_it_stands_without_what_git_ignores(tmp_path):
    course = tmp_path / "a course"
    course.mkdir()
    for name, text in {".gitignore": "*.keras", "new.py": "", "model.keras": ""}.items():
        (course / name).write_text(text)
    address, archive = pack(course, tmp_path)
    with zipfile.ZipFile(archive) as packed:
        assert packed.namelist() == [".gitignore", "new.py"]
    subprocess.run(["git", "clone", "-q", address, tmp_path / "clone"], check=True)
    assert (tmp_path / "clone" / "new.py").exists() and not (course / ".git").exists()


@pytest.mark.slow
def test_what_goes_wrong_in_a_runtime_is_reported(tmp_path):
    (tmp_path / "course.zip").write_text("the course")
    runtime = Runtime(tmp_path, sys.executable)
    where = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = Path(output_of(runtime.python, "-c", where).strip())
    # Borrow this environment's kernel, so that nothing is installed.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    settings = environment(full=False) | {"HODL_UPLOAD": str(tmp_path / "course.zip")}

    def run(code, preinstalled):
        cell = new_code_cell(code, metadata={"exercise": "00-dot-product"})
        notebook = new_notebook(cells=[cell], metadata={"hodl": {"lesson": "00_start"}})
        return faults(runtime, notebook, preinstalled, settings)

    as_on_colab = """
import os, sys
assert os.listdir() == ["00_start.ipynb"] and "PYTHONPATH" not in os.environ
assert "google.colab" in sys.modules
from google.colab import files
assert files.upload() == {"course.zip": b"the course"} and os.path.exists("course.zip")
"""
    assert run(as_on_colab, {"numpy": "2.1.3"}) == [
        "The solution of 00-dot-product was not marked right.",
        "The set-up cell did not install the course.",
        "Preinstalled packages have changed: numpy 2.1.3 -> removed.",
    ]
    assert "ZeroDivisionError" in run("1 / 0", {})[0]
