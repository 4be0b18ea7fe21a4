"""The last changes to each page's HTML: anchors, alternative texts, and code that can wrap."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag

from tools.site import glossary
from tools.site.draft import Draft
from tools.site.search import Index

_PRE = re.compile(r"(<div class=\"highlight\"><pre[^>]*)>(.*?)</pre>", re.S)
_TO_THE_DECKS = (
    '<p class="buttons"><a class="button main" href="../downloads.html#notebooks-and-slides">'
    "Download the decks</a></p>"
)
_SHORT = 40  # A line of so many characters fits any screen.


def finish(draft: Draft, index: Index, page: str, context: dict[str, Any]) -> None:
    """Rewrite the body in a page's template `context`, and add the page to the `index`."""
    if "body" not in context:
        return
    html = f"<main>{context['body']}</main>"
    body = BeautifulSoup(html, "html.parser", preserve_whitespace_tags={"main"}).select("main")[0]
    _describe_figures(body)
    for term in index.terms:
        if page == f"notebooks/{term.lesson}" and not glossary.mark_passage(body, term):
            draft.broken.append(
                f"{glossary.PAGE}.md: the link of {term.english!r} must name a heading of "
                f"{term.lesson}, as in #Its-words. It has #{term.heading}"
            )
    if page == glossary.PAGE:
        glossary.link_rows(body, index.terms)
    else:
        index.add(page, body)
    if page == "docs/slides":
        body.select("h1")[0].insert_after(BeautifulSoup(_TO_THE_DECKS, "html.parser"))
    for link in body.select("a.internal:is([href$='.ipynb'], [href$='.py'])"):
        link["download"] = ""  # A browser would show it as text.
    context["body"] = _PRE.sub(_wrappable, body.decode_contents())


def _describe_figures(body: Tag) -> None:
    for caption in body.select(".cell + p:has(> strong:first-child)"):
        text, cell = " ".join(caption.get_text().split()), caption.find_previous_sibling()
        if cell and re.match(r"Figure \d", text):
            for figure in cell.select(".cell_output > img"):
                figure["alt"] = text


def _wrappable(pre: re.Match[str]) -> str:
    """Note a block's width and its long lines' indents, for site.css to fit and to wrap them."""
    lines, columns = [], _SHORT
    for line in pre[2].split("\n"):  # Pygments closes its tags at the end of each line.
        text = re.sub(r"&\w+;", "&", re.sub(r"<[^>]*>", "", line)).rstrip()
        indent, columns = min(len(text) - len(text.lstrip()), 20), max(columns, len(text))
        is_short = len(text) <= _SHORT
        lines.append(line if is_short else f'<i style="--indent:{indent + 2}ch">{line}</i>')
    return f'{pre[1]} style="--columns:{columns}">' + "\n".join(lines) + "</pre>"
