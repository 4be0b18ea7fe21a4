"""Build an editable lecture for each lesson: python run.py slides [NN ...]."""

import argparse
import sys
from pathlib import Path

from hodl.errors import HodlError
from tools.lesson_source import ROOT, sources
from tools.slides.build import build
from tools.slides.pictures import contact_sheets


def main(arguments: list[str] | None = None) -> int:
    """Build the decks named on the command line, or all. One that fails does not stop the rest."""
    parser = argparse.ArgumentParser(prog="python run.py slides", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "slides", metavar="DIR")
    parser.add_argument("--force", action="store_true", help="replace a deck that has been edited")
    parser.add_argument("--report", action="store_true", help="list numbers with no source")
    parser.add_argument("--pictures", action="store_true", help="also render, with LibreOffice")
    options = parser.parse_args(arguments)
    lessons = {source.stem[:2]: source for source in sources()}
    if unknown := set(options.lessons) - set(lessons):
        parser.error(f"no lesson {min(unknown)}; choose from {', '.join(lessons)}")
    status = 0
    for number in options.lessons or lessons:
        try:
            path, remarks = build(lessons[number], options.out, force=options.force)
            print(f"Built {path}", *(remarks if options.report else []), sep="\n  ", flush=True)
            for sheet in contact_sheets(path) if options.pictures else []:
                print(f"  {sheet}", flush=True)
        except HodlError as error:
            print(error, file=sys.stderr, flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
