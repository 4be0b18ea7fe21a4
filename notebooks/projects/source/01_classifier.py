# %% [markdown]
"""
# Project 1 · A classifier

**Can a Transformer sort your texts better than counting words can?**

This notebook is a working start. It reads a table of texts and labels, and compares a baseline, a
small Transformer and a fine-tuned BERT. Run it once as it is, on some of the course's flight questions.
Then name your own file below, and work through the places marked **Your turn**.

The page *Projects* in the course's documentation (`docs/projects.md`) says how much data you need,
what to hand in, and how it is marked.

*Builds on lessons 07, 08, 11 and 13. The code runs in about 3 minutes, and downloads 91 MB.*
"""

# %%
import json
import logging
import math

import keras
import numpy as np
import pandas as pd
from IPython.display import display

from hodl.course import lesson, plots, projects
from hodl.errors import HodlError
from hodl.layers import Pooling, PositionalEmbedding, TransformerEncoder
from hodl.lm import BERT
from hodl.tokenizers import WordPiece
from hodl.training import fit, warmup_cosine

# TensorFlow warns when it has made graphs for several models, which is what we mean to do.
logging.getLogger("tensorflow").addFilter(lambda line: "retracing" not in line.getMessage())

# %% [markdown]
"""
## Your data

Save a table as CSV, beside this notebook. Its first row holds the headings, and every other row one
text and its label.

| text | label |
|---|---|
| The parcel never came. | delivery |
| I was charged twice! | payment |

**Your turn 1.** Name your file and its two headings. Then write here, in one sentence, who would use
this classifier, and what a mistake would cost them.
"""

# %% tags=["settings"]
FILE = None  # Such as "messages.csv". With None, flight questions stand in.
TEXT_COLUMN, LABEL_COLUMN = "text", "label"
PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"  # It knows English. None leaves it out.
MAX_LENGTH = 64  # In tokens. The Transformers read no more of a text.
FINAL = False  # Set it to True once, when you have finished: it opens the test split.

# %%
if FILE is None:
    questions = lesson.load_questions()[0].sample(frac=1, random_state=0)  # ATIS, if it is there.
    is_common = questions.groupby("intent")["intent"].transform("size") >= 50
    data = pd.DataFrame({"text": questions["query"], "label": questions["intent"]})
    data = data.assign(label=data["label"].where(is_common, "other")).groupby("label").head(100)
else:
    data = projects.read_table(FILE, text=TEXT_COLUMN, label=LABEL_COLUMN)
labels = data["label"].value_counts().index.tolist()  # The commonest is first.
if not 2 <= len(labels) <= len(data) / 2:
    raise HodlError(
        f"The {len(data)} rows have {len(labels)} different labels. A classifier needs at least "
        "two, and several texts for each. Is LABEL_COLUMN the right column?"
    )
label_ids = {label: id for id, label in enumerate(labels)}
spellings = pd.Series(labels).str.normalize("NFKC").str.casefold().str.strip(".!")
if alike := pd.Series(labels)[spellings.duplicated(keep=False)].tolist():
    print(f"These count as different labels. If that is a slip, mend the file: {alike}")

# %% [markdown]
"""
## Split before anything else

The models learn from the **training** split. You make every choice on the **development** split. The
**test** split stays closed until the end.

A checksum of each text decides where it goes. So copies of a text stay together, and a text stays in
its split when you add more rows. But it cannot see that two texts share an author or a template. If
many of yours do, the scores will be too high: the guide shows how to split by group.
"""

# %%
train, development, test = projects.split(data, by="text")
repeats = len(data) - len(train) - len(development) - len(test)
print(f"{len(train)} to train, {len(development)} to develop, {len(test)} to test")
print(f"{repeats} repeated rows were left out")
print(f"{train['text'].duplicated().sum()} training rows give an earlier text another label")
train.head()

# %%
parts = {"training": train, "development": development}
sizes = pd.DataFrame({name: part["label"].value_counts() for name, part in parts.items()})
sizes = sizes.reindex(labels).fillna(0).astype(int)
if rare := sizes.index[sizes["training"] < 20].tolist():
    print(f"Under 20 training texts, which is too few to learn well: {rare}")
if rare := sizes.index[sizes["development"] < 5].tolist():
    print(f"Under 5 development texts, so the scores and their intervals are unreliable: {rare}")
sizes

# %% [markdown]
"""
**Your turn 2.** Read 30 training rows. Do you agree with their labels? Is one label spelled in two
ways? For each rare label, collect more texts, or join it to another label. Mend the *file*, and run
the notebook again.

## The score

If 65% of the texts have one label, always saying that label has an accuracy of 65%. So we use
**macro-F1**: work out lesson 01's F1 for each label, and take the mean. A rare label then counts as
much as a common one.
"""


# %%
def outcomes(classify, part):
    """Return the ids of the right label and of the predicted one: (texts, 2)."""
    return np.stack([part["label"].map(label_ids), classify(part["text"].tolist())], axis=1)


def f1_by_label(rows):
    """Return a dictionary from each label that `rows` should have to its F1."""
    gold, predicted = rows.T
    groups = gold[gold == predicted], gold, predicted
    right, wanted, said = (np.bincount(ids, minlength=len(labels)) for ids in groups)
    return {labels[id]: 200 * right[id] / (wanted[id] + said[id]) for id in np.unique(gold)}


def macro_f1(rows):
    return np.mean(list(f1_by_label(rows).values()))


# %% [markdown]
"""
## The baseline: count words

**Naive Bayes** counts how often each token occurs with each label. For a new text, it adds up the log
probabilities of its tokens under each label, and takes the best label. It knows nothing of word order,
and it trains in a moment. A Transformer is worth its cost only if it does better.

The tokenizer, too, learns from the training split alone.
"""

# %%
vocab_size = 2000 + 2 * len(set("".join(train["text"])))  # Room for every character, and more.
own_tokenizer = WordPiece.train(train["text"], vocab_size, lowercase=True)
counts = np.full((len(labels), own_tokenizer.vocab_size), 0.1)  # So that no probability is 0.
for text, label in zip(train["text"], train["label"], strict=True):
    np.add.at(counts[label_ids[label]], own_tokenizer.encode(text), 1)
log_probs = np.log(counts / counts.sum(axis=1, keepdims=True))  # (labels, vocab_size)
log_priors = np.log(sizes["training"].to_numpy() + 1e-9)


def naive_bayes(texts):
    totals = [log_probs[:, own_tokenizer.encode(text)].sum(axis=1) for text in texts]
    return np.argmax(log_priors + totals, axis=1)


guesses = outcomes(lambda texts: [log_priors.argmax()] * len(texts), development)
print(f"Always saying the commonest label scores {macro_f1(guesses):.1f}")
methods = {"naive Bayes (baseline)": naive_bayes}  # From a name to a function that gives label ids.
results = {name: outcomes(method, development) for name, method in methods.items()}
print(f"The score to beat: {macro_f1(results['naive Bayes (baseline)']):.1f}")

# %% [markdown]
"""
## A small Transformer

An encoder gives one vector for each token, but we need one for the whole text. `Pooling` takes their
mean, and leaves the padding out. A dense layer then scores the labels.

The same function trains both of our Transformers. Only the layers that read the text differ.
"""


# %%
def encode(tokenizer, texts):
    options = {"start": "[CLS]", "end": "[SEP]", "specials": False}
    return tokenizer.encode_batch(texts, max_length=MAX_LENGTH, **options)[0]  # (texts, length)


def stacked(layers):
    return keras.Sequential([keras.Input((None,), dtype="int32"), *layers])


networks, losses = {}, {}  # By a method's name: its model and tokenizer, and its losses.


def train_classifier(name, reader, tokenizer, steps, learning_rate, batch_size=32):
    """Put pooling and a dense layer on the layers in `reader`. Train for about `steps` steps."""
    model = stacked([*reader, Pooling("mean"), keras.layers.Dense(len(labels))])
    seen, held_out = (
        (encode(tokenizer, part["text"]), part["label"].map(label_ids).to_numpy())
        for part in (train, development)
    )
    per_epoch = math.ceil(len(train) / batch_size)
    epochs = math.ceil(lesson.budget(steps, quick=1) / per_epoch)
    rate = warmup_cosine(learning_rate, epochs * per_epoch, warm_up=epochs * per_epoch // 10)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    options = {"epochs": epochs, "batch_size": batch_size, "validation_data": held_out}
    fit(model, keras.optimizers.AdamW(rate), *seen, loss=loss, shuffle=True, **options)

    def classify(texts):
        batches = (texts[at : at + batch_size] for at in range(0, len(texts), batch_size))
        return np.concatenate([model(encode(tokenizer, each)) for each in batches]).argmax(axis=1)

    losses[name] = model.history.history
    networks[name] = model, tokenizer
    methods[name] = classify
    results[name] = outcomes(methods[name], development)
    cut = np.mean([len(tokenizer.encode(text)) + 2 > MAX_LENGTH for text in train["text"]])
    unknown = np.mean(seen[0][seen[0] != tokenizer.padding_id] == tokenizer.unknown_id)
    print(f"{name}: macro-F1 {macro_f1(results[name]):.1f} after {epochs} epochs")
    print(f"{cut:.0%} of the training texts were cut short, and {unknown:.0%} of tokens are [UNK].")


# %%
keras.utils.set_random_seed(0)
reader = [
    PositionalEmbedding(MAX_LENGTH, own_tokenizer.vocab_size, 64),
    *(TransformerEncoder(64, 128, 4, key_dim=16, dropout=0.1) for _ in range(2)),
]
train_classifier("small Transformer", reader, own_tokenizer, steps=300, learning_rate=2e-3)

# %% [markdown]
"""
## Fine-tune BERT

The small Transformer must learn the language from your few texts. A pretrained model already knows
it. As in lesson 13, we keep MiniLM's first three blocks and freeze its embeddings. If many tokens are
`[UNK]`, it does not know your language: the guide names a model that may.
"""


# %%
def download():
    bert = BERT.from_pretrained(PRETRAINED, num_blocks=3, fill_in_head=False)
    return bert, WordPiece.from_pretrained(PRETRAINED)


keras.utils.set_random_seed(0)
if pretrained := PRETRAINED and lesson.optional(download, sections="Fine-tune BERT"):
    bert, bert_tokenizer = pretrained
    bert.embedding.trainable = False
    train_classifier("fine-tuned BERT", [bert], bert_tokenizer, steps=100, learning_rate=3e-4)

# %%
figure, grid = plots.canvas(9, 3, ncols=len(losses), sharey=True, squeeze=False)
for axes, (name, history) in zip(grid[0], losses.items(), strict=True):
    for key, part in {"loss": "training", "val_loss": "development"}.items():
        axes.plot(range(1, len(history[key]) + 1), history[key], marker="o", label=part)
    axes.set(title=name, xlabel="epoch")
    axes.locator_params(axis="x", integer=True)
grid[0, 0].set(ylabel="loss", ylim=0)
grid[0, 0].legend()
figure

# %% [markdown]
"""
If the development loss rises while the training loss falls, the model is learning its texts by heart.
If both are still falling, train for longer.

**Your turn 3.** Try two ideas of your own, one at a time. Write down what you expect before you run
each. Give each run a new name, so that it joins the comparison below. Some ideas:

- Pool in another way: `"max"`, or `"first"`, which takes `[CLS]`.
- Give rare labels more weight: pass `class_weight={id: weight, ...}` to `fit`.
- Use your own block from lesson 06. Copy `my_transformer.py` into this folder, and import from it.
- Train on a quarter, a half and all of the training split. Would more data help?
"""

# %%
# Your experiments: train_classifier("a name for it", reader, tokenizer, steps, learning_rate)

# %% [markdown]
"""
## Compare
"""

# %%
table = projects.compare(results, macro_f1)
table.assign(accuracy=[100 * np.mean(a == b) for a, b in (r.T for r in results.values())]).round(1)

# %%
projects.draw_scores(table, "macro-F1", f"{len(development)} development texts")

# %% [markdown]
"""
The black lines are 95% confidence intervals, from lesson 08's bootstrap. If a gain's line crosses 0,
these texts do not show that the method beats the baseline. The lines leave out the luck of the seed,
so train again with another seed before you trust a small gain.

## Read the mistakes

We go on with the Transformer that scored best. Here are its F1 for each label, and its mistakes.
"""

# %%
CHOSEN = table.loc[list(networks), "score"].idxmax()  # Or write a name here.
print(CHOSEN)
by_label = {name: pd.Series(f1_by_label(results[name])) for name in (table.index[0], CHOSEN)}
sizes.assign(**by_label).round(1)

# %%
judged = development.assign(predicted=[labels[id] for id in results[CHOSEN][:, 1]])
mistakes = judged[judged["label"] != judged["predicted"]]
print(f"{len(mistakes)} of {len(judged)} are wrong.")
mistakes.sort_values(["label", "predicted"]).head(30)

# %% [markdown]
"""
**Your turn 4.** Sort the mistakes into kinds, such as "my label was wrong", "two labels fit" and "the
clue is a rare word". Count each kind. Try to mend the largest, and measure whether that worked.

## Test once, and save

When every choice is made, set `FINAL` to `True` at the top, and run the notebook from the start.
Report the test score as it comes. If you change the model after seeing it, the test split has become
a second development split.
"""

# %%
if FINAL:
    tested = {name: outcomes(methods[name], test) for name in (table.index[0], CHOSEN)}
    final = projects.compare(tested, macro_f1)
    display(final.round(1), projects.draw_scores(final, "macro-F1", f"{len(test)} test texts"))
else:
    print("The test split is still closed, and nothing is saved.")

# %% [markdown]
"""
A model is of no use without its tokenizer and the names of its labels, so we save all three. The
last lines load them again, as another program would after `import hodl`.
"""

# %%
if FINAL:
    model, tokenizer = networks[CHOSEN]
    folder = projects.unused_name("my_classifier")
    tokenizer.save(folder / "tokenizer.json")
    stacked(model.layers).save(folder / "model.keras")  # The same layers, without the optimizer.
    (folder / "labels.json").write_text(json.dumps(labels))
    print(f"Saved {folder}")

    model = keras.saving.load_model(folder / "model.keras")
    tokenizer = WordPiece.load(folder / "tokenizer.json")
    names = json.loads((folder / "labels.json").read_text())
    texts = development["text"].head(3).tolist()  # Write some of your own here.
    for text, scores in zip(texts, model(encode(tokenizer, texts)), strict=True):
        print(f"{names[np.argmax(scores)]}: {text}")

# %% [markdown]
"""
## Your report

**Your turn 5.** Answer each of these in a few sentences.

1. **Data.** Where did the texts come from, may you use them, and who labelled them by what rules?
2. **Result.** What are the test scores of the baseline and of your model, and the gain's interval?
3. **Experiments.** What did you try, what did you expect, and what happened? Include what failed.
4. **Mistakes.** Which kinds did you find, and how many of each?
5. **Limits.** On which texts should nobody trust this model? Would you use it, or the baseline?
"""
