# %% [markdown]
"""
# 19 · Search, then answer

**How can a model answer from documents that it has never seen?**

A chat model knows only what its training left in its weights. Your notes are not in there, and nor
is last week's news. But it can read. So we first search for the passage that holds the answer, and
then put that passage in the prompt.

Afterwards you have written a search engine that uses both words and meaning. You can measure the
search and the answers apart, and you can ask questions of your own files.

*About 65 minutes. The code runs in about 3 minutes. It downloads the models of lessons 13 and 17,
360 MB, if you do not have them yet.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask: could a chat model tell you what is in your own lecture notes? They are not in its
weights, and nor is last week's news. But it can read. Today we train nothing.
"""

# %% tags=["imports"]
import re
import textwrap
from collections import Counter

import keras
import numpy as np
import pandas as pd
from IPython.display import display

from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments.practice_notes import load_practice_notes
from hodl.course.experiments.published_bert import load_published
from hodl.course.plots import retrieval as draw
from hodl.datasets import load_xquad
from hodl.lm import Llama
from hodl.lm.chat import chat_ids
from hodl.search import read_passages
from hodl.tokenizers import BPE, WordPiece

# %% [markdown]
"""
## Two steps

Why not put all the documents in the prompt? They would not fit in the context window, and every
token costs time. So we cut them into **passages** of about a paragraph, and choose one. Such a search
is called **retrieval**, and the whole design is **retrieval-augmented generation**, or RAG.
"""

# %%
draw.pipeline()

# %% [markdown] tags=["caption"]
"""
The system that you will build. Two searches each give every passage a score. Only the best passage
reaches the chat model. We train nothing.
"""

# %% [markdown] tags=["slide"]
"""
# Search first, and put what you find in the prompt
@figure draw.pipeline
This is **retrieval-augmented generation**, or RAG.
Notes: Ask: why not put all the documents in the prompt? They would not fit, and every token costs
time. So we cut them into passages, and choose one. Follow the question from left to right. We build
each box, and measure the two stages apart.
"""

# %% [markdown]
"""
Our documents are **XQuAD**: 240 paragraphs from 48 Wikipedia articles. People wrote questions about
each paragraph, and marked the words that answer them. We choose our settings with the questions on
the first 24 articles, and keep the others for the test. Every search looks through all 240.
"""

# %% tags=["download"]
(paragraphs, questions), data_name = lesson.load_or(load_xquad, load_practice_notes, "XQuAD")
texts = paragraphs["text"].tolist()
in_first_half = questions["article"] < paragraphs["article"].nunique() // 2
development, test = questions[in_first_half], questions[~in_first_half]
print(f"{data_name}: {len(development)} development questions, {len(test)} test questions\n")

example = min(development.itertuples(), key=lambda row: len(texts[row.paragraph]))
print(textwrap.fill(texts[example.paragraph], 100))
print(f"\nQuestion: {example.question}\nGold answer: {example.answer}")

# %% [markdown]
"""
## Measure a search

A search puts the passages in order. Say that for four questions, the right passage comes in the
places 1, 1, 3 and 20. It is first for two of the four, and among the first three for three of them.
So **recall at 1** is 50%, and **recall at 3** is 75%.
"""

# %% [markdown] tags=["slide"]
"""
# XQuAD: find the right paragraph among 240
@output example = min( | lines=3-4 | wrap=58
@output example = min( | lines=6-7
**Recall at k**: how often it is among the **first k**.
Notes: This is XQuAD: people wrote questions about Wikipedia paragraphs, and marked the answers. It
is shared under CC BY-SA 4.0. Half of the articles give the development questions, and half the
test. Ask: which words of this question would you search for?
"""

# %% [markdown] exercise="19-recall"
"""
Return the share of questions whose right passage is among the `k` with the highest scores. If scores
are equal, their order is your choice, but take exactly `k`.
"""


# %%
def recall_at(scores, right, k):
    """scores: (questions, passages). right: (questions,), passage numbers. Return 0 to 1."""
    # BEGIN SOLUTION
    best = np.argsort(-scores, axis=1, kind="stable")[:, :k]  # (questions, k)
    found = (best == right[:, None]).any(axis=1)
    return found.mean()
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`argsort` puts the smallest first, so we sort minus the scores. `right[:, None]` broadcasts along
each row.
"""

# %% [markdown] tags=["slide"]
"""
# Measure a search
@exercise 19-recall
Right passages in the places 1, 1, 3 and 20: what is recall at 1? At 3?
Notes: Do the example aloud before anyone types: 50% at 1, and 75% at 3. If they are stuck, ask in
which direction NumPy sorts.
"""

# %%
recall_at = use("19-recall")

# %% [markdown]
"""
## Search by words

Our baseline counts the different words that a passage shares with the question. First we cut off a
few English endings, so that *arrived* matches *arrives*. That is called **stemming**.
"""


# %%
def words(text):
    ending = r"(?<=\w{3})(ies|ied|ing|ed|es|e|y|(?<!s)s)$"  # At least three letters must stay.
    return [re.sub(ending, "", word) for word in re.findall(r"\w+", text.lower())]


words("The train arrives. Two trains arrived!")

# %% tags=["varies"]
right = development["paragraph"].to_numpy()
in_passages = [set(words(text)) for text in texts]
in_questions = [set(words(question)) for question in development["question"]]
shared = np.array([[len(asked & held) for held in in_passages] for asked in in_questions])
print(f"shared words: recall at 1 is {recall_at(shared, right, 1):.1%}")

# %% [markdown]
r"""
Its fault is that *the* counts as much as *train*. Search these four passages for *is the train late*:

| Passage | is | the | train | late | Shared words | Weighted |
|---|---|---|---|---|---|---|
| the bus is late | 0.36 | 0.36 | | 0.69 | **3** | 1.41 |
| our train came late | | | 1.20 | 0.69 | 2 | **1.90** |
| the shop is shut | 0.36 | 0.36 | | | 2 | 0.71 |
| the sky is grey | 0.36 | 0.36 | | | 2 | 0.71 |

Counting chooses the bus. The last column gives a rare word more weight, and chooses the train. If
$n$ of the $N$ passages have a word, its weight is its **inverse document frequency**:

$$\text{idf} = \ln\left(1 + \frac{N - n + 0.5}{n + 0.5}\right)$$

Two more things matter. A passage that says *train* twice is a better match, but not twice as good.
And a long passage holds many words by luck, so each should count less. **BM25**, a formula from the
1990s that search engines still use, has all three ideas:

$$\text{score} = \sum_{\text{words of the question}} \text{idf} \cdot \frac{f \, (k_1 + 1)}{f + k_1 \left(1 - b + b \, L / \bar{L}\right)}$$

Here $f$ is how often the passage has the word. $L$ is its length in words, and $\bar{L}$ is the mean
length. The setting $k_1$ says how much repeats count, and $b$ how much length does. We keep their
usual values, 1.2 and 0.75.
"""

# %% [markdown] tags=["slide"]
r"""
# Counting shared words chooses the wrong passage
The question: *is the train late*
@table the bus is late | columns=1,6
The fault: *the* counts as much as *train*.
Notes: This is our baseline. Have the class count the shared words in the first two rows. The bus
wins. Ask: how could a program know that *train* matters more than *the*, with no dictionary? Count
the passages that have each.

# Give a rare word more weight
@equation \text{idf} = \ln
@table the bus is late | columns=1-5,7
Notes: This is the inverse document frequency: n of the N passages have the word. Three have *the*,
and only one has *train*, so compare their weights. Add up the first two rows. Now the train wins.
"""

# %%
draw.bm25_curves(passages=240, k1=1.2, b=0.75)

# %% [markdown] tags=["caption"]
"""
The two factors of BM25. A word that is in every passage counts almost nothing. One use in a passage
of mean length gives a factor of 1, and no number of repeats reaches $k_1 + 1$.
"""

# %% [markdown] tags=["slide"]
r"""
# Repeats add less and less, and length lowers the score
@figure draw.bm25_curves | panel=2/2 | alt=BM25's factor rises ever more slowly with a word's count, and is lower in a long passage.
||
- Saying *train* twice is better, but **not twice** as good
- A **long** passage holds many words by luck
Notes: Follow the blue line: one use gives a factor of 1. Ask: could a page that says train a
thousand times win every search? No, it never reaches the dotted line. Then compare the three lines
at one count.

# BM25 joins rarity, repeats and length
@equation \bar{L}
$f$ is the word's count. $L / \bar{L}$ is the passage's length, against the mean.
@output shared words: recall
@output BM25: recall at 1 is | lines=2
Notes: Have the class find the three ideas in the formula. The setting k1 says how much repeats
count, and b how much length does. Then compare the two recalls, on the development questions. This
formula is from the 1990s, and has no neural network.
"""

# %% [markdown] exercise="19-bm25"
"""
Write BM25. Count the passages' words once, in `__init__`: `Counter` helps. In `scores`, add up the
equation over the question's words. A word that the question repeats counts once, and a word that no
passage has adds 0.
"""


# %%
class BM25:
    def __init__(self, passages, k1=1.2, b=0.75):
        """passages: a list of words for each passage."""
        # BEGIN SOLUTION
        self.counts = [Counter(passage) for passage in passages]
        self.k1 = k1
        lengths = np.array([len(passage) for passage in passages])
        self.damping = k1 * (1 - b + b * lengths / lengths.mean())  # (passages,)
        # END SOLUTION

    def scores(self, question):
        """question: a list of words. Return a score for each passage, (passages,)."""
        # BEGIN SOLUTION
        total = np.zeros(len(self.counts))
        for word in sorted(set(question)):
            f = np.array([counts[word] for counts in self.counts])  # (passages,)
            n = np.count_nonzero(f)
            idf = np.log(1 + (len(f) - n + 0.5) / (n + 0.5))
            total += idf * f * (self.k1 + 1) / (f + self.damping)
        return total
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
What does not depend on the question is worked out once. Where $f$ is 0 the word adds 0, so unknown
words need no special case. `sorted` only makes the rounding the same in every run.
"""

# %% [markdown] tags=["slide"]
"""
# Write BM25
@exercise 19-bm25 | sentences=none
- In `__init__`, count the passages' words **once**
- In `scores`, add up the formula over the question's words
- A word that the question repeats counts once
Notes: Go back one slide for the formula. Ask first: which of its parts do not depend on the
question? They can test their class on the four passages about the bus and the train.
"""

# %%
BM25 = use("19-bm25")

# %% tags=["varies"]
small = ["the bus is late", "our train came late", "the shop is shut", "the sky is grey"]
print("the table:", BM25([words(text) for text in small]).scores(words("is the train late")))

bm25 = BM25([words(text) for text in texts])
by_words = np.array([bm25.scores(words(question)) for question in development["question"]])
print(f"BM25: recall at 1 is {recall_at(by_words, right, 1):.1%}")

# %% tags=["claims"]
by_hand = BM25([words(text) for text in small]).scores(words("is the train late"))
assert np.allclose(by_hand, [1.41, 1.90, 0.71, 0.71], atol=0.005)
lesson.claim(recall_at(by_words, right, 1) > recall_at(shared, right, 1) + 0.05, "BM25 is better.")

# %% [markdown]
r"""
That is a strong start, with no neural network. But BM25 cannot know that a *dog* is a *pet*.

## Search by meaning

Lesson 13's encoder gives a vector for each token. To compare texts, we want one vector for each text.
Making one from many is called **pooling**, and the simplest way is the mean.

Take two tokens with the hidden states [1, 4] and [5, 4]. Their mean is [3, 4]. Divided by its norm,
5, it becomes [0.6, 0.8]. That is the **sentence embedding**. Its norm is 1, so the dot product of two
such vectors is their cosine similarity.

Beware of padding. The padding mask stops other tokens from reading it, but it still gets a hidden
state of its own. If that is [3, −8], the mean of all three is [3, 0], which points elsewhere. So let
$m_p$ be 1 at a real token, and 0 at padding:

$$v = \frac{\sum_p m_p \, h_p}{\sum_p m_p} \qquad \text{embedding} = \frac{v}{\lVert v \rVert}$$
"""

# %%
draw.pooling(["[CLS]", "the", "train", "left", "[SEP]", "[PAD]", "[PAD]"], embed_dim=384)

# %% [markdown] tags=["caption"]
"""
Mean pooling, from the bottom up. The axis of the tokens disappears, so a short question and a long
passage give vectors of one size.
"""

# %% [markdown] tags=["slide"]
"""
# To compare meanings, make one vector for each text
@figure draw.pooling
Notes: Motivate it first: BM25 cannot know that a dog is a pet. Read from the bottom. Their BERT
gives a vector for each token, and the mean makes one from many: that is pooling. Point at the
padding, which has hidden states too. With a norm of 1, a dot product is a cosine.
"""

# %% [markdown] exercise="19-pool"
"""
Write both equations, in NumPy, for a batch of texts.
"""


# %%
def pool(hidden, mask):
    """hidden: (batch, length, embed_dim). mask: (batch, length), False at padding.

    Return (batch, embed_dim).
    """
    # BEGIN SOLUTION
    real = mask[:, :, None]  # (batch, length, 1)
    means = (hidden * real).sum(axis=1) / real.sum(axis=1)  # (batch, embed_dim)
    return means / np.linalg.norm(means, axis=-1, keepdims=True)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Multiplying by False gives 0, so the padding adds nothing. The first division does not change the
direction, so you may leave it out.
"""

# %% [markdown] tags=["slide"]
r"""
# Pool the real tokens only
@exercise 19-pool | sentences=none
@equation \sum_p m_p
$m_p$ is 1 at a real token, and 0 at padding.
Notes: Do one by hand: [1, 4] and [5, 4] have the mean [3, 4], which becomes [0.6, 0.8]. Now add a
padding vector, [3, −8], and ask for the mean again. Without the mask, a text's vector would depend
on what else is in its batch.
"""

# %%
pool = use("19-pool")

# %% [markdown]
"""
The encoder is lesson 13's MiniLM, in your `Bert`, now with all six blocks. Its makers fine-tuned it
for this use, on about a billion pairs of texts, such as a question and its answer. In each batch, a
text had to pick out its own partner by their cosine. That is **contrastive learning**.

`load_published` copies the weights as you did in lesson 13. With no download, a small untrained
encoder stands in, which knows nothing of meaning.
"""

# %%
Bert = use("13-bert")


# %% tags=["download"]
def load_encoder(name="sentence-transformers/all-MiniLM-L6-v2"):
    pieces = WordPiece.from_pretrained(name)
    bert = Bert(30522, 512, embed_dim=384, num_heads=12, num_blocks=lesson.budget(6, quick=1))
    return load_published(bert, name), pieces


keras.utils.set_random_seed(0)
minilm = lesson.optional(load_encoder, sections="MiniLM. An untrained encoder stands in")
encoder, pieces = minilm or (Bert(600, 512, 64, 2, 1), WordPiece.train(texts, vocab_size=600))


# %%
def hidden_states(texts):
    ids, mask = pieces.encode_batch(
        texts, max_length=256, start="[CLS]", end="[SEP]", specials=False
    )
    return np.asarray(encoder(ids)), mask


def embed(texts):
    """Return (texts, embed_dim). Texts of similar length share a batch, which saves padding."""
    texts = list(texts)
    order = np.argsort([len(pieces.encode(text)) for text in texts], kind="stable")
    batches = [[texts[i] for i in order[at : at + 16]] for at in range(0, len(texts), 16)]
    vectors = np.concatenate([pool(*hidden_states(batch)) for batch in batches])
    return vectors[np.argsort(order)]  # Back in the caller's order.


# %% [markdown]
"""
Try it where BM25 would give only zeros.
"""

# %% tags=["varies"]
asked = ["When does the train leave?", "What do I pay?", "Can I bring my dog?"]
told = ["Departure is at six.", "A ticket costs ten euros.", "Pets are welcome on board."]
cosines = embed(asked) @ embed(told).T
draw.cosines(cosines, asked, told)

# %% [markdown] tags=["caption"]
"""
Cosines between sentence embeddings. No question shares a word with any passage, yet each is closest
to the one that answers it.
"""

# %% [markdown] tags=["slide"]
"""
# With no word in common, each question finds its answer
@figure draw.cosines
The encoder learned this by **contrastive learning**: pick your partner by cosine.
Notes: Ask what BM25 would put in these nine cells: only zeros. Then read each row, and find its
largest cosine. The encoder is lesson 13's MiniLM. Its makers tuned it on about a billion pairs of
texts, such as a question and its answer.
"""

# %% [markdown]
"""
Does the padding really matter? We embed one question alone, and again in a batch with a long passage.
The two vectors should be the same.
"""

# %% tags=["varies"]
alone, (hidden, mask) = embed(asked[:1])[0], hidden_states([asked[0], texts[0]])
masked, unmasked = pool(hidden, mask)[0], pool(hidden, np.ones_like(mask))[0]
print(f"cosine with itself: {alone @ masked:.2f} with the mask, {alone @ unmasked:.2f} without")

# %% tags=["claims"]
assert not set(words(" ".join(asked))) & set(words(" ".join(told)))
assert np.allclose(
    pool(np.array([[[1.0, 4], [5, 4], [3, -8]]]), np.arange(3)[None] < 2), [0.6, 0.8]
)
assert alone @ masked > 0.999
lesson.claim(alone @ unmasked < 0.95, "Without the mask, the vector changes.")
lesson.claim(cosines.argmax(axis=1).tolist() == [0, 1, 2], "Each is closest to its answer.")

# %% [markdown]
"""
Without the mask, a text's vector would depend on what else is in its batch.

Now embed all the paragraphs. One matrix product then scores every question against every paragraph.
This is called **dense retrieval**.

**Predict before you run.** MiniLM has 23 million parameters, and BM25 has two settings. Which has the
better recall?
"""

# %% [markdown] tags=["slide"]
"""
# Words, or meaning?
We embed each paragraph, and rank them by their cosine with the question. This is **dense
  retrieval**.
@predict MiniLM has 23 million
Notes: Take a vote. Before the second vote, remind them how the questions were made: people wrote
them while they looked at the paragraph. Ask whom that helps.
"""

# %% tags=["varies"]
question_vectors = embed(development["question"])  # (questions, embed_dim)
by_paragraph = question_vectors @ embed(texts).T  # (questions, passages)
print(f"one vector a paragraph: recall at 1 is {recall_at(by_paragraph, right, 1):.1%}")

# %% [markdown] tags=["reveal"]
"""
BM25, by about three points. These questions suit it: their writers were looking at the paragraph,
and often used its words. Also, a paragraph says many things, and a question asks about one of them.
The mean blurs them together.
"""

# %% [markdown]
"""
We can also keep a vector for each *sentence*, and give a passage the score of its best one. The
passages' vectors and word counts do not depend on the question. So we make them once and keep them,
in an **index**.
"""


# %%
def sentences(text):
    """Cut after a sentence's end, if a capital follows. An initial, as in "J. Watt", is no end."""
    return re.split(r"(?<=[.!?])(?<!\b[A-Z]\.)\s+(?=[A-Z])", text)


# %%
class Index:
    def __init__(self, passages, sources):
        """passages: strings. sources: for each, the name of its document."""
        if not passages:
            raise ValueError("There is no text to search.")
        self.passages, self.sources = passages, sources
        self.bm25 = BM25([words(text) for text in passages])
        parts = [sentences(text) for text in passages]
        self.vectors = embed(sentence for part in parts for sentence in part)
        self.starts = np.cumsum([0] + [len(part) for part in parts[:-1]])  # First sentences' rows.

    def by_words(self, questions):
        return np.array([self.bm25.scores(words(question)) for question in questions])

    def by_meaning(self, question_vectors):
        cosines = question_vectors @ self.vectors.T  # (questions, sentences)
        return np.maximum.reduceat(cosines, self.starts, axis=1)  # Each passage's highest.


# %% tags=["varies"]
index = Index(texts, paragraphs["title"].tolist())
by_meaning = index.by_meaning(question_vectors)  # (questions, passages)
print(
    f"best of {len(index.vectors):,} sentences: recall at 1 is {recall_at(by_meaning, right, 1):.1%}"
)

# %% [markdown]
"""
Now the two searches are about equal. Do they fail on the same questions? For each, we show its worst
failure among the questions that the other gets right.
"""


# %%
def places(scores, right):
    """Return the place of each question's right passage. The best place is 1."""
    return 1 + np.argmax(np.argsort(-scores, axis=1, kind="stable") == right[:, None], axis=1)


def show_failure(name, place, others_place):
    row = np.argmax(np.where(others_place == 1, place, 0))
    question, gold = development.iloc[row][["question", "answer"]]
    text = texts[right[row]]
    start = max(text.find(gold) - 60, 0)
    print(f"{question}\n    … {text[start : start + 150]} …")
    print(f"    {name} puts this passage in place {place[row]}.\n")


# %% tags=["varies"]
word_places, meaning_places = places(by_words, right), places(by_meaning, right)
show_failure("BM25", word_places, meaning_places)
show_failure("The encoder", meaning_places, word_places)
misses = [np.sum(word_places > 1), np.sum(meaning_places > 1)]
both_miss = np.sum((word_places > 1) & (meaning_places > 1))
print(f"Not first: {misses[0]} questions by words, {misses[1]} by meaning, {both_miss} by both.")

# %% [markdown] tags=["slide"]
"""
# BM25 wins, until each sentence gets its own vector
@output BM25: recall at 1 is | lines=2
@output one vector a paragraph
@output index = Index(texts
A paragraph says many things, and the mean **blurs** them.
Notes: Compare the first two lines. The questions often use the paragraph's own words, and ask about
only one thing in it. In the third line, a passage gets the score of its best sentence. We make
these vectors once, and keep them in an index. Ask: do equal scores mean the same mistakes?
"""

# %% tags=["claims"]
by_each = [recall_at(scores, right, 1) for scores in (by_paragraph, by_words, by_meaning)]
lesson.claim(0.02 < by_each[1] - by_each[0] < 0.04, "BM25 wins by about three points.")
lesson.claim(abs(by_each[1] - by_each[2]) < 0.015, "The two are about equal.")
lesson.claim(both_miss < min(misses) / 3, "They mostly fail on different questions.")
for place, other, word in [
    (word_places, meaning_places, "septicemia"),
    (meaning_places, word_places, "NASUWT"),
]:
    worst = development["question"].iloc[np.argmax(np.where(other == 1, place, 0))]
    lesson.claim(word in worst, f"The failure shown is the question on {word}.")

# %% [markdown]
r"""
The passage says *septicemic*, and to BM25 that is simply another word than *septicemia*. The encoder
has the opposite weakness. A rare name such as *NASUWT* means little to it, while for BM25 a rare word
is the best clue there is. Few questions defeat both, so let us use both.

## Use both

We cannot just add the scores, because BM25's are much larger than cosines. So we **standardize** each
question's scores, as layer norm does a vector: subtract their mean, and divide by their standard
deviation.

| Four passages | Scores | Mean | Standard deviation | Standardized, $z$ |
|---|---|---|---|---|
| by words | 9, 9, 1, 1 | 5 | 4 | 1, 1, −1, −1 |
| by meaning | 0.2, 0.6, 0.6, 0.2 | 0.4 | 0.2 | −1, 1, 1, −1 |

Half of each gives 0, 1, 0, −1. The passage that both searches like has won. This is **hybrid
search**, and a weight $w$ says how much the meaning counts:

$$\text{score} = (1 - w) \, z_\text{words} + w \, z_\text{meaning}$$
"""

# %% [markdown] tags=["slide"]
r"""
# The two searches fail on different questions
@output word_places, meaning_places = | lines=1,3-5,7-9
- BM25 misses **another form** of a word: *septicemic*
- The encoder makes little of a **rare name**
Notes: These are each search's worst failure, among the questions that the other gets right. The
first passage says septicemic, which to BM25 is simply another word. Point at the last number: few
questions defeat both. Ask: so why not just add the two scores?

# Standardize both scores, and then mix them
@table Four passages | columns=1,2,5
@equation z_\text{words}
This is **hybrid search**. The weight $w$ says how much meaning counts.
Notes: BM25's scores are much larger than cosines, and would decide alone. So subtract each row's
mean, and divide by its standard deviation, as layer norm does. Have the class take half of each
row: 0, 1, 0, −1. The passage that both like wins. Writing this is an exercise of the notebook.
"""

# %% [markdown] exercise="19-mix"
"""
Standardize each row of both arrays, and mix them. Add `1e-9` to the standard deviation: if a question
has no known word, all its BM25 scores are 0.
"""


# %%
def mix(by_words, by_meaning, weight):
    """by_words, by_meaning: (questions, passages). Return the same shape."""

    # BEGIN SOLUTION
    def standardize(scores):
        centred = scores - scores.mean(axis=1, keepdims=True)
        return centred / (scores.std(axis=1, keepdims=True) + 1e-9)

    return (1 - weight) * standardize(by_words) + weight * standardize(by_meaning)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Both scores now say the same thing: how far this passage stands out from the others, for this question.
"""

# %%
mix = use("19-mix")

# %% tags=["varies"]
weights = np.arange(11) / 10
recalls = pd.Series({w: recall_at(mix(by_words, by_meaning, w), right, 1) for w in weights})
weight = recalls.idxmax()
draw.by_weight(recalls)

# %% [markdown] tags=["caption"]
"""
On the development questions, every mix beats both ends. The top is broad, so the exact weight matters
little.
"""

# %% [markdown] tags=["slide"]
"""
# Every mix beats both ends
@figure draw.by_weight
Notes: Point at the two ends, and then at the broad top: the exact weight matters little. The
vertical axis does not start at 0. Ask: may we report the highest point as our result? No. We chose
it on these development questions, so it is too hopeful.
"""

# %% [markdown]
r"""
We chose the highest point, so its score is a little too hopeful. The test questions give a fair one.
For the gain over BM25, we take the difference question by question, and give lesson 08's 95%
confidence interval: 1.96 standard errors to each side.
"""

# %% tags=["varies"]
test_right = test["paragraph"].to_numpy()
tested = {"BM25": index.by_words(test["question"])}
tested["embeddings"] = index.by_meaning(embed(test["question"]))
tested["both"] = mix(tested["BM25"], tested["embeddings"], weight)
first = pd.DataFrame({name: places(scores, test_right) == 1 for name, scores in tested.items()})
gain = 100 * first["both"] - 100 * first["BM25"]
print(f"{data_name}, {len(test)} test questions, weight {weight}")
print(f"At 1, the mix gains {gain.mean():.1f} ± {1.96 * gain.sem():.1f} points over BM25.")
at = {f"recall at {k}, %": k for k in (1, 3, 5)}
table = {
    n: {c: 100 * recall_at(s, test_right, k) for c, k in at.items()} for n, s in tested.items()
}
pd.DataFrame(table).T.round(1)

# %% tags=["claims"]
assert np.allclose(
    mix(np.array([[9.0, 9, 1, 1]]), np.array([[0.2, 0.6, 0.6, 0.2]]), 0.5), [0, 1, 0, -1]
)
lesson.claim(recalls.iloc[1:-1].min() > max(recalls[0], recalls[1]), "Every mix beats both ends.")
lesson.claim(first["both"].mean() >= 0.935, "The right paragraph is first for 93.5% or more.")
lesson.claim(first.mean().idxmax() == "both", "The mix is best on the test questions too.")

# %% [markdown]
"""
The mix is best here too, and puts the right paragraph first for about 95% of the questions. Its gain is
smaller than on the development questions, and the interval only just leaves out 0.

## Answer from the passage

Now the second step. We want one short sentence, and a small model follows examples better than
instructions. So, as in lesson 18, the prompt begins with a few turns that we wrote ourselves.

```text
system     Answer the question with one sentence from the passage.
user       Passage: The bridge was opened in 1932. It was designed by Ada Moreno, …

           Question: Who designed the bridge?
assistant  The bridge was designed by Ada Moreno.
           … more examples …
user       Passage: (what the search found)

           Question: (the real question)
```
"""

# %% [markdown] tags=["slide"]
"""
# On the test, the mix is still best, by less
@table test_right =
@output test_right = | lines=2
Notes: Read down the first column. Then compare the gain with its 95% confidence interval, which
only just leaves out 0. The search is finished: it puts the right paragraph first about 19 times in
20. Now the model must read it.
"""

# %% [markdown] exercise="19-prompt"
r"""
Return these messages as a list. As in lesson 17, each is a dict with a `"role"` and a `"content"`.
A user's content is `Passage: …`, then `"\n\n"`, then `Question: …`. If `passage` is `None`, it is
only `Question: …`. We need that for a control. The examples always keep their passages.
"""


# %%
def make_messages(question, passage, system, examples):
    """system: a string. examples: a list of (passage, question, answer)."""

    # BEGIN SOLUTION
    def user_turn(passage, question):
        content = f"Question: {question}"
        if passage is not None:
            content = f"Passage: {passage}\n\n{content}"
        return {"role": "user", "content": content}

    messages = [{"role": "system", "content": system}]
    for its_passage, its_question, answer in examples:
        messages.append(user_turn(its_passage, its_question))
        messages.append({"role": "assistant", "content": answer})
    return messages + [user_turn(passage, question)]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
One function lays out the examples and the real question, so the model sees one pattern, and continues
it.
"""

# %% [markdown] tags=["slide"]
"""
# Show the model how to answer from a passage
@exercise 19-prompt | sentences=none
| Role | Content |
|---|---|
| system | Answer the question with one sentence from the passage. |
| user | Passage: The bridge … Question: Who designed the bridge? |
| assistant | The bridge was designed by Ada Moreno. |
| user | Passage: *what we found* Question: *the real one* |
Notes: A small model follows examples better than instructions, so we write the first turns
ourselves. The real question must have the same layout as the examples. Their function must also
work with no passage, for a control.
"""

# %%
make_messages = use("19-prompt")

# %%
system = "Answer the question with one sentence from the passage."
bridge = "The bridge was opened in 1932. It was designed by Ada Moreno, and it carries two railway lines."
museum = "The museum has 14 rooms on three floors. It closes at six, except on Fridays."
examples = [
    (bridge, "Who designed the bridge?", "The bridge was designed by Ada Moreno."),
    (museum, "How many floors does the museum have?", "The museum has three floors."),
]

# %% [markdown]
"""
The model is lesson 17's SmolLM2. We use the library's copy, which has a cache and takes a batch of
prompts. `chat_ids` applies the chat template, and decoding is greedy.
"""


# %% tags=["download"]
def load_chat_model(name="HuggingFaceTB/SmolLM2-135M-Instruct"):
    return Llama.from_pretrained(name, trainable=False), BPE.from_pretrained(name)


model, tokenizer = lesson.optional(load_chat_model, sections="the model's answers") or (None, None)


# %%
def answer_all(questions, passages):
    """Return the model's answer to each question, from the passage that goes with it."""
    pairs = zip(questions, passages, strict=True)
    prompts = [chat_ids(tokenizer, make_messages(q, p, system, examples)) for q, p in pairs]
    end = tokenizer.token_id("<|im_end|>")
    written = model.generate(prompts, lesson.budget(40, quick=2), stop_id=end) if prompts else []
    new_ids = [ids[len(prompt) :] for ids, prompt in zip(written, prompts, strict=True)]
    return [tokenizer.decode([id for id in ids if id != end]).strip() for ids in new_ids]


# %% [markdown]
r"""
### Score the answers

Say that the gold answer is *Ada Moreno*, and the model writes *The designer was Ada Moreno.* To call
that wrong would be harsh. So we compare words, without capitals, punctuation, *a*, *an* or *the*.

Two of the model's four words are right, so its precision $P$ is 0.5. It has both gold words, so its
recall $R$ is 1. Lesson 01's formula joins them, and gives an **answer F1** of 0.67:

$$F_1 = \frac{2 P R}{P + R}$$
"""


# %% tags=["given"]
def answer_words(text):
    return [word for word in re.findall(r"\w+", text.lower()) if word not in ("a", "an", "the")]


# %% [markdown] exercise="19-answer-f1"
"""
Return the F1 of two strings' `answer_words`, or 0 if they share none. Repeats count: a word that one
has three times and the other twice is shared twice.
"""


# %%
def answer_f1(answer, gold):
    """answer, gold: strings. Return a number from 0 to 1."""
    # BEGIN SOLUTION
    said, wanted = answer_words(answer), answer_words(gold)
    shared = (Counter(said) & Counter(wanted)).total()
    if shared == 0:
        return 0.0
    precision, recall = shared / len(said), shared / len(wanted)
    return 2 * precision * recall / (precision + recall)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`&` keeps the smaller of each word's two counts. Recall alone would reward a model that copies the
whole passage. Precision stops that.
"""

# %% [markdown] tags=["slide"]
"""
# Score an answer by the words that it shares
Gold: *Ada Moreno*. The model: *The designer was Ada Moreno.*
@equation F_1 =
Without *the*: precision **2 / 4**, recall **2 / 2**, so F1 is **0.67**.
Notes: To call this answer wrong would be harsh. We drop capitals, punctuation, a, an and the. Ask:
how would you cheat on recall alone? Copy the whole passage. Point out that a right answer in a
whole sentence still gets a low F1.
"""

# %%
answer_f1 = use("19-answer-f1")

# %% [markdown]
"""
We ask each question three times, and change only its passage. **No passage** is the control: what does
the model know by itself? The **retrieved passage** is our system. The **right passage** is an oracle:
what would a perfect search add? Writing is slow, so we take a random sample of the test questions.

**Predict before you run.** Which stage loses more answers: the search, or the model?
"""

# %% [markdown] tags=["slide"]
"""
# Ask each question three times
| The model gets | This tells us |
|---|---|
| **no passage** | what it knows by itself |
| the **retrieved** passage | how good our system is |
| the **right** passage | what a perfect search would add |
@predict Which stage loses more
Notes: The first row is the control, and the last is an oracle. Take a vote. Then ask each side to
sketch the three bars that they expect, if they are right.
"""

# %% tags=["varies"]
sample = test.assign(retrieved=tested["both"].argmax(axis=1))
sample = sample.sample(min(lesson.budget(120, quick=2), len(test)), random_state=0)
missed = sample[sample["retrieved"] != sample["paragraph"]]
print(f"The search gives a wrong passage for {len(missed)} of these {len(sample)} questions.")
if model:
    answers = pd.DataFrame(index=sample.index)
    answers["no passage"] = answer_all(sample["question"], [None] * len(sample))

# %% tags=["varies"]
if model:
    with_right = answer_all(sample["question"], [texts[row] for row in sample["paragraph"]])
    answers["retrieved passage"] = answers["right passage"] = with_right
    # Where the search was right, the prompt is the same. So only the others need a new answer.
    with_wrong = answer_all(missed["question"], [texts[row] for row in missed["retrieved"]])
    answers.loc[missed.index, "retrieved passage"] = with_wrong


# %% tags=["varies"]
def holds(answer, gold):
    return f" {' '.join(answer_words(gold))} " in f" {' '.join(answer_words(answer))} "


def scored(measure):
    return answers.apply(lambda said: list(map(measure, said, sample["answer"]))).astype(float)


if model:
    f1, held = scored(answer_f1), scored(holds)
    display(draw.answer_scores({"Answer F1": f1, "The gold answer is in it": held}))

# %% [markdown] tags=["caption"]
"""
Two scores for the same answers. F1 is low for a whole sentence, even a right one, so we also count the
answers that hold the gold words. A black line is a 95% confidence interval: it shows how much the luck
of so small a sample may move the score.
"""

# %% [markdown] tags=["reveal"]
"""
The model, by far. With no passage it knows few of the answers, and the retrieved passage multiplies its
score. But a perfect search would add almost nothing: even with the right passage, about half of the
answers lack the gold words. To improve this system, improve the model.
"""

# %% [markdown] tags=["slide"]
"""
# The model is the weak stage, and not the search
@figure draw.answer_scores
Even with the right passage, **about half** of the answers lack the gold words.
Notes: Use the right panel. From grey to green is what the search gives. From green to blue is what
a perfect search would add: almost nothing. Ask: where would you spend next week? On the model. The
black lines are 95% confidence intervals.
"""

# %% [markdown]
"""
A score hides what the mistakes look like. So read some answers: here are the sample's first eight.
"""

# %% tags=["varies"]
if model:
    shown = sample[["question", "answer"]].join(answers[["no passage", "retrieved passage"]])
    display(shown.rename(columns={"answer": "gold"}).set_index("question").head(8))

# %% tags=["claims"]
assert abs(answer_f1("The designer was Ada Moreno.", "Ada Moreno") - 2 / 3) < 1e-6
if model:
    none, retrieved, oracle = f1.mean()
    lesson.claim(retrieved > 2 * none, "A passage more than doubles the F1.")
    lesson.claim(abs(oracle - retrieved) < 0.05, "A perfect search would add little.")
    lesson.claim(held["right passage"].mean() < 0.6, "The model loses far more than the search.")

# %% [markdown]
"""
With no passage, the model repeats the question, or makes up a date. With one, it often finds the answer,
but sometimes it still only repeats the question. A passage can even do harm: in our run, the model
names Gandhi without one, and names nobody with one. The scores can be unfair too: a right answer in
other words than the gold ones counts as wrong.

## When the documents do not say

So far, every question had an answer in the documents. But a search always puts *something* first.
We made up the bakery in this question.
"""

# %% [markdown] tags=["slide"]
"""
# A passage can help, and can also fail
@table shown = sample | rows=7,6 | columns=1,3,4
Notes: A score hides what the mistakes look like, so read some. The gold answers are 1279 and
Gandhi. Have the class mark all four answers. Look for a made-up date, and for an answer that only
repeats the question.
"""

# %% tags=["varies"]
question = "Who founded the Blue Kettle bakery?"
its_cosines = index.by_meaning(embed([question]))
best = mix(index.by_words([question]), its_cosines, weight).argmax()
print(f"The best passage is from {index.sources[best]}. Highest cosine: {its_cosines.max():.2f}")
if model:
    invented = answer_all([question], [texts[best]])[0]
    print(f"{question} {invented}")

# %% [markdown]
"""
The passage has nothing to do with the bakery, and the model answers all the same. That is a
hallucination. We cannot rely on so small a model to say "I do not know".

So let the search refuse, when nothing is close. The standardized scores only compare passages with
each other, so we use the highest raw cosine. We put a **threshold** on it, where it refuses 5% of the
development questions. To see what it catches, we need questions that have no answer. We get them by
hiding each question's paragraph, or its whole article.
"""

# %% [markdown] tags=["slide"]
"""
# A search always puts something first
We **made up** this bakery:
@output its_cosines = | wrap=70
So let the search **refuse**, when the highest cosine is low.
Notes: Read the answer aloud. The passage has nothing to do with the bakery, and the model answers
all the same: a hallucination. Ask: which number here could have warned us? The raw cosine.
Standardized scores only compare passages with each other.
"""

# %% tags=["varies"]
its_paragraph = np.arange(len(texts)) == right[:, None]  # (questions, passages)
its_article = paragraphs["article"].to_numpy() == development[["article"]].to_numpy()
highest = {
    "The answer is in the documents": by_meaning.max(axis=1),
    "Its paragraph is hidden": np.where(its_paragraph, -1, by_meaning).max(axis=1),
    "Its whole article is hidden": np.where(its_article, -1, by_meaning).max(axis=1),
}
threshold = np.percentile(by_meaning.max(axis=1), 5)
draw.best_cosines(highest, threshold)

# %% [markdown] tags=["caption"]
"""
A question to the left of the dashed line is refused. Most questions on a missing subject are. When the
subject is there and only the answer is missing, about half get through.
"""

# %% [markdown] tags=["slide"]
"""
# A threshold stops only some questions with no answer
@figure draw.best_cosines
Notes: We refuse everything left of the dashed line, which costs 5% of the good questions. At the
bottom the whole subject is missing, and most are refused. In the middle only the answer is missing,
and about half get through. A cosine says that a passage is about the question, and not that it
answers it.
"""

# %% [markdown]
"""
A cosine says that a passage is *about* the question, and not that it answers it. So the last check
must be the reader's, and we **cite the source** with every answer. Our code prints it, because a
model that is asked for a source can invent that too. Hold the first answer below against its
source: a small model can be wrong with the right passage in front of it.
"""


# %%
def ask(question, index):
    print(question)
    by_meaning = index.by_meaning(embed([question]))
    if by_meaning.max() < threshold:
        print(f"    Nothing found: the highest cosine is {by_meaning.max():.2f}.\n")
        return
    best = mix(index.by_words([question]), by_meaning, weight).argmax()
    if model:
        print(f"    Answer: {answer_all([question], [index.passages[best]])[0]}")
    source = f"Source: {index.sources[best]}: {' '.join(index.passages[best].split())}"
    print(textwrap.indent(textwrap.fill(source, 96), "    "), end="\n\n")


# %% tags=["varies"]
ask(example.question, index)
ask(question, index)

# %% tags=["claims"]
refused = [np.mean(values < threshold) for values in highest.values()]
lesson.claim(0.4 < refused[1] < 0.6 and refused[2] > 0.8, "About half; and most.")
lesson.claim(its_cosines.max() < threshold, "The question on the bakery is refused.")

# %% [markdown]
"""
## Your own files

`read_passages` cuts a text or Markdown file, or a folder of them, into passages. These notes were
written for the course, about an island that does not exist, so no model has read them. Then **put the
path of your own notes in `folder`**. Begin with a few dozen pages, in English. We chose `threshold` on
XQuAD. If it refuses good questions about your files, lower it.
"""

# %% tags=["varies"]
folder = lesson.DATA / "practice_notes"
notes = read_passages(folder)
my_index = Index([note.text for note in notes], [note.file for note in notes])

ask("When does the ferry leave?", my_index)
ask("How tall is the lighthouse?", my_index)
ask("Who built the lighthouse?", my_index)
ask("What is the capital of Kenya?", my_index)

# %% [markdown]
"""
Compare each answer with its source. The third question is the dangerous kind: the notes are about the
lighthouse, but never say who built it. So the model invents a builder, beside a real source. The fourth is refused, though the model knows the answer.

Outside a notebook, `hodl chat --docs FOLDER` does this in a terminal, and keeps its index between
runs.

Last, here is your search as one plain function, for any question about XQuAD's paragraphs.
"""


# %%
def search(question, k=3):
    """Return the k best of the paragraphs, as strings, with the best first."""
    if not isinstance(question, str) or not isinstance(k, int | np.integer):
        raise TypeError("Give one question as a string, and k as a whole number.")
    if k < 0:
        raise ValueError(f"k must be 0 or more, not {k}.")
    scores = mix(index.by_words([question]), index.by_meaning(embed([question])), weight)[0]
    return [index.passages[row] for row in np.argsort(-scores, kind="stable")[:k]]


# %% tags=["varies"]
for passage in search("Which illness killed so many people in medieval Europe?", 3):
    print(textwrap.shorten(passage, 100))

# %% [markdown] tags=["slide"]
"""
# Always show the source, so that a reader can check
@output my_index = Index | lines=14-15 | wrap=74
Its source, `lighthouse.md`, begins:
*The lighthouse was built in 1871, after three ships were wrecked in one winter. It is 31 metres
  tall, and 142 steps lead to the top.*
The source is real. **The builder is invented.**
Notes: These notes are about an island that does not exist. Let the class search the source for the
builder, before you read the last line. The rest of the note is about the lamp. Our code prints the
source, since a model can invent that too. In the notebook they can ask about their own files.
"""

# %% tags=["claims"]
for odd in ["", "火车 🚂 [SEP]", "train " * 2000]:
    assert len(set(search(odd, 2)) & set(texts)) == 2
assert search("Why?", 0) == [] and sorted(search("Why?", 1000)) == sorted(texts)
for row in range(3):
    assert search(test["question"].iloc[row], 1) == [texts[tested["both"][row].argmax()]]

# %% [markdown]
"""
## Looking back

This is the last lesson, and it has used most of the others. The search compares vectors by a dot
product, as *station* did with *train* in lesson 02. The vectors come from your attention, your heads,
your positions and your block. The answer is written one token at a time, by the design that you built
in lesson 17.

One block has now tagged words, written text, filled in blanks, moved a robot, translated and searched.
What changed was the tokens, the mask and the loss. When you meet a new model, ask about those three
first. Then ask what you asked here: what is the baseline, what is the control, and how large is the
luck?

## Recap

- **Retrieval-augmented generation** searches first, and puts what it finds in the prompt.
- **BM25** scores shared words by their rarity, their count and the passage's length.
- A **sentence embedding** is the mean of the real tokens' hidden states.
- The two fail on different questions, so **hybrid search** beats both. **Recall at k** measures it.
- Score answers with no passage, the retrieved one and the right one, to find the weak stage.
- A threshold stops only some questions that have no answer. Always show the source.
"""

# %%
progress("19")

# %% [markdown] tags=["slide"]
"""
# What a search score depends on
@question 1
@question 2
Notes: Give two minutes, and then let neighbours compare. Put BM25's formula on the board, with k1
at 1.2. For the second question, have them go through its letters one by one.

# What to improve, and what to trust
@question 3
@question 4
Notes: Have them draw the three bars of the third question, and compare them with ours. For the last
question, ask for three ways in which it could be false.

# Recap: search, answer, and measure each apart
- **BM25** matches words, and **embeddings** match meaning
- They fail differently, so **hybrid search** beats both
- No passage, the retrieved, the right: find the **weak stage**
- Refuse when nothing is close, and **show the source**
Notes: Ask why we did not tune the model on the documents. Tuning is good at teaching a task. An
index is better for facts: it changes in seconds, and it shows where an answer came from.

# One block did it all
It tagged, wrote, filled blanks, drove a robot, translated and searched.
| Ask of a new model | Ask of a new result |
|---|---|
| What are its **tokens**? | What is the **baseline**? |
| What is its **mask**? | What is the **control**? |
| What is its **loss**? | How large is the **luck**? |
Notes: This is the last lecture. Today's search compared vectors by a dot product, as *station* did
with *train* in lesson 02. Send them off to choose a paper, and rebuild its smallest experiment.
They have all the parts, and wrote them themselves.
"""

# %% [markdown]
"""
## Test yourself

**1. Two passages are equally long. One has a word once, and the other has it 100 times. At the mean
length, how do their BM25 scores for that word compare?**

<details><summary>Answer</summary>

The factors are 1 and 100 × 2.2 / 101.2 = 2.17. So 100 uses count only about twice as much as one.

</details>

**2. You add one document. Which of the old passages' numbers change: embeddings, or BM25 scores?**

<details><summary>Answer</summary>

Only the BM25 scores. They depend on the whole collection, through $N$, $n$ and the mean length. An
embedding depends only on its own text.

</details>

**3. Another system's answer F1 is 10 with no passage, 35 with the retrieved one and 80 with the right
one. What would you improve first?**

<details><summary>Answer</summary>

The search. A perfect one would add 45 points, with the same model.

</details>

**4. An answer comes with a source. Is it true?**

<details><summary>Answer</summary>

Not always. The source is what the model was given. The model may have misread it or ignored it, and
the document itself may be wrong.

</details>

## Go further

Write twenty questions about your own files, five of them with no answer there, and measure both
stages. Then improve the weaker one. You could give the model only the best two sentences, add an
example whose answer is "I do not know", or tune it with lesson 18's LoRA. Keep some questions aside
for the test.

After that, choose a paper from any lesson's references, and rebuild its smallest experiment. You have
all the parts, in `my_transformer.py` and in these notebooks, and you wrote them yourself.

## Questions people ask

**Why not fine-tune the model on my documents?** Tuning is good at teaching a task. An index is better
for facts: you can change it in seconds, and it shows where an answer came from.

**Will it work as well on a million passages?** No: many more wrong passages will look right. Large
systems add a *reranker*, an encoder that reads the question and a passage together, for the best few
dozen. For speed, a *vector database* finds near vectors without trying them all.

**Had the models seen XQuAD?** MiniLM was tuned on the training split of SQuAD, a large set of
questions about Wikipedia. XQuAD comes from
SQuAD's development split, so its questions are of a familiar kind. Both models have probably read the
Wikipedia articles. Expect lower scores on your own files.

**Does it work in Chinese?** Not as it is. `words` needs spaces, and both models learned mainly
English. Use pairs of characters for BM25, and multilingual models. `load_xquad("zh")` has the same
questions in Chinese.

**Can a document give the model orders?** Yes. The model cannot reliably tell a passage from an
instruction. This is *prompt injection*. Do not let a model act on text that you do not trust.

## References

- Robertson and Zaragoza (2009),
  [The Probabilistic Relevance Framework: BM25 and Beyond](https://doi.org/10.1561/1500000019).
- Reimers and Gurevych (2019),
  [Sentence-BERT: Sentence Embeddings using Siamese BERT-Networks](https://aclanthology.org/D19-1410/).
  Pooling, and tuning an encoder for it.
- Lewis and others (2020),
  [Retrieval-Augmented Generation for Knowledge-Intensive NLP Tasks](https://arxiv.org/abs/2005.11401).
  The paper that gave RAG its name.
- Sciavolino, Zhong, Lee and Chen (2021),
  [Simple Entity-Centric Questions Challenge Dense Retrievers](https://aclanthology.org/2021.emnlp-main.496/).
  Why rare names are hard for embeddings.
- Artetxe, Ruder and Yogatama (2020),
  [On the Cross-lingual Transferability of Monolingual Representations](https://aclanthology.org/2020.acl-main.421/).
  XQuAD, which is made from SQuAD 1.1 and shared under CC BY-SA 4.0.
"""
