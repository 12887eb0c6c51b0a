"""What makes a recipe a scikit-learn estimator. The recipes themselves are in _api."""

import os
from functools import cache
from inspect import signature
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from . import _core, _data
from ._data import Columns, Floats
from ._model import Model

# For scikit-learn's tags: the steps that let NaN in, and those that take no negative values.
PASS_NAN = {
    "panel",
    "random_panel",
    "log2",
    "keep_expressed",
    "tmm",
    "module_eigengenes",
    "significant",
}
TAKE_AMOUNTS = {"log2", "cpm", "log_cpm", "tmm", "keep_expressed"}
RUN_OPTIONS = {"random_state", "n_jobs"}


@cache
def option_names(recipe_type: type) -> list[str]:
    """`get_params` finds them anew each time, which takes longer than a small fit."""
    return [name for name in signature(recipe_type).parameters if name not in RUN_OPTIONS]


class Recipe(BaseEstimator):
    """A step. `first | second` chains two into a pipeline."""

    _type: ClassVar[str]
    # The kind of outcome, if the class is for one.
    _outcome: ClassVar[str] = ""
    _is_blind: ClassVar[bool] = False

    def as_data(self) -> dict[str, Any]:
        own_type: type = type(self)
        options = {name: getattr(self, name) for name in option_names(own_type)}
        for part in options.values():
            _data.check_parts(part)
        return _data.as_data(self._type, options)

    def outcomes(self) -> list[str]:
        """The kinds of outcome that it can be fitted to."""
        return [self._outcome] if self._outcome else _core.outcomes(self.as_data())

    def _steps(self) -> list["Recipe"]:
        return [self]

    def __or__(self, other: "Recipe") -> Any:
        from ._pipeline import pipeline

        return pipeline(self, other)


class Estimator(Recipe):
    random_state: int | None
    n_jobs: int | None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        covariates: Columns | None = None,
        blocks: ArrayLike | None = None,
    ) -> Self:
        """Samples of one of the `groups` are one patient. The `covariates` are columns of X that no
        step drops or shrinks, and `blocks` gives each column's omics block."""
        tags = self.__sklearn_tags__()
        if y is None and tags.target_tags.required:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        values = _data.checked(X, ensure_min_samples=2, estimator=self)
        validate_data(self, X, skip_check_array=True)
        _data.check_order(X, y)
        kind = (
            _data.kind_of(y, self.outcomes()) if y is not None and tags.target_tags.required else ""
        )
        outcome, classes = _data.outcome(y, kind, groups)
        try:
            core = _core.fit(
                self.as_data(),
                _data.matrix(X, values, covariates, blocks),
                outcome,
                {"classes": list(map(str, classes))} if len(classes) else {},
                _data.threads_of(self.n_jobs),
                _data.seed_of(self.random_state),
            )
        except ValueError:
            # scikit-learn expects its own words for this, but its check would cost every fit a pass.
            if tags.input_tags.positive_only and covariates is None:
                check_non_negative(values, type(self).__name__)
            raise
        self.model_ = Model(core)
        self.details_: dict[str, Any] = core.summary()["details"]
        if self._outcome == "binary":
            self.classes_ = classes
        return self

    @property
    def signature_(self) -> list[str] | list[int]:
        """The features that the model uses: their names, or else their positions."""
        check_is_fitted(self)
        return self.model_.signature

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, for `load_model` here or in C++ or R."""
        check_is_fitted(self)
        self.model_.save(path)

    def _matrix(self, X: ArrayLike) -> _core.Matrix:
        check_is_fitted(self)
        if _data.names_of(X) and self.model_._core.names():
            return _data.matrix(X)
        is_strict = not self.__sklearn_tags__().input_tags.allow_nan
        checks = _data.AS_IT_IS | {"ensure_all_finite": is_strict}
        return _data.matrix(X, validate_data(self, X, reset=False, **checks))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        steps = self._steps()
        tags.target_tags.required |= not all(step._is_blind for step in steps)
        tags.input_tags.allow_nan = any(step._type == "impute_mean" for step in steps) or all(
            step._type in PASS_NAN for step in steps
        )
        tags.input_tags.positive_only = steps[0]._type in TAKE_AMOUNTS
        return tags


class Predictor(Estimator):
    def _linear(self, name: str) -> Any:
        form = self.model_.linear_form()
        if not form:
            raise AttributeError("the model's score is not linear in the features")
        return form[name]

    @property
    def coef_(self) -> Floats:
        """One for each column of X, per unit of it after any logarithm."""
        coefficients: Floats = self._linear("coefficients")
        return coefficients

    @property
    def intercept_(self) -> float:
        return float(self._linear("intercept")) - self._even_odds()

    def _even_odds(self) -> float:
        return 0.5 * any(step._type == "class_as_trait" for step in self._steps())

    def _scores(self, X: ArrayLike) -> Floats:
        x = self._matrix(X)
        return self.model_._core.predict(x)


class Regressor(RegressorMixin, Predictor):
    _outcome = "continuous"

    def predict(self, X: ArrayLike) -> Floats:
        return self._scores(X)


class Classifier(ClassifierMixin, Predictor):
    _outcome = "binary"

    def decision_function(self, X: ArrayLike) -> Floats:
        """The score, less one half if it was trained on the classes as a trait."""
        return self._scores(X) - self._even_odds()

    def predict_proba(self, X: ArrayLike) -> Floats:
        x = self._matrix(X)
        positive = self.model_._core.probabilities(x)
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class SurvivalPredictor(Predictor):
    """Takes scikit-survival's outcome arrays."""

    _outcome = "survival"

    def predict(self, X: ArrayLike) -> Floats:
        """Higher for an earlier event."""
        return self._scores(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's concordance."""
        scores = _data.matrix(self.predict(X)[:, None])
        outcome, _ = _data.outcome(y, "survival", None)
        return float(_core.call({"type": "judge"}, scores, outcome, 1, 0)["value"])


class Transformer(TransformerMixin, Estimator):
    def transform(self, X: ArrayLike) -> Floats:
        x = self._matrix(X)
        return self.model_._core.transform(x)[0]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        numbered = [f"x{j}" for j in range(self.n_features_in_)]
        names = self.model_._core.names() or (
            numbered if input_features is None else _data.plain(input_features)
        )
        values, found = self.model_._core.transform(
            _core.Matrix(np.empty((0, len(names))), names, [])
        )
        return np.array(found or [f"{self._type}{j}" for j in range(values.shape[1])], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.outcomes() == ["binary"]:
            tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


def call(
    name: str, X: ArrayLike | None, y: ArrayLike | None, options: dict[str, Any]
) -> dict[str, Any]:
    """Calls one of the library's functions."""
    groups, covariates, blocks = (options.pop(k, None) for k in ("groups", "covariates", "blocks"))
    seed, n_jobs = options.pop("random_state"), options.pop("n_jobs")
    recipe, methods = options.get("recipe"), options.get("methods") or {}
    allowed = ["continuous", "binary", "survival"] if name != "reml" else ["continuous"]
    for own in [recipe] if recipe else methods.values() if isinstance(methods, dict) else methods:
        if not isinstance(own, Recipe):
            raise TypeError(f"{name} takes omicast's recipes, not {own!r}")
        allowed = [kind for kind in allowed if kind in own.outcomes()]
    if not allowed:
        raise ValueError(f"{name}: the recipes are not for one kind of outcome")
    _data.check_parts(methods)
    _data.check_order(X, y)
    if name == "judge" and np.ndim(cast(Any, X)) == 1:
        X = np.asarray(X)[:, None]
    outcome, _ = _data.outcome(y, "" if y is None else _data.kind_of(y, allowed), groups)
    x = _data.matrix(np.zeros((1, 1)) if X is None else X, None, covariates, blocks)
    threads = _data.threads_of(getattr(recipe, "n_jobs", None) if n_jobs is None else n_jobs)
    seed = getattr(recipe, "random_state", None) if seed is None else seed
    result = _core.call(_data.as_data(name, options), x, outcome, threads, _data.seed_of(seed))
    if "x" in result:
        result["x"] = result["x"].reshape((-1, len(result["names"])), order="F")
    return result
