import subprocess

import pytest

import run


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """run.py in an empty project, with pip and the final command recorded and not run."""
    for name in ("requirements.txt", "requirements-dev.txt", "pyproject.toml"):
        (tmp_path / name).write_text(name)
    (tmp_path / ".venv").mkdir()
    calls = {"pip": [], "status": 0}

    def pip(command, **options):
        calls["pip"].append(command[-1])
        return subprocess.CompletedProcess(command, calls["status"])

    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "has_pip", lambda: True)
    monkeypatch.setattr(run.subprocess, "run", pip)
    monkeypatch.setattr(run, "hand_over", lambda command, _: calls.update(command=command[3:]))
    return calls


@pytest.mark.parametrize(
    "arguments, command",
    [
        ([], ["hodl", "lab"]),
        (["--no-browser"], ["hodl", "lab", "--no-browser"]),
        (["data", "--csv", "a b"], ["hodl", "data", "--csv", "a b"]),
        (["test", "--fast"], ["tools.run_tests", "--fast"]),
        (["site"], ["tools.site"]),
        (["colab", "02"], ["tools.colab", "02"]),
    ],
)
def test_what_is_run(calls, arguments, command):
    run.main(arguments)
    assert calls["command"] == command


def test_installs_only_what_has_changed(calls, tmp_path):
    run.main([]), run.main([])
    assert calls["pip"] == ["."]
    (tmp_path / "requirements.txt").write_text("more")
    run.main(["test"]), run.main(["test"])
    assert calls["pip"] == [".", ".", "requirements-dev.txt"]


def test_a_failed_install_is_tried_again(calls):
    calls["status"] = 1
    with pytest.raises(SystemExit, match="Could not install"):
        run.main([])
    calls["status"] = 0
    run.main([])
    assert calls["pip"] == [".", "."]
