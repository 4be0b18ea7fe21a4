# %% [markdown]
"""
# 00 · Start here

**What is this course, and how do I work through it?**

The Transformer is the network inside nearly every modern language model. It is built from a few
small ideas, and each can be checked by hand. You will write them one at a time, starting from a dot
product, until you have your own Transformer in Keras. You will train it to understand real
questions about flights. Then you will load the weights of two famous language models, GPT-2 and
BERT, into the layers that you wrote, and use the same layers to control a simulated robot.

You need Python, some NumPy, and to have trained a dense network in Keras once. Some cells use
pandas to hold tables; you need only read their output. You do not need a GPU. After this lesson you
can run a lesson, solve an exercise, find help, and keep your code from one lesson to the next.

*About 15 minutes. The code runs in a few seconds.*

Click the cell below and press **Shift + Enter** to run it. Every lesson begins with this cell, and
you need not read it. It takes a few seconds; in Jupyter, `[*]` beside it turns into a number when
it is done.
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: Ask who has used a chat model this week, and then who could say what happens inside one.
Promise that each of them will write its central layers. Have laptops open: today everybody runs a
notebook.

# You will build a Transformer, and then use it
1. **Write** it in Keras, starting from a dot product
2. **Train** it on real questions about flights
3. **Load** GPT-2 and BERT into your own layers
You need Python, some NumPy and a little Keras, but **no GPU**.
Notes: The Transformer is the network inside nearly every modern language model. It is made of a few
small ideas, and each can be checked by hand. Ask who has trained a dense network in Keras: once is
enough.

# The main idea: a word borrows from its sentence
@picture docs/attention.png | alt=The six words of a sentence, each times a weight, are summed into a new vector for station
Notes: Ask: is this a railway station or a radio station, and which word told you? Point at the
thick line from *train*. Such a weighted sum is called attention. Do not explain more now: lesson 02
does.

# The same layers can drive a robot
@picture docs/robot.gif | alt=A gripper on a simulated table carries out an instruction, one action at a time
Notes: Let the animation play, which it does in the slide show. This is lesson 15, with a simulated
table seen from above. The two white bars are the gripper. Ask: what could a sentence and a robot's
movements have in common? Both are sequences.

# A Transformer reads any sequence of vectors
@table The sequence is made of
Notes: Point at speech and at vision: cut a sound or an image into pieces, and it is a sequence. The
network never knows what its vectors stand for. Ask for a sequence from somebody's own field, which
could become their project.
"""

# %% [markdown]
"""
## Check your set-up

Run the cells in order, from top to bottom. The next one imports what the lesson uses. `hodl` is the
course's own library. It draws the figures, checks your answers, and has finished layers to compare
with yours.
"""

# %% tags=["imports"]
import keras
import numpy as np

import hodl
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.plots.course import thread_map

# %% [markdown]
"""
Here is our goal: one block of a Transformer. We give it one sentence of 6 words, with
each word written as 8 numbers, so the input has the shape `(1, 6, 8)`.

**Predict before you run.** Lessons often ask you to guess a result first. Guess even if you are
unsure: a wrong guess shows you what there is to learn. What shape comes out?

The answer under the next cell is **folded**, so that you do not see it before you guess. Run the
cell, and then click the answer to open it.
"""

# %% [markdown] tags=["slide"]
"""
# One block of a Transformer: what comes out?
@code sentence = np.random | lines=1-2
The block gets one sentence: **6 words**, each written as **8 numbers**.
@predict What shape | sentences=3
Notes: Read the shape aloud: one sentence, six words, eight numbers. Everybody writes down a shape,
even if unsure. Say that every lesson asks for such guesses, because a wrong one shows what there is
to learn.
"""

# %%
keras.utils.set_random_seed(0)
sentence = np.random.default_rng(0).normal(size=(1, 6, 8))
block = hodl.TransformerEncoder(embed_dim=8, dense_dim=32, num_heads=2)
print("in: ", sentence.shape)
print("out:", tuple(keras.ops.shape(block(sentence))))

# %% [markdown] tags=["reveal"]
"""
The same shape: 6 words in and 6 words out. Each word's numbers have been rewritten with information
from the other words. By lesson 06 you will have built this block yourself.
"""

# %% [markdown] tags=["slide"]
"""
# Six words go in, and six words come out
@output sentence = np.random
- Each word now holds information from the **other words**
- By lesson 06, **you** will have built this block
Notes: Have everybody run the notebook down to this cell, with Shift and Enter. Whoever sees these
two lines has a working set-up. Then run the next cell yourself, the attention explorer, and point
at a few words. Its numbers are random, so the pattern means nothing yet.
"""

# %% [markdown]
"""
If the cell printed two lines, your set-up works.

Some figures are interactive. This one, the **attention explorer**, looks inside the block. Point at
a word in the upper row: the lines show how much it takes from each of the others. Our numbers were
random, so the pattern means nothing yet. The table under the lines shows the calculation, which
lessons 02 to 04 explain.
"""

# %% tags=["varies"]
hodl.explore(block, "the train slowly left the station", inputs=sentence)

# %% [markdown]
"""
If you see a plain table and no buttons, you are looking at a saved copy, as on GitHub. Run the
cell, and the buttons appear.

## The map
"""

# %%
thread_map()

# %% [markdown] tags=["caption"]
"""
The course, from 01 to 19. In each blue lesson you write one piece of the Transformer, which is saved
in a file of your own. The green lessons run those pieces. The grey lessons do not use the file.
"""

# %% [markdown] tags=["slide"]
"""
# First you build it: four pieces, in one file
@figure thread_map() | crop=0,37,57.9,100 | alt=Lessons 03 to 06 each put one piece into your own file
||
- **01** sets the task
- **02** does attention by hand
- **03** to **06** fill your file, `my_transformer.py`
Notes: The first two lessons prepare the ground. Then follow the four arrows. The yellow box is the
student's own file, and each of these lessons adds one piece to it. The names mean nothing yet, and
need not.

# Then you use it: green lessons run your code
@figure thread_map() | crop=58.3,8,100,56.2 | alt=Lessons 07 to 13. All but 10 and 11 run your own file
|| 50
@figure thread_map() | crop=58.3,56.2,100,100 | alt=Lessons 14 to 19. All but 18 run your own file
Notes: Each arrow comes from the student's own file. Point at 07, the first real training, and at 12
and 13, where published models run in their layers. A lesson takes about an hour. Say which lessons
your class will cover.
"""

# %% [markdown]
"""
Each lesson takes about an hour, and builds on the ideas before it. Lesson 10 is optional: no later
lesson needs it. Every notebook runs by itself, so you can stop between lessons. The
[glossary](glossary.md) has every term, in English and Chinese.

Our first example is flight questions, but the block does not know that. It takes any sequence of
vectors, which is why the same design appears in so many places.

| Field | The sequence is made of | An example |
|---|---|---|
| Translation | pieces of words | the first Transformer, in 2017 |
| Search | the words of a query and of a page | BERT |
| Speech | short slices of sound | Whisper |
| Vision | square patches of an image | the Vision Transformer |
| Proteins | amino acids | AlphaFold 2 |
| Robots | image patches, words and movements | RT-2 |

## How exercises work

An exercise is a function or a class, with `...` where your code goes. Its cell ends with a call to
`check`, which tries your code on several inputs and gives one of three answers:

- **○ Not attempted:** the dots are still there.
- **✗ Not yet:** with what went wrong, and the input on which it did.
- **✓ Right.**

An error inside your function is shown with its line, and does not stop the notebook.

Under its heading, each exercise is marked **core** or **optional**. The core exercises teach the
lesson's main idea, and fit in its hour. The optional ones go deeper, and take extra time.
"""

# %% [markdown] tags=["slide"]
"""
# Every exercise checks itself
| `check` says | It means |
|---|---|
| **○ Not attempted** | The `...` is still there |
| **✗ Not yet** | Here is what went wrong, and on which input |
| **✓ Right** | Go on |
**Core** exercises fit in the lesson's hour. **Optional** ones go deeper.
Notes: An exercise is a function or a class, with three dots where the code goes. The check tries it
on several inputs. Stress the middle row: the message is there to be read. An error in an answer
does not stop the notebook.
"""

# %% [markdown] exercise="00-dot-product"
"""
The **dot product** of two vectors multiplies them entry by entry, and adds the results. For
`[1, 2]` and `[3, 4]` it is 1 × 3 + 2 × 4 = 11.

Run the cell as it is. Then try the wrong answer `first * second`, and read what the check says.
Then get it right.
"""


# %%
def dot_product(first, second):
    """first, second: NumPy vectors with the same number of entries. Return one number."""
    # BEGIN SOLUTION
    return np.sum(first * second)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
`*` multiplies entry by entry, and `np.sum` adds up. NumPy's `first @ second` does both at once.
"""

# %% [markdown] tags=["slide"]
"""
# Get it wrong first, and then get it right
@exercise 00-dot-product | sentences=1-2
Notes: Have them run the cell three times: as it is, with the wrong answer `first * second`, and
with their own. Ask somebody to read out what the check said about the wrong one. Walk round, and
help anyone whose notebook does not run.
"""

# %% [markdown]
"""
### The lesson runs your code

After an exercise you will often see a call to `use`. It returns your answer if that passed its
check. If not, it returns the **reference**: the course's worked solution. So you can skip an
exercise, and the rest of the lesson still runs. One line always says whose code you have.
"""

# %%
dot_product = use("00-dot-product")

# %%
prices, amounts = np.array([3, 5, 2]), np.array([2, 1, 4])
print("The total price:", dot_product(prices, amounts))

# %% [markdown]
"""
If you solve an exercise later, run its `use` cell and the cells below it again.

### Hints and progress

When you are stuck, call `hint` with the exercise's number, as in `hint("0.1")`, or with the id that
you see in the call to `check`. Each time you run it, you get one hint more. `solution("0.1")` shows
a worked answer. Type either into a new cell.
"""

# %% [markdown] tags=["slide"]
"""
# The lesson goes on with your code
@code dot_product = use
@output dot_product = use
- Your answer passed: `use` returns **yours**
- Not yet: it returns the **reference**, a worked solution
Notes: Point at the printed line: it always says whose code is running. So one hard exercise never
blocks the rest of a lesson. Whoever solves it later should run the `use` cell again, and the cells
below it.
"""

# %%
hint("00-dot-product")

# %% [markdown]
"""
`progress` shows how you are doing in a lesson. It counts the checks that you have run since the
notebook was last started.
"""

# %% [markdown] tags=["slide"]
"""
# Stuck? Take one hint at a time
```python
hint("0.1")      # One more hint, each time you run it
solution("0.1")  # A worked answer
progress("00")   # How you are doing in this lesson
```
@output hint("00-dot-product") | lines=1-2 | wrap=60
Notes: Type the first line into a new cell, and run it twice. Suggest an order: read the check's
message, take a hint, try again, and only then look at a solution. Say what your own rules for
homework allow.
"""

# %%
progress("00")

# %% [markdown]
"""
Later lessons set an amount of training with a line such as `epochs = lesson.budget(15, quick=3)`.
For you that is simply 15 epochs. The course's own tests use the smaller number, to save time.

## Your own Transformer: `my_transformer.py`

Four exercises, one in each of lessons 03 to 06, are the pieces of a Transformer: `attention`,
`MultiHeadAttention`, `PositionalEmbedding` and `EncoderBlock`. When one of them passes its check,
your code is saved in the file `my_transformer.py`, beside the notebook, with its imports and any
other functions of yours that it calls. In later lessons, `use` finds it there.

**The file is yours.** It is ordinary Python: read it, edit it, or import it in another project. The
course never overwrites a piece that you have edited there. If a piece is missing, or no longer
passes its check, `use` says so and gives you the reference.

- **On your own computer,** keep all the notebooks in one folder, so that they find the same file.
- **On Colab,** each notebook gets a new machine, whose files are deleted afterwards. Before you
  leave a lesson, open the **Files** panel (the folder icon on the left), and download
  `my_transformer.py`. In the next notebook, upload it to the **Files** panel before you run the
  exercises or a `use` cell.

## When you see a `NameError`

Behind the notebook runs one Python process, the **kernel**. It knows only the cells that you have
*run*, not the ones that you can see. Use a name from a cell that you skipped, and you get this:
"""

# %% [markdown] tags=["slide"]
"""
# Your pieces travel in `my_transformer.py`
A piece is saved there when it passes its check.
| You work on | So that the next lesson finds it |
|---|---|
| Your own computer | Keep all the notebooks in **one folder** |
| Colab | **Download** the file, and **upload** it next time |
Notes: The file is ordinary Python, and it is theirs to read, edit and import. Ask who is on Colab.
Each notebook there gets a new machine, whose files are deleted afterwards. Show them the Files
panel, behind the folder icon.
"""

# %%
try:
    print(eval("a_name_from_a_skipped_cell"))
except NameError as error:
    print("NameError:", error)

# %% [markdown] tags=["slide"]
"""
# A notebook knows only the cells that you ran
@output a_name_from_a_skipped_cell
- The **kernel** is the Python process behind the notebook
- Tomorrow your code is still there, but the kernel is **empty**
- The cure: **run all the cells above**
Notes: Show it: restart the kernel, and run a cell in the middle. Point out that the old outputs are
still on the screen. Then cure it. In JupyterLab choose Run, Run All Above Selected Cell. In Colab
choose Runtime, Run before.
"""

# %% [markdown]
"""
The same happens when you come back another day: your code and its old outputs are on the screen,
but the kernel is new and empty. Nothing is broken. Click the cell that failed, and run everything
above it.

| In | Choose |
|---|---|
| JupyterLab | **Run → Run All Above Selected Cell** |
| Colab | **Runtime → Run before** |
| VS Code | **Execute Above Cells**, in the cell's toolbar |

If you no longer know what has been run, restart the kernel and run from the top. Your code is kept.

## Recap

- Run cells from top to bottom, and guess before you run.
- `check` says what is wrong, `hint` and `solution` help, and `progress` keeps count.
- `use` runs your answer, or the reference until yours is right. `my_transformer.py` carries your
  layers from lesson to lesson.
- A `NameError` nearly always means that a cell above has not been run.

## Test yourself

Answer each question before you open its answer.

**1. You skip an exercise. What happens to the cells below that need its function?**

<details><summary>Answer</summary>

They run. `use` gives them the reference, and says so.

</details>

**2. You solved lesson 06 on Colab yesterday. Today lesson 07 says that it uses the reference
`EncoderBlock`. Why?**

<details><summary>Answer</summary>

This notebook runs on a new machine, which does not have your `my_transformer.py`. Upload the file
to the Files panel, and run the `use` cell again.

</details>

**3. You can see the cell that sets `sentence`, but using that name gives a `NameError`. Why?**

<details><summary>Answer</summary>

The kernel has not run that cell since it last started. Run all the cells above the one that failed.

</details>

## References

You do not need these yet. Come back to them after lesson 06.

- Vaswani and others (2017), [Attention Is All You Need](https://arxiv.org/abs/1706.03762). The paper that
  introduced the Transformer.
- Phuong and Hutter (2022), [Formal Algorithms for Transformers](https://arxiv.org/abs/2207.09238).
  Each part of the Transformer as short, exact pseudocode.

Next is [lesson 01](01_the_task.ipynb), and the job that your Transformer will do.
"""

# %% [markdown] tags=["slide"]
"""
# What happens, and why?
@question 1
@question 2
@question 3
Notes: Give pairs two minutes for all three, and then take one answer for each. These three things
will happen to somebody in the room, so ask for the cure as well as the cause.

# Recap: guess, run, check
- Run cells from the top, and **guess first**
- `check` names the mistake, and `hint` helps
- `use` runs your code, and `my_transformer.py` keeps it
- A `NameError`? Run the cells above
Next, in lesson 01: a **job** for your Transformer.
Notes: Ask for a show of hands: who has seen the check say Right? Help the others before they leave,
since every later lesson needs a working set-up. Mention the glossary, which has every term in
English and Chinese.
"""
