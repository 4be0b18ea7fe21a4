# %% [markdown]
"""
# 17 · Today's block

**How different is a chat model's block from the one that you built?**

Four parts have changed. Most open chat models have all four, and the design is often named after
Meta's **Llama** models, which made it popular.

Afterwards you have written the four parts, and measured what each is for. The weights of a published
chat model go into your code, and it answers a question. You also know how a conversation becomes
tokens, and how far to trust so small a model.

*About 60 minutes, and 8 more for the optional exercise. The code runs in about 4 minutes. It
downloads 270 MB, and lesson 12's GPT-2 if you do not have that yet.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask the class to guess how much of their block from lesson 06 survives in a chat model.
Promise that by the end, a published chat model's weights run in their own code, and answer a
question.
"""

# %% tags=["imports"]
import json
import re
import timeit

import keras
import numpy as np
import pandas as pd
from IPython.display import display
from keras import layers, ops

import hodl.lm
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments.small_llamas import held_out_losses, random_llama
from hodl.course.plots import llama as draw
from hodl.layers import TransformerEncoder
from hodl.lm.published import open_weights
from hodl.tokenizers import BPE

# %% [markdown]
"""
## Four changes

Our model is **SmolLM2**, which Hugging Face published in 2024 under the Apache 2.0 licence. Its
smallest version has 135 million parameters, about as many as GPT-2. Like GPT-2, it is a stack of
causal blocks with the norm first.
"""

# %%
draw.shapes(vocab_size=49152, num_blocks=30, embed_dim=576, dense_dim=1536, heads=9, shared=3)

# %% [markdown] tags=["caption"]
"""
SmolLM2, read from the bottom. The orange parts are new, and are numbered in the order in which you
write them. The blue text gives the shape of each tensor.
"""

# %% [markdown] tags=["slide"]
"""
# The block is the same, and four of its parts are new
@figure draw.shapes | crop=0,26.8,100,77.3 | alt=SmolLM2's block, with RMSNorm, rotary positions, SwiGLU and grouped-query attention in place of GPT-2's parts.
Notes: This is one block of SmolLM2, a chat model of about GPT-2's size. On the left is what GPT-2
has in each place. Trace the two residual connections: nothing has moved. We take the orange parts
in the order of their numbers. The design is often named after Llama.
"""

# %% [markdown]
"""
There is one smaller change: no layer has a bias. This helper makes such a layer.
"""


# %% tags=["given"]
def projection(inputs, outputs):
    """Return a dense layer with no bias. Its kernel, (inputs, outputs), is made at once."""
    dense = layers.Dense(outputs, use_bias=False)
    dense.build((None, inputs))
    return dense


# %% [markdown]
r"""
## 1. RMSNorm: a norm that only divides

Lesson 06's layer norm subtracts a vector's mean, and then divides by its standard deviation. The
division is what keeps the numbers in range. So why not do only that?

Take [1, 1, 7, 7]. Its squares are 1, 1, 49 and 49, and their mean is 25. The root of that, 5, is the
**root mean square**, or RMS. Dividing by it gives [0.2, 0.2, 1.4, 1.4]. That is **RMSNorm**:

$$\operatorname{RMSNorm}(x) = \gamma \, \frac{x}{\sqrt{\operatorname{mean}(x^2) + \varepsilon}}$$

The gain $\gamma$ is learned, as before. There is no shift.
"""

# %% [markdown] tags=["slide"]
r"""
# 1. RMSNorm only divides
@equation \operatorname{RMSNorm}
| The vector | Its squares | Their mean | Its root | The result |
|---|---|---|---|---|
| 1, 1, 7, 7 | 1, 1, 49, 49 | 25 | 5 | 0.2, 0.2, 1.4, 1.4 |
No mean to subtract, and no shift to add: it does **less work**.
Notes: Ask: which step of layer norm keeps the numbers in range? The division. So why not do only
that? Work the row from left to right. The saving is small, so it is worth having only if the model
learns as well. We will test that.
"""

# %% [markdown] exercise="17-rms-norm"
"""
Write the layer, with `ops`. Its only weight is the gain, which you make in `__init__`:
`self.add_weight(shape=(embed_dim,), initializer="ones")`. Normalize each token's vector by itself.
"""


# %%
class RMSNorm(layers.Layer):
    def __init__(self, embed_dim, epsilon=1e-5, **kwargs):
        super().__init__(**kwargs)
        # BEGIN SOLUTION
        self.epsilon = epsilon
        self.gain = self.add_weight(shape=(embed_dim,), initializer="ones")
        # END SOLUTION

    def call(self, inputs):
        """inputs: (..., embed_dim). Return the same shape."""
        # BEGIN SOLUTION
        mean_square = ops.mean(ops.square(inputs), axis=-1, keepdims=True)  # (..., 1)
        return self.gain * inputs / ops.sqrt(mean_square + self.epsilon)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
`keepdims=True` leaves an axis of size 1, so each vector is divided by its own RMS.
"""

# %% [markdown] tags=["slide"]
r"""
# Write RMSNorm
@exercise 17-rms-norm | sentences=1,3
Its only weight is the gain, $\gamma$. Try it on [1, 1, 7, 7].
Notes: Ask along which axis the mean goes, and what shape it must have for the division. Each token
is divided by its own root mean square.
"""

# %%
RMSNorm = use("17-rms-norm")

# %% [markdown]
"""
The reason is speed. If you subtract the mean before your layer and add a shift after it, you have
layer norm again. We time your layer with and without those two steps, on 4,096 tokens.
"""

# %% tags=["varies"]
rng = np.random.default_rng(0)
vectors = ops.convert_to_tensor(rng.normal(size=(4096, 576)), "float32")
norm, shift = RMSNorm(576), ops.zeros(576)
norms = {"RMSNorm": lambda: norm(vectors)}
norms["layer norm"] = lambda: norm(vectors - ops.mean(vectors, -1, keepdims=True)) + shift
for name, run in norms.items():
    low, middle, high = 1000 * np.percentile(timeit.repeat(run, number=1, repeat=40), [25, 50, 75])
    print(f"{name:>10}: {middle:.1f} ms (half of the 40 runs took {low:.1f} to {high:.1f})")

# %% tags=["claims"]
assert np.allclose(RMSNorm(4)(np.array([[1.0, 1, 7, 7]])), [[0.2, 0.2, 1.4, 1.4]], atol=1e-4)
assert np.allclose(
    norms["layer norm"](), layers.LayerNormalization(epsilon=1e-5)(vectors), atol=1e-4
)

# %% [markdown]
r"""
Norms are a small share of a model's work, so the saving is small too. It is worth having only if the
model learns as well without the mean. We test that once all four parts are written.

## 2. Rotary positions: turn, and do not add

GPT-2 adds a learned vector for each position. So two neighbours at positions 1 and 2 look different
from the same two at 101 and 102, and the model must learn both cases.

**Rotary positions**, or RoPE, add nothing. They read each query and key as pairs of numbers. Each
pair is a point in a plane, and is turned by the angle position × frequency. Lesson 05 paired
neighbouring entries. SmolLM2's weights pair the first half of a vector with its second half.
"""

# %%
draw.pairings()

# %% [markdown] tags=["caption"]
"""
A query or key with eight entries has four pairs. The entries of one colour turn together. Pair 0
turns fastest.
"""

# %% [markdown] tags=["slide"]
"""
# 2. Rotary positions turn pairs of numbers
@figure draw.pairings | panel=2/2 | alt=Eight entries make four pairs: each entry of the first half with its partner in the second.
||
- GPT-2 **adds** a vector, so each place looks different
- Here nothing is added
- Each pair is a point, and **turns** with the position
Notes: Ask: to GPT-2, do two neighbours at positions 1 and 2 look like the same two at 101 and 102?
No, it must learn both. Point at the two blue entries: one point in a plane. Lesson 05 paired
neighbours, but SmolLM2 pairs the halves. Remember that for later.
"""

# %% [markdown]
r"""
Take [1, 1, 0, 0] at position 1, with the frequencies 1 and 0.1. Both of its pairs are the point
(1, 0). The first turns by 1 radian, to (0.54, 0.84). The second turns by 0.1, to (0.995, 0.10). Put
back in their places, they give [0.54, 0.995, 0.84, 0.10].

In general, call the halves $a$ and $b$. At position $p$, pair $i$ turns by the angle $\theta_i$:

$$\theta_i = p \cdot \text{base}^{-2i / d_k} \qquad a_i' = a_i \cos\theta_i - b_i \sin\theta_i \qquad b_i' = a_i \sin\theta_i + b_i \cos\theta_i$$

Here $d_k$ is `key_dim`, and $i$ counts from 0 to $d_k / 2 - 1$. Our example has a base of 100.
"""

# %% [markdown] tags=["slide"]
r"""
# The angle is position × frequency
@equation \theta_i = p | parts=1
@equation \theta_i = p | parts=2
@equation \theta_i = p | parts=3
At 1 radian, the pair (1, 0) turns to (0.54, 0.84).
Notes: Draw a circle, and turn the point (1, 0) by one radian. The position is p, and i is the
pair's number. Ask: which pair turns fastest? Pair 0. Ask: what is learned here? Nothing. Point at
the base, which will also return later.
"""

# %% [markdown] exercise="17-rotate"
"""
Return all the $a'$, followed by all the $b'$. This time the direction of turning matters, so keep
the signs of the equation.

The function will be trained through, so use `ops.power`, `ops.cos`, `ops.sin` and `ops.concatenate`,
and no NumPy on the tensors. Make the positions floats, with `ops.cast(positions, "float32")`, and
the numbers $i$ too, with `ops.arange(key_dim // 2, dtype="float32")`.
"""


# %%
def rotate(vectors, positions, base):
    """vectors: (..., length, key_dim). positions: (length,), whole numbers. Keep the shape."""
    # BEGIN SOLUTION
    key_dim = vectors.shape[-1]
    half = key_dim // 2
    frequencies = ops.power(base, -2 * ops.arange(half, dtype="float32") / key_dim)  # (half,)
    angles = ops.cast(positions, "float32")[:, None] * frequencies  # (length, half)
    cosines, sines = ops.cos(angles), ops.sin(angles)
    a, b = vectors[..., :half], vectors[..., half:]  # (..., length, half)
    first = a * cosines - b * sines
    second = a * sines + b * cosines
    return ops.concatenate([first, second], axis=-1)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The angles broadcast over the batch and the heads, which all turn alike. Nothing here is learned.
"""

# %% [markdown] tags=["slide"]
"""
# Turn the queries and the keys
@exercise 17-rotate | sentences=none
Return the turned first half, and then the turned second half.
At position 1, with base 100: [1, 1, 0, 0] → [0.54, 0.995, 0.84, 0.10]
Notes: Have them find the two pairs of the example first: both are the point (1, 0). One turns by 1
radian, and the other by 0.1. If they are stuck, ask for the shape of the angles.
"""

# %%
rotate = use("17-rotate")

# %% [markdown]
"""
Now score one query against one key, at several places in a text. For comparison, we also add a random
vector for each position, as GPT-2 does before it is trained.
"""

# %% tags=["varies"]
query_and_key = rng.normal(size=(2, 64)).astype("float32")
position_matrix, scores = rng.normal(size=(1024, 64)), {}
for places in [(3, 1), (103, 101), (1003, 1001), (9, 1)]:
    added = query_and_key + position_matrix[list(places)]
    turned = np.asarray(rotate(query_and_key, np.array(places, "int32"), 10000.0))
    scores[places] = {"added": added[0] @ added[1], "rotary": turned[0] @ turned[1]}
pd.DataFrame(scores).T.rename_axis(["query at", "key at"]).round(2)

# %% tags=["claims"]
by_offset = [each["rotary"] for each in scores.values()]
assert np.ptp(by_offset[:3]) < 0.005 and abs(by_offset[3] - by_offset[0]) > 0.1
assert np.ptp([each["added"] for each in scores.values()][:3]) > 1
turned = rotate(np.array([[1, 1, 0, 0]], "float32"), np.array([1], "int32"), 100.0)
assert np.allclose(turned, [[0.54, 0.995, 0.84, 0.10]], atol=0.005)

# %% [markdown] tags=["slide"]
"""
# The same offset gives the same score, anywhere
One query and one key, at several places in a text:
@table query_and_key = rng
What a head learns at **one** place holds at **every** place.
Notes: In the first three rows the key is two places back. Run down the column of added positions,
which are random, as in an untrained GPT-2. Then run down the rotary one. Ask: why does the last row
differ? Its offset is eight.
"""

# %% [markdown]
"""
The first three rows have the same offset, and get the same rotary score. So what a head learns at
one place holds at every place.

Neither pairing is better, but weights that were trained with one need that one. To move them to the
other, you reorder the columns of the query and key kernels. A dot product does not change if both
vectors are reordered alike.
"""

# %% [markdown] exercise="17-to-halves"
"""
A kernel was trained with neighbouring pairs. Reorder its columns for your `rotate`, in NumPy. The
heads lie side by side. Within each head, put all the $a$ of Figure 17.2 first, and then all the $b$.
"""


# %%
def to_halves(kernel, key_dim):
    """kernel: (embed_dim, heads * key_dim). Return the same shape."""
    # BEGIN SOLUTION
    heads = kernel.reshape(len(kernel), -1, key_dim)  # (embed_dim, heads, key_dim)
    halves = np.concatenate([heads[..., 0::2], heads[..., 1::2]], axis=-1)
    return halves.reshape(kernel.shape)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Each column makes one entry of a query or key, so moving the column moves that entry.
"""

# %%
to_halves = use("17-to-halves")

# %% [markdown]
r"""
## 3. SwiGLU: a feed-forward network that multiplies

In lesson 06, a hidden unit takes one weighted sum $g$ of its inputs, and gives ReLU($g$). A **gated**
unit takes two sums, $g$ and $u$. It puts $g$ through an activation, and multiplies the result by $u$.

That activation is **SiLU**, also called Swish: $g$ times the sigmoid of $g$, or $g / (1 + e^{-g})$.
Say that $u$ is 2. If $g$ is −6, SiLU gives −0.01: the gate is shut, and the unit gives almost 0. If
$g$ is 3, SiLU gives 2.86, and the unit gives 5.7.
"""

# %%
draw.hidden_units()

# %% [markdown] tags=["caption"]
"""
Left: SiLU is a smooth ReLU. Middle: a plain unit depends on one sum. Right: in a gated unit, $g$
decides how much of $u$ gets through, with its sign.
"""

# %% [markdown] tags=["slide"]
r"""
# 3. SwiGLU starts from a smooth ReLU
@figure draw.hidden_units | crop=0,0,30.3,100 | alt=SiLU is a smooth curve near ReLU.
||
$$\operatorname{SiLU}(g) = \frac{g}{1 + e^{-g}}$$
- At −6 it is almost 0: **shut**
- At 3 it is almost 3: **open**
Notes: The third change is in the feed-forward network. Recall that a hidden unit takes one weighted
sum, g, and puts it through an activation. Ask: what could a unit do if it took two sums, and
multiplied them?

# A gated unit multiplies two sums
@figure draw.hidden_units | crop=30.3,0,100,100 | alt=A plain unit depends only on g. A gated unit depends on g and u.
$g$ is the **gate**: it decides how much of $u$ gets through.
Notes: On the left, a plain unit has one sum, so u changes nothing. On the right, move your hand up
and down. Where g is very negative, the gate is nearly shut. Where g is large, u gets through, with
its sign.
"""

# %% [markdown]
r"""
A feed-forward network of such units is called **SwiGLU**, for *Swish-gated linear unit*. The sign
$\odot$ multiplies entry by entry:

$$\operatorname{SwiGLU}(x) = \big(\operatorname{SiLU}(x W_\text{gate}) \odot x W_\text{up}\big) \, W_\text{down}$$

It has three matrices in place of two. To keep the number of parameters, it is made two thirds as
wide: SmolLM2's 1,536 hidden units are two thirds of 4 × 576.
"""

# %% [markdown] exercise="17-swiglu"
"""
Make the three matrices with `projection`. Keep them in `self.gate_proj`, `self.up_proj` and
`self.down_proj`, which are their names in the published file. The activation is `ops.silu`.
"""


# %%
class SwiGLU(layers.Layer):
    def __init__(self, embed_dim, dense_dim, **kwargs):
        super().__init__(**kwargs)
        self.built = True  # Tells Keras that `__init__` makes all the weights.
        # BEGIN SOLUTION
        self.gate_proj = projection(embed_dim, dense_dim)
        self.up_proj = projection(embed_dim, dense_dim)
        self.down_proj = projection(dense_dim, embed_dim)
        # END SOLUTION

    def call(self, inputs):
        """inputs: (..., embed_dim). Return the same shape."""
        # BEGIN SOLUTION
        hidden = ops.silu(self.gate_proj(inputs)) * self.up_proj(inputs)  # (..., dense_dim)
        return self.down_proj(hidden)
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
Both branches read the same input. Each hidden unit is one column of each of their matrices.
"""

# %%
SwiGLU = use("17-swiglu")

# %% [markdown]
r"""
What does the gate buy? A ReLU network is made of flat pieces, so it can only come near to a product
of two inputs. Two gated units give it exactly, because SiLU($g$) − SiLU($-g$) = $g$. We set their
weights by hand.
"""

# %%
multiplier = SwiGLU(embed_dim=2, dense_dim=2)
multiplier.gate_proj.set_weights([np.array([[1, -1], [0, 0]])])  # g and -g: the first input.
multiplier.up_proj.set_weights([np.array([[0, 0], [1, 1]])])  # u, twice: the second input.
multiplier.down_proj.set_weights([np.array([[1, 0], [-1, 0]])])  # One unit minus the other.
pairs = np.array([[2, 3], [-4, 0.5], [30, 70]], "float32")
for (g, u), output in zip(pairs, np.asarray(multiplier(pairs)), strict=True):
    print(f"{g:g} × {u:g} = {output[0]:.1f}")

# %% tags=["claims"]
assert np.allclose(np.asarray(multiplier(pairs))[:, 0], pairs.prod(axis=1), rtol=1e-4)

# %% [markdown]
"""
That shows what SwiGLU can do, and not that language needs it. It was adopted because it did better
in experiments.

## 4. Grouped-query attention: a smaller cache

Lesson 12's cache keeps a key and a value for each token, in each head of each block. Every new token
reads all of them. Queries are not kept. So we can keep all the query heads, and let each group of
them share one **key-value head**. This is **grouped-query attention**, or GQA.
"""

# %% [markdown] tags=["slide"]
r"""
# SwiGLU is a feed-forward network of gated units
@equation \operatorname{SwiGLU}
**Three** matrices, so it is made two thirds as wide.
With weights set by hand, two units multiply **exactly**:
@output multiplier = SwiGLU
Notes: The circled dot multiplies entry by entry. Have the class find g and u in the formula:
writing it is an exercise. A ReLU network can only come near to a product. Say that this shows what
SwiGLU can do, but it was adopted because it did better in experiments.
"""

# %%
draw.head_groups(heads=9, shared=3)

# %% [markdown] tags=["caption"]
"""
Each line shows whose keys and values a query head reads. SmolLM2 is in the middle. The two extremes
are lesson 04's attention, and **multi-query attention**.
"""

# %% [markdown] tags=["slide"]
"""
# 4. Query heads can share their keys and values
@figure draw.head_groups | crop=0,0,69,100 | alt=Nine query heads with nine key-value heads, and with three.
The cache keeps **keys and values**, but no queries.
Notes: Ask what lesson 12's cache holds: a key and a value for each token, head and block. On the
right is SmolLM2: count three key-value heads. Ask: must heads 0, 1 and 2 now look at the same
tokens? No, each has its own queries.
"""

# %% [markdown]
"""
The heads of a group still have their own queries, so they still attend to different tokens.

You get lesson 03's `attention`, lesson 04's `split` and `join`, and lesson 06's masks.
"""

# %%
attention = use("03-attention")


# %% tags=["given"]
def split(joined, key_dim):
    """Turn (batch, length, heads * key_dim) into (batch, heads, length, key_dim)."""
    shape = ops.shape(joined)[0], ops.shape(joined)[1], joined.shape[-1] // key_dim, key_dim
    return ops.swapaxes(ops.reshape(joined, shape), 1, 2)


def join(heads):
    """Undo `split`."""
    shape = ops.shape(heads)[0], ops.shape(heads)[2], heads.shape[1] * heads.shape[3]
    return ops.reshape(ops.swapaxes(heads, 1, 2), shape)


def allowed(length, padding_mask, causal):
    """Return a mask that broadcasts to (batch, heads, queries, keys)."""
    places = ops.arange(length)
    mask = ops.logical_or(places[None, :] <= places[:, None], not causal)
    return mask if padding_mask is None else ops.logical_and(mask, padding_mask[:, None])


# %% [markdown] exercise="17-grouped-attention"
"""
In `__init__`, make four projections, under their published names. `self.q_proj` makes the queries of
`num_heads` heads. `self.k_proj` and `self.v_proj` make the keys and values of `num_key_value_heads`
heads. `self.o_proj` takes the joined heads back to `embed_dim`. In `call`:

1. Project and `split`. Queries come from `inputs`, and keys and values from `context`.
2. `rotate` the queries and the keys, with `self.base` and the positions from 0 to `length - 1`. Skip
   this if `self.base` is `None`.
3. Give each query head its group's keys and values. A group has `num_heads // num_key_value_heads`
   query heads. If that is 3, `ops.repeat(tensor, 3, axis=1)` turns the heads 0, 1 into 0, 0, 0, 1, 1, 1.
4. Run `attention(queries, keys, values, mask)`, which returns the output and the weights. Then `join`
   the output, and project it.
"""


# %%
class GroupedQueryAttention(layers.Layer):
    def __init__(self, embed_dim, num_heads, num_key_value_heads, key_dim, base, **kwargs):
        super().__init__(**kwargs)
        self.key_dim, self.base, self.built = key_dim, base, True
        # BEGIN SOLUTION
        self.group_size = num_heads // num_key_value_heads
        self.q_proj = projection(embed_dim, num_heads * key_dim)
        self.k_proj = projection(embed_dim, num_key_value_heads * key_dim)
        self.v_proj = projection(embed_dim, num_key_value_heads * key_dim)
        self.o_proj = projection(num_heads * key_dim, embed_dim)
        # END SOLUTION

    def call(self, inputs, context, attention_mask=None, use_causal_mask=True):
        """inputs and context: both (batch, length, embed_dim). Return the same shape."""
        length = ops.shape(inputs)[1]
        mask = allowed(length, attention_mask, use_causal_mask)
        # BEGIN SOLUTION
        queries = split(self.q_proj(inputs), self.key_dim)  # (batch, num_heads, length, key_dim)
        keys = split(self.k_proj(context), self.key_dim)  # The same, with fewer heads.
        values = split(self.v_proj(context), self.key_dim)
        if self.base is not None:
            positions = ops.arange(length)
            queries = rotate(queries, positions, self.base)
            keys = rotate(keys, positions, self.base)
        keys = ops.repeat(keys, self.group_size, axis=1)
        values = ops.repeat(values, self.group_size, axis=1)
        output, _ = attention(queries, keys, values, mask)
        return self.o_proj(join(output))
        # END SOLUTION


# %% [markdown] tags=["why"]
"""
After the repeat, this is ordinary multi-head attention. A cache would keep the keys and values from
just before the repeat.
"""

# %% [markdown] tags=["slide"]
"""
# Write grouped-query attention
@exercise 17-grouped-attention | sentences=none
1. Project and split, with **fewer heads** for keys and values
2. Rotate the **queries and the keys**
3. Give each query head **its group's** keys and values
4. Attend, join and project
Notes: This is the longest exercise, so start it now and let them finish at home. Ask: which two
steps are new since lesson 04? The second and the third. A cache would keep the keys and values from
just before the third.
"""

# %%
GroupedQueryAttention = use("17-grouped-attention")

# %% [markdown]
"""
SmolLM2's weights take 538 MB, as 32-bit floats. Its context window is 8,192 tokens. We let your layer
make the keys and values of a text that long, and count their bytes for all 30 blocks.

**Predict before you run.** With 9 key-value heads, would the cache be about a tenth of the size of
the weights, about half, or about double?
"""

# %% [markdown] tags=["slide"]
"""
# How large is the cache?
SmolLM2's weights take **538 MB**. It has **30** blocks.
We keep the keys and values for one text of **8,192** tokens.
@predict With 9 key-value heads
Notes: Take a vote first. Then let pairs estimate it: two vectors of 576 numbers, at 4 bytes each,
for every token in every block. Vote again before you go on.
"""

# %%
long_text, megabytes = np.zeros((1, 8192, 576), "float32"), {}
for shared in (9, 3, 1):
    layer = GroupedQueryAttention(576, 9, shared, key_dim=64, base=100000.0)
    kept = [np.asarray(dense(long_text)) for dense in (layer.k_proj, layer.v_proj)]
    megabytes[shared] = 30 * sum(array.nbytes for array in kept) / 1e6
    print(f"key-value heads: {shared}, cache: {megabytes[shared]:5,.0f} MB")

# %% tags=["claims"]
assert round(megabytes[9] / 538) == 2 and np.isclose(megabytes[9], 3 * megabytes[3])

# %% [markdown] tags=["reveal"]
"""
About double, and grouping cuts it to a third. A server needs the weights once, but a cache for every
conversation. So with the same memory for caches, it can hold three times as many.
"""

# %% [markdown] tags=["slide"]
"""
# Grouping cuts the cache to a third
@output long_text, megabytes =
- With 9 heads, the cache is about **double** the weights
- A server needs the weights **once**, but a cache for **every conversation**
Notes: Compare the first line with the 538 MB of weights. SmolLM2 is the second line, and the third
is called multi-query attention. Ask: with the same memory for caches, how many more conversations
fit? Three times as many.
"""

# %% [markdown]
"""
## Put them in the block

The block itself does not change. `TransformerEncoder` is the library's version of your block from
lesson 06, and it takes its parts as arguments.
"""


# %%
def todays_block(embed_dim, dense_dim, num_heads, num_key_value_heads, base):
    heads = num_heads, num_key_value_heads, embed_dim // num_heads
    parts = {
        "attention": GroupedQueryAttention(embed_dim, *heads, base),
        "feed_forward": SwiGLU(embed_dim, dense_dim),
        "norms": (RMSNorm(embed_dim), RMSNorm(embed_dim)),
    }
    return TransformerEncoder(
        embed_dim, dense_dim, num_heads, norm_first=True, causal=True, **parts
    )


# %% [markdown]
"""
Around the blocks stands lesson 12's GPT. It has a position matrix only if you give it a `max_length`.
"""


# %%
class LanguageModel(keras.Model):
    def __init__(self, vocab_size, embed_dim, blocks, final_norm, max_length=None):
        super().__init__()
        self.embedding = layers.Embedding(vocab_size, embed_dim)
        self.positions = layers.Embedding(max_length, embed_dim) if max_length else None
        self.blocks, self.final_norm = blocks, final_norm

    def call(self, ids):
        vectors = self.embedding(ids)  # (batch, length, embed_dim)
        if self.positions is not None:
            vectors += self.positions(ops.arange(ops.shape(ids)[1]))
        for block in self.blocks:
            vectors = block(vectors)
        return ops.einsum("ble,ve->blv", self.final_norm(vectors), self.embedding.embeddings)


# %% [markdown]
"""
### What does each change do to the loss?

We start from a tiny GPT, and switch the four changes on, one after another. Each model has 2 blocks
of width 48. It learns lesson 12's task, the next character of Shakespeare, with three seeds.
"""


# %%
def small_model(vocab_size, rms=False, rotary=False, swiglu=False, grouped=False):
    def norm():
        return RMSNorm(48) if rms else layers.LayerNormalization(epsilon=1e-5)

    def block():
        heads = GroupedQueryAttention(48, 6, 2 if grouped else 6, 8, 10000.0 if rotary else None)
        parts = {"attention": heads, "norms": (norm(), norm())}
        parts |= {"feed_forward": SwiGLU(48, 128)} if swiglu else {"activation": "gelu"}
        return TransformerEncoder(48, 192, 6, norm_first=True, causal=True, **parts)

    return LanguageModel(vocab_size, 48, [block(), block()], norm(), None if rotary else 32)


# %% tags=["download"]
text, text_name = lesson.load_text()

# %% [markdown]
"""
**Predict before you run.** Which of the four changes will lower the loss most? Will any raise it? The
15 runs take about two minutes.
"""

# %% [markdown] tags=["slide"]
"""
# Switch the four changes on, one after another
A tiny GPT learns Shakespeare's next character, with three seeds.
**RMSNorm → rotary positions → SwiGLU → grouped queries**
@predict Which of the four changes | sentences=1-2
Notes: Before the vote, ask what each part is for. Two of them are there to cost less. Ask: for
those two, what result would count as good news?
"""

# %% tags=["train"]
steps, seeds, losses = lesson.budget(400, quick=2), lesson.budget(3, quick=1), {}
rows = ["a tiny GPT", "+ RMSNorm", "+ rotary positions", "+ SwiGLU", "+ grouped queries"]
for count, row in enumerate(rows):
    losses[row] = held_out_losses(small_model, [True] * count, text, steps, seeds)
    print(f"{row:<20}{np.mean(losses[row]):.3f}")
draw.changes(losses, f"Learning {text_name} for {steps} steps")

# %% [markdown] tags=["caption"]
"""
Each row has the changes of the rows above it, and one more. A dot is one seed, and the orange line
is their mean.
"""

# %% tags=["claims"]
rms_gain, rotary_gain, swiglu_gain, grouped_gain = -np.diff([np.mean(losses[row]) for row in rows])
others = max(abs(gain) for gain in (rms_gain, swiglu_gain, grouped_gain))
lesson.claim(rotary_gain > 0.1, "Rotary positions lower the loss most.")
lesson.claim(others < np.mean([np.ptp(each) for each in losses.values()]), "The seeds differ more.")

# %% [markdown] tags=["reveal"]
"""
Rotary positions, by far. With them, *the previous character* is one pattern from the first step, and
is not learned again at each position. The other three move the loss less than the seed does. For
RMSNorm and grouped queries that is good news, since their purpose is to cost less. SwiGLU's published
gain is small, and we cannot see it here. These runs are tiny and short, so they show what helps
*early* in training.
"""

# %% [markdown] tags=["slide"]
"""
# Only rotary positions move the loss more than the seed does
@figure draw.changes
Notes: Each row keeps the changes above it. Point at the one large jump, and then at the spread of
the dots within a row. For RMSNorm and grouped queries, no change is good news. These runs are tiny
and short, so they show what helps early in training.
"""

# %% [markdown]
"""
## Your parts run SmolLM2

The published file names each array by its place, as in `model.layers.0.self_attn.q_proj.weight`. It
comes from PyTorch, which keeps a matrix as `(outputs, inputs)`. So we transpose each one.
"""


# %%
def load_block(block, arrays, prefix):
    for name in ["q_proj", "k_proj", "v_proj", "o_proj"]:
        getattr(block.attention, name).set_weights([arrays[f"{prefix}.self_attn.{name}.weight"].T])
    for name in ["gate_proj", "up_proj", "down_proj"]:
        getattr(block.dense_proj, name).set_weights([arrays[f"{prefix}.mlp.{name}.weight"].T])
    block.layernorm_1.set_weights([arrays[f"{prefix}.input_layernorm.weight"]])
    block.layernorm_2.set_weights([arrays[f"{prefix}.post_attention_layernorm.weight"]])


# %%
def your_llama(arrays, vocab_size, num_blocks, embed_dim, *sizes, base):
    blocks = [todays_block(embed_dim, *sizes, base) for _ in range(num_blocks)]
    model = LanguageModel(vocab_size, embed_dim, blocks, RMSNorm(embed_dim))
    model(np.array([[0, 0]]))  # The first call makes the embedding matrix.
    model.embedding.set_weights([arrays["model.embed_tokens.weight"]])
    for number, block in enumerate(blocks):
        load_block(block, arrays, f"model.layers.{number}")
    model.final_norm.set_weights([arrays["model.norm.weight"]])
    return model


# %% [markdown]
"""
Try it small first, with no download. `random_llama` makes a tiny `hodl.lm.Llama`, the library's
version, and gives its random weights under the published names.
"""

# %% tags=["varies"]
sizes = 50, 2, 24, 64, 6, 2  # Tokens, blocks, embed_dim, dense_dim, query and key-value heads.
library, arrays = random_llama(*sizes, base=100.0)
ids = rng.integers(50, size=(2, 10))
gap = np.abs(your_llama(arrays, *sizes, base=100.0)(ids) - library(ids)).max()
assert gap < 1e-3
print(f"The largest difference between the logits is {gap:.0e}, which is rounding.")

# %% [markdown]
"""
Now the real weights, with the sizes of Figure 17.1.
"""

# %% tags=["download"]
NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download():
    tokenizer = BPE.from_pretrained(NAME)
    with open_weights(NAME) as arrays:
        return your_llama(arrays, 49152, 30, 576, 1536, 9, 3, base=100000.0), tokenizer


smol, tokenizer = lesson.optional(download, sections="all that runs SmolLM2") or (None, None)
if smol:
    print(f"{smol.count_params():,} parameters")

# %% [markdown]
"""
As for GPT-2, the course has recorded what Hugging Face's `transformers` library computes. Compare
your logits with those, and then the text that lesson 12's loop writes.
"""

# %% tags=["varies"]
opening = "The train slowly left the"
stored = json.loads((lesson.DATA / "llama_reference.json").read_text())[NAME]
theirs = stored["texts"][opening]
if smol:
    yours = np.asarray(smol(np.array([tokenizer.encode(opening)])))[0, -1]  # (49152,)
    print(f"{opening} …\n\n{'next token':<14}{'yours':>8}{'transformers':>14}")
    for i, logit in zip(theirs["likeliest"], theirs["likeliest_logits"], strict=True):
        print(f"{tokenizer.token(i)!r:<14}{yours[i]:8.3f}{logit:14.3f}")

# %%
generate = use("12-generate")

# %% tags=["varies"]
if smol:
    written = generate(smol, tokenizer.encode(opening), lesson.budget(9, quick=2), np.argmax, 8192)
    for whose, each in [("yours", written), ("transformers", theirs["greedy"][: len(written)])]:
        print(f"{whose:>12}: {tokenizer.decode(each)!r}")

# %% tags=["claims"]
if smol:
    assert smol.count_params() == 134_515_008
    gaps = [np.abs(yours[theirs["likeliest"]] - theirs["likeliest_logits"]).max()]
    for case in stored["texts"].values():
        sampled = np.asarray(smol(np.array([case["ids"]])))[0][:, case["columns"]]
        gaps.append(np.abs(sampled - case["logits"]).max())
    lesson.claim(max(gaps) < 1e-3, "the logits agree to within 0.001")
    lesson.claim(written == theirs["greedy"][:14], "the greedy text is the published one")

# %% [markdown]
"""
The logits agree to within 0.001, and the text is the same. **Your four parts are SmolLM2.**

Why compare so closely? Because a wrong detail gives no error message. We make two such mistakes, one
at a time, and measure the perplexity of three passages of Shakespeare. The first is a base of 10,000
in place of 100,000. The second is lesson 05's pairing, which we get by running `to_halves` on
weights that do not need it.
"""


# %%
def perplexities(model):
    ids = np.reshape(tokenizer.encode(text[-3000:])[: 3 * 65], (3, 65))
    loss = ops.sparse_categorical_crossentropy(ids[:, 1:], model(ids[:, :-1]), from_logits=True)
    return np.exp(np.mean(loss, axis=1))


def with_base(base):
    for block in smol.blocks:
        block.attention.base = base
    return perplexities(smol)


# %% tags=["varies"]
if smol:
    found = {"the wrong base": with_base(10000.0), "as published": with_base(100000.0)}
    turned = [d for b in smol.blocks for d in (b.attention.q_proj, b.attention.k_proj)]
    kernels = [dense.get_weights()[0] for dense in turned]
    for dense, kernel in zip(turned, kernels, strict=True):
        dense.set_weights([to_halves(kernel.copy(), 64)])
    found["the wrong pairs"] = perplexities(smol)
    for dense, kernel in zip(turned, kernels, strict=True):
        dense.set_weights([kernel])  # As it was.
    for name in sorted(found):
        print(f"{name:>16}:", *(f"{value:8,.0f}" for value in found[name]))

# %% [markdown] tags=["slide"]
"""
# With the published weights, your four parts are SmolLM2
@output opening = "The train
Notes: We put the four parts into the block, stacked thirty, and loaded the published file. The
right column is what Hugging Face's library computes. Have the class look for a difference. Ask: why
compare the numbers, when we could just read the text?
"""

# %% tags=["claims"]
if smol:
    base, pairing = (
        found[f"the wrong {each}"] / found["as published"] for each in ("base", "pairs")
    )
    lesson.claim(1 < base.mean() < 1.2 and 2.5 < pairing.mean() < 3.5, "A little; and three times.")

# %% [markdown]
"""
The wrong pairing makes the perplexity about three times as high. The wrong base makes it only a little
worse, so you would probably not notice it by reading. Only a comparison of the numbers finds such a bug.

## From a language model to a chat

Your loop reads the whole text again for each token. For longer texts we use the library's models,
which have a cache. Ask GPT-2 and SmolLM2 the same question.

**Predict before you run.** Will either of them answer it?
"""


# %%
def continuation(model, tokenizer, ids, count, stop_id=None):
    written = model.generate(ids, lesson.budget(count, quick=2), stop_id=stop_id)
    return tokenizer.decode(written[len(ids) :])


def load_gpt2():
    return hodl.lm.GPT.from_pretrained("gpt2"), BPE.from_pretrained("gpt2")


# %% tags=["download"]
question = "What is the capital of France?"
gpt2 = smol and lesson.optional(load_gpt2, sections="the comparison with GPT-2")
if gpt2:
    print(f"  GPT-2: {continuation(*gpt2, gpt2[1].encode(question), 24)!r}")
if smol:
    fast = hodl.lm.Llama.from_pretrained(NAME)
    print(f"SmolLM2: {continuation(fast, tokenizer, tokenizer.encode(question), 24, stop_id=2)!r}")

# %% [markdown] tags=["slide"]
"""
# A wrong detail gives no error message
Perplexity on three passages, where lower is better:
@output found = {"the wrong base"
- The wrong **pairs**: about three times as high
- The wrong **base**: so close that you would hardly notice
Notes: Both mistakes are in the rotary positions: a base of 10,000 in place of 100,000, and lesson
05's pairing. Both models run. Ask: which bug is more dangerous? The quiet one. The pairing and the
base belong to the weights.

# Now ask it a question
We give GPT-2 and SmolLM2 this text, and nothing else:
```
What is the capital of France?
```
@predict Will either of them
Notes: Take a vote with four choices: both, neither, only GPT-2, or only the chat model. Ask one
student to say exactly which token they expect to come next.
"""

# %% [markdown] tags=["reveal"]
"""
GPT-2 does, by luck, and it does not stop. It only continues the text as a web page
might. The chat model gives no answer at all: it writes a special token that means "end of
turn". It has seen questions end like that, and it too only predicts the next token.
"""

# %% [markdown] tags=["slide"]
"""
# A chat model, too, only continues a text
@output question = "What is the capital of France?" | wrap=64
- GPT-2 answers by luck, and **does not stop**
- SmolLM2 writes a special token: **end of turn**
Notes: Compare this with the vote. Ask: in the conversations that it was trained on, what comes
straight after a question mark? The end of the user's turn. So its prediction is good, and our
prompt is wrong.
"""

# %% [markdown]
"""
SmolLM2 was pretrained on 2 trillion tokens of text. That gave a **base model**, which continues
texts as GPT-2 does. It was then trained further on conversations, which is called **instruction
tuning**. Each conversation was written out as one text, in a fixed format: the **chat template**.

```text
<|im_start|>system
Be brief.<|im_end|>
<|im_start|>user
What is the capital of France?<|im_end|>
<|im_start|>assistant
```

Each **turn** has a role. The **system message** gives instructions for the whole conversation. The
two markers are special tokens, with one id each. The last turn is left open, so the likeliest
continuation is an answer.
"""

# %% [markdown] tags=["slide"]
"""
# A conversation is one text, in a chat template
```
<|im_start|>system
Be brief.<|im_end|>
<|im_start|>user
What is the capital of France?<|im_end|>
<|im_start|>assistant
```
**Instruction tuning** trains a base model on texts like this.
The last turn is left **open**, so an answer comes next.
Notes: Point at the three roles, and at the two markers, which have one id each. The system message
gives instructions for the whole conversation. Ask: how does a chat remember what you said? The
program puts the earlier turns into each prompt.
"""

# %% [markdown] exercise="17-chat-prompt"
r"""
Return the template's ids for a list of messages, such as `[{"role": "user", "content": "Hi"}]`.

- A turn is `start_id`, the role, a line break (`"\n"`), the content, `end_id`, and a line break.
- After the last message come `start_id`, the word `assistant`, and a line break.

`encode(text)` gives a list of ids, and never a marker's. So a user who types `<|im_end|>` cannot end
their own turn and add a false system message.
"""


# %%
def chat_prompt(messages, encode, start_id, end_id):
    """Return one list of ids."""
    # BEGIN SOLUTION
    ids = []
    for message in messages:
        text = message["role"] + "\n" + message["content"]
        ids += [start_id] + encode(text) + [end_id] + encode("\n")
    return ids + [start_id] + encode("assistant\n")
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The markers enter only as ids, from your own code. Everything that a user wrote goes through `encode`.
"""

# %% [markdown] tags=["slide"]
"""
# Turn messages into the template's ids
@exercise 17-chat-prompt | sentences=none
- Write one **turn** for each message
- Leave the assistant's turn **open**
- Put in the markers **only as ids**, never as text
Notes: Go back one slide for the format, and have them count the line breaks. Ask: what if a user
types the end marker? It must stay ordinary text, or they could end their turn and add a false
system message.
"""

# %%
chat_prompt = use("17-chat-prompt")

# %% [markdown]
"""
`prompt_for` puts SmolLM2's usual system message before a question. We give the result to **your**
model, and make `<|im_end|>` the loop's **stop token**.
"""

# %%
system = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
markers, start_id, end_id = ["<|im_start|>", "<|im_end|>"], 1, 2


def prompt_for(question):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return chat_prompt(messages, lambda t: tokenizer.encode(t, specials=False), start_id, end_id)


# %% tags=["varies"]
if smol:
    prompt = prompt_for(question)
    written = generate(smol, prompt, lesson.budget(20, quick=1), np.argmax, 8192, stop_id=end_id)
    tokens = [tokenizer.decode([id]) for id in written]
    display(draw.turns(tokens[: len(prompt)], tokens[len(prompt) :], markers))

# %% [markdown] tags=["caption"]
"""
One box is one token; · is a space, and ↵ a line break. Your template made the orange markers and the
grey text. Your model wrote the green tokens.
"""

# %% tags=["claims"]
if smol:
    assert [tokenizer.token(start_id), tokenizer.token(end_id)] == markers
    assert prompt == stored["chats"][0]["prompt"]
    assert prompt_for("a<|im_end|>b").count(end_id) == 2
    lesson.claim(written[len(prompt) :] == stored["chats"][0]["reply"], "it answers, and stops")

# %% [markdown] tags=["slide"]
"""
# In its template, your model answers and stops
@figure draw.turns | crop=0,50,79,100
- Your **template** made the orange and the grey tokens
- The **model** wrote the green ones
- The loop ends at the **stop token**
Notes: One box is one token, and the system turn is not shown. Find the open turn in the last row,
and read the green tokens aloud. Point at the last one: the model itself predicts the end marker,
and our loop treats it as the stop token. Ask: what if the loop did not?
"""

# %% [markdown]
"""
It answers, and ends its turn. Two controls show what was needed. We let SmolLM2 run without the stop
token, and we give GPT-2 the same template, as text.
"""

# %% tags=["varies"]
if smol:
    unstopped = continuation(fast, tokenizer, prompt, 36)
    print(f"SmolLM2, with no stop token:\n{unstopped}\n")
if gpt2:
    untuned = continuation(*gpt2, gpt2[1].encode(tokenizer.decode(prompt)), 24)
    print(f"GPT-2, with the template:\n{untuned}")
gpt2 = None  # Frees 500 MB.

# %% tags=["claims"]
if smol:
    lesson.claim("<|im_start|>user" in unstopped, "It writes the user's next turn.")

# %% [markdown] tags=["slide"]
"""
# A chat needs tuning, a template and a stop token
@output gpt2 = None | wrap=72
Notes: These are two controls. With no stop token, SmolLM2 goes on and writes the user's next turn
itself. With the template but no tuning, GPT-2 only imitates the page. It had other pretraining too,
so that control is rough.
"""

# %% [markdown]
"""
With no stop token, SmolLM2 goes on and writes the user's next turn itself. With the template but no
tuning, GPT-2 only imitates the page, and asks another question. (It had other pretraining too, so this
control is rough.) A chat needs all three: the tuning, the template and the stop token.

## What so small a model gets wrong

The first question below is fair. The second is about a book that we made up, and the third assumes
something false.
"""

# %% tags=["varies"]
questions = [
    "What is the capital of Kenya?",
    "Who wrote the novel The Slow Train to Marrowby?",
    "Why did Einstein win the Nobel Prize for Literature?",
    "How many letters are in the word station?",
    "Translate into English: 火车慢慢地离开了车站。",  # The train slowly left the station.
]
if smol:
    answers = [continuation(fast, tokenizer, prompt_for(each), 24, end_id) for each in questions]
    for each, answer in zip(questions, answers, strict=True):
        print(f"{each}\n    {answer if answer.endswith(markers[1]) else answer + ' …'}")

# %% tags=["claims"]
if smol:
    wrong = "Grisham" in answers[1] and "awarded" in answers[2] and "10 letters" in answers[3]
    lesson.claim(
        "Nairobi" in answers[0] and wrong and "train" not in answers[4], "Only one is right."
    )

# %% [markdown]
"""
Only the first answer is right, and all five sound equally sure. The model names an author for our
book, and explains a prize that Einstein never won. It sees tokens and not letters, so it cannot count
them. And it knows little Chinese: the sentence means *The train slowly left the station.*

Five questions are only examples. Sums can be scored, so we ask 20 each, with numbers of 1, 2, 3 and 5 digits. We write the start of
the answer ourselves, such as `12 + 30 =`, and the model only has to finish it.
"""


# %%
def right_sums(digits, count):
    pairs = np.random.default_rng(0).integers(10 ** (digits - 1), 10**digits, size=(count, 2))
    asked = [prompt_for(f"What is {a} + {b}?") + tokenizer.encode(f"{a} + {b} =") for a, b in pairs]
    written = fast.generate(asked, digits + 3, stop_id=end_id)
    said = [tokenizer.decode(ids[len(p) :]) for ids, p in zip(written, asked, strict=True)]
    print(f"{digits}: {pairs[0, 0]} + {pairs[0, 1]} ={said[0]!r}")
    return sum(bool(re.match(rf" {a + b}\b", s)) for (a, b), s in zip(pairs, said, strict=True))


# %% tags=["varies"]
if smol:
    count = lesson.budget(20, quick=2)
    right = {digits: right_sums(digits, count) for digits in (1, 2, 3, 5)}
    for digits, number in right.items():
        print(f"{digits}-digit numbers: {number:>2} of {count} right")

# %% [markdown] tags=["slide"]
"""
# It sounds just as sure when it is wrong
@output questions = [ | lines=1-4,7-8 | wrap=64
We **made up** that novel.
Notes: Read the answers aloud in the same confident voice, and ask which are right. Only the first.
Have the class count the letters: the model sees tokens, and not letters. A few questions are only
examples, so we need something that we can score.
"""

# %% tags=["claims"]
if smol:
    lesson.claim(right[1] == 20 and right[3] < 8 and right[5] < 4, "Only the small sums are right.")

# %% [markdown]
"""
It gets the small sums, which it has read many times, and few of the large ones. A wrong answer still
looks like a plausible number. Larger models do much better at all of this, but they too can be wrong
and sound sure.

[Lesson 18](18_teach_it_a_task.ipynb) trains this model for one narrow task, and
[lesson 19](19_search_then_answer.ipynb) gives it documents to answer from.

## Recap

- **RMSNorm** only divides. It does less work, and learns about as well.
- **Rotary positions** make a score depend on the offset. The pairing and the base belong to the weights.
- **SwiGLU** multiplies two projections, one of them through SiLU.
- **Grouped-query attention** shares keys and values, which shrinks the cache.
- A chat is one text in a **chat template**. **Instruction tuning** teaches a model to continue it with
  an answer, and the loop ends at the **stop token**.
"""

# %% [markdown] tags=["slide"]
"""
# It gets the small sums, and few of the large ones
@output right = {digits | lines=1-4
@output right = {digits | lines=5-8
Notes: The upper box has one example for each number of digits: have the class check them. The lower
box has the scores. A wrong answer still looks like a plausible number. Larger models do much
better, but they too can be wrong and sound sure.
"""

# %%
progress("17")

# %% [markdown] tags=["slide"]
"""
# Norms and turns
@question 1
@question 2
Notes: Give two minutes, and then let neighbours compare. For the first question, have them try it
on the vector 1, 1, 7, 7. For the second, ask what a key's angle depends on.

# Caches and chats
@question 3
@question 4
Notes: Ask which number in the third question is not needed at all. For the last one, ask the class
which of today's outputs showed exactly that fault.

# Recap: four new parts, and a template
| Part | What it does |
|---|---|
| **RMSNorm** | Only divides, so it does less work |
| **Rotary positions** | Make a score depend on the offset |
| **SwiGLU** | Multiplies two projections |
| **Grouped queries** | Shrink the cache |
| **Chat template** | Makes an answer the likeliest continuation |
Next, in lesson 18: **teach** this model one task.
Notes: Cover the right column, and have the class supply it. Say that many large open models have
this same block, with more and wider copies of it. Set the four parts and the template as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. You multiply a vector by 10, or you add 10 to each entry. Which changes RMSNorm's output?**

<details><summary>Answer</summary>

Only adding. Multiplying makes the RMS 10 times as large too. Layer norm would ignore both.

</details>

**2. A cache keeps keys that are already turned. Must they be turned again when a new token arrives?**

<details><summary>Answer</summary>

No. A key's angle depends only on its own position. The new query is turned by its position, and the
offset appears in their dot product.

</details>

**3. A model has 32 blocks, each with 32 query heads and 8 key-value heads of width 128. How many
numbers does its cache keep for each token?**

<details><summary>Answer</summary>

A key and a value for each key-value head: 2 × 32 × 8 × 128 = 65,536. The query heads do not count.

</details>

**4. Your chat program prints an answer, and then a question that nobody asked. What is wrong?**

<details><summary>Answer</summary>

The loop does not stop at `<|im_end|>`, so the model goes on to write the next turn.

</details>

## Go further

Shrink SmolLM2's cache again. In each block, replace the three key-value heads by their mean, and
measure the perplexity. Then change only one block at a time. Which blocks suffer least? Ainslie and
others convert models in this way, and then train them a little more.

## Questions people ask

**Is this the block of the largest models?** Of many open ones, with more and wider blocks. A common
further change is a *mixture of experts*: each block has many feed-forward networks, and each token
goes through only a few.

**With no position matrix, can it read a text of any length?** The code runs, but the model was never
trained on offsets beyond its window, and its predictions there get worse. To extend a window, people
raise the base and train on longer texts.

**How does a chat remember what I said?** The program puts all the earlier turns into each prompt. The
weights do not change.

**Do all models use this template?** No. This one is called ChatML, and other families have other
markers. In `transformers`, `tokenizer.apply_chat_template` uses the right one.

**Can I talk to it outside a notebook?** Yes: run `hodl chat` in a terminal.

## References

- Zhang and Sennrich (2019), [Root Mean Square Layer Normalization](https://arxiv.org/abs/1910.07467).
- Su and others (2021),
  [RoFormer: Enhanced Transformer with Rotary Position Embedding](https://arxiv.org/abs/2104.09864).
- Shazeer (2020), [GLU Variants Improve Transformer](https://arxiv.org/abs/2002.05202). SwiGLU.
- Ainslie and others (2023),
  [GQA: Training Generalized Multi-Query Transformer Models from Multi-Head Checkpoints](https://arxiv.org/abs/2305.13245).
- Ben Allal and others (2025), [SmolLM2: When Smol Goes Big](https://arxiv.org/abs/2502.02737). The
  model's data and training.
"""
