"""Steps in a row."""

from typing import Any

from ._estimators import (
    Classifier,
    Estimator,
    Predictor,
    Recipe,
    Regressor,
    SurvivalPredictor,
    Transformer,
)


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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        given = self.steps if deep and isinstance(self.steps, list) else []
        for step in (step for step in given if isinstance(step, Recipe)):
            name = step._type
            while name in params:
                name += "2"
            params[name] = step
            params |= {f"{name}__{key}": value for key, value in step.get_params().items()}
        return params


class PipelineRegressor(Pipeline, Regressor):
    pass


class PipelineClassifier(Pipeline, Classifier):
    pass


class PipelineSurvival(Pipeline, SurvivalPredictor):
    pass


class PipelineTransformer(Pipeline, Transformer):
    pass


def pipeline(*recipes: Recipe) -> Any:
    """The same as `first | second | ...`. It takes the last step's random_state and n_jobs."""
    if not recipes or not all(isinstance(recipe, Recipe) for recipe in recipes):
        raise TypeError("a pipeline takes one or more of omicast's recipes")
    steps = [step for recipe in recipes for step in recipe._steps()]
    settings = {k: getattr(recipes[-1], k, None) for k in ("random_state", "n_jobs")}
    if not isinstance(steps[-1], Predictor):
        return PipelineTransformer(steps, **settings)
    # The first step that changes the outcome decides what is given; else the predictor does.
    deciding = next((step for step in steps if not isinstance(step, Estimator)), steps[-1])
    classes = {
        "continuous": PipelineRegressor,
        "binary": PipelineClassifier,
        "survival": PipelineSurvival,
    }
    return classes[deciding.outcomes()[0]](steps, **settings)
