"""Lead each link of the glossary to the paragraph that explains its term.

In glossary.md a link names a heading, which is as near as Jupyter can go.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from bs4 import Tag
from docutils.nodes import make_id

PAGE = "notebooks/glossary"
_ROW = re.compile(r"^\| (.+?) \| (.+?) \| (.+?) \| \[\w+\]\((\w+)\.ipynb(?:#(\S+))?\) \|$", re.M)


@dataclass(frozen=True)
class Term:
    """A row of the glossary. `heading` is the anchor in its link, as Jupyter spells it."""

    english: str
    chinese: str
    meaning: str
    lesson: str
    heading: str

    @property
    def anchor(self) -> str:
        """The id of its row in the glossary, and of its paragraph in the lesson."""
        return "term-" + re.sub(r"[^\w\[]+", "-", self.english).replace("[", "_").strip("-")


def read(path: Path) -> list[Term]:
    """Return the glossary's terms, in order."""
    rows = _ROW.findall(path.read_text(encoding="utf-8")) if path.exists() else []
    return [Term(*(unquote(cell).replace("`", "") for cell in row)) for row in rows]


def link_rows(body: Tag, terms: Sequence[Term]) -> None:
    """Give each row of the glossary's page an anchor, and point its link at the passage."""
    by_name = {term.english: term for term in terms}
    for row in body.select("tbody tr"):
        if term := by_name.get(row.select("td")[0].get_text()):
            row["id"] = term.anchor
            row.select("a")[-1]["href"] = f"{term.lesson}.html#{term.anchor}"


def mark_passage(body: Tag, term: Term) -> bool:
    """Put the term's anchor in its lesson's page. Say whether the page has its heading."""
    section = body.find("section", id=make_id(term.heading))
    if section is None:
        return False
    blocks = [
        block
        for block in section.select("p, h1, h2, h3")
        if block.find_parent("section") is section and not block.find_parent("details")
    ]
    name = re.sub(r" \(.*", "", term.english)
    # "bigram model" may be explained as "a **bigram** model", and "packing" as "we **pack**".
    stems = [word[:4] for word in re.findall(r"\w{3,}", name.lower()) if word != "and"]

    def fit(block: Tag) -> tuple[bool, ...]:
        bold = [_plain(strong.get_text()) for strong in block.select("strong")]
        whole, text = _plain(name), _plain(block.get_text())
        return (
            any(whole in (one, one.removesuffix("s")) for one in bold),
            any(whole in one for one in bold),
            any(stem in one for stem in stems[:1] for one in bold),
            whole in text,
            any(stem in text for stem in stems[:1]),
        )

    max(blocks, key=fit).insert(0, Tag(name="span", attrs={"id": term.anchor}))
    return True


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
