# %% [markdown]
"""
# 08 · Break it and measure

**Which parts of your Transformer does it really need?**

Lessons 03 to 06 gave a reason for every part, and lesson 07 showed that the whole works. But a
reason is not evidence. Here you take the parts out of your own block, one at a time, train again,
and see what is lost.

Afterwards you can run such an experiment fairly, and use a confidence interval to tell a real
difference from luck.

*About 70 minutes for the core, and 20 more for the optional exercises. The code runs in about a
minute.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask the class to name the parts of the encoder block, and list them on the board. Then ask
which one they would give up first. Keep that vote: today we test it.

# A reason is not evidence
We gave a reason for every part. Today we take each one out.
By the end, you can:
1. run a **fair experiment** on your own model
2. tell a **real difference** from luck
Notes: Lesson 07 showed that the whole model works. Ask: does that show that each part is needed?
No: a model can work well while it carries a part that does nothing.
"""

# %% tags=["imports"]
import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers

from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments.ablations import span_f1, split, words_and_tags
from hodl.course.explorer.recording import record
from hodl.course.parts import get_parts, set_parts
from hodl.course.plots import ablation_study as draw
from hodl.course.plots.ablations import two_stages
from hodl.slots import spans
from hodl.training import FlatAdamW, warmup_cosine

# %% [markdown]
"""
## A fair experiment

In lesson 04 we switched off a head of a trained model, and called that an ablation. Today's
**ablations** go further: we leave a part out *before* training, so the rest of the model can learn
to work without it. Three rules keep the comparison fair.

1. Change one thing at a time, and compare with a **control**: the intact model, with nothing
   removed.
2. Score on a development split, as in lesson 07, and do not touch the test split.
3. Repeat each training, to learn how much of a score is luck.

This time we hold out a fifth of the training questions.
"""

# %% [markdown] tags=["slide"]
"""
# An ablation leaves one part out, and trains again
Three rules keep it fair:
1. Change **one thing**, and compare with an intact **control**
2. Score on the **development split**, never the test split
3. **Repeat** each training, to see how much is luck
Notes: In lesson 04 we switched off a head after training. Today the part is missing from the start,
so the rest can learn to work without it. For each rule, ask what goes wrong if we ignore it.
"""

# %% tags=["download"]
questions, _, data_name = lesson.load_questions()
train, development = split(questions)
assert set(train["query"]).isdisjoint(development["query"])

train_words, train_tags = words_and_tags(train)
development_words, gold_tags = words_and_tags(development)
print(f"{data_name}: {len(train):,} questions to train on, {len(development):,} for development")

# %% [markdown]
"""
We need many models, so lesson 07's is too slow. Ours has under a hundredth of its parameters: a
width of 32, and two blocks with 4 split heads each.
"""

# %%
draw.ablations()

# %% [markdown] tags=["caption"]
"""
The small tagger. In orange are the nine ablations, each beside the part that it changes.
"""

# %% [markdown] tags=["slide"]
"""
# One small tagger, and nine ways to break it
@figure draw.ablations | crop=0,0,83.3,100
Notes: Follow a sentence from left to right, where a dense layer then scores the tags. Count the
nine different orange labels together. We need many models, so this one has under a hundredth of the
parameters of lesson 07's.
"""

# %% [markdown]
"""
## Break your attention

Here are your four pieces.
"""

# %%
attention = use("03-attention")
MultiHeadAttention = use("04-multi-head-layer")
PositionalEmbedding = use("05-positional-embedding")
EncoderBlock = use("06-encoder-block")

# %% [markdown]
"""
To break attention, make a subclass of your layer and replace `attend`, as in lesson 04. This one
ignores the mask, so words can look at padding.
"""


# %% tags=["given"]
class NoMask(MultiHeadAttention):
    def attend(self, queries, keys, values, mask):
        return attention(queries, keys, values, mask=None)


# %% [markdown] exercise="08-no-scale"
r"""
Remove the scale: the weights must be $\operatorname{softmax}(QK^\top)$, with no division by
$\sqrt{d_k}$. Do not write attention again. Call `attention`, and change what you give it so that
its division is cancelled. The mask must still work, and so must heads of any width.
"""


# %%
class NoScale(MultiHeadAttention):
    def attend(self, queries, keys, values, mask):
        """queries, keys, values: (batch, heads, length, key_dim). Return (heads, weights)."""
        # BEGIN SOLUTION
        key_dim = keys.shape[-1]
        return attention(queries * key_dim**0.5, keys, values, mask)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Multiplying a query by a number multiplies all its dot products by that number. So the factor
cancels the division inside `attention`, and nothing else changes.
"""

# %% [markdown] tags=["slide"]
"""
# Break attention: remove the scale
@exercise 08-no-scale | sentences=1-3
Notes: A subclass replaces only `attend`, as the notebook's `NoMask` does. If they are stuck, ask:
what happens to all the scores of a query when you double that query?
"""

# %%
NoScale = use("08-no-scale")

# %% [markdown]
r"""
## Break your block

Your block does the same thing twice. It runs a **sublayer** $f$, which is first attention and then
the feed-forward network, with a residual connection and a layer norm. In this lesson, a
**step** means all three together. Each ablation removes one piece of a step's equation:

$$\begin{aligned}
\text{intact:} \quad & \operatorname{norm}\big(x + f(x)\big) \\
\text{no residuals:} \quad & \operatorname{norm}\big(f(x)\big) \\
\text{no layer norm:} \quad & x + f(x)
\end{aligned}$$

With no feed-forward network, the whole second step goes, and its norm with it.
"""

# %% [markdown] tags=["slide"]
r"""
# Each ablation removes one piece of a step
@equation \text{intact:}
The **sublayer** $f$ is first attention, then the feed-forward network.
Notes: Cover the last two lines, and have the class derive them from the first. Ask: in the second
line, how can anything of x reach the output? Only through the sublayer. We will come back to that.
"""

# %% [markdown] exercise="08-ablated-block"
"""
Give your block switches. Start from a copy of your `EncoderBlock`, which is in `my_transformer.py`
if you solved lesson 06. Leave out its dropout and its causal mask, use ReLU, and keep the layer
norms' default `epsilon`.

| Argument | What the block does |
|---|---|
| `residuals=False` | Neither step adds its input to its result. |
| `norm=False` | It has no layer norms. (`layers.Identity()` returns its input unchanged.) |
| `feed_forward=False` | It has no second step: no dense layers there, and no second norm. |
| `norm_first=True` | Pre-norm, as in lesson 06: a step is `x + f(norm(x))`. |
| `attention_layer` | If it is not `None`, the block uses this layer, and makes no attention of its own. |

The switches must work together too. Write their logic once, in `step`, which `call` runs for each
sublayer. A sublayer is any function of one tensor, such as a `lambda`. If there is a padding mask,
attention gets it as `attention_mask=`, with the shape `(batch, 1, keys)`.
"""


# %%
class AblatedBlock(layers.Layer):
    def __init__(
        self,
        embed_dim,
        dense_dim,
        num_heads,
        key_dim,
        residuals=True,
        norm=True,
        feed_forward=True,
        norm_first=False,
        attention_layer=None,
        **kwargs,
    ):
        super().__init__(**kwargs)
        self.supports_masking = True
        # BEGIN SOLUTION
        self.residuals, self.feed_forward, self.norm_first = residuals, feed_forward, norm_first
        self.attention = attention_layer or MultiHeadAttention(embed_dim, num_heads, key_dim)
        Norm = layers.LayerNormalization if norm else layers.Identity
        self.norm_1 = Norm()
        if feed_forward:
            self.widen = layers.Dense(dense_dim, activation="relu")
            self.narrow = layers.Dense(embed_dim)
            self.norm_2 = Norm()
        # END SOLUTION

    def step(self, inputs, sublayer, norm):
        """Run the function `sublayer` on `inputs`, with its residual connection and its `norm`."""
        # BEGIN SOLUTION
        outputs = sublayer(norm(inputs) if self.norm_first else inputs)
        if self.residuals:
            outputs = inputs + outputs
        return outputs if self.norm_first else norm(outputs)
        # END SOLUTION

    def call(self, inputs, mask=None):
        """inputs: (batch, length, embed_dim). mask: (batch, length) or None; Keras fills it in."""
        # BEGIN SOLUTION
        allowed = None if mask is None else mask[:, None, :]  # (batch, 1, keys)
        hidden = self.step(inputs, lambda x: self.attention(x, attention_mask=allowed), self.norm_1)
        if self.feed_forward:
            hidden = self.step(hidden, lambda x: self.narrow(self.widen(x)), self.norm_2)
        return hidden
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Both steps go through `step`, so a switch cannot reach one and miss the other. A part that is
switched off is never made, so `count_params` counts only what the model uses.
"""

# %% [markdown] tags=["slide"]
"""
# Give your block switches
@exercise 08-ablated-block | sentences=none
@table What the block does | rows=1-3
Notes: The notebook lists two more arguments. Have them write the logic once, in `step`. Ask how to
test the control: with the default switches and the same parameters, it must match their old block.
"""

# %%
AblatedBlock = use("08-ablated-block")

# %% [markdown]
"""
Test the control first. With the default switches and the same parameters, the new block must give
the same output as your `EncoderBlock`.
"""

# %%
inputs = np.random.default_rng(0).normal(size=(2, 5, 32)).astype("float32")
original, copy = EncoderBlock(32, 64, 4, 8), AblatedBlock(32, 64, 4, 8)
expected, _ = original(inputs), copy(inputs)  # The first call makes the parameters.
set_parts(copy, **get_parts(original))
assert np.allclose(copy(inputs), expected, atol=1e-4)

# %% [markdown]
"""
The other ablations change the model around the block. A **design** is one set of such choices.
"""

# %% [markdown] exercise="08-build-tagger"
"""
Write one function that builds every design of Figure 8.1.

1. The input is `keras.Input((None,), dtype="int32")`: ids, of any length.
2. Embed them with your `PositionalEmbedding`. If `positions` is false, use a plain
   `layers.Embedding`, which must still make the padding mask.
3. Add `num_blocks` of your `AblatedBlock`, and hand `**switches` on to each. Give each its own new
   `attention_class(embed_dim, num_heads, key_dim)` as `attention_layer`. The heads are split, so
   `key_dim` is `embed_dim // num_heads`.
4. End with one dense layer that has no activation. It gives the **logits**, the scores before
   softmax. The loss will apply the softmax.
"""


# %%
def build_tagger(
    num_words,
    num_tags,
    positions=True,
    num_blocks=2,
    num_heads=4,
    attention_class=MultiHeadAttention,
    **switches,
):
    """Return a keras.Model from ids (batch, length) to logits (batch, length, num_tags)."""
    embed_dim, dense_dim, max_length = 32, 64, 48
    # BEGIN SOLUTION
    ids = keras.Input((None,), dtype="int32")
    if positions:
        hidden = PositionalEmbedding(max_length, num_words, embed_dim)(ids)
    else:
        hidden = layers.Embedding(num_words, embed_dim, mask_zero=True)(ids)
    key_dim = embed_dim // num_heads
    for _ in range(num_blocks):
        heads = attention_class(embed_dim, num_heads, key_dim)
        sizes = embed_dim, dense_dim, num_heads, key_dim
        hidden = AblatedBlock(*sizes, attention_layer=heads, **switches)(hidden)
    logits = layers.Dense(num_tags)(hidden)
    return keras.Model(ids, logits)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
One function builds the control and every ablation, so they cannot differ by accident. With split
heads, one head has as many parameters as four: that ablation changes only the number of heads.
"""

# %% [markdown] tags=["slide"]
"""
# Build every design with one function
@exercise 08-build-tagger | sentences=none
Then the control and an ablation cannot differ by accident.
Notes: The notebook lists the four steps: input, embedding, blocks and logits. Ask what could go
wrong with nine edited copies of a model. Remind them that an embedding without positions must still
make the padding mask.
"""

# %%
build_tagger = use("08-build-tagger")

# %% [markdown]
"""
## Train every design in the same way

The next four cells mostly repeat lesson 07, in short form. First, words and tags become ids, and the
questions go into batches of similar length.
"""


# %% tags=["given"]
def vocabulary(rows):
    names = ["", "[UNK]", *sorted({name for row in rows for name in row})]
    return {name: id for id, name in enumerate(names)}


def encode(rows, ids):
    numbers = [[ids.get(name, 1) for name in row] for row in rows]
    return keras.utils.pad_sequences(numbers, 48, padding="post")  # (questions, 48)


word_ids, tag_ids = vocabulary(train_words), vocabulary(train_tags)


# %% tags=["given"]
def by_length(lengths):
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + 64] for start in range(0, len(order), 64)]


def batches(seed):
    ids, labels = encode(train_words, word_ids), encode(train_tags, tag_ids)
    lengths, rng = np.count_nonzero(ids, axis=1), np.random.default_rng(seed)
    while True:
        groups = by_length(lengths + rng.random(len(lengths)))  # Equal lengths in a random order.
        for rows in (groups[index] for index in rng.permutation(len(groups))):
            yield ids[rows, : lengths[rows].max()], labels[rows, : lengths[rows].max()]


# %% [markdown]
"""
Training finds the parameters. The numbers that *we* choose are **hyperparameters**: the width, the
number of blocks, the learning rate, the batch size, the number of epochs. All but the one under
test must stay fixed.

We train for 8 epochs with Adam. (`FlatAdamW`, as we set it here, is a faster Adam for a small
model.) The learning rate rises to 0.01 during the first epoch, which is called **warm-up**, and then
falls to 0 along a cosine curve. A **run** is one design trained once. Its seed fixes the starting
parameters and the order of the batches.
"""


# %% tags=["given"]
EPOCHS = lesson.budget(8, quick=1)  # 8. The course's own quick test runs just one.
STEPS = int(np.ceil(len(train_words) / 64))  # The number of batches in an epoch.


def new_tagger(seed, learning_rate=0.01, **design):
    keras.utils.set_random_seed(seed)
    model = build_tagger(len(word_ids), len(tag_ids), **design)
    schedule = warmup_cosine(learning_rate, EPOCHS * STEPS, warm_up=STEPS, start=0.0)
    optimizer = FlatAdamW(schedule, weight_decay=0.0)
    optimizer.build(model.trainable_variables)  # Now, or Keras prepares the training step twice.
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimizer, loss, jit_compile=False, steps_per_execution=STEPS)
    return model


# %% tags=["given"]
def fit_tagger(model, seed):
    any_batch = (tf.TensorSpec((None, None), "int32"),) * 2
    data = tf.data.Dataset.from_generator(lambda: batches(seed), output_signature=any_batch)
    options = {"shuffle": False, "verbose": 0, "callbacks": [lesson.progress_bar()]}
    model.fit(data, epochs=EPOCHS, steps_per_epoch=STEPS, **options)


def tag(model, sentences, padded=False):
    ids, names = encode(sentences, word_ids), list(tag_ids)
    lengths, best = np.count_nonzero(ids, axis=1), np.zeros_like(ids)
    for rows in by_length(lengths):
        length = 48 if padded else max(1, lengths[rows].max())
        best[rows, :length] = np.argmax(model(ids[rows, :length]), axis=-1)
    return [[names[id] for id in row[:end]] for row, end in zip(best, lengths, strict=True)]


# %% [markdown]
"""
Now train the control. (If your feed-forward network is a `keras.Sequential`, Keras may warn that
it destroys the mask. That does no harm: attention gets the mask from your block, and your block
hands it on.)
"""


# %% tags=["train"]
def run(seed=0, **design):
    model = new_tagger(seed, **design)
    fit_tagger(model, seed)
    f1 = span_f1(gold_tags, tag(model, development_words))
    print(f"{f1:.1f} span F1 on {data_name}, with {model.count_params():,} parameters")
    return model, f1


intact, intact_f1 = run()

# %% [markdown]
"""
Do not compare this with lesson 07's score: they come from different questions.

**Predict before you run.** Write down, for each ablation, whether it will cost under 1 point, 1 to
10 points, or more. Then run the first one yourself.

| Ablation | Argument of `run` | The reason we gave for the part |
|---|---|---|
| no feed-forward | `feed_forward=False` | Each word must process what it has gathered. |
| no layer norm | `norm=False` | It keeps the numbers at a steady scale. |
| no residuals | `residuals=False` | A word keeps its vector, and gradients have a short way back. |
| no positions | `positions=False` | Attention sees a set, and order carries meaning. |
| no mask | `attention_class=NoMask` | Padding must not affect the words. |
| no scale | `attention_class=NoScale` | Large scores saturate softmax, and its gradient vanishes. |
| one head | `num_heads=1` | One head follows one relation. |
| one block | `num_blocks=1` | A second block can build on what the first found. |
| no blocks | `num_blocks=0` | A word's tag depends on its context. |
"""

# %% tags=["train"]
no_feed_forward, no_feed_forward_f1 = run(feed_forward=False)
print(f"Change: {no_feed_forward_f1 - intact_f1:+.1f} points")

# %% [markdown] tags=["slide"]
"""
# One pair of runs gives a difference. Is it real?
The control:
@output def run(
The same, with no feed-forward network:
@output no_feed_forward_f1 = run(
Notes: Both runs have the same data, seed and hyperparameters, which are the numbers that we choose.
Read the change aloud. Ask: who would now delete the feed-forward network? What would you want to
see first?
"""

# %% [markdown]
"""
## How much is luck?

Is that change real? One pair of runs cannot say, because another seed gives other scores. So we
trained every design from five seeds. That takes several minutes, so **these scores come from a
stored table**. It was made on ATIS, by this notebook's cells and worked solutions. In the course's
folder, `python -m tools.experiments.ablation_study` makes it again.
"""

# %%
table = pd.read_csv(lesson.DATA / "ablation_study.csv")
stored = {name: rows["f1"].to_numpy() for name, rows in table.groupby("design", sort=False)}
print("intact:         ", stored["intact"])
print("no feed-forward:", stored["no feed-forward"])
print("difference:     ", stored["no feed-forward"] - stored["intact"])

# %% tags=["claims"]
lesson.claim(100 * intact.count_params() < 5_871_037, "It is over 100 times smaller.")
lesson.claim(abs(intact_f1 - stored["intact"].mean()) < 2.5, "Our control agrees with the table.")
lesson.claim(abs(no_feed_forward_f1 - stored["no feed-forward"].mean()) < 2.5, "So does ours.")
assert np.ptp(stored["intact"]) > 1

# %% [markdown] tags=["slide"]
"""
# The seed alone moves the score by over a point
@output ablation_study.csv
- A **seed** fixes the starting parameters and the order of batches
- Subtract seed by seed: a **paired** comparison
Notes: Each column is one seed, from the stored runs. Read along the first row, where nothing
changes but the seed. Then point at the negative difference in the last row: that seed alone would
have told the opposite story.
"""

# %% [markdown]
r"""
With nothing changed but the seed, the control's score moves by more than a point. We want the mean
difference over *all* seeds, and we have only $n = 5$ differences, one for each seed. Call their
mean $\bar d$, and their standard deviation $s$.

A mean varies less than a single difference does. Its own standard deviation, the **standard
error**, is about $s / \sqrt{n}$. A 95% **confidence interval** reaches $t$ standard errors to each
side of the mean:

$$\bar d \pm t \, \frac{s}{\sqrt{n}} \qquad \text{where} \qquad
s = \sqrt{\frac{1}{n - 1} \sum_{i=1}^{n} (d_i - \bar d)^2}$$

The factor $t$ comes from a table of *Student's t distribution*. With few seeds it is large, because
$s$ is then uncertain too.

| Seeds | 3 | 5 | 10 | very many |
|---|---|---|---|---|
| $t$ | 4.303 | 2.776 | 2.262 | 1.960 |

For example, five differences with $\bar d = -1$ and $s = 0.5$ have a standard error of 0.22. The
interval is −1 ± 0.62: from −1.62 to −0.38.
"""

# %% [markdown] tags=["slide"]
r"""
# A confidence interval says how sure the mean is
@equation \bar d \pm | parts=1
- $d$ with a bar: the mean of the $n$ differences
- $s$: their standard deviation
@table very many
Notes: The fraction is the standard error: a mean varies less than a single run. The factor t is
large when few seeds leave s uncertain. Work one on the board: five seeds, a mean of −1 and s = 0.5
give −1 ± 0.62.
"""

# %% [markdown] exercise="08-seed-interval"
"""
Compute that interval. Each difference is a design's score minus the control's score from the same
seed, so a loss is negative. NumPy's `std` divides by n, unless you give it `ddof=1`.
"""


# %%
def seed_interval(scores, control, t=2.776):
    """scores, control: (seeds,). Return three numbers: the mean difference, low end, high end."""
    # BEGIN SOLUTION
    differences = scores - control
    mean = differences.mean()
    deviation = differences.std(ddof=1)
    standard_error = deviation / np.sqrt(len(differences))
    margin = t * standard_error
    return mean, mean - margin, mean + margin
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Two runs with the same seed see the same batches in the same order. Subtracting seed by seed removes
any luck that they share. This is called a **paired** comparison.
"""

# %% [markdown] tags=["slide"]
"""
# Compute the interval
@exercise 08-seed-interval | sentences=2-3
Notes: Ask first which way round the subtraction goes, and what a negative result means. The usual
mistakes are to divide by n inside the standard deviation, and to forget the square root in the
standard error.
"""

# %%
seed_interval = use("08-seed-interval")

# %% [markdown]
"""
What does "95%" promise? Make up 10,000 experiments in which the two designs are equally good, and
differ only by noise.
"""

# %%
made_up = np.random.default_rng(1).normal(91, 0.5, size=(10_000, 2, 5))  # 2 designs, 5 seeds
repeats = np.array([seed_interval(first, second) for first, second in made_up])
contain_zero = (repeats[:, 1] <= 0) & (repeats[:, 2] >= 0)
print(f"Intervals that contain the true difference, 0: {contain_zero.mean():.0%}")
draw.repeated_intervals(repeats[:60])

# %% [markdown] tags=["caption"]
"""
The first 60 of the made-up experiments. Each line is one interval, and its dot is the mean. The
orange ones leave out 0 by luck: we would wrongly report a difference.
"""

# %% tags=["claims"]
assert 0.94 < contain_zero.mean() < 0.96

# %% [markdown] tags=["slide"]
"""
# 19 intervals in 20 contain the truth
@figure draw.repeated_intervals
Our rule: report a difference only if its interval **leaves out 0**.
Notes: These experiments are made up, and the two designs are equally good. Point at an orange line:
that experimenter did nothing wrong, and still reports a difference. Stress that we fix the rule
now, before we see the results.
"""

# %% [markdown]
"""
The promise is about the method: 19 of its intervals in 20 contain the truth. So we fix a rule now,
before we see the results.

> We report a difference only if its 95% confidence interval leaves out 0.

An interval that contains 0 does not show that two designs are equal. It shows which differences
are still possible.

## The results

Compare these with your predictions.
"""

# %% [markdown] tags=["slide"]
"""
# What will each ablation cost?
@predict for each ablation | sentences=none
**Under 1 point** of span F1, **1 to 10**, or **more**?
| Attention | The block | The model |
|---|---|---|
| no mask | no feed-forward | no positions |
| no scale | no layer norm | one block |
| one head | no residuals | no blocks |
Notes: Give pairs two minutes to write down nine answers. For each part, ask what reason we gave for
it. Then take one vote: which ablation will be the worst of all?
"""

# %%
ablated = [name for name in stored if name.startswith(("no ", "one "))]
intervals = {name: seed_interval(stored[name], stored["intact"]) for name in ablated}
draw.changes(intervals, {name: stored[name] - stored["intact"] for name in ablated})

# %% [markdown] tags=["caption"]
"""
The stored runs on ATIS. A line is a 95% confidence interval over five seeds, and is orange if it leaves
out 0. The small grey dots are the five differences.
"""

# %% [markdown] tags=["reveal"]
"""
- **Three ablations cost over 10 points:** no residuals, no blocks and no positions. Without blocks a
  word has no context. Without positions, *from boston to denver* and *from denver to boston* are the
  same set of words. And blocks without residuals are far worse than no blocks at all; we see why
  below.
- **Layer norm** is worth nearly 2 points, and **the second block** about 1. Both intervals leave
  out 0. (For the second block, "under 1 point" and "1 to 10 points" are both right.)
- For **the mask, the scale and the extra heads** we could measure no effect. The scale and the
  heads may still be worth a point each. Our heads are only 8 wide, so the scale divides by less
  than 3. Lesson 03's trouble grows with the width.
- Removing **the feed-forward network** did no harm that we could measure. The mean even rose, by 0.9
  points. But the interval just contains 0, so by our rule we do not report a gain.

This does not make any part useless. It shows what *this* small model needs for *this* task, where
most tags follow from a word and one or two neighbours.
"""

# %% tags=["claims"]
_worst = sorted(intervals, key=intervals.get)
assert _worst[:4] == ["no residuals", "no blocks", "no positions", "no layer norm"]
assert intervals["no positions"][2] < -10 and -2 < intervals["no layer norm"][0] < -1.5
assert round(intervals["one block"][0]) == -1 and round(intervals["no feed-forward"][0], 1) == 0.9
_unsettled = [name for name, (_, low, high) in intervals.items() if low <= 0 <= high]
assert _unsettled == ["no mask", "no scale", "no feed-forward", "one head"]

# %% [markdown] tags=["slide"]
"""
# Residuals, context and positions are essential
@figure draw.changes | crop=0,0,100,36.3 | alt=The three ablations that cost over 10 points of span F1, with their intervals.
Change in span F1, in points, with its 95% interval over five seeds.
Notes: Without blocks a word has no context. Without positions, *from boston to denver* is the same
as *from denver to boston*. Then point at the surprise: blocks without residuals are far worse than
no blocks at all.

# Of the other six, only two leave out 0
@figure draw.changes | crop=0,36.3,100,100 | alt=The six smaller changes. Only no layer norm and one block have intervals that leave out 0.
Notes: The scale is much finer here. Apply the rule row by row, and stop at the last: the mean rose,
but the interval just contains 0. Ask: are the blue parts useless? We cannot say so. This is one
small model on one task.
"""

# %% [markdown]
"""
## A closer look at two results

### No residuals

Why does a block need its residual connections? Take two *untrained* models, and
compare the vectors that leave their last block. The measure is lesson 02's cosine, where 1 means
that two vectors point the same way. Nothing is trained, so any five ids can stand for our words.
"""


# %%
def cosines(**design):
    keras.utils.set_random_seed(0)
    model = build_tagger(num_words=10, num_tags=5, **design)
    without_last_layer = keras.Model(model.inputs[0], model.layers[-1].input)
    vectors = np.asarray(without_last_layer(np.array([[2, 3, 4, 5, 6]])))[0]  # (length, embed_dim)
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return directions @ directions.T  # (length, length)


# %%
words = ["flights", "from", "boston", "to", "denver"]
alike = {"intact": cosines(), "no residuals": cosines(residuals=False)}
figure, pair = plots.canvas(8.5, 3, ncols=2)
for axes, name in zip(pair, alike, strict=True):
    plots.draw_matrix(axes, alike[name], words, words, title=f"Cosines: {name}", limit=1)
figure

# %% [markdown] tags=["caption"]
"""
How alike five words are after two untrained blocks. Without residuals, they have become one vector.
"""

# %% tags=["claims"]
lesson.claim(alike["intact"].min() < 0.8 and alike["no residuals"].min() > 0.99, "One vector.")

# %% [markdown] tags=["slide"]
"""
# Without residuals, all words become one vector
@figure alike = {
The intact block **adds** to a word. The broken block **replaces** it.
Notes: Both models are untrained, and a cosine of 1 means the same direction. Untrained attention is
nearly even, so every word receives the same average. Ask: can equal vectors get different tags? Our
conclusion is narrow: this model is much harder to train.
"""

# %% [markdown]
"""
Untrained attention is nearly even, so every word receives the same average of the sentence. The
intact block *adds* that to the word's own vector. The broken block *replaces* the word with it. The
model must first learn to tell the words apart again, and until then it cannot give them different
tags.

Longer training or another learning rate might recover more. So our conclusion is narrow: without
residuals, this model is much harder to *train*.

### No mask

**Predict before you run.** We train without the mask. Then we pad every development question to 48
positions. What happens to its score, and to the control's?
"""

# %% [markdown] tags=["slide"]
"""
# Removing the mask seemed harmless. Is it?
So far, each batch held questions of similar length.
@predict We train without the mask
Notes: Recall what the mask is for: it stops words from looking at padding. Take a vote for each of
the two models: will its score rise, stay or fall?
"""

# %% tags=["train"]
no_mask, no_mask_f1 = run(attention_class=NoMask)

# %% tags=["varies"]
padded_f1 = {}
for name, model, f1 in [("intact", intact, intact_f1), ("no mask", no_mask, no_mask_f1)]:
    padded_f1[name] = span_f1(gold_tags, tag(model, development_words, padded=True))
    print(f"{name:>8}: {f1:.1f} in batches of similar length, {padded_f1[name]:.1f} padded to 48")

# %%
stored_padded = table[table["design"] == "no mask"]["padded_f1"].to_numpy()
mean, low, high = seed_interval(stored_padded, stored["no mask"])
print(f"Stored runs with no mask: padding changes F1 by {mean:+.1f} ({low:+.1f} to {high:+.1f})")

# %% [markdown] tags=["reveal"]
"""
The control does not notice the padding. The model with no mask loses several points. It scored
well only because batches of similar length hold hardly any padding. Another program may well pad
more. **An ablation can find only the harm that your measurement exposes.**

Even without padding, your two runs may differ by a point. The interval in Figure 8.3 is for the
*mean* difference, and a single pair of runs often falls outside it.
"""

# %% tags=["claims"]
lesson.claim(abs(padded_f1["intact"] - intact_f1) < 0.1, "The control does not notice padding.")
lesson.claim(padded_f1["no mask"] < no_mask_f1 - 1, "With no mask, padding costs points.")
assert high < 0 and mean < -3

# %% [markdown] tags=["slide"]
"""
# An ablation finds only the harm that you measure
@output padded_f1 = {}
The five stored seeds agree:
@output stored_padded =
Notes: Read across each of the first two lines. The control does not notice the padding, and the
other model loses several points. Ask: why did we miss this? Batches of similar length hold hardly
any padding.
"""

# %% tags=["varies"]
ids = encode([words], word_ids)[:, :9]  # Five words, and four positions of padding.
maps = [record(model, ids)[0].weights.mean(axis=0) for model in (intact, no_mask)]
plots.attention_maps(maps, words + ["[PAD]"] * 4, titles=["intact", "no mask"])

# %% [markdown] tags=["caption"]
"""
The first block's attention, as the mean of its four heads. Compare the last four columns: with no
mask, the words take in padding. (The mean of the heads is nearly even. Single heads, and the second
block, need not be.)
"""

# %% [markdown] exercise="08-padding-share"
"""
A direct test finds this bug with no training at all. From an attention map, find the share of its
attention that a real word gives to padding, averaged over the real words.
"""


# %%
def padding_share(weights, mask):
    """weights: (queries, keys). mask: (length,), True at real words. Return one number."""
    # BEGIN SOLUTION
    from_words = weights[mask]  # (real words, keys)
    on_padding = from_words[:, ~mask].sum(axis=1)  # (real words,)
    return on_padding.mean()
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`weights[mask]` keeps the rows of real words, and `[:, ~mask]` the columns of padding. What the
padding itself looks at does not matter, since its outputs are never used.
"""

# %% [markdown] tags=["slide"]
"""
# A direct test finds the bug at once
How much of a real word's attention goes to padding?
@output padding_share(weights, ids
- With a mask, the answer must be **0**
- This test needs **no training** and no seeds
Notes: The input is five words and four positions of padding. Ask what share even attention would
give to the padding: four ninths. Show the two attention maps in the notebook. Writing this measure
is an optional exercise.
"""

# %%
padding_share = use("08-padding-share")

# %% tags=["varies"]
for name, weights in zip(["intact", "no mask"], maps, strict=True):
    print(f"{name:>8}: {padding_share(weights, ids[0] != 0):.0%} of the attention goes to padding")

# %% tags=["claims"]
assert padding_share(maps[0], ids[0] != 0) < 1e-6 < padding_share(maps[1], ids[0] != 0)

# %% [markdown]
"""
## Drop the O words first?

Experiments also test ideas. Lesson 01 raised this one: most words are `O`, so why not split the job
in two? A first model says only whether each word is `O`. A second sees the remaining words, and
names their slots.
"""

# %%
request = ["flights", "to", "denver", "from", "boston", "on", "monday"]
two_stages(request, ["O", "O", "B-toloc", "O", "B-fromloc", "O", "B-day"])

# %% [markdown] tags=["caption"]
"""
Tagging in two stages. Only the words that stage 1 calls slots reach stage 2.
"""

# %% [markdown] tags=["slide"]
"""
# Most words are O. Why not drop them first?
@figure two_stages(request | crop=19,0,100,100
Stage 1 finds the `O` words. Stage 2 sees only the bottom row.
@predict Will two stages | sentences=none
Will two stages beat one? And if stage 1 is perfect, an **oracle**?
Notes: Experiments also test new ideas. Stage 1 says only whether a word is O, and stage 2 names the
slots of the rest. The oracle reads the true answer from the gold tags. Vote on both questions.
"""

# %% [markdown]
"""
Both stages are our intact design, so together they have more parameters than the control. To judge
the stages separately, we also put the second behind a perfect first one, which reads the true `O`s
from the gold tags. Such a perfect stage is called an **oracle**.

**Predict before you run.** Will two stages beat one? Will they with the oracle?
"""

# %%
both_learned = seed_interval(stored["O first"], stored["intact"])
with_oracle = seed_interval(stored["O first, oracle"], stored["intact"])
draw.two_stage_loss(both_learned, with_oracle)

# %% [markdown] tags=["caption"]
"""
Points lost against the control, in the stored runs on ATIS. The black line under a bar is the 95%
confidence interval of its whole length, over five seeds.
"""

# %% [markdown] tags=["reveal"]
"""
Two stages lose, even with the oracle, which recovers less than half of the loss. So the main fault
is not in finding the `O` words. It is in removing them: *to* and *from* are `O` words, and they are
the evidence.
"""

# %% tags=["claims"]
assert both_learned[2] < 0 and with_oracle[2] < 0
assert -5 < both_learned[0] < with_oracle[0] < both_learned[0] / 2

# %% [markdown] tags=["slide"]
"""
# Two stages lose: the O words are the evidence
@figure draw.two_stage_loss
Notes: The yellow part remains even with a perfect first stage. Go back one slide and read only the
bottom row: which city is the origin? The words *to* and *from* are gone.
"""

# %% [markdown]
"""
How can stage 2 tell an origin from a destination at all? It still sees the order of the cities.
"""

# %% tags=["varies"]
origin, destination = "fromloc.city_name", "toloc.city_name"
slot_names = [[span.name for span in spans(tags)] for tags in train_tags]
with_both = [names for names in slot_names if origin in names and destination in names]
share = np.mean([names.index(origin) < names.index(destination) for names in with_both])
print(f"In {data_name}, the origin comes first in {share:.0%} of the questions that name both")

# %% tags=["claims"]
lesson.claim(share > 0.9, "The origin comes first more than nine times in ten.")

# %% [markdown] tags=["slide"]
"""
# A shortcut scores well for the wrong reason
@output origin, destination =
| The traveller says | Stage 2 sees | First city is the origin? |
|---|---|---|
| from boston to denver | boston denver | yes |
| to denver from boston | denver boston | **no** |
Notes: Ask why stage 2 loses only a few points, if the evidence is gone. It still sees the order of
the cities. A shortcut is a pattern that usually holds in the data, but is not the reason for the
answer.
"""

# %% [markdown]
r"""
On ATIS, "the first city is the origin" is right more than nine times in ten. A model can score well
with such a **shortcut**: a pattern that usually holds in the data, but is not the reason for the
answer. The traveller in Figure 8.6 names the destination first, and stage 2 cannot know that.

## The luck of the questions

Seeds are one kind of luck. Another is which questions fell into the development split, and all our
runs share the same ones. The **bootstrap** measures this luck without new data. Draw as many
questions as the split has, at random and with repeats allowed, and score that draw. Do so many
times. The middle 95% of the results is a 95% confidence interval.

To make it fast, count each question's spans once. A draw's score comes from the totals over its
questions:

$$\text{F1} = 100 \times \frac{2 \times \text{right}}{\text{predicted} + \text{gold}}$$
"""


# %% [markdown] tags=["slide"]
"""
# The bootstrap measures the luck of the questions
1. **Draw** as many questions as the split has, with repeats
2. Score **both models** on that draw, and subtract
3. Repeat many times, and keep the **middle 95%**
Notes: All our seeds shared one development split, and other questions would give other scores. Act
out a draw with five numbered cards, putting each one back. Ask: why the same draw for both models?
Hard questions lower both scores, and that cancels.
"""


# %%
def span_counts(model):
    """Return (questions, 3): each question's numbers of right, predicted and gold spans."""
    counts = []
    for predicted, gold in zip(tag(model, development_words), gold_tags, strict=True):
        predicted, gold = set(spans(predicted)), set(spans(gold))
        counts.append([len(predicted & gold), len(predicted), len(gold)])
    return np.array(counts)


# %% [markdown] exercise="08-paired-bootstrap"
"""
Compare two trained models. `counts` and `control` are their span counts, and each row of `draws`
lists the question numbers of one draw. Score *both* models on each draw, and subtract the control's
F1 from the other's.

Return three numbers, in points: the difference on all the questions, with no draw; and the 2.5th
and 97.5th percentiles of the draws' differences, from `np.percentile`.
"""


# %%
def paired_bootstrap(counts, control, draws):
    """counts, control: (questions, 3). draws: (draws, questions). Return difference, low, high."""

    # BEGIN SOLUTION
    def f1(chosen):
        right, predicted, gold = chosen.sum(axis=0)
        return 100 * 2 * right / (predicted + gold)

    differences = []
    for rows in draws:
        differences.append(f1(counts[rows]) - f1(control[rows]))
    low, high = np.percentile(differences, [2.5, 97.5])
    return f1(counts) - f1(control), low, high
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Span F1 is a ratio of totals, so we add first and divide last. A draw with many hard questions
lowers both scores. Scoring both models on the same draw cancels that, just as pairing the seeds did.
"""

# %%
paired_bootstrap = use("08-paired-bootstrap")

# %% [markdown]
"""
Try it on the first two models that you trained. Beside it we put the interval over seeds. Both are
95% confidence intervals, and both are for the effect of removing the feed-forward network.
"""

# %% tags=["varies"]
draws = np.random.default_rng(0).integers(len(gold_tags), size=(2000, len(gold_tags)))
over_questions = paired_bootstrap(span_counts(no_feed_forward), span_counts(intact), draws)
luck = {
    "over seeds\n(5 stored pairs, ATIS)": intervals["no feed-forward"],
    f"over questions\n(your pair, {data_name})": over_questions,
}
draw.compare_intervals(luck, title="No feed-forward network: two 95% confidence intervals")

# %% [markdown] tags=["caption"]
"""
Above, the questions are fixed and the seeds vary. Below, the two models are fixed and the questions
vary.
"""

# %% tags=["claims"]
lesson.claim(abs(over_questions[0] - (no_feed_forward_f1 - intact_f1)) < 0.01, "The same F1.")
_widths = [high - low for _, low, high in luck.values()]
lesson.claim(min(_widths) > 0.6 and max(_widths) < 3 * min(_widths), f"Similar widths: {_widths}")

# %% [markdown] tags=["slide"]
"""
# When you report an interval, say what varied
@figure draw.compare_intervals
More seeds narrow the upper one. More questions narrow the lower.
Notes: The two are about equally long, so neither kind of luck can be ignored. Ask: if the lower one
left out 0, would one design be better? Not shown: it speaks of just these two trained models.
"""

# %% [markdown]
"""
On ATIS the two intervals are about equally long, so neither kind of luck can be ignored. Each
interval measures only one kind. The lower one is about just these two models: it can leave out 0
although another seed would reverse the result. So even if it is orange in your figure, it does not
show that one *design* is better. More seeds would narrow the upper interval, and more questions the
lower. When you report an interval, say what varied.

## Recap

- An **ablation** removes one part, keeps the other **hyperparameters** fixed, and is compared with a
  **control** on a development split.
- Repeat it from several seeds, and report a **confidence interval** for the difference. The
  **bootstrap** gives one for the choice of questions.
- This tagger depends on residuals, context and positions. Layer norm and a second block help a
  little. We measured no need for the scale, several heads or the feed-forward network.
- A missing mask did no visible harm until the padding changed. Test a part directly too.
- Dropping the `O` words first does harm, even with an **oracle**: they carry the evidence.
"""

# %%
progress("08")

# %% [markdown] tags=["slide"]
"""
# Read an interval
@question 1
@question 2
Notes: Give two minutes alone, and then let neighbours compare. For the first, draw the interval on
a number line, and ask which true effects are still possible.

# Do not fool yourself
@question 3
@question 4
Notes: Ask for a reason with each answer. For the last question, go back to the made-up experiments,
and count the orange lines. Then ask how many comparisons we made today.

# Recap: remove one part, repeat, report an interval
- Compare each **ablation** with a **control**, over several seeds
- This tagger depends on **residuals, context and positions**
- An interval that contains 0 does not mean "useless"
- A score can hide a bug: **test the part directly** too
Next, in lesson 09: add one thing at a time.
Notes: Return to the vote on the board: which part would they give up now? The results speak for one
model, one task and one way of training. Set the notebook's core exercises as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. An ablation changes F1 by −0.3, with an interval from −1.2 to +0.6. Is the part useless?**

<details><summary>Answer</summary>

We do not know. It may be worth a whole point, or nothing. We can say that it is probably not worth
two points, for this model on these questions.

</details>

**2. You go from 5 seeds to 20. About how wide is the interval now?**

<details><summary>Answer</summary>

A little under half as wide. Four times the seeds halves the standard error, and $t$ falls too.

</details>

**3. Why not use the range of the scores, the best minus the worst, in place of the interval?**

<details><summary>Answer</summary>

The range describes single runs, and grows as you add seeds. The interval describes their mean, and
shrinks. They measure different things, so never compare one with the other.

</details>

**4. You test 20 changes, and none really has any effect. How many intervals leave out 0?**

<details><summary>Answer</summary>

About one, as in Figure 8.2. We made eleven comparisons, so a result that only just passes should be
repeated with new seeds.

</details>

## Go further

Does depth change what the block needs? With `num_blocks=6`, compare the intact block, `norm=False`
and `norm_first=True`. Predict first, run three seeds of each, and use `seed_interval` with
`t=4.303`. Then try `learning_rate=0.003`. Does your conclusion survive another hyperparameter?

## Questions people ask

**Why do my runs not match the table exactly?** Processors round differently, and training magnifies
that. Your layers may also make their parameters in another order. Either acts like another seed.

**Can I keep the best seed?** You can use that model, but do not report its score as the design's.
The best of several runs is partly luck.

**Is one learning rate fair to every design?** Not fully. It answers "what if I remove this part and
change nothing else?" To ask how good a design can be, tune each one separately, with equal effort.

**Can I remove two parts that each cost little?** The table does not say. One part can do the work of
another, so that only losing both hurts. Try `run(num_heads=1, num_blocks=1)`.

**Would a large model give the same results?** Often not. An ablation speaks for one model, one task
and one way of training. That is the reason to run your own.

**Can the same method make the tagger better?** Yes: add one thing at a time, and measure the gain.
That is [lesson 09](09_a_better_tagger.ipynb).

## References

- Reimers and Gurevych (2017),
  [Reporting Score Distributions Makes a Difference](https://aclanthology.org/D17-1035/). The seed
  alone can move a tagger's F1 by a point.
- Koehn (2004),
  [Statistical Significance Tests for Machine Translation Evaluation](https://aclanthology.org/W04-3250/).
  The paired bootstrap.
- Dong, Cordonnier and Loukas (2021),
  [Attention Is Not All You Need](https://arxiv.org/abs/2103.03404). Why attention alone makes all the
  vectors alike, and how residual connections prevent it.
- Geirhos and others (2020),
  [Shortcut Learning in Deep Neural Networks](https://arxiv.org/abs/2004.07780). Shortcuts in vision
  and in language.
"""
