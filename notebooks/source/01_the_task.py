# %% [markdown]
"""
# 01 · The task

**What must a network do to understand a question about flights?**

Before we build a Transformer, we need a job for it, and a fair way to tell whether it does the job
well. This lesson supplies both. We also try the simplest method there is, because the way it fails
tells us what to build.

Afterwards you can tag a sentence, write the code that scores a tagger by span F1, and name the
three things that a model of language needs.

*About 55 minutes for the core, and 12 more for the optional exercise. The code runs in a few
seconds.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: There is no network today. Before we build one, we need a job for it, and a fair way to score
it. Then we try the simplest method there is, and its failure tells us what to build.

# Today: a job, a score, and a score to beat
By the end, you can:
1. give each word of a question its **tag**
2. score a tagger by **span F1**
3. name **three things** that a model of language needs
Notes: Ask the class to keep pen and paper ready, for one tagging and three predictions. Warn them
that one of today's scores will look good and mean very little, and ask them to watch for it.
"""

# %% tags=["imports"]
from collections import Counter, defaultdict

import pandas as pd

from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots import task as draw
from hodl.course.plots.context import two_taggers
from hodl.course.plots.tags import tagged
from hodl.slots import score, spans

# %% [markdown]
"""
## From a question to flights

Someone types this into a travel site:

> *Find me all flights from Boston to LaGuardia tomorrow morning.*

The answer sits in a database, and a database cannot read English. It takes a **structured query**:
exact conditions on named columns, usually in the language SQL. So the site works in three steps.
"""

# %% [markdown] tags=["slide"]
"""
# People ask for one trip in endless ways
- *Find me all flights from **Boston** to **LaGuardia***
- *Get me to **LaGuardia** from **Boston***
- *I'm in **Boston** and need to be at **LaGuardia***
A database cannot read any of them. It needs **exact conditions**.
Notes: Ask for a rule that finds the origin. Somebody will say: the word after *from*. Point at the
third line. Collect two more ways to ask. Rules for all of them would be long and serve only
flights, so we will learn from examples.
"""

# %%
stages = {
    "question": "find me all flights from boston to laguardia tomorrow morning",
    "slots": "from city: boston      day:  tomorrow\nto airport: laguardia  time: morning",
    "query": "SELECT * FROM flights\nWHERE origin = 'BOS' AND destination = 'LGA'\n"
    "  AND day = 'tuesday' AND hour < 12",
    "rows": "flight 101  BOS  LGA  tuesday   7\nflight 103  BOS  LGA  tuesday  10",
}
steps = ["slot filling: our task", "rules and a calendar (say today is Monday)", "the database"]
draw.pipeline(stages, steps)

# %% [markdown] tags=["caption"]
"""
From a question to rows of a database, from top to bottom. The blue step is the one that a network
will learn.
"""

# %% [markdown] tags=["slide"]
"""
# Our task is the first step: slot filling
@figure draw.pipeline
Notes: Think of a booking form. Each blank is a slot, and slot filling finds the words that go in
it. Go down the figure. Only the blue arrow needs to understand English; ordinary code does the two
grey steps.
"""

# %% [markdown]
"""
Think of a booking form with blanks for the origin, the destination, the day and the time. Each
blank is a **slot**, and finding the words that go in it is **slot filling**. (Elsewhere you will
see those words called *entities*.)

Once the slots are filled, ordinary code does the rest, though that code is not easy to get right
(optional lesson 10). Here is the last step on a made-up timetable, with pandas as the database.
"""

# %%
timetable = pd.DataFrame(
    [
        (101, "BOS", "LGA", "tuesday", 7),
        (102, "LGA", "BOS", "tuesday", 9),
        (103, "BOS", "LGA", "tuesday", 10),
        (104, "BOS", "LGA", "tuesday", 18),
    ],
    columns=["flight", "origin", "destination", "day", "hour"],
)
conditions = "origin == 'BOS' and destination == 'LGA' and day == 'tuesday' and hour < 12"
print(timetable.query(conditions).to_string(index=False))

# %% [markdown]
"""
The first step is the one that needs to understand English. People ask for the same flights in
endless ways: *get me to LaGuardia from Boston*, *I'm in Boston and need to be at LaGuardia*. Rules
for all these ways are long to write, and serve only flights. So we want a network to
learn it from examples.

## One tag for each word

You know how to make a network choose one class from a list. Slot filling becomes that kind of
problem if we ask, for every word, *which slot is this word in?* The answer is the word's **tag**,
or label, and a program that gives the answers is a **tagger**.

A slot can hold several words, so there are three kinds of tag. Together they are called **BIO**.

| Tag | The word |
|---|---|
| `B-name` | **b**egins the slot called *name* |
| `I-name` | is **i**nside that slot, and continues it |
| `O` | is **o**utside every slot |
"""

# %%
words = ["from", "new", "york", "to", "san", "francisco", "on", "monday", "morning"]
tags = [
    *["O", "B-fromloc.city_name", "I-fromloc.city_name"],
    *["O", "B-toloc.city_name", "I-toloc.city_name"],
    *["O", "B-depart_date.day_name", "B-depart_time.period_of_day"],
]
tagged(words, tags)

# %% [markdown] tags=["caption"]
"""
Nine words, each with its tag below it. Within one figure, the words of one slot share a colour, and
`O` words are grey.
"""

# %% [markdown] tags=["slide"]
"""
# Give every word one tag: B, I or O
@figure tagged(words, tags)
@table egins the slot
Notes: The class knows how to make a network choose one class. Now it chooses once for each word.
Read one name: *fromloc* is the role, and *city name* the kind of thing. Ask: why both B and I? In
*to boston denver or dallas*, B B says that these are two cities.
"""

# %% [markdown]
"""
These slot names have two parts. `fromloc.city_name` is the location you fly *from*, given as the
name of a city. The part before the dot is the role, and the part after it is the kind of thing.
Some names have no role, such as `airline_name`.

Why have both B and I? In *to boston denver or dallas*, two destinations stand side by side. `B B`
says that they are two cities, and `B I` that they are one, like *san francisco*.

The run of words in one slot is a **span**. We write it `(name, start, end)`, and count as a Python
slice does, so its words are `words[start:end]`. Our sentence has four.
"""

# %% [markdown] tags=["slide"]
"""
# The words of one slot are a span
from **new york** to **san francisco** on **monday** **morning**
@output gold_spans = [
A span is `(name, start, end)`, and counts like a Python slice.
Notes: Number the nine words aloud, from 0. Ask: why does *new york* end at 3? The end is one past
the last word. Tags and spans say the same thing: tags suit a network, and spans suit the database.
"""

# %%
gold_spans = [
    ("fromloc.city_name", 1, 3),
    ("toloc.city_name", 4, 6),
    ("depart_date.day_name", 7, 8),
    ("depart_time.period_of_day", 8, 9),
]
for name, start, end in gold_spans:
    print(f"{name:<26} {start} {end}  {words[start:end]}")

# %% [markdown] exercise="01-write-tags"
"""
Write a sentence's tags from its spans. For a length of 4 and the one span
`("city", 1, 3)`, return `["O", "B-city", "I-city", "O"]`.
"""


# %%
def write_tags(length, slot_spans):
    """length: the number of words. slot_spans: a list of (name, start, end). Return the tags."""
    # BEGIN SOLUTION
    tags = ["O"] * length
    for name, start, end in slot_spans:
        for position in range(start, end):
            tags[position] = ("B-" if position == start else "I-") + name
    return tags
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Every word starts outside, and each span overwrites its own positions. Nothing is lost either way:
tags and spans say the same thing. Tags suit a network, and spans suit the database.
"""

# %% [markdown] tags=["slide"]
"""
# Turn spans into tags
@exercise 01-write-tags
`4, [("city", 1, 3)]` → `["O", "B-city", "I-city", "O"]`
Notes: Do the example on the board first. If they are stuck, ask which tag a word has when no span
touches it. Then ask what two spans of the same name, side by side, should give.
"""

# %%
write_tags = use("01-write-tags")

# %%
print("The spans give back our nine tags:", list(write_tags(len(words), gold_spans)) == tags)

# %% [markdown]
"""
## ATIS: real questions, already tagged

**ATIS**, the Airline Travel Information System data set, holds questions that people spoke aloud
while planning trips. They are written out in lower case, and every word has a tag. The next cell
downloads it once. With no network it says so, and gives you a generated **practice set** instead.
"""

# %% tags=["download"]
train, test, data_name = lesson.load_questions()
print(f"{len(train):,} training and {len(test):,} test questions from {data_name}")
for column, value in train.iloc[0].items():  # The first question.
    print(f"{column}: {value}")

# %% [markdown]
"""
A tagger may learn from the **training** questions. The **test** questions are kept back to score
it. The column `query` holds the English question (not the SQL), and `slot filling` holds its
correct tags, which are called the **gold** tags. The **intent** says what the whole question
asks for: a flight, a fare, a taxi. We will leave it aside.

Split the text into lists, and look at the first question.
"""

# %% tags=["varies"]
train_words = [query.split() for query in train["query"]]
train_tags = [row.split() for row in train["slot filling"]]
test_words = [query.split() for query in test["query"]]
test_tags = [row.split() for row in test["slot filling"]]
assert list(map(len, train_words)) == list(map(len, train_tags))

title = f"From {data_name}: {len(train_words[0])} words in, {len(train_tags[0])} tags out"
tagged(train_words[0], train_tags[0], title=title)

# %% [markdown] tags=["caption"]
"""
The first training question, with its gold tags. Every word has exactly one.
"""

# %% [markdown] tags=["slide"]
"""
# ATIS: real questions, with their gold tags
@figure tagged(train_words[0] | crop=0,18,42.8,55
@figure tagged(train_words[0] | crop=42.8,18,100,55
@figure tagged(train_words[0] | crop=0,55,100,100
@output lesson.load_questions | lines=1
Notes: People spoke these questions aloud while planning trips. The correct tags are called gold.
Point at *838 am*, which is 8:38, and at *1110*: one is a departure and one an arrival. A tagger
learns from the training questions; the test questions are kept back to score it.
"""

# %% [markdown]
"""
On ATIS that is 18 words in and 18 tags out. (*838 am* is 8:38.) How many tags are there to choose
from? A `Counter` counts how often it meets each item, and `most_common` lists the top ones.
"""

# %% tags=["varies"]
tag_counts = Counter(tag for row in train_tags for tag in row)
title = f"The commonest of {len(tag_counts)} tags in {data_name}"
draw.counts(tag_counts.most_common(8), title=title, unit="training words")

# %% [markdown] tags=["caption"]
"""
How many training words have each of the eight commonest tags.
"""

# %% [markdown] tags=["slide"]
"""
# Most words are in no slot
@figure tag_counts.most_common
Notes: Read the number of tags from the title: each word is a choice among that many. Point at the
top bar, which is longer than all the others together. Then point at the next two, origin and
destination. We will meet both facts again.
"""

# %% tags=["claims"]
lesson.claim(len(train_words[0]) == 18, "the first question has 18 words")
lesson.claim(len(tag_counts) == 123, "there are 123 different tags")
lesson.claim(tag_counts["O"] > tag_counts.total() / 2, "O outnumbers all the other tags")

# %% [markdown]
"""
On ATIS each word is a choice among 123 tags, and they are far from equally common.

## The simplest tagger: look each word up

A **baseline** is a method so simple that anything cleverer has to beat it. Ours is a **lookup
table**. Count the tags that each word has in training, and from then on always give it the
commonest. A word that we have never seen gets `O`.
"""

# %% [markdown] tags=["slide"]
"""
# A baseline: look each word up
1. Count each word's tags in training
2. Always give it the **commonest**
3. A word never seen gets the tag **O**
@output lookup = {word
Notes: A baseline is so simple that anything cleverer has to beat it. Call this one the lookup
table. Then introduce a second, lazier tagger, which says O for every word. Ask: why score that one?
It shows what a score is worth.
"""

# %% tags=["varies"]
tags_of = defaultdict(Counter)  # A new word starts with an empty Counter.
for question, row in zip(train_words, train_tags, strict=True):
    for word, tag in zip(question, row, strict=True):
        tags_of[word][tag] += 1

lookup = {word: counter.most_common(1)[0][0] for word, counter in tags_of.items()}
print(f"From {data_name}: monday → {lookup['monday']}, flights → {lookup['flights']}")

# %% [markdown]
"""
Tag the test questions with it. To see what a score is worth, we also need a second, even simpler
baseline: a tagger that does nothing, and says `O` every time.
"""

# %%
predictions = {
    "lookup table": [[lookup.get(word, "O") for word in question] for question in test_words],
    "always O": [["O"] * len(question) for question in test_words],
}

# %% [markdown]
r"""
## A first score: accuracy

The obvious score is **accuracy**: the share of words that get their gold tag. Papers say *token
accuracy*; a **token** is one item of the input, which for us is a word.

$$\text{accuracy} = \frac{\text{words whose predicted tag is the gold tag}}{\text{all words}}$$

One thing needs care. A network reads several questions at a time, as one rectangular array called a
**batch**. So short questions are filled out to a common length with blanks, called **padding**.
Lesson 07 uses a length of 30, and writes the tag of a blank as `""`. A longer question is cut at 30
words.
"""


# %% tags=["varies"]
def pad(rows):
    return [(row + [""] * 30)[:30] for row in rows]


padded_tags = pad(test_tags)
padding_share = sum(row.count("") for row in padded_tags) / (30 * len(padded_tags))
print(f"Padding in the test questions of {data_name}: {padding_share:.0%} of all positions")
sample = padded_tags[:: len(padded_tags) // 16][:16]
draw.padded_batch(sample, title=f"16 test questions from {data_name}, padded to 30")

# %% [markdown] tags=["caption"]
"""
A batch of the shape `(16, 30)`: a row is a question, and a square is one position. Only the blue
squares hold anything that the database needs.
"""

# %% [markdown] tags=["slide"]
"""
# A batch is mostly padding
@figure draw.padded_batch | crop=0,6.5,100,100
Notes: A network reads several questions at once, as a rectangle, so short ones are filled out with
blanks. Each row is one test question. Ask: which squares does the traveller care about? Only the
blue ones. A score must not reward the pale ones.
"""

# %% [markdown]
"""
On ATIS 66% of the positions are padding, and a blank is very easy to tag. Keras's accuracy counts the
blanks as right answers, unless it is told which they are.
"""

# %% [markdown] exercise="01-accuracy"
"""
Write an accuracy that ignores the padding. Leave out every position whose **gold** tag is `""`,
whatever was predicted there. Count over all the words together, so that a long sentence counts for
more than a short one.
"""


# %%
def accuracy(gold, predicted):
    """gold, predicted: lists of tag lists, padded with "". Return a share from 0 to 1."""
    # BEGIN SOLUTION
    hits = []
    for gold_row, predicted_row in zip(gold, predicted, strict=True):
        for gold_tag, predicted_tag in zip(gold_row, predicted_row, strict=True):
            if gold_tag != "":
                hits.append(gold_tag == predicted_tag)
    return sum(hits) / len(hits)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A blank adds to neither the hits nor the total. The gold tag decides what is a blank: if the
prediction decided, a tagger could avoid a hard word by calling it padding.
"""

# %%
accuracy = use("01-accuracy")

# %% [markdown]
"""
Score both taggers with your function. Beside it we print what they would get if every blank counted
as a right answer.

**Predict before you run.** What share of the real test words will each tagger get right?
"""

# %% [markdown] tags=["slide"]
r"""
# How accurate are two simple taggers?
@equation \text{accuracy}
One is the **lookup table**. The other **always says O**.
@predict What share of the real test words
Notes: Real words means that the padding is left out, as in the notebook's exercise on accuracy.
Have everybody write down two percentages. Collect the highest and the lowest guess for each on the
board.
"""

# %% tags=["varies"]
accuracies = {name: accuracy(padded_tags, pad(rows)) for name, rows in predictions.items()}
with_padding = {name: padding_share + (1 - padding_share) * accuracies[name] for name in accuracies}
print(f"Accuracy on {data_name}")
for name in predictions:
    print(f"{name:>14}  {accuracies[name]:.0%}  (with the padding: {with_padding[name]:.0%})")

# %% [markdown] tags=["reveal"]
"""
On ATIS the lookup table gets 85%, which sounds nearly good enough. But the tagger that never finds
a single slot gets 60%, because 60% of the test words are `O`. With the padding counted, that
useless tagger gets 86%. When one class is much more common than the others, accuracy makes a poor
model look good. This is called **class imbalance**.
"""

# %% [markdown] tags=["slide"]
"""
# Accuracy makes a useless tagger look good
@output accuracies = {name
- *always O* never finds **a single slot**
- One class is far commoner than the rest: **class imbalance**
Notes: Point at the last line, and then at its bracket. With the padding counted, doing nothing
scores about as well as the table does without it. Ask: would you ship this tagger? Then ask what we
should count instead.
"""

# %% tags=["claims"]
lesson.claim(round(padding_share, 2) == 0.66, "66% of the padded test set is padding")
lesson.claim(round(accuracies["always O"], 2) == 0.60, "60% of the test words are O")
lesson.claim(round(accuracies["lookup table"], 2) == 0.85, "the table gets 85% of tags right")
lesson.claim(round(with_padding["always O"], 2) == 0.86, "always O gets 86% with the padding")

# %% [markdown]
"""
## Count spans, not words

The traveller does not care how many `O`s we got right. *san* alone is the wrong destination, and
*san francisco* is wrong if it is tagged as the origin. So we score whole spans: a predicted span is
**right** only if a gold span has the same name, the same start and the same end.

To score spans we must find them in *predicted* tags, and a tagger that decides word by word can
write nonsense, such as an `I-` with no `B-` before it. The usual rule accepts such tags: **an `I-` that
continues nothing begins a new span.** Here is what the library's `spans` returns in four cases.
"""

# %%
for row in [["B-to", "I-to"], ["B-to", "B-to"], ["O", "I-to"], ["B-from", "I-to"]]:
    print(f"{' '.join(row):<12}", [tuple(span) for span in spans(row)])

# %% [markdown] exercise="01-group-spans"
"""
Write `spans` yourself, without calling it. An `I-name` continues a span only if the word just
before it is in a span of the same name. Any other tag but `O` begins a new one. Return the spans
from left to right.
"""


# %%
def group_spans(tags):
    """tags: one sentence's BIO tags. Return a list of (name, start, end)."""
    # BEGIN SOLUTION
    found = []
    previous_name = None
    for position, tag in enumerate(tags):
        name = None if tag == "O" else tag[2:]
        if tag.startswith("I-") and name == previous_name:
            found[-1] = (name, found[-1][1], position + 1)
        elif tag != "O":
            found.append((name, position, position + 1))
        previous_name = name
    return found
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Each word either extends the last span by one, or adds a span of one word, or does nothing. A span
is in the list from its first word on, so one that ends the sentence needs no special care.
"""

# %%
group_spans = use("01-group-spans")

# %% [markdown]
"""
### Precision, recall and F1

Take our nine-word sentence, and a tagger that makes two errors: it says `O` for *francisco* and for
*morning*. Seven tags of the nine are right, an accuracy of 78%. Now compare the spans.
"""

# %%
predicted_tags = tags.copy()
predicted_tags[5] = predicted_tags[8] = "O"
predicted_spans = [tuple(span) for span in group_spans(predicted_tags)]
draw.span_matches(words, gold_spans, predicted_spans)

# %% [markdown] tags=["caption"]
"""
The gold spans above the predicted ones. A span is green only if the other row has one with the same
name, start and end.
"""

# %% [markdown] tags=["slide"]
"""
# Count whole spans: half a slot earns nothing
@figure draw.span_matches | crop=13,0,100,100 | without=[.].*|depart_
The **gold** spans are above, and the **predicted** spans below.
Notes: This tagger said O for *francisco* and for *morning*, so seven tags of nine are right. But a
span is right only with the same name, start and end. Point at *san*, which costs twice. Have the
class count: four gold spans, three predicted, two right. The slots' names are cut short here.
"""

# %% [markdown]
r"""
There are 4 gold spans and 3 predicted ones, and 2 are in both rows. Those counts answer two
different questions.

- **Precision:** of the spans that the tagger *predicted*, what share is right? 2 of 3, or 0.667.
- **Recall:** of the *gold* spans, what share did it find? 2 of 4, or 0.5.

Half a slot earns nothing. *san* even costs twice: it is a wrong prediction, and *san francisco* is
still missed.

Neither number is enough alone. A cautious tagger that predicts only the one span it is surest of may
have a precision of 1, and a recall of 0.01. The plain average would award it 0.505. So we use a
mean that stays near the *smaller* of the two, the harmonic mean. That is **span F1**:

$$F_1 = \frac{2 \times \text{precision} \times \text{recall}}{\text{precision} + \text{recall}}
      = \frac{2 \times \text{right}}{\text{predicted} + \text{gold}}
      = \frac{2 \times 2}{3 + 4} = 0.571$$

Here *right*, *predicted* and *gold* are counts of spans. The cautious tagger gets 0.02. To score
well, a tagger has to be good at both.
"""

# %% [markdown] tags=["slide"]
r"""
# Precision and recall ask different questions
| Measure | The question | Here |
|---|---|---|
| **Precision** | Of the *predicted* spans, how many are right? | 2 of 3 |
| **Recall** | Of the *gold* spans, how many were found? | 2 of 4 |
A cautious tagger predicts only its surest span.
Its precision may be **1**, and its recall **0.01**.
Notes: The count of right spans is the same in both rows; only what we divide by differs. Ask: how
would you cheat on precision? Then point at the cautious tagger. The plain average would give that
cautious tagger 0.505, which is far too kind.

# Span F1 is high only if both are high
$$F_1 = \frac{2 \times \text{precision} \times \text{recall}}{\text{precision} + \text{recall}} = \frac{2 \times \text{right}}{\text{predicted} + \text{gold}}$$
@output right = len(set(gold_spans)
It stays near the **smaller** of the two: the cautious tagger gets 0.02.
Notes: This is the harmonic mean. Have the class put our counts into the second form: two times two,
over three plus four. For a whole test set, add up the three counts first, and divide once. F1 is
usually quoted out of 100.
"""

# %%
right = len(set(gold_spans) & set(predicted_spans))  # & keeps what is in both sets.
precision, recall = right / len(predicted_spans), right / len(gold_spans)
f1 = 2 * precision * recall / (precision + recall)
print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")

# %% [markdown]
"""
For a whole test set, add up the three counts over all the sentences, and divide once at the end.
This is called the **micro average**. F1 is usually quoted out of 100, so 0.571 is "57 F1".
"""

# %% [markdown] exercise="01-span-f1"
"""
Write span F1 for a whole test set. You are given the spans, as one list for each sentence. A
predicted span can only match a gold span of its own sentence. If no span is right, return 0.
"""


# %%
def span_f1(gold, predicted):
    """gold, predicted: for each sentence, a list of (name, start, end). Return F1, from 0 to 1."""
    # BEGIN SOLUTION
    right = gold_count = predicted_count = 0
    for gold_spans, predicted_spans in zip(gold, predicted, strict=True):
        right += len(set(gold_spans) & set(predicted_spans))
        gold_count += len(gold_spans)
        predicted_count += len(predicted_spans)
    if right == 0:
        return 0.0
    return 2 * right / (predicted_count + gold_count)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Spans are matched inside a sentence, and the counts are added across sentences. So every slot
weighs the same, whether its question has one slot or seven.
"""

# %% [markdown] tags=["slide"]
"""
# Write span F1
@exercise 01-span-f1 | sentences=1,3-4
Notes: Ask which three counts they need before anyone types. The usual mistake is to average the F1
of each sentence. The exercise before this one finds the spans in a row of tags; this one can be
done without it.
"""

# %%
span_f1 = use("01-span-f1")

# %% [markdown]
"""
### Score the baseline

Together, your two functions are the standard measure of a tagger: tags to spans, then spans to F1.
The library's `score` only checks your result.

**Predict before you run.** Will the lookup table's span F1 be near its accuracy, or far from it?
And what will the tagger that always says `O` get?
"""

# %% [markdown] tags=["slide"]
"""
# What does span F1 say of our two taggers?
@output accuracies = {name
@predict Will the lookup table's span F1
Notes: The accuracies are here as a reminder. Take the second question first, since it can be
reasoned out: how many spans does that tagger get right? Then vote on the first: near, or far.
"""


# %% tags=["varies"]
def f1_on_test(predicted_rows):
    gold = [[tuple(span) for span in group_spans(row)] for row in test_tags]
    predicted = [[tuple(span) for span in group_spans(row)] for row in predicted_rows]
    return span_f1(gold, predicted)


f1s = {name: f1_on_test(rows) for name, rows in predictions.items()}
for name, rows in predictions.items():
    print(f"{name:>14}  yours {f1s[name]:.3f}, the library's {score(test_tags, rows).f1:.3f}")

# %% [markdown]
"""
Here are all our measures side by side, and a last, strict one: the share of questions with no error
at all.
"""

# %% tags=["varies"]
results = {}
for name, rows in predictions.items():
    whole = sum(row == gold for row, gold in zip(rows, test_tags, strict=True)) / len(rows)
    results[name] = [with_padding[name], accuracies[name], f1s[name], whole]
measures = ["accuracy\nwith padding", "accuracy", "span F1", "whole\nquestions"]
draw.score_bars(results, measures, title=f"The same predictions on {data_name}, scored four ways")

# %% [markdown] tags=["caption"]
"""
Two taggers, scored four ways. The predictions stay the same from left to right; only the measure
changes.
"""

# %% [markdown] tags=["reveal"]
"""
Span F1 gives 0 to the tagger that does nothing, as it should. On ATIS the table's 85% falls to
**60 F1**, and only about one question in four is entirely right. That is the score to beat in
lesson 07.
"""

# %% [markdown] tags=["slide"]
"""
# The measure changes the verdict
@figure draw.score_bars
Notes: Stress that the predictions are the same from left to right. Follow the orange bars down to
zero, which is what doing nothing deserves. Then follow the blue ones. Write the blue span F1 on the
board: it is the score to beat in lesson 07.
"""

# %% tags=["claims"]
for name in predictions:
    assert abs(f1s[name] - score(test_tags, predictions[name]).f1) < 1e-9
assert f1s["always O"] == 0
lesson.claim(round(f1s["lookup table"], 2) == 0.60, "the table gets 60 span F1")
lesson.claim(0.2 < results["lookup table"][3] < 0.3, "about one question in four is right")

# %% [markdown]
"""
## What the table cannot do

**Predict before you run.** Which two tags does the table confuse most often?
"""

# %% [markdown] tags=["slide"]
"""
# Where does the table go wrong?
@figure tagged(train_words[0] | crop=22.3,18,93.1,55
The table sees **one word at a time**.
@predict Which two tags
Notes: These are gold tags again. Have pairs imagine each coloured word alone, and try to tag it.
Which could they not be sure of? Then ask which of those is commonest in questions about flights,
and collect their pairs of tags.
"""

# %% tags=["varies"]
errors = Counter(
    (gold, predicted)
    for gold_row, predicted_row in zip(test_tags, predictions["lookup table"], strict=True)
    for gold, predicted in zip(gold_row, predicted_row, strict=True)
    if gold != predicted
)
print(f"The commonest errors on {data_name}")
for (gold, predicted), count in errors.most_common(4):
    print(f"{count:>5} × {gold} tagged as {predicted}")

# %% [markdown] tags=["reveal"]
"""
The origin and the destination. On ATIS the table knows which words are cities, but not whether you
are leaving a city or going there.
"""

# %% [markdown]
"""
To see the cause, look at the training counts of a single word.
"""

# %% tags=["varies"]
title = f'The commonest tags of "boston" in {data_name}'
draw.counts(tags_of["boston"].most_common(5), title=title, unit="times in training")

# %% [markdown] tags=["caption"]
"""
The gold tags of one word in the training questions. The lookup table keeps only the top one.
"""

# %% [markdown] tags=["slide"]
"""
# The answer is not in the word
@output errors = Counter | lines=2-3
@figure tags_of["boston"]
Notes: The two lines are the commonest errors: origin for destination, and the reverse. The bars
show why. The table keeps only the top bar, so it is wrong whenever *boston* is anything else. Ask:
would more data help? No. A better tagger needs three things.
"""

# %% tags=["claims"]
top_two = {gold for (gold, _), _ in errors.most_common(2)}
lesson.claim(top_two == {"B-fromloc.city_name", "B-toloc.city_name"}, "it confuses from and to")
lesson.claim(lookup["boston"] == "B-fromloc.city_name", "boston is most often the origin")

# %% [markdown]
"""
Whenever *boston* needs any tag but its commonest, the table is wrong. More data would
not help: the answer is not in the word. A better tagger needs three things.

### 1. Context

A word's **context** is the other words of its sentence. *boston* is an origin after *from*, a
destination after *to*, and a stop on the way after *via*. And the nearest word is not always enough.
"""

# %%
two_times = "leave boston at 9 and arrive in salt lake city at 11"
two_times_tags = "O B-fromloc.city_name O B-depart_time.time O O O B-toloc.city_name"
two_times_tags += " I-toloc.city_name I-toloc.city_name O B-arrive_time.time"
tagged(two_times.split(), two_times_tags.split())

# %% [markdown] tags=["caption"]
"""
One question with two times, which need different tags.
"""

# %% [markdown] tags=["slide"]
"""
# Need 1: context, from any distance
@figure tagged(two_times.split() | crop=0,0,42,100
@figure tagged(two_times.split() | crop=42,0,100,100
- Both times follow *at*
- What makes *11* an arrival is *arrive*, **six words back**
- So each word must be able to use **any** other word
Notes: Context means the other words of the sentence. Ask: would the word before be enough? It helps
a lot, as the optional exercise measures. But point at the two times, and have the class count back
from *11* to *arrive*.
"""

# %% [markdown]
"""
Both times follow *at*. What makes *11* an arrival is *arrive*, six words back. Each word must be
able to use **any** other word.

### 2. Order

Knowing *which* words are in the sentence is not enough either. These two trips use the very same
words, and every city has the opposite tag.
"""

# %% [markdown] tags=["slide"]
"""
# Need 2: the order of the words
@output for trip in
- The **same** four words
- Each city has the **opposite** tag
Notes: On the right of each arrow are the words, sorted: that is all you know without order. Ask
somebody to find the destination from that list alone. Nobody can. This need has to wait until
lesson 05.
"""

# %%
for trip in ["from boston to denver", "from denver to boston"]:
    print(trip, "→", sorted(trip.split()))

# %% [markdown]
"""
### 3. One output for each input, at any length

A dense network takes a fixed number of inputs and gives a fixed number of outputs. Questions come
in all lengths, and each word needs its own tag.
"""

# %% tags=["varies"]
lengths = [len(question) for question in train_words]
title = f"Training questions in {data_name}: {min(lengths)} to {max(lengths)} words"
draw.lengths(lengths, title=title)

# %% [markdown] tags=["caption"]
"""
How many training questions there are of each length.
"""

# %% [markdown] tags=["slide"]
"""
# Need 3: one tag for each word, at any length
@figure draw.lengths
Notes: Read the range from the title. A dense network has a fixed number of inputs. Ask: why not
pad, and use one anyway? It would have separate weights for each position, so *from boston* learned
at the start would be no help at the end.
"""

# %% [markdown]
"""
We could pad every question and feed the whole row to a dense layer. But it would have separate
weights for each position, and what it learned about *from boston* at the start of a question would
be no help at the end. We want one set of weights that serves every position.

The table meets only this third need. The **Transformer**, the network that the next lessons build,
meets all three.
"""

# %%
two_taggers(["from", "boston", "to", "denver"], target=1)

# %% [markdown] tags=["caption"]
"""
Both taggers turn `(batch, length)` words into `(batch, length)` tags. An arrow means that a word can
affect a tag. The orange arrows show what the tag of *boston* can depend on.
"""

# %% [markdown] tags=["slide"]
"""
# Every word must be able to affect every tag
@figure two_taggers | crop=16.5,0,100,100
Notes: Words are above, and tags below. Follow the orange arrows into the tag of *boston*: one on
the left, four on the right. Ask which of the three needs the table meets. Only the third. The
Transformer meets all three.
"""

# %% [markdown] exercise="01-one-word-back"
"""
Give the table a little context. From the training sentences, count the tags of each **pair**
`(previous word, word)`. The first word of a sentence has `""` as its previous word.

Then tag each word of the new sentences with the first of these that exists: its pair's commonest
tag, the word's own commonest tag, or `O`. If two tags are equally common, take either.
"""


# %%
def tag_by_pairs(sentences, tags, new_sentences):
    """Learn from word lists and their tag lists. Return a tag list for each new sentence."""

    # BEGIN SOLUTION
    def pairs(words):
        return zip([""] + words, words, strict=False)

    by_pair, by_word = defaultdict(Counter), defaultdict(Counter)
    for words, row in zip(sentences, tags, strict=True):
        for (previous, word), tag in zip(pairs(words), row, strict=True):
            by_pair[previous, word][tag] += 1
            by_word[word][tag] += 1

    def best_tag(previous, word):
        counter = by_pair[previous, word] or by_word[word]
        return counter.most_common(1)[0][0] if counter else "O"

    return [[best_tag(*pair) for pair in pairs(words)] for words in new_sentences]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
An empty `Counter` is false, so `or` goes on from the pair to the word. Using a shorter context when
the longer one was never seen is called *backing off*.
"""

# %%
tag_by_pairs = use("01-one-word-back")

# %% [markdown]
"""
The data and the measure stay the same, and we change one thing: one word of context. Nothing here
is random, so one run is enough.

**Predict before you run.** How much span F1 does that one word add: about 5, 20 or 35 points?
"""

# %% [markdown] tags=["slide"]
"""
# Give the table one word of context
Look up each word together with the word before it.
@predict How much span F1 does that one word add
Notes: Remind them of the lookup table's span F1, and of its commonest mistake. Ask which word
usually stands before a city, and then vote.

# One word helps, but is not enough
@output pair_f1 = f1_on_test
@output exchanged = "leave boston
Notes: The first output settles the vote. In the second, the two times have changed places, and each
keeps its tag: so one question must be wrong. Both follow the word "at", and the word that decides
is further away. We need a model that learns which words matter.
"""

# %% tags=["varies"]
pair_f1 = f1_on_test(tag_by_pairs(train_words, train_tags, test_words))
print(f"Span F1 on {data_name}")
print(f"  the word alone           {100 * f1s['lookup table']:.0f}")
print(f"  with the word before it  {100 * pair_f1:.0f}")

# %% [markdown] tags=["reveal"]
"""
About 20: on ATIS, span F1 rises from 60 to 78. The word before a city is often *from* or *to*, and
that decides its role.
"""

# %% [markdown]
"""
Is one word of context enough? Here is our question with two times, and the same question with the
times exchanged. In both, the first time is a departure and the second is an arrival.
"""

# %% tags=["varies"]
exchanged = "leave boston at 11 and arrive in salt lake city at 9"
questions = [two_times.split(), exchanged.split()]
pair_tags = tag_by_pairs(train_words, train_tags, questions)
for question, row in zip(questions, pair_tags, strict=True):
    print(f"leave at {question[3]:>2}: {row[3]:<20} arrive at {question[-1]:>2}: {row[-1]}")

# %% [markdown]
"""
*at 11* gets the same tag in both questions, and so does *at 9*. So at least one question must be
wrong. A table with longer contexts would not solve this: most runs of seven words never occur in
training, so it has no counts for them. We need a model that learns *which* other words matter.
"""

# %% tags=["claims"]
lesson.claim(round(pair_f1, 2) == 0.78, "one word of context gives 78 span F1")
assert pair_tags[0][3] == pair_tags[1][-1] and pair_tags[0][-1] == pair_tags[1][3]

# %% [markdown]
"""
## Recap

- **Slot filling** turns a question into the values for a query. **BIO** tags make it one choice for
  each word.
- Accuracy can mislead, because most words are `O` and most of a padded batch is padding. **Span F1**
  counts whole slots, and needs both **precision** and **recall**.
- A lookup table is our **baseline**. To do well, a model needs **context**, **order**, and **one
  output for each input, at any length**.
"""

# %% [markdown] tags=["slide"]
"""
# Tags and scores, by hand
@question 1
@question 2
Notes: Give three minutes, alone and on paper, and then let neighbours compare. Look out for a span
that ends at 4, and for an F1 that is the plain average of precision and recall.

# What each score counts
@question 3
@question 4
Notes: Ask for reasons, in one sentence each. If the first is hard, go back to the picture of gold
and predicted spans, where *san* shows the same mistake.

# Recap: tag each word, and score whole spans
- **BIO tags** make slot filling one choice for each word
- Accuracy can mislead; **span F1** counts whole slots
- A model needs **context**, **order** and **any length**
Next, in lesson 02: a word takes in its **context**.
Notes: Have the class name the three needs before you read them. Point at the baseline's score on
the board once more. Set the notebook's core exercises as homework, and offer the optional one,
which gives the table one word of context.
"""

# %%
progress("01")

# %% [markdown]
"""
## Test yourself

**1. The destination in *fly to salt lake city* is one slot, called `to`. What are the five tags,
and what is the span?**

<details><summary>Answer</summary>

`O O B-to I-to I-to`, and `("to", 2, 5)`. The end is one past the last word.

</details>

**2. A test set has 10 gold spans. A tagger predicts 5 spans, and 4 are right. What are its
precision, recall and F1?**

<details><summary>Answer</summary>

Precision is 4 / 5 = 0.8, and recall is 4 / 10 = 0.4. F1 is 2 × 4 / (5 + 10) = 0.53, which is below
their plain average of 0.6.

</details>

**3. A tagger gets *salt lake* right, but says `O` for *city*. How does that count in accuracy, and
in span F1?**

<details><summary>Answer</summary>

Accuracy counts two right words and one wrong word. Span F1 counts nothing right: one wrong
prediction, which lowers precision, and one missed span, which lowers recall.

</details>

**4. You pad to a length of 60 instead of 30. Which scores change?**

<details><summary>Answer</summary>

Only an accuracy that counts the padding. It rises, though the tagger is no better. (We assume that
no question is longer than 30 words, so that none was cut short.)

</details>

## Go further

How good can a tagger be with counting alone? Let it also use the word after, or the last *from* or
*to* that it has seen, or the tag that it gave to the word before. Keep the last 500 training
questions out of the counts, and compare your ideas on those. Score only your final tagger on the
test questions. Then read 20 of its errors: which of the three needs does each one show?

## Questions people ask

**Why not drop the `O` words first, and tag only the rest?** Finding out which words are `O` is
already a tagging problem, and its mistakes could not be undone later. Worse, the `O` words hold the
evidence. Here is our sentence without them. Which city is the destination?
"""

# %%
[word for word, tag in zip(words, tags, strict=True) if tag != "O"]

# %% [markdown]
"""
**What about two requests in one question?** In *boston to denver on monday, then denver to dallas
on friday*, each word still gets its tag, and a slot name simply occurs twice. But the tags do not
say which day goes with which flight. A later step has to work that out, or ask.

**What about filler words, such as *okay* and *please*?** They are tagged `O`, like any other word
that fills no slot. Nobody has to list them or clean them out: a tagger learns it from the examples.
"""

# %% tags=["varies"]
print(f'The tags of "okay" in {data_name}:', dict(tags_of["okay"]))

# %% tags=["claims"]
lesson.claim(set(tags_of["okay"]) == {"O"}, "okay is always tagged O")

# %% [markdown]
"""
**Which need comes first?** Context. [Lesson 02](02_dot_product_attention.ipynb) lets each word take
in the words around it, in a way that gives one output a word at any length. Order follows in
lesson 05.

## References

- Hemphill, Godfrey and Doddington (1990),
  [The ATIS Spoken Language Systems Pilot Corpus](https://aclanthology.org/H90-1021/). How the first
  ATIS questions were collected.
- Ramshaw and Marcus (1995),
  [Text Chunking using Transformation-Based Learning](https://aclanthology.org/W95-0107/). Where the
  idea of writing spans as I, O and B tags comes from.
- Tjong Kim Sang and De Meulder (2003),
  [Introduction to the CoNLL-2003 Shared Task: Language-Independent Named Entity Recognition](https://aclanthology.org/W03-0419/).
  The same kind of task on news text, scored by F1 on exact spans.
"""
