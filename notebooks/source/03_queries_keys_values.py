# %% [markdown]
"""
# 03 · Queries, keys, values

**How can a word learn what to look for?**

The attention of lesson 02 has nothing to adjust, so a word can only look for words that resemble
it. This lesson adds three small matrices, and with them attention can be trained.

Afterwards you can explain every symbol in the Transformer's best-known formula, and hide words
with a mask. You will have written that formula in Keras and trained a model on it. It is the first
piece of your own Transformer.

*About 60 minutes for the core, and 30 more for the optional exercises. The code runs in under a
minute.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Have the class recall the three steps of lesson 02: score, normalize, average. Ask: which
numbers in those steps could training change? Attention itself had none. Today we give it three
small matrices.

# Today: attention that can be trained
By the end, you can:
1. explain **every symbol** in the Transformer's best-known formula
2. hide words with a **mask**
3. write `attention` in Keras, and **watch it learn**
Notes: Say that today's function is the first piece of their own Transformer, and will later run
GPT-2. Write the sentence on the board, and leave it there: The train slowly left the station.
"""

# %% tags=["imports"]
import keras
import numpy as np
from keras import ops

import hodl
from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots import projections as draw
from hodl.course.plots.explorer import head_explorer

# %% [markdown]
"""
## Resemblance is not enough

Here again are the made-up static embeddings of *The train slowly left the station*, and the weights
that lesson 02 found for *train*.
"""

# %%
dimensions = ["railway", "broadcast", "motion"]
embeddings = {
    "the": [0.1, 0.1, 0.1],
    "train": [2.0, 0.0, 1.0],
    "slowly": [0.2, 0.0, 1.0],
    "left": [0.3, 0.0, 1.2],
    "station": [1.0, 1.0, 0.0],
}
words = ["the", "train", "slowly", "left", "the", "station"]
vectors = np.array([embeddings[word] for word in words])  # (length, embed_dim)


# %% tags=["given"]
def softmax(scores):
    return np.asarray(ops.softmax(scores, axis=-1))


# %%
plain_weights = softmax(vectors @ vectors.T)
plots.matrix([plain_weights[1]], ["train"], words, title="The weights of lesson 02")

# %% [markdown] tags=["caption"]
"""
How *train* divides its attention when a score is the dot product of two static embeddings.
"""

# %% [markdown] tags=["slide"]
"""
# Resemblance is not enough
@figure plain_weights = softmax
*train* looks mostly at **itself**. It should ask what the train **did**.
Notes: This is one row of last lesson's map. Ask: what does *train* find out from it? Very little.
And where should it look? At *left*. But a dot product of two embeddings measures only resemblance,
and those two words are not alike.
"""

# %% [markdown]
"""
*train* spends most of its attention on itself, and so finds out very little. It would do better to
ask what the train *did*. But no word resembles *train* as much as *train* does, and resemblance
is all that the formula measures.

Running attention twice, side by side, would not help either. One attention computation is called a
**head**. Two heads with the same input and nothing to adjust would give exactly the same output.

## One vector, three jobs

In `softmax(vectors @ vectors.T) @ vectors`, the vectors appear three times, with a different job
each time. Think of a library. You bring a request, you compare it with the title on each book, and
you take away what is inside the books that match. Those are three different things, so give each
word three different vectors:

| Vector | What it says | In the library |
|---|---|---|
| **query** | what this word is looking for | your request |
| **key** | what this word can be found by | the title |
| **value** | what this word gives when it is found | the pages |

Each is made by multiplying the word's vector by a matrix. That is called a **projection**, and it
is what a dense layer with no activation does. Training will soon fill in the three matrices. First
we pick them by hand, and name their columns.
"""

# %% [markdown] tags=["slide"]
r"""
# Give each word three vectors, for three jobs
Lesson 02 used one vector, three times:
$$\operatorname{softmax}(X X^\top)\, X$$
@table In the library
Notes: Act it out. You bring a request to a library, compare it with each title, and take home the
pages. Ask: is the request the same thing as the title, or the title the same as the pages? In
lesson 02 one vector had to be all three.
"""

# %%
query_matrix = np.array([[0, 1], [0, 0], [1, 0]])  # (embed_dim, key_dim)
key_matrix = np.array([[1, -1], [0, 0], [0, 2]])  # (embed_dim, key_dim)
value_matrix = np.array([[1, 0], [0, 0], [0, 1]])  # (embed_dim, value_dim)

kinds, contents = ["thing", "action"], ["railway", "motion"]
matrices = {
    "Query matrix": (query_matrix, kinds),
    "Key matrix": (key_matrix, kinds),
    "Value matrix": (value_matrix, contents),
}
draw.side_by_side(matrices, dimensions, digits=0)

# %% [markdown] tags=["caption"]
"""
Three matrices, picked by hand. A row is a dimension of the word's vector, and a column is a
dimension of the result. Red is negative.
"""

# %% [markdown] tags=["slide"]
"""
# Three matrices make the three vectors
@equation Q = X W_Q
@figure draw.side_by_side(matrices
Notes: Multiplying by a matrix is a projection: a dense layer with no activation. We picked these by
hand; training will pick them later. Read the query matrix by rows: a railway word looks for an
action, and a motion word for a thing. Ask for the query of *train*, whose vector is 2, 0, 1.
"""

# %% [markdown]
"""
Each row says what one dimension adds to each column.

- **Queries:** a railway word looks for an *action*, and a motion word looks for a *thing*.
- **Keys:** a railway word is a *thing*. Motion makes a word an *action*, and railway lowers that entry.
- **Values:** a word gives its railway and motion entries, and drops broadcast.

Take *train*, `[2, 0, 1]`. Its query is 2 × `[0, 1]` + 0 × `[0, 0]` + 1 × `[1, 0]` = `[1, 2]`: above
all, it wants an action. The same three matrices serve every word.
"""

# %%
queries = vectors @ query_matrix  # (length, key_dim)
keys = vectors @ key_matrix  # (length, key_dim)
values = vectors @ value_matrix  # (length, value_dim)

projected = {"Queries": (queries, kinds), "Keys": (keys, kinds), "Values": (values, contents)}
draw.side_by_side(projected, words)

# %% [markdown] tags=["caption"]
"""
Each word's query, key and value: its vector times each of the three matrices.
"""

# %% [markdown] tags=["slide"]
"""
# *train* is a thing, and looks for an action
@figure draw.side_by_side(projected
Notes: Check their answer in the row of *train*: its query is 1, 2. Its key is different: 2, 0. Ask:
whose key would best answer that query? Go down the action column of the keys to *left*. The same
three matrices served every word.
"""

# %% [markdown]
"""
Queries will meet keys in a dot product, so the two must have the same number of entries. That width
is called `key_dim`. Values are only averaged, so their width, `value_dim`, can be anything.

The entries of the three matrices are the head's **parameters**: the numbers that training changes.
Keras calls such numbers weights, but we keep that word for attention's weights, which are computed
again for each sentence.
"""

# %% [markdown] tags=["slide"]
"""
# Count what one head has to learn
@exercise 03-count-parameters | sentences=1-2
Notes: Have them write the shape of each of the three matrices before any code. Then ask which
argument they did not need, and what that means for a longer sentence.
"""

# %% [markdown] exercise="03-count-parameters"
"""
How many parameters do the three matrices of one head hold, for sentences of `length` words? You may
not need every argument.
"""


# %%
def head_parameters(length, embed_dim, key_dim, value_dim):
    """Return a whole number."""
    # BEGIN SOLUTION
    return 2 * embed_dim * key_dim + embed_dim * value_dim
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Two matrices are `(embed_dim, key_dim)` and one is `(embed_dim, value_dim)`. The length plays no
part, because every word goes through the same matrices. So one head can read a sentence of any
length.
"""

# %% [markdown]
"""
## Queries meet keys

A score is now the dot product of one word's **query** with another word's **key**. The table of
scores has a row for each query and a column for each key, so we call its shape `(queries, keys)`.

The query of *train* is `[1, 2]`, and the key of *left* is `[0.3, 2.1]`. So *train* gives *left* the
score 1 × 0.3 + 2 × 2.1 = 4.5. One matrix product does this for every pair.
"""

# %%
scores = queries @ keys.T  # (queries, keys)
plots.matrix(scores, words, words, title="Scores: a row's query · a column's key", digits=1)

# %% [markdown] tags=["caption"]
"""
The scores. Each row is the word that looks, and each column the word that it looks at.
"""

# %% [markdown] tags=["slide"]
"""
# A score is one word's query · another word's key
@figure scores = queries @ keys.T
Notes: Work one on the board: the query of *train*, 1 and 2, with the key of *left*, 0.3 and 2.1,
gives 4.5. Now ask for the score that *left* gives *train*. It is only 2.4. The scores are no longer
symmetric: looking and being found are separate.
"""

# %% [markdown]
r"""
The scores are no longer symmetric: *train* scores *left* 4.5, but *left* scores *train* only 2.4.
Looking and being found are now separate.

The rest is as in lesson 02, with two changes. We divide the scores by the square root of `key_dim`,
for a reason that the next section measures. And the weights average the **values**.
"""

# %%
key_dim = keys.shape[-1]
weights = softmax(scores / np.sqrt(key_dim))  # (queries, keys)
output = weights @ values  # (length, value_dim)

titles = ["Lesson 02: by resemblance", "With queries and keys"]
plots.attention_maps([plain_weights, weights], words, titles=titles)

# %% [markdown] tags=["caption"]
"""
The weights of the same sentence, without the projections and with them. Every row sums to 1.
"""

# %% [markdown] tags=["slide"]
"""
# Now *train* looks at *slowly left*
@figure attention_maps([plain_weights
Notes: Compare the two rows for *train*. Then ask what we lost, and point at the bottom rows:
*station* no longer finds *train*. One set of matrices asks one kind of question. If there is time,
open the notebook's explorer, and follow one score to its weight.
"""

# %% [markdown]
"""
Compare the two rows for *train*. It has stopped looking at itself, and looks at *slowly left*.
The price is that *station* no longer finds *train*: one head asks one kind of question. Other
matrices would ask another, so two heads need no longer be the same, and lesson 04 runs several.

The explorer shows these steps for one word at a time. With *train* selected, find *left* in its
table, and follow the score 4.5 to its weight. Then point at *left* in the upper row: what does it
look for, and what comes back?
"""

# %% tags=["varies"]
head_explorer(words, queries, keys, values, weights, word="train")

# %% [markdown]
"""
Here is the whole head.
"""

# %%
draw.one_head()

# %% [markdown] tags=["caption"]
"""
One attention head, with the shape of every array. Only the three boxes marked $W$ hold parameters.
"""

# %% [markdown] tags=["slide"]
"""
# One head: three projections, then attention
@figure draw.one_head | crop=21.65,0,100,100
The **same** word vectors go into all three pink boxes.
Notes: One attention computation is called a head. Trace the top path, which decides where to look,
and then the bottom one, which is what comes back. Ask: which boxes hold parameters? Only the three
pink ones, so their number does not depend on the sentence's length.
"""

# %% [markdown]
r"""
As a formula, with the sentence's vectors as the rows of $X$, and $d_k$ for `key_dim`:

$$Q = X W_Q \qquad K = X W_K \qquad V = X W_V$$

$$\operatorname{attention}(Q, K, V) = \operatorname{softmax}\!\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V$$

This is **scaled dot-product attention**, from *Attention Is All You Need*, the 2017 paper that
introduced the Transformer. $K^\top$ is `keys.T`, and softmax works on each row.
"""

# %% [markdown] tags=["slide"]
r"""
# This is scaled dot-product attention
@equation \operatorname{attention}(Q, K, V)
- $Q K^\top$: every **query** scores every **key**
- softmax: each row becomes **weights**
- times $V$: the weights average the **values**
Notes: This is the formula of the 2017 paper, Attention Is All You Need. Read it from the inside
out. Ask: which part have we not explained? The square root. Say that d k is the width of a key,
`key_dim` in the code.
"""

# %% [markdown] exercise="03-one-query"
"""
A query need not come from the same sentence as the keys. Answer one query from outside: return its
output by the formula above, in NumPy. You may use the `softmax` from the top of this notebook.
"""


# %%
def look_up(query, keys, values):
    """query: (key_dim,). keys: (length, key_dim). values: (length, value_dim).

    Return (value_dim,).
    """
    # BEGIN SOLUTION
    scores = keys @ query / np.sqrt(len(query))  # (length,)
    return softmax(scores) @ values
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
One query gives one score for each key, and so one row of weights. It is a Python dictionary made
soft: a dictionary returns the value of the one key that matches, and attention returns a blend of
all the values, by how well each key matches.
"""

# %% [markdown] tags=["slide"]
r"""
# Ask the sentence one question
@exercise 03-one-query | sentences=none
In NumPy, return the output for **one** query:
@equation \operatorname{attention}(Q, K, V)
Notes: They may use the notebook's `softmax`. Ask how many scores one query gives: one for each key.
Afterwards, compare it with a Python dictionary. That returns the value of the one key that matches;
attention returns a blend, by how well each key matches.
"""

# %% [markdown]
"""
Let us run it. We ask the sentence for a thing, and then for an action.
"""

# %%
look_up = use("03-one-query")

# %%
for kind, query in [("a thing", [4.0, 0.0]), ("an action", [0.0, 4.0])]:
    railway, motion = np.asarray(look_up(np.array(query), keys, values))
    print(f"{kind:>9}: railway {railway:.1f}, motion {motion:.1f}")

# %% [markdown]
r"""
## Why divide by a square root?

Our keys have 2 entries. Real ones often have 64 or more, and a score adds up one product for each
entry. More terms give larger scores, and lesson 02 showed what softmax does with large scores: the
top one takes everything.

That stops learning. Training follows the **gradient**: how much a result moves when a number changes
slightly. Let us add 0.01 to the top score, and see how much its weight moves.
"""

# %%
for factor in [1, 4, 10]:
    some_scores = factor * np.array([2.0, 1.0, 0.0])
    top = softmax(some_scores)[0]
    gradient = (softmax(some_scores + [0.01, 0, 0])[0] - top) / 0.01
    print(
        f"scores {some_scores.astype(int)!s:<10}   top weight {top:.2f}   gradient {gradient:.2f}"
    )

# %% tags=["claims"]
for _factor in [1, 4, 10]:
    _top, _moved = (softmax(np.array([2.0 * _factor + _d, _factor, 0]))[0] for _d in (0, 0.01))
    lesson.claim(abs((_moved - _top) / 0.01 - _top * (1 - _top)) < 1e-3, "the gradient is w(1 - w)")

# %% [markdown]
r"""
Once a weight is near 1, a small change does nothing, and we say that softmax is **saturated**. If
that weight is on the wrong word, training gets almost no signal to move it. For a weight $w$ and
its score $s$, the gradient is

$$\frac{\partial w}{\partial s} = w\,(1 - w)$$

Does a wide head really saturate? Before training, queries and keys are random. So draw random
entries with a **standard deviation** of 1: that is their typical distance from their mean. (A full
Transformer keeps its entries near that scale.) Let 200 queries score 10 keys each, and measure the
typical case.

**Predict before you run.** Ten equal weights would be 0.1 each. Without the division, how wide must
a head be before its largest weight is typically above 0.9: 16, 64, 256 or 1,024?
"""

# %% [markdown] tags=["slide"]
r"""
# Large scores stop the learning
@output for factor in [1, 4, 10]
@equation \frac{\partial w}{\partial s}
With a weight near 1, softmax is **saturated**: small changes do nothing.
Notes: The gradient says how much the top weight moves when its score changes slightly. Read down
the last column. Have the class put a weight of 1 into the formula. Ask: what if that weight is on
the wrong word? Training gets almost no signal to move it.

# Does a wide head saturate before it learns?
An untrained head: one **random** query scores ten **random** keys.
We do **not** divide the scores.
From which width on is the top weight typically above 0.9?
$$16 \qquad 64 \qquad 256 \qquad 1024$$
@predict Ten equal weights | sentences=none
Notes: A score adds up one product for each entry, so wider keys give larger scores. The entries
have a standard deviation of 1. Take a vote on the four widths, and write the counts on the board
before you go on.
"""


# %%
def measure(key_dim, divisor):
    rng = np.random.default_rng(0)
    random_queries = rng.normal(size=(200, 1, key_dim))
    random_keys = rng.normal(size=(200, 10, key_dim))
    random_scores = (random_queries * random_keys).sum(axis=-1) / divisor  # (200, 10)
    top = softmax(random_scores).max(axis=-1)
    return random_scores.std(), np.median(top), np.median(top * (1 - top))


# %%
key_dims = [4, 16, 64, 256, 1024]
unscaled = np.array([measure(width, divisor=1) for width in key_dims])
scaled = np.array([measure(width, divisor=np.sqrt(width)) for width in key_dims])
draw.scaling(key_dims, {"not divided": unscaled, "divided by √key_dim": scaled})

# %% [markdown] tags=["caption"]
"""
Random queries and keys of growing width, with the division and without it. The last two panels show
the median of 200 queries.
"""

# %% tags=["claims"]
lesson.claim(unscaled[1, 1] < 0.9 < unscaled[2, 1], "the largest weight passes 0.9 at 64")
lesson.claim(np.allclose(unscaled[:, 0], np.sqrt(key_dims), rtol=0.15), "the deviation is √key_dim")
lesson.claim(unscaled[-1, 2] < scaled[-1, 2] / 1000, "the gradient is over 1,000 times smaller")
lesson.claim(np.allclose(scaled, scaled[0], rtol=0.3), "with the division, the curves are flat")

# %% [markdown] tags=["reveal"]
"""
64 is enough, and that is the usual width of a real head. At 1,024 a head puts all its weight on one
random word before it has learned anything. Its gradient is over a thousand times smaller than with
the division.
"""

# %% [markdown] tags=["slide"]
r"""
# At a width of 64, one random word takes nearly all
@figure draw.scaling | crop=32.5,0,100,100
Blue: not divided. Orange: divided by $\sqrt{d_k}$.
Notes: Find where the blue line on the left passes 0.9. That is the usual width of a real head. Then
follow the blue gradient down on the right, and point out the log scale. Ask what the orange lines
do: nothing, at any width.
"""

# %% [markdown]
r"""
A score is a sum of $d_k$ random products. Positive and negative terms partly cancel, so its
standard deviation grows only as the square root of their number:

$$\operatorname{std}(q \cdot k) = \sqrt{d_k}$$

Dividing by $\sqrt{d_k}$ brings it back to 1, and all three curves go flat. A head of any width then
starts out undecided, and able to learn.

## Padding and masks

Training works on batches, and a batch is a rectangular array. Sentences differ in length, so the
short ones are filled up with **padding**, as in lesson 01. We write it as a dummy word, `[PAD]`.
Let us pad *the train left* to five words, with zeros as the vector for `[PAD]`.

**Predict before you run.** What share of its attention will *the* give to the two `[PAD]`s together?
"""

# %% [markdown] tags=["slide"]
r"""
# Dividing by $\sqrt{d_k}$ keeps the scores small
@figure draw.scaling | crop=0,0,32.5,100
||
@equation \operatorname{std}
- Random terms partly cancel
- After the division, the spread is **1** at any width
Notes: Ask: why the square root, and not the width itself? Positive and negative products partly
cancel. Check it on the blue line: about 8 at 64, and about 16 at 256. With the division, a head
starts out undecided, and able to learn.

# Is padding harmless if it is all zeros?
```text
the   train   left   [PAD]   [PAD]
```
A batch is a rectangle, so we pad. The vector of `[PAD]` is **zeros**.
@predict What share of its attention
Notes: Many will say none. Take the guesses first. Then, without giving the answer, ask what score a
key of zeros gets, and let anyone who wants to change their guess do so.
"""

# %%
padded_words = ["the", "train", "left", "[PAD]", "[PAD]"]
padded = np.array([embeddings.get(word, [0, 0, 0]) for word in padded_words])
padded_scores = (padded @ query_matrix) @ (padded @ key_matrix).T / np.sqrt(key_dim)
padded_weights = softmax(padded_scores)
print(f'"the" gives {padded_weights[0, 3:].sum():.0%} of its attention to padding')

# %% tags=["claims"]
lesson.claim(0.35 < padded_weights[0, 3:].sum() < 0.4, "padding takes nearly two fifths")

# %% [markdown] tags=["reveal"]
"""
Nearly two fifths. A vector of zeros gets a *score* of 0, and $e^0 = 1$, so it gets a weight like
any other word. A sentence's output would depend on how much padding there happens to be.
"""

# %% [markdown] tags=["slide"]
r"""
# A score of 0 is not a weight of 0
@output padded_words = [
Since $e^0 = 1$, padding gets its share. So **mask** it, before softmax:
@equation s_{ij} \leftarrow
Notes: The output of a sentence would depend on how much padding it happens to have. Ask: which
score does give a weight of zero? Minus infinity. A mask is an array of booleans, in which True
means: may attend.
"""

# %% [markdown]
r"""
To say exactly which keys count, we use a **mask**: an array of booleans in which `True` means "may
attend". Wherever it is `False`, we replace the score $s_{ij}$ of query $i$ and key $j$ *before*
softmax:

$$s_{ij} \leftarrow \begin{cases} s_{ij} & \text{if query } i \text{ may attend to key } j \\ -\infty & \text{otherwise} \end{cases}$$

Then $e^{-\infty} = 0$, and the other keys share all the weight. A **padding mask** is `False` at the
keys that are padding.
"""

# %%
is_word = np.array([word != "[PAD]" for word in padded_words])  # (keys,)
masked_weights = softmax(np.where(is_word, padded_scores, -np.inf))
assert np.allclose(masked_weights[:3, :3], softmax(padded_scores[:3, :3]))  # As with no padding.
plots.attention_maps([padded_weights, masked_weights], padded_words, titles=["No mask", "Masked"])

# %% [markdown] tags=["caption"]
"""
The weights of a padded sentence. The mask empties the `[PAD]` columns, and each row still sums to 1.
"""

# %% [markdown] tags=["slide"]
"""
# A padding mask empties the `[PAD]` columns
@figure masked_weights = softmax
Notes: Compare the top rows, and point out that on the right the real words share all the weight.
Ask: why are the padding's rows not empty? We hide keys, not queries. Those rows give outputs that
nobody reads.
"""

# %% [markdown]
"""
Nobody looks at padding now. The `[PAD]` *rows* still produce outputs, which we simply ignore.

A mask can also differ from row to row. A model that writes text predicts each next word, so in
training it must not see the words ahead. A **causal mask** lets each word attend only to itself and
the words before it. It is a triangle, which `np.tri` makes. Our tagger may read the whole question,
and will not need one; the GPT of lesson 12 will.
"""

# %%
causal = np.tri(len(words), dtype=bool)  # (queries, keys)
causal_weights = softmax(np.where(causal, scores / np.sqrt(key_dim), -np.inf))
plots.attention_maps([causal, causal_weights], words, titles=["Mask (1 is True)", "Weights"])

# %% [markdown] tags=["caption"]
"""
A causal mask, and the weights under it. The first word can see only itself, and the last sees all.
"""

# %% [markdown] tags=["slide"]
"""
# A causal mask hides the words ahead
@figure causal_weights = softmax
Notes: Ask: a model learns to predict the next word, so what must it not see? Point at the triangle.
The first word sees only itself, and the last sees all. Our tagger may read the whole question; the
GPT of lesson 12 needs this mask.
"""

# %% [markdown] tags=["slide"]
"""
# Build both masks in one
@exercise 03-mask | sentences=1-2
Notes: Draw a mask of three words and one padding token on the board first, with queries as rows.
The usual slip is to hide the rows of the padding, and not its columns.
"""

# %% [markdown] exercise="03-mask"
"""
A network receives each word as its id, and id 0 is kept for padding. Given a batch of ids, build in
NumPy the mask that hides both the padding and the words ahead. Hide padding as a key only, as we did
above.

To line two arrays up, give one an extra axis of size 1: `[:, None, :]` turns `(batch, keys)` into
`(batch, 1, keys)`, and NumPy repeats it along that axis. That is called **broadcasting**.
"""


# %%
def padding_and_causal_mask(ids):
    """ids: (batch, length). Return booleans (batch, queries, keys); True means "may attend"."""
    # BEGIN SOLUTION
    is_word = (ids != 0)[:, None, :]  # (batch, 1, keys)
    causal = np.tri(ids.shape[1], dtype=bool)  # (queries, keys)
    return is_word & causal
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A key must pass both tests, hence `&`. The padding mask is the same for every query, and the causal
mask is the same for every sentence. NumPy repeats each along the axis that it lacks.
"""

# %%
padding_and_causal_mask = use("03-mask")

# %%
both_masks = np.asarray(padding_and_causal_mask(np.array([[1, 2, 3, 0, 0]])))  # "the train left"
print(both_masks[0].astype(int))

# %% [markdown]
"""
## From NumPy to Keras

Training needs the gradient of the error for every parameter. Keras finds those by recording each
step of the arithmetic and working back through it, which is called **backpropagation**. It can
record only its own operations, on its own arrays, the **tensors**. A step in NumPy leaves no record.

In `fit`, Keras even runs your code first on a **placeholder**: a tensor with a shape and no numbers.
`None` in a shape means "any size".
"""

# %%
placeholder = keras.Input((6, 3))  # Any number of sentences, each 6 words by 3 dimensions.
print("Keras:", placeholder.shape, "→", ops.mean(placeholder, axis=-1).shape)
try:
    np.asarray(placeholder)
except ValueError:
    print("NumPy: there are no numbers to work with")

# %% [markdown]
"""
So code that is to be trained uses `keras.ops`, which we imported as `ops`. It copies NumPy's names:

| To do this | NumPy | Keras |
|---|---|---|
| multiply matrices, along the last two axes | `a @ b` | `ops.matmul(a, b)` |
| swap two axes | `np.swapaxes(a, i, j)` | `ops.swapaxes(a, i, j)` |
| choose by a condition | `np.where(condition, a, b)` | `ops.where(condition, a, b)` |
| softmax along an axis | | `ops.softmax(a, axis=i)` |

Arithmetic such as `a / 2` and indexing such as `a[:, None]` work as before. The width, `a.shape[-1]`,
is a plain Python number. But write `ops.sum(a)`, and not `a.sum()` or `a.T`: a tensor may not have
NumPy's methods. And you cannot assign to a part of a tensor, as in `a[mask] = 0`. Each step makes a
new one.
"""

# %% [markdown] tags=["slide"]
"""
# To be trained, code must use `keras.ops`
@table multiply matrices, along | columns=1,3
Keras records its own steps to find gradients. NumPy leaves no record.
Notes: Backpropagation works back through the recorded steps, so one step in NumPy breaks the chain.
The names copy NumPy's, and these four are all that attention needs. Warn of two habits: a tensor
may have no `.T`, and you cannot assign to a part of one.
"""

# %%
tensor = ops.ones((2, 6, 3))  # (batch, length, embed_dim)
swapped = ops.swapaxes(tensor, -1, -2)  # Axis -1 is the last, and -2 the one before it.
print("swapaxes:", tuple(swapped.shape))
print("matmul:  ", tuple(ops.matmul(swapped, tensor).shape))  # One product for each sentence.
print("where:   ", np.asarray(ops.where(np.array([True, False, True]), tensor[0, 0], -5.0)))

# %% [markdown] exercise="03-attention"
"""
Write scaled dot-product attention with `ops`, and no NumPy on the tensors. (`np.sqrt(key_dim)` is
fine. This notebook's `softmax` is not: it returns NumPy.) Every model that you build in this course
runs this function.

- Return the output **and** the weights, in that order.
- There may be any number of axes in front of the last two, so count axes from the end. The numbers
  of queries and of keys may differ, and so may `key_dim` and `value_dim`.
- Read `key_dim` from the shape of `keys`. The notebook's own `key_dim` is always 2.
- If `mask` is not `None`, replace the scores where it is `False` by `-1e9`. That is low enough to
  give a weight of 0. Minus infinity is unsafe: a query with *all* its keys hidden would get NaN
  ("not a number"), which ruins the training.
"""


# %%
def attention(queries, keys, values, mask=None):
    """Scaled dot-product attention. The first axes can be anything: a batch, heads, or none.

    queries: (..., queries, key_dim). keys: (..., keys, key_dim). values: (..., keys, value_dim).
    mask: None, or booleans that broadcast to (..., queries, keys). True means "may attend".
    Return the output (..., queries, value_dim) and the weights (..., queries, keys).
    """
    # BEGIN SOLUTION
    key_dim = keys.shape[-1]
    scores = ops.matmul(queries, ops.swapaxes(keys, -1, -2))  # (..., queries, keys)
    scores = scores / key_dim**0.5
    if mask is not None:
        scores = ops.where(mask, scores, -1e9)
    weights = ops.softmax(scores, axis=-1)
    output = ops.matmul(weights, values)  # (..., queries, value_dim)
    return output, weights
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Score, scale, mask, softmax, average. Swapping the last two axes transposes every sentence's keys and
leaves the axes in front alone, so the same lines serve one sentence, a batch, or a batch of heads.
The mask comes before softmax, so that the weights that remain still sum to 1.
"""

# %% [markdown] tags=["slide"]
"""
# Write the first piece of your Transformer
@exercise 03-attention | sentences=none
With `ops`: **score, scale, mask, softmax, average.**
Return the output and the weights.
Notes: Have them do it without the mask first. Axes must be counted from the end, since there may be
a batch in front. A hidden score becomes minus a billion, because minus infinity can give NaN. On
Colab, remind them to download `my_transformer.py`.
"""

# %% [markdown]
"""
When this exercise passes, your function is saved in **`my_transformer.py`**, beside this notebook.
Lessons 04, 05 and 06 each add a piece to it. Later lessons take the pieces from there, to tag real
questions and to run GPT-2.

`use` always says whose code it returns. If the file is missing, as on a new Colab machine, a
lesson runs on the worked solution. So on Colab, download the file now, and upload it next time.
"""

# %%
attention = use("03-attention")

# %% [markdown]
"""
It should give the numbers that we worked out step by step, and agree with the library's
`hodl.attention` under your two masks.
"""

# %%
tensors = [ops.convert_to_tensor(array, "float32") for array in (queries, keys, values)]
keras_output, keras_weights = attention(*tensors)
assert np.allclose(keras_weights, weights, atol=1e-5)
assert np.allclose(keras_output, output, atol=1e-5)

batch = [tensor[None, :5] for tensor in tensors]  # (1, 5, 2) each
mask = ops.convert_to_tensor(both_masks, "bool")  # (1, 5, 5)
assert np.allclose(attention(*batch, mask)[0], hodl.attention(*batch, mask)[0], atol=1e-5)
print("Step by step, in Keras and in the library: the same numbers.")

# %% [markdown]
"""
## Let it learn

Now nobody picks the matrices. Here is a toy task that needs attention. Each ambiguous word has two
possible clues: *station* has *train* and *radio*. A shuffled sentence holds such words, clues to
two of them, and filler. The model must **replace an ambiguous word with its clue**, if the clue is
there, and copy every other word. The next cell makes the examples; you need only read its output.
"""

# %% [markdown] tags=["slide"]
"""
# A task for it: replace a word with its clue
@output def make_example
*station* → *train* or *radio*; *bank* → *river* or *money*; *bat* → *cave* or *cricket*
@figure "Head, with
Notes: Let the class work out the rule from the example. An ambiguous word becomes its clue, if that
is in the sentence, and every other word is copied. Point at the orange box: it is the only place
where words meet. Now nobody picks the matrices.
"""

# %% tags=["varies"]
clues = {"station": ["train", "radio"], "bank": ["river", "money"], "bat": ["cave", "cricket"]}
fillers = ["the", "slowly", "left", "near"]
rng = np.random.default_rng(0)


def make_example():
    *with_clues, without_clue = rng.permutation(list(clues))
    pairs = [(word, word) for word in rng.choice([*fillers, without_clue], rng.integers(1, 5))]
    for word in with_clues:
        clue = rng.choice(clues[word])
        pairs += [(word, clue), (clue, clue)]
    return rng.permutation(pairs).T  # The sentence, and its answer.


sentences, answers = zip(*[make_example() for _ in range(1200)], strict=True)
print("in: ", *sentences[0], "\nout:", *answers[0])

# %% [markdown]
"""
`[PAD]` comes first in the vocabulary, to get id 0. We pad every sentence to 8 words.
"""

# %% tags=["varies"]
vocabulary = ["[PAD]", *fillers, *clues, *np.concatenate(list(clues.values()))]


def to_ids(sentences):
    rows = [[vocabulary.index(word) for word in sentence] for sentence in sentences]
    return keras.utils.pad_sequences(rows, maxlen=8, padding="post")  # (batch, length)


sentence_ids, answer_ids = to_ids(sentences), to_ids(answers)
sentence_ids[:3]

# %% [markdown]
"""
As a Keras layer, a head is three dense layers and your `attention`. A layer makes its parts in
`__init__`, and uses them in `call`. You will write one in lesson 04.
"""


# %%
class Head(keras.layers.Layer):
    def __init__(self, key_dim):
        super().__init__()
        self.to_query = keras.layers.Dense(key_dim, use_bias=False)
        self.to_key = keras.layers.Dense(key_dim, use_bias=False)
        self.to_value = keras.layers.Dense(key_dim, use_bias=False)

    def call(self, vectors, is_word):
        queries, keys, values = self.to_query(vectors), self.to_key(vectors), self.to_value(vectors)
        return attention(queries, keys, values, is_word[:, None, :])


# %% [markdown]
"""
Before the head comes an `Embedding` layer. It holds the embedding matrix, whose row `i` is
the static embedding of the word with id `i`. That matrix starts random, and is learned too. After
the head comes a dense layer, which gives a probability to every word at each position.

`Sequential` cannot give a layer two inputs, so we use Keras's other way to build a model. Start
from a placeholder, and call each layer on the results so far. Then
`keras.Model(start, end)` is everything in between. That also lets a second model, `viewer`, share
these layers and return the attention weights.
"""

# %%
keras.utils.set_random_seed(0)
ids = keras.Input((8,), dtype="int32")
embedded = keras.layers.Embedding(len(vocabulary), 16)(ids)  # (batch, length, embed_dim)
contextual, head_weights = Head(key_dim=16)(embedded, ops.not_equal(ids, 0))
probabilities = keras.layers.Dense(len(vocabulary), activation="softmax")(contextual)

model, viewer = keras.Model(ids, probabilities), keras.Model(ids, head_weights)
loss = keras.losses.SparseCategoricalCrossentropy(ignore_class=0)  # Id 0, padding, does not count.
model.compile(keras.optimizers.Adam(0.01), loss)

# %%
draw.pipeline(
    {
        "ids": "(batch, 8)",
        "Embedding": "(batch, 8, 16)",
        "Head, with\nyour attention": "(batch, 8, 16)",
        "Dense,\nsoftmax": f"(batch, 8, {len(vocabulary)})",
    },
    highlight=2,
)

# %% [markdown] tags=["caption"]
"""
The model, with the shape that leaves each layer. The head is the only place where one word can learn
about another.
"""

# %% [markdown]
"""
We train on 1,000 sentences, and keep the map of one sentence at the start and after each **epoch**,
or pass over the examples. A *callback* is a function that Keras calls at such moments.
`lesson.progress_bar()` is a second one, which shows how far the training is.

**Predict before you run.** What will the map look like before any training? At the end, where will
*station* look, and where will a filler such as *near*?
"""

# %% [markdown] tags=["slide"]
"""
# Where will the head learn to look?
```text
train   left   station   near   river   bank
```
We give it only the right outputs, and never say where to look.
@predict What will the map look like
Notes: Have everybody draw two grids of six by six for this sentence, and shade them: one before
training, and one after. Ask a few to hold theirs up before you go on.
"""

# %% tags=["train"]
watched = ["train", "left", "station", "near", "river", "bank"]
maps = []


def keep_map(*_):
    maps.append(np.asarray(viewer(to_ids([watched])))[0, :6, :6])


epochs = lesson.budget(15, quick=3)
keeper = keras.callbacks.LambdaCallback(on_train_begin=keep_map, on_epoch_end=keep_map)
inputs, targets = sentence_ids[:1000], answer_ids[:1000]
callbacks = [keeper, lesson.progress_bar()]
history = model.fit(inputs, targets, batch_size=100, epochs=epochs, verbose=0, callbacks=callbacks)

# %% tags=["varies"]
titles = ["Before training", "After 3 epochs", f"After {epochs} epochs"]
plots.attention_maps([maps[0], maps[3], maps[-1]], watched, titles=titles)

# %% [markdown] tags=["caption"]
"""
The head's weights for one sentence, at three moments of its training.
"""

# %% tags=["claims"]
lesson.claim(np.allclose(maps[0], 1 / 6, atol=0.02), "the weights start even")
lesson.claim(min(maps[-1][2, 0], maps[-1][5, 4]) > 0.6, "station looks at train, and bank at river")
lesson.claim(maps[-1].diagonal()[[0, 1, 3, 4]].min() > 0.5, "the other words look at themselves")

# %% [markdown] tags=["reveal"]
"""
At first every word shares its attention evenly, because the small random vectors give scores near
0. Then the weights sharpen. In the end *station* looks at *train*, and *bank* looks at *river*.
A word that only has to be copied looks at itself.
"""

# %% [markdown] tags=["slide"]
"""
# It starts even, and learns to find the clues
@figure maps[3], maps[-1] | crop=0,0,35.2,92
||
@figure maps[3], maps[-1] | crop=67.3,0,100,92
Notes: Each row is a word that looks. On the left, small random vectors give scores near zero. On
the right, follow the rows of *station* and *bank* to their clues. Ask why *near* looks at itself:
it only has to be copied.
"""

# %% [markdown]
"""
We never said where to look. We gave only the right outputs, and the gradients that came back through
your function did the rest. Last, try the 200 sentences that we held back, beside a baseline that
just copies its input. The cell also tries other clues in one sentence.
"""

# %% [markdown] tags=["slide"]
"""
# It works on sentences that we held back
@output Words right: | lines=1
Change the clues, and the answers follow:
@output Words right: | lines=2-3
Notes: The first line scores the head on sentences kept out of training, beside a baseline that just
copies its input. Then compare *station* and *bank* in the two lines below. The gradients that came
back through the students' own function did all this.
"""

# %% tags=["varies"]
test_ids, test_answers = sentence_ids[1000:], answer_ids[1000:]
predicted = np.asarray(model(test_ids)).argmax(axis=-1)
accuracy = (predicted == test_answers)[test_ids != 0].mean()
copying = (test_ids == test_answers)[test_ids != 0].mean()
print(f"Words right: the head {accuracy:.0%}, copying {copying:.0%}")

for text in ["train left station near river bank", "radio left station near money bank"]:
    best = np.asarray(model(to_ids([text.split()]))).argmax(axis=-1)[0, :6]
    print(text, " → ", *[vocabulary[id] for id in best])

# %% tags=["claims"]
lesson.claim(accuracy > 0.97 and copying < 0.8, "the head solves the task, and copying does not")

# %% [markdown]
"""
## Two ways to look deeper

In the first exercise you do training's job by hand, and in the second you do backpropagation's.
"""

# %% [markdown] exercise="03-design-a-head"
"""
A sentence's vectors are the rows of `np.eye(length)`: word `i` has a 1 in dimension `i`, and zeros
elsewhere.

Design a query matrix and a key matrix so that, in scaled dot-product attention, each word `i` gives
a weight of at least 0.9 to word `targets[i]`. For `[2, 0, 0]`, word 0 looks at word 2, and the
others look at word 0. There are at most 12 words, and many right answers.
"""


# %%
def design_head(targets):
    """targets: (length,). Return (query_matrix, key_matrix), each (length, key_dim)."""
    # BEGIN SOLUTION
    key_matrix = np.eye(len(targets))
    query_matrix = 50 * key_matrix[targets]
    return query_matrix, key_matrix
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
With these vectors, row `i` of each matrix *is* word `i`'s query or key. Give every word a key at
right angles to all the others, and let each query copy the key that it wants. That sets the
direction. The factor 50 sets the norm, which is what makes the weights sharp.
"""

# %% [markdown] exercise="03-gradients"
r"""
Find in NumPy the gradients that Keras sends back through `attention`, for one sentence and no mask.
You are given `output_gradient`: how much the error moves with each entry of the output. Return the
same for the queries, the keys and the values.

Write $\bar{A}$ for the gradient of an array $A$; it has the shape of $A$. Compute the weights, and
then go back through the steps of attention, last step first, with these rules:

| If a step is | then |
|---|---|
| $C = A B$ | $\bar{A} = \bar{C} B^\top$ and $\bar{B} = A^\top \bar{C}$ |
| $C = A^\top$ | $\bar{A} = \bar{C}^\top$ |
| $C = A / n$ | $\bar{A} = \bar{C} / n$ |
| $w = \operatorname{softmax}(s)$, for one row | $\bar{s}_j = w_j \left(\bar{w}_j - \sum_k w_k \bar{w}_k\right)$ |
"""


# %%
def attention_gradients(queries, keys, values, output_gradient):
    """queries: (queries, key_dim). keys: (keys, key_dim). values: (keys, value_dim).

    output_gradient: (queries, value_dim). Return the gradients of the queries, keys and values.
    """
    # BEGIN SOLUTION
    divisor = np.sqrt(keys.shape[-1])
    weights = softmax(queries @ keys.T / divisor)
    value_gradient = weights.T @ output_gradient
    weight_gradient = output_gradient @ values.T  # (queries, keys)
    average = (weights * weight_gradient).sum(axis=-1, keepdims=True)  # (queries, 1)
    score_gradient = weights * (weight_gradient - average) / divisor
    query_gradient, key_gradient = score_gradient @ keys, score_gradient.T @ queries
    return query_gradient, key_gradient, value_gradient
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
All that reaches the queries and keys passes through `score_gradient`. In a saturated row it is
near 0 everywhere: the small weights multiply it away, and at the large weight `weight_gradient`
equals `average`. The values still get a gradient, so such a head can learn what to give, but
not where to look.
"""

# %%
attention_gradients = use("03-gradients")

# %% [markdown]
"""
Now train one query with no Keras at all. We want it to bring back `[1, 0]`, the value of *station*.
The error is half the squared distance from that target, so its gradient is `found - target`.
"""

# %%
query, target = np.zeros((1, 2)), np.array([1.0, 0.0])
for step in range(61):
    row = softmax(query @ keys.T / np.sqrt(key_dim))
    found = row @ values
    if step % 20 == 0:
        print(f"step {step:>2}   weight on station {row[0, 5]:.2f}   output {found[0].round(2)}")
    query = query - 2 * np.asarray(attention_gradients(query, keys, values, found - target)[0])

# %% [markdown]
r"""
The query learns to find *station*, and the output moves toward `[1, 0]`, more slowly at each step.

## Recap

- Three learned matrices give each word a **query**, a **key** and a **value**. Queries and keys
  decide where to look, and values are what comes back.
- One **head** computes $\operatorname{softmax}(Q K^\top / \sqrt{d_k})\, V$. The division keeps
  softmax from saturating, and so keeps its gradient from vanishing.
- A **mask** hides keys before softmax: padding, or the words ahead.
- Code that is to be trained uses `keras.ops`. Your `attention` does, and is the first piece in
  `my_transformer.py`.
"""

# %% [markdown] tags=["slide"]
r"""
# Shapes, and who decides what
@question 1
@question 2
Notes: Give two minutes, alone and on paper. If anyone puts the width of the keys into a shape, go
back to the diagram of one head, and trace its two paths again.

# Why the mask and the division come first
@question 3
@question 4
Notes: Let pairs argue each one, and ask for a reason in one sentence. For the first, suggest trying
it on the top row of the map with no mask, and adding up what is left.

# Recap: ask with a query, answer with a value
@equation \operatorname{attention}(Q, K, V)
- **Queries** and **keys** decide where to look; **values** come back
- The **division** keeps softmax from saturating
- A **mask** hides keys, before softmax
Next, in lesson 04: looking for **several things** at once.
Notes: Point at each symbol, and have the class say what it is. End on the gap: one head gives a
word one blend, and *station* lost *train*. Set the notebook's core exercises as homework.
"""

# %%
progress("03")

# %% [markdown]
"""
## Test yourself

**1. Three queries meet five keys. `key_dim` is 4 and `value_dim` is 2. What are the shapes of the
weights and of the output?**

<details><summary>Answer</summary>

The weights are `(3, 5)`: a row for each query. The output is `(3, 2)`: one average of the values
for each query. `key_dim` disappears in the dot products.

</details>

**2. You double the value matrix. What happens to the weights, and to the output?**

<details><summary>Answer</summary>

The weights stay as they are, since they depend only on queries and keys. The output doubles.

</details>

**3. Why not hide padding by setting its weights to 0 after softmax?**

<details><summary>Answer</summary>

The padding has already taken its share, so the other weights no longer sum to 1. The output would
shrink as the padding grows.

</details>

**4. A head with `key_dim` 256 does not divide its scores. About how large are they before training,
and why does that matter?**

<details><summary>Answer</summary>

If the entries have a standard deviation of 1, the scores have one of √256 = 16. Softmax is then
saturated, so queries and keys get almost no gradient.

</details>

## Go further

Which of the three matrices does the toy task need? Change `Head` so that queries and keys share one
dense layer, or so that the keys serve as values, or remove the mask. Predict each result, then train
each version with three seeds. Compare the accuracy and the maps, and explain any surprise.

## Questions people ask

**Why not one matrix for both queries and keys?** The scores would be symmetric again, and would
again measure resemblance. A word could not look for something unlike itself, as *train* looks for
*left*.

**Why not average the keys, and do without values?** What a word is found by need not be what is
useful about it. You find a book by its title, but you do not borrow it for its title.

**Sharp weights were bad, and then they were good. Which is it?** It depends on when. Sharp by
chance at the start, a head is stuck with a random choice. Training can still sharpen it later, once
it has found where to look.

**What if a mask hides every key?** With `-1e9` all its scores are equal, so that query gets the plain
average of the values. `hodl.attention` returns zeros there. Such a query is usually padding, whose
output nobody reads.

**Do real queries and keys mean "thing" and "action"?** No. We named the columns to follow the
arithmetic. Learned columns have no names, and only the dot products matter.

**What if a word needs to find two things?** A head gives it one row of weights, and so one blend.
[Lesson 04](04_multi_head_attention.ipynb) runs several heads at once.

## References

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). Section
  3.2.1 is this lesson's formula, with the reason for the square root.
- Bahdanau, Cho and Bengio (2014),
  [Neural Machine Translation by Jointly Learning to Align and Translate](https://arxiv.org/abs/1409.0473).
  Learned attention before the Transformer, with scores from a small network.
"""
