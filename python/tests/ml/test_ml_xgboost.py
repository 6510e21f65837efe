"""XGBoost's models, converted and simulated, against their own predictions."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from ml_samples import ROWS, THREE, TWO, VALUE, VALUES, X, check_classes, check_values, refusal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SMALL = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1, "random_state": 0}


@pytest.mark.parametrize(
    ("target", "options"), [(TWO, {}), (TWO, {"base_score": 0.9}), (THREE, {"num_parallel_tree": 2, "subsample": 0.7})]
)
def test_classifiers(target, options):
    pipeline = make_pipeline(StandardScaler(), xgboost.XGBClassifier(**SMALL, **options)).fit(X, target)
    check_classes(pipeline, pipeline.predict(ROWS))


@pytest.mark.parametrize(
    ("target", "options"),
    [
        (VALUE + 100, {"base_score": 99}),
        (VALUE, {"booster": "dart", "rate_drop": 0.5}),
        (VALUE, {"tree_method": "exact", "gamma": 20}),
        (VALUES * [1, 1000], {}),
    ],
)
def test_regressors(target, options):
    regressor = xgboost.XGBRegressor(**SMALL, **options).fit(X, target)
    check_values(regressor, regressor.predict(ROWS))


@pytest.mark.parametrize("step", [1, 0.1])
def test_a_value_on_a_threshold_goes_right(step):
    rows = np.arange(20)[:, None] * step
    regressor = xgboost.XGBRegressor(**SMALL | {"max_depth": 6}).fit(rows, np.arange(20) % 3)
    check_values(regressor, regressor.predict(rows), rows)


def test_early_stopping_keeps_the_best_rounds():
    regressor = xgboost.XGBRegressor(**SMALL | {"n_estimators": 20}, early_stopping_rounds=3)
    regressor.fit(X, VALUE, eval_set=[(X, VALUE / 2)], verbose=False)
    booster = regressor.get_booster()
    assert regressor.best_iteration + 1 < booster.num_boosted_rounds()
    check_values(regressor, regressor.predict(ROWS))
    check_values(booster, booster.predict(xgboost.DMatrix(ROWS)))


def test_a_booster_takes_labels():
    booster = xgboost.train(
        {"objective": "multi:softmax", "num_class": 3, "max_depth": 2}, xgboost.DMatrix(X, THREE), 3
    )
    labels = np.array(["low", "middle", "high"])
    check_classes(booster, labels[booster.predict(xgboost.DMatrix(ROWS)).astype(int)], classes=labels)
    assert "there are 2 classes" in refusal(booster, classes=labels[:2])


@pytest.mark.parametrize(
    ("options", "target", "words"),
    [
        ({"objective": "count:poisson"}, THREE, "`count:poisson`"),
        ({"objective": "binary:logistic"}, TWO, "`binary:logistic`"),
        ({"booster": "gblinear", "max_depth": None}, VALUE, "`gblinear`"),
        ({"missing": 0}, VALUE, "missing value"),
        ({"multi_strategy": "multi_output_tree"}, VALUES, "leaves are vectors"),
    ],
)
def test_what_does_not_convert_is_named(options, target, words):
    assert words in refusal(xgboost.XGBRegressor(**SMALL | options).fit(X, target))


def test_categories_and_unfitted_models_are_refused():
    frame = pd.DataFrame({"kind": pd.Categorical(THREE)})
    assert "categorical" in refusal(xgboost.XGBRegressor(**SMALL, enable_categorical=True).fit(frame, VALUE), frame)
    assert "not fitted" in refusal(xgboost.XGBClassifier())
