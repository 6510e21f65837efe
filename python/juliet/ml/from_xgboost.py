"""Reads XGBoost's boosters and estimators, from the JSON that it saves them in."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .answers import class_indices
from .errors import unconvertible
from .network import Signal
from .original import Original
from .rows import Features, Floats
from .trees import LEAF, Ensemble, Tree

CLASSIFYING = ("binary:logistic", "binary:hinge", "multi:softmax", "multi:softprob")
# The objectives whose prediction is the sum of the trees, with no link.
REGRESSING = (
    "reg:squarederror",
    "reg:squaredlogerror",
    "reg:absoluteerror",
    "reg:pseudohubererror",
    "reg:quantileerror",
)


def read_booster(booster: Any) -> Original:
    """A booster of the classifying objectives predicts the index of a class."""
    learner = _learner(booster)
    features = Features((booster.num_features(),), tuple(booster.feature_names) if booster.feature_names else None)
    body = _ensemble("Booster", booster, learner, Signal.start(features.shape), CLASSIFYING + REGRESSING)
    is_classifier = learner["objective"]["name"] in CLASSIFYING
    if is_classifier and int(learner["learner_model_param"]["num_target"]) > 1:
        raise unconvertible("Booster", "it predicts several labels for a row; convert a model for each")

    def predict(rows: Floats) -> NDArray[Any]:
        margins = _margins(booster, rows)
        return class_indices(margins) if is_classifier else margins

    labels = range(max(body.outputs, 2)) if is_classifier else None
    return Original("Booster", features, body, labels, predict, body.outputs == 1)


def read_estimator(name: str, model: Any, signal: Signal) -> Ensemble:
    if model.missing is not None and not np.isnan(model.missing):
        raise unconvertible(name, f"it takes {model.missing} for a missing value")
    booster = model.get_booster()
    # After early stopping an estimator predicts with the best rounds alone, where a booster uses them all.
    if hasattr(booster, "best_iteration") and model.booster != "gblinear":
        booster = booster[: booster.best_iteration + 1]
    objectives = CLASSIFYING if hasattr(model, "classes_") else REGRESSING
    return _ensemble(name, booster, _learner(booster), signal, objectives)


def _learner(booster: Any) -> Any:
    return json.loads(booster.save_raw("json"))["learner"]


def _margins(booster: Any, rows: Floats) -> Floats:
    return np.asarray(booster.inplace_predict(rows, predict_type="margin", validate_features=False), np.float64)


def _ensemble(name: str, booster: Any, learner: Any, signal: Signal, objectives: tuple[str, ...]) -> Ensemble:
    objective, boosting = learner["objective"]["name"], learner["gradient_booster"]
    if objective not in objectives:
        raise unconvertible(name, f"its objective is `{objective}`, and not one of {', '.join(objectives)}")
    if boosting["name"] not in ("gbtree", "dart"):
        raise unconvertible(name, f"its booster is `{boosting['name']}`, and not one of trees")
    model = boosting.get("gbtree", boosting)["model"]
    weights = boosting.get("weight_drop") or model.get("weight_drop") or [1.0] * len(model["trees"])
    trees = [_tree(name, *tree) for tree in zip(model["trees"], model["tree_info"], weights, strict=True)]
    at_origin = _margins(booster, np.zeros((1, booster.num_features()))).ravel()
    return Ensemble.through(at_origin, trees, signal, np.float32)


def _tree(name: str, saved: Any, output: int, weight: float) -> Tree:
    if any(saved["split_type"]):
        raise unconvertible(name, "it has categorical splits; encode the categories as numbers")
    if int(saved["tree_param"]["size_leaf_vector"]) > 1:
        raise unconvertible(name, "its leaves are vectors; train it with multi_strategy='one_output_per_tree'")
    left, right = np.array(saved["left_children"]), np.array(saved["right_children"])
    # A leaf keeps its value where a split has its threshold.
    conditions = np.array(saved["split_conditions"], np.float32)
    # XGBoost tests `<` in single precision, which is `<=` halfway to the number below.
    thresholds = (conditions.astype(np.float64) + np.nextafter(conditions, np.float32(-np.inf))) / 2
    values = conditions.astype(np.float64)[:, None] * weight
    return Tree(np.where(left < 0, LEAF, saved["split_indices"]), thresholds, left, right, values, [output])
