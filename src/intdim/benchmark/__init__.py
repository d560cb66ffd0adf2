"""Score any estimator, ours or yours, on data of known dimension."""

from intdim.benchmark.contestants import DEFAULT_METHODS, PRESETS
from intdim.benchmark.local import LocalResults, run_local
from intdim.benchmark.local_scores import LocalScore, concordance
from intdim.benchmark.ranking import Ranking, friedman
from intdim.benchmark.results import Results, Round
from intdim.benchmark.runner import run
from intdim.benchmark.scores import Cell, Score, percentage_error
from intdim.benchmark.stability import Robustness, robustness

__all__ = [
    "DEFAULT_METHODS",
    "PRESETS",
    "Cell",
    "LocalResults",
    "LocalScore",
    "Ranking",
    "Results",
    "Robustness",
    "Round",
    "Score",
    "concordance",
    "friedman",
    "percentage_error",
    "robustness",
    "run",
    "run_local",
]
