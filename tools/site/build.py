"""Write the pages to a scratch folder, run Sphinx on them, check the result, and publish it."""

import io
import re
import tempfile
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from hodl.errors import HodlError
from tools.site import api, folder, glossary, home, lessons, navigation
from tools.site.check import faults
from tools.site.downloads import DeckMaker, Downloads
from tools.site.draft import Draft
from tools.site.finish import finish
from tools.site.search import Index
from tools.site.settings import SETTINGS
from tools.slides.build import build_all


def build(root: Path, destination: Path, make_decks: DeckMaker = build_all) -> None:
    """Build the site of the course at `root`. If that fails, `destination` is left as it was."""
    folder.made_by_us(destination)  # Refuses someone else's folder before the work, not after.
    with tempfile.TemporaryDirectory(prefix="hodl-site-") as scratch:
        draft = Draft(root.resolve(), Path(scratch))
        _write_sources(draft, Downloads(draft, make_decks))
        if problems := _run_sphinx(draft) or faults(draft.html):
            raise HodlError("\n".join(["The site was not built.", *problems]))
        folder.publish(draft.html, destination)


def _write_sources(draft: Draft, downloads: Downloads) -> None:
    root = draft.root
    solved = sorted(root.glob("notebooks/solutions/[0-9][0-9]_*.ipynb"))
    course = [lessons.add(draft, path, downloads) for path in solved]
    readme = (root / "README.md").read_text(encoding="utf-8")
    # In the order of the README's last mention, which is its table of docs. Others follow.
    docs = sorted(root.glob("docs/*.md"))
    docs.sort(key=lambda path: readme.rfind(f"(docs/{path.name}") % (len(readme) + 1))
    references = [*sorted(root.glob("notebooks/*.md")), *root.glob("data/README.md")]
    titles = {lesson.page: f"{lesson.number} · {lesson.title}" for lesson in course}
    guides = {
        downloads.add_page({Path(page).name: title for page, title in titles.items()}): "Downloads",
        draft.copy_page(root / "README.md", "about"): "About the course",
        **{draft.copy_page(path): _title(path) for path in [*docs, *references]},
        api.add(draft): "API reference",
    }
    home.add(draft, readme, course, navigation.contents(titles, guides))


def _title(path: Path) -> str:
    heading = re.search(r"^# (.+)", path.read_text(encoding="utf-8"), re.M)
    return heading[1].replace("`", "") if heading else path.stem


def _run_sphinx(draft: Draft) -> list[str]:
    warnings = io.StringIO()
    index = Index(glossary.read(draft.root / f"{glossary.PAGE}.md"))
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
        app.connect(
            "html-page-context",
            lambda _, page, __, context, ___: finish(draft, index, page, context),
        )
        app.build()
    index.write(draft.html / "searchindex.js")  # In place of Sphinx's.
    plain = re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).replace(str(draft.sources), "")
    return draft.broken + [line.lstrip("/\\") for line in plain.splitlines() if line.strip()]
