# %% [markdown]
"""
# 07 · Slot filling on ATIS

**How well does your Transformer tag real questions?**

In lesson 01 a lookup table reached 60 span F1, and showed us three needs: context, order, and one
output for each input. You have now written a layer for order and a block for context. In this
lesson you put them together, and train them.

Afterwards you can turn text into padded ids, train a Transformer on them without wasting time on
the padding, judge it fairly, and save it.

*About 65 minutes for the core, and 20 more for the optional exercises. The code runs in 3 to 6
minutes, nearly all of it in one cell.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Everything that the class has written since lesson 03 comes together today. Ask who remembers
the lookup table's score from lesson 01, and write it on the board: 60 span F1.

# Today: put your layers together, and train them
| Lesson 01 asked for | You now have |
|---|---|
| order | your `PositionalEmbedding` |
| context | your `EncoderBlock` |
| one output for each input | a dense layer at every position |
The lookup table reached **60** span F1. How far can you go?
Notes: Cover the right column, and have the class fill it in. The plan has four steps: turn text
into ids, build the model, train it without wasting time, and judge it fairly.
"""

# %% tags=["imports"]
import json
import math
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers

from hodl import explore
from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.explorer.recording import record
from hodl.course.parts import find_layers
from hodl.course.plots.slot_tagger import architecture, split_curves
from hodl.course.plots.tags import tagged
from hodl.course.plots.training import batching
from hodl.slots import score, spans

# %% [markdown]
"""
## Three splits

ATIS comes in two parts: questions to train on, and a **test split** for the final score. But we
also need questions on which to read the model's mistakes and make our choices. If we used the test
split for that, it would no longer be a fair test. So we hold out 10% of the training questions as a
**development split**, also called a validation set.

Some questions occur twice in ATIS. Both copies must go to the same side, or the model would be
scored on a question that it had learned.
"""

# %% tags=["download"]
questions, test, data_name = lesson.load_questions()
held_out = questions["query"].drop_duplicates().sample(frac=0.1, random_state=0)
is_held_out = questions["query"].isin(held_out)
train, development = questions[~is_held_out], questions[is_held_out]

splits = {"training": train, "development": development, "test": test}
print(f"{data_name}:", ", ".join(f"{len(frame):,} {name}" for name, frame in splits.items()))

# %% [markdown] tags=["slide"]
"""
# Three splits have three jobs
@output splits = {"training"
| Split | Its job |
|---|---|
| Training | learn the parameters |
| Development | read mistakes, and make choices |
| Test | give the final score |
Notes: Ask: why not read the mistakes on the test split? Our choices would fit it, and it would no
longer be a fair test. Some questions occur twice in ATIS, and both copies must go to the same side.
"""

# %% [markdown]
"""
## From words to ids

Your `PositionalEmbedding` looks words up by number, so each word needs an **id**. Keras's
`TextVectorization` layer assigns them. Its `adapt` method reads some text, and builds a
**vocabulary**: a list of the words, commonest first. A word's id is its place in that list.

Try it on two sentences, and ask for 6 ids a sentence.
"""

# %%
small_vectorizer = layers.TextVectorization(output_sequence_length=6)
small_vectorizer.adapt(["fly to boston", "from boston to denver to dallas"])
print(small_vectorizer.get_vocabulary())

for text in ["Fly to Boston!", "fly to paris", "fly from dallas to denver to boston"]:
    print(small_vectorizer(text).numpy(), text)

# %% [markdown]
"""
Four things happened.

- **Standardization.** The text was put in lower case and lost its punctuation, so *Boston!* is
  *boston*.
- **Padding.** Short sentences were filled out with id 0, the vocabulary's empty first entry.
- **Unknown words.** *paris* is not in the vocabulary, so it got id 1, `[UNK]`.
- **Truncation.** The last sentence has seven words, and lost its end without a warning.
"""

# %% [markdown] tags=["slide"]
"""
# A word's id is its place in the vocabulary
@output small_vectorizer =
- Id **0** is padding, and id **1** is any unknown word
- Capitals and punctuation go, and a long sentence **loses its end**
Notes: The first line is the vocabulary, commonest word first. Have the class decode each row of ids
back into words. Ask what became of *paris*, and of the last *boston*. Keras's `TextVectorization`
gives no warning for either.
"""

# %% [markdown] exercise="07-vectorize"
"""
Do the layer's work, for sentences that are already split into clean words. Build the vocabulary
from `training` alone: `""`, `"[UNK]"`, and then its words, commonest first. Words that are equally
common may come in any order. Then give each of `sentences` exactly `length` ids, as above.
"""


# %%
def vectorize(training, sentences, length):
    """training, sentences: lists of word lists. Return (vocabulary, ids (sentences, length))."""
    # BEGIN SOLUTION
    counts = Counter(word for words in training for word in words)
    vocabulary = ["", "[UNK]"] + [word for word, _ in counts.most_common()]
    id_of = {word: place for place, word in enumerate(vocabulary)}
    ids = np.zeros((len(sentences), length), dtype=int)
    for row, words in enumerate(sentences):
        for position, word in enumerate(words[:length]):
            ids[row, position] = id_of.get(word, 1)
    return vocabulary, ids
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
An array of zeros is all padding, so only the words need to be written in. An unknown word must be 1
and not 0: id 0 would mask it, and a masked word gets no attention and no tag.
"""

# %% [markdown] tags=["slide"]
"""
# Build a vocabulary, and turn words into ids
@exercise 07-vectorize | sentences=2
Then give each sentence exactly `length` ids.
Notes: Ask before they start: why must an unknown word get 1, and not 0? Id 0 would mask it, and a
masked word gets no attention and no tag.
"""

# %%
vectorize = use("07-vectorize")

# %% [markdown]
"""
Now ATIS, with a length of 30. We use Keras's layer, because it also standardizes what people type.
The vocabulary never sees the test questions: they stand for the future, which we cannot read in
advance. It does include the development questions. That teaches the model nothing about them, since
a word that is only there gets an id, but no training.
"""

# %% tags=["varies"]
word_vectorizer = layers.TextVectorization(output_sequence_length=30)
word_vectorizer.adapt(questions["query"].tolist())
vocabulary = word_vectorizer.get_vocabulary()
too_long = sum(len(query.split()) > 30 for query in questions["query"])

print(f"{len(vocabulary)} entries from {data_name}, starting {vocabulary[:5]}")
print(f"{too_long} questions are truncated")

# %% [markdown]
"""
On ATIS the vocabulary has 888 entries, and only 18 questions lose their ends.

## From tags to ids

The tags are also strings with spaces between them, so a second `TextVectorization` can number them.

**Predict before you run.** What will standardization do to the tag `B-toloc.city_name`?
"""

# %% [markdown] tags=["slide"]
"""
# The tags need ids too
By default, `TextVectorization` **standardizes** its text: lower case, and no punctuation.
@predict What will standardization
Notes: Tags are also strings with spaces between them, so the same layer can number them. Have
everyone write down the result, letter by letter. Then ask whether it matters.
"""

# %%
some_tags = ["O B-toloc.city_name I-toloc.city_name"]
trial = layers.TextVectorization()
trial.adapt(some_tags)
print(sorted(trial.get_vocabulary()[2:]))

# %% [markdown] tags=["reveal"]
"""
It becomes `btoloccityname`. A model could still learn that, but its answers would no longer be BIO
tags, and nothing could read spans from them. Tags are codes, not English, so the next cell turns
standardization off.
"""

# %% tags=["varies"]
tag_vectorizer = layers.TextVectorization(output_sequence_length=30, standardize=None)
tag_vectorizer.adapt(questions["slot filling"].tolist())
tag_names = tag_vectorizer.get_vocabulary()
print(f"{len(tag_names)} entries from {data_name}, starting {tag_names[:4]}")

# %% [markdown] tags=["slide"]
"""
# Tags are codes, so turn standardization off
With it:
@output some_tags =
Without it:
@output tag_vectorizer = layers
Notes: Nothing could read spans from the first list. Then ask: lesson 01 counted 123 tags, so why
are there 125 entries? Padding and the unknown. The model makes a choice among all 125 for each
word.
"""

# %% [markdown]
"""
Lesson 01 counted 123 tags in ATIS, and here are 125. This vocabulary too keeps id 0 for padding and
id 1 for the unknown. The model needs an output for every id, so it will make a **125-way** choice
for each word.

Convert the questions. The assertion checks that words and tags still line up, one for one.
Standardization can delete a word that is all punctuation, and that would shift every tag after it.
"""


# %% tags=["varies"]
def encode(frame):
    ids = word_vectorizer(frame["query"].tolist()).numpy()  # (questions, 30)
    tag_ids = tag_vectorizer(frame["slot filling"].tolist()).numpy()  # (questions, 30)
    assert np.array_equal(ids > 0, tag_ids > 0)
    return ids, tag_ids


train_ids, train_tag_ids = encode(train)
test_ids, test_tag_ids = encode(test)
print("words", train_ids[0], "tags", train_tag_ids[0], sep="\n")

# %% [markdown]
"""
Does your `vectorize` agree with Keras's layer? Equally common tags may have other ids, so we
compare the tags that the ids stand for.
"""

# %% tags=["varies"]
tag_lists = [frame["slot filling"].str.split().tolist() for frame in (questions, test)]
own_names, own_ids = vectorize(*tag_lists, 30)
assert np.array_equal(np.take(own_names, own_ids), np.take(tag_names, test_tag_ids))
print(f"The same {len(own_names)} entries, and the same tags for all {len(test)} test questions.")

# %% tags=["claims"]
lesson.claim((len(vocabulary), too_long) == (888, 18), "888 entries, and 18 truncated questions")
lesson.claim(len(tag_names) == 125, "the tags' vocabulary has 125 entries")
lesson.claim(questions["query"].duplicated().any(), "some questions occur twice")

# %% [markdown]
"""
## The model

Here are your layers from lessons 05 and 06. The block holds your multi-head attention from lesson
04, which runs your `attention` from lesson 03. If one is missing from `my_transformer.py`, the
worked solution takes its place, and the output says so.
"""

# %%
PositionalEmbedding = use("05-positional-embedding")
EncoderBlock = use("06-encoder-block")

# %% [markdown]
r"""
The embedding gives each word its identity and its place: that is order. The block mixes in the
other words: that is context. It leaves a vector $h_i$ for the word at position $i$. Then an
ordinary classifier turns that into $p_i$, which has a probability for each tag:

$$p_i = \mathrm{softmax}\big(\mathrm{ReLU}(h_i W_1 + b_1)\, W_2 + b_2\big)$$

A `Dense` layer acts on the last axis only, so the same matrices $W_1, W_2$ and biases $b_1, b_2$
serve every position: one output for each input.

Between the two dense layers we put lesson 06's dropout. Here it zeroes a random half of the hidden
units at each training step, which makes it harder to memorize the training questions.
"""

# %% [markdown] exercise="07-build-tagger"
"""
Return a `keras.Model` that takes whole-number ids `(batch, length)`, of any length, through:

1. your `PositionalEmbedding(max_length, vocab_size, embed_dim)`, for up to 30 words;
2. one `EncoderBlock(embed_dim, dense_dim, num_heads, key_dim)`, with a feed-forward width of 64 and
   5 full-width heads, so that each head is `embed_dim` wide;
3. a `Dense` layer of 128 hidden units with ReLU, and then a `Dropout` of 0.5;
4. a `Dense` layer with `activation="softmax"`, which gives `(batch, length, num_tags)`.

Leave every other option at its default. `keras.Input((None,), dtype="int32")` stands for ids of any
length, and `keras.Model(inputs, outputs)` makes a model of all that lies between two tensors.
"""


# %%
def build_tagger(vocab_size, num_tags, embed_dim):
    """Return a model from ids (batch, length) to probabilities (batch, length, num_tags)."""
    # BEGIN SOLUTION
    inputs = keras.Input((None,), dtype="int32")
    hidden = PositionalEmbedding(30, vocab_size, embed_dim)(inputs)
    block = EncoderBlock(embed_dim, dense_dim=64, num_heads=5, key_dim=embed_dim)
    hidden = block(hidden)
    hidden = layers.Dense(128, activation="relu")(hidden)
    hidden = layers.Dropout(0.5)(hidden)
    outputs = layers.Dense(num_tags, activation="softmax")(hidden)
    return keras.Model(inputs, outputs)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
No line mentions the mask. Your embedding's `compute_mask` makes it from the zeros, and Keras hands
it to each later layer. No line mentions the length either, so each batch may have its own.
"""

# %%
build_tagger = use("07-build-tagger")

# %% tags=["varies"]
keras.utils.set_random_seed(0)
model = build_tagger(len(vocabulary), len(tag_names), embed_dim=512)
print(f"Ids {train_ids[:8].shape} give probabilities {tuple(model(train_ids[:8]).shape)}")

[embedding], [block] = find_layers(model, PositionalEmbedding), find_layers(model, EncoderBlock)
counts = [embedding.count_params(), block.count_params()]
architecture([*counts, model.count_params() - sum(counts)], len(tag_names))

# %% [markdown] tags=["caption"]
"""
The tagger, from words at the top to tags at the bottom. Each word has a column of its own, and
attention is the only step that crosses between the columns.
"""

# %% [markdown] tags=["slide"]
r"""
# Only in attention do the words meet
@figure architecture([*counts | crop=0,0,80,62 | alt=The upper part of the tagger: each word's column goes through the embedding and the encoder block, and only attention crosses between columns.
Notes: Follow the column of *boston* downward. The embedding gives it an identity and a place. Ask:
where can it learn that *from* stands before it? Only at the crossing lines. Have the class call out
each shape.

# One classifier serves every position
@equation p_i = \mathrm{softmax}
@figure architecture([*counts | crop=0,63.5,80,100 | alt=The lower part of the tagger: two dense layers turn each word's vector into its tag.
Notes: The figure goes on from the last slide. The block leaves a vector h for each word, and two
dense layers turn it into a probability for each tag. Every column uses the same matrices. Dropout
makes it harder to memorize the training questions.

# Assemble the tagger
@exercise 07-build-tagger | sentences=none
Embedding, encoder block, dense layer, dropout, softmax.
Notes: The notebook gives the sizes. When they have finished, ask which line mentions the mask, or
the length of a batch. None does: the embedding makes the mask, and Keras hands it on.
"""

# %% [markdown]
"""
You can account for every parameter. On ATIS:

| Layer | Count | Parameters |
|---|---|--:|
| Embedding | 888 × 512 for the words, and 30 × 512 for the positions | 470,016 |
| Encoder block | as counted in lesson 06 | 5,319,232 |
| Dense | 512 × 128 + 128 | 65,664 |
| Output | 128 × 125 + 125 | 16,125 |
| **In all** | | **5,871,037** |

`.weights` lists a layer's arrays. Here are the two embedding matrices, which are still random.
"""

# %% [markdown] tags=["slide"]
"""
# You can account for every parameter
@table as counted in lesson 06
Notes: Work out the embedding's row together, and let the class do the output's. Ask where most of
the parameters are. Nine in ten are in the block's five full-width heads. Lesson 09 will do better
with far fewer.
"""

# %% tags=["varies"]
for matrix in embedding.weights:
    print(f"{tuple(matrix.shape)}, last row begins {matrix.numpy()[-1, :4]}")

# %% tags=["claims"]
lesson.claim(counts == [470_016, 5_319_232], "the counts are as listed")
lesson.claim(model.count_params() == 5_871_037, "the model has 5,871,037 parameters")

# %% [markdown]
r"""
## What training minimizes

Let $y_i$ be the gold tag of word $i$, and $p_i[y_i]$ the probability that the model gave it. The
**loss** of a batch with $N$ words is the **cross-entropy**:

$$L = -\frac{1}{N} \sum_{i=1}^{N} \ln p_i[y_i]$$
"""

# %%
for probability in [0.99, 0.5, 1 / 125]:
    print(f"p = {probability:.3f}  loss = {-np.log(probability):.2f}")

# %% [markdown] tags=["slide"]
r"""
# The loss is low when the right tag is likely
@equation L = -\frac
@output for probability in
**Cross-entropy** is a mean over real words. Padding does not count.
Notes: For each word, take the probability that the model gave to its gold tag. Being right and sure
costs almost nothing. Ask what the last line stands for: an even guess among 125 tags.
"""

# %% [markdown]
"""
Being right and sure costs almost nothing, and an even guess among 125 tags costs 4.83. Keras calls
this loss `sparse_categorical_crossentropy`, where *sparse* means that the gold tags are given as
ids.

Keras carries the mask through every layer to the end. So padding is hidden from attention, and is
left out of the loss and the accuracy too.
"""

# %% [markdown] exercise="07-masked-loss"
"""
Compute the loss as Keras does here: the average of `-np.log(p)` over all the real words of a batch.
A position is padding where its gold id is 0.
"""


# %%
def masked_loss(probabilities, gold_ids):
    """probabilities: (batch, length, tags). gold_ids: (batch, length). Return one number."""
    # BEGIN SOLUTION
    rows, positions = np.nonzero(gold_ids)  # Where the real words are.
    gold_probabilities = probabilities[rows, positions, gold_ids[rows, positions]]
    return -np.log(gold_probabilities).mean()
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The three arrays of indices pick one probability for each real word; two loops would do the same.
Padding is in neither the sum nor the count, so adding more of it cannot change the loss.
"""

# %%
masked_loss = use("07-masked-loss")

# %% tags=["varies"]
own_loss = masked_loss(model(train_ids[:8]).numpy(), train_tag_ids[:8])
keras_loss = keras.losses.SparseCategoricalCrossentropy()(train_tag_ids[:8], model(train_ids[:8]))
print(f"Before training: {own_loss:.3f} by masked_loss, and {keras_loss:.3f} by Keras")

# %% tags=["claims"]
lesson.claim(abs(own_loss - float(keras_loss)) < 1e-3, "Keras leaves the padding out of the loss")
lesson.claim(own_loss > 4.83, "before training, the loss is above that of an even guess")
lesson.claim(0.6 < np.mean(train_ids == 0) < 0.67, "over 60% of the positions are padding")

# %% [markdown]
"""
Before training, the loss is above 4.83. The random parameters favour some tags for no reason, and
that is worse than an even guess.

## Do not compute the padding

The mask keeps padding out of the *answer*, but not out of the *work*. Every padded position still
goes through all those matrix products, and then its result is thrown away. On ATIS, over 60% of the
training positions are padding.

The questions of one batch must share a length, but two batches need not. So **trim** each batch to
its own longest question. That helps, but a random batch of 64 nearly always has a long question in
it. So first **sort** the questions by length. This is known as **bucketing**.
"""

# %% tags=["varies"]
train_lengths = np.count_nonzero(train_ids, axis=1)
batching(train_lengths[:24].tolist(), batch_size=8, padded_to=30)

# %% [markdown] tags=["caption"]
"""
The same 24 questions, batched in three ways. Each bar is a question, and its orange part is wasted
work.
"""

# %% [markdown] tags=["slide"]
"""
# Sort and trim, so that you do not compute padding
@figure batching(train_lengths
Notes: The mask keeps padding out of the answer, but not out of the work. Each bar is a question,
and orange is waste. Go from left to right. Ask: why is trimming alone not enough? One long question
stretches its whole batch. Sorting first is called bucketing.
"""

# %% [markdown]
"""
Trimming is safe only because of your mask. Check it: a question gives the same outputs with its
padding and without.
"""

# %% tags=["varies"]
padded, trimmed = train_ids[:1], train_ids[:1, : train_lengths[0]]
assert np.allclose(model(padded)[:, : train_lengths[0]], model(trimmed), atol=1e-5)
print("The outputs are the same.")

# %% [markdown] exercise="07-make-batches"
"""
Make the batches for one **epoch**, which is one pass over the questions.

1. Shuffle the questions, and then sort them by length. Those of equal length now meet other
   neighbours in each epoch.
2. Cut them into batches of `batch_size`. The last may be smaller.
3. Trim each batch's words and tags to its longest question.
4. Shuffle the order of the batches. Otherwise each epoch would end on long questions only.

Take all random numbers from `rng`: `rng.permutation(n)` gives 0 to n − 1 in a random order, and
`rng.shuffle(items)` shuffles a list in place.
"""


# %%
def make_batches(ids, tag_ids, batch_size, rng):
    """ids, tag_ids: (questions, length), 0 at padding. Return a list of (ids, tag_ids) arrays."""
    # BEGIN SOLUTION
    lengths = np.count_nonzero(ids, axis=1)
    shuffled = rng.permutation(len(ids))
    order = sorted(shuffled, key=lambda row: lengths[row])
    batches = []
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        longest = lengths[rows].max()
        batches.append((ids[rows, :longest], tag_ids[rows, :longest]))
    rng.shuffle(batches)
    return batches
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
We sort row numbers and not rows, so the words and the tags stay together. `sorted` leaves equal
lengths in the order in which they came, which is the shuffled one.
"""

# %% [markdown] tags=["slide"]
"""
# Make the batches for one epoch
@exercise 07-make-batches | sentences=none
1. Shuffle the questions, then **sort** them by length
2. **Cut** them into batches, and **trim** each
3. Shuffle the batches
Notes: An epoch is one pass over the questions. Ask what each shuffle is for. The first gives a
question new neighbours, and the second stops every epoch from ending on long questions. On ATIS
this saves more than half of the work.
"""

# %%
make_batches = use("07-make-batches")

# %% tags=["varies"]
rng = np.random.default_rng(0)
positions = sum(ids.size for ids, _ in make_batches(train_ids, train_tag_ids, 64, rng))
print(f"Positions in {data_name}: {train_ids.size:,} padded to 30, and {positions:,} now")
print(f"That is {positions / train_ids.size:.0%} of the work, for {train_lengths.sum():,} words")
assert positions < 0.5 * train_ids.size

# %% [markdown]
"""
A `tf.data.Dataset` feeds batches to `fit`. This one calls your function again for each epoch. We
tell it that a batch may have any shape, and how many batches there are. You need not remember these
lines.
"""


# %%
def as_dataset(frame):
    ids, tag_ids = encode(frame)
    any_batch = tf.TensorSpec((None, None), "int32")
    dataset = tf.data.Dataset.from_generator(
        lambda: map(tuple, make_batches(ids, tag_ids, 64, rng)),
        output_signature=(any_batch, any_batch),
    )
    return dataset.apply(tf.data.experimental.assert_cardinality(math.ceil(len(ids) / 64)))


train_batches = as_dataset(train)

# %% [markdown]
"""
## Train

We use the Adam optimizer for 10 epochs. The **learning rate** sets how far Adam moves in a step. We
keep its usual 0.001 for eight epochs, and then take smaller steps for two. That way the last few
batches, which may all be short or all be long, cannot move the model far.
"""

# %%
learning_rate = keras.optimizers.schedules.PiecewiseConstantDecay(
    boundaries=[8 * len(train_batches)], values=[0.001, 0.0002]
)
model.compile(
    optimizer=keras.optimizers.Adam(learning_rate),
    loss="sparse_categorical_crossentropy",
    metrics=["accuracy"],
    jit_compile=False,  # With a GPU, Keras would compile the model anew for each batch's length.
)

# %% [markdown]
"""
To draw the learning curves later, we measure all three splits in the same way: at the end of an
epoch, with dropout off. That takes time, so we do it in every second epoch, and use only 500 of the
training questions. We only watch the test score, and choose nothing by it.

`model.evaluate` would count each batch equally, and our batches hold very different numbers of
words. So we take the mean over the words ourselves.
"""


# %%
def measure(frame):
    losses, right = [], []
    for ids, gold in make_batches(*encode(frame), 64, rng):
        probabilities, gold = np.asarray(model(ids))[gold > 0], gold[gold > 0]  # The real words.
        losses.extend(-np.log(probabilities[np.arange(len(gold)), gold] + 1e-7))
        right.extend(probabilities.argmax(axis=-1) == gold)
    return np.mean(losses), np.mean(right)


# %% tags=["varies"]
epochs = lesson.budget(10, quick=1)  # 10. The course's own quick test runs just one.
scored = splits | {"training": train.sample(500, random_state=0)}
curves = {name: {} for name in scored}  # curves[split][epoch] is (loss, accuracy).


def report(epoch, logs):
    print(f"epoch {epoch + 1:>2}: loss {logs['loss']:.3f}, accuracy {logs['accuracy']:.1%}")
    if (epochs - epoch) % 2:  # The last epoch, and every second one before it.
        for name, frame in scored.items():
            curves[name][epoch + 1] = measure(frame)


# %% [markdown]
"""
**Predict before you run.** The lookup table had 60 span F1. Write down three numbers for your
model: its span F1 on the training, the development and the test questions. You will check them in
the next section.

The next cell takes three to six minutes, depending on your computer, and a bar shows how far it is.
You can write the next exercise meanwhile; its check will wait until training ends.
"""

# %% [markdown] tags=["slide"]
"""
# From probabilities to tags
@exercise 07-read-tags | sentences=1-2
Notes: The model gives probabilities, but a score needs tags. Each question must get exactly one tag
for each word. Ask what to do with the words that truncation cut off: they get O, and stay in the
score.

# Train for ten epochs. How good will it be?
@predict Write down three numbers | sentences=1-2
Notes: We use the Adam optimizer, with smaller steps in the last two epochs. Training takes a few
minutes, so we show a stored run. Collect some guesses, and ask whether the development and the test
score should be equal.
"""

# %% tags=["train"]
started = time.perf_counter()
model.fit(
    train_batches,
    epochs=epochs,
    shuffle=False,  # The batches are shuffled already.
    callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=report), lesson.progress_bar()],
    verbose=0,
)
training_seconds = time.perf_counter() - started
print(f"Trained on {data_name} in {training_seconds:.0f} seconds")

# %% [markdown]
"""
## Score it

`predict` gives probabilities, but lesson 01's `score` needs one tag for each word.
"""

# %% [markdown] exercise="07-read-tags"
"""
Give each word its likeliest tag, as a string from `tag_names`. Ids 0 and 1 are not real tags, so
never choose them. Question `i` has `lengths[i]` words, and must get exactly that many tags: leave
out its padding, and if it was truncated, give the lost words the tag `"O"`.
"""


# %%
def read_tags(probabilities, lengths, tag_names):
    """probabilities: (questions, positions, tags). Return a list of tags for each question."""
    # BEGIN SOLUTION
    best = probabilities[..., 2:].argmax(axis=-1) + 2  # (questions, positions)
    tag_lists = []
    for row, length in zip(best, lengths, strict=True):
        tags = [tag_names[tag_id] for tag_id in row[:length]]
        tag_lists.append(tags + ["O"] * (length - len(tags)))
    return tag_lists
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`argmax` counts from the start of the slice, so 2 must be added back. The lost words stay in the
score: a user would notice that they are missing, so our score must notice too.
"""

# %%
read_tags = use("07-read-tags")

# %% [markdown]
"""
The gold tags come straight from the data and not from their ids, so a tag that is not in the
vocabulary still counts as an error. The row `training` is for our sample of 500 questions. Compare
the column `f1` with your three predictions.
"""


# %%
def gold_and_predicted(frame):
    gold = frame["slot filling"].str.split().tolist()
    probabilities = model.predict(encode(frame)[0], verbose=0)  # (questions, 30, tags)
    return gold, read_tags(probabilities, [len(tags) for tags in gold], tag_names)


# %% tags=["varies"]
tags_of = {name: gold_and_predicted(frame) for name, frame in scored.items()}
results = {name: score(*pair) for name, pair in tags_of.items()}
table = pd.DataFrame(map(vars, results.values()), index=list(results))
table = table[["token_accuracy", "precision", "recall", "f1", "sentence_accuracy"]]
table.columns = ["accuracy", "precision", "recall", "f1", "whole questions"]
(100 * table).round(1).rename_axis(data_name)

# %% tags=["claims"]
f1 = {name: 100 * one.f1 for name, one in results.items()}
losses = {name: curve[epochs][0] for name, curve in curves.items()}
lesson.claim(90 < f1["test"] < 94, f"the test split's span F1 is in the low 90s: {f1}")
lesson.claim(f1["training"] > 97.5, f"it gets nearly all the training spans right: {f1}")
lesson.claim(f1["training"] - 1 > f1["development"] > f1["test"] + 1, f"there are two gaps: {f1}")
lesson.claim(results["test"].token_accuracy > 0.96, "over 96% of the test tags are right")
lesson.claim(0.7 < results["test"].sentence_accuracy < 0.87, "about one question in five is wrong")
lesson.claim(losses["test"] > 1.3 * losses["development"] > 2 * losses["training"], "two gaps")
lesson.claim(abs(curves["test"][epochs][1] - results["test"].token_accuracy) < 0.002, "they agree")

# %% [markdown] tags=["reveal"]
"""
On ATIS's test split your Transformer gets over 96% of the tags right. Its **span F1 is in the low
90s**, where the lookup table had 60. But see the last column: about one test question in five still
has a mistake somewhere.

The development score is higher than the test score, although the model trained on neither split.
The training score is higher again, and close to 100.
"""

# %% [markdown] tags=["slide"]
"""
# Span F1 goes from 60 to the low 90s
@table tags_of = {
But about **one test question in five** still has a mistake.
Notes: Compare the column f1 with their guesses. Then read the test row from left to right: accuracy
flatters, and whole questions are what a user notices. Ask: the model trained on neither of the last
two splits, so why do they differ?
"""

# %% [markdown]
"""
## Why the splits differ

The learning curves show how these scores came about.
"""

# %% tags=["varies"]
split_curves(curves, title=f"Learning curves on {data_name}")

# %% [markdown] tags=["caption"]
"""
The loss and the share of wrong tags on each split; lower is better. The arrows mark the gaps
that remain after the last epoch.
"""

# %% [markdown] tags=["slide"]
"""
# Two gaps, with two different causes
@figure split_curves(curves | crop=0,6.2,51,100 | alt=The loss on the three splits, by epoch. Arrows mark overfitting, between training and development, and distribution shift, between development and test.
||
**Overfitting:** it learned things that hold only for its own examples.
**Distribution shift:** the test questions are of another kind.
Notes: Point at each arrow. Training and development were divided at random, so their gap is
overfitting: more data or dropout can narrow it. The upper gap cannot be that. Ask what we would
conclude with no development split: we would blame overfitting for both.
"""

# %% [markdown]
"""
The two gaps have different causes, and need different cures.

- **Training against development** is **overfitting**. We divided those two at random, so they are
  the same kind of question. The model does better on the first only because it has learned things
  that hold for those very examples. More data or more dropout can narrow this gap.
- **Development against test** cannot be overfitting, because the model trained on neither. Apart
  from chance, it can only mean that the test questions are of another kind. That is called
  **distribution shift**. Its best cure is training data that is more like the data to come.

Without a development split we would see one large gap, and blame it all on overfitting. We can see
the shift with no model at all. Here is the percentage of each split's questions that name a city.
"""

# %% tags=["varies"]
some_cities = ["boston", "atlanta", "milwaukee"]
mentions = {
    name: {city: 100 * frame["query"].str.contains(city).mean() for city in some_cities}
    for name, frame in splits.items()
}
pd.DataFrame(mentions).round(1).rename_axis(data_name)

# %% tags=["claims"]
boston = {name: shares["boston"] for name, shares in mentions.items()}
lesson.claim(18 < boston["development"] < 22 > boston["training"] > 18, "one in five has Boston")
lesson.claim(3.5 < boston["test"] < 4.5, "one test question in 25 has Boston")

# %% [markdown] tags=["slide"]
"""
# You can see the shift with no model at all
The percentage of questions that name a city:
@table some_cities =
The best cure is training data like the data to come.
Notes: Read across the row of Boston: the first two columns agree, and the third does not. Ask which
score we should report. The test score, because real users will differ from the training questions
too.
"""

# %% [markdown]
"""
One training question in five names Boston, and so does one development question in five. In the
test split it is one in 25. Real users will differ from the training questions too, so the test
score is the one to report.

## Where it goes wrong

A score says how often. To improve a model you need to know where, so read its mistakes, on the
development split.
"""

# %% tags=["varies"]
gold_tags, predicted_tags = tags_of["development"]
rows = zip(development["query"].str.split(), gold_tags, predicted_tags, strict=True)
answers = [answer for row in rows for answer in zip(*row, strict=True)]  # (word, gold, predicted)

errors = Counter((gold, predicted) for _, gold, predicted in answers if gold != predicted)
print(f"The commonest of {errors.total()} errors on {data_name}")
for (gold, predicted), count in errors.most_common(6):
    word = next(word for word, *tags in answers if tags == [gold, predicted])
    print(f'{count:>4} × {gold} tagged as {predicted}, such as "{word}"')

# %% [markdown] tags=["slide"]
"""
# A score says how often. The mistakes say where
@output errors = Counter | wrap=76
Notes: These come from the development split. Have the class look for the right kind of thing in the
wrong role. Mixing up origin and destination was the lookup table's main error. It now happens to
only a few cities in a hundred.
"""

# %% [markdown]
"""
Look for errors that have the right kind of thing in the wrong role, such as an arrival day taken
for a departure day. Mixing up the origin and the destination was the lookup table's main error. It
may still come first in this list, because most questions name two cities. But it now happens to only
a few cities in a hundred.

Two other faults are worth counting: words that the model never trained on, and *stray* `I-` tags,
which continue no span. `spans` normally lets a stray tag begin a span. With `strict=True`, it
ignores the tag. So the two results differ exactly when a question has a stray tag.
"""

# %% tags=["varies"]
known = set(train["query"].str.split().explode())
seen = [gold == predicted for word, gold, predicted in answers if word in known]
unseen = [gold == predicted for word, gold, predicted in answers if word not in known]
broken = sum(spans(tags) != spans(tags, strict=True) for tags in predicted_tags)
print(f"Words seen in training: {sum(seen):,} of {len(seen):,} are right, on {data_name}")
print(f"Other words: {sum(unseen)} of {len(unseen)}. {broken} questions have a stray I- tag.")

# %% tags=["claims"]
cities = ["B-fromloc.city_name", "B-toloc.city_name"]
mixed_up = errors[tuple(cities)] + errors[tuple(cities[::-1])]
named = sum(gold in cities for _, gold, _ in answers)
lesson.claim(mixed_up < 0.05 * named and named > 1.4 * len(development), "few cities are mixed up")
lesson.claim(sum(unseen) < 0.9 * len(unseen) and broken > 0, "unknown words and stray tags hurt")

# %% [markdown]
"""
Both have a plain cause. A row of the embedding matrix learns only when its word occurs in training.
So the row of a new word is still random, and so is that of `[UNK]`. And each word picks its tag by
itself, so nothing stops an `I-` from following an `O`.
"""

# %% [markdown] tags=["slide"]
"""
# Two faults have a plain cause
@output known = set(train
- A **new word's** embedding was never trained: it is still random
- Each word picks its tag alone, so an `I-` tag can be **stray**
Notes: Have the class turn the first two counts into rough percentages. A stray tag is one that
continues no span. Ask for a cure for each fault, and keep their ideas for lesson 09.
"""

# %% [markdown] exercise="07-recall-by-slot"
"""
One F1 for a whole split can hide a slot that never works. For each slot name among the gold spans,
find its recall: the share of its gold spans that were predicted exactly.

`spans(tags)` gives a sentence's spans as `(name, start, end)`.
"""


# %%
def recall_by_slot(gold, predicted):
    """gold, predicted: lists of tag lists. Return a dict from slot name to a share, 0 to 1."""
    # BEGIN SOLUTION
    wanted, found = Counter(), Counter()
    for gold_row, predicted_row in zip(gold, predicted, strict=True):
        predicted_spans = spans(predicted_row)
        for name, start, end in spans(gold_row):
            wanted[name] += 1
            found[name] += (name, start, end) in predicted_spans
    return {name: found[name] / wanted[name] for name in wanted}
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Recall starts from the gold spans, so the loop does too. A slot that is never found still gets its
entry, a 0, and those are the entries that we were looking for.
"""

# %%
recall_by_slot = use("07-recall-by-slot")

# %% tags=["varies"]
recalls = recall_by_slot(gold_tags, predicted_tags)
in_training = Counter(name for tags in train["slot filling"] for name, *_ in spans(tags.split()))
in_development = Counter(name for tags in gold_tags for name, *_ in spans(tags))
for name in sorted(recalls, key=recalls.get)[:6]:
    found = f"recall {recalls[name]:4.0%} of {in_development[name]:>2}"
    print(f"{name:>28}: {found}; {in_training[name]:>3} spans in training")

# %% tags=["claims"]
worst = [in_training[name] for name in sorted(recalls, key=recalls.get)[:6]]
lesson.claim(np.median(worst) < 40, "the slots that fail are rare in training")

# %% [markdown]
"""
The slots that fail are mostly those with few training examples. They are rare in the other splits
too, so the overall F1 hardly shows them. That also makes each recall here uncertain: some rest on
one or two spans. If your users need such a slot, collect more examples of it.

## Your own sentence

People type capitals and punctuation. To keep one id for each word, we look the words up one at a
time. A word that standardization deletes, such as a lone dash, becomes `[UNK]` and not padding.
Python's `lower` goes first, because the layer lower-cases only A to Z.
"""


# %%
def look_up(words):
    ids = word_vectorizer([word.lower() for word in words]).numpy()[:, 0]
    return np.maximum(ids, 1)[None]  # (1, length)


def tag(sentence):
    words = sentence.split()
    probabilities = model(look_up(words[:30])).numpy()
    return words, read_tags(probabilities, [len(words)], tag_names)[0]


# %% tags=["varies"]
words, tags = tag("Find me all flights from Boston to Denver tomorrow morning")
tagged(words, tags)

# %% [markdown] tags=["caption"]
"""
Each word with the tag that your model gave it. Each slot has its own colour.
"""

# %% tags=["claims"]
assert len(tag("st. louis - i 'd")[1]) == 5
lesson.claim([tags[5], tags[7]] == cities, "it finds the origin and the destination")

# %% [markdown] tags=["slide"]
"""
# Your Transformer tags a sentence of your own
@figure tag("Find me all
Now swap the cities, or try one that it never saw.
Notes: If the trained notebook is open, take sentences from the class, and let them try to break the
model. Before each run, ask for a prediction, using the two faults that we just found.
"""

# %% [markdown]
"""
Put in a sentence of your own, of up to 30 words. Swap the two cities, or try a city that is not in
the vocabulary.

## What the heads look at

`record` runs the model once, and notes the weights that your `attention` returned.
"""

# %% tags=["varies"]
words = ["flights", "from", "boston", "to", "denver", "on", "monday"]
weights = record(model, look_up(words))[0].weights  # (heads, queries, keys)
plots.attention_maps(weights, words)

# %% [markdown] tags=["caption"]
"""
The five trained heads on one question. Read a map by rows: each row shows where one word looks, and
sums to 1.
"""

# %% tags=["claims"]
one_back = np.diagonal(weights, offset=-1, axis1=1, axis2=2).mean(axis=-1)  # (heads,)
lesson.claim(one_back.max() > 0.2, f"some head favours the word before: {one_back}")

# %% [markdown] tags=["slide"]
"""
# Look for a head that reads the word before
@figure plots.attention_maps(weights | crop=2.5,0,60.2,47.7 | alt=The attention maps of the first two of the five trained heads, on one question.
Notes: These are two of the five heads, and darker means more weight. Read by rows, and look just
below the diagonal: there a city looks at its *from* or *to*. Nobody asked for that. Open the
notebook's explorer to compare all five, since another run gives other maps.
"""

# %% [markdown]
"""
Look for dark squares just below the diagonal. They belong to a head which favours the word before,
as in lesson 05, so that a city can look at its *from* or *to*. Nobody asked for it; it is simply
useful here.

The next cell opens the explorer on the model that you have just trained. It runs the sentence
through your own layers, and shows every step inside them. Click *boston* and then *denver*, and use
**Compare heads** to find a head that looks one word back. Then put in a sentence of your own, and run
the cell again. Does that head still do so?
"""

# %% tags=["varies"]
explore(model, "flights from boston to denver on monday", word_vectorizer, word=2)

# %% [markdown]
"""
But remember lesson 04's warning: another seed gives other maps, and a large weight does not prove
that a word mattered. A better test is to change the input, and watch the answer.
"""

# %% tags=["varies"]
trips = ["flights from boston to denver", "flights to boston from denver"]
for trip in trips:
    print(f"{trip}: boston is {tag(trip)[1][2]}")

# %% tags=["claims"]
lesson.claim([tag(trip)[1][2] for trip in trips] == cities, "the word before boston decides")

# %% [markdown] tags=["slide"]
"""
# A better test: change the input, watch the answer
@output trips = ["flights
The same word, in the same position, gets a **different tag**.
It can only have come from the **context**.
Notes: A large attention weight does not prove that a word mattered, but this does. Ask what the
lookup table would have answered: the same tag both times. This is what we set out to build in
lesson 01.
"""

# %% [markdown]
"""
The same word in the same position gets a different tag, so it must have come from the context. That
is what the lookup table could never do.

## Save and load

The parameters are useless without the two vocabularies, which say what the ids mean, so save all
three. A `.keras` file holds each layer's class name, arguments and weights, but not its code. So
`load_model` must be given your classes, as `custom_objects`. Your block makes its own attention
layer, so two classes are enough.

While it loads, Keras warns of "unbuilt state", because your layers have no `build` method. That
does no harm here: they make their weights in their first call, as always. So we hide that warning,
and then check the loaded model's answers.

This cell uses a temporary folder. To keep your model, give it a folder of your own.
"""

# %% tags=["varies"]
warnings.filterwarnings("ignore", message=".*unbuilt state")
own_classes = {kind.__name__: kind for kind in (PositionalEmbedding, EncoderBlock)}
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    model.save(folder / "tagger.keras")
    (folder / "names.json").write_text(json.dumps({"words": vocabulary, "tags": tag_names}))

    loaded_model = keras.saving.load_model(folder / "tagger.keras", custom_objects=own_classes)
    names = json.loads((folder / "names.json").read_text())

# %% tags=["varies"]
loaded_vectorizer = layers.TextVectorization(output_sequence_length=30, vocabulary=names["words"])
loaded_ids = loaded_vectorizer(test["query"].tolist()[:8])
assert names["tags"] == tag_names
assert np.allclose(loaded_model(loaded_ids), model(test_ids[:8]), atol=1e-4)
print("The loaded model gives the same answers.")

# %% [markdown]
"""
Another program gets the classes from your `my_transformer.py`. Copy that file into the program's
folder, with the two that you saved. If all four pieces in it are yours, the program does not need
this course at all.

```python
import keras
from my_transformer import EncoderBlock, PositionalEmbedding

own_classes = {"PositionalEmbedding": PositionalEmbedding, "EncoderBlock": EncoderBlock}
model = keras.saving.load_model("tagger.keras", custom_objects=own_classes)
```

Load with the same classes that you trained with: another version may keep its weights under other
names. If this notebook used a worked solution, `reference_answer("06-encoder-block")` from
`hodl.course.exercises` returns that class.

## Recap

- Two `TextVectorization` layers turn words and tags into ids. Each vocabulary has two extra
  entries: padding and unknown.
- Your embedding, your encoder block and a small classifier make a tagger that reads the context.
- The mask keeps padding out of the answer. Sorting and trimming the batches keeps it out of the
  work, and saves more than half.
- A gap between training and development is **overfitting**. A gap between development and test is
  **distribution shift**.
- Read the mistakes. Two have simple cures: show the model unknown words during training, and never
  let it choose an `I-` that continues nothing.
"""

# %% [markdown] tags=["slide"]
"""
# To use it again, keep more than the weights
| Keep | Because |
|---|---|
| The `.keras` file | it has the weights, and each layer's arguments |
| Both vocabularies | they say what the ids mean |
| Your classes | the file holds no code |
Notes: Ask what happens if we build the vocabulary again from other text: the ids change, and the
answers are wrong, with no error. Give the classes to `load_model` as `custom_objects`, and check
that the loaded model gives the same answers.
"""

# %%
progress("07")

# %% [markdown] tags=["slide"]
"""
# Shapes and sizes
@question 1
@question 4
Notes: Give two minutes, alone and on paper. If anyone puts 30 into a shape, go back to the picture
of the trimmed batches. The embedding is 512 wide.

# Find the fault
@question 2
@question 3
Notes: Have neighbours explain one question each. For the first, ask them to name the two gaps
before they answer. Lesson 08 will run the second as an experiment.

# Recap: ids in, tags out, and an honest score
- Your **embedding**, your **block** and a classifier make a tagger
- The mask keeps padding out of the answer, and **bucketing** out of the work
- Tell **overfitting** from **distribution shift**
- Read the mistakes on the development split
Next, in lesson 08: does it need all its parts?
Notes: Point at the 60 on the board, and write today's test score beside it. Set the notebook's four
core exercises as homework, and warn that the training cell takes a few minutes.
"""

# %% [markdown]
"""
## Test yourself

**1. A batch has 64 questions, and the longest has 12 words. What shapes go into the model, and come
out?**

<details><summary>Answer</summary>

Ids of the shape `(64, 12)` go in, and probabilities of the shape `(64, 12, 125)` come out. Each
word's 125 numbers sum to 1.

</details>

**2. A model scores 99 on training, 98 on development and 80 on test. Will more dropout help much?**

<details><summary>Answer</summary>

Probably not. Overfitting costs only one point here. The other 18 are distribution shift, so find
out how the test data differs, and get training data like it.

</details>

**3. Your block ignores its mask, and you train on trimmed batches. What goes wrong when you predict
on questions padded to 30?**

<details><summary>Answer</summary>

The words attend to the padding, so the answer depends on how much of it there is. Training had
almost none, so the model now meets inputs that it never learned to handle.

</details>

**4. How many parameters would 100 more words in the vocabulary add? And 100 more training
questions with no new word or tag?**

<details><summary>Answer</summary>

100 × 512 = 51,200, all in the embedding matrix. More questions add none.

</details>

## Go further

Nine in ten of the parameters are in the five full-width heads. How small can the tagger be, and
stay within one point of its development score? Write a second version of `build_tagger`, with
narrower heads or a smaller `embed_dim`. Change one thing at a time, and note the parameters, the
seconds and the span F1. Score the test split once, at the end.

## Questions people ask

**Why is my score a little different from a friend's?** The seed fixes the starting parameters and
the shuffling. But your layers may draw their parameters in another order, and processors round
differently. One run cannot tell you how large that noise is, so lesson 08 trains each model several
times.

**Are my layers slower than the library's?** A little. `hodl.TransformerEncoder` has a faster method for
full-width heads, and computes the same numbers. Trimming the batches saves far more than that.

**Why do some tutorials report a higher accuracy for this model?** A model without a mask is also
scored on its padding, which is easy and is most of the batch. Ours is scored on real words only.

**Why is the loss that `fit` prints higher than the training curve?** It is an average over the
epoch, while the model was still improving, and with dropout on. The curve is measured at the
epoch's end, with dropout off.

**Does the model need all its parts?** [Lesson 08](08_break_it_and_measure.ipynb) takes them out one
at a time, and lesson 09 cures the two faults that we found.

## References

- Hemphill, Godfrey and Doddington (1990),
  [The ATIS Spoken Language Systems Pilot Corpus](https://aclanthology.org/H90-1021/). How the first
  ATIS questions were collected, from people who spoke to a simulated travel planner.
- Kingma and Ba (2014), [Adam: A Method for Stochastic Optimization](https://arxiv.org/abs/1412.6980).
  What the optimizer does at each step.
- Recht and others (2019),
  [Do ImageNet Classifiers Generalize to ImageNet?](https://arxiv.org/abs/1902.10811) Distribution
  shift in images: a new test set, collected in nearly the same way, lowers the models' scores.
"""
