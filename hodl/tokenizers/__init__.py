"""Text to ids and back. Importing this does not start TensorFlow."""

from hodl.tokenizers.base import Tokenizer
from hodl.tokenizers.bpe import BPE
from hodl.tokenizers.unigram import Unigram
from hodl.tokenizers.wordpiece import WordPiece

__all__ = ["BPE", "Tokenizer", "Unigram", "WordPiece"]
