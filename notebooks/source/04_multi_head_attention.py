# %% [markdown]
"""
# 04 · Multi-head attention

**How can a word look for several things at once?**

The head of lesson 03 gives each word one row of weights, and so one blend of the sentence. But a
word has several relations to the words around it. This lesson gives it several heads.

Afterwards you can write a Keras layer. Yours will be multi-head attention that matches Keras's own,
number for number. You will train it, and test what each head does before you believe its map.

*About 60 minutes for the core, and 20 more for the optional exercises. The code runs in under a
minute.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Recall the price that we paid in lesson 03: once *train* looked for an action, *station* no
longer found *train*. One head asks one kind of question. Today a word gets to ask several.

# Today: several heads, side by side
By the end, you can:
1. say why **one head is not enough**
2. write multi-head attention as a **Keras layer**
3. test **what a head does**, before you believe its map
Notes: Write the sentence on the board: The train slowly left the station. Underline *left*, and ask
what it needs to know. Collect two questions: what left, and where did it leave from?
"""

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers, ops

import hodl
from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.parts import get_parts, set_parts
from hodl.course.plots import heads as draw
from hodl.course.plots.projections import pipeline

# %% [markdown]
"""
## One head, one relation

In *The train slowly left the station*, the word *left* has two questions. **What** left? And
**where** did it leave from? Here are our made-up vectors again (railway, broadcast, motion), with
the key and value matrices and the `attention` of lesson 03.
"""

# %%
attention = use("03-attention")

# %%
embeddings = {
    "the": [0.1, 0.1, 0.1],
    "train": [2.0, 0.0, 1.0],
    "slowly": [0.2, 0.0, 1.0],
    "left": [0.3, 0.0, 1.2],
    "station": [1.0, 1.0, 0.0],
}
words = ["the", "train", "slowly", "left", "the", "station"]
vectors = np.array([embeddings[word] for word in words], "float32")  # (length, embed_dim)
key_matrix = np.array([[1, -1], [0, 0], [0, 2]])  # To thing and action.
value_matrix = np.array([[1, 0], [0, 0], [0, 1]])  # To railway and motion.

# %% [markdown]
"""
The key of *train* is `[2, 0]`: very much a thing. The key of *station* is `[1, -1]`: a thing, and
the opposite of an action. So we can write a query matrix for each question. With the first, a
motion word looks for a thing. With the second, it looks for whatever stands still.

A third matrix tries to ask both questions at once.
"""

# %%
query_matrices = {
    "what?": np.array([[0, 0], [0, 0], [4, 0]]),
    "where?": np.array([[0, 0], [0, 0], [0, -4]]),
    "both": np.array([[0, 0], [0, 0], [4, -4]]),
}
outputs, weights = {}, {}
for name, query_matrix in query_matrices.items():
    matrices = [query_matrix, key_matrix, value_matrix]
    projected = [ops.convert_to_tensor(vectors @ matrix, "float32") for matrix in matrices]
    outputs[name], weights[name] = map(np.asarray, attention(*projected))

# %%
rows_of_left = [head_weights[3] for head_weights in weights.values()]
plots.matrix(rows_of_left, list(weights), words, title='Where "left" looks')

# %% [markdown] tags=["caption"]
"""
The weights of the word *left* in three heads, which differ only in their query matrix.
"""

# %% [markdown] tags=["slide"]
"""
# *left* has two questions: what, and where?
@figure rows_of_left =
Notes: Each row is the word *left* in another head. We picked their query matrices by hand. The
first finds *train*, and the second *station*. The third asks both questions at once, and finds both
words. Ask: is the third all that we need?
"""

# %% [markdown]
"""
The first head finds *train*, the second finds *station*, and the third finds them both. It may seem
that the third is all we need.

**Predict before you run.** The value of *train* is `[2, 1]`, and the value of *station* is
`[1, 0]`. What does each head give to *left*?
"""

# %% [markdown] tags=["slide"]
"""
# What comes back from each head?
| Head | Where *left* looks |
|---|---|
| what? | nearly all at *train* |
| where? | nearly all at *station* |
| both | half at each |
@predict What does each head give
Notes: Remind them that a head's output is a weighted average of the values. Give one minute to
write down three vectors. Then ask what the third would be if the two words exchanged their values.
"""

# %%
for name, output in outputs.items():
    print(f"{name:>6}  railway {output[3, 0]:.1f}, motion {output[3, 1]:.1f}")

# %% tags=["claims"]
_found = [_output[3] for _output in outputs.values()]
lesson.claim(np.allclose(_found, [[2, 1], [1, 0], [1.5, 0.5]], atol=0.1), "the third is halfway")

# %% [markdown] tags=["reveal"]
"""
The first two heads bring back nearly the value that they looked for. The third brings back the
point halfway between, and an average does not record which part came from where. If the two words
exchanged their values, the average would be the same. So it cannot say whether the train left the
station, or the station left the train.
"""

# %% [markdown] tags=["slide"]
"""
# An average forgets which part came from where
@output for name, output in outputs.items
- *both* gives the point **halfway** between
- Did the train leave the station, or the station the train?
Notes: Point at the last line, and exchange the two values on the board: the average is the same. So
we keep a head for each question. If the class knows convolutional networks, compare heads with a
layer's many filters.
"""

# %% [markdown]
"""
We will keep two heads, one for each question. If you know convolutional networks, you have met this
idea. One filter finds one pattern in an image, such as a vertical edge, so a layer has many filters
and keeps all their outputs. Heads, too, are all built alike and read the same input, but each has
its own parameters.

## Concatenate, then project

To keep the heads' answers apart, lay them end to end. That is called **concatenating**.
"""

# %%
joined = np.concatenate([outputs["what?"], outputs["where?"]], axis=-1)  # (length, heads * key_dim)
columns = ["what?\nrailway", "what?\nmotion", "where?\nrailway", "where?\nmotion"]
plots.matrix(joined, words, columns, title="Two heads, concatenated", digits=1)

# %% [markdown] tags=["caption"]
"""
The outputs of two heads, concatenated. There is still one row for each word.
"""

# %% [markdown] tags=["slide"]
"""
# Keep the answers apart: concatenate them
@figure Two heads, concatenated
Notes: Read the row of *left*: the value of *train*, and then the value of *station*. The place of a
number says which question it answers. Ask: the vectors went in three wide, so what is the problem?
They come out four wide, and more heads make it worse.
"""

# %% [markdown]
"""
The first two columns come from one head, and the last two from the other. The *place* of a number
now tells which question it answers.

But the vectors went in 3 wide and have come out 4 wide, and more heads would make them wider still.
So one more learned matrix, the **output projection**, mixes the heads' answers and brings the width
back to `embed_dim`. It has a separate row for each column above, so it can treat each head
differently. We use random numbers for it, as Keras does before training.
"""

# %%
rng = np.random.default_rng(0)
output_matrix = rng.normal(size=(4, 3))  # (heads * key_dim, embed_dim)
output = joined @ output_matrix  # (length, embed_dim)
print(vectors.shape, "→", joined.shape, "→", output.shape)

# %% [markdown]
"""
That is **multi-head attention**. Our two heads shared their key and value matrices, to keep the
numbers few. In a real layer each head has all three matrices to itself, and its values are as wide
as its keys, so one number, `key_dim`, gives the width of a head.
"""

# %%
draw.multi_head()

# %% [markdown] tags=["caption"]
"""
Multi-head attention with three heads. The output has the shape of the input, whatever the number and
width of the heads.
"""

# %% [markdown] tags=["slide"]
"""
# One more matrix brings the width back
@figure draw.multi_head | crop=0,21.8,100,100
Notes: Go from top to bottom. Every head reads the same input, whole, with three matrices of its
own. The pink box is the output projection, which mixes the heads' answers. Ask: what is the
output's shape with a hundred heads? Still that of the input.
"""

# %% [markdown]
r"""
As a formula, for $h$ heads, with the words' vectors as the rows of $X$ and the output projection
$W_O$:

$$\text{head}_i = \operatorname{attention}(X W_Q^{(i)},\; X W_K^{(i)},\; X W_V^{(i)})$$

$$\text{output} = \operatorname{concatenate}(\text{head}_0, \dots, \text{head}_{h-1})\; W_O$$

No head needs another's result, so real code runs them all at once. It gives the arrays an axis for
the heads, just after the batch axis, and your `attention` treats it like a second batch axis. The
next two exercises practise getting out of that shape and into it, in NumPy.
"""

# %% [markdown] tags=["slide"]
r"""
# Multi-head: attend, concatenate, project
@equation \text{head}_i =
@equation \operatorname{concatenate}
No head needs another's result, so they all run **at once**:
```text
(batch, heads, length, key_dim)
```
Notes: The first line is last lesson's formula, once for each head. Only the second is new. Point at
the shape: the heads get an axis of their own, and the students' `attention` treats it as a second
batch axis. So there is no loop.
"""

# %% [markdown] exercise="04-join-heads"
"""
Concatenate the heads of a whole batch. Each word should get head 0's output, then head 1's, and so
on. Try it with `np.swapaxes` and `reshape`, because your layer will need the same two steps.
"""


# %%
def join_heads(head_outputs):
    """head_outputs: (batch, heads, length, key_dim). Return (batch, length, heads * key_dim)."""
    # BEGIN SOLUTION
    batch, heads, length, key_dim = head_outputs.shape
    by_word = np.swapaxes(head_outputs, 1, 2)  # (batch, length, heads, key_dim)
    return by_word.reshape(batch, length, heads * key_dim)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`reshape` never changes the order of the numbers, so it can only merge axes that are next to each
other. The swap puts `heads` next to `key_dim`. Without it the shape would be right, but each row
would hold pieces of different words.
"""

# %% [markdown] tags=["slide"]
"""
# From an axis for the heads, to one row a word
@exercise 04-join-heads | sentences=1-2
Notes: The usual mistake is a single reshape. It gives the right shape, but mixes different words.
If they are stuck, ask which two axes must be merged, and whether those stand side by side. The next
exercise goes the other way.
"""

# %% [markdown] tags=["slide"]
"""
# Cut one wide projection into heads
@exercise 04-split-heads | sentences=1-3
Notes: The right shape is not enough here: one reshape gives it, and mixes up the words. Suggest an
input of counting numbers, so that they can see where each entry has gone.
"""

# %% [markdown] exercise="04-split-heads"
"""
Put the heads' query matrices side by side, and one wide dense layer makes the queries of all the
heads at once. Its result must then be cut into heads. Write that cut. Head 0 takes the first
`key_dim` entries of each word, head 1 the next `key_dim`, and so on.
"""


# %%
def split_heads(projected, heads):
    """projected: (batch, length, heads * key_dim). Return (batch, heads, length, key_dim)."""
    # BEGIN SOLUTION
    batch, length, width = projected.shape
    by_word = projected.reshape(batch, length, heads, width // heads)
    return np.swapaxes(by_word, 1, 2)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
This undoes `join_heads`, so the steps come in the opposite order: cut the last axis, then move the
heads in front of the words. Note what is cut: the *projection*, not the word's vector. Every head
has read the whole vector.
"""

# %%
join_heads = use("04-join-heads")
split_heads = use("04-split-heads")

# %%
by_head = np.asarray(split_heads(joined[None], 2))
assert np.allclose(by_head[0, 1], outputs["where?"]) and np.allclose(join_heads(by_head), joined)
print(joined[None].shape, "→", by_head.shape, "→", np.shape(join_heads(by_head)))

# %% [markdown]
"""
## How to write a Keras layer

A layer is a **subclass** of `layers.Layer`: a class that inherits all that Keras's layers can do, and
adds two methods of its own.

1. `__init__` runs once. It makes the layer's parts and keeps them in attributes, such as
   `self.project`. That is how Keras finds their parameters. Keep any number that you need later in
   an attribute too.
2. `call` runs on every batch, and uses those parts. It makes no new layer, since that layer would
   start from random numbers each time. You write `layer(inputs)`, and Keras runs `call`.

Here is a small one, which adds a projection of the sentence's average to every word.
"""


# %%
class AddAverage(layers.Layer):
    def __init__(self, embed_dim, **kwargs):
        super().__init__(**kwargs)  # Options that every layer has, such as its name.
        self.embed_dim = embed_dim
        self.project = layers.Dense(embed_dim)

    def call(self, inputs):
        batch = ops.shape(inputs)[0]  # inputs: (batch, length, embed_dim)
        average = self.project(ops.mean(inputs, axis=1))  # (batch, embed_dim)
        return inputs + ops.reshape(average, (batch, 1, self.embed_dim))


# %%
example = AddAverage(embed_dim=3)
print("output:", tuple(example(vectors[None]).shape))
print("parameters:", [tuple(parameter.shape) for parameter in example.weights])

# %% [markdown]
"""
`Dense` works on the last axis, so it treats every word alike. It makes its matrix and its **bias**,
one added number for each output, when it is first called.

Why `ops.shape(inputs)[0]`, and not `inputs.shape[0]`? In `fit`, Keras runs `call` on a placeholder,
and the batch's size and length may not be known yet.
"""

# %% [markdown] tags=["slide"]
"""
# A layer makes its parts once, and then uses them
```python
class AddAverage(layers.Layer):
    def __init__(self, embed_dim, **kwargs):    # Runs once
        super().__init__(**kwargs)
        self.embed_dim = embed_dim
        self.project = layers.Dense(embed_dim)

    def call(self, inputs):                     # Runs on every batch
        batch = ops.shape(inputs)[0]
        average = self.project(ops.mean(inputs, axis=1))
        return inputs + ops.reshape(average, (batch, 1, self.embed_dim))
```
Notes: This small layer adds the sentence's average, projected, to every word. Point at the two
methods. Ask: what if the dense layer were made in `call`? It would be random again each time. Then
point at `ops.shape`: in training, the size of the batch may not be known in advance.
"""

# %%
print(keras.Input((None, 3)).shape)  # Any number of sentences, of any length.

# %% [markdown]
"""
`.shape` has `None` there, and you cannot reshape to `None`. `ops.shape` gives numbers that are filled
in when the data comes. So there are two rules for a reshape.

- Take `batch` and `length` from `ops.shape`.
- Give the other axes as plain Python numbers, and not as `-1`. The next `Dense` must know its
  input's width before any data comes, to make its matrix.

Multi-head attention needs three more things.

**A context.** In **self-attention**, queries, keys and values all come from `inputs`. A model that
translates also lets one sentence look at another: the queries come from `inputs`, and the keys and
values from a `context`, which may have another length. That is **cross-attention**. (Here *context*
means that other sentence, unlike in lesson 01.)

**A mask for all the heads.** The mask is `(batch, queries, keys)`, but the scores are
`(batch, heads, queries, keys)`. Broadcasting lines shapes up from the right, so the mask's `batch`
would meet `heads`. It needs an axis of size 1 in between, and indexing with `None` adds one.

**One place where attention happens.** The method `attend` is written for you, and only calls your
`attention`. Later lessons make other kinds of attention by replacing that one method.
"""

# %%
draw.layer_shapes()

# %% [markdown] tags=["caption"]
"""
The plan of the layer, with every shape. `queries` and `keys` stand for the two lengths, which are
equal in self-attention.
"""

# %% [markdown] tags=["slide"]
"""
# The plan, part 1: project, and split into heads
@figure draw.layer_shapes | crop=0,0,74,43.2 | alt=The inputs give the queries, and the context gives the keys and values, each through a dense layer and a split
Keys and values from another sentence: **cross-attention**.
Notes: One wide dense layer holds the matrices of all the heads, and the split cuts its result. Ask:
which two lengths must be equal? Those of the keys and the values. With no context, all three come
from the inputs, and that is self-attention.

# The plan, part 2: attend, join, and project
@figure draw.layer_shapes | crop=21,51.8,52.45,100 | alt=Attend, join and the output projection, with their shapes
|| 55
- `attend` runs **all** the heads in one call
- So the mask needs an axis for them:
```text
(batch, 1, queries, keys)
```
Notes: Have the class call out each shape. Ask why the mask needs the 1. Broadcasting lines shapes
up from the right, so without it the mask's batch axis would meet the heads. Later lessons replace
`attend` to make other kinds of attention.
"""

# %% [markdown] exercise="04-multi-head-layer"
"""
Write the layer, with `ops` and no NumPy. Fill in all four gaps before you run the check.

- `__init__`: four `layers.Dense`, with biases and no activation. Three make the queries, keys and
  values of all the heads, and the fourth is the output projection. Name them as you like, but not
  `self.input` or `self.output`: Keras has those names already.
  `num_heads * key_dim` need not equal `embed_dim`. Keep `num_heads` and `key_dim` too.
- `split` and `join`: the last two exercises, with `ops.reshape(tensor, shape)` and `ops.swapaxes`.
  They must work when `batch` and `length` are not known in advance.
- `call`: follow the plan. Call `self.attend` once, for all the heads; it returns their outputs and
  their weights. Return only the layer's output. `context` and `attention_mask` may each be `None`.

Leave the given lines as they are; lesson 05 explains `supports_masking`. The check also makes sure
that the layer can be trained, saved and loaded.
"""


# %%
class MultiHeadAttention(layers.Layer):
    def __init__(self, embed_dim, num_heads, key_dim, **kwargs):
        super().__init__(**kwargs)
        self.supports_masking = True  # Keras then passes the padding mask to the next layer.
        # BEGIN SOLUTION
        self.num_heads, self.key_dim = num_heads, key_dim
        self.to_queries = layers.Dense(num_heads * key_dim)
        self.to_keys = layers.Dense(num_heads * key_dim)
        self.to_values = layers.Dense(num_heads * key_dim)
        self.to_output = layers.Dense(embed_dim)
        # END SOLUTION

    def split(self, joined):
        """Turn (batch, length, num_heads * key_dim) into (batch, num_heads, length, key_dim)."""
        # BEGIN SOLUTION
        batch, length = ops.shape(joined)[0], ops.shape(joined)[1]
        heads = ops.reshape(joined, (batch, length, self.num_heads, self.key_dim))
        return ops.swapaxes(heads, 1, 2)
        # END SOLUTION

    def join(self, heads):
        """Undo `split`."""
        # BEGIN SOLUTION
        batch, length = ops.shape(heads)[0], ops.shape(heads)[2]
        heads = ops.swapaxes(heads, 1, 2)  # (batch, length, num_heads, key_dim)
        return ops.reshape(heads, (batch, length, self.num_heads * self.key_dim))
        # END SOLUTION

    def attend(self, queries, keys, values, mask):
        """Run all the heads. Later lessons make other kinds of attention by replacing this."""
        return attention(queries, keys, values, mask)

    def call(self, inputs, context=None, attention_mask=None):
        """inputs: (batch, queries, embed_dim). Return the same shape.

        context: (batch, keys, embed_dim), which gives the keys and values; `inputs` if None.
        attention_mask: None, or (batch, queries, keys), where any axis may have the size 1.
        """
        # BEGIN SOLUTION
        if context is None:
            context = inputs
        queries = self.split(self.to_queries(inputs))
        keys = self.split(self.to_keys(context))
        values = self.split(self.to_values(context))
        if attention_mask is not None:
            attention_mask = attention_mask[:, None]  # (batch, 1, queries, keys)
        heads, _ = self.attend(queries, keys, values, attention_mask)
        return self.to_output(self.join(heads))
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
One wide dense layer is all the heads' matrices side by side, and `split` gives each head its own
columns. There is no loop, because `attention` treats the heads' axis as one more batch axis. The
mask gets a 1 on that axis, so every head hides the same keys. `split` reads the length from its own
argument, so a context may be longer or shorter than the inputs.
"""

# %% [markdown] tags=["slide"]
"""
# Write the second piece of your Transformer
@exercise 04-multi-head-layer
1. Make four dense layers in `__init__`
2. Change the shapes in `split` and `join`
3. Follow the plan in `call`
Notes: This is the long one: start it together, and let them finish at home. All four gaps must be
filled before the check is run. Afterwards the notebook gives their layer the parameters of Keras's
own, and the two agree number for number.
"""

# %%
MultiHeadAttention = use("04-multi-head-layer")

# %% [markdown]
"""
## Does it match?

Once it passes, your layer joins `attention` in `my_transformer.py`. Let us give it the two heads
that we made by hand. `set_parts` copies a matrix and a bias into each of its dense layers. It finds
them by what they do, whatever you called them.
"""

# %%
by_hand = MultiHeadAttention(embed_dim=3, num_heads=2, key_dim=2)
by_hand(vectors[None])  # The first call makes the parameters.
set_parts(
    by_hand,
    query=[np.hstack([query_matrices["what?"], query_matrices["where?"]]), np.zeros(4)],
    key=[np.hstack([key_matrix, key_matrix]), np.zeros(4)],
    value=[np.hstack([value_matrix, value_matrix]), np.zeros(4)],
    output=[output_matrix, np.zeros(3)],
)
assert np.allclose(by_hand(vectors[None])[0], output, atol=1e-4)
print("Your layer and the steps above give the same output.")

# %% [markdown]
"""
`hodl.explore` can open your layer. Switch between head 0 (*what?*) and head 1 (*where?*), and watch
the weighted average for *left* change. Then choose **Compare heads**.
"""

# %% tags=["varies"]
hodl.explore(by_hand, words, inputs=vectors, word="left")

# %% [markdown]
"""
Now for a stricter test: `keras.layers.MultiHeadAttention`, with random parameters, a context and a
padding mask. Keras calls a matrix a **kernel**, and gives it an axis for the heads.
"""

# %%
sentences, context = (rng.normal(size=(2, length, 6)).astype("float32") for length in (4, 5))
is_word = np.arange(5) < np.array([[[3]], [[5]]])  # (batch, 1, keys): 3 words, and 5 words.
theirs = layers.MultiHeadAttention(num_heads=3, key_dim=2, bias_initializer="random_normal")
expected = theirs(sentences, context, attention_mask=is_word)
for parameter in theirs.weights:
    print(f"{parameter.path.split('/', 1)[1]:<24} {tuple(parameter.shape)}")

# %% [markdown]
"""
Merge the axes `(heads, key_dim)`, and those are the arrays of your four dense layers. In lesson 12,
the parameters of GPT-2 go into your layer in the same way.
"""

# %%
yours = MultiHeadAttention(embed_dim=6, num_heads=3, key_dim=2)
yours(sentences)
arrays = theirs.get_weights()  # kernel, bias, kernel, bias, ...
for place, name in enumerate(["query", "key", "value", "output"]):
    kernel, bias = arrays[2 * place], arrays[2 * place + 1]
    set_parts(yours, **{name: [kernel.reshape(-1, bias.size), bias.reshape(-1)]})

assert np.allclose(yours(sentences, context=context, attention_mask=is_word), expected, atol=1e-5)
print("The two layers agree on all", np.prod(expected.shape), "numbers.")

# %% [markdown]
"""
## How wide is a head?

You choose `key_dim`, and there are two conventions.

**Split heads** divide the width among them: `key_dim = embed_dim / heads`. The 2017 paper splits
512 into 8 heads of 64. BERT, a well-known later model, splits 768 into 12 heads of 64. (The name is
not about your method `split`, which both conventions use.)

**Full-width heads** are each as wide as the input: `key_dim = embed_dim`. The tagger of lesson 07
has 5 heads, each 512 wide.
"""

# %%
draw.widths({"Split heads": (768, 12, 64), "Full-width heads": (512, 5, 512)})

# %% [markdown] tags=["caption"]
"""
The widths of the input, the concatenated heads and the output, to scale. Each colour is one head.
"""

# %% [markdown] tags=["slide"]
"""
# Split heads divide the width among them
@figure draw.widths | crop=0,12,50,46 | alt=768 numbers go in, become 12 heads of 64, and come out as 768
`key_dim = embed_dim / heads`, as in BERT and the 2017 paper.
Notes: How wide should a head be? There are two conventions, and this is the usual one. Each
coloured box is one head. Stress that what is cut is the projection: every head has still read the
whole vector.

# Full-width heads are each as wide as the input
@figure draw.widths | crop=0,60,100,100 | alt=512 numbers go in, become 5 heads of 512, and come out as 512
- `key_dim = embed_dim`, as in the tagger of lesson 07
- The number of heads **need not divide** the width
Notes: Each colour is one head, and the bars are to scale. Compare the middle bar with the input
above it. Ask: 5 does not divide 512, so is that a problem? No: the output projection brings any
width back.
"""

# %% [markdown]
"""
You may read that the number of heads must divide `embed_dim`. That holds only for split heads. 5
does not divide 512, and need not: the output projection takes 2,560 numbers back to 512, and could
take any other width.

**Predict before you run.** At a width of 768, do 12 split heads have more parameters than one head?
And do 5 full-width heads have more than one?
"""

# %% [markdown] tags=["slide"]
"""
# Do more heads need more parameters?
| Convention | One head | Several heads |
|---|---|---|
| Split | 1 × 768 | 12 × 64 |
| Full-width | 1 × 512 | 5 × 512 |
@predict do 12 split heads
Notes: Each cell of the last two columns is the number of heads times their width. Take a vote on
each row. If the class is divided, ask how wide the dense layer that makes the queries is in each
case.
"""

# %%
counts = []
for embed_dim, heads, key_dim in [(768, 1, 768), (768, 12, 64), (512, 1, 512), (512, 5, 512)]:
    layer = MultiHeadAttention(embed_dim, heads, key_dim)
    layer(ops.zeros((1, 2, embed_dim)))
    counts.append(layer.count_params())
    print(f"embed_dim {embed_dim}, {heads:>2} × {key_dim:<3}  {counts[-1]:>9,} parameters")

# %% tags=["claims"]
lesson.claim(counts[0] == counts[1], "split heads add no parameters")
lesson.claim(counts[3] == 5251072 and round(counts[3] / counts[2]) == 5, "5 heads cost 5 times")

# %% [markdown] tags=["reveal"]
"""
Split heads add no parameters: there are more of them, but each is narrower. Five full-width heads
have five times the parameters of one. That is why large models usually split.
"""

# %% [markdown] tags=["slide"]
"""
# Split heads add no parameters
@output counts = []
For one `embed_dim`, only the product `heads * key_dim` counts.
Notes: The first two lines are equal: there are more heads, but each is narrower. The last is five
times the one above it. That is why large models usually split. The next exercise finds these
counts from the shapes.
"""

# %% [markdown] tags=["slide"]
"""
# Count the parameters of any attention layer
@exercise 04-count-parameters | sentences=1-2
Notes: Have them list the four dense layers, each with the width that goes in and the width that
comes out. Ask which one differs from the other three. Do not assume that the heads fill the
embedding exactly.
"""

# %% [markdown] exercise="04-count-parameters"
"""
Work out those counts from the shapes alone: four kernels, and four biases. Your formula should hold
for any `key_dim`.
"""


# %%
def attention_parameters(embed_dim, heads, key_dim):
    """Return a whole number."""
    # BEGIN SOLUTION
    joined_width = heads * key_dim
    query_key_value = 3 * (embed_dim * joined_width + joined_width)
    return query_key_value + joined_width * embed_dim + embed_dim
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
These are four dense layers: three from `embed_dim` to `heads * key_dim`, and one back. Only the
product `heads * key_dim` appears, which is why splitting a width into more heads changes nothing.
"""

# %% [markdown]
"""
## Do trained heads differ?

We gave our two heads their jobs. Will training give them different jobs by itself? Here is a card
game with two relations in it. Each card shows one of 8 colours and one of 8 animals. A **hand** is
a set of six cards. In it, every card has two partners: one with the **same colour**, and one with
the **same animal**. The model must name both partners of every card, and say which is which.

A card plays the part of a word. The model sees only its id, from 0 to 63, and is not told that
there are colours or animals.
"""

# %% tags=["varies"]
colours = ["red", "blue", "green", "pink", "grey", "gold", "black", "white"]
animals = ["cat", "dog", "fox", "owl", "hen", "bee", "pig", "ant"]
cards = np.array([f"{colour} {animal}" for colour in colours for animal in animals])


def deal():
    colour, animal = rng.permutation(8), rng.permutation(8)
    return 8 * colour[[0, 0, 1, 1, 2, 2]] + animal[[0, 1, 1, 2, 2, 0]]


hands = np.array([deal() for _ in range(3500)])  # (batch, length)

# %% tags=["varies"]
same_colour, same_animal = [1, 0, 3, 2, 5, 4], [5, 2, 1, 4, 3, 0]  # Where the partners lie.
partners = np.stack([hands[:, same_colour], hands[:, same_animal]], axis=-1)  # (batch, length, 2)
test_hands, test_partners = hands[3000:], partners[3000:]

print(f"{'CARD':<12}{'SAME COLOUR':<14}SAME ANIMAL")
for card, (first, second) in zip(cards[test_hands[0]], cards[test_partners[0]], strict=True):
    print(f"{card:<12}{first:<14}{second}")

# %% [markdown]
"""
Every hand is laid out in the same pattern, which will make the maps easy to read. That is no help
to the model, since nothing in attention depends on where a card lies.

The model is that of lesson 03, with your layer in the middle and two answers for each card.
"""

# %% [markdown] tags=["slide"]
"""
# Will training give heads different jobs?
@output same_colour, same_animal =
A card game: name **both partners** of every card.
Notes: We gave our two heads their jobs; now nobody will. Play the first row together: the model
must also say which partner is which. The model sees only an id for each card, and is not told that
there are colours or animals. We train one head of 32, and four heads of 8.
"""


# %%
def make_model(heads):
    return keras.Sequential(
        [
            layers.Embedding(64, 32),
            MultiHeadAttention(32, heads, 32 // heads),
            layers.Dense(2 * 64),
            layers.Reshape((6, 2, 64)),
            layers.Softmax(),
        ]
    )


# %%
steps = {"ids": "(batch, 6)", "Embedding": "(batch, 6, 32)"}
steps["your\nMultiHeadAttention"] = "(batch, 6, 32)"
pipeline(steps | {"Dense, Reshape,\nSoftmax": "(batch, 6, 2, 64)"}, highlight=2)

# %% [markdown] tags=["caption"]
"""
The model, with the shape that leaves each step. For each of 6 cards it gives 2 answers, each a
probability for every one of the 64 cards.
"""

# %% [markdown]
"""
We compare one head of 32 with four heads of 8. The number of parameters, the data and the training
are the same. A result can be luck, so we train each from three **seeds**: three different random
starts.
"""


# %%
def train(heads, seed):
    keras.utils.set_random_seed(seed)
    model = make_model(heads)
    loss = "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.Adam(0.01), loss, steps_per_execution=50)  # Only for speed.
    epochs, bar = lesson.budget(7, quick=1), lesson.progress_bar(f"Heads: {heads}, seed {seed}")
    inputs, targets = hands[:3000], partners[:3000]
    model.fit(inputs, targets, batch_size=60, epochs=epochs, verbose=0, callbacks=[bar])
    return model


def is_right(model):
    return np.asarray(model(test_hands)).argmax(axis=-1) == test_partners  # (batch, length, 2)


# %% tags=["train"]
seeds = range(lesson.budget(3, quick=1))
models = {heads: [train(heads, seed) for seed in seeds] for heads in (1, 4)}
print("Cards with both partners right, for each seed")
for heads, runs in models.items():
    print(f"{heads} × {32 // heads:<2}", *[f"{is_right(run).all(-1).mean():5.0%}" for run in runs])

# %% tags=["claims"]
_one, _four = ([is_right(_run).all(-1).mean() for _run in models[_heads]] for _heads in (1, 4))
lesson.claim(models[1][0].count_params() == models[4][0].count_params(), "the sizes are equal")
lesson.claim(min(_four) > 0.9 and max(_one) < 0.8, "four heads learn the game, and one lags behind")

# %% [markdown]
"""
Four narrow heads learn the game. One wide head is far behind, from every seed: it has to fit two
answers into one average.

Where do the four heads look? Take the first model's parameters out with `get_parts`, and repeat the
first half of `call` on all the test hands.
"""

# %% [markdown] tags=["slide"]
"""
# Four narrow heads beat one wide head
@output Cards with both partners right
- The **same** number of parameters, data and training
- One head must fit **two answers** into one average
Notes: Each row is heads times width, and each column is a seed: a different random start. Ask: why
three seeds? One result can be luck. Then ask where we saw this failure today. In the head that
asked both questions.
"""

# %% tags=["varies"]
four_heads = models[4][0]
embedded = np.asarray(four_heads.layers[0](test_hands))  # (batch, length, embed_dim)
parts = get_parts(four_heads.layers[1])
projected = [embedded @ parts[name][0] + parts[name][1] for name in ("query", "key", "value")]
tensors = [ops.convert_to_tensor(split_heads(array, 4), "float32") for array in projected]
maps = np.asarray(attention(*tensors)[1])  # (batch, heads, queries, keys)
plots.attention_maps(maps[0], cards[test_hands[0]], per_row=2)

# %% [markdown] tags=["caption"]
"""
The four trained heads, on the hand printed above. Each row is a card that looks: here the "words"
are cards.
"""

# %% [markdown] tags=["slide"]
"""
# Heads that are built alike learn to differ
@figure per_row=2 | crop=3.2,0,100,48.4
Notes: These are two of the four trained heads, on the hand that we played. Each row is a card that
looks. Have the class read the darkest square of each row, and give each head a name. Write the
names on the board.

# What would you call the other two?
@figure per_row=2 | crop=3.2,48.4,100,96.4
Notes: Name these too. Among the four, look for one that pairs colours and one that pairs animals.
They differ only because they started from different random numbers. Then ask: how sure are we of
our names, from one hand?
"""

# %% [markdown]
"""
The heads differ. Look for one that pairs cards of the same colour, and one that pairs cards of the
same animal. They were built alike and trained on the same loss. They only *started* differently,
from random numbers. With four heads and only two jobs, two may share a job, or one may do something
else.

Here is another hand. Choose **Compare heads**, and point at each card in turn. Which heads always
do the same job, and which have none that you can name?
"""

# %% tags=["varies"]
hodl.explore(four_heads, cards[test_hands[1]], inputs=test_hands[1], word=0)

# %% [markdown]
"""
The 2017 paper shows the same in a model trained to translate. Its Figure 5, in the appendix, draws
the maps of two heads for a sentence that begins *The Law will never be perfect*. In one head,
*perfect* looks at *Law*, the word that it describes. In the other, it looks at itself.

## Read maps with care

It is tempting to look at one map and give the head a name. The paper is more careful: it says that
its heads do things that *seem* related to the sentence's structure. Before naming ours, let us make
two checks.

**One example can mislead.** So average over all 500 test hands. How much weight does each head give
to each kind of partner? Equal weights would give 1/6, about 0.17.
"""

# %% tags=["varies"]
card = np.arange(6)
shares = np.array([maps[:, :, card, at].mean(axis=(0, 2)) for at in (same_colour, same_animal)])
relations, head_names = ["same colour", "same animal"], [f"head {head}" for head in range(4)]
on_itself = maps[:, :, card, card].mean(axis=(0, 2))
rows = [*relations, "the card itself"]
plots.matrix([*shares, on_itself], rows, head_names, title="Average weight")

# %% [markdown] tags=["caption"]
"""
The weight that each head gives to a card's two partners and to the card itself, averaged over 500
hands.
"""

# %% tags=["claims"]
_colour, _animal = shares.argmax(axis=-1)
lesson.claim(
    _colour != _animal and shares.max(axis=-1).min() > 0.4,
    "one head favours the same colour, and another the same animal",
)

# %% [markdown]
"""
**A map shows where a head looks, not whether the model uses what it finds.** The values and the
output projection decide that, and neither appears in the map. The way to find out is to switch the
head off and measure the harm, which is called an **ablation**.

This is what `attend` is for. A subclass of your layer inherits everything, and replaces only
that method. `super().attend` runs the original.
"""


# %%
class WithoutHead(MultiHeadAttention):
    off = None  # The number of the head to switch off.

    def attend(self, queries, keys, values, mask):
        heads, weights = super().attend(queries, keys, values, mask)
        is_on = ops.convert_to_tensor([head != self.off for head in range(4)])
        return ops.where(is_on[:, None, None], heads, 0.0), weights


def with_layer(layer, parts):
    """Return the trained model, with `layer` in place of its attention."""
    layer(embedded[:1])
    set_parts(layer, **parts)
    return keras.Sequential([four_heads.layers[0], layer, *four_heads.layers[2:]])


# %% [markdown]
"""
**Predict before you run.** Use Figure 4.8. For each head, which answer will suffer more when
it is switched off? Can we remove the head that looks least at the partners, with no harm?
"""

# %% [markdown] tags=["slide"]
"""
# What happens if we switch one head off?
@figure title="Average weight"
@predict which answer will suffer | sentences=2-3
Notes: One example can mislead, so this averages over all the test hands. Correct the names on the
board first. But a map shows where a head looks, not whether the model uses what it finds. Switching
a part off to measure the harm is called an ablation.
"""

# %% tags=["varies"]
switchable = WithoutHead(32, 4, 8)
ablated, accuracies = with_layer(switchable, parts), []
for head in [None, 0, 1, 2, 3]:
    switchable.off = head
    accuracies.append(is_right(ablated).mean(axis=(0, 1)))
title = "Accuracy with one head off"
plots.matrix(np.transpose(accuracies), relations, ["none", *head_names], title=title)

# %% [markdown] tags=["caption"]
"""
The accuracy of each answer, when the head named below the column is switched off. The first column
is the control: no head is off.
"""

# %% tags=["claims"]
_harm = accuracies[0] - np.array(accuracies[1:])  # (head, relation)
lesson.claim(
    _harm[_colour, 0] > _harm[_colour, 1] and _harm[_animal, 1] > _harm[_animal, 0],
    "switching a head off does most harm to the answer that it favours",
)
lesson.claim(_harm[shares.sum(axis=0).argmin()].max() > 0.02, "the head with no clear job matters")

# %% [markdown] tags=["reveal"]
"""
Switching off the head that looks most at colour hurts the colour answer more than the other, and
likewise for animals. Now we have evidence for their names. But the head that looks least at the
partners is needed too. See in Figure 4.8 how much it looks at the card itself: our model has no
other direct way to pass on what that card is.
"""

# %% [markdown] tags=["slide"]
"""
# A map suggests, and an ablation tests
@figure switchable = WithoutHead
Even the head that looks least at the partners is **needed**.
Notes: The first column is the control. Find the colour head and the animal head: each hurts its own
answer most, so now the names have evidence. The head that looks at the card itself passes on what
that card is. In real models, many heads have no job that anyone can name.
"""

# %% [markdown]
"""
A head that is switched off draws exactly the same map as before, while it contributes nothing. A
map alone could never have told us.

Our game was made to have two clean relations. Language is not, and many heads of real models have
no job that anyone can name.
"""

# %% [markdown] exercise="04-head-contributions"
"""
The layer's output is a *sum*, with one term for each head, and an ablation removes one term. Find
those terms, for one sentence and no bias. Added together, they must give what you get by
concatenating the heads and multiplying by `output_matrix`.
"""


# %%
def head_contributions(head_outputs, output_matrix):
    """head_outputs: (heads, length, key_dim). output_matrix: (heads * key_dim, embed_dim).

    Return (heads, length, embed_dim).
    """
    # BEGIN SOLUTION
    heads, length, key_dim = head_outputs.shape
    blocks = output_matrix.reshape(heads, key_dim, -1)  # (heads, key_dim, embed_dim)
    return head_outputs @ blocks
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
After concatenation, head 0's numbers meet only the first `key_dim` rows of the matrix, head 1's the
next `key_dim`, and so on. So "concatenate and project" is the same as "project each head by its own
block, and add". Those blocks are Keras's output kernel.
"""

# %% [markdown] exercise="04-prune-heads"
"""
A head that is switched off still costs time and memory. **Pruning** removes it from the layer. Given a
layer's `parts`, return the parts of a smaller layer that has only the heads in the list `keep`, in
that order. It must give what the whole layer gives with the other heads switched off. Do not change
`parts` itself.
"""


# %%
def prune_heads(parts, key_dim, keep):
    """parts: {"query": [matrix, bias], "key": ..., "value": ..., "output": ...}. Return the same.

    The first three matrices: (embed_dim, heads * key_dim). The last: (heads * key_dim, embed_dim).
    """
    # BEGIN SOLUTION
    kept = np.concatenate([head * key_dim + np.arange(key_dim) for head in keep])
    pruned = {}
    for name in ["query", "key", "value"]:
        matrix, bias = parts[name]
        pruned[name] = [matrix[:, kept], bias[kept]]
    matrix, bias = parts["output"]
    pruned["output"] = [matrix[kept], bias]
    return pruned
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A head owns `key_dim` columns of each of the first three matrices, with their biases, and the same
rows of the output matrix. The output bias belongs to no head, so it stays whole.
"""

# %%
prune_heads = use("04-prune-heads")

# %% [markdown]
"""
We prune head 3. That saves parameters, but it does the same harm as switching the head off in
Figure 4.9. So in practice you prune the heads whose ablation does least harm. (The accuracy below is
the mean of the two answers.)
"""

# %% tags=["varies"]
smaller = MultiHeadAttention(32, 3, 8)
pruned = with_layer(smaller, prune_heads(parts, 8, [0, 1, 2]))
switchable.off = 3
assert np.allclose(pruned(test_hands), ablated(test_hands), atol=1e-3)
for name, layer, model in [
    ("all four heads", four_heads.layers[1], four_heads),
    ("head 3 off", switchable, ablated),
    ("head 3 pruned", smaller, pruned),
]:
    print(f"{name:>14}: {layer.count_params():,} parameters, accuracy {is_right(model).mean():.0%}")

# %% [markdown]
"""
## Recap

- One head gives each word one average. **Multi-head attention** runs several heads, each with its
  own matrices, **concatenates** their outputs and **projects** them back to `embed_dim`.
- A Keras layer makes its parts in `__init__` and uses them in `call`. Yours matches Keras's own,
  and is the second piece in `my_transformer.py`.
- **Split heads** divide the width among them, and add no parameters. **Full-width heads** are each
  as wide as the input, and their number need not divide it.
- Training makes heads differ. A map suggests what a head does, and an **ablation** tests it.
"""

# %% [markdown] tags=["slide"]
r"""
# Is the right shape enough?
@question 1
@question 2
Notes: Give two minutes, alone and on paper. For the second, write the numbers 0 to 7 on the board
as two words of four entries, and have the class cut them into two heads both ways.

# What gives no warning
@question 3
@question 4
Notes: The first is hard, so let pairs write the two shapes one above the other, lined up from the
right. For the second, ask what experiment they would run.

# Recap: one head for each question
@equation \operatorname{concatenate}
- One head gives a word **one average**
- **Split heads** add no parameters
- Training makes heads differ, and an **ablation** tests how
Next, in lesson 05: which word came **first**?
Notes: Have the class say the three steps: attend, concatenate, project. End with a question: could
one of our heads look for the word before me? Not yet, since no vector says where its word stands.
Set the core exercises as homework.
"""

# %%
progress("04")

# %% [markdown]
"""
## Test yourself

**1. A batch of 2 sentences of 7 words attends to a context of 9 words, with 4 heads. What is the
shape of the weights, and how many vectors come out for each sentence?**

<details><summary>Answer</summary>

`(2, 4, 7, 9)`. Seven vectors come out: one for each query.

</details>

**2. Why is one `reshape` to `(batch, heads, length, key_dim)` a bug, although the shape is right?**

<details><summary>Answer</summary>

`reshape` keeps the numbers in order, so head 0 would get all the entries of the first few words,
and none of the others. Cut the last axis first, and then swap.

</details>

**3. You forget the mask's axis for the heads. For which batch sizes does the layer give no error?**

<details><summary>Answer</summary>

For a batch of 1, where it is right, and for a batch as large as the number of heads, where it is
wrong: head 0 gets the mask of sentence 0, head 1 that of sentence 1, and so on.

</details>

**4. A head's map shows that it always looks at the verb. Does the model need that head?**

<details><summary>Answer</summary>

The map cannot say. The output projection may ignore the head, or another head may bring the same
information. Switch it off, and measure.

</details>

## Go further

Give the cards a third property, such as a number, and ask for three partners. Train your layer with
1, 2, 4, 8 and 16 split heads, from three seeds each. How many heads does the new game need, and when
do they become too narrow? Does training with many heads and then pruning beat training with few?

## Questions people ask

**Are more heads always better?** No. Split heads get narrower as they get more numerous, and a very
narrow key can tell few things apart. The 2017 paper tried from 1 to 32 heads at the same total
width. One head translated worst, but 32 did worse than 8 or 16.

**Does a model need all its heads?** Often not, once it is trained. Michel, Levy and Neubig
removed a large share of the heads of trained models with little harm.

**Will the same head get the same job next time?** Not with another seed. Nothing in the layer tells
head 0 from head 3 except the numbers that they start from. Look at `models[4][1]`, and see.

**Can one head never follow two relations?** It can, up to a point. If the two words that it finds
put their values in different columns, the average keeps both. But then the values must know their
role beforehand. In our game they cannot: a card is one card's colour partner, and another's animal
partner.

**Does each head get its own mask?** In this course, no. Padding is padding for every head, so the
layer gives them all the same mask.

**Could a head look for "the word before me"?** Not yet. Queries and keys are made from a word's
vector, and that says nothing about where the word stands.
[Lesson 05](05_positional_embedding.ipynb) adds that.

## References

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). Section
  3.2.2 defines multi-head attention, and the appendix draws trained heads.
- Michel, Levy and Neubig (2019),
  [Are Sixteen Heads Really Better than One?](https://arxiv.org/abs/1905.10650) This lesson's
  ablation and pruning, on large models.
- Clark, Khandelwal, Levy and Manning (2019),
  [What Does BERT Look At? An Analysis of BERT's Attention](https://arxiv.org/abs/1906.04341). Heads
  that follow relations of grammar, measured over many sentences.
- Jain and Wallace (2019), [Attention is not Explanation](https://arxiv.org/abs/1902.10186). Why a map
  is weak evidence of what a model uses.
"""
