# %% [markdown]
"""
# 11 · Tokenizers

**How can a fixed list of tokens spell any text?**

So far a token has been a word, and a word outside the vocabulary became `[UNK]`. That is enough for
questions about flights. A language model must read and write anything: names, code, typing errors,
Chinese. In this lesson you build its **tokenizer**, the program that turns text into ids and back.

Afterwards you can write and train a BPE tokenizer, cut text with it exactly as GPT-2 does,
explain how WordPiece and Unigram differ, and measure how well a tokenizer suits a language.

*About 60 minutes for the core, and 50 more for the optional exercises. The code runs in about a
minute, and trains no network.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Write a student's name, a typing error and an emoji on the board. Ask what our flight tagger
of lesson 07 sees: the same unknown token, three times. A language model must do better.

# Today: from any text to ids, and back
By the end, you can:
1. train a **BPE** tokenizer, and cut text as GPT-2 does
2. say how **WordPiece** and **Unigram** differ
3. **measure** how well a tokenizer suits a language
Notes: A tokenizer is the program that turns text into ids and back. No network is trained today: we
only count. Ask them to keep pen and paper ready, as they will run the algorithm by hand.
"""

# %% tags=["imports"]
import math
import time
from collections import Counter, defaultdict
from itertools import pairwise

import pandas as pd
import tokenizers
from IPython.display import display

from hodl import datasets
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots import tokens as draw
from hodl.tokenizers import BPE, Unigram, WordPiece
from hodl.tokenizers.bpe import as_bytes, split_words

# %% [markdown]
"""
## Words, characters or bytes?

Our text is Shakespeare (a download of 1 MB). We learn from nine tenths of it. The last tenth is
**held out**: kept back, to stand for text that the tokenizer has never seen.

Start with what we have done until now, and cut at the spaces.
"""

# %% tags=["download"]
text, text_name = lesson.load_text()
cut = len(text) * 9 // 10
train_text, held_out = text[:cut], text[cut:]

known_words = set(train_text.split())
unknown = [word for word in held_out.split() if word not in known_words]
unknown_rate = len(unknown) / len(held_out.split())
print(f"{len(known_words):,} words in the vocabulary; {unknown_rate:.0%} of new text is unknown")
print(sorted(word for word in known_words if word.rstrip(".,:;!?") in ("king", "flight")))

# %% tags=["claims"]
lesson.claim(unknown_rate > 0.1, "Over a tenth of the held-out words are unknown.")

# %% [markdown] tags=["slide"]
"""
# Whole words: a huge vocabulary, and still too small
Shakespeare, cut at the spaces:
@output known_words = | wrap=64
Every unknown word becomes `[UNK]`, and its text is lost.
Notes: We learn from nine tenths of the text, and hold out the rest. Count the forms of *king*: each
gets an unrelated row of the embedding matrix. Ask: would cutting off the punctuation solve it? No
list holds every name.
"""

# %% [markdown]
"""
The vocabulary is huge, and still over a tenth of the new text is `[UNK]`. Punctuation makes it
worse: *king* and *king,* get unrelated rows of the embedding matrix. Cutting punctuation off would
help, but no list holds every name.

**Characters** make a far smaller vocabulary, until you want every language: Unicode, the standard
that numbers the world's characters, has over 150,000. So go one step further down. A file stores
text as **bytes**, which are numbers from 0 to 255. The usual rule, **UTF-8**, spends one to four
bytes on a character.
"""

# %%
for character in "aé机🙂":
    print(character, list(character.encode()))
print(bytes([230, 156, 186]).decode())

# %% [markdown] tags=["slide"]
"""
# With bytes, 256 tokens spell everything
@output for character in | lines=1-4
- Unicode has over 150,000 characters
- **UTF-8** writes each as one to four **bytes**, from 0 to 255
Notes: Somebody will suggest characters. That works until we want every language, so go one step
further down. Point at the three bytes of the Chinese character. Nothing is ever unknown now. Ask
what the price is.
"""

# %% [markdown]
"""
With 256 tokens, nothing is ever unknown. The price is length.
"""

# %%
sentence = "The train slowly left the station."
rows = {"6 words": [[word] for word in sentence.split()], "34 bytes": [list(sentence)]}
draw.cuts(rows, title="Few tokens from a huge vocabulary, or many from a tiny one (· is a space)")

# %% [markdown] tags=["caption"]
"""
One sentence, cut into words and into bytes. Each box is one token.
"""

# %% [markdown] tags=["slide"]
"""
# The price of bytes is length
@figure "6 words"
- Attention needs 34² scores in place of 6²
- We want **pieces**: one for a common word, a few for a rare one
Notes: Have the class estimate the ratio: about 32 times as many scores. We want something between
the two rows. Ask: who should choose the pieces? We will let the text decide.
"""

# %% [markdown]
"""
Attention scores every token against every token, so here bytes need 34² scores where words need
6²: about 32 times as many. We want something in between, where a common word is one token and a
rare word is spelled from a few **pieces**, also called subwords. Which pieces? Let the text decide.

## BPE: merge the commonest pair

**Byte-pair encoding**, or **BPE**, builds pieces by joining smaller ones. Here is a tiny text, as
four words and how often each occurs. Begin with each letter as a piece, and list the pairs of
neighbouring pieces. Python's `pairwise` does that.
"""

# %%
tiny = {"train": 4, "rain": 3, "rail": 2, "trail": 1}
for word, count in tiny.items():
    print(f"{count} × {word:<5}", list(pairwise(word)))

# %% [markdown]
r"""
Count each pair in the whole text. *t r* is in *train* and *trail*, so its count is 4 + 1 = 5.

| Pair | a i | r a | i n | t r | i l |
|---|---|---|---|---|---|
| Count | 10 | 10 | 7 | 5 | 3 |

In symbols, let $c(w)$ be how often the word $w$ occurs, and $n_{ab}(w)$ how often the piece $b$
follows the piece $a$ in it. BPE takes the pair with the highest count:

$$n_{ab} = \sum_{w} c(w) \, n_{ab}(w) \qquad\qquad \text{winner} = \underset{(a,\, b)}{\operatorname{argmax}} \; n_{ab}$$

Two pairs tie at 10, so we need a rule: the pair that sorts first wins, here *a* + *i*. Join the
winner into one new piece wherever it occurs, so that *t r a i n* becomes *t r ai n*. That is a
**merge**. Merging goes from left to right, and a piece is used only once: the merge *a* + *a* turns
*a a a* into *aa a*.

Then count again, merge again, and go on. Each merge adds one piece to the vocabulary, so you can
stop at any size.

The list of merges is all that training keeps. To **encode** a word, cut it into letters, and apply
the merges in the order in which they were learned. You will write that first, and then the training.
"""

# %% [markdown] tags=["slide"]
r"""
# Let the text decide: count pairs of neighbours
@output tiny = {
@table Pair | columns=1-6
Notes: This is our whole training text: four words, with how often each occurs. Work out *t r*
together: 4 in *train* and 1 in *trail*. Have the class check *i n*. Copy the four words to the
board.

# Byte-pair encoding merges the commonest pair
@equation \text{winner}
1. **Count** each pair, in every word $w$, which occurs $c(w)$ times
2. **Merge** the winner everywhere: `t r a i n` becomes `t r ai n`
3. **Repeat**: each merge adds one piece to the vocabulary
Notes: Two pairs tie at 10, and the one that sorts first wins. Make that merge in all four words on
the board. Ask: why must we count again? A merge removes some pairs and makes new ones.

# Run the next two merges by hand
```
4 ×   t r ai n
3 ×     r ai n
2 ×     r ai l
1 ×   t r ai l
```
@predict which two merges
Notes: Give pairs three minutes to count, merge and count again. Remind them that *ai* is now one
piece. Take a vote on *tr* before you show the result.
"""

# %% [markdown] exercise="11-apply-merges"
"""
Encode one word. Apply each merge in turn, to every place where it fits, from left to right. With
the merges `[("o", "p"), ("t", "op")]`, the word `"stop"` gives `["s", "top"]`.
"""


# %%
def apply_merges(word, merges):
    """word: a string. merges: a list of pairs of strings. Return a list of pieces."""
    # BEGIN SOLUTION
    pieces = list(word)
    for first, second in merges:
        place = 0
        while place < len(pieces) - 1:
            if pieces[place] == first and pieces[place + 1] == second:
                pieces[place : place + 2] = [first + second]
            place += 1
    return pieces
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A later merge may need a piece that an earlier one makes, and an earlier merge may take a piece that
a later one wanted. Only the order of training cuts a word as training cut it.
"""

# %%
apply_merges = use("11-apply-merges")

# %% [markdown] exercise="11-train-bpe"
"""
Write the training. Cut each word into letters, and then repeat `steps` times:

1. **Count** the pairs of neighbouring pieces. Every place counts, as often as its word occurs: a
   word `"aaa"` that occurs 5 times adds 10 to `("a", "a")`. If no pair is left, stop early.
2. **Choose** the commonest pair. In a tie, take the one that sorts first, as Python sorts tuples.
3. **Merge** it in every word, from left to right.

Return the chosen pairs, in order. Keep each word's pieces from one step to the next. Do not call
`apply_merges`: starting from the letters at every step would be far too slow on real text.
"""


# %%
def train_bpe(word_counts, steps):
    """word_counts: a dict from word to count. Return a list of pairs, such as ("a", "i")."""
    # BEGIN SOLUTION
    words = [(list(word), count) for word, count in word_counts.items()]
    merges = []
    for _ in range(steps):
        pair_counts = Counter()
        for pieces, count in words:
            for pair in pairwise(pieces):
                pair_counts[pair] += count
        if not pair_counts:
            break
        best = min(pair_counts, key=lambda pair: (-pair_counts[pair], pair))
        merges.append(best)
        for pieces, _ in words:
            place = 0
            while place < len(pieces) - 1:
                if pieces[place] == best[0] and pieces[place + 1] == best[1]:
                    pieces[place : place + 2] = [best[0] + best[1]]
                place += 1
    return merges
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
We must count again after each merge, because a merge removes some pairs and makes new ones. Keeping
each different word once, with its count, saves going through the whole text at every step.
"""

# %%
train_bpe = use("11-train-bpe")

# %% [markdown]
"""
**Predict before you run.** After *a* + *i*, which two merges come next? Will *tr* ever be a piece?
"""

# %%
tiny_merges = train_bpe(tiny, 5)
rows = {"letters": list(tiny)}
for step, pair in enumerate(tiny_merges, start=1):
    rows[" + ".join(pair)] = [apply_merges(word, tiny_merges[:step]) for word in tiny]
new_pieces = ["", *("".join(pair) for pair in tiny_merges)]
draw.cuts(rows, marked=new_pieces, title="Five merges, each with its new piece in orange")

# %% [markdown] tags=["caption"]
"""
Training on the tiny text, from top to bottom. Each row shows the four words after one more merge.
"""

# %% [markdown] tags=["reveal"]
"""
*r* + *ai*, and then *rai* + *n*. The pair *t r* began with a count of 5, but it never wins: *rai*
takes its *r* first. These merges also serve new words: *strain* comes out as *s*, *train*.
"""

# %% tags=["claims"]
assert tiny_merges[:3] == [("a", "i"), ("r", "ai"), ("rai", "n")]
assert apply_merges("strain", tiny_merges) == ["s", "train"]
assert ("t", "r") not in train_bpe(tiny, 100) and len(sentence.encode()) == 34

# %% [markdown] tags=["slide"]
"""
# Common words grow into single pieces
@figure tiny_merges = train_bpe
Notes: Go down one row at a time, and compare with their papers. Point at the third row, where *rai*
takes the r that *tr* needed. Then have them apply the same merges, in order, to the new word
*strain*.

# To encode, apply the merges in order
@exercise 11-apply-merges | sentences=2-3
Notes: The list of merges is all that training keeps. Ask what the example gives if the two merges
change places: s, t, op. A piece is used only once, so merging a with a turns a a a into aa a.

# Write the training loop
@exercise 11-train-bpe | sentences=none
Repeat: **count** the pairs, **choose** the commonest, **merge** it.
In a tie, take the pair that sorts first.
Notes: They can test it against the five merges that we just made. The usual mistake is to count
each word once, however often it occurs. Keep each word's pieces from one step to the next.
"""

# %% [markdown]
"""
### On real text

GPT-2's tokenizer adds two things. It first splits the text into words, a step called
**pre-tokenization**, so that no merge joins *king* to a comma. A space stays with the word after
it, and nothing is thrown away. And it starts from bytes, not letters, so that nothing is unknown.

`hodl` has both steps. `as_bytes` returns a string with one character for each byte, `chr(0)`
to `chr(255)`, so your functions work on it unchanged. (That way to write bytes is called *latin-1*.)
"""

# %%
print(split_words("The train's late,  again!"))
spelled = as_bytes("café")
print(list(spelled), "and back:", spelled.encode("latin-1").decode())

# %% [markdown]
"""
Now train with your loop: 500 merges, on the first 200,000 characters of Shakespeare. The course's
`BPE.train` checks the result.
"""


# %% tags=["train"]
def count_words(text):
    return Counter(as_bytes(word) for word in split_words(text))


sample, steps = train_text[:200_000], lesson.budget(500, quick=60)
started = time.process_time()
merges = train_bpe(count_words(sample), steps)
slow_seconds = time.process_time() - started
print(f"{len(merges)} merges in {slow_seconds:.1f} s")
print("first:", ["".join(pair) for pair in merges[:10]])
print("last: ", ["".join(pair) for pair in merges[-8:]])

# %% [markdown] tags=["slide"]
"""
# On real text, the same loop finds English
@output slow_seconds = time | lines=2-3
- Split into words first, so that *king* never joins a comma
- Start from **bytes**, so that nothing is unknown
Notes: These are the first and last of 500 merges on Shakespeare. Nobody told the loop anything
about English. Point at the spaces: each stays with the word after it. The two points are what GPT-2
adds, and the first is called pre-tokenization.
"""

# %% tags=["train"]
library_bpe = BPE.train(sample, vocab_size=256 + steps)
print("The same merges as the library's:", [tuple(pair) for pair in merges] == library_bpe.merges)

# %% [markdown]
"""
The first merges are common pairs of letters, and many of the later ones are whole words. Nobody
told the loop anything about English.

### From text to ids, and back

A model needs ids. The ids 0 to 255 are the bytes, and each merge's new piece takes the next id: 256
for the first. To **decode** is to go back from ids to text.
"""

# %% [markdown] exercise="11-tokenizer"
"""
Put the steps together in a class.

- `__init__` gets the merges, and builds the vocabulary. The piece with the id `n` is `chr(n)` up to
  255, and after that the joined pair of each merge.
- `encode` splits a text with `split_words`, spells each word with `as_bytes`, and cuts it with your
  `apply_merges`. It returns one flat list of ids.
- `decode` joins the pieces of the ids, and undoes `as_bytes`, as we did for *café*. One character
  may be spread over several pieces. A model can also write bytes that make no character: use
  `.decode(errors="replace")`, which puts the sign � in their place.
"""


# %%
class ByteTokenizer:
    def __init__(self, merges):
        """merges: a list of pairs of pieces, as `train_bpe` returns them."""
        # BEGIN SOLUTION
        self.merges = merges
        self.pieces = [chr(byte) for byte in range(256)]
        self.pieces += [first + second for first, second in merges]
        self.id_of = {piece: id for id, piece in enumerate(self.pieces)}
        # END SOLUTION

    def encode(self, text):
        """Return a list of ids."""
        # BEGIN SOLUTION
        ids = []
        for word in split_words(text):
            pieces = apply_merges(as_bytes(word), self.merges)
            ids += [self.id_of[piece] for piece in pieces]
        return ids
        # END SOLUTION

    def decode(self, ids):
        """Return a string."""
        # BEGIN SOLUTION
        spelled = "".join(self.pieces[id] for id in ids)
        return spelled.encode("latin-1").decode(errors="replace")
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Every piece is a byte or the result of a merge, so the lookup in `encode` cannot fail. In `decode`,
the pieces are joined *before* they become text, because a piece may hold only part of a character.
"""

# %%
ByteTokenizer = use("11-tokenizer")

# %% tags=["varies"]
mine = ByteTokenizer(merges)
short = "The train left us."
words = [apply_merges(word, merges) for word in split_words(short)]
draw.encoding(words, mine.encode(short))

# %% [markdown] tags=["caption"]
"""
Your tokenizer at work, from top to bottom (· is a space). An id below 256 is a single byte. The
tokenizer ends at the ids; the last step belongs to the model.
"""

# %% [markdown] tags=["slide"]
"""
# Text becomes words, bytes, pieces and then ids
@figure mine = ByteTokenizer | crop=0,0,100,79.3 | stretch=1.15
Notes: Follow *train* from top to bottom. Ids up to 255 are single bytes, and each merge takes the
next id. Ask which merge was learned first: the one with id 256. The model then looks up one vector
for each id.

# Put it together: encode and decode
@exercise 11-tokenizer | sentences=none
- `__init__` builds the vocabulary from the merges
- `encode` goes from text to a flat list of ids
- `decode` must give back **exactly** the same text
Notes: Go back to the last figure, since `encode` follows it row by row. Going there and back is
called the round trip. Ask them to test it on *café*, and on a text with two spaces in a row.
"""

# %% [markdown]
"""
Compare it with the library's tokenizer on text that neither has seen. We also test the **round
trip**: decoding must give back exactly what was encoded.
"""

# %% tags=["varies"]
new_text = held_out[:10_000]
my_ids = list(mine.encode(new_text))
print(f"{len(new_text):,} characters became {len(my_ids):,} tokens")
print("The same ids as the library's:", my_ids == library_bpe.encode(new_text))
print("The round trip is exact:", mine.decode(my_ids) == new_text)

# %% tags=["claims"]
assert merges == library_bpe.merges and my_ids == library_bpe.encode(new_text)
assert mine.decode(my_ids) == new_text

# %% [markdown]
"""
**Predict before you run.** Your tokenizer has seen only English. How many tokens will it make of
我爱🙂?
"""

# %% [markdown] tags=["slide"]
"""
# What about text that it never saw?
@predict only English
Notes: The characters mean *I love*, and then a smile. Collect guesses: none, one, three, or more.
If they need help, recall how many bytes a Chinese character and an emoji took.
"""

# %% tags=["varies"]
ids = mine.encode("我爱🙂")
print(len(ids), "tokens:", ids)
print("decoded together:  ", mine.decode(ids))
print("decoded one by one:", [mine.decode([id]) for id in ids])

# %% [markdown] tags=["reveal"]
"""
Ten. No merge fits, so each of the 3 + 3 + 4 bytes is a token. That is wasteful, but nothing is
lost. One of these bytes alone is not a character. So a chat program, which shows each token as it
arrives, must hold such bytes back until their character is complete.
"""

# %% tags=["claims"]
assert len(ids) == 10 and mine.decode(ids) == "我爱🙂"

# %% [markdown] tags=["slide"]
"""
# Unseen text is long, but nothing is lost
@output decoded together
No merge fits, so each of the 3 + 3 + 4 **bytes** is a token.
Notes: Compare the last two lines. One of these bytes alone is not a character. Ask: what must a
chat program do, if it shows each token as it arrives? Hold bytes back until their character is
complete.
"""

# %% [markdown]
"""
### Faster training

Your loop counts every pair of every word again for each merge. Yet most words do not hold the
winning pair, so their counts have not changed. Real trainers correct only the counts that have.
"""

# %% [markdown] exercise="11-train-bpe-fast"
"""
Return the same merges as `train_bpe`, but count all the words only once. Remember which words hold
each pair. In each step, visit only the words that hold the winner: subtract their pairs from the
counts, merge, and add their new pairs. You may still search all the counts for the winner.
"""


# %%
def train_bpe_fast(word_counts, steps):
    """The same arguments and result as `train_bpe`."""
    # BEGIN SOLUTION
    pieces_of = {word: list(word) for word in word_counts}
    pair_counts, words_with = Counter(), defaultdict(set)

    def count(word, sign):
        for pair in pairwise(pieces_of[word]):
            pair_counts[pair] += sign * word_counts[word]
            words_with[pair].add(word)
            if pair_counts[pair] == 0:
                del pair_counts[pair]

    for word in word_counts:
        count(word, +1)
    merges = []
    while len(merges) < steps and pair_counts:
        most = max(pair_counts.values())
        best = min(pair for pair, n in pair_counts.items() if n == most)
        merges.append(best)
        for word in list(words_with[best]):
            count(word, -1)
            pieces, place = pieces_of[word], 0
            while place < len(pieces) - 1:
                if pieces[place] == best[0] and pieces[place + 1] == best[1]:
                    pieces[place : place + 2] = [best[0] + best[1]]
                place += 1
            count(word, +1)
    return merges
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Subtracting a whole word and adding it again gets every overlapping case right, with no special
rule. A pair whose count falls to 0 is deleted, so that the loop stops when no pair is left.
"""

# %%
train_bpe_fast = use("11-train-bpe-fast")

# %% tags=["train"]
started = time.process_time()
fast_merges = train_bpe_fast(count_words(sample), steps)
fast_seconds = time.process_time() - started
print(f"{fast_seconds:.1f} s in place of {slow_seconds:.1f} s")
print("The same merges:", list(map(tuple, fast_merges)) == list(map(tuple, merges)))

# %% [markdown]
r"""
### How many merges?

The usual measure of a tokenizer is how short it makes held-out text:

$$\text{tokens per character} = \frac{\text{tokens in the text}}{\text{characters in the text}}$$

Train the fast loop on all the training text. The first merges of a long run are the merges of a
shorter run, so one run gives every size. To encode so much text, we put the merges into the
library's `BPE`, which gives the same ids as your class, but sooner.
"""


# %%
def tokenizer_with(merges):
    return BPE([*map(chr, range(256)), *map("".join, merges)], merges)


def tokens_per_character(tokenizer, text):
    return len(tokenizer.encode(text)) / len(text)


# %% tags=["train"]
sizes = lesson.budget([256, 512, 1024, 2048, 4096], quick=[256, 384, 512])
all_merges = train_bpe_fast(count_words(train_text), sizes[-1] - 256)
trained = [tokenizer_with(all_merges[: size - 256]) for size in sizes]
costs = [tokens_per_character(one, held_out) for one in trained]
draw.growth([one.vocab_size for one in trained], costs, title=f"BPE on {text_name}, held out")

# %% [markdown] tags=["caption"]
"""
How many tokens the held-out text needs, as the vocabulary grows. The first point has no merges, so
its tokens are bytes.
"""

# %% tags=["claims"]
assert fast_merges == merges and all_merges == BPE.train(train_text, sizes[-1]).merges
lesson.claim(costs[1] < 0.6 and costs[-2] - costs[-1] < 0.06, "Late merges save little.")

# %% [markdown] tags=["slide"]
"""
# Early merges save a lot, and late ones little
@figure draw.growth
Notes: Tokens per character, on held-out text, is the usual measure of a tokenizer. The first 256
merges nearly halve the length. Ask: why not merge for ever? Each piece costs a row of the embedding
matrix, and a rare one is seldom trained.
"""

# %% [markdown]
"""
The first 256 merges nearly halve the length. The last 2,048 shorten it by only about a tenth, yet
each costs a row of the embedding matrix, which will seldom be trained. With far more text, published
models use about 30,000 to 250,000 tokens.

## WordPiece: take the longest piece

BERT's tokenizer, **WordPiece**, drops the spaces, and marks each piece that *continues* a word with
`##`. It keeps no merges, only the vocabulary. To encode a word, it takes the longest piece that fits
at the start, and goes on from there. If at any point no piece fits, the whole word is `[UNK]`.
"""

# %% [markdown] exercise="11-longest-first"
"""
Encode one word in that way. Every piece but the first has `##` in front, in the vocabulary and in
your result. With the vocabulary `{"t", "train", "##ing"}`, *training* gives `["train", "##ing"]`, and
*trainer* gives `["[UNK]"]`. Never go back to try a shorter piece.
"""


# %%
def longest_first(word, vocabulary):
    """word: a string. vocabulary: a set of pieces. Return a list of pieces."""
    # BEGIN SOLUTION
    pieces, start = [], 0
    while start < len(word):
        mark = "##" if start else ""
        ends = range(start + 1, len(word) + 1)
        fits = [end for end in ends if mark + word[start:end] in vocabulary]
        if not fits:
            return ["[UNK]"]
        pieces.append(mark + word[start : max(fits)])
        start = max(fits)
    return pieces
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
This is a **greedy** method: it takes the best next step, and never looks back. That is fast, but a
long first piece can leave a rest that no piece fits.
"""

# %%
longest_first = use("11-longest-first")

# %%
vocabulary = ["[UNK]", "t", "train", "rail", "##rail", "##s", "##in", "##ing"]
for word in ["training", "trails", "rails", "trainer"]:
    print(f"{word:>9}", longest_first(word, set(vocabulary)))

# %% [markdown] tags=["slide"]
"""
# WordPiece takes the longest piece that fits
Vocabulary: `t`, `train`, `rail`, `##rail`, `##s`, `##in`, `##ing`
@output vocabulary = ["[UNK]"
`##` marks a piece that **continues** a word.
Notes: This is BERT's tokenizer. It keeps no merges, only the vocabulary. Work through *trails*
together. Then ask why *trainer* fails: after *train*, no piece fits, and so the whole word is
unknown.
"""

# %% [markdown]
r"""
The marks say where words start, but not which spaces stood between them. So WordPiece cannot make
an exact round trip.

Its training merges pairs as BPE does, but chooses them differently. Two common pieces will often meet
by chance alone. Among $N$ pieces, chance puts $b$ after $a$ about $n_a n_b / N$ times, where $n$
is a count. WordPiece wants pairs that are common *and* meet more often than that:

$$\text{gain} = n_{ab} \, \ln \frac{n_{ab}}{n_a n_b / N}$$

This is roughly how much the merge raises the logarithm of the text's probability. Google's own
trainer was never published, so libraries differ on the details. Add two words to our tiny text, and
the two rules disagree.
"""

# %%
more = tiny | {"oh": 8, "tan": 3}
spelled = {(word[0], *("##" + c for c in word[1:])): count for word, count in more.items()}
piece_counts, pair_counts = Counter(), Counter()
for pieces, count in spelled.items():
    piece_counts.update(pieces * count)
    pair_counts.update(list(pairwise(pieces)) * count)

table = pd.DataFrame([(*pair, n) for pair, n in pair_counts.items()], columns=["a", "b", "count"])
table["by chance"] = table.a.map(piece_counts) * table.b.map(piece_counts) / piece_counts.total()
table["gain"] = table["count"] * (table["count"] / table["by chance"]).map(math.log)
print(table.sort_values("gain", ascending=False).head(3).round(1).to_string(index=False))

# %% [markdown] tags=["slide"]
r"""
# WordPiece prefers pairs that meet more than by chance
@equation \text{gain}
@output more = tiny
Notes: We have added *oh* and *tan* to the tiny text. The lower part of the fraction is the count
that chance would give. Ask which row BPE would merge: the commonest. But o and h occur only
together. Libraries differ on the details of this rule.
"""

# %% [markdown]
"""
BPE would merge *a* + *i*, the commonest pair. But *o* and *h* occur only together, so they gain
more, and the library's `WordPiece.train` merges them first.
"""

# %% tags=["claims"]
assert WordPiece.train(" ".join(Counter(more).elements()), vocab_size=22).token(21) == "oh"

# %% [markdown]
r"""
## Unigram: take the likeliest cut

Splitting at spaces assumes that a language has them, and Chinese does not. **SentencePiece**, a
tokenizer library, reads raw text instead. It writes a space as `▁`, treats that as one more
character, and puts one in front so that the first word looks like the others.

Its usual method, **Unigram**, gives each piece a probability. A cut's probability is the product of
its pieces', and the likeliest cut wins. For a cut into the pieces $x_1, \dots, x_k$:

$$P(\text{cut}) = p(x_1) \, p(x_2) \cdots p(x_k)$$

Here are some made-up probabilities, and every cut of *trains* that they allow.
"""


# %%
def all_cuts(word, probabilities):
    if not word:
        return {(): 1.0}
    return {
        (piece, *rest): probability * probability_of_rest
        for piece, probability in probabilities.items()
        if word.startswith(piece)
        for rest, probability_of_rest in all_cuts(word[len(piece) :], probabilities).items()
    }


# %%
probabilities = {"▁": 0.1, "▁t": 0.1, "▁tra": 0.1, "▁trai": 0.05, "t": 0.05, "rain": 0.2}
probabilities |= {"in": 0.1, "ins": 0.02, "n": 0.03, "s": 0.25}
cuts = Counter(all_cuts("▁trains", probabilities)).most_common()
draw.cuts({f"{p:.5f}": [pieces] for pieces, p in cuts}, title="Each cut and its probability")

# %% [markdown] tags=["caption"]
"""
The five ways to cut *▁trains*, with the likeliest at the top.
"""

# %% [markdown] tags=["slide"]
"""
# Unigram takes the likeliest cut
@figure Each cut and its probability
||
- Each piece has a probability
- A cut's probability is their **product**
- `▁` stands for a space
Notes: These probabilities are made up. The winner has 0.1 × 0.2 × 0.25. Ask: is it the cut with the
fewest pieces, or the longest start? Neither. Viterbi's idea finds it in one pass. Training starts
with too many pieces, and drops the least useful.
"""

# %% [markdown]
"""
The winner has 0.1 × 0.2 × 0.25 = 0.005. It is not the cut with the fewest pieces, nor the one that
starts with the longest. Products of many probabilities get too small for a float, so we add their
logarithms, and call those *scores*.
"""

# %% [markdown] exercise="11-best-cut"
"""
A word of *n* characters can have 2ⁿ⁻¹ cuts, far too many to list. Find the best in one pass, with
the idea of lesson 09's Viterbi algorithm: the best cut of `word[:end]` is the best cut of some
shorter `word[:start]`, followed by the piece `word[start:end]`, if that piece is in `scores`. Every
single character is a piece.
"""


# %%
def best_cut(word, scores):
    """scores: a dict from piece to score. Return the list of pieces with the highest sum."""
    # BEGIN SOLUTION
    best = [(0.0, [])]  # For each word[:end], the highest sum and its pieces.
    for end in range(1, len(word) + 1):
        options = []
        for start in range(end):
            if (piece := word[start:end]) in scores:
                total, pieces = best[start]
                options.append((total + scores[piece], pieces + [piece]))
        best.append(max(options))
    return best[-1][1]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A piece's score does not depend on the pieces before it: that is what *unigram* means. So of all the
ways to reach a place in the word, only the best can be part of the winner.
"""

# %%
best_cut = use("11-best-cut")

# %%
scores = {piece: math.log(probability) for piece, probability in probabilities.items()}
scores |= dict.fromkeys("rai", math.log(0.001))  # Every single character must be a piece.
print(best_cut("▁trains", scores))

# %% [markdown]
"""
Where do the probabilities come from? BPE starts with a small vocabulary and adds to it. Unigram starts
with a large one, and removes from it.

1. Start with far too many pieces: the text's common substrings.
2. Count how often each piece is used, letting every cut of a word count in proportion to its
   probability. The counts give better probabilities, which give better counts. This is called
   **expectation–maximization**, or EM.
3. Drop the pieces that would be missed least, but never a single character. Go back to step 2.

Here is step 2 on our tiny text, starting from equal probabilities.
"""


# %%
def reestimate(words, probabilities):
    used = Counter()
    for word, count in words.items():
        word_cuts = all_cuts(word, probabilities)
        for pieces, probability in word_cuts.items():
            for piece in pieces:
                used[piece] += count * probability / sum(word_cuts.values())
    return {piece: used[piece] / used.total() for piece in probabilities}


# %%
candidates = [*"trainl", "tr", "ai", "ain", "ail", "rain", "rail"]
rounds = [dict.fromkeys(candidates, 1 / len(candidates))]
for _ in range(3):
    rounds.append(reestimate(tiny, rounds[-1]))
print(pd.DataFrame(rounds).rename_axis(columns="round").round(2).to_string())

# %% [markdown]
"""
*t*, *rain* and *rail* spell all four words, and they take nearly all the probability. Step 3 would
drop *tr* and the like. Now train all three kinds on the same text, to the same size.
"""

# %% tags=["train"]
three = {kind.kind: kind.train(sample, 1000) for kind in (BPE, WordPiece, Unigram)}
awkward = "The king's  train left 北京."
for name, tokenizer in three.items():
    print(f"{name:>9} gives back: {tokenizer.decode(tokenizer.encode(awkward))}")
draw.Strips({name: tokenizer.tokens(awkward) for name, tokenizer in three.items()})

# %% [markdown] tags=["slide"]
"""
# The three methods differ in what they lose
Encode and decode a text with two spaces and unseen characters:
@output three = {
Only **BPE on bytes** gives back everything.
Notes: All three were trained on the same text, to the same size. The first line is also the
original. Have the class find each loss: WordPiece loses the spacing, and both WordPiece and Unigram
lose characters that they never saw.
"""

# %% [markdown]
r"""
The pieces are similar. What differs is what is lost: WordPiece loses the spacing, WordPiece and
Unigram lose the characters that they never saw, and BPE on bytes loses nothing. (`\xe5` is the byte
229, written in base 16.)

## Published tokenizers

A trained model works only with its own tokenizer, because an id is a row of its embedding matrix.
`from_pretrained` reads a published vocabulary into our classes. We fetch three from the Hugging Face
Hub, a site that hosts models: GPT-2's (1 MB), made from English, and those of multilingual BERT
(2 MB) and XLM-R (9 MB), each made from about a hundred languages.

**Predict before you run.** 机器人拿起红色方块 means *the robot picks up the red block*. It has 9
characters, and 27 bytes. How many tokens will each tokenizer make of it?
"""

# %% [markdown] tags=["slide"]
"""
# Three published tokenizers meet Chinese
| GPT-2 | Multilingual BERT | XLM-R |
|---|---|---|
| BPE | WordPiece | Unigram |
| English | about 100 languages | about 100 languages |
@predict It has 9
Notes: The table gives each one's method, and the text that it was made from. Ask for three numbers
between 1 and 27. In English, the three cut this sentence in nearly the same way.
"""

# %% tags=["download"]
sources = {
    "GPT-2": (BPE, "openai-community/gpt2"),
    "multilingual BERT": (WordPiece, "google-bert/bert-base-multilingual-cased"),
    "XLM-R": (Unigram, "FacebookAI/xlm-roberta-base"),
}
published = lesson.optional(
    lambda: {name: kind.from_pretrained(source) for name, (kind, source) in sources.items()},
    sections="the published tokenizers",
)

# %% tags=["varies"]
robot = "机器人拿起红色方块"
if published:
    for example in ("The robot picks up the red block", robot):
        display(draw.Strips({name: one.tokens(example) for name, one in published.items()}))

# %% [markdown] tags=["reveal"]
"""
In English they are nearly the same. In Chinese, GPT-2 makes 22 tokens, nearly all of
them fragments of a character. Multilingual BERT makes 9 tokens, because it treats each Chinese
character as a word. XLM-R makes 6, counting its opening `▁`, and has found real words, such as 机器人
(robot) and 红色 (red).
"""

# %% [markdown] tags=["slide"]
"""
# The same sentence takes 22, 9 or 6 tokens
| Tokenizer | Tokens | Pieces |
|---|---|---|
| GPT-2 | 22 | nearly all are fragments of a character |
| Multilingual BERT | 9 | 机 · 器 · 人 · 拿 · 起 · 红 · 色 · 方 · 块 |
| XLM-R | 6 | ▁ · 机器人 · 拿起 · 红色 · 方 · 块 |
Is the cause the **method**, or the **training text**?
Notes: XLM-R has found real words: the first means robot, and the third means red. Ask for an
experiment that answers the question on the slide. We must change only one thing: the same BPE loop,
on two texts.
"""

# %% [markdown]
"""
### Your code, with their vocabularies

GPT-2's tokenizer is the one that you wrote, with 50,000 merges. Give those merges to your class.
Your two other encoders can use BERT's vocabulary and XLM-R's scores.
"""

# %% tags=["varies"]
if published:
    gpt2, bert, xlmr = published.values()
    example = "The robot picks up the unbreakable block"
    print("yours:  ", ByteTokenizer(gpt2.merges).encode(example))
    print("GPT-2's:", gpt2.encode(example))
    word, bert_pieces = "unbreakable", {bert.token(id) for id in range(bert.vocab_size)}
    print("yours:", longest_first(word, bert_pieces), " BERT's:", bert.tokens(word))
    print("yours:", best_cut("▁" + word, xlmr.scores), " XLM-R's:", xlmr.tokens(word))

# %% tags=["claims"]
if published:
    assert [len(tokenizer.encode(robot)) for tokenizer in published.values()] == [22, 9, 6]
    assert len(gpt2.merges) == 50_000
    assert ByteTokenizer(gpt2.merges).encode(example) == gpt2.encode(example)
    assert longest_first(word, bert_pieces) == bert.tokens(word)
    assert best_cut("▁" + word, xlmr.scores) == xlmr.tokens(word)

# %% [markdown]
"""
The ids agree here, and the pieces always agree. But GPT-2 lists its 256 single bytes in another
order: a full stop is 46 for you, and 13 for GPT-2. So do not give your ids to the model.

### The library that practitioners use

At work you would use Hugging Face's `tokenizers`, which does the same things faster, in the Rust
language. It reads the same files, and must give the same ids.
"""

# %% tags=["varies"]
if published:
    for name, (_, source) in sources.items():
        theirs = tokenizers.Tokenizer.from_file(str(datasets.model_file(source, "tokenizer.json")))
        for example in (held_out[:20_000], robot, awkward):
            ids = theirs.encode(example, add_special_tokens=False).ids
            assert published[name].encode(example) == ids
        print(f"{name:>17}: the same ids. By default:", theirs.encode("A ﬁne train").tokens)

# %% [markdown]
r"""
Two more steps show here. **Special tokens** such as `[CLS]` and `<s>` are not text: they mark where
an input starts and ends, or pad it. Hugging Face's library adds those that the model expects, and
our `encode` leaves that to you. And **normalization** tidies a text before it is cut: XLM-R has
turned the single character *ﬁ* into *f* and *i*, where multilingual BERT returns `[UNK]`.
(GPT-2's file has a visible character for each byte: `Ġ` is a space, and `ï¬ģ` the three bytes of
*ﬁ*.)

Elsewhere you will mostly meet `tokenizers` through `transformers`, which the course does not need:

```python
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
tokenizer.tokenize("机器人拿起红色方块")  # the pieces that we saw above
ids = tokenizer("机器人拿起红色方块")["input_ids"]  # their ids, between <s> and </s>
tokenizer.decode(ids, skip_special_tokens=True)  # the sentence again
```

`tokenizers` trains, too. You choose each step, and you have now met them all.
"""

# %% tags=["train"]
byte_level = tokenizers.pre_tokenizers.ByteLevel
theirs = tokenizers.Tokenizer(tokenizers.models.BPE())
theirs.pre_tokenizer = byte_level(add_prefix_space=False)  # Put no space before the first word.
trainer = tokenizers.trainers.BpeTrainer(  # It starts from all 256 bytes, as yours does.
    vocab_size=sizes[-1], initial_alphabet=byte_level.alphabet(), show_progress=False
)
theirs.train_from_iterator([train_text], trainer)

their_count, our_count = len(theirs.encode(held_out).ids), len(trained[-1].encode(held_out))
print(f"Held-out tokens: {their_count:,} with theirs, {our_count:,} with yours")

# %% tags=["claims"]
lesson.claim(abs(their_count / our_count - 1) < 0.01, "The two counts are within 1%.")

# %% [markdown]
"""
The counts are within 1%. The merges are not quite the same, because their trainer breaks ties by
another rule.

## Train on matching text

Why does Chinese need so many tokens: is it the method, or the training text? Train two tokenizers with
your loop, and change only the training text. One gets 500 sentences from Chinese Wikipedia (a
download of 2 MB), and the other the same number of bytes of English. Both get 2,000 merges.
"""

# %% tags=["download"]
chinese = lesson.optional(datasets.load_chinese, sections="training on Chinese")

# %% tags=["train"]
if chinese:
    chinese_text = "\n".join(chinese[0])
    samples = {"English": train_text[: len(chinese_text.encode())], "Chinese": chinese_text}
    compared = {
        f"yours, trained on {language}": tokenizer_with(train_bpe_fast(count_words(part), 2000))
        for language, part in samples.items()
    }
    compared |= published or {}

# %% tags=["varies"]
if chinese:
    tests = {"Held-out English": held_out, "Held-out Chinese": "\n".join(chinese[1])}
    costs = {
        title: [tokens_per_character(one, part) for one in compared.values()]
        for title, part in tests.items()
    }
    display(draw.costs([f"{name} ({one.vocab_size:,})" for name, one in compared.items()], costs))

# %% [markdown] tags=["caption"]
"""
Five tokenizers, with their vocabulary sizes in brackets, measured on two languages. Compare within a
panel, not across: a Chinese character says much more than a letter. The dotted line is one token
per character.
"""

# %% [markdown] tags=["slide"]
"""
# A tokenizer suits the text that it was trained on
@figure draw.costs
Notes: The top two rows differ only in their training text. Compare within a panel, not across. On
Chinese, our small Chinese tokenizer beats GPT-2's. Context windows and prices are counted in
tokens, so a neglected language gets less room and pays more.
"""

# %% [markdown]
"""
BPE's training has nothing random in it, but the result depends on the text that we measure on. Here
is its range over five parts of each held-out text.
"""

# %% tags=["varies"]
if chinese:
    for title, part in tests.items():
        fifths = [part[len(part) * n // 5 : len(part) * (n + 1) // 5] for n in range(5)]
        for name in list(compared)[:2]:
            values = [tokens_per_character(compared[name], fifth) for fifth in fifths]
            print(f"{title}, {name}: {min(values):.2f} to {max(values):.2f}")

# %% tags=["claims"]
if chinese:
    on_english, on_chinese = costs.values()
    lesson.claim(on_chinese[1] < on_chinese[0] / 2, "Chinese training more than halves the tokens.")
    lesson.claim(on_english[1] > 2 * on_english[0], "It more than doubles them on English.")
    if published:
        lesson.claim(on_chinese[1] < on_chinese[2], "The Chinese BPE beats GPT-2's on Chinese.")

# %% [markdown]
"""
The cause is the training text. Training on Chinese more than halves the tokens for Chinese.
In return, English takes over twice as many. Both differences are far larger than the ranges. On
Chinese, your Chinese tokenizer even needs fewer tokens than GPT-2, whose vocabulary is over 20 times
as large.

This has a price in practice. A context window is counted in tokens, and so is the price of using a
model over the internet. A language that the tokenizer neglects gets less room, and pays more.
"""

# %% [markdown]
"""
## Recap

- With whole words, some words are unknown. With bytes, inputs are long. **Pieces**, learned from
  text, lie in between.
- **BPE** merges the commonest pair, and encodes by applying its merges in order. On bytes, it loses
  nothing.
- **WordPiece** takes the longest piece that fits. **Unigram** takes the likeliest cut.
- A tokenizer suits the text that it was trained on. Measure **tokens per character** on your own.
"""

# %%
progress("11")

# %% [markdown]
"""
## Test yourself

**1. A text has *low* 5 times, *lot* 2 times and *owl* 3 times. What is BPE's first merge?**

<details><summary>Answer</summary>

*o* + *w*, with a count of 5 + 3 = 8. The pair *l o* has 5 + 2 = 7.

</details>

**2. GPT-2 has 50,000 merges and one special token. How large is its vocabulary, and why does it
need no `[UNK]`?**

<details><summary>Answer</summary>

256 + 50,000 + 1 = 50,257. Every text is a sequence of bytes, and every byte is a token.

</details>

**3. Encode *abc* with the merges *b* + *c*, then *a* + *b*. Would "take the longest piece first" give
the same pieces?**

<details><summary>Answer</summary>

BPE gives *a*, *bc*, because the earlier merge takes the *b*. Taking the longest piece from the left
gives *ab*, *c*. So BPE must keep the order of its merges, and not only its vocabulary.

</details>

**4. A context window holds 1,024 tokens. How many characters fit at 0.25 tokens per character, and
at 2?**

<details><summary>Answer</summary>

4,096, and 512.

</details>

## Go further

Train your tokenizer on a text of your own: another language, Python code, or chat messages. Read its
longest pieces, and compare its tokens per character with GPT-2's on a held-out part. Then train one
tokenizer on a mixture of that text and Shakespeare. What share of each text makes it fair to both,
and how would you define *fair*?

## Questions people ask

**Is a word always the same token?** No. A space or a capital changes it, and numbers are cut
wherever the merges happen to fall.
"""

# %% tags=["varies"]
if published:
    for example in ["train", " train", " Train", " TRAIN", " 2017", " 20170"]:
        print(f"{example!r:>9}", gpt2.tokens(example), gpt2.encode(example))

# %% [markdown] tags=["slide"]
"""
# The model sees only the ids
@output " TRAIN"
For GPT-2, a space or a capital makes a **different token**.
Notes: Ask what the first three ids have in common: nothing, until the model learns it. Point at how
the last number is cut. This is one reason why language models make errors in spelling and in long
sums.

# Be the tokenizer
@question 1
@question 3
Notes: Give three minutes, alone and on paper. For the first, ask for the count of every pair. The
second shows why BPE must keep the order of its merges.

# Count the tokens
@question 2
@question 4
Notes: Both need only arithmetic. After the second, go back to the bars for English and Chinese, and
ask whose text is near each of the two rates with GPT-2.

# Recap: pieces lie between words and bytes
- **BPE** merges the commonest pair, and on bytes loses nothing
- **WordPiece** takes the longest piece
- **Unigram** takes the likeliest cut
- Measure **tokens per character** on your own text
Next, in lesson 12: a model that predicts the next token.
Notes: Have the class state each method before you read it. In the notebook, their own class cuts
text with GPT-2's merges, and they meet the library that practitioners use. Set the three core
exercises as homework.
"""

# %% [markdown]
"""
The model sees only the ids. It has to learn that these are related, and what letters each holds,
which is one reason why language models make errors in spelling and long sums.

**Can I give a trained model a better tokenizer?** Not without more training: its embedding matrix
would hold the wrong rows. People add tokens at the end, and train the new rows.

**Is id 0 always padding?** No, that was our choice in the earlier lessons. It is `[PAD]` for BERT,
but `<s>` for XLM-R and `!` for GPT-2, which has no padding token. Ask `tokenizer.padding_id`.
"""

# %% tags=["varies"]
if published:
    for name, tokenizer in published.items():
        print(f"{name:>17}: id 0 is {tokenizer.token(0)!r}; padding_id is {tokenizer.padding_id}")

# %% [markdown]
"""
**How do I keep a tokenizer?** The merges are all that it needs. With `hodl`, use
`library_bpe.save("bpe.json")`, and later `BPE.load("bpe.json")`. Keep it with the model that it serves.

**What reads these ids?** In [lesson 12](12_gpt.ipynb), the block that you built in lesson 06 learns
to predict the next one.

## References

- Sennrich, Haddow and Birch (2016),
  [Neural Machine Translation of Rare Words with Subword Units](https://arxiv.org/abs/1508.07909).
  The paper that brought BPE to neural translation.
- Kudo (2018),
  [Subword Regularization: Improving Neural Network Translation Models with Multiple Subword Candidates](https://arxiv.org/abs/1804.10959).
  The Unigram method, and why it helps to train on several cuts of a word.
- Kudo and Richardson (2018),
  [SentencePiece: A simple and language independent subword tokenizer and detokenizer for Neural Text Processing](https://arxiv.org/abs/1808.06226).
  Tokenizing raw text, without splitting it at spaces.
- Petrov, La Malfa, Torr and Bibi (2023),
  [Language Model Tokenizers Introduce Unfairness Between Languages](https://arxiv.org/abs/2305.15425).
  The same text can need up to 15 times as many tokens in one language as in another.
"""
