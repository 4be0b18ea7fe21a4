"""Set the course up in .venv, and run it. Needs only Python 3.11 or later.

python run.py                  open lesson 00 in JupyterLab
python run.py test             run the tests; add --fast for fewer, or --full for all
python run.py build [NN ...]   rebuild the notebooks from notebooks/source
python run.py benchmark        measure the course's published figures
python run.py slides [NN ...]  build a lecture for each lesson, in build/slides
python run.py site             build the website, in build/site
python run.py colab [NN ...]   run the lessons as Colab would, on its versions
python run.py COMMAND ...      run `hodl COMMAND ...`; `python run.py --help` lists them
"""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

# An old Python must get this far, so this file uses no syntax that is newer than Python 3.6.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLS = {
    "test": "tools.run_tests",
    "build": "tools.build",
    "benchmark": "tools.benchmarks",
    "slides": "tools.slides",
    "site": "tools.site",
    "colab": "tools.colab",
}
# The newest Python that TensorFlow is known to have a build for. A newer one is still tried.
NEWEST = (3, 14)
# Prints all that decides which packages fit a Python, such as "cpython-3.13-linux-x86_64-64bit".
PRINT_KIND = """
import platform, sys, sysconfig
version = "%d.%d" % sys.version_info[:2] + "t" * bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
machine = sysconfig.get_platform() if sys.platform == "win32" else platform.machine()
bits = "64bit" if sys.maxsize > 2**32 else "32bit"
print(sys.implementation.name, version, sys.platform, machine, bits, sep="-")
"""


def say(message: str) -> None:
    """Report progress on standard error, which leaves standard output to results."""
    print(message, file=sys.stderr, flush=True)


def ask(python: Path | str, code: str) -> str | None:
    """Return what a Python prints when it runs `code`, or None if that fails."""
    try:
        done = subprocess.run([str(python), "-I", "-c", code], capture_output=True, text=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()


def has_pip() -> bool:
    """Say whether .venv exists and works. It stops working if its Python is removed."""
    return ask(PYTHON, "import pip") is not None


def has_tensorflow() -> bool:
    """Say whether TensorFlow is installed in .venv, without the wait for it to start."""
    return ask(PYTHON, "import importlib.util as u; assert u.find_spec('tensorflow')") is not None


def obstacle() -> str:
    """Return why TensorFlow has no build for this Python, and the way out; or "" if it has one."""
    versions = f"3.11 to {NEWEST[0]}.{NEWEST[1]}"
    again = "and run this command again with that Python."
    colab = 'Google Colab: see "In Colab" in docs/setup.md.'
    machine = platform.machine().lower()
    if sys.platform == "darwin" and machine == "x86_64":
        if "ARM64" not in platform.version():  # Rosetta hides the chip, but not the kernel's name.
            return f"TensorFlow has no recent build for Intel Macs.\nUse {colab}"
        return (
            "TensorFlow has no recent build for an Intel Python, and this one runs under Rosetta.\n"
            "Open a terminal that does not use Rosetta, install a Python for Apple silicon "
            f"(arm64, {versions}), {again}"
        )
    if sys.platform == "win32" and machine == "arm64":
        return f"TensorFlow has no build for Windows on ARM.\nUse Linux in WSL, or {colab}"
    if sys.maxsize <= 2**32:
        return (
            "TensorFlow has no build for a 32-bit Python.\n"
            f"Install a 64-bit Python ({versions}), {again}"
        )
    if (
        sys.platform not in ("linux", "darwin", "win32")
        or machine not in ("x86_64", "amd64", "arm64", "aarch64")
        or (sys.platform == "linux" and platform.libc_ver()[0] != "glibc")
    ):
        system = f"{platform.system()} on {machine}"
        return f"TensorFlow has no build for this kind of {system}.\nUse {colab}"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        which = "a free-threaded Python"
    elif sys.implementation.name != "cpython":
        which = platform.python_implementation()
    elif sys.version_info[:2] > NEWEST:
        which = f"Python {sys.version_info[0]}.{sys.version_info[1]} yet"
    else:
        return ""
    example = "py -3.13 run.py" if sys.platform == "win32" else "python3.13 run.py"
    return (
        f"TensorFlow has no build for {which}.\n"
        f"Install an ordinary Python ({versions}), {again} For example: {example}"
    )


def make_venv() -> None:
    """Make .venv, or mend one that is half made."""
    if has_pip():
        return
    say("Making the virtual environment .venv ...")
    for stamp in VENV.glob("*.sha256"):  # What was installed has gone with pip.
        stamp.unlink()
    inside = Path(sys.prefix).resolve() == VENV.resolve()  # A Python cannot replace itself.
    arguments = ["ensurepip"] if inside else ["venv", str(VENV)]
    if subprocess.run([sys.executable, "-m", *arguments], stdout=sys.stderr).returncode:
        sys.exit("Could not make .venv. On Debian or Ubuntu, first: sudo apt install python3-venv")


def set_aside(kind: str) -> Path:
    """Rename .venv. It is never deleted, as it may hold the learner's own packages or files."""
    place, number = ROOT / f".venv-{kind}", 1
    while os.path.lexists(place):
        number += 1
        place = ROOT / f".venv-{kind}-{number}"
    try:
        VENV.rename(place)
    except OSError as error:
        sys.exit(f"Could not rename .venv: {error}\nClose JupyterLab, and run this again.")
    if place.is_dir() and not (place / ".gitignore").exists():
        (place / ".gitignore").write_text("*\n")
    return place


def install_course() -> None:
    """Make .venv if it is missing, and install the course there."""
    make_venv()
    install("the course", ["-e", "."], ["requirements.txt", "pyproject.toml"])


def prepare() -> None:
    """Leave the course in a .venv of this Python, or else in the .venv that already works."""
    if not (VENV / "pyvenv.cfg").exists():
        return install_course()
    ours, theirs = ask(sys.executable, PRINT_KIND), ask(PYTHON, PRINT_KIND)
    if ours == theirs:
        return install_course()
    works = has_tensorflow()
    if works and obstacle():
        say(f"{obstacle().splitlines()[0]} So .venv stays as it is, with its own Python.")
        return install_course()

    old = set_aside(theirs or "old")
    say(f".venv was made by another Python. It is now {old.name}, which you may delete.")
    earlier = ROOT / f".venv-{ours}"
    if earlier.exists():
        earlier.rename(VENV)  # So that going back to a Python needs no second install.
        if ask(PYTHON, PRINT_KIND) != ours:
            set_aside("old")
    try:
        install_course()
    except (SystemExit, KeyboardInterrupt) as failure:
        if not works:
            raise
        if VENV.exists():
            set_aside(ours or "old")
        old.rename(VENV)
        say("The install did not finish, so the .venv that works is back in its place.")
        if isinstance(failure, KeyboardInterrupt):
            raise
        install_course()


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
        # pip is always tried first, so a platform works as soon as TensorFlow has a build for it.
        if obstacle() and not has_tensorflow():
            sys.exit(f"Could not install {name}. {obstacle()}")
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
    if arguments in (["--help"], ["-h"]):
        print(__doc__, flush=True)
        arguments = ["--help"]
    if not arguments or arguments[0].startswith(("--no-browser", "--port")):
        arguments = ["lab", *arguments]

    prepare()
    if arguments[0] in TOOLS:
        if not (ROOT / "requirements-dev.txt").exists():
            sys.exit(f"This folder is homework. `{arguments[0]}` needs the whole course.")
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
