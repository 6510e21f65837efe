"""Trains a forest, converts it, and diagnoses encrypted rows. It needs the `ml` extra.

The data is the Wisconsin Diagnostic Breast Cancer set (Wolberg, Street and Mangasarian), which scikit-learn ships.
"""

import time

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import juliet.ml

data = load_breast_cancer()
X_train, X_test, y_train, y_test = train_test_split(data.data, data.target_names[data.target], random_state=0)
forest = RandomForestClassifier(n_estimators=10, max_depth=3, random_state=0).fit(X_train, y_train)

model = juliet.ml.convert(forest, X_train, bits=6)
print(model)
simulated = model.predict(X_test)
print(f"accuracy: {forest.score(X_test, y_test):.1%} in floating point, {(simulated == y_test).mean():.1%} converted")

keys = juliet.keygen()
start = time.perf_counter()
encrypted = model.predict(X_test[:2], keys=keys)
print(f"encrypted: {encrypted.tolist()}, in {time.perf_counter() - start:.1f} s")
assert (encrypted == simulated[:2]).all()
