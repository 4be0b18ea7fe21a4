"""Checks for lesson 18: teach it a task."""

import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.registry import Answer, exercise

_FULL_NAMES = {"from": "fromloc.city_name", "to": "toloc.city_name", "day": "depart_date.day_name"}
_FROM, _TO, _DAY = _FULL_NAMES.values()
# A model's text, the slots in it, and what to say to an answer that fails on it.
_TEXTS = [
    ('{"to":"reno"}', {_TO: "reno"}, "Each key must become its full name, from `full_names`."),
    (
        '{"from":" new york","day":" monday\\n"}',
        {_FROM: "new york", _DAY: "monday"},
        "Remove spaces and line breaks at both ends of a value, and only there: use `strip()`.",
    ),
    (
        '{"to":[" reno"," miami"," reno"]}',
        {_TO: ["reno", "miami", "reno"]},
        "A list of several strings stays a list, in its order. Strip each of them.",
    ),
    ('{"to":[" reno"," miami"]}', {_TO: ["reno", "miami"]}, "Two strings stay a list too."),
    ('{"to":[" reno"]}', {_TO: "reno"}, "A list of one string becomes that string."),
    (
        '{"price":" low","to":" reno"}',
        {_TO: "reno"},
        "Leave out a key that `full_names` lacks, and keep the others.",
    ),
    (
        '{"day":[3," monday",null],"to":" reno"}',
        {_DAY: "monday", _TO: "reno"},
        "A value may be a number, or anything else. Keep only the strings, and then count them.",
    ),
    (
        '{"from":[],"day":{"to":" x"},"to":7}',
        {},
        "Leave out a slot that has no string at all.",
    ),
    ('{"to":" re', {}, "Text that is not JSON gives `{}`. Catch `json.JSONDecodeError`."),
    ("", {}, "An empty text is not JSON, and gives `{}`."),
    ('["to"]', {}, "A list or a number is valid JSON too. Anything but a dictionary gives `{}`."),
    ("12", {}, "A number is valid JSON too. Anything but a dictionary gives `{}`."),
]


@exercise(
    "18-read-answer",
    "Read the model's answer",
    "medium",
    minutes=10,
    hints=[
        "Put `json.loads(text)` in a `try`, and return `{}` on `json.JSONDecodeError`. Then test "
        "the result with `isinstance(..., dict)`.",
        "Treat every value as a list: `value if isinstance(value, list) else [value]`. Keep its "
        "strings, stripped.",
        "If the key is in `full_names` and any strings are left, store them under "
        "`full_names[key]`: the list if there are several, and otherwise its only item.",
    ],
)
def _read_answer(answer: Answer, rng: np.random.Generator) -> None:
    for text, right, advice in _TEXTS:
        try:
            got = answer(text, _FULL_NAMES)
        except (ValueError, KeyError, AttributeError, TypeError, IndexError) as error:
            if text == _TEXTS[0][0]:  # Not an odd text, so the line of the error helps more.
                raise
            raise Wrong(advice, f"text = {text!r}\n{type(error).__name__}: {error}") from None
        if got != right:
            raise Wrong(advice, f"text = {text!r}\nexpected = {right}\nyours = {got!r}")
    names = {"song": "title"}
    expect(
        answer('{"song":" slow","to":" reno"}', names),
        {"title": "slow"},
        given={"full_names": names},
        otherwise="Use the `full_names` that your function is given.",
    )


@exercise(
    "18-training-example",
    "One training example",
    "easy",
    minutes=6,
    hints=[
        "Join everything first: `ids = prompt + answer + [end_id]`. The inputs lack the last of "
        "these, and the targets lack the first.",
        "The targets hold `len(prompt) - 1` tokens of the prompt, and then `len(answer) + 1` that "
        "the model must write.",
    ],
)
def _training_example(answer: Answer, rng: np.random.Generator) -> None:
    for prompt, reply, end_id in [([5, 6, 7], [8, 9], 2), ([1, 4, 3, 1], [4], 3), ([7], [], 0)]:
        got = answer(prompt, reply, end_id)
        if not isinstance(got, tuple | list) or len(got) != 3:
            raise Wrong("Return three lists: `inputs, targets, is_answer`.")
        ids = [*prompt, *reply, end_id]
        given = {"prompt": prompt, "answer": reply, "end_id": end_id}
        expect(
            got[:2],
            (ids[:-1], ids[1:]),
            given=given,
            mistakes={
                "`end_id` must be the last target, or the model never learns to stop.": (
                    ids[:-2],
                    ids[1:-1],
                ),
                "The targets are not shifted. Each is the token after its input.": (ids[:-1],) * 2,
                "The inputs come first, and then the targets.": (ids[1:], ids[:-1]),
                "The last token has no target, so it is not an input.": (ids, ids[1:]),
            },
            otherwise="The inputs are all the tokens but the last, and the targets all but the "
            "first. The tokens are the prompt, the answer and the given `end_id`.",
        )
        places, first = np.arange(len(ids) - 1), len(prompt) - 1
        expect(
            got[2],
            places >= first,
            given=given | {"targets": ids[1:]},
            mistakes={
                "`is_answer` starts one place late. It describes the targets: the prompt's last "
                "token predicts the answer's first.": places > first,
                "`is_answer` must be True at the last target too: the model has to write "
                "`end_id`.": (places >= first) & (places < places[-1]),
                "`is_answer` is the wrong way round. It is False for the prompt.": places < first,
                "`is_answer` needs one entry for each target, and has one too many.": (
                    np.arange(len(ids)) > first
                ),
            },
            otherwise="`is_answer` is True where the target is in the answer, or is the last one. "
            "Go by the places, because the same ids may occur in the prompt.",
        )


@exercise(
    "18-answer-loss",
    "The loss on the answer",
    "medium",
    minutes=7,
    slow=True,
    hints=[
        "`vectors[is_answer]` is `(count, embed_dim)`, and `targets[is_answer]` is `(count,)`.",
        "The logits are `ops.matmul(chosen, ops.transpose(embedding_matrix))`. Take `ops.mean` of "
        "their cross-entropy.",
    ],
)
def _answer_loss(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.lora import check_answer_loss

    check_answer_loss(answer, rng)


@exercise(
    "18-lora",
    "The LoRA layer",
    "medium",
    minutes=12,
    slow=True,
    hints=[
        "`inputs, outputs = dense.kernel.shape` gives the two widths. Keep `dense` and `scale` in "
        "attributes too.",
        '`self.add_weight(shape=(inputs, rank), initializer="glorot_uniform")` makes `down`. For '
        '`up`, the initializer is `"zeros"`.',
        "`ops.matmul(inputs, self.down)` is `(..., rank)`. Multiply that by the scale and by "
        "`self.up`, and add `self.dense(inputs)`.",
    ],
)
def _lora(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.lora import check_lora

    check_lora(answer, rng)


@exercise(
    "18-merge",
    "Merge the adapter",
    "easy",
    minutes=3,
    hints=[
        "Both terms of LoRA's equation start with x. Take it out of both, and see what is left.",
        "`down @ up` has the kernel's shape. Scale it, and add it to the kernel.",
    ],
)
def _merge(answer: Answer, rng: np.random.Generator) -> None:
    for inputs, rank, outputs, scale in [(3, 2, 3, 3.0), (2, 1, 4, 0.5), (5, 3, 2, 0.0)]:
        kernel = rng.normal(size=(inputs, outputs))
        down, up = rng.normal(size=(inputs, rank)), rng.normal(size=(rank, outputs))
        change = down @ up
        mistakes = {
            "That is only the change. Add it to the kernel.": scale * change,
            "`scale` has no effect. Multiply the change by it.": kernel + change,
            "Only the change is scaled, and not the kernel.": scale * (kernel + change),
        }
        if inputs == outputs:
            mistakes["The change is transposed. It is `down @ up`."] = kernel + scale * change.T
        expect(
            answer(kernel, down, up, scale),
            kernel + scale * change,
            given={"kernel": kernel, "down": down, "up": up, "scale": scale},
            mistakes=mistakes,
        )
