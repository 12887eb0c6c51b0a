"""Data, models and runs as a Python program meets them."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
import tracemalloc

import joblib
import numpy as np
import omicast as oc
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.model_selection import cross_val_score

cohort = oc.simulate_cohort(samples=80, features=200, planted=5)
X, y = cohort["x"], cohort["trait"]
frame = pd.DataFrame(X, columns=cohort["names"])
recipe = oc.Screen(keep=10) | oc.Blup()


def endless():
    return oc.BayesB(sweeps=10**6, chains=4, n_jobs=2).fit(np.tile(X, 20), y)


def held_out(seed, n_jobs=2):
    return oc.cross_validate(recipe, X, y, random_state=seed, n_jobs=n_jobs)["value"]


def test_names_are_kept_and_matched():
    model = recipe.fit(frame, y)
    assert len(set(model.signature_) & set(frame.columns[cohort["columns"]])) >= 4
    assert np.array_equal(model.predict(frame[model.signature_[::-1]]), model.predict(frame))
    assert model.predict(frame) == pytest.approx(X @ model.coef_ + model.intercept_)
    with pytest.raises(ValueError, match=model.signature_[0]):
        model.predict(frame.drop(columns=model.signature_[0]))
    kept = oc.Screen(keep=3).set_output(transform="pandas").fit_transform(frame, y)
    assert kept.equals(frame[kept.columns])


@pytest.mark.parametrize("dtype", [int, bool, np.float32, "Int64", object])
def test_a_frame_may_mix_its_kinds_of_number(dtype):
    plain = frame.assign(gene001=(y > 0).astype(float))
    model = oc.Blup().fit(plain.astype({"gene001": dtype}), y)
    assert np.array_equal(model.coef_, oc.Blup().fit(plain, y).coef_)
    assert list(model.feature_names_in_) == list(frame.columns)


@pytest.mark.parametrize(
    "layout",
    [np.asfortranarray, np.ascontiguousarray, np.float32, pd.DataFrame, lambda a: a[::-1, ::2]],
)
def test_no_layout_is_copied(layout):
    values = layout(np.tile(X, 100))
    expected = oc.Screen().fit(np.array(values, float), y).details_["scores"]
    tracemalloc.start()
    found = oc.Screen().fit(values, y).details_["scores"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(found, expected)
    assert peak < np.asarray(values).nbytes / 4


def test_covariates_groups_and_blocks_reach_the_library():
    model = (oc.EachBlock(oc.Screen(keep=2)) | oc.Blup()).fit(
        frame, y, covariates=["gene001"], blocks=["a"] * 100 + ["b"] * 100
    )
    assert len(model.signature_) == 5 and "gene001" in model.signature_
    # With each patient twice, noise looks predictable unless the folds know of it.
    noise = np.tile(np.random.default_rng(1).normal(size=80), 2)
    twice = np.vstack([X, X])
    assert oc.cross_validate(oc.Blup(), twice, noise)["value"] > 0.5
    assert oc.cross_validate(oc.Blup(), twice, noise, groups=list(range(80)) * 2)["value"] < 0.1


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="NaN.*gene003"):
        recipe.fit(frame.assign(gene003=np.nan), y)
    with pytest.raises(ValueError, match="stage II"):
        recipe.fit(frame.assign(gene003="stage II"), y)
    with pytest.raises(ValueError, match="keep is 2.5"):
        oc.Screen(keep=2.5).fit(X, y)
    with pytest.raises(ValueError, match="structured array"):
        oc.Cox().fit(X[:, :2], y)


def test_a_model_outlives_its_data_and_pickles(tmp_path):
    for own in (recipe, oc.Svr(), oc.ChooseRegressor({"a": recipe, "b": oc.Pls()})):
        values = X.copy()
        model = own.fit(values, y)
        expected = model.predict(X)
        values[:] = 0
        del values
        gc.collect()
        model.save(tmp_path / "model.json")
        for copy in (
            model,
            pickle.loads(pickle.dumps(model)),
            oc.load_model(tmp_path / "model.json"),
        ):
            assert np.array_equal(copy.predict(X), expected)


def test_compare_ranks_and_records_failures():
    labels = np.where(cohort["label"], "ill", "well")
    result = oc.compare(
        X, labels, methods={"too wide": oc.Logistic()}, standard=["pls", "lasso"], folds=3
    )
    table = pd.DataFrame(result["methods"])
    assert list(table["name"]) == ["lasso", "pls", "too wide"]
    assert "select features first" in table["failure"][2]
    assert table.loc[2, ["value", "features", "seconds"]].isna().all()
    assert result["choices"][1]["lower"] > 0.5


def test_modules_are_found():
    rng = np.random.default_rng(1)
    genes = np.repeat(rng.normal(size=(60, 2)), [40, 30], axis=1) + rng.normal(size=(60, 70)) / 2
    assert oc.find_modules(genes, power=6)["labels"].tolist() == [1] * 40 + [2] * 30


def test_the_gil_is_released_and_ctrl_c_stops_the_workers():
    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    before = len(os.listdir("/proc/self/task"))
    # The timer could not fire if the fit held the GIL.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        endless()
    timer.join()
    time.sleep(0.1)
    assert len(os.listdir("/proc/self/task")) <= before
    assert held_out(1) > 0.5


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_fits_on_threads():
    expected = held_out(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(held_out, [1]).get(60) == expected


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend):
    with joblib.parallel_config(backend=backend):
        assert np.array_equal(
            cross_val_score(recipe, frame, y, n_jobs=2), cross_val_score(recipe, frame, y)
        )


def test_dask():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as cluster,
        Client(cluster) as client,
    ):
        model = client.submit(recipe.fit, frame, y).result()
        assert np.array_equal(model.predict(frame), recipe.fit(frame, y).predict(frame))
        with joblib.parallel_config(backend="dask"):
            assert np.array_equal(
                cross_val_score(recipe, X, y, n_jobs=2), cross_val_score(recipe, X, y, n_jobs=1)
            )


def test_a_pipeline_owns_its_steps_and_their_seed():
    screen = oc.Screen(keep=3)
    first, second = screen | oc.Blup(), screen | oc.Blup()
    first.set_params(screen__keep=9, blup=oc.Pls(components=1))
    assert first.fit(X, y).details_["components"] == 1 and len(first.signature_) == 9
    assert len(second.fit(X, y).signature_) == 3
    seeded = [
        (
            oc.BayesB(50, 10, random_state=k)
            if alone
            else oc.Screen(random_state=k) | oc.BayesB(50, 10)
        )
        for alone in (True, False)
        for k in (1, 2)
    ]
    assert len({own.fit(X, y).intercept_ for own in seeded}) == 4
    with pytest.raises(ValueError, match="random_state to the whole"):
        oc.compare(X, y, methods={"a": oc.BayesB(random_state=3)})


def test_what_would_be_misread_is_matched_or_refused():
    entrez = pd.DataFrame(X, columns=range(7000, 7200))
    model = oc.Blup().fit(entrez, y)
    assert np.array_equal(model.predict(entrez.iloc[:, ::-1]), model.predict(entrez))
    with pytest.raises(ValueError, match="different orders"):
        oc.Blup().fit(frame, pd.Series(y)[::-1])
    with pytest.raises(ValueError, match="must name columns"):
        oc.Blup().fit(X, y, covariates=[0, 1] * 40)
