"""Takes a trained model through its reader, its quantiser and the Java writer."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

import juliet

from . import java, scaling
from .answers import Answer, checked_labels, class_indices
from .client import Client
from .errors import AgreementWarning, unconvertible
from .from_xgboost import read_booster
from .model import JAVA_FILE, Model
from .network import Network, Sums
from .network_quantiser import quantise_network
from .original import Original, comes_from
from .quantised import Quantised
from .rows import Floats, as_table, column_names
from .trees import Ensemble, quantise_trees

# The ranges come from the whole sample, and the rest of the fit from at most so many rows of it.
MOST_ROWS = 4096
# Convolutions take fewer, so that one layer's patches have at most so many values.
MOST_VALUES = 1 << 23
LEAST_ROWS = 32
# An agreement under these is warned of.
GOOD_SHARE_OF_CLASSES = 0.95
GOOD_R_SQUARED = 0.99


def convert(
    estimator: Any,
    X: Any,
    bits: int = 8,
    *,
    scores: bool = False,
    classes: Iterable[Any] | None = None,
    input_bits: int | None = None,
    weight_bits: int | None = None,
    activation_bits: int | None = None,
) -> Model:
    """Quantises a trained model, and writes it as a Java program.

    Args:
        estimator: A fitted scikit-learn or XGBoost estimator, pipeline or booster, or the path of an ONNX file.
        X: A sample of its inputs, such as those it was trained on. Later inputs are clipped to the sample's ranges.
        bits: The bits of inputs, weights and activations, from 2 to 16. Fewer are faster and less exact.
        scores: Whether a classifier returns its scores, from which the client picks the class. That is faster, and
            shows the client more of the model.
        classes: Labels for the classes. They make a classifier of a network that ends in bare logits.
        input_bits: In place of `bits`, for the inputs. Without it, a heavy-tailed feature may be given more.
        weight_bits: In place of `bits`, for weights and for the leaves of trees.
        activation_bits: In place of `bits`, for the outputs of hidden layers.

    Raises:
        ConversionError: Names the step that cannot be converted.
        juliet.InputError: The sample does not fit the model, or holds NaN or an infinity.
    """
    bits = _bits("bits", bits, 2)
    most_input_bits = scaling.MOST_BITS if input_bits is None else input_bits
    input_bits = bits if input_bits is None else _bits("input_bits", input_bits, 1)
    weight_bits = bits if weight_bits is None else _bits("weight_bits", weight_bits, 2)
    activation_bits = bits if activation_bits is None else _bits("activation_bits", activation_bits, 1)

    original = _read(estimator, as_table(X).shape[1:])
    features = replace(original.features, names=original.features.names or column_names(X))
    sample = features.read(X)
    features.refuse(np.isinf(sample), sample, "is not finite")
    if not sample.size:
        raise juliet.InputError("the sample is empty")
    body, answer = original.body, _answer(original, scores, classes)
    if not body.is_finite():
        raise unconvertible(original.name, "it has a weight that is not finite")

    rows = _calibration_rows(sample, body)
    if isinstance(body, Ensemble):
        fitted = scaling.ranked(sample, input_bits)
        quantised = quantise_trees(body, rows, original.transform(rows), fitted, answer, weight_bits)
    else:
        is_dense = isinstance(body.layers[0], Sums) and body.layers[0].patches.shape[1] == 1
        fitted = (
            scaling.straight(sample, input_bits, most_input_bits) if is_dense else scaling.shared(sample, input_bits)
        )
        quantised = quantise_network(body, rows, fitted, answer, weight_bits, activation_bits)

    source, weights = java.write(quantised, answer, fitted)
    program = juliet.compile(source, name=JAVA_FILE)
    agreement = _agreement(original, quantised, answer, rows)
    if agreement < (GOOD_R_SQUARED if answer.labels is None else GOOD_SHARE_OF_CLASSES):
        message = f"the converted {original.name} has an agreement of only {agreement:.1%} on the sample; try more bits"
        warnings.warn(message, AgreementWarning, stacklevel=2)
    return Model(source, weights, program, Client(program.interface, features, fitted), agreement)


def _bits(name: str, bits: int, least: int) -> int:
    if isinstance(bits, bool) or not isinstance(bits, Integral) or not least <= bits <= scaling.MOST_BITS:
        raise juliet.UsageError(f"`{name}` must be a whole number from {least} to {scaling.MOST_BITS}, not {bits!r}")
    return int(bits)


def _read(estimator: Any, row_shape: tuple[int, ...]) -> Original:
    """Each reader that needs a library is imported only for that library's models."""
    kind = type(estimator)
    if isinstance(estimator, str | os.PathLike) or kind.__name__ == "ModelProto":
        from .from_onnx import read_onnx

        return read_onnx(estimator, row_shape)
    if comes_from(kind, "sklearn"):
        from .from_sklearn import read_sklearn

        return read_sklearn(estimator)
    if comes_from(kind, "xgboost") and hasattr(estimator, "save_raw"):
        return read_booster(estimator)
    raise unconvertible(kind.__name__, "give a model of scikit-learn or XGBoost, or export it to an ONNX file")


def _answer(original: Original, shows_scores: bool, classes: Iterable[Any] | None) -> Answer:
    labels, outputs = original.labels if classes is None else classes, original.body.outputs
    if labels is None:
        return Answer(None, shows_scores=True, is_scalar=original.is_scalar)
    return Answer(checked_labels(labels, outputs), shows_scores, is_scalar=outputs == 1)


def _calibration_rows(sample: Floats, body: Network | Ensemble) -> Floats:
    layers = [layer for layer in body.layers if isinstance(layer, Sums)] if isinstance(body, Network) else []
    widest = max((max(layer.patches.size, layer.biases.size) for layer in layers), default=1)
    count = min(MOST_ROWS, max(MOST_VALUES // widest, LEAST_ROWS))
    return sample if len(sample) <= count else np.random.default_rng(0).choice(sample, count, replace=False)


def _agreement(original: Original, quantised: Quantised, answer: Answer, rows: Floats) -> float:
    theirs = original.predict(rows)
    if answer.labels is not None:
        ours = quantised.scores[:, 0] if quantised.is_decided else class_indices(quantised.scores)
        return float(np.mean(ours == (class_indices(theirs) if original.labels is None else theirs)))
    theirs = theirs.reshape(len(rows), -1).astype(np.float64)
    errors = ((quantised.scores * quantised.units.sizes - theirs) ** 2).mean(axis=0)
    # An output that never varies is held to its own size.
    spreads = np.where(np.ptp(theirs, axis=0) > 0, theirs.var(axis=0), np.where(theirs[0] != 0, theirs[0] ** 2, 1))
    return float(1 - (errors / spreads).max())
