# %% [markdown]
"""
# 09 · A better tagger

**Can a small model, trained for about a minute, tag as well as the published ones?**

Lesson 07's model has nearly six million parameters, and gets a span F1 in the low 90s. Published
models get 95 to 96. We will close that gap with the same encoder block and a twentieth of the
parameters, by reading the mistakes and making one change at a time.

Afterwards you have written relative attention and the Viterbi algorithm, and run both in a trained
tagger. You can measure an improvement honestly, and train a tagger on sentences of your own.

*About 70 minutes for the core, and 25 more for the optional exercises. The code runs in 2 to 3
minutes.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Lesson 08 took parts away, one at a time. Today we use the same method to add them. Ask: to
improve a model, what would you try first? Somebody will say: make it bigger.

# Today: a better score from a smaller model
| Model | Span F1 on the test split |
|---|---|
| Lesson 07, with nearly six million parameters | the low 90s |
| Published models | 95 to 96 |
We close the gap with **a twentieth** of the parameters: read the mistakes, change one thing,
  measure.
Notes: The encoder block stays the same. By the end they will have written two new things, relative
attention and the Viterbi algorithm, and will have seen what each is worth.
"""

# %% tags=["imports"]
import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from keras import layers, ops

from hodl import explore
from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments import ablations, steps
from hodl.course.experiments.tagger_weights import copy_weights
from hodl.course.plots import better_tagger as draw
from hodl.course.plots.tags import tagged
from hodl.layers.relative import local_bias
from hodl.slots import SlotTagger, read_labelled, score, spans
from hodl.slots.vocabulary import describe

# %% [markdown]
"""
## Choose on one split, report on another

We will try many ideas, and some will score well by luck. If we chose by the test score, we would
collect that luck, and the final figure would be too high. So every choice is made on a
**development split**, cut from the training questions.
"""

# %% tags=["download"]
questions, test, data_name = lesson.load_questions()
train, development = ablations.split(questions)
rare = steps.with_rare_words(development, train)
print(f"{data_name}: {len(train):,} questions to train on, {len(development):,} for development")
print(f"{len(rare)} of those have a word that training has at most {steps.RARE} times")
print("Corrupted:", steps.corrupted(development)["query"].iloc[0])

# %% [markdown]
"""
Development questions are very like the training ones, but real users will bring new words. So we
keep two harder scores as well. One counts only the questions with a **rare** word. For the other we
**corrupt** the first slot of every question, by spelling it backwards.

## Start small

Our **plain** model has learned positions and two pre-norm blocks, 96 wide, with four heads. It is
trained with **AdamW**, which is Adam with a slight pull of every parameter toward 0. The learning
rate climbs at first (**warm-up**), and then falls smoothly to 0 (**cosine decay**).

You know the training loop from lesson 07, so here the course's `SlotTagger` runs it. We will write
out its network once we have met all the parts.
"""

# %% tags=["train"]
epochs = lesson.budget(steps.EPOCHS, quick=1)
plain = steps.train_up_to("plain", train, epochs)
plain_scores = steps.development_scores(plain, development, train)
print(f"{plain.parameters:,} parameters. Span F1 on {data_name}'s development split:")
print("{f1:.1f} in all, {rare_f1:.1f} rare, {corrupted_f1:.1f} corrupted".format(**plain_scores))

# %% tags=["claims"]
lesson.claim(plain_scores["rare_f1"] < plain_scores["f1"] - 3, "Rare words cost several points.")

# %% [markdown] tags=["slide"]
"""
# Choose on a development split, and make it hard
@output plain = steps.train_up_to
- **Rare:** questions with a word that training hardly has
- **Corrupted:** the first slot is spelled backwards, as in *notsob*
Notes: This is our plain model: two small blocks with learned positions. Ask: why not choose by the
test score? We would collect luck. The first number looks good, but the test questions are harder,
and real users bring new words.
"""

# %% [markdown]
"""
That is above lesson 08's tagger, which was only a third as wide, and was trained differently. It may
look like the published 95 to 96 already. But those are *test* scores, and the test questions are
harder.

It trains quickly partly because we **pack** several sentences into each row of 48 words. Almost
nothing is padding, and every batch has the same shape. A mask keeps the sentences apart.
"""

# %% [markdown] exercise="09-packed-mask"
"""
Each word has its sentence's id, as in `[1, 1, 1, 2, 2, 0]`. Build the mask for a batch of such rows:
True where a query may attend to a key, because both are in the same sentence. Padding has the id 0.
Its row and its column are all False. (Its output is then meaningless, and we ignore it.)
"""


# %%
def packed_mask(sentence_ids):
    """sentence_ids: (rows, length). Return True or False for (rows, queries, keys)."""
    # BEGIN SOLUTION
    queries, keys = sentence_ids[:, :, None], sentence_ids[:, None, :]
    return (queries == keys) & (keys > 0)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The two new axes make NumPy compare every query with every key. Where the ids are equal, it is
enough to test one of them for padding.
"""

# %%
packed_mask = use("09-packed-mask")

# %%
packed_words = ["fly", "to", "boston", "cheap", "fares", "list", "airlines", "[PAD]"]
together = packed_mask(np.array([[1, 1, 1, 2, 2, 3, 3, 0]]))[0]  # (queries, keys)
plots.matrix(together, packed_words, packed_words, title="1 means may attend", digits=0)

# %% [markdown] tags=["caption"]
"""
The mask of one row with three sentences. Each sentence attends only to itself.
"""

# %% [markdown] tags=["slide"]
"""
# Packing saves time: several sentences in one row
@figure packed_words =
Notes: Many experiments need fast training, and a packed row has almost no padding. Ask: what must
the mask prevent now? Point at the three blocks. Building this mask is the notebook's first
exercise.
"""

# %% [markdown]
"""
## Read the mistakes

Lesson 07 found two faults: unknown words, and stray `I-` tags that continue nothing. The plain
model has both. Here it meets cities that it has never seen. We try 6 wordings, each with 30 pairs
of cities. To this model every unknown city is `[UNK]`, so it gets all 30 of a wording right, or none.
"""

# %% tags=["varies"]
unseen_cities = ["zanzibar", "tbilisi", "quito", "reykjavik", "hanoi", "valparaiso"]
wordings = ["flights from {0} to {1}", "i want to fly to {1} from {0}", "{0} to {1}"]
wordings += ["what is the cheapest fare from {0} to {1}", "which airlines fly between {0} and {1}"]
wordings += ["show me flights leaving {0} and arriving in {1}"]
trips = {
    wording.format(start, end): {("fromloc.city_name", start), ("toloc.city_name", end)}
    for wording in wordings
    for start, end in itertools.permutations(unseen_cities, 2)
}


# %%
def has_both_cities(result):
    return trips[result.text] <= {(slot.name, slot.text) for slot in result.slots}


def report(tagger):
    right = sum(has_both_cities(result) for result in tagger.tag(list(trips)))
    results = tagger.tag(development["query"])
    stray = sum(spans(result.tags) != spans(result.tags, strict=True) for result in results)
    print(f"{right} of {len(trips)} trips are right; {stray} questions have a stray I- tag")
    return right, stray


# %% tags=["varies"]
right, stray = report(plain)
result = min(plain.tag(list(trips)), key=has_both_cities)  # The first that it gets wrong.
tagged(result.words, result.tags, title=f"The plain model, trained on {data_name}")

# %% [markdown] tags=["caption"]
"""
A trip that the plain model gets wrong. The city after *from* should be `fromloc`, and the one after
*to* `toloc`.
"""

# %% tags=["claims"]
lesson.claim(right <= len(trips) / 2 and stray > 0, "It fails on new cities, and has stray tags.")

# %% [markdown] tags=["slide"]
"""
# The plain model fails on cities that it never saw
@figure report(plain)
@output report(plain)
Notes: Ask: which city is the origin, and did you need to know Zanzibar to say so? The model knew
every city in training, and never had to read closely. The second fault is stray I- tags, which
continue nothing.
"""

# %% [markdown]
r"""
You need not know these cities to tell the origin from the destination: the sentence says so. But the
model knew every city in training, and never had to read so closely. We will make nine changes, and
then measure each.

## Changes 1 to 3: relative positions

What marks an origin is *from*, **one word earlier**. With absolute positions, the model must learn
that for positions 2 and 3, again for 3 and 4, and so on. Lesson 05's bias for each offset,
or **relative bias**, says it once, and is change 1. For head $h$, the query at position $i$ and the
key at position $j$:

$$\text{score}_{ij} = \frac{q_i \cdot k_j}{\sqrt{d_k}} + b_{h,\ j - i}$$

Only `attend` has to change, so we make a subclass of your layer.
"""

# %% [markdown] tags=["slide"]
r"""
# Nine changes answer four problems
| Problem | Changes |
|---|---|
| *from* + city is learned anew at each position | 1–3: relative positions |
| Unknown words | 4–5: word dropout, spelling |
| Too little variety | 6–7: swapped values, oversampling |
| Stray `I-` tags | 8–9: Viterbi, a CRF |
Notes: This is the map of the lecture. Warn the class that every change will sound sensible, and
that not all of them will help. Ask them to note their favourite, as we measure all nine at the end.

# A relative bias says "one word earlier" just once
@equation \text{score}_{ij}
- One learned number for each **head** $h$ and **offset** $j - i$
- It is the same at every position, and for any words
Notes: Write *from boston* at positions 2 and 3, and again at 7 and 8. With absolute positions these
are two things to learn. Ask: what is the offset from *boston* to *from*? Minus one, both times.
"""

# %%
attention = use("03-attention")
MultiHeadAttention = use("04-multi-head-layer")

# %% [markdown] exercise="09-relative-attention"
"""
1. In `__init__`, keep `max_distance`, and make the biases with
   `self.add_weight(shape=..., initializer="zeros")`. They have a row for each head, and a column
   for each offset from `-max_distance` to `+max_distance`, in that order.
2. In `attend`, find the column for every query and key. Offsets beyond either end share the end's
   column: use `ops.clip`. Take the length from `ops.shape`.
3. `ops.take(biases, columns, axis=1)` then gives `(heads, queries, keys)`.
4. Your `attention` has no argument for a bias, so write its steps again. Add the bias after the
   scale, and before the mask.
"""


# %%
class RelativeAttention(MultiHeadAttention):
    def __init__(self, embed_dim, num_heads, key_dim, max_distance=16, **kwargs):
        super().__init__(embed_dim, num_heads, key_dim, **kwargs)
        # BEGIN SOLUTION
        self.max_distance = max_distance
        num_offsets = 2 * max_distance + 1
        self.offset_bias = self.add_weight(shape=(num_heads, num_offsets), initializer="zeros")
        # END SOLUTION

    def attend(self, queries, keys, values, mask):
        """queries, keys, values: (batch, heads, length, key_dim). mask: None, or as in `attention`.

        Return the output and the weights.
        """
        # BEGIN SOLUTION
        places = ops.arange(ops.shape(keys)[2])
        offsets = places[None, :] - places[:, None]  # (queries, keys)
        columns = ops.clip(offsets, -self.max_distance, self.max_distance) + self.max_distance
        bias = ops.take(self.offset_bias, columns, axis=1)  # (heads, queries, keys)
        scores = ops.matmul(queries, ops.swapaxes(keys, -1, -2)) / keys.shape[-1] ** 0.5
        scores = scores + bias  # (batch, heads, queries, keys)
        if mask is not None:
            scores = ops.where(mask, scores, -1e9)
        weights = ops.softmax(scores, axis=-1)
        return ops.matmul(weights, values), weights
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
The bias has no batch axis, because it does not depend on the words. At 0, this is your ordinary
attention.
"""

# %% [markdown] tags=["slide"]
"""
# Add the bias to your attention
@exercise 09-relative-attention | sentences=none
1. Make one bias for each head and offset
2. Look one up for every query and key
3. Add it **after the scale**, and **before the mask**
Notes: Have them write the table of offsets for three words on paper first. Offsets beyond either
end share the end's column. Ask: with every bias at 0, what should the layer do? Just what ordinary
attention does.
"""

# %%
RelativeAttention = use("09-relative-attention")

# %% [markdown]
"""
The biases need not start at 0. Change 2 is a **local start**: an initialization in which each head
already prefers nearby words on one side. Training is free to alter it.
"""

# %%
bias = local_bias(num_heads=4, max_distance=5)  # (heads, offsets)
starting_weights = np.exp(bias) / np.exp(bias).sum(axis=-1, keepdims=True)
heads, offsets = [f"head {head}" for head in range(4)], range(-5, 6)
plots.matrix(starting_weights, heads, offsets, title="Weights by offset, from the bias alone")

# %% [markdown] tags=["caption"]
"""
The local start. Heads 0 and 1 look at the neighbouring words, and heads 2 and 3 look further.
"""

# %% [markdown] tags=["slide"]
"""
# A local start: heads begin by looking nearby
@figure starting_weights =
Then absolute positions can go. We mark only the first and last word.
Notes: These are changes 2 and 3. Each column is an offset, and 0 is the word itself. Ask: standing
on a city, which head finds *from*? Head 0. This is only the initialization, and training is free to
alter it.
"""

# %% [markdown]
"""
Change 3 **removes the absolute positions**. A word is told only whether it is the first or the last
of its sentence.

## Changes 4 and 5: expect unknown words

In training the model never meets an unknown word, so we make some. **Word dropout** hides words at
random, anew in each epoch, while their tags stay. A common word is hidden one or two times in ten,
and a word seen only once most of the time.

An unknown word still has a **spelling**. We give each word up to seven **features**, look up a
vector for each, and add them, just as lesson 05 added a position.
"""

# %% [markdown] tags=["slide"]
"""
# Word dropout teaches the model to read the context
| In training | Word 1 | Word 2 | Word 3 | Word 4 |
|---|---|---|---|---|
| The sentence | from | boston | to | denver |
| The model sees | from | **hidden** | to | denver |
| It must still say | O | **origin** | O | destination |
Rare words are hidden most often, and anew in each epoch.
Notes: In training the model never meets an unknown word, so we make some. Ask: with *boston*
hidden, what is the only way to get its tag right? By reading the words around it.
"""

# %%
for word in ["boston", "Kingston", "838", "9:15", "dc10"]:
    print(f"{word:>9}:", ", ".join(filter(None, describe(word))))

# %% [markdown] tags=["slide"]
"""
# An unknown word still has a spelling
@output describe(word) | lines=1-4 | wrap=72
Each **feature** has a vector, and a word is their **sum**.
Notes: Ask what *Kingston* shares with *boston*, and point at the suffix. Then compare the two
numbers: digits become 0, so what is learned about one serves for the other. We add the vectors just
as lesson 05 added a position.
"""

# %% [markdown]
"""
*Kingston* shares its last letters with *boston*. The *prefix* is a word's first four characters,
the *suffix* its last three, and the *ending* its last two. The *shape* has `a` for a letter and `0`
for a digit, and `+` for a long run. *written* keeps a number as it was typed.
In *word*, digits become 0 and punctuation is dropped, so what is learned about *838* serves
for *9:15*. A feature that training never had gets the id 0, and adds nothing.

## Changes 6 and 7: more varied examples

If *from boston to denver* is a good training sentence, so is *from salt lake city to boston*, and
we know its tags. Making new examples from old ones is **data augmentation**. Change 6 **swaps
values** anew in each epoch. (Here a value is the words that fill a slot, not attention's value.)
"""

# %% [markdown] exercise="09-swap-values"
"""
`new_values` is a dictionary such as `{"city": ["salt", "lake", "city"]}`. Replace every slot whose
name is in it, and leave all other words as they are. `spans(tags)` lists each slot as
`(name, start, end)`, from left to right; its words are `words[start:end]`.
"""


# %%
def swap_values(words, tags, new_values):
    """words, tags: lists of strings. Return (new words, new tags)."""
    # BEGIN SOLUTION
    new_words, new_tags, position = [], [], 0
    for name, start, end in spans(tags):
        value = new_values.get(name, words[start:end])
        new_words += words[position:start] + value
        new_tags += tags[position:start]
        new_tags += [f"B-{name}"] + [f"I-{name}"] * (len(value) - 1)
        position = end
    return new_words + words[position:], new_tags + tags[position:]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A new value may have another length. Reading from the old lists and writing into new ones keeps every
`start` and `end` true.
"""

# %%
swap_values = use("09-swap-values")

# %% tags=["varies"]
examples = list(zip(train["query"].str.split(), train["slot filling"].str.split(), strict=True))
seen = {}  # Each slot's values in training.
for words, tags in examples:
    for name, start, end in spans(tags):
        seen.setdefault(name, []).append(words[start:end])

rng = np.random.default_rng(0)
words, tags = next(pair for pair in examples if len(pair[0]) < 12 and len(spans(pair[1])) > 3)
print(*words, end="\n\n")
for _ in range(3):
    drawn = {name: values[rng.integers(len(values))] for name, values in seen.items()}
    print(*swap_values(words, tags, drawn)[0])

# %% [markdown] tags=["slide"]
"""
# Swap the values, and get new examples for free
@output examples = list(zip
- **Data augmentation:** the English may be odd, but the tags are right
- **Oversampling:** show questions with a rare label more often
Notes: The first line is a real question, and the others are made from it. Have the class find the
words that never change. Ask: what happens to the tags when a city of one word becomes a city of
two?
"""

# %% [markdown]
"""
The English may be odd, but the tags are right. `SlotTagger` also lets similar slots share their
values, and invents some from the halves of others. Change 7 is **oversampling**: questions with a
rare label are shown more often.

## Change 8: only valid sequences

Turning scores into tags is called **decoding**. So far each word takes its own best tag. Here are
made-up scores for three words and three tags.
"""

# %%
words, tag_names = ["to", "long", "beach"], ["O", "B-city", "I-city"]
scores = np.array([[4.0, 0.0, 0.0], [2.0, 1.5, 0.0], [1.0, 0.5, 3.0]])  # (length, tags)
plots.matrix(scores, words, tag_names, title="Each word's score for each tag", digits=1)

# %% [markdown] tags=["caption"]
"""
The best score of each row gives `O O I-city`. That is not valid BIO: the `I-city` continues nothing.
"""

# %% [markdown] tags=["slide"]
"""
# Each word's best tag can make an invalid sequence
@figure Each word's score for each tag
Notes: These scores are made up. Have the class call out the best tag in each row: O, O, I-city. Ask
what is wrong with that. The I-city continues nothing. Turning scores into tags is called decoding.
"""

# %% [markdown]
r"""
We should choose the best **sequence** of tags $y$. Its total adds each word's score $s_t$ for its
tag, and a **transition score** $T$ for each pair of neighbouring tags:

$$\text{total}(y) = \sum_t \big(T[y_{t-1},\ y_t] + s_t[y_t]\big)$$

The first word counts as following tag 0, which is `O`. A transition of minus infinity forbids a pair.
"""

# %% [markdown] tags=["slide"]
r"""
# Score the whole sequence of tags
@equation \text{total}(y) = \sum_t
- $s$: each word's score for its tag
- $T$: a **transition score** for each pair of neighbouring tags
- A transition of minus infinity **forbids** the pair
Notes: Draw an empty table for O, B-city and I-city, with the previous tag down the side. Ask which
pair must be forbidden. Building this table for any list of tags is a core exercise.
"""

# %% [markdown] exercise="09-transitions"
"""
Build $T$ for BIO. An `I-` tag may follow only the `B-` or `I-` tag of the same slot. Any other tag
may follow anything. Write 0 for an allowed pair, and `-np.inf` for a forbidden one.
"""


# %%
def bio_transitions(tag_names):
    """tag_names: a list such as ["O", "B-city", "I-city"]. Return (previous tag, next tag)."""
    # BEGIN SOLUTION
    transitions = np.zeros((len(tag_names), len(tag_names)))
    for row, previous in enumerate(tag_names):
        for column, tag in enumerate(tag_names):
            if tag.startswith("I-") and previous[2:] != tag[2:]:
                transitions[row, column] = -np.inf
    return transitions
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`tag[2:]` is the slot's name. `"O"[2:]` is the empty string, which is no slot's name.
"""

# %%
bio_transitions = use("09-transitions")

# %% [markdown]
"""
**Predict before you run.** We try all 27 sequences. In the best one, which word has changed its
tag, *long* or *beach*?
"""

# %% [markdown] tags=["slide"]
"""
# Which word gives way?
@figure Each word's score for each tag
||
`O O I-city` is forbidden.
@predict We try all 27
Notes: Allowed transitions score 0 here, so a total is just three numbers added. Give pairs a minute
to find the best valid sequence, and then vote: *long* or *beach*?
"""

# %%
transitions = np.asarray(bio_transitions(tag_names))
totals = {
    path: transitions[(0, *path[:-1]), path].sum() + scores[[0, 1, 2], path].sum()
    for path in itertools.product(range(3), repeat=3)
}
for path in sorted(totals, key=totals.get, reverse=True)[:3]:
    print(totals[path], *(tag_names[tag] for tag in path))

# %% [markdown] tags=["reveal"]
"""
*long*. Changing its tag costs 0.5, and changing that of *beach* would cost 2. A word that is sure
has corrected a neighbour that was not.
"""

# %% [markdown] tags=["slide"]
"""
# A word that is sure corrects its neighbour
The three best sequences for *to long beach*:
@output totals = {
But 11 words and 123 tags have about 10²³ sequences.
Notes: Compare the first two lines: changing *long* costs 0.5, and changing *beach* costs 2. Then
read the last line of the slide. We cannot list them all, so we need a better way.
"""

# %% [markdown]
r"""
With 123 tags and 11 words there would be about 10²³ sequences. The **Viterbi algorithm** finds the
best in one pass. At each word it keeps one number for each tag $b$: the best total so far that
*ends in* $b$. Nothing else about the past can matter, because a transition looks back only one tag.

$$\text{best}_t[b] = \max_a \big(\text{best}_{t-1}[a] + T[a, b]\big) + s_t[b]$$

It also notes which $a$ won: a **backpointer**. The grid of these numbers is called a **trellis**.
"""

# %% [markdown] tags=["slide"]
r"""
# Viterbi keeps only the best way into each tag
@equation \max_a
- One number for each tag $b$: the best total that **ends in** $b$
- A **backpointer** notes which tag $a$ won
Notes: Read it from the inside: come from some tag a, pay the transition, keep the best, and add
this word's score. Ask: why may we forget all the other ways in? A transition looks back only one
tag.
"""

# %%
draw.trellis(words, tag_names, scores, allowed=transitions == 0)

# %% [markdown] tags=["caption"]
"""
The trellis. Fill it from left to right: each box is the highest allowed box before it, plus the word's
own score. Then start at the highest box of the last word, and follow the arrows back.
"""

# %% [markdown] tags=["slide"]
"""
# Fill the trellis forward, then follow the arrows back
@figure draw.trellis
Notes: Fill the boxes with the class, one column at a time. Stop at the bottom right: why does it
start from 5.5, and not from 6? O cannot lead to I-city. Then trace the orange path back.
"""

# %% [markdown] exercise="09-viterbi-path"
"""
Write Viterbi, and return the best sequence: `[0, 1, 2]` for our example.

1. **Start.** The first word follows tag 0, so its column is `transitions[0] + scores[0]`.
2. **Forward.** For each later word, apply the equation, and keep that word's backpointers. Handle all
   pairs of tags in one NumPy step, as real taggers have over 100 tags.
3. **Back.** Take the best tag of the last word, and follow the backpointers to the first.

`transitions` may hold any numbers, and a sentence may have only one word.
"""


# %%
def viterbi(scores, transitions):
    """scores: (length, tags). transitions: (previous tag, next tag). Return a list of tag ids."""
    # BEGIN SOLUTION
    best = transitions[0] + scores[0]  # (tags,)
    backpointers = []
    for word_scores in scores[1:]:
        totals = best[:, None] + transitions  # (previous tag, next tag)
        backpointers.append(totals.argmax(axis=0))
        best = totals.max(axis=0) + word_scores

    path = [int(best.argmax())]
    for came_from in reversed(backpointers):
        path.append(int(came_from[path[-1]]))
    return path[::-1]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`best[:, None] + transitions` tries every previous tag with every next one. The maximum down a column
is the best total that can lead to that tag. No tag is chosen until the end, so a late word can change an early one.
"""

# %% [markdown] tags=["slide"]
"""
# Write Viterbi
@exercise 09-viterbi-path | sentences=none
Start from tag 0, go **forward**, then trace **back**.
Our example must give `[0, 1, 2]`.
Notes: Suggest printing the best totals after each word, to compare with the trellis. Ask for the
shape of one word's backpointers before anyone types. A sentence may have only one word.
"""

# %%
viterbi = use("09-viterbi-path")

# %% [markdown]
"""
Now for real scores. We take the plain model's, on the development questions, and decode them in both
ways. The network is the same, so any difference comes from your function.
"""

# %% tags=["varies"]
assert tuple(viterbi(scores, transitions)) == max(totals, key=totals.get)

sentences, gold = (development[column].str.split().tolist() for column in ("query", "slot filling"))
names = np.array(plain.vocabulary.tags)
rule = np.asarray(bio_transitions(plain.vocabulary.tags))
real_scores = steps.tag_scores(plain, sentences)  # For each question, (length, tags).
decoded = {
    "word by word": [names[each.argmax(axis=-1)].tolist() for each in real_scores],
    "Viterbi": [names[list(viterbi(each, rule))].tolist() for each in real_scores],
}

# %% tags=["varies"]
for way, rows in decoded.items():
    stray = sum(spans(tags) != spans(tags, strict=True) for tags in rows)
    print(f"{way:>12}: span F1 {score(gold, rows).f1:.1%}, {stray} questions with a stray I- tag")
assert stray == 0

# %% tags=["claims"]
lesson.claim(
    score(gold, decoded["Viterbi"]).f1 > score(gold, decoded["word by word"]).f1,
    "Viterbi raises the plain model's span F1.",
)

# %% [markdown] tags=["slide"]
"""
# The same network scores higher with Viterbi
@output for way, rows in decoded
- Every stray tag is gone
- Nothing was trained again: only the **decoding** changed
Notes: These are the plain model's own scores, on the development questions, decoded in two ways.
Ask: which of the two improvements was guaranteed? Only the zero, since a valid sequence can still
be wrong.
"""

# %% [markdown]
r"""
Every stray tag is gone, and span F1 has risen with no further training.

## Change 9: train on sequences too

We now decode whole sequences, but still train each word alone, with a softmax over its tags. A
**conditional random field** (CRF) takes the softmax over whole sequences instead, and learns the
allowed transitions' scores too. The loss is −ln of the gold sequence's probability:

$$p(y) = \frac{e^{\text{total}(y)}}{Z} \qquad Z = \sum_{\text{all } y} e^{\text{total}(y)} \qquad
\text{loss} = \ln Z - \text{total}(\text{gold})$$

The trellis gives $\ln Z$ as well. Where Viterbi takes the maximum of the ways in, take
$\ln \sum e^{x}$ of them. This is the **forward algorithm**.
"""

# %% [markdown] tags=["slide"]
"""
# A CRF trains on whole sequences too
@equation p(y) = | parts=1,3
- A **conditional random field** is a softmax over sequences
- $Z$ sums over all of them, in one pass through the trellis
Notes: We decode sequences, but so far we train each word alone. Ask: how can we add up so many
sequences? With the same trellis, summing the ways in where Viterbi took the best. The transitions
are learned too. The loss is an optional exercise.
"""

# %% [markdown] exercise="09-crf-loss"
"""
Return the loss for one sentence. As before, the first word follows tag 0.
`np.logaddexp.reduce(x, axis=0)` is `np.log(np.exp(x).sum(axis=0))`, but never overflows.
"""


# %%
def crf_loss(scores, transitions, gold):
    """scores and transitions: as in `viterbi`. gold: a list of tag ids. Return one number."""
    # BEGIN SOLUTION
    gold_total, previous = 0.0, 0
    for word_scores, tag in zip(scores, gold, strict=True):
        gold_total += transitions[previous, tag] + word_scores[tag]
        previous = tag

    log_sums = transitions[0] + scores[0]  # (tags,)
    for word_scores in scores[1:]:
        totals = log_sums[:, None] + transitions  # (previous tag, next tag)
        log_sums = np.logaddexp.reduce(totals, axis=0) + word_scores
    return np.logaddexp.reduce(log_sums) - gold_total
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Each entry of `log_sums` covers *all* the sequences that end in its tag, where Viterbi kept only the
best. A forbidden sequence adds exp(−∞), which is 0.
"""

# %%
crf_loss = use("09-crf-loss")

# %%
by_listing = np.exp(totals[0, 1, 2]) / np.exp(list(totals.values())).sum()
in_one_pass = np.exp(-crf_loss(scores, transitions, [0, 1, 2]))
print(f"p(O B-city I-city): {by_listing:.3f} from all 27 totals, {in_one_pass:.3f} in one pass")

# %% [markdown]
"""
## What each change is worth

**Predict before you run.** Which changes gain the most over all questions? And on the corrupted ones?

Twenty training runs are too long for a lesson. They were run on ATIS, for 10 epochs each, and saved.
(The scripts are `tagger_steps.py` and `tagger_substeps.py`, in `tools/experiments`.) Each row makes
one change to the row above it.
"""

# %% [markdown] tags=["slide"]
"""
# Nine changes: which ones pay?
| Positions | Unknown words | Variety | Sequences |
|---|---|---|---|
| relative bias | word dropout | swapped values | Viterbi |
| local start | spelling | oversampling | CRF |
| no absolute positions | | | |
@predict Which changes gain
Notes: Give everyone two votes, one for all the questions and one for the corrupted ones. Count them
on the board. Ask also whether any change could make a score worse.
"""

# %%
table = steps.read_single_steps()
draw.gains(table, {"f1": "All development questions", "corrupted_f1": "Corrupted questions"})

# %% [markdown] tags=["caption"]
"""
Each bar runs from the mean of the row above to this row's mean: blue for a gain, orange for a loss.
The dots are the two seeds. The panels have different scales.
"""

# %% [markdown] tags=["reveal"]
"""
- **The relative bias and its local start** gain the most over all questions, in similar parts. Had we
  made both changes at once, we would have credited the bias with all of it. Removing the absolute
  positions adds little there.
- **Word dropout** *costs* half a point over all questions, and by that score alone we would have
  rejected it. On the corrupted questions it is the largest gain.
- **Spelling** wins most of that half point back.
- **Swapped values** and **oversampling** show no clear change. ATIS has few distinct values, and each is
  already in many sentences.
- **Viterbi** gains a little with both seeds.
- Spelling and the **CRF** each move the right panel by about a point, which two seeds cannot tell
  from luck.
"""

# %% tags=["claims"]
changes = table.groupby("step", sort=False)[["f1", "corrupted_f1"]].mean().diff()
on_all, on_corrupted = changes["f1"], changes["corrupted_f1"]
assert set(on_all.nlargest(2).index) == {"+ relative bias", "+ local start"}
assert 0.6 < on_all["+ relative bias"] / on_all["+ local start"] < 1.6
assert on_all["- absolute positions"] < 0.25 and on_corrupted.idxmax() == "+ word dropout"
assert round(on_all["+ word dropout"], 1) == -0.5 and 0.3 < on_all["+ spelling"] < 0.5
assert round(on_corrupted["+ spelling"]) == -1 and round(on_corrupted["+ CRF loss"]) == 1
assert abs(changes.loc[["+ swapped values", "+ oversampling"]]).max(axis=None) < 0.2
by_seed = table.pivot(index="seed", columns="step", values="f1")
assert (by_seed["+ Viterbi"] > by_seed["+ oversampling"]).all() and on_all["+ CRF loss"] < 0

# %% [markdown] tags=["slide"]
"""
# The relative bias and its local start gain the most
@figure draw.gains | crop=0,0,58,46.8 | alt=The first four changes, on all development questions. The relative bias and the local start gain the most, and word dropout loses.
Each row adds one change. Bars show span F1, and dots are two seeds.
Notes: These are the first four changes, from stored runs. Had we made the first two at once, we
would have credited the bias with all of it. Point at the orange bar, and ask: should we throw word
dropout away?

# The best change depends on what you measure
@figure draw.gains
Notes: Here are all nine changes, with the corrupted questions on the right. Follow word dropout
across: a loss on the left, and the largest gain on the right. Swapped values and oversampling show
no clear change. With two seeds, trust only the long bars.
"""

# %% [markdown]
"""
Two seeds are few. They can differ by 0.3 points on the left and 2.5 on the right, so trust only
the long bars; lesson 08's confidence intervals would need more seeds. A gain also depends on the
changes made before it. We keep the unproven changes because the tagger must serve other data too, but
this table does not show that they help.

You trained the first row. Now train the last. Your scores will differ from the saved ones, by a few
points on the corrupted questions.
"""

# %% tags=["train"]
better = steps.train_up_to("+ CRF loss", train, epochs)
better_scores = steps.development_scores(better, development, train)
right, stray = report(better)
assert stray == 0
pd.DataFrame({"plain": plain_scores, "all nine changes": better_scores}).T.round(1)

# %% tags=["claims"]
lesson.claim(right > 0.75 * len(trips), "Most trips between unseen cities are right.")
lesson.claim(better_scores["f1"] > plain_scores["f1"] + 0.5, "The last row beats the first.")

# %% [markdown] tags=["slide"]
"""
# With all nine changes, most of the new trips are right
@table better = steps.train_up_to | columns=1-4
@output better = steps.train_up_to
Notes: Compare the two rows, column by column: the harder scores gain the most. Recall how the plain
model did on these same trips. The stored runs do not show that every change helps: we keep the
unproven ones for other data.
"""

# %% [markdown]
"""
Most trips between unseen cities are now right.

## The whole network

The last column of the table above is new. Each question also has an **intent**: the kind of answer
that it wants, such as flights or a fare. That is one label for a whole sentence, so the words vote.
One dense layer turns each word's vector into scores for the intents, and another says how important
the word is. Attention takes the weighted average. The intent's loss is added to that of the tags.
"""

# %% tags=["varies"]
vocabulary = better.vocabulary
draw.network(len(vocabulary.tags), len(vocabulary.intents))

# %% [markdown] tags=["caption"]
"""
The tagger, with the shape along each arrow. One encoder serves both tasks, and the tags' layer also
sees the intent's probabilities. That layer scores only the tags that occur in our smaller training
split: fewer than 123.
"""

# %% [markdown] tags=["slide"]
"""
# One encoder gives the tags and the intent
@figure draw.network | crop=0,29,100,100
Notes: The embeddings come in from above. Follow the left side down to the tags. The right side is
new: the intent is one label for the whole question, such as flights or a fare. Each word votes, and
attention averages the votes.
"""

# %% [markdown]
"""
Here it is as code, built from your block and your `RelativeAttention`. It takes padded batches, where
the library's takes packed rows. Two details need explaining.

- With no absolute positions, a word cannot tell where its sentence begins or ends. So `edges` says
  whether it is the first word, the last, or neither, and gets a small embedding of its own.
- The vote reuses your `attention`. Each word's importance is a key with one entry, and every query
  is 1. So the scores are the importances, and the output is the weighted average of the votes.
"""

# %%
EncoderBlock = use("06-encoder-block")


# %%
class TaggerNetwork(layers.Layer):
    def __init__(self, num_features, num_tags, num_intents):
        super().__init__()
        self.features, self.edges = layers.Embedding(num_features, 96), layers.Embedding(4, 96)
        self.blocks = [
            EncoderBlock(96, 128, 4, 24, norm_first=True, attention_layer=relative)
            for relative in [RelativeAttention(96, 4, 24), RelativeAttention(96, 4, 24)]
        ]
        self.norm = layers.LayerNormalization()
        self.votes, self.importance = layers.Dense(num_intents), layers.Dense(1, use_bias=False)
        self.to_tags = layers.Dense(num_tags)

    def call(self, features, edges, is_word):
        known = ops.cast(features > 0, "float32")[..., None]  # Feature 0 adds nothing.
        words = ops.sum(self.features(features) * known, axis=2)  # (batch, length, 96)
        hidden = 4 * (words + self.edges(edges))  # The factor makes the embeddings learn faster.
        for block in self.blocks:
            hidden = block(hidden, mask=is_word)
        hidden = self.norm(hidden)

        # With queries of 1, each key's score is simply its importance.
        keys, votes = self.importance(hidden), self.votes(hidden)
        intents, _ = attention(ops.ones_like(keys), keys, votes, is_word[:, None, :])
        tag_scores = self.to_tags(ops.concatenate([hidden, ops.softmax(intents)], axis=-1))
        return tag_scores, intents[:, 0]  # Every word's row of `intents` is the same.


# %% [markdown]
"""
We make its three inputs for the development questions, and copy the trained parameters into it.
"""

# %% tags=["varies"]
lengths = np.array([len(words) for words in sentences])[:, None]
places = np.arange(lengths.max())
is_word = places < lengths  # (batch, length)
edges = (places > 0) + 2 * (places < lengths - 1)  # 2 is first, 1 is last, and 3 is neither.
features = np.zeros((*is_word.shape, 7), "int32")
features[is_word] = vocabulary.encode([word for words in sentences for word in words])

network = TaggerNetwork(len(vocabulary.features), len(vocabulary.tags), len(vocabulary.intents))
network(features[:1], edges[:1], is_word[:1])  # The first call makes the parameters.
copy_weights(better, network)

# %% [markdown]
"""
Your layers compute the scores, and your Viterbi decodes them, with the transitions that the CRF
learned.
"""

# %% tags=["varies"]
tag_scores = np.asarray(network(features, edges, is_word)[0])  # (batch, length, tags)
paths = [viterbi(tag_scores[row, keep], better.transitions) for row, keep in enumerate(is_word)]
yours = [[vocabulary.tags[tag] for tag in path] for path in paths]

same = sum(a == b.tags for a, b in zip(yours, better.tag_words(sentences), strict=True))
print(
    f"Span F1 {score(gold, yours).f1:.1%}. The library's tags on {same} of {len(yours)} questions."
)
assert same > 0.99 * len(yours)

# %% [markdown]
"""
Look inside. The explorer now has one more step, the **bias**. From *zanzibar*, which heads look at
*from*? Does the dot product send them there, or the bias?
"""

# %% tags=["varies"]
explore(better, "flights from zanzibar to quito on monday", word="zanzibar")

# %% [markdown]
"""
## Open the test split

The configuration is final. We train it on all the training questions, and score the test split
once. With `epochs=None`, `SlotTagger` chooses the number: 20 for ATIS. Nothing is left to choose, so
we may score our two earlier models too.
"""

# %% tags=["train"]
started = time.perf_counter()
tagger = SlotTagger.train(questions, epochs=lesson.budget(None, quick=1))
print(f"{tagger.parameters:,} parameters, trained in {time.perf_counter() - started:.0f} s")

final = tagger.evaluate(test)
print(f"{data_name}, test split: span F1 {final['f1']:.1%}, intent {final['intent_accuracy']:.1%}")
plain_test, better_test = (model.evaluate(test)["f1"] for model in (plain, better))
print(f"With fewer questions and epochs: plain {plain_test:.1%}, all changes {better_test:.1%}")

# %% tags=["claims"]
lesson.claim(tagger.parameters < 5_871_037 / 18, "It has a twentieth of lesson 07's parameters.")
lesson.claim(0.95 < final["f1"] < better_scores["f1"] / 100, "Over 95, but below development.")
lesson.claim(plain_test < min(0.95, better_test), "The plain model falls short on the test.")

# %% [markdown]
"""
The test scores are lower than the development scores, and the plain model falls short of 95. That
is lesson 07's distribution shift. Here is our test score beside published ones. A *pretrained*
model first learned from a huge amount of other text, as lesson 13 will show.
"""

# %% tags=["varies"]
published = [
    ("Bi-model", "no", "OpenSLU", 95.2),
    ("BERT", "yes", "JointBERT", 95.59),
    ("BERT", "yes", "OpenSLU", 95.8),
    ("DCA-Net", "no", "OpenSLU", 95.9),
    ("ALBERT with a CRF", "yes", "JointBERT", 96.32),
]
ours = ("this lesson", "no", f"your run, on {data_name}", round(100 * final["f1"], 2))
pd.DataFrame([*published, ours], columns=["model", "pretrained Transformer", "source", "span F1"])

# %% [markdown] tags=["slide"]
"""
# On the test split, we are in the published range
@table published = [ | columns=2-5
Notes: Only now, with every choice made, do we open the test split. Ask: may we say that we beat
BERT? No. They use a slightly different edition of ATIS, and another seed moves our score by a few
tenths.
"""

# %% [markdown]
"""
The figures are from the READMEs of [JointBERT](https://github.com/monologg/JointBERT) and
[OpenSLU](https://github.com/LightChen233/OpenSLU). They use a slightly different edition of ATIS,
with 120 labels and 4,478 training questions, and another seed moves ours by a few tenths. So our
tagger is in their range; we cannot say that it beats any of them.

`tag` takes text as people type it.
"""

# %% tags=["varies"]
result = tagger.tag("I'd like to fly from St. Louis to Zanzibar at 8:38 AM.")
print("intent:", result.intent, *result.slots, sep="\n")
tagged(result.words, result.tags)

# %% [markdown] tags=["caption"]
"""
The final tagger, on a question with capitals, punctuation and an unseen city.
"""

# %% tags=["claims"]
found = [slot.text for slot in result.slots]
lesson.claim(found == ["St. Louis", "Zanzibar", "8:38 AM"], "It finds all three slots.")

# %% [markdown]
"""
## Your own sentences

Nothing in this tagger is special to flights. It needs a file with the columns `query` and
`slot filling`, and `intent` if you have intents. We make a small one about music.
"""

# %%
songs = ["Blue Harbour", "Paper Moons Over Town", "Slow", "The Long Road Home", "Night Bus"]
artists = ["Mara Voss", "The Lanterns", "Okoro", "June Park Trio"]
rows = []
for song, artist in itertools.product(songs, artists):
    song_tags = "B-song" + " I-song" * song.count(" ")
    artist_tags = "B-artist" + " I-artist" * artist.count(" ")
    rows.append((f"play {song} by {artist}", "play", f"O {song_tags} O {artist_tags}"))
    rows.append((f"when did {artist} record {song}", "ask", f"O O {artist_tags} O {song_tags}"))
music = pd.DataFrame(rows, columns=["query", "intent", "slot filling"])
music.head(4)

# %% tags=["train"]
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    music.to_csv(folder / "music.csv", index=False)
    labelled = read_labelled(folder / "music.csv")  # Put your own file's name here.
    SlotTagger.train(labelled, epochs=lesson.budget(None, quick=1)).save(folder / "music.keras")
    music_tagger = SlotTagger.load(folder / "music.keras")

# %% tags=["varies"]
results = music_tagger.tag(
    ["Play Cold Winter Rain by Ada Quill!", "Play Winter in Lisbon by Okoro"]
)
for result in results:
    print([(slot.name, slot.text) for slot in result.slots])

# %% tags=["claims"]
found = [slot.text for slot in results[0].slots]
lesson.claim(found == ["Cold Winter Rain", "Ada Quill"], "It finds the new song and artist.")

# %% [markdown]
"""
It finds a song and an artist that it has never seen. The second title is harder, because every word
of our training titles has a capital. Did the tagger find all of it? Often it does not. A tagger knows
only the variety that it was shown, so hold out part of your data and score it. In a terminal,
`hodl train music.csv --out music.keras` does that for you.

## Recap

- Choose on a **development split**, one change at a time, over several seeds.
- A **relative bias** learns *from* + city once for every position. Its initialization matters too.
- **Word dropout** makes the model read the context, and **spelling features** describe new words.
- **Viterbi** finds the best valid sequence of tags, and a **CRF** trains for it.
"""

# %%
progress("09")

# %% [markdown] tags=["slide"]
"""
# Why Viterbi?
@question 1
@question 2
Notes: Give two minutes on paper. Put the first answer beside the number of all sequences. For the
second, go back to the scores of *to long beach*, and try it.

# What a change costs
@question 3
@question 4
Notes: For the first, say that the arguments are the width, the heads and the width of a head, and
that `max_distance` is 16 by default. For the second, ask for an example from today.

# Recap: read the mistakes, change one thing, measure
- A **relative bias** learns *from* + city once, for every position
- **Word dropout** makes the model read the context
- **Viterbi** finds the best valid sequence, and a **CRF** trains for it
- Choose on the **development split**, and test once
Next, in lesson 10: from slots to real answers.
Notes: Ask which result surprised them most. Nothing in this tagger is special to flights: the
notebook ends by training it on sentences about music. Set the core exercises as homework, and
invite them to try their own sentences.
"""

# %% [markdown]
"""
## Test yourself

**1. How many pairs of tags does Viterbi add up for 11 words and 123 tags?**

<details><summary>Answer</summary>

123 × 123 for each word after the first: about 150,000. The work is linear in the length.

</details>

**2. Why not go from left to right, and give each word its best allowed tag?**

<details><summary>Answer</summary>

*long* would take `O`, and then *beach* could not take `I-city`. The total would be 7, not 8.5.

</details>

**3. How many parameters does the bias add to `RelativeAttention(96, 4, 24)`?**

<details><summary>Answer</summary>

4 heads × 33 offsets = 132.

</details>

**4. A change lowers development F1. Can it still be worth keeping?**

<details><summary>Answer</summary>

Yes, if it helps on input that the split lacks, as word dropout does. Build a score for that input.

</details>

## Go further

`np.exp(-crf_loss(scores, better.transitions, path))` is the tagger's probability for its own answer.
Compute it for the development questions. If a person checked the least probable tenth, what share of
the mistakes would they find?

## Questions people ask

**Can I trade time for a better score?** `SlotTagger.train(questions, thorough=True)` averages the
scores of several networks. On ATIS such an **ensemble** gains about a tenth of a point.

**Why not 100?** Some test labels never occur in training, and the people who tagged ATIS were not
always consistent.

**How many examples do I need?** A few dozen make a start. Vary the *phrasing*, since swapping varies
the values.

**What do I do with the slots?** The optional [lesson 10](10_from_question_to_flights.ipynb) turns them
into a database query.

## References

- Viterbi (1967), [Error Bounds for Convolutional Codes and an Asymptotically Optimum Decoding
  Algorithm](https://doi.org/10.1109/TIT.1967.1054010).
- Sutton and McCallum (2010),
  [An Introduction to Conditional Random Fields](https://arxiv.org/abs/1011.4088).
- Lample and others (2016),
  [Neural Architectures for Named Entity Recognition](https://aclanthology.org/N16-1030/). A CRF on a
  neural tagger.
- Yan and others (2019),
  [TENER: Adapting Transformer Encoder for Named Entity Recognition](https://arxiv.org/abs/1911.04474).
  Relative positions for tagging.
- Chen, Zhuo and Wang (2019),
  [BERT for Joint Intent Classification and Slot Filling](https://arxiv.org/abs/1902.10909).
"""
