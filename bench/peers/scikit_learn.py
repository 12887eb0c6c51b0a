"""Prints the best of up to three times of a job, and then its predictions. Arguments: JOB DIR"""

import sys
import timeit
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

job, folder = sys.argv[1], Path(sys.argv[2])
y = np.fromfile(folder / "y")
x = np.ascontiguousarray(np.fromfile(folder / "x").reshape(-1, len(y)).T)
new_x = np.fromfile(folder / "new_x").reshape(x.shape[1], -1).T

target = (y - y.mean()) / y.std(ddof=1)
model = PLSRegression(10) if job == "pls" else make_pipeline(StandardScaler(), SVR())
timer = timeit.Timer(lambda: model.fit(x, target))
first = timer.timeit(1)
print(min([first, *timer.repeat(2 if first < 1 else 0, 1)]))
print(*model.predict(new_x) * y.std(ddof=1) + y.mean(), sep="\n")
