"""The client's part of a model: its interface and the scaling of its inputs, and nothing of its weights."""

import json
import os
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import juliet

from .answers import class_indices
from .rows import Features, Floats, Integers
from .scaling import Curve, Scaling

CLIENT_FILE = "client.json"
FORMAT = 1


class Client:
    """Scales rows for a model that `juliet serve` runs, and reads its results. Get one from `Client.load`."""

    def __init__(self, interface: juliet.Interface, features: Features, scaling: Scaling) -> None:
        self._interface, self._features, self._scaling = interface, features, scaling

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Client":
        """Reads the `client.json` that `Model.save` wrote, given the file or its folder."""
        file = Path(path, CLIENT_FILE) if Path(path).is_dir() else Path(path)
        try:
            saved = json.loads(file.read_bytes())
            version = saved["juliet_ml_client"]
            if version == FORMAT:
                return _restored(saved)
        except (ValueError, KeyError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise juliet.InputError(f"{file} is not the client's part of a model, or is damaged: {cause}") from None
        raise juliet.InputError(f"{file} has format {version!r}, and this release reads {FORMAT}")

    @property
    def interface(self) -> juliet.Interface:
        """The program's names and types. Its one secret parameter is `sample`."""
        return self._interface

    def quantise(self, X: Any) -> Integers:
        """The `sample` to encrypt for each row. Values beyond the fitted range are clipped, and NaN is refused."""
        return self._scaling.encode(self._features.read(X))

    def predict(self, X: Any, *, url: str, keys: juliet.Keys, token: str | None = None) -> NDArray[Any]:
        """The class or value of each row, from the service at `url`, which sees neither the rows nor the answers."""
        return predictions(self._served(X, url, keys, token))

    def predict_scores(self, X: Any, *, url: str, keys: juliet.Keys, token: str | None = None) -> Floats:
        """Each row's scores from the service, for a classifier that was converted with `scores=True`."""
        self._require_scores()
        return scores(self._served(X, url, keys, token))

    def _served(self, X: Any, url: str, keys: juliet.Keys, token: str | None) -> list[Any]:
        samples = self.quantise(X)
        service = juliet.connect(url, keys, interface=self._interface, token=token)
        return [service.call(sample=sample) for sample in samples]

    def _require_scores(self) -> None:
        if "fields" not in json.loads(str(self._interface))["returns"]:
            raise juliet.UsageError("this model returns no class scores; convert a classifier with scores=True")

    def _saved(self) -> str:
        saved = {"juliet_ml_client": FORMAT, "interface": json.loads(str(self._interface)), **asdict(self._features)}
        return json.dumps(saved | {"scaling": [asdict(curve) for curve in self._scaling.curves]}) + "\n"


def predictions(results: list[Any]) -> NDArray[Any]:
    """An array like scikit-learn's, from the value that the program returned for each row."""
    if results and isinstance(results[0], dict):
        return _array(results[0]["labels"])[class_indices(scores(results))]
    return _array(results)


def scores(results: list[Any]) -> Floats:
    return np.array([result["scores"] for result in results], np.float64)


def _array(values: list[Any]) -> NDArray[Any]:
    array = np.array(values)
    return array.astype(np.float64) if array.size and isinstance(array.flat[0], Decimal) else array


def _restored(saved: Any) -> Client:
    features = Features(tuple(saved["shape"]), saved["names"] and tuple(saved["names"]))
    curves = [Curve(**curve) for curve in saved["scaling"]]
    if len(curves) != features.count or not all(curve.is_rising() for curve in curves):
        raise ValueError("the scaling does not fit the features")
    return Client(juliet.Interface.parse(json.dumps(saved["interface"])), features, Scaling(curves))
