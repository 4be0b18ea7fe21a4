"""Write the pages to a scratch folder, run Sphinx on them, check the result, and publish it."""

import io
import re
import tempfile
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from hodl.errors import HodlError
from tools.site import api, folder, home, lessons
from tools.site.check import faults
from tools.site.draft import Draft
from tools.site.settings import SETTINGS


def build(root: Path, destination: Path) -> None:
    """Build the site of the course at `root`. If that fails, `destination` is left as it was."""
    folder.made_by_us(destination)  # Refuses someone else's folder before the work, not after.
    with tempfile.TemporaryDirectory(prefix="hodl-site-") as scratch:
        draft = Draft(root.resolve(), Path(scratch))
        _write_sources(draft)
        if problems := _run_sphinx(draft) or faults(draft.html):
            raise HodlError("\n".join(["The site was not built.", *problems]))
        folder.publish(draft.html, destination)


def _write_sources(draft: Draft) -> None:
    root = draft.root
    solved = sorted(root.glob("notebooks/solutions/[0-9][0-9]_*.ipynb"))
    course = [lessons.add(draft, path) for path in solved]
    readme = (root / "README.md").read_text(encoding="utf-8")
    # In the order of the README's last mention, which is its table of docs. Others follow.
    docs = sorted(root.glob("docs/*.md"))
    docs.sort(key=lambda path: readme.rfind(f"(docs/{path.name}") % (len(readme) + 1))
    references = [*sorted(root.glob("notebooks/*.md")), *root.glob("data/README.md")]
    contents = {
        "Lessons": [lesson.page for lesson in course],
        "Guides": [
            f"About the course <{draft.copy_page(root / 'README.md', 'about')}>",
            *map(draft.copy_page, docs),
        ],
        "Reference": [*map(draft.copy_page, references), api.add(draft)],
    }
    home.add(draft, readme, course, contents)


def _run_sphinx(draft: Draft) -> list[str]:
    warnings = io.StringIO()
    with patch_docutils(), docutils_namespace():
        app = Sphinx(
            draft.sources,
            None,
            draft.html,
            draft.scratch / "doctrees",
            "html",
            SETTINGS | {"html_extra_path": [str(draft.files)]},
            status=None,
            warning=warnings,
        )
        # Before Sphinx's own listener, which collects the pictures.
        app.connect("doctree-read", lambda app, tree: draft.relink(app.env.docname, tree), 100)
        app.build()
    plain = re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).replace(str(draft.sources), "")
    return draft.broken + [line.lstrip("/\\") for line in plain.splitlines() if line.strip()]
