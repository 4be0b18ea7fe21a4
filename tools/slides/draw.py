"""Add a slide to a deck, as placeholders, text boxes, tables and pictures that can be edited."""

import copy
import io
import re
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR as Colour
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from pygments.lexers.python import PythonLexer
from pygments.token import Token

from tools.slides.inline import Run, runs
from tools.slides.layout import CELL_PADDING, PADDING, Placed, cell_runs, item, spacing
from tools.slides.lettering import PITCH, Lettering
from tools.slides.measure import SCRIPT_SIZE
from tools.slides.model import Code, Picture, Slide, Table, Text
from tools.slides.theme import BODY_SIZE, CODE_FONT, INDENT

_SINGLE = 1.15  # Arial's own line spacing.
_SYNTAX = {
    Token.Comment: Colour.TEXT_2,
    Token.String: Colour.TEXT_2,
    Token.Keyword: Colour.ACCENT_1,
}


def add_slide(deck: Any, slide: Slide, placed: list[Placed]) -> None:
    """Append one slide, with its notes and its number."""
    texts = sum(isinstance(each.block, Text) for each in placed)
    name = slide.activity or ["Title Only", "Title and Content", "Two Content"][min(texts, 2)]
    layout = deck.slide_layouts.get_by_name(name)
    page = deck.slides.add_slide(layout)
    _write(page.shapes.title.text_frame.paragraphs[0], runs(slide.headline))
    free = [shape for shape in page.placeholders if shape.placeholder_format.idx]
    for each in placed:
        box = [Pt(length) for length in each.box]
        if isinstance(each.block, Text):
            shape = free.pop(0) if free else _text_box(page, box, 0)
            shape.left, shape.top, shape.width, shape.height = box
            page.shapes.element.append(shape.element)  # Screen readers follow this order.
            _text(shape, each.block, each.size)
        elif isinstance(each.block, Code):
            _code(_text_box(page, box, PADDING), each.block, each.size)
        elif isinstance(each.block, Table):
            shape = page.shapes.add_table(len(each.heights), len(each.widths), *box)
            _table(shape.table, each.block, each)
        elif isinstance(each.block, Picture):
            shape = page.shapes.add_picture(io.BytesIO(each.block.data), *box)
            shape.element.nvPicPr.cNvPr.set("descr", each.block.alt)
            if each.labels:  # In a group, a figure moves as one.
                labels = [_label(page, label) for label in each.labels]
                page.shapes.add_group_shape([shape, *labels]).name = "Figure"
    for shape in free:
        page.shapes.element.remove(shape.element)
    for shape in layout.placeholders:
        if shape.name in ("Footer", "Number"):  # python-pptx does not copy these to a slide.
            element = copy.deepcopy(shape.element)
            element.nvSpPr.cNvPr.id = 1 + max(other.shape_id for other in page.shapes)
            element.spPr.clear()
            element.txBody[1].clear()
            page.shapes.element.append(element)
    page.notes_slide.notes_text_frame.text = "\n\n".join(slide.notes)


def _text_box(page: Any, box: list[Pt], padding: float) -> Any:
    shape = page.shapes.add_textbox(*box)
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(padding)
    return shape


def _label(page: Any, lettering: Lettering) -> Any:
    label, is_upright = lettering.label, lettering.label.angle == 90
    box = lettering.outline().get_extents().bounds if is_upright else lettering.box
    shape = _text_box(page, [Pt(side) for side in box], 0)
    shape.name, frame = "Label", shape.text_frame
    if is_upright:  # The box of a turned axis title would reach past the slide's edge.
        shape.element.txBody.bodyPr.set("vert", "vert270")
    else:
        shape.rotation = -label.angle
    frame.word_wrap, frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
    for index, line in enumerate(lettering.lines):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.alignment = getattr(PP_ALIGN, label.align.upper())
        if len(lettering.lines) > 1:
            paragraph.line_spacing = PITCH / _SINGLE
        _write(paragraph, line, lettering.size)
        for run in paragraph.runs:
            run.font.color.rgb = RGBColor.from_string(label.colour[1:])
    return shape


def _write(paragraph: Any, pieces: list[Run], size: float = 0, colour: Any = None) -> None:
    """Add runs. With no size, they take the layout's."""
    for piece in pieces:
        run = paragraph.add_run()
        run.text, font = piece.text, run.font
        font.bold, font.italic = piece.bold or None, piece.italic or None
        properties = font._element
        properties.set("lang", "zh-CN" if re.search("[\u3400-\u9fff]", piece.text) else "en-GB")
        if colour:
            font.color.theme_color = colour
        if piece.code:
            font.name = CODE_FONT
        if piece.shift:
            properties.set("baseline", "30000" if piece.shift > 0 else "-25000")
            font.size = Pt(max(size, SCRIPT_SIZE))
        elif size:
            font.size = Pt(size)
    if size and not any(piece.text for piece in pieces):
        paragraph._element.get_or_add_endParaRPr().set("sz", str(int(size * 100)))


def _text(shape: Any, text: Text, size: float) -> None:
    frame, cover = shape.text_frame, shape.name.startswith("Subtitle")
    start, last = 1, 0
    for index, (marker, words) in enumerate(map(item, text.paragraphs)):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.space_before = Pt(spacing(size) if index else 0)
        properties = paragraph._element.get_or_add_pPr()
        properties.set("marL", str(Pt(INDENT if marker else 0)))
        properties.set("indent", str(-Pt(INDENT if marker else 0)))
        bullet = 'buChar char="•"' if marker else "buNone"
        if marker.isdecimal():
            start = start if last and int(marker) == last + 1 else int(marker)
            bullet = f'buAutoNum type="arabicPeriod" startAt="{start}"'
        last = int(marker) if marker.isdecimal() else 0
        if marker.isdecimal():  # Otherwise a number takes the look of its item's first word.
            colour = f'<a:buClr {nsdecls("a")}><a:schemeClr val="accent1"/></a:buClr>'
            properties.append(parse_xml(colour))
            properties.append(parse_xml(f'<a:buFont {nsdecls("a")} typeface="+mn-lt"/>'))
        properties.append(parse_xml(f"<a:{bullet} {nsdecls('a')}/>"))
        for run in runs(words):
            own = 0 if shape.is_placeholder and size == BODY_SIZE else size
            _write(paragraph, [run], own, Colour.ACCENT_1 if run.bold and not cover else None)


def _code(shape: Any, code: Code, size: float) -> None:
    shape.name = "Code" if code.python else "Output"
    if code.python:
        shape.fill.solid()
        shape.fill.fore_color.theme_color = Colour.BACKGROUND_2
    else:
        shape.line.color.theme_color, shape.line.color.brightness = Colour.BACKGROUND_2, -0.25
    frame, text = shape.text_frame, "\n".join(code.lines)
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    tokens = PythonLexer(ensurenl=False).get_tokens(text) if code.python else [(Token.Text, text)]
    paragraph = frame.paragraphs[0]
    for kind, value in tokens:
        colour = next((colour for family, colour in _SYNTAX.items() if kind in family), None)
        for index, line in enumerate(value.split("\n")):
            paragraph = frame.add_paragraph() if index else paragraph
            _write(paragraph, [Run(line, code=True)] if line else [], size, colour)


def _table(grid: Any, table: Table, placed: Placed) -> None:
    for line, height in zip(grid.rows, placed.heights, strict=True):
        line.height = Pt(height)
    for column, width in enumerate(placed.widths):
        grid.columns[column].width = Pt(width)
        texts = [row[column].replace("**", "") for row in table.rows[1:]]
        numbers = all(re.fullmatch(r"[-−+±.,% ]*\d[-−+±\d.,% ]*|", text) for text in texts)
        for row in range(len(table.rows)):
            cell = grid.cell(row, column)
            cell.margin_left = cell.margin_right = Pt(PADDING)
            cell.margin_top = cell.margin_bottom = Pt(CELL_PADDING)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            stripe = Colour.BACKGROUND_1 if row % 2 else Colour.BACKGROUND_2
            cell.fill.fore_color.theme_color = stripe if row else Colour.ACCENT_1
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if numbers else PP_ALIGN.LEFT
            ink = Colour.TEXT_1 if row else Colour.BACKGROUND_1
            _write(paragraph, cell_runs(table, row, column), placed.size, ink)
