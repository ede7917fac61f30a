"""Writes the small fit by which the current file format is tested, and the summary it must keep giving.

Run it once for each new FORMAT_VERSION. The files of earlier formats stay as they are.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import mstr_nb as ms
from mstr_nb.results.storage import FORMAT_VERSION

rng = np.random.default_rng(0)
table = pd.DataFrame(
    rng.standard_normal((44, 2)), pd.period_range("2000Q1", periods=44, freq="Q"), ["a/b", "c"]
)
table.iloc[20:] += 3
model = ms.MSTR(table[:40], ms.lag_tensor(table[:40], lags=2), regimes=2, rank=1)
fit = model.fit(draws=10, warmup=50, chains=2, seed=0, progress=False, check=False).update(table[40:])

path = Path(__file__).with_name(f"format_{FORMAT_VERSION}.nc")
fit.save(path)
fit.summary().terms.to_csv(path.with_suffix(".csv"), float_format="%.10g")
