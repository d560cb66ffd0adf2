"""Store what the installed peers give in peer_values.json; run it once in each peer's environment.

The values are from scikit-dimension 0.5.0, torchid 0.5.1 and DADApy 0.3.4.
"""

import json
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
STORED = HERE / "peer_values.json"
sys.path.append(str(HERE.parents[2] / "benchmarks"))
CASES = import_module("jobs.methods").NEIGHBOR


def data_sets():
    """A 3-sphere in 5 columns, and a Gaussian of dimension 8 in 12."""
    normal = np.random.default_rng(0).normal(size=(600, 8))
    sphere = normal[:, :4] / np.linalg.norm(normal[:, :4], axis=1, keepdims=True)
    return {
        "sphere": np.pad(sphere, [(0, 0), (0, 1)]),
        "gaussian": np.pad(normal, [(0, 0), (0, 4)]),
    }


if __name__ == "__main__":
    values = json.loads(STORED.read_text()) if STORED.exists() else {}
    for label, job in CASES.items():
        for name, estimate in job.peers.items():
            with suppress(ModuleNotFoundError):
                found = {key: round(estimate(X), 4) for key, X in data_sets().items()}
                values.setdefault(label, {})[name] = found
    STORED.write_text(json.dumps(values, indent=1, sort_keys=True) + "\n")
