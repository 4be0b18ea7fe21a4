import os
import subprocess
import sys
import zipfile

import pytest

from tools.lesson_source import ROOT, sources
from tools.starters import starter_sources

SCRIPT = """
import HODL, hodl
from hodl.course.exercises import solution
from hodl.course.lab import lessons_folder
assert "unpacked" in hodl.__file__ and "unpacked" in HODL.__file__
assert len(hodl.datasets.load_practice()[0]) > 1000
solution("02-softmax")
lessons_folder(None)
from pathlib import Path
from hodl.cli.assign import assign
assign(["01"], Path("week"))
assert Path("week/run.py").exists() and Path("week/hodl/lesson.py").exists()
assert not Path("week/hodl/bundled").exists() and not list(Path("week").rglob("solutions"))
"""


@pytest.mark.slow
def test_the_wheel_holds_the_whole_course(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("hodl_course-*.whl"))) as wheel:
        wheel.extractall(tmp_path / "unpacked")
        assert not [name for name in wheel.namelist() if name.startswith(("tools", "tests"))]
    settings = os.environ | {"PYTHONPATH": str(tmp_path / "unpacked")}
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, cwd=tmp_path, env=settings)
    copied = sorted(path.stem for path in (tmp_path / "hodl-lessons").glob("*.ipynb"))
    assert copied == [source.stem for source in sources()]
    starters = sorted(path.stem for path in (tmp_path / "hodl-lessons/projects").iterdir())
    assert starters == [source.stem for source in starter_sources()]
