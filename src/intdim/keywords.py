"""The types and the help text of the keywords that the public calls share."""

import inspect
import os
import textwrap
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, suggestion

Metric = str | Callable[[Array, Array], float]
Columns = str | int | Sequence[str | int]
FilePath = str | os.PathLike[str]
Seed = int | np.random.Generator

HELP = {
    "X": "An array, table, sparse matrix or tensor with one row per point; a path; an `Index`; or "
    "the result of `read`, `delay_embedding` or `nearest_neighbors`. An array of (items, layers, "
    "width) gives one group per layer.",
    "k": "The number of neighbours fetched, the point itself excluded.",
    "queries": "Positions to ask at, in the columns of the data, in place of its own rows.",
    "metric": '"euclidean" (the default), "manhattan", "chebyshev", "hamming", "jaccard", '
    '"periodic", "cosine" or "correlation" (chords between unit vectors), "precomputed", or a '
    "function of two rows.",
    "period": 'For "periodic": one number, or one per column; 2 pi by default.',
    "standardize": "Scale each column to unit variance first.",
    "drop_missing": "Leave out rows with NaN or infinity rather than refuse them.",
    "time_window": "Rows at most this far apart are not each other's neighbours.",
    "columns": "The columns of a table to use: names, positions, ranges or patterns.",
    "exclude": "The columns of a table to leave out.",
    "key": "The array to read, where a file or an AnnData object holds several.",
    "feature_axis": "The axis that holds the features; each place on the other axes is a point.",
    "groups": "A label for each row, or the name of a column; the result gains `by_group`.",
    "sample": "A count of random rows, or row numbers. A local method takes them as its queries "
    'and lists them in `options["sample"]`; any other method uses these rows alone.',
    "approximate": "Let the search miss a few neighbours; a finding gives the recall and effect.",
    "memory": '"1GB" or bytes; larger data is searched block by block. Half of all by default.',
    "checkpoint": "A folder in which a long search in blocks keeps its progress and finds it.",
    "client": "A `dask.distributed.Client` whose workers do the search.",
    "device": '"cuda", "cuda:N" or "cpu": search through PyTorch. A CUDA tensor tries its own.',
    "n_jobs": "Threads; all cores by default.",
    "progress": "Show a bar on standard error during long work.",
    "rng": "A seed or generator; fixed by default, so a repeated call gives the same answer.",
}

Given = ParamSpec("Given")
Returned = TypeVar("Returned")


def public(call: Callable[Given, Returned]) -> Callable[Given, Returned]:
    """Add each shared keyword's help to the docstring, and suggest a name for a misspelt one."""
    names = inspect.signature(call).parameters
    entries = (_entry(name) for name in names if name in HELP)
    call.__doc__ = "\n".join([inspect.getdoc(call) or "", "", "Parameters", "-" * 10, *entries])
    if "options" in names:  # the method refuses what it does not know
        return call

    @wraps(call)
    def checked(*arguments: Given.args, **keywords: Given.kwargs) -> Returned:
        for name in keywords.keys() - names.keys():
            hint = suggestion(name, names, "`help` lists those that it has.")
            raise InputError(f"{call.__qualname__.split('.')[0]} has no option {name!r}. {hint}")
        return call(*arguments, **keywords)

    return checked


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@cache
def _entry(name: str) -> str:
    return f"{name}\n" + textwrap.indent(textwrap.fill(HELP[name], 88), "    ")
