"""Start a worker and watch it. For a large class, workers are copies of one that has Keras loaded.

That one is `python -m hodl.course.grading.launcher`. It runs no student's code itself, so each
copy starts clean.
"""

import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

from hodl.course.grading import worker

# A job's folder, the seconds for an answer, those for the whole job, and its GB. It returns what
# ended the worker.
Launch = Callable[[Path, float, float, float], str]
CAN_COPY = sys.platform == "linux"  # Windows cannot fork, and macOS's libraries do not survive it.


def launch_anew(folder: Path, seconds: float, most_seconds: float, most_gb: float) -> str:
    """Run the job in `folder` in a new Python, and return what ended it."""
    started = subprocess.Popen(
        [sys.executable, "-P", "-m", worker.__name__, str(folder), str(seconds)],
        cwd=folder / "scratch",
        env=_environment(folder / "scratch"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with started:
        return _watch(psutil.Process(started.pid), most_seconds, most_gb)


class WarmLauncher:
    """Like `launch_anew`, for one job at a time, without the wait for Keras to start."""

    def __init__(self) -> None:
        self.original: subprocess.Popen[str] | None = None

    def __call__(self, folder: Path, seconds: float, most_seconds: float, most_gb: float) -> str:
        """Run the job in `folder`, and return what ended it."""
        if not self.original or self.original.poll() is not None:
            self.original = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=_environment(Path(tempfile.gettempdir())),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
        original = self.original
        assert original.stdin and original.stdout
        with suppress(OSError, ValueError):
            job = json.dumps([str(folder), seconds, most_seconds, most_gb])
            print(job, file=original.stdin, flush=True)
            if ending := original.stdout.readline().strip():
                return ending
        self.close()
        return "ended the process that watches it"

    def close(self) -> None:
        """End the original, which first ends its copy."""
        original, self.original = self.original, None
        if original:
            original.send_signal(signal.SIGTERM)
            original.wait()


def _watch(process: psutil.Process, seconds: float, most_gb: float) -> str:
    """Wait for the worker to end, and leave none of its processes running."""
    deadline, family = time.monotonic() + seconds, {process}
    try:
        while time.monotonic() < deadline:  # The worker's own clock should come first.
            with suppress(psutil.TimeoutExpired):
                return f"ended Python, with exit status {int(process.wait(0.1))}"
            with suppress(psutil.Error):
                living = [process, *process.children(recursive=True)]
                family.update(living)
                if sum(member.memory_info().rss for member in living) > most_gb * 1e9:
                    return f"took more than {most_gb:g} GB of memory"
        return "ran out of time"
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        process.wait()


def _environment(scratch: Path) -> dict[str, str]:
    """Return settings under which marks depend on no download, cache or GPU of this machine."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HODL_")}
    paths = [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH", "")]
    threads = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"]
    return {
        **inherited,
        **dict.fromkeys(["HODL_OFFLINE", "HODL_QUICK", "HF_HUB_OFFLINE", "PIP_NO_INDEX"], "1"),
        **dict.fromkeys(["HODL_CACHE", "TMPDIR", "TEMP", "TMP"], str(scratch)),
        **dict.fromkeys(threads, "1"),  # The other cores mark other notebooks.
        "CUDA_VISIBLE_DEVICES": "-1",
        "MPLBACKEND": "Agg",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, paths))),
        "PYTHONUTF8": "1",
    }


def _serve() -> None:
    """Load what answers need, and then fork for each job on standard input."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    replies = os.fdopen(os.dup(1), "w")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 1)
    # Only imports: an operation would start TensorFlow's threads, which a copy does not get.
    gc.disable()
    checks = import_module("hodl.course.exercises.layers")
    names = [each.name for each in pkgutil.iter_modules(checks.__path__, f"{checks.__name__}.")]
    for name in [*names, "hodl.course.lesson", "hodl.course.exercises", "matplotlib.pyplot"]:
        import_module(name)
    worker.all_exercises()
    gc.freeze()
    gc.enable()
    gc.set_threshold(100_000)  # Tracing a layer makes many objects, and little garbage.

    for line in sys.stdin:
        name, seconds, most_seconds, most_gb = json.loads(line)
        if copy := os.fork():
            print(_watch(psutil.Process(copy), most_seconds, most_gb), file=replies, flush=True)
            continue
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            replies.close()
            os.dup2(nothing, 0)
            os.chdir(Path(name) / "scratch")
            os.environ.update(_environment(Path.cwd()))
            tempfile.tempdir = None
            worker.main(Path(name), seconds)
        finally:
            os._exit(1)


if __name__ == "__main__":
    _serve()
