"""Quantises a network after training, a layer at a time, against the original's values on the sample.

A hidden neuron becomes `clamp((bias + weights . codes) >> shift, 0, top)`. Each has a unit of its own for its weights,
and its activation's step is that unit times 2^shift, so nothing is multiplied after the sum: the next layer's weights
take the step in. Several units and shifts are tried, and the pair that leaves the least squared error is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .answers import CONSTANT_PRECISION, Answer, Units
from .errors import unconvertible
from .network import MaxPool, Network, Sums, flattened, gather
from .pruning import redundant_neurons
from .quantised import Quantised, Step
from .rounding import Rounder
from .rows import Floats
from .scaling import Scaling

# Units to try, as shares of the one that just holds the greatest weight. They span more than a factor of two, so that
# any step is near one of them times a power of two. Those under 1 clip a weight or two, which pays at few bits.
UNIT_SHARES = [2 ** (fifths / 5) for fifths in range(-4, 6)]
# Scores have no step, and those of classes share a unit, so only smaller ones can pay.
OUTPUT_UNIT_SHARES = [2 ** (fifths / 5) for fifths in range(-7, 1)]
# Shifts to try, from the one that just holds the greatest activation.
SHIFT_CHANGES = [0, -1, -2]
MOST_SHIFT = 30


@dataclass(frozen=True)
class Coded:
    """The sample as it leaves a layer: the original's values, and codes that stand for `step * code + low`."""

    values: Floats
    codes: Floats
    step: Floats
    low: Floats
    top: int


def quantise_network(
    network: Network, sample: Floats, scaling: Scaling, answer: Answer, weight_bits: int, activation_bits: int
) -> Quantised:
    step, low = np.array([(curve.step, curve.values[0]) for curve in scaling.curves]).T
    coded = Coded(sample, scaling.encode(sample).astype(np.float64), step, low, scaling.top)
    top, steps, bound = (1 << activation_bits) - 1, [], 0.0
    *hidden, last = network.layers
    for number, layer in enumerate(hidden, 1):
        if isinstance(layer, MaxPool):
            steps.append(Step("maxPool", f"layer{number}", _listed(layer.patches)))
            coded = _pooled(layer, coded)
            continue
        layer = layer.as_dense(len(coded.step)) if layer.is_dense else layer
        integers, shifts, after = _hidden_layer(layer, coded, weight_bits, top)
        following = network.layers[number]
        if layer.is_dense and isinstance(following, Sums):
            integers, after = _pruned(integers, after, following)
        steps.append(_step(f"layer{number}", integers, shifts))
        bound, coded = max(bound, _bounds(integers, coded.top).max()), after
    assert isinstance(last, Sums)
    integers, units = _last_layer(last, coded, answer, weight_bits)
    pairs = zip(_listed(integers.biases.ravel()), _listed(integers.weights[0]), strict=True)
    steps.append(Step("score", "outputs", [{"bias": bias, "weights": weights} for bias, weights in pairs]))
    return Quantised(steps, units, bound, _bounds(integers, coded.top).ravel(), integers.apply(coded.codes), top)


class _Fit:
    """A layer's weights on the codes of its inputs, ready to be rounded to any unit."""

    def __init__(self, layer: Sums, coded: Coded, bits: int) -> None:
        self._codes, self._bits = coded.codes, bits
        self.wanted = layer.sums(coded.values)
        self.layer = layer.after(coded.step, coded.low)
        if self.layer.biases.shape != layer.biases.shape:
            self.wanted = flattened(self.wanted).T[:, None, :, None]
        inputs = self.layer.inputs(coded.codes)
        self._rounder = Rounder(inputs.reshape(len(inputs), -1, inputs.shape[3]))
        products = self.wanted - self.layer.biases[:, :, None]
        self._weights = self._rounder.refit(self.layer.weights, products.reshape(*products.shape[:2], -1))
        # The unit of each filter that just holds its greatest weight.
        self.unit = np.abs(self._weights).max(axis=2) / ((1 << (bits - 1)) - 1)

    def rounded(self, unit: Floats) -> tuple[Sums, Floats]:
        """The layer in units of `unit`, with whole weights, and its sums. The biases take up the mean error."""
        weights = self._rounder.round(self._weights / unit[..., None], self._bits)
        layer = replace(self.layer, weights=weights, biases=self.layer.biases / unit[..., None])
        sums = layer.sums(self._codes)
        error = (self.wanted / unit[..., None, None] - sums).mean(axis=2, keepdims=True)
        return replace(layer, biases=layer.biases + error[:, :, 0]), sums + error


def _hidden_layer(layer: Sums, coded: Coded, bits: int, top: int) -> tuple[Sums, Floats, Coded]:
    """The layer in integers, its shifts, and the sample as it leaves."""
    fit = _Fit(layer, coded, bits)
    wanted = np.maximum(fit.wanted, 0) if layer.relu else fit.wanted
    low = wanted.min(axis=(2, 3))
    # The sample shows only roughly how low an activation goes, so one that gets near zero keeps ReLU's own floor.
    low = np.where(layer.relu & (low < wanted.max(axis=(2, 3)) / 4), 0, low)
    whole_step = (wanted.max(axis=(2, 3)) - low) / top
    # A filter that the sample never moves is a constant.
    is_moved = (whole_step > 0) & (fit.unit > 0)
    least_unit = np.where(is_moved, np.maximum(fit.unit, whole_step / 2.0**MOST_SHIFT), 1)

    def trials() -> Iterator[tuple[Floats, ...]]:
        for unit in (least_unit * share for share in UNIT_SHARES):
            rounded, sums = fit.rounded(unit)
            products = np.rint(sums - rounded.biases[:, :, None])
            whole_shift = np.ceil(np.log2(np.maximum(whole_step / unit, 1)))
            for shift in (np.clip(whole_shift + change, 0, MOST_SHIFT) for change in SHIFT_CHANGES):
                size = 2.0 ** shift[..., None]
                # The shift rounds down, so the bias adds half a step.
                biases = np.floor(rounded.biases - (low / unit)[..., None] + size / 2)
                codes = np.clip((products + biases[:, :, None]) // size[..., None], 0, top)
                values = codes * (unit[..., None] * size)[..., None] + low[..., None, None]
                yield ((values - wanted) ** 2).sum(axis=(2, 3)), unit, shift, rounded.weights, biases

    _, unit, shift, weights, biases = _least_by_filter(trials())
    integers = Sums(fit.layer.patches, weights * is_moved[..., None], biases * is_moved[..., None])
    codes = np.clip(integers.sums(coded.codes) // 2.0 ** shift[..., None, None], 0, top)
    step, low = (np.repeat(by_filter.ravel(), biases.shape[2]) for by_filter in (unit * 2**shift * is_moved, low))
    return integers, shift, Coded(flattened(wanted), flattened(codes), step, low, top)


def _pruned(layer: Sums, coded: Coded, following: Sums) -> tuple[Sums, Coded]:
    """A dense layer and its outputs, where each redundant neuron has become a constant, which costs nothing."""
    is_kept = np.ones(len(coded.step), bool)
    is_kept[redundant_neurons(coded.codes, flattened(following.sums(coded.values)))] = False
    layer = replace(layer, weights=layer.weights * is_kept[:, None], biases=layer.biases * is_kept[:, None])
    return layer, replace(coded, codes=coded.codes * is_kept, step=coded.step * is_kept)


def _last_layer(layer: Sums, coded: Coded, answer: Answer, bits: int) -> tuple[Sums, Units]:
    fit = _Fit(layer, coded, bits)
    finest = np.where(fit.unit[0] > 0, fit.unit[0], np.abs(fit.wanted[0]).max(axis=(1, 2)) * CONSTANT_PRECISION)
    trials = []
    for units in (answer.units(finest * share) for share in OUTPUT_UNIT_SHARES):
        rounded, sums = fit.rounded(units.sizes[None])
        errors = (sums[0, :, :, 0] * units.sizes[:, None] - fit.wanted[0, :, :, 0]) ** 2
        relative = errors if answer.labels is not None else errors / np.maximum(finest, units.sizes.min())[:, None] ** 2
        trials.append((relative.sum(), replace(rounded, biases=answer.whole_biases(rounded.biases)), units))
    return min(trials, key=lambda trial: trial[0])[1:]


def _least_by_filter(trials: Iterator[tuple[Floats, ...]]) -> tuple[Floats, ...]:
    """For each filter, its part of the trial whose first array is least. Every array starts with [group, filter]."""
    best = tuple(array.copy() for array in next(trials))
    for trial in trials:
        is_better = trial[0] < best[0]
        for kept, array in zip(best, trial, strict=True):
            kept[is_better] = array[is_better]
    return best


def _pooled(layer: MaxPool, coded: Coded) -> Coded:
    scales = gather(np.stack([coded.step, coded.low]), layer.patches, np.nan)
    step, low = np.fmax.reduce(scales, axis=2)
    if (np.fmin.reduce(scales, axis=2) != (step, low)).any():
        raise unconvertible("MaxPool", "its windows hold values of different scales; pool straight after a convolution")
    return Coded(layer.apply(coded.values), layer.apply(coded.codes), step, low, coded.top)


def _bounds(layer: Sums, top: int) -> Floats:
    """What each sum's magnitude can reach at any point, with its inputs anywhere from 0 to `top`."""
    rise, fall = (np.maximum(sign * layer.weights, 0).sum(axis=2, keepdims=True) * top for sign in (1, -1))
    return np.asarray(np.maximum(rise, fall) + np.abs(layer.biases))


def _step(parameter: str, layer: Sums, shifts: Floats) -> Step:
    bias, biases = ("bias", layer.biases[..., 0]) if layer.is_dense else ("biases", layer.biases)
    groups = [
        [{bias: start, "weights": weights, "shift": shift} for start, weights, shift in zip(*group, strict=True)]
        for group in zip(_listed(biases), _listed(layer.weights), _listed(shifts), strict=True)
    ]
    if layer.is_dense:
        return Step("dense", parameter, groups[0])
    pairs = zip(_listed(layer.patches), groups, strict=True)
    return Step("convolve", parameter, [{"patches": patches, "filters": filters} for patches, filters in pairs])


def _listed(whole_numbers: Any) -> Any:
    """Python's integers, in nested lists."""
    return np.frompyfunc(int, 1, 1)(whole_numbers).tolist()
