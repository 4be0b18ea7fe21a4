# %% [markdown]
"""
# 14 · Long sequences

**Attention compares every token with every other. What if there are 16,000 of them?**

An ATIS question has a dozen words. A contract, a source file or a chapter has thousands, yet BERT
stops at 512 tokens and GPT-2 at 1,024. This lesson measures why. Then you change one method of your
attention layer, so that twice the text costs only twice as much.

Afterwards you have written `WindowAttention`, and measured its time and memory. You can estimate
what a long input will cost, and say which tasks a window will fail. No later lesson needs the layer,
so it stays in this notebook.

*About 65 minutes for the core, and 30 more for the optional exercises. The code runs in about two
minutes, and downloads nothing.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask who has had a document refused by a chat model for being too long. Today we find out
where that limit comes from, and what we must give up to move it.

# Our questions were short. Real texts are not
| Text or model | Length |
|---|---|
| An ATIS question | a dozen words |
| The most that BERT reads | 512 tokens |
| The most that GPT-2 reads | 1,024 tokens |
| A contract, a source file, a chapter | **thousands** of words |
Today: **measure** the cost, **cut** it, and find out what we **lose**.
Notes: Read down the table. Ask: why would anybody build a model that stops at 512? Collect guesses,
and leave them on the board. By the end they will have changed one method of their attention layer,
so that twice the text costs twice as much.
"""

# %% tags=["imports"]
import time

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers, ops

from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments.memory import peak_megabytes
from hodl.course.parts import get_parts, set_parts
from hodl.course.plots import windows as draw

# %% [markdown]
"""
## The square

Every query gets a score for every key, so each head fills a table of `length × length` scores. We
will call that table **the square**, and attention that fills all of it **dense**. (That has nothing
to do with a dense layer.)

Six words make 36 scores. At 4 bytes a number, here is what longer inputs make in one block with 12
heads, as BERT has. A megabyte (MB) is a million bytes.
"""

# %%
for length in [6, 512, 1024, 4096, 16384]:
    scores = 12 * length * length
    print(f"{length:>6,} tokens {scores:>14,} scores {4 * scores / 1e6:>10,.1f} MB")

# %% [markdown] tags=["slide"]
"""
# Every query scores every key: the square
One block with 12 heads, at 4 bytes for each score:
@output scores = 12 * length
Twice the tokens, **four times** the cost: it is **quadratic**.
Notes: Draw a six by six table on the board: that is one head's square, and attention that fills it
is called dense. Compare 512 with 1,024. Then read the last row: 13 gigabytes, for one block and one
text. Ask: which other parts of the block grow like this? None: they work on one token at a time.
"""

# %% [markdown]
"""
The last row is 13 gigabytes, for one block reading one text. A cost that follows the square of the
length is **quadratic**: twice the tokens, four times the cost. One that follows the length itself
is **linear**: twice the tokens, twice the cost.

Everything else in the block is linear. The projections, the feed-forward network and layer norm
each work on one token at a time.
"""

# %% [markdown] exercise="14-longest-input"
"""
Now work backwards. You have `megabytes` of memory for one block's scores, at 4 bytes each. Every
head has its own square for every text in the batch. What is the longest length that fits?
"""


# %%
def longest_input(megabytes, batch, heads):
    """Return the largest whole length whose scores fit."""
    # BEGIN SOLUTION
    scores_in_a_square = megabytes * 1e6 / 4 / (batch * heads)
    return int(np.sqrt(scores_in_a_square))
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Because of the square root, a computer with four times the memory reads a text only twice as long.
"""

# %% [markdown] tags=["slide"]
"""
# How long a text fits in your memory?
@exercise 14-longest-input | sentences=2-4
Notes: If they are stuck, ask how many squares there are in a batch. Afterwards ask: how much longer
a text does four times the memory buy? Only twice as long.
"""

# %%
longest_input = use("14-longest-input")

# %%
print(f"In 8,000 MB, with a batch of 32 and 12 heads: {longest_input(8000, 32, 12):,.0f} tokens")

# %% [markdown]
"""
## Measure it

Arithmetic can mislead, so let us measure your own layer, with two heads.
"""

# %%
attention = use("03-attention")
MultiHeadAttention = use("04-multi-head-layer")

# %% [markdown]
"""
What decides whether a program fits is its **peak memory**: the most that is in use at any one
moment. `peak_megabytes` runs a layer as a **graph**, as `predict` does: TensorFlow records the
layer's operations once, and then runs them without Python. Its log shows all the memory that the
call takes and gives back.

For time, we run the same graph, and count processor time. That adds up the work of all
the cores, and other programs disturb it less than they do the clock. You need not follow the next cell.
"""


# %%
def milliseconds(layer, inputs, **options):
    # Turn every array into a tensor, and then record the graph.
    inputs, options = keras.tree.map_structure(tf.constant, (inputs, options))
    run = tf.function(layer, autograph=False).get_concrete_function(inputs, **options)
    run(inputs, **options)  # The first call is slower, so it is not timed.
    runs, started = lesson.budget(3, quick=1), time.process_time()
    for _ in range(runs):
        run(inputs, **options)
    return 1000 * (time.process_time() - started) / runs


# %% tags=["varies"]
long_text = np.random.default_rng(0).normal(size=(1, 16384, 64)).astype("float32")
lengths = [512, 1024, 2048, 4096, 8192, 16384]
dense = MultiHeadAttention(embed_dim=64, num_heads=2, key_dim=32)
dense(long_text[:, :8])  # The first call makes the parameters.

memory = {"dense": {n: peak_megabytes(dense, long_text[:, :n]) for n in lengths[:4]}}
times = {"dense": {n: milliseconds(dense, long_text[:, :n]) for n in lengths[:4]}}
draw.growth({"peak MB": memory, "milliseconds": times})

# %% [markdown] tags=["caption"]
"""
One call of your dense layer. Both axes are **logarithmic**: equal steps multiply by equal factors. A
linear cost and a quadratic one are then both straight lines, and the quadratic one is twice as steep.
"""

# %% tags=["claims"]
lesson.claim(3.5 < memory["dense"][4096] / memory["dense"][2048] < 4.3, "Memory is quadratic.")
# No claim in this lesson tests a time: on a busy machine, any such claim can fail.

# %% [markdown] tags=["slide"]
"""
# Measured, memory does grow with the square
@figure draw.growth | panel=1/2
||
- Your own layer, with two heads
- Both axes are **logarithmic**
- A quadratic cost is **twice as steep** as a linear one
Notes: Arithmetic can mislead, so we measure. Point at the two grey guides, and ask which one the
blue line follows. Peak memory is the most in use at any moment, and it decides whether a program
fits. The notebook also plots time, which comes near the steep line only for long inputs.
"""

# %% [markdown]
r"""
Memory follows the steep line. Time comes near it only for long inputs: on short ones, the linear
parts and the fixed cost of a call still count. Times also change from run to run, most of all on a
busy computer. We stopped at 4,096 tokens, because two more doublings would cost 16 times as much.

## Look only nearby

Does a token need all the others? Much of what decides a word's meaning stands next to it: *from*
before *boston*, *radio* before *station*. So let each token see only itself and $w$ tokens on each
side. That number is its **window**, and since the view moves along with the token, this is
**sliding-window attention**. (It is not the *context window*, which is the longest input that a
model accepts.) The query at position $i$ takes its softmax over the near keys only:

$$\text{output}_i = \sum_{|j - i| \le w} \operatorname{softmax}_j\!\left(\frac{q_i \cdot k_j}{\sqrt{d_k}}\right) v_j$$

The simplest way to say who sees whom is a mask.
"""

# %% [markdown] tags=["slide"]
r"""
# Let each token look only nearby
*from* **boston** · *radio* **station**: the deciding word is often next door.
@equation \text{output}_i
A token sees itself and $w$ tokens on each side: its **window**.
Notes: Ask: does a word on page 1 need every word on page 40? Point under the sum: that condition is
all that is new, and the softmax runs over the near keys only. This is sliding-window attention.
Warn that this window is not the context window, which is the longest input that a model accepts.
"""

# %% [markdown] exercise="14-window-mask"
"""
Make that mask, in NumPy. A query may attend to a key that is at most `window` positions
away. If `causal` is true, as in a GPT, it may also not attend to any key that comes after it.
"""


# %%
def sliding_mask(length, window, causal):
    """Return booleans, (queries, keys). True means "may attend"."""
    # BEGIN SOLUTION
    positions = np.arange(length)
    offsets = positions[None, :] - positions[:, None]  # the key's position minus the query's
    near = np.abs(offsets) <= window
    return near & (offsets <= 0) if causal else near
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
These are the offsets of lesson 05. The window asks for a small offset, and the causal rule for one
that is not positive. A pair must pass both tests.
"""

# %%
sliding_mask = use("14-window-mask")

# %%
band, causal_band = (np.asarray(sliding_mask(16, 2, causal), bool) for causal in (False, True))
draw.masks({"dense": np.ones((16, 16)), "a window of 2": band, "and causal": causal_band})

# %% [markdown] tags=["caption"]
"""
Blue means "may attend". With a window of 2, a row has at most 2 + 1 + 2 = 5 pairs, however long the
text is.
"""

# %% [markdown] tags=["slide"]
"""
# A window keeps a band of the square
@figure "and causal": causal_band | crop=0,0,67,100
Notes: Blue means may attend. Count one row of the right picture together: two, one and two make
five. Ask: how many in a row if the text is a thousand times longer? Still five. In a GPT, the
causal rule would also hide the upper half of the band.

# Say who sees whom with a mask
@exercise 14-window-mask | sentences=2-3
Notes: They have just seen the band that their function must make. If they are stuck, recall the
offsets of lesson 05: what does the window ask of an offset, and what does the causal rule ask?
"""

# %% [markdown]
"""
**Predict before you run.** At 4,096 tokens, a window of 64 hides 97% of the pairs. How much time and
memory will that mask save?
"""

# %% [markdown] tags=["slide"]
"""
# What does the mask save?
@predict hides 97%
- Nearly all of both
- Time, but not memory
- Nothing
Notes: Take a vote on the three answers. Then have pairs recall the order of the steps inside their
attention function, and vote again before you go on.
"""

# %% tags=["varies"]
wide_band = np.asarray(sliding_mask(4096, 64, False), bool)[None]  # (1, queries, keys)
masked_memory = peak_megabytes(dense, long_text[:, :4096], attention_mask=wide_band)
masked_time = milliseconds(dense, long_text[:, :4096], attention_mask=wide_band)
print(f" no mask: {times['dense'][4096]:4.0f} ms, {memory['dense'][4096]:.0f} MB")
print(f"the mask: {masked_time:4.0f} ms, {masked_memory:.0f} MB")

# %% [markdown] tags=["reveal"]
"""
Nothing. Your `attention` computes the whole square, and *then* hides most of it. The mask even adds a
step, and is a square itself. To save work, the hidden scores must never be computed at all.
"""

# %% tags=["claims"]
assert round(1 - wide_band.mean(), 2) == 0.97
lesson.claim(masked_memory > 0.95 * memory["dense"][4096], "The mask saves no memory.")

# %% [markdown] tags=["slide"]
"""
# A mask alone saves nothing
@output masked_time =
- `attention` computes the **whole square**, and then hides most of it
- To save work, **never compute** the hidden scores
Notes: Compare the megabytes first, since times change from run to run. The mask even adds a step,
and is a square itself. Ask: how could we compute only the band, and still use matrix products?
"""

# %% [markdown]
"""
## Never build the square

Cut the queries into **chunks**, each `window` tokens long. All the keys that a chunk's queries may
see lie in that chunk, the one before it and the one after. So each chunk needs only a small table of
scores, `window` by `3 × window`.
"""

# %%
draw.chunks(length=20, window=4)

# %% [markdown] tags=["caption"]
"""
Each orange frame is one chunk's scores. The first and the last are cut off by the ends of the text.
The frames cover more than the blue band, so each still needs a small mask for its corners.
"""

# %% [markdown] tags=["slide"]
"""
# Cut the queries into chunks
@figure draw.chunks
Notes: Take the middle frame: queries 8 to 11. Ask: which keys could any of them need? Those of
their own chunk, the one before and the one after. Point at the dark grey corners, which are
computed and then masked. The pale cells are never computed at all.
"""

# %% [markdown]
r"""
A longer text has more frames, but *no frame grows*. For $n$ tokens, each head now computes

$$\underbrace{n / w}_{\text{chunks}} \times \underbrace{w}_{\text{queries}} \times
\underbrace{3w}_{\text{keys}} = 3wn \quad \text{scores, in place of } n^2$$

Papers write these costs as $O(nw)$ and $O(n^2)$.
"""

# %% [markdown] tags=["slide"]
r"""
# A longer text has more frames, but no frame grows
@equation \underbrace{n / w}
| With $w = 64$, in each head | Dense: $n^2$ | Chunks: $3wn$ |
|---|---|---|
| 4,096 tokens | 16.8 million | 0.8 million |
| 16,384 tokens | 268 million | 3.1 million |
Notes: Read the product from left to right, and cancel one w. Then read down the table: four times
the text costs sixteen times the scores on the left, and four times on the right. That is linear.
Papers write these costs with a big O.
"""

# %% [markdown] exercise="14-chunk-keys"
"""
We want all the chunks in one array, so that one call of `attention` serves them all. For that, every
chunk needs the same number of keys, even the first and the last.

Return the key positions for all the chunks: the chunk before, the chunk itself and the chunk after.
Write -1 where a position lies outside the text, so that it can be masked later. The last chunk may
be only partly filled. For 5 tokens and a window of 2:

```
[[-1, -1,  0,  1,  2,  3],
 [ 0,  1,  2,  3,  4, -1],
 [ 2,  3,  4, -1, -1, -1]]
```
"""


# %%
def chunk_keys(length, window):
    """Return whole numbers, (chunks, 3 * window)."""
    # BEGIN SOLUTION
    starts = np.arange(0, length, window)
    key_at = starts[:, None] + np.arange(-window, 2 * window)
    return np.where((key_at >= 0) & (key_at < length), key_at, -1)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Every row is the same run of steps, added to a different start. `key_at >= 0` then says which keys are
inside the text.
"""

# %% [markdown] tags=["slide"]
"""
# List the keys that each chunk needs
@exercise 14-chunk-keys | sentences=none
The chunk before, itself, and the one after. -1 is outside the text. For 5 tokens and a window of 2:
```
[[-1, -1,  0,  1,  2,  3],
 [ 0,  1,  2,  3,  4, -1],
 [ 2,  3,  4, -1, -1, -1]]
```
Notes: Work the middle row together: its queries are 2 and 3. Ask: why fill with -1, and not make
the first row shorter? All the chunks must fit in one array, so that one call serves them all.
"""

# %%
chunk_keys = use("14-chunk-keys")

# %% [markdown]
"""
## Make it a layer

With such a table of positions, `ops.take` collects every chunk's vectors at once. `fetch` wraps it for
tensors whose axis 2 is the length. For a position outside the text it gives a copy of the first or
the last token, which a mask must then hide.
"""


# %% tags=["given"]
def fetch(tensor, at):
    """tensor: (batch, heads, length, ...). at: (chunks, n). Return (batch, heads, chunks, n, ...)."""
    return ops.take(tensor, ops.clip(at, 0, ops.shape(tensor)[2] - 1), axis=2)


# %%
five_tokens = ops.convert_to_tensor([[[10, 11, 12, 13, 14]]])  # (batch, heads, length)
print(np.asarray(fetch(five_tokens, np.asarray(chunk_keys(5, 2), "int32")))[0, 0])

# %% [markdown]
"""
Your `attention` accepts any axes in front, so the chunks are just one more batch axis. The
projections, `split` and `join` all stay. You replace only `attend`.
"""

# %%
draw.window_layer()

# %% [markdown] tags=["caption"]
"""
Inside the new `attend`, with $w$ for the window. The queries, keys, values and output also have the
axes `(batch, heads)` in front. No tensor has two axes that grow with the length.
"""

# %% [markdown] tags=["slide"]
"""
# The chunks are just one more batch axis
@figure draw.window_layer | crop=0,0,100,73.5
Notes: Start at the blue box: it is their attention function, unchanged. Above it, fetch collects
each chunk's vectors by their positions. Have the class read the shapes aloud. Ask: which tensor has
two axes that grow with the length? None, and that is the whole saving.
"""

# %% [markdown] exercise="14-window-layer"
"""
Write `attend`, with `ops` and no Python loop. Read the sizes from `ops.shape(queries)`.

1. **Positions.** `query_at`, `(chunks, window)`, has each chunk's own positions. `key_at`,
   `(chunks, 3 * window)`, has its keys' positions, as in the last exercise. Make both with `ops`,
   because your NumPy function cannot run in `fit`. This time, leave the positions outside the text as
   they are, such as -2 or `length + 1`. `ops.arange(start, stop, step)` works as in NumPy.
2. **The small mask**, `(chunks, window, 3 * window)`. A key is allowed if it is at most `window` from
   the query, and inside the text.
3. **Padding.** If there is a `mask`, `fetch(mask[:, :, 0], key_at)` says which keys are real tokens,
   as `(batch, 1, chunks, 3 * window)`. Give it an axis for the queries, and hide the padding too.
4. **Attend.** `fetch` the queries, keys and values, and call `attention` once.
5. **Join the chunks** with `ops.reshape`, and cut off the rows past the end of the text.

Return the output, and the weights just as `attention` gave them. The check compares your numbers with
dense attention under the window's mask, and makes sure that you build no square.
"""


# %%
class WindowAttention(MultiHeadAttention):
    """Self-attention in which a token sees `window` tokens on each side. It is not causal."""

    def __init__(self, embed_dim, num_heads, key_dim, window, **kwargs):
        super().__init__(embed_dim, num_heads, key_dim, **kwargs)
        self.window = window

    def attend(self, queries, keys, values, mask):
        """queries, keys, values, and the output: (batch, heads, length, key_dim).

        mask: None, or the padding mask, (batch, 1, 1, length).
        """
        # BEGIN SOLUTION
        batch, heads, length, key_dim = ops.shape(queries)
        starts = ops.arange(0, length, self.window)[:, None]  # (chunks, 1)
        query_at = starts + ops.arange(self.window)  # (chunks, window)
        key_at = starts + ops.arange(-self.window, 2 * self.window)  # (chunks, 3 * window)

        near = ops.abs(key_at[:, None, :] - query_at[:, :, None]) <= self.window
        inside = ops.logical_and(key_at >= 0, key_at < length)
        allowed = ops.logical_and(near, inside[:, None, :])  # (chunks, window, 3 * window)
        if mask is not None:
            is_word = fetch(mask[:, :, 0], key_at)  # (batch, 1, chunks, 3 * window)
            allowed = ops.logical_and(allowed, is_word[:, :, :, None, :])

        queries = fetch(queries, query_at)  # (batch, heads, chunks, window, key_dim)
        keys, values = fetch(keys, key_at), fetch(values, key_at)
        outputs, weights = attention(queries, keys, values, allowed)
        outputs = ops.reshape(outputs, (batch, heads, -1, key_dim))
        return outputs[:, :, :length], weights
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
The small mask is your `sliding_mask`, computed only for the pairs inside the frames. Positions outside
the text are harmless: such keys are hidden, and such queries are cut off at the end.
"""

# %% [markdown] tags=["slide"]
"""
# Replace one method: `attend`
@exercise 14-window-layer | sentences=none
1. Make the **positions** of the queries and the keys
2. Make the **small mask**, and hide the padding too
3. Use `fetch`, and call `attention` **once**
4. Join the **chunks**, and cut off the extra rows
Notes: This is the main exercise, so start it now and let them finish at home. Have them write every
shape before any code. The check compares their numbers with dense attention under the window's
mask: chunks are no approximation.
"""

# %%
WindowAttention = use("14-window-layer")

# %% [markdown]
"""
A window has no parameters of its own, so we can give the new layer those of the dense one. The two
must then agree, if the dense one has the mask. Chunks are no approximation.
"""

# %% tags=["varies"]
windowed = WindowAttention(embed_dim=64, num_heads=2, key_dim=32, window=64)
windowed(long_text[:, :8])
set_parts(windowed, **get_parts(dense))

text = long_text[:, :300]  # It ends in the middle of a chunk.
expected = dense(text, attention_mask=wide_band[:, :300, :300])
assert np.allclose(windowed(text), expected, atol=1e-4)
print(f"Largest difference: {np.abs(np.asarray(windowed(text) - expected)).max():.6f}")

# %% [markdown]
"""
Now measure it in the same way, and go on to 16,384 tokens.
"""

# %% tags=["varies"]
memory["window"] = {n: peak_megabytes(windowed, long_text[:, :n]) for n in lengths}
times["window"] = {n: milliseconds(windowed, long_text[:, :n]) for n in lengths}
draw.costs({"Peak memory (MB)": memory, "Processor time (milliseconds)": times})

# %% [markdown] tags=["caption"]
"""
Your two layers, now on ordinary axes. The dense layer's cost curves upward, and the window's is
close to a straight line. Times are less steady than memory.
"""

# %% tags=["varies"]
pd.DataFrame(memory).map("{:,.0f} MB".format, na_action="ignore").fillna("not run").T

# %% [markdown] tags=["slide"]
"""
# The window reads four times the text in less memory
@figure draw.costs | panel=1/2
||
Double the length:
- dense: about **4 times** the memory
- window: **2 times**
Notes: These are ordinary axes. Read the two labels aloud. Then point at the bottom left corner: on
a short text the window saves little, so linear does not mean free. Ask: it cannot be this easy, so
what have we lost?
"""

# %% [markdown]
"""
Each doubling of the length doubles the window's memory, and makes the dense layer's about four times
as large. The window reads 16,384 tokens in less memory than the dense layer needs for 4,096.

Linear does not mean free. The layer holds every chunk's scores at once, and three copies of each key
and value. On a short text it saves little. And these numbers are for one layer, with no gradients:
training must also keep every block's attention weights, to compute the gradients.
"""

# %% tags=["claims"]
lesson.claim(1.8 < memory["window"][16384] / memory["window"][8192] < 2.2, "Memory is linear.")
lesson.claim(memory["window"][16384] < memory["dense"][4096], "4 times the text in less memory.")
lesson.claim(memory["window"][512] > 0.5 * memory["dense"][512], "A short text saves little.")

# %% [markdown]
"""
## What a window cannot see

The price is that a token sees less. Yet it can learn about tokens beyond its window, because blocks
stack. In the second block, its neighbours already hold information from *their* neighbours.

Your block takes the new layer through its `attention_layer` argument. We change the token at position
12, and mark every output that changes.
"""

# %%
EncoderBlock = use("06-encoder-block")


# %%
def make_block(attention_layer):
    return EncoderBlock(32, 32, 2, 16, attention_layer=attention_layer)


def affected(blocks, changed_at):
    texts = np.concatenate([long_text[:, :21, :32]] * 2)  # The same text twice.
    texts[1, changed_at] *= -1
    stages = [texts]
    for block in blocks:
        stages.append(np.asarray(block(stages[-1])))
    return np.array([np.abs(stage[0] - stage[1]).max(axis=-1) > 1e-5 for stage in stages])


# %%
keras.utils.set_random_seed(0)
reached = affected([make_block(WindowAttention(32, 2, 16, window=2)) for _ in range(3)], 12)
assert reached.sum(axis=1).tolist() == [1, 5, 9, 13]
draw.spread(reached)

# %% [markdown] tags=["caption"]
"""
With a window of 2, the orange token affects two more tokens on each side in every block.
"""

# %% [markdown] tags=["slide"]
r"""
# Each block carries a token one window further
@figure reached.sum(axis=1)
$$\text{reach} = \text{blocks} \times \text{window}$$
Notes: We changed the orange token, and marked every output that changed. Ask: how does position 8
learn of it, with a window of 2? Through position 10, one block later. All within reach is a token's
receptive field. Ask: with a window of 64, how many blocks cross 16,384 tokens? 256.
"""

# %% [markdown]
"""
So a model's **reach**, the furthest that one token can affect another, is `blocks × window`. All that
lies within a token's reach is its **receptive field**. With a window of 64, crossing 16,384 tokens
would take 256 blocks.
"""

# %% [markdown] exercise="14-reach"
"""
You can tell what a model could ever know from its mask alone, without running it. Given any mask
and a number of blocks, return which inputs can affect which outputs.

In one block, a token takes in whatever is held by the tokens that it may attend to. It also keeps
what it held before, through the residual connection, even if the mask hides it from itself.
"""


# %%
def can_affect(mask, blocks):
    """mask: (queries, keys). Return booleans: [i, j] says whether input j can affect output i."""
    # BEGIN SOLUTION
    holds = np.eye(len(mask), dtype=bool)
    for _ in range(blocks):
        holds = holds | (mask @ holds)
    return holds
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
At first each token holds only itself. On booleans, `@` asks "is there any token that I may attend
to, and that holds input *j*?" It is attention's weighted average, with yes and no for numbers.
"""

# %% [markdown] tags=["slide"]
"""
# Find the reach from the mask alone
@exercise 14-reach | sentences=1-2
Notes: Have them do two blocks by hand first, on five tokens. Remind them of the residual
connection: a token keeps what it held, even if the mask hides it from itself.
"""

# %%
can_affect = use("14-reach")

# %% [markdown]
"""
From the mask alone, your function finds the tokens that changed after the three real blocks.
"""

# %%
from_mask = np.asarray(can_affect(sliding_mask(21, 2, False), 3))[:, 12]
assert np.array_equal(from_mask, reached[3])
print("from the mask:", np.flatnonzero(from_mask))
print("measured:     ", np.flatnonzero(reached[3]))

# %% [markdown]
"""
### Global tokens

There is a cheaper way across. Make the first token a **global token**: it sees every token, and every
token sees it. It is usually a special token that we put in front of the text, like BERT's `[CLS]`.
"""

# %%
is_global = np.arange(16) < 1
draw.masks({"a window of 2": band, "and a global token": band | is_global | is_global[:, None]})

# %% [markdown] tags=["caption"]
"""
A global token adds one row and one column. Each is as long as the text, so the cost is still linear.
"""

# %% [markdown] tags=["slide"]
"""
# A global token sees all, and all see it
@figure is_global = np
One more **row** and one more **column**: the cost stays linear.
Notes: Nobody wants 256 blocks, so we need a shortcut. Trace the top row: token 0 reads everything.
Trace the left column: everything reads token 0. It is usually a special token, like BERT's [CLS].
Writing this layer is an exercise of the notebook.
"""

# %% [markdown] exercise="14-global-layer"
"""
Start from a copy of your `attend`, and make the first `global_tokens` tokens global.

1. **The columns.** Put the global positions in front of every chunk's `key_at`. They are in view at
   any distance. Near the start of the text, a global token is also among the near keys: make sure
   that it counts only once.
2. **The rows.** The global tokens' own queries attend to all the keys, under the padding `mask`. That
   is a second call of `attention`. Its outputs replace the first rows of the result.

Return the output, and the chunks' weights. The text has at least `global_tokens` tokens.
"""


# %%
class GlobalWindowAttention(MultiHeadAttention):
    def __init__(self, embed_dim, num_heads, key_dim, window, global_tokens=1, **kwargs):
        super().__init__(embed_dim, num_heads, key_dim, **kwargs)
        self.window, self.global_tokens = window, global_tokens

    def attend(self, queries, keys, values, mask):
        """The shapes are those of `WindowAttention.attend`."""
        # BEGIN SOLUTION
        batch, heads, length, key_dim = ops.shape(queries)
        starts = ops.arange(0, length, self.window)[:, None]
        query_at = starts + ops.arange(self.window)
        near_at = starts + ops.arange(-self.window, 2 * self.window)
        near_at = ops.where(near_at < self.global_tokens, -1, near_at)
        global_at = ops.zeros_like(starts) + ops.arange(self.global_tokens)
        key_at = ops.concatenate([global_at, near_at], axis=1)  # (chunks, global + 3 * window)

        near = ops.abs(key_at[:, None, :] - query_at[:, :, None]) <= self.window
        in_view = ops.logical_or(near, key_at[:, None, :] < self.global_tokens)
        inside = ops.logical_and(key_at >= 0, key_at < length)
        allowed = ops.logical_and(in_view, inside[:, None, :])
        if mask is not None:
            is_word = fetch(mask[:, :, 0], key_at)
            allowed = ops.logical_and(allowed, is_word[:, :, :, None, :])

        first, _ = attention(queries[:, :, : self.global_tokens], keys, values, mask)
        queries = fetch(queries, query_at)
        keys, values = fetch(keys, key_at), fetch(values, key_at)
        outputs, weights = attention(queries, keys, values, allowed)
        outputs = ops.reshape(outputs, (batch, heads, -1, key_dim))
        outputs = ops.concatenate([first, outputs[:, :, self.global_tokens : length]], axis=2)
        return outputs, weights
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
A key that is listed twice gets twice its share of the softmax, so the near copy of a global token is
marked as outside the text. A global token's own row is as long as the text, but there are only a few
such rows.
"""

# %%
GlobalWindowAttention = use("14-global-layer")

# %% [markdown]
"""
**Predict before you run.** With one global token, after how many blocks does position 12 affect every
token? Does that depend on the length?
"""

# %% [markdown] tags=["slide"]
"""
# How fast does news travel with a global token?
@predict With one global token
The window is still 2, and the global token is at position 0.
Notes: Ask everyone to hold up as many fingers as their answer, at the same moment. Then ask one
student to name the route, token by token, from position 12 to position 20.
"""

# %%
reached = affected([make_block(GlobalWindowAttention(32, 2, 16, window=2)) for _ in range(2)], 12)
draw.spread(reached)

# %% [markdown] tags=["caption"]
"""
The same test, with position 0 as a global token.
"""

# %% [markdown] tags=["reveal"]
"""
Two, at any length. In the first block the global token reads position 12, and in the second every
token reads the global token.
"""

# %% tags=["claims"]
assert reached[2].all() and not reached[1].all()

# %% [markdown] tags=["slide"]
"""
# Two blocks join any two tokens, at any length
@figure make_block(GlobalWindowAttention
1. The global token **reads** position 12
2. Every token **reads** the global token
Notes: Point at the lone blue dot at position 0, and then at the full row under it. Say that this
shows only that a route exists. Ask: will a model learn to use it? That needs an experiment.
"""

# %% [markdown]
"""
## Find the colour

Here is a task whose answer depends on one word, which may be far away, as in a story that names the
colour of a door once and asks for it pages later. Each text has 32 tokens. It opens with `[CLS]`,
ends with a question mark, and is otherwise filler, except for one of eight colours at a random
place. At the question mark, the model must name the colour.
"""

# %%
colours = ["red", "blue", "green", "pink", "grey", "gold", "black", "white"]
vocabulary = np.array([*colours, "[CLS]", "?", "and", "so", "then", "well", "um", "oh"])


def make_task(count, seed):
    rng = np.random.default_rng(seed)
    ids = rng.integers(10, 16, size=(count, 32))  # filler
    ids[:, 0], ids[:, 31] = 8, 9
    answers, distances = rng.integers(8, size=count), rng.integers(1, 31, size=count)
    ids[np.arange(count), 31 - distances] = answers
    return ids, answers, distances


# %%
test_ids, test_answers, distances = make_task(3000, seed=1)
print(*vocabulary[test_ids[0]])
print("answer:", colours[test_answers[0]], "· distance:", distances[0])

# %% [markdown] tags=["slide"]
"""
# A test of reach: find the colour
@output test_ids, test_answers, distances = | wrap=56
- At the **?**, name the one colour in the text: one of eight
- The colour stands at a **random distance**
Notes: Let the class find the colour, and count back to it from the question mark. This is a story
that names the colour of a door once, and asks for it pages later. All the other words are filler.
"""

# %% [markdown]
"""
We train three models of two blocks each, with two seeds. They have the same number of parameters, and
differ only in who may see whom; the dense one is the control. Order does not matter in this task, so
they need no positional embedding.
"""

# %%
kinds = {
    "dense": lambda: MultiHeadAttention(32, 2, 16),
    "window": lambda: WindowAttention(32, 2, 16, window=4),
    "window and a global token": lambda: GlobalWindowAttention(32, 2, 16, window=4),
}


# %%
def train(name, seed):
    keras.utils.set_random_seed(seed)
    ids = keras.Input((32,), dtype="int32")
    vectors = layers.Embedding(len(vocabulary), 32)(ids)  # (batch, length, 32)
    for _ in range(2):
        vectors = make_block(kinds[name]())(vectors)
    model = keras.Model(ids, layers.Dense(8, activation="softmax")(vectors[:, -1]))  # At the "?".
    model.compile(keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy")
    train_ids, answers, _ = make_task(lesson.budget(9600, quick=32), seed=0)
    bar = lesson.progress_bar(f"{name}, seed {seed}")
    model.fit(train_ids, answers, batch_size=32, verbose=0, callbacks=[bar])
    return model


# %% [markdown]
"""
**Predict before you run.** The window is 4. Sketch each model's accuracy against the distance from the
question mark to the colour. Where does it drop, and to what?
"""

# %% [markdown] tags=["slide"]
"""
# Three models, with two blocks each
| Model | A token sees |
|---|---|
| dense | every token |
| window | 4 tokens on each side |
| window and a global token | those, and `[CLS]` |
@predict Sketch each model | sentences=2-3
Notes: The three have the same number of parameters, and the dense one is the control. Draw three
pairs of axes on the board, with distances from 1 to 30. Insist on two numbers: where the drop is,
and how low it goes.
"""

# %% tags=["train"]
seeds = range(lesson.budget(2, quick=1))
models = {name: [train(name, seed) for seed in seeds] for name in kinds}

# %% tags=["varies"]
right = {
    name: np.array([np.argmax(model(test_ids), axis=-1) == test_answers for model in models[name]])
    for name in models
}
draw.accuracy_bars(distances, right, reach=2 * 4, guess=1 / 8)

# %% [markdown] tags=["caption"]
"""
Accuracy on 3,000 test texts. A bar is the mean of two seeds, with a black line between them if
they differ.
"""

# %% [markdown] tags=["reveal"]
"""
The window model is right up to a distance of 2 × 4 = 8. Beyond that it is right one time in eight, as
any guess would be. One global token fixes that. Nobody told that token what to carry: the model learned
to use the only route there was.
"""

# %% tags=["claims"]
within, beyond = (
    {name: rows[:, chosen].mean(axis=1) for name, rows in right.items()}
    for chosen in (distances <= 8, distances > 8)
)
lesson.claim(np.min(list(within.values())) > 0.85, "Every model finds a colour within reach.")
lesson.claim(beyond.pop("window").max() < 0.2, "Beyond its reach, the window guesses.")
lesson.claim(np.min(list(beyond.values())) > 0.9, "The other two find it anywhere.")

# %% [markdown] tags=["slide"]
"""
# Beyond its reach, the window can only guess
@figure draw.accuracy_bars | crop=0,0,68.7,88
Blue is within the window's **reach** of 2 × 4 = 8. The dotted line is a guess.
Notes: Point at the cliff in the right panel, after a distance of 8. The dotted line is one in
eight. The dense control shows that the task can be learned. Ask: would more training repair the
window?
"""

# %% [markdown]
"""
More training cannot help the plain window. Change a distant colour, and its output does not move.
"""

# %% tags=["varies"]
far = test_ids[distances > 8][:100]
recoloured = np.where(far < 8, (far + 1) % 8, far)
before, after = (np.asarray(models["window"][0](texts)) for texts in (far, recoloured))
assert np.allclose(before, after, atol=1e-6)
print(f"Largest change in a probability: {np.abs(after - before).max():.6f}")

# %% [markdown] tags=["slide"]
"""
# More training cannot help, and no error warns you
Change a colour that is **out of reach**, in 100 texts:
@output recoloured =
- The model still answers every question
- Only a test with **distant answers** shows that it guesses
Notes: The output does not move at all, so there is nothing for training to improve. Ask: what would
you have concluded from a test set whose colours were all near the end? That the window costs
nothing.

# One global token closes the gap
@figure draw.accuracy_bars | crop=0,0,100,89
Nobody told it what to carry: it was the **only route** there was.
Notes: Now add the third model, on the right, and compare it with the class's sketches. Ask: is a
global token as good as dense attention, then? No. Our task had one fact to carry, and a thousand
would not fit in one vector.
"""

# %% [markdown]
"""
Note that the model gave no error. It answered every question, and only a test with distant answers
shows when it is guessing.

## Recap

- **Dense** attention fills a square of scores, so its time and memory are **quadratic**.
- A **window** keeps a fixed number of keys for each query. A mask alone saves nothing. Working in
  **chunks** gives the same numbers at a **linear** cost.
- A stack's **reach** is `blocks × window`. Beyond it the model sees nothing, and does not say so.
- A **global token** joins any two tokens in two blocks, and the cost stays linear.
"""

# %%
progress("14")

# %% [markdown] tags=["slide"]
"""
# What a window costs, and how far it reaches
@question 1
@question 2
Notes: Give two minutes, alone and on paper, and then let neighbours compare. Each needs one formula
from today: ask them to name the formula before they give the number.

# Change the window, or the mask
@question 3
@question 4
Notes: Ask for reasons, in one sentence each. For the last question, draw the causal mask on the
board, and ask what is left of the global token's row.

# Recap: a linear cost, for a limited reach
| Attention | Cost | How far a token reaches |
|---|---|---|
| Dense | quadratic | everywhere, in one block |
| A window, as a mask | quadratic | blocks × window |
| A window, in chunks | **linear** | blocks × window |
| and a global token | **linear** | everywhere, in two blocks |
Next, in lesson 15: the same block **drives a robot**.
Notes: Have the class explain each row. Longformer and BigBird use windows with global tokens. If
asked about FlashAttention: it is dense, with linear memory but quadratic time.
"""

# %% [markdown]
"""
## Test yourself

**1. With a window of 64, from what length do the chunks compute fewer scores than dense attention?**

<details><summary>Answer</summary>

When 3 × 64 × n is below n², so above 192 tokens.

</details>

**2. A model has 12 blocks and a window of 256. Can token 0 affect token 4,000?**

<details><summary>Answer</summary>

No. Its reach is 12 × 256 = 3,072.

</details>

**3. You double the window. What happens to the number of scores, the reach and the parameters?**

<details><summary>Answer</summary>

The scores and the reach double. The parameters stay the same.

</details>

**4. Does a global token at position 0 help a GPT to carry information across the text?**

<details><summary>Answer</summary>

No. Under the causal mask it sees only itself. Every token can read it, but it holds nothing about the
later tokens.

</details>

## Go further

Make your window causal, for a GPT. A chunk then needs no keys from the chunk after it. Check it against
`sliding_mask(length, window, True)`, and measure the memory that you save. Leave the block's own
`causal` off: why would its mask undo your work?

## Questions people ask

**Is a global token as good as dense attention, then?** No. Our task had one fact to carry. Whatever
travels beyond the reach must fit in the few global vectors, and every token reads the same ones. If a
thousand tokens each need a different distant fact, there is not enough room.

**Do real models do this?** Yes. Attention that leaves out most pairs is called **sparse**.
Longformer and BigBird are encoders with windows and global tokens, and read 4,096 tokens. Several
language models mix window blocks with a few dense ones, which carry the distant information.

**What is FlashAttention?** Dense attention, computed one tile of the square at a time, with a
running total for each softmax. The square is never stored, so memory is linear and nothing is
hidden. But every score is still computed, so time remains quadratic.

**Can I put a window on a trained BERT, and read a book?** The parameters fit, as ours did. But its
position matrix still ends at 512, and it learned with every token in view. It needs a longer
position matrix, or the relative positions of lesson 05, and then more training.

**Why not cut the text into sections, and run a dense model on each?** That is linear too, and often
good enough. But two tokens on either side of a cut never meet, however many blocks there are. A
sliding window has no such cuts.

**What comes next?** [Lesson 15](15_actions_as_tokens.ipynb) gives the same block a new job: driving a
robot.

## References

- Child and others (2019),
  [Generating Long Sequences with Sparse Transformers](https://arxiv.org/abs/1904.10509). Sparse
  attention in a causal model.
- Beltagy, Peters and Cohan (2020),
  [Longformer: The Long-Document Transformer](https://arxiv.org/abs/2004.05150). A sliding window with
  global tokens.
- Zaheer and others (2020),
  [Big Bird: Transformers for Longer Sequences](https://arxiv.org/abs/2007.14062). It adds a few random
  keys for each query.
- Dao and others (2022), [FlashAttention](https://arxiv.org/abs/2205.14135). Dense attention that never
  stores the square.
"""
