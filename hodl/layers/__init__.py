"""The Transformer's parts. Read dot_product, multi_head and encoder first, in that order."""

from hodl.layers.cached import CachedAttention, KeyValueCache
from hodl.layers.decoder import TransformerDecoder
from hodl.layers.dot_product import attention
from hodl.layers.encoder import TransformerEncoder
from hodl.layers.feed_forward import SwiGLU, gelu_tanh
from hodl.layers.grouped import GroupedQueryAttention, rotate
from hodl.layers.masks import causal_mask
from hodl.layers.multi_head import MultiHeadAttention
from hodl.layers.pooling import Pooling
from hodl.layers.positions import PositionalEmbedding, sinusoidal_positions
from hodl.layers.relative import RelativeAttention, local_bias
from hodl.layers.window import WindowAttention, window_mask

__all__ = [
    "CachedAttention",
    "GroupedQueryAttention",
    "KeyValueCache",
    "MultiHeadAttention",
    "Pooling",
    "PositionalEmbedding",
    "RelativeAttention",
    "SwiGLU",
    "TransformerDecoder",
    "TransformerEncoder",
    "WindowAttention",
    "attention",
    "causal_mask",
    "gelu_tanh",
    "local_bias",
    "rotate",
    "sinusoidal_positions",
    "window_mask",
]
