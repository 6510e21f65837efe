"""Finds the neurons that add less to the next layer than rounding has already taken from it.

A neuron costs a bootstrap for each bit of its activation, and trained layers are redundant: the next layer's sums can
often be fitted nearly as well from the other neurons. This is backward elimination, or Optimal Brain Surgeon by whole
neurons. In a least-squares fit with coefficients B and inverse covariance H, leaving out input j adds |B_j|² / H_jj to
the error, and one step of Gaussian elimination updates both.
"""

import numpy as np

from .rows import Floats

# Pruning may add this share to the squared error that rounding has left. So it does almost nothing at many bits.
ERROR_SHARE = 0.25
# With fewer rows than this for each neuron, the sample cannot show that one is redundant.
LEAST_ROWS_FOR_EACH = 8


def redundant_neurons(codes: Floats, wanted: Floats) -> list[int]:
    """Columns of `codes`, a layer's activations on the sample, that are not needed to fit `wanted`, the next sums."""
    rows, neurons = codes.shape
    if rows < LEAST_ROWS_FOR_EACH * neurons:
        return []
    codes, wanted = codes - codes.mean(axis=0), wanted - wanted.mean(axis=0)
    # Each sum counts alike, whatever its units.
    wanted = wanted / np.where(np.ptp(wanted, axis=0) > 0, wanted.std(axis=0), np.inf)
    inverse = np.linalg.inv(codes.T @ codes + np.eye(neurons))
    fit = inverse @ codes.T @ wanted
    budget = ERROR_SHARE * ((codes @ fit - wanted) ** 2).sum()
    kept, dropped = list(range(neurons)), []
    while len(kept) > 1:
        costs = (fit[kept] ** 2).sum(axis=1) / inverse[kept, kept]
        if costs.min() > budget:
            break
        budget -= costs.min()
        neuron = kept.pop(costs.argmin())
        dropped.append(neuron)
        column = inverse[:, [neuron]] / inverse[neuron, neuron]
        fit, inverse = fit - column * fit[neuron], inverse - column * inverse[neuron]
    return dropped
