"""`check` after edits, in a real kernel. Each step is `(cell id, text)`; the last one is judged."""

import pytest
from jupyter_client.manager import start_new_kernel

CHECK = '\ncheck("02-weighted-average", average)\n'
DEF = "def average(w, v):\n    return w @ v\n"
RENAMED = DEF.replace("average", "mine")
MIX = "def mix(a, b):\n    return a @ b\n"
USES_MIX = DEF.replace("w @ v", "mix(w, v)")
USES_ONE = DEF.replace("w @ v", "ONE * w @ v")
SOLVED = ("a", DEF + CHECK)
NAMED_MINE = "`check` asks for `average`, but your function is named `mine`"
NOT_RUN, GONE = "`def average` did not run", "that name is not defined now"


def edited(before, after):
    return [("a", before + CHECK), ("a", after + CHECK)]


STALE = {
    "renamed": (edited(DEF, RENAMED), NAMED_MINE),
    "renamed, run twice": ([*edited(DEF, RENAMED), ("a", RENAMED + CHECK)], NAMED_MINE),
    "renamed, checked elsewhere": ([*edited(DEF, RENAMED), ("b", CHECK)], NAMED_MINE),
    "renamed stub": (edited(DEF.replace("w @ v", "..."), RENAMED), NAMED_MINE),
    "renamed on the first run": ([("a", RENAMED + CHECK)], NAMED_MINE),
    "misspelt": (edited(DEF, "def avrage(x, y):\n    return x @ y"), "named `avrage`"),
    "commented out": (edited(DEF, "# def average(w, v):\n#     return w @ v"), NOT_RUN),
    "under if": (edited(DEF, "if False:\n    def average(w, v): return w @ v"), NOT_RUN),
    "in a function": (edited(DEF, "def outer():\n    def average(w, v): return w @ v"), NOT_RUN),
    "below the check": ([SOLVED, ("a", CHECK + DEF)], NOT_RUN),
    "decorated": (edited("@cache_nothing\n" + DEF, "@cache_nothing\n" + RENAMED), NAMED_MINE),
    "timed": (edited("%%time\n" + DEF, "%%time\n" + RENAMED), NAMED_MINE),
    "helper renamed": (
        edited(MIX + USES_MIX, MIX.replace("mix", "blend") + USES_MIX),
        "uses `mix`, but that function is now named `blend`",
    ),
}
# Without cell ids, these look like a new cell that uses the cells above it.
STALE_BY_ID = {
    "deleted": (edited(DEF, ""), GONE),
    "deleted, helper left": (edited(MIX + USES_MIX, MIX), GONE),
    "helper deleted": (edited(MIX + USES_MIX, USES_MIX), "uses `mix`"),
    "helper's cell edited": ([("h", MIX), ("h", "1"), ("a", USES_MIX + CHECK)], "uses `mix`"),
    "helper hid a built-in": (
        [("a", "def sum(x): return x.sum(0)")]
        + [("a", DEF.replace("w @ v", "sum(w[:, None] * v)") + CHECK)],
        "`del sum`",
    ),
    "constant deleted": (edited("ONE = 1\n" + USES_ONE, USES_ONE), "uses `ONE`"),
    "alias of the old name": (edited(MIX + "average = mix", "average = mix"), "uses `mix`"),
    "lambda": (edited("average = lambda w, v: w @ v", "mine = lambda w, v: w @ v"), GONE),
    "import": (edited("from helpers import dot as average", "from helpers import dot"), GONE),
    "checked apart": ([("a", DEF), ("a", RENAMED), ("b", CHECK)], NAMED_MINE),
    "syntax error": ([SOLVED, ("a", DEF.replace(":", "")), ("b", CHECK)], NOT_RUN),
}
WRAPPED = DEF + "average = functools.partial(average)\n"
FRESH = {
    "run again": edited(DEF, DEF),
    "mended": [*edited(DEF, RENAMED), SOLVED],
    "checked apart": [SOLVED, ("b", CHECK)],
    "checked in a loop": [SOLVED, ("b", "for f in [average]:\n    check(2.1, f)")],
    "moved": [SOLVED, ("b", DEF), ("a", CHECK)],
    "lambda": edited(DEF, "average = lambda w, v: w @ v"),
    "lambda in the call": [SOLVED, ("a", "check('2.1', lambda w, v: w @ v)")],
    "assignment": edited("average = helpers.dot", "1\naverage = helpers.dot"),
    "import": edited(DEF, "from helpers import dot as average"),
    "star import": edited(
        "from helpers import dot\naverage=dot", "from helpers import *\naverage=dot"
    ),
    "decorator": edited(DEF, "@cache_nothing\n" + DEF),
    "wrapped": [("a", WRAPPED + "\n" * lines + CHECK) for lines in range(4)],
    "other name": [SOLVED, ("a", RENAMED + CHECK.replace(" average", " mine"))],
    "second try beside it": [SOLVED, ("b", RENAMED + "check(2.1, mine)"), ("c", CHECK)],
    "helper above": [("h", MIX), *edited(USES_MIX, "1\n" + USES_MIX)],
    "helper mended": [("h", MIX), ("a", USES_MIX + CHECK), ("h", MIX + CHECK)],
    "helper no longer used": edited(MIX + USES_MIX, DEF),
    "helper of another try": [("a", MIX + USES_MIX + CHECK), ("b", USES_MIX + CHECK)],
    "argument named as a lost name": [("s", "w = 1"), ("s", "2"), SOLVED],
    "constant kept": edited("ONE = 1\n" + USES_ONE, "ONE = 1  # One.\n" + USES_ONE),
    "constant moved": [("a", "ONE = 1"), ("b", "ONE = 1"), ("a", USES_ONE + CHECK)],
    "import repeated": [
        ("s", "import helpers"),
        ("s", "1"),
        ("a", "average = helpers.dot" + CHECK),
    ],
    "timed": edited("%%time\n" + DEF, "%%time\n%time 1\n" + DEF),
    "captured": [
        ("h", "%%capture\n" + MIX),
        ("h", "%%capture\n1\n" + MIX),
        ("a", USES_MIX + CHECK),
    ],
    "made by exec": edited(DEF, f"exec({DEF!r})"),
}
IMPORTS = """\
import functools, sys, types
sys.modules["helpers"] = helpers = types.ModuleType("helpers")
exec("def dot(w, v): return w @ v", vars(helpers))
from hodl.course.exercises import check, progress
def cache_nothing(function): return functools.partial(function)
"""
FRONT_ENDS = {
    "jupyter": lambda id: {"cellId": id},
    "colab": lambda id: {"colab": {"cell_id": id}},
    "nbclient": lambda id: {},
}


@pytest.fixture(scope="module")
def execute():
    manager, client = start_new_kernel()

    def execute(code, metadata):
        content = {"code": code, "silent": False, "stop_on_error": False}
        request = client.session.msg("execute_request", content, metadata=metadata)
        client.shell_channel.send(request)
        shown = ""
        while True:
            message = client.get_iopub_msg(timeout=120)
            content = message["content"]
            shown += content.get("data", {}).get("text/plain", "") + content.get("text", "")
            if message["parent_header"].get("msg_id") == request["msg_id"]:
                assert "Error in callback" not in shown
                if content.get("execution_state") == "idle":
                    return shown

    # Here `check` is imported by the answer's own cell, so it did not see that cell start.
    execute(IMPORTS + DEF + CHECK, {})
    execute.first_edit = execute(IMPORTS + RENAMED + CHECK, {})
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(execute):
    execute("globals().pop('ONE', None)\n%reset_selective -f ^[a-z]{1,7}$(?<!exit)(?<!quit)", {})
    execute(IMPORTS, {"cellId": "imports"})

    def run(steps, front_end="jupyter"):
        return [execute(code, FRONT_ENDS[front_end](id)) for id, code in steps][-1]

    return run


@pytest.mark.parametrize(
    "case, front_end",
    [(case, front_end) for case in STALE for front_end in ("jupyter", "nbclient")]
    + [("renamed", "colab")],
)
def test_a_stale_answer_is_not_judged(case, front_end, run):
    steps, says = STALE[case]
    assert says in run(steps, front_end)
    assert "0 of 6" in run([("p", "progress(2)")], front_end)


@pytest.mark.parametrize(
    "case, front_end", [(case, "jupyter") for case in STALE_BY_ID] + [("deleted", "colab")]
)
def test_cell_ids_show_more(case, front_end, run):
    steps, says = STALE_BY_ID[case]
    assert says in run(steps, front_end)


@pytest.mark.parametrize("front_end", ["jupyter", "nbclient"])
@pytest.mark.parametrize("case", FRESH)
def test_no_false_alarm(case, front_end, run):
    assert "✓ Right" in run(FRESH[case], front_end)
    assert "1 of 6" in run([("p", "progress(2)")], front_end)


def test_a_cell_that_imports_check_is_followed(execute):
    assert NAMED_MINE in execute.first_edit


def test_a_deleted_cell_takes_its_helper_with_it(run, execute):
    run([("h", MIX)])
    assert "uses `mix`" in execute(USES_MIX + CHECK, {"cellId": "a", "deletedCells": ["h"]})


@pytest.mark.parametrize(
    "edit, says",
    [
        (("a", RENAMED), "changed since its check"),
        (("a", DEF.replace("w @ v", "v[0]")), "changed since its check"),
        (("h", MIX.replace("a @ b", "b[0]")), "changed since its check"),
        (("h", MIX + "# A comment."), "1 of 6"),
    ],
)
def test_progress_sees_an_edit_that_was_not_checked(edit, says, run):
    assert says in run([("h", MIX), ("a", USES_MIX + CHECK), edit, ("p", "progress(2)")])
