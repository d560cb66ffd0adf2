"""Score local methods, and ways to split the data, on sets with a truth for each row."""

import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import intdim
from intdim.arrays import Array
from intdim.benchmark.cases import SURVEY_SIZE, as_list
from intdim.benchmark.contestants import Contestant, contestants_of
from intdim.benchmark.local_scores import LocalScore, pooled, score_dimensions, score_labels
from intdim.benchmark.saving import table, text_of
from intdim.datasets import MIXTURE_SUITES, SUITES, Mixture, manifold, mixture
from intdim.datasets.mixtures import MIXTURES
from intdim.datasets.noise import add_noise
from intdim.datasets.synthetic import RECIPES
from intdim.findings import InputError, require_integer, require_level
from intdim.runtime import Runtime, single_threaded_blas

_HEADINGS = {"mae": "MAE", "mpe": "MPE", "coverage": "covered", "nmi": "NMI"}
#: From a set, how many of its first rows are the data, and a seed, to fields of `LocalScore`.
Entrant = Callable[[Mixture, int, int], dict[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class LocalResults:
    """`cells[method][set]` is a `LocalScore`. `failures` says why a method gave no answer."""

    cells: Mapping[str, Mapping[str, LocalScore]]
    failures: tuple[str, ...]

    def scores(self) -> dict[str, LocalScore]:
        """Each method over all the sets, each set counting once."""
        return {method: pooled(list(row.values())) for method, row in self.cells.items()}

    def to_dict(self) -> dict[str, Any]:
        cells = {m: {name: asdict(c) for name, c in row.items()} for m, row in self.cells.items()}
        scores = {method: asdict(score) for method, score in self.scores().items()}
        return {"cells": cells, "scores": scores, "failures": list(self.failures)}

    def __str__(self) -> str:
        tables = []
        for method, overall in self.scores().items():
            rows = {name: asdict(s) for name, s in {**self.cells[method], "all": overall}.items()}
            shown = [name for name, value in rows["all"].items() if value is not None]
            shown = [name for name in shown if name != "missing" or overall.missing]
            header = [method, *(_HEADINGS.get(name, name) for name in shown)]
            tables.append(table(header, ([s, *map(row.get, shown)] for s, row in rows.items())))
        return "\n\n".join([*tables, *map(text_of, self.failures)])


def run_local(
    methods: Any = ("mle", "ess"),
    suite: Any = "kamkari",
    *,
    segment: Any = (),
    n: int | None = None,
    queries: int | None = None,
    noise: float = 0.0,
    instances: int = 1,
    rng: int = 0,
    progress: bool = False,
) -> LocalResults:
    """Score the dimension that methods give at each row.

    methods     as in `run`: local methods by name, or functions that give a value for each row
    suite       one or a list of: names in `datasets.MIXTURE_SUITES` or `datasets.SUITES`, and sets
    segment     methods of `intdim.segment`, or functions that give a label for each row
    n           rows per sample; by default each set's own number
    queries     score this many further points, as `queries`, in place of the rows
    noise       as in `datasets.manifold`
    instances   samples of each set; every method sees the same ones, drawn from `rng`
    """
    instances, seed = require_integer("instances", instances, 1), require_integer("rng", rng, 0)
    n = None if n is None else require_integer("n", n, 2)
    extra = 0 if queries is None else require_integer("queries", queries, 1)
    noise, names = require_level("noise", noise), list(dict.fromkeys(_sets(suite)))
    entrants: dict[str, Entrant] = {
        each.label: partial(_estimate, each)
        for each in (contestants_of(methods) if methods else ())
    }
    for each in as_list(segment):
        entrants[f"segment by {getattr(each, '__name__', each)}"] = partial(_segment, each)
    if not names or not entrants:
        raise InputError("Name at least one method, and one suite or set.")

    trials: dict[str, dict[str, list[LocalScore]]] = {label: {} for label in entrants}
    failures = []
    with Runtime(1, progress).bar("Benchmark", len(names) * instances) as advance:
        for name, instance in product(names, range(instances)):
            generator = np.random.default_rng([seed, zlib.crc32(name.encode()), instance])
            rows = n or (MIXTURES[name].rows if name in MIXTURES else SURVEY_SIZE)
            drawn = _draw(name, rows + extra, noise, generator)
            for label, entrant in entrants.items():
                try:
                    with warnings.catch_warnings(action="ignore"), single_threaded_blas():
                        scores = entrant(drawn, rows, instance)
                except Exception as error:  # a method's failure is a result
                    failures.append(f"{label} failed on {name}: {type(error).__name__}: {error}")
                    scores = _failure(drawn, labels=label.startswith("segment by "))
                trials[label].setdefault(name, []).append(LocalScore(**scores))
            advance()
    cells = {label: {s: pooled(all_) for s, all_ in row.items()} for label, row in trials.items()}
    return LocalResults(cells, tuple(dict.fromkeys(failures)))


def _sets(suites: Any) -> Iterator[str]:
    known = MIXTURE_SUITES | {name: sets for name, sets in SUITES.items() if name != "real"}
    for suite in as_list(suites):
        name = str(suite).lower()
        if name not in {*known, *MIXTURES, *RECIPES}:
            raise InputError(
                f"There is no suite {suite!r} with a dimension for each row. "
                f"Choose from {', '.join(known)}, or one of their sets."
            )
        yield from known.get(name, (name,))


def _draw(name: str, n: int, noise: float, rng: np.random.Generator) -> Mixture:
    if name in MIXTURES:
        drawn = mixture(name, n, rng)
    else:
        one = manifold(name, n, rng)
        drawn = Mixture(name, one.points, np.full(n, float(one.dimension)), np.zeros(n, int))
    return Mixture(name, add_noise(drawn.points, rng, noise, 0), drawn.dimension, drawn.labels)


def _estimate(contestant: Contestant, drawn: Mixture, rows: int, seed: int) -> dict[str, Any]:
    points, asked = drawn.points[:rows].copy(), drawn.points[rows:].copy()
    truth = drawn.dimension[rows:] if len(asked) else drawn.dimension
    options = {"queries": asked} if len(asked) else {}
    started = time.process_time()
    if isinstance(contestant.method, str):
        settings = {"rng": seed, "n_jobs": 1, **options, **contestant.options}
        answer = intdim.estimate_local(points, contestant.method, **settings)
    else:
        answer = contestant.method(points, **options, **contestant.options)
    seconds, interval = time.process_time() - started, None
    if getattr(answer, "bounds", None) is not None:
        ends = answer.confidence_interval()
        interval = _filled(ends.low), _filled(ends.high)
    estimate = _filled(getattr(answer, "dimension", answer)).reshape(truth.shape)
    return score_dimensions(estimate, interval, truth) | {"seconds": seconds}


def _segment(method: Any, drawn: Mixture, rows: int, seed: int) -> dict[str, Any]:
    points, truth = drawn.points[:rows].copy(), drawn.dimension[:rows]
    started = time.process_time()
    is_ours = isinstance(method, str)
    answer: Any = intdim.segment(points, method, rng=seed, n_jobs=1) if is_ours else method(points)
    scores: dict[str, Any] = {"seconds": time.process_time() - started}
    labels = np.ma.filled(getattr(answer, "labels", answer), -1)
    if is_ours:
        scores |= score_dimensions(_filled(answer.dimension), None, truth)
    return scores | score_labels(labels, drawn.labels[:rows], truth)


def _failure(drawn: Mixture, labels: bool) -> dict[str, Any]:
    scores = score_dimensions(np.full(len(drawn.dimension), np.nan), None, drawn.dimension)
    return scores | {"nmi" if labels else "coverage": 0.0}


def _filled(values: Any) -> Array:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
