"""A network in floating point, as the readers build it. A linear model is a network of one layer."""

from dataclasses import dataclass, replace

import numpy as np

from .rows import Floats, Integers

# The index of a place outside the image.
PADDING = -1


@dataclass(frozen=True)
class Sums:
    """A dense or convolutional layer, in im2col form: each filter of a group weighs each of the group's patches.

    A patch lists places in the previous layer's flat output. A dense layer has one group with one patch.
    """

    patches: Integers  # [group, position, tap]
    weights: Floats  # [group, filter, tap]
    biases: Floats  # [group, filter, position], which is also the order of the outputs
    relu: bool = False

    def inputs(self, rows: Floats) -> Floats:
        """The values in each patch, as [group, row, position, tap]."""
        return gather(rows, self.patches, 0).swapaxes(0, 1)

    def sums(self, rows: Floats) -> Floats:
        """As [group, filter, row, position]."""
        sums = np.einsum("grpt,gft->gfrp", self.inputs(rows), self.weights, optimize=True)
        return np.asarray(sums + self.biases[:, :, None])

    def apply(self, rows: Floats) -> Floats:
        outputs = flattened(self.sums(rows))
        return np.maximum(outputs, 0) if self.relu else outputs

    def after(self, scale: Floats, offset: Floats) -> "Sums":
        """The layer that takes x where this one takes `scale * x + offset`."""
        scales = gather(scale[None], self.patches, np.nan)[0]
        by_tap = np.nan_to_num(np.fmax.reduce(scales, axis=1, keepdims=True))
        if not (np.isnan(scales) | (scales == by_tap)).all():
            return self._unshared().after(scale, offset)
        return replace(self, weights=self.weights * by_tap, biases=self.sums(offset[None])[:, :, 0])

    def as_dense(self, width: int) -> "Sums":
        """The same layer as one matrix over all `width` inputs, in their order."""
        groups, filters, positions = np.indices(self.biases.shape)[..., None]
        matrix = np.zeros((*self.biases.shape, width + 1))
        np.add.at(matrix, (groups, filters, positions, self.patches[:, None]), self.weights[:, :, None])
        return replace(dense(matrix.reshape(-1, width + 1)[:, :width], self.biases.ravel()), relu=self.relu)

    @property
    def is_dense(self) -> bool:
        return self.patches.shape[:2] == (1, 1)

    def _unshared(self) -> "Sums":
        """The same layer with a group, and so weights of its own, for each output."""
        shape = (*self.biases.shape, self.patches.shape[2])
        patches = np.broadcast_to(self.patches[:, None], shape).reshape(-1, 1, shape[3])
        weights = np.broadcast_to(self.weights[:, :, None], shape).reshape(-1, 1, shape[3])
        return Sums(patches, weights, self.biases.reshape(-1, 1, 1), self.relu)


@dataclass(frozen=True)
class MaxPool:
    """The greatest value of each patch."""

    patches: Integers  # [output, tap]

    def apply(self, rows: Floats) -> Floats:
        return np.asarray(gather(rows, self.patches, -np.inf).max(axis=2))


@dataclass(frozen=True)
class Network:
    """Layers, of which the last is dense and has no ReLU."""

    layers: tuple[Sums | MaxPool, ...]

    @property
    def outputs(self) -> int:
        last = self.layers[-1]
        assert isinstance(last, Sums)
        return last.biases.size

    def is_finite(self) -> bool:
        sums = [layer for layer in self.layers if isinstance(layer, Sums)]
        return all(np.isfinite(layer.weights).all() and np.isfinite(layer.biases).all() for layer in sums)

    def apply(self, rows: Floats) -> Floats:
        for layer in self.layers:
            rows = layer.apply(rows)
        return rows


@dataclass(frozen=True)
class Signal:
    """A tensor on its way through a network: `scale * outputs + offset`, arranged as `places` says.

    Reshaping only moves the places, and scalers wait until a layer takes them in, so neither costs anything.
    """

    places: Integers  # Its first axis is the batch, of one row.
    scale: Floats
    offset: Floats
    features: int
    layers: tuple[Sums | MaxPool, ...] = ()

    @staticmethod
    def start(shape: tuple[int, ...]) -> "Signal":
        count = int(np.prod(shape))
        return Signal(np.arange(count).reshape(1, *shape), np.ones(count), np.zeros(count), count)

    def moved(self, places: Integers) -> "Signal":
        return replace(self, places=places)

    def affine(self, scale: Floats | float = 1.0, offset: Floats | float = 0.0) -> "Signal":
        """Times `scale`, plus `offset`, both broadcast to the tensor's shape."""
        scales, offsets = self.scale.copy(), self.offset.copy()
        scales[self.places] *= scale
        offsets[self.places] = offsets[self.places] * scale + offset
        return replace(self, scale=scales, offset=offsets)

    def weighed(self, layer: Sums, shape: tuple[int, ...]) -> "Signal":
        return self._with((*self.layers, layer.after(self.scale, self.offset)), shape)

    def times(self, matrix: Floats) -> "Signal":
        """The product with a matrix of [input, output], along the last axis."""
        if len(matrix) != self.places.shape[-1]:
            raise ValueError(f"its weights take {len(matrix)} inputs, and it is given {self.places.shape[-1]}")
        patches = self.places.reshape(1, -1, self.places.shape[-1])
        outputs, positions = matrix.shape[1], patches.shape[1]
        layer = Sums(patches, matrix.T[None].astype(np.float64), np.zeros((1, outputs, positions)))
        product = self.weighed(layer, (outputs, positions))
        return product.moved(product.places[0].T.reshape(*self.places.shape[:-1], outputs))

    def relu(self) -> "Signal":
        settled = self.settled()
        # A ReLU commutes with a maximum, so it joins the sums before any pooling.
        at = max(index for index, layer in enumerate(settled.layers) if isinstance(layer, Sums))
        layer = settled.layers[at]
        assert isinstance(layer, Sums)
        return replace(settled, layers=(*settled.layers[:at], replace(layer, relu=True), *settled.layers[at + 1 :]))

    def pooled(self, patches: Integers, shape: tuple[int, ...]) -> "Signal":
        """The maxima of patches of a signal that is `settled`."""
        return self._with((*self.layers, MaxPool(patches)), shape)

    def finish(self) -> Network:
        """The network whose outputs are this tensor's elements."""
        settled = self.settled()
        last = settled.layers[-1]
        if isinstance(last, MaxPool) or last.relu:
            settled = settled._copied()
        *layers, last = settled.layers
        assert isinstance(last, Sums)
        last, order = last.as_dense(_width(layers[-1]) if layers else self.features), settled.places.ravel()
        return Network((*layers, replace(last, weights=last.weights[:, order], biases=last.biases[:, order])))

    def settled(self) -> "Signal":
        """The same tensor, with at least one layer and no scale or offset left waiting."""
        last = self.layers[-1] if self.layers else None
        if last and (self.scale == 1).all() and not self.offset.any():
            return self
        if not isinstance(last, Sums) or last.relu:
            return self._copied()
        scale, offset = self.scale.reshape(last.biases.shape), self.offset.reshape(last.biases.shape)
        if (scale != scale[..., :1]).any():
            return self._copied()
        last = replace(last, weights=last.weights * scale[..., :1], biases=last.biases * scale + offset)
        return self._with((*self.layers[:-1], last), (-1,)).moved(self.places)

    def _copied(self) -> "Signal":
        """The same tensor, after a further layer that only applies the scale and offset."""
        by_channel = self.places.reshape(np.atleast_2d(self.places).shape[1], -1, 1)
        channels, positions, _ = by_channel.shape
        copy = Sums(by_channel, np.ones((channels, 1, 1)), np.zeros((channels, 1, positions)))
        return self.weighed(copy, self.places.shape[1:])

    def _with(self, layers: tuple[Sums | MaxPool, ...], shape: tuple[int, ...]) -> "Signal":
        count = _width(layers[-1])
        return Signal(np.arange(count).reshape(1, *shape), np.ones(count), np.zeros(count), self.features, layers)


def dense(weights: Floats, biases: Floats) -> Sums:
    """A layer from a matrix of [output, input]."""
    return Sums(np.arange(weights.shape[1]).reshape(1, 1, -1), weights[None], biases.reshape(1, -1, 1))


def gather(rows: Floats, patches: Integers, padding: float) -> Floats:
    """Each row's values at `patches`. `PADDING` indexes the last column, which is added for it."""
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=padding)[:, patches]


def flattened(sums: Floats) -> Floats:
    """A layer's outputs by row, from [group, filter, row, position]."""
    return np.moveaxis(sums, 2, 0).reshape(sums.shape[2], -1)


def _width(layer: Sums | MaxPool) -> int:
    return layer.biases.size if isinstance(layer, Sums) else len(layer.patches)
