"""An answer that leaves its job to a library gets no mark, by any route. Its own names are free."""

import cProfile
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hodl
from hodl.course.exercises import reference_answer
from hodl.course.exercises.compare import expect
from hodl.course.exercises.judge import judge
from hodl.course.exercises.reference import softmax
from hodl.course.exercises.registry import Exercise, all_exercises, find
from hodl.course.exercises.shortcuts import SHORTCUTS, matches
from hodl.course.exercises.solutions import find_solution, run

IMPORTS = """\
import functools, importlib, keras, numpy as np, scipy.special, hodl
from keras import layers, ops
from hodl.course.exercises import reference_answer, use
"""
NO_MARK = "earns no mark"


def define(code):
    return run(IMPORTS + code, "<cell>", {"__name__": "__main__"})["f"]


def verdict_of(id, code):
    return judge(find(id), define(code))


ROUTES = {
    "SciPy": "def f(s): return scipy.special.softmax(s, axis=-1)",
    "an alias": "g = scipy.special.softmax\ndef f(s): return g(s, axis=-1)",
    "import as": "from scipy.special import softmax as g\ndef f(s): return g(s, axis=-1)",
    "import inside": "def f(s):\n from scipy.special import softmax as g\n return g(s, axis=-1)",
    "getattr": "def f(s): return getattr(scipy.special, 'soft' + 'max')(s, axis=-1)",
    "importlib": "def f(s): return vars(importlib.import_module('keras.ops'))['softmax'](s)",
    "eval": "def f(s): return eval('ops.softmax(s)')",
    "partial": "f = functools.partial(scipy.special.softmax, axis=-1)",
    "a helper": "def g(s): return ops.softmax(s)\ndef f(s): return g(s)",
    "a default": "def f(s, g=ops.softmax): return g(s)",
    "a table": "T = {1: ops.softmax}\nf = lambda s: T[1](s)",
    "an object": "class F:\n def __call__(self, s): return ops.softmax(s)\nf = F()",
    "itself": "f = ops.softmax",
    "row by row": "def f(s): return np.apply_along_axis(scipy.special.softmax, 1, s)",
    "a thread": "from concurrent.futures import ThreadPoolExecutor as Pool\n"
    "def f(s):\n with Pool(1) as pool: return pool.submit(ops.softmax, s).result()",
    "its logarithm": "def f(s): return np.exp(scipy.special.log_softmax(s, axis=-1))",
    "an activation": "def f(s): return keras.activations.get('softmax')(ops.array(s))",
    "a layer": "def f(s): return layers.Softmax()(s)",
    "a layer made before": "f = layers.Activation('softmax')",
    "a subclass": "class Mine(layers.Softmax): pass\nf = Mine()",
    "TensorFlow": "import tensorflow as tf\ndef f(s): return tf.nn.softmax(s)",
    "a raw op": "import tensorflow as tf\ndef f(s): return tf.raw_ops.Softmax(logits=s)",
    "scikit-learn": "from sklearn.utils.extmath import softmax as f",
    "hodl": "def f(s): return hodl.attention(s, *[np.eye(s.shape[1])] * 2)[1]",
    "the checks' own": "from hodl.course.exercises.reference import softmax as g\n"
    "def f(s): return g(s)",
    "the reference": "g = reference_answer('2.3')\ndef f(s): return g(s)",
    "the reference, inside": "get = reference_answer\ndef f(s): return get('02-softmax')(s)",
    "the reference, as partial": "f = functools.partial(reference_answer('02-softmax'))",
    "a later reference": "def f(s): return reference_answer('12-sampling')(s[0])",
    "caught": "def f(s):\n try: return ops.softmax(s)\n except BaseException: return s",
}


@pytest.mark.parametrize("route", ROUTES)
def test_no_route_to_the_library_earns_a_mark(route):
    verdict = verdict_of("02-softmax", ROUTES[route])
    assert verdict.status == "wrong" and NO_MARK in verdict.message, verdict


SLOTS = "from hodl.slots import score, spans\n"
LAYER = "class f(layers.Layer):\n def __init__(self, width, *sizes, **options):\n"
LAYER += "  super().__init__()\n  self.inner = {}\n def call(self, x): return self.inner(x)"
WHOLE_JOBS = [
    ("01-accuracy", SLOTS + "def f(g, p): return score(g, p).token_accuracy", "score"),
    (
        "01-accuracy",
        "from sklearn.metrics import accuracy_score as g\n"
        "def f(a, b): return g(sum(a, []), sum(b, []))",
        "accuracy_score",
    ),
    ("01-group-spans", SLOTS + "def f(tags): return list(map(tuple, spans(tags)))", "spans"),
    (
        "01-group-spans",
        "from seqeval.metrics.sequence_labeling import get_entities as g\n"
        "def f(tags): return [(n, a, b + 1) for n, a, b in g(tags)]",
        "get_entities",
    ),
    ("02-weighted-average", "f = np.dot", "dot"),
    ("02-cosine", "import scipy.spatial as s\nf = lambda a, b: 1 - s.distance.cosine(a, b)", "cos"),
    ("02-cosine", "def f(a, b): return -keras.losses.cosine_similarity(a, b)", "cosine_similarity"),
    ("02-self-attention", "def f(x): return layers.Attention()([x, x])", "Attention"),
    ("03-one-query", "def f(q, k, v): return hodl.attention(q[None], k, v)[0][0]", "attention"),
    ("03-one-query", "f = lambda q, k, v: reference_answer('3.4')(q[None], k, v)[0][0]", "attent"),
    ("03-attention", "f = hodl.attention", "attention"),
    ("03-attention", "from hodl.course.exercises.layers.arithmetic import attend as f", "attend"),
    ("04-multi-head-layer", "class f(reference_answer('04-multi-head-layer')): pass", "reference"),
    ("04-multi-head-layer", LAYER.format("reference_answer('4.3')(width, *sizes)"), "reference"),
    ("05-sinusoids", "f = functools.cache(lambda *a: hodl.sinusoidal_positions(*a))", "sinusoid"),
    (
        "06-layer-norm",
        "def f(x, gain, shift): return gain * np.array(layers.LayerNormalization()(x)) + shift",
        "LayerNormalization",
    ),
    (
        "06-layer-norm",
        "from hodl.course.exercises import lesson06\n"
        "def f(x, gain, shift): return gain * lesson06._norm(x) + shift",
        "_norm",
    ),
    ("06-encoder-block", LAYER.format("hodl.TransformerEncoder(width, *sizes[:2])"), "Transformer"),
    ("06-parameters", "def f(*s): return hodl.TransformerEncoder(*s[:3]).count_params()", "Transf"),
    (
        "07-masked-loss",
        "def f(p, gold): return ops.sparse_categorical_crossentropy(gold, p)[gold > 0]",
        "crossentropy",
    ),
    (
        "09-viterbi-path",
        "from hodl.slots.decoding import viterbi as g\nf = lambda *a: g(*a)",
        "vit",
    ),
    (
        "11-longest-first",
        "from tokenizers.models import WordPiece as W\n"
        "def f(word, pieces):\n"
        " model = W({p: n for n, p in enumerate(['[UNK]', *pieces])}, unk_token='[UNK]')\n"
        " return [token.value for token in model.tokenize(word)]",
        "WordPiece",
    ),
    ("11-train-bpe", "from hodl.tokenizers.merges import learn_merges as f", "learn_merges"),
    (
        "12-sampling",
        "from hodl.lm.sampling import Sampler\n"
        "def f(logits, *a, **k): return Sampler(*a, **k).probabilities(logits)",
        "Sampler",
    ),
    ("12-gpt", "def f(*sizes, **options): return hodl.lm.GPT(*sizes)", "GPT"),
    ("14-window-mask", "f = lambda n, w, c: hodl.layers.window_mask(n, w, c)", "window_mask"),
    ("15-to-bins", "from hodl.robot.bins import to_bins as g\nf = lambda *a: g(*a)", "to_bins"),
    ("17-rms-norm", "class f(layers.RMSNormalization): pass", "finished"),
    ("17-swiglu", "from hodl.layers.feed_forward import SwiGLU as f", "SwiGLU"),
    ("19-bm25", "from hodl.search.words import BM25\nclass f(BM25): pass", "BM25"),
    ("19-pool", "def f(h, m): return layers.GlobalAveragePooling1D()(h, mask=m)", "Pooling"),
]


@pytest.mark.parametrize("id, code, named", WHOLE_JOBS, ids=[row[0] for row in WHOLE_JOBS])
def test_the_message_names_what_did_the_job(id, code, named):
    answer = define(code)
    for verdict in judge(find(id), answer), judge(find(id), answer):  # A cache must not help.
        assert verdict.status == "wrong" and named in verdict.message, verdict
        assert any(said in verdict.message for said in [NO_MARK, "finished", "is the reference"])


OWN_SOFTMAX = (
    "def softmax(s):\n e = np.exp(s - s.max(-1)[..., None])\n return e / e.sum(-1)[..., None]\n"
)
MERGE = find_solution("11-apply-merges").code + "\n"
TRAIN = """\
from collections import Counter
def f(counts, steps):
    words, merges = [(list(word), count) for word, count in counts.items()], []
    for _ in range(steps):
        pairs = Counter()
        for pieces, count in words:
            for pair in zip(pieces, pieces[1:]):
                pairs[pair] += count
        if pairs:
            merges.append(min(pairs, key=lambda pair: (-pairs[pair], pair)))
            words = [(apply_merges(pieces, merges[-1]), count) for pieces, count in words]
    return merges
"""
ONE_MERGE = MERGE.replace("in merges:", "in [merges]:")
FAIR = {
    "a helper of that name": ("02-softmax", OWN_SOFTMAX + "def f(s): return softmax(s)"),
    "an attribute of that name": (
        "02-softmax",
        OWN_SOFTMAX + "class Mine: softmax = staticmethod(softmax)\nf = lambda s: Mine.softmax(s)",
    ),
    "a variable of that name": (
        "03-one-query",
        "attention = 0.5\n"
        "def f(q, k, v): return np.array(ops.softmax(k @ q / len(q)**attention)) @ v",
    ),
    "a list class of that name": (
        "02-softmax",
        OWN_SOFTMAX + "class Softmax(list): pass\nf = lambda s: Softmax([softmax(s)]).pop()",
    ),
    "a branch that never runs": (
        "02-softmax",
        OWN_SOFTMAX + "def f(s): return ops.softmax(s) if s is None else softmax(s)",
    ),
    "a building block": (
        "02-softmax",
        "def f(s): return np.exp(s - scipy.special.logsumexp(s, axis=-1, keepdims=True))",
    ),
    "a block that the text allows": (
        "02-self-attention",
        "def f(x): return scipy.special.softmax(x @ x.swapaxes(1, 2), axis=-1) @ x",
    ),
    "an earlier reference": (
        "03-one-query",
        "def f(q, k, v): return reference_answer('2.3')(k @ q / len(q)**0.5) @ v",
    ),
    "NumPy": ("00-dot-product", "def f(a, b): return np.dot(a, b)"),
    "a cache": (
        "10-clock-time",
        find_solution("10-clock-time").code + "\nf = functools.cache(clock_time)",
    ),
    "a namesake of an earlier answer": ("11-train-bpe", ONE_MERGE + TRAIN),
}


@pytest.mark.parametrize("id, code", FAIR.values(), ids=FAIR)
def test_own_names_and_building_blocks_are_free(id, code):
    answer = define(code)
    assert [judge(find(id), answer).message for _ in range(2)] == ["", ""]


def test_an_earlier_answer_that_the_text_rules_out():
    train = TRAIN.replace("merges[-1])", "merges[-1:])")
    assert "without `apply_merges`" in verdict_of("11-train-bpe", MERGE + train).message
    borrowed = "apply_merges = reference_answer('11-apply-merges')\n"
    assert "`apply_merges`" in verdict_of("11-train-bpe", borrowed + train).message


def test_every_exercise_has_been_thought_about():
    assert set(SHORTCUTS) == {id for id, each in all_exercises().items() if not each.starter}


def check_rows(answer, rng):
    scores = rng.normal(size=(2, 3))
    expect(answer(scores), softmax(scores), given={})


ROWS = Exercise("02-rows", "Rows", "easy", 1, [], check_rows)


@pytest.mark.parametrize(
    "without, code",
    [
        ("softmax", ROUTES["getattr"]),
        ("softmax", ROUTES["a layer"]),
        ("other scipy", ROUTES["an alias"]),
        ("keras.softmax", ROUTES["a helper"]),
        ("exp", OWN_SOFTMAX + "f = softmax"),
        ("np.exp", "def f(s):\n from numpy import exp as e\n return e(s) / e(s).sum(1)[:, None]"),
        ("sum", OWN_SOFTMAX + "f = softmax"),
    ],
)
def test_an_instructor_names_what_to_do_without(without, code):
    assert judge(ROWS, define(code)).status == "right"
    assert NO_MARK in judge(replace(ROWS, without=without), define(code)).message


def test_what_the_check_itself_calls_is_not_held_against_the_answer():
    def mine(scores):  # In the check's own file.
        return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)

    exercise = replace(ROWS, without="softmax")
    assert judge(exercise, mine).status == "right"
    assert judge(exercise, define(OWN_SOFTMAX + "f = softmax")).status == "right"
    assert NO_MARK in judge(exercise, lambda scores: softmax(scores)).message


@pytest.mark.parametrize("line, status", [("", "right"), ("colorsys.rgb_to_yiq(0, 0, 0)", "wrong")])
def test_an_import_is_no_call_and_hides_none(line, status, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    answer = define(f"{OWN_SOFTMAX}def f(s):\n import colorsys\n {line}\n return softmax(s)")
    assert judge(replace(ROWS, without="colorsys"), answer).status == status


def test_a_tracer_and_a_profiler_that_were_there_go_on():
    lines, answer = [], define(OWN_SOFTMAX + "f = softmax")

    def tracer(frame, event, argument):
        if frame.f_code is answer.__code__:
            lines.append(event)
            return tracer

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        assert judge(find("02-softmax"), answer).status == "right"
        assert sys.gettrace() is tracer and "line" in lines
    finally:
        sys.settrace(before)
    with cProfile.Profile() as profile:
        assert NO_MARK in verdict_of("02-softmax", ROUTES["SciPy"]).message
        reference_answer("00-dot-product")(1, 2)
    assert "dot_product" in {getattr(row.code, "co_name", "") for row in profile.getstats()}


def test_an_interrupt_gets_out_and_leaves_no_profiler():
    with pytest.raises(KeyboardInterrupt):
        verdict_of("02-softmax", "def f(s): raise KeyboardInterrupt")
    assert sys.getprofile() is None


def test_each_of_hodls_names_is_still_there():
    known = set()
    for path in Path(hodl.__file__).parent.rglob("*.py"):
        module = ".".join(path.relative_to(Path(hodl.__file__).parents[1]).with_suffix("").parts)
        names = re.findall(r"^(?:def|class) (\w+)", path.read_text(encoding="utf-8"), re.M)
        known |= {(module, name) for name in names if ".exercises." not in module}
    rules = {rule for text in SHORTCUTS.values() for rule in text.split() if rule[:5] == "hodl."}
    assert [rule for rule in rules if not any(matches(rule, *each) for each in known)] == []


QUICK = [id for id, exercise in all_exercises().items() if not exercise.slow]


# The class of 08-no-scale has no `__init__`, so only the check runs its code.
@pytest.mark.parametrize("id", [*QUICK, "08-no-scale", "17-swiglu"])
def test_no_exercise_gives_a_mark_for_its_reference_under_another_name(id):
    verdict = verdict_of(id, f"g = reference_answer({id!r})\ndef f(*a, **k): return g(*a, **k)")
    assert "reference answer to this same exercise" in verdict.message
