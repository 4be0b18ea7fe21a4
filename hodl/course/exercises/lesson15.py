"""Checks for lesson 15: actions as tokens."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "15-to-bins",
    "From a number to its bin",
    "easy",
    minutes=5,
    hints=[
        "`(values + 1) / 2` runs from 0 to 1. Multiply by `bins`, and round down.",
        "That sends 1.0 to the bin `bins`, which does not exist. `np.clip` mends that, and "
        "values out of range too.",
    ],
)
def _to_bins(answer: Answer, rng: np.random.Generator) -> None:
    cases = [(4, [-1.0]), (10, []), (32, []), (4, [1.0]), (8, [-1.3, 1.3])]
    for bins, edges in [*cases, (4, [-0.5, 0.0, 0.5]), (5, [0.9]), (256, [0.997])]:
        values = np.append(rng.uniform(-0.99, 0.99, 6).round(3), np.array(edges))
        scaled = (values + 1) / 2 * bins

        def kept(indices: np.ndarray, last: int = bins - 1) -> np.ndarray:
            return np.clip(indices, 0, last)

        expect(
            answer(values.copy(), bins),
            kept(np.floor(scaled)),
            given={"values": values, "bins": bins},
            mistakes={
                "A value of 1 or more landed past the last bin, which is `bins - 1`.": (
                    kept(np.floor(scaled), 2 * bins)
                ),
                "A value below -1 got a negative bin. Clip at both ends.": (
                    np.minimum(np.floor(scaled), bins - 1)
                ),
                "You rounded to the nearest whole number. Round down.": kept(np.round(scaled)),
                "A bin's number is whole. Round down.": kept(scaled),
                "Your bins are too wide: you multiplied by `bins - 1`.": (
                    kept(np.floor((values + 1) / 2 * (bins - 1)))
                ),
                "The range from -1 to 1 is 2 wide. Divide by 2.": kept(np.floor(2 * scaled)),
                "The values start at -1, not at 0. Shift them first.": (
                    kept(np.floor(values * bins))
                ),
                "A value on the edge between two bins belongs to the upper one.": (
                    kept(np.ceil(scaled) - 1)
                ),
            },
        )


@exercise(
    "15-from-ids",
    "From a token back to a number",
    "easy",
    minutes=5,
    retired=True,
    hints=[
        "Subtract `first_id` to get the bin's number. Its centre is half a bin further on.",
        "`(number + 0.5) / bins` runs from 0 to 1. Stretch that to run from -1 to 1.",
    ],
)
def _from_ids(answer: Answer, rng: np.random.Generator) -> None:
    for first_id, bins in [(100, 4), (384, 32), (7, 2)]:
        numbers = rng.permutation(bins)[:4]
        ids, right = first_id + numbers, (numbers + 0.5) / bins * 2 - 1
        expect(
            answer(ids.copy(), first_id, bins),
            right,
            given={"ids": ids, "first_id": first_id, "bins": bins},
            mistakes={
                "That is each bin's lower edge. Its centre halves the worst error.": (
                    right - 1 / bins
                ),
                "The words come first in the vocabulary. Subtract `first_id`.": (
                    right + 2 * first_id / bins
                ),
                "Your values run from 0 to 1. Actions run from -1 to 1.": (right + 1) / 2,
                "You spread the bins from -1 to 1 exactly. The outer centres lie half a bin "
                "inside.": numbers / (bins - 1) * 2 - 1,
            },
        )


@exercise(
    "15-patches",
    "Cut an image into patches",
    "medium",
    minutes=8,
    retired=True,
    hints=[
        "Two loops will do: for each `top`, and for each `left`, flatten "
        "`image[top : top + size, left : left + size]`.",
        "Without loops: reshape to `(rows, size, columns, size, 3)`, and swap the two axes that "
        "keep a patch's pixels apart. Then reshape again.",
    ],
)
def _patches(answer: Answer, rng: np.random.Generator) -> None:
    for rows, columns, size in [(2, 2, 2), (2, 3, 2), (3, 2, 4)]:
        lowest = -255 if size == 4 else 0  # Pixels may have been centred.
        image = rng.integers(lowest, 256, size=(rows * size, columns * size, 3))
        grid = image.reshape(rows, size, columns, size, 3).swapaxes(1, 2)
        flat = (rows * columns, -1)
        expect(
            answer(image.copy(), size),
            grid.reshape(flat),
            given={"image": image, "size": size},
            mistakes={
                "A reshape alone cuts the image into strips, not squares. A patch's pixels lie in "
                "several rows.": image.reshape(flat),
                "Your patches run down the columns. Go along each row first, as in reading.": (
                    grid.swapaxes(0, 1).reshape(flat)
                ),
                "The patches are right. Now flatten each into one row.": (
                    grid.reshape(-1, size, size, 3)
                ),
                "Each patch is transposed. Keep its pixels in reading order.": (
                    grid.swapaxes(2, 3).reshape(flat)
                ),
            },
        )


@exercise(
    "15-write-action",
    "Write an action, token by token",
    "hard",
    minutes=10,
    retired=True,
    hints=[
        "Start with an empty list. For each `(first, end)`, call `next_logits` on the list so far, "
        "and append one id.",
        "`logits[first:end].argmax()` counts from the slice's start. Add `first` to get an id.",
    ],
)
def _write_action(answer: Answer, rng: np.random.Generator) -> None:
    for ranges in [[(3, 7), (7, 11), (11, 13)], [(5, 13), (13, 21)], [(2, 8), (8, 14), (14, 20)]]:
        next_logits = _made_up_model(ranges, rng)
        right: list[int] = []
        unrestricted: list[int] = []
        in_slice: list[int] = []
        for first, end in ranges:
            right.append(first + int(next_logits(right)[first:end].argmax()))
            unrestricted.append(int(next_logits(unrestricted).argmax()))
            in_slice.append(int(next_logits(in_slice)[first:end].argmax()))
        at_once = [first + int(next_logits([])[first:end].argmax()) for first, end in ranges]
        expect(
            answer(next_logits, ranges),
            right,
            given={"ranges": ranges},
            mistakes={
                "You chose from the whole vocabulary, and got a word. Look only at the ids from "
                "`first` up to `end`.": unrestricted,
                "Those are places within each slice. Add `first` to make them ids.": in_slice,
                "Every token was chosen from the first call's logits. Call `next_logits` again "
                "with the ids written so far.": at_once,
            },
        )


def _made_up_model(
    ranges: list[tuple[int, int]], rng: np.random.Generator
) -> Callable[[list[int]], np.ndarray]:
    """Return a function whose logits depend on every id so far, and always favour a word."""
    seed = int(rng.integers(2**30))

    def next_logits(ids: list[int]) -> np.ndarray:
        logits = np.random.default_rng([seed, len(ids), *map(int, ids)]).normal(size=ranges[-1][1])
        logits[1] = 9
        return logits - 5 * (len(ranges) == 2)  # Then 0 is no way to hide a logit.

    return next_logits


@exercise(
    "15-control-loop",
    "The control loop",
    "medium",
    minutes=10,
    hints=[
        "Call `reset` once, and start the list of observations with what it returns. Then loop: "
        "ask the policy, call `step`, and append the action and the new observation.",
        "Leave the loop when `ended or out_of_time`. The result is in the last step's `info`.",
        "After `step`, and before you append: if `len(actions) == disturb_at` and the episode "
        "goes on, replace the observation by `table.disturb()`.",
    ],
)
def _control_loop(answer: Answer, rng: np.random.Generator) -> None:
    cases: list[tuple[int, str, dict[str, Any]]] = [
        (3, "success", {}),
        (2, "failure", {}),
        (5, "out of time", {}),
        (4, "success", {"instruction": "pick up the red block"}),
        (4, "success", {"disturb_at": 2}),
        (2, "success", {"disturb_at": 2}),
        (3, "out of time", {"disturb_at": 3}),
        (3, "failure", {"disturb_at": 3}),
    ]
    for steps, ending, options in cases:
        table, seed = _ScriptedTable(steps, ending), int(rng.integers(1, 1000))
        result = answer(table, table.policy, seed, **options)
        given = show({"the episode": f"{steps} steps, then {ending}", "seed": seed, **options})
        if fault := _loop_fault(table, result, seed, options):
            raise Wrong(fault, given)


class _ScriptedTable:
    """A table whose episode has a set length and ending. It notes all that is done to it."""

    def __init__(self, steps: int, ending: str) -> None:
        self.steps, self.ending = steps, ending
        self.resets: list[tuple[Any, Any]] = []
        self.observations: list[dict[str, Any]] = []  # The newest at each moment.
        self.chosen: list[np.ndarray] = []
        self.actions: list[np.ndarray] = []
        self.disturbed: list[int] = []

    def observe(self) -> dict[str, Any]:
        return dict(self.observations[-1])

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, bool]]:
        self.resets.append((seed, options or None))
        if len(self.resets) > 1:
            raise Wrong("Call `reset` once, before the loop: each call starts a new episode.")
        self.observations.append({"step": 0, "moved": False})
        return self.observe(), {"success": False}

    def policy(self, observation: Any) -> np.ndarray:
        if not isinstance(observation, dict):
            raise Wrong("Give the policy the observation alone. It is the first thing returned.")
        if observation["step"] != len(self.actions):
            raise Wrong("The policy was given an old observation. Give it the one from `step`.")
        if observation != self.observations[-1]:
            raise Wrong("The policy did not see the move. Give it what `disturb` returns.")
        self.chosen.append(np.array([0.1 * observation["step"], -0.5, observation["moved"]]))
        return self.chosen[-1].copy()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, bool]]:
        if not self.resets:
            raise Wrong("Call `table.reset` before the first step.")
        if len(self.actions) == self.steps:
            flag = "out_of_time" if self.ending == "out of time" else "ended"
            raise Wrong(f"The loop went on after `{flag}` was True. Stop when either flag is.")
        if len(self.chosen) <= len(self.actions) or not np.array_equal(action, self.chosen[-1]):
            raise Wrong("Ask the policy again before every step, and give `step` its action.")
        self.actions.append(action)
        self.observations.append(self.observations[-1] | {"step": len(self.actions)})
        ending = self.ending if len(self.actions) == self.steps else ""
        success, ended = ending == "success", ending in ("success", "failure")
        return self.observe(), float(success), ended, ending == "out of time", {"success": success}

    def disturb(self) -> dict[str, Any]:
        self.disturbed.append(len(self.actions))
        self.observations[-1] = self.observations[-1] | {"moved": True}
        return self.observe()


def _loop_fault(table: _ScriptedTable, result: Any, seed: int, options: dict[str, Any]) -> str:
    """Return what was wrong with an episode, or an empty string."""
    if not isinstance(result, tuple | list) or len(result) != 3:
        return "Return three things: the observations, the actions, and whether it succeeded."
    observations, actions, success = result
    if not table.resets or table.resets[0][0] != seed:
        return "Give `reset` the seed, so that the same seed gives the same scene."
    instruction = options.get("instruction")
    if table.resets[0][1] != (instruction and {"instruction": instruction}):
        return 'Give `reset` `options={"instruction": instruction}`, but only if there is one.'
    if len(table.actions) < table.steps:
        return "The loop stopped early. Go on until `ended` or `out_of_time` is True."
    disturb_at = options.get("disturb_at", table.steps)
    if table.disturbed == [table.steps] == [options.get("disturb_at")]:
        flag = "out_of_time" if table.ending == "out of time" else "ended"
        return f"`{flag}` was True. The episode was already over, with nothing left to disturb."
    if table.disturbed != [disturb_at] * (disturb_at < table.steps):
        return "Call `disturb` once, after exactly `disturb_at` steps, and never if that is None."
    if len(observations) != table.steps + 1:
        return "Keep the first observation and the last: there is one more than there are actions."
    if list(observations) != table.observations:
        return "Keep each observation as the policy got it, in order: after `disturb`, the new one."
    if not np.array_equal(actions, table.actions):
        return "The second result must be the list of the policy's actions, in order."
    if np.ndim(success) or success != (table.ending == "success"):
        return 'An episode can end in failure too. Return the last step\'s `info["success"]`.'
    return ""


@exercise(
    "15-input-sequence",
    "The input sequence",
    "hard",
    minutes=18,
    slow=True,
    hints=[
        "`__init__` makes three layers: `layers.Dense(embed_dim, use_bias=False)` for the patches, "
        "`layers.Dense(embed_dim)` for the state, and `layers.Embedding(max_length, embed_dim)`.",
        "In `to_patches`, reshape to `(-1, rows, size, columns, size, 3)`. Swap axes 2 and 3, so "
        "that each patch's pixels lie together. Then reshape to `(-1, rows * columns, ...)`.",
        "The state is `(batch, embed_dim)`. With `[:, None]` it is a sequence of one vector, which "
        "you can both add to the action's vectors and concatenate.",
        "Join the four parts with `ops.concatenate([...], axis=1)`. Look up "
        "`ops.arange(sequence.shape[1])` in the positions' layer, and add the result.",
    ],
)
def _input_sequence(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.input_sequence import check_input_sequence

    check_input_sequence(answer, rng)


@exercise(
    "15-soft-targets",
    "Targets that forgive a near miss",
    "medium",
    minutes=12,
    optional=True,
    hints=[
        "Start from zeros. For x and for y, `count = end - first`, and the bins' centres are "
        "`(np.arange(count) + 0.5) / count * 2 - 1`.",
        "`actions[:, axis, None] - centres` is `(batch, count)`. A bin is `2 / count` wide, so "
        "divide by that. Apply the formula, and divide each row by its sum.",
        "The grip's id is its `first` plus `actions[:, 2] > 0`. Set one entry in each row "
        "with `targets[np.arange(len(actions)), 2, ids] = 1`.",
    ],
)
def _soft_targets(answer: Answer, rng: np.random.Generator) -> None:
    for ranges, vocab_size, grips in [
        ([(2, 6), (6, 10), (10, 12)], 12, [1, -1, -1, 1]),
        ([(5, 13), (13, 19), (19, 21)], 23, [-1, 1]),
    ]:
        actions = np.column_stack([rng.uniform(-0.9, 0.9, (len(grips), 2)).round(2), grips])
        mistakes = {
            "sum": "Each row of probabilities must sum to 1. Divide it by its own sum.",
            "units": "Measure the distance in bins: divide it by a bin's width, `2 / count`.",
            "edges": "Measure from each bin's centre, and not from its lower edge.",
            "hard": "All the probability is on one bin. Share it out, for x and for y.",
            "grip": "The grip has no near miss. Give its one right id the probability 1.",
            "no grip": "The grip's row is all zeros. Give its one right id the probability 1.",
        }
        expect(
            answer(actions.copy(), ranges, vocab_size),
            _targets(actions, ranges, vocab_size),
            given={"actions": actions, "ranges": ranges, "vocab_size": vocab_size},
            mistakes={
                text: _targets(actions, ranges, vocab_size, error)
                for error, text in mistakes.items()
            },
        )


def _targets(
    actions: np.ndarray, ranges: list[tuple[int, int]], vocab_size: int, error: str = ""
) -> np.ndarray:
    """Return the targets, `(batch, 3, vocab_size)`, as they come out with `error`."""
    targets = np.zeros((len(actions), 3, vocab_size))
    for axis, (first, end) in enumerate(ranges[: 2 if error == "no grip" else 3]):
        edges, width = np.linspace(-1, 1, end - first + 1, retstep=True)
        away = actions[:, [axis]] - edges[:-1] - (0 if error == "edges" else width / 2)
        shares = np.exp(-0.5 * (away / (1 if error == "units" else width)) ** 2)
        if error == "hard" or (axis == 2 and error != "grip"):
            shares = np.eye(end - first)[shares.argmax(axis=1)]
        targets[:, axis, first:end] = shares / (1 if error == "sum" else shares.sum(1)[:, None])
    return targets


@exercise(
    "15-choose-action",
    "Choose an action, token by token",
    "medium",
    minutes=7,
    hints=[
        "Keep two lists: the ids so far, for `next_logits`, and the values, to return. For each "
        "`(first, end)`, `logits[first:end].argmax()` is a bin, and `first` plus that is its id.",
        "A dimension has `end - first` bins. `(bin + 0.5) / bins` runs from 0 to 1. Stretch that "
        "to run from -1 to 1.",
    ],
)
def _choose_action(answer: Answer, rng: np.random.Generator) -> None:
    for ranges in [[(3, 11), (11, 19), (19, 21)], [(5, 21), (21, 29)], [(2, 8), (8, 14), (14, 20)]]:
        model = _made_up_model(ranges, rng)
        asked: list[Any] = []

        def next_logits(ids: list[int], model: Any = model, asked: Any = asked) -> np.ndarray:
            asked.append(list(ids))
            return model([int(id) for id in ids if id >= 0])

        got = answer(next_logits, ranges)
        right: list[int] = []
        for first, end in ranges:
            right.append(first + int(model(right)[first:end].argmax()))
        if len(asked) < len(ranges) or len(asked[-1]) < len(ranges) - 1:
            raise Wrong("Call `next_logits` again for each token, with all the ids written so far.")
        if not np.ndim(got) or list(got) == right:
            raise Wrong("Return a value for each token: the centre of its bin, and not its id.")
        # Any of the ids that were fed back may be the first wrong one.
        for (first, _), written, expected in zip(ranges, asked[-1], right, strict=False):
            if written == 0 and len(ranges) == 2:  # Only here are the logits all negative.
                raise Wrong("Logits can be negative, so a 0 does not hide an id. Take a slice.")
            if written != expected:
                is_bin = asked[-1] == [
                    int(model([id for id in asked[-1][:index] if id >= 0])[start:end].argmax())
                    for index, (start, end) in enumerate(ranges[: len(asked[-1])])
                ]
                raise Wrong(
                    "You gave `next_logits` a bin. It reads ids: add `first`."
                    if is_bin
                    else "An id is wrong. Choose only among the ids from `first` up to, but not "
                    "including, `end`, and not from the whole vocabulary.",
                    show({"first": first, "expected": expected, "yours": written}),
                )
        firsts, ends = np.array(ranges).T
        values = (right - firsts + 0.5) / (ends - firsts) * 2 - 1
        expect(
            got,
            values,
            given={"ranges": ranges, "the ids to choose": right},
            mistakes={
                "That is each bin's lower edge. Take its centre.": values - 1 / (ends - firsts),
                "Your values run from 0 to 1. Actions run from -1 to 1.": (values + 1) / 2,
                "Each dimension has its own number of bins, `end - first`.": (
                    (right - firsts + 0.5) / (ends - firsts)[0] * 2 - 1
                ),
            },
        )


@exercise(
    "15-all-at-once",
    "What is lost by choosing all at once",
    "medium",
    minutes=7,
    optional=True,
    hints=[
        "The probability of each x, whatever y is, is the sum of its row. That of each y is the "
        "sum of its column.",
        "Separate draws multiply: `np.outer` gives the probability of every pair. Add up those "
        "at which `shown` is 0.",
    ],
)
def _all_at_once(answer: Answer, rng: np.random.Generator) -> None:
    tables = [np.array([[0, 0.8], [0.2, 0]]), np.eye(3) / 3, np.array([[0.5, 0.5], [0, 0]])]
    uneven = rng.integers(1, 9, (3, 4)) * np.array([[1, 0, 0, 1], [0, 1, 0, 0], [1, 1, 1, 0]])
    for shown in [*tables, uneven / uneven.sum()]:
        pairs = np.outer(shown.sum(axis=1), shown.sum(axis=0))
        mistakes = {
            "That is the probability of a pair that the expert does use. Add up the others.": (
                pairs[shown > 0].sum()
            ),
            "That is the share of the table's cells. Some pairs are likelier than others.": (
                (shown == 0).mean()
            ),
            "That is the probability of every pair. Add up those at which `shown` is 0.": pairs,
        }
        if len(shown) == len(shown.T):
            swapped = "Rows and columns are swapped: P(x) is the sum along axis 1."
            mistakes = {swapped: pairs.T[shown == 0].sum()} | mistakes
        expect(
            answer(shown.copy()), pairs[shown == 0].sum(), given={"shown": shown}, mistakes=mistakes
        )
