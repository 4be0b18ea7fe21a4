"""What the robot can be asked, and the ways of saying it in English and in Chinese."""

import unicodedata
from functools import cache
from itertools import product
from typing import NamedTuple

import regex

from hodl.errors import HodlError

COLOURS = {"red": "红色", "green": "绿色", "blue": "蓝色", "yellow": "黄色"}
SHAPES = {"block": "方块", "ring": "圆环", "cross": "十字"}
# These objects lie on the table in training like any other, but are never asked for.
HELD_OUT = (("yellow", "block"), ("green", "ring"), ("blue", "cross"))
SPLITS = ("seen", "unseen")

# A space in a Chinese phrasing only marks where a word ends. It is not said.
PICK_UP = (
    "pick up the {colour} {shape}",
    "pick the {colour} {shape} up",
    "grab the {colour} {shape}",
    "lift the {colour} {shape}",
    "机器人 拿起 {colour} {shape}",
    "拿起 {colour} {shape}",
    "抓起 {colour} {shape}",
    "把 {colour} {shape} 拿起 来",
)
PUT_ON = (
    "put the {colour} {shape} on the {plate} plate",
    "place the {colour} {shape} on the {plate} plate",
    "move the {colour} {shape} to the {plate} plate",
    "set the {colour} {shape} on the {plate} plate",
    "机器人 把 {colour} {shape} 放到 {plate} 盘子 上",
    "把 {colour} {shape} 放到 {plate} 盘子 上",
    "把 {colour} {shape} 放在 {plate} 盘子 上",
    "将 {colour} {shape} 移到 {plate} 盘子 里",
)


class Task(NamedTuple):
    """Pick up the object of this colour and shape. If `plate` is a colour, put it on that plate."""

    colour: str
    shape: str
    plate: str | None = None

    @property
    def split(self) -> str:
        """Return "unseen" if training never names this colour and shape together, else "seen"."""
        return "unseen" if (self.colour, self.shape) in HELD_OUT else "seen"

    def instructions(self) -> list[str]:
        """Return every way of asking for this task. The first is the plainest English."""
        return [self._say(phrasing) for phrasing in (PUT_ON if self.plate else PICK_UP)]

    def _say(self, phrasing: str) -> str:
        if phrasing.isascii():
            return phrasing.format(**self._asdict())
        colour, plate = COLOURS[self.colour], COLOURS.get(self.plate or "")
        return phrasing.replace(" ", "").format(
            colour=colour, shape=SHAPES[self.shape], plate=plate
        )


def all_tasks(split: str) -> list[Task]:
    """Return the tasks of a split. Each pick-up is repeated, so that half the list is pick-ups."""
    if split not in SPLITS:
        raise HodlError(f'split must be "seen" or "unseen", not {split!r}.')
    plates = [*COLOURS, *[None] * len(COLOURS)]
    tasks = [Task(*names) for names in product(COLOURS, SHAPES, plates)]
    return [task for task in tasks if task.split == split]


def words() -> list[str]:
    """Return each word as it stands in an instruction: in English, with the space before it."""
    found = [*(f" {name}" for name in (*COLOURS, *SHAPES)), *COLOURS.values(), *SHAPES.values()]
    for phrasing in PICK_UP + PUT_ON:
        found += regex.findall(r" ?\S+" if phrasing.isascii() else r"\S+", phrasing)
    return [word for word in dict.fromkeys(found) if "{" not in word]


def understand(text: str) -> tuple[str, Task]:
    """Return the known instruction that a person's `text` amounts to, and its task.

    Capitals, punctuation, spacing and courtesies make no difference. Anything else that is not
    known raises a HodlError, which lists what is.
    """
    known = known_instructions()
    if isinstance(text, str) and (found := text if text in known else _gists().get(_gist(text))):
        return found, known[found]
    raise HodlError(f"The robot does not know the instruction {text!r:.200}.\n{what_it_knows()}")


def what_it_knows() -> str:
    """List the colours, the shapes and the phrasings, for a person."""
    lines = [
        f"{title}: " + ", ".join(f"{english} ({chinese})" for english, chinese in names.items())
        for title, names in [("Colours", COLOURS), ("Shapes", SHAPES)]
    ]
    examples = Task("red", "block").instructions() + Task("red", "block", "blue").instructions()
    return "\n  ".join(["\n".join([*lines, "Phrasings, for any colour and shape:"]), *examples])


@cache
def known_instructions() -> dict[str, Task]:
    """Return every instruction of both splits, with its task."""
    tasks = all_tasks("seen") + all_tasks("unseen")
    return {text: task for task in tasks for text in task.instructions()}


@cache
def _gists() -> dict[str, str]:
    return {_gist(text): text for text in known_instructions()}


def _gist(text: str) -> str:
    """Keep only the letters that matter."""
    text = unicodedata.normalize("NFKC", text).casefold()
    courtesies = r"\b(please|(can|could|would) you|thanks|thank you|robot|the|a)\b"
    text = regex.sub(rf"{courtesies}|机器人|请你?|帮我|谢谢|的|吧", "", text)
    text = regex.sub(r"\b(onto|into|in)\b", "on", text).replace("盘子里", "盘子上")
    return regex.sub(r"[\W_]", "", text)
