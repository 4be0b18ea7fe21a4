"""Build the course's website. It needs no network, and runs no lesson."""

import argparse
import sys
from pathlib import Path

from hodl.errors import HodlError
from tools.lesson_source import ROOT
from tools.site.build import build


def main() -> None:
    """Build the site, or say why not and exit with 1."""
    parser = argparse.ArgumentParser(prog="python run.py site", description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: build/site")
    folder = (parser.parse_args().out or ROOT / "build" / "site").expanduser().resolve()
    try:
        build(ROOT, folder)
    except (HodlError, OSError) as error:
        sys.exit(str(error))
    print(f"The site is built. Open {(folder / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
