"""The checks of the two generation loops, on a made-up model that notes what it is asked."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.registry import Answer

_VOCAB_SIZE = 23
# A prompt, how many tokens to add, and the context window.
_CASES = [([3, 7, 1], 4, 20), ([5], 1, 9), ([2, 9, 4], 7, 5), ([8, 1, 6, 0, 4, 2], 3, 4)]


class _Shared(list):
    """A list that reaches the answer itself, where any other would be copied."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


def _logits(ids: Sequence[int]) -> np.ndarray:
    """Return `(vocab_size,)`: numbers that change with every id and with their order."""
    return np.random.default_rng([len(ids), *ids]).normal(size=_VOCAB_SIZE).astype("float32")


def _second_best(logits: Any) -> int:
    if np.shape(logits) != (_VOCAB_SIZE,):
        raise Wrong(
            "Give `choose` the logits of the last position, `(vocab_size,)`. It got the shape "
            f"{np.shape(logits)}."
        )
    return int(np.argsort(np.asarray(logits))[-2])


def _write(
    prompt: list[int], count: int, max_length: int, stop_id: int | None = None, slip: str = ""
) -> list[int]:
    text = list(prompt)
    while len(text) < len(prompt) + count and stop_id not in text[len(prompt) :]:
        windows = {
            "first position": text[-max_length:][:1],
            "oldest": text[:max_length],
            "prompt only": prompt[-max_length:],
            "last token": text[-1:],
        }
        logits = _logits(windows.get(slip, text[-max_length:]))
        text.append(int(logits.argmax()) if slip == "greedy" else _second_best(logits))
    return text


def _row(ids: Any, start: int, max_length: int) -> list[int]:
    """Return the ids of a batch of one, or say why a Keras model would refuse them."""
    if not hasattr(ids, "shape") or len(ids.shape) != 2 or ids.shape[0] != 1:
        raise Wrong("The model takes an array of the shape `(1, length)`: `np.array([tokens])`.")
    if start + ids.shape[1] > max_length:
        raise Wrong(
            f"The model was asked for position {start + ids.shape[1] - 1}, but `max_length` is "
            f"{max_length}. Once the text is longer, it must read only the latest `max_length` "
            "tokens, from position 0."
        )
    return [int(id) for id in np.asarray(ids)[0]]


def _require_texts(run: Callable[..., Any]) -> None:
    """`run(prompt, count, choose, max_length, **options)` must return what `_write` does."""
    stops = [([3, 7, 1], 6, 20, stop_id) for stop_id in (_write([3, 7, 1], 6, 20)[5], 1)]
    stops.append(([2, 1, 4], 6, 20, 0))  # After this prompt, the third new token is 0.
    for prompt, count, max_length, stop_id in [*((*case, None) for case in _CASES), *stops]:
        mine = _Shared(prompt)
        options = {} if stop_id is None else {"stop_id": stop_id}
        got = run(mine, count, _second_best, max_length, **options)
        if mine != prompt:
            raise Wrong("You changed the caller's list `prompt`. Work on a copy: `list(prompt)`.")
        right = _write(prompt, count, max_length, stop_id)
        slips = {
            "first position": "You took the first position's logits. The next token comes from "
            "the last position's.",
            "oldest": "You kept the oldest tokens. The model must read the latest `max_length`.",
            "prompt only": "The model reads the prompt every time. It must read new tokens too.",
            "last token": "The model reads only one token. It must read the text so far.",
            "greedy": "You always took the highest logit. Let `choose` pick the token.",
        }
        mistakes = {
            message: _write(prompt, count, max_length, stop_id, slip)
            for slip, message in slips.items()
        }
        mistakes["Return the prompt too, and then the new tokens."] = right[len(prompt) :]
        if stop_id is not None:
            ignored = "`stop_id` has no effect. Stop as soon as it is chosen."
            if stop_id == 0:
                ignored = "0 is a real id, but `if stop_id` is false for it. Use `is not None`."
            mistakes[ignored] = _write(prompt, count, max_length)
            mistakes["Keep `stop_id` as the last token of the text."] = right[:-1]
            mistakes["A `stop_id` in the prompt does not count. Stop only at a new one."] = prompt
        given = {"prompt": prompt, "count": count, "max_length": max_length, "stop_id": stop_id}
        expect(got, right, given=given, mistakes=mistakes)
        if not isinstance(got, list) or not all(isinstance(id, int | np.integer) for id in got):
            raise Wrong("The ids are right. Return them as a list of whole numbers.")
    if run([5], 2, lambda logits: 7, 9) != [5, 7, 7]:
        raise Wrong("Let the `choose` that your function is given pick each token.")
    # Like a real sampler, it picks another token at each call, and from a large vocabulary.
    picks = iter(range(500, 600))
    expect(
        run([5], 6, lambda logits: next(picks), 9, stop_id=503),
        [5, 500, 501, 502, 503],
        given={"prompt": [5], "`choose` gives": "500, 501, 502, …", "stop_id": 503},
        otherwise="Call `choose` only once for each token, because it may draw at random. Compare "
        "that token with `stop_id` by `==`, and not by `is`.",
    )


def check_generate(answer: Answer, rng: np.random.Generator) -> None:
    """Try it with a model that returns arrays, and with one that returns tensors."""
    for convert in (np.asarray, keras.ops.convert_to_tensor):

        def run(
            prompt: Any, count: int, choose: Any, max_length: int, to: Any = convert, **options: Any
        ) -> Any:
            rows = []

            def model(ids: Any, training: bool = False) -> Any:
                rows.append(row := _row(ids, 0, max_length))
                return to(np.array([[_logits(row[: end + 1]) for end in range(len(row))]]))

            text = answer(model, prompt, count, choose, max_length, **options)
            if not rows and len(text) > len(prompt):
                raise Wrong("Get the logits from the `model` that your function is given.")
            return text

        _require_texts(run)


class _Cache:
    """Stands in for a `CachedAttention`. It keeps the ids in place of their keys and values."""

    def __init__(self) -> None:
        self.reset(caching=False)

    def reset(self, caching: bool) -> None:
        self.caching, self.ids = caching, list[int]()


def check_generate_with_cache(answer: Answer, rng: np.random.Generator) -> None:
    """The text must be that of the plain loop, with no token read twice while the text fits."""

    def run(prompt: Any, count: int, choose: Any, max_length: int, **options: Any) -> Any:
        caches, lengths = _Shared([_Cache(), _Cache()]), list[int]()

        def model(ids: Any, start: int = 0, training: bool = False) -> Any:
            row, past = _row(ids, int(start), max_length), caches[0].ids
            fits = len(prompt) + len(lengths) <= max_length
            if fits and not all(cache.caching for cache in caches):
                raise Wrong("A cache is off. First call `reset(caching=True)` on every one.")
            if any(start != len(cache.ids) for cache in caches):
                raise Wrong(
                    f"A cache holds {len(past)} tokens, but `start` is {start}. `start` is the "
                    "number of tokens in the caches. To begin again at 0, reset them all."
                )
            if fits and lengths and len(row) > 1:
                raise Wrong("Old tokens go through the model again. Give it only the newest one.")
            lengths.append(len(row))
            for cache in caches:
                cache.ids = past + row if cache.caching else []
            logits = [_logits(past + row[: end + 1]) for end in range(len(row))]
            return keras.ops.convert_to_tensor(np.array([logits]))

        text = answer(model, caches, prompt, count, choose, max_length, **options)
        if any(cache.caching for cache in caches):
            raise Wrong("The caches are still on. End with `reset(caching=False)` on every one.")
        return text

    _require_texts(run)
