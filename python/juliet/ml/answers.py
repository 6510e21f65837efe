"""What a prediction returns, and the units that its scores are in."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ConversionError, unconvertible
from .rows import Floats, Integers

MOST_DECIMALS = 18
# The unit of a score that no input moves, as a share of its value.
CONSTANT_PRECISION = 2.0**-22


@dataclass(frozen=True)
class Units:
    """What 1 is worth in each integer score: 2^shift / 10^decimals.

    So a shift, which costs nothing under encryption, turns a score into a decimal number in the model's own units.
    """

    sizes: Floats
    shifts: list[int]
    decimals: int


@dataclass(frozen=True)
class Answer:
    """A class, its scores, or the values of a regression."""

    # With two labels and one score, a positive score means the second. A regression has none.
    labels: NDArray[Any] | None
    shows_scores: bool
    # Whether a row's scores are one number, and not a list.
    is_scalar: bool

    def units(self, finest: Floats) -> Units:
        """Units for the scores, each a little above its `finest`. Those of classes are compared, so they share one."""
        if self.labels is not None:
            finest = np.full_like(finest, finest.max())
        finest = np.where(finest > 0, finest, finest.max() or 1e-6)
        if not self.shows_scores:
            return Units(finest, [], 0)
        # Ten is about 2^3.3, so one of three numbers of places brings a unit within a quarter of its finest.
        least = max(math.ceil(-math.log10(finest.min())), 0)
        choices = [_decimal_units(finest, min(places, MOST_DECIMALS)) for places in range(least, least + 3)]
        return min(choices, key=lambda units: float((units.sizes / finest).sum()))

    def whole_biases(self, biases: Floats) -> Floats:
        """Rounds biases. That of a margin goes up, which keeps `sum + bias > 0` as it was for every whole sum."""
        is_margin = self.labels is not None and self.is_scalar
        return np.ceil(np.round(biases, 6)) if is_margin else np.rint(biases)


def class_indices(scores: Floats) -> Integers:
    """The first greatest score of each row, or for a lone margin whether it is positive."""
    is_margin = scores.ndim == 1 or scores.shape[1] == 1
    return np.asarray(scores.ravel() > 0 if is_margin else scores.argmax(axis=1), np.int64)


def checked_labels(labels: Any, outputs: int) -> NDArray[Any]:
    """The labels as an array of one of the types that a result can hold."""
    listed = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if len(listed) != max(outputs, 2):
        raise ConversionError(f"there are {len(listed)} classes, and the model has scores for {max(outputs, 2)}")
    array = np.array(listed)
    is_whole = array.dtype.kind in "if" and (np.abs(array) < 1e17).all() and (array == np.rint(array)).all()
    is_text = all(isinstance(label, str) and "\0" not in label for label in listed)
    if array.ndim != 1 or not (is_whole or is_text or array.dtype.kind in "bi"):
        raise unconvertible("the class labels", "they must be all texts, all booleans or all whole numbers")
    return array


def _decimal_units(finest: Floats, decimals: int) -> Units:
    shifts = np.maximum(np.ceil(np.log2(finest * 10.0**decimals)), 0)
    return Units(2.0**shifts / 10.0**decimals, [int(shift) for shift in shifts], decimals)
