"""scikit-learn's models, converted and simulated, against their own predictions."""

import json

import numpy as np
import pytest
from ml_samples import ROWS, THREE, TWO, VALUE, VALUES, X, check_classes, check_values, refusal
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline

import juliet.ml

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SMALL_NETWORK = {"hidden_layer_sizes": (6, 4), "solver": "lbfgs", "max_iter": 40, "alpha": 1}
SMALL_TREES = {"n_estimators": 4, "max_depth": 3}


def fitted(estimator, target, *scalers):
    estimator = clone(estimator)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    return (make_pipeline(*scalers, estimator) if scalers else estimator).fit(X, target)


def name(estimator):
    return type(estimator).__name__


@pytest.mark.parametrize("target", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LogisticRegression(),
        linear_model.SGDClassifier(),
        linear_model.RidgeClassifier(),
        svm.LinearSVC(),
        LinearDiscriminantAnalysis(),
        MLPClassifier(**SMALL_NETWORK),
        tree.DecisionTreeClassifier(max_depth=4),
        ensemble.RandomForestClassifier(**SMALL_TREES),
        ensemble.ExtraTreesClassifier(**SMALL_TREES),
        ensemble.GradientBoostingClassifier(**SMALL_TREES, learning_rate=0.5),
        ensemble.HistGradientBoostingClassifier(max_iter=4, max_depth=3),
    ],
    ids=name,
)
def test_classifiers(estimator, target):
    pipeline = fitted(estimator, target, preprocessing.StandardScaler())
    check_classes(pipeline, pipeline.predict(ROWS))


@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LinearRegression(),
        linear_model.Lasso(0.1),
        linear_model.ElasticNet(0.1, fit_intercept=False),
        linear_model.TweedieRegressor(power=0),
        svm.LinearSVR(),
        MLPRegressor(**SMALL_NETWORK),
        MLPRegressor(**SMALL_NETWORK, activation="identity"),
        tree.DecisionTreeRegressor(max_depth=4),
        ensemble.RandomForestRegressor(**SMALL_TREES),
        ensemble.GradientBoostingRegressor(**SMALL_TREES, loss="huber"),
        ensemble.HistGradientBoostingRegressor(max_iter=4, max_depth=3),
    ],
    ids=name,
)
def test_regressors(estimator):
    estimator = fitted(estimator, VALUE)
    check_values(estimator, estimator.predict(ROWS))


@pytest.mark.parametrize("target", [VALUES, VALUES[:, :1]], ids=["two", "a column"])
@pytest.mark.parametrize(
    "estimator", [linear_model.LinearRegression(), tree.DecisionTreeRegressor(max_depth=4)], ids=name
)
def test_outputs_keep_their_own_units_and_shape(estimator, target):
    estimator = fitted(estimator, target)
    check_values(estimator, estimator.predict(ROWS))


@pytest.mark.parametrize(
    "scalers",
    [
        [preprocessing.StandardScaler(with_mean=False)],
        [preprocessing.StandardScaler(with_std=False)],
        [preprocessing.MinMaxScaler((-3, 2), clip=True)],
        [preprocessing.MaxAbsScaler()],
        [preprocessing.RobustScaler(), "passthrough", make_pipeline(preprocessing.MinMaxScaler())],
    ],
)
def test_scalers(scalers):
    for estimator in linear_model.Ridge(), tree.DecisionTreeRegressor(max_depth=3):
        pipeline = fitted(estimator, VALUE, *scalers)
        check_values(pipeline, pipeline.predict(ROWS))


def test_a_search_converts_as_its_best_model():
    search = GridSearchCV(linear_model.RidgeClassifier(), {"alpha": [1, 10]}, cv=2).fit(X, TWO)
    check_classes(search, search.predict(ROWS))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.array([-5, 2**40, 3]),
        np.array([1.0, 4.0]),
        np.array(["*/ \\u0022 class", "é\n漢", ""]),
        np.array(["10", "true"], dtype=object),
    ],
)
@pytest.mark.parametrize("scores", [False, True])
def test_labels_come_back_as_they_were(labels, scores):
    estimator = fitted(tree.DecisionTreeClassifier(max_depth=3), labels[THREE % len(labels)])
    model = check_classes(estimator, estimator.predict(ROWS[:15]), ROWS[:15], least=1, scores=scores)
    assert type(model.predict(ROWS[:1]).tolist()[0]) is type(labels.tolist()[0])


@pytest.mark.parametrize("target", [TWO, THREE], ids=["two", "three"])
def test_scores_are_in_the_models_own_units(target):
    logistic = fitted(linear_model.LogisticRegression(), target)
    ours = juliet.ml.convert(logistic, X, bits=12, scores=True).predict_scores(ROWS[:5])
    np.testing.assert_allclose(ours, logistic.decision_function(ROWS[:5]), atol=0.05)

    forest = fitted(ensemble.RandomForestClassifier(**SMALL_TREES), target)
    shares = forest.predict_proba(ROWS[:5])
    ours = juliet.ml.convert(forest, X, bits=12, scores=True).predict_scores(ROWS[:5])
    np.testing.assert_allclose(ours, shares if target is THREE else shares[:, 1] - shares[:, 0], atol=0.002)


def test_a_tied_forest_picks_the_first_class():
    forest = ensemble.RandomForestClassifier(2, random_state=0).fit(X[-30:], TWO[-30:])
    tied = X[forest.predict_proba(X)[:, 0] == 0.5][:10]
    assert len(tied) == 10
    check_classes(forest, forest.predict(tied), tied, least=1, bits=12)


@pytest.mark.parametrize("estimator", [linear_model.LogisticRegression(), tree.DecisionTreeClassifier()], ids=name)
def test_a_heavy_tail_leaves_the_bulk_its_resolution(estimator):
    rows = np.random.default_rng(1).lognormal(0, [2.5, 0.1], size=(1000, 2))
    estimator.fit(rows, rows[:, 0] > rows[:, 1])
    assert juliet.ml.convert(estimator, rows).agreement > 0.98


def test_a_model_that_ignores_its_inputs_gives_its_constant():
    for estimator in linear_model.Lasso(1e9), tree.DecisionTreeRegressor(min_samples_leaf=300):
        model = juliet.ml.convert(estimator.fit(X, VALUE + 1234), ROWS)
        np.testing.assert_allclose(model.predict(ROWS[:2]), estimator.predict(ROWS[:2]), rtol=1e-6)


def test_a_network_of_three_bits_keeps_its_accuracy_and_is_cheap():
    rows, digits = load_digits(return_X_y=True)
    network = MLPClassifier((32,), alpha=0.1, learning_rate_init=0.01, max_iter=30, random_state=0)
    model = juliet.ml.convert(network.fit(rows / 16, digits), rows / 16, bits=3, scores=True)
    assert model.agreement > 0.98
    assert model.program.using(threads=1).cost(sample=juliet.Length(64)).work < 125


def test_copies_of_a_neuron_are_dropped(tmp_path):
    network = fitted(MLPRegressor(**SMALL_NETWORK | {"hidden_layer_sizes": (4,)}), VALUE)
    network.coefs_ = [np.outer([2, -0.2, 3, 0.3, 0.5, -2, 0], [1, 2, 4, 8]), np.ones((4, 1))]
    network.intercepts_[0] = np.array([5.0, 10, 20, 40])
    model = juliet.ml.convert(network, X)
    np.testing.assert_allclose(model.predict(ROWS), network.predict(ROWS), atol=2)
    model.save(tmp_path)
    neurons = json.loads((tmp_path / "weights.json").read_text())["layer1"]
    assert sum(any(neuron["weights"]) for neuron in neurons) == 1


class Overriding(linear_model.Ridge):
    def predict(self, rows):
        return np.exp(super().predict(rows))


@pytest.mark.parametrize(
    ("estimator", "target", "words"),
    [
        (Pipeline([("reduce", PCA(2)), ("model", linear_model.Ridge())]), VALUE, "step `reduce` (PCA)"),
        (make_pipeline(preprocessing.StandardScaler()), VALUE, "step `standardscaler`"),
        (KNeighborsClassifier(), TWO, "KNeighborsClassifier"),
        (svm.SVC(), TWO, "SVC"),
        (MLPClassifier(**SMALL_NETWORK, activation="tanh"), TWO, "`tanh`"),
        (linear_model.PoissonRegressor(), THREE, "PoissonRegressor: its link"),
        (ensemble.HistGradientBoostingRegressor(max_iter=1, loss="poisson"), THREE, "`poisson`"),
        (ensemble.HistGradientBoostingRegressor(max_iter=1, categorical_features=[4]), VALUE, "categorical"),
        (ensemble.GradientBoostingRegressor(**SMALL_TREES, init=linear_model.Ridge()), VALUE, "starts from Ridge"),
        (tree.DecisionTreeClassifier(), np.column_stack([TWO, THREE]), "several labels"),
        (linear_model.RidgeClassifier(), np.column_stack([TWO, 1 - TWO]), "several labels"),
        (Overriding(), VALUE, "`predict` of its own"),
    ],
)
def test_what_does_not_convert_is_named(estimator, target, words):
    assert words in refusal(fitted(estimator, target))


def test_other_refusals():
    assert "Ridge: it is not fitted" in refusal(linear_model.Ridge())
    assert "cannot convert dict" in refusal({})
    clipping = fitted(linear_model.Ridge(), VALUE, preprocessing.MinMaxScaler(clip=True))
    assert "it clips the sample" in refusal(clipping, X * 2)
    broken = fitted(linear_model.Ridge(), VALUE)
    broken.coef_[0] = np.nan
    assert "not finite" in refusal(broken)
