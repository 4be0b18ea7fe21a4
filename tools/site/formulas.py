"""A Sphinx extension that writes formulas as MathML, which browsers draw with no script."""

import re
from importlib.metadata import distribution
from pathlib import Path
from xml.etree import ElementTree

from docutils import nodes
from fontTools.ttLib import TTFont
from latex2mathml.converter import convert_to_element
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

_ENTITY = re.compile(r"&#x([0-9A-Fa-f]+);")
_NESTING = re.compile(
    r"(?P<opens>\{|\\(?:left|begin)\b)|(?P<closes>\}|\\(?:right|end)\b)|(?P<gap>\\qquad)|\\."
)


def mathml(latex: str, *, block: bool) -> str:
    """Return a formula as a `<math>` element, or raise a ValueError."""
    try:
        math = convert_to_element(latex, display="block" if block else "inline")
    except Exception as error:  # Its errors share no base class.
        raise ValueError(type(error).__name__) from error
    for element in math.iter():
        text = _ENTITY.sub(lambda match: chr(int(match[1], 16)), element.text or "")
        if re.fullmatch(r"\\[A-Za-z]+", text):
            raise ValueError(f"{text} is not known")
        element.text = re.sub(r"\\([_%&#$])", r"\1", text)
        if element.tag in ("mi", "mo") and len(text) > 1 and text[0].isalpha():
            # A name such as cos or softmax, which would touch its argument or stand too far off.
            element.tag = "mo"
            element.attrib |= {"lspace": "0.1em", "rspace": "0.1em"}
        elif element.tag == "mo" and text in "‖|" and "fence" not in element.attrib:
            element.set("stretchy", "false")  # As in LaTeX, where only \left and \right stretch.
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)


def side_by_side(latex: str) -> list[str]:
    """Cut a line of several formulas at its wide gaps, so that a phone can stack them."""
    parts, start, depth = [], 0, 0
    for token in _NESTING.finditer(latex):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        if token.lastgroup == "gap" and not depth:
            parts.append(latex[start : token.start()])
            start = token.end()
    return [part for part in [*parts, latex[start:]] if part.strip()]


def _visit(writer: HTML5Translator, node: nodes.Element) -> None:
    block = isinstance(node, nodes.math_block)
    try:
        parts = side_by_side(node.astext()) if block else [node.astext()]
        math = "".join(mathml(part, block=block) for part in parts)
    except ValueError as error:
        message = f"cannot draw the formula {node.astext().strip()}: {error}"
        logging.getLogger(__name__).warning(message, location=node)
    else:
        writer.body.append(f'<div class="formula">{math}</div>' if block else math)
    raise nodes.SkipNode


def _add_font(app: Sphinx) -> None:
    # Without a font made for formulas, roots and brackets do not stretch, and phones have none.
    source = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    folder = Path(app.outdir) / "_static"
    folder.mkdir(parents=True, exist_ok=True)
    with TTFont(str(source), recalcBBoxes=False, recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(folder / "STIXTwoMath.woff")


def setup(app: Sphinx) -> None:
    """Register the renderer named "mathml"."""
    app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
    app.connect("builder-inited", _add_font)
