"""A DuckDB database to read or write one file with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from intdim.runtime import Runtime

#: What a thread needs for its buffers, however small the budget.
_BYTES_PER_THREAD = 2**27


@contextmanager
def connect(runtime: Runtime) -> Iterator[Any]:
    """It fetches no extensions, and writes nothing to disk or terminal."""
    import duckdb

    memory = max(runtime.budget, _BYTES_PER_THREAD)
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "enable_external_file_cache": False,
        "temp_directory": "",
        "memory_limit": f"{memory}B",
        "threads": min(runtime.threads, memory // _BYTES_PER_THREAD),
    }
    with duckdb.connect(config=config) as database:
        database.execute("SET enable_progress_bar = false")
        try:
            yield database
        except (RuntimeError, duckdb.Error) as error:
            if str(error).endswith("Query interrupted"):  # how DuckDB reports a signal
                raise KeyboardInterrupt from None
            raise
        finally:
            database.interrupt()  # closing would otherwise wait for a query left running
