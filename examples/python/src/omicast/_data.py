"""NumPy's, pandas's and scikit-survival's values as the library takes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import type_of_target

from . import _core

Floats = NDArray[np.float64]
Columns = Sequence[str] | Sequence[int]

# The library finds and names values that are not finite as it reads them.
AS_IT_IS = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}
COVARIATE = -1


def names_of(table: object) -> list[str]:
    names = list(getattr(table, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def matrix(
    table: ArrayLike,
    values: NDArray[Any] | None = None,
    covariates: Columns | None = None,
    blocks: ArrayLike | None = None,
) -> _core.Matrix:
    """Borrows the values, if they are floats in one array of any layout."""
    values = np.require(check_array(table, **AS_IT_IS) if values is None else values, None, "A")
    names = names_of(table)
    if covariates is None and blocks is None:
        return _core.Matrix(values, names, [])
    marks = np.zeros(values.shape[1], int) if blocks is None else numbered(blocks)
    for column in (
        [covariates] if isinstance(covariates, str) else [] if covariates is None else covariates
    ):
        if isinstance(column, str) and column not in names:
            raise ValueError(f"covariates: X has no column {column!r}")
        if isinstance(column, (bool, np.bool_)):
            raise TypeError("covariates: give the columns' names or positions, not a mask")
        marks[names.index(column) if isinstance(column, str) else column] = COVARIATE
    return _core.Matrix(values, names, marks.tolist())


def numbered(labels: ArrayLike) -> NDArray[np.intp]:
    """Numbers the labels from 0 in order of appearance."""
    given = column_or_1d(labels).tolist()
    if any(label is None or str(label) in ("nan", "<NA>", "NaT") for label in given):
        raise ValueError("a label of a group or block is missing")
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in given], np.intp)


def kind_of(y: ArrayLike, allowed: Sequence[str]) -> str:
    """Of the kinds of outcome that are allowed, the one that y looks like."""
    values = np.asarray(y)
    if len(allowed) == 1:
        return allowed[0]
    if values.dtype.names:
        return "survival"
    is_numeric = values.dtype.kind in "iuf"
    if "binary" in allowed and (
        len(set(values.ravel().tolist())) == 2
        or values.dtype.kind in "US"
        or (not is_numeric and isinstance(values.flat[0], str))
    ):
        return "binary"
    return "continuous"


def outcome(
    y: ArrayLike | None, kind: str, groups: ArrayLike | None
) -> tuple[_core.Outcome, NDArray[Any]]:
    """The outcome, and its two classes if it has any."""
    values = events = classes = np.empty(0)
    if kind == "survival":
        records = np.asarray(y)
        fields = records.dtype.names or ()
        if len(fields) != 2 or records.dtype[0] != np.bool_:
            raise ValueError("y must be a structured array of a boolean event and then a time")
        events, values = records[fields[0]], records[fields[1]]
    elif kind == "binary":
        labels = column_or_1d(y, warn=True)
        target = type_of_target(labels, input_name="y", raise_unknown=True)
        classes, values = np.unique(labels, return_inverse=True)
        if len(classes) == 1:
            raise ValueError("y has only one class")
        if target != "binary":
            raise ValueError(f"Only binary classification is supported. y is {target}.")
    elif kind:
        values = column_or_1d(y, warn=True)
    patients = np.empty(0) if groups is None else numbered(groups)
    values, events, patients = (np.ascontiguousarray(v, float) for v in (values, events, patients))
    return _core.Outcome(kind, values, events, patients), classes


def threads_of(n_jobs: int | None) -> int:
    """As in joblib, -1 stands for all the cores."""
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs >= 0 else max(_core.allowed_threads() + 1 + n_jobs, 1)


def plain(value: object) -> Any:
    """An option's value as numbers, texts, lists and dicts."""
    if hasattr(value, "as_data"):
        return value.as_data()
    if isinstance(value, Mapping):
        return [{"name": name, "recipe": plain(recipe)} for name, recipe in value.items()]
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def as_data(type_name: str, options: Mapping[str, object]) -> dict[str, Any]:
    return {"type": type_name} | {k: plain(v) for k, v in options.items() if v is not None}
