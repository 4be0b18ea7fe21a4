"""Language models, built from the course's one block."""

from hodl.lm.bert import BERT
from hodl.lm.gpt import GPT

__all__ = ["BERT", "GPT"]
