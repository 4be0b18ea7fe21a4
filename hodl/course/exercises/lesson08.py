"""Checks for lesson 08: break it and measure."""

import numpy as np

from hodl.course.exercises.compare import expect
from hodl.course.exercises.reference import small_numbers, softmax
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "08-no-scale",
    "Attention without the scale",
    "easy",
    minutes=4,
    slow=True,
    hints=[
        "`attention` divides every dot product by √key_dim. If each query is √key_dim times as "
        "large, so is each of its dot products, and the two cancel.",
        "`key_dim` is `keys.shape[-1]`. Call `attention` with `queries * key_dim**0.5`, and hand "
        "on the keys, the values and the mask as they are.",
    ],
)
def _no_scale(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.ablated import check_no_scale

    check_no_scale(answer, rng)


@exercise(
    "08-ablated-block",
    "A block with switches",
    "hard",
    minutes=17,
    slow=True,
    hints=[
        "Start with every switch on: copy the layers from your `EncoderBlock`, and keep the "
        "switches in attributes. Then make the switches work, one at a time.",
        "In `__init__`, make the two dense layers and the second norm only `if feed_forward`. "
        "With `norm=False`, make `layers.Identity()` in place of each layer norm.",
        "`step` does three things: run `sublayer` (on `norm(inputs)` if `norm_first`); add "
        "`inputs` if `residuals`; and apply `norm` to the result unless `norm_first`.",
        "In `call`, the mask for attention is `None if mask is None else mask[:, None, :]`. The "
        "first sublayer is `lambda x: self.attention(x, attention_mask=allowed)`.",
    ],
)
def _ablated_block(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.ablated import check_ablated_block

    check_ablated_block(answer, rng)


@exercise(
    "08-build-tagger",
    "One function for every design",
    "medium",
    minutes=10,
    slow=True,
    hints=[
        'Begin with `ids = keras.Input((None,), dtype="int32")`, and end with '
        "`keras.Model(ids, logits)`. Between them come an embedding, a loop and a dense layer.",
        "Without positions, the embedding is `layers.Embedding(num_words, embed_dim, "
        "mask_zero=True)`. With them, it is `PositionalEmbedding(max_length, num_words, "
        "embed_dim)`.",
        "Inside the loop, make `heads = attention_class(embed_dim, num_heads, key_dim)`, and then "
        "an `AblatedBlock` with the four sizes, `attention_layer=heads` and `**switches`.",
    ],
)
def _build_tagger(answer: Answer, rng: np.random.Generator) -> None:
    from hodl.course.exercises.layers.ablated import check_tagger

    check_tagger(answer, rng)


@exercise(
    "08-seed-interval",
    "A confidence interval for a difference",
    "medium",
    minutes=6,
    hints=[
        "First take the differences, `scores - control`: one for each seed. Everything else is "
        "computed from those.",
        "The standard error is `differences.std(ddof=1)` divided by the square root of the number "
        "of seeds. The interval reaches `t` standard errors to each side of the mean.",
    ],
)
def _seed_interval(answer: Answer, rng: np.random.Generator) -> None:
    def around(mean: float, margin: float) -> tuple[float, float, float]:
        return mean, mean - margin, mean + margin

    for seeds, t in [(5, 2.776), (3, 4.303), (10, 2.262)]:
        scores, control = (rng.normal(mean, 1, seeds).round(1) for mean in (88, 91))
        mean = scores.mean() - control.mean()
        (first, shared), (_, second) = np.cov(scores, control)
        deviation, root = np.sqrt(first + second - 2 * shared), np.sqrt(seeds)
        margin = t * deviation / root
        expect(
            answer(scores, control, t),
            around(mean, margin),
            given={"scores": scores, "control": control, "t": t},
            mistakes={
                "The sign is reversed. A loss must be negative: take `scores - control`.": around(
                    -mean, margin
                ),
                "NumPy's `std` divides by n. Give it `ddof=1`, so that it divides by n - 1.": (
                    around(mean, margin * np.sqrt(1 - 1 / seeds))
                ),
                "That uses the standard deviation of one difference. The standard error of their "
                "mean is smaller: divide by √n.": around(mean, margin * root),
                "You divided by n. Divide by its square root.": around(mean, margin / root),
                "That is one standard error to each side. Multiply it by `t`.": around(
                    mean, margin / t
                ),
                "You used the two designs' own standard deviations. Subtract seed by seed first, "
                "and use the standard deviation of those differences.": around(
                    mean, t * np.sqrt(first + second) / root
                ),
                "Use the argument `t`: its value depends on the number of seeds.": around(
                    mean, margin * 2.776 / t
                ),
                "Return the mean first, then the low end, then the high end.": (
                    mean - margin,
                    mean,
                    mean + margin,
                ),
            },
        )


@exercise(
    "08-padding-share",
    "Catch the missing mask",
    "medium",
    minutes=6,
    optional=True,
    hints=[
        "Rows are the words that look, and columns what they look at. You want the rows of real "
        "words and the columns of padding.",
        "`weights[mask]` keeps the real rows, and `[:, ~mask]` after it keeps the padding columns.",
        "Add up each remaining row, then take the mean of those sums.",
    ],
)
def _padding_share(answer: Answer, rng: np.random.Generator) -> None:
    for length, words in [(5, 2), (6, 4), (4, 3)]:
        weights = softmax(small_numbers(rng, length, length))
        mask = np.arange(length) < words
        lost = weights[mask][:, ~mask]
        expect(
            answer(weights, mask),
            lost.sum(axis=1).mean(),
            given={"weights": weights, "mask": mask},
            mistakes={
                "You counted the rows of padding too. Only real words' rows matter.": (
                    weights[:, ~mask].sum(axis=1).mean()
                ),
                "That is the share that goes to real words. True marks a word, so padding is "
                "`~mask`.": 1 - lost.sum(axis=1).mean(),
                "That is the mean single weight. First add up each row's weights on padding.": (
                    lost.mean()
                ),
                "That is the total over all the real words. Take their mean.": lost.sum(),
                "That is what padding gives to words. Rows look, and columns are looked at.": (
                    weights[~mask][:, mask].sum(axis=1).mean()
                ),
            },
        )


@exercise(
    "08-paired-bootstrap",
    "The paired bootstrap",
    "hard",
    minutes=14,
    optional=True,
    hints=[
        "Write a small function inside yours that turns some rows of counts into one F1: add the "
        "rows up, and put the three totals into the formula.",
        "For each `rows` in `draws`, score `counts[rows]` and `control[rows]`, and note the "
        "difference. Indexing repeats a question that was drawn twice, as it should.",
        "`np.percentile(differences, [2.5, 97.5])` gives the two ends. The first result is the "
        "difference on all the questions, with no draw.",
    ],
)
def _paired_bootstrap(answer: Answer, rng: np.random.Generator) -> None:
    def f1(totals: np.ndarray) -> np.ndarray:
        return 200 * totals[..., 0] / (totals[..., 1] + totals[..., 2])

    def summary(change: object, changes: np.ndarray, tail: float = 2.5) -> np.ndarray:
        return np.array([change, *np.percentile(changes, [tail, 100 - tail])])

    for questions, is_far_worse in [(6, False), (9, False), (12, False), (10, True)]:
        gold = rng.integers(2, 6, size=questions)
        found = gold - rng.integers(0, 3, size=(2, questions))
        if is_far_worse:  # The whole interval is then below 0.
            found[0] //= 3
        predicted = found + rng.integers(0, 3, size=(2, questions))
        counts, control = (np.stack([found[n], predicted[n], gold], axis=1) for n in (0, 1))
        draws = rng.integers(questions, size=(50, questions))
        times = np.stack([np.bincount(draw, minlength=questions) for draw in draws])
        change = f1(counts.sum(axis=0)) - f1(control.sum(axis=0))
        changes = f1(times @ counts) - f1(times @ control)
        each, once = f1(counts) - f1(control), times.clip(max=1)
        right = summary(change, changes)
        mistakes = {
            "The sign is reversed. Subtract the control's F1 from the other model's.": summary(
                -change, -changes
            ),
            "Those are shares from 0 to 1. Give points: multiply by 100.": right / 100,
            "Your results are half of what they should be: the 2 is missing.": right / 2,
            "That is a 90% interval. Leave out 2.5% of the draws at each end.": summary(
                change, changes, 5
            ),
            "`np.percentile` counts from 0 to 100: ask for 2.5 and 97.5.": np.array(
                [change, *np.percentile(changes, [0.025, 0.975])]
            ),
            "The first result is the difference on all the questions, and not the mean over the "
            "draws.": summary(changes.mean(), changes),
            "Score the control on the same draw as the other model.": summary(
                change, f1(times @ counts) - f1(control.sum(axis=0))
            ),
            "You averaged each question's own F1. Add up the counts first, and then divide.": (
                summary(each.mean(), times @ each / questions)
            ),
            "A question that was drawn twice must count twice.": summary(
                change, f1(once @ counts) - f1(once @ control)
            ),
        }
        expect(
            answer(counts, control, draws),
            right,
            given={"counts": counts, "control": control, "draws": draws},
            mistakes=mistakes,
        )


@exercise(
    "08-range",
    "Mean and range",
    "easy",
    minutes=3,
    retired=True,
    hints=[
        "Each row is one design, so both results have one number a row: work along `axis=1`.",
        "The range is `scores.max(axis=1) - scores.min(axis=1)`.",
    ],
)
def _range(answer: Answer, rng: np.random.Generator) -> None:
    for shape in [(2, 3), (4, 4), (3, 5)]:
        scores = 90 + small_numbers(rng, *shape)
        means, ranges = scores.mean(axis=1), np.ptp(scores, axis=1)
        expect(
            answer(scores),
            (means, ranges),
            given={"scores": scores},
            mistakes={
                "You summarized each seed, over the designs. Work along the rows: `axis=1`.": (
                    scores.mean(axis=0),
                    np.ptp(scores, axis=0),
                ),
                "That is the standard deviation. Our range is the best score minus the worst.": (
                    means,
                    scores.std(axis=1),
                ),
                "That is the range of the whole table. Give one for each design.": (
                    means,
                    np.ptp(scores),
                ),
                "Your ranges are negative. Subtract the worst from the best.": (means, -ranges),
                "Return the means first, and then the ranges.": (ranges, means),
            },
        )


@exercise(
    "08-real-difference",
    "Is the difference real?",
    "easy",
    minutes=4,
    retired=True,
    hints=[
        "You need three numbers: the gap between the two means, and each design's range.",
        "Either design may be the better one, so take `abs` of the gap. Compare it with the "
        "`max` of the two ranges.",
    ],
)
def _real_difference(answer: Answer, rng: np.random.Generator) -> None:
    narrow = "The gap is within one design's range. It must exceed the larger of the two."
    cases = [
        ([92.0, 92.2, 92.4], [80.0, 80.5, 81.0], "The gap is far beyond both ranges: it is real."),
        (
            [91.0, 92.0, 93.0],
            [91.0, 91.5, 92.6],
            "The means differ, but by less than the seeds do.",
        ),
        ([80.0, 80.5, 81.0], [92.0, 92.2, 92.4], "The second may be the better one: use `abs`."),
        ([92.0, 92.1, 92.2], [89.5, 91.0, 91.9], narrow),
        ([89.5, 91.0, 91.9], [92.0, 92.1, 92.2], narrow),
        ([92.0, 92.5, 93.0], [90.5, 91.0, 91.5], "Take the larger range. Do not add the two."),
        ([90.0, 91.0, 92.0], [88.0, 89.0, 90.0], "A gap that only equals the range is not real."),
    ]
    for *pair, diagnosis in cases:
        first, second = map(np.array, pair)
        real = bool(abs(first.mean() - second.mean()) > max(np.ptp(first), np.ptp(second)))
        expect(
            answer(first, second),
            real,
            given={"first": first, "second": second},
            mistakes={diagnosis: not real},
        )


@exercise(
    "08-put-back",
    "Put the O words back",
    "medium",
    minutes=6,
    retired=True,
    hints=[
        "Walk along `kept`. At False the tag is O. At True it is the next unused one of `tags`.",
        "`tags` is shorter than `kept`, so it needs a counter of its own. Or make "
        "`remaining = iter(tags)`, and call `next(remaining)` for each kept word.",
    ],
)
def _put_back(answer: Answer, rng: np.random.Generator) -> None:
    for right in [
        ["O", "B-from", "O", "B-to", "I-to"],
        ["B-day", "O", "O", "B-to", "O", "O"],
        ["O", "O"],
        ["B-to", "B-day"],
    ]:
        kept, tags = [tag != "O" for tag in right], [tag for tag in right if tag != "O"]
        backwards = list(tags)
        expect(
            answer(kept, tags),
            right,
            given={"kept": kept, "tags": tags},
            mistakes={
                "The O words are still missing. Return one tag for each entry of `kept`.": tags,
                "The tags are in reverse order. `pop()` takes from the end of a list.": [
                    backwards.pop() if keep else "O" for keep in kept
                ],
                "Every kept word got the first tag. Move on to the next after using one.": [
                    tags[0] if keep else "O" for keep in kept
                ],
                "The Os are all at the end. Each belongs where `kept` is False.": (
                    tags + ["O"] * kept.count(False)
                ),
            },
        )


@exercise(
    "08-bootstrap",
    "The luck of the questions",
    "hard",
    minutes=12,
    retired=True,
    hints=[
        "For one draw: pick its rows of `counts`, add them up, and put the three totals into the "
        "formula. A question that was drawn twice counts twice.",
        "`counts[draws]` has the shape `(draws, questions, 3)`. Add over axis 1.",
        "`right, predicted, gold = totals.T` gives three arrays with one number a draw.",
    ],
)
def _bootstrap(answer: Answer, rng: np.random.Generator) -> None:
    def f1(totals: np.ndarray) -> np.ndarray:
        return 200 * totals[..., 0] / (totals[..., 1] + totals[..., 2])

    for sentences, repeats in [(4, 2), (6, 5), (9, 3)]:
        right = rng.integers(1, 4, size=(sentences, 1))
        counts = np.hstack([right, right + rng.integers(0, 4, size=(sentences, 2))])
        draws = rng.integers(sentences, size=(repeats, sentences))
        totals = counts[draws].sum(axis=1)
        expect(
            answer(counts, draws),
            f1(totals),
            given={"counts": counts, "draws": draws},
            mistakes={
                "You averaged each question's own F1. Add up the counts first, and then divide.": (
                    f1(counts[draws]).mean(axis=1)
                ),
                "Those are shares from 0 to 1. Give points: multiply by 100.": f1(totals) / 100,
                "Your scores are half of what they should be: the 2 is missing.": f1(totals) / 2,
                "You added over the draws. Add over each draw's questions: axis 1.": (
                    f1(counts[draws].sum(axis=0))
                ),
                "A question that was drawn twice must count twice.": np.array(
                    [f1(counts[np.unique(draw)].sum(axis=0)) for draw in draws]
                ),
            },
        )
