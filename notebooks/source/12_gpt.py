# %% [markdown]
"""
# 12 · GPT: predict the next token

**How does the encoder block become a model that writes?**

It needs only small changes. **GPT**, the *generative pretrained Transformer*, is a stack of lesson
06's blocks with lesson 03's causal mask, trained to predict the next token.

Afterwards you have written a GPT around your own layers, with its generation loop and its cache.
You train it on Shakespeare. Then GPT-2's published weights go into the same code.

*About 60 minutes for the core, and 40 more for the optional exercises. The code runs in about 4
minutes, and downloads 550 MB.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Say "The train slowly left the", stop, and let the class finish the sentence. They have just
done all that GPT does. Today their own layers learn to do it.

# Today: your block, a causal mask and one task
By the end, you have:
1. built a **GPT**, and trained it on Shakespeare
2. made it **write**, and sped it up with a **cache**
3. run the published **GPT-2** in your own code
Notes: GPT stands for generative pretrained Transformer. There is no new kind of layer today: the
block is from lesson 06, and the mask from lesson 03. Ask someone to recall what the causal mask
forbids.
"""

# %% tags=["imports"]
import json
import re
import time

import keras
import numpy as np
from IPython.display import display
from keras import layers, ops

import hodl
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.parts import find_layers, set_parts
from hodl.course.plots import language as draw
from hodl.lm.published import open_weights
from hodl.tokenizers import BPE

# %% [markdown]
"""
## A text is a chain of predictions

How likely is *The train slowly left the station*? Take it one token at a time. Ask how likely *The*
is as an opening, then how likely *train* is after *The*, and so on. These numbers are made up.
"""

# %%
words = ["The", "train", "slowly", "left", "the", "station"]
predicted = np.array([0.1, 0.01, 0.02, 0.2, 0.8, 0.5])
draw.chain(words, predicted)

# %% [markdown] tags=["caption"]
"""
Each row is one prediction. The bar is the probability of the orange token, given the grey ones.
"""

# %% [markdown] tags=["slide"]
"""
# A text is a chain of predictions
@figure draw.chain
Notes: These numbers are made up. Go down the rows: each asks how likely the orange token is, after
the grey ones. Ask: how likely is the whole sentence? All six must happen, so we multiply.
"""

# %% [markdown]
r"""
The sentence needs all six to happen, so its probability is their product. That is the **chain
rule** of probability, for the tokens $x_1$ to $x_n$:

$$P(x_1, \dots, x_n) = P(x_1) \; P(x_2 \mid x_1) \; \cdots \; P(x_n \mid x_1, \dots, x_{n-1})$$

The upright line reads "given". A model of the next token is therefore a model of whole texts: a
**language model**. It needs no labels, because every text holds its own answers.

The product soon gets too small for a float, so we take logarithms. Their mean, with a minus sign,
is lesson 07's cross-entropy loss $L$:

$$L = -\frac{1}{n} \sum_{t=1}^{n} \ln P(x_t \mid x_1, \dots, x_{t-1}) \qquad \text{perplexity} = e^L$$

A **perplexity** of 10 means that the model is as unsure as if it picked among 10 equally likely
tokens.
"""

# %%
loss = -np.log(predicted).mean()
print(f"probability {predicted.prod():.1e}, loss {loss:.2f}, perplexity {np.exp(loss):.1f}")

# %% [markdown] tags=["slide"]
r"""
# A model of the next token is a model of texts
@equation P(x_1, \dots, x_n) =
@equation \text{perplexity}
**Perplexity** 10: as unsure as a pick among 10 equally likely tokens.
Notes: The first line is the chain rule, and the upright line reads "given". The product soon gets
too small, so we average logarithms: that is lesson 07's cross-entropy. Ask: who labels the data for
a language model? Nobody. A text holds its own answers.
"""

# %% [markdown]
"""
## A baseline that sees one character

Our text is 1 MB of Shakespeare. Its tokens are single characters, which keeps the vocabulary tiny.
We hold out the last tenth, and never train on it.
"""

# %% tags=["download"]
text, name = lesson.load_text()
characters = sorted(set(text))
id_of = {character: id for id, character in enumerate(characters)}
ids = np.array([id_of[character] for character in text], "int32")
train_ids, held_out_ids = np.split(ids, [int(0.9 * len(ids))])
print(f"{name}: {len(text):,} characters, of {len(characters)} kinds\n\n{text[:80]}")

# %% [markdown]
"""
The simplest language model looks only at the last token, and counts what followed it in training.
It is called a **bigram** model, because it counts pairs. Every count starts at 1, so that a pair
which it never saw is only unlikely. A probability of 0 would make the loss infinite.
"""

# %% [markdown] exercise="12-bigram"
"""
Count the pairs of `train_ids` in a matrix, starting from 1. Turn each row into the probabilities of
the next token. Return the perplexity on `held_out_ids`, where every token but the first is predicted.
"""


# %%
def bigram_perplexity(train_ids, held_out_ids, vocab_size):
    """The ids are arrays of any length, with values below vocab_size. Return one number."""
    # BEGIN SOLUTION
    counts = np.ones((vocab_size, vocab_size))  # (this token, the next)
    np.add.at(counts, (train_ids[:-1], train_ids[1:]), 1)
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    picked = probabilities[held_out_ids[:-1], held_out_ids[1:]]
    loss = -np.log(picked).mean()
    return np.exp(loss)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Two arrays of indices are read in pairs: each token with the one after it. `np.add.at` adds 1 each
time that a pair occurs, as a loop would.
"""

# %%
bigram_perplexity = use("12-bigram")

# %% tags=["varies"]
bigram_loss = np.log(bigram_perplexity(train_ids, held_out_ids, len(characters)))
for model_name, loss in [("random guess", np.log(len(characters))), ("bigram", bigram_loss)]:
    print(f"{model_name:>12}: loss {loss:.2f}, perplexity {np.exp(loss):.1f}")

# %% tags=["claims"]
lesson.claim(np.exp(bigram_loss) < len(characters) / 4, "one character of context helps much")

# %% [markdown] tags=["slide"]
"""
# A baseline: count what follows each character
Our text is Shakespeare, and each character is a token.
@output bigram_loss = np.log
A **bigram** model sees only the last token. Attention can see more.
Notes: Ask how many kinds of character the text has: the perplexity of a random guess tells them.
One character of context already helps a great deal. Write the bigram's perplexity on the board, as
the number to beat.
"""

# %% [markdown]
"""
One character of context helps a great deal. To do better, a model must look further back, and that
is what attention is for.

## Every position is an example

Give the model a passage as its inputs. Its **targets**, the right answers, are the same text,
starting one token later. With the causal mask, one run through the model makes as many predictions
as there are tokens.
"""

# %%
draw.predictor(list("the trai"), list("he train"))

# %% [markdown] tags=["caption"]
"""
One training example, read from the bottom; · is a space. Each blue line lets a position attend to
another.
"""

# %% [markdown] tags=["slide"]
"""
# Teacher forcing: every position is an example
@figure draw.predictor
Notes: Read from the bottom. The targets are the inputs, one token later. Point out that no blue
line comes from a later position. Each position reads the true earlier tokens, whatever the model
predicted: this is teacher forcing, and it trains all positions at once.
"""

# %% [markdown]
r"""
Each position reads the *true* earlier tokens, whatever the model predicted for them. This is called
**teacher forcing**. No position waits for another's prediction, so all are trained in parallel.

## Build GPT

Here is the whole of GPT-2. Ours will have the same parts, but fewer and narrower.
"""

# %%
draw.gpt_shapes(vocab_size=50257, max_length=1024, embed_dim=768, num_heads=12, num_blocks=12)

# %% [markdown] tags=["caption"]
"""
GPT-2, read from the bottom. The blue text gives the shape of each tensor. E is the embedding matrix
of the tokens, and P that of the positions. About two thirds of the parameters are in the blocks.
"""

# %% [markdown] tags=["slide"]
"""
# GPT is an embedding, some blocks and an output
@equation H_0 = | parts=1-2
@equation H_0 = | parts=3
$E$ holds the tokens' vectors, and $P$ those of the positions.
Notes: Read the three steps in order: embed, run each of the N blocks, and score every token of the
vocabulary. Ask: which matrix appears twice? Now we look closely at the middle, and then at the end.

# The middle is your block, with a causal mask
@figure draw.gpt_shapes | crop=25,28.5,86,75.2 | alt=One of GPT-2's twelve blocks: layer norm, causal self-attention, layer norm and feed-forward network, with two residual connections.
Notes: These are GPT-2's sizes. Read from the bottom, and have the class name each part. The norms
come first, so this is pre-norm. GELU is a ReLU with a rounded corner. About two thirds of the
parameters are in these blocks.

# The output uses the embedding matrix again
@figure draw.gpt_shapes | crop=29,0,100,28.3 | alt=The top of GPT-2: a final layer norm, and then a dot product with each row of the embedding matrix, which needs no new weights.
- Pre-norm blocks need one **final layer norm**
- **Weight tying:** a token's logit is a dot product with its own row
Notes: The pink line comes up from the embedding, at the bottom of the model. A tagger ends in a
dense layer, but GPT needs no new weights here. Ask for the meaning of 50,257: the tokens of lesson
11's vocabulary.
"""

# %% [markdown]
r"""
$$H_0 = E[x] + P \qquad H_b = \text{Block}_b(H_{b-1}) \qquad \text{logits} = \text{LayerNorm}(H_N) \, E^\top$$

$E[x]$ holds the tokens' rows of $E$, $P$ is cut to their positions, and $H_b$ is the output of block
$b$ of $N$. Three details are new.

- **A final layer norm.** Pre-norm blocks never normalize their output, so one norm follows the last.
- **Weight tying.** A tagger ends in a dense layer. GPT uses $E$ again: a token's logit, its score
  before softmax, is the dot product of the output with that token's row.
- **GELU**, a ReLU with a rounded corner, is the activation.

Fetch your layers. Two helpers follow them: the activation, and a function that finds $E$ inside your
embedding, whatever you named it.
"""

# %%
MultiHeadAttention = use("04-multi-head-layer")
PositionalEmbedding = use("05-positional-embedding")
EncoderBlock = use("06-encoder-block")


# %% tags=["given"]
def gelu(inputs):
    """GELU, in the approximate form that GPT-2 was trained with."""
    return ops.gelu(inputs, approximate=True)


def embedding_matrix(embedding, vocab_size):
    """Return E, (vocab_size, embed_dim), from a PositionalEmbedding that has been called."""
    found = [weight for weight in embedding.weights if weight.shape[0] == vocab_size]
    if len(found) != 1:
        raise ValueError("Call the embedding first, and let max_length differ from vocab_size.")
    return found[0]


# %% [markdown] exercise="12-gpt"
"""
Write the model of the figure. A `keras.Model` is written like a layer, and also has `fit` and
`save_weights`. In `__init__`, raise a `ValueError` if `num_heads` does not divide `embed_dim`. Then
make:

- A `PositionalEmbedding(max_length, vocab_size, embed_dim, padding_id=None)`. GPT has no padding:
  id 0 is a real token.
- A list of `num_blocks` blocks, in the order in which they run. Each is an
  `EncoderBlock(embed_dim, dense_dim, num_heads, key_dim, ...)` whose heads share `embed_dim`
  equally, and whose feed-forward network is 4 times as wide. Its options are `norm_first=True`,
  `causal=True`, `activation=gelu` and `epsilon=1e-5`. Give each block a new
  `attention_class(embed_dim, num_heads, key_dim)` as its `attention_layer`.
- A final `layers.LayerNormalization`, with the same `epsilon`.

In `call`, run the embedding with `start=start`: Keras needs the keyword. Run the blocks and the
final norm. Then get $E$ from `embedding_matrix`, and return the logits:
`ops.einsum("ble,ve->blv", vectors, matrix)` is `vectors @ matrix.T`, without a transposed copy of $E$.

`start` and `attention_class` have no use yet. The cache will need them.
"""


# %%
class GPT(keras.Model):
    def __init__(
        self,
        vocab_size,
        max_length,
        embed_dim,
        num_heads,
        num_blocks,
        attention_class=MultiHeadAttention,
        **kwargs,
    ):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        if embed_dim % num_heads:
            raise ValueError(f"{num_heads} heads cannot share embed_dim={embed_dim} equally.")
        self.vocab_size = vocab_size
        self.embedding = PositionalEmbedding(max_length, vocab_size, embed_dim, padding_id=None)
        key_dim = embed_dim // num_heads
        sizes = embed_dim, 4 * embed_dim, num_heads, key_dim
        options = {"norm_first": True, "causal": True, "activation": gelu, "epsilon": 1e-5}
        self.blocks = []
        for _ in range(num_blocks):
            attention = attention_class(embed_dim, num_heads, key_dim)
            self.blocks.append(EncoderBlock(*sizes, attention_layer=attention, **options))
        self.final_norm = layers.LayerNormalization(epsilon=1e-5)
        # END SOLUTION

    def call(self, ids, start=0):
        """ids: (batch, length), from position `start`. Return logits (batch, length, vocab_size)."""
        # BEGIN SOLUTION
        vectors = self.embedding(ids, start=start)  # (batch, length, embed_dim)
        for block in self.blocks:
            vectors = block(vectors)
        matrix = embedding_matrix(self.embedding, self.vocab_size)  # (vocab_size, embed_dim)
        return ops.einsum("ble,ve->blv", self.final_norm(vectors), matrix)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Keras finds the layers in a list, and trains them all. E is one weight with two uses, so it gets a
gradient from both ends of the model.
"""

# %% [markdown] tags=["slide"]
"""
# Build GPT from your own layers
@exercise 12-gpt | sentences=none
- Your `PositionalEmbedding`, with no padding id
- Your `EncoderBlock`s: pre-norm, causal, with GELU
- A final layer norm, and the tied output
Notes: The notebook gives every option. Ask them to follow it exactly, because GPT-2's weights must
fit later. The usual mistake is to treat id 0 as padding, when it is a real token here.
"""

# %%
GPT = use("12-gpt")

# %% [markdown]
"""
Ours has 3 blocks of width 96, and a context window of 64 characters.

Test it before you train it. Each position's target stands right beside it, as the next input. If
that leaked through, the model would learn to copy, score perfectly, and be unable to write. So
change the fourth of six inputs, and see which outputs change.
"""

# %% tags=["varies"]
keras.utils.set_random_seed(0)
model = GPT(len(characters), max_length=64, embed_dim=96, num_heads=4, num_blocks=3)
before, after = (np.asarray(model(np.array([[1, 2, 3, fourth, 5, 6]])))[0] for fourth in (4, 9))
changed = (before != after).any(axis=-1)
print(f"{model.count_params():,} parameters. Changed: {changed}")

# %% tags=["claims"]
assert changed.tolist() == [False, False, False, True, True, True]

# %% [markdown] tags=["slide"]
"""
# Before you train, check that nothing leaks
Change the **fourth** of six inputs. Which outputs change?
@output changed = (before
With a leak, the model would copy the answer, and never learn to write.
Notes: Each position's target stands right beside it, as the next input. Ask what the loss would
look like with a leak: wonderful. The first three outputs do not change in a single digit. Our model
has three blocks, of width 96.
"""

# %% [markdown]
"""
The first three do not change in a single digit. Nothing leaks.

## Train it

Each step takes 16 passages from random places in the training text. The learning rate warms up and
then falls, as in lesson 09. We stop five times to measure the loss on 640 passages of the held-out
text.
"""


# %%
def examples(ids, starts):
    rows = ids[starts[:, None] + np.arange(65)]  # (examples, 65)
    return rows[:, :-1], rows[:, 1:]  # The inputs, and the targets.


steps, batch_size = lesson.budget(2500, quick=10), 16
rate = keras.optimizers.schedules.CosineDecay(
    0.0, decay_steps=0.95 * steps, warmup_target=0.005, warmup_steps=0.05 * steps
)
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
compiled = lesson.budget(True, quick=False)  # Slow to start, but then each step is faster.
model.compile(keras.optimizers.Adam(rate, beta_2=0.99), cross_entropy, jit_compile=compiled)

# %% tags=["train"]
held_out = examples(held_out_ids, np.linspace(0, len(held_out_ids) - 65, 640).astype(int))
rng, started = np.random.default_rng(0), time.perf_counter()
losses = {"training, since the last stop": [], "held out": []}
for part in range(1, 6):
    starts = rng.integers(len(train_ids) - 64, size=steps // 5 * batch_size)
    bar = lesson.progress_bar(f"Training, part {part} of 5")
    run = model.fit(*examples(train_ids, starts), batch_size, verbose=0, callbacks=[bar])
    losses["training, since the last stop"] += run.history["loss"]
    losses["held out"].append(model.evaluate(*held_out, verbose=0))
gpt_loss, training_seconds = losses["held out"][-1], time.perf_counter() - started

# %% tags=["varies"]
print(f"Held-out loss {gpt_loss:.2f}, perplexity {np.exp(gpt_loss):.1f}")
print(f"Training took {training_seconds:.0f} seconds.")
draw.losses(steps // 5 * np.arange(1, 6), losses, bigram_loss, f"Learning {name}")

# %% [markdown] tags=["caption"]
"""
The loss at each stop; lower is better. Each training point is the mean over all the steps since the
stop before it.
"""

# %% tags=["claims"]
lesson.claim(0.35 < np.exp(gpt_loss - bigram_loss) < 0.6, "about half of the perplexity")
lesson.claim(gpt_loss > losses["training, since the last stop"][-1], "the held-out loss is higher")

# %% [markdown] tags=["slide"]
"""
# Our GPT has about half the bigram's perplexity
@figure draw.losses
@output draw.losses | lines=1
Notes: Compare the perplexity with the number on the board. Ask why the held-out loss ends above the
training loss. It may be overfitting, or the held-out plays may be different: this figure cannot
tell.
"""

# %% [markdown]
"""
Its perplexity is about half of the bigram model's. We stop early to keep the lesson short: if
you have time, more `steps` give a better model.

The held-out loss ends above the training loss. This figure cannot tell why. It may be overfitting,
or distribution shift: the last tenth of the text is mostly from plays that the model has not read.

Does the gain really come from looking further back? We split the loss by position. At the first
position the model has read one character, and at the last one 64.

**Predict before you run.** How many characters does it need for most of its gain over the bigram
model: about 3, 15 or 50?
"""

# %% [markdown] tags=["slide"]
"""
# How far back does it look?
At the first position, the model has read 1 character. At the last, 64.
@predict How many characters does it need
Notes: We split the held-out loss by position. Take a vote on the three choices. Then ask what they
expect at the very first position, compared with the bigram model.
"""

# %% tags=["varies"]
model.jit_compile = False  # From here on, compiling would take longer than it saves.
logits = model.predict(held_out[0], verbose=0)
each_loss = keras.losses.sparse_categorical_crossentropy(held_out[1], logits, from_logits=True)
by_position = np.asarray(each_loss).mean(axis=0)  # (length,)
draw.loss_by_position(by_position, bigram_loss, f"Context helps, on {name}")

# %% [markdown] tags=["caption"]
"""
The held-out loss at each of the 64 positions. Each point is a mean over only 640 passages, so the
small steps up and down are noise. The dashed line is the bigram model.
"""

# %% tags=["claims"]
lesson.claim(by_position[0] > bigram_loss - 0.15, "with one character it does not beat the bigram")
gained = (bigram_loss - by_position[2:5].mean()) / (bigram_loss - by_position[32:].mean())
lesson.claim(gained > 0.5, "about three characters give most of the gain")

# %% [markdown] tags=["reveal"]
"""
About 3. With one character it knows no more than the bigram model, and may score a little worse.
After the first few the curve is nearly flat: most of the gain comes from spelling words.
"""

# %% [markdown] tags=["slide"]
"""
# A few characters give most of the gain
@figure draw.loss_by_position
Notes: Point at the first dot: with one character, it knows no more than the bigram model. Then
follow the steep fall. This small model has mostly learned to spell. The little steps after that are
noise.
"""

# %% [markdown]
"""
## Make it write

To write, take the logits at the last position, choose a token, append it, and repeat. There is no
teacher now: the model reads its own output, so it is called **autoregressive**. The text that it
starts from is the **prompt**.
"""

# %% [markdown] exercise="12-generate"
"""
Return a new list of ids: the list `prompt`, and then `count` more. Stop early if you have just
appended `stop_id`.

- `model(ids)` takes an array `(1, length)`, and gives logits `(1, length, vocab_size)`, as a tensor
  or a NumPy array. It can read only the latest `max_length` tokens.
- `choose(logits)` takes one position's logits, `(vocab_size,)`, and gives an id.
"""


# %%
def generate(model, prompt, count, choose, max_length, stop_id=None):
    """prompt: a list of ids. Return a list with up to `count` more."""
    # BEGIN SOLUTION
    text = list(prompt)
    for _ in range(count):
        window = text[-max_length:]
        logits = model(np.array([window]))  # (1, length, vocab_size)
        text.append(int(choose(logits[0, -1])))
        if text[-1] == stop_id:
            break
    return text
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The other positions predict tokens that we already have, so only the last one is used. Published
models have a token for "end of text", which is the usual `stop_id`.
"""

# %% [markdown] tags=["slide"]
"""
# To write: predict, choose, append, repeat
@exercise 12-generate | sentences=1
The model reads its own output: it is **autoregressive**.
Notes: Act it out first, with each student adding one word to a prompt. Ask: the model gives logits
at every position, so which do we need? Only the last. And what if the text outgrows the context
window?
"""

# %%
generate = use("12-generate")

# %% [markdown]
"""
The plainest choice is **greedy** decoding: always take the likeliest token. In place of `model` we
pass `model.predict_on_batch`, which gives the same logits, but faster.
"""

# %% tags=["varies"]
prompt = [id_of[character] for character in "the "]


def write(count, choose):
    written = generate(model.predict_on_batch, prompt, count, choose, max_length=64)
    return "".join(characters[id] for id in written)


greedy_text = write(lesson.budget(160, quick=4), np.argmax)
print(greedy_text)

# %% tags=["claims"]
lesson.claim(len(set(greedy_text.split())) < 0.7 * len(greedy_text.split()), "greedy text repeats")

# %% [markdown] tags=["slide"]
"""
# Always taking the likeliest token goes in circles
@output greedy_text = | wrap=64
This is **greedy** decoding: similar contexts give the same choice.
Notes: Read it aloud, with feeling. The words are spelled well, and the text goes nowhere. Ask how
to get out of the circle with no more training. We can draw the token at random, which is called
sampling.
"""

# %% [markdown]
r"""
Greedy text soon repeats itself, since similar contexts give the same choice. **Sampling** avoids
that: it draws token $i$ at random, with the probability

$$p_i = \frac{e^{z_i / T}}{\sum_j e^{z_j / T}}$$

where $z$ holds the logits. Three settings shape the draw.

- The **temperature** $T$. Below 1 the gaps between the logits widen, and above 1 they close. Near 0
  it is greedy.
- **Top-k** keeps only the `k` likeliest tokens.
- **Top-p**, or **nucleus sampling**, keeps the fewest of the likeliest tokens whose probabilities
  add up to at least `p`. Those tokens are the nucleus.
"""

# %% [markdown] exercise="12-sampling"
"""
Apply the three settings, in that order. After each cut, scale what is left to sum to 1. `None`
means no cut, and a temperature of 0 means greedy. For top-p, it is enough to reach `top_p` (≥): if
the likeliest token has exactly 0.5 and `top_p` is 0.5, that token stays alone. A `top_k` that is
larger than the vocabulary cuts nothing.

No two logits are equal. All can be near −100, so subtract the highest before `np.exp`. `np.argsort`
gives the ids that would sort an array, and `np.cumsum` gives running totals.
"""


# %%
def sampling_probabilities(logits, temperature=1.0, top_k=None, top_p=None):
    """logits: a NumPy array (vocab_size,). Return (vocab_size,), with 0 for tokens that are cut."""
    # BEGIN SOLUTION
    if temperature == 0:
        temperature, top_k = 1, 1
    order = np.argsort(-logits)  # The likeliest first.
    ranked = np.exp((logits[order] - logits.max()) / temperature)
    if top_k is not None:
        ranked[top_k:] = 0
    ranked /= ranked.sum()
    if top_p is not None:
        total_before = np.cumsum(ranked) - ranked
        ranked[total_before >= top_p] = 0
    probabilities = np.zeros(len(logits))
    probabilities[order] = ranked / ranked.sum()
    return probabilities
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
A token is cut if the likelier ones reach `top_p` without it. Nothing comes before the likeliest, so
at least one token always stays.
"""

# %%
sampling_probabilities = use("12-sampling")

# %%
endings = ["station", "platform", "city", "tunnel", "yard", "banana"]
made_up = np.log([0.45, 0.25, 0.13, 0.09, 0.05, 0.03])
settings = {
    "temperature 0.5": {"temperature": 0.5},
    "temperature 1": {},
    "temperature 2": {"temperature": 2},
    "greedy": {"temperature": 0},
    "top-k, k = 2": {"top_k": 2},
    "top-p, p = 0.9": {"top_p": 0.9},
}
panels = {key: sampling_probabilities(made_up, **options) for key, options in settings.items()}
draw.probability_bars(endings, panels)

# %% [markdown] tags=["caption"]
"""
Made-up probabilities for the word after *The train slowly left the*. At temperature 1 they are
unchanged, and each other panel changes one setting.
"""

# %% [markdown] tags=["slide"]
"""
# Temperature sharpens or flattens the draw
@equation z_i / T
@figure draw.probability_bars | crop=0,0,92,45.3 | alt=The probabilities of six next words at the temperatures 0.5, 1 and 2.
Notes: These are made-up probabilities for the word after *The train slowly left the*. Start in the
middle, where they are unchanged, and watch *banana* on each side. Ask: what happens as T nears 0?
It becomes greedy.

# Top-k and top-p cut off the unlikely tokens
@figure draw.probability_bars | crop=0,45.3,92,100 | alt=The same six words with greedy decoding, with top-k for k = 2, and with top-p for p = 0.9.
- **Top-k** keeps the *k* likeliest tokens
- **Top-p** keeps the fewest that add up to at least *p*
Notes: A real vocabulary has thousands of tokens like *banana*, and together they get drawn often.
Go back a slide, and add up the middle panel until it reaches 0.9. Top-p, or nucleus sampling,
adapts: it keeps few tokens when the model is sure.
"""

# %% [markdown]
"""
A real vocabulary holds thousands of tokens like *banana*. Each is unlikely, but together they get
drawn often, and the model must then continue from the mistake. The nucleus adapts: it is small when
the model is sure, and large when it is not.

Now let the model write with each setting. `sampler` turns a setting into a `choose` function.
"""


# %%
def sampler(seed, **options):
    """Return a `choose` function that draws at random."""
    rng = np.random.default_rng(seed)

    def choose(logits):
        shares = np.asarray(sampling_probabilities(np.array(logits, float), **options), float)
        return rng.choice(len(shares), p=shares / shares.sum())

    return choose


# %% tags=["varies"]
count, samples = lesson.budget(160, quick=4), {}
for key, options in settings.items():
    seeds = [0] if key == "greedy" else range(3)  # Greedy text is the same with every seed.
    samples[key] = [write(count, sampler(seed, **options)) for seed in seeds]
    print(f"--- {key}\n{samples[key][0][:120]}\n")

# %% [markdown]
"""
Some of it looks like a play, but it makes little sense. We score its words in two ways. A word
is *real* if the training text has it. *Variety* is the number of different words, divided by the
number of words. As a control we score equally long passages of the held-out text.

**Predict before you run.** Can any setting come close to the held-out text on both scores?
"""

# %% [markdown] tags=["slide"]
"""
# Sampled text looks like a play. How good is it?
@output samples[key] = | lines=1-4 | wrap=64
Two scores: the share of **real words**, and their **variety**.
@predict Can any setting
Notes: A word is real if the training text has it. Variety is the share of different words. Before
the vote, ask which score greedy text will fail, and which a high temperature will.
"""

# %% tags=["varies"]
known_words = set(re.findall("[a-z]+", text[: len(train_ids)].lower()))


def score(sample):
    found = re.findall("[a-z]+", sample.lower())[:-1] or [""]  # The last word may be cut off.
    return len(set(found)) / len(found), np.mean([word in known_words for word in found])


passages = [text[len(train_ids) + start :][: len(prompt) + count] for start in range(0, 9000, 3000)]
scores = {key: np.array([score(sample) for sample in samples[key]]) for key in samples}
control = np.array([score(passage) for passage in passages])
draw.variety_and_spelling(scores, control)

# %% [markdown] tags=["caption"]
"""
Each small dot is one text of about 160 characters. A thin line joins it to its setting's mean, the
large mark. The aim is the star: the held-out text.
"""

# %% tags=["claims"]
means = {key: rows.mean(axis=0) for key, rows in scores.items()}
lesson.claim(min(means, key=lambda key: means[key][1]) == "temperature 2", "T = 2 spells worst")
lesson.claim(means["greedy"][0] < control[:, 0].mean() - 0.1, "greedy repeats more than real text")
for careful in ["temperature 0.5", "top-k, k = 2"]:
    variety, real = means[careful] - means["temperature 1"]
    lesson.claim(variety < 0 < real, f"{careful} spells better, and repeats more")
nearest = min(np.abs(mean - control.mean(axis=0)).max() for mean in means.values())
lesson.claim(nearest < 0.17, "a setting comes close to the held-out text on both scores")

# %% [markdown] tags=["reveal"]
"""
Yes: in our run, temperature 0.5 comes close. Yet its text makes little sense: these scores do
not measure meaning. Three short texts are too few to rank settings that lie close together, but the
large differences are clear. Top-k and the low temperature write more real words than temperature 1
does, and repeat them more. Greedy text repeats far more than real text, and temperature 2 invents the
most words. A setting trades errors against variety.
"""

# %% [markdown] tags=["slide"]
"""
# A setting trades errors against variety
@figure draw.variety_and
Notes: Find the star first: that is real text. Greedy text repeats, and temperature 2 invents words.
Some settings come close to the star, and still make little sense. Ask why: neither score measures
meaning.
"""

# %% [markdown]
"""
## Do not read the text twice

Your loop runs the whole text through the model for every new token. But under the causal mask, the
old positions come out the same every time. All that a new token needs from them is their keys and
values. A **key-value cache**, or KV cache, keeps those, for each block.
"""

# %%
draw.cache_work(words, prompt_length=3)

# %% [markdown] tags=["caption"]
"""
Four steps after a prompt of three tokens. Count the orange boxes: 18 without a cache, and 6 with one.
"""

# %% [markdown] tags=["slide"]
"""
# Do not read the text twice: keep a cache
@figure draw.cache_work
Under the causal mask, old positions come out the same every time.
Notes: Have the class count the orange boxes on each side: 18 and 6. Ask: what does a new token need
from the old ones? Only their keys and values. So we keep those, in each block.
"""

# %% [markdown]
r"""
Token $t$ adds its key $k_t$ and its value $v_t$ as new rows, and only its own query $q_t$ is needed:

$$K_t = \begin{bmatrix} K_{t-1} \\ k_t \end{bmatrix} \qquad V_t = \begin{bmatrix} V_{t-1} \\ v_t \end{bmatrix} \qquad \text{output}_t = \text{softmax}\!\left(\frac{q_t K_t^\top}{\sqrt{d_k}}\right) V_t$$

Several tokens can also arrive at once: a prompt, or the next message of a chat. They need the bottom
rows of the whole text's causal mask. For two new tokens after three old ones, those are:
"""

# %%
np.tri(5, dtype=int)[3:]  # (new, past + new)

# %% [markdown] tags=["slide"]
"""
# A new token adds one key and one value
@equation K_t = | parts=1-2
@equation K_t = | parts=3
Only the **newest query** is needed.
Notes: Each new token adds one row to K and one to V. Ask: why do we keep no queries? Their outputs
have been used already. And why does the rest of the block need no change? Positions meet only in
attention.
"""

# %% [markdown] exercise="12-cached-attention"
"""
Extend your `MultiHeadAttention`. It will be given only the new tokens.

- `reset(caching)` empties the cache, and remembers whether caching is on. The cache is just
  attributes that hold tensors, or `None` while it is empty.
- With caching off, as in training, `attend` is the parent's: `super().attend(...)`.
- With caching on, `attend` puts the kept keys and values before the new ones, with
  `ops.concatenate`, and keeps the joined ones. It then calls the parent's `attend` with them, and
  with a mask of its own: booleans `(1, 1, new, past + new)`. The `mask` argument covers only the
  new tokens, so do not use it.
"""


# %%
class CachedAttention(MultiHeadAttention):
    def __init__(self, embed_dim, num_heads, key_dim, **kwargs):
        super().__init__(embed_dim, num_heads, key_dim, **kwargs)
        self.reset(caching=False)

    def reset(self, caching):
        """Forget every token, and turn caching on or off."""
        # BEGIN SOLUTION
        self.caching = caching
        self.past_keys = self.past_values = None
        # END SOLUTION

    def attend(self, queries, keys, values, mask):
        """The first three: (batch, num_heads, new, key_dim). Return (heads, weights)."""
        # BEGIN SOLUTION
        if not self.caching:
            return super().attend(queries, keys, values, mask)
        if self.past_keys is not None:
            keys = ops.concatenate([self.past_keys, keys], axis=2)
            values = ops.concatenate([self.past_values, values], axis=2)
        self.past_keys, self.past_values = keys, values
        new, total = queries.shape[2], keys.shape[2]
        places = ops.arange(total)
        allowed = places[None, :] <= places[total - new :, None]  # (new, total)
        return super().attend(queries, keys, values, allowed[None, None])
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Attention is the only step in which positions meet. The norms and the feed-forward network work on
each token alone, so the rest of the block needs no change.
"""

# %% [markdown] tags=["slide"]
"""
# Give your attention a key-value cache
@exercise 12-cached-attention | sentences=none
Put the kept keys and values before the new ones.
Two new tokens after three old ones need this mask:
@output np.tri(5
Notes: Draw the whole causal mask for five tokens, and circle its last two rows. Ask for the mask of
a single new token: all ones. The test is that the logits equal those of one run over the whole
text.
"""

# %%
CachedAttention = use("12-cached-attention")

# %% [markdown]
"""
Copy the trained weights into a GPT with this attention. Give it four characters at once, and then six
more one at a time, with `start` as each one's position. The logits must be those of one run over all
ten.
"""

# %% tags=["varies"]
cached, ten = GPT(len(characters), 64, 96, 4, 3, attention_class=CachedAttention), ids[None, :10]
cached(ten)  # The first call makes the weights.
cached.set_weights(model.get_weights())
for cache in find_layers(cached, CachedAttention):
    cache.reset(caching=True)
in_steps = [cached(ten[:, :4])] + [cached(ten[:, [t]], start=t) for t in range(4, 10)]
gap = np.abs(np.concatenate(in_steps, axis=1) - np.asarray(model(ten))).max()
assert gap < 1e-3
print(f"The largest difference is {gap:.0e}, which is rounding.")

# %% [markdown] exercise="12-generate-with-cache"
"""
Return what `generate` does, but read each token only once. `caches` lists the model's
`CachedAttention` layers, and `model(ids, start=...)` takes the position of the first id. Reset the
caches before you begin, and turn them off at the end.

Once the text is longer than `max_length`, every token's position changes at each step. So at each
such step, empty the caches and read the latest `max_length` tokens from position 0.
"""


# %%
def generate_with_cache(model, caches, prompt, count, choose, max_length, stop_id=None):
    """prompt: a list of ids. Return a list with up to `count` more."""
    # BEGIN SOLUTION
    text = list(prompt)
    try:
        for step in range(count):
            if step == 0 or len(text) > max_length:
                for cache in caches:
                    cache.reset(caching=True)
                new, start = text[-max_length:], 0
            else:
                new, start = text[-1:], len(text) - 1
            logits = model(np.array([new]), start=start)
            text.append(int(choose(logits[0, -1])))
            if text[-1] == stop_id:
                break
    finally:
        for cache in caches:
            cache.reset(caching=False)
    return text
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The first step, which reads the whole prompt, is called the *prefill*. `finally` turns the caches off
even if you interrupt the cell.
"""

# %%
generate_with_cache = use("12-generate-with-cache")

# %% [markdown]
"""
## Your code runs GPT-2

OpenAI's GPT-2, from 2019, was trained on 40 GB of web pages, cut into lesson 11's byte-level BPE
tokens. A model that comes already trained is called **pretrained**. We take the smallest version, of
124 million parameters; the largest has 1.5 billion. The file is only arrays with names, and holds
no code. Here are the first block's.
"""


# %% tags=["download"]
def download():
    with open_weights("gpt2") as file:
        return dict(file), BPE.from_pretrained("gpt2")


published, tokenizer = lesson.optional(download, sections="“Your code runs GPT-2”") or ({}, None)
for key, array in published.items():
    if key.startswith("h.0.") and key.endswith(".weight"):
        print(f"{key:<26}{array.shape}")

# %% [markdown]
"""
Each has a `.bias` beside it. `ln` is a layer norm, and `mlp` is the feed-forward network. `c_attn`
holds the query, key and value projections side by side, so we cut it into three. `set_parts` finds
each weight of your block by its role, whatever you named it.
"""


# %%
def load_block(block, number):
    def pair(part):
        return [published[f"h.{number}.{part}.{kind}"] for kind in ("weight", "bias")]

    matrices, biases = (np.split(array, 3, axis=-1) for array in pair("attn.c_attn"))
    query, key, value = zip(matrices, biases, strict=True)
    set_parts(block, query=query, key=key, value=value, output=pair("attn.c_proj"))
    set_parts(block, widen=pair("mlp.c_fc"), narrow=pair("mlp.c_proj"))
    set_parts(block, norm_1=pair("ln_1"), norm_2=pair("ln_2"))


# %% [markdown]
"""
Make your GPT with GPT-2's hyperparameters. You chose the names of its attributes, so we find its
layers by their classes. You need not read the helper `layers_of`.
"""


# %% tags=["varies"]
def layers_of(model, kind):
    """Find layers by their class's name, which stays the same when a class is defined again."""
    inner = find_layers(model, keras.Layer)
    return [one for one in inner if kind.__name__ in [c.__name__ for c in type(one).__mro__]]


if published:
    gpt2 = GPT(50257, 1024, 768, num_heads=12, num_blocks=12, attention_class=CachedAttention)
    gpt2(np.array([[0, 0]]))  # The first call makes the weights, at random.
    [embedding], blocks = layers_of(gpt2, PositionalEmbedding), layers_of(gpt2, EncoderBlock)
    in_blocks = [norm for block in blocks for norm in layers_of(block, layers.LayerNormalization)]
    [final_norm] = [n for n in layers_of(gpt2, layers.LayerNormalization) if n not in in_blocks]

# %% [markdown]
"""
Now fill them. `wte` is $E$, `wpe` is $P$, and `ln_f` is the final norm.
"""

# %% tags=["varies"]
if published:
    set_parts(embedding, tokens=published["wte.weight"], positions=published["wpe.weight"])
    for number, block in enumerate(blocks):
        load_block(block, number)
    final_norm.set_weights([published["ln_f.weight"], published["ln_f.bias"]])
    print(f"{gpt2.count_params():,} parameters")

# %% [markdown]
"""
Most people run GPT-2 with Hugging Face's `transformers` library, which shares no code with yours.
The course has recorded that library's logits for our sentence, and its greedy text. Compare yours with
them.
"""

# %% tags=["varies"]
if published:
    opening = "The train slowly left the"
    stored = json.loads((lesson.DATA / "gpt_reference.json").read_text())["openai-community/gpt2"]
    theirs, opening_ids = stored[opening], tokenizer.encode(opening)
    yours = np.asarray(gpt2(np.array([opening_ids])))[0, -1]  # (50257,)
    probabilities = np.asarray(ops.softmax(yours))
    print(f"{opening} …\n\n{'next token':<12}{'yours':>9}{'transformers':>14}{'probability':>13}")
    for i, logit in zip(theirs["likeliest"], theirs["likeliest_logits"], strict=True):
        print(f"{tokenizer.token(i)!r:<12}{yours[i]:9.3f}{logit:14.3f}{probabilities[i]:13.2f}")

# %% [markdown] tags=["slide"]
"""
# With the published weights, your model is GPT-2
@output theirs, opening_ids =
Notes: We make the same class larger, and copy the published arrays into it. Compare the two middle
columns: Hugging Face's library shares no code with ours. The logits are very negative, but only
their gaps matter. Let the class suggest a prompt, and run it in the notebook.
"""

# %% tags=["varies"]
if published:
    written = generate(gpt2, opening_ids, lesson.budget(8, quick=2), np.argmax, 1024)
    for whose, each in [("yours", written), ("transformers", theirs["greedy"][: len(written)])]:
        print(f"{whose:>12}: {tokenizer.decode(each)!r}")

# %% tags=["claims"]
if published:
    assert gpt2.count_params() == 124_439_808
    gaps = [np.abs(yours[theirs["likeliest"]] - theirs["likeliest_logits"]).max()]
    for case in stored.values():
        sampled = np.asarray(gpt2(np.array([case["ids"]])))[0][:, case["columns"]]
        gaps.append(np.abs(sampled - case["logits"]).max())
    lesson.claim(max(gaps) < 1e-3, "the logits agree to within 0.001")
    lesson.claim(written == theirs["greedy"][:13], "the greedy text is the published one")

# %% [markdown]
"""
The logits agree to within 0.001, and the text is the same. **The model that you wrote is
GPT-2.** All that it lacked was the weights. (The logits are very negative, but only their gaps
matter.)

Now let it write with your cache and your nucleus sampling. Change the prompt, the seed and the
count as you like.
"""

# %% tags=["varies"]
if published:
    caches = find_layers(gpt2, CachedAttention)
    story = tokenizer.encode("The train slowly left the station. On the platform,")
    choose, count = sampler(seed=0, temperature=0.8, top_p=0.9), lesson.budget(20, quick=2)
    print(tokenizer.decode(generate_with_cache(gpt2, caches, story, count, choose, 1024)))

# %% [markdown]
"""
**Predict before you run.** We make the prompt 16 times as long. By what factor does the time for
each further token grow, without the cache and with it? The clock starts after the first new token.
"""


# %% [markdown] tags=["slide"]
"""
# What does the cache save?
GPT-2 writes one more token, and we time it.
@predict We make the prompt | sentences=1-2
Notes: Ask for two numbers, each between 1 and 16. If they need help, go back to the orange boxes,
and ask how many there are in the last row on each side.
"""


# %%
def seconds_per_token(loop, *arguments):
    clock = []

    def choose(logits):
        clock.append(time.perf_counter())
        return np.argmax(logits)

    loop(gpt2, *arguments, 3, choose, 1024)
    return np.diff(clock)


# %% tags=["varies"]
if published:
    lengths = lesson.budget([20, 80, 320], quick=[4, 8])
    prompts = [tokenizer.encode(text[:3000])[:length] for length in lengths]
    plain = [seconds_per_token(generate, each) for each in prompts]
    with_cache = [seconds_per_token(generate_with_cache, caches, each) for each in prompts]
    display(draw.step_times(lengths, {"without the cache": plain, "with the cache": with_cache}))

# %% [markdown] tags=["caption"]
"""
The time for one new token, measured twice at each length. The lines join the means. Other programs
on the machine make the dots scatter, so compare the two ends.
"""

# %% tags=["claims"]
if published:
    lesson.claim(min(plain[-1]) > 1.5 * min(plain[0]), "without the cache a token takes longer")
    lesson.claim(min(plain[-1]) > 1.5 * min(with_cache[-1]), "with it a long prompt costs less")
    again = generate_with_cache(gpt2, caches, opening_ids, 5, np.argmax, 1024)
    lesson.claim(again == written[:10], "the cache does not change the text")

# %% [markdown] tags=["reveal"]
"""
Without the cache the time grows, since every token goes through the blocks again. The factor depends
on your machine, and is well below 16: part of each step, such as running the Python code, costs the
same at any length. With the cache the time changes little. Only the newest token's attention has
more keys to read, and that is a small part of the work.
"""

# %% [markdown] tags=["slide"]
"""
# With the cache, a long prompt costs little more
@figure draw.step_times
Notes: Compare the two ends of each line. Without the cache, every token goes through the blocks
again. The factor is below 16, because part of each step costs the same at any length. Ask what the
cache costs: memory.
"""

# %% [markdown]
"""
### Inside GPT-2's heads

Blocks and heads count from 0. In block 4, head 11 does one plain job: each token attends to the one
before it. Look at that head, and then choose **Compare heads**. Many heads put most of their weight
on the first token, since weights must sum to 1 even when a head has nothing to look for.
"""

# %% tags=["varies"]
if published:
    sentence = "The train slowly left the station"
    display(hodl.explore(gpt2, sentence, tokenizer, blocks=[4, 11], head=11))

# %% tags=["claims"]
if published:
    from hodl.course.explorer.recording import record

    calls = record(gpt2, np.array([tokenizer.encode(sentence)]))
    lesson.claim(np.diagonal(calls[4].weights[11], -1).min() > 0.9, "it attends to the one before")
    on_first = np.array([calls[block].weights[:, 1:, 0].mean(axis=1) for block in (4, 11)])
    lesson.claim((on_first > 0.5).sum() >= 10, "many heads put most weight on the first token")

# %% [markdown]
"""
## Where the decoder fits

The 2017 Transformer translated, and had two halves. Its encoder read the source sentence, with no
causal mask. Its decoder wrote the translation just as GPT writes, with one more step in each block.
In this **cross-attention**, the queries come from the text being written, and the keys and values
from the encoder's output.
"""

# %%
draw.encoder_decoder("the train left the station", "[start] der Zug", "verließ")

# %% [markdown] tags=["caption"]
"""
Top: one block of each stack, translating into German. The token `[start]` opens the translation, and
*der Zug verließ* means *the train left*. Bottom: the mask of each numbered attention. GPT has
only the second kind, and applies it to all of its input.
"""

# %% [markdown] tags=["slide"]
"""
# Remove the encoder and cross-attention: that is GPT
@figure draw.encoder_decoder | crop=0,0,66,58.5 | alt=The 2017 Transformer. The encoder reads the English, and gives keys and values to the cross-attention of the decoder, which writes the German.
Notes: The first Transformer translated. Follow the pink arrow: keys and values come from the
source, and queries from the text being written. Cover the encoder and the pink box with your hands:
what remains is GPT, called decoder-only. What it should read goes into the prompt.
"""

# %% [markdown]
"""
Your layer does cross-attention already, through its `context`. The two texts need not be equally
long: there is one output for each query.
"""

# %%
source, so_far = np.ones((1, 5, 16), "float32"), np.ones((1, 3, 16), "float32")
encoded = EncoderBlock(16, 64, 2, 8)(source)
tuple(MultiHeadAttention(16, 2, 8)(so_far, context=encoded).shape)

# %% [markdown]
"""
GPT has no encoder: whatever it should read goes into the prompt. So it is called **decoder-only**. A
decoder block without cross-attention is your encoder block with a causal mask.

## Recap

- By the **chain rule**, a model of the next token is a model of texts. **Perplexity** scores it.
- **Teacher forcing** and the causal mask make every position a training example.
- Temperature, top-k and **nucleus sampling** trade errors against variety, and leave the model as it is.
- A **key-value cache** gives the same logits, and computes each token once.
- GPT-2 is your embedding, twelve of your blocks, a norm and a tied output.
"""

# %%
progress("12")

# %% [markdown] tags=["slide"]
"""
# Work it out
@question 1
@question 3
Notes: Give two minutes, alone and on paper. For the second, ask for the new probabilities too, and
check that they add up to 1.

# Explain it
@question 2
@question 4
Notes: Have neighbours explain one question each. For the first, go back to the picture of inputs
and targets. For the second, ask what an old token would see.

# Recap: predict the next token, again and again
- The **causal mask** makes every position a training example
- **Sampling** settings trade errors against variety
- A **key-value cache** computes each token once
- **GPT-2** is your embedding, twelve of your blocks, a norm and a tied output
Next, in lesson 13: take the mask away.
Notes: Ask: is a chatbot just this? Its network is much the same, but larger, and trained further on
conversations. GPT-2 only continues a text, true or not. Set the three core exercises as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. A model gives the right token a probability of 0.25 at every position. What is its perplexity?**

<details><summary>Answer</summary>

The loss is ln 4, so the perplexity is 4.

</details>

**2. Training handles 64 positions in one run. Why does writing 64 tokens take 64 runs?**

<details><summary>Answer</summary>

With teacher forcing, all the inputs are known in advance. In writing, each input is the choice of
the run before.

</details>

**3. The probabilities are 0.5, 0.3, 0.15 and 0.05. What does top-p with p = 0.75 draw from?**

<details><summary>Answer</summary>

The first two tokens, which add up to 0.8. Their new probabilities are 0.625 and 0.375.

</details>

**4. Why would the cache give wrong results without the causal mask?**

<details><summary>Answer</summary>

Old tokens would attend to the new one. Their vectors would change, and so would their keys and
values in every block after the first.

</details>

## Go further

Sample from GPT-2 with a *repetition penalty*: write a `choose` that lowers the logits of the tokens
which it has already chosen. On ten prompts, compare it with greedy decoding and nucleus sampling.
Find a number that measures repetition, and a kind of text that the penalty harms.

## Questions people ask

**Can I compare our loss with GPT-2's?** Not directly. Ours is for each character, and GPT-2's for
each token, of about four characters. Compare perplexities only with the same tokenizer, on the same
text.

**Does teacher forcing have a cost?** The model trains only on true text, but writes from its own,
mistakes included. This mismatch is called *exposure bias*.

**What does the cache cost?** Memory: a key and a value for each token in each block. For GPT-2's
full window that is 2 × 1,024 × 12 × 768 numbers, or 75 MB for one text.

**Is a chatbot just this?** Its network is much the same, and far larger. After pretraining it is
trained further, on conversations and on ratings of its answers. GPT-2 was not: it continues a text,
true or not, and repeats the prejudices of the pages that it read.

**Must I load the weights by hand every time?** No. `hodl.lm.GPT.from_pretrained("gpt2")` takes the
same steps, and its `generate` has sampling and a cache.

**What if I want to understand a text, and not write one?** Then the mask is a disadvantage, since a
word cannot see what follows it. [Lesson 13](13_bert.ipynb) removes it.

## References

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). The
  decoder and its cross-attention.
- Press and Wolf (2016),
  [Using the Output Embedding to Improve Language Models](https://arxiv.org/abs/1608.05859). Weight
  tying.
- Holtzman and others (2019),
  [The Curious Case of Neural Text Degeneration](https://arxiv.org/abs/1904.09751). The likeliest text
  repeats itself; nucleus sampling.
- Shazeer (2019),
  [Fast Transformer Decoding: One Write-Head is All You Need](https://arxiv.org/abs/1911.02150). A
  smaller cache, from heads that share keys and values.
- Brown and others (2020), [Language Models are Few-Shot Learners](https://arxiv.org/abs/2005.14165).
  GPT-3: the same kind of model, far larger, which learns tasks from its prompt.
"""
