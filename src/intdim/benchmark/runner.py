"""Plan the trials, skip those already done, and run the rest."""

import os
import warnings
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from intdim.benchmark.cases import Draw, as_list, cases_of, points_of
from intdim.benchmark.contestants import DEFAULT_METHODS, contestants_of
from intdim.benchmark.journal import Journal
from intdim.benchmark.results import Results
from intdim.benchmark.trials import Outcome, Trial
from intdim.benchmark.workers import outcomes
from intdim.findings import InputError, require_integer, require_level
from intdim.runtime import Runtime


def run(
    methods: Any = DEFAULT_METHODS,
    suite: Any = "survey",
    *,
    n: int | Sequence[int] | None = None,
    noise: float | Sequence[float] = 0.0,
    column_noise: float | Sequence[float] = 0.0,
    instances: int = 5,
    intervals: bool = False,
    rng: int = 0,
    resume: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool = False,
) -> Results:
    """Score methods on sets of known dimension.

    methods       one, a list, or a mapping from labels. Each is a name, "name:k=20", a pair
                  (method, options), a preset ("survey", "survey-real"), a function of the points,
                  or an object whose `fit` sets `dimension_`
    suite         one or a list of: names in `datasets.SUITES`, single sets, manifests
    n             rows per sample; by default 2,500, and all the rows of a real set
    noise, column_noise   as in `datasets.manifold`. A list here or for `n` makes a sweep
    instances     samples of each set; a whole real set without noise is run once
    intervals     also score 95% intervals, which costs most methods several reruns
    rng           the seed of the samples; every method sees the same ones
    resume        a file of finished trials, reused where every setting is the same
    n_jobs        processes, one per core by default; 1 stays in this process
    client        a `dask.distributed.Client`, or any executor with `submit`, to run on instead
    """
    runtime = Runtime(n_jobs, progress)
    instances, seed = require_integer("instances", instances, 1), require_integer("rng", rng, 0)
    sizes = _distinct("n", (s if s is None else require_integer("n", s, 2) for s in as_list(n)))
    spacings, columns = [
        _distinct(name, (require_level(name, level) for level in as_list(levels)))
        for name, levels in (("noise", noise), ("column_noise", column_noise))
    ]
    if client is not None and not hasattr(client, "submit"):
        raise InputError(f"client must be a Dask client or an executor, not {client!r}.")
    contestants = contestants_of(methods)
    cases = cases_of(suite, max(size or 0 for size in sizes))
    draws = [
        Draw(case, size, spacing, column, instance, seed)
        for size, spacing, column, case, instance in product(
            sizes, spacings, columns, cases, range(instances)
        )
    ]
    trials = [
        Trial(draw, contestant, bool(intervals))
        for draw, contestant in product(draws, contestants)
        if draw.is_random or draw.instance == 0
    ]
    done = _complete(trials, None if resume is None else Journal(resume), runtime, client)
    return Results.of(((trial, done[trial]) for trial in trials), instances, seed)


def _complete(
    trials: list[Trial], journal: Journal | None, runtime: Runtime, client: Any
) -> dict[Trial, Outcome]:
    done = {trial: found for trial in trials if journal and (found := journal.find(trial))}
    waiting = [trial for trial in trials if trial not in done]
    try:
        # Trials on an executor's threads could leave each other's warning filters behind.
        with warnings.catch_warnings(), runtime.bar("Benchmark", len(waiting)) as advance:
            for trial, outcome in outcomes(waiting, runtime.threads, client):
                done[trial] = outcome
                if journal:
                    journal.add(trial, outcome)
                advance()
    finally:
        points_of.cache_clear()
    return done


def _distinct(name: str, values: Iterable[Any]) -> list[Any]:
    if not (distinct := list(dict.fromkeys(values))):
        raise InputError(f"{name} needs at least one value.")
    return distinct
