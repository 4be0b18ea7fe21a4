"""Turn a line of Markdown, with its `code`, emphasis and $formulas$, into runs of text."""

import html
import re
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt

from tools.slides.model import SlideError

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_CODE_OR_MATH = re.compile(r"(`+).+?\1|(?<!\\)\$(?P<math>[^$\s](?:[^$]*[^$\s])?)\$")
_HOLE = "\ue000"  # Stands for a formula while Markdown is read.
_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304"}


@dataclass(frozen=True)
class Run:
    """Text in one style. `shift` is 1 for a superscript, and -1 for a subscript."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    shift: int = 0


def runs(markdown: str) -> list[Run]:
    """Return the runs of one paragraph. A link keeps only its words."""
    formulas = iter([match["math"] for match in _CODE_OR_MATH.finditer(markdown) if match["math"]])
    holed = _CODE_OR_MATH.sub(lambda match: _HOLE if match["math"] else match[0], markdown)
    found, style = [], Run("")
    for token in _MARKDOWN.parseInline(" ".join(holed.split("\n")))[0].children or []:
        if token.tag == "strong":
            style = replace(style, bold=token.nesting > 0)
        elif token.tag == "em":
            style = replace(style, italic=token.nesting > 0)
        elif token.type == "code_inline":
            found.append(replace(style, text=token.content, code=True))
        else:
            for piece in re.split(f"({_HOLE})", token.content):
                if piece == _HOLE:
                    found += _formula(mathml(next(formulas)), replace(style, italic=False))
                elif piece:
                    found.append(replace(style, text=piece))
    return found


def plain(markdown: str) -> str:
    """Return a paragraph with no styles, for notes and alternative text."""
    marks = {1: "^", -1: "_", 0: ""}
    text, shift = "", 0
    for run in runs(markdown):
        text += marks[run.shift] * (run.shift != shift) + run.text
        shift = run.shift
    return text


def mathml(latex: str) -> Element:
    """Return a formula's tree, or raise a SlideError."""
    try:
        tree = convert_to_element(latex)
    except Exception as error:  # Its errors share no base class.
        raise SlideError(f"Cannot read the formula {latex} ({type(error).__name__}).") from error
    for element in tree.iter():
        if re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
            raise SlideError(f"{element.text} is not known, in the formula {latex}")
    return tree


def _formula(element: Element, style: Run) -> list[Run]:
    def side(index: int, shift: int) -> list[Run]:
        return _formula(element[index], replace(style, shift=style.shift or shift))

    def whole(children: list[Element]) -> list[Run]:
        inner = [run for child in children for run in _formula(child, style)]
        if any(re.search(r"[-+−×·/ \xa0]", run.text) for run in inner):
            return [replace(style, text="("), *inner, replace(style, text=")")]
        return inner

    match element.tag:
        case "msub" | "munder":
            return side(0, style.shift) + side(1, -1)
        case "msup":
            return side(0, style.shift) + side(1, 1)
        case "msubsup" | "munderover":
            return side(0, style.shift) + side(1, -1) + side(2, 1)
        case "mover":
            *start, last = side(0, style.shift)
            accent = _ACCENTS.get(html.unescape(element[1].text or ""), "")
            return [*start, replace(last, text=last.text + accent)]
        case "mfrac":
            return [*whole([element[0]]), replace(style, text="/"), *whole([element[1]])]
        case "msqrt":
            return [replace(style, text="√"), *whole(list(element))]
        case "mspace":
            return [] if "negative" in element.get("width", "") else [replace(style, text=" ")]
    if len(element):
        return [run for child in element for run in _formula(child, style)]
    text = re.sub(r"\\([_%&#$])", r"\1", html.unescape(element.text or "")).replace("⊤", "T")
    italic = element.tag == "mi" and len(text) == 1 and text.isalpha() and not element.attrib
    if not style.shift and text in set("=+−×·≤≥<>≈←→∈∣"):
        text = f"\xa0{text}\xa0"
    elif text == ",":
        text = ",\xa0"
    return [replace(style, text=text, italic=italic)] if text else []
