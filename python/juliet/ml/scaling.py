"""Maps features to the small integers that are encrypted. It is fitted to the sample alone, never to the weights."""

import hashlib
from dataclasses import dataclass

import numpy as np

from .rows import Floats, Integers

MOST_BITS = 16
# A feature is heavy-tailed if its bulk, from the first decile to the last, takes less than this share of its range.
NARROW_BULK = 1 / 16
RANKED_PIECES = 8


@dataclass(frozen=True)
class Curve:
    """A rising, piecewise linear map that takes each of `values` to its code, and is flat beyond them."""

    values: list[float]
    codes: list[int]

    def position(self, values: Floats | float) -> Floats:
        return np.asarray(np.interp(values, self.values, self.codes))

    def is_rising(self) -> bool:
        knots = np.array([self.values, self.codes], np.float64)
        return bool(knots.size and np.isfinite(knots).all() and (np.diff(knots) >= 0).all())

    @property
    def step(self) -> float:
        """What one code is worth, if the curve is straight."""
        return (self.values[-1] - self.values[0]) / max(self.codes[-1], 1)


@dataclass(frozen=True)
class Scaling:
    """A curve for each feature."""

    curves: list[Curve]

    @property
    def top(self) -> int:
        """The greatest code."""
        return max(1, *(curve.codes[-1] for curve in self.curves))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self.curves).encode()).hexdigest()[:8]

    def encode(self, rows: Floats) -> Integers:
        positions = [curve.position(column) for curve, column in zip(self.curves, rows.T, strict=True)]
        return np.rint(np.stack(positions, axis=1)).astype(np.int64)


def straight(sample: Floats, bits: int, most_bits: int) -> Scaling:
    """Even steps over each feature's range, as sums need. A heavy-tailed feature may take up to `most_bits`."""
    top = _usual_top(sample, bits)
    return Scaling([_line(values, _widened(values, top, bits, most_bits)) for values in map(np.unique, sample.T)])


def shared(sample: Floats, bits: int) -> Scaling:
    """The same even steps for every feature, as weights that slide over an image need."""
    values = np.unique(sample)
    return Scaling([_line(values, _usual_top(values[:, None], bits))] * sample.shape[1])


def ranked(sample: Floats, bits: int) -> Scaling:
    """As many codes between each two octiles of a feature. Comparisons need only the order, so no tail costs a bit."""
    top = _usual_top(sample, bits)
    columns = map(np.unique, sample.T)
    return Scaling([_line(values, top) if _is_exact(values, top) else _octiles(values, top) for values in columns])


def _usual_top(sample: Floats, bits: int) -> int:
    """Small whole numbers need no more codes than they have values."""
    top = (1 << bits) - 1
    return int(np.ptp(sample, axis=0).max()) if all(_is_exact(column, top) for column in sample.T) else top


def _is_exact(values: Floats, top: int) -> bool:
    """Whether codes up to `top` hold these values as they are."""
    span = np.ptp(values)
    return bool(span == 0 or (span <= top and (values == np.rint(values)).all()))


def _line(values: Floats, top: int) -> Curve:
    low, high = float(values[0]), float(values[-1])
    if low == high:
        return Curve([low], [0])
    # Whole numbers stay exact, but spread over the codes, or a flag's weight would dwarf the others.
    return Curve([low, high], [0, top - top % int(high - low) if _is_exact(values, top) else top])


def _widened(values: Floats, top: int, bits: int, most_bits: int) -> int:
    """The greatest code of a feature: for a heavy-tailed one, enough that its bulk alone has the usual number."""
    if _is_exact(values, top):
        return top
    bulk = np.ptp(np.quantile(values, [0.1, 0.9])) / np.ptp(values)
    if bulk >= NARROW_BULK:
        return top
    return int(min(top / bulk, (1 << max(bits, most_bits)) - 1))


def _octiles(values: Floats, top: int) -> Curve:
    pieces = min(RANKED_PIECES, top, len(values) - 1)
    knots = np.quantile(values, np.linspace(0, 1, pieces + 1)).tolist()
    gaps = np.diff(knots)
    for knot in range(1, pieces):
        # Rounded, so that it is not the value of one row of the sample.
        gap = min(gaps[knot - 1], gaps[knot])
        knots[knot] = round(knots[knot], 1 - int(np.floor(np.log10(gap)))) if gap else knots[knot]
    return Curve(knots, np.rint(np.linspace(0, top, pieces + 1)).astype(int).tolist())
