# %% [markdown]
"""
# Project 3 · A translator, or a tuned chat model

**Can a Transformer learn to write your answers, or does it only copy the ones that it has seen?**

This notebook is a working start. It reads pairs of a source and a target: a sentence and its
translation, or a request and its answer. It compares a baseline with two models: lesson 16's
translator, trained from nothing, and lesson 18's chat model, tuned with LoRA. Your project needs only
one of the two.

Run it once as it is, on the course's practice pairs. They are made from a few phrases, so they are far
easier than real ones. Then name your own file, and work through the places marked **Your turn**.

The page *Projects* in the course's documentation (`docs/projects.md`) says how much data you need,
what to hand in, and how it is marked.

*Builds on lessons 08, 11, and 16 or 18. The code runs in about 5 minutes, and downloads 270 MB.*
"""

# %%
import logging
import math

import keras
import numpy as np
import pandas as pd
from IPython.display import display
from keras import ops

from hodl.course import lesson, projects
from hodl.course.exercises import reference_answer
from hodl.course.experiments.practice_pairs import load_practice_pairs
from hodl.course.plots.tuning import learning_curve
from hodl.errors import HodlError
from hodl.layers import PositionalEmbedding, TransformerDecoder, TransformerEncoder
from hodl.lm import Adapter, Llama, chat_ids
from hodl.tokenizers import BPE
from hodl.training import FlatAdamW, WarmupHoldDecay, fit_batches

# TensorFlow warns when it has made graphs for several models, which is what we mean to do.
logging.getLogger("tensorflow").addFilter(lambda line: "retracing" not in line.getMessage())

# %% [markdown]
"""
## Your data

Save a table as CSV, beside this notebook. Its first row holds the headings, and every other row one
pair. Keep both sides short: a sentence or two.

| source | target |
|---|---|
| Wo ist der Bahnhof? | Where is the station? |
| lunch w/ Sam tmrw 1pm | Lunch with Sam, tomorrow at 13:00 |

**Your turn 1.** Name your file and its two headings, and describe the task in `INSTRUCTION`. Then write
here how a person can tell a good target from a bad one.
"""

# %% tags=["settings"]
FILE = None  # Such as "pairs.csv". With None, the practice pairs stand in.
SOURCE_COLUMN, TARGET_COLUMN = "source", "target"
INSTRUCTION = "Translate the user's sentence into English."  # For the chat model before tuning.
TRANSLATOR = True  # False leaves it out.
PRETRAINED = "HuggingFaceTB/SmolLM2-135M-Instruct"  # None leaves the chat model out.
MAX_LENGTH = 64  # In tokens, for each side. Longer pairs are not trained on.
FINAL = False  # Set it to True once, when you have finished: it opens the test split.

# %%
if FILE is None:
    data = pd.concat(load_practice_pairs())[["chinese", "english"]]
    data.columns = ["source", "target"]
else:
    data = projects.read_table(FILE, source=SOURCE_COLUMN, target=TARGET_COLUMN)

# %% [markdown]
"""
You wrote these five pieces in lessons 16 and 18. Here they are the worked solutions. To use your own,
paste it below this cell.
"""

# %%
ngram_counts = reference_answer("16-ngrams")
teacher_forcing = reference_answer("16-teacher-forcing")
training_example = reference_answer("18-training-example")
answer_loss = reference_answer("18-answer-loss")
LoRA = reference_answer("18-lora")

# %% [markdown]
"""
## Split before anything else

The models learn from the **training** split. You make every choice on the **development** split. The
**test** split stays closed until the end.

A checksum of each source decides where it goes. So a source's several targets stay together, and a
pair stays in its split when you add more rows. Writing is slow, so we score on a random sample of each
held-out split, with one target for each source.
"""

# %%
train, *held_out = projects.split(data, by="source")
print(f"{len(data) - len(train) - sum(map(len, held_out))} repeated rows were left out")
development, test = (
    part.drop_duplicates("source").sample(frac=1, random_state=0).head(lesson.budget(most, quick=4))
    for part, most in zip(held_out, (100, 300), strict=True)
)
print(f"{len(train)} to train, {len(development)} to develop, {len(test)} to test")
shared = development["target"].isin(train["target"]).mean()
print(f"{shared:.0%} of the development targets are also training targets")
train.head()

# %% [markdown]
"""
**Your turn 2.** Read 30 training pairs. Is each target right, and are all written in one style? If most
development targets are also training targets, the task is really to *choose* an answer, and project
1's classifier suits it better.

## The score

We use lesson 16's **chrF**, which gives credit for the runs of characters that a text shares with the
target. It knows nothing of meaning, so you will also read the texts.
"""


# %%
def counts(texts, part):
    """Return the shared, written and wanted n-grams, for n from 1 to 6: (pairs, 6, 3)."""
    both = zip(texts, part["target"], strict=True)
    squeezed = [["".join(text.split()) for text in pair] for pair in both]
    return np.array([[ngram_counts(a, b, n) for n in range(1, 7)] for a, b in squeezed])


def chrf(rows):
    totals = rows.sum(axis=0)
    shared, said, wanted = totals[totals[:, 2] > 0].T  # Very short targets have no 6-grams.
    p, r = np.mean(shared / np.maximum(said, 1)), np.mean(shared / wanted)
    return 100 * 5 * p * r / max(4 * p + r, 1e-9)


methods, written = {}, {}  # By a method's name: its function, and its development texts.
savers = {}  # For each trained method, a function that saves it into a folder.


def add_method(name, write):
    """`write` takes a list of sources, and returns a list of texts."""
    methods[name], written[name] = write, write(development["source"].tolist())
    print(f"{name}: chrF {chrf(counts(written[name], development)):.1f} on the development split")


def short_pairs(tokenizer):
    """Return the training pairs that fit into MAX_LENGTH, each with its target's ids."""
    kept = []
    for source, target in zip(train["source"], train["target"], strict=True):
        sides = [tokenizer.encode(text, specials=False) for text in (source, target)]
        if max(map(len, sides)) < MAX_LENGTH:
            kept.append((source, sides[1]))
    if len(kept) < len(train) / 2:
        raise HodlError("Most pairs have over MAX_LENGTH tokens. Raise it, or use shorter texts.")
    print(f"{len(train) - len(kept)} training pairs are too long, and are left out.")
    return kept


def batch_rows(examples, steps, batch_size):
    """Return the examples' numbers for each step, in a new order for each epoch."""
    rng, needed = np.random.default_rng(0), steps * batch_size
    order = [rng.permutation(examples) for _ in range(math.ceil(needed / examples))]
    return np.concatenate(order)[:needed].reshape(steps, batch_size)


# %% [markdown]
"""
## The baseline: copy the nearest

It finds the training source that shares the most pairs of characters with the new one, and copies its
target. A model that cannot beat this has learned no more than a table holds.
"""


# %%
def features(text):
    return {text.lower()[at : at + 2] for at in range(len(text))}


train_features = [features(source) for source in train["source"]]


def copy_nearest(source):
    ours = features(source)
    likeness = [len(ours & theirs) / len(ours | theirs) for theirs in train_features]
    return train["target"][np.argmax(likeness)]


add_method("copy the nearest (baseline)", lambda sources: [copy_nearest(s) for s in sources])

# %% [markdown]
"""
## A translator, from nothing

This is lesson 16's encoder and decoder, made smaller. It works for any pair of languages, but it must
learn both from your pairs, so it needs tens of thousands, and then trains for longer. With fewer,
expect it to lose to the baseline. One tokenizer serves both sides, and id 0 is padding. It writes
greedily.
"""


# %%
def make_translator(vocab_size, embed_dim=64, num_blocks=2):
    sources, ids = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="int32")
    sizes = embed_dim, 2 * embed_dim, 4  # embed_dim, dense_dim, num_heads
    options = {"key_dim": embed_dim // 4, "norm_first": True, "dropout": 0.1}
    context = PositionalEmbedding(MAX_LENGTH, vocab_size, embed_dim)(sources)
    for _ in range(num_blocks):
        context = TransformerEncoder(*sizes, **options)(context)
    context = keras.layers.LayerNormalization()(context)  # (batch, source_length, embed_dim)
    vectors = PositionalEmbedding(MAX_LENGTH, vocab_size, embed_dim)(ids)
    for _ in range(num_blocks):
        vectors = TransformerDecoder(*sizes, **options)(vectors, context)
    logits = keras.layers.Dense(vocab_size)(keras.layers.LayerNormalization()(vectors))
    return keras.Model([sources, ids], logits)  # (batch, target_length, vocab_size)


def translate(model, tokenizer, sources):
    """Return each source's translation. Only its first MAX_LENGTH tokens are read."""
    start_id, end_id = tokenizer.token_id("[START]"), tokenizer.token_id("[END]")
    encoded, _ = tokenizer.encode_batch(sources, max_length=MAX_LENGTH, specials=False)
    ids = np.zeros((len(sources), MAX_LENGTH + 1), "int32")
    ids[:, 0] = start_id
    for at in range(lesson.budget(MAX_LENGTH, quick=3)):
        is_finished = (ids == end_id).any(axis=1)
        if is_finished.all():
            break
        logits = model.predict_on_batch([encoded, ids[:, :-1]])[:, at]  # (batch, vocab_size)
        ids[:, at + 1] = np.where(is_finished, 0, logits.argmax(axis=1))
    return [tokenizer.decode(row[~np.isin(row, [0, start_id, end_id])]).strip() for row in ids]


# %%
class Trainer(keras.Model):
    def __init__(self, translator):
        super().__init__()
        self.translator, self.built = translator, True

    def call(self, inputs, training=None):
        return self.translator(inputs, training=training)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        losses = ops.sparse_categorical_crossentropy(y[y != 0], y_pred[y != 0], from_logits=True)
        return ops.mean(losses)


def train_translator(name, steps, vocab_size, learning_rate=5e-3, **sizes):
    texts, markers = [*train["source"], *train["target"]], ["[START]", "[END]"]
    tokenizer = BPE.train(texts, vocab_size, special_tokens=markers)
    pairs = short_pairs(tokenizer)

    def batch_of(rows):
        sources, targets = zip(*(pairs[row] for row in rows), strict=True)
        ids, wanted = teacher_forcing(targets, *map(tokenizer.token_id, markers))
        return (tokenizer.encode_batch(sources, specials=False)[0], ids), wanted

    model, steps = make_translator(tokenizer.vocab_size, **sizes), lesson.budget(steps, quick=1)
    batches = map(batch_of, batch_rows(len(pairs), steps, batch_size=32))
    optimizer = FlatAdamW(WarmupHoldDecay(learning_rate, steps, warm_up=steps // 10 + 1))
    losses = fit_batches(Trainer(model), optimizer, batches, steps)

    def save(folder):
        tokenizer.save(folder / "tokenizer.json")
        model.save(folder / "model.keras")

    add_method(name, lambda sources: translate(model, tokenizer, sources))
    savers[name] = save
    display(learning_curve(losses, f"{name}: {steps * 32 / len(pairs):.1f} epochs"))


keras.utils.set_random_seed(0)
if TRANSLATOR:
    # More pairs call for more steps, and can teach more tokens.
    steps, vocab_size = max(500, len(train) // 3), min(300 + len(train) // 10, 4000)
    train_translator("translator", steps, vocab_size)

# %% [markdown]
"""
## A chat model, asked and then tuned

SmolLM2 already knows English, so it can learn a narrow task from a few hundred pairs. It knows little
of other languages. First we only *ask*, with your instruction and three examples. If that is good
enough, there is no need to train.
"""


# %%
def download():
    return Llama.from_pretrained(PRETRAINED), BPE.from_pretrained(PRETRAINED)


def prompt_for(tokenizer, source, before=()):
    return chat_ids(tokenizer, [*before, {"role": "user", "content": source}])


def answer(model, tokenizer, sources, before=()):
    """Return the greedy answer to each source's first 1,000 characters, after the turns `before`."""
    prompts = [prompt_for(tokenizer, source[:1000], before) for source in sources]
    end_id = tokenizer.token_id("<|im_end|>")
    longest = max(len(tokenizer.encode(target)) for target in train["target"])
    limit = lesson.budget(min(longest + 4, MAX_LENGTH), quick=3)
    whole = model.generate(prompts, limit, stop_id=end_id)
    new = [ids[len(prompt) :] for ids, prompt in zip(whole, prompts, strict=True)]
    return [tokenizer.decode([id for id in ids if id != end_id]).strip() for ids in new]


if chat := PRETRAINED and lesson.optional(download, sections="A chat model, asked and then tuned"):
    shots = [{"role": "system", "content": INSTRUCTION}]
    for source, target in train.sample(3, random_state=0).itertuples(index=False):
        shots += [{"role": "user", "content": source}, {"role": "assistant", "content": target}]
    add_method("chat model, only asked", lambda sources: answer(*chat, sources, shots))

# %% [markdown]
"""
Now we tune a fresh copy, as in lesson 18: LoRA on the upper blocks, with the loss on the target only.
The prompt holds just the source. The padding comes last, so the causal mask already hides it.
"""


# %%
class Tuner(keras.Model):
    def __init__(self, llama):
        super().__init__()
        self.llama, self.built = llama, True

    def call(self, ids):
        return self.llama.transform(self.llama.embedding(ids))  # (batch, length, embed_dim)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        return answer_loss(y_pred, *y, self.llama.token_table().value)


def tune_chat_model(name, steps, learning_rate=2e-3, rank=16, scale=2.0):
    model, tokenizer = download()
    end_id, steps = tokenizer.token_id("<|im_end|>"), lesson.budget(steps, quick=2)
    examples = [
        training_example(prompt_for(tokenizer, source), target, end_id)
        for source, target in short_pairs(tokenizer)
    ]
    ids, targets, is_answer = (
        keras.utils.pad_sequences(rows, padding="post") for rows in zip(*examples, strict=True)
    )
    for weight in model.weights:
        weight.trainable = False
    first = model.num_blocks * 2 // 5
    chosen = {key: p for key, p in model.projections().items() if int(key.split(".")[2]) >= first}
    loras = {key: LoRA(dense, rank, scale) for key, dense in chosen.items()}
    for key, lora in loras.items():
        model.set_projection(key, lora)

    rows = batch_rows(len(ids), steps, batch_size=max(2, 256 // ids.shape[1]))
    batches = ((ids[r], (targets[r], is_answer[r] > 0)) for r in rows)
    rate = WarmupHoldDecay(learning_rate, steps, warm_up=6)
    optimizer = FlatAdamW(rate, weight_decay=0.0, beta_1=0.8, beta_2=0.95, clipnorm=1.0)
    losses = fit_batches(Tuner(model), optimizer, batches, steps)

    for key, dense in chosen.items():
        model.set_projection(key, dense)
    matrices = {key: (lora.down, lora.up) for key, lora in loras.items()}
    adapter = Adapter(matrices, scale, system="", single_turn=True, base_model=PRETRAINED)
    adapter.merge_into(model)
    add_method(name, lambda sources: answer(model, tokenizer, sources))
    savers[name] = adapter.save
    display(learning_curve(losses, f"{name}: {rows.size / len(ids):.1f} epochs"))


keras.utils.set_random_seed(0)
if chat:
    tune_chat_model("chat model, tuned", steps=80)

# %% [markdown]
"""
These runs are short, so that you get a first result soon. If a loss is still falling at the end, or
the title shows under one epoch, more steps will probably help.

**Your turn 3.** Choose one of the two models, and switch the other off at the top. Try two ideas of
your own, one at a time. Write down what you expect before you run each. Give each run a new name, so
that it joins the comparison below. Some ideas:

- Train for three times as many steps. Does the development score follow the loss?
- For the translator: `embed_dim=128`, another `vocab_size`, or your beam search from lesson 16.
- For the chat model: another `rank`, or prompting with the three *nearest* training pairs.
- Write the targets in a shorter or a more regular form, as lesson 18 did.
"""

# %%
# Your experiments, such as: train_translator("wider", steps, vocab_size, embed_dim=128)

# %% [markdown]
"""
## Compare
"""

# %%
table = projects.compare({name: counts(written[name], development) for name in written}, chrf)
exact = [100 * (development["target"] == texts).mean() for texts in written.values()]
table.assign(**{"exactly right": exact}).round(1)

# %%
projects.draw_scores(table, "chrF", f"{len(development)} development pairs")

# %% [markdown]
"""
The black lines are 95% confidence intervals, from lesson 08's bootstrap. If a gain's line crosses 0,
these pairs do not show that the method beats the baseline. The lines leave out the luck of the seed,
so train again with another seed before you trust a small gain.

## Read the texts

We go on with the trained model that scored best. Here are 30 random texts of its, the worst first.
"""

# %%
if not savers:
    raise HodlError("No model was trained. Set TRANSLATOR to True, or give a PRETRAINED model.")
CHOSEN = table.loc[list(savers), "score"].idxmax()  # Or write a name here.
print(CHOSEN)
each_score = [chrf(row[None]) for row in counts(written[CHOSEN], development)]
judged = development.assign(written=written[CHOSEN], chrF=each_score)
judged.head(30).sort_values("chrF").round(1)

# %% [markdown]
"""
**Your turn 4.** Judge each of the 30 yourself: right, partly right, or wrong. Where does chrF disagree
with you? Sort the mistakes into kinds, such as "left something out", "invented something" and "copied
a training target". Count each kind. Try to mend the largest, and measure whether that worked.

## Test once, and save

When every choice is made, set `FINAL` to `True` at the top, and run the notebook from the start.
Report the test score as it comes. If you change the model after seeing it, the test split has become
a second development split.
"""

# %%
if FINAL:
    sources, names = test["source"].tolist(), (table.index[0], CHOSEN)
    final = projects.compare({name: counts(methods[name](sources), test) for name in names}, chrf)
    display(final.round(1), projects.draw_scores(final, "chrF", f"{len(test)} test pairs"))
    folder = projects.unused_name("my_model")
    savers[CHOSEN](folder)
    print(f"Saved {folder}")
else:
    print("The test split is still closed, and nothing is saved.")

# %% [markdown]
"""
To use a tuned chat model in a terminal, run `hodl chat --adapter my_model "a source"`. To use a
translator again, give `translate` the results of `keras.saving.load_model("my_model/model.keras")`
and `BPE.load("my_model/tokenizer.json")`.

## Your report

**Your turn 5.** Answer each of these in a few sentences.

1. **Data.** Where did the pairs come from, may you use them, and who wrote the targets?
2. **Result.** What are the test scores of the baseline and of your model, and the gain's interval?
3. **Experiments.** What did you try, what did you expect, and what happened? Include what failed.
4. **Mistakes.** How many of the 30 texts were right? Which kinds of mistake did you find?
5. **Limits.** What does it write for a source unlike yours? When should nobody trust it?
"""
