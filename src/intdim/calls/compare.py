from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer_all
from intdim.estimators.registry import Method, find_method
from intdim.estimators.run import require_options, run_global
from intdim.findings import InputError
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, given, public
from intdim.neighbors.sample import Sample
from intdim.results import Estimate


@public
def compare(
    X: Any,
    methods: Iterable[str] | Mapping[str, Mapping[str, Any]],
    *,
    k: int | None = None,
    queries: Any = None,
    metric: Metric | None = None,
    period: ArrayLike | None = None,
    standardize: bool = False,
    drop_missing: bool = False,
    time_window: int | None = None,
    columns: Columns | None = None,
    exclude: Columns | None = None,
    key: str | None = None,
    feature_axis: int | None = None,
    groups: ArrayLike | str | None = None,
    sample: int | ArrayLike | None = None,
    approximate: bool = False,
    memory: int | str | None = None,
    checkpoint: FilePath | None = None,
    client: Any = None,
    device: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
    rng: Seed | None = None,
) -> dict[str, Estimate]:
    """Several methods' estimates from one search, by name.

    `methods` lists names, or maps each name to its own options. `k` goes to each method that has
    one, unless its own options say otherwise. With `queries`, all the methods must be local.

    >>> X = intdim.datasets.manifold("m7").points
    >>> {name: round(e.dimension) for name, e in intdim.compare(X, ["mle", "twonn"], k=20).items()}
    {'mle': 2, 'twonn': 2}
    """
    if not isinstance(methods, Mapping):
        methods = {name: {} for name in ([methods] if isinstance(methods, str) else methods)}
    chosen, own = {name: find_method(name) for name in methods}, dict(methods)
    have_k = [name for name in own if "k" in require_options(chosen[name], own[name])]
    if k is not None and not have_k:
        raise InputError("None of these methods has an option 'k'.")
    own |= {name: given(k=k) | dict(own[name]) for name in have_k if "radius" not in own[name]}
    index = Index.of(X, locals())
    # The deepest search comes first, and the other methods read its lists.
    order = sorted(chosen, key=lambda name: -_depth(chosen[name], own[name]))
    has_groups = bool(index.grouping) and queries is None
    questions = {name: partial(_named_run, chosen[name], own[name], has_groups) for name in order}
    whole = not all(method.takes_queries for method in chosen.values())
    results = answer_all(questions, index, queries, whole=whole)
    return {name: results[name] for name in chosen}


def _depth(method: Method, options: Mapping[str, Any]) -> int:
    with suppress(TypeError, ValueError):  # the method itself will refuse a bad option
        return method.depth_for(method.defaults | given(**options))
    return 0


def _named_run(
    method: Method, options: Mapping[str, Any], repeatable: bool, sample: Sample
) -> Estimate:
    try:
        return run_global(method, sample, options, repeatable)
    except InputError as error:
        if str(error).startswith(f"{method.name} "):
            raise
        raise InputError(f"{method.name}: {error}") from error
