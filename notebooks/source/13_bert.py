# %% [markdown]
"""
# 13 · BERT: fill in the blank

**How can an encoder learn from text that nobody has labelled?**

Our taggers learned all their English from five thousand labelled questions. GPT needed no labels,
but it reads in one direction only, and a tagger needs both. **BERT** reads both ways and needs no
labels, because its task is to fill in blanks.

Afterwards you have written BERT from your own layers, and run the published weights in it. You can
fine-tune a published encoder as a tagger, and measure what its pretraining is worth.

*About 70 minutes for the core, and 22 more for the optional exercises. The code runs in 4 to 6
minutes, after 530 MB of downloads.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Write *flights from ___* on the board, and collect guesses. Then add *francisco to boston*
after the blank, and ask again. The class has just used the idea of today's model.

# Today: read both ways, with no labels
| Model | Sees both sides? | Learns without labels? |
|---|---|---|
| Our taggers | yes | no |
| GPT | no | yes |
| **BERT** | **yes** | **yes** |
You will build BERT, run its published weights, and **fine-tune** an encoder as a tagger.
Notes: Our taggers learned all their English from five thousand labelled questions. Plain text is
far easier to get. Ask why a tagger needs both directions, and have someone give a sentence where a
later word decides a tag.
"""

# %% tags=["imports"]
import json

import keras
import numpy as np
import pandas as pd
from IPython.display import display
from keras import layers, ops

import hodl
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.exercises.layers.bert import bert_layers, head_layers
from hodl.course.experiments.ablations import span_f1, split, words_and_tags
from hodl.course.parts import set_parts
from hodl.course.plots import bert as draw
from hodl.course.plots.tags import tagged
from hodl.lm.bert_weights import rename
from hodl.lm.published import open_weights
from hodl.tokenizers import WordPiece

# %% [markdown]
"""
## A blank has two sides

Which word is missing from *flights from ___ francisco to boston*? From the left you can tell only
that a city is coming. The word after the blank decides it.
"""

# %%
draw.views(["flights", "from", "san", "francisco", "to", "boston"], blank=2)

# %% [markdown] tags=["caption"]
"""
The words that each model may use to name the missing one.
"""

# %% [markdown] tags=["slide"]
"""
# A blank has two sides
@figure draw.views
Notes: From the left we can tell only that a city is coming. BERT is bidirectional. Ask: why not
simply take the causal mask off GPT? Its target, the next token, is part of its input, so it would
learn to copy.
"""

# %% [markdown]
r"""
A model in which every token sees both sides is **bidirectional**. That is the B of BERT:
Bidirectional Encoder Representations from Transformers.

Why not simply take the causal mask off GPT? Because its target, the next token, is part of its
input. Without the mask it would learn to copy the answer, and nothing else.

So BERT takes the answers out of the *input*. It chooses 15% of the tokens at random, hides them
behind a special token, `[MASK]`, and is trained to name them. This is **masked language
modelling**. (`[MASK]` is a token like any other. It is not an attention mask.) The loss is the
usual cross-entropy, but only at the set $C$ of chosen positions. With $w$ for the original tokens,
and $\tilde{w}$ for the changed input:

$$\text{loss} = -\frac{1}{|C|} \sum_{p \in C} \ln \Pr(w_p \mid \tilde{w})$$

There is one problem. Real text has no `[MASK]` in it, and a model that is tested only at `[MASK]`
need not make good vectors anywhere else. So one of three things happens to a chosen token:

| Share | The input shows | So that the model |
|---|---|---|
| 80% | `[MASK]` | learns to use the context |
| 10% | a random token | checks every token against its context |
| 10% | the token itself | still takes the token into account |
"""

# %% [markdown] tags=["slide"]
r"""
# So take the answers out of the input
Choose **15%** of the tokens, hide them behind `[MASK]`, and name them.
@equation \text{loss} =
Only the **chosen** positions $C$ count in the loss.
Notes: This is masked language modelling. The loss is the usual cross-entropy, and the w with a wave
is the changed input. Warn that `[MASK]` is a token, and not an attention mask. Ask: does real text
ever contain it?
"""

# %%
text = "show me flights from san francisco to boston on monday"
original, given = text.split(), text.replace("san", "[MASK]").replace("boston", "dinner").split()
draw.masking(original, given, chosen=[place in (2, 4, 7) for place in range(10)])

# %% [markdown] tags=["caption"]
"""
The three cases, on tokens that we picked. The target is always the original token, and only chosen
tokens have one.
"""

# %% [markdown] tags=["slide"]
"""
# A chosen token is hidden, replaced or kept
@figure draw.masking
**80%** are hidden, **10%** replaced at random, and **10%** kept.
Notes: A model that is tested only at `[MASK]` need not make good vectors anywhere else. Point at
*dinner*: the model must check every token against its context. Point at *flights*: it must still
take the token itself into account. The target is always the original.
"""

# %% [markdown] exercise="13-hide"
"""
Apply the three cases, in NumPy. Each token has a draw, a random number from 0 to 1. A chosen token
becomes `mask_id` if its draw is below 0.8. From 0.8 to just below 0.9 it becomes its entry of
`random_ids`. Every other token stays as it is. Return a new array: the original ids are the targets.
"""


# %%
def hide(ids, chosen, draws, random_ids, mask_id):
    """ids, chosen (True or False), draws, random_ids: (batch, length). Return the new ids."""
    # BEGIN SOLUTION
    changed = np.where(draws < 0.8, mask_id, np.where(draws < 0.9, random_ids, ids))
    return np.where(chosen, changed, ids)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The first line works out what would happen to every token, and the second lets it happen only to the
chosen ones. One draw decides among all three cases, so their shares add up to 100%.
"""

# %% [markdown] tags=["slide"]
"""
# Apply the three cases
@exercise 13-hide | sentences=2-5
Notes: Draw the line from 0 to 1 on the board, and mark its three parts. Ask why the function must
return a new array: the original ids are the targets.
"""

# %%
hide = use("13-hide")

# %% [markdown]
"""
## Build BERT

BERT's input begins with the special token `[CLS]`, and each text ends with `[SEP]`. It can hold two
texts, such as a question and a passage. Each token's **segment id**, 0 or 1, says which text it
belongs to. So BERT has a third embedding matrix, with only two rows.
"""

# %%
draw.three_embeddings(["who", "left", "?"], ["the", "train"])

# %% [markdown] tags=["caption"]
"""
BERT, from the bottom up, with its shapes. Each token looks up three vectors. The positions run on
through both texts, and the segment changes after the first `[SEP]`.
"""

# %% [markdown]
r"""
Call the segments' matrix $S$. With $E$ and $P$ as in lesson 05, the token at position $p$, in
segment $s_p$, enters the first block as

$$x_p = \operatorname{LayerNorm}\big(E[w_p] + P[p] + S[s_p]\big)$$

The last block gives a contextual vector for each token. These are called the **hidden states**.
(Every token has one: the name has nothing to do with `[MASK]`.) You have already written nearly all
of this.
"""

# %% [markdown] tags=["slide"]
"""
# Each token is the sum of three embeddings
@figure draw.three_embeddings | crop=0,50.3,81.5,100 | alt=BERT's input. Each token of two texts looks up a token vector, a position vector and a segment vector.
@equation x_p =
Notes: Read from the bottom. The input starts with `[CLS]`, and each text ends with `[SEP]`. Ask
which row is new: the segment, which says whether a token is in the first text or the second. The
positions run on through both.

# The rest of BERT is your block, twelve times
@figure draw.three_embeddings | crop=0,0,81.5,44.5 | alt=The upper part of BERT: a layer norm, twelve encoder blocks, and one hidden state for each token.
A **hidden state** is a token's contextual vector.
Notes: The sums come in from below. There is no causal mask, and the norm follows each sum, as in
lesson 06. Every token has a hidden state: the name has nothing to do with hiding tokens.
"""

# %%
PositionalEmbedding = use("05-positional-embedding")
EncoderBlock = use("06-encoder-block")

# %% [markdown] exercise="13-bert"
"""
Write BERT. The published weights must fit it, so keep to these sizes. In `__init__`, make:

1. A `PositionalEmbedding(max_length, vocab_size, embed_dim)`, for $E$ and $P$. Id 0 is padding.
2. A `layers.Embedding` for $S$, and a `layers.LayerNormalization` with `epsilon=1e-12`.
3. A list of `num_blocks` blocks, each an `EncoderBlock(embed_dim, dense_dim, num_heads, key_dim,
   activation="gelu", epsilon=1e-12)`. `dense_dim` is 4 times `embed_dim`, and the heads share
   `embed_dim` equally.

In `call`, write the equation, run the blocks in order, and return the hidden states. If
`segment_ids` is `None`, every token is in segment 0: `ops.zeros_like` helps. A sum loses Keras's
padding mask (lesson 05). So ask your embedding's `compute_mask(ids)` for it, and give it to each
block as `mask=`.
"""


# %%
class Bert(layers.Layer):
    """Three embeddings, a layer norm, and a stack of blocks."""

    def __init__(self, vocab_size, max_length, embed_dim, num_heads, num_blocks, **kwargs):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        self.embedding = PositionalEmbedding(max_length, vocab_size, embed_dim)
        self.segments = layers.Embedding(2, embed_dim)
        self.norm = layers.LayerNormalization(epsilon=1e-12)
        dense_dim, key_dim = 4 * embed_dim, embed_dim // num_heads
        self.blocks = [
            EncoderBlock(embed_dim, dense_dim, num_heads, key_dim, activation="gelu", epsilon=1e-12)
            for _ in range(num_blocks)
        ]
        # END SOLUTION

    def call(self, ids, segment_ids=None):
        """ids, segment_ids: (batch, length). Return (batch, length, embed_dim)."""
        # BEGIN SOLUTION
        if segment_ids is None:
            segment_ids = ops.zeros_like(ids)
        hidden = self.norm(self.embedding(ids) + self.segments(segment_ids))
        mask = self.embedding.compute_mask(ids)  # (batch, length)
        for block in self.blocks:
            hidden = block(hidden, mask=mask)
        return hidden
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
The blocks keep their defaults: no causal mask, and the norm after each sum. So the stack already
ends with a norm, and needs no final one as GPT did. The original also has dropout, which has no
weights and acts only in training. We leave it out.
"""

# %% [markdown] tags=["slide"]
"""
# Build BERT from your own layers
@exercise 13-bert | sentences=none
- Keep to the notebook's sizes: the published weights must fit
- A sum **loses the padding mask**, so give it to each block
Notes: Have them list what they already have, and what is new: only the segments and one norm. The
usual mistake is the lost mask. Ask how to test for it: pad a sentence, and see whether its hidden
states change.
"""

# %%
Bert = use("13-bert")

# %% [markdown]
r"""
### From hidden states to tokens

The last few layers, which turn hidden states into one task's answers, are called a **task head**.
(It is not an attention head.) The **masked-language-model head** passes each hidden state $h$
through a dense layer and a norm. Then, as in GPT, it takes the dot product with every row of the
embedding matrix $E$, and it adds a bias $c$ for each token:

$$\text{logits} = \operatorname{LayerNorm}\big(\operatorname{GELU}(hW + b)\big)\,E^\top + c$$
"""

# %% [markdown] tags=["slide"]
r"""
# A task head turns hidden states into answers
@equation \text{logits} =
- A dense layer and a norm
- Then a dot product with every row of $E$, as in GPT
Notes: A task head is the last few layers of a model, and not an attention head. This one gives a
score to each token of the vocabulary. Ask: why does it add so few parameters? The embedding matrix
works twice.
"""

# %% [markdown] exercise="13-mlm-head"
"""
Put that head on a BERT. Here `embedding_matrix` is not a function, but BERT's own variable $E$, of
the shape `(vocab_size, embed_dim)`. Keep the variable itself, and not a copy, because training
changes it.

The dense layer is `embed_dim` wide, with `activation="gelu"`: the exact form, and not lesson 12's
approximate one. The norm has `epsilon=1e-12`. Make $c$ with
`self.add_weight(shape=(vocab_size,), initializer="zeros")`. Return the logits, with no softmax.
"""


# %%
class MaskedLanguageModel(keras.Model):
    """A BERT, and the head that names the token at each position."""

    def __init__(self, bert, embedding_matrix, **kwargs):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        vocab_size, embed_dim = embedding_matrix.shape
        self.bert, self.embedding_matrix = bert, embedding_matrix
        self.dense = layers.Dense(embed_dim, activation="gelu")
        self.norm = layers.LayerNormalization(epsilon=1e-12)
        self.bias = self.add_weight(shape=(vocab_size,), initializer="zeros")
        # END SOLUTION

    def call(self, ids):
        """ids: (batch, length). Return the logits, (batch, length, vocab_size)."""
        # BEGIN SOLUTION
        hidden = self.bert(ids)  # (batch, length, embed_dim)
        vectors = self.norm(self.dense(hidden))
        scores = ops.matmul(vectors, ops.transpose(self.embedding_matrix))
        return scores + self.bias
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
$E$ works twice: it turns ids into vectors, and vectors back into scores for ids. So the head adds
few parameters, and every blank trains the rows of all the tokens.
"""

# %%
MaskedLanguageModel = use("13-mlm-head")

# %% [markdown]
"""
## Train a small one

We use the ATIS questions without their tags, and train a WordPiece tokenizer on them, as in lesson
11. To be quick, we keep only the questions that fit in 16 tokens.
"""

# %% tags=["download"]
questions, test, data_name = lesson.load_questions()
train, development = split(questions)
pieces = WordPiece.train(train["query"], vocab_size=800)


def short_ids(frame):
    rows = [pieces.encode(f"[CLS] {query} [SEP]") for query in frame["query"]]
    return keras.utils.pad_sequences([row for row in rows if len(row) <= 16], 16, padding="post")


train_ids, held_out_ids = short_ids(train), short_ids(development)
print(f"{data_name}: {len(train_ids):,} questions to train on, {len(held_out_ids):,} held out")

# %% [markdown]
"""
Your `hide` makes the inputs. Special tokens are never chosen. A token that is not chosen gets the
target −1, and `ignore_class=-1` tells the loss to skip it.
"""

# %%
mask_id = pieces.token_id("[MASK]")
special = [pieces.token_id(name) for name in ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]]
ordinary = np.setdiff1d(np.arange(pieces.vocab_size), special)
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-1)


def make_blanks(ids):
    rng = np.random.default_rng(0)
    chosen = np.isin(ids, ordinary) & (rng.random(ids.shape) < 0.15)
    draws, random_ids = rng.random(ids.shape), rng.choice(ordinary, ids.shape)
    inputs = hide(ids.copy(), chosen, draws, random_ids, mask_id)
    return np.asarray(inputs, "int32"), np.where(chosen, ids, -1)


# %% [markdown]
"""
The model has two narrow blocks. We find $E$ as the weight with the most rows, whatever its name.
"""


# %%
def embedding_matrix_of(bert):
    bert(np.array([[1, 2]]))  # The first call makes the weights.
    return max(bert.weights, key=lambda weight: weight.shape[0])


keras.utils.set_random_seed(0)
small_bert = Bert(pieces.vocab_size, max_length=16, embed_dim=64, num_heads=4, num_blocks=2)
small = MaskedLanguageModel(small_bert, embedding_matrix_of(small_bert))

# %% [markdown]
"""
We repeat the questions 14 times, so that each one is seen with many different blanks. The test
counts only tokens that were really hidden, in held-out questions. The baseline always guesses the
commonest token.
"""

# %% tags=["train"]
inputs, targets = make_blanks(np.tile(train_ids, (lesson.budget(14, quick=1), 1)))
steps = len(inputs) // 64
schedule = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=4e-3, warmup_steps=50)
small.compile(keras.optimizers.Adam(schedule, beta_2=0.98), loss, jit_compile=steps > 100)
bar = lesson.progress_bar()
_ = small.fit(inputs[: 64 * steps], targets[: 64 * steps], 64, verbose=0, callbacks=[bar])

# %% tags=["varies"]
blanked, answers = make_blanks(held_out_ids)
blanks = blanked == mask_id
accuracy = np.mean(np.argmax(small(blanked), axis=-1)[blanks] == answers[blanks])
baseline = np.mean(answers[blanks] == np.bincount(targets[targets >= 0]).argmax())
print(f"{data_name}: {accuracy:.0%} of {blanks.sum():,} blanks are right; baseline {baseline:.0%}")

# %% [markdown]
"""
No model could get them all: nothing in a question says *which* day its speaker wants. Does it use
the words after the blank? These two questions are the same up to the blank, so a GPT would have to
give the same guesses for both.
"""


# %% tags=["varies"]
def fill_in(model, tokenizer, text):
    """Return every token's probability at the [MASK] in `text`, highest first."""
    ids = tokenizer.encode(f"[CLS] {text} [SEP]")
    logits = model(np.array([ids]))[0, ids.index(tokenizer.token_id("[MASK]"))]
    tokens = [tokenizer.token(id) for id in range(tokenizer.vocab_size)]
    return pd.Series(np.asarray(ops.softmax(logits)), tokens).sort_values(ascending=False)


texts = ["flights from [MASK] francisco to boston", "flights from [MASK] to boston"]
filled = {text: fill_in(small, pieces, text).head(5).to_dict() for text in texts}
draw.guesses(filled)

# %% [markdown] tags=["caption"]
"""
Your small BERT's five likeliest tokens. *francisco*, after the blank, makes *san* more likely.
"""

# %% tags=["claims"]
lesson.claim(accuracy > 0.3 and accuracy > 3 * baseline, "The model is far above the baseline.")
lesson.claim(
    filled[texts[0]].get("san", 0) > 2 * filled[texts[1]].get("san", 0), "francisco favours san."
)

# %% [markdown] tags=["slide"]
"""
# Even a small BERT uses the word after the blank
@figure filled = {
@output blanked, answers =
Notes: This one has two narrow blocks, and read only the ATIS questions, without their tags. The two
inputs are the same up to the blank. Ask what a GPT would give: the same guesses for both. The
baseline always guesses the commonest token.
"""

# %% [markdown]
"""
## Your code runs the real BERT

In 2018 Google trained this model on English Wikipedia and thousands of books, and published the
weights. Training on plain text, before any particular task, is called **pretraining**.

| | BERT (base) | GPT-2 (smallest) |
|---|---|---|
| Learns to | fill in blanks | predict the next token |
| Learns from | 15% of the tokens | every token |
| A token sees | the whole text | itself, and what came before |
| Blocks, width, heads | 12, 768, 12 | 12, 768, 12 |
| Layer norm | after each sum | before each step |
| Tokenizer | WordPiece, 30,522 tokens | byte-level BPE, 50,257 tokens |
| Context window | 512 | 1,024 |
| Parameters | 110 million | 124 million |
| Suits | tagging, classifying, search | writing |

The next cell downloads BERT's arrays, which are **440 MB**, once. *Uncased* means that it reads
everything in lower case.
"""


# %% [markdown] tags=["slide"]
"""
# BERT and GPT-2: much the same stack, another task
@table BERT (base) | rows=1-4,8-9
Notes: Training on plain text, before any particular task, is called pretraining. Google did it on
Wikipedia and books. Have the class find the row that is the same, and explain the last row from the
third.
"""


# %% tags=["download"]
def download(name):
    with open_weights(name, rename) as file:  # `rename` updates some old names of arrays.
        arrays = {key: file[key] for key in file if key.endswith(("weight", "bias"))}
    return arrays, WordPiece.from_pretrained(name)


BERT_NAME = "google-bert/bert-base-uncased"
published, tokenizer = lesson.optional(download, BERT_NAME, sections="the real BERT") or ({}, None)

# %% [markdown]
"""
As with GPT-2, loading is a matter of names. Here is the file's name for each part of your block.
This file keeps a matrix as `(outputs, inputs)`, so we transpose it.
"""

# %%
BLOCK_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "output": "attention.output.dense",
    "norm_1": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm_2": "output.LayerNorm",
}


# %%
def pair(arrays, name):
    return [arrays[f"{name}.weight"].T, arrays[f"{name}.bias"]]


def load(bert, arrays):
    embedding, segments, norm, blocks = bert_layers(bert)  # Whatever you named them.
    set_parts(embedding, tokens=arrays["embeddings.word_embeddings.weight"])
    set_parts(embedding, positions=arrays["embeddings.position_embeddings.weight"])
    segments.set_weights([arrays["embeddings.token_type_embeddings.weight"]])
    norm.set_weights(pair(arrays, "embeddings.LayerNorm"))
    for number, block in enumerate(blocks):
        names = {part: f"encoder.layer.{number}.{name}" for part, name in BLOCK_NAMES.items()}
        set_parts(block, **{part: pair(arrays, name) for part, name in names.items()})


# %% [markdown]
"""
Make your two classes in BERT's sizes, and fill them.
"""

# %% tags=["varies"]
bert = None
if published:
    bert = Bert(30522, max_length=512, embed_dim=768, num_heads=12, num_blocks=12)
    load(bert, published)
    model = MaskedLanguageModel(bert, embedding_matrix_of(bert))
    head = head_layers(model, bert)
    head.dense.set_weights(pair(published, "cls.predictions.transform.dense"))
    head.norm.set_weights(pair(published, "cls.predictions.transform.LayerNorm"))
    head.bias.assign(published["cls.predictions.bias"])
    print(f"{model.count_params():,} parameters")

# %% [markdown]
"""
The course has stored what Hugging Face's `transformers` library computes for three inputs. Two are
padded, and one has two segments. The first is *The train slowly left the station.* Here are eight
entries of the hidden state of *station*, and the largest difference over all the stored entries.
"""

# %% tags=["varies"]
if bert:
    stored = json.loads((lesson.DATA / "bert_reference.json").read_text())[BERT_NAME]
    ids, columns = np.array(stored["ids"]), stored["hidden"]["columns"]
    yours = np.asarray(bert(ids, segment_ids=np.array(stored["segment_ids"])))[..., columns]
    theirs = np.array(stored["hidden"]["values"])  # (batch, length, columns)
    print(f"yours:  {yours[0, 6]}\ntheirs: {theirs[0, 6]}")
    print(f"largest difference: {np.abs(yours - theirs)[ids != 0].max():.6f}")

# %% tags=["claims"]
if bert:
    assert model.count_params() == 109_514_298
    assert np.abs(yours - theirs)[ids != 0].max() < 1e-3
    assert np.allclose(
        np.asarray(model(ids[:1]))[0, :9][:, stored["logits"]["columns"]],
        stored["logits"]["values"][0][:9],
        atol=2e-3,
    )

# %% [markdown]
"""
They differ only by rounding. The class that you wrote **is** BERT. Let it fill in some blanks, and
then try your own.
"""

# %% [markdown] tags=["slide"]
"""
# With the published weights, your class is BERT
Your hidden state of *station*, and that of `transformers`:
@output yours:  {yours[0, 6]}
And it fills in blanks:
@output station played jazz
Notes: Loading is only a matter of matching names. The upper box shows eight entries, and they
differ only by rounding. In the lower box, ask which words gave each answer away. Take a sentence
from the class, if the notebook is open.
"""

# %% tags=["varies"]
if bert:
    for text in ["The [MASK] slowly left the station.", "The [MASK] station played jazz."]:
        best = fill_in(model, tokenizer, text).head(3)
        print(f"{text:<38}", ", ".join(f"{token} {p:.2f}" for token, p in best.items()))

# %% [markdown]
"""
Now two sentences that differ in one word. Nothing in either says what the job is.
"""

# %% tags=["varies"]
if bert:
    texts = ["He works as a [MASK].", "She works as a [MASK]."]
    jobs = pd.DataFrame({text: fill_in(model, tokenizer, text) for text in texts})
    display(draw.two_guesses(jobs))

# %% [markdown] tags=["caption"]
"""
Each sentence's likeliest tokens, with their probabilities in both. *farmer* is about 9 times as
likely after *He*, and *nurse* over 20 times as likely after *She*.
"""

# %% tags=["claims"]
if bert:
    assert jobs.loc["farmer"].iloc[0] > 8 * jobs.loc["farmer"].iloc[1]
    assert jobs.loc["nurse"].iloc[1] > 20 * jobs.loc["nurse"].iloc[0]

# %% [markdown] tags=["slide"]
"""
# BERT learned its texts, stereotypes included
@figure jobs = pd
Notes: The two sentences differ in one word, and nothing in either says what the job is. Point at
*farmer* and at *nurse*. Ask: where would this matter in a product? Anything that we build on BERT
starts from here.
"""

# %% [markdown]
"""
BERT learned what its texts say, stereotypes included. Anything that you build on it starts from
there.

## Lesson 02, with real vectors

In lesson 02 we made vectors up. BERT has real ones of both kinds: a row of $E$ is a static
embedding, and a hidden state is a contextual one. Here are the rows with the highest cosine
similarity to a few words, among the tokens that are made of letters.
"""

# %% tags=["varies"]
if bert:
    matrix = published["embeddings.word_embeddings.weight"]  # (vocab_size, embed_dim)
    matrix = matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)
    for word in ["monday", "boston", "station", "bank", "see"]:
        nearest = np.argsort(-(matrix @ matrix[tokenizer.token_id(word)]))[1:200]
        print(f"{word:>8}:", *[t for t in map(tokenizer.token, nearest) if t.isalpha()][:6])

# %% [markdown] tags=["slide"]
"""
# A static embedding has one row for all senses
The nearest rows of the embedding matrix:
@output nearest = np.argsort | lines=1-4
Where is the radio station? Where is the river bank?
Notes: In lesson 02 we made vectors up, and these are real. Filling in blanks has put days with
days, and cities with cities. But a word has only one row. Ask where in the model the senses could
come apart.
"""

# %% [markdown]
"""
Filling in blanks has put days with days, and cities with cities. But a word has only one row. The
neighbours of *station* say nothing of radio, and those of *bank* nothing of rivers.

So we put each word in four sentences, two for each sense, and compare its hidden states. Its static
embeddings would all have a cosine of exactly 1, since they are the same row.
"""

# %%
uses = {
    "station": ["The train slowly left the station.", "We waited on the platform at the station."],
    "bank": ["We sat on the river bank.", "Reeds grew along the muddy bank."],
    "see": ["I see the hills.", "Can you see that bird?"],
}
uses["station"] += ["The radio station played.", "That station broadcasts the news at six."]
uses["bank"] += ["The bank lent her money.", "He opened an account at the bank."]
uses["see"] += ["I see what you mean.", "Now I see why it failed."]


def direction(word, sentence):
    """Return the word's hidden state, scaled to norm 1, so that dot products are cosines."""
    ids = tokenizer.encode(f"[CLS] {sentence} [SEP]")
    vector = np.asarray(bert(np.array([ids])))[0, ids.index(tokenizer.token_id(word))]
    return vector / np.linalg.norm(vector)


# %% tags=["varies"]
if bert:
    cosines = {}
    for word, sentences in uses.items():
        vectors = np.array([direction(word, sentence) for sentence in sentences])
        cosines[word] = vectors @ vectors.T
    display(draw.senses(cosines, uses))

# %% [markdown] tags=["caption"]
"""
Cosines between one word's hidden states in four sentences. Each use is closest to the other use of
the same sense. The split is sharp for *station* and *bank*, and faint for *see*.
"""

# %% [markdown] tags=["slide"]
"""
# Hidden states tell the senses apart
@figure draw.senses | crop=0,0,100,66.3 | alt=Cosines between the hidden states of station in four sentences, and of bank in four. Uses with the same sense are closest.
Notes: Each square is the cosine between the same word in two sentences. Ask what static embeddings
would give: 1 everywhere. Point at the two dark blocks of each map. The notebook also tries *see*,
where the split is faint.
"""

# %% [markdown]
"""
Now lesson 02's hardest case: *The animal did not cross the street, because it was too tired*, or
*too wide*.

**Predict before you run.** In each sentence, is the hidden state of *it* closer to that of *animal*
or of *street*? Is the gap as large in both?
"""

# %% [markdown] tags=["slide"]
"""
# What does *it* mean?
- The animal did not cross the street, because **it** was too *tired*.
- The animal did not cross the street, because **it** was too *wide*.
@predict is the hidden state of
Notes: This was the hardest case of lesson 02. People find it easy, so ask what they expect of BERT,
and vote on each sentence. The deciding word comes after the pronoun.
"""

# %% tags=["varies"]
if bert:
    rows = {}
    for ending in ["too tired", "too wide"]:
        sentence = f"The animal did not cross the street, because it was {ending}."
        it = direction("it", sentence)
        rows[ending] = {noun: it @ direction(noun, sentence) for noun in ["animal", "street"]}
    display(pd.DataFrame(rows).T.rename_axis(columns="cosine of it with").astype(float).round(2))

# %% [markdown] tags=["reveal"]
"""
With *tired*, it is clearly closer to the animal. *wide*, three words after *it*, moves the vector
toward the street, but only until the two are about equal. Real vectors are less tidy than made-up
ones.
"""

# %% tags=["claims"]
if bert:
    assert all(min(c[0, 1], c[2, 3]) > c[:2, 2:].max() for c in cosines.values())
    assert rows["too tired"]["animal"] - rows["too tired"]["street"] > 0.2
    assert abs(rows["too wide"]["animal"] - rows["too wide"]["street"]) < 0.1

# %% [markdown] tags=["slide"]
"""
# The last word moves *it*, but only part of the way
@table for ending in
- With *tired*, **it** is clearly closer to the animal
- With *wide*, the two are about equal
Notes: Read each row, and then compare them. Real vectors are less tidy than made-up ones. Ask:
could GPT's vector for *it* differ between the two sentences at all? No, because they are the same
up to that word.
"""

# %% [markdown]
"""
Explore two of the blocks on that sentence. Can you find a head in which *it* looks at a noun?
"""

# %% tags=["varies"]
if bert:
    display(hodl.explore(bert, f"[CLS] {sentence} [SEP]", tokenizer, blocks=[6, 8], word="it"))

# %% [markdown]
"""
## Fine-tune it as a tagger

Using what a model learned on one task for another is called **transfer learning**. The usual way is
**fine-tuning**: keep the pretrained encoder, put a new task head on it, and go on training both on
labelled data.
"""

# %%
draw.two_stages()

# %% [markdown] tags=["caption"]
"""
The encoder's weights are kept, and its head is replaced. One pretraining serves many tasks.
"""

# %% [markdown] tags=["slide"]
"""
# Fine-tuning: keep the encoder, and change the head
@figure draw.two_stages
Notes: Follow the blue arrow. This is transfer learning: one pretraining serves many tasks. On the
right we go on training both the encoder and the new head. BERT is slow on a laptop, so we use three
blocks of a smaller relative, MiniLM.
"""

# %% [markdown]
"""
BERT is slow to train on a laptop, so we take **MiniLM**: the same design and tokenizer, with 6
blocks of width 384, trained to imitate a larger model. It is a download of **91 MB**. We use **only
the first 3 of its 6 blocks**, which halves the time. Every block gives the same shape, so a head
fits on any of them.
"""

# %% tags=["download"]
bert = model = head = matrix = published = mini = None  # Free the memory.
MINI_NAME = "sentence-transformers/all-MiniLM-L6-v2"
published, tokenizer = lesson.optional(download, MINI_NAME, sections="fine-tuning") or ({}, None)
if published:
    mini = Bert(30522, max_length=512, embed_dim=384, num_heads=12, num_blocks=3)
    load(mini, published)

# %% [markdown]
"""
ATIS has a tag for each word, but MiniLM reads pieces. The usual answer is to give a word's tag to
its **first piece**, and to leave its other pieces out of the loss. Attention lets the first piece
see the rest.
"""

# %% tags=["varies"]
if mini:
    words = ["to", "laguardia", "on", "twa"]
    tags = ["O", "B-toloc.airport_name", "O", "B-airline_code"]
    display(draw.aligned(words, [tokenizer.tokens(word) for word in words], tags))

# %% [markdown] tags=["caption"]
"""
Each word has one target, however many pieces it has.
"""

# %% [markdown] tags=["slide"]
"""
# A word's tag goes to its first piece
@figure draw.aligned
The other pieces stay out of the loss.
Notes: ATIS has a tag for each word, but the model reads pieces. Ask: how can *la* know that it
begins an airport? Attention lets it see the other pieces. Each word counts once, however finely it
was cut.
"""

# %% [markdown]
"""
This helper encodes a sentence word by word, and counts the pieces. Your answers may use it.
"""


# %% tags=["given"]
def encode_words(tokenizer, words):
    """Return the ids of [CLS], the words' pieces and [SEP]; and each word's number of pieces."""
    pieces = [tokenizer.encode(word) for word in words]
    ids = [tokenizer.token_id("[CLS]"), *sum(pieces, []), tokenizer.token_id("[SEP]")]
    return ids, [len(own) for own in pieces]


# %% [markdown] exercise="13-align"
"""
Make the targets for one sentence: an entry for `[CLS]`, one for each piece, and one for `[SEP]`.
`piece_counts` says how many pieces each word has. Use −1 wherever there is no tag. So the tags
`[0, 5]` with the counts `[1, 3]` give `[-1, 0, 5, -1, -1, -1]`.
"""


# %%
def align(tag_ids, piece_counts):
    """tag_ids, piece_counts: lists with one number for each word. Return a list of targets."""
    # BEGIN SOLUTION
    targets = [-1]
    for tag_id, count in zip(tag_ids, piece_counts, strict=True):
        targets += [tag_id] + [-1] * (count - 1)
    return targets + [-1]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Each word counts once in the loss, however finely it was cut. The mark cannot be 0, which is the id
of a real tag. (In `transformers` it is −100.)
"""

# %% [markdown] tags=["slide"]
"""
# From the words' tags to the pieces' targets
@exercise 13-align | sentences=none
Use −1 for `[CLS]`, `[SEP]` and every piece that has no tag.
Tags `[0, 5]` with counts `[1, 3]` give `[-1, 0, 5, -1, -1, -1]`.
Notes: Have the class explain each of the six entries in the example. Ask why the mark for no tag
cannot be 0. That is the id of a real tag.
"""

# %%
align = use("13-align")

# %% [markdown]
"""
Padding costs as much time as real tokens. Your layers take any length, so we can put questions of
similar length in one batch, and pad each batch only to its own longest row.
"""

# %% [markdown] exercise="13-batches"
"""
Make the training batches.

1. Get each sentence's ids from `encode_words`, and its targets from `align`.
2. Sort the sentences by their number of ids, shortest first. Equal ones keep their order.
3. Cut them into batches of `batch_size`. The last may be smaller.
4. Pad each batch at the end, to its own longest row: the ids with 0, and the targets with −1.
   `keras.utils.pad_sequences(rows, padding="post", value=...)` does that.

Return a list with a pair of arrays for each batch, both `(batch, length)`.
"""


# %%
def make_batches(sentences, tag_ids, tokenizer, batch_size):
    """sentences: lists of words. tag_ids: lists of their tags' ids. Return [(ids, targets), …]."""
    # BEGIN SOLUTION
    examples = []
    for words, tags in zip(sentences, tag_ids, strict=True):
        ids, piece_counts = encode_words(tokenizer, words)
        examples.append((ids, align(tags, piece_counts)))
    examples.sort(key=lambda example: len(example[0]))
    batches = []
    for start in range(0, len(examples), batch_size):
        id_rows, target_rows = zip(*examples[start : start + batch_size], strict=True)
        ids = keras.utils.pad_sequences(id_rows, padding="post")
        targets = keras.utils.pad_sequences(target_rows, padding="post", value=-1)
        batches.append((ids, targets))
    return batches
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
After sorting, neighbours have nearly the same length, so there is little to pad. This is lesson
07's bucketing. Training must take the batches in a random order, or each epoch would end with only
long questions.
"""

# %%
make_batches = use("13-batches")

# %% [markdown] exercise="13-piece-tagger"
"""
Write the fine-tuning model. `bert` is a `Bert`, and `tag_names[i]` is the name of tag `i`.

- `__init__` keeps the arguments, and makes a `layers.Dropout(0.1)` and one `layers.Dense` with an
  output for each tag.
- `call` applies dropout to the hidden states, and then the dense layer. There is no softmax.
- `tag` goes from words to tags, and may use NumPy. Encode each sentence with `encode_words`, pad
  the ids at the end with 0, and run `self(ids)`. For each word, return the name of the best tag at
  its **first piece**. Position 0 is `[CLS]`, so the counts `[1, 3, 2]` mean positions 1, 2 and 5.
"""


# %%
class PieceTagger(keras.Model):
    """A BERT with a new task head, which tags each word by its first piece."""

    def __init__(self, bert, tokenizer, tag_names, **kwargs):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        self.bert, self.tokenizer, self.tag_names = bert, tokenizer, tag_names
        self.dropout = layers.Dropout(0.1)
        self.head = layers.Dense(len(tag_names))
        # END SOLUTION

    def call(self, ids):
        """ids: (batch, length). Return the logits, (batch, length, tags)."""
        # BEGIN SOLUTION
        hidden = self.bert(ids)  # (batch, length, embed_dim)
        return self.head(self.dropout(hidden))
        # END SOLUTION

    def tag(self, sentences):
        """sentences: lists of words. Return a list of tag names for each: one name a word."""
        # BEGIN SOLUTION
        encoded = [encode_words(self.tokenizer, words) for words in sentences]
        ids = keras.utils.pad_sequences([row for row, _ in encoded], padding="post")
        best = np.argmax(self(ids), axis=-1)  # (batch, length)
        results = []
        for row, (_, piece_counts) in zip(best, encoded, strict=True):
            starts = 1 + np.cumsum(piece_counts) - piece_counts
            results.append([self.tag_names[tag_id] for tag_id in row[starts]])
        return results
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
A word starts after `[CLS]` and all the pieces of the words before it. So `tag` undoes `align`.
Scoring by words keeps span F1 comparable with that of our earlier taggers, whatever the tokenizer.
"""

# %% [markdown] tags=["slide"]
"""
# Put a tagging head on the encoder
@exercise 13-piece-tagger | sentences=none
- `call`: the hidden states, dropout, and one dense layer
- `tag`: read each word's answer at its **first piece**
Notes: Ask first: if three words have 1, 3 and 2 pieces, at which positions do they start? At 1, 2
and 5, because position 0 is `[CLS]`. Forgetting that shifts every tag.
"""

# %%
PieceTagger = use("13-piece-tagger")

# %% [markdown]
"""
The batches have different shapes, so we write the loop ourselves. `train_on_batch` takes one step.
The learning rate starts from 0, because the new head is still random, and its first gradients could
damage the pretrained weights. It then rises to `peak`, 0.001 here; full BERT usually needs a much
smaller rate. We print the mean loss of each epoch's batches.
"""


# %%
def fine_tune(tagger, batches, epochs, peak):
    steps = epochs * len(batches)
    warm_up = {"warmup_target": peak, "warmup_steps": steps // 10}
    schedule = keras.optimizers.schedules.CosineDecay(0.0, steps - steps // 10, **warm_up)
    tagger.compile(keras.optimizers.Adam(schedule, beta_2=0.98), loss, jit_compile=False)
    rng = np.random.default_rng(0)
    for epoch in range(1, epochs + 1):
        losses = [tagger.train_on_batch(*batches[i]) for i in rng.permutation(len(batches))]
        print(f"epoch {epoch} of {epochs}: loss {np.mean(losses):.3f}")


# %% [markdown]
"""
Two thirds of the parameters are in $E$, and ATIS uses few of its rows. To save time we **freeze**
it: training leaves it alone. We train on all the training questions, and score on the test split
once. This is the slow cell, of three or four minutes.
"""

# %% tags=["train"]
if mini:
    sentences, tags = words_and_tags(lesson.budget(questions, quick=questions[:64]))
    tag_names = sorted({tag for row in tags for tag in row})
    tag_ids = [[tag_names.index(tag) for tag in row] for row in tags]
    batches = make_batches(sentences, tag_ids, tokenizer, batch_size=32)

    keras.utils.set_random_seed(0)
    embedding_matrix_of(mini).trainable = False
    tagger = PieceTagger(mini, tokenizer, tag_names)
    fine_tune(tagger, batches, epochs=lesson.budget(4, quick=1), peak=1e-3)

# %% tags=["varies"]
if mini:
    sentences, gold = words_and_tags(lesson.budget(test, quick=test[:50]))
    parts = [sentences[start : start + 50] for start in range(0, len(sentences), 50)]
    f1 = span_f1(gold, [row for part in parts for row in tagger.tag(part)])
    print(f"{data_name}, test split: span F1 {f1:.1f}")

    question = "i need to get from reykjavik to zanzibar on saturday evening"
    display(tagged(question.split(), tagger.tag([question.split()])[0]))

# %% [markdown] tags=["caption"]
"""
Your tagger on two places that ATIS never mentions.
"""

# %% [markdown] tags=["slide"]
"""
# The fine-tuned tagger meets places new to ATIS
@figure reykjavik
@output reykjavik
Notes: The learning rate starts from 0, since the random head's first gradients could damage the
pretrained weights. Then ask: does this score show that pretraining helped? No. Any encoder of this
size might do as well, so we need a control.
"""

# %% [markdown]
"""
## What is the pretraining worth?

That score does not tell us. Perhaps any encoder of this size would do as well. We need a control:
one design, trained in the same way from three starting points.

| Starting point | The embedding matrix $E$ | The rest of the encoder |
|---|---|---|
| random | random | random |
| pretrained embeddings | MiniLM's | random |
| pretrained | MiniLM's | MiniLM's |

The middle one is the older kind of transfer learning, for which GloVe was made. We train on 200
labelled questions for 10 epochs, or on all 3,990 of `train` for 2, and score on `development`.
Your own run had 4 epochs and a frozen $E$. Here nothing is frozen, so compare these runs only with
each other. Each starting point gets the best of three learning rates, as tried with 200 questions and
seed 0. This takes too long for a lesson, so we show a stored table. It was made on ATIS by
`python -m tools.experiments.pretraining`.

**Predict before you run.** Which tagger is better: the pretrained one with 200 questions, or the
random one with twenty times as many?
"""

# %% [markdown] tags=["slide"]
"""
# What is the pretraining worth?
@table Starting point
@predict Which tagger is better
Notes: This is lesson 08's method: one design, trained in the same way from three starting points.
Say that the runs with 200 questions get ten epochs, and those with all the questions get two. Then
vote.
"""

# %%
runs = pd.read_csv(lesson.DATA / "pretraining.csv")
trials = runs.query("questions == 200 and seed == 0")
best = trials.loc[trials.groupby("start", sort=False)["f1"].idxmax(), ["start", "learning_rate"]]
runs = best.merge(runs)  # Keep each starting point's runs at its best learning rate.
draw.starts(runs)

# %% [markdown] tags=["caption"]
"""
Each dot is one run. A row has two or three seeds, and the number is their mean. A seed also chooses
the 200 questions. We did not run the middle row on all the questions.
"""

# %% [markdown] tags=["reveal"]
"""
They are about equal, though the random one had only two epochs. With 200 questions, every pretrained
run is far above every other run, and the embeddings alone give only part of that gain. With all the
labels, the gap is much smaller.

Be fair to the control, though. From random weights, training is slow, and on the left the score
depends strongly on the seed. After two epochs the control does not fit its training questions well, so
more epochs would probably narrow the gap on the right. Pretraining saves steps as well as labels.
"""

# %% [markdown] tags=["slide"]
"""
# Pretraining helps most when labels are few
@figure draw.starts
Notes: Compare the bottom left with the top right: about equal. Then compare the gap within each
panel. Be fair to the control: it had only two epochs on the right, and more would probably narrow
the gap. Pretraining saves steps as well as labels.
"""

# %% [markdown]
"""
Are the low scores on the left only a failure to learn the 200 questions? Here is every run, with
its score on those questions, and its accuracy on new words, which those questions do not contain.
"""

# %% tags=["varies"]
few = runs.query("questions == 200")
names = {"train_f1": "training F1", "f1": "development F1", "new_words_right": "new words right, %"}
few.set_index(["start", "seed"])[list(names)].rename(columns=names).round(1)

# %% [markdown]
"""
Partly. Two of the three random runs did not even fit their training questions. But the one that did
is still over 20 points behind the pretrained runs on other questions. With pretrained embeddings, a
new word starts beside familiar words of its kind, so what the tagger learns about those words also
helps with the new one.

### Beside lessons 07 and 09

Last, compare your run with our earlier taggers. Their stored scores are on ATIS's test split.
"""

# %% tags=["varies"]
results = pd.read_csv(lesson.DATA / "tagger_comparison.csv", index_col="model")
results = results[["f1", "parameters"]].astype(float)
if mini:
    results.loc[f"your MiniLM, 3 blocks\non {data_name}"] = [f1, tagger.count_params()]
draw.score_against_size(results)

# %% [markdown] tags=["caption"]
"""
Span F1 against the number of parameters, for one run of each. A larger tagger is not always a better
one.
"""

# %% [markdown] tags=["slide"]
"""
# Try a small model before you choose a large one
@figure draw.score_against
Notes: Point out that each step along the bottom is ten times the size. Lesson 09's tagger is over
50 times smaller than ours. This is not a controlled comparison, as it also has Viterbi and swapped
values. But ATIS is a small world with many labels.
"""

# %% [markdown]
"""
Yours beats lesson 07's tagger. It is within three points of lesson 09's, which is over 50 times
smaller. This is not a controlled comparison: lesson 09's tagger also has swapped values and Viterbi
decoding, which could help yours too. But the practical point holds. ATIS has under a thousand
different words and five thousand labelled questions, so a small model that is well made is enough.
Try a small model before you choose a large one.
"""

# %% tags=["claims"]
means = runs.groupby(["start", "questions"])["f1"].mean()
gains = means["pretrained"] - means["random"]
lesson.claim(gains[200] > 2 * gains[3990] > 0, "Pretraining helps most with few labels.")
lesson.claim(abs(means["pretrained", 200] - means["random", 3990]) < 3, "About equal.")
lesson.claim(0 < means["pretrained embeddings", 200] - means["random", 200] < gains[200], "A part.")
lesson.claim(runs.query("start == 'random' and questions > 200")["train_f1"].max() < 95, "Slow.")
at_random, trained = few.query("start == 'random'"), few.query("start == 'pretrained'")
lesson.claim(sorted(at_random["train_f1"] > 90) == [False, False, True], "One random run fits.")
lesson.claim(trained["f1"].min() - at_random["f1"].max() > 20, "It is over 20 points behind.")
lesson.claim(few.groupby("start")["new_words_right"].mean().idxmin() == "random", "New words gain.")
if mini:
    lesson.claim(f1 > results["f1"]["lesson 07"], "Yours beats lesson 07's tagger.")
    lesson.claim(abs(f1 - results["f1"]["lesson 09"]) < 3, "It is within 3 points of lesson 09's.")
    lesson.claim(tagger.count_params() > 50 * results["parameters"]["lesson 09"], "50 times.")

# %% [markdown]
"""
## Recap

- **Masked language modelling** hides some tokens, and trains a model to name them. It needs no
  labels, and lets the model be **bidirectional**.
- **BERT** is the sum of three embeddings, a layer norm, and your block twelve times.
- Its embedding matrix holds static embeddings. Its **hidden states** tell a word's senses apart.
- **Fine-tuning** puts a new task head on a pretrained encoder. Tags go on first pieces.
- This **transfer learning** helps most when labels are few. To see how much, train the same encoder
  from random weights.
"""

# %%
progress("13")

# %% [markdown] tags=["slide"]
"""
# What does the loss see?
@question 1
@question 2
Notes: Give two minutes on paper. If the two numbers of the first answer come out equal, go back to
the picture of the three cases.

# Inside the encoder
@question 3
@question 4
Notes: For the first, remind them that BERT is 768 wide. For the second, have them draw the arrows
that a new token adds, once for GPT and once for BERT.

# Recap: pretrain on blanks, fine-tune on labels
- **Masked language modelling** needs no labels, and reads both ways
- **BERT** is three embeddings, a norm and your block
- **Hidden states** tell a word's senses apart
- **Pretraining** helps most when labels are few
Next, in lesson 14: why stop at 512 tokens?
Notes: Ask which model they would choose to tag, to classify and to write, and why. Set the four
core exercises as homework, and warn that the notebook downloads over 500 MB.
"""

# %% [markdown]
"""
## Test yourself

**1. A text has 200 ordinary tokens. About how many count in BERT's loss, and how many become
`[MASK]`?**

<details><summary>Answer</summary>

30 are chosen, and all of those count. 80% of them, 24, become `[MASK]`.

</details>

**2. You put the loss on every position, and not only on the chosen ones. What is the easiest way
for the model to lower it?**

<details><summary>Answer</summary>

To copy its input. At 85% of the positions the answer is always in view, so those teach nothing
about context.

</details>

**3. What are the segment ids of `[CLS] who left [SEP] me [SEP]`? How many parameters does $S$ add
to BERT?**

<details><summary>Answer</summary>

0, 0, 0, 0, 1, 1. It adds 2 × 768 = 1,536.

</details>

**4. GPT keeps its keys and values in a cache when a token is added. Why can BERT not?**

<details><summary>Answer</summary>

Every earlier token attends to the new one. So after the first block all their vectors change, and
their keys and values with them.

</details>

## Go further

Is it the blocks' training that matters, or only what they already compute? Load a fresh MiniLM, set
`mini.trainable = False`, and train only the head, with a larger learning rate. This is called a
*linear probe*. Try 1, 3 and all 6 blocks, and then fine-tune all 6. Train on `train`, score on
`development`, and use more than one seed.

## Questions people ask

**Can BERT write?** Poorly. It was trained to repair a text of known length, with most of it in view.

**What is `[CLS]` for?** It stands for no word, so its hidden state is free to sum up the text. To
classify a whole sentence, by its intent for instance, put the task head there. BERT's pretraining
also used it to guess whether the second text really followed the first. Many later models do
without that task.

**Why 15%?** Choose fewer, and each pass teaches little. Choose many more, and little context is
left. The figure is only a convention: Wettig and others found 40% better for large models.

**Why is MiniLM published under the name "sentence-transformers"?** This version was fine-tuned once
already, so that the *mean* of its hidden states is alike for texts that mean the same. Search
engines compare such vectors by their cosine.

**Why stop at 512 tokens?** $P$ has 512 rows, and attention's cost grows with the square of the
length. [Lesson 14](14_long_sequences.ipynb) is about that.

## References

- Devlin, Chang, Lee and Toutanova (2018),
  [BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding](https://arxiv.org/abs/1810.04805).
  The model, its three embeddings, and fine-tuning.
- Chen, Zhuo and Wang (2019),
  [BERT for Joint Intent Classification and Slot Filling](https://arxiv.org/abs/1902.10909). BERT
  fine-tuned on our task.
- Wang and others (2020),
  [MiniLM: Deep Self-Attention Distillation for Task-Agnostic Compression of Pre-Trained Transformers](https://arxiv.org/abs/2002.10957).
  How a small model imitates a large one.
- Wettig, Gao, Zhong and Chen (2023),
  [Should You Mask 15% in Masked Language Modeling?](https://aclanthology.org/2023.eacl-main.217/)
  Other shares, measured.
"""
