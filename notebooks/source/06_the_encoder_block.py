# %% [markdown]
"""
# 06 · The encoder block

**What does attention need around it, before it can be stacked into a deep network?**

Three things: a small dense network, a way to keep the old vector, and a way to keep the numbers in
range. With attention they make the **encoder block**, the unit that a Transformer repeats.

Afterwards you have written `EncoderBlock`, the last piece of your Transformer. It will tag flight
questions in lesson 07, and run GPT-2 and BERT in lessons 12 and 13.

*About 60 minutes for the core, and 20 more for the optional exercises. The code runs in a minute
or two.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Have the class name the three pieces in their file: attention, multi-head attention and the
positional embedding. Today they write the last one. By the end they know every part of the 2017
paper's encoder.

# Today: three parts around attention
| The need | The part |
|---|---|
| Work on what was gathered | A **feed-forward network** |
| Keep the old vector | A **residual connection** |
| Keep the numbers in range | **Layer norm** |
With attention, they make the **block** that a Transformer repeats.
Notes: Do not explain the three yet. Say that each one repairs a fault that the class will see for
itself. The block that they write today will tag flight questions in lesson 07, and later run GPT-2
and BERT.
"""

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers, ops

import hodl
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.parts import get_parts, set_parts
from hodl.course.plots import block as draw

# %%
attention = use("03-attention")
MultiHeadAttention = use("04-multi-head-layer")
PositionalEmbedding = use("05-positional-embedding")

# %% [markdown]
r"""
## Feed-forward: work on what was gathered

Attention gathers: its output is a weighted average. Something must then draw conclusions, such as
"there is more railway here than broadcast, so this is a railway station". That is the job of the
**feed-forward network**: two dense layers, with a ReLU between them.

$$\operatorname{FFN}(x) = \max(0,\ x W_1 + b_1)\, W_2 + b_2$$

Here $x$ is one word's vector, each $W$ is a matrix, and each $b$ a bias. **ReLU**, the
$\max(0, \cdot)$, turns a negative number into 0. The first layer's outputs are the **hidden units**,
and we call their number `dense_dim`. It is usually **four times `embed_dim`**: the network widens
each vector, then narrows it again.
"""

# %% [markdown] tags=["slide"]
r"""
# Attention gathers; feed-forward concludes
@equation \operatorname{FFN}(x) =
- Two dense layers, with a **ReLU** between them
- The middle is usually **four times** as wide: the **hidden units**
- It works on **each word alone**
Notes: Attention only averages. Something must then conclude: more railway than broadcast, so this
is a railway station. Point at the max, which is the ReLU. Ask: what if we left it out? The two
matrices could be multiplied into one.
"""

# %% [markdown] tags=["slide"]
"""
# Write the feed-forward network
@exercise 06-feed-forward
Notes: Ask for the shape after each of the two products. Then ask where the words of a sentence meet
in this function. They never do, and that is the point of the exercise.
"""

# %% [markdown] exercise="06-feed-forward"
"""
Write the feed-forward network in NumPy, for a batch of sentences.
"""


# %%
def feed_forward(vectors, matrix_1, bias_1, matrix_2, bias_2):
    """vectors: (batch, length, embed_dim). Return the same shape.

    matrix_1: (embed_dim, dense_dim). bias_1: (dense_dim,).
    matrix_2: (dense_dim, embed_dim). bias_2: (embed_dim,).
    """
    # BEGIN SOLUTION
    hidden = np.maximum(0, vectors @ matrix_1 + bias_1)  # (batch, length, dense_dim)
    return hidden @ matrix_2 + bias_2
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`@` works along the last axis, so every word meets the same matrices, and no two words mix. Without
the ReLU, the two matrices could be multiplied into one, and the widening would gain nothing.
"""

# %%
feed_forward = use("06-feed-forward")

# %% [markdown]
"""
Try it on lesson 02's *station*, with two hidden units set by hand. One computes railway − broadcast
− 0.2, and the other broadcast − railway − 0.2. Near *train*, the first gives 1.2 − 0.4 − 0.2 = 0.6.
The second gives −1.0, which ReLU makes 0. The second layer writes twice each unit's value into its
dimension.
"""

# %%
dimensions = ["railway", "broadcast", "motion"]
stations = np.array([[1.0, 1.0, 0.0], [1.2, 0.4, 0.5], [0.4, 1.3, 0.0]])
matrix_1, bias_1 = np.array([[1.0, -1], [-1, 1], [0, 0]]), np.array([-0.2, -0.2])
matrix_2, bias_2 = np.array([[2.0, 0, 0], [0, 2, 0]]), np.zeros(3)

output = feed_forward(stations[None], matrix_1, bias_1, matrix_2, bias_2)[0]
panels = {"station": (stations, dimensions), "output": (output, dimensions)}
draw.tables(panels, ["static embedding", "near train", "near radio"], limit=1.5)

# %% [markdown] tags=["caption"]
"""
*Station* before attention, and after it in two sentences. The network keeps the meaning that is
clearly stronger. Where the two are equal, it outputs zeros.
"""

# %% [markdown] tags=["slide"]
"""
# Two hidden units pick the stronger meaning
@figure panels = {"station"
The units: **railway − broadcast − 0.2** and **broadcast − railway − 0.2**
Notes: We set these by hand. Work the middle row: 1.2 minus 0.4 minus 0.2 is 0.6, and the second
layer doubles it. The other unit is negative, so ReLU makes it 0. Then point at the top row. Ask:
what if those zeros replaced the word?
"""

# %% [markdown]
"""
The network takes one word at a time, with the same parameters for every word. Whatever it knows of
the sentence, attention must have put into the vector.

## Residual connections: keep the old vector

If that row of zeros *replaced* the vector, the word would be gone. What about attention? We run it
five times on our sentence, in two ways. In one, each result replaces the vectors. In the other, it
is *added* to them.
"""

# %%
static = {
    "the": [0.1, 0.1, 0.1],
    "train": [2.0, 0.0, 1.0],
    "slowly": [0.2, 0.0, 1.0],
    "left": [0.3, 0.0, 1.2],
    "station": [1.0, 1.0, 0.0],
}
words = ["the", "train", "slowly", "left", "the", "station"]
vectors = np.array([static[word] for word in words], "float32")

# %% [markdown]
"""
**Predict before you run.** With each of the two ways, how much will *train* still differ from
*station*: a lot, a little, or not at all?
"""

# %% [markdown] tags=["slide"]
r"""
# Run attention five times: replace, or add?
*The train slowly left the station*, five rounds, in two ways:
$$\text{replace: } x \leftarrow \operatorname{attention}(x)$$
$$\text{add: } x \leftarrow x + \operatorname{attention}(x)$$
@predict still differ
Notes: A deep network runs such steps many times, so let us see what is left of a word afterwards.
Take a vote for each of the two ways. Ask someone who voted for not at all to say why.
"""

# %%
replaced = added = ops.convert_to_tensor(vectors)
for _ in range(5):
    replaced = attention(replaced, replaced, replaced)[0]
    added = added + attention(added, added, added)[0]

replaced, added = np.asarray(replaced), np.asarray(added)
draw.tables({"replaced": (replaced, dimensions), "added": (added, dimensions)}, words)

# %% [markdown] tags=["caption"]
"""
The vectors after five rounds. Each panel has its own colour scale, so read the numbers.
"""

# %% [markdown] tags=["slide"]
"""
# Averages of averages make every word the same
@figure replaced = added =
Notes: Read down a column on the left: no tagger could give these words different tags. On the
right, read the numbers and not the colours: they differ. Ask the class to remember how large they
have become.
"""

# %%
left, right = replaced - replaced.mean(axis=0), added - added.mean(axis=0)
draw.tables({"replaced": (left, dimensions), "added": (right, dimensions)}, words, limit=3)

# %% [markdown] tags=["caption"]
"""
The same vectors minus the average word: what each word has of its own.
"""

# %% [markdown] tags=["reveal"]
"""
On the left, averages of averages have made every word the same, and no tagger could give them
different tags. On the right the words share a large part too. But *train* still has the most
railway, and *station* the most broadcast.
"""

# %% tags=["claims"]
lesson.claim(np.abs(left).max() < 0.01, "Averaging makes every word the same.")
lesson.claim(list(right.argmax(axis=0)[:2]) == [1, 5], "Adding keeps the words apart.")
lesson.claim(added.max() > 50, "Five rounds take some entries past 50.")

# %% [markdown]
r"""
Adding a step's input to its output is a **residual connection**, or **skip connection**:

$$x \leftarrow x + \operatorname{step}(x)$$

The step (papers say *sublayer*) now produces only a correction. It can output zeros and do no harm.
Training gains too: the gradient passes back through an addition unchanged, so it reaches the early
layers of a deep network. The block has two residual connections, one around attention and one around
the feed-forward network.

## Layer norm: keep the numbers in range

Repeated adding makes the entries grow, and lesson 03 showed what large scores do to softmax. So we
rescale each word's vector. Take [1, 7, 9, 15].

1. Subtract its mean, 8. That leaves [−7, −1, 1, 7].
2. Divide by its **standard deviation**. The squares 49, 1, 1 and 49 have a mean of 25, which is the
   **variance**. Its square root, 5, is the standard deviation.
"""

# %% [markdown] tags=["slide"]
r"""
# Adding keeps what each word has of its own
@figure left, right = replaced
The same vectors, **minus the average word**.
Notes: Take away what all the words share, and nothing remains on the left. On the right, ask which
word has the most railway, and which the most broadcast. They are still *train* and *station*.

# A residual connection adds the input back
@equation x \leftarrow x +
- A step makes only a **correction**: zeros do no harm
- The gradient passes through a sum **unchanged**
- A block has **two**: around attention, and around feed-forward
Notes: It is also called a skip connection. Ask: what now happens to *station* when the feed-forward
network outputs zeros? It stays as it was. The second point is why training reaches the early layers
of a deep network.
"""

# %%
vector = np.array([1.0, 7.0, 9.0, 15.0])
centred = vector - vector.mean()
normed = centred / np.sqrt(np.mean(centred**2))
draw.bars({"one word's vector": vector, "minus its mean, 8": centred, "divided by 5": normed})

# %% [markdown] tags=["caption"]
"""
The pattern of high and low entries is kept. At the end the mean is 0, and the standard deviation
is 1.
"""

# %% [markdown] tags=["slide"]
"""
# Sums grow, so rescale each word's vector
@figure draw.bars
Subtract the **mean**, then divide by the **standard deviation**.
Notes: Adding took some entries past 50. Ask what large scores do to softmax: they saturate it. Work
this example on the board. Subtract the mean. The squares 49, 1, 1 and 49 have a mean of 25, whose
root is 5. The pattern of high and low is kept.
"""

# %% [markdown]
r"""
This is **layer normalization**, or layer norm. (In this lesson, "norm" is short for that, and not a
vector's length.) With the mean $\mu$ and the variance $\sigma^2$ of one word's entries:

$$\operatorname{norm}(x) = \gamma \, \frac{x - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta$$

The small number $\varepsilon$, epsilon, prevents a division by 0. The **gain** $\gamma$ and the
**shift** $\beta$ are learned, with one entry for each dimension. They start as ones and zeros.
"""

# %% [markdown] tags=["slide"]
r"""
# Layer norm does that, with a learned gain and shift
@equation \gamma \,
- $\mu$ and $\sigma^2$: the mean and variance of **one word's** entries
- $\varepsilon$ prevents a division by 0
- The **gain** $\gamma$ and the **shift** $\beta$ are learned
Notes: The fraction is what we just did by hand. The gain starts as ones and the shift as zeros, so
at first they change nothing. Say that norm here is short for normalization, and is not a vector's
length.
"""

# %% [markdown] exercise="06-layer-norm"
"""
Write the full formula in NumPy, for a batch of sentences, with ε = 0.001.
"""


# %%
def layer_norm(vectors, gain, shift):
    """vectors: (batch, length, embed_dim). gain, shift: (embed_dim,). Return vectors' shape."""
    # BEGIN SOLUTION
    mean = vectors.mean(axis=-1, keepdims=True)  # (batch, length, 1)
    variance = vectors.var(axis=-1, keepdims=True)
    return gain * (vectors - mean) / np.sqrt(variance + 0.001) + shift
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The last axis holds one word's entries, so each word gets its own mean and variance. `gain` and
`shift` line up with that same axis, and all the words share them.
"""

# %% [markdown] tags=["slide"]
r"""
# Write layer norm
@exercise 06-layer-norm | sentences=none
Use NumPy, and ε = 0.001.
@equation \gamma \,
Notes: Before anyone types, ask which axis holds one word's entries, and what shape the mean should
have. The usual mistake is one mean for the whole batch. Check that epsilon is inside the square
root.
"""

# %%
layer_norm = use("06-layer-norm")

# %% [markdown]
"""
The next cell also compares your function with Keras's layer, which your block will use.

**Predict before you run.** What does your function return for our vector times 100? And plus 50?
"""

# %% [markdown] tags=["slide"]
"""
# What does layer norm do to large entries?
| The vector | Its entries |
|---|---|
| as it was | 1, 7, 9, 15 |
| times 100 | 100, 700, 900, 1500 |
| plus 50 | 51, 57, 59, 65 |
@predict our vector times 100
Notes: The gain is 1 and the shift is 0. Give one half of the room the second row, and the other
half the third. Ask for the mean first, and then the result.
"""

# %%
three_words = np.array([[vector, vector * 100, vector + 50]])
result = np.asarray(layer_norm(three_words, np.ones(4), np.zeros(4)))
assert np.allclose(result, layers.LayerNormalization(epsilon=0.001)(three_words), atol=1e-3)
print(result[0])

# %% [markdown] tags=["reveal"]
"""
All three come out alike, because each row uses its *own* mean and variance. Like the feed-forward
network, layer norm never looks at another word.
"""

# %% [markdown] tags=["slide"]
"""
# Only the pattern is left
@output three_words =
- Each word uses its **own** mean and variance
- So layer norm never looks at **another word**
Notes: These are the three rows of the table. Subtracting the mean removes the 50, and dividing
removes the 100. Ask which other part of the block never looks at another word. The feed-forward
network.
"""

# %% [markdown]
r"""
### Norm after, or norm first?

There are two places to put the norm:

$$\text{norm after: } \operatorname{norm}(x + \operatorname{step}(x)) \qquad\qquad
\text{norm first: } x + \operatorname{step}(\operatorname{norm}(x))$$
"""

# %%
draw.norm_placement()

# %% [markdown] tags=["caption"]
"""
The two designs, usually called **post-norm** and **pre-norm**. With the norm first, the old vector
travels untouched, and only the step's copy is rescaled.
"""

# %% [markdown] tags=["slide"]
"""
# The norm can come after, or first
@figure draw.norm_placement
Notes: These are called post-norm and pre-norm. Follow the orange line in each. Above, the old
vector goes through the norm. Below, it travels untouched, and only the step's copy is rescaled. Ask
which would keep more of the input after many steps.
"""

# %% [markdown]
"""
To see the difference, send 100 vectors through 24 untrained steps, each a random matrix.
"""

# %% tags=["varies"]
rng, norm = np.random.default_rng(0), layers.LayerNormalization()
start = after = first = rng.normal(size=(100, 256))
history = {"norm after": [start], "norm first": [start]}
for _ in range(24):
    step = rng.normal(size=(256, 256)) / 16  # Keeps the entries about as large.
    after = np.asarray(norm(after + after @ step))
    first = first + np.asarray(norm(first)) @ step
    history["norm after"].append(after)
    history["norm first"].append(first)


# %% tags=["varies"]
def cosine_with_start(now):
    lengths = np.linalg.norm(start, axis=-1) * np.linalg.norm(now, axis=-1)
    return np.mean((start * now).sum(axis=-1) / lengths)


cosines = {name: [cosine_with_start(now) for now in path] for name, path in history.items()}
draw.curves(cosines, "steps", "cosine with the input")

# %% [markdown] tags=["caption"]
"""
The cosine of the angle between a vector and its input: 1 means the same direction, and 0 that
nothing of the input is left. After one block, which is two steps, the designs hardly differ. After
twelve blocks, only pre-norm (the norm first) has kept some of the input.
"""

# %% [markdown] tags=["slide"]
"""
# In a deep stack, norm first keeps some of the input
@figure cosine_with_start
Notes: The steps are untrained, random matrices. A cosine of 0 means that nothing of the input is
left. After one block, which is two steps, the designs hardly differ. The 2017 paper put the norm
after; GPT-2 and most large models since put it first.
"""

# %% tags=["claims"]
lesson.claim(abs(cosines["norm after"][-1]) < 0.05, "With the norm after, nothing is left.")
lesson.claim(cosines["norm first"][-1] > 0.15, "With the norm first, some of the input is left.")

# %% [markdown]
"""
The 2017 paper put the norm after, and for a few blocks that works well. Deep stacks are easier to
train with the norm first, as in GPT-2 and most large models since. They add one last norm at the end
of the stack.

## The encoder of the 2017 paper

You now know every part of the **encoder** in *Attention Is All You Need*, the paper that introduced
the Transformer.
"""

# %%
draw.encoder(words)

# %% [markdown] tags=["caption"]
"""
The encoder of the paper's smaller model. Pick a word, and follow its column down the page. Words
meet only in row 3, where the dark lines show *station* gathering. Rows 3 to 6 are one block. We
count blocks from 0.
"""

# %% [markdown] tags=["slide"]
r"""
# The 2017 encoder starts with words and positions
@figure draw.encoder | crop=0,0,100,22 | alt=Each of six words is looked up, and its position is added
Each word has a **column**. Follow it down through the block.
Notes: Now we walk through the paper's encoder, from top to bottom, in three slides. Have each
student pick a word. Ask: which lesson was this part? Lesson 05. So far no word knows anything about
another.

# Attention is the only place where words meet
@figure draw.encoder | crop=0,24,64.5,55 | alt=The first half of a block: attention, a residual connection and a norm for each word
@equation H = \operatorname{norm}_1 | parts=1
Notes: The dark lines show the last word, *station*, gathering from all six. Follow the orange
arrow, which carries the old vectors round attention to the plus signs. Have the class match each
part of the formula to a row of the picture.

# Then each word is worked on alone
@figure draw.encoder | crop=0,55.5,64.5,87.5 | alt=The second half of a block: a feed-forward network, a residual connection and a norm for each word
@equation H = \operatorname{norm}_1 | parts=2
Notes: Ask: does any line cross from one column to another? No. The six pink shapes are one network,
with the same parameters. Point at the cards behind: the same shape goes in and out, so five more
blocks follow, each with its own parameters.
"""

# %% [markdown]
r"""
For a sentence's vectors $X$, one block computes

$$H = \operatorname{norm}_1\big(X + \operatorname{attention}(X)\big) \qquad\qquad
Y = \operatorname{norm}_2\big(H + \operatorname{FFN}(H)\big)$$

## Write the block

One class will serve every model in this course, because they differ only in a few options.

| Option | What it does | Who needs it |
|---|---|---|
| `norm_first` | Puts each norm before its step. | GPT-2, lesson 12 |
| `causal` | Hides the words ahead. | GPT-2, which predicts the next word |
| `activation` | Replaces ReLU. | GPT-2 and BERT use GELU, a smooth ReLU |
| `epsilon` | Layer norm's ε. | GPT-2 uses 1e-5, and BERT 1e-12 |
| `dropout` | Zeroes some entries in training. | Any model that overfits |
| `attention_layer` | Replaces the attention layer. | Lessons 08, 12 and 14, for other kinds of attention |

Two of these need a closer look.

### Dropout, and how `training` arrives

In training, **dropout** sets a random share of the entries to 0, and makes the others larger, so
that the average stays the same. The model cannot then depend on any single entry, which makes it
harder to memorize the training sentences. Outside training, dropout does nothing.
"""

# %% [markdown] tags=["slide"]
"""
# One class, with options, serves every model
@table Who needs it | rows=1-3,5
Notes: The models of this course differ only in a few options; the notebook has two more. Dropout is
the new idea here: in training it zeroes random entries, so that the model cannot depend on any one.
Outside training it does nothing.
"""


# %% tags=["varies"]
class Noisy(layers.Layer):
    def __init__(self):
        super().__init__()
        self.dropout = layers.Dropout(0.5, seed=0)

    def call(self, inputs):
        return self.dropout(inputs)


print("in training:", np.asarray(Noisy()(np.ones(10), training=True)))
print("  otherwise:", np.asarray(Noisy()(np.ones(10))))

# %% [markdown]
"""
`Noisy` never mentions `training`. `fit` calls the model with `training=True`, and Keras passes that
down to every layer inside. The padding mask arrives by itself too, as in lesson 05: Keras fills in
the argument `mask`, with the shape `(batch, length)`.

### Two masks in one

Your `MultiHeadAttention` does not read that mask. It takes an `attention_mask` with three axes,
`(batch, queries, keys)`, and the block must make it. Here is what it needs, in NumPy.
"""

# %%
is_word = np.array([True, True, True, True, False, False])  # Four words, then padding.
padding_mask, causal_mask = np.tile(is_word, (6, 1)), np.tri(6, dtype=bool)
draw.masks({"padding": padding_mask, "causal": causal_mask, "both": padding_mask & causal_mask})

# %% [markdown] tags=["caption"]
"""
One sentence's masks: a blue square may attend. The padding mask is the same for every query, so its
query axis can have the size 1. The causal mask is the same for every sentence.
"""

# %% [markdown] tags=["slide"]
"""
# The block joins two masks into one
@figure draw.masks
Notes: A blue square may attend. This sentence has four words, and then padding. Have the class say
how the third panel follows from the other two. A key must pass both tests. Ask: which part of the
block needs the mask? Only attention, since only it mixes words.
"""

# %% [markdown]
"""
Inside a layer the length may be a tensor, which neither `np.tri` nor `ops.tri` accepts. So make the
mask from positions: compare a row of them with a column of them. This example lets each word see
only its neighbours and itself. `ops.logical_and` is NumPy's `&`.
"""

# %%
key_places, query_places = ops.arange(4)[None, :], ops.arange(4)[:, None]  # (1, 4) and (4, 1)
near = ops.logical_and(key_places >= query_places - 1, key_places <= query_places + 1)
print(np.asarray(near))
print("with an axis for the batch:", tuple(near[None].shape))

# %% [markdown]
"""
Here is the plan of the block. A small method, `allowed`, makes the mask.
"""

# %%
draw.block_layer()

# %% [markdown] tags=["caption"]
"""
The layer that you will write, with the norm after. Dropout acts on each step's result, before the
sum.
"""

# %% [markdown] exercise="06-encoder-block"
"""
Write the last piece of your Transformer. The check tries the plain block first, and then each
option. So work through these six stages in order, and run the cell after each. The check says which
stage it has reached.

1. **The plain block.** In `__init__`, make your `MultiHeadAttention(embed_dim, num_heads, key_dim)`,
   two `layers.Dense` and two `layers.LayerNormalization`. Only the first dense layer gets
   `activation=activation`. In `call`, write the equations for $H$ and $Y$. Let `allowed` return
   `None` for now.
2. **`norm_first`.** Keep it in an attribute. If it is true, each step is `x + step(norm(x))`. There
   is no third norm.
3. **The masks.** Keep `causal` too, and write `allowed` from the table below. In `call`, give it the
   length from `ops.shape`, and give its result to your attention layer as `attention_mask=`.
4. **`epsilon`** goes to both norms, as `epsilon=`.
5. **`dropout`** is the share to drop. Apply it to each step's result, before the sum, in both
   designs. One `layers.Dropout` can serve every place.
6. **`attention_layer`** is a finished layer, or `None`. If there is one, use it in place of your
   own.

| `allowed` returns | if `mask` is `None` | if there is a `mask` |
|---|---|---|
| **not causal** | `None` | the padding mask, `(batch, 1, keys)` |
| **causal** | the causal mask, `(1, queries, keys)` | both, joined by `ops.logical_and` |
"""


# %%
class EncoderBlock(layers.Layer):
    """Attention and a feed-forward network, each with a residual connection and a layer norm."""

    def __init__(
        self,
        embed_dim,
        dense_dim,
        num_heads,
        key_dim,
        norm_first=False,
        causal=False,
        activation="relu",
        epsilon=1e-3,
        dropout=0.0,
        attention_layer=None,
        **kwargs,
    ):
        super().__init__(**kwargs)
        self.supports_masking = True  # The next block needs the padding mask too.
        # BEGIN SOLUTION
        self.norm_first, self.causal = norm_first, causal
        self.attention = attention_layer or MultiHeadAttention(embed_dim, num_heads, key_dim)
        self.widen = layers.Dense(dense_dim, activation=activation)
        self.narrow = layers.Dense(embed_dim)
        self.norm_1 = layers.LayerNormalization(epsilon=epsilon)
        self.norm_2 = layers.LayerNormalization(epsilon=epsilon)
        self.dropout = layers.Dropout(dropout)
        # END SOLUTION

    def allowed(self, length, mask):
        """mask: (batch, length) or None. Return (batch or 1, queries or 1, keys), or None."""
        # BEGIN SOLUTION
        is_word = None if mask is None else mask[:, None, :]  # (batch, 1, keys)
        if not self.causal:
            return is_word
        places = ops.arange(length)
        not_ahead = (places[None, :] <= places[:, None])[None]  # (1, queries, keys)
        return not_ahead if is_word is None else ops.logical_and(is_word, not_ahead)
        # END SOLUTION

    def call(self, inputs, mask=None):
        """inputs: (batch, length, embed_dim). mask: (batch, length) or None; Keras fills it in."""
        # BEGIN SOLUTION
        allowed = self.allowed(ops.shape(inputs)[1], mask)
        if self.norm_first:
            gathered = self.attention(self.norm_1(inputs), attention_mask=allowed)
            hidden = inputs + self.dropout(gathered)
            return hidden + self.dropout(self.narrow(self.widen(self.norm_2(hidden))))
        gathered = self.attention(inputs, attention_mask=allowed)
        hidden = self.norm_1(inputs + self.dropout(gathered))
        return self.norm_2(hidden + self.dropout(self.narrow(self.widen(hidden))))
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Attention is the only part that mixes words, so it alone needs the mask. Axes of size 1 are repeated
as needed: `(batch, 1, keys)` and `(1, queries, keys)` combine into `(batch, queries, keys)`. Dropout
has no parameters, so one layer serves both steps. Each norm has a gain and a shift, so there are two.
"""

# %% [markdown] tags=["slide"]
"""
# Write the last piece of your Transformer
@exercise 06-encoder-block | sentences=none
1. The **plain block**: the equations for $H$ and $Y$
2. Then `norm_first`, the masks, and the other options
Notes: Show the plan of the layer in the notebook. Do the plain block in class, and leave the
options for home. The check says which stage it has reached, so run it after each. There are two
norms, since each has its own gain and shift.
"""

# %%
EncoderBlock = use("06-encoder-block")

# %% [markdown]
"""
### Compare it with the library's

The course's library has a block too, `hodl.TransformerEncoder`. Give both the same random parameters.
`get_parts` and `set_parts` reach yours by what each does, whatever you named them.
"""


# %%
def share_parameters(yours, theirs):
    roles = ["query", "key", "value", "output", "widen", "narrow", "norm_1", "norm_2"]
    parts = get_parts(yours)
    parts = {role: [rng.uniform(-1, 1, each.shape) for each in parts[role]] for role in roles}
    set_parts(yours, **parts)
    arrays = [each for role in roles for each in parts[role]]
    theirs.set_weights([a.reshape(w.shape) for a, w in zip(arrays, theirs.weights, strict=True)])


# %%
batch = rng.normal(size=(2, 6, 8)).astype("float32")  # (batch, length, embed_dim)
for options in [{}, {"norm_first": True, "causal": True, "activation": "gelu", "epsilon": 1e-5}]:
    yours = EncoderBlock(8, 32, 2, key_dim=4, **options)
    theirs = hodl.TransformerEncoder(8, 32, 2, key_dim=4, **options)
    yours(batch), theirs(batch)  # The first call makes the parameters.
    share_parameters(yours, theirs)
    print("same output:", np.allclose(yours(batch), theirs(batch), atol=1e-4), options)

# %% [markdown]
"""
Now put all your pieces together. A block returns the shape that it was given, so blocks stack. The
mask travels from your embedding through both blocks, so padding changes nothing.
"""

# %%
encoder = keras.Sequential(
    [PositionalEmbedding(10, 20, 8), EncoderBlock(8, 32, 2, 4), EncoderBlock(8, 32, 2, 4)]
)
short, padded = encoder(np.array([[5, 7]])), encoder(np.array([[5, 7, 0, 0]]))
assert np.allclose(short, padded[:, :2], atol=1e-4)
print(tuple(short.shape), "and", tuple(padded.shape), "agree on the two words")

# %% [markdown]
"""
## Count the parameters

Lesson 07's block has vectors 512 wide, 64 hidden units, and five full-width heads, which side by
side are 2,560 wide. The paper's has 2,048 hidden units, and eight split heads.

**Predict before you run.** In each block, which part holds most of the parameters?
"""

# %% [markdown] tags=["slide"]
"""
# Where are a block's parameters?
| The block of | Attention | Feed-forward |
|---|---|---|
| lesson 07 | 5 heads of 512 | 64 hidden units |
| the 2017 paper | 8 heads of 64 | 2,048 hidden units |
Both work on vectors that are 512 wide.
@predict which part holds most
Notes: Vote for each row: attention, the feed-forward network, or the norms. Then let them estimate.
A dense layer has about inputs times outputs; attention has four of them, and the feed-forward
network two.
"""

# %%
groups = {
    "attention": ["query", "key", "value", "output"],
    "feed-forward": ["widen", "narrow"],
    "norms": ["norm_1", "norm_2"],
}
for name, sizes in {"lesson 07": (512, 64, 5, 512), "the paper": (512, 2048, 8, 64)}.items():
    block = EncoderBlock(*sizes)
    block(np.zeros((1, 2, 512), "float32"))
    parts = get_parts(block)
    print(f"{name}: {block.count_params():,} parameters")
    for group, roles in groups.items():
        count = sum(each.size for role in roles for each in parts[role])
        print(f"{group:>16} {count:>10,} {count / block.count_params():>7.1%}")

# %% [markdown] tags=["reveal"]
"""
Lesson 07's block is nearly all attention, which is unusual: its joined heads are five times as wide
as its vectors, and its feed-forward network is very narrow. In the paper's, as in most, the
feed-forward network holds two thirds.
"""

# %% [markdown] tags=["slide"]
"""
# Usually, feed-forward holds two thirds
@output groups = {
Notes: Start with the lower half, which is the usual case. Lesson 07's block is unusual: very wide
heads, and a very narrow network. The same count, for 96 blocks that are 12,288 wide, gives nearly
all of GPT-3's 175 billion parameters.
"""

# %% [markdown]
"""
Each line can be worked out by hand. A dense layer has inputs × outputs parameters, plus one bias for
each output. So lesson 07's feed-forward network has 512 × 64 + 64 to widen, and 64 × 512 + 512 to
narrow: 66,112.
"""

# %% [markdown] exercise="06-parameters"
"""
Count any block by hand, from its four arguments. Go through its parts, and ask what arrays each holds.
"""


# %%
def block_parameters(embed_dim, dense_dim, num_heads, key_dim):
    """Return the number of parameters in one block whose heads are each key_dim wide."""

    # BEGIN SOLUTION
    def dense(inputs, outputs):
        return inputs * outputs + outputs

    joined = num_heads * key_dim
    attention = 3 * dense(embed_dim, joined) + dense(joined, embed_dim)
    feed_forward = dense(embed_dim, dense_dim) + dense(dense_dim, embed_dim)
    norms = 2 * 2 * embed_dim
    return attention + feed_forward + norms
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A block is six dense layers and two norms. The heads enter only through their joined width, so
splitting the same width among more heads costs nothing. For lesson 07's block, attention has
3 × (512 × 2,560 + 2,560) + 2,560 × 512 + 512 = 5,251,072, and the norms have 4 × 512 = 2,048.
"""

# %%
block_parameters = use("06-parameters")

# %% [markdown]
"""
Your formula counts models that would not fit in this computer. These are the blocks alone, without
the embeddings. GPT-3's paper reports 175 billion parameters in all.
"""

# %%
for name, blocks, width, heads in [
    ("2017", 6, 512, 8),
    ("BERT", 12, 768, 12),
    ("GPT-3", 96, 12_288, 96),
]:
    count = blocks * int(block_parameters(width, 4 * width, heads, width // heads))
    print(f"{name:>5}: {blocks:>2} blocks, {width:>6,} wide, {heads:>2} heads: {count:>15,}")

# %% [markdown]
"""
## More heads, or more blocks?

Here is a task on which to compare them. Every word is a number that names a position. From each
word, **go to the position it names, then to the position named there, and report what you find.**
"""

# %%
draw.look_ups([3, 5, 0, 6, 2, 7, 1, 4], start=0)

# %% [markdown] tags=["caption"]
"""
Position 0 holds 3, position 3 holds 6, and position 6 holds 1. So the answer at position 0 is 1.
"""

# %% [markdown] tags=["slide"]
"""
# A task with two steps: look up, then look up again
@figure draw.look_ups
Each word names a position. Jump twice, and report **what you find**.
Notes: Trace it: position 0 holds 3, position 3 holds 6, and position 6 holds 1. So the answer is 1.
Have the class do position 1, whose answer is 4. Ask: could you have made the two look-ups at the
same time?
"""

# %%
rng = np.random.default_rng(0)


def make_task(count):
    numbers = rng.integers(0, 8, size=(count, 8))
    found_first = np.take_along_axis(numbers, numbers, axis=1)
    found_second = np.take_along_axis(numbers, found_first, axis=1)
    return numbers, found_second


train_ids, train_answers = make_task(lesson.budget(2560, quick=64))
test_ids, test_answers = make_task(500)

# %% [markdown]
"""
We divide four heads and 64 hidden units in two ways: all in one block, or half in each of two. The
models have almost the same number of parameters, and each is trained with two seeds. Here 0 is an
ordinary word, so there is no padding id.

**Predict before you run.** Will either learn the task? Will both?
"""

# %% [markdown] tags=["slide"]
"""
# More heads, or more blocks?
| Design | Heads in each block | Hidden units in each block |
|---|---|---|
| **One** block | 4 | 64 |
| **Two** blocks | 2 | 32 |
The two have almost the same number of parameters.
@predict Will either learn
Notes: Both have four heads and 64 hidden units in all, and both get the same data and training.
Take a vote among four answers: neither, only the first, only the second, or both.
"""


# %%
def make_model(blocks):
    model = keras.Sequential([keras.Input((8,), dtype="int32")])
    model.add(PositionalEmbedding(8, 8, 32, padding_id=None))
    for _ in range(blocks):
        model.add(EncoderBlock(32, 64 // blocks, 4 // blocks, key_dim=16))
    model.add(layers.Dense(8, activation="softmax"))
    loss = "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.Adam(0.01), loss, metrics=["accuracy"], steps_per_execution=40)
    return model


# %%
def train(blocks, seed):
    keras.utils.set_random_seed(seed)
    model, bar = make_model(blocks), lesson.progress_bar(f"Blocks: {blocks}, seed {seed}")
    model.fit(train_ids, train_answers, batch_size=64, epochs=7, verbose=0, callbacks=[bar])
    return model


# %% tags=["train"]
designs = {"one block of four heads": 1, "two blocks of two heads": 2}
seeds = range(lesson.budget(2, quick=1))
models = {name: [train(blocks, seed) for seed in seeds] for name, blocks in designs.items()}

# %% tags=["varies"]
learning, accuracy = {}, {}
for name, runs in models.items():
    learning[name] = [model.history.history["accuracy"] for model in runs]
    accuracy[name] = [np.mean(np.argmax(model(test_ids), -1) == test_answers) for model in runs]
    shares = ", ".join(f"{share:.0%}" for share in accuracy[name])
    print(f"{name}: {runs[0].count_params():,} parameters, test accuracy {shares}")
draw.curves(learning, "epoch", "training accuracy", start=1)

# %% [markdown] tags=["caption"]
"""
Accuracy during training. A line is the mean of two seeds, and its band runs from one to the other.
"""

# %% [markdown] tags=["reveal"]
"""
With both seeds, two blocks learn the task, and one block stays near 50%. That score is weaker than it
seems. A guess is right one time in eight, but many paths go round in a circle, so just repeating each
word's own number scores about 43%.

The heads of a block work *side by side*. They all read the same input, so none can use what another
has found. Blocks work *one after another*: the second makes its queries from the first one's
results. So add heads when a word needs several things at once, and blocks when one thing leads to
the next.
"""

# %% [markdown] tags=["slide"]
"""
# Heads work side by side, and blocks in turn
@figure learning, accuracy = {}, {}
Notes: Two blocks learn the task. One stays near a half, little better than repeating each word's
own number. Ask why. No head can use what another in its block has found, but the second block makes
its queries from the first one's results.
"""

# %% tags=["claims"]
one, two = accuracy.values()
lesson.claim(min(one) > 0.4 and max(one) < 0.65, "One block stays near a half.")
lesson.claim(min(two) > 0.9, "Two blocks learn the task.")
lesson.claim(abs(np.mean(test_ids == test_answers) - 0.43) < 0.04, "Repeating scores about 43%.")

# %% [markdown]
"""
Look inside the model with two blocks, on the pictured example. Each word is labelled
*position→number*. From position 0, where do the heads of block 0 look? And those of block 1?
"""

# %% tags=["varies"]
numbers = np.array([3, 5, 0, 6, 2, 7, 1, 4])
labels = [f"{position}→{number}" for position, number in enumerate(numbers)]
hodl.explore(models["two blocks of two heads"][0], labels, inputs=numbers, word=0)

# %% [markdown] tags=["reveal"]
"""
One way to solve the task is for block 0 to look at position 3, and block 1 at position 6. There is
another: block 1 can look at position 3 again, which by then has made its own look-up. Your model may
use either, or a mixture.
"""

# %% [markdown] exercise="06-numpy-block"
"""
Can you do it without any layer? Write a block for one sentence in NumPy, from its matrices alone:
one head of scaled attention with a padding mask, and the norm **after** each step. There are no
biases, gains or shifts, and ε is 0.001. You may use `keras.ops.softmax`.

| In `matrices` | Shape | What it multiplies |
|---|---|---|
| `"query"`, `"key"`, `"value"` | `(embed_dim, key_dim)` | the block's input |
| `"output"` | `(key_dim, embed_dim)` | the weighted average of the values |
| `"widen"` | `(embed_dim, dense_dim)` | the feed-forward network's input |
| `"narrow"` | `(dense_dim, embed_dim)` | the hidden units, after ReLU |

Divide the scores by √`key_dim`, and let no word attend to padding. The output rows at the padding
are not checked.
"""


# %%
def numpy_block(vectors, mask, matrices):
    """vectors: (length, embed_dim). mask: (length,), False at padding. Return vectors' shape."""

    # BEGIN SOLUTION
    def norm(rows):
        centred = rows - rows.mean(axis=-1, keepdims=True)
        return centred / np.sqrt(rows.var(axis=-1, keepdims=True) + 0.001)

    queries, keys, values = (vectors @ matrices[name] for name in ("query", "key", "value"))
    scores = queries @ keys.T / np.sqrt(keys.shape[-1])  # (queries, keys)
    weights = np.asarray(keras.ops.softmax(np.where(mask, scores, -1e9), axis=-1))
    hidden = norm(vectors + weights @ values @ matrices["output"])
    return norm(hidden + np.maximum(0, hidden @ matrices["widen"]) @ matrices["narrow"])
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The mask lines up with the last axis of the scores, so it hides the padding as keys. Nothing else
needs it, because no other step lets one row affect another.
"""

# %%
numpy_block = use("06-numpy-block")

# %% [markdown]
"""
A new block's biases and shifts are 0, and its gains 1. So its six matrices give the same output in
NumPy.
"""

# %%
block = EncoderBlock(3, 12, num_heads=1, key_dim=4)
in_keras = np.asarray(block(vectors[None], mask=ops.convert_to_tensor(is_word[None])))[0]
matrices = {role: arrays[0] for role, arrays in get_parts(block).items()}
assert np.allclose(numpy_block(vectors, is_word, matrices)[:4], in_keras[:4], atol=1e-3)
print("NumPy and your Keras block agree on the four words.")

# %% [markdown]
"""
## Recap

- A block is **attention, add and norm, feed-forward, add and norm**.
- Attention moves information between words. The **feed-forward network** works on each word alone.
- A **residual connection** keeps the old vector, and **layer norm** keeps its entries in range.
- The same shape goes in and out, so blocks stack.
- With this block, `my_transformer.py` holds a whole Transformer encoder. Open it, and read it.
"""

# %% [markdown] tags=["slide"]
r"""
# Switch parts of the block off
@question 1
@question 2
Notes: Give pairs two minutes, with the equations for H and Y on the board. Have them cross out each
step that outputs zeros, and read what is left.

# Length and dropout
@question 3
@question 4
Notes: Ask for reasons, in one sentence each. If anyone says that the parameters double, ask which
matrix of the block has the sentence's length in its shape.

# Recap: attend, add, norm; feed forward, add, norm
@equation H = \operatorname{norm}_1
- **Attention** mixes words; **feed-forward** works on each alone
- **Adding** keeps the old vector; the **norm** keeps it in range
- The shape stays the same, so blocks **stack**
Next, in lesson 07: **your** Transformer tags real questions.
Notes: Have the class draw the block from memory. With it, `my_transformer.py` holds a whole
encoder: ask them to open the file, and read it. Set the core exercises as homework, and the paper's
description of the encoder as reading.
"""

# %%
progress("06")

# %% [markdown]
"""
## Test yourself

**1. You replace attention by a layer that outputs zeros. Can one word still affect another?**

<details><summary>Answer</summary>

No. Every other part works on each word alone.

</details>

**2. Both steps of a block output zeros. What does it return with the norm first? With the norm
after?**

<details><summary>Answer</summary>

With the norm first, its input, unchanged. With the norm after, its input normalized twice.

</details>

**3. You double the sentences' length. How many more parameters does the block need?**

<details><summary>Answer</summary>

None. All words share the same parameters. Only the positional embedding needs more rows.

</details>

**4. You call a block with `dropout=0.1` twice on one input. Are the outputs equal?**

<details><summary>Answer</summary>

Yes, unless you call it with `training=True`, as `fit` does.

</details>

## Go further

Change `make_task` to three look-ups, and then four. What is the smallest number of blocks that
learns each? Guess first: can a block use what *other* words found in the block before? Train for
longer, and try several seeds.

## Questions people ask

**Do the blocks share their parameters?** No. They have the same design, but each learns its own.

**Why normalize each word by itself?** Another method, batch norm, takes each dimension's mean and
variance across the batch. In training, a word's vector would then depend on the other sentences.
Layer norm needs only the word itself.

**Why four times as wide?** The 2017 paper used it, it worked, and later models kept it. Other widths
work too.

**Why is it called an encoder?** The 2017 model translated. Its first half, the encoder, turned the
source sentence into contextual vectors. Its second half, the decoder, wrote the translation.

**Where do the answers come from?** The block only gives vectors. A dense layer on top turns each
into an answer, as in our look-up task. [Lesson 07](07_slot_filling_on_atis.ipynb) does that for real
flight questions.

## References

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). You can
  now read its description of the encoder.
- He, Zhang, Ren and Sun (2015),
  [Deep Residual Learning for Image Recognition](https://arxiv.org/abs/1512.03385). Residual
  connections.
- Ba, Kiros and Hinton (2016), [Layer Normalization](https://arxiv.org/abs/1607.06450). How it
  differs from batch norm.
- Xiong and others (2020),
  [On Layer Normalization in the Transformer Architecture](https://arxiv.org/abs/2002.04745). Why
  pre-norm is easier to train.
- Dong, Cordonnier and Loukas (2021),
  [Attention is Not All You Need](https://arxiv.org/abs/2103.03404). Figure 6.2, as a theorem.
"""
