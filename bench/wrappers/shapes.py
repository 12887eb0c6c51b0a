"""Times recipes beside scikit-learn and scikit-survival, on inputs that nothing was tuned to.

Each cell is the peer's time over ours. Arguments: the shapes; by default all."""

import os
import sys
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import omicast as oc
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

MICE = Path(os.environ.get("OMICAST_DATA_DIR", "../shared/data")) / "mice/markers.tsv.gz"


def with_gaps(x: Any) -> Any:
    return np.where(np.random.default_rng(1).random(x.shape) < 0.05, np.nan, x)


def mice(_: Any) -> Any:
    return pd.read_csv(MICE, sep="\t", index_col=0).to_numpy(float).T


SHAPES: dict[str, tuple[int, int, Callable[[Any], Any]]] = {
    "tiny": (30, 50, np.asarray),
    "tall": (5000, 200, np.asarray),
    "samples x10": (1500, 3000, np.asarray),
    "features x10": (150, 150_000, np.asarray),
    "float": (285, 8000, np.float32),
    "row-major": (285, 8000, np.ascontiguousarray),
    "ties": (285, 8000, lambda x: np.round(x / 2)),
    "gaps": (285, 8000, with_gaps),
}
if MICE.exists():
    SHAPES["mice"] = (1814, 20, mice)


def scaled(model: Any) -> Any:
    return make_pipeline(StandardScaler(), model)


# The outcome, our recipe, and the peer's nearest.
JOBS = {
    "standardize": ("trait", oc.Standardize(), StandardScaler()),
    "screen": ("trait", oc.Screen(keep=20), SelectKBest(f_regression, k=20)),
    "t-screen": ("label", oc.Screen(keep=20, by="t_test"), SelectKBest(f_classif, k=20)),
    "naive-bayes": ("label", oc.NaiveBayes(), GaussianNB()),
    "blup": ("trait", oc.Blup(), scaled(RidgeCV())),
    "pls": ("trait", oc.Pls(components=10), PLSRegression(10)),
    "svr": ("trait", oc.Svr(cost=1, gamma=1), scaled(SVR())),
    "cox-lasso": (
        "survival",
        oc.ElasticNetSurvival(penalty=0.1),
        CoxnetSurvivalAnalysis(alphas=[0.1], l1_ratio=1, normalize=False),
    ),
}


def seconds_of(work: Callable[[], object]) -> float:
    first = timeit.timeit(work, number=1)
    return first if first > 0.5 else min(timeit.repeat(work, number=1, repeat=3))


warnings.simplefilter("ignore")
print("shape", *JOBS, sep="\t")
for shape in sys.argv[1:] or SHAPES:
    samples, features, change = SHAPES[shape]
    cohort = oc.simulate_cohort(samples=samples, features=features, n_jobs=2)
    x = change(cohort["x"])
    if shape == "mice":
        cohort["trait"] += x[:, ::500].sum(1) / 3
    times = np.ceil(cohort["time"]) if shape == "ties" else cohort["time"]
    cohort["survival"] = Surv.from_arrays(cohort["event"], times)
    ratios = []
    for job, (outcome, ours, theirs) in JOBS.items():
        peer = scaled(theirs) if job == "cox-lasso" else theirs
        own = oc.ImputeMean() | ours if shape == "gaps" else ours
        peer = make_pipeline(SimpleImputer(), peer) if shape == "gaps" else peer
        fits = (
            partial(model.fit, x, cohort[outcome]) for model in (peer, own.set_params(n_jobs=2))
        )
        ratios.append(f"{seconds_of(next(fits)) / seconds_of(next(fits)):.1f}")
    print(shape, *ratios, sep="\t", flush=True)
