"""The empty deck: the course's colours and fonts, the master slide and its layouts."""

import re
from typing import Any, NamedTuple

import pptx
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from hodl.course.plots.style import BLUE, COLOURS, INK
from tools.slides.model import SMALLEST


class Box(NamedTuple):
    """A rectangle on a slide, in points."""

    left: float
    top: float
    width: float
    height: float


WIDTH, HEIGHT = 960, 540
HEADLINE_SIZE, BODY_SIZE, COVER_SIZE, INDENT = 28, 24, 48, 36
CODE_FONT = "Consolas"
COVER_TITLE = Box(72, 120, 816, 140)
# The layouts on which the class does the work, and the theme colour of each.
ACTIVITIES = {"Predict": "accent4", "Your turn": "accent3", "Test yourself": "accent1"}
_NAMES = nsdecls("a", "p")


def frame(activity: str) -> tuple[Box, Box]:
    """Return the boxes of a layout's headline and body."""
    if activity == "Title Slide":
        return COVER_TITLE, Box(72, 296, 816, 150)
    if activity:
        return Box(36, 46, 888, 44), Box(36, 98, 888, 404)
    return Box(36, 20, 888, 44), Box(36, 74, 888, 430)


def empty_deck(footer: str) -> Any:
    """Return a 16:9 presentation with no slides."""
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.find(qn("p:sldSz")).attrib.pop("type", None)
    package = deck.part.package
    for id, link in list(package._rels.items()):
        if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # A picture of python-pptx's own template.
            package.drop_rel(id)
    master = deck.slide_master
    _restyle(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    styles = master.element.find(qn("p:txStyles"))
    bullet = '<a:buClr><a:schemeClr val="accent1"/></a:buClr>'
    bullet += '<a:buFont typeface="Arial"/><a:buChar char="•"/>'
    levels = "".join(
        _level(BODY_SIZE, "tx1", f'marL="{Pt(INDENT * n)}" indent="{-Pt(INDENT)}"', bullet, n)
        for n in range(1, 10)
    )
    title = _level(HEADLINE_SIZE, "tx1", bold=True, font="mj")
    styles[0] = parse_xml(f"<p:titleStyle {_NAMES}>{title}</p:titleStyle>")
    styles[1] = parse_xml(f"<p:bodyStyle {_NAMES}>{levels}</p:bodyStyle>")

    heading, body = frame("")
    half = body._replace(width=(body.width - 28) / 2)
    right = half._replace(left=body.left + body.width - half.width)
    number = (
        '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>‹#›</a:t></a:fld>'
    )
    quiet, at_right = _level(SMALLEST, "tx2"), _level(SMALLEST, "tx2", 'algn="r"')
    foot = [
        _shape("Footer", Box(36, 509, 780, 24), 'type="ftr" idx="11"', _run(footer), quiet),
        _shape("Number", Box(844, 509, 80, 24), 'type="sldNum" idx="12"', number, at_right),
    ]
    headline = _shape("Title", heading, 'type="title"', _run("Headline"), anchor="ctr")
    band = _shape("Band", Box(0, 0, 12, HEIGHT), fill="accent1")
    _fill(
        master, [band, headline, _shape("Text", body, 'type="body" idx="1"', _run("Text")), *foot]
    )

    def content(box: Box, index: int = 1) -> str:
        return _shape(f"Content {index}", box, f'idx="{index}"', _run("Text"))

    cover, question = frame("Title Slide")
    white, plain = _level(COVER_SIZE, "bg1", bold=True), 'marL="0" indent="0"'
    layouts = {
        "Title Slide": [
            _shape("Ground", Box(0, 0, WIDTH, HEIGHT), fill="accent1"),
            _shape("Rule", Box(72, 274, 120, 6), fill="accent2"),
            _shape("Title", cover, 'type="ctrTitle"', _run("Title"), white, anchor="b"),
            _shape(
                "Subtitle",
                question,
                'type="subTitle" idx="1"',
                _run("Question"),
                _level(28, "bg1", plain),
            ),
            _shape(
                "Footer",
                Box(72, 470, 816, 30),
                'type="ftr" idx="11"',
                _run(footer),
                _level(20, "bg1"),
            ),
        ],
        "Title and Content": [headline, content(body), *foot],
        "Two Content": [headline, content(half), content(right, 2), *foot],
        "Title Only": [headline, *foot],
    }
    for name, colour in ACTIVITIES.items():
        heading, body = frame(name)
        label = _level(20, colour, bold=True)
        layouts[name] = [
            _shape("Band", Box(0, 0, 12, HEIGHT), fill=colour),
            _shape("Label", Box(36, 20, 888, 26), text=_run(name.upper()), style=label),
            _shape("Title", heading, 'type="title"', _run("Headline"), anchor="ctr"),
            content(body),
            *foot,
        ]
    for spare in list(deck.slide_layouts)[len(layouts) :]:
        deck.slide_layouts.remove(spare)
    kinds = {"Title Slide": "title", "Title and Content": "obj", "Two Content": "twoObj"}
    for layout, (name, shapes) in zip(deck.slide_layouts, layouts.items(), strict=True):
        layout.name = name
        layout.element.set("type", kinds.get(name, "titleOnly" if name == "Title Only" else "cust"))
        _fill(layout, shapes)
    return deck


def _restyle(theme: Any) -> None:
    """Put the course's colours and fonts into the theme, which python-pptx keeps as bytes."""
    colours = {"dk1": INK, "lt1": "#ffffff", "dk2": "#5f6672", "lt2": "#f1f4f8"}
    colours |= {f"accent{n}": colour for n, colour in enumerate(COLOURS, 1)}
    colours |= {"hlink": BLUE, "folHlink": BLUE}
    scheme = "".join(
        f'<a:{k}><a:srgbClr val="{v[1:].upper()}"/></a:{k}>' for k, v in colours.items()
    )
    faces = '<a:latin typeface="Arial"/><a:ea typeface="Microsoft YaHei"/><a:cs typeface=""/>'
    fonts = f"<a:majorFont>{faces}</a:majorFont><a:minorFont>{faces}</a:minorFont>"
    text = theme.blob.decode()
    for tag, inner in [("a:clrScheme", scheme), ("a:fontScheme", fonts)]:
        text = re.sub(f"<{tag} .*</{tag}>", f'<{tag} name="hodl">{inner}</{tag}>', text, flags=re.S)
    theme._blob = text.encode()


def _level(
    size: int,
    colour: str,
    attributes: str = 'algn="l"',
    bullet: str = "<a:buNone/>",
    level: int = 1,
    *,
    bold: bool = False,
    font: str = "mn",
) -> str:
    return (
        f'<a:lvl{level}pPr {attributes}>{bullet}<a:defRPr sz="{size * 100}" b="{int(bold)}">'
        f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill><a:latin typeface="+{font}-lt"/>'
        f'<a:ea typeface="+{font}-ea"/></a:defRPr></a:lvl{level}pPr>'
    )


def _run(text: str) -> str:
    return f"<a:r><a:t>{text.replace('&', '&amp;').replace('<', '&lt;')}</a:t></a:r>"


def _shape(
    name: str,
    box: Box,
    placeholder: str = "",
    text: str = "",
    style: str = "",
    *,
    fill: str = "",
    anchor: str = "t",
) -> str:
    left, top, width, height = map(Pt, box)
    role = f"<p:nvPr><p:ph {placeholder}/></p:nvPr>" if placeholder else '<p:nvPr userDrawn="1"/>'
    paint = f'<a:solidFill><a:schemeClr val="{fill}"/></a:solidFill>' if fill else "<a:noFill/>"
    return (
        f'<p:sp {_NAMES}><p:nvSpPr><p:cNvPr id="0" name="{name}"/><p:cNvSpPr/>{role}</p:nvSpPr>'
        f'<p:spPr><a:xfrm><a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
        f'<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>{paint}</p:spPr><p:txBody>'
        f'<a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="{anchor}">'
        f"<a:noAutofit/></a:bodyPr><a:lstStyle>{style}</a:lstStyle><a:p>{text}</a:p></p:txBody></p:sp>"
    )


def _fill(page: Any, shapes: list[str]) -> None:
    """Replace all the shapes of the master or of a layout."""
    tree = page.shapes.element
    for old in tree.findall(qn("p:sp")):
        tree.remove(old)
    for number, shape in enumerate(shapes, 2):
        tree.insert(number, parse_xml(shape.replace('id="0"', f'id="{number}"', 1)))
