"""C++, Python and R side by side. OMICAST_BIN names the folder of the programs."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import omicast as oc
import pandas as pd
import pytest
from sksurv.util import Surv

BIN = Path(os.environ["OMICAST_BIN"]).absolute()


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_r(code, cwd=None):
    return run("Rscript", "-e", "library(omicast)", "-e", " ".join(code.split()), cwd=cwd)


def test_both_packages_reproduce_the_discovery_of_cpp():
    expected = run(BIN / "discover").split()
    cohort = oc.simulate_cohort(samples=60, features=200, random_state=1)
    X = pd.DataFrame(cohort["x"], columns=cohort["names"])
    y = Surv.from_arrays(cohort["event"], cohort["time"])
    recipe = oc.DevianceResiduals() | oc.Screen(keep=5) | oc.Blup(random_state=1)
    value = oc.cross_validate(recipe, X, y)["value"]
    assert [*recipe.fit(X, y).signature_, f"{value:.8f}"] == expected
    in_r = run_r("""cohort <- oc_simulate_cohort(samples = 60, features = 200, seed = 1);
        y <- survival::Surv(cohort$time, cohort$event);
        recipe <- oc_deviance_residuals() | oc_screen(keep = 5) | oc_blup();
        cat(oc_signature(oc_fit(recipe, cohort$x, y, seed = 1)),
            sprintf("%.8f", oc_cross_validate(recipe, cohort$x, y, seed = 1)$value))""")
    assert in_r.split() == expected


@pytest.mark.parametrize("saver", ["cpp", "python", "r"])
def test_a_model_of_one_language_scores_identically_in_all(tmp_path, saver):
    run(BIN / "simulate-cohort", "--out", ".", "--samples", "60", "--features", "80", cwd=tmp_path)
    exactly = {"sep": "\t", "index_col": 0, "float_precision": "round_trip"}
    X = pd.read_csv(tmp_path / "expression.tsv", **exactly).T
    clinical = pd.read_csv(tmp_path / "clinical.tsv", **exactly)
    # R's own reader may round a number otherwise.
    X.to_numpy().T.tofile(tmp_path / "x")
    x_in_r = """x <- matrix(readBin("x", "double", 4800), 60,
        dimnames = list(NULL, read.delim("expression.tsv")[[1]]));"""
    if saver == "cpp":
        flags = "--expr expression.tsv --clinical clinical.tsv --time time --event event --out ."
        run(BIN / "compare-methods", "--methods", "forest,pls", *flags.split(), cwd=tmp_path)
    elif saver == "python":
        (oc.Standardize() | oc.Svr()).fit(X, clinical["trait"]).save(tmp_path / "model.json")
    else:
        fit = 'oc_fit(oc_screen(keep = 9) | oc_naive_bayes(), x, read.delim("clinical.tsv")$class)'
        run_r(f'{x_in_r} oc_save_model({fit}, "model.json")', tmp_path)

    flags = "--model model.json --expr expression.tsv --out scored"
    run(BIN / "score-cohort", *flags.split(), cwd=tmp_path)
    in_cpp = pd.read_csv(tmp_path / "scored/scores.tsv", **exactly)["score"]
    run_r(f'{x_in_r} writeBin(predict(oc_load_model("model.json"), x), "scores")', tmp_path)
    assert in_cpp.std() > 0
    assert np.array_equal(np.fromfile(tmp_path / "scores"), in_cpp)
    assert np.array_equal(oc.load_model(tmp_path / "model.json").predict(X), in_cpp)


@pytest.mark.parametrize(("language", "command"), [("python", sys.executable), ("r", "Rscript")])
def test_the_manual_runs(tmp_path, language, command):
    manual = (Path(__file__).parents[2] / "docs/wrapping.md").read_text()
    (tmp_path / "snippet").write_text(manual.split(f"```{language}\n")[1].split("```")[0])
    run(command, "snippet", cwd=tmp_path)
    assert len(oc.load_model(tmp_path / "model.json").signature) > 1
