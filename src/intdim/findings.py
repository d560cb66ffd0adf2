"""What the library tells its user besides a number: findings, warnings and refusals."""

import re
import sys
import unicodedata
import warnings
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType
from typing import Any

#: Messages are written with flags, which become Python's keywords unless this is set.
ON_COMMAND_LINE = ContextVar("on_command_line", default=False)
_FLAG = re.compile(
    r"`[^`]*`|(?<= )--([a-z][a-z-]*)(?: (precomputed|N\b|[.,](?= |$)|utf-16|cp1252))?"
)
# Where Python has more than a keyword, a message gives both: "intdim.fill_gaps (--fill-gaps)".
_BOTH = re.compile(r"(\S+) \((--[^)]*)\)")
_SWITCHES = {"standardize", "drop_missing", "approximate", "paired", "header"}


def _worded(message: str) -> str:
    """With each option named as it is in the door that the user came through."""

    def keyword(flag: re.Match[str]) -> str:
        if flag[1] is None:  # a command, quoted whole
            return flag[0]
        name, value = flag[1].removeprefix("no-").replace("-", "_"), flag[2]
        if name in _SWITCHES:
            return f"{name}={not flag[1].startswith('no-')}"
        return f"`{name}`" if not value else f"{name}=N" if value == "N" else f'{name}="{value}"'

    if "--" not in message:
        return message
    if ON_COMMAND_LINE.get():
        return _BOTH.sub(r"\2", message)
    return _FLAG.sub(keyword, _BOTH.sub(r"\1", message))


class InputError(ValueError):
    """A refusal: the data or the options cannot give a meaningful answer."""

    def __init__(self, message: str) -> None:
        super().__init__(_worded(message))


class IntdimWarning(UserWarning):
    """A finding that puts the estimate in doubt."""


@dataclass(frozen=True)
class Finding:
    """A fact about the data. With `doubt`, it is also raised as an `IntdimWarning`."""

    code: str
    message: str
    doubt: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", _worded(self.message))

    def __str__(self) -> str:
        return self.message


_DIRECTION_CONTROLS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def warn_of(findings: Iterable[Finding]) -> None:
    """Raise each doubt once as a warning, at the line that called the library."""
    for finding in dict.fromkeys(finding for finding in findings if finding.doubt):
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("intdim."):
            frame, level = frame.f_back, level + 1
        warnings.warn(finding.message, IntdimWarning, stacklevel=level)


@contextmanager
def filtered(action: str, category: type[Warning] = Warning, message: str = "") -> Iterator[None]:
    """A warnings filter for one block, on any thread.

    Threads that overlap in `catch_warnings` put back each other's filters, and one stays for good.
    """
    filters: Any = warnings.filters
    entry = (action, re.compile(message), category, None, 0)
    # Beside another thread's copy, so as not to overrule that thread's narrower filters.
    filters.insert(next((n for n, other in enumerate(filters) if other == entry), 0), entry)
    try:
        yield
    finally:
        with suppress(ValueError):  # the caller may have reset them
            filters.remove(entry)


def counted(count: Any, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def printable(text: object) -> str:
    """With escapes for the characters that would act on a terminal."""
    return "".join(repr(c)[1:-1] if _acts(c) else c for c in str(text))


def _acts(character: str) -> bool:
    """Wide spaces and joiners are spelling; controls and changes of direction are not."""
    kind, direction = unicodedata.category(character), unicodedata.bidirectional(character)
    return kind in ("Cc", "Cs", "Zl", "Zp") or direction in _DIRECTION_CONTROLS


def quoted(name: object) -> str:
    """As `repr`, with text spelt as it was typed."""
    return f"'{printable(name)}'" if isinstance(name, str) else repr(name)


def visible(label: object) -> str:
    """Quoted and escaped where it would act on a terminal, or could not be seen."""
    text = str(label)
    return text if printable(text) == text and text.strip() else repr(text)


def listed(names: Iterable[object], most: int = 10) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))


def suggestion(name: object, known: Iterable[str], otherwise: str) -> str:
    """What to say after refusing a name."""
    close = get_close_matches(str(name), list(known), n=1)
    return f"Did you mean {close[0]!r}?" if close else otherwise


def require_integer(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def require_between(name: str, value: Any, low: float, high: float = float("inf")) -> float:
    """The value as a float, which must lie strictly between the bounds."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        span = f"above {low:g}" if high == float("inf") else f"between {low:g} and {high:g}"
        raise InputError(f"{name} must be a number {span}, not {value!r}.")
    return float(value)


def require_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the package {module}. In the intdim folder, run: pip install ".[{extra}]"'
        ) from error


def require_level(name: str, value: Any) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not 0 <= float(value) < float("inf")
    ):
        raise InputError(f"{name} must be a number of at least 0, not {value!r}.")
    return float(value)


def require_flag(name: str, value: Any) -> bool:
    """Text is refused, since "no" would count as true."""
    if not isinstance(value, Hashable) or value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
