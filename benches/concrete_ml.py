#!/usr/bin/env python3
"""Times four models in `juliet.ml` and in Concrete ML, on one thread, and prints the table.

Run it with an interpreter that has a release build of the package: `pip install "./python[ml]"`.
The rival needs an environment of its own. Starting from conda-forge's PyTorch avoids gigabytes of CUDA:

    micromamba create -p rival -c conda-forge python=3.11 pip 'pytorch=2.3.1=cpu_generic*' numpy=1.26.4
    rival/bin/pip install concrete-ml==1.9.0
    benches/concrete_ml.py rival/bin/python

Both sides get the same split and the same bits for inputs, weights and activations. Each trains in its own way: the
rival on quantised values, and Juliet in floating point before it converts, which drops redundant neurons. Both return
scores, from which the client picks the class. The rival leaves the sum of a forest's trees to the client too, where
Juliet adds them encrypted.

A time is the median of the server's evaluations of one row, after a first that loads the key. It has no encryption in
it, and Juliet's includes its planning. Each answer is checked against that side's own simulation. Accuracy is on the
whole test set, in the clear. It swings with the seed, so it is the mean of five trainings. The first is timed.

The data are scikit-learn's copies of the Wisconsin Diagnostic Breast Cancer data (Wolberg, Street and Mangasarian)
and of the optical digits (Alpaydin and Kaynak).
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import juliet.ml
from runs import processor

SEEDS = 5
ONE_THREAD = {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass
class Side:
    """One library's figures for a model."""

    seconds: list[float]
    # By seed.
    accuracies: list[float]
    # Encrypted answers that differed from the simulation.
    wrong: int

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def accuracy(self) -> float:
        return statistics.mean(self.accuracies)


@dataclass
class Case:
    """A model, and the data that both sides train it on."""

    title: str
    split: Callable[[], dict[str, Any]]
    estimator: Any
    bits: int


def split(rows: Any, labels: Any) -> dict[str, Any]:
    parts = train_test_split(rows, labels, test_size=0.25, random_state=0, stratify=labels)
    return dict(zip(("train", "test", "train_labels", "test_labels"), parts, strict=True))


def cancer() -> dict[str, Any]:
    data = split(*load_breast_cancer(return_X_y=True))
    scaler = StandardScaler().fit(data["train"])
    return data | {part: scaler.transform(data[part]) for part in ("train", "test")}


def digits() -> dict[str, Any]:
    rows, labels = load_digits(return_X_y=True)
    return split(rows / 16, labels)


CASES = {
    "logistic": Case("Logistic regression on breast cancer", cancer, LogisticRegression(), 8),
    "tree": Case("A tree of depth 5", cancer, DecisionTreeClassifier(max_depth=5), 6),
    "forest": Case("A forest of 20 trees of depth 4", cancer, RandomForestClassifier(20, max_depth=4), 6),
    "network": Case(
        "A 64-32-10 network on digits",
        digits,
        MLPClassifier((32,), alpha=0.1, learning_rate_init=0.01, max_iter=600),
        3,
    ),
}


def run_juliet(case: Case, data: dict[str, Any], keys: juliet.Keys, turns: int) -> tuple[Side, float]:
    """Its figures, and its work in lifts."""
    models = []
    for seed in range(SEEDS):
        case.estimator.set_params(random_state=seed).fit(data["train"], data["train_labels"])
        models.append(juliet.ml.convert(case.estimator, data["train"], case.bits, input_bits=case.bits, scores=True))
    model = models[0]
    program, seconds = model.program.using(threads=1), []
    for sample in model.client.quantise(data["test"][: turns + 1]):
        sealed = keys.secret.encrypt(program.interface, sample=sample)
        start = time.perf_counter()
        result = program.run(keys.evaluation, sealed)
        seconds.append(time.perf_counter() - start)
        if keys.secret.decrypt(result) != program.simulate(sample=sample):
            sys.exit(f"Juliet's answer is wrong: {case.title}")
    accuracies = [float(np.mean(model.predict(data["test"]) == data["test_labels"])) for model in models]
    return Side(seconds[1:], accuracies, 0), program.cost(sample=sample).work


def run_rival(python: str, name: str, data: dict[str, Any], turns: int) -> tuple[Side, str]:
    """Its figures, and its version."""
    with tempfile.TemporaryDirectory() as folder:
        rows, report = Path(folder, "split.npz"), Path(folder, "report.json")
        np.savez(rows, **data)
        script = Path(__file__).resolve().with_name("concrete_ml_rival.py")
        command = [python, str(script), name, str(CASES[name].bits), str(turns), str(SEEDS), str(rows), str(report)]
        # It leaves files in its working folder.
        subprocess.run(command, check=True, cwd=folder, env=os.environ | ONE_THREAD, stdout=sys.stderr)
        figures = json.loads(report.read_text())
    return Side(figures["seconds"], figures["accuracies"], figures["wrong"]), figures["version"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rival", help="a Python interpreter that has Concrete ML")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--turns", type=int, default=9, help="rows to time; the rival may stop at 3 if it is slow")
    parser.add_argument("--json", type=Path, help="write the figures here, after each model")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"no model is named {', '.join(sorted(unknown))}")
    if options.turns < 1:
        parser.error("--turns must be at least 1")
    keys, rows = juliet.keygen(), []

    print("| Model | Bits | Concrete ML, s | Accuracy | Juliet, s | Accuracy | Work | Speed-up |")
    print("| --- |" + " ---: |" * 7, flush=True)
    for name in options.names or CASES:
        case, data = CASES[name], CASES[name].split()
        ours, work = run_juliet(case, data, keys, options.turns)
        rival, version = run_rival(os.path.abspath(options.rival), name, data, options.turns)
        speed_up = rival.median / ours.median
        cells = [case.title, str(case.bits), f"{rival.median:.3g}", f"{rival.accuracy:.1%}"]
        cells += [f"{ours.median:.3g}", f"{ours.accuracy:.1%}", f"{work:,.2f}", f"**{speed_up:.1f}×**"]
        print(f"| {' | '.join(cells)} |", flush=True)
        if rival.wrong:
            print(f"{rival.wrong} of the rival's classes differed from its simulation", file=sys.stderr)
        sides = {"concrete_ml": asdict(rival), "juliet": asdict(ours)}
        rows.append({"name": name, "bits": case.bits, **sides, "work": work, "speed_up": speed_up})
        if options.json:
            figures = {"processor": processor(), "concrete_ml": version, "rows": rows}
            options.json.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
