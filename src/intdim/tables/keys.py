"""The option `key`: which of several arrays holds the points."""

from collections.abc import Mapping

import numpy as np

from intdim.findings import InputError

Shapes = Mapping[str, tuple[int, ...]]

CONVENTIONAL = ("X", "x", "train", "data", "embeddings", "features", "points", "fea")


def choose(shapes: Shapes, key: str | None) -> str:
    """The array that `key` names, the conventional one, or else the only matrix."""
    filled = [name for name, shape in shapes.items() if np.prod(shape, dtype=float) > 1]
    matrices = [name for name in filled if sum(size > 1 for size in shapes[name]) > 1]
    if key is not None:
        key = str(key)
        found = [key] if key in shapes else [n for n in shapes if f"/{n}".endswith(_rooted(key))]
    else:
        found = matrices or filled
        found = [name for name in CONVENTIONAL if name in found][:1] or found
    if len(found) == 1:
        return found[0]
    offered = found or matrices + [name for name in filled if name not in matrices]
    if not offered:
        raise InputError("There is no array of numbers.")
    offered.sort(key=lambda name: -np.prod(shapes[name], dtype=float))
    shown = ", ".join(f"{n!r} ({' x '.join(map(str, shapes[n]))})" for n in offered[:12])
    more = f" and {len(offered) - 12} smaller ones" if len(offered) > 12 else ""
    problem = "There are several arrays" if found else f"There is no array {key!r}"
    raise InputError(f"{problem}. Choose one with --key: {shown}{more}.")


def _rooted(key: str) -> str:
    return "/" + key.strip("/")
