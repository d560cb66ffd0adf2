"""Rebuild the model that judges series: python calibration/series FOLDER

It takes about a quarter of an hour on one core, and PyTorch. FOLDER keeps the simulations.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from simulate import NOISE, simulated
from train import calibrate

from intdim.estimators.series._model import WEIGHTS

BATCHES = 20

torch.set_num_threads(1)
data = simulated(Path(sys.argv[1]), BATCHES)
weights, beliefs = calibrate(data)
np.savez_compressed(WEIGHTS, **{name: array.astype(np.float16) for name, array in weights.items()})

is_noise, called_noise = data["kind"] == NOISE, np.array([b.kind == "noise" for b in beliefs])
errors = np.abs([belief.quantile(0.5) for belief in beliefs] / data["dimension"] - 1)
is_good = (data["steps"] >= 6000) & (data["noise"] < 0.025)
print(
    f"{len(errors):,} records; widened by {weights['widening'][0, :, 0].round(2)}. When left out:"
)
for source in np.unique(data["source"]):
    rows = is_good & (data["source"] == source)
    error = "" if is_noise[rows].all() else f", error {errors[rows].mean():.1%}"
    print(f"  {source}: {called_noise[rows].mean():.0%} called noise{error}")
