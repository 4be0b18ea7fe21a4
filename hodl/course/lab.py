"""Put the lessons where a learner can work on them, and serve them with JupyterLab."""

import os
import secrets
import shutil
import sys
from pathlib import Path

from hodl._io.files import COURSE, IN_CHECKOUT, atomic_write
from hodl.errors import HodlError

LESSONS = COURSE / "notebooks"
FIRST_LESSON = "00_start_here.ipynb"
# Defaults that show the glossary as a page, not as its source, and skip the news pop-up.
SETTINGS = Path(__file__).resolve().with_name("lab_settings")


def lessons_folder(folder: Path | None) -> Path:
    """Return the folder to work in, after copying into it the lessons that it lacks."""
    if folder is None and IN_CHECKOUT:
        return LESSONS
    folder = (folder or Path("hodl-lessons")).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise HodlError(f"{folder} is a file. Give a folder for the lessons.")
    patterns = ["[0-9][0-9]_*.ipynb", "*.md", "solutions/*.ipynb", "projects/*.ipynb"]
    for original in (path for pattern in patterns for path in LESSONS.glob(pattern)):
        copy = folder / original.relative_to(LESSONS)
        if not os.path.lexists(copy):
            with atomic_write(copy) as scratch:
                shutil.copyfile(original, scratch)
    print(f"The lessons are in {folder}. Files already there were kept.", file=sys.stderr)
    return folder


def serve(folder: Path, *, browser: bool, port: int) -> None:
    """Run JupyterLab on loopback, with a token, until it is stopped."""
    from jupyterlab.labapp import LabApp

    # Kernels start in the lessons' folder, where a relative path would mean something else.
    for variable in ("HODL_DATA", "HODL_CACHE"):
        if os.environ.get(variable):
            os.environ[variable] = str(Path(os.environ[variable]).expanduser().resolve())
    os.chdir(folder)
    # Homework has only some of the lessons.
    first = min((path.name for path in LESSONS.glob("[0-9][0-9]_*.ipynb")), default=FIRST_LESSON)
    page = f"/lab/tree/{first}"
    # Given here, the token outranks a configuration file that turns it off.
    token = secrets.token_hex(24)
    server = LabApp.initialize_server(
        argv=[
            "--ip=127.0.0.1",
            f"--port={port}",
            "--allow-root",
            f"--IdentityProvider.token=t{token}",
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url={page}",
            f"--LabApp.app_settings_dir={SETTINGS}",
            "--ServerApp.log_level=WARN",
            "--ServerApp.use_redirect_file=False",
            "--LabApp.extension_manager=readonly",
            *([] if browser else ["--no-browser"]),
        ]
    )
    address = f"{server.connection_url.rstrip('/')}{page}?token={server.identity_provider.token}"
    message = f"\nThe course is open at\n\n    {address}\n\nPress Ctrl+C twice to stop."
    server.io_loop.add_callback(print, message, flush=True)  # Only once the port is open.
    server.start()
