from pathlib import Path
from typing import Annotated

from typer import Option

import intdim
from intdim.cli.options import AsJson, Job, MethodOptions, on_data
from intdim.cli.terminal import show
from intdim.files import check_output
from intdim.findings import require_choice


@on_data
def segment(
    job: Job,
    output: Annotated[
        Path, Option("--output", "-o", help="A .csv, .parquet, .npy or .h5ad file to write.")
    ],
    method: Annotated[str | None, Option("--method", "-m", help="auto by default.")] = None,
    parts: Annotated[int | None, Option(help="For hidalgo; found by default.")] = None,
    option: MethodOptions = None,
    as_json: AsJson = False,
) -> None:
    """Split the rows into parts that differ in dimension."""
    from intdim.cli.cells import check_cells, write_cells
    from intdim.cli.rows import SUFFIXES, part_measures, write_parts
    from intdim.data.dataset import Dataset

    require_choice("The output's suffix", output.suffix.lower(), (*SUFFIXES, ".h5ad"))
    check_output(output, job.file)
    if into_cells := output.suffix.lower() == ".h5ad":
        check_cells(job.file, job.series.series)
    options = job.options(option, method=method, parts=parts)
    data = job.data()
    result = intdim.segment(data, **options)
    source = data if isinstance(data, Dataset) else Dataset(None)  # or a saved search
    if into_cells:
        write_cells(output, job.file, part_measures(result), result.options.get("sample"))
    else:
        write_parts(output, result, source)
    show(result, as_json)
