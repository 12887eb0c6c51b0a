"""Writes horizon.tsv: scikit-survival's measures at a horizon, for the cohort in survival.tsv.

Usage, in this folder: python make_horizon.py
"""

from pathlib import Path

import numpy as np
import sksurv
from sksurv import metrics
from sksurv.util import Surv


def main() -> None:
    lines = [line.split("\t") for line in Path("survival.tsv").read_text().splitlines()[1:]]
    given = {cells[0]: cells[1:] for cells in lines}
    time, event, x = (np.array(given[name], dtype=float) for name in ("time", "event", "x"))
    risk = np.round(x[: len(time)], 1)
    # scikit-survival lets a censoring weigh on an event at the same time. Moving it a little later
    # gives omicast's rule, that the event comes first.
    y = Surv.from_arrays(event == 1, time + 0.01 * (1 - event))
    horizons = np.array([2, 3.5, 6, 8])
    survival = np.exp(-0.2 * np.outer(np.exp(0.7 * risk), horizons))
    values = {
        "risk": risk,
        "auc": metrics.cumulative_dynamic_auc(y, y, risk, horizons)[0],
        "brier": metrics.brier_score(y, y, survival, horizons)[1],
        "integrated_brier": [metrics.integrated_brier_score(y, y, survival, horizons)],
        "uno": [metrics.concordance_index_ipcw(y, y, risk, tau=6.5)[0]],
    }
    rows = ["\t".join([name, *(f"{v:.13g}" for v in row)]) for name, row in values.items()]
    header = f"# scikit-survival {sksurv.__version__}"
    Path("horizon.tsv").write_text("\n".join([header, *rows]) + "\n")


if __name__ == "__main__":
    main()
