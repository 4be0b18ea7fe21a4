"""Set the course up in .venv, and run it. Needs only Python 3.11 or later.

python run.py                  open lesson 00 in JupyterLab
python run.py test             run the tests; add --fast for fewer, or --full for all
python run.py build [NN ...]   rebuild the notebooks from notebooks/source
python run.py benchmark        measure the course's published figures
python run.py site             build the website, in build/site
python run.py colab [NN ...]   run the lessons as Colab would, on its versions
python run.py COMMAND ...      run `hodl COMMAND ...`; `python run.py --help` lists them
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLS = {
    "test": "tools.run_tests",
    "build": "tools.build",
    "benchmark": "tools.benchmarks",
    "site": "tools.site",
    "colab": "tools.colab",
}


def say(message: str) -> None:
    """Report progress on standard error, which leaves standard output to results."""
    print(message, file=sys.stderr, flush=True)


def has_pip() -> bool:
    """Say whether .venv exists and works. It stops working if its Python is removed."""
    try:
        probe = [str(PYTHON), "-c", "import pip"]
        return subprocess.run(probe, capture_output=True).returncode == 0
    except OSError:
        return False


def make_venv() -> None:
    """Make .venv, or mend one that is half made."""
    if has_pip():
        return
    say("Making the virtual environment .venv ...")
    # Only a folder that is known to be a virtual environment is emptied.
    clear = ["--clear"] if (VENV / "pyvenv.cfg").exists() else []
    if subprocess.run([sys.executable, "-m", "venv", *clear, str(VENV)]).returncode:
        sys.exit("Could not make .venv. On Debian or Ubuntu, first: sudo apt install python3-venv")


def install(name: str, arguments: list[str], files: list[str]) -> None:
    """Run `pip install`, unless it has already succeeded in this folder with these `files`."""
    contents = [os.fsencode(ROOT), *((ROOT / file).read_bytes() for file in files)]
    fingerprint = hashlib.sha256(b"\0".join(contents)).hexdigest()
    stamp = VENV / f"{files[0]}.sha256"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    say(f"Installing {name}. The first time takes a few minutes ...")
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    if subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(
            f"Could not install {name}; pip's reason is above. Run this again to retry.\n"
            "docs/setup.md lists the usual causes."
        )
    stamp.write_text(fingerprint)


def hand_over(command: list[str], environment: dict[str, str]) -> int:
    """Run the command so that it gets Ctrl+C, and its exit status is ours."""
    if os.name != "nt":
        os.execve(command[0], command, environment)
    with subprocess.Popen(command, env=environment) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return process.wait()


def main(arguments: list[str]) -> int:
    """Install what is missing, then run what `arguments` ask for."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments in (["--help"], ["-h"]):
        print(__doc__, flush=True)
        arguments = ["--help"]
    if not arguments or arguments[0].startswith(("--no-browser", "--port")):
        arguments = ["lab", *arguments]

    make_venv()
    install("the course", ["-e", "."], ["requirements.txt", "pyproject.toml"])
    if arguments[0] in TOOLS:
        install("the test tools", ["-r", "requirements-dev.txt"], ["requirements-dev.txt"])
        module, arguments = TOOLS[arguments[0]], arguments[1:]
    else:
        module = "hodl"

    # As if .venv were activated, so that `!hodl` and `!pip` in a notebook are the course's.
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    environment = dict(os.environ, PATH=path, VIRTUAL_ENV=str(VENV))
    return hand_over([str(PYTHON), "-P", "-m", module, *arguments], environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
