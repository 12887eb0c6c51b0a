"""By what factors a job's time and peak memory grow with ten times the samples, and the features.

Arguments: the jobs; by default all."""

import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from jobs import JOBS, hand_over, simulate

# At ten times its size these would take minutes or gigabytes, so they grow from a tenth of it.
FROM_A_TENTH = {
    "samples": {"blup-wide", "reml-large", "bayes-rank", "top-n-curve", "forward-selection"},
    "features": {"blup-wide", "bayes-rank", "modules"},
}


@cache
def measure(name: str, samples: int, features: int) -> tuple[float, float]:
    """Seconds, and the kilobytes of the whole process."""
    _, outcome, work = JOBS[name]
    with tempfile.TemporaryDirectory() as folder:
        job = hand_over(work, outcome, simulate(name, samples, features), Path(folder))
        command = ["time", "-f", "%M", "build/bin/wrapper-jobs", json.dumps(job | {"repeats": 2})]
        done = subprocess.run(command, check=True, capture_output=True)
    return float(done.stdout), float(done.stderr)


def growth(name: str, axis: str) -> str:
    small = dict(zip(("samples", "features"), JOBS[name][0]))
    large = small | {axis: 10 * small[axis]}
    if name in FROM_A_TENTH[axis]:
        small, large = small | {axis: small[axis] // 10}, small
    time, memory = np.divide(measure(name, *large.values()), measure(name, *small.values()))
    return f"{time:.1f}\t{memory:.1f}"


print("job\tsamples_time\tsamples_memory\tfeatures_time\tfeatures_memory")
for wanted in sys.argv[1:] or JOBS:
    print(wanted, growth(wanted, "samples"), growth(wanted, "features"), sep="\t", flush=True)
