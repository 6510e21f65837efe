"""Seeded data for the tests of `juliet.ml`, and the comparison of a converted model with its original."""

import numpy as np
import pytest

import juliet.ml

RANDOM = np.random.default_rng(0)
# Columns of very different sizes and offsets, then a count, a flag and a constant.
SIGNALS = RANDOM.normal(size=(300, 4))
X = np.column_stack(
    [SIGNALS * [1, 5, 0.3, 2] + [0, 20, -1, 3], RANDOM.integers(0, 6, 300), RANDOM.integers(0, 2, 300), np.full(300, 7)]
)
VALUE = SIGNALS @ [2, -1, 1, 0.5] + 0.5 * X[:, 4] - 2 * X[:, 5]
VALUES = np.column_stack([VALUE * 1000 + 50_000, SIGNALS[:, 1] / 1000])
TWO = (VALUE > 0).astype(int)
THREE = np.digitize(VALUE, [-1, 1.5])
# The rows that are simulated. They are the whole sample, so its reported agreement can be checked against them.
ROWS = X[:40]


def check_classes(estimator, theirs, rows=ROWS, least=0.95, **options):
    model = juliet.ml.convert(estimator, rows, **options)
    ours = model.predict(rows)
    assert ours.shape == theirs.shape
    assert model.agreement == np.mean(ours == theirs) >= least
    return model


def check_values(estimator, theirs, rows=ROWS, least=0.999, **options):
    model = juliet.ml.convert(estimator, rows, **options)
    ours = model.predict(rows)
    assert (ours.shape, ours.dtype) == (theirs.shape, np.float64)
    r_squared = np.min(1 - np.mean((ours - theirs) ** 2, axis=0) / np.var(theirs, axis=0))
    assert model.agreement == pytest.approx(r_squared, abs=1e-5)
    assert r_squared >= least
    return model


def refusal(estimator, rows=ROWS, **options):
    with pytest.raises(juliet.ml.ConversionError) as raised:
        juliet.ml.convert(estimator, rows, **options)
    return str(raised.value)
