"""Run as `python -m tools.mutants [NN|id ...]`. The exit status is 1 if a check has a gap."""

import argparse
import sys

from hodl._io.progress import track
from hodl.course.exercises.registry import all_exercises
from tools.mutants.trial import equivalent, faults, mutants


def main(arguments: list[str] | None = None) -> int:
    """Judge the chosen exercises' mutants, print each fault, and return the exit status."""
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("names", nargs="*", help="lessons such as 02, or ids; all if left out")
    names = parser.parse_args(arguments).names
    ids = [id for id in all_exercises() if not names or id in names or id[:2] in names]
    for name in set(names) - {*ids, *(id[:2] for id in ids)}:
        parser.error(f"There is no lesson or exercise {name!r}.")

    total = listed = failed = 0
    for id in track(ids, "Judging mutants", "exercise"):
        tried = mutants(id)
        total, listed = total + len(tried), listed + len(equivalent(id))
        for fault in faults(id, tried):
            failed += 1
            print(fault, flush=True)
    print(f"Mutants: {total:,}. Listed as equivalent: {listed}. Faults: {failed}.")
    return int(failed > 0)


def _limit_memory() -> None:
    """Make a mutant that asks for a huge array fail at once. Other systems lack this limit."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if most == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (12 * 2**30, most))


if __name__ == "__main__":
    _limit_memory()
    sys.exit(main())
