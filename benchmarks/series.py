"""Series against nolds and NeuroKit2, and at growing lengths: python benchmarks/series.py

It takes about a minute and 3 GB. The peers give a correlation dimension at one embedding size,
with no test; they are given the same lag and size, and left out if they are not installed.
nolds 0.6.3 does not import under Python 3.11; 0.6.1 does, with setuptools below 80.
"""

import warnings
from importlib.util import find_spec

import numpy as np
from scipy.integrate import odeint
from timing import best_time, print_header, print_row

import intdim

LAG, SIZE = 4, 5


def lorenz(steps):
    def flow(state, time):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    return odeint(flow, (1, 1, 1), 0.04 * np.arange(steps + 500))[500:, 0]


def by_default(series):
    return intdim.estimate(intdim.delay_embedding(series)).dimension


def by_correlation(series):
    return intdim.estimate(intdim.delay_embedding(series, LAG, SIZE), "correlation").dimension


def by_nolds(series):
    import nolds

    return nolds.corr_dim(series, SIZE, lag=LAG, fit="poly")


def by_neurokit(series):
    import neurokit2

    return neurokit2.fractal_correlation(series, delay=LAG, dimension=SIZE)[0]


def row(name, call, series):
    dimension = call(series)  # also loads and compiles
    print_row(name, f"{len(series):,}", best_time(lambda: call(series), most=3), float(dimension))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    record = lorenz(1_000_000)
    print_header("job", "steps", "seconds", "dimension (2.06)")
    row("intdim `correlation`", by_correlation, record[:10_000])
    for package, call in (("nolds", by_nolds), ("neurokit2", by_neurokit)):
        if find_spec(package):
            row(package, call, record[:10_000])
    for steps in (10_000, 100_000, 1_000_000):
        row("intdim by default, with its test", by_default, record[:steps])
