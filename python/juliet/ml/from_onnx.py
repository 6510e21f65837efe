"""Reads an ONNX graph of dense and convolutional layers, by running its nodes on a symbolic row."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from .answers import class_indices
from .errors import ConversionError, unconvertible
from .network import PADDING, Signal, Sums
from .original import Original
from .rows import Features, Floats, Integers

# These only move elements, so ONNX's own evaluator can run them on the places.
MOVING = ("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose")
FLOAT_TYPES = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)


class Unsupported(Exception):
    """Why the node at hand does not convert."""


@dataclass(frozen=True)
class Classes:
    """Anything that follows from a classifier's scores and keeps its class."""

    scores: Signal
    # "probabilities" rise with the scores, "complement" is one less them, "pair" is both, and "label" is the winner.
    stage: str = "probabilities"
    labels: Any = None


def read_onnx(source: Any, row_shape: tuple[int, ...]) -> Original:
    """`row_shape` is that of the sample, which stands in for lengths that the graph leaves open."""
    try:
        model = source if isinstance(source, onnx.ModelProto) else onnx.load(os.fspath(source))
        onnx.checker.check_model(model)
    except (OSError, DecodeError, onnx.checker.ValidationError) as error:
        name = "the model" if isinstance(source, onnx.ModelProto) else source
        raise ConversionError(f"cannot read {name} as ONNX: {error}") from None
    values: dict[str, Any] = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    inputs = [given for given in model.graph.input if given.name not in values]
    if len(inputs) != 1:
        raise unconvertible("the graph", f"it has {len(inputs)} inputs, and not one")
    batch, *shape = [dimension.dim_value for dimension in inputs[0].type.tensor_type.shape.dim] or [0]
    features = Features(tuple(shape) if shape and all(shape) else row_shape)
    values[inputs[0].name] = Signal.start(features.shape)
    versions = {opset.domain: opset.version for opset in model.opset_import}
    for node in model.graph.node:
        try:
            outputs = _Node(node, [values.get(name) for name in node.input], versions, batch).run()
            if missing := [name for name in node.output[len(outputs) :] if name and _is_used(name, model.graph)]:
                raise Unsupported(f"its output `{missing[0]}` is used")
        except (Unsupported, ValueError, RuntimeError) as reason:
            raise unconvertible(f"node `{node.name or node.output[0]}` ({node.op_type})", str(reason)) from None
        values.update(zip(node.output, outputs, strict=False))
    return _original(features, [values[output.name] for output in model.graph.output])


def _is_used(name: str, graph: onnx.GraphProto) -> bool:
    return any(name in node.input for node in graph.node) or any(output.name == name for output in graph.output)


def _original(features: Features, outputs: list[Any]) -> Original:
    classes = [output for output in outputs if isinstance(output, Classes) and output.stage != "complement"]
    if classes:
        chosen = max(classes, key=lambda output: output.stage == "label")
        network = chosen.scores.finish()
        labels = range(max(network.outputs, 2)) if chosen.labels is None else chosen.labels
        return Original("ONNX", features, network, labels, lambda rows: class_indices(network.apply(rows)), True)
    if len(outputs) != 1 or not isinstance(outputs[0], Signal):
        raise unconvertible("the graph", "it must give classes, or one tensor that depends on its input")
    network = outputs[0].finish()
    return Original("ONNX", features, network, None, network.apply, outputs[0].places.ndim == 1)


class _Node:
    """One node, with its inputs: constants, or what has become of the row."""

    def __init__(self, node: onnx.NodeProto, inputs: list[Any], versions: dict[str, int], batch: int) -> None:
        self._node, self._inputs, self._versions, self._batch = node, inputs, versions, batch
        self._attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}

    def run(self) -> list[Any]:
        kind = self._node.op_type
        live: list[Any] = [value for value in self._inputs if isinstance(value, Signal | Classes)]
        if self._node.domain not in ("", "ai.onnx", "ai.onnx.ml"):
            raise Unsupported(f"its domain is `{self._node.domain}`")
        if not live:
            return self._evaluated(self._inputs)
        if any(isinstance(value, Classes) for value in live):
            return [self._after_scores(live[0])]
        if len(live) > 1:
            raise Unsupported("it joins two computed tensors, and only a chain of layers converts")
        signal: Signal = live[0]
        if kind in ("Add", "Sub", "Mul", "Div"):
            return [self._arithmetic(signal)]
        if signal is not self._inputs[0]:
            raise Unsupported("the computed tensor must be its first input")
        if kind in MOVING:
            return [self._moved(signal)]
        if kind == "Shape":
            return self._evaluated([signal.places])
        operations: dict[str, Callable[[Signal], Signal | Classes]] = {
            "Gemm": self._gemm,
            "MatMul": lambda signal: signal.times(self._matrix()),
            "Conv": self._convolution,
            "Relu": Signal.relu,
            "BatchNormalization": self._normalised,
            "Scaler": self._scaled,
            "MaxPool": self._max_pool,
            "AveragePool": self._average_pool,
            "GlobalMaxPool": self._max_pool,
            "GlobalAveragePool": self._average_pool,
            "ReduceMean": self._mean,
            "Identity": lambda signal: signal,
            "Dropout": lambda signal: signal,
            "Cast": self._cast,
            "Softmax": self._classes,
            "LogSoftmax": self._classes,
            "Sigmoid": self._classes,
            "ArgMax": lambda signal: self._after_scores(self._classes(signal)),
        }
        if kind not in operations:
            raise Unsupported("only dense, convolutional and pooling layers with ReLU convert")
        return [operations[kind](signal)]

    def _evaluated(self, inputs: list[Any]) -> list[Any]:
        evaluator = ReferenceEvaluator(self._node, opsets=self._versions)
        given = {name: value for name, value in zip(self._node.input, inputs, strict=True) if name}
        return list(evaluator.run(None, given))

    def _constant(self, position: int, default: float | None = None) -> Floats:
        is_given = position < len(self._inputs) and self._inputs[position] is not None
        return np.asarray(self._inputs[position] if is_given else default, np.float64)

    def _matrix(self) -> Floats:
        if self._constant(1).ndim != 2:
            raise Unsupported("its weights are not a matrix")
        return self._constant(1)

    def _moved(self, signal: Signal) -> Signal:
        inputs = [signal.places, *self._inputs[1:]]
        # A graph that was traced on a batch of fixed size has that size in its shapes.
        if self._node.op_type == "Reshape" and self._batch > 1 and inputs[1][0] == self._batch:
            inputs[1] = np.array([1, *inputs[1][1:]])
        places = np.atleast_1d(self._evaluated(inputs)[0])
        if len(places) != 1:
            raise Unsupported("it mixes the batch with another axis")
        return signal.moved(places)

    def _arithmetic(self, signal: Signal) -> Signal:
        is_first = signal is self._inputs[0]
        other, kind = self._constant(int(is_first)), self._node.op_type
        if np.broadcast_shapes(other.shape, signal.places.shape) != signal.places.shape:
            raise Unsupported("it broadcasts the computed tensor to a larger shape")
        if kind == "Div" and not (is_first and other.all() and self._inputs[1].dtype.kind == "f"):
            raise Unsupported("it divides by a computed tensor, by zero, or in integers")
        if kind == "Sub":
            return signal.affine(offset=-other) if is_first else signal.affine(-1.0, other)
        return signal.affine(offset=other) if kind == "Add" else signal.affine(other if kind == "Mul" else 1 / other)

    def _gemm(self, signal: Signal) -> Signal:
        if self._attributes.get("transA"):
            raise Unsupported("it transposes the batch")
        product = signal.times(self._matrix().T if self._attributes.get("transB") else self._matrix())
        return product.affine(self._attributes.get("alpha", 1), self._attributes.get("beta", 1) * self._constant(2, 0))

    def _convolution(self, signal: Signal) -> Signal:
        kernels, groups = self._constant(1), self._attributes.get("group", 1)
        windows, shape = self._windows(signal, kernels.shape[2:])
        channels, positions, taps = windows.shape
        if channels != groups * kernels.shape[1]:
            raise Unsupported(f"its kernels do not fit an input of {channels} channels")
        patches = windows.reshape(groups, -1, positions, taps).swapaxes(1, 2).reshape(groups, positions, -1)
        weights = kernels.reshape(groups, len(kernels) // groups, -1)
        biases = np.zeros((len(kernels), positions)) + self._constant(2, 0).reshape(-1, 1)
        return signal.weighed(Sums(patches, weights, biases.reshape(groups, -1, positions)), (len(kernels), *shape))

    def _normalised(self, signal: Signal) -> Signal:
        if self._attributes.get("training_mode"):
            raise Unsupported("it is in training mode")
        by_channel = (-1, *[1] * (signal.places.ndim - 2))
        gain, bias, mean, variance = (self._constant(position).reshape(by_channel) for position in range(1, 5))
        return signal.affine(offset=-mean).affine(
            gain / np.sqrt(variance + self._attributes.get("epsilon", 1e-5)), bias
        )

    def _scaled(self, signal: Signal) -> Signal:
        centred = signal.affine(offset=-np.array(self._attributes.get("offset", 0.0)))
        return centred.affine(np.array(self._attributes.get("scale", 1.0)))

    def _max_pool(self, signal: Signal) -> Signal:
        signal = signal.settled()
        windows, shape = self._windows(signal, self._attributes.get("kernel_shape", signal.places.shape[2:]))
        return signal.pooled(windows.reshape(-1, windows.shape[2]), (len(windows), *shape))

    def _average_pool(self, signal: Signal) -> Signal:
        windows, shape = self._windows(signal, self._attributes.get("kernel_shape", signal.places.shape[2:]))
        channels, positions, taps = windows.shape
        if self._attributes.get("count_include_pad") and self._attributes.get("ceil_mode"):
            raise Unsupported("it has both `ceil_mode` and `count_include_pad`")
        sums = Sums(windows, np.ones((channels, 1, taps)), np.zeros((channels, 1, positions)))
        counts = (
            taps if self._attributes.get("count_include_pad") else (windows[0] != PADDING).sum(axis=1).reshape(shape)
        )
        return signal.weighed(sums, (channels, *shape)).affine(1 / counts)

    def _mean(self, signal: Signal) -> Signal:
        rank = signal.places.ndim
        axes = self._attributes.get("axes") or self._constant(1, 0).ravel()
        if rank < 3 or sorted(int(axis) % rank for axis in axes) != list(range(2, rank)):
            raise Unsupported("it is not the mean of each channel")
        pooled = self._average_pool(signal)
        return pooled if self._attributes.get("keepdims", 1) else pooled.moved(pooled.places.reshape(1, -1))

    def _windows(self, signal: Signal, kernel: tuple[int, ...]) -> tuple[Integers, tuple[int, ...]]:
        """The places under a sliding kernel, as [channel, position, tap], and the shape of the positions."""
        image, rank = signal.places[0], len(kernel)
        if image.ndim != rank + 1:
            raise Unsupported(f"its kernel has {rank} axes, and its input has the shape {image.shape}")
        sizes = np.array(image.shape[1:])
        strides, dilations = (np.array(self._attributes.get(name, [1] * rank)) for name in ("strides", "dilations"))
        reach = (np.array(kernel) - 1) * dilations + 1
        before, after = np.array(self._attributes.get("pads", [0] * 2 * rank)).reshape(2, rank)
        if (mode := self._attributes.get("auto_pad", b"NOTSET")).startswith(b"SAME"):
            total = np.maximum((-(-sizes // strides) - 1) * strides + reach - sizes, 0)
            before = total // 2 if mode == b"SAME_UPPER" else total - total // 2
            after = total - before
        elif self._attributes.get("ceil_mode"):
            # One more window, unless it would start in the padding.
            last = -(-(sizes + before + after - reach) // strides) * strides
            after = np.where(last < sizes + before, last + reach - sizes - before, after)
        padded = np.pad(image, [(0, 0), *zip(before, after, strict=True)], constant_values=PADDING)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (1, *reach))
        windows = windows[tuple(slice(None, None, step) for step in (1, *strides, 1, *dilations))]
        return windows.reshape(len(image), -1, int(np.prod(kernel))), windows.shape[1 : rank + 1]

    def _cast(self, signal: Signal) -> Signal:
        if self._attributes["to"] not in FLOAT_TYPES:
            raise Unsupported("it casts to a type that is not floating point")
        return signal

    def _classes(self, signal: Signal) -> Classes:
        if signal.places.ndim > 2:
            raise Unsupported("it converts only at the end, on one score for each class")
        if self._node.op_type == "Sigmoid":
            if signal.places.size > 1:
                raise Unsupported("it converts only at the end, on the one score of two classes")
        elif signal.places.size == 1 or self._attributes.get("axis", 1) not in (1, -1):
            raise Unsupported("it does not run along a score for each class")
        return Classes(signal)

    def _after_scores(self, classes: Classes) -> Classes:
        kind, stages = self._node.op_type, [getattr(value, "stage", None) for value in self._inputs]
        if kind in ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"):
            return classes
        if kind == "Cast" and (classes.stage == "label" or self._attributes["to"] in FLOAT_TYPES):
            return classes
        if kind == "ZipMap":
            return replace(classes, labels=_labels(next(iter(self._attributes.values()))))
        # scikit-learn's exporter makes two probabilities from one, as `concat(1 - p, p)`.
        if kind == "Sub" and stages == [None, "probabilities"] and (self._constant(0) == 1).all():
            return replace(classes, stage="complement")
        if kind == "Concat" and stages == ["complement", "probabilities"] and classes.scores.places.size == 1:
            return replace(classes, stage="pair")
        is_by_class = classes.stage == "pair" or (classes.stage == "probabilities" and classes.scores.places.size > 1)
        if kind == "ArgMax" and is_by_class and self._attributes.get("axis", 0) in (1, -1):
            return replace(classes, stage="label")
        if kind in ("ArrayFeatureExtractor", "Gather") and stages == [None, "label"] and classes.labels is None:
            return replace(classes, labels=_labels(self._inputs[0].ravel()))
        raise Unsupported("it follows a Softmax, Sigmoid or ArgMax, which convert only at the end")


def _labels(listed: NDArray[Any] | list[Any]) -> list[Any]:
    return [label.decode() if isinstance(label, bytes) else label for label in listed]
