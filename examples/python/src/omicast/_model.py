"""Model files."""

import os
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._data import Floats, matrix


class Model:
    """A fitted predictor or transformer. Data frames are matched by name, and arrays by position."""

    def __init__(self, core: _core.Model) -> None:
        self._core = core

    def predict(self, X: ArrayLike) -> Floats:
        """The scores: higher for a higher value, the positive class or a higher risk."""
        return self._core.predict(matrix(X))

    def probabilities(self, X: ArrayLike) -> Floats:
        """Of the positive class."""
        return self._core.probabilities(matrix(X))

    def transform(self, X: ArrayLike) -> Floats:
        return self._core.transform(matrix(X))[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        self._core.save(os.fspath(path))

    @property
    def signature(self) -> list[str] | list[int]:
        """The features that it uses: their names, or else their positions."""
        names, columns = self._core.names(), self._core.summary()["columns"].tolist()
        return [names[j] for j in columns] if names else list(columns)

    @property
    def positive_class(self) -> str | None:
        label: str | None = self._core.summary().get("positive_class")
        return label

    def linear_form(self) -> dict[str, Any]:
        """The intercept and the coefficients; empty unless the score is linear."""
        return self._core.coefficients()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Loads a model file that C++, Python or R has saved."""
    return Model(_core.Model.load(os.fspath(path)))
