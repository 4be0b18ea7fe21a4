"""What a visitor can take away, and the steps from a download to a running lesson."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import nbformat

from tools.site.archives import NAME, fresh_notebooks, pack
from tools.site.draft import Draft, folded, raw

PAGE = "downloads"
DeckMaker = Callable[[Path], list[Path]]
_STEPS = """\
**On your computer.** You need <a href="{up}docs/setup.html#which-python">Python 3.11 to 3.14</a>, \
and about 3 GB of disk.

1. Download {zip}, and unzip it. It holds every lesson, in `notebooks`.
2. In a terminal, in the folder `{name}`, run `python run.py`. It installs what the course needs, \
and opens JupyterLab.
3. Open the lesson there. Put any notebook that you downloaded into `notebooks` too.

**In Colab.** You need only a browser and a Google account.

1. Download the notebook, and {wheel}.
2. In [Colab](https://colab.research.google.com), choose **File → Upload notebook**, and pick the \
notebook.
3. Run the first cell. When it asks for a file, give it the wheel; the zip works too. Each new \
runtime asks again.

**In a Python environment of your own.** Download the notebook and the wheel into one folder, and \
run there:

```sh
python -m pip install {wheel_name}
python -m jupyter lab
```
"""


class Downloads:
    """Puts the notebooks, the decks and the course's zip and wheel on the site."""

    def __init__(self, draft: Draft, make_decks: DeckMaker) -> None:
        self.draft, self.notebooks = draft, fresh_notebooks(draft.root)
        for name, notebook in self.notebooks.items():
            draft.addresses[draft.root / name] = draft.add_file(
                name, nbformat.writes(notebook).encode()
            )
        self.zip, self.wheel = (
            draft.add_file(path.name, path.read_bytes())
            for path in pack(draft.root, self.notebooks, draft.scratch)
        )
        decks = make_decks(draft.files / "slides")
        self.decks = {path.stem: f"slides/{path.name}" for path in decks}
        # Under the lesson's own name, a solution could replace the learner's work.
        self.solutions = {
            path.stem: draft.add_file(
                f"notebooks/solutions/{path.stem}_solutions.ipynb", path.read_bytes()
            )
            for path in sorted(draft.root.glob("notebooks/solutions/[0-9][0-9]_*.ipynb"))
        }

    def panel(self, lesson: str) -> str:
        """Return the Markdown of the buttons and the steps at the top of a lesson's page."""
        buttons = [
            _link(f"{lesson}.ipynb", "Download the notebook", "button main"),
            _link(f"../{self.solutions[lesson]}", "With solutions", "button"),
            _link(f"../{self.decks[lesson]}", "Slides", "button"),
        ]
        needs = (
            f"To run it you also need the course, as {self._sized(self.zip, 'a zip', '../')} "
            f"or as {self._sized(self.wheel, 'a wheel', '../')}."
        )
        top = f'<p class="buttons">{" ".join(buttons)}</p><p>{needs}</p>'
        steps = folded("How to run it, on your computer or in Colab", self._steps("../"), "steps")
        return f'<div class="take-away no-search">\n\n{raw(top)}\n{steps}\n</div>'

    def add_page(self, titles: dict[str, str]) -> str:
        """Add the page that lists everything, and return its name. `titles` names each lesson."""
        buttons = [
            _link(self.zip, "The course, as a zip", "button main"),
            _link(self.wheel, "As a wheel", "button"),
        ]
        text = [
            "# Downloads\n",
            raw(f'<p class="buttons">{" ".join(buttons)}</p>'),
            "## Run a lesson\n",
            self._steps(""),
            "## Notebooks and slides\n",
            "Each lecture is a PowerPoint file that you can edit, with speaker's notes.\n",
            "| Lesson | Notebook | With solutions | Slides |\n|---|---|---|---|",
        ]
        for lesson, title in titles.items():
            links = [
                f'<a href="notebooks/{lesson}.html">{escape(title)}</a>',
                _link(f"notebooks/{lesson}.ipynb", "notebook"),
                _link(self.solutions[lesson], "solutions"),
                _link(self.decks[lesson], "slides"),
            ]
            text.append(f"| {' | '.join(links)} |")
        root = self.draft.root
        starters = [name for name in self.notebooks if name.startswith("notebooks/projects/")]
        examples = [
            self.draft.add_file(path.relative_to(root).as_posix(), path.read_bytes())
            for path in sorted(root.glob("docs/examples/*.py"))
        ]
        for heading, folder, files in [
            ("Project starters", "notebooks/projects", starters),
            ("Examples for instructors", "docs/examples", examples),
        ]:
            if files:
                text += [f"\n## {heading}\n", *(f"- {_link(f, Path(f).name)}" for f in files)]
                anchor = heading.lower().replace(" ", "-")
                self.draft.addresses[root / folder] = f"{PAGE}.html#{anchor}"
        return self.draft.add_page(PAGE, "\n".join(text))

    def _steps(self, up: str) -> str:
        zip, wheel = self._sized(self.zip, "the zip", up), self._sized(self.wheel, "the wheel", up)
        return _STEPS.format(up=up, name=NAME, zip=zip, wheel=wheel, wheel_name=self.wheel)

    def _sized(self, address: str, text: str, up: str) -> str:
        megabytes = (self.draft.files / address).stat().st_size / 1e6
        return f"{_link(up + address, text)} ({max(1, round(megabytes))} MB)"


def _link(address: str, text: str, kind: str = "file") -> str:
    return f'<a class="{kind}" href="{address}" download>{escape(text)}</a>'
