"""Reads scikit-learn's estimators and pipelines, from their fitted attributes."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import discriminant_analysis, dummy, ensemble, linear_model, neural_network, preprocessing, svm, tree
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .errors import unconvertible
from .from_xgboost import read_estimator as read_xgboost_estimator
from .network import Network, Signal
from .original import Original, comes_from
from .rows import Features, Floats
from .trees import LEAF, Ensemble, Tree

SCALERS = preprocessing.StandardScaler | preprocessing.MinMaxScaler | preprocessing.MaxAbsScaler
SCALERS |= preprocessing.RobustScaler
OTHER_LINEAR = svm.LinearSVC | svm.LinearSVR | discriminant_analysis.LinearDiscriminantAnalysis
LINKED = linear_model.PoissonRegressor | linear_model.GammaRegressor | linear_model.TweedieRegressor
PERCEPTRONS = neural_network.MLPClassifier | neural_network.MLPRegressor
FORESTS = tree.DecisionTreeClassifier | tree.DecisionTreeRegressor
FORESTS |= ensemble.RandomForestClassifier | ensemble.RandomForestRegressor
FORESTS |= ensemble.ExtraTreesClassifier | ensemble.ExtraTreesRegressor
BOOSTED = ensemble.GradientBoostingClassifier | ensemble.GradientBoostingRegressor
HISTOGRAM_BOOSTED = ensemble.HistGradientBoostingClassifier | ensemble.HistGradientBoostingRegressor
SUPPORTED = "the models are linear ones, trees, forests, gradient boosting and multilayer perceptrons"

Reader = Callable[[str, Any, Signal], Network | Ensemble]


def read_sklearn(estimator: Any) -> Original:
    steps = list(_steps(estimator, None))
    if not steps:
        raise unconvertible("the pipeline", "it has no model")
    *scalers, (name, last) = steps
    for scaler_name, scaler in scalers:
        if not isinstance(scaler, SCALERS) or not _is_library_method(scaler.transform):
            raise unconvertible(scaler_name, "only a Standard, MinMax, MaxAbs or Robust scaler may precede the model")
    read_body = _reader(name, last)
    for step_name, step in steps:
        try:
            check_is_fitted(step)
        except NotFittedError:
            raise unconvertible(step_name, "it is not fitted") from None

    first = steps[0][1]
    names = getattr(first, "feature_names_in_", None)
    features = Features((first.n_features_in_,), None if names is None else tuple(map(str, names)))
    signal = Signal.start(features.shape)
    for _, scaler in scalers:
        signal = _scaled(signal, scaler)
    body = read_body(name, last, signal)
    is_scalar = _at_origin(last, last.predict).ndim == 1
    if is_classifier(last) and not is_scalar:
        raise unconvertible(name, "it predicts several labels for a row; convert a model for each")

    def transform(rows: Floats) -> Floats:
        for scaler_name, scaler in scalers:
            before, rows = rows, _unnamed(scaler.transform, rows.copy())
            line = _scaled(Signal.start(features.shape), scaler)
            if getattr(scaler, "clip", False) and not np.allclose(rows, before * line.scale + line.offset, atol=1e-6):
                raise unconvertible(scaler_name, "it clips the sample; give one within the range that it was fitted on")
        return rows

    def predict(rows: Floats) -> NDArray[Any]:
        predicted = _unnamed(last.predict, transform(rows))
        return (predicted[:, None] == last.classes_).argmax(axis=1) if is_classifier(last) else predicted

    labels = last.classes_ if is_classifier(last) else None
    return Original(type(last).__name__, features, body, labels, predict, is_scalar, transform)


def _steps(estimator: Any, key: str | None) -> Iterator[tuple[str, Any]]:
    """The steps of nested pipelines and searches, each with its name for messages."""
    if isinstance(estimator, Pipeline):
        for step_key, step in estimator.steps:
            yield from _steps(step, step_key)
    elif comes_from(type(estimator), "sklearn.model_selection") and hasattr(estimator, "best_estimator_"):
        yield from _steps(estimator.best_estimator_, key)
    elif estimator is not None and estimator != "passthrough":
        kind = type(estimator).__name__
        yield kind if key is None else f"step `{key}` ({kind})", estimator


def _scaled(signal: Signal, scaler: Any) -> Signal:
    if isinstance(scaler, preprocessing.MinMaxScaler):
        return signal.affine(scaler.scale_, scaler.min_)
    centre = scaler.mean_ if getattr(scaler, "with_mean", False) else getattr(scaler, "center_", None)
    centred = signal if centre is None else signal.affine(offset=-centre)
    return centred if scaler.scale_ is None else centred.affine(1 / scaler.scale_.astype(np.float64))


def _reader(name: str, model: Any) -> Reader:
    is_linear = comes_from(type(model), "sklearn.linear_model") and not isinstance(model, linear_model.RANSACRegressor)
    readers: list[tuple[bool, Reader]] = [
        (is_linear or isinstance(model, OTHER_LINEAR), _linear),
        (isinstance(model, PERCEPTRONS), _perceptron),
        (isinstance(model, FORESTS), _forest),
        (isinstance(model, BOOSTED), _boosted),
        (isinstance(model, HISTOGRAM_BOOSTED), _histogram_boosted),
        (comes_from(type(model), "xgboost"), read_xgboost_estimator),
    ]
    reader = next((reader for matches, reader in readers if matches), None)
    if reader is None or not (is_classifier(model) or is_regressor(model)):
        raise unconvertible(name, SUPPORTED)
    if not _is_library_method(model.predict):
        raise unconvertible(name, "it has a `predict` of its own")
    return reader


def _linear(name: str, model: Any, signal: Signal) -> Network:
    link = getattr(model, "link", "log")
    if isinstance(model, LINKED) and not (link == "identity" or (link == "auto" and model.power <= 0)):
        raise unconvertible(name, "its link is the logarithm, and only the identity converts")
    weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    return signal.times(np.atleast_2d(weights).T).affine(offset=model.intercept_).finish()


def _perceptron(name: str, model: Any, signal: Signal) -> Network:
    if model.activation not in ("relu", "identity") and len(model.coefs_) > 1:
        raise unconvertible(name, f"its activation is `{model.activation}`; train it with `relu`")
    if is_regressor(model) and model.out_activation_ != "identity":
        raise unconvertible(name, f"its output goes through `{model.out_activation_}`")
    for layer, (weights, biases) in enumerate(zip(model.coefs_, model.intercepts_, strict=True)):
        signal = signal.relu() if layer and model.activation == "relu" else signal
        signal = signal.times(weights).affine(offset=biases)
    return signal.finish()


def _forest(_: str, model: Any, signal: Signal) -> Ensemble:
    members, trees = getattr(model, "estimators_", [model]), []
    for member in members:
        values = member.tree_.value[:, :, 0]
        if is_classifier(model):
            shares = member.tree_.value[:, 0] / member.tree_.value[:, 0].sum(axis=1, keepdims=True)
            values = np.diff(shares) if shares.shape[1] == 2 else shares
        trees.append(_tree(member.tree_, values / len(members), list(range(values.shape[1]))))
    return Ensemble(np.zeros(len(trees[0].outputs)), trees, signal)


def _boosted(name: str, model: Any, signal: Signal) -> Ensemble:
    is_dummy = isinstance(model.init_, dummy.DummyRegressor | dummy.DummyClassifier)
    if not (model.init_ == "zero" or (is_dummy and model.init_.strategy not in ("stratified", "uniform"))):
        raise unconvertible(name, f"it starts from {type(model.init_).__name__}, and not from a constant")
    trees = [
        _tree(member.tree_, member.tree_.value[:, 0] * model.learning_rate, [output])
        for stage in model.estimators_
        for output, member in enumerate(stage)
    ]
    return Ensemble.through(_raw_at_origin(model), trees, signal, np.float32)


def _histogram_boosted(name: str, model: Any, signal: Signal) -> Ensemble:
    if model.is_categorical_ is not None and model.is_categorical_.any():
        raise unconvertible(name, "it has categorical features; encode them as numbers")
    if is_regressor(model) and model.loss not in ("squared_error", "absolute_error", "quantile"):
        raise unconvertible(name, f"its loss `{model.loss}` has a link other than the identity")
    trees = []
    # These trees have no public attribute.
    for stage in model._predictors:
        for output, nodes in enumerate(member.nodes for member in stage):
            features = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"])
            children = nodes["left"].astype(np.int64), nodes["right"].astype(np.int64)
            trees.append(Tree(features, nodes["num_threshold"], *children, nodes["value"][:, None], [output]))
    return Ensemble.through(_raw_at_origin(model), trees, signal, np.float64)


def _tree(fitted: Any, values: Floats, outputs: list[int]) -> Tree:
    features = np.where(fitted.children_left < 0, LEAF, fitted.feature)
    return Tree(features, fitted.threshold, fitted.children_left, fitted.children_right, values, outputs)


def _raw_at_origin(model: Any) -> Floats:
    return _at_origin(model, model.decision_function if is_classifier(model) else model.predict).ravel()


def _at_origin(model: Any, method: Callable[[Floats], Any]) -> NDArray[Any]:
    return _unnamed(method, np.zeros((1, model.n_features_in_)))


def _unnamed(method: Callable[[Floats], Any], rows: Floats) -> NDArray[Any]:
    """Calls an estimator on a bare array, whose columns are known to be the fitted ones."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return np.asarray(method(rows))


def _is_library_method(method: Callable[..., Any]) -> bool:
    return method.__module__.partition(".")[0] in ("sklearn", "xgboost")
