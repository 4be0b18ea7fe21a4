"""Each lesson's time and memory, on real data with full training, against its limits."""

import sys
import tempfile
from pathlib import Path

from hodl import datasets, hub
from hodl.download import fetch
from tools.benchmarks.report import measure, print_table
from tools.lesson_source import notebook_path, sources
from tools.run_tests import environment, nbval_command

LIMIT_SECONDS = {"07": 240, "08": 180, "09": 180, "10": 120}
LIMIT_SECONDS |= {"11": 90, "12": 300, "13": 300, "14": 90, "15": 300}
SHORT_LESSON_SECONDS = 45
LIMIT_GB = dict.fromkeys(["11", "12", "13", "14"], 4)
USUAL_GB = 3


def main() -> None:
    """Run every solution notebook, and print the table."""
    for data in datasets.SOURCES:
        fetch(data)  # Downloads do not count.
    for name in hub.REVISIONS:
        hub.model_file(name, "tokenizer.json")
    for name in ("gpt2", "bert-base-uncased", "all-MiniLM-L6-v2"):
        hub.model_file(name, "model.safetensors")
    rows = []
    for source in sources():
        with tempfile.TemporaryDirectory() as scratch:
            command = nbval_command(notebook_path(source, solved=True), Path(scratch))
            settings = environment(full=True)
            seconds, peak = measure(command, cwd=scratch, env=settings, stdout=sys.stderr)
        limit = LIMIT_SECONDS.get(source.stem[:2], SHORT_LESSON_SECONDS)
        room = LIMIT_GB.get(source.stem[:2], USUAL_GB)
        rows.append(
            {
                "Lesson": source.stem,
                "Seconds": f"{seconds:.0f}",
                "Limit": limit,
                "Peak GB": f"{peak:.1f}",
                "Limit, GB": room,
                "Within both": "yes" if seconds <= limit and peak <= room else "NO",
            }
        )
    print_table("Lessons", rows)
