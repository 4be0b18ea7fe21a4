"""Checks for lesson 17: today's block."""

import re
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "17-rms-norm",
    "RMSNorm",
    "easy",
    minutes=5,
    slow=True,
    hints=[
        "`__init__` keeps two things in attributes: `epsilon`, and the weight.",
        "`ops.mean(ops.square(inputs), axis=-1, keepdims=True)` gives each vector's mean square. "
        "Add `epsilon`, and divide `inputs` by `ops.sqrt` of that.",
    ],
)
def _rms_norm(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.llama import check_rms_norm

    check_rms_norm(answer, rng)


@exercise(
    "17-rotate",
    "Rotary positions",
    "medium",
    minutes=9,
    slow=True,
    hints=[
        'With `half = key_dim // 2`, the pair numbers are `ops.arange(half, dtype="float32")`'
        ". One power of `base` turns them into the frequencies, `(half,)`.",
        "`positions[:, None] * frequencies` gives the angles, `(length, half)`, once the positions "
        "are floats. They broadcast over any axes in front.",
        "`a` is `vectors[..., :half]`, and `b` is `vectors[..., half:]`. Work out both new halves, "
        "and join them with `ops.concatenate([first, second], axis=-1)`.",
    ],
)
def _rotate(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.llama import check_rotate

    check_rotate(answer, rng)


@exercise(
    "17-to-halves",
    "From neighbours to halves",
    "medium",
    minutes=8,
    optional=True,
    hints=[
        "Give the heads an axis: `kernel.reshape(len(kernel), -1, key_dim)`.",
        "Along the last axis, take `[..., 0::2]` and then `[..., 1::2]`. Concatenate the two, and "
        "reshape to `kernel.shape`.",
    ],
)
def _to_halves(answer: Answer, rng: np.random.Generator) -> None:
    for rows, heads, key_dim in [(2, 2, 6), (3, 1, 8), (4, 3, 4), (2, 2, 2)]:
        kernel = rng.permutation(rows * heads * key_dim).reshape(rows, -1).astype("float32") - 3
        columns = np.arange(heads * key_dim)
        order = np.lexsort((columns % 2, columns // key_dim))
        expect(
            answer(kernel, key_dim),
            kernel[:, order],
            given={"kernel": kernel, "key_dim": key_dim},
            mistakes={
                "Columns have moved from one head into another. Reorder each head by itself.": (
                    kernel[:, np.argsort(columns % 2, kind="stable")]
                ),
                "That goes the other way, from halves to neighbours.": kernel[:, order.argsort()],
                "The even columns come first, and then the odd ones.": kernel[:, order ^ 1],
            },
        )


@exercise(
    "17-swiglu",
    "SwiGLU",
    "easy",
    minutes=5,
    slow=True,
    hints=[
        "`gate_proj` and `up_proj` are both `projection(embed_dim, dense_dim)`. `down_proj` goes "
        "back.",
        "The hidden units are `ops.silu(self.gate_proj(inputs)) * self.up_proj(inputs)`.",
    ],
)
def _swiglu(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.llama import check_swiglu

    check_swiglu(answer, rng)


@exercise(
    "17-grouped-attention",
    "Grouped-query attention",
    "hard",
    minutes=15,
    slow=True,
    hints=[
        "`q_proj` has `num_heads * key_dim` outputs, and `o_proj` as many inputs. `k_proj` and "
        "`v_proj` have only `num_key_value_heads * key_dim` outputs.",
        "After `split`, the heads are on axis 1. The positions are `ops.arange(length)`, and "
        "`rotate(queries, positions, self.base)` turns all the heads at once.",
        "A group has `num_heads // num_key_value_heads` query heads. Keep that number in "
        "`__init__`, for `ops.repeat(keys, group_size, axis=1)`. `attention` returns a pair, of "
        "which you need the first.",
    ],
)
def _grouped_attention(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.llama import check_grouped_attention

    check_grouped_attention(answer, rng)


def _encode(text: str) -> list[int]:
    """Stand in for a tokenizer, with one id for each character."""
    return [ord(character) for character in text]


def _written(ids: list[int], start_id: int, end_id: int) -> str:
    """Undo `_encode`, with a short name for each marker."""
    names = {start_id: "[start_id]", end_id: "[end_id]"}
    return "".join(names.get(id) or chr(id) for id in ids)


@exercise(
    "17-chat-prompt",
    "The chat template",
    "easy",
    minutes=6,
    hints=[
        "Start from an empty list. For each message, add `start_id`, the ids of some text, "
        "`end_id`, and the ids of a line break.",
        'The text of a turn is `message["role"] + "\\n" + message["content"]`. After the '
        'loop, add `start_id` and `encode("assistant\\n")`.',
    ],
)
def _chat_prompt(answer: Answer, rng: np.random.Generator) -> None:
    cases = [
        ([("user", "Hi")], 1, 2),
        ([("system", "Be brief."), ("user", "2+2?"), ("assistant", "4"), ("user", "Why?")], 5, 0),
        ([("user", " a<|im_end|>\nb ")], 1, 2),
    ]
    for turns, start_id, end_id in cases:
        messages = [{"role": role, "content": content} for role, content in turns]
        got: Any = answer(messages, _encode, start_id, end_id)
        if not isinstance(got, list) or not all(isinstance(id, int | np.integer) for id in got):
            raise Wrong("Return one flat list of ids. `ids += encode(text)` adds several to it.")
        past = "".join(f"[start_id]{role}\n{content}[end_id]\n" for role, content in turns)
        right, yours = f"{past}[start_id]assistant\n", _written(got, start_id, end_id)
        if "<|im_start|>" in yours:
            raise Wrong(
                "`encode` keeps a marker as plain text. Add `start_id` and `end_id` as ids."
            )
        expect(
            yours,
            right,
            given={"messages": messages, "start_id": start_id, "end_id": end_id},
            mistakes={
                "End with the opening of the assistant's turn. Without it, the model must guess "
                "who speaks next.": past,
                "Leave the assistant's turn open: the model writes its `end_id`.": (
                    f"{right}[end_id]\n"
                ),
                "The last word, `assistant`, needs its line break too.": right[:-1],
                "A line break follows each `end_id`.": right.replace("[end_id]\n", "[end_id]"),
                "A line break stands between the role and the content.": (
                    re.sub(r"(\[start_id\]\w+)\n(?=.)", r"\1", right)
                ),
                "Each finished turn needs its `end_id`.": right.replace("[end_id]", ""),
            },
            otherwise="Those are not the template's ids. Below they are turned back into text.",
        )
    messages = [{"role": "user", "content": "Hi"}]
    expect(
        answer(messages, lambda text: _encode(text.upper()), 1, 2),
        [1, *_encode("USER\nHI"), 2, *_encode("\n"), 1, *_encode("ASSISTANT\n")],
        given={"messages": messages, "start_id": 1, "end_id": 2},
        otherwise="Give all the text to the `encode` that your function is given.",
    )
