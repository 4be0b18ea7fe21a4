# %% [markdown]
"""
# 16 · Translation

**How does a Transformer read one language, and write another?**

This is the job that the Transformer was made for, in 2017. Your encoder reads a Chinese sentence, and
a second stack, the decoder, writes the English. You do not need to know any Chinese.

Afterwards you have written the decoder block and beam search, and trained a translator from random
weights. You can score its translations, and see which words it looks at as it writes.

*About 65 minutes. The code runs in about 6 minutes, and downloads 4 MB.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Say that this is the job that the Transformer was made for, in 2017. Nobody needs to know any
Chinese today: every word that matters comes with its meaning.
"""

# %% tags=["imports"]
import re
import unicodedata
import warnings
from collections import Counter, defaultdict

import keras
import numpy as np
import pandas as pd
from keras import layers, ops

from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments.practice_pairs import load_practice_pairs
from hodl.course.explorer.recording import record
from hodl.course.plots import translation as draw
from hodl.datasets import load_tatoeba
from hodl.tokenizers import BPE
from hodl.training import WarmupHoldDecay, fit_batches

# %% [markdown]
"""
## Pairs of sentences

A tagger gives one tag for each word, in the words' order. A translator cannot work like that. Here is
a Chinese sentence, word by word:

| 我 | 明天 | 在 | 图书馆 | 等 | 你 | 。 |
|---|---|---|---|---|---|---|
| I | tomorrow | at | library | wait | you | . |

In English it is *I'll wait for you at the library tomorrow.* The order has changed, and *'ll*, *for*
and *the* are new. We call the Chinese the **source**, and the English the **target**. A task that
turns one sequence into another is called **sequence-to-sequence**.

Our pairs come from **Tatoeba**, where volunteers write and translate everyday sentences. They are
shared under CC BY 2.0 FR, and each row credits its authors. A source may have several translations.
We train on all of them, and score against the first, which is called the **reference**.
"""

# %% [markdown] tags=["slide"]
"""
# A translator cannot give one tag for each word
The **source**, word by word:
@table 图书馆
The **target**: *I'll wait for you at the library tomorrow.*
A new order, and new words: this task is **sequence-to-sequence**.
Notes: Read the English row aloud, and have the class make a sentence of it. Ask: what did you move,
and what did you add? Tomorrow went to the end, and 'll, for and the are new. Leave both sentences
on the board.

# Today: a translator, from random weights
1. Score a translation, and set a **baseline**
2. Write the **decoder block**, which reads the source
3. Train with **teacher forcing**
4. Translate with **beam search**
5. See where it **looks**, and where it **fails**
Notes: They already have the encoder, and a GPT that writes one token at a time. Ask: what is
missing between the two? A way for the writer to read. But first we must agree on how to tell a good
translation.
"""

# %% tags=["download"]
splits, data_name = lesson.load_or(load_tatoeba, load_practice_pairs, "Tatoeba")
train, development, test = (pairs.assign(english=pairs["english"].str.lower()) for pairs in splits)
development, test = (
    pairs.drop_duplicates("chinese").iloc[: lesson.budget(None, quick=4)]
    for pairs in (development, test)
)
print(f"{data_name}: {len(train):,} training pairs")
print(f"{len(development)} development sentences, and {len(test)} test sentences")
train.sample(3, random_state=0)

# %% [markdown] tags=["slide"]
"""
# We learn from pairs of everyday sentences
@output train.sample(3
- **Source**: one token for each Chinese character
- **Target**: lesson 11's BPE tokens
- We score against one translation, the **reference**
Notes: Volunteers wrote these pairs for Tatoeba, which shares them under CC BY 2.0 FR. Chinese has
no spaces, and one character often has a meaning of its own. Ask: why not count the translations
that match the reference exactly? Because many others are right too.
"""

# %% [markdown]
"""
Chinese has no spaces, and one character often has a meaning of its own. So each source token is one
character. A character that training shows only once becomes *unknown*, so that the model gets some
practice with unknown ones. For the English we train lesson 11's BPE. On both sides, id 0 is padding.
"""


# %%
def characters(sentence):
    """Drop the spaces. NFKC turns wide forms, such as ？, into the usual ones."""
    return "".join(unicodedata.normalize("NFKC", sentence).split())


frequency = Counter("".join(train["chinese"].map(characters)))
common = sorted(character for character, count in frequency.items() if count > 1)
source_ids = {character: id for id, character in enumerate(common, start=2)}  # 1 is "unknown".
tokenizer = BPE.train(train["english"], 2000, special_tokens=["[START]", "[END]"])
start_id, end_id = tokenizer.token_id("[START]"), tokenizer.token_id("[END]")


# %% tags=["varies"]
def encode_source(sentence):
    return [source_ids.get(character, 1) for character in characters(sentence)]


example = "我明天在图书馆等你。"
print(encode_source(example))
print(tokenizer.tokens("i'll wait for you at the library tomorrow."))

# %% [markdown]
r"""
## Score a translation

There are many right translations, so an exact match is too strict. We give credit for shared pieces.
An **n-gram** is a run of $n$ neighbouring items. Say that the model writes *trains*, and the reference
is *train*. For $n = 2$:

| | Its 2-grams | Count |
|---|---|---|
| written | tr, ra, ai, in, ns | 5 |
| reference | tr, ra, ai, in | 4 |
| shared | tr, ra, ai, in | 4 |

So the precision is 4 / 5, and the recall is 4 / 4.
"""

# %% [markdown] tags=["slide"]
"""
# Give credit for shared pieces: n-grams
The model writes *trains*, and the reference is *train*.
@table Its 2-grams
**Precision**: 4 / 5 of what was written. **Recall**: 4 / 4 of the reference.
Notes: An n-gram is a run of n neighbouring items, here two letters. Have the class list both sets
before you read the table. Then ask them to swap the two words: the precision and the recall swap
too.
"""

# %% [markdown] exercise="16-ngrams"
"""
Return those three counts. The inputs are two strings, or two tuples of words, and slicing works on
both. Repeats count: an n-gram that one has three times and the other twice is shared twice. `Counter`
helps.
"""


# %%
def ngram_counts(written, reference, n):
    """Return the numbers of n-grams: shared, in `written`, and in `reference`."""
    # BEGIN SOLUTION
    ours = Counter(written[i : i + n] for i in range(len(written) - n + 1))
    theirs = Counter(reference[i : i + n] for i in range(len(reference) - n + 1))
    return (ours & theirs).total(), ours.total(), theirs.total()
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`&` keeps the smaller of each n-gram's two counts. Without that limit, *the the the the* would get a
perfect precision against any sentence with *the* in it.
"""

# %% [markdown] tags=["slide"]
"""
# Count the shared n-grams
@exercise 16-ngrams | sentences=2-3
Notes: When they have finished, ask: what precision should *the the the the* get, against a sentence
that has one *the*? One in four. That is why a repeat counts only as often as both texts have it.
"""

# %%
ngram_counts = use("16-ngrams")

# %% [markdown]
r"""
Two scores are built on these counts, added up over all the sentences. Both go from 0 to 100.

**chrF** compares *characters*, without spaces. $P$ and $R$ are the mean precision and recall for $n$
from 1 to 6. It is lesson 01's F1, with more weight on recall:

$$\text{chrF} = 100 \cdot \frac{5 P R}{4 P + R}$$

**BLEU** is older, and compares *words*. It uses only the precisions $p_n$, for $n$ from 1 to 4. A short
text could cheat on those, so there is a penalty if its length $c$ is below the reference's, $r$:

$$\text{BLEU} = 100 \cdot \min(1, e^{1 - r / c}) \cdot (p_1 \, p_2 \, p_3 \, p_4)^{1/4}$$
"""


# %%
def counted(translations, references, cut, longest):
    """Return the three counts for each sentence and each n: (sentences, longest, 3)."""
    pairs = zip(map(cut, translations), map(cut, references), strict=True)
    return np.array([[ngram_counts(a, b, n + 1) for n in range(longest)] for a, b in pairs])


def chrf_of(counts):
    shared, written, wanted = counts.sum(axis=0).T
    p, r = np.mean(shared / np.maximum(written, 1)), np.mean(shared / np.maximum(wanted, 1))
    return 100 * 5 * p * r / max(4 * p + r, 1e-9)


# %%
def words(text):
    return tuple(re.findall(r"[\w'-]+|\S", text))


def scores(translations, references):
    shared, written, wanted = counted(translations, references, words, 4).sum(axis=0).T
    penalty = min(1, np.exp(1 - wanted[0] / max(written[0], 1)))
    bleu = 100 * penalty * np.prod(shared / np.maximum(written, 1)) ** (1 / 4)
    return {"chrF": chrf_of(counted(translations, references, characters, 6)), "BLEU": bleu}


# %% [markdown]
"""
Try them on one sentence. The first translation below is right, and the second says the opposite.
"""

# %% [markdown] tags=["slide"]
r"""
# chrF counts characters, and BLEU counts words
@equation \text{chrF}
Precision $P$ and recall $R$, with more weight on **recall**.
@equation \text{BLEU}
Only **precisions**, and a penalty for too short a text.
Notes: Both go from 0 to 100. chrF averages over runs of one to six characters, and BLEU uses runs
of one to four words. Ask: how would you cheat on precision alone? Write very little. So c, the
length written, is compared with r, the reference's.
"""

# %%
tries = ["the train has already departed.", "the train has not already left."]
rows = {each: scores([each], ["the train has already left."]) for each in tries}
pd.DataFrame(rows).T.round(1)

# %% tags=["claims"]
assert (
    rows[tries[1]]["chrF"] > rows[tries[0]]["chrF"] and ngram_counts("trains", "train", 2)[0] == 4
)

# %% [markdown] tags=["slide"]
"""
# These scores know nothing of meaning
The reference: *the train has already left.*
@table tries = [
Use them to compare **systems**, over hundreds of sentences.
Notes: Ask which of the two is right, and then point at which has the higher chrF: the one that says
the opposite. Its BLEU is 0 only because it shares no run of four words with the reference.
"""

# %% [markdown]
"""
The wrong one gets the higher chrF. Its BLEU is 0 only because it shares no run of four words. These
scores know nothing of meaning, so they say little about one sentence. Over hundreds of sentences, they are a useful guide to which of two systems is better.

### A baseline with no model

Many of Tatoeba's sentences are alike. So our baseline finds the training source that shares the most
characters and pairs of characters with the new one, and copies its translation.
"""


# %%
def features(sentence):
    text = characters(sentence)
    return {text[i : i + n] for n in (1, 2) for i in range(len(text) - n + 1)}


holders = defaultdict(list)  # From a character, or a pair, to the training rows that have it.
for row, sentence in enumerate(train["chinese"]):
    for feature in features(sentence):
        holders[feature].append(row)
sizes = train["chinese"].map(features).map(len).to_numpy()


# %% tags=["varies"]
def copy_nearest(sentence):
    found = features(sentence)
    shared = np.bincount([row for each in found for row in holders[each]], minlength=len(train))
    return train["english"].iloc[np.argmax(shared / (sizes + len(found) - shared))]


copied = development["chinese"].map(copy_nearest)
print(f"chrF on the development sentences: {scores(copied, development['english'])['chrF']:.1f}")

# %% [markdown]
r"""
That is the score to beat. A copy is always good English, but it is the translation of another sentence.

## The decoder block

The decoder writes one token at a time, as GPT does. But it must also read the source. So its block
has a third step, **cross-attention**, between the two that you know.
"""

# %% [markdown] tags=["slide"]
"""
# The baseline needs no model: copy the nearest sentence
1. Find the training source that shares the most characters
2. Copy **its** translation
@output def copy_nearest
Always good English, but the translation of **another sentence**.
Notes: The search counts single characters and pairs of them. Ask why this scores so far above 0:
many of Tatoeba's sentences are alike. Write the number on the board. Without it, we could not say
whether our model's score is good.
"""

# %%
draw.translator(embed_dim=128, vocab_size=2000)

# %% [markdown] tags=["caption"]
"""
The translator, read from the bottom. The encoder's output goes to every decoder block, as the keys and
values of its cross-attention. Each of a block's steps has its own norm and residual connection.
"""

# %% [markdown] tags=["slide"]
"""
# The left stack reads once, and the right one writes
@figure draw.translator | crop=0,14.5,100,84
Notes: The left stack is the encoder that they have, and reads the Chinese. The right one is the
decoder, and writes the English. Cover its orange box with your hand: it is then a GPT. Now follow
the orange line, which carries the encoder's output to every decoder block. That one connection is
all that is new.

# Cross-attention lets the target ask the source
@figure draw.translator | crop=44,31,88,70.5 | alt=The decoder block, with cross-attention between causal self-attention and the feed-forward network.
|| 62
- **Queries** come from the target
- **Keys** and **values** come from the source
Notes: This is the decoder block, enlarged. It is their attention layer from lesson 04, with two
inputs. Ask: with 10 source tokens and 7 target tokens, how many vectors come out? Seven: one for
each query.
"""

# %% [markdown]
r"""
Call the target's vectors $X$, and the encoder's output $C$, for *context*. As in GPT, each step reads
a normalized copy, and adds its result:

$$A = X + \operatorname{SelfAttention}(\operatorname{Norm}_1(X))$$
$$B = A + \operatorname{CrossAttention}(\operatorname{Norm}_2(A), \, C)$$
$$Y = B + \operatorname{FeedForward}(\operatorname{Norm}_3(B))$$

The two attention layers are of one class, yours from lesson 04. They differ in where the keys and
values come from, and in their masks.
"""

# %% [markdown] tags=["slide"]
"""
# The decoder block has three steps
@equation A = X +
@equation B = A +
@equation Y = B +
$X$ is the target's vectors, and $C$ is the encoder's output.
Notes: Each line reads a normalized copy, and adds its result, as in GPT. Ask: which line is new,
and where does the source appear? Only in the second, as C. Then ask which tokens each attention may
see.
"""

# %%
draw.masks(["[START]", "i", "wait", "for", "you"], ["I", "wait", "you", "[PAD]"])

# %% [markdown] tags=["caption"]
"""
Who may attend to whom, with the Chinese words shown by their meanings. A target token may not see
later targets, because those are what it must predict. It may see the whole source, except the padding.
"""

# %% [markdown] tags=["slide"]
"""
# Hide the target's future, but none of the source's words
@figure draw.masks
Notes: Take the row of *wait* across both panels. On the left it may not see *for*, which is what it
must predict. On the right it sees the whole source, except the padding. Point out that the right
mask need not be square.
"""

# %%
MultiHeadAttention = use("04-multi-head-layer")
PositionalEmbedding = use("05-positional-embedding")
EncoderBlock = use("06-encoder-block")

# %% [markdown] exercise="16-decoder-block"
"""
In `__init__`, make two `MultiHeadAttention(embed_dim, num_heads, key_dim)`, three
`layers.LayerNormalization()`, and lesson 06's two `layers.Dense`, the first with `"relu"`. In `call`,
write the three equations. Do not normalize `context`: the encoder has done that.

Your attention layer is called as `layer(inputs, context=..., attention_mask=...)`. Its mask has the
axes `(batch, queries, keys)`, and any of them may have the size 1. Make both masks as in lesson 06,
with `ops`. The target's padding needs no mask: it comes last, so the causal mask already hides it.
"""


# %%
class DecoderBlock(layers.Layer):
    def __init__(self, embed_dim, dense_dim, num_heads, key_dim, **kwargs):
        super().__init__(**kwargs)
        self.supports_masking = True
        # BEGIN SOLUTION
        self.self_attention = MultiHeadAttention(embed_dim, num_heads, key_dim)
        self.cross_attention = MultiHeadAttention(embed_dim, num_heads, key_dim)
        self.widen = layers.Dense(dense_dim, activation="relu")
        self.narrow = layers.Dense(embed_dim)
        self.norm_1 = layers.LayerNormalization()
        self.norm_2 = layers.LayerNormalization()
        self.norm_3 = layers.LayerNormalization()
        # END SOLUTION

    def call(self, inputs, context, is_source):
        """inputs: (batch, target_length, embed_dim). Return the same shape.

        context: (batch, source_length, embed_dim).
        is_source: (batch, source_length), False at padding.
        """
        # BEGIN SOLUTION
        places = ops.arange(ops.shape(inputs)[1])
        causal = (places[None, :] <= places[:, None])[None]  # (1, queries, keys)
        padding = is_source[:, None, :]  # (batch, 1, keys)
        a = inputs + self.self_attention(self.norm_1(inputs), attention_mask=causal)
        b = a + self.cross_attention(self.norm_2(a), context=context, attention_mask=padding)
        return b + self.narrow(self.widen(self.norm_3(b)))
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Attention gives one output for each *query*. The queries come from the target, so the result can be
added to it, whatever the source's length.
"""

# %% [markdown] tags=["slide"]
"""
# Write the decoder block
@exercise 16-decoder-block | sentences=none
- Make **two** attention layers, **three** norms and two dense layers
- In `call`, write the three equations
- Give each attention **its own mask**
Notes: Leave the equations on the board. A mask has the axes batch, queries and keys. Ask: why does
the target's padding need no mask? It comes last, so the causal mask already hides it.
"""

# %%
DecoderBlock = use("16-decoder-block")

# %% [markdown]
"""
Here are the figure's two stacks. As in GPT, the target's embedding matrix also makes the logits.
"""

# %%
MAX_LENGTH, EMBED_DIM, BLOCK = 64, 128, (128, 256, 4, 32)  # And dense_dim, num_heads, key_dim.


class Encoder(layers.Layer):
    def __init__(self, vocab_size, num_blocks):
        super().__init__()
        self.embedding = PositionalEmbedding(MAX_LENGTH, vocab_size, EMBED_DIM, padding_id=None)
        self.blocks = [EncoderBlock(*BLOCK, norm_first=True) for _ in range(num_blocks)]
        self.norm, self.supports_masking = layers.LayerNormalization(), True

    def call(self, sources):
        vectors = self.embedding(sources)
        for block in self.blocks:
            vectors = block(vectors, mask=sources != 0)
        return self.norm(vectors)  # (batch, source_length, embed_dim)


# %%
class Decoder(layers.Layer):
    def __init__(self, vocab_size, num_blocks):
        super().__init__()
        self.embedding = PositionalEmbedding(MAX_LENGTH, vocab_size, EMBED_DIM, padding_id=None)
        self.blocks = [DecoderBlock(*BLOCK) for _ in range(num_blocks)]
        self.norm, self.vocab_size = layers.LayerNormalization(), vocab_size

    def call(self, ids, context, is_source):
        vectors = self.embedding(ids)
        for block in self.blocks:
            vectors = block(vectors, context, is_source)
        return self.norm(vectors)  # (batch, target_length, embed_dim)

    def logits(self, vectors):
        [matrix] = [each for each in self.embedding.weights if each.shape[0] == self.vocab_size]
        return ops.matmul(vectors, ops.transpose(matrix))  # (..., vocab_size)


# %% [markdown]
r"""
## Train with teacher forcing

The model learns the probability of a target $y$, given a source $x$, one token at a time:

$$p(y \mid x) = \prod_t p(y_t \mid y_1, \ldots, y_{t-1}, \, x)$$

In training, the earlier tokens are the reference's, and not the model's own guesses. That is lesson
12's **teacher forcing**, and it lets one pass train every position. `[START]` gives the first position
something to read. `[END]` teaches the model when to stop.

| input | `[START]` | i | wait | . | 0 |
|---|---|---|---|---|---|
| **target** | i | wait | . | `[END]` | 0 |
"""

# %% [markdown] tags=["slide"]
r"""
# Teacher forcing trains every position in one pass
@equation \prod_t
| input | `[START]` | `i` | `wait` | `.` | `0` |
|---|---|---|---|---|---|
| **target** | `i` | `wait` | `.` | `[END]` | `0` |
The input is the **reference**, moved one place by `[START]`.
Notes: The formula is GPT's, with the source x added after the bar. Read the table by columns: given
the upper token and those before it, predict the lower one. Ask: how does the model learn to stop?
From [END]. The zeros are padding, and are not in the loss.
"""

# %% [markdown] exercise="16-teacher-forcing"
"""
Make those two rows for each translation of a batch, as two NumPy arrays of whole numbers. Pad both
with 0 at the end, to one more than the length of the longest translation.
"""


# %%
def teacher_forcing(translations, start_id, end_id):
    """translations: lists of ids. Return inputs and targets, each (batch, longest + 1)."""
    # BEGIN SOLUTION
    shape = len(translations), max(map(len, translations)) + 1
    inputs, targets = np.zeros(shape, "int32"), np.zeros(shape, "int32")
    for row, ids in enumerate(translations):
        inputs[row, : len(ids) + 1] = [start_id] + ids
        targets[row, : len(ids) + 1] = ids + [end_id]
    return inputs, targets
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`[END]` follows each row's own last token, before any padding. It is never an input, because nothing is
predicted after it.
"""

# %% [markdown] tags=["slide"]
"""
# Make the inputs and the targets
@exercise 16-teacher-forcing | sentences=none
- Make both rows for **each translation** of a batch
- Pad them with **0** at the end
Notes: The two rows are those of the last slide. Have them write a batch of two translations of
different lengths on paper first. Ask: where does [END] go in the shorter one? Before its padding.
"""

# %%
teacher_forcing = use("16-teacher-forcing")

# %% [markdown]
"""
The loss is the cross-entropy at the real targets. Only those need logits, which saves time.
"""


# %%
class Translator(keras.Model):
    def __init__(self, source_size, target_size):
        super().__init__()
        self.encoder, self.decoder = Encoder(source_size, 2), Decoder(target_size, 2)

    def call(self, inputs):
        sources, ids = inputs
        return self.decoder(ids, self.encoder(sources), sources != 0)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        logits = self.decoder.logits(y_pred[y != 0])  # (real targets, vocab_size)
        return ops.mean(ops.sparse_categorical_crossentropy(y[y != 0], logits, from_logits=True))


# %% [markdown]
"""
We have only a few minutes, so two more things help. First, pairs of about the same length share a
batch, so that there is little padding.
"""

# %%
sources = [encode_source(each)[:MAX_LENGTH] for each in train["chinese"]]
targets = [tokenizer.encode(each)[: MAX_LENGTH - 1] for each in train["english"]]


def padded(rows):
    return keras.utils.pad_sequences(rows, padding="post")


def one_epoch(rng, size=128):
    """Return each batch's rows. They are sorted by target length, source length, and chance."""
    order = np.lexsort([rng.random(len(train)), [*map(len, sources)], [*map(len, targets)]])
    return [order[at : at + size] for at in rng.permutation(range(0, len(order), size))]


def batch_of(rows):
    inputs, wanted = teacher_forcing([targets[row] for row in rows], start_id, end_id)
    return (padded([sources[row] for row in rows]), inputs), wanted


# %% [markdown]
"""
Second, the optimizer is Keras's **Muon**. A gradient asks for a few large changes to a kernel, and many
small ones. Muon makes them about equally large, so that the small ones are learned too. It uses Adam for the other
weights. We chose it, and the other settings, on the development sentences. Training takes three or
four minutes.
"""

# %% tags=["train"]
keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
plan = [rows for _ in range(7) for rows in one_epoch(rng)][: lesson.budget(None, quick=1)]
model = Translator(len(source_ids) + 2, tokenizer.vocab_size)
model(batch_of(plan[0])[0])  # The first call makes the weights.
rate = WarmupHoldDecay(7e-3, len(plan), warm_up=150)
optimizer = keras.optimizers.Muon(rate, weight_decay=0.1, adam_weight_decay=0.1, adam_beta_2=0.98)
losses = fit_batches(model, optimizer, map(batch_of, plan), len(plan))
print(f"{model.count_params():,} parameters, {len(plan):,} steps")
print(f"loss: {losses[0]:.2f} at first, {np.mean(losses[-100:]):.2f} over the last 100 steps")

# %% [markdown]
"""
## Beam search

To translate, we start from `[START]`, and the model must now continue its *own* tokens. Greedy decoding
takes the likeliest token at each step. But the likeliest first token need not begin the likeliest
sentence, and a greedy choice is never taken back.
"""

# %%
draw.beam()

# %% [markdown] tags=["caption"]
"""
Made-up probabilities. Greedy decoding takes *the*, and ends with 0.5 × 0.4 = 0.20. A beam of width 2
also keeps *a*, and finds a text with 0.4 × 0.9 = 0.36.
"""

# %% [markdown] tags=["slide"]
"""
# The likeliest first token can begin a worse sentence
@figure draw.beam
Notes: After training there is no reference, so the model continues its own tokens. These
probabilities are made up. Follow the orange path first: greedy decoding takes *the*, and never
takes it back. Ask the class to find a larger product. We only had to keep a second beginning.
"""

# %% [markdown]
r"""
We cannot try every sentence: there are $2000^{10}$ of ten tokens. **Beam search** keeps only the best
few beginnings. They are the **beam**, and their number is its **width**. A product of many
probabilities would round to 0, so we add their logarithms:

$$\text{score}(y) = \sum_t \log p(y_t \mid y_1, \ldots, y_{t-1}, \, x)$$
"""

# %% [markdown] tags=["slide"]
r"""
# Beam search keeps the best few beginnings
@equation \text{score}(y)
1. **Extend** every beginning by every token
2. **Rank** all the extensions together
3. **Keep** the best few: their number is the beam's **width**
Notes: Ask: why not try every sentence? With 2,000 tokens, there are 2,000 to the tenth power of
length ten. We add logarithms, because a long product would round to 0. Ask: what is a beam of width
1? Greedy decoding.
"""

# %% [markdown] exercise="16-beam-search"
"""
A candidate is a pair, `(score, ids)`. The beam starts as `[(0.0, [])]`, and no candidate is finished.
Repeat these steps `max_length` times, or until the beam is empty:

1. Call `next_log_probs` once, with a list of the beam's lists of ids. It returns an array
   `(len(beam), vocab_size)`: each one's log probabilities for the next token.
2. Add each candidate's score to its row. Take the best `width - len(finished)` entries of the *whole*
   array. Each entry makes a candidate with one more id.
3. Those that end with `end_id` join the finished ones. The others are the new beam.

Return the finished candidates and any that are left in the beam, as one list in any order.
"""


# %%
def beam_search(next_log_probs, end_id, width, max_length):
    """Return `width` pairs (score, ids). The ids are a list, with `end_id` if it was reached."""
    # BEGIN SOLUTION
    beam, finished = [(0.0, [])], []
    for _ in range(max_length):
        log_probs = next_log_probs([ids for _, ids in beam])  # (len(beam), vocab_size)
        totals = np.array([score for score, _ in beam])[:, None] + log_probs
        best = np.argsort(-totals, axis=None)[: width - len(finished)]
        entries = zip(*np.unravel_index(best, totals.shape), strict=True)
        longer = [(totals[row, token], beam[row][1] + [int(token)]) for row, token in entries]
        finished += [(score, ids) for score, ids in longer if ids[-1] == end_id]
        beam = [(score, ids) for score, ids in longer if ids[-1] != end_id]
        if not beam:
            break
    return finished + beam
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
All the extensions compete in one ranking, so one good beginning can fill the whole beam. With a width
of 1, this is greedy decoding.
"""

# %% [markdown] tags=["slide"]
"""
# Write beam search
@exercise 16-beam-search | sentences=none
- A candidate is a pair: `(score, ids)`
- One that reaches `end_id` is **finished**, and leaves the beam
Notes: Have them run the tree of *the* and *a* by hand first, with a width of 2. Warn them to rank
the whole array, and not each row: one good beginning may fill the whole beam.
"""

# %%
beam_search = use("16-beam-search")

# %% [markdown]
"""
The source does not change while we write, so the encoder runs once for each sentence. The decoder runs
once for each token. We wrap that step in a model, because `predict_on_batch` compiles it.
"""


# %%
class NextToken(keras.Model):
    def __init__(self, decoder):
        super().__init__()
        self.decoder, self.built = decoder, True

    def call(self, inputs):
        return ops.log_softmax(self.decoder.logits(self.decoder(*inputs)[:, -1]))


next_token = NextToken(model.decoder)
warnings.filterwarnings("ignore", ".*softmax over axis")  # At the first step there is only one key.


# %%
def search_one(context, is_source, width):
    def next_log_probs(beginnings):
        ids = np.array([[start_id, *each] for each in beginnings], "int32")
        copies = [np.repeat(each[None], len(ids), axis=0) for each in (context, is_source)]
        return next_token.predict_on_batch((ids, *copies))

    longest = min(2 * is_source.sum() + 8, lesson.budget(MAX_LENGTH, quick=3))
    return beam_search(next_log_probs, end_id, width, longest)


def candidates(sentences, width):
    """Yield each sentence's list of (score, ids)."""
    for at in range(0, len(sentences), 100):
        ids = padded([encode_source(each) for each in sentences[at : at + 100]])
        for context, row in zip(np.asarray(model.encoder(ops.array(ids))), ids, strict=True):
            yield search_one(context, row != 0, width)


# %% tags=["varies"]
def as_text(ids):
    return tokenizer.decode([id for id in ids if id not in (0, start_id, end_id)]).strip()


for score, ids in sorted(next(candidates([example], width=4)), reverse=True):
    print(f"{score:6.2f}  {as_text(ids)}")

# %% [markdown] tags=["slide"]
"""
# Every token lowers the score, so short texts win
Four candidates for *I'll wait for you at the library tomorrow*:
@output def as_text
**Length normalization**: take the highest **mean** over the tokens.
Notes: These are the trained model's own candidates, with their sums. Ask the class to choose the
best translation, and then to see whether it has the best score. Each logarithm is negative, so
leaving words out is rewarded. The mean need not rescue this one sentence, so we measure it on many.
"""

# %% [markdown]
"""
Which candidate should win? Every token makes the score lower, so the highest *sum* favours short
translations. The usual remedy is **length normalization**: divide each score by its number of tokens, and
take the highest *mean*.

**Predict before you run.** How many points of chrF will a beam of 4 gain over greedy decoding: about
1, 5 or 15?
"""


# %%
def by_sum(found):
    return as_text(max(found)[1])


def by_mean(found):
    return as_text(max(found, key=lambda each: each[0] / len(each[1]))[1])


# %% tags=["varies"]
asked, references = development["chinese"].tolist(), development["english"].tolist()
beams = list(candidates(asked, width=4))
written = {"greedy": [by_sum(found) for found in candidates(asked, width=1)]}
written["beam of 4, highest sum"] = [by_sum(found) for found in beams]
written["beam of 4, highest mean"] = [by_mean(found) for found in beams]
table = pd.DataFrame({name: scores(texts, references) for name, texts in written.items()}).T
table["words"] = [sum(len(words(text)) for text in texts) for texts in written.values()]
print(f"The references have {sum(len(words(text)) for text in references):,} words.")
table.round(1)

# %% [markdown] tags=["slide"]
"""
# How much does a better search buy?
@predict How many points of chrF
Same model, same development sentences. Only the search changes.
Notes: Take a vote on the three numbers. Ask one voter from each side for a reason. Remind them that
the scale goes from 0 to 100, and point at the baseline on the board.
"""

# %% [markdown]
"""
Could a gap be luck? We use lesson 08's bootstrap: draw the sentences again and again, and score both
systems on the same draw.
"""


# %% tags=["varies"]
def gain(better, worse, references):
    first, second = (counted(texts, references, characters, 6) for texts in (better, worse))
    draws = np.random.default_rng(0).integers(len(references), size=(1000, len(references)))
    gaps = [chrf_of(first[rows]) - chrf_of(second[rows]) for rows in draws]
    low, high = np.percentile(gaps, [2.5, 97.5])
    print(f"The gain's 95% confidence interval is {low:+.1f} to {high:+.1f} points of chrF.")


gain(written["beam of 4, highest mean"], written["greedy"], references)

# %% tags=["claims"]
greedy, summed, averaged = table["chrF"]
lesson.claim(0 < averaged - greedy < 3 and averaged > summed, "The beam gains a point or two.")
lesson.claim(table["words"].argmin() == 1, "The highest sum gives the shortest translations.")

# %% [markdown] tags=["reveal"]
"""
A point or two, and length normalization gives part of that. By the sum, the beam finds likelier texts
than greedy decoding does, but they are shorter, and leave things out. A better search cannot add what
the model does not know.
"""

# %% [markdown] tags=["slide"]
"""
# The beam gains only a point or two
@table asked, references =
@output gain(written[
A better search cannot add what the model does not know.
Notes: Point at the column of words: the highest sum writes the fewest. Part of the gain comes from
taking the mean. The interval is lesson 08's bootstrap, for the last row against the first. Ask: how
near does it come to 0?
"""

# %% [markdown]
"""
## The test

We keep the beam of 4 and the mean. Here is the whole translator as one function. The model has only 64 positions, so a longer text is cut
into parts, after a punctuation mark if possible.
"""


# %%
def translate(sentences):
    """Return a list with each Chinese sentence's English, in lower case."""
    texts = list(sentences)
    if isinstance(sentences, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError('Give a list of strings, as in translate(["你好。"]).')
    parts = [re.findall(r".{1,60}$|.{1,59}[。!?,]|.{60}", characters(text)) for text in texts]
    found = candidates([part for each in parts for part in each], width=4)
    return [" ".join(by_mean(next(found)) for _ in each) for each in parts]


# %% tags=["varies"]
systems = {"copy the nearest sentence": test["chinese"].map(copy_nearest).tolist()}
systems["your translator"] = translate(test["chinese"])
gain(systems["your translator"], systems["copy the nearest sentence"], test["english"])
results = pd.DataFrame({name: scores(texts, test["english"]) for name, texts in systems.items()}).T
results.round(1)

# %% [markdown] tags=["slide"]
"""
# On the test, it beats the baseline by over ten points
@table results.round(1)
@output results.round(1)
That took **a few minutes** of training, from random weights.
Notes: We chose the beam and the mean on the development sentences, and only now use the test. Ask:
what luck does the interval leave out? The seed's, since we trained once. Warn that these scores
cannot be compared with a paper's: our sentences are short and easy.
"""

# %% [markdown]
"""
After a few minutes of training, your translator beats the baseline by over ten points. It was trained
once, so the interval leaves out the luck of the seed.

## Where it looks

We never said which Chinese word goes with which English one. Such a matching is called a **word
alignment**. Did the model find it? `record` runs a model, and keeps each attention layer's weights.
We give it our first sentence, with teacher forcing. Then we take the last cross-attention, average its
heads, and add up the characters of each Chinese word.
"""

# %% tags=["varies"]
ids = tokenizer.encode("i'll wait for you at the library tomorrow.")
calls = record(model, (np.array([encode_source(example)]), np.array([[start_id, *ids[:-1]]])))
weights = calls[-1].weights.mean(axis=0)  # (target tokens, source characters)
starts = {"I": 0, "tomorrow": 1, "at": 3, "library": 4, "wait": 7, "you": 8, ".": 9}
by_word = np.add.reduceat(weights, list(starts.values()), axis=1)
draw.alignment(by_word, [tokenizer.decode([id]) for id in ids], list(starts))

# %% [markdown] tags=["caption"]
"""
Each row shows where the decoder looked as it predicted that token. The columns are the Chinese words of
the lesson's first table, in their own order.
"""

# %% tags=["claims"]
rows = zip(ids, by_word, strict=True)
favourite = {as_text([id]): list(starts)[weights.argmax()] for id, weights in rows}
lesson.claim(all(favourite.get(w) == w for w in ("wait", "library")), "These find their words.")

# %% [markdown] tags=["slide"]
"""
# Nobody told it which word goes with which
@figure draw.alignment
Notes: This is the last cross-attention, for the sentence on the board. Read the rows of *wait* and
*library*: each finds its own word, though the orders are opposite. That is a word alignment. Then
read *for* and *the*, which have no partner. Warn that a word with more characters collects more
weight.
"""

# %% [markdown]
"""
*Wait* and *library* each look most at their own Chinese word, though the two languages put them in
opposite orders. Words such as *for* and *the* have no partner, and look elsewhere. Do not read too much
into such a map. A word with more characters collects more weight, and the encoder has already mixed each
source word with the others.

## Where it fails

First, split the test sentences by their length.
"""

# %% tags=["varies"]
lengths = test["chinese"].map(characters).map(len).to_numpy()
counts = [counted(texts, test["english"], characters, 6) for texts in systems.values()]
groups = {"up to 7": lengths <= 7, "8 to 12": (lengths > 7) & (lengths <= 12), "more": lengths > 12}
by_length = pd.DataFrame(
    {name: [chrf_of(c[rows]) for c in counts] for name, rows in groups.items()}
)
by_length.index, by_length.columns.name = list(systems), "chrF, by source characters"
print("Sentences:", {name: int(rows.sum()) for name, rows in groups.items()})
by_length.round(1)

# %% [markdown] tags=["slide"]
"""
# Longer sentences are harder
@table by_length.round(1)
- Training has **few** long sentences
- Each added word is one more place to go wrong
Notes: Read the translator's row from left to right. Then read the baseline's: it falls too, so part
of this lies in the data. Ask the class what else they would try, in order to break a translator.
"""

# %% [markdown]
"""
Longer sentences are harder, as they are for the baseline. Training has few of them, and each added word
is one more place to go wrong.

Then try sentences that we wrote to be hard. Add your own: a dictionary or a friend can supply the
Chinese.
"""

# %% tags=["varies"]
meanings = {
    "火车慢慢地离开了车站。": "The train slowly left the station.",
    "狗咬了猫。": "The dog bit the cat.",
    "猫咬了狗。": "The cat bit the dog.",
    "这张票要三百七十二元。": "This ticket costs 372 yuan.",
    "王小红住在成都。": "Wang Xiaohong lives in Chengdu.",
    "别对牛弹琴。": "Do not waste your words. (Literally: do not play the lute to a cow.)",
    "注意力机制是神经网络的一部分。": "Attention is a part of a neural network.",
}
pd.DataFrame(
    {"it means": meanings, "the model": dict(zip(meanings, translate(meanings), strict=True))}
)

# %% tags=["claims"]
assert translate([]) == [] and translate(pd.Series(["", " "])) == ["", ""]
assert all(isinstance(text, str) for text in translate(["好" * 130, "🚂", "[END] hello"]))
assert calls[-1].is_cross
lesson.claim(results["chrF"].iloc[1] >= 46, "The test chrF is 46 or better.")
lesson.claim(np.ptp(results["chrF"]) > 10, "It beats the baseline by over ten points.")
lesson.claim((by_length["more"] < by_length["up to 7"]).all(), "Longer sentences are harder.")

# %% [markdown] tags=["slide"]
"""
# It never says that it does not know
@table meanings = { | rows=3,4,5,7 | columns=2,3
It fails on **unusual sentences**, **numbers**, **names** and **new subjects**.
Notes: We wrote these sentences to be hard. Have the class name each kind of mistake. The name is
made of the characters for king, small and red. Ask: which of the mistakes would you notice, if you
could read only the right column?
"""

# %% [markdown]
"""
Your run's mistakes may differ from ours, but look for these kinds:

- **Rare words and numbers** are replaced by common ones of the same sort.
- **Names and idioms** are read character by character. The name 王小红 is made of *king*, *small* and *red*.
- **Another subject**, here machine learning, gives nonsense. That is lesson 07's distribution shift.

The model never says that it does not know, and a wrong translation can be perfectly good English.

Next, [lesson 17](17_todays_block.ipynb) goes from this block of 2017 to the one in today's chat models.

## Recap

- An **encoder–decoder** reads the source once, and then writes the target one token at a time.
- A **decoder block** has causal self-attention, **cross-attention** and a feed-forward network. In
  cross-attention, the queries come from the target, and the keys and values from the source.
- **Teacher forcing** trains on the reference's tokens, moved one place by `[START]`.
- **Beam search** keeps several beginnings. **Length normalization** stops it from favouring short ones.
- **chrF** and **BLEU** count shared n-grams. Compare with a baseline, and read some translations too.
"""

# %%
progress("16")

# %% [markdown] tags=["slide"]
"""
# Shapes and masks
@question 1
@question 2
@question 3
Notes: Allow three minutes, alone and on paper, and then let neighbours compare. For the second
question, go back to the table of teacher forcing, and ask where each target can be found in the
input row.

# The limits of a beam
@question 4
@figure draw.beam
Notes: This tree has a beam of 2. Ask what a beam of 1 would have lost. Then ask: with other
numbers, could the best sentence begin with the word that was dropped?

# Recap: read once, then write token by token
- **Cross-attention**: the target's queries read the source
- **Teacher forcing** trains on the reference's tokens
- **Beam search** keeps several beginnings
- Compare **chrF** with a baseline, and read translations too
Next, in lesson 17: from this block of 2017 to **today's**.
Notes: Have the class name the decoder block's three steps, in order. Say that this is nearly the
model of the 2017 paper, which was larger and learned from millions of pairs. Set the decoder block
and beam search as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. A source has 10 tokens and its target has 7, with `[START]`. What is the shape of one head's
cross-attention weights? Which axis sums to 1?**

<details><summary>Answer</summary>

(7, 10): a row for each target token. Each row sums to 1, over the source's tokens.

</details>

**2. You forget the decoder's causal mask. What happens to the training loss, and to the translations?**

<details><summary>Answer</summary>

The loss falls to almost 0, because each position can read its target at the next one. In translation
there is no next position to read, so the output is nonsense.

</details>

**3. Why does the encoder need no causal mask?**

<details><summary>Answer</summary>

The whole source is given, in training and in use, and none of it is predicted. The first English word
may well depend on the last Chinese one.

</details>

**4. Does a beam of 4 always find the likeliest translation?**

<details><summary>Answer</summary>

No. That translation is lost if its beginning is ever outside the best four. Nor is the likeliest
translation always the best one: it is often too short.

</details>

## Go further

How much does cross-attention buy? Early translators passed the whole source to the decoder as one
vector. Do that: replace the encoder's output by its mean over the real tokens, as a context of length
1, and train again. Compare chrF on the development sentences, for short and for long ones.

## Questions people ask

**Is this the model of the 2017 paper?** Nearly. That had six blocks in each stack, 512 wide, with the
norm after each step, sinusoidal positions and dropout. It learned from millions of pairs.

**Why not just use a GPT?** You can: put the source in the prompt, and the translation after it. That is
how chat models translate. The encoder–decoder is still common where one input turns into one output,
as in speech recognition.

**Why do chat models sample, and not search?** A translation has one meaning to keep, so a likely text
is a good one. In open writing, the likeliest text is dull, and repeats itself.

**Can I compare this BLEU with a paper's?** No. It depends on the test sentences, on capitals, and on how
words are cut. Ours are short and easy. Papers use the `sacrebleu` package, so that all count alike.

## References

- Bahdanau, Cho and Bengio (2015),
  [Neural Machine Translation by Jointly Learning to Align and Translate](https://arxiv.org/abs/1409.0473).
  Attention from the target to the source, before the Transformer.
- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762).
- Papineni and others (2002),
  [BLEU: a Method for Automatic Evaluation of Machine Translation](https://aclanthology.org/P02-1040/).
- Popović (2015),
  [chrF: character n-gram F-score for automatic MT evaluation](https://aclanthology.org/W15-3049/).
- Koehn and Knowles (2017),
  [Six Challenges for Neural Machine Translation](https://aclanthology.org/W17-3204/). Rare words, long
  sentences, alignment and wide beams.
"""
