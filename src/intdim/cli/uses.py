"""The commands that put a dimension to use."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import intdim
from intdim.cli.local import answer_each_row
from intdim.cli.options import AsJson, Count, Job, on_data
from intdim.cli.terminal import show

Reference = Annotated[
    int | None, Option(help="The most rows to compare with; 100,000 by default, and 0 for all.")
]


@on_data
def reduction(
    job: Job,
    recall: Annotated[float | None, Option(help="The share of neighbours to keep; 0.9.")] = None,
    variance: Annotated[float | None, Option(help="The share of variance to keep; 0.95.")] = None,
    k: Count = None,
    reference: Reference = None,
    as_json: AsJson = False,
) -> None:
    """Say how many dimensions to keep."""
    options = job.options(k=k, recall=recall, variance=variance) | _reference(reference)
    show(intdim.reduction(job.data(), **options), as_json)


@on_data
def outliers(
    job: Job,
    output: Annotated[
        Path, Option("--output", "-o", help="A .csv, .parquet, .npy or .h5ad file to write.")
    ],
    method: Annotated[
        str | None, Option("--method", "-m", help="dao (the default), idos or knn.")
    ] = None,
    queries: Annotated[Path | None, Option(help="Score these points instead.")] = None,
    queries_key: Annotated[
        str | None, Option(help="The queries' array; in FILE itself without --queries.")
    ] = None,
    k: Count = None,
    local_k: Annotated[int | None, Option(help="Neighbours for each local dimension.")] = None,
    reference: Reference = None,
    as_json: AsJson = False,
) -> None:
    """Score how outlying each row is."""
    options = job.options(method=method, k=k, local_k=local_k) | _reference(reference)
    call = partial(intdim.outlier_scores, **options)
    answer_each_row(call, job, output, queries, queries_key, as_json)


@on_data
def columns(
    job: Job,
    target: Annotated[
        list[str] | None, Option(help="A column that the chosen ones are to tell. Repeatable.")
    ] = None,
    most: Annotated[int | None, Option(help="The most columns to choose; 50.")] = None,
    tolerance: Annotated[float | None, Option(help="The imbalance that may remain.")] = None,
    keep_units: Annotated[bool, Option("--keep-units", help="Never rescale columns.")] = False,
    as_json: AsJson = False,
) -> None:
    """Choose the fewest columns that carry the data, or a target."""
    options = job.options(target=target, most=most, tolerance=tolerance, keep_units=keep_units)
    show(intdim.select_columns(job.data(), **options), as_json)


def _reference(rows: int | None) -> dict[str, Any]:
    return {} if rows is None else {"reference": rows or None}
