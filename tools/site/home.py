"""The home page: the README's opening, a card for each lesson, and the site's navigation."""

import re
from html import escape
from itertools import groupby

from tools.site.draft import Draft, fenced, plain_markdown, raw
from tools.site.lessons import Lesson
from tools.site.navigation import part_of

HEADLINE = "Build the Transformer by hand"


def add(draft: Draft, readme: str, course: list[Lesson], contents: dict[str, list[str]]) -> None:
    """Add the page `index`. `contents` gives the pages under each heading of the navigation."""
    opening = re.search(r"^\w.*?(?=\n\n|\Z)", readme, re.M | re.S)
    start = "".join(
        f'<a class="button main" href="{lesson.page}.html">Start with lesson {lesson.number}</a> '
        for lesson in course[:1]
    )
    exercises = sum(lesson.exercises for lesson in course)
    parts = [
        f"---\nhtml_theme.sidebar_secondary.remove: true\n---\n# {HEADLINE}\n",
        f'<div class="lead-in">\n\n{opening[0] if opening else ""}\n\n</div>\n',
        raw(
            f'<p class="buttons">{start}'
            '<a class="button" href="downloads.html">Run it on your computer or in Colab</a> '
            '<a class="button" href="downloads.html#notebooks-and-slides">Lecture slides</a></p>'
        ),
        # Not lesson 00's, whose block is untrained.
        *[_taste(lesson) for lesson in course[1:] if lesson.explorer][:1],
        f"## {len(course)} lessons, {exercises} checked exercises\n",
        *(
            raw(f'<div class="lessons no-search"><h3>{part}</h3>{"".join(map(_card, each))}</div>')
            for part, each in groupby(course, lambda lesson: part_of(lesson.number))
        ),
        *(
            fenced("{toctree}", "\n".join([":hidden:", f":caption: {caption}", "", *pages]))
            for caption, pages in contents.items()
        ),
    ]
    draft.add_page("index", "\n".join(parts))
    draft.origins["index"] = draft.root / "README.md"


def _taste(lesson: Lesson) -> str:
    source = f'<a href="{lesson.page}.html">lesson {lesson.number}</a>'
    return raw(
        f'<div class="taste no-search">{lesson.explorer}'
        f"<p>Try it: this figure, from {source}, is interactive.</p></div>"
    )


def _card(lesson: Lesson) -> str:
    picture = f'<img src="{lesson.picture}" alt="" class="dark-light">' if lesson.picture else ""
    exercises = f"{lesson.exercises} exercise{'' if lesson.exercises == 1 else 's'}"
    return (
        f'<a class="lesson" href="{lesson.page}.html">{picture}'
        f"<strong><span>{lesson.number}</span> {escape(lesson.title)}</strong> "
        f"<span>{plain_markdown.renderInline(lesson.question)}</span> "
        f"<small>{' · '.join(filter(None, [lesson.duration, exercises]))}</small></a>"
    )
