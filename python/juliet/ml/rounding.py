"""Rounds a layer's weights to integers so that its sums, and not each weight, stay near the original's.

This is GPTQ (Frantar, Ashkboos, Hoefler and Alistarh, 2022). Inputs are correlated, so the error of rounding one weight
can be made up by the weights that are not rounded yet. The best such change is a row of the Cholesky factor of the
inverse of the inputs' covariance. The inputs that vary most go first, while the most weights are left to help them.
Coordinate descent then moves single weights, since the first were rounded before the errors of the last were known.
"""

import numpy as np

from .rows import Floats

# The share of each input's variance that is treated as its own noise, so that a small sample is not overfitted.
LEAST_DAMPING = 0.01
DESCENT_SWEEPS = 2


class Rounder:
    """Fits and rounds the weights of groups of filters, given a sample of their inputs as [group, sample, tap]."""

    def __init__(self, inputs: Floats) -> None:
        _, samples, taps = inputs.shape
        self._centred = inputs - inputs.mean(axis=1, keepdims=True)
        covariance = self._centred.swapaxes(1, 2) @ self._centred / samples
        variances = np.einsum("gtt->gt", covariance)
        self._order = np.argsort(-variances.sum(axis=0), kind="stable")
        # Codes are rounded, which is noise of variance 1/12. Some of it also makes the matrix invertible.
        variances += variances * (LEAST_DAMPING + 0.1 * taps / samples) + 0.01
        self._covariance, self._inverse = covariance, np.linalg.inv(covariance)
        ordered = self._inverse[:, self._order][:, :, self._order]
        self._feedback = np.linalg.cholesky((ordered + ordered.swapaxes(1, 2)) / 2).swapaxes(1, 2)

    def refit(self, weights: Floats, wanted: Floats) -> Floats:
        """Moves the weights, by ridge regression, to make up for what earlier rounding has done to the inputs.

        `wanted` is the original's sums less their biases, as [group, filter, sample].
        """
        errors = wanted - weights @ self._centred.swapaxes(1, 2)
        return np.asarray(weights + errors @ self._centred / self._centred.shape[1] @ self._inverse)

    def round(self, weights: Floats, bits: int) -> Floats:
        """Whole numbers of `bits` bits, with their sign."""
        rest, limit = weights[..., self._order], 1 << (bits - 1)
        rounded = np.empty_like(rest)
        for step, tap in enumerate(self._order):
            rounded[..., tap] = np.clip(np.rint(rest[..., step]), -limit, limit - 1)
            error = (rest[..., step] - rounded[..., tap]) / self._feedback[:, None, step, step]
            rest[..., step + 1 :] -= error[..., None] * self._feedback[:, None, step, step + 1 :]
        gradient = (rounded - weights) @ self._covariance
        for tap in np.tile(self._order, DESCENT_SWEEPS):
            row = self._covariance[:, None, tap]
            moved = np.clip(np.rint(rounded[..., tap] - gradient[..., tap] / row[..., tap]), -limit, limit - 1)
            gradient += (moved - rounded[..., tap])[..., None] * row
            rounded[..., tap] = moved
        return rounded
