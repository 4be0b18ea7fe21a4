"""Checks for lesson 12: GPT."""

import numpy as np

from hodl.course.exercises.compare import expect
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise

_EXACT = np.array([0.1875, 0.5, 0.3125])  # Floats hold these, and their sums, exactly.


@exercise(
    "12-bigram",
    "The simplest language model",
    "easy",
    minutes=10,
    optional=True,
    hints=[
        "Start from `np.ones((vocab_size, vocab_size))`. For each pair in "
        "`zip(train_ids[:-1], train_ids[1:])`, add 1 at [first, second]. Then scale each row.",
        "`probabilities[held_out_ids[:-1], held_out_ids[1:]]` picks the probability of every token "
        "that came. Take the mean of minus their logarithms, and then `np.exp`.",
    ],
)
def _bigram(answer: Answer, rng: np.random.Generator) -> None:
    for vocab_size, trained, held_out in [(3, 14, 6), (5, 40, 9), (9, 300, 2000)]:
        shares = rng.dirichlet(np.ones(vocab_size))
        train_ids, ids = (rng.choice(vocab_size, size, p=shares) for size in (trained, held_out))
        pairs = np.eye(vocab_size)[train_ids[:-1]].T @ np.eye(vocab_size)[train_ids[1:]]

        def score(counts: np.ndarray, axis: int | None = 1, ids: np.ndarray = ids) -> float:
            probabilities = counts / counts.sum(axis=axis, keepdims=True)
            return float(np.exp(-np.log(probabilities[ids[:-1], ids[1:]]).mean()))

        right = score(pairs + 1)
        underflow = "The product of 2,000 probabilities rounds to 0. Average their logarithms."
        expect(
            answer(train_ids, ids, vocab_size),
            right,
            given={"train_ids": train_ids, "held_out_ids": ids, "vocab_size": vocab_size},
            mistakes={
                underflow: np.inf if held_out > 1000 else right,
                "That is the loss. The perplexity is e to the power of it.": np.log(right),
                "A minus sign is missing: a perplexity is never below 1.": 1 / right,
                "Start every count at 1, and not at 0.": score(pairs),
                "`counts[rows, columns] += 1` counts a repeated pair only once. Use a loop, or "
                "`np.add.at`.": score((pairs > 0) + 1.0),
                "Your columns sum to 1. Each row must: it holds what follows one token.": (
                    score(pairs + 1, axis=0)
                ),
                "You divided by the sum of all counts. Divide each row by its own sum.": (
                    score(pairs + 1, axis=None)
                ),
                "You scored the training text. Score the held-out one.": (
                    score(pairs + 1, ids=train_ids)
                ),
            },
        )


@exercise(
    "12-gpt",
    "Your GPT",
    "hard",
    minutes=20,
    kept=True,
    slow=True,
    hints=[
        "`__init__` keeps three things in attributes: the embedding, a list of blocks, and a "
        "`layers.LayerNormalization(epsilon=1e-5)`. Keep `vocab_size` too, for `call`.",
        "In a loop, make `attention_class(embed_dim, num_heads, key_dim)`, and give it to a new "
        "`EncoderBlock(embed_dim, 4 * embed_dim, num_heads, key_dim, ...)` as `attention_layer=`, "
        "with the four options of the task.",
        "`call` starts with `self.embedding(ids, start=start)`, and runs the blocks in a loop. It "
        'ends with `ops.einsum("ble,ve->blv", normed, matrix)`, where `matrix` is '
        "`embedding_matrix(self.embedding, self.vocab_size)`.",
    ],
)
def _gpt(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.gpt import check_gpt

    check_gpt(answer, rng)


@exercise(
    "12-generate",
    "The generation loop",
    "medium",
    minutes=8,
    kept=True,
    slow=True,
    hints=[
        "Start from `text = list(prompt)`. Each turn of the loop calls the model once, and appends "
        "one id.",
        "The model's input is `np.array([text[-max_length:]])`. Of its output, `choose` needs only "
        "`[0, -1]`: the one text's last position.",
        "Append the id first. Then `break` if it is `stop_id`.",
    ],
)
def _generate(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.generation import check_generate

    check_generate(answer, rng)


def _shaped(
    logits: np.ndarray, temperature: float, k: int | None, p: float | None, slip: str = ""
) -> np.ndarray:
    """Return the probabilities `(vocab_size,)` after the three settings, or after a mistake."""
    order = np.argsort(-logits)
    if temperature == 0:
        return _kept(np.ones(len(logits)), order[:1])
    scale = {"multiplied": temperature, "no temperature": 1}.get(slip, 1 / temperature)
    whole = softmax(logits * scale)
    after_k = _kept(whole, order[: k and k - (slip == "one too few")])
    count = len(logits)
    if p is not None:
        measured = {"p of all": whole}.get(slip, _rescaled(after_k))
        count = int((np.cumsum(measured[order]) < p).sum()) + (slip != "short")
    result = _kept(after_k, order[:count])
    result = result if slip == "not rescaled" else _rescaled(result)
    return result[order] if slip == "sorted" else result


@exercise(
    "12-sampling",
    "Temperature, top-k and top-p",
    "hard",
    minutes=15,
    optional=True,
    kept=True,
    hints=[
        "`order = np.argsort(-logits)` lists the ids from the likeliest down. Take the softmax of "
        "`logits[order] / temperature`. In that order, top-k sets everything from place `k` to 0.",
        "A token stays in the nucleus if the tokens *before* it add up to less than `top_p`. That "
        "total is `np.cumsum(ranked) - ranked`.",
        "To undo the sorting, start from zeros and set `result[order] = ranked`. A temperature of "
        "0 is the same as `top_k = 1`.",
    ],
)
def _sampling(answer: Answer, rng: np.random.Generator) -> None:
    slips = {
        "sorted": "Your result is still sorted. Put each probability back at its own id.",
        "multiplied": "You multiplied by the temperature. Divide: a low one must widen the gaps.",
        "no temperature": "The temperature had no effect. Divide the logits by it.",
        "not rescaled": "What is left must sum to 1 again.",
        "one too few": "Top-k kept one token too few.",
        "short": "You stopped short of `top_p`. The token that takes the total past it stays too.",
        "p of all": "After top-k, scale the rest to sum to 1. Then apply top-p to that result.",
    }
    made_up = np.log([0.1, 0.4, 0.05, 0.3, 0.15])
    cases: list[tuple[np.ndarray, float, int | None, float | None]]
    cases = [(made_up, 0.5, None, None), (made_up, 1, 2, None), (made_up, 1, None, 0.75)]
    cases += [(made_up, 1, 3, 0.8), (made_up, 1, None, 0.2), (made_up, 2, 9, None)]
    cases += [(made_up, 0, None, None), (rng.normal(size=12), 1.5, 8, 0.7)]
    cases += [(made_up - 100, 0.1, None, None), (np.array([-90.0, 0.1, 0.0]), 0.1, None, None)]
    for case in cases:
        given = dict(zip(["logits", "temperature", "top_k", "top_p"], case, strict=True))
        mistakes = {message: _shaped(*case, slip) for slip, message in slips.items()}
        nan = "With a temperature of 0, do not divide: the highest logit gets probability 1."
        if given["temperature"]:
            nan = "`np.exp` overflows here, or rounds all to 0. Subtract the highest logit first."
        expect(
            answer(*case),
            _shaped(*case),
            given=given,
            mistakes=mistakes | {nan: np.full(len(case[0]), np.nan)},
        )

    # The border is fair only if the answer's own probabilities have no rounding error.
    logits = np.log(_EXACT / _EXACT.max())
    if np.array_equal(answer(logits, 1, None, None), _EXACT):
        _require_border(answer(logits, 1, None, 0.5), "top_p")


@exercise(
    "12-cached-attention",
    "Attention with a cache",
    "hard",
    minutes=12,
    kept=True,
    slow=True,
    hints=[
        "`reset` keeps `caching` in an attribute, and sets two more, for the past keys and "
        "values, to None. With caching off, `attend` is just `super().attend(...)`.",
        "If there is a past, `ops.concatenate([past, new], axis=2)` joins it to the new keys, and "
        "likewise the values. Keep the joined ones for the next call.",
        "With `places = ops.arange(total)`, the queries stand at `places[total - new :]`. A query "
        "may see a key whose place is not after its own. `[None, None]` adds the first two axes.",
    ],
)
def _cached_attention(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.cache import check_cache

    check_cache(answer, rng)


@exercise(
    "12-generate-with-cache",
    "Generate with the cache",
    "hard",
    minutes=15,
    optional=True,
    kept=True,
    slow=True,
    hints=[
        "Copy your `generate`. There are now two kinds of step. One empties the caches, and reads "
        "`text[-max_length:]` with `start=0`. The other reads only `text[-1:]`.",
        "The first step is of the first kind, and so is every step at which `len(text) > "
        "max_length`. In the others, the newest token's position is `len(text) - 1`.",
    ],
)
def _generate_with_cache(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.generation import check_generate_with_cache

    check_generate_with_cache(answer, rng)


@exercise(
    "12-perplexity",
    "How surprised was the model?",
    "easy",
    minutes=5,
    retired=True,
    hints=[
        "Only one probability in each row counts: the one in the column that `targets` names.",
        "`probabilities[np.arange(len(targets)), targets]` picks them. Take the mean of minus "
        "their logarithms, and then `np.exp`.",
    ],
)
def _perplexity(answer: Answer, rng: np.random.Generator) -> None:
    for length, vocab_size in [(3, 4), (6, 3), (2000, 9)]:
        probabilities = rng.dirichlet(np.full(vocab_size, 4), size=length)
        targets = rng.integers(vocab_size, size=length)
        picked = probabilities[np.arange(length), targets]
        loss = -np.log(picked).mean()
        expect(
            answer(probabilities, targets),
            np.exp(loss),
            given={"probabilities": probabilities, "targets": targets},
            mistakes={
                "That is the loss. The perplexity is e to the power of it.": loss,
                "A minus sign is missing: a perplexity is never below 1.": np.exp(-loss),
                "You averaged the probabilities. Average their logarithms.": 1 / picked.mean(),
                "The product of 2,000 probabilities rounds to 0. Average their logarithms.": np.inf,
                "You added the surprises up. Take their mean.": np.exp(loss * length),
                "You took each row's largest probability. Take that of the token that came.": (
                    np.exp(-np.log(probabilities.max(axis=1)).mean())
                ),
                "`[:, targets]` takes those columns from every row. Pair each row with its own "
                "target.": np.exp(-np.log(probabilities[:, targets]).mean()),
            },
        )


@exercise(
    "12-examples",
    "Every token a target, once",
    "medium",
    minutes=8,
    retired=True,
    hints=[
        "The first token cannot be a target, so there are `len(ids) - 1` targets. How many whole "
        "rows do they fill?",
        "With `count` rows, the inputs are the first `count * length` ids, reshaped. The targets "
        "are as many ids, starting one later.",
    ],
)
def _examples(answer: Answer, rng: np.random.Generator) -> None:
    for total, length in [(8, 3), (13, 4), (12, 4), (23, 5)]:
        ids = rng.permutation(total + 5)[:total]
        count = (total - 1) // length
        inputs, targets = (ids[i : i + count * length].reshape(count, length) for i in (0, 1))
        apart = ids[: total // (length + 1) * (length + 1)].reshape(-1, length + 1)
        expect(
            answer(ids, length),
            (inputs, targets),
            given={"ids": ids, "length": length},
            mistakes={
                "Your targets equal your inputs, so a model could copy. Start them one token "
                "later.": (inputs, inputs),
                "Return the inputs first, and then the targets.": (targets, inputs),
                "A row's last target wrapped round to its first input. It should be the token "
                "that follows the row.": (inputs, np.roll(inputs, -1, axis=1)),
                "Some tokens are never a target. A row's last target is also the next row's first "
                "input.": (apart[:, :-1], apart[:, 1:]),
            },
        )


def _kept(values: np.ndarray, keep: np.ndarray) -> np.ndarray:
    result = np.zeros(len(values))
    result[keep] = values[keep]
    return result


def _require_border(got: object, name: str) -> None:
    """`got` is what is left of `_EXACT` after top-p with 0.5, which one token just reaches."""
    passed = (
        f"You kept one token too many. A total of exactly `{name}` is enough: it has to reach "
        f"`{name}`, and not to pass it."
    )
    expect(
        got,
        np.array([0.0, 1.0, 0.0]),
        given={"probabilities": _EXACT.tolist(), name: 0.5},
        mistakes={passed: _rescaled(_kept(_EXACT, np.array([1, 2])))},
    )


def _rescaled(values: np.ndarray) -> np.ndarray:
    return values / values.sum()


@exercise(
    "12-top-k",
    "Temperature and top-k",
    "medium",
    minutes=7,
    retired=True,
    hints=[
        "Divide the logits by the temperature. Then hide all but the `k` largest, as a mask hides "
        "a score, and take the softmax.",
        "`np.sort(logits)[-k]` is the smallest logit that stays. `np.where` can turn those below "
        "it into `-np.inf`.",
    ],
)
def _top_k(answer: Answer, rng: np.random.Generator) -> None:
    for size, temperature, k in [(5, 0.5, 2), (7, 2.0, 4), (4, 0.8, 1), (3, 1.5, 3)]:
        logits = rng.permutation(20)[:size] / 5 - 2
        order, chances = np.argsort(-logits), softmax(logits / temperature)
        expect(
            answer(logits, temperature, k),
            _rescaled(_kept(chances, order[:k])),
            given={"logits": logits, "temperature": temperature, "k": k},
            mistakes={
                "What is left must sum to 1 again.": _kept(chances, order[:k]),
                "The temperature had no effect. Divide the logits by it, before the softmax.": (
                    _rescaled(_kept(softmax(logits), order[:k]))
                ),
                "You multiplied by the temperature. Divide, so that a low one widens the gaps.": (
                    _rescaled(_kept(softmax(logits * temperature), order[:k]))
                ),
                "A logit of 0 still gets some probability. Hide a token with `-np.inf`.": (
                    softmax(_kept(logits / temperature, order[:k]))
                ),
                "You kept one token too few.": _rescaled(_kept(chances, order[: k - 1])),
                "You kept the least likely tokens.": _rescaled(_kept(chances, order[-k:])),
            },
        )


@exercise(
    "12-top-p",
    "Top-p",
    "hard",
    minutes=12,
    retired=True,
    hints=[
        "`order = np.argsort(-probabilities)` lists the ids from the likeliest down, and "
        "`np.cumsum(probabilities[order])` gives the running total.",
        "A token stays if the tokens *before* it in that order add up to less than `p`. So the "
        "likeliest always stays.",
        "Start from zeros, copy in the probabilities at the ids that stay, and divide by the sum.",
    ],
)
def _top_p(answer: Answer, rng: np.random.Generator) -> None:
    cases = [(np.array([0.1, 0.5, 0.15, 0.25]), 0.7), (np.array([0.04, 0.06, 0.9]), 0.5)]
    for probabilities, p in [*cases, *((rng.dirichlet(np.ones(8)), p) for p in (0.6, 0.9))]:
        order = np.argsort(-probabilities)
        count = int((np.cumsum(probabilities[order]) < p).sum()) + 1
        right = _rescaled(_kept(probabilities, order[:count]))
        unsorted = np.flatnonzero(np.cumsum(probabilities) - probabilities < p)
        expect(
            answer(probabilities, p),
            right,
            given={"probabilities": probabilities, "p": p},
            mistakes={
                "You stopped short of `p`. The token that takes the total past it stays too.": (
                    _rescaled(_kept(probabilities, order[: count - 1]))
                ),
                "What is left must sum to 1 again.": _kept(probabilities, order[:count]),
                "Your result is still sorted. Put each probability back at its own id.": (
                    right[order]
                ),
                "You added up in the order of the ids. Start from the likeliest token.": (
                    _rescaled(_kept(probabilities, unsorted))
                ),
            },
        )
    _require_border(answer(_EXACT, 0.5), "p")


@exercise(
    "12-cache",
    "Several new tokens at once",
    "hard",
    minutes=12,
    retired=True,
    hints=[
        "Put the old keys before the new ones with `np.concatenate`, and the values likewise.",
        "The mask is `(new, past + new)`. New token 0 stands at position `past`, so it sees keys 0 "
        "to `past`, and each later one sees one more.",
        "Those are the last `new` rows of the causal mask for the whole text.",
    ],
)
def _cache(answer: Answer, rng: np.random.Generator) -> None:
    for past, new, key_dim in [(3, 2, 2), (2, 4, 3), (5, 1, 4), (0, 3, 2)]:
        queries, keys, values = small_numbers(rng, 3, past + new, key_dim)
        scores = queries[past:] @ keys.T / np.sqrt(key_dim)
        causal = np.tri(past + new, dtype=bool)
        masks = {
            "right": causal[past:],
            "A new token can see the new ones after it. They still need a causal mask.": True,
            "Your mask treats the first new token as position 0. It comes after the whole past.": (
                causal[:new]
            ),
            "The new tokens see only each other. They must see the past too.": (
                causal[past:] & (np.arange(past + new) >= past)
            ),
        }
        results = {
            message: softmax(np.where(mask, scores, -np.inf)) @ values
            for message, mask in masks.items()
        }
        given = {"queries": queries[past:], "keys": keys[past:], "values": values[past:]}
        given |= {"past_keys": keys[:past], "past_values": values[:past]}
        expect(answer(*given.values()), results.pop("right"), given=given, mistakes=results)


@exercise(
    "12-published-heads",
    "GPT-2's matrix, our heads",
    "medium",
    minutes=8,
    retired=True,
    hints=[
        "First cut the columns into three equal parts: `np.split(joined, 3, axis=1)`.",
        "Within a part, head 0 has the first `key_dim` columns, head 1 the next, and so on. That "
        "is just how `reshape(embed_dim, num_heads, -1)` reads them.",
    ],
)
def _published_heads(answer: Answer, rng: np.random.Generator) -> None:
    for embed_dim, num_heads in [(4, 2), (6, 2), (6, 3)]:
        joined = small_numbers(rng, embed_dim, 3 * embed_dim)
        parts = joined.reshape(embed_dim, 3, num_heads, -1).swapaxes(0, 1)
        by_head = joined.reshape(embed_dim, num_heads, 3, -1).transpose(2, 0, 1, 3)
        dealt = joined.reshape(embed_dim, 3, -1, num_heads).transpose(1, 0, 3, 2)
        expect(
            answer(joined, num_heads),
            parts,
            given={"joined": joined, "num_heads": num_heads},
            mistakes={
                "The three parts are right. Now split each one's columns into heads.": (
                    parts.reshape(3, embed_dim, embed_dim)
                ),
                "You cut the rows into three. The three projections stand side by side: cut the "
                "columns.": joined.reshape(3, embed_dim, num_heads, -1),
                "You split into heads first. The first third of the columns holds every head's "
                "queries.": by_head,
                "You dealt the columns out to the heads in turn. Each head's columns stand "
                "together.": dealt,
            },
        )
