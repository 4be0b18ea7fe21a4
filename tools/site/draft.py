"""The site while it is being made: its pages' sources, and where each file of the course went."""

import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from docutils import nodes
from markdown_it import MarkdownIt

# For docstrings and hints, in which a token such as <unk> is text and not a tag.
plain_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


def fenced(language: str, text: str) -> str:
    """Return a Markdown code block, or a MyST directive, which no fence inside `text` can end."""
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text}\n{fence}\n"


def raw(html: str) -> str:
    """Return MyST that passes `html` on untouched."""
    return fenced("{raw} html", f"\n{html}")


def folded(summary: str, markdown: str, kind: str) -> str:
    """Return Markdown that is hidden until its summary is clicked."""
    return (
        f'<details class="fold {kind}"><summary>{summary}</summary>\n\n{markdown}\n\n</details>\n'
    )


class Draft:
    """The site of the course at `root`. A page's name is its address without `.html`."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self.sources, self.files, self.html = (scratch / n for n in ("sources", "files", "html"))
        self.files.mkdir()
        self.addresses: dict[Path, str] = {}  # Where a link to a file of the course should lead.
        self.origins: dict[str, Path] = {}  # The file that a page's links were written for.
        self.broken: list[str] = []

    def add_page(self, page: str, text: str, origin: Path | None = None, kind: str = "md") -> str:
        """Write a page's source, and return its name."""
        _write(self.sources / f"{page}.{kind}", text.encode())
        if origin:
            self.origins[page], self.addresses[origin] = origin, f"{page}.html"
        return page

    def copy_page(self, path: Path, page: str = "") -> str:
        """Make a page of one of the course's Markdown files, and return its name."""
        page = page or path.relative_to(self.root).with_suffix("").as_posix()
        return self.add_page(page, path.read_text(encoding="utf-8"), path)

    def add_file(self, address: str, content: bytes) -> str:
        """Put a file on the site as it is, and return its address."""
        _write(self.files / address, content)
        return address

    def relink(self, page: str, tree: nodes.document) -> None:
        """Turn a page's links between files into links between pages. Note those that fail."""
        if page not in self.origins:
            return
        for image in list(tree.findall(nodes.image)):
            if urlsplit(image["uri"]).netloc:  # A badge, say. The site asks no other host.
                image.replace_self(nodes.Text(image.get("alt", "")))
            elif not isinstance(image.parent, nodes.TextElement):
                continue  # A cell's figure, which myst-nb has saved.
            elif target := self._find(page, image["uri"]):
                name = target.relative_to(self.root).as_posix()
                _write(self.sources / name, target.read_bytes())
                image["uri"] = f"/{name}"
        for link in list(tree.findall(nodes.reference)):
            parts = urlsplit(link.get("refuri", ""))
            if parts.scheme or parts.netloc or "refuri" not in link:
                continue
            link["internal"] = True
            if not (target := self._find(page, link["refuri"])):
                continue
            if target not in self.addresses and target.is_dir():  # A folder has no page.
                link.replace_self(link.children)
                continue
            name = target.relative_to(self.root).as_posix()
            address = self.addresses.get(target) or self.add_file(name, target.read_bytes())
            address, _, anchor = address.partition("#")
            # Jupyter keeps a heading's capitals and punctuation in its anchor; GitHub does not.
            anchor = anchor or re.sub(r"[^\w-]", "", unquote(parts.fragment).lower())
            relative = posixpath.relpath(f"/{address}", posixpath.dirname(f"/{page}"))
            link["refuri"] = quote(relative) + (f"#{anchor}" if anchor else "")

    def _find(self, page: str, link: str) -> Path | None:
        origin, path = self.origins[page], unquote(urlsplit(link).path)
        target = (origin.parent / path).resolve() if path else origin
        if target.exists() and target.is_relative_to(self.root):
            return target
        self.broken.append(f"{origin.relative_to(self.root).as_posix()}: broken link to {link}")
        return None


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
