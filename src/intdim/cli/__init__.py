"""The command line. Commands import the library inside their bodies, to keep --help quick."""

import atexit
import errno
import gc
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from intdim import __version__
from intdim.cli import (
    benchmark,
    difference,
    estimate,
    generate,
    local,
    methods,
    report,
    segment,
    uses,
)
from intdim.cli.terminal import tell
from intdim.findings import ON_COMMAND_LINE, InputError, IntdimWarning

# Typer exports this class only as a parent.
_UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(
    help="How many dimensions your data really has, and how far to trust the number.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    estimate.estimate,
    local.local,
    difference.difference,
    segment.segment,
    report.report,
    uses.reduction,
    uses.outliers,
    uses.columns,
    methods.methods,
    generate.generate,
    benchmark.benchmark,
):
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"intdim {__version__}")
        raise typer.Exit


@app.callback()
def _own_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Each command prints its findings itself.
    warnings.simplefilter("ignore", IntdimWarning)
    # Unwinding, rather than dying on the spot, removes temporary files.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Collecting among Numba's many objects, as they load and at exit, takes a fifth of a short run.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    door = ON_COMMAND_LINE.set(True)
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="intdim", standalone_mode=False)
        print(end="", flush=True)
        sys.exit(status or 0)
    except _UsageError as error:
        _refuse(f"{error.format_message().rstrip('.')}. See --help.")
    except InputError as error:
        _refuse(error)
    except MemoryError:
        _refuse("there is not enough memory for this; try a smaller k or fewer rows.")
    except OSError as error:  # files are refused by name where they are read and written
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF):
            raise
        # Python would try again to write what is left, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _refuse(f"Cannot write the answer: {error.strerror}.")
    finally:
        ON_COMMAND_LINE.reset(door)
        signal.signal(signal.SIGTERM, previous)
        gc.set_threshold(*thresholds)


def _refuse(cause: object) -> NoReturn:
    with suppress(OSError):  # the status still tells
        tell(f"intdim: {cause}")
    sys.exit(2)
