"""Find a published model's files: in a folder, in the cache, or on the Hugging Face Hub."""

import os
import re
import sys
from pathlib import Path

from hodl.errors import DataUnavailable, HodlError
from hodl.files import cache_folder, switched_on

# The revisions that the course was tested with. A model's owner can change its main branch.
REVISIONS = {
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_SHORT_NAMES = {name.split("/")[1]: name for name in REVISIONS}


def model_file(name: str | os.PathLike[str], file: str) -> Path:
    """Return the path of one of a model's files, or raise DataUnavailable with the reason.

    `name` is a folder, or a name on the hub such as "gpt2" or "openai-community/gpt2". A name that
    is not in `REVISIONS` gets its main branch, unless it ends in "@" and a revision.
    """
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        if not (folder / file).is_file():
            raise HodlError(f"The folder {folder} has no {file}.")
        return folder / file
    match = re.fullmatch(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@([\w.-]+))?", str(name))
    if not (match and isinstance(name, str)) or folder.exists():
        raise HodlError(f"{str(name)!r} is neither a folder nor a model's name, such as 'gpt2'.")
    repository = _SHORT_NAMES.get(match[1], match[1])
    return _from_hub(repository, match[2] or REVISIONS.get(repository, "main"), file)


def _from_hub(repository: str, revision: str, file: str) -> Path:
    import huggingface_hub as hub

    # By default, share the cache of Hugging Face's own libraries, so nothing is fetched twice.
    cache = cache_folder() / "models" if os.environ.get("HODL_CACHE") else None
    cached = hub.try_to_load_from_cache(repository, file, cache_dir=cache, revision=revision)
    if isinstance(cached, str):
        return Path(cached)

    address = f"https://huggingface.co/{repository}/resolve/{revision}/{file}"
    try:
        if switched_on("HODL_OFFLINE"):
            raise DataUnavailable("it is not in the cache, and HODL_OFFLINE is set")
        size = hub.get_hf_file_metadata(hub.hf_hub_url(repository, file, revision=revision)).size
        print(f"Downloading {file} of {repository}: {_in_units(size or 0)}", file=sys.stderr)
        return Path(hub.hf_hub_download(repository, file, revision=revision, cache_dir=cache))
    except Exception as error:  # Each version of the hub's client has its own network errors.
        raise DataUnavailable(
            f"Could not get {file} of {repository}: {_explain(error)}.\n"
            f"To supply it by hand, download {address}\n"
            "into a folder, and give that folder in place of the model's name."
        ) from error


def _in_units(size: int) -> str:
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def _explain(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"the hub has no such public file (it answered {status})"
    if status:
        return f"the hub answered {status}"
    if isinstance(error, OSError) and error.filename:
        return f"the cache cannot be written ({error.strerror}); HODL_CACHE chooses another"
    if isinstance(error, DataUnavailable):
        return str(error)
    return f"the hub could not be reached ({type(error).__name__})"
