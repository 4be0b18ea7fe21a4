# %% [markdown]
"""
# Project 2 · A tagger

**Can a Transformer find the details in your sentences, even ones that it has never seen?**

This notebook is a working start. It reads tagged sentences, and compares a baseline, lesson 09's
tagger and a fine-tuned BERT. Run it once as it is, on some of the course's flight questions. Then name your
own file below, and work through the places marked **Your turn**.

The page *Projects* in the course's documentation (`docs/projects.md`) says how much data you need,
what to hand in, and how it is marked.

*Builds on lessons 01, 07, 08, 09 and 13. The code runs in about 3 minutes, and downloads 91 MB.*
"""

# %%
import logging
from collections import Counter, defaultdict

import keras
import numpy as np
import pandas as pd
from IPython.display import display

from hodl.course import lesson, plots, projects
from hodl.errors import HodlError
from hodl.lm import BERT
from hodl.slots import FineTuning, PieceTagger, SlotTagger, read_labelled, spans
from hodl.tokenizers import WordPiece

# TensorFlow warns when it has made graphs for several models, which is what we mean to do.
logging.getLogger("tensorflow").addFilter(lambda line: "retracing" not in line.getMessage())

# %% [markdown]
"""
## Your data

Save a table as CSV, beside this notebook. Spaces separate the words, and each word has one of lesson
01's BIO tags. A CoNLL file, with one word and its tag on each line, works too.

| query | slot filling |
|---|---|
| add two cups of brown sugar | O B-amount I-amount O B-food I-food |
| bake for 20 minutes | O O B-time I-time |

**Your turn 1.** Name your file. Then write here what each slot means, with one example and one hard
case. For instance: is *of* part of the amount?
"""

# %% tags=["settings"]
FILE = None  # Such as "recipes.csv". With None, flight questions stand in.
WORD_COLUMN, TAG_COLUMN = None, None  # Their headings, if a message says that they are unclear.
PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"  # It knows English. None leaves it out.
FINAL = False  # Set it to True once, when you have finished: it opens the test split.

# %%
if FILE is None:
    data = lesson.load_questions()[0].sample(800, random_state=0)  # ATIS, or the practice set.
else:
    data = read_labelled(FILE, word_column=WORD_COLUMN, tag_column=TAG_COLUMN)

# %% [markdown]
"""
## Split before anything else

The taggers learn from the **training** split. You make every choice on the **development** split. The
**test** split stays closed until the end.

A checksum of each sentence decides where it goes. So copies of a sentence stay together, and a
sentence stays in its split when you add more rows. But it cannot see that two sentences share an
author or a template. If many of yours do, the scores will be too high: the guide shows how to split by group.
"""

# %%
train, development, test = projects.split(data, by="query")
repeats = len(data) - len(train) - len(development) - len(test)
print(f"{len(train)} to train, {len(development)} to develop, {len(test)} to test")
print(f"{repeats} repeated rows were left out")
print(f"{train['query'].duplicated().sum()} training rows label an earlier sentence differently")
train.head()


# %%
def words_of(part):
    return [query.split() for query in part["query"]]


def slots_of(part):
    """Return each sentence's set of (name, start, end)."""
    return [set(spans(tags.split())) for tags in part["slot filling"]]


def value(words, start, end):
    return " ".join(words[start:end]).lower()


known = defaultdict(Counter)  # From each value in the training split to the names that it had.
for words, slots in zip(words_of(train), slots_of(train), strict=True):
    for name, start, end in sorted(slots):
        known[value(words, start, end)][name] += 1
if not known or not any(slots_of(development)):
    raise HodlError("The training or the development split has no slots. Tag more sentences.")
frequency = sum(known.values(), Counter())
rare = [name for name, count in frequency.most_common() if count < 20]
print(f"{len(frequency)} slots. {len(rare)} of them have under 20 training examples: {rare[:10]}")

# %% [markdown]
"""
**Your turn 2.** Tag 30 training sentences again without looking, or ask someone else to. How often do
the two versions agree? A tagger can hardly score higher than that. Mend the *file* and your rules, and
collect more examples of the rare slots.

## The score

We use lesson 01's **span F1**: a slot is right only if its name, its first word and its last word are
all right.
"""


# %%
def find_slots(tag, part):
    return [set(spans(tags)) for tags in tag(words_of(part))]


def counts(found, part):
    """Return the numbers of right, predicted and gold slots: (sentences, 3)."""
    both = zip(found, slots_of(part), strict=True)
    return np.array([[len(ours & gold), len(ours), len(gold)] for ours, gold in both])


def f1(rows):
    right, predicted, wanted = rows.sum(axis=0)
    return 100 * 2 * right / max(predicted + wanted, 1)


methods, found = {}, {}  # By a method's name: its function, and its development slots.


def add_method(name, tag):
    """`tag` takes a list of lists of words, and returns a list of lists of tags."""
    methods[name], found[name] = tag, find_slots(tag, development)
    print(f"{name}: F1 {f1(counts(found[name], development)):.1f} on the development split")


# %% [markdown]
"""
## The baseline: look it up

The baseline remembers every value in the training split. It goes through a sentence, takes the longest
value that it knows, and gives it the name that it most often had. It cannot find a new value, and it
cannot use the words around one.
"""

# %%
LONGEST = max(len(each.split()) for each in known)


def look_up(words):
    tags = []
    while (start := len(tags)) < len(words):
        ends = range(min(start + LONGEST, len(words)), start, -1)
        end = next((end for end in ends if value(words, start, end) in known), None)
        if end is None:
            tags.append("O")
        else:
            [(name, _)] = known[value(words, start, end)].most_common(1)
            tags += [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
    return tags


add_method("look it up (baseline)", lambda sentences: [look_up(words) for words in sentences])

# %% [markdown]
"""
## Lesson 09's tagger

It starts from random weights, so it works in any language.
"""

# %%
taggers = {}  # Those that can be saved.


def train_tagger(name, frame, **options):
    options = {"epochs": lesson.budget(None, quick=1)} | options  # None suits the data's size.
    tagger = taggers[name] = SlotTagger.train(frame, **options)
    add_method(name, lambda sentences: [result.tags for result in tagger.tag_words(sentences)])


train_tagger("lesson 09's tagger", train, seed=0)

# %% [markdown]
"""
## Fine-tune BERT

A pretrained model has read about many things that your sentences lack. As in lesson 13, we fine-tune
MiniLM's first three blocks. If many tokens are `[UNK]`, it does not know your language: the guide
names a model that may.
"""


# %%
def download():
    return BERT.from_pretrained(PRETRAINED, num_blocks=3), WordPiece.from_pretrained(PRETRAINED)


keras.utils.set_random_seed(0)
if pretrained := PRETRAINED and lesson.optional(download, sections="Fine-tune BERT"):
    bert, tokenizer = pretrained
    ids = np.array(tokenizer.encode(" ".join(train["query"])))
    print(f"{np.mean(ids == tokenizer.unknown_id):.0%} of the training tokens are [UNK].")
    epochs = max(4, 7000 / len(train))  # A small set needs more passes.
    settings = FineTuning(epochs=lesson.budget(epochs, quick=0.05))
    taggers["fine-tuned BERT"] = PieceTagger.train(train, bert, tokenizer, settings=settings)
    add_method("fine-tuned BERT", taggers["fine-tuned BERT"].tag)

# %% [markdown]
"""
**Your turn 3.** Try two ideas of your own, one at a time. Write down what you expect before you run
each. Give each run a new name, so that it joins the comparison below. Some ideas:

- Train on a quarter and on a half of the training split. Would more sentences help?
- Switch off the swapping of values: `recipe=Recipe(swap=0)`, with `Recipe` from `hodl.slots`.
- Make more training sentences from a list of values that you already have, such as a catalogue.
- Train your own tagger from lesson 07, and give its function to `add_method`.
"""

# %%
# Your experiments, such as: train_tagger("half the data", train.sample(frac=0.5, random_state=0))

# %% [markdown]
"""
## Compare
"""

# %%
table = projects.compare({name: counts(found[name], development) for name in found}, f1)
table.round(1)

# %%
projects.draw_scores(table, "span F1", f"{len(development)} development sentences")

# %% [markdown]
"""
The black lines are 95% confidence intervals, from lesson 08's bootstrap. If a gain's line crosses 0,
these sentences do not show that the method beats the baseline. The lines leave out the luck of the
seed, so train again with another seed before you trust a small gain.

## Read the mistakes

One score can hide a weakness. So we list every gold slot, and note whether its value occurs in the
training split, and which methods found it.
"""

# %%
rows = []
for row, (words, slots) in enumerate(
    zip(words_of(development), slots_of(development), strict=True)
):
    for slot in sorted(slots):
        is_known = value(words, slot.start, slot.end) in known
        kind = "values seen in training" if is_known else "new values"
        hits = {name: slot in found[name][row] for name in found}
        rows.append({"slot": slot.name, "kind": kind} | hits)
gold = pd.DataFrame(rows)

groups = list(gold.groupby("kind"))[::-1]
figure, grid = plots.canvas(10, 0.5 * len(found) + 1.3, ncols=2, sharex=True, sharey=True)
for axes, (kind, group) in zip(grid, groups, strict=False):
    bars = axes.barh(list(found), 100 * group[list(found)].mean(), 0.62)
    axes.bar_label(bars, fmt="%.0f", padding=4)
    axes.set(title=f"{len(group)} slots with {kind}", xlabel="recall", xlim=(0, 110))
grid[0].invert_yaxis()
grid[1].set_visible(len(groups) == 2)
figure

# %% [markdown]
"""
If your users will bring many new values, the second panel is the one that matters. If it holds few
slots, or is missing, your data cannot tell you how well the tagger will serve them.

We go on with the tagger that scored best. Here are the slots that it misses most, and its mistakes.
"""

# %%
CHOSEN = table.loc[list(taggers), "score"].idxmax()  # Or write a name here.
print(CHOSEN)
by_slot = gold.groupby("slot")[CHOSEN].agg(gold="size", missed=lambda hits: (~hits).sum())
by_slot["in training"] = [frequency[name] for name in by_slot.index]
by_slot.sort_values("missed", ascending=False).head(10)


# %%
def described(words, slots):
    return "; ".join(f"{name}: {value(words, start, end)}" for name, start, end in sorted(slots))


sentences = zip(words_of(development), slots_of(development), found[CHOSEN], strict=True)
mistakes = [
    (" ".join(words), described(words, wanted - ours), described(words, ours - wanted))
    for words, wanted, ours in sentences
    if ours != wanted
]
print(f"{len(mistakes)} of {len(development)} sentences have a mistake.")
pd.DataFrame(mistakes, columns=["sentence", "missed", "wrongly found"]).head(30)

# %% [markdown]
"""
**Your turn 4.** Sort the mistakes into kinds, such as "wrong name", "wrong first or last word", "not
found at all" and "my tag was wrong". Count each kind. Try to mend the largest, and measure whether
that worked.

## Test once, and save

When every choice is made, set `FINAL` to `True` at the top, and run the notebook from the start.
Report the test score as it comes. If you change the tagger after seeing it, the test split has become
a second development split.
"""

# %%
if FINAL:
    names = table.index[0], CHOSEN
    final = projects.compare({n: counts(find_slots(methods[n], test), test) for n in names}, f1)
    display(final.round(1), projects.draw_scores(final, "span F1", f"{len(test)} test sentences"))
else:
    print("The test split is still closed, and nothing is saved.")

# %%
if FINAL:
    path = projects.unused_name("my_tagger.keras")
    taggers[CHOSEN].save(path)
    print(f'Saved {path}. In a terminal, try: hodl tag --model {path} "a sentence"')

    loaded = type(taggers[CHOSEN]).load(path)  # SlotTagger.load, or PieceTagger.load.
    for slot in loaded.tag(development["query"][0]).slots:  # Write a sentence of your own here.
        print(f"{slot.name}: {slot.text}")

# %% [markdown]
"""
## Your report

**Your turn 5.** Answer each of these in a few sentences.

1. **Data.** Where did the sentences come from, may you use them, and who tagged them by what rules?
2. **Result.** What are the test scores of the baseline and of your tagger, and the gain's interval?
3. **Experiments.** What did you try, what did you expect, and what happened? Include what failed.
4. **Mistakes.** Which kinds did you find, and how many of each?
5. **Limits.** How well does it find new values? On which sentences should nobody trust it?
"""
