"""How users' labels and a result's groups are shown, in plots and in HTML alike."""

import os
import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from intdim.data.groups import plain_label
from intdim.findings import printable
from intdim.results import Result


def as_typed(label: Any) -> str:
    """Quoted only where spaces at an end could not be seen. Line breaks and tabs stay."""
    if label is None or label is np.ma.masked:
        return ""
    pieces = re.split(r"(\r?\n|\t)", text := str(plain_label(label)))
    shown = "".join(piece if place % 2 else printable(piece) for place, piece in enumerate(pieces))
    return shown if text == text.strip() else f"“{shown}”"


def short_label(label: Any, most: int = 80) -> str:
    text = as_typed(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def distinct_labels(labels: Iterable[Hashable], most: int) -> dict[Hashable, str]:
    """Shortened, and where two would then read the same, around the place where they differ."""
    alike: dict[str, list[Hashable]] = {}
    for label in labels:
        alike.setdefault(short_label(label, most), []).append(label)
    names = {}
    for short, group in alike.items():
        texts = [as_typed(label) for label in group]
        start = len(os.path.commonprefix(texts)) - most // 6  # noqa: RUF071
        if len(group) > 1 and start > 0:
            texts = [f"{text[: most // 3]}…{text[start : start + most // 2]}…" for text in texts]
        else:
            texts = [short] * len(group)
        for place, (label, text) in enumerate(zip(group, texts, strict=True), start=1):
            names[label] = text if texts.count(text) == 1 else f"{text} ({place})"
    return names


def ranked_groups(result: Any, most: int = 40) -> dict[Hashable, Any]:
    """From the highest dimension down. If they are too many, those in the middle go."""
    groups = result.by_group
    order = sorted(groups, key=lambda label: -np.ma.median(groups[label].dimension))
    if len(order) > most:
        order = order[: most - most // 4] + order[-(most // 4) :]
    return {label: groups[label] for label in order}


def has_layers(result: Result) -> bool:
    return any(finding.code == "layers" for finding in result.findings)


def largest_groups(result: Any, most: int = 40) -> dict[Hashable, Any]:
    """As many as one plot or table can hold, in their own order."""
    groups = getattr(result, "by_group", {})
    kept = set(sorted(groups, key=lambda label: -groups[label].n_used)[:most])
    return {label: group for label, group in groups.items() if label in kept}
