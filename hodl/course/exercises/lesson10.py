"""Checks for lesson 10: from question to flights."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import date, timedelta
from itertools import permutations, product
from typing import Any

import numpy as np

from hodl.course.exercises.compare import Wrong, expect, show
from hodl.course.exercises.registry import Answer, exercise


@exercise(
    "10-next-weekday",
    "Next Friday",
    "easy",
    minutes=5,
    hints=[
        "Work out how many days ahead it is, and add `timedelta(days=ahead)` to `today`.",
        "`weekday - today.weekday()` can be negative. In Python, `-2 % 7` is 5.",
        "If that gives 0, the answer is 7 days ahead.",
    ],
)
def _next_weekday(answer: Answer, rng: np.random.Generator) -> None:
    days = [date(1991, 1, 15), date(1991, 1, 19), date(2026, 12, 31)]
    for today, weekday in [(day, weekday) for day in days for weekday in (4, 6, 0, day.weekday())]:
        gap = weekday - today.weekday()
        mistakes = {
            "That is today. The next such day is a whole week ahead.": 0,
            "That day has already passed. Wrap a negative gap round with `% 7`.": min(gap, 0),
            "You counted backwards: subtract today's weekday from the one asked for.": -gap % 7,
            "That is a week too late. Add 7 only if the day is not still to come.": gap + 7,
        }
        expect(
            answer(today, weekday),
            today + timedelta(days=gap % 7 or 7),
            given={"today": today, "weekday": weekday},
            mistakes={text: today + timedelta(days=ahead) for text, ahead in mistakes.items()},
        )


@exercise(
    "10-clock-time",
    "The time as a number",
    "easy",
    minutes=4,
    optional=True,
    hints=[
        "First find the hour from 0 to 23. The result is that hour times 100, plus the minutes.",
        "`hour % 12` turns 12 into 0 and leaves the other hours alone. Then add 12 for pm.",
    ],
)
def _clock_time(answer: Answer, rng: np.random.Generator) -> None:
    times = [(8, 38, "am"), (5, 5, "pm"), (11, 59, "pm"), (12, 30, "pm"), (12, 15, "am")]
    for hour, minute, half in times:
        full_hour = hour % 12 + (12 if half == "pm" else 0)
        mistakes = {
            "Those are minutes since midnight. The database multiplies the hour by 100.": (
                full_hour * 60 + minute
            ),
            "12 pm is noon, so it needs no twelve hours added.": 2400 + minute,
        }
        unchanged = "12 am is midnight: hour 0." if half == "am" else "A pm hour needs 12 added."
        expect(
            answer(hour, minute, half),
            full_hour * 100 + minute,
            given={"hour": hour, "minute": minute, "half": half},
            mistakes=mistakes | {unchanged: hour * 100 + minute},
        )


_KNOWN: dict[str, list[Any]] = {
    "Boston": ["BOS"],
    "New York": ["JFK", "LGA"],
    "Denver": ["DEN"],
    "Monday": ["MONDAY"],
    "night": [(0, 600), (1800, 2359)],
}


def _convert(text: str) -> list[Any]:
    return list(_KNOWN.get(text, []))


_CONVERTERS = {
    "fromloc.city_name": ("from_airport", _convert),
    "toloc.city_name": ("to_airport", _convert),
    "toloc.airport_name": ("to_airport", _convert),
    "depart_date.day_name": ("day_name", _convert),
    "stay.period_of_day": ("arrival_time", _convert),
}


def _expect_request(answer: Answer, slots: list[tuple[str, str]]) -> None:
    columns = [(_CONVERTERS[name][0], text) for name, text in slots]
    lists = {key: [_KNOWN[text] for column, text in columns if column == key] for key, _ in columns}
    right = {column: [value for part in parts for value in part] for column, parts in lists.items()}
    try:
        got = answer(list(slots), dict(_CONVERTERS))
    except ValueError as error:
        if "unpack" in str(error):
            raise
        raise Wrong(
            "You refused slots that are fine. One end of the trip is enough, and it may be the "
            "last slot.",
            show({"slots": slots, "your message": str(error)}),
        ) from None
    expect(
        got,
        right,
        given={"slots": slots},
        mistakes={
            "A later slot replaced an earlier one of the same column. Join their lists.": {
                column: parts[-1] for column, parts in lists.items()
            },
            "A column has a list of lists. Join them into one flat list.": lists,
            "The keys are the slots' names. Use their columns.": {
                name: _KNOWN[text] for name, text in slots
            },
            "Those are the slots' texts. Call each slot's converter on its text.": {
                column: [text] for column, text in columns
            },
        },
    )


def _expect_refusal(answer: Answer, slots: list[tuple[str, str]], word: str, advice: str) -> None:
    try:
        got = answer(list(slots), dict(_CONVERTERS))
    except KeyError:
        raise Wrong(f"That gave a KeyError. {advice}", show({"slots": slots})) from None
    except ValueError as error:
        if word not in str(error):
            details = show({"slots": slots, "your message": str(error)})
            raise Wrong(f"Put the slot's text, {word!r}, in the message.", details) from None
    else:
        raise Wrong(advice, show({"slots": slots, "yours": got}))


@exercise(
    "10-read-slots",
    "From slots to a request",
    "medium",
    minutes=12,
    hints=[
        "Start with an empty dict, and loop with `for name, text in slots`. First test "
        "`name not in converters`.",
        "`column, convert = converters[name]`, and then `convert(text)` is the list of values. "
        "`request.get(column, []) + values` joins it to any that the column already has.",
        "To refuse, write `raise ValueError(f\"I do not know '{text}'.\")`. Test for the two ends "
        "of the trip after the loop.",
    ],
)
def _read_slots(answer: Answer, rng: np.random.Generator) -> None:
    start, end = ("fromloc.city_name", "Boston"), ("toloc.city_name", "New York")
    day, night = ("depart_date.day_name", "Monday"), ("stay.period_of_day", "night")
    for slots in (
        [start, end],
        [end, night, start, day],
        [day, start],
        [end],
        [end, start, ("toloc.airport_name", "Denver")],
    ):
        _expect_request(answer, slots)
    other = {"fromloc.state_name": ("from_airport", str.split)}
    advice = "Use the `converters` that your function is given."
    try:
        got = answer([("fromloc.state_name", "DEN COS")], other)
    except (KeyError, ValueError):
        raise Wrong(advice) from None
    expect(got, {"from_airport": ["DEN", "COS"]}, given={"converters": other}, otherwise=advice)
    no_converter = "A slot whose name is not in `converters` must raise a ValueError."
    _expect_refusal(answer, [start, ("airline_name", "Delta"), end], "Delta", no_converter)
    no_values = "A slot whose converter returns an empty list must raise a ValueError."
    for slots in ([start], [start, end]):
        _expect_refusal(answer, [*slots, ("toloc.city_name", "Santiago")], "Santiago", no_values)
    no_route = "A request with neither an origin nor a destination must raise a ValueError."
    for slots in ([day], []):
        _expect_refusal(answer, slots, "", no_route)


_DAYS = {"DAILY": ["MONDAY", "FRIDAY", "SUNDAY"], "MO": ["MONDAY"], "SU": ["SUNDAY"]}
_COLUMNS = ["from_airport", "to_airport", "departure_time", "arrival_time", "flight_days"]


def _timetable() -> list[dict[str, Any]]:
    routes = permutations(["BOS", "JFK", "O'HARE"], 2)
    times = [(530, 845), (1200, 1410), (1800, 2100), (2300, 115)]
    return [
        dict(zip(_COLUMNS, (*route, *time, days), strict=True))
        for route, time, days in product(routes, times, _DAYS)
    ]


def _passes(flight: Mapping[str, Any], column: str, values: Sequence[Any]) -> bool:
    if column == "day_name":
        return any(day in values for day in _DAYS[flight["flight_days"]])
    if column.endswith("_time"):
        return any(first <= flight[column] <= last for first, last in values)
    return flight[column] in values


def _matching(request: Mapping[str, Sequence[Any]], combine: Any = all) -> list[int]:
    return [
        id
        for id, flight in enumerate(_timetable())
        if combine(_passes(flight, column, values) for column, values in request.items())
    ]


def _query_timetable(sql: str, params: Sequence[Any], details: str) -> list[int]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE flight (flight_id, {', '.join(_COLUMNS)})")
        connection.execute("CREATE TABLE days (days_code, day_name)")
        flights = [(id, *flight.values()) for id, flight in enumerate(_timetable())]
        connection.executemany("INSERT INTO flight VALUES (?, ?, ?, ?, ?, ?)", flights)
        days = [(code, day) for code, covered in _DAYS.items() for day in covered]
        connection.executemany("INSERT INTO days VALUES (?, ?)", days)
        return _ids(connection, sql, params, details)


def _query_mistakes(request: Mapping[str, Sequence[Any]]) -> dict[str, list[int]]:
    mistakes = {
        "Those flights pass any one test. Put `AND` between the columns' tests.": (
            _matching(request, any)
        ),
        "Only the first value of a column was used. Any of its values is acceptable.": (
            _matching({column: values[:1] for column, values in request.items()})
        ),
    }
    column, values = list(request.items())[-1]
    if column.endswith("_time") and len(values) == 2:
        first, second = _matching({**request, column: values[:1]}), _matching({column: values[1:]})
        brackets = "Flights in the second range skip the other tests. Put brackets round the `OR`."
        mistakes[brackets] = sorted({*first, *second})
        mistakes["No flight is in both ranges. Join a column's ranges with `OR`."] = []
    return mistakes


@exercise(
    "10-flight-query",
    "From a request to SQL",
    "medium",
    minutes=15,
    hints=[
        "Keep two lists, `tests` and `params`. For each column, add one test to the first and its "
        'values to the second. At the end, `" AND ".join(tests)` goes after `WHERE`.',
        '`", ".join("?" for _ in values)` gives `?, ?` for two values. Put that in '
        '`f"{column} IN ({marks})"`.',
        'For ranges, join one `f"{column} BETWEEN ? AND ?"` for each with `" OR "`, and put '
        "brackets round the result. Each range adds two parameters.",
    ],
)
def _flight_query(answer: Answer, rng: np.random.Generator) -> None:
    night = [(100, 600), (1800, 2359)]
    requests: list[dict[str, list[Any]]] = [
        {"from_airport": ["BOS"]},
        {"to_airport": ["JFK"], "from_airport": ["BOS"]},
        {"from_airport": ["BOS"], "to_airport": ["JFK", "O'HARE"], "day_name": ["MONDAY"]},
        {"departure_time": [(530, 1200)], "to_airport": ["BOS"], "day_name": ["FRIDAY", "SUNDAY"]},
        {"from_airport": ["JFK"], "departure_time": night},
        {"to_airport": ["O'HARE"], "departure_time": [(1200, 2359)], "arrival_time": night},
        {"arrival_time": [(800, 1500)]},
    ]
    for request in requests:
        sql, params = _pair(answer({column: list(values) for column, values in request.items()}))
        given = {"request": request, "sql": sql, "params": params}
        values = [str(one) for part in request.values() for one in np.ravel(part)]
        if any(re.search(rf"\b{value}\b", sql) for value in values):
            raise Wrong("A value was pasted into the SQL. Put a `?` there instead.", show(given))
        if any(isinstance(param, list | tuple) for param in params):
            message = "The parameters must be one flat list. A range is two parameters."
            raise Wrong(message, show(given))
        ids = _query_timetable(sql, params, show(given))
        if len(set(ids)) < len(ids):
            raise Wrong(
                "A flight is listed once for each of its days. Add `DISTINCT`.", show(given)
            )
        expect(
            ids,
            _matching(request),
            given=given,
            mistakes=_query_mistakes(request),
            otherwise="Your query ran on a small table, but found other flight ids than it should. "
            "Does each test use its own column? Are both ends of a range included? Are the "
            "parameters in the order of the question marks?",
        )


def _pair(result: object) -> tuple[str, Sequence[Any]]:
    match result:
        case [str(sql), list(params) | tuple(params)]:
            return sql, params
    raise Wrong("Return two things: the SQL, and the list of its parameters.")


@exercise(
    "10-route-query",
    "A query with parameters",
    "hard",
    minutes=10,
    retired=True,
    hints=[
        "For two origins and one destination, the test is "
        "`from_airport IN (?, ?) AND to_airport IN (?)`.",
        '`", ".join("?" * 3)` gives `?, ?, ?`.',
        "The parameters are one flat list, in the order of the question marks.",
    ],
)
def _route_query(answer: Answer, rng: np.random.Generator) -> None:
    airports = ["BOS", "JFK", "LGA", "DEN", "O'HARE"]
    flights = [(id, *route) for id, route in enumerate(permutations(airports, 2), 1)]
    cases = [(["BOS"], ["DEN"]), (["BOS"], ["JFK", "LGA"]), (airports[1:4], ["O'HARE", "BOS"])]
    for origins, destinations in cases:
        result = answer(origins, destinations)
        if not (isinstance(result, tuple | list) and len(result) == 2):
            raise Wrong("Return two things: the SQL, and the list of its parameters.")
        sql, params = result
        details = f"sql = {sql!r}\nparams = {params!r}"
        if any(code in sql for code in origins + destinations):
            raise Wrong("A code was pasted into the SQL. Put a `?` there instead.", details)
        starts = {id for id, start, _ in flights if start in origins}
        ends = {id for id, _, end in flights if end in destinations}
        expect(
            _run(sql, params, flights, details),
            sorted(starts & ends),
            given={"origins": origins, "destinations": destinations, "sql": sql, "params": params},
            mistakes={
                "Those flights go the other way. Parameters fill the `?`s in order.": [
                    id for id, start, end in flights if start in destinations and end in origins
                ],
                "Those flights fit either end. `AND` asks for both.": sorted(starts | ends),
            },
            otherwise="Your query ran on a small table, but found other flight ids than it should.",
        )


def _run(sql: str, params: list[str], flights: list[tuple], details: str) -> list[int]:
    if any(isinstance(param, list) or "," in str(param) for param in params):
        raise Wrong("A parameter cannot be a list of codes. Each code is one parameter.", details)
    with closing(sqlite3.connect(":memory:")) as connection:
        # The lesson's other columns are there too, for a query adapted from its own.
        connection.executescript("""
            CREATE TABLE flight (
                flight_id, from_airport, to_airport, airline_code, stops,
                departure_time, arrival_time, flight_days DEFAULT 'DAILY'
            );
            CREATE TABLE days AS SELECT 'DAILY' AS days_code, 'SUNDAY' AS day_name;
        """)
        insert = "INSERT INTO flight (flight_id, from_airport, to_airport) VALUES (?, ?, ?)"
        connection.executemany(insert, flights)
        return _ids(connection, sql, params, details)


def _ids(
    connection: sqlite3.Connection, sql: str, params: Sequence[Any], details: str
) -> list[int]:
    try:
        rows = connection.execute(sql, params).fetchall()
    except sqlite3.Error as error:
        raise Wrong(_explain(error, sql, params), details) from None
    if any(len(row) > 1 for row in rows):
        raise Wrong("Select `flight_id`, and no other column.", details)
    return sorted(row[0] for row in rows)


def _explain(error: sqlite3.Error, sql: str, params: Sequence[Any]) -> str:
    if "bindings" in str(error):
        return (
            f"Each parameter needs one `?`, without quotes. You have {sql.count('?')} "
            f"question marks for {len(params)} parameters."
        )
    if "row value" in str(error):
        return "`=` compares with one value. For a list, use `IN`."
    return f"SQLite could not run your query: {error}."


@exercise(
    "10-execution-accuracy",
    "Score by the rows",
    "medium",
    minutes=7,
    hints=[
        "`set(answer) == set(wanted)` ignores order and repeats.",
        "Test `answer is not None` first. `if answer` would also throw out an empty list.",
        "Divide by the number of all the questions, answered or not.",
    ],
)
def _execution_accuracy(answer: Answer, rng: np.random.Generator) -> None:
    # Each case adds one difficulty to a right and a wrong answer, so that a mistake stands out.
    cases: list[tuple[list[int] | None, list[int], float, dict[str, float]]] = [
        ([9, 8, 8], [8, 9], 2 / 3, {"Order and repeats must not matter. Compare sets.": 1 / 3}),
        ([8, 9], [9, 8, 8], 2 / 3, {"The gold answer may have repeats too.": 1 / 3}),
        ([7, 8, 9], [8, 9], 1 / 3, {"One key too many makes an answer wrong.": 2 / 3}),
        ([8], [8, 9], 1 / 3, {"One key too few makes an answer wrong.": 2 / 3}),
        (None, [8], 1 / 3, {"A question with no answer still counts in the total.": 1 / 2}),
        ([], [], 2 / 3, {"An empty list is an answer, and here it is the right one.": 1 / 3}),
        (None, [], 1 / 3, {"No answer is never right, even when the gold list is empty.": 2 / 3}),
    ]
    for keys, wanted, right, mistakes in cases:
        answers, gold_answers = [[1, 2], [3], keys], [[1, 2], [4], wanted]
        expect(
            answer(answers, gold_answers),
            right,
            given={"answers": answers, "gold_answers": gold_answers},
            mistakes=mistakes,
        )
    answers, gold_answers = [[5], None, [6, 7], [], [1]], [[5], [2], [7, 6], [], [1]]
    expect(
        answer(answers, gold_answers),
        4 / 5,
        given={"answers": answers, "gold_answers": gold_answers},
        otherwise="Count the right answers, and divide by the number of questions.",
    )


_PLACES = {"boston", "denver", "new york", "new york city", "salt lake city"}


def _places(words: Sequence[str], mistake: str = "") -> list[tuple[str, str]]:
    """Find the place after each "from" and "to"; or make the named `mistake`."""
    slots = []
    for position, word in enumerate(words):
        cue = word if mistake == "capitals" else word.lower()
        following = words[position + 1 : position + (3 if mistake == "two words" else 4)]
        texts = [" ".join(following[: last + 1]) for last in range(len(following))]
        texts = [text for text in texts if text.lower() in _PLACES]
        if cue in ("from", "to"):
            chosen = {"shortest": texts[:1], "all": texts[::-1]}.get(mistake, texts[-1:])
            slots += [(f"{cue}loc.city_name", text) for text in chosen]
    return slots


@exercise(
    "10-find-places",
    "Places by rule",
    "medium",
    minutes=12,
    optional=True,
    hints=[
        'Loop with `enumerate(words)`, and go on unless `word.lower()` is "from" or "to".',
        "Loop over the counts 3, 2 and 1. The text is "
        '`" ".join(words[position + 1 : position + 1 + count])`. `break` at the first place.',
    ],
)
def _find_places(answer: Answer, rng: np.random.Generator) -> None:
    diagnoses = {
        "shortest": "You took the shortest name. Try three words first.",
        "all": "One place gave several slots. Stop at the first name that fits.",
        "two words": "A name can have three words, and can reach to the question's last word.",
        "capitals": "A *From* with a capital counts too. Compare `word.lower()`.",
    }
    for question in (
        "fly to new york city early on monday from denver late at night",
        "from boston to salt lake city",
        "i want to fly to denver",
        "From boston to new york",
        "to new york on monday",
        "denver flights leaving boston",
        "where can i fly to",
        "from boston to denver to new york",
        "FROM boston TO denver",
    ):
        words = question.split()
        expect(
            answer(list(words), lambda text: text.lower() in _PLACES),
            _places(words),
            given={"words": words, "the places": sorted(_PLACES)},
            mistakes={message: _places(words, mistake) for mistake, message in diagnoses.items()},
            otherwise="Every *from* or *to* with a place after it adds a slot, even a second *to*.",
        )
    words = ["from", "boston", "to", "oslo"]
    expect(
        answer(words, lambda text: text == "oslo"),
        [("toloc.city_name", "oslo")],
        given={"words": words, "the places": ["oslo"]},
        otherwise="Use the `is_place` that your function is given.",
    )
