"""The options that every command on a data file shares."""

import inspect
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import intdim
from intdim.files import check_output, located
from intdim.findings import InputError, require_extra

if TYPE_CHECKING:
    from intdim.data.dataset import Dataset

MethodOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="NAME=VALUE", help="An option of the method. Repeatable."),
]
Count = Annotated[int | None, Option("-k", help="Neighbours per point.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]

#: Of an output whose checkpoint, with a longer name, still fits the usual 255 bytes.
_LONGEST_NAME = 240
_NOT_MEASURED = ("precomputed", "periodic", "hamming", "jaccard")
_COLUMNS = "The features: names, positions from 0, ranges (2:10) or patterns (pc_*), with commas."
_METRICS = (
    "euclidean (the default), cosine, manhattan, chebyshev, hamming, jaccard, correlation, "
    "periodic or precomputed."
)


def _flag(names: str, help: str) -> Any:
    return Option(*names.split(), help=help)


@dataclass(frozen=True)
class Reading:
    """Each field is the argument of `intdim.read` with that name."""

    key: Annotated[str | None, Option(help="The array, layer or sheet to read.")] = None
    columns: Annotated[list[str] | None, Option(help=_COLUMNS)] = None
    exclude: Annotated[list[str] | None, Option(help="Columns to leave out.")] = None
    feature_axis: Annotated[int | None, Option(help="The axis that holds the features.")] = None
    header: Annotated[bool | None, Option(help="Whether a table has a row of names.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark, . or , where unclear.")] = None
    encoding: Annotated[str | None, Option(help="Of a text file; UTF-8 by default.")] = None


@dataclass(frozen=True)
class Passed:
    """Each field is the option of the library's calls with that name."""

    metric: Annotated[str | None, Option(help=_METRICS)] = None
    period: Annotated[float | None, Option(help="Of the periodic metric, such as 360.")] = None
    standardize: Annotated[bool, _flag("--standardize", "Scale columns to unit variance.")] = False
    drop_missing: Annotated[bool, _flag("--drop-missing", "Leave out incomplete rows.")] = False
    groups: Annotated[str | None, _flag("--group-by", "A column: one estimate per label.")] = None
    time_window: Annotated[int | None, Option(help="Rows this close are not neighbours.")] = None
    rng: Annotated[int | None, _flag("--seed", "For methods that draw at random.")] = None
    n_jobs: Annotated[int | None, _flag("--jobs -j", "Threads; all cores by default.")] = None
    sample: Annotated[int | None, Option(help="Use this many random rows as queries.")] = None
    approximate: Annotated[bool, _flag("--approximate", "Search faster, and check it.")] = False
    memory: Annotated[str | None, Option(help="Such as 1GB; larger data is streamed.")] = None
    checkpoint: Annotated[Path | None, Option(help="A folder for a long run's progress.")] = None
    client: Annotated[str | None, _flag("--scheduler", "A Dask scheduler's address.")] = None
    device: Annotated[str | None, Option(help="cuda, cuda:N or cpu, through PyTorch.")] = None


@dataclass(frozen=True)
class Series:
    """Each field but the first is the argument of `intdim.delay_embedding` with that name."""

    series: Annotated[bool, _flag("--series", "Rows are time steps; embed them by delays.")] = False
    lag: Annotated[int | None, Option(help="Steps between delays; chosen by default.")] = None
    size: Annotated[int | None, _flag("--embedding-size", "Delays; chosen by default.")] = None
    blocks: Annotated[bool, _flag("--blocks", "Cut the series into blocks instead.")] = False


@dataclass(frozen=True)
class Gaps:
    fill: Annotated[bool, _flag("--fill-gaps", "Fill missing values, and keep the rows.")] = False


@dataclass(frozen=True)
class Job:
    """A file, and what the shared options say about it."""

    file: Path
    reading: Reading
    passed: Passed
    series: Series
    gaps: Gaps = Gaps()

    def data(self) -> Any:
        embedding = _given(self.series)
        if not embedding.pop("series", False) and embedding:
            raise InputError("--lag, --embedding-size and --blocks need --series.")
        reading = _given(self.reading)
        if self.passed.groups is not None:
            reading["exclude"] = [*reading.get("exclude", ()), self.passed.groups]
        if self.gaps.fill:
            if self.series.series or self.passed.metric in _NOT_MEASURED:
                raise InputError("--fill-gaps is not for series, angles, bits or distances.")
            data = intdim.read(self.file, **reading)
            return intdim.fill_gaps(data, rng=self.passed.rng, n_jobs=self.passed.n_jobs)
        if self.series.series:
            return intdim.delay_embedding(intdim.read(self.file, **reading), **embedding)
        from intdim.loading import read_path
        from intdim.settings import Settings

        return read_path(self.file, Settings.split(self.options())[0], **reading)

    def queries(self, data: "Dataset", file: Path | None, key: str | None) -> "Dataset | None":
        """Points in the data's columns, from another file or another array of the same one."""
        if file is None and key is None:
            return None
        if self.series.series:
            raise InputError("--series takes no queries; embed both series alike in Python.")
        file, reading = file or self.file, _given(replace(self.reading, key=key))
        if data.columns and getattr(data, "labels", None):
            # A few rows may not show that a column is an id, so go by the data's choice.
            with suppress(InputError):
                alike = replace(self.reading, key=key, columns=list(data.columns), exclude=None)
                return intdim.read(file, **_given(alike))
        return intdim.read(file, **reading)

    def options(self, pairs: list[str] | None = None, **flags: Any) -> dict[str, Any]:
        """Keywords for a call: the shared ones, the `flags` that were given, and --option's."""
        from intdim.settings import option_value

        options = {"progress": True} | _given(self.passed)
        options |= {name: value for name, value in flags.items() if value is not None}
        for pair in pairs or []:
            name, equals, text = pair.partition("=")
            name = name.replace("-", "_")
            if not equals or name in ("X", "method", "queries"):
                raise InputError(f"--option takes a method's NAME=VALUE, not {pair!r}.")
            options[name] = option_value(text)
        return options


def on_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command(job: Job, ...)` the FILE argument and all shared options."""
    kinds = (Reading, Passed, Series, Gaps)

    @wraps(command)
    def run(file: Path, **given: Any) -> None:
        from intdim.neighbors.stream.checkpoint import remove_checkpoints

        output, beside = given.get("output"), None
        if output:
            may_be_input = os.path.isdir(located(file)) and os.path.exists(output)
            check_output(output, *(located(file).rglob("*") if may_be_input else ()))
        if output and not given["checkpoint"] and len(os.fsencode(output.name)) < _LONGEST_NAME:
            beside = output.with_name(f"{output.name}.checkpoint")
            given["checkpoint"] = None if beside.is_file() else beside
        with ExitStack() as stack:
            if given["client"] is not None:
                given["client"] = stack.enter_context(_connect(given["client"]))
            parts = [kind(**{f.name: given.pop(f.name) for f in fields(kind)}) for kind in kinds]
            command(Job(file, *parts), **given)  # type: ignore[arg-type]
        if beside is not None:
            remove_checkpoints(beside)

    job, *own = inspect.signature(command).parameters.values()
    file = Annotated[Path, Argument(metavar="FILE", help="The data, one row per point.")]
    shared = [p for kind in kinds for p in inspect.signature(kind).parameters.values()]
    parameters = [job.replace(name="file", annotation=file), *own, *shared]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _connect(address: str) -> Any:
    try:
        return require_extra("distributed", "dask").Client(address, timeout=10)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}.") from error


def _given(part: Any) -> dict[str, Any]:
    values = ((field, getattr(part, field.name)) for field in fields(part))
    return {field.name: value for field, value in values if value is not field.default}
