"""Choose the next token from its logits: greedy, with a temperature, top-k or top-p."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from hodl.errors import HodlError


@dataclass(frozen=True)
class Sampler:
    """A way to choose. The three settings apply in this order.

    Args:
        temperature: divides the logits. At 0 the likeliest token is always taken.
        top_k: keep only this many of the likeliest tokens.
        top_p: keep the fewest of the likeliest tokens whose probabilities add up to this.
    """

    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < np.inf:
            raise HodlError(f"temperature must be 0 or more, but is {self.temperature!r}.")
        if self.top_k is not None and not (isinstance(self.top_k, Integral) and self.top_k >= 1):
            raise HodlError(f"top_k must be a whole number of at least 1, but is {self.top_k!r}.")
        if self.top_p is not None and not 0 < self.top_p <= 1:
            raise HodlError(f"top_p must be above 0 and at most 1, but is {self.top_p!r}.")

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Turn logits `(vocab_size,)` into each token's chance of being chosen."""
        logits = np.asarray(logits, "float64")
        if self.temperature == 0:
            return (np.arange(len(logits)) == logits.argmax()).astype("float64")
        with np.errstate(over="ignore"):  # A tiny temperature gives -inf, and so a chance of 0.
            chances = np.exp((logits - logits.max()) / self.temperature)
        if self.top_k or self.top_p:
            order = np.argsort(-logits, kind="stable")  # The likeliest first.
            chances[order[self.top_k or len(order) :]] = 0
            if self.top_p:
                totals = np.cumsum(chances[order])
                enough = np.searchsorted(totals, self.top_p * totals[-1]) + 1
                chances[order[enough:]] = 0
        return chances / chances.sum()

    def choose(self, logits: np.ndarray, rng: np.random.Generator) -> int:
        """Return one id, drawn from logits `(vocab_size,)`."""
        if self.temperature == 0:
            return int(np.argmax(logits))
        return int(rng.choice(len(logits), p=self.probabilities(logits)))
