"""Check the built pages: every link and anchor leads somewhere, and no other host is asked."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

_STYLE_ADDRESS = re.compile(r"""(?:url\(|@import\s+(?=["']))\s*["']?([^"')]+)""")


class _Page(HTMLParser):
    """A page's anchors, the links that a reader may follow, and what the browser loads unasked."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.anchors, self.links, self.loads = {""}, set[str](), set[str]()
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value is None:
                continue
            if name == "id" or (tag, name) == ("a", "name"):
                self.anchors.add(value)
            elif (tag, name) == ("a", "href"):
                self.links.add(value)
            elif name in ("href", "src", "poster", "xlink:href"):
                self.loads.add(value)
            elif name == "style":
                self.loads.update(_STYLE_ADDRESS.findall(value))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.loads.update(_STYLE_ADDRESS.findall(data))


def faults(site: Path) -> list[str]:
    """Return a line for each fault in the site in the folder `site`."""
    site = site.resolve()
    pages = {
        path: _Page(path.read_text(encoding="utf-8"))
        for path in sorted(site.rglob("*.html"))
        if not path.is_relative_to(site / "_static")  # The theme leaves a template there.
    }
    found = []
    for path, page in pages.items():
        name = path.relative_to(site).as_posix()
        for address in sorted(page.links | page.loads):
            parts = urlsplit(address)
            if parts.netloc and address in page.loads:
                found.append(f"{name}: loads {address} from another host")
            if parts.scheme or parts.netloc:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            if not (target.is_file() and target.is_relative_to(site)):
                found.append(f"{name}: broken link to {address}")
            elif target in pages and unquote(parts.fragment) not in pages[target].anchors:
                found.append(f"{name}: broken link to {address}, which has no such anchor")
    return found
