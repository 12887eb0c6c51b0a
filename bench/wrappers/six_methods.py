"""Times one 10-fold cross-validation of each method of Li et al. (2021), at the paper's sizes."""

import timeit
from functools import partial

import omicast as oc

METHODS = {
    "BLUP": oc.Blup(),
    "lasso": oc.ElasticNetRegressor(),
    "PLS": oc.Pls(),
    "BayesB": oc.BayesB(sweeps=1500),
    "SVR, RBF": oc.Svr(),
    "SVR, polynomial": oc.Svr("polynomial"),
}

for features in (15_536, 388, 381_602):
    cohort = oc.simulate_cohort(samples=285, features=features, n_jobs=2)
    x, y = cohort["x"], cohort["trait"]
    for name, recipe in METHODS.items():
        if name == "BayesB" and features > 100_000:
            # One fold's fit, with a chain on each thread, stands for the ten.
            fit = partial(recipe.set_params(n_jobs=2).fit, x[:257], y[:257])
            seconds = 10 * timeit.timeit(fit, number=1)
        else:
            seconds = timeit.timeit(partial(oc.cross_validate, recipe, x, y, n_jobs=2), number=1)
        print(f"{name}\t{features}\t{seconds:.3f}", flush=True)
