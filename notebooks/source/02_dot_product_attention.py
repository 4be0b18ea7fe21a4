# %% [markdown]
"""
# 02 · Dot-product attention

**How can a word's vector take in the words around it?**

Lesson 01 ended with three needs, and context was the first: *boston* cannot be tagged without
looking at its sentence. This lesson meets that need with a weighted average, and nothing more.

Afterwards you can compute attention by hand for one word, write the code that turns a sentence into
contextual vectors, and read an attention map.

*About 60 minutes for the core, and 15 more for the optional exercises. The code runs in a few
seconds.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Recall where lesson 01 stopped: nobody can tag *boston* without reading its sentence. Today
we meet that need with one tool that everybody here already knows, the weighted average.

# Today: attention is a weighted average
By the end, you can:
1. compute attention **by hand** for one word
2. write the code that makes **contextual vectors**
3. read an **attention map**
Notes: Promise that nothing is trained today, and that every number fits on the board. Ask the class
to keep pen and paper ready: they will do a dot product and make three predictions.
"""

# %% tags=["imports"]
import keras
import numpy as np

import hodl
from hodl.course import plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots import vectors as draw
from hodl.course.plots.playgrounds import vector_playground

# %% [markdown]
"""
## One vector for each word is not enough

A network works on numbers, so each word is first replaced by a list of numbers: its **embedding**,
or simply its vector. The words that a model knows are its **vocabulary**, and a word's place in
that list is its **id**. The vectors are the rows of the **embedding matrix**, one row for each id.
GloVe, a well-known embedding matrix, has a version with 100 numbers for each word. Words that are
used in similar ways get similar rows.

A word gets the same row in every sentence, so this is called a **static embedding**. That is a
problem for words like these:

| Word | One use | Another |
|---|---|---|
| see | I *see* the hills | I *see* what you mean |
| bank | the river *bank* | the *bank* lent her money |
| station | the train left the *station* | the *station* played jazz |
| it | the animal did not cross the street, because *it* was too tired | … because *it* was too wide |

One row has to serve every use, so it ends up as a mixture of them all. The last case is the worst:
*it* means the animal in one sentence and the street in the other, and only a word at the far end
tells you which.

To see this, we need vectors small enough to read. **These are made up**, with three dimensions
that we have named. Real vectors are learned, and their dimensions have no names.
"""

# %% [markdown] tags=["slide"]
"""
# One word can have many meanings
@table One use | rows=2-4
A **static embedding** gives a word the same vector every time.
Notes: Read each pair aloud. Ask: in the last row, what does *it* mean each time, and which word
told you? That word is the very last one. One fixed vector for *it* cannot hold both answers.
"""

# %%
dimensions = ["railway", "broadcast", "motion"]
made_up = {
    "the": [0.1, 0.1, 0.1],
    "train": [2.0, 0.0, 1.0],
    "slowly": [0.2, 0.0, 1.0],
    "left": [0.3, 0.0, 1.2],
    "station": [1.0, 1.0, 0.0],
    "radio": [0.0, 2.0, 0.0],
    "played": [0.0, 0.8, 0.3],
    "[UNK]": [0.0, 0.0, 0.0],  # The row for every unknown word.
}

# %%
vocabulary, embedding_matrix = list(made_up), np.array(list(made_up.values()))
plots.matrix(embedding_matrix, vocabulary, dimensions, title="A made-up embedding matrix", digits=1)

# %% [markdown] tags=["caption"]
"""
One row for each word of the vocabulary, and one column for each dimension. Darker means larger.
"""

# %% [markdown] tags=["slide"]
"""
# A word starts as one row of a matrix
@figure A made-up embedding matrix
||
- One row for each word
- *station* is half railway, half broadcast
- These numbers are made up: real ones are learned
Notes: Point at *train*, then *radio*, then *station*, which lies between them. Say that real
dimensions have no names. Write today's sentence on the board, and leave it there: The train slowly
left the station.
"""

# %% [markdown]
"""
*station* is half railway and half broadcast. Now put it in the sentence that we use throughout
this lesson: *The train slowly left the station.*

Turn each word into its id, and take those rows of the matrix. That gives an array with one row for
each word of the sentence. Throughout the course its shape is called `(length, embed_dim)`: the
number of words, and the number of entries in each vector.
"""

# %%
words = ["the", "train", "slowly", "left", "the", "station"]
ids = [vocabulary.index(word) for word in words]
vectors = embedding_matrix[ids]
print("ids:", ids, " shape of the vectors:", vectors.shape)

# %% [markdown]
"""
## Mix in the other words

You know that this is a railway station because *train* is in the sentence. So let the vector for
*station* borrow from the vector for *train*, and a little from the other words too.

Give each word a **weight** that says how much to borrow from it. We will pick the weights by hand
for now. They are positive and sum to 1, and *station* keeps the biggest share for itself. (These
are not the learned weights of a layer. Each sentence gets its own.)
"""

# %%
picked_weights = np.array([0.05, 0.30, 0.12, 0.08, 0.05, 0.40])
draw.mixing(words, picked_weights, target=5)

# %% [markdown] tags=["caption"]
"""
Each word's vector is multiplied by its weight, and the results are added. A thicker line is a larger
weight.
"""

# %% [markdown] tags=["slide"]
"""
# Let *station* borrow from its sentence
@figure draw.mixing
Notes: Ask: how do you know that this is a railway station? Because of *train*. Point at the thick
line from *train*. We picked these weights by hand. They are positive, and they sum to 1.

# The new vector is a weighted average
@equation new vector
@output new_station +=
Now *station* is mostly railway: its vector is **contextual**.
Notes: Work through the line of *train*: its weight, times its vector. Then compare the sum
with the even split that went in. This is the whole idea. Ask: what is still unsatisfying? Somebody
had to pick the weights.
"""

# %% [markdown]
r"""
This is a **weighted average**. With the $n$ words' vectors $x_1, \dots, x_n$ and their weights
$w_1, \dots, w_n$:

$$\text{new vector} = w_1 x_1 + w_2 x_2 + \dots + w_n x_n$$
"""

# %%
new_station = np.zeros(3)
for word, weight, vector in zip(words, picked_weights, vectors, strict=True):
    print(f"{word:>8}  {weight:.2f} × {vector} = {weight * vector}")
    new_station += weight * vector
print(f"{'sum':>8}  {new_station}")

# %% [markdown]
"""
*station* went in as an even split, 1.0 railway and 1.0 broadcast. It came out as 1.06 railway and
0.41 broadcast. The new vector is **contextual**: it describes this *station*, in this sentence.

That is the whole idea of attention. All that remains is to get the weights without picking them.
"""

# %% [markdown] tags=["slide"]
"""
# Mix the vectors yourself
@exercise 02-weighted-average | sentences=1-2
Notes: Ask first for the shape of the result: six weights and six vectors of three numbers give
what? Let them write a loop if they like. Then ask which one product does the same.
"""

# %% [markdown] exercise="02-weighted-average"
"""
Write the weighted average for any sentence. See whether you can do it without a loop.
"""


# %%
def weighted_average(weights, vectors):
    """weights: (length,). vectors: (length, embed_dim). Return (embed_dim,)."""
    # BEGIN SOLUTION
    return weights @ vectors
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
For each column, `@` multiplies the entries by the weights and adds them up. That is our loop, done
for every dimension at once.
"""

# %%
weighted_average = use("02-weighted-average")

# %%
print("The new station:", np.asarray(weighted_average(picked_weights, vectors)))

# %% [markdown]
r"""
## The dot product says how related two words are

Related words should get large weights. Related words have large entries in the same dimensions, and
there is a cheap way to measure that. The **dot product** multiplies two vectors entry by entry, and
adds up:

$$\text{station} \cdot \text{train} = 1 \times 2 + 1 \times 0 + 0 \times 1 = 2$$

It is large when both vectors are large in the *same* dimensions. Drawn as arrows, it is the length
of one, times the length of the other, times the cosine of the angle between them:

$$a \cdot b = \lVert a \rVert \, \lVert b \rVert \cos \theta$$

The length of an arrow, $\lVert a \rVert$, is called its **norm**. (We keep *length* for the number
of words.) By Pythagoras, the norm is the square root of the sum of the squared entries: 5 for
`[3, 4]`. NumPy has it as `np.linalg.norm(a)`.
"""

# %%
draw.angles([0, 60, 90, 180])

# %% [markdown] tags=["caption"]
"""
Two vectors with the norms 2 and 1.5, at four angles. Under each pair is its dot product:
norm × norm × cosine.
"""

# %% [markdown] tags=["slide"]
r"""
# The dot product is large when vectors agree
@equation \cos \theta
@figure draw.angles
Notes: We want large weights for related words, so we need a measure of related. Go from left to
right: the same way, partly the same, nothing in common, opposite. Ask: what else, besides the
angle, makes the product large? The norms.
"""

# %% [markdown]
"""
Arrows that agree give a large positive number. At a right angle they have nothing in common, and
give 0. Opposite arrows give a negative number.

Take the dot product of *station* with every word of the sentence, itself included. We call the
results its **scores**.
"""

# %%
station = vectors[5]
station_scores = vectors @ station
plots.matrix([station_scores], ["station"], words, title="Scores", digits=1)

# %% [markdown] tags=["caption"]
"""
The dot product of *station* with each word. The largest are with *train* and with itself.
"""

# %% [markdown] tags=["slide"]
r"""
# A word's dot products are its scores
@equation \text{station} \cdot
@figure title="Scores"
Notes: Work the product with *train* on the board: multiply entry by entry, then add. Have the class
do *station* with *left*, and find their answer in the row. Ask: could we use these as weights? No,
they do not sum to 1.
"""

# %% [markdown] exercise="02-cosine"
"""
A dot product depends on both direction and norm. Return the direction's part alone: the cosine of the
angle between two vectors, from -1 to 1. It is often called their *cosine similarity*.
"""


# %%
def cosine(first, second):
    """first, second: (embed_dim,). Return one number."""
    # BEGIN SOLUTION
    norms = np.linalg.norm(first) * np.linalg.norm(second)
    return first @ second / norms
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The dot product is norm × norm × cosine, so dividing by both norms leaves the cosine. Attention does
not divide them out: a vector with a larger norm can get more weight.
"""

# %%
cosine = use("02-cosine")

# %%
for word, vector in zip(words[1:], vectors[1:], strict=True):
    print(f"{word:>8}  score {station @ vector:.1f}  cosine {float(cosine(station, vector)):.2f}")

# %% [markdown]
r"""
*the* has a higher cosine than *train*: it points almost the same way as *station*. But its norm is
tiny, so its score is small. Attention uses the score, so both direction and norm count.

## Softmax turns scores into weights

The scores rank the words sensibly, but they are not weights yet. They do not sum to 1, and with
other vectors some would be negative. Two steps solve both problems:

1. Raise $e$ to the power of each score. Every result is positive, and the order is kept.
2. Divide each result by their total. Now they sum to 1.
"""

# %%
exponentials = np.exp(station_scores)
station_weights = exponentials / exponentials.sum()
steps = ["score", "e to the score", "divided by the total"]
plots.matrix([station_scores, exponentials, station_weights], steps, words, by_row=True)

# %% [markdown] tags=["caption"]
"""
From scores (top row) to weights (bottom row). Each row has its own colour scale.
"""

# %% [markdown] tags=["slide"]
"""
# Softmax turns scores into weights
@equation w_i =
@figure by_row=True
Notes: Follow the column of *train* downward. The exponential makes every number positive, and the
division makes the row sum to 1. Point out that the result is close to the weights that we picked,
and that this time nobody chose them.

# What if every score changes?
@predict Add 10
@output changed_scores | lines=1
Notes: The line shows the weights as they are now. Take a vote on each question: more even, less
even, or the same. Give pairs one minute to persuade each other, and vote again.
"""

# %% [markdown]
r"""
This is **softmax**, the function that ends a Keras classifier. For scores $s_1, \dots, s_n$:

$$w_i = \frac{e^{s_i}}{e^{s_1} + \dots + e^{s_n}}$$

The weights came out much like the ones we picked: most goes to *train* and to *station* itself.
This time nobody chose them. They came from the vectors.

Keras has it as `keras.ops.softmax`. Keras and hodl return **tensors**, their own kind of
array, which lacks many of NumPy's methods. `np.asarray` turns one into a NumPy array.

**Predict before you run.** Add 10 to every score. Do the weights grow more even, less even, or stay
as they are? And if you multiply every score by 10?
"""

# %%
for name, changed_scores in [
    ("as they are", station_scores),
    ("plus 10", station_scores + 10),
    ("times 10", station_scores * 10),
]:
    print(f"{name:>12}", np.asarray(keras.ops.softmax(changed_scores)))

# %% [markdown] tags=["reveal"]
"""
Adding changes nothing: it multiplies every exponential by the same factor, which the division
cancels. Only the *gaps* between scores matter. Multiplying widens the gaps, and the top scores take
everything. Remember this second result, because it causes trouble in lesson 03.
"""

# %% [markdown] tags=["slide"]
"""
# Only the gaps between scores matter
@output changed_scores
- **Adding** keeps the gaps, so the weights stay
- **Multiplying** widens them, so the top scores take all
Notes: Compare the first two lines: they are the same. Then point at the zeros in the third. Ask the
class to remember that line, because lesson 03 has to prevent it.

# Write a softmax that cannot overflow
@exercise 02-softmax | sentences=1-2
Notes: Let them write the plain version first, and watch it fail on a score of 1000. If they are
stuck, ask: which change to the scores did we just find to be harmless?
"""

# %% [markdown] exercise="02-softmax"
"""
Write softmax in NumPy for a matrix of scores, so that each **row** sums to 1.

It must also work for a score such as 1000, whose exponential is too large for a float. The
experiment above suggests how.
"""


# %%
def softmax(scores):
    """scores: (rows, columns). Return weights of the same shape."""
    # BEGIN SOLUTION
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Subtracting a row's largest score keeps its gaps, and makes its largest exponential exactly 1, so
nothing overflows. `keepdims=True` keeps the shape `(rows, 1)`, so each row meets its own maximum
and its own sum.
"""

# %%
softmax = use("02-softmax")

# %% [markdown]
"""
## All the words at once

Every word needs a contextual vector, so every word needs a score for every word: a 6 × 6 matrix. No
loop is needed. An entry of a matrix product is the dot product of a row on the left with a column
on the right, and `.T` turns our rows into columns.
"""

# %%
attention_scores = vectors @ vectors.T  # (length, length)
plots.matrix(attention_scores, words, words, title="Every word's score for every word", digits=1)

# %% [markdown] tags=["caption"]
"""
The matrix of scores. The entry in a row and a column is the dot product of those two words.
"""

# %% [markdown] tags=["slide"]
"""
# One matrix product gives every score
@code attention_scores = | lines=1
@figure Every word's score
Notes: Every word needs what *station* got. Point at the bottom row: we have seen it already. Ask:
why is the matrix symmetric? A dot product does not care which word comes first.
"""

# %% [markdown]
"""
The bottom row holds the scores we had for *station*. Your softmax, row by row, gives the weights. Their
picture is an **attention map**, and you will see many. Always read it by rows: a row is one word
dividing its attention, and sums to 1.
"""

# %%
attention_weights = np.asarray(softmax(attention_scores))  # (length, length)
plots.attention_maps(attention_weights, words)

# %% [markdown] tags=["caption"]
"""
The attention map of our sentence. The bottom row says that *station* takes most from *train* and
from itself.
"""

# %% [markdown] tags=["slide"]
"""
# Read an attention map by rows
@figure attention_maps(attention_weights
||
- A row is one word dividing its attention
- Each row sums to 1
- *station* gives *train* 0.37, but gets back only 0.04
Notes: Run a finger along the bottom row, and then along the row of *train*. Ask: the scores were
symmetric, so why is this not? Each row is divided by its own total. They will see such maps in most
lessons.
"""

# %% [markdown]
"""
The scores were symmetric, but the weights are not. *station* gives *train* 0.37, and *train* gives
*station* only 0.04, because each row is divided by its own total.

A second matrix product takes all six weighted averages.
"""

# %%
contextual_vectors = attention_weights @ vectors  # (length, embed_dim)
plots.matrix(contextual_vectors, words, dimensions, title="Contextual vectors")

# %% [markdown] tags=["caption"]
"""
The six words after attention. Compare the last row with the static embedding of *station*,
`[1, 1, 0]`.
"""

# %% [markdown]
r"""
Six vectors went in and six came out, and the same three lines would serve a sentence of any length.
With the sentence's static embeddings as the rows of $X$:

$$\text{contextual vectors} = \operatorname{softmax}(X X^\top)\, X$$

This is **self-attention**: *self*, because the sentence looks at its own words.
"""

# %%
draw.attention_steps(length=6, embed_dim=3)

# %% [markdown] tags=["caption"]
"""
Self-attention, with the shape of each array. The darker row follows one word, *station*, through
the three steps. The output has the same shape as the input.
"""

# %% [markdown] tags=["slide"]
r"""
# Self-attention is one line
@equation X X^\top
1. $X X^\top$: every word **scores** every word
2. softmax: each row becomes **weights**
3. times $X$: each word takes its **weighted average**
Notes: Read the formula from the inside out. The rows of X are the static embeddings of one
sentence. It is called self-attention because the sentence looks at itself. Ask: where does the
length of the sentence appear? Nowhere.

# Six vectors go in, and six come out
@figure draw.attention_steps
Notes: Follow the darker row, which is *station*, through the three steps. Have the class call out
each shape before you point at it. The output has the shape of the input, which will let us stack
such layers.

# Do it for a batch of sentences
@exercise 02-self-attention | sentences=2-3
Notes: Ask for the shape of the scores before anyone types. The usual mistake is `.T`, which reverses
all three axes. Suggest printing the shape after each step.
"""

# %% [markdown]
r"""
The course's library has it as `hodl.attention`. That takes the vectors three times, once for each
$X$ in the formula, and divides the scores by $\sqrt{\text{embed\_dim}}$. Lesson 03 explains both.
For now we cancel the division, and get the same numbers.
"""

# %%
output, weights = hodl.attention(vectors * np.sqrt(3), vectors, vectors)  # √3 cancels the division.
assert np.allclose(weights, attention_weights, atol=1e-5)
assert np.allclose(output, contextual_vectors, atol=1e-5)
print("Our station:  ", contextual_vectors[5])
print("The library's:", np.asarray(output)[5])

# %% [markdown] exercise="02-self-attention"
"""
A network works on a **batch** of sentences at a time, so its input has one more axis. Write
self-attention for a batch, by our formula, with no division. No word may **attend to** (give weight
to) a word of another sentence.

Two facts help. On arrays with three axes, `@` multiplies the last two, once for each entry of the
first. And `.T` reverses *all* the axes, but `np.swapaxes(a, -1, -2)` exchanges only the last two.

You may use `keras.ops.softmax`, which works along the last axis. If you use your own `softmax`, it
must say `axis=-1`: with three axes, `axis=1` is no longer the last.
"""


# %%
def self_attention(sentences):
    """sentences: (batch, length, embed_dim). Return contextual vectors of the same shape."""
    # BEGIN SOLUTION
    scores = sentences @ np.swapaxes(sentences, -1, -2)  # (batch, length, length)
    weights = np.asarray(keras.ops.softmax(scores, axis=-1))
    return weights @ sentences  # (batch, length, embed_dim)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Swapping only the last two axes transposes each sentence and leaves the batch axis alone. Each
sentence then gets its own matrix of scores, so sentences cannot mix.
"""

# %%
self_attention = use("02-self-attention")

# %% [markdown]
"""
Try it on a batch of two: our sentence, and the same sentence with *radio* in place of *train*. The
first result should be the *station* that we already have.
"""

# %%
radio_words = ["the", "radio", "slowly", "left", "the", "station"]
radio_ids = [vocabulary.index(word) for word in radio_words]
batch = embedding_matrix[np.array([ids, radio_ids])]  # (batch, length, embed_dim)
batch_output = np.asarray(self_attention(batch))
print(batch.shape, "→", batch_output.shape)
print("station in the first sentence:", batch_output[0, 5])

# %% [markdown]
"""
## From text to contextual vectors

You now have every step. Put them together, so that you can give attention any sentence.
"""

# %% [markdown] tags=["slide"]
"""
# Go from a sentence to contextual vectors
@exercise 02-contextualize
Notes: This joins everything so far: words, ids, rows of the matrix, and attention. Have them write
the four steps as comments first. The usual slip is to assume that the unknown word has id 0.
"""

# %% [markdown] exercise="02-contextualize"
"""
Write the whole path from text to contextual vectors.

1. Put the sentence in lower case, and split it at the spaces.
2. Find each word's id. A word that is not in the vocabulary gets the id of `"[UNK]"`, which can be
   anywhere in the list.
3. Take those rows of the embedding matrix.
4. Apply self-attention, by our formula. You may call your `softmax`.

Return two arrays: the contextual vectors, `(length, embed_dim)`, and the attention weights,
`(length, length)`.
"""


# %%
def contextualize(sentence, vocabulary, embedding_matrix):
    """sentence: a string. vocabulary: a list. embedding_matrix: (len(vocabulary), embed_dim)."""
    # BEGIN SOLUTION
    id_of = {word: id for id, word in enumerate(vocabulary)}
    words = sentence.lower().split()
    ids = [id_of.get(word, id_of["[UNK]"]) for word in words]
    vectors = embedding_matrix[ids]  # (length, embed_dim)
    scores = vectors @ vectors.T  # (length, length)
    weights = softmax(scores)
    contextual = weights @ vectors  # (length, embed_dim)
    return contextual, weights
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The first half looks at one word at a time, and gives static embeddings. Only the second half lets
the words affect each other. Every Transformer in this course begins in the same way: text, ids,
embeddings, attention.
"""

# %%
contextualize = use("02-contextualize")

# %% [markdown]
"""
### One word, two sentences

Now the test that matters. *station* starts from the same static embedding in both of these:

- *The train slowly left the station.*
- *The radio station played.*

**Predict before you run.** In the first it becomes about 1.2 railway and 0.4 broadcast. Where will
it end up in the second, on a map of railway against broadcast?
"""

# %% [markdown] tags=["slide"]
"""
# One word, two sentences
- The **train** slowly left the *station*.
- The **radio** *station* played.
Both times, *station* starts at 1 railway and 1 broadcast.
@predict Where will it end up
Notes: Draw two axes on the board, railway and broadcast, and mark *station* at (1, 1). Ask a
volunteer to draw an arrow for each sentence before you go on.
"""

# %%
moves = {}
for name, sentence in [
    ("in the train sentence", "The train slowly left the station"),
    ("in the radio sentence", "The radio station played"),
]:
    contextual, _ = contextualize(sentence, vocabulary, embedding_matrix)
    moves[name] = contextual[sentence.split().index("station")][:2]

points = {word: made_up[word][:2] for word in ["train", "station", "radio"]}
draw.pulled(points, "station", moves, dimensions)

# %% [markdown] tags=["caption"]
"""
The grey points are static embeddings. Each arrow leads from the static embedding of *station* to its
contextual vector in one sentence.
"""

# %% [markdown] tags=["reveal"]
"""
One static embedding has become two contextual vectors. Each has moved toward the related word in
its sentence: toward railway with *train*, and toward broadcast with *radio*. A dense
layer that reads them can now tell the two meanings apart.
"""

# %% tags=["claims"]
near_train, near_radio = moves.values()
assert near_train[0] > 1 > near_train[1] and near_radio[1] > 1 > near_radio[0]
assert np.allclose(near_train, contextual_vectors[5, :2])
assert np.allclose(batch_output[0], contextual_vectors, atol=1e-5)

# %% [markdown] tags=["slide"]
"""
# Context pulls the two meanings apart
@figure draw.pulled
||
- One static embedding
- **Two** contextual vectors
- Each moves toward the related word in its sentence
Notes: Compare the arrows with those on the board. This is what we set out to get. If there is time,
open the notebook's playground, and drag *train* around while the class guesses where *station* goes.
"""

# %% [markdown]
"""
Here is a sentence with a word that our vocabulary lacks. Change it, and try sentences of your own.
"""

# %%
sentence = "The radio station played jazz"
contextual, weights = contextualize(sentence, vocabulary, embedding_matrix)
print("The last word:", np.asarray(contextual[-1]))
plots.attention_maps(np.asarray(weights), sentence.split())

# %% [markdown] tags=["caption"]
"""
The attention map from your function. *jazz* has the `[UNK]` row, which is all zeros. So all its
scores are 0, and it takes the same share from every word.
"""

# %% [markdown]
"""
Now move the words yourself. Here are three of them, without the motion dimension. The diamond is
the contextual vector of *station*. Guess what it will do before each move:

1. Drag *train* to the broadcast axis, where *radio* was.
2. Drag it further out. Can it take more weight than *station* keeps?
3. Drag it to the side opposite *station*. Its score turns negative. Does its weight?
"""

# %%
flat = {word: made_up[word][:2] for word in ["the", "train", "station"]}
vector_playground(flat, "station", axes=dimensions[:2])

# %% [markdown] tags=["reveal"]
"""
1. The diamond follows *train*, toward broadcast.
2. Yes, once its score is above the score of *station* with itself.
3. No. Its weight gets near 0, but $e$ to any power is positive.
"""

# %% [markdown]
"""
## How far must a word look?

Lesson 01 said that a word must be able to use *any* other word. We can test that by limiting how
far attention may look.
"""

# %% [markdown] exercise="02-nearby-attention"
"""
Write self-attention in which a word attends only to itself and to the words at most `reach` places
before or after it. Near the ends of the sentence there are fewer such words. Each word's weights
must still sum to 1. A loop over the words is fine.
"""


# %%
def nearby_attention(vectors, reach):
    """vectors: (length, embed_dim). reach: 0 or more. Return (length, embed_dim)."""
    # BEGIN SOLUTION
    contextual = np.zeros(vectors.shape)
    for position, vector in enumerate(vectors):
        start = max(0, position - reach)
        nearby = vectors[start : position + reach + 1]  # (nearby words, embed_dim)
        scores = nearby @ vector
        weights = softmax(scores[None])[0]
        contextual[position] = weighted_average(weights, nearby)
    return contextual
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The far words are left out *before* the softmax, so the remaining weights sum to 1. Lesson 03 gets
the same effect without a loop, and lesson 14 uses it for very long inputs.
"""

# %%
nearby_attention = use("02-nearby-attention")

# %% [markdown]
"""
The two sentences of our batch differ in one word: *the **train** slowly left the station* and
*the **radio** slowly left the station*. We measure the distance between their two vectors for
*station*. A reach of 0 is the control: it gives the static embedding.

**Predict before you run.** What is the smallest reach at which the two vectors differ?
"""

# %% [markdown] tags=["slide"]
"""
# How far must a word look?
- the **train** slowly left the *station*
- the **radio** slowly left the *station*
Let *station* see only the words at most `reach` places away.
@predict smallest reach
Notes: The two vectors in question are those of *station*, one from each sentence. Ask everyone to
hold up as many fingers as their answer, all at the same moment.
"""

# %%
distances = []
for reach in range(6):
    first, second = (np.asarray(nearby_attention(one, reach))[5] for one in batch)
    distances.append(np.linalg.norm(first - second))
    print(f"reach {reach}: distance {distances[-1]:.2f}")

# %% [markdown] tags=["reveal"]
"""
A reach of 4, because the word that decides is four places back. With any smaller reach, the two
vectors are exactly the same, and no later dense layer could tell them apart. In another sentence
that word could be 40 places back, so full attention sets no limit.
"""

# %% tags=["claims"]
assert max(distances[:4]) < 1e-9 and min(distances[4:]) > 0.5

# %% [markdown] tags=["slide"]
"""
# A word out of reach changes nothing
@output distances.append
||
- The deciding word is **four** places back
- Next time it may be forty
- So full attention sets no limit
Notes: Point at the zeros: the two vectors are exactly equal, so no later layer could tell the
meanings apart. Ask what it costs to have no limit. Twice the words need four times the scores.
"""

# %% [markdown]
"""
## Recap

- A **static embedding** mixes all of a word's meanings. A **contextual vector** is a weighted average
  of the sentence's vectors.
- **Dot products** give the scores, and **softmax** turns each row of scores into weights.
- Two matrix products do this for all the words at once, at any length, with one output for
  each word.
"""

# %%
progress("02")

# %% [markdown] tags=["slide"]
r"""
# Shapes and weights
@question 1
@question 2
Notes: Give two minutes, alone and on paper, and then let neighbours compare. If anyone puts 64 into
the shape of the scores, go back to the diagram of the three steps.

# What the formula does not know
@question 3
@question 4
Notes: Ask for reasons, in one sentence each. Stay on the last question: it shows that attention
knows nothing of word order, which is the subject of lesson 05.

# Recap: score, normalize, average
@equation X X^\top
- **Dot products** say how related two words are
- **Softmax** turns each row of scores into weights
- The **weighted average** is the contextual vector
Next, in lesson 03: a word **learns** what to look for.
Notes: Have the class name the three steps before you read them. End on the gap: a word can only look
for words that resemble it. Set the notebook's core exercises as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. A sentence has 10 words, and `embed_dim` is 64. What are the shapes of the scores, the weights
and the output?**

<details><summary>Answer</summary>

The scores and the weights are `(10, 10)`. The output is `(10, 64)`, like the input.

</details>

**2. A word's scores are `[2, 2, 2, 2]`. What are its weights, and what is its contextual vector?**

<details><summary>Answer</summary>

Each weight is 0.25, so the contextual vector is the plain average of the four vectors.

</details>

**3. The matrix of scores is symmetric. Why is the attention map not?**

<details><summary>Answer</summary>

Softmax divides each row by its own total. The same score is a large share of one row's total, and a
small share of another's.

</details>

**4. The word *the* occurs twice in our sentence, and gets the same contextual vector both times.
Why?**

<details><summary>Answer</summary>

Both start from the same static embedding, so they have the same scores and the same weights. The
formula does not use a word's position. Lesson 05 adds it.

</details>

## Go further

Design an embedding matrix of your own for *bank*, with the words *river*, *money*, *fish* and *loan*,
and check with `contextualize` that the two meanings separate. Then try to do the same for *it* in
*the animal did not cross the street because it was too tired*, and *… too wide*. Can you choose
vectors so that the row of *it* gives most weight to *animal* in one sentence, and to *street* in the
other? If not, what does the formula lack? Does applying attention twice help?

## Questions people ask

**Is a word's own weight always the largest?** No. A word is at an angle of 0° to itself, but norms
count too, so a vector with a larger norm that points roughly the same way can win. Here is each
word's largest weight.
"""

# %%
for word, row in zip(words, attention_weights, strict=True):
    largest = np.array(words)[np.isclose(row, row.max())]
    print(f"{word:>8} gives most weight to", " and ".join(largest))

# %% [markdown]
"""
*train* has the largest norm, so it comes first for every word. *station* scores 2.0 with both *train*
and itself.

**Is the old vector kept?** The embedding matrix does not change, and the next sentence starts from it.
Within this sentence the old vector survives only as its share of the average. That can be very
little, so the full Transformer adds the old vector back to the new one. Lesson 06 shows how.

**How far can a word look?** Across the whole input: distance appears nowhere in the formula. But
*n* words need *n* × *n* scores, so twice the words cost four times the work. The longest input that
a model accepts is its **context window**.

**What about a word that is not in the vocabulary?** All unknown words share the `[UNK]` row. That
row says little, but attention mixes the known words into it: *jazz* came out above as something to
do with broadcasting. Lesson 11 shows how to have no unknown words at all.

**Where is the learning?** Apart from the embedding matrix, nowhere yet. The formula has nothing to
adjust, so a word can only look for words that resemble it.
[Lesson 03](03_queries_keys_values.ipynb) lets it learn what to look for.

## References

- Pennington, Socher and Manning (2014),
  [GloVe: Global Vectors for Word Representation](https://aclanthology.org/D14-1162/). How static
  embeddings are learned from counts of which words occur together.
- Bahdanau, Cho and Bengio (2014),
  [Neural Machine Translation by Jointly Learning to Align and Translate](https://arxiv.org/abs/1409.0473).
  Attention as a weighted average, three years before the Transformer. A small network gives its
  scores.
- Luong, Pham and Manning (2015),
  [Effective Approaches to Attention-based Neural Machine Translation](https://arxiv.org/abs/1508.04025).
  Attention with dot products as its scores.
"""
