"""NumPy's, pandas's and scikit-survival's values as the library takes them."""

from collections.abc import Mapping, Sequence, ValuesView
from numbers import Integral
from typing import Any, cast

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
    """Labels such as Entrez numbers are names too, unless they merely count the columns."""
    labels = np.asarray(getattr(table, "columns", []), object).tolist()
    return [] if labels == list(range(len(labels))) else list(map(str, labels))


def checked(table: ArrayLike, **checks: Any) -> NDArray[Any]:
    """scikit-learn looks at a frame's columns one by one, which takes longer than many a fit."""
    if hasattr(table, "columns") and (whole := np.asarray(table)).dtype.kind in "fiu":
        table = whole
    return cast(NDArray[Any], check_array(table, input_name="X", **AS_IT_IS | checks))


def check_order(table: object, y: object) -> None:
    ours, theirs = (getattr(own, "index", None) for own in (table, y))
    if not hasattr(ours, "equals") or not hasattr(theirs, "equals"):
        return
    ours, theirs = list(cast(Any, ours)), list(cast(Any, theirs))
    if ours != theirs and set(ours) == set(theirs):
        raise ValueError("X and y have the same samples in different orders; use y.loc[X.index]")


def seed_of(random_state: object) -> int:
    if random_state is not None and not isinstance(random_state, Integral):
        raise TypeError(f"random_state must be a whole number, not {random_state!r}")
    return 0 if random_state is None else int(random_state)


def matrix(
    table: ArrayLike,
    values: NDArray[Any] | None = None,
    covariates: Columns | None = None,
    blocks: ArrayLike | None = None,
) -> _core.Matrix:
    """Borrows the values, if they are floats in one array of any layout."""
    values = np.require(checked(table) if values is None else values, None, "A")
    names = names_of(table)
    if covariates is None and blocks is None:
        return _core.Matrix(values, names, [])
    marks = np.zeros(values.shape[1], int) if blocks is None else numbered(blocks)
    if len(marks) != values.shape[1]:
        raise ValueError(f"blocks has {len(marks)} labels for {values.shape[1]} columns")
    columns = [] if covariates is None else np.atleast_1d(np.asarray(covariates, object)).tolist()
    if not all(isinstance(c, (str, Integral)) for c in columns) or len(set(columns)) < len(columns):
        raise ValueError("covariates must name columns of X, or give their positions, each once")
    for column in columns:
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
    if is_numeric and len(set(values.flat[:8].tolist())) > 2:
        return "continuous"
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
    values: NDArray[Any] = np.empty(0)
    events = classes = values
    if kind == "survival":
        records = np.asarray(y)
        fields = records.dtype.names or ()
        if len(fields) != 2 or records.dtype[0] != np.bool_:
            raise ValueError("y must be a structured array of a boolean event and then a time")
        events, values = records[fields[0]], records[fields[1]]
    elif kind == "binary":
        labels = column_or_1d(y, warn=True)
        # scikit-learn's check gives the errors that its users know, but is slow.
        is_plain = labels.dtype.kind in "biuf" and ((labels == 0) | (labels == 1)).all()
        target = (
            "binary" if is_plain else type_of_target(labels, input_name="y", raise_unknown=True)
        )
        classes = np.unique(labels)
        values = np.searchsorted(classes, labels)
        if len(classes) == 1:
            raise ValueError("y has only one class")
        if target != "binary":
            raise ValueError(f"Only binary classification is supported. y is {target}.")
    elif kind:
        if getattr(getattr(y, "dtype", None), "names", None):
            raise ValueError("this takes a trait; for survival, put DevianceResiduals() before it")
        values = column_or_1d(y, warn=True)
    patients: NDArray[Any] = np.empty(0) if groups is None else numbered(groups)
    if kind and groups is not None and len(patients) != len(values):
        raise ValueError(f"groups has {len(patients)} labels for {len(values)} samples")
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


def check_parts(value: object) -> None:
    """The library seeds the parts of a recipe itself, so a part's own seed would be ignored."""
    parts = value.values() if isinstance(value, Mapping) else value
    for part in parts if isinstance(parts, (list, tuple, ValuesView)) else [value]:
        if getattr(part, "random_state", None):
            raise ValueError(f"give random_state to the whole, not to its part {part!r}")
