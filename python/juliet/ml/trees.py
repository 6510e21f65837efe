"""Sums of decision trees in floating point, as the readers build them, and their quantiser."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .answers import CONSTANT_PRECISION, Answer, class_indices
from .network import Signal
from .quantised import Quantised, Step
from .rows import Floats, Integers
from .scaling import Curve, Scaling

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Arrays by node, from the root. A row goes left if its feature is at most the threshold."""

    features: Integers  # `LEAF` at a leaf
    thresholds: Floats
    left: Integers
    right: Integers
    # What a leaf adds to each of `outputs`, as [node, output].
    values: Floats
    outputs: list[int]

    @property
    def leaves(self) -> Floats:
        return np.asarray(self.values[self.features == LEAF])

    def at_origin(self) -> Floats:
        node = 0
        while self.features[node] != LEAF:
            node = self.left[node] if self.thresholds[node] >= 0 else self.right[node]
        return np.asarray(self.values[node])


@dataclass(frozen=True)
class Ensemble:
    """Scores that start at `biases`, to which each tree adds a leaf."""

    biases: Floats
    trees: list[Tree]
    # What the features go through before the trees: a rising affine map, and then a cast to this type.
    scaler: Signal
    seen_as: type[np.floating[Any]] = np.float32

    @staticmethod
    def through(at_origin: Floats, trees: list[Tree], scaler: Signal, seen_as: type[np.floating[Any]]) -> "Ensemble":
        """The ensemble with these scores for a row of zeros. That finds the biases, however a library stores them."""
        biases = at_origin.astype(np.float64)
        for tree in trees:
            biases[tree.outputs] -= tree.at_origin()
        return Ensemble(biases, trees, scaler, seen_as)

    @property
    def outputs(self) -> int:
        return len(self.biases)

    def is_finite(self) -> bool:
        return all(np.isfinite(values).all() for values in (self.biases, *(tree.leaves for tree in self.trees)))


def quantise_trees(
    ensemble: Ensemble, sample: Floats, scaled: Floats, scaling: Scaling, answer: Answer, bits: int
) -> Quantised:
    """`scaled` is the sample as the estimator's own scalers leave it, so that rows on a threshold go the same way."""
    is_decided = len(ensemble.trees) == 1 and not answer.shows_scores
    if is_decided:
        ensemble = _decided(ensemble)
    biases, spans = ensemble.biases.astype(np.float64), np.zeros(ensemble.outputs)
    for tree in ensemble.trees:
        biases[tree.outputs] += tree.leaves.min(axis=0)
        spans[tree.outputs] = np.maximum(spans[tree.outputs], np.ptp(tree.leaves, axis=0))
    finest = np.where(spans > 0, spans / ((1 << bits) - 1), np.abs(biases) * CONSTANT_PRECISION)
    units = answer.units(np.ones(1) if is_decided else finest)
    biases = answer.whole_biases(biases / units.sizes)
    # A lone tree takes the bias into its leaves, and then nothing is added under encryption.
    in_leaves = biases * (len(ensemble.trees) == 1)
    biases -= in_leaves

    splitter = _Splitter(ensemble, scaled, scaling.encode(sample), scaling)
    scores, bounds = np.tile(biases, (len(sample), 1)), np.abs(biases)
    listed: list[dict[str, Any]] = [{"bias": int(bias), "trees": []} for bias in biases]
    for tree in ensemble.trees:
        # Each tree's least leaf has gone into the bias, so that the sum is narrow.
        values = np.rint((tree.values - tree.leaves.min(axis=0)) / units.sizes[tree.outputs])
        values += in_leaves[tree.outputs]
        thresholds, reached = splitter.thresholds(tree)
        scores[:, tree.outputs] += values[reached]
        bounds[tree.outputs] += np.abs(values[tree.features == LEAF]).max(axis=0)
        for output, column in zip(tree.outputs, values.T, strict=True):
            listed[output]["trees"].append(_nodes(tree, thresholds, column))
    return Quantised([Step("sumTrees", "outputs", listed)], units, 0, bounds, scores, is_decided=is_decided)


def _decided(ensemble: Ensemble) -> Ensemble:
    """A lone tree with the index of the winning class in each leaf, so that nothing is compared under encryption."""
    (tree,) = ensemble.trees
    winners = class_indices(tree.values + ensemble.biases)[:, None]
    return replace(ensemble, biases=np.zeros(1), trees=[replace(tree, values=winners.astype(float), outputs=[0])])


class _Splitter:
    """Turns thresholds on features into thresholds on their codes."""

    def __init__(self, ensemble: Ensemble, scaled: Floats, codes: Integers, scaling: Scaling) -> None:
        self._scaler, self._codes, self._curves = ensemble.scaler, codes, scaling.curves
        self._seen = scaled.astype(ensemble.seen_as).astype(np.float64)

    def thresholds(self, tree: Tree) -> tuple[Integers, Integers]:
        """The greatest code that goes left at each node, and the leaf that each row of the sample then reaches."""
        thresholds, reached = np.zeros(len(tree.features), np.int64), np.zeros(len(self._codes), np.int64)
        waiting = [(0, np.arange(len(self._codes)))]
        while waiting:
            node, rows = waiting.pop()
            feature = tree.features[node]
            if feature == LEAF:
                reached[rows] = node
                continue
            codes, went_left = self._codes[rows, feature], self._seen[rows, feature] <= tree.thresholds[node]
            unscaled = (tree.thresholds[node] - self._scaler.offset[feature]) / self._scaler.scale[feature]
            thresholds[node] = _last_left_code(self._curves[feature], unscaled, codes, went_left)
            goes_left = codes <= thresholds[node]
            waiting += [(tree.left[node], rows[goes_left]), (tree.right[node], rows[~goes_left])]
        return thresholds, reached


def _last_left_code(curve: Curve, threshold: float, codes: Integers, went_left: NDArray[np.bool_]) -> int:
    """The code that holds the threshold goes the way that most of its rows went, or else most of its width."""
    position = float(curve.position(threshold))
    code = round(position)
    votes = went_left[codes == code]
    lead = 2 * int(votes.sum()) - len(votes)
    return code if (lead > 0 if lead else position >= code and threshold >= curve.values[0]) else code - 1


def _nodes(tree: Tree, thresholds: Integers, values: Floats) -> list[dict[str, int]]:
    """The tree for one output, children first. A split between equal subtrees is dropped."""
    nodes: dict[tuple[int, ...], int] = {}
    numbers: dict[int, int] = {}
    order = [0]
    for node in order:
        order += [] if tree.features[node] == LEAF else [tree.left[node], tree.right[node]]
    for node in reversed(order):
        if tree.features[node] == LEAF:
            fields = (LEAF, 0, 0, 0, int(values[node]))
        elif (left := numbers[tree.left[node]]) == (right := numbers[tree.right[node]]):
            numbers[node] = left
            continue
        else:
            fields = (int(tree.features[node]), int(thresholds[node]), left, right, 0)
        numbers[node] = nodes.setdefault(fields, len(nodes))
    return [dict(zip(("feature", "threshold", "left", "right", "value"), node, strict=True)) for node in nodes]
