"""What `read` passes on to each format."""

from dataclasses import dataclass, field
from pathlib import Path

from intdim.runtime import Runtime


@dataclass(frozen=True)
class Options:
    key: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    runtime: Runtime = field(default_factory=Runtime)
    #: Where the user has the file. A packed one is read from a temporary copy.
    origin: Path = Path()
