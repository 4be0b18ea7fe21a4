"""The name under which class notebooks import the layers."""

from hodl.layers import PositionalEmbedding, TransformerDecoder, TransformerEncoder

__all__ = ["PositionalEmbedding", "TransformerDecoder", "TransformerEncoder"]
