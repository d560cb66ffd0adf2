"""What was analysed, and how to do it again."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

#: The options that change no figure. Some name the user's folders and hosts, so they stay private.
UNRECORDED = ("checkpoint", "client", "device", "n_jobs", "progress")
_LONGEST_LIST = 50


@dataclass(frozen=True)
class Origin:
    """`file` is a bare name: a page is sent around, and its folder is nobody else's business."""

    command: str
    file: str | None = None
    key: str | None = None

    @classmethod
    def of_call(cls, X: Any, path: Path, options: Mapping[str, Any]) -> "Origin":
        file = file_name(X) if isinstance(X, str | os.PathLike) else None
        arguments = [repr(file) if file else "X", repr(path.name)]
        arguments += [
            f"{name}={_literal(value)}"
            for name, value in options.items()
            if value is not None and name not in UNRECORDED
        ]
        return cls(f"intdim.report.write_report({', '.join(arguments)})", file, options.get("key"))

    @property
    def array(self) -> str | None:
        """Of a file that holds several. AnnData's default has a name that its users know."""
        return self.key or ("X" if (self.file or "").lower().endswith(".h5ad") else None)


def file_name(path: str | os.PathLike[str]) -> str:
    return os.path.basename(os.path.abspath(path))


def _literal(value: Any) -> str:
    """Arrays, functions and long lists are the caller's data, and show as an ellipsis."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, list | tuple) and len(value) <= _LONGEST_LIST:
        return f"[{', '.join(map(_literal, value))}]"
    return repr(value) if isinstance(value, str | int | float | range) else "..."
