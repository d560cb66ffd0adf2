"""The public calls: check, search once, estimate, explain.

`X` is anything array-like or sparse with one row per point, a path, or the result of `read`,
`delay_embedding` or `nearest_neighbors`. An array of (items, layers, width) gives one group per
layer. Every call takes these options besides its method's own:

metric        "euclidean", "manhattan", "chebyshev", "hamming", "jaccard", "periodic",
              "cosine" or "correlation" (chords between unit vectors), "precomputed",
              or a function of two rows
period        for "periodic": one number, or one per column; 2 pi by default
groups        a label for each row, or the name of a column; the result gains `by_group`
columns       the columns of a table to use
exclude       the columns of a table to leave out
key           the array to read, where a file holds several
standardize   scale each column to unit variance first
drop_missing  leave out rows with NaN or infinity rather than refuse them
time_window   rows at most this far apart are not each other's neighbours
sample        a count of random rows, or row numbers: a local method takes them as its queries
              and lists them in `options["sample"]`; any other method uses these rows alone
approximate   let the search miss a few neighbours; a finding gives the recall and the effect
memory        "1GB" or bytes; larger data is searched block by block. Half the machine's by default
checkpoint    a folder in which a long search in blocks keeps its progress, and finds it again
client        a `dask.distributed.Client` whose workers do the search
device        "cuda", "cuda:N" or "cpu": search through PyTorch; a CUDA tensor's own by default
n_jobs        threads; all cores by default
progress      show a bar on standard error during long work
rng           a seed or generator; fixed by default, so a repeated call gives the same answer
"""

import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from intdim.answers import AnyResult, answer_all
from intdim.estimators.registry import Method, find_method
from intdim.estimators.run import run_global, run_local, settle_options
from intdim.findings import Finding, InputError, IntdimWarning, require_integer
from intdim.neighbors.lists import Neighbors
from intdim.preparation import Prepared, load, prepare
from intdim.results import Estimate, LocalEstimate, Profile
from intdim.settings import Purpose, Settings
from intdim.tables.source import is_dask

DEFAULT_METHOD = "auto"


def estimate(
    X: Any, method: str = DEFAULT_METHOD, *, queries: Any = None, **options: Any
) -> Estimate:
    """One dimension for the whole data set, with an interval and findings.

    `method` is any name from `list_methods()`. With `queries`, a local method pools its values
    at those positions. See `intdim.api` for the options that all calls share.
    """
    chosen = find_method(method)
    settings, own = _settle(X, options, _purpose([chosen]))
    return _answer(lambda data: run_global(chosen, data.sample, own), X, queries, settings)


def estimate_local(
    X: Any, method: str = "mle", *, queries: Any = None, **options: Any
) -> LocalEstimate:
    """The dimension around each row of `X`, or around each of `queries` within `X`.

    The tail methods take `k` neighbours (100 by default) or a fixed `radius`. See `intdim.api`
    for the options that all calls share.
    """
    settings, own = _settle(X, options, "each row")
    chosen = find_method(method)
    return _answer(
        lambda data: run_local(chosen, data.sample, own, data.centre_of_row), X, queries, settings
    )


def compare(
    X: Any, methods: Iterable[str] | Mapping[str, Mapping[str, Any]], **options: Any
) -> dict[str, Estimate]:
    """Several methods' estimates from one search, by name.

    `methods` lists names, or maps each name to its own options.
    """
    if not isinstance(methods, Mapping):
        methods = {name: {} for name in ([methods] if isinstance(methods, str) else methods)}
    chosen, own = {name: find_method(name) for name in methods}, methods
    settings, rest = _settle(X, options, _purpose(chosen.values()))
    _refuse_options("compare", rest)

    def search_once(data: Prepared) -> None:
        depths = [0]
        for name, method in chosen.items():
            with suppress(InputError):  # a method that asks too much will say so itself
                if (method.most_rows or np.inf) >= data.sample.size:
                    depths.append(
                        method.depth_for(settle_options(method, data.sample, own[name])[0])
                    )
        if depth := max(depth for depth in depths if depth <= max(data.sample.deepest, 0)):
            data.sample.neighbors(depth)

    def run(name: str, data: Prepared) -> Estimate:
        try:
            return run_global(chosen[name], data.sample, own[name])
        except InputError as error:
            if str(error).startswith(f"{chosen[name].name} "):
                raise
            raise InputError(f"{chosen[name].name}: {error}") from error

    questions = {name: partial(_explained, partial(run, name)) for name in chosen}
    results = answer_all(questions, X, None, settings, search_once)
    _warn(dict.fromkeys(sum((result.findings for result in results.values()), ())), 3)
    return results


def profile(X: Any, **options: Any) -> Profile:
    """Dimension against scale, and the plateau where it holds still, if there is one.

    See `intdim.api` for the options that all calls share.
    """
    from intdim.estimators.default import measure_profile

    settings, own = _settle(X, options, "whole")
    _refuse_options("profile", own)
    return _answer(lambda data: measure_profile(data.sample), X, None, settings)


def nearest_neighbors(X: Any, k: int = 100, *, queries: Any = None, **options: Any) -> Neighbors:
    """The exact k nearest neighbours of each row of `X`, or of each query within `X`.

    Copies of a row are one point, named by its first row, and never its neighbours. The result
    stands in for `X` wherever a method needs neighbour distances alone.
    """
    settings, rest = _settle(X, options, "each row")
    _refuse_options("nearest_neighbors", rest)
    if settings.groups is not None:
        raise InputError(
            "nearest_neighbors takes no groups; search each group's rows on their own."
        )
    data = prepare(load(X, settings), queries, settings)
    sample, rows = data.sample, data.centre_of_row
    found = sample.neighbors(require_integer("k", k, 1))
    assert found.indices is not None
    row_numbers = sample.reference.times
    distances, indices = found.distances, found.indices
    distances *= sample.unit
    if len(row_numbers) and row_numbers[-1] != len(row_numbers) - 1:  # a stream lists rows already
        indices = row_numbers[indices]
    if len(rows) != len(sample):
        distances, indices = distances[rows], indices[rows]
        distances[rows < 0], indices[rows < 0] = np.inf, -1
    first_rows = None if sample.queries is not None else np.append(row_numbers, -1)[rows]
    findings = data.findings + found.findings
    _warn(found.findings, 3)
    return Neighbors(
        distances, indices, first_rows, sample.size, sample.columns, findings, data.rows
    )


def _settle(X: Any, options: dict[str, Any], purpose: Purpose) -> tuple[Settings, dict[str, Any]]:
    """Unless told otherwise, search where the data already is."""
    if options.get("device") is None and getattr(X, "is_cuda", False) is True:
        options = options | {"device": X.device}
    if options.get("client") is None and is_dask(X) and "distributed" in sys.modules:
        with suppress(ValueError):  # there is none
            options = options | {"client": sys.modules["distributed"].default_client()}
    return Settings.split(options, purpose)


def _purpose(methods: Iterable[Method]) -> Purpose:
    take_queries = all(m.local and "queries" not in m.sensitive_to for m in methods)
    return "pooled" if take_queries else "whole"


def _explained(work: Callable[[Prepared], AnyResult], data: Prepared) -> AnyResult:
    """The result, with the rows that were sampled and the check of an approximate search."""
    result, sample = work(data), data.sample
    if data.rows is not None:
        result = replace(result, options={**result.options, "sample": data.rows})
    if sample.approximate and sample.known is not None:
        result = replace(result, findings=sample.known.findings + result.findings)
    return result


def _answer(
    work: Callable[[Prepared], AnyResult], X: Any, queries: Any, settings: Settings
) -> AnyResult:
    result = answer_all({"": partial(_explained, work)}, X, queries, settings)[""]
    _warn(result.findings, 4)
    return result


def _warn(findings: Iterable[Finding], stacklevel: int) -> None:
    for finding in findings:
        if finding.doubt:
            warnings.warn(finding.message, IntdimWarning, stacklevel=stacklevel)


def _refuse_options(call: str, options: Mapping[str, Any]) -> None:
    if options:
        raise InputError(f"{call} has no option {next(iter(options))!r}.")
