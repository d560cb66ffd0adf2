from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import intdim
from intdim.cli.options import AsJson, Count, Job, MethodOptions, on_data
from intdim.cli.terminal import show
from intdim.files import check_output
from intdim.findings import require_choice


@on_data
def local(
    job: Job,
    output: Annotated[
        Path, Option("--output", "-o", help="A .csv, .parquet, .npy or .h5ad file to write.")
    ],
    method: Annotated[
        str | None,
        Option("--method", "-m", help="A name from `intdim methods`; auto, or mle with -k."),
    ] = None,
    queries: Annotated[Path | None, Option(help="Estimate at these points instead.")] = None,
    queries_key: Annotated[
        str | None, Option(help="The queries' array; in FILE itself without --queries.")
    ] = None,
    k: Count = None,
    radius: Annotated[float | None, Option(help="A fixed radius in place of -k.")] = None,
    option: MethodOptions = None,
    as_json: AsJson = False,
) -> None:
    """Estimate the dimension at each point."""
    options = job.options(option, method=method, k=k, radius=radius)
    answer_each_row(
        partial(intdim.estimate_local, **options), job, output, queries, queries_key, as_json
    )


def answer_each_row(
    call: Callable[..., Any],
    job: Job,
    output: Path,
    queries: Path | None,
    queries_key: str | None,
    as_json: bool,
) -> None:
    """Write what `call(data, queries=...)` gives for each row, and print its summary."""
    from intdim.cli.cells import check_cells, write_cells
    from intdim.cli.rows import SUFFIXES, measures_of, write_rows
    from intdim.data.dataset import Dataset

    require_choice("The output's suffix", output.suffix.lower(), (*SUFFIXES, ".h5ad"))
    check_output(output, job.file, queries)
    if into_cells := output.suffix.lower() == ".h5ad":
        check_cells(queries or job.file, job.series.series)
    data = job.data()
    asked = job.queries(data, queries, queries_key)
    result = call(data, queries=asked)
    source = asked or (data if isinstance(data, Dataset) else Dataset(None))  # or a saved search
    if into_cells:
        write_cells(
            output,
            queries or job.file,
            measures_of(result, source, job.passed.groups),
            result.options.get("sample"),
        )
    else:
        write_rows(output, result, source, job.passed.groups)
    show(result, as_json)
