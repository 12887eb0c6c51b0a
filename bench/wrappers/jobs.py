"""The peers' jobs as calls of the wrappers, and their inputs as files for C++ and R."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import omicast as oc

WIDE, KIDNEY = (285, 15536), (533, 20530)
# The shape, the outcome, and a recipe to fit or a function with its options.
JOBS: dict[str, tuple[tuple[int, int], str, Any]] = {
    "forward-selection": ((153, 15536), "continuous", oc.ForwardSelection()),
    "top-n-curve": (WIDE, "continuous", oc.TopN()),
    "blup-wide": ((285, 381602), "continuous", ("cross_validate", {"recipe": oc.Blup("center")})),
    "reml-large": ((3000, 3000), "continuous", ("reml", {"is_kernel": 1})),
    "cox-screen": (KIDNEY, "survival", oc.Screen(by="cox_wald")),
    "logrank-screen": (KIDNEY, "survival", oc.Screen(by="median_log_rank")),
    "survival-forest": ((533, 75), "survival", oc.SurvivalForest()),
    "lasso-path": (WIDE, "continuous", ("net_path", {})),
    "logistic-path": (WIDE, "binary", ("net_path", {})),
    "cox-path": (KIDNEY, "survival", ("net_path", {"min_penalty_share": 0.05})),
    "lasso-cv": (WIDE, "continuous", oc.ElasticNetRegressor()),
    "stability": ((374, 500), "binary", oc.StableLasso(penalty=0.05)),
    "bayes-rank": ((374, 200000), "binary", oc.Screen(by="bayes_f1")),
    "pair-scan": ((186, 6100), "binary", oc.TopPairs()),
    "pair-cv": (
        (186, 6100),
        "binary",
        ("cross_validate", {"recipe": oc.TopPairs() | oc.Logistic(), "repeats": 100}),
    ),
    "modules": ((437, 8000), "", ("find_modules", {"power": 6})),
    "moderated-t": ((63, 54675), "binary", oc.Significant()),
    "tmm": ((495, 20000), "", oc.Tmm()),
    "pls": (WIDE, "continuous", oc.Pls(components=10)),
    "svr": (WIDE, "continuous", oc.Svr(cost=1, gamma=1)),
    "bayes-b": (WIDE, "continuous", oc.BayesB(sweeps=1500, chains=1)),
}


def as_data(type_name: str, options: dict[str, Any]) -> dict[str, Any]:
    return {"type": type_name} | {
        k: v.as_data() if isinstance(v, oc.Recipe) else v for k, v in options.items()
    }


def without_flags(value: Any) -> Any:
    """The library's JSON has numbers in place of true and false."""
    return json.loads(json.dumps(value).replace(": true", ": 1").replace(": false", ": 0"))


def simulate(name: str, samples: int, features: int) -> dict[str, Any]:
    """The job's `x`, the values `y` of its outcome, and `event`."""
    cohort = oc.simulate_cohort(samples=samples, features=features, n_jobs=2)
    x = np.array(cohort.pop("x"), order="F")
    if name == "tmm":
        x = np.floor(2**x)
    elif name == "reml-large":
        x = np.asfortranarray(np.corrcoef(x - x.mean(0)))
    values = cohort[{"binary": "label", "survival": "time"}.get(JOBS[name][1], "trait")]
    return {"x": x, "y": values, "event": cohort["event"]}


def hand_over(work: Any, outcome: str, cohort: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Writes the cohort, and returns the job as `wrapper-jobs` takes it, but for its repeats."""
    for file, numbers in cohort.items():
        numbers.T.tofile(folder / file)
    samples, features = cohort["x"].shape
    job = {"samples": samples, "features": features, "outcome": outcome, "folder": str(folder)}
    if isinstance(work, oc.Recipe):
        return job | {"recipe": without_flags(work.as_data())}
    return job | {"call": without_flags(as_data(*work))}
