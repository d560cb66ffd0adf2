import shlex
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from intdim.cli.options import AsJson, Count, Job, MethodOptions, on_data
from intdim.cli.terminal import show, tell


@on_data
def report(
    job: Job,
    context: Context,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    method: Annotated[
        str | None, Option("--method", "-m", help="For the answer at the top; auto by default.")
    ] = None,
    k: Count = None,
    option: MethodOptions = None,
    local_k: Annotated[
        int | None, Option(help="Take each local dimension by mle, from so many neighbours.")
    ] = None,
    title: Annotated[str | None, Option(help="The heading; FILE's name by default.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a page with the answer, its plots and what other methods say."""
    from intdim.report.origin import Origin, file_name
    from intdim.report.page import check_destination, write_page

    check_destination(output, job.file)
    options = job.options(option, method=method, k=k, local_k=local_k, title=title)
    origin = Origin(_command(context), file_name(job.file), job.reading.key)
    show(write_page(job.data(), output, origin, **options), as_json)
    tell(f"Wrote {output}.")


def _command(context: Context) -> str:
    """The line that makes the same page, from the folder that holds the data."""
    from intdim.report.origin import UNRECORDED, file_name

    given = context.params
    words = ["intdim", "report", file_name(given["file"]), "-o", file_name(given["output"])]
    words[2] = f"./{words[2]}" if words[2].startswith("-") else words[2]
    for flag in context.command.params:
        value = given[flag.name or ""]
        if flag.name in ("file", "output", "as_json", *UNRECORDED) or value == flag.default:
            continue
        if isinstance(value, bool):
            words.append(flag.opts[0] if value else flag.secondary_opts[0])
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag.opts[0], str(each)]
    return shlex.join(words)
