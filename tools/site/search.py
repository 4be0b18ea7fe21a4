"""The search index: each passage that a page shows unasked, with an anchor of its own."""

import json
from collections.abc import Sequence
from pathlib import Path

from bs4 import Tag

from tools.site.glossary import Term

# Whatever is folded away may be an answer, and so may a cell's output, after a prediction.
_LEFT_OUT = "details, .cell_output, .no-search, .buttons, .headerlink, thead, script, style"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt"}
_PASSAGES = _HEADINGS | {"p", "tr", "pre"}


class Index:
    """Collects the pages' passages for static/search.js."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.pages: dict[str, list[tuple[str, str, str, int]]] = {}

    def add(self, page: str, body: Tag) -> None:
        """Note each passage's tag, anchor, text and heading's place. Add the missing anchors."""
        left_out = set(map(id, body.select(_LEFT_OUT)))
        passages = self.pages.setdefault(page, [])

        def text_of(node: Tag) -> str:
            return "".join(
                text_of(child) if isinstance(child, Tag) else child.get_text()
                for child in node.children
                if id(child) not in left_out
            )

        def visit(node: Tag, heading: int) -> None:
            for child in node.children:
                if not isinstance(child, Tag) or id(child) in left_out:
                    continue
                if child.name not in _PASSAGES:
                    visit(child, heading)
                elif text := " ".join(text_of(child).split()):
                    if child.name in _HEADINGS or "rubric" in child.get_attribute_list("class"):
                        heading = len(passages)
                    anchor = child.attrs.setdefault("id", f"p{len(passages)}")
                    passages.append((child.name, str(anchor), text, heading))

        visit(body, 0)

    def write(self, path: Path) -> None:
        """Write the index as a script, which a page that is opened from disk can load too."""
        terms = [vars(term) | {"anchor": term.anchor} for term in self.terms]
        index = json.dumps({"pages": self.pages, "terms": terms}, separators=(",", ":"))
        path.write_text(f"const INDEX = {index};\n", encoding="utf-8")
