"""Where and how work runs. Nothing here changes an answer."""

import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from intdim.findings import InputError, require_between, require_extra, require_integer

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_QUIET_SECONDS = 1.0


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(total)`."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


_BLAS_OWNER = threading.Lock()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Our own threads fill the cores, and BLAS threads beside them only spin.

    The setting is process-wide, and threadpoolctl lets only the thread that changed it change it
    back. So one caller owns it at a time, and the calls that overlap with it leave it alone.
    """
    if not _BLAS_OWNER.acquire(blocking=False):
        yield
        return
    changed = []
    try:  # threadpoolctl's own `limit` describes each library first, which a single query feels
        for library in _libraries("scipy.linalg" in sys.modules).lib_controllers:
            if (threads := library.get_num_threads()) not in (1, None):
                changed.append((library, threads))
                library.set_num_threads(1)
        yield
    finally:
        for library, threads in changed:
            library.set_num_threads(threads)
        _BLAS_OWNER.release()


@cache
def _libraries(scipy_loaded: bool) -> ThreadpoolController:
    """Finding them takes milliseconds, so look again only once SciPy has brought its own."""
    return ThreadpoolController().select(user_api="blas")


@dataclass(frozen=True)
class Preferred:
    """A device that nobody asked for, so that the processor takes over if it fails."""

    device: Any


@dataclass(frozen=True)
class Runtime:
    n_jobs: int | None = None
    progress: bool = False
    memory: int | str | None = None
    checkpoint: str | os.PathLike[str] | None = None
    client: Any = None
    device: Any = None

    def __post_init__(self) -> None:
        if self.n_jobs not in (None, -1):
            require_integer("n_jobs", self.n_jobs, 1)
        if self.memory is not None:
            _as_bytes(self.memory)
        if self.checkpoint is not None:
            _require_folder(self.checkpoint)
        if self.client is not None and not hasattr(self.client, "nthreads"):
            raise InputError(f"client must be a dask.distributed.Client, not {self.client!r}.")

    @property
    def budget(self) -> int:
        """The bytes that the data and a search's arrays may take."""
        return _installed_memory() // 2 if self.memory is None else _as_bytes(self.memory)

    @property
    def threads(self) -> int:
        if self.n_jobs is not None and self.n_jobs > 0:
            return self.n_jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def local(self) -> "Runtime":
        """The same threads, for quiet work on a few rows in this process."""
        return Runtime(self.n_jobs)

    def remote(self) -> "Runtime":
        """For one block's work. On a cluster that is a task, which has one thread."""
        return Runtime(self.n_jobs if self.client is None else 1, device=self.device)

    def map(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], label: str = "Working"
    ) -> list[Outcome]:
        """Run GIL-free work on threads. Keep items short: Ctrl-C waits for those under way.

        The caller works too, and the other threads live for one call, which is what makes forking
        and nesting safe.
        """
        if len(items) == 1:
            return [work(items[0])]
        outcomes: list[Any] = [None] * len(items)
        waiting, failures = deque(enumerate(items)), dict[int, BaseException]()

        def drain(advance: Callable[[], None]) -> None:
            while not failures:
                try:
                    number, item = waiting.popleft()
                except IndexError:
                    return
                try:
                    outcomes[number] = work(item)
                    advance()
                except BaseException as error:
                    failures[number] = error

        with self.bar(label, len(items)) as advance, ExitStack() as stack:
            for _ in range(min(self.threads, len(items)) - 1):
                helper = threading.Thread(target=copy_context().run, args=(drain, advance))
                helper.start()
                stack.callback(helper.join)
            stack.callback(waiting.clear)
            drain(advance)
        if failures:
            raise failures[min(failures)]
        return outcomes

    @contextmanager
    def bar(self, label: str, total: int) -> Iterator[Callable[..., None]]:
        """A progress bar on standard error, which appears only once the work proves long."""
        started, done = time.monotonic(), 0
        display: Any = None
        lock = threading.Lock()

        def advance(steps: int = 1) -> None:
            nonlocal display, done
            if not self.progress:
                return
            with lock:
                done += steps
                if display is not None:
                    display.update(display.task_ids[0], completed=done)
                elif time.monotonic() - started > _QUIET_SECONDS:
                    from rich.console import Console
                    from rich.progress import Progress

                    display = Progress(console=Console(stderr=True), transient=True)
                    display.add_task(label, total=total, completed=done)
                    display.start()

        try:
            yield advance
        finally:
            if display is not None:
                display.stop()


def require_device(name: Any) -> None:
    torch = require_extra("torch", "torch")
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise InputError(f'device must be "cuda", "cuda:N" or "cpu", not {name!r}.')
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"The device {str(name)!r} is absent: PyTorch sees {count or 'no'} CUDA "
            f"device{'' if count == 1 else 's'}. Leave --device out to use the processor."
        )


def _as_bytes(memory: Any) -> int:
    if not isinstance(memory, str):
        return int(require_between("memory", memory, 0))
    size = re.fullmatch(r"(\d+\.?\d*) ?(?:([kmgt])(i?))?b?", memory.strip().lower())
    if size is None or not float(size[1]):
        raise InputError(f'memory must be a size such as "1GB" or "512MiB", not {memory!r}.')
    return int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2] or " "))


@cache
def _installed_memory() -> int:
    """The machine's, or its container's if that is less."""
    if not hasattr(os, "sysconf"):  # Windows
        return int(import_module("psutil").virtual_memory().total)
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            sizes.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(sizes)


def _require_folder(path: Any) -> None:
    """Refuse now what would fail at the first save."""
    if isinstance(path, str | os.PathLike):
        with suppress(OSError):  # such as a name that is too long
            folder = Path(path) if Path(path).exists() else Path(path).parent
            if folder.is_dir() and os.access(folder, os.W_OK):
                return
    raise InputError(f"checkpoint must name a folder that can be written or made, not {path!r}.")
