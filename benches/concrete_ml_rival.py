#!/usr/bin/env python3
"""Concrete ML's side of `concrete_ml.py`, which runs this file under the rival's interpreter, once for each model."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from concrete import ml
from concrete.fhe import Configuration
from concrete.ml import sklearn as models

# After three timed turns, a model stops once it has had this many seconds.
ENOUGH_SECONDS = 15


def untrained(name: str, bits: int, seed: int) -> Any:
    torch.manual_seed(seed)
    np.random.seed(seed)
    if name == "logistic":
        return models.LogisticRegression(n_bits=bits)
    if name == "tree":
        return models.DecisionTreeClassifier(n_bits=bits, max_depth=5, random_state=seed)
    if name == "forest":
        return models.RandomForestClassifier(n_bits=bits, n_estimators=20, max_depth=4, random_state=seed)
    shape = {"module__n_layers": 2, "module__n_hidden_neurons_multiplier": 0.5}
    widths = {"module__n_w_bits": bits, "module__n_a_bits": bits, "module__n_accum_bits": 32}
    return models.NeuralNetClassifier(**shape, **widths, max_epochs=200, lr=0.01, train_split=None, verbose=0)


def main() -> None:
    name, bits, turns, seeds, split, report = sys.argv[1:]
    data = np.load(split)
    train, test = data["train"].astype(np.float32), data["test"].astype(np.float32)
    trained = [untrained(name, int(bits), seed).fit(train, data["train_labels"]) for seed in range(int(seeds))]
    accuracies = [float(np.mean(model.predict(test) == data["test_labels"])) for model in trained]
    model = trained[0]
    circuit = model.compile(train, configuration=Configuration(loop_parallelize=False, dataflow_parallelize=False))
    circuit.keygen()

    seconds, wrong = [], 0
    for row in test[: int(turns) + 1]:
        quantised = model.quantize_input(row[None])
        encrypted = circuit.encrypt(quantised)
        start = time.perf_counter()
        result = circuit.run(encrypted)
        seconds.append(time.perf_counter() - start)
        ours, clear = (model.dequantize_output(q) for q in (circuit.decrypt(result), circuit.simulate(quantised)))
        wrong += int(model.post_processing(ours).argmax() != model.post_processing(clear).argmax())
        if len(seconds) > 3 and sum(seconds) > ENOUGH_SECONDS:
            break
    figures = {"version": ml.__version__, "seconds": seconds[1:], "accuracies": accuracies, "wrong": wrong}
    Path(report).write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
