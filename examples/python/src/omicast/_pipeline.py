"""Steps in a row."""

from typing import Any, Self

from sklearn.base import clone

from ._estimators import (
    Classifier,
    Estimator,
    Predictor,
    Recipe,
    Regressor,
    SurvivalPredictor,
    Transformer,
)

SETTINGS = {"random_state": 0, "n_jobs": None}


class Pipeline(Estimator):
    """Unlike scikit-learn's, it runs wholly in the library, copies no features, and may hold steps
    that change the outcome. A step's options are named as in `screen__keep`."""

    _type = "pipeline"

    def __init__(
        self, steps: list[Recipe], random_state: int | None = 0, n_jobs: int | None = None
    ) -> None:
        self.steps = steps
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _steps(self) -> list[Recipe]:
        return self.steps

    def _named_steps(self) -> dict[str, Recipe]:
        named: dict[str, Recipe] = {}
        for step in self.steps if isinstance(self.steps, list) else []:
            name = getattr(step, "_type", "step")
            while name in named:
                name += "2"
            named[name] = step
        return named

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        for name, step in self._named_steps().items() if deep else []:
            own = step.get_params() if isinstance(step, Recipe) else {}
            params[name] = step
            params |= {f"{name}__{key}": value for key, value in own.items() if key not in SETTINGS}
        return params

    def set_params(self, **params: Any) -> Self:
        self.steps = params.pop("steps", self.steps)
        named = self._named_steps()
        if named.keys() & params.keys():
            # A step's options go by its old name, even if another kind of step takes its place.
            named = {name: params.pop(name, step) for name, step in named.items()}
            self.steps = list(named.values())
        for key in [key for key in params if key.partition("__")[0] in named]:
            name, _, option = key.partition("__")
            named[name].set_params(**{option: params.pop(key)})
        super().set_params(**params)
        return self


class PipelineRegressor(Pipeline, Regressor):
    pass


class PipelineClassifier(Pipeline, Classifier):
    pass


class PipelineSurvival(Pipeline, SurvivalPredictor):
    pass


class PipelineTransformer(Pipeline, Transformer):
    pass


def pipeline(*recipes: Recipe) -> Any:
    """The same as `first | second | ...`. It takes over the steps' random_state and n_jobs."""
    if not recipes or not all(isinstance(recipe, Recipe) for recipe in recipes):
        raise TypeError("a pipeline takes one or more of omicast's recipes")
    steps = [clone(step) for recipe in recipes for step in recipe._steps()]
    settings: dict[str, Any] = {}
    for key, default in SETTINGS.items():
        given = {getattr(recipe, key, None) for recipe in recipes} - {None, default}
        if len(given) > 1:
            raise ValueError(f"the steps have different values of {key}; a pipeline has one")
        settings[key] = given.pop() if given else default
    for step in steps:
        step.set_params(**SETTINGS if isinstance(step, Estimator) else {})
    if not isinstance(steps[-1], Predictor):
        return PipelineTransformer(steps, **settings)
    # The first step that changes the outcome decides what is given; else the predictor does.
    changing = [step for step in steps if not isinstance(step, Estimator)]
    if any(step._type not in ("up_sample", "down_sample") for step in changing) and not isinstance(
        steps[-1], Regressor
    ):
        raise TypeError(f"the steps before {steps[-1]!r} turn the outcome into a trait")
    classes = {
        "continuous": PipelineRegressor,
        "binary": PipelineClassifier,
        "survival": PipelineSurvival,
    }
    return classes[[*changing, steps[-1]][0].outcomes()[0]](steps, **settings)
