"""The `hodl` command. Commands import what they need as they run, so `--help` is quick."""

import sys

import typer

from hodl._io.backend import skip_extras
from hodl.cli import assign, chat, course, flights, grade, robot, slots
from hodl.cli.render import notify
from hodl.errors import HodlError

app = typer.Typer(
    help="A Keras notebook course on the Transformer.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(course.lab)
app.command()(course.data)
app.command()(slots.train)
app.command()(slots.tag)
app.command()(flights.ask)
app.command()(robot.robot)
app.command()(chat.chat)
app.command()(assign.assign)
app.command()(grade.grade)


def main() -> None:
    """Run the command. A user's mistake gets one plain message, and exit status 2."""
    skip_extras()
    try:
        app(prog_name="hodl")
    except HodlError as error:
        notify(f"hodl: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        notify(f"hodl: {place}{error.strerror or error}")
        sys.exit(2)
