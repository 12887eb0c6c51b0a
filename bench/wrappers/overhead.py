"""Times the peers' jobs in C++, Python and R, on two threads. Arguments: the jobs; by default all."""

import json
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import omicast as oc
from sksurv.util import Surv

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


def in_r(data: Any, more: tuple[str, ...] = ()) -> str:
    if not isinstance(data, dict):
        return json.dumps(data)
    if data["type"] == "pipeline":
        return " | ".join(map(in_r, data["steps"]))
    options = [f"{name} = {in_r(value)}" for name, value in data.items() if name != "type"]
    return f"oc_{data['type']}({', '.join([*options, *more])})"


def seconds_of(*command: object) -> float:
    return float(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)


def time_job(name: str, folder: Path) -> None:
    (samples, features), outcome, work = JOBS[name]
    cohort = oc.simulate_cohort(samples=samples, features=features, n_jobs=2)
    x = np.array(cohort.pop("x"), order="F")
    if name == "tmm":
        x = np.floor(2**x)
    elif name == "reml-large":
        x = np.asfortranarray(np.corrcoef(x - x.mean(0)))
    values = cohort[{"binary": "label", "survival": "time"}.get(outcome, "trait")]
    for file, numbers in {"x": x.T, "y": values, "event": cohort["event"]}.items():
        numbers.tofile(folder / file)
    y = Surv.from_arrays(cohort["event"], values) if outcome == "survival" else values
    data, r_data = ((x, y), ("x = x", "y = y")) if outcome else ((x,), ("x = x",))

    if isinstance(work, oc.Recipe):
        job = {"recipe": without_flags(work.as_data())}
        python = partial(work.set_params(n_jobs=2).fit, *data)
        r = f"oc_fit({in_r(job['recipe'])}, {', '.join(r_data)}, threads = 2)"
    else:
        function, options = work
        job = {"call": without_flags(as_data(function, options))}
        python = partial(getattr(oc, function), **options, **dict(zip("Xy", data)), n_jobs=2)
        r = in_r(job["call"], (*r_data, "threads = 2"))
    repeats = int(np.clip(0.6 / timeit.timeit(python, number=1), 2, 30))
    job |= {
        "samples": samples,
        "features": features,
        "outcome": outcome,
        "repeats": repeats,
        "folder": str(folder),
    }
    rounds = [
        (
            seconds_of("build/bin/wrapper-jobs", json.dumps(job)),
            min(timeit.repeat(python, number=1, repeat=repeats)),
            seconds_of(
                "Rscript", "bench/wrappers/job.R", folder, samples, outcome or "none", repeats, r
            ),
        )
        for _ in range(2 if repeats > 2 else 1)
    ]
    cpp, in_python, by_r = np.min(rounds, axis=0)
    print(f"{name}\t{cpp:.4f}\t{in_python / cpp:.2f}\t{by_r / cpp:.2f}", flush=True)


print("job\tcpp_s\tpython_ratio\tr_ratio")
with tempfile.TemporaryDirectory() as exchange:
    for wanted in sys.argv[1:] or JOBS:
        time_job(wanted, Path(exchange))
