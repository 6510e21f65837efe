"""Reads rows of features from lists, arrays and frames, and refuses those that a model cannot take."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

import juliet

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Features:
    """The shape of one row, and its columns' names if the model has them."""

    shape: tuple[int, ...]
    names: tuple[str, ...] | None = None

    @property
    def count(self) -> int:
        return prod(self.shape)

    def read(self, rows: Any) -> Floats:
        """A matrix with each row flattened. A row may come flat already, or without its axes of length 1."""
        self._check_names(column_names(rows))
        table = as_table(rows)
        if _squeezed(table.shape[1:]) not in (_squeezed(self.shape), _squeezed((self.count,))):
            given, wanted = ("x".join(map(str, shape)) for shape in (table.shape[1:], self.shape))
            raise juliet.InputError(f"a row has {given} features, and the model takes {wanted}")
        table = table.reshape(len(table), self.count)
        if table.dtype.kind in "biuf":
            numbers = table.astype(np.float64)
        else:
            numbers = np.array([_number(cell) for cell in table.flat]).reshape(table.shape)
        self.refuse(np.isnan(numbers), table, "is not a number")
        return numbers

    def refuse(self, is_bad: NDArray[np.bool_], table: NDArray[Any], fault: str) -> None:
        """Names the first bad cell, if there is one."""
        if is_bad.any():
            row, column = np.argwhere(is_bad)[0]
            name = f" (`{self.names[column]}`)" if self.names else ""
            cell = "NaN" if str(table[row, column]) == "nan" else table[row, column]
            raise juliet.InputError(f"row {row}, column {column}{name}: `{cell}` {fault}")

    def _check_names(self, given: tuple[str, ...] | None) -> None:
        for column, (name, fitted) in enumerate(zip(given or (), self.names or (), strict=False)):
            if name != fitted:
                raise juliet.InputError(f"column {column} is `{name}`, where the model has `{fitted}`")


def column_names(rows: Any) -> tuple[str, ...] | None:
    """A frame's columns, if all are named by text, as scikit-learn has it."""
    columns = tuple(getattr(rows, "columns", ()))
    return columns if columns and all(isinstance(column, str) for column in columns) else None


def as_table(rows: Any) -> NDArray[Any]:
    try:
        table = np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)
    except ValueError:
        raise juliet.InputError("the rows differ in length") from None
    if table.ndim < 2:
        raise juliet.InputError("expected a table with a row for each prediction; give one row as [row] or X[:1]")
    return table


def _number(cell: Any) -> float:
    try:
        return np.nan if isinstance(cell, np.complexfloating) else float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]
