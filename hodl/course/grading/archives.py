"""Unpack a .zip of submissions. No name in it is ever used as a path."""

import lzma
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

from hodl._io.text import decode
from hodl.errors import HodlError

MOST_BYTES = 1_000_000_000
MOST_FILES = 20_000
_UTF8, _ENCRYPTED = 0x800, 0x1
_DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError


def unpack(archive: Path, scratch: Path, most_bytes: int) -> dict[str, Path | HodlError]:
    """Return each file by its name in the archive: its copy under `scratch`, or what is wrong.

    An archive that cannot be trusted is refused from its table of contents, before any unpacking.
    """
    try:
        with zipfile.ZipFile(archive) as source:
            members = source.infolist()
            _require_safe(members, most_bytes)
            folder = Path(tempfile.mkdtemp(dir=scratch))
            files: dict[str, Path | HodlError] = {}
            for number, member in enumerate(members):
                name = _name_of(member)
                if not (name.endswith("/") or _is_litter(name)):
                    while name in files:
                        name = f"{name} (again){PurePosixPath(name).suffix}"
                    files[name] = _copy(source, member, folder / str(number))
            return dict(sorted(files.items()))
    except HodlError:
        raise
    except _DAMAGE:
        raise HodlError("It is no .zip file, or it is damaged or cut short.") from None


def _require_safe(members: list[zipfile.ZipInfo], most_bytes: int) -> None:
    if len(members) > MOST_FILES:
        raise HodlError(f"It holds {len(members):,} files, and the limit is {MOST_FILES:,}.")
    # zipfile never gives more bytes than the table of contents promises.
    if (size := sum(member.file_size for member in members)) > most_bytes:
        raise HodlError(
            f"It unpacks to {size / 1e6:,.0f} MB, and the limit is {most_bytes / 1e6:,.0f} MB."
        )
    for member in members:
        path = PureWindowsPath(member.filename)  # It knows both kinds of slash.
        if path.root or ".." in path.parts or path.is_absolute():
            raise HodlError(f"Its file {member.filename!r} would land outside its folder.")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise HodlError(f"Its file {member.filename!r} is a link, which could lead outside.")
        if member.flag_bits & _ENCRYPTED:
            raise HodlError("It has a password. Unpack it, and give the folder.")


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8:  # Many programs write UTF-8 without saying so.
        name = decode(name.encode("cp437"), legacy="cp437").text
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./") or "/"


def _is_litter(name: str) -> bool:
    *folders, file = name.split("/")
    hidden = any(folder.startswith(".") or folder == "__MACOSX" for folder in folders)
    return hidden or file.startswith("._") or file == ".DS_Store"


def _copy(source: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> Path | HodlError:
    with path.open("wb") as copy:
        try:
            with source.open(member) as original:
                shutil.copyfileobj(original, copy)
        except _DAMAGE:
            return HodlError("This file is damaged within the .zip. Download that again.")
    return path
