import subprocess
import sys

import pytest

CHECK = """
known = sys.modules["keras"].saving.get_custom_objects()
for name in ["TransformerEncoder", "WindowAttention", "GPT", "BERT", "gelu_tanh"]:
    assert f"hodl>{name}" in known, name
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("order", ["keras, hodl", "hodl, keras", "hodl.layers.relative", "hodl.lm"])
def test_keras_knows_our_classes_whatever_is_imported_first(order):
    run(f"import sys, {order}\n{CHECK}")


def test_the_explorer_is_listed_without_starting_keras():
    run("import sys, hodl; assert 'explore' in dir(hodl) and 'keras' not in sys.modules")
