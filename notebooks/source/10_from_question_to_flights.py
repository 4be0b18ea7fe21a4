# %% [markdown]
"""
# 10 · From question to flights

**A tagger marks the slots. How do they become a list of flights?**

*This lesson is optional.* It is about the ordinary code around a network, and no later lesson needs
it. To go on with the Transformer, open [lesson 11](11_tokenizers.ipynb).

You will write a small flight search on a real timetable, and then measure the course's larger one.
**What does the tagger add to that?** In our run the larger search answers 436 of 486 questions
correctly with the tagger, and 392 with written rules alone. You will see which of the tagger's two
outputs, the slots or the intent, gives that gain.

Afterwards you can turn slots into exact values, write a safe database query, score a whole system
by its answers, and find out which of its parts loses them.

*About 65 minutes for the core, and 20 more for the optional exercises. The code runs in about two
minutes, most of it training.*
"""

# %% [markdown] tags=["slide"]
"""
# @title
Notes: This lesson is optional, and has no new network. Ask: has our tagger ever helped a traveller?
It marks words, and nobody can board a marked word. Today we finish the job.

# Today: the ordinary code around a network
By the end, you can:
1. turn slots into exact **values**
2. write a **safe** database query
3. score a whole system by its **answers**
4. find the stage that **loses** them
Notes: Ask who has written SQL before, and pair them with those who have not. The first half builds
a flight search on a real timetable. The second half measures it, in ways that suit any system.
"""

# %% tags=["imports"]
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from hodl import flights
from hodl.course import lesson
from hodl.course.exercises import check, hint, progress, solution, use
from hodl.course.experiments import gold
from hodl.course.plots import flights as draw
from hodl.course.plots.tags import tagged
from hodl.course.plots.task import pipeline
from hodl.slots import SlotTagger

# %% [markdown]
"""
## Four stages

A **pipeline** is a chain of stages, each of which works on the output of the one before. Ours has
four, and only the first is a network.
"""

# %%
question = "Show me flights for Denver leaving Boston tomorrow morning"
stages = {
    "question": question,
    "slots": "to: Denver    from: Boston    day: tomorrow    period: morning",
    "values": "to: DEN       from: BOS       day: SUNDAY      time: 0 to 1200",
    "SQL": "SELECT ... FROM flight WHERE to_airport IN (?) AND ...",
    "rows": "one for each flight that fits",
}
steps = ["1. the tagger", "2. your read_slots", "3. your flight_query", "4. the database"]
pipeline(stages, steps)

# %% [markdown] tags=["caption"]
"""
One question on its way through the pipeline, from top to bottom. You will write stages 2 and 3.
"""

# %% [markdown] tags=["slide"]
"""
# A pipeline of four stages, and only one network
@figure pipeline(stages, steps)
Notes: Follow the word *Denver* from top to bottom, and then *tomorrow*. Each stage works on the
output of the one before. The class will write stages 2 and 3. Leave the question on the board.
"""

# %% [markdown]
"""
ATIS comes with the timetable that its speakers were asking about: the flights between 46 cities of
North America, in the early 1990s. We also load questions whose right answers are known. Without a
download, the next cell uses a small made-up timetable, and says so.
"""

# %% tags=["download"]
train, _, data_name = lesson.load_questions()
development, database = gold.load_examples_or_practice("dev")
print(f"Using {database.name}, and {len(development)} questions with known answers.")

# %% [markdown]
"""
## Stage 1: the slots

We train the library's tagger, from lesson 09. The questions with known answers are this lesson's
development split, so `gold.without` takes them out of its training data.
"""

# %% tags=["train"]
tagger = SlotTagger.train(gold.without(train, development), epochs=lesson.budget(None, quick=1))
result = tagger.tag(question)
tagged(result.words, result.tags, title=f"Intent: {result.intent}. Trained on {data_name}.")

# %% [markdown] tags=["caption"]
"""
The tagger's output for our question. The first city is the destination, `toloc`, and the second is
the origin, `fromloc`.
"""

# %% [markdown] tags=["slide"]
"""
# Stage 1: the tagger gives each word its role
@figure tagger = SlotTagger.train
No *from*, no *to*, and the destination comes first.
Notes: This is lesson 09's tagger. Ask how they know that Denver is the destination. Point out that
the tagger has two outputs, the slots and the intent. Later we ask which one matters more.
"""

# %% [markdown]
"""
We chose this question because it needs the tagger. It has no *from* and no *to*, and it names the
destination first. From here on, a slot is a pair `(name, text)`. These are the right ones:
"""


# %% tags=["varies"]
def slots_of(result):
    return [(slot.name, slot.text) for slot in result.slots]


right_slots = [("toloc.city_name", "Denver"), ("fromloc.city_name", "Boston")]
right_slots += [("depart_date.today_relative", "tomorrow")]
right_slots += [("depart_time.period_of_day", "morning")]
print("The tagger found exactly these:", slots_of(result) == right_slots)

# %% tags=["claims"]
lesson.claim(slots_of(result) == right_slots, "The tagger gets every slot of the question right.")

# %% [markdown]
"""
## Just enough SQL

A **database** is a set of **tables**. A table is like a data frame: it has named columns, and one
row for each thing. You ask for rows with a **query**, written in the language **SQL**:

| Part | Says |
|---|---|
| `SELECT flight_id, departure_time` | which columns to return |
| `FROM flight` | from which table |
| `WHERE from_airport = 'BOS' AND stops = 0` | which rows: those that pass every test |
| `ORDER BY departure_time` | in what order |
| `LIMIT 4` | how many at most |

Databases had the words *query*, *key* and *value* long before attention borrowed them. In this
lesson, none of the three is a vector.

Our database is a single file, read by SQLite, which comes with Python. `database.run` takes a
query, and returns the names of the columns and the rows.
"""


# %% [markdown] tags=["slide"]
"""
# A query asks a table for rows
@table which columns to return
Notes: A table is like a data frame, with one row for each flight. Read the five parts as one
sentence. Warn that query, key and value have their older meanings today: none of them is a vector.
"""


# %% tags=["varies"]
def show(sql, params=()):
    columns, rows = database.run(sql, params)
    return pd.DataFrame(rows, columns=columns)


show("""
    SELECT flight_id, airline_code, from_airport, to_airport, departure_time, flight_days
    FROM flight
    WHERE from_airport = 'BOS' AND stops = 0
    ORDER BY departure_time, flight_id LIMIT 4
""")

# %% [markdown] tags=["slide"]
"""
# The database does not know the user's words
@table def show(sql | columns=2,4-7
Where is *Boston*? Where is *morning*? Where is *tomorrow*?
Notes: Let them search. Boston is BOS, a time is a whole number, and there are no dates, because the
timetable repeats every week. A slot holds words. The exact thing that they stand for is a value.
"""

# %% [markdown]
"""
`flight_id` is the table's **key**: no two rows share it, so it is enough to name a flight.

Now look for the user's words. *Boston* is not there: the table says `BOS`. *Morning* is not there:
it has times, written as whole numbers, so that 540 is 05:40. And there are no dates at all, because
the timetable repeats every week.

A slot holds words. The database needs the exact thing that those words stand for, and from here on
that is what we mean by a **value**.

## Stage 2: from slots to values

### Places

The database can translate place names itself. The table `city` has each city's name and code, and
`airport_service` says which airports serve which code. A **join** puts two tables side by side,
pairing the rows that agree in one column.

**Predict before you run.** How many airports serve Boston? And New York?
"""

# %% [markdown] tags=["slide"]
"""
# Stage 2: which airport does a city mean?
The traveller names a **city**. A flight leaves from an **airport**.
@predict How many airports
Notes: Ask for a number for each city. Then ask what a search should do if a city has several
airports: choose one, ask the traveller, or accept them all?
"""

# %% tags=["varies"]
show("""
    SELECT city_name, city_code, airport_code
    FROM city JOIN airport_service USING (city_code)
    WHERE city_name IN ('BOSTON', 'NEW YORK')
""")

# %% [markdown] tags=["reveal"]
"""
One for Boston, and several for New York. A traveller who says *New York* means any of them.
"""

# %% [markdown]
"""
(`IN` passes a row that has any value of the list.) A **converter** is a function from a slot's text
to a *list* of values, any of which is acceptable. An empty list means "not understood".

`flights.names_in` reads all the place names into a dictionary, and adds the usual short forms.
"""

# %% tags=["varies"]
names = flights.names_in(database)


def airports(text):
    place = names.place(text)
    return list(place.airports) if place else []


for text in ["Boston", "la guardia", "NYC", "Santiago"]:
    print(f"{text:>10}  →  {airports(text)}")

# %% [markdown] tags=["slide"]
"""
# One name can stand for several values
@table JOIN airport_service | columns=2,4
|| 40
@output names = flights.names_in
A **converter** turns text into a list of values.
An empty list means "not understood".
Notes: The table comes from a join, which pairs the rows of two tables that agree in one column. Any
of New York's airports will do. Point at Santiago: remember that empty list, as it will cause
trouble.
"""

# %% [markdown]
"""
### Days

*Tomorrow* has no value until you know what day it is. We fix today at Saturday 19 January 1991, the
day that ATIS's known answers assume. Add a `timedelta` to a `date` to move by whole days, and ask
`.weekday()` for a number from 0 (Monday) to 6 (Sunday).
"""

# %%
today = date(1991, 1, 19)
tomorrow = today + timedelta(days=1)
print(tomorrow, "has the weekday", tomorrow.weekday())

# %% [markdown] exercise="10-next-weekday"
"""
Work out *next friday*. Return the first date **after** `today` that has the given weekday.
On a Friday, next Friday is seven days away.
"""


# %%
def next_weekday(today, weekday):
    """today: a date. weekday: 0 for Monday to 6 for Sunday. Return a date."""
    # BEGIN SOLUTION
    ahead = (weekday - today.weekday()) % 7 or 7
    return today + timedelta(days=ahead)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The difference of the weekdays is negative when the day has passed this week, and `% 7` wraps it
into next week. That leaves 0 for today's own weekday, which `or 7` turns into a whole week.
"""

# %%
next_weekday = use("10-next-weekday")

# %% [markdown]
"""
The library's `parse_date` has this rule, and others like it. Our converter keeps only the name of
the weekday, which is all that the timetable needs.
"""


# %%
def weekdays(text):
    day = flights.parse_date(text, today)
    return [f"{day:%A}".upper()] if day else []


print("yours:", next_weekday(today, 4), " the library's:", flights.parse_date("next friday", today))
for text in ["tomorrow", "july twenty third", "soon"]:
    print(f"{text:>17}  →  {weekdays(text)}")

# %% [markdown] tags=["slide"]
"""
# Days become weekdays, and times become ranges
Today is Saturday 19 January 1991.
@output def weekdays | lines=2-4
@output def hours
Notes: *Tomorrow* has no value until we know what day it is, so we fix the day that the known
answers assume. Ask: why does the night need two ranges? The numbers start again at midnight.

# Work out *next friday*
@exercise 10-next-weekday | sentences=2-3
Notes: Have them try three cases on paper first: today is a Wednesday, a Saturday, or a Friday. The
usual mistakes are a date in the past, and today itself.
"""

# %% [markdown]
"""
### Times

A time of day becomes one or more **ranges**, each a pair `(first, last)`. The night needs two,
because the numbers start again at midnight. For words that it does not know, `parse_hours` allows
the whole day, so we turn that into "not understood".
"""


# %%
def hours(text):
    ranges = flights.parse_hours(text)
    return [] if ranges == [(0, 2359)] else ranges


for text in ["morning", "night", "8:38 pm", "teatime"]:
    print(f"{text:>8}  →  {hours(text)}")

# %% [markdown] exercise="10-clock-time"
"""
Write a time as the database does: 8:38 am is `838`, and 5:05 pm is `1705`. Take care with twelve
o'clock: 12:30 am is half an hour after midnight, and 12:30 pm is half an hour after noon.
"""


# %%
def clock_time(hour, minute, half):
    """hour: 1 to 12. minute: 0 to 59. half: "am" or "pm". Return a whole number."""
    # BEGIN SOLUTION
    hour = hour % 12 + (12 if half == "pm" else 0)
    return hour * 100 + minute
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
On a twelve-hour clock, 12 really means 0. Once `% 12` has said so, pm simply adds twelve hours.
"""

# %%
clock_time = use("10-clock-time")

# %%
print("yours:", clock_time(8, 38, "pm"), " the library's:", hours("8:38 pm")[0][0])

# %% [markdown]
"""
### All the slots of a question

A slot's name decides two things: which column of the database it limits, and which converter reads
its text. Our small search knows eight names.
"""

# %%
converters = {
    "fromloc.city_name": ("from_airport", airports),
    "fromloc.airport_name": ("from_airport", airports),
    "toloc.city_name": ("to_airport", airports),
    "toloc.airport_name": ("to_airport", airports),
    "depart_date.day_name": ("day_name", weekdays),
    "depart_date.today_relative": ("day_name", weekdays),
    "depart_time.period_of_day": ("departure_time", hours),
    "arrive_time.period_of_day": ("arrival_time", hours),
}

# %% [markdown] exercise="10-read-slots"
"""
Write stage 2. Return a **request**: a dict from each column to the list of its values, such as
`{"to_airport": ["DEN"], "day_name": ["SUNDAY"]}`. If two slots have the same column, as in *Monday
or Tuesday*, add the second list to the first.

Never skip a slot. Raise a `ValueError`, with a message for the traveller, in three cases:

1. A slot's name is not in `converters`. Put the slot's text in the message.
2. A converter returns an empty list. Put the slot's text in this message too.
3. The finished request has neither `"from_airport"` nor `"to_airport"`. One of them is enough.
"""


# %%
def read_slots(slots, converters):
    """slots: a list of (name, text). converters: name → (column, function). Return a dict."""
    # BEGIN SOLUTION
    request = {}
    for name, text in slots:
        if name not in converters:
            raise ValueError(f"I cannot search by '{text}'.")
        column, convert = converters[name]
        values = convert(text)
        if not values:
            raise ValueError(f"I do not know '{text}'.")
        request[column] = request.get(column, []) + values
    if "from_airport" not in request and "to_airport" not in request:
        raise ValueError("Say where from or where to.")
    return request
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The function never looks at the question. Only the tagger's slot name decides whether *Denver* is
the origin or the destination.
"""

# %% [markdown] tags=["slide"]
"""
# Turn the slots into a request
@exercise 10-read-slots | sentences=none
@output request = read_slots
Notes: The lower box is the request for our question. A slot's name chooses the column and the
converter. Stress the rule: never skip a slot, but raise an error that the traveller can read. We
will measure why.
"""

# %%
read_slots = use("10-read-slots")

# %% tags=["varies"]
request = read_slots(right_slots, converters)
request

# %% [markdown]
"""
## Stage 3: from values to SQL

It is tempting to paste the values into the query with an f-string. But the values came from a user,
and a user can type anything, even SQL.

**Predict before you run.** `COUNT(*)` returns the number of rows that pass. There is no airport
called `nowhere`, so how many flights will each query in the next cell count?
"""

# %% [markdown] tags=["slide"]
"""
# Stage 3: why not paste the value into the query?
@code typed = | lines=1-2
@predict There is no airport | sentences=none
No airport is called *nowhere*. How many flights does this count?
Notes: Have one student write the finished query on the board, quote by quote. The value came from a
user, and a user can type anything. Vote: none, some, or all of the flights?
"""

# %% tags=["varies"]
typed = "nowhere' OR 'a' = 'a"
pasted = f"SELECT COUNT(*) FROM flight WHERE from_airport = '{typed}'"
print(pasted, "→", database.run(pasted)[1])

safe = "SELECT COUNT(*) FROM flight WHERE from_airport = ?"
print(safe, "→", database.run(safe, [typed])[1])

# %% [markdown] tags=["reveal"]
"""
The first counts every flight there is, and the second counts none. In the first, the user's `'`
ended the string early, and the rest became part of the query: a test that is always true. This
attack is called **SQL injection**. An honest *O'Hare* would break the same query.
"""

# %% tags=["claims"]
assert database.run(pasted)[1] == database.run("SELECT COUNT(*) FROM flight")[1]
assert database.run(safe, [typed])[1] == [[0]]

# %% [markdown] tags=["slide"]
"""
# Pasted text becomes SQL. A parameter never does
@output typed = | wrap=72
- The user's quote ends the string: **SQL injection**
- With a **placeholder** `?`, the value travels beside the query
Notes: Point at the test after OR, which is always true, so every flight is counted. Ask for an
honest name that would break the same query: O'Hare. The word parameter has nothing to do with a
network here.
"""

# %% [markdown]
"""
The second query has a **placeholder**, `?`, and the value travels beside it as a **parameter**.
(The word has nothing to do with a network's parameters.) The database never reads a parameter as
SQL. Parameters fill the placeholders in order, one each, and a `?` takes no quotes.

Here is a whole query, for flights from Boston to two of New York's airports on a Friday night.
"""

# %% tags=["varies"]
example_sql = """
    SELECT DISTINCT flight_id FROM flight JOIN days ON days_code = flight_days
    WHERE from_airport IN (?) AND to_airport IN (?, ?) AND day_name IN (?)
      AND (departure_time BETWEEN ? AND ? OR departure_time BETWEEN ? AND ?)
"""
print(len(show(example_sql, ["BOS", "JFK", "LGA", "FRIDAY", 0, 600, 1800, 2359])), "flights")

# %% [markdown]
"""
A flight's `flight_days` is a code, such as `NOT SA` for every day but Saturday. The table `days` has
a row for each code and each `day_name` that it covers. So the join repeats a flight for each of its
days, and `DISTINCT` drops the repeats. `BETWEEN` includes both its ends.
"""

# %% [markdown] exercise="10-flight-query"
"""
Write stage 3: build such a query for any request. Begin with the first line of the example. After
`WHERE`, put one test for each column of the request, with `AND` between the tests.

- A column whose name ends in `_time` has ranges. Write one `BETWEEN` for each range, with `OR`
  between them, and put brackets around them all.
- Any other column gets `IN`, with one `?` for each value.

Return the SQL, and one flat list of parameters. You may paste in a column's name, but never a value.
"""


# %%
def flight_query(request):
    """request: a dict from column to a list of values, never empty. Return (sql, params)."""
    # BEGIN SOLUTION
    tests, params = [], []
    for column, values in request.items():
        if column.endswith("_time"):
            ranges = " OR ".join(f"{column} BETWEEN ? AND ?" for _ in values)
            tests.append(f"({ranges})")
            for first, last in values:
                params += [first, last]
        else:
            marks = ", ".join("?" for _ in values)
            tests.append(f"{column} IN ({marks})")
            params += values
    start = "SELECT DISTINCT flight_id FROM flight JOIN days ON days_code = flight_days"
    return f"{start} WHERE {' AND '.join(tests)}", params
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The f-strings are safe, because the column names come from our own `converters`, and all the rest is
question marks. The brackets matter because SQL applies `AND` before `OR`: without them, a flight in
the second range would not have to pass the earlier tests.
"""

# %% [markdown] tags=["slide"]
"""
# Build the query for any request
@exercise 10-flight-query | sentences=none
@output print(*flight_query | wrap=70
Notes: The lower box is what our request should give. Have the class match each question mark to its
parameter. Ask why the ranges need brackets: SQL applies AND before OR. A column's name may be
pasted, but never a value.
"""

# %%
flight_query = use("10-flight-query")

# %% tags=["varies"]
print(*flight_query(request), sep="\n")

# %% [markdown]
"""
## Stage 4: the rows

The last stage is the database's work. `search` connects your two stages to it. It lists only flights,
so it refuses any other intent, such as a question about fares. To refuse, it returns `None`.
"""


# %%
def search(slots, intent="flight"):
    if intent != "flight":
        return None
    try:
        sql, params = flight_query(read_slots(slots, converters))
    except (ValueError, flights.NotUnderstood):  # Your refusal, or a library converter's.
        return None
    return [row[0] for row in database.run(sql, params)[1]]


# %% [markdown]
"""
Now run the whole pipeline on our question, with the tagger's own output.
"""

# %% tags=["varies"]
found = search(slots_of(result), result.intent) or []
timetable = show("SELECT flight_id, from_airport, to_airport, departure_time FROM flight")
print(f"{question}: {len(found)} flights. The earliest:")
timetable[timetable["flight_id"].isin(found)].sort_values("departure_time").head(4)

# %% tags=["varies"]
week = {}
for day in ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]:
    ids = search([*right_slots[:2], ("depart_date.day_name", day)])
    week[day] = timetable[timetable["flight_id"].isin(ids)]["departure_time"].tolist()
draw.day(week, 0, 1200, title=f"Departures from Boston to Denver in {database.name}", only="Sunday")

# %% [markdown] tags=["caption"]
"""
Seven more searches, one for each day, with the morning shaded. The blue dots answer our question.
Flights that leave at nearly the same time overlap.
"""

# %% [markdown] tags=["slide"]
"""
# Stage 4: the blue dots answer our question
@figure draw.day(
Notes: Each dot is a flight from Boston to Denver. Ask which slot chose the bottom row, and which
chose the shaded part. The pipeline works on one question. Ask: how would we know that it works in
general?
"""

# %% [markdown]
r"""
## Score the whole pipeline

Span F1 scores stage 1. The user cares about the rows, so we now score **end to end**: from the
first stage's input to the last stage's output.

Each development question comes with **gold SQL**, a query that the data set gives as its right
translation. Many different queries find the same rows, so we do not compare the SQL. We run both
queries, and compare the sets of keys. If question $i$ of $N$ gets our set $A_i$ and the gold set
$G_i$:

$$\text{execution accuracy} = \frac{\text{the number of questions with } A_i = G_i}{N}$$

It is strict: one flight too many is wrong, and so is refusing to answer.
"""

# %% [markdown] tags=["slide"]
r"""
# Score the rows, since the user cares about the rows
@equation \text{execution accuracy}
- $A_i$: the flights that our query finds
- $G_i$: those that the **gold SQL** finds
- One flight too many is wrong, and so is refusing
Notes: Span F1 scores only stage 1. Ask: why not compare the two queries as text? Many different
queries find the same rows. And why must a refusal count? Otherwise we could raise the score by
refusing every hard question.
"""

# %% [markdown] exercise="10-execution-accuracy"
"""
Compute the execution accuracy. Each answer is a list of keys, in any order and perhaps with
repeats, or `None` if the pipeline gave no answer. An empty list is an answer: it says that nothing
fits.
"""


# %%
def execution_accuracy(answers, gold_answers):
    """answers: lists of keys, or None. gold_answers: lists of keys. Return a share from 0 to 1."""
    # BEGIN SOLUTION
    pairs = zip(answers, gold_answers, strict=True)
    right = [answer is not None and set(answer) == set(wanted) for answer, wanted in pairs]
    return sum(right) / len(right)
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
Sets forget order and repeats. A question with no answer stays in the total: otherwise a system
could raise its score by refusing every hard question.
"""

# %% [markdown] tags=["slide"]
"""
# Compute the execution accuracy
@exercise 10-execution-accuracy | sentences=2-3
Notes: Ask for the difference between an empty list and None before anyone types. One says that no
flight fits, and can be right. The other gives no answer, and never is.
"""

# %%
execution_accuracy = use("10-execution-accuracy")

# %% tags=["varies"]
keys = [gold.gold_keys(example, database) for example in development]
predicted = tagger.tag([example.question for example in development])
my_answers = [search(slots_of(one), one.intent) for one in predicted]
my_accuracy = execution_accuracy(my_answers, [list(wanted) for wanted in keys])
print(f"Your search: {my_accuracy:.1%} right, and {my_answers.count(None)} questions refused")

# %% [markdown]
"""
That is low, because your search refuses most questions: it knows nothing of airlines, fares or
stops. Why not skip a slot that it cannot use, and answer with the others? We change only that.

**Predict before you run.** Will skipping raise the execution accuracy, or lower it? And which of
the two searches would you rather use?
"""


# %% [markdown] tags=["slide"]
"""
# Our search refuses most questions
@output my_answers = [search
It could **skip** a slot that it cannot use, and answer with the rest.
@predict Will skipping
Notes: Our small search knows nothing of airlines, fares or stops. Take two separate votes, one on
the score and one on which search they would use. Ask anyone whose votes differ to explain.
"""


# %% tags=["varies"]
def usable(slots):
    return [
        (name, text) for name, text in slots if name in converters and converters[name][1](text)
    ]


def count_outcomes(answers):
    right = round(len(keys) * execution_accuracy(answers, [list(wanted) for wanted in keys]))
    refused = answers.count(None)
    return {"right": right, "wrong rows": len(keys) - right - refused, "no answer": refused}


# %% tags=["varies"]
refusing = count_outcomes(my_answers)
skipping = count_outcomes([search(usable(slots_of(one)), one.intent) for one in predicted])
runs = {"refuse the question": refusing, "skip the slot": skipping}
draw.shares(runs, title="Your search, when it meets a slot that it cannot use")

# %% [markdown] tags=["caption"]
"""
What happens to the development questions. Both searches get the same slots from the same tagger.
"""

# %% [markdown] tags=["reveal"]
"""
Skipping raises the score a little, because a refusal is never right, and a skipped slot sometimes
makes no difference. But now most of its answers are wrong, and the traveller cannot tell which.
When the careful search answers, it is right about nine times in ten.

A missing test does not make a query fail. It makes it *wider*: skip the unknown city of *from Boston
to Santiago*, and you list every flight out of Boston. So count wrong answers and refusals separately.
"""

# %% tags=["claims"]
lesson.claim(refusing["no answer"] > len(keys) / 2, "The small search refuses most questions.")
lesson.claim(0 < skipping["right"] - refusing["right"] < 40, "Skipping raises the score a little.")
lesson.claim(skipping["wrong rows"] > skipping["right"], "Most of its answers are wrong.")
lesson.claim(refusing["right"] > 5 * refusing["wrong rows"], "About nine in ten are right.")

# %% [markdown] tags=["slide"]
"""
# Skipping raises the score, and misleads the user
@figure draw.shares(runs
Count **wrong answers** and **refusals** separately.
Notes: Compare the green parts, and then the orange ones. A missing test does not make a query fail:
it makes it wider. Ask: what does *from Boston to Santiago* give, if we skip Santiago? Every flight
out of Boston.
"""

# %% [markdown]
"""
## The library's search

`flights.ask` has the same four stages, with many more converters. It also expects errors from the
tagger, which may tag *Santiago* as `O`. And ATIS has no tag at all for the *not* of *not on Delta*,
so perfect slots would still find exactly the flights that the user does not want.

So the library has written **rules** for every word outside the slots. Its converters try those words
too, and a plain *from* or *to* can supply a role. **Filler**, such as *please*, is ignored. A word
that is left over stops the answer if it could change the search, as an unknown place would. If it
could not, it is named in a note.
"""

# %%
route = [("flights", "filler"), ("from", "filler"), ("Boston", "used"), ("to", "filler")]
denver = [*route, ("Denver", "used")]
draw.accounts(
    {
        "an answer": [*denver, ("not", "used"), ("on", "used"), ("Delta", "used")],
        "an answer, with a note": [*denver, ("with", "filler"), ("wifi", "left over")],
        "no answer, and the reason": [*route, ("Santiago", "left over")],
    }
)

# %% [markdown] tags=["caption"]
"""
How the library treats each word of three questions, and what the traveller gets. Here the tagger
gave the roles, so *from* and *to* are filler.
"""

# %% [markdown] tags=["slide"]
"""
# The library's search accounts for every word
@figure draw.accounts
Written **rules** read the words outside the slots.
Notes: The library has the same four stages, and many more converters. ATIS has no tag for *not*, so
even perfect slots would find the wrong flights in the first row. A word that is left over stops the
answer if it could change the search.
"""

# %% [markdown]
"""
Here it is on our question. **Try your own**, and open *SQL* to see the query. In a terminal, the
same thing is `hodl ask`.
"""

# %% tags=["varies"]
flights.ask(question, today=today, tagger=tagger, database=database)

# %% [markdown]
"""
## What does the tagger add?

Could those rules do without the tagger? Take the slots away from our question.
"""

# %% tags=["varies"]
with_slots = flights.answer_tagged(result, today=today, database=database)
no_slots = flights.answer_tagged(replace(result, slots=[]), today=today, database=database)
print("With slots:", with_slots.summary(limit=None), *with_slots.notes)
print("Without:   ", no_slots.summary(limit=None), *no_slots.notes)

# %% tags=["claims"]
lesson.claim(len(found) > 0 and {row[0] for row in with_slots.rows} == set(found), "Both agree.")
lesson.claim(not with_slots.notes and no_slots.sql is None, "Only the slots give the roles.")

# %% [markdown] tags=["slide"]
"""
# Could the rules do without the tagger?
*Show me flights for Denver leaving Boston tomorrow morning*
@output with_slots = | wrap=64
But we **chose** this question. A fair test uses them all.
Notes: Here the tagger does the work. Ask why that proves little, and what lesson 08 would do: an
ablation. Have them guess which output of the tagger adds more, the slots or the intent.
"""

# %% [markdown]
"""
Here the tagger does the work. But we chose that question, so it proves little. The fair test is an
**ablation** on all the development questions: remove one part, and measure again. The tagger has two
outputs, so we remove each, and then both.
"""

# %% tags=["varies"]
removed = {
    "rules alone": {"slots": [], "intent": None},
    "rules + slots": {"intent": None},
    "rules + intent": {"slots": []},
    "rules + slots + intent": {},
}
verdicts = {
    name: gold.verdicts([replace(one, **change) for one in predicted], keys, database)
    for name, change in removed.items()
}
counts = {name: column.value_counts().to_dict() for name, column in verdicts.items()}
draw.shares(counts, title=f"The library's search on {database.name}")

# %% [markdown] tags=["caption"]
"""
The same rules and questions, with none, one or both of the tagger's outputs.
"""

# %% [markdown] tags=["slide"]
"""
# The intent gives nearly all of the tagger's gain
@figure draw.shares(counts
Notes: Start from the top bar: the rules alone get most questions right. Add the slots, and then the
intent. Without the intent, a question about what a trip costs can get flights, and not fares.
"""

# %% [markdown]
"""
Other questions would give other counts. To see how much they would change, we draw a new set of the
same size from our questions, at random and with repeats, 2,000 times. This is lesson 08's bootstrap.
The middle 95% of the gains is a confidence interval.
"""

# %% tags=["varies"]
is_right = {name: (column == "right").to_numpy(int) for name, column in verdicts.items()}
draws = np.random.default_rng(0).integers(len(keys), size=(2000, len(keys)))
gains = {name: is_right[name] - is_right["rules alone"] for name in list(removed)[1:]}
for name, gain in gains.items():
    low, high = np.percentile(gain[draws].sum(axis=1), [2.5, 97.5])
    print(f"{name:>22}: {gain.sum():+3} questions (95% interval: {low:+.0f} to {high:+.0f})")

# %% [markdown] tags=["slide"]
"""
# The slots add little, as the speakers talk alike
The gain over the rules alone:
@output gains = {
The rules know their usual phrases, such as *from* and *to*.
Notes: The intervals come from lesson 08's bootstrap, for one trained tagger. Ask: was the tagger a
waste? Each rule had to be written, for English and for flights, while the tagger learned from
examples. Still, always try the simple method.
"""

# %% [markdown]
"""
The intent gives nearly all of the gain. Without it, the rules assume that a question about a trip
asks for flights, unless it has a phrase that they know, such as *which airlines*. So *how much does
it cost to fly from Atlanta to San Francisco* gets flights, and not fares. More rules could close
some of this gap. The slots add only a few questions, because these speakers nearly always use a
phrase that the rules know, such as *from* and *to*. (The intervals are for one trained tagger.
Another seed may move the counts a little.)
"""

# %% tags=["claims"]
lesson.claim(is_right["rules alone"].sum() == 392, "The rules alone get 392 right.")
lesson.claim(abs(is_right["rules + slots + intent"].sum() - 436) <= 8, "With it, about 436.")
lesson.claim(gains["rules + intent"].sum() > 30, "The intent gives nearly all of the gain.")
lesson.claim(0 < gains["rules + slots"].sum() < 10, "The slots add only a few questions.")

# %% [markdown] exercise="10-find-places"
"""
How far does the simplest rule get? After each *from* or *to*, in capitals or not, look for a place of
three words, then of two, then of one. `is_place(text)` says whether some words, joined by spaces,
name a place. For the first that does, add the slot `("fromloc.city_name", text)` or
`("toloc.city_name", text)`. The *to* of *want to fly* adds nothing.
"""


# %%
def find_places(words, is_place):
    """words: a list of strings. Return a list of (name, text), from left to right."""
    # BEGIN SOLUTION
    roles = {"from": "fromloc.city_name", "to": "toloc.city_name"}
    slots = []
    for position, word in enumerate(words):
        if word.lower() not in roles:
            continue
        for count in (3, 2, 1):
            text = " ".join(words[position + 1 : position + 1 + count])
            if is_place(text):
                slots.append((roles[word.lower()], text))
                break
    return slots
    # END SOLUTION


# %% [markdown] tags=["why"]
"""
The longest name comes first, so that *new york city* is not cut to *new york*. Near the end of the
question a slice is simply shorter.
"""

# %%
find_places = use("10-find-places")

# %% [markdown]
"""
Give your own search the rule's places instead of the tagger's, and keep the other slots.
"""


# %% tags=["varies"]
def places_by_rule(one):
    places = [name for name, (_, convert) in converters.items() if convert is airports]
    others = [(name, text) for name, text in slots_of(one) if name not in places]
    return list(find_places(one.words, lambda text: bool(airports(text)))) + others


by_rule = count_outcomes([search(places_by_rule(one), one.intent) for one in predicted])
print("The tagger's places:", refusing)
print("The rule's places:  ", by_rule)
print("Our question, by the rule:", search(places_by_rule(result)))

# %% [markdown]
"""
One rule gets most of the answers that the tagger gets, but not all. It misses *flights between
Phoenix and Las Vegas*, and our own question. The library's rules cover more such phrases, and each
had to be written. The tagger learned them from examples.
"""

# %% tags=["claims"]
assert search(places_by_rule(result)) is None
lesson.claim(0.6 < by_rule["right"] / refusing["right"] < 0.95, "The rule gets most, but not all.")

# %% [markdown]
"""
## Which stage loses the answers?

The library still misses about one question in ten. To learn which stage to improve, replace one
stage with a perfect one, and see how many answers become right. This is an **oracle experiment**. We
have a perfect stage 1: the gold tags and intents.

**Predict before you run.** Of the questions that went wrong, how many will a perfect tagger correct:
most, about half, or few?
"""

# %% [markdown] tags=["slide"]
"""
# Which stage should we improve?
The library still misses about one question in ten.
An **oracle experiment** makes one stage perfect: here, the tagger.
@predict Of the questions that went wrong
Notes: We have a perfect stage 1 already: the gold tags and intents. Vote. Then ask where they would
spend next week, if this were their own product, and write that down too.
"""

# %% tags=["varies"]
outcomes = {"right": 0, "lost by the tagger": 0, "no answer": 0, "wrong rows": 0}
with_tagger = verdicts["rules + slots + intent"]
for example, wanted, verdict in zip(development, keys, with_tagger, strict=True):
    if verdict != "right" and gold.verdicts([example.tagged], [wanted], database)[0] == "right":
        verdict = "lost by the tagger"
    outcomes[verdict] += 1
draw.outcomes(outcomes, title=f"What happened to the development questions on {database.name}")

# %% [markdown] tags=["caption"]
"""
A question is lost by the tagger if the gold tags and intent correct its answer. The questions of the
last two bars go wrong even then.
"""

# %% [markdown] tags=["reveal"]
"""
Few, if any. The answers are lost *after* the slots, so on these questions a still better tagger
would gain almost nothing. Without this experiment, we might have worked on the wrong stage.
"""

# %% tags=["claims"]
lost = len(development) - outcomes["right"]
lesson.claim(outcomes["lost by the tagger"] < lost / 5, "A perfect tagger puts few right.")

# %% [markdown] tags=["slide"]
"""
# The answers are lost after the slots
@figure draw.outcomes
Notes: Point at the second row: that is all that a perfect tagger could win here. The last two bars
go wrong even with gold tags. Without this experiment, we might have spent a week on the wrong
stage.
"""

# %% [markdown]
"""
What goes wrong after the slots? We must read failures, and we will want to write a rule for whatever
we read. So we read *training* questions, and keep the development questions for scoring. The
library's rules were written from training questions too.
"""

# %% tags=["download"]
training, _ = gold.load_examples_or_practice("train")
failures = []
for example in training[:100]:
    answer = flights.answer_tagged(example.tagged, today=today, database=database)
    wanted = gold.gold_keys(example, database)
    if gold.verdict(answer, wanted) != "right":
        ours = len(answer.rows) if answer.sql else "no answer"
        failures.append((example.question, ours, len(wanted)))
print(f"{len(failures)} of {len(training[:100])} questions fail. The first few:")
for text, ours, theirs in failures[:5]:
    print(f"{text}\n    our rows: {ours}, gold rows: {theirs}")

# %% [markdown] tags=["slide"]
"""
# What is left is a long tail of rare cases
@output failures = [] | lines=2-3,8-11 | wrap=70
Each kind of failure would need a rule of its own.
Notes: We read training questions, because we will want to write a rule for whatever we read. Ask
what these failures have in common: very little. Each needs its own rule, so the last few points are
the most expensive.
"""

# %% [markdown]
"""
There is no single fault. On ATIS, two of these five are trips with several flights (*and then*). One
asks two questions at once, one is a trip with a way back, and one asks about a code. Where the gold
SQL finds 0 rows, it may be wrong itself, but our refusal still counts as a failure.

Each kind would need a rule of its own, which would gain only a few questions. Such a **long tail**
of rare cases makes the last few points of any system the most expensive.

## Recap

- A slot holds words, and a database needs **values**: codes, weekdays and ranges of time.
- Values reach SQL as **parameters**, and never by pasting.
- A skipped slot widens a search without any error. Refuse, or say what was not understood.
- **Execution accuracy** scores a pipeline by its rows. An **ablation** shows what a stage adds, and
  an **oracle experiment** shows what improving it could add.
"""

# %%
progress("10")

# %% [markdown] tags=["slide"]
"""
# Follow a request through the pipeline
@question 1
@question 2
Notes: Give two minutes on paper. For the first, have them write the question marks out. For the
second, ask which stage could notice that a word is missing.

# What do the scores tell you?
@question 3
@question 4
Notes: For the first, ask which number comes from an ablation, and which from an oracle. For the
second, go back to the dots of the week, and compare two rows.

# Recap: build the stages, then measure the whole
- Slots hold words, and a database needs **values**
- Values reach SQL as **parameters**, never by pasting
- A skipped slot widens a search, with no error
- An **ablation** shows what a stage adds; an **oracle**, what it could
Next, in lesson 11: reading any text at all.
Notes: Have the class name the four stages. Ask for another system with a network inside, and what
its oracle experiment would be. Set the notebook's core exercises as homework.
"""

# %% [markdown]
"""
## Test yourself

**1. A request has two origins, one destination and two ranges of departure time. How many
parameters has its query?**

<details><summary>Answer</summary>

2 + 1 + 2 × 2 = 7.

</details>

**2. The tagger marks the *Santiago* of *from Boston to Santiago* as `O`. What does your `search`
return?**

<details><summary>Answer</summary>

Every flight that leaves Boston, with no warning. `read_slots` can refuse only the slots that it
gets. That is why the library also looks at the words outside them.

</details>

**3. A search gets 80 of 100 questions right. With gold tags it gets 82, and with no tagger 50. Does
it need its tagger? Should you improve the tagger?**

<details><summary>Answer</summary>

It needs the tagger, which adds 30. But a perfect one would add only 2 more, so work on the later
stages.

</details>

**4. Can a wrong query count as right in execution accuracy?**

<details><summary>Answer</summary>

Yes, if it finds the same rows by luck. A query that forgets *on Monday* is counted as right when
every flight of that route runs daily.

</details>

## Go further

Make your search answer more. Count which slot names it refuses most often in `training`, and add
converters for them. Start with `airline_name`: the table `airline` has the codes for the column
`airline_code`. *after 5pm* is harder, because it is two slots. How high can you take the development
score, without adding wrong answers?

## Questions people ask

**Why do the rules alone get so many right?** Because this world is small: it has 46 cities, and most
questions ask for flights in the same way. Always try the simple method. But the rules know only
English and only flights, while the same tagger learned your own file in lesson 09 with no new code.

**Is the gold SQL always right?** No. Some of it looks for a city named *Dallas Fort Worth*, which the
table does not have, and so finds nothing. Copying that mistake would raise our score, and leave a
traveller without a flight.
"""

# %% tags=["claims"]
suspects = [one for one in training if "'DALLAS FORT WORTH'" in one.sql and one.lists_flights]
for example in sorted(suspects, key=lambda one: len(one.question))[:1]:
    lesson.claim(not gold.gold_keys(example, database), "It finds nothing in Dallas Fort Worth.")

# %% [markdown]
"""
**Why not let a network write the SQL?** Large language models can, and it is called *text-to-SQL*.
They handle questions that no rule covers. But a query that runs is not always right, so they are
scored just as we did here, and they should get a database that they can only read.

**What next?** So far a model's input has been whole words, from a small vocabulary. Language models
must read any text at all, and [lesson 11](11_tokenizers.ipynb) shows how they cut it up.

## References

- Dahl and others (1994),
  [Expanding the Scope of the ATIS Task: The ATIS-3 Corpus](https://aclanthology.org/H94-1010/). The
  later ATIS questions, with the larger timetable.
- Iyer and others (2017),
  [Learning a Neural Semantic Parser from User Feedback](https://arxiv.org/abs/1704.08760). A network
  that turns questions, ATIS's among them, directly into SQL.
- Zhong, Yu and Klein (2020),
  [Semantic Evaluation for Text-to-SQL with Distilled Test Suites](https://arxiv.org/abs/2010.02840).
  Running a query on many databases, so that a wrong one is seldom right by luck.
"""
