"""Times the peers' jobs in C++, Python and R, on two threads.

Arguments: JOB, JOB@SHAPE, or @SHAPE for a few quick jobs; by default every job at its own size."""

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
import pandas as pd
from jobs import JOBS, hand_over, simulate
from sksurv.util import Surv

QUICK_JOBS = ("cox-screen", "lasso-path", "bayes-rank", "moderated-t", "pls", "svr")
SHAPES = {
    "tiny": (30, 50),
    "tall": (5000, 200),
    "many-samples": (3000, 4000),
    "many-features": (150, 150_000),
} | dict.fromkeys(("integer", "named", "frame", "gaps"), (300, 4000))


def in_r(data: Any, more: tuple[str, ...] = ()) -> str:
    if not isinstance(data, dict):
        return json.dumps(data)
    if data["type"] == "pipeline":
        return " | ".join(map(in_r, data["steps"]))
    options = [f"{name} = {in_r(value)}" for name, value in data.items() if name != "type"]
    return f"oc_{data['type']}({', '.join([*options, *more])})"


def seconds_of(*command: object) -> float:
    return float(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)


def as_python_holds(x: Any, shape: str) -> Any:
    if shape in ("named", "frame"):
        return pd.DataFrame(x, columns=[f"gene{j}" for j in range(x.shape[1])])
    return x.astype(int) if shape == "integer" else x


def time_job(label: str, folder: Path) -> None:
    name, _, shape = label.partition("@")
    size, outcome, work = JOBS[name]
    cohort = simulate(name, *(SHAPES[shape] if shape else size))
    if shape == "integer":
        cohort["x"] = np.round(cohort["x"])
    elif shape == "gaps":
        if not isinstance(work, oc.Recipe):
            return
        cohort["x"][np.random.default_rng(1).random(cohort["x"].shape) < 0.05] = np.nan
        work = oc.ImputeMean() | work
    job = hand_over(work, outcome, cohort, folder)
    x = as_python_holds(cohort["x"], shape)
    y = Surv.from_arrays(cohort["event"], cohort["y"]) if outcome == "survival" else cohort["y"]
    data, r_data = ((x, y), ("x = x", "y = y")) if outcome else ((x,), ("x = x",))

    if isinstance(work, oc.Recipe):
        python = partial(work.set_params(n_jobs=2).fit, *data)
        r = f"oc_fit({in_r(job['recipe'])}, {', '.join(r_data)}, threads = 2)"
    else:
        function, options = work
        python = partial(getattr(oc, function), **options, **dict(zip("Xy", data)), n_jobs=2)
        r = in_r(job["call"], (*r_data, "threads = 2"))
    job["repeats"] = repeats = int(np.clip(0.6 / timeit.timeit(python, number=1), 2, 30))
    r_arguments = (folder, len(x), outcome or "none", repeats, r, shape or "plain")
    rounds = [
        (
            seconds_of("build/bin/wrapper-jobs", json.dumps(job)),
            min(timeit.repeat(python, number=1, repeat=repeats)),
            seconds_of("Rscript", "bench/wrappers/job.R", *r_arguments),
        )
        for _ in range(2 if repeats > 2 else 1)
    ]
    cpp, in_python, by_r = np.min(rounds, axis=0)
    print(f"{label}\t{cpp:.3g}\t{in_python / cpp:.2f}\t{by_r / cpp:.2f}", flush=True)


print("job\tcpp_s\tpython_ratio\tr_ratio")
with tempfile.TemporaryDirectory() as exchange:
    for wanted in sys.argv[1:] or JOBS:
        for quick_job in QUICK_JOBS if wanted.startswith("@") else ("",):
            time_job(quick_job + wanted, Path(exchange))
