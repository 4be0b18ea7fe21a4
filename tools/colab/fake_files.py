"""Stands in for `google.colab.files`. It is copied into the runtime, so it stands alone."""

import os
from pathlib import Path


def upload() -> dict[str, bytes]:
    """Do what Colab does when a file is picked: save it in the current folder, and return it."""
    picked = Path(os.environ["HODL_UPLOAD"])
    content = picked.read_bytes()
    Path(picked.name).write_bytes(content)
    return {picked.name: content}
