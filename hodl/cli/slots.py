"""`hodl train` and `hodl tag`. They look for mistakes first, as Keras takes seconds to start."""

import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hodl._io.backend import start_keras
from hodl._io.files import refuse_to_replace, require_writable
from hodl._io.formats import read_keras_file
from hodl.cli.render import console, notify, printable, tagged_text
from hodl.errors import HodlError, require_seed

if TYPE_CHECKING:
    import pandas as pd

    from hodl.slots import PieceTagger, SlotTagger

ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="A saved tagger, as from `hodl train --out`. Default: an ATIS tagger, trained on "
        "first use.",
    ),
]
_SCORES = {
    "f1": "Span F1",
    "precision": "Precision",
    "recall": "Recall",
    "token_accuracy": "Words with the right tag",
    "slot_accuracy": "Slot words with the right tag",
    "sentence_accuracy": "Sentences with every tag right",
    "intent_accuracy": "Sentences with the right intent",
}


def _column(what: str) -> Any:
    panel = "Columns, by heading or number from 1, where a file leaves them unclear"
    return typer.Option(metavar="COLUMN", help=what, rich_help_panel=panel)


def train(
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="DATA",
            help="A CSV, TSV or CoNLL file, or a folder with seq.in and seq.out. Default: ATIS.",
        ),
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(metavar="DATA", help="Score on this. Default: a tenth of DATA, held out."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save the tagger as this .keras file.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed gives the same tagger.")
    ] = 0,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Train three networks for longer, and average them.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing MODEL.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object.")] = False,
    word_column: Annotated[str | None, _column("The words.")] = None,
    tag_column: Annotated[str | None, _column("The tags.")] = None,
    intent_column: Annotated[str | None, _column("The intents, or `none`.")] = None,
    sentence_column: Annotated[
        str | None, _column("The sentences' ids, in a file with one word a row.")
    ] = None,
) -> None:
    """Train a tagger of slots and intents, and score it."""
    require_seed(seed, "--seed")
    if out is not None:
        out = out.expanduser()
        refuse_to_replace(out, force)
        if out.suffix != ".keras":
            example = f"{out.stem}.keras"
            raise HodlError(f"--out must name a file that ends in .keras, such as {example}.")
        require_writable(out)
    train_frame, test_frame = _load_data(
        data,
        test,
        word_column=word_column,
        tag_column=tag_column,
        intent_column=intent_column,
        sentence_column=sentence_column,
    )

    notify(f"Training on {len(train_frame):,} sentences from {data or 'ATIS'}.")
    start_keras()
    from hodl.slots import SlotTagger

    started = time.perf_counter()
    tagger = SlotTagger.train(train_frame, seed, thorough=thorough, progress=True)
    seconds = time.perf_counter() - started
    if out is not None:
        refuse_to_replace(out, force)  # It may have appeared during training.
        tagger.save(out)
    notify(f"Saved the tagger as {out}." if out else "Not saved: --out MODEL.keras would keep it.")

    result = tagger.evaluate(test_frame) | {
        "train_examples": len(train_frame),
        "test_examples": len(test_frame),
        "train_seconds": round(seconds, 2),
        "parameters": tagger.parameters,
    }
    if as_json:
        print(json.dumps(result))
    else:
        _show_scores(result)


def tag(
    text: Annotated[
        str | None,
        typer.Argument(metavar="TEXT", help="In quotes. Default: each line of standard input."),
    ] = None,
    model: ModelOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a text.")] = False,
) -> None:
    """Find the slots and the intent of a text."""
    from hodl.cli.texts import text_batches

    tagger, screen = load_tagger(model), console()
    for texts in text_batches(text):
        for result in tagger.tag(texts):
            if as_json:
                print(json.dumps(result.to_dict()))
                continue
            line = tagged_text(result)
            if result.intent is not None:
                line.append(f"  intent: {printable(result.intent)}", style="dim")
            screen.print(line)
        sys.stdout.flush()


def load_tagger(model: Path | None) -> "SlotTagger | PieceTagger":
    """Return the tagger that --model names, or the default one, which may be a practice tagger."""
    if model is None:
        from hodl.slots.default import PRACTICE, default_tagger

        tagger, data = default_tagger(allow_practice=True)
        if data == PRACTICE:
            notify(
                "ATIS is not available (`hodl data` says why), so this tagger learned from the "
                "practice set. Expect more mistakes."
            )
        return tagger

    model = model.expanduser()
    name, _ = read_keras_file(model, "tagger")
    start_keras()
    from hodl import slots
    from hodl.slots.saving import SAVED_BY

    return getattr(slots, SAVED_BY.get(str(name), "SlotTagger")).load(model)


def _load_data(
    data: Path | None, test: Path | None, **columns: str | None
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    from hodl.datasets import load_atis
    from hodl.slots.labelled import read_labelled
    from hodl.slots.labelled.held_out import hold_out

    if data is None and test is None and any(name is not None for name in columns.values()):
        raise HodlError("The options that name columns are for your own file, but none is given.")
    test_frame = None if test is None else read_labelled(test, **columns)
    whole, atis_test = load_atis() if data is None else (read_labelled(data, **columns), None)
    train_frame, test_frame = whole, atis_test if test_frame is None else test_frame
    if test_frame is None:
        train_frame, test_frame = hold_out(whole)
        if train_frame.empty:
            raise HodlError(
                f"{data} has one sentence, so none can be held out. Add more, or --test."
            )
        notify(
            f"No --test, so {len(test_frame):,} of the {len(whole):,} sentences are held out: "
            "the tagger is scored on them, and does not learn from them."
        )
    _show_first(whole, data or "ATIS")
    if test is not None:
        _show_first(test_frame, test)
        if seen := test_frame["query"].isin(train_frame["query"]).sum():
            notify(f"Test sentences also in the training data: {seen:,} of {len(test_frame):,}.")
    if not test_frame["slot filling"].str.contains("-").any():
        notify("The test sentences have no slots, so the scores for slots will be 0.")
    return train_frame, test_frame


def _show_first(frame: "pd.DataFrame", source: Path | str) -> None:
    """Show a sentence as it was read: a wrong column is plain to see, and costs no training."""
    first = frame.iloc[0]
    notify(f"First sentence of {source}, as read:")
    for name, column in (("words", "query"), ("tags", "slot filling"), ("intent", "intent")):
        notify(f"  {name + ':':<8}{printable(str(first.get(column, '(none)')))}")


def _show_scores(result: dict[str, Any]) -> None:
    screen = console()
    for key, name in _SCORES.items():
        if result[key] is not None:
            screen.print(f"{name:<32}{result[key]:>7.1%}", style="bold cyan" if key == "f1" else "")
    screen.print(
        f"Sentences: {result['train_examples']:,} to train, {result['test_examples']:,} to test. "
        f"{result['parameters']:,} parameters, trained in {result['train_seconds']:.0f} s.",
        style="dim",
    )
