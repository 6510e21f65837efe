"""A converted model: it predicts, in the clear or encrypted, and is saved and loaded."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

import juliet

from .client import CLIENT_FILE, Client, predictions, scores
from .java import CLASS_NAME
from .rows import Floats

JAVA_FILE = f"{CLASS_NAME}.java"
WEIGHTS_FILE = "weights.json"


class Model:
    """A model as a Juliet program. Get one from `convert` or `load`."""

    def __init__(
        self, java: str, weights: dict[str, Any], program: juliet.Program, client: Client, agreement: float | None
    ) -> None:
        self._java, self._weights, self._client, self._agreement = java, weights, client, agreement
        self._program = program.bind(weights)

    @property
    def java(self) -> str:
        """The program's source."""
        return self._java

    @property
    def program(self) -> juliet.Program:
        """The program with the weights bound. Its one other input is `sample`, a row of `client.quantise(X)`."""
        return self._program

    @property
    def client(self) -> Client:
        """The client's part."""
        return self._client

    @property
    def agreement(self) -> float | None:
        """On the sample, the share of rows that get the original's class, or for a regression R² against the original.

        A loaded model has `None`.
        """
        return self._agreement

    def predict(self, X: Any, *, keys: juliet.Keys | None = None) -> NDArray[Any]:
        """The class or value of each row: simulated, or with `keys` encrypted. The answers are the same."""
        return predictions(self._results(X, keys))

    def predict_scores(self, X: Any, *, keys: juliet.Keys | None = None) -> Floats:
        """Each row's scores, for a classifier that was converted with `scores=True`."""
        self._client._require_scores()
        return scores(self._results(X, keys))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `Model.java` and `weights.json` for the server, and `client.json` for its clients."""
        texts = {JAVA_FILE: self._java, WEIGHTS_FILE: json.dumps(self._weights) + "\n"}
        texts[CLIENT_FILE] = self._client._saved()
        Path(folder).mkdir(parents=True, exist_ok=True)
        if in_the_way := [name for name in texts if Path(folder, name).is_dir()]:
            raise IsADirectoryError(f"{Path(folder, in_the_way[0])} is a folder")
        # No file is replaced until all three are written.
        with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
            for name, text in texts.items():
                with open(Path(staging, name), "w", encoding="utf-8") as file:
                    file.write(text)
                    file.flush()
                    os.fsync(file.fileno())
            for name in texts:
                os.replace(Path(staging, name), Path(folder, name))

    def __repr__(self) -> str:
        agreement = "" if self._agreement is None else f", agreement {self._agreement:.2%}"
        return f"<juliet.ml.Model of {self._client._features.count} features{agreement}>"

    def _results(self, X: Any, keys: juliet.Keys | None) -> list[Any]:
        samples = self._client.quantise(X)
        if keys is None:
            return [self._program.simulate(sample=sample) for sample in samples]
        sealed = (keys.secret.encrypt(self._client.interface, sample=sample) for sample in samples)
        return [keys.secret.decrypt(self._program.run(keys.evaluation, inputs)) for inputs in sealed]


def load(folder: str | os.PathLike[str]) -> Model:
    """Reads the model that `Model.save` wrote to `folder`."""
    java, client = Path(folder, JAVA_FILE).read_text(encoding="utf-8"), Client.load(Path(folder, CLIENT_FILE))
    program = juliet.compile(java, name=JAVA_FILE)
    if program.interface != client.interface:
        raise juliet.InputError(f"{Path(folder, CLIENT_FILE)} belongs to another model than {JAVA_FILE} beside it")
    try:
        weights = json.loads(Path(folder, WEIGHTS_FILE).read_bytes())
    except ValueError as error:
        raise juliet.InputError(f"{Path(folder, WEIGHTS_FILE)} is damaged: {error}") from None
    return Model(java, weights, program, client, None)
