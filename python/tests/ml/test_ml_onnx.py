"""ONNX files, converted and simulated, against ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from ml_samples import ROWS, THREE, VALUE, X, check_classes, check_values, refusal
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import juliet.ml

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
HERE = Path(__file__).parent
RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.uniform(-1, 2, size=(8, 2, 5, 4))


def oracle(model, rows):
    session = onnxruntime.InferenceSession(model if isinstance(model, Path) else model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: rows.astype(np.float32)})[0]


def weights(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def chain(*steps):
    """A graph on `IMAGES`. Each step is an operator, then its constant inputs and its attributes."""
    nodes, constants = [], []
    for number, (kind, *rest) in enumerate(steps):
        attributes = rest.pop() if rest and isinstance(rest[-1], dict) else {}
        names = [value if isinstance(value, str) else f"c{number}_{at}" for at, value in enumerate(rest)]
        constants += [onnx.numpy_helper.from_array(value, name) for value, name in zip(rest, names) if name[0] == "c"]
        nodes.append(make_node(kind, [f"t{number}", *names], [f"t{number + 1}"], name=f"n{number}", **attributes))
    given = make_tensor_value_info("t0", onnx.TensorProto.FLOAT, ["batch", *IMAGES.shape[1:]])
    result = make_tensor_value_info(f"t{len(steps)}", onnx.TensorProto.FLOAT, ["batch", "outputs"])
    graph = make_graph(nodes, "chain", [given], [result], constants)
    return make_model(graph, opset_imports=[make_opsetid("", 19)], ir_version=9)


RELU, FLATTEN, CONVOLUTION = ("Relu",), ("Flatten",), ("Conv", weights(2, 2, 2, 2), weights(2))
GRAPHS = {
    "strides and pads": [("Conv", weights(3, 2, 3, 2), weights(3), {"strides": [2, 3], "pads": [1, 0, 2, 1]}), RELU],
    "dilated groups": [("Conv", weights(4, 1, 2, 2), {"dilations": [2, 1], "group": 2}), RELU],
    "same lower": [("Conv", weights(1, 2, 2, 3), {"auto_pad": "SAME_LOWER", "strides": [2, 2]}), RELU],
    "one axis": [("Reshape", np.array([0, 2, -1])), ("Conv", weights(2, 2, 3), {"strides": [4]}), RELU],
    "channels last": [("Transpose", {"perm": [0, 3, 1, 2]}), ("Conv", weights(2, 4, 2, 2)), RELU],
    "a scale for each pixel": [("Mul", 1 + weights(5, 4) / 4), CONVOLUTION, ("Mul", 1 + weights(4, 3) / 4), RELU],
    "max pool": [CONVOLUTION, ("MaxPool", {"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1})],
    "pooled input": [("MaxPool", {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1], "strides": [2, 2]}), RELU],
    "negated then pooled": [CONVOLUTION, RELU, ("Mul", np.float32([-2])), ("MaxPool", {"kernel_shape": [1, 2]})],
    "global max": [CONVOLUTION, ("GlobalMaxPool",)],
    "padded mean": [("AveragePool", {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1], "strides": [2, 2]}), RELU],
    "mean with pads": [("AveragePool", {"kernel_shape": [4, 4], "pads": [1, 1, 0, 0], "count_include_pad": 1})],
    "global mean": [CONVOLUTION, RELU, ("ReduceMean", np.array([-1, -2]), {"keepdims": 0})],
    "gemm": [FLATTEN, ("Gemm", weights(3, 40), weights(3), {"alpha": 2.0, "beta": 0.5, "transB": 1}), ("Dropout",)],
    "matmul on rows": [("MatMul", weights(4, 2)), ("Add", weights(2)), RELU, FLATTEN, ("MatMul", weights(20, 2))],
}


@pytest.mark.parametrize("steps", GRAPHS.values(), ids=GRAPHS)
def test_layers(steps):
    model = chain(*steps, FLATTEN)
    theirs = oracle(model, IMAGES)
    ours = juliet.ml.convert(model, IMAGES, bits=14).predict(IMAGES)
    np.testing.assert_allclose(ours, theirs, atol=np.ptp(theirs) / 1000)


def test_a_convolutional_network_from_pytorch():
    path, images = HERE / "torch_convolutional.onnx", RANDOM.uniform(size=(12, 1, 8, 8))
    logits = oracle(path, images)
    model = check_values(path, logits, images, least=0.99)
    assert (model.predict(images[:1].reshape(1, 64)) == model.predict(images[:1, 0])).all()
    check_classes(str(path), np.array(list("abc"))[logits.argmax(axis=1)], images, classes="abc")


def test_a_fixed_batch_and_a_softmax_from_pytorch():
    path, rows = HERE / "torch_dense.onnx", RANDOM.normal(size=(5, 4, 3, 4))
    theirs = np.concatenate([oracle(path, batch).argmax(axis=1) for batch in rows])
    model = check_classes(path, theirs, rows.reshape(-1, 3, 4))
    with pytest.raises(juliet.InputError, match="a row has 4x3 features, and the model takes 3x4"):
        model.predict(np.zeros((1, 4, 3)))


@pytest.mark.parametrize("labels", [np.array([3, 7, 11]), np.array(["no", "yes"])])
def test_classifiers_from_skl2onnx(labels):
    network = MLPClassifier((5,), solver="lbfgs", max_iter=30, random_state=0)
    pipeline = make_pipeline(StandardScaler(), network).fit(X, labels[THREE.clip(max=len(labels) - 1)])
    exported = to_onnx(pipeline, X[:1].astype(np.float32))
    check_classes(exported, oracle(exported, ROWS))


def test_a_regressor_from_skl2onnx():
    network = MLPRegressor(hidden_layer_sizes=(5,), solver="lbfgs", max_iter=30, random_state=0).fit(X, VALUE)
    exported = to_onnx(network, X[:1].astype(np.float32))
    check_values(exported, oracle(exported, ROWS))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([FLATTEN, ("Tanh",)], "node `n1` (Tanh)"),
        ([RELU, ("Add", "t0")], "node `n1` (Add): it joins two"),
        ([FLATTEN, ("Sigmoid",)], "node `n1` (Sigmoid)"),
        ([FLATTEN, ("Softmax",), ("MatMul", weights(40, 2))], "node `n2` (MatMul): it follows"),
        ([FLATTEN, ("Softmax", {"axis": 0})], "node `n1` (Softmax)"),
        ([FLATTEN, ("ArgMax",)], "node `n1` (ArgMax)"),
        ([("Cast", {"to": onnx.TensorProto.INT32})], "node `n0` (Cast)"),
        ([("Reshape", np.array([-1, 4]))], "mixes the batch"),
        ([FLATTEN, ("MatMul", weights(3, 2))], "node `n1` (MatMul)"),
    ],
)
def test_what_does_not_convert_is_named(steps, words):
    assert words in refusal(chain(*steps), IMAGES)


def test_a_file_that_is_not_onnx_is_refused(tmp_path):
    assert "cannot read" in refusal(tmp_path / "missing.onnx")
    for text in "", "not a model":
        (tmp_path / "bad.onnx").write_text(text)
        assert "bad.onnx as ONNX" in refusal(tmp_path / "bad.onnx")
