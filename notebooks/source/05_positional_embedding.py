# %% [markdown]
"""
# 05 · Positional embedding

**How does attention know which word came first?**

It does not. Lesson 01 ended with three needs, and attention has met two: context, and one output
for each word. This lesson meets the third, order: we add a vector to each word.

Afterwards you have written `PositionalEmbedding`, the first layer of your Transformer. You can
prove that attention ignores order, build sinusoids, and explain how newer models work with the
distance between words.

*About 60 minutes for the core, and 25 more for the optional exercises. The code runs in under a
minute.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask for the three needs of lesson 01. Attention has met two: context, and one output for each
word. Then read the question on the slide, and take guesses. The answer is that it does not know.

# Today: put the order into the vectors
By the end, you can:
1. show that attention **ignores order**
2. write `PositionalEmbedding`, with its mask
3. explain **sinusoids** and **relative positions**
Notes: Write two sentences on the board: The train slowly left the station, and The station slowly
left the train. Ask whether *train* should get the same contextual vector in both.
"""

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers, ops

import hodl
from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.explorer.recording import record
from hodl.course.parts import set_parts
from hodl.course.plots import positions as draw
from hodl.course.plots.playgrounds import sinusoid_playground

# %% [markdown]
"""
## Attention sees a set

We need your two pieces from lessons 03 and 04.
"""

# %%
attention = use("03-attention")
MultiHeadAttention = use("04-multi-head-layer")

# %% [markdown]
"""
Here are the made-up vectors of lesson 02, and two sentences with the same six words. In one the
train leaves, and in the other it is left behind.
"""

# %%
dimensions = ["railway", "broadcast", "motion"]
static = {
    "the": [0.1, 0.1, 0.1],
    "train": [2.0, 0.0, 1.0],
    "slowly": [0.2, 0.0, 1.0],
    "left": [0.3, 0.0, 1.2],
    "station": [1.0, 1.0, 0.0],
}
words = ["the", "train", "slowly", "left", "the", "station"]
swapped = ["the", "station", "slowly", "left", "the", "train"]

# %% [markdown]
"""
We give each sentence to attention, with the vectors as their own queries, keys and values.
"""


# %%
def attend(vectors):
    vectors = ops.convert_to_tensor(vectors, "float32")
    return np.asarray(attention(vectors, vectors, vectors)[0])


first, second = (np.array([static[word] for word in each]) for each in (words, swapped))
draw.two_orders([words, swapped], [attend(first), attend(second)], dimensions)

# %% [markdown] tags=["caption"]
"""
Each word's contextual vector in the two sentences. Compare the two rows for *train*. (The numbers
differ from lesson 02, because the scores are now divided.)
"""

# %% [markdown] tags=["slide"]
"""
# Swap two words, and no number changes
@figure first, second = (np.array
Notes: These are the outputs of attention for our two sentences. Have the class find *train* in
each, and read out its numbers. Two rows have changed places, and that is all. Ask why: a score
depends on two vectors, and a sum is the same in any order.
"""

# %% [markdown]
r"""
Two rows have changed places, and no number has changed. A score depends on two vectors, not on
where they stand, and a weighted average is a sum, which is the same in any order. Attention sees a
**set**: it knows which words are there, and nothing of their order.

Learned queries, keys and values do not help, and nor do more heads. Shuffle the rows of the input
$X$, and you get the same output, shuffled in the same way. This is **permutation equivariance**:

$$\operatorname{attention}(\operatorname{shuffle}(X)) = \operatorname{shuffle}(\operatorname{attention}(X))$$
"""

# %% [markdown] tags=["slide"]
r"""
# Attention sees a set
@equation \operatorname{shuffle}
- This is **permutation equivariance**
- Learned matrices do not help, and nor do more heads
- *from boston to denver* looks like *from denver to boston*
Notes: Read the formula in words: shuffle before or shuffle after, it is all the same. For language
that is a serious fault. Ask when it would be just right. One case is a patient's record, in which
the order of the columns means nothing.
"""

# %%
layer = MultiHeadAttention(embed_dim=3, num_heads=2, key_dim=4)
batch = first[None].astype("float32")  # (batch, length, embed_dim)
order = [3, 5, 0, 2, 1, 4]

shuffled_before = np.asarray(layer(batch[:, order]))
shuffled_after = np.asarray(layer(batch))[:, order]
assert np.allclose(shuffled_before, shuffled_after, atol=1e-5)
print("Shuffling before the layer and after it give the same output.")

# %% [markdown]
"""
For language this is a serious fault. *A traveller from Brazil to the USA* needs different visa
advice from *a traveller from the USA to Brazil*. And in *from boston to denver*, a tagger that sees
a set cannot tell which city the flight leaves from.

Sometimes a set is just right. Take a patient's record, with one vector for each column: *age 61*,
*pulse 72*, *smoker no*. Each vector already says which column it is, and the order of the columns
means nothing. There you want a model that ignores order.

## Add a vector for the position

Attention can use only what is in the vectors, so we put the order there. A word's **position** is
its place in the sentence, counted from 0. We keep two embedding matrices of the same width: one
with a row for each word's id, as before, and one with a row for each position. These entries are
made up.
"""

# %%
vocabulary = ["[PAD]", "cat", "sat", "down"]  # Id 0 is kept for padding.
word_matrix = np.array([[0.0, 0.0], [0.5, 7.1], [3.4, 1.0], [-2.2, 0.8]])
position_matrix = np.array([[1.3, 3.9], [-2.0, 0.6], [3.1, -2.4]])

draw.table_sum(["cat", "sat", "down"], word_matrix[[1, 2, 3]], position_matrix)

# %% [markdown] tags=["caption"]
"""
Look up the word, look up its position, and add. In the top row, *cat* [0.5, 7.1] plus position 0
[1.3, 3.9] is [1.8, 11.0].
"""

# %% [markdown] tags=["slide"]
"""
# So add a vector for the position
@equation x_p =
@figure draw.table_sum(["cat", "sat"
Notes: Attention can use only what is in the vectors. E has a row for each word, and P has a row for
each position: the positional embedding. Add up the top row together. These numbers are made up;
real ones start random, and are learned.
"""

# %% [markdown]
"""
**Predict before you run.** For *cat cat cat*, which of the three panels stays as it is? Which has
three equal rows?
"""

# %% [markdown] tags=["slide"]
"""
# What if every word is the same?
@figure draw.table_sum(["cat", "sat"
@predict which of the three panels
Notes: The figure still shows *cat sat down*. Have pairs write out the three panels for the new
sentence. If they finish early, ask whether any two rows of the sum are equal.
"""

# %%
draw.table_sum(["cat", "cat", "cat"], word_matrix[[1, 1, 1]], position_matrix)

# %% [markdown] tags=["caption"]
"""
The same three panels for *cat cat cat*.
"""

# %% [markdown] tags=["reveal"]
"""
The middle panel stays: position 0 gets the same row whatever stands there. The left panel has equal
rows: *cat* gets the same row wherever it stands. Only the sum knows both things, so one word has
become three different vectors.
"""

# %% [markdown] tags=["slide"]
"""
# One word becomes three different vectors
@figure draw.table_sum(["cat", "cat"
Only the sum knows both **which word** and **where**.
Notes: Point left: the word's row ignores the position. Point at the middle: the position's row
ignores the word. Somebody may ask whether adding ruins the word. With hundreds of dimensions, words
can use some directions and positions others.
"""

# %% [markdown]
r"""
Call the words' matrix $E$ and the positions' matrix $P$. If the word at position $p$ has the id
$w_p$, its vector is

$$x_p = E[w_p] + P[p]$$

The row $P[p]$ is a **positional embedding**. The same two matrices serve every sentence. Both start
random, and training adjusts them like any other parameters.
"""

# %% [markdown] exercise="05-embed"
"""
Write the equation in NumPy, for a batch. `word_table` is $E$, and `position_table` is $P$, which
may have more rows than the sentences have words. Id 0 is looked up like any other.
"""


# %%
def embed(ids, word_table, position_table):
    """ids: (batch, length). Both matrices: (rows, embed_dim). Return (batch, length, embed_dim)."""
    # BEGIN SOLUTION
    length = ids.shape[1]
    return word_table[ids] + position_table[:length]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The ids choose the word rows. The position rows need no ids: they are always the first `length`
rows. They have no batch axis, so NumPy adds the same ones to every sentence.
"""

# %% [markdown] tags=["slide"]
"""
# Write the sum, for a batch
@exercise 05-embed | sentences=2
@equation x_p =
Notes: This one is in NumPy. Ask which of the two look-ups needs the ids: only the first. Then ask
which rows of P a sentence of three words uses, and whether they differ from sentence to sentence.
"""

# %%
embed = use("05-embed")

# %% [markdown]
"""
Can attention now tell our two sentences apart? We make up six position rows, embed both sentences,
and run the same attention.
"""

# %%
both_ids = np.array([[list(static).index(word) for word in each] for each in (words, swapped)])
six_positions = 0.6 * np.vstack([np.eye(3), -np.eye(3)])
leaving, left_behind = attend(embed(both_ids, np.array(list(static.values())), six_positions))

assert np.abs(leaving[1] - left_behind[5]).max() > 0.3  # "train" in each sentence
draw.two_orders([words, swapped], [leaving, left_behind], dimensions)

# %% [markdown] tags=["caption"]
"""
The contextual vectors, with positions added first. The two rows for *train* now differ.
"""

# %% [markdown] tags=["slide"]
"""
# Now the two sentences differ
@figure both_ids = np.array
Notes: These are the same two sentences, with made-up position rows added first. Have the class
compare the two rows for *train* again. Ask: what did we change inside attention? Nothing. It still
sees a set, but each word carries its position.
"""

# %% [markdown]
"""
Attention itself has not changed. It still sees a set, but each word carries its position with it.

## Make it a layer

To train the two matrices, we need them in a Keras layer. `layers.Embedding(rows, width)` holds one
matrix, and returns the row for each integer that you give it. It does not care whether the integers
are ids or positions.
"""

# %%
draw.embedding_layer()

# %% [markdown] tags=["caption"]
"""
The layer that you will write, with its shapes. It has two results: the vectors, and the padding
mask.
"""

# %% [markdown] tags=["slide"]
"""
# The layer takes three paths from the ids
@figure draw.embedding_layer | crop=0,0,74.3,100
`call` gives the **vectors**, and `compute_mask` the **mask**.
Notes: Follow each path. The top one uses only the length, and the bottom one compares each id with
`padding_id`, which is usually 0. Ask: why must this layer make the mask? No later layer sees the
ids. Keras attaches the mask to the vectors, and fills it in wherever a `call` has an argument named
`mask`.
"""

# %% [markdown]
"""
### How Keras carries a mask

Lesson 03's padding mask comes from the ids, and this is the only layer that sees them. Every later
layer gets vectors. So Keras lets the mask travel with the vectors, by three rules.

1. A layer **makes** a mask in a method `compute_mask`. Keras calls it with the layer's input, and
   attaches the result to the layer's output.
2. A layer **receives** the mask if its `call` has an argument named `mask`. Keras fills it in.
3. A layer **passes it on** if its `supports_masking` is true, as it is for `Dense` and for your
   `MultiHeadAttention`.

Here is a layer that only prints what it receives. Keras's `Embedding` makes the mask, if you ask
with `mask_zero=True`.
"""


# %%
class PrintMask(layers.Layer):
    def __init__(self):
        super().__init__()
        self.supports_masking = True

    def call(self, inputs, mask=None):
        print("mask:", None if mask is None else np.asarray(mask).tolist())
        return inputs


# %%
padded = np.array([[1, 2, 3], [1, 2, 0]])  # cat sat down; cat sat [PAD]
vectors = layers.Embedding(4, 2, mask_zero=True)(padded)

PrintMask()(layers.Dense(5)(vectors))  # Through another layer.
_ = PrintMask()(vectors + 1.0)  # Through plain arithmetic.

# %% [markdown]
"""
The mask went through the dense layer, but the sum is a new tensor, and has none. Your layer ends
with a sum, so `mask_zero=True` inside it would not help. It needs its own `compute_mask`.

### Two arguments for later lessons

**`padding_id`** says which id is padding. Usually it is 0. But in GPT-2's vocabulary (lesson 12),
id 0 is the exclamation mark, and no id is padding. `padding_id=None` then means "make no mask".

**`start`** is the position of the first id. A language model writes one word at a time. With five
words written, it embeds only the sixth, and that word needs position 5, not 0.
"""

# %% [markdown] exercise="05-positional-embedding"
"""
Write the third piece of your Transformer. Take it in four steps.

1. In `__init__`, make two `layers.Embedding`, both `embed_dim` wide: one with `vocab_size` rows,
   and one with `max_length` rows. Keep the arguments that the other methods need.
2. In `call`, return each word's row plus its position's row. The positions are `start`,
   `start + 1`, and so on. `ops.arange(n)` counts from 0 to n − 1. Take n from `ops.shape`, as in
   lesson 04, because in training the length may not be known in advance.
3. Before that, refuse an input that is too long. If `ids.shape[1]` is not `None`, call it `length`.
   If `start + length > max_length`, raise a `ValueError` whose message has that sum and
   `max_length`. `start` is always a Python `int`. (On a GPU, a row that does not exist can give
   zeros, with no error.)
4. In `compute_mask`, return booleans that are `False` where the id is `padding_id`.
   `ops.not_equal` compares. If `padding_id` is `None`, return `None`.

Use `keras.ops` and not NumPy, so that the layer can be trained.
"""


# %%
class PositionalEmbedding(layers.Layer):
    """Turn ids into vectors that say which word it is, and where it stands."""

    def __init__(self, max_length, vocab_size, embed_dim, padding_id=0, **kwargs):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        self.max_length, self.padding_id = max_length, padding_id
        self.tokens = layers.Embedding(vocab_size, embed_dim)
        self.positions = layers.Embedding(max_length, embed_dim)
        # END SOLUTION

    def call(self, ids, start=0):
        """ids: (batch, length), from position `start` on. Return (batch, length, embed_dim)."""
        # BEGIN SOLUTION
        length = ids.shape[1]
        if length is not None and start + length > self.max_length:
            needed = start + length
            raise ValueError(f"The input needs {needed} positions; max_length is {self.max_length}")
        places = start + ops.arange(ops.shape(ids)[1])  # (length,)
        return self.tokens(ids) + self.positions(places)
        # END SOLUTION

    def compute_mask(self, ids, previous_mask=None):
        """Return (batch, length), False at padding. Return None if `padding_id` is None."""
        # BEGIN SOLUTION
        if self.padding_id is None:
            return None
        return ops.not_equal(ids, self.padding_id)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
The positions are looked up just as the ids are, and are added to every sentence of the batch.
`ids.shape[1]` is a Python number or `None`, so an `if` can test it. `ops.shape(ids)[1]` always has
the true length, but may be a tensor, so we count with it.
"""

# %% [markdown] tags=["slide"]
"""
# Write the third piece of your Transformer
@exercise 05-positional-embedding | sentences=none
1. Make two `Embedding` layers, equally wide
2. Add the rows, with positions from `start` on
3. Refuse an input that is too long
4. Make the mask, in `compute_mask`
Notes: Warn of two traps. Both matrices must be `embed_dim` wide. And `mask_zero=True` will not do,
because a sum is a new tensor, with no mask. `start` is for a model that writes one word at a time.
"""

# %%
PositionalEmbedding = use("05-positional-embedding")

# %% [markdown]
"""
Give your layer our two made-up matrices, and it gives the sums of Figure 5.2. (`set_parts` finds
the matrices whatever you named them.) Its mask arrives, too.
"""

# %%
embedding = PositionalEmbedding(max_length=3, vocab_size=4, embed_dim=2)
embedding(padded)  # The first call makes the parameters.
set_parts(embedding, tokens=word_matrix, positions=position_matrix)

vectors = PrintMask()(embedding(padded))
assert np.allclose(vectors, embed(padded, word_matrix, position_matrix), atol=1e-5)
print("cat sat down:", np.asarray(vectors[0]), sep="\n")
print("down, from position 2:", np.asarray(embedding(np.array([[3]]), start=2)[0]))

# %% [markdown]
"""
### A bug to know: widths that differ

It is easy to write `Embedding(max_length, max_length)` for the positions. Those rows cannot be
added to the words' rows. The real error message is long, and depends on your Keras set-up, so this
cell prints a short one. Both messages name two shapes: compare their last numbers.
"""

# %%
word_vectors = layers.Embedding(4, 2)(padded)
position_vectors = layers.Embedding(3, 3)(np.array([[0, 1, 2], [0, 1, 2]]))  # Not 2 wide!
try:
    layers.Add()([word_vectors, position_vectors])
except ValueError:
    print(f"ValueError: cannot add {tuple(word_vectors.shape)} and {tuple(position_vectors.shape)}")

# %% [markdown]
"""
## Sinusoids: positions with nothing to learn

The 2017 paper that introduced the Transformer filled $P$ from a formula. Such a fixed matrix is
called a **positional encoding**. Why not simply use the position itself: 0, 1, 2, and so on?
Because adding 500 would hide a word whose entries are near 1. We want numbers that stay small, yet
differ for every position.

A clock does this. Its hands (the pointers) go round and never grow. So give the sentence a clock.
Each hand starts upright, and turns by a fixed angle at every word. That angle is its **frequency**.
Angles are in radians, so a full turn is about 6.28.
"""

# %%
draw.clocks(positions=[0, 1, 2, 3, 6, 25, 100], speeds=[1, 0.1, 0.01])

# %% [markdown] tags=["caption"]
"""
Three frequencies at seven positions. At positions 0, 6 and 25 the top hand is nearly upright, but
the middle one tells them apart.
"""

# %% [markdown] tags=["slide"]
"""
# Positions from a formula: a clock never grows
@figure draw.clocks
Notes: The 2017 paper filled P from a formula. Ask: why not just add 0, 1, 2? Adding 500 would hide
the word. Here each hand turns by a fixed angle at every word: its frequency. At 0, 6 and 25 the top
hand is nearly upright. Ask which hand tells them apart.
"""

# %% [markdown]
"""
The tip of a hand is a **pair** of numbers: how far across it is, the sine of its angle, and how far
up, the cosine. Four frequencies make a row of eight numbers.
"""

# %%
frequencies = [1, 0.1, 0.01, 0.001]
sinusoids = np.array(
    [[wave(p * f) for f in frequencies for wave in (np.sin, np.cos)] for p in range(6)]
)
columns = [f"{wave} {f}p" for f in frequencies for wave in ("sin", "cos")]
plots.matrix(sinusoids, [f"p = {p}" for p in range(6)], columns, title="Sinusoidal encoding")

# %% [markdown] tags=["caption"]
"""
One row for each position $p$, and one pair of columns for each frequency. Down each column runs a
wave, or sinusoid.
"""

# %% [markdown] tags=["slide"]
"""
# The tip of each hand is a sine and a cosine
@figure title="Sinusoidal encoding" | crop=0,8,76,100 | alt=The sine and cosine of three frequencies, at positions 0 to 5
Notes: These are the same three hands, as numbers: how far across, and how far up. Start with the
top row, where every hand is upright. Then go down the first pair, which changes fast, and the last,
which hardly moves. No number ever passes 1.
"""

# %% [markdown]
r"""
A **sinusoidal encoding** of width $d$ has $d/2$ pairs. Pair $i$, counted from 0, has the frequency
$\omega_i$, and fills columns $2i$ and $2i + 1$:

$$\omega_i = 10000^{-2i/d} \qquad P[p,\ 2i] = \sin(p\,\omega_i) \qquad
P[p,\ 2i + 1] = \cos(p\,\omega_i)$$

With $d = 8$ that gives our four frequencies.
"""

# %% [markdown] tags=["slide"]
r"""
# A sinusoidal encoding has nothing to learn
@equation \omega_i = | parts=1
@equation \omega_i = | parts=2-3
A width of $d$ has $d/2$ hands, from fast to slow.
Notes: Here p is the position, and i counts the pairs from 0. Have the class work out the
frequencies for a width of 8: each is a tenth of the one before. Building this matrix is an exercise
in the notebook.
"""

# %% [markdown] tags=["slide"]
"""
# Build the table from the formula
@exercise 05-sinusoids
Notes: Go back one slide for the formula. Ask what row 0 must hold before they write anything: it is
a quick test of their own. Sines and cosines take turns, and each pair shares a frequency.
"""

# %% [markdown] exercise="05-sinusoids"
"""
Build $P$ from the formula in NumPy, for any length and any even `embed_dim`.
"""


# %%
def sinusoid_table(length, embed_dim):
    """Return (length, embed_dim), with the columns sin, cos, sin, cos, ..."""
    # BEGIN SOLUTION
    pairs = np.arange(embed_dim // 2)
    frequencies = 10000.0 ** (-2 * pairs / embed_dim)
    angles = np.outer(np.arange(length), frequencies)  # (length, pairs)
    rows = np.zeros((length, embed_dim))
    rows[:, 0::2], rows[:, 1::2] = np.sin(angles), np.cos(angles)
    return rows
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`np.outer` multiplies every position by every frequency, which gives all the angles at once. `0::2`
picks the even columns and `1::2` the odd ones, so each sine and its cosine end up side by side.
"""

# %%
sinusoid_table = use("05-sinusoids")

# %%
assert np.allclose(sinusoid_table(6, 8), sinusoids, atol=1e-4)
draw.stripes(sinusoid_table(60, 32))

# %% [markdown] tags=["caption"]
"""
Your encoding for 60 positions, 32 wide. The left columns tell neighbours apart, and the middle ones
tell far positions apart.
"""

# %% [markdown] tags=["slide"]
"""
# Fast columns for neighbours, slow ones for far words
@figure draw.stripes
Notes: Each row is the vector of one position. Ask: which columns tell position 20 from 21? The left
ones. And 20 from 50? The middle ones. Those on the right hardly move in a sentence this short.
"""

# %% [markdown]
"""
### Why sinusoids encode offsets

What matters about *boston* is usually not that it is word 7. It is that *from* stands one word before
it. The key's position minus the query's is their **offset**: here, −1.

Attention compares vectors by dot products. So take the dot product of every row with every other.
"""

# %%
position_scores = sinusoids @ sinusoids.T
assert np.allclose(position_scores[1:, 1:], position_scores[:-1, :-1])
plots.matrix(position_scores, range(6), range(6), title="Position · position")

# %% [markdown] tags=["caption"]
"""
Each diagonal holds a single number: positions 0 and 2 score just as 3 and 5 do.
"""

# %% [markdown] tags=["slide"]
"""
# Two rows' dot product depends only on their offset
@figure position_scores = sinusoids
||
- **Offset:** the key's position minus the query's
- Each diagonal holds **one number**
Notes: What matters about *boston* is that *from* stands one word before it, wherever that is.
Compare 0 and 2 with 3 and 5. The angle between two hands is offset times frequency. If there is
time, slide the position in the notebook's playground.
"""

# %% [markdown]
r"""
Lesson 02 says why. The dot product of two pairs depends on the angle between them, and that angle
is offset × frequency, wherever the two words are. The score falls with distance at first. After
offset 3 it rises again, because the fastest hand is coming back round.

Offsets +1 and −1 get the same score here, but a learned query can tell them apart. Moving by an
offset turns each pair by a fixed angle $a$, and to turn a pair $(u, v)$ is to multiply it by a
**rotation matrix**:

$$\begin{bmatrix} u & v \end{bmatrix}
\begin{bmatrix} \cos a & -\sin a \\ \sin a & \cos a \end{bmatrix}
= \text{the same pair, turned clockwise by } a$$

For example, a quarter turn has $\cos a = 0$ and $\sin a = 1$. It takes the upright hand $(0, 1)$ to
$(1, 0)$, which points to the right.
"""


# %%
def rotation(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


pair = sinusoids[:, :2]  # (length, 2), with frequency 1
assert np.allclose(pair[1:] @ rotation(-1), pair[:-1])  # Each row becomes the row before it.
print("position 3, turned back by 1:", pair[3] @ rotation(-1))
print("position 2:                  ", pair[2])

# %% [markdown]
"""
One matrix means "one word back" at every position. A query is a vector times a learned matrix, so a
head can learn that rule.

Why these frequencies? Try others. The **base** is the 10000 of the formula, and sets the lowest
frequency. The bars are one row of the scores above, for a longer sentence.

1. Slide the position. The bars move with it and keep their shape: only the offset matters.
2. Set the base to 1, so that all frequencies are equal. Which far positions now look like this one?
3. Put the base back, and make the highest frequency 0.01. Can you still tell neighbours apart?
"""

# %%
sinusoid_playground(length=40, width=16)

# %% [markdown]
"""
## Learned against sinusoidal, measured

Here is a task that is all about order: **at each position, name the word before it.** The sentences
are random ids from 1 to 20, and the answer at position 0 is 0, for "none".
"""

# %% tags=["varies"]
rng = np.random.default_rng(0)


def make_task(count, length):
    sentences = rng.integers(1, 21, size=(count, length))
    return sentences, np.pad(sentences[:, :-1], [(0, 0), (1, 0)])


train_ids, train_answers = make_task(64 * lesson.budget(300, quick=5), length=8)
test_ids, test_answers = make_task(500, length=8)
print(f"sentence {train_ids[0]}\n  answer {train_answers[0]}")

# %% [markdown]
"""
We compare three first layers: your `PositionalEmbedding`, one that adds your sinusoids, and as a
control one with no positions. There is room for 16 positions, but every training sentence has 8
words.
"""


# %%
class SinusoidalEmbedding(layers.Layer):
    def __init__(self, max_length, vocab_size, embed_dim):
        super().__init__()
        self.tokens = layers.Embedding(vocab_size, embed_dim)
        self.encoding = np.float32(sinusoid_table(max_length, embed_dim))  # Never trained.

    def call(self, ids):
        return self.tokens(ids) + ops.convert_to_tensor(self.encoding)[: ops.shape(ids)[1]]


# %%
first_layers = {
    "none": lambda: layers.Embedding(21, 32),
    "learned": lambda: PositionalEmbedding(16, 21, 32),
    "sinusoidal": lambda: SinusoidalEmbedding(16, 21, 32),
}

# %% [markdown]
"""
The rest of the model is your attention layer, with one head, and a softmax over the ids at each
position. Training starts from random numbers, so we train each model with three seeds.

**Predict before you run.** Will fixed sinusoids do worse than positions learned for this very task?
"""

# %% [markdown] tags=["slide"]
"""
# A test: name the word before
@output def make_task
One head, with **no** positions, **learned** ones, or **sinusoids**.
@predict Will fixed sinusoids
Notes: Let the class see that the answer is the sentence, moved one place. The words are random, so
only order can help. Take a vote. Also ask for a guess at the model with no positions, which is our
control.
"""


# %%
def train(name, seed):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input((None,), dtype="int32"), first_layers[name]()])
    model.add(MultiHeadAttention(embed_dim=32, num_heads=1, key_dim=32))  # (batch, length, 32)
    model.add(layers.Dense(21, activation="softmax"))  # (batch, length, 21)
    # Running 50 batches in one call is faster, and gives the same result.
    model.compile(
        keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy", steps_per_execution=50
    )
    bar = lesson.progress_bar(f"{name}, seed {seed}")
    model.fit(train_ids, train_answers, batch_size=64, verbose=0, callbacks=[bar])
    return model


# %% tags=["train"]
seeds = range(lesson.budget(3, quick=1))
models = {name: [train(name, seed) for seed in seeds] for name in first_layers}


# %% tags=["varies"]
def correct(name, sentences, answers):
    """Return (seeds, batch, length): True where a model's answer is right."""
    return np.array([np.argmax(model(sentences), axis=-1) == answers for model in models[name]])


accuracy = {name: correct(name, test_ids, test_answers).mean(axis=(1, 2)) for name in models}
for name, shares in accuracy.items():
    print(f"{name:>10}, test accuracy by seed:", *(f"{share:6.1%}" for share in shares))

# %% [markdown] tags=["reveal"]
"""
No, they do almost equally well. With either kind of positions, nearly every answer is right, with
every seed. Without positions, about one in five is. The 2017 paper found the same in translation:
learned and sinusoidal positions gave nearly identical results.
"""

# %% [markdown] tags=["slide"]
"""
# Positions are needed, and either kind works
@output def correct(
The 2017 paper found the same in translation: **learned ≈ sinusoidal**.
Notes: Each column is one seed. Compare the last two lines with each other, and then with the first.
Ask: what must the head be doing, to get this task right? Have them sketch its map before you go on.
"""

# %% tags=["claims"]
lesson.claim(abs(accuracy["none"] - 0.21).max() < 0.06, "Without positions, one in five is right.")
lesson.claim(min(*accuracy["learned"], *accuracy["sinusoidal"]) > 0.9, "Either kind solves it.")

# %% [markdown]
"""
What has the head learned to do? `record` runs a model, and keeps its attention weights.
"""

# %% tags=["varies"]
weights = record(models["learned"][0], test_ids[:1])[0].weights[0]  # (queries, keys)
plots.attention_maps(weights, [f"at {p}" for p in range(8)])

# %% [markdown] tags=["caption"]
"""
The head's weights on one test sentence, with learned positions. Each word looks one position back.
Position 0 has nothing behind it, and looks elsewhere.
"""

# %% [markdown] tags=["slide"]
"""
# The head has learned to look one word back
@figure weights = record( | without=the word .*
||
Each row looks at the columns.
- **Where** to look: by position
- **What** to report: by word
Notes: This is the model with learned positions. Run a finger down the stripe, just below the
diagonal. Ask about the top row: position 0 has nothing behind it, so it looks elsewhere. The head
needs both parts of the sum.
"""

# %% tags=["claims"]
lesson.claim(np.diagonal(weights, -1).mean() > 0.7, "Each word looks one position back.")

# %% [markdown]
"""
The paper's authors chose sinusoids in the hope that they would **extrapolate**: work on sentences
longer than any seen in training.

**Predict before you run.** On sentences of 16 words, what happens at positions 8 to 15?
"""

# %% [markdown] tags=["slide"]
"""
# Does it work on longer sentences?
- Every training sentence had **8** words
- The matrix $P$ has rows for **16** positions
- The paper's authors hoped that sinusoids would **extrapolate**
@predict positions 8 to 15
Notes: To extrapolate is to work on sentences longer than any seen in training. Vote separately for
learned positions and for sinusoids: as good as before, a little worse, or useless.
"""

# %% tags=["varies"]
long_ids, long_answers = make_task(500, length=16)
by_position = {name: correct(name, long_ids, long_answers).mean(axis=1) for name in models}
draw.accuracy_by_position(by_position, trained=8)

# %% [markdown] tags=["caption"]
"""
Accuracy at each position of the longer sentences. A line is the mean of three seeds, and its band
runs from the lowest to the highest.
"""

# %% [markdown] tags=["reveal"]
"""
Both kinds fail. The learned rows 8 to 15 were never trained, and are still random. The sinusoids do
have proper rows there, and a single rule would have served them all. But nothing made training find
that rule: the head only had to be right on eight positions. The extra words can even draw attention
away at a position that was trained.

The model with no positions seems to know position 0, but it does not. It often answers 0 wherever a
word stands, and there that happens to be right.
"""

# %% [markdown] tags=["slide"]
"""
# Both kinds fail beyond the trained length
@figure draw.accuracy_by_position
Notes: Point at the drop where the grey begins. Ask why learned rows fail: they were never trained.
Sinusoids do have proper rows there, but the head only had to be right on eight positions. So test a
model at the lengths at which you will use it.
"""

# %% tags=["claims"]
lesson.claim(max(rows[:, 8:].mean() for rows in by_position.values()) < 0.3, "New positions fail.")
lesson.claim(by_position["none"][:, 0].mean() > 0.25, "With no positions, it often answers 0.")

# %% [markdown]
"""
Look inside the sinusoidal model on a long sentence. Each word is labelled with its position. Move
along the upper row, and see where each one looks.
"""

# %% tags=["varies"]
hodl.explore(models["sinusoidal"][0], [str(p) for p in range(16)], inputs=long_ids[0], word=4)

# %% [markdown]
r"""
## Relative positions

Both kinds of $P$ give **absolute positions**: "I am word 5". If offsets are what matter, why not
give them to attention directly? Those are **relative positions**. The simplest way is to leave the
vectors alone, and add to each score a number $b$ that depends only on the offset. Like the number
that a dense layer adds, it is called a **bias**. For the query at position $i$ and the key at
position $j$:

$$\text{score}_{ij} = \frac{q_i \cdot k_j}{\sqrt{d_k}} + b_{j - i}$$
"""

# %%
positions = np.arange(6)
offsets = positions[None, :] - positions[:, None]  # (queries, keys)
plots.matrix(offsets, words, words, title="Offset: key's position − query's position", digits=0)

# %% [markdown] tags=["caption"]
"""
The offset $j - i$ of every key (column) from every query (row). Each diagonal shares one bias.
"""

# %% [markdown] tags=["slide"]
"""
# Relative positions: give attention the offset
@figure offsets = positions[None, :] - positions[:, None] # (queries, keys)
Notes: If offsets are what matter, leave the vectors alone, and add to each score a number that
depends only on its offset. It is called a bias, and each diagonal shares one. Rows are queries, and
columns are keys. Ask: which bias must be large for our task? The one at minus 1.
"""

# %% [markdown] exercise="05-offset-bias"
"""
A model cannot keep a bias for every possible offset, so all the far offsets on one side share one
bias. You are given an odd number of biases, with offset 0 in the middle. Five of them stand for
these offsets:

| `biases[0]` | `biases[1]` | `biases[2]` | `biases[3]` | `biases[4]` |
|---|---|---|---|---|
| −2 or less | −1 | 0 | +1 | +2 or more |

Return the matrix to add to the scores of a sentence of `length` words.
"""


# %%
def offset_bias(biases, length):
    """biases: (3,), (5,), (7,) or so on. Return (queries, keys), which is (length, length)."""
    # BEGIN SOLUTION
    reach = len(biases) // 2
    positions = np.arange(length)
    offsets = positions[None, :] - positions[:, None]
    return biases[np.clip(offsets, -reach, reach) + reach]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Clipping makes the far offsets share the two end biases, and adding `reach` turns an offset into an
index. The same few numbers now serve a sentence of any length.
"""

# %%
offset_bias = use("05-offset-bias")

# %%
scores = first @ first.T / np.sqrt(3) + offset_bias(np.array([0.0, 4.0, 0.0, 0.0, 0.0]), 6)
plots.attention_maps(ops.softmax(scores, axis=-1), words)

# %% [markdown] tags=["caption"]
"""
Attention on our first sentence, with a bias of 4 at offset −1. One number makes the stripe that our
model had to learn.
"""

# %% [markdown] tags=["slide"]
r"""
# One bias makes the stripe that we had to learn
@figure offset_bias(np.array([0.0
||
@equation \text{score}_{ij}
- A bias of **4** at offset **−1**
- It serves position 1,000 as well as position 1
Notes: Compare this with the trained head's map. Nothing was trained here, and no position vector
was added. Real models, such as T5, learn their biases, with a set for each head.
"""

# %% [markdown]
r"""
That number serves position 1,000 as well as position 1. Real models, such as the language model T5,
learn their biases, with a set for each head.

### Rotary positions

Many recent language models, Llama among them, add no vector and no bias. They read each query and
each key as a row of pairs, and *turn* every pair by position × frequency. These are **rotary
positions**, or RoPE. For one pair, with the rotation matrix $R$:

$$q\,R(i\omega) \cdot k\,R(j\omega) = q \cdot k\,R\big((j - i)\,\omega\big)$$

Moving both words along turns both pairs equally, which changes neither their norms nor the angle
between them. Only the offset is left.
"""

# %% [markdown] exercise="05-rotary"
"""
Apply rotary positions to a sentence's queries or keys. Row `p` is the vector at position `p`. Its
entries 0 and 1 are pair 0, entries 2 and 3 are pair 1, and so on. Turn each pair by position ×
frequency, with the sinusoids' frequencies for a width of `key_dim`. Either direction of turning
will do.
"""


# %%
def rotate(vectors):
    """vectors: (length, key_dim), with key_dim even. Return the same shape."""
    # BEGIN SOLUTION
    length, key_dim = vectors.shape
    frequencies = 10000.0 ** (-2 * np.arange(key_dim // 2) / key_dim)
    angles = np.outer(np.arange(length), frequencies)  # (length, pairs)
    sines, cosines = np.sin(angles), np.cos(angles)
    across, up = vectors[:, 0::2], vectors[:, 1::2]  # (length, pairs)
    rotated = np.zeros(vectors.shape)
    rotated[:, 0::2] = across * cosines + up * sines
    rotated[:, 1::2] = up * cosines - across * sines
    return rotated
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The two assignments are the rotation matrix multiplied out, for every pair at once. A score is the
sum of the pairs' dot products, and each of those depends on the positions only through their
offset. Turning anticlockwise works just as well, and is how papers usually write it.
"""

# %%
rotate = use("05-rotary")

# %% [markdown]
"""
Put the same query and the same key at 1,000 positions, and turn them. Equal offsets give equal
scores.
"""

# %% [markdown] tags=["slide"]
r"""
# Rotary positions turn the queries and keys
@equation q\,R(i\omega)
@output queries = rotate(
Notes: R turns a pair of entries by position times frequency. Hold out your arms as a query and a
key, and turn your whole body: the angle between them stays. Point at the first three scores. Many
recent models, such as Llama, work this way.
"""

# %% tags=["varies"]
queries = rotate(np.tile([1.0, 0.5, -0.3, 0.8], (1000, 1)))
keys = rotate(np.tile([0.2, 1.5, 0.7, 0.1], (1000, 1)))
for i, j in [(1, 0), (5, 4), (999, 998), (5, 2), (5, 6)]:
    print(f"query at {i:>3}, key at {j:>3}, offset {j - i:+}: {np.dot(queries[i], keys[j]):6.3f}")

# %% [markdown]
"""
## Recap

- Attention sees a **set**: shuffle its input, and the same outputs come back shuffled.
- So each word's vector gets a **positional embedding** added to it. Your layer does that, and makes
  the padding mask.
- Positions can be **learned**, or be a fixed **positional encoding** of sinusoids. Test either at
  the lengths at which you will use it.
- **Relative positions**, as biases or as rotations, make scores depend on the offset.
"""

# %% [markdown] tags=["slide"]
"""
# What order costs, and what it buys
@question 1
@question 2
Notes: For the first, say that the arguments are the longest length, the size of the vocabulary and
the width. For the second, ask what the two words' queries are.

# What changes, and what stays
@question 3
@question 4
Notes: Ask for reasons, in one sentence each. Point out that the first mistake gives no error
message. Stay on the last question, which sums up the difference between absolute and relative
positions.

# Recap: each word carries its position
@equation x_p =
- Attention alone sees a **set**
- $P$ can be **learned**, or fixed **sinusoids**
- **Relative positions** make scores depend on the offset
Next, in lesson 06: what lets attention be **stacked**.
Notes: Go back to the two sentences on the board, and have somebody explain how the model now tells
them apart. All three needs of lesson 01 are met. Set the notebook's core exercises as homework.
"""

# %%
progress("05")

# %% [markdown]
"""
## Test yourself

**1. How many parameters has `PositionalEmbedding(30, 888, 512)`, the layer of lesson 07?**

<details><summary>Answer</summary>

(888 + 30) × 512 = 470,016. Order costs only 30 more rows.

</details>

**2. A tagger with no positions reads *from boston to boston*. Can the two *boston*s get different
tags?**

<details><summary>Answer</summary>

No. They have the same query, and see the same keys and values, so they get the same output.

</details>

**3. You keep `padding_id=0` for a vocabulary in which id 0 is a real word. What goes wrong?**

<details><summary>Answer</summary>

The mask marks that word as padding, so no word can attend to it. There is no error message.

</details>

**4. You move a whole sentence ten positions along. Which scores stay the same: those with learned
positions, with an offset bias, or with rotary positions?**

<details><summary>Answer</summary>

The last two, because no offset has changed. With learned positions, every word gets another row.

</details>

## Go further

Make a subclass of your `MultiHeadAttention` whose `attend` adds a learned bias for each offset, from
−2 to +2. (`self.add_weight` makes the five numbers.) Train it on our task, with no other positions.
How does it do on sentences of 16 words, and of 200?

## Questions people ask

**What happens with a scrambled sentence?** Each word gets the row of the position where it now
stands. Nothing checks the grammar or puts the words back. A model trained on proper sentences has
not met such input, so do not rely on what it says.

**Which matters more, the word or its place?** The sum favours neither, and training decides. Our
trained head chose *where* to look by position, and *what* to report by word. It needed both.

**Does adding not ruin the word?** With two dimensions it might: from [1.8, 11.0] alone, you could
not say what was added to what. With hundreds, words can use some directions and positions others.

**What if a sentence is longer than `max_length`?** Your layer refuses it. This is one of the things
that set a model's context window. Lesson 07 cuts its sentences to 30 words.

**Is this the whole Transformer now?** Nearly. [Lesson 06](06_the_encoder_block.ipynb) adds the
three parts that let attention be stacked.

## References

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). The
  sinusoids, and their comparison with learned positions.
- Shaw, Uszkoreit and Vaswani (2018),
  [Self-Attention with Relative Position Representations](https://arxiv.org/abs/1803.02155). Clipped
  offsets inside attention.
- Su and others (2021),
  [RoFormer: Enhanced Transformer with Rotary Position Embedding](https://arxiv.org/abs/2104.09864).
  Rotary positions.
- Press, Smith and Lewis (2021), [Train Short, Test Long](https://arxiv.org/abs/2108.12409). Which
  kinds of positions extrapolate, measured on language models.
"""
