"""scikit-learn's own checks, on every estimator."""

import numpy as np
import omicast as oc
import pytest
from omicast._estimators import Estimator, SurvivalPredictor
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.util import Surv

# What an estimator needs beside its defaults, and less work where those would only take long.
OPTIONS = {
    "BayesB": {"sweeps": 200, "burn_in": 50},
    "Both": {"first": oc.Screen(keep=2), "second": oc.Screen()},
    "ChooseClassifier": {"methods": [oc.Logistic(), oc.NaiveBayes()]},
    "ChooseRegressor": {"methods": [oc.Blup(), oc.Pls()]},
    "ChooseSurvival": {"methods": [oc.Cox(), oc.ElasticNetSurvival(penalty=0.1)]},
    "EachBlock": {"step": oc.Screen(keep=2)},
    "SelectedBy": {"recipe": oc.Screen(keep=2)},
    "StableLasso": {"subsamples": 20, "repeats": 1},
    "SurvivalForest": {"trees": 20, "node_size": 3},
    "VariableHunting": {"repeats": 3, "trees": 10},
}


class OnTimes:
    """The checks know no survival, so their outcomes become times at which all have an event."""

    def fit(self, X, y, **data):
        return super().fit(X, as_survival(y), **data)


class ScoresOnTimes(OnTimes):
    def score(self, X, y):
        return super().score(X, as_survival(y))


def as_survival(y):
    if y is None:
        return None
    times = np.exp(-np.asarray(y, float).ravel())
    return np.array([(True, time) for time in times], [("event", bool), ("time", float)])


def estimators():
    for name, kind in vars(oc).items():
        if not isinstance(kind, type) or not issubclass(kind, Estimator):
            continue
        if issubclass(kind, SurvivalPredictor) or kind is oc.VariableHunting:
            bases = (ScoresOnTimes if hasattr(kind, "score") else OnTimes, kind)
            kind = globals()[name] = type(name, bases, {"__module__": __name__})
        yield kind(**OPTIONS.get(name, {}))
    yield oc.Standardize() | oc.Screen(keep=5) | oc.Blup()
    yield oc.ImputeMean() | oc.ClassAsTrait() | oc.Pls()
    yield oc.Standardize() | oc.Screen(keep=2)


def expected_failures(estimator):
    if not isinstance(estimator, (oc.Cpm, oc.LogCpm, oc.Tmm, oc.KeepExpressed)):
        return {}
    reason = "a sample without any counts has no library size, and is refused"
    return {"check_estimators_dtypes": reason} | (
        {} if isinstance(estimator, oc.Cpm) else {"check_fit2d_1feature": reason}
    )


@parametrize_with_checks(list(estimators()), expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_grid_search_tunes_a_step_of_either_kind_of_pipeline():
    cohort = oc.simulate_cohort(samples=100, features=400, planted=5)
    for pipeline in (oc.Screen() | oc.Blup(), make_pipeline(oc.Screen(), oc.Blup())):
        search = GridSearchCV(pipeline, {"screen__keep": [400, 5]}, cv=3)
        assert search.fit(cohort["x"], cohort["trait"]).best_params_ == {"screen__keep": 5}
        assert clone(pipeline).get_params()["screen__keep"] == 100


def test_concordance_is_that_of_scikit_survival():
    from sksurv.metrics import concordance_index_censored

    cohort = oc.simulate_cohort(samples=80, features=5, planted=2)
    y = Surv.from_arrays(cohort["event"], cohort["time"])
    model = oc.Cox().fit(cohort["x"], y)
    theirs = concordance_index_censored(y["event"], y["time"], model.predict(cohort["x"]))[0]
    assert model.score(cohort["x"], y) == pytest.approx(theirs, abs=1e-12)
