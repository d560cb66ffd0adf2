from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import intdim
from intdim.cli.options import AsJson, Count, Job, MethodOptions, on_data
from intdim.cli.terminal import show
from intdim.findings import InputError


@on_data
def difference(
    job: Job,
    other: Annotated[Path, Argument(metavar="OTHER", help="The data to compare it with.")],
    method: Annotated[
        str | None, Option("--method", "-m", help="A name from `intdim methods`; auto by default.")
    ] = None,
    paired: Annotated[
        bool, Option("--paired", help="Each row is the same item in both files.")
    ] = False,
    other_key: Annotated[str | None, Option(help="OTHER's array, if not that of --key.")] = None,
    k: Count = None,
    option: MethodOptions = None,
    as_json: AsJson = False,
) -> None:
    """Test whether FILE's dimension differs from OTHER's."""
    if job.passed.groups is not None:
        raise InputError("To compare the groups of one file, use `intdim estimate --group-by`.")
    options = job.options(option, method=method, k=k, paired=paired)
    options.pop("checkpoint", None)  # whole sets are not searched in blocks
    reading = replace(job.reading, key=other_key or job.reading.key)
    second = replace(job, file=other, reading=reading)
    show(intdim.difference(job.data(), second.data(), **options), as_json)
