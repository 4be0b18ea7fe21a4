# %% [markdown]
"""
# 15 · Actions as tokens

**Can a model that predicts the next word drive a robot?**

Nothing in lesson 12's GPT knows that its tokens are words. It takes vectors in, and chooses among
ids. If a picture can become vectors and a movement can become ids, a GPT can look at a table, read
an instruction and act. Such a model is called a **vision-language-action model**.

Afterwards you have written its input sequence and its control loop, and your blocks have driven a
robot. You can say what its training needed, and why it writes an action one token at a time.

*About 70 minutes for the core, and 20 more for the optional exercises. The code runs in about three
minutes, and downloads nothing.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask: which line of lesson 12's GPT knows that its tokens are words? None. It takes vectors
in, and chooses among ids. Today we use that to make it move a gripper.

# A GPT only takes vectors in, and chooses ids
| | Lesson 12 | Today |
|---|---|---|
| **Vectors in** | words | a picture, words, the gripper's state |
| **Ids out** | the next word | a movement |
| **In between** | your blocks | your blocks |
Such a model is a **vision-language-action model**.
Notes: Read the last row first: the middle does not change. That leaves two problems, so write them
on the board. How does a movement become ids? How does a picture become vectors? After that we train
it, and test whether it really reads.
"""

# %% tags=["imports"]
import keras
import numpy as np
import pandas as pd
from keras import layers, ops

from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments import detour
from hodl.course.experiments.robot_start import set_by_hand
from hodl.course.plots import robot as draw
from hodl.robot import Tabletop
from hodl.robot.expert import demonstrate
from hodl.robot.instructions import HELD_OUT
from hodl.robot.recording import Recording
from hodl.robot.vocabulary import PolicyVocabulary
from hodl.training import FlatAdamW, WarmupHoldDecay, fit_batches

# %% [markdown]
"""
## The tabletop

Our robot is a gripper above a simulated table. Its task is to pick up an object, or to put one on a
plate. One attempt at one task is an **episode**.

The simulator has the interface of Gymnasium, the usual library for this. `reset` lays out a new
scene and returns an **observation**, which is all that the robot may know.
"""

# %%
table, task = Tabletop(), "put the red block on the blue plate"
observation, info = table.reset(seed=3, options={"instruction": task})
print("image:      ", observation["image"].shape)
print("instruction:", observation["instruction"])
print("gripper:    ", observation["gripper"])
draw.views([table.render(), observation["image"]], ["The table", "What the robot sees"])

# %% [markdown] tags=["caption"]
"""
One scene, and the robot's 32 × 32 pixels. The dim discs are plates, and the two white marks are the
gripper's fingers.
"""

# %% [markdown] tags=["slide"]
"""
# The robot gets 32 × 32 pixels and a sentence
@figure What the robot sees
*put the red block on the blue plate* → an **action**: `(x, y, grip)`
Notes: Point at the white fingers, and at the dim plates. The robot also knows its gripper's state,
but only the pixels say where the objects are. Ask: is red enough to find the object? Is block? An
action names a point to travel toward, and whether to close. All three numbers run from −1 to 1.
"""

# %% [markdown]
"""
The gripper's **state** is four numbers: its own x and y, whether it is closed, and whether it holds
something. Only the pixels say where the objects are. There are four colours and three shapes. Each
scene has two of the colours in two of the shapes, so neither *red* nor *block* is enough to find
one.

An **action** is three numbers from −1 to 1: `(x, y, grip)`. The gripper travels toward the point
`(x, y)`, by at most a fifth of the table's width. As in an image, y runs downward. Then it closes
if `grip` is above 0, and otherwise opens. To grasp a wrong object is to fail.

## Actions become ids

A GPT chooses from a list, but x can be any number. So cut the range into equal **bins**, and give
each bin an id after those of the words. To go back, take the centre of the bin.
"""

# %%
draw.binning(0.3, bins=8, first_id=100)

# %% [markdown] tags=["caption"]
"""
Eight bins, after an imagined 100 words. The value 0.3 becomes id 105, and comes back as 0.375.
"""

# %% [markdown]
r"""
With $B$ bins, the value $a$ falls in bin $b$, whose centre is $\hat a$. The brackets
$\lfloor\ \rfloor$ mean "round down".

$$b = \left\lfloor \frac{a + 1}{2}\,B \right\rfloor \qquad \hat a = \frac{b + 0.5}{B} \times 2 - 1$$
"""

# %% [markdown] tags=["slide"]
r"""
# A number becomes an id by falling into a bin
@figure draw.binning
@equation \lfloor
Notes: A GPT chooses from a list, but x can be any number. Follow 0.3 down into its bin, and out
again at the centre. Work the left formula on the board, with eight bins. Ask: how large can the
error be? Half a bin.
"""

# %% [markdown] exercise="15-to-bins"
"""
Return each value's bin, counted from 0. The value 1, and anything out of range, goes to the nearest
bin that exists.
"""


# %%
def to_bins(values, bins):
    """values: (count,), mostly from -1 to 1. Return whole numbers, (count,)."""
    # BEGIN SOLUTION
    return np.clip(np.floor((values + 1) / 2 * bins), 0, bins - 1).astype(int)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Shifting and halving gives the share of the way along, and multiplying by `bins` counts that in
bins. Without the clip, an x of exactly 1 would get the next id, which means something else.
"""

# %% [markdown] tags=["slide"]
"""
# Put each value in its bin
@exercise 15-to-bins | sentences=1-2
Notes: When they have finished, ask what the plain formula does with a value of exactly 1. It gives
a bin that does not exist, whose id would mean something else.
"""

# %%
to_bins = use("15-to-bins")

# %% [markdown]
"""
## The control loop

A function from an observation to an action is a **policy**. A robot runs its policy in a **control
loop**: observe, choose, move, and observe again. Because each choice sees the result of the last,
the loop is called **closed**. It needs three calls:

```python
observation, info = table.reset(seed=seed, options=options)
observation, reward, ended, out_of_time, info = table.step(action)
observation = table.disturb()  # Moves the object that the gripper is heading for.
```
"""

# %% [markdown] exercise="15-control-loop"
"""
Run one episode.

1. Reset the table with `seed`. `options` is `{"instruction": instruction}`, or `None` if
   `instruction` is `None`. The table then chooses a task.
2. Give `policy` the newest observation, and give `step` its action. Repeat until `ended` or
   `out_of_time` is true.
3. After step number `disturb_at` (the first is number 1), call `disturb`, unless the episode is
   over. Its observation replaces the one from that step.
4. Return the list of observations, the list of actions, and the last `info["success"]`. Include the
   first observation and the last, so that there is one more than there are actions.
"""


# %%
def run_episode(table, policy, seed, instruction=None, disturb_at=None):
    """Let `policy` try one task. Return (observations, actions, success)."""
    # BEGIN SOLUTION
    options = None if instruction is None else {"instruction": instruction}
    observation, info = table.reset(seed=seed, options=options)
    observations, actions = [observation], []
    is_over = False
    while not is_over:
        action = policy(observation)
        observation, reward, ended, out_of_time, info = table.step(action)
        actions.append(action)
        is_over = ended or out_of_time
        if len(actions) == disturb_at and not is_over:
            observation = table.disturb()
        observations.append(observation)
    return observations, actions, info["success"]
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The loop keeps no plan: each action comes from the newest observation. An episode can end in failure
too, so `ended` does not say whether the task was done.
"""

# %%
run_episode = use("15-control-loop")

# %% [markdown]
"""
The first policy for your loop is a scripted **expert**. It ignores the observation, and reads the
true positions from the simulator. `film` keeps a sharp picture of each step.
"""


# %%
def expert(observation):
    return table.expert_action()


def film(policy, instruction, seed, disturb_at=None):
    frames = []

    def filmed(observation):
        frames.append(table.render())
        return policy(observation)

    seen, actions, success = run_episode(table, filmed, seed, instruction, disturb_at)
    frames, images = [*frames, table.render()], [each["image"] for each in seen]
    moved = disturb_at if disturb_at and disturb_at < len(actions) else None
    return Recording(instruction, instruction, frames, images, actions, success, moved)


# %%
shown_run = film(expert, task, seed=3)
titles = [f"({x:.2f}, {y:.2f}, {grip:.0f})" for x, y, grip in shown_run.actions]
draw.views(shown_run.frames, [*titles, "done"], shown_run.actions)

# %% [markdown] tags=["caption"]
"""
The expert puts the red block on the blue plate. Above each frame is its action, and the dot marks
that action's `(x, y)`.
"""

# %% [markdown] tags=["slide"]
"""
# A control loop: observe, choose, move, and observe again
@figure draw.views(shown_run.frames | crop=0,0,75,50
A **policy** turns an observation into an action, `(x, y, grip)`.
Notes: These are the first three steps of a scripted expert, which reads the true positions. Follow
the dot: first on the block, then on the plate. Point at the third number, the grip, and ask where
it changes and why.

# Close the loop
@exercise 15-control-loop | sentences=none
1. Reset the table
2. Give the **policy** the newest observation
3. Step with its action, and **repeat** until the episode is over
Notes: The loop is called closed because each choice sees the result of the last. The notebook also
asks them to move an object in mid-run. Ask: does an episode that has ended mean a task that is
done? No, it can end in failure.
"""

# %% [markdown]
"""
What does rounding to bins cost? The gripper must close within 0.16 of an object's centre. We put
the expert's own actions through your bins.

**Predict before you run.** What is the smallest number of bins that does every task: 4, 8 or 32?
"""


# %%
def success_rate(policy, episodes, table=table, **options):
    seeds = range(1_000_000, 1_000_000 + episodes)
    return np.mean([run_episode(table, policy, seed, **options)[2] for seed in seeds])


def binned_expert(bins):
    return lambda seen: (np.array(to_bins(expert(seen), bins)) + 0.5) / bins * 2 - 1


done = {bins: success_rate(binned_expert(bins), episodes=50) for bins in [4, 6, 8, 32]}
for bins, share in done.items():
    print(f"{bins:>2} bins: worst error {1 / bins:.3f}, tasks done {share:.0%}")

# %% [markdown] tags=["slide"]
"""
# How coarse can the bins be?
The gripper must close within **0.16** of an object's centre.
The table runs from −1 to 1. We round the expert's own actions.
@predict smallest number of bins
Notes: Let them work out the width of one bin, and from that the worst error. Then take a vote on
the three numbers. Remind them that x and y are both rounded.
"""

# %% [markdown] tags=["reveal"]
"""
Eight are about enough. The worst error is half a bin in x and in y. With 8 bins, both must be almost
at their worst to exceed 0.16, which is rare. We take 32 bins for x, 32 for y and 2 for the grip. Real
robots often have 256.
"""

# %% tags=["claims"]
assert done[4] < 0.5 and done[6] < 0.9 < done[8] and done[32] == 1

# %% [markdown] tags=["slide"]
"""
# Eight bins are about enough
@output def binned_expert
- We take **32** bins for x, **32** for y and **2** for the grip
- Their ids follow those of the words, in **one vocabulary**
Notes: Run down the errors, and find where they fall below 0.16. The success rate jumps there. Real
robots often have 256 bins. That solves the first problem on the board: a movement is three ids.
"""

# %% [markdown]
"""
## One sequence

**Words** go through lesson 11's byte-pair encoding, trained until each word is one token. The robot
has 16 phrasings, half of them in Chinese. One vocabulary holds the tokenizer's ids, then padding,
then the bins. Nothing tells the model that 红色 means *red*.
"""

# %%
vocabulary = PolicyVocabulary.train()
ranges = [(ids.start, ids.stop) for ids in vocabulary.ranges]
for text in ["pick up the red block", "机器人拿起红色方块"]:
    print(vocabulary.tokenizer.tokens(text), vocabulary.tokenizer.encode(text))
print(f"{vocabulary.size} ids. (first, end) for x, y and the grip: {ranges}")

# %% [markdown]
"""
**The image** would be 1,024 tokens if each pixel were one. So we cut it into 16 squares of 8 × 8
pixels, called **patches**. A patch needs no id, because its vector can be computed: flatten its
8 × 8 × 3 = 192 numbers, and project them with a dense layer. The same layer serves every patch.
This is how a **Vision Transformer** reads an image.

We add a second vector to each patch, from a small convolutional network, which applies the same
small dense layers at many places of the image. It sees only brightness, so a shape that it learns in
one colour it knows in all. You need not follow the next cell.
"""


# %%
def outline_network(embed_dim):
    """Turn pixels (batch, 32, 32, 3) into one vector for each patch, (batch, 16, embed_dim)."""
    pixels = keras.Input((32, 32, 3))
    brightness = ops.max(pixels, axis=-1, keepdims=True)
    edges = layers.Conv2D(48, 8, strides=4, padding="same", activation="relu")(brightness)
    shapes = layers.Conv2D(96, 2, strides=2, activation="relu")(edges)  # (batch, 4, 4, 96)
    return keras.Model(pixels, layers.Dense(embed_dim)(layers.Reshape((16, 96))(shapes)))


# %% [markdown]
"""
**The state** is projected to one more vector. We also add that to each action token's vector: to
decide whether to close, the model must compare `(x, y)` with where the gripper is now.
"""

# %%
image, word_ids = observation["image"], vocabulary.encode_instructions([task])
action_ids = vocabulary.encode_actions(shown_run.actions[0])
patches = [image[y : y + 8, x : x + 8] for y in range(0, 32, 8) for x in range(0, 32, 8)]
tokens = [vocabulary.token(id) for id in [*word_ids[0], *action_ids]]
draw.sequence(patches, tokens[:8], tokens[8:])

# %% [markdown] tags=["caption"]
"""
The expert's first step as a sequence. Everything up to the state is the prompt, and the action is
its continuation. The last token is predicted but never read, so 27 vectors go in.
"""

# %% [markdown] tags=["slide"]
"""
# Picture, words and action make one sequence
@figure draw.sequence
Each 8 × 8 **patch** is flattened and projected: it needs no id.
Notes: Ask: how many tokens if each pixel were one? 1,024. So we cut 16 patches, as a Vision
Transformer does. Find the red block among them. Everything up to the state is the prompt, and the
action is its continuation. Follow the three arrows: only those predictions are in the loss.
"""

# %% [markdown] exercise="15-input-sequence"
"""
Write the layer that makes this sequence. It is given two finished layers: `tokens`, the embedding
of words and bins, and `outlines`, a network like the one above.

1. In `__init__`, make three layers, all `embed_dim` wide: a `Dense` **without a bias** for the
   patches, an ordinary `Dense` for the state, and an `Embedding` with `max_length` rows for the
   positions.
2. In `to_patches`, cut the images into squares of `size` × `size`, in reading order: along the top
   row first. Flatten each as `patch.reshape(-1)` would. Height and width are multiples of `size`,
   and may differ. `pixels.shape` has both, but write `-1` for the batch's size.
3. In `call`, join these four parts in order. Then add to every vector its position's row.

| Part | Its vectors |
|---|---|
| patches | the projected patches, plus `outlines(pixels)` |
| words | `tokens(word_ids)` |
| state | the projected `grippers`, as a sequence of one vector |
| action | `tokens(action_ids)`, plus the state's vector |

You will need `ops.reshape`, `ops.swapaxes` and `ops.concatenate`.
"""


# %%
class InputSequence(layers.Layer):
    """Turn an image, words, the gripper's state and the action so far into one sequence."""

    def __init__(self, tokens, outlines, size, max_length, embed_dim, **kwargs):
        super().__init__(**kwargs)
        self.tokens, self.outlines, self.size = tokens, outlines, size
        # BEGIN SOLUTION
        self.project_patches = layers.Dense(embed_dim, use_bias=False)
        self.project_state = layers.Dense(embed_dim)
        self.positions = layers.Embedding(max_length, embed_dim)
        # END SOLUTION

    def to_patches(self, pixels):
        """pixels: (batch, height, width, 3). Return (batch, patches, size * size * 3)."""
        # BEGIN SOLUTION
        size = self.size
        rows, columns = pixels.shape[1] // size, pixels.shape[2] // size
        grid = ops.reshape(pixels, (-1, rows, size, columns, size, 3))
        squares = ops.swapaxes(grid, 2, 3)  # (batch, rows, columns, size, size, 3)
        return ops.reshape(squares, (-1, rows * columns, size * size * 3))
        # END SOLUTION

    def call(self, pixels, word_ids, grippers, action_ids):
        """word_ids: (batch, words). grippers: (batch, 4). action_ids: (batch, 2).

        Return (batch, patches + words + 1 + 2, embed_dim).
        """
        # BEGIN SOLUTION
        patches = self.project_patches(self.to_patches(pixels))  # (batch, patches, embed_dim)
        patches = patches + self.outlines(pixels)
        words = self.tokens(word_ids)  # (batch, words, embed_dim)
        state = self.project_state(grippers)[:, None]  # (batch, 1, embed_dim)
        action = self.tokens(action_ids) + state  # (batch, 2, embed_dim)
        sequence = ops.concatenate([patches, words, state, action], axis=1)
        places = ops.arange(sequence.shape[1])
        return sequence + self.positions(places)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
The first reshape splits each axis into "which patch" and "where in it", and the swap brings each
patch's pixels together. All four parts are equally wide, so the blocks need not know which is
which. The positional embedding says where a patch came from.
"""

# %% [markdown] tags=["slide"]
"""
# Build the input sequence
@exercise 15-input-sequence | sentences=none
@figure draw.network | crop=0,60.5,90.7,100 | alt=The four inputs, joined into one sequence.
Notes: Read the four branches from the bottom. Outlines is a small given network that sees only
brightness. The pink arrow adds the state to the action's tokens. Ask: why must all four be 64 wide?
So that the blocks need not know which is which.
"""

# %%
InputSequence = use("15-input-sequence")

# %% [markdown]
"""
## The network

The rest is lesson 12's GPT, on your blocks.
"""

# %%
draw.network(vocabulary.size, embed_dim=64, num_blocks=2)

# %% [markdown] tags=["caption"]
"""
The robot's network, read from the bottom. The shapes leave out the batch axis.
"""

# %% [markdown] tags=["slide"]
"""
# The rest of the network is your GPT
@figure draw.network | crop=0,0,100,60.5 | alt=Two causal blocks, layer norm, and logits for x, y and the grip.
Notes: Read from the bottom, where the 27 vectors of the sequence come in. Ask the class to find
anything that is made for robots. There is only one choice: we keep the last three positions, which
predict x, y and the grip.
"""

# %%
MultiHeadAttention = use("04-multi-head-layer")
EncoderBlock = use("06-encoder-block")

# %% [markdown]
"""
Our model returns one thing beside the logits: how much the last block attends to each patch, as it
predicts x. A small subclass keeps those attention weights.
"""


# %%
class WatchedAttention(MultiHeadAttention):
    def attend(self, queries, keys, values, mask):
        heads, weights = super().attend(queries, keys, values, mask)
        self.on_patches = ops.mean(weights[:, :, -3, :16], axis=1)  # The heads' mean: (batch, 16)
        return heads, weights


# %%
class PolicyModel(keras.Model):
    def __init__(self, vocab_size):
        super().__init__()
        self.tokens, self.outlines = layers.Embedding(vocab_size, 64), outline_network(64)
        self.sequence = InputSequence(self.tokens, self.outlines, 8, 27, 64)
        self.watched = WatchedAttention(64, 4, 16)
        options = {"norm_first": True, "causal": True, "epsilon": 1e-5}
        self.blocks = [
            EncoderBlock(64, 128, 4, 16, **options),
            EncoderBlock(64, 128, 4, 16, attention_layer=self.watched, **options),
        ]
        self.norm = layers.LayerNormalization(epsilon=1e-5)

    def call(self, inputs):
        images, word_ids, grippers, action_ids = inputs
        pixels = (ops.cast(images, "float32") - [36.0, 40.0, 48.0]) / 64  # The bare table is 0.
        vectors = self.sequence(pixels, word_ids, grippers, action_ids)  # (batch, 27, 64)
        for block in self.blocks:
            vectors = block(vectors)
        last = self.norm(vectors[:, -3:])  # The state predicts x, x predicts y, and y the grip.
        return ops.matmul(last, ops.transpose(self.tokens.embeddings)), self.watched.on_patches


# %% [markdown]
r"""
## Behaviour cloning

A **demonstration** is an observation $o$ with the expert's action. Training a policy to predict
those actions is **behaviour cloning**, the simplest kind of imitation learning. Its loss is lesson
12's cross-entropy, with teacher forcing, on the action's three tokens:

$$L = -\log P(x \mid o) - \log P(y \mid o, x) - \log P(\text{grip} \mid o, x, y)$$

Its known weakness is distribution shift. One mistake takes the robot to a place where the expert
has never been, and there it makes more. So each of our demonstrations is one moment in a new scene,
where the gripper may be anywhere, even after a failed grasp.

### Four aids

**Plain** training would start from random weights, and use this loss alone. Large robot models do
not start so: they can already see and read. Ours has about two minutes, so we give it four aids. Each
puts some of *our* knowledge into it, and we will measure what each one gains.

| Aid | What it does |
|---|---|
| **Hand-set start** | Bins and patch positions start as lesson 05's sinusoids. The value and output projections start by changing almost nothing, so attention copies what it reads. The first block's queries and keys favour the words and the action. Nothing about any word, colour or shape is set. |
| **Attention loss** | An extra, or **auxiliary**, loss: $-\log$ of the last block's attention weight on the patch that the expert aims at. |
| **Curriculum** | Easy tasks first: the first tenth of training has only pick-ups. |
| **Soft targets** | The bins beside the right one get some probability, so a small error costs less. |
"""

# %% [markdown] tags=["slide"]
r"""
# Behaviour cloning is next-token prediction
@equation L = -\log
- Show an observation $o$, and predict the **expert's action**
- The danger: one mistake leads where the expert has **never been**
- So each demonstration starts with the gripper **anywhere**
Notes: This is lesson 12's cross-entropy, with teacher forcing, on three tokens. Point at what
stands after each bar. Ask: if you learned to drive only by watching a perfect driver, what would
you do on the grass? That is distribution shift.

# With two minutes to train, we add four aids
| Aid | What we give the model |
|---|---|
| **Hand-set start** | Useful starting weights, in place of random ones |
| **Attention loss** | A penalty for not looking at the expert's patch |
| **Curriculum** | Easy tasks first |
| **Soft targets** | Some credit for the bins beside the right one |
Each puts in **our** knowledge, so we must measure what it gains.
Notes: Large robot models can see and read before they start. Ours cannot. For soft targets, which
are an exercise, ask: to cross-entropy, is bin 6 nearer to bin 5 than bin 30 is? No. Leave the four
names on the board for a later vote.
"""

# %% [markdown] exercise="15-soft-targets"
r"""
Return the probabilities that the model should learn. `ranges` has a pair `(first, end)` for x, y
and the grip: that dimension's ids run from `first` up to, but not including, `end`. All other ids
get 0.

For x and for y, let $d$ be the distance from the value to a bin's centre, measured in bins. Give
each bin $e^{-d^2/2}$, and divide by the sum. The grip has two ids: the first gets probability 1 if
its value is −1, and the second if it is 1.
"""


# %%
def soft_targets(actions, ranges, vocab_size):
    """actions: (batch, 3). Return (batch, 3, vocab_size), which sums to 1 along the last axis."""
    # BEGIN SOLUTION
    targets = np.zeros((len(actions), 3, vocab_size))
    for axis, (first, end) in enumerate(ranges[:2]):
        count = end - first
        centres = (np.arange(count) + 0.5) / count * 2 - 1
        away = (actions[:, axis, None] - centres) * count / 2  # (batch, count), in bins
        shares = np.exp(-(away**2) / 2)
        targets[:, axis, first:end] = shares / shares.sum(axis=1, keepdims=True)
    grip_ids = ranges[2][0] + (actions[:, 2] > 0)
    targets[np.arange(len(actions)), 2, grip_ids] = 1
    return targets
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
To cross-entropy, ids have no order: bin 5 is as far from bin 6 as from bin 30. These targets tell
the model which bins are neighbours.
"""

# %%
soft_targets = use("15-soft-targets")

# %% [markdown]
"""
Here is the whole training, with each aid marked. Every step gets 32 new demonstrations, and Keras
calls `compute_loss`. Its `x` and `y` are the inputs and targets, not coordinates.
"""


# %%
def patch_of(actions):
    """Return the number of the patch that each action aims at, (batch,)."""
    return np.int32(to_bins(actions[:, 1], 4)) * 4 + np.int32(to_bins(actions[:, 0], 4))


def batches(steps, rng):
    for step in range(0, steps, 20):
        shown = demonstrate(20 * 32, rng, easy=step < steps / 10)  # Aid: curriculum
        word_ids = vocabulary.encode_instructions(shown.instructions)
        action_ids = vocabulary.encode_actions(shown.actions)
        inputs = shown.images, word_ids, shown.grippers, action_ids[:, :2]
        soft = soft_targets(shown.actions, ranges, vocabulary.size)  # Aid: soft targets
        targets = np.float32(soft), patch_of(shown.actions)
        for rows in np.arange(20 * 32).reshape(20, 32):
            yield tuple(each[rows] for each in inputs), tuple(each[rows] for each in targets)


# %%
class ClonedPolicy(PolicyModel):
    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        (targets, patch), (logits, on_patches) = y, y_pred
        cloning = ops.sum(ops.categorical_crossentropy(targets, logits, from_logits=True), axis=1)
        on_target = ops.sum(on_patches * ops.one_hot(patch, 16), axis=1)
        return ops.mean(cloning - ops.log(on_target + 1e-6))  # Aid: attention loss


model, rng = ClonedPolicy(vocabulary.size), np.random.default_rng(0)
first_inputs, _ = next(batches(20, rng))
logits, on_patches = model(first_inputs)  # The first call makes the weights.
set_by_hand(model)  # Aid: hand-set start
print(f"{model.count_params():,} parameters. Logits: {tuple(logits.shape)}")

# %% tags=["claims"]
from hodl.robot import Policy as _Policy

_ours = _Policy.train(steps=0).network.logits_and_attention_map(first_inputs)
for _mine, _library in zip(model(first_inputs), _ours, strict=True):
    assert np.allclose(_mine, _library, atol=1e-3), "It is the network of the stored experiment."

# %% [markdown]
"""
`fit_batches` is `fit` for a stream of batches. The learning rate rises, stays, and then falls.
"""

# %% tags=["train"]
steps = lesson.budget(4000, quick=20)
schedule = WarmupHoldDecay(2e-3, steps, warm_up=50)
# beta_2 sets how long Adam remembers past gradients. clipnorm limits the gradient's norm.
optimizer = FlatAdamW(schedule, weight_decay=0.0, beta_2=0.98, clipnorm=1.0)
losses = fit_batches(model, optimizer, batches(steps, rng), steps, jit_compile=steps > 200)
draw.losses(losses)

# %% [markdown] tags=["caption"]
"""
The loss at each step, and its running mean. It jumps where the curriculum adds the plate tasks. With
soft targets it cannot reach 0.
"""

# %% [markdown]
"""
## Let it drive

To act, the model generates three tokens greedily. But a word would be no use as an x, so each token
is chosen only from its own dimension's ids.
"""

# %% [markdown] exercise="15-choose-action"
"""
`next_logits(ids)` takes the list of action ids written so far, which is empty at first. It returns
the next token's logits, over the whole vocabulary.

For each pair `(first, end)` in `ranges`, choose the id with the largest logit from `first` up to,
but not including, `end`. That dimension has `end - first` bins, and bin 0 has the id `first`.
Return the chosen bins' centres.
"""


# %%
def choose_action(next_logits, ranges):
    """Return an array with one value from -1 to 1 for each pair in ranges."""
    # BEGIN SOLUTION
    ids, values = [], []
    for first, end in ranges:
        logits = next_logits(ids)
        chosen = int(logits[first:end].argmax())
        ids.append(first + chosen)
        values.append((chosen + 0.5) / (end - first) * 2 - 1)
    return np.array(values)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Whatever the model believes, the slice makes the result an action. And each choice is fed back
before the next, so y is chosen knowing x. The last experiment shows why that matters.
"""

# %% [markdown] tags=["slide"]
"""
# Write the action, one token at a time
@exercise 15-choose-action | sentences=none
- Choose greedily, but only among **that dimension's ids**
- Feed each choice **back** before the next
- Return the centres of the chosen bins
Notes: Ask: what should the gripper do if the most probable token for x is the word red? That is why
we restrict the choice. Ask them to remember that y is chosen knowing x: the last experiment shows
why.
"""

# %%
choose_action = use("15-choose-action")

# %% [markdown]
"""
That completes the policy. We run it in your loop, and move the block after the first step.
"""


# %%
def run_model(observation, ids=()):
    word_ids = vocabulary.encode_instructions([observation["instruction"]])
    # Padding stands for the tokens not yet written. The causal mask hides it.
    action_ids = np.int32([[*ids, vocabulary.padding_id, vocabulary.padding_id][:2]])
    inputs = observation["image"][None], word_ids, observation["gripper"][None], action_ids
    logits, on_patches = model.predict_on_batch(inputs)
    return logits[0, len(ids)], on_patches[0]


def policy(observation):
    return np.array(choose_action(lambda ids: run_model(observation, ids)[0], ranges))


# %% tags=["varies"]
run = film(policy, task, seed=3, disturb_at=1)
run

# %% tags=["varies"]
draw.views(run.frames, run.notes(), run.actions)

# %% [markdown] tags=["caption"]
"""
The same run as still frames. The dot is the point that the policy wrote.
"""

# %% tags=["claims"]
lesson.claim(run.success and run.disturbed_at == 1, "The policy follows the moved block.")

# %% [markdown] tags=["slide"]
"""
# Move the block, and the trained policy follows it
@figure draw.views(run.frames
Notes: Compare the first two frames: we moved the red block, and the dot moved with it. No object
ever jumped in training. Ask: so why does it cope? It has no memory, and so no plan to give up. The
notebook plays this run as an animation.
"""

# %% [markdown]
"""
It never saw an object jump in training. But it has no memory, and so no plan to give up: each step
answers the newest picture. Try an instruction and a seed of your own. The model reads only its 16
phrasings: our code first matches your text to one, ignoring capitals, punctuation and words like
*please*. If none fits, it lists them.
"""

# %% tags=["varies"]
for text in ["机器人拿起红色方块", "Please move the yellow ring to the green plate."]:
    observations, actions, success = run_episode(table, policy, seed=1, instruction=text)
    print(f"{text} {'Done' if success else 'Failed'} at step {len(actions)}")
    print("    The model read:", observations[0]["instruction"])

# %% [markdown]
"""
## Does it really read?

One good run proves little, so we score 100 new scenes. As controls, on 50 scenes, we take away the
instruction or the image. We have also **held out** three objects. They lay on the table in training
like any other, but were never asked for.
"""

# %%
HELD_OUT

# %% [markdown]
"""
**Predict before you run.** The policy has been sent to green blocks and to red rings, but never to
a green ring. Will it find one?
"""

# %% [markdown] tags=["slide"]
"""
# Does it really read?
Three objects were on the table in training, but **never asked for**:
@output HELD_OUT
@predict Will it find one
Notes: One good run proves little. Take a vote: nearly always, usually, or hardly ever. Then ask for
controls: how would you show that the policy uses the words at all? And the picture?
"""

# %% tags=["varies"]
count, black = lesson.budget(100, quick=2), np.zeros((32, 32, 3), "uint8")
scores = {
    "New scenes": success_rate(policy, count),
    "Object moved after one step": success_rate(policy, count, disturb_at=1),
    "Held-out objects": success_rate(policy, count, Tabletop("unseen")),
    "Always one instruction": success_rate(lambda o: policy(o | {"instruction": task}), count // 2),
    "A black image": success_rate(lambda o: policy(o | {"image": black}), count // 2),
    "Random actions": success_rate(lambda o: rng.uniform(-1, 1, 3), count // 2),
}
for name, share in scores.items():
    print(f"{name:<32}{share:5.0%}")

# %% [markdown] tags=["reveal"]
"""
Usually, yes: it has partly learned colour and shape as separate things. The score for held-out
objects is the one that varies most between training runs.

It does nearly all the ordinary tasks. Without the right instruction, or without the image, it must
guess among the objects, and mostly fails. So it uses both. With 100 scenes, a difference of a few
points may be luck.
"""

# %% tags=["claims"]
lesson.claim(min(list(scores.values())[:2]) > 0.85, "It does nearly all the ordinary tasks.")
lesson.claim(scores["Held-out objects"] > 0.55, "It usually finds a held-out object.")
lesson.claim(max(list(scores.values())[3:]) < 0.35, "It needs the instruction and the image.")

# %% [markdown] tags=["slide"]
"""
# It needs both the words and the picture
Tasks done:
@output count, black =
It **usually** finds an object that it was never sent to.
Notes: Read the last three rows first: they are the controls. Then the held-out row, which varies
most between training runs. The upper rows have 100 scenes and the controls 50, so a few points may
be luck.
"""

# %% [markdown]
"""
### Where it looks

Keep the scene, and change only the words. We chose a scene in which each object lies mostly in one
patch, and none is held out.
"""

# %% tags=["varies"]
scene, _ = table.reset(seed=286, options={"instruction": "pick up the red block"})
objects = dict(zip(table.objects(), table.scene.places[0, :4], strict=True))
maps = [run_model(scene | {"instruction": f"pick up the {name}"})[1] for name in objects]
draw.spotlights(table.render(), np.reshape(maps, (4, 4, 4)), objects)

# %% [markdown] tags=["caption"]
"""
One scene and four instructions. Below: the last block's attention weight on each patch as it
predicts x, averaged over the heads. Above: the patch with the largest weight, framed.
"""

# %% tags=["claims"]
lesson.claim(
    np.array_equal(np.argmax(maps, axis=1), patch_of(np.array(list(objects.values())))),
    "In each panel the largest weight is on the object that was asked for.",
)

# %% [markdown] tags=["slide"]
"""
# Change the words, and it looks elsewhere
@figure draw.spotlights | crop=0,0,75,50 | alt=One scene and three instructions. The patch with the most attention is framed.
- The **words** shape the query, and the **pixels** shape the keys
- Careful: our **attention loss** taught it to look there
Notes: The scene is the same each time. The frame marks the patch with the largest weight, as the
last block predicts x. The notebook also shows the weights below each scene. Ask: does this prove
that it found the objects by itself? No: we shaped the map, and we chose the scene.
"""

# %% [markdown]
"""
This is lesson 03's query and key, across two kinds of token. The words shape the query, and the
pixels shape the keys. But **we trained this map to look so**, with the attention loss. And one
scene is not a measurement. How often does the largest weight fall on the patch that holds the named
object's centre?
"""


# %% tags=["varies"]
def looks_right(table, seed):
    observation, _ = table.reset(seed=seed)
    return run_model(observation)[1].argmax() == patch_of(table.expert_action()[None])[0]


looks = {}
for name, each in [("ordinary", table), ("held-out", Tabletop("unseen"))]:
    looks[name] = np.mean([looks_right(each, 1_000_000 + seed) for seed in range(2 * count)])
    print(f"{name} objects: {looks[name]:.0%}")

# %% tags=["claims"]
lesson.claim(looks["ordinary"] > 0.75, "It mostly looks at the right patch.")

# %% [markdown]
"""
Mostly, but not always. It may choose the next patch, when an object lies across an edge, or another
object. A large weight says where a model looked, and not that it was right.

## What did the aids gain?

We trained the library's copy of this network with all four aids, with each one left out, and with
none. To save time each run has 1,000 steps, a quarter of yours. All else is the same, and each is
scored on the same 200 development scenes. The results are stored.

**Predict before you run.** Without which aid will the score fall most? And what share of the tasks
will plain training do?
"""

# %% [markdown] tags=["slide"]
"""
# Which aid matters?
**Hand-set start · attention loss · curriculum · soft targets**
Leave out one at a time, or all four. Train for 1,000 steps.
@predict Without which aid
Notes: Take a vote among the four aids, and write down a few guesses for plain training, which has
none. Each run has a quarter of the notebook's steps, and is scored on the same 200 development
scenes.
"""

# %%
runs = pd.read_csv(lesson.DATA / "robot_aids.csv")
draw.aids(runs[runs["steps"] == 1000], ["tasks done", "looks at the right patch"])

# %% [markdown] tags=["caption"]
"""
The same network after 1,000 steps of each kind of training. A dot is one seed, and a bar is their
mean.
"""

# %% [markdown] tags=["reveal"]
"""
The attention loss and the hand-set start matter most. Without the first, the model has not
yet found where to look. Without the second, it looks at the right patch as often as ever, and still
fails most tasks: a tidy attention map does not prove that a model works. With no aid, almost no
task is done.

The curriculum and the soft targets gain nothing that we can measure. The runs without the
curriculum are even a little better, though two seeds cannot settle a few points.
"""

# %% [markdown] tags=["slide"]
"""
# Two aids matter, and two gain nothing that we can measure
@figure draw.aids
**No hand-set start**: it looks at the right patch, and still fails.
Notes: Go down the left panel, and compare it with the vote. Then follow the row without the
hand-set start across both panels. Ask: what would you have believed from its attention map alone?
Then ask whether plain training is unable to learn, or only slow.
"""

# %% [markdown]
"""
Is plain training unable to learn, or only slow? We also ran it once for the full 4,000 steps.
"""

# %%
runs[runs["training"] == "plain"].set_index(["steps", "seed"]).drop(columns="training")

# %% [markdown]
"""
It is slow. Given four times the steps, it does most tasks, and mostly looks at the right patch with
no loss to tell it so. That is still below what the aids reach in 1,000 steps. So the aids gain
**time**. This is one seed, and we kept the learning rate that was chosen with the aids, so plain
training might do better still.
"""

# %% tags=["claims"]
_short = runs[runs["steps"] == 1000].groupby("training")
_done, _looks = _short["tasks done"], _short["looks at the right patch"]
_all, [_long] = _done.mean()["all four aids"], runs[runs["steps"] == 4000].to_dict("records")
assert _done.max()[["no attention loss", "no hand-set start"]].max() < 0.5 < _all - 0.3
assert _done.max()["plain"] < 0.1 and _looks.max()["no attention loss"] < 0.3
assert _looks.min()["no hand-set start"] > 0.9 and (_done.count() == 2).all()
assert _done.mean()[["no curriculum", "no soft targets"]].min() >= _all
assert 0.5 < _long["tasks done"] < _all and _long["looks at the right patch"] > 0.5

# %% [markdown] tags=["slide"]
"""
# Plain training is slow, so the aids gain time
@table drop(columns="training")
With no aid and **four times the steps**, it does most tasks.
Notes: The numbers are shares, from 0 to 1. Point at the last row: it has learned where to look,
with no loss to tell it so. It is still below the aided run of 1,000 steps. Say that this is one
seed, at a learning rate chosen with the aids.
"""

# %% [markdown]
"""
## Why a causal model, and not BERT?

Three tokens cost three passes through the network. Lesson 13's masked language model could predict
three masked tokens in one pass. Simpler still is **regression**: drop the bins, output x and y as
numbers, and train on the squared error. Why not?

Our expert always has one right action. People often have two. Suppose that a pillar blocks the path,
and half the demonstrations pass it on the left and half on the right. On a diagonal path, the point
to head for is then either (0.5, −0.5) or (−0.5, 0.5):

| Share of demonstrations | y = −0.5 | y = 0.5 |
|---|---|---|
| **x = −0.5** | 0 | 0.5 |
| **x = 0.5** | 0.5 | 0 |
"""

# %% [markdown] tags=["slide"]
"""
# What if two actions are right?
Half the demonstrations pass a pillar on the left, and half on the right.
@table Share of demonstrations
**Regression** outputs x and y as numbers, trained on the squared error.
@predict Which point will regression
Notes: Three tokens cost three passes, so why not output numbers, or all the tokens at once? Draw
the pillar at (0, 0), and mark the two good points. Ask a volunteer to mark the point that
regression will choose.
"""

# %% [markdown] exercise="15-all-at-once"
"""
`shown` is a table like that one, with a row for each x bin and a column for each y bin. Suppose
that a model has learned each dimension's own probabilities perfectly, and draws x and y separately.
Return the probability of a *mix*: a pair which the expert **never** showed.
"""


# %%
def chance_of_a_mix(shown):
    """shown: (x bins, y bins), summing to 1. Return one number."""
    # BEGIN SOLUTION
    pairs = np.outer(shown.sum(axis=1), shown.sum(axis=0))
    return pairs[shown == 0].sum()
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Separate draws have the probability P(x) × P(y). For our table that is 0.25 in every cell, so half
the actions take the x of one way and the y of the other. Lesson 12's chain rule,
P(x) × P(y given x), gives back the table exactly.
"""

# %%
chance_of_a_mix = use("15-all-at-once")

# %%
two_ways = np.array([[0, 0.5], [0.5, 0]])  # The table above.
print(f"Drawn separately, {float(chance_of_a_mix(two_ways)):.0%} of the pairs are mixes.")

# %% [markdown]
"""
Now the experiment, without pictures. The pillar is in the middle, and a model reads only where the
gripper starts. It names one point, and succeeds if the straight paths to that point and on to the
goal both avoid the pillar. As a control, some demonstrations carry a flag, "keep left", and so have
one right action.

We train one of your blocks on the same demonstrations three times: for regression, as a causal
model, and as a masked model. The last can predict both tokens at once, or x first and then y.

**Predict before you run.** Which point will regression choose?
"""

# %% tags=["train"]
comparison = detour.BlockComparison(EncoderBlock, steps=lesson.budget(detour.STEPS, quick=1))
given = detour.situations(np.full(100, np.radians(225)), keep_left=False)
points = comparison.waypoints(given)
clear = {method: detour.gets_round(given, points[method]) for method in points}
draw.detours(given[0, :2], points, clear, detour.POST)

# %% [markdown] tags=["caption"]
"""
100 sampled actions of each model, from one start. A cross marks a point whose dashed path hits the
pillar. Under "all at once", the crosses are the mixes.
"""

# %% [markdown] tags=["reveal"]
"""
One inside the pillar. The squared error is least at the mean, and the mean of two good actions is a
bad one.
"""

# %% [markdown] tags=["slide"]
"""
# The mean of two good actions is a bad one
@figure draw.detours | crop=0,0,53.2,100 | alt=Regression aims inside the pillar. Predicting x and y at once often hits it.
||
- **Regression** averages the two ways
- **All at once** takes the x of one way and the y of the other
Notes: On the left, the point lies inside the pillar. On the right, a masked model draws x and y
separately. Ask: each is right by itself, so what share of the pairs are wrong? Half: all four
corners are equally likely. An exercise computes that for any table.

# Choosing in turn picks one way, and keeps to it
@figure draw.detours
What matters: **each token is chosen knowing those before it**.
Notes: Now add the two panels on the right. Once x is chosen, only one y fits. The masked model can
work in turn too, but then it is no faster. Add that with only one right action every method works,
and regression is the most exact.
"""

# %% [markdown]
"""
This stored table has the success rate from 1,000 starts: the lowest and the highest of three seeds.
"Either way" means that both sides are right. The last column is the mean error in x and y.
"""

# %%
detours = pd.read_csv(lesson.DATA / "robot_detours.csv").drop(columns="seed")
detours.groupby("method", sort=False).agg(lambda runs: f"{runs.min():.3f} to {runs.max():.3f}")

# %% tags=["claims"]
lesson.claim(clear["regression"].mean() < 0.1, "Regression hits the pillar.")
lesson.claim(clear["masked, all at once"].mean() < 0.8, "All at once often mixes the ways.")
lesson.claim(clear["causal, in turn"].mean() > 0.85, "In turn works.")
_means = detours.groupby("method").mean()
assert 0.55 < _means.loc["masked, all at once", "either way, sampled"] < 0.85
assert _means.loc[["causal, in turn", "masked, in turn"], "either way, sampled"].min() > 0.88
assert _means["keep left"].min() > 0.95 and _means["keep left: error"].idxmin() == "regression"

# %% [markdown]
"""
- **All at once mixes the two ways.** From the start in the picture, every mix hits the pillar. From
  other starts some avoid it. Greedy choice is no cure: the two x's are almost tied, and so are the
  two y's, and each tie is decided separately.
- **In turn works**, for the masked model too, but then it is no faster. What matters is that
  **each token is chosen knowing those before it**. A causal model trains for that directly.
- **With one right action every method works**, and regression is the most exact, as it has no bins.

## What separates this from a real robot

| Here | There |
|---|---|
| A flat table, one clean view | Depth, glare, clutter, and an arm in the way |
| A grasp always holds | Things slip and break, and a wrong move can hurt someone |
| A perfect expert, endless demonstrations | People steering the robot, for months |
| 16 phrasings, four colours, three shapes | Any sentence, about any object |
| 138,000 parameters, and four aids made for this task | Billions, pretrained on text and pictures |

What carries over is the design. RT-2 and OpenVLA are language models that read patches and write
binned actions, as yours does.

## Recap

- An image enters a language model as **patches**. An action leaves it as **bins**, with ids in the
  same vocabulary as the words.
- **Behaviour cloning** is next-token prediction on an expert's actions. A closed **control loop**
  corrects mistakes.
- Two of our four aids made training much faster, and two gained nothing. Report such aids, and
  compare with plain training.
- Where several actions are right, regression averages them, and predicting all tokens at once mixes
  them. Writing them in turn picks one.
- The tagger, GPT, BERT and this robot are all stacks of your one block. They differ in what becomes
  a token, who may attend to whom, and what is predicted.

Next, lesson 16 joins two stacks, to translate: the job that the Transformer was made for.
"""

# %%
progress("15")

# %% [markdown] tags=["slide"]
"""
# The design carries over, but the real world is harder
@table A flat table | rows=1-4
RT-2 and OpenVLA also **read patches** and **write binned actions**.
Notes: Ask which row they think is the hardest to cross. Add that real models have billions of
parameters, pretrained on text and pictures, where ours has four aids made for this one task. What
carries over is the design.

# The sequence, the mask and the map
@question 1
@question 2
@question 3
Notes: Give three minutes, and then let neighbours compare. For the first two, go back to the
picture of the sequence. The third is about the row without the hand-set start, and about our own
attention loss.

# Recap: one block, with new kinds of token
- A picture enters as **patches**, and an action leaves as **bins**
- **Behaviour cloning** predicts the expert's next token
- A closed **control loop** corrects mistakes
- Writing tokens **in turn** picks one of several right actions
Next, in lesson 16: two stacks, joined to **translate**.
Notes: Ask how the tagger, GPT, BERT and this robot differ. In three things: what becomes a token,
who may attend to whom, and what is predicted. Remind them to report any aids, and to compare with
plain training.
"""

# %% [markdown]
"""
## Test yourself

**1. The camera now gives 64 × 64 pixels, and the patches stay 8 × 8. How long is the sequence?**

<details><summary>Answer</summary>

64 patches, 8 words, the state and 2 action tokens make 75. Attention has almost 8 times as many
scores.

</details>

**2. Can a patch's vector depend on the instruction?**

<details><summary>Answer</summary>

No. The patches come first, and the mask is causal. The state comes after both, so its query can
bring them together.

</details>

**3. A report shows a sharp attention map as proof that a robot found objects by itself. What do you
ask?**

<details><summary>Answer</summary>

Whether any loss or starting weights shaped the map, and how often it is right over many scenes.

</details>

## Go further

Train without the attention loss for the full 4,000 steps, and draw the attention again. Then take
`outlines` out of the network, by multiplying its output by 0. What happens to the held-out objects?
Use more than one seed before you decide.

## Questions people ask

**Is this reinforcement learning?** No. That learns from the rewards of its own attempts. Our policy
never sees the simulator's reward. It only copies.

**Is one pass for each token not slow?** For a large model, yes. Lesson 12's key-value cache saves
reading the prompt again. Many newer robots use diffusion, which turns random noise into several
steps of action together. That also picks one way, and does not average.

**Can I run it outside the notebook?** `hodl robot "pick up the red block" --gif run.gif` trains the
library's version of this policy, with the same four aids, and writes an animation.

## References

- Dosovitskiy and others (2020), [An Image is Worth 16x16 Words](https://arxiv.org/abs/2010.11929).
  Patches as tokens.
- Ross, Gordon and Bagnell (2011),
  [A Reduction of Imitation Learning and Structured Prediction to No-Regret Online Learning](https://arxiv.org/abs/1011.0686).
  Why a cloned policy's mistakes add up, and a cure.
- Brohan and others (2023), [RT-2](https://arxiv.org/abs/2307.15818). Actions as a language model's
  tokens.
- Kim and others (2024), [OpenVLA](https://arxiv.org/abs/2406.09246). An open model of this design.
- Chi and others (2023), [Diffusion Policy](https://arxiv.org/abs/2303.04137). Another answer to
  several right actions.
"""
