# %% [markdown]
"""
# 18 · Teach it a task

**Can a small chat model learn lesson 01's job in a few minutes, on a laptop?**

Our taggers gave each word a label. A chat model can do the job in another way: it reads the
question, and *writes* the slots as JSON. First we only ask it to. Then we train it.

Afterwards you can turn labelled data into conversations, and tune a language model on them with a
LoRA layer that you wrote. You can also say what that costs, and when a small tagger is the better tool.

*About 65 minutes. The code runs in about 6 minutes, and needs lesson 17's download of 270 MB.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Recall the job of lesson 01: find the slots in a flight question. Our taggers gave each word
a label. Take a quick vote: will a chat model do that job better than their tagger?
"""

# %% tags=["imports"]
import json
import time
from collections import Counter
from pathlib import Path

import keras
import numpy as np
import pandas as pd
from keras import layers, ops

from hodl.course import lesson, plots
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots import tuning as draw
from hodl.lm import Adapter, Llama, chat_ids
from hodl.slots import SlotTagger, spans
from hodl.tokenizers import BPE
from hodl.training import FlatAdamW, WarmupHoldDecay, fit_batches

# %% [markdown]
"""
## A question in, JSON out

We load lesson 17's SmolLM2. This is the library's version of the model that you built, because it
has a cache and can write many answers at once. If the download fails, a tiny model with random
weights stands in. Every cell then runs, but that model does not learn the task.
"""

# %% tags=["download"]
train, test, data_name = lesson.load_questions()
NAME, MARKERS = "HuggingFaceTB/SmolLM2-135M-Instruct", ["<|im_start|>", "<|im_end|>"]


def download():
    return BPE.from_pretrained(NAME), Llama.from_pretrained(NAME)


def stand_in():
    tokenizer = BPE.train(train["query"], 600, special_tokens=MARKERS)
    return tokenizer, Llama(tokenizer.vocab_size, 8192, embed_dim=32, num_heads=2, num_blocks=2)


keras.utils.set_random_seed(0)
smol = lesson.optional(download, sections="SmolLM2. A tiny untrained model stands in for it")
tokenizer, model = smol or stand_in()
end_id = tokenizer.token_id("<|im_end|>")

# %% [markdown]
"""
ATIS gives us tags. We turn them into a dictionary from each slot's name to its value. A slot that
occurs more than once gets a list.
"""


# %%
def slots_of(question, tags):
    words, found = question.split(), {}
    for name, start, end in spans(tags):
        found.setdefault(name, []).append(" ".join(words[start:end]))
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def labelled(frame):
    rows = zip(frame["query"], frame["slot filling"], strict=True)
    return {question: slots_of(question, tags.split()) for question, tags in rows}


# %% tags=["varies"]
known = labelled(train)  # From each question to its slots.
question = "flights from boston to denver on monday"
tags = "O O B-fromloc.city_name O B-toloc.city_name O B-depart_date.day_name"
slots = slots_of(question, tags.split())
slots

# %% [markdown] tags=["slide"]
"""
# A chat model can write the slots as text
*flights from boston to denver on monday*
@output known = labelled
1. First we only **ask** it to
2. Then we **train** it, with LoRA
3. Then we compare it with the **tagger**
Notes: The model is lesson 17's SmolLM2. We turn ATIS's tags into a dictionary, from each slot's
name to its value, and the model must write that as JSON. Ask: what does each of these characters
cost, when a model writes one token at a time?
"""

# %% [markdown]
"""
We could train on exactly that text. But every token costs time, in training and in use, so the
format is worth some thought. We make three changes:

- **Short keys.** `fromloc.city_name` becomes `from`. A dictionary, `full_names`, leads back. Where
  two names get the same key, it keeps the commoner one.
- **No spaces** after commas and colons.
- **A space before each value.** That looks odd. But in the question, *denver* follows a space, and
  lesson 11 showed that the space is part of the token. Now the model can copy the very same tokens.
"""

# %%
CUTS = {"loc.city_name": "", "loc.": " ", "depart_date.": "", "depart_time.": "", "_date.": " "}
CUTS |= {"_time.": " ", "_name": "", "_of_day": "", "_": " "}


def short(name):
    for old, new in CUTS.items():
        name = name.replace(old, new)
    return name


frequency = Counter(name for each in known.values() for name in each)
full_names = {short(name): name for name in sorted(frequency, key=frequency.get)}


# %%
def as_json(slots):
    spaced = {
        short(name): " " + value if isinstance(value, str) else [" " + each for each in value]
        for name, value in slots.items()
    }
    return json.dumps(spaced, separators=(",", ":"))


# %% tags=["varies"]
for text in [question, json.dumps(slots), as_json(slots)]:
    tokens = tokenizer.tokens(text)
    print(f"{len(tokens)} tokens:", "|".join(tokens))

# %% tags=["claims"]
lengths = [len(tokenizer.encode(text)) for text in (json.dumps(slots), as_json(slots))]
lesson.claim(not smol or lengths[1] < 0.5 * lengths[0], "The answer has under half of the tokens.")
lost = sum(count for name, count in frequency.items() if full_names[short(name)] != name)
lesson.claim(lost < 0.002 * frequency.total(), "Few slots share their key with a commoner one.")

# %% [markdown]
"""
The same answer now takes less than half as many tokens.

A tagger always returns one valid tag for each word. A language model returns *text*, and that can be
anything. So the code that reads it must trust nothing.
"""

# %% [markdown] tags=["slide"]
"""
# A better format takes under half the tokens
@output for text in [question, json | lines=1
@output for text in [question, json | lines=2 | wrap=77
@output for text in [question, json | lines=3 | wrap=77
**Short keys**, no spare spaces, and a **space before each value**.
Notes: The boxes hold the question, the plain JSON, and ours. Each bar is a cut between tokens. Find
*monday* in all three. Ask: in which answer is it cut as in the question? The last, because the
space is part of the token. Now the model can copy the very same tokens.
"""

# %% [markdown] exercise="18-read-answer"
"""
Turn the model's text back into slots. `json.loads` reads JSON, or raises `json.JSONDecodeError`.

- If the text is not JSON, or is not a dictionary, return `{}`.
- Give each key its full name. Leave out a key that `full_names` lacks.
- A value should be a string or a list of strings. Keep only the strings, and `strip` each one.
- If one string is left, that is the slot's value. Several make a list. With none, leave the slot out.
"""


# %%
def read_answer(text, full_names):
    """Return a dictionary from a slot's full name to a string, or to a list of several."""
    # BEGIN SOLUTION
    try:
        written = json.loads(text)
    except json.JSONDecodeError:
        return {}
    if not isinstance(written, dict):
        return {}
    slots = {}
    for key, value in written.items():
        items = value if isinstance(value, list) else [value]
        values = [each.strip() for each in items if isinstance(each, str)]
        if key in full_names and values:
            slots[full_names[key]] = values if len(values) > 1 else values[0]
    return slots
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Treating a single value as a list of one lets the same lines serve both cases.
"""

# %% [markdown] tags=["slide"]
"""
# A model can write anything, so trust nothing
@exercise 18-read-answer
Expect broken JSON, unknown keys, and values that are not strings.
Notes: A tagger always returns one valid tag for each word. Before they start, have the class call
out texts that would crash a careless reader. Write those on the board as test cases.
"""

# %%
read_answer = use("18-read-answer")

# %% tags=["claims"]
assert read_answer(as_json(slots), full_names) == slots

# %% [markdown]
"""
JSON does not say where in the question a value stands, so we cannot use span F1. We count pairs of
a name and a value, and a pair is right only if both match exactly. If the model writes 3 pairs, 2 of
them are right, and the gold answer has 4, the **slot-and-value F1** is 2 × 2 / (3 + 4), or 57%.

Writing is slow, so every method gets the same random sample of test questions.
"""


# %%
def pairs(slots):
    lists = {name: [value] if isinstance(value, str) else value for name, value in slots.items()}
    return Counter((name, value) for name, values in lists.items() for value in values)


def counts(answers):
    """Return the numbers of right, written and gold pairs: (questions, 3)."""
    both = zip(map(pairs, answers), map(pairs, gold), strict=True)
    return np.array([[(a & b).total(), a.total(), b.total()] for a, b in both])


def f1(rows):
    right, written, wanted = rows.sum(axis=0)
    return 100 * 2 * right / max(written + wanted, 1)


# %% tags=["varies"]
sample = labelled(test.drop_duplicates("query").sample(lesson.budget(120, quick=4), random_state=0))
asked, gold = list(sample), list(sample.values())
print(f"{len(asked)} test questions from {data_name}, with {counts(gold)[:, 2].sum()} slots")

# %% [markdown] tags=["slide"]
r"""
# We score pairs of a name and a value
The model writes **3** pairs, and **2** are right. The gold answer has **4**.
$$F_1 = \frac{2 \times 2}{3 + 4} = 57\%$$
A pair is right only if **both** parts match exactly.
Notes: Ask: why can we not use span F1? JSON does not say where in the question a value stands. We
call this one slot-and-value F1. Writing is slow, so every method gets the same sample of test
questions.
"""

# %% [markdown]
"""
## Just ask

The cheapest way to teach is to describe the task in the prompt. With no examples, that is
**zero-shot prompting**. With a few solved examples before the question, it is **few-shot prompting**.
We write the examples as earlier turns of the conversation, as if the model had answered well. No
weight changes, so this is also called **in-context learning**.
"""

# %% [markdown] tags=["slide"]
"""
# The cheapest way to teach is to ask
| Role | Text |
|---|---|
| system | Copy the details of the flight question into JSON. … |
| user | i need a morning flight from dallas |
| assistant | `{"period":" morning","from":" dallas"}` |
| user | *the real question* |
**Zero-shot**: only the instruction. **Few-shot**: solved examples too.
Notes: Point at the assistant's turn: we wrote it ourselves, as if the model had answered well. The
instruction goes on to list the keys. Ask: which weights change? None. That is why it is also called
in-context learning.
"""

# %%
instruction = (
    "Copy the details of the flight question into JSON. Use only the keys that apply: "
    "from, to, day, month, day number, period, time, airline, round trip, cost relative."
)
shots = {
    question: as_json(slots),
    "cheapest delta fare to miami": '{"cost relative":" cheapest","airline":" delta","to":" miami"}',
    "i need a morning flight from dallas": '{"period":" morning","from":" dallas"}',
    "one way from new york to reno": '{"round trip":" one way","from":" new york","to":" reno"}',
}


# %%
def prompt_for(question, instruction=None, shots=()):
    messages = [{"role": "system", "content": instruction}] if instruction else []
    for shown, answer in dict(shots).items():
        messages += [{"role": "user", "content": shown}, {"role": "assistant", "content": answer}]
    return chat_ids(tokenizer, [*messages, {"role": "user", "content": question}])


def write(prompts, limit):
    """Return the model's greedy text after each prompt, of at most `limit` tokens."""
    written = model.generate(prompts, lesson.budget(limit, quick=3), stop_id=end_id)
    new = [ids[len(prompt) :] for ids, prompt in zip(written, prompts, strict=True)]
    return [tokenizer.decode([id for id in ids if id != end_id]) for ids in new]


# %% [markdown]
"""
We help it further. We write the answer's first characters, `{"`, ourselves. And if it has not finished
after 48 tokens, we close the JSON after its last whole value.

**Predict before you run.** Lesson 09's tagger scores about 95. What will this model score with no
examples, and with four?
"""

# %% [markdown] tags=["slide"]
"""
# How far does prompting get?
@predict Lesson 09's tagger scores
We even help: we write the opening `{"`, and close unfinished JSON.
Notes: Have everyone write down two numbers from 0 to 100. Collect the lowest and the highest
guesses on the board. Remind them of the model's size, and of its sums in the last lesson.
"""

# %% tags=["varies"]
answers, opening = {}, '{"'
print(asked[0])
for method, examples in {"zero-shot": {}, "few-shot": shots}.items():
    prompts = [prompt_for(q, instruction, examples) + tokenizer.encode(opening) for q in asked]
    texts = [opening + text for text in write(prompts, limit=48)]
    texts = [t[: t.find("}") + 1] or t[: t.rfind('",') + 1] + "}" for t in texts]
    answers[method] = [read_answer(text, full_names) for text in texts]
    print(f"\n{method}, F1 {f1(counts(answers[method])):.1f}:\n{texts[0]}")

# %% tags=["claims"]
zero, few = (f1(counts(answers[method])) for method in ("zero-shot", "few-shot"))
lesson.claim(not smol or zero + 5 < few < 60, "Examples help, but prompting is far from enough.")

# %% [markdown] tags=["reveal"]
"""
Both are far below the tagger. With no examples, the model goes down our list of keys, as above, and invents
what the question does not give. Examples teach it to leave keys out, but it also copies values from
them. So small a model cannot learn this task from a prompt.
"""

# %% [markdown] tags=["slide"]
"""
# Examples help, but prompting is far from enough
@output answers, opening = | wrap=64
Notes: Read the question at the top, and have the class mark each value below as right or invented.
With no examples, the model goes down our list of keys. Examples teach it to leave keys out. Say
that large models follow instructions far better.
"""

# %% [markdown]
"""
## Train on the answer

**Instruction tuning**, or **supervised fine-tuning**, is lesson 12's training on conversations. The
model predicts each next token, with teacher forcing. There is one difference: **only the answer
counts in the loss**. The user will write the question, so the model need not learn to predict it.

Say that the prompt is [5, 6, 7], the answer is [8, 9], and the end of the turn is 2.

| input | 5 | 6 | 7 | 8 | 9 |
|---|---|---|---|---|---|
| target | 6 | 7 | **8** | **9** | **2** |
| in the loss? | no | no | **yes** | **yes** | **yes** |
"""

# %% [markdown] exercise="18-training-example"
"""
Return the three rows of that table as lists. The last one holds True and False.
"""


# %%
def training_example(prompt, answer, end_id):
    """prompt, answer: lists of ids. Return inputs, targets and is_answer, of equal length."""
    # BEGIN SOLUTION
    ids = prompt + answer + [end_id]
    is_written = [False] * len(prompt) + [True] * (len(answer) + 1)
    return ids[:-1], ids[1:], is_written[1:]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The marks shift with the targets. The end of the turn counts too: that is how the model learns to stop.
"""

# %%
training_example = use("18-training-example")


# %% tags=["varies"]
def example_for(question, slots):
    return training_example(prompt_for(question), tokenizer.encode(as_json(slots)), end_id)


inputs, targets, is_answer = example_for(question, slots)
draw.example(*([tokenizer.decode([id]) for id in ids] for ids in (inputs, targets)), is_answer)

# %% [markdown] tags=["caption"]
"""
One training example; · is a space, and ↵ a line break. Only the green targets count in the loss. The
prompt has no instruction and no examples now, because the task will be in the weights.
"""

# %% [markdown] tags=["slide"]
"""
# Instruction tuning: predict the next token of the answer
@figure draw.example
Only the green targets, the **answer**, count in the loss.
Notes: This is lesson 12's training, on a conversation. Each target is the next input. Ask: why
leave out the grey ones? The user will write the question. Point at the last green token, which
teaches the model to stop. There is no instruction now: the task will be in the weights.

# Mark the targets that belong to the answer
@exercise 18-training-example | sentences=none
The prompt is [5, 6, 7], the answer [8, 9], and the end of the turn 2.
@table in the loss?
Notes: Their function returns these three rows. Ask: the input 7 belongs to the prompt, so why is
its column in the loss? Because its target is the answer's first token.
"""

# %% [markdown]
r"""
Call the set of green places $\mathcal{A}$. The loss is the mean cross-entropy over them:

$$\text{loss} = -\frac{1}{|\mathcal{A}|} \sum_{t \in \mathcal{A}} \log p(x_{t+1} \mid x_1, \ldots, x_t)$$

The model still *reads* the question, since the green places attend to it. But the other places need
no logits. That saves work, because each place's logits are 49,152 dot products.
"""

# %% [markdown] tags=["slide"]
r"""
# The loss is a mean over the answer's places
@equation \text{loss} =
- $\mathcal{A}$ is the set of the **answer's** places
- The model still **reads** the question
- The other places need **no logits**, which saves work
Notes: Point under the sum, where only the green places of the picture are counted. Then point after
the bar, where every earlier token still stands. One place's logits are 49,152 dot products. Writing
this loss is an exercise of the notebook.
"""

# %% [markdown] tags=["slide"]
"""
# Compute the loss on the answer alone
@exercise 18-answer-loss | sentences=2
Notes: Ask why the places are chosen before the logits are made, and not after. Each place costs a
score for every token of the vocabulary, and the places of the question would be thrown away.
"""

# %% [markdown] exercise="18-answer-loss"
"""
`vectors` are the model's outputs after its last norm. First keep only the answer's places: a tensor
can be indexed with a mask, as in NumPy. As in lesson 12, a vector's logits are its dot products with
the rows of the embedding matrix. Use `ops.transpose` and `ops.sparse_categorical_crossentropy`, and
return one mean.
"""


# %%
def answer_loss(vectors, targets, is_answer, embedding_matrix):
    """vectors: (batch, length, embed_dim). targets, is_answer: (batch, length).

    embedding_matrix: (vocab_size, embed_dim).
    """
    # BEGIN SOLUTION
    chosen = vectors[is_answer]  # (count, embed_dim)
    logits = ops.matmul(chosen, ops.transpose(embedding_matrix))  # (count, vocab_size)
    losses = ops.sparse_categorical_crossentropy(targets[is_answer], logits, from_logits=True)
    return ops.mean(losses)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The same mask picks the vectors and the targets, so they stay in step. Computing every place's loss
and masking afterwards gives the same number, more slowly.
"""

# %%
answer_loss = use("18-answer-loss")

# %% [markdown]
"""
## LoRA: learn a small change

Lesson 13 trained every weight in its blocks. For each trained weight, Adam needs a gradient and two
running averages. With 135 million weights, those take 1.6 GB. And each new task needs its own copy of
the model.

So we freeze each kernel, and learn only a *change* to it. That helps only if the change is stored in
fewer numbers than the kernel. A column times a row does just that.
"""

# %% [markdown] tags=["slide"]
"""
# Training every weight is costly
- Adam keeps **three more numbers** for each trained weight
- For 135 million weights, that is **1.6 GB**
- And each task needs its **own copy** of the model
So **freeze** each kernel, and learn only a **change** to it.
Notes: The three numbers are a gradient and two running averages. Ask: what have we gained, if the
change is as large as the kernel? Nothing. We need a large matrix that is stored in few numbers.
"""

# %%
down, up = np.array([[1], [2], [0], [-1]]), np.array([[3, 0, 1, -2, 1, 2]])
row_names, column_names = [f"{a} ×" for a in down[:, 0]], up[0]
plots.matrix(down @ up, row_names, column_names, title="A column times a row", digits=0)

# %% [markdown] tags=["caption"]
"""
The 4 numbers of a column and the 6 of a row give 24. Every row of the result is a multiple of the
same row, so this matrix has **rank** 1.
"""

# %% [markdown] tags=["slide"]
"""
# Ten numbers can make a matrix of 24
@figure plots.matrix(down
Every row is a multiple of one row: the **rank** is 1.
Notes: The column is on the left, and the row is along the bottom. Have the class compute one cell.
Ask: can every matrix be made like this? No. With r columns and r rows, the rank is at most r. LoRA
assumes that one task needs only such a simple change.
"""

# %% [markdown]
r"""
With $r$ columns and $r$ rows, the product is a sum of $r$ such matrices, and its rank is at most $r$.
It cannot be just any matrix. **LoRA**, or **low-rank adaptation**, assumes that one task needs only
such a simple change. A projection with the frozen kernel $W$ gets a second path:

$$y = x W + s \, (x A) B$$

$A$ takes the vector *down* to $r$ numbers, and $B$ takes those *up* again. The scale $s$ is a fixed
number, which papers write as $\alpha / r$. All the pairs of $A$ and $B$ together are an **adapter**.
"""

# %%
draw.lora(inputs=576, outputs=1536, rank=16)

# %% [markdown] tags=["caption"]
"""
LoRA of rank 16 on one of SwiGLU's projections. The kernel has 884,736 numbers. The two orange
matrices have 33,792, which is under 4% of that.
"""

# %% [markdown] tags=["slide"]
"""
# LoRA adds a narrow path beside the frozen kernel
@figure draw.lora
@equation y = x W
Notes: Follow x along both paths. A takes it down to 16 numbers, and B takes those up again. Compare
the areas: the orange matrices hold under 4% as many numbers as the grey one. Ask: why does B start
at 0? So that training starts from the published model.
"""

# %% [markdown] exercise="18-lora"
"""
The layer wraps `dense`, a projection that is already frozen and has a `kernel`. In `__init__`, make
`self.down` and `self.up` with `self.add_weight`. Start them as the figure says: the initializers are
`"glorot_uniform"` and `"zeros"`.

In `call`, follow the brackets of the equation, with `ops.matmul`. Then no large matrix is ever made.
"""


# %%
class LoRA(layers.Layer):
    def __init__(self, dense, rank, scale, **kwargs):
        super().__init__(**kwargs)
        self.built = True  # Tells Keras that `__init__` makes all the weights.
        self.supports_masking = True  # And that a mask may pass through.
        # BEGIN SOLUTION
        self.dense = dense
        self.scale = scale
        inputs, outputs = dense.kernel.shape
        self.down = self.add_weight(shape=(inputs, rank), initializer="glorot_uniform")
        self.up = self.add_weight(shape=(rank, outputs), initializer="zeros")
        # END SOLUTION

    def call(self, inputs):
        """Turn (..., inputs) into (..., outputs), as `dense` does."""
        # BEGIN SOLUTION
        narrow = ops.matmul(inputs, self.down)  # (..., rank)
        change = ops.matmul(self.scale * narrow, self.up)  # (..., outputs)
        return self.dense(inputs) + change
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
With `up` at 0 the change is 0, so training starts from the published model. `down` must not be 0 as
well: each matrix's gradient is a product with the other, so neither would ever move.
"""

# %% [markdown] tags=["slide"]
"""
# Write the LoRA layer
@exercise 18-lora | sentences=none
@equation y = x W
- `down` starts at **random**, and `up` at **zero**
- Follow the **brackets**, so that no large matrix is made
Notes: When they have finished, ask: why not start both matrices at zero? Each one's gradient is a
product with the other, so neither would ever move.
"""

# %%
LoRA = use("18-lora")

# %% [markdown]
"""
A block has seven projections: four in attention, and three in SwiGLU. We adapt all seven, but only in
the upper blocks, so that the gradient need not travel through the lower ones. We also keep a copy of
these kernels, for later.
"""

# %%
RANK, SCALE, FIRST = 16, 2.0, model.num_blocks * 2 // 5
projections = model.projections()  # Their names are like "model.layers.29.mlp.up_proj".
chosen = {name: dense for name, dense in projections.items() if int(name.split(".")[2]) >= FIRST}
published = {name: dense.get_weights()[0] for name, dense in chosen.items()}
for weight in model.weights:
    weight.trainable = False

# %% tags=["varies"]
loras = {name: LoRA(dense, RANK, SCALE) for name, dense in chosen.items()}
for name, lora in loras.items():
    chosen[name].set_weights([published[name]])  # In case you come back to this cell.
    model.set_projection(name, lora)
trained = sum(np.prod(weight.shape) for weight in model.trainable_weights)
print(f"{len(loras)} LoRA layers. We train {trained:,} of {model.count_params():,} parameters.")

# %% tags=["claims"]
assert len(model.trainable_weights) == 2 * len(loras)
assert (576 * 1536, 16 * (576 + 1536)) == (884_736, 33_792)
lesson.claim(not smol or round(100 * trained / model.count_params()) == 2, "We train about 2%.")

# %% [markdown]
"""
## Tune it

We train about 2% of the parameters. That saves much memory, but far less time: every token still
goes through every frozen kernel. In three or four minutes, two CPU cores get through only about a
thousand examples. So we waste none:

- **Choose them.** Most ATIS questions have two cities and little else. We draw each question at most
  once, and prefer short ones with a rare slot.
- **Pack them** into rows, as in lesson 09, with a mask to keep them apart. An example may start
  anywhere in its row, because rotary positions make attention depend only on offsets.
"""


# %%
def pack(examples, rows, length):
    """Return inputs, targets, is_answer and each token's example number: (4, rows, length)."""
    packed, used = np.zeros((4, rows, length), "int32"), np.zeros(rows, int)
    for number, parts in enumerate(examples, start=1):
        row, size = used.argmin(), len(parts[0])  # The emptiest row.
        if used[row] + size <= length:
            packed[:, row, used[row] : used[row] + size] = [*parts, [number] * size]
            used[row] += size
    return packed


def worth(question):
    rarest = min((frequency[name] for name in known[question]), default=len(known))
    return 1 / (np.sqrt(rarest) * len(question.split()))


# %% tags=["varies"]
STEPS, LENGTH = lesson.budget(160, quick=2), 256
odds = np.array([worth(each) for each in known])
rng = np.random.default_rng(0)
drawn = rng.choice(list(known), len(known) // 2, replace=False, p=odds / odds.sum()).tolist()
examples = [example_for(each, known[each]) for each in drawn]
inputs, targets, is_answer, numbers = pack(examples, STEPS, LENGTH)
seen = [drawn[number - 1] for number in np.unique(numbers[numbers > 0])]
print(f"{len(seen)} examples in {STEPS} rows, of which {np.mean(numbers == 0):.0%} is padding")

# %% tags=["varies"]
draw.tuned_stack(model.num_blocks, FIRST, LENGTH, model.embed_dim, model.vocab_size)

# %% [markdown] tags=["caption"]
"""
One training step on one packed row, with each part's output shape in blue. The grey parts are frozen.
`count` is the number of answer tokens in the row.
"""

# %% [markdown] tags=["slide"]
"""
# We train about 2% of the parameters
@figure draw.tuned_stack | crop=21.8,0,100,100
@output LoRA layers. We train
That saves much **memory**, but far less **time**.
Notes: All seven projections of each upper block get a LoRA layer, and together these are the
adapter. Follow the orange arrow back, and show where it stops. Then follow a token forward: it
still goes through every frozen kernel.
"""

# %% [markdown]
"""
Here is that figure as code. Each step trains on one row. The learning rate warms up, stays high for
half of the steps, and then falls to 0. `FlatAdamW` is lesson 09's AdamW, arranged to start quickly.
"""


# %%
class Tuner(keras.Model):
    def __init__(self, llama):
        super().__init__()
        self.llama, self.built = llama, True

    def call(self, inputs):
        ids, numbers = inputs
        mask = numbers[:, :, None] == numbers[:, None, :]  # The blocks add the causal mask.
        return self.llama.transform(self.llama.embedding(ids), mask)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        targets, is_answer = y
        return answer_loss(y_pred, targets, is_answer, self.llama.token_table().value)


# %% tags=["train"]
rows = np.arange(STEPS)[:, None]  # Each batch is one row.
batches = (((inputs[r], numbers[r]), (targets[r], is_answer[r] > 0)) for r in rows)
rate = WarmupHoldDecay(3e-3, STEPS, warm_up=6)
optimizer = FlatAdamW(rate, weight_decay=0.0, beta_1=0.8, beta_2=0.95, clipnorm=1.0)
started = time.perf_counter()
losses = fit_batches(Tuner(model), optimizer, batches, STEPS)
seconds = {"tuned": time.perf_counter() - started}
draw.learning_curve(losses, f"{len(seen)} examples from {data_name}, in {seconds['tuned']:.0f} s")

# %% [markdown] tags=["caption"]
"""
The loss falls fast at first, and then slowly. Its axis is logarithmic. No example comes twice, so each dot is a loss on
questions that the model has not yet seen.
"""

# %% [markdown] tags=["slide"]
"""
# We tune in one pass over about a thousand examples
@figure draw.learning_curve
Notes: We have only a few minutes, so we prefer short questions with a rare slot, and pack them into
rows. Point out the logarithmic axis: the loss falls fast, and then slowly. Ask: could this fall be
mere memorizing? No. No example comes twice, so each dot is on new questions.
"""

# %% [markdown]
"""
## Merge it

The second path makes every projection a little slower. After training we do not need it: both paths
are linear, so one kernel can do the work of both. This is called **merging**.
"""

# %% [markdown] exercise="18-merge"
"""
Return the one kernel that gives the same outputs as the LoRA layer. All the arrays are NumPy's.
"""


# %%
def merged_kernel(kernel, down, up, scale):
    """kernel: (inputs, outputs). down: (inputs, rank). up: (rank, outputs)."""
    # BEGIN SOLUTION
    return kernel + scale * (down @ up)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
$x W + s (x A) B = x (W + s A B)$. With an activation between $A$ and $B$, this would not hold.
"""

# %% [markdown] tags=["slide"]
"""
# Merge the two paths into one kernel
@exercise 18-merge
@equation y = x W
Notes: The second path makes every projection a little slower. Have them work on paper first: can x
be taken out of both terms? Then ask whether it would still work with an activation between A and B.
It would not.
"""

# %%
merged_kernel = use("18-merge")

# %% [markdown]
"""
We put the plain projections back, with merged kernels, and compare the logits before and after.
"""


# %%
def merge(scale):
    for name, lora in loras.items():
        down, up = np.asarray(lora.down), np.asarray(lora.up)
        chosen[name].set_weights([merged_kernel(published[name].copy(), down, up, scale)])


# %% tags=["varies"]
before = np.asarray(model(prompt_for(question)))
for name, dense in chosen.items():
    model.set_projection(name, dense)
merge(SCALE)
gap = np.abs(model(prompt_for(question)) - before).max()
print(f"{model.count_params():,} parameters. The logits differ by at most {gap:.0e}.")
print(question, *write([prompt_for(question)], limit=128), sep="\n")

# %% tags=["claims"]
assert gap < 0.02

# %% [markdown]
"""
The difference is rounding. The tuned model has the size and the speed of the published one. Here is
the whole path from questions to slots, and its score.
"""


# %%
def extract(questions):
    """Return a dictionary of slots for each question. It reads the first 1,000 characters."""
    texts = list(questions)
    if isinstance(questions, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError('Give a list of strings, as in extract(["flights to boston"]).')
    prompts = [prompt_for(text[:1000].lower().strip()) for text in texts]  # ATIS has no capitals.
    return [read_answer(text, full_names) for text in write(prompts, limit=128)] if texts else []


# %% tags=["varies"]
started = time.perf_counter()
answers["tuned"] = extract(asked)
answering = {"tuned": time.perf_counter() - started}
print(f"Slot-and-value F1 on {len(asked)} test questions: {f1(counts(answers['tuned'])):.1f}")

# %% [markdown] tags=["slide"]
"""
# Tuned and merged, it needs only the question
@output The logits differ by | lines=2-3
@output Slot-and-value F1 on
Same **size** and same **speed** as the published model.
Notes: The first line is all that the user's turn holds, with no instruction and no examples. The
second is what the model wrote. Compare the score with the two from prompting. Ask: is that good? We
need something to compare it with.
"""

# %% [markdown]
"""
## Beside the tagger

Now we train lesson 09's tagger, twice. One gets all the training questions, as it did there. The
other is the control: it gets just the examples that SmolLM2 saw.

**Predict before you run.** The tagger is about 450 times smaller, and starts with no knowledge of
English. With the same examples, which of the two will score higher?
"""

# %% [markdown] tags=["slide"]
"""
# The chat model, or lesson 09's tagger?
@predict The tagger is about 450
The control: the tagger gets **only** the examples that SmolLM2 saw.
Notes: Repeat the vote from the start of the lecture, and see who has changed sides. Ask one student
from each side for a reason. We also train a second tagger, on all the questions.
"""

# %% tags=["train"]
same = train[train["query"].isin(seen)].drop_duplicates("query")
for method, frame in {"tagger, same examples": same, "tagger, all examples": train}.items():
    started = time.perf_counter()
    tagger = SlotTagger.train(frame, epochs=lesson.budget(20, quick=1))
    seconds[method] = time.perf_counter() - started
    tagger.tag(asked)  # The first call builds a graph, so we time the second.
    started = time.perf_counter()
    results = tagger.tag_words([each.split() for each in asked])
    answering[method] = time.perf_counter() - started
    answers[method] = [slots_of(result.text, result.tags) for result in results]

# %% tags=["varies"]
draws = np.random.default_rng(0).integers(len(asked), size=(1000, len(asked)))
intervals = {}
for method, rows in zip(answers, map(counts, answers.values()), strict=True):
    intervals[method] = f1(rows), *np.percentile([f1(rows[each]) for each in draws], [2.5, 97.5])
draw.scores(intervals, f"The same {len(asked)} test questions from {data_name}")

# %% [markdown] tags=["caption"]
"""
SmolLM2 is orange, and the tagger blue. The black lines are 95% confidence intervals, from lesson 08's
bootstrap over the questions. Each model was trained once, so they leave out the luck of the seed.
"""

# %% [markdown] tags=["reveal"]
"""
The tagger. Tuning lifts SmolLM2 far above prompting, but it has one pass over the examples, and must
learn to spell each key and to copy each value. The tagger is built for this job: it only chooses a tag
for each word, and it is so quick that it can read its examples many times, with new values swapped in.
"""

# %% [markdown] tags=["slide"]
"""
# Tuning beats prompting, and the tagger beats both
@figure draw.scores
Notes: Go down the orange bars first, and then compare the tuned one with the blue bar just under
it. SmolLM2 has one pass, and must learn to spell keys and copy values. The tagger only chooses a
tag, and reads its examples many times. Each model was trained once.
"""

# %% [markdown]
"""
A score is not the only thing that counts. We also compare the costs, and count the **invented
values**: those that are not in the question at all. This is a small case of **hallucination**.
"""


# %%
def invented(method):
    both = zip(asked, answers[method], strict=True)
    return [
        (q, value) for q, slots in both for _, value in pairs(slots) if f" {value} " not in f" {q} "
    ]


def costs(method, parameters, trained):
    return {
        "parameters": f"{parameters:,}",
        "of those, trained": f"{trained:,}",
        "seconds of training": f"{seconds[method]:.0f}",
        "ms a question, in a batch": f"{1000 * answering[method] / len(asked):.1f}",
        "invented values": len(invented(method)),
    }


# %% tags=["varies"]
table = {"tuned SmolLM2": costs("tuned", model.count_params(), trained)}
table["tagger, all examples"] = costs("tagger, all examples", tagger.parameters, tagger.parameters)
pd.DataFrame(table)

# %% [markdown] tags=["slide"]
"""
# The tagger is also far cheaper, and cannot invent
@table pd.DataFrame(table)
But a language model can learn answers that are **not in the question**.
Notes: Compare the times for one question. An invented value is one that is not in the question at
all: a small hallucination. The tagger only points at words. Ask for tasks that a tagger cannot do:
a date in another format, a summary, an SQL query.
"""

# %% tags=["varies"]
for method in ["few-shot", "tuned"]:
    print(f"{method}: {len(invented(method))} invented")
    for each, value in invented(method)[:3]:
        print(f"    {value!r} is not in: {each}")

# %% tags=["claims"]
tuned, control, best = (intervals[method][0] for method in seconds)
assert not invented("tagger, all examples")
lesson.claim(not smol or tuned > max(75, few + 25), "Tuning is far better than prompting.")
lesson.claim(not smol or min(control, best) > tuned, "The tagger scores higher.")
lesson.claim(
    not smol or answering["tuned"] > 20 * answering["tagger, all examples"], "It is faster."
)
lesson.claim(not smol or 400 < model.count_params() / tagger.parameters < 500, "450 times smaller.")
fewer = len(invented("tuned")) < len(invented("few-shot")) / 3
lesson.claim(not smol or fewer, "Tuning makes invented values much rarer.")

# %% [markdown]
"""
The tagger is far faster, and cannot invent a value, since it only points at words.
Few-shot prompting invents many, and tuning makes them rare. So why use a language model at all? Because
the same code can learn an answer that is *not* in the question: a date in another format, a summary,
or an SQL query.

## What else changed

We trained on one task. Are the others still as they were? We ask for 20
capital cities in two ways. One is a question in a chat. The other is a plain text to continue, with no
chat template. Merging with a scale of 0 gives back the published model, which is our control.

**Predict before you run.** How many of the 20 will the tuned model give, as plain text?
"""

# %% [markdown] tags=["slide"]
"""
# We trained on flights. What else changed?
We ask for 20 capital cities, in two ways:
| In a chat | As plain text, with no template |
|---|---|
| What is the capital of France? | The capital of France is |
@predict How many of the 20
Notes: Say that the published model gives most of them, and that it is our control. Remind the class
that its kernels were frozen, and that we trained only 2% as many numbers. Collect a few guesses.
"""

# %%
capitals = """France Paris, Japan Tokyo, Italy Rome, Egypt Cairo, Kenya Nairobi, Peru Lima,
Spain Madrid, China Beijing, Russia Moscow, Greece Athens, Cuba Havana, Norway Oslo, Poland Warsaw,
Ireland Dublin, Thailand Bangkok, Canada Ottawa, Germany Berlin, Austria Vienna, Portugal Lisbon,
Iran Tehran"""
capitals = dict(pair.split() for pair in capitals.split(","))
ways = {
    "in a chat": [prompt_for(f"What is the capital of {land}?") for land in capitals],
    "as plain text": [tokenizer.encode(f"The capital of {land} is") for land in capitals],
}

# %% tags=["varies"]
recalled = {}
for which, scale in {"published": 0.0, "tuned": SCALE}.items():
    merge(scale)
    for way, prompts in ways.items():
        texts = write(prompts, limit=12)
        right = sum(city in text for city, text in zip(capitals.values(), texts, strict=True))
        recalled[which, way] = right
        print(f"{which:>9}, {way:<13} {right:>2} of 20   {texts[0]!r}")

# %% tags=["claims"]
worse = all(recalled["tuned", way] < recalled["published", way] for way in ways)
lesson.claim(not smol or worse, "The tuned model gives fewer capitals, both ways.")

# %% [markdown] tags=["reveal"]
"""
Fewer than before, since nothing in the loss protected them. In a chat it now writes JSON, even
when we ask for a capital. The plain text shows that the damage goes beyond that format.
"""

# %% [markdown] tags=["slide"]
"""
# Learning one task harms others: catastrophic forgetting
@output recalled = {} | lines=1 | wrap=34
@output recalled = {} | lines=2 | wrap=34
||
@output recalled = {} | lines=3 | wrap=34
@output recalled = {} | lines=4 | wrap=34
Notes: Each box has a score, and the answer for France. Compare left with right. In a chat it now
writes JSON, even for a capital. The plain text shows that the damage goes beyond that format. Ask:
what in the loss protected the capitals? Nothing. Give two remedies: mix general conversations into
the training data, or use the adapter only for its task.
"""

# %% [markdown]
"""
Losing old skills while learning a new one is called **catastrophic forgetting**. One remedy is to mix
general conversations into the training data. LoRA offers another: keep the adapter in its own file,
and use it only for its task.

We save ours in the layout of Hugging Face's `peft` library, with a note that it expects no system
message and one question at a time.
"""

# %% tags=["varies"]
folder, replace = Path("flight_adapter"), False
matrices = {name: (lora.down, lora.up) for name, lora in loras.items()}
adapter = Adapter(matrices, SCALE, system="", single_turn=True, base_model=NAME)
if not smol:
    print("Nothing was saved: an adapter for the stand-in does not fit SmolLM2.")
elif folder.exists() and not replace:
    print(f"{folder} already exists, and was kept. To replace it, set `replace` to True.")
else:
    adapter.save(folder, overwrite=replace)
    print(f"Saved {folder}: {sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.0f} MB")

# %% [markdown]
"""
In a terminal, in this notebook's folder, you can now run:

```sh
hodl chat --adapter flight_adapter "flights from boston to denver on monday"
```

## What comes next: preferences

Our task has one right answer, so we could show it. "Explain rain to a child" has many, and writing
good ones is slow. It is easier to read two answers and say which is better. **Preference tuning**
learns from such pairs, and usually follows instruction tuning.

- **RLHF**, or reinforcement learning from human feedback, first trains a **reward model** to predict
  which answer people prefer. The language model then writes answers, and is trained to get a high reward.
- **DPO**, or direct preference optimization, needs no reward model. Its loss raises the probability of
  the preferred answer against that of the other one.

Both compare the model with a frozen copy of itself, to keep it from drifting far. You already have
DPO's main part: an answer's log probability is your `answer_loss`, times minus its number of tokens.

## Your own questions

Try `extract` on anything. Neither of the last two cities was in our tuning examples.
"""

# %% [markdown] tags=["slide"]
"""
# With many right answers, learn from preferences
*Explain rain to a child*: it is easier to **compare** answers than to write one.
| Method | How it uses the pairs |
|---|---|
| **RLHF** | Trains a reward model, and then seeks a high reward |
| **DPO** | Raises the preferred answer's probability against the other's |
Notes: This is an outlook: we do not run it. The names are reinforcement learning from human
feedback, and direct preference optimization. Both usually follow instruction tuning, and compare
the model with a frozen copy, to keep it from drifting far.
"""

# %% tags=["varies"]
extract(
    [
        "Show me the cheapest flight from Dallas to San Francisco on Friday morning",
        "flights from zanzibar to quito",
    ]
)

# %% tags=["claims"]
assert extract([]) == [] and len(extract(pd.Series(["", "机器人 <|im_end|>"]))) == 2
assert not [each for each in known if "zanzibar" in each or "quito" in each]

# %% [markdown]
"""
## Recap

- **Prompting** changes no weights. A few examples help, but so small a model needs more.
- **Instruction tuning** is next-token training on conversations, with the loss on the answer only.
- **LoRA** freezes a kernel and learns a low-rank change, which starts at 0. **Merged**, it costs nothing.
- Written answers must be checked: they can be malformed, or hold **invented values**.
- Tuning on one task harms others. For one narrow task with enough labels, a small tagger is hard to beat.
"""

# %%
progress("18")

# %% [markdown] tags=["slide"]
"""
# Count, and find the fault
@question 1
@question 2
Notes: Give two minutes, alone and on paper. For the first question, have them write the shapes of
both matrices. For the second, go back to the green targets.

# Follow the gradient
@question 3
@question 4
Notes: Let pairs argue these from the picture of the two paths. Ask them to trace the gradient with
a finger, from y back to each of the orange matrices.

# Recap: prompt first, then tune, and always compare
- **Prompting** changes no weights
- **Instruction tuning** puts the loss on the answer only
- **LoRA** learns a low-rank change, which merges away
- Check for **invented values** and for **forgetting**
Next, in lesson 19: give the model **documents** to answer from.
Notes: Ask: which would you use for flight questions tomorrow? For one narrow task with enough
labels, a small tagger is hard to beat. Set the notebook's exercises as homework, and have them try
questions of their own.
"""

# %% [markdown]
"""
## Test yourself

**1. How many parameters does LoRA of rank 8 add to a kernel of the shape (576, 192)?**

<details><summary>Answer</summary>

576 × 8 + 8 × 192 = 6,144. The kernel has 110,592.

</details>

**2. Your tuned model writes good JSON, and then goes on writing. What was wrong in training?**

<details><summary>Answer</summary>

The end of the turn was not a target, or was left out of the loss. So nothing taught the model to
write it after the JSON.

</details>

**3. We train 2% of the parameters. Why is a step not 50 times as fast?**

<details><summary>Answer</summary>

The forward pass uses every weight. The gradient must also pass back through the frozen kernels, to
reach the LoRA layers below them. We save only the frozen weights' own gradients and updates.

</details>

**4. Which of the two LoRA matrices moves in the very first step?**

<details><summary>Answer</summary>

Only `up`. The gradient of `down` passes through `up`, which is still 0.

</details>

## Go further

Teach the task with less forgetting. Before tuning, let the published model answer 100 short questions
of your own. Add those conversations to `examples`, spread among the others, and tune again. What
happens to the capitals, and to the F1? While you choose, score on training questions that are not in
`seen`, and leave the test questions for the end.

## Questions people ask

**Should I prompt or tune?** Prompt first: it needs almost no labels, and large models follow
instructions far better than this one. Tune when that is not accurate enough, or when you want a
smaller model and a shorter prompt.

**Is LoRA as good as training every weight?** For a narrow task it often is. Biderman and others found
that on large sets of code and mathematics it learns less, and also forgets less.

**Can the output be forced to be valid?** Yes. **Constrained decoding** gives a probability of 0 to every
token that would break the format, as lesson 09 forbade invalid tags. A valid answer can still be wrong.

**What is QLoRA?** LoRA on frozen weights that are stored in 4 bits each, so that a larger model fits in
memory.

**How do I do this elsewhere?** A Keras `Dense` layer has `enable_lora(rank)`. In PyTorch, people use
`peft`, which can load the folder that you saved.

## References

- Brown and others (2020), [Language Models are Few-Shot Learners](https://arxiv.org/abs/2005.14165).
- Hu and others (2021),
  [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685).
- Ouyang and others (2022),
  [Training Language Models to Follow Instructions with Human Feedback](https://arxiv.org/abs/2203.02155).
  Instruction tuning, and then RLHF.
- Rafailov and others (2023),
  [Direct Preference Optimization: Your Language Model is Secretly a Reward Model](https://arxiv.org/abs/2305.18290).
- Biderman and others (2024), [LoRA Learns Less and Forgets Less](https://arxiv.org/abs/2405.09673).
"""
