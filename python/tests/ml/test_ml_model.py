"""A converted model's inputs, files, Java, encrypted runs and service."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ml_samples import ROWS, THREE, TWO, VALUE, X, refusal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import juliet.ml

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
HERE = Path(__file__).parent
FRAME = pd.DataFrame(X, columns=["size", "weight", "*/ \\u", "class", "count", "flag", "fixed"])
WORDS = np.array(["low", "middle", "high"])[THREE]


@pytest.fixture(scope="module")
def ridge():
    return juliet.ml.convert(Ridge().fit(FRAME, VALUE), FRAME)


@pytest.fixture(scope="module")
def tree():
    return juliet.ml.convert(DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, WORDS), X)


@pytest.fixture(scope="module")
def scoring():
    return juliet.ml.convert(RidgeClassifier().fit(X, WORDS), X, scores=True)


def test_lists_arrays_and_frames_give_the_same(ridge):
    expected = ridge.predict(X[:3]).tolist()
    assert ridge.predict(X[:3].tolist()).tolist() == ridge.predict(FRAME[:3].convert_dtypes()).tolist() == expected
    assert ridge.predict(X[:0]).shape == (0,)


def test_inputs_beyond_the_sample_are_clipped(ridge, tree):
    for model in ridge, tree:
        beyond = model.client.quantise([X.max(axis=0) + 100, np.full(7, -np.inf)])
        assert (beyond == model.client.quantise([X.max(axis=0), X.min(axis=0)])).all()


def test_bad_rows_are_refused_by_row_and_column(ridge):
    for cell, shown in (np.nan, "NaN"), (None, "None"), (pd.NA, "<NA>"), ("heavy", "heavy"):
        rows = X[:3].astype(object)
        rows[2, 1] = cell
        with pytest.raises(juliet.InputError, match=f"row 2, column 1 \\(`weight`\\): `{shown}` is not a number"):
            ridge.predict(rows)
    for rows, words in [
        (X[:, :6], "a row has 6 features, and the model takes 7"),
        (X[0], "give one row as"),
        ([[1, 2], [3]], "differ in length"),
        (FRAME[FRAME.columns[::-1]], "column 0 is `fixed`, where the model has `size`"),
    ]:
        with pytest.raises(juliet.InputError, match=words):
            ridge.predict(rows)


def test_bad_samples_and_options_are_refused(tree):
    estimator = Ridge().fit(X, VALUE)
    for sample, words in (X[:0], "empty"), (X + np.inf, "row 0, column 0: `inf` is not finite"), (X * np.nan, "NaN"):
        with pytest.raises(juliet.InputError, match=words):
            juliet.ml.convert(estimator, sample)
    for options in {"bits": 1}, {"bits": 17}, {"weight_bits": 2.5}, {"input_bits": "8"}:
        with pytest.raises(juliet.UsageError, match=next(iter(options))):
            juliet.ml.convert(estimator, X, **options)
    with pytest.raises(juliet.UsageError, match="scores=True"):
        tree.predict_scores(ROWS)


def test_poor_agreement_is_warned_of_and_shown():
    with pytest.warns(juliet.ml.AgreementWarning, match="Ridge has an agreement of only"):
        model = juliet.ml.convert(Ridge().fit(X, VALUE), X, bits=2)
    assert f"agreement {model.agreement:.2%}" in repr(model)


@pytest.mark.parametrize(("bits", "sum_type"), [(8, "int"), (16, "long")])
def test_no_sum_overflows_at_the_corners_of_the_range(bits, sum_type):
    rows = np.random.default_rng(0).uniform(size=(100, 20))
    estimator = Ridge(1e-9).fit(rows, rows @ np.tile([1, -1], 10))
    model = juliet.ml.convert(estimator, rows, bits=bits)
    assert f"{sum_type} sum = bias" in model.java
    corners = np.where([estimator.coef_ > 0, estimator.coef_ < 0], rows.max(axis=0), rows.min(axis=0))
    np.testing.assert_allclose(model.predict(corners), estimator.predict(corners), rtol=0.02)


def test_a_result_that_no_long_holds_is_refused():
    assert "overflows a long" in refusal(Ridge().fit(X, VALUE * 1e20))


def test_a_saved_model_loads(tree, tmp_path):
    tree.save(tmp_path / "new/model")
    assert sorted(os.listdir(tmp_path / "new/model")) == ["Model.java", "client.json", "weights.json"]
    assert (juliet.ml.load(tmp_path / "new/model").predict(ROWS) == tree.predict(ROWS)).all()


def test_a_released_model_loads(root):
    model = juliet.ml.load(root / "tests/frozen/model")
    assert model.predict([[1.0, 0], [0.2, 50], [0.2, 3]]).tolist() == ["large", "heavy", "small"]


def test_only_the_weights_file_depends_on_the_weights(tmp_path):
    for name, target in ("first", TWO), ("second", (X[:, 1] > 20).astype(int)):
        forest = RandomForestClassifier(2, max_depth=2, random_state=0).fit(X, target)
        juliet.ml.convert(forest, X).save(tmp_path / name)
        juliet.ml.convert(RidgeClassifier().fit(X, target), X).save(tmp_path / name / "linear")
    for file in (tmp_path / "first").rglob("*.*"):
        other = tmp_path / "second" / file.relative_to(tmp_path / "first")
        assert (file.read_text() == other.read_text()) == (file.name != "weights.json")


def test_a_failed_save_leaves_the_old_files(ridge, tree, tmp_path, monkeypatch):
    tree.save(tmp_path)
    before, flushed = {file: file.read_text() for file in tmp_path.iterdir()}, []

    def fill_the_disk(descriptor):
        flushed.append(descriptor)
        if len(flushed) == 3:
            raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="no space left"):
        ridge.save(tmp_path)
    assert {file: file.read_text() for file in tmp_path.iterdir()} == before


def test_a_wrong_clients_part_is_refused(ridge, tree, tmp_path):
    ridge.save(tmp_path / "other")
    other = json.loads((tmp_path / "other/client.json").read_text())
    tree.save(tmp_path)
    for saved, words in [
        (other, "belongs to another model"),
        (other | {"juliet_ml_client": 2}, "has format 2"),
        (other | {"scaling": other["scaling"][1:]}, "damaged"),
        (other | {"scaling": [{"values": [1, 0], "codes": [0, 1]}] * 7}, "damaged"),
        ([], "not the client's part"),
    ]:
        (tmp_path / "client.json").write_text(json.dumps(saved))
        with pytest.raises(juliet.InputError, match=words):
            juliet.ml.load(tmp_path)


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_javac_accepts_every_form(ridge, tree, scoring, tmp_path):
    images = np.random.default_rng(0).uniform(size=(8, 64))
    convolutional = juliet.ml.convert(HERE / "torch_convolutional.onnx", images, bits=16, classes=[1.0, 2.0, 3.0])
    network = juliet.ml.convert(MLPClassifier((3,), max_iter=5, random_state=0).fit(X, TWO > 0), X)
    for number, model in enumerate([ridge, tree, scoring, convolutional, network]):
        (tmp_path / f"m{number}").mkdir()
        (tmp_path / f"m{number}/Model.java").write_text(f"package m{number};\n{model.java}")
    sources = [*tmp_path.glob("*/Model.java"), *(HERE.parents[2] / "java/juliet").glob("*.java")]
    subprocess.run(["javac", "-Xlint:all", "-Werror", "-d", tmp_path / "classes", *sources], check=True)


@pytest.mark.filterwarnings("ignore::juliet.ml.AgreementWarning")
def test_encrypted_predictions_are_the_simulated_ones(ridge, tree, scoring, keys):
    network = MLPClassifier((2,), solver="lbfgs", max_iter=30, random_state=1).fit(X, TWO)
    for model in ridge, tree, scoring, juliet.ml.convert(network, X, bits=3):
        assert model.predict(X[:2], keys=keys).tolist() == model.predict(X[:2]).tolist()
    assert (scoring.predict_scores(X[:1], keys=keys) == scoring.predict_scores(X[:1])).all()


def test_linear_scores_and_a_lone_tree_take_no_bootstrap(ridge, tree, scoring):
    values = juliet.ml.convert(DecisionTreeRegressor(max_depth=3, random_state=0).fit(X, VALUE), ROWS)
    for model in ridge, tree, scoring, values:
        assert model.program.cost(sample=juliet.Length(7)).bootstraps == 0


def test_the_clients_part_needs_only_numpy(tree, tmp_path):
    tree.save(tmp_path)
    script = f"""
import sys, juliet.ml
juliet.ml.Client.load({str(tmp_path / "client.json")!r}).quantise([[0] * 7])
print(*sorted({{"sklearn", "xgboost", "onnx", "pandas", "scipy"}} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout == "\n"


def test_a_client_predicts_through_a_service(scoring, keys, serve, tmp_path):
    scoring.save(tmp_path)
    url = serve("Model.java", "--inputs", "weights.json", cwd=tmp_path).url
    client = juliet.ml.Client.load(tmp_path)
    assert client.predict(X[:2], url=url, keys=keys).tolist() == scoring.predict(X[:2]).tolist()
    assert (client.predict_scores(X[:1], url=url, keys=keys) == scoring.predict_scores(X[:1])).all()
    stale = juliet.ml.convert(RidgeClassifier().fit(X, WORDS), X * 1.01, scores=True).client
    with pytest.raises(juliet.Error, match="interface"):
        stale.predict(X[:1], url=url, keys=keys)
